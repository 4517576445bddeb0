"""The core's rules in words."""

from __future__ import annotations

from proofs_check.core.sequent import Proof

# Steps that every proof has, and that say nothing of its idea.
_BOOKKEEPING = {
    *("assumption", "choose", "cut", "define", "detach", "example", "exhibit", "fix", "generalize"),
    *("intro", "keep", "slope", "restate", "rewrite", "specialize", "split"),
}
_IDEAS = {
    "arithmetic": "real arithmetic",
    "bisection": "interval bisection",
    "bounds": "signs and bounds",
    "cases": "case split",
    "combination": "weighted sum of inequalities and squares",
    "derivative": "differentiation",
    "entrywise": "entry by entry",
    "fact": "library fact",
    "increasing": "sign of a derivative",
    "lemma": "standard lemma",
    "normalize": "normal form",
    "coefficients": "matrix algebra",
    "words": "matrix algebra",
    "outcome": "outcome by outcome",
}


def phrase(rule: str) -> str:
    return _IDEAS.get(rule) or rule.replace("_", " ")


def method_of(proof: Proof) -> str:
    """Its first few ideas, outermost first."""
    ideas = dict.fromkeys(phrase(step.rule) for step in proof.steps() if step.rule not in _BOOKKEEPING)
    return ", ".join(list(ideas)[:4]) or "logic"
