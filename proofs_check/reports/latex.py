"""The report as a LaTeX document, and as fragments for the author's own manuscript."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from proofs_check.claims.audit import Audit
from proofs_check.destinations import SIGNATURE
from proofs_check.reports.evidence import figure
from proofs_check.reports.outline import Outline
from proofs_check.reports.prose import PACKAGE, Code, Formula, Reference, Run, fragment_name, key_of
from proofs_check.reports.summary import summarise
from proofs_check.reports.templating import asset, templates
from proofs_check.reports.tex_text import escaped, portable, typed
from proofs_check.results import Result, weakest

# The rows of theorems and errata that the first page holds.
_SUMMARY_ROWS = 46
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_.:@+*/()'=-]+( [A-Za-z0-9_.:@+*/()'=-]+)*")


def latex_document(
    audit: Audit, results: Mapping[str, Result], *, command: str = "proofs-check audit"
) -> str:
    """One file for pdflatex. `command` is the one that reproduces `results`."""
    summary = summarise(audit, results)
    found = summary.findings
    # A paper's title takes a row in each list that it has a claim in.
    titles = sum(
        len({row.paper for row in rows} - {""}) for rows in (found.troubled, found.proved, found.errata)
    )
    rows = _SUMMARY_ROWS - len(summary.counts) - len(summary.title) // 25 - titles
    theorem_rows = min(len(found.theorems), max(rows // 2, rows - len(found.errata)))
    return _render(
        "report.tex.jinja",
        summary=summary,
        theorem_rows=theorem_rows,
        errata_rows=max(0, rows - theorem_rows),
        chapters=Outline(audit, results).chapters(),
        command=Code(command),
    )


def latex_fragments(audit: Audit, results: Mapping[str, Result]) -> dict[str, str]:
    """Files by name: one for each derivation, and the package that they and `\\claimstatus` need."""
    entries = list(Outline(audit, results).standalone())
    named: dict[str, list[Result]] = {}
    for claim in audit:
        if claim.label and claim.id in results and not claim.repairs:
            named.setdefault(claim.label.rpartition("#")[2], []).append(results[claim.id])
    named |= {name: [result] for id, result in results.items() for name in (key_of(id), id)}
    statuses = {name: weakest(result.status for result in found) for name, found in named.items()}
    package = _render(
        "package.sty.jinja",
        statuses={Markup(name): statuses[name] for name in sorted(statuses) if _PLAIN_NAME.fullmatch(name)},
        doubtful={name for name, found in named.items() if any(it.possibly_vacuous for it in found)},
        entries=entries,
    )
    files = {fragment_name(entry.claim.id): _render("fragment.tex.jinja", entry=entry) for entry in entries}
    return {PACKAGE: package, **files}


def _render(template: str, **values: object) -> str:
    return f"{SIGNATURE}\n{_environment().get_template(template).render(values)}"


@cache
def _environment() -> Environment:
    environment = templates(
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<!--",
        comment_end_string="-->",
        # Every value is escaped unless it is marked as LaTeX.
        finalize=lambda value: value if isinstance(value, Markup) else escaped(str(value)),
    )
    environment.filters |= {"runs": _runs, "display": _display, "tex": Markup, "bookmark": _bookmark}
    environment.filters |= {
        "key": lambda id: Markup(key_of(id)),
        "figure": lambda value: _runs([figure(value)]),
    }
    environment.globals |= {"macros": Markup(asset("macros.tex"))}
    return environment


def _runs(runs: Iterable[Run], style: str = "") -> Markup:
    return Markup("".join(_run(run, style) for run in runs))


def _display(runs: Iterable[Run]) -> Markup:
    return _runs(runs, r"\displaystyle ")


def _run(run: Run, style: str) -> str:
    match run:
        case Formula(pieces):
            return _formula(pieces, style)
        case Code(text):
            return typed(text)
        case Reference(id, name):
            return rf"\pclink{{{key_of(id)}}}{{{escaped(name or id)}}}"
        case "; ":
            return ";\\pcgap\n"
    return escaped(run)


def _formula(pieces: Iterable[str], style: str) -> str:
    """A line breaks best before a relation, and worst deep inside brackets."""
    source, depth = [], 0
    for piece in pieces:
        relation = re.match(r"\{\}([<>=:]|\\(le|ge|ne|implies)\b)", piece)
        penalty = min(9000, (100 if relation else 300) + 400 * depth)
        source += [f"\\pcjoin{{{penalty}}}%\n", rf"\pcmath{{{style}{portable(piece)}}}"]
        depth += sum(1 if side == "l" else -1 for side in re.findall(r"\\[bB]igg?([lr])", piece))
    return "".join(source[1:])


def _bookmark(text: str) -> Markup:
    """Text for the PDF's outline and properties, as hexadecimal that TeX does not interpret."""
    return Markup("FEFF" + text[:200].encode("utf-16-be", errors="replace").hex().upper())
