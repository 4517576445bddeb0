"""The hint `focus`: a goal with its cited lines freed of their conditions, and with little else."""

from __future__ import annotations

from collections.abc import Collection

from proofs_check.core.logic import in_range
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.provers.structured.goal import ASSUMPTION, Goal
from proofs_check.provers.structured.quantifiers import plain_bounds
from proofs_check.terms.binding import instance, renamed_apart
from proofs_check.terms.build import bind, conjunction, conjuncts, implies
from proofs_check.terms.tree import Term


def focused(goal: Goal, aside: Collection[Term]) -> Goal:
    """Without the hypotheses `aside`, which first serve the premises of the others."""
    for line in goal.sequent.hypotheses:
        if line not in aside:
            goal = _shortened(goal, line)
    known = plain_bounds(goal)
    quantified = (h for h in goal.sequent.hypotheses if h.op in ("forall", "surely"))
    return goal.without({*aside, *(h for h in quantified if _is_truism(h, known))})


def _shortened(goal: Goal, line: Term) -> Goal:
    """An implication, less the premises that are hypotheses and the conclusions that are truisms."""
    body, general = line, list[tuple[Term, Term]]()
    while body.op == "forall" and not body.args[1:]:
        index = Goal(goal.sequent.assuming(body)).new(body.bound[0].name, body.bound[0].sort)
        general.append((body, index))
        body = instance(body, index)
    if body.op != "implies":
        return goal
    premises = [it for it in conjuncts(body.args[0]) if it not in goal.sequent.hypotheses]
    known = (*plain_bounds(goal), *filter(is_comparison, premises))
    conclusions = [it for it in conjuncts(body.args[1]) if not _is_truism(it, known)]
    if not conclusions:
        return goal
    shorter = implies(conjunction(*premises), conjunction(*conclusions))
    for _, index in reversed(general):
        shorter = bind("forall", index, shorter)
    if shorter is line:
        return goal
    side = Goal(goal.sequent.proving(shorter))
    for universal, index in general:
        side = side.then("fix", index).then("specialize", universal, index)
    side = side.then("intro") if premises else side
    side = side.then("detach", body, sides=(ASSUMPTION,))
    proof = side.closed_by(ASSUMPTION)
    assert proof
    return goal.then("cut", shorter, sides=(proof,)).without({line})


def _is_truism(formula: Term, known: tuple[Term, ...]) -> bool:
    """Whether its own guards and ranges make it evident, as they do most conditions of definedness."""
    if formula.op == "forall":
        formula = renamed_apart(formula, known)
        return _is_truism(formula.args[0], (*known, *conjuncts(in_range(formula, formula.bound[0]))))
    if formula.op == "implies":
        return _is_truism(formula.args[1], (*known, *conjuncts(formula.args[0])))
    if formula.op == "surely":
        return _is_truism(formula.args[0], known)
    return is_comparison(formula) and Ranges(tuple(filter(is_comparison, known))).shows(formula) is not None
