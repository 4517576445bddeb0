"""A certificate as an argument: what is shown on the way, why, and from what.

The core's rules are replayed for the goals that they leave. Nothing here bears on a verdict.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from string import Formatter
from typing import cast

from proofs_check.core.check import premises
from proofs_check.core.facts import schema_of
from proofs_check.core.logic import in_range
from proofs_check.core.sequent import Argument, Proof, Sequent
from proofs_check.core.structure.rules import laws_in
from proofs_check.errors import InputError
from proofs_check.reports.readable import Wording
from proofs_check.reports.titles import IDEAS, fact_title, lemma_title
from proofs_check.terms.binding import expand, replace, substitute
from proofs_check.terms.build import ONE, TRUE, bind, conjunction, conjuncts, implies, lt, make, var
from proofs_check.terms.tree import Term

INDUCTIVE = "the induction hypothesis"
#: Text with formulas in it.
Phrase = tuple["str | Term", ...]
PREMISE: Phrase = ("a premise",)


@dataclass(eq=False)
class ProofStep:
    formula: Term
    #: What is shown first, in order.
    before: list[ProofStep | Subproof] = field(default_factory=list)
    reasons: list[Phrase] = field(default_factory=list)
    #: Earlier steps, and the names of cited claims.
    sources: list[ProofStep | str] = field(default_factory=list)
    #: The titles among its reasons, which are worth naming even where the step is left out.
    facts: list[str] = field(default_factory=list)
    #: It is a rule of calculation, which needs no line of its own.
    minor: bool = False
    #: The multiples of earlier formulas, and of squared lengths, that add up to it.
    weights: list[tuple[Term, Term, list[ProofStep | str]]] = field(default_factory=list)


@dataclass(eq=False)
class Subproof:
    """A step under a supposition, which ends with it."""

    heading: Phrase
    step: ProofStep
    #: "cases" or "induction", if it is one of two.
    kind: str = ""


@dataclass(frozen=True)
class _Known:
    """Where each hypothesis came from, and what the provers' own variables stand for."""

    origins: Mapping[Term, list[ProofStep | str]]
    aliases: Mapping[Term, Term]

    def of(self, formulas: Iterable[Argument]) -> list[ProofStep | str]:
        found = (self.origins.get(it, []) for it in formulas if isinstance(it, Term))
        return list(dict.fromkeys(source for sources in found for source in sources))

    def adding(self, old: Sequent, new: Sequent, sources: list[ProofStep | str]) -> _Known:
        added = [formula for formula in new.hypotheses if formula not in old.hypotheses]
        return _Known({**self.origins, **dict.fromkeys(added, sources)}, self.aliases)

    def rewritten(self, old: Sequent, new: Sequent) -> _Known:
        """Hypotheses keep their order, unless one falls apart or is lost. Then any may be the source."""
        gone = [formula for formula in old.hypotheses if formula not in new.hypotheses]
        come = [formula for formula in new.hypotheses if formula not in old.hypotheses]
        paired = len(gone) == len(come)
        moved = {formula: self.of(gone[k : k + 1] if paired else gone) for k, formula in enumerate(come)}
        return _Known({**self.origins, **moved}, self.aliases)

    def plain(self, term: Term) -> Term:
        for alias, meaning in reversed(list(self.aliases.items())):
            with suppress(InputError):
                term = replace(term, {alias: meaning}) if alias in term.free else term
        return term


def argument_of(
    sequent: Sequent, proof: Proof, wording: Wording, cited: Mapping[Term, str], shown: Iterable[Term] = ()
) -> ProofStep:
    """`cited` names some hypotheses, and those `shown` are steps. `wording` learns the facts' notation."""
    first = [ProofStep(formula, reasons=[PREMISE]) for formula in shown]
    origins: dict[Term, list[ProofStep | str]] = {formula: [name] for formula, name in cited.items()}
    origins |= {step.formula: [step] for step in first}
    argument = _Reader(wording).step(sequent, proof, _Known(origins, {}))
    argument.before[:0] = first
    return argument


