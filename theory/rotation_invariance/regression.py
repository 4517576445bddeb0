"""Section 2.3, before Theorem 2: the regression problem and its excess risk."""

from proofs_check import Section

WHERE = "Section 2.3"
regression = Section(
    "The regression problem",
    vars={"d": "integer", "m": "integer", "sigma": "real", "V": "orthogonal(d)"},
    let={"H": "sqrt(d)*V", "e_1": "basis(1, d)"},
    assume=["d >= 1", "m >= 1", "sigma > 0"],
)

regression.given(
    vars={"y_hat": "vector(d)", "xi_te": "normal(0, sigma**2)"}, let={"y_te": "H @ e_1 + xi_te*ones(d)"}
).chain(  # printed
    "setup.test-loss",
    "Sum(Expectation((y_hat[k] - y_te[k])**2), (k, 1, d))/d",
    "== 1/d*Expectation(norm(y_hat - y_te)**2)",
    "== 1/d*Expectation(norm(y_hat - H @ e_1 + xi_te*ones(d))**2)",
    "== 1/d*norm(y_hat - H @ e_1)**2 + 2/d*Expectation(xi_te)*dot(y_hat - H @ e_1, ones(d))"
    " + 1/d*Expectation(xi_te**2)*norm(ones(d))**2",
    "== 1/d*norm(y_hat - H @ e_1)**2 + sigma**2",
    title="The expected test loss",
    where=WHERE,
    note="The noise under the second brace is read as squared. It enters the third expression with the"
    " opposite sign to the second, which is no error: its law is symmetric.",
)
regression.given(vars={"w_hat": "vector(d)"}).chain(  # printed
    "setup.error-of-weights",
    "1/d*norm(H @ w_hat - H @ e_1)**2",
    "== 1/d*dot(w_hat - e_1, H.T @ H @ (w_hat - e_1))",
    "== norm(w_hat - e_1)**2",
    title="The error of a weight vector",
    where="Section 2.3, (3)",
)
regression.given(
    vars={"X": "matrix(n, d)", "U": "orthogonal(d)", "x": "vector(d)", "xi_te": "normal(0, sigma**2)"},
    let={"v": "e_1 @ inverse(X.T @ X) @ X.T"},
    assume=["Invertible(X.T @ X)"],
).parts(  # printed
    "setup.fixed-design",
    "v @ X == e_1",
    "Expectation((dot(v @ X, x) - (dot(x, e_1) + xi_te))**2) == sigma**2",
    "dot(v @ (X @ U.T), U @ x) == dot(v @ X, x)",
    title="On one fixed design an invariant algorithm has no excess risk",
    where=WHERE,
    note="Full rank is read as full column rank. The paper says that some v exists; here one is given.",
)

# Proofs: what each claim follows from, and hints to the prover.
regression.proof("setup.fixed-design.2", cites=["setup.fixed-design.1"], hiding=["v"])
regression.proof("setup.fixed-design.3", hiding=["v"])
