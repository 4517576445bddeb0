"""What a prover remembers is its own, and costs no proof that more time would find."""

import pytest

from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.obligation import obligation_of
from proofs_check.provers.scalar.memory import Recollection, recalled
from proofs_check.provers.scalar.proved import Unprovable
from proofs_check.running.attempts import Prover


class Clock:
    def __init__(self, left):
        self.left = left


def attempts_made(allowances, *, used=1.0):
    made = []
    with Recollection().in_use():
        for clock in map(Clock, allowances):

            def fail(clock=clock):
                made.append(clock.left)
                clock.left *= 1 - used

            recalled("goal", clock, fail)
    return made


def test_a_goal_that_lacked_time_is_tried_again_only_with_clearly_more():
    assert attempts_made([1, 1, 1.2, 2, 0.5, 4]) == [1, 2, 4]
    assert attempts_made([1, 100], used=0.01) == [1]


def test_a_proof_or_a_counterexample_is_kept_only_while_its_memory_is_in_use():
    def false():
        raise Unprovable

    with Recollection().in_use():
        assert recalled("true", Clock(1), lambda: "proof") == recalled("true", Clock(1), false) == "proof"
        for attempt in (false, lambda: "proof"):
            with pytest.raises(Unprovable):
                recalled("false", Clock(1), attempt)
    assert recalled("true", Clock(1), lambda: None) is None
    assert recalled("false", Clock(1), lambda: "proof") == "proof"


def test_what_one_prover_found_of_an_integral_is_not_known_to_another():
    sequent = obligation_of(claim_of("claim", "Integral(x, (x, 0, 1)) == 1/2"), ()).holds
    first, second = Prover(), Prover()
    assert first.prove(sequent, Budget(60))
    assert first.findings.found and not second.findings.found
    assert second.prove(sequent, Budget(60))
    assert second.findings.found.keys() == first.findings.found.keys()
