"""From a resolved tree with settled shapes to a term, noting everything that had to be supposed."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

from proofs_check.errors import InputError
from proofs_check.manuscript.formula import entries
from proofs_check.manuscript.formula.names import UNSTATED, Symbol
from proofs_check.manuscript.formula.shapes import MATRIX, ROW, SCALAR, VECTOR, Shapes, is_zero, slot
from proofs_check.manuscript.formula.syntax import Node, ambiguous
from proofs_check.manuscript.tokens import Unread
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, substitute
from proofs_check.terms.build import bind, make, var
from proofs_check.terms.notation import notation
from proofs_check.terms.parser import MAX_DEPTH, exact_number
from proofs_check.terms.scope import Definition
from proofs_check.terms.tree import INTEGER, REAL, TRUTH, Sort, Term, subterms

#: The size of every vector and matrix whose size is not declared.
DIMENSION = var("dim", INTEGER)

_NOUNS = {SCALAR: ("real", "reals"), VECTOR: ("a vector", "vectors"), MATRIX: ("a square matrix", "matrices")}
#: Parameters, optima and sets, which are seldom random.
_FIXED = re.compile(r"alpha|beta|gamma|eta|theta|lambda|mu|[cnst]|\w+_(sub)?star|\w+_cal")
#: On the right of an event, these are thresholds.
_LEVELS = ("epsilon", "varepsilon", "delta")
_CONSTANT_ARRAYS = {"I", "I_bf", "one_bf", "one_vec", "zero_bf"}
_UNINTERPRETED = {"E": "E_of", "Probability": "Pr", "Variance": "Var", "Covariance": "Cov"}
_LOEWNER = {"preceq": "le", "succeq": "ge", "prec": "lt", "succ": "gt"}


class Elaborator:
    def __init__(self, shapes: Shapes, *, exact: bool = False) -> None:
        self.shapes, self.symbols, self.exact = shapes, shapes.symbols, exact
        self.variables: dict[str, Term] = {}
        self.definitions: dict[str, Definition] = {}
        self.supposed: dict[str, None] = {}
        #: Operators of which nothing is known but their name.
        self.opaque: dict[str, None] = {}
        #: Where another reading is possible: a reason, with the condition under which both agree if known.
        self.caveats: dict[str, None] = {}
        self.provisos: dict[tuple[str, Term], None] = {}
        self._terms: dict[tuple[str, Sort], Term] = {}
        self._lets: dict[str, Definition] = {}
        self._entries: dict[str, Node] = {}
        used = [self.symbols[node.text] for node in shapes.nodes if node.kind == "ref"]
        self._reserved = {s.name for s in used if not (s.indices or s.arguments or s.bound)}
        self._reserved |= {s.variable.name for s in used if s.variable}
        sizes = [s.variable.shape[0] for s in used if s.variable and s.variable.shape]
        self.size = sizes[0] if sizes else DIMENSION
        self._random = self._only_averaged()
        #: The families that are taken for the entries of a vector.
        self._entries = {} if exact else self._suppose_entries(set(sizes) <= {DIMENSION})

    def _suppose_entries(self, unsized: bool) -> dict[str, Node]:
        families = entries.namesakes(self.shapes)
        undeclared = {key: vector for key, vector in families.items() if self.symbols[key].is_undeclared}
        end = entries.common_end(self.shapes, undeclared) if undeclared and unsized else ""
        if end and end != UNSTATED:
            self.size = self.term(Node("ref", self.shapes.formulas[0].at, end))
        for key, vector in families.items():
            if end and key in undeclared:
                self.supposed[f"{vector.text}[i] is an entry of {vector.text}, whose size is {self.size}"] = (
                    None
                )
            else:
                self.caveats[f"`{vector.text}_i` may be an entry of `{vector.text}`"] = None
        return undeclared if end else {}

    def _only_averaged(self) -> set[str]:
        """The symbols that occur under an expectation and nowhere else: they are supposed random."""
        places: dict[bool, set[str]] = {True: set(), False: set()}
        stack = [(root, False) for root in self.shapes.formulas[:1]]
        while stack:
            node, inside = stack.pop()
            inside |= node.kind == "moment" and node.text != "Indicator"
            if node.kind == "binder" and node.text in ("forall", "exists"):
                # An event cannot be quantified over reals, so its probability stays uninterpreted.
                inside = False
            if node.kind == "relation":
                levels = (part.text for part in node.children[1].walk() if part.kind == "ref")
                places[False].update(key for key in levels if self.symbols[key].name in _LEVELS)
            if node.kind == "ref":
                places[inside].add(node.text)
            stack += ((child, inside) for child in node.children)
        averaged = places[True] - places[False]
        return {key for key in averaged if not _FIXED.fullmatch(self.symbols[key].name)} or averaged

    def term(self, node: Node) -> Term:
        try:
            read: Callable[[Node], Term] = getattr(self, f"_{node.kind}")
            term = read(node)
        except Unread:
            raise
        except InputError as error:
            raise Unread(str(error), node.at) from None
        if term.depth > MAX_DEPTH:
            raise Unread(f"the formula is more than {MAX_DEPTH} operations deep", node.at)
        return term

    def _operands(self, node: Node) -> list[Term]:
        return list(map(self.term, node.children))

    def _proviso(self, reason: str, formula: Term, node: Node) -> None:
        if any(part.kind == "ref" and self.symbols[part.text].bound for part in node.walk()):
            self.caveats[reason] = None
        else:
            self.provisos[reason, formula] = None

    def _sort(self, shape: int, *, integer: bool = False) -> Sort:
        if shape == SCALAR:
            return INTEGER if integer else REAL
        return Sort("vector", (self.size,)) if shape == VECTOR else Sort("matrix", (self.size, self.size))

    def _variable(self, key: str, name: str, sort: Sort, *, owns_name: bool) -> Term:
        """Two symbols that are spelled alike, as `x` and `x_t` are, get different names."""
        if (key, sort) not in self._terms:
            while (
                name in self.variables
                or name in self.definitions
                or (name in self._reserved and not owns_name)
            ):
                name += "_"
            self.variables[name] = self._terms[key, sort] = var(name, sort)
        return self._terms[key, sort]

    def _unknown(self, name: str, operands: Sequence[Term], result: Sort) -> Term:
        """An operator that is read, and then treated as an arbitrary function."""
        operands = [notation("Indicator", term) if term.sort.kind == "truth" else term for term in operands]
        sort = Sort("function", arguments=tuple(map(_plain, operands)), result=result)
        self.opaque[name] = None
        self.supposed[f"`{name}` is defined wherever it is used"] = None
        return make("apply", self._variable(name, name, sort, owns_name=False), *operands)

    def _number(self, node: Node) -> Term:
        return exact_number(node.text)

    def _constant(self, node: Node) -> Term:
        if node.text in self._reserved:
            raise ambiguous(node.at.text, "the number", "the symbol that this step also has", node.at)
        return build.E if node.text == "e" else build.PI

    def _ref(self, node: Node) -> Term:
        key, symbol, operands = node.text, self.symbols[node.text], self._operands(node)
        if key in self._entries:
            return make("index", self.term(self._entries[key]), *operands)
        if symbol.body or symbol.definition:
            return (symbol.definition or self._let(key, symbol)).applied(*operands)
        for position, child in enumerate(node.children[symbol.indices :], symbol.indices):
            if is_zero(child) and self.shapes.masks[slot(key, position)] == VECTOR:
                operands[position] = build.mul(0, notation("ones", self.size))
        if symbol.variable and (self.exact or not symbol.arguments):
            term = substitute(symbol.variable, {DIMENSION: self.size} if self._entries else {})
            self.variables.setdefault(term.name, term)
            if term.shape and term.name in _CONSTANT_ARRAYS and not self.exact:
                self.caveats[f"`{term}` is declared as any array, and may be the usual constant one"] = None
        elif symbol.name == "zero_bf" and not operands:
            unit = {VECTOR: "ones", MATRIX: "eye"}.get(self.shapes.masks[key])
            return build.mul(0, notation(unit, self.size)) if unit else build.ZERO
        elif (
            symbol.name in ("I", "I_bf")
            and symbol.is_undeclared
            and not operands
            and self.shapes.masks[key] == MATRIX
        ):
            self.supposed["I is the identity matrix"] = None
            return notation("eye", self.size)
        else:
            term = self._typed(key, symbol, operands[symbol.indices :])
        for index in operands[: symbol.indices]:
            term = make("index", term, index)
        return make("apply", term, *operands[symbol.indices :]) if operands[symbol.indices :] else term

    def _typed(self, key: str, symbol: Symbol, arguments: Sequence[Term]) -> Term:
        shape = self.shapes.masks[key]
        sort = self._sort(shape, integer=symbol.integer and not symbol.variable)
        if symbol.arguments:
            if symbol.bound:
                sorts = tuple(self._sort(self.shapes.masks[slot(key, k)]) for k in range(symbol.arguments))
            else:
                sorts = tuple(map(_plain, arguments))
            sort = Sort("function", arguments=() if set(sorts) == {REAL} else sorts, result=sort)
        if symbol.bound:
            return self._terms.setdefault((key, sort), var(symbol.name, sort))
        for _ in range(symbol.indices):
            sort = Sort("sequence", result=sort)
        random = key in self._random and not (symbol.integer or symbol.arguments or symbol.variable)
        first = not any(other == key for other, _ in self._terms)
        owns_name = first and (bool(symbol.variable) or not (symbol.indices or symbol.arguments))
        term = self._variable(key, symbol.name, replace(sort, law="random" * random), owns_name=owns_name)
        if not (symbol.variable or self._is_free_slope(symbol)) or term.name != symbol.name:
            one, many = ("an integer", "integers") if symbol.integer else _NOUNS[shape]
            if symbol.arguments:
                one = "a function" if shape == SCALAR else f"a function to {many}"
                many = one.replace("a function", "functions")
            what = f"a sequence of {many}" if symbol.indices else one
            self.supposed[f"{term.name} is {what}{', random with finite moments' * random}"] = None
        return term

    def _is_free_slope(self, symbol: Symbol) -> bool:
        """At finitely many points, the values of an unknown function say nothing of its derivatives."""
        binders = {node.text for node in self.shapes.nodes if node.kind == "binder"}
        return bool(symbol.slope_of) and binders <= {"sum", "prod"}

    def _let(self, key: str, symbol: Symbol) -> Definition:
        if key not in self._lets and symbol.body:
            parameters = tuple(self._typed(name, self.symbols[name], ()) for name in symbol.parameters)
            body, name = self.term(symbol.body), symbol.name
            while (
                name in self.definitions or name in self.variables or (parameters and name in self._reserved)
            ):
                name += "_"
            self._lets[key] = self.definitions[name] = Definition(name, parameters, body)
        return self._lets[key]

    def _add(self, node: Node) -> Term:
        if node.text:
            self.caveats["a sum or extremum was taken over every term that has its variable"] = None
        terms = self._operands(node)
        shaped = any(term.shape for term in terms)
        return build.add(*(term for term in terms if not (shaped and term is build.ZERO)))

    def _neg(self, node: Node) -> Term:
        return build.neg(self.term(node.children[0]))

    def _div(self, node: Node) -> Term:
        return make("div", *self._operands(node))

    def _product(self, node: Node) -> Term:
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
        return build.mul(*factors)

    _cdot = _product

    def _hadamard(self, node: Node) -> Term:
        return make("pow" if node.text == "power" else "mul", *self._operands(node))

    def _shape(self, node: Node) -> int:
        mask = self.shapes.of(node)
        if mask not in (SCALAR, VECTOR, ROW, MATRIX):
            raise Unread("the shapes of the vectors and matrices do not fit together", node.at)
        return mask

    def _pow(self, node: Node) -> Term:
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
        if value in (2, 3, 4):
            return reduce(lambda left, right: make("matmul", left, right), [base] * int(value or 0))
        return self._unknown("matrix_power", (base, exponent), _plain(base))

    def _odd_root(self, base: Term, node: Node) -> None:
        """Print allows a negative number under it, and a power does not."""
        if base.shape or any(part is node for root in self.shapes.formulas[1:] for part in root.walk()):
            self.supposed[f"`{base}` under an odd root is not negative"] = None
        else:
            self._proviso(f"an odd root of `{base}` may be meant to be real", build.ge(base, 0), node)

    def _transpose(self, node: Node) -> Term:
        base = self.term(node.children[0])
        if node.text and not base.shape:
            others = (other.children[0] for other in self.shapes.nodes if other.kind == "transpose")
            if node.children[0].kind == "ref" and any(self.shapes.of(other) != SCALAR for other in others):
                raise ambiguous("^T", "a transpose", "a power", node.at)
            return self._pow(node)
        return make("transpose", base) if len(base.shape) == 2 else base

    def _function(self, node: Node) -> Term:
        name, operands = node.text, self._operands(node)
        first = operands[0]
        if name == "det" or (first.shape and name != "trace"):
            return self._unknown(
                name if name == "det" else f"matrix_{name}",
                operands,
                REAL if name == "det" else _plain(first),
            )
        if name == "sign" or (name, len(operands)) == ("log", 2):
            return notation(name, *operands)
        return first if name == "trace" and not first.shape else make(name, *operands)

    def _norm(self, node: Node) -> Term:
        operand, *scripts = self._operands(node)
        if node.text == "F":
            return make("sqrt", make("trace", make("matmul", make("transpose", operand), operand)))
        if len(operand.shape) < 2 and node.text in ("", "2"):
            return notation("norm", operand)
        if len(operand.shape) == 1 and node.text == "1":
            i = fresh("i", INTEGER, operand)
            return bind("sum", i, make("Abs", make("index", operand, i)), 1, operand.shape[0])
        return self._unknown(f"norm_{node.text or 'op'}", (operand, *scripts), REAL)

    def _inner(self, node: Node) -> Term:
        left, right = self._operands(node)
        if len(left.shape) == 2:
            return make("trace", make("matmul", make("transpose", left), right))
        return make("dot" if left.shape else "mul", left, right)

    def _entry(self, node: Node) -> Term:
        return make("index", *self._operands(node))

    def _binder(self, node: Node) -> Term:
        variables, domain, inside = node.children
        bound = tuple(self._typed(ref.text, self.symbols[ref.text], ()) for ref in variables.children)
        body, limits, name = self.term(inside), self._operands(domain), node.text
        named = {part for name in self._reserved for part in name.split("_")}
        fixed = [index for index in bound if index.name in named]
        if name == "sum" and domain.kind != "range" and len(bound) > 1 and fixed:
            raise Unread(f"it is ambiguous whether this sum is over `{fixed[0]}`, or holds it fixed", node.at)
        if domain.text == "dots":
            self.caveats["an ellipsis was counted in steps of 1"] = None
        if domain.kind == "range" and name in ("sum", "prod", "forall"):
            for index in reversed(bound):
                body = bind("product" if name == "prod" else name, index, body, *limits)
            return body
        if (name, domain.kind, domain.text) == ("sum", "all", "") and all(
            index.is_integer for index in bound
        ):
            return self._sum_over_all(bound, body)
        if domain.kind == "range" and name in ("min", "max") and _is_discrete(domain, bound, body, limits):
            for index in reversed(bound):
                best = fresh(f"{name}_so_far", REAL, body, *limits)
                step, first = make(name.capitalize(), best, body), substitute(body, {index: limits[0]})
                body = make("iterate", step, first, *limits, bound=(index, best))
            self._proviso(f"`{name}` may be meant over one term at least", build.le(*limits), domain)
            return body
        if name == "forall":
            return reduce(
                lambda inner, k: bind(name, k, inner), bound, build.implies(build.conjunction(*limits), body)
            )
        if name == "exists":
            return bind(name, bound[0], build.conjunction(*limits, body))
        if name == "derivative":
            if len(body.free) > 1:
                self.supposed[f"the other symbols do not depend on {bound[0]}"] = None
            return bind(name, bound[0], body, limits[0])
        if domain.kind == "where":
            everywhere = limits[0] is build.TRUE
            limits = [] if everywhere else [make("lambda", notation("Indicator", limits[0]), bound=bound)]
        if body.sort.kind == "truth":
            body = notation("Indicator", body)
        result = (
            REAL
            if name in ("list", "set")
            else _plain(bound[0] if name.startswith(("arg", "grad")) else body)
        )
        return self._unknown(f"{name}_over", (make("lambda", body, bound=bound), *limits), result)

    def _sum_over_all(self, indices: Sequence[Term], body: Term) -> Term:
        self.caveats["a sum does not say over what it ranges"] = None
        for index in reversed(indices):
            last = self.size
            if not self._entries:
                last = self._variable(UNSTATED, "last", INTEGER, owns_name=False)
            self.supposed[f"a sum over `{index}` alone runs from 1 to {last}"] = None
            body = bind("sum", index, body, 1, last)
        return body

    def _moment(self, node: Node) -> Term:
        operands = self._operands(node)
        if node.text != "Indicator" and not any(operand.random for operand in operands):
            # Which symbols are random is not known, and E[X] = X must not follow.
            return self._opaque(node)
        return make("expectation", *operands) if node.text == "E" else notation(node.text, *operands)

    def _opaque(self, node: Node) -> Term:
        operands = self._operands(node)
        shape = self._shape(node)
        result = _plain(operands[0]) if node.text[0] == "E" else self._sort(shape)
        return self._unknown(_UNINTERPRETED.get(node.text, node.text), operands, result)

    def _cases(self, node: Node) -> Term:
        return make("if", *self._operands(node))

    def _relation(self, node: Node) -> Term:
        sides = self._operands(node)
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

    def _logic(self, node: Node) -> Term:
        return make(node.text, *self._operands(node))

    def _counted(self, node: Node) -> Term:
        index, first, last = self._operands(node)
        within = build.between(first, index, last)
        return within if index.is_integer else build.conjunction(within, _whole(index))

    def _whole(self, node: Node) -> Term:
        return _whole(self.term(node.children[0]))

    def _unsigned(self, node: Node) -> Term:
        element = self.term(node.children[0])
        self._proviso(f"`{node.text}` may be meant without 0", build.gt(element, 0), node)
        return build.ge(element, 0)

    def _space(self, node: Node) -> Term:
        return build.TRUE

    def _member(self, node: Node) -> Term:
        return self._unknown(node.text or "member", self._operands(node), TRUTH)


def _is_discrete(domain: Node, bound: Sequence[Term], body: Term, limits: Sequence[Term]) -> bool:
    """Under `\\max_{0 \\le t \\le 1}`, only its use as a subscript shows that t is an integer."""
    scripts = (script for term in subterms(body) if term.op == "index" for script in term.args[1:])
    counts = domain.text != "between" or any(bound[0] in script.free for script in scripts)
    return counts and not body.random and all(limit.is_integer for limit in limits)


def _whole(term: Term) -> Term:
    return build.TRUE if term.is_integer else build.eq(make("floor", term), term)


def _plain(term: Term) -> Sort:
    return REAL if term.is_integer else replace(term.sort, law="", parameters=())
