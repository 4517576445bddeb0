"""Pieces of LaTeX that know roughly how large they are, and where a line may break in them."""

from __future__ import annotations

import re
from dataclasses import dataclass

# How tightly a piece binds. ENTRYWISE is u ⊙ v; CALL is ln(x), which needs brackets under a power.
QUANTIFIED, CONNECTED, RELATION, SUM, ENTRYWISE, PRODUCT, CALL, ATOM = range(8)
BREAK = "\0"
_SIZES = ("big", "Big", "bigg", "Bigg")
_UNSEEN = re.compile(r"\\(math[a-z]+|boldsymbol|operatorname|text|hat|bar|tilde)\b|[{}^_ \0]")


@dataclass(frozen=True)
class Box:
    """`width` counts characters, and `height` the levels of fractions and large operators."""

    tex: str
    width: float
    height: int = 0
    strength: int = ATOM
    #: It ends in an operator such as a sum, which would swallow a factor that came next.
    open_ended: bool = False
    #: It ends in a superscript, so another one needs brackets.
    raised: bool = False

    @property
    def whole(self) -> str:
        """The text, with no place left to break it."""
        return self.tex.replace(BREAK, "")


def width_of(tex: str) -> float:
    seen = re.sub(r"\\[A-Za-z]+|\\.", "x", _UNSEEN.sub("", tex))
    return len(seen) + 0.5 * tex.count(" ")


def row(*parts: Box | str, strength: int = ATOM) -> Box:
    boxes = [part if isinstance(part, Box) else Box(part, width_of(part)) for part in parts]
    return Box(
        "".join(box.tex for box in boxes),
        sum(box.width for box in boxes),
        max(box.height for box in boxes),
        strength,
        boxes[-1].open_ended,
    )


def joined(boxes: list[Box], separator: str, *, strength: int = ATOM) -> Box:
    return row(*[part for box in boxes for part in (separator, box)][1:], strength=strength)


def fenced(left: str, inside: Box, right: str, *, room: float) -> Box:
    """Brackets as tall as their content. Around more than fits in `room`, they let a line break."""
    if inside.width > room:
        size = _SIZES[min(2 * inside.height, 3)]
        tex = f"\\{size}l{left} {inside.tex} \\{size}r{right}"
    elif inside.height or (left == "|" and "|" in inside.tex):
        tex = rf"\left{left} {inside.whole} \right{right}"
    else:
        tex = left + " " * left[-1].isalpha() + inside.whole + right
    return Box(tex, inside.width + 1.5 + inside.height, inside.height)


def fraction(above: Box, below: Box) -> Box:
    tex = rf"\frac{{{above.whole}}}{{{below.whole}}}"
    return Box(tex, max(above.width, below.width) + 1, 1 + max(above.height, below.height), CALL)


def raised(base: Box, script: Box | str) -> Box:
    above = row(script)
    return Box(f"{base.tex}^{{{above.whole}}}", base.width + 0.7 * above.width, base.height, raised=True)


def large_operator(sign: str, below: Box, above: Box) -> Box:
    return Box(f"{sign}_{{{below.whole}}}^{{{above.whole}}} ", max(3, 0.7 * max(below.width, above.width)), 1)
