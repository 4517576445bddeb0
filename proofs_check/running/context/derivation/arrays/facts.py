"""The premises at the vectors that a goal speaks of, and the laws of its arrays."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.structure.words import has_arrays
from proofs_check.manuscript.context.situation import Situation
from proofs_check.operators import WEAKENED
from proofs_check.running.context.derivation.arrays.definitions import SYMBOLS, Unfolding, opened
from proofs_check.running.context.derivation.forms import head, outer_parts, quantities, tidy
from proofs_check.running.context.derivation.knowledge import Locus, Shown, throughout
from proofs_check.running.context.derivation.norms import (
    bounds_on_products,
    is_norm,
    laws_of_norms,
    supposed_of,
    vector_in,
)
from proofs_check.running.context.derivation.patterns import Rule, Values, matches, present_in
from proofs_check.terms.binding import instance
from proofs_check.terms.build import (
    ONE,
    ZERO,
    add,
    between,
    bind,
    conjunction,
    div,
    eq,
    ge,
    gt,
    implies,
    le,
    make,
    mul,
    power,
    sub,
)
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term

_CALLS = ("apply", "grad")
_MAX_POINTS = 5
_PER_RULE = 6


def letters(formula: Term) -> set[Term]:
    """Its unknown arrays, and the values of functions of those."""
    parts = (it for it in outer_parts(formula) if it.op in (*SYMBOLS, "sum") and not it.sort.result)
    return {it for it in parts if it.shape or any(arg.shape for arg in it.args)}


def is_length(term: Term) -> bool:
    """Whether it is the root of an inner product: a Euclidean, Frobenius or weighted norm."""
    is_root = term.op == "sqrt" and term.args[0].op in ("dot", "trace")
    return is_root or (term.op == "notation" and term.name in ("norm", "norm fro"))


def _points(rule: Rule, parts: list[Term]) -> list[Values]:
    """Values for its vectors: those at which it brings in the fewest new values of functions."""
    free = sorted((x for x in rule.general if len(x.shape) == 1), key=str)
    calls = {(head(it), it.args[-1]) for it in outer_parts(rule.conclusion) if it.op in _CALLS}
    called = dict.fromkeys((head(it), it.args[-1]) for it in parts if it.op in _CALLS)
    if own := [it for it in calls if it[1] in free]:
        pool = [point for _, point in called] + [it for it in parts if it.op in ("var", "index")]
    else:
        pool = [vector_in(it) for it in parts if is_norm(it)]
        pool += (arg for it in parts if it.op == "dot" for arg in it.args if arg.op != "matmul")
    pool = [it for it in dict.fromkeys(pool) if free and it.shape == free[0].shape][:_MAX_POINTS]
    options = [dict(zip(free, it, strict=True)) for it in permutations(pool, len(free))]

    def strangers(values: Values) -> float:
        """A point that no function is called at is most often a plain letter."""
        plain = sum(it.op != "var" for x, it in values.items() if all(x is not y for _, y in own))
        return sum((f, values[x]) not in called for f, x in own) + 0.1 * plain * bool(own)

    return sorted((it for it in options if strangers(it) < max(len(own), 1)), key=strangers)[:_PER_RULE]


def _is_definition(formula: Term) -> bool:
    symbol = formula.args[0] if formula.op == "eq" else formula
    return symbol.op in SYMBOLS and symbol is not formula and symbol not in outer_parts(formula.args[1])


def _squared(formula: Term) -> list[Term]:
    """A bound on a length, as one on its square."""
    sides = formula.args[:: -1 if formula.op == "ge" else 1]
    is_bound = formula.op in ("le", "ge") and is_length(sides[0]) and not has_arrays(sides[1])
    return [le(*(power(it, 2) for it in sides))] if is_bound else []


def instances(unfold: Unfolding, written: list[Term], place: Locus, *, of_lines: bool) -> Iterator[Shown]:
    """Of the givens or of the earlier lines, with definitions put in."""
    knowledge, unfolded = unfold.knowledge, [unfold(it, place).formula for it in written]
    present = present_in(*written, *unfolded, *(it.formula for it in unfold.definitions[place]))
    parts = [part for it in unfolded for part in outer_parts(it)]
    # What is said of a function holds where its formula was put in, and where a premise has its value.
    parts += (it.args[0] for it, _ in unfold.definitions[place] if it.args[0].op == "apply")
    calls = (it for said in knowledge.sources for it in outer_parts(said.rule.conclusion) if it.op in _CALLS)
    parts += [it for it in calls if it.args[-1].shape and (it.args[-1] in parts or ZERO in it.args[-1].args)]
    for source in knowledge.sources:
        said = source.rule.conclusion
        is_line = bool(source.known and source.known.source.step)
        is_put_in = _is_definition(said) and not is_line and (said.args[0].shape or not source.rule.general)
        if is_line != of_lines or is_put_in or said.op not in (*WEAKENED, "ne", "or", "invertible"):
            continue
        for values in [
            it for start in _points(source.rule, parts) for it in matches(source.rule, present, [start])
        ]:
            if not knowledge.budget.spent and (fact := knowledge.instance(source, values, place)):
                formula, uses = unfold(fact.formula, place)
                yield from (Shown(it, uses | fact.uses) for it in (formula, *_squared(formula)))


def after_a_step(situation: Situation, goal: Term) -> Iterator[Term]:
    """The value of a smooth function after a gradient step. A bound on it is one on that gradient."""
    constants = {
        it.formula.args[0]: it.formula.args[1] for it in situation.classes if it.formula.op == "smooth"
    }
    for slope in (it for it in outer_parts(goal) if it.op == "apply" and it.args[0] in situation.gradients):
        if (f := situation.gradients[slope.args[0]].args[0].args[0]) in constants:
            yield make("apply", f, sub(slope.args[1], div(slope, constants[f])))


def summed(unfold: Unfolding, written: list[Term], place: Locus) -> Iterator[Shown]:
    """The givens about the terms of their sums, added up; and Jensen's inequality for a squared norm."""
    groups: dict[tuple[Term, Locus, tuple[Term, ...], Shown], list[Term]] = {}
    for total in dict.fromkeys(it for formula in written for it in outer_parts(formula) if it.op == "sum"):
        k, inner = opened(total, place)
        term = tidy(instance(total, k))
        first, *rest = term.args if term.op == "mul" else (term,)
        sign = (
            unfold.knowledge.shows(ge(first, 0), inner)
            if rest and first.op == "index" and not first.shape
            else None
        )
        key = (k, inner, total.args[1:], Shown(ONE) if sign is None else Shown(first, sign))
        groups.setdefault(key, []).append(term if sign is None else mul(*rest))
    for (k, inner, limits, (weight, sign)), terms in groups.items():
        found = [
            Shown(
                make(WEAKENED[said.op], *(bind("sum", k, mul(weight, it), *limits) for it in said.args)), uses
            )
            for said, uses in instances(unfold, [*terms, written[0]], inner, of_lines=False)
            if said.op in WEAKENED and is_comparison(said) and k in said.free
        ]
        sized = (
            vector_in(it)
            for term in terms
            for it in quantities(term)
            if it.op == "notation" and it.name == "norm"
        )
        for v in (it for it in (*terms, *sized) if len(it.shape) == 1):
            mass, mean, each = (
                bind("sum", k, mul(weight, it), *limits) for it in (ONE, v, make("dot", v, v))
            )
            found.append(Shown(le(make("dot", mean, mean), mul(mass, each))))
            lengths = bind("sum", k, mul(weight, notation("norm", v)), *limits)
            found += [Shown(le(notation("norm", mean), lengths))] * (v in terms)
        for said, uses in found:
            formula, more = unfold(tidy(said), place)
            yield Shown(formula, more | throughout(uses | sign, k, *limits))


