"""Notions that authors reach for and the language lacks, each with the nearest thing that works."""

from __future__ import annotations

from proofs_check.errors import InputError

_INDEPENDENCE = (
    "variables of the types normal, normal_vector and sphere are independent of all else; of others, assume "
    "what the step uses, such as Expectation(X*Y) == Expectation(X)*Expectation(Y)"
)
_CONDITIONING = "condition on an event A with Expectation(X, A), or state one step with the past as constants"
_LAW = "declare it `random`, and assume what the step uses, such as "
_OPTIMUM = "declare the point z, and assume ForAll(f(z) <= f(u), (u, vector(d)))"
_NEAREST = {
    "independent iid": _INDEPENDENCE,
    "subgaussian": "assume ForAll(Expectation(exp(s*X)) <= exp(v*s**2/2), (s, real))",
    "filtration measurable martingale adapted": _CONDITIONING,
    "bernoulli": "declare an `event` A, assume Probability(A) == p, and write Indicator(A)",
    "rademacher": _LAW + "X**2 == 1 and Expectation(X) == 0",
    "uniform": _LAW + "a <= X <= b and Expectation(X) == (a + b)/2",
    "exponential poisson geometric laplace": _LAW + "X >= 0 and Expectation(X) == m",
    "complex": "declare its real and imaginary parts",
    "argmin argmax": _OPTIMUM,
    "prox": "declare the point p, and assume "
    "ForAll(f(p) + norm(p - x)**2/2 <= f(u) + norm(u - x)**2/2, (u, vector(d)))",
    "concave": "write Convex(Lambda(x, -f(x)))",
    "hessian hess": "bound the curvature with Smooth(f, L) and StronglyConvex(f, mu)",
    "conjugate": "write Sup(dot(y, u) - f(u), (u, vector(d)))",
    "bregman": "write f(x) - f(y) - dot(grad(f, y), x - y)",
    "diameter diam": "assume norm(x - y) <= D of the points that the step uses",
    "rank pinv kron": "declare the result, and assume the equations that the step uses",
    "sqrtm": "declare R as psd(d), and assume R @ R == A",
}
NEAREST = {name: advice for names, advice in _NEAREST.items() for name in names.split()}


def refuse_if_unsupported(name: str) -> None:
    """For a name that is neither declared nor part of the language."""
    if advice := NEAREST.get(name.lower().replace("_", "")):
        raise InputError(f"`{name}` is not supported: {advice}")
