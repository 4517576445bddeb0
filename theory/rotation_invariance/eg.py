"""Appendix A from (5) on, as printed: the error of EG± after one step.

The first part fixes the noise zeta, and the second lets it be Gaussian.
"""

from proofs_check import Section, cite, lemma, step, use
from theory.rotation_invariance.bounds import THEOREM_5
from theory.rotation_invariance.setting import setting

WHERE = "Appendix A"
eg = setting.given(
    "EG± after one step",
    vars={"eta": "real", "i": "integer", "s": "real", "g": "vector(d)", "w": "vector(d)"},
    let={
        "e_1": "basis(1, d)",
        "e(w)": "norm(w - e_1)**2",
        # One step from v+ = v- = 1/(2d), where the gradient is g.
        "N(g)": "Sum(1/(2*d)*exp(-eta*g[j]) + 1/(2*d)*exp(eta*g[j]), (j, 1, d))",
        "v_2_plus(g)": "1/(2*d)*exp(-eta*g)/N(g)",
        "v_2_minus(g)": "1/(2*d)*exp(eta*g)/N(g)",
        "w_2(g)": "v_2_plus(g) - v_2_minus(g)",
    },
    assume=["eta > 0"],
)


def with_noise(section: Section, zeta: str) -> Section:
    return section.given(
        vars={"zeta": zeta},
        let={
            "g_1": "2*(-e_1 - zeta)",  # (5) at w_1 = 0
            "v_plus": "v_2_plus(g_1)[1]",
            "v_minus": "v_2_minus(g_1)[1]",
            "e_2": "e(w_2(g_1))",
            "Z": "Sum(exp(2*eta*(KroneckerDelta(1, j) + zeta[j]))"
            " + exp(-2*eta*(KroneckerDelta(1, j) + zeta[j])), (j, 1, d))",
            "E_cal": "ForAll(Abs(zeta[j]) < 1/4, (j, 1, d))",
            "delta": "2*d*exp(-m*d/(32*sigma**2))",
        },
    )


PAIRS = "Lambda(j, u_plus[j] + u_minus[j])"
simplex = eg.given(
    vars={"u_plus": "vector(d)", "u_minus": "vector(d)"},
    let={"u": "u_plus - u_minus"},
    assume=[
        "ForAll(u_plus[j] >= 0 and u_minus[j] >= 0, (j, 1, d))",
        "Sum(u_plus[j] + u_minus[j], (j, 1, d)) == 1",
    ],
)
simplex.claim(
    "eg.pairs",
    "ForAll(u_plus[j] + u_minus[j] <= 1, (j, 1, d))",
    by=[use("sum_dominates_term", a=PAIRS, lo=1, hi="d")],
    title="The two weights of a feature add up to 1 at most",
)
simplex.claim(
    "eg.norm-at-most-one",
    "norm(u)**2 <= 1",
    cites=["eg.pairs"],
    by=[use("sum_monotone", a="Lambda(j, u[j]**2)", b=PAIRS, lo=1, hi="d")],
    title="The weight vector has norm 1 at most",
)
simplex.chain(
    "eg.error-by-first-weight",
    "e(u)",
    "== norm(u)**2 - 2*dot(u, e_1) + norm(e_1)**2",
    step("<= 2 - 2*dot(u, e_1)", cites=["eg.norm-at-most-one"]),
    "== 2*(1 - u[1])",
    "== 2*(1 - u_plus[1] + u_minus[1])",
    title="The error in terms of the first weights",
    where=WHERE,
    note="u_plus and u_minus are the weights at any step: non-negative, with sum 1.",
)

fixed = with_noise(eg, "vector(d)")
on_event = fixed.given(assume=["E_cal"])
A = "2*eta*(1 + zeta[1])"

