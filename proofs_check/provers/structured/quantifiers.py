"""Choosing the values at which to use a universal hypothesis."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from proofs_check.core.logic import in_range
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.core.structure.normal import Normalizer
from proofs_check.operators import FUNCTIONS
from proofs_check.provers.structured.goal import Goal, ground
from proofs_check.terms import build
from proofs_check.terms.binding import instance, leading_variables
from proofs_check.terms.tree import Term, subterms

MAX_VALUES = 6
MAX_PLAIN_DEPTH = 2
MAX_OPEN_QUANTIFIERS = 6

#: Where a value stands: the sequence or function that takes it, and at which place.
Slot = tuple[object, int]


@lru_cache(maxsize=1 << 12)
def _slots(formula: Term) -> tuple[tuple[Slot, Term], ...]:
    found: list[tuple[Slot, Term]] = []
    for term in subterms(formula):
        if term.op in ("index", "apply"):
            base, depth = term.args[0], 0
            while base.op in ("index", "apply"):
                base, depth = base.args[0], depth + 2
            found += [((base, depth + place), arg) for place, arg in enumerate(term.args[1:])]
        elif term.op in ("sum", "product", "iterate"):
            found.append(((term.op, 0), term.args[-1]))
        elif term.op in FUNCTIONS:
            found += [((term.op, place), arg) for place, arg in enumerate(term.args)]
    return tuple(found)


def values_for(goal: Goal, quantified: Term, named: tuple[Term, ...], *, loosely: bool) -> list[Term]:
    """Values at which the formula speaks of the goal's own terms; `named` are those the proof has fixed."""
    sequent, normal, variable = goal.sequent, goal.normal, quantified.bound[0]
    free = {v for formula in sequent.formulas for v in formula.free}
    present: dict[Slot, list[Term]] = defaultdict(list)
    passed_over = ("forall",) if loosely else ("forall", "implies")
    for formula in reversed((*(h for h in sequent.hypotheses if h.op not in passed_over), sequent.goal)):
        bound = {v for term in subterms(formula) for v in term.bound}
        for slot, value in _slots(formula):
            if value.free <= free and value.free.isdisjoint(bound - formula.free) and not value.random:
                present[slot].append(value)
    matched = [
        solution
        for slot, pattern in _slots(quantified.args[0])
        if variable in pattern.free
        for value in present[slot]
        for solution in _solved(normal, variable, pattern, value)
    ]
    fixed = [value for value in named[::-1] if value in free]
    if not matched and not fixed and len(quantified.args) == 3:
        fixed = sorted((v for v in sequent.goal.free if v.is_integer), key=str)

    def placed(values: list[Term]) -> dict[Term, Term]:
        usable = (normal.operand(value) for value in values if build.fits(value, variable.sort))
        return {value: normal.formula(in_range(quantified, value)) for value in usable}

    # A value that nothing points to is worth trying only where it is sure to be in range.
    chosen = [value for value, inside in placed(fixed).items() if inside is build.TRUE or loosely]
    chosen += [value for value, inside in placed(matched).items() if inside is not build.FALSE]
    return list(dict.fromkeys(chosen))[:MAX_VALUES]


def _solved(normal: Normalizer, variable: Term, pattern: Term, value: Term) -> Iterator[Term]:
    if pattern is variable:
        yield value
    elif pattern.sort.is_scalar and value.sort.is_scalar and variable.sort.is_scalar:
        slope = normal(pattern).terms.get((variable,), Fraction(0))
        offset = normal(pattern) - normal(variable) * slope
        if slope and offset.term().free <= value.free:
            yield ((normal(value) - offset) * (1 / slope)).term()


def without_truisms(goal: Goal) -> Goal:
    """Forgets each universal hypothesis that is evident anyway, as most conditions of definedness are."""
    known = plain_bounds(goal)
    truisms = {h for h in goal.sequent.hypotheses if h.op in ("forall", "surely") and is_evident(h, known)}
    return goal.without(truisms) if truisms else goal


def plain_bounds(goal: Goal) -> tuple[Term, ...]:
    return tuple(h for h in goal.sequent.hypotheses if is_comparison(h) and h.depth <= MAX_PLAIN_DEPTH)


@lru_cache(maxsize=1 << 12)
def is_evident(formula: Term, known: tuple[Term, ...]) -> bool:
    """Whether the ranges of its parts show it, whatever is quantified."""
    while formula.op in ("forall", "surely"):
        formula, known = formula.args[0], tuple(h for h in known if h.free.isdisjoint(formula.bound))
    return is_comparison(formula) and Ranges(known).shows(formula) is not None


def specialized(goal: Goal, named: tuple[Term, ...], done: set[tuple[Term, Term]]) -> Goal:
    """One round: every universal hypothesis at every value that it has not yet been used at."""
    start = goal
    for universal in start.sequent.hypotheses:
        if universal.op == "forall" and not (universal in start.equations and _rewrites(start, universal)):
            for value in values_for(start, universal, named, loosely=False):
                if (universal, value) not in done:
                    done.add((universal, value))
                    goal = goal.then("specialize", universal, value)
    return goal


def instantiated(goal: Goal, values: Mapping[str, Term]) -> Goal:
    """Each universal hypothesis that starts with these variables, at these values, in its own place."""
    for formula in goal.sequent.hypotheses:
        spent = set()
        for variable in leading_variables(formula):
            if (value := values.get(variable.name)) is None or not build.fits(value, variable.sort):
                break
            spent.add(formula)
            goal = goal.then("specialize", formula, value)
            formula = instance(formula, value)
        goal = goal.without(spent) if spent else goal
    return goal


def _rewrites(goal: Goal, equation: Term) -> bool:
    # Where the goal's indices are in range, the normal form has used the equation already,
    # unless it multiplies three matrices: no pattern matches a sum of sums.
    nested = any(
        inner.op == "sum"
        for outer in subterms(equation)
        if outer.op == "sum"
        for inner in subterms(outer.args[0])
    )
    return equation.args[0].op == "forall" and bool(goal.normal.equations) and not nested


def with_examples(goal: Goal, named: tuple[Term, ...]) -> tuple[Goal, tuple[Term, ...]]:
    """Links each quantified formula that may be true or false to an example, and to the other examples."""
    sequent = goal.sequent
    inner = [sequent.goal, *(h for h in sequent.hypotheses if h.op != "forall")]
    found = (term for formula in inner for term in ground(formula) if term.op in ("forall", "exists"))
    undecided = [q for q in dict.fromkeys(found) if q.op == "exists" or q not in sequent.hypotheses]
    undecided = undecided[:MAX_OPEN_QUANTIFIERS]
    for quantified in undecided:
        named += (goal.new(quantified.bound[0].name, quantified.bound[0].sort),)
        goal = goal.then("choose", quantified, named[-1])
    start = goal
    for quantified in undecided:
        for value in values_for(start, quantified, named, loosely=True):
            goal = goal.then("example", quantified, value)
    return goal, named
