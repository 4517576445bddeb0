"""One shape for each symbol of a step and of its premises."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from proofs_check.manuscript.formula.names import Lexicon
from proofs_check.manuscript.formula.shapes import LIBERTIES, MIXED_ARGUMENTS, SCALAR, TAKEN, ShapeOptions
from proofs_check.manuscript.formula.suppositions import suppose
from proofs_check.manuscript.formula.symbols import in_light
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.manuscript.formula.usage import Usage, relatives_of
from proofs_check.manuscript.tokens import Unread

_MAX_JOINT = 6
_ARRAYS = ("vector", "matrix", "psd", "pd")
_SAID = ("space", "notion")


class Fitting:
    """Each formula is given shapes by itself, held to those chosen so far. The step comes after the types."""

    def __init__(self, lexicon: Lexicon, evidence: Sequence[Usage]) -> None:
        self._lexicon, self._evidence = lexicon, evidence
        self.masks: dict[str, int] = {}
        self.fitted: list[Phrase] = []

    def has(self, node: Phrase | None) -> bool:
        return any(node is fitted for fitted in self.fitted)

    def fits(self, formula: Phrase | None) -> bool:
        """Gives it shapes if it can have any. True if each function then has one kind of argument."""
        if formula is None:
            return False
        shapes = ShapeOptions(self._lexicon, [formula])
        try:
            if not suppose(shapes, self._evidence, fixed=self.masks):
                return False
        except Unread:
            return False
        self.masks |= {key: mask for key, mask in shapes.masks.items() if key not in LIBERTIES}
        self.fitted.append(formula)
        return shapes.masks[MIXED_ARGUMENTS] != TAKEN

    def _strained(self, formulas: Sequence[Phrase], fixed: Mapping[str, int] = {}) -> list[Phrase]:
        """Gives them shapes afresh, in this order. These got none, or call a function in a second way."""
        self.masks, self.fitted = dict(fixed), []
        return [node for node in formulas if not self.fits(node)]

    def settle(
        self, goal: Phrase, types: list[Phrase], givens: list[Phrase], rest: Iterable[Phrase | None]
    ) -> None:
        """The step's letters suggest its shapes, unless the givens make more sense with others."""
        strained = self._strained([*types, goal])
        if not self.has(goal):
            givens, types, strained = [*givens, *types], [], self._strained([goal])
            if not self.has(goal):
                raise Unread("no choice of numbers, vectors and matrices makes sense of it", goal.at)
        strained += (node for node in givens if not self.fits(node))
        bearing = (it for it in strained if it is not goal and _keys(it) & _keys(goal))
        if telling := [*bearing][:2]:
            first, keys = (self.masks, self.fitted), set[str]().union(*map(_keys, telling))
            near = [it for it in givens if self.has(it) and len(_keys(it) & keys) > 1][:_MAX_JOINT]
            together = Phrase("logic", goal.at, "and", (*telling, *near, goal))
            # What a function takes is chosen last, so a search would be long in coming back to it.
            general = [it for it in (*telling, *givens) if it.kind == "binder" and _keys(it) & keys]
            self._strained(general[:_MAX_JOINT])
            slots = {key: mask for key, mask in self.masks.items() if key not in self._lexicon.symbols}
            again = self._strained([*filter(is_type, types), together, *types, goal, *givens], slots)
            arrays = (key for key in _keys(goal) if self._evidence[1].usual_shape(key) > SCALAR)
            is_worse = len(again) >= len(strained) or any(self.masks.get(key) == SCALAR for key in arrays)
            if is_worse or any(it is together or is_type(it) for it in again):
                self.masks, self.fitted = first
            self.fitted = [it for it in self.fitted if it is not together]
        for node in rest:
            self.fits(node)
        self.fitted = [it for it in self.fitted if it is goal or not self.is_torn(it)]

    def demoted(self, goal: Phrase, types: Sequence[Phrase]) -> str:
        """Why the step makes sense only of a number where the text has an array, or ""."""
        said = [(it.text, it.children[0].text) for root in types for it in root.walk() if it.kind in _SAID]
        numbers = {key for key in _keys(goal) if self.masks[key] == SCALAR and ("real", key) not in said}
        for key in (key for what, key in said if what in _ARRAYS and key in numbers):
            return f"it makes sense only if `{self._lexicon.symbols[key].name}` is a number, which it is not"
        return ""

    def is_torn(self, formula: Phrase) -> bool:
        """Whether it speaks of all x and of the parts of one x, or of all sizes of one space."""
        symbols = {it: self._lexicon.symbols[it] for it in _keys(formula)}
        vocabulary = self._lexicon.vocabulary
        arrays = [it for key, it in symbols.items() if self.masks[key] != SCALAR]
        families = {it.name for key, it in symbols.items() if it.indices and self.masks[key] == SCALAR}
        families -= vocabulary.lists
        general = (it.children[0] for it in formula.walk() if (it.kind, it.text) == ("binder", "forall"))
        bound = {symbols[x.text].name for it in general for x in it.children}
        free = {it.name.partition("_")[0] for it in symbols.values() if not it.bound}
        names = {name for it in arrays if it.bound for name in (it.name, in_light(it.name))}
        is_bundle = any(it.partition("_")[0] in free for it in bound & vocabulary.bundles)
        return is_bundle or bool(names & families or bound & self.sizes_of(*(it.name for it in arrays)))

    def sizes_of(self, *names: str) -> set[str]:
        said = (it.sizes.get(relatives_of(name), ()) for it in self._evidence[1:] for name in names)
        return {size for options in said for sizes in options for size in sizes}


def _keys(formula: Phrase) -> set[str]:
    return {node.text for node in formula.walk() if node.kind == "ref"}


def is_type(node: Phrase) -> bool:
    if node.kind in ("logic", "binder"):
        return all(map(is_type, node.children[2:] if node.kind == "binder" else node.children))
    return node.kind == "space" or (
        node.kind == "notion" and node.text in ("psd", "pd", "symmetric", "invertible")
    )
