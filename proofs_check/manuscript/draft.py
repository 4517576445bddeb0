"""A side file for the author to confirm: the symbols, their likely types, and the ambiguities."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.manuscript.annotated import StepContext, formula_of
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.setting import StepSetting, use_of
from proofs_check.manuscript.document import Document
from proofs_check.manuscript.formula.references import DIMENSION
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.usage import Roles
from proofs_check.manuscript.formula.vocabulary import ACCENTS, FONTS, GREEK, MARKS
from proofs_check.manuscript.places import START, sections_of
from proofs_check.manuscript.source.outline import Display, Marker, Sentence
from proofs_check.manuscript.source.project import SourceTree
from proofs_check.manuscript.survey import Survey
from proofs_check.manuscript.tokens import Ambiguous, Token, Unread, shallow
from proofs_check.terms.tree import Term

_HEADER = """\
% Annotations for {name}. The declarations are guesses, and have no effect while they start with `%`.
% Remove the `% ` from those that are right. A step can be refuted once all its symbols are declared.
% The premises that `proofs-check init` shows are in force already. Correct only what is wrong:
% under an `at`, `strike FORMULA` takes one out, spelled as it is shown, and `assume FORMULA` adds one.
"""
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
    integers: set[str] = field(default_factory=set)
    ambiguities: list[str] = field(default_factory=list)


def draft_side_file(path: str | os.PathLike[str] | SourceTree) -> str:
    """The text of `main.checks` for `main.tex`. As drafted, it changes no result."""
    document = Document(path, side_file=False)
    folder, survey, context = document.project.main.parent, Survey(document.events), StepContext(())

    def place(at: Token) -> str:
        return f"{Path(os.path.relpath(at.file, folder)).as_posix()}:{at.line}"

    sections = [_Section("From the start", START)]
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
        elif isinstance(event, Marker) and event.kind == "inline":
            with suppress(Unread), shallow(event.at):
                section.integers.update(_integers_in(event.tokens))
        previous = previous if isinstance(event, Sentence) else event
    lines = [_HEADER.format(name=document.project.main.name)]
    for section in sections:
        if section.types or section.ambiguities:
            lines += [f"% --- {section.title}".rstrip(), f"at {section.place}"]
            lines += [f"% {line}" for line in _guesses(section)]
            lines += [*(f"% ? {text}" for text in dict.fromkeys(section.ambiguities)), ""]
    return "\n".join(lines)


def premises_read(audit: Audit) -> Iterator[str]:
    """Lines that show, for each theorem, what the text was taken to say, and where."""
    groups: dict[str, list[Claim]] = {}
    for claim in audit:
        if isinstance(claim.context, StepSetting):
            groups.setdefault(
                claim.within or f"Outside theorems, in {claim.section or 'the text'}", []
            ).append(claim)
    for title, claims in groups.items():
        settings = [claim.context for claim in claims if isinstance(claim.context, StepSetting)]
        found = {(use, "") for setting in settings for use in setting.given}
        found |= {
            (use_of(premise), "not understood: ")
            for setting in settings
            for premise in setting.givens
            if premise.standing is Standing.UNREAD
        }
        yield f"{title}, {claims[0].source}" + ": no premise was read" * (not found)
        yield from (f"  {use.file}:{use.line}: {remark}{use.statement}" for use, remark in sorted(found))


def _integers_in(tokens: Sequence[Token]) -> Iterator[str]:
    """The T of `T \\in \\mathbb{N}`, which must not be declared real."""
    if any(token.text == r"\in" for token in tokens):
        for node in formula_of(tidy(tokens), Roles({})).walk():
            if node.kind == "whole" and node.children[0].is_lone:
                yield _latex(name_of(node.children[0]), "")


def _note_symbols(section: _Section, names: set[str], variables: list[Term]) -> None:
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
    section.types |= dict.fromkeys(section.integers & section.types.keys(), "integer")
    size = min(section.sizes) if len(section.sizes) == 1 else ""
    spaces = {
        "vector": rf" \in \mathbb{{R}}^{size}",
        "matrix": rf" \in \mathbb{{R}}^{{{size} \times {size}}}",
    }
    return [
        f"{keyword} {', '.join(sorted(symbols))}{spaces.get(keyword, '') * (len(size) == 1)}"
        for keyword in ("real", "integer", "vector", "matrix", "random", "function")
        if (symbols := [written for written, kind in section.types.items() if kind == keyword])
    ]
