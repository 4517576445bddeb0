"""One claim in full: its citations as a tree, where that breaks, and the steps of its own proof."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from rich.text import Text

from proofs_check.certificate import read_proofs
from proofs_check.claims.audit import Audit, needs
from proofs_check.claims.claim import Claim
from proofs_check.core.sequent import Argument, Proof
from proofs_check.reports import text
from proofs_check.reports.text import badge, print_fields, say, shortened, words
from proofs_check.reports.theorems import source_line
from proofs_check.results import Result, Status
from proofs_check.running.methods import phrase
from proofs_check.terms.build import TRUE

_OBLIGATIONS = {
    "defined": "Every term has a value",
    "holds": "The statement holds",
    "vacuous": "The hypotheses contradict each other",
}
_MAX_STEPS = 200


def print_explanation(audit: Audit, results: Mapping[str, Result], id: str) -> None:
    claim, result = audit[id], results[id]
    lead = words(" (a lead)" * bool(result.lead), "bold yellow")
    say(words(id, "bold"), "  ", badge(result.status), lead, "  ", words(text.place(claim), "dim"))
    print_fields([("source", source_line(claim)), ("role", claim.role)] if claim.fixed else [])
    # The text around a step can give its signs another meaning than they have alone.
    setting = dict(text.setting(claim)) | ({"statement": result.statement} if claim.fixed else {})
    print_fields([*setting.items(), *_definitions(claim), *text.evidence(result)])
    lines = [audit[other] for other in result.rests_on if other in audit] if claim.fixed else []
    print_fields(("" if k else "open steps", f"{it.source}: {it.written}") for k, it in enumerate(lines))
    print_fields(text.repair(audit, results, claim))
    if needs(claim):
        _heading("What it cites")
        _print_tree(audit, results, id)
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
    for own in [results[part] for part in claim.parts] or [result]:
        _print_certificate(own)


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


def _print_tree(audit: Audit, results: Mapping[str, Result], root: str) -> None:
    branch, last, bar = (
        ("├─ ", "└─ ", "│  ") if text.console().encoding.startswith("utf") else ("|- ", "`- ", "|  ")
    )
    seen: set[str] = set()
    stack = [(root, "  ", "  ")]
    while stack:
        id, lead, indent = stack.pop()
        remark = "(see above)" if id in seen else shortened(results[id].statement, 100)
        say(lead, id, "  ", text.verdict(results[id]), "  ", words(remark, "dim"))
        children = () if id in seen else needs(audit[id])
        seen.add(id)
        stack += [
            (child, indent + (branch if k else last), indent + (bar if k else "   "))
            for k, child in enumerate(reversed(children))
        ]


def _print_certificate(result: Result) -> None:
    if not result.certificate or not result.certificate.get("proofs"):
        return
    _heading(f"Proof of {result.id}" + (", if the lines it cites were true" if result.blocked_by else ""))
    for name, (sequent, proof) in read_proofs(result.certificate).items():
        if name == "defined" and sequent.goal is TRUE:
            continue
        say(
            f"  {_OBLIGATIONS.get(name, name)}",
            f": {shortened(str(sequent.goal))}" if name == "defined" else "",
        )
        steps = list(_steps(proof))
        for step in steps[:_MAX_STEPS]:
            say(step)
        if steps[_MAX_STEPS:]:
            say(f"    ... and {len(steps) - _MAX_STEPS} more steps")


def _steps(proof: Proof) -> Iterator[Text]:
    """A step's only premise follows it; where it has several, each is set in under a dash."""
    stack = [(proof, "    ", "    ")]
    while stack:
        step, lead, indent = stack.pop()
        arguments = "" if step.rule == "keep" else shortened(", ".join(map(_shown, step.arguments)))
        yield Text.assemble(
            lead, words(phrase(step.rule)), words(f": {arguments}" if arguments else "", "dim")
        )
        inner = (indent + "- ", indent + "  ") if step.premises[1:] else (indent, indent)
        stack += [(premise, *inner) for premise in reversed(step.premises)]


def _shown(argument: Argument) -> str:
    return f"({', '.join(map(_shown, argument))})" if isinstance(argument, tuple) else str(argument)
