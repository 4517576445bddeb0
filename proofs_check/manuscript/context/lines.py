"""Which earlier lines and lemmas are offered to a step, the likeliest first."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise, takewhile

from proofs_check.manuscript.context.carrying import EarlierLine, Vantage, carried
from proofs_check.manuscript.context.premises import (
    Premise,
    Standing,
    free_letters,
    names_in,
)
from proofs_check.manuscript.discourse.blocks import Block
from proofs_check.manuscript.discourse.sayings import COUNTERS
from proofs_check.manuscript.formula.conditions import relation
from proofs_check.manuscript.formula.syntax import Phrase, outline_of

MAX_LINES = 14
#: So many earlier lines are considered, lest a step's cost grow with the text above it.
_MAX_TRIED = 2 * MAX_LINES
_MAX_FINDINGS = 3


@dataclass(frozen=True)
class LineFinder:
    here: Vantage
    chain: object
    cited: set[Premise]
    #: Of a theorem's claim: the lines of its proofs.
    proof: list[Premise]
    #: The ids of the lines that were found to be wrong.
    struck: frozenset[str]

    def lines(self) -> Iterator[EarlierLine]:
        own = names_in(self.here.goal) - COUNTERS
        names = own.union(*(given.names for given in self.here.givens if given.head)) - COUNTERS
        cited = sorted((it for it in self.cited if it.standing is Standing.LINE), key=lambda it: it.key)
        proved = [line for line in self.proof if line.names & names]
        near = self._near(names, own)
        # The links of a display that was refused, or of a long proof, must not crowd out the theorems.
        stated = [line for line in near if line.is_stated]
        findings = self._findings(own)
        named = [it for it in findings if self._is_of_a_cited_theorem(it)]
        candidates = dict.fromkeys([*cited, *named, *proved[::-1][:MAX_LINES], *stated[:4], *near[:6]])
        candidates |= dict.fromkeys([*findings, *self._lemmas(), *near])
        sound = islice(filter(self._may_use, map(self._before_a_slip, candidates)), _MAX_TRIED + len(cited))
        return islice(filter(None, (carried(it, self.here) for it in sound)), MAX_LINES + len(cited))

    def on_one_event(self, lines: list[Premise], sentence_began: int) -> Iterator[EarlierLine]:
        """At other values of its letters, such as one that is chosen later, a line holds on another event."""
        certain = [it for it in self.here.givens if it.standing is not Standing.POSSIBLE]
        for line in lines:
            chosen = (
                {it.head.name} if it.head else it.names
                for it in certain
                if it.born > line.born and not it.is_universal and (it.formula or it.born < sentence_began)
            )
            is_void = line.step in self.struck or any(line.names & names for names in chosen)
            found = None if is_void else carried(line, self.here)
            yield from [found._replace(general=())] if found else []

    def _near(self, names: frozenset[str], own: frozenset[str]) -> list[Premise]:
        """The latest first. Of all but the last displays, a chain's ends come before any link."""
        index, times = self.here.index, self.here.moment.times
        found = {line: None for name in sorted(names) for line in index.about(name, times, lines=True)}
        latest = sorted(found, key=lambda line: -line.born)
        chains = [*dict.fromkeys(id(it.chain) for it in latest if it.chain is not self.chain)][:2]
        ended = {id(it.chain) for it in latest if _is_ends(it)}.difference(chains)
        return sorted(latest, key=lambda it: (id(it.chain) in ended and not _is_ends(it), not it.names & own))

    def _findings(self, names: frozenset[str]) -> list[Premise]:
        """What earlier proofs have worked out of these: those of this section, and those that it cites."""
        moment, found = self.here.moment, dict[Premise, None]()
        for name in sorted(names):
            lines = self.here.index.findings.get(name, [])
            end = bisect_right(lines, moment.times[0], key=lambda line: line.born)
            found |= dict.fromkeys(
                it
                for it in lines[max(end - _MAX_TRIED, 0) : end]
                if it.block and it.block.proves and self._around.isdisjoint(it.block.proves.foundations)
                if it.section in moment.sections or self._is_of_a_cited_theorem(it)
            )
        spoken = names.union(COUNTERS, *(it.names for it in self.here.givens if it.head.name in names))
        ranked = sorted(found, key=lambda it: (len(it.names - spoken), -len(it.names & names), -it.born))
        cited = [it for it in ranked if self._is_of_a_cited_theorem(it)]
        return [*dict.fromkeys([*cited[:_MAX_FINDINGS], *ranked[:_MAX_FINDINGS]])]

    def _is_of_a_cited_theorem(self, line: Premise) -> bool:
        theorem = line.block.proves if line.block else None
        return theorem is not None and not self.here.moment.labels.isdisjoint(theorem.labels)

    @cached_property
    def _around(self) -> set[Block | None]:
        return {part for block in self.here.moment.blocks for part in (block, block.proves)}

    def _before_a_slip(self, line: Premise) -> Premise:
        """A chain that has a wrong link still leads as far as that."""
        if not (self.struck and _is_ends(line) and isinstance(line.chain, list)):
            return line
        links = [*takewhile(lambda it: it.step not in self.struck, line.chain)]
        return (ends_of(links) if len(links) < len(line.chain) else None) or line

    def _lemmas(self) -> list[Premise]:
        """The latest of those about any numbers, which may share functions with the step, and no letter."""
        lemmas, now = self.here.index.lemmas, self.here.moment.times[0]
        end = bisect_right(lemmas, now, key=lambda it: it.moment.times[0] if it.moment else 0)
        alike = (it for it in lemmas[max(end - _MAX_TRIED, 0) : end] if it.formula and _functions(it.formula))
        own = _functions(self.here.goal)
        return [it for it in alike if it.formula and _functions(it.formula) <= own][:-3:-1]

    def _may_use(self, line: Premise) -> bool:
        if line.chain is self.chain or self.struck.intersection(line.step.split()):
            return False
        if self.here.index.is_of_another_chapter(line, self.here.moment) and line not in self.here.named:
            return False
        if self._has_another_count(line):
            return False
        if line.block and line.is_stated:
            if not self._around.isdisjoint(line.block.foundations):
                return False
            # One whose proof is further down, or was not found, may rest on this very step.
            proved_at = max(block.proved_at for block in line.block.foundations)
            is_pending = proved_at > self.here.moment.blocks[0].start if self.here.moment.blocks else False
            return line in self.cited or (bool(line.block.proved_at) and not is_pending)
        is_far = line.section not in self.here.moment.sections and line not in self.here.named
        if is_far and line.formula and outline_of(line.formula) == outline_of(self.here.goal):
            return False  # To say it again in another section is no proof.
        return line.born < max(self.here.moment.times) or line in self.proof

    def _has_another_count(self, line: Premise) -> bool:
        """Its sum ends at a letter that has been brought in since, and that counts nothing here."""
        later = (it for it in self.here.givens if it.born > line.born)
        anew = {x for it in later for x in ([it.head.name] if it.formula else it.names)}
        if not (line.formula and (ends := anew & _counts(line.formula, in_subscripts=False))):
            return False
        since = (it.formula for it in self.here.givens if it.formula and it.born > line.born)
        goal = self.here.goal
        return bool(ends.difference(*map(_counts, (goal, *since))) & names_in(goal) - COUNTERS)


