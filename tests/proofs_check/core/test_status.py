"""The core believes only evidence about the claim itself, and nothing else decides a status."""

import ast
from dataclasses import replace
from pathlib import Path

import pytest

import proofs_check
from proofs_check import Section
from proofs_check.budget import Budget
from proofs_check.core.evidence import Dossier, NoAnswer, Observation
from proofs_check.core.sequent import Rejected
from proofs_check.core.status import decide
from proofs_check.running.examine import examine_with_evidence
from proofs_check.terms.parser import parse_formula

S = Section("S", vars={"x": "real"}, let={"g": "x**2 + 2"})
LINE = S.claim("line", "g >= 1")


def claim(statement, *assume, **fields):
    hypotheses = tuple(parse_formula(text, LINE.scope) for text in assume)
    return replace(
        LINE, id="c", statement=parse_formula(statement, LINE.scope), hypotheses=hypotheses, **fields
    )


def evidence(subject, cited=()):
    return examine_with_evidence(subject, cited, Budget(5))[1]


@pytest.mark.parametrize(
    ("own", "status", "other"),
    [
        (("x**2 >= x", "x >= 1"), "proved", ("x**2 >= x",)),
        (("x**2 >= x", "x >= 1"), "proved", ("x**2 > x", "x >= 1")),
        (("x**2 >= x",), "refuted", ("x**2 >= x", "x >= 1")),
        (("x**2 >= x",), "refuted", ("x**2 >= 0",)),
        (("1/x != 0",), "ill-defined", ("1/x != 0", "x > 0")),
        (("x > 0", "x > 1", "x < 0"), "vacuous", ("x > 0", "x > 1")),
    ],
)
def test_evidence_counts_for_its_own_claim_alone(own, status, other):
    found = evidence(claim(*own))
    assert decide(claim(*own), found).status == status
    with pytest.raises(Rejected):
        decide(claim(*other), found)


def test_a_proof_needs_both_its_theorems_under_their_own_names():
    subject = claim("x/x == 1", "x > 0")
    found = evidence(subject)
    assert decide(subject, found).status == "proved"
    assert decide(subject, replace(found, theorems={"holds": found.theorems["holds"]})).status == "unknown"
    for name in ("holds", "vacuous"):
        with pytest.raises(Rejected):
            decide(subject, replace(found, theorems={**found.theorems, name: found.theorems["defined"]}))


def test_a_witness_needs_mpmaths_confirmation():
    found = evidence(subject := claim("x**2 > 0"))
    assert [decide(subject, it).status for it in (found, replace(found, confirmation=None))] == [
        "refuted",
        "unknown",
    ]


def test_a_countermodel_of_the_argument_refutes_nothing():
    leap = S.claim("leap", "g >= 2", cites=[LINE], hiding=["g"])
    found = evidence(leap, [LINE])
    assert decide(leap, found, [LINE]).status == "gap"
    with pytest.raises(Rejected):
        decide(leap, replace(found, of_argument=False), [LINE])
    with pytest.raises(Rejected):
        decide(leap, found, [replace(LINE, id="another")])


@pytest.mark.parametrize("of_argument", [False, True])
def test_in_a_manuscript_a_witness_must_meet_the_cited_lines(of_argument):
    given = replace(claim("x >= 2"), id="given")
    step = claim("x >= 1", fixed=True, cites=(proofs_check.cite("given"),))
    with pytest.raises(Rejected):
        decide(step, replace(evidence(claim("x >= 1")), of_argument=of_argument), [given])


def test_a_defect_must_stand_under_the_provisos():
    doubted = claim("x >= 1", provisos=(("it may be positive", parse_formula("x > 0", LINE.scope)),))
    found = evidence(doubted)
    assert decide(doubted, found).status == "refuted"
    assert decide(doubted, replace(found, narrowed=None)).status == "unknown"
    with pytest.raises(Rejected):
        decide(doubted, replace(found, narrowed=replace(found, narrowed=None)))


def test_a_proof_with_an_order_term_needs_its_limit():
    found = evidence(subject := claim("x**2 == O(x)"))
    assert [decide(subject, it).status for it in (found, replace(found, limits=()))] == ["proved", "unknown"]


def test_no_evidence_shows_nothing_and_a_simulation_refutes_no_formula():
    assert {decide(LINE, nothing).status for nothing in (Dossier(), NoAnswer())} == {"unknown"}
    with pytest.raises(Rejected):
        decide(LINE, Observation.VIOLATION)


#: Who may call each of these. A result has its status from a verdict, or from the cache.
MAKERS = {
    "Verdict": {"core/status.py"},
    "Theorem": {"core/check.py"},
    "Refutation": {"core/refutation.py"},
    "Result": {"results.py"},
    "from_json": {"claims/claim.py", "running/cache.py"},
    "result": {"running/wording.py"},
    "Status": {"results.py", "gate/baseline.py"},
}


def decisions(file, source):
    """The lines that make a verdict, or hand on a status that is written out."""
    for node in ast.walk(ast.parse(source)):
        handed = [node.value] if isinstance(node, ast.Return | ast.Assign | ast.AnnAssign | ast.Yield) else []
        if isinstance(node, ast.Call):
            name = getattr(node.func, "attr", getattr(node.func, "id", ""))
            arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
            names_a_status = any(keyword.arg == "status" for keyword in node.keywords)
            if (arguments and file not in MAKERS.get(name, {file})) or (name == "replace" and names_a_status):
                yield node.lineno
            # Even there, the status is spread out of a verdict.
            if name == "result" and (node.args or names_a_status):
                yield node.lineno
            handed = arguments
        if file != "core/status.py" and any(map(is_a_status, handed)):
            yield node.lineno


def is_a_status(node):
    if isinstance(node, ast.IfExp):
        return is_a_status(node.body) or is_a_status(node.orelse)
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "Status"


def test_no_other_module_decides_a_status():
    root = Path(proofs_check.__file__).parent
    files = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in root.rglob("*.py")}
    assert [(file, line) for file, source in files.items() for line in decisions(file, source)] == []


@pytest.mark.parametrize(
    "source",
    [
        "claim.result('proved')",
        "Verdict(other.status)",
        "Result(id=id, status=s)",
        "replace(result, status=s)",
        "status = Status.GAP if cited else s",
        "row(Status.UNKNOWN)",
        "Theorem(sequent, proof)",
    ],
)
@pytest.mark.parametrize("file", ["running/wording.py", "simulation/campaign.py"])
def test_a_module_that_did_would_be_caught(file, source):
    assert list(decisions(file, source))
