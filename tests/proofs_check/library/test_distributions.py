"""Each row of the table of laws, against its own density or masses."""

import math

import numpy as np
import pytest
from scipy import integrate

from proofs_check.library.distributions import DISTRIBUTIONS

NAMES = {
    **{name: getattr(math, name) for name in ("exp", "sqrt", "pi", "floor", "factorial")},
    "oo": math.inf,
    "Abs": abs,
    "Gamma": math.gamma,
    "binomial": math.comb,
    "Piecewise": lambda *cases: next(value for value, holds in cases if holds),
}
ROWS = {
    "generating": lambda x, s: math.exp(s * x),
    "of_square": lambda x, s: math.exp(s * x * x),
    "distance": lambda x, s: abs(x - s),
    "tail": lambda x, s: x > s,
}


@pytest.mark.parametrize("law", [it for it in DISTRIBUTIONS if not it.pair], ids=lambda it: it.names)
def test_a_record_agrees_with_its_density(law):
    used = set()
    for a, b in ((0, 0.8), (0.3, 1.25), (3, 3.5)):
        a = a * ("a" in law.parameters)

        def at(formula, s=0, a=a, b=b):
            return eval(formula, NAMES | {"a": a, "b": b, "m": 2, "n": 7, "s": s, "k": s})

        def mean(f, *kinks, at=at):
            low, high = max(at(law.low), -90), min(at(law.high), 90)
            if law.mass:
                return sum(f(k) * at(law.mass, k) for k in range(low, high + 1))
            ends = np.unique(np.clip([low, high, at("a"), *kinks], low, high))
            return integrate.quad(lambda x: f(x) * at(law.density, x), low, high, points=ends)[0]

        if not all(map(at, law.given)):
            continue
        for n, moment in enumerate(("1", *law.moments)):
            assert mean(lambda x, n=n: x**n) == pytest.approx(at(moment), rel=1e-4, abs=1e-6)
        for row, f in ROWS.items():
            record = getattr(law, row)
            for s in (-0.05, 0.05, *(a, 2.5, 4) * (row in ("distance", "tail"))):
                if record and at(record[0], s) and not (row == "generating" and b > 3):
                    used.add(row)
                    assert mean(lambda x, f=f, s=s: f(x, s), s) == pytest.approx(at(record[1], s), abs=1e-4)
        for s in (-1, 0.5) if law.proxy else ():
            bound = math.exp(s * at(law.moments[0]) + at(law.proxy) * s * s / 2)
            assert mean(lambda x, s=s: math.exp(s * x)) <= bound * (1 + 1e-6)
    assert used == {row for row in ROWS if getattr(law, row)}
