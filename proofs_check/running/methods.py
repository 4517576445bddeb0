"""The core's rules in words."""

from __future__ import annotations

from proofs_check.core.sequent import Proof

# Steps that every proof has, and that say nothing of its idea.
_BOOKKEEPING = {
    "assumption": "it is a hypothesis or a cited line",
    "choose": "name an instance",
    "cut": "first prove, then use",
    "define": "introduce a name",
    "detach": "use an implication",
    "example": "take an instance",
    "exhibit": "exhibit",
    "fix": "fix an arbitrary",
    "generalize": "treat as unknowns",
    "intro": "suppose the premise",
    "keep": "drop hypotheses that are not needed",
    "slope": "write a gradient as a derivative",
    "restate": "restate a hypothesis",
    "rewrite": "rewrite",
    "specialize": "specialize",
    "split": "prove each conjunct",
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
    return _BOOKKEEPING.get(rule) or _IDEAS.get(rule) or rule.replace("_", " ")


def method_of(proof: Proof) -> str:
    """Its first few ideas, outermost first."""
    ideas = dict.fromkeys(phrase(step.rule) for step in proof.steps() if step.rule not in _BOOKKEEPING)
    return ", ".join(list(ideas)[:4]) or "logic"
