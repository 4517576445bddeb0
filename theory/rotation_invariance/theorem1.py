"""Theorem 1: an invariant algorithm does no better than the Bayes predictor of the symmetrised problem.

Each distribution is a finite mixture of symbolic size. The inputs are (X[a], x_te[a]) with probability p[a].
Given them, the labels are (y[j], y_te[k]) with probability q(j, k, X, x_te), and the algorithm predicts c[z]
with probability A(z, x_te, X, y). So (1), an equality of laws, is an equality between values of A.
"""

from proofs_check import Section, cite, lemma

WHERE = "Section 2.2"
FINITE = (
    "Checked for every dimension, loss, observation model and randomised algorithm, when the inputs,"
    " labels, predictions and rotations take finitely many values: so for every finite group of"
    " rotations. The passage from these sums to integrals against Haar measure is not checked."
)

theorem1 = Section("Theorem 1", vars={"N": "integer", "a": "integer"}, assume=["N >= 1"])

theorem1.given(
    vars={"f": "sequence", "s": "sequence(integer)", "b": "integer"},
    let={"P(a, b)": "KroneckerDelta(b, s[a])"},
).chain(  # ours
    "theorem1.reordering",
    "Sum(f[s[a]], (a, 1, N))",
    "== Sum(P(a, b)*f[b], (b, 1, N), (a, 1, N))",
    "== Sum(f[b], (b, 1, N))",
    assume=["ForAll(1 <= s[a] <= N, (a, 1, N))", "ForAll(Sum(P(a, b), (a, 1, N)) == 1, (b, 1, N))"],
    title="A sum does not depend on the order of its terms",
)

problem = theorem1.given(
    vars={
        "p": "sequence",
        "X": "sequence(matrix(n, d))",
        "x_te": "sequence(vector(d))",
        "y": "sequence(vector(n))",
        "y_te": "sequence",
        "c": "sequence",
        "q": "function(integer, integer, matrix(n, d), vector(d), real)",
        "A": "function(integer, vector(d), matrix(n, d), vector(n), real)",
        "L_cal": "function(real, real, real)",
        "U": "sequence(matrix(d, d))",
        "s": "sequence(sequence(integer))",
        **dict.fromkeys(("J", "K", "Z", "g", "j", "z"), "integer"),
    },
    let={
        # The labels are drawn at input number a, as it is or rotated by U[g].
        "ell(a, j, v)": "Sum(q(j, k, X[a], x_te[a])*L_cal(v, y_te[k]), (k, 1, K))",
        "ell_U(g, a, j, v)": "Sum(q(j, k, X[a] @ U[g].T, U[g] @ x_te[a])*L_cal(v, y_te[k]), (k, 1, K))",
        # The algorithm sees it likewise.
        "P(a, j, z)": "A(z, x_te[a], X[a], y[j])",
        "P_U(g, a, j, z)": "A(z, U[g] @ x_te[a], X[a] @ U[g].T, y[j])",
        "L(a)": "Sum(P(a, j, z)*ell(a, j, c[z]), (z, 1, Z), (j, 1, J))",
        "L_q": "Sum(p[a]*L(a), (a, 1, N))",
        "L_U(g)": "Sum(p[a]*P(a, j, z)*ell_U(g, a, j, c[z]), (z, 1, Z), (j, 1, J), (a, 1, N))",
        "invariant(g)": "ForAll(P_U(g, a, j, z) == P(a, j, z), (z, 1, Z), (j, 1, J), (a, 1, N))",
        # The inputs' law is symmetric: U[g] moves input a to input s[g][a], which is just as likely.
        "moves(g)": "ForAll(X[a] @ U[g].T == X[s[g][a]], (a, 1, N))"
        " and ForAll(U[g] @ x_te[a] == x_te[s[g][a]], (a, 1, N))",
        "permutes(g)": "ForAll(1 <= s[g][a] <= N, (a, 1, N))"
        " and ForAll(Sum(KroneckerDelta(b, s[g][a]), (a, 1, N)) == 1, (b, 1, N))",
        "preserves(g)": "ForAll(p[s[g][a]] == p[a], (a, 1, N))",
    },
)
problem.chain(  # printed
    "theorem1.rotated-loss",
    "L_U(g)",
    "== Sum(p[a]*P_U(g, a, j, z)*ell_U(g, a, j, c[z]), (z, 1, Z), (j, 1, J), (a, 1, N))",
    "== Sum(p[a]*L(s[g][a]), (a, 1, N))",
    "== Sum(p[s[g][a]]*L(s[g][a]), (a, 1, N))",
    "== L_q",
    assume=["invariant(g)", "moves(g)", "permutes(g)", "preserves(g)"],
    title="The loss is the same on every rotated problem, for finite groups",
    where=WHERE,
    note=f"{FINITE} The rotation U[g] takes input number a to number s[g][a]; that it is orthogonal is not"
    " needed.",
)

