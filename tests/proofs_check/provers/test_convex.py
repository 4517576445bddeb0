"""Verdicts on claims about convex functions. PROOFS_CHECK_FUZZ runs every case, and more random claims."""

import json
import os
import random
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from proofs_check import prove, to_sympy
from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.obligation import obligation_of
from proofs_check.running.attempts import Prover
from proofs_check.running.examine import examine

SCALE = int(os.environ.get("PROOFS_CHECK_FUZZ", "1"))
FILES = sorted((Path(__file__).parents[2] / "cases").glob("convexity*.jsonl"))
CASES = {case["id"]: case for file in FILES for case in map(json.loads, file.read_text("utf-8").splitlines())}
STATUSES = {"true": "proved", "false": "refuted"}
#: One for each method, and for each kind of witness.
QUICK = """tangent-at-a-kink co-coercivity-nonconvex quadratic-growth tight-five tight-five-less linear-rate
online-gradient-regret averaged-iterate-rate strongly-convex-and-lipschitz bounded-gradient gd-easy
projection-outsider sum-convex stability-drift strong-monotone-norm normalised-step three-in-hull
jensen-expectation weighted-strong-average b-jensen-gap-smooth b-pl-too-strong c-two-stage-step
c-condition-number c-stationary-exists""".split()  # noqa: SIM905
UNDECIDED = """coordinate-step sgd-descent monotone-composition square-loss-smooth least-squares-gradient
quadratic-form-convex logistic-vector-convex exp-of-convex mean-in-set local-is-global
bounded-convex-constant strong-and-bounded minimiser-exists infimum-gap abs-smooth
norm-gradient norm-gradient-away exp-concave-gradient exact-line-search-overclaimed
b-best-iterate b-strong-distance-decay b-weighted-mean b-gradient-rate
b-gradient-rate-nonconvex b-nesterov-strong b-polyak-rate b-locally-lipschitz
b-defined-shift b-defined-distance b-defined-square b-pl-not-convex b-separation
b-derivative-tangent b-variance-transfer distance-lipschitz c-weighted-iterate c-log-steps
c-unbounded-recurrence-slip c-lazy-projection c-descent-direction c-sharpness-aware
c-quadratic-gradient c-strong-below-roof""".split()  # noqa: SIM905
TYPES = {"f": "function(vector(d), real)", "w": "sequence(vector(d))", "t": "integer", "T": "integer"}
TYPES |= dict.fromkeys("xyz", "vector(d)")


@pytest.mark.parametrize("name", sorted(CASES.keys() - set(UNDECIDED)) if SCALE > 1 else QUICK)
def test_a_case_gets_the_status_of_its_label(name):
    case = CASES[name]
    result = examine(claim_of(name, case["claim"], assume=case["assume"], vars=case["vars"]), (), Budget(30))
    assert result.status == STATUSES.get(case["truth"], case["truth"])


def test_an_easy_goal_uses_no_universal_hypothesis():
    assume = ["ForAll(f(z) <= f(u), (u, vector(d)))", "Smooth(f, L)"]
    assume += ["ForAll(w[k + 1] == w[k] - grad(f, w[k])/L, (k, 1, T))"]
    result = examine(claim_of("a", "norm(w[t] - z)**2 >= 0", assume=assume, vars=TYPES), (), Budget(10))
    assert result.status == "proved"
    assert "smoothness" not in result.rests_on


@pytest.mark.parametrize("seed", range(3 * SCALE))
def test_a_contraction_is_proved_down_to_its_true_factor_and_refuted_below(seed):
    """The factor is that of the worse of two quadratics, for any curvatures and any step."""
    rng = random.Random(seed)
    low, high = Fraction(rng.randint(-2, 2), 2), Fraction(rng.randint(3, 8), 2)
    step, size = Fraction(rng.randint(1, 9), 4), rng.choice(["d", "1", "2"])
    factor = max((1 - step * curvature) ** 2 for curvature in (low, high))
    types = {name: TYPES[name].replace("(d)", f"({size})") for name in "fxy"}

    def claim(bound):
        moved = f"x - y - {step}*(grad(f, x) - grad(f, y))"
        assume = [f"StronglyConvex(f, {low})", f"Smooth(f, {high})"]
        return claim_of("a", f"norm({moved})**2 <= {bound}*norm(x - y)**2", assume=assume, vars=types)

    assert Prover().prove(obligation_of(claim(factor), ()).holds, Budget(30))
    # This is within the tolerance of the semidefinite programs.
    assert not Prover().prove(obligation_of(claim(factor - Fraction(1, 10**9)), ()).holds, Budget(0.4))
    assert examine(claim(factor * Fraction(99, 100)), (), Budget(30)).status == "refuted"


def test_on_the_line_sympy_can_evaluate_the_claim_at_its_witness():
    """Only a Huber function refutes this."""
    text = "phi(x - grad(phi, x)) - phi(0) <= x**2/7"
    assume = ["Convex(phi)", "Smooth(phi, 1)", "grad(phi, 0) == 0"]
    back = to_sympy(prove(text, assume=assume, vars={"phi": "function"}, timeout=30))
    phi, x = (next(value for key, value in back.witness.items() if key.name == name) for name in ("phi", "x"))
    tiny = sympy.Rational(1, 10**9)
    slope = (phi(x + tiny) - phi(x)) / tiny
    assert x**2 / 7 < phi(x - slope) - phi(0) <= x**2 / 6 + 1e-6
    assert back.statement.has(sympy.Derivative)
