"""Reading integrals, series, limits, extrema and rates."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

from proofs_check.errors import InputError
from proofs_check.operators.analysis import ENDS, LIMITING
from proofs_check.terms import build
from proofs_check.terms.build import MINUS_OO, OO, TRUE, bind, make, var
from proofs_check.terms.printer import COUNTERS
from proofs_check.terms.scope import Scope
from proofs_check.terms.sorts import sort_of
from proofs_check.terms.syntax import Origin, Syntax
from proofs_check.terms.tree import INTEGER, REAL, Term

_SIDES = {"+": 1, "-": -1, "+-": 0}
#: The calls that are read here.
CALLS = ("Integral", "AlmostEverywhere", "Limit", "Eventually", "Sup", "Inf", "Converges")


class FormulaReader(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def scope(self) -> Scope: ...
    def term(self, node: Syntax) -> Term: ...
    def under(self, *bound: Term, as_index: bool = False) -> FormulaReader: ...
    def is_declared(self, node: Syntax) -> bool: ...
    def is_index(self, name: str, *inside: Syntax) -> bool: ...
    def counts(self, name: str, limits: tuple[Term, ...], *inside: Syntax) -> bool: ...


def _under(reader: FormulaReader, x: Term) -> FormulaReader:
    """`R_T` is no constant where T moves, even if T is real."""
    return reader.under(x, as_index=True)


def end(reader: FormulaReader, node: Syntax) -> Term:
    """A number, oo or -oo."""
    bare = node.children[0] if node.kind == "prefix" and node.text in "+-" else node
    if bare.kind == "name" and bare.origin is not Origin.AUTHOR and not reader.is_declared(bare):
        if bare.text == "oo":
            return MINUS_OO if node.text == "-" else OO
        if bare.text.lower() in ("oo", "inf", "infty", "infinity"):
            raise InputError(f"infinity is written `oo`; if `{bare.text}` is a variable, declare it")
    return reader.term(node)


def within(x: Term, low: Term, high: Term) -> Term:
    """That x lies between these ends, or at a finite one."""
    if x in low.free | high.free:
        raise InputError(f"`{x}` stands in its own range; give the one that is bound another name")
    if low is OO or high is MINUS_OO:
        raise InputError("a range cannot start at oo, or end at -oo")
    if low is MINUS_OO:
        return TRUE if high is OO else build.le(x, high)
    return build.ge(x, low) if high is OO else build.between(low, x, high)


def over_range(op: str, index: Term, body: Term, low: Term, high: Term) -> Term:
    """A sum or a product."""
    if low.op not in ENDS and high.op not in ENDS:
        return bind(op, index, body, low, high)
    if op != "sum":
        raise InputError("infinite products are not supported; write Limit(Product(a[k], (k, 1, n)), n, oo)")
    if low.op in ENDS or high is not OO:
        raise InputError("a series runs from an integer to oo; over all integers, write one for each side")
    return bind("series", index, body, low)


def read_call(reader: FormulaReader, name: str, children: tuple[Syntax, ...]) -> Term:
    if name == "Converges":
        node, *others = map(reader.term, children)
        if others or node.op not in LIMITING or not LIMITING[node.op].criterion:
            raise InputError("Converges takes one Integral, Limit, Sup or Inf, or a Sum up to oo")
        return criterion(node)
    if name in ("Sup", "Inf"):
        return _extremum(reader, name, *children)
    if name in ("Limit", "Eventually"):
        if len(children) not in (3, 4):
            raise InputError(f"write {name}(f, x, a), and for another side than the right, dir='-' or '+-'")
        x, point, side = _approach(reader, children[0], *children[1:])
        return bind(name.lower(), x, _under(reader, x).term(children[0]), point, side)
    if len(children) < 2:
        raise InputError(f"{name} needs a range, as in {name}(f, (x, 0, 1))")
    return _integral(reader, "integral" if name == "Integral" else "almost", *children)


def criterion(node: Term) -> Term:
    """That the integral, series, limit or extremum exists."""
    return make(LIMITING[node.op].criterion, *node.args, bound=node.bound)


def _integral(reader: FormulaReader, op: str, body: Syntax, *ranges: Syntax) -> Term:
    if not ranges:
        return reader.term(body)
    items = ranges[-1].children if ranges[-1].kind == "tuple" else ()
    if len(items) != 3 or items[0].kind != "name":
        raise InputError(
            "an integral needs its ends, as in Integral(f, (x, a, b)); "
            "for an antiderivative F, state Derivative(F, x) == f"
        )
    x, ends = var(items[0].text), [end(reader, item) for item in items[1:]]
    return bind(op, x, _integral(_under(reader, x), op, body, *ranges[:-1]), *ends)


def _variable(reader: FormulaReader, node: Syntax, *inside: Syntax, counting: bool = False) -> Term:
    """`x` or `(x, TYPE)`. With `counting`, an undeclared letter from i to n is an integer."""
    name, *rest = node.children if node.kind == "tuple" else (node,)
    if name.kind != "name" or len(rest) > 1:
        raise InputError("the variable that moves is written x, or (x, TYPE)")
    if rest:
        return var(name.text, sort_of(rest[0], reader.text, reader.term))
    whole = reader.is_index(name.text, *inside) or (counting and COUNTERS.fullmatch(name.text))
    return reader.scope.variables.get(name.text, var(name.text, INTEGER if whole else REAL))


def _approach(
    reader: FormulaReader, body: Syntax, variable: Syntax, place: Syntax, direction: Syntax | None = None
) -> tuple[Term, Term, int]:
    point = end(reader, place)
    x, side = _variable(reader, variable, body, counting=point.op in ENDS), 1
    if direction:
        named = direction.signs == ("==",) and direction.children[0].text == "dir"
        word = direction.children[1] if named else direction
        if word.kind != "string" or word.text not in _SIDES:
            raise InputError("a direction is dir='+', dir='-' or dir='+-'")
        side = _SIDES[word.text]
    return x, point, -ENDS[point.op] if point.op in ENDS else side


def _extremum(reader: FormulaReader, name: str, body: Syntax, *rest: Syntax) -> Term:
    if len(rest) not in (1, 2):
        raise InputError(f"write {name}(f, x), {name}(f, x, condition) or {name}(a[i], (i, 1, n))")
    place, conditions = rest[0], []
    if place.kind == "tuple" and len(place.children) == 3 and place.children[0].kind == "name":
        low, high = (end(reader, item) for item in place.children[1:])
        whole = reader.counts(place.children[0].text, (low, high), body, *rest[1:])
        x = var(place.children[0].text, INTEGER if whole else REAL)
        if whole and len(rest) == 1 and low.op not in ENDS and high.op not in ENDS:
            return bind("maximum" if name == "Sup" else "minimum", x, _under(reader, x).term(body), low, high)
        conditions.append(within(x, low, high))
    else:
        x = _variable(reader, place, body, *rest[1:])
    conditions += map(_under(reader, x).term, rest[1:])
    if any(condition.sort.kind != "truth" for condition in conditions):
        raise InputError(f"{name} takes one variable and a condition; for more variables, nest it")
    return bind(name.lower(), x, make("pair", build.conjunction(*conditions), _under(reader, x).term(body)))


def read_rate(reader: FormulaReader, node: Syntax) -> Term | None:
    """`f == g + O(h, (n, oo))`, or the same with <=, if the relation has that form."""
    left, last = node.children[0], node.children[-1]
    tail = last.children[-1] if last.signs[-1:] == ("+",) else last
    if (tail.kind, tail.text, len(tail.children)) != ("call", "O", 2) or reader.is_declared(tail):
        return None
    order, place = tail.children
    if place.kind != "tuple" or len(place.children) != 2 or end(reader, place.children[1]).op not in ENDS:
        return None
    if node.signs not in (("==",), ("<=",)):
        raise InputError("a rate is written f == O(g, (n, oo)) or f <= O(g, (n, oo))")
    x, point, side = _approach(reader, node, *place.children)
    inner = _under(reader, x)
    excess = inner.term(left)
    if tail is not last:
        kept = replace(last, children=last.children[:-1], signs=last.signs[:-1])
        excess = build.sub(excess, inner.term(kept if kept.signs else kept.children[0]))
    excess = make("Abs", excess) if node.signs == ("==",) else excess
    return bind("rate", x, make("pair", excess, inner.term(order)), point, side)
