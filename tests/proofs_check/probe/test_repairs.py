import pytest

from proofs_check import Section, prove
from proofs_check.claims.audit import Audit
from proofs_check.claims.jsonl import claim_of
from proofs_check.probe.suggestions import suggestions, with_suggestions
from proofs_check.running.schedule import Settings, run


def suggested(claims, id, *, seconds=20):
    audit = Audit(claims)
    results = run(audit)
    [*found] = suggestions(audit, results, Settings(), [id], seconds=seconds).get(id, [])
    return results[id].status, str(found[0]) if found else ""


@pytest.mark.parametrize(
    ("statement", "assume", "repair"),
    [
        ("x*y <= 1/3*(x**2 + y**2)", [], "1/3 should be 1/2"),
        ("Derivative(x**5, x) == 4*x**4", [], "4 should be 5"),
        ("(x - y)**2 == x**2 + 2*x*y + y**2", [], "the sign of 2*x*y is wrong"),
        ("exp(-x) >= 1 + x", ["x >= 0"], "the sign of x is wrong"),
        ("Derivative(exp(y*x), x) == exp(y*x)", [], "a factor y is missing"),
        ("(x*y)**3 == x**3*y**2", ["x > 0", "y < 0"], "a factor y is missing"),
        ("x**2 + y**2 > 2*x*y", [], "> should be >="),
        ("sin(x**2) == cosh(x)", [], "== should be <="),
        ("x**3 >= x", ["x >= 0"], "the hypothesis x >= 1 is missing"),
        ("log(x)/y <= (x - 1)/y", ["y > 0"], "the hypothesis x > 0 is missing"),
        ("x/x == 1", [], "the hypothesis x != 0 is missing"),
        ("x == 1", ["x*y == y"], "the hypothesis y != 0 is missing"),
        ("x/2 + x/2 <= 1/2*x", ["x > 0"], "1/2 should be 1"),
    ],
)
def test_each_kind_of_slip_is_mended(statement, assume, repair):
    _, text = suggested([claim_of("c", statement, assume=assume)], "c")
    description, _, mended = text.partition(": ")
    assert description == repair
    added = [description.removeprefix("the hypothesis ").removesuffix(" is missing")] * ("hypothesis" in text)
    assert prove(mended, assume=[*assume, *added]).status == "proved"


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
    assert suggested(s.claims, "error") == ("gap", f"9 should be 18: {bound.replace('9', '18')}")


def test_sigma_squared_is_missing():
    types = {"m": "integer", "d": "integer", "sigma": "real", "X": "matrix(m*d, d)"}
    s = Section(
        "Ridge",
        vars=types | {"xi": "normal_vector(m*d, sigma**2)"},
        assume=["m >= 1", "sigma > 0", "X.T @ X == m*d*eye(d)"],
    )
    s.claim("noise", "Expectation(norm(X.T @ xi)**2) == m*d**2")
    mended = "a factor sigma**2 is missing: Expectation(norm(X.T @ xi)**2) == sigma**2*m*d**2"
    assert suggested(s.claims, "noise") == ("refuted", mended)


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
