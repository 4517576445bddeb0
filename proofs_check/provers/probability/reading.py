"""What a random term is made of, and what the hypotheses say of its parts. These are only guesses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from proofs_check.core.structure.assumptions import assumption_in
from proofs_check.core.structure.dependence import coordinate
from proofs_check.core.structure.moments import moving
from proofs_check.core.structure.normal import Normalizer
from proofs_check.core.structure.place import IndexRange
from proofs_check.core.structure.polynomial import Polynomial, is_indicator
from proofs_check.operators import INEQUALITIES
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance
from proofs_check.terms.build import ONE, ZERO, make, mul, sub
from proofs_check.terms.tree import INTEGER, Term


def margin_of(relation: Term) -> Term:
    """What it says is not negative."""
    return sub(*relation.args[::-1]) if relation.op in ("le", "lt") else sub(*relation.args)


def linear(term: Term, scale: Term = ONE) -> list[tuple[Term, Term]]:
    """Fixed coefficients and the random terms that they multiply, as written. Constants are left out."""
    random = [arg for arg in term.args if arg.random]
    if not term.random:
        return []
    if term.op == "add":
        return [pair for arg in random for pair in linear(arg, scale)]
    if term.op == "neg":
        return linear(random[0], build.neg(scale))
    if term.op == "mul" and len(random) == 1:
        return linear(random[0], mul(scale, *(arg for arg in term.args if not arg.random)))
    if term.op == "div" and not term.args[1].random:
        return linear(random[0], build.div(scale, term.args[1]))
    return [(scale, term)]


@dataclass(frozen=True)
class Reading:
    """The hypotheses, at a place that may lie under the index of a sum."""

    hypotheses: tuple[Term, ...]
    normal: Normalizer
    #: Terms whose variables no new index may be named after.
    named: tuple[Term, ...]

    def under(self, binder: Term) -> tuple[Reading, Term, Term]:
        """Within its range: the reading, the index and the body."""
        k = fresh("k", INTEGER, *self.named, binder)
        normal = self.normal.within([IndexRange(k, *map(self.normal, binder.args[1:]))])
        return replace(self, normal=normal, named=(*self.named, k)), k, instance(binder, k)

    def stated(self, ops: tuple[str, ...], *terms: Term) -> Iterator[Term]:
        """Instances of hypotheses with these operators, at the indices that the terms read."""
        wanted = {x for term in terms for x in term.free if x.random or x.sort.result or x.shape}
        for assumption in map(assumption_in, self.hypotheses):
            if assumption.body.op in ops and not wanted.isdisjoint(assumption.body.free):
                yield from assumption.instances(self.normal, *terms)

    def interval(self, term: Term) -> tuple[Term, Term] | None:
        if is_indicator(term):
            return ZERO, ONE
        law = found[0].sort.law if (found := coordinate(term)) else ""
        if law in SCALAR_LAWS and (atoms := SCALAR_LAWS[law].atoms):
            return build.number(atoms[0][0]), build.number(atoms[-1][0])
        ends: dict[bool, Term] = {}
        for relation in (it for it in self.stated(INEQUALITIES, term) if it.random):
            for margin in self._margins(self.normal(margin_of(relation))):
                own = self.normal(term)
                for monomial, coefficient in list(moving(own))[:1]:
                    ratio = margin.terms.get(monomial, 0) / coefficient
                    if ratio and not moving(end := own - margin * (1 / ratio)):
                        ends.setdefault(ratio > 0, end.term())
        return (ends[True], ends[False]) if len(ends) == 2 else None

    def _margins(self, margin: Polynomial) -> list[Polynomial]:
        """c - |y| gives c - y and c + y."""
        for monomial, coefficient in moving(margin):
            if len(monomial) == 1 and monomial[0].op == "Abs" and coefficient < 0:
                rest, inner = margin - Polynomial([(monomial, coefficient)]), self.normal(monomial[0].args[0])
                return [margin, rest + inner * coefficient, rest - inner * coefficient]
        return [margin]

    def mean(self, term: Term) -> Term:
        """As a hypothesis gives it, if one does."""
        own = self.normal(make("expectation", term))
        for equation in (it for it in self.stated(("eq",), term) if not it.random):
            gap = self.normal(sub(*equation.args))
            for monomial, coefficient in own:
                if monomial and monomial[0].op == "expectation" and monomial in gap.terms:
                    value = own - gap * (coefficient / gap.terms[monomial])
                    if not any(atom.op == "expectation" for atom in value.atoms):
                        return value.term()
        return own.term()
