from dataclasses import replace

import pytest

from proofs_check import InputError, InternalError, Section, check, cite, prove
from proofs_check.certificate import read_proofs
from proofs_check.core.check import check as replay
from proofs_check.core.sequent import Proof
from proofs_check.running import attempts, examine


@pytest.fixture
def section():
    return Section("S", vars={"x": "real", "y": "real"})


@pytest.fixture
def no_prover(monkeypatch):
    monkeypatch.setattr(attempts, "find_proof", lambda *arguments: None)


def statuses(*subjects, timeout=5):
    return {id: result.status for id, result in check(*subjects, timeout=timeout).items()}


@pytest.mark.parametrize(
    ("statement", "assume", "status"),
    [
        ("x + 1/x >= 2", ["x > 0"], "proved"),
        ("x + 1/x >= 2.001", ["x > 0"], "refuted"),
        ("x - 1/x >= 2", ["x > 0"], "refuted"),
        ("x + 1/x >= 2", ["x != 0"], "refuted"),
        ("x + 1/x >= 2", [], "ill-defined"),
        ("x/x == 1", [], "ill-defined"),
        ("1/(x - 3) > 5", [], "ill-defined"),
        ("x + 1/x >= 2", ["x > 1", "x**2 < 1"], "vacuous"),
    ],
)
def test_a_true_claim_and_its_near_misses(statement, assume, status):
    assert prove(statement, assume=assume).status == status


def test_a_refutation_has_a_confirmed_witness_and_both_sides():
    result = prove("x**2 + 1 > 2*x")
    assert (result.witness, result.sides) == ({"x": "1"}, {"left": "2", "right": "2"})
    assert result.mpmath["digits"] >= 50


def test_a_proof_is_rechecked_and_its_certificate_replays():
    result = prove("log(x) <= x - 1", assume=["x > 0"])
    assert result.mpmath["points"] >= 5
    proofs = read_proofs(result.certificate)
    assert proofs.keys() == {"defined", "holds"}
    assert str(replay(*proofs["holds"]).sequent.goal) == "log(x) <= x - 1"


def test_vacuity_names_only_the_offending_hypotheses():
    assert prove("x < y", assume=["x > 2", "y > 0", "x < 1"]).reason == "no point meets `x > 2` and `x < 1`"


def test_without_a_proof_a_searched_claim_is_tested(no_prover):
    result = prove("1 + x <= exp(x)", timeout=0.3)
    assert (result.status, result.timed_out) == ("tested", False)


def test_without_a_proof_or_a_point_it_is_unknown(no_prover):
    result = prove("x > 0", assume=["x**2 < 0"], timeout=0.3)
    assert result.status == "unknown"
    assert "no point that meets" in result.reason


@pytest.mark.parametrize(
    ("prover", "remark"),
    [(lambda *_: Proof("assumption"), "did not accept"), (lambda *_: 1 / 0, "ZeroDivision")],
)
def test_a_faulty_prover_gives_no_verdict(monkeypatch, prover, remark):
    monkeypatch.setattr(attempts, "find_proof", prover)
    result = prove("x**2 >= 0", timeout=0.3)
    assert result.status == "tested"
    assert remark in result.reason


def test_a_witness_that_mpmath_cannot_confirm_is_only_a_hint(monkeypatch):
    monkeypatch.setattr(examine, "confirm_witness", lambda refutation: None)
    result = prove("x**2 > 0")
    assert (result.status, result.witness) == ("unknown", {"x": "0"})


def test_what_a_claim_cites_decides_between_proved_conditional_and_gap(section):
    section.claim("true", "x**2 >= 0")
    section.claim("false", "x**2 >= x")
    section.assumption("trusted", "exp(x) > 0", reason="textbook")
    section.assumption("misplaced", "exp(x) > 1", reason="textbook")
    for id in ("true", "false", "trusted", "on-trusted", "on-false"):
        section.claim(f"on-{id}", "x**2 + 1 > 0", cites=[id])
    section.claim("false-too", "x**2 >= x - 0.1", cites=["false"])
    results = check(section)
    assert {id: (r.status, *r.rests_on, *r.blocked_by) for id, r in results.items()} == {
        "true": ("proved",),
        "false": ("refuted",),
        "trusted": ("assumed",),
        "misplaced": ("refuted",),
        "on-true": ("proved",),
        "on-false": ("gap", "false"),
        "on-trusted": ("conditional", "trusted"),
        "on-on-trusted": ("conditional", "on-trusted", "trusted"),
        "on-on-false": ("gap", "on-false"),
        "false-too": ("refuted",),
    }


def test_a_cited_claim_is_used_only_where_its_hypotheses_hold(section):
    section.claim("base", "x**2 >= x", assume=["x >= 1"])
    section.claim("inside", "y**2 >= y", assume=["y >= 2"], cites=[cite("base", x="y")])
    section.claim("outside", "y**2 >= y", assume=["y >= 0"], cites=[cite("base", x="y")])
    assert statuses(section) == {"base": "proved", "inside": "proved", "outside": "refuted"}


