"""Whether an integral converges, and to what."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy.simplify.fu import TR8, TRpower

from proofs_check.core.analysis.laws import ordered
from proofs_check.core.domains import smooth, sufficient
from proofs_check.core.scalar.derivative import differentiate
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.sequent import Rejected
from proofs_check.operators.analysis import ENDS
from proofs_check.provers.analysis import antiderivatives, tables
from proofs_check.provers.analysis.guessing import Symbols, guessed
from proofs_check.provers.analysis.plotting import Sketch
from proofs_check.provers.analysis.setting import (
    Deduction,
    Setting,
    is_analytic,
    is_explicit,
    lambda_of,
    stated_parts,
)
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.scalar.reading import nodes
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.build import (
    FALSE,
    MINUS_OO,
    ONE,
    OO,
    PI,
    TRUE,
    ZERO,
    add,
    bind,
    conjuncts,
    div,
    make,
    mul,
    neg,
    number,
    sub,
)
from proofs_check.terms.tree import REAL, Term

_MAX_EXCEPTIONS = 12
_WAVES = ("sin", "cos")


def _direction(setting: Setting, node: Term) -> int | None:
    low, high = node.args[1:]
    if low.op in ENDS or high.op in ENDS:
        return None if low is high else 1 if ordered(low, high) is TRUE else -1
    found = setting.sign(sub(high, low))
    return found[0] if found else None


def _reversed(node: Term) -> Term:
    return make(node.op, node.args[0], node.args[2], node.args[1], bound=node.bound)


def almost_everywhere(setting: Setting, node: Term) -> Deduction | None:
    low, high = node.args[1:]
    upwards = ordered(low, high, "le")
    if upwards is FALSE or not setting.share(0.3).show(upwards):
        other = setting.exists(_reversed(node)) if _direction(setting, node) == -1 else None
        return other and setting.finding(node, [setting.law("reversal", node), other.fact], other.exists)
    x = setting.new(node.bound[0].name, REAL, node)
    condition = instance(node, x)
    plot = Sketch(setting, x, low, high, *(part for part in nodes(condition) if part.sort.is_scalar))
    failing = plot.grid[plot.points(plot.grid).surely(condition, False)] if not is_analytic(condition) else []
    if len(failing) > 1 and not node.free:
        middle = Fraction(failing[len(failing) // 2]).limit_denominator(1000)
        ends = (number(middle), number(middle + Fraction(1, 10**5)))
        return setting.finding(node, [setting.law("failing_interval", node, *ends)], False)
    exceptions = list(dict.fromkeys(plot.breaks(condition)))[:_MAX_EXCEPTIONS]
    return setting.finding(node, [setting.law("everywhere", node, *exceptions)], True)


def integral(setting: Setting, node: Term, wanted: bool) -> Deduction | None:
    direction = _direction(setting, node)
    if not direction:
        return setting.finding(node, [setting.law("empty_range", node)], True, ZERO)
    if direction < 0:
        return setting.through(node, setting.law("reversal", node), [_reversed(node)], wanted)
    work = _IntegralWork(setting, node)
    if (
        is_explicit(work.body)
        and not is_analytic(work.body)
        and (place := next(work.plot.breaks(work.body), None))
    ):
        return work.cut(place, wanted)
    if place := work.quadrant():
        return work.cut(place, wanted)
    if not wanted and (found := work.by_its_ends()):
        return found
    return None if is_analytic(work.body) or not is_explicit(work.body) else work.value()


class _IntegralWork:
    """An integral that runs upwards."""

    def __init__(self, setting: Setting, node: Term) -> None:
        self.setting, self.node, (self.low, self.high) = setting, node, node.args[1:]
        self.x = x = setting.new(node.bound[0].name, REAL, node)
        self.body = instance(node, x)
        #: Whether its antiderivative has been seen to need a function that the language lacks.
        self.is_hopeless = False
        self.plot = Sketch(setting, x, self.low, self.high, self.body)
        inside = setting.assuming(ordered(self.low, x), ordered(x, self.high))
        self.symbols = Symbols(inside.ranges, x, self.body, self.low, self.high)

    def cut(self, place: Term, wanted: bool) -> Deduction | None:
        link = self.setting.law("additivity", self.node, place)
        return self.setting.through(self.node, link, stated_parts(link, self.node), wanted)

    def quadrant(self) -> Term | None:
        """Two waves are compared one quadrant at a time."""
        kinks = (it for it in nodes(self.body) if it.op in ("Abs", "Min", "Max"))
        if any({make("sin", self.x), make("cos", self.x)} <= set(nodes(it)) for it in kinks):
            low, high = (2 * end / np.pi for end in (self.plot.low, self.plot.high))
            if not self.node.free and high - low < 9 and (k := int(np.floor(low + 1e-9)) + 1) < high - 1e-9:
                return mul(Fraction(k, 2), PI)
        return None

    def by_its_ends(self) -> Deduction | None:
        setting = self.setting.share(0.5)
        is_proper = self.plot.is_tame(self.body)
        if is_proper and (fact := setting.share(0.4).law("proper", self.node)):
            return Deduction(fact, True)
        if fact := setting.law("convergent_ends", self.node):
            return Deduction(fact, True)
        for side in (1, -1):
            if fact := setting.law("divergent_end", self.node, side):
                return Deduction(fact, False)
        return None

    def value(self) -> Deduction | None:
        resolved = self.plot.resolved(self.body)
        f = guessed(self.setting.budget, lambda: self.symbols(resolved))
        if f is None:
            return None
        x = self.symbols(self.x)
        ways = list(antiderivatives.ways(f, x))
        found = self._from_the_table(f, x) or self._by_whole_turns(x)
        if found := found or self._by_antiderivative(ways[: -antiderivatives.SLOW], resolved):
            return found
        return (
            self._by_symmetry(f, x)
            or self._by_substitution(f, x)
            or self._by_parts(f, x)
            or self._by_antiderivative(ways[-antiderivatives.SLOW : -1], resolved)
            or self._by_summands(f, x)
            or (self._by_antiderivative(ways[-1:], resolved) if self.setting.depth == 3 else None)
        )

    def _by_antiderivative(self, ways: list[Any], resolved: Term) -> Deduction | None:
        setting, node = self.setting, self.node
        for way, seconds in ways:
            budget = setting.budget.share(0.7, at_most=seconds * max(1, setting.budget.left / 3))
            raw = None if self.is_hopeless else guessed(budget, way)
            if raw is None:
                continue
            self.is_hopeless = raw.has(*antiderivatives.SPECIAL) and not raw.has(sympy.Integral)
            for guess in self.symbols.terms(setting.budget, partial(antiderivatives.written, raw)):
                primitive = self._fitted(self.plot.real(guess), resolved)
                if not primitive:
                    continue
                for condition in (*conjuncts(sufficient(primitive)), *smooth(primitive, self.x)):
                    if condition.op == "ne" and condition.free and self.x not in condition.free:
                        _ = setting.share(0.3).show(condition) or setting.sign(condition.args[0])
                if place := next(self.plot.breaks(primitive), None):
                    found = self.cut(place, True)
                else:
                    link = setting.share(0.7).law("antiderivative", node, lambda_of(self.x, primitive))
                    found = setting.through(node, link, stated_parts(link, node), True)
                if found:
                    return found
        return None

    def _fitted(self, primitive: Term, body: Term) -> Term | None:
        """SymPy may take the other branch of a root, even on a part of the range, which is then cut off."""
        with suppress(Rejected):
            slope = differentiate(primitive, self.x)
            if np.isfinite(self.plot(primitive)[50]) and self.plot.agree(
                make("Abs", slope), make("Abs", body)
            ):
                with np.errstate(all="ignore"):
                    agreement = np.nansum(self.plot(slope) * self.plot(body))
                return primitive if agreement >= 0 else neg(primitive)
        return None

    def _by_parts(self, f: Any, x: Any) -> Deduction | None:
        """What is left has no antiderivative, but a classical value."""
        setting = self.setting.deeper().share(0.6)
        budget = setting.budget.share(0.5, at_most=0.4)
        guesses = list(self.symbols.terms(budget, lambda: antiderivatives.parts(f, x, of_waves=True)))
        if setting.depth < 2 or len(guesses) != 2:
            return None
        product = self.plot.real(guesses[0])
        first, second = (
            bind("integral", self.x, it, self.low, self.high)
            for it in (differentiate(product, self.x), self.plot.real(guesses[1]))
        )
        if not (rest := _IntegralWork(setting, second).classical()) or not rest.value:
            return None
        link = self.setting.law("antiderivative", first, lambda_of(self.x, product))
        ends = self.setting.through(first, link, stated_parts(link, first), True)
        if not ends or not ends.value:
            return None
        link = self.setting.law("linearity", self.node, (ONE, first), (ONE, second))
        return self.setting.finding(
            self.node, [link, ends.fact, rest.fact], True, add(ends.value, rest.value)
        )

    def classical(self) -> Deduction | None:
        f, x = guessed(self.setting.budget, partial(self.symbols, self.body)), self.symbols(self.x)
        return None if f is None else self._from_the_table(f, x) or self._by_substitution(f, x)

    def _has_range_of(self, other: Term) -> bool:
        return other.args[1:] == self.node.args[1:]

    def _from_the_table(self, f: Any, x: Any) -> Deduction | None:
        setting = self.setting
        for entry in tables.entries("integral") if not f.is_polynomial(x) else ():
            if not self._has_range_of(entry.node):
                continue
            for guess in guessed(setting.budget.share(0.2), partial(tables.matches, f, x, entry)) or ():
                factor, *values = [it for it in map(self.symbols.term, guess) if it] or [ZERO]
                if len(values) != len(entry.parameters):
                    continue
                other = entry.at(values)
                known = tables.looked_up(setting.share(0.3), entry, values)
                link = known and setting.share(0.5).law("linearity", self.node, (factor, other))
                if link and known and known.value:
                    return setting.finding(self.node, [link, known.fact], True, mul(factor, known.value))
        return None

    def _by_summands(self, f: Any, x: Any) -> Deduction | None:
        setting = self.setting.deeper()
        summands = list(
            self.symbols.terms(
                setting.budget.share(0.2), lambda: sympy.Add.make_args(sympy.expand(_unfolded(f)))
            )
        )
        if setting.depth < 0 or not 1 < len(summands) <= 6:
            return None
        parts = [bind("integral", self.x, summand, self.low, self.high) for summand in summands]
        link = setting.law("linearity", self.node, *((ONE, part) for part in parts))
        return setting.through(self.node, link, parts, True)

    def _changed(self, change: Term, low: Term, high: Term, side: int) -> tuple[Proved, Term] | None:
        link = self.setting.share(0.4).law(
            "substitution", self.node, lambda_of(self.x, change), low, high, side
        )
        return (link, stated_parts(link, self.node)[0]) if link else None

    def _by_whole_turns(self, x: Any) -> Deduction | None:
        """The signs of waves are known near 0, so a range on which they matter is moved there."""
        setting, middle = self.setting, (self.plot.low + self.plot.high) / 2
        kinks = [it for it in nodes(self.body) if it.op in ("Abs", "Min", "Max", "sqrt")]
        if (
            self.node.free
            or not np.pi < abs(middle) < 1e3
            or not any(it.op in _WAVES for it in nodes(*kinks))
        ):
            return None
        turns = 2 * round(middle / (2 * np.pi))
        shift, symbols = turns * sympy.pi, self.symbols

        def moved() -> list[Any]:
            ends = (symbols(end) - shift for end in (self.low, self.high))
            return [symbols(self.body).subs(x, x + shift), *ends]

        parts = list(symbols.terms(setting.budget, moved))
        changed = self._changed(add(self.x, mul(turns, PI)), parts[1], parts[2], 1) if parts[2:] else None
        if not changed:
            return None
        new = bind("integral", self.x, *parts)
        link = setting.share(0.4).law("linearity", changed[1], (ONE, new))
        found = setting.value(new) if link else None
        return found and setting.finding(self.node, [changed[0], link, found.fact], found.exists, found.value)

    def _by_symmetry(self, f: Any, x: Any) -> Deduction | None:
        """The integrand plus its mirror image may be simple."""
        setting, low, high = self.setting.deeper(), self.low, self.high
        if (low, high) == (ZERO, OO):
            mirror, weight = div(1, self.x), div(1, mul(self.x, self.x))
        elif (low.op in ENDS) == (high.op in ENDS):
            mirror, weight = neg(self.x) if low.op in ENDS else sub(add(low, high), self.x), ONE
        else:
            return None
        both = add(self.body, mul(substitute(self.body, {self.x: mirror}), weight))
        simple = next((it for it in self._sums(f, x, both) if self.plot.agree(it, both)), None)
        if setting.depth < 0 or simple is None:
            return None
        exists, changed = self.by_its_ends(), self._changed(mirror, low, high, -1)
        if not exists or not exists.exists or not changed:
            return exists if exists and not exists.exists else None
        whole = bind("integral", self.x, simple, low, high)
        link = setting.share(0.6).law("linearity", whole, (ONE, self.node), (ONE, changed[1]))
        found = link and setting.value(whole)
        if not found or not found.value:
            return None
        return setting.finding(
            self.node, [exists.fact, changed[0], link, found.fact], True, div(found.value, 2)
        )

    def _sums(self, f: Any, x: Any, both: Term) -> Iterator[Term]:
        """What the sum of the integrand and its mirror image may be: a constant times some of its factors."""
        yield ZERO
        factors = [it for it in sympy.Mul.make_args(f) if it.has(x)]
        rests = [1, 1 / (1 + x**2), *(f / factor for factor in factors if len(factors) > 1)]
        budget, ends = (
            self.setting.budget.share(0.2),
            [end for end in (self.low, self.high) if end.op not in ENDS],
        )
        for rest in self.symbols.terms(budget, lambda: rests):
            with np.errstate(all="ignore"):
                ratio = (self.plot(both) / self.plot(rest))[20:-20]
            if np.ptp(ratio) < 1e-8 * abs(ratio[0]):
                middle = div(add(*ends), 2) if len(ends) == 2 else ONE if ends else ZERO
                for factor in (
                    ONE,
                    number(2),
                    add(*ends),
                    make("log", 2),
                    substitute(div(both, rest), {self.x: middle}),
                ):
                    yield mul(factor, rest)

    def _changes(self) -> Iterator[tuple[Term, Term, Term, int]]:
        """Substitutions that lead to a range of the table."""
        x, low, high = self.x, self.low, self.high
        ops = {part.op for part in nodes(self.body) if x in part.free}
        is_circular = bool(self.plot.points([1.5]).surely(sufficient(self.body), False).all())
        if low is MINUS_OO:
            yield sub(high, x), ZERO, OO, -1
        elif high is OO and low is not ZERO:
            yield (make("exp", x) if low is ONE and "log" in ops else add(low, x)), ZERO, OO, 1
        elif high is OO:
            angles = (it.args[0] for it in nodes(self.body) if it.op in ("sin", "cos"))
            powers = (it for it in nodes(*angles) if it.op == "pow" and it.args[0] is x)
            yield from ((make("pow", x, div(1, it.args[1])), ZERO, OO, 1) for it in powers)
        elif high is ZERO and (length := rational_value(neg(low))):
            yield neg(x), ZERO, number(length), -1
        elif ops & {"sin", "cos", "tan"}:
            if abs(self.plot.high - self.plot.low - np.pi / 2) < 1e-9 and (
                low is not ZERO or "sin" not in ops
            ):
                yield sub(high, x), ZERO, div(PI, 2), -1
            elif low is ZERO and abs(self.plot.high - np.pi / 4) < 1e-9 and "log" in ops:
                yield make("atan", x), ZERO, ONE, 1
        elif low is ZERO and "log" in ops:
            yield from [(make("sin", x), ZERO, div(PI, 2), 1)] * (high is ONE and is_circular)
            yield mul(high, make("exp", neg(x))), ZERO, OO, -1
            yield from [(sub(ONE, x), ZERO, ONE, -1)] * (high is ONE)
        elif (low, high) != (ZERO, ONE) and ops & {"pow", "sqrt"}:
            yield add(low, mul(sub(high, low), x)), ZERO, ONE, 1

    def _by_substitution(self, f: Any, x: Any) -> Deduction | None:
        setting = self.setting.deeper().share(0.6)
        if setting.depth < 0:
            return None
        is_even = self.plot.agree(self.body, substitute(self.body, {self.x: neg(self.x)}))
        if is_even and (self.plot.low, self.plot.high) in ((-1, 1), (-np.inf, np.inf)):
            return _IntegralWork(setting, self.node).cut(ZERO, True)
        if (f.has(sympy.log) or self.node.free) and self.low is ZERO and self.high is PI:
            return _IntegralWork(setting, self.node).cut(div(PI, 2), True)
        for change, low, high, side in self._changes() if (self.low, self.high) != (MINUS_OO, OO) else ():
            raw = mul(substitute(self.body, {self.x: change}), differentiate(change, self.x), side)
            inside = setting.assuming(ordered(low, self.x), ordered(self.x, high))
            symbols = Symbols(inside.ranges, self.x, raw)
            for body in symbols.terms(setting.budget.share(0.3), partial(_tidied, symbols, raw)):
                new = bind("integral", self.x, body, low, high)
                work = _IntegralWork(setting, new)
                found = guessed(setting.budget, partial(work.symbols, body))
                known = None if found is None else work._from_the_table(found, work.symbols(work.x))
                changed = known and self._changed(change, low, high, side)
                if known and changed:
                    link = setting.law("linearity", changed[1], (ONE, new))
                    return setting.finding(self.node, [changed[0], link, known.fact], True, known.value)
        return None


def _unfolded(f: Any) -> Any:
    """With products of waves as sums."""
    return TR8(sympy.expand(TR8(TRpower(f))))


def _tidied(symbols: Symbols, term: Term) -> list[Any]:
    plain = sympy.powsimp(sympy.expand_power_base(sympy.expand_log(symbols(term))))
    if plain.has(sympy.cos):
        return [plain, sympy.trigsimp(plain).replace(sympy.Abs, lambda u: u)]
    return list(dict.fromkeys([plain, sympy.factor(sympy.expand_power_exp(plain), deep=True)]))
