"""Substitution that never captures a variable, nor a random quantity."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace as changed
from functools import lru_cache
from itertools import count

from proofs_check.errors import InputError
from proofs_check.terms.build import fits, make, rebuild, var
from proofs_check.terms.printer import show_sort
from proofs_check.terms.tree import NAMED, OVER_OUTCOMES, Sort, Term, subterms


def fresh(name: str, sort: Sort, *avoid: Term) -> Term:
    """A variable whose name is free in none of `avoid`."""
    taken = {variable.name for term in avoid for variable in term.free}
    candidates = (f"{name}{k or ''}" for k in count())
    return var(next(candidate for candidate in candidates if candidate not in taken), sort)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Put `values` for free variables, all at once. A Lambda put for a function is applied."""
    for variable, value in values.items():
        if not fits(value, substitute_sort(variable.sort, values)):
            raise InputError(f"`{value}` cannot stand for `{variable}`, which is {show_sort(variable.sort)}")
    return _substitute(term, values, {})


def substitute_sort(sort: Sort, values: Mapping[Term, Term]) -> Sort:
    if not sort.terms:
        return sort
    return changed(
        sort,
        shape=tuple(_substitute(size, values, {}) for size in sort.shape),
        parameters=tuple(_substitute(parameter, values, {}) for parameter in sort.parameters),
        arguments=tuple(substitute_sort(argument, values) for argument in sort.arguments),
        result=sort.result and substitute_sort(sort.result, values),
    )


def _substitute(term: Term, values: Mapping[Term, Term], done: dict[Term, Term]) -> Term:
    if term in done:
        return done[term]
    if term.free.isdisjoint(values):
        return term
    if term.op == "var":
        return values[term] if term in values else var(term.name, substitute_sort(term.sort, values))
    if term.op in OVER_OUTCOMES:
        for variable in term.free.intersection(values):
            if values[variable].random and not variable.random:
                raise InputError(
                    f"`{variable}` is fixed inside `{term}`, so it cannot be `{values[variable]}`"
                )
    if term.bound:
        result = _substitute_under_binder(term, values, done)
    else:
        args = [arg if arg.op == "number" else _substitute(arg, values, done) for arg in term.args]
        applied = term.op in ("apply", "index") and args[0].op == "lambda"
        result = instance(args[0], *args[1:]) if applied else rebuild(term, args)
    done[term] = result
    return result


def _substitute_under_binder(term: Term, values: Mapping[Term, Term], done: dict[Term, Term]) -> Term:
    body = term.args[0]
    inner = {key: value for key, value in values.items() if key in body.free and key not in term.bound}
    incoming = {variable.name for value in inner.values() for variable in value.free}
    bound: list[Term] = []
    for old in term.bound:
        sort = substitute_sort(old.sort, values)
        if old.name in incoming:
            inner[old] = fresh(old.name, sort, body, *inner.values(), *term.bound, *bound)
        elif sort != old.sort:
            inner[old] = var(old.name, sort)
        bound.append(inner.get(old, old))
    rest = [_substitute(arg, values, done) for arg in term.args[1:]]
    return make(term.op, _substitute(body, inner, {}), *rest, bound=tuple(bound), name=term.name)


@lru_cache(maxsize=1 << 13)
def instance(binder: Term, *values: Term) -> Term:
    """The body of a binder at these values of its variables."""
    if len(values) != len(binder.bound):
        raise InputError(f"`{binder}` takes {len(binder.bound)} argument(s), not {len(values)}")
    return substitute(binder.args[0], dict(zip(binder.bound, values, strict=True)))


def reads_entries(value: Term) -> bool:
    """A function of an array depends on the entries within its sizes, so Lambda(u, u[0]) is none."""
    functions = (f for f in subterms(value) if f.op == "lambda" and any(x.shape for x in f.bound))
    return any(part.op == "index" and part.args[0].shape for part in subterms(*functions))


def replace(term: Term, images: Mapping[Term, Term], *, within_expectations: bool = True) -> Term:
    """Put each image for every occurrence of its key that means what the key means outside."""
    done: dict[Term, Term] = dict(images)

    def visit(node: Term) -> Term:
        if node not in done:
            if not node.args or (node.op in OVER_OUTCOMES and not within_expectations):
                return node
            if node.bound:
                node_apart = renamed_apart(node, (*images, *images.values()))
                done[node] = rebuild(node_apart, map(visit, node_apart.args))
            else:
                done[node] = rebuild(node, map(visit, node.args))
        return done[node]

    return visit(term)


def renamed_apart(binder: Term, others: Iterable[Term]) -> Term:
    """The same binder, binding no name that is free in `others`."""
    avoid = tuple(others)
    taken = {variable.name for term in avoid for variable in term.free}
    if all(old.name not in taken for old in binder.bound):
        return binder
    bound: list[Term] = []
    for old in binder.bound:
        bound.append(fresh(old.name, old.sort, binder.args[0], *avoid, *binder.bound, *bound))
    return make(binder.op, instance(binder, *bound), *binder.args[1:], bound=tuple(bound), name=binder.name)


@lru_cache(maxsize=1 << 14)
def expand(term: Term) -> Term:
    """The term with every definition and notation replaced by its meaning."""
    if term.op in NAMED:
        return expand(term.args[0])
    return rebuild(term, map(expand, term.args))


def leading_variables(formula: Term) -> list[Term]:
    """Those of the ForAlls without limits that it starts with."""
    is_general = formula.op == "forall" and not formula.args[1:]
    return [*formula.bound, *leading_variables(formula.args[0])] if is_general else []
