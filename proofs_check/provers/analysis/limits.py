"""Limits, rates and what holds eventually: by expansions, or else from bounds on what has none."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import sympy

from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.errors import InputError
from proofs_check.operators.analysis import ENDS
from proofs_check.provers.analysis.guessing import Symbols
from proofs_check.provers.analysis.setting import Deduction, Setting, is_explicit, lambda_of
from proofs_check.provers.scalar.proved import Proved, with_facts
from proofs_check.provers.structured.goal import ground
from proofs_check.terms.binding import instance, replace
from proofs_check.terms.build import add, bind, conjuncts, div, ge, gt, lt, make, mul, ne, number, sub
from proofs_check.terms.tree import REAL, Term, subterms


def near(x: Term, point: Term, side: Term) -> list[Term]:
    """Some neighbourhood, on that side."""
    if point.op in ENDS:
        return [gt(x, 1) if side.value < 0 else lt(x, -1)]
    above, below = lt(x, add(point, div(1, 2))), gt(x, sub(point, div(1, 2)))
    return {1: [gt(x, point), above], -1: [lt(x, point), below], 0: [below, above, ne(x, point)]}[
        int(side.value)
    ]


def approached(setting: Setting, node: Term) -> Deduction | None:
    if found := _expanded(setting, node):
        return found
    x = setting.new(node.bound[0].name, node.bound[0].sort, node)
    if node.op == "eventually":
        for start in _starts(setting, node):
            if fact := setting.share(0.6).law("beyond", node, start):
                return Deduction(fact, True)
        return None
    if setting.depth <= 0:
        return None
    setting, body = setting.deeper(), instance(node, x)
    if node.op == "limit" and (found := _as_an_integral(setting, node, x, body)):
        return found
    for closed in _with_closed_sums(setting, x, body, node):
        if node.op == "limit":
            other = bind("limit", x, closed, *node.args[1:])
            if (known := _expanded(setting, other)) and (
                link := setting.share(0.7).law("agreement", node, other)
            ):
                return setting.finding(node, [link, known.fact], known.exists, known.value)
        elif fact := setting.share(0.7).law("majorant", node, lambda_of(x, closed.args[0])):
            return Deduction(fact, True)
    if found := _with_factors_outside(setting, x, body, node):
        return found
    facts = list(_squeezes(setting, x, body, node))
    informed = setting.assuming(*(fact.goal for fact in facts))
    if facts and (found := _expanded(informed, node)):
        return Deduction(
            with_facts(setting.sequent(found.fact.goal), facts, found.fact), found.exists, found.value
        )
    for bound in _majorants(setting, x, body.args[0]) if node.op == "rate" else ():
        if fact := setting.share(0.5).law("majorant", node, lambda_of(x, bound)):
            return Deduction(fact, True)
    return None


def _as_an_integral(setting: Setting, node: Term, n: Term, body: Term) -> Deduction | None:
    """Riemann sums, perhaps with a factor in front."""
    totals = [it for it in ground(body) if it.op == "sum" and is_explicit(it)]
    if len(totals) != 1 or not n.is_integer:
        return None
    k, x = setting.new("k", n.sort, node, n), setting.new("x", REAL, node, n)
    summand = replace(body, {totals[0]: instance(totals[0], k)})
    symbols = Symbols(setting.assuming(gt(n, 0), gt(x, 0)).ranges, n, k, x, summand)

    def curve() -> list[object]:
        return [sympy.simplify(symbols(mul(n, summand)).subs(symbols(k), symbols(mul(n, x))))]

    for f in (it for it in symbols.terms(setting.budget.share(0.3), curve) if n not in it.free):
        area = bind("integral", x, f, 0, 1)
        other = bind("limit", n, bind("sum", k, summand, *totals[0].args[1:]), *node.args[1:])
        links = [setting.law("riemann_sums", other, area), setting.share(0.5).law("agreement", node, other)]
        return setting.finding(node, links, True, area)
    return None


def _expanded(setting: Setting, node: Term) -> Deduction | None:
    if not (fact := setting.law("asymptotic", node)):
        return None
    is_value = node.op == "limit" and fact.goal.op == "and"
    return Deduction(fact, fact.goal.op != "not", fact.goal.args[1].args[1] if is_value else None)


def _starts(setting: Setting, node: Term) -> Iterator[Term]:
    _, point, side = node.args
    if point.op in ENDS:
        yield from (number(k * ENDS[point.op]) for k in (1, 10))
    else:
        yield add(point, div(side.value or -1, 2))


def _with_closed_sums(setting: Setting, x: Term, body: Term, node: Term) -> Iterator[Term]:
    """The body, with SymPy's guess for each sum or product whose length varies."""
    images = {}
    for total in (
        it for it in ground(body) if it.op in ("sum", "product") and x in it.free and is_explicit(it)
    ):
        k = setting.new("k", total.bound[0].sort, total, x)
        parts = (instance(total, k), k, *total.args[1:])
        symbols = Symbols(setting.assuming(*near(x, *node.args[1:])).ranges, *parts)
        evaluate = sympy.summation if total.op == "sum" else sympy.product

        def guess() -> list[object]:
            term, *limits = map(symbols, parts)  # noqa: B023
            return [sympy.factor(sympy.combsimp(evaluate(term, tuple(limits))))]  # noqa: B023

        images.update(dict.fromkeys([total], *symbols.terms(setting.budget.share(0.3), guess)))
    if (
        images
        and all(images.values())
        and not any(it.bound for image in images.values() if image for it in subterms(image))
    ):
        yield replace(body, {total: image for total, image in images.items() if image})


