"""Groups, formulas and environments: where a meaning ends, which mode TeX is in, and what a theorem is."""

from __future__ import annotations

import re

from proofs_check.manuscript.source import numbers
from proofs_check.manuscript.source.definitions import declare, name_in
from proofs_check.manuscript.source.expansion import Expander, Handler
from proofs_check.manuscript.source.familiar import LAYOUTS, PICTURES, PLAIN, STRUCTURE, TEXT_BOXES, THEOREM
from proofs_check.manuscript.source.files import begin_document, end_document
from proofs_check.manuscript.source.marks import CLOSE, DISPLAYS, ENTER, LEAVE, OPEN
from proofs_check.manuscript.source.meanings import Macro, Meaning, Original, options_of
from proofs_check.manuscript.source.reading import braced
from proofs_check.manuscript.source.state import UNKNOWN_FILE
from proofs_check.manuscript.tokens import PARAGRAPH, Token, plain

#: What shows that the code of an environment prints a heading.
_HEADING = re.compile(
    r"[A-Z][a-z]{2,}|\\(textbf|bf|bfseries|textsc|scshape|setcounter|paragraph|@\w*(thm|theorem))"
)
_DISPLAY, _BOXED = "display", "next group is a box"


def _close(tex: Expander, *openers: str, through_all: bool = False) -> None:
    """Closes the nearest such group, with the formulas that were left open in it."""
    for depth in range(len(tex.meanings.groups) - 1, max(0, len(tex.meanings.groups) - 50), -1):
        group = tex.meanings.groups[depth]
        if group.opener in openers or (r"\begingroup" in openers and group.is_environment):
            tex.close_groups(depth)
            return
        if not (through_all or group.opener in ("$", _DISPLAY, r"\left")):
            return


def _left_brace(tex: Expander, at: Token, *, math: bool | None = None) -> None:
    group = tex.open_group("{", math=math)
    if tex.hooks.pop(_BOXED, None) is not None:
        group.doubts.append(tex.meanings.may_skip("it is put in a box, which may never be printed"))
    tex.emit(at)


def _right_brace(tex: Expander, at: Token) -> None:
    tex.emit(at)
    _close(tex, "{")


def _changes_mode(tex: Expander, at: Token) -> None:
    tex.emit(at)
    if tex.input.peek().text == "{":
        _left_brace(tex, tex.input.next(skip_blanks=True), math=at.text == r"\ensuremath")


def _dollar(tex: Expander, at: Token) -> None:
    if tex.group.opener == r"\left" and tex.meanings.groups[-2].opener == "$":
        _close(tex, r"\left")
    if tex.group.opener == "$" and tex.output and tex.output[-1].text == "$":
        tex.emit(at.saying(" "))  # a formula that prints nothing is no `$$`
    tex.emit(at)
    if tex.group.opener == "$":
        tex.close_groups(len(tex.meanings.groups) - 1)
        return
    if (following := tex.input.pop()).text != "$":
        tex.input.push([following])
        if not tex.group.math:
            tex.open_group("$", math=True)
        return
    tex.emit(following)
    if tex.group.math:
        _close(tex, _DISPLAY, through_all=True)
    else:
        tex.open_group(_DISPLAY, math=True)


def _open_formula(tex: Expander, at: Token) -> None:
    if tex.group.opener == "$":
        _close(tex, "$")
    tex.emit(at if at.text in (r"\(", r"\[") else at.saying(rf"\begin{{{at.text[1:]}}}"))
    tex.open_group("$" if at.text == r"\(" else _DISPLAY, math=True)
    tex.stranger = None


def _close_formula(tex: Expander, at: Token) -> None:
    tex.emit(at if at.text in (r"\)", r"\]") else at.saying(rf"\end{{{at.text[4:]}}}"))
    if tex.group.in_formula:
        _close(tex, "$" if at.text == r"\)" else _DISPLAY, through_all=True)


def _next_cell(tex: Expander, at: Token) -> None:
    """Each cell of an alignment is a group."""
    group = tex.group
    if group.opener == _DISPLAY or (group.is_environment and (group.math or "tab" in group.opener)):
        tex.meanings.restore(group)
    tex.emit(at)


