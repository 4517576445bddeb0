"""Results for a terminal."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from rich.text import Text

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import REPAIRED, Claim
from proofs_check.reports.json import by_status
from proofs_check.reports.terminal import console, plain
from proofs_check.reports.titles import titles_of
from proofs_check.results import Result, Status

__all__ = ["console", "plain", "print_line", "print_summary", "print_verdict"]

Field = tuple[str, "str | Text"]
_COLOURS = {
    Status.PROVED: "green",
    Status.CONDITIONAL: "cyan",
    Status.TESTED: "blue",
    Status.ASSUMED: "magenta",
}
STATUS_WIDTH = max(map(len, Status))


def words(text: str, style: str = "") -> Text:
    return Text(plain(text), style)


def badge(status: Status) -> Text:
    return Text(status.value, "bold red" if status.is_defect else _COLOURS.get(status, "yellow"))


def verdict(result: Result) -> Text:
    return Text.assemble(badge(result.status), (" (possibly vacuous)" * result.possibly_vacuous, "yellow"))


def say(*parts: str | Text) -> None:
    """One line, which the terminal wraps, so that a formula can be copied whole."""
    console().print(Text.assemble(*(words(p) if isinstance(p, str) else p for p in parts)), soft_wrap=True)


def print_fields(fields: Iterable[Field]) -> None:
    for name, value in fields:
        if value:
            say(words(f"  {name:<12}", "dim"), value)


def print_verdict(result: Result) -> None:
    say(badge(result.status), ": ", result.statement)
    print_fields(evidence(result))


def print_line(result: Result) -> None:
    remark = result.method if result.status == Status.PROVED else result.reason
    remark += f" at {point(result.witness)}" if result.witness else ""
    remark += "; possibly vacuous" if result.possibly_vacuous else ""
    remark += "; checked by Coq" if result.kernel_checked else ""
    say(
        badge(result.status),
        " " * (STATUS_WIDTH - len(result.status)),
        f"  {result.id}  ",
        words(remark, "dim"),
    )


def print_summary(results: Collection[Result]) -> None:
    counts = by_status(results)
    total = sum(counts.values())
    parts = Text(", ").join(Text.assemble(f"{count:,} ", badge(status)) for status, count in counts.items())
    if doubtful := sum(result.possibly_vacuous for result in results):
        parts.append(f"; {doubtful} possibly vacuous", "yellow")
    say(f"\n{total:,} claim{'' if total == 1 else 's'}", ": " if total else "", parts)
    alpha = sum(result.simulation["alpha"] for result in results if result.simulation)
    if alpha:
        say(f"The chance that any simulation raised a false alarm is at most {alpha:.2g}.")


def shortened(text: str, length: int = 160) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 3] + "..."


def print_defect(audit: Audit, results: Mapping[str, Result], claim: Claim) -> None:
    result = results[claim.id]
    say("\n", words(claim.id, "bold"), "  ", badge(result.status), "  ", words(place(claim), "dim"))
    failing = [id for id in claim.parts if results[id].status.is_defect]
    print_fields(field for field in setting(claim) if not (failing and field[0] == "statement"))
    for id in failing:
        part = Text.assemble(words(f"{id}  "), badge(results[id].status), words(f"  {results[id].statement}"))
        print_fields([("part", part), *evidence(results[id]), *repair(audit, results, audit[id])])
    print_fields([*([] if failing else evidence(result)), *repair(audit, results, claim)])


def place(claim: Claim) -> str:
    return "; ".join(filter(None, [claim.title, claim.within, claim.where, str(claim.source)]))


def setting(claim: Claim) -> list[Field]:
    return [
        ("statement", claim.text),
        ("assuming", ", ".join(map(str, claim.hypotheses))),
        ("note", claim.note),
    ]


def point(witness: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in witness.items())


def evidence(result: Result) -> Iterator[Field]:
    if result.status in (Status.PROVED, Status.CONDITIONAL):
        yield "method", result.method
    yield "reason", result.reason if result.brief is None else result.brief
    yield "warning", words("possibly vacuous" * result.possibly_vacuous, "yellow")
    yield "witness" if result.status.is_defect or result.lead else "hint", point(result.witness or {})
    for side, value in (result.sides or {}).items():
        yield f"{side} side", value
    yield "likely slip", result.slip
    yield from premises(result)
    yield "rests on", "; ".join(titles_of(result.rests_on))
    if result.mpmath and result.status in (Status.PROVED, Status.CONDITIONAL) and result.mpmath["points"]:
        points = f"{result.mpmath['points']} point{'' if result.mpmath['points'] == 1 else 's'}"
        yield "re-checked", f"by mpmath at {points}, to {result.mpmath['digits']} digits"
    yield "Coq", "its kernel has checked this" if result.kernel_checked else ""
    yield "simulation", _simulation(result.simulation) if result.simulation else ""
    yield "suggestion", result.suggestion


def premises(result: Result) -> Iterator[Field]:
    for k, use in enumerate(result.uses):
        yield "" if k else "uses", f"{use['file']}:{use['line']}: {use['statement']}"
    yield "needs", result.needs


def _simulation(record: Mapping[str, Any]) -> str:
    chance = f"false-alarm chance {record['alpha']:.2g}" if record["alpha"] else ""
    resolution = "" if record["resolution"] is None else f"resolution {record['resolution']:.2g}"
    return ", ".join(filter(None, [f"{record['runs']:,} runs", chance, resolution, f"seed {record['seed']}"]))


def repair(audit: Audit, results: Mapping[str, Result], claim: Claim) -> Iterator[Field]:
    """The claim's repair, if it has one, and how it differs."""
    id = claim.id + REPAIRED
    if id not in audit:
        return
    mended = audit[id]
    yield "repair", Text.assemble(words(id), *(("  ", badge(results[id].status)) if id in results else ()))
    if mended.text == claim.text:
        yield "", "the same statement"
    else:
        pairs = [(claim, mended)]
        if len(claim.parts) == len(mended.parts) > 0:
            pairs = [(audit[old], audit[new]) for old, new in zip(claim.parts, mended.parts, strict=True)]
        for before, after in pairs:
            if before.text != after.text:
                yield from (("", line) for line in difference(before.text, after.text))
    changes = (
        ("hypothesis", [str(h) for h in claim.hypotheses], [str(h) for h in mended.hypotheses]),
        ("citation", [cited.id for cited in claim.cites], [cited.id for cited in mended.cites]),
    )
    for kind, old, new in changes:
        yield from (("", words(f"- {kind} {item}", "red")) for item in dict.fromkeys(old) if item not in new)
        yield from (
            ("", words(f"+ {kind} {item}", "green")) for item in dict.fromkeys(new) if item not in old
        )
    yield "", mended.note


def difference(old: str, new: str) -> tuple[Text, Text]:
    """Both formulas, with the words and signs in which they differ set off."""
    before, after = (re.findall(r"\w+|\W", plain(text)) for text in (old, new))
    removed, added = Text("- ", "red"), Text("+ ", "green")
    for change, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        style = "" if change == "equal" else "bold reverse"
        removed.append("".join(before[i:j]), style)
        added.append("".join(after[k:m]), style)
    return removed, added
