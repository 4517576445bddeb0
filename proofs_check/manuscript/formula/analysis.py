"""Integrals, series, limits and extrema of explicit formulas. All others stay unknown operators."""

from __future__ import annotations

from proofs_check.manuscript.formula.references import References
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.operators.analysis import ENDS
from proofs_check.terms.binding import expand, fresh, substitute
from proofs_check.terms.build import MINUS_OO, OO, TRUE, bind, constant_value, make
from proofs_check.terms.printer import COUNTERS
from proofs_check.terms.tree import INTEGER, Term, subterms

_INFINITIES = {"infinity": OO, "minusInfinity": MINUS_OO}
_SIDES = {"from_above": 1, "from_below": -1}
_EXTREMA = {"sup": "sup", "max": "sup", "inf": "inf", "min": "inf"}
_PERIODIC = ("sin", "cos", "tan", "floor", "ceiling")


def interpreted(reader: References, name: str, x: Term, domain: Phrase, body: Term) -> Term | None:
    if not (x.sort.is_scalar and body.sort.is_scalar and _is_explicit(body)):
        return None
    # Where a formula speaks of being finite, to diverge is no fault.
    if any((node.kind, node.text) == ("member", "finite") for node in reader.shapes.nodes):
        return None
    if body.free and x not in body.free:
        return None
    places, found = domain.children, None
    if (name, len(places)) == ("integral", 2) and all(it.kind != "opaque" for it in places):
        found = _bound("integral", x, body, *(_end(reader, it) for it in places), whole=False)
    elif (name, domain.text) == ("sum", "series"):
        start = reader.term(places[0].children[1])
        found = _bound("series", x, body, start, whole=True) if start.is_integer else None
    elif (name, domain.kind) == ("lim", "law"):
        found = _limit(reader, x, places[0], body)
    elif name in _EXTREMA and domain.kind in ("where", "all"):
        found = _extremum(reader, name, x, reader.term(places[0]) if places else TRUE, body)
    if found and body.free - {x}:
        reader.supposed[f"the other symbols do not depend on {x}"] = None
    return found


def _is_explicit(term: Term) -> bool:
    return not term.random and all(x.sort.is_scalar for x in term.free)


def _end(reader: References, node: Phrase) -> Term:
    name = reader.symbols[node.text].name if node.kind == "ref" else ""
    return _INFINITIES.get(name) or reader.term(node)


def _bound(op: str, x: Term, body: Term, *rest: Term | int, whole: bool) -> Term | None:
    if not all(
        isinstance(it, int) or it.op in ENDS or (it.sort.is_scalar and _is_explicit(it)) for it in rest
    ):
        return None
    if x.is_integer == whole:
        return bind(op, x, body, *rest)
    own = fresh(x.name, INTEGER, *(body.free - {x}))
    return bind(op, own, substitute(body, {x: own}), *rest) if whole else None


def _limit(reader: References, x: Term, place: Phrase, body: Term) -> Term | None:
    side = _SIDES.get(place.text, 0) if place.kind == "opaque" else 0
    point = _end(reader, place.children[0] if side else place)
    if point.op not in ENDS:
        if not side:
            reader.caveats[f"`{x}` may be meant to tend to `{point}` from one side only"] = None
        return _bound("limit", x, body, point, side, whole=False)
    whole = x.is_integer or bool(COUNTERS.fullmatch(x.name))
    if _minds_integers(expand(body), x):
        reader.supposed[f"{x} runs through the {'integers' if whole else 'real numbers'}"] = None
    return _bound("limit", x, body, point, -ENDS[point.op], whole=whole)


def _minds_integers(body: Term, x: Term) -> bool:
    def may_alternate(term: Term) -> bool:
        base, exponent = term.args
        return x in exponent.free and x not in base.free and (constant_value(base) or 0) <= 0

    varying = (term for term in subterms(body) if x in term.free)
    return any(term.op in _PERIODIC or (term.op == "pow" and may_alternate(term)) for term in varying)


def _extremum(reader: References, name: str, x: Term, condition: Term, body: Term) -> Term | None:
    if not _is_explicit(condition) or COUNTERS.fullmatch(x.name) or x.is_integer:
        return None
    # The text may narrow its range, as it does for a step size or a probability.
    within = "" if condition is TRUE else f" with {condition}"
    reader.supposed[f"under `\\{name}`, {x} runs through all real numbers{within}"] = None
    if name != _EXTREMA[name]:
        reader.supposed[f"the `\\{name}` over {x} is attained"] = None
    return bind(_EXTREMA[name], x, make("pair", condition, body))
