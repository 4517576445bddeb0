"""What "the eigenvalues $s_1, \\dots, s_d$" and their orthonormal eigenvectors say of a step's own terms.

A rational function g of the matrix has the eigenvalues g(s_j), and the same eigenvectors.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from proofs_check.terms.binding import fresh
from proofs_check.terms.build import ONE, bind, conjunction, div, eq, ge, implies, make, mul, power, rebuild
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, Term, subterms

#: A list that ends at another letter, such as r or k, may leave some eigenvalues out.
_SIZES = set("dDnNmp")


class Spectrum(NamedTuple):
    matrix: Term
    #: The last of its eigenvalues, such as `s[d]`; and of its eigenvectors, if they have a name.
    value: Term
    vector: Term | None = None


class _Basis:
    def __init__(self, spectrum: Spectrum, j: Term, definitions: Mapping[Term, Term]) -> None:
        self.spectrum, self.j, self.definitions = spectrum, j, definitions
        #: The definitions that were put in.
        self.used: dict[Term, None] = {}

    def over_all(self, op: str, body: Term) -> Term:
        return bind(op, self.j, body, 1, self.spectrum.value.args[1])

    def eigenvalue(self, matrix: Term) -> Term | None:
        """Its j-th, if it is a function of the matrix."""
        if matrix is self.spectrum.matrix:
            return make("index", self.spectrum.value.args[0], self.j)
        if not matrix.shape:
            return matrix
        if matrix in self.definitions:
            others = {x: it for x, it in self.definitions.items() if x is not matrix}
            inner = _Basis(self.spectrum, self.j, others)
            value = inner.eigenvalue(self.definitions[matrix])
            self.used |= {**inner.used, eq(matrix, self.definitions[matrix]): None} if value else {}
            return value
        if (matrix.op, matrix.name) == ("notation", "eye"):
            return ONE
        # Only a matrix with orthonormal eigenvectors is its own transpose.
        known = ("add", "neg", "mul", "div", "matmul", "inverse", *["transpose"] * bool(self.spectrum.vector))
        parts = list(filter(None, map(self.eigenvalue, matrix.args))) if matrix.op in known else []
        if len(matrix.shape) != 2 or not parts or len(parts) < len(matrix.args):
            return None
        if matrix.op in ("matmul", "transpose"):
            return mul(*parts)
        return div(1, parts[0]) if matrix.op == "inverse" else make(matrix.op, *parts)

    def coordinate(self, vector: Term) -> Term:
        """Along the j-th eigenvector."""
        assert self.spectrum.vector is not None
        if vector.op == "matmul":
            matrix, inner = vector.args[:: 1 if len(vector.args[0].shape) == 2 else -1]
            if value := self.eigenvalue(matrix):
                return mul(value, self.coordinate(inner))
        if vector.op in ("add", "neg", "mul", "div") and _is_linear(vector):
            return rebuild(vector, (self.coordinate(it) if it.shape else it for it in vector.args))
        return make("dot", make("index", self.spectrum.vector.args[0], self.j), vector)

    def value(self, term: Term) -> Term | None:
        """Of a trace, a determinant or an inner product, by the eigenvalues."""
        if term.op in ("trace", "det") and (value := self.eigenvalue(term.args[0])) and self.j in value.free:
            return self.over_all("sum" if term.op == "trace" else "product", value)
        if term.op == "dot" and self.spectrum.vector and self.spectrum.vector.args[0] not in term.free:
            return self.over_all("sum", mul(*map(self.coordinate, term.args)))
        return None


def _is_linear(vector: Term) -> bool:
    arrays = [it for it in vector.args if it.shape]
    return vector.op == "add" or (len(arrays) == 1 and (vector.op != "div" or arrays[0] is vector.args[0]))


def spectral_laws(spectrum: Spectrum, statement: Term, givens: Sequence[Term]) -> Iterator[Term]:
    """Only for a step that speaks of the eigenvalues or eigenvectors, or of what is defined by them."""
    named = {it.args[0] for it in spectrum[1:] if it}
    equations = [it for it in subterms(*givens) if it.op == "eq" and it.args[0].free & statement.free]
    near = [
        statement,
        *(it for it in equations if any(x.sort.result for x in it.args[0].free & statement.free)),
    ]
    if spectrum.value.args[1].name not in _SIZES or all(named.isdisjoint(it.free) for it in near):
        return
    j = fresh("j", INTEGER, statement, *givens, *filter(None, spectrum))
    stated = (it.args for it in givens if it.op == "eq" and it.args[0].op == "var")
    definitions = {x: value for x, value in stated if len(x.shape) == 2}
    yield ge(spectrum.value.args[1], 1)
    for term in (
        it for it in subterms(*near) if it.free <= statement.free | _fixed(givens) and not it.random
    ):
        basis = _Basis(spectrum, j, definitions)
        if (value := basis.value(term)) and spectrum.value.args[0] in value.free:
            yield implies(conjunction(*basis.used), eq(term, value))
    # Parseval's identity, for each vector whose coordinates are spoken of.
    along = (it for it in subterms(*near) if it.op == "dot" and spectrum.vector)
    for v, u in dict.fromkeys(it.args[::k] for it in along for k in (1, -1)):
        if v.op == "index" and v.args[0] in named and u.free <= statement.free | _fixed(givens):
            basis = _Basis(spectrum, j, {})
            yield eq(basis.over_all("sum", power(basis.coordinate(u), 2)), power(notation("norm", u), 2))


def _fixed(formulas: Sequence[Term]) -> set[Term]:
    return {x for it in formulas for x in it.free}
