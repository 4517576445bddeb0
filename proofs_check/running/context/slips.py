"""The small changes that undo the slips which authors make."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from proofs_check.claims.sites import Site, constant_at, literal, sites
from proofs_check.operators import MIRRORED, RELATIONS
from proofs_check.running.context.instances import plain_index
from proofs_check.terms import build
from proofs_check.terms.build import make
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term, subterms, variables

MAX_SLIPS = 500
_LIMITED = ("sum", "product")


class Slip(NamedTuple):
    description: str
    statement: Term


def slips_in(statement: Term, scope: Scope, uninterpreted: Collection[str]) -> list[Slip]:
    """Those on the right first, since that is what a step works out. None of them drops a term."""
    places = sorted(sites(statement, scope), key=lambda site: site.is_given)[1:]
    places = [site for site in places if not _is_under(site, uninterpreted)]
    symbols = [x for x in variables(statement) if x.sort.is_scalar and not x.random]
    indices = [
        *{k: None for term in subterms(statement) for k in term.bound if k.is_integer},
        *(x for x in symbols if x.is_integer),
    ]
    found: dict[Term, Slip] = {}
    for kind in (
        _signs,
        _constants,
        _powers,
        lambda site: _indices(site, indices),
        lambda site: _factors(site, symbols),
    ):
        for site in (site for site in places if site.term.sort.is_scalar or site.term.shape):
            for description, new in kind(site):
                if (whole := site.holding(new)) and whole.free <= statement.free:
                    found.setdefault(whole, Slip(description, whole))
    return [slip for slip in found.values() if slip.statement is not statement][:MAX_SLIPS]


def reversal_of(statement: Term) -> Iterator[Slip]:
    if statement.op in RELATIONS and MIRRORED[statement.op] != statement.op:
        yield Slip("the inequality goes the other way", make(MIRRORED[statement.op], *statement.args))


def _is_under(site: Site, operators: Collection[str]) -> bool:
    """An edit can make two arguments alike, though the operator's own laws may already equate them."""
    above = site.parent
    if above is None:
        return False
    return (above.term.op == "apply" and above.term.args[0].name in operators) or _is_under(above, operators)


def _counts(site: Site) -> bool:
    """Whether it is, or stands in, a subscript or a limit of a sum."""
    while site.parent:
        if site.context.op in ("index", *_LIMITED) and site.position > 0:
            return True
        site = site.parent
    return False


def _is_term(site: Site) -> bool:
    """A side, a summand, or the argument of a function."""
    around = site.context.op
    subtracted = around == "neg" and site.parent is not None
    return not _counts(site) and (
        subtracted
        or around in (*RELATIONS, "add", "exp", "log", "sqrt")
        or (around in _LIMITED and not site.position)
    )


def _signs(site: Site) -> Iterator[tuple[str, Term]]:
    term = site.term
    # Turned round, a whole side of an inequality or of an event makes almost anything true.
    is_side = site.context.op in RELATIONS and site.context.op != "eq"
    if _is_term(site) and site.context.op != "neg" and not is_side and term is not build.ZERO:
        inner = term.args[0] if term.op == "neg" else term
        yield f"the sign of {inner} is wrong", inner if term.op == "neg" else build.neg(term)
    elif (
        term.op == "add"
        and len(term.args) == 2
        and term.args[1].op == "neg"
        and not (is_side or _counts(site))
    ):
        turned = build.sub(term.args[1].args[0], term.args[0])
        yield f"{term} should be {turned}", turned


def _constants(site: Site) -> Iterator[tuple[str, Term]]:
    value = constant_at(site)
    if value is not None and not _counts(site):
        others = (
            (value + 1, value - 1)
            if site.is_exponent or not value
            else (2 * value, value / 2, value + 1, value - 1, 4 * value, value / 4)
        )
        yield from ((f"{site.term} should be {other}", literal(other)) for other in others if other)


def _powers(site: Site) -> Iterator[tuple[str, Term]]:
    term, around = site.term, site.context.op
    if not term.sort.is_scalar or _counts(site) or site.is_exponent or not term.free:
        return
    if term.op == "sqrt":
        yield f"the root in {term} does not belong there", term.args[0]
    elif term.op not in ("pow", "mul", "div", "neg") and around != "pow":
        yield f"{term} should be squared", build.power(term, 2)
        yield f"{term} should be under a root", make("sqrt", term)


def _indices(site: Site, indices: list[Term]) -> Iterator[tuple[str, Term]]:
    term, around = site.term, site.context
    if around.op in ("index", *_LIMITED) and site.position > 0:
        where = around if around.op == "index" else f"the {around.op}'s limits"
        others = [
            build.add(term, 1),
            build.sub(term, 1),
            *(k for k in indices if k is not term and term.op == "var"),
        ]
        yield from ((f"{term} should be {plain_index(other)} in {where}", other) for other in others)


def _factors(site: Site, symbols: list[Term]) -> Iterator[tuple[str, Term]]:
    term = site.term
    if _is_term(site) and term.op != "neg" and term is not build.ZERO:
        for factor in (build.number(2), make("sqrt", 2), *symbols[:6]):
            yield f"a factor {factor} is missing from {term}", build.mul(factor, term)
            # To cancel a factor is to suppose that it is 1, as the text may well have said.
            if factor not in term.free or (factor.is_integer and term.op == "sum"):
                yield f"{term} should be divided by {factor}", build.div(term, factor)
