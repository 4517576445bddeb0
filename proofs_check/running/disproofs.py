"""Counterexamples to claims that no evaluator can decide: a point is guessed, and its failure is proved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from proofs_check.budget import Budget
from proofs_check.core.refutation import Refutation, failure_at, refute_by_proof
from proofs_check.core.schema import size_conditions
from proofs_check.core.sequent import Rejected, Sequent, opened
from proofs_check.crosscheck.mpmath.opinions import failure_seen
from proofs_check.errors import InputError
from proofs_check.operators.analysis import LIMITING
from proofs_check.provers.portfolio import closed_forms
from proofs_check.running.attempts import Prover, Seeker, contained
from proofs_check.terms.binding import expand
from proofs_check.terms.build import FALSE, TRUE, conjuncts, make, number, var
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point, Value
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term, subterms

_SEQUENCES = (
    *("1/k", "1", "(-1)**k", "1/k**2", "1/sqrt(k)", "(1/2)**k", "k", "0"),
    *("(-1)**k/k", "-1/k", "-1", "4*(1/2)**k"),
)
_FUNCTIONS = ("k", "1", "-k", "1/(1 + k**2)", "-1/(1 + k**2)", "exp(-k)", "k**2", "sin(k)", "-1")
_SAMPLES = 24
_GLANCE = 0.4


def is_limiting(*formulas: Term) -> bool:
    return any(part.op in LIMITING for part in subterms(*formulas))


def speaks_of_all_indices(sequent: Sequent) -> bool:
    """Whether it is about numbers and sequences of them, and assumes something at every index."""
    plain = all(
        (x.sort.result or x.sort).is_scalar and x.sort.kind != "function" and not x.random
        for x in sequent.variables
    )
    return plain and any(it.op == "forall" and len(it.args) == 1 for it in subterms(*sequent.hypotheses))


class Disprover:
    def __init__(self, sequent: Sequent, prover: Prover) -> None:
        # A size is at least 1 also where only a bound variable has it.
        sizes = size_conditions(x for part in subterms(*sequent.formulas) for x in part.bound)
        sequent = sequent.assuming(*(size for size in sizes if size.free.issubset(sequent.variables)))
        self._sequent, self._prover = opened(sequent), prover
        self._expanded = self._sequent.mapped(expand)
        self._tried: set[str] = set()
        self._samples = self._points()

    def by_closed_forms(self, budget: Budget) -> Refutation | None:
        """The ordinary search, in each case, on the goal with each node's value in its place."""
        if not self._sequent.variables:
            # There is one point, and a glance at it says whether to seek a proof or a disproof first.
            with contained("the search", self._prover.faults):
                if failure_seen(self._sequent, Point({}), budget.share(0.15, at_most=_GLANCE)) is not None:
                    return self._at(Point({}), budget, again=True)
        elif not is_limiting(*self._expanded.hypotheses):
            with contained("the prover", self._prover.faults):
                cases = list(closed_forms(self._expanded, budget.share(0.8), self._prover.findings))
                for conditions, goal in sorted(cases, key=lambda case: case[1] is not None):
                    seeker = Seeker(Sequent(self._sequent.hypotheses, goal or FALSE).assuming(*conditions))
                    found = seeker.resume(budget.share(0.4, at_most=0.25))
                    point = found and self._completed(found.point)
                    if point and (refutation := self._at(point, Budget(max(budget.left, 0.5)))):
                        return refutation
        return None

    def by_samples(self, budget: Budget, count: int = 10 * _SAMPLES) -> Refutation | None:
        """At points that mpmath finds suspicious."""
        with contained("the search", self._prover.faults):
            for point in islice(self._samples, count):
                if refutation := self._at(point, budget):
                    return refutation
                if budget.spent:
                    break
        return None

    def _at(self, point: Point, budget: Budget, *, again: bool = False) -> Refutation | None:
        """With `again`, the point may have another turn."""
        if str(point) in self._tried:
            return None
        self._tried.update([] if again else [str(point)])
        undefined = failure_seen(self._sequent, point, budget.share(0.5, at_most=1.5))
        with suppress(Rejected, InputError):
            if undefined is not None:
                goal = failure_at(self._sequent, point, undefined=undefined)
                theorem = self._prover.prove(goal, budget.share(0.9))
                if theorem:
                    return refute_by_proof(self._sequent, point, theorem.proof, undefined=undefined)
        return None

    def _completed(self, point: Point, turn: int = 0) -> Point:
        """With values for the variables that it lacks, and formulas for the sequences and functions."""
        values: dict[Term, Value] = {}
        for place, x in enumerate(self._sequent.variables):
            sort = x.sort
            if sort.result and sort.result.is_scalar and len(sort.arguments) < 2 and not x.random:
                texts = _SEQUENCES if sort.kind == "sequence" else _FUNCTIONS
                k = (
                    var("k", sort.arguments[0])
                    if sort.arguments
                    else var("k", number(1).sort)
                    if sort.kind == "sequence"
                    else var("k")
                )
                text = texts[(turn + turn // len(texts) * place) % len(texts)]
                values[x] = (
                    make("lambda", parse(text, Scope().with_variables(k)), bound=(k,))
                    if k.sort.is_scalar
                    else number(0)
                )
            else:
                values[x] = point.values.get(x, number((1, 2, 0, -1)[turn % 4]))
        return Point(values)

    def _points(self) -> Iterator[Point]:
        def is_on_numbers(formula: Term) -> bool:
            return not is_limiting(formula) and not any(x.sort.result for x in formula.free)

        stated = [part for hypothesis in self._sequent.hypotheses for part in conjuncts(hypothesis)]
        numbers = [x for x in self._sequent.variables if not x.sort.result]
        # The search gives values only to variables that the goal mentions.
        mentioning = make("and", *(make("eq", x, x) for x in numbers if x.sort.is_scalar or x.shape))
        seeker = Seeker(Sequent(tuple(filter(is_on_numbers, stated)), mentioning or TRUE))
        if numbers:
            seeker.gather(_SAMPLES, Budget(0.15))
        points = seeker.points or (Point({}),)
        has_tables = len(numbers) < len(self._sequent.variables)
        for round_, point in enumerate(points * (1 + 3 * has_tables * (len(points) == 1))):
            for turn in range(len(_SEQUENCES) if has_tables else 1):
                yield self._completed(point, turn + round_ * len(_SEQUENCES))
