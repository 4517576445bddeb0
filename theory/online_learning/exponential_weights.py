"""Exponential weights over N experts has regret at most sqrt(T log(N)/2).

In round t expert i loses ell[t][i], between 0 and 1. The learner spreads its bet in proportion to
exp(-eta L), where L is an expert's loss so far. The proof follows the logarithm of the total weight, as in
Cesa-Bianchi and Lugosi (2006), Theorem 2.2.
"""

from proofs_check import Section, cite, lemma, use, value_of
from theory.online_learning import simulators

experts = Section("Exponential weights", vars={"eta": "real"}, assume=["eta > 0"])

unit = experts.given(vars={"x": "real"}, assume=["0 <= x <= 1"])
unit.claim("hedge.chord", "exp(-eta*x) <= 1 - x + x*exp(-eta)", title="The exponential lies below its chord")
unit.claim(
    "hedge.hoeffding",
    "log(1 - x + x*exp(-eta)) <= -eta*x + eta**2/8",
    title="Hoeffding's lemma for a coin",
)

experts.given(
    vars={"w": "vector(N)", "x": "vector(N)"},
    let={"W": "Sum(w[i], (i, 1, N))", "W_next": "Sum(w[i]*exp(-eta*x[i]), (i, 1, N))", "S": "dot(w, x)"},
    assume=["ForAll(w[i] > 0, (i, 1, N))", "ForAll(0 <= x[i] <= 1, (i, 1, N))"],
).parts(
    "hedge.reweighting",
    "W > 0 and W_next > 0 and 0 <= S <= W",
    "W_next <= W - S + S*exp(-eta)",
    "log(W_next) <= log(W) - eta*S/W + eta**2/8",
    title="The total weight falls with the weighted mean of the losses",
)

game = experts.given(
    vars={"ell": "sequence(vector(N))", "T": "integer", "t": "integer", "i": "integer", "k": "integer"},
    let={
        "L(t, i)": "Sum(ell[s][i], (s, 1, t))",
        "w(t)": "Array(exp(-eta*L(t - 1, i)), (i, 1, N))",
        "W(t)": "Sum(w(t)[i], (i, 1, N))",
        "loss(t)": "dot(w(t), ell[t])/W(t)",
        "bounded(t)": "ForAll(0 <= ell[t][i] <= 1, (i, 1, N))",
        "regret": "Sum(loss(t), (t, 1, T)) - L(T, k)",
    },
)
game.claim(
    "hedge.update",
    "W(t + 1) == Sum(w(t)[i]*exp(-eta*ell[t][i]), (i, 1, N))",
    assume=["t >= 1"],
    title="The weights are updated by one factor a round",
)
game.claim(
    "hedge.one-round",
    "log(W(t + 1)) <= log(W(t)) - eta*loss(t) + eta**2/8",
    assume=["t >= 1", "bounded(t)"],
    title="The potential in one round",
)

played = game.given(assume=["T >= 1", "ForAll(bounded(t), (t, 1, T))", "1 <= k <= N"])
played.parts(
    "hedge.potential",
    "W(1) == N",
    "log(W(T + 1)) <= log(W(1)) - eta*Sum(loss(t), (t, 1, T)) + eta**2*T/8",
    "W(T + 1) >= exp(-eta*L(T, k))",
    title="The total weight at the start, and bounds on it at the end",
)
played.theorem(
    "hedge.regret",
    "regret <= log(N)/eta + eta*T/8",
    title="The regret against any expert k, at any learning rate",
)
played.theorem(
    "hedge.tuned",
    "regret <= sqrt(T*log(N)/2)",
    assume=["eta == sqrt(8*log(N)/T)"],
    title="The regret at the best learning rate",
)

experts.given(vars={"N": "integer", "T": "integer"}).experiment(
    "hedge.simulated",
    value_of(
        simulators.exponential_weights_regret,
        "<=",
        "log(N)/eta + eta*T/8",
        tolerance="1e-12",
        over={
            "adversary": simulators.LOSSES,
            "N": (2, 64),
            "T": (1, 100),
            "eta": ("sqrt(8*log(N)/T)/4", "4*sqrt(8*log(N)/T)"),
        },
        points=15,
    ),
    title="The bound against random and adaptive losses",
)

# Proofs: what each claim follows from, and hints to the prover.
experts.proof("hedge.reweighting.2", cites=[cite("hedge.chord", x="x[i]", forall="i")])
experts.proof(
    "hedge.reweighting.3",
    cites=["hedge.reweighting.1", "hedge.reweighting.2", cite("hedge.hoeffding", x="S/W")],
    hiding=["W", "W_next", "S"],
    by=[lemma("log(W_next) <= log(W) + log(1 - S/W + S/W*exp(-eta))")],
)
experts.proof("hedge.one-round", cites=["hedge.update", cite("hedge.reweighting.3", w="w(t)", x="ell[t]")])
experts.proof(
    "hedge.potential.2",
    cites=[
        cite("hedge.one-round", forall="t"),
        cite("telescoping", a="Lambda(t, eta*loss(t))", Phi="Lambda(t, log(W(t)))", c="eta**2/8"),
    ],
    hiding=["W", "loss", "bounded"],
)
experts.proof(
    "hedge.potential.3", by=[use("sum_dominates_term", a="Lambda(i, exp(-eta*L(T, i)))", lo=1, hi="N")]
)
experts.proof("hedge.regret", cites=["hedge.potential"], hiding=["W", "L", "loss", "bounded"])
experts.proof("hedge.tuned", cites=["hedge.regret"], hiding=["regret", "bounded"])
