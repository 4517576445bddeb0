"""A step and its premises as terms, with one type for each symbol."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from proofs_check.claims.outcomes import surely
from proofs_check.errors import InputError
from proofs_check.manuscript.context.formulas import in_base
from proofs_check.manuscript.context.notions import ContextElaborator
from proofs_check.manuscript.context.premises import Premise, Standing, free_letters
from proofs_check.manuscript.context.setting import StepSetting, closed, for_all
from proofs_check.manuscript.discourse.conventions import roundings
from proofs_check.manuscript.discourse.sayings import COUNTERS
from proofs_check.manuscript.formula.names import Lexicon
from proofs_check.manuscript.formula.shapes import LIBERTIES, ShapeOptions, is_zero
from proofs_check.manuscript.formula.suppositions import suppose
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.tokens import Unread, shallow
from proofs_check.terms.build import TRUE, conjuncts, implies, make, var
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER, Term, subterms

_SPACE = re.compile(r"\\in ?\\mathbb\{?R\}?\^\{?\\?([^{}]+)\}?$")


class Known(NamedTuple):
    formula: Term
    source: Premise
    is_cited: bool = False
    #: Of a line: the definitions that have ended since, and that it still needs.
    definitions: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Situation:
    statement: Term
    known: list[Known]
    #: What was not understood, and the premises that could not be given types.
    unread: list[Premise]
    scope: Scope
    supposed: tuple[str, ...]
    caveats: tuple[str, ...]
    provisos: tuple[tuple[str, Term], ...]
    uninterpreted: tuple[str, ...]
    #: The text gives one of its signs another meaning than the usual one.
    is_reread: bool
    #: The classes of its functions, each with its source; and for the symbol of a gradient, the gradient.
    classes: list[Known]
    gradients: dict[Term, Term]
    #: Why what had to be supposed goes against the text, or "".
    conflict: str


def situation_of(setting: StepSetting) -> Situation:
    """Raises `Unread`."""
    with shallow(setting.goal.at):
        return _Typing(setting).situation()


class _Typing:
    """Each formula is given shapes by itself, held to those chosen so far. The step comes after the types."""

    def __init__(self, setting: StepSetting) -> None:
        self.setting = setting
        formulas = [
            setting.goal,
            *(
                it.formula
                for it in (*setting.givens, *(line.premise for line in setting.lines))
                if it.formula
            ),
        ]
        defined = frozenset(
            it.head.partition("[")[0]
            for it in setting.givens
            if it.head.endswith("()") and "e" not in it.names
        )
        vocabulary = setting.moment.annotated.vocabulary
        self.lexicon = Lexicon(replace(vocabulary, counters=_counters(formulas), formulas=defined))
        self.masks: dict[str, int] = {}
        self.fitted: list[Phrase] = []
        self.unread = [premise for premise in setting.givens if premise.formula is None]
        section, document = setting.notation
        self.base, self.natural = document.base or "2" * bool(section.bits_line), document.natural

    def rebased(self, formula: Phrase) -> Phrase:
        return in_base(formula, self.base, self.natural) if self.base else formula

    def resolved(self, formula: Phrase) -> Phrase | None:
        try:
            return self.lexicon.resolve(self.rebased(formula))
        except Unread:
            return None

    def fits(self, formula: Phrase | None) -> bool:
        if formula is None:
            return False
        shapes = ShapeOptions(self.lexicon, [formula])
        try:
            if not suppose(shapes, self.setting.evidence, fixed=self.masks):
                return False
        except Unread:
            return False
        self.masks |= {key: mask for key, mask in shapes.masks.items() if key not in LIBERTIES}
        self.fitted.append(formula)
        return True

    def situation(self) -> Situation:
        setting = self.setting
        goal = self.lexicon.resolve(self.rebased(setting.goal))
        givens = [(premise, self.resolved(closed(premise))) for premise in setting.givens if premise.formula]
        lines = [
            (
                line,
                self.resolved(for_all(line.premise.formula, line.general, line.conditions)),
                [self.resolved(closed(it)) for it in line.definitions],
            )
            for line in setting.lines
            if line.premise.formula
        ]
        types = [
            node for premise, node in givens if node and _is_type(node) and premise.standing is Standing.GIVEN
        ]
        # A 0 fits any argument, so in `F(0)` the function's definition must come first.
        called = {it.text for it in goal.walk() if it.kind == "ref" and any(map(is_zero, it.children))}
        types += (
            node
            for premise, node in givens
            if node
            and premise.head.endswith("()")
            and any(it.text in called for it in node.walk() if it.kind == "ref")
        )
        if not (all(map(self.fits, types)) and self.fits(goal)):
            self.masks, self.fitted, types = {}, [], []
            if not self.fits(goal):
                raise Unread("no choice of numbers, vectors and matrices makes sense of it", goal.at)
        # A notion says nothing of a function's argument, so it waits for the formulas that do.
        late = [node for _, node in givens if node and any(part.kind == "notion" for part in node.walk())]
        others = [node for _, node in givens if node and not any(node is it for it in (*types, *late))]
        for node in (*others, *(node for _, line, local in lines for node in (*local, line)), *late):
            self.fits(node)
        shapes = ShapeOptions(self.lexicon, [goal, *(node for node in self.fitted if node is not goal)])
        shapes.masks = self.masks | dict.fromkeys(LIBERTIES, 3)
        given = [
            node for premise, node in givens if node and premise.standing is Standing.GIVEN and self.has(node)
        ]
        elaborator = ContextElaborator(shapes, given, other_norm=bool(setting.notation[0].norm_line))
        statement = surely(elaborator.term(goal))
        own = (
            (*elaborator.caveats, *roundings(statement)),
            tuple(elaborator.provisos),
            tuple(elaborator.opaque),
        )
        known, classes = list[Known](), list[Known]()
        for premise, node in givens:
            elaborator.classes = []
            term = None if _hides_randomness(term := self.term(elaborator, node)) else term
            classes += (
                Known(it, premise)
                for it in elaborator.classes
                if premise.standing is Standing.GIVEN and not premise.general
            )
            # A point meets `member(x, C)` by giving `member` any meaning.
            is_opaque = term is None or any(x.name in elaborator.opaque for x in term.free)
            self.unread += [premise] * is_opaque
            known += (Known(part, premise, premise in setting.cited) for part in _parts(term))
        for line, node, local in lines:
            terms = [self.term(elaborator, part) for part in (node, *local)]
            if all(terms):
                first, *definitions = filter(None, terms)
                is_cited = line.premise in setting.cited
                known += (Known(part, line.premise, is_cited, tuple(definitions)) for part in _parts(first))
        laws = Premise(Standing.GIVEN, goal.at, "the laws of norms and probabilities", frozenset())
        known += (Known(law, laws) for law in elaborator.laws())
        scope = Scope(elaborator.variables, elaborator.definitions)
        sizes = (part for v in scope.variables.values() for part in v.free if part.sort == INTEGER)
        scope = scope.with_variables(*(var(size.name, INTEGER) for size in sizes))
        supposed = [*elaborator.supposed, *setting.notation[0].supposed(statement)]
        kinds = {(node.kind, node.text) for node in setting.goal.walk()}
        is_reread = outline_of(self.rebased(setting.goal)) != outline_of(setting.goal) or "norm_any" in own[2]
        is_reread |= any(kind == "relation" and text.startswith(("succ", "prec")) for kind, text in kinds)
        return Situation(
            statement,
            known,
            self.unread,
            scope,
            tuple(supposed),
            *own,
            is_reread,
            classes,
            elaborator.gradients,
            _other_size(setting, elaborator),
        )

    def has(self, node: Phrase) -> bool:
        return any(node is fitted for fitted in self.fitted)

    def term(self, elaborator: ContextElaborator, node: Phrase | None) -> Term | None:
        try:
            term = elaborator.term(node) if node and self.has(node) else None
        except InputError:
            return None
        return _surely(term) if term else None


def _other_size(setting: StepSetting, elaborator: ContextElaborator) -> str:
    """A sum of `x_i` up to k is taken for one over all entries of x, but not if x lies in R^d."""
    for premise in setting.givens:
        space = _SPACE.search(premise.text)
        if space and premise.names & elaborator.summed_vectors and space[1] != str(elaborator.size):
            said = f"line {premise.at.line} gives the size `{space[1]}`"
            return f"a sum over a vector's entries ends at `{elaborator.size}`, and {said}"
    return ""


def _surely(formula: Term) -> Term:
    """What is said of a random quantity holds at every outcome."""
    if not formula.random:
        return formula
    if formula.op == "and":
        return make("and", *map(_surely, formula.args))
    if formula.op == "forall":
        return make("forall", _surely(formula.args[0]), *formula.args[1:], bound=formula.bound)
    if formula.op == "implies" and not formula.args[0].random:
        return implies(formula.args[0], _surely(formula.args[1]))
    return make("surely", formula)


def _hides_randomness(formula: Term | None) -> bool:
    """`Y = 2g` with a random Y makes g random too, although nothing else says so."""
    equations = (
        it.args[0].args
        for it in subterms(*filter(None, [formula]))
        if it.op == "surely" and it.args[0].op == "eq"
    )
    return any(left.random != right.random and left.free and right.free for left, right in equations)


def _parts(formula: Term | None) -> Iterator[Term]:
    """Its conjuncts, also those under a quantifier."""
    if formula is None:
        return
    if formula.op == "forall" and len(formula.args) == 1:
        for part in _parts(formula.args[0]):
            yield make("forall", part, bound=formula.bound) if formula.bound[0] in part.free else part
    elif formula.op == "implies":
        guard = make("and", *(part for part in conjuncts(formula.args[0]) if part is not TRUE))
        guard = guard.args[0] if len(guard.args) == 1 else guard
        yield from (implies(guard, part) for part in _parts(formula.args[1]))
    elif formula.op == "and":
        yield from (inner for part in formula.args for inner in _parts(part))
    else:
        yield formula


def _is_type(node: Phrase) -> bool:
    if node.kind in ("logic", "binder"):
        return all(map(_is_type, node.children[2:] if node.kind == "binder" else node.children))
    return node.kind == "space" or (
        node.kind == "notion" and node.text in ("psd", "pd", "symmetric", "invertible")
    )


def _counters(formulas: list[Phrase]) -> frozenset[str]:
    """The M of `w_M`, where there is also a `w_k`, or a sum that ends at M."""
    nodes = [node for formula in formulas for node in formula.walk()]
    families = [node for node in nodes if node.kind == "symbol" and node.children]
    counted = {
        node.text for node in families if any(free_letters(it).keys() & COUNTERS for it in node.children)
    }
    places = [script for node in families if node.text in counted for script in node.children]
    places += (limit for node in nodes if node.kind == "range" for limit in node.children)
    return frozenset(name for place in places for name in free_letters(place) if len(name) == 1)
