"""Letters that only name the elements of a set, as the x of `\\sum_x p(x) f(x)` does.

No formula computes with such a letter, so that the elements of a finite set may as well be 1 to n.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from proofs_check.manuscript.formula.names import UNSTATED
from proofs_check.manuscript.formula.shapes import SCALAR, ShapeOptions, slot
from proofs_check.manuscript.formula.sizes import Ties
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.usage import Noun, Sign

_OPERATORS = ("sum", "prod", "max", "min")


@dataclass
class Elements:
    """What the formulas have of one set: all that fills the same places of symbols, or is compared."""

    #: Each sum, product or extremum over it, with the key of its variable.
    binders: list[tuple[Phrase, str]] = field(default_factory=list)
    free: list[Phrase] = field(default_factory=list)
    #: What they are said to be in; and of that, the whole set.
    sets: set[str] = field(default_factory=set)
    whole: str = ""
    is_computed: bool = False
    #: A place of theirs is also filled by a free symbol that is computed with, and may not be one of them.
    has_stranger: bool = False


def numbered_elements(shapes: ShapeOptions) -> dict[str, Elements]:
    """Makes integers of those that a sum runs over. By the key of each, bound or free."""
    if any(Sign.INFINITE_SETS in it.signs for it in shapes.evidence):
        return {}
    symbols, ties, sets = shapes.symbols, Ties(), defaultdict[Hashable, Elements](Elements)
    places = [it for node in shapes.nodes for it in _places(shapes, node)]
    named = {id(operand) for _, operand in places}
    values = {it.text for it in shapes.nodes if it.kind == "ref" and id(it) not in named}
    values |= {key for key in symbols if shapes.is_called(key, Noun.OUTSIDER)}
    arguments = (it for at, it in places if isinstance(at, str) and it.kind == "ref" and it.text in values)
    strangers = {id(it) for it in arguments if _is_free(shapes, it) or symbols[it.text].indices}
    for place, operand in (it for it in places if it[1].kind == "ref" and id(it[1]) not in strangers):
        ties.tie(place, operand.text)
    for place, operand in places:
        own = sets[ties.root(place)]
        own.sets.update(place if isinstance(place, tuple) else ())
        if id(operand) in strangers:
            own.has_stranger = True
        elif operand.kind != "ref" or operand.text in values or shapes.of(operand) != SCALAR:
            own.is_computed = True
        elif _is_free(shapes, operand):
            own.free.append(operand)
    for node in (it for it in shapes.nodes if it.kind == "binder" and it.text in _OPERATORS):
        for x in node.children[0].children:
            sets[ties.root(x.text)].binders.append((node, x.text))
    has_sum = any(it[:3:2] == ("binder", "sum") and it.children[1].kind == "all" for it in shapes.nodes)
    numbered = {root for root, own in sets.items() if not own.is_computed and _number(shapes, own, has_sum)}
    found = {key: sets[ties.root(key)] for key in symbols if ties.root(key) in numbered}
    for key in (key for key, own in found.items() if symbols[key].bound and not own.has_stranger):
        symbols[key].integer = True
    return found


def _is_free(shapes: ShapeOptions, operand: Phrase) -> bool:
    symbols = (shapes.symbols[it.text] for it in operand.walk() if it.kind == "ref")
    return operand.kind == "ref" and not any(it.bound for it in symbols)


def _places(shapes: ShapeOptions, node: Phrase) -> Iterator[tuple[Hashable, Phrase]]:
    """Its operands that need be no numbers, each with its place: a slot, a set in a tuple, or an equation."""
    if node.kind == "binder" and node.text in (*_OPERATORS, "forall"):
        yield from ((it.text, it) for it in node.children[0].children)
    elif node.kind == "ref" and not (shapes.symbols[node.text].known or shapes.symbols[node.text].body):
        yield from ((slot(node.text, k), it) for k, it in enumerate(node.children))
    elif node[:3:2] == ("opaque", "value_of"):
        yield from ((slot(node.text, k), it) for k, it in enumerate(node.children) if k)
    elif node.kind == "relation" and node.text in ("eq", "ne"):
        yield from ((id(node), it) for it in node.children)
    elif node.kind == "member" and node.text in ("", "notin"):
        *elements, within = node.children
        factors = within.children if within.text == "times" else [within] * len(elements)
        for own, element in zip(factors, elements, strict=False):
            yield from (((name,), element) for name in (*map(outline_of, own.walk()), *node.text.split()))


def _number(shapes: ShapeOptions, own: Elements, has_sum: bool) -> bool:
    """`\\max_x f(x)` may be over more than the integers of `\\sum_{k=1}^n f(k)`."""
    symbols = shapes.symbols
    bound = [(it, symbols[key]) for it, key in own.binders if not symbols[key].integer]
    letters = {symbols[key].name for it, key in own.binders if it.text in ("sum", "prod")}
    is_summed = any(symbol.name in letters for _, symbol in bound)
    is_summed |= has_sum and not (letters or own.sets or own.has_stranger) and bool(bound)  # `\max_a Q(s, a)`
    if not is_summed or any(symbols[it.text].known for it in own.free):
        return False
    for it in own.free:
        symbols[it.text].integer = True
    if len(own.sets) == 1 and not own.has_stranger and (name := min(own.sets)) in symbols:
        # The set that a distribution is on may lie within any other that the text has.
        said = {it for usage in shapes.evidence for it in usage.nouns if it[0][:1].isupper()}
        sets = {x for x, noun in said if noun in (Noun.SET, Noun.DOMAIN, Noun.CARRIER)}
        sets -= {x for x, noun in said if noun in (Noun.SUBSET, Noun.MEASURE)}
        is_whole = shapes.is_called(name, Noun.DOMAIN) or (sets == {name} and (name, Noun.CARRIER) in said)
        own.whole = name * (is_whole and not shapes.is_called(name, Noun.SUBSET))
    for binder, symbol in bound:
        symbol.integer = True
        symbol.stops_at = UNSTATED * (binder.children[1].kind == "all" or bool(own.whole))
    return True
