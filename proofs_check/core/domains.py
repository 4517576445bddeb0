"""The conditions under which a formula, as written, has a value.

`and`, `or`, Implies and Piecewise are read left to right, and a part that is not reached need not be defined.
"""

from __future__ import annotations

from functools import lru_cache

from proofs_check.core.structure.entries import norm_squared
from proofs_check.operators import BINDERS, OPERATORS
from proofs_check.operators.analysis import FINITE_EXTREMA, LIMITING
from proofs_check.operators.convexity import AT_A_POINT
from proofs_check.operators.records import EVERYWHERE, NOWHERE, Over
from proofs_check.terms import build
from proofs_check.terms.analysis import criterion
from proofs_check.terms.binding import expand, fresh, instance, renamed_apart, substitute
from proofs_check.terms.build import (
    TRUE,
    bind,
    conjunction,
    conjuncts,
    ge,
    gt,
    implies,
    le,
    make,
    ne,
)
from proofs_check.terms.templates import filled
from proofs_check.terms.tree import INTEGER, NAMED, OVER_OUTCOMES, Term


def sufficient(term: Term) -> Term:
    """A formula that implies that `term` is defined."""
    return conjunction(*_conditions(term, True))


def necessary(term: Term) -> Term:
    """A formula that holds wherever `term` is defined. It is `sufficient`, but asks less of derivatives."""
    return conjunction(*_conditions(term, False))


def within_sizes(term: Term) -> list[Term]:
    """Those conditions of `sufficient` which say that each entry read lies within its array."""

    def on_an_index(condition: Term) -> bool:
        if condition.op in ("forall", "surely", "implies", "almost", "eventually"):
            return on_an_index(condition.args[condition.op == "implies"])
        return condition.op == "le"

    return list(filter(on_an_index, _conditions(term, True)))


@lru_cache(maxsize=1 << 14)
def _conditions(term: Term, enough: bool) -> tuple[Term, ...]:
    written, op, args = term, term.op, term.args
    over = BINDERS[op].over if term.bound else None

    def of(*parts: Term) -> list[Term]:
        return [condition for part in parts for condition in _conditions(part, enough)]

    if op in NAMED:
        found = of(args[0])
    elif op in ("and", "or", "implies") and term.name != "chain":
        reached = [build.negation(arg) if op == "or" else arg for arg in args]
        found = [c for k, arg in enumerate(args) for c in _when(conjunction(*reached[:k]), of(arg))]
    elif op == "if":
        found = [*of(args[0]), *_when(args[0], of(args[1])), *_when(build.negation(args[0]), of(args[2]))]
    elif op in LIMITING:
        term = renamed_apart(term, args[1:]) if over is Over.TAIL else term
        parts = term.args[0].args if term.args[0].op == "pair" else term.args[:1]
        inside = [*of(parts[0]), *_when(parts[0], of(parts[1]))] if over is Over.SELECTION else of(*parts)
        found = [*of(*args[1:]), *(_wherever_it_ranges(term, condition) for condition in inside)]
        found += [criterion(written)] if LIMITING[op].criterion else []
    elif over is Over.POINT:
        at_point = [*of(args[0]), *smooth(args[0], term.bound[0])] if enough else []
        found = [*of(args[1]), *(substitute(condition, {term.bound[0]: args[1]}) for condition in at_point)]
    elif op in AT_A_POINT and len(args) > 1 and not enough and (function := expand(args[0])).op == "lambda":
        # The gradient of a logarithm has a value, though the logarithm has none elsewhere.
        found = [*of(*args[1:], instance(function, args[1])), *_own(term, strictly=False)]
    elif op == "iterate":
        term = renamed_apart(term, args[1:])
        k, (step, start, low, high) = term.bound[0], term.args
        before = make("iterate", step, start, low, build.sub(k, 1), bound=term.bound)
        found = [
            *of(*args[1:]),
            *(bind("forall", k, substitute(c, {term.bound[1]: before}), low, high) for c in of(step)),
        ]
    elif over is Over.ENTRIES:
        term = renamed_apart(term, args[1:])
        found = of(term.args[0])
        for index, size in zip(term.bound, args[1:], strict=True):
            found = _throughout(index, found, build.ONE, size)
        found = [*of(*args[1:]), *(filled(OPERATORS[op].domain, args[0], size) for size in args[1:]), *found]
    elif over:
        found = of(args[0])
        for variable in reversed(term.bound):
            found = _throughout(variable, found, *args[1:])
        found = [*of(*args[1:]), *found]
        found += [filled(OPERATORS[op].domain, *args[1:])] if op in FINITE_EXTREMA else []
    elif op in OVER_OUTCOMES:
        found = [make("surely", condition) if condition.random else condition for condition in of(*args)]
        found += _own(term, strictly=False)
    else:
        found = [*of(*args), *_own(term, strictly=False)]
    return tuple(dict.fromkeys(condition for condition in found if condition is not TRUE))


