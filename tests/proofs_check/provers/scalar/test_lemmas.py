from contextlib import suppress
from functools import cache

import pytest

from proofs_check.core.domains import sufficient
from proofs_check.core.scalar.lemmas import schema
from proofs_check.operators import LEMMAS
from proofs_check.terms.build import TRUE


@pytest.fixture
def at_points(draw, fuzz):
    """How many of so many points `check` approves. One at which it has no value does not count."""

    def run(check, variables, count):
        @cache
        def once(values):
            with suppress(ArithmeticError):
                return check(dict(zip(variables, values, strict=True)))
            return False

        def case(rng):
            return sum(once(tuple(draw(rng, variables).values())) for _ in range(25))

        return sum(fuzz(case, count // 25, size=128, batch=5)) if variables else once(())

    return run


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_is_true_wherever_its_guard_holds(name, evaluate, at_points):
    variables, guard, statement = schema(name)

    def check(point):
        met = evaluate(guard, point)
        assert not met or evaluate(statement, point), point
        return met

    enough = 25 if variables else 1
    assert any(at_points(check, variables, count) >= enough for count in (250, 750, 3000))


@pytest.mark.parametrize("name", [name for name in LEMMAS if sufficient(schema(name)[2]) is not TRUE])
def test_a_lemma_says_nothing_of_a_value_outside_its_domain(name, evaluate, at_points):
    variables, guard, statement = schema(name)
    domain = sufficient(statement)

    def check(point):
        assert not evaluate(guard, point) or evaluate(domain, point), point
        return True

    at_points(check, variables, 150)
