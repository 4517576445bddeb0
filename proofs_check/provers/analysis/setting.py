"""Hypotheses and a budget, with the means to prove things from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from proofs_check.budget import Budget
from proofs_check.core.analysis.constants import UnknownSign
from proofs_check.core.analysis.rules import inference
from proofs_check.core.check import premises
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.sequent import Argument, Proof, Rejected, Sequent
from proofs_check.errors import InputError
from proofs_check.operators.analysis import FINITE_EXTREMA, LIMITING, SUBJECTS
from proofs_check.provers.scalar.algebra import by_combination
from proofs_check.provers.scalar.estimates import Points
from proofs_check.provers.scalar.proved import Proved, by_whole_rule, evident, ranges_of, with_facts
from proofs_check.provers.scalar.reading import unknowns
from proofs_check.provers.scalar.samples import sample
from proofs_check.terms.analysis import criterion
from proofs_check.terms.binding import fresh
from proofs_check.terms.build import conjunction, conjuncts, eq, gt, lt, make, negation
from proofs_check.terms.tree import Sort, Term, subterms

_MAX_SIGNS = 16


class CaseNeeded(Exception):
    """What is sought depends on whether this condition holds."""

    def __init__(self, condition: Term) -> None:
        super().__init__(str(condition))
        self.condition = condition


@dataclass(frozen=True)
class Deduction:
    """That a node exists, or holds, or that it does not; and its value, if that is known."""

    fact: Proved
    exists: bool
    value: Term | None = None


@dataclass(frozen=True)
class AnalysisMemory:
    """A claim's goals, and the attempts to refute it, meet the same nodes and side conditions again."""

    shown: dict[Term, list[Proved]] = field(default_factory=dict)
    found: dict[Term, list[Deduction]] = field(default_factory=dict)
    #: With the seconds that the attempt was allowed.
    failed: dict[tuple[object, ...], float] = field(default_factory=dict)


@lru_cache(maxsize=1 << 14)
def is_analytic(term: Term) -> bool:
    """Whether it has a part that this package deals with."""
    return term.op in LIMITING or term.op in FINITE_EXTREMA or any(map(is_analytic, term.args))


def subject(node: Term) -> Term:
    """What a criterion speaks of. Any other node is its own."""
    return make(SUBJECTS[node.op], *node.args, bound=node.bound) if node.op in SUBJECTS else node


def existence(node: Term) -> Term:
    return criterion(node) if LIMITING[node.op].criterion else node


def is_explicit(term: Term) -> bool:
    """Whether it is made of numbers alone, with no unknown function, sequence or array."""
    return all(part.sort.is_scalar for part in subterms(term) if part.op == "var")


def lambda_of(x: Term, body: Term) -> Term:
    return make("lambda", body, bound=(x,))


