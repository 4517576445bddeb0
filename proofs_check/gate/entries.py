"""The claims of an audit as a baseline records them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from proofs_check.claims.audit import Audit, needs
from proofs_check.claims.claim import Claim
from proofs_check.gate.fingerprints import fingerprint, other_readings
from proofs_check.terms.printer import show_sort
from proofs_check.terms.tree import variables

#: The fields that spell a claim out for whoever reads the diff, and what messages call them.
SPELLED = {
    "statement": "statement",
    "assume": "hypotheses",
    "vars": "types",
    "let": "definitions",
    "hiding": "hidden definitions",
    "cites": "citations",
    "formula": "formula in the manuscript",
}
#: The options of a simulation of which a smaller value lets more false claims through.
EFFORT = ("runs", "points", "alpha")
STEP = "step:"
_BLANKS = re.compile(r"(\\[a-zA-Z]+)\s+(?=[a-zA-Z])|\s+")


@dataclass(frozen=True)
class Entry:
    """`key` is a claim's id or, for a step of a manuscript, its content. `spelled` is never compared."""

    key: str
    fingerprint: str
    spelled: Mapping[str, str | list[str]]
    #: Why the formula that it is tied to could not be found.
    untied: str = ""
    effort: Mapping[str, float] = field(default_factory=dict)
    #: Of a step of a manuscript, as in `Claim`.
    role: str = ""
    #: What the text gives it, with blanks only where they end a command.
    premises: frozenset[str] = frozenset()
    #: The rest is not stored. A step's name, then those that it would have if it were read otherwise.
    names: tuple[str, ...] = ()
    #: The same for each step that it cites.
    cited: tuple[tuple[str, ...], ...] = ()
    step: Claim | None = None
    is_inline: bool = False
    is_trusted: bool = False


def stem_of(key: str) -> str:
    """A step's name, without what tells it from others that read alike."""
    return re.split("[/-]", key)[0]


def entries_of(audit: Audit, root: Path) -> dict[str, Entry]:
    """An entry for each id. The claims name their files from `root`."""
    names = {claim.id: STEP + fingerprint(claim)[:12] if claim.fixed else claim.id for claim in audit}
    ties, repeats = _Ties(root), Counter[str]()
    entries = {}
    for claim in audit:
        tied, untied = ties.formula(claim)
        cited = sorted({names[id] for id in needs(claim)})
        digest = fingerprint(claim, cited=cited, tied=tied)
        key = claim.id
        if claim.fixed:
            # Steps that read alike differ in what they cite, or else are interchangeable.
            key = names[claim.id] + (f"/{digest[:8]}" if cited else "")
            repeats[key] += 1
            key += f"-{repeats[key]}" if repeats[key] > 1 else ""
        entries[claim.id] = Entry(key, digest, _spelled(claim, cited, tied), untied, _effort(claim))
    aliases = {
        it.id: (names[it.id], *(STEP + old[:12] for old in other_readings(it))) for it in audit if it.fixed
    }
    for id, own in aliases.items():
        claim = audit[id]
        entries[id] = replace(
            entries[id],
            role=claim.role,
            premises=frozenset(
                _BLANKS.sub(_tight, use.statement) for use in (claim.context.given if claim.context else ())
            ),
            names=own,
            cited=tuple(aliases[other] for other in needs(claim)),
            step=claim,
            is_inline=claim.is_inline,
            is_trusted=bool(claim.assumed) and claim.role != "given",
        )
    return entries


def _tight(blanks: re.Match[str]) -> str:
    return f"{blanks[1]} " if blanks[1] else ""


def _effort(claim: Claim) -> dict[str, float]:
    effort = getattr(claim.experiment, "effort", None)
    return {name: getattr(effort, name) for name in EFFORT} if effort else {}


def _spelled(claim: Claim, cited: list[str], tied: str) -> dict[str, str | list[str]]:
    used = variables(claim.statement, *claim.hypotheses)
    heads = {
        f"{it.name}({', '.join(map(str, it.parameters))})" if it.parameters else it.name: it.body
        for it in claim.definitions
    }
    spelled: dict[str, str | list[str]] = {
        "statement": claim.text,
        "assume": sorted(map(str, claim.hypotheses)),
        "vars": ", ".join(sorted(f"{variable.name}: {show_sort(variable.sort)}" for variable in used)),
        "let": sorted(f"{head} = {body}" for head, body in heads.items()),
        "hiding": sorted(claim.hiding),
        "cites": cited,
        "formula": tied,
    }
    return {name: value for name, value in spelled.items() if value}


class _Ties:
    """Looks up `label="main.tex#eq:descent"`, reading each manuscript once."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._formulas: dict[Path, Mapping[str, str]] = {}

    def formula(self, claim: Claim) -> tuple[str, str]:
        """The formula that the claim is tied to, or why there is none although there should be."""
        if claim.fixed or not claim.label:
            return "", ""
        file, sign, label = claim.label.partition("#")
        if not sign:
            return "", f'its label names no manuscript; write label="main.tex#{claim.label}"'
        path = (self._root / claim.source.file).parent / file
        if not path.is_file():
            return "", f"it is tied to {file}, which does not exist (the path starts at the claim's file)"
        if path not in self._formulas:
            from proofs_check.manuscript import labelled_formulas

            self._formulas[path] = labelled_formulas(path)
        formula = self._formulas[path].get(label, "")
        return formula, "" if formula else f"{file} has no formula with the label `{label}`"
