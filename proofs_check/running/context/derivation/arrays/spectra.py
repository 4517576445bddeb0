"""What the eigenvalues of a symmetric matrix say of the norms and quadratic forms of its functions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, permutations, product
from typing import NamedTuple

from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.core.structure.words import Word, WordAlgebra
from proofs_check.running.context.derivation.arrays.linearity import is_gram
from proofs_check.running.context.derivation.forms import outer_parts, quantities
from proofs_check.running.context.quadratics import forms_in
from proofs_check.terms.binding import expand, substitute
from proofs_check.terms.build import add, div, eq, ge, implies, le, make, mul, power, sub, var
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term

_S = var("s'")
_MAX_EIGENVALUES = _MAX_VECTORS = 4


class MatrixFunction(NamedTuple):
    #: A symmetric matrix, or nothing for a multiple of the identity.
    base: Word
    #: At the base's eigenvalue `_S`.
    value: Term


def as_function(matrix: Term, algebra: WordAlgebra) -> MatrixFunction | None:
    """If it is made of one symmetric matrix by sums, products and inverses that exist."""
    bases, parts = set[Word](), list[Term]()
    for word, c in algebra.array(expand(matrix)).items():
        factors = [c.term()]
        for is_inverse, letters in groupby(word, key=lambda it: it.term.op == "inverse"):
            run = tuple(letters)
            found = [_inverse(it.term, algebra) for it in run] if is_inverse else [_power(run, algebra)]
            if None in found:
                return None
            bases.update(it.base for it in found if it and it.base)
            factors += (it.value for it in found if it)
        parts.append(mul(*factors))
    return None if len(bases) > 1 else MatrixFunction(next(iter(bases), ()), add(*parts))


def _exists(inverse: Term, algebra: WordAlgebra) -> bool:
    eye = notation("eye", inverse.shape[0])
    return not algebra.array(expand(sub(make("matmul", inverse, *inverse.args), eye)))


def _inverse(inverse: Term, algebra: WordAlgebra) -> MatrixFunction | None:
    inner = as_function(inverse.args[0], algebra) if _exists(inverse, algebra) else None
    return inner and inner._replace(value=div(1, inner.value))


def _power(word: Word, algebra: WordAlgebra) -> MatrixFunction | None:
    base = next(word[:k] for k in range(1, len(word) + 1) if word[:k] * (len(word) // k) == word)
    return MatrixFunction(base, power(_S, len(word) // len(base))) if algebra.mirror(base) == base else None


def _means(goal: Term, algebra: WordAlgebra) -> Iterator[Term]:
    """The goal's forms at one vector add up to one, as do its traces. That is a mean of eigenvalues."""
    for at, words in forms_in(goal, algebra).items():
        matrix = algebra.term(words, at.shape * 2)
        if (function := as_function(matrix, algebra)) and function.base:
            mean = make("dot", at, make("matmul", matrix, at)) if at.shape else make("trace", matrix)
            yield le(mul(make("eigmin", matrix), make("dot", at, at) if at.shape else at), mean)


def _by_eigenvalues(extreme: Term, algebra: WordAlgebra) -> Iterator[tuple[Word, Term]]:
    """A base, and an inequality that holds at each of its eigenvalues, with equality at one."""
    matrix, flipped = extreme.args[0], make("transpose", extreme.args[0])
    if matrix.shape[0] is matrix.shape[1] and (function := as_function(matrix, algebra)):
        base, value = function
        yield base, le(extreme, value) if extreme.op == "eigmin" else le(make("Abs", value), extreme)
    elif extreme.op == "norm 2":
        grams = (as_function(make("matmul", *it), algebra) for it in ((flipped, matrix), (matrix, flipped)))
        yield from ((it.base, le(it.value, power(extreme, 2))) for it in grams if it)


