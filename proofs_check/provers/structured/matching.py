"""Guessing values for a fact's variables, so that one of its terms becomes a term of the goal.

A guess may be off by a constant or a sign, or be plain wrong: the normal form tells whether it is of use.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.moments import is_affine
from proofs_check.core.structure.normal import Normalizer
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.operators import RELATIONS
from proofs_check.terms import binding, build
from proofs_check.terms.binding import fresh, instance, substitute
from proofs_check.terms.build import ONE, make
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import OVER_OUTCOMES, Term, subterms

MAX_OPERANDS = 3

Values = dict[Term, Term]
_TWO = build.number(2)


@dataclass(frozen=True)
class Matcher:
    """Patterns and terms are lowered. All the variables of a pattern need values, but for the `indices`."""

    normal: Normalizer
    #: The variables of the binders that pattern and term are both within.
    indices: frozenset[Term] = frozenset()

    def __call__(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        op, args = pattern.op, pattern.args
        if _is_flat(pattern) and self._is_known(pattern, values):
            yield from [values] if self._is_near(lower(substitute(pattern, values)), term) else []
        elif op == "var":
            yield from self._assigned(pattern, term, values)
        elif op in ("index", "apply") and args[0].op == "var" and args[0].sort.law in ("", "measurable"):
            yield from self._abstracted(pattern, term, values)
        elif (base := _root(pattern)) and (root := _root(term)):
            yield from self(base, root, values)
            yield from self(base, build.neg(root), values) if self._moving(values) else ()
        elif op in ("add", "mul"):
            yield from self._shared_out(op, _operands(op, pattern), _operands(op, term), values)
        elif op == "neg":
            yield from self(args[0], term.args[0] if term.op == "neg" else build.neg(term), values)
        elif op in RELATIONS:
            yield from self._compared(pattern, term, values)
        elif op == "pow" and term is ONE:
            yield from self(args[0], ONE, values)
        elif {op, term.op} == {"forall", "exists"}:
            # As much is known of an event as of its complement.
            opposite = make(op, build.negation(term.args[0]), *term.args[1:], bound=term.bound)
            yield from self(pattern, opposite, values)
        elif (op, len(args), len(pattern.bound)) == (term.op, len(term.args), len(term.bound)):
            yield from (
                self._within(pattern, term, values) if pattern.bound else self._each(args, term.args, values)
            )

    def _each(self, patterns: Sequence[Term], terms: Sequence[Term], values: Values) -> Iterator[Values]:
        if not patterns:
            yield values
            return
        for found in self(patterns[0], terms[0], values):
            yield from self._each(patterns[1:], terms[1:], found)

    def _within(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        names: list[Term] = []
        for old, other in zip(pattern.bound, term.bound, strict=True):
            if old.sort != other.sort:
                return
            names.append(fresh(old.name, old.sort, pattern, term, *self.indices, *names))
        inner = replace(self, indices=self.indices.union(names))
        for found in self._each(pattern.args[1:], term.args[1:], values):
            yield from inner(instance(pattern, *names), instance(term, *names), found)

    def _is_known(self, pattern: Term, values: Values) -> bool:
        return all(variable in values or variable in self.indices for variable in pattern.free)

    def _is_near(self, left: Term, right: Term) -> bool:
        """A limit or an index may be off by a few, which the normal form makes up for."""
        if left is right or not (left.sort.is_scalar and right.sort.is_scalar):
            return left is right
        gap = self.normal(left) - self.normal(right)
        return gap.is_constant if left.is_integer and right.is_integer else not gap

    def _moves(self, term: Term) -> bool:
        return term.random or not term.free.isdisjoint(self.indices)

    @staticmethod
    def _moving(values: Values) -> bool:
        """Whether a sequence or a random variable has its value, so that another's sign matters."""
        return any(variable.random or not variable.sort.is_scalar for variable in values)

    def _assigned(self, variable: Term, term: Term, values: Values) -> Iterator[Values]:
        """A Gaussian's mean and variance, and an array's sizes, come with its value."""
        sort = variable.sort
        if term.random != variable.random or not term.free.isdisjoint(self.indices):
            return
        if sort.is_scalar and not build.fits(term, sort):
            return
        if sort.law in ("", "measurable") or (term.op == "var" and term.sort.law == sort.law):
            parameters = term.sort.parameters
        elif term.op == "index" and term.args[0].sort.law == sort.law != "normal" and sort.is_scalar:
            parameters = term.args[0].sort.parameters
        elif sort.law == "normal" and sort.is_scalar and is_affine(term):
            moments = make("expectation", term), notation("Variance", term).args[0]
            parameters = tuple(map(self.normal.operand, moments))
        else:
            return
        own = (*sort.shape, *sort.parameters)
        given = (*term.shape, *parameters)[: len(own)]
        for found in self._each(own, given, values) if len(own) == len(given) else ():
            yield found | {variable: term}

    def _abstracted(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        """a[k] is any term in k, and f(g) any term in which something of the form g stands."""
        head, *arguments = pattern.args
        if len(arguments) == 1 and arguments[0] not in self.indices:
            x = fresh("x", head.sort.arguments[0] if head.sort.arguments else arguments[0].sort, term)
            for part in (
                part for part in subterms(term) if part.free <= term.free and build.fits(part, x.sort)
            ):
                for found in self(arguments[0], part, values):
                    body = binding.replace(term, {part: x})
                    yield from self._assigned(head, make("lambda", body, bound=(x,)), found)
        elif self.indices.issuperset(arguments) and len(set(arguments)) == len(arguments):
            if not head.shape:
                yield from self._assigned(head, make("lambda", term, bound=tuple(arguments)), values)
            elif term.sort.is_scalar and all(self._is_known(size, values) for size in head.shape):
                sizes = (substitute(size, values) for size in head.shape)
                yield from self._assigned(head, make("array", term, *sizes, bound=tuple(arguments)), values)

    def _compared(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        """By the gap between the sides, up to a factor, and either way round for the sake of complements."""
        equation = pattern.op in ("eq", "ne")
        if term.op in RELATIONS and equation == (term.op in ("eq", "ne")) and term.args[0].sort.is_scalar:
            gap = self.normal(build.sub(*term.args))
            moving = Polynomial(item for item in gap if any(map(self._moves, item[0])))
            for sign in (1,) if equation else (1, -1):
                scaled = gap * (sign / moving.content(signed=True))
                yield from self(build.sub(*pattern.args), scaled.term(), values)

    def _shared_out(
        self, op: str, patterns: list[Term], parts: list[Term], values: Values
    ) -> Iterator[Values]:
        """Each operand of the pattern takes some of the term's. A constant one takes what is left over."""
        constants = [pattern for pattern in patterns if not self._moves(pattern)]
        if len(constants) == len(patterns) or not constants:
            yield from self._dealt(op, patterns, parts, values)
            return
        moving = [pattern for pattern in patterns if pattern not in constants]
        for found in self._dealt(op, moving, list(filter(self._moves, parts)), values):
            rest = [part for part in parts if not self._moves(part)]
            rest += [_inverse(op, substitute(it, found)) for it in constants if self._is_known(it, found)]
            if unknown := [it for it in constants if not self._is_known(it, found)]:
                left = self.normal.operand(_joined(op, rest))
                yield from self._dealt(op, unknown, _operands(op, left), found)
            else:
                yield found

    def _dealt(self, op: str, patterns: list[Term], parts: list[Term], values: Values) -> Iterator[Values]:
        if len(patterns) == 1:
            yield from self(patterns[0], _joined(op, parts), values)
        elif len(parts) <= MAX_OPERANDS:
            for takers in product(range(len(patterns)), repeat=len(parts)):
                hands = [
                    [p for p, taker in zip(parts, takers, strict=True) if taker == k]
                    for k in range(len(patterns))
                ]
                # Only a power may get nothing: x**k is 1 at x = 1.
                if all(hand or pattern.op == "pow" for hand, pattern in zip(hands, patterns, strict=True)):
                    yield from self._each(patterns, [_joined(op, hand) for hand in hands], values)


@lru_cache(maxsize=1 << 12)
def _is_flat(pattern: Term) -> bool:
    """Whether it has no binder and no mean, whose normal form may cost much."""
    return not any(part.bound or part.op in OVER_OUTCOMES for part in subterms(pattern))


def _operands(op: str, term: Term) -> list[Term]:
    """The terms of a sum, or the factors of a product, however they were grouped."""
    if term.op == op:
        return [part for arg in term.args for part in _operands(op, arg)]
    if term.op == "neg":
        inner = _operands(op, term.args[0])
        return [_inverse(op, part) for part in inner] if op == "add" else [build.neg(ONE), *inner]
    if term.op == "div" and op == "mul" and term.args[0] is not ONE:
        return [*_operands(op, term.args[0]), _inverse(op, term.args[1])]
    return [term]


def _inverse(op: str, term: Term) -> Term:
    return build.div(1, term) if op == "mul" else term.args[0] if term.op == "neg" else build.neg(term)


def _joined(op: str, parts: list[Term]) -> Term:
    return build.add(*parts) if op == "add" else build.mul(*parts)


def _root(square: Term) -> Term | None:
    if square.op == "mul" and len(square.args) == 2 and square.args[0] is square.args[1]:
        return square.args[0]
    return square.args[0] if square.op == "pow" and square.args[1] is _TWO else None
