"""Integrals, series, limits, extrema and rates as LaTeX."""

from __future__ import annotations

from dataclasses import replace

from proofs_check.operators.analysis import ENDS, SUBJECTS
from proofs_check.terms import latex_boxes as boxes
from proofs_check.terms.build import TRUE, make
from proofs_check.terms.latex_boxes import BREAK, PRODUCT, QUANTIFIED, RELATION, SUM, Box, row
from proofs_check.terms.latex_expressions import ExpressionWriter
from proofs_check.terms.tree import Term


class AnalysisWriter(ExpressionWriter):
    def _write_oo(self, term: Term) -> Box:
        return row(r"\infty" if term.op == "oo" else r"-\infty")

    _write_minus_oo = _write_oo

    def _write_pair(self, term: Term) -> Box:
        return self._call("", [self._box(arg) for arg in term.args])

    def _applied(self, sign: Box, body: Term) -> Box:
        return replace(row(sign, self._operand(body, PRODUCT), strength=PRODUCT), open_ended=True)

    def _above(self, sign: str, below: Box) -> Box:
        return Box(f"{sign}_{{{below.whole}}} ", max(3, 0.7 * below.width), 1)

    def _write_integral(self, term: Term) -> Box:
        sign = boxes.large_operator(r"\int", *(self._box(limit, small=True) for limit in term.args[1:]))
        whole = row(sign, self._operand(term.args[0], PRODUCT), r" \, \mathrm{d}", self._box(term.bound[0]))
        return replace(whole, strength=PRODUCT, open_ended=True)

    def _write_series(self, term: Term) -> Box:
        start = row(self._box(term.bound[0]), "=", self._box(term.args[1], small=True))
        return self._applied(boxes.large_operator(r"\sum", start, row(r"\infty")), term.args[0])

    def _approach(self, term: Term) -> Box:
        _, point, side = term.args
        arrow = (
            r"\to" if point.op in ENDS or not side.value else r"\downarrow" if side.value > 0 else r"\uparrow"
        )
        return row(self._box(term.bound[0]), f" {arrow} ", self._box(point, small=True))

    def _write_limit(self, term: Term) -> Box:
        return self._applied(self._above(r"\lim", self._approach(term)), term.args[0])

    def _write_sup(self, term: Term) -> Box:
        condition, body = term.args[0].args
        place = self._box(term.bound[0])
        place = place if condition is TRUE else row(place, r" \colon ", self._box(condition))
        return self._applied(self._above(f"\\{term.op}", place), body)

    _write_inf = _write_sup

    def _write_maximum(self, term: Term) -> Box:
        low, high = (self._box(limit, small=True) for limit in term.args[1:])
        place = row(low, r" \le ", self._box(term.bound[0]), r" \le ", high)
        return self._applied(self._above(f"\\{term.op[:3]}", place), term.args[0])

    _write_minimum = _write_maximum

    def _write_tends(self, term: Term) -> Box:
        subject = self._box(make(SUBJECTS[term.op], *term.args, bound=term.bound))
        return row(subject, rf" {BREAK}\text{{ exists}}", strength=RELATION)

    _write_integrates = _write_summable = _write_has_sup = _write_has_inf = _write_tends

    def _write_almost(self, term: Term) -> Box:
        body, low, high = term.args
        place = row(self._box(term.bound[0]), r" \in ", self._call("", [self._box(low), self._box(high)]))
        words = rf" {BREAK}\text{{ for almost all }} "
        return row(self._operand(body, RELATION), words, place, strength=QUANTIFIED)

    def _write_eventually(self, term: Term) -> Box:
        words = rf" {BREAK}\text{{ eventually, as }} "
        return row(self._operand(term.args[0], RELATION), words, self._approach(term), strength=QUANTIFIED)

    def _write_rate(self, term: Term) -> Box:
        excess, order = term.args[0].args
        left, sign = (excess.args[0], "=") if excess.op == "Abs" else (excess, r"\le")
        bound = self._call("O", [self._box(order)])
        limit = row(rf" \quad {BREAK}(", self._approach(term), ")")
        return row(self._operand(left, SUM), f" {BREAK}{sign} ", bound, limit, strength=RELATION)
