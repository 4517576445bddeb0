"""Commands of which only the name is known. One may drop its arguments, define something or read a file."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import pairwise

from proofs_check.manuscript.formula.vocabulary import ACCENTS, FONTS, SYNONYMS
from proofs_check.manuscript.source import numbers
from proofs_check.manuscript.source.environments import hidden_slide, new_theorem
from proofs_check.manuscript.source.expansion import Expander, Handler
from proofs_check.manuscript.source.familiar import OVERLAYS, PLAIN, STRUCTURE
from proofs_check.manuscript.source.files import find
from proofs_check.manuscript.source.meanings import Macro, Original, merged, spelling, unknown
from proofs_check.manuscript.source.project import NotOpened
from proofs_check.manuscript.source.reading import braced, without_outer_braces
from proofs_check.manuscript.tokens import Token, plain

# What a command's name tells of it.
_MAKES_THEOREM = re.compile(r"(?i)\\@?(sp)?(new|declare|renew|provide|md)\w*(theorem|thm)(env)?")
_DEFINES = re.compile(
    r"(?i:new|def|let|declare|provide|patch|pto|set|copy(?!right)|read|store|eval|get|macro)|\\(FP|Str)"
)
_DEFINES_BY_NAME = re.compile(r"cs|(?i:name|env)")
_MAKES_SIGN_OR_LENGTH = re.compile(
    r"Math|Symbol|Text|(?i:length|width|height|depth|box|skip|dim|font|toks|char)"
)
_TESTS = re.compile(r"(?i)\\@?(if|not|when|unless)|_if")
_READS = re.compile(r"(?i)input|include|import|load|file|execute")

_KEPT_DEFINITION = re.compile(r"\\(.?def|let|renewcommand)")
_SCRATCH = re.compile(r"te?mp|next|reserved")
_ONLY_IN_FORMULAS = {r"\le", r"\leq", r"\ge", r"\geq", r"\ne", r"\neq", r"\frac", r"\sum", r"\sqrt"}

_ARGUMENTS = dict.fromkeys((*FONTS, *ACCENTS), 1) | dict.fromkeys((r"\frac", r"\binom"), 2)
#: TeX expands what follows these, and takes the first sign of that.
_PRIMITIVE = {r"\overline"}


def foreign(tex: Expander, at: Token) -> None:
    name = at.text
    if name in _ONLY_IN_FORMULAS:
        _sign_of_formula(tex)
    if not tex.group.in_formula and _MAKES_THEOREM.fullmatch(name):
        new_theorem(tex, at)
        return
    tex.emit(at)
    if tex.group.math and (count := _ARGUMENTS.get(SYNONYMS.get(name, name))) and name not in _PRIMITIVE:
        _keep_arguments_whole(tex, count)
    elif name in OVERLAYS and (reason := hidden_slide(tex)):
        tex.doubt_arguments(at, reason)
    # In a formula, a command that is not understood makes its step unread.
    elif not (tex.group.in_formula or name in PLAIN or name in STRUCTURE or len(name) == 2):
        _doubt_effects(tex, at)


def _keep_arguments_whole(tex: Expander, count: int) -> None:
    """In `\\frac1\\rate` the denominator is all that the macro holds, and not only its first sign."""
    taken: list[Token] = []
    for _ in range(count):
        first, argument = tex.input.peek(), tex.input.argument()
        if argument is None:
            break
        meaning = tex.usable(first.text)
        is_many = (
            isinstance(meaning, Macro) and not meaning.parameters and not _is_one(tex.expanded(argument))
        )
        taken += braced(first, argument) if is_many or first.text == "{" else argument
    tex.input.push(taken)


def _is_one(tokens: list[Token]) -> bool:
    """Braces around these would change nothing but the id of their step."""
    tokens = [token for token in tokens if token.text[0] != " "]
    first = SYNONYMS.get(tokens[0].text, tokens[0].text) if tokens else ""
    if first == r"\ensuremath":
        return _is_one(without_outer_braces(tokens[1:]))
    if _ARGUMENTS.get(first) == 1:
        return _is_one(tokens[1:])
    return len(spelling(tokens)) == 1 or without_outer_braces(tokens) is not tokens


def _doubt_effects(tex: Expander, at: Token) -> None:
    name, source, meaning = at.text, tex.input, tex.meanings[at.text]
    is_stranger = "@" not in name and meaning == Original(name) and not tex.exists(meaning)
    is_test = _TESTS.search(name)
    may_define = not is_test and _DEFINES.search(name)
    if is_stranger and (tex.in_body or not tex.document_class):
        tex.stranger = at
    # `\toks0={...}` keeps its text for later.
    while (following := source.peek()).text in ("*", "=") or (name == r"\toks" and following.text.isdigit()):
        tex.emit(source.next(skip_blanks=True))
    while is_test and _is_operand(tex, source.peek().text):
        source.next(skip_blanks=True)
    if may_define and _is_operand(tex, source.peek().text):
        _may_define(tex, at, source.next(skip_blanks=True).text)
    arguments = tex.following_arguments()
    for position, argument in enumerate(arguments):
        inside = [text for text in spelling(argument[1:-1]) if text != " "]
        numbers.forget(tex, "".join(inside))
        may_be_target = (may_define or is_stranger) and (not position or argument[0].text == "[")
        if may_be_target and len(inside) == 1 and _is_operand(tex, inside[0]):
            _may_define(tex, at, inside[0])
            del argument[1:-1]
        elif may_be_target and may_define and _DEFINES_BY_NAME.search(name) and "".join(inside).isalpha():
            _may_define(tex, at, "\\" + "".join(inside))
        elif is_stranger or _READS.search(name):
            _may_read(tex, at, argument)
        _doubt_definitions(tex, at, argument)
    tex.doubt_arguments(at, f"it is not known what `{name}` does with its argument", arguments)


def _is_operand(tex: Expander, name: str) -> bool:
    """Whether it may be the argument of the command before it, and not the start of what comes next."""
    is_familiar = (
        name in STRUCTURE or name in PLAIN or (tex.is_modelled(name) and name not in tex.meanings.values)
    )
    return name[0] == "\\" and name != "\\ " and not is_familiar


def _may_define(tex: Expander, at: Token, name: str) -> None:
    old, reason = tex.meanings[name], f"`{at.text}` may define it in line {at.line}"
    if tex.in_body and tex.may_print_display(old):
        tex.report(at, f"it is not known whether `{at.text}` runs `{name}`")
    if isinstance(old, Original) and _MAKES_SIGN_OR_LENGTH.search(at.text):
        tex.meanings.assign(name, old if tex.exists(old) else Original(old.name, "suspected"))
    elif name not in STRUCTURE:
        tex.meanings.assign(name, merged([old, unknown(reason)], reason))


def _may_read(tex: Expander, at: Token, argument: list[Token]) -> None:
    with suppress(NotOpened):
        if len(argument) < 50 and (path := find(tex, plain(argument[1:-1]))) and path.suffix == ".tex":
            argument[1:-1] = [at.saying(r"\input"), *braced(at, argument[1:-1])]


def _doubt_definitions(tex: Expander, at: Token, argument: list[Token]) -> None:
    """In the preamble, the command may keep a definition and run it after others of the same name."""
    texts = [token.text for token in argument if token.is_command or token.text == "store"]
    for before, name in pairwise(texts):
        if before == "store":
            _may_define(tex, at, name)
        is_kept = before == "store" or _KEPT_DEFINITION.fullmatch(before)
        if is_kept and tex.document_class and not tex.in_body and not _SCRATCH.search(name):
            tex.deferred[name] = f"`{at.text}` may define it at any time after line {at.line}"


def _sign_of_formula(tex: Expander) -> None:
    if tex.stranger and not tex.group.in_formula:
        tex.report(tex.stranger, f"`{tex.stranger.text}` is not known, and may display the formula after it")
        tex.stranger = None


def _relation(tex: Expander, at: Token) -> None:
    before = next((token for token in reversed(tex.output[-3:]) if token.text != " "), at)
    is_option = before.is_letters and len(before.text) > 2  # as in `width=3cm`
    if not (at.depth or is_option):
        _sign_of_formula(tex)
    tex.emit(at)


EXECUTED: dict[str, Handler] = dict.fromkeys("=<>", _relation)
