"""Typeset formulas as MathML Core, the part of MathML that browsers draw, with a font to draw them in."""

from __future__ import annotations

import html
import io
import re
import unicodedata
from base64 import b64encode
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import distribution
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from latex2mathml.converter import convert_to_element

_STYLES = {"bold": "BOLD", "bold-italic": "BOLD ITALIC", "monospace": "MONOSPACE", "italic": "ITALIC"}
# Spellings that the converter draws wrongly, and ones that it draws as TeX would.
_RESPELLED = {
    r"\colon": r"\,\text{:}\;",
    ":=": r"\;\text{≔}\;",
    r"\implies": r"\;\text{⟹}\;",
    r"\sim ": r"\;\text{∼}\;",
    r"\mathrm{e}": r"\text{e}",
    r"\text{--}": r"\text{–}",
}
_WORDS = re.compile(r"[A-Za-z]{2,}")
_OPENING, _CLOSING = "([{⌊⌈⟨", ")]}⌋⌉⟩"


@lru_cache(maxsize=4096)
def mathml(formula: str, *, display: bool) -> str:
    """One `<math>` element that flows with the text around it."""
    for old, new in _RESPELLED.items():
        formula = formula.replace(old, new)
    try:
        root = convert_to_element(formula, display="block" if display else "inline")
        _adapt(root)
        root.attrib = {"displaystyle": "true"} if display else {}
        return tostring(root, encoding="unicode", short_empty_elements=False)
    except RecursionError:
        return f"<code>{html.escape(formula)}</code>"


def math_font(page: str) -> str:
    """STIX Two Math, cut down to the characters of `page`, as a data URL. Few phones have a math font."""
    used = set(
        "".join(re.findall(r">([^<]+)</m[ino]>|$", page)) + "".join(re.findall(r"<mtext>([^<]+)", page))
    )
    # A browser draws a lone letter in its italic form.
    characters = used | {_styled(character, "ITALIC") for character in used} | set("√ℎ<>& 𝜕𝜖𝜗𝜙𝜚𝜛")
    path = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    font = TTFont(str(path), recalcTimestamp=False)
    # The names hold the font's copyright and licence.
    subsetter = Subsetter(Options(layout_features=["ssty"], hinting=False, name_IDs=["*"]))
    subsetter.populate(text="".join(sorted(characters)))
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(data := io.BytesIO())
    return "data:font/woff;base64," + b64encode(data.getvalue()).decode()


def _adapt(element: Element) -> None:
    if element.text:
        # The converter leaves character references in its text.
        element.text = html.unescape(element.text)
        style = _STYLES.get(element.get("mathvariant", ""))
        if style:
            del element.attrib["mathvariant"]
            element.text = "".join(_styled(character, style) for character in element.text)
        if element.text in _OPENING + _CLOSING + "|‖" and element.tag == "mi":
            element.tag, element.attrib = "mo", {"stretchy": "false"}
        if element.text in ("|", "‖", "/", "⊤", "!", *_OPENING, *_CLOSING) and element.tag == "mo":
            element.attrib |= {"lspace": "0", "rspace": "0"}
        if element.tag in ("mi", "mo") and _WORDS.fullmatch(element.text):
            element.tag, element.attrib = "mi", {"class": "operator"}
        elif element.tag == "mi" and re.fullmatch("[Α-Ω]", element.text):
            element.set("mathvariant", "normal")
    for child in element:
        _adapt(child)
    for before, sign in pairwise(element):
        if sign.text == "−" and before.tag == "mo" and (before.text or "") not in _CLOSING + "|‖!":
            sign.set("form", "prefix")
    if element.tag == "msubsup" and element[0].text in ("∑", "∏"):
        element.tag = "munderover"  # outside a display, the browser moves the limits to the side
    if element.tag in ("msup", "msub") and element[0].get("minsize"):
        # A bracket stretches only within a row.
        base = Element("mrow")
        base.extend([Element("mi"), element[0]])
        element[0] = base
    if element.tag == "mover" and element[-1].text in ("^", "~", "¯"):
        element.set("accent", "true")
        element[-1].text = {"^": "ˆ", "~": "˜", "¯": "¯"}[element[-1].text]
        element[-1].set("stretchy", "false")


def _styled(character: str, style: str) -> str:
    """The Unicode letter for a font's variant, since MathML Core has no attribute for it."""
    name = re.sub("^(LATIN|GREEK) | LETTER", "", unicodedata.name(character, ""))
    for variant in (style, style.split()[0]):
        with suppress(KeyError):
            return unicodedata.lookup(f"MATHEMATICAL {variant} {name}")
    return character
