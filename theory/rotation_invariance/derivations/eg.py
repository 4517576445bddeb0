"""Appendix A: the weights of EG± after one step, and a bound on its mean error that implies Theorem 5."""

from sympy import Eq, Expr, MatrixSymbol, Rational, Sum, Symbol, exp, solve, symbols

from proofs_check import Section, cite

d, m, j = symbols("d m j", integer=True)
sigma, eta = symbols("sigma eta", positive=True)
w, t = symbols("w t", real=True)
zeta = MatrixSymbol("zeta", d, 1)  # the noise in the gradient; SymPy counts its entries from 0


def stepped(target: Expr) -> tuple[Expr, Expr]:
    """v+ and v- of a coordinate, before they are normalised. All start equal, so the start cancels."""
    gradient = ((w - target) ** 2).diff(w).subs(w, 0).factor()  # (5)
    return exp(-eta * gradient), exp(eta * gradient)


def first_weights(own_noise: Expr, other_noise: Expr) -> tuple[Expr, Expr, Expr]:
    """Those of the first coordinate, and the sum of all."""
    plus, minus = stepped(1 + own_noise)
    return plus, minus, plus + minus + Sum(sum(stepped(other_noise)), (j, 2, d))


plus, minus, total = first_weights(zeta[0, 0], zeta[j - 1, 0])
V_PLUS, V_MINUS = plus / total, minus / total

# The error is at most 2 (1 - v+ + v-). While all noise is below 1/4, the worst is -1/4 in the first
# coordinate and 1/4 in the others.
LIMIT = Rational(1, 4)
plus, minus, total = first_weights(-LIMIT, LIMIT)
ON_EVENT = (2 / total * (total - plus + minus)).doit()

# Chernoff's bound at its best t, for each of the 2d tails. Off the event the error is 4 at most.
exponent = t**2 / 2 * sigma**2 / (m * d) - t * LIMIT
(best,) = solve(exponent.diff(t), t, check=False, simplify=False)
OFF_EVENT = 2 * d * exp(exponent.subs(t, best))
BOUND = ON_EVENT + 4 * OFF_EVENT

derived = Section(
    "EG± after one step, as SymPy derives it",
    vars={"d": "integer", "m": "integer", "sigma": "real", "eta": "real", "g": "vector(d)", "w": "vector(d)"},
    let={
        "e_1": "basis(1, d)",
        "e(w)": "norm(w - e_1)**2",
        "N(g)": "Sum(1/(2*d)*exp(-eta*g[j]) + 1/(2*d)*exp(eta*g[j]), (j, 1, d))",
        "v_2_plus(g)": "1/(2*d)*exp(-eta*g)/N(g)",
        "v_2_minus(g)": "1/(2*d)*exp(eta*g)/N(g)",
        "w_2(g)": "v_2_plus(g) - v_2_minus(g)",
    },
    assume=["d >= 1", "m >= 1", "sigma > 0", "eta > 0"],
)
AFTER_ONE_STEP = {
    "g_1": "2*(-e_1 - zeta)",
    "v_plus": "v_2_plus(g_1)[1]",
    "v_minus": "v_2_minus(g_1)[1]",
    "e_2": "e(w_2(g_1))",
    "E_cal": "ForAll(Abs(zeta[j]) < 1/4, (j, 1, d))",
}
fixed = derived.given(vars={"zeta": "vector(d)"}, let=AFTER_ONE_STEP)
fixed.parts(
    "eg.derived-weights",
    Eq(Symbol("v_plus"), V_PLUS),
    Eq(Symbol("v_minus"), V_MINUS),
    title="The first weights after one step",
)
fixed.given(let={"worst": ON_EVENT}).claim(
    "eg.derived-on-event", "worst >= 0 and Implies(E_cal, e_2 <= worst)", title="The error at the worst noise"
)
derived.given(
    vars={"zeta": "normal_vector(d, sigma**2/(m*d))"}, let=AFTER_ONE_STEP | {"worst": ON_EVENT}
).chain(
    "eg.derived-bound",
    "Expectation(e_2)",
    "<= worst + 4*Probability(not E_cal)",
    ("<=", BOUND),
    "<= 2*d*exp(-eta) + 8*d*exp(-m*d/(32*sigma**2))",
    title="The mean error, and from it the bound of Theorem 5",
)

# Proofs: what each claim follows from, and hints to the prover.
derived.proof("eg.derived-weights", cites=["eg.first-step"], hiding=["v_plus", "v_minus"])
derived.proof(
    "eg.derived-on-event",
    cites=["eg.first-weights", "theorem5.first-weight"],
    hiding=["v_plus", "v_minus", "e_2"],
)
derived.proof(
    "eg.derived-bound.1",
    cites=["eg.derived-on-event", "eg.error-at-most-four"],
    hiding=["e_2", "E_cal", "worst"],
)
derived.proof("eg.derived-bound.2", cites=["eg.tail.2"], hiding=["E_cal"])
derived.proof("eg.derived-bound.3", cites=[cite("theorem5.in-q", q="exp(-eta)"), "eg.error-simplified"])