def ends_of(lines: list[Premise]) -> Premise | None:
    """How the two ends of a chain compare."""
    links = [line.formula for line in lines if line.formula and line.formula.kind == "relation"]
    signs = {link.text for link in links} - {"eq"}
    is_joined = all(a.children[1].at == b.children[0].at for a, b in pairwise(links))
    if not (len(links) == len(lines) > 1 and is_joined and (signs <= {"le", "lt"} or signs <= {"ge", "gt"})):
        return None
    sign = max(signs, key=lambda op: op.endswith("t"), default="eq")
    ends = relation(sign, links[0].children[0], links[-1].children[1])
    text, steps = f"the chain from line {lines[0].at.line}", " ".join(line.step for line in lines)
    return replace(lines[-1], formula=ends, names=names_in(ends), text=text, step=steps)


def _is_ends(line: Premise) -> bool:
    return " " in line.step


def _counts(formula: Phrase, *, in_subscripts: bool = True) -> set[str]:
    """The letters in its limits and subscripts."""
    kinds = ("range", "symbol") if in_subscripts else ("range",)
    places = (it for node in formula.walk() if node.kind in kinds for it in node.children)
    return {name for it in places for name in free_letters(it)}


def _functions(formula: Phrase) -> set[str]:
    return {it.text for it in formula.walk() if it.kind == "function"} - {"exp", "Abs"}
