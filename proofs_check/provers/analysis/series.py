"""Whether a series converges, and to what."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import sympy
from sympy.concrete.gosper import gosper_term

from proofs_check.core.scalar.linear import rational_value
from proofs_check.provers.analysis import tables
from proofs_check.provers.analysis.guessing import Symbols, guessed
from proofs_check.provers.analysis.setting import (
    Deduction,
    Setting,
    is_analytic,
    is_explicit,
    lambda_of,
    stated_parts,
)
from proofs_check.provers.scalar.proved import Proved
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.build import ONE, ZERO, add, bind, conjunction, eq, ge, mul, number, sub
from proofs_check.terms.tree import INTEGER, Term

_SHIFTS = (0, 1, -1, 2, -2, 3, -3, 4, -4)
_MAX_PEELED = 40


def series(setting: Setting, node: Term, wanted: bool) -> Deduction | None:
    if not wanted and (fact := setting.share(0.5).law("asymptotic", node)):
        return Deduction(fact, fact.goal.op != "not")
    k = setting.new(node.bound[0].name, INTEGER, node)
    body = instance(node, k)
    if is_analytic(body) or not is_explicit(body):
        return None
    symbols = Symbols(setting.assuming(ge(k, node.args[1])).ranges, k, body)
    f, index = guessed(setting.budget, partial(symbols, body)), symbols(k)
    if f is None:
        return None
    for way in (_gosper, _shifted_summands):
        for primitive in symbols.terms(setting.budget.share(0.4), partial(way, f, index)):
            if found := _telescoped(setting.share(0.8), node, k, primitive):
                return found
    if found := _from_the_table(setting, node, k, symbols, f):
        return found
    if setting.depth <= 0:
        return None
    pieces = list(symbols.terms(setting.budget.share(0.3), partial(_pieces, f, index)))
    parts = [bind("series", k, piece, node.args[1]) for piece in pieces]
    if len(parts) > 1:
        link = setting.law("linearity", node, *((ONE, part) for part in parts))
        return setting.deeper().through(node, link, parts, True)
    return None


def _telescoped(setting: Setting, node: Term, k: Term, primitive: Term) -> Deduction | None:
    link = setting.law("telescoping", node, lambda_of(k, primitive))
    return setting.through(node, link, stated_parts(link, node), True)


def _gosper(f: Any, k: Any) -> list[Any]:
    if f == 0:
        return [f]
    plain = sympy.powsimp(f, combine="exp") if f.has(sympy.exp) else f
    plain = plain.replace(sympy.log, lambda u: sympy.expand_log(sympy.log(u), force=True))
    return [
        sympy.factor(sympy.cancel(gosper_term(plain, k) * _rational_part(plain, k)))
        * (plain / _rational_part(plain, k))
    ]


def _ratio(f: Any, k: Any) -> Any:
    """Of one term to the one before."""
    powers = [it for it in sympy.Mul.make_args(f) if it.as_base_exp()[1].has(k)]
    steps = (base ** sympy.expand(n.subs(k, k + 1) - n) for base, n in (it.as_base_exp() for it in powers))
    rest = sympy.Mul(*(it for it in sympy.Mul.make_args(f) if it not in powers))
    return sympy.Mul(*steps) * sympy.hypersimp(rest, k)


def _rational_part(f: Any, k: Any) -> Any:
    return sympy.Mul(*(it for it in sympy.Mul.make_args(f) if it.has(k) and it.is_rational_function(k)))


def _factored_log(k: Any, u: Any) -> Any:
    return sympy.log(sympy.factor(u) if u.has(k) and u.is_rational_function(k) else u)


def _summands(f: Any, k: Any) -> list[Any]:
    rational = _rational_part(f, k) if not f.is_rational_function(k) else f
    rest = sympy.expand(
        sympy.expand_log((f / rational).replace(sympy.log, partial(_factored_log, k)), force=True),
        power_exp=False,
    )
    return [a * b for a in sympy.Add.make_args(sympy.apart(rational, k)) for b in sympy.Add.make_args(rest)]


def _reduced(f: Any, k: Any) -> tuple[Any, list[Any]]:
    """T and summands, no two of them shifts of each other, that add up to f - (T(k + 1) - T(k))."""
    primitive, kept = sympy.S.Zero, list[Any]()
    for summand in _summands(f, k):
        for place, (base, times) in enumerate(kept):
            ratios = ((s, sympy.powsimp(sympy.cancel(summand / base.subs(k, k + s)))) for s in _SHIFTS)
            if found := next(((s, c) for s, c in ratios if not c.has(k)), None):
                s, c = found
                steps = (base.subs(k, k + j) for j in range(min(s, 0), max(s, 0)))
                primitive += c * sympy.sign(s) * sympy.Add(*steps)
                kept[place] = base, times + c
                break
        else:
            kept.append((summand, sympy.S.One))
    return primitive, [times * base for base, times in kept if times != 0]


def _shifted_summands(f: Any, k: Any) -> list[Any]:
    primitive, rest = _reduced(f, k)
    return [] if rest else [primitive]


def _pieces(f: Any, k: Any) -> list[Any]:
    """Simpler summands, of which one telescopes."""
    polynomial = sympy.Mul(*(it for it in sympy.Mul.make_args(f) if it.has(k) and it.is_polynomial(k)))
    ratio = _ratio(f / polynomial, k) if polynomial != 1 and f.has(sympy.factorial) else None
    if ratio is not None:
        c, *unknown = sympy.symbols(f"c:{sympy.degree(polynomial, k) + 2}", cls=sympy.Dummy)
        r = sympy.Add(*(it * k**power for power, it in enumerate(unknown)))
        equation = sympy.numer(sympy.together(c + r.subs(k, k + 1) * ratio - r - polynomial))
        (solution,) = sympy.solve(sympy.Poly(equation, k).coeffs(), [c, *unknown], dict=True)
        return [solution[c] * f / polynomial, (polynomial - solution[c]) * f / polynomial]
    primitive, rest = _reduced(f, k)
    return [*rest, *[sympy.factor(f - sympy.Add(*rest))] * (primitive != 0)]


def _fits(f: Any, k: Any, entry: tables.TabulatedValue) -> Iterator[list[Any]]:
    """A shift s, a factor and the parameter, such that f(k) is the factor times the entry's term at k + s."""
    x = [sympy.Dummy("x", real=True) for _ in entry.parameters]
    term = entry.body(k, x)
    if any(term.has(it) != f.has(it) for it in (sympy.factorial, sympy.binomial)):
        return
    own, theirs = _ratio(f, k), _ratio(term, k)
    for shift in _SHIFTS[:5]:
        gap = sympy.cancel(own / theirs.subs(k, k + shift))
        if gap.has(k) or (not x and gap != 1):
            continue
        for values in [[it] for it in sympy.solve(gap - 1, *x, check=False)[::-1][:1]] if x else [[]]:
            values = [sympy.powdenest(it.replace(sympy.Abs, lambda u: u), force=True) for it in values]
            yield [shift, sympy.cancel((f / entry.body(k + shift, values)).subs(k, 4)), *values]


