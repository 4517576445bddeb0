"""Appendix C up to (12): the update in terms of the noise, and the event E.

w_hat(t) is the weight vector at step t, and x(t, r) is one weight whose target is r.
"""

from proofs_check import Section, cite, induction, lemma, use

WHERE = "Appendix C"
opening = Section(
    "Appendix C: the update and the event E",
    vars={"d": "integer", "m": "integer", "sigma": "real", "t": "integer", "r": "real"},
    let={
        "eta": "1/4",
        "beta": "1/(2*d)",
        "rate(u)": "2*eta*sqrt(u**2 + 4*beta**2)",
        "x(t, r)": "Iterate(u - rate(u)*(u - r), (u, 0), (j, 1, t - 1))",
    },
    assume=["d >= 1", "m >= 1", "sigma > 0", "d >= 4"],
)
# The hypotheses of Theorem 6, where k is the square root of d.
aegu = opening.given(
    vars={"k": "integer", "delta": "real", "i": "integer"},
    let={"gamma": "sigma*sqrt(log(2*d/delta)/(m*d))", "e_1": "basis(1, d)"},
    assume=["k >= 2", "d == k**2", "0 < delta < 1", "m >= 8*sigma**2*log(2*d/delta)"],
)

# Update (4) on the training loss.
on_data = aegu.given(
    vars={"V": "orthogonal(d)", "w": "vector(d)", "s": "real", "xi": "sequence(vector(d))"},
    let={
        "y(t)": "sqrt(d)*V @ e_1 + xi[t]",
        "L(w)": "1/(d*m)*Sum(norm(sqrt(d)*V @ w - y(t))**2, (t, 1, m))",
        "grad_L(w)": "Array(Subs(Derivative(L(w + s*basis(i, d)), s), s, 0), (i, 1, d))",
        "xi_bar": "1/m*Sum(xi[t], (t, 1, m))",
        "zeta": "1/sqrt(d)*V.T @ xi_bar",
        "w_hat(t)": "Iterate(w - eta*sqrt(w**2 + 4*beta**2*ones(d))*grad_L(w), (w, 0*e_1), (j, 1, t - 1))",
    },
)
on_data.claim(  # printed
    "aegu.gradient",
    "grad_L(w) == 2*(w - e_1 + zeta)",
    title="The gradient, quoted from (5)",
    where="Appendix C, (11)",
)
on_data.claim(  # our repair
    "aegu.gradient.repaired",
    "grad_L(w) == 2*(w - e_1 - zeta)",
    note="(5) has the other sign. This slip changes nothing, since `zeta` and `-zeta` have one law.",
)
on_data.claim(  # ours
    "aegu.update",
    "w_hat(t + 1) == w_hat(t) - 2*eta*sqrt(w_hat(t)**2 + 4*beta**2*ones(d))*(w_hat(t) - e_1 - zeta)",
    assume=["t >= 1"],
    title="Update (4) in terms of the noise",
    where="Appendix C, (11)",
)
on_data.claim("aegu.initial-weights", "w_hat(1) == 0", title="The weights start at 0")  # ours
on_data.claim(  # ours
    "aegu.coordinatewise",
    "w_hat(t)[i] == x(t, e_1[i] + zeta[i])",
    assume=["t >= 1", "1 <= i <= d"],
    title="Each weight evolves by itself",
)

deviation = opening.given(vars={"gamma": "real"}, assume=["gamma > 0"])  # gamma is not yet chosen
one_variable = deviation.given(vars={"tau": "real", "z": "normal(0, tau**2)"}, assume=["tau > 0"])
one_variable.claim(  # printed
    "aegu.tail-one-sided",
    "Probability(z >= -gamma) <= exp(-gamma**2/(2*tau**2))",
    title="The Gaussian deviation bound",
    where=WHERE,
)
one_variable.claim(  # our repair
    "aegu.tail-one-sided.repaired",
    "Probability(z >= gamma) <= exp(-gamma**2/(2*tau**2))",
    note="The minus sign is a slip that changes nothing.",
)
all_coordinates = deviation.given(vars={"zeta": "normal_vector(d, sigma**2/(m*d))"})
all_coordinates.parts(  # ours
    "aegu.tail-sharp",
    "Probability(Abs(zeta[1]) >= gamma) <= exp(-m*d*gamma**2/(2*sigma**2))",
    "Probability(Exists(Abs(zeta[i]) >= gamma, (i, 1, d))) <= d*exp(-m*d*gamma**2/(2*sigma**2))",
    title="The sharp two-sided tail and its union bound",
)
all_coordinates.parts(  # printed
    "aegu.tail-weak",
    "ForAll(Probability(Abs(zeta[i]) >= gamma) <= 2*exp(-m*d*gamma**2/(8*sigma**2)), (i, 1, d))",
    "Probability(Exists(Abs(zeta[i]) >= gamma, (i, 1, d))) <= 2*d*exp(-m*d*gamma**2/(8*sigma**2))",
    title="The two-sided tail and its union bound",
    where=WHERE,
    note="The deviation bound gives 2 where 8 is printed, so these are true but weak.",
)

