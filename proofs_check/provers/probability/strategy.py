"""The order in which the methods of probability are tried. The structured search does the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from proofs_check.budget import Budget
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.core.structure.assumptions import assumption_in
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.moments import Tails, growth
from proofs_check.core.structure.polynomial import is_indicator
from proofs_check.errors import InputError
from proofs_check.operators import INEQUALITIES
from proofs_check.operators.analysis import FINITE_EXTREMA, LIMITING
from proofs_check.operators.convexity import CONVEXITY_OPS
from proofs_check.operators.probability import PROBABILITY_OPS, SCALAR_LAWS
from proofs_check.provers.probability import averaging, concentration
from proofs_check.provers.probability.proxies import proxies
from proofs_check.provers.probability.reading import Reading, linear
from proofs_check.provers.structured import atoms as facts
from proofs_check.provers.structured import fitting
from proofs_check.provers.structured.atoms import MAX_ATOMS, Use, use
from proofs_check.provers.structured.goal import ASSUMPTION, Goal, atoms, ground
from proofs_check.provers.structured.induction import by_induction, candidates
from proofs_check.provers.structured.lemmas import discharged, is_range_guard, saturated, using, with_uses
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.provers.structured.strategy import attempt
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, substitute
from proofs_check.terms.binding import replace as replaced
from proofs_check.terms.build import ONE, TRUE, ZERO, make
from proofs_check.terms.tree import GIVEN_LAWS, INTEGER, Term, subterms

#: The other provers, for a goal in which nothing is random.
Pointwise = Callable[[Sequent, Budget], Proof | None]
#: The facts that the library's matcher finds from their statements.
_MATCHED = (
    *(f"{law}_{what}" for law in ("uniform", "exponential") for what in ("distribution", "mgf", "extremes")),
    *("subgaussian_abs_mgf", "bernstein_mgf", "unit_mgf", "mgf_of_sum", "khintchine"),
    *("independent_events", "maximum_distribution", "minimum_distribution"),
)
_LIBRARY_SECONDS = 2.0
MAX_PLANS = 4


def is_probabilistic(sequent: Sequent) -> bool:
    """Whether it speaks of dependence or a scalar law, or of a maximum or a class of functions at random."""
    return any(
        part.op in PROBABILITY_OPS
        or part.sort.law in SCALAR_LAWS
        or (part.random and part.op in FINITE_EXTREMA)
        for part in subterms(*sequent.formulas)
    ) or (
        any(h.op in ("smooth", "convex", "strongly_convex") for h in sequent.hypotheses)
        and any(x.random for x in sequent.goal.free)
    )


def prove_probabilistic(sequent: Sequent, search: ProofSearch, pointwise: Pointwise) -> Proof | None:
    search = replace(search, strategy=partial(_attempt, pointwise))
    goal = _prepared(search, Goal(sequent))
    return goal.closed_by(search.prove(goal.sequent))


def by_the_library(sequent: Sequent, search: ProofSearch, pointwise: Pointwise) -> Proof | None:
    """For a plain claim on a tail or a generating function, which a concentration inequality may settle."""
    bodies = [mean.args[0] for mean in atoms("expectation", sequent.goal)]
    if (
        "hoeffding_lemma" not in search.facts
        or sequent.goal.op not in INEQUALITIES
        or any(x.sort.law in GIVEN_LAWS or x.shape for x in sequent.variables)
        or not any(
            body.op == "exp" or (is_indicator(body) and body.args[0].op in INEQUALITIES) for body in bodies
        )
    ):
        return None
    budget = search.budget.share(0.5, at_most=_LIBRARY_SECONDS)
    search = replace(search, strategy=partial(_attempt, pointwise), budget=budget, failed=set())
    with suppress(Rejected, InputError):
        goal = _prepared(search, Goal(sequent))
        return _of_means(search, goal)[0]
    return None


def _prepared(search: ProofSearch, goal: Goal) -> Goal:
    """With what has probability 1 as sure, and what has bounds as bounded, for the normal form to know."""
    goal = goal.then("entrywise").then("inward")
    for event in filter(None, map(_certain_event, goal.sequent.hypotheses)):
        goal = _applied(search, goal, [use("almost_surely", A=event)], tidy=False) or goal
    goal = goal.then("inward")
    copied = [h.args[0] for h in goal.sequent.hypotheses if h.op == "iid"]
    for stated in (h for h in goal.sequent.hypotheses if h.op in ("surely", "subgaussian") and copied):
        for entry in [it for it in subterms(stated) if it.op == "index" and it.args[0] in copied][:1]:
            with suppress(Rejected):  # It speaks of more than that entry.
                goal = goal.then("identical", stated, entry)
    parts = list(subterms(*goal.sequent.formulas))
    if not any(
        it.op == "bounded"
        or (it.random and it.sort.is_scalar and growth(it) == Tails.UNKNOWN and it.op != "conditional")
        for it in parts
    ):
        return goal
    for known in map(assumption_in, goal.sequent.hypotheses):
        if known.body.op not in INEQUALITIES:
            continue
        for side in (it.args[0] if it.op == "Abs" else it for it in known.body.args if it.random):
            lemma = make("bounded", side)
            for index, *limits in reversed(known.ranges):
                k = fresh("k", INTEGER, lemma, *goal.sequent.formulas)
                lemma = build.bind("forall", k, substitute(lemma, {index: k}), *limits)
            place = replace(_reading(goal), normal=known.place(goal.normal))  # type: ignore[arg-type]
            if growth(side) > Tails.BOUNDED and lemma not in goal.sequent.hypotheses and place.interval(side):
                proof = replace(search, glancing=True).prove(goal.sequent.proving(lemma))
                goal = goal.then("cut", lemma, sides=(proof,)) if proof else goal
    return goal


def _certain_event(formula: Term) -> Term | None:
    """The event that it gives probability 1, or the complement of one that it gives probability 0."""
    if formula.op in ("eq", "ge", "le") and formula.args[0].op == "expectation":
        body, value = formula.args[0].args[0], formula.args[1]
        if is_indicator(body) and (formula.op, value) in (
            ("eq", ONE),
            ("ge", ONE),
            ("eq", ZERO),
            ("le", ZERO),
        ):
            return body.args[0] if value is ONE else build.negation(body.args[0])
    return None


def _reading(goal: Goal) -> Reading:
    return Reading(goal.sequent.hypotheses, goal.normal, goal.sequent.formulas)


def _attempt(pointwise: Pointwise, search: ProofSearch, goal: Goal) -> Proof | None:
    formula = goal.sequent.goal
    if formula.op in ("and", "implies", "forall") and not _waiting(search, goal):
        return attempt(search, goal)
    if not any(x.random for x in formula.free):
        plain = goal.without({h for h in goal.sequent.hypotheses if any(x.random for x in h.free)})
        ops = {part.op for it in plain.sequent.formulas for part in ground(it)}
        foreign = formula.op in CONVEXITY_OPS or not ops.isdisjoint((*FINITE_EXTREMA, *LIMITING))
        found = foreign and plain.closed_by(pointwise(plain.sequent, search.budget.share(0.7)))
        return found or attempt(search, goal)
    start, goal = goal, goal.then("entrywise").then("inward")
    if _waiting(search, goal):
        goal = discharged(replace(search, glancing=True), goal, thoroughly=True)
        search = replace(search, glanced=search.glanced.union(goal.sequent.hypotheses))
        return goal.closed_by(search.prove(goal.sequent))
    if goal.sequent.goal is not lower(formula) and goal is not start:
        return goal.closed_by(search.prove(goal.sequent))
    formula, tidy = goal.sequent.goal, goal.normalized()
    if tidy.sequent.goal is TRUE or tidy.sequent.goal in tidy.sequent.hypotheses:
        return tidy.closed_by(ASSUMPTION)
    if all(x.sort.law in SCALAR_LAWS for x in formula.free) and not search.glancing:
        with suppress(Rejected):
            return goal.closed_by(search.each(goal.sequent, "evaluation"))
    if formula.op in ("subgaussian", "bounded"):
        return _of_a_law(search, goal) or (None if search.glancing else attempt(search, goal))
    if formula.op == "surely":
        return _at_outcomes(search, goal)
    if search.depth <= 0:
        return attempt(search, goal)
    if _runs_in_rounds(goal) and not search.glancing and (inductions := list(candidates(search, tidy))):
        inner = replace(search, budget=search.budget.share(0.95))
        if proof := by_induction(inner, tidy, inductions):
            return proof
    proof, richer = _of_means(search, goal)
    if not proof and richer and not search.glancing:
        inner = replace(search, budget=search.budget.share(0.6), may_induct=False)
        proof = attempt(inner, richer)
    return proof or attempt(search, goal)


def _runs_in_rounds(goal: Goal) -> bool:
    """Whether it is about means after some rounds, each of which has a hypothesis given the past."""
    means = [it for it in subterms(goal.sequent.goal) if it.op == "expectation"]
    rounds = (
        h
        for h in goal.sequent.hypotheses
        if h.op == "forall" and not h.args[-1].free.isdisjoint(goal.sequent.goal.free)
    )
    conditioned = any(part.op == "conditional" for part in subterms(*rounds))
    return conditioned and not any(it.args[0].op in ("if", "exp") for it in means)


def _waiting(search: ProofSearch, goal: Goal) -> bool:
    """Whether a cited line or an inductive hypothesis has not yet had its premise looked at."""
    waiting = (h for h in goal.sequent.hypotheses if h.op == "implies" and h not in search.glanced)
    return not search.glancing and search.depth > 0 and not all(map(is_range_guard, waiting))


def _applied(search: ProofSearch, goal: Goal, plan: Iterable[Use], *, tidy: bool = True) -> Goal | None:
    """With the statements of all these facts, if their conditions are proved at a glance."""
    glance = replace(search, glancing=True, depth=2)
    for step in plan:
        if search.budget.spent or (extended := using(glance, goal, step, tidy=tidy)) is None:
            return None
        goal = extended
    return goal


def _settled(search: ProofSearch, goal: Goal) -> Proof | None:
    goal = goal.normalized()
    return search.scalar(goal)


def _of_a_law(search: ProofSearch, goal: Goal) -> Proof | None:
    formula, reading = goal.sequent.goal, _reading(goal)
    y = formula.args[0]
    plans: list[list[Use]] = []
    if formula.op == "bounded":
        plans += (
            [[use("bounded_between", X=y, a=ends[0], b=ends[1])]] if (ends := reading.interval(y)) else []
        )
    forms = dict.fromkeys((y, goal.normal.operand(y))) if formula.op == "subgaussian" else {}
    for x, v, reason in islice((it for form in forms for it in proxies(reading, form)), MAX_PLANS):
        if reason is None:
            known = saturated(search, goal.normalized())
            if known.sequent.goal in known.sequent.hypotheses:
                return known.closed_by(ASSUMPTION)
        weaker = [use("subgaussian_weaker", X=x, v=v, Y=y, w=formula.args[1])] * ((x, v) != formula.args)
        plans.append([reason, *weaker] if reason else weaker)
    for plan in plans:
        done = _applied(search, goal, plan, tidy=False)
        if done and formula in (done := done.then("entrywise")).sequent.hypotheses:
            return done.closed_by(ASSUMPTION)
    return None


def _at_outcomes(search: ProofSearch, goal: Goal) -> Proof | None:
    formula = goal.sequent.goal
    means = averaging.closed("conditional", goal, formula)
    if not any(part.op == "conditional" for part in subterms(*goal.sequent.formulas)):
        return attempt(search, goal)
    goal = saturated(search, goal.normalized())
    if goal.sequent.goal.op != "surely" or search.glancing or not means:
        return attempt(search, goal)
    if proof := attempt(replace(search, glancing=True), goal):
        return proof
    if richer := _with_functions(search, goal, formula, means[0].args[1]):
        return attempt(search, richer)
    richer = goal
    for plan in (*averaging.products(goal), *averaging.tangents(goal)):
        richer = _applied(search, richer, plan) or richer
    return attempt(search, richer)


def _with_functions(search: ProofSearch, goal: Goal, formula: Term, *given: Term) -> Goal | None:
    """With the means of the bounds that functions' classes give, each proved from the classes alone."""
    richer, margins = averaging.with_functions(goal, formula)
    others = {h for h in goal.sequent.hypotheses if h.op == "forall" or any(x.random for x in h.free)}
    added = set(richer.sequent.hypotheses).difference(goal.sequent.hypotheses)
    for margin in margins:
        lemma = make("surely", build.le(0, margin))
        alone = Goal(richer.sequent.proving(lemma)).without(others)
        alone = discharged(search, alone.then("entrywise").then("inward"), thoroughly=False)
        if proof := alone.closed_by(replace(search, glancing=True).prove(alone.sequent)):
            richer, others = richer.then("cut", lemma, sides=(proof,)), others | {lemma}
    if not margins:
        return None
    richer = richer.without(added)
    for margin in margins:
        richer = _applied(search, richer, [averaging.not_negative(margin, *given)], tidy=False) or richer
    return richer.without(others.difference(goal.sequent.hypotheses)).then("entrywise").normalized()


