"""The theorems that bound a tail, a generating function or the mean of a maximum."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from proofs_check.core.structure.dependence import are_mutually_independent
from proofs_check.core.structure.moments import Tails, growth
from proofs_check.core.structure.polynomial import Polynomial, is_indicator
from proofs_check.operators import INEQUALITIES, OPPOSITE
from proofs_check.provers.probability.proxies import proxies
from proofs_check.provers.probability.reading import Reading, linear, margin_of
from proofs_check.provers.structured.atoms import Use, use
from proofs_check.provers.structured.fitting import pattern_of
from proofs_check.provers.structured.goal import sequence
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import ONE, ZERO, add, bind, div, ge, make, mul, neg, negation, power, sub
from proofs_check.terms.tree import Term

MAX_PROXIES = 2


def plans(reading: Reading, mean: Term) -> Iterator[list[Use]]:
    """Alternatives, the sharper first."""
    body = mean.args[0]
    if not body.random:
        return
    if is_indicator(body) and body.args[0].op in INEQUALITIES:
        event = body.args[0]
        for side, margin in ((event, margin_of(event)), (negation(event), neg(margin_of(event)))):
            for bounded, plan in _tails(reading, margin):
                same = reading.normal.formula(side) is reading.normal.formula(bounded)
                yield [*plan, *[use("probability_monotone", A=side, B=bounded)] * (not same)]
    elif is_indicator(body) and body.args[0].op in ("exists", "forall") and body.args[0].args[1:]:
        (inner, k, event), (lo, hi) = reading.under(body.args[0]), body.args[0].args[1:]
        if event.op in INEQUALITIES:
            event = event if body.args[0].op == "exists" else make(OPPOSITE[event.op], *event.args)
            yield [
                use("union_bound", A=sequence(k, event), lo=lo, hi=hi),
                *_termwise(inner, k, event, lo, hi),
            ]
    elif body.op == "exp":
        for x, v, _ in islice(proxies(reading, body.args[0]), MAX_PROXIES):
            yield [use("subgaussian_mgf", X=x, v=v, s=ONE, c=reading.normal.operand(sub(body.args[0], x)))]
    elif body.op == "maximum":
        inner, k, entry = reading.under(body)
        name, entry = (
            ("subgaussian_abs_maximum", entry.args[0])
            if entry.op == "Abs"
            else ("subgaussian_maximum", entry)
        )
        for _, v, _ in islice(proxies(inner, entry), MAX_PROXIES):
            for bound in _uniform_bounds(inner, v, k):
                yield [use(name, X=sequence(k, entry), v=bound, lo=body.args[1], hi=body.args[2])]


def _termwise(reading: Reading, k: Term, event: Term, lo: Term, hi: Term) -> list[Use]:
    """The sum of the events' probabilities, against that of the first bounds that are found for them."""
    for _, (first, *_) in _tails(reading, margin_of(event)) if event.random else ():
        pattern, values = pattern_of(first.fact), dict(first.values)
        bound = substitute(pattern.sides[-1][1], {x: values[x.name] for x in pattern.variables})
        chance = make("expectation", make("if", event, 1, 0))
        return [use("sum_monotone", a=sequence(k, chance), b=sequence(k, bound), lo=lo, hi=hi)]
    return []


def _uniform_bounds(reading: Reading, variance: Term, k: Term) -> Iterator[Term]:
    """The proxy if it is the same for each k, and otherwise what a hypothesis may bound it by."""
    if k not in reading.normal.operand(variance).free:
        yield reading.normal.operand(variance)
        return
    own = reading.normal(variance)
    for relation in reading.stated(INEQUALITIES, variance):
        small, large = relation.args if relation.op in ("le", "lt") else relation.args[::-1]
        small, large = (small.args[0], power(large, 2)) if small.op == "sqrt" else (small, large)
        for monomial, coefficient in own if len(own) == 1 else ():
            scale = mul(coefficient, *(atom for atom in monomial if k not in atom.free))
            if k not in large.free and not reading.normal(mul(scale, small)) - own:
                yield mul(scale, large)


