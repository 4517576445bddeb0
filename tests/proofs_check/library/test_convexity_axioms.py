"""The axioms of convex analysis hold of random envelopes and hulls, and need each side condition.

All data are small fractions, so ties and kinks are common. A quantifier ranges over chosen points.
"""

import os
import random
from fractions import Fraction
from itertools import product

import pytest
from flint import fmpq

from proofs_check.core.evaluation.convexity import Polytope
from proofs_check.core.evaluation.evaluator import Evaluator, Frame
from proofs_check.core.evaluation.numbers import Undefined
from proofs_check.core.evaluation.operations import entries, matmul
from proofs_check.core.facts import schema_of
from proofs_check.library.convexity import AXIOMS
from proofs_check.terms.build import conjuncts, number
from proofs_check.terms.point import Envelope, Hull, Point, Table

SCALE = int(os.environ.get("PROOFS_CHECK_FUZZ", "1"))
# Those on the line are the same text with products for `dot`.
CHOSEN = [name for name in AXIOMS if SCALE > 1 or not name.endswith("_1d")]
SMALL = [Fraction(text) for text in ("0", "0", "1", "1", "-1", "2", "1/2", "-1/2", "-2")]


def exact(x):
    return number(Fraction(int(x.p), int(x.q)) if isinstance(x, fmpq) else x)


class Sampling(Evaluator):
    def named(self, name):
        return next((self.value(x) for x in self.variables.point.values if x.name == name), None)

    def first(self, size, *names):
        return next((entries(x) for x in map(self.named, names) if x is not None), [fmpq(0)] * size)

    def instances(self, term, frame):
        if term.args[1:]:
            return super().instances(term, frame)
        x = term.bound[0]
        size = int(self.value(x.shape[0])) if x.shape else 1
        found = [[fmpq(1, 2)]] if x.name == "t" else getattr(self, f"for_{term.op}")(term, size, frame)
        return (Frame(frame, {x: point if x.shape else point[0]}) for point in found)

    def for_forall(self, term, size, frame):
        """Near z, or an outer variable, and far from it; towards the corners of a set; and along a line."""
        centre = entries(next(iter(frame.known.values())) if frame.bound else self.first(size, "z"))
        corners = getattr(self.named("K"), "vertices", [])
        ways = [[fmpq(a) for a in way] for way in product((1, -1), repeat=size)]
        ways += [[a - b for a, b in zip(corner, centre, strict=True)] for corner in corners]
        steps = (
            [fmpq(k, 2) for k in (0, 1, 2, 3, 5, 8, 200)]
            if term.args[0].op == "forall"
            else (0, fmpq(1, 64), 1, 99)
        )
        return [[a + step * b for a, b in zip(centre, way, strict=True)] for way in ways for step in steps]

    def for_exists(self, term, size, frame):
        """Whatever one of the axioms says there is."""
        f, x, y = self.named("f"), self.first(size, "x", "z"), self.named("y")
        if frame.bound:
            return self.mixed(f.subgradients(entries(next(iter(frame.known.values())))), self.secant(f, x, y))
        if term.args[0].op == "exists":
            return [[fmpq(999)] * size] if y is None else self.between(f, x, entries(y))
        if y is not None:
            return self.secant(f, x, y)
        p = self.first(size, "p")
        if (g := self.named("g")) is None:
            return self.mixed(f.subgradients(x), [p])
        b = self.named("b") or 1
        return self.mixed(
            g.subgradients(x), [[(c - a) / b for c, a in zip(p, s, strict=True)] for s in f.subgradients(x)]
        )

    def mixed(self, slopes, wanted):
        mixtures = (
            [a + fmpq(k, 12) * (b - a) for a, b in zip(slopes[0], slopes[-1], strict=True)] for k in range(13)
        )
        return [*slopes, *map(Polytope(slopes).nearest, wanted), *(mixtures if slopes[1:] else ())]

    def secant(self, f, x, y):
        y = x if y is None else y
        step = [b - a for a, b in zip(x, entries(y), strict=True)]
        return [[(f(y) - f(x)) * a / (matmul(step, step) or 1) for a in step]]

    def between(self, f, x, y):
        """Where the slope along the segment crosses its mean, which is at a short fraction."""

        def at(t):
            return [a + fmpq(*t.as_integer_ratio()) * (b - a) for a, b in zip(x, y, strict=True)]

        def excess(t):
            return matmul(f.subgradients(at(t))[0], [b - a for a, b in zip(x, y, strict=True)]) - f(y) + f(x)

        grid = [Fraction(k, 8) for k in range(9)]
        low, high = min(grid, key=excess), max(grid, key=excess)
        for _ in range(36):
            low, high = ((low + high) / 2, high) if excess((low + high) / 2) < 0 else (low, (low + high) / 2)
        return [at(low.limit_denominator(20_000))]


