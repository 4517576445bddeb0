"""One claim in full: its citations as a tree, where that breaks, and the steps of its own proof."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath

from proofs_check.certificate import read_proofs
from proofs_check.claims.audit import Audit, needs
from proofs_check.claims.claim import Claim
from proofs_check.claims.selection import claims_at
from proofs_check.core.obligation import obligation_of
from proofs_check.errors import InputError
from proofs_check.reports import text
from proofs_check.reports.argument import argument_of
from proofs_check.reports.narration import ProofLine, narrate
from proofs_check.reports.readable import Wording
from proofs_check.reports.text import badge, print_fields, say, shortened, words
from proofs_check.reports.theorems import is_verified, name_of, source_line, with_places
from proofs_check.results import Result, Status
from proofs_check.terms.binding import expand
from proofs_check.terms.build import TRUE, conjuncts
from proofs_check.terms.tree import Term

#: A larger tree does not show what its proved claims cite.
_MOST_BRANCHES = 25


def named(audit: Audit, name: str) -> str:
    """The id of the claim that has this id; or of a manuscript's one relation at this place."""
    if name in audit:
        return name
    file, _, line = name.rpartition(":")
    steps = [claim for claim in audit if claim.fixed]
    found = [
        it
        for it in steps
        if str(it.source.line) == line and file and PurePath(it.source.file).match(glob.escape(file))
    ]
    found = found or [claim for claim in steps if claim.label == name]
    if not found and "@" not in name and any(step.places for step in steps):
        # A theorem stands for its statement.
        placed = claims_at(steps, name)
        found = [it for it in placed if it.role == "statement"] or placed
    if found[1:]:
        choices = "".join(f"\n  {claim.id}  {shortened(claim.written, 80)}" for claim in found)
        raise InputError(f"several relations stand at `{name}`; name one by its id:{choices}")
    return found[0].id if found else audit[name].id


def print_explanation(
    audit: Audit, results: Mapping[str, Result], id: str, *, everything: bool = False
) -> None:
    claim, result = audit[id], results[id]
    lead = words(" (a lead)" * bool(result.lead), "bold yellow")
    say(words(id, "bold"), "  ", badge(result.status), lead, "  ", words(text.place(claim), "dim"))
    print_fields([("source", source_line(claim)), ("role", claim.role)] if claim.fixed else [])
    # The text around a step can give its signs another meaning than they have alone.
    setting = dict(text.setting(claim)) | ({"statement": result.statement} if claim.fixed else {})
    lines = [audit[other] for other in result.rests_on if other in audit] if claim.fixed else []
    if claim.fixed:
        # The reason of a verified step repeats what it rests on.
        reason = "" if is_verified(result) else with_places(result.brief or result.reason, audit)
        rest = tuple(name for name in result.rests_on if name not in audit)
        result = replace(result, brief=reason, rests_on=rest)
    print_fields([*setting.items(), *_definitions(claim), *text.evidence(result)])
    print_fields(("" if k else "open steps", f"{it.source}: {it.written}") for k, it in enumerate(lines))
    print_fields(text.repair(audit, results, claim))
    if needs(claim):
        _heading("What it cites")
        _print_tree(audit, results, id, everything or len(audit.closure([id])) <= _MOST_BRANCHES)
    cited = [other for other in audit.closure([id]) if other.id != id and not other.parts]
    breaks = [other for other in cited if _is_origin(results[other.id])]
    if breaks:
        _heading("Where it breaks")
    for other in breaks:
        text.print_defect(audit, results, other)
    open_claims = [results[other.id] for other in cited if _is_open(results[other.id])]
    if open_claims:
        _heading("Cited without a proof")
    for open_claim in open_claims:
        say("  ", open_claim.id, "  ", badge(open_claim.status), "  ", open_claim.reason)
    abridged = [_print_proof(audit, audit[own], results[own], everything) for own in claim.parts or [id]]
    if any(abridged):
        say("\n", words("This is an outline. --all adds the inner steps and the side conditions.", "dim"))


