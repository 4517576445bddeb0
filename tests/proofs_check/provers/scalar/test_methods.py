"""Each method proves a goal that needs it, and the core accepts the proof."""

import pytest

from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs, write_proofs
from proofs_check.core.check import check
from proofs_check.core.domains import sufficient
from proofs_check.core.scalar import solver
from proofs_check.provers.scalar import instances, prove_scalar
from proofs_check.provers.scalar.algebra import by_algebra
from proofs_check.provers.scalar.cones import by_cones
from proofs_check.provers.scalar.families import LEVELS
from proofs_check.provers.scalar.polynomials import homogenised, polynomial_goal
from proofs_check.provers.scalar.proved import Unprovable
from proofs_check.provers.scalar.squares import by_squares
from proofs_check.provers.scalar.strategy import search
from proofs_check.provers.scalar.task import Task

GENEROUS = 60


def rules_of(goal, **options):
    stated = goal.assuming(sufficient(goal.goal))
    proof = prove_scalar(stated, Budget(GENEROUS), **options)
    assert proof is not None
    return {step.rule for step in check(stated, proof).proof.steps()}


@pytest.mark.parametrize(
    "text",
    [
        "|- exp(-h/2)**3*exp(h/3) == exp(-7*h/6)",
        "|- sinh(x + y) == sinh(x)*cosh(y) + cosh(x)*sinh(y)",
        "|- sinh(asinh(u) + a) == u*cosh(a) + sqrt(1 + u**2)*sinh(a)",
        "x > 0; y > 0 |- log(4*x**2/y) == 2*log(2*x) - log(y)",
        "d > 0 |- d*sqrt(x**2 + 1/d**2) == sqrt(1 + (d*x)**2)",
        "x > 0 |- exp(-sqrt(2*x)**2/2) == 1/exp(x)",
        "x > 0 |- x**(y + 1)*x**(1/3) == x**(y + 4/3)",
        "n >= 0 |- x**(n + 2) == x**2*x**n",
        "a > 0; b > 0 |- a + b - sqrt(a**2 + 2*a*b + b**2) == 0",
        "|- cos(3*x) == 4*cos(x)**3 - 3*cos(x)",
        "|- sin(pi/6) == 1/2",
        "n >= 0 |- factorial(n + 2) == (n + 2)*(n + 1)*factorial(n)",
        "|- binomial(n, 2) == n*(n - 1)/2",
        "x == y |- f(x) == f(y)",
        "n <= m; m <= n |- w[n] == w[m]",
        "s > 0; 0 < d < 1; n >= log(1/d)/s |- exp(-n*s) <= d",
        "Sum(w[k], (k, 1, n)) > 1 |- log(Sum(w[k], (k, 1, n))) > 0",
        "Implies(x > 0, y > 2); x > 1 |- y > 1 or z > 0",
        "|- Derivative(x*exp(x), x, 2) == (x + 2)*exp(x)",
        "|- exp(x)*cos(x) == 1 + x + O(x**3)",
        "exp(x) < x |- False",
        "y > 1; y < 0 |- x > 0",
    ],
)
def test_a_quick_search_applies_laws_and_lemmas(text, sequent):
    assert rules_of(sequent(text, domains=True), effort="quick") & {"arithmetic", "bounds"}


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("|- cosh(x) <= exp(x**2/2)", "increasing"),
        ("0 < p < 1; 0 < q < 1 |- p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)**2", "increasing"),
        ("x > 0 |- erfc(x) > 2*x*exp(-x**2)/((1 + 2*x**2)*sqrt(pi))", "define"),
        ("0 <= x <= 1 |- exp(s*x) <= 1 + (exp(s) - 1)*x", "cut"),
        ("|- Abs(tanh(x) - tanh(y)) <= Abs(x - y)", "cases"),
        ("1 <= x <= 9 |- sin(3*x) + cos(x)*log(x) < 2.9", "bisection"),
        ("|- x/(1 + exp(-x)) > -0.2785", "cut"),
        ("n >= 4 |- factorial(n) > 2**n", "induction"),
        ("0 <= n <= 5 |- factorial(n) <= 3**n", "rewrite"),
        ("a > 0; b > 0; c > 0; a + b + c == 1 |- -a*log(a) - b*log(b) - c*log(c) <= log(3)", "cut"),
        ("|- sqrt((a + c)**2 + (b + d)**2) <= sqrt(a**2 + b**2) + sqrt(c**2 + d**2)", "cut"),
        ("|- atan(1/2) + atan(1/3) == pi/4", "lemma"),
        ("x > 0; x*log(x) < -1/2 |- False", "lemma"),
    ],
)
def test_a_full_search_proves(text, rule, sequent):
    assert rules_of(sequent(text, domains=True)) >= {rule}


