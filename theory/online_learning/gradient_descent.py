"""Online gradient descent has regret at most D G sqrt(T) (Zinkevich, 2003).

In round t the learner plays w[t], pays the convex loss f(t, w[t]), steps against a subgradient g[t], and
projects onto a convex set that holds the comparator u.
"""

from proofs_check import Section, cite, lemma, value_of
from theory.online_learning import simulators

descent = Section("Online gradient descent", vars={"eta": "real", "G": "real"}, assume=["eta > 0", "G > 0"])

descent.given(vars=dict.fromkeys(("z", "p", "u"), "vector(d)")).claim(
    "ogd.projection",
    "norm(p - u)**2 <= norm(z - u)**2",
    assume=["dot(z - p, u - p) <= 0"],
    title="Projecting brings a point no further from the set",
    note="The hypothesis, for every u in a closed convex set, is what makes p the projection of z.",
)

game = descent.given(
    vars={
        "T": "integer",
        "t": "integer",
        "D": "real",
        "u": "vector(d)",
        "w": "sequence(vector(d))",
        "g": "sequence(vector(d))",
        "f": "function(integer, vector(d), real)",
    },
    let={
        "r(t)": "f(t, w[t]) - f(t, u)",
        "Phi(t)": "norm(w[t] - u)**2/(2*eta)",
        "convex(t)": "f(t, u) >= f(t, w[t]) + dot(g[t], u - w[t])",
        "lipschitz(t)": "norm(g[t])**2 <= G**2",
        "projected(t)": "dot(w[t] - eta*g[t] - w[t + 1], u - w[t + 1]) <= 0",
        "regret": "Sum(r(t), (t, 1, T))",
    },
)
game.claim(
    "ogd.one-round",
    "r(t) <= Phi(t) - Phi(t + 1) + eta*G**2/2",
    assume=["convex(t) and lipschitz(t) and projected(t)"],
    title="Regret in one round is paid for by progress toward u",
)

played = game.given(assume=["T >= 1", "ForAll(convex(t) and lipschitz(t) and projected(t), (t, 1, T))"])
played.claim(
    "ogd.telescoped",
    "regret <= Phi(1) - Phi(T + 1) + eta*G**2*T/2",
    title="The progress telescopes",
)
near = played.given(assume=["D > 0", "norm(w[1] - u) <= D"])
near.theorem("ogd.regret", "regret <= D**2/(2*eta) + eta*G**2*T/2", title="The regret at any learning rate")
near.theorem(
    "ogd.tuned",
    "regret <= D*G*sqrt(T)",
    assume=["eta == D/(G*sqrt(T))"],
    title="The regret at the best learning rate",
)

descent.given(vars={"d": "integer", "T": "integer", "D": "real"}).experiment(
    "ogd.simulated",
    value_of(
        simulators.gradient_descent_regret,
        "<=",
        "D**2/(2*eta) + eta*G**2*T/2",
        tolerance="1e-12",
        over={
            "adversary": simulators.GRADIENTS,
            "d": (2, 20),
            "T": (1, 100),
            "D": ("1/4", 4),
            "G": ("1/4", 4),
            "eta": ("D/(G*sqrt(T))/4", "4*D/(G*sqrt(T))"),
        },
        points=15,
    ),
    title="The bound on linear losses over a ball",
)

# Proofs: what each claim follows from, and hints to the prover.
descent.proof("ogd.projection", by=[lemma("norm(z - p)**2 >= 0")])
descent.proof("ogd.one-round", cites=[cite("ogd.projection", z="w[t] - eta*g[t]", p="w[t + 1]")])
descent.proof(
    "ogd.telescoped",
    cites=[
        cite("ogd.one-round", forall="t"),
        cite("telescoping", a="Lambda(t, r(t))", Phi="Lambda(t, Phi(t))", c="eta*G**2/2"),
    ],
    hiding=["r", "Phi", "convex", "lipschitz", "projected"],
)
descent.proof(
    "ogd.regret",
    cites=["ogd.telescoped"],
    hiding=["regret", "convex", "lipschitz", "projected"],
    by=[lemma("Phi(T + 1) >= 0")],
)
descent.proof("ogd.tuned", cites=["ogd.regret"], hiding=["regret", "Phi", "convex", "lipschitz", "projected"])