def _from_the_table(setting: Setting, node: Term, k: Term, symbols: Symbols, f: Any) -> Deduction | None:
    for entry in tables.entries("series"):
        for guess in guessed(setting.budget.share(0.3), lambda e=entry: list(_fits(f, symbols(k), e))) or ():  # type: ignore[misc]
            terms = [it for it in map(symbols.term, map(sympy.S, guess)) if it]
            known = (
                tables.looked_up(setting.share(0.3), entry, terms[2:]) if len(terms) == len(guess) else None
            )
            if not known or not known.value:
                continue
            whole, shift = entry.at(terms[2:]), int(guess[0])
            start = add(node.args[1], shift) if shift else node.args[1]
            # Terms before the entry's start may have no value, and a sum of many is no closed form.
            if (
                not 0
                <= (-1 if (skipped := rational_value(sub(start, whole.args[1]))) is None else skipped)
                <= _MAX_PEELED
            ):
                continue
            moved = restarted(setting, whole, start)
            link = setting.law(
                "index_shift", bind("series", whole.bound[0], whole.args[0], start), node.args[1]
            )
            if not moved or not link:
                continue
            (aligned,) = stated_parts(link, bind("series", whole.bound[0], whole.args[0], start))
            facts = [
                known.fact,
                moved[0],
                link,
                setting.share(0.6).law("linearity", node, (terms[1], aligned)),
            ]
            if found := setting.finding(node, facts, True, mul(terms[1], sub(known.value, moved[1]))):
                return found
    return None


def restarted(setting: Setting, node: Term, start: Term) -> tuple[Proved, Term] | None:
    """How the series and the one from `start` are related, and the first less the second."""
    (k,), (body, low) = node.bound, node.args
    other, count = bind("series", k, body, start), rational_value(sub(start, low))
    forward = count is None or count >= 0
    link = setting.law("additivity", *((node, start) if forward else (other, low)))
    first, last = (low, start) if forward else (start, low)
    total = written = bind("sum", k, body, first, sub(last, 1))
    if count is not None and abs(count) <= _MAX_PEELED:
        offset = rational_value(first)
        places = (add(first, j) if offset is None else number(offset + j) for j in range(int(abs(count))))
        total = add(*(substitute(body, {k: place}) for place in places))
    same = setting.show(eq(written, total))
    if not link or not same:
        return None
    whole = setting.combining([link, same], conjunction(link.goal, same.goal))
    return (whole, total if forward else sub(ZERO, total)) if whole else None
