"""Theorem 5: the printed statement, a proof of it that holds, and a sharper constant."""

from proofs_check import Section, cases, cite, lemma, use

theorem5 = Section(
    "Theorem 5",
    vars={
        "d": "integer",
        "m": "integer",
        "sigma": "real",
        "eta": "real",
        "i": "integer",
        "s": "real",
        "g": "vector(d)",
        "w": "vector(d)",
    },
    let={
        "e_1": "basis(1, d)",
        "e(w)": "norm(w - e_1)**2",
        # One step from v+ = v- = 1/(2d), where the gradient is g.
        "N(g)": "Sum(1/(2*d)*exp(-eta*g[j]) + 1/(2*d)*exp(eta*g[j]), (j, 1, d))",
        "v_2_plus(g)": "1/(2*d)*exp(-eta*g)/N(g)",
        "v_2_minus(g)": "1/(2*d)*exp(eta*g)/N(g)",
        "w_2(g)": "v_2_plus(g) - v_2_minus(g)",
    },
    assume=["d >= 1", "m >= 1", "sigma > 0", "eta > 0"],
)
on_data = theorem5.given(
    vars={"V": "orthogonal(d)", "t": "integer", "xi": "sequence(normal_vector(d, sigma**2))"},
    let={
        "y(t)": "sqrt(d)*V @ e_1 + xi[t]",
        "L(w)": "1/(d*m)*Sum(norm(sqrt(d)*V @ w - y(t))**2, (t, 1, m))",
        "grad_L(w)": "Array(Subs(Derivative(L(w + s*basis(i, d)), s), s, 0), (i, 1, d))",
        "xi_bar": "1/m*Sum(xi[t], (t, 1, m))",
        "zeta": "1/sqrt(d)*V.T @ xi_bar",
    },
)
on_data.theorem(  # printed
    "theorem5",
    "Expectation(e(w_2(grad_L(0*e_1)))) <= 2*d*exp(-eta) + 8*d*exp(-m*d/(32*sigma**2))",
    title="The mean error of EG± after one step",
    where="Section 3.1",
    note="The display omits the expectation that the sentence before it names.",
)
on_data.theorem(  # our repair
    "theorem5.repaired",
    "Expectation(e(w_2(grad_L(0*e_1)))) <= 2*d*exp(-eta) + 8*d*exp(-m*d/(32*sigma**2))",
    note="The statement stands. Its proof needs a finer bound on the event, and 4 delta off it.",
)

# From here on, the repaired proof.
theorem5.given(vars={"q": "real"}).claim(  # ours
    "theorem5.in-q",
    "2*(((d - 1)*(q + q**2) + q**3) + q**3)/(1 + ((d - 1)*(q + q**2) + q**3)) <= (2*d - 1)*q + q**2",
    assume=["0 < q <= 1"],
    title="The bound on the event as a polynomial inequality",
)

AFTER_ONE_STEP = {
    "g_1": "2*(-e_1 - zeta)",  # (5) at w_1 = 0
    "v_plus": "v_2_plus(g_1)[1]",
    "v_minus": "v_2_minus(g_1)[1]",
    "e_2": "e(w_2(g_1))",
    "Z": "Sum(exp(2*eta*(KroneckerDelta(1, j) + zeta[j]))"
    " + exp(-2*eta*(KroneckerDelta(1, j) + zeta[j])), (j, 1, d))",
    "E_cal": "ForAll(Abs(zeta[j]) < 1/4, (j, 1, d))",
}
fixed = theorem5.given(vars={"zeta": "vector(d)"}, let=AFTER_ONE_STEP)
on_event = fixed.given(let={"q": "exp(-eta)"}, assume=["E_cal"])
on_event.claim(  # ours
    "theorem5.first-weight",
    "1 - v_plus + v_minus <= (((d - 1)*(q + q**2) + q**3) + q**3)/(1 + ((d - 1)*(q + q**2) + q**3))",
    title="The first weight on the event",
)
fixed.claim(  # ours
    "theorem5.on-event",
    "Implies(E_cal, e_2 <= 2*d*exp(-eta))",
    title="The error on the event",
)

