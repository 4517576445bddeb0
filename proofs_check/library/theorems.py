"""What the checker proves from the axioms. Each theorem may use those above it, and no other."""

from proofs_check.library import convexity, probability, rotations
from proofs_check.library.axioms import NORMAL, RANGE
from proofs_check.library.fact import Fact
from proofs_check.library.matrix_theorems import MATRIX_THEOREMS

SEQUENCES = {**RANGE, "a": "sequence", "b": "sequence", "c": "sequence"}
RANDOM = {"X": "measurable", "Y": "measurable", "W": "measurable", "c": "real", "t": "real"}

THEOREMS = {
    # Sums
    "sum_monotone": Fact(
        "Termwise comparison of sums",
        vars=SEQUENCES,
        assume=["ForAll(a[k] <= b[k], (k, lo, hi))"],
        claim="Sum(a[k], (k, lo, hi)) <= Sum(b[k], (k, lo, hi))",
    ),
    "sum_strictly_monotone": Fact(
        "Strict termwise comparison of sums",
        vars=SEQUENCES,
        assume=["lo <= hi", "ForAll(a[k] < b[k], (k, lo, hi))"],
        claim="Sum(a[k], (k, lo, hi)) < Sum(b[k], (k, lo, hi))",
    ),
    "sum_congruence": Fact(
        "Sums of equal terms",
        vars=SEQUENCES,
        assume=["ForAll(a[k] == b[k], (k, lo, hi))"],
        claim="Sum(a[k], (k, lo, hi)) == Sum(b[k], (k, lo, hi))",
    ),
    "sum_telescopes": Fact(
        "A telescoping sum",
        vars=SEQUENCES,
        assume=["lo <= hi + 1", "ForAll(a[k] == b[k + 1] - b[k], (k, lo, hi))"],
        claim="Sum(a[k], (k, lo, hi)) == b[hi + 1] - b[lo]",
    ),
    "sum_dominates_term": Fact(
        "A sum of non-negative terms is at least each of them",
        vars=SEQUENCES,
        assume=["ForAll(a[k] >= 0, (k, lo, hi))"],
        claim="Sum(a[k], (k, lo, hi)) >= 0 and ForAll(a[j] <= Sum(a[k], (k, lo, hi)), (j, lo, hi))",
    ),
    "sum_triangle": Fact(
        "The triangle inequality for sums",
        vars=SEQUENCES,
        claim="Abs(Sum(a[k], (k, lo, hi))) <= Sum(Abs(a[k]), (k, lo, hi))",
    ),
    "cauchy_schwarz": Fact(
        "The Cauchy-Schwarz inequality for sums",
        vars=SEQUENCES,
        assume=["ForAll(a[k] >= 0 and b[k] >= 0 and c[k]**2 <= a[k]*b[k], (k, lo, hi))"],
        claim="Sum(a[k], (k, lo, hi)) >= 0 and Sum(b[k], (k, lo, hi)) >= 0"
        " and Sum(c[k], (k, lo, hi))**2 <= Sum(a[k], (k, lo, hi))*Sum(b[k], (k, lo, hi))",
    ),
    "cauchy_schwarz_squares": Fact(
        "The Cauchy-Schwarz inequality, with squares",
        vars=SEQUENCES,
        claim="Sum(a[k]*b[k], (k, lo, hi))**2 <= Sum(a[k]**2, (k, lo, hi))*Sum(b[k]**2, (k, lo, hi))",
    ),
    "cauchy_schwarz_norms": Fact(
        "The Cauchy-Schwarz inequality, with norms",
        vars=SEQUENCES,
        claim="Abs(Sum(a[k]*b[k], (k, lo, hi)))"
        " <= sqrt(Sum(a[k]**2, (k, lo, hi)))*sqrt(Sum(b[k]**2, (k, lo, hi)))",
    ),
    "minkowski": Fact(
        "The triangle inequality for Euclidean norms",
        vars=SEQUENCES,
        claim="sqrt(Sum((a[k] + b[k])**2, (k, lo, hi)))"
        " <= sqrt(Sum(a[k]**2, (k, lo, hi))) + sqrt(Sum(b[k]**2, (k, lo, hi)))",
    ),
    "binomial_theorem": Fact(
        "The binomial theorem",
        vars={"n": "integer", "x": "real", "y": "real"},
        assume=["n >= 0"],
        claim="Sum(binomial(n, k)*x**k*y**(n - k), (k, 0, n)) == (x + y)**n",
    ),
    # Products
    "product_positive": Fact(
        "A product of positive factors",
        vars=SEQUENCES,
        assume=["ForAll(a[k] > 0, (k, lo, hi))"],
        claim="Product(a[k], (k, lo, hi)) > 0",
    ),
    "product_monotone": Fact(
        "Factorwise comparison of products",
        vars=SEQUENCES,
        assume=["ForAll(0 <= a[k] <= b[k], (k, lo, hi))"],
        claim="0 <= Product(a[k], (k, lo, hi)) <= Product(b[k], (k, lo, hi))",
    ),
    # Expectations
    "expectation_linear": Fact(
        "Linearity of expectation",
        vars=RANDOM,
        assume=["Integrable(X)", "Integrable(Y)"],
        claim="Expectation(c*X + Y) == c*Expectation(X) + Expectation(Y)",
    ),
    "expectation_monotone": Fact(
        "Monotonicity of expectation",
        vars=RANDOM,
        assume=["Integrable(X)", "Integrable(Y)", "Surely(X <= Y)"],
        claim="Expectation(X) <= Expectation(Y)",
    ),
    "expectation_cauchy_schwarz": Fact(
        "The Cauchy-Schwarz inequality for expectations",
        vars=RANDOM,
        assume=["Integrable(X)", "Integrable(Y)", "Surely(X >= 0 and Y >= 0 and W**2 <= X*Y)"],
        claim="Expectation(X) >= 0 and Expectation(Y) >= 0"
        " and Expectation(W)**2 <= Expectation(X)*Expectation(Y)",
    ),
    "expectation_cauchy_schwarz_squares": Fact(
        "The Cauchy-Schwarz inequality for expectations, with squares",
        vars=RANDOM,
        assume=["Integrable(X**2)", "Integrable(Y**2)"],
        claim="Expectation(X*Y)**2 <= Expectation(X**2)*Expectation(Y**2)",
    ),
    "jensen_abs": Fact(
        "Jensen's inequality for the absolute value",
        vars=RANDOM,
        assume=["Integrable(X**2)"],
        claim="Expectation(Abs(X))**2 <= Expectation(X**2)",
    ),
    "jensen_sqrt": Fact(
        "Jensen's inequality for the square root",
        vars=RANDOM,
        assume=["Integrable(X)", "Surely(X >= 0)"],
        claim="Expectation(sqrt(X))**2 <= Expectation(X)",
    ),
    # Tails
    "probability_range": Fact(
        "A probability lies between 0 and 1",
        vars={"A": "event"},
        claim="0 <= Probability(A) <= 1",
    ),
    "markov": Fact(
        "Markov's inequality",
        vars=RANDOM,
        assume=["t > 0", "Integrable(X)", "Surely(X >= 0)"],
        claim="Probability(X > t) <= Probability(X >= t) <= Expectation(X)/t",
    ),
    "chernoff": Fact(
        "The Chernoff bound",
        vars=RANDOM,
        assume=["c >= 0", "Integrable(exp(c*X))"],
        claim="Probability(X > t) <= Probability(X >= t) <= exp(-c*t)*Expectation(exp(c*X))",
    ),
    "union_bound": Fact(
        "The union bound",
        vars={**RANGE, "A": "sequence(event)"},
        claim="Probability(Exists(A[k], (k, lo, hi))) <= Sum(Probability(A[k]), (k, lo, hi))",
    ),
    # Gaussians
    "normal_two_sided": Fact(
        "The distribution function of a Gaussian's absolute value",
        vars=NORMAL,
        assume=["v > 0", "t >= 0"],
        claim="Probability(Abs(Z) > t) == Probability(Abs(Z) >= t)"
        " == (erfc((t - mu)/sqrt(2*v)) + erfc((t + mu)/sqrt(2*v)))/2",
    ),
    "normal_tail": Fact(
        "The Gaussian tail bound",
        vars=NORMAL,
        assume=["v > 0", "t >= 0"],
        claim="Probability(Z - mu >= t) <= exp(-t**2/(2*v))/2"
        " and Probability(Abs(Z - mu) >= t) <= exp(-t**2/(2*v))",
    ),
    "normal_square_mgf": Fact(
        "The moment generating function of a centred Gaussian's square",
        vars=NORMAL,
        assume=["2*t*v < 1"],
        claim="Expectation(exp(t*(Z - mu)**2)) == 1/sqrt(1 - 2*t*v)",
    ),
    **MATRIX_THEOREMS,
}
THEOREMS |= convexity.THEOREMS
THEOREMS |= rotations.THEOREMS
THEOREMS |= probability.THEOREMS
