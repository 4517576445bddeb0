"""The edits that may show a manuscript's step to be a slip."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from proofs_check.claims.edits import Edit, EditKind, edits_of, repeats_itself
from proofs_check.operators import MIRRORED, RELATIONS
from proofs_check.terms.build import make
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term

MAX_SLIPS = 500


class Slip(NamedTuple):
    description: str
    statement: Term
    #: As in `Edit`: about 2.5 for a sign, 3 for a symbol, and 5 or more for a missing term.
    surprise: float = 2.0
    kind: EditKind = EditKind.RELATION


def slips_in(statement: Term, scope: Scope, uninterpreted: Collection[str]) -> list[Slip]:
    """The likeliest first."""
    found: dict[Term, Slip] = {}
    for edit in edits_of(statement, scope):
        whole = edit.statement if _tells(edit, uninterpreted) else None
        if not whole or whole in found or repeats_itself(whole):
            continue
        # To lose a symbol is to suppose something of it, as the text may well have said.
        if whole.free == statement.free or _is_subscript(edit):
            found[whole] = Slip(edit.description, whole, edit.surprise, edit.kind)
            if len(found) == MAX_SLIPS:
                break
    return list(found.values())


def reversal_of(statement: Term) -> Iterator[Slip]:
    if statement.op in RELATIONS and MIRRORED[statement.op] != statement.op:
        yield Slip("the inequality goes the other way", make(MIRRORED[statement.op], *statement.args))


def _is_subscript(edit: Edit) -> bool:
    return edit.kind is EditKind.SYMBOL and edit.site.term.is_integer and edit.site.position > 0


def _tells(edit: Edit, uninterpreted: Collection[str]) -> bool:
    """Whether a step that it mends is probably wrong, and does not merely lack a premise."""
    site = edit.site
    # Turned round, a whole side of an inequality or of an event makes almost anything true.
    turns_a_side = edit.kind in (EditKind.SIGN, EditKind.ORDER) and site.context.op in (
        "lt",
        "le",
        "gt",
        "ge",
    )
    # An edit can make two arguments alike, though the operator's own laws may already equate them.
    above = (it.context for it in site.ancestry())
    is_under = any(it.op == "apply" and it.args[0].name in uninterpreted for it in above)
    return not (
        edit.kind in (EditKind.STRICTNESS, EditKind.RELATION, EditKind.NEEDLESS) or turns_a_side or is_under
    )
