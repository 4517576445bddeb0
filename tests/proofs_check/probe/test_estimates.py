import numpy as np
import pytest

from proofs_check.probe.estimates import Estimator
from proofs_check.terms.binding import expand
from proofs_check.terms.build import var
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

C = np.array([0.4, 1.0, 2.5])


def estimated(text):
    with np.errstate(all="ignore"):
        return Estimator({var("c"): C}, len(C))(expand(parse(text, Scope().with_variables(var("c")))))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Integral(x**(c - 1), (x, 0, 1))", 1 / C),
        ("Integral(exp(-c*x), (x, oo, 0))", -1 / C),
        ("Integral(exp(c*x), (x, -oo, 0))", 1 / C),
        ("Integral(exp(-c*x**2), (x, -oo, oo))", np.sqrt(np.pi / C)),
        ("Integral(Integral(y, (y, 0, x)), (x, 0, c))", C**3 / 6),
        ("Sum(c**k/factorial(k), (k, 0, oo))", np.exp(C)),
        ("Sum(c/k**2, (k, 1, oo))", C * np.pi**2 / 6),
        ("Sum(k, (k, 1, floor(c)))", [0, 1, 3]),
        ("Limit(sin(c*x)/x, x, 0)", C),
        ("Limit((1 + c/n)**n, n, oo)", np.exp(C)),
        ("Inf(c/x + x, x, x > 0)", 2 * np.sqrt(C)),
        ("Derivative(c**3, c)", 3 * C**2),
    ],
)
def test_both_estimates_are_near_the_value(text, value):
    assert estimated(text) == pytest.approx(np.array([value, value]), rel=1e-3)


@pytest.mark.parametrize("text", ["Integral(c/x, (x, 0, 1))", "Sum(c/k, (k, 1, oo))", "Sup(c*x, x)"])
def test_what_diverges_has_no_steady_estimate(text):
    assert not np.isclose(*estimated(text), rtol=0.1).any()
