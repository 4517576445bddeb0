from dataclasses import replace

import pytest

from proofs_check import Section
from proofs_check.claims.audit import Audit
from proofs_check.gate.findings import requiring_kernel
from proofs_check.gate.judging import Gate
from proofs_check.running.project import Project
from proofs_check.running.schedule import Settings

STATUSES = "vacuous ill-defined refuted gap unread unknown assumed tested conditional proved".split()  # noqa: SIM905
# A row for what was recorded and a column for what is found: + passes.
PASSES = {
    "vacuous": "+-------++",
    "ill-defined": "-+------++",
    "refuted": "--+-----++",
    "gap": "---+----++",
    "unread": "----++++++",
    "unknown": "-----+++++",
    "assumed": "------++++",
    "tested": "-------+++",
    "conditional": "--------++",
    "proved": "---------+",
}


def verdicts(gate_of, others):
    return "".join("-+"[gate_of({"c": now, **others}).judge().passed] for now in STATUSES)


def kinds(judgement):
    return {finding.id: finding.kind for finding in judgement.findings}


@pytest.mark.parametrize("was", STATUSES)
def test_every_change_of_status(gate_of, record, was):
    record({"c": was})
    assert verdicts(gate_of, {}) == PASSES[was]


def test_a_new_claim_passes_only_if_proved(gate_of, record):
    record({"old": "proved"})
    assert verdicts(gate_of, {"old": "proved"}) == "---------+"


def test_without_a_baseline_defects_and_undecided_claims_fail(gate_of):
    assert verdicts(gate_of, {}) == "------++++"


@pytest.mark.parametrize("status", ["proved", "refuted"])
def test_a_changed_statement_fails_whatever_its_status(gate_of, record, status):
    record({"c": status})
    [finding] = gate_of({"c": status}, statement="x >= 0").judge().findings
    assert (finding.kind, finding.fails) == ("changed", True)
    assert "statement changed (was `x > 0`; now `x >= 0`)" in finding.message


def test_a_renamed_claim_is_gone(gate_of, record):
    record({"c": "proved"})
    judgement = gate_of({"d": "proved"}).judge()
    assert (kinds(judgement), judgement.passed) == ({"c": "gone", "d": "new-proved"}, False)


def test_checking_nothing_fails_and_is_never_recorded(gate_of, record):
    assert kinds(gate_of({}).judge()) == {"(audit)": "nothing-checked"}
    path = record({"c": "proved"})
    before, gate = path.read_bytes(), gate_of({})
    assert not gate.record(gate.judge()).passed
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("needed", "expected", "timeouts"),
    [(1, "as-recorded", [1]), (4, "as-recorded", [1, 4]), (5, "timed-out", [1, 4])],
)
def test_a_time_out_is_retried_with_more_time(tmp_path, needed, expected, timeouts):
    section = Section("S", vars={"x": "real"})
    lemma = section.claim("lemma", "x < x + 1")
    citing = section.claim("citing", "x < x + 2", cites=[lemma])
    tried = []

    def runner(audit, settings, ids):
        tried.append(settings.timeout)
        if settings.timeout >= needed:
            return {claim.id: claim.result("proved") for claim in audit}
        return {"lemma": lemma.result("tested", timed_out=True), "citing": citing.result("conditional")}

    def gate(timeout):
        return Gate(Audit(section.claims), Settings(timeout=timeout), Project(root=tmp_path), runner=runner)

    gate(9).record(gate(9).judge())
    tried.clear()
    assert kinds(gate(1).judge()) == {"lemma": expected, "citing": expected}
    assert tried == timeouts


def test_the_gate_can_ask_for_a_proof_assistant(gate_of):
    proved, tested = gate_of({"a": "proved", "b": "tested"}).judge().findings
    checked = replace(proved, result=replace(proved.result, kernel_checked=True))
    assert [requiring_kernel(finding).fails for finding in (proved, checked, tested)] == [True, False, False]
