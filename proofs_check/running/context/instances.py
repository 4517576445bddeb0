"""A premise at the values that a step speaks of. Each formula made here follows from its premise."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from proofs_check.core.scalar.linear import linear_form
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.errors import InputError
from proofs_check.provers.scalar.reading import linear_term
from proofs_check.terms.binding import renamed_apart, substitute
from proofs_check.terms.build import (
    bind,
    conjunction,
    conjuncts,
    fits,
    implies,
    le,
    make,
    number,
    rebuild,
    sub,
    var,
)
from proofs_check.terms.tree import INTEGER, NAMED, Term, subterms

MAX_VALUES = 6
MAX_INSTANCES = 24
ANY_INDEX = var("k'", INTEGER)
UNKNOWNS = ("index", "apply", "grad")
_ATOMS = (*UNKNOWNS, "expectation")

#: An index, with the limits between which it runs.
Span = tuple[Term, Term, Term]


class Occurrence(NamedTuple):
    term: Term
    #: The sums and products that it stands under, outermost first.
    spans: tuple[Span, ...]


def parts_of(term: Term) -> tuple[Term, ...]:
    """Its operands as they were written."""
    return (
        term.args[1:]
        if term.op in NAMED and term.name != "Probability" and term.op != "defined"
        else term.args
    )


def occurrences(formulas: Iterable[Term], fixed: Sequence[Term]) -> list[Occurrence]:
    """`fixed` has the variables that no index may be named like."""
    found: dict[Occurrence, None] = {}

    def visit(term: Term, spans: tuple[Span, ...]) -> None:
        used = tuple(
            span
            for k, span in enumerate(spans)
            if span[0] in term.free or _bounds_later(span, spans[k:], term)
        )
        if Occurrence(term, used) in found or len(found) > 2_000:
            return
        found[Occurrence(term, used)] = None
        if not term.bound:
            for part in parts_of(term):
                visit(part, spans)
        elif len(term.args) == 3 and len(term.bound) == 1:
            apart = renamed_apart(term, (*fixed, *(span[0] for span in spans)))
            visit(apart.args[0], (*spans, (apart.bound[0], *apart.args[1:])))  # type: ignore[arg-type]

    for formula in formulas:
        visit(formula, ())
    return list(found)


def _bounds_later(span: Span, later: Sequence[Span], term: Term) -> bool:
    return any(index in term.free and span[0] in low.free | high.free for index, low, high in later)


@lru_cache(maxsize=1 << 12)
def with_plain_indices(term: Term) -> Term:
    """`x[t]` for `x[(t - 1) + 1]`."""
    args = list(map(with_plain_indices, term.args))
    if term.op == "index":
        args[1:] = map(plain_index, args[1:])
    return rebuild(term, args)


def plain_index(index: Term) -> Term:
    parts, constant = linear_form(index)
    plain = linear_term(
        (dict(sorted(parts.items(), key=lambda item: str(item[0]))), max(constant, 0 * constant))
    )
    plain = plain if constant >= 0 else sub(plain, -constant) if parts else number(constant)
    return plain if plain.is_integer else index


@lru_cache(maxsize=1 << 12)
def atoms_of(formula: Term) -> frozenset[str]:
    """The unknown quantities in it, told apart by their text, with any index of a sum as `k`."""
    found = set()
    for term, spans in occurrences([with_plain_indices(formula)], ()):
        if term.op in UNKNOWNS or (term.op == "var" and not term.is_integer and not term.sort.result):
            found.add(str(substitute(term, {span[0]: ANY_INDEX for span in spans})))
    return frozenset(found)


def instances_of(premise: Term, present: list[Occurrence], bounds: tuple[Term, ...]) -> Iterator[Term]:
    """`bounds` are known, and settle the conditions that they can."""
    general, body = list[Term](), _prenex(premise)
    while body.op == "forall" and len(body.args) == 1:
        body = renamed_apart(body, (*(it.term for it in present), *general))
        general.append(body.bound[0])
        body = body.args[0]
    values: dict[Term, dict[Occurrence, None]] = defaultdict(dict)
    patterns = [
        it.term
        for it in occurrences([body], general)
        if it.term.args and not it.term.free.isdisjoint(general)
    ]
    sides = body.args[-1].args if body.op == "implies" else body.args
    for pattern in (pattern for pattern in patterns if pattern.op in _ATOMS or pattern in sides):
        for term, spans in present:
            for variable, value in _matches(pattern, term, general):
                if value.free.isdisjoint(general) and fits(value, variable.sort) and not value.random:
                    values[variable][
                        Occurrence(
                            value,
                            tuple(s for s in spans if s[0] in value.free or _bounds_later(s, spans, value)),
                        )
                    ] = None
    for variable in general:
        name = variable.name.rstrip("0123456789")
        alike = (
            it
            for it in present
            if it.term.op == "var" and it.term.name == name and it.term.sort == variable.sort
        )
        values[variable] |= dict.fromkeys(alike) if not values[variable] else {}
    unknown = [x for x in general if not x.is_integer]
    for variable in (x for x in unknown if len(x.shape) == 1):
        is_rival = len(unknown) == 1 and (body.args[-1] if body.op == "implies" else body).op in ("le", "ge")
        values[variable] = _with_named_points(variable, values[variable], body, present, is_rival=is_rival)
    horizons = {
        x for term in subterms(body) if term.op == "sum" for x in term.args[2].free if x.name.isupper()
    }
    for chosen in islice(product(*(list(values[x])[:MAX_VALUES] for x in general)), 4 * MAX_INSTANCES):
        points = [it.term for it in chosen if not it.term.is_integer]
        # A bound for every horizon is not wanted at each index of a sum.
        is_nested = any(it.spans and x in horizons for x, it in zip(general, chosen, strict=True))
        if len(set(points)) < len(points) or is_nested:
            continue
        try:
            formula = with_plain_indices(
                substitute(body, {x: it.term for x, it in zip(general, chosen, strict=True)})
            )
        except InputError:
            continue
        spans = tuple(dict.fromkeys(span for it in chosen for span in it.spans))
        if len({span[0] for span in spans}) == len(spans) and (found := _settled(formula, spans, bounds)):
            yield found


def _with_named_points(
    variable: Term, found: dict[Occurrence, None], body: Term, present: list[Occurrence], *, is_rival: bool
) -> dict[Occurrence, None]:
    """Any named point may be a minimiser's rival, or a member of a set. Their difference is seldom one."""
    guards = conjuncts(body.args[0]) if body.op == "implies" else ()
    is_member = any(
        it.op == "apply" and it.args[0].name == "member" and it.args[1] is variable for it in guards
    )
    kept = [it for it in found if not (is_member and it.term.op in ("add", "neg"))]
    named = (it for it in present if it.term.op in ("var", "index") and fits(it.term, variable.sort))
    others = [it for it in named if it.term.shape and not it.term.random] if is_member or is_rival else []
    return dict.fromkeys((*kept, *others))


