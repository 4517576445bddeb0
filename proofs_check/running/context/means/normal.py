"""Each mean is taken as far inside as it goes. In full, the text's equations first work out its operand."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from proofs_check.core.scalar.linear import linear_form
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.instances import occurrences, with_plain_indices
from proofs_check.running.context.means.independence import (
    at_the_start,
    by_factors,
    by_terms,
    first_copy,
    unconditioned,
)
from proofs_check.running.context.means.integration import by_law, by_layers
from proofs_check.running.context.means.linearity import Linearity, cancelled, tidy_events, times
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    is_integral,
    is_named,
    mapped,
    mean_in,
    relation_in,
)
from proofs_check.running.context.means.randomness import Ingredient, leaves
from proofs_check.running.context.means.sampling import over_an_index
from proofs_check.running.context.means.spot import Basis, Bounds, Spot
from proofs_check.running.context.means.text import Text
from proofs_check.terms import build
from proofs_check.terms.binding import renamed_apart, replace
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term, subterms

_DEPTH = 8


def _under(term: Term, bounds: Bounds, avoid: list[Term], image: Callable[[Term, Bounds], Term]) -> Term:
    """With the images of its operands, each under the bounds that hold there."""
    if term.op == "implies":
        return build.implies(
            image(term.args[0], bounds), image(term.args[1], (*bounds, *build.conjuncts(term.args[0])))
        )
    if not term.bound:
        return mapped(term, lambda it: image(it, bounds))
    inner = tuple(it for it in bounds if it.free.isdisjoint(term.bound))
    if term.op in ("sum", "product", "forall") and len(term.args) == 3:
        term = renamed_apart(term, [x for x in avoid if x in term.args[1].free | term.args[2].free])
        k = term.bound[0]
        inner = (*inner, build.le(term.args[1], k), build.le(k, term.args[2]))
    return build.rebuild(term, (image(term.args[0], inner), *(image(it, bounds) for it in term.args[1:])))


class Normal:
    def __init__(self, text: Text, *, in_full: bool) -> None:
        self.text, self.in_full, self.basis = text, in_full, Basis()
        self._depth = 0
        #: The means whose equations are being worked out.
        self._open: set[Term] = set()
        self._instances: dict[tuple[Term, Term, Bounds], list[Term]] = {}

    def __call__(self, formula: Term) -> tuple[Term, Basis]:
        self.basis, self._depth, self._open = Basis(), 0, set()
        return self.visit(with_plain_indices(formula), self.text.bounds), self.basis

    def visit(self, term: Term, bounds: Bounds) -> Term:
        if not has_means(term):
            return term
        if mean := mean_in(term):
            return self._mean(mean, term.args[1], bounds)
        if self.in_full and is_integral(term) and (found := by_layers(Spot(self, Averaging(), bounds), term)):
            return self.visit(found, bounds)
        return self._folded(_under(term, bounds, self.text.variables, self.visit), bounds)

    def _folded(self, term: Term, bounds: Bounds) -> Term:
        return Spot(self, Averaging(), bounds).folded(term) if self.in_full else term

    def _mean(self, mean: Averaging, value: Term, bounds: Bounds) -> Term:
        if self.in_full and mean.is_on_event:
            both, event = (
                self._mean(Averaging(), it, bounds) for it in (build.mul(*mean.tags, value), *mean.tags)
            )
            return build.div(both, event)
        linearity = Linearity(self.text.randomness, mean)
        value = linearity.towered(self.visit(linearity.towered(value), bounds))
        if self.in_full:
            # The steps of a martingale are told before they are taken apart.
            scale, rest = linearity.split(value)
            if rest.op == "pow" and (found := by_terms(Spot(self, mean, bounds), rest)):
                self.basis.hold(self.text, mean, value)
                return times(scale, self.visit(found, bounds))
            value = linearity.towered(linearity.multiplied_out(tidy_events(self.unfolded(value, bounds))))
        self.basis.hold(self.text, mean, value)
        found = linearity.parts_of(value)
        found = self._resolved(found, bounds) if self.in_full else found
        return cancelled(found) if self.in_full and not found.shape else found

    def ground(self, known: Known, term: Term, bounds: Bounds) -> list[Term]:
        """Its instances at this term whose conditions are met."""
        if (known.formula, term, bounds) not in self._instances:
            found = self.text.instances(known.formula, occurrences([term], self.text.variables), bounds)
            self._instances[known.formula, term, bounds] = [it for it in found if it is relation_in(it)]
        return self._instances[known.formula, term, bounds]

    @cached_property
    def _definitions(self) -> list[tuple[Term, Known]]:
        return [
            (next(leaves(relation.args[0])).symbol, it)
            for it in self.text.known
            if it.source.standing is Standing.GIVEN and self.text.is_sure(it.source)
            if (relation := relation_in(it.formula)).op == "eq" and not has_means(relation)
            if relation.args[0].op in ("var", "index", "apply") and it.source.head
        ]

    def _is_earliest(self, leaf: Ingredient) -> bool:
        """A recursion is unrolled down to the first member that the step speaks of."""
        spoken = (it for it in leaves(self.text.goal, inside=True) if it.symbol is leaf.symbol)
        shifts = [linear_form(it.indices[0])[1] for it in spoken if it.indices and it.indices[0].free]
        return bool(leaf.indices[0].free) and linear_form(leaf.indices[0])[1] <= min(shifts, default=0)

    def unfolded(self, term: Term, bounds: Bounds, depth: int = _DEPTH) -> Term:
        if mean_in(term) or not depth:
            return term
        leaf = next(leaves(term), None) if term.op in ("var", "index", "apply") else None
        for known in (it for symbol, it in self._definitions if leaf and symbol is leaf.symbol):
            for equation in self.ground(known, term, bounds):
                is_recursion = leaf and any(it.symbol is leaf.symbol for it in leaves(equation.args[1]))
                is_due = not is_recursion or (
                    leaf and leaf.indices and leaf.indices[0].free and not self._is_earliest(leaf)
                )
                is_number = leaf and self.text.randomness.looks_constant(leaf.symbol) and term.op != "apply"
                if (
                    equation.args[0] is term
                    and is_due
                    and not is_number
                    and equation.args[1].shape == term.shape
                ):
                    self.basis.premises.append(known)
                    return self.unfolded(equation.args[1], bounds, depth - 1)
        if term.op in ("var", "index"):
            return term
        return _under(term, bounds, self.text.variables, lambda it, known: self.unfolded(it, known, depth))

    def _resolved(self, term: Term, bounds: Bounds) -> Term:
        if not has_means(term):
            return term
        mean = mean_in(term)
        if mean is None:
            return self._folded(_under(term, bounds, self.text.variables, self._resolved), bounds)
        if self._depth < _DEPTH:
            self._depth += 1
            start = at_the_start(Spot(self, mean, bounds), term.args[1])
            found = self.visit(start, bounds) if start else self._stated(mean, term.args[1], bounds)
            found = found or self._sampled(mean, term.args[1], bounds)
            self._depth -= 1
            return found or term
        return term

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

    @cached_property
    def _has_covariances(self) -> bool:
        return any(is_named(it, "outer") for it in subterms(*(known.formula for known in self._values)))

    def _stated(self, mean: Averaging, value: Term, bounds: Bounds) -> Term | None:
        """By an equation for this mean; or for a finer one, and then the tower rule."""
        randomness = self.text.randomness
        for known in (it for it in self._values if not it.formula.free.isdisjoint(value.free)):
            for equation in self.ground(known, value, bounds):
                own, result = equation.args if mean_in(equation.args[0]) else equation.args[::-1]
                other = mean_in(own)
                if (
                    not other
                    or own in self._open
                    or not (other == mean or randomness.is_coarser(mean, other))
                ):
                    continue
                finer, before = Linearity(randomness, other), len(self.basis.premises)
                self._open.add(own)
                operand = self.unfolded(self.visit(own.args[1], bounds), bounds)
                self._open.discard(own)
                stated = finer.parts_of(finer.multiplied_out(operand))
                parts = stated.args if stated.op == "add" else (stated,)
                # Of a variance, it is the second moment that is worked out.
                atom = max(parts, key=lambda it: (bool(mean_in(it)), it.depth))
                is_solved = (
                    all(it is atom or atom not in subterms(it) for it in parts) and parts.count(atom) == 1
                )
                inner = finer.parts_of(value)
                if mean_in(atom) and is_solved and atom in subterms(inner):
                    self.basis.premises.append(known)
                    self.basis.hold(self.text, other, value)
                    result = result if result.shape == atom.shape else _zero(atom.shape)
                    rest = [build.neg(it) for it in parts if it is not atom]
                    found = replace(inner, {atom: build.add(result, *rest)})
                    return self._resolved(found, bounds) if other == mean else self._mean(mean, found, bounds)
                del self.basis.premises[before:]
        return None

    def _sampled(self, mean: Averaging, value: Term, bounds: Bounds) -> Term | None:
        text, used = self.text, self.basis.premises
        if found := over_an_index(text, mean, value):
            used.append(found[1])
            return self._mean(mean, found[0], bounds)
        spot, before = Spot(self, mean, bounds), len(used)
        for rule in (by_law, by_factors, by_terms, first_copy, unconditioned):
            if result := rule(spot, value):
                return result if rule is by_law else self.visit(result, bounds)
            del used[before:]
        form = Linearity(text.randomness, mean).by_second_moments(value) if self._has_covariances else None
        # Only a covariance that is known makes it plainer.
        if form and not has_means(plain := self.visit(form, bounds)):
            return plain
        return None


def _zero(shape: tuple[Term, ...]) -> Term:
    return build.mul(0, notation("ones" if len(shape) == 1 else "eye", shape[0]))
