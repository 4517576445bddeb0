"""Laws, conditioning and concentration (notes/probability.md)."""

from proofs_check.library.fact import Fact

_RANGE = {"lo": "integer", "hi": "integer"}
_NUMBERS = dict.fromkeys("abchmpstvwxy", "real")
_ONE = _NUMBERS | {"X": "measurable", "Y": "measurable", "A": "event", "B": "event"}
_MOMENTS = _NUMBERS | {"X": "random"}
_MANY = _NUMBERS | _RANGE | {"X": "sequence(measurable)"}
_TIMED = _ONE | {"F": "filtration", "t": "integer"}
_SPANS = _MANY | {"a": "sequence", "b": "sequence"}
_STEPS = _SPANS | {"F": "filtration", "j": "integer"}

_SUM, _COUNT = "Sum(X[k], (k, lo, hi))", "(hi - lo + 1)"
_SPREAD = "Sum((b[k] - a[k])**2, (k, lo, hi))"
_BETWEEN = ["Surely(a <= X)", "Surely(X <= b)"]
#: The chord of exp(s*x) from a to b, raised by Hoeffding's bound on its height at 0.
LINE = "exp(s**2*({b} - {a})**2/8)"
LINE += " + {x}*Piecewise(((exp(s*{b}) - exp(s*{a}))/({b} - {a}), {a} < {b}), (0, True))"


def _each(*formulas: str) -> list[str]:
    return [f"ForAll({formula}, (k, lo, hi))" for formula in formulas]


_SPANNED = _each("Surely(a[k] <= X[k])", "Surely(X[k] <= b[k])")
_UNITS = ["lo <= hi + 1", "Independent(X)", *_each("Surely(0 <= X[k])", "Surely(X[k] <= 1)")]
_UNITS += ["Sum(Expectation(X[k]), (k, lo, hi)) == m"]
_DIFFERENCES = [
    "lo <= hi + 1",
    *_each("Measurable(X[k], F[k + j])", "Surely(Expectation(X[k], F[k + j - 1]) == 0)"),
    *_SPANNED,
]

AXIOMS = {
    "expectation_null": Fact(
        "A variable that is never negative, and has mean 0",
        vars=_ONE,
        assume=["Surely(X >= 0)", "Expectation(X) <= 0"],
        claim="Surely(X == 0)",
    ),
    "bounded_between": Fact(
        "The definition of a bounded variable", vars=_ONE, assume=_BETWEEN, claim="Bounded(X)"
    ),
    "subgaussian_by_definition": Fact(
        "The definition of a sub-Gaussian variable",
        vars=_ONE,
        assume=["ForAll(Expectation(exp(s*X)) <= exp(v*s**2/2), (s, real))"],
        claim="SubGaussian(X, v)",
    ),
    "subgaussian_mgf": Fact(
        "The generating function of a sub-Gaussian variable",
        vars=_ONE,
        assume=["SubGaussian(X, v)"],
        claim="Expectation(exp(s*X + c)) <= exp(v*s**2/2 + c)",
    ),
    "subgaussian_moments": Fact(
        "The first two moments of a sub-Gaussian variable",
        vars=_ONE,
        assume=["SubGaussian(X, v)"],
        claim="Expectation(X) == 0 and 0 <= Expectation(X**2) <= v",
    ),
    "uniform_distribution": Fact(
        "The distribution function of a uniform variable",
        vars=_NUMBERS | {"U": "uniform(a, b)"},
        claim="Probability(U <= t) == Probability(U < t) == Max(0, Min(1, (t - a)/(b - a)))"
        " and Probability(U == t) == 0",
    ),
    "uniform_mgf": Fact(
        "The generating function of a uniform variable",
        vars=_NUMBERS | {"U": "uniform(a, b)"},
        claim="s*(b - a)*Expectation(exp(s*U)) == exp(s*b) - exp(s*a)",
    ),
    "uniform_extremes": Fact(
        "The greatest and the least of uniform draws",
        vars=_NUMBERS | _RANGE | {"U": "sequence(uniform(a, b))"},
        assume=["lo <= hi"],
        claim=f"Expectation(Sup(U[k], (k, lo, hi))) == b - (b - a)/({_COUNT} + 1)"
        f" and Expectation(Inf(U[k], (k, lo, hi))) == a + (b - a)/({_COUNT} + 1)",
    ),
    "exponential_distribution": Fact(
        "The distribution function of an exponential variable",
        vars=_NUMBERS | {"T": "exponential(c)"},
        claim="Probability(T > t) == Probability(T >= t) == Piecewise((exp(-c*t), t >= 0), (1, True))"
        " and Probability(T == t) == 0",
    ),
    "exponential_mgf": Fact(
        "The generating function of an exponential variable",
        vars=_NUMBERS | {"T": "exponential(c)"},
        assume=["s < c"],
        claim="Expectation(exp(s*T)) == c/(c - s)",
    ),
    "exponential_extremes": Fact(
        "The greatest and the least of exponential draws",
        vars=_NUMBERS | _RANGE | {"T": "sequence(exponential(c))"},
        assume=["lo <= hi"],
        claim=f"Expectation(Sup(T[k], (k, lo, hi))) == Sum(1/k, (k, 1, {_COUNT}))/c"
        f" and Expectation(Inf(T[k], (k, lo, hi))) == 1/({_COUNT}*c)",
    ),
    "independent_events": Fact(
        "The probabilities of independent events multiply",
        vars=_RANGE | {"A": "sequence(event)"},
        assume=["Independent(A)"],
        claim="Probability(ForAll(A[k], (k, lo, hi))) == Product(Probability(A[k]), (k, lo, hi))",
    ),
    "khintchine": Fact(
        "Khintchine's inequality, with Szarek's constant",
        vars=_RANGE | {"a": "sequence", "S": "sequence(rademacher)"},
        claim="Expectation(Abs(Sum(a[k]*S[k], (k, lo, hi)))) >= sqrt(Sum(a[k]**2, (k, lo, hi))/2)",
    ),
}