def _heading(title: str) -> None:
    say("\n", words(title, "bold underline"))


def _definitions(claim: Claim) -> Iterator[text.Field]:
    for definition in claim.definitions:
        parameters = f"({', '.join(map(str, definition.parameters))})" if definition.parameters else ""
        yield "where", f"{definition.name}{parameters} = {definition.body}"


def _is_origin(result: Result) -> bool:
    """A defect of its own, as opposed to one that it inherits."""
    return result.status.is_defect and (result.witness is not None or not result.blocked_by)


def _is_open(result: Result) -> bool:
    return not result.status.is_defect and result.status not in (Status.PROVED, Status.CONDITIONAL)


def _print_tree(audit: Audit, results: Mapping[str, Result], root: str, whole: bool) -> None:
    branch, last, bar = (
        ("├─ ", "└─ ", "│  ") if text.console().encoding.startswith("utf") else ("|- ", "`- ", "|  ")
    )
    seen: set[str] = set()
    stack = [(root, "  ", "  ")]
    while stack:
        id, lead, indent = stack.pop()
        remark = "(see above)" if id in seen else shortened(results[id].statement, 100)
        say(lead, id, "  ", text.verdict(results[id]), "  ", words(remark, "dim"))
        is_closed = not whole and results[id].status == Status.PROVED and id not in (root, *audit[root].parts)
        children = () if id in seen or is_closed else needs(audit[id])
        seen.add(id)
        stack += [
            (child, indent + (branch if k else last), indent + (bar if k else "   "))
            for k, child in enumerate(reversed(children))
        ]
    if not whole:
        say(words("  --all adds what the proved claims cite.", "dim"))


def _print_proof(audit: Audit, claim: Claim, result: Result, everything: bool) -> bool:
    """Whether lines were left out for their number."""
    if result.derivation:
        _heading(f"Derivation of {name_of(claim)}")
        for derived in result.derivation:
            say("  ", derived)
        say(
            words(
                "  A line follows from the givens and from those indented below it. There is no certificate.",
                "dim",
            )
        )
    if not result.certificate or not result.certificate.get("proofs"):
        return False
    proofs, cited = read_proofs(result.certificate), audit.cited_by(claim)
    condition = ", if the lines it cites were true" * bool(result.blocked_by)
    title = "Why no point meets the hypotheses" if "vacuous" in proofs else f"Proof of {name_of(claim)}"
    _heading(title + condition)
    lines: dict[Term, Claim] = {}
    if not claim.context:
        obligation = obligation_of(claim, cited)
        lines = dict(zip(obligation.lemmas, (it for it in cited if it.is_formula), strict=True))
        lines = {obligation.hide(line): other for line, other in lines.items()}
    names = {part: name_of(other) for line, other in lines.items() for part in conjuncts(expand(line))}
    wording = Wording(claim.scope, claim.statement, *claim.hypotheses, *lines)
    abridged = False
    for name, (sequent, proof) in proofs.items():
        if name != "defined" or (everything and sequent.goal is not TRUE):
            goal = claim.statement if name == "holds" else wording(sequent.goal)
            # A manuscript's premises were read from its text, so the reader has not seen them as formulas.
            read, given = (sequent.hypotheses, ()) if claim.context else ((), sequent.hypotheses)
            argument = argument_of(sequent, proof, wording, names, read)
            told, short = narrate(argument, goal, given, wording, everything=everything)
            if everything and len(proofs) > 1:
                say("  Every term has a value:" if name == "defined" else "  The statement holds:")
            for line in told:
                _print_line(line)
            abridged |= short
    return abridged


def _print_line(line: ProofLine) -> None:
    """Its reason follows it, or stands below if both do not fit."""
    margin = "  " + "    " * line.depth + f"{line.label:<5}"
    why = words(f"[{line.why}]" * bool(line.why), "dim")
    if len(margin + line.text) + len(why) + 3 <= text.console().width:
        say(margin, line.text, "   " * bool(why), why)
    else:
        say(margin, line.text)
        if why:
            say(" " * (len(margin) + 4), why)
