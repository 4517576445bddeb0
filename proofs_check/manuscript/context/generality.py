"""For which values of its letters a given holds, and under which of its sentence's conditions."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace

from proofs_check.manuscript.context.premises import (
    Head,
    Premise,
    Standing,
    bounded_symbols,
    free_letters,
    head_of,
    names_bound_in,
    names_in,
    only_types,
    subscript_letters,
)
from proofs_check.manuscript.context.rivals import are_siblings
from proofs_check.manuscript.context.scopes import SIZES, Scopes
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.mentions import LISTED
from proofs_check.manuscript.discourse.sayings import COUNTERS, INDICES
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import ENTRY_LETTERS, Phrase, outline_of
from proofs_check.manuscript.survey import Survey

_PLAIN = ("logic", "relation", "number", "add", "neg", "product", "cdot", "div", "pow", "group", "function")
_LABELS = frozenset("fguvwxyz")
_RECURSION = re.compile(r"([^_=]+)_\{\\?([lmnrs]|ell|tau)\+1\}=.*\1_\\?\2")


def running_letters(survey: Survey) -> frozenset[str]:
    """Those that stand for any index, since the text sums over them or steps a recursion by them."""
    written = ("".join(it.written.split()) for steps in survey.steps.values() for it in steps)
    sizes = next((document.counts for *_, document in survey.evidence.values()), set[str]())
    return survey.running | {it[2] for it in map(_RECURSION.match, written) if it} - sizes


@dataclass
class Generaliser:
    scopes: Scopes
    #: The free letters of the conclusion of the theorem that is being read.
    concluded: frozenset[str] = frozenset()
    #: The letters of which this sentence means particular values.
    particular: frozenset[str] = frozenset()
    #: Whether a "for all" stands before what is being said.
    is_under_quantifier: bool = False
    #: The letters of a "for all" that follows this condition, and is part of it.
    trailing: frozenset[str] = frozenset()
    #: Whether this sentence speaks of step sizes or of an update, which are meant for every round.
    is_schedule: bool = False

    def generalise(self, premise: Premise, span: Phrase | None, *, is_condition: bool) -> None:
        """A letter in a subscript stands for every index, unless the text has fixed it."""
        formula, scopes = premise.formula, self.scopes
        assert formula is not None
        free, scripts = free_letters(formula), subscript_letters(formula)
        universal = scopes.universal & self.trailing if is_condition else scopes.universal
        general = {name: free[name] for name in free if name in universal}
        is_plain = all(it.is_lone or it.kind in _PLAIN for it in formula.walk())
        if is_plain and not premise.head and formula.text == "eq" and free.keys() - general.keys():
            general = {}  # "For $N \ge 2$, take $1/c = N$" makes c depend on N
        elif is_plain and bounded_symbols(formula).keys() - general.keys():
            # In "$c_k > 0$ for all $k$, $b > 0$, $a < 1/b$", the list may have left the "for all".
            general = {name: x for name, x in general.items() if name in COUNTERS}
        if premise.head:
            own = free_letters(formula.children[0])
            general = {name: x for name, x in general.items() if name in own}
            general |= {} if premise.is_case else self._parameters(formula)
            # The i of `D_1(i) = 1/m` is an index as much as that of `D_{1,i}`.
            scripts |= {name: own[name] for name in own.keys() & {*"ij", *scopes.index.running}}
        elif scopes.names_a_constant:
            ranged = (it.formula for it in scopes.conditions if it.formula and not only_types(it.formula))
            constants = (
                {name for it in ranged for name in bounded_symbols(it)} - scripts.keys() - _arguments(formula)
            )
            general = {name: x for name, x in general.items() if name not in constants}
        is_implicit = not (scopes.in_proof or premise.is_case)
        if is_implicit and scopes.lays_down_a_flow and _is_flow(formula) and not self._is_singled_out("t"):
            general["t"] = free["t"]
        for name in scripts.keys() & (COUNTERS | scopes.index.running):
            is_fixed = self._is_singled_out(name) if name == LISTED else self._is_fixed(name)
            is_free = is_implicit and not is_fixed and _runs(name, premise, self._is_any_index(name, premise))
            is_bound = is_condition and self.is_under_quantifier and name in scopes.universal
            if (is_free and not is_bound) or (span and name == LISTED):
                general[name] = scripts[name]
        general = {name: free[name] for name in free if name in general and name not in self.particular}
        general |= {name: free[name] for name in sorted(self._rounds_of(premise))}
        conditions = [it for it in scopes.conditions if it.formula and it is not premise]
        conditions = [
            it for it in conditions if not is_condition or (it.is_universal and it.names & universal)
        ]
        guards = [it for it in conditions if it.is_hypothesis or (not it.head and it.names & premise.names)]
        if scopes.names_a_constant and scopes.level.genre in (None, Genre.ASSUMPTION) and not is_condition:
            # "For constants $0 < c \le C$ and all $x$" says what they are, and asks for nothing.
            signs = [it for it in guards if not (it.is_hypothesis or it.free & general.keys())]
            guards = [it for it in guards if it not in signs]
            for it in signs:
                scopes.add(replace(it, is_universal=False, masks=[], shadows=[]))
        premise.general = tuple(general.values())
        premise.functions = self._functions(premise, general) if premise.head.is_call else frozenset()
        if premise.head and not (scopes.has_other_case or any(it.is_hypothesis for it in guards)):
            premise.domain = [it for it in guards if it.standing is Standing.GIVEN]
        for guard in guards:
            # "For $\lambda > 0$, the estimator is ..." also says what $\lambda$ is from here on.
            if not (scopes.level.genre or is_condition or guard.names & COUNTERS) and guard.is_universal:
                standing = Standing.POSSIBLE if guard.names & general.keys() else guard.standing
                scopes.add(replace(guard, standing=standing, is_universal=False, masks=[], shadows=[]))
        ranges = [span] if span and LISTED in general and not only_types(formula) else []
        # "For $p, q \in (0, 1)$" asks nothing of q, of a formula in p alone.
        absent = scopes.universal - free.keys() if premise.head and not scopes.level.genre else set()
        parts = [it for guard in guards if guard.formula for it in _without(guard.formula, absent)]
        premise.ranges = self._ranges_of(general) if premise.head.is_call and not guards else ()
        # One such as `|x| \le 1` or `x \le y` marks a piece of the definition, and not where x lives.
        pieces = (
            it for it in premise.ranges if not bounded_symbols(it) or len(names_in(it) & {*general}) > 1
        )
        parts += premise.ranges if scopes.has_other_case else pieces
        premise.conditions = (*parts, *ranges)
        premise.names |= frozenset().union(*map(names_in, parts))

    def _rounds_of(self, premise: Premise) -> set[str]:
        """The index of a schedule that a theorem lays down, whatever it concludes of one round."""
        if not (premise.head and premise.formula and self.scopes.level.genre is Genre.THEOREM):
            return set()
        left, right = premise.formula.children
        rounds = subscript_letters(left).keys() & free_letters(right).keys() & set("knst")
        picked = self.particular | self.scopes.level.fixed | self.scopes.picked
        if self.is_schedule:
            return rounds - picked - {"n"}
        is_laid_down = premise.standing is Standing.GIVEN and not premise.is_hypothesis
        plain = free_letters(right, in_subscripts=False)
        return {it for it in rounds - picked if is_laid_down and it in plain and not any(self._bounds(it))}

    def _ranges_of(self, letters: Iterable[str]) -> tuple[Phrase, ...]:
        """The bound of "for $x > 0$ let $f(x) = x$", which is given for good."""
        scopes = self.scopes
        said = {it: None for name in letters for it in scopes.about(name) if it.born >= scopes.began[0]}
        bounds = (it.formula for it in said if it.formula and not (it.head or it in scopes.conditions))
        return tuple(
            it
            for it in bounds
            if (bounded_symbols(it) or free_letters(it)).keys() & letters and not only_types(it)
        )

    def _parameters(self, equation: Phrase) -> dict[str, Phrase]:
        """The x of `f(x) = x^2` and the t of `a_t = 1/t`, where f and a are new. `T(v) = v` has none."""
        left, right = equation.children
        symbol, *arguments = left.children if left.kind == "call" else (left,)
        name, scopes = name_of(symbol), self.scopes
        sections = (scopes.section, scopes.proved and scopes.proved.section)
        near = (it for it in scopes.about(name) if it.is_coined or not it.is_local or it.section in sections)
        # A plain `\delta` says nothing of `\delta_s`.
        known = (it.formula for it in near if it.formula and not only_types(it.formula))
        is_start = [it.text for it in symbol.children] == ["0"]
        known = (it for it in known if not (is_start and arguments and _is_next(it, left)))
        known = (
            it for it in known if not (arguments and are_siblings(it, equation, COUNTERS | scopes.universal))
        )
        known = (it for it in known if not arguments or _speaks_of(it, symbol))
        is_known = any(not symbol.children or _has_members(it, name) for it in known)
        if (right.is_lone and not (is_start and arguments)) or is_known:
            return {}
        letters = {
            n: x for it in (*symbol.children, *arguments) if it.is_lone for n, x in free_letters(it).items()
        }
        used = free_letters(right).keys() | {name_of(it) for it in arguments if _has_entries(right, it)}
        # The x of `\eta_x = 1/L_x` is part of two names.
        valued = free_letters(right, in_subscripts=False).keys() | {*map(name_of, arguments)}
        used -= {n for n in letters if n in _LABELS or n.isupper()} - valued - scopes.index.summed
        # After `p = 2x`, the p of `f(x) = p + x` would not move with x.
        inner = (it for n in names_in(right) - letters.keys() for it in scopes.about(n) if it.head == Head(n))
        used -= {
            n for it in inner if it.standing is Standing.GIVEN and it.section in sections for n in it.letters
        }
        plain = {n: x for n, x in letters.items() if "_" not in n.removesuffix("_bf") or _is_twin(n, letters)}
        # `p(m) := e^{-m}` is a function of the sample size m, unless another of its letters is one too.
        is_alone = all(it.names <= {n} or not it.head for n in letters for it in scopes.about(n))
        sizes = set(SIZES) if arguments and is_alone and equation.at.text == ":=" else set()
        return {n: x for n, x in plain.items() if n in used and (n in sizes or not self._is_singled_out(n))}

    def _functions(self, definition: Premise, general: Container[str]) -> frozenset[str]:
        """The parameters that it only calls, if nothing has been said of them or of what it defines."""
        assert definition.formula is not None
        (left, right), scopes = definition.formula.children, self.scopes
        symbol, *arguments = left.children
        names = {name_of(it) for it in arguments if "_" not in name_of(it).removesuffix("_prime")}
        calls = [it.children[0] for it in right.walk() if it.kind == "call" and it.children[0].is_lone]
        uses = [it for it in right.walk() if it.kind == "symbol" and names & {*name_of(it).split("_")}]
        found = {it for it in names & {*map(name_of, calls)} if it not in general}
        is_plain = all(it.is_lone and name_of(it) in names for it in uses)
        older = (it for name in (*found, name_of(symbol)) for it in scopes.about(name) if it.formula)
        is_new = all(it.functions and it.born >= scopes.began[0] for it in older)
        is_free = not (
            definition.is_case or definition.is_hypothesis or any(map(self._is_singled_out, found))
        )
        return frozenset(found if is_plain and is_new and is_free else ())

    def _is_any_index(self, letter: str, premise: Premise) -> bool:
        """The m of `p_m \\ge 0`, where the text sums over m and has said nothing of a particular one."""
        if letter not in self.scopes.index.running:
            return letter in INDICES
        if premise.is_hypothesis and not premise.head and not self.scopes.lays_down_an_assumption:
            return False  # "Suppose $\Delta_a > 0$" may pick out an arm
        said = (it for it in self.scopes.about(letter) if not (it in self.scopes.conditions or _starts(it)))
        return all(letter in (x.text for x in it.general) for it in said)

    def _is_singled_out(self, letter: str) -> bool:
        return letter not in self.scopes.universal and letter in self.scopes.level.fixed | self.scopes.picked

    def _is_fixed(self, letter: str) -> bool:
        """Whether it names one index: "let $t \\ge 1$", "if ... $x_t$ ... then ... $x_{t+1}$"."""
        level = self.scopes.level
        if letter in self.scopes.universal or self._is_singled_out(letter):
            return letter not in self.scopes.universal
        if level.genre is not Genre.THEOREM:
            return letter in SIZES and not all(map(_starts, self._bounds(letter)))
        return letter in self.concluded or any(it in level.premises for it in self._bounds(letter))

    def _bounds(self, letter: str) -> Iterator[Premise]:
        for it in self.scopes.about(letter):
            if it.formula and it not in self.scopes.conditions and letter in bounded_symbols(it.formula):
                yield it


def _is_twin(name: str, parameters: Container[str]) -> bool:
    """As the x' of `K(x, x')`."""
    letter, _, mark = name.rpartition("_")
    return mark in ("prime", "hat", "tilde") and letter in parameters


def _starts(premise: Premise) -> bool:
    """`n \\ge 0` tells where an index starts, since a size would be at least 1."""
    return not premise.is_hypothesis and bool(re.fullmatch(r"\\?[a-z]+\\ge ?0", premise.text))


def _is_next(formula: Phrase, start: Phrase) -> bool:
    """Whether it is the `h_{l+1}(x) = ...` that goes with `h_0(x)`."""
    if not (head_of(formula).is_call and head_of(formula).scripts == ("*",)):
        return False
    return [*map(outline_of, formula.children[0].children[1:])] == [*map(outline_of, start.children[1:])]


def _is_flow(formula: Phrase) -> bool:
    """As `a'(t) = -a(t)`."""
    if (formula.kind, formula.text) != ("relation", "eq"):
        return False
    left, right = formula.children
    is_at_t = left.kind == "call" and [*map(outline_of, left.children[1:])] == ["t"]
    return is_at_t and name_of(left.children[0]).endswith(("_prime", "_dot")) and "t" in _arguments(right)


