"""Terms as linear forms in inner products and function values, with no mention of entries or sizes.

A vector is a combination of vector atoms. A number is a combination of *unknowns*: inner products of two
vector atoms, values of functions, and sums. All coefficients are quotients of polynomials in the other
numbers, the *parameters*. Two atoms are one when they apply one operation to equal combinations.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import reduce
from math import isqrt
from typing import TypeAlias, TypeVar

from flint import fmpq, fmpq_mpoly_ctx

from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.sequent import Sequent, require
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance
from proofs_check.terms.tree import OVER_OUTCOMES, Term

MAX_PARAMETERS = 32
MAX_POWER = 40
RING = fmpq_mpoly_ctx.get(("p", MAX_PARAMETERS), "lex")
_UNIT = RING.constant(1)
_Key = TypeVar("_Key")
_UNKNOWNS = ("apply", "grad", "sum", "minimum", "maximum", "expectation")

#: Coefficients that are not 0, by their atoms: none for the constant, and two for an inner product.
Form: TypeAlias = dict[tuple[Term, ...], Ratio]
#: (left == right, atom, slope): the atom is to be replaced by `atom - (left - right)/slope`.
Elimination: TypeAlias = tuple[Term, Term, Term]


def constant(value: int | fmpq) -> Ratio:
    return Ratio(RING.constant(value), _UNIT)


ZERO, ONE = constant(0), constant(1)


def _times(one: Ratio, other: Ratio) -> Ratio:
    for number, rest in ((one, other), (other, one)):
        if number.top.is_constant() and number.bottom.is_one():
            return Ratio(number.top * rest.top, rest.bottom)
    return one * other


def total(parts: Iterable[tuple[Ratio, dict[_Key, Ratio]]]) -> dict[_Key, Ratio]:
    found: dict[_Key, Ratio] = {}
    for scale, form in parts:
        for atoms, coefficient in form.items():
            part = coefficient if scale is ONE else _times(scale, coefficient)
            found[atoms] = found[atoms] + part if atoms in found else part
    return {atoms: coefficient for atoms, coefficient in found.items() if coefficient.top}


def parameter_part(form: Form) -> Ratio | None:
    """Its value, if it has no unknown."""
    return None if any(form) else form.get((), ZERO)


def margin(relation: Term) -> Term:
    """What the relation says is positive, not negative, or zero."""
    require(relation.op in ("lt", "le", "gt", "ge", "eq"), "not an inequality or an equation")
    require(all(side.sort.is_scalar for side in relation.args), "not a relation between numbers")
    return build.sub(*relation.args[:: -1 if relation.op in ("lt", "le") else 1])


class Gram:
    """Each form equals its term, where the equations that were used hold and no term in `divisors` is 0."""

    def __init__(self, eliminations: Iterable[Elimination] = ()) -> None:
        self.divisors: dict[Term, None] = {}
        #: The atom for each variable of the ring.
        self.parameters: list[Term] = []
        self._places: dict[Term, int] = {}
        self._atoms: dict[Hashable, Term] = {}
        self._values: dict[Term, Form] = {}
        self._forms: dict[Term, Form] = {}
        for elimination in eliminations:
            self.eliminate(*elimination)

    def eliminate(self, equation: Term, atom: Term, slope: Term) -> None:
        require(equation.op == "eq" and slope.sort.is_scalar, "not an equation and a number")
        require(max(side.shape != () for side in equation.args) == bool(atom.shape), "the shapes differ")
        require(
            len(atom.shape) < 2 and all(x.shape in ((), atom.shape) for x in equation.args), "not vectors"
        )
        scale = parameter_part(self._reciprocal(slope))
        require(scale is not None, "the slope is no parameter")
        assert scale is not None
        left, right = map(self.of, equation.args)
        value, atom = total([(ONE, self.of(atom)), (-scale, left), (scale, right)]), self.atom(atom)
        for other, old in self._values.items():
            if (atom,) in old:
                self._values[other] = total([(ONE, old), (-old[atom,], {(atom,): ONE}), (old[atom,], value)])
        self._values[atom] = value
        # The keys of the atoms met so far may have changed.
        known, self._atoms, self._forms = list(self._places), {}, {}
        for term in known:
            self.atom(term)

    def atom(self, term: Term) -> Term:
        """The first term met that has the same operation and equal operands."""
        found = self._atoms.setdefault(self.structure(term), term)
        self._places.setdefault(found, len(self._places))
        return found

    def structure(self, term: Term) -> Hashable:
        op, args = term.op, term.args
        if op == "sum":
            index = fresh("k'", term.bound[0].sort, term)
            return op, index, instance(term, index), *map(self._key, args[1:])
        # Equal arrays may differ outside their sizes, where an index can still read them.
        if not args or term.bound or op in OVER_OUTCOMES or (op == "index" and args[0].shape):
            return term
        return op, *map(self._key, args)

    def _key(self, term: Term) -> Hashable:
        if not term.sort.is_scalar and len(term.shape) != 1:
            return self.structure(term)
        return term.shape, frozenset((atoms, value.key) for atoms, value in self.of(term).items())

    def of(self, term: Term) -> Form:
        if term not in self._forms:
            require(term.sort.is_scalar or len(term.shape) == 1, "not a number or a vector")
            found = self._arithmetic(term)
            self._forms[term] = self._opaque(term) if found is None else found
        return self._forms[term]

    def _opaque(self, term: Term) -> Form:
        atom = self.atom(term)
        if atom in self._values:
            return self._values[atom]
        extreme = atom.op in ("Min", "Max") and any(any(self.of(arg)) for arg in atom.args)
        if atom.shape or extreme or atom.op in (*_UNKNOWNS, "mul", "div"):
            return {(atom,): ONE}
        if atom not in self.parameters:
            self.parameters.append(atom)
            require(len(self.parameters) <= MAX_PARAMETERS, "there are too many parameters")
        return {(): Ratio(RING.gen(self.parameters.index(atom)), _UNIT)}

    def _arithmetic(self, term: Term) -> Form | None:
        op, args = term.op, term.args
        if op == "number":
            return {(): constant(fmpq(term.value.numerator, term.value.denominator))} if term.value else {}
        if op in ("add", "neg"):
            return total((ONE if op == "add" else -ONE, self.of(arg)) for arg in args)
        if op == "mul":
            return _product(map(self.of, args))
        if op == "div":
            return _product([self.of(args[0]), self._reciprocal(args[1])]) if self._divides(args[1]) else None
        if op in ("dot", "matmul") and len(args[0].shape) == len(args[1].shape) == 1:
            left, right = map(self.of, args)
            return total(
                (a, {tuple(sorted(u + v, key=self._places.__getitem__)): b})
                for u, a in left.items()
                for v, b in right.items()
            )
        if op == "matmul" and len(args[0].shape) == 2:
            images = ((c, build.make(op, args[0], u)) for (u,), c in self.of(args[1]).items())
            return total((c, self._opaque(image)) for c, image in images)
        if (
            op == "sqrt"
            and not term.shape
            and (n := self._integer(args[0])) is not None
            and isqrt(abs(n)) ** 2 == n
        ):
            return self.of(build.number(isqrt(n)))
        return self._power(*args) if op == "pow" and not term.shape else None

    def _divides(self, divisor: Term) -> bool:
        return list(self.of(divisor)) == [()]

    def _reciprocal(self, divisor: Term) -> Form:
        require(self._divides(divisor), "the divisor is 0, or no parameter")
        if not build.constant_value(divisor):
            self.divisors[divisor] = None
        return {(): self.of(divisor)[()].inverse}

    def _integer(self, term: Term) -> int | None:
        value = parameter_part(self.of(term))
        if value is None or not value.top.is_constant() or not value.bottom.is_one():
            return None
        n = value.top.leading_coefficient() if value.top else fmpq(0)
        return int(n.p) if n.q == 1 else None

    def _power(self, base: Term, exponent: Term) -> Form | None:
        if (n := self._integer(exponent)) is None or abs(n) > MAX_POWER:
            return None
        if n == 2 and base.op in ("mul", "div"):
            return self.of(build.rebuild(base, (build.power(arg, 2) for arg in base.args)))
        inner = base.args[0] if base.op == "sqrt" else base
        if n == 2 and base.op == "sqrt" and inner.op == "dot" and inner.args[0] is inner.args[1]:
            return self.of(inner)
        if n == 2 and base.op == "Abs":
            return self.of(build.power(base.args[0], 2))
        if n < 0 and not self._divides(base):
            return None
        return _product([self.of(base) if n >= 0 else self._reciprocal(base)] * abs(n))


def _product(factors: Iterable[Form]) -> Form | None:
    """None if two of them have unknowns."""
    forms = sorted(factors, key=any) or [{(): ONE}]
    if any(map(any, forms[:-1])):
        return None
    return total([(reduce(Ratio.__mul__, (form.get((), ZERO) for form in forms[:-1]), ONE), forms[-1])])


def _gram(sequent: Sequent, eliminations: tuple[Elimination, ...]) -> Gram:
    require(all(equation in sequent.hypotheses for equation, _, _ in eliminations), "no such equation")
    return Gram(eliminations)


def _nonzero(gram: Gram) -> list[Term]:
    return [build.ne(divisor, 0) for divisor in gram.divisors]


def combination(
    sequent: Sequent, eliminations: tuple[Elimination, ...], rest: Term, *weighted: tuple[Term, Term]
) -> list[Sequent]:
    """H |- A >= B, where A - B is `rest` plus multiples of hypotheses' margins and of vectors' squared norms.

    What is left: no divisor is 0, and `rest` and the weights are not negative, but for those of equations.
    For A > B, and for False, which is 0 > 0, `rest` must be positive.
    """
    gram, goal = _gram(sequent, eliminations), build.gt(0, 0) if sequent.goal is build.FALSE else sequent.goal
    require(goal.op != "eq" and rest.sort.is_scalar, "the goal is no inequality")
    signs, parts = [build.gt(rest, 0) if goal.op in ("lt", "gt") else build.ge(rest, 0)], [rest]
    for weight, used in weighted:
        require(weight.sort.is_scalar and (used.shape or used in sequent.hypotheses), "no such hypothesis")
        parts.append(build.mul(weight, build.make("dot", used, used) if used.shape else margin(used)))
        signs += [build.ge(weight, 0)] * (bool(used.shape) or used.op != "eq")
    require(not gram.of(build.sub(margin(goal), build.add(*parts))), "the combination is not the goal")
    return [sequent.proving(build.conjunction(*dict.fromkeys((*_nonzero(gram), *signs))))]


def restate(sequent: Sequent, eliminations: tuple[Elimination, ...], hypothesis: Term) -> list[Sequent]:
    """H, P(s) |- P(t), where s and t are the same combinations. What is left: no divisor is 0."""
    gram = _gram(sequent, eliminations)
    require(hypothesis in sequent.hypotheses, "no such hypothesis")
    require(gram.structure(hypothesis) == gram.structure(sequent.goal), "the goal says something else")
    return [sequent.proving(build.conjunction(*_nonzero(gram)))]
