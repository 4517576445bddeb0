"""Appendix A from (5) on: the error of EG± after one step.

The claims of `fixed` hold for any noise zeta, and those of `random` let it be Gaussian.
"""

from proofs_check import Section, cite, lemma, use

WHERE = "Appendix A"
eg = Section(
    "EG± after one step",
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

simplex = eg.given(
    vars={"u_plus": "vector(d)", "u_minus": "vector(d)"},
    let={"u": "u_plus - u_minus"},
    assume=[
        "ForAll(u_plus[j] >= 0 and u_minus[j] >= 0, (j, 1, d))",
        "Sum(u_plus[j] + u_minus[j], (j, 1, d)) == 1",
    ],
)
simplex.claim(  # ours
    "eg.pairs",
    "ForAll(u_plus[j] + u_minus[j] <= 1, (j, 1, d))",
    title="The two weights of a feature add up to 1 at most",
)
simplex.claim("eg.norm-at-most-one", "norm(u)**2 <= 1", title="The weight vector has norm 1 at most")  # ours
simplex.chain(  # printed
    "eg.error-by-first-weight",
    "e(u)",
    "== norm(u)**2 - 2*dot(u, e_1) + norm(e_1)**2",
    "<= 2 - 2*dot(u, e_1)",
    "== 2*(1 - u[1])",
    "== 2*(1 - u_plus[1] + u_minus[1])",
    title="The error in terms of the first weights",
    where=WHERE,
    note="u_plus and u_minus are the weights at any step: non-negative, with sum 1.",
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
fixed = eg.given(vars={"zeta": "vector(d)"}, let=AFTER_ONE_STEP)
on_event = fixed.given(assume=["E_cal"])

fixed.parts(  # printed
    "eg.first-step",
    "v_plus == exp(2*eta*(1 + zeta[1]))/Z",
    "v_minus == exp(-2*eta*(1 + zeta[1]))/Z",
    title="The first weights after one step",
    where="Appendix A, (6)",
)
fixed.claim(  # printed
    "eg.minus-weight",
    "v_minus == exp(-4*eta*(1 + zeta[1]))*v_plus",
    title="One weight from the other",
    where="Appendix A, (7)",
)
fixed.parts(  # ours
    "eg.on-simplex",
    "ForAll(v_2_plus(g)[j] >= 0 and v_2_minus(g)[j] >= 0, (j, 1, d))",
    "Sum(v_2_plus(g)[j] + v_2_minus(g)[j], (j, 1, d)) == 1",
    title="The new weights are non-negative, with sum 1",
    note="The paper uses this without saying so.",
)
fixed.claim(  # ours
    "eg.first-weights",
    "v_plus >= 0 and v_minus >= 0 and v_plus + v_minus <= 1 and e_2 <= 2*(1 - v_plus + v_minus)",
    title="The bound on the error, at the weights after one step",
)

random = eg.given(
    vars={"zeta": "normal_vector(d, sigma**2/(m*d))"},
    let=AFTER_ONE_STEP | {"delta": "2*d*exp(-m*d/(32*sigma**2))"},
)
random.parts(  # printed
    "eg.tail",
    "ForAll(Probability(Abs(zeta[j]) >= 1/4) <= 2*exp(-m*d/(32*sigma**2)), (j, 1, d))",
    "Probability(not E_cal) <= delta",
    title="The noise is small with probability 1 - delta",
    where=WHERE,
    note="Both exponents are printed with a stray factor gamma^2, which is read as 1.",
)

fixed.parts(  # printed
    "eg.worst-noise",
    "Implies(2 <= i <= d, Subs(Derivative(v_2_plus(2*(-e_1 - zeta - s*basis(i, d)))[1], s), s, 0)"
    " == -v_plus/Z*2*eta*(exp(2*eta*zeta[i]) - exp(-2*eta*zeta[i])))",
    "Implies(Abs(s) < 1/4, exp(2*eta*s) + exp(-2*eta*s) <= exp(eta/2) + exp(-eta/2))",
    title="The worst noise in the other coordinates is 1/4",
    where=WHERE,
)
on_event.claim(  # ours
    "eg.normaliser",
    "0 < Z <= exp(2*eta*(1 + zeta[1])) + exp(-2*eta*(1 + zeta[1])) + (d - 1)*(exp(eta/2) + exp(-eta/2))",
    title="The normaliser at the worst noise",
)
on_event.chain(  # printed
    "eg.plus-weight-chain",
    "v_plus",
    ">= exp(2*eta*(1 + zeta[1]))/(exp(2*eta*(1 + zeta[1])) + exp(-2*eta*(1 + zeta[1]))"
    " + (d - 1)*(exp(eta/2) + exp(-eta/2)))",
    "== 1/(1 + exp(-4*eta*(1 + zeta[1])) + exp(-2*eta*(1 + zeta[1]))*(d - 1)*(exp(eta/2) + exp(-eta/2)))",
    ">= 1/(1 + exp(-4*eta*(1 - 1/4)) + exp(-2*eta*(1 - 1/4))*(d - 1)*(exp(eta/2) + exp(-eta/2)))",
    ">= 1/(1 + exp(-3*eta) + exp(-3/2*eta)*2*(d - 1)*exp(eta/2))",
    ">= 1/(1 + exp(-3*eta) + 2*(d - 1)*exp(-eta))",
    ">= 1/(1 + (2*d - 1)*exp(-eta))",
    title="A lower bound on the positive weight",
    where="Appendix A, (8)",
    note="The exponent printed as -3/2 eta is read as -(3/2) eta.",
)
on_event.chain(  # printed
    "eg.plus-weight-bound",
    "1 - v_plus",
    "<= (2*d - 1)*exp(-eta)/(1 + (2*d - 1)*exp(-eta))",
    "== 1/(1 + exp(eta)/(2*d - 1))",
    "<= (2*d - 1)*exp(-eta)",
    title="Its distance from 1",
    where=WHERE,
)
on_event.chain(  # printed
    "eg.minus-weight-bound",
    "v_minus",
    "== exp(-4*eta*(1 + zeta[1]))*v_plus",
    "<= exp(-4*eta*(1 + zeta[1]))",
    "<= exp(-2*eta)",
    title="An upper bound on the negative weight",
    where=WHERE,
)

on_event.claim(  # printed
    "eg.error-on-event",
    "2*(1 - v_plus + v_minus) <= (2*d - 1)*exp(-eta) + exp(-2*eta)",
    title="The error on the event, from the two bounds",
    where=WHERE,
)
on_event.claim(  # our repair
    "eg.error-on-event.repaired",
    "2*(1 - v_plus + v_minus) <= (2*d - 1)*exp(-eta) + exp(-2*eta)",
    note="The two bounds give twice as much, which breaks the proof. The statement holds all the same,"
    " by a bound on the difference of the two weights.",
)
eg.claim(  # printed
    "eg.error-simplified",
    "(2*d - 1)*exp(-eta) + exp(-2*eta) <= 2*d*exp(-eta)",
    title="The bound simplified",
    where=WHERE,
)
fixed.claim(  # printed
    "eg.error-at-most-four",
    "0 <= e_2 <= 4",
    title="The error never passes 4",
    where=WHERE,
)

random.claim(  # ours
    "eg.event-uncertain",
    "0 < Probability(E_cal) < 1",
    title="The event may happen and may fail",
    note="Conditioning on it and on its complement needs this.",
)
random.chain(  # printed
    "eg.total-expectation",
    "Expectation(e_2)",
    "== Expectation(e_2, E_cal)*Probability(E_cal) + Expectation(e_2, not E_cal)*Probability(not E_cal)",
    "<= Expectation(e_2, E_cal) + delta*Expectation(e_2, not E_cal)",
    title="The mean error, split on the event",
    where=WHERE,
)
random.claim(  # printed
    "eg.two-delta",
    "Expectation(e_2, E_cal) + delta*Expectation(e_2, not E_cal) <= Expectation(e_2, E_cal) + 2*delta",
    title="The error off the event, from the bound 4",
    where=WHERE,
)
random.claim(  # our repair
    "eg.two-delta.repaired",
    "Expectation(e_2, E_cal) + delta*Expectation(e_2, not E_cal) <= Expectation(e_2, E_cal) + 4*delta",
    note="The bound 4 gives 4 delta, which is what the theorem has. The printed 2 delta is true as well,"
    " by the symmetry that theorem5.sharp uses.",
)
random.claim(  # printed
    "eg.delta-substituted",
    "2*d*exp(-eta) + 2*delta == 2*d*exp(-eta) + 8*d*exp(-m*d/(32*sigma**2))",
    title="delta written out",
    where=WHERE,
    note="The printed left side has E[e | E], for which its bound 2d exp(-eta) stands here.",
)
random.claim(  # our repair
    "eg.delta-substituted.repaired",
    "2*d*exp(-eta) + 4*delta == 2*d*exp(-eta) + 8*d*exp(-m*d/(32*sigma**2))",
    note="This slip undoes the one before it.",
)

# Proofs: what each claim follows from, and hints to the prover.
eg.proof("eg.pairs", by=[use("sum_dominates_term", a="Lambda(j, u_plus[j] + u_minus[j])", lo=1, hi="d")])
eg.proof(
    "eg.norm-at-most-one",
    cites=["eg.pairs"],
    by=[use("sum_monotone", a="Lambda(j, u[j]**2)", b="Lambda(j, u_plus[j] + u_minus[j])", lo=1, hi="d")],
)
eg.proof("eg.error-by-first-weight.2", cites=["eg.norm-at-most-one"])
eg.proof("eg.minus-weight", cites=["eg.first-step"], hiding=["v_plus", "v_minus", "Z"])
eg.proof(
    "eg.first-weights",
    cites=[
        cite("eg.on-simplex", g="g_1"),
        cite("eg.error-by-first-weight", u_plus="v_2_plus(g_1)", u_minus="v_2_minus(g_1)"),
        cite("eg.pairs", u_plus="v_2_plus(g_1)", u_minus="v_2_minus(g_1)"),
    ],
    hiding=["v_2_plus", "v_2_minus"],
)
eg.proof(
    "eg.normaliser",
    cites=[cite("eg.worst-noise.2", s="zeta[j]", forall="j")],
    by=[
        lemma("Z > 0"),
        use(
            "sum_monotone",
            a="Lambda(j, exp(2*eta*zeta[j]) + exp(-2*eta*zeta[j]))",
            b="Lambda(j, exp(eta/2) + exp(-eta/2))",
            lo=2,
            hi="d",
        ),
    ],
)
eg.proof("eg.plus-weight-chain.1", cites=["eg.first-step.1", "eg.normaliser"], hiding=["v_plus", "Z"])
eg.proof("eg.plus-weight-bound.1", cites=["eg.plus-weight-chain"], hiding=["v_plus"])
eg.proof("eg.minus-weight-bound.1", cites=["eg.minus-weight"])
eg.proof("eg.minus-weight-bound.2", cites=["eg.first-weights"], hiding=["v_plus", "v_minus", "e_2"])
eg.proof(
    "eg.error-on-event", cites=["eg.plus-weight-bound", "eg.minus-weight-bound"], hiding=["v_plus", "v_minus"]
)
eg.proof(
    "eg.error-on-event.repaired",
    cites=["theorem5.first-weight", cite("theorem5.in-q", q="exp(-eta)")],
    hiding=["v_plus", "v_minus"],
)
eg.proof("eg.error-at-most-four", cites=["eg.first-weights"], hiding=["v_2_plus", "v_2_minus"])
eg.proof(
    "eg.total-expectation", cites=["eg.error-at-most-four", "eg.event-uncertain"], hiding=["e_2", "E_cal"]
)
eg.proof("eg.total-expectation.2", cites=["eg.tail.2"])
eg.proof("eg.two-delta", cites=["eg.error-at-most-four", "eg.event-uncertain"], hiding=["e_2", "E_cal"])
eg.proof(
    "eg.two-delta.repaired",
    cites=["eg.error-at-most-four", "eg.event-uncertain"],
    hiding=["e_2", "E_cal"],
    by=[lemma("Expectation(e_2*Indicator(not E_cal)) <= 4*Probability(not E_cal)")],
)
