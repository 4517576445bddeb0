"""Integrals, series, limits, extrema and rates: reading, printing and domains."""

import pytest
import sympy

from proofs_check.core.domains import sufficient
from proofs_check.errors import InputError
from proofs_check.terms.codec import TermTable, read_table
from proofs_check.terms.declarations import declare
from proofs_check.terms.from_sympy import from_sympy
from proofs_check.terms.latex import latex
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.to_sympy import to_sympy

TYPES = {"a": "sequence", "T": "integer", "u": "vector(d)", "X": "random"}
SCOPE = declare(Scope(undeclared_are_real=True), TYPES)


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("Integral(exp(x), (x, -oo, 0))", r"\int_{-\infty}^{0} e^{x} \, \mathrm{d}x"),
        ("Sum(a[k], (k, 1, oo))", r"\sum_{k=1}^{\infty} a_{k}"),
        ("Limit(x, x, 0)", r"\lim_{x \downarrow 0} x"),
        ("Limit(x, x, 0, dir='-')", r"\lim_{x \uparrow 0} x"),
        ("Limit(x, x, 0, dir='+-')", r"\lim_{x \to 0} x"),
        ("Limit(a[n], n, oo)", r"\lim_{n \to \infty} a_{n}"),
        ("Limit(a[T], (T, integer), oo)", r"\lim_{T \to \infty} a_{T}"),
        ("Sup(x, x, x < 1)", r"\sup_{x \colon x < 1} x"),
        ("Inf(dot(u, v), (v, vector(d)))", r"\inf_{\mathbf{v}} \langle"),
        ("Sup(a[i], (i, 1, T))", r"\max_{1 \le i \le T} a_{i}"),
        ("a[T] == O(log(T), (T, oo))", r"a_{T} = O(\ln(T)) \quad (T \to \infty)"),
        ("a[T] - 1 <= O(T, (T, oo))", r"a_{T} - 1 \le O(T)"),
        ("Converges(Sum(a[k], (k, 1, oo)))", r"\text{ exists}"),
        ("Eventually(x > 1, x, oo)", "eventually"),
        ("AlmostEverywhere(x != 0, (x, -1, 1))", "almost all"),
    ],
)
def test_it_is_printed_as_it_is_read(text, tex):
    term, table = parse(text, SCOPE), TermTable()
    row = table.add(term)
    assert str(term) == text
    assert read_table(table.rows)[row] is term
    assert tex in latex(term)


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("Integral(1/x, (x, 1, oo))", "AlmostEverywhere(x != 0, (x, 1, oo)) and Converges(@)"),
        ("Sum(1/k, (k, 1, oo))", "ForAll(Implies(k >= 1, k != 0), (k, integer)) and Converges(@)"),
        ("Limit(log(x), x, 0)", "Eventually(x > 0, x, 0) and Converges(@)"),
        ("Sup(log(x), x, x > 1)", "ForAll(Implies(x > 1, x > 0), (x, real)) and Converges(@)"),
        ("Sup(a[i], (i, 1, T))", "1 <= T"),
    ],
)
def test_domains(text, domain):
    assert str(sufficient(parse(text, SCOPE))) == domain.replace("@", text)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Integral(x, x)", "Derivative"),
        ("Product(a[k], (k, 1, oo))", "Limit"),
        ("Sum(a[k], (k, -oo, oo))", "one for each side"),
        ("Limit(x, x, 0, dir='up')", "a direction"),
        ("Limit(a[T], T, 0)", "must be real"),
        ("Sup(x*y, x, y)", "nest"),
        ("Integral(X, (x, 0, 1))", "not supported"),
        ("Integral(u, (x, 0, 1))", "scalars"),
        ("T >= O(T, (T, oo))", "a rate is written"),
        ("Limit(x, x, oo) == oo", "not a real number"),
        ("Array(1, (i, 1, oo))", "integers"),
        ("x + '+'", "option"),
        ("Integral(exp(-x), (x, 0, Infinity))", "written `oo`"),
        ("Limit(1/n, n, -infty)", "written `oo`"),
        ("R_N <= O(1, (N, oo))", "whatever `N` is"),
        ("Integral(p_x, (x, 0, 1))", "whatever `x` is"),
        ("Sup(f_x, x)", "whatever `x` is"),
    ],
)
def test_what_is_not_supported_says_what_is(text, advice):
    with pytest.raises(InputError, match=advice):
        parse(text, SCOPE)


def test_sympy_both_ways():
    x, k = sympy.Symbol("x", real=True), sympy.Symbol("k", integer=True)
    for value in (
        sympy.Integral(sympy.exp(x), (x, -sympy.oo, 0)),
        sympy.Sum(2**k, (k, 1, sympy.oo)),
        sympy.Limit(sympy.sin(x), x, 0, dir="-"),
        sympy.Limit(2**k, k, sympy.oo),
    ):
        assert to_sympy(parse(from_sympy(value), SCOPE)) == value
