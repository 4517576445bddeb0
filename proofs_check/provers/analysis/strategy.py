"""Goals with integrals, series, limits and extrema: each is given its value, or else bounds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from proofs_check.budget import Budget
from proofs_check.core.analysis.laws import ordered
from proofs_check.core.check import premises
from proofs_check.core.sequent import Argument, Proof, Rejected, Sequent
from proofs_check.errors import InputError
from proofs_check.operators.analysis import LIMITING
from proofs_check.provers.analysis import bounds, constants, extrema, integrals, limits, series
from proofs_check.provers.analysis.setting import (
    AnalysisMemory,
    CaseNeeded,
    Deduction,
    Setting,
    existence,
    is_analytic,
    is_explicit,
    subject,
)
from proofs_check.provers.scalar import prove_scalar
from proofs_check.provers.scalar.proved import Proved, by_rule, evident, with_facts
from proofs_check.provers.structured.goal import ground, is_scalar
from proofs_check.terms import binding
from proofs_check.terms.build import (
    FALSE,
    ONE,
    TRUE,
    bind,
    conjuncts,
    eq,
    ge,
    make,
    negation,
    number,
)
from proofs_check.terms.tree import Term, subterms

_MAX_CASES = 8


def setting_for(
    hypotheses: tuple[Term, ...],
    budget: Budget,
    base: Callable[[Sequent, Budget], Proof | None],
    findings: AnalysisMemory,
) -> Setting:
    return Setting(hypotheses, budget, base, _prove, _find, findings)


def prove_analytic(
    sequent: Sequent,
    budget: Budget,
    base: Callable[[Sequent, Budget], Proof | None],
    findings: AnalysisMemory,
) -> Proof | None:
    """`base` proves what is left once the nodes have been dealt with."""
    found = setting_for(sequent.hypotheses, budget, base, findings).show(sequent.goal)
    return found.under(sequent) if found else None


def reductions(
    setting: Setting, goal: Term, cases: tuple[Term, ...] = ()
) -> Iterator[tuple[tuple[Term, ...], Term | None]]:
    """Cases, each with the goal in closed form, or with None if one of its nodes has no value there."""
    try:
        for _ in range(3):
            for node in _nodes(goal):
                found = setting.exists(node)
                if found and not found.exists and node.sort.is_scalar:
                    yield cases, None
                    return
                if node.sort.is_scalar:
                    found = setting.value(node)
                if found and (found.value or not node.sort.is_scalar):
                    goal = binding.replace(goal, {node: found.value or (TRUE if found.exists else FALSE)})
    except CaseNeeded as needed:
        for case in (negation(needed.condition), needed.condition) if len(cases) < _MAX_CASES else ():
            yield from reductions(setting.assuming(case), goal, (*cases, case))
    else:
        if not any(part.op in LIMITING for part in subterms(goal)):
            yield cases, goal


def _nodes(*formulas: Term) -> list[Term]:
    """Those that stand under no binder, the innermost first."""
    found = (it for formula in formulas for it in reversed(ground(formula)))
    return list(dict.fromkeys(it for it in found if it.op in LIMITING))


def _find(setting: Setting, node: Term, wanted: bool) -> Deduction | None:
    node, given = subject(node), set(setting.hypotheses)
    for earlier in setting.findings.found.get(node, ()):
        if given.issuperset(earlier.fact.needs) and (earlier.value or not earlier.exists or not wanted):
            return earlier
    if not wanted and existence(node) in given:
        return Deduction(Proved(Sequent((existence(node),), existence(node)), Proof("assumption")), True)
    if is_explicit(node):
        setting = replace(setting, hypotheses=tuple(h for h in setting.hypotheses if not is_analytic(h)))
    key, allowed = (node, wanted, setting.depth, setting.hypotheses), setting.budget.left
    if allowed <= 2 * setting.findings.failed.get(key, 0):
        return None
    found = None
    with suppress(Rejected, InputError):
        found = _by_inner_values(setting, node, wanted) or _by_kind(setting, node, wanted)
        found = found or _by_pinned_values(setting, node, wanted)
    if found:
        setting.findings.found.setdefault(node, []).append(found)
    else:
        setting.findings.failed[key] = allowed
    return found


def _by_kind(setting: Setting, node: Term, wanted: bool) -> Deduction | None:
    if node.op == "almost":
        return integrals.almost_everywhere(setting, node)
    if node.op in ("integral", "series"):
        found = (integrals.integral if node.op == "integral" else series.series)(setting, node, wanted)
        return found or bounds.by_parts_or_domination(setting, node, wanted)
    if node.op in ("sup", "inf"):
        return extrema.extremum(setting, node) or (None if wanted else bounds.bounded(setting, node))
    return limits.approached(setting, node)


def _by_pinned_values(setting: Setting, node: Term, wanted: bool) -> Deduction | None:
    """In a case where a parameter has one value, the guess for other values may mean nothing."""
    spans = {x: setting.ranges.of(x) for x in node.args[0].free & node.free if x.sort.is_scalar}
    values = {x: number(span.low[0]) for x, span in spans.items() if span.low == span.high}
    if not values or node.op not in ("integral", "series") or node.bound[0] in values:
        return None
    other = bind(node.op, node.bound[0], binding.substitute(node.args[0], values), *node.args[1:])
    return setting.through(node, setting.law("linearity", node, (ONE, other)), [other], wanted)


def _by_inner_values(setting: Setting, node: Term, wanted: bool) -> Deduction | None:
    """A node within another is worked out first."""
    if node.op in ("almost", "eventually") or not _nodes(node.args[0]):
        return None
    x = setting.new(node.bound[0].name, node.bound[0].sort, node)
    body, ends = binding.instance(node, x), node.args[1:]
    if node.op in ("limit", "rate"):
        inside = limits.near(x, *ends)
    elif ends:
        inside = [ordered(ends[0], x), ordered(x, ends[1])] if ends[1:] else [ge(x, ends[0])]
    else:
        inside = [body.args[0]]
    for inner in _nodes(body):
        if not (value := _piecewise(setting.assuming(*inside), inner, x)):
            return None
        body = binding.replace(body, {inner: value})
    other = bind(node.op, x, body, *ends)
    if node.op in ("integral", "series"):
        return setting.through(node, setting.law("linearity", node, (ONE, other)), [other], wanted)
    return setting.through(node, setting.law("agreement", node, other), [other], wanted)


def _piecewise(setting: Setting, node: Term, x: Term, depth: int = 2) -> Term | None:
    """Its value, with cases where that depends on x."""
    try:
        found = setting.value(node)
    except CaseNeeded as needed:
        if x not in needed.condition.free:
            raise
        cases = (needed.condition, negation(needed.condition)) if depth else ()
        values = [_piecewise(setting.assuming(case), node, x, depth - 1) for case in cases]
        return make("if", needed.condition, *filter(None, values)) if values and all(values) else None
    return found.value if found else None


def _prove(setting: Setting, goal: Term) -> Proved | None:
    given = set(setting.hypotheses)
    if given.issuperset(conjuncts(goal)):
        return Proved(Sequent(tuple(dict.fromkeys(conjuncts(goal))), goal), Proof("assumption"))
    for earlier in setting.findings.shown.get(goal, ()):
        if given.issuperset(earlier.needs):
            return earlier
    found = evident(setting.ranges, goal)
    if not found and not setting.budget.spent:
        with suppress(Rejected, InputError):
            found = _decomposed(setting, goal) if _decomposes(goal) else _by_cases(setting, goal, 0)
    if found:
        setting.findings.shown.setdefault(goal, []).append(found)
    return found


def _decomposes(goal: Term) -> bool:
    return goal.op in ("and", "implies", "forall") and not goal.random


def _decomposed(setting: Setting, goal: Term) -> Proved | None:
    arguments: tuple[Argument, ...] = ()
    if goal.op == "forall":
        arguments = (setting.new(goal.bound[0].name, goal.bound[0].sort, goal),)
    rule, parts = {"and": "split", "implies": "intro", "forall": "fix"}[goal.op], []
    for premise in premises(setting.sequent(goal), rule, *arguments):
        if not (part := replace(setting, hypotheses=premise.hypotheses).show(premise.goal)):
            return None
        parts.append(part)
    return by_rule(setting.sequent(goal), rule, arguments, parts)


def _by_cases(setting: Setting, goal: Term, count: int) -> Proved | None:
    try:
        return _by_values(setting, goal)
    except CaseNeeded as needed:
        condition = needed.condition
    if count == _MAX_CASES:
        return None
    first = _by_cases(setting.assuming(condition), goal, count + 1)
    second = first and _by_cases(setting.assuming(negation(condition)), goal, count + 1)
    return (
        by_rule(setting.sequent(goal), "cases", (condition,), [first, second]) if first and second else None
    )


def _by_values(setting: Setting, goal: Term) -> Proved | None:
    """One node is dealt with, and then the rest."""
    stated = [it for it in _nodes(*setting.hypotheses) if it.sort.is_scalar and is_explicit(it)]
    waiting = [it for it in (*_nodes(goal), *stated) if it not in setting.settled]
    if not waiting:
        return _plainly(setting, goal) if not is_analytic(goal) else bounds.by_bounds(setting, goal, _plainly)
    node = waiting[0]
    share = 0.9 if any(it.op == "eq" for it in ground(goal)) else 0.5
    found = setting.share(share).value(node) if node.sort.is_scalar else setting.exists(node)
    rest = replace(setting, settled=setting.settled | {node})
    if not found:
        return _by_values(rest, goal)
    if found.value and node.sort.is_scalar:
        return rest.rewriting(found.fact, eq(node, found.value), goal)
    last = rest.assuming(found.fact.goal).show(goal)
    return last and with_facts(setting.sequent(goal), [found.fact], last)


def _plainly(setting: Setting, goal: Term) -> Proved | None:
    """By the other provers, for which any node that is left is an unknown."""
    if not goal.free and not is_analytic(goal) and (found := constants.evaluated(goal)):
        return found
    if goal.op == "eq" and (
        found := constants.by_half_turns(setting, goal) or constants.by_relations(setting, goal)
    ):
        return found
    mentioned = set(subterms(goal, *(h for h in setting.hypotheses if h.op in ("implies", "or"))))
    useful = (
        h
        for h in setting.hypotheses
        if (it := h.args[0] if h.op == "not" else h).op not in LIMITING or it in mentioned
    )
    sequent = Sequent(tuple(useful), goal)
    if (
        is_explicit(goal)
        and is_scalar(goal)
        and not _nodes(goal)
        and all(is_explicit(h) for h in sequent.hypotheses)
    ):
        sequent = Sequent(tuple(filter(is_scalar, sequent.hypotheses)), goal)
        proof = prove_scalar(sequent, setting.budget)
    else:
        proof = setting.base(sequent, setting.budget)
    return Proved(sequent, proof) if proof else None