THEOREMS = {
    # Events and moments
    "probability_monotone": Fact(
        "An event that implies another",
        vars=_ONE,
        assume=["Surely(Implies(A, B))"],
        claim="Probability(A) <= Probability(B)",
    ),
    "almost_surely": Fact(
        "An event of probability 1", vars=_ONE, assume=["Probability(A) >= 1"], claim="Surely(A)"
    ),
    "two_tails": Fact(
        "A deviation is to one side or the other",
        vars=_ONE,
        claim="Probability(Abs(X) >= t) <= Probability(X >= t) + Probability(-X >= t)",
    ),
    "chebyshev": Fact(
        "Chebyshev's inequality",
        vars=_MOMENTS,
        assume=["t > 0"],
        claim="Probability(Abs(X - Expectation(X)) >= t) <= Variance(X)/t**2",
    ),
    "cantelli": Fact(
        "Cantelli's inequality",
        vars=_MOMENTS,
        assume=["t > 0"],
        claim="Variance(X) >= 0 and Probability(X - Expectation(X) >= t) <= Variance(X)/(Variance(X) + t**2)",
    ),
    "paley_zygmund": Fact(
        "The Paley-Zygmund inequality",
        vars=_MOMENTS,
        assume=["0 <= c <= 1", "Surely(X >= 0)"],
        claim="(1 - c)**2*Expectation(X)**2 <= Probability(X > c*Expectation(X))*Expectation(X**2)",
    ),
    "jensen_expectation": Fact(
        "Jensen's inequality for a random vector",
        vars={"X": "random_vector(d)", "f": "function(vector(d), real)"},
        assume=["Convex(f)", "Integrable(f(X))"],
        claim="f(Expectation(X)) <= Expectation(f(X))",
    ),
    # Conditioning
    "tower_rule": Fact(
        "The tower rule",
        vars=_TIMED | {"s": "integer"},
        assume=["s <= t", "Integrable(X)"],
        claim="Surely(Expectation(Expectation(X, F[t]), F[s]) == Expectation(X, F[s]))"
        " and Expectation(Expectation(X, F[t])) == Expectation(X)",
    ),
    "taking_out_known": Fact(
        "Taking out what is known",
        vars=_TIMED,
        assume=["Measurable(Y, F[t])", "Integrable(X)", "Integrable(X*Y)"],
        claim="Surely(Expectation(X*Y, F[t]) == Y*Expectation(X, F[t]))",
    ),
    "conditional_monotone": Fact(
        "Monotonicity of conditional expectation",
        vars=_TIMED,
        assume=["Integrable(X)", "Integrable(Y)", "Surely(X <= Y)"],
        claim="Surely(Expectation(X, F[t]) <= Expectation(Y, F[t]))",
    ),
    "conditional_cauchy_schwarz": Fact(
        "The Cauchy-Schwarz inequality, given the past",
        vars=_TIMED | dict.fromkeys("XY", "random"),
        claim="Surely(Expectation(X*Y, F[t])**2 <= Expectation(X**2, F[t])*Expectation(Y**2, F[t]))",
    ),
    # The exponential
    "exp_chord": Fact(
        "The exponential is convex",
        vars=_NUMBERS,
        assume=["0 <= p <= 1"],
        claim="exp((1 - p)*x + p*y) <= (1 - p)*exp(x) + p*exp(y)",
    ),
    "two_point_mgf": Fact(
        "Hoeffding's lemma for two values",
        vars=_NUMBERS,
        assume=["0 <= p <= 1"],
        claim="(1 - p)*exp(-p*h) + p*exp((1 - p)*h) <= exp(h**2/8)",
    ),
    "exp_below_line": Fact(
        "A line above the exponential",
        vars=_NUMBERS,
        assume=["a <= 0 <= b", "a <= x <= b"],
        claim="exp(s*x) <= " + LINE.format(x="x", a="a", b="b"),
    ),
    "exp_below_parabola": Fact(
        "A parabola above the exponential",
        vars=_NUMBERS,
        assume=["x <= c < 3"],
        claim="exp(x) <= 1 + x + x**2/(2*(1 - c/3))",
    ),
    # Sub-Gaussian variables
    "subgaussian_weaker": Fact(
        "A sub-Gaussian variable has any larger proxy",
        vars=_ONE,
        assume=["v <= w", "Surely(X == Y)", "SubGaussian(X, v)"],
        claim="SubGaussian(Y, w)",
    ),
    "subgaussian_scaled": Fact(
        "A multiple of a sub-Gaussian variable",
        vars=_ONE,
        assume=["SubGaussian(X, v)"],
        claim="SubGaussian(c*X, c**2*v)",
    ),
    "subgaussian_independent": Fact(
        "The sum of two independent sub-Gaussian variables",
        vars=_ONE,
        assume=["Independent(X, Y)", "SubGaussian(X, v)", "SubGaussian(Y, w)"],
        claim="SubGaussian(X + Y, v + w)",
    ),
    "subgaussian_dependent": Fact(
        "The sum of any two sub-Gaussian variables",
        vars=_ONE,
        assume=["0 < p < 1", "SubGaussian(X, v)", "SubGaussian(Y, w)"],
        claim="SubGaussian(X + Y, v/p + w/(1 - p))",
    ),
    "normal_subgaussian": Fact(
        "A Gaussian is sub-Gaussian", vars=_NUMBERS | {"Z": "normal(m, v)"}, claim="SubGaussian(Z - m, v)"
    ),
    "hoeffding_lemma": Fact(
        "Hoeffding's lemma",
        vars=_ONE,
        assume=[*_BETWEEN, "Expectation(X) == m"],
        claim="SubGaussian(X - m, (b - a)**2/4)",
    ),
    "subgaussian_sum": Fact(
        "The sum of independent sub-Gaussian variables",
        vars=_MANY | {"v": "sequence"},
        assume=["lo <= hi + 1", "Independent(X)", *_each("SubGaussian(X[k], v[k])")],
        claim=f"SubGaussian({_SUM}, Sum(v[k], (k, lo, hi)))",
    ),
    "subgaussian_tail": Fact(
        "The tail of a sub-Gaussian variable",
        vars=_ONE,
        assume=["t >= 0", "v > 0", "SubGaussian(X, v)"],
        claim="Probability(X > t) <= Probability(X >= t) <= exp(-t**2/(2*v))",
    ),
    "subgaussian_two_sided": Fact(
        "Both tails of a sub-Gaussian variable",
        vars=_ONE,
        assume=["t >= 0", "v > 0", "SubGaussian(X, v)"],
        claim="Probability(Abs(X) >= t) <= 2*exp(-t**2/(2*v))",
    ),
    "hoeffding": Fact(
        "Hoeffding's inequality",
        vars=_SPANS,
        assume=["lo <= hi", "t >= 0", f"{_SPREAD} > 0", "Independent(X)", *_SPANNED],
        claim=f"Probability(Sum(X[k] - Expectation(X[k]), (k, lo, hi)) >= t) <= exp(-2*t**2/{_SPREAD})",
    ),
    # Maxima
    "subgaussian_abs_mgf": Fact(
        "The generating function of a sub-Gaussian variable's size",
        vars=_ONE,
        assume=["SubGaussian(X, v)"],
        claim="Expectation(exp(s*Abs(X))) <= 2*exp(v*s**2/2)",
    ),
    "mean_below_log": Fact(
        "Jensen's inequality for the exponential, as a bound",
        vars=_ONE,
        assume=["Integrable(X)", "Surely(exp(X) <= Y)", "Expectation(Y) <= exp(c)"],
        claim="Expectation(X) <= c",
    ),
    "exp_of_maximum": Fact(
        "A maximum is one of the terms",
        vars=_RANGE | {"a": "sequence", "s": "real"},
        assume=["lo <= hi"],
        claim="exp(s*Sup(a[k], (k, lo, hi))) <= Sum(exp(s*a[k]), (k, lo, hi))",
    ),
    "maximum_tail": Fact(
        "The tail of a maximum",
        vars=_MANY,
        assume=["lo <= hi"],
        claim="Probability(Sup(X[k], (k, lo, hi)) >= t) <= Sum(Probability(X[k] >= t), (k, lo, hi))",
    ),
    **{
        f"{word}_distribution": Fact(
            f"The distribution function of the {word} of independent variables",
            vars=_MANY,
            assume=["lo <= hi", "Independent(X)"],
            claim=f"Probability({name}(X[k], (k, lo, hi)) {sign} t)"
            f" == Product(Probability(X[k] {sign} t), (k, lo, hi))",
        )
        for word, name, sign in (("maximum", "Sup", "<="), ("minimum", "Inf", ">"))
    },
    "maximum_by_mgf": Fact(
        "The mean of a maximum, from generating functions",
        vars=_MANY,
        assume=[
            "lo <= hi",
            "Integrable(Sup(X[k], (k, lo, hi)))",
            *_each("Expectation(exp(s*X[k])) <= exp(c)"),
        ],
        claim=f"s*Expectation(Sup(X[k], (k, lo, hi))) <= log({_COUNT}) + c",
    ),
    "subgaussian_maximum": Fact(
        "The maximum of sub-Gaussian variables, independent or not",
        vars=_MANY,
        assume=["lo <= hi", "v > 0", *_each("SubGaussian(X[k], v)")],
        claim=f"Expectation(Sup(X[k], (k, lo, hi))) <= sqrt(2*v*log({_COUNT}))",
    ),
    "subgaussian_abs_maximum": Fact(
        "The largest magnitude of sub-Gaussian variables",
        vars=_MANY,
        assume=["lo <= hi", "v > 0", *_each("SubGaussian(X[k], v)")],
        claim=f"Expectation(Sup(Abs(X[k]), (k, lo, hi))) <= sqrt(2*v*log(2*{_COUNT}))",
    ),
    # Generating functions of sums
    "mgf_of_sum": Fact(
        "The generating functions of independent variables multiply",
        vars=_MANY,
        assume=["lo <= hi + 1", "Independent(X)", *_each("Integrable(exp(s*X[k]))")],
        claim=f"Expectation(exp(s*{_SUM})) == Product(Expectation(exp(s*X[k])), (k, lo, hi))",
    ),
    "mgf_of_sum_below": Fact(
        "Bounds on independent generating functions multiply",
        vars=_MANY | {"c": "sequence"},
        assume=["lo <= hi + 1", "Independent(X)", *_each("Expectation(exp(s*X[k])) <= exp(c[k])")],
        claim=f"Expectation(exp(s*{_SUM})) <= exp(Sum(c[k], (k, lo, hi)))",
    ),
    "tail_by_mgf": Fact(
        "The Chernoff bound, from a bound on a generating function",
        vars=_ONE,
        assume=["s >= 0", "c - s*t <= w", "Expectation(exp(s*X)) <= exp(c)"],
        claim="Probability(X >= t) <= exp(w)",
    ),
    "bernstein_mgf": Fact(
        "Bernstein's bound on a generating function",
        vars=_ONE,
        assume=["s >= 0", "b*s < 3", "Surely(Abs(X) <= b)", "Expectation(X) == 0"],
        claim="Expectation(exp(s*X)) <= exp(s**2*Expectation(X**2)/(2*(1 - b*s/3)))",
    ),
    "bernstein": Fact(
        "Bernstein's inequality",
        vars=_MANY,
        assume=[
            *("t > 0", "b > 0", "lo <= hi + 1", "Independent(X)"),
            *_each("Surely(Abs(X[k]) <= b)", "Expectation(X[k]) == 0"),
            "Sum(Expectation(X[k]**2), (k, lo, hi)) <= v",
        ],
        claim=f"v >= 0 and Probability({_SUM} >= t) <= exp(-t**2/(2*(v + b*t/3)))",
    ),
    "unit_mgf": Fact(
        "The generating function of a variable between 0 and 1",
        vars=_ONE,
        assume=["Surely(0 <= X)", "Surely(X <= 1)"],
        claim="Expectation(exp(s*X)) <= exp((exp(s) - 1)*Expectation(X))",
    ),
    "unit_sum_mgf": Fact(
        "The generating function of a sum of independent variables between 0 and 1",
        vars=_MANY,
        assume=_UNITS,
        claim=f"m >= 0 and Expectation(exp(s*{_SUM})) <= exp((exp(s) - 1)*m)",
    ),
    "chernoff_upper": Fact(
        "The multiplicative Chernoff bound, from above",
        vars=_MANY,
        assume=["t >= 0", *_UNITS],
        claim=f"m >= 0 and Probability({_SUM} >= (1 + t)*m) <= exp((t - (1 + t)*log(1 + t))*m)"
        " <= exp(-t**2/(2 + 2*t/3)*m)",
    ),
    "chernoff_lower": Fact(
        "The multiplicative Chernoff bound, from below",
        vars=_MANY,
        assume=["t >= 0", *_UNITS],
        claim=f"m >= 0 and Probability({_SUM} <= (1 - t)*m) <= exp(-t**2/2*m)",
    ),
    # Martingales
    "conditional_hoeffding": Fact(
        "Hoeffding's lemma, given the past",
        vars=_TIMED,
        assume=[*_BETWEEN, "Surely(Expectation(X, F[t]) == 0)"],
        claim="Surely(Expectation(exp(s*X), F[t]) <= exp(s**2*(b - a)**2/8))",
    ),
    "conditional_factor": Fact(
        "One more step of a generating function",
        vars=_TIMED,
        assume=["Measurable(X, F[t])", "Bounded(X)", "Bounded(Y)", "Surely(Expectation(exp(Y), F[t]) <= c)"],
        claim="Expectation(exp(X + Y)) <= c*Expectation(exp(X))",
    ),
    "martingale_mgf": Fact(
        "The generating function of bounded martingale differences",
        vars=_STEPS,
        assume=_DIFFERENCES,
        claim=f"Expectation(exp(s*{_SUM})) <= exp(s**2*{_SPREAD}/8)",
    ),
    "martingale_subgaussian": Fact(
        "A sum of bounded martingale differences is sub-Gaussian",
        vars=_STEPS,
        assume=_DIFFERENCES,
        claim=f"SubGaussian({_SUM}, {_SPREAD}/4)",
    ),
    "azuma": Fact(
        "The Azuma-Hoeffding inequality",
        vars=_STEPS,
        assume=["t >= 0", f"{_SPREAD} > 0", *_DIFFERENCES],
        claim=f"Probability({_SUM} >= t) <= exp(-2*t**2/{_SPREAD})",
    ),
}
#: The prover of probability chooses among these, and the general matcher leaves them alone.
FACTS = AXIOMS | THEOREMS
