"""A lower bound on the risk of every estimator of a target on the sphere, with no cited theorem.

It is van Trees' argument. The score S is uncorrelated with every function of the labels, but not with the
target, so no function of the labels is close to the target.
"""

from proofs_check import Section, cite, lemma, use

WHERE = "In place of Theorem 4"
sphere = Section(
    "The risk on the sphere",
    vars={
        "d": "integer",
        "m": "integer",
        "sigma": "real",
        "X": "matrix(m*d, d)",
        "w": "sphere(d)",
        "xi": "normal_vector(m*d, sigma**2)",
        "w_hat": "function(vector(m*d), vector(d))",
        "u": "vector(m*d)",
        "c": "real",
    },
    let={
        "y": "X @ w + xi",
        "e": "norm(w_hat(y) - w)**2",
        "b(u)": "X.T @ u/sigma**2",
        # The score at the noise u, and the density of the labels u against that of noise alone.
        "S(u)": "b(u) - dot(b(u), w)*w - (d - 1)*w",
        "p(u)": "exp(dot(b(u), w) - m*d/(2*sigma**2))",
        "Q": "norm(S(xi))**2",
        "c_star": "sigma**2/(m*d + (d - 1)*sigma**2)",
        "F": "dot(w_hat(y), S(xi))",
        "G(u)": "dot(w_hat(u), S(u))*p(u)",
    },
    assume=["d >= 1", "m >= 1", "sigma > 0", "X.T @ X == m*d*eye(d)"],
)
sphere.given(vars={"a": "vector(d)", "v": "vector(d)"}).claim(  # ours
    "sphere.exponential",
    "Expectation((dot(a, v) - dot(a, w)*dot(v, w) - (d - 1)*dot(a, w))*exp(dot(v, w) - c)) == 0",
    title="Integration by parts, for an exponential",
    where=WHERE,
)
sphere.claim(  # ours
    "sphere.by-parts",
    "Expectation(G(u)) == 0",
    title="Integration by parts, at fixed labels",
    where=WHERE,
)
sphere.parts(  # ours
    "sphere.score",
    "Surely(dot(w, S(xi)) == -(d - 1))",
    "Expectation(Q) == (d - 1)*m*d/sigma**2 + (d - 1)**2",
    title="The score along the target, and its mean square",
    where=WHERE,
)
sphere.claim(  # ours
    "sphere.square",
    "Surely(2*c*(F + d - 1) <= e + c**2*Q)",
    title="The error less a multiple of the score has a square that is not negative",
    where=WHERE,
)

finite = sphere.given(assume=["Integrable(e)"])
finite.claim(  # ours
    "sphere.integrable",
    "Integrable(F)",
    title="An estimator of finite risk has a correlation with the score",
    where=WHERE,
)
finite.parts(  # ours
    "sphere.shift",
    "Integrable(G(xi))",
    "Expectation(F) == Expectation(G(xi))",
    title="The signal is moved from the labels into their density",
    where=WHERE,
)
finite.claim(  # ours
    "sphere.uncorrelated",
    "Expectation(F) == 0",
    title="That correlation is 0",
    where=WHERE,
)
finite.claim(  # ours
    "sphere.bound",
    "Expectation(e) >= (d - 1)*sigma**2/(m*d + (d - 1)*sigma**2)",
    title="The risk of every estimator",
    where=WHERE,
)

# Proofs: what each claim follows from, and hints to the prover.
AT_THE_LABELS = "dot(w_hat(u), S(u - X @ w))"
MAJORANT = "Abs(dot(w_hat(xi), S(xi)))*p(xi)"
SHIFT = {"z": "xi", "a": "X @ w", "d": "m*d"}
EXPONENTIAL = "Lambda(x, exp(x - c))"
sphere.proof(
    "sphere.exponential",
    by=[
        lemma("ForAll(Differentiable(Lambda(x, exp(x - c)), t), (t, real))"),
        lemma("ForAll(grad(Lambda(x, exp(x - c)), t) == exp(t - c), (t, real))"),
        use("sphere_by_parts", w="w", a="a", b="v", f=EXPONENTIAL, g=EXPONENTIAL),
    ],
)
sphere.proof(
    "sphere.by-parts", cites=[cite("sphere.exponential", a="w_hat(u)", v="b(u)", c="m*d/(2*sigma**2)")]
)
sphere.proof("sphere.square", cites=["sphere.score.1"], by=[use("vector_square", x="w_hat(y) - w - c*S(xi)")])
sphere.proof(
    "sphere.integrable",
    cites=["sphere.score.2", cite("sphere.square", c=1), cite("sphere.square", c=-1)],
    hiding=["e", "F", "Q"],
    by=[use("dominated", X="F", Y="e + Q + d")],
)
sphere.proof(
    "sphere.shift.1",
    cites=["sphere.integrable"],
    by=[
        use("normal_shift", f=f"Lambda(u, Abs({AT_THE_LABELS}))", **SHIFT),
        lemma(f"Integrable({MAJORANT})"),
        use("dominated", X="G(xi)", Y=MAJORANT),
    ],
)
sphere.proof(
    "sphere.shift.2",
    cites=["sphere.integrable", "sphere.shift.1"],
    by=[use("normal_shift", f=f"Lambda(u, {AT_THE_LABELS})", **SHIFT)],
)
sphere.proof(
    "sphere.uncorrelated", cites=["sphere.shift", cite("sphere.by-parts", u="xi")], hiding=["F", "e"]
)
sphere.proof(
    "sphere.bound",
    cites=["sphere.uncorrelated", "sphere.score.2", cite("sphere.square", c="c_star")],
    hiding=["e", "F", "Q"],
    by=[use("expectation_monotone", X="2*c_star*(F + d - 1)", Y="e + c_star**2*Q")],
)