mixture = problem.given(
    vars={"G": "integer", "h": "sequence", "y_star": "function(integer, integer, real)"},
    let={
        # The posterior loss of the prediction v, times the probability of the labels y[j].
        "R(a, j, v)": "Sum(h[g]*ell_U(g, a, j, v), (g, 1, G))",
        "R_A(a, j)": "Sum(P(a, j, z)*R(a, j, c[z]), (z, 1, Z))",
        "L_B": "Sum(p[a]*R(a, j, y_star(a, j)), (j, 1, J), (a, 1, N))",
    },
    assume=[
        "ForAll(p[a] >= 0, (a, 1, N))",
        "ForAll(P(a, j, z) >= 0, (z, 1, Z), (j, 1, J), (a, 1, N))",
        "ForAll(Sum(P(a, j, z), (z, 1, Z)) == 1, (j, 1, J), (a, 1, N))",
        "ForAll(R(a, j, y_star(a, j)) <= R(a, j, c[z]), (z, 1, Z), (j, 1, J), (a, 1, N))",
    ],
)
mixture.claim(  # ours
    "theorem1.posterior-loss",
    "ForAll(R_A(a, j) >= R(a, j, y_star(a, j)), (j, 1, J), (a, 1, N))",
    title="Whatever it sees, the algorithm has at least the least posterior loss",
    where=WHERE,
)
mixture.chain(  # ours
    "theorem1.bayes-optimal",
    "Sum(h[g]*L_U(g), (g, 1, G))",
    "== Sum(p[a]*R_A(a, j), (j, 1, J), (a, 1, N))",
    ">= L_B",
    title="No algorithm beats the Bayes predictor on the symmetrised problem",
    where=WHERE,
)
mixture.theorem(  # printed
    "theorem1",
    "L_q >= L_B",
    assume=[
        "Sum(h[g], (g, 1, G)) == 1",
        "ForAll(invariant(g) and moves(g) and permutes(g) and preserves(g), (g, 1, G))",
    ],
    title="For finite groups: the lower bound for invariant algorithms",
    where=WHERE,
    note=f"{FINITE} Rotation U[g] has probability h[g], and y_star minimises the posterior loss.",
)

# Proofs: what each claim follows from, and hints to the prover.
theorem1.proof("theorem1.reordering.2", hiding=["P"])
theorem1.proof("theorem1.rotated-loss.1", hiding=["P", "P_U", "ell_U", "moves", "permutes", "preserves"])
theorem1.proof("theorem1.rotated-loss.2", hiding=["invariant", "permutes", "preserves"])
theorem1.proof("theorem1.rotated-loss.3", hiding=["L", "invariant", "moves", "permutes"])
theorem1.proof(
    "theorem1.rotated-loss.4",
    cites=[cite("theorem1.reordering", f="Lambda(a, p[a]*L(a))", s="s[g]")],
    hiding=["L", "invariant", "moves", "preserves"],
)
theorem1.proof("theorem1.posterior-loss", hiding=["P", "R"])
theorem1.proof("theorem1.bayes-optimal.1", hiding=["P", "ell_U"])
theorem1.proof("theorem1.bayes-optimal.2", cites=["theorem1.posterior-loss"], hiding=["P", "R", "R_A"])
theorem1.proof(
    "theorem1",
    cites=[cite("theorem1.rotated-loss", forall="g"), "theorem1.bayes-optimal"],
    hiding=[
        "invariant",
        "moves",
        "permutes",
        "preserves",
        "L_q",
        "L_U",
        "L_B",
        "R",
        "R_A",
        "P",
        "P_U",
        "ell_U",
        "L",
    ],
    by=[lemma("Sum(h[g]*L_U(g), (g, 1, G)) == Sum(h[g]*L_q, (g, 1, G))")],
)
