"""z3 on the atoms, with lemma instances added for as long as its models break one."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from contextlib import suppress

from proofs_check.budget import Budget
from proofs_check.core.scalar import solver
from proofs_check.core.scalar.arithmetic import denial, reads_integers
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.scalar.rational import TooLarge
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.provers.scalar.families import LEVELS
from proofs_check.provers.scalar.instances import Instances
from proofs_check.provers.scalar.memory import recalled
from proofs_check.provers.scalar.model import Model, ZeroDivisor, read_values
from proofs_check.provers.scalar.problem import Problem, SideProver, problem_of
from proofs_check.provers.scalar.proved import Proved, Unprovable, evident, ranges_of, with_facts
from proofs_check.provers.scalar.reading import nodes
from proofs_check.provers.scalar.samples import seems_false
from proofs_check.terms.tree import Term

#: The level beyond all lemmas, at which tangents are taken near each model.
REFINING = len(LEVELS)
# The search may believe `fm`, since `_finish` has the core's own check made.
_COMMANDS = solver.STRATEGIES | {
    solver.PROJECTION: "(check-sat-using (then simplify (with fm :fm_real_only true) smt))"
}
# z3 does not heed an interrupt while it seeks a Groebner basis, which at high degrees takes minutes.
_HIGH_DEGREE = re.compile(r"(?: v\d+){13}")
_INTERRUPTIBLE = _COMMANDS | {
    "simplex": "(check-sat-using (then simplify (with smt :arith.nl.grobner false)))",
    solver.PROJECTION: _COMMANDS[solver.PROJECTION].replace(" smt", " (with smt :arith.nl.grobner false)"),
}
_FIRST_SLICE = 0.03
_MAX_ANCHOR_ROUNDS = 8
#: Seconds after which a quick attempt asks random points whether to go on.
_PATIENCE = 0.02


def by_algebra(sequent: Sequent, budget: Budget, *, level: int = REFINING) -> Proved | None:
    """Uses lemmas up to `level`. Raises `Unprovable` at a true counterexample."""

    def side(condition: Sequent) -> Proved | None:
        depth = condition.goal.depth
        simpler = tuple(
            h for h in condition.hypotheses if h.depth <= depth + 2 and h.free & condition.goal.free
        )
        with suppress(Unprovable):
            return _attempt(Sequent(simpler, condition.goal), budget.share(0.25, at_most=0.05), 1, None)
        return None

    found = evident(ranges_of(sequent.hypotheses), sequent.goal)
    powers = [
        node for node in nodes(sequent.goal) if node.op == "pow" and rational_value(node.args[1]) is None
    ]
    if not found and level >= 2 and len(powers) > 1:
        found = _attempt(sequent, budget.share(0.4, at_most=0.15), 2, side, keep_powers=True)
    return found or _attempt(sequent, budget, level, side)


def _attempt(
    sequent: Sequent, budget: Budget, level: int, side: SideProver | None, *, keep_powers: bool = False
) -> Proved | None:
    def attempt() -> Proved | None:
        try:
            return _Refinement(problem_of(sequent, budget, side, keep_powers=keep_powers), budget).run(level)
        except TooLarge:
            return None

    return None if budget.spent else recalled((sequent, level, side is None, keep_powers), budget, attempt)


def by_combination(facts: Sequence[Term], goal: Term) -> Proved | None:
    """For a goal that follows from a few facts by linear reasoning alone."""
    leaf = Sequent(tuple(dict.fromkeys(facts)), goal)
    if found := evident(Ranges(leaf.hypotheses), goal):
        return found
    for strategy in ("simplex", "cylindrical"):
        text = denial(leaf, strategy, ())
        with solver.session() as opened:
            if text is None or solver.solve(opened, text, strategy, 0.2) == "unsat":
                return Proved(leaf, Proof("arithmetic", (strategy if text else "field",)))
    return None


class _Refinement:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.sequent, self.budget = problem, problem.sequent, budget
        self.instances = Instances(problem)
        self.strategies = ["cylindrical", "simplex", "cylindrical-brown"]
        self.slice = _FIRST_SLICE
        self._patience: Budget | None = None
        self.has_integers = any(node.is_integer and node.free for node in nodes(*self.sequent.formulas))

    def run(self, top: int) -> Proved | None:
        if self.problem.translation.text(self.sequent.goal, False) == "false":
            return self._finish([], "field", 0.1)
        anchor_rounds = 0
        self._patience = Budget(_PATIENCE) if top <= 2 else None
        while self._goes_on():
            outcome = self._solve()
            if not isinstance(outcome, Model):
                return outcome
            if self._refine(outcome, min(top, REFINING - 1)):
                continue
            if self.has_integers and not reads_integers(self.strategies[0]) and self._is_fractional(outcome):
                self.has_integers = False
                self.strategies = ["simplex", solver.PROJECTION]
                continue
            anchor_rounds += 1
            if (
                top < REFINING
                or anchor_rounds > _MAX_ANCHOR_ROUNDS
                or not self.instances.anchor_near(outcome)
            ):
                break
        return None

    def _goes_on(self) -> bool:
        """Most false goals have a model that floats confirm, but lemmas can chase the others for ever."""
        if self._patience and self._patience.spent and self.budget.left > _PATIENCE:
            if seems_false(self.sequent):
                return False
            self._patience = None
        return not self.budget.spent

    def _is_fractional(self, model: Model) -> bool:
        atoms = self.problem.field.atoms
        return any(
            name[0] == "v" and atoms[int(name[1:])].is_integer and value.q != 1
            for name, value in model.values.items()
        )

    def _refine(self, model: Model, top: int) -> bool:
        for level in range(top + 1):
            told = self.instances.relatives.add(level)
            broken = [] if told else self.instances.broken(model, level)
            # Unknown functions must be consistent before the point can count as a counterexample.
            if level == 0 and not any(fact.proof.rule == "congruence" for fact in broken) and not told:
                self._stop_at_counterexample(model)
            for fact in broken:
                self.problem.tell(fact)
            if told or broken:
                return True
        return False

    def _stop_at_counterexample(self, model: Model) -> None:
        with suppress(ZeroDivisor):
            points = model.points(self.sequent.formulas)
            if (
                points
                and points.surely(self.sequent.goal, False)[0]
                and all(points.surely(h, lenient=True)[0] for h in self.sequent.hypotheses)
            ):
                raise Unprovable

    def _solve(self) -> Proved | Model | None:
        translation = self.problem.translation
        formulas = dict.fromkeys((*self.sequent.hypotheses, *self.problem.standing))
        told = list({translation.text(formula): formula for formula in formulas}.items())
        named = [f"(! {text} :named h{k})" for k, (text, _) in enumerate(told) if text != "true"]
        assertions = [translation.text(self.sequent.goal, False), *named]
        failures = 0
        while self._goes_on():
            strategy = self.strategies[0]
            text, names = translation.problem(assertions, integers=reads_integers(strategy))
            commands = _INTERRUPTIBLE if _HIGH_DEGREE.search(text) else _COMMANDS
            started = time.process_time()
            with solver.session() as opened:
                answer = opened.check(text + commands[strategy], min(self.slice, self.budget.left))
                if answer == "sat":
                    return Model(self.problem, *read_values(opened, names))
                core = opened.ask("(get-unsat-core)") if answer == "unsat" else ""
            if answer == "unsat":
                allowed = 3 * (time.process_time() - started) + 0.03
                used = [told[int(k)][1] for k in re.findall(r"h(\d+)", core)]
                return self._finish(used, strategy, allowed) or self._finish(
                    list(formulas), strategy, allowed
                )
            self.strategies.append(self.strategies.pop(0))
            failures += 1
            if failures % len(self.strategies) == 0:
                self.slice *= 4
        return None

    def _finish(self, used: list[Term], strategy: str, seconds: float) -> Proved | None:
        """The core's own problem is solved here once, so that the replay finds the answer waiting."""
        goal = self.sequent.goal
        needed = self.problem.support([goal, *used])
        leaf = Sequent(
            tuple(
                formula
                for formula in needed
                if formula is not goal or goal in self.problem.facts or goal in used
            ),
            goal,
        )
        equations = [
            equation for equation in dict.fromkeys(self.problem.equations) if equation in leaf.hypotheses
        ]
        for attempt in dict.fromkeys((strategy, *self.strategies)):
            text = denial(leaf, attempt, equations)
            if text is not None:
                with solver.session() as opened:
                    answer = "unknown" if attempt == "field" else solver.solve(opened, text, attempt, seconds)
                if answer == "sat":
                    return None
            if text is None or answer == "unsat":
                proof = Proof("arithmetic", ("field" if text is None else attempt, *equations))
                return with_facts(self.sequent, list(self.problem.facts.values()), Proved(leaf, proof))
        return None
