"""Text that TeX does not read as commands, and the commands that change how characters are read."""

from __future__ import annotations

import re

from proofs_check.manuscript.source import numbers
from proofs_check.manuscript.source.definitions import define, name_in
from proofs_check.manuscript.source.expansion import Expander, Handler
from proofs_check.manuscript.source.meanings import Macro, spelling
from proofs_check.manuscript.source.reading import END, is_barrier
from proofs_check.manuscript.tokens import Token, plain

_INLINE = re.compile(r"\{(?:[^{}\n]|\{[^{}\n]*\})*\}|(\S).*?\1")
_BEFORE_INLINE = {
    r"\verb": re.compile(r"\*?"),
    r"\lstinline": re.compile(r"\s*(\[[^\]\n]*\])?"),
    r"\mintinline": re.compile(r"\s*(\[[^\]\n]*\])?\{[^{}\n]*\}"),
}
_BEFORE_INLINE |= dict.fromkeys((r"\url", r"\href", r"\path", r"\nolinkurl"), re.compile(r"(?=\{)"))
_BEFORE_INLINE |= {r"\Verb": re.compile(r"\*?(\[[^\]\n]*\])?"), r"\mint": _BEFORE_INLINE[r"\mintinline"]}
#: By category, the character that has it in LaTeX.
_USUAL = {1: "{", 2: "}", 3: "$", 4: "&", 6: "#", 7: "^", 8: "_", 9: "", 10: " ", 14: "%"}
_ACTIVE = "\\active "


def _inline(tex: Expander, at: Token) -> None:
    source, lexer = tex.input, tex.input.files[-1].lexer
    if not source.pending:
        start = (
            _BEFORE_INLINE[at.text].match(lexer.text, lexer.position) if at.text in _BEFORE_INLINE else None
        )
        if start and (found := _INLINE.match(lexer.text, start.end())):
            lexer.advance(found.end())
    elif source.peek().text == "{":
        source.argument()
    elif at.text in (r"\verb", r"\lstinline", r"\Verb"):
        source.accept("*")
        source.optional()
        source.delimited((source.next().text,))


def _short(tex: Expander, at: Token) -> None:
    """`\\@shortverb|`, which the active `|` stands for."""
    fence, lexer = plain(tex.input.required()), tex.input.files[-1].lexer
    end = lexer.text.find(fence, lexer.position, lexer.end_of_line)
    if tex.group.in_formula or end < 0:
        tex.emit(at.fault(f"`{fence}` starts verbatim text here"))
    else:
        lexer.advance(end + 1)


def _skip_environment(tex: Expander, at: Token) -> str:
    """Returns the text up to the `\\end`, if that was not cut into tokens yet."""
    source, lexer, name = tex.input, tex.input.files[-1].lexer, tex.environment.opener
    if not tex.environment.is_environment:
        name = "comment"
    if any(token.text == r"\end" or is_barrier(token) for token in source.pending):
        if source.environment_body(name, nests=False) is None and source.pending[0].text != END:
            tex.doubt_environment(f"`{name}` may hide its text: {tex.doubt}")
        return ""
    closer = re.compile(rf"\\end\s*\{{{re.escape(name)}\}}|\\endcomment\b|\Z")
    found = closer.search(lexer.text, lexer.position)
    assert found
    if not found[0]:
        tex.report(at, f"`{name}` hides all that follows, since it never ends")
    text = lexer.text[lexer.position : found.start()]
    lexer.advance(found.start())
    source.pending[:] = [token for token in source.pending if token.depth]
    return text


def _hide(tex: Expander, at: Token) -> None:
    _skip_environment(tex, at)


def _write_file(tex: Expander, at: Token) -> None:
    options, name = plain(tex.input.optional() or ()), name_in(tex, tex.input.required())
    lexer = tex.input.files[-1].lexer
    line, text = lexer.line, _skip_environment(tex, at)
    if tex.project and name and text:
        path = tex.project.main.parent / name
        overwrites = re.search("overwrite|force", options) or tex.is_installed("filecontents.sty")
        if overwrites or not tex.project.has(path):
            tex.project.written[path] = text, lexer.file, line


def _change(tex: Expander, character: str, acts_as: str | None) -> None:
    """`acts_as` is `a` for a letter, and None for what the character usually is."""
    source = tex.input
    tex.group.syntax = tex.group.syntax or (source.letters, source.changed)
    source.letters = source.letters.replace(character, "") + character * (acts_as == "a")
    source.changed = {old: new for old, new in source.changed.items() if old != character}
    if acts_as not in (None, "a", character):
        source.changed[character] = acts_as or ""


def _code(tex: Expander, at: Token) -> None:
    """`\\catcode` or `\\mathcode`. A character with an unknown part is a command that has no meaning yet."""
    number = numbers.integer(tex)
    tex.input.accept("=")
    if number is None or not 0 < number < 128:
        return
    character, category = chr(number), numbers.integer(tex) if at.text == r"\catcode" else 13
    if category is None and tex.package:
        category = 12  # a package ends by putting back what it found
    if character == "@" and category != 13:
        _change(tex, character, None if category == 12 else "a")
    elif category == 11 or (category == 12 and character not in "\\{}$&#^_%"):
        _change(tex, character, "a" if category == 11 and not character.isalpha() else None)
    elif category in _USUAL or character not in "\\{} \n\r\t":
        _change(tex, character, _USUAL.get(category or 0, _ACTIVE + character))


def _make_short(tex: Expander, at: Token) -> None:
    tex.input.accept("*")
    tex.input.optional()
    fence = plain(tex.input.required())[-1:]
    if fence and at.text == r"\DeleteShortVerb":
        _change(tex, fence, None)
    elif fence:
        _change(tex, fence, _ACTIVE + fence)
        define(tex, _ACTIVE + fence, Macro((at.saying(r"\@shortverb"), at.saying(fence))))


def _unicode(tex: Expander, at: Token) -> None:
    code, body = "".join(spelling(tex.input.required())), tex.input.required()
    if re.fullmatch("[0-9A-Fa-f]{2,5}", code):
        define(tex, chr(int(code, 16)), Macro(tuple(body)), everywhere=True)


EXECUTED: dict[str, Handler] = {
    **dict.fromkeys(_BEFORE_INLINE, _inline),
    **dict.fromkeys((r"\catcode", r"\mathcode"), _code),
    **dict.fromkeys((r"\MakeShortVerb", r"\DeleteShortVerb"), _make_short),
    r"\@shortverb": _short,
    r"\@hide": _hide,
    r"\@filecontents": _write_file,
    r"\DeclareUnicodeCharacter": _unicode,
}
