"""What has been shown so far under one sequent's hypotheses. The final proof keeps only what it needs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from proofs_check.core.check import premises
from proofs_check.core.facts import schema_of
from proofs_check.core.sequent import Argument, Proof, Rejected, Sequent
from proofs_check.core.structure.words import WordAlgebra, algebra_of, has_arrays, is_array_equation
from proofs_check.errors import InputError
from proofs_check.operators.spectral import SPECTRAL_OPS
from proofs_check.provers.scalar import prove_scalar
from proofs_check.provers.scalar.proved import Proved, with_facts
from proofs_check.provers.structured.goal import ASSUMPTION, Goal
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.terms.binding import expand, fresh, substitute
from proofs_check.terms.build import TRUE, conjuncts, var
from proofs_check.terms.tree import CONNECTIVES, REAL, Sort, Term, subterms

#: Seconds for a scalar goal that is worth proving only if it is easy.
GLANCE = 0.12


class Ledger:
    """`method` shows a formula that is not yet known. `depth` counts the side conditions being shown."""

    def __init__(self, sequent: Sequent, search: ProofSearch, method: Callable[[Ledger, Term], bool]) -> None:
        self.sequent, self.search, self.method, self.depth = sequent, search, method, 0
        self.known = dict.fromkeys(sequent.hypotheses)
        #: The hypotheses, and what has been drawn from them whatever the goal.
        self.standing = list(sequent.hypotheses)
        #: What the normal form is told.
        self.givens: tuple[Term, ...] = ()
        self._steps: list[Proved] = []
        self._choices: dict[Term, Term] = {}
        self._failed: dict[Term, tuple[int, int]] = {}

    @property
    def algebra(self) -> WordAlgebra:
        return algebra_of(self.givens)

    def branch(self, goal: Term) -> Ledger:
        """A ledger that starts from all that is known here, but with no equation in force."""
        other = Ledger(Sequent(tuple(self.known), goal), self.search, self.method)
        other.standing, other.depth = list(self.standing), self.depth
        return other

    @contextmanager
    def spending(self, share: float) -> Iterator[None]:
        """Shares of shares would soon be too short for anything, so none is less than a few glances."""
        whole = self.search
        least = min(1, 3 * GLANCE / (whole.budget.left or 1))
        self.search = replace(whole, budget=whole.budget.share(max(share, least)))
        try:
            yield
        finally:
            self.search = whole

    def record(self, proved: Proved | None) -> bool:
        if proved and not all(part in self.known for part in conjuncts(proved.goal)):
            self._steps.append(proved)
            self.known |= dict.fromkeys(conjuncts(proved.goal))
        return proved is not None

    def give(self, *formulas: Term) -> None:
        """Puts in force those equations of arrays that say something new."""
        for equation in filter(is_array_equation, formulas):
            if self.algebra.difference(*equation.args):
                self.givens += (equation,)

    def show(self, formula: Term) -> bool:
        """A formula that has failed is tried again only with more equations, or as a more important goal."""
        for part in conjuncts(formula):
            state = (len(self.givens), -self.depth)
            if part in self.known:
                continue
            if self.search.budget.spent or self._failed.get(part, (-1, 0)) >= state:
                return False
            self._failed[part] = state
            if not self.method(self, part):
                return False
        return True

    def condition(self, formula: Term) -> bool:
        """Shows a side condition, with less effort than the goal that it serves."""
        self.depth += 1
        try:
            with self.spending(0.5):
                return self.show(formula)
        finally:
            self.depth -= 1

    def use(self, name: str, **values: Term) -> list[Term]:
        """The parts of the fact's statement, now known; none if a side condition is not shown."""
        if name not in self.search.facts:
            return []
        arguments, formula = _instance(name, tuple(values.items()))
        if formula.op != "implies":
            self.record(Proved(Sequent((), formula), Proof("fact", arguments, (ASSUMPTION,))))
            return conjuncts(formula)
        premise, conclusion = formula.args
        if not self.condition(premise):
            return []
        proof = Proof("fact", arguments, (Proof("detach", (formula,), (ASSUMPTION, ASSUMPTION)),))
        self.record(Proved(Sequent((), conclusion).assuming(premise), proof))
        return conjuncts(conclusion)

    def detach(self, implication: Term) -> list[Term]:
        premise, conclusion = implication.args
        if not self.condition(premise):
            return []
        proof = Proof("detach", (implication,), (ASSUMPTION, ASSUMPTION))
        self.record(Proved(Sequent((implication,), conclusion).assuming(premise), proof))
        return conjuncts(conclusion)

    def specialize(self, universal: Term, value: Term) -> list[Term]:
        start = Sequent((universal,), TRUE)
        added = premises(start, "specialize", universal, value)[0].hypotheses[1:]
        for formula in added:
            self.record(
                Proved(start.proving(formula), Proof("specialize", (universal, value), (ASSUMPTION,)))
            )
        return self.detach(added[0]) if len(universal.args) == 3 else list(added)

    def choose(self, existential: Term) -> tuple[list[Term], list[Term]]:
        """New variables for what is known to exist, and what is then known of them."""
        if existential not in self._choices:
            old = existential.bound[0]
            self._choices[existential] = fresh(
                old.name.partition("'")[0], old.sort, self.sequent.goal, *self.known, *self._choices.values()
            )
        variable = self._choices[existential]
        (implication,) = premises(Sequent((), TRUE), "choose", existential, variable)[0].hypotheses
        self.known[implication] = None
        parts = self.detach(implication)
        if parts[-1:] and parts[-1].op == "exists":
            later, parts = self.choose(parts[-1])
            return [variable, *later], parts
        return [variable], parts

    def settle(
        self, goal: Term, facts: Iterable[Term] = (), *, share: float = 0, whole_norms: bool = False
    ) -> bool:
        """By the normal form and the scalar prover, which gets this share of the time, or else a glance."""
        algebra = self.algebra
        if (bare := algebra.simplified(goal)) is TRUE:
            return self._conclude(goal, [], lambda _: ASSUMPTION)
        stated = {part: fact for fact in facts for part in conjuncts(algebra.simplified(fact))}
        if all(part in stated for part in conjuncts(bare)):
            return self._conclude(goal, [stated[part] for part in conjuncts(bare)], lambda _: ASSUMPTION)
        if is_array_equation(goal):
            state = Goal(Sequent(self.givens, goal)).then("coefficients", *self.givens)
            vanishing = state.sequent.goal
            proof = self.settle(vanishing, stated.values(), share=share) and state.closed_by(ASSUMPTION)
            return self.record(
                Proved(Sequent(self.givens, goal).assuming(vanishing), proof) if proof else None
            )
        if not is_numerical(bare):
            return False
        start = Goal(Sequent(tuple(filter(is_numerical, stated)), bare))
        roots = (it for it in ground_terms(*start.sequent.formulas) if it.op == "sqrt" and has_arrays(it))
        pairs = _names(start.sequent, [*(roots if whole_norms else ()), *atoms_of(*start.sequent.formulas)])
        scalar = start.then("generalize", *pairs).sequent
        budget = self.search.budget.share(share or 1, at_most=float("inf") if share else GLANCE)
        found = prove_scalar(scalar, budget, effort="full" if share else "quick")
        if found is None:
            return False
        places = found.arguments if found.rule == "keep" else range(len(scalar.hypotheses))
        inner = found.premises[0] if found.rule == "keep" else found
        used = [start.sequent.hypotheses[k] for k in places if isinstance(k, int)]

        def finish(normal: Sequent) -> Proof | None:
            kept = Goal(normal).then("keep", *map(normal.hypotheses.index, used))
            return kept.then("generalize", *pairs).closed_by(inner)

        return self._conclude(goal, [stated[part] for part in used], finish)

    def by_entries(self, goal: Term, facts: Iterable[Term], share: float) -> bool:
        """By the structured prover, to which determinants, eigenvalues and norms are unknown numbers."""

        def finish(normal: Sequent) -> Proof | None:
            used_up = (h for h in normal.hypotheses if h in self.givens and is_array_equation(h))
            state = Goal(normal).without({h for h in used_up if not is_symmetry(h) and not _is_moment(h)})
            state = state.then("generalize", *_names(state.sequent, _unwieldy(state.sequent)))
            # The laws of an inverse, written out, would swamp the structured prover.
            state = state.without(set(filter(_has_inverse, state.sequent.hypotheses)))
            return (
                None
                if _has_inverse(state.sequent.goal)
                else state.closed_by(self.search.prove(state.sequent))
            )

        with self.spending(share):
            return self._conclude(goal, list(facts), finish)

    def _conclude(self, goal: Term, facts: list[Term], finish: Callable[[Sequent], Proof | None]) -> bool:
        givens = self.givens if any(map(has_arrays, (goal, *facts))) else ()
        sequent = Sequent(givens, goal).assuming(*facts)
        state = Goal(sequent).then("words", *givens)
        proof = state.closed_by(finish(state.sequent))
        return self.record(Proved(sequent, proof) if proof else None)

    def proof(self) -> Proof | None:
        """Of the sequent, if its goal can be shown."""
        goal = self.sequent.goal
        try:
            if not self.show(goal):
                return None
        except (Rejected, InputError, RecursionError):
            return None
        start = self.sequent
        for choice in self._choices.items():
            start = premises(start, "choose", *choice)[0]
        whole = with_facts(start, self._steps, Proved(Sequent((), goal).assuming(goal), ASSUMPTION))
        needed = {need.args[0] for need in whole.needs if need.op == "implies"}
        state = Goal(self.sequent)
        for existential, variable in self._choices.items():
            state = state.then("choose", existential, variable) if existential in needed else state
        return state.closed_by(whole.under(state.sequent))

    def adopt(self, other: Ledger) -> bool:
        """Records the goal of a branch, if the branch proves it."""
        proof = other.proof()
        if proof and proof.rule == "keep":
            kept = premises(other.sequent, "keep", *proof.arguments)[0]
            return self.record(Proved(kept, proof.premises[0]))
        return self.record(Proved(other.sequent, proof) if proof else None)


