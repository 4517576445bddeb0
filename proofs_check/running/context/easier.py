"""Claims that imply a step's own, and whose proofs are found sooner."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs_check.claims.claim import Claim
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.operators import WEAKENED
from proofs_check.running.context.abstraction import Abstraction
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, substitute
from proofs_check.terms.build import bind, make, rebuild
from proofs_check.terms.tree import INTEGER, Term, subterms


def easier_forms(claim: Claim) -> Iterator[Claim]:
    """The last is the claim itself."""
    termwise = _termwise(claim)
    for form in filter(None, (termwise, _with_totals(claim), claim)):
        abstract = Abstraction()
        general = replace(
            form, statement=abstract(form.statement), hypotheses=tuple(map(abstract, form.hypotheses))
        )
        yield from [general] * bool(abstract.unknowns)
        yield from [form] * (form is not claim and (form is termwise or not abstract.unknowns))
    yield claim


def _with_totals(claim: Claim) -> Claim | None:
    """Each hypothesis that compares at every index of a range is summed over it."""

    def total(formula: Term) -> Term:
        if formula.op != "forall" or len(formula.args) != 3 or formula.args[0].op not in WEAKENED:
            return formula
        relation, *limits = formula.args
        sums = (bind("sum", formula.bound[0], side, *limits) for side in relation.args)
        return make(WEAKENED[relation.op], *sums) if is_comparison(relation) else formula

    totals = tuple(map(total, claim.hypotheses))
    return replace(claim, hypotheses=totals) if totals != claim.hypotheses else None


def _termwise(claim: Claim) -> Claim | None:
    """A comparison of sums over one range follows from that of their terms at any one index."""
    statement = claim.statement
    first = next((part for side in statement.args for part in _outer_sums(side)), None)
    if (
        not first
        or statement.op not in ("le", "ge", "eq")
        or not is_comparison(statement)
        or statement.random
    ):
        return None
    low, high = limits = first.args[1:]
    if Ranges(filter(is_comparison, claim.hypotheses)).shows(build.le(low, high)) is None:
        return None
    k = fresh("k", INTEGER, *subterms(statement, *claim.hypotheses))

    def at_k(binder: Term) -> Term:
        return substitute(binder.args[0], {binder.bound[0]: k})

    def share(term: Term) -> Term:
        """What sums to the term over the range."""
        if term.op == "sum" and term.args[1:] == limits:
            return at_k(term)
        places = [place for place, arg in enumerate(term.args) if any(_outer_sums(arg))]
        if term.op in ("add", "neg"):
            return rebuild(term, map(share, term.args))
        if places and (term.op == "mul" or (term.op, places[0]) == ("div", 0)):
            return rebuild(
                term, (share(arg) if place == places[0] else arg for place, arg in enumerate(term.args))
            )
        return build.div(term, build.add(build.sub(high, low), 1))

    ranged = (at_k(it) if it.op == "forall" and it.args[1:] == limits else it for it in claim.hypotheses)
    hypotheses = (*ranged, build.le(low, k), build.le(k, high))
    return replace(claim, statement=rebuild(statement, map(share, statement.args)), hypotheses=hypotheses)


def _outer_sums(term: Term) -> Iterator[Term]:
    if term.op == "sum":
        yield term
    elif term.op in ("add", "neg", "mul", "div"):
        yield from (part for arg in term.args for part in _outer_sums(arg))
