import pytest

from proofs_check import Section, check
from proofs_check.budget import Budget
from proofs_check.claims.audit import Audit
from proofs_check.claims.jsonl import claim_of
from proofs_check.cli import exit_status
from proofs_check.probe.repair import Repairs
from proofs_check.probe.suggestions import suggestions, with_suggestions
from proofs_check.running.examine import examine
from proofs_check.running.schedule import Settings, run


def suggested(claims, id, *, seconds=8, most=0):
    audit = Audit(claims)
    results = run(audit)
    [*found] = suggestions(audit, results, Settings(), [id], seconds=seconds, most=most).get(id, [])
    return results[id].status, str(found[0]) if found else ""


def examined(claim):
    return examine(claim, [], Budget(8))


def convincing(claim):
    """As `suggested`, but in this process, which loads each prover once."""
    failure = examined(claim)
    found = Repairs(claim, [], failure, Budget(8)).convincing()
    return failure.status, f"{found.description}: {found.statement}" if found else ""


@pytest.mark.parametrize(
    ("statement", "assume", "repair"),
    [
        ("x*y <= 1/3*(x**2 + y**2)", [], "1/3 should be 1/2"),
        ("Derivative(x**5, x) == 4*x**4", [], "4 should be 5"),
        ("(x - y)**2 == x**2 + 2*x*y + y**2", [], "the sign of 2*x*y is wrong"),
        ("1 - x <= exp(x)", [], "the sign of x is wrong"),
        ("sqrt(x + y) <= sqrt(x) + sqrt(y)", [], "the hypothesis x >= 0 and y >= 0 is missing"),
        ("Derivative(exp(y*x), x) == exp(y*x)", [], "a factor y is missing"),
        ("(x*y)**3 == x**3*y**2", ["x > 0", "y < 0"], "2 should be 3 in y**2"),
        ("x**2 + y**2 > 2*x*y", [], "> should be >="),
        ("(x + y)**2 <= 2*x**2 + 2*y", [], "y should be squared"),
        ("x**2 + y**2 >= 2*x*x", [], "x should be y in 2*x*x"),
        ("exp(x) <= 1 + x", [], "<= should be >="),
        ("x**3 >= x", ["x >= 0"], "the hypothesis x >= 1 is missing"),
        ("log(x)/y <= (x - 1)/y", ["y > 0"], "the hypothesis x > 0 is missing"),
        ("x/x == 1", [], "the hypothesis x != 0 is missing"),
        ("(x - 3*y)**2 == x**2 + 9*y**2", [], "a term -(6*x*y) is missing from x**2 + 9*y**2"),
        ("x == 1", ["x*y == y"], "the hypothesis y != 0 is missing"),
    ],
)
def test_each_kind_of_slip_is_mended(statement, assume, repair):
    _, text = convincing(claim_of("c", statement, assume=assume))
    description, _, mended = text.partition(": ")
    assert description == repair
    added = [description.removeprefix("the hypothesis ").removesuffix(" is missing")] * ("hypothesis" in text)
    assert examined(claim_of("c", mended, assume=[*assume, *added])).status == "proved"


@pytest.mark.parametrize(
    ("statement", "assume", "types"),
    [
        ("x > 0", [], {}),
        ("m <= d", [], {"m": "integer", "d": "integer"}),
        ("Probability(A) >= 1 - delta", ["delta > 0"], {"A": "event"}),
        ("Integral(1/x, (x, 0, 2)) == log(2)", [], {}),
        # Either a or b is wrong, and nothing says which.
        ("Abs(a) <= Abs(b)", [], {}),
        ("norm(u + v) >= norm(u + w) - norm(w + v)", [], dict.fromkeys("uvw", "vector(d)")),
    ],
)
def test_nothing_trivial_or_doubtful_is_suggested(statement, assume, types):
    status, text = convincing(claim_of("c", statement, assume=assume, vars=types))
    assert status.is_defect
    assert text == ""


def test_a_probe_lists_the_repairs_between_which_a_suggestion_cannot_choose():
    types = dict.fromkeys("uvw", "vector(d)")
    audit = Audit([claim_of("c", "norm(u + v) >= norm(u + w) - norm(w + v)", vars=types)])
    found = suggestions(audit, run(audit), Settings(), ["c"], most=2, seconds=8)["c"]
    assert [repair.change.startswith("the sign of") for repair in found] == [True, True]


def test_an_inequality_that_algebra_makes_an_identity_is_the_tightest_repair():
    claim = claim_of("c", "a/r + b*r <= 3*sqrt(a*b)/2", let={"r": "sqrt(a/b)"}, assume=["a > 0", "b > 0"])
    audit = Audit([claim])
    found = suggestions(audit, run(audit), Settings(), ["c"], most=3, seconds=8)["c"]
    assert found[0].change == "3 should be 4"
    assert not any("brackets" in repair.change for repair in found)


