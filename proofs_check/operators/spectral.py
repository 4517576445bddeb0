"""Determinants, eigenvalues and norms. Each depends only on the entries within its operand's sizes."""

from __future__ import annotations

from proofs_check.operators.records import EVERYWHERE, Operator

OPERATORS = (
    Operator(name="det", domain=EVERYWHERE, calls=("det", "Determinant"), latex=r"\det"),
    Operator(name="eigmin", domain="x == x.T", calls=("eigmin",), latex=r"\lambda_{\min}"),
    # The largest singular value of a matrix, and the largest magnitude of a vector's entries.
    Operator(name="norm 2", domain=EVERYWHERE),
    Operator(name="norm oo", domain=EVERYWHERE),
)
SPECTRAL_OPS = frozenset(record.name for record in OPERATORS)

#: The operators and notations that are written norm(x, order), with the order as text and as LaTeX.
NORM_ORDERS = {
    "norm 1": ("1", "1"),
    "norm 2": ("2", "2"),
    "norm oo": ("oo", r"\infty"),
    "norm fro": ("'fro'", r"\mathrm{F}"),
}
