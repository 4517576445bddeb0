"""What a manuscript says of its own notation: `e`, `\\pi`, the base of `\\log`, the norm, `0 \\log 0`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from proofs_check.manuscript.source.outline import PART, Marker, Sentence
from proofs_check.manuscript.tokens import spelled
from proofs_check.terms.build import PI, E, constant_value
from proofs_check.terms.tree import Term, subterms

_CONSTANTS = {"e": (E, "Euler's number"), r"\pi": (PI, "3.14...")}
_AS_SYMBOL = re.compile(
    r"(?:(?:\\?\w+, ?)*|\||\\mathbb ?\{?E\}? ?\[?)(e|\\pi)(?:, ?\\?\w+)* ?"
    r"(?:$|[]|:]|\\in\b|\\sim\b|(?:[<>]|\\[lg]eq?) ?0|=(?! ?(?:2\.7|3\.1|\\exp|\\lim|\\sum)))"
)
_AS_NOISE = re.compile(r"(?i)^(?=.*\b(?:nois[ey]|errors?|residuals?)\b).*=[^=(]*[-+] ?e(?= [a-z]|[,.;]|$)")
_MODULAR = re.compile(r"(?i)\bmod(?:ulo)? (?:\d|[a-z]\b|two)|finite field|\bGF\(|mathbb\W*F\W*_\W*[\dpq]")
_AS_CONSTANT = re.compile(r"(?i)\b(euler\S*|base|constant|number|factor of|by|than|most|least) *$")
_BASE = re.compile(
    r"(?i)\bbases?(?![a-z])(?: of the \w+)?(?: is)?[ -]*([2-9]|1\d|two|ten|[b-df-z](?!\w))\b|"
    r"\b(binary) logarithm"
)
_RENAMED_LOG = re.compile(r"\\log(?![_\w(]| ?[\\(]).{0,30}\\log_\{?(\d+)\}?(?![\w(]| ?[\\(])")
_LOGARITHM = re.compile(r"(?i)\blog(?:s|arithms?)?\b")
_OTHER_NORM = re.compile(
    r"(?i)\b(?:arbitrary|any|general|generic|some|(?:be|is|denotes?) an?) norm\b|\bnormed (?:\w+ )?space"
    r"|\b(?:be|is|denotes?) an? (?:\w+ ){0,2}banach space"
)
_BARE_NORM = re.compile(r"(?:\\\||\\lVert) ?(?:\\cdot|\w) ?(?:\\\||\\rVert)")
_NAMED_NORM = re.compile(
    r"(?i)(?:ell_\{?(?:1|p|\\infty)\}?|\b(?:sup\w*|max\w*|infinity|dual|nuclear|mahalanobis))[ -]norm"
    r"|\bdual of\b"
)
#: Words and signs that may restrict what a variable runs over.
RESTRICTION = re.compile(
    r"(?i)\b(?:simplex|ball|sphere|\w*feasible|admissible|constrain\w+|subject to|compact|subspace|sparse|"
    r"projections?|(?:low|best)[ -]rank|unit[ -](?:vector|norm)s?|(?:convex|closed|decision|action) sets?)\b"
    r"|\b(?:m..imi?\w+)(?: \w+){0,3} over\b(?! all| ?\\mathbb ?\{?R)"
)
_PROPER_SET = re.compile(r"\\subset|(?:\\in\b|:(?=.*\\to)) ?(?:[KCX]\b|\\mathcal|\\Delta|\\Theta|\[.*\]\^)")
_SMOOTH_MEANS = re.compile(r"(?i)^(?!.*lipschitz).*\bsmooth\W+(?:that is|i\.e|if|means?|in the sense)\b")
_UPPER_MODEL = re.compile(r"(\\?[A-Za-z]+\w*) ?\(\w+\) ?(?:\\leq? ?|-)\1 ?\(.*\\nabla")
_ZERO_LOG = re.compile(r"0 ?(?:\\cdot ?)?\\l(?:og|n) ?\(?0")


@dataclass
class Notation:
    """Of one section. A line number says where the text sets a convention."""

    #: The letters of constants that it uses as symbols.
    symbols: dict[str, int] = field(default_factory=dict)
    #: A number or a letter.
    base: str = ""
    base_line: int = 0
    #: Where it writes `\ln`, which has no other base.
    natural: set[tuple[str, int, int]] = field(default_factory=set, repr=False)
    #: It speaks of bits, and so may mean base 2 without saying so.
    bits_line: int = 0
    norm_line: int = 0
    zero_log_line: int = 0
    #: It speaks of residues, which its equations may be between.
    is_modular: bool = False
    #: It speaks of a constraint, which an `\arg\min` with no range may be under.
    is_constrained: bool = False
    #: It defines "smooth" by the quadratic upper bound alone.
    is_smooth_above: bool = False

    @property
    def gist(self) -> tuple[object, ...]:
        """For `TextContext.gist`."""
        lines = (*self.symbols.values(), self.base_line, self.bits_line, self.norm_line, self.zero_log_line)
        senses = self.base, self.is_modular, self.is_constrained, self.is_smooth_above
        return *self.symbols, *senses, [line and f"line {line}" for line in lines]

    def hear(self, sentence: Sentence, document: Notation) -> None:
        """What it says of logarithms, constraints and smoothness holds in the whole `document`."""
        inline = [part for part in sentence.parts if isinstance(part, Marker) and part.kind == "inline"]
        spellings = iter(spelled(part.tokens) if part in inline else "" for part in sentence.parts)
        text, line = re.sub(PART, lambda _: next(spellings), sentence.words), sentence.at.line
        heads = (spelled(it.tokens[:12]).strip() for it in inline if not _AS_CONSTANT.search(it.text))
        letters = [it[1] for it in map(_AS_SYMBOL.match, heads) if it] + ["e"] * bool(_AS_NOISE.match(text))
        for letter in () if re.search(r"Euler|Napier|natural log|2\.71|3\.14", text) else letters:
            document.symbols.setdefault(letter, self.symbols.setdefault(letter, line))
        self.is_modular |= bool(_MODULAR.search(text))
        if (base := _BASE.search(text)) and _LOGARITHM.search(text) and not document.base:
            document.base, document.base_line = {"two": "2", "ten": "10"}.get(it := base[1] or "2", it), line
        if (base := _RENAMED_LOG.search(text)) and not document.base:
            document.base, document.base_line = base[1], line
        tokens = (token for part in sentence.parts for token in part.tokens)
        document.natural.update((it.file, it.line, it.column) for it in tokens if it.text == r"\ln")
        if re.search(r"(?i)\bin bits\b", text):
            self.bits_line = self.bits_line or line
        is_bare = any(_BARE_NORM.fullmatch(spelled(part.tokens).strip()) for part in inline)
        is_renamed = is_bare and _NAMED_NORM.search(text) and not re.search(r"(?i)euclid|ell_\{?2", text)
        is_renamed = is_renamed or (is_bare and "Frobenius" in text and not re.search(r"_\W*(\w+\W)?F", text))
        if _OTHER_NORM.search(text) or is_renamed:
            self.norm_line = self.norm_line or line
        if _ZERO_LOG.search(text):
            document.zero_log_line = document.zero_log_line or line
        document.is_constrained = document.is_constrained or bool(
            RESTRICTION.search(text) or any(_PROPER_SET.search(spelled(it.tokens)) for it in inline)
        )
        if _SMOOTH_MEANS.search(text):
            document.is_smooth_above |= any(_UPPER_MODEL.match(spelled(it.tokens)) for it in sentence.parts)

    def supposed(self, statement: Term) -> Iterator[str]:
        """What the usual reading of a formula supposes against the text."""
        if self.is_modular and statement.op in ("eq", "and"):
            yield "its numbers are real, and not the residues that the text speaks of"
        parts = set(subterms(statement)) if self.symbols else set()
        for letter, line in self.symbols.items():
            constant, meaning = _CONSTANTS[letter]
            if constant in parts:
                yield f"`{letter}` is {meaning}, and not the symbol of line {line}"


def roundings(statement: Term) -> list[str]:
    """A caveat, for an equation with a side such as 0.693."""
    digits = (side.args[0] if side.op == "neg" else side for side in statement.args if statement.op == "eq")
    is_rounded = any(constant_value(it) is not None and len(it.name.partition(".")[2]) > 1 for it in digits)
    return ["the decimal may be rounded"] * is_rounded
