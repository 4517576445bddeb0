"""Each mean is taken as far inside as it goes. In full, what is said of a symbol precedes its definition."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice

from proofs_check.core.scalar.linear import linear_form
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.instances import occurrences, with_plain_indices
from proofs_check.running.context.means.independence import (
    at_the_start,
    by_diagonal,
    by_factors,
    by_terms,
    first_copy,
    unconditioned,
)
from proofs_check.running.context.means.ingredients import Ingredient, general_in, leaves, offset
from proofs_check.running.context.means.integration import as_exponential, by_law, by_layers
from proofs_check.running.context.means.laws import at_rate
from proofs_check.running.context.means.linearity import Linearity, cancelled, tidy_events
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    is_integral,
    is_named,
    mapped,
    mean_in,
    means_of,
    relation_in,
)
from proofs_check.running.context.means.sampling import over_an_index
from proofs_check.running.context.means.spot import Basis, Bounds, Spot
from proofs_check.running.context.means.text import Text
from proofs_check.terms import build
from proofs_check.terms.binding import renamed_apart, replace
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term, subterms

_DEPTH = 12
_MAX_MEMBERS = 40


def _under(term: Term, bounds: Bounds, text: Text, image: Callable[[Term, Bounds], Term]) -> Term:
    """With the images of its operands, each under the bounds that hold there."""
    if term.op == "implies":
        return build.implies(
            image(term.args[0], bounds), image(term.args[1], (*bounds, *build.conjuncts(term.args[0])))
        )
    if term.op == "if":
        case = (*bounds, *filter(is_comparison, build.conjuncts(term.args[0])))
        return build.rebuild(term, map(image, term.args, (bounds, case, bounds)))
    if not term.bound:
        return mapped(term, lambda it: image(it, bounds))
    # What is given of a free letter does not hold of one that is bound here.
    term = renamed_apart(term, (*text.fixed_bounds, *term.args[1:]))
    inner = tuple(it for it in bounds if it.free.isdisjoint(term.bound))
    if term.op in ("sum", "product", "forall") and len(term.args) == 3:
        k = term.bound[0]
        inner = (*inner, build.le(term.args[1], k), build.le(k, term.args[2]))
    return build.rebuild(term, (image(term.args[0], inner), *(image(it, bounds) for it in term.args[1:])))


class Normal:
    def __init__(self, text: Text, *, in_full: bool) -> None:
        self.text, self.in_full, self.basis = text, in_full, Basis()
        self._depth = 0
        #: The means whose equations are being worked out.
        self._open: set[Term] = set()
        self._done: dict[object, tuple[Term, Basis]] = {}
        self._instances: dict[tuple[Term, Term, Bounds], list[Term]] = {}

    def __call__(self, formula: Term, *, is_premise: bool = False) -> tuple[Term, Basis]:
        """A premise on a defined symbol is not rewritten by itself, since it tells of its parts too."""
        said = relation_in(formula := with_plain_indices(formula))
        sides = said.args if is_premise and any(x in said.free for x, _ in self._definitions) else ()
        self.basis, self._depth, self._open = Basis(), 0, set(filter(mean_in, sides))
        return self.visit(formula, self.text.bounds), self.basis

    def visit(self, term: Term, bounds: Bounds) -> Term:
        if not has_means(term):
            return term
        if mean := mean_in(term):
            return self._mean(mean, term.args[1], bounds)
        spot = Spot(self, Averaging(), bounds)
        if self.in_full and is_integral(term) and (found := by_layers(spot, term)):
            return self.visit(found, bounds)
        if self.in_full and term.op == "sum" and (found := by_diagonal(spot, term)):
            return found
        found = _under(term, bounds, self.text, self.visit)
        return spot.folded(found) if self.in_full else found

    def _once(self, key: object, work: Callable[[], Term]) -> tuple[Term, Basis]:
        """Its result, and apart from all else what that rests on."""
        if key not in self._done:
            outer, self.basis = self.basis, Basis()
            try:
                self._done[key] = work(), self.basis
            finally:
                self.basis = outer
        return self._done[key]

    def _mean(self, mean: Averaging, value: Term, bounds: Bounds) -> Term:
        key = mean, value, bounds, frozenset(self._open)
        found, basis = self._once(key, partial(self._worked_out, mean, value, bounds))
        self.basis.add(basis)
        return found

    def _worked_out(self, mean: Averaging, value: Term, bounds: Bounds) -> Term:
        if self.in_full and mean.is_on_event:
            both, event = (
                self._mean(Averaging(), it, bounds) for it in (build.mul(*mean.tags, value), *mean.tags)
            )
            return build.div(both, event)
        linearity = Linearity(self.text.randomness, mean)
        value = linearity.towered(self.visit(linearity.towered(value), bounds))
        if self.in_full:
            value = linearity.towered(linearity.multiplied_out(tidy_events(value)))
        self.basis.hold(self.text, mean, value)
        found = linearity.parts_of(value)
        found = self._resolved(found, bounds) if self.in_full else found
        return cancelled(found) if self.in_full and not found.shape else found

    def ground(self, known: Known, term: Term, bounds: Bounds) -> list[Term]:
        """Its instances at this term whose conditions are met."""
        if (key := (known.formula, term, bounds)) not in self._instances:
            terms = occurrences([term], self.text.variables)
            self._instances[key] = list(self.text.instances(known.formula, terms, bounds))
        spot = Spot(self, Averaging(), bounds)
        met = (
            it.args[1] if it.op == "implies" and spot.meets(it.args[0]) else it for it in self._instances[key]
        )
        return [it for it in met if it is relation_in(it)]

    def _equations(self, standing: Standing) -> Iterator[tuple[Term, Known]]:
        """Those that give a symbol a value at every outcome."""
        for known in (it for it in self.text.known if it.source.standing is standing):
            said = relation_in(known.formula)
            is_of_symbol = said.op == "eq" and said.args[0].op in ("var", "index", "apply")
            if is_of_symbol and not has_means(said) and self.text.is_sure(known.source):
                yield next(leaves(said.args[0])).symbol, known

    @cached_property
    def _definitions(self) -> list[tuple[Term, Known]]:
        return [(x, it) for x, it in self._equations(Standing.GIVEN) if it.source.head]

    @cached_property
    def _closed_forms(self) -> list[tuple[Term, Known]]:
        """The latest first."""
        lines = sorted(self._equations(Standing.LINE), key=lambda it: -it[1].source.born)
        random = ((x, it) for x, it in lines if self.text.is_pointwise(relation_in(it.formula).args[0]))
        return [(x, it) for x, it in random if x not in relation_in(it.formula).args[1].free]

    @cached_property
    def _earliest(self) -> dict[Term, float]:
        """Of each sequence, the least shift at which the step speaks of it, also through a definition."""
        randomness, found = self.text.randomness, dict[Term, float]()
        spoken = (it for it in leaves(self.text.goal, inside=True) if it.indices and it.indices[0].free)
        members = [(it.symbol, float(linear_form(it.indices[0])[1])) for it in spoken]
        for symbol, shift in islice(members, _MAX_MEMBERS):
            found[symbol] = min(shift, found.get(symbol, shift))
            rules = randomness.definitions.get(symbol, []) * (symbol not in randomness.states)
            for head, parts, _ in rules:
                lags = ((it.symbol, offset(it, index)) for it in parts for index in head.indices[:1])
                members += [(x, shift + lag) for x, lag in lags if lag is not None]
        return found

    def _is_due(self, leaf: Ingredient) -> bool:
        """A recursion is unrolled down to the first member that the step speaks of."""
        slopes, shift = linear_form(leaf.indices[0]) if leaf.indices else ({}, 0)
        return bool(slopes) and shift > self._earliest.get(leaf.symbol, 0)

    def unfolded(self, term: Term, bounds: Bounds, depth: int = _DEPTH) -> Term:
        if mean_in(term) or not depth:
            return term
        leaf = next(leaves(term), None) if term.op in ("var", "index", "apply") else None
        is_number = leaf and term.op != "apply" and self.text.randomness.looks_constant(leaf.symbol)
        if leaf and not (is_number and self.text.randomness.is_fixed(Averaging(), term)):
            for known in (it for symbol, it in self._definitions if symbol is leaf.symbol):
                for head, value in (it.args for it in self.ground(known, term, bounds)):
                    is_due = all(it.symbol is not leaf.symbol for it in leaves(value)) or self._is_due(leaf)
                    if head is term and value.shape == term.shape and is_due:
                        self.basis.premises.append(known)
                        return self.unfolded(value, bounds, depth - 1)
        if term.op in ("var", "index"):
            return term
        return _under(term, bounds, self.text, lambda it, known: self.unfolded(it, known, depth))

    def _resolved(self, term: Term, bounds: Bounds) -> Term:
        if not has_means(term):
            return term
        spot = Spot(self, mean_in(term) or Averaging(), bounds)
        if not mean_in(term):
            return spot.folded(_under(term, bounds, self.text, self._resolved))
        if start := at_the_start(spot, value := term.args[1]):
            return self.visit(start, bounds)
        # A first member is put in at once, and what defines a fixed symbol last.
        defined = [it for it in spot.moving(value) if it.symbol in self.text.randomness.definitions]
        rules = [self._stated, self._sampled, self._by_covariance]
        rules.insert(
            0 if any(it.indices == (build.ZERO,) for it in defined) else 2 if defined else 3, self._put_in
        )
        self._depth += 1
        found = next(
            filter(None, (it(spot.mean, value, bounds) for it in rules if self._depth <= _DEPTH)), term
        )
        self._depth -= 1
        return found

    def _put_in(self, mean: Averaging, value: Term, bounds: Bounds) -> Term | None:
        """What a line has found a symbol to be, if that works the mean out; or else its definition."""
        used, before = self.basis.premises, len(self.basis.premises)
        for line in [it for x, it in self._closed_forms if x in value.free and not self._open][:2]:
            for head, form in (it.args for it in self.ground(line, value, bounds)):
                if head.shape == form.shape and head in subterms(value):
                    with self._opened(head):
                        found = self._mean(mean, replace(value, {head: form}), bounds)
                    if not has_means(found):
                        used.append(line)
                        return found
                    del used[before:]
        other = self.unfolded(value, bounds, 1)
        return None if other is value else self._mean(mean, other, bounds)

    @cached_property
    def _values(self) -> list[Known]:
        """The equations that give a mean a value without means."""
        usable = (it for it in self.text.known if it.source.standing is not Standing.POSSIBLE)
        return [
            it
            for it in sorted(usable, key=lambda it: it.source.standing is Standing.LINE)
            if (relation := relation_in(it.formula)).op == "eq" and self.text.is_sure(it.source)
            # A name for a conditional mean hides what that is given.
            if not (it.source.head and (mean_in(relation.args[1]) or Averaging()).form == "given")
            if any(mean_in(a) and not has_means(b) for a, b in (relation.args, relation.args[::-1]))
        ]

    def _stated(self, mean: Averaging, value: Term, bounds: Bounds) -> Term | None:
        """By an equation for this mean; or for a finer one, and then the tower rule."""
        randomness, is_coarser = self.text.randomness, self.text.randomness.is_coarser
        for known in (it for it in self._values if not it.formula.free.isdisjoint(value.free)):
            general, patterns = general_in(known.formula), (it for _, it in means_of(known.formula))
            alike = (at_rate(Linearity(randomness, mean), it, value, general) for it in patterns)
            for equation in self.ground(known, mean.of(next(filter(None, alike), value)), bounds):
                own, result = equation.args if mean_in(equation.args[0]) else equation.args[::-1]
                other = mean_in(own)
                if not other or own in self._open or not (other == mean or is_coarser(mean, other)):
                    continue
                stated, basis = self._once((own, bounds), partial(self._taken_apart, other, own, bounds))
                parts = stated.args if stated.op == "add" else (stated,)
                # Of a variance, it is the second moment that is worked out.
                atom = max(parts, key=lambda it: (bool(mean_in(it)), it.depth))
                rest = [build.neg(it) for it in parts if it is not atom]
                is_solved = mean_in(atom) and parts.count(atom) == 1 and atom not in subterms(*rest)
                if is_solved and atom in subterms(inner := Linearity(randomness, other).parts_of(value)):
                    self.basis.add(basis)
                    self.basis.premises.append(known)
                    self.basis.hold(self.text, other, value)
                    result = result if result.shape == atom.shape else _zero(atom.shape)
                    found = replace(inner, {atom: build.add(result, *rest)})
                    with self._opened(own):
                        return self.visit(found if other == mean else mean.of(found), bounds)
        return None

    def _taken_apart(self, mean: Averaging, own: Term, bounds: Bounds) -> Term:
        """By linearity. The means within it that are mere numbers wait until its equation is used."""
        linearity, value = Linearity(self.text.randomness, mean), own.args[1]
        if not all(linearity.is_fixed(inner.of(it)) for inner, it in means_of(value)):
            with self._opened(own):
                value = self.visit(value, bounds)
        self.basis.hold(self.text, mean, value)
        return linearity.parts_of(linearity.multiplied_out(tidy_events(value)))

    @contextmanager
    def _opened(self, mean: Term) -> Iterator[None]:
        self._open.add(mean)
        try:
            yield
        finally:
            self._open.discard(mean)

    def _sampled(self, mean: Averaging, value: Term, bounds: Bounds) -> Term | None:
        text, used = self.text, self.basis.premises
        if found := over_an_index(text, mean, value):
            used.append(found[1])
            return self._mean(mean, found[0], bounds)
        spot, before = Spot(self, mean, bounds), len(used)
        for rule in (by_law, as_exponential, by_factors, by_terms, first_copy, unconditioned):
            if result := rule(spot, value):
                return result if rule is by_law else self.visit(result, bounds)
            del used[before:]
        return None

    def _by_covariance(self, mean: Averaging, value: Term, bounds: Bounds) -> Term | None:
        """Only one that is known makes it plainer."""
        is_known = any(is_named(it, "outer") for it in subterms(*(known.formula for known in self._values)))
        form = is_known and Linearity(self.text.randomness, mean).by_second_moments(value)
        return plain if form and not has_means(plain := self.visit(form, bounds)) else None


def _zero(shape: tuple[Term, ...]) -> Term:
    return build.mul(0, notation("ones" if len(shape) == 1 else "eye", shape[0]))
