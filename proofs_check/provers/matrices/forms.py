"""Quadratic forms: the bounds that eigenvalues and norms give at the vectors and matrices of a goal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.core.structure.words import Word, WordAlgebra, rank
from proofs_check.provers.matrices.ledger import Ledger, atoms_of, ground_terms, statement
from proofs_check.provers.matrices.triggers import scale_apart
from proofs_check.terms import build
from proofs_check.terms.build import make
from proofs_check.terms.tree import Term

MAX_COLUMNS, MAX_CANDIDATES = 16, 240


class Candidate(NamedTuple):
    """A fact at some values, whose side conditions are shown only if it turns out to be of use."""

    fact: str
    values: tuple[tuple[str, Term], ...]

    @property
    def statement(self) -> Term:
        return statement(*self)


def _at(fact: str, **values: Term) -> Candidate:
    return Candidate(fact, tuple(values.items()))


def extremal(ledger: Ledger, atom: Term) -> list[Term]:
    """What is known of a unit vector at which an eigenvalue or a spectral norm is attained."""
    matrix, said = atom.args[0], []
    if atom.op == "norm 2":
        said = ledger.use("spectral_norm", A=matrix)
        matrix = build.neg(make("matmul", make("transpose", matrix), matrix))
    found = ledger.use("least_eigenvector", A=matrix)
    return [*said, *ledger.choose(found[-1])[1]] if found else []


class Forms:
    """`subjects` are the goal and what has been drawn for it, and `context` the other formulas at hand."""

    def __init__(self, ledger: Ledger, subjects: list[Term], context: list[Term]) -> None:
        self.ledger, self.algebra = ledger, ledger.algebra
        self.wanted = set(atoms_of(*map(self.algebra.simplified, subjects)))
        atoms = atoms_of(*map(self.algebra.simplified, (*subjects, *context)))
        self.present = set(atoms)
        signs = (h for h in (*subjects[1:], *context) if h.op in ("ge", "gt") and h.args[1] is build.ZERO)
        signed = {self.algebra.simplified(h.args[0]) for h in signs}
        self.symmetric = [atom.args[0] for atom in atoms if atom.op == "eigmin"]
        self.semidefinite = [matrix for matrix in self.symmetric if make("eigmin", matrix) in signed]
        self.bounded = [atom.args[0] for atom in atoms if atom.op == "norm 2"]
        self.vectors = self._columns(atoms, subjects, "dot")
        self.matrices = self._columns(atoms, subjects, "trace")

    def _columns(self, atoms: list[Term], subjects: list[Term], op: str) -> list[Term]:
        """The ends of the words in the inner products, or the traces; and what was written inside them."""
        algebra, ends = self.algebra, dict[Word, tuple[Term, ...]]()
        for atom in (atom for atom in atoms if atom.op == op):
            word = word_of(algebra, atom)
            if op == "dot":
                parts = [it[k:] for it in (word, algebra.mirror(word)) for k in range(1, len(word))]
            else:
                turns = [it[k:] + it[:k] for it in (word, algebra.mirror(word)) for k in range(len(word))]
                parts = [it[:k] for it in turns for k in range(1, (len(word) + 3) // 2)]
                ends[()] = atom.args[0].shape
            ends |= dict.fromkeys(parts, ())
        columns = [algebra.term({word: Polynomial.of()}, ends[word]) for word in sorted(ends, key=rank)]
        if op == "trace" and ends:
            columns += [algebra.term({(): Polynomial.of()}, it.shape[1:] * 2) for it in self.bounded]
        if op == "dot":
            # A square in X @ x, or a bound on U.T @ A @ U, is also wanted where X or U.T takes a vector.
            matrices = (algebra.array(it) for it in (*self.symmetric, *self.bounded))
            letters = (letter for it in matrices for word in it if word[1:] for letter in word)
            turning = dict.fromkeys(
                (it,) for it in letters if not it.is_vector and algebra.mirror((it,)) != (it,)
            )
            maps = [algebra.term({word: Polynomial.of()}, ()) for word in turning]
            columns += [make("matmul", a, x) for x in columns for a in maps if a.shape[1] is x.shape[0]]
        roots = [term for term in ground_terms(*subjects) if term.op == op]
        sums = [it for it in ground_terms(*roots) if it.op == "add" and len(it.shape) == 1 + (op == "trace")]
        distinct = {
            scale_apart(algebra.term(value, it.shape))[1]: None
            for it in (*columns[:MAX_COLUMNS], *sums[:MAX_COLUMNS])
            if (value := algebra.array(it))
        }
        return list(distinct)

    def linear(self) -> list[Candidate]:
        found = [it for x in (*self.vectors, *self.matrices) for it in self._bounds(x)]
        for a, p in product(self.symmetric, self.semidefinite) if self.matrices else ():
            if a.shape == p.shape:
                found.append(_at("trace_of_product", A=a, P=p))
                found += [_at("trace_product_between", P=a, Q=p)] * (a in self.semidefinite)
        for a, p in product(self.bounded, self.semidefinite) if self.matrices else ():
            found += [_at("norm_bounds_product", A=a, P=p)] if a.shape == p.shape else []
        near = self._touching(found, self.present)
        wider = self.present.union(*map(self._atoms, near))
        return self._touching(found, wider)

    def paired(self, singles: list[Candidate]) -> list[Candidate]:
        """At the sums and differences of two columns, where a product of the two is at hand."""
        at_hand = self.present.union(*map(self._atoms, singles))
        found = []
        for x, y in self._pairs():
            middles = [it for it in self.semidefinite if it.shape[0] is x.shape[0]]
            for middle in (None, *middles):
                crossed = set(atoms_of(self._inner(x, middle, y)))
                if crossed and (crossed <= at_hand or not crossed.isdisjoint(self.wanted)):
                    found += [self._square(middle, z) for z in (build.sub(x, y), build.add(x, y))]
        return found[:MAX_CANDIDATES]

    def cauchy_schwarz(
        self, singles: list[Candidate], *, roots: bool, widely: bool = False
    ) -> Iterator[Candidate]:
        """Where the product, or if `widely` the two squares, is among the formulas, and the rest is near."""
        at_hand = self.present.union(*map(self._atoms, singles))
        for x, y in self._pairs():
            if len(x.shape) == 2:
                found: dict[Term | None, Candidate] = {None: _at("frobenius_cauchy_schwarz", X=x, Y=y)}
            else:
                middles = (p for p in self.semidefinite if p.shape[0] is x.shape[0])
                found = {p: _at("form_cauchy_schwarz", P=p, x=x, y=y) for p in middles}
                found[None] = _at("vector_cauchy_schwarz", x=x, y=y)
            for middle, candidate in found.items():
                crossed = atoms_of(self._inner(x, middle, y))
                whole, cross = (self.present, at_hand) if widely else (at_hand, self.present)
                if (
                    crossed
                    and cross.issuperset(crossed)
                    and self._atoms(candidate).difference(crossed) <= whole
                ):
                    yield Candidate(candidate.fact + "_roots" * roots, candidate.values)

    def _pairs(self) -> Iterator[tuple[Term, Term]]:
        return ((x, y) for x, y in combinations((*self.vectors, *self.matrices), 2) if x.shape == y.shape)

    def _inner(self, x: Term, middle: Term | None, y: Term) -> Term:
        y = make("matmul", middle, y) if middle else y
        whole = make("trace", make("matmul", make("transpose", x), y)) if x.shape[1:] else make("dot", x, y)
        return self.algebra.simplified(whole)

    @staticmethod
    def _square(middle: Term | None, x: Term) -> Candidate:
        if x.shape[1:]:
            return _at("trace_form_nonnegative", P=middle, Z=x) if middle else _at("frobenius_square", X=x)
        return _at("form_nonnegative", P=middle, x=x) if middle else _at("vector_square", x=x)

    def _bounds(self, x: Term) -> Iterator[Candidate]:
        size, is_matrix = x.shape[0], len(x.shape) == 2
        yield from (self._square(p, x) for p in (None, *self.semidefinite) if not p or p.shape[0] is size)
        for s in (s for s in self.symmetric if s.shape[0] is size):
            yield _at("trace_rayleigh", S=s, Z=x) if is_matrix else _at("rayleigh", S=s, x=x)
        for a in self.bounded:
            if a.shape[1] is size:
                yield _at("norm_bounds_trace", X=a, Z=x) if is_matrix else _at("norm_bounds_square", X=a, x=x)
            if a.shape == (size, size) and not is_matrix:
                yield _at("norm_bounds_form", A=a, x=x)

    def _atoms(self, candidate: Candidate) -> set[Term]:
        return set(atoms_of(self.algebra.simplified(candidate.statement)))

    def _touching(self, candidates: list[Candidate], atoms: set[Term]) -> list[Candidate]:
        """Those that speak of these forms, and of at most one other."""
        usable = (it for it in candidates[:MAX_CANDIDATES] if it.fact in self.ledger.search.facts)
        own = {it: {atom for atom in self._atoms(it) if is_form(atom)} for it in usable}
        return [it for it, forms in own.items() if forms & atoms and len(forms - atoms) <= 1]

    def within(self, candidates: list[Candidate]) -> list[Candidate]:
        return [it for it in candidates if self._atoms(it) <= self.present]


def word_of(algebra: WordAlgebra, form: Term) -> Word:
    """The word in an inner product or a trace that is in normal form."""
    *row, last = (next(iter(algebra.array(arg)), ()) for arg in form.args)
    return (*algebra.mirror(row[0]), *last) if row else last


def is_form(atom: Term) -> bool:
    return atom.op in ("dot", "trace")
