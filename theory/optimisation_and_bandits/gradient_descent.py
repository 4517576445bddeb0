"""Gradient descent on a smooth function f with a minimiser z, from w[0], with steps of size eta."""

from proofs_check import Section, value_of
from theory.optimisation_and_bandits import simulators

descent = Section(
    "Gradient descent",
    vars={"d": "integer", "T": "integer", "L": "real", "mu": "real", "eta": "real"},
    assume=["T >= 1", "L > 0", "0 < eta <= 1/L"],
)

run = descent.given(
    vars={"f": "function(vector(d), real)", "w": "sequence(vector(d))", "z": "vector(d)"},
    assume=[
        "Smooth(f, L)",
        "ForAll(f(z) <= f(u), (u, vector(d)))",
        "ForAll(w[t + 1] == w[t] - eta*grad(f, w[t]), (t, 0, T - 1))",
    ],
)
run.theorem(
    "gd.convex",
    "f(w[T]) - f(z) <= norm(w[0] - z)**2/(2*eta*T)",
    assume=["Convex(f)"],
    title="On a convex function the gap falls like 1/T",
)
run.theorem(
    "gd.strongly-convex",
    "f(w[T]) - f(z) <= (1 - eta*mu)**T*(f(w[0]) - f(z))",
    assume=["mu > 0", "StronglyConvex(f, mu)"],
    title="On a strongly convex function it falls geometrically",
)

RANGES = {"d": (1, 8), "T": (1, 60), "L": ("1/4", 4), "eta": ("1/(8*L)", "1/L")}
descent.given(vars={"R": "real"}).experiment(
    "gd.convex.simulated",
    value_of(
        simulators.final_gap,
        "<=",
        "R**2/(2*eta*T)",
        over={**RANGES, "R": ("1/4", 4)},
        tolerance="1e-12",
        points=10,
    ),
    title="The gap on Huber functions, from a distance R",
)
descent.experiment(
    "gd.strongly-convex.simulated",
    value_of(
        simulators.gap_ratio,
        "<=",
        "(1 - eta*mu)**T",
        over={**RANGES, "mu": ("L/50", "L/2")},
        tolerance="1e-12",
        points=10,
    ),
    title="The share of the gap that is left, on Huber functions plus a quadratic",
)

# The prover needs no hints: it finds the potential of each proof by a semidefinite program.
