"""The commands that give a command its meaning."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from proofs_check.manuscript.source.expansion import Expander, Handler
from proofs_check.manuscript.source.familiar import PLAIN, STRUCTURE
from proofs_check.manuscript.source.marks import is_display_edge
from proofs_check.manuscript.source.meanings import (
    Macro,
    Meaning,
    Original,
    Slot,
    merged,
    spelling,
    unknown,
)
from proofs_check.manuscript.source.reading import braced, is_barrier, without_outer_braces
from proofs_check.manuscript.source.state import is_settled
from proofs_check.manuscript.tokens import Stream, Token, plain, tokenize

_NO_VALUE = (Token(r"\@novalue"),)
_UNFINISHED = "has a definition that never ends"
_UNSUPPORTED = "has a kind of argument that is not supported"
_DEFINER = re.compile(r"(?i)\\(new|renew|provide|declare)")


def define(tex: Expander, name: str, meaning: Meaning, *, everywhere: bool = False) -> None:
    is_character = len(name) == 1 and (name == "~" or not name.isascii())
    if (name[:1] == "\\" or is_character) and not _only_restyles(tex, name, meaning):
        if reason := tex.deferred.get(name):
            meaning = merged([meaning, unknown(reason)], reason)
        tex.meanings.assign(name, meaning, everywhere=everywhere or r"\global" in tex.prefixes)


def _only_restyles(tex: Expander, name: str, meaning: Meaning) -> bool:
    """Styles rebuild LaTeX's commands from its internals. That changes how they look, not what they do."""
    if name in STRUCTURE:
        return True
    is_standard = tex.exists(Original(name))
    if tex.package and is_standard and name in PLAIN:
        return any("@" in text for text in tex.reach(meaning))
    texts = [token.text for token in meaning.body] if isinstance(meaning, Macro) else tex.reach(meaning)
    internals = [text for text in texts if text[0] == "\\" and "@" in text and not tex.is_modelled(text)]
    if name in PLAIN or (is_standard and tex.is_modelled(name) and not is_display_edge(name)):
        return bool(internals)
    may_restyle = is_display_edge(name) or (tex.package and is_standard)
    return bool(may_restyle) and not all(map(tex.is_followed, internals))


def declare(tex: Expander, at: Token, name: str, macro: Meaning, *also: tuple[str, Meaning]) -> None:
    """As `\\newcommand`, `\\providecommand` or `\\renewcommand` would, whichever the name of `at` is like."""
    found = _DEFINER.match(at.text)
    manner, is_free = found[1].lower() if found else "", tex.is_free(name)
    # After its error message, `\newcommand` leaves the old meaning.
    if manner in ("new", "provide") and is_free is False:
        return
    reason = tex.suspect(name) if manner == "provide" and is_free is None else ""
    for defined, meaning in ((name, macro), *also):
        define(tex, defined, merged([tex.meanings[defined], meaning], reason) if reason else meaning)


def name_in(tex: Expander, tokens: list[Token]) -> str:
    """The text that the tokens expand to, or "" if that is not known."""
    tokens = tex.expanded(tokens, robust_too=True)
    return "".join(spelling(tokens)).strip() if is_settled(tokens) else ""


def _command_name(tex: Expander) -> str:
    return next((text for text in spelling(tex.input.required()) if text != " "), "?")


def _macro(tex: Expander, parameters: tuple[Slot, ...] | None) -> Macro:
    body = tex.input.argument()
    broken = _UNFINISHED if body is None else _UNSUPPORTED if parameters is None else ""
    robust = any(parameter.kind != "plain" for parameter in parameters or ())
    return Macro(tuple(body or ()), parameters or (), long=True, robust=robust, broken=broken)


def _items(tokens: list[Token]) -> Iterator[list[Token]]:
    listed = Stream([*tokens, Token(",")] if tokens else [])
    while (item := listed.until(",")) is not None:
        yield [token for token in item if token.text != " "]


def _counted(tex: Expander) -> tuple[Slot, ...]:
    """`[2][default]`"""
    count, default = name_in(tex, tex.input.optional() or []), tex.input.optional()
    parameters = (Slot(),) * (int(count) if re.fullmatch("[1-9]", count) else 0)
    if default is None or not parameters:
        return parameters
    return Slot("optional", "[", ("]",), tuple(default)), *parameters[1:]


