"""`x_1, \\dots, x_n` and `1 + q + q^2 + \\dots`, where a counter explains the terms that are written.

Terms are compared by their values at one arbitrary point, so `q^k` explains both `q` and `1`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple
from zlib import crc32

from proofs_check.manuscript.formula.syntax import Phrase, has_value, outline_of
from proofs_check.manuscript.tokens import Unread

_MAX_NODES, _MAX_PLACES = 80, 4
#: Counters in the order in which they mostly grow.
_RISING = "ijklmstnKMNT"


class _Run(NamedTuple):
    """The terms from `first` to `last` are `model`, with the numbers from `low` to `high` in its `places`."""

    first: int
    last: int
    model: Phrase
    places: tuple[Phrase, ...]
    low: Phrase
    high: Phrase
    descends: bool

    def at(self, counter: Phrase) -> Phrase:
        return _replaced(self.model, dict.fromkeys(map(id, self.places), counter))

    @property
    def length(self) -> float:
        return _value(self.high) - _value(self.low)


def filled(operator: str, terms: Sequence[Phrase]) -> list[Phrase]:
    """`terms` with a binder in place of each ellipsis and the terms around it."""
    found = list(terms)
    while (gap := next((k for k, term in enumerate(found) if term.kind == "dots"), None)) is not None:
        around = found[max(gap - 1, 0) : gap + 2]
        if not gap or sum(len([*it.walk()]) for it in around) > _MAX_NODES:
            raise _guess(found[gap])
        taken = {node.text for it in found for node in it.walk() if it.kind != "binder"}
        index = Phrase("symbol", found[gap - 1].at, next((k for k in "ijklmst" if k not in taken), "tau"))
        if operator == "sum" and gap == len(found) - 1:
            return _endless(found[:-1], index, found[gap])
        if gap == len(found) - 1:
            raise _guess(found[gap])
        if operator == "list" and (parted := _around_one(found[gap - 1 : gap + 4])):
            found[gap - 1 : gap + 4] = parted
            continue
        if operator == "list" and not any(_runs(found, gap)) and (paired := _in_pairs(found, gap)):
            return filled(operator, paired)
        run = _only_run(operator, found, gap, index)
        domain = Phrase("range", index.at, "dots", (run.low, run.high))
        found[run.first : run.last + 1] = [_binder(operator, index, domain, run.at(index))]
    return found


def _only_run(operator: str, terms: list[Phrase], gap: int, index: Phrase) -> _Run:
    runs = sorted(_runs(terms, gap), key=lambda it: (it.first - it.last, it.low.text not in ("0", "1")))
    if not runs:
        raise _guess(terms[gap])
    run, before = runs[0], terms[gap - 1]
    rivals = (it for it in runs if it.last - it.first == run.last - run.first)
    has_capitals = any(it.text[:1].isupper() and it.kind == "symbol" for it in before.walk())
    has_capitals &= before.kind != "pow" or before.children[0].text != "e"
    may_not_commute = operator == "prod" and has_capitals and before.kind not in ("moment", "opaque", "call")
    is_reordered = may_not_commute or (operator == "list" and run.descends)
    if is_reordered or not all(_is_close(it.length, run.length) for it in rivals):
        raise _guess(terms[gap])
    if run.last - run.first > 2:
        return run
    # No third term shows the step, so nothing may suggest another, as in `1 + 3 + ... + n`.
    is_start, end = run.low.text in ("0", "1"), terms[run.last if run.descends else run.first]
    if has_value(run.at(index), index.text) and not (
        is_start and outline_of(run.at(run.low)) == outline_of(end)
    ):
        raise _guess(terms[gap])
    beside = terms[: run.first][-1:] * (run.descends or not is_start)
    beside += terms[run.last + 1 :][:1] * (operator != "list" and run.descends)
    for term in (it.children[0] if it.kind == "neg" else it for it in beside):
        if any(outline_of(run.at(it)) == outline_of(term) for it in _counters(term)):
            raise _guess(terms[gap])
    return run


def _runs(terms: list[Phrase], gap: int) -> Iterator[_Run]:
    for step in (1, -1):
        model, other = terms[gap + step], terms[gap - step]
        alike: dict[str, list[Phrase]] = {}
        for node in _counters(model):
            alike.setdefault(outline_of(node), []).append(node)
        starts = {outline_of(it): it for it in (*_counters(other), *(_number(other, k) for k in range(4)))}
        choices = (it[:_MAX_PLACES] for it in alike.values())
        wanted = _value(other)
        for places in (
            it for nodes in choices for k in range(len(nodes)) for it in combinations(nodes, k + 1)
        ):
            for low in starts.values():
                run = _Run(gap - 1, gap + 1, model, places, low, places[0], step < 0)
                if _is_close(_value(run.at(low)), wanted) and _rises(run := _extended(run, terms)):
                    yield run


def _rises(run: _Run) -> bool:
    """Between two letters it is taken to, from left to right; not so from t to `t - k`."""
    low, high = run.low, run.high
    if "number" in (low.kind, high.kind):
        return low.kind == "number" and low.text.isdigit() and (high.kind != "number" or run.length > 0)
    if low.kind == high.kind == "symbol" and low.text == high.text:
        return False  # in `i_1` and `i_r`, the subscripts count
    if run.last - run.first > 2:
        return True
    start, end = (outline_of(it.children[0] if it.kind == "add" else it) for it in (low, high))
    return _value(high, letters=10) > _value(low, letters=10) if start == end else _in_order(run, start, end)


def _in_order(run: _Run, start: str, end: str) -> bool:
    """`x_t + ... + x_s` likely goes down."""
    return not run.descends and not (start in set(_RISING) and end in set(_RISING[: _RISING.index(start)]))


def _extended(run: _Run, terms: list[Phrase]) -> _Run:
    """With the further terms that are written at its two ends."""
    for step in (-1, 1):
        is_right = (step > 0) != run.descends
        while 0 <= (k := run.last + 1 if is_right else run.first - 1) < len(terms):
            end = _shifted(run.high if step > 0 else run.low, step)
            is_next_start = is_right and terms[k + 1 : k + 2] and terms[k + 1].kind == "dots"
            if is_next_start or end.text[:1] == "-" or not _is_close(_value(run.at(end)), _value(terms[k])):
                break
            end = next((it for it in _counters(terms[k]) if _is_close(_value(it), _value(end))), end)
            run = run._replace(high=end) if step > 0 else run._replace(low=end)
            run = run._replace(last=k) if is_right else run._replace(first=k)
    return run


def _around_one(terms: list[Phrase]) -> list[Phrase]:
    """`z_1, ..., z_i', ..., z_n` with the neighbours of its middle written out."""
    if [it.kind for it in terms] != ["symbol", "dots"] * 2 + ["symbol"]:
        return []
    first, dots, middle, _, last = terms
    if first.text != last.text or not len(first.children) == len(middle.children) == 1:
        return []
    if middle.text == first.text:
        return [first, dots, last]
    before, after = (first.over(_shifted(middle.children[0], step)) for step in (-1, 1))
    return [first, dots, before, middle, after, dots, last]


def _in_pairs(terms: list[Phrase], gap: int) -> list[Phrase]:
    """`a_1, r_1, ..., a_t, r_t` as a list of tuples."""
    sizes = (k for k in (2, 3) if k <= gap < len(terms) - k and terms[gap + 1].text == terms[gap - k].text)
    size = next(sizes, 0) if terms[gap + 1].kind == "symbol" else 0
    if not size:
        return []
    first, last = gap % size, gap + size + 1
    rows = (tuple(terms[k : k + size]) for k in (*range(first, gap, size), gap + 1))
    *before, after = (Phrase("opaque", row[0].at, "tuple", row) for row in rows)
    return [*terms[:first], *before, terms[gap], after, *terms[last:]]


def _endless(terms: list[Phrase], index: Phrase, dots: Phrase) -> list[Phrase]:
    """Each whole number in the last term grows by 0, 1 or 2, and the signs may alternate."""
    model = terms[-1]
    numbers = [it for it in model.walk() if it.kind == "number" and it.text.isdigit()]
    found = []
    for sign, *steps in product((1, -1), *[(0, 1, 2)] * len(numbers)) if len(numbers) <= _MAX_PLACES else ():
        count = 1
        while count < len(terms):
            earlier = {id(it): int(it.text) - count * step for it, step in zip(numbers, steps, strict=True)}
            term = _replaced(model, {key: _number(dots, value) for key, value in earlier.items()})
            if min(earlier.values(), default=0) < 0 or not _is_close(
                sign**count * _value(term), _value(terms[-1 - count])
            ):
                break
            count += 1
        found += [(count, sign, steps)] * (count > 2 and any(steps))
    if len(found) != 1:
        raise _guess(dots)
    count, sign, steps = found[0]
    counters = {}
    for node, step in zip(numbers, steps, strict=True):
        growing = Phrase("product", index.at, "", (_number(dots, step), index)) if step > 1 else index
        counters[id(node)] = _shifted(growing, int(node.text) - (count - 1) * step) if step else node
    body = _replaced(model, counters)
    if sign < 0:
        minus_one = Phrase("neg", dots.at, "", (_number(dots, 1),))
        body = Phrase(
            "product",
            dots.at,
            "",
            (Phrase("pow", dots.at, "", (minus_one, _shifted(index, (count - 1) % 2))), body),
        )
    domain = Phrase(
        "where", dots.at, "series", (Phrase("relation", dots.at, "ge", (index, _number(dots, 0))),)
    )
    taken = "the terms after an ellipsis go on like the last three, without end"
    return [*terms[:-count], _binder("sum", index, domain, body)._replace(taken=taken, is_doubtful=True)]


def _counters(term: Phrase) -> Iterator[Phrase]:
    """The parts that may count, the larger ones first."""
    scripts = {id(k) for it in term.walk() if it.kind == "symbol" for k in it.children}
    for node in term.walk():
        is_linear = node.kind in ("add", "product") and all(
            it.is_lone or it.kind in ("number", "add", "neg", "product") for it in node.walk()
        )
        is_family = node is term and node.children
        if (id(node) in scripts or is_linear or node.kind in ("number", "symbol")) and not is_family:
            yield node


def _value(node: Phrase, letters: float = 0) -> float:
    """What is no arithmetic has an arbitrary value, which depends on those of its parts."""
    parts = [_value(it, letters) for it in node.children]
    try:
        match node.text if node.kind == "function" else node.kind:
            case "number":
                return float(node.text)
            case "add" | "group":
                return sum(parts)
            case "neg":
                return -parts[0]
            case "product" | "cdot":
                return math.prod(parts)
            case "div":
                return parts[0] / parts[1]
            case "pow":
                return math.pow(*parts)
            case "factorial":
                return math.gamma(parts[0] + 1)
    except (ArithmeticError, ValueError):
        return math.nan
    return (
        letters
        or 1.2 + crc32(repr((node.kind, node.text, [round(it, 6) + 0 for it in parts])).encode()) / 2**32
    )


def _is_close(one: float, other: float) -> bool:
    return math.isfinite(one) and math.isclose(one, other, rel_tol=1e-11)


def _replaced(node: Phrase, parts: Mapping[int, Phrase]) -> Phrase:
    return parts.get(id(node)) or node.over(*(_replaced(it, parts) for it in node.children))


def _number(near: Phrase, value: int) -> Phrase:
    return Phrase("number", near.at, str(value))


def _shifted(node: Phrase, step: int) -> Phrase:
    if node.kind == "number" and node.text.isdigit():
        return _number(node, int(node.text) + step)
    shift = _number(node, step) if step > 0 else Phrase("neg", node.at, "", (_number(node, -step),))
    return Phrase("add", node.at, "", (node, shift)) if step else node


def _binder(operator: str, index: Phrase, domain: Phrase, pattern: Phrase) -> Phrase:
    return Phrase(
        "binder", index.at, operator, (Phrase("variables", index.at, "", (index,)), domain, pattern)
    )


def _guess(dots: Phrase) -> Unread:
    return Unread("an ellipsis leaves terms to be guessed", dots.at)
