"""The order in which the structured methods are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from proofs_check.budget import Budget
from proofs_check.core.check import premises
from proofs_check.core.scalar.derivative import computed
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.moments import Growth, growth
from proofs_check.errors import InputError
from proofs_check.provers.scalar import prove_scalar
from proofs_check.provers.structured import atoms as facts
from proofs_check.provers.structured import closed_forms, quantifiers, termwise
from proofs_check.provers.structured.atoms import Use
from proofs_check.provers.structured.goal import ASSUMPTION, Goal, atoms, ground, is_scalar
from proofs_check.terms import build
from proofs_check.terms.build import conjuncts
from proofs_check.terms.tree import OVER_OUTCOMES, RELATIONS, Term, subterms

ROUNDS = 3
MAX_PLANS = 10
#: Seconds for one attempt that is only worth making if it is easy.
GLANCE = 0.15


@dataclass(frozen=True)
class Search:
    """`depth` is how many more times a side condition may itself be given a full search."""

    budget: Budget
    depth: int = 3
    #: Indices and values that the proof has fixed.
    named: tuple[Term, ...] = ()
    #: Only cheap methods, for a goal that may well be false.
    glancing: bool = False
    #: Implications that an enclosing search is discharging or has given up on.
    set_aside: frozenset[Term] = frozenset()
    glanced: frozenset[Term] = frozenset()
    may_induct: bool = True
    failed: set[tuple[Sequent, int]] = field(default_factory=set)
    found: dict[Term, list[tuple[Sequent, Proof]]] = field(default_factory=dict)

    def prove(self, sequent: Sequent) -> Proof | None:
        places = {hypothesis: place for place, hypothesis in enumerate(sequent.hypotheses)}
        if all(part in places for part in conjuncts(sequent.goal)):
            return ASSUMPTION
        for earlier, proof in self.found.get(sequent.goal, ()):
            if all(hypothesis in places for hypothesis in earlier.hypotheses):
                return Proof("keep", tuple(places[h] for h in earlier.hypotheses), (proof,))
        if self.budget.spent or (self.glancing and (sequent, self.depth) in self.failed):
            return None
        try:
            attempt = self._prove(Goal(sequent))
        except (Rejected, InputError, RecursionError):
            attempt = None
        if attempt:
            self.found.setdefault(sequent.goal, []).append((sequent, attempt))
        else:
            self.failed.add((sequent, self.depth))
        return attempt

    def each(self, sequent: Sequent, rule: str, *arguments: Term) -> Proof | None:
        """Applies a rule and proves all its premises."""
        proofs = []
        for premise in premises(sequent, rule, *arguments):
            if (proof := self.prove(premise)) is None:
                return None
            proofs.append(proof)
        return Proof(rule, arguments, tuple(proofs))

    def _prove(self, goal: Goal) -> Proof | None:
        if all(map(is_scalar, goal.sequent.formulas)):
            return self._scalar_with_lemmas(goal)
        goal = self._discharged(goal.then("entrywise"), thoroughly=False)
        if _decomposes(goal.sequent.goal) and not (self._has_lemmas(goal) and goal.sequent.goal.op == "and"):
            return goal.closed_by(self._decomposed(goal))
        # Cited lines often settle a goal as it was written, and its normal form may be large.
        if proof := self._as_written(goal):
            return proof
        if self._has_lemmas(goal):
            goal = replace(self, glancing=True)._discharged(goal, thoroughly=True)
            return goal.closed_by(
                replace(self, glanced=self.glanced.union(goal.sequent.hypotheses)).prove(goal.sequent)
            )
        goal = self._differentiated(goal)
        written = goal.sequent
        goal = goal.normalized()
        if goal.sequent.goal is build.TRUE or goal.sequent.goal in goal.sequent.hypotheses:
            return goal.closed_by(ASSUMPTION)
        if _decomposes(goal.sequent.goal):
            return goal.closed_by(self._decomposed(goal))
        return self._atomic(goal, written)

    def _has_lemmas(self, goal: Goal) -> bool:
        """Whether some implication has not yet had its premise looked at."""
        waiting = (
            h.op == "implies" and h not in self.glanced and not _is_range_guard(h)
            for h in goal.sequent.hypotheses
        )
        return not self.glancing and self.depth > 0 and any(waiting)

    def _as_written(self, goal: Goal) -> Proof | None:
        formula = goal.sequent.goal
        if formula.op == "integrable" and growth(formula.args[0]) == Growth.UNKNOWN and not self.glancing:
            return replace(self, glancing=True)._following(goal, list(termwise.domination(goal)))
        return (
            None if _loose_atoms(goal) or is_scalar(formula) or _decomposes(formula) else self._scalar(goal)
        )

    def _differentiated(self, goal: Goal) -> Goal:
        """Works out the derivatives of sums, whose smoothness the scalar prover could not show."""
        for node in atoms("derivative", goal.sequent.goal):
            if not is_scalar(node):
                value = computed(node)
                if proof := self.each(goal.sequent.proving(build.eq(node, value)), "derivative", node):
                    goal = goal.then("rewrite", node, value, sides=(proof,))
        return goal

    def _decomposed(self, outer: Goal) -> Proof | None:
        goal, formula = Goal(outer.sequent), outer.sequent.goal
        if formula.op == "forall":
            index = goal.new(formula.bound[0].name, formula.bound[0].sort)
            return replace(self, named=(*self.named, index)).each(goal.sequent, "fix", index)
        if formula.op != "surely":
            return self.each(goal.sequent, "split" if formula.op == "and" else "intro")
        pairs: list[tuple[Term, Term]] = []
        for variable in (v for v in goal.sequent.variables if v.random):
            sort = replace(variable.sort, law="", parameters=())
            pairs.append((variable, build.var(goal.new(f"{variable.name}_value", sort).name, sort)))
        goal = goal.then("outcome", *pairs)
        return goal.closed_by(self.prove(goal.sequent))

    def _scalar(self, goal: Goal, *, fully: bool = False, share: float = 1.0) -> Proof | None:
        """The scalar prover, without the hypotheses that it could not use."""
        mentioned = {t for f in goal.sequent.formulas if f.op not in ("forall", "surely") for t in ground(f)}
        mentioned.add(goal.sequent.goal)
        goal = goal.without({h for h in goal.sequent.hypotheses if h not in mentioned})
        if set(conjuncts(goal.sequent.goal)) <= set(goal.sequent.hypotheses):
            return goal.closed_by(ASSUMPTION)
        if not fully and _has_loose_atom(goal):
            return None
        if fully and not self.glancing:
            return goal.closed_by(prove_scalar(goal.sequent, self.budget.share(share)))
        return goal.closed_by(prove_scalar(goal.sequent, self.budget.share(at_most=GLANCE), effort="quick"))

    def _scalar_with_lemmas(self, goal: Goal) -> Proof | None:
        if any(h.op == "implies" for h in goal.sequent.hypotheses):
            goal = self._discharged(goal, thoroughly=False)
            if not self.glancing and any(h.op == "implies" for h in goal.sequent.hypotheses):
                if proof := self._scalar(goal):
                    return proof
                goal = self._discharged(goal, thoroughly=True)
        return self._scalar(goal, fully=True)

    def _atomic(self, goal: Goal, original: Sequent) -> Proof | None:
        """Cheap methods first. Each stage keeps what the earlier ones learnt."""
        written = atoms("sum", *reversed(original.formulas))
        start, goal = goal, self._saturated(goal)
        if proof := self._scalar(goal):
            return proof
        glance = replace(self, glancing=True)
        for _ in range(2 if self.depth > 0 and not self.glancing else 0):
            before, goal = goal, self._with_uses(goal, facts.gaussian(goal))
            if goal is before:
                break
            if proof := self._scalar(goal):
                return proof
        if proof := glance._termwise(goal, written, first=True):
            return proof
        for uses in self._stages(original.goal, written):
            before, goal = goal, self._with_uses(goal, uses(goal))
            if goal is not before and (proof := self._scalar(goal := self._saturated(goal))):
                return proof
        linked, named = quantifiers.with_examples(goal, self.named)
        if linked is not goal:
            linked = replace(self, named=named)._saturated(linked.normalized())
            if proof := self._scalar(linked):
                return proof
        if self.glancing:
            return None
        if (thorough := self._discharged(goal, thoroughly=True)) is not goal:
            return thorough.closed_by(self._settled(thorough).prove(thorough.sequent))
        averages = atoms("sum", goal.sequent.goal) or atoms("expectation", goal.sequent.goal)
        inductions = list(self._inductions(start))
        # A bound that is the same for every length is seldom inductive as it stands.
        uniform = not any(_outside_limits(n, start.sequent.goal) for n, _ in inductions)
        if uniform and inductions and (proof := self._with_bounds(goal, written)):
            return proof
        return (
            replace(glance, budget=self.budget.share(0.3))._termwise(goal, written)
            or self._scalar(linked, fully=True, share=0.1 if averages or inductions else 1.0)
            or self._by_induction(start, inductions)
            or (None if uniform else self._with_bounds(goal, written))
            or self._termwise(goal, written)
            or (self._scalar(linked, fully=True) if averages or inductions else None)
        )

    def _stages(
        self, formula: Term, written: list[Term]
    ) -> list[Callable[[Goal], Iterable[Use | list[Use]]]]:
        if self.depth <= 0:
            return []
        if self.glancing:
            return [lambda goal: facts.signs(goal, formula)]
        return [
            lambda goal: facts.signs(goal, formula),
            lambda goal: (*facts.binomial_sums(goal), *facts.averaged_hypotheses(goal)),
            lambda goal: facts.signs(goal, *reversed(goal.sequent.formulas), known=atoms("sum", formula)),
            lambda goal: facts.cauchy_schwarz(goal, written),
        ]

    def _with_bounds(self, goal: Goal, written: list[Term]) -> Proof | None:
        """Guesses a closed form or a bound for each sum, and proves the guess by induction."""
        if not self.may_induct or self.depth <= 0:
            return None
        for steps in closed_forms.guesses(goal, written, self.budget):
            attempt = goal
            for guess in steps:
                inner = replace(self, budget=self.budget.share(0.5), depth=self.depth - 1)
                lemma = Goal(attempt.sequent.proving(guess)).normalized()
                proof = lemma.closed_by(
                    inner._by_induction(Goal(lemma.sequent), list(inner._inductions(lemma)))
                    if guess is steps[-1]
                    else replace(inner, may_induct=False).prove(lemma.sequent)
                )
                if proof is None:
                    break
                attempt = attempt.then("cut", guess, sides=(proof,))
            else:
                if proof := self._scalar(attempt.normalized(), fully=True, share=0.3):
                    return proof
        return None

    def _settled(self, goal: Goal) -> Search:
        """A search that no longer works at the implications that are left."""
        return replace(
            self, set_aside=self.set_aside.union(h for h in goal.sequent.hypotheses if h.op == "implies")
        )

    def _saturated(self, goal: Goal) -> Goal:
        """Uses universal hypotheses, unfolds recursions, and discharges the conditions that are easy."""
        done: set[tuple[Term, Term]] = set()
        unfolded: set[Use] = set()
        goal = self._discharged(goal, thoroughly=False)
        for _ in range(ROUNDS):
            before = goal
            goal = quantifiers.specialized(goal, self.named, done)
            for step in (*facts.unfoldings(goal), *facts.inverses(goal)):
                if step not in unfolded:
                    unfolded.add(step)
                    goal = goal.with_fact(step.fact, **dict(step.values))
            if goal is before or self.budget.spent:
                break
            goal = self._discharged(goal.then("entrywise").normalized(), thoroughly=False)
        return goal

    def _discharged(self, goal: Goal, *, thoroughly: bool) -> Goal:
        """Detaches every implication whose premise is known or, if `thoroughly`, can be proved."""
        tried = set(self.set_aside) if thoroughly else set[Term]()
        while pending := [h for h in goal.sequent.hypotheses if h.op == "implies" and h not in tried]:
            implication = pending[0]
            tried.add(implication)
            if proof := self._evident(goal, implication):
                goal = goal.then("detach", implication, sides=(proof,))
            elif thoroughly and self.depth > 0 and not _is_range_guard(implication):
                aside = self.set_aside.union(pending)
                inner = replace(
                    self,
                    budget=self.budget.share(1 / (len(pending) + 1)),
                    depth=self.depth - 1,
                    set_aside=aside,
                )
                if proof := inner.prove(premises(goal.sequent, "detach", implication)[0]):
                    goal = goal.then("detach", implication, sides=(proof,))
        return quantifiers.without_truisms(goal)

    def _evident(self, goal: Goal, implication: Term) -> Proof | None:
        """A proof of its premise, if each part of that is a hypothesis or follows from plain bounds."""
        parts, hypotheses = conjuncts(implication.args[0]), set(goal.sequent.hypotheses)
        if hypotheses.issuperset(parts):
            return ASSUMPTION
        known = quantifiers.plain_bounds(goal)
        if not all(part in hypotheses or quantifiers.is_evident(part, known) for part in parts):
            return None
        premise = Goal(premises(goal.sequent, "detach", implication)[0])
        for part in dict.fromkeys(part for part in parts if part not in hypotheses):
            alone = Goal(premise.sequent.proving(part))
            alone = alone.without(set(alone.sequent.hypotheses).difference(known))
            if (proof := alone.closed_by(replace(self, glancing=True).prove(alone.sequent))) is None:
                return None
            premise = premise.then("cut", part, sides=(proof,))
        return premise.closed_by(ASSUMPTION)

    def _with_uses(self, goal: Goal, uses: Iterable[Use | list[Use]]) -> Goal:
        """Adds those facts whose side conditions are proved at a glance. A list is followed until one fails."""
        glance = replace(self, glancing=True, depth=min(self.depth, 2) - 1)
        for steps in list(uses):
            for step in steps if isinstance(steps, list) else [steps]:
                if step in goal.used:
                    continue
                if self.budget.spent or (extended := glance._using(goal, step)) is None:
                    break
                goal = replace(extended, used=goal.used | {step}) if extended is not goal else goal
        return goal

    def _using(self, goal: Goal, step: Use) -> Goal | None:
        """The goal with a fact's statement among its hypotheses, if the side conditions can be proved."""
        try:
            extended = goal.with_fact(step.fact, **dict(step.values))
            added = extended.sequent.hypotheses[-1]
            while extended is not goal and added.op == "implies" and added not in goal.sequent.hypotheses:
                proof = self.prove(premises(extended.sequent, "detach", added)[0])
                if proof is None:
                    return None
                extended = extended.then("detach", added, sides=(proof,))
                added = added.args[1]
            if goal.sequent.goal not in extended.sequent.hypotheses:
                extended = extended.then("entrywise").normalized()
        except (Rejected, InputError):
            return None
        return goal if extended.sequent == goal.sequent else extended

    def _termwise(self, goal: Goal, written: list[Term], *, first: bool = False) -> Proof | None:
        """`first` tries only the plan that is most likely to work."""
        if self.depth <= 0 or self.budget.spent:
            return None
        plans = list(termwise.domination(goal))
        linear_only = first or not self.may_induct
        for margin in termwise.margins(goal, "expectation", linear_only)[: 1 if first else None]:
            plans += termwise.over_outcomes(goal, margin)
        for margin in termwise.margins(goal, "sum", linear_only)[: 1 if first else None]:
            plans += islice(termwise.over_sums(goal, margin, written), 2 if first else MAX_PLANS)
        if first and goal.sequent.goal.op not in ("integrable", "lt", "gt"):
            plans = plans[:1]
        return self._following(goal, plans)

    def _following(self, goal: Goal, plans: list[list[Use]]) -> Proof | None:
        for place, plan in enumerate(plans):
            share = self.budget.share(1 if self.glancing else 1 / min(3, len(plans) - place + 0.25))
            inner, attempt = replace(self, budget=share, depth=self.depth - 1, may_induct=False), goal
            for step in plan:
                if (extended := inner._using(attempt, step)) is None:
                    break
                attempt = extended
            else:
                if proof := self._scalar(attempt, fully=True, share=0.2):
                    return proof
        return None

    def _inductions(self, goal: Goal) -> Iterator[tuple[Term, Term | None]]:
        """Each variable that ends a sum, product or recursion, with its least value if that is known."""
        if not self.may_induct or self.depth <= 0:
            return
        ends = [
            t.args[-1] for t in subterms(lower(goal.sequent.goal)) if t.op in ("sum", "product", "iterate")
        ]
        steps = [h.args[-1] for h in goal.sequent.hypotheses if h.op == "forall" and len(h.args) == 3]
        others, normal = goal.sequent.variables, goal.normal
        for n in others:
            counts = any(n in end.free for end in ends) or (steps and n in goal.sequent.goal.free)
            if counts and n.is_integer and all(n not in other.free for other in others if other is not n):
                starts = (build.number(k) for k in range(8, -2, -1) if normal.knows(normal(n) - k))
                yield n, next(starts, None)

    def _by_induction(self, goal: Goal, inductions: list[tuple[Term, Term | None]]) -> Proof | None:
        for place, (n, start) in enumerate(inductions):
            inner = replace(self, budget=self.budget.share(0.6 / (len(inductions) - place)), may_induct=False)
            if start is not None:
                proof = inner.each(goal.sequent, "induction", n, start)
            else:
                condition = build.ge(n, 0)
                above, below = premises(goal.sequent, "cases", condition)
                first = inner.each(above, "induction", n, build.ZERO)
                second = first and inner.prove(below)
                proof = Proof("cases", (condition,), (first, second)) if first and second else None
            if proof:
                return goal.closed_by(proof)
        return None


