"""Digests of what a claim means. They stand in users' baselines, so no release may change them.

A digest is the SHA-256 of a JSON list: a word, then texts and the digests of the parts. It does not see the
printer, how a number is spelled, the order of hypotheses, or the name of a bound variable or a definition.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from proofs_check.claims.claim import Claim
from proofs_check.terms.build import TRUE
from proofs_check.terms.tree import Sort, Term, variables

LENGTH = 24
_LAYOUT = re.compile(r"\s|&|\\\\|\\quad")


def fingerprint(claim: Claim, *, cited: Iterable[str] = (), tied: str = "") -> str:
    """`cited` names the claims that it needs, and `tied` is the manuscript's formula that it stands for."""
    if claim.supposed and claim.written:
        return _of_written(claim, cited)
    forms = _Forms()
    stated = _stated(claim)
    terms = [item for item in stated if isinstance(item, Term)]
    used = set(variables(*terms, *claim.hypotheses))
    return _digest(
        "claim",
        [forms.of(item) if isinstance(item, Term) else ["text", item] for item in stated],
        sorted(set(map(forms.of, claim.hypotheses))),
        sorted({_digest(kind, forms.of(term)) for kind, term in _typed(claim) if term.free & used}),
        sorted(set(claim.hiding)),
        sorted(set(cited)),
        tied,
        # The wording of what was supposed may change; that anything was supposed may not.
        bool(claim.supposed),
    )[:LENGTH]


def other_readings(step: Claim) -> list[str]:
    """What its fingerprint is for a release that cannot read it, or that supposes something of it."""
    bare = Claim(id=step.id, statement=TRUE, written=step.written)
    supposed = _of_written(step, ())
    return [fingerprint(replace(bare, unread="unread")), supposed] if step.written else []


def _of_written(step: Claim, cited: Iterable[str]) -> str:
    """The types supposed of a step depend on the text around it, which may change freely."""
    given = [*step.hypotheses, *(definition.body for definition in step.scope.definitions.values())]
    untyped = sorted(set(map(_Forms(typed=False).of, given)))
    return _digest("step", _LAYOUT.sub("", step.written), untyped, sorted(set(cited)))[:LENGTH]


def _stated(claim: Claim) -> tuple[str | Term, ...]:
    if claim.experiment:
        return ("experiment", *claim.experiment.stated())
    return ("unread", "".join(claim.written.split())) if claim.unread else (claim.statement,)


def _typed(claim: Claim) -> Iterator[tuple[str, Term]]:
    """Declaring a vector(n) supposes n >= 1, even in a claim that speaks of n alone."""
    sorts = [variable.sort for variable in claim.scope.variables.values()]
    for sort in sorts:
        sorts.extend((*sort.arguments, sort.result) if sort.result else ())
        yield from (("size", size) for size in sort.shape)
        if sort.law == "normal":
            yield "variance", sort.parameters[1]
        else:
            yield from ((f"{sort.law} {k}", parameter) for k, parameter in enumerate(sort.parameters))


def _digest(*content: object) -> str:
    return hashlib.sha256(json.dumps(content, separators=(",", ":")).encode("ascii")).hexdigest()


class _Forms:
    """Digests of terms, each shared part computed once."""

    def __init__(self, *, typed: bool = True) -> None:
        self._typed = typed
        self._known: dict[tuple[Term, tuple[Term, ...]], str] = {}

    def of(self, term: Term, binders: tuple[Term, ...] = ()) -> str:
        """`binders` holds the variables bound around `term`, innermost first."""
        if term.free.isdisjoint(binders):
            binders = ()
        if (term, binders) not in self._known:
            self._known[term, binders] = self._computed(term, binders)
        return self._known[term, binders]

    def _computed(self, term: Term, binders: tuple[Term, ...]) -> str:
        if term.op == "number":
            return _digest("number", f"{term.value.numerator:x}", f"{term.value.denominator:x}")
        if term in binders:
            return _digest("bound", binders.index(term))
        if term.op == "var":
            return _digest("var", term.name, self._sort(term.sort, binders))
        if term.op == "defined":
            return self.of(term.args[0], binders)
        if term.op == "notation":
            # What was written, since a release may spell out the same meaning in another way.
            return _digest("notation", term.name, [self.of(arg, binders) for arg in term.args[1:]])
        inside = (*term.bound, *binders)
        return _digest(
            term.op,
            [self._sort(variable.sort, binders) for variable in term.bound],
            [self.of(arg, binders if position else inside) for position, arg in enumerate(term.args)],
        )

    def _sort(self, sort: Sort, binders: tuple[Term, ...]) -> list[object]:
        if not self._typed:
            return []
        return [
            sort.kind,
            sort.law,
            [self.of(size, binders) for size in sort.shape],
            [self.of(parameter, binders) for parameter in sort.parameters],
            [self._sort(argument, binders) for argument in sort.arguments],
            sort.result and self._sort(sort.result, binders),
        ]
