"""The budgets here are far above what is needed, so a slow machine changes nothing."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.obligation import obligation_of
from proofs_check.core.witness import certify, explained, read_certificate
from proofs_check.counterexamples import find_counterexample, hunt
from proofs_check.counterexamples.hunt import Hunt
from proofs_check.crosscheck.mpmath import confirm_witness, recheck_proved
from proofs_check.running.attempts import Seeker

FUZZ = int(os.environ.get("PROOFS_CHECK_FUZZ", "1"))
CASES = [
    json.loads(line)
    for name in ("claims", "scalar", "structured", "structured_more", "counterexamples")
    for line in (Path(__file__).parents[2] / "cases" / f"{name}.jsonl").read_text().splitlines()
]
UNDEFINED = {"false": False, "ill-defined": True}


def stated(claim, assume=(), **types):
    return obligation_of(claim_of("claim", claim, assume=assume, vars=types), []).stated


def sequent_of(case):
    return stated(case["claim"], case["assume"], **case.get("vars", {}))


def having(*truths):
    return [pytest.param(case, id=case["id"]) for case in CASES if case["truth"] in truths]


def until(condition, sequent):
    while not condition(search := find_counterexample(sequent, Budget(0.01))) and not search.finished:
        pass
    return search


@pytest.mark.parametrize("case", having(*UNDEFINED))
def test_a_faulty_claim_gets_a_witness_that_both_evaluators_accept(case):
    found = find_counterexample(sequent_of(case), Budget(60)).refutation
    assert found.undefined == UNDEFINED[case["truth"]]
    assert (
        certify(*read_certificate(json.loads(json.dumps(explained(found).certificate)))).refutation == found
    )
    assert confirm_witness(found)


@pytest.mark.parametrize("case", having("true"))
def test_a_true_claim_survives_at_points_that_mpmath_accepts(case):
    until(lambda search: search.informative, sequent_of(case))
    search = find_counterexample(sequent_of(case), Budget(0.01 * FUZZ))
    assert search.refutation is None and search.satisfiable
    assert recheck_proved(sequent_of(case), search.points[: 3 * FUZZ], Budget(60))["points"]


@pytest.mark.parametrize("case", having("vacuous"))
def test_no_point_meets_contradictory_hypotheses(case):
    search = find_counterexample(sequent_of(case), Budget(0.05))
    assert not (search.refutation or search.satisfiable or search.informative or search.points)


def test_a_function_of_a_normal_vector_can_be_constant():
    error = "norm(f(w + z) - w)**2"
    types = {"f": "function(vector(d), vector(d))", "w": "sphere(d)", "z": "normal_vector(d, 1)"}
    sequent = stated(f"Expectation({error}) > 1", [f"Integrable({error})"], **types)
    found = find_counterexample(sequent, Budget(60)).refutation
    assert found.point.texts()["f"].startswith("{always: [0") and confirm_witness(found)


def test_an_undecided_hypothesis_is_not_met():
    search = find_counterexample(stated("x < 0", ["sin(1)**2 + cos(1)**2 > 1"]), Budget(0.2))
    assert not search.refutation and not search.satisfiable


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        (
            "r >= 3/4",
            ["0 < delta < 1", "m >= 8*s**2*log(2*d/delta)", "Abs(r - 1) <= s*sqrt(log(2*d/delta)/(m*d))"],
        ),
        ("s <= 1/(2*k)", ["s > 0", "8*d*s**2 <= 1"]),
    ],
)
def test_constraints_on_a_determined_integer_are_solved(claim, assume):
    sequent = stated(claim, ["k >= 2", "d == k**2", *assume], d="integer", k="integer", m="integer")
    assert until(lambda search: search.satisfiable, sequent).satisfiable


@pytest.mark.parametrize(
    ("sequent", "witness"),
    [
        (stated("(a + b)**2 <= a**2 + b**2", ["a > 0", "b > 0"]), {"a": "1", "b": "1"}),
        (stated("x < 1", ["x**2 == 2"]), {"x": "sqrt(2)"}),
        (stated("Sum(1/t, (t, 1, T)) <= 5", T="integer"), {"T": "83"}),
        (
            stated(
                "Sum(Abs(g[t])/sqrt(t), (t, 1, T)) <= 2*sqrt(Sum(g[t]**2, (t, 1, T)))",
                ["ForAll(Abs(g[t]) <= 1, (t, 1, T))"],
                T="integer",
                g="sequence",
            ),
            {"T": "31", "g": "Lambda(t, 1/sqrt(t))"},
        ),
    ],
)
def test_witnesses_are_shrunk(sequent, witness):
    assert find_counterexample(sequent, Budget(60)).refutation.point.texts() == witness


@pytest.mark.parametrize(
    "claim",
    [
        "9**9**9 > x - x",
        "exp(exp(exp(100))) > 2",
        "(x + y + z + 1)**200 >= 0",
        "Implies(x**20000 == 2 and x > 0, x > 1)",
        "9**(10**11*n**2) >= 1",
        "factorial(factorial(n**2)) >= 1",
        "Sum(k, (k, 1, 10**12*n**2)) >= 0",
        "Iterate(s**2 + 1, (s, x), (k, 1, 500)) > 0",
        pytest.param(" + ".join(f"(x - {k})**2" for k in range(500)) + " > 0", id="long sum"),
    ],
)
def test_huge_terms_neither_crash_nor_refute(claim):
    sequent = stated(claim, n="integer")
    search = find_counterexample(sequent, Budget(0.25))
    assert search.refutation is None
    assert recheck_proved(sequent, search.points, Budget(0.1))["digits"] == 50


@pytest.mark.parametrize(
    "claim",
    [
        "(x + y)**2 == x**2 + 2*x*y + y**2",
        "exp(x) >= 1 + x",
        "cosh(x)**2 - sinh(x)**2 >= 1",
        "exp(-x**2) > 0",
    ],
)
def test_rounding_and_overflow_refute_nothing(claim):
    assert until(lambda search: search.informative > 30, stated(claim)).refutation is None


@pytest.mark.parametrize("claim", ["Implies(x**2 < 0, x > 1)", "0*x <= 0", "ForAll(x > 0, (k, 1, 0))"])
def test_trivial_points_are_not_informative(claim):
    search = until(lambda search: search.satisfiable, stated(claim))
    assert search.satisfiable and not search.informative


def test_pauses_do_not_change_the_witness():
    sequent = stated("x**2 - 13*y**2 != 1", ["x >= 1", "y >= 1"], x="integer", y="integer")
    paused = Hunt(sequent)
    while not (search := paused.resume(Budget(0.002))).finished:
        pass
    assert search.refutation.point.texts() == Hunt(sequent).resume(Budget(60)).refutation.point.texts()


def test_the_recheck_shares_no_code_with_the_core():
    script = (
        "import sys, proofs_check.crosscheck.mpmath\nprint({'proofs_check.core', 'flint'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_goal_too_large_to_write_out_is_still_tried():
    sequent = stated("trace(inverse(A)) > 1000", ["A[1, 1] == 7"], A="matrix(6, 6)")
    assert find_counterexample(sequent, Budget(60)).refutation.point.texts()["A"].startswith("[[7, ")


def test_a_near_tie_is_pursued():
    assert find_counterexample(stated("log(1 + 1/10**900) == 0"), Budget(60)).refutation


@pytest.mark.parametrize(
    ("claim", "informative"),
    [
        ("log(1 + 1/10**9000) == 0", 0),
        ("1 + erfc(100) == 1", 0),
        ("atan(1/2) + atan(1/3) == pi/4 + exp(-9999)", 0),
        ("atan(1/2) + atan(1/3) == pi/4", 1),
    ],
)
def test_a_tie_is_no_evidence_where_a_term_could_vanish_in_it(claim, informative):
    search = find_counterexample(stated(claim), Budget(60))
    assert (search.refutation, search.informative) == (None, informative)


def test_a_witness_is_shrunk_only_if_it_is_read_and_then_once(monkeypatch):
    shrunk = []
    monkeypatch.setattr(hunt.Shrinker, "simplify_point", lambda shrinker: shrunk.append(shrinker.best))
    seeker = Seeker(stated("exp(lazy) <= 1 + lazy + lazy**2"))
    assert seeker.refutes(Budget(60)) and not shrunk
    assert [seeker.resume(Budget(0)), seeker.resume(Budget(0))] == shrunk * 2


def test_where_defined_a_point_without_a_value_refutes_nothing():
    sequent = stated("x/x == 1")
    assert Seeker(sequent).refutes(Budget(60))
    assert not Seeker(sequent, where_defined=True).refutes(Budget(0.05))
    assert Seeker(stated("x/x == 2"), where_defined=True).refutes(Budget(60))
