"""What the core knows of the elementary functions.

Each line holds for all reals a, b, c and integers n, k.
"""

from __future__ import annotations

from functools import cache, lru_cache

from proofs_check.core.sequent import Sequent, require
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import TRUE, implies, var
from proofs_check.terms.parser import parse_formula
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER, Term, variables

#: name: "guard => statement", or the statement alone
LEMMAS = {
    # exp
    "euler": "E == exp(1)",
    "exp_zero": "exp(0) == 1",
    "exp_sum": "exp(a + b) == exp(a)*exp(b)",
    "exp_multiple": "exp(n*a) == exp(a)**n",
    "exp_log": "a > 0 => exp(b*log(a)) == a**b",
    "exp_positive": "exp(a) > 0",
    "exp_increasing": "Implies(a < b, exp(a) < exp(b)) and Implies(a == b, exp(a) == exp(b))",
    "exp_tangent": "a != b => exp(a) > exp(b)*(1 + a - b)",
    "exp_taylor_2": "a != 0 => a*(exp(a) - 1 - a - a**2/2) > 0",
    "exp_taylor_3": "exp(a) >= 1 + a + a**2/2 + a**3/6",
    "exp_taylor_5": "exp(a) >= 1 + a + a**2/2 + a**3/6 + a**4/24 + a**5/120",
    "exp_pade_1": "a != 0 => a*(2 + a - (2 - a)*exp(a)) > 0",
    "exp_pade_2": "a*((12 - 6*a + a**2)*exp(a) - 12 - 6*a - a**2) >= 0",
    # log
    "log_one": "log(1) == 0",
    "log_exp": "log(exp(a)) == a",
    "log_product": "a > 0 and b > 0 => log(a*b) == log(a) + log(b)",
    "log_power": "a > 0 => log(a**b) == b*log(a)",
    "log_sqrt": "a > 0 => log(sqrt(a)) == log(a)/2",
    "log_of_root": "a > 0 and n > 0 => log(a) == log(a**n)/n",
    "log_increasing": "a > 0 => Implies(a < b, log(a) < log(b)) and Implies(a == b, log(a) == log(b))",
    "log_tangent": "a > 0 and b > 0 => Implies(a != b, b*(log(a) - log(b)) < a - b)",
    "log_pade_1": "a > 0 => Implies(a != 1, (a - 1)*((a + 1)*log(a) - 2*(a - 1)) > 0)",
    "log_trapezoid": "a > 0 => Implies(a != 1, (a - 1)*(a**2 - 1 - 2*a*log(a)) > 0)",
    "log_pade_2": "a > 0 => (4*a + 2)*log(a) <= (a - 1)*(a + 5) and a*(2*a + 4)*log(a) >= (a - 1)*(5*a + 1)",
    # roots and powers
    "sqrt_nonnegative": "a >= 0 => sqrt(a) >= 0",
    "sqrt_squared": "a >= 0 => sqrt(a)**2 == a",
    "sqrt_of_square": "b >= 0 => sqrt(a**2*b) == Abs(a)*sqrt(b)",
    "sqrt_product": "a >= 0 and b >= 0 => sqrt(a*b) == sqrt(a)*sqrt(b)",
    "square_comparison": "a >= 0 => Implies(a**2 >= b**2, a + b >= 0) and Implies(a**2 > b**2, a + b > 0)",
    "sqrt_one": "sqrt(1) == 1",
    "power_half": "a >= 0 => a**(1/2) == sqrt(a)",
    "root_raised": "a >= 0 and n > 0 => (a**(1/n))**n == a",
    "power_exp": "a > 0 => a**b == exp(b*log(a))",
    "power_multiple": "a > 0 or (a >= 0 and b > 0 and n >= 0) => a**(n*b) == (a**b)**n",
    "power_whole_multiple": "n >= 0 and k >= 0 => a**(n*k) == (a**k)**n",
    "power_sum": "a > 0 or (a >= 0 and b >= 0 and c >= 0) => a**(b + c) == a**b*a**c",
    "power_whole_sum": "a != 0 or (n >= 0 and k >= 0) => a**(n + k) == a**n*a**k",
    "power_of_product": "a >= 0 and b >= 0 and c >= 0 => (a*b)**c == a**c*b**c",
    "power_whole_of_product": "n >= 0 or a*b != 0 => (a*b)**n == a**n*b**n",
    "power_magnitude": "n >= 0 or a != 0 => Abs(a**n) == Abs(a)**n",
    "power_special": (
        "Implies(b == 0 or a == 1, a**b == 1) and Implies(b == 1, a**b == a)"
        " and Implies(a == 0 and b > 0, a**b == 0)"
    ),
    "power_sign": "Implies(a > 0, a**b > 0) and Implies(a >= 0 and b >= 0, a**b >= 0)",
    "power_nonzero": "a != 0 => a**n != 0",
    "power_base_increasing": "a >= 0 and c > 0 => Implies(a < b, a**c < b**c)",
    "power_exponent_monotone": (
        "b <= c => Implies(a >= 1, a**b <= a**c) and Implies(0 <= a <= 1 and b >= 0, a**c <= a**b)"
    ),
    "power_convex": "a >= 0 and b > 0 and (c >= 1 or (c <= 0 and a > 0)) => b*a**c >= b**c*(b + c*(a - b))",
    "power_concave": "a >= 0 and b > 0 and 0 <= c <= 1 => b*a**c <= b**c*(b + c*(a - b))",
    # definitions
    "abs_nonnegative": "a >= 0 => Abs(a) == a",
    "abs_nonpositive": "a <= 0 => Abs(a) == -a",
    "sinh_exp": "sinh(a) == (exp(a) - 1/exp(a))/2",
    "cosh_exp": "cosh(a) == (exp(a) + 1/exp(a))/2",
    "tanh_exp": "tanh(a) == (exp(2*a) - 1)/(exp(2*a) + 1)",
    "asinh_log": "asinh(a) == log(a + sqrt(a**2 + 1))",
    "tan_quotient": "cos(a) != 0 => tan(a) == sin(a)/cos(a)",
    "erf_erfc": "erf(a) == 1 - erfc(a)",
    # hyperbolic functions
    "sinh_taylor_1": "a != 0 => a*(sinh(a) - a) > 0",
    "cosh_taylor_2": "a != 0 => cosh(a) > 1 + a**2/2",
    "tanh_taylor_1": "a != 0 => a*(a - tanh(a)) > 0",
    "asinh_taylor_1": "a != 0 => a*(a - asinh(a)) > 0",
    # sin and cos
    "sin_zero": "sin(0) == 0",
    "cos_zero": "cos(0) == 1",
    "sin_right_angle": "sin(pi/2) == 1",
    "cos_right_angle": "cos(pi/2) == 0",
    "sin_sum": "sin(a + b) == sin(a)*cos(b) + cos(a)*sin(b)",
    "cos_sum": "cos(a + b) == cos(a)*cos(b) - sin(a)*sin(b)",
    "sin_odd": "sin(-a) == -sin(a)",
    "cos_even": "cos(-a) == cos(a)",
    "sin_half_turns": "sin(n*pi) == 0",
    "cos_half_turns": "cos(n*pi) == (-1)**n",
    "pythagoras": "cos(a)**2 == 1 - sin(a)**2",
    "sin_sign": (
        "Implies(0 < a < pi or -2*pi < a < -pi, sin(a) > 0)"
        " and Implies(-pi < a < 0 or pi < a < 2*pi, sin(a) < 0)"
    ),
    "cos_sign": (
        "Implies(-pi < 2*a < pi, cos(a) > 0) and Implies(pi < 2*a < 3*pi or -3*pi < 2*a < -pi, cos(a) < 0)"
    ),
    "sin_increasing": "-pi <= 2*a and a < b and 2*b <= pi => sin(a) < sin(b)",
    "cos_decreasing": "0 <= a < b <= pi => cos(a) > cos(b)",
    "sin_lipschitz": "a <= b => a - b <= sin(a) - sin(b) <= b - a",
    "cos_lipschitz": "a <= b => a - b <= cos(a) - cos(b) <= b - a",
    "sin_concave": "0 <= a <= pi and 0 <= b <= pi => sin(a) <= sin(b) + cos(b)*(a - b)",
    "cos_concave": "-pi <= 2*a <= pi and -pi <= 2*b <= pi => cos(a) <= cos(b) - sin(b)*(a - b)",
    "sin_taylor_1": "a != 0 => a*(a - sin(a)) > 0",
    "sin_taylor_3": "a != 0 => a*(sin(a) - a + a**3/6) > 0",
    "sin_taylor_5": "a*(a - a**3/6 + a**5/120 - sin(a)) >= 0",
    "cos_taylor_2": "a != 0 => cos(a) > 1 - a**2/2",
    "cos_taylor_4": "cos(a) <= 1 - a**2/2 + a**4/24",
    # atan
    "atan_zero": "atan(0) == 0",
    "atan_one": "atan(1) == pi/4",
    "atan_odd": "atan(-a) == -atan(a)",
    "atan_range": "-pi < 2*atan(a) < pi",
    "atan_sum": "a*b < 1 => atan(a) + atan(b) == atan((a + b)/(1 - a*b))",
    "atan_reciprocal": "a > 0 and a*b == 1 => atan(a) + atan(b) == pi/2",
    "sin_atan": "sin(atan(a)) == a/sqrt(1 + a**2)",
    "cos_atan": "cos(atan(a)) == 1/sqrt(1 + a**2)",
    "atan_increasing": (
        "Implies(a < b, 0 < atan(b) - atan(a) < b - a) and Implies(a == b, atan(a) == atan(b))"
    ),
    "atan_tail": "Implies(a > 0, a*(pi/2 - atan(a)) < 1) and Implies(a < 0, -a*(pi/2 + atan(a)) < 1)",
    # erfc
    "erfc_zero": "erfc(0) == 1",
    "erfc_reflection": "erfc(-a) == 2 - erfc(a)",
    "erfc_decreasing": "Implies(a < b, erfc(a) > erfc(b)) and Implies(a == b, erfc(a) == erfc(b))",
    "erfc_tail": "a >= 0 => erfc(a) <= exp(-a**2) and sqrt(pi)*a*erfc(a) <= exp(-a**2)",
    # factorial and binomial
    "factorial_zero": "n == 0 => factorial(n) == 1",
    "factorial_step": "n >= 1 => factorial(n) == n*factorial(n - 1)",
    "factorial_large": "n >= 0 => factorial(n) >= 1 and factorial(n) >= n",
    "factorial_increasing": "0 <= k < n => n*factorial(k) <= factorial(n)",
    "binomial_zero": "k == 0 => binomial(n, k) == 1",
    "binomial_outside": "k < 0 or 0 <= n < k => binomial(n, k) == 0",
    "binomial_inside": "0 <= k <= n => binomial(n, k) >= 1",
    "binomial_step": "k >= 1 => binomial(n, k) == binomial(n, k - 1)*(n - k + 1)/k",
    "binomial_pascal": "binomial(n, k) == binomial(n - 1, k - 1) + binomial(n - 1, k)",
    "binomial_falling": "0 <= k <= n => binomial(n, k)*factorial(k) <= n**k",
    "binomial_term": "a >= 0 and 0 <= k <= n => binomial(n, k)*a**k <= (1 + a)**n",
    "exp_term": "a >= 0 and n >= 0 => a**n <= factorial(n)*exp(a)",
    "binomial_factorials": "0 <= k <= n => binomial(n, k) == factorial(n)/(factorial(k)*factorial(n - k))",
}