def _fence(tex: Expander, at: Token) -> None:
    tex.emit(at)
    if at.text == r"\left" and tex.group.math:
        tex.open_group(at.text)
    elif tex.group.opener == r"\left":
        _close(tex, r"\left")


def _paragraph(tex: Expander, at: Token) -> None:
    while tex.group.math:
        tex.close_groups(len(tex.meanings.groups) - 1)
    tex.stranger = None
    tex.emit(at)


def _mark(tex: Expander, at: Token, opening: str, closing: str) -> None:
    if not tex.group.in_formula:
        tex.emit(at.saying(opening))
        tex.group.closing.append(closing)


def _begin(tex: Expander, at: Token) -> None:
    name = name_in(tex, tex.input.required())
    if name == "document":
        begin_document(tex, at)
        return
    at = at._replace(depth=at.depth + 1)
    tex.input.push([at.saying(r"\@enter"), *braced(at, [at.saying(name or "?")])])
    tex.use_hook(at, f"env/{name}/before")


def _enter(tex: Expander, at: Token) -> None:
    name = plain(tex.input.required())
    tex.open_group(name, is_environment=True)
    base, meaning = name.removesuffix("*"), tex.usable("\\" + name)
    foreign = [option for option in options_of(meaning) if _is_foreign(tex, option)]
    if THEOREM.fullmatch(base):
        _mark(tex, at, ENTER + _title(meaning, base), LEAVE)
        if foreign and base == "solution" and (tex.is_installed("exam.cls") or tex.holds(UNKNOWN_FILE)):
            tex.doubt_environment("the class may hide solutions")
    elif isinstance(meaning, Original) and foreign:
        _enter_foreign(tex, at, meaning.name[1:])
    elif not tex.may_print_display(meaning):
        code = set(tex.reach(meaning)) - STRUCTURE
        has_heading = any(map(_HEADING.fullmatch, code))
        _mark(tex, at, *((ENTER + _title(meaning, base), LEAVE) if has_heading else (OPEN, CLOSE)))
        if foreign and base not in LAYOUTS:
            tex.doubt_environment(f"the environment `{name}` is defined in two ways")
        if any(text[0] == "\\" and text not in PLAIN and not tex.is_followed(text) for text in code):
            tex.stranger = at.saying(rf"\begin{{{name}}}")
    if not _is_foreign(tex, meaning) and not _title(meaning, ""):
        tex.input.push([at.saying("\\" + name)])
    tex.use_hook(at, f"env/{name}/begin")


def _is_foreign(tex: Expander, meaning: Meaning) -> bool:
    return isinstance(meaning, Original) and not tex.is_modelled(meaning.name)


def _title(meaning: Meaning, otherwise: str) -> str:
    """Of an environment that was declared as a theorem."""
    body = meaning.body if isinstance(meaning, Macro) else ()
    return (plain(body[2:-1]) or otherwise) if plain(body[:1]) == r"\@theorem" else otherwise


def _enter_foreign(tex: Expander, at: Token, name: str) -> None:
    base = name.removesuffix("*")
    if base in PICTURES or base == "math":
        tex.group.in_formula, tex.group.math = True, base == "math"
    elif base in ("frame", "onlyenv", "uncoverenv") and (reason := hidden_slide(tex)):
        tex.doubt_environment(reason)
    elif base == "tcolorbox":
        _box_options(tex, at, [])
    elif base not in LAYOUTS and not tex.group.in_formula:
        tex.doubt_environment(f"it is not known whether the environment `{name}` prints its text")
        _mark(tex, at, OPEN, CLOSE)
        tex.stranger = at.saying(rf"\begin{{{name}}}")
    tex.emit(at.saying(rf"\begin{{{name}}}"))


def _box_options(tex: Expander, at: Token, declared: list[Token]) -> None:
    """Those of tcolorbox can hide the text, or make a formula of it."""
    given = [token for argument in tex.following_arguments(1) for token in argument]
    tex.input.push(given)
    options = f",{plain(declared)},{plain(given)}"
    defaults = " ".join(tex.reach(tex.meanings[r"\@boxdefaults"]))
    if re.search(r"\b(void|ignored|invisible)\b", f"{defaults} {options}"):
        tex.doubt_environment("the options of its box may hide it")
    if re.search(r"[,\[]\s*(ams|math)\b", options):
        tex.report(at, "a display that the options of a box make is not read")


