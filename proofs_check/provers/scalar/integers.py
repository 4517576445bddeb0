"""Induction, and running through a short range of integers."""

from __future__ import annotations

from functools import partial

from proofs_check.core.check import premises
from proofs_check.core.scalar.ranges import is_finite
from proofs_check.operators import INEQUALITIES
from proofs_check.provers.scalar.factoring import normal_form
from proofs_check.provers.scalar.families import UNORDERED
from proofs_check.provers.scalar.proved import Proved, by_whole_rule, narrowed
from proofs_check.provers.scalar.reading import is_algebraic, nodes, quotient_term, unknowns
from proofs_check.provers.scalar.task import Method, Task
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import add, div, ge, gt, le, number, sub
from proofs_check.terms.tree import Term

_MAX_VALUES = 40


def _integer_variables(task: Task) -> list[Term]:
    return [x for x in unknowns(task.goal) if x.op == "var" and x.is_integer]


def _peeled(task: Task, n: Term, values: range, rest: Method | None) -> Proved | None:
    """The lowest values one by one, and `rest` for what lies above them."""

    def lowest(inner: Task) -> Proved | None:
        return inner.by("rewrite", n, number(values[0]), origin="value")

    if not values and rest:
        return rest(task)
    if len(values) == 1 and not rest:
        return lowest(task)
    return task.by_cases(le(n, values[0]), lowest, lambda inner: _peeled(inner, n, values[1:], rest))


def by_enumeration(task: Task) -> Proved | None:
    for n in _integer_variables(task):
        (low, _), (high, _), _ = task.ranges.of(n)
        if is_finite(low) and is_finite(high) and 0 <= high - low < _MAX_VALUES:
            return _peeled(task, n, range(int(low), int(high) + 1), None)
    return None


def by_first_values(task: Task) -> Proved | None:
    """What fails between the first integers may hold for all reals beyond them."""
    for n in _integer_variables(task) if task.origin != "beyond" else ():
        low = task.ranges.of(n).low[0]
        if is_finite(low):
            values = range(int(low), int(low) + 4)
            return _peeled(task, n, values, lambda inner: inner.prove(inner.sequent, origin="beyond"))
    return None


def _simplified(task: Task, term: Term) -> Term:
    """Its normal form, if every factorial and power cancels there."""
    problem, ratio = normal_form(task, term)
    simpler = quotient_term(problem.field, ratio)
    return simpler if is_algebraic(simpler) else term


def _comparisons(task: Task, goal: Term, n: Term) -> list[Term]:
    """Statements that would carry the goal from n to n + 1: its gap grows, or the ratio of its sides does."""
    if goal.op not in INEQUALITIES:
        return []
    greater, lesser = goal.args[:: 1 if goal.op in ("ge", "gt") else -1]
    next_greater, next_lesser = (substitute(side, {n: add(n, 1)}) for side in (greater, lesser))
    return [
        ge(*(_simplified(task, div(*pair)) for pair in ((next_greater, greater), (next_lesser, lesser)))),
        ge(sub(next_greater, greater), sub(next_lesser, lesser)),
    ]


def _by_step(task: Task, step: Task, n: Term) -> Proved | None:
    if found := step.prove(step.sequent, 0.25, quick=True):
        return found
    plain = step.on(narrowed(step.sequent, (h for h in step.sequent.hypotheses if h.op != "implies")))
    for k, comparison in enumerate(_comparisons(plain, task.goal, n)):
        signs = [gt(side, 0) for side in task.goal.args] if k == 0 else []
        if all(map(plain.plausible, (*signs, comparison))):
            facts = [plain.prove(sign, 0.2) for sign in signs]
            search = partial(Task.prove, goal=comparison, share=0.85, origin="induction")
            grows = plain.after(facts, search)
            before = grows and step.prove(task.goal, 0.3, quick=True)
            if before and (
                found := step.after(
                    [*facts, grows, before], lambda inner: inner.prove(inner.sequent, quick=True)
                )
            ):
                return found
    return None


def _induct(task: Task, n: Term, start: int) -> Proved | None:
    arguments = (n, number(start))
    bounded, base, step = premises(task.sequent, "induction", *arguments)
    last = _by_step(task, task.on(step, 0.9), n)
    first = last and task.prove_all([bounded, base], origin="induction")
    return by_whole_rule(task.sequent, "induction", arguments, [*first, last]) if first and last else None


def by_induction(task: Task) -> Proved | None:
    """On an integer that stands in an exponent, a factorial, a binomial coefficient or an angle."""
    counted = [
        arg
        for node in nodes(task.goal)
        if node.op in UNORDERED and not is_algebraic(node)
        for arg in node.args[node.op == "pow" :]
    ]
    for n in _integer_variables(task):
        low = task.ranges.of(n).low[0]
        if not is_finite(low) or not any(n in arg.free for arg in counted) or task.origin == "induction":
            continue
        if found := _induct(task.on(task.sequent, 0.75), n, int(low)):
            return found
        if any(
            x is not n and n in h.free
            for h in task.sequent.hypotheses
            if is_algebraic(h) and h.op != "or"
            for x in h.free
        ):
            continue
        later = int(low) + 3
        rest = partial(_induct, n=n, start=later)
        if found := _peeled(task.on(task.sequent, 0.6), n, range(int(low), later), rest):
            return found
    return None
