"""Theorem 6: the end of the printed proof, a proof that holds, and a sharper constant.

The printed event, that all |zeta_i| <= gamma, is not likely enough. The repair asks for sqrt(2) gamma in each
coordinate and for gamma^2 on average, and bounds the zero-signal weights without a denominator.
"""

from proofs_check import cases, cite, induction, lemma, step, use
from theory.rotation_invariance.aegu import LOG, NOISE, with_data, with_hypotheses, with_noise, with_steps
from theory.rotation_invariance.aegu_signal import DISTANCE, GAMMA
from theory.rotation_invariance.bounds import THEOREM_6
from theory.rotation_invariance.coordinate import coordinate

TRANSIENT = "9*exp(-8/3*sqrt(d) + 2*log(d))"
SHARP = f"9.53*sigma**2*{LOG}/(m*d) + {TRANSIENT}"

section = coordinate.given("Theorem 6")
theorem6 = with_hypotheses(section)
fixed = with_noise(theorem6, "vector(d)")
random = with_noise(theorem6, NOISE)
on_data = with_data(theorem6, "normal_vector(d, sigma**2)")
ERRORS = ["e_final", "e_signal", "e_null"]

with_data(theorem6, "vector(d)").claim(
    "theorem6.error-split",
    "e_final == e_signal + e_null",
    cites=[cite("aegu.coordinatewise", t="T + 1", i="j", forall="j")],
    hiding=["w_hat", "x", "zeta"],
    by=[lemma("Sum(w_hat(T + 1)[i]**2, (i, 2, d)) == e_null")],
    title="The error, coordinate by coordinate",
)
fixed.chain(
    "aegu.total",
    "e_signal + e_null",
    f"<= {TRANSIENT} + 2*sigma**2*{LOG}/(m*d) + 8*sigma**2*{LOG}/(m*d)",
    f"== {THEOREM_6}",
    assume=["E_cal"],
    cites=["aegu.null-total", cite("aegu.signal-error.repaired", r="1 + zeta[1]")],
    hiding=["x", "gamma", "e_null"],
    title="The error on the event E",
    where="Appendix C",
    note="The left side is the printed squared distance from `e_1`, coordinate by coordinate.",
)
STATEMENT = f"Probability(e_final <= {THEOREM_6}) >= 1 - delta"
on_data.theorem(
    "theorem6",
    STATEMENT,
    cites=[
        "eg.noise-law.2",
        "aegu.solve-gamma",
        "aegu.event-probability",
        cite("aegu.signal-error", r="1 + zeta[1]"),
        "aegu.total",
        "theorem6.error-split",
    ],
    hiding=[*ERRORS, "zeta", "E_cal"],
    by=[lemma(f"Probability(e_final <= {THEOREM_6}) >= Probability(E_cal)")],
    title="The error of Approximated EGU± after `4*sqrt(d)` steps",
    where="Section 3.2",
)
on_data.theorem(
    "theorem6.repaired",
    STATEMENT,
    cites=["theorem6.sharp"],
    hiding=["e_final"],
    by=[lemma(f"Probability(e_final <= {THEOREM_6}) >= Probability(e_final <= {SHARP})")],
    note="The statement stands. Its proof needs a likelier event, a bound on the zero-signal weights that"
    " survives that change, and a finer bound on the signal coordinate.",
)
on_data.theorem(
    "theorem6.sharp",
    f"Probability(e_final <= {SHARP}) >= 1 - delta",
    cites=["eg.noise-law.2", "theorem6.error-split", "theorem6.in-zeta"],
    hiding=[*ERRORS, "zeta"],
    by=[lemma(f"Probability(e_final <= {SHARP}) >= Probability(e_signal + e_null <= {SHARP})")],
    title="Theorem 6 with 9.53 for 10",
)

# The zero-signal coordinates.
hyperbolic = section.given(vars={"a": "real", "y": "real"}, assume=["a >= 0", "y >= 0"])
hyperbolic.chain(
    "theorem6.sinh-step",
    "u + a*sqrt(1 + u**2)",
    "<= sinh(y) + a*cosh(y)",
    "<= sinh(y + a)",
    assume=["0 <= u <= sinh(y)"],
    title="One step grows no faster than sinh",
)
section.claim(
    "theorem6.sinh-chord", "sinh(u) <= u*sinh(1)", assume=["0 <= u <= 1"], title="sinh is below its chord"
)
rising = section.given(assume=["t >= 1", "0 <= r <= 5/4"])
rising.claim(
    "theorem6.scaled-step",
    "d*x(t + 1, r) <= d*x(t, r) + r/2*sqrt(1 + (d*x(t, r))**2)",
    cites=["aegu.step", "aegu.between"],
    hiding=["x"],
    title="One step, in units of `1/d`",
)
rising.claim(
    "theorem6.sinh-invariant",
    "d*x(t + 1, r) <= sinh(t*r/2)",
    assume=["d*x(t, r) <= sinh((t - 1)*r/2)"],
    cites=[
        "aegu.between",
        "theorem6.scaled-step",
        cite("theorem6.sinh-step", u="d*x(t, r)", a="r/2", y="(t - 1)*r/2"),
    ],
    hiding=["x"],
    title="A step keeps the weight below sinh",
)
rising.claim(
    "theorem6.sinh-growth",
    "d*x(t, r) <= sinh((t - 1)*r/2)",
    cites=["aegu.start", cite("theorem6.sinh-invariant", t="n", forall="n")],
    hiding=["x"],
    by=[induction("t")],
    title="A weight grows no faster than sinh",
)
finished = with_steps(section)
finished.claim(
    "theorem6.null-rising",
    "0 <= x(T + 1, r) <= 2*sinh(1)*r/k",
    assume=["0 <= r <= 1/(2*k)"],
    cites=[
        cite("aegu.between", t="T + 1"),
        cite("theorem6.sinh-growth", t="T + 1"),
        cite("theorem6.sinh-chord", u="2*k*r"),
    ],
    hiding=["x"],
    title="A zero-signal weight after T steps",
)
finished.claim(
    "theorem6.null-weight",
    "x(T + 1, r)**2 <= 4*sinh(1)**2/d*r**2",
    assume=["Abs(r) <= 1/(2*k)"],
    cites=["theorem6.null-rising", cite("theorem6.null-rising", r="-r"), cite("aegu.odd", t="T + 1")],
    hiding=["x"],
    by=[cases("r >= 0")],
    title="The error in one zero-signal coordinate",
)