def _with_factors_outside(setting: Setting, x: Term, body: Term, node: Term) -> Deduction | None:
    """The expansions take a sum whose terms do not move."""
    images = {}
    for total in (it for it in ground(body) if it.op == "sum" and x in it.args[0].free and is_explicit(it)):
        k = setting.new("k", total.bound[0].sort, total, x)
        summand = instance(total, k)
        symbols = Symbols(setting.assuming(ge(k, total.args[1]), *near(x, *node.args[1:])).ranges, k, summand)
        factors = list(symbols.terms(setting.budget.share(0.3), partial(_separated, symbols, summand, k)))
        if factors and x not in factors[-1].free:
            images[total] = mul(factors[0], bind("sum", k, factors[-1], *total.args[1:]))
    other = bind(node.op, x, replace(body, images), *node.args[1:])
    if not images or not (known := _expanded(setting, other)):
        return None
    link = setting.share(0.7).law("agreement", node, other)
    return setting.finding(node, [link, known.fact], known.exists, known.value)


def _separated(symbols: Symbols, term: Term, k: Term) -> list[object]:
    plain = sympy.expand_power_base(sympy.expand_power_exp(symbols(term)), force=True)
    return list(plain.as_independent(symbols(k), as_Add=False))


def _stated_bounds(setting: Setting, x: Term, unknown: Term) -> Iterator[tuple[Term, Term]]:
    """The lesser and the greater side of each comparison about the unknown that is assumed at every x."""
    for hypothesis in setting.hypotheses:
        if hypothesis.op == "forall" and hypothesis.bound[0].sort.is_scalar:
            with suppress(InputError):
                body = instance(hypothesis, x)
                for part in conjuncts(body.args[1] if body.op == "implies" else body):
                    if is_comparison(part) and part.op != "ne" and unknown in ground(part):
                        left, right = part.args
                        yield from [(right, left)] * (part.op not in ("le", "lt"))
                        yield from [(left, right)] * (part.op not in ("ge", "gt"))


def _unknowns(x: Term, body: Term) -> list[Term]:
    return [it for it in ground(body) if it.op in ("index", "apply") and x in it.free and it.sort.is_scalar]


def _squeezes(setting: Setting, x: Term, body: Term, node: Term) -> Iterator[Proved]:
    """For an unknown u between explicit bounds, that u - lower is O(upper - lower)."""
    for u in _unknowns(x, body):
        pairs = list(_stated_bounds(setting, x, u))
        lower = [low for low, high in pairs if high is u and is_explicit(low)]
        upper = [high for low, high in pairs if low is u and is_explicit(high)]
        options = [(make("Abs", sub(u, low)), sub(high, low)) for low in lower for high in upper]
        options += [(low, high) for low, high in pairs if low.op == "Abs" and is_explicit(high)]
        for gap, width in options:
            rate = bind("rate", x, make("pair", gap, width), *node.args[1:])
            if fact := setting.share(0.4).law("majorant", rate, lambda_of(x, width)):
                yield fact
                break


def _majorants(setting: Setting, x: Term, excess: Term) -> Iterator[Term]:
    """The excess, with each unknown replaced by a bound that is stated for it."""
    plain = excess.args[0] if excess.op == "Abs" else excess
    for part in (plain, *_unknowns(x, plain)):
        for low, high in _stated_bounds(setting, x, part):
            if low is part and is_explicit(high):
                yield replace(excess, {part: high})
