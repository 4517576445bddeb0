"""`proofs-check prove`."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofs_check.cli import options
from proofs_check.cli.options import Style
from proofs_check.errors import InputError
from proofs_check.results import Result, Status

if TYPE_CHECKING:
    from proofs_check.claims.audit import Audit
    from proofs_check.claims.claim import Claim
    from proofs_check.claims.jsonl import BadLine
    from proofs_check.crosscheck.coq.export import CoqProject
    from proofs_check.running.schedule import Settings


# A formula may start with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("formula", required=False, help='Such as "1 + x <= exp(x)".')
@click.option("--assume", metavar="FORMULA", multiple=True, help="A hypothesis.")
@click.option("--integer", metavar="NAME", multiple=True, help="An integer variable.")
@click.option("--var", metavar="NAME=TYPE", multiple=True, help='A typed variable, such as "u=vector(d)".')
@options.path("--file", "CLAIMS.jsonl", "Claims, one a line.")
@click.option(
    "--timeout", metavar="S", default=10.0, show_default=True, help="Processor seconds for each claim."
)
@options.jobs
@options.style(Style)
@click.option(
    "--suggest/--no-suggest",
    default=None,
    help="Look for a repair of what fails; by default, not for a file.",
)
@options.coq
def prove(
    formula: str | None,
    assume: Sequence[str],
    integer: Sequence[str],
    var: Sequence[str],
    file: Path | None,
    timeout: float,
    jobs: int | None,
    style: Style,
    suggest: bool | None,
    coq: Path | None,
) -> None:
    """Prove or refute one formula, or each line of a file. Undeclared variables are real."""
    from proofs_check.claims.jsonl import BadLine, claim_of, read_lines
    from proofs_check.running.schedule import Settings

    settings = Settings(timeout=timeout, jobs=jobs)
    if formula is not None and formula.startswith("--") and formula[2:].partition("=")[0].isidentifier():
        raise InputError(f"prove has no option {formula}; see `proofs-check prove --help`")
    if file is not None and formula is None and not (assume or integer or var):
        lines = read_lines(file)
    elif file is None and formula is not None:
        lines = [claim_of("claim", formula, assume=assume, vars=_types(integer, var))]
    else:
        raise InputError("give either a formula, with any --assume, --integer and --var, or --file alone")
    alone = file is None
    suggest = alone if suggest is None else suggest
    results = _report(lines, settings, style, options.coq_project(coq), alone=alone, suggest=suggest)
    if any(isinstance(line, BadLine) for line in lines):
        raise SystemExit(2)
    if any(result.status != Status.PROVED for result in results):
        raise SystemExit(1)


def _types(integers: Sequence[str], typed: Sequence[str]) -> dict[str, str]:
    declared = [(names, "integer") for names in integers]
    for text in typed:
        names, sign, kind = text.partition("=")
        if not sign:
            raise InputError(f'--var takes NAME=TYPE, as in --var "u=vector(d)", not `{text}`')
        declared.append((names, kind.strip()))
    types: dict[str, str] = {}
    for names, kind in declared:
        for name in names.replace(",", " ").split():
            if types.setdefault(name, kind) != kind:
                raise InputError(f"`{name}` is declared both {types[name]} and {kind}")
    return types


def _mended(claims: Audit, found: dict[str, Result], settings: Settings) -> dict[str, Result]:
    if not any(result.status.is_defect for result in found.values()):
        return found
    from proofs_check.probe.suggestions import with_suggestions

    return with_suggestions(claims, found, settings)


def _report(
    lines: list[Claim | BadLine],
    settings: Settings,
    style: Style,
    assistant: CoqProject | None,
    *,
    alone: bool,
    suggest: bool,
) -> list[Result]:
    """Prints each line's result as soon as all before it are known. A bad line costs only itself."""
    from dataclasses import replace

    from proofs_check.claims.audit import Audit
    from proofs_check.claims.jsonl import BadLine
    from proofs_check.reports import json, text
    from proofs_check.reports.suggestions import print_suggestions
    from proofs_check.reports.terminal import complain
    from proofs_check.running.schedule import run
    from proofs_check.running.wording import unanswered

    # Lines stand alone, so an id that ends in `.repaired` must not be tied to another line.
    keyed = [
        (f"{line.id}#{line.source.line}" if line.id.endswith(".repaired") else line.id, line)
        for line in lines
    ]
    claims = Audit(replace(line, id=key) for key, line in keyed if not isinstance(line, BadLine))
    waiting, known = deque(keyed), dict[str, Result]()
    results: list[Result] = []

    def print_ready() -> None:
        while waiting and (isinstance(waiting[0][1], BadLine) or waiting[0][0] in known):
            key, line = waiting.popleft()
            if isinstance(line, BadLine):
                complain(f"error: {line}")
                results.append(unanswered(line.claim, f"bad input: {line.complaint}"))
            else:
                results.append(replace(known[key], id=line.id))
            if style == Style.JSON:
                print(json.result_json(results[-1]), flush=True)
            else:
                (text.print_verdict if alone else text.print_line)(results[-1])

    with options.progress_bar(len(claims), wanted=not alone and not sys.stdout.isatty()) as advance:

        def hear(result: Result) -> None:
            known[result.id] = result
            advance(result)
            print_ready()

        print_ready()
        # A line of JSON holds its suggestion, so it must wait for that. In text, suggestions come last.
        waits = suggest and style == Style.JSON
        found = run(claims, settings, progress=advance if waits or assistant else hear)
        found = _mended(claims, found, settings) if waits else found
        known.update(assistant.mark(claims, found, jobs=settings.jobs) if assistant else found)
        print_ready()
    if style == Style.TEXT and not alone:
        text.print_summary(results)
    if suggest and not waits:
        found = _mended(claims, found, settings)
        if alone:
            text.print_fields(("suggestion", result.suggestion) for result in found.values())
        else:
            print_suggestions(claims, found, everything=True)
    return results
