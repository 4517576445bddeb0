import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from proofs_check import Section, cases, cite, mean_of
from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Source
from proofs_check.running import cache as caching
from proofs_check.running.cache import Cache


def paper(*, kind="real", g="x**2", lemma="g >= 0", assume=(), lemma_by=(), by=(), how="lemma", title=""):
    s = Section("S", vars={"x": kind}, let={"g": g})
    s.claim("lemma", lemma, assume=list(assume), by=list(lemma_by), title=title)
    s.claim("citing", "g + 1 > 0", cites=[how], by=list(by))
    s.claim("indirect", "g + 2 > 0", cites=["citing"])
    return Audit(s.claims)


def fill(cache, audit):
    for claim in audit:
        cache.put(claim, audit.cited_by(claim), claim.result("proved", certificate={"version": 1}))


def misses(cache, audit):
    return [claim.id for claim in audit if cache.get(claim, audit.cited_by(claim)) is None]


def entries(folder):
    return sorted(folder.glob("v*/*"))


ALL = ["lemma", "citing", "indirect"]


@pytest.mark.parametrize(
    ("edit", "checked_again"),
    [
        ({"title": "Lemma 1"}, []),
        ({"lemma": "g >= -1"}, ["lemma", "citing"]),
        ({"assume": ["x > 0"]}, ["lemma", "citing"]),
        ({"lemma_by": [cases("x > 0")]}, ["lemma"]),
        ({"by": [cases("x > 0")]}, ["citing"]),
        ({"how": cite("lemma", x="-x")}, ["citing"]),
        ({"g": "x**4"}, ALL),
        ({"kind": "integer"}, ALL),
    ],
)
def test_an_edit_costs_only_what_depends_on_it(tmp_path, edit, checked_again):
    fill(Cache(tmp_path, ""), paper())
    assert misses(Cache(tmp_path, ""), paper(**edit)) == checked_again


def test_other_settings_or_another_checker_miss(tmp_path, monkeypatch):
    fill(Cache(tmp_path, "timeout 1"), paper())
    assert misses(Cache(tmp_path, "timeout 2"), paper()) == ALL
    monkeypatch.setattr(caching, "checker_digest", lambda: "0" * 64)
    assert misses(Cache(tmp_path, "timeout 1"), paper()) == ALL


def test_the_checker_is_known_by_its_source_and_its_libraries(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "__file__", str(tmp_path / "running" / "cache.py"))
    digest = caching.checker_digest.__wrapped__
    digests = set()
    for source, version in (("1", "1"), ("2", "1"), ("2", "2")):
        (tmp_path / "core.py").write_text(source)
        monkeypatch.setattr(caching.metadata, "version", lambda name, version=version: version)
        digests.add(digest())
    assert len(digests) == 3


def test_editing_the_code_of_a_simulation_misses(tmp_path):
    def simulated(code):
        return Audit([Section("S").experiment("e", mean_of(code, "<=", 1, within=(0, 2)))])

    fill(Cache(tmp_path, ""), simulated(lambda rng: 0.5))
    assert misses(Cache(tmp_path, ""), simulated(lambda rng: 0.5)) == []
    assert misses(Cache(tmp_path, ""), simulated(lambda rng: 1.5)) == ["e"]


def test_a_moved_claim_has_its_new_place_and_its_certificate(tmp_path):
    fill(Cache(tmp_path, ""), paper())
    found = Cache(tmp_path, "").get(replace(paper()["lemma"], source=Source("moved.py", 99)), [])
    assert (found.file, found.line, found.certificate) == ("moved.py", 99, {"version": 1})


def test_time_outs_and_crashes_are_not_kept(tmp_path):
    cache, claim = Cache(tmp_path, ""), paper()["lemma"]
    cache.put(claim, [], claim.result("tested", timed_out=True))
    cache.put(claim, [], claim.result("tested", reason="the prover failed with MemoryError: "))
    experiment = Section("S").experiment("e", mean_of(lambda rng: 1, "<=", 1, within=(0, 2)))
    cache.put(experiment, [], experiment.result("unknown", reason="the code raised FileNotFoundError"))
    assert entries(tmp_path) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-5],
        lambda own, other: b"\xff" + own,
        lambda own, other: own.replace(b"proved", b"tested"),
        lambda own, other: other,
    ],
)
def test_a_damaged_entry_is_a_miss_and_is_mended(tmp_path, damage):
    fill(Cache(tmp_path, ""), paper())
    first, second, _ = entries(tmp_path)
    first.write_bytes(damage(first.read_bytes(), second.read_bytes()))
    assert len(misses(Cache(tmp_path, ""), paper())) == 1
    fill(Cache(tmp_path, ""), paper())
    assert misses(Cache(tmp_path, ""), paper()) == []


def test_a_folder_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    fill(cache := Cache(tmp_path / "file", ""), paper())
    assert misses(cache, paper()) == ALL


def test_runs_at_once_lose_nothing(tmp_path):
    audit = paper()

    def one_run(_):
        fill(Cache(tmp_path, ""), audit)
        return misses(Cache(tmp_path, ""), audit)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(one_run, range(20))) == [[]] * 20
    assert len(entries(tmp_path)) == 3


def test_only_old_entries_of_other_releases_are_removed(tmp_path):
    old, recent, foreign = (tmp_path / name for name in ("v1-" + "0" * 16, "v1-" + "1" * 16, "mine"))
    for folder in (old, recent, foreign):
        folder.mkdir()
        os.utime(folder, None if folder is recent else (0, 0))
    fill(Cache(tmp_path, ""), paper())
    assert [folder.exists() for folder in (old, recent, foreign)] == [False, True, True]


AUDIT = """import sys
from proofs_check.cli import exit_status
exit_status(["audit", "claims.py", "--format", "json"])
heavy = {"z3", "sympy", "hypothesis", "pebble", "mpmath"}
print(sorted(heavy & set(sys.modules)), file=sys.stderr)
"""
CLAIMS = """from proofs_check import Section, mean_of
s = Section("S", vars={"x": "real"})
s.claim("slip", "x**2 > 0")
s.experiment("coin", mean_of(lambda rng, runs: rng.random(runs), "<=", "1/2", within=(0, 1)))
"""


def test_a_warm_audit_says_the_same_and_loads_no_prover(tmp_path):
    (tmp_path / "claims.py").write_text(CLAIMS)
    cold, warm = (
        subprocess.run(
            [sys.executable, "-c", AUDIT], cwd=tmp_path, capture_output=True, text=True, check=True
        )
        for _ in range(2)
    )
    assert warm.stdout == cold.stdout
    assert json.loads(warm.stdout)["claims"][0]["suggestion"] == "> should be >=: x**2 >= 0"
    assert "pebble" in cold.stderr
    assert warm.stderr == "[]\n"