def _of_means(search: ProofSearch, written: Goal) -> tuple[Proof | None, Goal | None]:
    """A proof, if a few facts settle the goal; and otherwise the goal with those that applied, if any did."""
    formula = written.sequent.goal
    if (event := _certain_event(formula)) is not None:
        sure = replace(search, budget=search.budget.share(0.6)).prove(
            written.sequent.proving(make("surely", event))
        )
        plan = [use("probability_monotone", A=TRUE, B=event), use("probability_range", A=event)]
        done = sure and _applied(search, written.then("cut", make("surely", event), sides=(sure,)), plan)
        if done and (proof := _settled(search, done)):
            return proof, None
    means = (
        [make("expectation", *formula.args)] if formula.op == "integrable" else atoms("expectation", formula)
    )
    start = goal = saturated(search, written.normalized())
    if proof := search.scalar(goal):
        return proof, None
    if not search.glancing:
        goal = _with_functions(search, goal, formula) or goal
    for plan in _plans(search, written, goal, means[:MAX_ATOMS]):
        if (extended := _applied(search, goal, plan)) and extended is not goal:
            goal = extended
            if proof := _settled(search, goal):
                return proof, None
    if goal is start:
        return None, None
    for plan in _equal_factors(search, goal):
        goal = _applied(search, goal, plan) or goal
    if not search.glancing:
        signed = (it for it in atoms("expectation", formula) if it.args[0].op != "apply")
        goal = with_uses(
            search, goal, facts.signs(goal, build.le(0, build.add(0, *signed, *atoms("sum", formula))))
        )
    return search.scalar(goal, fully=True, share=0.3), goal


