"""Audits with made-up results: the reports only lay results out, so no prover runs here."""

import os
import shutil

import pytest

from proofs_check import Section, step
from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim, Source
from proofs_check.results import Repair
from proofs_check.running.wording import combined, settled
from proofs_check.terms.build import TRUE
from proofs_check.terms.parser import parse

HOSTILE = r"a_b 5% & #1 $x$ ~^ \input{missing} \end{document} } ^^5cinput "
HOSTILE += "<script>alert(1)</script> é ≤ η 中 Ж"


@pytest.fixture(scope="session")
def program():
    def find(name):
        if not shutil.which(name):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return shutil.which(name)

    return find


class MeanError:
    BOUND = "10*sigma**2*log(2*d/delta)/(m*d)"

    def bound_to(self, scope):
        self.terms = ("mean", parse(self.BOUND, scope), parse("d", scope))
        return self

    def stated(self):
        return self.terms

    def describe(self):
        return f"E[egu_error] <= {self.BOUND}, for d in [4, 4096]"


def _point(d, estimate, bound, outcome, stage="search"):
    return {
        "parameters": {"d": str(d), "m": "100", "sigma": "1/2"},
        "stage": stage,
        "runs": 4000,
        "estimate": estimate,
        "interval": [0.7 * estimate, None if d == 64 else 1.4 * estimate],
        "bound": bound,
        "resolution": 0.3 * estimate,
        "outcome": outcome,
    }


def _settled(audit, evidence):
    results = {}
    for claim in audit.ordered:
        found = {"status": "proved", "method": "polynomial arithmetic", **evidence.get(claim.id, {})}
        own = claim.result(**found)
        results[claim.id] = combined(claim, results) if claim.parts else settled(claim, own, results)
    return audit, results


@pytest.fixture(scope="session")
def sample():
    return sample_audit()


