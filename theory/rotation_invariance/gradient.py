"""Appendix A, up to (5): the gradient of the training loss is 2(w - e_1 - zeta), with Gaussian zeta."""

from proofs_check import Section
from theory.rotation_invariance.setting import setting

WHERE = "Appendix A"
gradient = setting.given(
    "The gradient and its noise",
    vars={"V": "orthogonal(d)", "w": "vector(d)", "t": "integer", "s": "real"},
    let={"e_1": "basis(1, d)"},
)


def with_noise(section: Section, xi: str) -> Section:
    """m copies of the inputs sqrt(d) V, copy t with the labels y(t)."""
    return section.given(
        vars={"xi": f"sequence({xi})"},
        let={
            "y(t)": "sqrt(d)*V @ e_1 + xi[t]",
            "L(w)": "1/(d*m)*Sum(norm(sqrt(d)*V @ w - y(t))**2, (t, 1, m))",
            "grad_L(w)": "Array(Subs(Derivative(L(w + s*basis(i, d)), s), s, 0), (i, 1, d))",
            "xi_bar": "1/m*Sum(xi[t], (t, 1, m))",
            "zeta": "1/sqrt(d)*V.T @ xi_bar",
        },
    )


fixed = with_noise(gradient, "vector(d)")
FIRST_TWO = (
    "grad_L(w)",
    "== 2/(d*m)*Sum(sqrt(d)*V.T @ (sqrt(d)*V @ w - y(t)), (t, 1, m))",
    "== 2/(d*m)*Sum(sqrt(d)*V.T @ (sqrt(d)*V @ (w - e_1) - xi[t]), (t, 1, m))",
)
LAST = "== 2*(w - e_1) - 2/sqrt(d)*V.T @ xi_bar"
fixed.chain(
    "eg.gradient-expanded",
    *FIRST_TWO,
    "== 2/(d*m)*Sum(d*(w - e_1) + sqrt(d)*V.T @ xi[t], (t, 1, m))",
    LAST,
    title="The gradient, term by term",
    where=WHERE,
)
fixed.chain(
    "eg.gradient-expanded.repaired",
    *FIRST_TWO,
    "== 2/(d*m)*Sum(d*(w - e_1) - sqrt(d)*V.T @ xi[t], (t, 1, m))",
    LAST,
    note="The sign is wrong in this one expression and right again in the next.",
)
fixed.claim(
    "eg.gradient",
    "grad_L(w) == 2*(w - e_1 - zeta)",
    cites=["eg.gradient-expanded.repaired"],
    title="The gradient",
    where="Appendix A, (5)",
)
with_noise(gradient, "normal_vector(d, sigma**2)").parts(
    "eg.noise-law",
    "IsotropicNormal(xi_bar, sigma**2/m)",
    "IsotropicNormal(zeta, sigma**2/(m*d))",
    title="The law of the noise in the gradient",
    where=WHERE,
)