@lru_cache(maxsize=1 << 12)
def with_sizes(name: str, values: tuple[tuple[str, Term], ...]) -> dict[Term, Term]:
    """Values for all of a fact's variables. The arrays give the sizes."""
    given, found = dict(values), dict[Term, Term]()
    for variable in schema_of(name).variables:
        if (value := given.get(variable.name)) is not None:
            sizes = zip(
                (variable.sort.result or variable.sort).shape,
                (value.sort.result or value.sort).shape,
                strict=True,
            )
            found |= {**dict(sizes), variable: value}
    return found


@lru_cache(maxsize=1 << 12)
def statement(name: str, values: tuple[tuple[str, Term], ...]) -> Term:
    """What the fact would say, if its side conditions held."""
    return substitute(expand(schema_of(name).statement), with_sizes(name, values))


@lru_cache(maxsize=1 << 12)
def _instance(name: str, values: tuple[tuple[str, Term], ...]) -> tuple[tuple[Argument, ...], Term]:
    found, schema = with_sizes(name, values), schema_of(name)
    return (name, tuple((v.name, found[v]) for v in schema.variables)), expand(schema.at(found))


@lru_cache(maxsize=1 << 14)
def _atoms(term: Term) -> tuple[Term, ...]:
    if not has_arrays(term) or term.shape:
        return ()
    if term.sort.is_scalar and (term.bound or any(arg.shape for arg in term.args)):
        return (term,)
    inner = (atom for arg in term.args for atom in _atoms(arg))
    return tuple(dict.fromkeys(atom for atom in inner if atom.free.isdisjoint(term.bound)))


