from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.sequent import Sequent
from proofs_check.provers.impasse import impasse
from proofs_check.running.examine import examine_with_evidence

TYPES = {"n": "integer", "f": "function(vector(d), real)", "x": "vector(d)", "y": "vector(d)"}


def stuck(text, *assume, follows=lambda goal: False):
    claim = claim_of("a", text, assume=assume, vars=TYPES)
    return impasse(Sequent(claim.hypotheses, claim.statement), (), lambda it: follows(str(it.goal)))


def test_the_first_part_that_does_not_follow_is_named():
    found = stuck("a > 0 and Implies(b > 0, Abs(c) > 1) and c > 0", follows=lambda goal: goal == "a > 0")
    assert [*map(str, found.subgoal.formulas), found.hint] == ["b > 0", "Abs(c) > 1", 'cases("c >= 0")']


def test_an_induction_whose_start_holds_is_stuck_at_its_step():
    found = stuck("Sum(1/k**2, (k, 1, n)) <= 2", follows=lambda goal: goal == "n >= 1" or "n" not in goal)
    assert str(found.subgoal.goal) == "Sum(1/k**2, (k, 1, n + 1)) <= 2"
    assert 'induction("n", start=1)' in found.hint


def test_a_fact_is_offered_only_if_the_claim_has_what_it_speaks_of():
    descent = "f(y) <= f(x) + dot(grad(f, x), y - x) + norm(y - x)**2"
    assert stuck(descent, "Smooth(f, 2)").hint.startswith('use("descent_lemma",')
    assert stuck(descent).hint.startswith("lemma(")


def test_a_class_is_spelt_out_and_the_hint_binds_its_variables():
    found = stuck("Lipschitz(f, G)")
    assert found.subgoal.goal.op == "le"
    lemma = claim_of("a", found.hint.removeprefix('lemma("').removesuffix('")'), vars=TYPES).statement
    assert {x.name for x in lemma.free} == {"f", "d", "A_MIDDLE_TERM"}


def test_an_undecided_claim_says_it():
    claim = claim_of("a", "n**3 + m**3 != k**3", assume=["n*m > 0"], vars=dict.fromkeys("nmk", "integer"))
    result, found = examine_with_evidence(claim, (), Budget(0.5))
    assert found.impasse.subgoal.goal is claim.statement
    assert found.impasse.hint in result.reason
