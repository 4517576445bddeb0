"""What expansions say of limits, rates and convergence."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from proofs_check.core.analysis.constants import Constants
from proofs_check.core.analysis.expansions import Expansion
from proofs_check.core.analysis.germs import UNIT, Germ, GermAlgebra, Inconclusive
from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.sequent import Rejected, require
from proofs_check.operators.analysis import ENDS
from proofs_check.terms.analysis import criterion
from proofs_check.terms.binding import instance
from proofs_check.terms.build import OO, PI, conjunction, eq, make, mul, negation, number
from proofs_check.terms.tree import Term

_LENGTHS = (2, 4, 7, 10)
#: No formula has so many logarithms. The reciprocal of this one stands for whatever tends to 0.
_SLOWEST = 10_000


class Approach:
    """The ways in which a binder's variable can run to a point, from one side or from both."""

    def __init__(self, germs: GermAlgebra, hypotheses: tuple[Term, ...], x: Term, *place: Term) -> None:
        self.germs, self.x, (self.point, side) = germs, x, place
        self.sides = [int(side.value)] if side.value else [1, -1]
        self.t = germs.constant(1, germs.logarithm(0))
        about_it = (h for h in hypotheses if h.op in ("tends", "rate") and h.args[1:] == place)
        self._stated = [h for h in about_it if h.bound[0].sort == x.sort and x not in h.free]

    def along(self, side: int, large: Germ, *, counting: bool) -> Expansion:
        germs = self.germs
        if self.point.op not in ENDS:
            centre = germs.constant(germs.constants(self.point))
            position = Germ(germs.product(centre.terms, germs.scaled(germs.power(large, -1), side).terms))
            require(len(large.terms) == 1, "the position must be exact")
        else:
            position = germs.scaled(large, -side)
        return self._informed(Expansion(germs, self.x, {self.x: position}, counting=counting))

    def _informed(self, expand: Expansion) -> Expansion:
        """With what the hypotheses say: that u has a limit, or that u - v is O(g)."""
        germs = self.germs
        for fact in self._stated:
            body = instance(fact, self.x)
            if fact.op == "tends" and self.x in body.free:
                limit = germs.constant(germs.constants(make("limit", *fact.args, bound=fact.bound)))
                expand.known[body] = Germ(limit.terms, germs.raised(germs.logarithm(_SLOWEST), -1))
            elif fact.op == "rate" and body.args[0].op == "Abs":
                gap = body.args[0].args[0]
                u, *rest = gap.args if gap.op == "add" else (gap,)
                near = [germs.scaled(expand(part), -1) for part in rest]
                if u is not self.x and self.x in u.free:
                    expand.known[u] = germs.add(*near, Germ((), expand(body.args[1]).bound))
        return expand

    def covers(self) -> Iterator[list[Expansion]]:
        """Lists of ways, each of which together make up the whole approach."""
        yield [self.along(side, self.t, counting=self.x.is_integer) for side in self.sides]
        for period in (2, 4) if self.x.is_integer else ():
            yield [self._residue(self.sides[0], self.germs.constants(period), k) for k in range(period)]

    def _residue(self, side: int, period: Ratio, offset: Ratio | int) -> Expansion:
        germs = self.germs
        large = germs.add(germs.scaled(self.t, period), germs.constant(offset))
        if self.point.op in ENDS:
            return self.along(side, large, counting=True)
        position = germs.add(
            germs.constant(germs.constants(self.point)), germs.scaled(germs.power(large, -1), side)
        )
        return Expansion(germs, self.x, {self.x: position}, counting=True)

    def samples(self) -> Iterator[list[Expansion]]:
        """Sequences along which a sine is constant. They can only show that something fails."""
        constants = self.germs.constants
        for period in () if self.x.is_integer else (constants(mul(2, PI)), constants(2)):
            phases = [period * constants(Fraction(k, 28)) for k in (0, 7, 14, 21, 4)]
            yield [self._residue(side, period, phase) for side in self.sides for phase in phases]


def _first(hypotheses: tuple[Term, ...], attempt: Callable[[GermAlgebra], Term]) -> Term:
    """With ever more terms, until they are enough."""
    constants = Constants(hypotheses)
    for length in _LENGTHS:
        with suppress(Inconclusive):
            return attempt(GermAlgebra(constants, length))
    raise Rejected("the expansions do not decide it")


