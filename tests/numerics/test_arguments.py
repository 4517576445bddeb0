import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import numerics as nm

GD, EYE, SMALL = nm.GradientDescent(eta=0.1), np.eye(2), nm.StackedRotations(d=2, m=1, sigma=1)

REFUSED = {
    "X has 2 rows but y has 3": lambda: nm.fit(GD, EYE, [1, 2, 3]),
    r"X\[1, 0\] is nan": lambda: nm.fit(GD, [[1, 0], [np.nan, 1]], [1, 2]),
    r"y\[1\] is -inf": lambda: nm.fit(GD, EYE, [1, -np.inf]),
    r"y must be .* got shape \(2, 1\)": lambda: nm.fit(GD, EYE, [[1], [2]]),
    "X must be non-empty": lambda: nm.fit(GD, np.empty((0, 2)), []),
    "X must be an array of real numbers": lambda: nm.fit(GD, [[1, 2], [3]], [1, 2]),
    "complex": lambda: nm.fit(GD, EYE * 1j, [1, 2]),
    "masked": lambda: nm.fit(GD, EYE, np.ma.array([1, 2], mask=[0, 1])),
    "fitted on 2": lambda: nm.fit(GD, EYE, [1, 2]).predict([[1, 2, 3]]),
    "not linear": lambda: nm.fit(nm.DenseNet(eta=0.1), EYE, [1, 2]).weights,
    "eta must be at least 0": lambda: nm.Spindly(eta=-1),
    "eta must be a finite": lambda: nm.EG(eta=np.nan),
    "beta must be positive": lambda: nm.EGU(eta=1, beta=0),
    "penalty must be a finite": lambda: nm.Ridge(penalty="1"),
    "factors must be one of": lambda: nm.Priming(factors="spearman"),
    "m must be an integer": lambda: nm.StackedRotations(d=2, m=1.5, sigma=1),
    "power of 2": lambda: nm.StackedHadamard(d=6, m=1, sigma=1),
    "target has 1 entries": lambda: nm.RandomSigns(d=2, n=2, sigma=0, target=[1]),
    "k must be at most": lambda: nm.sparse_target(2, k=3),
    "gram has shape": lambda: nm.Statistics(n=1, moment=[1, 2, 3], gram=EYE),
    "runs must be at least 1": lambda: nm.simulate(GD, SMALL, runs=0),
    "table of errors": lambda: nm.simulate(GD, SMALL, runs=10**9, steps=400),
    "over the limit": lambda: nm.simulate(GD, nm.StackedRotations(d=10**5, m=9, sigma=1), runs=1, dense=True),
    "dense=True": lambda: nm.simulate(nm.Online(GD), SMALL, runs=1),
    "without Online": lambda: nm.fit(nm.Online(nm.Ridge(penalty=1)), EYE, [1, 2]),
    "a learner is a callable": lambda: nm.fit(nm.LeastSquares, EYE, [1, 2]),
    "data.shape": lambda: nm.simulate(lambda data, rng: np.zeros(2), SMALL, runs=3),
    "yielded no model": lambda: nm.fit(lambda data, rng: iter([]), EYE, [1, 2]),
    "one number an input": lambda: nm.fit(lambda data, rng: np.copy, EYE, [1, 2]),
    "can show no violation": lambda: nm.check_rotation_invariance(GD, samples=10),
    "or your own X and y; got only ndarray": lambda: nm.simulate(GD, EYE, runs=1),
    "has its own labels": lambda: nm.check_rotation_invariance(GD, SMALL, [1, 2]),
    "leaves none to train on": lambda: nm.simulate(GD, EYE, [1, 2], runs=1, holdout=0.9),
    "holdout must be positive": lambda: nm.simulate(GD, EYE, [1, 2], runs=1, holdout=0),
    "holdout is for your own": lambda: nm.simulate(GD, SMALL, runs=1, holdout=0.5),
    "data must be Examples": lambda: nm.trajectory(GD, EYE, steps=1),
    "callable such as": lambda: nm.Online(nm.EG),
    "not symmetric": lambda: nm.Statistics(n=1, moment=[1, 1], gram=[[1, 5], [0, 1]]),
    "must give real ones": lambda: nm.fit(lambda data, rng: np.ones(2) * 1j, EYE, [1, 2]),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_input_is_refused_with_its_cause(message):
    with pytest.raises(ValueError, match=message):
        REFUSED[message]()


def test_every_learner_is_made_as_the_manuals_table_shows():
    page = (Path(__file__).parents[2] / "notes" / "numerics.md").read_text("utf-8")
    table = re.findall(r"`(\w+)\(([^)]*)\)`", page[page.index("| learner |") : page.index("`Online(")])
    assert len(table) == 15
    for name, listed in table:
        names = re.findall("[a-z]+", listed)
        values = {key: "pearson" if key == "factors" else k + 1 for k, key in enumerate(names)}
        assert getattr(nm, name)(*values.values()) == getattr(nm, name)(**values)


def test_exact_numbers_and_integer_arrays_are_accepted():
    learner = nm.GradientDescent(eta=Fraction(1, 2))
    assert nm.fit(learner, np.eye(2, dtype=np.uint8) * 200, [200, 0]).weights.tolist() == [20_000, 0]


def test_a_learner_cannot_change_the_callers_data():
    X = np.eye(2)
    with pytest.raises(ValueError, match="read-only"):
        nm.fit(lambda data, rng: data.X.fill(0), X, [1, 2])
    assert X.flags.writeable