def _tails(reading: Reading, margin: Term) -> Iterator[tuple[Term, list[Use]]]:
    """Events that margin >= 0 may imply, each with theorems that bound its probability."""
    normal, parts = reading.normal, linear(margin)
    scale, base = parts[0]
    level = normal.operand(div(normal.operand(sub(mul(scale, base), margin)), scale))
    upward = len(parts) == 1 and all(coefficient > 0 for _, coefficient in normal(scale))
    if len(parts) == 1 and base.op in ("Abs", "maximum"):
        if upward and base.op == "maximum":
            inner, k, entry = reading.under(base)
            first = use("maximum_tail", X=sequence(k, entry), lo=base.args[1], hi=base.args[2], t=level)
            yield ge(base, level), [first, *_termwise(inner, k, ge(entry, level), *base.args[1:])]
        elif upward:
            yield from _two_sided(reading, base.args[0], level)
        return
    for x, v, _ in islice(proxies(reading, margin), MAX_PROXIES):
        t = normal.operand(sub(x, margin))
        yield ge(x, t), [use("subgaussian_tail", X=x, v=v, t=t)]
    if len(parts) == 1 and (found := _bernstein(reading, margin)):
        yield found
    if len(parts) == 1 and base.op == "sum":
        yield from _relative(reading, base, level, upward)
    if growth(margin) < Tails.UNKNOWN:
        t = normal.operand(neg(make("expectation", margin)))
        yield ge(margin, 0), [use("cantelli", X=margin, t=t)]


def _relative(reading: Reading, total: Term, level: Term, upward: bool) -> Iterator[tuple[Term, list[Use]]]:
    """For a sum that passes a multiple of its mean."""
    (inner, k, body), (lo, hi), normal = reading.under(total), total.args[1:], reading.normal
    if inner.interval(body) != (ZERO, ONE) or level.random:
        return
    mean = normal(bind("sum", k, inner.mean(body), lo, hi))
    for own, size in mean if len(mean) == 1 else ():
        parts = [(Counter(monomial), c / size) for monomial, c in normal(level)]
        if all(Counter(own) <= atoms for atoms, _ in parts):
            ratio = Polynomial.total(
                Polynomial.of(*(it - Counter(own)).elements(), times=c) for it, c in parts
            )
            values = {"X": sequence(k, body), "m": mean.term(), "lo": lo, "hi": hi}
            if upward:
                yield ge(total, level), [use("chernoff_upper", **values, t=(ratio - 1).term())]
            else:
                yield ge(level, total), [use("chernoff_lower", **values, t=(ratio * -1 + 1).term())]


def _bound_on(reading: Reading, term: Term) -> Term | None:
    """One from above, that a hypothesis gives in terms of numbers."""
    for relation in (it for it in reading.stated(INEQUALITIES, term) if not it.random):
        bound = reading.normal(add(margin_of(relation), term)).term()
        if not any(x.random for x in bound.free):
            return bound
    return None


def _two_sided(reading: Reading, term: Term, t: Term) -> Iterator[tuple[Term, list[Use]]]:
    for x, v, _ in islice(proxies(reading, term), MAX_PROXIES):
        yield ge(make("Abs", x), t), [use("subgaussian_two_sided", X=x, v=v, t=t)]
    sides = [(margin, _bernstein(reading, margin)) for margin in (sub(term, t), sub(neg(term), t))]
    plan = [use("two_tails", X=term, t=t)]
    for margin, found in sides:
        plan += [*found[1], use("probability_monotone", A=ge(margin, 0), B=found[0])] if found else []
    if all(found for _, found in sides):
        yield ge(make("Abs", term), t), plan
    if growth(term) < Tails.UNKNOWN:
        yield ge(make("Abs", sub(term, make("expectation", term))), t), [use("chebyshev", X=term, t=t)]


def _bernstein(reading: Reading, margin: Term) -> tuple[Term, list[Use]] | None:
    """For a multiple of a sum of independent bounded terms."""
    normal, ((scale, total), *others) = reading.normal, linear(margin)
    if others or total.op != "sum":
        return None
    (inner, k, body), (lo, hi) = reading.under(total), total.args[1:]
    if not (ends := inner.interval(body)) or not are_mutually_independent(normal, [sequence(k, body)]):
        return None
    m, rising = inner.mean(body), all(coefficient > 0 for _, coefficient in normal(scale))
    below, above = inner.normal(sub(m, ends[0])), inner.normal(sub(ends[1], m))
    b = (below + above if above - below else above).term()
    x, size = (sub(body, m), scale) if rising else (sub(m, body), neg(scale))
    centred = bind("sum", k, x, lo, hi)
    t = normal.operand(div(normal.operand(sub(mul(size, centred), margin)), size))
    square, plan = make("expectation", power(x, 2)), []
    v = normal.operand(bind("sum", k, square, lo, hi))
    if most := _bound_on(inner, square):
        v = normal.operand(bind("sum", k, most, lo, hi))
        plan = [use("sum_monotone", a=sequence(k, square), b=sequence(k, most), lo=lo, hi=hi)]
    v = _bound_on(reading, v) or v
    if k in b.free or t.random or b is ZERO:
        return None
    return ge(centred, t), [*plan, use("bernstein", X=sequence(k, x), b=b, t=t, v=v, lo=lo, hi=hi)]
