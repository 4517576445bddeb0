"""Hoeffding's inequality (1963), for the mean of T independent draws from [a, b] that each have mean mu."""

from proofs_check import Section, probability_of
from theory.optimisation_and_bandits import simulators

sampling = Section(
    "Hoeffding's inequality",
    vars={"T": "integer", "a": "real", "b": "real", "mu": "real", "eps": "real"},
    let={"tail": "exp(-2*T*eps**2/(b - a)**2)"},
    assume=["T >= 1", "a < b", "eps >= 0"],
)

sample = sampling.given(
    vars={"X": "sequence(random)"},
    let={"mean": "Sum(X[t], (t, 1, T))/T"},
    assume=[
        "Independent(X)",
        "ForAll(a <= X[t] <= b, (t, 1, T))",
        "ForAll(Expectation(X[t]) == mu, (t, 1, T))",
    ],
)
sample.claim(
    "hoeffding.proxy",
    "SubGaussian(mean - mu, (b - a)**2/(4*T))",
    title="Hoeffding's lemma bounds each generating function, and these multiply",
)
sample.theorem("hoeffding.above", "Probability(mean >= mu + eps) <= tail", title="The upper tail")
sample.theorem("hoeffding.below", "Probability(mean <= mu - eps) <= tail", title="The lower tail")

sampling.experiment(
    "hoeffding.simulated",
    probability_of(
        simulators.sample_mean,
        "<=",
        "tail",
        event=(">=", "mu + eps"),
        over={"T": (1, 100), "a": -1, "b": 2, "mu": ("-1/2", "3/2"), "eps": ("1/2/sqrt(T)", "3/sqrt(T)")},
        points=10,
        runs=4000,
    ),
    title="The upper tail of draws that take only the values a and b",
)

# Proofs: what each claim follows from.
sampling.proof("hoeffding.above", cites=["hoeffding.proxy"], hiding=["mean"])
sampling.proof("hoeffding.below", cites=["hoeffding.proxy"], hiding=["mean"])
