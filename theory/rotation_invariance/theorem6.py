"""Theorem 6: the end of the printed proof, a proof that holds, and a sharper constant.

The printed event, that all |zeta_i| <= gamma, is not likely enough. The repair asks for sqrt(2) gamma in each
coordinate and for gamma^2 on average, and bounds the zero-signal weights without a denominator.
"""

from proofs_check import Section, cases, cite, induction, lemma, use

theorem6 = Section(
    "Theorem 6",
    vars={"d": "integer", "m": "integer", "sigma": "real", "t": "integer", "r": "real", "u": "real"},
    let={
        "eta": "1/4",
        "beta": "1/(2*d)",
        "rate(u)": "2*eta*sqrt(u**2 + 4*beta**2)",
        "x(t, r)": "Iterate(u - rate(u)*(u - r), (u, 0), (j, 1, t - 1))",
    },
    assume=["d >= 1", "m >= 1", "sigma > 0", "d >= 4"],
)
# The theorem's hypotheses, where k is the square root of d.
stated = theorem6.given(
    vars={"k": "integer", "delta": "real", "i": "integer"},
    let={"T": "4*k", "gamma": "sigma*sqrt(log(2*d/delta)/(m*d))", "e_1": "basis(1, d)"},
    assume=["k >= 2", "d == k**2", "0 < delta < 1", "m >= 8*sigma**2*log(2*d/delta)"],
)
# Update (4) on the training loss, whose label noise xi is declared below: first fixed, then Gaussian.
LEARNER = {
    "y(t)": "sqrt(d)*V @ e_1 + xi[t]",
    "L(w)": "1/(d*m)*Sum(norm(sqrt(d)*V @ w - y(t))**2, (t, 1, m))",
    "grad_L(w)": "Array(Subs(Derivative(L(w + s*basis(i, d)), s), s, 0), (i, 1, d))",
    "xi_bar": "1/m*Sum(xi[t], (t, 1, m))",
    "zeta": "1/sqrt(d)*V.T @ xi_bar",
    "w_hat(t)": "Iterate(w - eta*sqrt(w**2 + 4*beta**2*ones(d))*grad_L(w), (w, 0*e_1), (j, 1, t - 1))",
    "e(w)": "norm(w - e_1)**2",
    "e_final": "e(w_hat(T + 1))",
}
# Events of the noise in the gradient, and the two shares of the error.
IN_ZETA = {
    "E_cal": "ForAll(Abs(zeta[i]) <= gamma, (i, 1, d))",  # the printed event
    "E_each": "ForAll(Abs(zeta[i]) <= sqrt(2)*gamma, (i, 1, d))",  # the two events of our repair
    "E_mean": "Sum(zeta[i]**2, (i, 2, d)) <= d*gamma**2",
    "e_signal": "(1 - x(T + 1, 1 + zeta[1]))**2",
    "e_null": "Sum(x(T + 1, zeta[i])**2, (i, 2, d))",
}
design = stated.given(vars={"V": "orthogonal(d)", "w": "vector(d)", "s": "real"})

design.given(vars={"xi": "sequence(vector(d))"}, let=LEARNER | IN_ZETA).claim(  # ours
    "theorem6.error-split",
    "e_final == e_signal + e_null",
    title="The error, coordinate by coordinate",
)
stated.given(vars={"zeta": "vector(d)"}, let=IN_ZETA).chain(  # printed
    "aegu.total",
    "e_signal + e_null",
    "<= 9*exp(-8/3*sqrt(d) + 2*log(d)) + 2*sigma**2*log(2*d/delta)/(m*d) + 8*sigma**2*log(2*d/delta)/(m*d)",
    "== 10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d))",
    assume=["E_cal"],
    title="The error on the event E",
    where="Appendix C",
    note="The left side is the printed squared distance from `e_1`, coordinate by coordinate.",
)

