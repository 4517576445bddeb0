"""A first pass over a manuscript: its steps, and how each symbol is used near each of them."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from proofs_check.manuscript.annotated import formula_of, statement_of
from proofs_check.manuscript.discourse.signs import signs_in
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.named_terms import names_in, renamed_in
from proofs_check.manuscript.formula.names import Lexicon, Vocabulary
from proofs_check.manuscript.formula.scripts import has_transposing_prime
from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, VECTOR, ShapeOptions, slot
from proofs_check.manuscript.formula.suppositions import forced
from proofs_check.manuscript.formula.symbols import name_of, usage_name
from proofs_check.manuscript.formula.syntax import Phrase, outline_of, split
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.usage import ANY_ARRAY, Noun, Roles, Sign, Usage, bare_text, relatives_of
from proofs_check.manuscript.nouns import nouns_in
from proofs_check.manuscript.source.outline import Display, Event, Marker, Sentence
from proofs_check.manuscript.steps import DisplayStep, steps_of
from proofs_check.manuscript.tokens import Token, Unread, shallow, spelled

#: One statement of the prose, such as `$x \in \mathbb{R}^d$`, counts as much as this many uses.
PROSE_WEIGHT = 3
#: A term that cannot be read is looked for in this many displays on each side.
_NEIGHBOURS = 2
#: A name under a brace holds for this many displays, within its proof.
_NAMES_LAST = 12

_RUNNING = {*"ablmnrs", "ell", "tau"}

_NAMED = re.compile(r"([A-Za-z])(?:(?<=[XYZ])_[ij])?\^\{?(\\?[a-z]+)\}?")
#: `$X, X'$` or `$x' \in S$`: a symbol of its own, and no transpose.
_PRIMED = re.compile(r"(?:^|,)(\\?[A-Za-z]+)'(?:_\w)?(?=$|,|:?=|\\in|\\sim)")
_PRIMED_ARGUMENT = re.compile(r"[(,](\\?[a-z]+)'(?=[,)])")
_MAY_BE_SLOPE = re.compile(r"\((?:\\?[A-Za-z]+\^(?:\*|-1)|[^()]*\\circ[^()]*)\)'")
#: `$x^0 = y^0$`, `$x^0 \in K$` or `$X^1, \dots, X^N$`: the first of a sequence, and no power.
_START = re.compile(r"(?:^|=)([u-z])\^0(?=$|=(?!(?:.*=)?1$)|\\in)|^([A-Za-z])\^1,\\dots")
_BOUNDS_A_NORM = re.compile(r"(?:\||[vV]ert)(?:[_^]\w)*\\le([A-Z])$")
_REALS = re.compile(r"\\mathbbR(?:_\+)?(\^[^+]\S*)?|\[-?\d,\d\]")
#: `R^{n \times d}`, `[0, 1]^n`, a sphere and a simplex, without their braces.
_POWER = re.compile(
    r"(?:\\mathb[bf]R(?:_[^^]+)?|\[[^][]+\]|\\\{[^{]+\\\})\^(?P<sizes>[^+_^][^^]*?)(?:_(?:\++|\\ge0|>0))?|"
    r"(?:(?:\\mathbb|\\mathcal)?S|\\Delta)\^(?P<less>[a-zA-Z])-1|\\Delta_(?P<simplex>[dkmnKMN])"
)
#: `R^\mathcal{S}` and `\Delta(A)` are further spaces, whose sizes have no name.
_OVER_A_SET = re.compile(r"\\mathb[bf]R(?:_[^^]+)?\^[^+]|\\Delta[(_]")
_TUPLE = re.compile(r"=\(([^_]+)_1,(?:\1_2,)?\\dots,?\1_([a-zA-Z])\)(?:\^(?:T|\\top))?$")
_LIST_END = re.compile(r"1,(?:[^,]*2,)?\\dots,?(?:[^,_]+_)?([a-zA-Z])(?:[-+]1)?(?![\w_^(/])")
_LISTED = re.compile(r"\\?([a-zA-Z]+)_[01],(?:\\?\1_[12],)?\\dots,?\\?\1_([a-zA-Z])(?![\w_^(/+-])")
#: `\sigma(z) = ...`
_DEFINES = re.compile(r"\\?([A-Za-z]+)(_[a-z])?\((?:[a-z]|\\[a-z]+)\):?=")


class Survey:
    def __init__(self, events: Sequence[Event]) -> None:
        #: By the `id` of each display.
        self.steps: dict[int, list[DisplayStep]] = {}
        #: By the same, the uses of symbols in the display, in its section and in the whole document.
        self.evidence: dict[int, tuple[Usage, ...]] = {}
        #: By the `id` of each sentence, the uses in its section and in the document.
        self.around: dict[int, tuple[Usage, ...]] = {}
        self._labels: set[str] = set()
        self._latest: deque[Usage] = deque(maxlen=_NEIGHBOURS)
        self._named: deque[dict[str, list[Token]]] = deque(maxlen=_NAMES_LAST)
        section, document = Usage(), Usage(signs=signs_in([it for it in events if isinstance(it, Sentence)]))
        for event in events:
            if isinstance(event, Display):
                self._display(event, section, document)
            elif isinstance(event, Sentence):
                self.around[id(event)] = section, document
                with suppress(Unread), shallow(event.at):
                    for noun, named in nouns_in(event):
                        _called(named, noun, section, document)
            elif event.kind in ("section", "document"):
                section = Usage()
                self._named.clear()
            elif isinstance(event, Marker) and event.kind == "leave":
                self._named.clear()
            elif event.kind == "label":
                self._labels.add(event.text)
            elif isinstance(event, Marker) and event.kind == "inline":
                with suppress(Unread), shallow(event.at):
                    self._forget_names(event)
                    _inline(event, section, document)
        # Shapes can be worked out only once it is known which letters are functions.
        for display, steps in self.steps.items():
            evidence = self.evidence[display]
            for step in steps:
                with suppress(Unread), shallow(step.sign):
                    _count_shapes(statement_of(step, Roles({}, evidence)), evidence)
        self.summed = frozenset(document.summed)
        #: The letters that stand for any index, as i and t do.
        self.running = frozenset(document.summed & _RUNNING - document.counts)

    def labels_in(self, text: str) -> list[str]:
        """A label may hold blanks and commas, so the whole text is tried first."""
        text = re.sub(r"\\(?:eq)?ref\{([^{}]*)\}", r"\1", text.partition("%")[0]).strip()
        if text in self._labels:
            return [text]
        return re.findall(r"[^\s,;]+", re.sub(r"\s\(.*\)$", "", text))

    def _forget_names(self, inline: Marker) -> None:
        """Those of braces, to which the prose gives a value."""
        for name in renamed_in(inline.tokens, "=", ":=", r"\in") if any(self._named) else ():
            self._named[-1][name] = []

    def _display(self, display: Display, section: Usage, document: Usage) -> None:
        steps, roles = steps_of(tidy(display.tokens), numbered_rows=display.numbered_rows), Roles({})
        doubt, roles.seen.signs = display.doubt, document.signs
        self._named.append({} if doubt else names_in(display.tokens, section.bare | section.ranged))
        latest = {name: term for named in self._named for name, term in named.items()}
        roles.seen.terms = {name: term for name, term in latest.items() if term}
        for step in steps:
            step.doubt = doubt
            for side in step.own_sides:
                with suppress(Unread), shallow(step.sign):
                    parser_of(side, step.sign, roles).sum()
        self._labels.update(label for step in steps for label in step.labels)
        self.steps[id(display)], self.evidence[id(display)] = steps, (roles.seen, section, document)
        own = " ".join(bare_text(step.tokens) for step in steps)
        _spelled(own, section)
        roles.seen.nearby = [own, *(other.nearby[0] for other in self._latest)]
        for other in self._latest:
            other.nearby.append(own)
        self._latest.append(roles.seen)
        section.include(roles.seen)
        document.include(roles.seen)


def _inline(mark: Marker, section: Usage, document: Usage) -> None:
    """Takes in `$x \\in \\mathbb{R}^d$` and `$\\eta > 0$`."""
    if len(mark.tokens) <= 5 and (found := _NAMED.fullmatch(spelled(mark.tokens))):
        section.named.add((found[1], found[2]))
    section.named.update((it, "'") for it in _PRIMED.findall(bare_text(tidy(mark.tokens))))
    _spelled(bare_text(tidy(mark.tokens)), section)
    if defined := _DEFINES.match(bare_text(mark.tokens[:12])):
        for usage in (section, document):
            usage.applied.add(defined[1] + "_" * bool(defined[2]))
    _sizes(tidy(mark.tokens), mark, section, document)
    if any(token.text in (r"\to", r"\rightarrow", r"\mapsto") for token in mark.tokens):
        _signature(tidy(mark.tokens), mark, section, document)
        return
    if not any(token.text in (r"\in", "<", ">") for token in mark.tokens):
        return
    _stated(formula_of(tidy(mark.tokens), Roles({})), section, document)


def _spelled(formula: str, section: Usage) -> None:
    """What its letters show, before it is read."""
    section.iterated.update(start or listed for start, listed in _START.findall(formula))
    section.ranged.update(_BOUNDS_A_NORM.findall(formula))
    section.defined.add(formula.partition("=")[0].rstrip(":"))
    section.named.update((it, "'") for it in _PRIMED_ARGUMENT.findall(formula))
    # `(f^*)'(a - b)` is a derivative.
    is_transposed = has_transposing_prime(_MAY_BE_SLOPE.sub("", formula))
    section.signs.update([Sign.TRANSPOSE_BY_PRIME] * is_transposed)


def _sizes(tokens: list[Token], mark: Marker, *usages: Usage) -> None:
    """Takes in `$x_1, \\dots, x_n \\in [0, 1]^d$`, `$p = (p_1, \\dots, p_k)$` and a bare `$R^d$`."""
    *subjects, space = split(tokens, r"\in", r"\subset", r"\subseteq")
    listed, sizes = _TUPLE.search(bare_text(split(tokens, r"\in")[0])), _sizes_in(space)
    for usage in usages:
        usage.counts.update(_LIST_END.findall(bare_text(tokens)))
        _note_sizes(usage, [], sizes)
        if subjects and not sizes and _OVER_A_SET.match(bare_text(space)):
            usage.sizes.setdefault(ANY_ARRAY, set()).add((bare_text(space),))
        for name, last in _LISTED.findall(bare_text(tokens)):
            is_from_1 = f"{name}_0" not in bare_text(tokens)
            usage.sizes.setdefault(f"{name}[]", set()).add((last if is_from_1 else f"{last}+1",))
    is_member = len(subjects) == 1 and tokens[len(subjects[0])].text == r"\in"
    for part in split(split(tokens, "=", ":=", r"\in")[0], ",") if listed or (sizes and is_member) else ():
        named = parser_of([], mark.at, Roles({})).listed(part) if part else None
        for usage in usages if named and named.kind == "symbol" else ():
            assert named is not None
            names = [usage_name(named), *[relatives_of(name_of(named))] * (not listed)]
            _note_sizes(usage, names, sizes or (listed[2],) if listed else sizes)
        if named and named.kind == "symbol" and sizes:
            _count_shapes(Phrase("space", named.at, "matrix" if sizes[1:] else "vector", (named,)), usages)


def _sizes_in(space: list[Token]) -> tuple[str, ...]:
    found = _POWER.fullmatch(bare_text(space))
    sizes = found[found.lastgroup or 0].split(r"\times") if found else []
    return () if any(r"\math" in it for it in sizes) else tuple(it.lstrip("\\") for it in sizes)


def _note_sizes(usage: Usage, names: list[str], sizes: tuple[str, ...]) -> None:
    usage.counts.update(sizes)
    for size in sizes:
        usage.sizes.setdefault(ANY_ARRAY, set()).add((size,))
    for name in names if sizes else ():
        usage.sizes.setdefault(name, set()).add(sizes)


def _called(named: Phrase, noun: Noun, section: Usage, document: Usage) -> None:
    if noun is Noun.SEQUENCE:
        is_raised = named.kind == "pow" and named.children[0].kind == "symbol" and named.children[1].is_lone
        section.nouns.update([(name_of(named.children[0]), noun)] if is_raised else [])
        return
    named = named.children[0] if noun is Noun.ROW and named.kind == "transpose" else named
    named = named.children[0] if noun is Noun.ROUGH and named.kind in ("call", "product") else named
    if noun in (Noun.KERNEL, Noun.DEFECTIVE):
        head = named.children[0] if named.kind == "call" else named
        document.nouns.add((name_of(head).removesuffix("_given"), noun))
        return
    if noun in (Noun.OPERATOR, Noun.SET) and not (named.kind == "symbol" and named.text[0].isupper()):
        return
    if noun is Noun.BLOCK and not (named.text[:1].isupper() and named.children[1:]):
        return
    section.applied.update([usage_name(named)] * (noun is Noun.PROJECTION and named.kind == "symbol"))
    noun = Noun.MATRIX if noun in (Noun.OPERATOR, Noun.BLOCK) else noun
    if named.kind == "symbol":
        for usage in (section, document):
            usage.nouns.add((usage_name(named), noun))
    if noun in (Noun.MATRIX, Noun.VECTOR):
        with suppress(Unread):
            _stated(Phrase("space", named.at, noun.value, (named,)), section, document)


def _stated(formula: Phrase, section: Usage, document: Usage) -> None:
    for node in formula.walk():
        is_bound = node.kind == "relation" and any(side.kind == "number" for side in node.children)
        if is_bound or node.kind == "space":
            section.ranged.update(usage_name(part) for part in node.children if part.kind == "symbol")
    _count_shapes(formula, (section, document), PROSE_WEIGHT)


def _signature(tokens: list[Token], mark: Marker, *usages: Usage) -> None:
    """Takes in `$f : \\mathbb{R}^d \\to \\mathbb{R}$`."""
    names, *rest = split(tokens, ":")
    ends = split(rest[0], r"\to", r"\mapsto") if len(rest) == 1 else []
    if len(ends) != 2:
        return
    for name in parser_of([], mark.at, Roles({})).values(names):
        usages[0].applied.add(usage_name(name))
        places = {f"{name_of(name)}()": ends[1]}
        places |= {slot(name_of(name), k): part for k, part in enumerate(split(ends[0], r"\times"))}
        for habit, space in places.items():
            if found := _REALS.fullmatch(bare_text(space)):
                shape = MATRIX if r"\times" in found[0] else VECTOR if found[1] else SCALAR
                for usage in usages:
                    usage.count_shape(habit, shape, PROSE_WEIGHT)
                    _note_sizes(usage, [habit], _sizes_in(space))


def _count_shapes(formula: Phrase, usages: Sequence[Usage], times: int = 1) -> None:
    names = Lexicon(Vocabulary())
    shapes = ShapeOptions(names, [names.resolve(formula)])
    sums = [it.children for it in shapes.nodes if it.kind == "binder" and it.text in ("sum", "prod")]
    for end in (it[1].children[1] for it in sums if it[1].kind == "range"):
        is_less = end.kind == "add" and len(end.children) == 2 and outline_of(end.children[1]) == "neg:(1)"
        for usage in usages:
            usage.counts.add(end.children[0].text if is_less else end.text)
    for habit, shape in forced(shapes, usages[-2], usages[-1].signs):
        for usage in usages:
            usage.count_shape(habit, shape, times)
