"""Names as they are typed. `η` and `eta` are one variable, but `ℓ` and `l` must never become one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

from proofs_check.errors import InputError

# What a PDF's plain italic gives when it is pasted, and other forms that nobody means as another letter.
_SAME_LETTER = re.compile(
    r"MATHEMATICAL ITALIC .*|PLANCK CONSTANT|(MICRO|OHM|KELVIN) SIGN|FULLWIDTH .*|SUBSCRIPT .*|.* LIGATURE .*"
)
# TeX's \phi and \epsilon print these, so they are no variants of `phi` and `epsilon`.
_AS_IN_TEX = str.maketrans({"ϕ": "phi", "ϵ": "epsilon"})
# Greek and Cyrillic letters that print as Latin ones do.
_LOOKS_LATIN = str.maketrans("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοАВЕКМНОРСТХаеорсухіјѕ", "ABEZHIKMNOPTYXoABEKMHOPCTXaeopcyxijs")


def plain_name(name: str) -> str:
    """The name by which results and baselines know it: no font, and Greek letters spelled out."""
    return "".join(map(_spelled, unicodedata.normalize("NFKC", name.replace("ς", "σ"))))


def is_styled(name: str) -> bool:
    """Whether it has a font, a subscript letter or a variant form that its plain name loses."""
    return _letters(name) != plain_name(name)


def subscripts(name: str) -> list[str]:
    """The parts after each `_`, and the letters that are set low."""
    low = [letter for letter in name if unicodedata.decomposition(letter).startswith("<sub>")]
    return list(map(plain_name, (*name.split("_")[1:], *low)))


def distinctly_spelled(names: Iterable[str]) -> tuple[str, ...]:
    """The names, each once. Raises InputError if two different symbols would have one plain name."""
    spellings = tuple(dict.fromkeys(names))
    if all(map(str.isascii, spellings)):
        return spellings
    groups: dict[str, list[str]] = {}
    printed: dict[str, str] = {}
    for name in spellings:
        if (twin := printed.setdefault(name.translate(_LOOKS_LATIN), name)) != name:
            raise InputError(
                f"`{twin}` and `{name}` look alike, but are {twin!a} and {name!a}: write both in one alphabet"
            )
        groups.setdefault(plain_name(name), []).append(name)
    for plain, group in groups.items():
        for one, other in combinations(group, 2):
            first, second = _letters(one), _letters(other)
            spelled_out = (one.isascii() or other.isascii()) and (
                first.translate(_AS_IN_TEX) == second.translate(_AS_IN_TEX)
            )
            if first != second and not spelled_out:
                raise InputError(
                    f"`{one}` and `{other}` would both be read as `{plain}`: write one symbol in one way, "
                    f"or give one of two symbols another name, such as `{plain}_2`"
                )
    return spellings


@lru_cache(maxsize=1 << 10)
def _letters(name: str) -> str:
    return "".join(map(_spelled, unicodedata.normalize("NFC", "".join(map(_unstyled, name)))))


def _unstyled(letter: str) -> str:
    if not _SAME_LETTER.fullmatch(unicodedata.name(letter, "")):
        return letter
    # One step only: an italic ϕ is ϕ, and not φ.
    return "".join(chr(int(code, 16)) for code in unicodedata.decomposition(letter).split() if code[0] != "<")


def _spelled(letter: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
    if not greek:
        return letter
    word = greek[2].lower().replace("lamda", "lambda")
    return word if greek[1] == "SMALL" else word.capitalize()
