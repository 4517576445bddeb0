"""One stream of tokens for a whole project: files included, macros expanded, conditionals decided."""

from __future__ import annotations

import operator
import re
from dataclasses import replace
from pathlib import Path

from proofs_check.errors import InputError
from proofs_check.manuscript.source.macros import DEFINERS, Macro
from proofs_check.manuscript.source.project import Project, Unavailable
from proofs_check.manuscript.tokens import ANNOTATION, FAULT, Stream, Token, plain, tokenize

MAX_MACRO_DEPTH = 60
MAX_EXPANDED_TOKENS = 1_000_000

DISPLAYS = {"equation", "align", "gather", "multline", "eqnarray", "flalign", "alignat", "displaymath"}
DISPLAYS |= {"dmath", "IEEEeqnarray", "xalignat", "empheq", "numcases", "subnumcases"}
HEADINGS = {r"\part", r"\chapter", r"\section"}
#: Stands for a file that could not be included; the reason follows.
LOST_FILE = FAULT + FAULT

# No comment or annotation yields this token: an empty annotation is dropped on reading.
_END_OF_FILE = ANNOTATION
_INPUTS = {r"\input", r"\include", r"\subfile", r"\import", r"\subimport"}
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
# Styles redefine how these look, never what they mean.
_STRUCTURE = {r"\begin", r"\end", r"\label", r"\tag", r"\item", r"\[", r"\]", "\\\\", r"\par", r"\ref"}
_STRUCTURE |= {r"\eqref", r"\left", r"\right", r"\title", *HEADINGS, *_INPUTS, *_PACKAGES, *DEFINERS}
_STRUCTURE |= {
    rf"\{edge}{{{name}{star}}}"
    for edge in ("begin", "end")
    for name in (*DISPLAYS, "document")
    for star in ("", "*")
}
_CONDITIONALS = {r"\if", r"\ifx", r"\ifnum", r"\ifdim", r"\ifcase", r"\ifodd", r"\ifcat", r"\ifdefined"}
_CONDITIONALS |= {r"\iftrue", r"\iffalse", r"\ifmmode", r"\ifvmode", r"\ifhmode", r"\ifcsname", r"\ifpdf"}
_COMPARISONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}
_BARS = r"\DeclarePairedDelimiter\abs\lvert\rvert\DeclarePairedDelimiter\norm\lVert\rVert"
_PACKAGE_MACROS = {
    "physics": _BARS + r"\def\Tr{\operatorname{tr}}\def\dd{\mathrm{d}}",
    "commath": _BARS
    + r"\DeclarePairedDelimiter\del()\DeclarePairedDelimiter\sbr[]\DeclarePairedDelimiter\cbr\{\}",
}


