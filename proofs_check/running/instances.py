"""Points for a claim that assumes something of all matrices or all functions, which no evaluator can decide.

Its functions are taken to be 0, and those hypotheses are then proved. Such a point shows that the hypotheses
are consistent, and little more.
"""

from __future__ import annotations

from proofs_check.budget import Budget
from proofs_check.core.domains import sufficient
from proofs_check.core.sequent import Sequent
from proofs_check.errors import InputError
from proofs_check.running.attempts import Prover
from proofs_check.terms.binding import expand, fresh, leading_variables, substitute
from proofs_check.terms.build import FALSE, ZERO, conjunction, conjuncts, make
from proofs_check.terms.tree import INTEGER, Term, variables


def beyond_evaluation(sequent: Sequent) -> list[Term]:
    parts = (part for hypothesis in sequent.hypotheses for part in conjuncts(hypothesis))
    return [it for it in parts if any(x.shape[1:] or x.sort.result for x in leading_variables(expand(it)))]


def at_zero(sequent: Sequent, budget: Budget) -> Sequent | None:
    """An instance without those hypotheses, if they follow there from the others."""
    hard = beyond_evaluation(sequent)
    zeros = {f: _zero(f) for f in variables(*hard) if f.sort.kind == "function" and f.sort.arguments}
    others = (part for it in sequent.hypotheses for part in conjuncts(it) if part not in hard)
    try:
        instance = Sequent(tuple(others), sequent.goal).mapped(lambda it: substitute(it, zeros))
        owed = substitute(conjunction(*(part for it in hard for part in (sufficient(it), it))), zeros)
    except InputError:  # Its values are functions or sequences.
        return None
    plain = Sequent(tuple(it for it in instance.hypotheses if all(x.sort.is_scalar for x in it.free)), owed)
    return instance if Prover().prove(plain.mapped(expand), budget) else None


def _zero(function: Term) -> Term:
    names: list[Term] = []
    for sort in function.sort.arguments:
        names.append(fresh("x", sort, function, *names))
    result = function.sort.result
    value = FALSE if result and result.kind == "truth" else ZERO
    if result and result.shape:
        indices = tuple(fresh(name, INTEGER, function) for name in "ij"[: len(result.shape)])
        value = make("array", ZERO, *result.shape, bound=indices)
    return make("lambda", value, bound=tuple(names))
