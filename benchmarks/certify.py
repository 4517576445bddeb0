"""Proves the library's theorems, and saves their certificates in proofs_check/library/certificates/.

Usage: python benchmarks/certify.py [--all] [THEOREM ...]

A certificate that still replays is kept, unless --all is given.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any

from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs, write_proofs
from proofs_check.claims.hints import Hint, cases, induction, lemma, use
from proofs_check.core.check import Theorem, check
from proofs_check.core.facts import schema_of
from proofs_check.core.sequent import Proof, Rejected, Sequent, require
from proofs_check.library import FACTS, probability, saved
from proofs_check.library.theorems import THEOREMS
from proofs_check.provers.portfolio import find_proof
from proofs_check.provers.structured.fitting import pattern_of
from proofs_check.provers.structured.goal import ASSUMPTION, Goal
from proofs_check.running.hints import advice_of
from proofs_check.terms.binding import expand
from proofs_check.terms.build import conjuncts, var
from proofs_check.terms.scope import Scope

SECONDS = 20
_RANGE = {"lo": "lo", "hi": "hi"}
_BY_LENGTH = induction("hi", start="lo - 1")

_SHIFTED = "S - eigmin(S)*eye(d)"
_DIAGONAL = "Array(V[k, k], (k, 1, d))"
_UPDATED = THEOREMS["sherman_morrison"].claim.split("==")[1]


def _over_x(formula: str) -> str:
    return f"ForAll({formula}, (x, vector(d)))"


def _combinations(x: str, y: str, inner: str) -> list[str]:
    """Where a form is to be non-negative, for the Cauchy-Schwarz inequality to follow."""
    weighted = (f"{inner.format(a, a)}*{b} - {inner.format(x, y)}*{a}" for a, b in ((x, y), (y, x)))
    return [x, y, f"{x} + {y}", f"{x} - {y}", *weighted]


#: How a theorem is proved, where the prover needs telling.
HINTS: dict[str, list[Hint]] = {
    "sum_monotone": [_BY_LENGTH],
    "sum_strictly_monotone": [induction("hi", start="lo")],
    "sum_congruence": [
        use("sum_monotone", a="a", b="b", **_RANGE),
        use("sum_monotone", a="b", b="a", **_RANGE),
    ],
    "sum_telescopes": [_BY_LENGTH],
    "expectation_of_sum": [
        _BY_LENGTH,
        use("expectation_linear", c=1, X="X[hi]", Y="Sum(X[k], (k, lo, hi - 1))"),
        use("expectation_linear", c=1, X="X[hi + 1]", Y="Sum(X[k], (k, lo, hi))"),
    ],
    "summand_integrable": [use("dominated", X="X[j]", Y="Sum(X[k], (k, lo, hi))", forall="j")],
    "sum_dominates_term": [_BY_LENGTH],
    "minkowski": [use("cauchy_schwarz_norms", a="a", b="b", **_RANGE)],
    # By Pascal's rule, the terms for n + 1, less x + y times those for n, telescope.
    "binomial_theorem": [
        induction("n", start=0),
        use(
            "sum_telescopes",
            a="Lambda(k, (x + y)*binomial(n, k)*x**k*y**(n - k) - binomial(n + 1, k)*x**k*y**(n + 1 - k))",
            b="Lambda(k, binomial(n, k - 1)*x**k*y**(n + 1 - k))",
            lo=0,
            hi="n",
        ),
    ],
    "product_positive": [_BY_LENGTH],
    "product_monotone": [_BY_LENGTH],
    # Otherwise this variable would be positive, with mean 0.
    "expectation_monotone": [
        cases("Expectation(X) > Expectation(Y)"),
        use("expectation_positive", X="Y - X + Expectation(X) - Expectation(Y)"),
    ],
    "expectation_cauchy_schwarz": [
        use("dominated", X="W", Y="X + Y"),
        lemma("Integrable(W)"),
        lemma("Expectation(X) >= 0 and Expectation(Y) >= 0"),
        lemma("2*Expectation(W) <= Expectation(X) + Expectation(Y)"),
        lemma("-2*Expectation(W) <= Expectation(X) + Expectation(Y)"),
        use(
            "expectation_monotone",
            X="2*Expectation(X)*Expectation(W)*W",
            Y="Expectation(W)**2*X + Expectation(X)**2*Y",
        ),
        use(
            "expectation_monotone",
            X="2*Expectation(Y)*Expectation(W)*W",
            Y="Expectation(Y)**2*X + Expectation(W)**2*Y",
        ),
    ],
    "expectation_cauchy_schwarz_squares": [use("expectation_cauchy_schwarz", X="X**2", Y="Y**2", W="X*Y")],
    "jensen_abs": [use("expectation_cauchy_schwarz", X=1, Y="X**2", W="Abs(X)")],
    "jensen_sqrt": [use("expectation_cauchy_schwarz", X=1, Y="X", W="sqrt(X)")],
    "union_bound": [
        lemma("Surely(Sum(Indicator(A[k]), (k, lo, hi)) >= 0)"),
        lemma("Surely(ForAll(Indicator(A[j]) <= Sum(Indicator(A[k]), (k, lo, hi)), (j, lo, hi)))"),
        lemma("Surely(Implies(Exists(A[k], (k, lo, hi)), Sum(Indicator(A[k]), (k, lo, hi)) >= 1))"),
        lemma("Surely(Indicator(Exists(A[k], (k, lo, hi))) <= Sum(Indicator(A[k]), (k, lo, hi)))"),
        use(
            "expectation_monotone",
            X="Indicator(Exists(A[k], (k, lo, hi)))",
            Y="Sum(Indicator(A[k]), (k, lo, hi))",
        ),
    ],
    "normal_two_sided": [
        use("normal_distribution", Z="Z", t="t"),
        use("normal_distribution", Z="Z", t="-t"),
        lemma("Probability(Abs(Z) > t) == Probability(Z > t) + 1 - Probability(Z >= -t)"),
        lemma("Probability(Abs(Z) >= t) <= Probability(Z >= t) + 1 - Probability(Z > -t)"),
        lemma("Probability(Abs(Z) >= t) >= Probability(Abs(Z) > t)"),
    ],
    "sum_has_term": [
        cases("ForAll(a[k] < 0, (k, lo, hi))"),
        use("sum_strictly_monotone", a="a", b="Lambda(k, 0)", **_RANGE),
    ],
    "dot_bound": [use("cauchy_schwarz_norms", a="Lambda(k, x[k])", b="Lambda(k, y[k])", lo=1, hi="d")],
    "norm_combination": [
        use("norm_definite", x="x", y="b*y + c*z"),
        lemma("dot(x, x) == b**2*dot(y, y) + 2*b*c*dot(y, z) + c**2*dot(z, z)"),
        use("dot_bound", x="y", y="z"),
        lemma("b*c*dot(y, z) <= Abs(b)*Abs(c)*norm(y)*norm(z)"),
        lemma("dot(x, x) <= (Abs(b)*norm(y) + Abs(c)*norm(z))**2"),
    ],
    "norm_definite": [use("sum_dominates_term", a="Lambda(k, (x[k] - y[k])**2)", lo=1, hi="d")],
    "normal_square_mgf": [use("chi_square_mgf", z="Array(Z - mu, (i, 1, 1))", d=1, v="v", c="t", lo=1, hi=1)],
    "log_product": [_BY_LENGTH],
    "log_mean": [
        lemma("Sum(a[k], (k, 1, d)) > 0"),
        lemma("ForAll(log(a[k]) <= log(m) + a[k]/m - 1, (k, 1, d))".replace("m", "(Sum(a[j], (j, 1, d))/d)")),
    ],
    "product_above_sum": [_BY_LENGTH],
    "product_above_product": [induction("d", start=1)],
    "gram_semidefinite": [
        lemma("ForAll(dot(x, Sum(outer(u[k], u[k]), (k, lo, hi)) @ x) >= 0, (x, vector(d)))")
    ],
    "cancel": [lemma("F == inverse(J) @ (J @ F @ C) @ inverse(C)")],
    "cancel_vector": [lemma("x == inverse(J) @ (J @ x)")],
    "diagonal_above": [use("least_eigenvalue", A="diag(s)", U="eye(d)", s="s")],
    "diagonal_strictly_above": [use("least_eigenvalue", A="diag(s)", U="eye(d)", s="s")],
    "det_root_below_trace": [
        use("det_positive", V="V"),
        lemma("trace(V) > 0"),
        use("log_det_below_trace", V="V"),
    ],
    "det_monotone": [
        use("det_singular", P="P"),
        lemma("eigmin(S) >= 0"),
        use("det_nonnegative", P="S"),
        cases("eigmin(P) > 0"),
    ],
    "kantorovich": [
        use("eigenvalues_ordered", S="V"),
        lemma("dot(x, V @ x) >= 0 and dot(x, inverse(V) @ x) >= 0"),
        lemma(
            "dot(x, V @ x) + eigmin(V)*eigmax(V)*dot(x, inverse(V) @ x) <= (eigmin(V) + eigmax(V))*dot(x, x)"
        ),
    ],
    "norm_diagonal": [
        use("norm_symmetric", S="diag(s)"),
        *(use("least_eigenvalue", A=f"{sign}diag(s)", U="eye(d)", s=f"{sign}s") for sign in ("", "-")),
        lemma("norm(diag(s), 2) <= norm(s, oo)"),
        lemma("norm(diag(s), 2) >= norm(s, oo)"),
    ],
    "det_below_norm": [
        use("spectral_norm", A="A"),
        lemma("det(A)**2 == det(A.T @ A)"),
        lemma("eigmin(A.T @ A) >= 0"),
        use("det_singular", P="A.T @ A"),
        lemma("norm(A, 2)**d >= 0"),
        cases("eigmin(A.T @ A) > 0"),
        use("det_between", V="A.T @ A"),
        use("eigenvalues_ordered", S="A.T @ A"),
        lemma("norm(A, 2) > 0"),
        lemma("eigmax(A.T @ A)**d == (norm(A, 2)**d)**2"),
    ],
    "hadamard": [
        lemma("ForAll(V[k, k] > 0, (k, 1, d))"),
        use("diagonal_strictly_above", s=_DIAGONAL, c=0),
        use("diagonal_reciprocal", s=_DIAGONAL),
        use("inverse_unique", A=f"diag({_DIAGONAL})", B=f"diag(1/{_DIAGONAL})"),
        lemma(f"trace(diag(1/{_DIAGONAL}) @ V) == d"),
        use("log_det_tangent", V="V", W=f"diag({_DIAGONAL})"),
        use("det_positive", V="V"),
        use("det_positive", V=f"diag({_DIAGONAL})"),
        use("det_diagonal", s=_DIAGONAL),
    ],
    "vector_nonzero": [cases("dot(x, x) <= 0"), use("vector_zero", x="x")],
    "matrix_nonzero": [cases("norm(X, 2) <= 0"), use("norm_zero", X="X"), use("norm_below_frobenius", X="X")],
    "invertible_stretches": [use("vector_cauchy_schwarz", x="inverse(A).T @ x", y="A @ x")],
    "max_entrywise": [
        lemma("norm(x, oo) >= 0"),
        lemma("ForAll(x[i]**2 <= norm(x, oo)**2, (i, 1, d))"),
        lemma("dot(x*y, x*y) <= norm(x, oo)**2*dot(y, y)"),
        use("vector_square", x="y"),
    ],
    "max_averaged": [
        lemma("ForAll(Abs(X[i, j]*x[j]) <= X[i, j]*norm(x, oo), (i, 1, n), (j, 1, d))"),
        lemma("ForAll(Abs((X @ x)[i]) <= Sum(Abs(X[i, j]*x[j]), (j, 1, d)), (i, 1, n))"),
        lemma("ForAll(Sum(Abs(X[i, j]*x[j]), (j, 1, d)) <= Sum(X[i, j]*norm(x, oo), (j, 1, d)), (i, 1, n))"),
        lemma("ForAll(Abs((X @ x)[i]) <= c*norm(x, oo), (i, 1, n))"),
    ],
    "one_averaged": [
        lemma("ForAll(Abs((X @ x)[i]) <= Sum(X[i, j]*Abs(x[j]), (j, 1, d)), (i, 1, n))"),
        lemma("Sum(X[i, j]*Abs(x[j]), (j, 1, d), (i, 1, n)) == c*norm(x, 1)"),
    ],
    "vector_of_sum": [_BY_LENGTH, use("vector_triangle", x="Sum(u[k], (k, lo, hi))", y="u[hi + 1]")],
    "norm_of_sum": [
        lemma("norm(Sum(N[k], (k, lo, lo - 1)), 2) == 0", by=[lemma("Sum(N[k], (k, lo, lo - 1)) == 0")]),
        _BY_LENGTH,
        use("norm_triangle", X="Sum(N[k], (k, lo, hi))", Y="N[hi + 1]"),
    ],
    "eigenvector": [
        lemma(f"eigmin({_SHIFTED}) >= 0"),
        use("form_cauchy_schwarz", P=_SHIFTED, x="x", y=f"({_SHIFTED}) @ x"),
        use("vector_zero", x=f"({_SHIFTED}) @ x"),
    ],
    "weyl_singular": [
        use("norm_scaled", X="X - Y", c=-1),
        lemma("eigmin(X.T @ X) >= 0 and eigmin(Y.T @ Y) >= 0"),
        lemma(_over_x("sqrt(eigmin(Y.T @ Y))*norm(x) <= norm(Y @ x)")),
        lemma(_over_x("norm(Y @ x) <= norm(X @ x) + norm(X - Y, 2)*norm(x)")),
    ],
    "trace_below_norm": [use("norm_bounds_product", A="A", P="eye(d)")],
    "det_nonzero": [use("det_inverse", A="A")],
    "invertible_definite": [
        lemma("ForAll(dot(x, x)**2 <= dot(x, P @ x)*dot(x, inverse(P) @ x), (x, vector(d)))")
    ],
    "det_singular": [cases("det(P) != 0"), use("det_invertible", A="P"), use("invertible_definite", P="P")],
    "det_between": [lemma("eigmax(V) > 0")],
    "det_below_trace": [
        use("det_singular", P="P"),
        lemma("trace(P) >= 0"),
        cases("eigmin(P) > 0"),
        use("det_positive", V="P"),
        use("log_det_below_trace", V="P"),
    ],
    "constant_product": [induction("d", start=1)],
    "frobenius_cauchy_schwarz": [
        use("frobenius_square", X=combination) for combination in _combinations("X", "Y", "trace({}.T @ {})")
    ],
    "form_cauchy_schwarz": [
        use("form_nonnegative", P="P", x=combination)
        for combination in _combinations("x", "y", "dot({}, P @ {})")
    ],
    "vector_cauchy_schwarz_roots": [use("vector_cauchy_schwarz", x="x", y="y")],
    "frobenius_cauchy_schwarz_roots": [use("frobenius_cauchy_schwarz", X="X", Y="Y")],
    "form_cauchy_schwarz_roots": [use("form_cauchy_schwarz", P="P", x="x", y="y")],
    "trace_product_between": [use("eigenvalue_below_trace", P="P")],
    "norm_bounds_product": [
        use("trace_of_product", A=f"2*norm(A, 2)*eye(d) {sign} (A + A.T)", P="P") for sign in "+-"
    ]
    + [lemma(f"eigmin(2*norm(A, 2)*eye(d) {sign} (A + A.T)) >= 0") for sign in "+-"],
    "norm_zero": [lemma("ForAll(X[i, j]**2 <= 0, (i, 1, n), (j, 1, d))")],
    "squares_below_square": [_BY_LENGTH],
    "norm_one_between": [
        use("squares_below_square", a="Lambda(k, x[k])", lo=1, hi="d"),
        use("cauchy_schwarz_norms", a="Lambda(k, 1)", b="Lambda(k, Abs(x[k]))", lo=1, hi="d"),
        lemma("Sum(Abs(x[k])**2, (k, 1, d)) == dot(x, x)"),
    ],
    "det_orthogonal": [use("det_product", A="A.T", B="A")],
    "gram_invertible": [use("det_positive", V="A.T @ A"), lemma("det(A) != 0")],
    "norm_reverse_triangle": [
        use("norm_triangle", X="X - Y", Y="Y"),
        use("norm_triangle", X="Y - X", Y="X"),
        use("norm_scaled", X="X - Y", c=-1),
    ],
    "vector_triangle": [use("vector_cauchy_schwarz", x="x", y="y")],
    "frobenius_triangle": [
        use("frobenius_cauchy_schwarz", X="X", Y="Y"),
        lemma("trace(X.T @ Y) <= norm(X, 'fro')*norm(Y, 'fro')"),
    ],
    "diagonal_inverse": [
        use("diagonal_reciprocal", s="s"),
        use("inverse_unique", A="A", B="K @ diag(1/s) @ J"),
    ],
    "det_identity": [use("det_diagonal", s="ones(d)"), use("constant_product", c=1, d="d")],
    "det_scaled": [
        use("det_product", A="c*eye(d)", B="A"),
        use("det_diagonal", s="Array(c, (i, 1, d))"),
        use("constant_product", c="c", d="d"),
    ],
    "det_inverse": [use("det_product", A="inverse(A)", B="A")],
    "diagonal_det": [use("det_diagonal", s="s")],
    "det_update": [
        use("det_product", A="A", B="eye(d) + c*outer(inverse(A) @ x, y)"),
        use("det_rank_one", x="c*inverse(A) @ x", y="y"),
    ],
    "det_block_update": [
        use("det_product", A="A", B="eye(d) + c*inverse(A) @ F @ G"),
        use("det_sylvester", A="c*inverse(A) @ F", B="G"),
    ],
    "sherman_morrison": [
        lemma(f"(A + c*outer(x, y)) @ ({_UPDATED}) == eye(d)"),
        use("inverse_unique", A="A + c*outer(x, y)", B=_UPDATED),
    ],
    "woodbury": [use("inverse_unique", A="A + F @ C @ G", B=THEOREMS["woodbury"].claim.split("==")[1])],
    "trace_rayleigh": [use("trace_of_product", A="S", P="Z @ Z.T")],
    "norm_nonnegative": [use("spectral_norm", A="X")],
    "norm_bounds_square": [use("spectral_norm", A="X"), use("rayleigh", S="-X.T @ X", x="x")],
    "norm_bounds_form": [
        use("norm_bounds_square", X="A", x="x"),
        use("vector_cauchy_schwarz", x="x", y="A @ x"),
    ],
    "norm_bounds_trace": [use("spectral_norm", A="X"), use("trace_rayleigh", S="-X.T @ X", Z="Z")],
    "norm_below_frobenius": [use("spectral_norm", A="X"), use("eigenvalue_below_trace", P="X.T @ X")],
    "norm_transpose": [use("norm_transpose_below", X="X"), use("norm_transpose_below", X="X.T")],
    "frobenius_product": [
        use("norm_bounds_trace", X="X", Z="Z"),
        use("norm_bounds_trace", X="Z.T", Z="X.T"),
        use("norm_below_frobenius", X="X"),
    ],
    "resolvent_bound": [
        use("norm_product", X="inverse(A) @ (B - A)", Z="inverse(B)"),
        use("norm_product", X="inverse(A)", Z="B - A"),
        use("norm_scaled", X="A - B", c=-1),
    ],
}


def _mgf(x: str, s: str = "s", v: str = "v") -> Hint:
    return use("subgaussian_mgf", X=x, s=s, v=v, c=0)


def _below(small: str, large: str) -> Hint:
    return use("expectation_monotone", X=small, Y=large)


def _line(x: str, a: str, b: str) -> str:
    return probability.LINE.format(x=x, a=a, b=b)


def _greatest(body: str, spread: str, *first: Hint) -> list[Hint]:
    """At the slope that is best, if the mean is positive."""
    mean = f"Expectation(Sup({body}, (k, lo, hi)))"
    c = f"{spread} + v*({mean}/v)**2/2"
    return [
        *first,
        lemma(f"ForAll(Expectation(exp({mean}/v*{body.replace('[k]', '[j]')})) <= exp({c}), (j, lo, hi))"),
        use("maximum_by_mgf", X=f"Lambda(k, {body})", s=f"{mean}/v", c=c, **_RANGE),
        lemma(f"{mean}**2 <= 2*v*(log(hi - lo + 1) + {spread})"),
    ]


_SUM, _SLOPE = "Sum(X[k], (k, lo, hi))", "t/(v + 2*b*t/3)"
_EXPONENT = f"({_SLOPE})**2*v/(2*(1 - b*({_SLOPE})/3))"
_EXCESS = "Indicator(Expectation(X, F[t]) > Expectation(Y, F[t]))"
_TILTED = ("s/p*X + -v*(s/p)**2/2", "s/(1 - p)*Y + -w*(s/(1 - p))**2/2")
_MIXED, _JOINT = "(1 - p)*({1}) + p*({0})".format(*_TILTED), "exp((v/p + w/(1 - p))*s**2/2)"
_SQUARE = "X**2*s**2/(2*(1 - b*s/3))"
HINTS |= {
    "almost_surely": [use("expectation_null", X="Indicator(not A)")],
    "chebyshev": [_below("t**2*Indicator(Abs(X - Expectation(X)) >= t)", "(X - Expectation(X))**2")],
    "cantelli": [
        lemma("Variance(X) >= 0"),
        lemma("Implies(X - Expectation(X) >= t, t**2 + Variance(X) <= t*(X - Expectation(X)) + Variance(X))"),
        _below(
            "(t**2 + Variance(X))**2*Indicator(X - Expectation(X) >= t)",
            "(t*(X - Expectation(X)) + Variance(X))**2",
        ),
    ],
    "paley_zygmund": [
        lemma("Expectation(X) >= 0"),
        _below("X - c*Expectation(X)", "X*Indicator(X > c*Expectation(X))"),
        use("expectation_cauchy_schwarz_squares", X="X", Y="Indicator(X > c*Expectation(X))"),
    ],
    "conditional_monotone": [
        _below(f"{_EXCESS}*X", f"{_EXCESS}*Y"),
        use("expectation_null", X=f"{_EXCESS}*(Expectation(X, F[t]) - Expectation(Y, F[t]))"),
    ],
    "two_point_mgf": [
        lemma("log(1 - p + p*exp(h)) - p*h <= h**2/8"),
        lemma("1 - p + p*exp(h) <= exp(p*h + h**2/8)"),
    ],
    "exp_below_line": [
        cases("a < b"),
        use("exp_chord", p="(x - a)/(b - a)", x="s*a", y="s*b"),
        use("two_point_mgf", p="-a/(b - a)", h="s*(b - a)"),
    ],
    "exp_below_parabola": [lemma("exp(x) <= 1 + x + x**2/(2*(1 - x/3))")],
    "subgaussian_weaker": [
        _mgf("X"),
        use("dominated", X="exp(s*Y)", Y="exp(s*X)"),
        _below("exp(s*Y)", "exp(s*X)"),
    ],
    "subgaussian_scaled": [_mgf("X", "c*s")],
    "subgaussian_independent": [_mgf("X"), _mgf("Y", v="w"), use("expectation_positive", X="exp(s*X)")],
    "subgaussian_dependent": [
        use("subgaussian_mgf", X="X", s="s/p", v="v", c="-v*(s/p)**2/2"),
        use("subgaussian_mgf", X="Y", s="s/(1 - p)", v="w", c="-w*(s/(1 - p))**2/2"),
        use("exp_chord", p="p", y=_TILTED[0], x=_TILTED[1]),
        _below(f"exp({_MIXED})", "p*exp({}) + (1 - p)*exp({})".format(*_TILTED)),
        lemma(f"Expectation(exp({_MIXED})) <= 1"),
        lemma(
            f"Surely(exp(s*(X + Y)) <= {_JOINT}*exp({_MIXED}))",
            by=[lemma(f"s*(X + Y) == (v/p + w/(1 - p))*s**2/2 + {_MIXED}")],
        ),
        _below("exp(s*(X + Y))", f"{_JOINT}*exp({_MIXED})"),
    ],
    "hoeffding_lemma": [
        lemma("a <= m <= b"),
        use("exp_below_line", x="X - m", a="a - m", b="b - m", s="s"),
        _below("exp(s*(X - m))", _line("(X - m)", "(a - m)", "(b - m)")),
    ],
    "subgaussian_sum": [_BY_LENGTH],
    "subgaussian_tail": [use("chernoff", X="X", c="t/v", t="t"), _mgf("X", "t/v")],
    "subgaussian_two_sided": [
        use("two_tails", X="X", t="t"),
        *(use("subgaussian_tail", X=x, v="v", t="t") for x in ("X", "-X")),
    ],
    "subgaussian_abs_mgf": [_mgf("X"), _mgf("X", "-s"), _below("exp(s*Abs(X))", "exp(s*X) + exp(-s*X)")],
    "mean_below_log": [_below("X - c + 1", "exp(-c)*Y")],
    "exp_of_maximum": [use("sum_dominates_term", a="Lambda(k, exp(s*a[k]))", **_RANGE)],
    "maximum_tail": [
        use("union_bound", A="Lambda(k, X[k] >= t)", **_RANGE),
        use("probability_monotone", A="Sup(X[k], (k, lo, hi)) >= t", B="Exists(X[k] >= t, (k, lo, hi))"),
    ],
    "maximum_by_mgf": [
        use("expectation_of_sum", X="Lambda(k, exp(s*X[k]))", **_RANGE),
        use("exp_of_maximum", a="X", s="s", **_RANGE),
        lemma("Sum(Expectation(exp(s*X[k])), (k, lo, hi)) <= (hi - lo + 1)*exp(c)"),
        use(
            "mean_below_log",
            X="s*Sup(X[k], (k, lo, hi))",
            Y="Sum(exp(s*X[k]), (k, lo, hi))",
            c="log(hi - lo + 1) + c",
        ),
    ],
    "subgaussian_maximum": _greatest("X[k]", "0"),
    "subgaussian_abs_maximum": _greatest("Abs(X[k])", "log(2)"),
    "mgf_of_sum": [_BY_LENGTH],
    "mgf_of_sum_below": [_BY_LENGTH, use("expectation_positive", X="exp(s*X[hi + 1])")],
    "tail_by_mgf": [
        lemma("exp(c - s*t) <= exp(w)"),
        lemma("exp(-s*t)*exp(c) == exp(c - s*t)"),
        lemma("exp(-s*t)*Expectation(exp(s*X)) <= exp(-s*t)*exp(c)"),
        use("chernoff", X="X", c="s", t="t"),
    ],
    "bernstein_mgf": [
        lemma("s*X <= b*s"),
        use("exp_below_parabola", x="s*X", c="b*s"),
        _below("exp(s*X)", f"1 + s*X + {_SQUARE}"),
    ],
    "bernstein": [
        lemma("v >= 0"),
        lemma(f"0 < {_SLOPE} and b*({_SLOPE}) < 3"),
        lemma(
            f"ForAll(Expectation(exp({_SLOPE}*X[j]))"
            f" <= exp(({_SLOPE})**2*Expectation(X[j]**2)/(2*(1 - b*({_SLOPE})/3))), (j, lo, hi))"
        ),
        use(
            "mgf_of_sum_below",
            X="X",
            s=_SLOPE,
            c=f"Lambda(k, ({_SLOPE})**2*Expectation(X[k]**2)/(2*(1 - b*({_SLOPE})/3)))",
            **_RANGE,
        ),
        lemma(f"({_SLOPE})**2/(2*(1 - b*({_SLOPE})/3)) >= 0"),
        lemma(
            f"Sum(({_SLOPE})**2*Expectation(X[k]**2)/(2*(1 - b*({_SLOPE})/3)), (k, lo, hi)) <= {_EXPONENT}"
        ),
        lemma(f"Expectation(exp({_SLOPE}*{_SUM})) <= exp({_EXPONENT})"),
        lemma(f"{_EXPONENT} - {_SLOPE}*t == -t**2/(2*(v + b*t/3))"),
        use("tail_by_mgf", X=_SUM, s=_SLOPE, t="t", c=_EXPONENT, w="-t**2/(2*(v + b*t/3))"),
    ],
    "conditional_cauchy_schwarz": [
        use("conditional_monotone", X=0, Y=f"({it})**2", F="F", t="t")
        for it in _combinations("X", "Y", "Expectation({}*{}, F[t])")
    ],
    **{
        f"{word}_distribution": [
            lemma(
                f"Surely(ForAll(X[j] {'<=' if name == 'Sup' else '>='}"
                f" {name}(X[k], (k, lo, hi)), (j, lo, hi)))"
            ),
            use("independent_events", A=f"Lambda(k, X[k] {sign} t)", **_RANGE),
            *(
                hint
                for a, b in permutations(
                    (f"{name}(X[k], (k, lo, hi)) {sign} t", f"ForAll(X[k] {sign} t, (k, lo, hi))")
                )
                for hint in (lemma(f"Surely(Implies({a}, {b}))"), use("probability_monotone", A=a, B=b))
            ),
        ]
        for word, name, sign in (("maximum", "Sup", "<="), ("minimum", "Inf", ">"))
    },
    "unit_mgf": [use("exp_chord", p="X", x=0, y="s"), _below("exp(s*X)", "1 + (exp(s) - 1)*X")],
    "unit_sum_mgf": [
        lemma("m >= 0"),
        lemma("ForAll(Expectation(exp(s*X[j])) <= exp((exp(s) - 1)*Expectation(X[j])), (j, lo, hi))"),
        use("mgf_of_sum_below", X="X", s="s", c="Lambda(k, (exp(s) - 1)*Expectation(X[k]))", **_RANGE),
    ],
    "chernoff_upper": [
        lemma("t - (1 + t)*log(1 + t) <= -t**2/(2 + 2*t/3)"),
        lemma("exp(log(1 + t)) == 1 + t and log(1 + t) >= 0"),
        use("unit_sum_mgf", X="X", s="log(1 + t)", m="m", **_RANGE),
        lemma("m >= 0"),
        lemma("(t - (1 + t)*log(1 + t))*m <= -t**2/(2 + 2*t/3)*m"),
        use(
            "tail_by_mgf",
            X=_SUM,
            s="log(1 + t)",
            t="(1 + t)*m",
            c="(exp(log(1 + t)) - 1)*m",
            w="(t - (1 + t)*log(1 + t))*m",
        ),
    ],
    "chernoff_lower": [
        lemma("exp(-t) - 1 + t*(1 - t) <= -t**2/2"),
        use("unit_sum_mgf", X="X", s="-t", m="m", **_RANGE),
        lemma("m >= 0"),
        lemma("(exp(-t) - 1)*m - t*(-(1 - t)*m) <= -t**2/2*m"),
        use("tail_by_mgf", X=f"-{_SUM}", s="t", t="-(1 - t)*m", c="(exp(-t) - 1)*m", w="-t**2/2*m"),
    ],
    "conditional_hoeffding": [
        lemma("a <= 0 <= b", by=[_below("a", "X"), _below("X", "b")]),
        use("exp_below_line", x="X", a="a", b="b", s="s"),
        use("conditional_monotone", X="exp(s*X)", Y=_line("X", "a", "b"), F="F", t="t"),
    ],
    "conditional_factor": [
        _below("exp(X)*Expectation(exp(Y), F[t])", "c*exp(X)"),
        _below("exp(X + Y)", "exp(X)*exp(Y)"),
    ],
    "martingale_mgf": [
        _BY_LENGTH,
        use("conditional_hoeffding", X="X[hi + 1]", a="a[hi + 1]", b="b[hi + 1]", s="s", F="F", t="hi + j"),
        use(
            "conditional_factor",
            X=f"s*{_SUM}",
            Y="s*X[hi + 1]",
            c="exp(s**2*(b[hi + 1] - a[hi + 1])**2/8)",
            F="F",
            t="hi + j",
        ),
    ],
    "martingale_subgaussian": [
        use("martingale_mgf", **{name: name for name in ("X", "a", "b", "s", "F", "j")}, **_RANGE)
    ],
}
#: These say that something is sub-Gaussian, and are proved by the definition. Their hints are for each `s`.
BY_DEFINITION = {f"subgaussian_{name}" for name in ("weaker", "scaled", "independent", "dependent")}
BY_DEFINITION |= {"normal_subgaussian", "hoeffding_lemma", "martingale_subgaussian"}


def goal_of(name: str) -> Sequent:
    """All that the rule `fact` takes from the theorem, what it says of domains included."""
    schema = schema_of(name)
    formula = expand(schema.at({variable: variable for variable in schema.variables}))
    if formula.op == "implies":
        return Sequent((), formula.args[1]).assuming(formula.args[0])
    return Sequent((), formula)


def before(name: str) -> list[str]:
    names = list(FACTS)
    return names[: names.index(name)]


def path_of(name: str) -> Path:
    return saved.CERTIFICATES / f"{name}.json"


def replayed(name: str) -> Theorem:
    """The saved proof, checked against the statement as it now stands. Raises `Rejected` if it fails."""
    require(path_of(name).is_file(), f"`{name}` has no certificate")
    proved, proof = read_proofs(json.loads(path_of(name).read_bytes()))["holds"]
    require(proved == goal_of(name), f"the certificate of `{name}` is for another statement")
    for used in {step.arguments[0] for step in proof.steps() if step.rule == "fact"}:
        require(used in before(name), f"`{name}` uses `{used}`, which does not come before it")
    return check(goal_of(name), proof)


def entry_of(name: str) -> dict[str, Any]:
    """Its line of the index. Raises `Rejected` for a theorem whose certificate does not replay."""
    grounds = replayed(name).facts if name in THEOREMS else []
    return {
        "digest": saved.digest(FACTS[name]),
        "about": sorted({unknown.op for unknown in pattern_of(name).unknowns}),
        "axioms": [ground for ground in grounds if ground not in THEOREMS],
    }


def by_definition(sequent: Sequent, search: Callable[[Sequent], Proof | None]) -> Proof | None:
    """The generating function is finite, and within its bound, at an arbitrary `s`."""
    x, v = conjuncts(sequent.goal)[-1].args
    goal = Goal(sequent).with_fact("subgaussian_by_definition", X=x, v=v)
    definition = goal.sequent.hypotheses[-1]
    for part in conjuncts(definition.args[0]):
        inner = Goal(sequent.assuming(*goal.sequent.hypotheses).proving(part)).without({definition})
        inner = inner.then("fix", var("s")) if part.op == "forall" and not part.bound[0].is_integer else inner
        if (proof := inner.closed_by(search(inner.sequent))) is None:
            return None
        goal = goal.then("cut", part, sides=(proof,))
    goal = goal.then("detach", definition, sides=(ASSUMPTION,))
    return goal.closed_by(search(goal.sequent) if sequent.goal.op == "and" else ASSUMPTION)


def prove(name: str) -> None:
    scope = Scope().with_variables(var("s"), *schema_of(name).variables)
    advice = advice_of(HINTS.get(name, ()), scope, expand)
    search = partial(find_proof, budget=Budget(SECONDS), advice=advice, facts=before(name))
    proof = by_definition(goal_of(name), search) if name in BY_DEFINITION else search(goal_of(name))
    if proof is None:
        raise SystemExit(f"no proof of `{name}` was found: give it HINTS in benchmarks/certify.py")
    certificate = write_proofs({"holds": check(goal_of(name), proof)})
    path_of(name).write_text(json.dumps(certificate, separators=(",", ":")) + "\n", encoding="ascii")


def record(entries: dict[str, Any]) -> None:
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    saved.INDEX.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii")
    saved.index.cache_clear()
    saved.is_established.cache_clear()


def certify(*names: str, afresh: bool = False) -> None:
    for name in names or FACTS:
        try:
            require(not (afresh and name in THEOREMS), "a new proof was asked for")
            entry = entry_of(name)
        except Rejected as reason:
            print(f"proving `{name}`: {reason}", flush=True)
            prove(name)
            entry = entry_of(name)
        entries = saved.index() | {name: entry}
        record({known: entries[known] for known in FACTS if known in entries})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--all", action="store_true", help="prove every theorem again")
    parser.add_argument("theorems", nargs="*", help="only these")
    options = parser.parse_args()
    if unknown := sorted(set(options.theorems) - FACTS.keys()):
        parser.error(f"the library has no `{unknown[0]}`")
    certify(*options.theorems, afresh=options.all)
