"""Matrix types, spectral functions, norms and transposed vectors, in and out."""

import pytest
import sympy

from proofs_check.errors import InputError
from proofs_check.terms.binding import expand
from proofs_check.terms.declarations import declare
from proofs_check.terms.from_sympy import from_sympy, unknowns
from proofs_check.terms.latex_expressions import ExpressionWriter
from proofs_check.terms.parser import parse
from proofs_check.terms.printer import show_sort
from proofs_check.terms.scope import Scope

TYPES = {"A": "matrix(d, d)", "S": "symmetric(d)", "P": "psd(d)", "V": "sequence(pd(d))", "X": "matrix(n, d)"}
SCOPE = declare(Scope(), TYPES | {"x": "vector(d)", "y": "vector(d)", "c": "real"})


@pytest.mark.parametrize("name", TYPES)
def test_a_type_is_printed_as_it_is_written(name):
    assert show_sort(SCOPE.variables[name].sort) == TYPES[name]


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("det(A)", r"\det(\mathbf{A})"),
        ("eigmin(S)", r"\lambda_{\min}(\mathbf{S})"),
        ("eigmax(S)", r"\lambda_{\max}(\mathbf{S})"),
        ("PSD(S - P)", r"\mathbf{S} - \mathbf{P} \succeq 0"),
        ("norm(x, 1)", r"\|\mathbf{x}\|_{1}"),
        ("norm(x, oo)", r"\|\mathbf{x}\|_{\infty}"),
        ("norm(X, 2)", r"\|\mathbf{X}\|_{2}"),
        ("norm(X, 'fro')", r"\|\mathbf{X}\|_{\mathrm{F}}"),
    ],
)
def test_a_construct_is_written_back(text, latex):
    term = parse(text, SCOPE)
    assert str(term) == text
    assert parse(str(expand(term)), SCOPE) is expand(term)
    assert ExpressionWriter([term]).box(term).whole.replace(" ", "") == latex.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("x.T @ A @ y", "x @ A @ y"),
        ("-x.T @ y/2", "-x @ y/2"),
        ("c*(x - y).T @ (A @ y)", "c*(x - y) @ (A @ y)"),
        ("A @ x @ y.T @ S", "outer(A @ x, y) @ S"),
        ("x @ (y.T @ A)", "outer(x, y @ A)"),
        ("(x.T @ A).T", "x @ A"),
        ("norm(x, 2)", "norm(x)"),
    ],
)
def test_a_transposed_vector_is_a_row(text, meant):
    assert parse(text, SCOPE) is parse(meant, SCOPE)


@pytest.mark.parametrize(
    "text", ["x.T", "x.T @ A", "x.T + y", "x.T*y", "A @ x.T", "x.T @ y.T", "x @ (y.T/c + x.T)"]
)
def test_a_row_outside_a_product_is_refused(text):
    with pytest.raises(InputError, match="transposed vector"):
        parse(text, SCOPE)


@pytest.mark.parametrize("text", ["norm(A, 1)", "norm(A, 'nuc')", "norm(x, 3)", "norm(x, 'fro')", "norm(A)"])
def test_another_norm_is_answered_with_those_that_there_are(text):
    with pytest.raises(InputError, match="'fro'"):
        parse(text, SCOPE)


def test_sympys_matrices_are_read():
    d, c = sympy.Symbol("d", integer=True), sympy.Symbol("c", real=True)
    a = sympy.MatrixSymbol("A", d, d)
    value = sympy.Determinant(c * a.T * a.I + sympy.Identity(d)) >= sympy.Trace(a)
    types = {name: str(it.type) for name, it in unknowns([value]).items()}
    assert types == {"A": "matrix(d, d)", "c": "real", "d": "integer"}
    term = parse(from_sympy(value), declare(Scope(), types))
    assert str(term) == "det(c*(A.T @ inverse(A)) + eye(d)) >= trace(A)"
