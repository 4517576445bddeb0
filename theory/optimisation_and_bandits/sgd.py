"""SGD finds a nearly flat point of a smooth function, convex or not (Ghadimi and Lan, 2013).

F[t] is all that has happened before the noisy gradient g[t] is drawn. The type `random_vector` allows any law
whose moments are all finite, and any dependence between the steps.
"""

from proofs_check import Section, cite, focus, induction, lemma, mean_of
from theory.optimisation_and_bandits import simulators

descent = Section(
    "Stochastic gradient descent",
    vars={"d": "integer", "T": "integer", "L": "real", "eta": "real", "sigma": "real", "Delta": "real"},
    assume=["T >= 1", "L > 0", "0 < eta <= 1/L"],
)

noisy = descent.given(
    vars={
        "f": "function(vector(d), real)",
        "f_min": "real",
        "F": "filtration",
        "t": "integer",
        "w": "sequence(random_vector(d))",
        "g": "sequence(random_vector(d))",
    },
    let={
        "update(t)": "w[t + 1] == w[t] - eta*g[t]",
        "unbiased(t)": "Measurable(w[t], F[t]) and Expectation(g[t], F[t]) == grad(f, w[t])",
        "quiet(t)": "Expectation(norm(g[t] - grad(f, w[t]))**2, F[t]) <= sigma**2",
        "value(t)": "Expectation(f(w[t]))",
        "slope(t)": "Expectation(norm(grad(f, w[t]))**2)",
    },
    assume=["Smooth(f, L)"],
)
noisy.claim(
    "sgd.one-step",
    "eta/2*slope(t) <= value(t) - value(t + 1) + L*eta**2*sigma**2/2",
    assume=["update(t)", "unbiased(t)", "quiet(t)"],
    title="A step gains in the mean, but for the noise",
)

run = noisy.given(
    assume=[
        "ForAll(update(t), (t, 0, T - 1))",
        "ForAll(unbiased(t), (t, 0, T - 1))",
        "ForAll(quiet(t), (t, 0, T - 1))",
    ]
)
run.claim(
    "sgd.telescoped",
    "eta/2*Sum(slope(t), (t, 0, T - 1)) <= value(0) - value(T) + T*L*eta**2*sigma**2/2",
    title="The gains telescope",
)
noisy.claim(
    "sgd.floor",
    "value(T) >= f_min",
    assume=["ForAll(f(u) >= f_min, (u, vector(d)))"],
    title="Only so much can be gained",
)

bounded = run.given(assume=["ForAll(f(u) >= f_min, (u, vector(d)))", "value(0) - f_min <= Delta"])
bounded.theorem(
    "sgd.rate",
    "Sum(slope(t), (t, 0, T - 1))/T <= 2*Delta/(eta*T) + L*eta*sigma**2",
    title="The mean squared gradient, at any step size",
)
bounded.theorem(
    "sgd.tuned",
    "Sum(slope(t), (t, 0, T - 1))/T <= (2*L*Delta + sigma**2)/sqrt(T)",
    assume=["eta == 1/(L*sqrt(T))"],
    title="With steps fitted to the horizon it falls like 1/sqrt(T)",
)

descent.experiment(
    "sgd.simulated",
    mean_of(
        simulators.mean_squared_gradient,
        "<=",
        "2*Delta/(eta*T) + L*eta*sigma**2",
        within=(0, None),
        over={
            "d": (1, 4),
            "T": (1, 100),
            "L": 2,
            "eta": ("1/20", "1/2"),
            "sigma": ("1/10", 1),
            "Delta": "L*d",
        },
        points=6,
        runs=1000,
    ),
    title="The bound on a sum of cosines, with Gaussian noise",
)

# Proofs: what each claim follows from, and hints to the prover.
HIDDEN = ["value", "slope", "update", "quiet"]
descent.proof(
    "sgd.telescoped",
    cites=[cite("sgd.one-step", forall="t")],
    hiding=HIDDEN,
    by=[
        lemma("ForAll(eta/2*slope(t) <= value(t) - value(t + 1) + L*eta**2*sigma**2/2, (t, 0, T - 1))"),
        focus(),
        induction("T"),
    ],
)
descent.proof("sgd.rate", cites=["sgd.telescoped", "sgd.floor"], hiding=HIDDEN)
descent.proof("sgd.tuned", cites=["sgd.rate"], hiding=HIDDEN)
