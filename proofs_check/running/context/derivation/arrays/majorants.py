"""Norms and inner products, bounded by the norms of the arrays of which they are sums and products."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from proofs_check.budget import Budget
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.structure.words import WordAlgebra
from proofs_check.provers.matrices.forms import is_form
from proofs_check.provers.matrices.norms import as_sums_of_products
from proofs_check.running.context.derivation.arrays.spectra import MatrixFunction, as_function, at_eigenvalues
from proofs_check.running.context.derivation.forms import outer_parts, quantities, weighted
from proofs_check.running.context.derivation.norms import is_norm, kind_of
from proofs_check.running.context.instances import parts_of
from proofs_check.terms.binding import expand
from proofs_check.terms.build import add, le, make, mul, power
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term

_NORMS = ("norm", "norm 2", "norm fro")
_MAX_OPERANDS, _MAX_WAYS = 6, 2


def _norm(array: Term, kind: str) -> Term:
    """A vector has its length, whatever the kind."""
    name = kind if array.shape[1:] else "norm"
    return make(name, array) if name == "norm 2" else notation(name, array)


def is_about_sizes(goal: Term) -> bool:
    """A comparison of matrices or of plain lengths. An equation follows from bounds only for extremes."""
    parts = outer_parts(goal) if is_comparison(goal) else ()
    if goal.op == "eq":
        return any(kind_of(it) in ("norm 2", "eigmin", "eigmax") for it in parts)
    return any(it.shape[1:] or (kind_of(it) == "norm" and power(it, 2) not in parts) for it in parts)


class Majorants:
    """The norms that the goal or a fact speaks of are at hand, and are not taken apart further."""

    def __init__(self, goal: Term, facts: Sequence[Term], algebra: WordAlgebra) -> None:
        self.goal, self.facts, self.algebra = goal, facts, algebra
        parts = dict.fromkeys(it for formula in (goal, *facts) for it in quantities(formula))
        self.norms = [it for it in parts if is_norm(it) and kind_of(it) in _NORMS and it.args[-1].shape]
        largest = (it for it in quantities(goal) if (it.op, it.name) == ("notation", "eigmax"))
        self.at_hand = {self._spelled(it.args[-1]): it.args[-1] for it in (*self.norms, *largest)}

    def _spelled(self, array: Term) -> Term:
        return self.algebra.term(self.algebra.array(expand(array)), array.shape)

    def laws(self, budget: Budget) -> Iterator[Term]:
        """With what the eigenvalues say of the norms in those bounds."""
        goal = self.goal
        # Those of the smaller side, and those that the larger takes away or divides by.
        turned = (it.args[-1] for it in outer_parts(goal.args[1]) if it.op in ("neg", "div"))
        wanted = [x for it in (goal if goal.op == "eq" else goal.args[0], *turned) for x in quantities(it)]
        bounds = [it for quantity in quantities(goal) for it in self._bounds(quantity, wanted, budget)]
        yield from bounds
        yield from at_eigenvalues(goal, [*wanted, *(it.args[1] for it in bounds)], self.facts, self.algebra)
        yield from (le(_norm(it.args[-1], "norm 2"), it) for it in self.norms if kind_of(it) == "norm fro")

    def _bounds(self, quantity: Term, wanted: Sequence[Term], budget: Budget) -> Iterator[Term]:
        kind = "norm fro" if kind_of(quantity) in ("norm fro", "trace") else "norm 2"
        product = quantity.args[0] if quantity.op == "trace" else quantity
        if quantity in self.norms and quantity in wanted:
            bounds = (self._by_parts(it, kind) for it in self._spellings(quantity.args[-1], kind, budget))
            yield from (le(quantity, it) for it in bounds if it is not quantity)
        elif is_form(quantity) and product.op in ("dot", "matmul"):
            yield le(make("Abs", quantity), mul(*(self._bound(it, kind) for it in product.args)))

    def _spellings(self, array: Term, kind: str, budget: Budget) -> Iterator[Term]:
        """As it is written; as one matrix times a vector; and in the arrays at hand."""
        yield from [array] * (array.op == "matmul" or kind != "norm 2" or not self._as_function(array))
        words = self.algebra.array(expand(array))
        if len(array.shape) == len(ends := {it[-1:] for it in words}) == 1 < len(words):
            matrix = self.algebra.term({it[:-1]: c for it, c in words.items()}, array.shape * 2)
            yield make("matmul", matrix, ends.pop()[0].term)
        own, operands = self.at_hand[self._spelled(array)], list(self.at_hand.values())[:_MAX_OPERANDS]
        operands += [notation("eye", array.shape[0])] * (array.op == "inverse")
        operands = [it for it in operands if it is not own or "inverse" in map(kind_of, outer_parts(own))]
        ways = list(islice(as_sums_of_products(self.algebra, own, operands, budget), _MAX_WAYS))
        for way in (it for it in ways if 0 < len(it) == len(ways[0])):
            yield add(*(weighted(c.term(), it) for c, it in way))

    def _as_function(self, array: Term) -> MatrixFunction | None:
        """A Gram matrix is one too, but its factors tell more."""
        is_made = array.op != "matmul" or all(map(self._as_function, array.args))
        return as_function(array, self.algebra) if is_made and array.shape[:1] == array.shape[1:] else None

    def _bound(self, array: Term, kind: str) -> Term:
        function = self._as_function(array) if kind == "norm 2" else None
        if function and not function.base:
            return make("Abs", function.value)
        is_whole = function or self._spelled(array) in self.at_hand
        return _norm(array, kind) if is_whole else self._by_parts(array, kind)

    def _by_parts(self, array: Term, kind: str) -> Term:
        op, parts = kind_of(array), parts_of(array)
        arrays = [it for it in parts if it.shape]
        if op in ("add", "neg", "transpose") and len(arrays) == len(parts):
            return add(*(self._bound(it, kind) for it in parts))
        if len(arrays) == 1 and (op == "mul" or (op == "div" and parts[0].shape)):
            return make(op, *(self._bound(it, kind) if it.shape else make("Abs", it) for it in parts))
        if op == "outer" or (op == "matmul" and kind == "norm 2"):
            return mul(*(self._bound(it, "norm 2") for it in parts))
        if op == "matmul":
            kinds = (("norm 2", kind), (kind, "norm 2"))
            return make("Min", *(mul(*map(self._bound, parts, it)) for it in kinds))
        return _norm(array, kind)
