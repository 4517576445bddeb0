"""Our own experiments: the theorems and closed forms, tried on the real learners."""

from numerics import GradientDescent, Spindly, sphere_bayes_risk
from proofs_check import Section, mean_of, never, probability_of, value_of
from theory.rotation_invariance import simulators
from theory.rotation_invariance.derivations import eg, egu, ridge
from theory.rotation_invariance.signed_permutations import failure_of_theorem_1

simulated = Section("The theorems on the real learners")

simulated.given(vars={"d": "integer"}).experiment(
    "theorem1.signed-permutations",
    never(
        failure_of_theorem_1,
        over={
            "learner": {
                "gradient descent": GradientDescent(eta=1 / 4),
                "spindly": Spindly(eta=1 / 4, beta=1 / 2),
            },
            "d": (2, 3),
        },
        runs=2,
    ),
    title="Theorem 1, exactly, on signed permutations",
    where="Section 2.2",
    note="The paper extends Theorem 1 to any group. Under this one the spindly net is invariant too.",
)

regression = simulated.given(
    vars={"d": "integer", "m": "integer", "sigma": "real"},
    let={"tau2": "sigma**2/(m*d)"},
    assume=["d >= 1", "m >= 1", "sigma > 0"],
)
PROBLEMS = {"d": (1, 64), "m": (1, 100), "sigma": ("1/10", 3)}

# These learners all give w = c (e1 + zeta) with 0 <= c <= 1, whose error is a non-central chi-square.
shrinkage = regression.given(
    vars={"c": "real", "T": "integer"}, let={"spread(c)": "2*d*c**4*tau2**2 + 4*c**2*(1 - c)**2*tau2"}
)
shrinkage.experiment(
    "ridge.simulated",
    mean_of(
        simulators.ridge_error,
        "==",
        ridge.RISK,
        within=(0, None),
        variance="spread(m/(m + sigma**2))",
        over=PROBLEMS,
        runs=100_000,
        points=20,
    ),
    title="Ridge regression's mean error is the closed form",
    where="Section 2.3",
)
shrinkage.experiment(
    "theorem2.simulated",
    mean_of(
        simulators.invariant_error,
        ">=",
        ridge.LOWER_BOUND,
        within=(0, None),
        variance="2*d*tau2**2 + tau2/4",
        over={
            "learner": {name: name for name in ("gradient descent", "ridge", "least squares")},
            **PROBLEMS,
            "T": (1, 20),
        },
        runs=16_000,
        points=20,
    ),
    title="Invariant learners obey Theorem 2",
    where="Section 2.3",
)
regression.experiment(
    "theorem2.simulated-bayes",
    mean_of(
        simulators.bayes_error,
        ">=",
        ridge.LOWER_BOUND,
        within=(0, 4),
        over=PROBLEMS | {"m": (1, 4), "sigma": (1, 3)},
    ),
    title="The Bayes predictor obeys Theorem 2",
    where="Section 2.3",
    note="No rotation-invariant learner has a smaller error than the Bayes predictor.",
)
regression.experiment(
    "theorem2.bayes-risk",
    value_of(
        sphere_bayes_risk,
        ">=",
        ridge.LOWER_BOUND,
        tolerance="1e-9",
        over=PROBLEMS | {"d": (2, 1024)},
        points=24,
    ),
    title="Theorem 2 against the exact Bayes risk",
    where="Section 2.3",
    note="The Bayes risk is exact, by quadrature; its ratio to the bound says how tight Theorem 2 is.",
)
regression.experiment(
    "theorem2.sharp-bayes-risk",
    value_of(
        sphere_bayes_risk,
        ">=",
        "(d - 1)*sigma**2/(m*d + (d - 1)*sigma**2)",
        tolerance="1e-9",
        over=PROBLEMS | {"d": (2, 1024)},
        points=24,
    ),
    title="The sharper bound against the exact Bayes risk",
    where="Section 2.3",
)

