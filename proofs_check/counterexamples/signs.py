"""A point cannot make a variable depend on one that is uniform on a sphere, unless that is a fair sign."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from proofs_check.core.sequent import Sequent
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import eq, make, var
from proofs_check.terms.notation import notation


def on_the_line(sequent: Sequent) -> Sequent | None:
    """Its instance in one dimension, where the sphere variable has a value at each outcome."""
    # Any other such variable would have to be made independent of it.
    independent = [x for x in sequent.variables if x.random and x.sort.law not in ("normal", "measurable")]
    if [x.sort.law for x in independent] != ["sphere"]:
        return None
    w = independent[0]
    sign = var(w.name, replace(w.sort, law="measurable"))
    fair = (eq(notation("Probability", eq(make("index", sign, 1), k)), Fraction(1, 2)) for k in (1, -1))
    goal, *hypotheses = (substitute(formula, {w: sign}) for formula in (sequent.goal, *sequent.hypotheses))
    return Sequent((eq(w.shape[0], 1), *fair, *hypotheses), goal)
