"""The loop that reads a manuscript as TeX would: it expands macros, runs commands, and keeps what is printed.

Where only TeX could tell which way the source goes, every way is tried under a doubt. What is printed there
carries the doubt, and what is defined there keeps all its possible meanings.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from proofs_check.errors import InputError
from proofs_check.manuscript.source import macros
from proofs_check.manuscript.source.marks import LOST, is_display_edge
from proofs_check.manuscript.source.meanings import Group, Macro, Meaning, Original, Uncertainty, Unsettled
from proofs_check.manuscript.source.project import SourceTree
from proofs_check.manuscript.source.reading import BARRIER, END, Input, OpenFile, is_barrier
from proofs_check.manuscript.source.state import State
from proofs_check.manuscript.tokens import ANNOTATION, SKIPPED, Lexer, Token, balanced

MAX_MACRO_DEPTH = 200
MAX_DOUBTS = 20
MAX_EXPANDED_TOKENS = 1_000_000

_FIRST_WAY, _NEXT_WAY, _NO_MORE_WAYS = (BARRIER + name for name in ("first", "next", "last"))
_PRINT = "\\print "
#: Besides the edges of a display, what shows that a macro may print one.
_PRINTERS = {"$$", r"\[", r"\input", r"\include", r"\@import"}

Handler = Callable[["Expander", Token], None]


@dataclass(frozen=True)
class Primitives:
    """The commands that are carried out in Python, by their names."""

    expandable: Mapping[str, Handler]
    executed: Mapping[str, Handler]
    #: For a command that is in neither table, nor a macro.
    foreign: Handler
    #: For a foreign command that is a conditional. It says whether it was one.
    foreign_conditional: Callable[[Expander, Token], bool]


@dataclass(eq=False)
class Conditional:
    is_testing: bool = False
    has_cases: bool = False
    #: Set if it is unknown where its branches end.
    doubt: Uncertainty | None = None


@dataclass
class _Fork:
    doubt: Uncertainty
    groups: int
    conditionals: int
    #: One of its ways left a conditional open, or wanted an argument from the text that follows.
    leaves_open: bool = False
    wants_arguments: bool = False


@dataclass
class Hook:
    """Code that is kept for later, with the doubt under which it was given."""

    code: list[Token] = field(default_factory=list)
    doubt: str = ""


class Expander(State):
    def __init__(
        self, primitives: Primitives, standard: Mapping[str, Meaning], project: SourceTree | None
    ) -> None:
        super().__init__(standard)
        self.primitives, self.project = primitives, project
        self.input = Input()
        self.output: list[Token] = []
        self.conditionals: list[Conditional] = []
        self.hooks: dict[str, list[Hook]] = {}
        #: The prefixes, such as `\global`, of the next assignment.
        self.prefixes: set[str] = set()
        #: What the preamble gave to unknown commands to define, perhaps later, each with that reason.
        self.deferred: dict[str, str] = {}
        #: The latest unknown command of this paragraph, which may have begun a formula.
        self.stranger: Token | None = None
        self._running = Token(" ")
        self._forks: list[_Fork] = []
        self._runaways: set[Macro] = set()
        #: The moment of the latest command that stood in a file, and not in a macro.
        self._latest_command = 0
        self._lost: set[tuple[str, int, str]] = set()

    def run(self, lexer: Lexer, first: Sequence[Token] = ()) -> list[Token]:
        source, executed = self.input, self.primitives.executed
        source.open(OpenFile(lexer))
        source.push(first)
        while source.files:
            if not (source.pending or source.changed or self.meanings.doubts or source.files[-1].package):
                self.output += source.files[-1].lexer.ordinary()
            token = source.pop()
            text = token.text
            if text[0] == "\\" or text in self.meanings.values:
                self._command(token)
            elif text in executed:
                executed[text](self, token)
            elif text.startswith(BARRIER):
                self._barrier(token)
            else:
                self.emit(token.saying(" ") if text == SKIPPED else token)
        return balanced(self.output)

    @property
    def package(self) -> str:
        return self.input.files[-1].package

    @property
    def doubt(self) -> str:
        return self.meanings.doubts[-1].reason if self.meanings.doubts else ""

    def is_modelled(self, name: str) -> bool:
        return name in self.standard or name in self.primitives.executed or name in self.primitives.expandable

    def is_followed(self, name: str) -> bool:
        """Whether it is known what the command does."""
        return self.is_modelled(name) or self.meanings[name] != Original(name)

    def emit(self, token: Token) -> None:
        first = token.text[0]
        if first == ANNOTATION or not self.input.files[-1].package:
            if self.meanings.doubts or first in "\\$%":
                token = Token(*token[:5], token.doubt or self.doubt, self.meanings.moment)
            self.output.append(token)

    def report(self, at: Token, reason: str) -> None:
        """Formulas may be missing here."""
        if (at.file, at.line, reason) not in self._lost:
            self._lost.add((at.file, at.line, reason))
            self.emit(at.saying(LOST + reason))

    def _command(self, token: Token) -> None:
        self._running = token
        if not token.depth:
            self._runaways.clear()
            self._latest_command = self.meanings.moment
        meaning = self.usable(token.text)
        try:
            if isinstance(meaning, Unsettled):
                self._try_meanings(token, meaning)
            elif not self._expand(token, meaning) and isinstance(meaning, Original):
                self._execute(token.saying(meaning.name))
        except RecursionError:
            self.report(token, f"`{token.text}` is recursive, and what it prints is not known")
        if self.input.spent > MAX_EXPANDED_TOKENS:
            self._check_size(token)

    def _execute(self, token: Token) -> None:
        prefixes = self.prefixes
        if handler := self.primitives.executed.get(token.text):
            handler(self, token)
        elif token.text.startswith(_PRINT):
            self.emit(token.saying(token.text.removeprefix(_PRINT)))
        elif token.is_command:
            self.primitives.foreign(self, token)
        else:
            self.emit(token)
        if prefixes and self.prefixes is prefixes:
            self.prefixes = set()

    def _check_size(self, at: Token) -> None:
        if self.input.spent > MAX_EXPANDED_TOKENS + (self.project.bytes_read if self.project else 0):
            raise InputError(
                f"{at.file}:{at.line}: macros have added more than {MAX_EXPANDED_TOKENS:,} tokens, "
                f"which is the limit; is `{at.text}` recursive, or does its argument never end?"
            )

    def expand(self, token: Token) -> bool:
        """Replaces the token by its expansion, if it has one."""
        return token.is_command and self._expand(token, self.usable(token.text))

    def _expand(self, token: Token, meaning: Meaning) -> bool:
        if isinstance(meaning, Macro):
            self._call(token, meaning)
        elif isinstance(meaning, Unsettled):
            self._try_meanings(token, meaning, in_place=True)
        elif handler := self.primitives.expandable.get(meaning.name):
            handler(self, token.saying(meaning.name))
        else:
            is_foreign = meaning.name.startswith(r"\if") and meaning.name not in self.primitives.executed
            return is_foreign and self.primitives.foreign_conditional(self, token.saying(meaning.name))
        return True

    def next_unexpandable(self, *, skip_blanks: bool = False) -> Token:
        while self.expand(token := self.input.next(skip_blanks=skip_blanks)):
            pass
        return token

    def expanded(self, tokens: Sequence[Token], *, robust_too: bool = False) -> list[Token]:
        """The tokens as `\\edef` would store them."""
        result: list[Token] = []
        doubts, conditionals = len(self.meanings.doubts), len(self.conditionals)
        with self.input.only(tokens):
            while (token := self.input.pop()).text != END:
                meaning = self.usable(token.text) if token.is_command else None
                kept = [token]
                if is_barrier(token):
                    self._barrier(token)
                    continue
                if meaning == Original(r"\noexpand") or (meaning == Original(r"\protect") and not robust_too):
                    kept = self.input.required()
                elif meaning == Original(r"\unexpanded"):
                    self.input.put_back(self.next_unexpandable(skip_blanks=True))
                    kept = self.input.required()
                elif isinstance(meaning, Macro) and meaning.robust and not robust_too:
                    pass
                elif meaning and self._expand(token, meaning):
                    continue
                is_doubted = len(self.meanings.doubts) > doubts
                result += (part._replace(doubt=self.doubt) for part in kept) if is_doubted else kept
        self.drop_conditionals(conditionals)
        return result

    def _call(self, call: Token, macro: Macro) -> None:
        is_deep = call.depth >= MAX_MACRO_DEPTH or (call.depth and len(self._forks) > MAX_DOUBTS)
        if is_deep or macro in self._runaways:
            if not self._runaways:
                self.meanings.unsettle_since(self._latest_command, f"a loop in line {call.line} is too long")
            self._runaways.add(macro)
            self._fail(call, macro, f"is recursive: macros may nest {MAX_MACRO_DEPTH} deep")
        elif macro.broken:
            self._fail(call, macro, macro.broken)
        elif (arguments := macros.arguments(macro, self.input, self.environment.opener)) is None:
            if self._forks and is_barrier(self.input.peek()):
                self._forks[-1].wants_arguments = True
            self._fail(call, macro, "lacks an argument")
        else:
            expansion = macros.expansion(macro, call, arguments)
            self.input.push(expansion)
            self.input.spent += len(expansion) + 1
            if self.input.spent > MAX_EXPANDED_TOKENS:
                self._check_size(call)

    def _fail(self, call: Token, meaning: Meaning, complaint: str) -> None:
        name = call.text.partition(" ")[0]
        reason = f"the macro `{name}` {complaint}"
        if not self.group.in_formula:
            if self.may_print_display(meaning):
                self.report(call, reason)
            if self.environment.opener == name[1:] != "":
                self.doubt_environment(reason)
            self.doubt_arguments(call, reason)
        self.input.push([call.fault(reason)])

    def may_print_display(self, meaning: Meaning) -> bool:
        return any(text in _PRINTERS or is_display_edge(text) for text in self.reach(meaning))

    def _try_meanings(self, call: Token, meaning: Unsettled, *, in_place: bool = False) -> None:
        options = [self.resolved(option) for option in meaning.options]
        reason = f"is defined in two ways, since {meaning.reason}"
        if any(isinstance(option, Original) and option.name.startswith(r"\if") for option in options):
            self.primitives.expandable[r"\ifunsettled"](self, call._replace(doubt=meaning.reason))
        elif in_place or (self.group.in_formula and not self.may_print_display(meaning)):
            self._fail(call, meaning, reason)
        else:
            wanted = max(len(option.parameters) if isinstance(option, Macro) else 0 for option in options)
            arguments = [token for argument in self.following_arguments(wanted) for token in argument]
            ways = [[self.bound(call, option), *arguments] for option in options]
            self.either(call, ways, f"the macro `{call.text}` {reason}")

    def either(self, at: Token, ways: Sequence[Sequence[Token]], reason: str) -> None:
        """TeX reads one of these, and which one is not known."""
        tokens = [token for way in ways for token in (at.saying(_NEXT_WAY), *way)]
        self.input.give_back(
            [at._replace(text=_FIRST_WAY, doubt=reason), *tokens[1:], at.saying(_NO_MORE_WAYS)]
        )

    def maybe(self, at: Token, code: Sequence[Token], reason: str) -> None:
        """Reads the code, under a doubt if there is a reason for one."""
        if reason:
            self.either(at, [code, []], reason)
        else:
            self.input.give_back(code)

    def use_hook(self, at: Token, name: str) -> None:
        for hook in reversed(self.hooks.get(name, ())):
            self.maybe(at, hook.code, hook.doubt)

    def following_arguments(self, most: int = 9) -> list[list[Token]]:
        """The groups in braces or brackets that come next, each with its edges."""
        found: list[list[Token]] = []
        closers = {"{": "}", "[": "]"} | ({"<": ">"} if self.is_installed("beamer.cls") else {})
        while len(found) < most and (closer := closers.get((edge := self.input.peek()).text)):
            inside = self.input.argument() if closer == "}" else self.input.optional(edge.text, closer)
            if inside is None:
                break
            found.append([edge, *inside, edge.saying(closer)])
        return found

    def doubt_arguments(self, at: Token, reason: str, arguments: list[list[Token]] | None = None) -> None:
        """Each argument that follows may be run, and not in a group, or may be dropped."""
        for first, *inside, last in reversed(self.following_arguments() if arguments is None else arguments):
            self.input.push([self.printed(last)])
            is_plain = not any(token.text[0] in "\\$%" for token in inside)
            self.maybe(at, inside, "" if is_plain else reason)
            self.input.push([self.printed(first)])

    def printed(self, token: Token) -> Token:
        """A token that prints this one, and does nothing else."""
        return self.bound(token.saying(r"\print"), Original(_PRINT + token.text))

    def doubt_environment(self, reason: str) -> None:
        self.environment.doubts.append(self.meanings.may_skip(reason, beneath=0))

    def _barrier(self, token: Token) -> None:
        if token.text == END:
            self._close_file()
        elif token.text == _FIRST_WAY:
            self.meanings.doubts.append(doubt := Uncertainty(token.doubt))
            self._forks.append(_Fork(doubt, len(self.meanings.groups), len(self.conditionals)))
        else:
            fork = self._forks[-1]
            fork.leaves_open |= len(self.conditionals) > fork.conditionals
            self.drop_conditionals(fork.conditionals)
            if token.text == _NEXT_WAY:
                self.close_groups(fork.groups)
                self.meanings.try_another_way(fork.doubt)
                return
            self.meanings.close(self._forks.pop().doubt)
            if fork.leaves_open:
                self.conditionals.append(Conditional(doubt=self.meanings.may_skip(fork.doubt.reason)))
            if fork.wants_arguments:
                self.doubt_arguments(token, fork.doubt.reason)

    def _close_file(self) -> None:
        file = self.input.close()
        # TeX skips nothing past the end of a file.
        if any(conditional.doubt for conditional in self.conditionals[file.conditionals_before :]):
            self.drop_conditionals(file.conditionals_before)
        for doubt in file.doubts:
            self.meanings.close(doubt)

    def drop_conditionals(self, kept: int) -> None:
        while len(self.conditionals) > kept:
            if doubt := self.conditionals.pop().doubt:
                self.meanings.close(doubt)

    def open_group(self, opener: str, *, math: bool | None = None, is_environment: bool = False) -> Group:
        outer = self.group
        math = outer.math if math is None else math
        self.meanings.groups.append(Group(opener, is_environment, math, math or outer.in_formula))
        return self.group

    def close_groups(self, kept: int) -> None:
        while len(self.meanings.groups) > max(kept, 1):
            self.meanings.restore(self.group)
            group = self.meanings.groups.pop()
            if group.syntax:
                self.input.letters, self.input.changed = group.syntax
            for doubt in group.doubts:
                self.meanings.close(doubt)
            for mark in reversed(group.closing):
                self.emit(self._running.saying(mark))
            self.input.push(group.after)
