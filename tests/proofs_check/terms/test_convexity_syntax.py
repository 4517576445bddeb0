import pytest

from proofs_check import InputError
from proofs_check.core.domains import sufficient
from proofs_check.terms.declarations import declare, define
from proofs_check.terms.latex import latex
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

TYPES = {"f": "function(vector(d), real)", "x": "vector(d)", "K": "convex_set(d)", "t": "integer"}
TYPES |= {"losses": "sequence(function(vector(d), real))", "phi": "function", "a": "sequence"}
SCOPE = define(declare(Scope(undeclared_are_real=True), TYPES), "h(x)", "f(x) + norm(x)**2")


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        ("Convex(phi)", r"\phi \text{ is convex}"),
        ("Smooth(f, 2*L)", r"f \text{ is } (2 L)\text{-smooth}"),
        ("grad(f, x) == 0", r"\nabla f(\mathbf{x}) = \mathbf{0}"),
        ("Contains(project(K, x), K)", r"\Pi_{K}(\mathbf{x}) \in K"),
        ("Subgradient(f, x, x)", r"\mathbf{x} \in \partial f(\mathbf{x})"),
        ("losses[t](x) > 0", r"\mathrm{losses}_{t}(\mathbf{x}) > 0"),
    ],
)
def test_it_is_printed_as_it_was_written_and_typeset(text, typeset):
    term = parse(text, SCOPE)
    assert (str(term), latex(term)) == (text, typeset)


def test_a_lambda_or_a_definition_can_be_the_function():
    assert parse("grad(Lambda(u, dot(u, u)), x)", SCOPE).shape == SCOPE.variables["x"].shape
    assert str(parse("Convex(h)", SCOPE)) == "Convex(Lambda(x, h(x)))"


def test_a_gradient_has_a_domain():
    assert str(sufficient(parse("grad(f, x/c)", SCOPE))) == "c != 0 and Differentiable(f, x/c)"


@pytest.mark.parametrize("text", ["Convex(x)", "grad(f, 1)", "Contains(K, x)", "Smooth(f, x)", "a[t](1)"])
def test_wrong_types_are_refused(text):
    with pytest.raises(InputError):
        parse(text, SCOPE)


def test_a_quantified_index_is_an_integer():
    assert str(parse("ForAll(a[s] >= 0, s)", SCOPE)) == "ForAll(a[s] >= 0, (s, integer))"
