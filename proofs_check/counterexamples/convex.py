"""Models of convex functions and sets in a few cells: quadratics, Huber functions, kinks and boxes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import IntEnum
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from proofs_check.core.evaluation.operations import entrywise
from proofs_check.core.sequent import Sequent
from proofs_check.counterexamples.folding import fold, minus
from proofs_check.errors import InputError
from proofs_check.operators.convexity import CONVEXITY_OPS
from proofs_check.terms import build
from proofs_check.terms.build import FALSE, ONE, TRUE, ZERO, make
from proofs_check.terms.point import Envelope, Hull, Value
from proofs_check.terms.tree import Sort, Term, subterms

_HALF = Fraction(1, 2)
_MAX_BOX = 4


class Bend(IntEnum):
    """What is added to a quadratic."""

    NONE = 1
    HUBER = 2
    KINK = 3


def needs_models(sequent: Sequent) -> bool:
    """Whether something is assumed of an unknown function or set everywhere."""
    return any(
        (t.op in CONVEXITY_OPS and any(x.sort.result for x in t.free))
        or (
            t.op == "forall" and len(t.bound[0].shape) == 1 and any(x.sort.kind == "function" for x in t.free)
        )
        for t in subterms(*sequent.formulas)
    )


def has_orbits(sequent: Sequent) -> bool:
    """Whether an equation on vectors is assumed for all integers."""
    universal = (h for h in subterms(*sequent.hypotheses) if h.op == "forall" and len(h.args) == 1)
    return any(
        t.op == "eq" and t.args[0].op == "index" and t.args[0].shape for h in universal for t in subterms(h)
    )


def _dot(left: list[Term], right: list[Term]) -> Term:
    return fold("add", *map(partial(fold, "mul"), left, right))


def _clipped(x: Term, low: Term, high: Term) -> Term:
    return fold("Max", low, fold("Min", x, high))


def _listed(x: Any) -> list[Term]:
    return x if isinstance(x, list) else [x]


class BentQuadratic:
    """height + <slope, v> + curvature/2 |v|^2 + h(<axis, v>), for v = u - anchor.

    h is least at 0, and its slopes run from -skew to 1: gradually, with curvature `stiffness`, or at once.
    """

    def __init__(self, cell: Callable[[], Term], space: Sort, size: int, bend: Bend) -> None:
        self.bend, self.is_scalar, self.conditions = bend, not space.shape, list[Term]()
        self.curvature, self.height = cell(), cell()
        self.slope = [cell() for _ in range(size)]
        self.anchor, self.axis, self.skew, self.stiffness = [ZERO] * size, [ZERO] * size, ZERO, ONE
        self._cell, self._placed = cell, False
        if bend is not Bend.NONE:
            self.axis, self.skew = [cell() for _ in range(size)], cell()
            self.stiffness = cell() if bend is Bend.HUBER else ONE
            self.conditions = [
                fold("ge", self.skew, 0),
                fold("gt", self.stiffness, 0),
                fold("gt", self.axis[0], 0),
            ]

    def place(self, anchor: Any = None) -> Any:
        """Its anchor, which is fixed by the first call."""
        if not self._placed:
            self.anchor = [self._cell() for _ in self.slope] if anchor is None else _listed(anchor)
            self._placed = True
        return self.anchor[0] if self.is_scalar else self.anchor

    def _from_anchor(self, point: Any) -> tuple[list[Term], Term, Term]:
        """v, <axis, v>, and the slope of h there."""
        self.place(self.anchor if self.bend is Bend.NONE else None)
        v = [ZERO if a is b else minus(a, b) for a, b in zip(_listed(point), self.anchor, strict=True)]
        along, least = _dot(self.axis, v), fold("neg", self.skew)
        if along is ZERO:
            return v, ZERO, ZERO
        if self.bend is Bend.KINK:
            return v, along, fold("if", fold("gt", along, 0), 1, fold("if", fold("lt", along, 0), least, 0))
        return (
            v,
            along,
            _clipped(fold("div", fold("mul", self.stiffness, along), _dot(self.axis, self.axis)), least, ONE),
        )

    @property
    def _smoothing(self) -> Term:
        return fold("div", 1, self.stiffness) if self.bend is Bend.HUBER else ZERO

    def __call__(self, point: Any) -> Term:
        v, along, share = self._from_anchor(point)
        rounding = fold("mul", -_HALF, self._smoothing, _dot(self.axis, self.axis), share, share)
        bowl = fold("mul", _HALF, self.curvature, fold("add", *(fold("pow", x, 2) for x in v)))
        return fold("add", self.height, _dot(self.slope, v), bowl, fold("mul", share, along), rounding)

    def _sloped(self, share: Term, v: list[Term]) -> list[Term]:
        parts = zip(self.slope, v, self.axis, strict=True)
        return [fold("add", p, fold("mul", self.curvature, x), fold("mul", share, e)) for p, x, e in parts]

    def operation(self, op: str, *operands: Any) -> Any:
        c, kinked = self.curvature, self.bend is Bend.KINK
        if op in ("grad", "subgradient"):
            v, _, share = self._from_anchor(operands[0])
            gradient = self._sloped(share, v)
            if op == "subgradient":
                return fold("and", *map(partial(fold, "eq"), _listed(operands[1]), gradient))
            return gradient[0] if self.is_scalar else gradient
        if op == "differentiable":
            return (
                TRUE if not kinked else fold("ne", self._from_anchor(*operands)[1], 0) if operands else FALSE
            )
        bound = (*operands, ZERO)[0]
        if op == "smooth":
            greatest = fold("add", c, self.stiffness) if self.bend is Bend.HUBER else c
            return (
                FALSE
                if kinked
                else fold("and", fold("le", greatest, bound), fold("ge", c, fold("neg", bound)))
            )
        if op == "lipschitz":
            ends = (self._sloped(share, [ZERO] * len(self.axis)) for share in (ONE, fold("neg", self.skew)))
            short = (
                fold("le", fold("add", *(fold("pow", x, 2) for x in g)), fold("pow", bound, 2)) for g in ends
            )
            return fold("and", fold("eq", c, 0), fold("ge", bound, 0), *short)
        return fold("ge", c, bound)

    def closed(self, close: Callable[[Term], Value]) -> Envelope:
        m, s = self.anchor, self._smoothing
        base = self._sloped(ZERO, [fold("neg", x) for x in m])
        height = fold(
            "add", minus(self.height, _dot(self.slope, m)), fold("mul", _HALF, self.curvature, _dot(m, m))
        )
        planes = []
        for share in (ZERO,) if self.bend is Bend.NONE else (fold("neg", self.skew), ONE):
            slope = tuple(
                close(fold("add", p, fold("mul", share, e))) for p, e in zip(base, self.axis, strict=True)
            )
            lift = fold(
                "mul",
                s,
                fold("add", fold("mul", _HALF, _dot(base, base)), fold("mul", share, _dot(base, self.axis))),
            )
            intercept = fold("add", minus(height, fold("mul", share, _dot(self.axis, m))), lift)
            planes.append((slope[0] if self.is_scalar else slope, close(intercept)))
        return Envelope(close(self.curvature), close(s), tuple(planes))


class Cuboid:
    def __init__(self, cell: Callable[[], Term], size: int) -> None:
        self.sides = [(cell(), cell()) for _ in range(size)]
        self.conditions = [fold("le", *side) for side in self.sides] + [FALSE] * (size > _MAX_BOX)

    def operation(self, op: str, point: list[Term]) -> Any:
        pairs = list(zip(point, self.sides, strict=True))
        if op == "project":
            return [_clipped(x, *side) for x, side in pairs]
        return fold(
            "and", *(fold("and", fold("le", low, x), fold("le", x, high)) for x, (low, high) in pairs)
        )

    def stops(self, point: list[Term], gradient: list[Term]) -> Term:
        """That no step from the point against the gradient stays in the box."""

        def along(x: Term, g: Term, low: Term, high: Term) -> Term:
            at = partial(fold, "eq", x)
            ends = fold("and", at(low), fold("ge", g, 0)), fold("and", at(high), fold("le", g, 0))
            return fold("or", fold("eq", g, 0), *ends)

        return fold(
            "and", *(along(x, g, *side) for x, g, side in zip(point, gradient, self.sides, strict=True))
        )

    def corners(self) -> list[list[Term]]:
        return list(map(list, product(*self.sides[:_MAX_BOX])))

    def closed(self, close: Callable[[Term], Value]) -> Hull:
        return Hull(tuple(dict.fromkeys(tuple(map(close, corner)) for corner in self.corners())))


def slope_of(term: Term, u: Term) -> Term | None:
    """A number's gradient in u, or the factor of u in an affine vector. It is None for 0."""
    op, args = term.op, term.args
    if u not in term.free or term is u:
        return ONE if term is u else None
    if op == "pow" and args[0].op == "sqrt" and args[1] is build.number(2):
        return slope_of(args[0].args[0], u)
    if op == "apply" and len(args) == 2:
        parts = [(args[1], [make("grad", *args)])]
    elif op in ("add", "neg"):
        parts = [(arg, [build.number(1 if op == "add" else -1)]) for arg in args]
    elif op == "dot":
        parts = [_without_matrices(*args), _without_matrices(*args[::-1])]
    elif op == "mul":
        parts = [(arg, [*args[:k], *args[k + 1 :]]) for k, arg in enumerate(args)]
    elif op == "div" and u not in args[1].free:
        parts = [(args[0], [build.div(1, args[1])])]
    elif op == "pow" and args[1].op == "number":
        parts = [(args[0], [args[1], build.power(args[0], args[1].value - 1)])]
    else:
        raise InputError(f"`{term}` has no gradient that is known here")
    return build.add(*(build.mul(inner, *factors) for arg, factors in parts if (inner := slope_of(arg, u))))