def _limit(node: Term, ways: list[Expansion], *, whole: bool) -> Term:
    germs, body = ways[0].germs, node.args[0]
    if any(germs.escape(expand(body)) for expand in ways):
        return negation(criterion(node))
    first, *others = (germs.parts(expand(body))[1] for expand in ways)
    if any(germs.constants.sign(other - first) for other in others):
        return negation(criterion(node))
    if not whole:
        raise Inconclusive("the sequences agree")
    return conjunction(criterion(node), eq(node, germs.constants.term(first)))


def _is_within(expand: Expansion, excess: Term, order: Term) -> bool:
    """Whether excess <= C*|order|, eventually, for some C."""
    germs = expand.germs
    scale = germs.trimmed(expand(make("Abs", order) if order.op != "var" else order)).bound
    plain = expand(excess.args[0] if excess.op == "Abs" else excess).bound
    if plain is None or (scale is not None and germs.compare(plain, scale) <= 0):
        return True
    found = germs.trimmed(expand(excess))
    if germs.sign(found) <= 0:
        return True
    return scale is not None and germs.compare(found.terms[0][0], scale) <= 0


def _truth(node: Term, ways: list[Expansion], *, whole: bool) -> Term:
    body = node.args[0]
    if not all(_is_within(way, *body.args) if node.op == "rate" else way.holds(body) for way in ways):
        return negation(node)
    if not whole:
        raise Inconclusive("it holds along the sequences")
    return node


def approached(hypotheses: tuple[Term, ...], node: Term) -> Term:
    """A limit's value, or that it has none; that a rate or an `eventually` holds, or that it fails."""
    require(node.op in ("limit", "rate", "eventually"), "it is no limit or rate")
    decide = _limit if node.op == "limit" else _truth

    def attempt(germs: GermAlgebra) -> Term:
        approach = Approach(germs, hypotheses, node.bound[0], *node.args[1:])
        for ways in approach.covers():
            with suppress(Inconclusive):
                return decide(node, ways, whole=True)
        for ways in approach.samples():
            with suppress(Inconclusive):
                return decide(node, ways, whole=False)
        raise Inconclusive("there is no other way")

    return _first(hypotheses, attempt)


def _converges(germs: GermAlgebra, germ: Germ) -> bool:
    """At infinity. If it does, it does absolutely; if not, it has one sign in the end."""
    return germs.is_summable(germ.bound) or germs.is_summable(germs.trimmed(germ).bound)


def summability(hypotheses: tuple[Term, ...], node: Term) -> Term:
    """That a series converges, or that it does not. Terms that tend to 0 may be taken in groups."""
    require(node.op == "series", "it is no series")

    def attempt(germs: GermAlgebra) -> Term:
        for ways in Approach(germs, hypotheses, node.bound[0], OO, number(-1)).covers():
            with suppress(Inconclusive):
                terms = [expand(node.args[0]) for expand in ways]
                sizes = (term.bound for term in terms)
                if any(size is not None and germs.compare(size, UNIT) >= 0 for size in sizes):
                    sizes = (germs.trimmed(term).bound for term in terms)
                    if any(size is not None and germs.compare(size, UNIT) >= 0 for size in sizes):
                        return negation(criterion(node))
                return criterion(node) if _converges(germs, germs.add(*terms)) else negation(criterion(node))
        raise Inconclusive("no grouping decides it")

    return _first(hypotheses, attempt)


def converges_at(hypotheses: tuple[Term, ...], node: Term, side: int) -> bool:
    """Whether an integral that runs upwards converges near its first end (side 1), or its last (-1)."""
    point = node.args[1 if side > 0 else 2]

    def attempt(germs: GermAlgebra) -> Term:
        approach = Approach(germs, (), node.bound[0], point, number(side))
        germ = approach.along(side, approach.t, counting=False)(node.args[0])
        # Near a finite end, x is point + 1/t or point - 1/t, and |dx| is dt/t**2.
        weight = UNIT if point.op in ENDS else germs.raised(germs.logarithm(0), -2)
        return number(_converges(germs, germs.scaled(germ, 1, weight)))

    return bool(_first(hypotheses, attempt).value)
