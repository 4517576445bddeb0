"""Unknown numbers in the place of means. A mean is no function of its operand's value at one outcome."""

from __future__ import annotations

from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.manuscript.formula.references import plain_sort
from proofs_check.running.context.instances import plain_index
from proofs_check.running.context.means.linearity import order
from proofs_check.running.context.means.operators import Averaging, has_means, mapped, mean_in, operands
from proofs_check.running.context.means.randomness import Randomness
from proofs_check.terms import build
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.build import make, var
from proofs_check.terms.tree import INTEGER, Sort, Term, variables


class Unknowns:
    """Means that differ only by a shift of a fixed index are members of one sequence."""

    def __init__(self, randomness: Randomness) -> None:
        self._randomness = randomness
        self.found: dict[Term, Term] = {}

    def __call__(self, term: Term, bound: frozenset[Term] = frozenset()) -> Term:
        if not has_means(term):
            return term
        mean = mean_in(term)
        if mean is None:
            return mapped(term, lambda it: self(it, bound.union(term.bound)))
        pattern, places = self._pattern(term, mean, bound)
        moved = [x for x in variables(pattern) if x in bound]
        holes = {x: var("." * (len(places) + k + 1), x.sort) for k, x in enumerate(moved)}
        pattern = substitute(pattern, holes)
        places += (x for x in moved if x.is_integer)
        arguments = [x for x in moved if not x.is_integer]
        if pattern not in self.found:
            sort = plain_sort(term)
            if arguments:
                sort = Sort("function", arguments=tuple(x.sort for x in arguments), result=sort)
            for _ in places:
                sort = Sort("sequence", result=sort)
            name = _spelled(pattern)
            name += "_" * sum(it.name.rstrip("_") == name for it in self.found.values())
            self.found[pattern] = var(name, sort)
        value = self.found[pattern]
        for place in places:
            value = make("index", value, place)
        return make("apply", value, *arguments) if arguments else value

    def _pattern(self, term: Term, mean: Averaging, bound: frozenset[Term]) -> tuple[Term, list[Term]]:
        indices = [it for it in _indices(term, frozenset()) if self._randomness.is_fixed(mean, it)]
        indices = [it for it in indices if it.free] or indices
        groups: dict[object, list[Term]] = {}
        for index in indices:
            groups.setdefault(frozenset(linear_form(index)[0].items()), []).append(index)
        places = [plain_index(max(group, key=lambda it: linear_form(it)[1])) for group in groups.values()]
        images = {
            index: plain_index(build.add(var("." * (k + 1), INTEGER), gap))
            for k, (group, place) in enumerate(zip(groups.values(), places, strict=True))
            for index in group
            if (gap := rational_value(build.sub(index, place))) is not None
        }

        def visit(part: Term, depth: int) -> Term:
            if part.bound:
                own = tuple(
                    var(f"{'jv'[not x.is_integer]}{depth}{k or ''}°", x.sort)
                    for k, x in enumerate(part.bound)
                )
                body = visit(instance(part, *own), depth + 1)
                return make(part.op, body, *(visit(it, depth) for it in part.args[1:]), bound=own)
            if part.op == "index":
                return make(
                    "index",
                    visit(part.args[0], depth),
                    *(images.get(it) or visit(it, depth) for it in part.args[1:]),
                )
            if (inner := mean_in(part)) and inner.time in inner.tags and inner.time in images:
                return Averaging(inner.form, (images[inner.time],)).of(visit(part.args[1], depth))
            new = mapped(part, lambda it: visit(it, depth))
            return (
                make(new.op, *sorted(new.args, key=order)) if new.op in ("mul", "dot", "Max", "Min") else new
            )

        return visit(term, 1), places


def _indices(term: Term, bound: frozenset[Term]) -> list[Term]:
    mean = mean_in(term)
    own = term.args[1:] if term.op == "index" else (mean.time,) if mean and mean.time else ()
    inner = (it for part in operands(term) for it in _indices(part, bound.union(term.bound)))
    return [*inner, *(it for it in own if it.free.isdisjoint(bound))]


def _spelled(term: Term) -> str:
    def named(part: Term) -> Term:
        mean = mean_in(part)
        return var(mean.spelled(named(part.args[1])), plain_sort(part)) if mean else mapped(part, named)

    return named(term).name.replace("°", "")
