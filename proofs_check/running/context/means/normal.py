"""Each mean is taken as far inside as it goes. In full, the text's equations first work out its operand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.instances import occurrences, with_plain_indices
from proofs_check.running.context.means.linearity import Linearity, tidy_events, times
from proofs_check.running.context.means.operators import (
    BOUND,
    Averaging,
    has_means,
    is_named,
    mapped,
    mean_in,
    relation_in,
)
from proofs_check.running.context.means.randomness import Ingredient, is_operator, leaves
from proofs_check.running.context.means.sampling import (
    by_density,
    first_copy,
    fresh_noise_in,
    independence_in,
    over_an_index,
    termwise_independence,
)
from proofs_check.running.context.means.text import Text
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, renamed_apart, replace
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, Term, subterms

Bounds = tuple[Term, ...]
_DEPTH = 6


@dataclass
class Basis:
    """What a rewriting rests on."""

    premises: list[Known] = field(default_factory=list)
    #: For each mean, the symbols that it was taken to hold fixed.
    fixed: dict[Averaging, set[str]] = field(default_factory=dict)

    def hold(self, text: Text, mean: Averaging, value: Term) -> None:
        weighing = text.randomness.under(mean)
        for leaf in leaves(value):
            if (
                weighing.holds(leaf, mean)
                and not (leaf.symbol.is_integer or is_operator(leaf.symbol))
                and not leaf.symbol.name.endswith(BOUND)
            ):
                spelled = leaf.symbol.name + "".join(f"[{it}]" for it in leaf.indices)
                self.fixed.setdefault(mean, set()).add(spelled)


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
        return self._visit(with_plain_indices(formula), self.text.bounds), self.basis

    def _visit(self, term: Term, bounds: Bounds) -> Term:
        if not has_means(term):
            return term
        if mean := mean_in(term):
            return self._mean(mean, term.args[1], bounds)
        return _under(term, bounds, self.text.variables, self._visit)

    def _mean(self, mean: Averaging, value: Term, bounds: Bounds) -> Term:
        if self.in_full and mean.is_on_event:
            both, event = (
                self._mean(Averaging(), it, bounds) for it in (build.mul(*mean.tags, value), *mean.tags)
            )
            return build.div(both, event)
        linearity = Linearity(self.text.randomness, mean)
        value = linearity.towered(self._visit(linearity.towered(value), bounds))
        if self.in_full:
            value = linearity.multiplied_out(tidy_events(self.unfolded(value, bounds)))
        self.basis.hold(self.text, mean, value)
        found = linearity.parts_of(value)
        return self._resolved(found, bounds) if self.in_full else found

    def _ground(self, known: Known, term: Term, bounds: Bounds) -> list[Term]:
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
            for equation in self._ground(known, term, bounds):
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
            return _under(term, bounds, self.text.variables, self._resolved)
        if self._depth < _DEPTH:
            self._depth += 1
            found = self._stated(mean, term.args[1], bounds) or self._sampled(mean, term.args[1], bounds)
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
            if any(mean_in(a) and not has_means(b) for a, b in (relation.args, relation.args[::-1]))
        ]

    @cached_property
    def _has_covariances(self) -> bool:
        return any(is_named(it, "outer") for it in subterms(*(known.formula for known in self._values)))

    def _stated(self, mean: Averaging, value: Term, bounds: Bounds) -> Term | None:
        """By an equation for this mean; or for a finer one, and then the tower rule."""
        randomness = self.text.randomness
        for known in (it for it in self._values if not it.formula.free.isdisjoint(value.free)):
            for equation in self._ground(known, value, bounds):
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
                operand = self.unfolded(self._visit(own.args[1], bounds), bounds)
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
        if known := independence_in(text, mean, value, lambda it, at: self._ground(it, at, bounds)):
            used.append(known)
            return build.rebuild(value, (self._mean(mean, it, bounds) for it in value.args))
        is_square = value.op == "pow" and rational_value(value.args[1]) == 2
        base = (
            value.args[0].args[1]
            if is_square and is_named(value.args[0], "norm")
            else value.args[0]
            if is_square
            else None
        )
        sums = (base, base) if base else value.args if value.op in ("mul", "dot") else ()
        if (
            len(sums) == 2
            and all(it.op == "sum" for it in sums)
            and (known := termwise_independence(text, mean, *sums))
        ):
            used.append(known)
            return self._visit(_by_covariances(mean, value, *sums), bounds)
        scale, total = (
            Linearity(text.randomness, mean).split(value.args[0]) if value.op == "exp" else (value, value)
        )
        if total is not value and total.op == "sum" and (known := termwise_independence(text, mean, total)):
            used.append(known)
            total = renamed_apart(total, [scale])
            each = mean.of(build.make("exp", times(scale, total.args[0])))
            return self._visit(build.bind("product", total.bound[0], each, *total.args[1:]), bounds)
        has_integral = any(it.op == "integral" for it in subterms(text.goal))
        if has_integral and (
            found := by_density(text, mean, value, lambda it, at: self._ground(it, at, bounds))
        ):
            used.append(found[1])
            return found[0]
        if found := first_copy(text, mean, value):
            used.append(found[1])
            return self._mean(mean, found[0], bounds)
        if known := fresh_noise_in(text, mean, value):
            used.append(known)
            return self._mean(Averaging(), value, bounds)
        form = Linearity(text.randomness, mean).by_second_moments(value) if self._has_covariances else None
        # Only a covariance that is known makes it plainer.
        if form and not has_means(plain := self._visit(form, bounds)):
            return plain
        return None


def _by_covariances(mean: Averaging, product: Term, first: Term, second: Term) -> Term:
    """The mean of a product of two sums, in which only terms of one index covary."""
    k, op = fresh("k", INTEGER, product), "dot" if first.shape and second.shape else "mul"
    a, b = instance(first, k), instance(second, k)
    covariance = build.sub(mean.of(build.make(op, a, b)), build.make(op, mean.of(a), mean.of(b)))
    return build.add(
        build.make(op, mean.of(first), mean.of(second)), build.bind("sum", k, covariance, *first.args[1:])
    )


def _zero(shape: tuple[Term, ...]) -> Term:
    return build.mul(0, notation("ones" if len(shape) == 1 else "eye", shape[0]))