def _keyed(tex: Expander) -> tuple[Slot, ...] | None:
    """`[3][1=a, 3=b]`, of the package xargs"""
    count, keys = name_in(tex, tex.input.optional() or []), _items(tex.input.optional() or [])
    defaults = {plain(key[:2]): tuple(without_outer_braces(key[2:])) for key in keys}
    places = [f"{k + 1}=" for k in range(int(count) if re.fullmatch("[1-9]", count) else 0)]
    slots = (Slot("optional", "[", ("]",), defaults[k]) if k in defaults else Slot() for k in places)
    return tuple(slots) if defaults.keys() <= set(places) else None


def _specified(tex: Expander) -> tuple[Slot, ...] | None:
    """`{s O{1} m}`"""

    def parameters() -> Iterator[Slot | None]:
        while (kind := plain(source.required())) or not is_barrier(source.peek()):
            if kind in ("m", "b"):
                yield Slot("plain" if kind == "m" else "body")
            elif kind in ("s", "t"):
                yield Slot("flag", "*" if kind == "s" else plain(source.required()))
            elif kind in ("o", "O", "d", "D", "r", "R", "g", "G"):
                edges = {"o": "[]", "g": "{}"}.get(kind.lower()) or [plain(source.required()) for _ in "12"]
                default = tuple(source.required()) if kind.isupper() else _NO_VALUE
                refers_to_another = any(token.text == "#" for token in default)
                yield (None if refers_to_another else Slot("optional", edges[0], (edges[1],), default, True))
            elif kind not in ("+", "!"):
                yield None
                return

    source = tex.input
    with source.only(source.required()):
        found = list(parameters())
    return None if None in found else tuple(filter(None, found))


def _command(signature: Callable[[Expander], tuple[Slot, ...] | None], *, robust: bool = False) -> Handler:
    def run(tex: Expander, at: Token) -> None:
        starred, name = tex.input.accept("*"), _command_name(tex)
        macro = _macro(tex, signature(tex))
        declare(tex, at, name, replace(macro, long=not starred, robust=robust or macro.robust))

    return run


def _environment(
    signature: Callable[[Expander], tuple[Slot, ...] | None], *, shares: bool = False
) -> Handler:
    """If it `shares` its arguments, the code at its end sees them too."""

    def run(tex: Expander, at: Token) -> None:
        tex.input.accept("*")
        name = name_in(tex, tex.input.required())
        opening, closing = _macro(tex, signature(tex)), _macro(tex, ())
        if shares and any(token.text == "#" for token in closing.body):
            keep = (at.saying(r"\def"), at.saying(r"\end" + name), *braced(at, closing.body))
            opening = replace(opening, body=(*keep, *opening.body))
        declare(tex, at, "\\" + name, opening, (r"\end" + name, closing))

    return run


def _environ(tex: Expander, at: Token) -> None:
    """`\\NewEnviron`, whose code finds the environment's text in `\\BODY`."""
    name = name_in(tex, tex.input.required())
    macro = _macro(tex, (*_counted(tex), Slot("body")))
    body = (*tokenize(rf"\def\BODY{{#{len(macro.parameters)}}}"), *macro.body, *(tex.input.optional() or ()))
    declare(tex, at, "\\" + name, replace(macro, body=body), (r"\end" + name, Macro()))


def _def(tex: Expander, at: Token) -> None:
    source = tex.input
    name, pattern = source.next(skip_blanks=True).text, source.delimited(("{",))
    if pattern is None:
        return
    body = source.rest_of_group(at.saying("{"))
    between: list[list[str]] = [[]]
    texts = iter(spelling(pattern))
    for text in texts:
        if text != "#":
            between[-1].append(text)
        elif next(texts, ""):
            between.append([])
        elif len(between) > 1:
            between[-1].append("{")
    prefix, *closers = map(tuple, between)
    macro = Macro(
        tuple(tex.expanded(body or ()) if at.text in (r"\edef", r"\xdef") else body or ()),
        tuple(Slot("delimited" if closer else "plain", closer=closer) for closer in closers),
        prefix,
        long=r"\long" in tex.prefixes,
        robust=r"\protected" in tex.prefixes,
        broken=_UNFINISHED if body is None else "",
    )
    define(tex, name, macro, everywhere=at.text in (r"\gdef", r"\xdef"))


