"""A goal as one polynomial that must be non-negative where some others are, and proofs by an identity for
it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from flint import fmpq_mpoly_ctx

from proofs_check.core.scalar.arithmetic import Translation, atom_count
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.scalar.rational import FlintPolynomial
from proofs_check.provers.scalar.proved import Proved, evident
from proofs_check.provers.scalar.reading import fraction, gap_of, raised, scaled
from proofs_check.provers.scalar.samples import comparison_of
from proofs_check.provers.scalar.task import Task
from proofs_check.terms.build import ZERO, add, eq, ge, gt, mul, sub
from proofs_check.terms.tree import Term


@dataclass(frozen=True)
class PolynomialGoal:
    atoms: tuple[Term, ...]
    polynomial: FlintPolynomial
    #: Non-negative polynomials, each with whether it is positive.
    constraints: tuple[tuple[FlintPolynomial, bool], ...]
    #: Vanishing polynomials.
    equations: tuple[FlintPolynomial, ...]
    #: The gap is `polynomial` plus these multiples of the equations.
    multiples: tuple[tuple[FlintPolynomial, FlintPolynomial], ...] = ()

    def term(self, polynomial: FlintPolynomial) -> Term:
        return add(
            *(
                scaled(
                    fraction(c), *(raised(x, int(n)) for x, n in zip(self.atoms, powers, strict=True) if n)
                )
                for powers, c in polynomial.terms()
            )
        )

    def less(self, multiple: FlintPolynomial, equation: FlintPolynomial) -> PolynomialGoal:
        return replace(
            self,
            polynomial=self.polynomial - multiple * equation,
            multiples=(*self.multiples, (multiple, equation)),
        )


def polynomial_goal(task: Task) -> PolynomialGoal | None:
    """None if the gap has a denominator. A root among the atoms brings its equation."""
    field = Translation(atom_count(*task.sequent.formulas) + 1).field
    gap = field.of(task.gap).top
    atoms = [(k, atom) for k, atom in field.atoms.items() if gap.degrees()[k] > 0]
    if not atoms or any(atom.op == "div" for _, atom in atoms):
        return None
    relations = [
        relation
        for relation in map(comparison_of, task.sequent.hypotheses)
        if relation and relation.op != "ne"
    ]
    stated = [(field.of(gap_of(relation)).top, relation.op) for relation in relations]
    for _, atom in list(atoms):
        if atom.op == "sqrt":
            stated.append((field.of(sub(mul(atom, atom), atom.args[0])).top, "eq"))
    for polynomial, op in stated:
        own = [(k, atom) for k, atom in field.atoms.items() if polynomial.degrees()[k] > 0]
        if op == "eq" and set(own) & set(atoms) and all(atom.op != "div" for _, atom in own):
            atoms += [entry for entry in own if entry not in atoms]
    positions = [k for k, _ in atoms]
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")

    def restricted(polynomial: FlintPolynomial) -> FlintPolynomial:
        return ring.from_dict({tuple(powers[k] for k in positions): c for powers, c in polynomial.terms()})

    known = {
        str(p): (restricted(p), op)
        for p, op in stated
        if not p.is_constant() and all(n <= 0 or k in positions for k, n in enumerate(p.degrees()))
    }.values()
    return PolynomialGoal(
        tuple(atom for _, atom in atoms),
        restricted(gap),
        tuple((p, op in ("lt", "gt")) for p, op in known if op != "eq"),
        tuple(p for p, op in known if op == "eq"),
    )


def homogenised(goal: PolynomialGoal) -> PolynomialGoal | None:
    """With g = 1 for a homogeneous g, each part of the goal is multiplied by the power of g that evens
    the degrees.
    """
    ring = goal.polynomial.context()
    for equation in goal.equations:
        constant = equation(*[0] * ring.nvars())
        if not constant or len({sum(powers) for powers in (equation - constant).monoms()}) != 1:
            continue
        unit = (constant - equation) / constant
        step, top = unit.total_degree(), goal.polynomial.total_degree()
        if any((top - sum(powers)) % step for powers in goal.polynomial.monoms()):
            continue
        even = sum(
            (
                ring.term(c, powers) * unit ** ((top - sum(powers)) // step)
                for powers, c in goal.polynomial.terms()
            ),
            ring.constant(0),
        )
        return replace(
            goal.less((goal.polynomial - even) / equation, equation),
            equations=tuple(e for e in goal.equations if e is not equation),
        )
    return None


def by_certificate(
    task: Task, goal: PolynomialGoal, certificate: Term, signs: Sequence[Term]
) -> Proved | None:
    """The gap is `certificate` plus multiples of the equations, and the certificate's sign follows from
    `signs`.
    """
    multiples = goal.multiples
    vanishing = [eq(goal.term(equation), ZERO) for _, equation in multiples]
    facts = [task.prove(formula, quick=True) for formula in (*signs, *vanishing)]
    whole = add(
        certificate,
        *(mul(goal.term(m), zero.args[0]) for (m, _), zero in zip(multiples, vanishing, strict=True)),
    )
    sign = evident(Ranges((*signs, *vanishing)), (gt if task.is_strict else ge)(whole, 0))
    return task.after(facts, lambda known: known.combining(sign))