def _is_range_guard(implication: Term) -> bool:
    """Whether it only says that an index must be in range, which the scalar prover handles by itself."""
    premise, conclusion = implication.args
    bounds = (
        part.op in ("le", "lt") and all(side.is_integer for side in part.args) for part in conjuncts(premise)
    )
    return all(bounds) and not any(
        part.op in ("forall", "surely", "implies") for part in conjuncts(conclusion)
    )


def _loose_atoms(goal: Goal) -> list[Term]:
    """The goal's sums, means and recursions of which no hypothesis speaks."""
    told = (
        h.args[1] if h.op == "implies" and goal.sequent.goal in conjuncts(h.args[0]) else h
        for h in goal.sequent.hypotheses
    )
    spoken_of = {term for hypothesis in told for term in ground(hypothesis)}
    opaque = (
        t for t in ground(goal.sequent.goal) if (t.bound or t.op in OVER_OUTCOMES) and t.op != "derivative"
    )
    return [term for term in opaque if term not in spoken_of]


def _has_loose_atom(goal: Goal) -> bool:
    """Whether the goal moves with a loose atom, and so cannot follow."""
    formula, loose = goal.sequent.goal, _loose_atoms(goal)
    if formula.op not in RELATIONS or not loose:
        return formula in loose
    parts = [part for side in formula.args for part in _summands(side)]
    return any(sum(atom in ground(part) for part in parts) == 1 and atom in parts for atom in loose)


def _summands(term: Term) -> list[Term]:
    """The terms of a sum, without their signs, numerical factors and scalar divisors."""
    if term.op in ("add", "neg"):
        return [part for arg in term.args for part in _summands(arg)]
    if term.op == "div" and is_scalar(term.args[1]):
        return _summands(term.args[0])
    scaled = term.op == "mul" and len(term.args) == 2 and build.constant_value(term.args[0])
    return _summands(term.args[1]) if scaled else [term]


def _outside_limits(n: Term, term: Term) -> bool:
    return term is n or any(_outside_limits(n, arg) for arg in (term.args[:1] if term.bound else term.args))


def _decomposes(formula: Term) -> bool:
    return formula.op in ("forall", "surely") or (
        formula.op in ("and", "implies") and formula is not build.TRUE
    )
