"""Reading an author's hints, for the provers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from proofs_check.claims.claim import Claim
from proofs_check.claims.hints import Hint
from proofs_check.claims.outcomes import surely
from proofs_check.claims.section import blaming
from proofs_check.core.assertion import Citation
from proofs_check.core.citations import value_of, values_for
from proofs_check.core.facts import schema_of
from proofs_check.core.obligation import obligation_of
from proofs_check.core.schema import with_domains
from proofs_check.errors import InputError
from proofs_check.library import FACTS
from proofs_check.provers.advice import Advice
from proofs_check.terms.binding import expand, leading_variables
from proofs_check.terms.build import conjuncts, fits
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse, parse_formula
from proofs_check.terms.printer import show_sort
from proofs_check.terms.scope import Scope
from proofs_check.terms.spelling import plain_name
from proofs_check.terms.tree import Term


def advice_for(claim: Claim, cited: Sequence[Claim]) -> dict[str, tuple[Advice, ...]]:
    """For the goals "holds" and "defined". Bad citations and hints raise InputError, with their place."""
    with blaming(claim.source, claim.id):
        owed = obligation_of(claim, cited)
        # Definedness seldom needs the cited lines or the hints, and they slow its proof tenfold.
        unaided = [Advice("without", tuple(map(expand, owed.lemmas)))] if owed.lemmas or claim.hints else []
        return {
            "holds": advice_of(
                claim.hints, claim.scope, lambda term: expand(owed.hide(term)), claim.hypotheses
            ),
            "defined": (*unaided, *advice_of(claim.hints, claim.scope, expand, claim.hypotheses)),
        }


def advice_of(
    hints: Sequence[Hint], scope: Scope, prepare: Callable[[Term], Term], hypotheses: Sequence[Term] = ()
) -> tuple[Advice, ...]:
    """`prepare` does to each formula what was done to the goal."""
    advice = []
    for hint in hints:
        read = Advice(hint.kind, by=advice_of(hint.by, scope, prepare, hypotheses))
        if hint.fact and hint.kind == "instantiate":
            advice.append(_instance(hint.fact, scope, prepare, hypotheses))
        elif hint.fact:
            advice.append(_use(hint.fact, scope, prepare))
        elif hint.kind == "focus":
            kept = [surely(parse_formula(text, scope)) for text in hint.formulas]
            advice.append(replace(read, terms=_aside(hypotheses, kept, prepare)))
        elif hint.kind == "substitution":
            name, expression = str(hint.formulas[0]), parse(hint.formulas[1], scope)
            scope = declare(scope, {name: "real"})
            advice.append(replace(read, terms=(parse(name, scope), prepare(expression))))
        elif hint.kind == "induction":
            variable, start = (parse(text, scope) for text in hint.formulas)
            if variable.op != "var" or not (variable.is_integer and start.is_integer):
                raise InputError("induction needs an integer variable and an integer start")
            advice.append(replace(read, terms=(variable, prepare(start))))
        else:
            formulas = (surely(parse_formula(text, scope)) for text in hint.formulas)
            advice.append(replace(read, terms=tuple(map(prepare, formulas))))
    return tuple(advice)


def _aside(
    hypotheses: Sequence[Term], kept: Sequence[Term], prepare: Callable[[Term], Term]
) -> tuple[Term, ...]:
    def parts(formulas: Sequence[Term]) -> list[Term]:
        return [part for formula in with_domains(formulas) for part in conjuncts(prepare(formula))]

    own, wanted = parts(hypotheses), parts(kept)
    for formula in kept:
        if not set(conjuncts(prepare(formula))) <= set(own):
            raise InputError(f"`focus` keeps hypotheses, and `{formula}` is none")
    return tuple(it for it in own if it.op in ("forall", "surely") and it not in wanted)


def _instance(
    given: Citation, scope: Scope, prepare: Callable[[Term], Term], hypotheses: Sequence[Term]
) -> Advice:
    parts = (part for hypothesis in hypotheses for part in conjuncts(expand(hypothesis)))
    sorts = {x.name: x.sort for part in parts for x in leading_variables(part)}
    values = []
    for name, text in ((plain_name(name), text) for name, text in given.bindings):
        if name not in sorts:
            raise InputError(f"no hypothesis starts with a ForAll over `{name}` that has no limits")
        value = value_of(text, scope, sorts[name])
        if value.random or not fits(value, sorts[name]):
            raise InputError(f"`{name}` needs a value that is {show_sort(sorts[name])}, and not random")
        values.append((name, prepare(value)))
    return Advice("instantiate", arguments=tuple(values))


def _use(citation: Citation, scope: Scope, prepare: Callable[[Term], Term]) -> Advice:
    if citation.id not in FACTS:
        close = get_close_matches(citation.id, FACTS, n=3) or ["see notes/facts.md"]
        raise InputError(f"the library has no fact `{citation.id}` ({', '.join(close)})")
    schema = schema_of(citation.id)
    values, general = values_for(schema, citation, scope, by_name=False)
    schema.at(values, general)  # a value of the wrong type or law is an error in the claim
    named = tuple((variable.name, prepare(value)) for variable, value in values.items())
    return Advice("use", arguments=(citation.id, named, *general))