def test_none_stands_beside_a_written_repair():
    s = Section("S", vars={"x": "real"})
    s.claim("mended", "x**2 > 0")
    s.claim("mended.repaired", "x**2 + 1 > 0")
    s.claim("left", "x**2 > 0")
    assert [id for id, result in check(s, suggest=True).items() if result.repairs] == ["left"]


def test_the_search_ends_when_its_total_time_is_spent_and_says_so(monkeypatch):
    monkeypatch.setattr("proofs_check.probe.suggestions.TOTAL", 1e-6)
    audit, heard = Audit(claim_of(id, "x**2 > 0") for id in "abc"), []
    mended = with_suggestions(audit, run(audit), Settings(jobs=1), warn=heard.append)
    assert [bool(result.repairs) for result in mended.values()] == [True, False, False]
    assert "2 of 3 defects left, from b on" in heard[0]


@pytest.mark.parametrize("words", [["prove", "x**2 > 0"], ["audit", "claims.jsonl", "--no-cache"]])
def test_verdicts_are_printed_before_repairs_are_sought(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claims.jsonl").write_text('{"id": "square", "claim": "x**2 > 0"}')
    printed = []

    def watched(*arguments, **options):
        printed.append(capsys.readouterr().out)
        return suggestions(*arguments, **options)

    monkeypatch.setattr("proofs_check.probe.suggestions.suggestions", watched)
    assert exit_status(words) == (words[0] == "prove")
    assert "refuted" in printed[0]
    assert "> should be >=: x**2 >= 0" in capsys.readouterr().out


def test_nine_should_be_eighteen():
    s = Section(
        "Signal",
        vars={"d": "integer", "z": "real", "gamma": "real"},
        let={"s": "exp(-4/3*sqrt(d))"},
        assume=["d >= 4", "Abs(z) <= gamma"],
    )
    s.claim("rate", "0 <= s < 3*exp(-4/3*sqrt(d) + log(d))")
    bound = "2*s**2 + 2*z**2 <= 9*exp(-8/3*sqrt(d) + 2*log(d)) + 2*gamma**2"
    s.claim("error", bound, cites=["rate"], hiding=["s"])
    assert suggested(s.claims, "error", most=1) == ("gap", f"9 should be 18: {bound.replace('9', '18')}")


def test_sigma_squared_is_missing():
    types = {"m": "integer", "d": "integer", "sigma": "real", "X": "matrix(m*d, d)"}
    s = Section(
        "Ridge",
        vars=types | {"xi": "normal_vector(m*d, sigma**2)"},
        assume=["m >= 1", "sigma > 0", "X.T @ X == m*d*eye(d)"],
    )
    s.claim("noise", "Expectation(norm(X.T @ xi)**2) == m*d**2")
    mended = "a factor sigma**2 is missing: Expectation(norm(X.T @ xi)**2) == sigma**2*m*d**2"
    assert convincing(*s.claims) == ("refuted", mended)


def test_a_repair_that_is_true_but_not_proved_is_not_shown(monkeypatch):
    monkeypatch.setattr("proofs_check.running.attempts.find_proof", lambda *arguments: None)
    assert suggested([claim_of("c", "x**2 > 0")], "c", seconds=0.5) == ("refuted", "")


def test_a_false_line_proves_no_repair_and_an_assumed_one_is_named():
    s = Section("S", vars={"x": "real"}, let={"g": "x**2"})
    s.claim("false", "g < 0")
    s.assumption("trusted", "g >= 0", reason="a square")
    s.claim("on-false", "g < -1", cites=["false"], hiding=["g"])
    s.claim("on-trusted", "g > 0", cites=["trusted"], hiding=["g"])
    assert suggested(s.claims, "on-false", seconds=0.5) == ("refuted", "")
    assert (
        suggested(s.claims, "on-trusted")[1]
        == "> should be >=: g >= 0 (proved from trusted, which is assumed)"
    )


def test_a_whole_shows_the_repair_of_its_part_and_no_status_changes():
    s = Section("S", vars={"x": "real"})
    s.chain("chain", "0", "< x**2", "< x**2 + 1")
    s.claim("citing", "x**2 + 1 > 0", cites=["chain"])
    results = run(audit := Audit(s.claims))
    mended = with_suggestions(audit, results, Settings())
    assert {id: result.suggestion for id, result in mended.items() if result.suggestion} == {
        "chain": "in chain.1, < should be <=: 0 <= x**2",
        "chain.1": "< should be <=: 0 <= x**2",
    }
    assert [result.status for result in mended.values()] == [result.status for result in results.values()]
