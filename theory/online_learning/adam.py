"""The step that fails in the regret bound of Adam (Kingma and Ba, 2015), and AMSGrad's repair of it.

The proof treats one coordinate at a time. It weights the squared distances from the comparator by the
increments of sqrt(v_hat)/alpha_t, replaces each distance by its bound D**2, and lets the increments
telescope. That needs increments that are not negative, as Reddi, Kale and Kumar (2018) pointed out.
"""

from proofs_check import Section, cite, induction, never, sometimes
from theory.online_learning import simulators

adam = Section("Adam and AMSGrad", vars={"T": "integer", "t": "integer", "D": "real"}, assume=["T >= 1"])
iterates = adam.given(
    vars={"x": "sequence", "x_star": "real"}, assume=["ForAll((x[t] - x_star)**2 <= D**2, (t, 1, T))"]
)

iterates.given(vars={"r": "function(integer, real)"}).claim(
    "adam.monotone-weights",
    "(x[1] - x_star)**2*r(1) + Sum((x[t] - x_star)**2*(r(t) - r(t - 1)), (t, 2, T)) <= D**2*r(T)",
    assume=["r(1) >= 0", "ForAll(r(t) >= r(t - 1), (t, 2, T))"],
    title="The step holds for weights that never decrease",
)

moments = iterates.given(
    vars={"alpha": "real", "beta_2": "real", "g": "sequence"},
    let={
        "v(t)": "Iterate(beta_2*v + (1 - beta_2)*g[s]**2, (v, 0), (s, 1, t))",
        "v_hat(t)": "v(t)/(1 - beta_2**t)",
        "v_max(t)": "Iterate(Max(largest, v(j)), (largest, 0), (j, 1, t))",
        "r_Adam(t)": "sqrt(v_hat(t))/(alpha/sqrt(t))",
        "r_AMS(t)": "sqrt(v_max(t))/(alpha/sqrt(t))",
    },
    assume=["alpha > 0", "0 < beta_2 < 1"],
)
moments.claim(
    "adam.telescoping",
    "(x[1] - x_star)**2*r_Adam(1) + Sum((x[t] - x_star)**2*(r_Adam(t) - r_Adam(t - 1)), (t, 2, T))"
    " <= D**2*r_Adam(T)",
    title="The telescoping step with Adam's second moment",
    where="Kingma and Ba (2015), proof of Theorem 10.5",
    note="The step knows of the iterates x only that they stay within D of the comparator. The factor"
    " 1/(2 (1 - beta_1)), common to both sides, is left out.",
)
moments.claim(
    "adam.running-maximum",
    "v_max(t) >= 0",
    assume=["t >= 0"],
    title="AMSGrad's second moment is not negative",
)
moments.claim(
    "adam.amsgrad-monotone",
    "r_AMS(t) >= r_AMS(t - 1)",
    assume=["t >= 2"],
    title="AMSGrad's step sizes never grow",
)
moments.claim(
    "adam.telescoping.repaired",
    "(x[1] - x_star)**2*r_AMS(1) + Sum((x[t] - x_star)**2*(r_AMS(t) - r_AMS(t - 1)), (t, 2, T))"
    " <= D**2*r_AMS(T)",
    note="The error breaks the proof, and the repair changes the algorithm: AMSGrad divides by the largest"
    " second moment so far, and has no bias correction.",
)

RUNS = {"T": (2, 60), "beta_2": ("1/10", "9/10"), "alpha": ("1/10", 2)}
trajectories = adam.given(vars={"alpha": "real", "beta_2": "real"})
trajectories.experiment(
    "adam.simulated",
    sometimes(simulators.failure_of_telescoping, over={"running_maximum": {"Adam": False}, **RUNS}, runs=4),
    title="The step fails on Adam's own iterates",
)
trajectories.experiment(
    "adam.simulated-amsgrad",
    never(simulators.failure_of_telescoping, over={"running_maximum": {"AMSGrad": True}, **RUNS}, runs=4),
    title="It holds on those of AMSGrad",
)

# Proofs: what each claim follows from, and hints to the prover.
adam.proof("adam.monotone-weights", by=[induction("T")])
adam.proof("adam.running-maximum", hiding=["v"])
adam.proof(
    "adam.amsgrad-monotone",
    cites=["adam.running-maximum", cite("adam.running-maximum", t="t - 1")],
    hiding=["v"],
)
adam.proof(
    "adam.telescoping.repaired",
    cites=[
        cite("adam.monotone-weights", r="Lambda(t, r_AMS(t))"),
        cite("adam.amsgrad-monotone", forall="t"),
        cite("adam.running-maximum", forall="t"),
    ],
    hiding=["v_max"],
)