def test_a_true_step_that_does_not_follow_is_a_gap(section):
    inner = section.given(let={"s": "x**2 + 2"})
    inner.claim("bound", "s >= 1")
    for id, statement in {
        "follows": "s >= 0",
        "leaps": "s >= 2",
        "false": "s >= 3",
        "root": "sqrt(s + y**2) >= 1",
    }.items():
        inner.claim(id, statement, cites=["bound"], hiding=["s"])
    results = check(section)
    assert [result.status for result in results.values()] == ["proved", "proved", "gap", "refuted", "proved"]
    assert "s" in results["leaps"].witness
    assert results["leaps"].blocked_by == ()


def test_a_whole_takes_its_gravest_part_and_that_witness(section):
    section.parts("whole", "x**2 >= 0", "x**2 > 0", "1/(x - 1) != 0")
    whole = check(section)["whole"]
    assert (whole.status, whole.witness) == ("ill-defined", {"x": "1"})


def test_a_failed_recheck_is_an_internal_error_only_if_nothing_else_is_in_doubt(section, monkeypatch):
    def disagree(*arguments):
        raise InternalError("mpmath finds it false at x = 7")

    monkeypatch.setattr(examine, "recheck_proved", disagree)
    section.assumption("trusted", "exp(x) > 0", reason="textbook")
    section.claim("leaning", "x**2 >= 0", cites=["trusted"])
    leaning = check(section, timeout=0.5)["leaning"]
    assert (leaning.status, leaning.reason) == ("unknown", "mpmath finds it false at x = 7")
    with pytest.raises(InternalError, match="x = 7"):
        prove("x**2 >= 0", timeout=0.5)


@pytest.mark.parametrize(
    ("printed", "repair", "assume", "allowed"),
    [
        ("x**2 >= 0", "x**2 >= 0", [], True),
        ("x**2 >= 0", "x**2 >= -1", [], False),
        ("x**2 >= 0", "x**2 >= 0", ["x > 0"], False),
        ("x**2 > 0", "x**2 >= 0", [], True),
    ],
)
def test_only_a_false_theorem_may_be_restated(section, printed, repair, assume, allowed):
    section.claim("slip", "x > 0")
    section.theorem("main", printed, cites=["slip"])
    section.theorem("main.repaired", repair, assume=assume)
    if allowed:
        assert statuses(section)["main.repaired"] == "proved"
    else:
        with pytest.raises(InputError, match="must keep the statement"):
            check(section)


def manuscript(section, id, statement, *cites, **fields):
    return replace(section.claim(id, statement, cites=cites), fixed=True, **fields)


def test_in_a_manuscript_cited_lines_constrain_the_symbols(section):
    claims = [
        manuscript(section, "given", "x >= 2", assumed="by the prose"),
        manuscript(section, "follows", "x >= 1", "given"),
        manuscript(section, "leaps", "x >= 3", "given"),
        manuscript(section, "alone", "x >= 3"),
        manuscript(section, "smudge", "True", unread="ambiguous", written=r"a/b\sqrt{c}"),
        manuscript(section, "after-smudge", "x >= 3", "smudge"),
    ]
    assert list(statuses(claims).values()) == [
        "assumed",
        "conditional",
        "gap",
        "refuted",
        "unread",
        "unknown",
    ]


def test_a_step_with_supposed_types_is_never_proved_nor_a_defect(section):
    supposed = {"supposed": ("x is real",)}
    holds, fails, _, blocked = check(
        manuscript(section, "holds", "x/x == 1", **supposed),
        manuscript(section, "fails", "x**2 > 0", **supposed),
        manuscript(section, "false", "y > 0"),
        manuscript(section, "blocked", "x == x", "false", **supposed),
    ).values()
    assert (holds.status, holds.rests_on) == ("conditional", ("x is real", "x != 0"))
    assert (fails.status, fails.witness) == ("unknown", {"x": "0"})
    assert (blocked.status, blocked.blocked_by) == ("unknown", ("false",))


@pytest.mark.parametrize(
    ("statement", "assume", "wrong"),
    [
        ("9**9**9 > 0", [], "refuted"),
        ("9**(10**11) < 0", [], "proved"),
        ("exp(exp(exp(100))) > 2", [], "refuted"),
        ("(x + y + z + 1)**200 >= 0", [], "refuted"),
        ("x < 1", ["x**20000 == 2", "x > 0"], "proved"),
        (" + ".join(["x"] * 5000) + " == 5000*x", [], "refuted"),
    ],
    ids=["tower", "flint", "exp", "expansion", "z3", "long"],
)
def test_what_hangs_other_tools_ends_without_a_wrong_verdict(statement, assume, wrong):
    assert prove(statement, assume=assume, timeout=0.5).status not in (wrong, "vacuous", "ill-defined")
