"""A manuscript's results for a terminal. The first screen holds the answer."""

from __future__ import annotations

import shlex
from collections.abc import Mapping

from rich.text import Text

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.reports.prose import counted
from proofs_check.reports.terminal import POSSIBLY_VACUOUS
from proofs_check.reports.text import badge, point, premises, print_fields, say, shortened, words
from proofs_check.reports.theorems import (
    Passage,
    findings_in,
    is_cut_short,
    is_given,
    is_verified,
    passages_of,
    source_line,
    tally,
    why_open,
    with_places,
    worth_reading,
)
from proofs_check.reports.titles import titles_of
from proofs_check.results import Result, Status

#: Further findings take a line each, and beyond `_MOST_LISTED` they and the theorems are only counted.
_IN_FULL, _MOST_LISTED = 5, 12
_TITLE_WIDTH = 44


def print_manuscript(audit: Audit, results: Mapping[str, Result], *, everything: bool = False) -> None:
    """Defects and leads, a line for each theorem, and the counts. With `everything`, each step too."""
    claims = [claim for claim in audit if claim.id in results]
    findings = findings_in(claims, results)
    for claim in findings if everything else findings[:_IN_FULL]:
        _print_finding(claim, results[claim.id], audit)
    further = [] if everything else findings[_IN_FULL:]
    for claim in further[:_MOST_LISTED]:
        result = results[claim.id]
        gist = result.slip or with_places(result.suggestion, audit) or claim.written
        say(_heading(claim, result), "  ", shortened(gist, 70))
    if further:
        say(f"... and {len(further) - _MOST_LISTED:,} more\n" * bool(further[_MOST_LISTED:]))
    if doubtful := [] if everything else worth_reading(claims, results):
        say(words("Open steps that a statement rests on", "bold underline"))
        for claim in doubtful:
            say(
                words(f"{claim.source}: ", "bold"),
                why_open(results[claim.id]),
                f", in {claim.within}" * bool(claim.within),
            )
            say("  ", shortened(claim.written, 300))
        say()
    # An annotation or a file that was not read may be why a step is open.
    lost = [claim for claim in claims if not claim.role]
    for claim in [] if everything else lost[:_IN_FULL]:
        say(
            f"{claim.source}: ",
            badge(results[claim.id].status),
            f": {shortened(claim.written, 60)}: {claim.unread}",
        )
    if lost[_IN_FULL:] and not everything:
        say(f"... and {len(lost) - _IN_FULL} more that could not be read")
    passages = [it for it in passages_of(claims, results) if everything or it.steps or it.statements]
    unlisted: list[Passage] = []
    if not everything and passages[_MOST_LISTED:]:
        passages.sort(key=lambda passage: passage.rank)
        passages, unlisted = passages[:_MOST_LISTED], passages[_MOST_LISTED:]
    width = min(_TITLE_WIDTH, max((len(passage.title) for passage in passages), default=0))
    place_width = max((len(passage.place) for passage in passages), default=0)
    for passage in passages:
        title = words(shortened(passage.title, width).ljust(width), "bold")
        say(title, "  ", words(passage.place.ljust(place_width), "dim"), "  ", _progress(passage))
        for claim in passage.claims if everything else ():
            _print_step(claim, results[claim.id], audit)
        if everything:
            say()
    if unlisted:
        done = sum(passage.is_verified for passage in unlisted)
        say(f"... and {len(unlisted):,} more theorems and sections, {done:,} of them verified")
    say(
        "\n" * (bool(passages) and not everything),
        f"{audit.title}: " * bool(audit.title),
        " ".join(tally(results)),
    )
    if late := [claim for claim in claims if is_cut_short(results[claim.id])]:
        place = shlex.quote(str(late[0].source))
        say(
            f"To look harder, add `--at {place}` for one place, or `--timeout S` to give each step S seconds."
        )
    if not everything:
        first = [f"Look first at {claim.source}. " for claim in [*findings, *doubtful][:1]]
        say(*first, words("--all lists every step; `explain FILE:LINE TARGET` shows one in full.", "dim"))


def _mark(result: Result) -> Text:
    if result.lead:
        return words(f"lead {result.lead}", "bold yellow")
    return (
        words("given", "magenta")
        if is_given(result) and result.status != Status.UNREAD
        else badge(result.status)
    )


def _heading(claim: Claim, result: Result) -> Text:
    within = f", in {claim.within}" * bool(claim.within)
    return Text.assemble(
        words(f"{claim.source}: ", "bold"), _mark(result), words(within), words(f"  {claim.id}", "dim")
    )


def _print_finding(claim: Claim, result: Result, audit: Audit) -> None:
    say(_heading(claim, result))
    reason = result.reason if result.brief is None else result.brief
    # Where both sides have values, the reason of a lead says no more than the other fields do.
    is_said = result.lead and result.sides
    print_fields(
        [
            ("source", shortened(source_line(claim), 300)),
            ("read as", result.statement),
            ("assuming", ", ".join(map(str, claim.hypotheses))),
            ("witness", point(result.witness or {})),
            ("sides", ", ".join(f"{side} {value}" for side, value in (result.sides or {}).items())),
            ("reason", "" if is_said else with_places(reason, audit)),
            ("likely slip", result.slip or "no one small change was found that mends it" * bool(result.lead)),
            ("suggestion", with_places(result.suggestion, audit)),
        ]
    )
    say()


def _print_step(claim: Claim, result: Result, audit: Audit) -> None:
    say(f"{claim.source}: ", _mark(result), "  ", result.statement, words(f"  {claim.id}", "dim"))
    if is_verified(result):
        lines = ", ".join(str(audit[id].source) for id in result.rests_on if id in audit)
        supposed = "; ".join(titles_of(name for name in result.rests_on if name not in audit))
        warning = words(POSSIBLY_VACUOUS * result.possibly_vacuous, "yellow")
        print_fields([*premises(result), ("open steps", lines), ("rests on", supposed), ("warning", warning)])
    elif not (result.lead or result.status.is_defect or (is_given(result) and not claim.unread)):
        reason, needs = with_places(result.reason, audit), result.needs * (result.needs != result.statement)
        print_fields(
            [("reason", shortened(reason, 300)), ("hint", point(result.witness or {})), ("needs", needs)]
        )


def _progress(passage: Passage) -> Text:
    steps = f"{counted(passage.verified, 'step')} verified, {passage.open} open" * bool(passage.steps)
    parts = [
        words(steps, "" if passage.open else "green"),
        words(f"statement {passage.conclusion}" * bool(passage.conclusion)),
        words(passage.flagged, "bold red"),
    ]
    return Text("; ").join(part for part in parts if part)
