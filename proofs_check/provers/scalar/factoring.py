"""The sign of a term from the signs of its factors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.scalar.rational import Polynomial, Ratio

from proofs_check.provers.scalar.problem import Problem, problem_of
from proofs_check.provers.scalar.proved import Proved, evident
from proofs_check.provers.scalar.reading import factors_of, polynomial_term, product_of, scaled, unknowns
from proofs_check.provers.scalar.task import Method, Task
from proofs_check.terms.build import add, div, eq, ge, gt, ne, neg
from proofs_check.terms.tree import Term

_MAX_TERMS = 400


def normal_form(task: Task, term: Term, *assumed: Term) -> tuple[Problem, Ratio]:
    """For guidance: no law's guard is proved by more than bounds, and hypotheses bring no atoms of their own."""
    problem = problem_of(task.sequent.assuming(*assumed).proving(ge(term, 0)), task.budget, only=[term])
    ratio = problem.field.of(term)
    return problem, Ratio.reduced(problem.translation.reduced(ratio.top), ratio.bottom)


def constant_sign(task: Task, term: Term) -> int:
    """1 or -1 if no sample has the other sign, else 0."""
    signs = task.points.sign(term)
    return int(np.any(signs > 0)) - int(np.any(signs < 0))


def by_product(
    task: Task, product: Term, conditions: Sequence[Term], hard: Method | None = None
) -> Proved | None:
    """The gap equals `product`, whose sign is evident from the conditions. `hard` proves the last of them."""
    facts: list[Proved | None] = []
    sequent = task.sequent
    for k, condition in enumerate(conditions):
        last = k == len(conditions) - 1
        if last and hard:
            fact = hard(task.on(sequent.proving(condition)))
        else:
            fact = task.prove(sequent.proving(condition), 1.0 if last else 0.6, origin="factor")
        if not fact:
            return None
        facts.append(fact)
        sequent = sequent if last else sequent.assuming(condition)
    sign = evident(Ranges(conditions), (gt if task.is_strict else ge)(product, 0))
    same = sign and task.prove(sequent.assuming(*conditions[-1:]).proving(eq(task.gap, product)), quick=True)
    return task.after(facts, lambda inner: inner.combining(same, sign)) if same else None


def by_factors(task: Task) -> Proved | None:
    """Factors of one sign are settled one by one, and the rest together."""
    problem, ratio = normal_form(task, task.gap)
    if not ratio.top or len(ratio.top) > _MAX_TERMS:
        return None
    constant, factors = factors_of(ratio)
    signed: list[tuple[Term, int]] = []
    conditions: list[Term] = []
    mixed = problem.field.one
    for factor, n in sorted(factors, key=lambda item: (item[1] > 0, len(item[0]))):
        term = polynomial_term(problem.field, factor)
        sign = constant_sign(task, term)
        if n % 2 == 0 or sign:
            term = polynomial_term(problem.field, -factor) if sign < 0 else term
            constant *= (sign or 1) ** (n % 2)
            signed.append((term, n))
            if n < 0 or task.is_strict:
                conditions.append((gt if sign else ne)(term, 0))
            elif n % 2:
                conditions.append(ge(term, 0))
        else:
            mixed *= factor
            if n != 1:
                signed.append((term, n - 1))
                conditions += [ne(term, 0)] if n < 0 or task.is_strict else []
    if not mixed.is_one() or constant < 0:
        signed.append((polynomial_term(problem.field, mixed if constant > 0 else -mixed), 1))
        conditions.append((gt if task.is_strict else ge)(signed[-1][0], 0))
    if conditions == [task.goal]:
        return None
    return by_product(task, scaled(abs(constant), product_of(signed)), conditions)


def isolations(task: Task, x: Term) -> Iterator[tuple[Term, Term]]:
    """(p, h) with gap = p*h and p positive, where h has a constant coefficient on a log, atan, erfc or exp of x.

    The derivative of h is then rid of that function, or of the part without it.
    """
    problem, ratio = normal_form(task, task.gap)
    field, top = problem.field, ratio.top
    if not top or len(top) > 60:
        return
    for index, atom in list(field.atoms.items()):
        degree = top.degrees()[index]
        if atom.op not in ("log", "atan", "erfc") or x not in unknowns(atom) or degree != 1:
            continue
        coefficient: Polynomial = top.derivative(index)
        factor = Ratio.reduced(coefficient, ratio.bottom)
        multiplier = div(*(polynomial_term(field, side) for side in (factor.top, factor.bottom)))
        sign = constant_sign(task, multiplier)
        if sign and x in unknowns(multiplier):
            rest = Ratio.reduced(top - coefficient * field.ring.gen(index), coefficient)
            alone = add(atom, div(*(polynomial_term(field, side) for side in (rest.top, rest.bottom))))
            yield (multiplier, alone) if sign > 0 else (neg(multiplier), neg(alone))
