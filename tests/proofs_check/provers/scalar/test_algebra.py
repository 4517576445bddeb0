"""What the search asks of z3."""

import pytest

from proofs_check.budget import Budget
from proofs_check.core.scalar import solver
from proofs_check.core.sequent import Sequent
from proofs_check.provers.scalar.algebra import _Refinement
from proofs_check.provers.scalar.problem import problem_of
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope


@pytest.mark.parametrize("strategy", ["simplex", solver.PROJECTION])
@pytest.mark.parametrize("degree", [2, 24])
def test_no_groebner_basis_is_sought_at_a_high_degree(monkeypatch, strategy, degree):
    asked, check, scope = [], solver.Session.check, Scope(undeclared_are_real=True)
    monkeypatch.setattr(solver.Session, "check", lambda it, *args: asked.append(args[0]) or check(it, *args))
    given, goal = (parse(f"x**{degree} + y > {it}", scope) for it in ("z + 1", "z"))
    search = _Refinement(problem_of(Sequent((given,), goal), Budget(60), None), Budget(60))
    search.strategies, search.slice = [strategy], 60
    assert search.run(0)
    assert ("grobner false" in asked[0]) == (degree == 24)
