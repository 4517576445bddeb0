import pytest

from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.probe.ranking import Ranking
from proofs_check.probe.screening import Screen


@pytest.mark.parametrize(
    ("statement", "change"),
    [
        ("(x + y)**3 == x**3 + 3*x**2*y + y**3", "a term 3*x*y**2 is missing from x**3 + 3*x**2*y + y**3"),
        ("Derivative(exp(a*x**2), x) == exp(a*x**2)", "a factor 2*a*x is missing"),
        ("x**3 + 1 == x**2 - x + 1", "a factor x + 1 is missing"),
        ("(x + 3)**4 == x**4 + 12*x**3 + 54*x**2 + 75*x + 81", "75 should be 108"),
        ("(5*x + 6*y)**2 <= 11*(x**2 + y**2)", "11 should be 61"),
    ],
)
def test_what_is_missing_is_worked_out_from_the_sides(statement, change):
    claim, budget = claim_of("c", statement), Budget(60)
    ranking = Ranking(claim, Screen(claim, [], budget), budget, undefined=False)
    assert next(ranking.up_to(7)).description == change
