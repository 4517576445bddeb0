"""Functions that have nothing but a record and an entry in mpmath's table."""

import pytest
import sympy

from proofs_check import Section, check, prove
from proofs_check.manuscript import read_formula
from proofs_check.terms.latex import latex
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

REALS = Scope(undeclared_are_real=True)
CASES = """
proved      | -1 <= x <= 1 | asin(x) + acos(x) == pi/2
proved      | -1 <= x <= 1 | sin(asin(x)) == x
proved      | -1 <= x <= 1 | sin(acos(x)) == sqrt(1 - x**2)
proved      | -1 <= x <= 1 | cos(2*asin(x)) == 1 - 2*x**2
proved      | -1 <= x <= 1 | acos(-x) == pi - acos(x)
proved      | -1 <= x <= 1 | 0 <= acos(x) <= pi
proved      | 0 <= x <= 1 | x <= asin(x) <= pi*x/2
proved      | 0 <= x <= 1/2 | asin(x) <= x + x**3/4
proved      | -1 <= x < y <= 1 | acos(x) > acos(y)
proved      | 0 <= x <= pi | acos(cos(x)) == x
proved      | -1 < x < 1 | Derivative(acos(x), x) == -1/sqrt(1 - x**2)
proved      | | acos(1/2) == pi/3 and asin(-1) == -pi/2
proved      | -1 < x < 1 | tanh(atanh(x)) == x
proved      | -1 < x < 1 | atanh(x) == log((1 + x)/(1 - x))/2
proved      | | atanh(tanh(x)) == x
proved      | 0 <= x < 1 | x <= atanh(x) <= x/(1 - x**2)
proved      | x > 0 | Gamma(x + 1) == x*Gamma(x)
proved      | x > 0 | Gamma(x + 2) == x*(x + 1)*Gamma(x)
proved      | x > 0 | Gamma(x) > 0
proved      | x > 0 | Gamma(x + 1/2)**2 <= Gamma(x)*Gamma(x + 1)
proved      | n >= 0 | Gamma(n + 1) == factorial(n)
proved      | | Gamma(5/2) == 3*sqrt(pi)/4 and Gamma(5) == 24
proved      | 1 <= x <= 2 | Gamma(x) < 11/10
refuted     | -1 <= x <= 1 | asin(x) >= x
refuted     | -1 <= x <= 1 | asin(x) < pi/2
refuted     | -1 <= x <= 1 | acos(x) > 0
refuted     | | asin(sin(x)) == x
refuted     | -1 < x < 1 | atanh(x) <= 5
refuted     | x > 0 | Gamma(x) >= 1
refuted     | x > 0 | Gamma(x + 1) == (x + 1)*Gamma(x)
refuted     | -1 < x < 0 | Gamma(x) > 0
ill-defined | | sin(asin(x)) == x
ill-defined | x >= 0 | acos(x) <= pi
ill-defined | 0 <= x <= 1 | atanh(x) >= 0
ill-defined | x >= 0 | Gamma(x + 1) == x*Gamma(x)
ill-defined | | Gamma(n) != 0
"""
ROWS = [[part.strip() for part in line.split("|")] for line in CASES.strip().splitlines()]


@pytest.fixture(scope="module")
def results():
    section = Section("Functions", vars={"x": "real", "y": "real", "n": "integer"})
    for k, (_, hypothesis, statement) in enumerate(ROWS):
        section.claim(f"case{k}", statement, assume=[hypothesis] if hypothesis else [])
    return list(check(section).values())


@pytest.mark.parametrize("k", range(len(ROWS)), ids=[f"{row[1]}: {row[2]}" for row in ROWS])
def test_the_status(results, k):
    assert results[k].status == ROWS[k][0], results[k].reason
    assert results[k].mpmath


def test_a_point_outside_a_domain_is_told_with_the_condition():
    assert "it needs -1 <= 2*y <= 1" in prove("asin(2*y) <= 2").reason


def test_latex_in_and_out():
    term = parse("asin(x) + acos(x) + atanh(x) <= Gamma(x)", REALS)
    assert latex(term) == r"\arcsin(x) + \arccos(x) + \operatorname{artanh}(x) \le \Gamma(x)"
    read = read_formula(r"\arcsin(x) + \arccos x \le \operatorname{artanh}(x)", REALS)
    assert str(read) == "asin(x) + acos(x) <= atanh(x)"


def test_gamma_is_still_a_letter():
    assert prove("Gamma**2 + Gamma(3) >= 2").status == "proved"
    assert prove("Gamma(3) == 2", vars={"Gamma": "function"}).status == "refuted"
    x = sympy.Symbol("x", positive=True)
    assert prove(sympy.Eq(sympy.gamma(x + 1), x * sympy.gamma(x))).status == "proved"
