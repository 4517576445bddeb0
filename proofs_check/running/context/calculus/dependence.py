"""Symbols that move with an index, or with the variable of a derivative or the like, as only words say."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs_check.claims.dependence import bounded_by
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.setting import StepSetting
from proofs_check.manuscript.context.situation import Situation
from proofs_check.operators.analysis import LIMITING
from proofs_check.running.context.calculus.derivatives import has_derivative
from proofs_check.running.context.calculus.functions import spelling, taken_apart
from proofs_check.running.context.calculus.values import nodes_in
from proofs_check.running.context.instances import definition_in
from proofs_check.terms.build import rebuild
from proofs_check.terms.tree import Term, subterms, variables


def at_one_index(setting: StepSetting, situation: Situation) -> Situation:
    """After "where h depends on k", a premise with a bare h says nothing of h at another k."""

    def held(formula: Term) -> Term:
        if formula.op != "forall":
            return formula
        body = held(formula.args[0])
        is_held = len(formula.args) == 1 and _moving_with_index(formula, setting)
        return body if is_held else rebuild(formula, (body, *formula.args[1:]))

    known = [it._replace(formula=held(it.formula)) for it in situation.known]
    return situation if known == list(situation.known) else replace(situation, known=known)


def _moving_with_index(binder: Term, setting: StepSetting) -> list[tuple[Term, Term]]:
    bare = [y for y in variables(binder) if not y.sort.result]
    said = setting.index.hearsay.origins_at(max(setting.moment.times), map(spelling, bare))
    return [
        (y, index)
        for index in binder.bound
        for y in bare
        if index.is_integer and spelling(y) in said and spelling(index) in said[spelling(y)].moves_with
    ]


def _complaint(y: Term, x: Term) -> str:
    return (
        f"`{spelling(y)}` may change with `{x}`, yet it would stay constant while `{x}` varies: "
        f"write it as a function of `{x}`, or give it a formula"
    )


def unstated_dependence(setting: StepSetting, situation: Situation) -> str:
    """What to write instead, if such a symbol would be taken for a constant; else ""."""
    statement = situation.statement
    if moving := [pair for it in subterms(statement) if it.bound for pair in _moving_with_index(it, setting)]:
        return _complaint(*moving[0])
    if not (nodes_in(statement) or has_derivative(statement)):
        return ""
    givens = [it for it in situation.known if it.source.standing is Standing.GIVEN]
    formulas = [it.formula for it in givens]
    values = dict(filter(None, (definition_in(it) for it in formulas if it.op == "eq")))
    binders = [it for it in subterms(statement) if it.op in (*LIMITING, "derivative", "lambda")]
    bodies = [(x, it.args[0]) for it in binders for x in it.bound]
    bodies += (it for known in givens if known.source.head.is_call for it in _bodies(known.formula))
    for x, body in bodies:
        held = set(body.free)
        for _ in values:
            held.update(*(values[y].free for y in held & values.keys()))
        bounds = formulas if any(it.op == "limit" and x in it.bound for it in binders) else []
        compared = {y for y, _ in bounded_by(x, bounds, [])}
        for y in variables(*sorted(held - values.keys(), key=str)):
            if y.name != x.name and (y in compared or _moves(y, x, setting, situation)):
                return _complaint(y, x)
    return ""


def _bodies(definition: Term) -> Iterator[tuple[Term, Term]]:
    """Each parameter, with the formula."""
    while definition.op in ("forall", "implies"):
        definition = definition.args[definition.op == "implies"]
    if definition.op == "eq":
        parameters = taken_apart(definition.args[0])[1]
        yield from ((x, definition.args[1]) for x in parameters if x.op == "var" and not x.is_integer)


def _moves(y: Term, x: Term, setting: StepSetting, situation: Situation) -> bool:
    name, letter, result = spelling(y), spelling(x), y.sort.result
    if result:
        # The `w_1` beside a vector w.
        return name == letter and bool(x.shape) and y.sort.kind == "sequence" and result.is_scalar
    if letter == "t" and f"{name}_dot" in situation.scope:
        return True
    unread = (it for it in situation.unread if not it.formula)
    is_tied = any(it.names == {name, letter} and "=" in it.text for it in unread)
    return is_tied or setting.index.hearsay.may_move(name, letter, max(setting.moment.times))