def smooth(term: Term, x: Term) -> list[Term]:
    """Conditions under which `term`, where it is defined, is infinitely differentiable in x near x."""
    if x not in term.free:
        return []
    if term.op in NAMED:
        return smooth(term.args[0], x)
    if squared := norm_squared(expand(term)):
        return smooth(squared, x)
    constant_test = term.op == "if" and x not in term.args[0].free
    fixed_indices = term.op != "index" or all(x not in index.free for index in term.args[1:])
    if term.op == "derivative":
        # Its own definedness says that it is smooth in its variable; the conditions are jointly sufficient.
        return [*smooth(instance(term, term.args[1]), x), *smooth(term.args[1], x)]
    if term.bound and term.op == "sum" and all(x not in limit.free for limit in term.args[1:]):
        term = renamed_apart(term, [x])
        return [make("forall", c, *term.args[1:], bound=term.bound) for c in smooth(term.args[0], x)]
    inner = [condition for arg in term.args[constant_test:] for condition in smooth(arg, x)]
    if term.bound:
        return (
            [build.FALSE]
            if inner or any(x in size.free for size in term.args[1:]) or term.op != "array"
            else []
        )
    if constant_test:
        return inner
    if OPERATORS[term.op].smooth == NOWHERE or not fixed_indices:
        return [build.FALSE]
    return [*inner, *_own(term, strictly=True)]


def _wherever_it_ranges(binder: Term, condition: Term) -> Term:
    over, (x,), ends = LIMITING[binder.op].over, binder.bound, binder.args[1:]
    if over in (Over.INTERVAL, Over.APPROACH):
        return bind("almost" if over is Over.INTERVAL else "eventually", x, condition, *ends)
    return bind("forall", x, implies(ge(x, ends[0]), condition) if ends else condition)


def _throughout(index: Term, conditions: list[Term], *limits: Term) -> list[Term]:
    """The conditions at every index, but for those that its range states already."""
    apart = limits and all(index not in limit.free for limit in limits)
    stated = [le(limits[0], index), le(index, limits[1])] if apart else []
    if limits and (build.constant_value(limits[0]) or 0) >= 1:
        stated.append(le(1, index))
    return [bind("forall", index, condition, *limits) for condition in conditions if condition not in stated]


def _is_square(term: Term) -> bool:
    """Whether `term` is made of squares and non-negative constants, and so is never negative."""
    if term.op in NAMED:
        return _is_square(term.args[0])
    if term.op in ("add", "mul", "div", "sum", "array"):
        return all(map(_is_square, term.args[:1] if term.bound else term.args))
    if term.op == "pow":
        return term.args[1].op == "number" and term.args[1].value % 2 == 0
    return term.args[0] is term.args[1] if term.op == "dot" else term.op == "number" and term.value >= 0


def _when(guard: Term, conditions: list[Term]) -> list[Term]:
    return [implies(guard, condition) for condition in conditions]


def _own(term: Term, *, strictly: bool) -> list[Term]:
    """What its record asks of the outermost operation: to be defined, or if `strictly`, to be smooth."""
    op, args = term.op, term.args
    text = OPERATORS[op].smooth if strictly else OPERATORS[op].domain
    if text == EVERYWHERE or (op == "sqrt" and not strictly and _is_square(args[0])):
        return []
    if op == "index":
        sizes = zip(args[1:], args[0].shape, strict=False)
        return [c for k, size in sizes if k is not build.ONE for c in conjuncts(filled(text, k, size))]
    if len(term.shape) != 1 or op in (*OVER_OUTCOMES, "grad", "project"):
        return _at(op, text, args, strictly)
    i = fresh("i", INTEGER, term)
    entries = tuple(make("index", arg, i) if arg.shape else arg for arg in args)
    return [
        bind("forall", i, c, 1, term.shape[0]) if i in c.free else c for c in _at(op, text, entries, strictly)
    ]


def _at(op: str, text: str, args: tuple[Term, ...], strictly: bool) -> list[Term]:
    if op == "pow":
        return _power(args[0], args[1], strictly)
    if op == "div" and build.constant_value(args[1]):
        return []
    if OPERATORS[op].arity is None:
        return [filled(text, left, right) for k, left in enumerate(args) for right in args[:k]]
    return [filled(text, *args)]


def _power(base: Term, exponent: Term, strictly: bool) -> list[Term]:
    """The record's conditions, less what a literal base or exponent settles."""
    value = build.constant_value(exponent)
    if (build.constant_value(base) or 0) > 0 or base is build.E:
        return []
    if value is not None and value.denominator == 1:
        return [] if value >= 0 else [ne(base, 0)]
    if strictly:
        return [filled(OPERATORS["pow"].smooth, base)]
    if value is not None:
        return [ge(base, 0) if value > 0 else gt(base, 0)]
    return conjuncts(filled(OPERATORS["pow"].domain, base, exponent))[exponent.is_integer :]
