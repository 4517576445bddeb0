"""The small edit, if there is one, after which a manuscript's step follows."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from heapq import merge
from itertools import tee
from math import inf
from typing import NamedTuple

from proofs_check.budget import Budget
from proofs_check.claims.edits import Edit, EditKind, edits_of, repeats_itself, throughout
from proofs_check.core.obligation import obligation_of
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.errors import InputError
from proofs_check.manuscript.context.situation import Situation
from proofs_check.operators import INEQUALITIES, MIRRORED, RELATIONS
from proofs_check.running.attempts import Seeker
from proofs_check.running.context.offers import offers_for
from proofs_check.running.context.selection import Offer, Selection, holds_at
from proofs_check.running.context.witnesses import CONVINCING, Failure, saw_it_hold, seeker_for, within
from proofs_check.running.disproofs import is_limiting
from proofs_check.terms.build import ZERO, add, eq, ge, make, mul, sub
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term, subterms, variables

MAX_SLIPS = 500
#: The surprise of a missing term, or of a number in the place of a symbol.
FAR_FETCHED = 4.8
#: Below this novelty, a premise speaks of little else than the step does.
NEAR = 0.75
#: It is enough that a mended equation holds at so many points at which the written one fails.
_TELLING = 3
_POOL = 10
_INSERTING = (EditKind.TERM, EditKind.FACTOR)


class Fit(Enum):
    """Almost any inequality can be weakened until it follows. The right change leaves no room."""

    TIGHT = auto()
    #: Another constant does, and the best one lies between the two.
    LOOSE = auto()
    REVERSED = auto()


class Slip(NamedTuple):
    description: str
    #: As in `Edit`: about 2.5 for a sign, 3 for a symbol, and 5 or more for a missing term.
    surprise: float
    fit: Fit
    is_of_an_index: bool = False
    #: It changes which unknowns stand where, and not only a number, a sign or a power.
    moves_unknowns: bool = False


def slip_in(failure: Failure, budget: Budget) -> Slip | None:
    """Few premises are tried first, since each further one makes points scarce."""
    selection, point = failure.selection, failure.refutation.point
    if not _points_tell(selection.claim.statement):
        return None
    is_equation = selection.situation.statement.op == "eq"
    near = selection.keeping(
        it for it in selection.chosen if it.defines or (it.novelty < NEAR and not (is_equation and it.steps))
    )
    starts = [(it.selection, it.refutation.point) for it in filter(None, [failure.nearest])]
    tries = [*{it.chosen: (it, at) for it, at in (*starts, (near, point), (selection, point))}.values()]
    found, candidates = None, tee(_candidates(selection), len(tries))
    for (premises, at), edits in zip(tries, candidates, strict=True):
        is_last, granted = premises is selection, within(premises, failure.granted)
        time = budget.share(1 if is_last else 0.55)
        if not (
            is_last or all(holds_at(it.formula, at, time) for it in granted.chosen[len(premises.chosen) :])
        ):
            moved = seeker_for(granted).resume(time.share(0.3, at_most=0.06))
            granted, at = (granted, moved.point) if moved else (premises, at)
        # Some far-fetched edit mends most inequalities that only lack a premise.
        slip = _Mender(granted, at).slip(edits, time, most=inf if is_last and is_equation else FAR_FETCHED)
        if slip and slip.fit is Fit.TIGHT:
            return slip
        found = slip or found
    return found


def _points_tell(statement: Term) -> bool:
    """Between two numbers some edit always does. No point gives a limit a value, nor an operator two."""
    applied = (it.args for it in subterms(statement) if it.op == "apply")
    operators = [head for head, *operands in applied if any(it.op == "lambda" for it in operands)]
    return bool(statement.free) and not is_limiting(statement) and len(set(operators)) == len(operators)


class _Mender:
    """An edit is searched for a failing point only if it holds at those that earlier searches met."""

    def __init__(self, selection: Selection, point: Point) -> None:
        self.selection, self.points = selection, [point]
        self.statement = selection.situation.statement
        self.offers = [it for it in offers_for(selection) if it.novelty < NEAR and not it.defines]
        self.is_inequality = self.statement.op in INEQUALITIES and is_comparison(self.statement)
        #: How much room each mended inequality leaves that was seen to leave some.
        self.slacks: list[Term] = []

    def slip(self, edits: Iterator[tuple[Edit, Term]], budget: Budget, *, most: float) -> Slip | None:
        found = None
        if self.is_inequality:
            turned = make(MIRRORED[self.statement.op], *self.statement.args)
            if self.passes(turned, budget) and self.follows(turned, budget):
                found = Slip("the inequality goes the other way", 2, Fit.REVERSED)
        for edit, mended in edits:
            if budget.spent or edit.surprise > most:
                break
            fit = self.fit(edit, mended, budget)
            if fit is Fit.TIGHT and self.only_lacks_a_sign(edit, budget):
                return None
            if fit is Fit.TIGHT:
                return Slip(_placed(edit), edit.surprise, fit, edit.site.counts, _moves_unknowns(edit))
            if fit and not found and _rescales(edit):
                found = Slip(_placed(edit), edit.surprise, fit)
        return found

    def fit(self, edit: Edit, mended: Term, budget: Budget) -> Fit | None:
        if not (self.passes(mended, budget) and self.says_something(edit, mended, budget)):
            return None
        if self.is_inequality:
            slack = self.selection.unfolded(sub(*mended.args[:: 1 if mended.op in ("gt", "ge") else -1]))
            if any(self.holds_throughout(ge(slack, other), budget) for other in self.slacks):
                return None
            sides = zip(mended.args, self.statement.args, strict=True)
            nearly = make(mended.op, *(add(mul(15, new), old) for new, old in sides))
            seeker = self.search(nearly, budget)
            if not (seeker.search and seeker.search.found):
                self.slacks.append(slack)
                return Fit.LOOSE if saw_it_hold(seeker, CONVINCING) else None
            if not self.passes(mended, budget):
                return None
            # Few edits come so far, so this one is not given up for lack of time.
            budget = Budget(max(budget.left, 0.4))
        return (
            Fit.TIGHT if self.follows(mended, budget) and self.says_something(edit, mended, budget) else None
        )

    def only_lacks_a_sign(self, edit: Edit, budget: Budget) -> bool:
        """A square mends whatever an absolute value does, but the author took the part for positive."""
        site = edit.site
        if not (self.is_inequality and edit.kind is EditKind.POWER and site.term.sort.is_scalar):
            return False
        unsigned = None if site.is_exponent else site.holding(make("Abs", site.term))
        return bool(unsigned and self.passes(unsigned, budget) and self.follows(unsigned, budget))

    def passes(self, statement: Term, budget: Budget) -> bool:
        try:
            statement = self.selection.unfolded(statement)
        except InputError:
            return False
        own, *others = self.points
        return bool(holds_at(statement, own, budget)) and all(
            holds_at(statement, point, budget) is not False for point in reversed(others)
        )

    def holds_throughout(self, formula: Term, budget: Budget) -> bool:
        return len(self.points) >= _TELLING and all(holds_at(formula, it, budget) for it in self.points)

    def says_something(self, edit: Edit, mended: Term, budget: Budget) -> bool:
        """What has become 0, as `1 - a/a` does, is below or above anything."""
        unfolded, old, new = self.selection.unfolded, self.statement, mended
        for site in reversed([*edit.site.ancestry()] if old.op != "eq" else []):
            if old.op in INEQUALITIES and _is_foregone(edit, old, new):
                return False
            if old.bound or (new.op, len(new.args)) != (old.op, len(old.args)):
                break
            old, new = old.args[site.position], new.args[site.position]
            were_zero = (self.holds_throughout(eq(unfolded(it), 0), budget) for it in (new, old))
            if old.sort.is_scalar and not site.counts and next(were_zero) and not next(were_zero):
                return False
        return True

    def follows(self, statement: Term, budget: Budget) -> bool:
        seeker = self.search(statement, budget)
        if not seeker.search or seeker.search.found:
            return False
        mended, written = self.selection.unfolded(statement), self.selection.claim.statement
        telling = (
            it
            for it in seeker.points
            if holds_at(written, it, budget) is False and holds_at(mended, it, budget)
        )
        return saw_it_hold(seeker, CONVINCING) or (statement.op == "eq" and len([*telling]) >= _TELLING)

    def search(self, statement: Term, budget: Budget) -> Seeker:
        """The mended step may need a premise that the step's own witness happened to meet."""
        for _ in range(3):
            claim = self.selection.claiming(statement)
            seeker = Seeker(obligation_of(claim, ()).searched, where_defined=True)
            fails = seeker.refutes(budget.share(0.4, at_most=0.05))
            if not (fails or saw_it_hold(seeker, CONVINCING)):
                fails = seeker.refutes(budget.share(0.5, at_most=0.15))
            # The last point is mostly the failing one. To make it simpler takes longer than to find it.
            failing = [
                it for it in seeker.points[-1:] if fails and holds_at(claim.statement, it, budget) is False
            ]
            offer = next(filter(None, (self.broken_at(it, budget) for it in failing)), None)
            if not offer:
                others = seeker.points[: max(0, _POOL - len(self.points))]
                self.points += [*(it for it in others if not self.broken_at(it, budget)), *failing]
                break
            self.selection = self.selection.adding(offer)
        return seeker

    def broken_at(self, point: Point, budget: Budget) -> Offer | None:
        return next((it for it in self.offers if holds_at(it.formula, point, budget) is False), None)


