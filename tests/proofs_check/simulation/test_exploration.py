import inspect
import math
from itertools import product

import pytest

from proofs_check import Section, mean_of, never, probability_of, value_of
from proofs_check.budget import Budget
from proofs_check.running.examine import examine
from proofs_check.simulation import campaign, exploration


def tried(run, over, **context):
    seen = []
    assert run(never(lambda n, x: seen.append((n, x)), over=over, points=1), **context).status == "tested"
    return set(seen)


@pytest.mark.parametrize(
    ("over", "assume", "corners"),
    [
        ({"n": (1, 1000), "x": (-1, 1)}, [], set(product((1, 1000), (-1, 1)))),
        ({"n": [5, 9, 1, 7], "x": ("1/n", "n")}, [], {(1, 1), (9, 1 / 9), (9, 9)}),
        ({"n": (1, 60), "x": range(10, 51)}, ["x >= n"], {(1, 10), (1, 50), (10, 10), (50, 50)}),
        ({"n": (0, 9), "x": (0, 64)}, ["0 < n < 9", "0 < x < 64"], set(product((1, 8), (0.05, 63.95)))),
        ({"n": (0, 64), "x": (0, 64)}, ["n + x <= 20"], {(0, 0), (20, 0), (0, 20)}),
    ],
)
def test_the_corners_of_what_meets_the_hypotheses_are_tried(run, over, assume, corners):
    assert corners <= tried(run, over, assume=assume)


@pytest.mark.parametrize(
    ("ends", "fails"),
    [((100, 100_000), lambda n: n % 2), ((0, 1000), lambda n: 0 < n < 6)],
    ids=["odd", "small"],
)
def test_a_wide_range_holds_odd_and_small_integers(run, ends, fails):
    assert run(never(lambda n: {"n": n} if fails(n) else None, over={"n": ends})).status == "refuted"


def test_a_small_space_is_tried_whole(run):
    seen = []
    run(never(lambda n, x: seen.append((n, x)), over={"n": (1, 6), "x": [1, 2, 3, 4, 5]}))
    assert sorted(seen) == list(product(range(1, 7), range(1, 6)))


@pytest.mark.parametrize("seed", range(5))
def test_a_bound_that_fails_only_at_a_corner_is_refuted(run, seed):
    def error(rng, runs, n, x):
        return rng.chisquare(1, runs) * (2.8 if (n, x) == (1000, 0.01) else 1)

    options = {"over": {"n": (1, 1000), "x": ("1/100", 1)}, "seed": seed}
    for claim in (
        mean_of(error, "<=", 1, within=(0, None), **options),
        mean_of(error, "<=", 1, within=(0, None), runs=1000, **options),
        probability_of(error, "<=", "0.05", event=(">", 4), **options),
    ):
        result = run(claim)
        assert (result.status, result.witness) == ("refuted", {"n": "1000", "x": "0.01"})


def test_among_too_many_corners_the_worst_is_found(monkeypatch):
    for module in (campaign, exploration):
        monkeypatch.setattr(module, "MOST_CORNERS", 16)
    names = [f"x{k}" for k in range(9)]

    def alternating(**x):
        return math.prod(x[name] ** (-1) ** k for k, name in enumerate(names))

    alternating.__signature__ = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
    )

    def result(bound):
        experiment = value_of(
            alternating, "<=", bound, tolerance=0, over=dict.fromkeys(names, (1, 2)), points=1
        )
        claim = Section("S", vars=dict.fromkeys(names, "real")).experiment("e", experiment)
        return examine(claim, (), Budget(60))

    assert result(31).status == "refuted"
    assert "only some of the 512 corners" in result(32).reason


def test_the_points_are_those_of_the_seed_in_every_version(run):
    result = run(never(lambda: None, over={"n": (1, 50), "x": (0, 64)}, points=2))
    points = [tuple(point["parameters"].values()) for point in result.simulation["points"]]
    assert points == [("1", "0"), ("1", "64"), ("50", "0"), ("50", "64"), ("43", "49"), ("8", "0")]
