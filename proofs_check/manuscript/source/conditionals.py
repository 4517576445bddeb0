"""TeX's conditionals. The tests of LaTeX and its packages are made of these in standard.tex.

A test gives True, False, or None where only TeX could tell.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

from proofs_check.manuscript.source import installed, numbers
from proofs_check.manuscript.source.expansion import Conditional, Expander, Handler
from proofs_check.manuscript.source.meanings import RELAX, UNDEFINED, Macro, Original, options_of, spelling
from proofs_check.manuscript.source.reading import END, braced, is_barrier
from proofs_check.manuscript.source.state import agreed, is_settled
from proofs_check.manuscript.source.strings import command_named
from proofs_check.manuscript.tokens import Token, spelled, tokenize

_ENDS = (r"\else", r"\or", r"\fi")
_CHOOSERS = [(r"\@firstoftwo",), (r"\@secondoftwo",)]
_CONNECTIVES = {"and": False, "or": True}


class _Test:
    """Reads the operands of one conditional."""

    def __init__(self, tex: Expander, at: Token) -> None:
        self.tex = tex
        self.reason = at.doubt or f"only TeX can decide the `{at.text}` of line {at.line}"

    def is_defined(self, name: str, *, as_latex_sees: bool = False) -> bool | None:
        if not name:
            return None
        free = self.tex.is_free(name)
        outcome = (
            (None if free is None else not free)
            if as_latex_sees
            else self.tex.exists(self.tex.meanings[name])
        )
        if outcome is None:
            self.reason = self.tex.suspect(name)
        return outcome

    def same_meaning(self) -> bool | None:
        tex = self.tex
        left, right = tex.input.next(), tex.input.next()
        if not is_settled([left, right]):
            return None
        pairs = product(*(options_of(tex.meanings[token.text]) for token in (left, right)))
        outcome = left.text == right.text or agreed(self._same(*pair) for pair in pairs)
        for token in (left, right) if outcome is None else ():
            self.is_defined(token.text)
        return outcome

    def _same(self, *pair: Macro | Original) -> bool | None:
        exist = [self.tex.exists(meaning) for meaning in pair]
        left, right = (
            UNDEFINED if e is False else self.tex.resolved(m) for m, e in zip(pair, exist, strict=True)
        )
        if left == right:
            return True
        names = [meaning.name for meaning in (left, right) if isinstance(meaning, Original)]
        if any(name[0] != "\\" for name in names):
            return False
        if None in exist:
            return None
        if isinstance(left, Macro) and isinstance(right, Macro):
            if left.broken or right.broken or not is_settled((*left.body, *right.body)):
                return None
            return (left.spelling, left.long, left.robust) == (right.spelling, right.long, right.robust)
        # Two commands of LaTeX may be one, as `\le` and `\leq` are.
        may_be_one = sum(name[1:].isalpha() and not self.tex.is_modelled(name) for name in names) == 2
        return None if may_be_one and not {left, right} & {UNDEFINED, RELAX} else False

    def same_character(self, key: Callable[[str], object]) -> bool | None:
        keys = []
        for _ in range(2):
            token = self.tex.input.next()
            while token.text != r"\noexpand" and self.tex.expand(token):
                token = self.tex.input.next()
            if token.text == r"\noexpand":
                token = self.tex.input.next()
                token = token.saying(r"\relax") if token.is_command else token
            meaning = self.tex.usable(token.text)
            name = meaning.name if isinstance(meaning, Original) else token.text
            if not is_settled([token]) or (
                name[0] == "\\" and name != r"\relax" and not self.tex.is_modelled(name)
            ):
                return None
            keys.append(None if name[0] == "\\" else key(name))
        return keys[0] == keys[1]

    def is_odd(self) -> bool | None:
        value = numbers.integer(self.tex)
        return None if value is None else value % 2 == 1


def _category(character: str) -> str:
    return "a" if character.isalpha() else character if character in "{}$&#^_ " else "1"


_TESTS: dict[str, Callable[[_Test], int | None]] = {
    r"\iftrue": lambda test: True,
    r"\iffalse": lambda test: False,
    r"\ifx": _Test.same_meaning,
    r"\if": lambda test: test.same_character(str),
    r"\ifcat": lambda test: test.same_character(_category),
    r"\ifnum": lambda test: numbers.compare_integers(test.tex),
    r"\ifdim": lambda test: numbers.compare_lengths(test.tex),
    r"\ifodd": _Test.is_odd,
    r"\ifcase": lambda test: numbers.integer(test.tex),
    r"\ifdefined": lambda test: test.is_defined(test.tex.input.next().text),
    r"\ifcsname": lambda test: test.is_defined(command_named(test.tex)),
    r"\if@defined": lambda test: test.is_defined(command_named(test.tex), as_latex_sees=True),
    r"\ifmmode": lambda test: test.tex.group.math,
    **dict.fromkeys((r"\ifhmode", r"\ifvmode"), lambda test: False if test.tex.group.math else None),
    **dict.fromkeys((r"\ifinner", r"\ifvoid", r"\ifhbox", r"\ifvbox", r"\ifeof"), lambda test: None),
    r"\ifunsettled": lambda test: None,
}


def _conditional(tex: Expander, at: Token, *, negated: bool = False) -> None:
    test, entry = _Test(tex, at), Conditional(is_testing=True, has_cases=at.text == r"\ifcase")
    tex.conditionals.append(entry)
    outcome = _TESTS.get(at.text, _TESTS[r"\ifunsettled"])(test)
    entry.is_testing = False
    if entry not in tex.conditionals:
        return
    if outcome is None:
        _try_branches(tex, at, entry, test.reason)
        return
    for _ in range((outcome if outcome >= 0 else 10**9) if entry.has_cases else outcome == negated):
        if (end := _skip_branch(tex, at, entry)) != r"\or":
            if end == r"\fi":
                tex.conditionals.remove(entry)
            return


def _skip_branch(tex: Expander, at: Token, entry: Conditional) -> str:
    skipped, end = _branch(tex, entry)
    if not end:
        _doubt_rest(tex, entry, skipped, f"it is not known where the `{at.text}` of line {at.line} ends")
    return end


def _doubt_rest(tex: Expander, entry: Conditional, taken: list[Token], reason: str) -> None:
    tex.input.give_back(taken)
    entry.doubt = tex.meanings.may_skip(reason)


def _branch(tex: Expander, entry: Conditional, made: set[str] | None = None) -> tuple[list[Token], str]:
    """The tokens to the end of this branch, with that end, which is "" if none comes.

    For a branch that may be run, `made` gathers the conditionals that `\\newif` would make in it.
    """
    found: list[Token] = []
    # Conditionals that began in the test end first.
    depth = len(tex.conditionals) - tex.conditionals.index(entry) - 1
    tex.drop_conditionals(len(tex.conditionals) - depth)
    previous = ""
    while not is_barrier(token := tex.input.pop()):
        found.append(token)
        if not token.is_command:
            continue
        role = r"\if" if made and token.text in made else _role(tex, token, is_new=previous == r"\newif")
        if previous == r"\newif" and made is not None:
            made.add(token.text)
        elif role in _ENDS and not depth and (role != r"\or" or entry.has_cases):
            return found, role
        else:
            depth += (role == r"\if") - (role == r"\fi")
        previous = token.text
    tex.input.push([token])
    return found, ""


def _role(tex: Expander, token: Token, *, is_new: bool) -> str:
    """What a command is to TeX while it skips: the start of a conditional, one of its ends, or nothing."""
    for option in map(tex.resolved, options_of(tex.usable(token.text))):
        if not isinstance(option, Original):
            continue
        if option.name in _ENDS:
            return option.name
        is_seen = not is_new and not (tex.document_class and tex.exists(option) is False)
        if option.name in _TESTS or (is_seen and _is_foreign_conditional(tex, option.name)):
            return r"\if"
    return ""


def _is_foreign_conditional(tex: Expander, name: str) -> bool:
    if not name.startswith(r"\if") or tex.is_modelled(name):
        return False
    marks = {mark for file, mark in installed.owners_of(name).items() if tex.is_installed(file)}
    if marks - {installed.PERHAPS, installed.IN_BODY}:
        return installed.CONDITIONAL in marks
    return name.startswith(r"\if@") or tex.input.peek().text != "{"


def foreign_conditional(tex: Expander, at: Token) -> bool:
    if is_conditional := _is_foreign_conditional(tex, at.text):
        _conditional(tex, at)
    return is_conditional


def _try_branches(tex: Expander, at: Token, entry: Conditional, reason: str) -> None:
    taken: list[Token] = []
    branches, made, end, has_else = [], set[str](), "", False
    while end != r"\fi":
        branch, end = _branch(tex, entry, made)
        taken += branch
        if not end:
            _doubt_rest(tex, entry, taken, reason)
            return
        branches.append(branch[:-1])
        has_else |= end == r"\else"
    tex.conditionals.remove(entry)
    if [spelling(branch)[-1:] for branch in branches] in (_CHOOSERS, _CHOOSERS[::-1]):
        branches = [tex.input.required(), tex.input.required()]
    tex.either(at, branches if has_else else [*branches, []], reason)


def _end(tex: Expander, at: Token) -> None:
    if not tex.conditionals:
        if not at.depth:
            tex.report(
                at, f"this `{at.text}` ends no conditional that is known, so what is printed is in doubt"
            )
        return
    entry = tex.conditionals[-1]
    if entry.is_testing:
        tex.input.push([at.saying(r"\relax"), at])
        return
    end = at.text
    if entry.doubt and end != r"\fi":
        tex.meanings.try_another_way(entry.doubt)
        return
    while end and end != r"\fi":
        end = _skip_branch(tex, at, entry)
    if end:
        tex.drop_conditionals(len(tex.conditionals) - 1)


def _unless(tex: Expander, at: Token) -> None:
    token = tex.input.next()
    meaning = tex.usable(token.text)
    if isinstance(meaning, Original) and meaning.name in _TESTS:
        _conditional(tex, token.saying(meaning.name), negated=True)
    else:
        tex.input.put_back(token)


def choose(tex: Expander, at: Token, outcome: bool | None, reason: str) -> None:
    """Between the two arguments that follow."""
    yes, no = tex.input.required(), tex.input.required()
    if outcome is None:
        tex.either(at, [yes, no], reason)
    else:
        tex.input.push(yes if outcome else no)


class _Expression:
    """The test of `\\ifthenelse` or `\\ifboolexpr`. Both read `and` and `or` from left to right."""

    def __init__(self, tex: Expander, at: Token) -> None:
        self.tex, self.at = tex, at
        self.is_understood = True

    def value(self) -> bool | None:
        value = self._operand()
        while self.is_understood and (word := self._word()) not in ("", ")"):
            self.is_understood = word in _CONNECTIVES
            both = value, self._operand()
            value = _CONNECTIVES[word] if _CONNECTIVES.get(word, "") in both else agreed(both)
        return value if self.is_understood else None

    def _word(self) -> str:
        """The keyword that comes next, as `and` for any of `and`, `\\and` and `\\AND`; `?` if none does."""
        source = self.tex.input
        while (token := source.peek()).text != END:
            word = token.text.removeprefix("\\").lower()
            is_keyword = word in (*_CONNECTIVES, "not", "(", ")") or rf"\@test@{word}" in self.tex.standard
            if is_keyword and token.is_command == (self.at.text == r"\ifthenelse"):
                while source.pop().text != token.text:
                    pass
                return word
            if not isinstance(self.tex.usable(token.text), Macro):
                return "?"
            self.tex.expand(source.next(skip_blanks=True))
        return ""

    def _operand(self) -> bool | None:
        word, tex = self._word(), self.tex
        if word == "not":
            value = self._operand()
            return None if value is None else not value
        if word == "(":
            return self.value()
        if word == "?":
            value = numbers.compare_integers(tex)
            self.is_understood &= value is not None
            return value
        test = tex.standard.get(rf"\@test@{word}")
        if not isinstance(test, Macro):
            self.is_understood = False
            return None
        arguments = [token for _ in test.parameters for token in braced(self.at, tex.input.required())]
        answer = tex.expanded(
            [self.at.saying(rf"\@test@{word}"), *arguments, *tokenize("{1}{0}")], robust_too=True
        )
        return {"1": True, "0": False}.get("".join(spelling(answer)).strip()) if is_settled(answer) else None


def _expression(tex: Expander, at: Token) -> None:
    test = tex.input.required()
    with tex.input.only(test):
        outcome = _Expression(tex, at).value()
    choose(
        tex,
        at,
        outcome,
        f"only TeX can decide the test `{' '.join(spelled(test).split())}` of line {at.line}",
    )


def _next_character(tex: Expander, at: Token) -> None:
    wanted, yes, no = (tex.input.required() for _ in range(3))
    following = tex.input.peek()
    sides = spelling(wanted)[:1], spelling([following])[:1]
    meanings = [tex.resolved(tex.meanings[side[0]]) if side else None for side in sides]
    tex.input.push(yes if meanings[0] == meanings[1] else no)


EXPANDABLE: dict[str, Handler] = {
    **dict.fromkeys(_TESTS, _conditional),
    **dict.fromkeys(_ENDS, _end),
    r"\unless": _unless,
    r"\ifthenelse": _expression,
    r"\ifboolexpr": _expression,
}
EXECUTED: dict[str, Handler] = {r"\@ifnextchar": _next_character}
