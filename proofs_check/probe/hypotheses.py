"""The hypotheses that authors forget."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations, product
from typing import NamedTuple

from proofs_check.claims.claim import Claim
from proofs_check.claims.sites import literal
from proofs_check.core.scalar.linear import combination, linear_form
from proofs_check.errors import InputError
from proofs_check.operators import INEQUALITIES
from proofs_check.terms import build
from proofs_check.terms.binding import fresh
from proofs_check.terms.build import make
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import GIVEN_LAWS, REAL, Term, subterms, variables

_MAX_VARIABLES = 8
#: Each limit with its surprise, as in `Edit`.
_FLOORS = {
    "0": 1.5,
    "1": 3.0,
    "-1": 3.0,
    "2": 4.0,
    **dict.fromkeys(("1/2", "3", "4", "5", "6", "8", "10"), 5.0),
}
#: That a whole number is at least 1 is left unsaid almost as often as a sign.
_COUNT = 1.8
_CEILINGS = {"1": 3.0, "0": 4.5, "2": 4.5, "1/2": 4.5, "1/4": 5.0}


#: The field's usual names for the constants of a function.
_CONSTANTS = {"L": "smoothness", "beta": "smoothness", "mu": "curvature", "alpha": "curvature", "G": "slope"}
#: And for matrices with orthonormal columns.
_ORTHONORMAL = "OQRUV"


class Hypothesis(NamedTuple):
    surprise: float
    formula: Term
    #: Random points seldom meet it.
    is_rare: bool = False
    #: The author has bounded this variable on this side already.
    overrides: bool = False


def hypotheses_for(claim: Claim) -> list[Hypothesis]:
    used = sorted(variables(claim.statement, *claim.hypotheses), key=lambda x: x not in claim.statement.free)
    used = used[:_MAX_VARIABLES]
    known = {part for whole in claim.hypotheses for part in build.conjuncts(whole)}
    numbers = [x for x in used if x.sort.is_scalar and not x.random]
    sizes = {size for x in used for size in x.free - {x}}
    found = (*_bounds(numbers, sizes), *_signs_of_entries(claim.statement, used), *_properties(claim, used))
    sides = {side for formula in known if (side := _side_bounded(formula))}
    return [
        it._replace(overrides=_side_bounded(it.formula) in sides) for it in found if it.formula not in known
    ]


def _side_bounded(formula: Term) -> tuple[Term, bool] | None:
    if formula.op in INEQUALITIES:
        for x, limit in (formula.args, formula.args[::-1]):
            if x.op == "var" and not limit.free:
                return x, (x is formula.args[0]) == (formula.op in ("gt", "ge"))
    return None


def assumes_the_statement(hypothesis: Term, statement: Term) -> bool:
    """Such as x >= 1 for 2*x > 1."""
    if statement.op not in (*INEQUALITIES, "ne") or statement.args[0].shape:
        return statement in build.conjuncts(hypothesis)
    parts, _ = combination((1, linear_form(statement.args[0])), (-1, linear_form(statement.args[1])))
    return hypothesis.free.issuperset(parts)


def _bounds(numbers: list[Term], sizes: set[Term]) -> Iterator[Hypothesis]:
    for x in numbers:
        for ops, limits in ((("ge", "gt"), _FLOORS), (("le", "lt"), _CEILINGS)):
            for limit, surprise in limits.items():
                for op in ops[: ("/" not in limit) if x.is_integer else 2]:
                    is_count = x.is_integer and (op, limit) == ("ge", "1")
                    yield Hypothesis(_COUNT if is_count else surprise, make(op, x, literal(Fraction(limit))))
        yield from (Hypothesis(3.5 + limit, build.ne(x, limit)) for limit in (0, 1))
        yield from [Hypothesis(4.5, build.between(0, x, 1))] * (not x.is_integer)
    for x, y in permutations([x for x in numbers if x not in sizes], 2):
        yield from (Hypothesis(4.0, make(op, x, y)) for op in ("le", "lt"))
        yield Hypothesis(4.5, build.ne(x, y))
        if x.sort == y.sort == REAL:
            yield Hypothesis(3.0 if _role_of(y) == "smoothness" else 4.5, build.le(x, build.div(1, y)))


def _signs_of_entries(statement: Term, used: list[Term]) -> Iterator[Hypothesis]:
    for whole in subterms(statement):
        if whole.op in ("sum", "product") and whole.free.issubset(used):
            entries = (
                it for it in subterms(whole.args[0]) if it.op == "index" and it.args[1:] == whole.bound
            )
            for entry in (it for it in entries if it.sort.is_scalar and it.args[0] in used and not it.random):
                for op in ("ge", "gt"):
                    formula = build.bind("forall", whole.bound[0], make(op, entry, 0), *whole.args[1:])
                    yield Hypothesis(3.0, formula)


def _role_of(x: Term) -> str:
    if x.sort == REAL:
        return _CONSTANTS.get(x.name, "")
    if x.sort.law in GIVEN_LAWS:
        return ""
    return f"random {x.sort.kind}" if x.random else x.sort.kind


def _minimises(f: Term, z: Term) -> Term:
    u = fresh("u", z.sort, f, z)
    return build.bind("forall", u, build.le(make("apply", f, z), make("apply", f, u)))


def _is_orthonormal(matrix: Term) -> Term:
    return build.eq(make("matmul", make("transpose", matrix), matrix), notation("eye", matrix.shape[1]))


#: What is said of variables in these roles, with its surprise.
_PROPERTIES: tuple[tuple[tuple[str, ...], float, Callable[..., Term]], ...] = (
    (("function",), 2.5, partial(make, "convex")),
    (("function", "smoothness"), 2.5, partial(make, "smooth")),
    (("function", "curvature"), 2.5, partial(make, "strongly_convex")),
    (("function", "slope"), 3.0, partial(make, "lipschitz")),
    (("function", "vector"), 3.0, _minimises),
    (("vector",), 3.0, lambda u: build.ne(u, 0)),
    (("vector", "set"), 2.5, partial(make, "contains")),
    (("matrix",), 3.0, lambda a: build.eq(a, make("transpose", a))),
    (("matrix",), 3.5, _is_orthonormal),
    (("matrix", "matrix"), 3.5, lambda a, b: notation("PSD", build.sub(a, b))),
    (("random real",), 2.5, lambda x: make("surely", build.ge(x, 0))),
    (("random real",), 3.5, lambda x: make("surely", build.le(x, 1))),
    (("random real",), 3.5, lambda x: build.eq(make("expectation", x), 0)),
    (("random sequence",), 2.5, partial(make, "independent")),
    (("random real", "random real"), 2.5, partial(make, "independent")),
    (("random real",) * 3, 3.5, partial(make, "independent")),
    (("random truth", "random truth"), 2.5, partial(make, "independent")),
)


def _properties(claim: Claim, used: list[Term]) -> Iterator[Hypothesis]:
    """Only where no hypothesis of the same form speaks of the first of those variables already."""
    stated = [part for whole in claim.hypotheses for part in build.conjuncts(whole)]
    for roles, surprise, formula_of in _PROPERTIES:
        for chosen in product(*([x for x in used if _role_of(x) == role] for role in roles)):
            with suppress(InputError):
                formula = formula_of(*chosen)
                if len(set(chosen)) == len(chosen) and not any(
                    _form(it) == _form(formula) and chosen[0] in it.free for it in stated
                ):
                    is_odd = formula_of is _is_orthonormal and chosen[0].name[0] not in _ORTHONORMAL
                    yield Hypothesis(surprise + 2 * is_odd, formula, is_rare=formula.op != "surely")


def _form(formula: Term) -> object:
    """A random variable that is bounded on one side may still lack a bound on the other."""
    return _side_bounded(formula.args[0]) if formula.op == "surely" else formula.op
