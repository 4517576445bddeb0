"""An audit for a terminal. It ends with the answer, since that is what stays on the screen."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from itertools import groupby

from rich.table import Table
from rich.text import Text

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.reports.findings import Findings, SummaryRow, findings_of
from proofs_check.reports.terminal import POSSIBLY_VACUOUS, console
from proofs_check.reports.text import STATUS_WIDTH, badge, print_defect, print_summary, say, shortened, words
from proofs_check.results import Result, Status

#: An audit of no more claims than this is listed whole, and so many defects are shown in full.
_SMALL, _IN_FULL = 30, 3
#: Of the errata, and of the claims that are open.
_MOST_LISTED = 40
_ID_WIDTH = 36


def print_audit(
    audit: Audit, results: Mapping[str, Result], *, everything: bool = False, target: str | None = None
) -> None:
    """The errata, the theorems, the counts and what to run next. With `everything`, first each claim."""
    claims = [claim for claim in audit if claim.id in results]
    found, is_whole = findings_of(audit, results), everything or len(claims) <= _SMALL
    parts = {part for claim in claims for part in claim.parts}
    # A defect of a whole is that of a part, and is shown once, under the whole's id.
    outer = [claim for claim in claims if claim.id not in parts]
    defects = [claim for claim in outer if results[claim.id].status.is_defect]
    if audit.title and not audit.papers:
        say(words(audit.title, "bold"))
    if is_whole:
        # A proved part adds nothing to the row of its whole.
        _print_sections(
            audit, results, [it for it in claims if it.id not in parts or not _is_proved(it, results)]
        )
    if defects and (is_whole or len(defects) <= _IN_FULL):
        say("\n", words("Defects", "bold underline"))
        for claim in defects:
            print_defect(audit, results, claim)
    if len(claims) > _SMALL:
        _print_open(audit, [results[claim.id] for claim in outer if _is_open(claim, results[claim.id])])
        _print_rows("Errata", found.errata, None if everything else _MOST_LISTED)
        _print_rows("Proved theorems", found.proved)
        _print_rows("Theorems that need attention", found.troubled)
    print_summary(results.values())
    if len(claims) > _SMALL:
        say(words(" ".join(found.headline), "bold"))
        _print_next(found, target, everything)


def _is_proved(claim: Claim, results: Mapping[str, Result]) -> bool:
    return results[claim.id].status == Status.PROVED


def _is_expected(claim: Claim, result: Result) -> bool:
    return result.status == Status.PROVED or (bool(claim.experiment) and result.status == Status.TESTED)


def _is_open(claim: Claim, result: Result) -> bool:
    """A theorem is listed anyway, and what is conditional waits for another claim."""
    is_said = claim.theorem or result.status.is_defect or result.status == Status.CONDITIONAL
    return not claim.theorem and (result.possibly_vacuous or not (is_said or _is_expected(claim, result)))


def _print_sections(audit: Audit, results: Mapping[str, Result], claims: list[Claim]) -> None:
    width = min(_ID_WIDTH, max((len(claim.id) for claim in claims), default=1))
    for paper, own in groupby(claims, lambda claim: audit.papers.get(claim.id)):
        if paper:
            say("\n", words(paper, "bold"))
        for section, group in groupby(own, lambda claim: claim.section):
            say("\n" if section else "", words(section, "bold underline"))
            _print_table(audit, [results[claim.id] for claim in group], width)


def _print_table(audit: Audit, results: list[Result], id_width: int) -> None:
    table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True, collapse_padding=False)
    table.add_column(width=id_width, overflow="fold")
    table.add_column(width=STATUS_WIDTH, no_wrap=True)
    table.add_column(overflow="fold")
    for result in results:
        claim = audit[result.id]
        repaired = f"The repair of {claim.repairs}" if claim.repairs else ""
        cell = words(shortened(claim.title or repaired or result.statement, 200))
        cell.append_text(words(" (checked by Coq)" * result.kernel_checked, "dim"))
        if not result.status.is_defect and not _is_expected(claim, result) and result.reason:
            cell.append_text(words("\n" + shortened(result.reason, 200), "dim"))
        cell.append_text(words(f"\n{POSSIBLY_VACUOUS}" * result.possibly_vacuous, "yellow"))
        table.add_row(words(result.id), badge(result.status), cell)
    terminal = console()
    for line in terminal.render_lines(table, pad=False):
        row = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        row.rstrip()
        terminal.print(row, soft_wrap=True)


def _print_open(audit: Audit, results: list[Result]) -> None:
    if results:
        say("\n", words("Not proved", "bold underline"))
        _print_table(audit, results[:_MOST_LISTED], min(_ID_WIDTH, max(len(it.id) for it in results)))
        _print_rest(len(results) - _MOST_LISTED)


def _print_rows(heading: str, rows: list[SummaryRow], most: int | None = None) -> None:
    """A line each, cut to the terminal's width."""
    if not rows:
        return
    say("\n", words(heading, "bold underline"))
    shown = rows[:most]
    statuses = [_statuses(row) for row in shown]
    width, status_width = min(_ID_WIDTH, max(len(row.claim.id) for row in shown)), max(map(len, statuses))
    for k, (row, status) in enumerate(zip(shown, statuses, strict=True)):
        if row.paper and not (k and row.paper == shown[k - 1].paper):
            say(words(shortened(row.paper, console().width), "italic"))
        start = Text.assemble(
            words(f"  {row.claim.id:<{width}}  "), status, " " * (status_width - len(status) + 2)
        )
        room = max(30, console().width - len(start))
        place = row.place or str(row.claim.source) * (not row.title)
        title = shortened(row.title or row.claim.text, room)
        say(start, title, words(f"  {place}" * (0 < len(place) <= room - len(title) - 2), "dim"))
    _print_rest(len(rows) - len(shown))


def _print_rest(count: int) -> None:
    if count > 0:
        say(f"  ... and {count:,} more")


def _statuses(row: SummaryRow) -> Text:
    def marked(status: Status, possibly_vacuous: bool) -> Text:
        return Text.assemble(badge(status), (" (possibly vacuous)" * possibly_vacuous, "yellow"))

    if row.repair is None:
        return marked(row.status, row.possibly_vacuous)
    repair = marked(row.repair.status, row.repair.possibly_vacuous)
    return Text.assemble(marked(row.status, row.possibly_vacuous), ", repair ", repair)


def _print_next(found: Findings, target: str | None, everything: bool) -> None:
    named = [target] if target else []
    commands = {}
    for row in [*found.troubled, *found.errata][:1]:
        what = "where it breaks" if row.status.is_defect else "what it rests on"
        commands[shlex.join(["explain", row.claim.id, *named])] = f"{what}; likewise for any id"
    commands[shlex.join(["audit", *named, "--html", "report.html"])] = "everything, typeset"
    if not everything:
        commands[shlex.join(["audit", *named, "--all"])] = "every claim, and each defect with its witness"
    say("\n", words("Next", "bold underline"))
    for command, purpose in commands.items():
        say(f"  proofs-check {command:<{max(map(len, commands))}}  ", words(f"# {purpose}", "dim"))