multiplicative = regression.given(vars={"eta": "real"}, assume=["eta > 0"])
SMALL_PROBLEMS = {"d": (1, 16), "m": (1, 8), "sigma": ("1/10", 1)}

# The weights on the first feature after one step: v+ for s = 1, and v- for s = -1.
multiplicative.given(vars={"s": "integer", "zeta": "vector(d)"}).experiment(
    "eg.simulated",
    value_of(
        simulators.eg_first_weight,
        "==",
        "exp(2*s*eta*(1 + zeta[1]))/(exp(2*eta*(1 + zeta[1])) + exp(-2*eta*(1 + zeta[1]))"
        " + Sum(exp(2*eta*zeta[i]) + exp(-2*eta*zeta[i]), (i, 2, d)))",
        tolerance="1e-10",
        over=SMALL_PROBLEMS | {"eta": ("1/10", 20), "s": [1, -1]},
        runs=3,
    ),
    title="Each run of EG± agrees with (6)",
    where="Appendix A, (6)",
)
multiplicative.experiment(
    "theorem5.simulated",
    mean_of(
        simulators.eg_error,
        "<=",
        "2*d*exp(-eta) + 8*d*exp(-m*d/(32*sigma**2))",
        within=(0, 4),
        over={
            "d": (1, 32),
            "sigma": ("1/10", 2),
            "m": ("100*sigma**2/d", "1 + 1000*sigma**2/d"),
            "eta": (1, 8),
        },
    ),
    assume=["2*d*exp(-eta) + 8*d*exp(-m*d/(32*sigma**2)) < 1"],
    title="EG± obeys Theorem 5",
    where="Section 3.1",
)
multiplicative.experiment(
    "eg.derived-simulated",
    mean_of(
        simulators.eg_error,
        "<=",
        eg.BOUND,
        within=(0, 4),
        over={"d": (2, 16), "sigma": "1/2", "m": 64, "eta": (1, 4)},
        runs=2000,
        points=4,
    ),
    title="EG± obeys the sharper bound that SymPy derives",
    where="Appendix A",
)
multiplicative.given(vars={"beta": "real", "T": "integer"}).experiment(
    "egu.simulated",
    value_of(
        simulators.egu_products,
        "==",
        "beta**2",
        tolerance="1e-12",
        over=SMALL_PROBLEMS | {"eta": ("1/100", "1/8"), "beta": ("1/1000", "1/2"), "T": 100},
    ),
    title="The product of EGU±'s weights stays fixed",
    where="Appendix B",
)

multiplicative.experiment(
    "egu.derived-simulated",
    value_of(
        simulators.approximated_egu_step,
        "==",
        egu.UPDATE,
        tolerance="1e-12",
        over={"d": 4, "m": 2, "sigma": "1/2", "eta": ("1/100", "1/4"), "beta": ("1/1000", "1/2")},
        points=8,
    ),
    title="A step of Approximated EGU± is the update that SymPy derives",
    where="Appendix B, (4)",
)

simulated.given(
    vars={"k": "integer", "m": "integer", "sigma": "real", "delta": "real"},
    let={
        "d": "k**2",
        "eta": "1/4",
        "T": "4*sqrt(d)",
        "least": "8*sigma**2*log(2*d/delta)",
    },
    assume=["k >= 2", "m >= 1", "sigma > 0", "0 < delta < 1", "m >= 8*sigma**2*log(2*d/delta)"],
).experiment(
    "theorem6.simulated",
    probability_of(
        simulators.approximated_egu_error,
        ">=",
        "1 - delta",
        event=("<=", "10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d))"),
        over={"k": (2, 10), "sigma": ("1/4", 4), "delta": ("1/100", "9/10"), "m": ("least", "1 + 4*least")},
        runs=4000,
    ),
    title="Approximated EGU± obeys Theorem 6",
    where="Section 3.2",
)
