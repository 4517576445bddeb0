"""Bounding a norm, by writing its operand as a short sum of products of arrays whose norms are at hand."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from proofs_check.budget import Budget
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.core.structure.words import WordAlgebra, Words, rank
from proofs_check.operators import INEQUALITIES
from proofs_check.provers.matrices.ledger import Ledger, ground_terms, is_numerical
from proofs_check.provers.matrices.triggers import Trigger, triggered
from proofs_check.terms import build
from proofs_check.terms.binding import expand
from proofs_check.terms.build import make
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term

MAX_FACTORS, MAX_TERMS, MAX_PRODUCTS, MAX_WAYS = 3, 3, 300, 4
_EIGENVALUES = (
    Trigger("norm_inverse", "norm(inverse(V), 2)"),
    Trigger("eigenvalue_shifted", "eigmin(P + c*eye(d))"),
    Trigger("norm_symmetric", "norm(S, 2); eigmax(S)"),
    Trigger("eigenvalues_ordered", "eigmax(S)"),
)


class Norm(NamedTuple):
    operand: Term
    #: Otherwise it is Euclidean, for a vector or a matrix.
    spectral: bool

    @property
    def kind(self) -> str:
        """How the names of the library's facts about it begin."""
        return "norm" if self.spectral else "frobenius" if self.operand.shape[1:] else "vector"


_Combination = list[tuple[Polynomial, Term]]


def by_factors(ledger: Ledger, goal: Term, facts: list[Term]) -> bool:
    """`facts` are what else is known of the goal's numbers."""
    if goal.op not in INEQUALITIES:
        return False
    below, above = goal.args if goal.op in ("le", "lt") else goal.args[::-1]
    terms = ground_terms(above, below, *filter(is_numerical, ledger.standing))
    inverses = [it for it in ground_terms(below) if it.op == "inverse"]
    operands = list(dict.fromkeys((*(it.operand for it in map(_as_norm, terms) if it), *inverses)))
    ways = {
        target: list(islice(_ways(ledger, target.operand, operands), MAX_WAYS))
        for target in dict.fromkeys((*_rising(below, True), *_rising(above, False)))
    }
    said = list[Term]()
    for k in range(max(map(len, ways.values()), default=0)):
        for target, found in ways.items():
            said += _of_sum(ledger, target, found[k]) if found[k:] else []
        said += triggered(ledger, _EIGENVALUES, [goal, *facts, *said]) if not k else []
        if ledger.settle(goal, [*facts, *said], share=0.1, whole_norms=True):
            return True
    return bool(said) and ledger.settle(goal, [*facts, *said], share=0.1)


def _as_norm(term: Term) -> Norm | None:
    """The largest eigenvalue counts as one."""
    if term.op == "norm 2":
        return Norm(term.args[0], True)
    if term.op == "neg" and term.args[0].op == "eigmin" and term.args[0].args[0].op == "neg":
        return Norm(term.args[0].args[0].args[0], True)
    inner = term.args[0] if term.op == "sqrt" else term
    pair = inner.args[0] if inner.op == "trace" else inner
    if inner is term or pair.op not in ("dot", "matmul") or not pair.args[1].shape:
        return None
    operand = pair.args[1]
    is_norm = term is expand(notation("norm fro" if operand.shape[1:] else "norm", operand))
    return Norm(operand, False) if is_norm else None


def _rising(term: Term, upwards: bool) -> Iterator[Norm]:
    """The norms with which the term is likely to grow, or else to fall."""
    if norm := _as_norm(term):
        yield from [norm] * upwards
    elif not term.bound:
        for k, arg in enumerate(term.args):
            turns = term.op == "neg" or (term.op == "div" and k == 1)
            yield from _rising(arg, upwards != turns) if arg.sort.is_scalar else ()


def _ways(ledger: Ledger, target: Term, operands: list[Term]) -> Iterator[_Combination]:
    others = [it for it in operands if it.shape != target.shape or ledger.algebra.difference(it, target)]
    found = as_sums_of_products(ledger.algebra, target, others, ledger.search.budget)
    return ([(c, expand(it)) for c, it in way] for way in found)


