"""Whole claims about integrals, series, limits, extrema and rates."""

import json
import os

import pytest

from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs
from proofs_check.claims.claim import Claim
from proofs_check.core.check import check
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.core.witness import recertify
from proofs_check.running import disproofs
from proofs_check.running.attempts import Prover
from proofs_check.running.examine import examine
from proofs_check.terms.build import constant_value
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

FUZZ = int(os.environ.get("PROOFS_CHECK_FUZZ", "1"))
SCOPE = declare(Scope(undeclared_are_real=True), {"a": "sequence", "T": "integer", "u": "vector(d)"})
slow = pytest.mark.skipif(FUZZ == 1, reason="it is slow; set PROOFS_CHECK_FUZZ")


def result(text, *assume, seconds=20):
    hypotheses = tuple(parse(it, SCOPE) for it in assume)
    return examine(
        Claim(id="c", statement=parse(text, SCOPE), hypotheses=hypotheses, scope=SCOPE), (), Budget(seconds)
    )


@pytest.mark.parametrize(
    ("status", "text", "assume"),
    [
        ("proved", "Integral(1/(x**2 + x + 1), (x, 0, 1)) == pi/sqrt(27)", []),
        ("proved", "Integral(sin(x)**10, (x, 0, pi/2)) == 63*pi/512", []),
        ("proved", "Integral(x**p, (x, 1, 0)) == -1/(p + 1)", ["p > -1"]),
        ("proved", "Sum(1/k**2, (k, 2, oo)) == pi**2/6 - 1", []),
        ("proved", "Sup(x/(1 + x), x, x > 0) == 1", []),
        ("proved", "Limit(a[n], n, oo) == 0", ["ForAll(0 <= a[t] <= 1/t, (t, 1, oo))"]),
        ("proved", "Sum(1/sqrt(t), (t, 1, T)) == O(sqrt(T), (T, oo))", ["T >= 1"]),
        ("proved", "Sup(a[i], (i, 1, T)) >= a[1]", ["T >= 1"]),
        ("proved", "Limit(Sum(1/(n + k), (k, 1, n)), n, oo) == log(2)", []),
        ("proved", "Integral(exp(x)*(tan(x) + 1/cos(x)**2), (x, 0, pi/4)) == exp(pi/4)", []),
        ("proved", "Sum(sqrt(k)/2**k, (k, 1, oo)) <= 1.348", []),
        ("proved", "Inf(dot(u, v) + norm(v)**2/2, (v, vector(d))) == -norm(u)**2/2", []),
        ("refuted", "Sum(sqrt(k)/2**k, (k, 1, oo)) <= 1.347", []),
        ("refuted", "Integral(exp(-x**2), (x, 0, 1)) == 0.746825", []),
        ("refuted", "Limit(q**n, n, oo) == 0", ["0 <= q <= 1"]),
        ("refuted", "Limit(Limit(m/(m + n), m, oo), n, oo) == Limit(Limit(m/(m + n), n, oo), m, oo)", []),
        ("ill-defined", "Integral(x/(1 + x**2), (x, -oo, oo)) == 0", []),
        ("ill-defined", "Sum(1/k**2, (k, 0, oo)) >= 1", []),
        ("ill-defined", "Sup(x, x, x**2 < 0) <= 1", []),
        ("ill-defined", "Sup(a[i], (i, 1, T)) >= a[1]", ["T >= 0"]),
        ("ill-defined", "Sup(dot(u, v), (v, vector(d))) >= 0", []),
        ("unknown", "T == O(1, (T, oo))", ["T <= 5"]),
    ],
)
def test_status(status, text, assume):
    found = result(text, *assume)
    assert found.status == status, (found.seconds, found.reason)


def test_a_stored_proof_replays():
    stored = json.loads(json.dumps(result("Sum(q**k, (k, 1, oo)) == q/(1 - q)", "0 < q < 1").certificate))
    proofs = read_proofs(stored)
    assert set(proofs) == {"defined", "holds"}
    assert all(check(*it) for it in proofs.values())
    sequent, proof = proofs["holds"]
    with pytest.raises(Rejected):
        check(sequent.proving(parse("Sum(q**k, (k, 1, oo)) == 1/(1 - q)", SCOPE)), proof)


def test_a_stored_witness_is_certified_again():
    found = result("Integral(log(x), (x, 0, 1)) == -1 + 1/10**6")
    assert found.sides == {"left": "-1", "right": "-0.999999000"}
    assert recertify(json.loads(json.dumps(found.certificate))).reason == found.reason


