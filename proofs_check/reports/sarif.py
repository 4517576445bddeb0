"""Findings as SARIF 2.1.0, in the form that GitHub's code scanning takes."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from proofs_check.reports.diagnostics import Diagnostic
from proofs_check.running.project import folders_around, is_repository

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def as_sarif(diagnostics: Iterable[Diagnostic], *, root: Path) -> str:
    """Files are named from the repository around `root`, and without one from `root` itself."""
    top = next(filter(is_repository, folders_around(root)), root)
    listed, seen = list(diagnostics), Counter[str]()
    rules = {it.rule: _rule(it) for it in reversed(listed)}
    order, results = sorted(rules), []
    for it in listed:
        uri = _uri(it, top)
        # GitHub matches alerts by this key alone.
        digest = hashlib.sha256(json.dumps([uri, it.subject]).encode()).hexdigest()[:16]
        seen[digest] += 1
        place = {"artifactLocation": {"uri": uri}, "region": {"startLine": it.source.line or 1}}
        results.append(
            {
                "ruleId": it.rule,
                "ruleIndex": order.index(it.rule),
                "level": it.level,
                # Single braces would be placeholders, and `a[i](1)` a link.
                "message": {"text": it.text.replace("{", "{{").replace("}", "}}").replace("](", "] (")},
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"primaryLocationLineHash": f"{digest}:{seen[digest]}"},
            }
        )
    driver = {"name": "proofs-check", "version": version("proofs-check"), "rules": [*map(rules.get, order)]}
    run = {"tool": {"driver": driver}, "results": results}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(diagnostic: Diagnostic) -> dict[str, object]:
    text = {"text": diagnostic.description}
    return {
        "id": diagnostic.rule,
        "shortDescription": text,
        "fullDescription": text,
        "help": {
            "text": "`proofs-check explain ID TARGET` shows the claim in full. In LaTeX, ID is FILE:LINE."
        },
        "defaultConfiguration": {"level": diagnostic.level},
    }


def _uri(diagnostic: Diagnostic, top: Path) -> str:
    name = diagnostic.source.file
    if diagnostic.path and (path := Path(os.path.abspath(diagnostic.path))).is_relative_to(top):
        name = path.relative_to(top).as_posix()
    return Path(name).as_uri() if os.path.isabs(name) else quote(os.fsencode(name))