aegu.claim(  # printed
    "aegu.solve-gamma",
    "2*d*exp(-m*d*gamma**2/(8*sigma**2)) == delta",
    title="The printed `gamma` makes the union bound `delta`",
    where=WHERE,
    note="The text gives the name `delta` to the union bound's left side, but only the right can be solved.",
)
aegu.claim(  # our repair
    "aegu.solve-gamma.repaired",
    "2*d*exp(-m*d*(sqrt(2)*gamma)**2/(2*sigma**2)) == delta",
    note="The printed bound gives `sqrt(8)*gamma` and the sharp one `sqrt(2)*gamma`. Neither gives `gamma`,"
    " which breaks the proof at the next step.",
)

random = aegu.given(
    vars={"zeta": "normal_vector(d, sigma**2/(m*d))"},
    let={
        "E_cal": "ForAll(Abs(zeta[i]) <= gamma, (i, 1, d))",
        "E_each": "ForAll(Abs(zeta[i]) <= sqrt(2)*gamma, (i, 1, d))",
    },
)
random.claim(  # printed
    "aegu.event-probability",
    "Probability(E_cal) >= 1 - delta",
    title="The event E has probability `1 - delta`",
    where=WHERE,
)
random.claim(  # our repair
    "aegu.event-probability.repaired",
    "Probability(E_each) >= 1 - delta/2",
    note="This breaks the proof: with `sqrt(2)*gamma` for `gamma`, the denominator in the bound on the"
    " zero-signal weights can be 0. The `delta/2` that is spared pays for a second event in the repair.",
)
aegu.claim(  # printed
    "aegu.gamma-small",
    "0 < gamma <= 1/sqrt(8*d)",
    title="The sample size makes `gamma` small",
    where=WHERE,
)
aegu.claim(  # ours
    "aegu.gamma-squared",
    "gamma > 0 and gamma**2 == sigma**2*log(2*d/delta)/(m*d) and 8*d*gamma**2 <= 1 and gamma <= 1/5",
    title="What the later steps need of `gamma`",
)

one_step = aegu.given(
    vars={"zeta": "vector(d)", "w": "vector(d)"},
    let={"E_cal": "ForAll(Abs(zeta[i]) <= gamma, (i, 1, d))", "s": "w - e_1 - zeta"},
)
one_step.claim(  # printed
    "aegu.change-of-variable",
    "w - 2*eta*sqrt(w**2 + 4*beta**2*ones(d))*(w - e_1 + zeta) - e_1 - zeta"
    " == (ones(d) - 2*eta*sqrt((s + e_1 + zeta)**2 + 4*beta**2*ones(d)))*s",
    assume=["E_cal"],
    title="Update (11) in terms of `s`",
    where="Appendix C, (12)",
    note="`w` and `s` are the vectors at one step. The left side is `s` at the next, by (11) as printed.",
)
one_step.claim(  # our repair
    "aegu.change-of-variable.repaired",
    "w - 2*eta*sqrt(w**2 + 4*beta**2*ones(d))*(w - e_1 - zeta) - e_1 - zeta"
    " == (ones(d) - 2*eta*sqrt((s + e_1 + zeta)**2 + 4*beta**2*ones(d)))*s",
    note="(12) follows from (11) with the sign of (5), so this slip undoes the one in (11).",
)

# Proofs: what each claim follows from, and hints to the prover.
opening.proof("aegu.gradient", cites=["eg.gradient"])
opening.proof("aegu.gradient.repaired", cites=["eg.gradient"])
opening.proof("aegu.update", cites=[cite("aegu.gradient.repaired", w="w_hat(t)")])
opening.proof(
    "aegu.coordinatewise",
    cites=[
        "aegu.initial-weights",
        cite("aegu.update", t="n", forall="n"),
        cite("aegu.start", r="e_1[i] + zeta[i]"),
        cite("aegu.step", r="e_1[i] + zeta[i]", t="n", forall="n"),
    ],
    hiding=["w_hat", "x", "zeta"],
    by=[induction("t")],
)
opening.proof(
    "aegu.tail-sharp.2",
    cites=["aegu.tail-sharp.1"],
    by=[use("union_bound", A="Lambda(i, Abs(zeta[i]) >= gamma)", lo=1, hi="d")],
)
opening.proof("aegu.tail-weak", cites=["aegu.tail-sharp"])
opening.proof(
    "aegu.event-probability.repaired",
    cites=[
        "aegu.gamma-squared",
        "aegu.solve-gamma.repaired",
        cite("aegu.tail-sharp.2", gamma="sqrt(2)*gamma"),
    ],
    hiding=["gamma"],
    by=[lemma("Probability(E_each) >= 1 - Probability(Exists(Abs(zeta[i]) >= sqrt(2)*gamma, (i, 1, d)))")],
)
