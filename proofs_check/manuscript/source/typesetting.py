"""What pdflatex would print of a manuscript, as tokens."""

from __future__ import annotations

from functools import cache
from importlib.resources import files as resources

from proofs_check.manuscript.source import (
    conditionals,
    definitions,
    environments,
    files,
    foreign,
    numbers,
    strings,
    verbatim,
)
from proofs_check.manuscript.source.expansion import Expander, Primitives
from proofs_check.manuscript.source.meanings import Meaning, Meanings
from proofs_check.manuscript.source.project import SourceTree
from proofs_check.manuscript.tokens import Lexer, Token

_PRIMITIVES = Primitives(
    conditionals.EXPANDABLE | files.EXPANDABLE | numbers.EXPANDABLE | strings.EXPANDABLE,
    {
        name: handler
        for module in (conditionals, definitions, environments, files, foreign, numbers, strings, verbatim)
        for name, handler in module.EXECUTED.items()
    },
    foreign.foreign,
    conditionals.foreign_conditional,
)


@cache
def _standard() -> dict[str, Meaning]:
    tex = Expander(_PRIMITIVES, {}, None)
    tex.input.letters = "@"
    tex.run(Lexer(resources(__package__).joinpath("standard.tex").read_text("ascii")))
    return tex.meanings.values


def typeset(project: SourceTree) -> tuple[list[Token], Meanings]:
    tex = Expander(_PRIMITIVES, _standard(), project)
    return tex.run(project.lexer(project.main)), tex.meanings


def typeset_formula(tokens: list[Token], meanings: Meanings | None = None) -> list[Token]:
    """A formula from outside the document. It can read no file."""
    tex = Expander(_PRIMITIVES, _standard(), None)
    tex.meanings = meanings or tex.meanings
    tex.open_group("", math=True)
    return tex.run(Lexer(""), tokens)
