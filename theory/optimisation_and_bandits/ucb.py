"""UCB's regret is logarithmic in a known horizon T, for rewards in [0, 1].

The s-th pull of arm i pays X[s][i], whose mean is mu[i], and arm k is a best one. In round t the learner
pulls the arm A[t]: a new one while there is any, and then one whose index is greatest. Ties are broken in any
way. The regret is the mean of the gaps that are paid. The argument is that of Lattimore and Szepesvári
(2020), chapter 7.
"""

from proofs_check import Section, cite, focus, induction, lemma, mean_of, use
from theory.optimisation_and_bandits import simulators

bandit = Section("Upper confidence bounds", vars=dict.fromkeys("KTtnik", "integer"), assume=["T >= 1"])
PULLS = {"N(i, t)": "Sum(Indicator(A[s] == i), (s, 1, t))"}

game = bandit.given(
    vars={"mu": "vector(K)", "X": "sequence(random_vector(K))", "A": "sequence(measurable)"},
    let={
        **PULLS,
        # A sum cannot have a random limit, and n will be random.
        "mean(i, n)": "Sum(Indicator(s <= n)*X[s][i], (s, 1, T))/n",
        "bonus(n)": "sqrt(log(T)/n)",
        "index(i, t)": "mean(i, N(i, t - 1)) + bonus(N(i, t - 1))",
        "greatest(i, t)": "ForAll(N(j, t - 1) >= 1 and index(j, t) <= index(i, t), (j, 1, K))",
        "ucb": "ForAll(Implies(A[t] == i and N(i, t - 1) >= 1, greatest(i, t)), (i, 1, K), (t, 1, T))",
        "gap(i)": "mu[k] - mu[i]",
        "regret": "Expectation(Sum(Indicator(A[t] == i)*gap(i), (i, 1, K), (t, 1, T)))",
    },
    assume=["1 <= k <= K"],
)
REWARDS = [
    "Independent(X)",
    "ForAll(0 <= X[s][j] <= 1, (j, 1, K), (s, 1, T))",
    "ForAll(Expectation(X[s][j]) == mu[j], (j, 1, K), (s, 1, T))",
]
game.given(assume=[*REWARDS, "ucb", "ForAll(gap(i) >= 0, (i, 1, K))"]).theorem(
    "ucb.regret",
    "regret <= Sum(Piecewise((4*log(T)/gap(i) + 3*gap(i), gap(i) > 0), (0, True)), (i, 1, K))",
    title="The regret of UCB",
)

bandit.given(vars={"Delta": "real"}).experiment(
    "ucb.simulated",
    mean_of(
        simulators.ucb_regret,
        "<=",
        "(K - 1)*(4*log(T)/Delta + 3*Delta)",
        within=(0, None),
        over={"K": (2, 3), "T": (10, 3000), "Delta": ("1/4", "1/2")},
        points=2,
        runs=800,
    ),
    title="The regret on coins, of which one is better than the others by Delta",
)

# The argument. Counting pulls:
counts = bandit.given(vars={"A": "sequence", "c": "real"}, let=PULLS)
counts.claim(
    "ucb.count", "0 <= N(i, t) <= t", assume=["t >= 0"], title="An arm is pulled once a round at most"
)
counts.claim(
    "ucb.cap",
    "N(i, T) <= c + 1",
    assume=["c >= 0", "ForAll(Implies(A[t] == i, N(i, t - 1) <= c), (t, 1, T))"],
    title="An arm that is not pulled beyond c pulls gets c + 1 at most",
)
game.claim(
    "ucb.by-arm", "regret == Sum(gap(i)*Expectation(N(i, T)), (i, 1, K))", title="The regret, arm by arm"
)

# The sample means seldom mislead. The number of pulls is random, so the bound covers each that it could be.
arm = game.given(
    let={
        "average(i, n)": "Sum(X[s][i], (s, 1, n))/n",
        "high(i, n)": "average(i, n) >= mu[i] + bonus(n)",
        "low(i, n)": "average(i, n) <= mu[i] - bonus(n)",
        "wrong(i, n)": "mean(i, n) >= mu[i] + bonus(n) or mean(k, n) <= mu[k] - bonus(n)",
        "misled(i)": "Exists(wrong(i, n), (n, 1, T))",
    },
    assume=["1 <= i <= K"],
)
sample = arm.given(assume=["1 <= n <= T"])
sample.claim("ucb.mean", "mean(i, n) == average(i, n)", title="The mean of the first n rewards")
sample.given(assume=REWARDS).parts(
    "ucb.tails",
    "Probability(high(i, n)) <= 1/T**2",
    "Probability(low(i, n)) <= 1/T**2",
    "Probability(wrong(i, n)) <= 2/T**2",
    title="Hoeffding's inequality, for one sample size",
)
arm.given(assume=REWARDS).claim("ucb.misled", "Probability(misled(i)) <= 2/T", title="The union bound")

