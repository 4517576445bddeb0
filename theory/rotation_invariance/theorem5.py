"""Theorem 5: the printed statement, a proof of it that holds, and a sharper constant."""

from proofs_check import cases, cite, lemma, use
from theory.rotation_invariance import gradient
from theory.rotation_invariance.bounds import THEOREM_5
from theory.rotation_invariance.eg import OTHERS, A, eg, with_noise

theorem5 = eg.given("Theorem 5")
on_data = gradient.with_noise(
    theorem5.given(vars={"V": "orthogonal(d)", "t": "integer"}), "normal_vector(d, sigma**2)"
)
ERROR = "Expectation(e(w_2(grad_L(0*e_1))))"

on_data.theorem(
    "theorem5",
    f"{ERROR} <= {THEOREM_5}",
    cites=[
        "eg.noise-law.2",
        "eg.error-on-event",
        "eg.error-simplified",
        "eg.total-expectation",
        "eg.two-delta",
        "eg.delta-substituted",
    ],
    title="The mean error of EG± after one step",
    where="Section 3.1",
    note="The display omits the expectation that the sentence before it names.",
)
on_data.theorem(
    "theorem5.repaired",
    f"{ERROR} <= {THEOREM_5}",
    cites=["eg.noise-law.2", "theorem5.in-zeta"],
    note="The statement stands. Its proof needs a finer bound on the event, and 4 delta off it.",
)

X = "((d - 1)*(q + q**2) + q**3)"
theorem5.given(vars={"q": "real"}).claim(
    "theorem5.in-q",
    f"2*({X} + q**3)/(1 + {X}) <= (2*d - 1)*q + q**2",
    assume=["0 < q <= 1"],
    by=[cases("d == 1")],
    title="The bound on the event as a polynomial inequality",
)

fixed = with_noise(theorem5, "vector(d)")
on_event = fixed.given(let={"q": "exp(-eta)"}, assume=["E_cal"])
on_event.claim(
    "theorem5.first-weight",
    f"1 - v_plus + v_minus <= ({X} + q**3)/(1 + {X})",
    cites=["eg.first-step", "eg.normaliser"],
    hiding=["v_plus", "v_minus", "Z"],
    by=[
        lemma(f"exp({A}) >= exp(3/2*eta)"),
        lemma(f"v_plus - v_minus >= (exp({A}) - exp(-{A}))/(exp({A}) + exp(-{A}) + {OTHERS})"),
    ],
    title="The first weight on the event",
)
fixed.claim(
    "theorem5.on-event",
    "Implies(E_cal, e_2 <= 2*d*exp(-eta))",
    cites=["eg.first-weights", "eg.error-on-event.repaired", "eg.error-simplified"],
    hiding=["v_plus", "v_minus", "e_2"],
    title="The error on the event",
)

random = with_noise(theorem5, "normal_vector(d, sigma**2/(m*d))")
random.claim(
    "theorem5.in-zeta",
    f"Expectation(e_2) <= {THEOREM_5}",
    cites=["theorem5.on-event", "eg.error-at-most-four", "eg.tail.2"],
    hiding=["e_2", "E_cal"],
    by=[lemma("Expectation(e_2) <= 2*d*exp(-eta) + 4*Probability(not E_cal)")],
    title="The mean error, in terms of the noise in the gradient",
)

# The sharper constant: flipping the sign of zeta_1 changes neither its law nor the event.
MIRROR = {
    "R": "eye(d) - 2*outer(e_1, e_1)",
    "g_R": "2*(-e_1 - R @ zeta)",
    "v_R_plus": "v_2_plus(g_R)[1]",
    "v_R_minus": "v_2_minus(g_R)[1]",
    "e_R": "e(w_2(g_R))",
}
theorem5.given(
    vars={"a": "real", "b": "real", "S": "real"},
    let={"f(a)": "(exp(a) - exp(-a))/(exp(a) + exp(-a) + S)"},
).claim(
    "theorem5.odd-increasing",
    "f(a) + f(b) >= 0",
    assume=["a + b >= 0", "S >= 0"],
    title="The first weight is odd and increasing in its exponent",
)
mirrored = fixed.given(let=MIRROR)
REST = "Sum(exp(2*eta*zeta[j]) + exp(-2*eta*zeta[j]), (j, 2, d))"
mirrored.claim(
    "theorem5.mirror-weights",
    "v_plus - v_minus + v_R_plus - v_R_minus >= 0",
    cites=[
        "eg.first-step",
        cite("eg.first-step", zeta="R @ zeta"),
        cite("theorem5.odd-increasing", a=A, b="2*eta*(1 - zeta[1])", S=REST),
    ],
    hiding=["v_2_plus", "v_2_minus"],
    by=[lemma(f"{REST} >= 0")],
    title="The first weight at the noise and at its mirror image",
)
mirrored.claim(
    "theorem5.mirror-errors",
    "0 <= e_R <= 4 - e_2",
    cites=["theorem5.mirror-weights", "eg.first-weights", cite("eg.first-weights", zeta="R @ zeta")],
    hiding=["v_2_plus", "v_2_minus"],
    title="The two errors add up to 4 at most",
)
mirrored.claim(
    "theorem5.mirror-on-event",
    "Implies(E_cal, e_R <= 2*d*exp(-eta))",
    cites=[cite("theorem5.on-event", zeta="R @ zeta")],
    hiding=["e"],
    title="The mirror image of noise in the event is in the event",
)
random.given(let=MIRROR, vars={"z": "vector(d)"}).claim(
    "theorem5.mirror-mean",
    "Expectation(e_R) == Expectation(e_2)",
    cites=["eg.error-at-most-four", cite("eg.error-at-most-four", zeta="R @ zeta")],
    by=[use("normal_rotation", z="zeta", V="R", f="Lambda(z, e(w_2(2*(-e_1 - z))))")],
    title="The two errors have one mean",
)
SHARP = "2*d*exp(-eta) + 4*d*exp(-m*d/(32*sigma**2))"
random.given(let=MIRROR).claim(
    "theorem5.sharp-in-zeta",
    f"Expectation(e_2) <= {SHARP}",
    cites=[
        "theorem5.on-event",
        "theorem5.mirror-errors",
        "theorem5.mirror-on-event",
        "theorem5.mirror-mean",
        "eg.error-at-most-four",
        "eg.tail.2",
    ],
    hiding=["e_2", "e_R", "E_cal"],
    by=[lemma("Expectation(e_2) + Expectation(e_R) <= 4*d*exp(-eta) + 4*Probability(not E_cal)")],
    title="The sharper bound, in terms of the noise in the gradient",
)
on_data.theorem(
    "theorem5.sharp",
    f"{ERROR} <= {SHARP}",
    cites=["eg.noise-law.2", "theorem5.sharp-in-zeta"],
    title="Theorem 5 with 4d in place of 8d",
)
