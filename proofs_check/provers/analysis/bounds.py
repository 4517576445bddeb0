"""What can be said of a node that has no closed form."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace as changed

from proofs_check.core.check import premises
from proofs_check.core.scalar.linear import combination, linear_form, rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.sequent import Argument
from proofs_check.errors import InputError
from proofs_check.operators import OPPOSITE
from proofs_check.operators.analysis import FINITE_EXTREMA, LIMITING
from proofs_check.provers.analysis import constants, extrema, tails
from proofs_check.provers.analysis.series import restarted
from proofs_check.provers.analysis.setting import (
    Deduction,
    Setting,
    is_explicit,
    lambda_of,
    subject,
)
from proofs_check.provers.scalar.proved import Proved, by_whole_rule, with_facts
from proofs_check.provers.scalar.reading import linear_term, nodes
from proofs_check.provers.structured.goal import ground
from proofs_check.terms.binding import instance, replace, substitute
from proofs_check.terms.build import (
    ONE,
    ZERO,
    add,
    bind,
    div,
    make,
    mul,
    negation,
    number,
    sub,
)
from proofs_check.terms.tree import REAL, Term, subterms

Facts = list[Proved | None]
_HEADS = (0, 3, 12, 40)


def _scalars(*formulas: Term) -> list[Term]:
    found = (it for formula in formulas for it in ground(formula))
    return list(
        dict.fromkeys(
            it for it in found if it.sort.is_scalar and (it.op in LIMITING or it.op in FINITE_EXTREMA)
        )
    )


def by_bounds(
    setting: Setting, goal: Term, plainly: Callable[[Setting, Term], Proved | None]
) -> Proved | None:
    """Facts on each node are added until the other provers can do the rest."""
    if not _scalars(goal):
        return _by_examples(setting, goal, plainly) or plainly(setting, goal)
    if found := plainly(setting.share(0.1, at_most=0.15), goal):
        return found
    known: list[Proved] = []
    for facts in _facts(setting, goal):
        if not facts or not all(facts):
            continue
        new = [fact for fact in facts if fact]
        informed = setting.assuming(*(fact.goal for fact in (*known, *new)))
        if last := _with_witnesses(informed.share(0.4), goal, plainly):
            return with_facts(setting.sequent(goal), [*known, *new], last)
        known += new
    return None


def _by_examples(
    setting: Setting, goal: Term, plainly: Callable[[Setting, Term], Proved | None]
) -> Proved | None:
    """That not all is defined, since one term of a series is not, or one value of an extremum."""
    for universal in (it for it in ground(goal) if it.op == "forall" and goal.op == "not" and not it.free):
        x = universal.bound[0]
        for value in map(number, (0, 1, -1, 2, 3, 4, 5, -2, 10, 100)) if x.sort.is_scalar else ():
            if constants.evaluated(negation(instance(universal, value))):
                (premise,) = premises(setting.sequent(goal), "example", universal, value)
                part = plainly(changed(setting, hypotheses=premise.hypotheses), goal)
                return part and by_whole_rule(setting.sequent(goal), "example", (universal, value), [part])
    return None


def _with_witnesses(
    setting: Setting, goal: Term, plainly: Callable[[Setting, Term], Proved | None]
) -> Proved | None:
    """Each finite extremum is attained at an index, which is given a name."""
    for stated in setting.hypotheses:
        if stated.op == "exists" and stated not in setting.settled and stated.args[0].op == "eq":
            arguments: tuple[Argument, ...] = (stated, setting.new("j", stated.bound[0].sort, goal))
            (premise,) = premises(setting.sequent(goal), "choose", *arguments)
            inner = changed(setting, hypotheses=premise.hypotheses, settled=setting.settled | {stated})
            part = _with_witnesses(inner, goal, plainly)
            return part and by_whole_rule(setting.sequent(goal), "choose", arguments, [part])
    pairs: list[tuple[Term, Term]] = []
    for node in (
        it for it in _scalars(goal, *setting.hypotheses) if it.op in FINITE_EXTREMA or it.op in ("sup", "inf")
    ):
        pairs.append((node, setting.new("m", REAL, goal, *(name for _, name in pairs))))
    (premise,) = premises(setting.sequent(goal), "generalize", *pairs)
    part = plainly(changed(setting, hypotheses=premise.hypotheses), premise.goal)
    return part and by_whole_rule(setting.sequent(goal), "generalize", tuple(pairs), [part])


def _side(goal: Term, node: Term) -> tuple[int, Term | None]:
    """1 if the goal wants a bound from above on the node, -1 from below, 0 if unclear; and that bound."""
    relation = (
        make(OPPOSITE[goal.args[0].op], *goal.args[0].args)
        if goal.op == "not" and is_comparison(goal.args[0])
        else goal
    )
    if not is_comparison(relation):
        return 0, None
    form = combination((1, linear_form(relation.args[0])), (-1, linear_form(relation.args[1])))
    if node not in form[0]:
        return 0, None
    rest = linear_term(combination((-1 / form[0][node], form), (1, linear_form(node))))
    direction = {"le": 1, "lt": 1, "ge": -1, "gt": -1}.get(relation.op, 0)
    return direction * (1 if form[0][node] > 0 else -1), rest


def _facts(setting: Setting, goal: Term) -> Iterator[Facts]:
    own = _scalars(goal)
    everything = _scalars(goal, *setting.hypotheses)
    yield [setting.law("extremum", it) for it in everything if it.op in FINITE_EXTREMA]
    for node in own:
        if node.op in ("sup", "inf"):
            yield from _on_an_extremum(setting, goal, node, everything)
        elif node.op in ("integral", "series"):
            yield from _on_an_area(setting, goal, node, everything)


def _on_an_extremum(setting: Setting, goal: Term, node: Term, everything: list[Term]) -> Iterator[Facts]:
    side, bound = _side(goal, node)
    outwards = side * (1 if node.op == "sup" else -1)
    described = [
        _detached(setting, setting.law("extremum", it), it) for it in everything if it.op in ("sup", "inf")
    ]
    known = [fact for fact in described if fact]
    yield list(known)
    if bound and outwards >= 0:
        informed = setting.assuming(*(fact.goal for fact in known))
        named = _generalized_law(informed, node, bound)
        yield [named and with_facts(setting.sequent(named.goal), known, named)]
    if outwards <= 0 and node.bound[0].sort.is_scalar:
        x = setting.new("x", node.bound[0].sort, node)
        corners, levels = extrema.places(setting, x, *instance(node, x).args)
        mentioned = [it for it in goal.free if it.sort == x.sort]
        for place in list(
            dict.fromkeys([*levels, *corners, *sorted(mentioned, key=str), ZERO, ONE, number(2)])
        )[:10]:
            yield [setting.share(0.1).law("attained", node, place)]


def _generalized_law(setting: Setting, node: Term, bound: Term) -> Proved | None:
    return (
        changed(setting, settled=setting.settled | set(_scalars(bound)))
        .share(0.6)
        .law("tightest", node, bound)
    )


def _detached(setting: Setting, implication: Proved | None, node: Term) -> Proved | None:
    exists = setting.exists(node)
    if not implication or not exists or not exists.exists:
        return None
    return setting.combining([implication, exists.fact], implication.goal.args[1])


def bounded(setting: Setting, node: Term) -> Deduction | None:
    """That an extremum exists, by any bound at all."""
    x = setting.new("x", node.bound[0].sort, node)
    condition, body = instance(node, x).args
    span = setting.assuming(condition).ranges.of(body)
    end = (span.high if node.op == "sup" else span.low)[0]
    candidates = [] if isinstance(end, float) else [number(end)]
    for hypothesis in setting.hypotheses:
        sides = [it for part in subterms(hypothesis) if is_comparison(part) for it in part.args]
        candidates += [it for it in sides if hypothesis.op == "forall" and it.free <= hypothesis.free]
    magnitudes = add(*(make("Abs", it) for it in candidates))
    candidates += [mul(1 if node.op == "sup" else -1, magnitudes)] * bool(candidates)
    start = _some_point(setting, node, x, condition)
    for bound in list(dict.fromkeys(candidates))[::-1][:4] if start else ():
        if found := setting.finding(node, [start, setting.share(0.4).law("tightest", node, bound)], True):
            return found
    return None


def _some_point(setting: Setting, node: Term, x: Term, condition: Term) -> Proved | None:
    if x.shape:
        origin = make(
            "array",
            0,
            *x.shape,
            bound=tuple(setting.new(name, number(1).sort) for name in "ij"[: len(x.shape)]),
        )
        return setting.share(0.2).law("attained", node, origin)
    corners = extrema.places(setting, x, condition, ZERO)[0]
    shifted = [add(it, k) for it in corners for k in (1, -1)] + [div(add(*corners), 2)] * (len(corners) == 2)
    tried = (setting.share(0.1).law("attained", node, it) for it in (*corners, ZERO, *shifted))
    return next(filter(None, tried), None)


def by_parts_or_domination(setting: Setting, node: Term, wanted: bool) -> Deduction | None:
    """For unknown terms: a combination of what is assumed to converge, or below something that does."""
    if is_explicit(node) or wanted or setting.depth <= 0:
        return None
    setting, x = setting.deeper(), setting.new("k", node.bound[0].sort, node)
    parts = _summands(setting, node)
    link = setting.law("linearity", node, *parts) if parts else None
    if found := setting.through(node, link, [it for _, it in parts], False):
        return found
    for greater in _envelopes(setting, node, x) if node.op == "series" else ():
        other = bind(node.op, x, make("Abs", greater) if is_explicit(greater) else greater, *node.args[1:])
        known = setting.exists(other)
        if known and known.exists and (link := setting.share(0.5).law("domination", node, other)):
            return setting.finding(node, [link, known.fact], True)
    return None


def _summands(setting: Setting, node: Term) -> list[tuple[Term, Term]]:
    """The node as a combination of others, if it is not one alone."""
    x, parts = node.bound[0], []
    terms, constant = linear_form(node.args[0])
    for term, times in (*terms.items(), *[(ONE, constant)] * bool(constant)):
        factors = term.args if term.op == "mul" else (term,)
        fixed = [number(times)] * (times != 1) + [it for it in factors if x not in it.free and it is not ONE]
        parts.append(
            (mul(*fixed), bind(node.op, x, mul(*(it for it in factors if x in it.free)), *node.args[1:]))
        )
    return [] if [it for _, it in parts] == [node] else parts


def _envelopes(setting: Setting, node: Term, x: Term) -> Iterator[Term]:
    """Bodies that may bound this one: stated bounds put for its unknowns, and bodies that are assumed."""
    body = instance(node, x)
    stated = []
    for hypothesis in setting.hypotheses:
        if hypothesis.op == "forall":
            with suppress(InputError):
                stated += [it for it in subterms(instance(hypothesis, x)) if is_comparison(it)]
        elif subject(hypothesis).op == node.op and hypothesis.args[1:] == node.args[1:]:
            yield instance(hypothesis, x)
    for relation in stated:
        for side, other in (relation.args, relation.args[::-1]):
            unknown = side.args[0] if side.op == "Abs" else side
            if unknown in ground(body) and not is_explicit(unknown) and is_explicit(other):
                yield replace(body, {unknown: other})
                yield from [replace(body, {unknown: mul(-1, other)})] * (side.op == "Abs")


def _simpler(setting: Setting, node: Term, x: Term) -> Iterator[Term]:
    """Bodies that may lie above or below this one, and have closed forms."""
    body = instance(node, x)
    yield ZERO
    yield from _envelopes(setting, node, x)
    for part in nodes(body) if is_explicit(node) else ():
        if x in part.free and part.op in ("add", "Min", "Max"):
            yield from (replace(body, {part: arg}) for arg in part.args)
        elif x in part.free and part.op in ("sin", "cos", "exp", "tanh", "log", "Abs"):
            inner = part.args[0]
            near = {"exp": [ONE], "log": [sub(inner, 1)], "Abs": [inner]}.get(
                part.op, [ONE, number(-1), inner]
            )
            yield from (replace(body, {part: it}) for it in near)
    ends = [end for end in node.args[1:] if end.sort.is_scalar] if is_explicit(node) else []
    yield from (substitute(body, {x: end}) for end in ends if len(ends) == 2)
    for end in ends:
        yield from _with_a_factor_at(body, x, end)


def _with_a_factor_at(term: Term, x: Term, end: Term) -> Iterator[Term]:
    for k, factor in enumerate(term.args) if term.op in ("mul", "div") else ():
        for it in (
            (substitute(factor, {x: end}), *_with_a_factor_at(factor, x, end)) if x in factor.free else ()
        ):
            yield make(term.op, *term.args[:k], it, *term.args[k + 1 :])


def _valued(setting: Setting, node: Term) -> Facts:
    """Its value, and those of the nodes within that."""
    found = setting.value(node)
    if not found or not found.value:
        return [None]
    return [found.fact, *(fact for it in _scalars(found.value) for fact in _valued(setting, it))]


def _on_an_area(setting: Setting, goal: Term, node: Term, everything: list[Term]) -> Iterator[Facts]:
    side, _ = _side(goal, node)
    if not node.free:
        with suppress(InputError):
            yield tails.enclosure(setting.share(0.5), node)
    exists = setting.exists(node)
    if not exists or not exists.exists:
        return
    if not is_explicit(node) and (parts := _summands(setting, node)):
        known = [setting.exists(it) if not is_explicit(it) else setting.value(it) for _, it in parts]
        yield [setting.law("linearity", node, *parts), *(it.fact if it else None for it in known)]
    for other in everything:
        if other is not node and other.op == node.op and (theirs := setting.exists(other)):
            if other.args[1:] == node.args[1:]:
                for pair in [(node, other)] * (side >= 0) + [(other, node)] * (side <= 0):
                    yield [exists.fact, theirs.fact, setting.share(0.2).law("comparison", *pair)]
            elif other.args[0] is node.args[0] and other.bound == node.bound:
                for place in (
                    end for end in other.args[1:] if end not in node.args[1:] and end.sort.is_scalar
                ):
                    yield [exists.fact, theirs.fact, setting.share(0.2).law("additivity", node, place)]
    if node.op == "series" and is_explicit(node):
        yield from ([exists.fact, *facts] for facts in _against_an_integral(setting, node))
        for first in (ZERO, ONE) if node.args[1].free else ():
            whole = bind("series", node.bound[0], node.args[0], first)
            yield [
                setting.share(0.1).law("additivity", whole, node.args[1]),
                *_valued(setting.share(0.3), whole),
            ]
    x = setting.new("k" if node.op == "series" else "x", node.bound[0].sort, node)
    # A bound hardly ever gives an equation.
    for body in dict.fromkeys(_simpler(setting, node, x)) if goal.op != "eq" or not is_explicit(node) else ():
        other = bind(node.op, x, body, *node.args[1:])
        for pair in [(node, other)] * (side >= 0) + [(other, node)] * (side <= 0):
            if link := setting.share(0.15, at_most=0.5).law("comparison", *pair):
                yield [exists.fact, link, *_valued(setting.deeper().share(0.3), other)]


def _against_an_integral(setting: Setting, node: Term) -> Iterator[Facts]:
    """The integral test, from the start, from one index earlier, and after the first terms."""
    (k,), (body, low) = node.bound, node.args
    x = setting.new("x", REAL, node)
    try:
        curve = lambda_of(x, replace(body, {k: x}))
    except InputError:
        return
    offset = rational_value(low)
    for count in (0, -1, *_HEADS[1:]) if not node.free else (0, -1, 1):
        start = low if not count else add(low, count) if offset is None else number(offset + count)
        tail = bind("series", k, body, start)
        if test := setting.share(0.3).law("integral_test", tail, curve):
            moved = restarted(setting, node, start)
            area = subject(test.goal.args[0])
            yield [test, moved and moved[0], *_valued(setting.deeper().share(0.5), area)]
