"""Finding a variance proxy by the form of a term. Each rule is a theorem of the library."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from proofs_check.core.structure.dependence import are_independent, are_mutually_independent
from proofs_check.core.structure.moments import is_affine, moving
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.provers.probability.reading import Reading, linear
from proofs_check.provers.structured.atoms import Use, use
from proofs_check.provers.structured.goal import sequence
from proofs_check.terms import build
from proofs_check.terms.binding import fresh
from proofs_check.terms.build import ONE, add, bind, div, make, mul, power, sub
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, Term, subterms


class Proxy(NamedTuple):
    """SubGaussian(centred, variance), by a hypothesis or by one use of a theorem."""

    centred: Term
    variance: Term
    reason: Use | None = None


def proxies(reading: Reading, term: Term) -> Iterator[Proxy]:
    """For the term less its mean."""
    normal = reading.normal
    for known in reading.stated(("subgaussian",), term):
        if not moving(normal(sub(known.args[0], term))):
            yield Proxy(known.args[0], known.args[1])
    if is_affine(normal.operand(term)):
        m, v = map(normal.operand, (make("expectation", term), notation("Variance", term).args[0]))
        yield Proxy(sub(term, m), v, use("normal_subgaussian", Z=term, m=m, v=v))
        return
    (scale, base), *others = parts = linear(term)
    entries = [it for _, it in parts if it.op == "index" and it.args[0] is base.args[0]] if base.args else []
    if len(entries) == len(parts) == 2 and not base.args[0].shape and not normal(add(scale, others[0][0])):
        # The difference of two terms of a martingale is the sum of its steps.
        k = fresh("k", INTEGER, *reading.named)
        (c, last), (_, first) = (
            parts if normal.knows(normal(sub(base.args[1], entries[1].args[1]))) else parts[::-1]
        )
        step = sub(*(make("index", base.args[0], at) for at in (k, sub(k, 1))))
        start = normal.operand(add(first.args[1], 1))
        yield from proxies(reading, mul(c, bind("sum", k, step, start, last.args[1])))
    if others:
        yield from _of_a_pair(reading, mul(*parts[0]), add(*(mul(*part) for part in others)))
    elif (c := normal.operand(scale)) is not ONE:
        for x, v, _ in proxies(reading, base):
            yield Proxy(mul(c, x), mul(power(c, 2), v), use("subgaussian_scaled", X=x, v=v, c=c))
    elif base is not term:
        yield from proxies(reading, base)
    elif base.op == "sum":
        yield from _of_a_sum(reading, base)
    if (others or base is term) and (ends := reading.interval(term)):
        (a, b), m = ends, reading.mean(term)
        yield Proxy(sub(term, m), div(power(sub(b, a), 2), 4), use("hoeffding_lemma", X=term, a=a, b=b, m=m))


def _of_a_pair(reading: Reading, left: Term, right: Term) -> Iterator[Proxy]:
    first, second = (next(proxies(reading, side), None) for side in (left, right))
    if first and second:
        (x, v, _), (y, w, _) = first, second
        if are_independent(reading.normal, [x], [y]):
            yield Proxy(add(x, y), add(v, w), use("subgaussian_independent", X=x, Y=y, v=v, w=w))
            return
        a, b = make("sqrt", v), make("sqrt", w)
        p = div(a, add(a, b)) if reading.normal(sub(v, w)) else div(1, 2)
        yield Proxy(
            add(x, y),
            add(div(v, p), div(w, sub(1, p))),
            use("subgaussian_dependent", X=x, Y=y, v=v, w=w, p=p),
        )


def _of_a_sum(reading: Reading, total: Term) -> Iterator[Proxy]:
    (inner, k, body), (lo, hi) = reading.under(total), total.args[1:]
    if are_mutually_independent(reading.normal, [sequence(k, body)]):
        for x, v, _ in proxies(inner, body):
            reason = use("subgaussian_sum", X=sequence(k, x), v=sequence(k, v), lo=lo, hi=hi)
            yield Proxy(bind("sum", k, x, lo, hi), bind("sum", k, v, lo, hi), reason)
        return
    means = (it for it in subterms(*inner.stated(("eq",), body)) if it.op == "conditional")
    for mean in means if (ends := inner.interval(body)) else ():
        (filtration, time), given = mean.args[1].args, inner.normal(make("conditional", body, mean.args[1]))
        j = inner.normal.operand(add(sub(time, k), 1))
        if ends and k not in j.free:
            given = Polynomial() if moving(given) else given
            x, a, b = (sub(it, given.term()) if given else it for it in (body, *ends))
            values = {"X": sequence(k, x), "a": sequence(k, a), "b": sequence(k, b), "F": filtration, "j": j}
            spread = build.div(bind("sum", k, power(sub(b, a), 2), lo, hi), 4)
            yield Proxy(
                bind("sum", k, x, lo, hi), spread, use("martingale_subgaussian", **values, lo=lo, hi=hi)
            )
            return
