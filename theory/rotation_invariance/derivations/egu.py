"""Appendix B: the two weights of EGU± from their difference, and update (4) as a series in the rate."""

from sympy import Eq, exp, solve, symbols

from proofs_check import Section

eta, beta, v_plus, v_minus = symbols("eta beta v_plus v_minus", positive=True)
w, g = symbols("w g", real=True)  # one coordinate of the weights, and of the gradient

EQUATIONS = [Eq(v_plus * v_minus, beta**2), Eq(w, v_plus - v_minus)]
roots = solve(EQUATIONS, [v_plus, v_minus], dict=True, check=False, simplify=False)
# No root is ever 0, so its sign at w = 0 is its sign everywhere.
(weights,) = (root for root in roots if root[v_plus].subs(w, 0).is_positive)
V_PLUS, V_MINUS = weights[v_plus], weights[v_minus]

EXACT_STEP = V_PLUS * exp(-eta * g) - V_MINUS * exp(eta * g)
SERIES = EXACT_STEP.series(eta, 0, 2)
UPDATE = SERIES.removeO()

derived = Section("Approximated EGU±, as SymPy derives it")
derived.parts(
    "egu.derived-weights",
    Eq(v_plus, V_PLUS),
    Eq(v_minus, V_MINUS),
    assume=EQUATIONS,
    title="Both weights from their difference",
)
derived.claim("egu.derived-series", Eq(EXACT_STEP, SERIES), title="One step of EGU±, to first order")
derived.chain(
    "egu.derived-update",
    UPDATE,
    "== w - eta*sqrt(w**2 + 4*beta**2)*g",
    title="The first order is update (4)",
)
