"""The laws of analysis as rules, and the rule that evaluates a formula with no variables."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial

from proofs_check.core.analysis.laws import LAWS, Inference
from proofs_check.core.evaluation.evaluator import Evaluator, refined
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.core.sequent import Argument, Rejected, Sequent, require
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.terms.build import TRUE
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term


@lru_cache(maxsize=1 << 10)
def inference(name: str, hypotheses: tuple[Term, ...], *arguments: Argument) -> Inference:
    law: Callable[..., Inference] = LAWS[name]
    conditions, conclusion = law(hypotheses, *arguments)
    return Inference([condition for condition in conditions if condition is not TRUE], conclusion)


def _by_law(name: str, sequent: Sequent, *arguments: Argument) -> list[Sequent]:
    """H |- the law's conclusion, from H |- each of its conditions."""
    conditions, conclusion = inference(name, sequent.hypotheses, *arguments)
    require(sequent.goal is conclusion, f"the goal is not what `{name}` gives")
    return list(map(sequent.proving, conditions))


def evaluation(sequent: Sequent) -> list[Sequent]:
    """|- G, where G has no variables but draws of fixed laws, and evaluates to true."""
    require(all(x.sort.law in SCALAR_LAWS for x in sequent.goal.free), "the goal has variables")
    try:
        require(refined(lambda: Evaluator(Point({})).value(sequent.goal), (96, 384)), "the goal is false")
    except (Undecided, Undefined):
        raise Rejected("the goal cannot be evaluated") from None
    return []


RULES: dict[str, Callable[..., list[Sequent]]] = {name: partial(_by_law, name) for name in LAWS}
RULES["evaluation"] = evaluation
