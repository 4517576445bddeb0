"""One form for every mean. A probability is the mean of an indicator, and a variance that of a square."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, lru_cache
from string import digits
from typing import NamedTuple

from proofs_check.core.scalar.linear import rational_value
from proofs_check.errors import InputError
from proofs_check.manuscript.formula.references import plain_sort
from proofs_check.terms import build
from proofs_check.terms.binding import instance
from proofs_check.terms.build import make, rebuild, var
from proofs_check.terms.notation import NOTATIONS, notation
from proofs_check.terms.tree import Sort, Term, subterms

#: No symbol of a text starts so.
_SIGN = "E:"
#: It ends the name of a variable that a mean or an extremum binds.
BOUND = "__"
#: Other marks may be those of an estimate.
_HARMLESS = re.compile(r"_(?:sup|theta|bf|(?:sub)?star)|_+$")
_TIMES = ("t", "k", "n", "s")


class Averaging(NamedTuple):
    """Two are taken for one operator only if they are written alike."""

    #: "", or how its tags are attached: over, given, drawn, over_given ...; "at" is given the past.
    form: str = ""
    tags: tuple[Term, ...] = ()

    def of(self, value: Term) -> Term:
        operands = (value, *self.tags)
        sort = Sort("function", arguments=tuple(map(plain_sort, operands)), result=plain_sort(value))
        return make("apply", var(_SIGN + self.form, sort), *operands)

    @property
    def time(self) -> Term | None:
        """The t of `E_t`, `E_{i_t}`, `E[. | F_t]` and `E[. | x_t]`."""
        first = self.tags[0] if self.tags else build.ZERO
        if self.form in ("over", "at") and len(self.tags) == 1 and first.is_integer and first.op != "index":
            return (
                first
                if self.form == "at" or all(x.name.rstrip(digits) in _TIMES for x in first.free)
                else None
            )
        times = {tag.args[1] if tag.op == "index" else None for tag in self.tags}
        time = times.pop() if len(times) == 1 else None
        # The members of a sample come in no order.
        return (
            time
            if time
            and (self.form == "given" or {x.name for x in time.free} <= {*_TIMES} - {"n"})
            and time.free
            else None
        )

    def at(self, time: Term) -> Averaging:
        """The same operator at another time."""
        return self._replace(
            tags=tuple(make("index", it.args[0], time) if it.op == "index" else time for it in self.tags)
        )

    @property
    def is_on_event(self) -> bool:
        return self.form == "given" and len(self.tags) == 1 and is_named(self.tags[0], "Indicator")

    @property
    def kind(self) -> tuple[object, ...]:
        """The same for this operator at another time."""
        if self.time is None:
            return Averaging() if self.is_on_event else self
        return self.form, *(tag.args[0] if tag.op == "index" else None for tag in self.tags)

    def spelled(self, operand: object) -> str:
        tags = ", ".join(map(str, self.tags))
        if self.form in ("given", "at"):
            return f"E[{operand} | {'the past at ' * (self.form == 'at')}{tags}]"
        return f"E{f'_({tags})' * bool(tags)}[{operand}]"


def mean_in(term: Term) -> Averaging | None:
    """The operator of a term whose operand is `args[1]`."""
    is_mean = term.op == "apply" and term.args[0].name.startswith(_SIGN)
    return Averaging(term.args[0].name.removeprefix(_SIGN), term.args[2:]) if is_mean else None


@lru_cache(maxsize=1 << 13)
def has_means(term: Term) -> bool:
    return any(x.name.startswith(_SIGN) for x in term.free)


def means_of(*terms: Term) -> Iterator[tuple[Averaging, Term]]:
    """Each operator with its operand."""
    return ((mean, it.args[1]) for it in subterms(*terms) if (mean := mean_in(it)))


def operands(term: Term) -> tuple[Term, ...]:
    return term.args[1:] if term.op == "notation" else term.args


def mapped(term: Term, image: Callable[[Term], Term]) -> Term:
    """Over the images of its operands as they are written."""
    if mean := mean_in(term):
        return Averaging(mean.form, tuple(map(image, mean.tags))).of(image(term.args[1]))
    if term.op == "notation" and term.name in NOTATIONS:
        new = tuple(map(image, term.args[1:]))
        return term if new == term.args[1:] else notation(term.name, *new)
    return rebuild(term, map(image, term.args))


def is_named(term: Term, name: str) -> bool:
    return (term.op, term.name) == ("notation", name)


def is_size(term: Term) -> bool:
    return term.op == "Abs" or is_named(term, "norm")


def is_list(term: Term) -> bool:
    """`z_1, ..., z_n`"""
    return term.op == "apply" and term.args[0].name.rstrip("_") == "list_over"


def is_nonnegative(term: Term) -> bool:
    """By its form alone."""
    if mean_in(term):
        return is_nonnegative(term.args[1])
    if term.op in ("add", "mul", "div", "Min"):
        return all(map(is_nonnegative, term.args))
    if term.op == "pow":
        return (rational_value(term.args[1]) or 1) % 2 == 0 or is_nonnegative(term.args[0])
    if term.op in ("sum", "product", "Max"):
        return any(map(is_nonnegative, term.args[: None if term.op == "Max" else 1]))
    has_sign = term.op in ("exp", "sqrt") or is_size(term) or is_named(term, "Indicator")
    return not term.shape and (has_sign or (term.op == "number" and term.value >= 0))


def range_of(term: Term, *names: str) -> tuple[Term, Term] | None:
    """Of a sum or an extremum over a set, with one of these names: its formula, and its condition."""
    if term.op != "apply" or term.args[0].name.rstrip("_") not in names or term.args[1].op != "lambda":
        return None
    body, *domain = term.args[1:]
    if not domain:
        return body, make("lambda", build.ONE, bound=body.bound)
    return (body, domain[0]) if len(domain) == 1 and domain[0].op == "lambda" else None


def indicated(value: Term) -> Term:
    """The event of an indicator. Anything else has the sure event."""
    return value.args[1] if is_named(value, "Indicator") else build.TRUE


def is_integral(term: Term) -> bool:
    """One between two limits that is not interpreted."""
    return term.op == "apply" and len(term.args) == 4 and term.args[0].name.rstrip("_") == "integral_over"


def indicator(event: Term) -> Term:
    return notation("Indicator", event)


def square(value: Term) -> Term:
    return build.power(notation("norm", value) if value.shape else value, 2)


def uniform(formula: Term, signs: Collection[Term]) -> Term:
    """`signs` has the functions that the reader put for means and notions."""

    @cache
    def visit(term: Term) -> Term:
        if term.op in ("defined", "surely"):
            return visit(term.args[0])
        if term.op == "var":
            return var(term.name, plain_sort(term)) if term.random else term
        if (
            term.op == "iterate"
            and term.args[0].op in ("Max", "Min")
            and term.args[0].args[0] is term.bound[1]
        ):
            step, _, *limits = term.args
            term = build.bind(f"{step.op.lower()}imum", term.bound[0], step.args[1], *limits)
        if term.op == "lambda" and not any(x.is_integer or x.name.endswith(BOUND) for x in term.bound):
            own = tuple(var(x.name + BOUND, x.sort) for x in term.bound)
            is_free = term.args[0].free.isdisjoint(own)
            term = make("lambda", instance(term, *own), bound=own) if is_free else term
        if term.op == "apply" and term.args[0].name == "event_that":
            return visit(term.args[1])
        if term.op != "apply" or term.args[0] not in signs:
            return mapped(term, visit)
        name, _, form = term.args[0].name.partition("_")
        if term.args[1].op == "lambda":
            # A variable is named for how many such means stand within, so that its letter does not matter.
            height = sum(it.op == "lambda" for it in subterms(term.args[1]))
            drawn = tuple(
                var(f"draw{height}{k or ''}{BOUND}", x.sort) for k, x in enumerate(term.args[1].bound)
            )
            value, *law = map(visit, (instance(term.args[1], *drawn), *term.args[2:]))
            return _moment(name, Averaging("drawn", (*drawn, *law)), [value])
        values = list(map(visit, term.args[1:]))
        if term.sort.kind == "truth":
            return build.gt(values[0], 0) if name == "occurs" else rebuild(term, (term.args[0], *values))
        count = min(1 + (name == "Covariance"), len(values))
        tags = (indicator(it) if it.sort.kind == "truth" else it for it in values[count:])
        return _moment(name, _of_families(Averaging(form, tuple(tags)), values[0]), values[:count])

    return visit(formula)


def _of_families(mean: Averaging, value: Term) -> Averaging:
    """`E_{z_i}` is over all the z, if i runs within it, or it has no other z and no estimate."""

    def family(tag: Term) -> Term:
        is_whole = is_list(tag) and tag.args[2:3] == (build.ONE,) and tag.args[-1].name in ("n", "m", "N")
        member = tag.args[1].args[0] if is_whole and tag.args[1].bound else tag
        if member.op != "index" or member.args[0].op != "var" or (i := member.args[1]).op != "var":
            return tag
        own = {it for it in subterms(value) if it.op == "index" and it.args[0] is member.args[0]}
        is_alone = (
            own == {tag} and i in value.free and not any("_" in _HARMLESS.sub("", x.name) for x in value.free)
        )
        runs = i not in value.free and any(i in it.bound for it in subterms(value))
        return member.args[0] if is_whole or (i.name in ("i", "j") and (is_alone or runs)) else tag

    tags = dict.fromkeys(map(family, mean.tags) if mean.form in ("over", "drawn") else mean.tags)
    return Averaging(mean.form, tuple(sorted(tags, key=str) if mean.form == "over" else tags))


def _moment(name: str, mean: Averaging, values: list[Term]) -> Term:
    first = values[0]
    if name == "Probability":
        event = first if first.sort.kind == "truth" or is_named(first, "Indicator") else _any_event(first)
        return mean.of(event if is_named(event, "Indicator") else indicator(event))
    if name in ("Variance", "Covariance"):
        centred = [build.sub(it, mean.of(it)) for it in values]
        if (name, len(values)) == ("Covariance", 1):
            return mean.of(notation("outer", *centred * 2))
        if first.shape:
            raise InputError("it is not clear what the variance of a vector is")
        return mean.of(square(centred[0]) if name == "Variance" else build.mul(*centred))
    inner = mean_in(first)
    if inner and inner.form == mean.form == "over" and not (inner.time or mean.time):
        return Averaging("over", tuple(sorted({*mean.tags, *inner.tags}, key=str))).of(first.args[1])
    return mean.of(first)


def _any_event(value: Term) -> Term:
    """That of `P(x)`, of which nothing else is known."""
    holds = var("event", Sort("function", arguments=(plain_sort(value),), result=build.ZERO.sort))
    return build.gt(make("apply", holds, value), 0)


def relation_in(formula: Term) -> Term:
    """What it says, under its quantifiers and conditions."""
    while formula.op in ("forall", "implies"):
        formula = formula.args[formula.op == "implies"]
    return formula


def within(formula: Term, image: Callable[[Term], Term]) -> Term:
    """With another relation under the same quantifiers and conditions."""
    if formula.op == "forall":
        return rebuild(formula, (within(formula.args[0], image), *formula.args[1:]))
    if formula.op == "implies":
        return build.implies(formula.args[0], within(formula.args[1], image))
    return image(formula)
