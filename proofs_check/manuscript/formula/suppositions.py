"""Chooses, for each undeclared symbol, a shape under which the formula makes sense: number, vector or matrix.

Choices are made one at a time, the surest first, each the likeliest that leaves the formula possible.
They are listed with the result, so they are stated suppositions.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum, auto
from itertools import pairwise

from proofs_check.manuscript.formula import shapes as rules
from proofs_check.manuscript.formula.names import IDENTITY, Referent
from proofs_check.manuscript.formula.shapes import FORGONE, MATRIX, SCALAR, TAKEN, VECTOR, ShapeOptions
from proofs_check.manuscript.formula.syntax import Phrase, ambiguous
from proofs_check.manuscript.formula.usage import Noun, Sign, Usage, relatives_of
from proofs_check.manuscript.formula.vocabulary import RATES

MAX_TRIALS = 300

_POINTS = {"x", "y", "z", "w", "u", "v", "g", "theta", "Delta", "xi", "e"}
_COUNTS = {"L", "T", "N", "K", "R", "G", "D", "C"}
_LOSSES = {"f", "F", "L", "ell"}


class _Rank(IntEnum):
    """The order in which choices are made."""

    GIVEN = auto()
    NORM_OF_NUMBER = auto()
    TYPEFACE = auto()
    MIXED_ARGUMENTS = auto()
    TRANSPOSED = auto()
    LONE_ORDER = auto()
    DISPLAY = auto()
    RATE = auto()
    SECTION = auto()
    RELATIVES = auto()
    LIBERTY = auto()
    DOCUMENT = auto()
    LOSS = auto()
    POINT = auto()
    OPERATOR = auto()
    FUNCTION = auto()
    REST = auto()
    DERIVED = auto()


Choice = tuple[_Rank, tuple[int, ...]]


def suppose(shapes: ShapeOptions, evidence: Sequence[Usage] = (), *, fixed: Mapping[str, int] = {}) -> bool:
    """Sets every mask of `shapes` that is not `fixed` to one value. False if no choice makes sense."""
    conventions = _Conventions(shapes, evidence)
    chosen = ((k, (_Rank.GIVEN, (fixed[k],)) if k in fixed else it) for k, it in conventions.choices())
    conventions.mark()
    choices = sorted(chosen, key=lambda item: item[1][0])
    shapes.masks = {key: order[0] for key, (_, order) in choices}
    if shapes.is_possible():
        _refuse_matrix_as_number(shapes, conventions)
        return True
    shapes.masks = {key: sum(order) for key, (_, order) in choices}
    open_choices = [(key, order) for key, (_, order) in choices if len(order) > 1]
    if not (shapes.is_possible() and _search(shapes, open_choices, iter(range(MAX_TRIALS)))):
        return False
    _refuse_entrywise(shapes, conventions)
    _refuse_matrix_as_number(shapes, conventions)
    for key in conventions.transposed - fixed.keys():
        symbol = shapes.symbols[key]
        if shapes.masks[key] == SCALAR and symbol.is_undeclared and _parts(symbol)[0] in _POINTS - {"z"}:
            raise ambiguous("^T", "a transpose", "a power", conventions.uses[key].at)
    return True


def firm_shapes(shapes: ShapeOptions, evidence: Sequence[Usage]) -> dict[str, int]:
    """All that each can be, but for what declarations, bold type and the likes of `x \\in R^d` rule out."""
    conventions = _Conventions(shapes, evidence)
    masks = {
        key: FORGONE | TAKEN if key in rules.LIBERTIES else rules.ANY for key, _ in conventions.choices()
    }
    for key in conventions.uses:
        symbol = shapes.symbols[key]
        rank, shape = conventions.seen.get(key, (_Rank.REST, 0))
        is_said = rank <= _Rank.SECTION and any(symbol.name in usage.ranged for usage in evidence[1:2])
        if symbol.known:
            masks[key] = rules.shape_of(symbol.known.sort)
        elif "bf" in _parts(symbol) and not (symbol.arguments or symbol.name.startswith(("zero", "one"))):
            may_be_entry = symbol.indices and shape != VECTOR
            masks[key] = rules.ANY if may_be_entry else MATRIX if _is_capital(symbol) else VECTOR
        elif is_said and not (symbol.indices or symbol.arguments or symbol.bound):
            masks[key] = shape
    return masks


def _refuse_matrix_as_number(shapes: ShapeOptions, conventions: _Conventions) -> None:
    """`e^A` and `|2A|` make sense of a number only, and the prose says that A is none."""
    for key, use in conventions.uses.items():
        is_doubted = shapes.masks[key] == SCALAR and conventions.is_called(key, Noun.MATRIX)
        if is_doubted and conventions.evidence[1].usual_shape(key) == MATRIX:
            raise ambiguous(use.at.text, "a number", "the matrix of the text", use.at)


def _refuse_entrywise(shapes: ShapeOptions, conventions: _Conventions) -> None:
    """In `\\|x s\\|`, where both are vectors nearby, neither should be made a number."""
    for node in shapes.nodes:
        if node.kind in ("product", "div") and shapes.of(node) == VECTOR:
            for key in (part.text for part in node.children if part.kind == "ref"):
                rank, shape = conventions.seen.get(key, (_Rank.REST, SCALAR))
                if rank <= _Rank.SECTION and (shape, shapes.masks[key]) == (VECTOR, SCALAR):
                    raise ambiguous(shapes.symbols[key].name, "a number", "a vector, entry by entry", node.at)


def _search(shapes: ShapeOptions, choices: list[tuple[str, tuple[int, ...]]], trials: Iterator[int]) -> bool:
    if not choices:
        return True
    key, order = choices[0]
    for shape, _ in zip(order, trials, strict=False):
        shapes.masks[key] = shape
        if shapes.is_possible() and _search(shapes, choices[1:], trials):
            return True
    shapes.masks[key] = sum(order)
    return False


def forced(shapes: ShapeOptions, section: Usage, signs: set[Sign]) -> Iterator[tuple[str, int]]:
    """The habits of these formulas: each use of a symbol that, as people write, can have one shape only."""
    conventions = _Conventions(shapes, ())
    choices = dict(conventions.choices())
    masks = shapes.masks = {key: sum(order) for key, (_, order) in choices.items()}
    masks |= dict.fromkeys(rules.LIBERTIES, FORGONE) | {rules.VECTOR_ORDER: TAKEN}
    masks[rules.BARRED_VECTOR] = TAKEN if Sign.NORM_BY_BARS in signs else FORGONE
    masks |= {place: said for place, habit in conventions.slots() if (said := section.usual_shape(habit))}
    flipped = (it.children[0] for it in shapes.nodes if it[:3:2] == ("transpose", ""))
    masks |= {it.text: masks[it.text] & ~SCALAR for it in flipped if it.kind == "ref"}
    if not shapes.is_possible():
        masks[rules.TRAILING_NUMBER] = TAKEN  # the `x_i y_i` beside `x_i^\top`
    if not shapes.is_possible():
        return
    for key, (_, order) in choices.items():
        if key in conventions.uses:
            usual = order[0] if key in conventions.transposed else masks[key]
            # A capital is seldom a vector.
            symbol = shapes.symbols[key]
            is_matrix = _is_capital(symbol) and not symbol.arguments and symbol.name != "Y"
            is_matrix &= key not in conventions.values
            narrowed = usual & ~VECTOR if is_matrix else usual
            before, masks[key] = masks[key], narrowed
            if narrowed != before and not shapes.is_possible():
                masks[key] = before
    for key, use in conventions.uses.items():
        symbol = shapes.symbols[key]
        fitting = [] if symbol.integer else _fitting(shapes, key)
        doubtful = fitting == [SCALAR] and conventions.may_be_unusual(key)
        if len(fitting) == 1 and not doubtful:
            habits = _habits(use, shapes.symbols, is_array=fitting != [SCALAR])
            yield from ((habit, fitting[0]) for habit in habits)


def _fitting(shapes: ShapeOptions, key: str) -> list[int]:
    allowed, found = shapes.masks[key], []
    for shape in (SCALAR, VECTOR, MATRIX):
        shapes.masks[key] = shape
        if shape == allowed or (shape & allowed and shapes.is_possible()):
            found.append(shape)
    shapes.masks[key] = allowed
    return found


def _habits(use: Phrase, symbols: dict[str, Referent], *, is_array: bool = False) -> list[str]:
    """The names under which its shape is counted: its own, then that of its relatives `x_t`, `x^*` ..."""
    symbol = symbols[use.text]
    if symbol.arguments:
        return [f"{symbol.name}()"]
    family, scripts = relatives_of(symbol.name), use.children["sup" in symbol.name.split("_") :]
    if any(node.kind == "ref" and symbols[node.text].name in "ij" for s in scripts for node in s.walk()):
        return [f"{symbol.name}[{'i' * len(scripts)}]", *[family] * is_array]  # it may be an entry
    return [symbol.name + "[t]" * bool(use.children), family]


def _is_capital(symbol: Referent) -> bool:
    return _parts(symbol)[0][:1].isupper()


def _parts(symbol: Referent) -> list[str]:
    """Its letter and decorations. An increment or a derivative is shaped like its subject."""
    return re.sub("^(Delta|change|partial)_(?=.)", "", symbol.name).split("_")


def _first(shape: int, order: tuple[int, ...]) -> tuple[int, ...]:
    """An array that is not the one expected is still likelier than a number."""
    return tuple(sorted(order, key=lambda other: (other != shape, other == SCALAR)))


class _Conventions:
    """What is likely of each symbol, from its letter, its place, and its shape elsewhere."""

    def __init__(self, shapes: ShapeOptions, evidence: Sequence[Usage]) -> None:
        self.symbols, self.nodes, self.lets = shapes.symbols, shapes.nodes, shapes.lets
        self.evidence = evidence
        self.uses = {node.text: node for node in self.nodes if node.kind == "ref"}
        self.leading = {key for node in self.nodes for key in _leading(node)}
        self.seen = {key: found for key in self.uses if (found := self._elsewhere(key, evidence))}
        nearby = any(rank < _Rank.DOCUMENT and shape != SCALAR for rank, shape in self.seen.values())
        self.spatial = nearby or any(map(self._is_spatial, self.nodes))
        self.has_bold = any("_bf" in self.symbols[key].name for key in self.uses)
        self.acting = self.leading | {key for node in self.nodes for key in _operands_of_algebra(node)}
        self.acted_on = {node.children[-1].text for node in self.nodes if node.kind == "product"}
        #: A capital that is also transposed may be a vector, as in `Z Z^\top`.
        self.paired = {node.children[0].text for node in self.nodes if node.kind == "transpose"}
        called = {_parts(self.symbols[key])[0] for key in self.uses if self.symbols[key].arguments}
        #: The V, Q and functions under a maximum norm, which are the values of states.
        self.values = {
            part.text
            for node in self.nodes
            if (node.kind, node.text) == ("norm", "inf")
            for part in node.walk()
            if part.kind == "ref" and _parts(self.symbols[part.text])[0] in {"V", "Q", *called}
        }
        self.transposed = {key for node in self.nodes for key in self._transposed(node)}

    def choices(self) -> Iterator[tuple[str, Choice]]:
        keys = [*self.uses, *(key for name in self.lets for key in self.symbols[name].parameters)]
        chosen = {key: self._choice(key) for key in keys}
        yield from chosen.items()
        for place, habit in self.slots():
            order = SCALAR, VECTOR, MATRIX
            said = next(filter(None, (usage.usual_shape(habit) for usage in self.evidence[1:2])), 0)
            yield place, (_Rank.TYPEFACE, _first(said, order)) if said else (_Rank.DERIVED, order)
        rather_not = (FORGONE, TAKEN)
        declared = any(self.symbols[key].known or self.symbols[key].body for key in keys)
        yield rules.NORM_OF_NUMBER, (_Rank.NORM_OF_NUMBER, rather_not[: 1 + (declared and not self.has_bold)])
        yield rules.MIXED_ARGUMENTS, (_Rank.MIXED_ARGUMENTS, rather_not)
        # `Ax <= b` is usual, and `ax <= b` is one of numbers whatever x is elsewhere.
        has_matrix = any(order[0] == MATRIX for _, order in chosen.values())
        yield rules.VECTOR_ORDER, (_Rank.LIBERTY if has_matrix else _Rank.LONE_ORDER, rather_not)
        yield rules.MATRIX_FUNCTION, (_Rank.LIBERTY if has_matrix else _Rank.LONE_ORDER, rather_not)
        yield rules.TRAILING_NUMBER, (_Rank.LIBERTY, rather_not)
        is_norm = any(Sign.NORM_BY_BARS in it.signs for it in self.evidence)
        yield rules.BARRED_VECTOR, (_Rank.LIBERTY, rather_not[: 1 + is_norm])

    def slots(self) -> Iterator[tuple[str, str]]:
        """The key of each argument, and the name under which a signature gives its shape."""
        for key in (*self.uses, *(key for name in self.lets for key in self.symbols[name].parameters)):
            symbol = self.symbols[key]
            for k in range(symbol.arguments):
                yield rules.slot(key, symbol.indices + k), rules.slot(symbol.name, k)

    def is_called(self, key: str, noun: Noun, *, anywhere: bool = False) -> bool:
        symbol, usages = self.symbols[key], self.evidence[1 : 2 + anywhere]
        said = symbol.name + "_" * bool(symbol.indices), noun
        return symbol.is_undeclared and not symbol.integer and any(said in usage.nouns for usage in usages)

    def mark(self) -> None:
        """What another section says of a matrix holds unless this one introduces it anew."""
        for key in self.uses:
            symbol, is_anew = self.symbols[key], self.is_called(key, Noun.MATRIX)
            symbol.is_oblong = self.is_called(key, Noun.OBLONG, anywhere=not is_anew)
            symbol.is_stochastic = self._is_stochastic(key)
            symbol.is_function = self.is_called(key, Noun.FUNCTION) and not symbol.arguments

    def _is_stochastic(self, key: str) -> bool:
        is_entry = self.symbols[key].arguments or self.symbols[key].indices > 1
        return self.is_called(key, Noun.STOCHASTIC) and not is_entry

    def may_be_unusual(self, key: str) -> bool:
        """Whether it can only be a number here, yet may be an array that is added or multiplied loosely."""
        symbol = self.symbols[key]
        if _is_capital(symbol):
            return self.spatial or key in self.leading
        return self.spatial and key in self.leading and _parts(symbol)[0] not in RATES

    def _elsewhere(self, key: str, evidence: Sequence[Usage]) -> tuple[_Rank, int] | None:
        if not evidence or self.symbols[key].known:
            return None
        display, section, document = evidence
        own, *relatives = _habits(self.uses[key], self.symbols)
        found = [(_Rank.DISPLAY, display.usual_shape(own)), (_Rank.SECTION, section.usual_shape(own))]
        found += ((_Rank.RELATIVES, section.usual_shape(habit)) for habit in relatives)
        found += ((_Rank.DOCUMENT, document.usual_shape(habit, far=True)) for habit in (own, *relatives))
        if key in self.leading and _is_capital(self.symbols[key]):
            found = [item for item in found if item != (_Rank.DOCUMENT, SCALAR)]
        return next(((rank, shape) for rank, shape in found if shape), None)

    def _choice(self, key: str) -> Choice:
        symbol = self.symbols[key]
        if symbol.known:
            return _Rank.GIVEN, (rules.shape_of(symbol.known.sort),)
        if symbol.integer:
            return _Rank.GIVEN, (SCALAR,)
        if symbol.body:
            return _Rank.DERIVED, (SCALAR, VECTOR, MATRIX)
        if self._is_stochastic(key):
            return _Rank.GIVEN, (MATRIX,)
        rank, order = self._by_letter(key)
        if key in self.leading and _is_capital(symbol) and key not in self.paired:
            order = tuple(shape for shape in order if shape != VECTOR)
        may_be_entry = "_bf" in symbol.name and key in self.seen and self.seen[key][1] == SCALAR
        if key in self.seen and (rank > _Rank.TYPEFACE or may_be_entry):
            place, shape = self.seen[key]
            rank = place if rank == _Rank.RATE and shape != SCALAR else min(rank, place)
            order = _first(shape, order) if shape in order else order
        if key in self.transposed:
            return min(rank, _Rank.TRANSPOSED), tuple(sorted(order, key=lambda shape: shape == SCALAR))
        return rank, order

    def _by_letter(self, key: str) -> Choice:
        symbol, acts = self.symbols[key], self.spatial and key in self.acting
        base, *parts = _parts(symbol)
        capital, bold = _is_capital(symbol), "bf" in parts or "vec" in parts
        if base in ("grad", "hess", "diag"):
            return _Rank.TYPEFACE, (VECTOR, SCALAR, MATRIX) if base == "grad" else (MATRIX, VECTOR, SCALAR)
        if symbol.arguments and capital and bold and acts:
            return _Rank.TYPEFACE, (MATRIX, VECTOR, SCALAR)
        if symbol.arguments and capital and acts and key in self.leading and base not in _LOSSES:
            return _Rank.FUNCTION, (MATRIX, SCALAR, VECTOR)
        if symbol.arguments:
            order = (SCALAR, VECTOR) if bold and not capital else (SCALAR, VECTOR, MATRIX)
            return _Rank.LOSS if base in _LOSSES else _Rank.FUNCTION, order
        if base in ("zero", "one"):
            return _Rank.TYPEFACE, (VECTOR, SCALAR, MATRIX)
        if bold and capital and symbol.indices == 2:
            return _Rank.TYPEFACE, (MATRIX, SCALAR, VECTOR)
        if bold:
            # With a subscript it may be an entry.
            scripted = symbol.indices or any(len(part) == 1 for part in parts)
            return _Rank.TYPEFACE, ((MATRIX, VECTOR) if capital else (VECTOR,)) + (SCALAR,) * bool(scripted)
        if IDENTITY.fullmatch(symbol.name) and self.spatial and not symbol.indices:
            is_defined = any("I" in it.defined for it in self.evidence[1:2])  # an integral, say
            return _Rank.TYPEFACE, (MATRIX, SCALAR)[: 1 + len(parts) + is_defined]
        if base in _POINTS and self.spatial:
            return _Rank.POINT, (VECTOR, SCALAR, MATRIX)[: 2 + capital]
        if key in self.values and key not in self.paired:
            return _Rank.POINT, (VECTOR, MATRIX, SCALAR)
        if base == "Y" and self.spatial and key not in self.leading and not symbol.indices:
            is_array = acts or key in self.acted_on
            return _Rank.OPERATOR, (VECTOR, MATRIX, SCALAR) if is_array else (SCALAR, VECTOR, MATRIX)
        if not capital:
            return _Rank.RATE if base in RATES else _Rank.REST, (SCALAR, VECTOR)
        # An author who sets vectors in bold sets matrices so too.
        if acts and base not in _COUNTS and (base == "Pi" or not self.has_bold):
            return _Rank.OPERATOR, (MATRIX, VECTOR, SCALAR)
        return _Rank.REST, (SCALAR, MATRIX, VECTOR)

    def _is_spatial(self, node: Phrase) -> bool:
        if node.kind == "ref":
            symbol = self.symbols[node.text]
            is_array = symbol.variable and rules.shape_of(symbol.variable.sort) != SCALAR
            marked = symbol.name.startswith(("grad_", "hess_")) or {"bf", "vec"} & {*symbol.name.split("_")}
            return bool(is_array or marked)
        if node.kind == "product":
            return any(self._may_be_row(factor) for factor in node.children[:-1])
        if node[:3:2] == ("relation", "eq") and IDENTITY.fullmatch(node.children[1].text):
            return node.children[0].kind == "product"
        if node.kind == "add":
            has_number = any(term.kind == "number" for term in node.children)
            terms = node.children if has_number else map(self._unscaled, node.children)
            return any(term.kind == "ref" and IDENTITY.fullmatch(term.text) for term in terms)
        return (
            (node.kind == "transpose" and not node.text)
            or node.kind in ("norm", "inner", "hadamard")
            or node.text in ("trace", "preceq", "succeq")
        )

    def _unscaled(self, term: Phrase) -> Phrase:
        """The I of `- 2 a I`."""
        if term.kind not in ("neg", "product", "cdot"):
            return term
        factors = (self.symbols[it.text] for it in term.children[:-1] if it.kind == "ref")
        is_scaled = all(not _is_capital(it) or it.name in _COUNTS for it in factors)
        return self._unscaled(term.children[-1]) if is_scaled else term

    def _may_be_row(self, factor: Phrase) -> bool:
        """Whether `x^T`, before another factor, is more likely a transpose than a power."""
        if factor.kind != "transpose":
            return False
        uses = sum(node.kind == "ref" and node.text == "T" for node in self.nodes)
        powers = sum(node.kind == "transpose" and node.text == "T" for node in self.nodes)
        return not factor.text or uses == powers

    def _transposed(self, node: Phrase) -> Iterator[str]:
        """The x of `x^T y`, and the A of `x^T A y`."""
        factors = node.children if node.kind == "product" else ()
        for position, factor in enumerate(factors[:-1]):
            if self._may_be_row(factor):
                inner = (f for f in factors[position + 1 : position + 2] if position + 2 < len(factors))
                yield from (f.text for f in inner if f.kind == "ref" and _is_capital(self.symbols[f.text]))
                yield from (f.text for f in factor.children[:1] if f.kind == "ref")


def _leading(node: Phrase) -> Iterator[str]:
    """The symbols that multiply from the left what may be an array."""
    if node.kind == "product":
        for factor, following in pairwise(node.children):
            base = factor.children[0] if factor.kind in ("pow", "transpose") else factor
            if base.kind == "ref" and following.kind in ("ref", "add", "transpose", "pow"):
                yield base.text


def _operands_of_algebra(node: Phrase) -> Iterator[str]:
    """The symbols in a transpose, a norm, a trace, an inverse or the like."""
    is_inverse = node.kind == "pow" and node.children[1].kind == "neg"
    if is_inverse or node.kind in ("transpose", "norm") or node.text in ("trace", "det", "preceq", "succeq"):
        for operand in node.children if node.kind == "relation" else node.children[:1]:
            parts = [operand] if operand.kind == "ref" or is_inverse else operand.children
            yield from (part.text for part in parts if part.kind == "ref")