def _of_base(base: Word, algebra: WordAlgebra) -> Iterator[Term]:
    """What each of its eigenvalues meets. One of a projection is its own square."""
    matrix = algebra.term({base: Polynomial.of()}, ())
    square = as_function(make("matmul", matrix, matrix), algebra)
    yield from [ge(_S, 0)] * is_gram(matrix)
    if square and square.base in (base, ()) and base * 2 not in algebra.reduced(base * 2):
        yield eq(power(_S, 2), square.value)


def at_eigenvalues(
    goal: Term, wanted: list[Term], facts: Iterable[Term], algebra: WordAlgebra
) -> Iterator[Term]:
    """Each extreme that is `wanted` is attained at some eigenvalue, which the others bound."""

    def bounds(formulas: Iterable[Term]) -> dict[tuple[Word, Term], None]:
        parts = (it for formula in formulas for it in quantities(expand(formula)))
        extremes = dict.fromkeys(algebra.simplified(it) for it in parts if it.op in ("norm 2", "eigmin"))
        return dict.fromkeys(it for extreme in extremes for it in _by_eigenvalues(extreme, algebra))

    yield from (means := list(_means(goal, algebra)))
    least = (it for it in quantities(expand(goal)) if it.op == "eigmin")
    stated, attained = bounds((goal, *facts)), list[tuple[Term, ...]]()
    for base, bound in bounds((*means, *least, *wanted)):
        others = [it for own, it in stated if own == base and it is not bound]
        laws = [*others, *_of_base(base, algebra)] if base else []
        attained += [(eq(*bound.args), *laws)] * (laws != [ge(_S, 0)] or bound.args[0].op == "eigmin")
    for k, said in enumerate(attained[:_MAX_EIGENVALUES]):
        yield from (substitute(it, {_S: var(f"s'{k}")}) for it in said)


def _form(u: Term, matrix: Term, v: Term) -> Term:
    return make("dot", u, make("matmul", matrix, v))


def laws_of_forms(goal: Term, facts: Iterable[Term], algebra: WordAlgebra) -> Iterator[Term]:
    """Rayleigh's bound at the goal's vectors, and Cauchy-Schwarz for the norms that matrices give."""
    parts = (it for formula in (goal, *facts) for it in outer_parts(expand(formula)) if it.op == "eigmin")
    operands = (arg for it in outer_parts(goal) if it.op in ("dot", "notation") for arg in it.args)
    ends = (min(it.args, key=lambda x: len(x.shape)) if it.op == "matmul" else it for it in operands)
    vectors = [it for it in dict.fromkeys(ends) if len(it.shape) == 1][:_MAX_VECTORS]
    for least, v in product(dict.fromkeys(map(algebra.simplified, parts)), vectors):
        matrix, inverse = least.args[0], make("inverse", least.args[0])
        if matrix.shape[1:] == v.shape and not algebra.difference(matrix, make("transpose", matrix)):
            yield le(mul(least, make("dot", v, v)), _form(v, matrix, v))
            yield from [implies(ge(least, 0), ge(_form(v, inverse, v), 0))] * _exists(inverse, algebra)
    roots = [it.args[0] for it in outer_parts(goal) if it.op == "sqrt" and it.args[0].op == "dot"]
    weighted = [it.args[1].args for it in roots if it.args[1].op == "matmul" and it.args[1].args[0].shape[1:]]
    for (a, u), (b, v) in permutations(weighted, 2):
        is_dual = b is make("inverse", a) and _exists(b, algebra)
        if (is_dual or a is b) and not algebra.difference(*map(expand, (a, make("transpose", a)))):
            # An inverse is semidefinite with the matrix that it inverts.
            plain = a.args[0] if a.op == "inverse" and _exists(a, algebra) else a
            bound = mul(make("sqrt", _form(u, a, u)), make("sqrt", _form(v, b, v)))
            size = make("Abs", make("dot", u, v) if is_dual else _form(u, a, v))
            yield implies(ge(make("eigmin", plain), 0), le(size, bound))
