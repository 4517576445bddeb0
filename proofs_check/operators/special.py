"""The error functions, factorials and the gamma function."""

from __future__ import annotations

import math
from operator import methodcaller
from typing import Any

from proofs_check.operators.records import EVERYWHERE, Course, Function, Growth, Image, Lemma, Tactic

_MAX_FACTORIAL = 3_000


def _erfc(x: Any) -> Any:
    from flint import arb, ctx  # Reading a formula needs no FLINT.

    if x > 10_000:
        # Here Arb can take seconds. The asymptotic series is off by less than its next term (DLMF 7.12.1).
        total, term = arb(0), arb(1)
        for k in range(ctx.prec // 12 + 1):
            total, term = total + term, -term * (2 * k + 1) / (2 * x * x)
        return (-x * x).exp() / (x * arb.pi().sqrt()) * (total + term * arb(0, 1))
    direct = x.erfc()
    if direct.rel_accuracy_bits() > ctx.prec // 2 or not x > 8:
        return direct
    # Far in the tail, Arb's own erfc can lose all relative accuracy.
    return (x * x).gamma_upper(arb(0.5)) / arb.pi().sqrt()


def _factorial(n: int) -> int | None:
    return math.factorial(n) if n <= _MAX_FACTORIAL else None


OPERATORS = (
    Function(
        name="erf",
        calls=("erf",),
        domain=EVERYWHERE,
        smooth=EVERYWHERE,
        derivative="2*exp(-x**2)/sqrt(pi)",
        ball=methodcaller("erf"),
        continued=methodcaller("erf"),
        exact={0: 0}.get,
        course=Course.RISING,
        image=Image(-1, 1),
        growth=Growth.BOUNDED,
        odd=True,
        sympy="erf",
        numpy="special.erf",
        coq="erf",
        lemmas=(Lemma("erf_erfc", "erf(a) == 1 - erfc(a)", Tactic.DEFINITION),),
    ),
    Function(
        name="erfc",
        calls=("erfc",),
        domain=EVERYWHERE,
        smooth=EVERYWHERE,
        derivative="-(2*exp(-x**2)/sqrt(pi))",
        ball=_erfc,
        continued=methodcaller("erfc"),
        exact={0: 1}.get,
        course=Course.FALLING,
        image=Image(0, 2),
        growth=Growth.BOUNDED,
        sympy="erfc",
        numpy="special.erfc",
        coq="erfc",
        lemmas=(
            Lemma("erfc_zero", "erfc(0) == 1", Tactic.DEFINITION),
            Lemma("erfc_reflection", "erfc(-a) == 2 - erfc(a)", Tactic.REFLECTION),
            Lemma(
                "erfc_decreasing",
                "Implies(a < b, erfc(a) > erfc(b)) and Implies(a == b, erfc(a) == erfc(b))",
                0,
            ),
            Lemma(
                "erfc_tail",
                "a >= 0 => erfc(a) <= exp(-a**2) and sqrt(pi)*a*erfc(a) <= exp(-a**2)",
                Tactic.RELATIVE,
            ),
        ),
    ),
    Function(
        name="factorial",
        calls=("factorial",),
        domain="x >= 0",
        ball=lambda n: (n + 1).gamma(),
        exact=_factorial,
        course=Course.STEPPING,
        image=Image(1, closed=True),
        of_integers=True,
        rounds=True,
        sympy="factorial",
        numpy="special.factorial",
        coq="factorial",
        lemmas=(
            Lemma("factorial_zero", "n == 0 => factorial(n) == 1", 0),
            Lemma("factorial_step", "n >= 1 => factorial(n) == n*factorial(n - 1)"),
            Lemma("factorial_large", "n >= 0 => factorial(n) >= 1 and factorial(n) >= n", 0),
            Lemma("factorial_increasing", "0 <= k < n => n*factorial(k) <= factorial(n)", 1),
            Lemma("exp_term", "a >= 0 and n >= 0 => a**n <= factorial(n)*exp(a)"),
        ),
    ),
    Function(
        name="binomial",
        calls=("binomial",),
        domain=EVERYWHERE,
        arity=(2,),
        of_integers=True,
        rounds=True,
        sympy="binomial",
        numpy="special.binom",
        coq="binomial",
        lemmas=(
            Lemma("binomial_zero", "k == 0 => binomial(n, k) == 1", 0),
            Lemma("binomial_outside", "k < 0 or 0 <= n < k => binomial(n, k) == 0", 0),
            Lemma("binomial_inside", "0 <= k <= n => binomial(n, k) >= 1", 0),
            Lemma("binomial_step", "k >= 1 => binomial(n, k) == binomial(n, k - 1)*(n - k + 1)/k"),
            Lemma("binomial_pascal", "binomial(n, k) == binomial(n - 1, k - 1) + binomial(n - 1, k)"),
            Lemma("binomial_falling", "0 <= k <= n => binomial(n, k)*factorial(k) <= n**k"),
            Lemma("binomial_term", "a >= 0 and 0 <= k <= n => binomial(n, k)*a**k <= (1 + a)**n"),
            Lemma(
                "binomial_factorials",
                "0 <= k <= n => binomial(n, k) == factorial(n)/(factorial(k)*factorial(n - k))",
            ),
        ),
    ),
    Function(
        name="Gamma",
        calls=("Gamma",),
        domain="x > 0 or x != floor(x)",
        smooth=EVERYWHERE,
        ball=methodcaller("gamma"),
        continued=methodcaller("gamma"),
        exact=lambda n: _factorial(n - 1),
        is_letter=True,
        sympy="gamma",
        numpy="special.gamma",
        latex=r"\Gamma",
        lemmas=(
            Lemma("gamma_factorial", "n >= 1 => Gamma(n) == factorial(n - 1)", Tactic.DEFINITION),
            Lemma("gamma_half", "Gamma(1/2) == sqrt(pi)", Tactic.DEFINITION),
            Lemma("gamma_step", "a > 1 => Gamma(a) == (a - 1)*Gamma(a - 1)", Tactic.RELATIVE),
            Lemma(
                "gamma_half_step",
                "a > 0 => Gamma(a + 1/2)**2 <= a*Gamma(a)**2"
                " and (a*Gamma(a))**2 <= (a + 1/2)*Gamma(a + 1/2)**2",
                Tactic.RELATIVE,
            ),
            Lemma("gamma_least", "a > 0 => Gamma(a) > 22/25 and a*Gamma(a) > 22/25", 0),
            Lemma(
                "gamma_monotone",
                "0 < a < b => Implies(a >= 3/2, Gamma(a) < Gamma(b))"
                " and Implies(b <= 7/5, Gamma(a) > Gamma(b))",
                0,
            ),
            Lemma(
                "gamma_log_convex",
                "a > 0 and b > 0 and a + b == 2*c => Gamma(c)**2 <= Gamma(a)*Gamma(b)",
                1,
            ),
        ),
    ),
)
