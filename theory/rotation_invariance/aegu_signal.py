"""Appendix C from (13) to (16): the coordinate with the signal, on the event E.

Its target is r, with |r - 1| <= gamma; the paper writes r = 1 - zeta here. Some true steps need only
3/4 <= r <= 5/4 and hold for any T. They are stated so, which lets the repaired proof cite them too.
"""

from proofs_check import Section, cite, induction

WHERE = "Appendix C"
signal = Section(
    "Appendix C: the signal coordinate",
    vars={"d": "integer", "m": "integer", "sigma": "real", "t": "integer", "r": "real"},
    let={
        "eta": "1/4",
        "beta": "1/(2*d)",
        "rate(u)": "2*eta*sqrt(u**2 + 4*beta**2)",
        "x(t, r)": "Iterate(u - rate(u)*(u - r), (u, 0), (j, 1, t - 1))",
        "s(t)": "r - x(t, r)",
        "A(t)": "(1 - 2*eta*(r - s(t)))/(1 + 2*eta*s(t))",
        "F(r, t)": "r*(2*d - 1)*(1 + 2*eta*r)**(-(t - 1))",
    },
    assume=["d >= 1", "m >= 1", "sigma > 0", "d >= 4"],
)
# The hypotheses of Theorem 6, where k is the square root of d, and the event E.
on_event = signal.given(
    vars={"k": "integer", "delta": "real"},
    let={"T": "4*k", "gamma": "sigma*sqrt(log(2*d/delta)/(m*d))", "zeta": "1 - r", "s_final": "s(T + 1)"},
    assume=["k >= 2", "d == k**2", "0 < delta < 1", "m >= 8*sigma**2*log(2*d/delta)", "Abs(r - 1) <= gamma"],
)
near_one = signal.given(vars={"T": "integer"}, assume=["3/4 <= r <= 5/4"])

on_event.claim("aegu.signal-range", "3/4 <= r <= 5/4", title="On the event the target is near 1")  # ours

on_event.chain(  # printed
    "aegu.signal-rate-expanded",
    "2*eta*sqrt((1 - s(t) - zeta)**2 + 4*beta**2)",
    "<= 2*eta*sqrt((1 - zeta)**2 + 4*beta**2)",
    "<= 1/2*sqrt(1 + 2*Abs(zeta) + zeta**2 + d**(-2))",
    assume=["t >= 1"],
    title="The effective learning rate, in terms of the noise",
    where=WHERE,
)
on_event.claim(  # printed
    "aegu.signal-rate-in-d",
    "1/2*sqrt(1 + 2*Abs(zeta) + zeta**2 + d**(-2)) <= 1/2*sqrt(1 + 1/sqrt(2*d) + 9/(8*d**2))",
    title="The effective learning rate, in terms of d",
    where=WHERE,
)
on_event.claim(  # our repair
    "aegu.signal-rate-in-d.repaired",
    "1/2*sqrt(1 + 2*Abs(zeta) + zeta**2 + d**(-2)) <= 1/2*sqrt(1 + 1/sqrt(2*d) + 1/(8*d) + 1/d**2)",
    note="`zeta**2` can reach `1/(8*d)`, not just `1/(8*d**2)`. A harmless slip: the rate stays below 1.",
)
signal.chain(  # printed
    "aegu.signal-rate-numeric",
    "1/2*sqrt(1 + 1/sqrt(2*d) + 9/(8*d**2))",
    "<= 1/2*sqrt(1 + 1/8 + 9/128)",
    "< 1",
    title="The effective learning rate is below 1",
    where=WHERE,
)
signal.chain(  # our repair
    "aegu.signal-rate-numeric.repaired",
    "1/2*sqrt(1 + 1/sqrt(2*d) + 1/(8*d) + 1/d**2)",
    "<= 1/2*sqrt(3/2)",
    "< 1",
    note="At `d == 4` the second term is `1/sqrt(8)`, not `1/8`. A harmless slip: the rate stays below 1.",
)