def _is_foregone(edit: Edit, old: Term, new: Term) -> bool:
    """Any square is at least 0, and x is below x + 1, whatever the inequality was about."""
    if ZERO in old.args and (edit.kind is EditKind.POWER or Ranges(()).shows(new) is not None):
        return True
    return edit.kind is EditKind.SYMBOL and is_comparison(new) and bool(rational_value(sub(*new.args)))


def _placed(edit: Edit) -> str:
    """A lead shows no mended formula, and a number may stand at several places."""
    around = edit.site.context
    is_number = edit.kind in (EditKind.CONSTANT, EditKind.POWER) and edit.wording == Edit.wording
    is_within = is_number and not edit.site.term.free and around.op not in RELATIONS
    return edit.description + f" in {around}" * is_within


def _moves_unknowns(edit: Edit) -> bool:
    return edit.kind in (EditKind.SYMBOL, EditKind.INDEX, *_INSERTING) and not _rescales(edit)


def _rescales(edit: Edit) -> bool:
    is_number = isinstance(edit.part, Term) and not edit.part.free
    return edit.kind is EditKind.CONSTANT or (edit.kind is EditKind.FACTOR and is_number)


def _candidates(selection: Selection) -> Iterator[tuple[Edit, Term]]:
    """The likeliest first, each with the statement that it makes."""
    situation = selection.situation
    statement, scope, seen = situation.statement, situation.scope, set[Term]()
    # Once a mean is taken apart into several, a right step does have the same two sides.
    is_reduced = statement.op == "eq" and len(situation.means & statement.free) > 1
    numbers = (x for x in variables(selection.claim.statement) if x.sort.is_scalar and not x.random)
    hidden = [x for x in numbers if x.name in scope]
    for edit in merge(
        edits_of(statement, scope, hidden), throughout(statement, scope), key=lambda it: it.surprise
    ):
        whole = edit.statement if _tells(edit, situation) else None
        may_repeat = is_reduced and edit.kind in (EditKind.SIGN, EditKind.CONSTANT)
        if not whole or whole in seen or (repeats_itself(whole) and not may_repeat):
            continue
        is_product = whole.op == "eq" and edit.kind is EditKind.FACTOR and is_comparison(whole)
        if is_product and repeats_itself(make("le", *whole.args)):
            continue
        # To lose a symbol is to suppose something of it, as the text may well have said.
        if whole.free >= statement.free or _is_subscript(edit):
            seen.add(whole)
            yield edit, whole
        if len(seen) == MAX_SLIPS:
            return


