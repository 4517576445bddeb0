"""Terms with the definitions of their symbols put in, so that equal arrays are spelled alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum

from proofs_check.budget import Budget
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.sequent import Rejected
from proofs_check.core.structure.normal import RESERVED
from proofs_check.core.structure.words import algebra_of
from proofs_check.errors import InputError
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.derivation.aggregates import shortened
from proofs_check.running.context.derivation.arrays.linearity import as_form, gathered, is_gram, spelled
from proofs_check.running.context.derivation.arrays.spectra import as_function
from proofs_check.running.context.derivation.forms import head, outer_parts, summands, tidy, weighted
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Knowledge,
    Locus,
    Shown,
    all_of,
    has_lines,
    throughout,
)
from proofs_check.running.context.instances import parts_of
from proofs_check.running.context.selection import Offer, Selection
from proofs_check.terms.binding import instance
from proofs_check.terms.build import ONE, ZERO, add, bind, eq, ge, le, make, mul, power, rebuild, sub
from proofs_check.terms.notation import NOTATIONS, notation
from proofs_check.terms.tree import INTEGER, Term, subterms

SYMBOLS = ("var", "index", "apply", "grad")
#: How many steps back a recursion is followed to reach a member that the goal speaks of.
_MAX_STEPS = 3
_MAX_DEFINITIONS = 40
_MAX_NODES = 1_000


class Depth(IntEnum):
    #: A semidefinite matrix keeps its name.
    VECTORS = 0
    MATRICES = 1
    #: A member of a recursion is its start plus the sum of its steps.
    STARTS = 2
    #: The members of sequences of arrays keep their names, under which earlier lines speak of them.
    NAMES = -1


def opened(total: Term, place: Locus) -> tuple[Term, Locus]:
    """An index for the sum's terms, and the place where it lies in their range."""
    k = place.new(INTEGER)
    return k, place.within(le(total.args[1], k), le(k, total.args[2]))


def parts_within(term: Term, place: Locus) -> Iterator[Term]:
    """Its parts, and those of a typical term of each of its sums."""
    for part in outer_parts(term):
        yield part
        if part.op == "sum":
            k, inner = opened(part, place)
            yield from parts_within(tidy(instance(part, k)), inner)


def _is_short(term: Term) -> bool:
    """As it would be written, with each shared part at each of its places."""
    nodes = [term]
    for node in nodes:
        nodes += node.args
        if len(nodes) > _MAX_NODES:
            return False
    return True


def _is_member(term: Term) -> bool:
    return term.op == "index" and not term.args[0].shape


def is_optimum(value: Term) -> bool:
    return value.op == "apply" and value.args[0].name.startswith(("argmin_over", "argmax_over"))


def _as_norm(term: Term) -> Term | None:
    """The Frobenius norm or the 1-norm that it spells out."""
    if term.op == "sqrt" and term.args[0].op == "trace" and (product := term.args[0].args[0]).op == "matmul":
        return norm if (norm := notation("norm fro", product.args[1])).args[0] is term else None
    entry = term.args[0].args[0] if term.op == "sum" and term.args[0].op == "Abs" else term
    if entry.op != "index" or entry.args[1:] != term.bound or term.bound[0] in entry.args[0].free:
        return None
    return notation("norm 1", entry.args[0]) if term.args[1:] == (ONE, *entry.args[0].shape) else None


def _gap(member: Term, other: Term) -> float:
    """By how many steps it comes later, or 0 if that is not plain."""
    return float(rational_value(sub(member.args[1], other.args[1])) or 0)


