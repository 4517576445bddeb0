"""Claims that stand alone: the lines of a claims file, and the arguments of `prove`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from proofs_check.claims.claim import Claim, Source
from proofs_check.claims.formulas import caveats_of, read_claim
from proofs_check.errors import InputError
from proofs_check.terms.build import TRUE
from proofs_check.terms.declarations import declare, define
from proofs_check.terms.scope import Scope
from proofs_check.terms.spelling import plain_name
from proofs_check.terms.tree import variables

#: The version of the format. A line that names none has the first.
SCHEMA = 1
_FIELDS = ("schema", "id", "claim", "assume", "vars", "let")
# An answer key may name the variables and is no hypothesis.
_ANSWERS = ("witness", "counterexample", "sides")
_MEANT_FOR = {
    name: field
    for field, names in {
        "assume": "assume assuming assumptions hypotheses given premises conditions constraints suppose if",
        "vars": "vars variables types",
        "let": "let define definitions defs",
    }.items()
    for name in names.split()
}
_EXAMPLE = '{"id": "square", "assume": ["x >= 1"], "claim": "x**2 >= x"}'


@dataclass(frozen=True)
class BadLine:
    """A line that holds no claim, with as much of it as could be read."""

    id: str
    statement: str
    source: Source
    complaint: str

    def __str__(self) -> str:
        return f"{self.source}: {self.complaint}"

    @property
    def claim(self) -> Claim:
        return Claim(
            id=self.id, statement=TRUE, unread=self.complaint, written=self.statement, source=self.source
        )


def claim_of(
    id: str,
    statement: object,
    *,
    assume: Sequence[object] = (),
    vars: Mapping[str, str] | None = None,
    let: Mapping[str, str] | None = None,
    source: Source | None = None,
) -> Claim:
    """A claim that cites nothing. Variables not listed in `vars` are real."""
    scope = declare(Scope(undeclared_are_real=True), vars or {})
    for head, body in (let or {}).items():
        scope = define(scope, head, body)
    assumed = assume if isinstance(assume, list | tuple) else [assume]
    scope, hypotheses, stated = read_claim(scope, (), assumed, statement)
    return Claim(
        id=id,
        statement=stated,
        hypotheses=hypotheses,
        scope=scope,
        caveats=caveats_of(statement, hypotheses),
        source=source or Source(),
    )


def read_claims(path: Path) -> list[Claim]:
    """The claims of a file in which every line is sound."""
    claims = []
    for line in read_lines(path):
        if isinstance(line, BadLine):
            raise InputError(str(line))
        claims.append(line)
    return claims


def read_lines(path: Path) -> list[Claim | BadLine]:
    """One item for each line that is not blank."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
    lines = list(_lines(text, str(path)))
    if not lines:
        raise InputError(f"{path}: it holds no claims; write one a line, as in {_EXAMPLE}")
    return lines


def _lines(text: str, file: str) -> Iterator[Claim | BadLine]:
    seen: dict[str, int] = {}
    # Not `splitlines`, which also breaks at characters that a JSON string may hold.
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        id, statement, source = f"line-{number}", "", Source(file, number)
        try:
            record = _record(line)
            id = _id(record.get("id", id))
            statement, context = _fields(record)
            if seen.setdefault(id, number) != number:
                raise InputError(f"the id `{id}` is already used on line {seen[id]}")
            yield _doubted(claim_of(id, statement, **context, source=source), record)
        except InputError as error:
            yield BadLine(id, statement, source, str(error))


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line.strip().removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"not JSON ({error.msg}, column {error.colno}); each line is one object, as in {_EXAMPLE}"
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("the line is nested too deeply, or has a number too long, to be read") from None
    if not isinstance(record, dict):
        raise InputError(f"each line is one object, as in {_EXAMPLE}")
    if record.get("schema", SCHEMA) != SCHEMA:
        raise InputError(f"this release reads claims of schema {SCHEMA} only; upgrade proofs-check")
    return record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep only the last of a repeated field, which would drop a hypothesis in silence."""
    record: dict[str, Any] = {}
    for name, value in pairs:
        if record.setdefault(name, value) != value:
            raise InputError(f"`{name}` is given twice")
    return record


def _id(written: object) -> str:
    id = str(written) if type(written) is int else written
    if not isinstance(id, str) or not id.strip() or not id.isprintable():
        raise InputError("an id is one line of text")
    return id


def _fields(record: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The statement, and the further arguments of `claim_of`."""
    for name in (name for name, value in record.items() if value and name not in _FIELDS):
        for close in get_close_matches(name.strip().lower(), _MEANT_FOR, n=1, cutoff=0.85):
            raise InputError(f"the field `{name}` would be ignored; name it `{_MEANT_FOR[close]}`")
    statement, assume = record.get("claim"), record.get("assume") or []
    types, let = record.get("vars") or {}, record.get("let") or {}
    assume = [assume] if isinstance(assume, str) else assume
    if not isinstance(statement, str):
        raise InputError(f"the field `claim` must hold a formula as text, as in {_EXAMPLE}")
    if not isinstance(assume, list) or not all(isinstance(formula, str) for formula in assume):
        raise InputError('the field `assume` must be a list of formulas as text, as in ["x > 0"]')
    if not isinstance(types, dict):
        raise InputError('the field `vars` must give each name a type, as in {"n": "integer"}')
    if not isinstance(let, dict) or not all(isinstance(body, str) for body in let.values()):
        raise InputError('the field `let` must give each name a formula as text, as in {"g": "x**2"}')
    return statement, {"assume": assume, "vars": types, "let": let}


def _doubted(claim: Claim, record: dict[str, Any]) -> Claim:
    """Any other field is a remark. One that speaks of the claim's variables may be a hypothesis, though."""
    unknowns = set(variables(claim.statement, *claim.hypotheses))
    names = {variable.name for variable in unknowns}
    caveats, provisos = list(claim.caveats), []
    for field in (field for field in record if field not in (*_FIELDS, *_ANSWERS)):
        reason = f"the field `{field}` is ignored; hypotheses go in `assume`, and types in `vars`"
        items = record[field] if isinstance(record[field], list | dict) else [record[field]]
        texts = [*items, *items.values()] if isinstance(items, dict) else items
        texts = [text for text in texts if isinstance(text, str)]
        caveats += [reason] * (not names.isdisjoint(map(plain_name, (field, *texts))))
        for formulas in dict.fromkeys(it for text in texts for it in ((text,), (*re.split("[,;]", text),))):
            with suppress(InputError):
                hypotheses = read_claim(claim.scope, (), formulas)[1]
                provisos += [(reason, it) for it in hypotheses if not unknowns.isdisjoint(it.free)]
    return replace(claim, caveats=tuple(dict.fromkeys(caveats)), provisos=tuple(provisos))
