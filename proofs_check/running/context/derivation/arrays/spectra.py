"""What bounds on eigenvalues say of the quadratic forms at the vectors that a goal speaks of."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations, product

from proofs_check.core.structure.words import WordAlgebra
from proofs_check.running.context.derivation.forms import outer_parts
from proofs_check.running.context.derivation.knowledge import Shown, Uses
from proofs_check.terms.binding import expand
from proofs_check.terms.build import TRUE, ge, implies, le, make, mul, sub
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term

_MAX_VECTORS = 4

#: A matrix that is symmetric and semidefinite under a condition.
_Semidefinite = tuple[Term, Term, Uses]


def _semidefinite(goal: Term, facts: Mapping[Term, Uses], algebra: WordAlgebra) -> Iterator[_Semidefinite]:
    floors = {
        algebra.simplified(expand(it.args[0])): Shown(it.args[1], uses)
        for it, uses in facts.items()
        if it.op in ("ge", "gt") and it.args[0].op == "eigmin"
    }
    named = (it for formula in (goal, *facts) for it in outer_parts(expand(formula)) if it.op == "eigmin")
    floors = {it: Shown(it) for it in map(algebra.simplified, named)} | floors
    inverted = {it.args[0]: uses for it, uses in facts.items() if it.op == "invertible"}
    for eigenvalue, (least, uses) in floors.items():
        matrix = eigenvalue.args[0]
        if not algebra.difference(*map(expand, (matrix, make("transpose", matrix)))):
            yield sub(matrix, mul(least, notation("eye", matrix.shape[0]))), TRUE, uses
            yield matrix, ge(least, 0), uses
            for other, exists in inverted.items():
                if other.shape == matrix.shape and not algebra.difference(expand(matrix), expand(other)):
                    yield make("inverse", other), ge(least, 0), uses | exists


def _form(u: Term, matrix: Term, v: Term) -> Term:
    return make("dot", u, make("matmul", matrix, v))


def laws_of_forms(goal: Term, facts: Mapping[Term, Uses], algebra: WordAlgebra) -> Iterator[Shown]:
    """The form of a semidefinite matrix is not negative, and has its Cauchy-Schwarz."""
    matrices = list(_semidefinite(goal, facts, algebra))
    operands = (arg for it in outer_parts(goal) if it.op in ("dot", "notation") for arg in it.args)
    ends = (min(it.args, key=lambda x: len(x.shape)) if it.op == "matmul" else it for it in operands)
    vectors = [it for it in dict.fromkeys(ends) if len(it.shape) == 1][:_MAX_VECTORS]
    for (matrix, guard, uses), v in product(matrices, vectors):
        if matrix.shape[1:] == v.shape:
            yield Shown(implies(guard, ge(_form(v, matrix, v), 0)), uses)
    roots = [it.args[0] for it in outer_parts(goal) if it.op == "sqrt" and it.args[0].op == "dot"]
    weighted = [it.args[1].args for it in roots if it.args[1].op == "matmul" and it.args[1].args[0].shape[1:]]
    guards = {matrix: Shown(guard, uses) for matrix, guard, uses in matrices}
    for (a, u), (b, v) in combinations(weighted, 2):
        (a, u), (b, v) = sorted(((a, u), (b, v)), key=lambda it: it[0].op == "inverse")
        if a in guards and b in guards and b in (a, make("inverse", a)):
            size = make("Abs", _form(u, a, v) if a is b else make("dot", u, v))
            bound = mul(make("sqrt", _form(u, a, u)), make("sqrt", _form(v, b, v)))
            yield Shown(implies(guards[a].formula, le(size, bound)), guards[a].uses | guards[b].uses)
