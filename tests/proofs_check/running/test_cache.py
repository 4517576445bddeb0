import json
import os
import shutil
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
from proofs_check.running.schedule import Examined


def paper(*, kind="real", g="x**2", lemma="g >= 0", assume=(), lemma_by=(), by=(), how="lemma", title=""):
    s = Section("S", vars={"x": kind}, let={"g": g})
    s.claim("lemma", lemma, assume=list(assume), by=list(lemma_by), title=title)
    s.claim("citing", "g + 1 > 0", cites=[how], by=list(by))
    s.claim("indirect", "g + 2 > 0", cites=["citing"])
    return Audit(s.claims)


def fill(cache, audit):
    for claim in audit:
        cache.put(claim, audit.cited_by(claim), Examined(claim.result("proved", certificate={"version": 1})))


def misses(cache, audit):
    return [claim.id for claim in audit if cache.get(claim, audit.cited_by(claim)) is None]


def entries(folder):
    return sorted(folder.glob("v*/*"))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "project" / caching.FOLDER


@pytest.fixture
def secret(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state" / "proofs-check" / "cache-secret"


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
def test_an_edit_costs_only_what_depends_on_it(folder, edit, checked_again):
    fill(Cache(folder, ""), paper())
    assert misses(Cache(folder, ""), paper(**edit)) == checked_again


def test_other_settings_or_another_checker_miss(folder, monkeypatch):
    fill(Cache(folder, "timeout 1"), paper())
    assert misses(Cache(folder, "timeout 2"), paper()) == ALL
    monkeypatch.setattr(caching, "checker_digest", lambda: "0" * 64)
    assert misses(Cache(folder, "timeout 1"), paper()) == ALL


def test_the_checker_is_known_by_its_source_and_its_libraries(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "__file__", str(tmp_path / "running" / "cache.py"))
    digest = caching.checker_digest.__wrapped__
    digests = set()
    for source, version in (("1", "1"), ("2", "1"), ("2", "2")):
        (tmp_path / "core.py").write_text(source)
        monkeypatch.setattr(caching.metadata, "version", lambda name, version=version: version)
        digests.add(digest())
    assert len(digests) == 3


@pytest.mark.parametrize("status", ["tested", "refuted", "unknown"])
def test_a_simulation_is_never_kept(folder, status):
    experiment = Section("S").experiment("e", mean_of(lambda rng: 1, "<=", 1, within=(0, 2)))
    Cache(folder, "").put(experiment, [], Examined(experiment.result(status)))
    assert (Cache(folder, "").get(experiment, []), entries(folder)) == (None, [])


def test_a_moved_claim_has_its_new_place_and_its_certificate(folder):
    fill(Cache(folder, ""), paper())
    found = Cache(folder, "").get(replace(paper()["lemma"], source=Source("moved.py", 99)), []).result
    assert (found.file, found.line, found.certificate) == ("moved.py", 99, {"version": 1})


def test_time_outs_and_crashes_are_not_kept(folder):
    cache, claim = Cache(folder, ""), paper()["lemma"]
    cache.put(claim, [], Examined(claim.result("tested", timed_out=True)))
    cache.put(claim, [], Examined(claim.result("tested"), faulty=True))
    assert entries(folder) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-5],
        lambda own, other: b"\xff" + own,
        lambda own, other: own.replace(b"proved", b"tested"),
        lambda own, other: other,
        lambda own, other: b"\n" + b"[" * 10**5,
    ],
)
def test_a_damaged_entry_is_a_miss_and_is_mended(folder, damage):
    fill(Cache(folder, ""), paper())
    first, second, _ = entries(folder)
    first.write_bytes(damage(first.read_bytes(), second.read_bytes()))
    assert len(misses(Cache(folder, ""), paper())) == 1
    fill(Cache(folder, ""), paper())
    assert misses(Cache(folder, ""), paper()) == []


def test_a_folder_that_cannot_be_written_costs_only_time(folder):
    folder.parent.mkdir()
    folder.touch()
    fill(cache := Cache(folder, ""), paper())
    assert misses(cache, paper()) == ALL