def _meaning_of(tex: Expander, token: Token) -> Meaning:
    return tex.meanings[token.text] if is_settled([token]) else Macro((token,))


def _let(tex: Expander, at: Token) -> None:
    name, value = (tex.input.next(skip_blanks=True) for _ in range(2))
    if value.text == "=":
        value = tex.input.next()
        value = tex.input.next() if value.text == " " else value
    define(tex, name.text, _meaning_of(tex, value))


def _futurelet(tex: Expander, at: Token) -> None:
    name, first, second = (tex.input.next() for _ in range(3))
    define(tex, name.text, _meaning_of(tex, second))
    tex.input.put_back(second)
    tex.input.put_back(first)


def _copy(tex: Expander, at: Token) -> None:
    name = _command_name(tex)
    declare(tex, at, name, tex.meanings[_command_name(tex)])


def _prefix(tex: Expander, at: Token) -> None:
    tex.prefixes = {*tex.prefixes, at.text}


def _newif(tex: Expander, at: Token) -> None:
    name = tex.input.next(skip_blanks=True).text
    tex.meanings.assign(name, Original(r"\iffalse"))
    for value in ("true", "false"):
        setter = Macro(tuple(map(Token, (r"\let", name, rf"\if{value}"))))
        tex.meanings.assign(f"\\{name[3:]}{value}", setter)


def _made(tex: Expander, at: Token) -> None:
    """A length, a box or a sign: it exists from now on, and no more is known."""
    name = _command_name(tex)
    tex.meanings.assign(name, Original(name, "made"), everywhere=True)


def _extend(tex: Expander, at: Token) -> None:
    """`\\@extend\\macro{before}{after}`"""
    name, before, after = _command_name(tex), tex.input.required(), tex.input.required()
    old = Macro() if tex.is_free(name) else tex.resolved(tex.meanings[name])
    if isinstance(old, Macro):
        define(tex, name, replace(old, body=(*before, *old.body, *after)))
    else:
        tex.input.push([at.saying(r"\patchcmd"), *braced(at, [at.saying(name)]), *braced(at, before + after)])


def _each(*names: str, commands: str) -> list[str]:
    return ["\\" + manner + command for manner in names for command in commands.split()]


_MANNERS = ("New", "Renew", "Provide", "Declare")
EXECUTED: dict[str, Handler] = {
    **dict.fromkeys(_each("new", "renew", "provide", commands="command"), _command(_counted)),
    **dict.fromkeys(_each("new", "renew", "provide", commands="robustcmd"), _command(_counted, robust=True)),
    **dict.fromkeys(_each("new", "renew", "provide", commands="commandx"), _command(_keyed)),
    r"\DeclareRobustCommand": _command(_counted, robust=True),
    **dict.fromkeys(_each(*_MANNERS, commands="DocumentCommand"), _command(_specified, robust=True)),
    **dict.fromkeys(_each(*_MANNERS, commands="ExpandableDocumentCommand"), _command(_specified)),
    **dict.fromkeys(_each("new", "renew", "provide", commands="environment"), _environment(_counted)),
    **dict.fromkeys(_each(*_MANNERS, commands="DocumentEnvironment"), _environment(_specified, shares=True)),
    **dict.fromkeys(_each("New", "Renew", commands="Environ"), _environ),
    **dict.fromkeys((*_each(*_MANNERS, commands="CommandCopy"), r"\LetLtxMacro"), _copy),
    **dict.fromkeys(_each("", "g", "e", "x", commands="def"), _def),
    **dict.fromkeys(_each("", commands="global long protected outer"), _prefix),
    **dict.fromkeys(_each("new", commands="length dimen skip muskip toks box savebox read write"), _made),
    r"\let": _let,
    r"\futurelet": _futurelet,
    r"\newif": _newif,
    r"\@extend": _extend,
}
