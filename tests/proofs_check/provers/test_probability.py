"""Dependence: what the normal form settles, what it must leave, and verdicts from end to end."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from sympy import Eq, Rational, stats, symbols

from proofs_check import InputError, Section, cite, use
from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.obligation import obligation_of
from proofs_check.core.refutation import admit
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.core.witness import explained, recertify
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.provers.structured.goal import Goal
from proofs_check.running.examine import examine, examine_with_evidence
from proofs_check.terms.build import TRUE, number
from proofs_check.terms.latex import latex
from proofs_check.terms.point import Outcomes, Point, Table

FOLDER = Path(__file__).parents[2] / "cases"
LINES = (line for name in FOLDER.glob("probability*.jsonl") for line in name.read_text().splitlines())
CASES = {case["id"]: case for case in map(json.loads, LINES)}
TYPES = dict.fromkeys("XYW", "random") | dict.fromkeys("MN", "measurable") | dict.fromkeys("FG", "filtration")
TYPES |= dict.fromkeys("DV", "sequence(random)") | dict.fromkeys("nst", "integer")
TYPES |= {"S": "rademacher", "R": "sequence(rademacher)", "T": "exponential(1)", "U": "uniform(0, 1)"}
PRODUCT = "Expectation({0}*{1}) == Expectation({0})*Expectation({1})"


def settled(assume, statement):
    claim = claim_of("a", statement, assume=assume.split("; ") if assume else [], vars=TYPES)
    goal = Goal(obligation_of(claim, ()).vacuous.proving(obligation_of(claim, ()).holds.goal))
    goal = goal.then("entrywise").then("inward").normalized()
    return goal.normal.formula(goal.sequent.goal) is TRUE


# Each: hypotheses under which the normal form settles it, those under which it is false, and the statement.
@pytest.mark.parametrize(
    ("enough", "too_little", "statement"),
    [
        (
            "Independent(X, Y, W)",
            "Independent(X, Y); Independent(Y, W); Independent(X, W)",
            PRODUCT.format("X*Y", "W"),
        ),
        ("Independent(X, Y, W)", "Independent(X, W); Independent(Y, W)", "Independent(X + Y, W)"),
        ("Independent(X, Y)", "Independent(X**2, Y)", PRODUCT.format("X", "Y")),
        ("Independent(M, S)", "", PRODUCT.format("M", "S")),
        ("Independent(D); s < t", "Independent(D); s <= t", PRODUCT.format("D[s]", "D[t]")),
        ("IID(D); IID(V); Independent(D, V)", "IID(D); IID(V)", PRODUCT.format("D[1]", "V[2]")),
        ("Independent(D, X)", "Independent(D)", PRODUCT.format("D[1]", "X")),
        ("Independent(D); t > n", "Independent(D); t >= n", "Independent(Sum(D[i], (i, 1, n)), D[t])"),
        (
            "Independent(D); s >= 4",
            "Independent(D); s >= 3",
            "Independent(Sum(D[i], (i, 1, 3)), Sum(D[i + s], (i, 0, n)))",
        ),
        ("Independent(D)", "IID(V)", "Independent(Lambda(k, R[k]*D[k + 1]**2))"),
        ("IID(D)", "Independent(D)", "Expectation(D[t]**2) == Expectation(D[1]**2)"),
        (
            "Measurable(Y, F[t - 1])",
            "Measurable(Y, F[t + 1])",
            "Expectation(X*Y, F[t]) == Y*Expectation(X, F[t])",
        ),
        ("Measurable(Y, F[t])", "Measurable(Y, G[t])", "Expectation(Y, F[t]) == Y"),
        ("Measurable(X, F[t])", "Measurable(X**2, F[t])", "Measurable(X**3, F[t])"),
        ("s <= t", "s <= t + 1", "Expectation(Expectation(X, F[t]), F[s]) == Expectation(X, F[s])"),
        ("Independent(S, F[t + 1])", "Independent(S, F[t - 1])", "Expectation(S, F[t]) == 0"),
        (
            "Independent(X, Y, F[t])",
            "Independent(X, F[t]); Independent(Y, F[t])",
            "Expectation(X*Y, F[t]) == Expectation(X*Y)",
        ),
        ("Expectation(X, F[t + 1]) == 0", "Expectation(X, F[t - 1]) == 0", "Expectation(X, F[t]) == 0"),
        (
            "ForAll(Measurable(D[i], F[i]), (i, 1, t)); t >= 1",
            "ForAll(Measurable(D[i], F[i]), (i, 1, t))",
            "Measurable(D[t], F[t])",
        ),
        ("Integrable(M)", "", "Expectation(Expectation(M, F[t])) == Expectation(M)"),
        (
            "Integrable(M); Integrable(N)",
            "Integrable(M + N)",
            "Expectation(M + N, F[t]) == Expectation(M, F[t]) + Expectation(N, F[t])",
        ),
        (
            "Integrable(M); Integrable(N); Independent(M, N)",
            "Integrable(M); Integrable(N)",
            "Integrable(M*N)",
        ),
        (
            "Integrable(M); Integrable(M*N); Measurable(N, F[t])",
            "Integrable(M*N); Measurable(N, F[t])",
            "Expectation(M*N, F[t]) == N*Expectation(M, F[t])",
        ),
        ("SubGaussian(X, 1)", "SubGaussian(X + Y, 1)", "Integrable(exp(3*X))"),
        ("Bounded(X)", "SubGaussian(X, 1)", "Integrable(exp(X**2))"),
    ],
)
def test_the_normal_form_asks_for_all_that_it_needs(enough, too_little, statement):
    assert settled(enough, statement)
    assert not settled(too_little, statement)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("Independent(Lambda(k, R[k + 1]))", "Independent(Lambda(k, R[k] + R[k + 1]))"),
        ("Independent(Lambda(k, R[k]*k))", "Independent(Lambda(k, R[k]*X))"),
        ("Integrable(exp(U))", "Integrable(exp(T))"),
        ("Expectation(R[s]*R[t]) == KroneckerDelta(s, t)", "Expectation(R[s]*R[t]) == 0"),
    ],
)
def test_the_laws_give_no_more_than_they_say(true, false):
    assert settled("", true) and not settled("", false)


def test_values_at_one_outcome_do_not_give_conditional_means():
    claim = claim_of("a", "Surely(Implies(X == Y, Expectation(X, F[t]) == Expectation(Y, F[t])))", vars=TYPES)
    assert examine(claim, (), Budget(60)).status == "refuted"
    sequent = obligation_of(claim, ()).holds
    (left, right) = Goal(sequent).then("outcome", *pairs_for(sequent)).sequent.goal.args[1].args
    assert left.args[0] is not right.args[0] and not left.random


def pairs_for(sequent):
    names = claim_of("a", "x == y", vars=dict.fromkeys("xy", "real")).statement.args
    return zip((x for x in sequent.variables if x.name in "XY"), names, strict=True)


@pytest.mark.parametrize(
    "name",
    [
        *("azuma", "bernstein-inequality", "total-variance"),
        *(
            "rademacher-fourth-moment",
            "conditional-jensen",
            "uniform-maximum",
            "pointwise",
        ),
        *(
            "pairwise",
            "two-iid-sequences",
            "not-adapted",
            "tower-rule-finer-wins",
            "sub-gaussian-dependent-sum",
        ),
        *("uniform-maximum-slip", "exponential-mgf-diverges", "null-event", "binomial-variance-slip"),
    ],
)
def test_a_claim_gets_its_verdict_and_a_witness_replays(name):
    case = CASES[name]
    claim = claim_of(name, case["claim"], assume=case["assume"], vars=case["vars"])
    result, found = examine_with_evidence(claim, (), Budget(60))
    assert result.status == {"true": "proved", "false": "refuted"}.get(case["truth"], case["truth"])
    assert latex(claim.statement) and all(map(latex, claim.hypotheses))
    if found.refutation:
        assert recertify(json.loads(json.dumps(explained(found.refutation).certificate)))


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("Independent(X, Y) and Independent(X, W) and Independent(Y, W)", True),
        ("Independent(X, Y, W)", False),
        ("Independent(D[1], D[3])", True),
        ("Independent(D)", False),
        ("Measurable(X, F[1]) and Measurable(W, F[2]) and Independent(W, F[1])", True),
        ("Measurable(X, F[0]) or Measurable(Y, F[1])", False),
        ("Expectation(X + Y, F[1]) == X + 1/2", True),
        ("SubGaussian(2*X - 1, 1) and not SubGaussian(X, 9)", True),
    ],
)
def test_both_evaluators_on_two_coins_and_their_parity(formula, truth):
    claim = claim_of("a", formula, vars=TYPES)
    rows = [tuple(map(number, row)) for row in ((0, 0, 0), (1, 0, 1), (0, 1, 1), (1, 1, 0))]
    tables = [Table(tuple(((number(k + 1),), x) for k, x in enumerate(row)), number(0)) for row in rows]
    values = dict(zip("XYW", zip(*rows, strict=True), strict=True)) | dict.fromkeys("DF", tuple(tables))
    point = Point({claim.scope.variables[x]: Outcomes(it) for x, it in values.items()}, (Fraction(1, 4),) * 4)
    assert admit(Sequent((), claim.statement), point).value(claim.statement) == truth
    assert Interpreter(point, Budget(60)).evaluate(claim.statement) == truth


def test_a_claim_on_a_sequence_is_cited_at_a_function_of_another():
    section = Section("Means", vars={"D": "sequence(random)", "V": "sequence(random)", "n": "integer"})
    adds = "Variance(Sum({0}, (i, 1, n))) == Sum(Variance({0}), (i, 1, n))"
    general = section.claim("general", adds.format("D[i]"), assume=["Independent(D)", "n >= 1"])
    citation = cite("general", D="Lambda(k, V[k]**2)")
    special = section.claim("special", adds.format("V[i]**2"), assume=["IID(V)", "n >= 1"], cites=[citation])
    assert examine(special, [general], Budget(60)).status in ("proved", "conditional")


def test_sympy_gives_its_laws():
    p = symbols("p")
    for variable, mean in [(stats.Bernoulli("B", p), p), (stats.Uniform("U", 0, 1), Rational(1, 2))]:
        claim = Section("Laws").claim("mean", Eq(stats.Expectation(variable), mean, evaluate=False))
        assert examine(claim, (), Budget(60)).status == "proved"


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("Independent(X)", "needs a sequence"),
        ("IID(F)", "needs a sequence"),
        ("Measurable(X, F)", r"what is known is F\[t\]"),
        ("SubGaussian(X, Y)", "a fixed number"),
        ("Expectation(X, F[floor(Y)]) == 0", "time cannot be random"),
        ("F[1] == F[2]", "compares values"),
    ],
)
def test_bad_input_gets_its_cause(statement, complaint):
    with pytest.raises(InputError, match=complaint):
        claim_of("a", statement, vars=TYPES)


def test_only_a_filtration_stands_for_one():
    hint = use("tower_rule", X="X", F="Lambda(k, F[-k])", s=0, t=1)
    with pytest.raises(InputError, match="not known to be a filtration"):
        examine(Section("Back", vars=TYPES).claim("a", "X == X", by=[hint]), (), Budget(60))


@pytest.mark.parametrize("other", ["D[1] >= D[2]", "D[1] >= X", "Expectation(D[1], F[1]) == D[1]"])
def test_only_what_is_said_of_one_entry_holds_of_its_copies(other):
    def spread(hypothesis, law="IID(D)"):
        sequent = obligation_of(claim_of("a", "1 > 2", assume=[law, hypothesis], vars=TYPES), ()).holds
        entry = claim_of("a", "D[1] > 0", vars=TYPES).statement.args[0].args[0]
        return Goal(sequent).then("identical", sequent.hypotheses[-1], entry).sequent.hypotheses[-1]

    assert str(spread("D[1] >= 0")) == "ForAll(Surely(D[k] >= 0), (k, integer))"
    for arguments in ([other], ["D[1] >= 0", "Independent(D)"]):
        with pytest.raises(Rejected):
            spread(*arguments)
