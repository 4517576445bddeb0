"""Which second meanings a document gives its signs: by saying so, or by never using them otherwise."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from proofs_check.manuscript.formula.usage import Sign
from proofs_check.manuscript.source.outline import Sentence
from proofs_check.manuscript.tokens import Token

_BARS = r"(?:\||\\lvert)(?:\\cdot|[a-z])(?:\||\\rvert)"
_DOUBLE_BARS = re.compile(r"\\lVert|\\\|.*\\\||\|\|.*\|\|")
_EUCLIDEAN = re.compile(r"(?<!not the )(?<!than the )(?<!non-)Euclidean (?:norm|length)")
_OTHER_BARS = re.compile(r"(?i)(entry|component|coordinate|element)[ -]?wise|Hamming|\b(norms?|weight of)\b")
#: Or strings of bits, whose bars count the ones.
_COUNTING_BARS = re.compile(rf"^{_BARS}:?=.*(?:sum|max|#|_)|\\{{0,1\\}}\^")
_PAIR = re.compile(r"\((?:\\cdot|[a-z]),(?:\\cdot|[a-z])\)")
_INNER_PRODUCT = re.compile(r"(?<!their )(?<!Hermitian )(?<!complex )(?<!weighted )(?:inner|scalar) product")
_OTHER_PRODUCT = re.compile(r"\\langle|\\top|(?:\^T|')(?:[A-Z]|\\Sigma)|\([A-Z][a-z],")
_SAID = {
    Sign.TRANSPOSE_BY_PRIME: r"(?i)\bprimes?\b(?: \w+){0,4} transpos|transpos\w+(?: \w+){0,4} primes?\b",
    Sign.LAW_BY_LETTER: r"(?i)\bjoint (?:distribution|law|pmf|densit|probab)|\bmarginals?\b|\bposterior",
    Sign.INFINITE_SETS: r"(?i)\b(un)?countabl|\binfinite (\w+ )?(set|space|alphabet|support)|is infinite|"
    r"\b(?:with|has|a|probability) density|\bsum\w* (?:\S+ ){0,2}over (?:the |all )?(?:observed|sampled)",
    Sign.BY_COLUMNS: r"(?i)\bcolumns?(?: \S+){0,3} (?:sum|add)\w* (?:up )?to|column sums|"
    r"\b(?:column|left)[ -]stochastic|\bcolumns? (?:is an?|are) (?:probability|distribution)",
    Sign.BELLMAN_BY_T: r"Bellman(?: \w+){0,2} operator",
}
_CHANCE = re.compile(r"(?i)\b(?:expectation|unbiased|variance|estimator|random (?:variable|sample))")
#: An E with its font and its subscript.
_E = re.compile(r"(\\math[a-z]+)?(?<![A-Z])E(?:_(?:\\[a-z]+|\w))?")
_MEAN = re.compile(r"(?i)expect|\bmean|average|moment|exist|finite")
#: A function E: of a small letter, or with a formula that has its argument and no chance.
_OWN_E = re.compile(r"E(_.)?\((?:[^()A-Z]+\):?=|([A-Z])\):?=(?!.*(?:[EP]|\\int)).*\2)")
_NO_OPERAND = re.compile(r"$|[-+=<>,.:;/^)\]&']|\\(?:[lgn]e|in|sim|cdot|times|sub|c[au]p|\\|\}|r[vV]ert)")
_LAYOUT = ("", "{", "}", r"\left", r"\right", r"\,")


def signs_in(sentences: Sequence[Sentence]) -> set[Sign]:
    spoken = [(it.words, [_text(part.tokens) for part in it.parts]) for it in sentences]
    signs = {sign for words, formulas in spoken for sign in _announced(words, formulas)}
    if not any(_reserves_bars(*it) for it in spoken):
        signs.add(Sign.NORM_BY_BARS)
    return signs | ({Sign.MEAN_BY_E} if _averages_by_e(spoken) else set())


def _text(tokens: Sequence[Token]) -> str:
    return "".join(it.text for it in tokens if it.text.strip() not in _LAYOUT)


def _announced(words: str, formulas: list[str]) -> Iterator[Sign]:
    """As in "$|\\cdot|$ is the Euclidean norm", unless the sentence has the usual sign too."""
    yield from (sign for sign, said in _SAID.items() if re.search(said, words))
    yield from [Sign.BY_COLUMNS] * any(re.match(r"\\sum_(\w)[^_]*P_\1,?\w=1$", it) for it in formulas)
    is_of_reals = any(re.match(r"\\mathbbR|[(\[]-?\d,", it) for it in formulas)
    yield from [Sign.INFINITE_SETS] * (is_of_reals and bool(re.search(r"distributions? (?:on|over)", words)))
    if _EUCLIDEAN.search(words) and not any(map(_DOUBLE_BARS.search, formulas)):
        yield from [Sign.NORM_BY_BARS] * any(re.fullmatch(_BARS, it) for it in formulas)
    if _INNER_PRODUCT.search(words) and not any(map(_OTHER_PRODUCT.search, formulas)):
        yield from [Sign.INNER_PRODUCT_BY_BRACKETS] * any(map(_PAIR.fullmatch, formulas))


def _reserves_bars(words: str, formulas: list[str]) -> bool:
    """Whether single bars around a vector may be something other than its length."""
    is_named = any(re.fullmatch(_BARS, it) for it in formulas)
    is_explained = (is_named or _OTHER_BARS.search(words)) and not _EUCLIDEAN.search(words)
    is_defined = any(map(_COUNTING_BARS.search, formulas))
    return bool(is_explained) or is_defined or any(map(_DOUBLE_BARS.search, formulas))


def _averages_by_e(spoken: list[tuple[str, list[str]]]) -> bool:
    """The text is about chance, and each E is plain and has an operand. One is `EX`, `E|X|` or `E(X)`."""
    if not any(_CHANCE.search(words) for words, _ in spoken):
        return False
    formulas = [it for words, own in spoken for it in own if it != "E" or "expectation" not in words]
    uses = [(found[1], text[found.end() :]) for text in formulas for found in _E.finditer(text)]
    others = (it for words, own in spoken if not _MEAN.search(words) for it in own)
    is_defined = any(map(_OWN_E.match, formulas)) or any(re.fullmatch(r"E(_.)?\(\w\)", it) for it in others)
    has_draw = any(re.match("[(|]*[A-Z]", rest) for _, rest in uses)
    return has_draw and not is_defined and not any(font or _NO_OPERAND.match(rest) for font, rest in uses)
