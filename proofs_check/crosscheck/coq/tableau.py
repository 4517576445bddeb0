"""Scripts for formulas of real arithmetic: case splits and cleared denominators, down to polynomials."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.scalar.rational import FlintPolynomial
from proofs_check.crosscheck.coq.elimination import Elimination
from proofs_check.crosscheck.coq.polynomials import Ring, SignProof, divisors
from proofs_check.crosscheck.coq.script import (
    Labels,
    Stuck,
    after,
    block,
    derived,
    linearly,
    lines,
    mentioned,
)
from proofs_check.crosscheck.coq.translation import CoqNames
from proofs_check.operators import OPPOSITE
from proofs_check.terms import build
from proofs_check.terms.tree import CONNECTIVES, Term, subterms

_KINDS = {"gt": ">", "ge": ">=", "lt": ">", "le": ">=", "eq": "=", "ne": "<>"}
_MAX_INTEGER_SPLITS = 6

#: A formula in negation normal form, and a proof from which `lra` can derive it.
CoqFact = tuple[Term, str]


def without_negations(formula: Term, truth: bool = True) -> Term:
    """What the formula's having this truth value says about comparisons, with `and` and `or` alone."""
    op, args = formula.op, formula.args
    if is_comparison(formula):
        return formula if truth else build.make(OPPOSITE[op], *args)
    if op == "not":
        return without_negations(args[0], not truth)
    if op not in CONNECTIVES:
        return build.TRUE
    parts = [without_negations(arg, truth != (op == "implies" and k == 0)) for k, arg in enumerate(args)]
    if (op == "and") == truth:
        return build.conjunction(*(part for whole in parts for part in build.conjuncts(whole)))
    flat = [part for whole in parts for part in (whole.args if whole.op == "or" else [whole])]
    return build.TRUE if build.TRUE in flat else build.disjunction(*flat)


def comparisons(formula: Term) -> Iterator[Term]:
    if is_comparison(formula):
        yield formula
    elif formula.op in CONNECTIVES:
        yield from (found for arg in formula.args for found in comparisons(arg))


@dataclass(frozen=True)
class _Branch:
    signs: tuple[SignProof, ...] = ()
    #: Comparisons that divide by something whose sign is not yet known.
    waiting: tuple[CoqFact, ...] = ()
    alternatives: tuple[CoqFact, ...] = ()
    #: By the text of a divisor's irreducible factor: that it or its opposite is positive, or that it is zero.
    factors: tuple[tuple[str, SignProof], ...] = ()
    integer_splits: int = 0


