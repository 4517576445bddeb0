import os
from dataclasses import replace

import pytest

from proofs_check import InputError, InternalError, Section
from proofs_check.claims.audit import Audit
from proofs_check.running import examine
from proofs_check.running.dossier import AnnotatedDossier
from proofs_check.running.schedule import Settings, run


@pytest.fixture
def audit():
    section = Section("S", vars={"x": "real"})
    section.claim("last", "x**2 + 1 > 0", cites=["square"])
    section.chain("chain", "x", "< x + 1", "< x")
    section.claim("square", "x**2 >= 0")
    return Audit(section.claims)


def timeless(results):
    return [replace(result, seconds=0, mpmath=None) for result in results.values()]


def test_results_are_in_the_authors_order_whatever_the_jobs(audit):
    heard = []
    one, two = run(audit, Settings(jobs=1), progress=heard.append), run(audit, Settings(jobs=2))
    assert list(one) == ["last", "chain", "chain.1", "chain.2", "square"]
    assert timeless(one) == timeless(two)
    assert sorted(result.id for result in heard) == sorted(one)


def test_only_what_is_needed_is_run(audit):
    assert list(run(audit, ids=["last"])) == ["last", "square"]


def test_a_claim_in_the_cache_is_not_examined_again(audit, monkeypatch):
    saved = {}

    class Cache:
        def get(self, claim, cited):
            return saved.get(claim.id)

        def put(self, claim, cited, result):
            saved[claim.id] = result

    first = run(audit, Settings(cache=Cache()))
    del saved["square"]
    monkeypatch.setattr(examine, "examine_with_evidence", lambda *arguments: os._exit(1))
    second = run(audit, Settings(cache=Cache()))
    assert second["chain"] == first["chain"]
    assert (second["square"].status, second["last"].status) == ("unknown", "conditional")
    assert "square" not in saved


def test_an_internal_error_is_raised_after_the_other_claims_are_done(audit, monkeypatch):
    def faulty(claim, cited, budget):
        if claim.id == "chain.1":
            raise InternalError("two methods disagree")
        return claim.result("proved"), AnnotatedDossier()

    heard = []
    monkeypatch.setattr(examine, "examine_with_evidence", faulty)
    with pytest.raises(InternalError, match=r"chain\.1: two methods disagree"):
        run(audit, progress=heard.append)
    assert {result.id for result in heard if result.status == "proved"} == {"last", "chain.2", "square"}


@pytest.mark.parametrize("option", [{"timeout": 0}, {"timeout": float("nan")}, {"timeout": "1"}, {"jobs": 0}])
def test_bad_settings_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        Settings(**option)


def test_a_false_claim_that_follows_from_a_false_line_is_refuted_not_a_gap():
    section = Section("Spike", vars={"x": "real"})
    spike = "2*exp(-10**10*(x - 271/113)**2)"
    line = section.claim("line", f"{spike} <= 1")
    section.claim("follows", f"{spike} <= 3/2", cites=[line])
    section.claim("true", f"{spike} <= 3", cites=[line])
    results = run(Audit(section.claims))
    assert [result.status for result in results.values()] == ["refuted", "refuted", "gap"]
