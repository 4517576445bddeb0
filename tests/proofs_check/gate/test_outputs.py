import json
from xml.etree import ElementTree

import pytest

from proofs_check.gate import outputs

ODD = "a<&>,::%b"


@pytest.fixture
def judgement(gate_of, record):
    record({"kept": "proved", "known": "gap", "lost": "proved", "better": "tested", ODD: "proved"})
    found = {"kept": "proved", "known": "gap", "better": "proved", ODD: "refuted"}
    return gate_of(found, file="my, \x1b paper.py").judge()


def test_text_names_each_failure_and_reminder(judgement):
    lines = outputs.as_text(judgement).splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["note", "FAIL", "FAIL"]
    assert lines[3] == "The gate fails with 2 findings: 4 claims (2 proved, 1 gap, 1 refuted)."
    assert "\x1b" not in "".join(lines)


def test_json(judgement):
    document = json.loads(outputs.as_json(judgement))
    assert (document["passed"], document["summary"]) == (False, {"proved": 2, "gap": 1, "refuted": 1})
    assert [(f["id"], f["kind"], f["recorded"], f["status"]) for f in document["findings"] if f["fails"]] == [
        (ODD, "defect", "proved", "refuted"),
        ("lost", "gone", "proved", None),
    ]


def test_annotations_are_escaped_and_placed_from_the_root_of_the_repository(judgement, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    notice, defect, gone, *_ = outputs.as_annotations(judgement).splitlines()
    assert notice.startswith("::notice ")
    place = f"file={tmp_path.name}/my%2C \\x1b paper.py,line=7,title=a<&>%2C%3A%3A%25b"
    assert defect.startswith(f"::error {place}::a new defect")
    assert gone.startswith(f"::error file={tmp_path.name}/proofs.lock,title=lost::")


def test_a_proof_that_may_be_vacuous_passes_and_is_shown_in_every_form(gate_of, record):
    record({"c": "proved"})
    judgement = gate_of({"c": "proved"}, possibly_vacuous=True).judge()
    assert judgement.passed
    note, summary = outputs.as_text(judgement).splitlines()
    assert note.startswith("note paper.py:7: c: proved; possibly vacuous")
    assert summary == "The gate passes: 1 claim (1 proved; 1 possibly vacuous)."
    assert json.loads(outputs.as_json(judgement))["findings"][0]["possibly_vacuous"]
    assert outputs.as_annotations(judgement).startswith("::warning ")
    assert "possibly vacuous" in ElementTree.fromstring(outputs.as_junit(judgement)).findtext(".//system-out")


def test_junit(judgement):
    [suite] = ElementTree.fromstring(outputs.as_junit(judgement))
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["5", "2", "1"]
    assert [case.get("name") for case in suite if case.find("failure") is not None] == [ODD, "lost"]
