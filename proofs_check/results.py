"""What the checker says about a claim."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from proofs_check import notebook


class Status(StrEnum):
    """Defects first, in order of precedence; then the others, from weakest to strongest."""

    VACUOUS = "vacuous"
    ILL_DEFINED = "ill-defined"
    REFUTED = "refuted"
    GAP = "gap"
    UNREAD = "unread"
    UNKNOWN = "unknown"
    ASSUMED = "assumed"
    TESTED = "tested"
    CONDITIONAL = "conditional"
    PROVED = "proved"

    @property
    def is_defect(self) -> bool:
        return self.strength <= Status.GAP.strength

    @property
    def strength(self) -> int:
        return list(Status).index(self)


def weakest(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=lambda status: status.strength)


@dataclass(frozen=True, kw_only=True)
class Result:
    """A status and its evidence. Every field holds plain data, so a result can be stored as JSON."""

    id: str
    status: Status
    statement: str
    method: str = ""
    reason: str = ""
    witness: Mapping[str, str] | None = None
    #: At the witness: each side of the relation that fails, as "left" and "right".
    sides: Mapping[str, str] | None = None
    rests_on: tuple[str, ...] = ()
    blocked_by: tuple[str, ...] = ()
    file: str = ""
    line: int = 0
    seconds: float = 0.0
    mpmath: Mapping[str, int] | None = None
    simulation: Mapping[str, Any] | None = None
    #: The search ended for lack of time, so more time might give a better status.
    timed_out: bool = False
    #: It has a proof, but no point was found to meet its hypotheses, or those of one of its parts.
    possibly_vacuous: bool = False
    kernel_checked: bool = False
    #: A proved variant of a claim that failed.
    suggestion: str = ""
    #: The proof or the witness in a form that the core can check again (notes/certificates.md).
    certificate: Mapping[str, Any] | None = field(default=None, repr=False)
    #: The statement in LaTeX, for a notebook. It is not stored.
    typeset: str = field(default="", repr=False, compare=False)

    def __bool__(self) -> bool:
        raise TypeError(
            "a result is neither true nor false; compare its status, as in result.status == 'proved'"
        )

    def _repr_markdown_(self) -> str:
        remarks = {
            "method": self.method,
            "reason": self.reason,
            "witness": ", ".join(f"{name} = {value}" for name, value in (self.witness or {}).items()),
            "rests on": ", ".join(self.rests_on),
            "suggestion": self.suggestion,
        }
        return notebook.card(
            f"{self.id}: {self.status}",
            formula=self.typeset,
            written=self.statement,
            remarks=((name, notebook.text(remark)) for name, remark in remarks.items()),
        )

    def to_json(self, *, certificate: bool = False) -> dict[str, Any]:
        omitted = {"mpmath", "simulation", "sides", "suggestion"}
        record = {name: getattr(self, name) for name in self.__dataclass_fields__}
        record |= {
            "status": self.status.value,
            "rests_on": [*self.rests_on],
            "blocked_by": [*self.blocked_by],
        }
        del record["typeset"]
        if not certificate:
            del record["certificate"]
        return {name: value for name, value in record.items() if value or name not in omitted}

    @staticmethod
    def from_json(record: Mapping[str, Any]) -> Result:
        lists = {name: tuple(record[name]) for name in ("rests_on", "blocked_by")}
        return Result(**{**record, **lists, "status": Status(record["status"])})


class Results(dict[str, Result]):
    """Results by id, which a notebook shows typeset."""

    def _repr_markdown_(self) -> str:
        return "\n\n".join(result._repr_markdown_() for result in self.values())