fixed.parts(
    "eg.first-step",
    f"v_plus == exp({A})/Z",
    f"v_minus == exp(-{A})/Z",
    title="The first weights after one step",
    where="Appendix A, (6)",
)
fixed.claim(
    "eg.minus-weight",
    "v_minus == exp(-4*eta*(1 + zeta[1]))*v_plus",
    cites=["eg.first-step"],
    hiding=["v_plus", "v_minus", "Z"],
    title="One weight from the other",
    where="Appendix A, (7)",
)
fixed.parts(
    "eg.on-simplex",
    "ForAll(v_2_plus(g)[j] >= 0 and v_2_minus(g)[j] >= 0, (j, 1, d))",
    "Sum(v_2_plus(g)[j] + v_2_minus(g)[j], (j, 1, d)) == 1",
    title="The new weights are non-negative, with sum 1",
    note="The paper uses this without saying so.",
)
fixed.claim(
    "eg.first-weights",
    "v_plus >= 0 and v_minus >= 0 and v_plus + v_minus <= 1 and e_2 <= 2*(1 - v_plus + v_minus)",
    cites=[
        cite("eg.on-simplex", g="g_1"),
        cite("eg.error-by-first-weight", u_plus="v_2_plus(g_1)", u_minus="v_2_minus(g_1)"),
        cite("eg.pairs", u_plus="v_2_plus(g_1)", u_minus="v_2_minus(g_1)"),
    ],
    hiding=["v_2_plus", "v_2_minus"],
    title="The bound on the error, at the weights after one step",
)

random = with_noise(eg, "normal_vector(d, sigma**2/(m*d))")
random.parts(
    "eg.tail",
    "ForAll(Probability(Abs(zeta[j]) >= 1/4) <= 2*exp(-m*d/(32*sigma**2)), (j, 1, d))",
    "Probability(not E_cal) <= delta",
    title="The noise is small with probability 1 - delta",
    where=WHERE,
    note="Both exponents are printed with a stray factor gamma^2, which is read as 1.",
)

fixed.parts(
    "eg.worst-noise",
    "Implies(2 <= i <= d, Subs(Derivative(v_2_plus(2*(-e_1 - zeta - s*basis(i, d)))[1], s), s, 0)"
    " == -v_plus/Z*2*eta*(exp(2*eta*zeta[i]) - exp(-2*eta*zeta[i])))",
    "Implies(Abs(s) < 1/4, exp(2*eta*s) + exp(-2*eta*s) <= exp(eta/2) + exp(-eta/2))",
    title="The worst noise in the other coordinates is 1/4",
    where=WHERE,
)
OTHERS = "(d - 1)*(exp(eta/2) + exp(-eta/2))"
on_event.claim(
    "eg.normaliser",
    f"0 < Z <= exp({A}) + exp(-{A}) + {OTHERS}",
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
    title="The normaliser at the worst noise",
)
on_event.chain(
    "eg.plus-weight-chain",
    "v_plus",
    step(
        f">= exp({A})/(exp({A}) + exp(-{A}) + {OTHERS})",
        cites=["eg.first-step.1", "eg.normaliser"],
        hiding=["v_plus", "Z"],
    ),
    f"== 1/(1 + exp(-4*eta*(1 + zeta[1])) + exp(-{A})*{OTHERS})",
    f">= 1/(1 + exp(-4*eta*(1 - 1/4)) + exp(-2*eta*(1 - 1/4))*{OTHERS})",
    ">= 1/(1 + exp(-3*eta) + exp(-3/2*eta)*2*(d - 1)*exp(eta/2))",
    ">= 1/(1 + exp(-3*eta) + 2*(d - 1)*exp(-eta))",
    ">= 1/(1 + (2*d - 1)*exp(-eta))",
    title="A lower bound on the positive weight",
    where="Appendix A, (8)",
    note="The exponent printed as -3/2 eta is read as -(3/2) eta.",
)
on_event.chain(
    "eg.plus-weight-bound",
    "1 - v_plus",
    step(
        "<= (2*d - 1)*exp(-eta)/(1 + (2*d - 1)*exp(-eta))", cites=["eg.plus-weight-chain"], hiding=["v_plus"]
    ),
    "== 1/(1 + exp(eta)/(2*d - 1))",
    "<= (2*d - 1)*exp(-eta)",
    title="Its distance from 1",
    where=WHERE,
)
on_event.chain(
    "eg.minus-weight-bound",
    "v_minus",
    step("== exp(-4*eta*(1 + zeta[1]))*v_plus", cites=["eg.minus-weight"]),
    step("<= exp(-4*eta*(1 + zeta[1]))", cites=["eg.first-weights"], hiding=["v_plus", "v_minus", "e_2"]),
    "<= exp(-2*eta)",
    title="An upper bound on the negative weight",
    where=WHERE,
)