def hidden_slide(tex: Expander) -> str:
    """Why what follows beamer's `<0>` or `<handout>` may not be shown, or "" after `<2->`."""
    slides = tex.input.optional("<", ">") if tex.is_installed("beamer.cls") else None
    return "it may be on no slide" if re.search(r"\b0|[a-z]", plain(slides or ())) else ""


def _end(tex: Expander, at: Token) -> None:
    name = name_in(tex, tex.input.required()) or "?"
    if name == "document":
        end_document(tex, at)
        return
    at = at._replace(depth=at.depth + 1)
    tex.use_hook(at, f"env/{name}/after")
    tex.input.push([at.saying(r"\@leave"), *braced(at, [at.saying(name)])])
    if not _is_foreign(tex, tex.usable(r"\end" + name)):
        tex.input.push([at.saying(r"\end" + name)])
    elif isinstance(opening := tex.usable("\\" + name), Original):
        tex.input.push([tex.printed(at.saying(rf"\end{{{opening.name[1:]}}}"))])
    tex.use_hook(at, f"env/{name}/end")


def _theorem(tex: Expander, at: Token) -> None:
    _mark(tex, at, ENTER + plain(tex.input.required()), LEAVE)


def _end_theorem(tex: Expander, at: Token) -> None:
    if tex.group.closing[-1:] == [LEAVE]:
        tex.emit(at.saying(tex.group.closing.pop()))


def new_theorem(tex: Expander, at: Token) -> None:
    """`\\newtheorem*[options]{names}[counter]{Title}`, with whichever of these parts the command has."""
    source = tex.input
    source.accept("*")
    source.optional()
    names = name_in(tex, source.required()).replace(" ", "").split(",")
    numbers.forget(tex, plain(source.optional() or ()))
    title = source.required() if at.text != r"\declaretheorem" and source.peek().text == "{" else []
    tex.following_arguments({r"\newtheorem": 0, r"\declaretheorem": 0}.get(at.text, 3))
    source.optional()
    for name in (
        name + star for name in names if name for star in ("", "*")[: 1 + (at.text != r"\newtheorem")]
    ):
        opening = Macro((at.saying(r"\@theorem"), *braced(at, title or [at.saying(name)])))
        declare(tex, at, "\\" + name, opening, (r"\end" + name, Macro((at.saying(r"\@endtheorem"),))))


def _transparent(tex: Expander, at: Token) -> None:
    tex.group.transparent = tex.group.is_environment


def _box(tex: Expander, at: Token) -> None:
    tex.hooks[_BOXED] = []


def _after_group(tex: Expander, at: Token) -> None:
    tex.group.after.extend(tex.input.required())


def _group(tex: Expander, at: Token) -> None:
    if at.text == r"\begingroup":
        tex.open_group(at.text)
    else:
        _close(tex, r"\begingroup")


_STARRED = [name + star for name in DISPLAYS for star in ("", "*")]
EXECUTED: dict[str, Handler] = {
    **dict.fromkeys((r"\(", r"\[", *("\\" + name for name in _STARRED)), _open_formula),
    **dict.fromkeys((r"\)", r"\]", *(r"\end" + name for name in _STARRED)), _close_formula),
    **dict.fromkeys((r"\ensuremath", *TEXT_BOXES), _changes_mode),
    **dict.fromkeys((r"\left", r"\right"), _fence),
    **dict.fromkeys(("&", "\\\\"), _next_cell),
    **dict.fromkeys((r"\begingroup", r"\endgroup"), _group),
    **dict.fromkeys((r"\newtheorem", r"\declaretheorem"), new_theorem),
    "{": _left_brace,
    "}": _right_brace,
    "$": _dollar,
    PARAGRAPH: _paragraph,
    r"\begin": _begin,
    r"\@enter": _enter,
    r"\end": _end,
    r"\@leave": lambda tex, at: _close(tex, plain(tex.input.required()), through_all=True),
    r"\@theorem": _theorem,
    r"\@endtheorem": _end_theorem,
    r"\@transparent": _transparent,
    r"\@boxoptions": lambda tex, at: _box_options(tex, at, tex.input.required()),
    r"\setbox": _box,
    r"\aftergroup": _after_group,
}
