"""Every rule that the core accepts. `rule(sequent, *arguments)` gives premises that imply it, or rejects."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import MappingProxyType

from proofs_check.core import facts, gradients, logic
from proofs_check.core.analysis import rules as analysis
from proofs_check.core.scalar import arithmetic, bisection, derivative, lemmas, ranges
from proofs_check.core.sequent import Sequent
from proofs_check.core.structure import gram, outcomes, words
from proofs_check.core.structure import rules as structure

RULES: Mapping[str, Callable[..., list[Sequent]]] = MappingProxyType(
    {
        "assumption": logic.assumption,
        "cut": logic.cut,
        "cases": logic.cases,
        "split": logic.split,
        "intro": logic.intro,
        "detach": logic.detach,
        "keep": logic.keep,
        "fix": logic.fix,
        "specialize": logic.specialize,
        "exhibit": logic.exhibit,
        "choose": logic.choose,
        "example": logic.example,
        "induction": logic.induction,
        "define": logic.define,
        "rewrite": logic.rewrite,
        "generalize": logic.generalize,
        "fact": facts.fact,
        "arithmetic": arithmetic.arithmetic,
        "congruence": arithmetic.congruence,
        "bisection": bisection.bisection,
        "derivative": derivative.derivative,
        "increasing": derivative.increasing,
        "lemma": lemmas.lemma,
        "bounds": ranges.bounds,
        "slope": gradients.slope,
        "combination": gram.combination,
        "restate": gram.restate,
        "entrywise": structure.entrywise,
        "normalize": structure.normalize,
        "coefficients": words.coefficients,
        "words": words.words,
        "outcome": structure.outcome,
        "inward": outcomes.inward,
        "identical": outcomes.identical,
        **analysis.RULES,
    }
)
