"""The gate believes a cached proof or witness only once the core has accepted it again."""

import json
import os
from dataclasses import replace

import pytest

from proofs_check import Section
from proofs_check.claims.audit import Audit
from proofs_check.gate.judging import Gate
from proofs_check.running import examine
from proofs_check.running.cache import settings_of
from proofs_check.running.project import Project
from proofs_check.running.schedule import run


@pytest.fixture
def here(tmp_path):
    return Project(root=tmp_path / "project")


@pytest.fixture
def audit():
    s = Section("S", vars={"x": "real", "a": "sequence", "t": "integer"}, let={"g": "x**2 + 2"})
    s.claim("true", "x**2 >= 0")
    s.claim("false", "x**2 > 0")
    s.claim("undefined", "x/x == 1")
    s.claim("vacuous", "x > 0", assume=["x**2 < 0"])
    s.claim("order", "x**2 == O(x)")
    s.claim("narrowed", "Sum(a[t], (t, 1, 2)) >= 1", assume=["a[t] >= 0"])
    s.claim("leap", "g >= 2", cites=[s.claim("line", "g >= 1")], hiding=["g"])
    return Audit(s.claims)


def gated(audit, here):
    return {finding.id: finding.result for finding in Gate(audit, settings_of(here), here).findings()}


def test_a_sound_entry_is_replayed_and_not_examined_again(audit, here, monkeypatch):
    cold = run(audit, settings_of(here))
    assert {result.status for result in cold.values()} == {
        "proved",
        "refuted",
        "ill-defined",
        "vacuous",
        "gap",
    }
    monkeypatch.setattr(examine, "examine_with_evidence", lambda *arguments: os._exit(1))
    assert gated(audit, here) == cold


def of_the_other_claim(own, other):
    return other


def without_evidence(own, other):
    return replace(other, evidence="")


def with_its_own_evidence(own, other):
    return replace(other, evidence=own.evidence)


def with_a_bad_certificate(own, other):
    """It is about the right claim, but its steps or its point do not show what they should."""
    record, genuine = json.loads(other.evidence), json.loads(own.evidence)
    for part in (record["theorems"], record["witness"] or {"terms": []}):
        for row in part["terms"]:
            row[0] = {"ge": "gt", "gt": "ge"}.get(row[0], row[0])
    assert record != json.loads(other.evidence) and record != genuine
    return replace(other, evidence=json.dumps(record))


@pytest.mark.parametrize(
    "forge", [of_the_other_claim, without_evidence, with_its_own_evidence, with_a_bad_certificate]
)
@pytest.mark.parametrize(("id", "other"), [("false", "true"), ("true", "false")])
def test_a_signed_but_wrong_entry_is_a_miss_and_is_mended(audit, here, forge, id, other):
    audit, cache = Audit([audit[id], audit[other]]), settings_of(here).cache
    honest = run(audit, settings_of(here))
    forged = forge(cache.get(audit[id], []), cache.get(audit[other], []))
    cache.put(audit[id], [], replace(forged, result=replace(forged.result, id=id)))
    assert run(audit, settings_of(here))[id].status == honest[other].status  # its signature is good
    assert gated(audit, here)[id].status == honest[id].status
    assert run(audit, settings_of(here))[id].status == honest[id].status


def test_the_gate_takes_the_witness_and_the_words_from_the_evidence(audit, here):
    claim, cache = audit["false"], settings_of(here).cache
    honest = run(Audit([claim]), settings_of(here))["false"]
    lying = replace(honest, witness={"x": "7"}, reason="trust me")
    cache.put(claim, [], replace(cache.get(claim, []), result=lying))
    assert gated(Audit([claim]), here)["false"] == honest
