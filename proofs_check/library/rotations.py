"""Haar measure, the sphere, and changes of law (notes/haar.md)."""

from proofs_check.library.fact import Fact

_HAAR = {"U": "haar(d)", "R": "orthogonal(d)", "f": "function(matrix(d, d), real)"}
_ON_VECTORS = "function(vector(d), real)"
_TANGENTIAL = "(dot(a, b) - dot(a, w)*dot(b, w))*g(dot(b, w))"

AXIOMS = {
    "haar_invariant": Fact(
        "Haar measure is invariant on both sides, and under inversion",
        vars=_HAAR,
        assume=["Integrable(f(U))"],
        claim="Expectation(f(R @ U)) == Expectation(f(U @ R)) == Expectation(f(U.T)) == Expectation(f(U))",
    ),
    "haar_direction": Fact(
        "A Haar matrix takes a unit vector to a uniform point on the sphere",
        vars={"U": "haar(d)", "w": "sphere(d)", "a": "vector(d)", "f": _ON_VECTORS},
        assume=["dot(a, a) == 1", "Integrable(f(U @ a))"],
        claim="Expectation(f(U @ a)) == Expectation(f(w))",
    ),
    "sphere_by_parts": Fact(
        "Integration by parts on the sphere, for a function of one direction",
        vars={"w": "sphere(d)", "a": "vector(d)", "b": "vector(d)"}
        | dict.fromkeys("fg", "function(real, real)"),
        assume=["ForAll(grad(f, t) == g(t), (t, real))", f"Integrable({_TANGENTIAL})"],
        claim=f"Expectation({_TANGENTIAL}) == (d - 1)*Expectation(dot(a, w)*f(dot(b, w)))",
    ),
    "normal_shift": Fact(
        "The density of a shifted Gaussian vector (Cameron and Martin)",
        vars={"v": "real", "z": "normal_vector(d, v)", "a": "vector(d)", "f": _ON_VECTORS},
        assume=["v > 0", "Integrable(f(a + z))"],
        claim="Expectation(f(a + z)) == Expectation(f(z)*exp((2*dot(a, z) - dot(a, a))/(2*v)))",
    ),
    "same_law": Fact(
        "The distribution function determines every mean",
        vars={"X": "measurable", "Y": "measurable", "f": "function(real, real)"},
        assume=["ForAll(Probability(X <= t) == Probability(Y <= t), (t, real))", "Integrable(f(X))"],
        claim="Expectation(f(X)) == Expectation(f(Y))",
    ),
}
_TERMS = {"lo": "integer", "hi": "integer", "X": "sequence(measurable)"}
THEOREMS = {
    "haar_moments": Fact(
        "The first two moments of Haar measure",
        vars={"U": "haar(d)", "A": "matrix(d, d)"},
        claim="Expectation(U) == 0 and Expectation(U @ A @ U.T) == trace(A)/d*eye(d)"
        " and Expectation(U @ A @ U) == A.T/d",
    ),
    "expectation_of_sum": Fact(
        "The mean of a finite sum",
        vars=_TERMS,
        assume=["ForAll(Integrable(X[k]), (k, lo, hi))"],
        claim="Expectation(Sum(X[k], (k, lo, hi))) == Sum(Expectation(X[k]), (k, lo, hi))",
    ),
    "summand_integrable": Fact(
        "The terms of an integrable sum are integrable, if none is negative",
        vars=_TERMS,
        assume=["ForAll(Surely(X[k] >= 0), (k, lo, hi))", "Integrable(Sum(X[k], (k, lo, hi)))"],
        claim="ForAll(Integrable(X[j]), (j, lo, hi))",
    ),
}
