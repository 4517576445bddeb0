"""Each axiom about matrices holds at random points, and needs each side condition. mpmath evaluates them."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.crosscheck.mpmath.arithmetic import NoValue, inexact
from proofs_check.crosscheck.mpmath.arrays import leaves
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.library.matrix_axioms import MATRIX_AXIOMS
from proofs_check.terms.build import conjuncts, number, sub
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point
from proofs_check.terms.scope import Scope

POINTS = 20
WEAKER = {"psd(d)": "symmetric(d)", "symmetric(d)": "matrix(d, d)", "orthogonal(d)": "matrix(d, d)"}


def orthonormal(values):
    s, u = np.linalg.eigh(values["A"].astype(float))
    return {"U": u, "s": s, "x": u[:, 0]}


def simultaneous(values):
    root = np.linalg.cholesky(values["A"].astype(float))
    s, u = np.linalg.eigh(np.linalg.inv(root) @ values["B"].astype(float) @ np.linalg.inv(root).T)
    return {"C": root @ u, "K": np.linalg.inv(root @ u), "s": s}


#: What is said to exist is found by LAPACK, and must meet its equations up to rounding.
EXAMPLES = {
    "spectral_theorem": orthonormal,
    "least_eigenvector": orthonormal,
    "simultaneous_diagonalisation": simultaneous,
}


def integers(rng, *shape):
    return np.array([Fraction(rng.randint(-3, 3)) for _ in range(np.prod(shape))]).reshape(shape)


def drawn(rng, kind, d, n):
    sizes = {"d": d, "n": n}
    name, _, shape = kind.rstrip(")").partition("(")
    if name in ("vector", "matrix"):
        return integers(rng, *(sizes[size] for size in shape.split(", ")))
    a, identity = integers(rng, d, d), np.eye(d, dtype=int)
    if name == "orthogonal":
        u, v = a[0] + Fraction(1, 2), a[-1] + Fraction(1, 3)
        return (identity - 2 * np.outer(u, u) / (u @ u)) @ (identity - 2 * np.outer(v, v) / (v @ v))
    return {"symmetric": a + a.T, "psd": a[1:].T @ a[1:] + 0 * a, "pd": a.T @ a + identity}[name]


def point_of(scope, values):
    def exact(value):
        return tuple(map(exact, value)) if isinstance(value, np.ndarray) else number(Fraction(value))

    return Point({scope.variables[name]: exact(it) for name, it in values.items() if name in scope})


def value_of(term, scope, values):
    with mp.workdps(30):
        try:
            return Interpreter(point_of(scope, values), Budget(10)).evaluate(term)
        except NoValue:
            return None


def points(name, types, assumed):
    """Mostly of size 2 and 3. An assumed equation is met by solving it for its left side, or for K."""
    rng, scope = Random(name), declare(Scope(), types)
    for k in range(10 * POINTS):
        d, n = 1 if k % 10 == 0 else rng.choice([2, 3]), rng.randint(1, 3)
        values = {"d": d, "n": n} | {letter: drawn(rng, kind, d, n) for letter, kind in types.items()}
        for text in assumed:
            letter, formula = ("K", "inverse(C)") if text.startswith("K @ C") else text.partition(" == ")[::2]
            if formula and (solved := value_of(parse(formula, scope), scope, values)):
                values[letter] = np.array(solved)
        if all(value_of(parse(text, scope), scope, values) for text in assumed):
            yield scope, values


def holds(name, scope, values):
    statement = parse(MATRIX_AXIOMS[name].claim, scope)
    if name not in EXAMPLES:
        return value_of(statement, scope, values)
    while statement.op == "exists":
        scope, statement = scope.with_variables(*statement.bound), statement.args[0]
    values |= EXAMPLES[name](values)
    gaps = [value_of(sub(*equation.args), scope, values) for equation in conjuncts(statement)]
    return all(abs(inexact(gap).value) < 1e-9 for gap in leaves(gaps))


@pytest.mark.parametrize("name", MATRIX_AXIOMS)
def test_an_axiom_holds_at_many_points(name):
    axiom = MATRIX_AXIOMS[name]
    found = points(name, axiom.vars, axiom.assume)
    for _ in range(POINTS):
        scope, values = next(found)
        assert holds(name, scope, values), values


def weakenings():
    for name, axiom in MATRIX_AXIOMS.items():
        for dropped in axiom.assume:
            yield name, axiom.vars, [text for text in axiom.assume if text != dropped]
        for letter, kind in axiom.vars.items():
            if kind in WEAKER and name not in EXAMPLES:
                yield name, {**axiom.vars, letter: WEAKER[kind]}, axiom.assume


@pytest.mark.parametrize(("name", "types", "assumed"), list(weakenings()))
def test_an_axiom_fails_without_a_side_condition(name, types, assumed):
    assert not all(holds(name, scope, values) for scope, values in points(name, types, assumed))
