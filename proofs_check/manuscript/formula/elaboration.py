"""From a resolved tree with settled shapes to a term."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce

from proofs_check.core.domains import sufficient
from proofs_check.manuscript.formula import orders
from proofs_check.manuscript.formula.analysis import interpreted
from proofs_check.manuscript.formula.names import Referent
from proofs_check.manuscript.formula.references import References, is_square, plain_sort
from proofs_check.manuscript.formula.shapes import MATRIX, ROW, SCALAR, VECTOR
from proofs_check.manuscript.formula.syntax import ROUGH, Phrase, ambiguous
from proofs_check.manuscript.formula.usage import Noun
from proofs_check.manuscript.tokens import Ambiguous, Unread
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, substitute
from proofs_check.terms.build import bind, make
from proofs_check.terms.notation import notation
from proofs_check.terms.parser import exact_number
from proofs_check.terms.tree import INTEGER, REAL, TRUTH, Sort, Term, subterms

_UNINTERPRETED = {"E": "E_of", "Probability": "Pr", "Variance": "Var", "Covariance": "Cov"}
_LOEWNER = {"preceq": "le", "succeq": "ge", "prec": "lt", "succ": "gt"}


class Elaborator(References):
    def _number(self, node: Phrase) -> Term:
        return exact_number(node.text)

    def _constant(self, node: Phrase) -> Term:
        if node.text in self._reserved:
            raise ambiguous(node.at.text, "the number", "the symbol that this step also has", node.at)
        return build.E if node.text == "e" else build.PI

    def _add(self, node: Phrase) -> Term:
        if node.text:
            self.caveats["a sum or extremum was taken over every term that has its variable"] = None
        terms = self._operands(node)
        shaped = any(term.shape for term in terms)
        return build.add(*(term for term in terms if not (shaped and term is build.ZERO)))

    def _neg(self, node: Phrase) -> Term:
        return build.neg(self.term(node.children[0]))

    def _div(self, node: Phrase) -> Term:
        return make("div", *self._operands(node))

    def _product(self, node: Phrase) -> Term:
        factors: list[Term] = []
        shape = SCALAR
        for child in node.children:
            factor, other = self.term(child), self._shape(child)
            if SCALAR in (shape, other):
                factors.append(factor)
                shape = max(shape, other)
                continue
            # Numbers stay in front; only the last array meets the new one.
            position = max(k for k, term in enumerate(factors) if term.shape)
            array = factors.pop(position)
            if other == VECTOR and shape != MATRIX:
                factor, shape = make("dot", array, factor), SCALAR
            elif (shape, other) == (VECTOR, ROW):
                factor, shape = notation("outer", array, factor), MATRIX
            else:
                factor, shape = make("matmul", array, factor), other if shape == MATRIX else shape
            factors.append(factor)
        return _guarded(factors)

    _cdot = _product

    def _hadamard(self, node: Phrase) -> Term:
        return make("pow" if node.text == "power" else "mul", *self._operands(node))

    def _shape(self, node: Phrase) -> int:
        mask = self.shapes.of(node)
        if mask not in (SCALAR, VECTOR, ROW, MATRIX):
            raise Unread("the shapes of the vectors and matrices do not fit together", node.at)
        return mask

    def _pow(self, node: Phrase) -> Term:
        if (node.children[0].kind, node.children[0].text) == ("constant", "e"):
            return make("exp", self.term(node.children[1]))
        base, exponent = self._operands(node)
        if node.text == "root" and build.constant_value(exponent.args[1]) not in (2, 4, 6, 8):
            self._odd_root(base, node)
        if len(base.shape) < 2:
            return build.power(base, exponent)
        value = build.constant_value(exponent)
        if value == -1:
            return make("inverse", base)
        if value in (-3, -2, 2, 3, 4):
            factor = base if (value or 0) > 0 else make("inverse", base)
            return reduce(lambda left, right: make("matmul", left, right), [factor] * abs(int(value or 0)))
        return self._unknown("matrix_power", (base, exponent), plain_sort(base))

    def _odd_root(self, base: Term, node: Phrase) -> None:
        """Print allows a negative number under it, and a power does not."""
        if base.shape or any(part is node for root in self.shapes.formulas[1:] for part in root.walk()):
            self.supposed[f"`{base}` under an odd root is not negative"] = None
        else:
            self._proviso(f"an odd root of `{base}` may be meant to be real", build.ge(base, 0), node)

    def _transpose(self, node: Phrase) -> Term:
        base = self.term(node.children[0])
        if node.text and not base.shape:
            others = (other.children[0] for other in self.shapes.nodes if other.kind == "transpose")
            if node.children[0].kind == "ref" and any(self.shapes.of(other) != SCALAR for other in others):
                raise ambiguous("^T", "a transpose", "a power", node.at)
            return self._pow(node)
        return make("transpose", base) if len(base.shape) == 2 else base

    def _function(self, node: Phrase) -> Term:
        name, operands = node.text, self._operands(node)
        first = operands[0]
        if name == "Abs" and first.shape:
            self.supposed["single bars around a vector are its Euclidean norm"] = None
            return notation("norm", first)
        if name == "mod":
            return build.sub(first, build.mul(operands[1], make("floor", build.div(*operands))))
        if (vector := next((it for it in operands if len(it.shape) == 1), None)) and name != "trace":
            self.supposed[f"`{name}` of a vector is taken entry by entry"] = None
            i = fresh("i", INTEGER, *operands)
            entry = [make("index", it, i) if it.shape else it for it in operands]
            return make("array", _applied(name, entry), *vector.shape, bound=(i,))
        if name == "det":
            return make(name, first) if is_square(first) else self._unknown(name, operands, REAL)
        if first.shape and name != "trace":
            return self._unknown(f"matrix_{name}", operands, plain_sort(first))
        return first if name == "trace" and not first.shape else _applied(name, operands)

    def _norm(self, node: Phrase) -> Term:
        operand, *scripts = self._operands(node)
        if node.text == "F":
            return make("sqrt", make("trace", make("matmul", make("transpose", operand), operand)))
        if len(operand.shape) == 2 and node.text in ("2", "op"):
            if node.text == "2":
                self.supposed["the 2-norm of a matrix is its largest singular value"] = None
            return make("norm 2", operand)
        has_entries = len(operand.shape) == 1 and not self._has_bare_function(node)
        if has_entries and node.text == "inf":
            return make("norm oo", operand)
        if len(operand.shape) == 1 and node.text == "by" and scripts[0].shape == operand.shape * 2:
            self.supposed["a matrix under a norm gives the quadratic form of its square"] = None
            return make("sqrt", make("dot", operand, make("matmul", scripts[0], operand)))
        if len(operand.shape) < 2 and node.text in ("", "2"):
            return notation("norm", operand)
        if has_entries and node.text == "1":
            i = fresh("i", INTEGER, operand)
            return bind("sum", i, make("Abs", make("index", operand, i)), 1, operand.shape[0])
        return self._unknown(f"norm_{node.text or 'op'}", (operand, *scripts), REAL)

    def _has_bare_function(self, node: Phrase) -> bool:
        """One that is an argument, as in `N(r, f)`, does not count."""
        if node.kind == "ref":
            return self.symbols[node.text].is_function
        return any(map(self._has_bare_function, node.children))

    def _inner(self, node: Phrase) -> Term:
        left, right = self._operands(node)
        if len(left.shape) == 2:
            return make("trace", make("matmul", make("transpose", left), right))
        return make("dot" if left.shape else "mul", left, right)

    def _entry(self, node: Phrase) -> Term:
        return make("index", *self._operands(node))

    def _binder(self, node: Phrase) -> Term:
        variables, domain, inside = node.children
        bound = tuple(self._typed(ref.text, self.symbols[ref.text], ()) for ref in variables.children)
        body, name = self.term(inside), node.text
        if name == "integral" and bound[0] in body.free and self._has_bare_function(inside):
            raise Ambiguous(f"a function in this integral may depend on `{bound[0]}`", node.at)
        named = {part for name in self._reserved for part in name.split("_")}
        fixed = [index for index in bound if index.name in named]
        held = [x for x in bound if any((x.name, Noun.FIXED) in it.nouns for it in self.shapes.evidence[:1])]
        fixed = held if len(held) == 1 and domain.kind == "where" and len(bound) == 2 else fixed
        # A text that speaks of all `i < j` singles out neither.
        is_pair = len(fixed) == 2 and [it.text for it in domain.children] == ["lt"]
        if name == "sum" and domain.kind != "range" and len(bound) > 1 and fixed and not is_pair:
            raise Ambiguous(
                f"it is ambiguous whether this sum is over `{fixed[0]}`, or holds it fixed", node.at
            )
        if len(bound) == 1 and (found := interpreted(self, name, bound[0], domain, body)):
            return found
        if found := self._selected(node, bound, body):
            return found
        limits = self._operands(domain)
        others = [x for x in body.free.difference(bound) if name != "integral" or x.sort.is_scalar]
        if others and name in ("at", "derivative", "integral"):
            self.supposed[f"the other symbols do not depend on {bound[0]}"] = None
        if name == "at":
            return substitute(body, {bound[0]: limits[0]})
        if domain.kind == "range" and name in ("sum", "prod"):
            limits = [self._whole_limit(*it) for it in zip(limits, ("ceiling", "floor"), strict=True)]
        if domain.text == "dots" and not _is_plain_list(node, self.symbols):
            self.caveats["an ellipsis was counted in steps of 1"] = None
        if domain.kind == "range" and (name in ("sum", "forall") or (name == "prod" and not body.shape)):
            for index in reversed(bound):
                body = bind("product" if name == "prod" else name, index, body, *limits)
            return body
        if (name, domain.kind, domain.text) == ("sum", "all", "") and all(
            index.is_integer for index in bound
        ):
            return self._sum_over_all(node, bound, body)
        if domain.kind == "range" and name in ("min", "max") and _is_discrete(domain, bound, body, limits):
            for index in reversed(bound):
                best = fresh(f"{name}_so_far", REAL, body, *limits)
                step, first = make(name.capitalize(), best, body), substitute(body, {index: limits[0]})
                body = make("iterate", step, first, *limits, bound=(index, best))
            self._proviso(f"`{name}` may be meant over one term at least", build.le(*limits), domain)
            return body
        if (name, domain.kind) == ("forall", "all"):
            limits = self._natural_range(bound, inside, body)
        if name == "forall":
            return reduce(
                lambda inner, k: bind(name, k, inner), bound, build.implies(build.conjunction(*limits), body)
            )
        if name == "exists":
            return bind(name, bound[0], build.conjunction(*limits, body))
        if name == "derivative":
            return bind(name, bound[0], body, limits[0])
        if domain.kind == "where":
            everywhere = limits[0] is build.TRUE
            limits = [] if everywhere else [make("lambda", notation("Indicator", limits[0]), bound=bound)]
        if name in ("sum", "prod") and not limits:
            self.supposed["the sums with no range run over one set where their indices are alike"] = None
            limits = self._unnamed_set(bound)
        if body.sort.kind == "truth":
            body = notation("Indicator", body)
        value = bound[0] if name.startswith(("arg", "grad")) else body
        result = REAL if name in ("list", "set") else plain_sort(value)
        return self._unknown(f"{name}_over", (make("lambda", body, bound=bound), *limits), result)

    def _selected(self, node: Phrase, bound: Sequence[Term], body: Term) -> Term | None:
        """An operator over a set stays unknown here. `SelectingElaborator` supposes more."""
        return None

    def _whole_limit(self, limit: Term, rounding: str) -> Term:
        """`2^K` and `|S|` are integers all the same, and `n/2` may be meant to be one."""
        if limit.is_integer or limit.op == "var":
            return limit
        reason = f"a sum that starts or ends at `{limit}` is over the integers within that"
        self.supposed[reason] = self.caveats[reason] = None
        return make(rounding, limit)

    def _natural_range(self, bound: Sequence[Term], written: Phrase, body: Term) -> list[Term]:
        """A bare `\\forall t` is meant where the formula has a value, and a schedule starts at 0 or 1."""
        values = {self.symbols[key].name for key in _as_values(written, self.symbols)}
        counters = [index for index in bound if index.is_integer and index.name in values]
        limits = [*(build.ge(index, 1) for index in counters), *build.conjuncts(sufficient(body))]
        if limits:
            self.caveats[rf"`\forall {bound[0]}` does not say from where it holds"] = None
        return limits

    def _sum_over_all(self, node: Phrase, indices: Sequence[Term], body: Term) -> Term:
        self.caveats["a sum does not say over what it ranges"] = None
        for index in reversed(indices):
            last = self._last(node, index)
            self.supposed[f"a sum over `{index}` alone runs from 1 to {last}"] = None
            body = bind("sum", index, body, 1, last)
        return body

    def _moment(self, node: Phrase) -> Term:
        operands = self._operands(node)
        if node.text != "Indicator" and not any(operand.random for operand in operands):
            # Which symbols are random is not known, and E[X] = X must not follow.
            return self._opaque(node)
        return make("expectation", *operands) if node.text == "E" else notation(node.text, *operands)

    def _opaque(self, node: Phrase) -> Term:
        operands = self._operands(node)
        shape = self._shape(node)
        result = plain_sort(operands[0]) if node.text[0] == "E" else self._sort(shape, node)
        result = INTEGER if node.text == "card" else result
        return self._unknown(_UNINTERPRETED.get(node.text, node.text), operands, result)

    def _cases(self, node: Phrase) -> Term:
        condition, *values = self._operands(node)
        array = next((value for value in values if value.shape), None)
        return make(
            "if", condition, *(build.mul(0, array) if array and it is build.ZERO else it for it in values)
        )

    def _relation(self, node: Phrase) -> Term:
        if node.text.startswith(ROUGH):
            return orders.instance(self, node)
        sides = self._operands(node)
        if node.text == "eq" and [it.text == "mod" for it in node.children] == [False, True]:
            self.caveats["`a = b \\bmod n` may be a congruence"] = None
        array = next((side for side in sides if side.shape), None)
        if not array or node.text in ("eq", "ne"):
            return make(node.text, *sides)
        if node.text not in _LOEWNER:
            self.supposed["vectors are compared entry by entry"] = None
            i = fresh("i", INTEGER, *sides)
            entries = (make("index", side, i) if side.shape else side for side in sides)
            return bind("forall", i, make(node.text, *entries), 1, array.shape[0])
        v = fresh("v", Sort("vector", array.shape[:1]), *sides)
        forms = (make("dot", v, make("matmul", side, v)) if side.shape else side for side in sides)
        strict = build.ne(v, 0) if node.text in ("prec", "succ") else build.TRUE
        return bind("forall", v, build.implies(strict, make(_LOEWNER[node.text], *forms)))

    def _order(self, node: Phrase) -> Term:
        if id(node) not in self.orders:
            raise Unread("asymptotic notation is read only in a step, and is no premise", node.at)
        return self.orders[id(node)]

    def _logic(self, node: Phrase) -> Term:
        return make(node.text, *self._operands(node))

    def _counted(self, node: Phrase) -> Term:
        index, first, last = self._operands(node)
        within = build.between(first, index, last)
        return within if index.is_integer else build.conjunction(within, _whole(index))

    def _whole(self, node: Phrase) -> Term:
        return _whole(self.term(node.children[0]))

    def _unsigned(self, node: Phrase) -> Term:
        element = self.term(node.children[0])
        self._proviso(f"`{node.text}` may be meant without 0", build.gt(element, 0), node)
        return build.ge(element, 0)

    def _space(self, node: Phrase) -> Term:
        return build.TRUE

    def _member(self, node: Phrase) -> Term:
        return self._unknown(node.text or "member", self._operands(node), TRUTH)


def _applied(name: str, operands: list[Term]) -> Term:
    is_notation = name == "sign" or (name, len(operands)) == ("log", 2)
    return (notation if is_notation else make)(name, *operands)


def _as_values(node: Phrase, symbols: dict[str, Referent]) -> Iterator[str]:
    """The keys of the symbols that occur outside all subscripts."""
    yield from [node.text] * (node.kind == "ref")
    first = symbols[node.text].indices if node.kind == "ref" else 0
    for child in node.children[:1] if node.kind == "entry" else node.children[first:]:
        yield from _as_values(child, symbols)


def _is_plain_list(binder: Phrase, symbols: dict[str, Referent]) -> bool:
    """Nothing is left to guess in `x_1 + \\dots + x_n`."""
    variables, domain, body = binder.children
    low, high = domain.children
    is_value = variables.children[0].text in _as_values(body, symbols)
    return low.kind == "number" and high.kind == "ref" and not is_value


def _guarded(factors: list[Term]) -> Term:
    """Their product. In `1[p > 0] q / p`, the quotient need have no value where p is 0."""
    for k, factor in enumerate(factors):
        event = factor.args[1] if (factor.op, factor.name) == ("notation", "Indicator") else factor
        if event is not factor and any(it.op == "number" for it in event.args):
            rest = build.mul(*factors[:k], *factors[k + 1 :])
            signed = (it.args[0] for it in build.conjuncts(sufficient(rest)) if it.op in ("ne", "gt", "ge"))
            if not rest.shape and any(it in event.args for it in signed):
                return make("if", event, rest, 0)
    return build.mul(*factors)


def _is_discrete(domain: Phrase, bound: Sequence[Term], body: Term, limits: Sequence[Term]) -> bool:
    """Under `\\max_{0 \\le t \\le 1}`, only its use as a subscript shows that t is an integer."""
    scripts = (script for term in subterms(body) if term.op == "index" for script in term.args[1:])
    is_path = list(limits) == [build.ZERO, build.ONE]
    counts = domain.text != "between" or (any(bound[0] in it.free for it in scripts) and not is_path)
    return counts and not body.random and all(limit.is_integer for limit in limits)


def _whole(term: Term) -> Term:
    return build.TRUE if term.is_integer else build.eq(make("floor", term), term)