def test_the_cache_of_another_user_is_not_believed(folder, secret):
    fill(Cache(folder, ""), paper())
    [theirs] = folder.glob("v*")
    secret.unlink()
    assert misses(Cache(folder, ""), paper()) == ALL
    fill(Cache(folder, ""), paper())
    [ours] = set(folder.glob("v*")) - {theirs}
    assert misses(Cache(folder, ""), paper()) == []
    shutil.copytree(theirs, ours, dirs_exist_ok=True)
    assert misses(Cache(folder, ""), paper()) == ALL


@pytest.mark.parametrize("spoil", [lambda file: file.chmod(0o644), lambda file: file.write_bytes(b"")])
def test_a_secret_that_others_may_know_is_replaced(folder, secret, spoil):
    fill(Cache(folder, ""), paper())
    spoil(secret)
    assert misses(Cache(folder, ""), paper()) == ALL
    assert (secret.stat().st_mode & 0o777, secret.stat().st_size) == (0o600, 32)


@pytest.mark.parametrize("place", ["project/state", "link/state", "file/state"])
def test_with_no_place_for_a_secret_outside_the_project_nothing_is_kept(folder, tmp_path, monkeypatch, place):
    folder.parent.mkdir()
    (tmp_path / "link").symlink_to(folder.parent)
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / place))
    fill(Cache(folder, ""), paper())
    assert (misses(Cache(folder, ""), paper()), list(folder.parent.iterdir())) == (ALL, [])


@pytest.mark.parametrize("target", [".", "thesis.tex", "new"])
@pytest.mark.parametrize("linked", ["cache", "release", "entry", ".gitignore", "old release", "old entry"])
def test_no_link_is_followed(folder, tmp_path, linked, target):
    fill(Cache(folder, ""), paper())
    entry, old, outside = entries(folder)[0], folder / f"v1-{'0' * 16}", tmp_path / "outside"
    for made in (old, outside):
        made.mkdir()
    (outside / "thesis.tex").write_text("mine")
    places = {
        "cache": folder,
        "release": entry.parent,
        "entry": entry,
        "old release": old,
        "old entry": old / "e",
    }
    link = places.get(linked, folder / linked)
    if link.exists():
        link.rename(tmp_path / "moved")
    link.symlink_to(outside / target)
    for aged in (outside, *[old] * old.exists()):
        os.utime(aged, (0, 0))
    misses(Cache(folder, ""), paper())
    fill(Cache(folder, ""), paper())
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"thesis.tex": "mine"}
    assert misses(Cache(folder, ""), paper()) == (ALL if linked in ("cache", "release") else [])


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_an_entry_that_is_no_file_is_a_miss(folder, make):
    fill(Cache(folder, ""), paper())
    for path in (entries(folder)[0], folder / ".gitignore"):
        path.unlink()
        make(path)
    assert len(misses(Cache(folder, ""), paper())) == 1
    fill(Cache(folder, ""), paper())
    assert len(entries(folder)) == 3


def test_runs_at_once_lose_nothing(folder):
    audit = paper()
    Cache(folder, "")  # makes the secret

    def one_run(_):
        fill(Cache(folder, ""), audit)
        return misses(Cache(folder, ""), audit)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(one_run, range(20))) == [[]] * 20
    assert len(entries(folder)) == 3


def test_only_old_entries_of_other_releases_are_removed(folder):
    old, recent, foreign = (folder / name for name in ("v1-" + "0" * 16, "v1-" + "1" * 16, "mine"))
    for made in (old, recent, foreign):
        made.mkdir(parents=True)
        (made / "entry").touch()
        os.utime(made, None if made is recent else (0, 0))
    fill(Cache(folder, ""), paper())
    assert [made.exists() for made in (old, recent, foreign)] == [False, True, True]


AUDIT = """import sys
from proofs_check.cli import exit_status
exit_status(["audit", "claims.py", "--format", "json"])
heavy = {"z3", "sympy", "psutil", "mpmath", "proofs_check.core.rules"}
print(sorted(heavy & set(sys.modules)), file=sys.stderr)
"""
CLAIMS = """from proofs_check import Section
s = Section("S", vars={"x": "real"})
s.claim("slip", "x**2 > 0")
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
    assert "psutil" in cold.stderr
    assert warm.stderr == "[]\n"
