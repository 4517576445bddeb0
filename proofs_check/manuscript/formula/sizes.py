"""Which sizes and ranges the formulas tie together. Those that may differ are not taken for one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise

from proofs_check.manuscript.formula.entries import Entries, diagonal_of, lines_of, may_be_members, namesakes
from proofs_check.manuscript.formula.names import IDENTITY, UNSTATED
from proofs_check.manuscript.formula.shapes import (
    MATRIX,
    OF_MATRICES,
    ROW,
    SCALAR,
    VECTOR,
    ShapeOptions,
    slot,
)
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.usage import ANY_ARRAY, Noun

#: What stands for an array's numbers of rows and of columns, or for a vector's length.
Sides = tuple[Hashable, ...]

_RANKS = {VECTOR: 1, ROW: 1, MATRIX: 2}
#: Each use of these has the size that its place asks for.
_CONSTANTS = ("I", "I_bf", "zero_bf", "one_bf", "one_vec")
#: The operands of these have one size, which is also that of the result.
_ALIKE = ("add", "neg", "div", "pow", "hadamard", "cases", "function", "relation", "inner", "norm", "moment")
_SQUARE = (*OF_MATRICES, "invertible", "trace", "det", "by", "dual_by", "preceq", "succeq", "prec", "succ")
_SMALL = {"2", "3"}
#: One sum that ends at such a letter is enough to show where a sequence ends.
_WHOLE = set("dmnKMNT")


class Ties:
    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}
        #: For each root, the sizes that its class is said to have.
        self.said: dict[Hashable, set[str]] = {}

    def root(self, item: Hashable) -> Hashable:
        parents = self._parents
        while item in parents:
            parent = parents[item]
            parents[item], item = parents.get(parent, parent), parent
        return item

    def is_alone(self, item: Hashable) -> bool:
        return item not in self._parents and item not in self._parents.values()

    def tie(self, one: Hashable, other: Hashable) -> None:
        one, other = self.root(one), self.root(other)
        if one != other:
            self._parents[other] = one
            self.say(one, self.said.pop(other, ()))

    def say(self, item: Hashable, sizes: Iterable[str]) -> None:
        if sizes := set(sizes):
            self.said.setdefault(self.root(item), set()).update(sizes)


def tied_indices(shapes: ShapeOptions) -> Ties:
    """Two letters have one range if they fill the same place of a symbol, or are compared."""
    ties = Ties()
    for node in shapes.nodes:
        for position, child in enumerate(node.children if node.kind in ("ref", "relation", "entry") else ()):
            place = slot(node.text, position) if node.kind == "ref" else id(node)
            for part in child.children if child.kind == "add" else (child,):
                if part.kind == "ref" and shapes.symbols[part.text].bound:
                    ties.tie(shapes.symbols[part.text].name, place)
    for name in (it.name for it in shapes.symbols.values() if it.bound):
        ties.tie(name.replace("_prime", ""), name)
    return ties


class ArraySizes:
    """A size has the text's name where that may matter. The others are one, if zeros can make them so."""

    def __init__(self, shapes: ShapeOptions, *, is_uniform: bool = False, has_entries: bool = True) -> None:
        """If it `is_uniform`, all arrays have one size."""
        self._shapes, self._ties, self._is_uniform = shapes, Ties(), is_uniform
        self._sides: dict[int, Sides] = {}
        self._refs = [it for it in shapes.nodes if it.kind == "ref"]
        self._names: dict[Hashable, str] = {}
        #: The unnamed sizes that are not the common one.
        self.apart: list[Hashable] = []
        #: The families that may be entries of an array, and those that are taken for that.
        self.namesakes, self.entries = namesakes(shapes), dict[str, Entries]()
        matrices = [it for it in self._refs if shapes.masks[it.text] == MATRIX]
        one_sided = self._one_sided()
        oblong = [it for it in matrices if shapes.symbols[it.text].is_oblong or it.text in one_sided]
        units = list({it.text: it for it in matrices if self._is_unit(it) and it.text[-2:-1] == "_"}.values())
        self.lines = lines_of(shapes)
        counts = bool(
            self.namesakes or self.lines or (shapes.evidence and any(map(self._counts, shapes.nodes)))
        )
        is_oblong = units[1:] or (oblong and any(map(self._needs_square, shapes.nodes)))
        if not (counts or is_oblong):
            return
        for root in shapes.formulas:
            self._visit(root)
        for key, body in shapes.lets.items():
            self._same(self._own(key), self._visit(body))
        if counts:
            self._name(matrices, has_entries=has_entries)
        pairs = [self._sides[id(it)] for it in oblong]
        pairs += ((self._sides[id(a)][0], self._sides[id(b)][0]) for a, b in pairwise(units))
        # Any other matrix stays square if it can.
        for sides in (self._sides[id(it)] for it in matrices):
            roots = {*map(self._ties.root, sides)}
            if roots.isdisjoint(self._names) and all(roots != {*map(self._ties.root, it)} for it in pairs):
                self._ties.tie(*sides)
        ends = (tuple(map(self._ties.root, pair)) for pair in pairs if is_oblong)
        self.apart = list(dict.fromkeys(a for a, b in ends if a != b and not self._names.keys() & {a, b}))

    def of(self, use: Phrase | str) -> list[str | int]:
        """For each side of a node or a key: its name, its number, or 0 for the common size."""
        sides = self._own(use) if isinstance(use, str) else self._sides.get(id(use), ())
        roots = map(self._ties.root, sides)
        return [self._names.get(it) or (self.apart.index(it) + 1 if it in self.apart else 0) for it in roots]

    def end_of(self, index: str) -> str | int | None:
        """As `of`, for the key of a bound index whose range is not stated. None if nothing shows it."""
        root = self._ties.root(index)
        arrays = (side for it in self.entries.values() for side in self._own(it.array.text))
        if root not in self._names and root not in map(self._ties.root, arrays):
            # A list may end at a letter that no formula has.
            absent = self._sizes(root) - self._shapes.symbols.keys()
            return min(absent) if len(absent) == 1 and absent == self._sizes(root) else None
        return self._names.get(root) or (self.apart.index(root) + 1 if root in self.apart else 0)

    @property
    def names(self) -> set[str]:
        return set(self._names.values()) - _SMALL

    def _one_sided(self) -> set[str]:
        """The U of `U^T U = I` need not be square, unless the text says so."""
        shapes = self._shapes
        said = (it.children for root in shapes.formulas[1:] for it in root.walk() if it.text == "eq")
        products = (it for sides in said for it in sides if any(map(self._is_unit, sides)))
        keys = {x.text for it in products if it.kind == "product" for x in it.walk() if x.kind == "ref"}
        free = (it for it in keys if shapes.symbols[it].is_undeclared and not shapes.is_of(it, Noun.SQUARE))
        return {it for it in free if len({*shapes.sizes_of(shapes.symbols[it].name, 2)}) != 1}

    def _name(self, matrices: list[Phrase], *, has_entries: bool) -> None:
        shapes, root = self._shapes, self._ties.root
        symbols = list({it.text: it for it in self._refs if not self._is_constant(it)}.values())
        said = [it for node in symbols for it in self._declared(node)]
        for side, size, _ in (it for it in said if it[2]):
            self._ties.say(side, [size])
        for key, family in self.namesakes.items() if has_entries else ():
            if shapes.symbols[key].is_undeclared and self._takes_entries(key, family):
                self.entries[key] = family
        for side, size, _ in [it for it in said if not self._sizes(it[0])]:
            self._ties.say(side, [size])
        self._tie_ranges()
        oblong = {root(side) for it in matrices for side in self._sides[id(it)] if not self._is_square(it)}
        free = [it for it in self._refs if not (shapes.symbols[it.text].bound or self._is_constant(it))]
        own = {root(side) for it in free for side in self._sides[id(it)]}
        only = shapes.sizes_of(ANY_ARRAY, 1)
        described = (it for it in free if self._may_lie_elsewhere(it.text))
        unsure = oblong | {root(side) for it in described for side in self._sides[id(it)]}
        for side in own - unsure if only else ():
            self._guess(side, only)
        keys = {it.text for it in self._refs}
        for side, sizes in self._ties.said.items():
            if len(sizes) == 1 and (
                sizes <= _SMALL or (min(sizes) in keys and self._may_be_size(min(sizes)))
            ):
                self._names[side] = min(sizes)
        # What is said of all vectors is wanted of the step's.
        step = [side for it in shapes.formulas[0].walk() for side in self._sides[id(it)][-1:]]
        for side in (side for it in self._refs for side in self._sides[id(it)] if step):
            if root(side) not in own | oblong and not self._sizes(side):
                self._ties.tie(step[0], side)

    def _may_lie_elsewhere(self, key: str) -> bool:
        """Than in the document's only space: so may what words describe, and the features `\\phi(x)`."""
        symbol = self._shapes.symbols[key]
        is_feature = symbol.arguments and symbol.name.split("_")[0].lower() in ("phi", "varphi", "psi")
        return bool(is_feature) or symbol.name in self._shapes.described

    def _sizes(self, side: Hashable) -> set[str]:
        return self._ties.said.get(self._ties.root(side), set())

    def _guess(self, side: Hashable, sizes: Iterable[str]) -> None:
        """They count only if nothing surer has been said of it."""
        self._ties.say(side, () if self._sizes(side) else sizes)

    def _may_be_size(self, key: str) -> bool:
        """Not so the d of `d = \\|x - y\\|`."""
        symbol = self._shapes.symbols[key]
        if symbol.integer:
            return not (symbol.body or symbol.indices or symbol.arguments)
        equations = (it for it in self._shapes.formulas[1:] if (it.kind, it.text) == ("relation", "eq"))
        is_defined = any(it.children[0].text == key for it in equations)
        return symbol.is_undeclared and self._shapes.masks[key] == SCALAR and not is_defined

    def _declared(self, node: Phrase) -> Iterator[tuple[Hashable, str, bool]]:
        """Its sides and its arguments', each with a size, and whether this section says so of it itself."""
        symbol, sides = self._shapes.symbols[node.text], self._sides[id(node)]
        unit = IDENTITY.fullmatch(symbol.name)
        name = symbol.name + ("()" if symbol.arguments else "_" * bool(symbol.indices))
        places = [(sides, name)] + [
            (self._own(slot(node.text, symbol.indices + k)), slot(symbol.name, k))
            for k in range(symbol.arguments)
        ]
        for own, habit in (it for it in places if it[0]):
            sizes = (unit[1],) if unit and unit[1] else self._shapes.sizes_of(habit, len(own))
            is_firm = bool(unit) or any(habit in it.sizes for it in self._shapes.evidence[:1])
            yield from ((side, size, is_firm) for side, size in zip(own, sizes, strict=False))

    def _takes_entries(self, key: str, family: Entries) -> bool:
        """So they are, unless words say otherwise or their subscripts run to another end."""
        said_of_it = self._shapes.symbols[key].name + "_", Noun.THING
        is_from_zero = self._shapes.is_of(key, Noun.FROM_ZERO)
        if is_from_zero or any(said_of_it in it.nouns for it in self._shapes.evidence[:1]):
            return False
        sides = self._own(family.array.text)
        ends = [{*self._ends([use.children[k] for use in family.uses])} for k in family.places]
        for side, own in zip(sides, ends, strict=False):
            said = self._sizes(side)
            if len(said) > 1 or (own and not said <= own) or (not said and len(own) > 1):
                return False
        is_numbered = all(it.children[-1].text in ("1", *_SMALL) for it in family.uses)
        if may_be_members(self._shapes, family) and not (is_numbered and self._sizes(sides[0]) & _SMALL):
            return False
        for side, own, place in zip(sides, ends, family.places, strict=False):
            self._guess(side, own)
            self._ties.tie(side, ("range", slot(key, place)))
        return True

    def _ends(self, scripts: list[Phrase]) -> Iterator[str]:
        """The free letters to which these run from 1."""
        symbols = self._shapes.symbols
        for end in (symbols[key].stops_at for key in {it.text for it in scripts if it.kind == "ref"}):
            yield from [end] if end in symbols and not symbols[end].bound else []

    def _tie_ranges(self) -> None:
        """An index whose range is not stated runs as far as the premises' do in its place."""
        shapes, places = self._shapes, defaultdict[Hashable, list[Phrase]](list)
        step = {id(it) for it in shapes.formulas[0].walk()}
        subscripts = {it.text for node in self._refs for it in node.children}
        for node in (it for it in shapes.nodes if it.kind in ("ref", "entry")):
            is_entry = node.kind == "entry"
            count = None if is_entry or node.text in self.entries else shapes.symbols[node.text].indices
            scripts = node.children[is_entry:count]
            for k, script in enumerate(scripts):
                place = self._sides[id(node.children[0])][k] if is_entry else ("range", slot(node.text, k))
                places[place] += [script] * (is_entry or id(node) not in step)
                if script.kind == "ref" and shapes.symbols[script.text].stops_at == UNSTATED:
                    self._ties.tie(place, script.text)
                    is_list = not is_entry and len(scripts) == 1
                    listed = shapes.sizes_of(f"{shapes.symbols[node.text].name}[]", 1) if is_list else ()
                    self._guess(place, listed)
        for place, scripts_there in places.items():
            ends = Counter(self._ends(scripts_there))
            is_whole = all(it not in subscripts and (it in _WHOLE or n > 1) for it, n in ends.items())
            self._guess(place, ends if is_whole and not any(map(shapes.ends_a_part, ends)) else ())

    def _is_unit(self, node: Phrase) -> bool:
        return node.kind == "ref" and bool(IDENTITY.fullmatch(self._shapes.symbols[node.text].name))

    def _is_constant(self, node: Phrase) -> bool:
        return self._shapes.symbols[node.text].name in _CONSTANTS and not node.children

    def _is_square(self, node: Phrase) -> bool:
        return len({*map(self._ties.root, self._sides[id(node)])}) == 1

    def _counts(self, node: Phrase) -> bool:
        """Whether its value may depend on a size."""
        if node.kind == "ref":
            symbol = self._shapes.symbols[node.text]
            is_unit = symbol.name.startswith("one_") or self._shapes.is_called(node.text, Noun.BASIS)
            return is_unit or symbol.stops_at == UNSTATED
        is_norm = node.kind == "norm" and node.text in ("F", "1", "inf")
        return is_norm or node.kind == "entry" or node.text in ("trace", "det", "sim", "list")

    def _needs_square(self, node: Phrase) -> bool:
        is_spectral = node.kind == "ref" and self._shapes.symbols[node.text].name == "lambda_min"
        is_power = node.kind == "pow" and self._shapes.of(node) == MATRIX
        return is_spectral or is_power or self._is_unit(node) or node.text in ("det", "invertible", "pd")

    def _own(self, key: Hashable, mask: int = 0) -> Sides:
        rank = _RANKS.get(mask or self._shapes.masks.get(str(key), 0), 0)
        return tuple("all" if self._is_uniform else (key, k) for k in range(rank))

    def _same(self, *arrays: Sides) -> None:
        for one, other in pairwise(filter(None, arrays)):
            for pair in zip(one, other, strict=False):
                self._ties.tie(*pair)

    def _visit(self, node: Phrase) -> Sides:
        parts, mask = list(map(self._visit, node.children)), self._shapes.of(node)
        own = self._sides[id(node)] = self._own(id(node), mask)
        squares = [own, *parts] if node.kind == "pow" or (node.kind != "ref" and node.text in _SQUARE) else []
        if node.kind == "ref":
            squares = self._referred(node, own, parts)
        elif node.kind in ("product", "cdot"):
            self._same(own, self._multiplied(node, parts))
        elif node.kind == "transpose":
            self._same(own, parts[0][::-1])
        elif node.kind == "binder":
            variable = self._sides[id(node.children[0].children[0])]
            self._same(own, variable if node.text in ("argmin", "argmax", "gradient") else parts[2])
            points = node.children[1].children if node.text in ("at", "gradient") else ()
            self._same(variable, *(self._sides[id(it)] for it in points))
        elif node.kind == "member":
            law = [self._sides[id(it)] for it in node.children[-1].children if node.text == "sim"]
            self._same(parts[0], *law or [self._own(outline_of(node.children[-1]), VECTOR)])
        elif node.kind == "notion":
            self._same(*parts, self._own(slot(node.children[0].text, len(node.children[0].children) - 1)))
        elif node.kind in _ALIKE or node.text.startswith(("E", "Cov", "circ")):
            self._same(own, *(parts if node.kind in _ALIKE or node.text == "circ" else parts[:1]))
            squares += [own] * node.text.startswith("Cov")
        for sides in squares:
            self._same(sides, sides[::-1])
        return own

    def _referred(self, node: Phrase, own: Sides, parts: list[Sides]) -> list[Sides]:
        """Ties a symbol and its arguments to their other uses. Those returned are square."""
        key, symbol = node.text, self._shapes.symbols[node.text]
        operator = symbol.name.partition("_")[0]
        for k, part in enumerate(parts):
            self._same(self._own(symbol.parameters[k] if symbol.body else slot(key, k)), part)
        self._same(own, () if self._is_constant(node) else self._own(key))
        if self._shapes.is_called(key, Noun.BASIS):
            self._same(own, (("range", slot(key, 0)),))
        if lines := self.lines.get(key):
            along, across = self._own(lines.matrix.text)[:: -1 if lines.are_columns else 1]
            self._same((("range", slot(key, 0)), *own), (along, across))
        if operator in ("grad", "hess", "diag"):
            self._same(own, *parts[-1:])
        if operator == "diag" and own and (listed := diagonal_of(node)):
            self._ties.say(own[0], [listed.children[1].children[1].text])
        is_square = operator in ("hess", "diag") or self._is_unit(node)
        return parts if symbol.name in ("lambda_min", "lambda_max") else [own] * is_square

    def _multiplied(self, node: Phrase, parts: list[Sides]) -> Sides:
        """A factor's first side meets the last open one, but a row after a vector opens another."""
        open_: Sides = ()
        for child, sides in zip(node.children, parts, strict=True):
            mask = self._shapes.of(child)
            if open_ and mask not in (SCALAR, ROW):
                self._same(open_[-1:], sides)
                open_ = (*open_[:-1], *sides[1:])
            else:
                open_ = (*open_, *sides)
        return open_
