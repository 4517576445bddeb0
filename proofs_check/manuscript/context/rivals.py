"""Which earlier premises a new one replaces, or puts in doubt."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import lru_cache

from proofs_check.manuscript.context.premises import (
    Head,
    Premise,
    Standing,
    bounded_symbols,
    head_of,
    names_in,
    only_types,
)
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.sayings import COUNTERS, INDICES, Utterance
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, items, outline_of
from proofs_check.manuscript.formula.vocabulary import RATES
from proofs_check.manuscript.tokens import Token, spelled

#: A theorem gives these letters a value for itself alone.
_TUNED = COUNTERS | {*"abuvxyzT"}
_ANY_SEQUENCE = re.compile(r"\b(?:any|arbitrary|every|all) (?:[a-z-]+ )?sequences? (?:of [a-z ]+ )?\$(\d+)")
_ITERATES = re.compile(
    r"iterat|sequence|output|point|weight|param|estimat|predict|state|step|rate|gradient|vector|matri|error|"
    r"residual|current|result|value|model|traject|solution|action|play|decision|distribution|polic"
)
_RECALLS = re.compile(r"\b(?:the (?:definition|value|choice) of|in terms of|since|because|this|that|same) $")


def displace(new: Premise, older: Iterable[Premise], *, began: float, settled: Iterable[Premise]) -> None:
    """Its sentence `began` at that tick. Claims have been made in its block since the `settled` ones."""
    earlier, apart = [it for it in older if it.formula and it is not new], set(settled)
    earlier = [
        it for it in earlier if not (new.head and are_siblings(it.formula, new.formula, _running(it, new)))
    ]
    is_tested = new.head and new.is_hypothesis and not (_value_names(new) or new.head.name in RATES)
    if is_tested and any(it.head == new.head and _value_names(it) for it in earlier):
        # "If $y = 0$" says something of the y that was defined, and defines no other.
        new.head = Head()
        return
    is_redefined = new.head.is_plain and any(it.head == new.head and it.block is new.block for it in earlier)
    for old in earlier if new.head and new.block and new.block.genre is Genre.ALGORITHM else ():
        if old.head == new.head and old.text != new.text and old.block and old.block.genre is Genre.ALGORITHM:
            # One line may overwrite the other, and a theorem may be about either algorithm.
            old.shadows.append(new)
            new.standing = Standing.POSSIBLE
    is_laid_down = new.standing is Standing.GIVEN or (new.formula and new.formula.at.text == ":=")
    for old in earlier if new.head and is_laid_down and not new.is_case else ():
        if old.head == new.head and old.text != new.text:
            new.is_successor = True
            # It may be a further piece of that function.
            new.is_introduced &= old.section != new.section or not new.head.is_call
            if old.section != new.section and not (new.block and new.block.genre is Genre.PROOF):
                # A letter that has been used for two things may next be used for a third.
                old.last_section = min(old.last_section, new.section)
                old.shadows.append(new)
    for old in earlier if new.standing is Standing.GIVEN else ():
        assert old.formula is not None
        competes = bool(new.formula and not new.head and _compete(old.formula, new.formula))
        competes &= not (old.head and new.is_asserted)
        if old.ranges and new.formula and _gives_a_value(new.formula, old.head):
            old.conditions, old.ranges = (*old.conditions, *old.ranges), ()
        is_setting = not old.block or old.block.genre is Genre.DEFINITION
        if (
            old.is_coined
            and old.is_local
            and old.section != new.section
            and old.head.name in taken_up_by(new)
        ):
            old.shadows.append(new)
        if new.head and old.head == new.head:
            is_piece = old.born >= began and (old.conditions or new.conditions)
            old.masks += [] if is_piece else [new]
            if old.born >= began and not is_piece and old not in apart and old.text != new.text:
                # One sentence offers two values.
                new.shadows.append(new)
        elif old.born < began and new.renews & (_subjects(old) | old.ties):
            old.shadows.append(new)
        elif competes and old in apart:
            old.masks.append(new)
        elif competes and new.block and is_setting and old.names <= new.names and _differ(old, new):
            old.shadows.append(new)
        elif is_redefined and old.head.is_plain and new.head.name in old.names:
            # It was defined by the earlier value.
            old.shadows.append(new)


def _gives_a_value(formula: Phrase, head: Head) -> bool:
    """As `h(0) = 1` does, where the formula of h may not hold."""
    left = formula.children[0] if (formula.kind, formula.text) == ("relation", "eq") else formula
    return left.kind == "call" and head.name in names_in(left.over(left.children[0]))


def _running(old: Premise, new: Premise) -> frozenset[str]:
    return new.bound | old.bound & COUNTERS


def are_siblings(old: Phrase | None, new: Phrase | None, general: Set[str] = frozenset()) -> bool:
    """As the definitions of `\\eta_x` and of `\\eta_y`, whose subscripts are parts of their names."""
    if not (old and new and head_of(new).is_indexed and head_of(old) == head_of(new)):
        return False
    sides = (it.children[0] for it in (old, new))
    first, second = ((it.children[0] if it.kind == "call" else it).children for it in sides)
    pairs = ({name_of(a), name_of(b)} for a, b in zip(first, second, strict=True) if a.is_lone and b.is_lone)
    return any(len(it) == 2 and it.isdisjoint(INDICES | general) for it in pairs)


def taken_up_by(premise: Premise) -> frozenset[str]:
    """The names of which it says something, and which may then have a new meaning."""
    said = premise.renews | (_subjects(premise) if premise.formula else set()) | {premise.head.name}
    return said | (premise.names if premise.formula and only_types(premise.formula) else set())


def frees(premise: Premise, definition: Premise) -> bool:
    """Beside `a = 1/L`, "if $aL < 2$" takes a to be free again. "If $T > 1/a$" only bounds T."""
    if premise.head or premise.is_asserted or premise.standing is not Standing.GIVEN or not premise.formula:
        return False
    return bounded_symbols(premise.formula).keys() <= definition.names


def named_afresh(utterance: Utterance) -> Iterator[list[Token]]:
    """What stands in the prose by itself, unless the words before it are known only to recall it."""
    for k, position in utterance.places.items():
        tokens, rest = utterance.inline(k), utterance.text[utterance.end_of(position) :]
        if r"\to" in (it.text for it in tokens) or rest.startswith((" be ", " denote ")):
            yield tokens[:1]
        if utterance.text[position] == "$" and not _RECALLS.search(utterance.text, 0, position):
            is_tuple = len(tokens) > 2 and (tokens[0].text, tokens[-1].text) == ("(", ")")
            yield from items(tokens[1:-1] if is_tuple else tokens, ",")


def new_sequences(utterance: Utterance) -> Iterator[tuple[list[Token], bool]]:
    """Those that it calls arbitrary or new, flatly; and those that it calls something else than iterates."""
    arbitrary = (utterance.inline(int(it)) for it in _ANY_SEQUENCE.findall(utterance.text))
    flat = [(it, True) for it in (*arbitrary, *utterance.renewed())]
    renamed = [(it, False) for it, words in utterance.renamed() if not _ITERATES.search(" ".join(words))]
    return (it for it in (*flat, *renamed) if re.search(r"_\{?(?:[a-z]|\\ell)|\\dots", spelled(it[0])))


def _subjects(premise: Premise) -> frozenset[str]:
    """The symbols that it bounds, defines, or says a notion of."""
    formula = premise.formula
    assert formula is not None
    if premise.head:
        return frozenset([premise.head.name] * premise.head.is_plain)
    notions = (node for node in formula.walk() if node.kind == "notion")
    bounded = () if only_types(formula) else bounded_symbols(formula)
    return frozenset(bounded).union(*(names_in(node.children[0]) for node in notions))


def _differ(old: Premise, new: Premise) -> bool:
    """Whether a theorem's `x > 0` is more than the setting's `x > 0` said again."""
    assert old.formula is not None and new.formula is not None
    is_shared = _subjects(old) & _subjects(new)
    before = _directions(old.formula)
    # `T \ge 4d` is said on top of `T \ge 1`.
    further = (
        (side, other)
        for side, other in _directions(new.formula).items()
        if before.get(side) != other and not (before.get(side) in ("0", "1") and re.search("[a-zA-Z]", other))
    )
    return bool(is_shared) and any(further)


@lru_cache(maxsize=1024)
def _directions(formula: Phrase) -> Mapping[tuple[str, int], str]:
    """For each side of a relation, and whether it is bounded from above or below: the other side."""
    found: dict[tuple[str, int], str] = {}
    for part in formula.walk():
        if part.kind == "relation":
            left, right = map(outline_of, part.children)
            is_of_left = bool(names_in(part.children[0]))
            for sign in {"lt": [1], "le": [1], "gt": [-1], "ge": [-1]}.get(part.text, [1, -1]):
                found |= {(left, sign): right} if is_of_left else {(right, -sign): left}
    return found


def _compete(older: Phrase, newer: Phrase) -> bool:
    """`x > 0` and `x \\le 1/L` go together; `x > 0` with `x > 1`, or with `x \\le 0`, is another case."""
    before, now = _directions(older), _directions(newer)
    return any(
        (side, sign) in before or before.get((side, -sign)) == other for (side, sign), other in now.items()
    )


def compatible(parts: list[list[Premise]]) -> list[list[Premise]]:
    """Where two parts of a theorem are about different cases, its proof is given neither as certain."""

    def clashes(premise: Premise, own: list[Premise]) -> bool:
        others = (other for part in parts if part is not own for other in part if other.text != premise.text)
        return any(
            other.formula
            and premise.formula
            and not (other.head or premise.head)
            and _compete(other.formula, premise.formula)
            for other in others
        )

    unread = {"standing": Standing.UNREAD, "formula": None}
    return [[replace(p, **unread) if clashes(p, part) else p for p in part] for part in parts]  # type: ignore[arg-type]


def is_abbreviation(premise: Premise, beside: Iterable[Premise]) -> bool:
    """Whether it helps to name a formula, and tunes no rate. Nothing `beside` it gives another value."""
    name = premise.head.name
    if not name or name == "eta" or (premise.head.is_plain and name in _TUNED):
        return False
    pieces = [it for it in beside if it.head.name == name]
    is_alone = all(it.key == premise.key or it.head != premise.head for it in pieces)
    return is_alone and any(map(_value_names, pieces)) and all(name not in _value_names(it) for it in pieces)


def _value_names(equation: Premise) -> frozenset[str]:
    return names_in(equation.formula.children[1]) if equation.formula else frozenset()
