"""What a random term is a function of, and when two lots of terms are independent.

Independence is shown for each lot as a whole, never pair by pair. A random vector continues with zeros.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from proofs_check.core.structure.assumptions import assumed
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.place import IndexRange, NormalForms
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.operators import BINDERS
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.operators.records import Over
from proofs_check.terms import build
from proofs_check.terms.binding import instance
from proofs_check.terms.tree import Term, is_filtration

MAX_PARTS = 6
#: Any two entries of a variable with such a law are independent draws.
DRAWN = frozenset({"normal", *SCALAR_LAWS})


class Read(NamedTuple):
    """An entry of a random variable, at indices that run over some ranges."""

    variable: Term
    indices: tuple[Term, ...]
    ranges: tuple[IndexRange, ...]


def coordinate(term: Term) -> tuple[Term, tuple[Term, ...]] | None:
    """The variable and the fixed indices, if `term` is a random variable or an entry of one."""
    indices: tuple[Term, ...] = ()
    while term.op == "index":
        term, indices = term.args[0], (*term.args[1:], *indices)
    return (
        (term, indices) if term.op == "var" and term.random and not any(i.random for i in indices) else None
    )


def operands(normal: NormalForms, term: Term, taken: list[Term]) -> list[tuple[list[IndexRange], Term]]:
    """Each with the ranges that it stands under. Bound variables get new names, which join `taken`."""
    if not term.bound:
        return [([], arg) for arg in term.args]
    for old in term.bound:
        taken.append(normal.new(old.sort, term, *taken))
    names, over, rest = taken[-len(term.bound) :], BINDERS[term.op].over, term.args[1:]
    if over is Over.ENTRIES:
        spans = [IndexRange(i, Polynomial.of(), normal(size)) for i, size in zip(names, rest, strict=True)]
    else:
        spans = [IndexRange(names[0], *map(normal, rest[-2:]))] if over is Over.RANGE and rest else []
    return [(spans, instance(term, *names)), *(([], arg) for arg in rest)]


def precedes(normal: NormalForms, earlier: Term, later: Term) -> bool:
    """Whether one σ-algebra lies within another."""
    alike = earlier.op == later.op == "index" and earlier.args[0] is later.args[0]
    if alike and earlier.args[0].op == "var" and is_filtration(earlier.args[0]):
        return normal.knows(normal(later.args[1]) - normal(earlier.args[1]))
    return earlier is later


def is_same(normal: NormalForms, one: Term, other: Term) -> bool:
    alike = not one.free.isdisjoint(other.free) and one.sort.is_scalar == other.sort.is_scalar
    return one is other or (alike and normal.operand(one) is normal.operand(other))


def is_function_of(normal: NormalForms, term: Term, sources: Sequence[Term]) -> bool:
    """Whether it is almost surely a measurable function of these values, sequences and σ-algebras."""
    if not term.random or any(_covers(normal, source, term) for source in sources):
        return True
    if coordinate(term):
        return bool(term.shape) and is_function_of(normal, lower(term), sources)
    if term.op == "conditional" or (term.op == "index" and term.args[0].shape and coordinate(term.args[0])):
        return False
    parts = operands(normal, term, list(sources))
    return all(is_function_of(normal.within(at), part, sources) for at, part in parts)


def _covers(normal: NormalForms, source: Term, term: Term) -> bool:
    if source.sort.kind != "algebra":
        part_of = term.op == "index" and coordinate(term) and _covers(normal, source, term.args[0])
        return bool(part_of) or is_same(normal, source, term)
    if term.sort.kind == "algebra":
        return precedes(normal, term, source)
    if term.op == "conditional" and precedes(normal, term.args[1], source):
        return True
    return any(
        precedes(normal, known.args[1], source) and is_same(inner, known.args[0], term)
        for inner, known in assumed(normal, "measurable_in", term, source)
    )


def reads(normal: NormalForms, term: Term, taken: list[Term], *ranges: IndexRange) -> Iterator[Read]:
    if found := coordinate(term):
        yield Read(*found, ranges)
    elif term.op == "conditional":
        yield from reads(normal, term.args[1], taken, *ranges)
    elif term.random:
        for more, part in operands(normal, term, taken):
            yield from reads(normal, part, taken, *ranges, *more)


def is_sequence_of(normal: NormalForms, variable: Term, *ops: str) -> bool:
    """Whether it is assumed to be `independent` or `iid`, as one of `ops` says."""
    return any(known.args == (variable,) for op in ops for _, known in assumed(normal, op))


def draw_of(normal: NormalForms, variable: Term, indices: tuple[Term, ...]) -> tuple[Term, ...]:
    """Those of an entry's indices that tell independent draws apart."""
    if variable.sort.law in DRAWN:
        return indices
    return indices[:1] if is_sequence_of(normal, variable, "independent", "iid") else ()


def _are_unrelated(x: Term, y: Term) -> bool:
    """For two different variables. Each whose law is given is independent of all such others together."""
    laws = {x.sort.law, y.sort.law}
    return "measurable" not in laws and laws != {"random"}


def are_independent(normal: NormalForms, left: Sequence[Term], right: Sequence[Term]) -> bool:
    """Whether all of `left`, together, is independent of all of `right`."""
    taken = [*left, *right]
    ours, theirs = ([it for term in lot for it in reads(normal, term, taken)] for lot in (left, right))

    def apart(x: Read, y: Read) -> bool:
        if x.variable is not y.variable:
            return _are_unrelated(x.variable, y.variable)
        inner = normal.within((*x.ranges, *y.ranges))
        pairs = zip(draw_of(normal, x.variable, x.indices), y.indices, strict=False)
        return any(inner.comparison("eq", i, j) is build.FALSE for i, j in pairs)

    if all(apart(x, y) for x in ours for y in theirs):
        return True
    return any(
        all(is_function_of(inner, term, some) for term in left)
        and all(is_function_of(inner, term, others) for term in right)
        for inner, known in assumed(normal, "independent", *left, *right)
        for pair in halves(known.args)
        for some, others in (pair, pair[::-1])
    )


def halves(items: Sequence[Term]) -> Iterator[tuple[list[Term], list[Term]]]:
    """Ways to part them in two, neither empty: all ways, if they are few."""
    for size in range(len(items) - 1 if len(items) <= MAX_PARTS else 1):
        for chosen in combinations(range(1, len(items)), size):
            yield [items[k] for k in (0, *chosen)], [x for k, x in enumerate(items) if k and k not in chosen]


def are_mutually_independent(normal: NormalForms, parts: Sequence[Term]) -> bool:
    if parts[1:]:
        return all(are_independent(normal, parts[k : k + 1], parts[:k]) for k in range(1, len(parts)))
    (sequence,) = parts
    k = normal.new(build.ZERO.sort, sequence)
    entry = instance(sequence, k) if sequence.bound else build.make("index", sequence, k)
    found = list(reads(normal, entry, [k, entry]))
    # Entry k must read, of each variable, the draws at one place k + c alone.
    for variable in {it.variable for it in found}:
        draws = [draw_of(normal, variable, it.indices) for it in found if it.variable is variable]
        offsets = [{(n, (normal(i) - Polynomial.of(k)).term()) for n, i in enumerate(it)} for it in draws]
        if not any(c.free <= sequence.free for _, c in set.intersection(*offsets)):
            return False
    return all(_are_unrelated(*pair) for pair in combinations({it.variable for it in found}, 2))
