"""Hypotheses on laws, which the normal form looks up at the indices that a term reads."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, product

from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.place import IndexRange, NormalForms
from proofs_check.core.structure.polynomial import Polynomial, order
from proofs_check.terms import build
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.tree import INTEGER, OVER_OUTCOMES, Term, subterms

MAX_INSTANCES = 16


@dataclass(frozen=True, eq=False)
class Assumption:
    """`body` holds, almost surely, at all integers in these ranges that meet the guards."""

    source: Term
    #: Each is an index, and its limits if it has any.
    ranges: tuple[tuple[Term, ...], ...]
    guards: tuple[Term, ...]
    body: Term

    def place(self, normal: NormalForms) -> NormalForms:
        """What is known wherever the indices range."""
        for index, low, high in (span for span in self.ranges if span[1:]):
            normal = normal.within([IndexRange(index, normal(low), normal(high))])
        return normal

    def instances(self, normal: NormalForms, *terms: Term) -> Iterator[Term]:
        """The body, at indices that make it read what the terms read. A poor guess is still an instance."""
        indices = [span[0] for span in self.ranges]
        subject = self.body.args[0] if self.body.op == "eq" else self.body
        read = [slot for term in terms for slot in _slots(term)]

        def guesses(k: Term, *limits: Term) -> list[Term]:
            own = ((key, at) for key, at in _slots(subject) if at.free.intersection(indices) == {k})
            offsets = [(key, substitute(at, {k: build.ZERO})) for key, at in own]
            found = (build.sub(at, by) for key, by in offsets for other, at in read if other == key)
            return list(dict.fromkeys(map(normal.operand, found))) if offsets else [(*limits, build.ZERO)[0]]

        for values in islice(product(*(guesses(*span) for span in self.ranges)), MAX_INSTANCES):
            given = dict(zip(indices, values, strict=True))
            if all(value.is_integer for value in values) and all(
                normal.formula(substitute(guard, given)) is build.TRUE for guard in self.guards
            ):
                yield substitute(self.body, given)

    def solved(self, normal: NormalForms) -> Assumption | None:
        """An equation, with its longest mean of a product alone on the left. None for a recurrence."""
        inner = self.place(normal)
        gap = inner(build.sub(*self.body.args))
        lone = (m[0] for m, _ in gap if len(m) == 1 and m[0].op in ("expectation", "conditional"))
        atom = max(lone, key=lambda it: (it.random, len(order(it))), default=None)
        if atom is None or atom.random != gap.term().random or len(inner(atom.args[0])) > 1:
            return None
        value = (Polynomial.of(atom) - gap * (1 / gap.terms[atom,])).term()
        own, others = ({it for it in _slots(side) if it[0][1] == 0} for side in (atom.args[0], value))
        recurs = self.ranges and any(key in dict(own) for key, _ in others - own)
        return None if recurs or atom in subterms(value) else replace(self, body=build.eq(atom, value))


@lru_cache(maxsize=1 << 12)
def assumption_in(hypothesis: Term) -> Assumption:
    body, ranges, guards = lower(hypothesis), list[tuple[Term, ...]](), list[Term]()
    while True:
        if body.op == "forall" and body.bound[0].is_integer:
            index, limits = build.var(f"a'{len(ranges)}", INTEGER), body.args[1:]
            if any(x.random for limit in limits for x in limit.free):
                break
            ranges.append((index, *limits))
            guards += [build.between(limits[0], index, limits[1])] if limits else []
            body = instance(body, index)
        elif body.op == "implies" and ranges and not any(x.random for x in body.args[0].free):
            guards.append(body.args[0])
            body = body.args[1]
        elif body.op == "surely":
            body = body.args[0]
        else:
            break
    return Assumption(hypothesis, tuple(ranges), tuple(guards), body)


def assumed(normal: NormalForms, op: str, *terms: Term) -> Iterator[tuple[NormalForms, Term]]:
    """Instances of the hypotheses with this operator, each with normal forms that do not lead back to it."""
    for assumption in normal.assumptions:
        if assumption.body.op == op:
            for body in assumption.instances(normal, *terms):
                yield normal.without(assumption) if _has_means(assumption.body) else normal, body


@lru_cache(maxsize=1 << 12)
def _has_means(body: Term) -> bool:
    return any(part.op in OVER_OUTCOMES for part in subterms(*body.args))


@lru_cache(maxsize=1 << 14)
def _slots(term: Term) -> tuple[tuple[tuple[Term, int, int], Term], ...]:
    """Each fixed index that is read, with what it is an index of."""
    found = []
    for entry in (part for part in subterms(term) if part.op == "index"):
        base, depth = entry.args[0], 0
        while base.args and not base.bound:
            base, depth = base.args[0], depth + 1
        found += [((base, depth, k), at) for k, at in enumerate(entry.args[1:]) if not at.random]
    return tuple(found)