_SCOPE = Scope().with_variables(*map(var, "abc"), var("k", INTEGER), var("n", INTEGER))


@cache
def schema(name: str) -> tuple[list[Term], Term, Term]:
    """The variables in alphabetical order, the guard and the statement."""
    guard_text, _, text = LEMMAS[name].rpartition("=>")
    guard, statement = parse_formula(guard_text, _SCOPE) if guard_text else TRUE, parse_formula(text, _SCOPE)
    return variables(guard, statement), guard, statement


@lru_cache(maxsize=1 << 14)
def lemma_at(name: str, *values: Term) -> tuple[Term, Term]:
    """The guard and the statement at these values of the variables."""
    require(name in LEMMAS, f"there is no lemma `{name}`")
    own, guard, statement = schema(name)
    require(len(values) == len(own), f"`{name}` has {len(own)} variable(s)")
    given = dict(zip(own, values, strict=True))
    return substitute(guard, given), substitute(statement, given)


def lemma(sequent: Sequent, name: str, *values: Term) -> list[Sequent]:
    """H |- guard -> statement; or H |- statement, from H |- guard."""
    guard, statement = lemma_at(name, *values)
    if sequent.goal is implies(guard, statement):
        return []
    require(sequent.goal is statement, f"the goal is no instance of `{name}`")
    return [sequent.proving(guard)]