on_data = design.given(vars={"xi": "sequence(normal_vector(d, sigma**2))"}, let=LEARNER | IN_ZETA)
on_data.theorem(  # printed
    "theorem6",
    "Probability(e_final <= 10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d))) >= 1 - delta",
    title="The error of Approximated EGU± after `4*sqrt(d)` steps",
    where="Section 3.2",
)
on_data.theorem(  # our repair
    "theorem6.repaired",
    "Probability(e_final <= 10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d))) >= 1 - delta",
    note="The statement stands. Its proof needs a likelier event, a bound on the zero-signal weights that"
    " survives that change, and a finer bound on the signal coordinate.",
)
on_data.theorem(  # ours
    "theorem6.sharp",
    "Probability(e_final <= 9.53*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d)))"
    " >= 1 - delta",
    title="Theorem 6 with 9.53 for 10",
)

# From here on, the repaired proof. First the zero-signal coordinates.
hyperbolic = theorem6.given(vars={"a": "real", "y": "real"}, assume=["a >= 0", "y >= 0"])
hyperbolic.chain(  # ours
    "theorem6.sinh-step",
    "u + a*sqrt(1 + u**2)",
    "<= sinh(y) + a*cosh(y)",
    "<= sinh(y + a)",
    assume=["0 <= u <= sinh(y)"],
    title="One step grows no faster than sinh",
)
theorem6.claim(  # ours
    "theorem6.sinh-chord",
    "sinh(u) <= u*sinh(1)",
    assume=["0 <= u <= 1"],
    title="sinh is below its chord",
)
rising = theorem6.given(assume=["t >= 1", "0 <= r <= 5/4"])
rising.claim(  # ours
    "theorem6.scaled-step",
    "d*x(t + 1, r) <= d*x(t, r) + r/2*sqrt(1 + (d*x(t, r))**2)",
    title="One step, in units of `1/d`",
)
rising.claim(  # ours
    "theorem6.sinh-invariant",
    "d*x(t + 1, r) <= sinh(t*r/2)",
    assume=["d*x(t, r) <= sinh((t - 1)*r/2)"],
    title="A step keeps the weight below sinh",
)
rising.claim(  # ours
    "theorem6.sinh-growth",
    "d*x(t, r) <= sinh((t - 1)*r/2)",
    title="A weight grows no faster than sinh",
)
finished = theorem6.given(vars={"k": "integer"}, let={"T": "4*k"}, assume=["k >= 2", "d == k**2"])
finished.claim(  # ours
    "theorem6.null-rising",
    "0 <= x(T + 1, r) <= 2*sinh(1)*r/k",
    assume=["0 <= r <= 1/(2*k)"],
    title="A zero-signal weight after T steps",
)
finished.claim(  # ours
    "theorem6.null-weight",
    "x(T + 1, r)**2 <= 4*sinh(1)**2/d*r**2",
    assume=["Abs(r) <= 1/(2*k)"],
    title="The error in one zero-signal coordinate",
)

# The signal coordinate.
signal = finished.given(let={"s(t)": "r - x(t, r)", "F(r, t)": "r*(2*d - 1)*(1 + 2*eta*r)**(-(t - 1))"})
signal.parts(  # ours
    "theorem6.signal-constant",
    "Implies(k == 2, F(3/4, T) <= 3/sqrt(2)*d*exp(-4*k/3))",
    "Implies(k >= 3, F(5/6, T) <= 3/sqrt(2)*d*exp(-4*k/3))",
    title="The bound on the distance, at the least target",
)
near_one = signal.given(assume=["Abs(r - 1) <= 1/(2*k)"])
near_one.claim(  # ours
    "theorem6.signal-range",
    "3/4 <= r <= 5/4 and Implies(k >= 3, 5/6 <= r)",
    title="The least target",
)
near_one.chain(  # ours
    "theorem6.signal-bound",
    "s(T + 1)",
    "<= F(r, T)",
    "<= 3/sqrt(2)*d*exp(-4*k/3)",
    title="The distance from the target after T steps",
)
near_one.claim(  # ours
    "theorem6.signal-distance",
    "2*s(T + 1)**2 <= 9*exp(-8/3*sqrt(d) + 2*log(d))",
    title="That distance's share of the error",
)

