"""Telling, without a solver, that a goal cannot follow from its hypotheses."""

from __future__ import annotations

from proofs_check.operators import RELATIONS
from proofs_check.provers.structured.goal import Goal, ground, is_scalar
from proofs_check.terms import build
from proofs_check.terms.build import conjuncts
from proofs_check.terms.tree import OVER_OUTCOMES, Term


def loose_atoms(goal: Goal) -> list[Term]:
    """The goal's sums, means and recursions of which no hypothesis speaks."""
    told = (
        h.args[1] if h.op == "implies" and goal.sequent.goal in conjuncts(h.args[0]) else h
        for h in goal.sequent.hypotheses
    )
    spoken_of = {term for hypothesis in told for term in ground(hypothesis)}
    opaque = (
        t for t in ground(goal.sequent.goal) if (t.bound or t.op in OVER_OUTCOMES) and t.op != "derivative"
    )
    return [term for term in opaque if term not in spoken_of]


def has_loose_atom(goal: Goal) -> bool:
    """Whether the goal moves with a loose atom, and so cannot follow."""
    formula, loose = goal.sequent.goal, loose_atoms(goal)
    if formula.op not in RELATIONS or not loose:
        return formula in loose
    parts = [part for side in formula.args for part in _summands(side)]
    return any(sum(atom in ground(part) for part in parts) == 1 and atom in parts for atom in loose)


def _summands(term: Term) -> list[Term]:
    """The terms of a sum, without their signs, numerical factors and scalar divisors."""
    if term.op in ("add", "neg"):
        return [part for arg in term.args for part in _summands(arg)]
    if term.op == "div" and is_scalar(term.args[1]):
        return _summands(term.args[0])
    scaled = term.op == "mul" and len(term.args) == 2 and build.constant_value(term.args[0])
    return _summands(term.args[1]) if scaled else [term]
