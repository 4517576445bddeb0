"""Appendix C from (12) to (13), as printed: the coordinates with no signal, on the event E.

zeta is the noise in one such coordinate. Like the paper, most steps take it to be negative. The true
ones hold at 0 as well, a case that the paper leaves out and the total needs.
"""

from proofs_check import cases, cite, induction, lemma, step, use
from theory.rotation_invariance.aegu import LOG, WHERE, aegu, with_noise

null = aegu.given("Appendix C: the zero-signal coordinates")
either_sign = null.given(
    vars={"zeta": "real"},
    let={
        "w(t)": "x(t, zeta)",
        "s(t)": "w(t) - zeta",
        "root(t)": "sqrt((s(t) + zeta)**2 + 4*beta**2)",
    },
    assume=["Abs(zeta) <= gamma"],
)
negative = either_sign.given(assume=["zeta <= 0"])
running = negative.given(assume=["1 <= t <= T"])
GAMMA = "aegu.gamma-squared"
HIDDEN = ["x", "gamma"]

negative.claim(
    "aegu.null-order",
    "zeta <= w(T + 1) <= w(t) <= 0",
    assume=["1 <= t <= T + 1"],
    cites=[
        GAMMA,
        cite("aegu.odd", r="zeta"),
        cite("aegu.odd", r="zeta", t="T + 1"),
        cite("aegu.between", r="-zeta"),
        cite("aegu.between", r="-zeta", t="T + 1"),
        cite("aegu.monotone", r="-zeta", n="T + 1"),
    ],
    hiding=HIDDEN,
    title="The distance from the target stays non-negative and decreases",
)
running.parts(
    "aegu.null-rate",
    "(s(t) + zeta)**2 + 4*beta**2 <= zeta**2 + d**(-2) <= gamma**2 + 1/4 <= 1/2",
    "2*eta*root(t) < 1",
    cites=[GAMMA, "aegu.null-order"],
    hiding=HIDDEN,
    title="The contraction factor stays positive",
    where=WHERE,
    note="The printed 4c² is read as `4*beta**2`.",
)
FACTOR = "(1 - 2*eta*root(T + 1))"
running.claim(
    "aegu.null-monotone",
    f"s(t + 1) >= {FACTOR}*s(t)",
    cites=[cite("aegu.step", r="zeta"), "aegu.null-order"],
    hiding=HIDDEN,
    title="Each step contracts by no more than the last factor",
    where=WHERE,
)
negative.claim(
    "aegu.null-last-factor",
    f"0 < {FACTOR} < 1",
    cites=[GAMMA, cite("aegu.null-order", t="1")],
    hiding=HIDDEN,
    title="The last factor is positive too",
)
running.claim(
    "aegu.null-iterated",
    f"s(t + 1) >= {FACTOR}**t*s(1)",
    cites=["aegu.null-last-factor", cite("aegu.null-monotone", t="n", forall="n")],
    hiding=["s", "root", "gamma"],
    by=[induction("t")],
    title="The contraction over t steps",
)
START = cite("aegu.start", r="zeta")
negative.parts(
    "aegu.null-bernoulli",
    step(f"s(T + 1) >= {FACTOR}**T*s(1)", cites=[cite("aegu.null-iterated", t="T")]),
    step(
        f"{FACTOR}**T*s(1) >= (1 - 2*eta*T*root(T + 1))*(-zeta)",
        cites=[START, "aegu.null-last-factor"],
        hiding=["root"],
    ),
    step(
        "w(T + 1) >= 2*eta*T*zeta*sqrt(w(T + 1)**2 + 4*beta**2)",
        cites=["aegu.null-bernoulli.1", "aegu.null-bernoulli.2"],
    ),
    hiding=HIDDEN,
    title="Iterating, and Bernoulli's inequality",
    where=WHERE,
    note="The display ends in the factor `zeta`, which is read as `s(1)`, that is, `-zeta`.",
)

SOLVED = "16*beta**2*eta**2*T**2*zeta**2/(1 - 4*eta**2*T**2*zeta**2)"
IN_ZETA = "1/d**2*(4*eta**2*T**2*zeta**2/(1 - 4*eta**2*T**2*zeta**2))"
IN_GAMMA = "1/d**2*(4*eta**2*T**2*gamma**2/(1 - 4*eta**2*T**2*gamma**2))"
negative.parts(
    "aegu.null-solved",
    step(
        "w(T + 1)**2 <= 4*eta**2*T**2*zeta**2*(w(T + 1)**2 + 4*beta**2)",
        cites=["aegu.null-bernoulli.3", cite("aegu.null-order", t="1")],
    ),
    step(f"w(T + 1)**2 <= {SOLVED}", cites=["aegu.null-solved.1", GAMMA]),
    hiding=HIDDEN,
    title="Squaring, and solving for the weight",
    where=WHERE,
)
negative.claim(
    "aegu.null-substituted",
    f"{SOLVED} == {IN_GAMMA}",
    assume=["zeta < 0"],
    title="The bound with `beta` written out",
    where=WHERE,
)
negative.claim(
    "aegu.null-substituted.repaired",
    f"{SOLVED} == {IN_ZETA}",
    cites=[GAMMA],
    hiding=["gamma"],
    note="`gamma` is put for `zeta` one line too early, a slip that changes nothing.",
)
negative.chain(
    "aegu.null-increasing",
    "w(T + 1)**2",
    step(f"<= {IN_ZETA}", cites=["aegu.null-solved.2", "aegu.null-substituted.repaired"]),
    f"<= {IN_GAMMA}",
    cites=[GAMMA],
    hiding=HIDDEN,
    title="The bound increases with the noise",
    where=WHERE,
)
null.chain(
    "aegu.denominator",
    "1 - 4*eta**2*T**2*gamma**2",
    step(">= 1 - 1/2", cites=[GAMMA], hiding=["gamma"]),
    ">= 1/2",
    title="The denominator is at least 1/2",
    where=WHERE,
)
either_sign.chain(
    "aegu.null-weight",
    "w(T + 1)**2",
    step(
        f"<= {IN_GAMMA}",
        cites=[
            "aegu.null-increasing",
            cite("aegu.null-increasing", zeta="-zeta"),
            cite("aegu.odd", r="zeta", t="T + 1"),
        ],
        by=[cases("zeta <= 0")],
    ),
    step(f"<= 1/d**2*(8*d*sigma**2*{LOG}/(m*d))", cites=["aegu.denominator"]),
    f"== 8*sigma**2*{LOG}/(m*d**2)",
    cites=[GAMMA],
    hiding=HIDDEN,
    title="The error in one zero-signal coordinate, for noise of either sign",
    where=WHERE,
)
EACH = f"8*sigma**2*{LOG}/(m*d**2)"
with_noise(null, "vector(d)").claim(
    "aegu.null-total",
    f"e_null <= 8*sigma**2*{LOG}/(m*d)",
    assume=["E_cal"],
    cites=[cite("aegu.null-weight", zeta="zeta[i]", forall="i")],
    hiding=HIDDEN,
    by=[
        lemma(f"ForAll(x(T + 1, zeta[i])**2 <= {EACH}, (i, 2, d))"),
        use("sum_monotone", a="Lambda(i, x(T + 1, zeta[i])**2)", b=f"Lambda(i, {EACH})", lo=2, hi="d"),
    ],
    title="The error in all zero-signal coordinates",
    where="Appendix C, (13)",
)
