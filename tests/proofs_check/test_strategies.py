from fractions import Fraction
from random import Random

import numpy as np
import pytest
from hypothesis import find, given, settings

from proofs_check import InputError, Section, never, points
from proofs_check.claims.section import recording

seeded = settings(max_examples=25, derandomize=True, database=None, deadline=None)
SCALARS = {"x": "real", "y": "real", "n": "integer"}


def drawn(strategy):
    found = []
    seeded(given(strategy)(lambda point: found.append(point) and None))()
    return found


@pytest.mark.parametrize(
    ("types", "assume", "holds"),
    [
        (SCALARS, ["x + y == 1", "0 < x < y"], lambda x, y, n: x + y == 1 and 0 < x < y),
        (SCALARS, ["x**2 + y**2 == 1"], lambda x, y, n: x**2 + y**2 == 1),
        (SCALARS, ["x*y == n", "n > 10**6"], lambda x, y, n: x * y == n > 10**6 and type(n) is int),
        ({"w": "vector(d)"}, ["norm(w) == 1"], lambda w, d: w @ w == 1 and w.shape == (d,)),
        (
            {"p": "vector(d)"},
            ["ForAll(p[i] >= 0, (i, 1, d))", "Sum(p[i], (i, 1, d)) == 1"],
            lambda p, d: min(p) >= 0 and sum(p) == 1,
        ),
        ({"X": "matrix(n, 2)"}, ["X.T @ X == n*eye(2)"], lambda X, n: (np.diag([n, n]) == X.T @ X).all()),
    ],
)
def test_points_are_exact_varied_and_meet_the_hypotheses(types, assume, holds):
    found = drawn(points(Section("S", vars=types, assume=assume)))
    assert all(holds(**point) for point in found)
    assert {type(x) for point in found for value in point.values() for x in np.array(value, object).flat} <= {
        int,
        Fraction,
    }
    assert len(set(map(str, found))) >= 8


def test_over_confines_them_and_a_simulation_brings_its_own():
    over = {"n": [2, 4, 8], "x": ("n", "2*n")}
    section = Section("S", vars=SCALARS, assume=["x > 3"])
    claim = section.experiment("e", never(lambda: None, over=over))
    for strategy in (points(section, over=over), points(claim)):
        found = drawn(strategy)
        assert {point["n"] for point in found} == {2, 4, 8}
        assert all(point["n"] <= point["x"] <= 2 * point["n"] and point["x"] > 3 for point in found)


def test_a_failure_shrinks_to_the_least_point():
    claim = Section("S", vars=SCALARS).claim("c", "y < 137", assume=["y == n + x"])
    strategy = points(claim, over={"n": (1, 1000), "x": (0, 1)})
    least = find(
        strategy, lambda point: point["y"] >= 137, settings=settings(database=None), random=Random(0)
    )
    assert least == {"n": 137, "x": 0, "y": 137}


def test_a_point_evaluates_formulas_and_making_it_adds_no_claim():
    section = Section("S", vars={"v": "vector(2)", "g": "sequence"}, let={"r": "norm(v)"})
    with recording() as made:
        point = drawn(points(section.given(assume=["v[1] == 3", "v[2] == 4"])))[0]
    assert (point.value("r/2"), made, section.claims) == (2.5, [], [])
    with pytest.raises(InputError, match="needs a value for `g`"):
        point.value("g[1]")


@pytest.mark.parametrize(
    ("assume", "over", "cause"),
    [
        (["x > y", "y > x"], None, "no point .* `x > y`, `y > x`"),
        (["x**2 == 2"], None, "no point with rational values"),
        (["x > 1"], {"x": (0, 1)}, "no point"),
        (["g[1] > 0"], None, "speaks of `g`"),
        ([], {"z": (0, 1)}, "names `z`"),
        ([], {"learner": {"a": 1}}, "only numbers"),
    ],
)
def test_where_none_can_be_drawn_the_error_says_why(assume, over, cause):
    with pytest.raises(InputError, match=cause):
        points(Section("S", vars=SCALARS | {"g": "sequence"}, assume=assume), over=over)