class Tableau:
    def __init__(self, names: CoqNames, labels: Labels, facts: Sequence[CoqFact], *, clearing: bool) -> None:
        sides = [side for formula, _ in facts for found in comparisons(formula) for side in found.args]
        self.names, self.labels, self.facts = names, labels, list(facts)
        self.ring = Ring(names, sides, clearing=clearing)
        for divisor in () if clearing else divisors(*sides):
            inverts = build.eq(build.mul(divisor, build.div(1, divisor)), 1)
            self.facts.append(
                (build.disjunction(build.eq(divisor, 0), inverts), f"(inverse_law {names.argument(divisor)})")
            )
        self.elimination = Elimination(self.ring, labels)
        self.guide = self.elimination.guide

    def script(self) -> str:
        """Derives False from the facts, or raises `Stuck`."""
        return self._close(_Branch(), self.facts)

    def _close(self, branch: _Branch, facts: Sequence[CoqFact] = ()) -> str:
        signs, waiting, alternatives = list(branch.signs), [], list(branch.alternatives)
        derivations: list[tuple[str, str]] = []
        known = dict(branch.factors)
        for formula, proof in (*branch.waiting, *((c, p) for f, p in facts for c in build.conjuncts(f))):
            if formula is build.FALSE:
                return f"{linearly([proof])}."
            if formula.op == "or":
                alternatives.append((formula, proof))
            elif any(str(f) not in known or known[str(f)].kind == "=" for f in self._factors(formula)):
                waiting.append((formula, proof))
            else:
                signs.append(self._sign(formula, proof, known, derivations))
        branch = replace(branch, signs=tuple(signs), waiting=tuple(waiting), alternatives=tuple(alternatives))
        return after(derivations, self._decide(branch))

    def _decide(self, branch: _Branch) -> str:
        core, model = self.guide.solve(branch.signs)
        if core is not None:
            return self.elimination.refute(core)
        known = dict(branch.factors)
        failing = [fact for fact in branch.alternatives if model is None or not self._holds(model, fact[0])]
        failing.sort(key=lambda fact: sum(1 for _ in subterms(fact[0])))
        # Where a divisor seems to be zero, some hypothesis is about to say that it is not.
        stalled = any(sign.kind == "=" for sign in known.values())
        for formula, _ in () if stalled and failing else branch.waiting:
            factor = next(
                f for f in self._factors(formula) if str(f) not in known or known[str(f)].kind == "="
            )
            if str(factor) not in known:
                return self._by_factor(branch, factor)
        if failing:
            return self._by_alternative(branch, failing[0])
        if model is None:
            return self.elimination.refute(branch.signs)
        for k, atom in enumerate(self.ring.atoms if branch.integer_splits < _MAX_INTEGER_SPLITS else ()):
            if atom.is_integer and (below := self.guide.integer_below(model, k)) is not None:
                sides = build.disjunction(build.le(atom, below), build.ge(atom, below + 1))
                gap = f"(whole_gap {self.names.argument(atom)} ({below}) ltac:(whole) ltac:(whole))"
                return self._by_alternative(
                    replace(branch, integer_splits=branch.integer_splits + 1), (sides, gap)
                )
        raise Stuck("a step of arithmetic needs a law that the replay lacks")

    def _by_factor(self, branch: _Branch, factor: FlintPolynomial) -> str:
        def case(sign: SignProof) -> str:
            factors = (*branch.factors, (str(factor), sign))
            # An impossible case is closed before any denominator is cleared in it.
            core, _ = self.guide.solve([*branch.signs, sign])
            if core is not None:
                return self.elimination.refute(core)
            return self._close(replace(branch, signs=(*branch.signs, sign), factors=factors))

        return self.elimination.by_sign(factor, case)

    def _by_alternative(self, branch: _Branch, fact: CoqFact) -> str:
        formula, proof = fact
        rest = replace(
            branch, alternatives=tuple(other for other in branch.alternatives if other is not fact)
        )
        label, scripts = self.labels.new(), []
        for case in formula.args:
            scripts.append(self._close(rest, [(case, label)]))
            if label not in mentioned(scripts[-1]):
                return scripts[-1]
        pattern = reduce(lambda inner, _: f"[{label} | {inner}]", formula.args[1:], label)
        split = f"assert ({self.names.text(formula)}) as {pattern} by ({linearly([proof])})."
        return lines(split, *map(block, scripts))

    def _factors(self, comparison: Term) -> Iterator[FlintPolynomial]:
        """The irreducible polynomials that must not vanish for it to be a comparison of quotients."""
        for divisor in divisors(*comparison.args) if self.ring.clearing else ():
            yield from (factor for factor, _ in self.ring.ratio(divisor).top.factor()[1])

    def _oriented(self, comparison: Term) -> tuple[Term, Term]:
        left, right = comparison.args
        return (right, left) if comparison.op in ("lt", "le") else (left, right)

    def _holds(self, model: Any, formula: Term) -> bool:
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(self._holds(model, arg) for arg in formula.args)
        left, right = map(self.ring.ratio, self._oriented(formula))
        gap = left - right
        return self.guide.holds(model, gap.top * gap.bottom, _KINDS[formula.op])

    def _sign(
        self, comparison: Term, proof: str, known: Mapping[str, SignProof], derivations: list[tuple[str, str]]
    ) -> SignProof:
        left, right = self._oriented(comparison)
        gap, proofs = self.ring.ratio(left) - self.ring.ratio(right), [proof]
        polynomial, kind = gap.top, _KINDS[comparison.op]
        if self.ring.clearing and divisors(left, right):
            multiplier = SignProof(self.ring.one, ">", "Rlt_0_1")
            for factor, power in gap.bottom.factor()[1]:
                multiplier = reduce(SignProof.times, [known[str(factor)]] * power, multiplier)
            polynomial = gap.top * (multiplier.polynomial / gap.bottom)
            apart = " ".join(dict.fromkeys(known[str(factor)].proof for factor in self._factors(comparison)))
            sides = f"{self.names.argument(left)} {self.names.argument(right)} {self.ring.text(polynomial)}"
            identity = f"ltac:({f'generalize {apart}; ' if apart else ''}quotients)"
            proofs.append(f"(cleared {sides} {multiplier.proof} {identity})")
        label = self.labels.new()
        derivations.append(derived(label, self.ring.statement(polynomial, kind), *proofs))
        return SignProof(polynomial, kind, label)