random = theorem5.given(vars={"zeta": "normal_vector(d, sigma**2/(m*d))"}, let=AFTER_ONE_STEP)
random.claim(  # ours
    "theorem5.in-zeta",
    "Expectation(e_2) <= 2*d*exp(-eta) + 8*d*exp(-m*d/(32*sigma**2))",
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
).claim(  # ours
    "theorem5.odd-increasing",
    "f(a) + f(b) >= 0",
    assume=["a + b >= 0", "S >= 0"],
    title="The first weight is odd and increasing in its exponent",
)
mirrored = fixed.given(let=MIRROR)
mirrored.claim(  # ours
    "theorem5.mirror-weights",
    "v_plus - v_minus + v_R_plus - v_R_minus >= 0",
    title="The first weight at the noise and at its mirror image",
)
mirrored.claim(  # ours
    "theorem5.mirror-errors",
    "0 <= e_R <= 4 - e_2",
    title="The two errors add up to 4 at most",
)
mirrored.claim(  # ours
    "theorem5.mirror-on-event",
    "Implies(E_cal, e_R <= 2*d*exp(-eta))",
    title="The mirror image of noise in the event is in the event",
)
random.given(let=MIRROR, vars={"z": "vector(d)"}).claim(  # ours
    "theorem5.mirror-mean",
    "Expectation(e_R) == Expectation(e_2)",
    title="The two errors have one mean",
)
random.given(let=MIRROR).claim(  # ours
    "theorem5.sharp-in-zeta",
    "Expectation(e_2) <= 2*d*exp(-eta) + 4*d*exp(-m*d/(32*sigma**2))",
    title="The sharper bound, in terms of the noise in the gradient",
)
on_data.theorem(  # ours
    "theorem5.sharp",
    "Expectation(e(w_2(grad_L(0*e_1)))) <= 2*d*exp(-eta) + 4*d*exp(-m*d/(32*sigma**2))",
    title="Theorem 5 with 4d in place of 8d",
)

# Proofs: what each claim follows from, and hints to the prover.
theorem5.proof(
    "theorem5",
    cites=[
        "eg.noise-law.2",
        "eg.error-on-event",
        "eg.error-simplified",
        "eg.total-expectation",
        "eg.two-delta",
        "eg.delta-substituted",
    ],
)
theorem5.proof("theorem5.repaired", cites=["eg.noise-law.2", "theorem5.in-zeta"])
theorem5.proof("theorem5.in-q", by=[cases("d == 1")])
theorem5.proof(
    "theorem5.first-weight",
    cites=["eg.first-step", "eg.normaliser"],
    hiding=["v_plus", "v_minus", "Z"],
    by=[
        lemma("exp(2*eta*(1 + zeta[1])) >= exp(3/2*eta)"),
        lemma(
            "v_plus - v_minus >= (exp(2*eta*(1 + zeta[1])) - exp(-2*eta*(1 + zeta[1])))"
            "/(exp(2*eta*(1 + zeta[1])) + exp(-2*eta*(1 + zeta[1])) + (d - 1)*(exp(eta/2) + exp(-eta/2)))"
        ),
    ],
)
theorem5.proof(
    "theorem5.on-event",
    cites=["eg.first-weights", "eg.error-on-event.repaired", "eg.error-simplified"],
    hiding=["v_plus", "v_minus", "e_2"],
)
theorem5.proof(
    "theorem5.in-zeta",
    cites=["theorem5.on-event", "eg.error-at-most-four", "eg.tail.2"],
    hiding=["e_2", "E_cal"],
    by=[lemma("Expectation(e_2) <= 2*d*exp(-eta) + 4*Probability(not E_cal)")],
)
theorem5.proof(
    "theorem5.mirror-weights",
    cites=[
        "eg.first-step",
        cite("eg.first-step", zeta="R @ zeta"),
        cite(
            "theorem5.odd-increasing",
            a="2*eta*(1 + zeta[1])",
            b="2*eta*(1 - zeta[1])",
            S="Sum(exp(2*eta*zeta[j]) + exp(-2*eta*zeta[j]), (j, 2, d))",
        ),
    ],
    hiding=["v_2_plus", "v_2_minus"],
    by=[lemma("Sum(exp(2*eta*zeta[j]) + exp(-2*eta*zeta[j]), (j, 2, d)) >= 0")],
)
theorem5.proof(
    "theorem5.mirror-errors",
    cites=["theorem5.mirror-weights", "eg.first-weights", cite("eg.first-weights", zeta="R @ zeta")],
    hiding=["v_2_plus", "v_2_minus"],
)
theorem5.proof("theorem5.mirror-on-event", cites=[cite("theorem5.on-event", zeta="R @ zeta")], hiding=["e"])
theorem5.proof(
    "theorem5.mirror-mean",
    cites=["eg.error-at-most-four", cite("eg.error-at-most-four", zeta="R @ zeta")],
    by=[use("normal_rotation", z="zeta", V="R", f="Lambda(z, e(w_2(2*(-e_1 - z))))")],
)
theorem5.proof(
    "theorem5.sharp-in-zeta",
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
)
theorem5.proof("theorem5.sharp", cites=["eg.noise-law.2", "theorem5.sharp-in-zeta"])