ERROR_ON_EVENT = "2*(1 - v_plus + v_minus) <= (2*d - 1)*exp(-eta) + exp(-2*eta)"
on_event.claim(
    "eg.error-on-event",
    ERROR_ON_EVENT,
    cites=["eg.plus-weight-bound", "eg.minus-weight-bound"],
    hiding=["v_plus", "v_minus"],
    title="The error on the event, from the two bounds",
    where=WHERE,
)
on_event.claim(
    "eg.error-on-event.repaired",
    ERROR_ON_EVENT,
    cites=["theorem5.first-weight", cite("theorem5.in-q", q="exp(-eta)")],
    hiding=["v_plus", "v_minus"],
    note="The two bounds give twice as much, which breaks the proof. The statement holds all the same,"
    " by a bound on the difference of the two weights.",
)
eg.claim(
    "eg.error-simplified",
    "(2*d - 1)*exp(-eta) + exp(-2*eta) <= 2*d*exp(-eta)",
    title="The bound simplified",
    where=WHERE,
)
fixed.claim(
    "eg.error-at-most-four",
    "0 <= e_2 <= 4",
    cites=["eg.first-weights"],
    hiding=["v_2_plus", "v_2_minus"],
    title="The error never passes 4",
    where=WHERE,
)

random.claim(
    "eg.event-uncertain",
    "0 < Probability(E_cal) < 1",
    title="The event may happen and may fail",
    note="Conditioning on it and on its complement needs this.",
)
INSIDE, OUTSIDE = "Expectation(e_2, E_cal)", "Expectation(e_2, not E_cal)"
BOUNDED = ["eg.error-at-most-four", "eg.event-uncertain"]
random.chain(
    "eg.total-expectation",
    "Expectation(e_2)",
    f"== {INSIDE}*Probability(E_cal) + {OUTSIDE}*Probability(not E_cal)",
    step(f"<= {INSIDE} + delta*{OUTSIDE}", cites=["eg.tail.2"]),
    cites=BOUNDED,
    hiding=["e_2", "E_cal"],
    title="The mean error, split on the event",
    where=WHERE,
)
random.claim(
    "eg.two-delta",
    f"{INSIDE} + delta*{OUTSIDE} <= {INSIDE} + 2*delta",
    cites=BOUNDED,
    hiding=["e_2", "E_cal"],
    title="The error off the event, from the bound 4",
    where=WHERE,
)
random.claim(
    "eg.two-delta.repaired",
    f"{INSIDE} + delta*{OUTSIDE} <= {INSIDE} + 4*delta",
    cites=BOUNDED,
    hiding=["e_2", "E_cal"],
    by=[lemma("Expectation(e_2*Indicator(not E_cal)) <= 4*Probability(not E_cal)")],
    note="The bound 4 gives 4 delta, which is what the theorem has. The printed 2 delta is true as well,"
    " by the symmetry that theorem5.sharp uses.",
)
random.claim(
    "eg.delta-substituted",
    f"2*d*exp(-eta) + 2*delta == {THEOREM_5}",
    title="delta written out",
    where=WHERE,
    note="The printed left side has E[e | E], for which its bound 2d exp(-eta) stands here.",
)
random.claim(
    "eg.delta-substituted.repaired",
    f"2*d*exp(-eta) + 4*delta == {THEOREM_5}",
    note="This slip undoes the one before it.",
)
