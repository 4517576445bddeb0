"""Appendix C up to (12), as printed: the update in terms of the noise, and the event E."""

from proofs_check import Section, cite, induction, lemma, step, use
from theory.rotation_invariance import gradient
from theory.rotation_invariance.bounds import THEOREM_6_SAMPLE_SIZE
from theory.rotation_invariance.coordinate import coordinate

WHERE = "Appendix C"
LOG = "log(2*d/delta)"
NOISE = "normal_vector(d, sigma**2/(m*d))"
ROOT = "sqrt(w**2 + 4*beta**2*ones(d))"
#: The printed event, the two events of the repaired proof, and the two shares of the error after T steps.
OF_NOISE = {
    "E_cal": "ForAll(Abs(zeta[i]) <= gamma, (i, 1, d))",
    "E_each": "ForAll(Abs(zeta[i]) <= sqrt(2)*gamma, (i, 1, d))",
    "E_mean": "Sum(zeta[i]**2, (i, 2, d)) <= d*gamma**2",
    "e_signal": "(1 - x(T + 1, 1 + zeta[1]))**2",
    "e_null": "Sum(x(T + 1, zeta[i])**2, (i, 2, d))",
}


def with_steps(section: Section) -> Section:
    """k is the square root of d, which Theorem 6 asks to be an integer."""
    return section.given(vars={"k": "integer"}, let={"T": "4*k"}, assume=["k >= 2", "d == k**2"])


def with_hypotheses(section: Section) -> Section:
    """Those of Theorem 6, which are in force throughout Appendix C."""
    return with_steps(section).given(
        vars={"delta": "real", "i": "integer"},
        let={"gamma": f"sigma*sqrt({LOG}/(m*d))", "e_1": "basis(1, d)"},
        assume=["0 < delta < 1", THEOREM_6_SAMPLE_SIZE],
    )


def with_noise(section: Section, zeta: str) -> Section:
    return section.given(vars={"zeta": zeta}, let=OF_NOISE)


def with_data(section: Section, xi: str) -> Section:
    """Update (4) itself, on the training loss."""
    declared = section.given(vars={"V": "orthogonal(d)", "w": "vector(d)", "s": "real"})
    return gradient.with_noise(declared, xi).given(
        let={
            "w_hat(t)": f"Iterate(w - eta*{ROOT}*grad_L(w), (w, 0*e_1), (j, 1, t - 1))",
            "e(w)": "norm(w - e_1)**2",
            "e_final": "e(w_hat(T + 1))",
            **OF_NOISE,
        }
    )


opening = coordinate.given("Appendix C: the update and the event E")
aegu = with_hypotheses(opening)
on_data = with_data(aegu, "vector(d)")
on_data.claim(
    "aegu.gradient",
    "grad_L(w) == 2*(w - e_1 + zeta)",
    cites=["eg.gradient"],
    title="The gradient, quoted from (5)",
    where="Appendix C, (11)",
)
on_data.claim(
    "aegu.gradient.repaired",
    "grad_L(w) == 2*(w - e_1 - zeta)",
    cites=["eg.gradient"],
    note="(5) has the other sign. This slip changes nothing, since `zeta` and `-zeta` have one law.",
)
on_data.claim(
    "aegu.update",
    "w_hat(t + 1) == w_hat(t) - 2*eta*sqrt(w_hat(t)**2 + 4*beta**2*ones(d))*(w_hat(t) - e_1 - zeta)",
    assume=["t >= 1"],
    cites=[cite("aegu.gradient.repaired", w="w_hat(t)")],
    title="Update (4) in terms of the noise",
    where="Appendix C, (11)",
)
on_data.claim("aegu.initial-weights", "w_hat(1) == 0", title="The weights start at 0")
on_data.claim(
    "aegu.coordinatewise",
    "w_hat(t)[i] == x(t, e_1[i] + zeta[i])",
    assume=["t >= 1", "1 <= i <= d"],
    cites=[
        "aegu.initial-weights",
        cite("aegu.update", t="n", forall="n"),
        cite("aegu.start", r="e_1[i] + zeta[i]"),
        cite("aegu.step", r="e_1[i] + zeta[i]", t="n", forall="n"),
    ],
    hiding=["w_hat", "x", "zeta"],
    by=[induction("t")],
    title="Each weight evolves by itself",
)

