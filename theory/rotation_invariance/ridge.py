"""Section 2.3: the excess risk of ridge regression, for a target w on the unit sphere.

The paper fixes w and the noise xi, then averages over w, then over xi. The three sections below do the same.
"""

from proofs_check import Section
from theory.rotation_invariance.bounds import RIDGE_RISK
from theory.rotation_invariance.setting import setting

WHERE = "Section 2.3, proof of Theorem 2"
ridge = setting.given(
    "Ridge regression",
    vars={"X": "matrix(m*d, d)"},
    assume=["X.T @ X == m*d*eye(d)"],
)


def with_target_and_noise(w: str, xi: str) -> Section:
    return ridge.given(
        vars={"w": w, "xi": xi},
        let={
            "y": "X @ w + xi",
            "w_hat_RR": "inverse(X.T @ X + sigma**2*d*eye(d)) @ X.T @ y",
            "e": "norm(w_hat_RR - w)**2",
        },
    )


N = "(m*d + sigma**2*d)"
DEVIATION = f"norm((X.T @ xi - sigma**2*d*w)/{N})**2"

fixed = with_target_and_noise("vector(d)", "vector(m*d)")
unit = fixed.given(assume=["norm(w) == 1"])

unit.chain(
    "ridge.estimator",
    "w_hat_RR",
    f"== X.T @ y/{N}",
    f"== X.T @ (X @ w + xi)/{N}",
    f"== (m*d*w + X.T @ xi)/{N}",
    title="The estimator in closed form",
    where=WHERE,
)
unit.claim("ridge.deviation", f"e == {DEVIATION}", title="Its distance from the target", where=WHERE)
unit.claim(
    "ridge.square-expanded",
    f"{DEVIATION} == norm(X.T @ xi)**2/{N}**2 - m*d*dot(w, X.T @ xi)/{N}**2"
    f" + sigma**4*d**2*norm(w)**2/{N}**2",
    title="The square expanded",
    where=WHERE,
)
unit.claim(
    "ridge.square-expanded.repaired",
    f"{DEVIATION} == norm(X.T @ xi)**2/{N}**2 - 2*sigma**2*d*dot(w, X.T @ xi)/{N}**2"
    f" + sigma**4*d**2*norm(w)**2/{N}**2",
    note="The middle term has mean zero, so nothing later changes.",
)

with_target_and_noise("sphere(d)", "vector(m*d)").claim(
    "ridge.prior-mean",
    f"Expectation(e) == norm(X.T @ xi)**2/{N}**2 + sigma**4*d**2/{N}**2",
    cites=["ridge.deviation", "ridge.square-expanded.repaired"],
    title="The mean over the target",
    where=WHERE,
)

random = with_target_and_noise("sphere(d)", "normal_vector(m*d, sigma**2)")
NOISE_NORM = (
    "Expectation(norm(X.T @ xi)**2)",
    "== Expectation(trace(X.T @ outer(xi, xi) @ X))",
    "== trace(X.T @ Expectation(outer(xi, xi)) @ X)",
)
random.chain(
    "ridge.noise-norm",
    *NOISE_NORM,
    "== trace(X.T @ X)",
    "== m*d*trace(eye(d))",
    "== m*d**2",
    title="The mean square of the noise term",
    where=WHERE,
)
random.chain(
    "ridge.noise-norm.repaired",
    *NOISE_NORM,
    "== sigma**2*trace(X.T @ X)",
    "== sigma**2*m*d*trace(eye(d))",
    "== sigma**2*m*d**2",
)
random.chain(
    "ridge.risk-sum",
    "Expectation(e)",
    f"== m*d**2/{N}**2 + sigma**4*d**2/{N}**2",
    f"== sigma**2*d*{N}/{N}**2",
    f"== {RIDGE_RISK}",
    title="The two terms added",
    where=WHERE,
)
random.chain(
    "ridge.risk-sum.repaired",
    "Expectation(e)",
    f"== sigma**2*m*d**2/{N}**2 + sigma**4*d**2/{N}**2",
    f"== sigma**2*d*{N}/{N}**2",
    f"== {RIDGE_RISK}",
    cites=["ridge.noise-norm.repaired"],
    note="The lost factor comes back on the next line, so the final risk is right.",
)
random.claim(
    "ridge.risk",
    f"Expectation(e) == {RIDGE_RISK}",
    cites=["ridge.risk-sum.repaired"],
    title="The excess risk of ridge regression",
    where=WHERE,
)

fixed.given(
    vars={"u": "vector(d)"},
    let={"F(u)": "norm(y - X @ u)**2/sigma**2 + d*norm(u)**2"},
).claim(
    "ridge.gaussian-prior",
    "F(u) == F(w_hat_RR) + (m*d/sigma**2 + d)*norm(u - w_hat_RR)**2",
    title="Under a Gaussian prior the posterior is centred on the ridge estimator",
    where=WHERE,
    note="With the prior N(0, I/d), the posterior density is proportional to exp(-F/2). The identity"
    " shows it to be a Gaussian whose mean is the ridge estimator.",
)
