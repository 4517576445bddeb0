"""For which values of its letters a given holds, and under which of its sentence's conditions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from proofs_check.manuscript.context.premises import (
    Premise,
    Standing,
    bounded_symbols,
    free_letters,
    head_of,
    names_in,
    only_types,
    subscript_letters,
)
from proofs_check.manuscript.context.scopes import SIZES, Scopes
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.mentions import LISTED
from proofs_check.manuscript.discourse.sayings import COUNTERS, INDICES
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase


@dataclass
class Generaliser:
    scopes: Scopes
    #: The free letters of the conclusion of the theorem that is being read.
    concluded: frozenset[str] = frozenset()
    #: The letters of which this sentence means particular values.
    particular: frozenset[str] = frozenset()
    #: Whether a "for all" stands before what is being said.
    is_under_quantifier: bool = False

    #: Whether this sentence speaks of step sizes or of an update, which are meant for every round.
    is_schedule: bool = False

    def generalise(self, premise: Premise, span: Phrase | None, *, is_condition: bool) -> None:
        """A letter in a subscript stands for every index, unless the text has fixed it."""
        formula, scopes = premise.formula, self.scopes
        assert formula is not None
        free, scripts = free_letters(formula), subscript_letters(formula)
        general = {} if is_condition else {name: free[name] for name in free if name in scopes.universal}
        if premise.head:
            own = free_letters(formula.children[0])
            general = {name: x for name, x in general.items() if name in own}
            general |= {} if premise.is_case else self._parameters(formula)
            # The i of `D_1(i) = 1/m` is an index as much as that of `D_{1,i}`.
            scripts |= {name: own[name] for name in own.keys() & set("ij")}
        is_implicit = not (scopes.in_proof or premise.is_case)
        for name in scripts.keys() & COUNTERS:
            is_fixed = self._is_singled_out(name) if name == LISTED else self._is_fixed(name)
            is_free = is_implicit and not is_fixed and _runs(name, premise)
            is_bound = is_condition and self.is_under_quantifier and name in scopes.universal
            if (is_free and not is_bound) or (span and name == LISTED):
                general[name] = scripts[name]
        general = {name: free[name] for name in free if name in general and name not in self.particular}
        if self.is_schedule and premise.head and scopes.level.genre is Genre.THEOREM:
            left, right = formula.children
            rounds = subscript_letters(left).keys() & free_letters(right).keys() & set("kst")
            general |= {name: free[name] for name in sorted(rounds)}
        conditions = [] if is_condition else [it for it in scopes.conditions if it.formula]
        guards = [it for it in conditions if it.is_hypothesis or (not it.head and it.names & premise.names)]
        premise.general = tuple(general.values())
        for guard in guards:
            # "For $\lambda > 0$, the estimator is ..." also says what $\lambda$ is from here on.
            if scopes.level.genre is None and guard.is_universal and not guard.names & COUNTERS:
                standing = Standing.POSSIBLE if guard.names & general.keys() else guard.standing
                scopes.add(replace(guard, standing=standing, is_universal=False, masks=[], shadows=[]))
        ranges = [span] if span and LISTED in general and not only_types(formula) else []
        # "For $p, q \in (0, 1)$" asks nothing of q, of a formula in p alone.
        absent = scopes.universal - free.keys() if premise.head and not scopes.level.genre else set()
        parts = [it for guard in guards if guard.formula for it in _without(guard.formula, absent)]
        premise.conditions = (*parts, *ranges)
        premise.names |= frozenset().union(*map(names_in, parts))

    def _parameters(self, equation: Phrase) -> dict[str, Phrase]:
        """The x of `f(x) = x^2` and the t of `a_t = 1/t`, where f and a are new. `T(v) = v` has none."""
        left, right = equation.children
        symbol, *arguments = left.children if left.kind == "call" else (left,)
        name, scopes = name_of(symbol), self.scopes
        sections = (scopes.section, scopes.proved and scopes.proved.section)
        near = (it for it in scopes.about(name) if it.is_coined or not it.is_local or it.section in sections)
        # A plain `\delta` says nothing of `\delta_s`.
        known = (it.formula for it in near if it.formula and not only_types(it.formula))
        if right.is_lone or any(not symbol.children or _has_members(it, name) for it in known):
            return {}
        letters = {
            n: x for it in (*symbol.children, *arguments) if it.is_lone for n, x in free_letters(it).items()
        }
        used = free_letters(right)
        return {
            n: x for n, x in letters.items() if n in used and "_" not in n and not self._is_singled_out(n)
        }

    def _is_singled_out(self, letter: str) -> bool:
        return letter not in self.scopes.universal and letter in self.scopes.level.fixed

    def _is_fixed(self, letter: str) -> bool:
        """Whether it names one index: "let $t \\ge 1$", "if ... $x_t$ ... then ... $x_{t+1}$"."""
        level = self.scopes.level
        if letter in self.scopes.universal or self._is_singled_out(letter):
            return letter not in self.scopes.universal
        if level.genre is not Genre.THEOREM:
            return letter in SIZES and any(self._bounds(letter))
        return letter in self.concluded or any(it in level.premises for it in self._bounds(letter))

    def _bounds(self, letter: str) -> Iterator[Premise]:
        for it in self.scopes.about(letter):
            if it.formula and it not in self.scopes.conditions and letter in bounded_symbols(it.formula):
                yield it


def _has_members(formula: Phrase, name: str) -> bool:
    """Whether it may speak of a family of this name. A vector is one of entries."""
    uses = [it for it in formula.walk() if it.kind == "symbol" and name_of(it).endswith(name)]
    return head_of(formula) != f"{name}[]" or any(it.children for it in uses)


def _without(condition: Phrase, absent: set[str]) -> list[Phrase]:
    """Less each part that only compares one of these letters with a number."""
    if not absent & free_letters(condition).keys():
        return [condition]
    if (condition.kind, condition.text) == ("logic", "and"):
        return [it for part in condition.children for it in _without(part, absent)]
    return [condition] * (len(names_in(condition)) > 1 or not bounded_symbols(condition))


def _runs(letter: str, premise: Premise) -> bool:
    """Not so the t of `c = a_t`, either index of `a_i \\le a_k`, or the s of a lone `R_s`."""
    formula = premise.formula
    assert formula is not None
    if premise.head and letter not in free_letters(formula.children[0]):
        return False
    members = [node for node in formula.walk() if node.kind == "symbol" and node.children]
    own = [node for node in members if letter in free_letters(node)]
    families = {node.text for node in own}
    rivals = (free_letters(node).keys() for node in members if node.text in families and node not in own)
    others = free_letters(formula).keys() & COUNTERS
    if not premise.head and any(letters & others for letters in rivals):
        return False
    return letter in INDICES or len(own) > 1 or letter in free_letters(formula, in_subscripts=False)
