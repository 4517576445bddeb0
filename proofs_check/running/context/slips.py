"""The edits that may show a manuscript's step to be a slip."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from heapq import merge
from math import inf
from typing import NamedTuple

from proofs_check.claims.edits import Edit, EditKind, edits_of, repeats_itself
from proofs_check.operators import MIRRORED, RELATIONS
from proofs_check.terms.binding import replace
from proofs_check.terms.build import ZERO, div, make, mul, power
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term, subterms

MAX_SLIPS = 500
_INEQUALITIES = ("lt", "le", "gt", "ge")
_INSERTING = (EditKind.TERM, EditKind.FACTOR)


class Slip(NamedTuple):
    description: str
    statement: Term
    #: As in `Edit`: about 2.5 for a sign, 3 for a symbol, and 5 or more for a missing term.
    surprise: float = 2.0


def slips_in(
    statement: Term, scope: Scope, uninterpreted: Collection[str], most: float = inf
) -> Iterator[Slip]:
    """The likeliest first, up to this surprise."""
    edits, repeated = _single_slips(statement, scope, uninterpreted, most), _repeated_slips(statement)
    return merge(edits, (it for it in repeated if it.surprise <= most), key=lambda it: it.surprise)


def _repeated_slips(statement: Term) -> Iterator[Slip]:
    """A quantity that is wrongly put into a formula is wrong at each of its places."""
    if statement.op != "eq":
        return
    left, right = statement.args
    for x, count in Counter(_quantities(right)).items():
        if count > 1 and x.sort.kind == "real" and not x.random:
            for new in (mul(2, x), div(x, 2), power(x, 2), make("sqrt", x)):
                whole = make("eq", left, replace(right, {x: new}))
                if not repeats_itself(whole):
                    yield Slip(f"{x} should be {new} throughout the right side", whole, 4.0)


def _quantities(term: Term) -> Iterator[Term]:
    if term.op in ("var", "index"):
        yield term
    elif not term.bound and term.op not in ("apply", "defined"):
        for arg in term.args:
            yield from _quantities(arg)


def _single_slips(
    statement: Term, scope: Scope, uninterpreted: Collection[str], most: float
) -> Iterator[Slip]:
    seen = set[Term]()
    # Once a mean is taken apart into several, a right step does have the same two sides.
    is_reduced = statement.op == "eq" and sum(map(_is_mean, statement.free)) > 1
    for edit in edits_of(statement, scope):
        if edit.surprise > most or len(seen) == MAX_SLIPS:
            return
        whole = edit.statement if _tells(edit, uninterpreted) else None
        may_repeat = is_reduced and edit.kind in (EditKind.SIGN, EditKind.CONSTANT)
        if not whole or whole in seen or (repeats_itself(whole) and not may_repeat):
            continue
        # To lose a symbol is to suppose something of it, as the text may well have said.
        if whole.free == statement.free or _is_subscript(edit):
            seen.add(whole)
            yield Slip(edit.description, whole, edit.surprise)


def reversal_of(statement: Term) -> Iterator[Slip]:
    if statement.op in RELATIONS and MIRRORED[statement.op] != statement.op:
        yield Slip("the inequality goes the other way", make(MIRRORED[statement.op], *statement.args))


def _is_mean(term: Term) -> bool:
    """The unknown that stands for one is named by its formula."""
    return term.op == "var" and not term.name.isidentifier()


def _forces_a_sign(edit: Edit, above: list[Term]) -> bool:
    """Any square is at least 0, and x - x is 0, whatever the step was about."""
    inequalities = [it for it in above if it.op in _INEQUALITIES]
    if edit.kind is EditKind.POWER:
        return any(ZERO in it.args for it in inequalities)
    if edit.kind is not EditKind.SYMBOL or not inequalities or not edit.statement:
        return False
    sums = (it.args for it in subterms(edit.statement) if it.op == "add")
    return any(part.op == "neg" and part.args[0] in parts for parts in sums for part in parts)


def _is_subscript(edit: Edit) -> bool:
    return edit.kind is EditKind.SYMBOL and edit.site.term.is_integer and edit.site.position > 0


def _tells(edit: Edit, uninterpreted: Collection[str]) -> bool:
    """Whether a step that it mends is probably wrong, and does not merely lack a premise."""
    site, above = edit.site, [it.context for it in edit.site.ancestry()]
    # Turned round, a whole side of an inequality or of an event makes almost anything true.
    is_side = site.context.op in _INEQUALITIES
    turns_a_side = is_side and edit.kind in (EditKind.SIGN, EditKind.ORDER)
    # So does putting in the other side, or a mean, which can have any value.
    parts = subterms(edit.part) if isinstance(edit.part, Term) and edit.kind in _INSERTING else ()
    sides = above[-1].args if above else ()
    mends_anything = any(it in sides or _is_mean(it) for it in parts)
    # An edit can make two arguments alike, though the operator's own laws may already equate them.
    is_under = any(it.op == "apply" and it.args[0].name in uninterpreted for it in above)
    is_idle = edit.kind in (EditKind.STRICTNESS, EditKind.RELATION, EditKind.NEEDLESS)
    return not (is_idle or turns_a_side or mends_anything or is_under or _forces_a_sign(edit, above))