def _plans(search: ProofSearch, written: Goal, goal: Goal, means: list[Term]) -> Iterator[list[Use]]:
    formula, reading = written.sequent.goal, _reading(written)
    for mean in means:
        yield from concentration.plans(reading, mean) if formula.op != "eq" else ()
    tidy = [it for it in atoms("expectation", goal.sequent.goal) if it not in means]
    known = written.sequent.assuming(*goal.sequent.hypotheses)
    for event in (it.args[0].args[0] for it in means if is_indicator(it.args[0])):
        if event.op == "and" and len(event.args) == 2 and all(it.op in INEQUALITIES for it in event.args):
            tidy += [make("expectation", make("if", it, 1, 0)) for it in event.args]
            yield from _of_two_events(event)
    wanted = [it for it in (*means, *tidy) if it.args[0].op in ("exp", "if", "Abs", *FINITE_EXTREMA)]
    names = [name for name in _MATCHED if name in search.facts] if wanted else []
    yield from ([it] for it in dict.fromkeys(fitting.instances(names, written, wanted, known)))
    if search.glancing:
        return
    for law in reading.stated(("subgaussian",), formula):
        yield [use("subgaussian_moments", X=law.args[0], v=law.args[1])]
    for mean in means:
        event = mean.args[0].args[0] if is_indicator(mean.args[0]) else TRUE
        for x, c in _multiples_of_the_mean(reading, event):
            yield [
                use("paley_zygmund", X=x, c=c),
                use("probability_monotone", A=build.gt(*event.args), B=event),
            ]
    yield from ([it] for it in averaging.weighted_hypotheses(goal))
    yield from ([it] for it in averaging.squares(goal, formula))


