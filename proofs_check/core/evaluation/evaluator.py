"""The value of a term, as written, at an exact point and at FLINT's current precision.

There are three outcomes: a value; `Undefined`, which is certain; and `Undecided`, which shows nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial, reduce
from itertools import count
from math import factorial, prod
from typing import Any, TypeVar

from flint import ctx, fmpq

from proofs_check.budget import Budget
from proofs_check.core.domains import sufficient
from proofs_check.core.evaluation import convexity, quadrature
from proofs_check.core.evaluation.dependence import JointLaw
from proofs_check.core.evaluation.gaussian import Divergent, GaussianBox, regions
from proofs_check.core.evaluation.numbers import (
    ONE,
    ZERO,
    Imprecise,
    Number,
    Undecided,
    Undefined,
    ball_of,
    sign,
)
from proofs_check.core.evaluation.operations import (
    ENTRYWISE,
    OPERATIONS,
    entries,
    entrywise,
    equal,
    integer,
    product,
    rational,
    total,
)
from proofs_check.core.evaluation.series import Series
from proofs_check.core.evaluation.universal import holds_everywhere
from proofs_check.core.evaluation.variables import Lookup, Variables
from proofs_check.operators import RELATIONS
from proofs_check.operators.analysis import LIMITING
from proofs_check.operators.convexity import CONVEXITY_OPS
from proofs_check.terms.binding import expand
from proofs_check.terms.build import constant_value
from proofs_check.terms.point import Point
from proofs_check.terms.tree import GIVEN_LAWS, NAMED, Term, is_filtration, subterms

MAX_STEPS = 2_000_000
MAX_RANGE = 200_000
PRECISIONS = (96, 384, 2048, 8192)
_SOLVER_SECONDS = 20.0
_Result = TypeVar("_Result")


def refined(attempt: Callable[[], _Result], precisions: Iterable[int] = PRECISIONS) -> _Result:
    """The first attempt, at rising precision in bits, that is precise enough."""
    for bits in precisions:
        try:
            with ctx.workprec(bits):
                return attempt()
        except Imprecise:
            continue
        except RecursionError:
            break
    raise Undecided


def _constants_beside(body: Term, source: Term) -> set[Term] | None:
    """The largest parts of `body` that are not random, if all its randomness is in `source`."""
    constants, seen, stack = set(), {source}, [body]
    while stack:
        if (part := stack.pop()) in seen:
            continue
        seen.add(part)
        if (
            (part.bound and part.random)
            or part.shape
            or part.sort.result
            or (part.op == "var" and part.random)
        ):
            return None
        if part.random or part.op in (*RELATIONS, "and", "or", "not"):
            stack += part.args
        elif part.sort.is_scalar:
            constants.add(part)
        else:
            return None
    return constants


class Frame:
    """Values of bound variables, or one outcome; and the values of the terms that depend on them."""

    __slots__ = ("bound", "known", "outcome", "parent")

    def __init__(
        self, parent: Frame | None, values: dict[Term, Any], outcome: tuple[int, GaussianBox] | None = None
    ) -> None:
        self.parent, self.known, self.bound, self.outcome = parent, values, frozenset(values), outcome


class Evaluator:
    def __init__(self, point: Point, budget: Budget | None = None) -> None:
        self.root = Frame(None, {})
        self.variables = Variables(point, self.value)
        self._probabilities = [fmpq(p.numerator, p.denominator) for p in point.probabilities]
        self._budget, self._steps, self._levels = budget, 0, count(1)

    def value(self, term: Term, frame: Frame | None = None) -> Any:
        op = term.op
        if op == "number":
            return rational(term)
        frame = frame or self.root
        while frame.parent and frame.bound.isdisjoint(term.free) and not (frame.outcome and term.random):
            frame = frame.parent
        if term in frame.known:
            return frame.known[term]
        self._steps += 1
        if self._steps > MAX_STEPS or (not self._steps % 64 and self._budget and self._budget.spent):
            self._steps = MAX_STEPS
            raise Undecided
        found: Any
        if op in LIMITING:
            raise Undecided  # Only a proof can tell.
        if op == "var":
            found = self._var(term, frame)
        elif op in NAMED:
            is_order = (op, term.name) == ("notation", "O")
            found = self._agreement(term, frame) if is_order else self.value(term.args[0], frame)
        elif term.random and (shortcut := self._without_cuts(term, frame)) is not None:
            found = shortcut
        elif op in CONVEXITY_OPS:
            found = convexity.operation(
                term, [self.value(arg, frame) for arg in term.args], next(self._levels)
            )
        elif op in ENTRYWISE:
            operands = [self.value(arg, frame) for arg in term.args]
            operation = ENTRYWISE[op]
            found = (
                entrywise(partial(operation, term), *operands) if term.shape else operation(term, *operands)
            )
        elif op in OPERATIONS:
            found = OPERATIONS[op](term, *[self.value(arg, frame) for arg in term.args])
        else:
            found = getattr(self, f"_{op}")(term, frame)
        frame.known[term] = found
        return found

    def _agreement(self, term: Term, frame: Frame) -> bool:
        try:
            return bool(self.value(term.args[0], frame))
        except Undefined:
            raise Undecided from None  # sin(x)/x == 1 + O(x**2) says nothing of x = 0 itself.

    def _without_cuts(self, term: Term, frame: Frame) -> Any:
        """Forms of |x| <= c and |v|^2 that do not ask for the sign of a random quantity."""
        if term.op in ("lt", "le", "gt", "ge") and (left := expand(term.args[0])).op == "Abs":
            x, limit = self.value(left.args[0], frame), self.value(term.args[1], frame)
            first = sign(x - limit)
            return (1 if first > 0 else max(first, sign(-x - limit))) in RELATIONS[term.op].holds_at
        if term.op == "pow" and (exponent := constant_value(term.args[1])) and exponent % 2 == 0:
            base = expand(term.args[0])
            inner = base.args[0] if base.op == "sqrt" else base
            if inner.op == "dot" and inner is not base and inner.args[0] is inner.args[1]:
                return ENTRYWISE["pow"](term, self.value(inner, frame), fmpq(int(exponent) // 2))
        return None

    def _var(self, term: Term, frame: Frame) -> Any:
        if not term.random:
            return self.variables.fixed(term)
        if frame.outcome is None:
            raise Undecided
        return self.variables.at(term, *frame.outcome)

    def _and(self, term: Term, frame: Frame) -> bool:
        if term.name == "chain":
            for link in term.args:
                for side in link.args:
                    self.value(side, frame)
        return all(self.value(arg, frame) for arg in term.args)

    def _or(self, term: Term, frame: Frame) -> bool:
        return any(self.value(arg, frame) for arg in term.args)

    def _implies(self, term: Term, frame: Frame) -> bool:
        return not self.value(term.args[0], frame) or self.value(term.args[1], frame)

    def _if(self, term: Term, frame: Frame) -> Any:
        return self.value(term.args[1 if self.value(term.args[0], frame) else 2], frame)

    def _range(self, term: Term, frame: Frame) -> list[fmpq]:
        low, high = (integer(self.value(limit, frame)) for limit in term.args[-2:])
        if high - low > MAX_RANGE:
            raise Undecided
        return [fmpq(k) for k in range(low, high + 1)]

    def _size(self, term: Term, frame: Frame) -> int:
        if not 1 <= (size := integer(self.value(term, frame))) <= MAX_RANGE:
            raise Undecided
        return size

    def instances(self, term: Term, frame: Frame) -> Iterator[Frame]:
        values = self._range(term, frame) if term.args[1:] else self._cases(term, frame)
        return (Frame(frame, {term.bound[0]: k}) for k in values)

    def _sum(self, term: Term, frame: Frame) -> Any:
        terms = [self.value(term.args[0], inner) for inner in self.instances(term, frame)]
        zero: Any = ZERO
        for size in reversed(term.shape):
            zero = [zero] * self._size(size, frame)
        return entrywise(lambda *parts: total(parts), zero, *terms)

    def _product(self, term: Term, frame: Frame) -> Number:
        return product(self.value(term.args[0], inner) for inner in self.instances(term, frame))

    def _maximum(self, term: Term, frame: Frame) -> Any:
        values = [self.value(term.args[0], inner) for inner in self.instances(term, frame)]
        if not values:
            raise Undefined(term, "its range is empty")
        better = 1 if term.op == "maximum" else -1
        return reduce(lambda best, other: other if sign(other - best) == better else best, values)

    _minimum = _maximum

    def _forall(self, term: Term, frame: Frame) -> bool:
        body, decisive, settled = term.args[0], term.op == "exists", False
        doubt = None
        try:
            frames = self.instances(term, frame)
        except Undecided:
            if term.op == "forall" and not term.args[1:] and self._holds_everywhere(term, frame):
                return True
            raise
        for inner in frames:
            # Every instance must be defined, even when an earlier one has settled the matter.
            try:
                if not (settled and body.random and self._is_defined(body, inner)):
                    settled |= self.value(body, inner) == decisive
            except Undecided as undecided:
                if not self._is_defined(body, inner):
                    raise
                doubt = undecided
        if doubt and not settled:
            raise doubt
        return settled == decisive

    _exists = _forall

    def _holds_everywhere(self, term: Term, frame: Frame) -> bool:
        """z3 is asked only where the point was made for that."""
        point = self.variables.point
        seconds = min(self._budget.left, _SOLVER_SECONDS / 50) if self._budget else _SOLVER_SECONDS
        return point.is_model and holds_everywhere(
            term, point, partial(self.value, frame=frame), self.value, seconds
        )

    def _is_defined(self, term: Term, frame: Frame) -> bool:
        return bool(self.value(sufficient(term), frame))

    def _cases(self, term: Term, frame: Frame) -> list[fmpq]:
        """Values that stand for all numbers, if the bound variable serves only to look up finite tables."""
        x = term.bound[0]
        keys: list[Any] = [ZERO]

        def visit(node: Term) -> None:
            if x not in node.free:
                return
            if node is x or x in node.bound or x.shape:
                raise Undecided
            if node.op in ("index", "apply") and node.args[0].op == "var" and len(node.args) == 2:
                first, *rest = node.args[1].args if node.args[1].op == "add" else node.args[1:]
                if first is x and not any(part.free for part in rest) and node.args[0] in term.free:
                    value = self.variables.fixed(node.args[0])
                    shift = total(self.value(part) for part in rest)
                    for table in value if node.args[0].random else [value]:
                        if not isinstance(table, Lookup):
                            raise Undecided
                        keys.extend(key[0] - shift for key, _ in table.entries if len(key) == 1)
                    return
            for arg in node.args:
                visit(arg)

        visit(expand(term.args[0]))
        if not x.sort.is_scalar or not all(isinstance(key, fmpq) for key in keys):
            raise Undecided
        if any(map(is_filtration, term.free)):  # It is constant only before and after all its steps.
            if not x.is_integer or max(keys) - min(keys) > MAX_RANGE:
                raise Undecided
            return [fmpq(k) for k in range(int(min(keys).floor()) - 1, int(max(keys).floor()) + 2)]
        return [key for key in keys if key.q == 1 or not x.is_integer] + [fmpq(max(keys).floor() + 1)]

    def _iterate(self, term: Term, frame: Frame) -> Any:
        state = self.value(term.args[1], frame)
        for k in self._range(term, frame):
            state = self.value(term.args[0], Frame(frame, dict(zip(term.bound, (k, state), strict=True))))
        return state

    def _array(self, term: Term, frame: Frame) -> Any:
        sizes = [self._size(size, frame) for size in term.args[1:]]
        if prod(sizes) > MAX_RANGE:
            raise Undecided
        entry = self._lambda(term, frame)
        rows, columns = ([fmpq(k + 1) for k in range(size)] for size in (sizes[0], sizes[-1]))
        return [[entry(i, j) for j in columns] if sizes[1:] else entry(i) for i in rows]

    def _lambda(self, term: Term, frame: Frame) -> Callable[..., Any]:
        def function(*arguments: Any) -> Any:
            if len(arguments) != len(term.bound):
                raise Undecided
            return self.value(term.args[0], Frame(frame, dict(zip(term.bound, arguments, strict=True))))

        return function

    def _derivative(self, term: Term, frame: Frame) -> Any:
        x, body, order = term.bound[0], term.args[0], 1
        while body.op == "derivative" and body.bound[0] is x and body.args[1] is x:
            body, order = body.args[0], order + 1
        point = self.value(term.args[1], frame)
        self.value(body, Frame(frame, {x: point}))
        near = Series(next(self._levels), [point, ONE] + [ZERO] * (order - 1))
        try:
            series = self.value(body, Frame(frame, {x: near}))
        except Undefined:
            raise Undecided from None
        return entrywise(lambda entry: near.coefficients_of(entry)[order] * factorial(order), series)

    def outcomes(self, body: Term, frame: Frame, *more: Term) -> Iterator[tuple[Number, GaussianBox, Frame]]:
        """Parts of the space that have positive probability, on each of which `body` has been evaluated."""

        def enter(outcome: int, region: GaussianBox) -> Frame:
            inner = Frame(frame, {}, (outcome, region))
            for part in (body, *more):
                self.value(part, inner)
            return inner

        discrete = any(
            variable.sort.law in ("random", "measurable") for part in (body, *more) for variable in part.free
        )
        for outcome, probability in enumerate(self._probabilities if discrete else [ONE]):
            for region, inner in regions(next(self._levels), partial(enter, outcome)):
                yield probability, region, inner

    def _expectation(self, term: Term, frame: Frame) -> Any:
        try:
            return self._by_moments(term, frame)
        except Undecided as undecided:
            if isinstance(undecided, Imprecise) or term.shape:
                raise
        return self._by_quadrature(expand(term.args[0]), frame)

    def _by_quadrature(self, body: Term, frame: Frame) -> Number:
        """For a body that is random only through one of its parts."""
        for source in reversed([part for part in subterms(body) if part.random and part.sort.is_scalar]):
            if (constants := _constants_beside(body, source)) is None:
                continue
            (_, region, inner), *others = self.outcomes(source, frame)
            if not others and (law := quadrature.GaussianLaw.of(self.value(source, inner), region)):
                try:
                    balls = {part: ball_of(self.value(part, frame)) for part in constants}
                except Undefined:
                    break  # It may stand in a case that is never reached.
                return quadrature.expectation(body, source, law, balls)
        raise Undecided

    def _by_moments(self, term: Term, frame: Frame) -> Any:
        body, mean = term.args[0], ZERO
        for probability, region, inner in self.outcomes(body, frame):
            try:
                part = entrywise(region.integral, self.value(body, inner))
            except Divergent:
                raise Undefined(term, "it is not finite") from None
            mean = entrywise(lambda a, b, weight: a + b * weight, mean, part, probability)
        return mean

    def _integrable(self, term: Term, frame: Frame) -> bool:
        try:
            self._expectation(term, frame)
        except Undefined as undefined:
            if undefined.term is not term:
                raise
            return False
        return True

    def _surely(self, term: Term, frame: Frame) -> bool:
        parts = [
            (region, self.value(term.args[0], inner))
            for _, region, inner in self.outcomes(term.args[0], frame)
        ]
        if not all(holds for _, holds in parts):
            return False
        if any(region.ranges for region, _ in parts):
            raise Undecided  # The faces between the regions have not been looked at.
        return True

    def _conditional(self, term: Term, frame: Frame) -> Any:
        body, known = term.args
        here, mean, masses = self.value(known, frame), ZERO, []
        for probability, region, inner in self.outcomes(body, frame, known):
            try:
                part = entrywise(region.integral, self.value(body, inner))
            except Divergent:
                raise Undefined(term, "it is not finite") from None
            if equal(self.value(known, inner), here):
                mean = entrywise(lambda a, b, weight: a + b * weight, mean, part, probability)
                masses.append(probability * region.integral(ONE))
        return entrywise(lambda x: x / total(masses), mean)

    def _joint_law(self, frame: Frame, first: Term, *others: Term) -> JointLaw:
        parts = list(self.outcomes(first, frame, *others))
        columns = [[self.value(quantity, inner) for *_, inner in parts] for quantity in (first, *others)]
        return JointLaw([probability * region.integral(ONE) for probability, region, _ in parts], columns)

    def _measurable_in(self, term: Term, frame: Frame) -> bool:
        return self._joint_law(frame, *term.args).is_function()

    def _independent(self, term: Term, frame: Frame) -> bool:
        # At a point, a variable whose law is given is independent of the outcomes.
        sources = [
            {x if x.sort.law in GIVEN_LAWS else None for x in arg.free if x.random} for arg in term.args
        ]
        if term.args[1:]:
            apart = sum(map(len, sources)) == len(set().union(*sources))
            return (apart and self._is_defined(term, frame)) or self._joint_law(
                frame, *term.args
            ).is_independent()
        if expand(term.args[0]).sort.law in GIVEN_LAWS:
            return True
        law = self._joint_law(frame, *term.args).of_entries()
        return law.is_independent() and (term.op != "iid" or law.is_identical())

    _iid = _independent

    def _bounded(self, term: Term, frame: Frame) -> bool:
        return sign(self._joint_law(frame, *term.args).width()) >= 0

    def _subgaussian(self, term: Term, frame: Frame) -> bool:
        """By its first two moments, by Hoeffding's lemma, or because it is Gaussian."""
        x, proxy = term.args[0], self.value(term.args[1], frame)
        parts = [(p, region, self.value(x, inner)) for p, region, inner in self.outcomes(x, frame)]
        mean, square = (total(p * it.integral(product([y] * n)) for p, it, y in parts) for n in (1, 2))
        if sign(mean) or sign(square - proxy) > 0:
            return False
        with suppress(Undecided):
            if self._gaussian(term, frame):
                return True
        if sign(product([self._joint_law(frame, x).width()] * 2) - 4 * proxy) > 0:
            raise Undecided
        return True

    def _gaussian(self, term: Term, frame: Frame) -> bool:
        forms = []
        for _, region, inner in self.outcomes(term.args[0], frame):
            if region.ranges or region.forms or region.spheres or region.decays or region.picks:
                raise Undecided
            names = list(region.numbers)
            terms = [region.terms_of(entry) for entry in entries(self.value(term.args[0], inner))]
            if any(exponent for entry in terms for _, exponent in entry):
                raise Undecided
            if any(len(monomial) > 1 and sign(c) for entry in terms for (monomial, _), c in entry.items()):
                return False
            pairs = ((i, monomial, c) for i, entry in enumerate(terms) for (monomial, _), c in entry.items())
            forms.append({(i, *(names[k] for k in monomial)): c for i, monomial, c in pairs})
        return all(
            equal(form.get(key, ZERO), forms[0].get(key, ZERO))
            for form in forms
            for key in {*form, *forms[0]}
        )