@pytest.mark.parametrize(
    ("method", "text"),
    [
        (
            by_cones,
            "a >= 0; b >= 0; c >= 0 |- a*(a - b)*(a - c) + b*(b - a)*(b - c) + c*(c - a)*(c - b) >= 0",
        ),
        (by_cones, "a > 0; b > 0; c > 0; a + b + c == 1 |- a*b + b*c + c*a >= 9*a*b*c"),
        (by_cones, "a + b > c; b + c > a; c + a > b |- a**2 + b**2 + c**2 < 2*(a*b + b*c + c*a)"),
        (by_squares, "|- (a*x + b*y + c*z)**2 <= (a**2 + b**2 + c**2)*(x**2 + y**2 + z**2)"),
        (by_squares, "|- x**4 + y**4 + 3 > 4*x*y"),
        (by_squares, "x >= 0 |- x**3 + 2 >= 3*x"),
        (by_squares, "x**2 + y**2 == 1 |- 3*x + 4*y <= 5"),
    ],
)
def test_polynomial_certificates_are_exact(method, text, sequent):
    goal = sequent(text)
    task = Task(goal, Budget(GENEROUS), 1, search)
    polynomial = polynomial_goal(task)
    proved = method(task, homogenised(polynomial) or polynomial)
    assert check(goal, proved.under(goal)).sequent == goal


@pytest.mark.parametrize(
    ("text", "control"),
    [
        ("7 <= x <= 13 |- sin(x) >= 0", "7 <= x <= 9 |- sin(x) >= 0"),
        ("|- x/x == 1", "x != 0 |- x/x == 1"),
        ("|- sqrt(x)**2 == x", "x >= 0 |- sqrt(x)**2 == x"),
        ("|- exp(log(x)) == x", "x > 0 |- exp(log(x)) == x"),
        (
            "0 <= t <= 1 |- Min(t*x + (1 - t)*y, 1/2) <= t*Min(x, 1/2) + (1 - t)*Min(y, 1/2)",
            "0 <= t <= 1 |- Min(t*x + (1 - t)*y, 1/2) >= t*Min(x, 1/2) + (1 - t)*Min(y, 1/2)",
        ),
        ("y == 0 |- x/y == 7", "y == 1; x == 7 |- x/y == 7"),
        ("n >= 2 |- 1/n == 0", "n >= 2 |- floor(1/n) == 0"),
        ("x == 1/3; 3*x == 1 |- False", "x == 0.333; 3*x == 1 |- False"),
        ("x**20000 == 2; x > 0 |- False", "x**20000 == -2; x > 0 |- False"),
        ("|- (x + y + z + 1)**200 > 0", "|- (x + y + z + 1)**200 >= 0"),
        ("|- 9**9**9 < 0", "|- 9**9**9 > 0"),
        ("|- exp(exp(exp(100))) < 2", "|- exp(exp(exp(100))) > 0"),
        ("|- 1 + x + 1/10**30 <= exp(x)", "|- 1 + x - 1/10**30 <= exp(x)"),
    ],
)
def test_traps_are_not_proved(text, control, sequent):
    assert any(prove_scalar(sequent(control), Budget(0.25)) for _ in range(3))  # the first loads z3
    assert prove_scalar(sequent(text), Budget(0.25)) is None


def test_a_true_counterexample_ends_the_search(sequent):
    with pytest.raises(Unprovable):
        by_algebra(sequent("x > 0 |- exp(x) < x"), Budget(GENEROUS))


def test_a_spent_budget_finds_only_what_is_evident(sequent):
    assert prove_scalar(sequent("|- 1 + x <= exp(x)"), Budget(0)) is None
    assert prove_scalar(sequent("x > 1 |- x > 0"), Budget(0)) is not None


def test_irrelevant_hypotheses_are_dropped(sequent):
    noise = "; ".join(f"exp(z{j}*x) + z{j + 1}**3 > sin(z{j})" for j in range(25))
    goal = sequent(f"{noise}; x > 1; y >= x**2 |- y > x")
    proof = prove_scalar(goal, Budget(GENEROUS), effort="quick")
    assert (proof.rule, proof.arguments) == ("keep", (25, 26))


def test_a_saved_proof_replays_without_the_search(sequent, monkeypatch):
    goal = sequent("x >= 0 |- tanh(x) >= x - x**3/3")
    certificate = write_proofs({"holds": check(goal, prove_scalar(goal, Budget(GENEROUS)))})
    monkeypatch.setattr(solver, "_refuted", {})
    assert check(*read_proofs(certificate)["holds"]).sequent == goal


def test_no_lemma_is_passed_over_for_a_function_that_it_does_not_need():
    for name in (name for level in LEVELS for name in level):
        assert set(instances._called_in(name)) <= {pattern.op for pattern in instances._patterns(name)}, name
