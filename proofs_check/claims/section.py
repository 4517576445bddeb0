"""The author's interface: a section fixes variables, hypotheses and definitions, and makes claims in them."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import pairwise
from typing import Any, TypedDict, TypeVar, Unpack

from proofs_check import notebook
from proofs_check.claims.claim import Claim, Experiment, Source
from proofs_check.claims.formulas import (
    caveats_of,
    head_text,
    read_chain,
    read_claim,
    require_plain,
    with_symbols,
    written,
)
from proofs_check.claims.hints import Hint
from proofs_check.core.assertion import Citation
from proofs_check.errors import InputError, PlacedError
from proofs_check.terms import build
from proofs_check.terms.declarations import declare, define
from proofs_check.terms.parser import RELATION_OPS, parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.syntax import read
from proofs_check.terms.tree import Term

_Item = TypeVar("_Item")
_GROUNDS = ("cites", "hints", "hiding")
_RECORD: ContextVar[list[Section]] = ContextVar("sections")


class Remarks(TypedDict, total=False):
    title: str
    where: str
    note: str
    label: str


class Grounds(TypedDict, total=False):
    cites: Sequence[Claim | Citation | str]
    by: Sequence[Hint]
    hiding: Sequence[str]


class Argument(Remarks, Grounds, total=False):
    assume: Sequence[object]


@dataclass(frozen=True)
class Step:
    formula: object
    argument: Argument
    source: Source


@dataclass
class _Making:
    """How a claim came to be as it is. In a notebook, a later run of a cell undoes an earlier one's work."""

    execution: int
    #: Its own grounds, then what `proof` added: the id given to that, the execution, and the fields.
    grounds: list[tuple[str, int, dict[str, Any]]]


def step(formula: object, **argument: Unpack[Argument]) -> Step:
    """One link of a chain, or one part of a claim, with citations and hints of its own."""
    return Step(formula, argument, _caller())