def _is_subscript(edit: Edit) -> bool:
    return edit.kind is EditKind.SYMBOL and edit.site.term.is_integer and edit.site.position > 0


def _tells(edit: Edit, situation: Situation) -> bool:
    """Whether a step that it mends is probably wrong, and does not merely lack a premise."""
    site, above = edit.site, [it.context for it in edit.site.ancestry()]
    # Turned round, a whole side of an inequality or of an event makes almost anything true.
    is_side = site.context.op in INEQUALITIES
    turns_a_side = is_side and edit.kind in (EditKind.SIGN, EditKind.ORDER)
    # So does putting in the other side, or a mean or an operator, which can have any value.
    parts = subterms(edit.part) if isinstance(edit.part, Term) and edit.kind in _INSERTING else ()
    sides = above[-1].args if above else ()
    mends_anything = any(
        it in sides or it in situation.means or it.op == "expectation" or it.name in situation.uninterpreted
        for it in parts
    )
    # An edit can make two arguments alike, though the operator's own laws may already equate them.
    is_under = any(it.op == "apply" and it.args[0].name in situation.uninterpreted for it in above)
    is_idle = edit.kind in (EditKind.STRICTNESS, EditKind.RELATION)
    return not (is_idle or turns_a_side or mends_anything or is_under)
