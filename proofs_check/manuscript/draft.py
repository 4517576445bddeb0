"""A side file for the author to confirm: the symbols, their likely types and ranges, and the ambiguities."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from proofs_check.manuscript.context import StepContext, formula_of
from proofs_check.manuscript.document import Document
from proofs_check.manuscript.formula.references import DIMENSION
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.usage import Roles
from proofs_check.manuscript.formula.vocabulary import ACCENTS, FONTS, GREEK, MARKS
from proofs_check.manuscript.places import START, sections_of
from proofs_check.manuscript.source.outline import Display, Marker
from proofs_check.manuscript.survey import Survey
from proofs_check.manuscript.tokens import Ambiguous, Token, Unread, shallow, spelled
from proofs_check.terms.tree import Term

_HEADER = """\
% Annotations for {name}. Every line below is a guess, and has no effect while it starts with `%`.
% Remove the `% ` from those that are right. A step can be refuted once all its symbols are declared,
% so also `assume` all that the text says about them, and define with `let` what the text defines.
"""
_INTRODUCES = re.compile(
    r"(?i)\b(let|suppose|assume|fix|for|where|with|given|set|choose|take|define)\b[^.]{0,30}$"
)
_WRAPPERS = {part: command for command, part in (FONTS | ACCENTS).items()}
_SUPERSCRIPTS = {part: sign for sign, part in MARKS.items()}


@dataclass
class _Section:
    title: str
    place: str
    #: By keyword, the symbols as LaTeX.
    types: dict[str, str] = field(default_factory=dict)
    #: The sizes to which sums over the entries of its vectors run.
    sizes: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    statements: list[tuple[Phrase, str, Token]] = field(default_factory=list)
    ambiguities: list[str] = field(default_factory=list)


def draft_side_file(path: str | os.PathLike[str]) -> str:
    """The text of `main.checks` for `main.tex`. As drafted, it changes no result."""
    document = Document(path, side_file=False)
    folder, survey, context = document.project.main.parent, Survey(document.events), StepContext(())

    def place(at: Token) -> str:
        return f"{Path(os.path.relpath(at.file, folder)).as_posix()}:{at.line}"

    sections = [_Section("", START)]
    titled, previous = dict(sections_of(document.events)), None
    for position, event in enumerate(document.events):
        section = sections[-1]
        if isinstance(event, Display):
            for step in survey.steps[id(event)]:
                try:
                    reading = context.read(step, survey.evidence[id(event)], set())
                    _note_symbols(section, reading.names, list(reading.scope.variables.values()))
                except Ambiguous as error:
                    section.ambiguities.append(f"{place(step.sign)}: {error.reason}")
                except Unread:
                    continue
        elif position in titled:
            sections.append(_Section(event.text, titled[position]))
        elif event.kind == "label" and isinstance(previous, Marker) and previous.kind == "section":
            section.place = event.text
        elif event.kind == "inline" and (_INTRODUCES.search(event.text) or _gives_range(event.tokens)):
            with suppress(Unread), shallow(event.at):
                tokens = tidy(event.tokens)
                section.statements.append((formula_of(tokens, Roles({})), spelled(tokens), event.at))
        previous = event
    lines = [_HEADER.format(name=document.project.main.name)]
    for section in sections:
        if section.types or section.ambiguities:
            lines += [f"% --- {section.title}".rstrip(), f"at {section.place}"]
            lines += [f"% {line}" for line in _guesses(section)]
            lines += [*(f"% ? {text}" for text in dict.fromkeys(section.ambiguities)), ""]
    return "\n".join(lines)


def _gives_range(tokens: Sequence[Token]) -> bool:
    return any(token.text == r"\in" for token in tokens)


def _note_symbols(section: _Section, names: set[str], variables: list[Term]) -> None:
    section.names |= names
    for variable in variables:
        name, sort, indices = variable.name.rstrip("_"), variable.sort, ""
        while sort.kind == "sequence" and sort.result:
            sort, indices = sort.result, indices + "tij"[len(indices) % 3]
        keyword = "random" if variable.sort.law and sort.kind == "real" else sort.kind
        section.sizes.update(_latex(size.name, "") for size in sort.shape if size is not DIMENSION)
        returns_number = not sort.result or sort.result.is_scalar
        written = _latex(name, ",".join(indices)) if name in names and returns_number else ""
        if written and section.types.get(written, "real") == "real":
            section.types[written] = keyword


def _latex(name: str, indices: str) -> str:
    """A name as a symbol that reads back to it, or "" for one that cannot be declared."""
    base, *parts = name.split("_")
    if base in ("grad", "hess", "one", "unspecified") or "sup" in parts:
        return ""
    text, marks, scripts = _word(base), "", []
    for part in parts:
        if part in _WRAPPERS:
            text = f"{_WRAPPERS[part]}{{{text}}}"
        elif part in _SUPERSCRIPTS:
            marks += _SUPERSCRIPTS[part]
        else:
            scripts.append(_word(part))
    lower = ",".join(filter(None, [*scripts, indices]))
    return text + f"^{{{marks}}}" * bool(marks) + f"_{{{lower}}}" * bool(lower)


def _word(word: str) -> str:
    if "\\" + word in GREEK:
        return "\\" + word
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def _guesses(section: _Section) -> list[str]:
    for node in (node for formula, *_ in section.statements for node in formula.walk()):
        if node.kind == "whole" and node.children[0].is_lone:
            written = _latex(name_of(node.children[0]), "")
            section.types |= {written: "integer"} if written in section.types else {}
    size = min(section.sizes) if len(section.sizes) == 1 else ""
    spaces = {
        "vector": rf" \in \mathbb{{R}}^{size}",
        "matrix": rf" \in \mathbb{{R}}^{{{size} \times {size}}}",
    }
    lines = [
        f"{keyword} {', '.join(sorted(symbols))}{spaces.get(keyword, '') * (len(size) == 1)}"
        for keyword in ("real", "integer", "vector", "matrix", "random", "function")
        if (symbols := [written for written, kind in section.types.items() if kind == keyword])
    ]
    stated: dict[str, str] = {}
    for formula, written, at in section.statements:
        kinds = {node.kind for node in formula.walk()}
        names = {name_of(node) for node in formula.walk() if node.kind == "symbol"}
        if names & section.names and not kinds & {"member", "space", "counted"}:
            defines = formula.text == "eq" and formula.children[0].is_lone
            stated.setdefault(f"{'let' if defines else 'assume'} {written}", f"line {at.line}")
    return lines + [f"{line}  % {place}" for line, place in stated.items()]
