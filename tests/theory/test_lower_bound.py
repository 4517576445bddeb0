"""The proofs of Theorems 1 and 2, Lemma 3 and the slides need their hypotheses and constants."""

from dataclasses import replace

import numpy as np
import pytest

from numerics import sphere_bayes_risk
from proofs_check.budget import Budget
from proofs_check.core.obligation import obligation_of
from proofs_check.running.attempts import Prover
from proofs_check.terms.binding import substitute
from proofs_check.terms.parser import parse
from proofs_check.terms.to_sympy import to_sympy


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("setup.test-loss.4", "sigma**2", "sigma**2/d"),
        ("lemma3.gap.2", "1/d", "1/(2*d)"),
        ("sphere.score.2", "(d - 1)**2", "d**2"),
        ("slides.spindly-step.repaired", "eta/2", "eta/4"),
        ("slides.hoff.1", "/2", "/3"),
    ],
)
def test_a_wrong_constant_is_refuted(altered, id, old, new):
    assert altered(id, edit=(old, new)) == "refuted"


@pytest.mark.parametrize(
    ("id", "hypothesis"),
    [
        ("theorem1.same-law.4", "B("),
        ("theorem2.uniform-target", "y_hat"),
    ],
)
def test_invariance_and_symmetry_are_needed(altered, id, hypothesis):
    assert altered(id, seconds=None, without=hypothesis) != "proved"


@pytest.mark.parametrize(
    ("learner", "invariant"), [("dot(x, M.T @ u)*exp(z[1])", True), ("x[1]*exp(z[1])", False)]
)
def test_a_real_learner_meets_the_hypothesis_of_theorem_2(audit, learner, invariant):
    """Shrinkage by a random factor does. One that looks at the first feature alone does not."""
    claim = audit["theorem2.repaired"]
    y_hat = claim.scope.variables["y_hat"]
    (hypothesis,) = (it for it in claim.hypotheses if it.op == "forall")
    formula = parse(f"Lambda((x, M, u, z), {learner})", claim.scope, expected=y_hat.sort)
    others = tuple(it for it in claim.hypotheses if y_hat not in it.free)
    instance = replace(claim, statement=substitute(hypothesis, {y_hat: formula}), hypotheses=others, cites=())
    owed = obligation_of(replace(instance, hiding=()), ()).holds
    assert bool(Prover().prove(owed, Budget(30 if invariant else 0.5))) == invariant


@pytest.mark.parametrize(
    ("d", "m", "sigma", "slack"), [(2, 1, 1, 0.41), (4, 36, 1, 0.011), (1024, 100, 1 / 2, 4e-6)]
)
def test_the_sharp_bound_is_just_below_the_bayes_risk(audit, d, m, sigma, slack):
    def bound(id):
        formula = to_sympy(audit[id].statement.args[1])
        return float(
            formula.subs({x: {"d": d, "m": m, "sigma": sigma}[x.name] for x in formula.free_symbols})
        )

    sharp = bound("theorem2.sharp")
    assert bound("theorem2") < sharp < sphere_bayes_risk(d=d, m=m, sigma=sigma) < (1 + slack) * sharp


@pytest.mark.parametrize(
    ("id", "change"),
    [
        ("lemma3", {"without": "theorem4"}),
        ("theorem2.on-the-sphere", {"edit": ("(d - 1)/d", "(d - 1/2)/d")}),
    ],
)
def test_the_bound_is_no_stronger_than_the_cited_theorem_allows(altered, id, change):
    assert altered(id, seconds=None, **change) != "proved"


@pytest.mark.parametrize("sigma", [0.5, 1, 4])
@pytest.mark.parametrize("s", [(1, 1), (1, 0.9), (2, 0.5)])
def test_the_assumed_theorem_holds_on_the_circle(s, sigma):
    """Theorem 4 for n = d = 2, by quadrature: the search cannot evaluate a posterior mean."""
    precision = 2 * np.array(s) / sigma**2
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    w = np.column_stack([np.cos(angles), np.sin(angles)])
    nodes, weights = np.polynomial.hermite_e.hermegauss(24)
    noise = np.stack(np.meshgrid(nodes, nodes), axis=-1).reshape(-1, 2) / np.sqrt(precision)
    z = w[:, None] + noise
    likelihood = np.exp((z * precision) @ w.T - w**2 @ precision / 2)
    posterior_mean = likelihood @ w / likelihood.sum(axis=-1, keepdims=True)

    def risk(estimate):
        squares = ((estimate - w[:, None]) ** 2).sum(axis=-1).mean(axis=0)
        return squares @ np.outer(weights, weights).ravel() / (2 * np.pi)

    gap = risk(z * precision / (precision + 2)) - risk(posterior_mean)
    assert 0 < gap <= s[0] / s[1] / 2 * np.sum(1 / (precision + 2))
