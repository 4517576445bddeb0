import json
import os
import shutil
from pathlib import Path

import pytest

from proofs_check import InputError
from proofs_check.cli import exit_status
from proofs_check.gate.baseline import read_baseline

SAMPLE = Path(__file__).with_name("version1")


@pytest.mark.parametrize(
    "target", ["claims.py", "python/claims.py", "file/claims.jsonl", "manuscript/main.tex"]
)
def test_a_baseline_that_the_first_release_wrote_passes_in_every_release(
    target, tmp_path, monkeypatch, capsys
):
    path = shutil.copytree(SAMPLE, tmp_path / "copy") / target
    monkeypatch.chdir(path.parent)
    code = exit_status(["gate", path.name, "--format", "json", "--no-cache"])
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [f for f in findings if f["fails"] or not f["recorded"]] == []
    assert (code, len(findings)) == (0, len(read_baseline(Path("proofs.lock"))))


def test_it_is_sorted_and_does_not_depend_on_the_order_of_claims(record):
    first = record({"b": "proved", "a": "gap"}).read_text()
    path = record({"a": "gap", "b": "proved"})
    assert path.read_text() == first
    assert list(read_baseline(path)) == ["a", "b"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_reads_the_same_as_windows_saves_it(record, encoding):
    path = record({"η": "proved"})
    clean = read_baseline(path)
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert read_baseline(path) == clean


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda text: b"", "is damaged"),
        (lambda text: text[:-9], "is damaged"),
        (lambda text: b"\xff\x80" + text, "is damaged"),
        (lambda text: b"[" * 100_000, "is damaged"),
        (lambda text: b"[]", "states no version"),
        (lambda text: b'{"version": 1}', "no table of claims"),
        (lambda text: b"<<<<<<< HEAD\n" + text, "merge conflict"),
        (lambda text: text.replace(b'"b"', b'"a"'), "`a` stands in it twice"),
        (lambda text: text.replace(b"proved", b"prooved"), "`a` has no valid status"),
        (lambda text: text.replace(b"fingerprint", b"print"), "`a` has no fingerprint"),
        (lambda text: text.replace(b'"x > 0"', b"3"), "`statement` of `a` is not text"),
        (lambda text: text.replace(b'"status"', b'"effort": {"runs": "9"}, "status"'), "`effort` of `a`"),
        (lambda text: text.replace(b'"version": 1', b'"version": 2'), "upgrade proofs-check"),
    ],
)
def test_a_damaged_or_newer_one_is_refused_and_left(gate_of, record, damage, complaint):
    path = record({"a": "proved", "b": "proved"})
    path.write_bytes(content := damage(path.read_bytes()))
    with pytest.raises(InputError, match=complaint):
        gate_of({"a": "proved"})
    assert path.read_bytes() == content


def test_a_failed_write_leaves_the_old_one(record, monkeypatch):
    path = record({"a": "proved"})
    before = path.read_bytes()

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        record({"b": "proved"})
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
