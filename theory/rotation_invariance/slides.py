"""The slides on priming: the three updates, the spindly network, least squares and Hoff's lemma."""

from proofs_check import Section, cite, lemma

slides = Section("The slides on priming")

example = slides.given(
    vars={"x": "vector(d)", "y": "real", "eta": "real", "w": "vector(d)", "u": "vector(d)", "s": "real"},
    let={"L(w)": "(dot(x, w) - y)**2/2", "g(w)": "(dot(w, x) - y)*x"},
    assume=["eta > 0"],
)

entropy = slides.given(vars={"eta": "real", "c": "real"}, assume=["c > 0"])
entropy.given(
    vars={"u": "real", "w": "real", "g": "real"},
    let={"f(u)": "u*log(u/w) - u + w + eta*g*u", "v": "c*w*exp(-eta*g)"},
).claim(  # ours
    "slides.entropy-tangent",
    "f(u) >= f(v) + log(c)*(u - v)",
    assume=["u > 0", "w > 0"],
    title="Relative entropy lies above its tangent",
)
entropy.given(
    vars=dict.fromkeys(("u", "w", "g"), "vector(d)"),
    let={
        "F_EG(u)": "Sum(u[i]*log(u[i]/w[i]) - u[i] + w[i] + eta*g[i]*u[i], (i, 1, d))",
        "v": "c*w*exp(-eta*g)",
    },
).claim(  # ours
    "slides.entropy",
    "F_EG(u) >= F_EG(v) + log(c)*Sum(u[i] - v[i], (i, 1, d))",
    assume=["ForAll(w[i] > 0, (i, 1, d))", "ForAll(u[i] > 0, (i, 1, d))"],
    title="The same, summed over the features",
)
example.given(
    let={
        "grad_L": "Array(Subs(Derivative(L(w + s*basis(i, d)), s), s, 0), (i, 1, d))",
        "w_GD": "w - eta*g(w)",
        "w_EGU": "w*exp(-eta*g(w))",
        "Z": "Sum(w_EGU[j], (j, 1, d))",
        "w_EG": "w_EGU/Z",
        "F_GD(u)": "norm(u - w)**2/2 + eta*dot(g(w), u)",
        "F_EG(u)": "Sum(u[i]*log(u[i]/w[i]) - u[i] + w[i] + eta*g(w)[i]*u[i], (i, 1, d))",
    }
).parts(  # printed
    "slides.updates",
    "grad_L == g(w)",
    "F_GD(u) == F_GD(w_GD) + norm(u - w_GD)**2/2",
    "Implies(ForAll(w[i] > 0, (i, 1, d)) and ForAll(u[i] > 0, (i, 1, d)), F_EG(w_EGU) <= F_EG(u))",
    "Implies(ForAll(w[i] > 0, (i, 1, d)) and ForAll(u[i] > 0, (i, 1, d)) and Sum(u[i], (i, 1, d)) == 1,"
    " Z > 0 and Sum(w_EG[i], (i, 1, d)) == 1 and F_EG(w_EG) <= F_EG(u))",
    title="GD, EGU and EG follow from the square loss",
    where="Slides, the updates",
    note="Each update minimises the linearised loss plus a distance from w: the squared distance for GD, and"
    " relative entropy for EGU and, on the simplex, for EG.",
)

spindly = example.given(vars={"i": "integer"}, assume=["1 <= i <= d"])
spindly.claim(  # printed
    "slides.spindly-step",
    "u[i]**2*exp(-eta*g(u*u)[i]) == (u[i] - eta*g(u*u)[i]*u[i])**2 + O(eta**2)",
    title="One spindly step against one EGU step",
    where="Slides, EGU and the spindly network",
    note="The sign for `approximately` is read as agreement of the weights `u*u` to first order in the rate.",
)
spindly.claim(  # our repair
    "slides.spindly-step.repaired",
    "u[i]**2*exp(-eta*g(u*u)[i]) == (u[i] - eta/2*g(u*u)[i]*u[i])**2 + O(eta**2)",
    note="Squaring doubles the step, so the spindly net needs half the rate. A slip: no conclusion"
    " depends on it.",
)

spindly.claim(  # printed
    "slides.flow-equivalence",
    "Subs(Derivative(log((u[i] + s*(-g(u*u)[i]*u[i]))**2), s), s, 0) == -eta*g(u*u)[i]",
    assume=["u[i] != 0"],
    title="The EGU flow and the spindly flow",
    where="Slides, EGU and the spindly network",
    note="Equivalence is read as: while u follows its flow, `u*u` follows that of EGU, on the same clock.",
)
spindly.claim(  # our repair
    "slides.flow-equivalence.repaired",
    "Subs(Derivative(log((u[i] + s*(-eta/2*g(u*u)[i]*u[i]))**2), s), s, 0) == -eta*g(u*u)[i]",
    assume=["u[i] != 0"],
    note="The spindly flow lacks the factor `eta/2`. A slip: the printed flows trace one path at"
    " different speeds.",
)

