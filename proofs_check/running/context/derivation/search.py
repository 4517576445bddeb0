"""The search for a derivation. The cheap ones are sought first, so no wrong guess can use up the time."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from proofs_check.budget import Budget
from proofs_check.core.check import check
from proofs_check.core.obligation import obligation_of
from proofs_check.core.sequent import Proof
from proofs_check.errors import InputError
from proofs_check.running.attempts import contained
from proofs_check.running.context.derivation.expansion import SumExpander
from proofs_check.running.context.derivation.forms import outer_parts, tidy
from proofs_check.running.context.derivation.knowledge import Knowledge, Locus, Uses
from proofs_check.running.context.derivation.moves import SAME, Move, Moves
from proofs_check.running.context.selection import Offer, Selection
from proofs_check.terms.build import implies, make
from proofs_check.terms.tree import Term

_TURNED = {"ge": "le", "gt": "lt"}
#: Pass by pass, what the prices of the moves from the step to any of its parts may add up to.
_ALLOWANCES = (0, 1, 2, 3, 6)
_MAX_DEPTH = 9
_MAX_PARTS = 150
_MAX_LINES = 40


def derived(start: Selection, budget: Budget, *, thorough: bool = False) -> Selection | None:
    """The premises from which the step was derived. If `thorough`, all the provers work at its parts."""
    statement, whole = start.situation.statement, None
    with contained("the derivation", []):
        whole = _Search(Knowledge(start, budget), thorough).derivation(tidy(statement))
    if whole is None:
        return None
    offers = sorted((it for it in whole.uses if isinstance(it, Offer)), key=lambda it: str(it.formula))
    supposed = sorted(it for it in whole.uses if isinstance(it, str))
    situation = replace(start.situation, supposed=(*start.situation.supposed, *supposed))
    # No point gives an unknown operator its laws, so then only one that meets the premises is asked for.
    checked = implies(statement, statement) if supposed else None
    selection = replace(start, situation=situation, chosen=tuple(offers), checked=checked)
    claim = selection.claiming(statement)
    lines = [f"Given {it.formula}" for it in offers if not it.defines]
    lines += [f"Given {it.defines[0]} == {it.defines[1]}" for it in offers if it.defines]
    told = list(islice(whole.lines(), _MAX_LINES + 1))
    lines = [*dict.fromkeys(lines), *told[:_MAX_LINES], *["..."] * bool(told[_MAX_LINES:])]
    # The core is handed the step as its own premise, which is no proof: `derivation` stands in for one.
    claim = replace(claim, hypotheses=(*claim.hypotheses, statement), derivation=tuple(lines))
    return replace(selection, derived=(claim, check(obligation_of(claim, ()).holds, Proof("assumption"))))


class _Part(NamedTuple):
    """A goal that was shown, with the parts that its rule led to."""

    goal: Term
    place: Locus
    rule: str
    parts: list[_Part]
    uses: Uses

    def lines(self, depth: int = 0, assumed: int = 0) -> Iterator[str]:
        condition = " and ".join(map(str, self.place.assumed[assumed:]))
        yield f"{'  ' * depth}{self.goal}{condition and f', if {condition}'}   [{self.rule}]"
        for part in (it for it in self.parts if it.rule != SAME):
            yield from part.lines(depth + 1, len(self.place.assumed))


@dataclass
class _Open:
    """A goal that has not been shown."""

    #: Those that a larger allowance could still lead further.
    moves: list[Move]
    allowance: int = -1
    is_in_hand: bool = False


class _Search:
    def __init__(self, knowledge: Knowledge, thorough: bool) -> None:
        self.expander, self.budget, self.thorough = SumExpander(knowledge), knowledge.budget, thorough
        self._open: dict[tuple[Term, Locus], _Open] = {}
        self._shown: dict[tuple[Term, Locus], _Part] = {}

    def derivation(self, goal: Term) -> _Part | None:
        found = (self._sought(goal, Locus(), 0, allowance) for allowance in _ALLOWANCES)
        return next((it for it in found if isinstance(it, _Part)), None)

    def _sought(self, goal: Term, place: Locus, depth: int, allowance: int) -> _Part | _Open | None:
        """None if no allowance would help."""
        goal = tidy(make(_TURNED[goal.op], *goal.args[::-1]) if goal.op in _TURNED else goal)
        key = goal, place
        if key in self._shown or depth > _MAX_DEPTH or self.budget.spent or not _is_tractable(goal):
            return self._shown.get(key)
        if key not in self._open:
            self._open[key] = _Open([*Moves(self.expander, goal, place, depth > 0, self.thorough)])
        state = self._open[key]
        if state.is_in_hand:
            return None
        if allowance > state.allowance:
            state.allowance, state.is_in_hand = allowance, True
            for move in [it for it in state.moves if it.price <= allowance]:
                part, is_cut_short = self._made(move, goal, place, depth, allowance - move.price)
                if part:
                    return self._shown.setdefault(key, part)
                if not is_cut_short:
                    state.moves.remove(move)
            state.is_in_hand = False
        return state if state.moves else None

    def _made(
        self, move: Move, goal: Term, place: Locus, depth: int, allowance: int
    ) -> tuple[_Part | None, bool]:
        """What the move shows, and whether a part was left open for want of allowance."""
        rule, parts, left = move.rule, list[_Part](), list[_Open]()

        def prove(part: Term, at: Locus) -> Uses | None:
            found = self._sought(part, at, depth + 1, allowance)
            if isinstance(found, _Part):
                parts.append(found)
                return found.uses
            left.extend(filter(None, [found]))
            return None

        # A move may write what has no type, such as the factorial of a real bound.
        with suppress(InputError):
            for outcome in () if self.budget.spent else move.tries(prove):
                if isinstance(outcome, str):
                    rule = outcome
                elif outcome is not None:
                    return _Part(goal, place, rule, parts, outcome), False
                elif self.budget.spent:
                    break
                parts.clear()
        return None, bool(left)


def _is_tractable(goal: Term) -> bool:
    """No time limit stops the normal form of a huge one."""
    return not goal.random and len(outer_parts(goal)) <= _MAX_PARTS
