"""Short numbers in a range."""

from fractions import Fraction
from random import Random

import pytest

from proofs_check.counterexamples.exact import rounded, simplest


@pytest.mark.parametrize(
    ("low", "high", "found"),
    [
        ("-1", "5", "0"),
        ("7/13", "7/13", "7/13"),
        ("0.9", "2.2", "2"),
        ("0.3", "0.4", "1/3"),
        ("-0.72", "-0.71", "-5/7"),
        ("1234", "1299", "1270"),
        ("0.00123", "0.00141", "0.0013"),
    ],
)
def test_the_simplest_number(low, high, found):
    assert simplest(Fraction(low), Fraction(high)) == Fraction(found)


def test_a_rounded_number_is_near_and_short():
    random = Random(0)
    for _ in range(500):
        x = Fraction(random.uniform(-1, 1)) * Fraction(10) ** random.randint(-30, 30)
        near = rounded(x, digits := random.randint(1, 9))
        assert abs(near - x) <= abs(x) / 10**digits
        assert near.denominator <= 12 or len(str((near * 10**60).numerator).strip("-0")) <= digits + 1