class _Reader:
    def __init__(self, wording: Wording) -> None:
        self.wording = wording

    def step(self, sequent: Sequent, proof: Proof, known: _Known) -> ProofStep:
        step = ProofStep(known.plain(sequent.goal))
        # The last premise of most rules is the same task, which this goes on with.
        task: tuple[Sequent, Proof, _Known] | None = (sequent, proof, known)
        while task:
            task = self._read(step, *task)
        return step

    def _read(
        self, step: ProofStep, sequent: Sequent, proof: Proof, known: _Known
    ) -> tuple[Sequent, Proof, _Known] | None:
        rule, arguments = proof.rule, proof.arguments
        terms = [it for it in arguments if isinstance(it, Term)]
        _give_reason(step, proof, known)
        if not proof.premises or rule == "bisection":
            used = conjuncts(sequent.goal) if rule == "assumption" else sequent.hypotheses
            step.sources += [] if rule in ("lemma", "congruence") else known.of(used)
            return None
        goals = premises(sequent, rule, *arguments)
        tasks = list(zip(goals, proof.premises, strict=True))
        last, rest = tasks[-1]
        match rule:
            case "keep":
                return last, rest, known
            case "cut" | "rewrite" | "slope":
                shown = self.step(*tasks[0], known)
                step.before.append(shown)
                if rule == "rewrite":
                    step.sources.append(shown)
                    return last, rest, known.rewritten(sequent, Sequent(last.hypotheses[:-1], last.goal))
                return last, rest, known.adding(sequent, last, [shown])
            case "detach":
                condition = self.step(*tasks[0], known)
                sources = known.of(terms)
                waiting = [it for it in sources if isinstance(it, ProofStep) and it.formula.op == "implies"]
                fact = waiting[0] if len(sources) == 1 and waiting and waiting[0] in step.before else None
                if fact and fact.facts and not fact.before and fact.formula.args[0] is condition.formula:
                    # A fact is stated once its conditions are met, and so without them.
                    step.before.remove(fact)
                    step.before.append(fact)
                    fact.formula, fact.before, fact.sources = fact.formula.args[1], [condition], [condition]
                    return last, rest, known.adding(sequent, last, [fact])
                step.before.append(condition)
                return last, rest, known.adding(sequent, last, [*sources, condition])
            case "fact":
                title = fact_title(str(arguments[0]))
                stated = known.plain(self._stated(arguments))
                step.before.append(fact := ProofStep(stated, reasons=[(title,)], facts=[title]))
                return last, rest, known.adding(sequent, last, [fact])
            case "specialize" | "example" | "identical":
                return last, rest, known.adding(sequent, last, known.of(terms))
            case "define" | "choose":
                said, name = last.hypotheses[-1], terms[rule == "choose"]
                named = ProofStep(known.plain(said), reasons=[("the definition of ", name)])
                if said.op == "implies":
                    named = ProofStep(
                        known.plain(said.args[1]), reasons=[("choosing such ", name, ", if there is one")]
                    )
                step.before.append(named)
                return last, rest, known.adding(sequent, last, [named])
            case "generalize" | "outcome":
                pairs = [pair for pair in arguments if isinstance(pair, tuple)]
                aliases = {
                    new: old if rule == "generalize" else var(old.name, new.sort)
                    for old, new in pairs
                    if isinstance(old, Term) and isinstance(new, Term)
                }
                known = _Known(known.rewritten(sequent, last).origins, {**known.aliases, **aliases})
                if rule == "generalize":
                    return last, rest, known
                self._block(step, ("At almost every outcome:",), self.step(last, rest, known))
            case "normalize" | "entrywise" | "words" | "inward":
                step.sources += known.of(terms)
                if rule == "normalize" and (last.goal is not sequent.goal or rest.rule == "assumption"):
                    # The rule also lists the laws that only bear on hypotheses.
                    laws = laws_in(Sequent((), sequent.goal)) or [IDEAS["arithmetic"]]
                    step.reasons += [(law,) for law in laws]
                return last, rest, known.rewritten(sequent, last)
            case "intro":
                supposed = known.plain(sequent.goal.args[0])
                self._block(step, ("Suppose that ", supposed, "."), self.step(last, rest, known))
            case "fix":
                within = known.plain(in_range(sequent.goal, terms[0]))
                limits: Phrase = () if within is TRUE else (" with ", within)
                self._block(step, ("Take any ", terms[0], *limits, "."), self.step(last, rest, known))
            case "cases":
                headings = [("If ", known.plain(terms[0]), ":"), ("Otherwise:",)]
                for opening, task in zip(headings, tasks, strict=True):
                    self._block(step, opening, self.step(*task, known), "cases")
            case "induction":
                n, start = terms[0], known.plain(terms[1])
                step.reasons.append(("induction on ", n))
                self._block(step, ("For ", n, " = ", start, ":"), self.step(*tasks[1], known), "induction")
                supposing = _Known({**known.origins, last.hypotheses[-1]: [INDUCTIVE]}, known.aliases)
                onward = ("From ", n, " to ", n, " + 1:")
                self._block(step, onward, self.step(last, rest, supposing), "induction")
            case "increasing":
                _, x, low, high = map(known.plain, terms)
                slope = self.step(last, rest, known)
                within = make("and", lt(low, x), lt(x, high), name="chain")
                shown = ProofStep(bind("forall", x, implies(within, slope.formula)))
                self._block(shown, ("Take any ", x, " with ", within, "."), slope)
                step.before.append(shown)
                step.sources.append(shown)
            case _:
                self._conclude(step, proof, known)
                for goal, premise in tasks:
                    shown = self.step(goal, premise, known)
                    step.before.append(shown)
                    step.sources.append(shown)
                    known = (
                        known.adding(goal, goal.assuming(goal.goal), [shown]) if rule == "split" else known
                    )
        return None

    def _block(self, step: ProofStep, heading: Phrase, inner: ProofStep, kind: str = "") -> None:
        match inner.before:
            case [Subproof(kind="") as only] if not (kind or inner.reasons or inner.sources):
                heading, inner = (*heading, " ", *only.heading), only.step
        step.before.append(Subproof(heading, inner, kind))

    def _conclude(self, step: ProofStep, proof: Proof, known: _Known) -> None:
        if proof.rule not in ("combination", "restate"):
            return
        eliminations, second, *weighted = proof.arguments
        assert isinstance(eliminations, tuple)
        step.sources += known.of([*(it[0] for it in eliminations if isinstance(it, tuple)), second])
        for pair in weighted:
            match pair:
                case (Term() as weight, Term() as used):
                    step.weights.append((known.plain(weight), known.plain(used), known.of([used])))
        if all(weight is ONE and not used.shape for weight, used, _ in step.weights) and not weighted[1:]:
            step.sources += [source for _, _, sources in step.weights for source in sources]
            step.weights = []
            step.reasons.append((IDEAS["arithmetic"],))

    def _stated(self, arguments: tuple[Argument, ...]) -> Term:
        """The fact as it is used, without what it says of domains."""
        whole = conjunction(*premises(Sequent((), TRUE), "fact", *arguments)[0].hypotheses)
        schema, values = schema_of(str(arguments[0])), dict(cast("Iterable[tuple[str, Term]]", arguments[1]))
        with suppress(InputError):
            written = substitute(schema.statement, {x: values[x.name] for x in schema.variables})
            self.wording.learn(written)
            condition, conclusion = whole.args if whole.op == "implies" else (TRUE, whole)
            if set(conjuncts(expand(written))) <= set(conjuncts(conclusion)):
                return implies(condition, expand(written))
        return whole


def _give_reason(step: ProofStep, proof: Proof, known: _Known) -> None:
    if proof.rule == "lemma":
        title, is_rule = lemma_title(str(proof.arguments[0]))
        step.minor = is_rule and not step.before
        step.reasons.append((title,))
        step.facts += [title] * (not is_rule)
    elif proof.rule in IDEAS:
        phrase: list[str | Term] = []
        for text, place, _, _ in Formatter().parse(IDEAS[proof.rule]):
            value = proof.arguments[int(place)] if place else ""
            value = value.args[0] if isinstance(value, Term) and value.op == "lambda" else value
            phrase += [text, known.plain(value) if isinstance(value, Term) else str(value)]
        step.reasons.append(tuple(filter(lambda part: part != "", phrase)))
