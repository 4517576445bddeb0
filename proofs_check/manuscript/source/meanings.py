"""What each command means: one table, which follows TeX's groups and keeps every case of an open question."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from proofs_check.manuscript.tokens import ANNOTATION, SKIPPED, Token

#: A command with more meanings than this is not followed further.
MAX_OPTIONS = 8


@dataclass(frozen=True)
class Slot:
    """A `flag` is a token that may come, such as a star. A `body` is the rest of the environment."""

    kind: Literal["plain", "delimited", "optional", "flag", "body"] = "plain"
    opener: str = ""
    closer: tuple[str, ...] = ()
    default: tuple[Token, ...] = field(default=(), compare=False)
    #: Whether an opener inside it needs a closer of its own.
    nests: bool = False


@dataclass(frozen=True, eq=False)
class Macro:
    body: tuple[Token, ...] = ()
    parameters: tuple[Slot, ...] = ()
    #: What must come between the name and the first argument.
    prefix: tuple[str, ...] = ()
    long: bool = False
    #: `\edef` leaves it as it is.
    robust: bool = False
    #: Why it cannot be used, if it cannot.
    broken: str = ""

    @property
    def spelling(self) -> tuple[object, ...]:
        defaults = (spelling(parameter.default) for parameter in self.parameters)
        return self.prefix, self.parameters, *defaults, spelling(self.body), self.broken


@dataclass(frozen=True)
class Original:
    """What `name` means where the manuscript has not defined it: a LaTeX command, a sign, or nothing."""

    name: str
    #: The manuscript has made it by other means, or reckons that something else may have.
    origin: Literal["", "made", "suspected"] = ""


@dataclass(frozen=True, eq=False)
class Unsettled:
    options: tuple[Macro | Original, ...]
    reason: str


Meaning = Macro | Original | Unsettled

RELAX = Original(r"\relax")
UNDEFINED = Original(r"\undefined")


def spelling(tokens: Iterable[Token]) -> tuple[str, ...]:
    """What TeX sees of the tokens, one character or command at a time."""
    seen = (token for token in tokens if token.text != SKIPPED and token.text[0] != ANNOTATION)
    return tuple(text for token in seen for text in (token.text if token.is_letters else [token.text]))


def unknown(reason: str) -> Macro:
    return Macro(broken=f"is not known, since {reason}")


def options_of(meaning: Meaning) -> tuple[Macro | Original, ...]:
    return meaning.options if isinstance(meaning, Unsettled) else (meaning,)


def merged(meanings: list[Meaning], reason: str) -> Meaning:
    if all(meaning is meanings[0] for meaning in meanings):
        return meanings[0]
    options = [option for meaning in meanings for option in options_of(meaning)]
    distinct = list(
        {(o.spelling, o.long, o.robust) if isinstance(o, Macro) else o: o for o in options}.values()
    )
    if len(distinct) > MAX_OPTIONS:
        distinct[MAX_OPTIONS - 1 :] = [unknown(reason)]
    return Unsettled(tuple(distinct), reason) if len(distinct) > 1 else distinct[0]


@dataclass(eq=False)
class Uncertainty:
    """A stretch of the source that TeX may not run, or runs in one of several ways."""

    reason: str
    #: For each way that has been tried, the meanings that it leaves.
    outcomes: list[dict[str, Levels]] = field(default_factory=list)
    before: dict[str, Levels] = field(default_factory=dict)


@dataclass(eq=False)
class Group:
    #: The token that opened it, or the name of its environment.
    opener: str
    is_environment: bool = False
    math: bool = False
    #: It lies in a formula, though perhaps in the text of one.
    in_formula: bool = False
    #: What is defined in it outlasts it.
    transparent: bool = False
    saved: dict[str, Meaning] = field(default_factory=dict)
    #: How characters were read before it changed that.
    syntax: tuple[str, dict[str, str]] | None = None
    #: The marks to print at its end, and the doubts that last as long as it does.
    closing: list[str] = field(default_factory=list)
    doubts: list[Uncertainty] = field(default_factory=list)
    #: What is read when it has ended.
    after: list[Token] = field(default_factory=list)


#: What a name means now, under None, and what it will mean after each open group, from the inside out.
Levels = dict[Group | None, Meaning]


class Meanings:
    """Counters, switches and loaded packages are kept here too, under names that no command has."""

    def __init__(self) -> None:
        self.values: dict[str, Meaning] = {}
        self.groups = [Group("")]
        self.doubts: list[Uncertainty] = []
        self.moment = 0
        self._history: dict[str, list[tuple[int, Meaning]]] = {}

    def __getitem__(self, name: str) -> Meaning:
        return self.values.get(name) or Original(name)

    def at(self, moment: int) -> Meanings:
        """A copy, as the table then stood. What had no meaning yet has its last one."""
        copy = Meanings()
        copy.values = dict(self.values)
        for name, changes in self._history.items():
            if changes[-1][0] > moment and (count := bisect_right(changes, moment, key=lambda c: c[0])):
                copy.values[name] = changes[count - 1][1]
        return copy

    def assign(self, name: str, meaning: Meaning, *, everywhere: bool = False) -> None:
        old = self[name]
        self._write(name, meaning)
        for group in reversed(self.groups):
            if everywhere:
                group.saved.pop(name, None)
            elif not group.transparent:
                group.saved.setdefault(name, old)
                return

    def restore(self, group: Group) -> None:
        for name, meaning in group.saved.items():
            self._write(name, meaning)
        group.saved = {}

    def unsettle_since(self, moment: int, reason: str) -> None:
        for name in [name for name, changes in self._history.items() if changes[-1][0] > moment]:
            self._write(name, merged([self[name], unknown(reason)], reason))

    def may_skip(self, reason: str, *, beneath: int | None = None) -> Uncertainty:
        """What follows may not be run at all, until the doubt is closed."""
        doubt = Uncertainty(reason, [{}])
        self.doubts.insert(len(self.doubts) if beneath is None else beneath, doubt)
        return doubt

    def try_another_way(self, doubt: Uncertainty) -> None:
        doubt.outcomes.append({name: self._levels(name) for name in doubt.before})
        for name, levels in doubt.before.items():
            self._merge(name, [levels], "")

    def close(self, doubt: Uncertainty) -> None:
        self.doubts.remove(doubt)
        for name, old in doubt.before.items():
            ways = [*(outcome.get(name, old) for outcome in doubt.outcomes), self._levels(name)]
            self._merge(name, ways, doubt.reason)

    def _levels(self, name: str) -> Levels:
        meaning = self[name]
        levels: Levels = {None: meaning}
        for group in reversed(self.groups):
            levels[group] = meaning = group.saved.get(name, meaning)
        return levels

    def _merge(self, name: str, ways: list[Levels], reason: str) -> None:
        """Groups may have been opened or closed since each of the ways was noted."""
        now = [[way[group] for group in way if group not in self.groups][-1] for way in ways]
        self._write(name, merged(now, reason))
        for group in self.groups:
            if not group.transparent:
                after = [way.get(group, meaning) for way, meaning in zip(ways, now, strict=True)]
                group.saved[name] = merged(after, reason)

    def _write(self, name: str, meaning: Meaning) -> None:
        for doubt in self.doubts:
            if name not in doubt.before:
                doubt.before[name] = self._levels(name)
        self.values[name] = meaning
        self.moment += 1
        self._history.setdefault(name, []).append((self.moment, meaning))
