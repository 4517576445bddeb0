"""Any text as LaTeX that prints it and does nothing else. The result is ASCII."""

from __future__ import annotations

import re
import unicodedata

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from proofs_check.terms.latex_names import greek

_SPECIAL = {character: "\\" + character for character in "#$%&_{}"}
_SPECIAL |= {
    character: f"\\text{name}{{}}"
    for character, name in zip(
        '\\^~<>|`"',
        ("backslash", "asciicircum", "asciitilde", "less", "greater", "bar", "asciigrave", "quotedbl"),
        strict=True,
    )
}
# In braces, these neither form ligatures nor open an optional argument.
_SPECIAL |= {character: f"{{{character}}}" for character in "[]*"}
_POSITIONS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript", "<font>": r"\textbf"}
_LONG_WORD = 15
_LONGEST_LINE = 500


def escaped(text: str) -> str:
    """A long word may break after punctuation, or failing that anywhere."""
    source, line, unbroken = [], 0, 0
    text = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    for character, following in zip(text, text[1:] + " ", strict=False):
        written = _SPECIAL.get(character) or _character(character)
        unbroken = 0 if character == " " else unbroken + 1
        punctuation = character in "./_,*(" and not following.isdigit()
        if following != " " and unbroken >= (_LONG_WORD // 2 if punctuation else _LONG_WORD):
            written, unbroken = written + (r"\pcbreak{}" if punctuation else r"\pcsplit{}"), 0
        elif character in "-,'" and following == character:
            written += r"\kern0pt{}"
        line += len(written)
        if line > _LONGEST_LINE and character != " " and following != " ":
            written, line = written + "%\n", 0
        source.append(written)
    return "".join(source)


def typed(text: str) -> str:
    """In typewriter type and with straight quotes, so that a command can be copied."""
    return r"\texttt{" + escaped(text).replace("'", r"\textquotesingle{}") + "}"


def portable(formula: str) -> str:
    """A typeset formula, whose names may hold letters outside ASCII."""
    return re.sub(r"[^\x00-\x7f]", lambda match: _character(match[0]), formula)


def _character(character: str) -> str:
    if " " <= character <= "~":
        return character
    code = f"{ord(character):04X}"
    # A PDF reader copies and finds the character itself, whatever stands for it on the page.
    actual = character.encode("utf-16-be", errors="replace").hex().upper()
    symbol = re.fullmatch(
        r"\\ensuremath\{(\\[A-Za-z]+)\}", get_builtin_uni2latex_dict().get(ord(character), "")
    )
    if command := greek(character) or (symbol and symbol[1]):
        return rf"\pcsymbol{{{command[1:]}}}{{{code}}}{{{actual}}}"
    position, _, plain = unicodedata.decomposition(character).partition(" ")
    if position in _POSITIONS:
        letters = escaped("".join(chr(int(point, 16)) for point in plain.split()))
        return rf"{_POSITIONS[position]}{{{letters}}}"
    if not character.isprintable():
        return rf"\pcmissing{{{code}}}{{{actual}}}\pcbreak{{}}"
    utf8 = "".join(f"^^{byte:02x}" for byte in character.encode())
    return rf"\pcletter{{{utf8}}}{{{code}}}{{{actual}}}"
