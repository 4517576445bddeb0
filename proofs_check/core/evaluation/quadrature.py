"""Rigorous expectations of a function of one normal or chi-square quantity, where there is no closed form.

Arb integrates up to a radius. Beyond it, the integrand is bounded by an exponential.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from math import prod

from flint import acb, arb, ctx

from proofs_check.core.evaluation.gaussian import GaussianBox
from proofs_check.core.evaluation.numbers import ZERO, Number, Real, Undecided, ball_of, sign
from proofs_check.core.evaluation.scalars import bounds, enclose, integer_in
from proofs_check.operators import FUNCTIONS, RELATIONS
from proofs_check.operators.records import Growth
from proofs_check.terms.tree import Term, subterms

MAX_EVALUATIONS = 4_000
MAX_RADIUS = 400
_TOLERANCE_BITS = 40
_NAN = acb(arb.nan(), arb.nan())


@dataclass(frozen=True)
class GaussianLaw:
    """offset + scale * g, with g standard normal; or offset + scale * g^2, with g chi-distributed."""

    offset: arb
    scale: arb
    #: The degrees of freedom of g, or 0 if it is normal.
    freedom: int = 0

    @staticmethod
    def of(x: Number, region: GaussianBox) -> GaussianLaw | None:
        terms = region.terms_of(x)
        if (
            region.ranges
            or region.spheres
            or region.decays
            or region.picks
            or any(exponent for _, exponent in terms)
        ):
            return None
        parts = {monomial: c for (monomial, _), c in terms.items()}
        offset = ball_of(parts.pop((), ZERO))
        if all(len(monomial) == 1 for monomial in parts):
            variance = sum((c * c * region.variances[k] for (k,), c in parts.items()), ZERO)
            return GaussianLaw(offset, ball_of(variance).sqrt())
        if any(len(monomial) != 2 or monomial[0] != monomial[1] for monomial in parts):
            return None
        first, *others = (c * region.variances[k] for (k, _), c in parts.items())
        return (
            None
            if any(sign(other - first) for other in others)
            else GaussianLaw(offset, ball_of(first), len(parts))
        )

    def at(self, g: acb) -> acb:
        return self.offset + self.scale * (g * g if self.freedom else g)

    @property
    def normaliser(self) -> arb:
        half = arb(self.freedom) / 2
        return 2 ** (half - 1) * half.gamma() if self.freedom else (2 * arb.pi()).sqrt()


def expectation(body: Term, source: Term, law: GaussianLaw, constants: Mapping[Term, arb]) -> Number:
    """`body` is a function of `source`, which has this law, and of the constants."""
    ends = {term: (ball, ball) for term, ball in constants.items()}
    positive = bool(law.freedom) and law.scale > 0
    whole_line = ends | {source: (law.offset if positive else arb.neg_inf(), arb.pos_inf())}

    def largest(term: Term, least: bool = False) -> arb:
        if (found := bounds(term, whole_line)) is None:
            raise Undecided
        low, high = found
        return (low if low > 0 else -high if high < 0 else arb(0)) if least else max(abs(low), abs(high))

    size, degree, rate = _growth(body, source, law, largest)
    weight = max(law.freedom - 1, 0)
    # As 1 + |g| <= exp |g|, the integrand is at most size * exp(rate |g| - g^2 / 2) / normaliser.
    rate += degree + weight
    if not (size.is_finite() and 2 * rate + 12 < MAX_RADIUS):
        raise Undecided
    radius = (2 * rate + 12).upper().ceil().mid()
    tails = size * (rate * rate / 2).exp() * (2 * arb.pi()).sqrt() * ((radius - rate) / arb(2).sqrt()).erfc()

    def integrand(g: acb, analytic: bool) -> acb:
        density = (-g * g / 2).exp() * prod([g] * weight) / law.normaliser
        if analytic or not g.imag.is_zero():
            known = {term: acb(ball) for term, ball in constants.items()}
            return _continued(body, known | {source: law.at(g)}) * density
        x = law.at(g).real
        low = max(x.lower(), law.offset.lower()) if positive else x.lower()
        found = bounds(body, ends | {source: (low, x.upper())})
        return found[0].union(found[1]) * density if found else _NAN

    tolerance = arb(2) ** -_TOLERANCE_BITS
    with ctx.workprec(2 * _TOLERANCE_BITS):
        start = 0 if law.freedom else -radius
        inner = acb.integral(integrand, start, radius, tolerance, tolerance, eval_limit=MAX_EVALUATIONS)
    return Real(inner.real + arb(0, (tails / law.normaliser).upper()), "opaque", object())


@lru_cache(maxsize=64)
def integral_ball(node: Term) -> tuple[Fraction, Fraction] | None:
    """Bounds on a proper integral with no parameters, if its integrand is defined and bounded."""
    (x,), body = node.bound, node.args[0]
    parts = list(subterms(body))
    if node.free or any(part.bound or part.shape for part in parts):
        return None

    def integrand(z: acb, analytic: bool) -> acb:
        if analytic or not z.imag.is_zero():
            return _continued(body, constants | {x: z})
        found = bounds(body, {x: (z.real.lower(), z.real.upper())})
        return acb(found[0].union(found[1])) if found else _NAN

    tolerance = arb(2) ** -_TOLERANCE_BITS
    with ctx.workprec(2 * _TOLERANCE_BITS):
        fixed = [part for part in parts if part.sort.is_scalar and not part.free]
        balls = {part: enclose(part, {}) for part in (*fixed, *node.args[1:])}
        if any(ball is None for ball in balls.values()):
            return None
        constants = {part: acb(ball) for part, ball in balls.items() if ball is not None}
        low, high = (constants[end] for end in node.args[1:])
        area = acb.integral(integrand, low, high, tolerance, tolerance, eval_limit=MAX_EVALUATIONS).real
        if not abs(area) < 2**200:
            return None
        ends = ((area * 10**12).lower().floor(), (area * 10**12).upper().ceil())
    if not all(end.is_exact() for end in ends):
        return None
    return Fraction(integer_in(ends[0]), 10**12), Fraction(integer_in(ends[1]), 10**12)


def _growth(term: Term, source: Term, law: GaussianLaw, largest: Callable[..., arb]) -> tuple[arb, arb, arb]:
    """C, k and c such that |term| <= C (1 + |g|)^k exp(c |g|). The term is defined everywhere."""
    op, none = term.op, arb(0)
    if term is source:
        return abs(law.offset) + abs(law.scale), arb(2 if law.freedom else 1), none
    if (bound := largest(term)).is_finite():
        return bound, none, none
    parts = [_growth(arg, source, law, largest) for arg in term.args[op == "if" :]]
    sizes, degrees, rates = ([x.upper() for x in column] for column in zip(*parts, strict=True))
    if op == "mul":
        return prod(sizes, start=arb(1)), sum(degrees, none), sum(rates, none)
    if op == "div":
        return sizes[0] / largest(term.args[1], least=True), degrees[0], rates[0]
    if op == "log":
        return sizes[0] + abs(largest(term.args[0], least=True).log()), degrees[0], rates[0]
    if op == "sqrt" or (op == "pow" and term.args[1].op == "number" and term.args[1].value > 0):
        exponent = arb(0.5) if op == "sqrt" else largest(term.args[1])
        return (sizes[0] + 1) ** exponent, degrees[0] * exponent, rates[0] * exponent
    growth = FUNCTIONS[op].growth if op in FUNCTIONS else None
    if op in ("add", "neg", "if") or growth is Growth.LINEAR:
        return sum(sizes, arb(growth is Growth.LINEAR)), max(degrees), max(rates)
    if growth is Growth.EXPONENTIAL and degrees[0] <= 1 and rates[0] == 0:
        return sizes[0].exp(), none, sizes[0]
    raise Undecided


def _continued(term: Term, known: dict[Term, acb]) -> acb:
    """The analytic continuation over a complex ball that meets the real line, or no finite ball."""
    if term not in known:
        known[term] = _continuation(term, known)
    return known[term]


def _continuation(term: Term, known: dict[Term, acb]) -> acb:
    op = term.op
    if op == "if":
        chosen = _constant_truth(term.args[0], known)
        return _NAN if chosen is None else _continued(term.args[1 if chosen else 2], known)
    args = [_continued(arg, known) for arg in term.args]
    x, y = args[0], args[-1]
    if not all(arg.is_finite() for arg in args):
        return _NAN
    if op in ("add", "mul"):
        return sum(args[1:], x) if op == "add" else prod(args[1:], start=x)
    if op in ("neg", "div"):
        return -x if op == "neg" else x / y
    if op == "pow":
        return x.pow(y, analytic=True)
    if op in ("Abs", "Max", "Min"):

        def chosen_of(a: acb, b: acb) -> acb:
            gap = (b - a if op == "Min" else a - b).real
            return a if gap > 0 else b if gap < 0 else _NAN

        return reduce(chosen_of, [x, -x] if op == "Abs" else args)
    found = FUNCTIONS[op].continued(x) if op in FUNCTIONS else None
    return _NAN if found is None else acb(found)


def _constant_truth(formula: Term, known: dict[Term, acb]) -> bool | None:
    if formula.op in RELATIONS:
        left, right = (_continued(side, known).real for side in formula.args)
        side = (left > right) - (left < right)
        return side in RELATIONS[formula.op].holds_at if side else None
    truths = [_constant_truth(part, known) for part in formula.args]
    if None in truths or formula.op not in ("and", "or", "not"):
        return None
    return all(truths) if formula.op == "and" else any(truths) == (formula.op == "or")