zero = slides.given(vars={"A": "matrix(k, l)"}, assume=["A == 0"])
zero.given(vars={"B": "matrix(j, k)"}).claim(  # ours
    "slides.times-zero",
    "B @ A == 0",
    title="A matrix times zero",
)
zero.given(vars={"B": "matrix(l, j)"}).claim(  # ours
    "slides.zero-times",
    "A @ B == 0",
    title="Zero times a matrix",
)
zero.given(vars={"v": "vector(l)"}).claim(  # ours
    "slides.zero-on-vector",
    "A @ v == 0",
    title="Zero times a vector",
)

# B is the pseudo-inverse of A. Each claim assumes two of Penrose's four equations.
pair = slides.given(vars={"A": "matrix(k, l)", "B": "matrix(l, k)"})
pair.claim(  # ours
    "slides.projection",
    "A.T @ A @ B - A.T == 0",
    assume=["A @ B @ A - A == 0", "(A @ B).T - A @ B == 0"],
    title="The pseudo-inverse solves the normal equations",
)
pair.claim(  # ours
    "slides.row-space",
    "A.T @ (B.T @ B) - B == 0",
    assume=["B @ A @ B - B == 0", "(B @ A).T - B @ A == 0"],
    title="Its columns lie in the row space",
)
pair.claim(  # ours
    "slides.coprojection",
    "B @ A @ A.T - A.T == 0",
    assume=["A @ B @ A - A == 0", "(B @ A).T - B @ A == 0"],
    title="The pseudo-inverse inverts a matrix on its row space",
)
batch = slides.given(
    vars={"X": "matrix(n, d)", "y": "vector(n)", "w": "vector(d)", "X_dagger": "matrix(d, n)"},
    let={"L(w)": "norm(X @ w - y)**2"},
)
slides.given(vars={"a": "vector(n)", "b": "vector(n)"}).claim(  # ours
    "slides.norm-tangent",
    "norm(b)**2 >= norm(a)**2 + 2*dot(a, b - a)",
    title="The squared norm lies above its tangent",
)
batch.given(vars={"v": "vector(d)"}).claim(  # ours
    "slides.normal-equations",
    "L(v) <= L(w)",
    assume=["X.T @ (X @ v - y) == 0"],
    title="A solution of the normal equations minimises the square loss",
)
batch.claim(  # ours
    "slides.residual",
    "X.T @ (X @ (X_dagger @ y) - y) == 0",
    assume=["X.T @ X @ X_dagger - X.T == 0"],
    title="The pseudo-inverse gives such a solution",
)
batch.claim(  # ours
    "slides.gram-symmetric",
    "(X.T @ X).T - X.T @ X == 0",
    title="The Gram matrix is symmetric",
)
gram = batch.given(vars=dict.fromkeys(("S", "S_dagger", "Q"), "matrix(d, d)") | {"N": "matrix(n, n)"})
gram.claim(  # ours
    "slides.in-the-range",
    "S @ (X_dagger @ N) - X_dagger == 0",
    assume=["S @ X_dagger - X.T == 0", "X.T @ N - X_dagger == 0"],
    title="The pseudo-inverse lies in the range of the Gram matrix S",
)
gram.claim(  # ours
    "slides.gram-fixed",
    "Q @ S - S == 0",
    assume=["Q @ S.T - S.T == 0", "S.T - S == 0"],
    title="The row space of S is its range",
)
gram.given(vars={"M": "matrix(d, n)"}).claim(  # ours
    "slides.range-fixed",
    "Q @ X_dagger - X_dagger == 0",
    assume=["Q @ S - S == 0", "S @ M - X_dagger == 0"],
    title="What fixes S fixes all of its range",
)
gram.claim(  # ours
    "slides.gram",
    "X_dagger == S_dagger @ X.T",
    assume=["S @ X_dagger - X.T == 0", "S_dagger @ S @ X_dagger - X_dagger == 0"],
    title="Solving the normal equations on that range",
)
batch.given(
    vars={"S_dagger": "matrix(d, d)"},
    let={"S": "X.T @ X"},
    assume=[
        "X @ X_dagger @ X - X == 0",
        "X_dagger @ X @ X_dagger - X_dagger == 0",
        "(X @ X_dagger).T - X @ X_dagger == 0",
        "(X_dagger @ X).T - X_dagger @ X == 0",
        "S @ S_dagger @ S - S == 0",
        "S_dagger @ S @ S_dagger - S_dagger == 0",
        "(S @ S_dagger).T - S @ S_dagger == 0",
        "(S_dagger @ S).T - S_dagger @ S == 0",
    ],
).parts(  # printed
    "slides.least-squares",
    "L(X_dagger @ y) <= L(w)",
    "X_dagger == S_dagger @ X.T",
    title="Least squares by the pseudo-inverse",
    where="Slides, least squares",
    note="Each pseudo-inverse is given by Penrose's four equations, so X may have any shape and rank.",
)

