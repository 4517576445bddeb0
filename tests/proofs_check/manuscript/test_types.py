"""A symbol has one type, and a sign with several meanings takes the one that fits the types."""

import pytest

from proofs_check.manuscript.context.situation import situation_of

SQUARES = r"Take $p_1, \dots, p_m > 0$. Define \[ H(p) := \sum_{i=1}^m p_i^2. \]"


@pytest.fixture
def situation(read):
    return lambda text, formula: situation_of(read(rf"{text} Then \[ {formula} \]")[-1].context)


def givens(situation):
    return [str(it.formula) for it in situation.known]


def test_a_declared_array_is_not_judged_as_a_number(situation):
    assert "`x` is a number" in situation(r"Let $x, y \in \mathbb{R}^d$.", "e^x y = y e^x").conflict
    assert not situation(r"Let $y \in \mathbb{R}^d$.", "e^x y = y e^x").conflict


@pytest.mark.parametrize(
    ("text", "formula", "given"),
    [
        (SQUARES, "H(q) > 0", "ForAll(H(p) == Sum(p[i]**2, (i, 1, m)), (p, vector(m)))"),
        # For all numbers w, with the same w_1 and w_2, it would make R a constant.
        ("Define $R(w) = w_1^2 + w_2^2$.", "R(u) = R(w)", "R(w) == w_[1]**2 + w_[2]**2"),
    ],
)
def test_a_function_of_the_parts_of_its_argument(situation, text, formula, given):
    assert [it for it in givens(situation(text, formula)) if " == " in it] == [given]
