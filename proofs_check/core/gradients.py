"""The rule that ties `grad` to `Derivative`."""

from __future__ import annotations

from proofs_check.core.domains import sufficient
from proofs_check.core.sequent import Sequent, require
from proofs_check.terms.build import eq, make
from proofs_check.terms.tree import Term


def derivative_of(gradient: Term) -> Term:
    require(gradient.op == "grad" and gradient.args[0].op == "lambda", "not the gradient of a formula")
    function, point = gradient.args
    return make("derivative", function.args[0], point, bound=function.bound)


def slope(sequent: Sequent, gradient: Term) -> list[Sequent]:
    """From H |- a formula in one number is smooth at a point; and H, grad is its derivative there |- G."""
    node = derivative_of(gradient)
    known = make("differentiable", *gradient.args), eq(gradient, node)
    return [sequent.proving(sufficient(node)), sequent.assuming(*known)]
