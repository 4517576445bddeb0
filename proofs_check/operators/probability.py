"""Laws of one number, dependence, and conditioning on a filtration (notes/probability.md).

All of it is up to null sets: a σ-algebra holds them all, and what is not integrable has conditional mean 0.
"""

from __future__ import annotations

from dataclasses import dataclass

from proofs_check.operators.records import EVERYWHERE, Operator

OPERATORS = (
    # Of a value and a σ-algebra F[t]. It is random, but no function of its operand's value at one outcome.
    Operator(name="conditional", domain="Integrable(x)", arity=(2,)),
    Operator(name="measurable_in", domain=EVERYWHERE, arity=(2,), calls=("Measurable",)),
    # Its operands are mutually independent; or the entries of its one operand, a sequence, are.
    Operator(name="independent", domain=EVERYWHERE, arity=None, calls=("Independent",)),
    Operator(name="iid", domain=EVERYWHERE, calls=("IID",)),
    # Of (X, v): E exp(sX) <= exp(v s**2/2) for all real s, so that X has mean 0.
    Operator(name="subgaussian", domain=EVERYWHERE, arity=(2,), calls=("SubGaussian",)),
    # For some number c, |X| <= c almost surely.
    Operator(name="bounded", domain=EVERYWHERE, calls=("Bounded",)),
)
PROBABILITY_OPS = frozenset(it.name for it in OPERATORS)


@dataclass(frozen=True, kw_only=True)
class Law:
    """Its formulas are about the parameters x and y, but for `support`."""

    parameters: int
    valid: str = EVERYWHERE
    #: What holds almost surely of a draw x: one formula for each parameter y, and at least one.
    support: tuple[str, ...]
    #: If it is discrete: each value, and its probability.
    atoms: tuple[tuple[int, str], ...] = ()
    sympy: str


SCALAR_LAWS = {
    "bernoulli": Law(
        parameters=1,
        valid="0 <= x <= 1",
        support=("x == 0 or x == 1",),
        atoms=((0, "1 - x"), (1, "x")),
        sympy="Bernoulli",
    ),
    "rademacher": Law(
        parameters=0, support=("x == -1 or x == 1",), atoms=((-1, "1/2"), (1, "1/2")), sympy="Rademacher"
    ),
    "uniform": Law(parameters=2, valid="x < y", support=("y < x", "x < y"), sympy="Uniform"),
    "exponential": Law(parameters=1, valid="x > 0", support=("x > 0",), sympy="Exponential"),
}