def _speaks_of(formula: Phrase, function: Phrase) -> bool:
    """What is said of `f_i` or of `f_+` is not said of f or of `f_-`."""

    def form(symbol: Phrase) -> list[str]:
        return [it.text for it in symbol.children if it.kind == "label"] + ["*"] * bool(symbol.children)

    uses = (it for it in formula.walk() if it.kind == "symbol" and name_of(function) in name_of(it))
    return any(form(it) == form(function) for it in uses)


def _has_members(formula: Phrase, name: str) -> bool:
    """Whether it may speak of a family of this name. A vector is one of entries."""
    uses = [it for it in formula.walk() if it.kind == "symbol" and name_of(it).endswith(name)]
    return head_of(formula) != Head(name) or any(it.children for it in uses)


def _without(condition: Phrase, absent: set[str]) -> list[Phrase]:
    """Less each part that only compares one of these letters with a number."""
    if not absent & free_letters(condition).keys():
        return [condition]
    if (condition.kind, condition.text) == ("logic", "and"):
        return [it for part in condition.children for it in _without(part, absent)]
    return [condition] * (len(names_in(condition)) > 1 or not bounded_symbols(condition))


def _arguments(formula: Phrase) -> set[str]:
    calls = (it for it in formula.walk() if it.kind == "call")
    return {name for call in calls for it in call.children[1:] for name in free_letters(it)}


def _has_entries(value: Phrase, vector: Phrase) -> bool:
    """Whether it has `x_i`, and only under sums and the like over i."""
    members = [it for it in value.walk() if it.kind == "symbol" and it.text == vector.text and it.children]
    summed = (names_bound_in(value) - free_letters(value).keys()) & set(ENTRY_LETTERS)
    return bool(members) and all(script.text in summed for it in members for script in it.children)


def _runs(letter: str, premise: Premise, is_any_index: bool) -> bool:
    """Not so the t of `c = a_t`, either index of `a_i \\le a_k`, or the s of a lone `R_s`."""
    formula = premise.formula
    assert formula is not None
    if premise.head and letter not in free_letters(formula.children[0]):
        return False
    members = [node for node in formula.walk() if node.kind == "symbol" and node.children]
    own = [node for node in members if letter in free_letters(node)]
    families = {node.text for node in own}
    rivals = (free_letters(node).keys() for node in members if node.text in families and node not in own)
    others = free_letters(formula).keys() & COUNTERS
    if not premise.head and any(letters & others for letters in rivals):
        return False
    is_plain = len(own) > 1 or letter in free_letters(formula, in_subscripts=False)
    return is_any_index or (is_plain and letter in COUNTERS)
