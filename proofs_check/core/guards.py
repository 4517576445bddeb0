"""The conditions under which a part of a formula is reached."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from proofs_check.terms.build import negation
from proofs_check.terms.tree import Term

_Guards = tuple[Term, ...]


def guarded_parts(roots: Iterable[Term]) -> Iterator[tuple[Term, _Guards]]:
    """Each part that the author wrote, with the conditions under which it is reached."""
    stack: list[tuple[Term, _Guards]] = [(root, ()) for root in roots]
    seen = set()
    while stack:
        term, guards = stack.pop()
        if (term, guards) in seen:
            continue
        seen.add((term, guards))
        yield term, guards
        for k, arg in enumerate(term.args):
            if k or term.op != "notation":
                stack.append((arg, (*guards, *_conditions_before(term, k))))


def _conditions_before(term: Term, k: int) -> Sequence[Term]:
    if term.op == "if" and k:
        return [term.args[0] if k == 1 else negation(term.args[0])]
    if term.op == "or":
        return list(map(negation, term.args[:k]))
    return term.args[:k] if term.op in ("and", "implies") and term.name != "chain" else ()