slides.given(
    vars={"x": "vector(n)", "y": "vector(n)", "r": "real"},
    let={"p": "dot(x, y)/norm(x)**2"},
    assume=["norm(x) != 0"],
).claim(  # printed
    "slides.priming-one-dim",
    "norm(x*r - y)**2 == norm(x*p - y)**2 + (r - p)**2*norm(x)**2",
    title="The prime factor of one feature",
    where="Slides, priming",
    note="x is a column of X. The identity shows that p, and nothing else, minimises the loss. Of the"
    " slide's two copies one has a dagger in the numerator, read as the other's transpose.",
)

slides.given(
    vars={"w": "vector(d)", "u": "vector(d)", "v": "vector(d)"},
    let={
        "u_star": "Array(sqrt(Abs(w[i])), (i, 1, d))",
        "v_star": "Array(sign(w[i])*sqrt(Abs(w[i])), (i, 1, d))",
        "l_1": "Sum(Abs(w[i]), (i, 1, d))",
    },
).parts(  # printed
    "slides.hoff",
    "Implies(u*v == w, (norm(u)**2 + norm(v)**2)/2 >= l_1)",
    "u_star*v_star == w",
    "(norm(u_star)**2 + norm(v_star)**2)/2 == l_1",
    title="Hoff's lemma",
    where="Slides, Hoff's lemma",
    note="The extraction has only the lemma's name. This is its usual form: a lower bound, and a pair"
    " that attains it.",
)

# Proofs: what each claim follows from, and hints to the prover.
slides.proof(
    "slides.entropy-tangent",
    by=[
        lemma("log(v/w) == log(c) - eta*g"),
        lemma("u*log(u/v) >= u - v"),
        lemma("log(u/w) == log(u/v) + log(v/w)"),
    ],
)
slides.proof(
    "slides.entropy", cites=[cite("slides.entropy-tangent", u="u[i]", w="w[i]", g="g[i]", forall="i")]
)
slides.proof("slides.updates.3", cites=[cite("slides.entropy", g="g(w)", c=1)], hiding=["g"])
slides.proof("slides.updates.4", cites=[cite("slides.entropy", g="g(w)", c="1/Z")], hiding=["g"])
slides.proof("slides.projection", cites=[cite("slides.times-zero", B="A.T", A="(A @ B).T - A @ B")])
slides.proof("slides.row-space", cites=[cite("slides.zero-times", A="(B @ A).T - B @ A", B="B")])
slides.proof("slides.coprojection", cites=[cite("slides.zero-times", A="(B @ A).T - B @ A", B="A.T")])
slides.proof(
    "slides.normal-equations",
    cites=[cite("slides.norm-tangent", a="X @ v - y", b="X @ w - y")],
    by=[lemma("dot(w - v, X.T @ (X @ v - y)) == 0")],
)
slides.proof("slides.residual", cites=[cite("slides.zero-on-vector", A="X.T @ X @ X_dagger - X.T", v="y")])
slides.proof("slides.in-the-range", cites=[cite("slides.zero-times", A="S @ X_dagger - X.T", B="N")])
slides.proof("slides.gram-fixed", cites=[cite("slides.times-zero", B="Q", A="S.T - S")])
slides.proof(
    "slides.range-fixed",
    cites=[
        cite("slides.times-zero", B="Q", A="S @ M - X_dagger"),
        cite("slides.zero-times", A="Q @ S - S", B="M"),
    ],
)
slides.proof("slides.gram", cites=[cite("slides.times-zero", B="S_dagger", A="S @ X_dagger - X.T")])
slides.proof(
    "slides.least-squares.1",
    cites=[
        cite("slides.projection", A="X", B="X_dagger"),
        "slides.residual",
        cite("slides.normal-equations", v="X_dagger @ y"),
    ],
)
slides.proof(
    "slides.least-squares.2",
    cites=[
        cite("slides.projection", A="X", B="X_dagger"),
        cite("slides.row-space", A="X", B="X_dagger"),
        "slides.gram-symmetric",
        cite("slides.coprojection", A="S", B="S_dagger"),
        cite("slides.gram-fixed", Q="S_dagger @ S"),
        cite("slides.in-the-range", N="X_dagger.T @ X_dagger"),
        cite("slides.range-fixed", Q="S_dagger @ S", M="X_dagger @ (X_dagger.T @ X_dagger)"),
        "slides.gram",
    ],
)
