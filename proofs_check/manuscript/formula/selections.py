"""Sums, extrema and integrals over sets as finite ones, and the laws of operators that stay unknown.

A sum over a set adds, of the numbers 1 to `last` or of as many points, those that are in the set. An extremum
that is attained is one over finitely many of its points, and finitely many integrals are sums with the same
points and weights (Richter's theorem). The provers know such sums and extrema well.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from proofs_check.manuscript.formula.elaboration import Elaborator
from proofs_check.manuscript.formula.names import UNSTATED
from proofs_check.manuscript.formula.references import plain_sort
from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, VECTOR, ShapeOptions
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, substitute
from proofs_check.terms.build import TRUE, bind, make, var
from proofs_check.terms.tree import INTEGER, REAL, Sort, Term, subterms

_EXTREMA = {"max": "maximum", "sup": "maximum", "min": "minimum", "inf": "minimum"}
#: The letters that may be the number of terms of a sum: of one over rounds, and of any other.
_HORIZONS, _SIZES = set("TnN"), set("nNmMdkKpAS")
_DIVERGENCE = re.compile(r"(?i)([dD]_)?(kl|tv)|chi_squared")
_LOWER = {"le": 0, "lt": 1}
_UPPER = {"ge": 0, "gt": 1}


class SelectingElaborator(Elaborator):
    """The first of the formulas is the step."""

    def __init__(self, shapes: ShapeOptions) -> None:
        super().__init__(shapes)
        self._step = list(shapes.formulas[0].walk())
        self._facts: dict[Term, None] = {}
        self._has_dual = any(
            (node.kind, node.text) == ("norm", "dual") and shapes.of(node.children[0]) == VECTOR
            for node in shapes.nodes
        )

    def laws(self) -> Iterator[Term]:
        """What holds of the operators that have been met."""
        yield from self._facts
        unknown = {f.name: f for f in self.variables.values() if f.sort.kind == "function"}
        for name, f in unknown.items():
            if _DIVERGENCE.fullmatch(name) and len(f.sort.arguments) in (0, 2) and f.sort.result == REAL:
                self.supposed[f"{name} is a divergence, and so is not negative"] = None
            elif name not in self.opaque or name not in ("card", "abs_or_card", "norm_by", "norm_dual_by"):
                continue
            sorts = f.sort.arguments or (REAL, REAL)
            values = [
                fresh(letter, it, *self.variables.values()) for letter, it in zip("uvw", sorts, strict=False)
            ]
            yield _for_all(values, build.ge(make("apply", f, *values), 0))
        norm, dual = unknown.get("norm_any"), unknown.get("norm_dual")
        if norm and dual and norm.sort == dual.sort and norm.sort.arguments[0].kind == "vector":
            u, v = (fresh(letter, norm.sort.arguments[0], *self.variables.values()) for letter in "uv")
            product = build.mul(make("apply", norm, u), make("apply", dual, v))
            yield _for_all([u, v], build.le(make("Abs", make("dot", v, u)), product))

    def _norm(self, node: Phrase) -> Term:
        if self._has_dual and not node.text:
            return self._unknown("norm_any", self._operands(node), REAL)
        if not node.text and self.shapes.of(node.children[0]) == MATRIX:
            self.supposed["the norm of a matrix is its largest singular value"] = None
            return make("norm 2", self.term(node.children[0]))
        return super()._norm(node)

    def _unknown(self, name: str, operands: Sequence[Term], result: Sort) -> Term:
        if not name.startswith("norm_") or not operands[0].shape:
            return super()._unknown(name, operands, result)
        # Numbers come out of any norm, and so does a sign.
        inside, *scripts = operands
        factors = inside.args if inside.op == "mul" else (inside,)
        arrays = [it for it in factors if it.shape]
        if inside.op == "neg" or (len(arrays) == 1 < len(factors)):
            rest = self._unknown(
                name, [inside.args[0] if inside.op == "neg" else arrays[0], *scripts], result
            )
            return build.mul(*(make("Abs", it) for it in factors if not it.shape), rest)
        if inside.op == "add" and [it.op == "neg" for it in inside.args] == [False, True]:
            ends = sorted([inside.args[0], inside.args[1].args[0]], key=_without_indices)
            is_alike = _without_indices(ends[0]) == _without_indices(ends[1])
            inside = inside if is_alike else build.sub(*ends)
        return super()._unknown(name, [inside, *scripts], result)

    def _pow(self, node: Phrase) -> Term:
        power = super()._pow(node)
        is_unknown = power.op == "apply" and len(power.shape) == 2
        exponent = build.constant_value(power.args[-1]) if is_unknown else None
        if exponent is None or abs(2 * exponent) != 1 or power.random:
            return power
        base = power.args[1]
        root = make("apply", power.args[0], base, build.div(1, 2))
        self.supposed[f"`{base}` has a symmetric root"] = None
        for fact in (build.eq(make("matmul", root, root), base), build.eq(make("transpose", root), root)):
            self._facts[_for_all(self._outer(node, base), fact)] = None
        return root if exponent > 0 else make("inverse", root)

    def _ref(self, node: Phrase) -> Term:
        symbol = self.symbols[node.text]
        if (symbol.name, symbol.indices, symbol.arguments) == ("Gamma", 0, 1) and self._is_eulers(node.text):
            self.supposed["`\\Gamma` is Euler's function"] = None
            return make("Gamma", *self._operands(node))
        return super()._ref(node)

    def _is_eulers(self, key: str) -> bool:
        """It is taken of a sum or a fraction, and the text gives it no value but by an integral."""
        uses = [node for node in self.shapes.nodes if node.kind == "ref" and node.text == key]
        values = (
            node.children[1]
            for root in self.shapes.formulas[1:]
            for node in root.walk()
            if (node.kind, node.text) == ("relation", "eq") and node.children[0].text == key
            if node.children[0].children[0].kind == "ref"
        )
        return (
            self.symbols[key].is_undeclared
            and all(self.shapes.of(it) == self.shapes.of(it.children[0]) == SCALAR for it in uses)
            and any(use.children[0].kind in ("add", "div") for use in uses)
            and all(value.text == "integral" or value.kind == "function" for value in values)
        )

    def _member(self, node: Phrase) -> Term:
        *elements, within = node.children
        if node.text not in ("", "notin") or not elements:
            return super()._member(node)
        found = self._within(list(map(self.term, elements)), within)
        return build.negation(found) if node.text else found

    def _within(self, elements: list[Term], within: Phrase) -> Term:
        name, parts, x = within.text * (within.kind == "opaque"), within.children, elements[0]
        if name in ("cup", "cap", "setminus"):
            first, second = (self._within(elements, part) for part in parts)
            second = build.negation(second) if name == "setminus" else second
            return (build.disjunction if name == "cup" else build.conjunction)(first, second)
        if name == "times" and len(elements) == 2:
            return build.conjunction(
                *(self._within([it], part) for it, part in zip(elements, parts, strict=True))
            )
        if len(elements) == 1 and x.sort.is_scalar and all(self.shapes.of(it) == SCALAR for it in parts):
            if name == "set" and all(part.kind in ("ref", "number", "neg") for part in parts):
                return build.disjunction(*(build.eq(x, self.term(part)) for part in parts))
            if name == "upto" and x.is_integer:
                return build.between(1, x, self.term(parts[0]))
        return self._unknown("member", [*elements, self.term(within)], TRUE.sort)

    def _opaque(self, node: Phrase) -> Term:
        """Beside a sum over S, `|S|` is that sum of ones."""
        if node.text in ("card", "abs_or_card"):
            for total in (it for it in self.shapes.nodes if (it.kind, it.text) == ("binder", "sum")):
                variables, domain, _ = total.children
                said = domain.children[0] if domain.kind == "where" else domain
                wanted = [*map(outline_of, (*variables.children, *node.children))]
                if (said.kind, said.text) == ("member", "") and [*map(outline_of, said.children)] == wanted:
                    return self.term(total.over(variables, domain, Phrase("number", node.at, "1")))
        return super()._opaque(node)

    def _selected(self, node: Phrase, bound: Sequence[Term], body: Term) -> Term | None:
        name, domain = node.text, node.children[1]
        if name == "integral":
            return self._integral(node, bound[0], body)
        if name == "gradient" and not (body.random or any(x.sort.kind == "function" for x in body.free)):
            self.supposed[f"the other symbols do not depend on {bound[0]}"] = None
            return make("grad", make("lambda", body, bound=(bound[0],)), self.term(domain.children[0]))
        if domain.kind not in ("where", "all") or domain.text == "series":
            return None
        if name == "sum" or (name == "prod" and not body.shape):
            return self._total(node, bound, body)
        if name in ("argmax", "argmin") and len(bound) == 1 and body.sort.is_scalar:
            return self._optimiser(node, bound[0], body)
        return self._extremum(node, bound, body) if name in _EXTREMA and body.sort.is_scalar else None

    def _condition(self, node: Phrase) -> Term:
        domain = node.children[1]
        return self.term(domain.children[0]) if domain.kind == "where" else TRUE

    def _total(self, node: Phrase, bound: Sequence[Term], body: Term) -> Term | None:
        had_sets, condition = "member" in self.opaque, self._condition(node)
        rest, ranges = _ranges(bound, condition)
        if any(low and not high and not low.free for low, high in ranges):
            return None  # `k \ge 0` is a series
        if not had_sets and len(self._sets_of_step()) == 1:
            self.opaque.pop("member", None)  # any predicate is a set, so nothing about one set is lost
        if rest is not TRUE:
            unit = build.mul(0, body) if body.shape else int(node.text == "prod")
            body = make("if", rest, body, unit)
        for x, (low, high) in reversed(list(zip(bound, ranges, strict=True))):
            if not x.is_integer:
                body, x = self._at_points(node, x, body, "points")
                low, high = build.ONE, self._count("points")
            elif not (low and high):
                first, last = self._universe(node, x, is_ended=high is not None)
                low, high = low or first, high or last
            body = bind("product" if node.text == "prod" else "sum", x, body, low, high)
        return body

    def _integral(self, node: Phrase, x: Term, body: Term) -> Term | None:
        limits = self._operands(node.children[1])
        if any(it.random or self._outer(node, it) for it in limits) or x.is_integer:
            return None
        key = f"integral {x.sort} {[*map(str, limits)]}"
        value, k = self._at_points(node, x, body, key)
        point, count = self._at_points(node, x, x, key, k)[0], self._count(key)
        weights = self._variable(f"weights {key}", "weight", Sort("sequence", result=REAL), owns_name=False)
        weight, signs = make("index", weights, k), TRUE
        ends = [it.name for it in limits]
        if (
            ends[:1] == ["infinity"]
            or ends[1:2] == ["minusInfinity"]
            or any("from_" in str(it) for it in limits)
        ):
            return None
        is_interval = len(limits) > 1 and node.children[1].children[1].text != "measure"
        if is_interval and ends[0] != "minusInfinity" and ends[1] != "infinity":
            low, high = limits[:2]
            if len(limits) > 2 or not all(it.sort.is_scalar for it in (x, low, high)):
                return None
            signs = build.le(low, high)
            self._facts[
                bind("forall", k, build.implies(signs, build.between(low, point, high)), 1, count)
            ] = None
            self._facts[build.eq(bind("sum", k, weight, 1, count), build.sub(high, low))] = None
            squares = build.sub(build.power(high, 2), build.power(low, 2))
            self._facts[
                build.eq(bind("sum", k, build.mul(weight, point), 1, count), build.div(squares, 2))
            ] = None
        self._facts[bind("forall", k, build.implies(signs, build.ge(weight, 0)), 1, count)] = None
        return bind("sum", k, build.mul(weight, value), 1, count)

    def _sets_of_step(self) -> set[str]:
        sets = (it.children[-1] for it in self._step if it.kind == "member")
        return {
            outline_of(part)
            for it in sets
            for part in (it.walk() if it.kind == "opaque" else [it])
            if part.kind != "opaque"
        }

    def _universe(self, node: Phrase, x: Term, *, is_ended: bool = False) -> tuple[Term, Term]:
        """Where an index runs, if its operator does not say."""
        stated = {
            outline_of(it.children[1]): it.children[1].children
            for it in self.shapes.nodes
            if it.kind == "binder" and it.children[1].kind == "range"
            if any(self.symbols[ref.text].name == x.name for ref in it.children[0].children)
        }
        sizes = _HORIZONS if x.name in ("s", "t", "tau") else _SIZES
        low, high = next(iter(stated.values())) if len(stated) == 1 else (None, None)
        if low and high and low.text in ("0", "1") and high.text in sizes and not self._entries:
            limits = self.term(low), self.term(high)
        else:
            last = self.size if self._entries else self._variable(UNSTATED, "last", INTEGER, owns_name=False)
            limits = build.ONE, last
            letters = {it.text for it in self._step if it.kind == "ref"} - self._sets_of_step()
            may_be_its_size = not is_ended and letters & sizes
            if may_be_its_size or stated or self._is_a_value(node, x):
                self.caveats[f"`{node.at.text}` does not say over what it ranges"] = None
        end = "" if is_ended else f" to {limits[1]}"
        self.supposed[f"under `{node.at.text}`, `{x}` runs from {limits[0]}{end}"] = None
        return limits

    def _is_a_value(self, node: Phrase, x: Term) -> bool:
        def has(part: Phrase) -> bool:
            return (
                self.symbols[part.text].name == x.name if part.kind == "ref" else any(map(has, part.children))
            )

        return has(node.children[2])

    def _count(self, key: str) -> Term:
        count = self._variable(f"count of {key}", "count", INTEGER, owns_name=False)
        self._facts[build.ge(count, 1)] = None
        return count

    def _at_points(
        self, node: Phrase, x: Term, body: Term, key: str, k: Term | None = None
    ) -> tuple[Term, Term]:
        """The body at the k-th of some points, and k. These may repeat, and leave others out."""
        points = self._variable(key, f"{x.name}_at", Sort("sequence", result=x.sort), owns_name=False)
        k = k or fresh("k", INTEGER, *subterms(body), *self.variables.values())
        self.opaque[f"{node.text}_over"] = None
        what = {"sum": "has finitely many terms", "integral": "exists"}.get(node.text, "is attained")
        self.supposed[f"the {node.text} over {x} {what}"] = None
        return substitute(body, {x: make("index", points, k)}), k

    def _extremum(self, node: Phrase, bound: Sequence[Term], body: Term) -> Term | None:
        name, condition = _EXTREMA[node.text], self._condition(node)
        is_finite = node.text in ("max", "min") and all(x.is_integer for x in bound)
        rest, ranges = _ranges(bound, condition)
        if is_finite and rest is TRUE and all(high or not low for low, high in ranges):
            for x, (low, high) in reversed(list(zip(bound, ranges, strict=True))):
                first, last = (low, high) if low and high else self._universe(node, x, is_ended=bool(high))
                body = bind(name, x, body, low or first, high or last)
                self._facts |= {build.ge(last, 1): None} if not (low or high) else {}
            return body
        # That a supremum need not be attained matters just where a relation is strict.
        is_strict = any(it.kind == "relation" and it.text in ("lt", "gt", "ne") for it in self._claimed())
        if (is_strict and node.text in ("sup", "inf")) or condition.random or self._outer(node, condition):
            return None
        places = {x: var(f"#{k}", x.sort) for k, x in enumerate(bound)}
        key = f"{[str(x.sort) for x in bound]} {substitute(condition, places)}"
        count, k = self._count(key), fresh("k", INTEGER, *subterms(body, condition), *self.variables.values())
        value, within = body, condition
        for position, x in enumerate(bound):
            value, within = (
                self._at_points(node, x, it, f"{position} {key}", k)[0] for it in (value, within)
            )
        best = bind(name, k, value, 1, count)
        if within is TRUE:
            self.supposed[f"the {node.text} is over all values of {bound[0]}"] = None
        else:
            self._facts[bind("forall", k, within, 1, count)] = None
        bounds = build.implies(condition, (build.le if name == "maximum" else build.ge)(body, best))
        if not bounds.random:
            self._facts[_for_all([*self._outer(node, body), *bound], bounds)] = None
        return best

    def _claimed(self) -> Iterator[Phrase]:
        """The relations of the step, but for those that only select."""
        stack = [self.shapes.formulas[0]]
        while stack:
            yield (node := stack.pop())
            stack += node.children[2:] if node.kind == "binder" else node.children

    def _optimiser(self, node: Phrase, x: Term, body: Term) -> Term:
        condition = self._condition(node)
        limits = [] if condition is TRUE else [make("lambda", make("if", condition, 1, 0), bound=(x,))]
        result = x.sort if x.is_integer else plain_sort(x)
        best = self._unknown(f"{node.text}_over", (make("lambda", body, bound=(x,)), *limits), result)
        if x.sort.kind != "function" and not best.random:
            outer, order = self._outer(node, best), build.le if node.text == "argmax" else build.ge
            bounds = build.implies(condition, order(body, substitute(body, {x: best})))
            self._facts[_for_all([*outer, x], bounds)] = None
            self._facts |= {_for_all(outer, substitute(condition, {x: best})): None} if limits else {}
        return best

    def _outer(self, node: Phrase, term: Term) -> list[Term]:
        """Those of its variables that something around this operator binds."""
        own = {ref.text for it in node.walk() if it.kind == "variables" for ref in it.children}
        keys = {it.text: None for it in node.walk() if it.kind == "ref" and self.symbols[it.text].bound}
        found = (self._typed(key, self.symbols[key], ()) for key in keys if key not in own)
        return [x for x in dict.fromkeys(found) if x in term.free]


def _without_indices(term: Term) -> str:
    return re.sub(r"\[[^\[\]]*\]", "", str(term))


def _for_all(variables: Sequence[Term], formula: Term) -> Term:
    for x in reversed(variables):
        formula = bind("forall", x, formula)
    return formula


def _ranges(bound: Sequence[Term], condition: Term) -> tuple[Term, list[tuple[Term | None, Term | None]]]:
    """The first and last value that it gives each integer variable, and the rest of it."""
    rest, ends = list[Term](), dict[tuple[Term, bool], Term]()
    parts = build.conjuncts(condition)
    for part in parts:
        is_order = part.op in _LOWER | _UPPER and all(side.is_integer for side in part.args)
        small, large = part.args[:: 1 if part.op in _LOWER else -1] if is_order else (TRUE, TRUE)
        x, other = (large, small) if large in bound else (small, large)
        if x not in bound or not other.free.isdisjoint(bound) or (x, x is large) in ends:
            rest.append(part)
        elif (_LOWER | _UPPER)[part.op]:
            ends[x, x is large] = build.add(other, 1) if x is large else build.sub(other, 1)
        else:
            ends[x, x is large] = other
    # In `1 \le i < j \le n`, each has the other's limit too.
    for part in rest:
        if part.op in _LOWER and all(side in bound and side.is_integer for side in part.args):
            small, large = part.args
            for given, taking in (((small, True), (large, True)), ((large, False), (small, False))):
                ends |= {taking: ends[given]} if given in ends and taking not in ends else {}
    return build.conjunction(*rest), [(ends.get((x, True)), ends.get((x, False))) for x in bound]