class Unfolding:
    def __init__(self, knowledge: Knowledge, goal: Term, place: Locus, reach: Depth) -> None:
        self.knowledge, self.reach, self._place = knowledge, reach, place
        # In an induction, a recursion is to lead to the hypothesis.
        aims = (goal, *(it for it in place.assumed if place.is_inductive))
        self._members = dict.fromkeys(it for aim in aims for it in parts_within(aim, place) if _is_member(it))
        self._done: dict[tuple[Term, Locus], Shown] = {}
        #: The heads of the symbols whose values are being unfolded.
        self._open: list[Term | str] = []
        #: Those that were put in at each place.
        self.definitions: dict[Locus, list[Shown]] = defaultdict(list)

    def __call__(self, term: Term, place: Locus) -> Shown:
        if term.op == "var" and RESERVED not in term.name:
            place = self._place  # So its definition, and what that needs, are known outside the sums too.
        if (term, place) not in self._done:
            # It is stored before it is known, since definitions may go round in circles.
            self._done[term, place] = Shown(term)
            # A recursion over all earlier members grows exponentially, and no time limit stops a normal form.
            if not self.knowledge.budget.spent and _is_short((shown := self._unfolded(term, place)).formula):
                self._done[term, place] = shown
        return self._done[term, place]

    def _unfolded(self, term: Term, place: Locus) -> Shown:
        if norm := _as_norm(term):
            return self(norm, place)
        if term.op == "sum" and rational_value(sub(term.args[2], term.args[1])) in (-1, 0, 1):
            return self(shortened(term, term.args[1], sub(term.args[1], 1)), place)
        if term.op == "sum":
            k, inner = opened(term, place)
            body, uses = self(tidy(instance(term, k)), inner)
            return Shown(gathered(bind("sum", k, body, *term.args[1:])), throughout(uses, k, *term.args[1:]))
        is_foreign = term.op == "defined" or (term.op == "notation" and term.name not in NOTATIONS)
        if term.bound or term.random or term.is_integer or is_foreign or not term.free:
            return Shown(term)
        new, found, uses = term, self._value(term, place), NOTHING
        if not found:
            shown = [self(it, place) for it in parts_of(term)]
            is_call, uses = term.op in ("apply", "grad"), NOTHING.union(*(it.uses for it in shown))
            parts = [spelled(it) if is_call and it.shape else it for it, _ in shown]
            new = notation(term.name, *parts) if term.op == "notation" else rebuild(term, parts)
            if new.op == "index" and new.args[0].shape and not any(it.random for it in parts):
                return Shown(as_form(new), uses)
            if new.op == "det" and (scale := as_function(new.args[0], algebra_of(()))) and not scale.base:
                return Shown(power(scale.value, new.args[0].shape[0]), uses)
            if new is term or not (found := self._value(new, place)):
                return Shown(new, uses)
        self._open.append(head(new))
        value = self(found.formula, place)
        self._open.pop()
        return Shown(value.formula, uses | found.uses | value.uses)

    def _given(self, symbol: Term, place: Locus) -> list[Shown]:
        """The values that the givens state for it, a recursion's start first."""
        found = [
            Shown(spelled(mul(0, symbol)) if symbol.shape and said.args[1] is ZERO else said.args[1], uses)
            for said, uses in self.knowledge.about(symbol, place)
            if said.op == "eq" and said.args[0] is symbol and not has_lines(uses)
        ]
        # An argmin tells nothing by its form, and the premises speak of it by its name.
        usable = (it for it in found if symbol not in subterms(it.formula) and not is_optimum(it.formula))
        return sorted(usable, key=lambda it: head(symbol) in map(head, subterms(it.formula)))

    def _value(self, term: Term, place: Locus) -> Shown | None:
        if term.op not in SYMBOLS or term.sort.result or len(self.definitions[place]) > _MAX_DEFINITIONS:
            return None
        # A symbol that is defined by its values elsewhere, as in a sum, would be put in for ever.
        if self._open.count(head(term)) > _MAX_STEPS:
            return None
        if self.reach is Depth.NAMES and term.shape and _is_member(term):
            return None
        if self.reach is Depth.VECTORS and term.shape[1:] and self.floor(term, place):
            return None
        given = [it for it in self._given(term, place) if self._is_wanted(term, it.formula, place)][:1]
        if self.reach is Depth.STARTS and not given and term in self._members and place == self._place:
            given = list(self._unrolled(term, place))
        if given:
            self.definitions[place].append(Shown(eq(term, given[0].formula), given[0].uses))
        return given[0] if given else None

    def _is_wanted(self, symbol: Term, value: Term, place: Locus) -> bool:
        """A recursion of arrays is put in where it leads towards what the goal speaks of."""
        members = [it for it in outer_parts(value) if _is_member(it)] if _is_member(symbol) else []
        # A start such as x[0] is a constant to the other members.
        members = [it for it in members if it.args[1].free or not symbol.args[1].free]
        own = [_gap(symbol, it) for it in members if it.args[0] is symbol.args[0]]
        if own and (min(own) <= 0 or not symbol.shape):
            return False
        earlier = (said for it in members if _gap(symbol, it) > 0 for said, _ in self._given(it, place))
        goes_on = own or any(_is_member(it) for said in earlier for it in outer_parts(said))
        if not goes_on or (not symbol.shape and symbol in self._members):
            return True
        is_near = any(it in self._members and it.shape for it in members)
        return is_near or any(0 < _gap(symbol, it) <= _MAX_STEPS for it in self._members if it.shape)

    def _unrolled(self, member: Term, place: Locus) -> Iterator[Shown]:
        """From the first member that the goal or a given names, if each step adds to the last."""
        if not (_is_member(member) and member.shape):
            return
        sequence, end = member.args
        named = (*self._members, *(side for side, _ in self.knowledge.sides.get(head(member), ())))
        ends = (it.args[1] for it in named if it.op == "index" and it.args[0] is sequence)
        start = min((it for it in ends if it.op == "number"), key=lambda it: it.value, default=end)
        if start is end or (order := self.knowledge.shows(le(start, end), place, 0)) is None:
            return
        k, last = place.new(INTEGER), sub(end, 1)
        before, after = (tidy(make("index", sequence, it)) for it in (k, add(k, 1)))
        for value, uses in self._given(after, place.within(le(start, k), le(k, last)))[:1]:
            steps = [weighted(*it) for it in summands(value, lambda _: False)]
            if before in steps:
                steps.remove(before)
                total = add(make("index", sequence, start), bind("sum", k, add(*steps), start, last))
                yield Shown(tidy(total), order | throughout(uses, k, start, last))

    def floor(self, matrix: Term, place: Locus, depth: int = 8) -> Shown | None:
        """That it is symmetric and semidefinite by its form, with a number that no eigenvalue is below."""
        if matrix.shape[1:] != matrix.shape[:1]:
            return None
        op, args = matrix.name if matrix.op == "notation" else matrix.op, parts_of(matrix)
        if op == "eye" or (op in ("matmul", "outer", "array") and is_gram(matrix)):
            return Shown(ONE if op == "eye" else ZERO)
        if op in ("matmul", "outer") and spelled(matrix).op == "mul":
            return self.floor(spelled(matrix), place, depth)
        if op in SYMBOLS and depth:
            values = [*self._unrolled(matrix, place), *self._given(matrix, place)]
            for value, uses in values[:1]:
                found = self.floor(value, place, depth - 1)
                return found and Shown(found.formula, found.uses | uses)
            least = make("eigmin", matrix)
            stated = (eq(make("transpose", matrix), matrix), ge(least, 0))
            given = all_of(self.knowledge.shows(it, place) for it in stated)
            return None if given is None else Shown(least, given)
        if op == "sum":
            k, inner = opened(matrix, place)
            found = self.floor(tidy(instance(matrix, k)), inner, depth)
            return found and Shown(ZERO, throughout(found.uses, k, *args[1:]))
        arrays = [it for it in args if it.shape]
        is_scaled = op in ("mul", "div") and len(arrays) == 1 and (op == "mul" or args[0].shape)
        floors = {it: self.floor(it, place, depth) for it in arrays if op == "add" or is_scaled}
        signs = (self.knowledge.shows(ge(it, 0), place) for it in args if not it.shape)
        if not floors or (shown := all_of((*(it and it.uses for it in floors.values()), *signs))) is None:
            return None
        return Shown(make(op, *((floors.get(it) or Shown(it)).formula for it in args)), shown)


