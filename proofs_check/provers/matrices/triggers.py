"""The library's facts that a goal's terms call for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import islice
from typing import NamedTuple

from proofs_check.core.facts import schema_of
from proofs_check.provers.matrices.ledger import Ledger, atoms_of, ground_terms, statement
from proofs_check.terms import build
from proofs_check.terms.binding import expand, fresh, instance
from proofs_check.terms.build import ONE, make
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term

MAX_MATCHES, MAX_FACTS, ROUNDS = 6, 60, 3
Values = dict[Term, Term]


class Trigger(NamedTuple):
    """A fact is taken where all its `patterns` match; if `closed`, only where it brings no new atom."""

    fact: str
    patterns: str
    closed: bool = False


#: Identities and signs, which cost the scalar prover little.
PLAIN = (
    Trigger("det_orthogonal", "A.T @ A == eye(d); det(A)"),
    Trigger("norm_one_between", "norm(x, 1); norm(x)"),
    Trigger("vector_square", "dot(x, x)"),
    Trigger("form_nonnegative", "dot(x, P @ x); det(S)"),
    Trigger("invertible_stretches", "Invertible(A); dot(A @ x, A @ x)"),
    Trigger("adjoint", "A @ x; A @ y"),
    Trigger("gram_forms", "Sum(dot(u[k], A @ u[k]), (k, lo, hi))"),
    Trigger("frobenius_square", "trace(X.T @ X)"),
    Trigger("entry_form", "X[i, j]"),
    Trigger("norm_below_frobenius", "norm(X, 'fro'); eigmin(S)"),
    Trigger("norm_below_frobenius", "norm(X, 'fro'); dot(x, S @ y)"),
    Trigger("det_identity", "det(eye(d))"),
    Trigger("det_product", "det(A @ B)"),
    Trigger("det_transpose", "det(A.T)"),
    Trigger("det_scaled", "det(c*A)"),
    Trigger("det_inverse", "det(inverse(A))"),
    Trigger("det_nonzero", "Invertible(A); det(A)"),
    Trigger("det_update", "det(A + c*outer(x, y))"),
    Trigger("det_block_update", "det(A + c*(F @ G))"),
    Trigger("det_positive", "det(V)"),
    Trigger("inverse_eigenvalues", "eigmin(inverse(V))"),
    Trigger("inverse_eigenvalues", "eigmax(inverse(V))"),
    Trigger("eigenvalue_shifted", "eigmin(P + c*eye(d))"),
    Trigger("eigenvalues_ordered", "eigmin(S)", closed=True),
    Trigger("norm_nonnegative", "norm(X, 2)"),
    Trigger("norm_identity", "norm(eye(d), 2)"),
    Trigger("norm_diagonal", "norm(diag(s), 2)"),
    Trigger("norm_outer", "norm(outer(z, x), 2)"),
    Trigger("norm_scaled", "norm(c*X, 2)"),
    Trigger("norm_transpose", "norm(X.T, 2)"),
    Trigger("norm_inverse", "norm(inverse(V), 2)"),
    Trigger("spectral_norm", "norm(A, 2)", closed=True),
    Trigger("norm_below_frobenius", "norm(X, 2)", closed=True),
    Trigger("eigenvalue_below_trace", "eigmax(P)", closed=True),
    Trigger("hoelder_max", "norm(x, 1); norm(y, oo)", closed=True),
)
PRODUCTS = (
    Trigger("product_above_sum", "Product(a[k] + 1, (k, lo, hi))"),
    Trigger("product_above_product", "Product(a[k] + 1, (k, 1, d))", closed=True),
)
BOUNDS = (
    Trigger("det_nonnegative", "det(P)"),
    Trigger("log_det_tangent", "det(V); det(W)", closed=True),
    Trigger("det_monotone", "det(P); det(S)"),
    Trigger("det_root_below_trace", "det(V)**(1/d)"),
    Trigger("det_below_norm", "det(A); norm(A, 2)"),
    Trigger("hadamard", "det(V); Product(V[k, k], (k, 1, d))"),
    Trigger("kantorovich", "dot(x, V @ x); dot(x, inverse(V) @ x); eigmin(S)"),
    Trigger("trace_below_norm", "trace(A); norm(A, 2)"),
    Trigger("det_between", "det(V); eigmin(V)"),
    Trigger("det_between", "det(V); eigmax(V)"),
    Trigger("det_below_trace", "det(P)", closed=True),
    Trigger("log_det_below_trace", "det(V)", closed=True),
    Trigger("resolvent_bound", "norm(inverse(A) - inverse(B), 2)"),
    Trigger("norm_product", "norm(X @ Z, 2)"),
    Trigger("norm_triangle", "norm(X + Y, 2)"),
    Trigger("norm_reverse_triangle", "norm(X - Y, 2)", closed=True),
    Trigger("norm_bounds", "norm(X @ x)"),
    Trigger("vector_triangle", "norm(x + y)"),
    Trigger("frobenius_product", "norm(X @ Z, 'fro')"),
    Trigger("frobenius_triangle", "norm(X + Y, 'fro')"),
    Trigger("norm_bounds_pair", "norm(X, 2); norm(z); norm(x)", closed=True),
    Trigger("weyl_singular", "eigmin(X.T @ X); eigmin(Y.T @ Y)"),
    Trigger("one_triangle", "norm(x + y, 1)"),
    Trigger("one_scaled", "norm(c*x, 1)"),
    Trigger("one_of_weights", "norm(x, 1); Sum(x[i], (i, 1, d))"),
    Trigger("one_reverse_triangle", "norm(x, 1) - norm(y, 1)"),
    Trigger("max_triangle", "norm(x + y, oo)"),
    Trigger("max_scaled", "norm(c*x, oo)"),
    Trigger("max_between", "norm(x, oo)"),
    Trigger("max_entrywise", "norm(x*y)"),
    Trigger("max_entrywise", "norm(y*x)"),
    Trigger("max_averaged", "norm(X @ x, oo); ForAll(Sum(X[i, j], (j, 1, d)) == c, (i, 1, n))"),
    Trigger("one_averaged", "norm(X @ x, 1); ForAll(Sum(X[i, j], (i, 1, n)) == c, (j, 1, d))"),
    Trigger("norm_one_between", "norm(x, 1)"),
    Trigger("hoelder_max", "dot(x, y); norm(x, 1)"),
    Trigger("hoelder_max", "dot(y, x); norm(x, 1)"),
    Trigger("norm_of_sum", "norm(Sum(N[k], (k, lo, hi)), 2)"),
    Trigger("vector_of_sum", "norm(Sum(u[k], (k, lo, hi)))"),
    Trigger("norm_symmetric", "norm(S, 2); eigmin(S)"),
    Trigger("norm_symmetric", "norm(S, 2); eigmax(S)"),
    Trigger("norm_below_frobenius", "norm(X, 2); norm(X, 'fro')"),
    Trigger("weyl", "eigmin(S); eigmin(H)", closed=True),
)


def triggered(ledger: Ledger, triggers: Sequence[Trigger], formulas: list[Term]) -> list[Term]:
    """The statements of the facts that the formulas call for, as written or in normal form, and so on."""
    found, tried = list[Term](), set[object]()
    for _ in range(ROUNDS):
        count, written = len(found), [*formulas, *found]
        normal = list(map(ledger.algebra.simplified, written))
        terms, present = ground_terms(*written, *normal), set(atoms_of(*normal))
        for trigger in triggers:
            for values in matches(trigger, terms):
                key = (trigger.fact, values)
                if key in tried or len(found) > MAX_FACTS or ledger.search.budget.spent:
                    continue
                said = ledger.algebra.simplified(statement(*key))
                is_trivial = said is build.TRUE or (said.op in ("eq", "le") and said.args[0] is said.args[1])
                if is_trivial or (trigger.closed and not present.issuperset(atoms_of(said))):
                    continue
                tried |= {key}
                if said not in tried:
                    tried.add(said)
                    found += ledger.use(trigger.fact, **dict(values))
        if len(found) == count:
            break
    return list(dict.fromkeys(found))


def matches(trigger: Trigger, terms: Sequence[Term]) -> Iterator[tuple[tuple[str, Term], ...]]:
    found: list[Values] = [{}]
    for text in trigger.patterns.split(";"):
        if not any(term.op == _HEADS.get(text.split("(")[0].strip(), term.op) for term in terms):
            return
        pattern = _pattern(trigger.fact, text)
        found = [
            new
            for values in found
            for term in terms
            if term.op == pattern.op
            for new in islice(_match(pattern, term, values), MAX_MATCHES)
        ]
    for values in found:
        yield tuple((variable.name, value) for variable, value in values.items())


#: For a pattern that only has to be there.
_ANY = {"S": "matrix(d, d)", "x": "vector(d)", "y": "vector(d)"}
#: So that a fact is not even parsed unless the goal has its operator.
_HEADS = {"det": "det", "eigmin": "eigmin", "eigmax": "eigmin", "log": "log", "Sum": "sum"}


@cache
def _pattern(fact: str, text: str) -> Term:
    pattern = expand(parse(text, declare(Scope(), _ANY).with_variables(*schema_of(fact).variables)))
    return pattern.args[0] if pattern.op == "neg" else pattern


def _match(pattern: Term, term: Term, values: Values) -> Iterator[Values]:
    """Within a binder of the pattern, `values` also holds the counterparts of its variables."""
    op, args = pattern.op, pattern.args
    if len(pattern.shape) != len(term.shape):
        return
    if op == "var":
        if values.get(pattern, term) is term and (pattern.shape or build.fits(term, pattern.sort)):
            yield from _each(pattern.shape, term.shape, values | {pattern: term})
    elif op == "index" and args[0].sort.kind == "sequence":
        if args[0] not in values:
            yield from _each(
                pattern.shape, term.shape, values | {args[0]: make("lambda", term, bound=(values[args[1]],))}
            )
        elif instance(values[args[0]], values[args[1]]) is term:
            yield values
    elif pattern.shape and op in ("add", "mul", "matmul") and not (op == "mul" and args[0].shape):
        for parts in _readings(pattern, term):
            yield from _each(args, parts, values)
    elif (op, len(args), len(pattern.bound), pattern.value) == (
        term.op,
        len(term.args),
        len(term.bound),
        term.value,
    ):
        names = [fresh(f"{k.name}'{term.depth}", k.sort, term) for k in term.bound]
        operands = (instance(term, *names), *term.args[1:]) if names else term.args
        for found in _each(args, operands, values | dict(zip(pattern.bound, names, strict=True))):
            kept = {key: value for key, value in found.items() if key not in pattern.bound}
            if all(value.free.isdisjoint(names) for value in kept.values()):
                yield kept


def _each(patterns: Sequence[Term], terms: Sequence[Term], values: Values) -> Iterator[Values]:
    if not patterns:
        yield values
        return
    for found in _match(patterns[0], terms[0], values):
        yield from _each(patterns[1:], terms[1:], found)


def _readings(pattern: Term, term: Term) -> Iterable[tuple[Term, Term]]:
    """The ways to take an array as a sum, a multiple or a product of two."""
    if pattern.op == "mul":
        scale, rest = scale_apart(term)
        return [(scale, rest)] if scale is not ONE or pattern.args[1].op != "var" else []
    if pattern.op == "add":
        parts = term.args if term.op == "add" else ()
        return [(build.add(*parts[:k], *parts[k + 1 :]), parts[k]) for k in reversed(range(len(parts)))]
    factors = _factors(term)
    return [(_product(factors[:k]), _product(factors[k:])) for k in range(len(factors) - 1, 0, -1)]


def scale_apart(term: Term) -> tuple[Term, Term]:
    """A number and an array whose product it is."""
    arrays = [arg for arg in term.args if arg.shape]
    if term.op not in ("neg", "mul", "div") or len(arrays) != 1 or (term.args[-1].shape and term.op == "div"):
        return ONE, term
    inner, rest = scale_apart(arrays[0])
    return make(term.op, *(inner if arg.shape else arg for arg in term.args)), rest


def _factors(term: Term) -> list[Term]:
    if term.op != "matmul" or len(term.args[0].shape) != 2:
        return [term]
    return [factor for arg in term.args for factor in _factors(arg)]


def _product(factors: Sequence[Term]) -> Term:
    return reduce(lambda left, right: make("matmul", left, right), factors)