@lru_cache(maxsize=1 << 10)
def _prenex(formula: Term) -> Term:
    """With each "for all" that follows a condition put before it. No point could meet one that is left."""
    if formula.op == "forall" and len(formula.args) == 1:
        return rebuild(formula, [_prenex(formula.args[0])])
    inner = _prenex(formula.args[1]) if formula.op == "implies" else formula
    if inner is formula or inner.op != "forall" or len(inner.args) > 1:
        return formula
    inner = renamed_apart(inner, formula.args[:1])
    *guards, body = inner.args[0].args if inner.args[0].op == "implies" else inner.args
    return rebuild(inner, [_prenex(implies(conjunction(formula.args[0], *guards), body))])


def _settled(formula: Term, spans: tuple[Span, ...], bounds: tuple[Term, ...]) -> Term | None:
    if formula.op == "implies":
        known = Ranges((*bounds, *(side for k, low, high in spans for side in (le(low, k), le(k, high)))))
        guards = [guard for guard in conjuncts(formula.args[0]) if known.shows(guard) is None]
        if any(known.shows(guard, False) is not None for guard in guards):
            return None
        formula = implies(conjunction(*guards), formula.args[1])
    for index, low, high in reversed(spans):
        formula = bind("forall", index, formula, low, high)
    return formula


def _matches(pattern: Term, term: Term, general: list[Term]) -> Iterator[tuple[Term, Term]]:
    """Values that make a part of the pattern the same as that part of the term."""
    if pattern in general:
        yield pattern, term
    elif pattern.is_integer and term.is_integer and pattern.op == "add":
        own = [x for x in general if linear_form(pattern)[0].get(x) == 1]
        if len(own) == 1:
            yield own[0], plain_index(sub(term, sub(pattern, own[0])))
    elif (pattern.op, pattern.name, len(pattern.args)) == (
        term.op,
        term.name,
        len(term.args),
    ) and not pattern.bound:
        if pattern.op not in _ATOMS or _family(pattern) is _family(term):
            for part, other in zip(parts_of(pattern), parts_of(term), strict=True):
                yield from _matches(part, other, general) if not part.free.isdisjoint(general) else ()
    elif pattern.op in ("apply", "grad") and term.op in ("apply", "grad") and pattern.args[0] is term.args[0]:
        yield from _matches(pattern.args[1], term.args[1], general)


def _family(atom: Term) -> Term | None:
    while atom.op in ("index", "apply", "grad"):
        atom = atom.args[0]
    return None if atom.args else atom


def definition_in(premise: Term, bounds: Sequence[Term] = ()) -> tuple[Term, Term] | None:
    """The variable that it defines outright, and its value. `bounds` are known."""
    general, body = list[Term](), premise
    while (body.op == "forall" and len(body.args) == 1) or body.op in ("implies", "surely"):
        for guard in conjuncts(body.args[0]) if body.op == "implies" else ():
            if guard not in bounds or not guard.free.isdisjoint(general):
                return None
        general += body.bound
        body = body.args[body.op == "implies"]
    if body.op != "eq":
        return None
    head, value = body.args
    while head.op in ("index", "apply") and not head.args[0].shape:
        parameters = head.args[1:]
        if not set(parameters) <= set(general) or len(set(parameters)) < len(parameters):
            return None
        general = [x for x in general if x not in parameters]
        head, value = head.args[0], make("lambda", value, bound=parameters)
    is_whole = head.op == "var" and not general and head not in value.free
    return (
        (head, value) if is_whole and fits(value, head.sort) and (head.random or not value.random) else None
    )


def up_to(premise: Term, last: Term, first: int) -> Term | None:
    """For the indices from `first` to `last` only. None if it is about all values of something else."""
    if premise.op != "forall" or len(premise.args) > 1:
        return premise
    apart = renamed_apart(premise, [last])
    body = up_to(apart.args[0], last, first) if apart.bound[0].is_integer else None
    return body and bind("forall", apart.bound[0], body, first, last)
