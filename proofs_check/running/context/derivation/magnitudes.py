"""The triangle inequality for sums and integrals, wherever a larger value can only raise the whole."""

from __future__ import annotations

from proofs_check.running.context.derivation.aggregates import Gathering, aggregate
from proofs_check.running.context.derivation.forms import factors, tidy
from proofs_check.running.context.derivation.knowledge import NOTHING, Knowledge, Locus, Uses, throughout
from proofs_check.running.context.derivation.norms import is_norm, norm_like, supposed_of, vector_in
from proofs_check.terms.binding import instance
from proofs_check.terms.build import add, bind, div, ge, le, make, mul, rebuild
from proofs_check.terms.tree import INTEGER, Term, subterms


def _has_total(term: Term) -> bool:
    return any(
        it.op == "sum" or ((whole := aggregate(it)) and whole.law is Gathering.TOTAL) for it in subterms(term)
    )


def has_size_of_total(term: Term) -> bool:
    sizes = (it for it in subterms(term) if it.op == "Abs" or is_norm(it))
    return any(_has_total(it.args[-1]) for it in sizes)


class Majorant:
    """`uses` gathers what the terms that it gives rest on."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.uses: Uses = NOTHING

    def _shows(self, formula: Term, place: Locus) -> bool:
        uses = self.knowledge.shows(tidy(formula), place)
        self.uses |= uses or NOTHING
        return uses is not None

    def __call__(self, term: Term, place: Locus) -> Term:
        """At least as large."""
        if not has_size_of_total(term):
            return term
        if term.op == "Abs" or (is_norm(term) and vector_in(term).shape):
            self.uses |= supposed_of(term)
            return self._size(term, vector_in(term), place)
        if term.op == "add":
            return add(*(self(arg, place) for arg in term.args))
        if term.op == "sum":
            return self._summed(term, place, None)
        own = [it for it in factors(term) if has_size_of_total(it[0])]
        if term.op in ("mul", "div") and len(own) == 1 and own[0][1] == 1:
            others = [it if side > 0 else div(1, it) for it, side in factors(term) if it is not own[0][0]]
            if self._shows(ge(mul(*others), 0), place):
                return mul(*others, self(own[0][0], place))
        return term

    def _summed(self, total: Term, place: Locus, size: Term | None) -> Term:
        k, (low, high) = place.new(INTEGER), total.args[1:]
        value, inner = tidy(instance(total, k)), place.within(le(low, k), le(k, high))
        outer, self.uses = self.uses, NOTHING
        larger = self._size(size, value, inner) if size else self(value, inner)
        self.uses = outer | throughout(self.uses, k, low, high)
        return bind("sum", k, larger, low, high)

    def _size(self, size: Term, value: Term, place: Locus) -> Term:
        """At least the size of the value, in the norm that `size` has."""
        if value.op == "sum":
            return self._summed(value, place, size)
        if value.op == "neg" or (value.op == "add" and _has_total(value)):
            return add(*(self._size(size, arg, place) for arg in value.args))
        if value.op == "mul" and sum(bool(arg.shape) for arg in value.args) <= 1:
            return mul(*(self._size(size, arg, place) for arg in value.args))
        if value.op == "div" and not value.args[1].shape and self._shows(ge(value.args[1], 0), place):
            return div(self._size(size, value.args[0], place), value.args[1])
        if value.shape:
            return norm_like(size, value)
        whole = aggregate(value)
        order = whole.order if whole and whole.name == "integral_over" else None
        if whole and order is not None and all(self._shows(it, place) for it in order):
            self.uses |= frozenset(whole.supposed)
            inside = rebuild(whole.binder, [make("Abs", whole.binder.args[0])])
            return rebuild(value, (value.args[0], inside, *whole.limits))
        return value if self._shows(ge(value, 0), place) else make("Abs", value)