@dataclass(frozen=True)
class Setting:
    hypotheses: tuple[Term, ...]
    budget: Budget
    #: The other provers, and this package's own two entries.
    base: Callable[[Sequent, Budget], Proof | None]
    prover: Callable[[Setting, Term], Proved | None]
    finder: Callable[[Setting, Term, bool], Deduction | None]
    findings: AnalysisMemory
    #: How many more substitutions and the like may be nested.
    depth: int = 3
    #: The nodes that have been dealt with.
    settled: frozenset[Term] = frozenset()

    def assuming(self, *formulas: Term) -> Setting:
        return replace(self, hypotheses=self.sequent(conjunction()).assuming(*formulas).hypotheses)

    def share(self, fraction: float = 1.0, *, at_most: float = float("inf")) -> Setting:
        return replace(self, budget=self.budget.share(fraction, at_most=at_most))

    def deeper(self) -> Setting:
        return replace(self, depth=self.depth - 1)

    def sequent(self, goal: Term) -> Sequent:
        return Sequent(self.hypotheses, goal)

    def new(self, name: str, sort: Sort, *avoid: Term) -> Term:
        return fresh(name, sort, *self.hypotheses, *avoid)

    @property
    def ranges(self) -> Ranges:
        return ranges_of(self.hypotheses)

    def points(self, *terms: Term) -> Points:
        """Random values, for the unknowns of these terms too, that meet the hypotheses on numbers."""
        plain = tuple(
            h for h in self.hypotheses if all(it.sort.is_scalar for it in unknowns(h)) and not is_analytic(h)
        )
        return sample(plain, tuple(dict.fromkeys(x for term in terms for x in unknowns(term))))

    def show(self, formula: Term) -> Proved | None:
        return self.prover(self, formula)

    def value(self, node: Term) -> Deduction | None:
        """Its value, or that it has none."""
        return self.finder(self, node, True)

    def exists(self, node: Term) -> Deduction | None:
        return self.finder(self, node, False)

    def sign(self, term: Term) -> tuple[int, Proved] | None:
        """Raises `CaseNeeded` if it may have several signs."""
        claims = {1: gt(term, 0), -1: lt(term, 0), 0: eq(term, 0)}
        for sign, claim in claims.items():
            if fact := evident(self.ranges, claim):
                return sign, fact
        points = self.points(term)
        for sign, claim in claims.items():
            value, error = points.estimate(term)
            plausible = not points.surely(claim, False).any() and not (
                sign and np.all(np.abs(value) <= error)
            )
            if (plausible or not points.size) and (fact := self.share(0.5, at_most=0.6).show(claim)):
                return sign, fact
        for claim in (claims[1], claims[-1]) if term.free and not self.budget.spent else ():
            if negation(claim) not in self.hypotheses and self.ranges.shows(claim, False) is None:
                raise CaseNeeded(claim)
        return None

    def law(self, name: str, *arguments: Argument) -> Proved | None:
        """The law's conclusion, if its conditions can be proved, and the signs that it asks for."""
        signs, informed = list[Proved](), self
        while not self.budget.spent and len(signs) < _MAX_SIGNS:
            try:
                conditions, conclusion = inference(name, informed.hypotheses, *arguments)
            except UnknownSign as unsettled:
                if not (found := informed.sign(unsettled.constant)):
                    return None
                signs.append(found[1])
                informed = informed.assuming(found[1].goal)
                continue
            except (Rejected, InputError):
                return None
            parts = []
            for condition in conditions:
                if not (part := informed.show(condition)):
                    return None
                parts.append(part)
            proved = by_whole_rule(informed.sequent(conclusion), name, arguments, parts)
            return with_facts(self.sequent(conclusion), signs, proved)
        return None

    def combining(self, facts: Sequence[Proved | None], goal: Term) -> Proved | None:
        """For a goal that follows from the facts by logic and linear arithmetic."""
        known = [fact for fact in facts if fact]
        stated = tuple(dict.fromkeys(part for fact in known for part in conjuncts(fact.goal)))
        if len(known) < len(facts):
            return None
        if set(conjuncts(goal)) <= set(stated):
            last: Proved | None = Proved(Sequent(stated, goal), Proof("assumption"))
        else:
            last = by_combination(stated, goal)
        return last and with_facts(self.sequent(goal), known, last)

    def rewriting(self, fact: Proved, equation: Term, goal: Term) -> Proved | None:
        """The goal, proved with the right side of the fact's equation for the left."""
        before = self.assuming(fact.goal).sequent(goal)
        after = premises(before, "rewrite", *equation.args)[1]
        spent = (equation, eq(equation.args[1], equation.args[1]))
        part = replace(self, hypotheses=tuple(h for h in after.hypotheses if h not in spent)).show(after.goal)
        stated = Proved(Sequent((equation,), equation), Proof("assumption"))
        last = part and by_whole_rule(before, "rewrite", equation.args, [stated, part])
        return last and with_facts(self.sequent(goal), [fact], last)

    def finding(
        self, node: Term, facts: Sequence[Proved | None], exists: bool, value: Term | None = None
    ) -> Deduction | None:
        stated = existence(node) if exists else negation(existence(node))
        fact = self.combining(facts, conjunction(stated, eq(node, value)) if value and exists else stated)
        return Deduction(fact, exists, value if exists else None) if fact else None

    def through(
        self, node: Term, link: Proved | None, parts: Iterable[Term], wanted: bool
    ) -> Deduction | None:
        """From a law's conclusion that gives `node` by these parts, each of which is then looked into."""
        if not link:
            return None
        found: dict[Term, Deduction | None] = {}
        for part in parts:
            found[part] = finding = self.finder(self, part, wanted)
            if finding and not finding.exists:
                return self.finding(node, [link, finding.fact], False)
            if wanted and not finding:
                return None
        known = {part: finding for part, finding in found.items() if finding}
        if len(known) < len(found):
            return None
        facts = [link, *(finding.fact for finding in known.values())]
        values = {part: finding.value for part, finding in known.items() if finding.value}
        if len(values) < len(known):
            return self.finding(node, facts, True)
        return self.finding(node, facts, True, _with_values(stated_value(link, node), values))


def stated_value(link: Proved, node: Term) -> Term:
    return next(part.args[1] for part in subterms(link.goal) if part.op == "eq" and part.args[0] is node)


def stated_parts(link: Proved | None, node: Term) -> list[Term]:
    """The nodes by which a law's conclusion gives this one."""

    def within(term: Term) -> list[Term]:
        return [term] if term.op in LIMITING else [part for arg in term.args for part in within(arg)]

    return within(stated_value(link, node)) if link else []


def _with_values(term: Term, values: dict[Term, Term]) -> Term:
    if term in values or term.bound or not term.args:
        return values.get(term, term)
    return make(term.op, *(_with_values(arg, values) for arg in term.args), name=term.name)
