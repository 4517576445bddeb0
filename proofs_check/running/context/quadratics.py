"""What a premise says of a quadratic form at every vector, as a bound on an eigenvalue."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache

from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.sequent import Rejected
from proofs_check.core.structure.gram import margin
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.core.structure.words import WordAlgebra, Words, algebra_of
from proofs_check.provers.matrices.forms import is_form, word_of
from proofs_check.terms.binding import expand
from proofs_check.terms.build import add, div, ge, make, rebuild, sub
from proofs_check.terms.tree import Term


@lru_cache(maxsize=1 << 11)
def of_eigenvalues(premise: Term) -> Term:
    """It says the same, in a way that a point can be seen to meet."""
    if premise.op == "implies":
        return rebuild(premise, (premise.args[0], of_eigenvalues(premise.args[1])))
    if premise.op != "forall" or premise.random:
        return premise
    body = premise.args[0]
    if len(premise.bound[0].shape) == 1 and is_comparison(body) and body.op in ("le", "ge"):
        try:
            return _bound(body, premise.bound[0]) or premise
        except Rejected:
            return premise
    return rebuild(premise, (of_eigenvalues(body), *premise.args[1:]))


def forms_in(comparison: Term, algebra: WordAlgebra) -> dict[Term, Words]:
    """What its margin has: for a vector, the matrix of its forms there; for a size, that of its traces."""
    groups: dict[Term, Words] = defaultdict(dict)
    for monomial, c in algebra.number(expand(margin(comparison))):
        if len(forms := list(filter(is_form, monomial))) == 1:
            word, is_trace = word_of(algebra, forms[0]), forms[0].op == "trace"
            if is_trace or word[0].term is word[-1].term:
                at, middle = (forms[0].args[0].shape[0], word) if is_trace else (word[0].term, word[1:-1])
                scale = Polynomial.of(*(it for it in monomial if not is_form(it)), times=c)
                groups[at][middle] = groups[at].get(middle, Polynomial()) + scale
    return groups


def _bound(comparison: Term, v: Term) -> Term | None:
    algebra = algebra_of(())
    words = forms_in(comparison, algebra)[v]
    whole = algebra.term(words, v.shape * 2)
    rest = algebra.number(expand(sub(margin(comparison), make("dot", v, make("matmul", whole, v)))))
    least, matrix = words.pop((), Polynomial()) * -1, algebra.term(words, v.shape * 2)
    if rest or v in whole.free or not words:
        return None
    return ge(make("eigmin", div(add(matrix, make("transpose", matrix)), 2)), least.term())
