"""Reading a symbol with its fonts, accents and scripts. `\\hat{w}^*_{\\mathrm{RR}}` is w_hat_star_RR."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofs_check.manuscript.formula.syntax import Cursor, Phrase
from proofs_check.manuscript.formula.vocabulary import ACCENTS, FONTS, GREEK, MARKS
from proofs_check.manuscript.tokens import WORDS, Token, Unread

_ORDER = {part: k for k, part in enumerate((*FONTS.values(), *ACCENTS.values(), *MARKS.values()))}
_STARTS = {*GREEK, *FONTS, *ACCENTS}
_DIGITS = {"0": "zero", "1": "one"}
_INDEX_RUNS = re.compile("(?!min|lin|lim)[ijklmn]{2,3}|[st]{2}|[uv]{2}|(?!id)[ijk][a-z]|[a-z][ijk]")
#: Typed in italics, these are names all the same.
ABBREVIATIONS = ("KL", "TV", "UCB", "LCB")
_PROSE = re.compile(r"\b(for|if|and|or|by|is|are|we|such|that|where|with|then|exists|terms?|s\.t|w\.p)\b")
_WORDS = re.compile(r"(?:log|exp|min|max|sup|inf|sin|cos|Var|Cov|OPT|opt|sgn)|[A-Za-z][a-z]{3,}|[A-Z]{5,}")


def starts_symbol(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text[:1] == WORDS or text in _STARTS


def name_of(symbol: Phrase) -> str:
    return symbol.text.replace(" ", "_")


def in_light(name: str) -> str:
    """The entries of a bold vector are set in light type."""
    return name.replace("_bf", "")


def usage_name(symbol: Phrase) -> str:
    """The name under which its role is looked up."""
    if symbol.children and all(part.kind == "label" for part in symbol.children):
        return "_".join([name_of(symbol), *(part.text for part in symbol.children)])
    return name_of(symbol) + "_" * bool(symbol.children)


def is_word(symbol: Phrase) -> bool:
    base = symbol.text.split()[0]
    return len(base) > 1 and "\\" + base not in GREEK


def decorated(symbol: Phrase, part: str) -> Phrase:
    base, *parts = symbol.text.split()
    if part not in FONTS.values() or part not in parts:
        parts.append(part)
    return symbol._replace(text=" ".join([base, *sorted(parts, key=lambda p: _ORDER.get(p, len(_ORDER)))]))


def iterate(symbol: Phrase, counter: Sequence[Phrase]) -> Phrase:
    """The symbol with a superscript that counts, as in `x^{(k)}`."""
    return decorated(symbol, "sup").over(*counter, *symbol.children)


def word_of(token: Token) -> str:
    word = "".join(piece[:1].upper() * bool(k) + piece[bool(k) :] for k, piece in enumerate(_pieces(token)))
    if not word:
        raise Unread(f"`{token.text[1:]}` cannot name a symbol", token)
    return word


def _pieces(token: Token) -> list[str]:
    return re.findall("[A-Za-z0-9]+", token.text)


def is_prose(token: Token) -> bool:
    return token.text[0] == WORDS and bool(_PROSE.search(token.text) or token.text[-1] == "-")


def letter(token: Token, *, decorated: bool = False) -> Phrase:
    text = token.text
    if is_prose(token):
        raise Unread(f"the words `{text[1:].strip()}` are no symbol", token)
    if text[0] == WORDS and text[1:].strip()[:1].isalpha():
        return Phrase("symbol", token, word_of(token))
    if (len(text) == 1 and text.isalpha()) or text in GREEK:
        return Phrase("symbol", token, text.lstrip("\\"))
    if decorated and text in _DIGITS:
        return Phrase("symbol", token, _DIGITS[text])
    raise Cursor([token], token).unexpected()


def marks_in(script: Sequence[Token]) -> list[str] | None:
    """The decorations that a superscript such as `*` or `\\mathrm{LS}` adds, or None for an exponent."""
    texts = [r"\prime" if token.text == "'" else token.text for token in script if token.text not in "{}"]
    if texts and all(text in MARKS for text in texts):
        return [MARKS[text] for text in texts]
    if texts[1:] == ["/", "2"] and texts[0] in ("+", r"\dagger"):
        return [MARKS[texts[0]] + "Half"]  # the root of a pseudo-inverse
    if texts and texts[0][0] == WORDS and all(text in MARKS for text in texts[1:]):
        return ["sup_" + word_of(next(t for t in script if t.text != "{")), *(MARKS[t] for t in texts[1:])]
    return None


def marks_before_power(script: Sequence[Token]) -> list[str] | None:
    is_power = len(script) > 1 and (script[-1].text.isdigit() or script[-1].text in (r"\top", "T"))
    return marks_in(script[:-1]) if is_power and script[-2].text in ("*", "'", r"\prime") else None


def label_in(script: Sequence[Token]) -> str:
    """The word that a subscript such as `\\max` or `RR` spells, if it is no formula."""
    texts = [token.text for token in script]
    if len(texts) == 1 and texts[0][0] == WORDS:
        return word_of(script[0])
    if len(texts) == 1 and texts[0] in (r"\min", r"\max", r"\sup", r"\inf", r"\infty", r"\exp", r"\log"):
        return texts[0][1:]
    if len(texts) == 1 and texts[0] in MARKS:
        return "sub" + MARKS[texts[0]]
    run = "".join(texts)
    if len(texts) == 3 and texts[1] == r"\times" and (texts[0] + texts[2]).isalnum():
        return f"{texts[0]}by{texts[2]}"
    if re.fullmatch("[0-9][-/][0-9]", run):
        return run[0] + run[2]
    is_run = len(texts) > 1 and len(run) == len(texts) and run.isalpha()
    return run if is_run and not _INDEX_RUNS.fullmatch(run) else ""


def italic_word(cursor: Cursor) -> str:
    """The letters at the cursor, if they were typed together and look like a word."""
    tokens, start = cursor.tokens, cursor.position
    end = start + 1
    while (
        end < len(tokens)
        and tokens[end].is_letters
        and tokens[end][1:4] == (tokens[start].file, tokens[start].line, tokens[start].column + end - start)
    ):
        end += 1
    run = "".join(token.text for token in tokens[start:end])
    after = [cursor.peek(end - start + ahead) for ahead in range(3)]
    called = after[0] in ("(", "[") and (len(run) > 2 or run in ("tr", "Tr", "Pr", "ln", *ABBREVIATIONS))
    indexed = after[0] == "_" and len(run) > 2 and run.isupper()
    return run if called or indexed or _WORDS.fullmatch(run) else ""