def ground_terms(*formulas: Term) -> list[Term]:
    """The subterms that mention no bound variable, and nothing random."""
    free = frozenset[Term]().union(*(formula.free for formula in formulas))
    found: dict[Term, None] = {}

    def visit(term: Term, bound: frozenset[Term]) -> None:
        if term not in found and term.args:
            if term.free <= free and term.free.isdisjoint(bound) and not term.random:
                found[term] = None
            for k, arg in enumerate(term.args):
                visit(arg, bound if k else bound.union(term.bound))

    for formula in formulas:
        visit(formula, frozenset())
    return list(found)


def atoms_of(*formulas: Term) -> list[Term]:
    """The outermost numbers that are made of arrays."""
    return list(dict.fromkeys(atom for formula in formulas for atom in _atoms(formula)))


def is_numerical(formula: Term) -> bool:
    """Whether it only compares numbers."""
    if formula.op in CONNECTIVES:
        return all(map(is_numerical, formula.args))
    return not formula.bound and len(formula.args) == 2 and all(arg.sort.is_scalar for arg in formula.args)


def _names(sequent: Sequent, atoms: list[Term]) -> list[tuple[Term, Term]]:
    prefix = fresh("m", REAL, *sequent.formulas).name
    while any(variable.name.startswith(prefix + "_") for variable in sequent.variables):
        prefix += "m"
    usable = (atom for atom in atoms if not atom.random)
    return [(it, var(f"{prefix}_{k}", Sort(it.sort.kind, it.shape))) for k, it in enumerate(usable)]


def _unwieldy(sequent: Sequent) -> list[Term]:
    """What entries say nothing of, and the products that would be sums of sums of sums."""
    terms = ground_terms(*sequent.formulas)
    opaque = [it for it in terms if it.op in (*SPECTRAL_OPS, "inverse")]
    long = (it for it in terms if it.op == "matmul" and it.shape[1:] and it.args[0].op == "matmul")
    found = [*opaque, *(it for it in long if not _is_written_out(it))]
    forms = (it for it in terms if it.op in ("dot", "trace") and not set(subterms(it)).isdisjoint(found))
    sums = (it for it in terms if it.op in ("sum", "product") and _has_inverse(it, besides=found))
    return [*found, *forms, *sums]


def _has_inverse(term: Term, besides: Collection[Term] = ()) -> bool:
    return any(part.op == "inverse" and part not in besides for part in subterms(term))


def _is_written_out(product: Term) -> bool:
    return all(map(_is_written_out, product.args)) if product.op == "matmul" else product.op == "array"


def is_symmetry(equation: Term) -> bool:
    left, right = sorted(equation.args, key=lambda side: side.depth)
    return right.op == "transpose" and right.args[0] is left and left.op in ("var", "index")


def _is_moment(equation: Term) -> bool:
    return any(side.op == "expectation" for side in equation.args)
