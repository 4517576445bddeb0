"""Reading norms of a given order, and products in which a vector is transposed."""

from __future__ import annotations

from collections.abc import Callable

from proofs_check.errors import InputError
from proofs_check.terms.build import make, mul, neg
from proofs_check.terms.notation import notation
from proofs_check.terms.syntax import Syntax
from proofs_check.terms.tree import Term

_ORDERS = {"1": "1", "2": "2", "oo": "oo", "inf": "oo", "fro": "fro"}
LONE_ROW = "a transposed vector stands only in a product such as x.T @ A @ y or x @ y.T"


def norm_of_order(value: Term, order: Syntax) -> Term:
    kind = _ORDERS.get(order.text) if order.kind in ("number", "name", "string") else None
    match len(value.shape), kind:
        case 1, "2":
            return notation("norm", value)
        case (1, "1") | (2, "fro"):
            return notation(f"norm {kind}", value)
        case (1, "oo") | (2, "2"):
            return make(f"norm {kind}", value)
    raise InputError(
        "this norm is not supported: a vector has norm(u), norm(u, 1) and norm(u, oo), and a matrix "
        "norm(A, 2) and norm(A, 'fro'); write any other with Sum"
    )


def oriented(
    node: Syntax, term_of: Callable[[Syntax], Term], checked: Callable[[Term], Term]
) -> tuple[Term, bool]:
    """A product or a transpose, and whether it is a row. Terms have no rows: u @ A is a vector like A @ u."""
    if (node.kind, node.text) == ("postfix", ".T"):
        operand, is_row = oriented(node.children[0], term_of, checked)
        return (operand, not is_row) if len(operand.shape) == 1 else (make("transpose", operand), False)
    if (node.kind, node.text) == ("prefix", "-"):
        operand, is_row = oriented(node.children[0], term_of, checked)
        return neg(operand), is_row
    if node.kind != "series" or node.signs[0] not in ("*", "/", "@"):
        return term_of(node), False
    (first, is_row), *rest = (oriented(child, term_of, checked) for child in node.children)
    factors = [first]
    for sign, (term, by_row) in zip(node.signs, rest, strict=True):
        if sign == "@":
            left = checked(mul(*factors))
            if by_row and (is_row or len(left.shape) != 1):
                raise InputError(LONE_ROW)
            factors = [notation("outer", left, term) if by_row else make("matmul", left, term)]
            is_row = is_row and len(term.shape) == 2
        elif (is_row or by_row) and term.shape and any(factor.shape for factor in factors):
            raise InputError(LONE_ROW)
        else:
            factors = [*factors, term] if sign == "*" else [checked(make("div", mul(*factors), term))]
            is_row |= by_row
    return mul(*factors), is_row