def as_sums_of_products(
    algebra: WordAlgebra, target: Term, operands: list[Term], budget: Budget
) -> Iterator[_Combination]:
    """Of the operands and their transposes, the shortest sums first."""
    wanted, products = algebra.array(expand(target)), dict[Term, tuple[Term, Words]]()
    for it in islice(_products(algebra, operands, target), MAX_PRODUCTS):
        # The target may be a factor once, as in inverse(I + G) = I - G @ inverse(I + G).
        count = sum(factor is target for factor in _factors(it))
        value = {} if budget.spent or count > 1 else algebra.array(expand(it))
        if value and not (count and value.keys() == wanted.keys()):
            products.setdefault(algebra.term(value, it.shape), (it, value))

    def covers(rest: Words, count: int, taken: tuple[Term, ...]) -> Iterator[_Combination]:
        if not rest or not count or budget.spent:
            yield from [[]] * (not rest and not count)
            return
        lead = max(rest, key=rank)
        for it, value in products.values():
            if lead in value and len(value[lead]) == 1 and it not in taken:
                c = algebra.times(rest[lead], algebra.number(build.div(1, value[lead].term())))
                less = algebra.scaled(value, c)
                left = {w: rest.get(w, Polynomial()) - less.get(w, Polynomial()) for w in (*rest, *less)}
                for later in covers({w: x for w, x in left.items() if x}, count - 1, (*taken, it)):
                    yield [(c, it), *later]

    seen = set[frozenset[Term]]()
    for found in (way for count in range(MAX_TERMS) for way in covers(wanted, count + 1, ())):
        if (key := frozenset(it for _, it in found)) not in seen:
            seen.add(key)
            yield found


def _factors(product: Term) -> list[Term]:
    return [product, product.args[0], *_factors(product.args[1])] if product.op == "matmul" else [product]


def _products(algebra: WordAlgebra, operands: list[Term], target: Term) -> Iterator[Term]:
    """Those of its shape, the shortest first."""
    vectors, shape = [it for it in operands if len(it.shape) == 1], target.shape
    matrices = [it for it in operands if it.shape[1:]]
    letters = {letter for it in (target, *matrices) for word in algebra.array(expand(it)) for letter in word}
    for it in [make("transpose", it) for it in matrices]:
        is_new = algebra.difference(expand(it), expand(it.args[0]))
        matrices += [it] * bool(is_new and all(map(letters.issuperset, algebra.array(expand(it)))))
    matrices += [notation("outer", x, y) for x, y in product(vectors, repeat=2) if shape[1:]]
    ends = [it for it in (*vectors, *matrices) if it.shape[1:] == shape[1:]]
    for _ in range(MAX_FACTORS):
        yield from (it for it in ends if it.shape == shape)
        pairs = (pair for pair in product(matrices, ends) if pair[0].shape[1] is pair[1].shape[0])
        ends = [make("matmul", *pair) for pair in islice(pairs, MAX_PRODUCTS)]


def _of_sum(ledger: Ledger, norm: Norm, parts: _Combination) -> list[Term]:
    a, b = ("X", "Y") if norm.operand.shape[1:] else ("x", "y")
    terms = [build.mul(c.term(), it) for c, it in parts]
    said = list[Term]()
    for k, (c, it) in enumerate(parts):
        said += ledger.use(f"{norm.kind}_triangle", **{a: build.add(*terms[:k]), b: terms[k]}) if k else []
        said += ledger.use(f"{norm.kind}_scaled", **{a: it, "c": c.term()})
        said += _of_product(ledger, Norm(it, norm.spectral))
    return said


def _of_product(ledger: Ledger, norm: Norm) -> list[Term]:
    term, kind = norm.operand, norm.kind
    said = ledger.use(f"{kind}_nonnegative", **{"x" if kind == "vector" else "X": term})
    if kind == "frobenius":
        said += ledger.use("norm_below_frobenius", X=term)
    if term.op == "transpose":
        return said + ledger.use("norm_transpose", X=term.args[0])
    if term.op == "array" and term.shape[1:] and term.args[0].op == "mul":
        z, x, *_ = (it.args[0] if it.op == "index" else it for it in term.args[0].args)
        if z.shape and x.shape and term is expand(notation("outer", z, x)):
            said += ledger.use(f"{kind}_outer", z=z, x=x)
            return said + [part for it in (z, x) for part in _of_product(ledger, Norm(it, False))]
    if term.op != "matmul" or not term.args[0].shape[1:]:
        return said
    left, right = term.args
    if kind == "vector":
        said += ledger.use("norm_bounds", X=left, x=right)
    else:
        said += ledger.use(f"{kind}_product", X=left, Z=right)
    for it in (left, right):
        for spectral in {"norm": [True], "frobenius": [True, False]}.get(kind, [it is left]):
            said += _of_product(ledger, Norm(it, spectral))
    return said