class Expander:
    FILE_COMMANDS = frozenset({*_INPUTS, *_PACKAGES})

    def __init__(self, project: Project) -> None:
        self.project = project
        self.macros: dict[str, Macro] = {}
        #: The macros in force at each annotation.
        self.macros_at: dict[Token, dict[str, Macro]] = {}
        self.macros_at_end: dict[str, Macro] = {}
        #: The printed title of each environment that `\newtheorem` made.
        self.theorems: dict[str, str] = {}
        self._stream = Stream()
        self._output: list[Token] = []
        self._files: list[Path] = []
        self._packages: set[Path] = set()
        self._switches: dict[str, bool] = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": True}
        #: For each open conditional, whether its outcome is known.
        self._decided: list[bool] = []
        #: For each open group or environment, its name and the meanings to restore at its end.
        self._groups: list[tuple[str, dict[str, Macro | None]]] = []
        self._produced = 0

    def document(self) -> list[Token]:
        self._open(self.project.main)
        tokens = self._run()
        self._files.clear()
        self.macros_at_end = self.macros
        return tokens

    def fragment(self, tokens: list[Token], macros: dict[str, Macro]) -> list[Token]:
        """Text from outside the document, read with these macros."""
        self.macros, self._stream, self._groups = dict(macros), Stream(tokens), []
        return self._run()

    def _run(self) -> list[Token]:
        self._output = output = []
        rest = self._stream.rest
        while rest:
            token = rest.pop()
            text = token.text
            if text[0] == "\\":
                self._command(token)
            elif text == _END_OF_FILE:
                del self._files[-1:]
            else:
                if text == "{":
                    self._groups.append(("{", {}))
                elif text == "}" and self._groups and self._groups[-1][0] == "{":
                    self._close_group()
                elif text[0] == ANNOTATION:
                    self.macros_at[token] = dict(self.macros)
                if text[0] == ANNOTATION or not self._in_package:
                    output.append(token)
        return output

    @property
    def _in_package(self) -> bool:
        return bool(self._files) and self._files[-1] in self._packages

    def _command(self, token: Token) -> None:
        name, stream = token.text, self._stream
        if name in DEFINERS:
            for defined, macro in DEFINERS[name](stream):
                if name != r"\providecommand" or defined not in self.macros:
                    self._define(defined, macro, everywhere=name in (r"\gdef", r"\xdef"))
        elif name == r"\let":
            self._let()
        elif name in _INPUTS:
            self._input(token)
        elif name in _PACKAGES:
            self._package(token)
        elif name in (r"\newtheorem", r"\declaretheorem", r"\spnewtheorem"):
            stream.accept("*")
            stream.optional()
            environment = plain(stream.argument())
            stream.optional()
            has_title = name != r"\declaretheorem" and stream.peek() == "{"
            self.theorems[environment] = plain(stream.argument()) if has_title else ""
        elif name in (r"\ifthenelse", r"\ifstrempty", r"\ifblank") and not self._in_package:
            self._choose(token)
        elif name == r"\endinput":
            while stream and stream.rest[-1].text != _END_OF_FILE:
                stream.pop()
        elif self._conditional(token) or self._in_package:
            pass
        elif name in (r"\begin", r"\end"):
            self._environment(token)
        elif name in self.macros and not name.endswith("}"):
            self._expand(token, self.macros[name])
        else:
            self._output.append(token)

    def _define(self, name: str, macro: Macro, *, everywhere: bool = False) -> None:
        internal = any("@" in token.text and token.is_command for token in macro.body)
        if name in _STRUCTURE or name[:1] != "\\" or (internal and self._in_package):
            return
        old = self.macros.get(name)
        if not all(self._decided) and old and old.meaning != macro.meaning:
            macro = Macro(broken="is defined in two ways, under a condition that only TeX can decide")
        if self._groups and not everywhere and not self._in_package:
            self._groups[-1][1].setdefault(name, old)
        self.macros[name] = macro

    def _let(self) -> None:
        name = plain(self._stream.argument())
        self._stream.accept("=")
        value = self._stream.argument()
        if plain(value) in (r"\relax", r"\undefined", r"\@undefined"):
            self.macros.pop(name, None)
        else:
            self._define(name, self.macros.get(plain(value)) or Macro(tuple(value), primitive=True))

    def _close_group(self) -> None:
        for name, macro in self._groups.pop()[1].items():
            if macro:
                self.macros[name] = macro
            else:
                self.macros.pop(name, None)

    def _environment(self, token: Token) -> None:
        name = plain(self._stream.argument())
        edge = token.saying(f"{token.text}{{{name}}}")
        macro = self.macros.get(edge.text)
        if name == "document":
            # A file included with \subfile has a document environment of its own.
            if len(self._files) > 1 and any(seen.text == r"\begin{document}" for seen in self._output):
                return
            if token.text == r"\end":
                self._stream.rest.clear()
        elif token.text == r"\begin":
            self._groups.append((name, {}))
        elif any(opened == name for opened, _ in self._groups[-20:]):
            while self._groups[-1][0] != name:
                self._close_group()
            self._close_group()
        # The edges of the author's own environment stay outside the displays that it may open.
        if macro and token.text == r"\end":
            self._stream.push([edge])
            self._expand(edge, macro)
        else:
            self._output.append(edge)
            if macro:
                self._expand(edge, macro)

    def _expand(self, call: Token, macro: Macro) -> None:
        if call.depth >= MAX_MACRO_DEPTH and not macro.broken:
            macro = replace(macro, broken=f"is recursive: macros may nest {MAX_MACRO_DEPTH} deep")
            self.macros[call.text] = macro
        arguments = None if macro.broken else macro.arguments(self._stream)
        if arguments is None:
            self._output.append(call.fault(f"the macro `{call.text}` {macro.broken or 'lacks an argument'}"))
            return
        expansion = macro.expansion(call, arguments)
        self._produced += len(expansion) + 1
        if self._produced > MAX_EXPANDED_TOKENS + self.project.bytes_read:
            raise InputError(
                f"{call.file}:{call.line}: macros have added more than {MAX_EXPANDED_TOKENS:,} tokens, "
                f"which is the limit; is `{call.text}` recursive?"
            )
        if macro.primitive and plain(expansion) not in (r"\begin", r"\end", *DEFINERS, *_INPUTS):
            self._output += expansion
        else:
            self._stream.push(expansion)

    def _open(self, path: Path) -> None:
        tokens = [token for token in self.project.tokens(path) if token.text != _END_OF_FILE]
        self._files.append(path.resolve())
        self._stream.push([*tokens, Token(_END_OF_FILE)])

    def _input(self, token: Token) -> None:
        stream = self._stream
        stream.skip_spaces()
        written = stream.argument() if stream.peek() == "{" else stream.until(" ", limit=40) or []
        if token.text.endswith("import"):
            written += [token.saying("/"), *stream.argument()]
        name = "".join(plain(self.macros[t.text].body) if t.text in self.macros else t.text for t in written)
        name = name.replace(r"\textquotedbl", "").strip()
        try:
            path = self.project.find(name, ".tex", token.file)
            if path.resolve() in self._files:
                raise Unavailable(f"the file `{name}` includes itself, and was read once")
            if self._in_package:
                self._packages.add(path.resolve())
            self._open(path)
        except Unavailable as error:
            if not self._in_package:
                self._output.append(token.saying(f"{LOST_FILE}{error}"))

    def _package(self, token: Token) -> None:
        self._stream.optional()
        for name in reversed(plain(self._stream.argument()).replace(" ", "").split(",")):
            try:
                path = self.project.find(name + _PACKAGES[token.text], "")
            except Unavailable:
                self._stream.push(tokenize(_PACKAGE_MACROS.get(name, "")))
                continue
            if path.resolve() not in self._packages:
                self._packages.add(path.resolve())
                self._open(path)

    def _conditional(self, token: Token) -> bool:
        """Whether `token` belongs to a conditional. Both branches of an undecided one are read."""
        name = token.text
        setting = re.fullmatch(r"\\(.+)(true|false)", name)
        if name == r"\newif":
            self._switches[plain(self._stream.argument())] = False
        elif setting and rf"\if{setting[1]}" in self._switches:
            self._switches[rf"\if{setting[1]}"] = setting[2] == "true"
        elif name in _CONDITIONALS or name in self._switches:
            outcome = self._outcome(name)
            if outcome is None:
                self._output.append(token)
            if outcome is not False or self._skip_branch() == r"\else":
                self._decided.append(outcome is not None)
        elif name == r"\else" and self._decided and self._decided[-1]:
            self._skip_branch()
            self._decided.pop()
        elif name == r"\fi" and self._decided:
            self._decided.pop()
        else:
            return False
        return True

    def _choose(self, token: Token) -> None:
        """A choice between two arguments, as macros make it on an empty optional one."""
        test, yes, no = (self._stream.argument() for _ in range(3))
        inner = Stream(test)
        if token.text != r"\ifthenelse" or inner.accept(r"\isempty"):
            outcome = not plain(test if token.text != r"\ifthenelse" else inner.argument())
        elif inner.accept(r"\equal"):
            sides = (inner.argument(), inner.argument())
            left, right = (plain(m.body if (m := self.macros.get(plain(side))) else side) for side in sides)
            outcome = left == right
        else:
            self._decided.append(False)
            self._stream.push([token.saying(r"\ifundecided"), *yes, *no, token.saying(r"\fi")])
            return
        self._stream.push(yes if outcome else no)

    def _outcome(self, name: str) -> bool | None:
        if name == r"\ifx":
            return self._same(*(plain(self._stream.argument()) for _ in range(2)))
        if name == r"\if":
            return self._same_character()
        if name == r"\ifdefined":
            return plain(self._stream.argument()) in self.macros
        if name != r"\ifnum":
            return self._switches.get(name)
        left = self._integer()
        comparison = _COMPARISONS.get(self._stream.peek())
        if left is None or not comparison:
            return None
        self._stream.argument()
        right = self._integer()
        return None if right is None else bool(comparison(left, right))

    def _same(self, *names: str) -> bool | None:
        left, right = (self.macros.get(name, Macro() if name == r"\empty" else None) for name in names)
        if left and right:
            return left.meaning == right.meaning
        # Whether a command of some package is defined is not known.
        if names[0] != names[1] and not (left or right) and all(name[1:].isalpha() for name in names):
            return None
        return names[0] == names[1]

    def _same_character(self) -> bool | None:
        """`\\if0` comments out what follows, and `\\if1\\blind` tests a macro that holds one digit."""
        self._stream.skip_spaces()
        pair = [token.text for token in self._stream.rest[:-3:-1]]
        meant = [plain(self.macros[text].body) if text in self.macros else text for text in pair]
        if len(pair) < 2 or not any(text.isdigit() and len(text) == 1 for text in meant):
            return None
        if meant[0] == meant[1]:
            del self._stream.rest[-2:]
        return meant[0] == meant[1]

    def _integer(self) -> int | None:
        self._stream.skip_spaces()
        rest, digits = self._stream.rest, ""
        if rest and rest[-1].text in self.macros:
            digits = plain(self.macros[rest.pop().text].body)
        while rest and rest[-1].text.isdigit():
            digits += rest.pop().text
        return int(digits) if re.fullmatch("[0-9]{1,10}", digits) else None

    def _skip_branch(self) -> str:
        depth = 0
        while self._stream and self._stream.rest[-1].text != _END_OF_FILE:
            text = self._stream.pop().text
            if text in (r"\else", r"\fi") and not depth:
                return text
            depth += (text in _CONDITIONALS or text in self._switches) - (text == r"\fi")
        return ""
