"""The commands that read files: inputs, packages and classes with their options, and the document's edges."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from proofs_check.manuscript.source import installed
from proofs_check.manuscript.source.conditionals import choose
from proofs_check.manuscript.source.definitions import name_in
from proofs_check.manuscript.source.expansion import Expander, Handler, Hook
from proofs_check.manuscript.source.familiar import MODELLED_PACKAGES
from proofs_check.manuscript.source.marks import INPUT
from proofs_check.manuscript.source.meanings import RELAX, UNDEFINED, Macro, Original, merged, spelling
from proofs_check.manuscript.source.project import NotOpened
from proofs_check.manuscript.source.reading import END, OpenFile, braced, is_barrier
from proofs_check.manuscript.source.state import INSTALLED, LOCAL, UNKNOWN_FILE, is_settled
from proofs_check.manuscript.source.strings import items_in
from proofs_check.manuscript.tokens import ANNOTATION, Token, tokenize

_LOADERS = {
    r"\usepackage": ".sty",
    r"\RequirePackage": ".sty",
    r"\documentclass": ".cls",
    r"\LoadClass": ".cls",
}
_HOOKS = re.compile(r"(begindocument|enddocument)(/.*)?|env/.*/(before|begin|end|after)")
#: The names of the hooks that hold the options given to a file, and those that it declares.
_GIVEN, _DECLARED = "options of ", "option of "


def _file_name(tex: Expander, written: list[Token]) -> str:
    return name_in(tex, written).replace(r"\textquotedbl", "").strip()


def find(tex: Expander, name: str, suffix: str = ".tex") -> Path | None:
    """The file that LaTeX would open. Inside `\\import`, the imported folders come first."""
    if not tex.project or not name:
        return None
    folders = re.findall(r"\{([^{}]*)\}", tex.text_of(r"\input@path") or "")
    folders = [*folders, ""] if tex.text_of(r"\import@path") else ["", *folders]
    return tex.project.find(name, suffix, folders) or tex.project.find_above(name, suffix)


def _open(tex: Expander, path: Path, package: str) -> None:
    assert tex.project
    before = len(tex.meanings.doubts), len(tex.conditionals)
    tex.input.open(OpenFile(tex.project.lexer(path), package, [], *before))


def _input(tex: Expander, at: Token) -> None:
    if is_braced := tex.input.peek().text == "{":
        written = tex.input.required()
    else:
        written, quoted = [], False
        while (token := tex.next_unexpandable(skip_blanks=not written)).text != " " or quoted:
            if (
                is_barrier(token)
                or token.text == "}"
                or (token.is_command and token.text != r"\textquotedbl")
            ):
                tex.input.put_back(token)
                break
            quoted ^= token.is_command
            written.append(token)
    name = _file_name(tex, written)
    try:
        path = _input_path(tex, at, name, is_braced=is_braced)
    except NotOpened as error:
        tex.report(at, str(error))
        if name != "glyphtounicode":
            _note_unknown(tex, at, name)
    else:
        if not tex.group.in_formula:
            tex.emit(at.saying(INPUT))
        _open(tex, path, tex.package)


def _input_path(tex: Expander, at: Token, name: str, *, is_braced: bool) -> Path:
    if not tex.project:
        raise NotOpened("a formula cannot include a file")
    if not name:
        raise NotOpened("only TeX knows the name of this file")
    path = (None if is_braced else tex.project.find(name, ".tex")) or find(tex, name)
    # TeX would look no further, but the file beside the one that names it is the only one that can be meant.
    path = path or tex.project.find(
        name, ".tex", [posixpath.relpath(Path(at.file).parent, tex.project.main.parent)]
    )
    if not path:
        raise NotOpened(f"the file `{name}` was not found")
    if any(Path(file.lexer.file).resolve() == path.resolve() for file in tex.input.files):
        raise NotOpened(f"the file `{name}` includes itself, and was read once")
    return path


def _note_unknown(tex: Expander, at: Token, file: str) -> None:
    tex.meanings.assign(UNKNOWN_FILE, Macro((at.saying(file),) if file else ()), everywhere=True)


def _is_listed(tex: Expander, at: Token) -> None:
    """`\\@ifamong{file}{files}`, as `\\includeonly` compares them."""
    name, listed = _file_name(tex, tex.input.required()), tex.expanded(tex.input.required())
    names = [posixpath.normpath(_file_name(tex, item)).removesuffix(".tex") for item in items_in(listed)]
    outcome = posixpath.normpath(name).removesuffix(".tex") in names if name and is_settled(listed) else None
    choose(tex, at, outcome, "only TeX knows which files are included")


def _if_file_exists(tex: Expander, at: Token) -> None:
    name, outcome = _file_name(tex, tex.input.required()), None
    with suppress(NotOpened):
        # Other kinds of file may belong to TeX's installation, or be written while it runs.
        is_own_kind = name and Path(name).suffix in ("", ".tex", ".cfg")
        outcome = True if find(tex, name) else False if is_own_kind else None
    choose(tex, at, outcome, f"only TeX knows whether there is a file `{name}`")


def _split_path(tex: Expander, at: Token) -> None:
    """`\\@splitpath\\command{a/b}` is `\\command{a/}{b}`."""
    command, written = tex.input.required(), tex.expanded(tex.input.required())
    cut = max((k + 1 for k, token in enumerate(written) if token.text == "/"), default=0)
    tex.input.push([*command, *braced(at, written[:cut]), *braced(at, written[cut:])])


def _end_file(tex: Expander, at: Token) -> None:
    file = tex.input.files[-1]
    if len(tex.meanings.doubts) > file.doubts_before + len(file.doubts):
        reason = f"the file may end at line {at.line}: {tex.doubt}"
        file.doubts.append(tex.meanings.may_skip(reason, beneath=file.doubts_before))
        return
    # TeX finishes the line that it is reading, unless a search for a `\fi` has gone beyond it.
    pending = tex.input.pending
    if pending and pending[0].text == END:
        pending[1:] = [token for token in pending[1:] if token.line <= at.line or token.depth]
    is_read = pending and pending[0].line > at.line and not pending[0].depth
    file.lexer.text = file.lexer.text[: file.lexer.position if is_read else file.lexer.end_of_line]


def begin_document(tex: Expander, at: Token) -> None:
    if tex.in_body:
        tex.input.files[-1].is_part = True
    elif len(tex.input.files) > 1 and tex.document_class == "subfiles.cls" and tex.input.files[-1].is_part:
        _leave_file(tex)
    else:
        tex.in_body = True
        tex.deferred.clear()
        tex.emit(at.saying(r"\begin{document}"))
        tex.use_hook(at, "begindocument")


def end_document(tex: Expander, at: Token) -> None:
    # The two ends of a part may stand in files that it reads.
    if tex.input.files[-1].is_part or (tex.open_parts and len(tex.input.files) > 1):
        tex.open_parts = max(tex.open_parts - 1, 0)
        _leave_file(tex)
    else:
        tex.input.push([at.saying(r"\@@end")])
        tex.use_hook(at, "enddocument")


def _leave_file(tex: Expander) -> None:
    tex.input.pending[:] = [token for token in tex.input.pending if is_barrier(token)]
    tex.input.files[-1].lexer.text = ""


def _stop(tex: Expander, at: Token) -> None:
    if tex.doubt:
        tex.meanings.may_skip(f"the document may end at line {at.line}: {tex.doubt}", beneath=0)
    else:
        tex.input.files.clear()


def _load(tex: Expander, at: Token) -> None:
    options, names = tex.input.optional() or [], items_in(tex.expanded(tex.input.required()))
    if at.text == r"\documentclass" and tex.in_body:
        if _given(tex, "standalone.sty").keys().isdisjoint(("subpreambles", "subpreambles=true")):
            _skip_preamble(tex)
        return
    for name in reversed(names[1:]):
        tex.input.push([at, at.saying("["), *braced(at, options), at.saying("]"), *braced(at, name)])
    if not names:
        return
    file = _file_name(tex, names[0]).replace(" ", "") + _LOADERS[at.text]
    if at.text == r"\documentclass":
        tex.document_class = tex.document_class or file
        _give(tex, "", options)
        if file == "subfiles.cls":
            tex.meanings.assign(INSTALLED + file, Macro(), everywhere=True)
            _import_main_preamble(tex, at, _file_name(tex, options))
            return
    if not (tex.holds(LOCAL + file) or tex.holds(INSTALLED + file)):
        _give(tex, file, options)
        _load_file(tex, at, file)


def _load_file(tex: Expander, at: Token, file: str) -> None:
    path = None
    with suppress(NotOpened):
        path = None if file.removesuffix(".sty") in MODELLED_PACKAGES else find(tex, file, "")
    if path:
        tex.meanings.assign(LOCAL + file, Macro(), everywhere=True)
        after = [at.saying(r"\UseHook"), *braced(at, [at.saying("end of " + file)])]
        tex.input.push([*after, *([] if "@" in tex.input.letters else [at.saying(r"\makeatother")])])
        _open(tex, path, file)
        tex.input.push([at.saying(r"\makeatletter")])
        return
    loaded = installed.loaded_by(file)
    if loaded is None:
        _note_unknown(tex, at, file)
    new = {other for other in loaded or [file] if not tex.holds(INSTALLED + other)}
    for name, meaning in list(tex.meanings.values.items()):
        if new & installed.owners_of(name).keys() and name[0] == "\\" and meaning != Original(name):
            reason = f"`{file}` is loaded later, and may define it again"
            again = (
                Original(name) if meaning in (RELAX, UNDEFINED) else merged([meaning, Original(name)], reason)
            )
            tex.meanings.assign(name, again)
    for other in sorted(new):
        tex.meanings.assign(INSTALLED + other, Macro(), everywhere=True)
        if (code := r"\@package@" + other.partition(".")[0]) in tex.standard:
            tex.input.push([at.saying(code)])


def _import_main_preamble(tex: Expander, at: Token, name: str) -> None:
    """The files that it names are looked for beside it, and not beside the subfile."""
    if not tex.project:
        return
    try:
        # Only the user may widen the folder: a subfile that could would choose what is opened.
        if not find(tex, name):
            raise NotOpened(f"the main file `{name}` was not found; give its folder, and this file as --main")
        path = _input_path(tex, at, name, is_braced=True)
    except NotOpened as error:
        tex.report(at, str(error))
        _note_unknown(tex, at, name)
        return
    folder = posixpath.relpath(path.parent, tex.project.main.parent)
    tex.input.push([at.saying(r"\@leavemain")])
    _open(tex, path, "")
    tex.input.files[-1].is_part = True
    tex.input.push([at.saying(r"\@entermain"), *braced(at, [*map(at.saying, folder)])])


def _skip_preamble(tex: Expander) -> None:
    """Of a file that can also be typeset alone. Only its annotations are kept."""
    while (skipped := tex.input.delimited((r"\begin",))) is not None:
        for token in skipped:
            if token.text[0] == ANNOTATION:
                tex.emit(token)
        if spelling(tex.input.required()) == tuple("document"):
            tex.input.files[-1].is_part = True
            tex.open_parts += 1
            return


def _give(tex: Expander, file: str, options: list[Token]) -> None:
    expanded = tex.expanded(options)
    doubt = tex.doubt or ("" if is_settled(expanded) else "only TeX knows the options")
    tex.hooks.setdefault(_GIVEN + file, []).extend(Hook(item, doubt) for item in items_in(expanded))


def _given(tex: Expander, file: str) -> dict[str, str]:
    """The options of a file, or with "" those of the document, each with its doubt."""
    found: dict[str, str] = {}
    for hook in tex.hooks.get(_GIVEN + file, ()):
        option = "".join(spelling(hook.code)).replace(" ", "") if is_settled(hook.code) else "?"
        found[option] = found.get(option, hook.doubt) and hook.doubt
    return found


def _pass_options(tex: Expander, at: Token) -> None:
    options, names = tex.input.required(), items_in(tex.expanded(tex.input.required()))
    for name in names:
        _give(tex, _file_name(tex, name) + (".cls" if at.text.endswith("Class") else ".sty"), options)


def _load_with_options(tex: Expander, at: Token) -> None:
    loader, name = at.text.removesuffix("WithOptions"), tex.input.required()
    given = tex.hooks.get(_GIVEN + tex.package, [])
    tex.hooks.setdefault(_GIVEN + _file_name(tex, name) + _LOADERS[loader], []).extend(list(given))
    tex.input.push([at.saying(loader), *braced(at, name)])


def _declare_option(tex: Expander, at: Token) -> None:
    name = "*" if tex.input.accept("*") else name_in(tex, tex.input.required())
    code = tex.input.required()
    tex.hooks[f"{_DECLARED}{tex.package} {name}"] = [Hook(code)]
    tex.optional.update(it.text for before, it in pairwise(code) if before.text == r"\def" and "@" in it.text)


def _process_options(tex: Expander, at: Token) -> None:
    prefix = f"{_DECLARED}{tex.package} "
    declared = [name.removeprefix(prefix) for name in tex.hooks if name.startswith(prefix)]
    if at.text == r"\ExecuteOptions":
        options = {name_in(tex, item): "" for item in items_in(tex.expanded(tex.input.required()))}
        options = {option: "" for option in options if option in declared}
    else:
        of_document = _given(tex, "") if tex.package.endswith(".sty") else {}
        options = {o: doubt for o, doubt in of_document.items() if o in (*declared, "?")} | _given(
            tex, tex.package
        )
        if "?" in options:
            options = dict.fromkeys(declared, options.pop("?")) | options
        if not tex.input.accept("*"):
            options = {option: options[option] for option in declared if option in options} | options
    for option, doubt in reversed(options.items()):
        for hook in tex.hooks.get(prefix + option) or tex.hooks.get(prefix + "*") or []:
            current = [at.saying(r"\def"), at.saying(r"\CurrentOption"), *braced(at, tokenize(option))]
            tex.maybe(at, [*current, *hook.code], doubt)


def _if_loaded(tex: Expander, at: Token) -> None:
    """`\\@ifloaded{file}{options}`, where no file stands for the document."""
    file, wanted = _file_name(tex, tex.input.required()), items_in(tex.expanded(tex.input.required()))
    answers = {not file, tex.holds(LOCAL + file), tex.holds(INSTALLED + file)}
    outcome = (
        True
        if True in answers
        else None
        if None in answers or tex.holds(UNKNOWN_FILE) is not False
        else False
    )
    given = _given(tex, file)
    for option in (name_in(tex, item) for item in wanted if outcome is not False):
        if option not in given and "?" not in given:
            outcome = False
        elif outcome and given.get(option, "?"):
            outcome = None
    choose(tex, at, outcome, f"it is not known whether or how `{file}` is loaded")


def _add_to_hook(tex: Expander, at: Token) -> None:
    name = name_in(tex, tex.input.required())
    tex.input.optional()
    if name == "end of":
        name += " " + tex.package
    elif not _HOOKS.fullmatch(name):
        tex.primitives.foreign(tex, at)
        return
    name = name if name.startswith(("env/", "end of")) else name.partition("/")[0]
    if name == "begindocument" and tex.in_body:
        tex.input.push(tex.input.required())
    else:
        tex.hooks.setdefault(name, []).append(Hook(tex.input.required(), tex.doubt))


EXPANDABLE: dict[str, Handler] = {
    r"\IfFileExists": _if_file_exists,
    r"\@ifloaded": _if_loaded,
    r"\jobname": lambda tex, at: tex.input.push(
        [at.saying(tex.project.main.stem if tex.project else "texput")]
    ),
}
EXECUTED: dict[str, Handler] = {
    **dict.fromkeys(_LOADERS, _load),
    **dict.fromkeys((r"\RequirePackageWithOptions", r"\LoadClassWithOptions"), _load_with_options),
    **dict.fromkeys((r"\PassOptionsToPackage", r"\PassOptionsToClass"), _pass_options),
    **dict.fromkeys((r"\ProcessOptions", r"\ExecuteOptions"), _process_options),
    r"\DeclareOption": _declare_option,
    r"\input": _input,
    r"\@@input": _input,
    r"\@ifamong": _is_listed,
    r"\@splitpath": _split_path,
    r"\endinput": _end_file,
    r"\@@end": _stop,
    r"\AddToHook": _add_to_hook,
    r"\UseHook": lambda tex, at: tex.use_hook(at, name_in(tex, tex.input.required())),
}
