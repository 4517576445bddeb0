"""Claims about sums, vectors and probabilities get their known status, from the whole checker."""

import json
from pathlib import Path

import pytest

from proofs_check import InputError, Section, cases, cite, induction, lemma, substitution, use
from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.obligation import obligation_of
from proofs_check.running.examine import examine

SHARED = Path(__file__).parents[2] / "cases" / "structured.jsonl"
TYPES = {
    "T": "integer",
    "a": "sequence",
    "p": "sequence",
    "u": "vector(d)",
    "v": "vector(d)",
    "A": "matrix(d, d)",
    "Q": "orthogonal(d)",
    "X": "random",
    "Y": "random",
    "z": "normal_vector(d, 2)",
}
DISTRIBUTION = ["T >= 1", "ForAll(p[t] >= 0, (t, 1, T))", "Sum(p[t], (t, 1, T)) == 1"]


def examined(claim):
    return examine(claim, (), Budget(30))


@pytest.mark.parametrize(
    "case", [*map(json.loads, SHARED.read_text().splitlines())], ids=lambda case: case["id"]
)
def test_a_textbook_claim_or_its_near_miss(case):
    result = examined(claim_of(case["id"], case["claim"], assume=case["assume"], vars=case["vars"]))
    assert result.status == {"true": "proved", "false": "refuted"}[case["truth"]]


@pytest.mark.parametrize(
    ("statement", "hypotheses", "fact"),
    [
        ("Sum(1/t**2, (t, 1, T)) <= 2", ["T >= 1"], "linearity of finite sums"),
        ("Sum(a[T + 1 - t], (t, 1, T)) == Sum(a[t], (t, 1, T))", ["T >= 1"], "linearity of finite sums"),
        ("Sum(p[t]*a[t], (t, 1, T))**2 <= Sum(p[t]*a[t]**2, (t, 1, T))", DISTRIBUTION, None),
        ("exp(Sum(a[t], (t, 1, T))/T) <= Sum(exp(a[t]), (t, 1, T))/T", ["T >= 1"], "sum_monotone"),
        ("Product(1 + 1/t, (t, 1, T)) == T + 1", ["T >= 1"], "product_step"),
        ("dot(u, Q @ v) <= norm(u)*norm(v)", [], "cauchy_schwarz_squares"),
        ("dot(u, A @ v) == dot(A @ u, v)", ["A.T == A"], None),
        ("norm(A @ u) <= norm(u)", ["A.T == A", "A @ A == A"], None),
        ("Probability(X >= c) <= Expectation(X)/c", ["X >= 0", "c > 0"], "expectation_monotone"),
        ("Covariance(X, Y)**2 <= Variance(X)*Variance(Y)", [], "expectation_cauchy_schwarz"),
        ("norm(u - v) <= norm(u - A @ u) + norm(v - A @ u)", [], "minkowski"),
        ("Abs(Sum(a[t], (t, 1, T))) <= Sum(Abs(a[t]), (t, 1, T))", [], "sum_triangle"),
        ("Sum(3*c**(T - k)*binomial(T, k), (k, 0, T)) == 3*(1 + c)**T", ["T >= 0"], "binomial_theorem"),
        ("Probability(z[1] + 1 <= 1 - c) <= exp(-c**2/4)/2", ["c >= 0"], "normal_tail"),
        ("Probability(Exists(z[i] > 0, (i, 1, d))) == 1 - (1/2)**d", [], "independent_coordinates"),
        ("Expectation(exp(norm(z)**2/8)) == 2**(d/2)", [], "chi_square_mgf"),
        ("Expectation(norm(z)) <= sqrt(2*d)", [], "jensen_sqrt"),
        ("Variance(norm(z)**2) == 8*d", [], "moments and independence of Gaussians"),
        ("Probability(Exists(Abs(z[i]) >= c, (i, 1, d))) <= 2*d*exp(-c**2/4)", ["c >= 0"], "union_bound"),
    ],
)
def test_each_method_proves_a_claim_and_names_its_facts(statement, hypotheses, fact):
    result = examined(claim_of("claim", statement, assume=hypotheses, vars=TYPES))
    assert result.status == "proved"
    assert fact is None or fact in result.rests_on


def test_a_mean_that_may_not_exist_is_not_proved_equal_to_itself():
    claim = claim_of("claim", "Expectation(exp(X)) == Expectation(exp(X))", vars=TYPES)
    control = claim_of("claim", "Expectation(sin(X)) == Expectation(sin(X))", vars=TYPES)
    assert [examine(c, (), Budget(1)).status == "proved" for c in (claim, control)] == [False, True]


@pytest.mark.parametrize(
    ("statement", "hint", "rule"),
    [
        ("Sum(t, (t, 1, T)) >= T", induction("T"), "induction"),
        ("Sum(t, (t, 1, T)) >= 2*T - 1", induction("T", start=2), "cases"),
        ("x**2 + 1 > x", cases("x < 0", "x < 1"), "cases"),
        ("x**2 + 1 >= 2*x", lemma("(x - 1)**2 >= 0"), "cut"),
        ("exp(x)**2 + 1 >= 2*exp(x)", substitution("q", "exp(x)"), "rewrite"),
        ("Probability(Z >= x) <= exp(-x + 1/2)", use("chernoff", X="Z", c=1, t="x"), "fact"),
    ],
)
def test_a_hint_is_followed(statement, hint, rule):
    section = Section("Hints", vars={"T": "integer", "x": "real", "Z": "normal(0, 1)"}, assume=["T >= 1"])
    result = examined(section.claim("hinted", statement, by=[hint]))
    assert result.status == "proved"
    assert result.certificate["proofs"]["holds"]["steps"][0][0] in (rule, "define")


def test_a_false_lemma_proves_nothing():
    section = Section("Hints", vars={"x": "real"})
    assert examined(section.claim("hinted", "x > 0", by=[lemma("x > 1")])).status == "refuted"


def test_a_definition_is_cited_by_its_name():
    section = Section("Names", vars={"T": "integer", "t": "integer", "a": "sequence"}, let={"r(t)": "exp(t)"})
    general = section.claim("general", "Sum(a[t]**2, (t, 1, T)) >= 0")
    special = section.claim("special", "Sum(r(t)**2, (t, 1, T)) >= 0", cites=[cite("general", a="r")])
    assert str(obligation_of(special, [general]).holds.hypotheses[-1]) == "Sum(exp(t)**2, (t, 1, T)) >= 0"


def test_a_remainder_cannot_be_assumed():
    with pytest.raises(InputError, match="not assumed"):
        claim_of("claim", "x > 0", assume=["sin(x)/x == 1 + O(x**2)"])
