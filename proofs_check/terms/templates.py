"""The formulas in the operators' records, as terms."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from proofs_check.terms.build import make, var
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import REAL, Sort, Term

X, Y = var("x"), var("y")


@lru_cache(maxsize=1 << 10)
def template(text: str, x: Term = X, y: Term = Y) -> Term:
    return parse(text, Scope().with_variables(x, y))


def filled(text: str, first: Term, second: Term = Y) -> Term:
    """With these operands for x and y. A template has no binder that could capture them."""
    x, y = _stand_in("x", first.sort), _stand_in("y", second.sort)
    return _filled(template(text, x, y), {x: first, y: second})


def _stand_in(name: str, sort: Sort) -> Term:
    return var(
        name, Sort(sort.kind, sort.shape, sort.arguments, sort.result) if sort.shape or sort.result else REAL
    )


def _filled(term: Term, values: Mapping[Term, Term]) -> Term:
    if not term.args:
        return values.get(term, term)
    return make(term.op, *(_filled(arg, values) for arg in term.args), name=term.name)
