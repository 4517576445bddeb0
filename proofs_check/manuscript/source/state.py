"""The questions that can be asked of the table of meanings, with what LaTeX and its packages add to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from proofs_check.manuscript.source import installed
from proofs_check.manuscript.source.meanings import (
    RELAX,
    Group,
    Macro,
    Meaning,
    Meanings,
    Original,
    Unsettled,
    options_of,
    spelling,
)
from proofs_check.manuscript.tokens import FAULT, Token

#: The names under which the table holds that a file is loaded. A `LOCAL` one is the manuscript's own.
INSTALLED, LOCAL = "installed ", "local "
#: Holds the name of a loaded file of which nothing is known.
UNKNOWN_FILE = "unknown file"

#: What a text with no `\documentclass` is taken to be a part of.
_USUAL = {
    "article.cls",
    "amsmath.sty",
    "amsopn.sty",
    "amstext.sty",
    "amsbsy.sty",
    "amssymb.sty",
    "amsfonts.sty",
}
_NEVER_DEFINED = {r"\undefined", r"\@undefined", r"\@undef", r"\undef@ined"}


def agreed(answers: Iterable[bool | None]) -> bool | None:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None


def is_settled(tokens: Iterable[Token]) -> bool:
    return not any(token.doubt or token.text[0] == FAULT for token in tokens)


class State:
    def __init__(self, standard: Mapping[str, Meaning]) -> None:
        self.meanings = Meanings()
        #: The macros of standard.tex. One is used even where its package is not seen to be loaded.
        self.standard = standard
        #: Empty until `\documentclass`.
        self.document_class = ""
        self.in_body = False
        #: How many documents were begun within the document, and not yet ended.
        self.open_parts = 0
        #: The internal names that an option of the manuscript's own class or package defines.
        self.optional: set[str] = set()

    @property
    def group(self) -> Group:
        return self.meanings.groups[-1]

    @property
    def environment(self) -> Group:
        groups = self.meanings.groups
        return next((group for group in reversed(groups) if group.is_environment), groups[0])

    def resolved(self, meaning: Meaning) -> Meaning:
        return self.standard.get(meaning.name, meaning) if isinstance(meaning, Original) else meaning

    def usable(self, name: str) -> Meaning:
        """The meaning of a command that is being used, and so is not undefined if it may be anything else."""
        meaning = self.meanings[name]
        if isinstance(meaning, Unsettled):
            live = (o for o in meaning.options if isinstance(o, Macro) or o.origin or self.exists(o))
            if options := list({o.spelling if isinstance(o, Macro) else o: o for o in live}.values()):
                meaning = Unsettled(tuple(options), meaning.reason) if len(options) > 1 else options[0]
        return self.resolved(meaning)

    def bound(self, at: Token, meaning: Meaning) -> Token:
        """A token that has this meaning, whatever is defined later."""
        name = f"{at.text} {hash(meaning)}"
        self.meanings.values[name] = meaning
        return at.saying(name)

    def holds(self, fact: str) -> bool | None:
        return agreed(isinstance(option, Macro) for option in options_of(self.meanings[fact]))

    def text_of(self, name: str) -> str | None:
        """The characters that a macro holds, if that is certain."""
        meaning = self.resolved(self.meanings[name])
        return (
            "".join(spelling(meaning.body))
            if isinstance(meaning, Macro) and is_settled(meaning.body)
            else None
        )

    def is_installed(self, file: str) -> bool | None:
        is_usual = file == installed.KERNEL or (file in _USUAL and not self.document_class)
        return is_usual or self.holds(INSTALLED + file)

    def exists(self, meaning: Meaning) -> bool | None:
        if not isinstance(meaning, Original):
            return isinstance(meaning, Macro) or agreed(map(self.exists, meaning.options))
        name = meaning.name
        if name in _NEVER_DEFINED:
            return False
        if (
            meaning.origin == "made"
            or name[0] != "\\"
            or name in (RELAX.name, r"\protect")
            or ("@" in name and name in self.standard)
        ):
            return True
        unsure = (installed.PERHAPS,) if self.in_body else (installed.PERHAPS, installed.IN_BODY)
        answers = {
            self.is_installed(file) and (mark not in unsure or None)
            for file, mark in installed.owners_of(name).items()
        }
        if True in answers:
            return True
        is_internal = any(sign in name for sign in "@_./ ⧵")
        is_open = meaning.origin or is_internal or self.holds(UNKNOWN_FILE) is not False
        return None if (is_open and name not in self.optional) or None in answers else False

    def is_free(self, name: str) -> bool | None:
        """Whether LaTeX takes it to be undefined."""
        options = options_of(self.meanings[name])
        taken = agreed(option != RELAX and self.exists(option) for option in options)
        return None if taken is None else not taken

    def suspect(self, name: str) -> str:
        """The manuscript asks whether it is defined, which is not known. Returns why not."""
        meaning = self.meanings[name]
        if isinstance(meaning, Unsettled):
            return meaning.reason
        if isinstance(meaning, Original) and not meaning.origin and self.exists(meaning) is None:
            self.meanings.assign(name, Original(meaning.name, "suspected"), everywhere=True)
        if (file := self.text_of(UNKNOWN_FILE)) and "@" not in name:
            return f"`{name}` may be defined in `{file}`, which is not in the manuscript's folder"
        return f"it is not known whether `{name}` is defined"

    def reach(self, meaning: Meaning) -> Iterator[str]:
        """The tokens of a macro and of all that it calls. `\\begin{x}` calls `\\x`, and `$$` is one token."""
        waiting, seen = [meaning], set()
        while waiting:
            for option in map(self.resolved, options_of(waiting.pop())):
                if not isinstance(option, Macro):
                    yield from (part.name for part in options_of(option) if isinstance(part, Original))
                    continue
                texts = [token.text for token in option.body if token.text[0] != " "]
                for position, text in enumerate(texts):
                    following = texts[position + 1 : position + 3]
                    if text in (r"\begin", r"\end") and following[:1] == ["{"]:
                        text = "\\" + "end" * (text == r"\end") + following[-1]
                    if text[0] != "\\":
                        yield "$$" if [text, *following[:1]] == ["$", "$"] else text
                    elif text not in seen:
                        seen.add(text)
                        waiting.append(self.meanings[text])
