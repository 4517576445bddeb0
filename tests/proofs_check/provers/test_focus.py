import pytest

from proofs_check import InputError, Section, cite, focus
from proofs_check.budget import Budget
from proofs_check.core.check import check
from proofs_check.core.obligation import obligation_of
from proofs_check.provers.portfolio import find_proof
from proofs_check.running.hints import advice_for

LARGE = "ForAll(a[t] >= 2, (t, 1, T))"


def is_proved(hint, cited=False):
    section = Section("S", vars={"a": "sequence", "T": "integer", "k": "integer"}, assume=["T >= 1", LARGE])
    line = section.claim("line", "1/a[k] <= 1/2 and a[k] > 0", assume=["1 <= k <= T"])
    claim = section.claim("claim", "a[1] >= 1", cites=[cite("line", forall="k")] * cited, by=[hint])
    sequent = obligation_of(claim, [line] * cited).holds
    proof = find_proof(sequent, Budget(30), advice_for(claim, [line] * cited)["holds"])
    return bool(proof and check(sequent, proof))


def test_a_quantified_hypothesis_is_set_aside_unless_it_is_kept():
    assert not is_proved(focus())
    assert is_proved(focus(LARGE))


def test_it_still_meets_the_conditions_of_a_cited_line():
    assert is_proved(focus(), cited=True)


def test_only_a_hypothesis_can_be_kept():
    with pytest.raises(InputError, match="is none"):
        is_proved(focus("ForAll(a[t] >= 3, (t, 1, T))"))
