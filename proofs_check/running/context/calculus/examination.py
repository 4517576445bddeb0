"""A step is examined with its derivatives worked out, and both with and without its closed forms."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.core.sequent import Rejected, require
from proofs_check.errors import InputError
from proofs_check.manuscript.context.optima import has_bare_optimum
from proofs_check.manuscript.context.premises import Premise, Standing, only_types
from proofs_check.manuscript.context.setting import StepSetting, use_of
from proofs_check.manuscript.context.situation import Known, Situation
from proofs_check.operators import INEQUALITIES
from proofs_check.results import Result
from proofs_check.running.context.calculus.derivatives import Differentiator, has_derivative, shown_as
from proofs_check.running.context.calculus.functions import Functions, spelling
from proofs_check.running.context.calculus.values import ClosedForms, nodes_in
from proofs_check.running.context.rounds import VERIFIED
from proofs_check.running.context.selection import first_selection
from proofs_check.terms.binding import replace as replaced
from proofs_check.terms.build import conjunction
from proofs_check.terms.tree import Term, subterms

Examiner = Callable[[Situation, Budget], Result]


def examine_with_calculus(
    claim: Claim, setting: StepSetting, situation: Situation, budget: Budget, examiner: Examiner
) -> Result:
    formulas = (situation.statement, *(it.formula for it in situation.known))
    is_pinned = any(
        it.source.is_introduced and it.source.head.is_call and it.formula.op == "eq" for it in situation.known
    )
    if not (nodes_in(situation.statement) or is_pinned or any(map(has_derivative, formulas))):
        return examiner(situation, budget)
    work = _Work(claim, setting, situation, examiner)
    statement = work.situation.statement
    if not nodes_in(statement):
        return work.as_written(budget)
    # Two integrals are most often compared as they stand, and so is a mean with one.
    is_comparing = statement.op != "eq" and all(map(nodes_in, statement.args))
    ways = [work.in_closed_form, work.as_written][
        :: -1 if is_comparing or statement.free & situation.chance else 1
    ]
    first = ways[0](budget.share(0.75))
    if first is not None and (first.status in VERIFIED or first.suspicion or work.may_diverge):
        return first
    second = ways[1](budget)
    results = [it for it in (first, second) if it is not None]
    best = max(results, key=lambda it: (it.status in VERIFIED, it.suspicion, bool(it.witness)))
    is_hurried = work.is_hurried or any(it.timed_out for it in results)
    return replace(best, timed_out=is_hurried and best.status not in VERIFIED)


class _Work:
    def __init__(self, claim: Claim, setting: StepSetting, situation: Situation, examiner: Examiner) -> None:
        self.claim, self.setting, self.examiner, self.written = claim, setting, examiner, situation.statement
        self.is_hurried = self.may_diverge = False
        functions = Functions(setting, situation)
        #: For the step (None) and for each premise, the definitions that were put into it.
        self.needs: dict[Premise | None, list[Premise]] = {None: functions.used}
        statement, known = Differentiator(functions, is_step=True)(situation.statement), []
        for it in situation.known:
            functions.used = self.needs.setdefault(it.source, [])
            it = it._replace(formula=functions.in_general(it))
            # A line that was said under other definitions is not about these functions.
            if it.definitions:
                known.append(it)
                continue
            known.append(it._replace(formula=Differentiator(functions)(it.formula)))
            is_bare = it.source.formula and has_bare_optimum(it.source.formula)
            with suppress(Rejected, InputError):
                require(not (is_bare and setting.notation[1].is_constrained), "it may be under a constraint")
                known.append(it._replace(formula=Differentiator(functions).stationary(it.formula)))
        self.situation = functions.situation_with(statement=statement, known=known)

    def as_written(self, budget: Budget) -> Result:
        """Unknown operators have laws only over one range, so those over several become the core's."""
        nodes = nodes_in(self.situation.statement)
        if len({(it.op, it.args[2:] if it.op == "apply" else ()) for it in nodes}) < 2:
            return self._worded(self.examiner(self.situation, budget), [])
        closed_forms = self._closed_forms(budget)
        return self._with(closed_forms, {it: closed_forms.interpreted(it) for it in nodes}, budget)

    def in_closed_form(self, budget: Budget) -> Result | None:
        closed_forms, nodes = self._closed_forms(budget.share(0.75)), nodes_in(self.situation.statement)
        values = {it: shown_as(it, value) for it in nodes if (value := closed_forms.value(it))}
        rest = {it: closed_forms.interpreted(it) for it in nodes if it not in values}
        for node in rest.values() if self.written.op != "eq" else ():
            closed_forms.bound(node)
        self.is_hurried = closed_forms.budget.spent or closed_forms.prover.timed_out
        return self._with(closed_forms, values | rest, budget) if values or closed_forms.facts else None

    def _closed_forms(self, budget: Budget) -> ClosedForms:
        functions = Functions(self.setting, self.situation)
        return ClosedForms(functions, first_selection(self.claim, self.situation), budget)

    def _with(self, closed_forms: ClosedForms, values: dict[Term, Term], budget: Budget) -> Result:
        old, functions = self.situation, closed_forms.functions
        source = Premise(Standing.GIVEN, self.setting.goal.at, "the laws of its operators", frozenset())
        known = [
            it if it.definitions else it._replace(formula=replaced(it.formula, values)) for it in old.known
        ]
        known += (Known(it, source) for it in dict.fromkeys(closed_forms.facts) if it not in functions.bounds)
        known += (Known(it, replace(source, standing=Standing.POSSIBLE)) for it in closed_forms.likely)
        domain = [it for it in closed_forms.domain if it in closed_forms.facts]
        functions.supposed |= {f"it converges, so that {it}": None for it in domain}
        new = functions.situation_with(statement=replaced(old.statement, values), known=known)
        result = self.examiner(new, budget)
        # Where the text gives a range, one that is too wide is a slip, and no convergence is supposed.
        ranged = self._ranged(functions)
        owed = [it for it in domain if not ranged.isdisjoint(map(spelling, it.free))]
        if owed and result.status in VERIFIED:
            rest = [it for it in new.known if not (it.source is source and it.formula in owed)]
            shown = self.examiner(replace(new, statement=conjunction(*owed), known=rest), budget)
            if shown.status not in VERIFIED:
                reason = "it holds where it converges, and that was not shown from the bounds in the text"
                result = replace(
                    shown, reason=reason, needs=str(conjunction(*owed)), suspicion=0, slip=result.slip
                )
                self.may_diverge = True
        return self._worded(result, functions.used)

    def _ranged(self, functions: Functions) -> set[str]:
        """The letters that the text bounds, or lets be any real number."""
        givens = (it.formula for it in self.situation.known if it.source.standing is Standing.GIVEN)
        bounds = (it for it in subterms(*givens) if it.op in INEQUALITIES)
        typed = (it for it in self.setting.givens if it.formula and only_types(it.formula))
        bounded = {spelling(x) for it in (*functions.bounds, *bounds) for x in it.free}
        bounded |= self.setting.moment.arbitrary
        return bounded.union(self.setting.moment.quantified, *(it.names for it in typed))

    def _worded(self, result: Result, used: list[Premise]) -> Result:
        """As a result of the step that was written, with the premises that were put into it."""
        result = replace(result, statement=str(self.written))
        if result.status not in VERIFIED:
            return result
        uses = {tuple(it.values()): it for it in result.uses}
        behind = (needs for it, needs in self.needs.items() if it is None or use_of(it) in uses)
        more = {use_of(it) for needs in (used, *behind) for it in needs}
        uses |= {it: it._asdict() for it in more}
        return replace(result, uses=tuple(uses[it] for it in sorted(uses)))