near_one.chain(  # printed
    "aegu.signal-first-step",
    "s(2)",
    "== (1 - 1/2*d**(-1))*s(1)",
    "== (2*d - 1)/(2*d)*r",
    title="The first step",
    where=WHERE,
    note="The printed `s(t)` is read as `s(1)`, and 1/2d⁻¹ as half of `d**(-1)`.",
)
on_event.claim(  # printed
    "aegu.signal-first-distance",
    "(r - s(2))**2 == 1/(4*d**2)",
    title="The weight after the first step",
    where=WHERE,
)
on_event.claim(  # our repair
    "aegu.signal-first-distance.repaired",
    "(r - s(2))**2 == r**2/(4*d**2)",
    note="The factor `r**2` is lost. The remark only motivates the next step, so this slip changes nothing.",
)

later = near_one.given(assume=["t >= 2"])
later.claim(  # ours
    "aegu.signal-inside",
    "0 <= s(t) < r",
    title="After the first step, the weight is positive",
    note="The paper divides by `r - s(t)` without saying so.",
)
near_one.claim(  # printed
    "aegu.signal-drop-beta",
    "s(t + 1) <= (1 - 2*eta*(r - s(t)))*s(t)",
    assume=["t >= 1"],
    title="Dropping `4*beta**2` from the root",
    where="Appendix C, (15)",
    note="The bracket that (14) does not close is read as closing before the last `s(t)`.",
)

flow = on_event.given(
    vars={"C": "real", "tau": "real"},
    let={"S(q)": "r*q/(1 + q)"},
    assume=["C > 0", "tau >= 0"],
)
IN_ODDS = "`tau` is the time. S maps the odds s/(r - s) back to s."
flow.claim(  # printed
    "aegu.ode-odds",
    "Derivative(S(C*exp(-eta*r*tau)), tau) == -2*eta*(r - S(C*exp(-eta*r*tau)))*S(C*exp(-eta*r*tau))",
    title="The odds that solve the differential equation",
    where=WHERE,
    note=IN_ODDS,
)
flow.claim(  # our repair
    "aegu.ode-odds.repaired",
    "Derivative(S(C*exp(-2*eta*r*tau)), tau) == -2*eta*(r - S(C*exp(-2*eta*r*tau)))*S(C*exp(-2*eta*r*tau))",
    note="The exponent lacks a factor 2. The equation only gives insight, so this slip changes nothing.",
)
flow.claim(  # printed
    "aegu.ode-solution",
    "S(C*exp(-eta*r*tau)) == r/(1 + C*exp(2*eta*r*tau))",
    title="The solution that those odds imply",
    where=WHERE,
    note=IN_ODDS,
)
flow.claim(  # our repair
    "aegu.ode-solution.repaired",
    "S(C*exp(-2*eta*r*tau)) == r/(1 + exp(2*eta*r*tau)/C)",
    note="The odds need the factor 2, and `C` becomes its reciprocal. Neither slip affects the proof.",
)

on_event.chain(  # printed
    "aegu.signal-distance-step",
    "r - s(t + 1)",
    ">= r - (1 - 2*eta*(r - s(t))*s(t))",
    "== (1 + 2*eta*s(t))*(r - s(t))",
    assume=["t >= 2"],
    title="One step of `r - s(t)`",
    where=WHERE,
)
later.chain(  # our repair
    "aegu.signal-distance-step.repaired",
    "r - s(t + 1)",
    ">= r - (1 - 2*eta*(r - s(t)))*s(t)",
    "== (1 + 2*eta*s(t))*(r - s(t))",
    note="A bracket is misplaced. The two ends are right, so this slip changes nothing.",
)
later.claim(  # printed
    "aegu.odds-step",
    "s(t + 1)/(r - s(t + 1)) <= A(t)*(s(t)/(r - s(t)))",
    title="One step of the odds",
    where=WHERE,
    note="The paper has passed the first step by now, so `t >= 2`. The divisor `r - s(1)` would be 0.",
)
later.chain(  # printed
    "aegu.odds-factor",
    "A(t)",
    "== (1 + 2*eta*s(t) - 2*eta*r)/(1 + 2*eta*s(t))",
    "== 1 - 2*eta*r/(1 + 2*eta*s(t))",
    "<= 1 - 2*eta*r/(1 + 2*eta*r)",
    "== 1/(1 + 2*eta*r)",
    title="The factor by which the odds shrink",
    where=WHERE,
)
later.claim(  # ours
    "aegu.odds-shrink",
    "s(t + 1)/(r - s(t + 1)) <= 1/(1 + 2*eta*r)*(s(t)/(r - s(t)))",
    title="The last two steps together",
)

