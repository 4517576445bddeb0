"""Suprema and infima: a bound, and a point that attains it or a sequence that approaches it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import sympy

from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.provers.analysis.guessing import Symbols
from proofs_check.provers.analysis.setting import CaseNeeded, Deduction, Setting, is_analytic, lambda_of
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.scalar.reading import nodes, unknowns
from proofs_check.provers.structured.goal import ground
from proofs_check.terms.binding import expand, instance, replace, substitute
from proofs_check.terms.build import (
    OO,
    PI,
    TRUE,
    ZERO,
    add,
    bind,
    conjuncts,
    div,
    gt,
    le,
    make,
    mul,
    neg,
    negation,
    number,
    sub,
)
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, REAL, Term, subterms

_KINKS = (sympy.Abs, sympy.Min, sympy.Max, sympy.Piecewise)
_SMALL = [number(k) for k in (0, 1, -1, 2, 3, 4, 5)]


def extremum(setting: Setting, node: Term) -> Deduction | None:
    x = setting.new(node.bound[0].name, node.bound[0].sort, node)
    condition, body = instance(node, x).args
    if is_analytic(body) or any(it.op == "apply" and x in it.free for it in subterms(body)):
        return None
    work = _ExtremumWork(setting, node, x, condition, body)
    return work.of_a_vector() if x.shape else work.of_a_number()


def places(setting: Setting, x: Term, condition: Term, body: Term) -> tuple[list[Term], list[Term]]:
    """Where the condition may change or the body have a kink or a pole; and where the body is level."""
    edges = [sub(*it.args) for it in subterms(condition, body) if is_comparison(it)]
    for part in nodes(body):
        edges += part.args[-1:] if part.op in ("Abs", "div", "log", "sqrt") else []
        edges += [sub(*part.args[:2])] if part.op in ("Min", "Max") else []
    edges = [edge for edge in edges if x in edge.free]
    body = _unsummed(setting, body, x)
    real = setting.new("x", REAL, x, condition, body)
    smoothed = [replace(it, {x: real}) for it in (body, *edges)] if _is_formula(body, x) else []
    if not smoothed:
        return [], []
    budget = setting.budget.share(0.4)
    free, inside = Symbols(setting.ranges, real, *smoothed), setting.assuming(replace(condition, {x: real}))
    corners = [it for edge in smoothed[1:] for it in free.terms(budget, partial(_zeros, free, edge, real, 0))]
    symbols = Symbols(inside.ranges, real, *smoothed)
    levels = list(symbols.terms(budget, partial(_zeros, symbols, smoothed[0], real, 1)))
    if x.is_integer:
        rounded = [make(op, it) for it in levels for op in ("floor", "ceiling")]
        near = (add(it, k) if k else it for it in corners if it.is_integer for k in (0, 1, -1))
        return list(dict.fromkeys(near)), rounded
    return list(dict.fromkeys(corners)), levels


def _unsummed(setting: Setting, term: Term, x: Term) -> Term:
    """With the powers of x taken out of each sum of a polynomial in it."""
    for total in (it for it in ground(term) if it.op == "sum" and x in it.free):
        k = setting.new("k", INTEGER, total)
        summand = instance(total, k)
        symbols = Symbols(setting.ranges, x, summand)
        polynomial = partial(lambda s, f: sympy.Poly(s(f), s(x)).all_coeffs()[::-1], symbols, summand)
        found = list(symbols.terms(setting.budget.share(0.2), polynomial))
        if found:
            powers = (mul(bind("sum", k, c, *total.args[1:]), *[x] * n) for n, c in enumerate(found))
            term = replace(term, {total: add(*powers)})
    return term


def _is_formula(body: Term, x: Term) -> bool:
    return all(u is x or x not in u.free for u in unknowns(body)) and not any(
        it.op in ("factorial", "binomial") for it in nodes(body)
    )


def _pieces(f: Any, t: Any) -> list[Any]:
    """The smooth functions that it is made of."""
    kinks = (it for it in sympy.preorder_traversal(f) if isinstance(it, _KINKS) and it.has(t))
    if (kink := next(kinks, None)) is None:
        return [f]
    branches = [value for value, _ in kink.args] if isinstance(kink, sympy.Piecewise) else kink.args
    branches = [*branches, -branches[0]] if isinstance(kink, sympy.Abs) else branches
    return [piece for branch in branches for piece in _pieces(f.xreplace({kink: branch}), t)][:12]


def _zeros(symbols: Symbols, term: Term, x: Term, order: int) -> list[Any]:
    """Of its pieces, or of their derivatives."""
    t = symbols(x)
    tops = (sympy.numer(sympy.together(piece.diff(t, order))) for piece in _pieces(symbols(term), t))
    found = (
        it
        for top in dict.fromkeys(tops)
        if top.has(t)
        for it in sympy.solve(top, t, check=False, simplify=False)
    )
    return [it.replace(sympy.log, lambda u: sympy.log(sympy.factor(u))) for it in dict.fromkeys(found)]


def _part(link: Proved, op: str) -> Term:
    """The rate or the limit along a sequence, in the conclusion of `approximated`."""
    return next(it for it in subterms(link.goal.args[-1]) if it.op == op)


class _ExtremumWork:
    def __init__(self, setting: Setting, node: Term, x: Term, condition: Term, body: Term) -> None:
        self.setting, self.node, self.x, self.condition, self.body = setting, node, x, condition, body
        self.sign = 1 if node.op == "sup" else -1

    def _at(self, term: Term, place: Term) -> Term:
        return substitute(term, {self.x: place})

    def _settled(self, value: Term, *facts: Proved | None) -> Deduction | None:
        if not all(facts):
            return None
        return self.setting.finding(
            self.node, [*facts, self.setting.share(0.7).law("tightest", self.node, value)], True, value
        )

    def _attained(self, place: Term) -> Deduction | None:
        value = self._at(self.body, place)
        return self._settled(value, self.setting.share(0.3).law("attained", self.node, place))

    def of_a_number(self) -> Deduction | None:
        setting, x = self.setting, self.x
        corners, levels = places(setting, x, self.condition, self.body)
        # Samples would treat its sums as unrelated numbers.
        if any(it.op == "sum" and x in it.free for it in ground(self.body)) and levels:
            return next(filter(None, map(self._attained, levels)), None)
        plain = [*levels, *corners, *_SMALL[: 7 if x.is_integer else 3]]
        waves = any(part.op in ("sin", "cos") for part in nodes(self.body)) and not x.is_integer
        plain += [add(it, PI) for it in levels if waves]
        n = setting.new("n", INTEGER, self.node, x)
        paths = [n, neg(n)] + [
            add(it, div(side, n)) for it in corners if not x.is_integer for side in (1, -1)
        ]
        options: list[tuple[Term, Term, Term | None, list[Proved | None]]] = [
            (self._at(self.body, place), self._at(self.condition, place), place, [])
            for place in dict.fromkeys(plain)
        ]
        if found := self._best(options, only_if_bounding=True):
            return found
        for path in paths:
            inside = setting.exists(bind("eventually", n, self._at(self.condition, path), OO, -1))
            link = (
                setting.law("approximated", self.node, lambda_of(n, path))
                if inside and inside.exists
                else None
            )
            if not link:
                continue
            rate = _part(link, "rate")
            if (bounded := setting.exists(rate)) and not bounded.exists:
                return setting.finding(self.node, [link, bounded.fact], False)
            limit = setting.value(_part(link, "limit"))
            if limit and limit.value:
                options.append((limit.value, TRUE, None, [link, limit.fact]))
        return self._best(options, only_if_bounding=False) or self._empty()

    def _empty(self) -> Deduction | None:
        own = self.node.bound[0]
        nowhere = self.setting.share(0.5).show(negation(bind("exists", own, self.node.args[0].args[0])))
        return self.setting.finding(
            self.node, [nowhere, nowhere and self.setting.law("extremum", self.node)], False
        )

    def _best(self, options: list[Any], *, only_if_bounding: bool) -> Deduction | None:
        """The option that is best at all sample points. If that depends on them, there are cases."""
        setting = self.setting
        points = setting.points(*(term for option in options for term in option[:2]))
        if not points.size:
            return None
        with np.errstate(all="ignore"):
            values = np.array(
                [
                    np.where(points.surely(inside, lenient=True), self.sign * points.value(value), np.nan)
                    for value, inside, *_ in options
                ]
            )
            errors = np.array([np.nan_to_num(points.estimate(option[0])[1]) for option in options])
            top = np.fmax.reduce(values - errors, axis=0)
            wins = values + errors + 1e-9 * np.abs(top) + 1e-12 >= top
        usable = np.isfinite(top) & np.all([np.abs(v) < 30 for v in points.values.values()] or [True], axis=0)
        if not usable.any():
            return None
        shares = wins[:, usable].mean(axis=1)
        order = sorted(range(len(options)), key=lambda k: -shares[k])
        value, inside, place, facts = options[order[0]]
        bound = le(self.body, value) if self.sign > 0 else le(value, self.body)
        if shares[order[0]] > 0.995:
            if setting.assuming(self.condition).points(bound).surely(bound, False).any():
                return None
            if place and inside.free and not setting.share(0.3).show(inside):
                self._distinguish(inside)
            return self._attained(place) if place else self._settled(value, *facts)
        if only_if_bounding:
            return None
        lost = usable & ~wins[order[0]]
        rival = max(order[1:], key=lambda k: wins[k][lost].sum())
        for candidate in (inside, options[rival][1]):
            for part in conjuncts(candidate):
                if points.surely(part).any() and points.surely(part, False).any():
                    raise CaseNeeded(part)
        self._distinguish(le(value, options[rival][0]))
        return None

    def _distinguish(self, condition: Term) -> None:
        known = self.setting.hypotheses
        for part in conjuncts(condition):
            if part not in known and negation(part) not in known and not self.setting.share(0.2).show(part):
                raise CaseNeeded(part)

    def of_a_vector(self) -> Deduction | None:
        """It is sought where a quadratic is level, or on the line through a vector that the body mentions."""
        setting, v = self.setting, self.x
        for place in self._vertex() if self.condition is TRUE and len(v.shape) == 1 else ():
            if found := self._attained(place):
                return found
        partners = [
            arg for it in subterms(self.body) if it.op == "dot" for arg in it.args if v not in arg.free
        ]
        partners += [
            it for it in subterms(self.body) if it.op == "var" and it.shape == v.shape and it is not v
        ]
        for u in list(dict.fromkeys(partners))[:2] if len(v.shape) == 1 else ():
            square = make("dot", u, u)
            if gt(square, 0) not in setting.hypotheses and negation(gt(square, 0)) not in setting.hypotheses:
                raise CaseNeeded(gt(square, 0))
            zero = negation(gt(square, 0)) in setting.hypotheses
            if found := None if zero else self._unbounded(u, square):
                return found
            for place in (
                [u, expand(notation("basis", number(1), v.shape[0]))] if zero else self._multiples(u, square)
            ):
                if found := self._attained(place):
                    return found
        return None

    def _vertex(self) -> Iterator[Term]:
        """As in one dimension, where vectors and matrices are numbers, if that is linear in the vectors."""
        setting, numbers = self.setting, dict[Term, Term]()

        def flat(term: Term) -> Term:
            if not any(it.shape for it in subterms(term)):
                return term
            if term.op in ("add", "neg", "mul", "div", "pow", "sqrt", "dot", "matmul"):
                return make("mul" if term.op in ("dot", "matmul") else term.op, *map(flat, term.args))
            return numbers.setdefault(term, setting.new("c", REAL, self.node, *numbers.values()))

        body, t = flat(self.body), flat(self.x)
        if any(self.x in it.free and it is not self.x for it in numbers):
            return
        symbols = Symbols(setting.ranges, body, *numbers.values())
        vectors = [it for it in numbers if len(it.shape) == 1 and it is not self.x]
        matrices = [it for it in numbers if len(it.shape) == 2][:1]

        def coefficients() -> list[Any]:
            a, b, _ = sympy.Poly(symbols(body), symbols(t)).all_coeffs()
            vertex = -b / (2 * a) * sympy.Mul(*(symbols(numbers[it]) for it in matrices))
            return [sympy.factor(vertex.diff(symbols(numbers[it]))) for it in vectors]

        found = list(symbols.terms(setting.budget.share(0.2), coefficients))
        if found and len(found) == len(vectors) and not any(c.free & set(numbers.values()) for c in found):
            place = add(*map(mul, found, vectors))
            yield make("matmul", make("inverse", matrices[0]), place) if matrices else place

    def _unbounded(self, u: Term, square: Term) -> Deduction | None:
        setting = self.setting.share(0.3)
        n = setting.new("n", INTEGER, self.node, self.x)
        line = self._on_a_line(u, square, n) if self.condition is TRUE else None
        for side in (1, -1) if line else ():
            value = mul(self.sign, substitute(line[1], {n: mul(side, n)})) if line else ZERO
            simple = bind("rate", n, make("pair", value, 1), OO, -1)
            if (bounded := setting.exists(simple)) and not bounded.exists:
                link = setting.law("approximated", self.node, lambda_of(n, mul(side, n, u)))
                same = link and setting.law("agreement", _part(link, "rate"), simple)
                return setting.finding(self.node, [link, same, bounded.fact], False)
        return None

    def _on_a_line(self, u: Term, square: Term, c: Term) -> tuple[Term, Term] | None:
        """The condition and the body at c*u, in terms of c and the square of u."""
        v = self.x

        def multiple(vector: Term) -> Term | None:
            if vector in (u, v):
                return c if vector is v else number(1)
            parts = [multiple(arg) if arg.shape else arg for arg in vector.args]
            known = vector.op in ("add", "neg", "mul", "div") and all(parts)
            return make(vector.op, *filter(None, parts)) if known else None

        products = [it for it in subterms(self.body, self.condition) if it.op == "dot" and v in it.free]
        sides = {it: [multiple(arg) for arg in it.args] for it in products}
        if not all(all(pair) for pair in sides.values()):
            return None
        images = {it: mul(*filter(None, pair), square) for it, pair in sides.items()}
        condition, body = (replace(it, images) for it in (self.condition, self.body))
        return None if v in condition.free | body.free else (condition, body)

    def _multiples(self, u: Term, square: Term) -> Iterator[Term]:
        setting = self.setting
        c = setting.new("c", REAL, self.node, self.x)
        if not (line := self._on_a_line(u, square, c)):
            return
        condition, body = line
        corners, levels = places(setting, c, condition, body)
        candidates = [*levels, *corners, ZERO]
        points = setting.points(*(substitute(body, {c: it}) for it in candidates))

        def merit(place: Term) -> float:
            allowed = points.surely(substitute(condition, {c: place}), lenient=True)
            values = np.where(allowed, self.sign * points.value(substitute(body, {c: place})), -np.inf)
            return float(np.median(np.clip(np.nan_to_num(values, nan=-1e99), -1e99, 1e99)))

        yield from (mul(place, u) for place in sorted(candidates, key=merit, reverse=True)[:2])
