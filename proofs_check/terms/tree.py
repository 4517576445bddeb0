"""The term tree.

Terms are interned: two terms are equal exactly when they are the same object. Build them with
`terms.build`, which checks types. `op` names a record of `operators`, which says what its operands are.
A number has a `value`, and as `name` the decimal that was written. An `and` named "chain" is a < b < c.
Bound variables scope over `args[0]` alone.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from proofs_check.operators.probability import PROBABILITY_OPS, SCALAR_LAWS
from proofs_check.terms.printer import show

CONNECTIVES = frozenset({"and", "or", "not", "implies"})
NAMED = frozenset({"notation", "defined"})
# These speak of a random quantity's whole law, so they are not random themselves, but for `conditional`.
OVER_OUTCOMES = frozenset({"expectation", "surely", "integrable", "gaussian", *PROBABILITY_OPS})
#: The type of such a variable gives its whole law, so a point has no value for it.
GIVEN_LAWS = frozenset({"normal", "sphere", "haar", *SCALAR_LAWS})
RANDOM_LAWS = GIVEN_LAWS | {"random", "measurable"}
SYMMETRIC_LAWS = frozenset({"symmetric", "psd", "pd"})


@dataclass(frozen=True)
class Sort:
    """The type of a term.

    `kind` is real, integer, truth, vector, matrix, sequence or function. Only a variable has a `law`:

    - orthogonal; symmetric; psd and pd, which are symmetric with eigenvalues at least 0, and above 0;
    - normal, with `parameters` (mean, variance): entries independent of each other and of all else;
    - sphere: uniform on the unit sphere, independent of all else;
    - haar: uniform on the orthogonal group, reflections included, independent of all else;
    - those of `SCALAR_LAWS`, with their `parameters`: entries independent of each other and of all else;
    - random: finite moments of every order, independent of the variables of those laws only;
    - measurable: any function of the outcome.

    A sequence or function carries the law of its values itself; `result` has none. A filtration is a
    measurable sequence of the kind algebra: F[t] is all that is known at time t, as one random quantity.
    """

    kind: str
    shape: tuple[Term, ...] = ()
    arguments: tuple[Sort, ...] = ()  # of a function; none listed means any number of reals
    result: Sort | None = None
    law: str = ""
    parameters: tuple[Term, ...] = ()

    @property
    def is_scalar(self) -> bool:
        return self.kind in ("real", "integer")

    @property
    def terms(self) -> tuple[Term, ...]:
        """The sizes and parameters that this sort depends on."""
        if not self.result:
            return self.shape + self.parameters
        inner = (*self.arguments, self.result)
        return (*self.shape, *self.parameters, *(term for sort in inner for term in sort.terms))


REAL = Sort("real")
INTEGER = Sort("integer")
TRUTH = Sort("truth")
ALGEBRA = Sort("algebra")
FILTRATION = Sort("sequence", result=ALGEBRA, law="measurable")

_INTERNED: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_CLOSED: frozenset[Term] = frozenset()
_set = object.__setattr__


class Term:
    """One node. `free` holds its free variables, those in their sorts included."""

    __slots__ = (
        *("__weakref__", "op", "sort", "args", "bound", "name", "value"),
        *("free", "random", "depth", "shape", "is_integer"),
    )
    op: str
    args: tuple[Term, ...]
    bound: tuple[Term, ...]
    name: str
    value: Fraction
    sort: Sort
    free: frozenset[Term]
    random: bool
    depth: int
    shape: tuple[Term, ...]
    is_integer: bool

    def __new__(
        cls,
        op: str,
        sort: Sort,
        args: tuple[Term, ...] = (),
        bound: tuple[Term, ...] = (),
        name: str = "",
        value: Fraction = Fraction(0),
    ) -> Term:
        # The sort of anything but a variable follows from its parts.
        own = sort if op == "var" else value.as_integer_ratio() if op == "number" else None
        key = (op, args, bound, name, own)
        term = _INTERNED.get(key)
        if term is not None:
            return term
        term = object.__new__(cls)
        free, random, depth = _CLOSED, False, 0
        for arg in args:
            random |= arg.random
            if arg.depth > depth:
                depth = arg.depth
        if op == "var":
            free = frozenset([term]).union(*(part.free for part in sort.terms))
            random = sort.law in RANDOM_LAWS
        elif args:
            free = args[0].free.difference(bound) if bound else args[0].free
            # Most nodes share the set of their first operand.
            if more := [arg.free for arg in args[1:] if not arg.free <= free]:
                free = free.union(*more)
        if op in NAMED:
            random = args[0].random
        elif op in OVER_OUTCOMES or op == "conditional":
            random = op == "conditional"
        _set(term, "op", op)
        _set(term, "sort", sort)
        _set(term, "args", args)
        _set(term, "bound", bound)
        _set(term, "name", name)
        _set(term, "value", value)
        _set(term, "free", free)
        _set(term, "random", random)
        _set(term, "depth", depth + 1)
        _set(term, "shape", sort.shape)
        _set(term, "is_integer", sort.kind == "integer")
        _INTERNED[key] = term
        return term

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("terms are immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.sort, self.args, self.bound, self.name, self.value)

    def __repr__(self) -> str:
        return show(self)


def is_filtration(term: Term) -> bool:
    return term.sort.result == ALGEBRA


def subterms(*roots: Term) -> Iterator[Term]:
    """Every distinct node, parents first and left to right. Those under a binder may be open."""
    seen: set[Term] = set()
    stack = list(reversed(roots))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args))


def variables(*roots: Term) -> list[Term]:
    """The free variables in a fixed order, each after those that its sort depends on."""
    return list(_variables(roots))


@lru_cache(maxsize=1 << 10)
def _variables(roots: tuple[Term, ...]) -> tuple[Term, ...]:
    found = _CLOSED.union(*(root.free for root in roots))
    return tuple(sorted(found, key=lambda variable: (len(variable.free), variable.name)))