deviation = opening.given(vars={"gamma": "real"}, assume=["gamma > 0"])  # gamma is not yet chosen
one_variable = deviation.given(vars={"tau": "real", "z": "normal(0, tau**2)"}, assume=["tau > 0"])
one_variable.claim(
    "aegu.tail-one-sided",
    "Probability(z >= -gamma) <= exp(-gamma**2/(2*tau**2))",
    title="The Gaussian deviation bound",
    where=WHERE,
)
one_variable.claim(
    "aegu.tail-one-sided.repaired",
    "Probability(z >= gamma) <= exp(-gamma**2/(2*tau**2))",
    note="The minus sign is a slip that changes nothing.",
)
all_coordinates = deviation.given(vars={"zeta": NOISE})
all_coordinates.parts(
    "aegu.tail-sharp",
    "Probability(Abs(zeta[1]) >= gamma) <= exp(-m*d*gamma**2/(2*sigma**2))",
    step(
        "Probability(Exists(Abs(zeta[i]) >= gamma, (i, 1, d))) <= d*exp(-m*d*gamma**2/(2*sigma**2))",
        cites=["aegu.tail-sharp.1"],
        by=[use("union_bound", A="Lambda(i, Abs(zeta[i]) >= gamma)", lo=1, hi="d")],
    ),
    title="The sharp two-sided tail and its union bound",
)
all_coordinates.parts(
    "aegu.tail-weak",
    "ForAll(Probability(Abs(zeta[i]) >= gamma) <= 2*exp(-m*d*gamma**2/(8*sigma**2)), (i, 1, d))",
    "Probability(Exists(Abs(zeta[i]) >= gamma, (i, 1, d))) <= 2*d*exp(-m*d*gamma**2/(8*sigma**2))",
    cites=["aegu.tail-sharp"],
    title="The two-sided tail and its union bound",
    where=WHERE,
    note="The deviation bound gives 2 where 8 is printed, so these are true but weak.",
)

aegu.claim(
    "aegu.solve-gamma",
    "2*d*exp(-m*d*gamma**2/(8*sigma**2)) == delta",
    title="The printed `gamma` makes the union bound `delta`",
    where=WHERE,
    note="The text gives the name `delta` to the union bound's left side, but only the right can be solved.",
)
aegu.claim(
    "aegu.solve-gamma.repaired",
    "2*d*exp(-m*d*(sqrt(2)*gamma)**2/(2*sigma**2)) == delta",
    note="The printed bound gives `sqrt(8)*gamma` and the sharp one `sqrt(2)*gamma`. Neither gives `gamma`,"
    " which breaks the proof at the next step.",
)

random = with_noise(aegu, NOISE)
random.claim(
    "aegu.event-probability",
    "Probability(E_cal) >= 1 - delta",
    title="The event E has probability `1 - delta`",
    where=WHERE,
)
random.claim(
    "aegu.event-probability.repaired",
    "Probability(E_each) >= 1 - delta/2",
    cites=[
        "aegu.gamma-squared",
        "aegu.solve-gamma.repaired",
        cite("aegu.tail-sharp.2", gamma="sqrt(2)*gamma"),
    ],
    hiding=["gamma"],
    by=[lemma("Probability(E_each) >= 1 - Probability(Exists(Abs(zeta[i]) >= sqrt(2)*gamma, (i, 1, d)))")],
    note="This breaks the proof: with `sqrt(2)*gamma` for `gamma`, the denominator in the bound on the"
    " zero-signal weights can be 0. The `delta/2` that is spared pays for a second event in the repair.",
)
aegu.claim(
    "aegu.gamma-small",
    "0 < gamma <= 1/sqrt(8*d)",
    title="The sample size makes `gamma` small",
    where=WHERE,
)
aegu.claim(
    "aegu.gamma-squared",
    f"gamma > 0 and gamma**2 == sigma**2*{LOG}/(m*d) and 8*d*gamma**2 <= 1 and gamma <= 1/5",
    title="What the later steps need of `gamma`",
)

one_step = with_noise(aegu, "vector(d)").given(vars={"w": "vector(d)"}, let={"s": "w - e_1 - zeta"})
IN_S = "(ones(d) - 2*eta*sqrt((s + e_1 + zeta)**2 + 4*beta**2*ones(d)))*s"
one_step.claim(
    "aegu.change-of-variable",
    f"w - 2*eta*{ROOT}*(w - e_1 + zeta) - e_1 - zeta == {IN_S}",
    assume=["E_cal"],
    title="Update (11) in terms of `s`",
    where="Appendix C, (12)",
    note="`w` and `s` are the vectors at one step. The left side is `s` at the next, by (11) as printed.",
)
one_step.claim(
    "aegu.change-of-variable.repaired",
    f"w - 2*eta*{ROOT}*(w - e_1 - zeta) - e_1 - zeta == {IN_S}",
    note="(12) follows from (11) with the sign of (5), so this slip undoes the one in (11).",
)
