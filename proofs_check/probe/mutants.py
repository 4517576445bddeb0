"""A claim with one slip, as a careless author might make it."""

from __future__ import annotations

from collections.abc import Iterator

from proofs_check.claims.edits import Edit, EditKind, needless, signs
from proofs_check.claims.sites import Site, constant_at, literal, sites
from proofs_check.operators import MIRRORED, RELATIONS
from proofs_check.terms.build import make
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term

_STRICTER = {"le": "lt", "ge": "gt", "eq": "ne", "ne": "eq"}
_TURNED = {**MIRRORED, "eq": "le"}


def mutants(formula: Term, scope: Scope) -> dict[Term, str]:
    """Each with what was done to it."""
    found: dict[Term, str] = {}
    for site in sites(formula, scope):
        for edit, description in _slips(site):
            if edit.statement:
                found.setdefault(edit.statement, description)
    return found


def _slips(site: Site) -> Iterator[tuple[Edit, str]]:
    term = site.term

    def becoming(kind: EditKind, new: Term) -> Edit:
        return Edit(kind, 0, site, lambda: new)

    if (value := constant_at(site)) is not None:
        for other in (value + 1, value - 1) if site.is_exponent or not value else (2 * value, value / 2):
            yield becoming(EditKind.CONSTANT, literal(other)), f"{term} becomes {other}"
    for op in (table[term.op] for table in (_STRICTER, _TURNED) if term.op in table):
        if op in ("eq", "ne") or not any(side.shape for side in term.args):
            change = f"{RELATIONS[term.op].sign} becomes {RELATIONS[op].sign}"
            yield becoming(EditKind.RELATION, make(op, *term.args)), change
    if term.op == "neg" or site.context.op in ("add", "exp") or site.is_exponent:
        yield from ((edit, f"the sign of {edit.part} is turned") for edit in signs(site))
    if term.op == "mul":
        yield from ((edit, f"the factor {edit.part} is dropped from {term}") for edit in needless(site))
