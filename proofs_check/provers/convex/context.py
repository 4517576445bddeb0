"""A goal that is gaining hypotheses, and the proofs of their side conditions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache

from proofs_check.budget import Budget
from proofs_check.core.check import premises
from proofs_check.core.facts import schema_of
from proofs_check.core.sequent import Argument, Proof, Sequent
from proofs_check.core.structure.gram import ONE, Elimination, Gram, parameter_part
from proofs_check.operators import RELATIONS
from proofs_check.operators.convexity import CONVEXITY_OPS
from proofs_check.provers.convex.ratios import form_term, ratio_term
from proofs_check.provers.scalar import prove_scalar
from proofs_check.provers.structured.goal import ASSUMPTION, Goal
from proofs_check.terms import build
from proofs_check.terms.binding import expand
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Sort, Term

_SIDE_SECONDS = 0.7


@dataclass(frozen=True)
class Provers:
    budget: Budget
    #: This package's strategy, for a premise that is a goal like any other; and the structured prover.
    convex: Callable[[Provers, Sequent], Proof | None]
    structured: Callable[[Sequent, Budget], Proof | None]
    #: How many more case splits, and whether an induction, may be started.
    splits: int = 4
    may_induct: bool = True
    #: The goal only restates hypotheses, so no fact about functions is called on.
    restating: bool = False
    #: Variables that stand for unknowns, so that those can be multiplied.
    names: tuple[Term, ...] = ()
    known: dict[Term, list[tuple[tuple[Term, ...], Proof]]] = field(default_factory=dict)
    failed: set[tuple[Sequent, bool]] = field(default_factory=set)

    def prove(self, sequent: Sequent) -> Proof | None:
        return self.convex(self, sequent)

    def scalar(
        self, sequent: Sequent, *, quickly: bool = False, also: frozenset[Term] = frozenset()
    ) -> Proof | None:
        """From the hypotheses that speak of no other unknown than the goal does."""
        allowed, goal = unknowns(sequent.goal) | also, Goal(sequent)
        goal = goal.without({h for h in sequent.hypotheses if not unknowns(h) <= allowed})
        places = {hypothesis: place for place, hypothesis in enumerate(sequent.hypotheses)}
        for used, proof in self.known.get(sequent.goal, ()):
            if all(hypothesis in places for hypothesis in used):
                return Proof("keep", tuple(map(places.__getitem__, used)), (proof,))
        if (goal.sequent, quickly) in self.failed:
            return None
        budget = self.budget.share(at_most=_SIDE_SECONDS / (4 if quickly else 1))
        if (found := prove_scalar(goal.sequent, budget, effort="quick" if quickly else "full")) is None:
            self.failed.add((goal.sequent, quickly))
            return None
        needed = (
            Goal(goal.sequent).then(found.rule, *found.arguments)
            if found.rule == "keep"
            else Goal(goal.sequent)
        )
        self.known.setdefault(sequent.goal, []).append(
            (needed.sequent.hypotheses, found.premises[0] if needed.trail else found)
        )
        return goal.closed_by(found)

    def evident(self, sequent: Sequent) -> Proof | None:
        return self.scalar(sequent, quickly=True)

    def each(self, sequent: Sequent, rule: str, *arguments: Argument) -> Proof | None:
        return _each(self.prove, sequent, rule, *arguments)


def _each(
    prove: Callable[[Sequent], Proof | None], sequent: Sequent, rule: str, *arguments: Argument
) -> Proof | None:
    proofs = []
    for premise in premises(sequent, rule, *arguments):
        if (proof := prove(premise)) is None:
            return None
        proofs.append(proof)
    return Proof(rule, arguments, tuple(proofs))


def is_norm(term: Term) -> bool:
    return term.op == "sqrt" and term.args[0].op == "dot" and term.args[0].args[0] is term.args[0].args[1]


@lru_cache(maxsize=1 << 14)
def unknowns(term: Term) -> frozenset[Term]:
    """Its parts that are no parameters. A norm is one, unless it is squared."""
    if is_norm(term):
        return frozenset()
    squared = term.op == "pow" and is_norm(term.args[0])
    if squared or term.bound or term.shape or term.op in ("dot", "apply", "expectation", *CONVEXITY_OPS):
        return frozenset([term])
    return frozenset[Term]().union(*map(unknowns, term.args))


def origin(space: Sort) -> Term:
    return build.mul(0, expand(notation("ones", *space.shape))) if space.shape else build.ZERO


def named(name: str, values: dict[str, Term]) -> tuple[str, dict[str, Term]]:
    """The fact for the space that the function is on, and values for all its variables."""
    spaces = [build.space_of(x).shape if x.sort.result else x.shape for x in values.values()]
    if size := next((shape[0] for shape in spaces if shape), None):
        values = {**values, "d": size}
    name += "_1d" * ("f" in values and not size)
    return name, {x.name: values[x.name] for x in schema_of(name).variables}


def _statement(name: str, values: dict[str, Term]) -> tuple[Term, ...]:
    return Goal(Sequent((), build.FALSE)).with_fact(name, **values).sequent.hypotheses


class Context:
    def __init__(self, provers: Provers, sequent: Sequent) -> None:
        self.provers, self.goal = provers, Goal(sequent)
        self.eliminations: tuple[Elimination, ...] = ()
        self.gram = Gram()
        self._used: dict[object, bool] = {}

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return self.goal.sequent.hypotheses

    def stated(self, op: str) -> list[Term]:
        return [h for h in self.hypotheses if h.op == op]

    def same(self, one: Term, other: Term) -> bool:
        if one.sort.is_scalar or one.shape:
            return one.shape == other.shape and not self.gram.of(build.sub(one, other))
        return self.gram.structure(one) == self.gram.structure(other)

    def aside(self, sequent: Sequent) -> Context:
        """For another goal, whose hypotheses include the equations used here."""
        other = Context(self.provers, sequent)
        other.eliminations, other.gram = self.eliminations, self.gram
        return other

    def use(self, name: str, **values: Term) -> bool:
        """Adds a fact's statement, if its side conditions can be proved."""
        name, values = named(name, values)
        key = (name, *values.values())
        if not self._used.get(key):
            before = self.goal
            self.goal = before.with_fact(name, **values)
            added = self.hypotheses[len(before.sequent.hypotheses) :] or _statement(name, values)
            conditional = len(added) == 1 and added[0].op == "implies"
            self._used[key] = not conditional or self.release(added[0])
            self.goal = self.goal if self._used[key] else before
        return self._used[key]

    @contextmanager
    def restating(self) -> Iterator[None]:
        """For a premise that is a hypothesis in other words."""
        provers, self.provers = self.provers, replace(self.provers, restating=True)
        yield
        self.provers = provers

    def release(self, implication: Term) -> bool:
        if implication not in self.hypotheses:
            return False
        proof = self.side(premises(self.goal.sequent, "detach", implication)[0])
        if proof:
            self.goal = self.goal.then("detach", implication, sides=(proof,))
        return proof is not None

    def adopt(self, formula: Term, prove: Callable[[Sequent], Proof | None] | None = None) -> bool:
        proof = (prove or self.side)(self.goal.sequent.proving(formula))
        if proof:
            self.goal = self.goal.then("cut", formula, sides=(proof,))
        return proof is not None

    def choose(self, existential: Term) -> Term:
        """Names an example."""
        example = self.goal.new(existential.bound[0].name, existential.bound[0].sort)
        self.goal = self.goal.then("choose", existential, example)
        self.release(self.hypotheses[-1])
        self.goal = self.goal.without({existential})
        if self.hypotheses[-1].op == "exists":
            self.choose(self.hypotheses[-1])
        return example

    def eliminate(self, equation: Term, atom: Term, slope: Term) -> None:
        self.eliminations += ((equation, atom, slope),)
        self.gram.eliminate(equation, atom, slope)

    def side(self, sequent: Sequent) -> Proof | None:
        formula = sequent.goal
        if set(build.conjuncts(formula)) <= set(sequent.hypotheses):
            return ASSUMPTION
        if formula.op == "and":
            return _each(self.side, sequent, "split")
        if formula.op in CONVEXITY_OPS:
            return self._predicate(sequent)
        if formula.op == "or" and (part := next((x for x in formula.args if x in sequent.hypotheses), None)):
            return Proof("keep", (sequent.hypotheses.index(part),), (Proof("arithmetic", ("simplex",)),))
        if formula.op == "forall" or (formula.op in RELATIONS and unknowns(formula)):
            plain = self.provers.scalar(sequent, quickly=True) if formula.op != "forall" else None
            return plain or self.provers.prove(sequent)
        return self.provers.scalar(sequent)

    def _predicate(self, sequent: Sequent) -> Proof | None:
        formula = sequent.goal
        inner = self.aside(sequent)
        for _ in inner._reasons(formula):
            if formula in inner.hypotheses:
                return inner.goal.closed_by(ASSUMPTION)
            for known in inner.stated(formula.op):
                if self.same(known, formula):
                    proof = _each(self.side, inner.goal.sequent, "restate", self.eliminations, known)
                    return inner.goal.closed_by(proof)
        return None

    def _reasons(self, formula: Term) -> Iterator[object]:
        """Adds, one after another, the facts that may give a predicate."""
        yield None
        if formula.op == "differentiable" and formula.args[1:]:
            yield self.use("differentiable", f=formula.args[0], x=formula.args[1])
        if formula.op != "contains":
            return
        point, region = formula.args
        form = self.gram.of(point)
        for (atom,) in form:
            if atom.op == "project":
                yield self.use("projection", K=atom.args[0], x=atom.args[1], y=atom)
        members = [h.args[0] for h in self.stated("contains") if h.args[1] is region]
        for x, y in ((x, y) for k, x in enumerate(members) for y in members[:k]):
            chord, step = self.gram.of(build.sub(x, y)), self.gram.of(build.sub(point, y))
            if chord and chord.keys() == step.keys():
                share = ratio_term(self.gram, next(step[u] * c.inverse for u, c in chord.items()))
                yield self.use("convex_set", K=region, x=x, y=y, t=share)
        # Of more than two points, one is split off at a time.
        for x in [x for x in members if (x,) in form and len(form) > 2][:1]:
            if (left := ONE + -form[x,]).top:
                others = {atoms: c * left.inverse for atoms, c in form.items() if atoms != (x,)}
                share, rest = ratio_term(self.gram, form[x,]), form_term(self.gram, others)
                yield self.use("convex_set", K=region, x=x, y=rest, t=share)

    def parameter(self, term: Term) -> bool:
        return parameter_part(self.gram.of(term)) is not None