class Section:
    """Claims that share variables, hypotheses and definitions.

    >>> tuning = Section("Tuning", vars={"eta": "real", "a": "real"}, assume=["eta > 0", "a > 0"])
    >>> tuning.claim("am-gm", "a/eta + eta >= 2*sqrt(a)")
    <Claim am-gm: a/eta + eta >= 2*sqrt(a)>

    Every method that makes a claim takes `assume` (more hypotheses), `cites`, `by` (hints), `hiding`,
    and the remarks `title`, `where`, `note` and `label`. notes/claims.md describes them.
    """

    def __init__(
        self,
        title: str,
        *,
        vars: Mapping[str, str] | None = None,
        let: Mapping[Any, object] | None = None,
        assume: Sequence[object] = (),
    ) -> None:
        self.title = title
        self.claims: list[Claim] = []
        self._history: dict[str, _Making] = {}
        self._scope = Scope()
        self._hypotheses: tuple[Term, ...] = ()
        self._extend(vars, let, assume)

    def given(
        self,
        title: str = "",
        *,
        vars: Mapping[str, str] | None = None,
        let: Mapping[Any, object] | None = None,
        assume: Sequence[object] = (),
    ) -> Section:
        """This section with more in force. With a title it is a new section; without, it adds to this one."""
        inner = copy.copy(self)
        if title:
            inner.title, inner.claims, inner._history = title, [], {}
        inner._extend(vars, let, assume)
        return inner

    def claim(self, id: str, statement: object, **argument: Unpack[Argument]) -> Claim:
        """A relation. An id that ends in `.repaired` makes it the repair of the claim so named."""
        return self._add(self._made(id, statement, argument, _caller()))

    def theorem(self, id: str, statement: object, **argument: Unpack[Argument]) -> Claim:
        """A main result. If its proof has a gap, its repair must keep its statement."""
        return self._add(replace(self._made(id, statement, argument, _caller()), theorem=True))

    def assumption(self, id: str, statement: object, *, reason: str, **argument: Unpack[Argument]) -> Claim:
        """A statement taken on trust. It is still searched for a counterexample."""
        if not reason.strip():
            raise InputError(f"{_caller()}: the assumption {id} needs a reason")
        return self._add(replace(self._made(id, statement, argument, _caller()), assumed=reason))

    def experiment(self, id: str, experiment: Experiment, **argument: Unpack[Argument]) -> Claim:
        """A property of running code, at parameters that meet the hypotheses."""
        source = _caller()
        with blaming(source, id):
            bounds = list(getattr(experiment, "formulas", {}).values())
            inner = self._with_symbols(bounds, {*self._scope.variables, *self._scope.definitions})
        claim = inner._made(id, build.TRUE, argument, source)
        with blaming(source, id):
            return self._add(replace(claim, experiment=experiment.bound_to(claim.scope)))

    def chain(self, id: str, first: object, *links: object, **argument: Unpack[Argument]) -> Claim:
        """`chain(id, "a", "== b", "<= c")`. The links become the claims ID.1, ID.2 and so on."""
        source, steps = _caller(), []
        with blaming(source, id):
            if hasattr(first, "lhs"):  # A SymPy relation is the first link too.
                first, links = first.lhs, (first, *links)
            parts = _steps(links, source)
            between, formulas = read_chain(first, [part.formula for part in parts])
            inner = self._with_symbols(formulas)
            known = [*inner._hypotheses, *_listed(argument.get("assume", ()))]
            sides = [written(formula, known) for formula in formulas]
            inner._scope = inner._scope.with_spellings(name for side in sides for name in side.names)
            moved: list[Term] = []
            values = [parse(side, inner._scope, moved=moved) for side in sides]
            require_plain(moved, inner._hypotheses)
            for part, sign, pair in zip(parts, between, pairwise(values), strict=True):
                steps.append(replace(part, formula=build.make(RELATION_OPS[sign], *pair)))
            signs = {sign[0] for sign in between} - {"="}
            if len(signs) > 1 or ("!" in signs and len(steps) > 1):
                raise InputError(
                    "the links of a chain must all point one way, or nothing follows for its ends"
                )
        return inner._whole(id, steps, argument, source, "chain")

    def parts(self, id: str, *statements: object, **argument: Unpack[Argument]) -> Claim:
        """Several statements made at once. They become the claims ID.1, ID.2 and so on."""
        source = _caller()
        steps = _steps(statements, source)
        with blaming(source, id):
            inner = self._with_symbols([part.formula for part in steps])
        return inner._whole(id, steps, argument, source, "")

    def proof(self, id: str, **grounds: Unpack[Grounds]) -> None:
        """Adds `cites`, `hiding` and `by` to a claim made above, so that its statement can stand alone.

        What is given for a chain, or for a claim with parts, goes to each link or part.
        """
        made = {claim.id: claim for claim in self.claims}
        with blaming(_caller(), id):
            if id not in made:
                close = ", ".join(get_close_matches(str(id), made, n=3))
                advice = f"close to it: {close}" if close else "make the claim first, in this section"
                raise InputError(f"the section `{self.title}` has no claim with this id; {advice}")
            _require_known(grounds, Grounds.__optional_keys__)
            added = _fields(grounds, made[id].scope)
        now = notebook.execution()
        for part in made[id].parts or [id]:
            given = self._history[part].grounds
            given[:] = [*(entry for entry in given if entry[0] != id or entry[1] == now), (id, now, added)]
            for name in added:
                # In place, since the author may hold the claim, and must not get a verdict on half of it.
                object.__setattr__(made[part], name, tuple(x for *_, more in given for x in more[name]))

    def _repr_markdown_(self) -> str:
        return "\n\n".join([f"### {notebook.text(self.title)}", *(c._repr_markdown_() for c in self.claims)])

    def _whole(self, id: str, steps: list[Step], argument: Argument, source: Source, kind: str) -> Claim:
        whole = self._made(id, build.TRUE, argument, source)
        if not steps or any("assume" in part.argument for part in steps):
            raise PlacedError(f"{source}: {id} needs one part or more, and its parts share its hypotheses")
        parts, inner = [], copy.copy(self)
        inner._scope, inner._hypotheses = whole.scope, whole.hypotheses
        for number, part in enumerate(steps, start=1):
            own = inner._made(f"{id}.{number}", part.formula, part.argument, part.source)
            shared = {name: getattr(whole, name) + getattr(own, name) for name in _GROUNDS}
            parts.append(replace(own, where=own.where or whole.where, **shared))
        statements = [part.statement for part in parts]
        statement = build.make("and", *statements, name=kind) if parts[1:] else statements[0]
        ids = tuple(part.id for part in parts)
        return self._add(
            replace(whole, statement=statement, parts=ids, cites=(), hints=(), hiding=()), *parts
        )

    def _with_symbols(self, formulas: Sequence[object], besides: Collection[str] = ()) -> Section:
        """This section, with what SymPy's symbols in these formulas assume."""
        inner = copy.copy(self)
        inner._scope, signs = with_symbols(self._scope, formulas, besides=besides)
        inner._scope, inner._hypotheses, _ = read_claim(inner._scope, self._hypotheses, signs)
        return inner

    def _add(self, claim: Claim, *parts: Claim) -> Claim:
        _RECORD.get([]).append(self)
        now, place = notebook.execution(), len(self.claims)
        if claim.id in self._history and self._history[claim.id].execution != now:
            # A part is replaced only with its whole, which would otherwise speak of another statement.
            owned = {part for other in self.claims for part in other.parts}
            for k, old in enumerate(self.claims):
                if old.id == claim.id and old.id not in owned:
                    place = k
                    self.claims[k:] = [it for it in self.claims[k:] if it.id not in (old.id, *old.parts)]
                    break
        self.claims[place:place] = claim, *parts
        for made in claim, *parts:
            own = {name: getattr(made, name) for name in _GROUNDS}
            self._history[made.id] = _Making(now, [("", now, own)])
        return claim

    def _extend(
        self, types: Mapping[str, str] | None, let: Mapping[Any, object] | None, assume: Sequence[object]
    ) -> None:
        with blaming(_caller(), self.title):
            self._scope = declare(self._scope, types or {})
            for head, body in (let or {}).items():
                # What a symbol assumes is in force, unless it is only the definition's parameter.
                names = {node.text for node in read(head_text(head)).tree.walk()}
                own = names - self._scope.variables.keys()
                self._scope, signs = with_symbols(self._scope, [body], besides=own)
                assume = [*signs, *_listed(assume)]
                meaning = written(body, [*self._hypotheses, *assume], names)
                self._scope = define(self._scope, head_text(head), meaning)
            self._scope, self._hypotheses, _ = read_claim(self._scope, self._hypotheses, _listed(assume))

    def _made(self, id: str, statement: object, argument: Argument, source: Source) -> Claim:
        with blaming(source, id):
            if not isinstance(id, str) or not id.strip() or not id.isprintable():
                raise InputError("an id is one line of text")
            _require_known(argument, Argument.__optional_keys__)
            scope, hypotheses, stated = read_claim(
                self._scope, self._hypotheses, _listed(argument.get("assume", ())), statement
            )
            remarks: dict[str, Any] = {
                name: str(argument.get(name, "")) for name in Remarks.__optional_keys__
            }
            return Claim(
                id=id,
                statement=stated,
                hypotheses=hypotheses,
                scope=scope,
                caveats=caveats_of(statement, hypotheses),
                source=source,
                section=self.title,
                **_fields(argument, scope),
                **remarks,
            )


