"""The fixture that drives the fuzzers."""

import pytest


def test_the_examples_are_different_even_and_repeatable(fuzz):
    def case(rng):
        return tuple(rng.randrange(10) for _ in range(40))

    found = fuzz(case, 100, size=32, batch=10)
    assert len(set(found)) == len(found) >= 100
    assert 4.2 < sum(map(sum, found)) / (40 * len(found)) < 4.8
    assert fuzz(case, 100, size=32, batch=10) == found


def test_a_failure_is_shrunk(fuzz):
    def case(rng):
        numbers = [rng.randrange(128) for _ in range(rng.randint(1, 4))]
        if max(numbers) > 120:
            raise ValueError(numbers)

    with pytest.raises(ValueError) as caught:
        fuzz(case, 200, size=8, batch=4)
    assert sum(caught.value.args[0]) == 121
