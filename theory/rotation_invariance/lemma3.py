"""Lemma 3: ridge regression is nearly Bayes optimal for a target drawn from the unit sphere.

The posterior mean has no formula. It has the least risk of all estimators, so a lower bound on its risk is
the same as a lower bound on the risk of every function w_hat of the labels, and is stated so.
"""

from proofs_check import Section, cite

WHERE = "Section 2.3, proof of Lemma 3"
ANY_ESTIMATOR = (
    "The function w_hat is any estimator of finite risk. The posterior mean is the best of these, so the"
    " statement is equivalent to the printed one."
)

lemma3 = Section(
    "Lemma 3",
    vars={"d": "integer", "m": "integer", "sigma": "real"},
    assume=["d >= 1", "m >= 1", "sigma > 0"],
)
design = lemma3.given(vars={"X": "matrix(m*d, d)"}, let={"n": "m*d"})

design.given(
    vars={"w": "vector(d)", "xi": "normal_vector(m*d, sigma**2)", "w_hat": "vector(d)"},
    let={"y": "X @ w + xi", "w_hat_RR": "inverse(X.T @ X + sigma**2*d*eye(d)) @ X.T @ y", "tau": "1/sigma"},
    assume=["X.T @ X == m*d*eye(d)"],
).parts(  # printed
    "lemma3.rescaling",
    "Surely(y/sigma == X @ (w/sigma) + xi/sigma)",
    "IsotropicNormal(xi/sigma, 1)",
    "Surely(inverse(X.T @ X + d/tau**2*eye(d)) @ X.T @ (y/sigma) == w_hat_RR/sigma)",
    "norm(w_hat - w)**2 == sigma**2*norm(w_hat/sigma - w/sigma)**2",
    title="Rescaling to unit noise",
    where=WHERE,
    note="The transpose of X in the first equation is read as X, which alone has the right shape.",
)

bayes = design.given(
    vars={
        "w": "sphere(d)",
        "xi": "normal_vector(m*d, sigma**2)",
        "w_hat": "function(vector(m*d), vector(d))",
    },
    let={
        "y": "X @ w + xi",
        "w_hat_RR": "inverse(X.T @ X + sigma**2*d*eye(d)) @ X.T @ y",
        "e_RR": "norm(w_hat_RR - w)**2",
        "e": "norm(w_hat(y) - w)**2",
    },
    assume=["Integrable(e)"],
)
bayes.given(vars={"W": "orthogonal(d)", "s": "vector(d)"}).assumption(  # printed
    "theorem4",
    "Expectation(e_RR) <= Expectation(e) + sigma**2/d*s[1]/s[d]*trace(inverse(X.T @ X + d*sigma**2*eye(d)))",
    assume=["X.T @ X/n == W @ diag(s) @ W.T", "ForAll(s[1] >= s[i] >= s[d], (i, 1, d))", "s[d] > 0"],
    reason="Dicker (2016), Theorem 2, and Marchand (1993), Theorem 3.1",
    title="Ridge regression against the Bayes predictor, for any design",
    where="Section 2.3",
    note=f"{ANY_ESTIMATOR} The identity matrix of size n is read as that of size d.",
)

isotropic = design.given(assume=["X.T @ X == m*d*eye(d)"])
isotropic.claim(  # printed
    "lemma3.inverse",
    "inverse(X.T @ X + eye(d)) == (n + d*sigma**2)**-1*eye(d)",
    title="The inverse in Theorem 4",
    where=WHERE,
    note="The identity matrix of size n is read as that of size d.",
)
isotropic.claim(  # our repair
    "lemma3.inverse.repaired",
    "inverse(X.T @ X + d*sigma**2*eye(d)) == (n + d*sigma**2)**-1*eye(d)",
    note="A slip that changes nothing: the left side has lost the factor `d*sigma**2`, which Theorem 4"
    " and the right side both have.",
)
isotropic.chain(  # printed
    "lemma3.gap",
    "sigma**2/d*trace(inverse(X.T @ X + d*sigma**2*eye(d)))",
    "== sigma**2/(n + d*sigma**2)",
    "== 1/d*sigma**2/(m + sigma**2)",
    title="The last term of Theorem 4, for this design",
    where=WHERE,
)
bayes.theorem(  # printed
    "lemma3",
    "Expectation(e_RR) <= Expectation(e) + 1/d*sigma**2/(sigma**2 + m)",
    assume=["X.T @ X == m*d*eye(d)"],
    title="Ridge regression is nearly Bayes optimal",
    where="Section 2.3",
    note=ANY_ESTIMATOR,
)
bayes.theorem(  # our repair
    "lemma3.repaired",
    "Expectation(e_RR) <= Expectation(e) + 1/d*sigma**2/(sigma**2 + m)",
    assume=["X.T @ X == m*d*eye(d)"],
    note="The printed proof rests on the cited Theorem 4. This one rests on sphere.bound.",
)

# Proofs: what each claim follows from, and hints to the prover.
lemma3.proof("lemma3", cites=[cite("theorem4", W="eye(d)", s="ones(d)"), "lemma3.gap"])
lemma3.proof("lemma3.repaired", cites=["sphere.bound", "ridge.risk"])
