"""Appendix C from (12) to (13): the coordinates with no signal, on the event E.

zeta is the noise in one such coordinate. Like the paper, most steps take it to be negative. The true
ones hold at 0 as well, a case that the paper leaves out and the total needs.
"""

from proofs_check import Section, cases, cite, induction, lemma, use

WHERE = "Appendix C"
null = Section(
    "Appendix C: the zero-signal coordinates",
    vars={"d": "integer", "m": "integer", "sigma": "real", "t": "integer", "k": "integer", "delta": "real"},
    let={
        "eta": "1/4",
        "beta": "1/(2*d)",
        "rate(u)": "2*eta*sqrt(u**2 + 4*beta**2)",
        "x(t, r)": "Iterate(u - rate(u)*(u - r), (u, 0), (j, 1, t - 1))",
        "T": "4*k",  # k is the square root of d
        "gamma": "sigma*sqrt(log(2*d/delta)/(m*d))",
    },
    assume=[
        "d >= 1",
        "m >= 1",
        "sigma > 0",
        "d >= 4",
        "k >= 2",
        "d == k**2",
        "0 < delta < 1",
        "m >= 8*sigma**2*log(2*d/delta)",
    ],
)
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

negative.claim(  # ours
    "aegu.null-order",
    "zeta <= w(T + 1) <= w(t) <= 0",
    assume=["1 <= t <= T + 1"],
    title="The distance from the target stays non-negative and decreases",
)
running.parts(  # printed
    "aegu.null-rate",
    "(s(t) + zeta)**2 + 4*beta**2 <= zeta**2 + d**(-2) <= gamma**2 + 1/4 <= 1/2",
    "2*eta*root(t) < 1",
    title="The contraction factor stays positive",
    where=WHERE,
    note="The printed 4c² is read as `4*beta**2`.",
)
running.claim(  # printed
    "aegu.null-monotone",
    "s(t + 1) >= (1 - 2*eta*root(T + 1))*s(t)",
    title="Each step contracts by no more than the last factor",
    where=WHERE,
)
negative.claim(  # ours
    "aegu.null-last-factor",
    "0 < 1 - 2*eta*root(T + 1) < 1",
    title="The last factor is positive too",
)
running.claim(  # ours
    "aegu.null-iterated",
    "s(t + 1) >= (1 - 2*eta*root(T + 1))**t*s(1)",
    title="The contraction over t steps",
)
negative.parts(  # printed
    "aegu.null-bernoulli",
    "s(T + 1) >= (1 - 2*eta*root(T + 1))**T*s(1)",
    "(1 - 2*eta*root(T + 1))**T*s(1) >= (1 - 2*eta*T*root(T + 1))*(-zeta)",
    "w(T + 1) >= 2*eta*T*zeta*sqrt(w(T + 1)**2 + 4*beta**2)",
    title="Iterating, and Bernoulli's inequality",
    where=WHERE,
    note="The display ends in the factor `zeta`, which is read as `s(1)`, that is, `-zeta`.",
)

negative.parts(  # printed
    "aegu.null-solved",
    "w(T + 1)**2 <= 4*eta**2*T**2*zeta**2*(w(T + 1)**2 + 4*beta**2)",
    "w(T + 1)**2 <= 16*beta**2*eta**2*T**2*zeta**2/(1 - 4*eta**2*T**2*zeta**2)",
    title="Squaring, and solving for the weight",
    where=WHERE,
)
negative.claim(  # printed
    "aegu.null-substituted",
    "16*beta**2*eta**2*T**2*zeta**2/(1 - 4*eta**2*T**2*zeta**2)"
    " == 1/d**2*(4*eta**2*T**2*gamma**2/(1 - 4*eta**2*T**2*gamma**2))",
    assume=["zeta < 0"],
    title="The bound with `beta` written out",
    where=WHERE,
)
negative.claim(  # our repair
    "aegu.null-substituted.repaired",
    "16*beta**2*eta**2*T**2*zeta**2/(1 - 4*eta**2*T**2*zeta**2)"
    " == 1/d**2*(4*eta**2*T**2*zeta**2/(1 - 4*eta**2*T**2*zeta**2))",
    note="`gamma` is put for `zeta` one line too early, a slip that changes nothing.",
)
negative.chain(  # printed
    "aegu.null-increasing",
    "w(T + 1)**2",
    "<= 1/d**2*(4*eta**2*T**2*zeta**2/(1 - 4*eta**2*T**2*zeta**2))",
    "<= 1/d**2*(4*eta**2*T**2*gamma**2/(1 - 4*eta**2*T**2*gamma**2))",
    title="The bound increases with the noise",
    where=WHERE,
)
null.chain(  # printed
    "aegu.denominator",
    "1 - 4*eta**2*T**2*gamma**2",
    ">= 1 - 1/2",
    ">= 1/2",
    title="The denominator is at least 1/2",
    where=WHERE,
)
either_sign.chain(  # ours: the printed display, for either sign
    "aegu.null-weight",
    "w(T + 1)**2",
    "<= 1/d**2*(4*eta**2*T**2*gamma**2/(1 - 4*eta**2*T**2*gamma**2))",
    "<= 1/d**2*(8*d*sigma**2*log(2*d/delta)/(m*d))",
    "== 8*sigma**2*log(2*d/delta)/(m*d**2)",
    title="The error in one zero-signal coordinate, for noise of either sign",
    where=WHERE,
)