def laws(unfold: Unfolding, goal: Term, facts: list[Term], place: Locus) -> Iterator[Shown]:
    """Of their matrices and their sums."""
    for matrix in (it for it in sorted(set().union(*map(letters, (goal, *facts))), key=str) if it.shape[1:]):
        if least := unfold.floor(matrix, place):
            bound, uses = unfold(least.formula, place)
            yield Shown(eq(make("transpose", matrix), matrix), least.uses)
            yield Shown(ge(make("eigmin", matrix), bound), least.uses | uses)
        if matrix.op == "sum" and matrix.shape[0] is matrix.shape[1]:
            total = bind("sum", matrix.bound[0], make("trace", matrix.args[0]), *matrix.args[1:])
            value, uses = unfold(total, place)
            yield Shown(eq(make("trace", matrix), value), uses)
    parts = dict.fromkeys(it for formula in (goal, *facts) for it in outer_parts(formula))
    for long, short in permutations([it for it in parts if it.op == "sum"], 2):
        if long.args[:2] == short.args[:2] and rational_value(sub(long.args[2], short.args[2])) == 1:
            (low, high), knowledge = short.args[1:], unfold.knowledge
            if (order := knowledge.shows(le(low, add(high, 1)), place, 0)) is not None:
                last, uses = unfold(tidy(instance(long, long.args[2])), place)
                yield Shown(eq(long, add(short, last)), order | uses)
    for unit in (it for it in outer_parts(goal) if (it.op, it.name) == ("notation", "basis")):
        yield Shown(implies(between(1, *unit.args[1:]), eq(make("dot", unit, unit), 1)))
    for ones in (it for it in outer_parts(goal) if (it.op, it.name) == ("notation", "ones")):
        yield Shown(implies(ge(ones.shape[0], 0), eq(make("dot", ones, ones), ones.shape[0])))
    for det in (it for it in parts if it.op == "det"):
        if least := unfold.floor(det.args[0], place):
            (bound, uses), d = unfold(least.formula, place), det.args[0].shape[0]
            mean = div(make("trace", *det.args), d)
            logs = conjunction(gt(mean, 0), le(make("log", det), mul(d, make("log", mean))))
            said = (gt(det, 0), logs, le(det, power(mean, d)))
            yield from (Shown(implies(gt(bound, 0), it), least.uses | uses) for it in said)


def laws_of_sizes(goal: Term, facts: list[Term]) -> Iterator[Shown]:
    spoken_of = list(dict.fromkeys(it for formula in (goal, *facts) for it in quantities(formula)))
    signs = (ge(it, 0) for it in spoken_of if is_norm(it) and not is_length(it))
    for law in (*laws_of_norms(spoken_of, quantities(goal)), *bounds_on_products(spoken_of), *signs):
        yield Shown(law, supposed_of(*quantities(law)))
