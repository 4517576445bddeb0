"""A step with one mean, as a claim about random variables. The library's inequalities then apply to it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from proofs_check.errors import InputError
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.manuscript.discourse.mentions import LISTED
from proofs_check.running.context.means.distributions import NamedLaw, law_in, proxy_in
from proofs_check.running.context.means.ingredients import Ingredient, general_in, leaves
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    is_named,
    mapped,
    mean_in,
    means_of,
    relation_in,
    within,
)
from proofs_check.running.context.means.readings import Reduction, situation_with
from proofs_check.running.context.means.spot import Basis
from proofs_check.running.context.means.text import Text
from proofs_check.terms.build import make, sub, var
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Sort, Term, subterms

_TYPES = {"N": "normal", "Ber": "bernoulli", "Rad": "rademacher", "Uniform": "uniform"}


def by_variables(text: Text) -> Reduction | None:
    means = {mean for mean, _ in means_of(text.goal)}
    if len(means) != 1:
        return None
    (mean,) = means
    if mean.time or mean.form not in ("", "over") or text.is_pointwise(text.goal):
        return None
    has_tails = any(it.op in ("exp", "if") for _, value in means_of(text.goal) for it in subterms(value))
    if not (text.notions or has_tails):
        return None
    weighing = text.randomness.under(mean)
    moving = {it.symbol for it in text.randomness.leaves if not weighing.holds(Ingredient(it.symbol), mean)}
    moving -= {x for it in text.known for x in general_in(it.formula)} - text.goal.free
    # No type has a random function or index.
    unfit = {x for x in moving if x.is_integer or _values_of(x).kind not in ("real", "vector", "matrix")}
    laws = _laws(text, moving - unfit, mean)
    typed = {
        x: var(x.name, replace(x.sort, law=_type_of(law), parameters=law.parameters))
        if (law := laws.get(x))
        # A variable of a given law would be independent of a `random` one.
        else var(x.name, replace(x.sort, law="measurable" if laws else "random"))
        for x in moving - unfit
    }

    def visit(term: Term) -> Term:
        own = mean_in(term)
        if term in unfit or own not in (None, mean):
            raise InputError("it is no formula of random variables")
        if own and not (value := visit(term.args[1])).random:
            raise InputError("nothing in this mean is random")
        if own:
            return (
                notation("Probability", value.args[1])
                if is_named(value, "Indicator")
                else make("expectation", value)
            )
        if not typed.keys().isdisjoint(term.bound):
            raise InputError("it is about every random variable")
        return typed.get(term) or mapped(term, visit)

    known, basis, left_out = list[Known](), Basis(), [*text.known, *text.notions]
    for premise in (*text.known, *text.notions):
        with suppress(InputError):
            if formula := _of_variables(
                text, premise, visit(premise.formula) if premise in text.known else None, typed
            ):
                is_implied = any(
                    premise.source.key == it.source.key for it in text.notions
                ) and not formula.free.isdisjoint(typed[x] for x in laws)
                known += [premise._replace(formula=formula)] * (not is_implied)
                left_out.remove(premise)
    statement = visit(text.goal)
    basis.hold(text, mean, text.goal)
    for _, value in means_of(text.goal):
        basis.hold(text, mean, value)
    basis.premises += (it for it in text.notions if not it.formula.free.isdisjoint(laws))
    situation = situation_with(text, statement, known, *typed.values())
    moments = [f"{x.name} is random with finite moments" for x in typed if not laws and x in text.goal.free]
    situation = replace(situation, supposed=(*situation.supposed, *sorted(moments)))
    # The step may speak of a list's members by indices that nothing is seen to keep within it.
    listed = (it for it in text.known if it.formula.op == "forall" and it.formula.bound[0].name == LISTED)
    left_out += (it for it in listed if not _integers(it.formula) <= statement.free)
    own = moving & text.randomness.made_of(text.goal)
    for lost in (it for it in left_out if it not in basis.premises):
        # The law of another variable, or that it is a copy, says nothing of the step's own.
        said = relation_in(lost.formula).args
        is_aside = lost in text.notions and (said[0].name == "random" or own.isdisjoint(said[1].free))
        if not (is_aside or lost.formula.free.isdisjoint(moving)):
            situation = replace(situation, caveats=(*situation.caveats, f"`{lost.source.text}` was left out"))
    return Reduction(text, situation, basis, is_exact=True, is_model=True)


def _integers(term: Term) -> set[Term]:
    return {x for x in term.free if x.is_integer}


def _type_of(law: NamedLaw) -> str:
    return _TYPES.get(law.family.names.partition("|")[0], "")


def _values_of(symbol: Term) -> Sort:
    sort = symbol.sort
    while sort.kind == "sequence" and sort.result:
        sort = sort.result
    return sort


def _of_variables(text: Text, premise: Known, formula: Term | None, typed: dict[Term, Term]) -> Term | None:
    said = relation_in(premise.formula)
    if formula is None and (proxy := proxy_in(said)) and _is_member(said.args[1], typed):
        x = _member(said.args[1], typed)
        centred = sub(x, make("expectation", x))
        return (
            within(premise.formula, lambda _: make("subgaussian", centred, proxy))
            if typed.keys().isdisjoint(proxy.free)
            else None
        )
    if formula is None:
        name, (first, *others) = said.args[0].name, said.args[1:]
        if name not in ("independent", "iid") or not all(_is_member(it, typed) for it in said.args[1:]):
            return None
        if not others:
            is_family = first.op == "index" and first.args[0].op == first.args[1].op == "var"
            is_plain = all(x.is_integer for x in premise.formula.free - said.free)
            return make(name, typed[first.args[0]]) if is_family and is_plain else None
        return within(
            premise.formula, lambda _: make("independent", *(_member(it, typed) for it in said.args[1:]))
        )
    if not formula.random and not (premise.formula is not formula and relation_in(formula).random):
        return formula
    if not text.is_sure(premise.source):
        return None
    sure = within(formula, lambda it: make("surely", it))
    return None if sure.random else sure


def _is_member(term: Term, typed: dict[Term, Term]) -> bool:
    return term in typed or (term.op == "index" and _is_member(term.args[0], typed))


def _member(term: Term, typed: dict[Term, Term]) -> Term:
    return typed.get(term) or make("index", _member(term.args[0], typed), *term.args[1:])


def _laws(text: Text, moving: set[Term], mean: Averaging) -> dict[Term, NamedLaw]:
    """A type's law brings independence with it, so one symbol at most gets one."""
    given = [it for it in text.notions if it.source.standing is Standing.GIVEN]
    said = [relation_in(it.formula) for it in given]
    families = {
        x
        for it in said
        if it.args[0].name in ("independent", "iid") and len(it.args) == 2
        for x in it.args[1].free
    }
    for premise, law in ((it, law_in(relation_in(it.formula))) for it in given):
        symbol = law and next(leaves(law.subject)).symbol
        if not (law and symbol in moving and symbol) or not _type_of(law) or law.is_of_vectors:
            continue
        general = general_in(premise.formula)
        is_alike = all(
            it.free.isdisjoint({*general, *moving, *law.subject.free}) and not has_means(it)
            for it in law.parameters
        )
        is_whole = (
            premise.formula is relation_in(premise.formula)
            if symbol is law.subject
            else bool(general & law.subject.free) and symbol in families
        )
        if is_alike and is_whole:
            return {symbol: law}
    return {}