# The signal coordinate.
signal = finished.given(let=DISTANCE)
DISTANCE_BOUND = "3/sqrt(2)*d*exp(-4*k/3)"
signal.parts(
    "theorem6.signal-constant",
    f"Implies(k == 2, F(3/4, T) <= {DISTANCE_BOUND})",
    f"Implies(k >= 3, F(5/6, T) <= {DISTANCE_BOUND})",
    title="The bound on the distance, at the least target",
)
near_one = signal.given(assume=["Abs(r - 1) <= 1/(2*k)"])
near_one.claim(
    "theorem6.signal-range", "3/4 <= r <= 5/4 and Implies(k >= 3, 5/6 <= r)", title="The least target"
)
near_one.chain(
    "theorem6.signal-bound",
    "s(T + 1)",
    step("<= F(r, T)", cites=["aegu.signal-solved"]),
    step(
        f"<= {DISTANCE_BOUND}",
        cites=[
            cite("aegu.signal-decreasing.repaired", t="T", r_0="3/4"),
            cite("aegu.signal-decreasing.repaired", t="T", r_0="5/6"),
            "theorem6.signal-constant",
        ],
        by=[cases("k == 2")],
    ),
    cites=["theorem6.signal-range"],
    hiding=["s", "F"],
    title="The distance from the target after T steps",
)
near_one.claim(
    "theorem6.signal-distance",
    f"2*s(T + 1)**2 <= {TRANSIENT}",
    cites=["theorem6.signal-range", "theorem6.signal-bound", cite("aegu.between", t="T + 1")],
    hiding=["x", "F"],
    title="That distance's share of the error",
)

# The error on the two events, for any small gamma.
SQUARES = "Sum(zeta[i]**2, (i, 2, d))"
small = finished.given(vars={"gamma": "real"}, assume=["gamma > 0", "8*d*gamma**2 <= 1"])
small.claim("theorem6.radius", "sqrt(2)*gamma <= 1/(2*k)", title="Even `sqrt(2)*gamma` is small")
on_events = with_noise(small, "vector(d)").given(assume=["E_each", "E_mean"])
on_events.chain(
    "theorem6.null-total",
    "e_null",
    step(
        f"<= 4*sinh(1)**2/d*{SQUARES}",
        cites=["theorem6.radius", cite("theorem6.null-weight", r="zeta[i]", forall="i")],
        hiding=["x"],
    ),
    "<= 4*sinh(1)**2*gamma**2",
    "<= 5.53*gamma**2",
    title="The error in all zero-signal coordinates",
)
on_events.claim(
    "theorem6.signal-total",
    f"e_signal <= {TRANSIENT} + 4*gamma**2",
    cites=["theorem6.radius", cite("theorem6.signal-distance", r="1 + zeta[1]")],
    hiding=["x"],
    title="The error in the signal coordinate",
)
on_events.claim(
    "theorem6.on-events",
    f"e_signal + e_null <= 9.53*gamma**2 + {TRANSIENT}",
    cites=["theorem6.null-total", "theorem6.signal-total"],
    hiding=["e_signal", "e_null"],
    title="The error when both events happen",
)

# The probability of the two events.
with_noise(small, NOISE).claim(
    "theorem6.chernoff",
    "Probability(not E_mean) <= 2**((d - 1)/2)*exp(-m*d**2*gamma**2/(4*sigma**2))",
    by=[
        use("chi_square_mgf", z="zeta", v="sigma**2/(m*d)", c="m*d/(4*sigma**2)", lo=2, hi="d"),
        use("chernoff", X=SQUARES, c="m*d/(4*sigma**2)", t="d*gamma**2"),
    ],
    title="The Chernoff bound on the squared noise",
)
section.given(vars={"delta": "real"}, assume=["0 < delta < 1"]).claim(
    "theorem6.chernoff-constant",
    f"2**((d - 1)/2)*exp(-d*{LOG}/4) <= delta/2",
    title="At the chosen radius that bound is at most `delta/2`",
)
random.claim(
    "theorem6.mean-square",
    "Probability(not E_mean) <= delta/2",
    cites=[GAMMA, "theorem6.chernoff", "theorem6.chernoff-constant"],
    hiding=["gamma"],
    title="The squared noise seldom passes `gamma**2` on average",
)
random.claim(
    "theorem6.in-zeta",
    f"Probability(e_signal + e_null <= {SHARP}) >= 1 - delta",
    cites=[GAMMA, "aegu.event-probability.repaired", "theorem6.mean-square", "theorem6.on-events"],
    hiding=["e_signal", "e_null", "E_each", "E_mean", "gamma"],
    by=[lemma(f"Probability(e_signal + e_null <= {SHARP}) >= Probability(E_each) - Probability(not E_mean)")],
    title="The theorem, in terms of the noise in the gradient",
)