# The error on the two events, for any small gamma.
small = finished.given(vars={"gamma": "real"}, assume=["gamma > 0", "8*d*gamma**2 <= 1"])
small.claim("theorem6.radius", "sqrt(2)*gamma <= 1/(2*k)", title="Even `sqrt(2)*gamma` is small")  # ours
on_events = small.given(vars={"zeta": "vector(d)"}, let=IN_ZETA, assume=["E_each", "E_mean"])
on_events.chain(  # ours
    "theorem6.null-total",
    "e_null",
    "<= 4*sinh(1)**2/d*Sum(zeta[i]**2, (i, 2, d))",
    "<= 4*sinh(1)**2*gamma**2",
    "<= 5.53*gamma**2",
    title="The error in all zero-signal coordinates",
)
on_events.claim(  # ours
    "theorem6.signal-total",
    "e_signal <= 9*exp(-8/3*sqrt(d) + 2*log(d)) + 4*gamma**2",
    title="The error in the signal coordinate",
)
on_events.claim(  # ours
    "theorem6.on-events",
    "e_signal + e_null <= 9.53*gamma**2 + 9*exp(-8/3*sqrt(d) + 2*log(d))",
    title="The error when both events happen",
)

# The probability of the two events.
small.given(vars={"zeta": "normal_vector(d, sigma**2/(m*d))"}, let=IN_ZETA).claim(  # ours
    "theorem6.chernoff",
    "Probability(not E_mean) <= 2**((d - 1)/2)*exp(-m*d**2*gamma**2/(4*sigma**2))",
    title="The Chernoff bound on the squared noise",
)
theorem6.given(vars={"delta": "real"}, assume=["0 < delta < 1"]).claim(  # ours
    "theorem6.chernoff-constant",
    "2**((d - 1)/2)*exp(-d*log(2*d/delta)/4) <= delta/2",
    title="At the chosen radius that bound is at most `delta/2`",
)
random = stated.given(vars={"zeta": "normal_vector(d, sigma**2/(m*d))"}, let=IN_ZETA)
random.claim(  # ours
    "theorem6.mean-square",
    "Probability(not E_mean) <= delta/2",
    title="The squared noise seldom passes `gamma**2` on average",
)
random.claim(  # ours
    "theorem6.in-zeta",
    "Probability(e_signal + e_null <= 9.53*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d)))"
    " >= 1 - delta",
    title="The theorem, in terms of the noise in the gradient",
)