all_null = null.given(
    vars={"zeta": "vector(d)", "i": "integer"},
    let={
        "E_cal": "ForAll(Abs(zeta[i]) <= gamma, (i, 1, d))",
        "e_null": "Sum(x(T + 1, zeta[i])**2, (i, 2, d))",
    },
)
all_null.claim(  # printed
    "aegu.null-total",
    "e_null <= 8*sigma**2*log(2*d/delta)/(m*d)",
    assume=["E_cal"],
    title="The error in all zero-signal coordinates",
    where="Appendix C, (13)",
)

# Proofs: what each claim follows from, and hints to the prover.
null.proof(
    "aegu.null-order",
    cites=[
        "aegu.gamma-squared",
        cite("aegu.odd", r="zeta"),
        cite("aegu.odd", r="zeta", t="T + 1"),
        cite("aegu.between", r="-zeta"),
        cite("aegu.between", r="-zeta", t="T + 1"),
        cite("aegu.monotone", r="-zeta", n="T + 1"),
    ],
    hiding=["x", "gamma"],
)
null.proof("aegu.null-rate", cites=["aegu.gamma-squared", "aegu.null-order"], hiding=["x", "gamma"])
null.proof(
    "aegu.null-monotone", cites=[cite("aegu.step", r="zeta"), "aegu.null-order"], hiding=["x", "gamma"]
)
null.proof(
    "aegu.null-last-factor",
    cites=["aegu.gamma-squared", cite("aegu.null-order", t="1")],
    hiding=["x", "gamma"],
)
null.proof(
    "aegu.null-iterated",
    cites=["aegu.null-last-factor", cite("aegu.null-monotone", t="n", forall="n")],
    hiding=["s", "root", "gamma"],
    by=[induction("t")],
)
null.proof("aegu.null-bernoulli", hiding=["x", "gamma"])
null.proof("aegu.null-bernoulli.1", cites=[cite("aegu.null-iterated", t="T")])
null.proof(
    "aegu.null-bernoulli.2", cites=[cite("aegu.start", r="zeta"), "aegu.null-last-factor"], hiding=["root"]
)
null.proof("aegu.null-bernoulli.3", cites=["aegu.null-bernoulli.1", "aegu.null-bernoulli.2"])
null.proof("aegu.null-solved", hiding=["x", "gamma"])
null.proof("aegu.null-solved.1", cites=["aegu.null-bernoulli.3", cite("aegu.null-order", t="1")])
null.proof("aegu.null-solved.2", cites=["aegu.null-solved.1", "aegu.gamma-squared"])
null.proof("aegu.null-substituted.repaired", cites=["aegu.gamma-squared"], hiding=["gamma"])
null.proof("aegu.null-increasing", cites=["aegu.gamma-squared"], hiding=["x", "gamma"])
null.proof("aegu.null-increasing.1", cites=["aegu.null-solved.2", "aegu.null-substituted.repaired"])
null.proof("aegu.denominator.1", cites=["aegu.gamma-squared"], hiding=["gamma"])
null.proof("aegu.null-weight", cites=["aegu.gamma-squared"], hiding=["x", "gamma"])
null.proof(
    "aegu.null-weight.1",
    cites=[
        "aegu.null-increasing",
        cite("aegu.null-increasing", zeta="-zeta"),
        cite("aegu.odd", r="zeta", t="T + 1"),
    ],
    by=[cases("zeta <= 0")],
)
null.proof("aegu.null-weight.2", cites=["aegu.denominator"])
null.proof(
    "aegu.null-total",
    cites=[cite("aegu.null-weight", zeta="zeta[i]", forall="i")],
    hiding=["x", "gamma"],
    by=[
        lemma("ForAll(x(T + 1, zeta[i])**2 <= 8*sigma**2*log(2*d/delta)/(m*d**2), (i, 2, d))"),
        use(
            "sum_monotone",
            a="Lambda(i, x(T + 1, zeta[i])**2)",
            b="Lambda(i, 8*sigma**2*log(2*d/delta)/(m*d**2))",
            lo=2,
            hi="d",
        ),
    ],
)