finished = near_one.given(assume=["T >= 1"])
finished.chain(  # printed
    "aegu.odds-iterated",
    "s(T + 1)/(r - s(T + 1))",
    "<= (1 + 2*eta*r)**(-(T - 1))*(s(2)/(r - s(2)))",
    "== (2*d - 1)*(1 + 2*eta*r)**(-(T - 1))",
    title="The odds after T steps",
    where=WHERE,
)
finished.chain(  # printed
    "aegu.signal-solved",
    "s(T + 1)",
    "<= r/(1 + (2*d - 1)**(-1)*(1 + 2*eta*r)**(T - 1))",
    "<= F(r, T)",
    title="Solving for the distance",
    where=WHERE,
)

on_event.given(vars={"r_0": "real"}).claim(  # printed
    "aegu.signal-decreasing",
    "F(r, t) <= F(r_0, t)",
    assume=["t >= 4", "1 - gamma <= r_0 <= r"],
    title="The bound decreases in `r`",
    where=WHERE,
    note="`t` stands for the printed T, of which this sentence asks only that it be at least 4.",
)
near_one.given(vars={"r_0": "real"}).claim(  # our repair
    "aegu.signal-decreasing.repaired",
    "F(r, t) <= F(r_0, t)",
    assume=["t >= 5", "3/4 <= r_0 <= r"],
    note="For `t == 4` the bound increases up to `r == 1`. The theorem takes 8 steps or more, so this slip"
    " changes nothing.",
)
on_event.chain(  # printed
    "aegu.rate-constant",
    "1 + 2*eta*r",
    ">= 3/2 - 1/(8*sqrt(2))",
    "> exp(1/3)",
    title="The odds shrink by more than `exp(1/3)` a step",
    where=WHERE,
)
finished.claim(  # ours
    "aegu.signal-least-target",
    "F(1 - 1/(4*sqrt(2)), T) <= (2*d - 1)*exp(-(T - 1)/3)",
    title="The bound at the least target",
)
on_event.chain(  # printed
    "aegu.signal-bound",
    "s_final",
    "<= (2*d - 1)*exp(-(T - 1)/3)",
    "<= exp(1/3 + log(2))*exp(-T/3 + log(d))",
    "< 3*exp(-T/3 + log(d))",
    "== 3*exp(-4/3*sqrt(d) + log(d))",
    title="The distance from the target after T steps",
    where=WHERE,
    note="The third link is printed with ≤ and the conclusion with <. The strict link gives both.",
)

on_event.claim("aegu.signal-nonnegative", "s_final >= 0", title="The weight never passes its target")  # ours
on_event.chain(  # printed
    "aegu.signal-error",
    "(1 - x(T + 1, r))**2",
    "== (s_final + zeta)**2",
    "<= 2*s_final**2 + 2*zeta**2",
    "<= 9*exp(-8/3*sqrt(d) + 2*log(d)) + 2*sigma**2*log(2*d/delta)/(m*d)",
    title="The error in the signal coordinate",
    where="Appendix C, (16)",
)
on_event.chain(  # our repair
    "aegu.signal-error.repaired",
    "(1 - x(T + 1, r))**2",
    "== (s_final + zeta)**2",
    "<= 2*s_final**2 + 2*zeta**2",
    "<= 9*exp(-8/3*sqrt(d) + 2*log(d)) + 2*sigma**2*log(2*d/delta)/(m*d)",
    note="The bound above gives 18 where 9 is printed, which breaks the proof of that constant. The statement"
    " holds all the same, since that bound has a factor `sqrt(2)` to spare.",
)

