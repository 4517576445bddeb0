"""Points from which a function might be followed: ends of the domain, and where it or its slope may
vanish.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from proofs_check.core.scalar.arithmetic import atom_count
from proofs_check.core.scalar.linear import combination, linear_form
from proofs_check.core.scalar.ranges import is_finite
from proofs_check.core.scalar.rational import Field, FlintPolynomial, Ratio
from proofs_check.operators import FUNCTIONS
from proofs_check.provers.scalar.factoring import normal_form
from proofs_check.provers.scalar.reading import (
    gap_of,
    is_algebraic,
    linear_term,
    nodes,
    polynomial_term,
    quotient_term,
    unknowns,
)
from proofs_check.provers.scalar.samples import comparisons_in, degree_in
from proofs_check.provers.scalar.task import Task
from proofs_check.terms.binding import replace
from proofs_check.terms.build import ONE, PI, ZERO, E, div, make, mul, neg, number, sub
from proofs_check.terms.tree import Term

_LANDMARKS = (
    ZERO,
    ONE,
    number(-1),
    number(Fraction(1, 2)),
    number(2),
    E,
    div(PI, 2),
    div(PI, 4),
    PI,
    div(PI, -2),
    neg(PI),
)


def root_of(term: Term, x: Term) -> Term | None:
    """Where a term vanishes, if its numerator has degree 1 in x."""
    form = linear_form(term)
    if x in form[0] and all(part is x or x not in unknowns(part) for part in form[0]):
        return linear_term(combination((-1 / form[0][x], form), (1, linear_form(x))))
    if any(x in unknowns(node) for node in nodes(term) if node.op in FUNCTIONS or not is_algebraic(node)):
        return None
    field = Field(atom_count(term) + 1)
    field.nonzero.update(node.args[node.op == "div"] for node in nodes(term) if node.op in ("div", "pow"))
    top = field.of(term).top
    index = next((k for k, atom in field.atoms.items() if atom is x), None)
    if index is None or top.degrees()[index] != 1:
        return None
    slope = top.derivative(index)
    return quotient_term(field, Ratio.reduced(slope * field.ring.gen(index) - top, slope))


def _preimage(term: Term, value: Term, x: Term) -> Term | None:
    """The x at which the term, which has it once, takes this value."""
    if degree_in(term, x) == 1:
        return root_of(sub(term, value), x)
    holding = [arg for arg in term.args if x in unknowns(arg)]
    if len(holding) != 1:
        return None
    others = [arg for arg in term.args if arg is not holding[0]]
    if term.op in ("exp", "log"):
        return _preimage(holding[0], make("log" if term.op == "exp" else "exp", value), x)
    if term.op == "sqrt" or (term.op == "pow" and holding[0] is term.args[0]):
        return _preimage(holding[0], make("pow", value, div(1, others[0]) if others else 2), x)
    if term.op in ("mul", "add", "neg"):
        undone = (
            div(value, mul(*others))
            if term.op == "mul"
            else sub(value, make("add", *others, 0))
            if others
            else neg(value)
        )
        return _preimage(holding[0], undone, x)
    return None


def _zeros(field: Field, factor: FlintPolynomial, x: Term) -> Iterator[Term]:
    degrees = factor.degrees()
    varying = [k for k, atom in field.atoms.items() if degrees[k] > 0 and x in unknowns(atom)]
    powers = {int(monomial[varying[0]]) for monomial in factor.monoms()} if len(varying) == 1 else set()
    if len(powers - {0}) == 1:
        index, n = varying[0], max(powers)
        rest = factor.subs({index: 0})
        value = quotient_term(field, Ratio.reduced(-rest, (factor - rest) / field.ring.gen(index) ** n))
        value = value if n == 1 else make("sqrt", value) if n == 2 else make("pow", value, Fraction(1, n))
        yield from filter(None, [_preimage(field.atoms[index], value, x)])
    elif len(varying) == 2 and len(factor) == 2:
        # x**(p - 1) = b, which the normal form writes as exp(p*log(x)) = b*x
        exps = [field.atoms[k] for k in varying if field.atoms[k].op == "exp"]
        if len(exps) == 1 and x in [field.atoms[k] for k in varying]:
            first, second = (polynomial_term(field, field.ring.term(c, m)) for m, c in factor.terms())
            ratio = replace(neg(div(first, second)), {exps[0]: ONE, x: ONE})
            order = sub(*(_order(field, monomial, exps[0], x) for monomial in factor.monoms()))
            yield make("pow", ratio, div(-1, order))


def _order(field: Field, monomial: tuple[int, ...], power: Term, x: Term) -> Term:
    times = {atom: int(monomial[k]) for k, atom in field.atoms.items()}
    exponent = replace(power.args[0], {make("log", x): ONE})
    return make("add", mul(times[power], exponent), times[x])


def ends_of(task: Task, x: Term) -> list[Term]:
    relations = comparisons_in(task.sequent.hypotheses)
    stated = [root_of(gap_of(relation), x) for relation in relations if x in unknowns(relation)]
    implied = [number(end) for end, _ in task.ranges.of(x)[:2] if is_finite(end) and end.denominator < 10**6]
    return list(dict.fromkeys((*filter(None, stated), *implied)))


def anchors_for(task: Task, x: Term, slope: Term) -> Iterator[tuple[Term, bool]]:
    """Distinct candidates, each with whether it is an end of the domain."""
    ends = ends_of(task, x)
    others = [y for y in unknowns(task.goal) if y is not x and y.sort.is_scalar][:3]
    problem, ratio = normal_form(task, slope)
    factors = ratio.top.factor()[1] if 0 < len(ratio.top) < 200 else []
    critical = [zero for factor, _ in factors for zero in _zeros(problem.field, factor, x)]
    seen = set()
    for anchor in (*ends, *_LANDMARKS[:2], *others, *critical, *_LANDMARKS[2:], *map(neg, others)):
        values = tuple(f"{value:.11g}" for value in task.points.value(anchor)[:6] + 0.0)
        if x not in unknowns(anchor) and values not in seen:
            seen.add(values)
            yield anchor, anchor in ends