def drawn(name, rng):
    variables = {x.name: x for x in schema_of(name).variables}
    size = rng.choice([1, 1, 2]) if "d" in variables else 0

    def scalar():
        return number(rng.choice(SMALL))

    def vector():
        return tuple(scalar() for _ in range(size)) if size else scalar()

    def function():
        planes = tuple((vector(), rng.choice([number(0), scalar()])) for _ in range(rng.choice([1, 2, 2])))
        return Envelope(rng.choice([number(0), scalar()]), number(rng.choice([0, 1, 1, 2])), planes)

    def sequence(entry):
        return Table(tuple(((number(k),), entry()) for k in (1, 2)), entry())

    makers = {"function": function, "vector": vector, "set": lambda: Hull((vector(), vector()))}
    values = {key: makers.get(x.sort.kind, scalar)() for key, x in variables.items()}
    values |= {
        "d": number(size),
        "lo": number(1),
        "hi": number(2),
        "a": sequence(scalar),
        "w": sequence(vector),
    }
    if "h" in values and rng.random() < 0.8:
        values |= {
            "h": values["f"],
            "b": number(1),
            "c": number(0),
            "q": number(0),
            "p": values["f"].planes[0][0],
        }
        values |= rng.choice([{}, {"h": values["g"], "b": number(0), "c": number(1)}])
        values["p"] = (number(0),) * size if size else number(0)
    if "K" in values and rng.random() < 0.8:
        values |= {key: rng.choice(values["K"].vertices) for key in "xyz" if rng.random() < 0.8}

    def point():
        return Point({x: values[key] for key, x in variables.items()})

    for slope, place in (("s", "x"), ("p", "z")):
        if slope in variables and "h" not in variables and rng.random() < 0.7:
            at = Sampling(point())
            found = tuple(map(exact, rng.choice(at.named("f").subgradients(entries(at.named(place))))))
            values[slope] = found if size else found[0]
    if "q" in variables and "h" not in variables and rng.random() < 0.5:
        values["q"] = number(values["f"].curvature.value / 2)
    return point()


def holds(evaluator, formula):
    try:
        return evaluator.value(formula)
    except Undefined:
        return False


def conclusions(name, conditions):
    """At random points that meet the conditions."""
    rng = random.Random(name)
    for _ in range(2000 * SCALE):
        evaluator = Sampling(point := drawn(name, rng))
        if all(holds(evaluator, condition) for condition in conditions):
            yield holds(evaluator, schema_of(name).statement), point


def conditions_of(name):
    return [part for hypothesis in schema_of(name).hypotheses for part in conjuncts(hypothesis)]


@pytest.mark.parametrize("name", CHOSEN)
def test_an_axiom_holds_of_random_models(name):
    wanted = (1 if "definition" in name or "monotone" in name else 6) * SCALE
    for count, (true, point) in enumerate(conclusions(name, conditions_of(name)), 1):
        assert true, str(point)
        if count == wanted:
            return
    pytest.fail("too few points met its side conditions")


# An envelope is always weakly convex, so none shows that these are needed; -|u| would.
BEYOND_ENVELOPES = ("fermat_sum", "fermat_constrained", "subgradient_exists", "mean_value")
NEEDED = [
    (name, part)
    for name in CHOSEN
    for part in conditions_of(name)
    if not (name.startswith(BEYOND_ENVELOPES) and part.op != "forall" and part.op != "contains")
    # The last condition of smoothness has no value without the first.
    and (name.removesuffix("_1d"), part.op) != ("smooth_by_definition", "differentiable")
]


@pytest.mark.parametrize(("name", "dropped"), NEEDED, ids=lambda x: str(x)[:30])
def test_an_axiom_fails_without_a_side_condition(name, dropped):
    kept = [part for part in conditions_of(name) if part is not dropped]
    assert any(not true for true, _ in conclusions(name, kept))
