"""Proves the library's theorems, and saves their certificates in proofs_check/library/certificates/.

Usage: python benchmarks/certify.py [--all]

A certificate that still replays is kept, unless --all is given.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs, write_proofs
from proofs_check.claims.hints import Hint, cases, induction, lemma, use
from proofs_check.core.check import Theorem, check
from proofs_check.core.facts import schema_of
from proofs_check.core.sequent import Rejected, Sequent, require
from proofs_check.library import FACTS, saved
from proofs_check.library.theorems import THEOREMS
from proofs_check.provers.portfolio import find_proof
from proofs_check.provers.structured.fitting import pattern_of
from proofs_check.running.hints import advice_of
from proofs_check.terms.binding import expand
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


def prove(name: str) -> None:
    scope = Scope().with_variables(*schema_of(name).variables)
    advice = advice_of(HINTS.get(name, ()), scope, expand)
    proof = find_proof(goal_of(name), Budget(SECONDS), advice, before(name))
    if proof is None:
        raise SystemExit(f"no proof of `{name}` was found: give it HINTS in benchmarks/certify.py")
    certificate = write_proofs({"holds": check(goal_of(name), proof)})
    path_of(name).write_text(json.dumps(certificate, separators=(",", ":")) + "\n", encoding="ascii")


def record(entries: dict[str, Any]) -> None:
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    saved.INDEX.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii")
    saved.index.cache_clear()
    saved.is_established.cache_clear()


def certify(*, afresh: bool = False) -> None:
    for name in FACTS:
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
    certify(afresh=parser.parse_args().all)
