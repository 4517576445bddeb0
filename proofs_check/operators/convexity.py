"""Classes of real functions of one number or one vector, their gradients, and convex sets."""

from __future__ import annotations

from proofs_check.operators.records import EVERYWHERE, Operator

#: The first operand of each is the function.
OF_FUNCTIONS = (
    Operator(name="convex", domain=EVERYWHERE, calls=("Convex",)),
    Operator(name="strongly_convex", domain=EVERYWHERE, arity=(2,), calls=("StronglyConvex",)),
    # Everywhere, or at its second operand.
    Operator(name="differentiable", domain=EVERYWHERE, arity=(1, 2), calls=("Differentiable",)),
    Operator(name="smooth", domain=EVERYWHERE, arity=(2,), calls=("Smooth",)),
    Operator(name="lipschitz", domain=EVERYWHERE, arity=(2,), calls=("Lipschitz",)),
    Operator(name="grad", domain="Differentiable(x, y)", arity=(2,), calls=("grad",)),
    # Of (f, x, s): f(u) >= f(x) + <s, u - x> - o(|u - x|). If f is convex, the last term can be left out.
    Operator(name="subgradient", domain=EVERYWHERE, arity=(3,), calls=("Subgradient",)),
)
OF_SETS = (
    Operator(name="contains", domain=EVERYWHERE, arity=(2,), calls=("Contains",)),
    Operator(name="project", domain=EVERYWHERE, arity=(2,), calls=("project",)),
)
OPERATORS = (*OF_FUNCTIONS, *OF_SETS)
FUNCTION_OPS = frozenset(it.name for it in OF_FUNCTIONS)
#: These speak of the function only near their second operand, if they have one.
AT_A_POINT = frozenset({"grad", "differentiable", "subgradient"})
CONVEXITY_OPS = frozenset(it.name for it in OPERATORS)

_CHORD = "ForAll(Implies(0 <= t <= 1, f(t*x + (1 - t)*y) <= t*f(x) + (1 - t)*f(y){}), (t, real), {{pair}})"
#: What it means for `f` to be in a class, with the constant `c`. `pair` quantifies over x and y.
MEANINGS = {
    "convex": _CHORD.format(""),
    "strongly_convex": _CHORD.format(" - c/2*t*(1 - t)*norm(x - y)**2"),
    "smooth": "Differentiable(f) and ForAll(norm(grad(f, x) - grad(f, y)) <= c*norm(x - y), {pair})",
    "lipschitz": "ForAll(Abs(f(x) - f(y)) <= c*norm(x - y), {pair})",
}
