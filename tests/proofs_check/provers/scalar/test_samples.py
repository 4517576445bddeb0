"""The guess by which a quick attempt gives up."""

import pytest

from proofs_check.core.sequent import Sequent
from proofs_check.provers.scalar.samples import seems_false
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse_formula
from proofs_check.terms.scope import Scope

SCOPE = declare(Scope(), {"x": "real", "y": "real", "f": "function"})


@pytest.mark.parametrize(
    ("hypotheses", "goal", "expected"),
    [
        (["x > 0"], "exp(x) <= 1 + x + x**2", True),
        (["x > 0"], "exp(x) >= 1 + x", False),
        (["x != 0"], "tanh(x) != 0", False),
        (["x == y"], "f(x) <= f(y)", False),
    ],
)
def test_only_a_false_goal_seems_so(hypotheses, goal, expected):
    *given, goal = (parse_formula(text, SCOPE) for text in (*hypotheses, goal))
    assert seems_false(Sequent(tuple(given), goal)) is expected
