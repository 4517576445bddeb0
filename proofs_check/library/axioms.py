"""What is taken on trust. Each is tested at many points, and each side condition is shown to be needed."""

from proofs_check.library import analysis, convexity, probability, rotations
from proofs_check.library.fact import Fact
from proofs_check.library.matrix_axioms import MATRIX_AXIOMS

RANGE = {"lo": "integer", "hi": "integer"}
NORMAL = {"mu": "real", "v": "real", "t": "real", "Z": "normal(mu, v)"}

AXIOMS = {
    "product_step": Fact(
        "The last factor of a product",
        vars={**RANGE, "a": "sequence"},
        claim="Product(a[k], (k, lo, hi))"
        " == Piecewise((Product(a[k], (k, lo, hi - 1))*a[hi], hi >= lo), (1, True))",
    ),
    "recursion_step": Fact(
        "The last step of a recursion",
        vars={**RANGE, "start": "real", "f": "function(integer, real, real)"},
        claim="Implies(hi < lo, Iterate(f(k, x), (x, start), (k, lo, hi)) == start)"
        " and Implies(hi >= lo, Iterate(f(k, x), (x, start), (k, lo, hi))"
        " == f(hi, Iterate(f(k, x), (x, start), (k, lo, hi - 1))))",
    ),
    "vector_recursion_step": Fact(
        "The last step of a recursion on vectors",
        vars={**RANGE, "start": "vector(d)", "f": "function(integer, vector(d), vector(d))"},
        claim="Implies(hi < lo, Iterate(f(k, x), (x, start), (k, lo, hi)) == start)"
        " and Implies(hi >= lo, Iterate(f(k, x), (x, start), (k, lo, hi))"
        " == f(hi, Iterate(f(k, x), (x, start), (k, lo, hi - 1))))",
    ),
    "inverse": Fact(
        "The inverse of a matrix",
        vars={"A": "matrix(d, d)"},
        assume=["Invertible(A)"],
        claim="inverse(A) @ A == eye(d) and A @ inverse(A) == eye(d)",
    ),
    "inverse_unique": Fact(
        "A right inverse is the inverse",
        vars={"A": "matrix(d, d)", "B": "matrix(d, d)"},
        assume=["A @ B == eye(d)"],
        claim="Invertible(A) and inverse(A) == B",
    ),
    "dominated": Fact(
        "What an integrable variable dominates is integrable",
        vars={"X": "measurable", "Y": "measurable"},
        assume=["Integrable(Y)", "Surely(Abs(X) <= Y)"],
        claim="Integrable(X)",
    ),
    "expectation_positive": Fact(
        "A positive variable has a positive mean",
        vars={"X": "measurable"},
        assume=["Integrable(X)", "Surely(X > 0)"],
        claim="Expectation(X) > 0",
    ),
    "normal_distribution": Fact(
        "The distribution function of a Gaussian",
        vars=NORMAL,
        assume=["v > 0"],
        claim="Probability(Z > t) == Probability(Z >= t) == erfc((t - mu)/sqrt(2*v))/2"
        " and Probability(Z == t) == 0",
    ),
    "normal_absolute_mean": Fact(
        "The mean deviation of a Gaussian",
        vars=NORMAL,
        claim="Expectation(Abs(Z - mu)) == sqrt(2*v/pi)",
    ),
    "chi_square_mgf": Fact(
        "The moment generating function of a sum of squared Gaussians",
        vars={**RANGE, "v": "real", "c": "real", "z": "normal_vector(d, v)"},
        assume=["1 <= lo <= hi + 1", "hi <= d", "2*c*v < 1"],
        claim="Expectation(exp(c*Sum(z[k]**2, (k, lo, hi)))) == (1 - 2*c*v)**(-(hi - lo + 1)/2)",
    ),
    "independent_coordinates": Fact(
        "The coordinates of a Gaussian vector are independent",
        vars={**RANGE, "v": "real", "z": "normal_vector(d, v)", "P": "function(real, relation)"},
        assume=["1 <= lo <= hi + 1", "hi <= d"],
        claim="Probability(ForAll(P(z[k]), (k, lo, hi))) == Probability(P(z[1]))**(hi - lo + 1)",
    ),
    "normal_rotation": Fact(
        "A centred Gaussian vector and its rotations and reflections have one law",
        vars={
            "v": "real",
            "z": "normal_vector(d, v)",
            "f": "function(vector(d), real)",
            "V": "orthogonal(d)",
        },
        assume=["Integrable(f(z))"],
        claim="Expectation(f(V @ z)) == Expectation(f(z))",
    ),
    **MATRIX_AXIOMS,
}
AXIOMS |= convexity.AXIOMS
AXIOMS |= rotations.AXIOMS
AXIOMS |= analysis.CLASSICAL_VALUES
AXIOMS |= probability.AXIOMS
