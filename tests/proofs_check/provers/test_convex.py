"""Verdicts on claims about convex functions. PROOFS_CHECK_FUZZ runs every case, and more random claims."""

import json
import os
import random
from fractions import Fraction
from pathlib import Path

import pytest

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
projection-outsider sum-convex""".split()  # noqa: SIM905
UNPROVED = set(
    """bounded-gradient-values nonconvex-inf online-anytime norm-lipschitz jensen-mean""".split()  # noqa: SIM905
)
TYPES = {"f": "function(vector(d), real)", "w": "sequence(vector(d))", "t": "integer", "T": "integer"}
TYPES |= dict.fromkeys("xyz", "vector(d)")


@pytest.mark.parametrize("name", sorted(CASES.keys() - UNPROVED) if SCALE > 1 else QUICK)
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
