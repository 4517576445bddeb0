"""Theorem 1: an invariant algorithm does no better than the Bayes predictor of the symmetrised problem.

Every law on a Euclidean space, conditional or not, is that of a function of a standard normal vector. So the
inputs are any functions of omega; the labels any functions q, q_te of the inputs and nu; and the algorithm
any function y_hat of the test input, the examples and Z. B and C range over all events.
"""

from proofs_check import Section, cite, instantiate, use

WHERE = "Section 2.2"
theorem1 = Section(
    "Theorem 1",
    vars={
        **dict.fromkeys(("omega", "nu", "Z"), "normal_vector(r, 1)"),
        "inputs": "function(vector(r), matrix(n, d))",
        "test_input": "function(vector(r), vector(d))",
        "q": "function(matrix(n, d), vector(d), vector(r), vector(n))",
        "q_te": "function(matrix(n, d), vector(d), vector(r), real)",
        "y_hat": "function(vector(d), matrix(n, d), vector(n), vector(r), real)",
        "L_cal": "function(real, real, real)",
        # Values that the random quantities may take.
        "M": "matrix(n, d)",
        "x": "vector(d)",
        "u": "vector(n)",
        "v": "vector(r)",
        "z": "vector(r)",
        "W": "matrix(d, d)",
    },
    let={
        "X": "inputs(omega)",
        "x_te": "test_input(omega)",
        # The loss under q, and under q rotated by W.
        "loss(M, x, v, z)": "L_cal(y_hat(x, M, q(M, x, v), z), q_te(M, x, v))",
        "rotated(W, M, x, v, z)": "L_cal(y_hat(x, M, q(M @ W.T, W @ x, v), z), q_te(M @ W.T, W @ x, v))",
        "ell": "loss(X, x_te, nu, Z)",
        "ell_U(W)": "rotated(W, X, x_te, nu, Z)",
    },
)
invariant = theorem1.given(
    assume=[
        # The inputs' law is symmetric.
        "ForAll(Implies(W.T @ W == eye(d), Probability(B(X @ W.T, W @ x_te)) == Probability(B(X, x_te))),"
        " (B, function(matrix(n, d), vector(d), relation)), (W, matrix(d, d)))",
        # (1), as an equality of distribution functions.
        "ForAll(Implies(W.T @ W == eye(d), ForAll("
        "Probability(y_hat(W @ x, M @ W.T, u, Z) <= t) == Probability(y_hat(x, M, u, Z) <= t), (t, real))),"
        " (u, vector(n)), (M, matrix(n, d)), (x, vector(d)), (W, matrix(d, d)))",
    ]
)

fixed = invariant.given(vars={"U": "orthogonal(d)"}, let={"ell_moved": "loss(X @ U.T, U @ x_te, nu, Z)"})
fixed.given(vars={"s": "real"}).parts(  # ours
    "theorem1.same-law",
    "Probability(rotated(U, M, x, v, Z) <= s) == Probability(loss(M @ U.T, U @ x, v, Z) <= s)",
    "Probability(loss(X @ U.T, U @ x_te, v, z) <= s) == Probability(loss(X, x_te, v, z) <= s)",
    "Probability(ell_U(U) <= s) == Probability(ell_moved <= s)",
    "Probability(ell_moved <= s) == Probability(ell <= s)",
    title="The loss has the same law on every rotated problem",
    where=WHERE,
)
fixed.chain(  # printed
    "theorem1.rotated-loss",
    "Expectation(ell_U(U))",
    "== Expectation(ell_moved)",
    "== Expectation(ell)",
    assume=["Integrable(ell)"],
    title="The expected loss is the same on every rotated problem",
    where=WHERE,
)

mixture = invariant.given(
    vars={
        "U": "haar(d)",
        "eta": "normal_vector(r, 1)",
        "posterior": "function(matrix(n, d), vector(d), vector(n), vector(r), real)",
        "y_star": "function(vector(d), matrix(n, d), vector(n), real)",
        "c": "real",
    },
    let={
        # The labels of the symmetrised problem, and a test label drawn anew from its posterior.
        "y": "q(X @ U.T, U @ x_te, nu)",
        "y_te": "q_te(X @ U.T, U @ x_te, nu)",
        "y_new": "posterior(X, x_te, y, eta)",
        "R(c, M, x, u)": "L_cal(c, posterior(M, x, u, eta))",
        "ell_B": "L_cal(y_star(x_te, X, y), y_te)",
        "ell_new": "L_cal(y_hat(x_te, X, y, Z), y_new)",
        "ell_B_new": "L_cal(y_star(x_te, X, y), y_new)",
    },
    assume=[
        # That is what makes it the posterior.
        "ForAll(Probability(C(X, x_te, y, y_te)) == Probability(C(X, x_te, y, y_new)),"
        " (C, function(matrix(n, d), vector(d), vector(n), real, relation)))",
        # The Bayes prediction has the least posterior loss.
        "ForAll(Implies(Integrable(R(y_star(x, M, u), M, x, u)) and Integrable(R(c, M, x, u)),"
        " Expectation(R(y_star(x, M, u), M, x, u)) <= Expectation(R(c, M, x, u))),"
        " (u, vector(n)), (M, matrix(n, d)), (x, vector(d)), (c, real))",
    ],
)
mixture.given(vars={"g": "function(vector(d), matrix(n, d), vector(n), real)", "s": "real"}).claim(  # ours
    "theorem1.posterior-law",
    "Probability(L_cal(g(x_te, X, y), y_te) <= s) == Probability(L_cal(g(x_te, X, y), y_new) <= s)",
    title="A predictor may as well be tested on a label from the posterior",
    where=WHERE,
)
mixture.claim(  # ours
    "theorem1.posterior-loss",
    "Expectation(R(c, M, x, u)) >= Expectation(R(y_star(x, M, u), M, x, u))",
    assume=["Integrable(R(y_star(x, M, u), M, x, u))", "Integrable(R(c, M, x, u))"],
    title="Whatever it sees, the algorithm has at least the least posterior loss",
    where=WHERE,
)

