"""Means, and what is said of dependence, as terms that do not yet say which symbols are random."""

from __future__ import annotations

from collections.abc import Sequence

from proofs_check.manuscript.context.notions import ContextElaborator
from proofs_check.manuscript.discourse.conventions import Notation
from proofs_check.manuscript.formula.references import plain_sort
from proofs_check.manuscript.formula.shapes import ShapeOptions
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.terms.build import make, var
from proofs_check.terms.tree import TRUTH, Sort, Term

_PLAIN = {"E_of": "Expectation", "Pr": "Probability", "Var": "Variance", "Cov": "Covariance"}
_MEANS = ("E", "Probability", "Variance", "Covariance")
#: These are said of random quantities.
NOTIONS = (
    "random",
    "independent",
    "independent_of",
    "iid",
    "measurable",
    "copy",
    "martingale",
    "martingale_difference",
    "gaussian",
    "density",
    "second_moment",
    "subgaussian",
    "subgaussian_by_proxy",
)


class ChanceElaborator(ContextElaborator):
    """Where annotations declare what is random, and no mean is conditioned, the terms are as they say."""

    def __init__(self, shapes: ShapeOptions, given: Sequence[Phrase], notation: Sequence[Notation]) -> None:
        super().__init__(shapes, given, notation)
        nodes = list(shapes.formulas[0].walk())
        declared = (self.symbols[node.text].known for node in nodes if node.kind == "ref")
        self._is_declared = any(it and it.random for it in declared) and not any(
            node.kind in ("opaque", "binder") and node.text.partition("_")[0] in _MEANS for node in nodes
        )
        self._random = self._random if self._is_declared else set()
        #: The functions that stand for means and for notions. None of them is a function of a value.
        self.chance: set[Term] = set()

    def _marked(self, name: str, operands: Sequence[Term], result: Sort) -> Term:
        f = var(name, Sort("function", arguments=tuple(map(plain_sort, operands)), result=result))
        self.chance.add(f)
        self.opaque |= dict.fromkeys([name] * (name != "random"))
        return make("apply", f, *operands)

    def _unknown(self, name: str, operands: Sequence[Term], result: Sort) -> Term:
        is_mean = name in _PLAIN or name.partition("_")[0] in _MEANS
        if self._is_declared or not (is_mean or name == "occurs"):
            return super()._unknown(name, operands, result)
        return self._marked(_PLAIN.get(name, name), operands, result)

    def _moment(self, node: Phrase) -> Term:
        return super()._moment(node) if self._is_declared or node.text == "Indicator" else self._opaque(node)

    def _notion(self, node: Phrase) -> Term:
        if self._is_declared or node.text not in NOTIONS:
            return super()._notion(node)
        return self._marked(node.text.removesuffix("_of"), self._operands(node), TRUTH)