# Unless they do, a worse arm is soon given up.
worse = arm.given(assume=["ucb", "gap(i) > 0"])
worse.claim(
    "ucb.one-round",
    "Implies(A[t] == i and not misled(i), N(i, t - 1) <= 4*log(T)/gap(i)**2)",
    assume=["1 <= t <= T"],
    title="An arm is pulled only while its bonus is half its gap or more",
)
worse.claim(
    "ucb.pulls",
    "N(i, T) <= 4*log(T)/gap(i)**2 + 1 + T*Indicator(misled(i))",
    title="The pulls of a worse arm, at each outcome",
)
worse.given(assume=REWARDS).claim(
    "ucb.mean-pulls", "Expectation(N(i, T)) <= 4*log(T)/gap(i)**2 + 3", title="Their mean"
)

# Proofs: what each claim follows from, and hints to the prover.
bandit.proof("ucb.cap", by=[induction("T")])
bandit.proof("ucb.mean", by=[induction("T", start="n")])
ARM = {"X": "Lambda(s, X[s][i])", "T": "n", "a": "0", "b": "1", "mu": "mu[i]", "eps": "bonus(n)"}
TAIL = lemma("exp(-2*n*bonus(n)**2) == 1/T**2", by=[focus()])
bandit.proof("ucb.tails.1", cites=[cite("hoeffding.above", **ARM)], by=[TAIL])
bandit.proof("ucb.tails.2", cites=[cite("hoeffding.below", **ARM)], by=[TAIL])
bandit.proof(
    "ucb.tails.3",
    cites=["ucb.mean", cite("ucb.mean", i="k"), "ucb.tails.1", cite("ucb.tails.2", i="k")],
    hiding=["mean", "average"],
    by=[focus(), use("probability_monotone", A="wrong(i, n)", B="high(i, n) or low(k, n)")],
)
bandit.proof(
    "ucb.misled",
    cites=[cite("ucb.tails.3", forall="n")],
    hiding=["wrong"],
    by=[
        focus(),
        use("union_bound", A="Lambda(n, wrong(i, n))", lo=1, hi="T"),
        use("sum_monotone", a="Lambda(n, Probability(wrong(i, n)))", b="Lambda(n, 2/T**2)", lo=1, hi="T"),
    ],
)
bandit.proof(
    "ucb.one-round",
    cites=[cite("ucb.count", t="t - 1"), cite("ucb.count", t="t - 1", i="k")],
    hiding=["mean", "N"],
    by=[
        focus("ucb"),
        lemma("Implies(A[t] == i and N(i, t - 1) >= 1, N(k, t - 1) >= 1 and index(k, t) <= index(i, t))"),
        focus(),
    ],
)
bandit.proof(
    "ucb.pulls",
    cites=[
        cite("ucb.one-round", forall="t"),
        cite("ucb.count", t="T"),
        cite("ucb.cap", c="4*log(T)/gap(i)**2"),
    ],
    hiding=["misled", "N"],
    by=[focus()],
)
bandit.proof("ucb.mean-pulls", cites=["ucb.pulls", "ucb.misled"], hiding=["misled", "N"], by=[focus()])
bandit.proof(
    "ucb.regret",
    cites=["ucb.by-arm", cite("ucb.mean-pulls", forall="i")],
    hiding=["regret", "N"],
    by=[
        focus("ForAll(gap(i) >= 0, (i, 1, K))"),
        use(
            "sum_monotone",
            a="Lambda(i, gap(i)*Expectation(N(i, T)))",
            b="Lambda(i, Piecewise((4*log(T)/gap(i) + 3*gap(i), gap(i) > 0), (0, True)))",
            lo=1,
            hi="K",
        ),
    ],
)
