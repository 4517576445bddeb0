"""Notions that authors reach for and the language lacks, each with the nearest thing that works."""

from __future__ import annotations

from proofs_check.errors import InputError

_LAW = "declare it `random`, and assume what the step uses, such as "
_OPTIMUM = "declare the point z, and assume ForAll(f(z) <= f(u), (u, vector(d)))"
_NEAREST = {
    "martingale adapted": "with a filtration F, write Measurable(X[t], F[t]) "
    "and Expectation(X[t + 1], F[t]) == X[t]",
    "poisson geometric laplace": _LAW + "X >= 0 and Expectation(X) == m",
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
