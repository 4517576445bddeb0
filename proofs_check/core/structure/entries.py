"""Vectors and matrices, entry by entry."""

from __future__ import annotations

from functools import lru_cache

from proofs_check.terms.binding import fresh, instance, renamed_apart
from proofs_check.terms.build import bind, eq, make, mul, negation, power, rebuild
from proofs_check.terms.tree import INTEGER, Term


@lru_cache(maxsize=1 << 14)
def lower(term: Term) -> Term:
    """The same value with no operation on arrays, but for those that `entry` must leave whole."""
    op, args = term.op, term.args
    if not args:
        return term
    if term.shape:
        indices = _indices(term.shape, term)
        return make("array", entry(term, *indices), *term.shape, bound=indices)
    if op == "index" and args[0].shape:
        return entry(args[0], *map(lower, args[1:]))
    if op in ("dot", "matmul"):
        return _contracted(args[0], args[1], (), ())
    if op == "trace":
        k = fresh("k", INTEGER, term)
        return bind("sum", k, entry(args[0], k, k), 1, args[0].shape[0])
    if squared := norm_squared(term):
        return lower(squared)
    shape = max((arg.shape for arg in args), key=len)
    if args[0].shape and op == "measurable_in":
        indices = _indices(shape, term)
        formula = make(op, entry(args[0], *indices), lower(args[1]))
        for index, size in zip(indices[::-1], shape[::-1], strict=True):
            formula = bind("forall", index, formula, 1, size)
        return formula
    if shape and op in ("eq", "ne", "integrable", "gaussian"):
        indices = _indices(shape, term)
        entries = [entry(arg, *indices) for arg in args]
        formula = eq(*entries) if op == "ne" else make(op, *entries)
        for index, size in zip(indices[::-1], shape[::-1], strict=True):
            formula = bind("forall", index, formula, 1, size)
        return negation(formula) if op == "ne" else formula
    return rebuild(term, map(lower, args))


def norm_squared(term: Term) -> Term | None:
    """An even power of norm(u), as a power of dot(u, u)."""
    if term.op != "pow" or term.args[0].op != "sqrt" or term.args[1].op != "number":
        return None
    inner, half = term.args[0].args[0], term.args[1].value / 2
    if inner.op != "dot" or inner.args[0] is not inner.args[1] or half.denominator != 1 or half < 1:
        return None
    return inner if half == 1 else power(inner, half)


def entry(term: Term, *indices: Term) -> Term:
    """An entry of an array. A scalar stands for all its entries alike."""
    op, args = term.op, term.args
    if not term.shape:
        return lower(term)
    if op in ("var", "iterate"):
        return make("index", term, *indices)
    if op in ("index", "apply", "grad", "project", "inverse"):
        return make("index", rebuild(term, map(lower, args)), *indices)
    if op == "array":
        return lower(instance(term, *indices))
    if op == "transpose":
        return entry(args[0], *indices[::-1])
    if op == "matmul":
        rows = len(args[0].shape) - 1
        return _contracted(args[0], args[1], indices[:rows], indices[rows:])
    if op in ("expectation", "conditional") and any(index.random for index in indices):
        return make("index", lower(term), *indices)
    term = renamed_apart(term, indices)
    return rebuild(term, (entry(arg, *indices) for arg in term.args))


def _contracted(left: Term, right: Term, before: tuple[Term, ...], after: tuple[Term, ...]) -> Term:
    k = fresh("k", INTEGER, left, right, *before, *after)
    return bind("sum", k, mul(entry(left, *before, k), entry(right, k, *after)), 1, right.shape[0])


def _indices(shape: tuple[Term, ...], term: Term) -> tuple[Term, ...]:
    return tuple(fresh(name, INTEGER, term) for name in "ij"[: len(shape)])
