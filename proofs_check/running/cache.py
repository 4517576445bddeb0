"""Evidence kept between runs, with the result that it gave, each under a digest of all that it depends on.

A simulation's result is never kept. Its code may read any file, variable, clock or other program, from C too,
so nothing short of running it shows that the result still stands.
"""

from __future__ import annotations

import hashlib
import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from proofs_check.claims.claim import Claim
from proofs_check.results import Result
from proofs_check.running.context.pace import TURNS
from proofs_check.running.project import Project
from proofs_check.running.schedule import Examined, Memory, Settings
from proofs_check.running.store import Store
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term

FOLDER = ".proofs-check-cache"
LIBRARIES = ("z3-solver", "python-flint", "sympy", "mpmath", "numpy", "scipy")

# Fields are left out by name, so that one added to Claim later counts until someone says otherwise.
_PRESENTATION = frozenset(
    {"source", "section", "title", "where", "note", "label", "experiment", "within", "places", "context"}
    | {"signs_of"}
)
_OWN_ARGUMENT = frozenset({"cites", "hints", "hiding", "parts"})
#: A reference to a line: in a text, in the id that a claims file gives by default, or as a field.
_LINE = re.compile(r'\b(line[ -]|line": )(\d+)\b')


def settings_of(
    here: Project,
    *,
    timeout: float | None = None,
    jobs: int | None = None,
    cached: bool = True,
    keeps_late: bool = False,
) -> Settings:
    """What is given here comes first, then the project's table, then the defaults."""
    turns = TURNS if timeout is None and here.timeout is None else ()
    timeout = next(value for value in (timeout, here.timeout, Settings.timeout) if value is not None)
    store = Cache(here.root / FOLDER, f"timeout {float(timeout)}", keeps_late=keeps_late) if cached else None
    return Settings(timeout=timeout, turns=turns, jobs=here.jobs if jobs is None else jobs, cache=store)


class Cache:
    """`settings` is text that differs whenever the same claim could get another result.

    If it `keeps_late` results, a claim that ran out of time is not tried again until it changes.
    """

    def __init__(self, folder: Path, settings: str, *, keeps_late: bool = False) -> None:
        self._keeps_late = keeps_late
        self._folder, self._settings = folder, settings
        self._contents = _Contents()

    @cached_property
    def _store(self) -> Store:
        return Store(self._folder, checker_digest())

    def get(self, claim: Claim, cited: Sequence[Claim]) -> Examined | None:
        content = self.read("", claim, cited)
        if content is None and self._keeps_late:
            content = self.read("late", claim, cited)
        if content is None:
            return None
        # The evidence has a line of its own, so that a run which does not replay it need not parse it.
        record, _, evidence = content.partition("\n")
        place = {"file": claim.source.file, "line": claim.source.line}
        return Examined(Result.from_json(json.loads(record) | place), evidence, stored=True)

    def put(self, claim: Claim, cited: Sequence[Claim], examined: Examined) -> None:
        result = examined.result
        # What a turn left open is saved too, or every run would spend its time on those steps.
        is_late = result.timed_out and not claim.turn
        if not examined.faulty and (self._keeps_late or not is_late):
            record = json.dumps(vars(result) | {"grounds": result.grounds.value, "line": None})
            self.write("late" * is_late, claim, cited, f"{record}\n{examined.evidence}")

    def read(self, topic: str, claim: Claim, cited: Sequence[Claim]) -> str | None:
        """`topic` tells apart the questions that are asked about one claim."""
        if not _is_kept(claim):
            return None
        key, lines = self._key(topic, claim, cited)
        if (entry := self._store.read(key)) is None:
            return None
        before, _, content = entry.decode().partition("\n")
        return _renumbered(content, dict(zip(before.split(), lines, strict=True)))

    def write(self, topic: str, claim: Claim, cited: Sequence[Claim], content: str) -> None:
        if _is_kept(claim) and self.read(topic, claim, cited) != content:
            key, lines = self._key(topic, claim, cited)
            self._store.write(key, f"{' '.join(lines)}\n{content}".encode())

    def _key(self, topic: str, claim: Claim, cited: Sequence[Claim]) -> tuple[str, list[str]]:
        """It stays the same when lines move. With it come their numbers, in the order of their mention."""
        question = [
            self._settings,
            topic,
            claim.fixed and f"line {claim.source.line}",
            claim.context and claim.context.gist,
            self._contents.fields(claim, _PRESENTATION),
            [self._contents.fields(other, _PRESENTATION | _OWN_ARGUMENT) for other in cited],
            [bool(other.experiment) for other in cited],
        ]
        ranks: dict[str, int] = {}
        text = _LINE.sub(lambda it: f"{it[1]}{ranks.setdefault(it[2], len(ranks))}", json.dumps(question))
        return _digest(text), list(ranks)


def _renumbered(content: str, moves: Mapping[str, str]) -> str | None:
    """None if lines have moved, and it refers to one of which the key knows nothing."""
    if all(old == new for old, new in moves.items()):
        return content
    try:
        return _LINE.sub(lambda it: it[1] + moves[it[2]], content)
    except KeyError:
        return None


def _is_kept(claim: Claim) -> bool:
    """Nothing of an archive is left on the disk."""
    return not claim.experiment and claim.source.packed is None


class Remembering:
    """Keeps results in memory in front of a store, so that a second run repeats only what timed out."""

    def __init__(self, behind: Memory | None) -> None:
        self._behind = behind
        self._results: dict[Claim, Examined] = {}

    def get(self, claim: Claim, cited: Sequence[Claim]) -> Examined | None:
        if claim in self._results or self._behind is None:
            return self._results.get(claim)
        return self._behind.get(claim, cited)

    def put(self, claim: Claim, cited: Sequence[Claim], examined: Examined) -> None:
        if not examined.result.timed_out:
            self._results[claim] = examined
        if self._behind is not None:
            self._behind.put(claim, cited, examined)


@cache
def checker_digest() -> str:
    """The checker's own source, since a version number misses edits, and the versions of what it runs on."""
    package = Path(__file__).parents[1]
    sources = [
        (path.relative_to(package).as_posix(), hashlib.sha256(path.read_bytes()).hexdigest())
        for path in sorted(package.rglob("*.py"))
    ]
    return _digest(sources, sys.version, [_version(name) for name in LIBRARIES])


def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:  # conda's z3 carries no metadata
        return ""


def _digest(*content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode("ascii")).hexdigest()


class _Contents:
    """Values as JSON, exactly: unlike a fingerprint, this tells apart whatever a result could show."""

    def __init__(self) -> None:
        # Keeping the object alive keeps its id from being reused.
        self._shared: dict[int, tuple[object, str]] = {}

    def fields(self, value: Any, omitted: frozenset[str] = frozenset()) -> list[object]:
        return [self._of(getattr(value, field.name)) for field in fields(value) if field.name not in omitted]

    def _of(self, value: object) -> object:
        if isinstance(value, Term | Scope):
            if id(value) not in self._shared:
                self._shared[id(value)] = value, _digest(self._parts(value))
            return self._shared[id(value)][1]
        if isinstance(value, Fraction):
            return f"{value.numerator:x}/{value.denominator:x}"
        if isinstance(value, Mapping):
            return [[key, self._of(item)] for key, item in value.items()]
        if isinstance(value, tuple | list):
            return [self._of(item) for item in value]
        return self.fields(value) if is_dataclass(value) else value

    def _parts(self, value: Term | Scope) -> object:
        if isinstance(value, Scope):
            return self.fields(value)
        sort = value.sort if value.op == "var" else None
        return self._of((value.op, value.name, value.value, sort, value.bound, value.args))