def sample_audit():
    paper = Section(
        "Setting",
        vars={"d": "integer", "m": "integer", "sigma": "real"},
        assume=["d >= 1", "m >= 1", "sigma > 0"],
    )
    ridge = paper.given(
        "Ridge regression",
        vars={
            "X": "matrix(m*d, d)",
            "w": "vector(d)",
            "xi": "vector(m*d)",
            "xi_tilde": "normal_vector(m*d, sigma**2)",
        },
        let={"y": "X @ w + xi", "w_hat_RR": "inverse(X.T @ X + d*sigma**2*eye(d)) @ X.T @ y"},
        assume=["X.T @ X == m*d*eye(d)"],
    )
    ridge.chain(
        "ridge.deviation",
        "w_hat_RR - w",
        "== X.T @ (X @ w + xi)/(m*d + d*sigma**2) - w",
        "== -sigma**2/(m + sigma**2)*w + X.T @ xi/(d*(m + sigma**2))",
        title="Deviation of the estimator",
        where="§2.3",
        note="The extraction has Xᵀ where only X fits.",
    )
    ridge.claim("ridge.noise-norm", "Expectation(norm(X.T @ xi_tilde)**2) == m*d**2", where="§2.3")
    ridge.claim("ridge.noise-norm.repaired", "Expectation(norm(X.T @ xi_tilde)**2) == sigma**2*m*d**2")
    risk = "Expectation(norm(w_hat_RR - w)**2) == sigma**2/(m + sigma**2)"
    ridge.theorem(
        "lemma3", risk, cites=["ridge.deviation", "ridge.noise-norm"], title="Risk of ridge", where="Lemma 3"
    )
    ridge.theorem("lemma3.repaired", risk, cites=["ridge.deviation", "ridge.noise-norm.repaired"])
    eg = paper.given(
        "One step of EG±",
        vars={"eta": "real", "delta": "real", "zeta": "vector(d)"},
        let={"v_plus": "exp(2*eta*(1 + zeta[1]))/Sum(2*cosh(2*eta*zeta[i]), (i, 1, d))"},
        assume=["eta > 0", "0 < delta < 1"],
    )
    eg.assumption(
        "eg.noise-small", "ForAll(Abs(zeta[i]) < 1/4, (i, 1, d))", reason="the event E of the paper"
    )
    eg.chain(
        "eg.plus-weight",
        "v_plus",
        step(
            ">= exp(3/2*eta)/(exp(3/2*eta) + exp(-3/2*eta) + (d - 1)*(exp(eta/2) + exp(-eta/2)))",
            cites=["eg.noise-small"],
        ),
        ">= 1/(1 + (2*d - 1)*exp(-eta))",
        ">= 1 - (d - 1)*exp(-eta)",
        where="(8)",
    )
    eg.claim("eg.plus-weight.3.repaired", "1/(1 + (2*d - 1)*exp(-eta)) >= 1 - (2*d - 1)*exp(-eta)")
    terms = " + ".join(f"{k}*sigma**{k}*log(2*d/delta)/(m*d + {k})" for k in range(2, 12))
    eg.claim("eg.long", f"sqrt(({terms})/(1 + eta)) <= exp({terms})*(1 + {'7' * 150})")
    eg.claim("eg.hard", "Product(1 + eta/t**2, (t, 1, m)) <= cosh(pi*sqrt(eta))", cites=["lemma3.repaired"])
    eg.experiment("eg.simulated", MeanError(), title="Figure 2")
    odd = Section(HOSTILE, vars={"é": "real", "η": "real"})
    odd.claim(HOSTILE, "é/η >= 0", title=HOSTILE, note=HOSTILE + " " + "W" * 200, where=HOSTILE)
    unread = Claim(
        id="eq:odd",
        statement=TRUE,
        unread=HOSTILE,
        written=HOSTILE,
        fixed=True,
        label="eq:label_1",
        source=Source("/home/me/main.tex", 12),
    )
    points = [_point(4**k, 2.3e-3 / 3**k, 0.4 / 6**k, "holds") for k in range(1, 7)]
    points += [_point(1024, 2.3e-3, 3.5e-4, "violated", stage) for stage in ("search", "confirmation")]
    simulation = {
        "kind": "mean",
        "runs": 32000,
        "alpha": 1e-9,
        "resolution": 6.9e-4,
        "seed": 271828,
        "points": points,
    }
    refuted = {"status": "refuted", "method": "counterexample"}
    evidence = {
        "ridge.noise-norm": {
            **refuted,
            "witness": {"d": "1", "m": "1", "sigma": "2", "X": "[[1]]"},
            "sides": {"left": "4", "right": "1"},
        },
        "ridge.noise-norm.repaired": {"kernel_checked": True},
        "eg.noise-small": {"status": "assumed", "method": ""},
        "eg.plus-weight.3": {
            **refuted,
            "witness": {"d": "1", "eta": "1/2"},
            "sides": {"left": "0.622459", "right": "1"},
            "repairs": [Repair("a factor 2 is missing", "1/(1 + (2*d - 1)*exp(-eta)) >= 1 - 2*d*exp(-eta)")],
        },
        "eg.long": {"status": "tested", "method": "search", "reason": "no counterexample at 2,000 points"},
        "eg.hard": {"status": "unknown", "method": "", "reason": "out of time"},
        "eg.simulated": {"status": "refuted", "method": "simulation", "simulation": simulation},
        HOSTILE: {
            "status": "ill-defined",
            "reason": HOSTILE,
            "method": HOSTILE,
            "witness": {"η": "0", HOSTILE: HOSTILE},
        },
        "eq:odd": {"status": "unread", "reason": HOSTILE, "method": ""},
    }
    audit = Audit(
        [*ridge.claims, *eg.claims, *odd.claims, unread], title="Rotation invariance and sparse targets"
    )
    return _settled(audit, evidence)


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def crowded():
    """Sixty errata and twelve theorems, which is more than a page holds."""
    section = Section("Many", vars={"x": "real"})
    for k in range(60):
        section.claim(
            f"step.{k}", f"x > {k}", cites=[f"step.{j}" for j in {k // 2, k // 3, k - 7} if 0 <= j < k]
        )
    for k in range(12):
        section.theorem(f"theorem{k}", "x == x", cites=[f"step.{5 * k}"])
    return _settled(Audit(section.claims), {f"step.{k}": {"status": "refuted"} for k in range(60)})


@pytest.fixture(scope="session")
def papers():
    """Thirty proved theorems, and then a paper whose one theorem has a gap at the end of a long proof."""
    first, second = (Section(title, vars={"x": "real"}) for title in ("Easy", "Long"))
    for k in range(30):
        first.theorem(f"easy{k}", f"x < x + {k + 1}")
    first.claim("hard", "exp(x) > 0")
    for k in range(12):
        second.claim(f"link{k}", "x == x", cites=[f"link{k - 1}"] * bool(k))
    second.claim("slip", "x**2 > 0", title="A slip")
    second.claim("slip.repaired", "x**2 >= 0")
    wide = second.given(
        vars={"e_final": "random", "d": "real", "m": "real", "sigma": "real", "delta": "real"}
    )
    bound = "10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d))"
    wide.theorem("main", f"Probability(e_final <= {bound}) >= 1 - delta", cites=["link11", "slip"])
    titles = {
        it.id: title for title, own in (("First paper", first), ("Second paper", second)) for it in own.claims
    }
    evidence = {"slip": {"status": "refuted", "witness": {"x": "0"}}, "hard": {"status": "unknown"}}
    return _settled(Audit([*first.claims, *second.claims], papers=titles), evidence)
