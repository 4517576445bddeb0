"""Relations, connectives and quantifiers. A connective is read from the left, only as far as it must be."""

from __future__ import annotations

from typing import Any

from proofs_check.operators.records import EVERYWHERE, Binder, Operator, Over, Relation


def _relation(name: str, sign: str, **rest: Any) -> Relation:
    return Relation(
        name=name,
        sign=sign,
        domain=EVERYWHERE,
        arity=(2,),
        calls=(name.capitalize(),),
        sympy=name.capitalize(),
        **rest,
    )


OPERATORS = (
    _relation("lt", "<", holds_at=(-1,), opposite="ge", mirrored="gt", latex="<", coq="<"),
    _relation("le", "<=", holds_at=(-1, 0), opposite="gt", mirrored="ge", latex=r"\le", coq="<="),
    _relation("gt", ">", holds_at=(1,), opposite="le", mirrored="lt", latex=">", coq=">"),
    _relation("ge", ">=", holds_at=(0, 1), opposite="lt", mirrored="le", latex=r"\ge", coq=">="),
    _relation("eq", "==", holds_at=(0,), opposite="ne", mirrored="eq", latex="=", coq="="),
    _relation("ne", "!=", holds_at=(-1, 1), opposite="eq", mirrored="ne", latex=r"\ne", coq="<>"),
    Operator(name="and", domain=EVERYWHERE, arity=None, calls=("And",), sympy="And"),
    Operator(name="or", domain=EVERYWHERE, arity=None, calls=("Or",), sympy="Or"),
    Operator(name="not", domain=EVERYWHERE, calls=("Not",), sympy="Not"),
    Operator(name="implies", domain=EVERYWHERE, arity=(2,), calls=("Implies",), sympy="Implies"),
    # A condition, then the values where it holds and where it fails.
    Operator(name="if", domain=EVERYWHERE, arity=(3,), coq="piecewise"),
    Binder(name="forall", over=Over.RANGE, domain=EVERYWHERE, arity=(1, 3), calls=("ForAll",)),
    Binder(name="exists", over=Over.RANGE, domain=EVERYWHERE, arity=(1, 3), calls=("Exists",)),
)