@contextmanager
def recording() -> Iterator[list[Section]]:
    """The section of each claim made meanwhile, so that none is lost when its name is reused."""
    sections: list[Section] = []
    token = _RECORD.set(sections)
    try:
        yield sections
    finally:
        _RECORD.reset(token)


@contextmanager
def blaming(source: Source, subject: str) -> Iterator[None]:
    """Adds the place to an InputError."""
    try:
        yield
    except InputError as error:
        if source.file:
            raise PlacedError(f"{source}: {subject}: {error}") from None
        raise InputError(f"{subject}: {error}") from None


def _listed(items: Sequence[_Item]) -> tuple[_Item, ...]:
    """One item where a list is expected means a list of that item."""
    loose: Any = items
    return tuple(items) if isinstance(items, list | tuple) else (loose,)


def _require_known(options: Mapping[str, object], known: frozenset[str]) -> None:
    for option in options.keys() - known:
        raise InputError(f"unknown option `{option}`; there are {', '.join(sorted(known))}")


def _fields(grounds: Grounds, scope: Scope) -> dict[str, Any]:
    """These options as fields of a claim."""
    hints, hiding = _listed(grounds.get("by", ())), _listed(grounds.get("hiding", ()))
    if not all(isinstance(hint, Hint) for hint in hints):
        raise InputError("`by` takes hints such as cases(...) or use(...); claims go in `cites`")
    for name in set(hiding) - scope.definitions.keys():
        raise InputError(f"`hiding` names definitions, and `{name}` is none")
    cites = tuple(map(_citation, _listed(grounds.get("cites", ()))))
    return {"cites": cites, "hints": hints, "hiding": hiding}


def _steps(items: Sequence[object], source: Source) -> list[Step]:
    return [item if isinstance(item, Step) else Step(item, {}, source) for item in items]


def _citation(cited: Claim | Citation | str) -> Citation:
    if isinstance(cited, Claim | str):
        return Citation(cited if isinstance(cited, str) else cited.id)
    if not isinstance(cited, Citation):
        raise InputError("`cites` takes claims, their ids, or cite(...); hints go in `by`")
    return cited


def _caller() -> Source:
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "proofs_check":
        frame = frame.f_back
    return Source(frame.f_code.co_filename, frame.f_lineno) if frame else Source()
