"""The ways in which integrals, their values and derivatives are written."""

import pytest

from proofs_check.manuscript import read_manuscript

AREA = r"\int_0^b x \, dx = "

READINGS = {
    r"\int_1^b \frac{dx}{x} = 1": "Integral(1/x, (x, 1, b)) == 1",
    r"\int_1^b \frac{x \, \mathrm{d}x}{1 + x} + 1 = 2": "Integral(x/(1 + x), (x, 1, b)) + 1 == 2",
    r"\int_1^b \frac{dx}{x} x = 1": None,
    AREA + r"\left[ c x^2 \right]_0^b": "Integral(x, (x, 0, b)) == c*b**2 - c*0**2",
    AREA + r"1 + x^2 \Big|^b_0": "Integral(x, (x, 0, b)) == 1 + (b**2 - 0**2)",
    AREA + r"x + x^2 \Big|_0^b": None,
    r"1 = [c y]_{y = 1}^{\infty}": "1 == Limit(c*y, y, oo) - c*1",
    r"1 = c y \big|_1^b": None,
    r"\frac{d}{dt} \frac{1}{2} t^2 = t": "Derivative(1/2*t**2, t) == t",
    r"\frac{d}{dt} \frac{1}{t} t^2 = 1": None,
    r"\frac{d^2 y}{dt^2} = 1": "partial_y_wrt_t_t == 1",
}


@pytest.mark.parametrize(("written", "read"), READINGS.items())
def test_it_is_read_so_or_not_at_all(tmp_path, written, read):
    (tmp_path / "main.tex").write_text(rf"Then \[ {written}. \]")
    (step,) = read_manuscript(tmp_path / "main.tex")
    assert (None if step.unread or "unread_" in step.text else step.text) == read
