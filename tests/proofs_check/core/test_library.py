"""Every fact of the library holds numerically."""

import pytest

from proofs_check.budget import Budget
from proofs_check.core.facts import schema_of
from proofs_check.core.library import FACTS
from proofs_check.core.schema import size_conditions
from proofs_check.core.sequent import Sequent
from proofs_check.counterexamples import find_counterexample
from proofs_check.terms.binding import substitute
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

POINTS = 12
# The search cannot choose a predicate, nor integrate an arbitrary function of a vector.
EXAMPLES = {
    "independent_coordinates": ("P", "Lambda(x, -1 < x < 1/2)"),
    "normal_rotation": ("f", "Lambda(u, (u[1] + 1)**3*(u[d] - 2) + exp(u[1]))"),
}


def searched(sequent):
    budget = Budget(6)
    while True:
        search = find_counterexample(sequent, budget.share(at_most=0.05))
        if search.refutation or search.finished or search.informative >= POINTS or budget.spent:
            return search


@pytest.mark.parametrize("name", FACTS)
def test_fact(name):
    schema = schema_of(name)
    stated = Sequent((*size_conditions(schema.variables), *schema.hypotheses), schema.statement)
    if name in EXAMPLES:
        scope = Scope().with_variables(*schema.variables)
        variable = scope.variables[EXAMPLES[name][0]]
        example = parse(EXAMPLES[name][1], scope, expected=variable.sort)
        stated = stated.mapped(lambda formula: substitute(formula, {variable: example}))
    search = searched(stated)
    assert search.refutation is None
    assert search.informative
