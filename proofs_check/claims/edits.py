"""The small changes that undo the slips which authors make. Repairs and a manuscript's leads share them.

An edit's `surprise` is roughly minus the logarithm of the chance of its slip. Only differences matter.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations, product
from math import floor, log, log10

from proofs_check.claims.sites import RANGED, Site, constant_at, literal, sites
from proofs_check.errors import InputError
from proofs_check.operators import MIRRORED, RELATIONS
from proofs_check.terms import build
from proofs_check.terms.binding import replace, substitute
from proofs_check.terms.build import ONE, ZERO, constant_value, make
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import SYMMETRIC_LAWS, Term, subterms, variables

_RATIOS = [Fraction(ratio) for ratio in ("4/3", "3/2", 2, 3, 4, 6, 8, 9, 10, 16)]
_SIMPLE = [Fraction(value) for value in ("1/8", "1/6", "1/4", "1/3", "1/2", "2/3", "3/4", 1, "3/2", 2, 3, 4)]
#: A factor within one of these is the same as a factor of the whole.
_LINEAR = ("mul", "div", "neg", "dot", "matmul", "transpose", "trace")
_LINEAR_BINDERS = ("sum", "series", "integral", "limit", "derivative")
_WEAKER = {"lt": "le", "gt": "ge", "le": "lt", "ge": "gt"}
_MAX_SYMBOLS, _MAX_PARTS = 10, 12
#: The left side is what the author starts from, and is less often wrong.
_ON_THE_LEFT = 0.7


class EditKind(Enum):
    STRICTNESS = auto()
    RELATION = auto()
    SIGN = auto()
    CONSTANT = auto()
    POWER = auto()
    INDEX = auto()
    SYMBOL = auto()
    ORDER = auto()
    MATRIX = auto()
    BRACKETS = auto()
    FACTOR = auto()
    TERM = auto()
    NEEDLESS = auto()


@dataclass(frozen=True)
class Edit:
    """There are thousands, and few are looked at, so its terms and its words are made on demand."""

    kind: EditKind
    surprise: float
    site: Site
    replacement: Callable[[], Term]
    #: With fields for the site's term, `old`; its replacement, `new`; the term `around` it; and `part`.
    wording: str = "{old} should be {new}"
    part: object = None

    @cached_property
    def statement(self) -> Term | None:
        """None if it is ill typed, or changes nothing."""
        try:
            site, new = _without_unit(self.site, self.replacement())
        except InputError:
            return None
        above = [it.context for it in site.ancestry()]
        old, whole = above[-1] if above else site.term, site.holding(new)
        if not whole or whole is old or not whole.random <= old.random:
            return None
        return whole.args[0] if whole.op == "surely" and not whole.args[0].random else whole

    @property
    def description(self) -> str:
        site = self.site
        return self.wording.format(old=site.term, new=self.replacement(), around=site.context, part=self.part)


def edits_of(statement: Term, scope: Scope, others: Iterable[Term] = ()) -> list[Edit]:
    """The likeliest first. `others` are formulas nearby, whose symbols may belong in the statement too."""
    places = [site for site in sites(statement, scope) if _is_written(site)]
    stock = _Stock(statement, places, list(others))
    found = [edit for site in places if site.term.op in RELATIONS for edit in relations(site)]
    for site in places:
        found += stock.symbols(site)
        if _is_value(site.term):
            for kind in (
                signs,
                _constants,
                _powers,
                _runs,
                _shifts,
                _matrices,
                _exchanges,
                _brackets,
                needless,
            ):
                found += kind(site)
            found += [*stock.factors(site), *stock.terms(site)]
    return sorted(found, key=lambda edit: edit.surprise)


def throughout(statement: Term, scope: Scope) -> Iterator[Edit]:
    """A quantity that is wrongly put into the right side of an equation is wrong at each of its places."""
    if statement.op != "eq":
        return
    site = Site(statement.args[1], scope, Site(statement, scope), 1)
    for x, count in Counter(_quantities(site.term)).items():
        if count > 1 and x.sort.kind == "real" and not x.random:
            for new in (build.mul(2, x), build.div(x, 2), build.power(x, 2), make("sqrt", x)):
                wording, changed = "{part[0]} should be {part[1]} throughout the right side", {x: new}
                yield _edit(EditKind.SYMBOL, 4, site, partial(replace, site.term, changed), wording, (x, new))


def _quantities(term: Term) -> Iterator[Term]:
    if term.op in ("var", "index"):
        yield term
    elif not term.bound and term.op not in ("apply", "defined"):
        for arg in term.args:
            yield from _quantities(arg)


def _edit(
    kind: EditKind,
    surprise: float,
    site: Site,
    new: Term | Callable[[], Term],
    wording: str = "",
    part: object = None,
) -> Edit:
    replacement = (lambda: new) if isinstance(new, Term) else new
    surprise += _ON_THE_LEFT * site.is_given
    return Edit(kind, surprise, site, replacement, wording or Edit.wording, part)


def with_constant(site: Site, value: Fraction, surprise: float) -> Edit:
    kind = EditKind.POWER if site.is_exponent else EditKind.CONSTANT
    return _edit(kind, surprise, site, partial(literal, value))


def with_factor(site: Site, factor: Term, surprise: float) -> Edit:
    def multiplied() -> Term:
        if site.is_subtracted:
            return build.neg(_joined("mul", factor, site.term.args[0]))
        return _joined("mul", factor, site.term)

    is_whole = site.context.op in RELATIONS and not site.is_given
    wording = "a factor {part} is missing" + " from {old}" * (not is_whole)
    return _edit(EditKind.FACTOR, surprise, site, multiplied, wording, factor)


def with_term(site: Site, part: Term, is_subtracted: bool, surprise: float) -> Edit:
    signed = build.neg(part) if is_subtracted else part
    new = partial(_joined, "add", site.term, signed)
    return _edit(EditKind.TERM, surprise, site, new, "a term {part} is missing from {old}", signed)


def _without_unit(site: Site, new: Term) -> tuple[Site, Term]:
    """Nobody writes 1*x, x/1, x**1 or x + 0."""
    around = site.context
    if site.parent and new is ZERO and site.parent.is_subtracted:
        return _without_unit(site.parent, new)
    is_unit = (new, around.op) in ((ONE, "mul"), (ZERO, "add"))
    if site.parent and (is_unit or (new is ONE and around.op in ("div", "pow") and site.position)):
        return site.parent, _without(around, site.position)
    return site, new


def _without(term: Term, position: int) -> Term:
    rest = term.args[:position] + term.args[position + 1 :]
    return make(term.op, *rest) if rest[1:] else rest[0]


def _joined(op: str, *parts: Term) -> Term:
    flat = [it for part in parts for it in (part.args if part.op == op else [part])]
    return build.add(*flat) if op == "add" else build.mul(*(it for it in flat if it is not ONE))


def _is_value(term: Term) -> bool:
    return term.sort.is_scalar or bool(term.shape)


def _is_written(site: Site) -> bool:
    """The side of a limit is an operand, and so is the point of a derivative."""
    op = site.context.op
    return not ((op in ("limit", "rate") and site.position == 2) or (op == "derivative" and site.position))


def _is_summand(site: Site) -> bool:
    return site.context.op == "add" or bool(site.parent and site.parent.is_subtracted)


def _is_plain_number(site: Site) -> bool:
    """Such as an exponent or a coefficient, to which nothing is likely to have been attached."""
    return constant_at(site) is not None and (site.is_exponent or site.context.op in ("mul", "div"))


def _depth_of(site: Site) -> float:
    """Less is lost from within brackets than from a side or its summands, or under exp, log or a root."""
    whole = next((it for it in site.ancestry() if it.context.op not in ("add", "neg")), site)
    return 0.0 if whole.context.op in (*RELATIONS, "exp", "log", "sqrt") else 1.0


def _is_even(site: Site) -> bool:
    around = site.context
    is_squared = around.op == "pow" and not site.position and around.args[1] is build.number(2)
    return is_squared or (around.name or around.op).startswith(("norm", "Abs"))


def relations(site: Site) -> Iterator[Edit]:
    op, args = site.term.op, site.term.args
    others = [(EditKind.RELATION, 7.0, other) for other in ("le", "ge") if op == "eq"]
    if op in _WEAKER:
        others = [
            (EditKind.STRICTNESS, 0 if op in ("lt", "gt") else 4, _WEAKER[op]),
            (EditKind.RELATION, 2.0, MIRRORED[op]),
        ]
        others += [(EditKind.RELATION, 5, _WEAKER[MIRRORED[op]])] * (op in ("lt", "gt"))
    for kind, surprise, other in others if not any(arg.shape for arg in args) else ():
        wording = f"{RELATIONS[op].sign} should be {RELATIONS[other].sign}"
        yield _edit(kind, surprise, site, make(other, *args), wording)


def _is_negated(term: Term) -> bool:
    return term.op == "neg" or (term.op in ("mul", "div") and _is_negated(term.args[0]))


def signs(site: Site) -> Iterator[Edit]:
    term, around, wording = site.term, site.context.op, "the sign of {part} is wrong"
    likely = 4.0 if site.counts else 2.5
    if term.op == "neg":
        yield _edit(EditKind.SIGN, likely, site, term.args[0], wording, term.args[0])
    elif (value := constant_at(site)) and value < 0:
        yield _edit(EditKind.SIGN, likely, site, literal(-value), wording, -value)
    elif around == "add" and site.position:
        yield _edit(EditKind.SIGN, likely, site, partial(build.neg, term), wording, term)
    elif around not in _LINEAR and not (_is_negated(term) or term is ZERO or site.counts or _is_even(site)):
        yield _edit(
            EditKind.SIGN,
            3.5 + (around != "exp" and around not in RELATIONS) / 2,
            site,
            partial(build.neg, term),
            wording,
            term,
        )


def nearby(site: Site) -> list[Fraction]:
    """Round numbers of the same sign as the literal at this site, the nearest first."""
    value = constant_at(site)
    if value is None:
        return []
    size, steps = abs(value), range(1, 3 if site.is_exponent else 13)
    if size == 0:
        return [sign * simple for simple in _SIMPLE for sign in (1, -1)]
    sizes = {size + sign * Fraction(step, size.denominator) for step in steps for sign in (1, -1)}
    sizes |= {
        size * ratio**sign for ratio in ([Fraction(2)] if site.is_exponent else _RATIOS) for sign in (1, -1)
    }
    if size.numerator * size.denominator >= 100:
        # The second significant digit, for a constant such as 0.5467.
        unit = Fraction(10) ** (floor(log10(size.numerator) - log10(size.denominator)) - 1)
        sizes |= {(size // unit + sign * step) * unit for step in (0, *steps) for sign in (1, -1)}
    sizes |= set(_SIMPLE if size <= 4 and not site.is_exponent else ())
    ordered = sorted(
        sizes - {size}, key=lambda other: (max(other / size, size / other) if other > 0 else 0, other)
    )
    return [other * value / size for other in ordered if other > 0]


def _constants(site: Site) -> Iterator[Edit]:
    value = constant_at(site)
    if value is None or site.is_index:
        return
    size, top, bottom = abs(value), abs(value.numerator), value.denominator
    found = {other: 4.5 + log(2 + rank) / 2 for rank, other in enumerate(nearby(site))}
    close = [Fraction(top + step, bottom) for step in (1, -1)]
    close += [Fraction(top, bottom + step) for step in (1, -1) if bottom > 1]
    for surprise, sizes in ((4.0, (4 * size, size / 4)), (2.5, (2 * size, size / 2, *close))):
        for other in (other for other in sizes if other > 0):
            # A whole number is seldom written for a fraction.
            found[other if value >= 0 else -other] = surprise + (bottom == 1 < other.denominator)
    for other, surprise in found.items():
        yield with_constant(site, other, surprise - 0.3 * site.is_exponent)


def _powers(site: Site) -> Iterator[Edit]:
    term = site.term
    if term.op == "sqrt":
        yield _edit(EditKind.POWER, 2.2, site, term.args[0], "the root in {old} does not belong there")
    if term.op == "sqrt" or _is_negated(term) or term in (ZERO, ONE) or len(term.shape) == 2 or site.counts:
        return
    if site.is_exponent and not term.free:
        return
    rarer = 1.5 * site.is_exponent + bool(term.shape) + (constant_value(term) is not None)
    if not term.shape:
        root = partial(make, "sqrt", term)
        yield _edit(
            EditKind.POWER, 2.7 + rarer + (term.op == "pow"), site, root, "{old} should be under a root"
        )
    if term.op != "pow" and (site.context.op != "pow" or site.is_exponent):
        rarer += term.op in ("mul", "div")
        yield _edit(
            EditKind.POWER, 2.2 + rarer, site, partial(build.power, term, 2), "{old} should be squared"
        )
        yield _edit(EditKind.POWER, 5 + rarer, site, partial(build.power, term, 3))


def _runs(site: Site) -> Iterator[Edit]:
    """A square or a root may be missing from the first or the last few summands or factors."""
    op, args = site.term.op, site.term.args

    def wrapped(start: int, end: int, *, is_root: bool) -> Term:
        run = make(op, *args[start:end])
        return make(op, *args[:start], make("sqrt", run) if is_root else build.power(run, 2), *args[end:])

    for size in range(2, len(args)) if op in ("add", "mul") and site.term.sort.is_scalar else ():
        for start, is_root in product((0, len(args) - size), (False, True)):
            yield _edit(EditKind.POWER, 2.8, site, partial(wrapped, start, start + size, is_root=is_root))


def _shifted(term: Term, step: int) -> Term:
    *rest, last = term.args if term.op == "add" else [term]
    offset = constant_value(last)
    rest, total = (rest, offset + step) if offset is not None else ([*rest, last], Fraction(step))
    if not rest:
        return literal(total)
    return build.add(*rest, *[literal(total) if total > 0 else build.neg(literal(-total))] * bool(total))


def _shifts(site: Site) -> Iterator[Edit]:
    op = site.context.op
    if site.is_index or site.is_exponent or op in ("factorial", "binomial", "Gamma"):
        where = "{around}" if op not in RANGED else "a limit of {part}"
        for step in (1, -1):
            if (new := _shifted(site.term, step)) is not ZERO or site.is_index:
                kind, wording = (
                    EditKind.POWER if site.is_exponent else EditKind.INDEX,
                    "{old} should be {new} in " + where,
                )
                yield _edit(kind, 2.1, site, new, wording, next(iter(site.context.bound), None))


def _matrices(site: Site) -> Iterator[Edit]:
    term = site.term
    if len(term.shape) != 2 or term.shape[0] is not term.shape[1]:
        return
    for op, surprise, done in (("transpose", 3.0, "transposed"), ("inverse", 3.5, "inverted")):
        if term.op == op:
            yield _edit(EditKind.MATRIX, surprise, site, term.args[0], "{new} should not be " + done)
        elif site.context.op != op and (op == "inverse" or term.sort.law not in SYMMETRIC_LAWS):
            yield _edit(
                EditKind.MATRIX, surprise + 1, site, partial(make, op, term), "{old} should be " + done
            )


def _is_alike(one: Term, other: Term) -> bool:
    a, b = one.sort, other.sort
    same = (a.kind, a.shape, a.arguments, a.result) == (b.kind, b.shape, b.arguments, b.result)
    return one is not other and (same or (a.is_scalar and b.is_scalar))


def _has_definitions(term: Term) -> bool:
    return any(part.op == "defined" for part in subterms(term))


def _exchanges(site: Site) -> Iterator[Edit]:
    term, args = site.term, site.term.args
    if term.op in ("div", "matmul", "binomial") and ONE not in args and constant_value(term) is None:
        yield _edit(EditKind.ORDER, 4, site, partial(make, term.op, *args[::-1]))
    if term.op == "add" and len(args) == 2 and args[1].op == "neg" and not (site.counts or _is_even(site)):
        yield _edit(EditKind.ORDER, 3.5, site, partial(build.sub, args[1].args[0], args[0]))
    sizes = {size for x in term.free for size in x.free - {x}}
    symbols = [x for x in variables(term) if x not in sizes]
    # Within a definition, the exchange would not show.
    for x, y in combinations(symbols, 2) if 2 <= len(symbols) <= 3 and not _has_definitions(term) else ():
        if _is_alike(x, y):
            yield _edit(EditKind.ORDER, 4, site, partial(substitute, term, {x: y, y: x}))


def _brackets(site: Site) -> Iterator[Edit]:
    """A summand or a factor at the edge moves out of the brackets around it, or into those beside it."""
    term, outer = site.term, site.parent
    if not outer or not _is_value(outer.term) or site.counts or (outer.term.bound and site.position):
        return
    wording = "the brackets are misplaced: {old} should be {new}"

    def moved_out(k: int) -> Term:
        inner = site.around(_without(term, k))
        return _joined(term.op, *((inner, term.args[k]) if k else (term.args[k], inner)))

    def moved_in(whole: Term, here: int, there: int) -> Term:
        parts, pair = list(whole.args), (term, whole.args[there])
        parts[here] = site.around(_joined(whole.op, *(pair if here < there else pair[::-1])))
        return _without(make(whole.op, *parts), there)

    def moves(op: str, part: Term) -> bool:
        is_factor = outer.term.op in _LINEAR and not (outer.term.op == "div" and site.position)
        is_idle = op == outer.term.op or (op == "mul" and is_factor)
        return op in ("add", "mul") and not is_idle and part.free.isdisjoint(outer.term.bound)

    for k in (0, len(term.args) - 1) if term.args else ():
        if moves(term.op, term.args[k]):
            yield _edit(EditKind.BRACKETS, 5, outer, partial(moved_out, k), wording)
    for there in (outer.position - 1, outer.position + 1):
        whole = outer.context
        if outer.parent and 0 <= there < len(whole.args) and moves(whole.op, whole.args[there]):
            yield _edit(
                EditKind.BRACKETS, 5, outer.parent, partial(moved_in, whole, outer.position, there), wording
            )


def needless(site: Site) -> Iterator[Edit]:
    term = site.term
    names = {"mul": "factor", "div": "divisor", "add": "term"}
    for k, part in enumerate(term.args if term.op in names and constant_value(term) is None else ()):
        if term.op == "add" or (not part.shape and (k or term.op == "mul")):
            wording = f"the {names[term.op]} {{part}} does not belong in {{old}}"
            yield _edit(
                EditKind.NEEDLESS, 5 + (term.op == "add"), site, partial(_without, term, k), wording, part
            )


class _Stock:
    """What may have been left out or mistaken: the symbols and the parts that stand nearby."""

    def __init__(self, statement: Term, places: list[Site], others: list[Term]) -> None:
        named = [it for it in subterms(statement, *others) if it.op == "defined" and not it.args[1:]]
        named = [it for it in named if it.name in places[0].scope]
        self._free = frozenset(variables(statement, *others))
        self._symbols = list(dict.fromkeys([*variables(statement), *named, *variables(*others)]))[
            :_MAX_SYMBOLS
        ]
        self._named = {site.term for site in places if _has_definitions(site.term)} | set(named)
        parts = (
            site.term
            for site in places
            if _is_value(site.term) and site.term.op not in ("var", "neg") and not site.counts
        )
        # To copy one side to the other mends anything.
        barred = {*named, *(site.term for site in places if site.context.op in RELATIONS)}
        written = (part for part in parts if constant_value(part) is None and part not in barred)
        self._parts = sorted(dict.fromkeys(written), key=lambda part: len(str(part)))[:_MAX_PARTS]

    def _visible(self, terms: Iterable[Term], site: Site) -> Iterator[Term]:
        """Those that would mean here what they seem to."""
        hidden = {x.name for x in site.bound}
        for term in terms:
            inner = () if term in self._named else site.bound
            if all(x in inner or (x in self._free and x.name not in hidden) for x in term.free):
                yield term

    def _symbols_at(self, site: Site) -> list[Term]:
        return list(dict.fromkeys([*site.bound, *self._visible(self._symbols, site)]))

    def symbols(self, site: Site) -> Iterator[Edit]:
        term, wording = site.term, "{old} should be {new} in {around}"
        is_symbol = term.op == "var" or (term.op == "defined" and not term.args[1:])
        if site.context.op in RELATIONS or site.context.bound:
            wording = ""
        for other in self._symbols_at(site) if is_symbol or term.op == "number" else ():
            is_likely = is_symbol or other.is_integer or not site.is_exponent
            if is_likely and _is_alike(term, other) and (other.is_integer or not site.counts):
                yield _edit(EditKind.SYMBOL, 3 if is_symbol else 5, site, other, wording)
        for number in (
            (ZERO, ONE) if is_symbol and site.context.op in ("index", "apply") and site.position else ()
        ):
            yield _edit(EditKind.SYMBOL, 5.5, site, number, wording)

    def factors(self, site: Site) -> Iterator[Edit]:
        term, around = site.term, site.context
        is_open = around.op not in _LINEAR or _is_summand(site)
        if not is_open or site.is_subtracted or term is ZERO or site.counts or _is_plain_number(site):
            return
        own = {
            it for part in _factors_of(term) for it in (part, *(part.args[:1] if part.op == "pow" else ()))
        }
        symbols = [x for x in self._symbols_at(site) if x.sort.is_scalar]
        offered = {
            **{part: 5.5 for part in self._visible(self._parts, site) if part.sort.is_scalar},
            **{make("sqrt", x): 5.5 for x in symbols},
            **{build.power(x, 2): 4.7 for x in symbols},
            **dict.fromkeys(symbols, 4.0),
            make("sqrt", 2): 5.0,
            build.PI: 5.0,
        }
        # A literal coefficient is changed, not multiplied.
        if not any(constant_value(part) not in (None, 1) for part in _factors_of(term)):
            offered |= {build.number(2): 3.0, build.number(3): 4.5, build.number(4): 4.5}
        for factor, surprise in offered.items():
            outside = (
                around.op in _LINEAR_BINDERS and not site.position and factor.free.isdisjoint(around.bound)
            )
            if not (outside or factor in own or own.intersection(factor.args[:1] * (factor.op == "pow"))):
                yield with_factor(site, factor, surprise + _depth_of(site) - 0.5)
                yield _edit(
                    EditKind.FACTOR,
                    surprise + _depth_of(site) - 0.5,
                    site,
                    partial(build.div, term, factor),
                    "{old} should be divided by {part}",
                    factor,
                )

    def terms(self, site: Site) -> Iterator[Edit]:
        term = site.term
        if _is_summand(site) or site.counts or term is ZERO or _is_plain_number(site):
            return
        offered = {part: 6.0 for part in self._visible(self._parts, site) if part.op != "add"}
        offered |= dict.fromkeys([ONE] * (constant_value(term) is None) + self._symbols_at(site), 5.0)
        own = {it.args[0] if it.op == "neg" else it for it in (term.args if term.op == "add" else [term])}
        for part, surprise in offered.items():
            if _is_value(part) and part.shape == term.shape and part not in own:
                yield from (with_term(site, part, minus, surprise) for minus in (False, True))


def _factors_of(term: Term) -> list[Term]:
    if term.op in ("mul", "div", "neg"):
        return [factor for arg in term.args for factor in _factors_of(arg)]
    return [term]


def repeats_itself(statement: Term) -> bool:
    """Such as x**2 >= x*x, which is true and says nothing."""
    if statement.op in ("forall", "surely"):
        return repeats_itself(statement.args[0])
    if statement.op not in ("eq", "le", "ge"):
        return False
    left, right = (Counter(side.args if side.op == "add" else [side]) for side in statement.args)
    return left == right or (statement.op != "eq" and not any(_exponents(*statement.args).values()))


def _exponents(above: Term, below: Term) -> dict[Term, Fraction]:
    """The quotient as a product of powers, by the form of the two terms alone."""
    found = defaultdict[Term, Fraction](Fraction)
    waiting = [(above, Fraction(1)), (below, Fraction(-1))]
    for term, exponent in waiting:
        power = build.constant_value(term.args[1]) if term.op == "pow" else None
        if term.op in ("mul", "div"):
            waiting += [
                (arg, -exponent if k and term.op == "div" else exponent) for k, arg in enumerate(term.args)
            ]
        elif power is not None:
            waiting.append((term.args[0], exponent * power))
        elif term is not build.ONE:
            found[term] += exponent
    return found
