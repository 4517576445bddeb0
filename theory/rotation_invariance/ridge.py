"""Section 2.3: the excess risk of ridge regression, for a target w on the unit sphere.

The paper fixes w and the noise xi, then averages over w, then over xi. The three sections below do the same.
"""

from proofs_check import Section

WHERE = "Section 2.3, proof of Theorem 2"
ridge = Section(
    "Ridge regression",
    vars={"d": "integer", "m": "integer", "sigma": "real", "X": "matrix(m*d, d)"},
    assume=["d >= 1", "m >= 1", "sigma > 0", "X.T @ X == m*d*eye(d)"],
)
ESTIMATOR = {
    "y": "X @ w + xi",
    "w_hat_RR": "inverse(X.T @ X + sigma**2*d*eye(d)) @ X.T @ y",
    "e": "norm(w_hat_RR - w)**2",
}

fixed = ridge.given(vars={"w": "vector(d)", "xi": "vector(m*d)"}, let=ESTIMATOR)
unit = fixed.given(assume=["norm(w) == 1"])

unit.chain(  # printed
    "ridge.estimator",
    "w_hat_RR",
    "== X.T @ y/(m*d + sigma**2*d)",
    "== X.T @ (X @ w + xi)/(m*d + sigma**2*d)",
    "== (m*d*w + X.T @ xi)/(m*d + sigma**2*d)",
    title="The estimator in closed form",
    where=WHERE,
)
unit.claim(  # printed
    "ridge.deviation",
    "e == norm((X.T @ xi - sigma**2*d*w)/(m*d + sigma**2*d))**2",
    title="Its distance from the target",
    where=WHERE,
)
unit.claim(  # printed
    "ridge.square-expanded",
    "norm((X.T @ xi - sigma**2*d*w)/(m*d + sigma**2*d))**2"
    " == norm(X.T @ xi)**2/(m*d + sigma**2*d)**2 - m*d*dot(w, X.T @ xi)/(m*d + sigma**2*d)**2"
    " + sigma**4*d**2*norm(w)**2/(m*d + sigma**2*d)**2",
    title="The square expanded",
    where=WHERE,
)
unit.claim(  # our repair
    "ridge.square-expanded.repaired",
    "norm((X.T @ xi - sigma**2*d*w)/(m*d + sigma**2*d))**2"
    " == norm(X.T @ xi)**2/(m*d + sigma**2*d)**2 - 2*sigma**2*d*dot(w, X.T @ xi)/(m*d + sigma**2*d)**2"
    " + sigma**4*d**2*norm(w)**2/(m*d + sigma**2*d)**2",
    note="The middle term has mean zero, so nothing later changes.",
)

ridge.given(vars={"w": "sphere(d)", "xi": "vector(m*d)"}, let=ESTIMATOR).claim(  # printed
    "ridge.prior-mean",
    "Expectation(e) == norm(X.T @ xi)**2/(m*d + sigma**2*d)**2 + sigma**4*d**2/(m*d + sigma**2*d)**2",
    title="The mean over the target",
    where=WHERE,
)

random = ridge.given(vars={"w": "sphere(d)", "xi": "normal_vector(m*d, sigma**2)"}, let=ESTIMATOR)
random.chain(  # printed
    "ridge.noise-norm",
    "Expectation(norm(X.T @ xi)**2)",
    "== Expectation(trace(X.T @ outer(xi, xi) @ X))",
    "== trace(X.T @ Expectation(outer(xi, xi)) @ X)",
    "== trace(X.T @ X)",
    "== m*d*trace(eye(d))",
    "== m*d**2",
    title="The mean square of the noise term",
    where=WHERE,
)
random.chain(  # our repair
    "ridge.noise-norm.repaired",
    "Expectation(norm(X.T @ xi)**2)",
    "== Expectation(trace(X.T @ outer(xi, xi) @ X))",
    "== trace(X.T @ Expectation(outer(xi, xi)) @ X)",
    "== sigma**2*trace(X.T @ X)",
    "== sigma**2*m*d*trace(eye(d))",
    "== sigma**2*m*d**2",
)
random.chain(  # printed
    "ridge.risk-sum",
    "Expectation(e)",
    "== m*d**2/(m*d + sigma**2*d)**2 + sigma**4*d**2/(m*d + sigma**2*d)**2",
    "== sigma**2*d*(m*d + sigma**2*d)/(m*d + sigma**2*d)**2",
    "== sigma**2/(m + sigma**2)",
    title="The two terms added",
    where=WHERE,
)
random.chain(  # our repair
    "ridge.risk-sum.repaired",
    "Expectation(e)",
    "== sigma**2*m*d**2/(m*d + sigma**2*d)**2 + sigma**4*d**2/(m*d + sigma**2*d)**2",
    "== sigma**2*d*(m*d + sigma**2*d)/(m*d + sigma**2*d)**2",
    "== sigma**2/(m + sigma**2)",
    note="The lost factor comes back on the next line, so the final risk is right.",
)
random.claim(  # printed
    "ridge.risk",
    "Expectation(e) == sigma**2/(m + sigma**2)",
    title="The excess risk of ridge regression",
    where=WHERE,
)

fixed.given(
    vars={"u": "vector(d)"},
    let={"F(u)": "norm(y - X @ u)**2/sigma**2 + d*norm(u)**2"},
).claim(  # printed
    "ridge.gaussian-prior",
    "F(u) == F(w_hat_RR) + (m*d/sigma**2 + d)*norm(u - w_hat_RR)**2",
    title="Under a Gaussian prior the posterior is centred on the ridge estimator",
    where=WHERE,
    note="With the prior N(0, I/d), the posterior density is proportional to exp(-F/2). The identity"
    " shows it to be a Gaussian whose mean is the ridge estimator.",
)

# Proofs: what each claim follows from, and hints to the prover.
ridge.proof("ridge.prior-mean", cites=["ridge.deviation", "ridge.square-expanded.repaired"])
ridge.proof("ridge.risk-sum.repaired", cites=["ridge.noise-norm.repaired"])
ridge.proof("ridge.risk", cites=["ridge.risk-sum.repaired"])
