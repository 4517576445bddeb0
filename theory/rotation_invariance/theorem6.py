"""Theorem 6: the end of the printed proof, a proof that holds, and a sharper constant.

The printed event, that all |zeta_i| <= gamma, is not likely enough. The repair asks for sqrt(2) gamma in each
coordinate and for gamma^2 on average, and bounds the zero-signal weights without a denominator.
"""

from proofs_check import cases, cite, induction, lemma, use
from theory.rotation_invariance.aegu import LOG, NOISE, with_data, with_hypotheses, with_noise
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
)
STATEMENT = f"Probability(e_final <= {THEOREM_6}) >= 1 - delta"
on_data.theorem(
    "theorem6",
    STATEMENT,
    cites=["eg.noise-law.2", "theorem6.error-split", "aegu.event-probability", "aegu.total"],
    hiding=[*ERRORS, "E_cal"],
    title="The error of Approximated EGU± after 4 sqrt(d) steps",
    where="Section 3.2",
)
on_data.theorem(
    "theorem6.repaired",
    STATEMENT,
    cites=["theorem6.sharp"],
    hiding=["e_final"],
    note="The statement stands. Its proof needs a likelier event, a bound on the zero-signal weights that survives"
    " it, and a finer bound on the signal coordinate.",
)
on_data.theorem(
    "theorem6.sharp",
    f"Probability(e_final <= {SHARP}) >= 1 - delta",
    cites=["eg.noise-law.2", "theorem6.error-split", "theorem6.in-zeta"],
    hiding=ERRORS,
    title="Theorem 6 with 9.53 for 10",
)

# The two events.
EACH_SMALL = "ForAll(Abs(zeta[i]) <= sqrt(2)*gamma, (i, 1, d))"
SQUARES = "Sum(zeta[i]**2, (i, 2, d))"
MEAN_SMALL = f"{SQUARES} <= d*gamma**2"
CHERNOFF = f"2**((d - 1)/2)*exp(-d*{LOG}/4)"
theorem6.claim(
    "theorem6.chernoff-constant",
    f"{CHERNOFF} <= delta/2",
    title="The Chernoff bound is at most delta/2",
)
random.claim(
    "theorem6.mean-square",
    f"Probability({SQUARES} > d*gamma**2) <= {CHERNOFF}",
    cites=[GAMMA],
    hiding=["gamma"],
    by=[
        use("chi_square_mgf", z="zeta", c="m*d/(4*sigma**2)", lo=2, hi="d"),
        use("chernoff", X=SQUARES, c="m*d/(4*sigma**2)", t="d*gamma**2"),
    ],
    title="The squared noise seldom passes gamma^2 on average",
)

# The zero-signal coordinates.
section.given(vars={"a": "real", "y": "real"}).claim(
    "theorem6.sinh-step",
    "u + a*sqrt(1 + u**2) <= sinh(y + a)",
    assume=["0 <= u <= sinh(y)", "a >= 0", "y >= 0"],
    by=[lemma("sqrt(1 + u**2) <= cosh(y)"), lemma("sinh(y) + a*cosh(y) <= sinh(y + a)")],
    title="One step grows no faster than sinh",
)
rising = section.given(assume=["t >= 1", "0 <= r <= 5/4"])
rising.claim(
    "theorem6.scaled-step",
    "0 <= d*x(t, r) and d*x(t + 1, r) <= d*x(t, r) + r/2*sqrt(1 + (d*x(t, r))**2)",
    cites=["aegu.step", "aegu.between"],
    hiding=["x"],
    title="One step, in units of 1/d",
)
rising.claim(
    "theorem6.sinh-growth",
    "d*x(t, r) <= sinh((t - 1)*r/2)",
    cites=[
        "aegu.start",
        cite("theorem6.scaled-step", t="t - 1"),
    ],
    hiding=["x"],
    by=[induction("t")],
    title="A weight grows no faster than sinh",
)
section.claim(
    "theorem6.sinh-chord",
    "sinh(u) <= u*sinh(1)",
    assume=["0 <= u <= 1"],
    title="sinh lies below its chord",
)
theorem6.claim(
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
theorem6.claim(
    "theorem6.null-weight",
    "x(T + 1, r)**2 <= 4*sinh(1)**2/d*r**2",
    assume=["Abs(r) <= 1/(2*k)"],
    cites=["theorem6.null-rising", cite("theorem6.null-rising", r="-r"), cite("aegu.odd", t="T + 1")],
    hiding=["x"],
    by=[cases("r >= 0")],
    title="The error in one zero-signal coordinate",
)
theorem6.claim(
    "theorem6.radius",
    "gamma < sqrt(2)*gamma <= 1/(2*k)",
    cites=[GAMMA],
    hiding=["gamma"],
    title="Even sqrt(2) gamma is small",
)
fixed.claim(
    "theorem6.null-total",
    "e_null <= 4*sinh(1)**2*gamma**2",
    assume=[EACH_SMALL, MEAN_SMALL],
    cites=["theorem6.radius", cite("theorem6.null-weight", r="zeta[i]", forall="i")],
    hiding=["x", "gamma"],
    by=[lemma(f"e_null <= 4*sinh(1)**2/d*{SQUARES}")],
    title="The error in all zero-signal coordinates",
)

# The signal coordinate.
signal = theorem6.given(let=DISTANCE)
DISTANCE_BOUND = "3/sqrt(2)*d*exp(-4*k/3)"
signal.parts(
    "theorem6.signal-constant",
    f"Implies(k == 2, F(3/4, T) <= {DISTANCE_BOUND})",
    f"Implies(k >= 3, F(5/6, T) <= {DISTANCE_BOUND})",
    title="The bound on the distance, at the least target",
)
signal.claim(
    "theorem6.signal-distance",
    f"2*s(T + 1)**2 <= {TRANSIENT}",
    assume=["Abs(r - 1) <= 1/(2*k)"],
    cites=[
        cite("aegu.signal-inside", t="T + 1"),
        "aegu.signal-solved",
        cite("aegu.signal-decreasing.repaired", t="T", r_0="3/4"),
        cite("aegu.signal-decreasing.repaired", t="T", r_0="5/6"),
        "theorem6.signal-constant",
    ],
    hiding=["s", "F"],
    by=[lemma(f"0 <= s(T + 1) <= {DISTANCE_BOUND}")],
    title="The distance from the target after T steps",
)
fixed.claim(
    "theorem6.signal-total",
    f"e_signal <= {TRANSIENT} + 4*gamma**2",
    assume=[EACH_SMALL],
    cites=["theorem6.radius", cite("theorem6.signal-distance", r="1 + zeta[1]")],
    hiding=["x", "gamma"],
    title="The error in the signal coordinate",
)

# The final probability.
fixed.claim(
    "theorem6.on-events",
    f"e_signal + e_null <= {SHARP}",
    assume=[EACH_SMALL, MEAN_SMALL],
    cites=[GAMMA, "theorem6.null-total", "theorem6.signal-total"],
    hiding=["e_signal", "e_null", "gamma"],
    title="The error when both events happen",
)
random.claim(
    "theorem6.in-zeta",
    f"Probability(e_signal + e_null <= {SHARP}) >= 1 - delta",
    cites=[
        "aegu.event-probability.repaired",
        "theorem6.mean-square",
        "theorem6.chernoff-constant",
        "theorem6.on-events",
    ],
    hiding=["e_signal", "e_null", "gamma"],
    title="The theorem, in terms of the noise in the gradient",
)
