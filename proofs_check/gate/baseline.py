"""The committed record of each claim's status and fingerprint (notes/gate.md has the format)."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from proofs_check.errors import InputError
from proofs_check.gate.entries import EFFORT, SPELLED, Entry
from proofs_check.results import Status
from proofs_check.running.project import BASELINE_NAME, Project
from proofs_check.saving import save

VERSION = 1
MAX_BYTES = 100_000_000


@dataclass(frozen=True)
class Recorded:
    entry: Entry
    status: Status
    is_lead: bool = False
    #: Not stored: the keys of other records that are parts of the same step now.
    joined: tuple[str, ...] = ()

    @property
    def is_erratum(self) -> bool:
        return self.status.is_defect or self.is_lead


Baseline: TypeAlias = Mapping[str, Recorded]


def usual_place(here: Project) -> Path:
    return here.baseline or here.root / BASELINE_NAME


def read_baseline(path: Path) -> Baseline | None:
    """None if there is no such file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise _damaged(path, f"it is larger than {MAX_BYTES // 10**6} MB")
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read the baseline {path}: {error.strerror}") from None
    try:
        return _claims_in(json.loads(content, object_pairs_hook=_without_repeats), path)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        conflicted = b"<<<<<<<" in content
        raise _damaged(path, "it holds a merge conflict" if conflicted else str(error)) from None


def write_baseline(path: Path, records: Iterable[Recorded]) -> None:
    claims = {
        record.entry.key: {
            "status": record.status.value,
            **({"lead": True} if record.is_lead else {}),
            "fingerprint": record.entry.fingerprint,
            **({"effort": record.entry.effort} if record.entry.effort else {}),
            **({"role": record.entry.role} if record.entry.role else {}),
            **record.entry.spelled,
            **({"premises": sorted(record.entry.premises)} if record.entry.premises else {}),
        }
        for record in sorted(records, key=lambda record: record.entry.key)
    }
    save(path, json.dumps({"version": VERSION, "claims": claims}, indent=2, ensure_ascii=False) + "\n")


def _claims_in(document: Any, path: Path) -> Baseline:
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError("it states no version")
    if version > VERSION:
        raise InputError(
            f"the baseline {path} has version {version}, and this release reads up to {VERSION}: "
            "upgrade proofs-check. The file was left as it is."
        )
    if not isinstance(document.get("claims"), dict):
        raise ValueError("it has no table of claims")
    return {key: _recorded(key, record) for key, record in document["claims"].items()}


def _recorded(key: str, record: Any) -> Recorded:
    if not isinstance(record, dict) or not isinstance(record.get("fingerprint"), str):
        raise ValueError(f"`{key}` has no fingerprint")
    if record.get("status") not in list(Status):
        raise ValueError(f"`{key}` has no valid status")
    spelled = {name: record[name] for name in SPELLED if name in record}
    for name, value in spelled.items():
        if not all(isinstance(text, str) for text in (value if isinstance(value, list) else [value])):
            raise ValueError(f"`{name}` of `{key}` is not text")
    effort = record.get("effort", {})
    if effort != {} and not (
        isinstance(effort, dict) and all(type(effort.get(name)) in (int, float) for name in EFFORT)
    ):
        raise ValueError(f"`effort` of `{key}` lacks a number for one of {', '.join(EFFORT)}")
    role, premises, is_lead = record.get("role", ""), record.get("premises", []), record.get("lead", False)
    if not isinstance(premises, list) or not all(isinstance(text, str) for text in (role, *premises)):
        raise ValueError(f"`role` or `premises` of `{key}` is not text")
    if not isinstance(is_lead, bool):
        raise ValueError(f"`lead` of `{key}` is neither true nor false")
    entry = Entry(key, record["fingerprint"], spelled, effort=effort, role=role, premises=frozenset(premises))
    return Recorded(entry, Status(record["status"]), is_lead)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"`{key}` stands in it twice")
        table[key] = value
    return table


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} is damaged, or is no baseline ({cause}), and was left as it is. If it is the baseline, "
        "restore it from version control, or delete it and run the gate with `--update`."
    )
