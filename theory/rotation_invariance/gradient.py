"""Appendix A, up to (5): the gradient of the training loss is 2(w - e_1 - zeta), with Gaussian zeta."""

from proofs_check import Section

WHERE = "Appendix A"
gradient = Section(
    "The gradient and its noise",
    vars={
        "d": "integer",
        "m": "integer",
        "sigma": "real",
        "V": "orthogonal(d)",
        "w": "vector(d)",
        "t": "integer",
        "s": "real",
    },
    let={"e_1": "basis(1, d)"},
    assume=["d >= 1", "m >= 1", "sigma > 0"],
)

# There are m copies of the inputs sqrt(d) V, copy t with the labels y(t).
fixed = gradient.given(
    vars={"xi": "sequence(vector(d))"},
    let={
        "y(t)": "sqrt(d)*V @ e_1 + xi[t]",
        "L(w)": "1/(d*m)*Sum(norm(sqrt(d)*V @ w - y(t))**2, (t, 1, m))",
        "grad_L(w)": "Array(Subs(Derivative(L(w + s*basis(i, d)), s), s, 0), (i, 1, d))",
        "xi_bar": "1/m*Sum(xi[t], (t, 1, m))",
        "zeta": "1/sqrt(d)*V.T @ xi_bar",
    },
)
fixed.chain(  # printed
    "eg.gradient-expanded",
    "grad_L(w)",
    "== 2/(d*m)*Sum(sqrt(d)*V.T @ (sqrt(d)*V @ w - y(t)), (t, 1, m))",
    "== 2/(d*m)*Sum(sqrt(d)*V.T @ (sqrt(d)*V @ (w - e_1) - xi[t]), (t, 1, m))",
    "== 2/(d*m)*Sum(d*(w - e_1) + sqrt(d)*V.T @ xi[t], (t, 1, m))",
    "== 2*(w - e_1) - 2/sqrt(d)*V.T @ xi_bar",
    title="The gradient, term by term",
    where=WHERE,
)
fixed.chain(  # our repair
    "eg.gradient-expanded.repaired",
    "grad_L(w)",
    "== 2/(d*m)*Sum(sqrt(d)*V.T @ (sqrt(d)*V @ w - y(t)), (t, 1, m))",
    "== 2/(d*m)*Sum(sqrt(d)*V.T @ (sqrt(d)*V @ (w - e_1) - xi[t]), (t, 1, m))",
    "== 2/(d*m)*Sum(d*(w - e_1) - sqrt(d)*V.T @ xi[t], (t, 1, m))",
    "== 2*(w - e_1) - 2/sqrt(d)*V.T @ xi_bar",
    note="The sign is wrong in this one expression and right again in the next.",
)
fixed.claim(  # printed
    "eg.gradient",
    "grad_L(w) == 2*(w - e_1 - zeta)",
    title="The gradient",
    where="Appendix A, (5)",
)

random = gradient.given(
    vars={"xi": "sequence(normal_vector(d, sigma**2))"},
    let={"xi_bar": "1/m*Sum(xi[t], (t, 1, m))", "zeta": "1/sqrt(d)*V.T @ xi_bar"},
)
random.parts(  # printed
    "eg.noise-law",
    "IsotropicNormal(xi_bar, sigma**2/m)",
    "IsotropicNormal(zeta, sigma**2/(m*d))",
    title="The law of the noise in the gradient",
    where=WHERE,
)

# Proofs: what each claim follows from, and hints to the prover.
gradient.proof("eg.gradient", cites=["eg.gradient-expanded.repaired"])
