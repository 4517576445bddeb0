"""Classical integrals and series that have no elementary antiderivative, and do not telescope.

Each is an axiom of the form `integral or series == value`. The prover matches a goal against the left side.
"""

from proofs_check.library.fact import Fact


def _value(title: str, names: str, claim: str, *assume: str) -> Fact:
    return Fact(title, vars=dict.fromkeys(names, "real"), assume=assume, claim=claim)


CLASSICAL_VALUES = {
    "gamma_integral": _value(
        "Euler's integral for Gamma",
        "cps",
        "Integral(x**s*exp(-c*x**p), (x, 0, oo)) == Gamma((s + 1)/p)/(p*c**((s + 1)/p))",
        *("s > -1", "c > 0", "p > 0"),
    ),
    "beta_integral": _value(
        "The beta integral",
        "prs",
        "Integral(x**s*(1 - x**p)**r, (x, 0, 1))"
        " == Gamma((s + 1)/p)*Gamma(r + 1)/(p*Gamma((s + 1)/p + r + 1))",
        *("s > -1", "r > -1", "p > 0"),
    ),
    "reflection_integral": _value(
        "The integral of Euler's reflection formula",
        "cps",
        "Integral(x**s/(c + x**p), (x, 0, oo)) == c**((s + 1)/p - 1)*pi/(p*sin(pi*(s + 1)/p))",
        *("s > -1", "p > s + 1", "c > 0"),
    ),
    "beta_half_line": _value(
        "The beta integral on a half-line",
        "cprs",
        "Integral(x**s*(1 + c*x**p)**r, (x, 0, oo))"
        " == Gamma((s + 1)/p)*Gamma(-r - (s + 1)/p)/(p*c**((s + 1)/p)*Gamma(-r))",
        *("s > -1", "p > 0", "s + 1 + p*r < 0", "c > 0"),
    ),
    "wallis_integral": _value(
        "Wallis's integrals",
        "rs",
        "Integral(sin(x)**s*cos(x)**r, (x, 0, pi/2))"
        " == Gamma((s + 1)/2)*Gamma((r + 1)/2)/(2*Gamma((s + r)/2 + 1))",
        *("s > -1", "r > -1"),
    ),
    "dirichlet_integral": _value(
        "Dirichlet's integral, damped",
        "bc",
        "Integral(exp(-b*x)*sin(c*x)/x, (x, 0, oo)) == pi/2 - atan(b/c)",
        *("b >= 0", "c > 0"),
    ),
    "sinc_squared": _value(
        "The integral of sinc squared", "c", "Integral(sin(c*x)**2/x**2, (x, 0, oo)) == pi*Abs(c)/2"
    ),
    "cauchy_cosine": _value(
        "The Fourier transform of Cauchy's density",
        "bc",
        "Integral(cos(c*x)/(b + x**2), (x, 0, oo)) == pi*exp(-Abs(c)*sqrt(b))/(2*sqrt(b))",
        "b > 0",
    ),
    "gaussian_cosine": _value(
        "The Fourier transform of a Gaussian",
        "bc",
        "Integral(exp(-b*x**2)*cos(c*x), (x, 0, oo)) == sqrt(pi/b)*exp(-c**2/(4*b))/2",
        "b > 0",
    ),
    "frullani_integral": _value(
        "Frullani's integral",
        "bc",
        "Integral((exp(-b*x) - exp(-c*x))/x, (x, 0, oo)) == log(c/b)",
        *("b > 0", "c > 0"),
    ),
    "frullani_arctangent": _value(
        "Frullani's integral, of atan",
        "bc",
        "Integral((atan(b*x) - atan(c*x))/x, (x, 0, oo)) == pi*log(b/c)/2",
        *("b > 0", "c > 0"),
    ),
    "frullani_powers": _value(
        "Frullani's integral, of powers",
        "rs",
        "Integral((x**s - x**r)/log(x), (x, 0, 1)) == log((s + 1)/(r + 1))",
        *("s > -1", "r > -1"),
    ),
    "mellin_sine": _value(
        "The Mellin transform of sin",
        "cs",
        "Integral(x**s*sin(c*x), (x, 0, oo)) == Gamma(s + 1)*cos(pi*s/2)/c**(s + 1)",
        *("s > -2", "s < 0", "s != -1", "c > 0"),
    ),
    "mellin_cosine": _value(
        "The Mellin transform of cos",
        "cs",
        "Integral(x**s*cos(c*x), (x, 0, oo)) == -Gamma(s + 1)*sin(pi*s/2)/c**(s + 1)",
        *("s > -1", "s < 0", "c > 0"),
    ),
    "cauchy_sine": _value(
        "Laplace's integral of sin",
        "bc",
        "Integral(x*sin(c*x)/(b + x**2), (x, 0, oo)) == pi*exp(-c*sqrt(b))/2",
        *("b >= 0", "c > 0"),
    ),
    "cauchy_logarithm": _value(
        "A logarithm against Cauchy's density",
        "bc",
        "Integral(log(b + x**2)/(c + x**2), (x, 0, oo)) == pi*log(sqrt(b) + sqrt(c))/sqrt(c)",
        *("b >= 0", "c > 0"),
    ),
    "cauchy_arctangent": _value(
        "An arctangent against Cauchy's density",
        "c",
        "Integral(atan(c*x)/(x*(1 + x**2)), (x, 0, oo)) == pi*log(1 + c)/2",
        "c >= 0",
    ),
    "reflection_logarithm": _value(
        "The derivative of the reflection integral",
        "cps",
        "Integral(x**s*log(x)/(c + x**p), (x, 0, oo))"
        " == c**((s + 1)/p - 1)*pi*(log(c) - pi*cos(pi*(s + 1)/p)/sin(pi*(s + 1)/p))"
        "/(p**2*sin(pi*(s + 1)/p))",
        *("s > -1", "p > s + 1", "c > 0"),
    ),
    "inverse_gaussian": _value(
        "The Cauchy-Schlömilch integral",
        "bc",
        "Integral(exp(-b*x**2 - c/x**2), (x, 0, oo)) == sqrt(pi/b)*exp(-2*sqrt(b*c))/2",
        *("b > 0", "c >= 0"),
    ),
    "dilogarithm": _value(
        "The dilogarithm",
        "cp",
        "Integral(log(1 + c*x**p)/x, (x, 0, 1)) == -Sum((-c)**k/k**2, (k, 1, oo))/p",
        *("c >= -1", "c <= 1", "p > 0"),
    ),
    "serret_integral": _value(
        "Serret's integral", "", "Integral(log(1 + x)/(1 + x**2), (x, 0, 1)) == pi*log(2)/8"
    ),
    "cosecant_integral": _value(
        "A moment of 1/sinh",
        "cs",
        "Integral(x**s/sinh(c*x), (x, 0, oo))"
        " == (2 - 2**(-s))*Gamma(s + 1)*Sum(1/k**(s + 1), (k, 1, oo))/c**(s + 1)",
        *("s > 0", "c > 0"),
    ),
    "log_sine_integral": _value(
        "The integral of log sin", "", "Integral(log(sin(x)), (x, 0, pi/2)) == -pi*log(2)/2"
    ),
    "bose_integral": _value(
        "Bose's integral",
        "cs",
        "Integral(x**s/(exp(c*x) - 1), (x, 0, oo)) == Gamma(s + 1)*Sum(1/k**(s + 1), (k, 1, oo))/c**(s + 1)",
        *("s > 0", "c > 0"),
    ),
    "fermi_integral": _value(
        "Fermi's integral",
        "cs",
        "Integral(x**s/(exp(c*x) + 1), (x, 0, oo))"
        " == -Gamma(s + 1)*Sum((-1)**k/k**(s + 1), (k, 1, oo))/c**(s + 1)",
        *("s > -1", "c > 0"),
    ),
    "exponential_series": _value("The series of exp", "x", "Sum(x**k/factorial(k), (k, 0, oo)) == exp(x)"),
    "logarithm_series": _value(
        "The series of log", "x", "Sum(x**k/k, (k, 1, oo)) == -log(1 - x)", "x >= -1", "x < 1"
    ),
    "arctangent_series": _value(
        "The series of atan",
        "x",
        "Sum((-1)**k*x**(2*k + 1)/(2*k + 1), (k, 0, oo)) == atan(x)",
        *("x >= -1", "x <= 1"),
    ),
    "atanh_series": _value(
        "The series of atanh", "x", "Sum(x**(2*k + 1)/(2*k + 1), (k, 0, oo)) == atanh(x)", "Abs(x) < 1"
    ),
    "central_binomial_series": _value(
        "The series of the central binomial coefficients",
        "x",
        "Sum(binomial(2*k, k)*x**k, (k, 0, oo)) == 1/sqrt(1 - 4*x)",
        *("4*x >= -1", "4*x < 1"),
    ),
    "paired_harmonic_series": _value(
        "The alternating harmonic series, in pairs", "", "Sum(1/(2*k*(2*k - 1)), (k, 1, oo)) == log(2)"
    ),
    "sine_series": _value(
        "The series of sin", "x", "Sum((-1)**k*x**(2*k + 1)/factorial(2*k + 1), (k, 0, oo)) == sin(x)"
    ),
    "cosine_series": _value(
        "The series of cos", "x", "Sum((-1)**k*x**(2*k)/factorial(2*k), (k, 0, oo)) == cos(x)"
    ),
    "cosh_series": _value("The series of cosh", "x", "Sum(x**(2*k)/factorial(2*k), (k, 0, oo)) == cosh(x)"),
    "sinh_series": _value(
        "The series of sinh", "x", "Sum(x**(2*k + 1)/factorial(2*k + 1), (k, 0, oo)) == sinh(x)"
    ),
    "inverse_squares": _value("The Basel problem", "", "Sum(1/k**2, (k, 1, oo)) == pi**2/6"),
    "odd_inverse_squares": _value(
        "The sum of the odd inverse squares", "", "Sum(1/(2*k + 1)**2, (k, 0, oo)) == pi**2/8"
    ),
    "alternating_squares": _value(
        "The alternating sum of inverse squares", "", "Sum((-1)**k/k**2, (k, 1, oo)) == -pi**2/12"
    ),
    "inverse_sixth_powers": _value("Zeta at 6", "", "Sum(1/k**6, (k, 1, oo)) == pi**6/945"),
    "inverse_fourth_powers": _value("Zeta at 4", "", "Sum(1/k**4, (k, 1, oo)) == pi**4/90"),
}
