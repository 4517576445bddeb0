"""Sums, recursions, derivatives, arrays and random quantities."""

from __future__ import annotations

from proofs_check.operators.records import EVERYWHERE, Binder, Operator, Over

OPERATORS = (
    # A range is empty when its last limit is below its first.
    Binder(
        name="sum", over=Over.RANGE, domain=EVERYWHERE, smooth=EVERYWHERE, arity=(3,), calls=("Sum", "sum")
    ),
    Binder(name="product", over=Over.RANGE, domain=EVERYWHERE, arity=(3,), calls=("Product",)),
    # The operands are a step, a start and the limits; the second variable is the state that the steps reach.
    Binder(name="iterate", over=Over.RANGE, domain=EVERYWHERE, arity=(4,), binds=2, calls=("Iterate",)),
    # Its operand must also be smooth at the point.
    Binder(
        name="derivative",
        over=Over.POINT,
        domain=EVERYWHERE,
        smooth=EVERYWHERE,
        arity=(2,),
        calls=("Derivative", "diff"),
    ),
    Binder(name="lambda", over=Over.TYPES, domain=EVERYWHERE, binds=None),
    Binder(
        name="array",
        over=Over.ENTRIES,
        domain="y >= 1",
        smooth=EVERYWHERE,
        arity=(2, 3),
        binds=None,
        calls=("Array",),
    ),
    Operator(name="apply", domain=EVERYWHERE, arity=None),
    # For each index x into a vector or a matrix, whose size there is y.
    Operator(name="index", domain="1 <= x <= y", smooth=EVERYWHERE, arity=(2, 3)),
    Operator(
        name="dot",
        domain=EVERYWHERE,
        smooth=EVERYWHERE,
        arity=(2,),
        calls=("dot",),
        latex=(r"\langle", r"\rangle"),
    ),
    Operator(name="matmul", domain=EVERYWHERE, smooth=EVERYWHERE, arity=(2,)),
    Operator(name="transpose", domain=EVERYWHERE, smooth=EVERYWHERE, calls=("transpose",)),
    Operator(
        name="trace",
        domain=EVERYWHERE,
        smooth=EVERYWHERE,
        calls=("trace", "Trace"),
    ),
    Operator(name="inverse", domain="Invertible(x)", calls=("inverse", "inv", "Inverse")),
    Operator(name="invertible", domain=EVERYWHERE, calls=("Invertible",)),
    # It binds all randomness.
    Operator(name="expectation", domain="Integrable(x)", calls=("Expectation",)),
    # It holds almost surely; E|x| is finite; it is affine in the normal variables.
    Operator(name="surely", domain=EVERYWHERE, calls=("Surely",)),
    Operator(name="integrable", domain=EVERYWHERE, calls=("Integrable",)),
    Operator(name="gaussian", domain=EVERYWHERE, calls=("Gaussian",)),
    # Built-in notation, and an author's definition: the meaning first, then the arguments as written.
    Operator(name="notation", domain=EVERYWHERE, arity=None),
    Operator(name="defined", domain=EVERYWHERE, arity=None),
)
