"""Section 2.3: the risk of ridge regression, from the bias and the variance of its estimator."""

from sympy import Eq, Identity, MatrixExpr, MatrixSymbol, Symbol, factor, symbols, trace

from proofs_check import Section

d, m = symbols("d m", integer=True)
sigma = Symbol("sigma", positive=True)
X, w, xi = MatrixSymbol("X", m * d, d), MatrixSymbol("w", d, 1), MatrixSymbol("xi", m * d, 1)

DESIGN = Eq(X.T * X, m * d * Identity(d))
PENALTY = sigma**2 * d


def on_the_design(matrix: MatrixExpr) -> MatrixExpr:
    return matrix.subs(*DESIGN.args).doit()


# The estimator is A y, for the labels y = X w + xi. The target w has norm 1, and xi is N(0, sigma^2 I).
regularised = X.T * X + PENALTY * Identity(d)
A = on_the_design(regularised).inverse() * X.T
bias = on_the_design(A * X * w - w)

SQUARED_BIAS = factor(trace(bias.T * bias).subs(trace(w.T * w), 1))
VARIANCE = factor(sigma**2 * trace(on_the_design(A * A.T)))
RISK = factor(SQUARED_BIAS + VARIANCE)
#: Theorem 2: no rotation-invariant algorithm does better.
LOWER_BOUND = (d - 1) / d * RISK

derived = Section(
    "Ridge regression, as SymPy derives it",
    vars={"w": "vector(d)", "xi": "normal_vector(d*m, sigma**2)", "sigma": "real"},
    let={
        "w_hat": regularised.inverse() * X.T * (X * w + xi),
        "w_bar": regularised.inverse() * X.T * X * w,  # its mean: it is linear in xi
        "squared_bias": "norm(w_bar - w)**2",
        "variance": "Expectation(norm(w_hat - w_bar)**2)",
        "risk": "Expectation(norm(w_hat - w)**2)",
    },
    assume=[d >= 1, m >= 1, DESIGN, "norm(w) == 1"],
)
derived.claim("ridge.derived-bias", Eq(Symbol("squared_bias"), SQUARED_BIAS), title="The squared bias")
derived.claim("ridge.derived-variance", Eq(Symbol("variance"), VARIANCE), title="The variance")
derived.claim("ridge.derived-risk", Eq(Symbol("risk"), RISK), title="The risk, at every target of norm 1")
