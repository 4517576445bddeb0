"""Premises as rules. Any values give a true instance, so matching only chooses the useful ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from proofs_check.core.scalar.linear import linear_form
from proofs_check.errors import InputError
from proofs_check.running.context.derivation.forms import head, is_arithmetic, outer_parts, tidy
from proofs_check.running.context.instances import parts_of, plain_index
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.build import conjuncts, fits, le, sub, var
from proofs_check.terms.tree import Term

_MAX_MATCHES = 16
_LINEAR = ("add", "neg", "mul", "div")

Values = dict[Term, Term]
#: The terms that are spoken of, by their `head`.
Present = Mapping[Term | str, Sequence[Term]]


class Rule(NamedTuple):
    general: frozenset[Term]
    guards: tuple[Term, ...]
    conclusion: Term

    def at(self, values: Values) -> Rule | None:
        with suppress(InputError):
            *guards, conclusion = (tidy(substitute(it, values)) for it in (*self.guards, self.conclusion))
            return Rule(frozenset(), tuple(guards), conclusion)
        return None


@lru_cache(maxsize=1 << 11)
def rules_in(formula: Term, general: tuple[Term, ...] = (), guards: tuple[Term, ...] = ()) -> list[Rule]:
    if formula.op == "forall":
        x = var(f"g'{len(general)}", formula.bound[0].sort)
        limits = (le(formula.args[1], x), le(x, formula.args[2])) if formula.args[1:] else ()
        return rules_in(instance(formula, x), (*general, x), (*guards, *limits))
    if formula.op == "implies":
        return rules_in(formula.args[1], general, (*guards, *conjuncts(formula.args[0])))
    if formula.op == "and":
        return [rule for part in formula.args for rule in rules_in(part, general, guards)]
    if formula.random:
        return []
    # A condition on variables that the conclusion lacks could not be settled.
    used = formula.free.union(*(guard.free for guard in guards))
    return [Rule(used.intersection(general), tuple(map(tidy, guards)), tidy(formula))]


def matched(pattern: Term, term: Term, general: frozenset[Term], values: Values) -> Values | None:
    """`values`, with those that make the pattern this term."""
    found = dict(values)

    def visit(pattern: Term, part: Term) -> bool:
        if pattern.free.isdisjoint(general):
            return pattern is part
        if pattern in general:
            is_usable = fits(part, pattern.sort) and not part.random and part.free <= term.free
            return is_usable and found.setdefault(pattern, part) is part
        if pattern.is_integer and part.is_integer and pattern.op == "add":
            own = [x for x, slope in linear_form(pattern)[0].items() if slope == 1 and x in general]
            rest = plain_index(sub(pattern, own[0])) if own else pattern
            return rest.free.isdisjoint(general) and visit(own[0], plain_index(sub(part, rest)))
        is_alike = (pattern.op, pattern.name, len(pattern.args)) == (part.op, part.name, len(part.args))
        return is_alike and all(map(visit, parts_of(pattern), parts_of(part)))

    return found if visit(pattern, term) else None


@lru_cache(maxsize=1 << 11)
def triggers(rule: Rule) -> list[Term]:
    """The parts that show where it applies, those that settle the most first."""
    parts = [it for it in outer_parts(rule.conclusion) if it.args and it.free & rule.general]
    telling = [
        it for it in parts if it.op not in _LINEAR and (it.sort.kind != "truth" or not is_arithmetic(it))
    ]
    # A parameter may stand in products and quotients alone.
    hidden = rule.general.difference(*(it.free for it in telling))
    telling += (it for it in parts if it.op in ("mul", "div") and it.free & hidden)
    return sorted(telling, key=lambda it: -len(it.free & rule.general))


def matches(rule: Rule, present: Present, starts: Sequence[Values] = ({},)) -> Iterator[Values]:
    """The values at which it speaks of terms that are present."""
    found = {frozenset(it.items()): it for it in starts}
    for pattern in triggers(rule):
        for values in [it for it in found.values() if not pattern.free & rule.general <= it.keys()]:
            for term in present.get(head(pattern), ()):
                if len(found) < 3 * _MAX_MATCHES and (more := matched(pattern, term, rule.general, values)):
                    found[frozenset(more.items())] = more
    whole = (it for it in found.values() if len(it) == len(rule.general))
    for values, _ in zip(whole, range(_MAX_MATCHES), strict=False):
        points = [it for it in values.values() if it.shape]
        yield from [values] * (len(set(points)) == len(points))


def present_in(*formulas: Term) -> dict[Term | str, list[Term]]:
    found: dict[Term | str, list[Term]] = {}
    for part in dict.fromkeys(it for formula in formulas for it in outer_parts(formula)):
        found.setdefault(head(part), []).append(part)
    return found
