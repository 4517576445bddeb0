"""TeX's numbers, and the counters that a manuscript makes for itself. None stands for an unknown one."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction

from proofs_check.manuscript.source.definitions import define, name_in
from proofs_check.manuscript.source.expansion import Expander, Handler
from proofs_check.manuscript.source.meanings import Macro, Original
from proofs_check.manuscript.source.reading import END, braced, is_barrier
from proofs_check.manuscript.source.state import is_settled
from proofs_check.manuscript.tokens import Token, tokenize

#: The table holds the value of `\@register{NAME}` under this and the name.
VALUE = "\\value "
_POINTS: dict[str, Fraction | int] = {
    "pt": 1,
    "pc": 12,
    "in": Fraction("72.27"),
    "cm": Fraction(7227, 254),
    "mm": Fraction(7227, 2540),
}
_LARGEST = 2**31 - 1


def _run_of(tex: Expander, characters: str, most: int) -> str | None:
    """The characters of this kind that come next, and one blank after them."""
    found = ""
    while (token := tex.next_unexpandable(skip_blanks=not found)).text in characters and len(found) < most:
        if token.doubt:
            break
        found += token.text
        if tex.input.is_at_annotation():
            return found
    if token.text != " ":
        tex.input.put_back(token)
    may_go_on = not is_settled([token]) and not (is_barrier(token) and (token.text == END or not token.doubt))
    return None if may_go_on else found


def integer(tex: Expander) -> int | None:
    signs = _run_of(tex, "+-", 9)
    value = None if signs is None else _unsigned(tex)
    return None if value is None or abs(value) > _LARGEST else value * (-1) ** (signs or "").count("-")


def _unsigned(tex: Expander) -> int | None:
    token = tex.next_unexpandable(skip_blanks=True)
    meaning = tex.usable(token.text)
    if meaning == Original(r"\@register"):
        text = tex.text_of(VALUE + name_in(tex, tex.input.required()))
        return int(text) if text else None
    if meaning == Original(r"\numexpr"):
        value = _sum(tex)
        tex.input.accept(r"\relax")
        return value
    if token.text == "`":
        text = tex.input.next().text.replace(r"\textquotedbl", '"').removeprefix("\\active ")
        return ord(text[-1]) if len(text.removeprefix("\\")) <= 1 else None
    tex.input.put_back(token)
    digits = _run_of(tex, "0123456789", 10) if token.text.isdigit() else None
    return int(digits) if digits else None


def _sign(tex: Expander, signs: str) -> str:
    token = tex.next_unexpandable(skip_blanks=True)
    if token.text in signs:
        return token.text
    tex.input.put_back(token)
    return ""


def _sum(tex: Expander) -> int | None:
    total = _product(tex)
    while total is not None and (sign := _sign(tex, "+-")):
        term = _product(tex)
        total = None if term is None else total + term if sign == "+" else total - term
    return total


def _product(tex: Expander) -> int | None:
    total = _factor(tex)
    while total is not None and (sign := _sign(tex, "*/")):
        factor = _factor(tex)
        if factor is None or (sign == "/" and not factor) or abs(total) > _LARGEST**2:
            return None
        exact = Fraction(total * factor) if sign == "*" else Fraction(total, factor)
        total = int(exact + Fraction(1 if exact > 0 else -1, 2))
    return total


def _factor(tex: Expander) -> int | None:
    if not _sign(tex, "("):
        return integer(tex)
    value = _sum(tex)
    return value if _sign(tex, ")") else None


def _length(tex: Expander) -> Fraction | None:
    """Only one that is written out."""
    number, unit = _run_of(tex, "+-.0123456789", 20), _run_of(tex, "ptcinm", 2)
    is_number = number and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", number)
    return Fraction(number) * _POINTS[unit] if number and is_number and unit in _POINTS else None


def _comparison(read: Callable[[Expander], int | Fraction | None]) -> Callable[[Expander], bool | None]:
    def compare(tex: Expander) -> bool | None:
        if (left := read(tex)) is None or not (sign := _sign(tex, "<=>")) or (right := read(tex)) is None:
            return None
        return {"<": left < right, "=": left == right, ">": left > right}[sign]

    return compare


compare_integers, compare_lengths = _comparison(integer), _comparison(_length)


def _store(tex: Expander, name: str, value: int | None) -> None:
    """LaTeX steps its own counters unseen, so only those that the manuscript made are followed."""
    if tex.holds(VALUE + name) is not False:
        known = Macro(broken="is not known") if value is None else Macro(tuple(tokenize(str(value))))
        tex.meanings.assign(VALUE + name, known, everywhere=r"\global" in tex.prefixes)


def forget(tex: Expander, counter: str) -> None:
    if tex.holds(f"{VALUE}c@{counter}") is not False:
        tex.meanings.assign(f"{VALUE}c@{counter}", Original(VALUE), everywhere=True)


def _new_register(tex: Expander, at: Token) -> None:
    name = tex.input.next(skip_blanks=True).text
    register = Macro((at.saying(r"\@register"), *braced(at, [at.saying(name[1:] or "?")])), robust=True)
    define(tex, name, register, everywhere=True)
    tex.meanings.assign(VALUE + name[1:], Macro((at.saying("0"),)), everywhere=True)


def _assign(tex: Expander, at: Token) -> None:
    name = name_in(tex, tex.input.required())
    _sign(tex, "=")
    _store(tex, name, integer(tex))


def _arithmetic(tex: Expander, at: Token) -> None:
    register = tex.next_unexpandable(skip_blanks=True)
    if tex.usable(register.text) != Original(r"\@register"):
        tex.input.put_back(register)
        return
    name = name_in(tex, tex.input.required())
    _run_of(tex, "by", 2)
    text, other = tex.text_of(VALUE + name), integer(tex)
    if not text or other is None or (at.text == r"\divide" and not other):
        _store(tex, name, None)
    elif at.text == r"\divide":
        _store(tex, name, int(Fraction(int(text), other)))
    else:
        value = int(text) + other if at.text == r"\advance" else int(text) * other
        _store(tex, name, value if abs(value) <= _LARGEST else None)


def _set_counter(tex: Expander, at: Token) -> None:
    name, written = name_in(tex, tex.input.required()), tex.input.required()
    with tex.input.only(written):
        value = _sum(tex)
        is_whole = tex.input.peek().text in (END, r"\relax")
    tex.prefixes.add(r"\global")
    _store(tex, "c@" + name, value if is_whole else None)
    tex.prefixes = set()


def _digits(tex: Expander, at: Token) -> None:
    value = integer(tex)
    if value is None or (at.text == r"\romannumeral" and value > 0):
        tex.input.push([at.fault("only TeX knows the number that stands here")])
    elif at.text != r"\romannumeral":
        tex.input.push([at.saying(digit) for digit in str(value)])


EXPANDABLE: dict[str, Handler] = dict.fromkeys((r"\the", r"\number", r"\romannumeral"), _digits)
EXECUTED: dict[str, Handler] = {
    **dict.fromkeys((r"\advance", r"\multiply", r"\divide"), _arithmetic),
    r"\newcount": _new_register,
    r"\@register": _assign,
    r"\setcounter": _set_counter,
    r"\@forget": lambda tex, at: forget(tex, name_in(tex, tex.input.required())),
}
