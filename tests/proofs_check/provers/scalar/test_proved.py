from proofs_check.core.check import check
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.provers.scalar.proved import Proved, with_facts
from proofs_check.terms.parser import parse_formula
from proofs_check.terms.scope import Scope


def test_cutting_in_facts_proves_the_goal_of_the_last_proof_and_no_other():
    positive, other = (parse_formula(text, Scope(undeclared_are_real=True)) for text in ("x > 0", "x > 1"))
    last = Proved(Sequent((positive,), positive), Proof("assumption"))
    joined = with_facts(Sequent((positive,), other), [], last)
    assert check(joined.sequent, joined.proof).sequent.goal is positive
