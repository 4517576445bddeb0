"""Where a proof that was not found gets stuck, and a hint that may get it further. This proves nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from proofs_check.core.facts import schema_of
from proofs_check.core.logic import in_range
from proofs_check.core.sequent import Sequent
from proofs_check.library import FACTS
from proofs_check.operators import FUNCTIONS, RELATIONS
from proofs_check.provers.advice import Advice
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, substitute
from proofs_check.terms.meanings import meaning
from proofs_check.terms.tree import NAMED, Sort, Term

_COUNTED = ("sum", "product", "iterate")
#: These say little about which fact is wanted.
_COMMON = frozenset(
    {"var", "number", "add", "mul", "neg", "div", "pow", "and", "implies", "index", "apply", *RELATIONS}
)


@dataclass(frozen=True)
class Impasse:
    """The subgoal has only the hypotheses that the proof added on its way there."""

    subgoal: Sequent
    hint: str


def impasse(claim: Sequent, advice: Sequence[Advice], follows: Callable[[Sequent], bool]) -> Impasse:
    """`follows` tells whether a subgoal is soon proved, from the claim's hypotheses and its own."""
    subgoal, given = Sequent((), claim.goal), {hint.kind for hint in advice}
    for hint in advice:
        if hint.kind == "lemma" and not hint.by and not follows(subgoal.proving(hint.terms[0])):
            subgoal = subgoal.proving(hint.terms[0])
            break
    while parts := _parts(subgoal, claim):
        subgoal = next((part for part in parts[:-1] if not follows(part)), parts[-1])
    # A hint is read in the claim's scope, so it can mention no variable that the proof has fixed.
    own = [term for term in _written(subgoal.goal) if term.free <= set(claim.variables) and not term.random]
    ends = (t.args[-1] for t in own if t.op in _COUNTED or (t.op == "index" and not t.args[0].shape))
    for n in dict.fromkeys(x for end in ends for x in sorted(end.free, key=str) if x.is_integer):
        starts = (build.number(k) for k in (3, 2, 1, 0) if follows(subgoal.proving(build.ge(n, k))))
        if (start := next(starts, None)) and follows(_at(subgoal, n, start).assuming(build.eq(n, start))):
            step = subgoal.assuming(subgoal.goal).proving(_at(subgoal, n, build.add(n, 1)).goal)
            return Impasse(step, f'lemma(A_STRONGER_BOUND, by=[induction("{n}", start={start})])')
    hints = (text for kind, text in _hints(claim.proving(subgoal.goal), own) if kind not in given)
    return Impasse(subgoal, next(hints, None) or _middle(subgoal, claim))


def _at(sequent: Sequent, n: Term, value: Term) -> Sequent:
    return sequent.proving(substitute(sequent.goal, {n: value}))


def _parts(sequent: Sequent, claim: Sequent) -> list[Sequent]:
    goal = meaning(sequent.goal) or sequent.goal
    if goal.op == "and":
        return list(map(sequent.proving, goal.args))
    if goal.op == "implies":
        return [sequent.assuming(goal.args[0]).proving(goal.args[1])]
    if goal.op == "forall":
        x = fresh(goal.bound[0].name, goal.bound[0].sort, *sequent.formulas, *claim.formulas)
        return [sequent.assuming(in_range(goal, x)).proving(instance(goal, x))]
    return []


def _written(*terms: Term) -> Iterator[Term]:
    """Each occurrence of a part that the author wrote."""
    for term in terms:
        yield term
        yield from _written(*term.args[term.op in NAMED :])


def _hints(sequent: Sequent, own: list[Term]) -> Iterator[tuple[str, str]]:
    for term in (t for t in own if t.sort.is_scalar and t.free):
        if term.op in ("Abs", "Min", "Max", "if"):
            other = term.args[1] if term.op in ("Min", "Max") else build.ZERO
            yield "cases", f'cases("{term.args[0] if term.op == "if" else build.ge(term.args[0], other)}")'
    if sequent.goal in own and (name := _nearest_fact(sequent)):
        values = "".join(f', {x.name}="..."' for x in schema_of(name).variables)
        yield "use", f'use("{name}"{values})'
    counts = Counter(t for t in own if t.op in FUNCTIONS and t.free and not t.shape)
    for term in sorted((t for t in counts if counts[t] > 1), key=lambda t: -t.depth):
        yield "substitution", f'substitution("{fresh("q", term.sort, *sequent.formulas)}", "{term}")'


def _nearest_fact(sequent: Sequent) -> str | None:
    """Of the facts that speak of nothing foreign to the claim, that whose statement is most like the goal."""
    wanted, present = _operations(sequent.goal), _notions(*sequent.formulas)
    likeness = {}
    for name in FACTS:
        fact = schema_of(name)
        if _notions(fact.statement, *fact.hypotheses) <= present:
            offered = _operations(fact.statement)
            likeness[name] = len(wanted & offered) / (len(wanted | offered) or 1)
    return max((name for name in likeness if likeness[name] > 2 / 3), key=likeness.__getitem__, default=None)


def _operations(*formulas: Term) -> set[str]:
    return {t.name if t.op == "notation" else t.op for t in _written(*formulas)} - _COMMON


def _notions(*formulas: Term) -> set[Sequence[str]]:
    """Operations and kinds of variable. A Lambda can stand for any sequence."""
    kinds = {_kind(t.sort) for t in _written(*formulas) if t.op == "var"}
    return {*_operations(*formulas), *kinds} - {("real",), ("integer",), ("sequence",), "forall"}


def _kind(sort: Sort) -> tuple[str, ...]:
    law = [sort.law] * (sort.law not in ("", "measurable", "random"))
    return sort.kind, *law, *(argument.kind for argument in sort.arguments if argument.shape)


def _middle(subgoal: Sequent, claim: Sequent) -> str:
    goal = subgoal.goal
    if goal.op not in RELATIONS or goal.op == "ne":
        return "lemma(A_STEP_TOWARDS_IT)"
    middle = build.var("A_MIDDLE_TERM", goal.args[0].sort)
    step = build.make(goal.op, goal.args[0], middle)
    step = build.implies(build.conjunction(*subgoal.hypotheses), step) if subgoal.hypotheses else step
    for x in (x for x in subgoal.variables if x not in claim.variables):
        step = build.bind("forall", x, step)
    return f'lemma("{step}")'
