"""What a premise says of a quadratic form at every vector, as a bound on an eigenvalue."""

from __future__ import annotations

from functools import lru_cache

from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.sequent import Rejected
from proofs_check.core.structure.gram import margin
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.core.structure.words import algebra_of
from proofs_check.provers.matrices.forms import word_of
from proofs_check.terms.binding import expand
from proofs_check.terms.build import add, div, ge, make, rebuild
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


def _bound(comparison: Term, v: Term) -> Term | None:
    algebra, least, parts = algebra_of(()), Polynomial(), []
    for monomial, c in algebra.number(expand(margin(comparison))):
        forms = [it for it in monomial if v in it.free]
        word = word_of(algebra, forms[0]) if [it.op for it in forms] == ["dot"] else ()
        if not word or not word[0].term is word[-1].term is v or any(v in it.term.free for it in word[1:-1]):
            return None
        scale = Polynomial.of(*(it for it in monomial if it not in forms), times=c)
        if word[1:-1]:
            parts.append(algebra.term({word[1:-1]: scale}, ()))
        else:
            least -= scale
    if not parts:
        return None
    matrix = add(*parts)
    return ge(make("eigmin", div(add(matrix, make("transpose", matrix)), 2)), least.term())