# From SymPy's tracker, by issue: the right value, and what SymPy was reported to give.
REPORTS = {
    7337: ("Integral(x*sqrt(2*x + 3), (x, -1, 1))", "2/5", "-2/5"),
    9075: ("Limit((6**(n + 1) + n + 1)/(6**n + n), n, oo)", "6", "1"),
    20365: ("Limit(((x + 1)**(1/x) - E)/x, x, 0)", "-E/2", "0"),
    25885: ("Limit((1 + 1/x)**(x**2)/exp(x), x, oo)", "exp(-1/2)", "1"),
    26513: ("Limit(Abs((-n/(n + 1))**n), n, oo)", "exp(-1)", "0"),
}
SLOW_REPORTS = {
    2975: ("Integral(1/(y**2 + 1)**(3/2), (y, -1, 1))", "sqrt(2)", "0"),
    6278: ("Integral(1/(cos(x) + 2), (x, 0, 2*pi))", "2*pi/sqrt(3)", "0"),
    15810: ("Integral(1/(2**(2*x/3) + 1), (x, 0, oo))", "3/2", "1/2"),
    21166: ("Integral(sin(x/sqrt(Abs(x))), (x, -1, 1))", "0", "4*sin(1) - 4*cos(1)"),
    21387: ("Integral(Abs(cos(x))*sin(x), (x, -pi, pi))", "0", "1"),
    21665: ("Integral(2*sqrt(1 - x**2)*(2 - 2*x**2) - 4*(1 - x**2)**(3/2)/3, (x, -1, 1))", "pi", "-pi/2"),
    23223: ("Integral(Abs(cos(x)), (x, -pi/2, pi/2))", "2", "0"),
    27050: ("Integral(cos(x)**2/(sin(x)**2 + 1), (x, -pi/2, pi/2))", "pi*(sqrt(2) - 1)", "0"),
    29072: ("Integral(Abs(sin(x)*cos(x)), (x, 0, 2*pi))", "2", "1"),
    30319: ("Integral(Abs(sin(2*x)), (x, 0, 2*pi))", "4", "2"),
}


@pytest.mark.parametrize(
    ("node", "right", "wrong"),
    [*REPORTS.values(), *(pytest.param(*it, marks=slow) for it in SLOW_REPORTS.values())],
)
def test_what_sympy_got_wrong(node, right, wrong):
    assert (result(f"{node} == {right}").status, result(f"{node} == {wrong}").status) == ("proved", "refuted")


@pytest.mark.parametrize(
    "text",
    [
        "Converges(Sum(1/k - 3/(3*k + 2), (k, 1, oo)))",  # 19545
        "Converges(Sum(2**k/factorial(k), (k, 1, oo)))",  # 20464
        "Converges(Sum(1 - cos(1/k), (k, 1, oo)))",  # 21315
        "Converges(Sum((1/2)**floor(k/2), (k, 1, oo)))",  # 14313
        "Not(Converges(Limit((log(E + 1/x) - 1)**(1 - sqrt(E + 1/x)), x, oo)))",  # 22982
        "Not(Converges(Integral(1/(1 + cos(x)), (x, 0, 2*pi))))",  # 23613
        "Not(Converges(Integral(x**(-2), (x, -1, 1))))",  # 26949
    ],
)
def test_convergence_that_sympy_got_wrong(text):
    assert result(text).status == "proved"


def test_a_wrong_guess_proves_nothing(monkeypatch):
    from proofs_check.provers.analysis import antiderivatives, integrals

    monkeypatch.setattr(antiderivatives, "ways", lambda f, x: [(lambda: x**2, 1)] * 7)
    monkeypatch.setattr(integrals.Sketch, "agree", lambda *_: True)
    assert result("Integral(2*x, (x, 0, 7)) == 49").status == "proved"
    assert result("Integral(3*x, (x, 0, 7)) == 49").status == "refuted"


def random_claim(rng):
    """A claim about a node whose value is known by hand, and the status that it must get if it gets one."""
    p, c, shift = rng.randint(-3, 2), rng.randint(-2, 2), rng.choice([0, 0, 1])
    low, high = rng.sample(range(-3, 4), 2)
    q = rng.choice([-2, -1, -0.5, 0.5, 1])
    has_pole = p < 0 and min(low, high) <= c <= max(low, high)
    ends = [f"log(Abs({end - c}))" if p == -1 else f"({end - c})**({p + 1})/({p + 1})" for end in (high, low)]
    node, value = rng.choice(
        [
            (f"Integral((x - {c})**({p}), (x, {low}, {high}))", None if has_pole else " - ".join(ends)),
            (f"Sum(({q})**k, (k, {c}, oo))", f"({q})**({c})/(1 - {q})" if abs(q) < 1 else None),
            (f"Sup({c}*x, x, {low} < x < {high})", str(max(c * low, c * high)) if low < high else None),
            (f"Limit(Limit((n + {c}*m)/(n + m), m, oo), n, oo)", str(c)),
            (f"Limit(x**({p})/Abs(x), x, 0, dir='+-')", "0" if p == 2 else None),
        ]
    )
    return (
        f"{node} == {value or 0} + {shift}",
        "ill-defined" if value is None else "refuted" if shift else "proved",
    )


def test_random_claims_get_no_wrong_status(fuzz):
    def is_decided(rng):
        text, wanted = random_claim(rng)
        status = result(text, seconds=2).status
        assert status in (wanted, "unknown"), text
        return status == wanted

    decided = fuzz(is_decided, 6, size=16)
    assert sum(decided) >= len(decided) / 2


def test_the_size_of_a_bound_vector_is_at_least_1(monkeypatch):
    seen = []
    monkeypatch.setattr(disproofs, "failure_seen", lambda _, point, budget: seen.append(point))
    goal = parse("Sup(dot(v, v), (v, vector(T)), norm(v) <= 1) == 1", SCOPE)
    disproofs.Disprover(Sequent((), goal), Prover()).by_samples(Budget(20))
    sizes = [constant_value(size) for point in seen for size in point.values.values()]
    assert sizes
    assert min(sizes) >= 1
