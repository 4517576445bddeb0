"""Theorem 2: the excess risk of every rotation-invariant algorithm on the sparse target e_1.

The design is X = X_0 V, where X_0 is the design for V = I. By invariance the algorithm may as well be shown
X_0, and then it faces the target w = V e_1, which is uniform on the sphere. The algorithm is any function
y_hat of the test input, the examples and its own randomness Z.
"""

from proofs_check import Section, cite, instantiate, lemma, use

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
        "y_hat": "function(vector(d), matrix(m*d, d), vector(m*d), vector(r), real)",
        "Z": "normal_vector(r, 1)",
        "u": "vector(m*d)",
        "v": "vector(d)",
        "k": "integer",
    },
    let={"e_1": "basis(1, d)", "h_0(k)": "sqrt(d)*basis(k, d)"},
    assume=[
        # (1), as an equality of distribution functions.
        "ForAll(Implies(U.T @ U == eye(d), ForAll("
        "Probability(y_hat(U @ x, M @ U.T, u, Z) <= t) == Probability(y_hat(x, M, u, Z) <= t), (t, real))),"
        " (u, vector(m*d)), (M, matrix(m*d, d)), (x, vector(d)), (U, matrix(d, d)))"
    ],
)
ROTATED = {
    "X": "X_0 @ V",
    "h(k)": "V.T @ h_0(k)",  # The test inputs are the rows of sqrt(d) V.
    "y": "X @ e_1 + xi",
    "loss(k)": "(y_hat(h(k), X, y, Z) - dot(h(k), e_1))**2",
    # The same with the design X_0 and the target v.
    "loss_0(k, v)": "(y_hat(h_0(k), X_0, X_0 @ v + xi, Z) - dot(h_0(k), v))**2",
}

algorithm.given(vars={"V": "orthogonal(d)", "xi": "vector(m*d)"}, let=ROTATED).claim(  # ours
    "theorem2.rotated-error",
    "Expectation(loss(k)) == Expectation(loss_0(k, V @ e_1))",
    assume=["1 <= k <= d", "Integrable(loss(k))"],
    title="Rotating the inputs is rotating the target",
    where=WHERE,
)

random = algorithm.given(
    vars={"V": "haar(d)", "w": "sphere(d)", "xi": "normal_vector(m*d, sigma**2)"},
    let=ROTATED
    | {
        "e": "1/d*Sum(loss(k), (k, 1, d))",
        "e_sphere": "1/d*Sum(loss_0(k, w), (k, 1, d))",
    },
)
random.claim(  # ours
    "theorem2.uniform-target",
    "Expectation(loss(k)) == Expectation(loss_0(k, w))",
    assume=["1 <= k <= d", "Integrable(loss(k))"],
    title="The rotated target is uniform on the sphere",
    where=WHERE,
)
random.parts(  # ours
    "theorem2.reduction",
    "ForAll(Integrable(loss(k)), (k, 1, d))",
    "ForAll(Integrable(loss_0(k, w)), (k, 1, d))",
    "Integrable(e_sphere)",
    "Expectation(e) == Expectation(e_sphere)",
    assume=["Integrable(e)"],
    title="The algorithm is an estimator of a target on the sphere",
    where=WHERE,
)

stacked = random.given(assume=["X_0.T @ X_0 == m*d*eye(d)", "Integrable(e)"])
stacked.theorem(  # printed
    "theorem2",
    "Expectation(e) >= (d - 1)/d*sigma**2/(sigma**2 + m)",
    title="The lower bound for invariant algorithms",
    where="Section 2.3",
    note="The algorithm is any one of finite risk, linear or not. Its randomness Z is a standard normal"
    " vector, of which every law on a Euclidean space is a function. X_0 may be m stacked copies of"
    " sqrt(d) I, or any other design with the same Gram matrix. The appeal to Theorem 1 is replaced by its"
    " argument, made for this problem.",
)
stacked.theorem(  # our repair
    "theorem2.repaired",
    "Expectation(e) >= (d - 1)/d*sigma**2/(sigma**2 + m)",
    note="The printed proof has no known error, but rests on the cited Theorem 4. This one does not.",
)
stacked.theorem(  # ours
    "theorem2.sharp",
    "Expectation(e) >= (d - 1)*sigma**2/(m*d + (d - 1)*sigma**2)",
    title="A sharper lower bound",
    where="Section 2.3",
)

# Proofs: what each claim follows from, and hints to the prover.
ESTIMATOR = {"X": "X_0", "w_hat": "Lambda(u, Array(y_hat(h_0(k), X_0, u, Z)/sqrt(d), (k, 1, d)))"}
EACH_INPUT = cite("theorem2.uniform-target", forall="k")
RANGE = {"lo": "1", "hi": "d"}
theorem2.proof("theorem2.on-the-sphere", cites=["lemma3", "ridge.risk"])
theorem2.proof(
    "theorem2.rotated-error",
    by=[
        instantiate(U="V.T", x="h_0(k)", M="X_0", u="y"),
        use(
            "same_law",
            X="y_hat(h(k), X, y, Z)",
            Y="y_hat(h_0(k), X_0, y, Z)",
            f="Lambda(t, (t - dot(h(k), e_1))**2)",
        ),
    ],
)
theorem2.proof(
    "theorem2.uniform-target",
    cites=["theorem2.rotated-error"],
    by=[use("haar_direction", U="V", w="w", a="e_1", f="Lambda(v, loss_0(k, v))")],
)
theorem2.proof(
    "theorem2.reduction.1",
    by=[use("expectation_linear", c="d", X="e", Y=0), use("summand_integrable", X="loss", **RANGE)],
)
theorem2.proof("theorem2.reduction.2", cites=["theorem2.reduction.1", EACH_INPUT], hiding=["loss", "loss_0"])
theorem2.proof(
    "theorem2.reduction.3",
    cites=["theorem2.reduction.2"],
    hiding=["loss", "loss_0"],
    by=[use("expectation_of_sum", X="Lambda(k, loss_0(k, w))", **RANGE)],
)
theorem2.proof(
    "theorem2.reduction.4",
    cites=["theorem2.reduction.1", "theorem2.reduction.2", "theorem2.reduction.3", EACH_INPUT],
    hiding=["loss", "loss_0"],
    by=[
        lemma("Sum(Expectation(loss(k)), (k, 1, d)) == Sum(Expectation(loss_0(k, w)), (k, 1, d))"),
        use("expectation_of_sum", X="loss", **RANGE),
        use("expectation_of_sum", X="Lambda(k, loss_0(k, w))", **RANGE),
    ],
)
theorem2.proof(
    "theorem2", cites=["theorem2.reduction.4", cite("theorem2.on-the-sphere", **ESTIMATOR)], hiding=["e"]
)
theorem2.proof(
    "theorem2.sharp", cites=["theorem2.reduction.4", cite("sphere.bound", **ESTIMATOR)], hiding=["e"]
)
theorem2.proof("theorem2.repaired", cites=["theorem2.sharp"], hiding=["e"])