def at_a_start(knowledge: Knowledge, quantity: Term, place: Locus) -> list[Shown]:
    """Its value, if it speaks of the first member of a sequence of arrays, and that is given."""
    members = [it for it in outer_parts(quantity) if _is_member(it) and it.shape]
    if not members or any(it.args[1].free for it in members):
        return []
    with suppress(Rejected, InputError):
        value, uses = Unfolding(knowledge, quantity, place, Depth.MATRICES)(quantity, place)
        return [Shown(eq(quantity, tidy(value)), uses)] * bool(uses)
    return []


def with_closed_forms(start: Selection, budget: Budget) -> Selection:
    """A witness is to meet the whole of a recursion of matrices, and not just its last steps."""
    results = (x.sort.result for x in start.situation.scope.variables.values())
    if not any(it and it.shape[1:] for it in results):
        return start
    knowledge, goal, found = Knowledge(start, budget), tidy(start.situation.statement), []
    with suppress(Rejected, InputError):
        named = Unfolding(knowledge, goal, Locus(), Depth.VECTORS)(goal, Locus()).formula
        for matrix in (it for it in outer_parts(named) if _is_member(it) and it.shape[1:]):
            value, uses = Unfolding(knowledge, matrix, Locus(), Depth.STARTS)(matrix, Locus())
            sources = [it.known.source for it in uses if isinstance(it, Offer) and it.known]
            for source in sorted(sources, key=lambda it: it.born)[-1:]:
                found.append(Known(eq(matrix, value), replace(source, standing=Standing.POSSIBLE)))
    situation = replace(start.situation, known=[*start.situation.known, *found])
    return replace(start, situation=situation) if found else start
