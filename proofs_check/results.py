"""What the checker says about a claim."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from proofs_check import notebook
from proofs_check.verdict import Ground, Status, Verdict

__all__ = ["Repair", "Result", "Results", "Status", "weakest"]

_JSON = (
    "id status statement method reason witness sides rests_on blocked_by file line seconds mpmath simulation "
    "timed_out possibly_vacuous kernel_checked suggestion"
)


def weakest(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=lambda status: status.strength)


class Repair(NamedTuple):
    """A proved variant of a claim that failed."""

    change: str
    statement: str
    #: The unproved lines that its proof leans on, in words.
    proviso: str = ""
    #: The hypothesis that `change` adds, as a formula.
    assuming: str = "True"

    def __str__(self) -> str:
        return f"{self.change}: {self.statement}{self.proviso}"


@dataclass(frozen=True, kw_only=True)
class Result(Verdict):
    """A verdict, in words and with its evidence. Every field that is stored holds plain data."""

    id: str
    statement: str
    method: str = ""
    reason: str = ""
    #: The reason without what `witness` and `sides` say, where it says that too.
    brief: str | None = field(default=None, repr=False)
    witness: Mapping[str, str] | None = None
    #: At the witness: each side of the relation that fails, as "left" and "right".
    sides: Mapping[str, str] | None = None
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
    #: One for the claim, or one for each of its parts that failed.
    repairs: tuple[Repair, ...] = ()
    #: The proof or the witness in a form that the core can check again (notes/certificates.md).
    certificate: Mapping[str, Any] | None = field(default=None, repr=False)
    #: The lines of a derivation by rules that are not the core's. It has no certificate then.
    derivation: tuple[str, ...] = field(default=(), repr=False)
    #: Of a manuscript's relation, as in `Claim`.
    role: str = ""
    #: The premises from the text that its proof used, each with its `file`, `line` and `statement`.
    uses: tuple[Mapping[str, Any], ...] = ()
    #: The plainest fact that would make it follow.
    needs: str = ""
    #: Its rank among the steps that are probably slips, from 1.
    lead: int | None = None
    #: Above 0 if it is probably a slip; the more, the likelier.
    suspicion: float = field(default=0.0, repr=False)
    #: The small change that makes it follow.
    slip: str = ""
    #: The ids of the earlier lines that this result would not be the same without.
    leans_on: tuple[str, ...] = field(default=(), repr=False)
    #: The statement in LaTeX, for a notebook. It is not stored.
    typeset: str = field(default="", repr=False, compare=False)
    #: The claim itself if it is a formula, for `to_sympy`. It is not stored either.
    claim: object = field(default=None, repr=False, compare=False)

    @property
    def suggestion(self) -> str:
        return "; ".join(map(str, self.repairs))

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
        record = {name: getattr(self, name) for name in [*_JSON.split(), *["certificate"] * certificate]}
        record |= {
            "status": self.status.value,
            "rests_on": [*self.rests_on],
            "blocked_by": [*self.blocked_by],
        }
        if self.role:
            record |= {"role": self.role, "uses": [*self.uses], "needs": self.needs, "lead": self.lead}
            record |= {"slip": self.slip}
        return {name: value for name, value in record.items() if value or name not in omitted}

    @staticmethod
    def from_json(record: Mapping[str, Any]) -> Result:
        """From its fields, as plain data."""
        lists = {
            name: tuple(record.get(name, ()))
            for name in ("causes", "rests_on", "blocked_by", "repairs", "uses", "leans_on", "derivation")
        }
        enums = {"status": Status(record["status"]), "grounds": Ground(record.get("grounds", 0))}
        return Result(**{**record, **lists, **enums})


class Results(dict[str, Result]):
    """Results by id, which a notebook shows typeset."""

    def _repr_markdown_(self) -> str:
        return "\n\n".join(result._repr_markdown_() for result in self.values())
