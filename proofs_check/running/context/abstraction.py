"""Unknown numbers in the place of norms, inner products and function values.

What holds of any numbers holds of these, and a proof that needs no more is found much sooner.
"""

from __future__ import annotations

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.structure.normal import RESERVED
from proofs_check.running.context.instances import parts_of, plain_index
from proofs_check.terms.binding import replace
from proofs_check.terms.build import add, make, power, rebuild, sub, var
from proofs_check.terms.tree import INTEGER, REAL, Sort, Term, subterms

_PLACE = var("k'", INTEGER)
_SEQUENCE = Sort("sequence", result=REAL)


class Abstraction:
    """Terms that differ only by a shift of their index become members of one sequence."""

    def __init__(self) -> None:
        self.unknowns: dict[Term, Term] = {}

    def __call__(self, term: Term, bound: frozenset[Term] = frozenset()) -> Term:
        is_norm = (term.op, term.name) == ("notation", "norm")
        if term.op == "pow" and (term.args[0].op, term.args[0].name) == ("notation", "norm"):
            base = self(term.args[0], bound)
            is_square = base.op == "Abs" and rational_value(term.args[1]) == 2
            return power(base.args[0] if is_square else base, self(term.args[1], bound))
        is_opaque = (
            term.sort.kind == "real"
            and not term.random
            and (term.op == "apply" or any(part.shape for part in parts_of(term)))
        )
        if is_opaque and (unknown := self._unknown(term, bound)):
            return make("Abs", unknown) if is_norm or term.op.startswith("norm ") else unknown
        if term.op in ("notation", "defined") or term.random:
            return term
        return rebuild(term, (self(arg, bound.union(term.bound)) for arg in term.args))

    def _unknown(self, term: Term, bound: frozenset[Term]) -> Term | None:
        own = {x for part in subterms(term) for x in part.bound}
        indices = [
            part.args[1]
            for part in subterms(term)
            if part.op == "index" and not part.args[0].shape and part.args[1].free.isdisjoint(own)
        ]
        shifts = {index: rational_value(sub(index, indices[0])) for index in indices}
        members = {
            part: make("index", part.args[0], plain_index(add(_PLACE, shift)))
            for part in subterms(term)
            if part.op == "index"
            and part.args[0].op == "var"
            and (shift := shifts.get(part.args[1])) is not None
        }
        pattern = replace(term, members)
        if not pattern.free.isdisjoint(bound):
            return None
        is_member = _PLACE in pattern.free
        # It is named for what it stands for, since a result may show it.
        name = f"({pattern})".replace(_PLACE.name, ".").replace(RESERVED, "")
        name += "_" * sum(it.name.startswith(name) for it in self.unknowns.values())
        unknown = self.unknowns.setdefault(pattern, var(name, _SEQUENCE if is_member else REAL))
        return make("index", unknown, indices[0]) if is_member else unknown
