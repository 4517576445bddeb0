"""Each classical value holds where mpmath evaluates it, and fails without each side condition."""

import os
import random
from fractions import Fraction
from itertools import islice

import pytest
from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.core.facts import schema_of
from proofs_check.crosscheck.mpmath.arithmetic import CannotTell, NoValue, inexact
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.library.analysis import CLASSICAL_VALUES
from proofs_check.terms.build import number
from proofs_check.terms.point import Point

FUZZ = int(os.environ.get("PROOFS_CHECK_FUZZ", "1"))
# None is 0 or 1, at which a wrong exponent or factor would not show.
VALUES = [Fraction(k, 4) for k in (-14, -10, -6, -5, -4, -2, -1, 2, 3, 5, 6, 8, 10)]


def gaps(name, dropped=None):
    """How far the sides differ, relatively, where just `dropped` fails. None where one has no value."""
    schema, rng = schema_of(name), random.Random(name)
    for _ in range(2000 if schema.variables else 1):
        interpreter = Interpreter(Point({x: number(rng.choice(VALUES)) for x in schema.variables}), Budget(9))
        with mp.workdps(30):
            if all(interpreter.evaluate(it) != (it is dropped) for it in schema.hypotheses):
                try:
                    right, left = (
                        inexact(interpreter.evaluate(it)).value for it in schema.statement.args[::-1]
                    )
                    gap = float(abs(left - right) / abs(right or 1))
                except NoValue:
                    gap = None
                except CannotTell:
                    continue
            else:
                continue
        yield gap


@pytest.mark.parametrize("name", CLASSICAL_VALUES)
def test_it_holds(name):
    found = list(islice(gaps(name), FUZZ))
    assert found
    assert all(gap is not None and gap < 3e-3 for gap in found)


@pytest.mark.skipif(FUZZ == 1, reason="it is slow; set PROOFS_CHECK_FUZZ")
@pytest.mark.parametrize(
    ("name", "dropped"),
    [(name, it) for name in CLASSICAL_VALUES for it in schema_of(name).hypotheses],
    ids=str,
)
def test_it_fails_without_a_side_condition(name, dropped):
    assert any(gap is None or gap > 1e-2 for gap in islice(gaps(name, dropped), 20))
