"""The usual laws of one number, for the steps of manuscripts (notes/probability.md).

Formulas are in the parameters `a` and `b` and a variable `s`. Their counts `m`, `n` and `k` are integers.
"""

from typing import NamedTuple


class Distribution(NamedTuple):
    #: How texts name it, and its parameters in their order.
    names: str
    parameters: str
    #: What naming it says of its parameters.
    given: tuple[str, ...] = ()
    #: The values of one that has two only, and the probability of the second.
    pair: tuple[str, ...] = ()
    low: str = "-oo"
    high: str = "oo"
    #: The density at `s`, or the mass at `k`, between those ends.
    density: str = ""
    mass: str = ""
    #: The means of its first powers.
    moments: tuple[str, ...] = ()
    #: About its mean.
    is_symmetric: bool = False
    #: A variance proxy, if it is sub-Gaussian.
    proxy: str = ""
    #: The means of exp(s*x), exp(s*x**2), Abs(x - s) and Indicator(x > s), each after its condition.
    generating: tuple[str, ...] = ()
    of_square: tuple[str, ...] = ()
    distance: tuple[str, ...] = ()
    tail: tuple[str, ...] = ()


NORMAL = Distribution(
    "N|Normal|Gaussian",
    "ab",
    density="exp(-((s - a)**2/(2*b)))/sqrt(2*pi*b)",
    moments=("a", "a**2 + b", "a**3 + 3*a*b", "a**4 + 6*a**2*b + 3*b**2"),
    is_symmetric=True,
    proxy="b",
    generating=("True", "exp(a*s + b*s**2/2)"),
    of_square=("a == 0 and 2*b*s < 1", "1/sqrt(1 - 2*b*s)"),
    distance=("s == a", "sqrt(2*b/pi)"),
)
_LAPLACE = Distribution(
    "Lap|Laplace",
    "ab",
    ("b > 0",),
    density="exp(-Abs(s - a)/b)/(2*b)",
    moments=("a", "a**2 + 2*b**2", "a**3 + 6*a*b**2", "a**4 + 12*a**2*b**2 + 24*b**4"),
    is_symmetric=True,
    generating=("-1 < b*s and b*s < 1", "exp(a*s)/(1 - b**2*s**2)"),
    distance=("s == a", "b"),
    tail=("True", "Piecewise((exp(-(s - a)/b)/2, s >= a), (1 - exp((s - a)/b)/2, True))"),
)
#: A parameter that is not written is 0.
DISTRIBUTIONS = (
    NORMAL,
    _LAPLACE,
    _LAPLACE._replace(parameters="b"),
    Distribution("Ber|Bern|Bernoulli", "a", ("0 <= a", "a <= 1"), ("0", "1", "a")),
    Distribution("Rad|Rademacher", "", pair=("-1", "1", "1/2")),
    Distribution("Uniform_pair", "ab", pair=("a", "b", "1/2")),
    Distribution(
        "Uniform",
        "ab",
        ("a < b",),
        low="a",
        high="b",
        density="1/(b - a)",
        moments=("(a + b)/2", *(f"(b**{n} - a**{n})/({n}*(b - a))" for n in (3, 4, 5))),
        is_symmetric=True,
        generating=("s != 0", "(exp(s*b) - exp(s*a))/(s*(b - a))"),
        tail=("True", "Piecewise((1, s < a), ((b - s)/(b - a), s <= b), (0, True))"),
    ),
    Distribution(
        "Uniform_integer",
        "mn",
        ("m <= n",),
        low="m",
        high="n",
        mass="1/(n - m + 1)",
        moments=("(m + n)/2", "(m + n)**2/4 + ((n - m + 1)**2 - 1)/12"),
        tail=("m - 1 <= floor(s) and floor(s) <= n", "(n - floor(s))/(n - m + 1)"),
    ),
    Distribution(
        "Bin|Binom|Binomial",
        "na",
        ("n >= 0", "0 <= a", "a <= 1"),
        low="0",
        high="n",
        mass="binomial(n, k)*a**k*(1 - a)**(n - k)",
        moments=("n*a", "n*a*(1 - a) + n**2*a**2"),
        generating=("True", "(1 - a + a*exp(s))**n"),
        proxy="n/4",
    ),
    Distribution(
        "Po|Poi|Pois|Poisson",
        "a",
        ("a >= 0",),
        low="0",
        mass="exp(-a)*a**k/factorial(k)",
        moments=("a", "a + a**2", "a + 3*a**2 + a**3", "a + 7*a**2 + 6*a**3 + a**4"),
        generating=("True", "exp(a*(exp(s) - 1))"),
    ),
    Distribution(
        "Exp|Exponential",
        "a",
        ("a > 0",),
        low="0",
        density="a*exp(-a*s)",
        moments=("1/a", "2/a**2", "6/a**3", "24/a**4"),
        generating=("s < a", "a/(a - s)"),
        tail=("True", "Piecewise((exp(-a*s), s >= 0), (1, True))"),
    ),
    Distribution(
        "[Cc]hi_squared",
        "a",
        ("a > 0",),
        low="0",
        density="s**(a/2 - 1)*exp(-s/2)/(2**(a/2)*Gamma(a/2))",
        moments=("a", "a*(a + 2)"),
        generating=("2*s < 1", "(1 - 2*s)**(-a/2)"),
    ),
    Distribution(
        "Beta",
        "ab",
        ("a > 0", "b > 0"),
        low="0",
        high="1",
        density="s**(a - 1)*(1 - s)**(b - 1)*Gamma(a + b)/(Gamma(a)*Gamma(b))",
        moments=("a/(a + b)", "a*(a + 1)/((a + b)*(a + b + 1))"),
    ),
)
