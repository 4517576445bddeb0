"""Terms as LaTeX (amsmath and amssymb), in the author's order."""

from __future__ import annotations

import re
from dataclasses import replace

from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.terms import latex_boxes as boxes
from proofs_check.terms.build import ONE, ZERO, is_chain
from proofs_check.terms.latex_analysis import AnalysisWriter
from proofs_check.terms.latex_boxes import (
    ATOM,
    BREAK,
    CALL,
    CONNECTED,
    PRODUCT,
    QUANTIFIED,
    RELATION,
    SUM,
    Box,
    joined,
    raised,
    row,
)
from proofs_check.terms.latex_expressions import COMMA, SIGNS
from proofs_check.terms.tree import Sort, Term, is_filtration


def latex(term: Term) -> str:
    r"""`term` for TeX's math mode.

    >>> from proofs_check.terms.parser import parse
    >>> from proofs_check.terms.scope import Scope
    >>> print(latex(parse("1 - v_plus <= (2*d - 1)*exp(-eta)", Scope(undeclared_are_real=True))))
    1 - v^{+} \le (2 d - 1) e^{-\eta}
    """
    return Typesetter([term]).box(term).whole


class Typesetter(AnalysisWriter):
    """Typesets formulas that are read together, so that no two of their symbols look alike.

    Whatever is wider than `room` characters is written in a form that can be broken into lines.
    """

    def pieces(self, term: Term) -> list[str]:
        """Formulas, each complete in itself, between which a line may break."""
        return pieces(self.box(term))

    def link(self, relation: Term) -> Box:
        """A relation without its left side, as on a line of a chain."""
        return row(f"{{}}{SIGNS[relation.op]} ", self._side(relation, 1))

    def membership(self, variables: list[Term]) -> Box:
        """`x, y ∈ R`, or the law, of variables that share a sort."""
        sort = variables[0].sort
        names = joined([self.box(variable) for variable in variables], COMMA)
        if is_filtration(variables[0]):
            return row(names, r"\text{ a filtration}")
        if sort.kind == "set":
            return row(
                names, r" \subseteq ", self._space(sort.arguments[0]), r"\text{ closed, convex and not empty}"
            )
        if sort.result:
            domain = [self._space(argument) for argument in sort.arguments]
            source = joined(domain, r" \times ") if domain else row(self._space(_domain(sort)))
            mapping = row(names, r" \colon ", source, r" \to ", self._space(sort.result))
            values = replace(sort.result, law=sort.law, parameters=sort.parameters)
            return row(mapping, rf"\text{{, each }} {BREAK}", self._law(values)) if sort.law else mapping
        return row(names, " ", self._law(sort))

    def _law(self, sort: Sort) -> Box:
        if sort.law in SCALAR_LAWS:
            name = rf"\sim \operatorname{{{sort.law.title()}}}"
            return self._call(name, list(map(self._box, sort.parameters))) if sort.parameters else row(name)
        if sort.law == "normal":
            return self._normal(sort.parameters[0], sort.parameters[1], sort.shape)
        if sort.law == "sphere":
            return row(r"\text{ uniform on the unit sphere of } ", self._space(sort))
        if sort.law == "haar":
            return row(r"\sim \operatorname{Haar}(\mathrm{O}(", self._box(sort.shape[0]), "))")
        if sort.kind == "truth":
            return row(r"\text{ an event}")
        law = {"psd": "positive semidefinite", "pd": "positive definite"}.get(sort.law, sort.law)
        return row(r"\in ", self._space(sort), rf"\text{{ ({law})}}" if law else "")

    def _normal(self, mean: Term, variance: Term, shape: tuple[Term, ...]) -> Box:
        spread = self._box(variance)
        if shape:
            identity = rf" \mathbf{{I}}_{{{self._script(shape[0])}}}"
            spread = row(identity) if variance is ONE else row(self._factor(spread, last=False), identity)
        centre = row(r"\mathbf{0}") if shape and mean is ZERO else self._box(mean)
        return self._call(r"\sim \mathcal{N}", [centre, spread])

    def _space(self, sort: Sort) -> Box:
        if sort.result:
            return self._brackets(row(self._space(_domain(sort)), r" \to ", self._space(sort.result)))
        if sort.kind == "truth":
            return row(r"\{\text{true}, \text{false}\}")
        field = row(r"\mathbb{Z}" if sort.kind == "integer" else r"\mathbb{R}")
        least = PRODUCT if sort.shape[1:] else SUM
        sizes = [self._operand(size, least, small=True) for size in sort.shape]
        return raised(field, joined(sizes, r" \times ")) if sizes else field

    def _write_and(self, term: Term) -> Box:
        if not term.args:
            return row(r"\text{true}" if term.op == "and" else r"\text{false}")
        if term.name == "chain" and is_chain(term.args):
            return self._relations(term.args)
        word = r"\implies" if term.op == "implies" else rf"\text{{ {term.op} }}"
        return joined(
            [self._operand(arg, RELATION) for arg in term.args], f" {BREAK}{word} ", strength=CONNECTED
        )

    _write_or = _write_implies = _write_and

    def _write_not(self, term: Term) -> Box:
        return row(r"\neg ", self._operand(term.args[0], ATOM), strength=RELATION)

    def _write_forall(self, term: Term) -> Box:
        body, *limits = term.args
        scope = self.membership(list(term.bound))
        if limits:
            low, high = (self._box(limit) for limit in limits)
            scope = row(self._box(term.bound[0]), r" \in \{", low, r", \dots, ", high, r"\}")
        return row(f"\\{term.op} ", scope, rf" \colon {BREAK}", self._box(body), strength=QUANTIFIED)

    _write_exists = _write_forall

    def _write_sum(self, term: Term) -> Box:
        body, low, high = term.args
        start = row(self._box(term.bound[0]), "=", self._box(low, small=True))
        sign = boxes.large_operator(
            r"\sum" if term.op == "sum" else r"\prod", start, self._box(high, small=True)
        )
        return replace(row(sign, self._operand(body, PRODUCT), strength=PRODUCT), open_ended=True)

    _write_product = _write_sum

    def _write_derivative(self, term: Term) -> Box:
        variable, body, order = term.bound[0], term.args[0], 1
        while body.op == "derivative" and body.bound[0] is body.args[1] is variable:
            body, order = body.args[0], order + 1
        power, name = (f"^{{{order}}}" if order > 1 else ""), self._base(variable)
        sign = boxes.fraction(row(rf"\partial{power}"), row(r"\partial ", name, power))
        slope = replace(row(sign, " ", self._operand(body, CALL), strength=PRODUCT), open_ended=True)
        if term.args[1] is variable:
            return slope
        point = f"_{{{self._script(variable)}={self._script(term.args[1])}}}"
        return row(self._fenced("[", slope, "]"), point, strength=CALL)

    def _write_lambda(self, term: Term) -> Box:
        names = joined([self._box(variable) for variable in term.bound], ", ")
        head = self._brackets(names) if term.bound[1:] else names
        return row(head, rf" {BREAK}\mapsto ", self._box(term.args[0]), strength=QUANTIFIED)

    def _write_array(self, term: Term) -> Box:
        ranges = zip(term.bound, term.args[1:], strict=True)
        limits = ", ".join(rf"{self._script(index)} \le {self._script(size)}" for index, size in ranges)
        return row(self._brackets(self._box(term.args[0])), f"_{{{limits}}}", strength=CALL)

    def _write_iterate(self, term: Term) -> Box:
        step, start, low, high = map(self._box, term.args)
        index, state = map(self._box, term.bound)
        rule = row(state, r" \gets ", step, rf" {BREAK}\text{{ from }} ", start)
        rounds = boxes.large_operator(r"\operatorname*{iterate}", row(index, "=", low), high)
        return row(rounds, self._fenced("[", rule, "]"), strength=CALL)

    def _write_if(self, term: Term) -> Box:
        cases = []
        while term.op == "if":
            cases.append((self._box(term.args[1]), row(r"\text{if } ", self._box(term.args[0]))))
            term = term.args[2]
        cases.append((self._box(term), row(r"\text{otherwise}")))
        width = sum(max(box.width for box in column) for column in zip(*cases, strict=True)) + 4
        if width > self._room or len(cases) > 12:
            listed = [row(value, rf" \; {BREAK}", condition) for value, condition in cases]
            return self._fenced(r"\{", joined(listed, rf"; \; {BREAK}\text{{else }} "), r"\}")
        lines = r" \\ ".join(f"{value.whole} & {condition.whole}" for value, condition in cases)
        return Box(rf"\begin{{cases}} {lines} \end{{cases}}", width, 2, PRODUCT, open_ended=True)

    def _write_o(self, term: Term) -> Box:
        _, left, right, order = term.args
        known: list[Box | str] = [] if right is ZERO else [self._operand(right, SUM), f" {BREAK}+ "]
        remainder = self._call("O", [self._box(order)])
        limit = row(rf" \quad {BREAK}(", *map(self._box, order.free), r" \to 0)")
        return row(self._operand(left, SUM), f" {BREAK}= ", *known, remainder, limit, strength=RELATION)

    def _write_grad(self, term: Term) -> Box:
        return self._call(rf"\nabla {self._operand(term.args[0], ATOM).whole}", [self._box(term.args[1])])

    def _write_project(self, term: Term) -> Box:
        return self._call(rf"\Pi_{{{self._script(term.args[0])}}}", [self._box(term.args[1])])

    def _write_contains(self, term: Term) -> Box:
        return joined([self._operand(arg, SUM) for arg in term.args], rf" {BREAK}\in ", strength=RELATION)

    def _write_subgradient(self, term: Term) -> Box:
        function, point, slope = term.args
        slopes = self._call(rf"\partial {self._operand(function, ATOM).whole}", [self._box(point)])
        return row(self._operand(slope, SUM), rf" {BREAK}\in ", slopes, strength=RELATION)

    def _write_convex(self, term: Term) -> Box:
        function, *rest = term.args
        word = "Lipschitz" if term.op == "lipschitz" else term.op.replace("_", " ")
        said = row(rf"\text{{ is {word}}}")
        if rest and term.op == "differentiable":
            said = row(rf"\text{{ is {word} at }} ", self._box(rest[0]))
        elif rest:
            said = row(r"\text{ is } ", self._operand(rest[0], ATOM), rf"\text{{-{word}}}")
        return row(self._operand(function, ATOM), f" {BREAK}", said, strength=RELATION)

    _write_strongly_convex = _write_differentiable = _write_smooth = _write_lipschitz = _write_convex

    def _write_independent(self, term: Term) -> Box:
        parts = joined([self._operand(arg, SUM) for arg in term.args], COMMA)
        words = "are independent" if term.args[1:] else "has independent entries"
        return row(parts, rf" {BREAK}\text{{ {words}}}", strength=RELATION)

    def _write_subgaussian(self, term: Term) -> Box:
        word = "sub-Gaussian" if term.op == "subgaussian" else "measurable"
        said = row(r"\text{ is } ", self._operand(term.args[1], ATOM), rf"\text{{-{word}}}")
        return row(self._operand(term.args[0], SUM), f" {BREAK}", said, strength=RELATION)

    _write_measurable_in = _write_subgaussian

    def _write_isotropicnormal(self, term: Term) -> Box:
        _, vector, variance = term.args
        law = self._normal(ZERO, variance, vector.shape)
        return row(self._operand(vector, SUM), f" {BREAK}", law, strength=RELATION)


def pieces(box: Box) -> list[str]:
    """`box` cut wherever a line may break. A piece that begins with a sign keeps that sign's spacing."""
    first, *rest = (piece.strip() for piece in box.tex.split(BREAK))
    signed = re.compile(r"[-+<>=:]|\\(le|ge|ne|times|odot|oslash|mid|mapsto|implies|sim)\b")
    cut = [first, *("{}" + piece if signed.match(piece) else piece for piece in rest if piece)]
    return [piece + "{}" if piece.endswith((",", r"\colon")) else piece for piece in cut]


def _domain(sort: Sort) -> Sort:
    return Sort("integer") if sort.kind == "sequence" else (*sort.arguments, Sort("real"))[0]