# Proofs: what each claim follows from, and hints to the prover.
theorem6.proof(
    "theorem6.error-split",
    cites=[cite("aegu.coordinatewise", t="T + 1", i="j", forall="j")],
    hiding=["w_hat", "x", "zeta"],
    by=[lemma("Sum(w_hat(T + 1)[i]**2, (i, 2, d)) == e_null")],
)
theorem6.proof(
    "aegu.total",
    cites=["aegu.null-total", cite("aegu.signal-error.repaired", r="1 + zeta[1]")],
    hiding=["x", "gamma", "e_null"],
)
theorem6.proof(
    "theorem6",
    cites=[
        "eg.noise-law.2",
        "aegu.solve-gamma",
        "aegu.event-probability",
        cite("aegu.signal-error", r="1 + zeta[1]"),
        "aegu.total",
        "theorem6.error-split",
    ],
    hiding=["e_final", "e_signal", "e_null", "zeta", "E_cal"],
    by=[
        lemma(
            "Probability(e_final <= 10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d)))"
            " >= Probability(E_cal)"
        )
    ],
)
theorem6.proof(
    "theorem6.repaired",
    cites=["theorem6.sharp"],
    hiding=["e_final"],
    by=[
        lemma(
            "Probability(e_final <= 10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d)))"
            " >= Probability(e_final <= 9.53*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d)))"
        )
    ],
)
theorem6.proof(
    "theorem6.sharp",
    cites=["eg.noise-law.2", "theorem6.error-split", "theorem6.in-zeta"],
    hiding=["e_final", "e_signal", "e_null", "zeta"],
    by=[
        lemma(
            "Probability(e_final <= 9.53*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d)))"
            " >= Probability(e_signal + e_null"
            " <= 9.53*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d)))"
        )
    ],
)
theorem6.proof("theorem6.scaled-step", cites=["aegu.step", "aegu.between"], hiding=["x"])
theorem6.proof(
    "theorem6.sinh-invariant",
    cites=[
        "aegu.between",
        "theorem6.scaled-step",
        cite("theorem6.sinh-step", u="d*x(t, r)", a="r/2", y="(t - 1)*r/2"),
    ],
    hiding=["x"],
)
theorem6.proof(
    "theorem6.sinh-growth",
    cites=["aegu.start", cite("theorem6.sinh-invariant", t="n", forall="n")],
    hiding=["x"],
    by=[induction("t")],
)
theorem6.proof(
    "theorem6.null-rising",
    cites=[
        cite("aegu.between", t="T + 1"),
        cite("theorem6.sinh-growth", t="T + 1"),
        cite("theorem6.sinh-chord", u="2*k*r"),
    ],
    hiding=["x"],
)
theorem6.proof(
    "theorem6.null-weight",
    cites=["theorem6.null-rising", cite("theorem6.null-rising", r="-r"), cite("aegu.odd", t="T + 1")],
    hiding=["x"],
    by=[cases("r >= 0")],
)
theorem6.proof("theorem6.signal-bound", cites=["theorem6.signal-range"], hiding=["s", "F"])
theorem6.proof("theorem6.signal-bound.1", cites=["aegu.signal-solved"])
theorem6.proof(
    "theorem6.signal-bound.2",
    cites=[
        cite("aegu.signal-decreasing.repaired", t="T", r_0="3/4"),
        cite("aegu.signal-decreasing.repaired", t="T", r_0="5/6"),
        "theorem6.signal-constant",
    ],
    by=[cases("k == 2")],
)
theorem6.proof(
    "theorem6.signal-distance",
    cites=["theorem6.signal-range", "theorem6.signal-bound", cite("aegu.between", t="T + 1")],
    hiding=["x", "F"],
)
theorem6.proof(
    "theorem6.null-total.1",
    cites=["theorem6.radius", cite("theorem6.null-weight", r="zeta[i]", forall="i")],
    hiding=["x"],
)
theorem6.proof(
    "theorem6.signal-total",
    cites=["theorem6.radius", cite("theorem6.signal-distance", r="1 + zeta[1]")],
    hiding=["x"],
)
theorem6.proof(
    "theorem6.on-events",
    cites=["theorem6.null-total", "theorem6.signal-total"],
    hiding=["e_signal", "e_null"],
)
theorem6.proof(
    "theorem6.chernoff",
    by=[
        use("chi_square_mgf", z="zeta", v="sigma**2/(m*d)", c="m*d/(4*sigma**2)", lo=2, hi="d"),
        use("chernoff", X="Sum(zeta[i]**2, (i, 2, d))", c="m*d/(4*sigma**2)", t="d*gamma**2"),
    ],
)
theorem6.proof(
    "theorem6.mean-square",
    cites=["aegu.gamma-squared", "theorem6.chernoff", "theorem6.chernoff-constant"],
    hiding=["gamma"],
)
theorem6.proof(
    "theorem6.in-zeta",
    cites=[
        "aegu.gamma-squared",
        "aegu.event-probability.repaired",
        "theorem6.mean-square",
        "theorem6.on-events",
    ],
    hiding=["e_signal", "e_null", "E_each", "E_mean", "gamma"],
    by=[
        lemma(
            "Probability(e_signal + e_null"
            " <= 9.53*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d)))"
            " >= Probability(E_each) - Probability(not E_mean)"
        )
    ],
)
