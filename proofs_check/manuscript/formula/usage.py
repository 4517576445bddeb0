"""Whether an undeclared letter before a bracket is a function, judged by how else it is used."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import lru_cache

from proofs_check.manuscript.formula.vocabulary import ACCENTS
from proofs_check.manuscript.tokens import Token

#: Stands for every array, where sizes are noted.
ANY_ARRAY = "*"
_FUNCTION_LETTERS = {"f", "g", "h", "F", "ell", "phi", "varphi", "psi"}
#: Papers use these as numbers in one formula and as functions in the next.
_EITHER_LETTERS = {"delta", "sigma", "Gamma"}
_MARKS = {*ACCENTS.values(), "star", "substar", "prime", "sup", "plus"}


def bare_text(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens if token.text not in ("{", "}", "&", "\\\\", r"\quad"))


@lru_cache(maxsize=4096)
def _letter_of(habit: str) -> str:
    return re.split(r"[_(\[@]", re.sub(r"^~?((grad|hess|partial|Delta)_)*", "", habit))[0]


def relatives_of(name: str) -> str:
    """One name for `x`, `x_t`, `x^*` and `\\hat x`, which lie in one space."""
    return "~" + "_".join(
        it for it in name.removeprefix("Delta_").removeprefix("change_").split("_") if it and it not in _MARKS
    )


class Noun(StrEnum):
    """What the prose calls a symbol."""

    MATRIX = auto()
    VECTOR = auto()
    #: A matrix, if it is a capital.
    OPERATOR = auto()
    #: A matrix that need not be square.
    OBLONG = auto()
    SQUARE = auto()
    #: A matrix, if it is a capital with two subscripts.
    BLOCK = auto()
    #: A matrix that need not be symmetric.
    LOPSIDED = auto()
    #: A matrix that is symmetric by its kind.
    SYMMETRIC = auto()
    #: A function that need not be differentiable.
    ROUGH = auto()
    #: A matrix before which a vector is a row.
    STOCHASTIC = auto()
    #: A count that may be 0, and a number that is no count.
    TALLY = auto()
    MAGNITUDE = auto()
    #: Anything but an entry of an array.
    THING = auto()
    SET = auto()
    #: The set of all outcomes, states or actions.
    DOMAIN = auto()
    SUBSET = auto()
    #: The set that one distribution is on.
    CARRIER = auto()
    #: Its entries are numbered from 0.
    FROM_ZERO = auto()
    #: Something that is added to such a set, as an erasure symbol is.
    OUTSIDER = auto()
    FIXED = auto()
    #: A conditional distribution; and one that need not add up to 1.
    KERNEL = auto()
    DEFECTIVE = auto()
    PROJECTION = auto()
    MEASURE = auto()
    FUNCTION = auto()
    #: Its superscript is no exponent.
    SEQUENCE = auto()
    COMPLEX = auto()
    #: The standard basis.
    BASIS = auto()
    ROW = auto()
    COLUMN = auto()


class Sign(StrEnum):
    """A sign that a document gives a second meaning."""

    NORM_BY_BARS = auto()
    MEAN_BY_E = auto()
    INNER_PRODUCT_BY_BRACKETS = auto()
    TRANSPOSE_BY_PRIME = auto()
    #: A plain T before a value function.
    BELLMAN_BY_T = auto()
    #: A sum over the elements of a set may be a series.
    INFINITE_SETS = auto()
    #: `p(x)` and `p(y)` are two marginals.
    LAW_BY_LETTER = auto()
    #: A stochastic matrix may be so by its columns.
    BY_COLUMNS = auto()


@dataclass
class Usage:
    """What was seen in some formulas."""

    #: Letters before `(x)` or `(x, y)`: nobody writes a product so.
    applied: set[str] = field(default_factory=set)
    #: How often each letter stands before any bracket.
    bracketed: Counter[str] = field(default_factory=Counter)
    #: Letters used as values.
    bare: set[str] = field(default_factory=set)
    #: Letters whose superscript counts iterates, as in `x^0` or `x^{k+1} = ...`.
    iterated: set[str] = field(default_factory=set)
    #: Those of them that have it without brackets, and the letters that do the counting.
    stepped: set[str] = field(default_factory=set)
    counters: set[str] = field(default_factory=set)
    #: Of a display: each x and k for which `x^{k+1}` is a whole side.
    updated: set[tuple[str, str]] = field(default_factory=set)
    #: Letters that surely have two indices, as in `a_{ij}` or `a_{1j}`.
    paired: set[str] = field(default_factory=set)
    #: Letters after `\in`, whose `|S|` is a number of elements.
    sets: set[str] = field(default_factory=set)
    #: The variables of integrals.
    differentials: set[str] = field(default_factory=set)
    #: Letters that are a whole term in a norm or an inner product, where `e` and `\pi` are no numbers.
    normed: set[str] = field(default_factory=set)
    #: What stands before the first `=` of a formula.
    defined: set[str] = field(default_factory=set)
    #: Letters that are a whole term of a sum, and so no operators.
    added: set[str] = field(default_factory=set)
    #: Letters of which the prose gives a range or a space, as in `$\mu > 0$`.
    ranged: set[str] = field(default_factory=set)
    #: A letter with a superscript that the prose names by itself, as in "the distribution `$p^\gamma$`".
    named: set[tuple[str, str]] = field(default_factory=set)
    nouns: set[tuple[str, Noun]] = field(default_factory=set)
    signs: set[Sign] = field(default_factory=set)
    #: How often each use of a symbol could have one shape only.
    shapes: dict[str, Counter[int]] = field(default_factory=dict)
    #: The sizes that a symbol is given, as the n and d of `X \in R^{n \times d}`. `x[]` is a list.
    sizes: dict[str, set[tuple[str, ...]]] = field(default_factory=dict)
    #: The letters at which a sum or a list ends, and those that are sizes.
    counts: set[str] = field(default_factory=set)
    #: The letters over which a sum runs.
    summed: set[str] = field(default_factory=set)
    #: Of a display: the terms that braces name, in it and in the few before it.
    terms: dict[str, list[Token]] = field(default_factory=dict)
    #: Of a display: the sides of its steps, and of those in the displays next to it, without their braces.
    nearby: list[str] = field(default_factory=list)

    def count_shape(self, habit: str, shape: int, times: int = 1) -> None:
        self.shapes.setdefault(habit, Counter())[shape] += times

    def usual_shape(self, habit: str, *, far: bool = False) -> int:
        """The shape that it nearly always has, or 0. Evidence from `far` must be plainer."""
        counts = self.shapes.get(habit)
        if not counts:
            return 0
        ((shape, count),) = counts.most_common(1)
        others = counts.total() - count
        return shape if (count >= 3 and count >= 5 * others if far else count >= 2 * others) else 0

    def is_list(self, name: str) -> bool:
        """There are `x_1, ..., x_n` and no vector x of that length, or each `x_i` is given a size."""
        listed = self.sizes.get(f"{name}[]")
        return f"{name}_" in self.sizes or bool(listed and listed != self.sizes.get(name))

    def has_two_families(self, name: str) -> bool:
        """`x_j` is a number, and `x_0` is not."""
        number, other = (self.usual_shape(f"{name}[{it}]") for it in "it")
        return number == 1 < other

    def usual_shapes(self, names: Iterable[str]) -> list[tuple[object, ...]]:
        """All that `usual_shape` and the nouns say of these symbols and their relatives."""
        letters = {part for name in names for part in name.split("_")}
        habits = sorted(habit for habit in self.shapes if _letter_of(habit) in letters)
        usual = ((it, self.usual_shape(it), self.usual_shape(it, far=True)) for it in habits)
        return [
            *(it for it in usual if it[1]),
            *sorted(
                (it, *sorted(self.sizes[it])) for it in self.sizes if _letter_of(it) in {ANY_ARRAY, *letters}
            ),
            tuple(sorted(self.counts & letters)),
            tuple(sorted(self.signs)),
            *sorted(it for it in self.nouns if _letter_of(it[0]) in letters or it[0][:1].isupper()),
        ]

    def include(self, other: Usage) -> None:
        self.applied |= other.applied
        self.sets |= other.sets
        self.differentials |= other.differentials
        self.bracketed.update(other.bracketed)
        self.bare |= other.bare
        self.iterated |= other.iterated
        self.stepped |= other.stepped
        self.counters |= other.counters
        self.paired |= other.paired
        self.normed |= other.normed
        self.added |= other.added
        self.summed |= other.summed


@dataclass(frozen=True)
class Roles:
    """With no `evidence`, any undeclared letter before a bracket is a function: good for a survey only."""

    #: For each declared name, whether it is a function. A name with subscripts ends in `_`.
    declared: Mapping[str, bool]
    #: From the nearest to the widest: the display, the section, the document.
    evidence: tuple[Usage, ...] = ()
    seen: Usage = field(default_factory=Usage)

    @property
    def may_suppose(self) -> bool:
        """Whether the likelier of two readings may be taken. In an annotation, or by itself, it may not."""
        return len(self.evidence) != 2

    @property
    def terms(self) -> Mapping[str, list[Token]]:
        return self.evidence[0].terms if self.evidence else {}

    def is_repeated(self, tokens: Sequence[Token]) -> bool:
        text = bare_text(tokens)
        return sum(near.count(text) for usage in self.evidence[:1] for near in usage.nearby) > 1

    def is_called(self, name: str, noun: Noun) -> bool:
        """In this section. A declaration overrules the prose."""
        return name not in self.declared and any((name, noun) in it.nouns for it in self.evidence[:2])

    def has(self, sign: Sign) -> bool:
        return any(sign in it.signs for it in (self.seen, *self.evidence))

    def is_bare(self, name: str) -> bool:
        return any(name in it.bare for it in self.evidence[:2])

    def is_value(self, name: str) -> bool:
        """In this section, for certain."""
        return any(name in own for it in self.evidence[:2] for own in (it.normed, it.added, it.ranged))

    def is_function(self, name: str) -> bool | None:
        if name in self.declared:
            return self.declared[name]
        if not self.evidence or name.startswith(("grad_", "hess_", "partial")):
            return True
        for distance, usage in enumerate(self.evidence):
            is_named = not distance and name.split("_")[0] in _FUNCTION_LETTERS
            if name in usage.applied and (is_named or name not in usage.bare):
                return True
            if name.split("_")[0] in _FUNCTION_LETTERS and (distance or name not in usage.bare):
                return True
            either = name in _EITHER_LETTERS or name.endswith(("_prime", "_min", "_max"))
            if name in usage.bare and not (distance and either):
                called = self.evidence if name in _FUNCTION_LETTERS else [usage]
                return None if any(name in other.applied for other in called) else False
            if distance and usage.bracketed[name] > 3 and name not in usage.bare:
                return True
        ranged = any(name in usage.ranged and name not in usage.applied for usage in self.evidence[1:2])
        return False if ranged or name in ("e", "pi") else None

    def is_iterated(self, name: str) -> bool:
        seen = name not in self.declared and any(name in usage.iterated for usage in self.evidence[:2])
        return seen or f"{name}_sup_" in self.declared
