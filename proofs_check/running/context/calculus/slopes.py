"""The rules of differentiation for numbers, vectors, matrices and unknown functions.

Each raises `Rejected` at a kink, and at anything else that it has no rule for.
"""

from __future__ import annotations

from collections.abc import Callable

from proofs_check.core.scalar.derivative import differentiate
from proofs_check.core.sequent import require
from proofs_check.running.context.instances import parts_of
from proofs_check.terms.binding import fresh, renamed_apart, substitute
from proofs_check.terms.build import ONE, add, constant_value, div, make, mul, neg, power, rebuild, var
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import NAMED, Term

_LINEAR = ("neg", "transpose", "trace", "index", "sum")
_MULTILINEAR = ("mul", "dot", "matmul")
_KINKED = ("Abs", "Min", "Max", "if", "floor", "ceiling")

#: For the value of an unknown function: that of its derivative, gradient or Hessian there.
Outer = Callable[[Term], Term]


def derivative(term: Term, x: Term, outer: Outer) -> Term:
    """By a number; or the gradient of a number; or the Jacobian of a vector."""
    require(x in term.free and not term.random, "it does not show how it depends on its variable")
    if not x.shape:
        return _along(term, x, ONE, outer)
    v = fresh("v'", x.sort, term)
    change = _along(term, x, v, outer)
    return _matrix_of(change, v) if term.shape else _adjoint(change, v, ONE)


def _times(*factors: Term) -> Term:
    return mul(*(it for it in factors if it is not ONE))


def _at(left: Term, right: Term) -> Term:
    return make("matmul", left, right)


def _along(term: Term, x: Term, v: Term, outer: Outer) -> Term:
    """Its rate of change as x, which it has, moves in the direction v."""

    def slope(part: Term) -> Term:
        return _along(part, x, v, outer)

    if term is x:
        return v
    term = renamed_apart(term, (x, v)) if term.bound else term
    op, args = term.op, parts_of(term)
    first, moving = args[0], [k for k, arg in enumerate(args) if x in arg.free]
    if op == "pow" and constant_value(args[1]) == 2 and (first.op == "sqrt" or first.name == "norm"):
        inside = parts_of(first)[0]
        is_norm = first.op != "sqrt"
        return (
            mul(2, make("dot" if inside.shape else "mul", inside, slope(inside)))
            if is_norm
            else slope(inside)
        )
    if op in NAMED:
        return slope(term.args[0])
    if op == "add":
        return add(*(slope(args[k]) for k in moving))
    if op in _LINEAR and moving == [0]:
        return rebuild(term, (slope(first), *args[1:]))
    if op in _MULTILINEAR:
        factors = ((*args[:k], slope(args[k]), *args[k + 1 :]) for k in moving)
        return add(*(_times(*it) if op == "mul" else make(op, *it) for it in factors))
    if op == "div":
        parts = [div(slope(first), args[1])] if 0 in moving else []
        return add(*parts, *(neg(div(_times(first, slope(args[k])), power(args[k], 2))) for k in moving if k))
    if op == "inverse":
        return neg(_at(_at(term, slope(first)), term))
    if op == "det":
        return mul(term, make("trace", _at(make("inverse", first), slope(first))))
    if op == "apply":
        require(moving == [1] and len(args) == 2, "only a function of one argument has a derivative here")
        value, change = outer(term), slope(args[1])
        if len(change.shape) == 2:
            return make("trace", _at(make("transpose", value), change))
        return (
            make("matmul" if term.shape else "dot", value, change) if change.shape else _times(value, change)
        )
    is_plain = not term.bound and all(it.sort.is_scalar for it in args)
    require(is_plain and op not in _KINKED, f"`{op}` has no derivative")
    holes = {k: var(f"a'{k}") for k in moving}
    form = rebuild(term, (holes.get(k, arg) for k, arg in enumerate(args)))
    values = {hole: args[k] for k, hole in holes.items()}
    return add(
        *(_times(substitute(differentiate(form, a), values), slope(args[k])) for k, a in holes.items())
    )


def _adjoint(term: Term, v: Term, weight: Term) -> Term:
    """The g whose inner product with v is that of the weight with the term, which is linear in v."""
    if term is v:
        return weight
    term = renamed_apart(term, [weight]) if term.bound else term
    op, args = term.op, term.args
    if op == "add":
        return add(*(_adjoint(arg, v, weight) for arg in args))
    place = next(k for k, arg in enumerate(args) if v in arg.free)
    own, others = args[place], args[:place] + args[place + 1 :]
    if op in ("neg", "sum"):
        return rebuild(term, (_adjoint(own, v, weight), *others))
    if op == "mul" and term.shape and not own.shape:
        require(len(term.shape) == 1, "a number scales a matrix")
        return _adjoint(own, v, make("dot", weight, mul(*others)))
    if op in ("mul", "dot", "div"):
        return _adjoint(own, v, div(weight, *others) if op == "div" else _times(weight, *others))
    if op == "index" and len(own.shape) == 1:
        return _adjoint(own, v, _times(weight, notation("basis", *others, *own.shape)))
    if op == "transpose":
        return _adjoint(own, v, make(op, weight))
    if op == "trace":
        return _adjoint(own, v, _times(weight, notation("eye", own.shape[0])))
    require(op == "matmul" and term.shape, f"`{op}` has no gradient")
    other = others[0] if len(others[0].shape) == 1 else make("transpose", others[0])
    pair = (other, weight) if place else (weight, other)
    is_outer = len(own.shape) > len(term.shape)
    return _adjoint(own, v, notation("outer", *pair) if is_outer else _at(*pair))


def _matrix_of(term: Term, v: Term) -> Term:
    """The M for which the term, a vector that is linear in the vector v, is M @ v."""
    require(len(term.shape) == len(v.shape) == 1, "only a vector has a Jacobian")
    if term is v:
        return notation("eye", v.shape[0])
    op, args = term.op, term.args
    own = next(arg for arg in args if v in arg.free)
    if op == "mul" and not own.shape:
        return notation("outer", mul(*(it for it in args if it is not own)), _adjoint(own, v, ONE))
    if op == "matmul" and own is args[0]:
        return _at(make("transpose", args[1]), _matrix_of(own, v))
    require(op in ("add", "neg", "mul", "div", "sum", "matmul"), f"`{op}` has no Jacobian")
    return rebuild(term, (_matrix_of(arg, v) if v in arg.free else arg for arg in args))