# Proofs: what each claim follows from, and hints to the prover.
signal.proof("aegu.signal-range", cites=["aegu.gamma-squared"], hiding=["gamma"])
signal.proof(
    "aegu.signal-rate-expanded.1", cites=["aegu.signal-range", "aegu.between"], hiding=["x", "gamma"]
)
signal.proof("aegu.signal-rate-in-d.repaired", cites=["aegu.gamma-small"], hiding=["gamma"])
signal.proof(
    "aegu.signal-first-distance.repaired",
    cites=["aegu.signal-range", "aegu.signal-first-step"],
    hiding=["x", "gamma"],
)
signal.proof(
    "aegu.signal-inside",
    cites=["aegu.between", "aegu.signal-first-step", cite("aegu.monotone", t="2", n="t")],
    hiding=["x"],
)
signal.proof("aegu.signal-drop-beta", cites=["aegu.step", "aegu.between"], hiding=["x"])
signal.proof("aegu.signal-distance-step.repaired", hiding=["x"])
signal.proof("aegu.signal-distance-step.repaired.1", cites=["aegu.signal-drop-beta"])
signal.proof(
    "aegu.odds-step",
    cites=["aegu.signal-inside", "aegu.signal-drop-beta", "aegu.signal-distance-step.repaired"],
    hiding=["s"],
)
signal.proof("aegu.odds-factor", cites=["aegu.signal-inside"], hiding=["s"])
signal.proof(
    "aegu.odds-shrink", cites=["aegu.signal-inside", "aegu.odds-step", "aegu.odds-factor"], hiding=["s", "A"]
)
signal.proof("aegu.odds-iterated", hiding=["s"])
signal.proof(
    "aegu.odds-iterated.1",
    cites=[
        cite("aegu.signal-inside", t="2"),
        cite("aegu.signal-inside", t="T + 1"),
        cite("aegu.odds-shrink", t="n", forall="n"),
    ],
    by=[induction("T")],
)
signal.proof("aegu.odds-iterated.2", cites=["aegu.signal-first-step"])
signal.proof(
    "aegu.signal-solved.1",
    cites=[cite("aegu.signal-inside", t="2"), cite("aegu.signal-inside", t="T + 1"), "aegu.odds-iterated"],
    hiding=["s"],
)
signal.proof("aegu.signal-decreasing.repaired", by=[induction("t", start=5)])
signal.proof("aegu.rate-constant.1", cites=["aegu.gamma-small"], hiding=["gamma"])
signal.proof(
    "aegu.signal-bound.1",
    cites=[
        "aegu.signal-range",
        "aegu.signal-solved",
        "aegu.rate-constant",
        cite("aegu.signal-decreasing.repaired", t="T", r_0="1 - 1/(4*sqrt(2))"),
        "aegu.signal-least-target",
    ],
    hiding=["s", "F", "gamma"],
)
signal.proof(
    "aegu.signal-nonnegative",
    cites=["aegu.signal-range", cite("aegu.between", t="T + 1")],
    hiding=["x", "gamma"],
)
signal.proof(
    "aegu.signal-error.3", cites=["aegu.signal-nonnegative", "aegu.signal-bound"], hiding=["s_final"]
)
signal.proof(
    "aegu.signal-error.repaired.3",
    cites=["aegu.gamma-squared", "theorem6.signal-distance"],
    hiding=["s", "gamma"],
)
