"""The report as one web page, which loads nothing."""

from __future__ import annotations

import hashlib
from base64 import b64encode
from collections.abc import Iterable, Mapping
from functools import cache

from jinja2 import Environment
from markupsafe import Markup, escape

from proofs_check.claims.audit import Audit
from proofs_check.reports.graph import NODE_HEIGHT, NODE_WIDTH, section_graphs
from proofs_check.reports.mathml import math_font, mathml
from proofs_check.reports.outline import Outline, title_of
from proofs_check.reports.prose import Code, Formula, Reference, Run, key_of
from proofs_check.reports.summary import summarise
from proofs_check.reports.templating import asset, templates
from proofs_check.reports.theorems import is_given
from proofs_check.results import Result, Status

SIGNS = dict(zip(Status, "∅!✗⇏…?◊≈⇒✓", strict=True))


def html_page(audit: Audit, results: Mapping[str, Result], *, command: str = "proofs-check audit") -> str:
    """`command` is the one that reproduces `results`."""
    environment, summary = _environment(), summarise(audit, results)
    graphs = [] if summary.passages else section_graphs(audit, results)
    body = environment.get_template("body.html.jinja").render(
        summary=summary,
        graphs=graphs,
        graphed={node.claim.id for graph in graphs for node in graph.nodes},
        chapters=Outline(audit, results).chapters(),
        command=command,
    )
    script = asset("page.js")
    return environment.get_template("page.html.jinja").render(
        title=summary.title,
        body=Markup(body),
        font=Markup(math_font(f"{body}<mtext>{''.join(SIGNS.values())}■")),
        style=Markup(asset("page.css")),
        script=Markup(script),
        script_digest=Markup(b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )


@cache
def _environment() -> Environment:
    environment = templates(autoescape=True)
    environment.filters |= {"runs": _runs, "key": key_of, "titled": title_of}
    environment.tests["given"] = is_given
    environment.globals |= {"signs": SIGNS, "node_size": (NODE_WIDTH, NODE_HEIGHT)}
    return environment


def _runs(runs: Iterable[Run], *, display: bool = False) -> Markup:
    return Markup("").join(_run(run, display) for run in runs)


def _run(run: Run, display: bool) -> Markup:
    match run:
        case Formula(pieces):
            return Markup("<wbr>".join(mathml(piece, display=display) for piece in pieces))
        case Code(text):
            return Markup("<code>{}</code>").format(text)
        case Reference(id, name):
            return Markup('<a href="#{}">{}</a>').format(key_of(id), name or id)
        case "; ":
            return Markup(";&ensp; ")
    return escape(run)
