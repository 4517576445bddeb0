"""The sign of a term from the signs of its factors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from proofs_check.budget import Budget
from proofs_check.core.domains import necessary
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.scalar.rational import FlintPolynomial, Ratio
from proofs_check.core.sequent import Sequent
from proofs_check.provers.scalar.algebra import by_combination
from proofs_check.provers.scalar.families import TRANSIENT
from proofs_check.provers.scalar.problem import Problem, problem_of
from proofs_check.provers.scalar.proved import Proved, evident, lemma_instance
from proofs_check.provers.scalar.reading import (
    factors_of,
    polynomial_term,
    product_of,
    quotient_term,
    scaled,
    unknowns,
)
from proofs_check.provers.scalar.task import Method, Task
from proofs_check.terms.build import add, eq, ge, gt, ne, neg, power, sub
from proofs_check.terms.tree import Term

_MAX_TERMS = 400


def normal_form(task: Task, term: Term) -> tuple[Problem, Ratio]:
    """For guidance: the term is taken to be defined, and hypotheses bring no atoms of their own."""
    return _normal_form(task.sequent.hypotheses, term)


@lru_cache(maxsize=32)
def _normal_form(hypotheses: tuple[Term, ...], term: Term) -> tuple[Problem, Ratio]:
    sequent = Sequent(hypotheses, ge(term, 0)).assuming(necessary(term))
    problem = problem_of(sequent, Budget(0.5), only=[term])
    return problem, problem.field.normal(term)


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
    task = task.noting(*(c for c in conditions if c not in sequent.hypotheses))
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
    if not (same and sign):
        return None
    signed = (gt if task.is_strict else ge)(task.gap, 0)
    transferred = by_combination([same.goal, sign.goal], signed)
    return task.after([*facts, same, sign, transferred], lambda _: by_combination([signed], task.goal))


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
        elif n < 0:
            return task.by("cases", gt(term, 0), origin="case")
        else:
            mixed *= factor
            if n != 1:
                signed.append((term, n - 1))
                conditions += [ne(term, 0)] if task.is_strict else []
    if not mixed.is_one() or constant < 0:
        signed.append((polynomial_term(problem.field, mixed if constant > 0 else -mixed), 1))
        conditions.append((gt if task.is_strict else ge)(signed[-1][0], 0))
    if conditions == [task.goal]:
        return None
    return by_product(task, scaled(abs(constant), product_of(signed)), conditions)


def by_squaring(task: Task) -> Proved | None:
    """Removes a square root: for p + q >= 0 it is enough that p >= 0 and p**2 >= q**2."""
    problem, ratio = normal_form(task, task.gap)
    field, top = problem.field, ratio.top
    roots = [k for k, atom in field.atoms.items() if atom.op == "sqrt" and top.degrees()[k] == 1]
    if not ratio.bottom.is_one() or not 0 < len(roots) <= 3:
        return None
    for index in sorted(roots):
        without = top.subs({index: 0})
        for greater, lesser in ((without, top - without), (top - without, without)):
            p, q = polynomial_term(field, greater), polynomial_term(field, lesser)
            difference = quotient_term(field, field.simplified(Ratio(greater**2 - lesser**2, field.one)))
            relation = gt if task.is_strict else ge
            if task.plausible(ge(p, 0)) and task.plausible(relation(difference, 0)):
                facts = task.prove_all([ge(p, 0), relation(difference, 0)])
                same = facts and task.prove(eq(sub(power(p, 2), power(q, 2)), difference), quick=True)
                whole = same and task.prove(eq(task.gap, add(p, q)), quick=True)
                if not (facts and same and whole):
                    return None
                squares = task.on(task.sequent.proving(relation(power(p, 2), power(q, 2)))).combining(
                    facts[1], same
                )
                return task.combining(facts[0], squares, whole, lemma_instance("square_comparison", (p, q)))
    return None


def isolations(task: Task, x: Term) -> Iterator[tuple[Term, Term]]:
    """(p, h) with gap = p*h and p positive, where h has a constant coefficient on x, or on a log, atan or
    erfc of x.

    The derivative of h is then rid of that term.
    """
    problem, ratio = normal_form(task, task.gap)
    field, top = problem.field, ratio.top
    if not top or len(top) > 60:
        return
    for index, atom in list(field.atoms.items()):
        degree = top.degrees()[index]
        if not (atom is x or atom.op in TRANSIENT) or x not in unknowns(atom) or degree != 1:
            continue
        coefficient: FlintPolynomial = top.derivative(index)
        factor = Ratio.reduced(coefficient, ratio.bottom)
        multiplier = quotient_term(field, factor)
        sign = constant_sign(task, multiplier)
        if sign and x in unknowns(multiplier):
            rest = Ratio.reduced(top - coefficient * field.ring.gen(index), coefficient)
            alone = add(atom, quotient_term(field, rest))
            yield (multiplier, alone) if sign > 0 else (neg(multiplier), neg(alone))
