"""Equations between closed forms. Relations among their logarithms and angles are guessed and proved."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from flint import ctx
from mpmath import mp

from proofs_check.core.check import premises
from proofs_check.core.evaluation.evaluator import Evaluator
from proofs_check.core.evaluation.numbers import Undecided, Undefined, ball_of
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.provers.analysis.guessing import Symbols
from proofs_check.provers.analysis.setting import Setting
from proofs_check.provers.scalar.proved import Proved, lemma_instance
from proofs_check.provers.scalar.reading import nodes
from proofs_check.terms.build import PI, add, div, eq, mul
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term

_FAMILIES = {"exp": ("log", "asinh", "atanh"), "sin": ("atan", "asin", "acos")}
_MAX_COEFFICIENT = 60


def evaluated(goal: Term) -> Proved | None:
    with suppress(Rejected):
        premises(Sequent((), goal), "evaluation")
        return Proved(Sequent((), goal), Proof("evaluation"))
    return None


def _number(term: Term) -> Any:
    with ctx.workprec(256):
        return mp.mpf(ball_of(Evaluator(Point({})).value(term)).mid().str(70, radius=False))


def _relation(atoms: list[Term]) -> tuple[list[Term], list[int]] | None:
    """Whole multiples of some atoms that seem to add up to 0. The first is not 0."""
    basis: list[Term] = []
    with mp.workdps(60), suppress(Undecided, Undefined):
        for atom in atoms:
            if abs(_number(atom)) < 1e-50:
                return [atom], [1]
            values = list(map(_number, (atom, *basis)))
            found = mp.pslq(values, tol=1e-45, maxcoeff=_MAX_COEFFICIENT, maxsteps=2000) if basis else None
            if found and found[0]:
                return [atom, *basis], found
            basis.append(atom)
    return None


def by_half_turns(setting: Setting, goal: Term) -> Proved | None:
    """A sine or cosine of a whole multiple of pi that has variables is given its value."""
    for wave in (it for it in nodes(goal) if it.op in ("sin", "cos") and it.free and PI in nodes(it)):
        symbols = Symbols(setting.ranges, wave)
        turns = partial(lambda s, angle: [(s(angle) / s(PI)).expand()], symbols, wave.args[0])
        for n in (it for it in symbols.terms(setting.budget, turns) if it.is_integer):
            lemma = lemma_instance(f"{wave.op}_half_turns", (n,))
            equation = eq(wave, lemma.goal.args[1])
            if known := setting.combining([lemma], equation):
                return setting.rewriting(known, equation, goal)
    return None


def by_relations(setting: Setting, goal: Term) -> Proved | None:
    """One constant of the goal is expressed by the others, and the rest is proved anew."""
    # The condition of `vanishing` has the same constants, and would lead here again.
    for function, family in _FAMILIES.items() if goal.args[0].op not in _FAMILIES else ():
        atoms = sorted((it for it in nodes(goal) if it.op in family and not it.free), key=lambda it: it.depth)
        if not (found := atoms and _relation([PI] * (function == "sin") + atoms[:8])):
            continue
        (old, *others), (times, *counts) = found
        rest = add(*(mul(-n, atom) for n, atom in zip(counts, others, strict=True) if n))
        total = add(mul(times, old), mul(-1, rest))
        equation = eq(old, div(rest, times))
        known = setting.combining([setting.law("vanishing", total, function)], equation)
        if known:
            return setting.rewriting(known, equation, goal)
    return None
