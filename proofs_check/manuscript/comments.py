"""Which comments are annotations, which only look like one, and which are plain comments."""

from __future__ import annotations

import re
from difflib import get_close_matches

TYPES = ("real", "integer", "vector", "matrix", "function", "sequence", "random")
KEYWORDS = (*TYPES, "assume", "let", "using", "trust", "strike")

_MARKED = re.compile(r"(?i)%\s*check\s*[:：](.*)")
_NEARLY = re.compile(r"(?i)%([^\w%]*)(?:proofs?[-_ ]?)?([a-z]{4,7})([^\w%\\]+)([a-z]+)(?![a-z'])([^%]*)")
_NO_PROSE = re.compile(r"\\(?:text|math|operatorname)[a-z]*\{[^{}]*\}|\\[a-zA-Z]+|_\{[^{}]*\}")
_RELATION = re.compile(r"[=<>≤≥≠∈]|\\(?:[lgn]eq?|in|succ|prec)")
_BELOW_A_LIST = re.compile(r"\n[ \t]*%([^%\n]*\w[^%\n]*)")
_LABEL = re.compile(r"\s*(?:\w+[:_-]\S+|\\\w*ref\{.*)\s*")


def _is_formula(text: str) -> bool:
    return bool(text.strip()) and not re.search(r"[A-Za-z]{3}|\?", _NO_PROSE.sub("", text))


def runs_on(text: str, end: int) -> str:
    """Why the annotation that ends there seems to go on in a plain comment below it, or ""."""
    below = (
        _BELOW_A_LIST.match(text, end) if text[max(end - 9, 0) : end].rstrip()[-1:] in (",", ";") else None
    )
    is_continued = below and _is_formula(below[1])
    return "it seems to go on in the next line; start each line with `%check:`" if is_continued else ""


def close_keyword(word: str, keywords: tuple[str, ...] = KEYWORDS) -> str:
    return next(iter(get_close_matches(word.lower(), keywords, n=1, cutoff=0.75)), "")


def annotation_in(comment: str, keywords: tuple[str, ...] = KEYWORDS) -> tuple[str, str] | None:
    r"""What a comment says to the checker, and why that is in doubt if it is.

    >>> annotation_in("%check assume x > 0")
    ('assume x > 0', '')
    >>> annotation_in("% check real data later"), annotation_in("%%check: real x")
    (None, None)
    """
    if marked := _MARKED.match(comment):
        return marked[1].strip(), ""
    nearly = _NEARLY.match(comment)
    if not nearly or not close_keyword(nearly[2], ("check",)):
        return None
    lead, mark, separator, word, rest = nearly.groups()
    keyword = close_keyword(word, keywords)
    is_formula = _is_formula(rest)
    is_relation = is_formula and bool(_RELATION.search(rest))
    is_exact = mark.lower() == "check" and word.lower() == keyword
    if is_exact and (
        is_relation if keyword in ("assume", "let") else keyword in TYPES and is_formula and not lead
    ):
        return (word + rest).strip(), ""
    looks_meant = is_formula or _LABEL.fullmatch(rest) or ":" in separator or keyword == "assume"
    if keyword and (looks_meant or (is_exact and not lead and rest.strip())):
        return (
            word + rest
        ).strip(), "this comment is nearly an annotation; start it with `%check:`, or reword it"
    return None
