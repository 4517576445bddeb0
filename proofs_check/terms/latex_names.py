"""How a name is typeset: `w_hat_RR` is a w with a hat and the subscript RR (notes/reports.md)."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"
_OTHERS = "phi chi psi omega varepsilon vartheta varpi varrho varsigma varphi ell nabla"
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
LETTERS = {name: f"\\{name}" for name in f"{_SMALL} {_OTHERS} {_CAPITAL}".split()}
LETTERS |= {"lam": r"\lambda", "lamda": r"\lambda", "Lamda": r"\Lambda", "eps": r"\varepsilon"}
ACCENTS = {name: f"\\{name}" for name in ("hat", "bar", "tilde", "dot", "ddot", "check", "vec", "underline")}
ALPHABETS = {"cal": r"\mathcal", "bb": r"\mathbb", "scr": r"\mathcal", "frak": r"\mathfrak"}
ALPHABETS |= {"sf": r"\mathsf", "tt": r"\mathtt"}
DERIVATIVES = {"grad": r"\nabla ", "hess": r"\nabla^{2} "}
SUPERSCRIPTS = {
    "plus": "+",
    "minus": "-",
    "pm": r"\pm",
    "star": "*",
    "prime": r"\prime",
    "dagger": r"\dagger",
    "circ": r"\circ",
}
# A name that ends in `sup` takes its index above.
_OPEN_SUPERSCRIPT = r"(\cdot)"


@dataclass(frozen=True)
class TypesetName:
    """A letter with its scripts kept apart, so that an index can join the subscript."""

    letter: str
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()

    def indexed(self, *indices: str) -> TypesetName:
        if self.above[-1:] == (_OPEN_SUPERSCRIPT,):
            return replace(self, above=(*self.above[:-1], f"({','.join(indices)})"))
        return replace(self, below=(*self.below, *indices))

    def __str__(self) -> str:
        above = f"^{{{' '.join(self.above)}}}" if self.above else ""
        below = f"_{{{','.join(self.below)}}}" if self.below else ""
        return self.letter + above + below


def symbol(name: str, *, bold: bool = False) -> TypesetName:
    head, *parts = name.rstrip("_").split("_")
    if not head or not all(parts):
        return spelled_out(name, bold=bold)
    if head in DERIVATIVES and parts:
        function = symbol("_".join(parts))
        return replace(function, letter=DERIVATIVES[head] + function.letter)
    if numbered := re.fullmatch(r"(\D+)([0-9]+)", head):
        head, parts = numbered[1], [numbered[2], *parts]
    letter, accents, above, below = _word(head), [], [], []
    while parts:
        part = parts.pop(0)
        if part in ACCENTS:
            accents.append(ACCENTS[part])
        elif part in ALPHABETS and re.fullmatch("[A-Z]", letter):
            letter = f"{ALPHABETS[part]}{{{letter}}}"
        elif part in SUPERSCRIPTS:
            above.append(SUPERSCRIPTS[part])
        elif part == "bf":
            bold = True
        elif re.fullmatch("sup[A-Za-z]+", part) and part != "supp":
            above.append(rf"\mathrm{{{part[3:]}}}")
        elif part == "sup":
            # In brackets, since x^2 would be a square.
            above.append(f"({_script(parts.pop(0))})" if parts else _OPEN_SUPERSCRIPT)
        else:
            below.append(_script(part))
    if bold:
        letter = _bold(letter)
    for accent in accents:
        letter = f"{accent}{{{letter}}}"
    return TypesetName(letter, tuple(above), tuple(below))


def spelled_out(name: str, *, bold: bool = False) -> TypesetName:
    """The name as it was typed, for one that the convention would confuse with another."""
    typed = rf"\mathtt{{{_characters(name)}}}"
    return TypesetName(rf"\boldsymbol{{{typed}}}" if bold else typed)


def greek(character: str) -> str | None:
    """The command for a Greek character, if TeX has one."""
    named = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, ""))
    return named and LETTERS.get(named[2].lower() if named[1] == "SMALL" else named[2].capitalize())


def _word(word: str) -> str:
    if word in LETTERS:
        return LETTERS[word]
    if len(word) == 1 or re.fullmatch("[0-9]+", word):
        return _characters(word).strip()
    return rf"\mathrm{{{_characters(word)}}}"


def _script(part: str) -> str:
    shifted = re.fullmatch(r"([A-Za-z])([pm])([0-9]+)", part)
    return f"{shifted[1]}{'+' if shifted[2] == 'p' else '-'}{shifted[3]}" if shifted else _word(part)


def _bold(letter: str) -> str:
    if plain := re.fullmatch(r"([A-Za-z])|\\mathrm\{([A-Za-z0-9]+)\}", letter):
        return rf"\mathbf{{{plain[1] or plain[2]}}}"
    return rf"\boldsymbol{{{letter}}}"


def _characters(text: str) -> str:
    """A name may come from any SymPy symbol, so nothing in it may act as a command."""

    def written(match: re.Match[str]) -> str:
        character = match[0]
        if character == "_":
            return r"\_"
        if command := greek(character):
            return command + " "
        return rf"\text{{{character if character.isalnum() else f'[U+{ord(character):04X}]'}}}"

    return re.sub("[^A-Za-z0-9]", written, text)