def _equal_factors(search: ProofSearch, goal: Goal) -> Iterator[list[Use]]:
    """A product over identically distributed draws is a power, of a mean that the library may know."""
    for node in atoms("product", *goal.sequent.hypotheses):
        factor, low, high = node.args
        if low is ONE and node.bound[0] not in factor.free:
            means, names = atoms("expectation", factor), [name for name in _MATCHED if name in search.facts]
            yield [use("constant_product", c=factor, d=high)]
            yield from ([it] for it in fitting.instances(names, goal, means, goal.sequent))


def _of_two_events(both: Term) -> Iterator[list[Use]]:
    """One may imply the other, or one of them may be sure to happen."""
    for part in both.args:
        yield [use("probability_monotone", A=a, B=b) for a, b in ((part, both), (both, part))]
    either = build.disjunction(*both.args)
    yield [use("probability_monotone", A=TRUE, B=either), use("probability_range", A=either)]


def _multiples_of_the_mean(reading: Reading, event: Term) -> Iterator[tuple[Term, Term]]:
    """X and c, if the event is X > c*Expectation(X)."""
    if event.op in ("gt", "ge") and linear(event.args[0]) and not event.args[1].random:
        x, level = event.args
        mean = make("expectation", x)
        if level is ZERO or level is mean:
            yield x, ZERO if level is ZERO else ONE
        elif mean in ground(level):
            yield x, reading.normal.operand(replaced(level, {mean: ONE}))
