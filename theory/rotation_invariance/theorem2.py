"""Theorem 2: the excess risk of every rotation-invariant algorithm on the sparse target e_1.

The design is X = X_0 V, where X_0 is the design for V = I. By invariance the algorithm may as well be shown
X_0, and then it faces the target w = V e_1, which is uniform on the sphere.
"""

from proofs_check import Section, cite

WHERE = "Section 2.3, proof of Theorem 2"
theorem2 = Section(
    "Theorem 2",
    vars={"d": "integer", "m": "integer", "sigma": "real"},
    assume=["d >= 1", "m >= 1", "sigma > 0"],
)

theorem2.given(
    vars={
        "X": "matrix(m*d, d)",
        "w": "sphere(d)",
        "xi": "normal_vector(m*d, sigma**2)",
        "w_hat": "function(vector(m*d), vector(d))",
    },
    let={
        "y": "X @ w + xi",
        "w_hat_RR": "inverse(X.T @ X + sigma**2*d*eye(d)) @ X.T @ y",
        "e": "norm(w_hat(y) - w)**2",
    },
).claim(  # ours: the printed display, for any estimator
    "theorem2.on-the-sphere",
    "Expectation(e) >= (d - 1)/d*sigma**2/(sigma**2 + m)",
    assume=["X.T @ X == m*d*eye(d)", "Integrable(e)"],
    title="The risk of the Bayes predictor",
    where=WHERE,
    note="The function w_hat is any estimator of finite risk. The posterior mean is the best of these, so the"
    " statement is equivalent to the printed one.",
)

algorithm = theorem2.given(
    vars={
        "X_0": "matrix(m*d, d)",
        "y_hat": "function(vector(d), matrix(m*d, d), vector(m*d), real)",
        "u": "vector(m*d)",
        "k": "integer",
    },
    let={"e_1": "basis(1, d)", "w_hat(u)": "Array(y_hat(sqrt(d)*basis(k, d), X_0, u)/sqrt(d), (k, 1, d))"},
)
# The test inputs h(k) are the rows of sqrt(d) V.
ROTATED = {
    "X": "X_0 @ V",
    "h(k)": "sqrt(d)*V.T @ basis(k, d)",
    "y": "X @ e_1 + xi",
    "e": "1/d*Sum((y_hat(h(k), X, y) - dot(h(k), e_1))**2, (k, 1, d))",
    "e_sphere": "norm(w_hat(X_0 @ w + xi) - w)**2",
}

fixed = algorithm.given(
    vars={"V": "matrix(d, d)", "w": "vector(d)", "xi": "vector(m*d)"},
    let=ROTATED,
    assume=[
        "V @ V.T == eye(d)",
        "V @ e_1 == w",
        "ForAll(y_hat(V @ h(k), X @ V.T, y) == y_hat(h(k), X, y), (k, 1, d))",  # (1) at U = V
    ],
)
fixed.claim(  # ours
    "theorem2.rotated-error",
    "e == e_sphere",
    title="Rotating the inputs is rotating the target",
    where=WHERE,
)

random = algorithm.given(
    vars={"v": "sequence(measurable_vector(d))", "w": "sphere(d)", "xi": "normal_vector(m*d, sigma**2)"},
    let={"V": "Array(v[i][j], (i, 1, d), (j, 1, d))"} | ROTATED,
    assume=[
        "V @ V.T == eye(d)",
        "V @ e_1 == w",
        "ForAll(y_hat(V @ h(k), X @ V.T, y) == y_hat(h(k), X, y), (k, 1, d))",
    ],
)
random.parts(  # ours
    "theorem2.reduction",
    "Surely(e == e_sphere and e_sphere >= 0)",
    "Implies(Integrable(e_sphere), Expectation(e_sphere) >= (d - 1)/d*sigma**2/(sigma**2 + m))",
    assume=["X_0.T @ X_0 == m*d*eye(d)"],
    title="The algorithm is an estimator of a target on the sphere",
    where=WHERE,
)
random.theorem(  # printed
    "theorem2",
    "Expectation(e) >= (d - 1)/d*sigma**2/(sigma**2 + m)",
    assume=["X_0.T @ X_0 == m*d*eye(d)", "Integrable(e)"],
    title="For deterministic invariant algorithms: the lower bound",
    where="Section 2.3",
    note="V is any random orthogonal matrix whose first column w is uniform on the sphere and independent"
    " of the noise, as under Haar measure. The algorithm y_hat is any deterministic one of finite"
    " risk, linear or not. A randomised one does no better than its mean prediction, which is"
    " invariant too; that last remark is not checked. The appeal to Theorem 1 is replaced by its"
    " argument, made for this problem.",
)

# Proofs: what each claim follows from, and hints to the prover.
theorem2.proof("theorem2.on-the-sphere", cites=["lemma3", "ridge.risk"])
theorem2.proof("theorem2.reduction.1", cites=["theorem2.rotated-error"])
theorem2.proof(
    "theorem2.reduction.2", cites=[cite("theorem2.on-the-sphere", X="X_0", w_hat="Lambda(u, w_hat(u))")]
)
theorem2.proof("theorem2", cites=["theorem2.reduction"], hiding=["e", "e_sphere"])
