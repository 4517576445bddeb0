import random

import pytest

from proofs_check.core.domains import sufficient
from proofs_check.core.scalar.lemmas import schema
from proofs_check.operators import LEMMAS
from proofs_check.terms.build import TRUE


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_is_true_wherever_its_guard_holds(name, evaluate, draw, fuzz):
    variables, guard, statement = schema(name)
    rng, checked = random.Random(name), 0
    for tried in range(3000 * fuzz if variables else 1):
        if tried >= 250 * fuzz and checked >= 25:
            break
        point = draw(rng, variables)
        try:
            holds = evaluate(statement, point) if evaluate(guard, point) else None
        except ArithmeticError:
            continue
        assert holds is not False, point
        checked += holds is True
    assert checked >= (25 if variables else 1)


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_says_nothing_of_a_value_outside_its_domain(name, evaluate, draw, fuzz):
    variables, guard, statement = schema(name)
    rng = random.Random(name)
    for _ in range(150 * fuzz if sufficient(statement) is not TRUE else 0):
        point = draw(rng, variables)
        try:
            met = evaluate(guard, point)
            defined = not met or evaluate(sufficient(statement), point)
        except ArithmeticError:
            continue
        assert defined, point
