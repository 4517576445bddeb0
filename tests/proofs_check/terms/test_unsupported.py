import re

import pytest

from proofs_check import InputError
from proofs_check.claims.jsonl import claim_of
from proofs_check.operators import OPERATORS
from proofs_check.terms.unsupported import NEAREST

TYPES = {"X": "random", "Y": "random", "f": "function(vector(d), real)", "A": "matrix(d, d)"}
TYPES |= dict.fromkeys("xyzp", "vector(d)")


@pytest.mark.parametrize("text", ["Martingale(X)", "argmin(f) == x"])
def test_a_missing_notion_is_called_unsupported(text):
    with pytest.raises(InputError, match=f"`{text.partition('(')[0]}` is not supported: "):
        claim_of("a", text, vars=TYPES)


@pytest.mark.parametrize("kind", ["poisson(1)", "sequence(complex)"])
def test_so_is_a_missing_type(kind):
    with pytest.raises(InputError, match="is not supported: "):
        claim_of("a", "1 > 0", vars={"X": kind})


def test_the_name_is_still_free_for_the_author():
    assert str(claim_of("a", "prox(t) > rank", vars={"prox": "function"}).statement) == "prox(t) > rank"


def test_nothing_that_works_is_listed():
    assert not {call.lower() for it in OPERATORS.values() for call in it.calls} & NEAREST.keys()


@pytest.mark.parametrize("name", ["argmin", "prox", "concave", "poisson"])
def test_the_formula_that_is_offered_can_be_read(name):
    formula = re.split("assume |write |such as ", NEAREST[name])[-1]
    assert claim_of("a", "1 > 0", assume=[formula], vars=TYPES).hypotheses
