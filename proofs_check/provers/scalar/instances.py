"""Lemma instances that a model of the atoms breaks, the simplest kinds first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import permutations
from math import ceil, floor

from proofs_check.core.scalar.arithmetic import congruent
from proofs_check.core.scalar.lemmas import schema
from proofs_check.core.scalar.ranges import is_finite
from proofs_check.core.scalar.rational import operands
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.operators import FUNCTIONS, LEMMAS
from proofs_check.provers.scalar.families import COMPARED, LEVELS, UNORDERED, WAVES
from proofs_check.provers.scalar.model import Model, ZeroDivisor
from proofs_check.provers.scalar.problem import Problem
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.scalar.reading import fraction, is_unknown, nodes
from proofs_check.provers.scalar.relatives import Relatives
from proofs_check.terms.build import ZERO, make
from proofs_check.terms.tree import Term

#: How exact the bounds on a constant are, at each level.
_DIGITS = (4, 4, 12, 12, 45)


@cache
def _called_in(name: str) -> list[str]:
    """Some of a lemma's functions. Parsing every lemma would take longer than most proofs do."""
    return [call for call in re.findall(r"(\w+)\(", LEMMAS[name].text) if call in FUNCTIONS]


@cache
def _patterns(name: str) -> tuple[Term, ...]:
    """The function values in a lemma."""
    return tuple(
        node
        for node in nodes(*schema(name)[1:])
        if node.op in FUNCTIONS or (node.op == "pow" and node.args[1].op == "var")
    )


def _simple(value: Fraction, digits: int, *, up: bool) -> Fraction | None:
    """A short number on that side of the value, if there is one.

    Long ones can stall z3 beyond any time limit.
    """
    if max(abs(value.numerator), value.denominator) < 10**digits:
        return Fraction(value)
    size = (abs(value.numerator).bit_length() - value.denominator.bit_length()) * 3 // 10
    if size > 10 * digits:
        return None if (value > 0) == up else Fraction(10 ** (10 * digits - 2) * (1 if value > 0 else -1))
    step = Fraction(10) ** (max(size, -3 * digits) - digits)
    return (ceil if up else floor)(value / step) * step


class Instances:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.relatives = problem, Relatives(problem)
        self._offered: set[object] = set()
        self._anchors: set[Term] = set()

    def broken(self, model: Model, level: int) -> list[Proved]:
        found = [*self._ranges(model, _DIGITS[level]), *(self._congruences(model) if level == 0 else ())]
        for name in LEVELS[level]:
            sites = self.problem.sites
            if all(map(sites.get, _called_in(name))) and all(sites[it.op] for it in _patterns(name)):
                found += self._broken_instances(model, name, 6 if level == 0 else 3)
        return found

    def _ranges(self, model: Model, digits: int) -> Iterator[Proved]:
        for site in [site for sites in self.problem.sites.values() for site in sites if site.op != "var"]:
            low, high, _ = self.problem.ranges.of(site)
            for (end, excluded), up in ((low, False), (high, True)):
                if not is_finite(end):
                    continue
                near = _simple(end, _DIGITS[0] if site.free else digits, up=up)
                if near is None:
                    continue
                try:
                    gap = (near - fraction(model.value(site))) * (1 if up else -1)
                except ZeroDivisor:
                    break
                strict = excluded or near != end
                if gap < 0 or (gap == 0 and strict):
                    formula = make(("ge", "gt", "le", "lt")[2 * up + strict], site, near)
                    if formula not in self.problem.standing and (fact := self.problem.show(formula)):
                        yield fact

    def _congruences(self, model: Model) -> Iterator[Proved]:
        for op in ("apply", "index", *UNORDERED):
            alike: dict[object, Term] = {}
            for site in self.problem.sites[op]:
                try:
                    point = tuple(round(fraction(model.value(arg)), 20) for arg in operands(site))
                    first = alike.setdefault((site.args[0] if is_unknown(site) else None, point), site)
                    differ = point and model.value(first) != model.value(site)
                except ZeroDivisor:
                    continue
                if differ and (formula := congruent(first, site)) not in self.problem.standing:
                    yield Proved(Sequent((), formula), Proof("congruence", (first, site)))

    def _is_informative(self, chosen: tuple[Term, ...]) -> bool:
        """Bounds know all about constants, and the lemmas on log all about exp(log(u)) by itself."""
        mirrors = self.relatives.mirrors
        others = [site for site in chosen if site not in mirrors and site.args[0] is not ZERO]
        return any(site.free for site in others) or (bool(others) and not mirrors.isdisjoint(chosen))

    def _choices(self, name: str) -> Iterator[tuple[Term, ...]]:
        patterns = _patterns(name)
        pool = self.problem.sites[patterns[0].op][:24]
        if len({pattern.op for pattern in patterns}) == 1:
            yield from filter(self._is_informative, permutations(pool, len(patterns)))
            return
        for a, b in permutations([site.args[0] for site in pool], 2):
            chosen = tuple(make(pattern.op, a if pattern.args[0].name == "a" else b) for pattern in patterns)
            if all(map(self.problem.field.knows, chosen)):
                yield chosen

    def _broken_instances(self, model: Model, name: str, most: int) -> Iterator[Proved]:
        own, guard, statement = schema(name)
        for chosen in self._choices(name):
            if (name, chosen) in self._offered or (values := self._matched(name, chosen)) is None:
                continue
            try:
                given = {
                    key: model.value(term)
                    for key, term in (*values.items(), *zip(_patterns(name), chosen, strict=True))
                }
                if not model.evaluate(guard, given) or model.evaluate(statement, given):
                    continue
            except (ZeroDivisor, ZeroDivisionError):
                continue
            self._offered.add((name, chosen))
            if fact := self.problem.instance(name, *(values[variable] for variable in own)):
                yield fact
                most -= 1
                if not most:
                    return

    def _matched(self, name: str, chosen: tuple[Term, ...]) -> dict[Term, Term] | None:
        values: dict[Term, Term] = {}
        field = self.problem.field
        for pattern, site in zip(_patterns(name), chosen, strict=True):
            for variable, value in zip(pattern.args, site.args, strict=True):
                earlier = values.setdefault(variable, value)
                if variable.is_integer > value.is_integer or (
                    earlier is not value and field.of(earlier).key != field.of(value).key
                ):
                    return None
        return values

    def anchor_near(self, model: Model) -> bool:
        """Adds known points of the graphs near the model, for tangents to be taken there."""
        before = len(self._anchors)
        for op in (*COMPARED, *WAVES):
            for site in [site for site in self.problem.sites[op] if site.free][:4]:
                try:
                    value = fraction(model.value(site.args[0]))
                except ZeroDivisor:
                    continue
                if abs(value) > (10**30 if op == "log" else 60) or (op == "log" and value <= 0):
                    continue
                for digits in (0, 1, 2, 4):
                    near = value.limit_denominator(10**digits) or _simple(value, digits + 1, up=True) or 1
                    anchor = make(op, near)
                    if anchor not in self._anchors and not self.problem.field.knows(anchor):
                        self._anchors.add(anchor)
                        self.problem.admit(anchor, laws=False)
                        break
        return len(self._anchors) > before
