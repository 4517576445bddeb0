"""What must be shown for a claim to be proved, refuted or a gap."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from proofs_check.core.assertion import Assertion, Citation
from proofs_check.core.averaging import FUBINI
from proofs_check.core.citations import values_for
from proofs_check.core.domains import sufficient
from proofs_check.core.guards import guarded_parts
from proofs_check.core.schema import Schema, law_conditions, size_conditions, with_domains
from proofs_check.core.sequent import Sequent, require
from proofs_check.errors import InputError
from proofs_check.terms.binding import expand, fresh, substitute
from proofs_check.terms.build import FALSE, add, conjunction, gt, lt, make, mul, ne, rebuild
from proofs_check.terms.tree import REAL, Sort, Term, variables

_Claim = TypeVar("_Claim", bound=Assertion)


@dataclass(frozen=True)
class Obligation:
    """`stated` and `argued` are as written, for evaluation. The others are expanded, for the provers."""

    #: The claim's own hypotheses and its statement. A counterexample to this refutes it.
    stated: Sequent
    #: The cited lines too, with hidden definitions as free variables. A counterexample to this shows a gap.
    argued: Sequent | None
    vacuous: Sequent
    defined: Sequent
    holds: Sequent
    #: In a manuscript the cited lines are all that is known of the symbols, so only the argument can fail.
    argument_only: bool
    #: Where to look for a counterexample first.
    searched: Sequent
    #: The cited lines, and what `holds` does to hidden definitions; hints need both.
    lemmas: tuple[Term, ...]
    hide: Callable[[Term], Term]
    #: What the cited lines rest on, besides the cited claims.
    laws: tuple[str, ...]


def obligation_of(claim: Assertion, cited: Sequence[Assertion]) -> Obligation:
    """`cited` has one claim for each of `claim.cites`. Bad citations raise InputError."""
    require([how.id for how in claim.cites] == [other.id for other in cited], "other claims are cited")
    return _obligation(claim, tuple(cited))


@lru_cache(maxsize=4)
def _obligation(claim: Assertion, cited: tuple[Assertion, ...]) -> Obligation:
    pairs = zip(claim.cites, cited, strict=True)
    uses = [_use(claim, how, other) for how, other in pairs if other.is_formula]
    lines = [schema.at(values, general, plain=True) for schema, values, general in uses]
    lemmas = tuple(schema.at(values, general) for schema, values, general in uses)
    used = variables(claim.statement, *claim.hypotheses, *lemmas)
    own = (*_relevant_sizes(claim, used), *claim.hypotheses)
    context = Sequent((), FALSE).assuming(*with_domains([*own, *law_conditions(used)]))
    domain, hide = sufficient(claim.statement), _Hider(claim, used)
    holds = context.assuming(*lemmas, domain).proving(claim.statement)
    stated = Sequent(tuple(dict.fromkeys(own)), claim.statement)
    argued = stated.assuming(*lines).mapped(hide) if claim.hiding or (claim.fixed and lines) else None
    argument_only = claim.fixed and bool(cited)
    searched = argued if argued and argument_only else stated
    return Obligation(
        stated=stated,
        argued=argued,
        vacuous=context.mapped(expand),
        defined=context.assuming(*lemmas).proving(domain).mapped(expand),
        holds=(holds.mapped(hide) if claim.hiding else holds).mapped(expand),
        argument_only=argument_only,
        searched=searched.assuming(sufficient(searched.goal)) if claim.supposed else searched,
        lemmas=lemmas,
        hide=hide,
        laws=(FUBINI,) * any(schema.is_averaged(values) for schema, values, _ in uses),
    )


def under_provisos(claim: _Claim) -> _Claim:
    formulas = (formula for _, formula in claim.provisos)
    return replace(claim, hypotheses=(*claim.hypotheses, *formulas), provisos=())


def limits_of(claim: Assertion) -> dict[Sequent, Term]:
    """For each O(...), a goal that says that the hypotheses let its variable come closer to its limit."""
    goals = {}
    for term, guards in guarded_parts([claim.statement]):
        if (term.op, term.name) == ("notation", "O"):
            (x,) = term.args[3].free
            given = Sequent((), FALSE).assuming(*with_domains([*claim.hypotheses, *guards])).mapped(expand)
            share = fresh("s", REAL, x, *given.hypotheses)
            closer = (substitute(it, {x: mul(share, x)}) for it in given.hypotheses if x in it.free)
            goals[given.assuming(ne(x, 0), gt(share, 0), lt(share, 1)).proving(conjunction(*closer))] = term
        elif term.op == "rate":
            given = Sequent((), FALSE).assuming(*with_domains([*claim.hypotheses, *guards])).mapped(expand)
            x = next((it for it in given.variables if it.name == term.bound[0].name), term.bound[0])
            step = fresh("s", x.sort, x, *given.hypotheses)
            beyond = (substitute(it, {x: add(x, step)}) for it in given.hypotheses if x in it.free)
            goals[given.assuming(lt(mul(term.args[2], step), 0)).proving(conjunction(*beyond))] = term
    return goals


def _relevant_sizes(claim: Assertion, used: list[Term]) -> list[Term]:
    """The conditions from all declared types, but for those on a size that the claim never mentions."""
    conditions = size_conditions(
        [*claim.scope.variables.values(), *variables(claim.statement, *claim.hypotheses)]
    )
    linked = set(used)
    for _ in conditions:  # With vector(n - m) and vector(m), the condition on m bears on n.
        linked.update(*(condition.free for condition in conditions if not condition.free.isdisjoint(linked)))
    return [condition for condition in conditions if condition.free <= linked]


def _use(
    claim: Assertion, citation: Citation, cited: Assertion
) -> tuple[Schema, dict[Term, Term], tuple[Term, ...]]:
    used = variables(cited.statement, *cited.hypotheses)
    # Its proof may have leaned on any condition that its types give, so all are asked for here.
    sizes = size_conditions(cited.scope.variables.values())
    used += variables(*(size for size in sizes if not _is_lower_bound(size)))
    linked = [size for size in sizes if size.free.issubset(used)]
    schema = Schema((*linked, *cited.hypotheses), cited.statement)
    if claim.fixed:
        return schema, {variable: variable for variable in schema.variables}, ()
    return schema, *values_for(schema, citation, claim.scope)


def _is_lower_bound(condition: Term) -> bool:
    """Such conditions can all be met, and say nothing of other variables."""
    return condition.op in ("ge", "gt") and condition.args[0].op == "var" and not condition.args[1].free


class _Hider:
    """Puts a new variable for each hidden definition. The claim is an instance of what results."""

    def __init__(self, claim: Assertion, used: list[Term]) -> None:
        self.definitions = {name: claim.scope.definitions[name] for name in claim.hiding}
        self.unknowns: dict[str, Term] = {}
        for name, definition in self.definitions.items():
            body = definition.body
            if any(not size.free.isdisjoint(definition.parameters) for size in body.shape):
                raise InputError(f"`{name}` cannot be hidden, since its size depends on a parameter")
            sort = Sort(body.sort.kind, body.shape)
            if definition.parameters:
                sort = Sort("function", arguments=tuple(p.sort for p in definition.parameters), result=sort)
            sort = replace(sort, law="measurable" if body.random else "")
            self.unknowns[name] = fresh(
                name, sort, *used, *claim.scope.variables.values(), *self.unknowns.values()
            )

    def __call__(self, term: Term, bound: frozenset[Term] = frozenset()) -> Term:
        if not self.definitions or not term.args:
            return term
        definition = self.definitions.get(term.name) if term.op == "defined" else None
        arguments = term.args[1:]
        if (
            definition
            and len(arguments) == len(definition.parameters)
            and bound.isdisjoint(definition.body.free.difference(definition.parameters))
            and term is definition.applied(*arguments)
        ):
            unknown = self.unknowns[term.name]
            return make("apply", unknown, *(self(arg, bound) for arg in arguments)) if arguments else unknown
        inside = bound.union(term.bound)
        return rebuild(term, (self(arg, bound if k else inside) for k, arg in enumerate(term.args)))
