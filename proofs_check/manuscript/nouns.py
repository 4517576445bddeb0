"""What a sentence calls its symbols: "the matrices $A$ and $B$", "let $K_i$ be the set of ..."."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.syntax import Phrase, split
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.usage import Noun, Roles, bare_text
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.source.outline import PART, Marker, Sentence
from proofs_check.manuscript.tokens import Token, Unread

_WORDS = {
    Noun.MATRIX: r"matri(?:x|ces)",
    Noun.OPERATOR: r"linear operators?|(?:transition|markov|stochastic|with|has) kernels?|invertible",
    Noun.OBLONG: r"(?:design|data|feature|measurement|sensing|rectangular|tall|wide) matri(?:x|ces)|"
    r"(?:(?:matri(?:x|ces) )?(?:with|of) |(?<=has )|(?<=have ))"
    rf"(?:orthonormal (?:columns|rows)|full (?:column|row) rank)(?! ?{PART})",
    Noun.SQUARE: r"(?:square|orthogonal|unitary|rotation|permutation)(?: matri(?:x|ces))?",
    Noun.BLOCK: r"(?:sub-?)?blocks?|sub-?matri(?:x|ces)",
    Noun.LOPSIDED: r"(?:(?:non-?|a|anti-?|skew-|not (?:be |necessarily |assumed (?:to be )?)?)symmetric|"
    r"triangular|stochastic|transition|rotation|jacobian)(?: matri(?:x|ces))?",
    Noun.SYMMETRIC: r"(?:hessian|laplacian|covariance|gram|kernel|information)(?: matri(?:x|ces))?",
    Noun.ROUGH: r"(?:(?:non-?|not (?:necessarily )?)(?:differentiable|smooth)|piecewise[ -]\w+|discontinuous)"
    r"(?: functions?)?|subgradients?",
    Noun.STOCHASTIC: r"(?:stochastic|transition|markov) matri(?:x|ces)",
    Noun.TALLY: r"number of (?:mistakes|errors|times|pulls|plays|visits|successes|failures|violations|"
    r"switches|updates|\w+ (?:(?:in|on|at|for) which|where))(?: made| so far| the \w+ \w+s)?",
    Noun.MAGNITUDE: r"bounds?|constants?|radius|diameter|real numbers?",
    Noun.VECTOR: r"(?:eigen)?vectors?",
    # "We set $T = 1$" has a verb.
    Noun.SET: r"subsets?|(?<!it )sets|(?:an?|the|each|every|any)(?: \w+){0,2}? set",
    Noun.BASIS: r"(?:(?:standard|canonical|coordinate)(?: basis| unit)?|(?<=th )(?:basis|unit)) vectors?|"
    r"(?:standard|canonical) basis",
    Noun.ROW: r"rows?(?: is| are| by)?",
    Noun.COLUMN: r"columns?(?: is| are| by)?",
    Noun.SUBSET: r"subsets?|events?|support|(?:uniform|conditional|empirical) \w+ (?:on|over)(?: \w+){0,3}|"
    rf"restrict\w+[\w{PART} ]{{0,30}} (?:on|to)",
    Noun.CARRIER: rf"(?:distributions?|pmfs?|mass functions?|laws?|measures?)(?: {PART}(?: and {PART})?)? "
    r"(?:on|over)(?: (?:an?|the|some)(?: finite| common| same)* (?:set|space|alphabet|domain))?",
    Noun.DOMAIN: r"(?:values|lies?|support) (?:in|on) (?:an?|the) finite (?:set|space)|"
    r"alphabet|(?:state|action|outcome) (?:space|set)|sample space",
    Noun.OUTSIDER: r"(?:new|fresh|extra|additional|dummy|erasure|unavailable|unseen) "
    r"\w+|(?:arbitrary|any other) point|\w+ (?:(?:that|which) is )?(?:not|outside)(?: \w+)?",
    Noun.FIXED: r"fix(?: an?(?: \w+){0,2})?",
    Noun.KERNEL: r"kernels?|channels?|polic(?:y|ies)|distributions?|pmfs?|laws?|(?<=al )probabilit(?:y|ies)|"
    r"transition (?:probabilit(?:y|ies)|function|model)",
    Noun.DEFECTIVE: r"(?:sub-?(?:stochastic|markov\w*|probability)|un-?normali[sz]ed|signed|defective|killed|"
    r"truncated|empirical|estimated)(?: \w+){1,2}",
    Noun.PROJECTION: r"(?:Euclidean )?projection(?: operator)? on(?:to)?(?: \w+)*",
    Noun.MEASURE: r"measures?|distributions?",
    Noun.FUNCTION: r"functions?|kernels?|densit(?:y|ies)",
    Noun.SEQUENCE: r"sequences?|iterates?",
    Noun.COMPLEX: r"complex(?: numbers?| vectors?| matri(?:x|ces))?",
}
_LIST = rf"(?P<named>{PART}(?:(?:,|,? and) {PART})*)"
#: After one of these, the symbols are not the subject: "the rank of $A$ is ...".
_PREPOSITION = r"(?:of|in|on|to|for|with|by|from|over|at|than|under|between)\b"
_VERB = r"be|is|are|denotes?|need(?= not)|ha(?:s|ve)(?= orthonormal| full)"
_IS = rf" (?:{_VERB}) (?P<how>(?:(?!{_PREPOSITION}|not\b)[\w{PART}-]+,? ){{0,4}}?)"
_ENDS = rf"(?= ?(?:[.,;:(]|$)| (?:{_PREPOSITION}|and|that|which|whose|such|where|{PART}))"
_PHRASES = [
    (noun, re.compile(pattern, re.IGNORECASE))
    for noun, words in _WORDS.items()
    for pattern in (rf"\b(?:{words}) ?{_LIST}", rf"{_LIST}{_IS}(?:{words}){_ENDS}")
]
_ANY_WORD = re.compile("|".join(_WORDS.values()), re.IGNORECASE)
_OBJECT = re.compile(rf"\b{_PREPOSITION} $")
_INTRODUCED = re.compile(rf"\b[Ll]et {_LIST} (?:be|denote) the (?![\w{PART} -]{{0,12}}power)")
_DESCRIBED = re.compile(
    rf"{_LIST}(?: (?:be|is|are|denotes?))? (?:the|an?) "
    r"(?![^.;]{0,30}(?:entr[yi]|coordinate|component|element))"
)
_INCLUSIONS = (r"\subset", r"\subseteq")
_SIGNS = {
    Noun.SET: re.compile(r"\\subset"),
    Noun.SUBSET: re.compile(r"\\subset|=\\\{[^,]+\\in"),
    Noun.COMPLEX: re.compile(r"\\in\\mathbbC(?:\^|$)"),
    Noun.FUNCTION: re.compile(r"\\inL[_^]"),
}
_FROM_ZERO = re.compile(r"\bon \\\{0,[^^ ]*(?: |$)|=\(\\?\w+_0,|(?:numbered|indexed) from (?:0|zero)")
_SIZES = re.compile(r"(?:.*\\in\\mathbbR\^)?([^^]+)\\times([^^]+)")


def nouns_in(sentence: Sentence) -> Iterator[tuple[Noun, Phrase]]:
    """Each noun with what it is said of. Some are said by a sign, as in `$K_i \\subseteq V$`."""
    words = sentence.words

    def parts(found: re.Match[str], group: str) -> list[list[Token]]:
        first, last = (words.count(PART, 0, place) for place in found.span(group))
        inline = (it for it in sentence.parts[first:last] if isinstance(it, Marker) and it.kind == "inline")
        return [tidy(it.tokens) for it in inline]

    for noun, pattern in _PHRASES if PART in words and _ANY_WORD.search(words) else ():
        for found in pattern.finditer(words):
            is_subject = "how" in pattern.groupindex
            if is_subject and _OBJECT.search(words[: found.start()][-10:]):
                continue
            is_oblong = is_subject and noun is Noun.MATRIX and any(map(_is_oblong, parts(found, "how")))
            for tokens in parts(found, "named"):
                # `\in` says more than the noun does.
                if noun not in (Noun.MATRIX, Noun.VECTOR) or len(split(tokens, r"\in")) == 1:
                    yield from _said(noun, tokens)
                yield from _said(Noun.OBLONG, tokens) if is_oblong else ()
    for noun, pattern in ((Noun.SEQUENCE, _INTRODUCED), (Noun.THING, _DESCRIBED)):
        for found in pattern.finditer(words):
            if not _OBJECT.search(words[: found.start()][-10:].removesuffix("by ")):
                yield from (it for tokens in parts(found, "named") for it in _said(noun, tokens))
    formulas = [tidy(it.tokens) if isinstance(it, Marker) else [] for it in sentence.parts]
    spellings = map(bare_text, formulas)
    if _FROM_ZERO.search(re.sub(PART, lambda _: next(spellings), words).replace(" over ", " on ")):
        yield from (it for tokens in formulas for it in _said(Noun.FROM_ZERO, tokens))
    for part in sentence.parts:
        signs = {token.text for token in part.tokens} if isinstance(part, Marker) else set()
        if signs & {r"\in", *_INCLUSIONS}:
            tokens = tidy(part.tokens)
            said = [noun for noun, sign in _SIGNS.items() if sign.search(bare_text(tokens))]
            for noun in said + [Noun.OBLONG] * _is_oblong(tokens):
                yield from _said(noun, tokens)


def _is_oblong(tokens: list[Token]) -> bool:
    sizes = _SIZES.fullmatch(bare_text(tokens))
    return bool(sizes and sizes[1] != sizes[2])


def _said(noun: Noun, tokens: list[Token]) -> Iterator[tuple[Noun, Phrase]]:
    for item in split(split(tokens, *RELATIONS, *_INCLUSIONS)[0], ","):
        with suppress(Unread):
            if item and item[0].text in ("(", r"\{") and noun is Noun.SEQUENCE:
                item = parser_of(item, item[0], Roles({})).enclosed()
            yield from [(noun, parser_of([], item[0], Roles({})).value(item))] if item else []