def _without_matrices(vector: Term, other: Term) -> tuple[Term, list[Term]]:
    """The two sides of an inner product, with the matrices that act on the first moved to the second."""
    if vector.op != "matmul":
        return vector, [other]
    left, right = vector.args
    if len(left.shape) == 2:
        return _without_matrices(right, make("matmul", other, left))
    return _without_matrices(left, make("matmul", right, other))


def taken_at(formula: Term, u: Term) -> Iterator[Term]:
    """The values of functions at u."""
    return (t for t in subterms(formula) if t.op == "apply" and t.args[1:] == (u,))


def anchor_of(universal: Term) -> Term | None:
    """The point at which a hypothesis on all points compares a function with itself."""
    u, body = universal.bound[0], universal.args[0]
    functions = {t.args[0] for t in taken_at(body, u)}
    inner = {x for t in subterms(body) for x in t.bound} | {u}
    values = (t for t in subterms(body) if t.op == "apply" and t.args[0] in functions)
    return next((t.args[1] for t in values if t.free.isdisjoint(inner)), None)


def for_all(universal: Term, size: int, ground: Callable[[Term, Any], Any]) -> Term:
    """Conditions under which it is likely to hold: at a few points, and where its margin is least.

    `ground(term, value)` writes out a term with that value for the bound variable.
    """
    u, body, region = universal.bound[0], universal.args[0], None
    if body.op == "implies" and body.args[0].op == "contains" and body.args[0].args[0] is u:
        body, region = body.args[1], ground(body.args[0].args[1], None)
    models = [
        ground(t.args[0], None) for t in subterms(body) if t.op in ("apply", "grad") and t.args[1:] == (u,)
    ]
    models = [model for model in models if isinstance(model, BentQuadratic)]
    anchor, conditions = anchor_of(universal), []
    origin: Any = [ZERO] * size if u.shape else ZERO
    centre = ground(anchor, None) if anchor else models[0].place() if models and body.op != "eq" else origin
    if body.op in ("le", "ge") and any(taken_at(body, u)):
        try:
            slope = slope_of(build.sub(*body.args[:: -1 if body.op == "le" else 1]), u)
        except InputError:
            slope = None
        if slope and slope.shape == u.shape:
            gradient = _listed(ground(slope, centre))
            flat = fold("and", *(fold("eq", g, 0) for g in gradient))
            conditions = [region.stops(centre, gradient) if region else flat]
            # At its anchor it is tight, and if its margin is convex that is all.
            if anchor:
                return conditions[0]
    elif models and not region and body.op in ("le", "lt") and u not in body.args[1].free:
        conditions = [fold("eq", model.curvature, 0) for model in models]
    steps = (0, 1, -1) if body.op == "eq" else (0, 1000, -1000) if conditions else (0, 1, -30)
    points = region.corners() if region else (entrywise(partial(fold, "add", k), centre) for k in steps)
    return fold("and", *conditions, *(ground(body, point) for point in points))
