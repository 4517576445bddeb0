"""Hypotheses such as y == X @ w + xi or V.T @ V == eye(d), used from left to right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from proofs_check.core.structure.place import IndexRange, NormalForms
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.terms import build
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.tree import Term

MAX_FACTORS = 4


@dataclass(frozen=True, eq=False)
class Equation:
    """pattern == value wherever each index lies in its range."""

    ranges: tuple[IndexRange, ...]
    pattern: Term
    value: Term

    @staticmethod
    def stated_by(normal: NormalForms, hypothesis: Term) -> Equation | None:
        """The equation in a lowered hypothesis, if one side is a multiple of an entry or of a sum."""
        ranges: list[IndexRange] = []
        while hypothesis.op == "surely" or (hypothesis.op == "forall" and len(hypothesis.args) == 3):
            if hypothesis.op == "surely":
                hypothesis = hypothesis.args[0]
            else:
                span, hypothesis = normal.within(ranges).open(hypothesis)
                ranges.append(span)
        for side, other in permutations(hypothesis.args if hypothesis.op == "eq" else (), 2):
            monomials = list(normal.within(ranges)(side))
            if len(monomials) == 1 and len(monomials[0][0]) == 1:
                (pattern,), coefficient = monomials[0]
                mentions_all = all(span.variable in pattern.free for span in ranges)
                if pattern.op in ("index", "sum") and mentions_all and pattern.random >= other.random:
                    return Equation(tuple(ranges), pattern, build.mul(1 / coefficient, other))
        return None

    def rewritten(self, normal: NormalForms, atom: Term) -> Polynomial | None:
        value = self._value(normal, [self.pattern], [atom])
        if value is None:
            return None
        # For A.T == A, either entry becomes the mean of the two, which is canonical.
        swaps = len(value.atoms) == 1 and self._matched([self.pattern], value.atoms) is not None
        return (value + Polynomial.of(atom)) * Fraction(1, 2) if swaps else value

    def equals(self, normal: NormalForms, atom: Term) -> list[Term]:
        """The one other atom that this equation says `atom` is, as A[j, i] is A[i, j] under A.T == A."""
        value = self._value(normal, [self.pattern], [atom])
        return [other for other in (value.atoms if value else ()) if value and value.term() is other]

    def contracted(self, normal: NormalForms, span: IndexRange, factors: Sequence[Term]) -> Polynomial | None:
        """The sum of the product of `factors` over `span`, if this equation gives it."""
        if self.pattern.op != "sum" or len(factors) > MAX_FACTORS:
            return None
        index = build.var("s'", span.variable.sort)
        wanted = _factors(instance(self.pattern, index))
        for given in permutations(substitute(factor, {span.variable: index}) for factor in factors):
            value = self._value(
                normal, [*self.pattern.args[1:], *wanted], [span.low.term(), span.high.term(), *given]
            )
            if value is not None and index not in value.term().free:
                return value
        return None

    def _value(
        self, normal: NormalForms, patterns: Sequence[Term], terms: Sequence[Term]
    ) -> Polynomial | None:
        values = self._matched(patterns, terms)
        if values is None:
            return None
        for index, low, high in self.ranges:
            inside = build.between(low.term(), index, high.term())
            if normal.formula(substitute(inside, values)) is not build.TRUE:
                return None
        # Each equation is used once on any path, so rewriting ends.
        return normal.without(self)(substitute(self.value, values))

    def _matched(self, patterns: Sequence[Term], terms: Sequence[Term]) -> dict[Term, Term] | None:
        indices, values = {span.variable for span in self.ranges}, dict[Term, Term]()

        def match(pattern: Term, term: Term) -> bool:
            if pattern in indices:
                usable = term.is_integer and not term.random and all(v.name != "s'" for v in term.free)
                return usable and values.setdefault(pattern, term) is term
            if pattern.free.isdisjoint(indices):
                return pattern is term
            alike = pattern.op == term.op and len(pattern.args) == len(term.args) and not pattern.bound
            return alike and all(map(match, pattern.args, term.args))

        matched = len(patterns) == len(terms) and all(map(match, patterns, terms))
        return values if matched and values.keys() == indices else None


def _factors(product: Term) -> list[Term]:
    if product.op == "mul":
        return [factor for arg in product.args for factor in _factors(arg)]
    squared = product.op == "pow" and product.args[1] is build.number(2)
    return [product.args[0]] * 2 if squared else [product]