finite = mixture.given(assume=["Integrable(ell)", "Integrable(ell_B)"])
finite.parts(  # ours
    "theorem1.bayes-optimal",
    "Expectation(ell) == Expectation(ell_U(U))",
    "Expectation(ell_U(U)) == Expectation(ell_new)",
    "Expectation(ell_B) == Expectation(ell_B_new)",
    title="Both losses as means of posterior losses on the symmetrised problem",
    where=WHERE,
)
finite.theorem(  # printed
    "theorem1",
    "Expectation(ell) >= Expectation(ell_B)",
    title="The lower bound for invariant algorithms",
    where=WHERE,
    note="For Haar measure, and every law of the inputs, observation model, loss and randomised algorithm,"
    " where both expected losses are finite. The paper takes it for granted that the posterior and a"
    " prediction of least posterior loss exist; here they are the functions posterior and y_star.",
)

# Proofs: what each claim follows from, and hints to the prover.
MEAN = "Lambda(t, t)"
LAWS = ["theorem1.same-law.3", "theorem1.same-law.4"]
theorem1.proof(
    "theorem1.same-law.1",
    by=[
        instantiate(W="U", x="x", M="M", u="q(M @ U.T, U @ x, v)"),
        use(
            "same_law",
            X="y_hat(U @ x, M @ U.T, q(M @ U.T, U @ x, v), Z)",
            Y="y_hat(x, M, q(M @ U.T, U @ x, v), Z)",
            f="Lambda(t, Indicator(L_cal(t, q_te(M @ U.T, U @ x, v)) <= s))",
        ),
    ],
)
theorem1.proof("theorem1.same-law.2", by=[instantiate(W="U", B="Lambda((M, x), loss(M, x, v, z) <= s)")])
theorem1.proof("theorem1.same-law.3", cites=[cite("theorem1.same-law.1", M="X", x="x_te", v="nu")])
theorem1.proof("theorem1.same-law.4", cites=[cite("theorem1.same-law.2", v="nu", z="Z")])
theorem1.proof(
    "theorem1.rotated-loss.1",
    cites=["theorem1.same-law.3", "theorem1.rotated-loss.2"],
    hiding=["ell", "ell_U", "ell_moved"],
    by=[use("same_law", X="ell_moved", Y="ell_U(U)", f=MEAN)],
)
theorem1.proof(
    "theorem1.rotated-loss.2",
    cites=["theorem1.same-law.4"],
    hiding=["ell", "ell_moved"],
    by=[use("same_law", X="ell", Y="ell_moved", f=MEAN)],
)
theorem1.proof(
    "theorem1.posterior-law",
    by=[instantiate(C="Lambda((M, x, u, c), L_cal(g(x, M, u), c) <= s)")],
)
theorem1.proof("theorem1.posterior-loss", by=[instantiate(c="c", x="x", M="M", u="u")])
theorem1.proof("theorem1.bayes-optimal.1", cites=LAWS, by=[use("same_law", X="ell", Y="ell_U(U)", f=MEAN)])
theorem1.proof(
    "theorem1.bayes-optimal.2",
    cites=[
        "theorem1.bayes-optimal.1",
        cite("theorem1.posterior-law", g="Lambda((x, M, u), y_hat(x, M, u, Z))"),
    ],
    by=[use("same_law", X="ell_U(U)", Y="ell_new", f=MEAN)],
)
theorem1.proof(
    "theorem1.bayes-optimal.3",
    cites=[cite("theorem1.posterior-law", g="y_star")],
    by=[use("same_law", X="ell_B", Y="ell_B_new", f=MEAN)],
)
theorem1.proof(
    "theorem1",
    cites=[
        "theorem1.bayes-optimal",
        cite("theorem1.posterior-loss", c="y_hat(x_te, X, y, Z)", M="X", x="x_te", u="y"),
    ],
)
