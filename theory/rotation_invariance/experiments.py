"""What the paper and the slides say of their experiments, and of which learners are rotation invariant."""

from numerics import ApproximatedEGUPlusMinus, DenseNet, EGUPlusMinus, GradientDescent, RidgePath, Spindly
from proofs_check import Section, mean_of, probability_of, same_distribution, sometimes
from theory.rotation_invariance import simulators

invariance = Section(
    "Which learners are rotation invariant", vars={"d": "integer", "n": "integer", "T": "integer"}
)

invariance.experiment(
    "invariance.gd-dense",
    same_distribution(
        simulators.prediction,
        simulators.rotated_prediction,
        over={"learner": {"dense net": DenseNet(eta=0.1)}, "d": (2, 8), "n": (1, 12), "T": (3, 6)},
        runs=3000,
        points=6,
    ),
    title="Gradient descent with a dense first layer is rotation invariant",
    where="Section 2.1",
)
invariance.experiment(
    "invariance.spindly-not",
    sometimes(
        simulators.rotation_that_matters,
        over={"learner": {"spindly": Spindly(eta=0.1)}, "d": 2, "n": 1, "T": 2},
    ),
    title="The spindly net is not",
    where="Section 2.1",
    note="The paper gives no start for this net; it is u = 1/sqrt(d), v = 0.",
)

figure2 = Section("Figure 2")

rates = figure2.given(let={"eta_theorem": "1/4"})
rates.claim(  # printed
    "figure2.rate-per-theorem",
    "1/2 == eta_theorem",
    title="The caption's learning rate is Theorem 6's",
    where="Section 4",
    note="The caption gives Approximated EGU± the rate 1/2, per Theorem 6.",
)
rates.claim("figure2.rate-per-theorem.repaired", "1/4 == eta_theorem", where="Section 4")  # our repair

plotted = figure2.given(
    vars={"d": "integer", "m": "integer", "sigma": "real", "delta": "real", "eta": "real", "T": "integer"},
    let={"lower": "(d - 1)/d*sigma**2/(sigma**2 + m)", "tau2": "sigma**2/(m*d)"},
)
PROBLEM = {"d": 1024, "m": 100, "sigma": "1/2"}
SETTING = PROBLEM | {"T": 400}

plotted.experiment(
    "figure2.invariant-learners",
    mean_of(
        simulators.error_at_best_step,
        "in",
        ("lower", "1.01*lower"),
        within=(0, None),
        # Both give w = c (e1 + zeta), and the claim itself puts c between 0.99 and 1.
        variance="2*d*tau2**2 + 4*tau2/100**2",
        over={
            "learner": {"gradient descent": GradientDescent(eta=0.1), "ridge": RidgePath(penalty=1e5)},
            **SETTING,
        },
        runs=6000,
    ),
    title="Gradient descent and ridge come within 1% of the lower bound",
    where="Section 4",
)

for id, name, learner, eta in (
    ("figure2.aegu-beats-bound", "Approximated EGU±", ApproximatedEGUPlusMinus, "1/2"),
    ("figure2.spindly-beats-bound", "spindly", Spindly, "1/4"),
    ("figure2.egu-beats-bound", "EGU±", EGUPlusMinus, "1"),
    ("figure2.egu-beats-bound.repaired", "EGU±", EGUPlusMinus, "1/2"),
):
    plotted.experiment(
        id,
        mean_of(
            simulators.tuned_error,
            "<=",
            "10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d))",
            within=(0, None),
            over={"learner": {name: learner}, "eta": eta, **SETTING, "delta": "0.001"},
            runs=1000,
        ),
        title=f"The error of {name} at the rate {eta} beats Theorem 6's bound",
        where="Section 4",
        note="The error is taken at the best of the T steps, which is chosen on separate draws.",
    )

plotted.given(vars={"unit": "real"}).experiment(
    "figure2.eg-tiny-error",
    mean_of(
        simulators.eg_error_in_units,
        "<=",
        1,
        within=(0, None),
        over=PROBLEM | {"eta": 200, "unit": "1e-300"},
        runs=1000,
    ),
    title="EG± gets below 1e-300",
    where="Section 4",
)

priming = Section("The slides' experiment", vars={"n": "integer", "t": "integer"})

priming.experiment(
    "slides.priming-helps",
    probability_of(
        simulators.priming_beats_least_squares,
        ">=",
        "1/2",
        over={
            "factors": {name: name for name in ("one-dimensional", "pearson", "least-squares")},
            "n": 128,
            "t": [16, 32, 64],
        },
        runs=512,
    ),
    title="Priming learns the sparse target faster than least squares",
    where="Slides",
    note="Faster is read as: after the same t rows, a strictly smaller loss on all n, more often than not.",
)
