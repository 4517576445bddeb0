"""Text in SymPy's syntax to typed terms. The text is never run as code."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction

from proofs_check.errors import InputError
from proofs_check.terms import build
from proofs_check.terms.binding import expand, substitute
from proofs_check.terms.build import bind, make, var
from proofs_check.terms.notation import MAX_ORDER, NOTATIONS, agreement, notation
from proofs_check.terms.printer import CALL_NAMES
from proofs_check.terms.scope import Scope
from proofs_check.terms.syntax import RELATION_SIGNS, Node, located, read
from proofs_check.terms.tree import FUNCTIONS, INTEGER, REAL, RELATIONS, Sort, Term, subterms

MAX_DIGITS = 2_000
MAX_DEPTH = 160

_ALIASES = {"ln": "log", "abs": "Abs", "min": "Min", "max": "Max", "ceil": "ceiling", "arctan": "atan"}
_ALIASES |= {"arcsinh": "asinh", "arsinh": "asinh", "diff": "Derivative", "Trace": "trace", "inv": "inverse"}
_ALIASES |= {"sum": "Sum", "Inverse": "inverse", "Identity": "eye"}
_OPERATIONS = {name: name for name in (*FUNCTIONS, "dot", "trace", "transpose", "inverse")}
_OPERATIONS |= {name: op for op, name in CALL_NAMES.items()} | {"And": "and", "Or": "or", "Rational": "div"}
_OPERATIONS |= {op.capitalize(): op for op in RELATIONS}
_RELATION_OPS = {sign: op for op, sign in RELATIONS.items()}
_CONSTANTS = {"pi": build.PI, "E": build.E, "True": build.TRUE, "False": build.FALSE}
_NOT_VARIABLES = dict.fromkeys(("oo", "inf", "infinity", "nan", "zoo"), "infinity is not a real number")
_NOT_VARIABLES["e"] = "`e` is ambiguous: write exp(x) or E for Euler's number, or declare e as a variable"


class _Located(InputError):
    pass


def parse(text: str, scope: Scope, *, expected: Sort | None = None) -> Term:
    """The term that `text` spells. `expected` gives a Lambda's variables their sorts."""
    return elaborate(read(text), text, scope, expected=expected)


def parse_formula(text: str, scope: Scope) -> Term:
    formula = parse(text, scope)
    if formula.sort.kind != "truth":
        raise InputError(f"`{text[:80]}` states nothing: it needs a relation such as <= or ==")
    return formula


def elaborate(node: Node, text: str, scope: Scope, *, expected: Sort | None = None) -> Term:
    try:
        return _Elaborator(text, scope).term(node, expected)
    except _Located as error:
        raise InputError(str(error)) from None


def exact_number(text: str) -> Term:
    digits, _, exponent = text.lower().partition("e")
    if len(digits) > MAX_DIGITS or len(exponent) > 6 or abs(int(exponent or 0)) > MAX_DIGITS:
        raise InputError(f"a number may have {MAX_DIGITS:,} digits at most; write a larger one as a power")
    return build.number(Fraction(Decimal(text)), written="" if text.isdigit() else text)


class _Elaborator:
    def __init__(self, text: str, scope: Scope) -> None:
        self.text, self.scope = text, scope

    def under(self, *bound: Term) -> _Elaborator:
        return _Elaborator(self.text, self.scope.with_variables(*bound))

    def term(self, node: Node, expected: Sort | None = None) -> Term:
        try:
            if (node.kind, node.text) == ("call", "Lambda") and "Lambda" not in self.scope:
                return self.function(node, expected)
            reader: Callable[[Node], Term] = getattr(self, f"read_{node.kind}")
            return _shallow(reader(node))
        except _Located:
            raise
        except InputError as error:
            raise _Located(str(located(self.text, node.position, str(error)))) from None

    def read_number(self, node: Node) -> Term:
        return exact_number(node.text)

    def read_tuple(self, node: Node) -> Term:
        raise InputError("a bracketed list cannot stand here; a decimal has a point")

    def read_name(self, node: Node) -> Term:
        name = node.text
        if name in self.scope.variables:
            return self.scope.variables[name]
        if name in self.scope.definitions:
            return self.scope.definitions[name].applied()
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name in _NOT_VARIABLES:
            raise InputError(_NOT_VARIABLES[name])
        if _ALIASES.get(name, name) in FUNCTIONS:
            raise InputError(f"`{name}` is a function: write {name}(x), or declare it as a variable")
        if not self.scope.undeclared_are_real:
            known = [*self.scope.variables, *self.scope.definitions]
            raise InputError(f"`{name}` is not declared{_suggestion(name, known)}")
        return var(name)

    def read_prefix(self, node: Node) -> Term:
        operand = self.term(node.children[0])
        return operand if node.text == "+" else make("neg" if node.text == "-" else "not", operand)

    def read_postfix(self, node: Node) -> Term:
        if node.text == "!" and (node.children[0].kind, node.children[0].text) == ("postfix", "!"):
            raise InputError("`!!` is ambiguous; write it with factorial")
        return make("factorial" if node.text == "!" else "transpose", self.term(node.children[0]))

    def read_power(self, node: Node) -> Term:
        base, exponent = map(self.term, node.children)
        if len(base.shape) == 2 and build.constant_value(exponent) == -1:
            return make("inverse", base)
        return make("pow", base, exponent)

    def read_index(self, node: Node) -> Term:
        base, *indices = map(self.term, node.children)
        while base.sort.kind == "sequence" and len(indices) > 1:
            base = make("index", base, indices.pop(0))
        return make("index", base, *indices)

    def read_series(self, node: Node) -> Term:
        first = node.signs[0]
        if first in RELATION_SIGNS:
            return self.relations(node)
        operands = list(map(self.term, node.children))
        if first in ("and", "or"):
            return make(first, *operands)
        signed = list(zip(node.signs, operands[1:], strict=True))
        if first in "+-":
            return make(
                "add", operands[0], *(build.neg(term) if sign == "-" else term for sign, term in signed)
            )
        factors = operands[:1]
        for sign, term in signed:
            if sign == "*":
                factors.append(term)
            else:
                factors = [_shallow(make("div" if sign == "/" else "matmul", build.mul(*factors), term))]
        return build.mul(*factors)

    def relations(self, node: Node) -> Term:
        last = node.children[-1]
        tail = last.children[-1] if last.signs[-1:] == ("+",) else last
        if node.signs == ("==",) and (tail.kind, tail.text, len(tail.children)) == ("call", "O", 1):
            kept = replace(last, children=last.children[:-1], signs=last.signs[:-1])
            right = build.ZERO if tail is last else self.term(kept if kept.signs else kept.children[0])
            if "O" not in self.scope:
                return agreement(self.term(node.children[0]), right, self.term(tail.children[0]))
        sides = list(map(self.term, node.children))
        links = [make(_RELATION_OPS[sign], *sides[k : k + 2]) for k, sign in enumerate(node.signs)]
        return links[0] if len(links) == 1 else make("and", *links, name="chain")

    def read_call(self, node: Node) -> Term:
        name, children = node.text, node.children
        if name in self.scope.variables:
            function = self.scope.variables[name]
            if function.sort.kind != "function":
                raise InputError(f"`{name}` is not a function; for a product write {name}*(...)")
            return make("apply", function, *map(self.term, children))
        if name in self.scope.definitions:
            return self.scope.definitions[name].applied(*map(self.term, children))
        name = _ALIASES.get(name, name)
        special = {"Derivative": self.derivative, "Subs": self.subs, "Piecewise": self.piecewise}
        special["Iterate"] = self.iterate
        if name in special:
            return special[name](children)
        if name in ("Sum", "Product", "ForAll", "Exists", "Array"):
            return self.binder(name, children)
        if name in NOTATIONS and (name not in _OPERATIONS or len(children) == 2):
            return notation(name, *map(self.term, children))
        if name in _OPERATIONS:
            return make(_OPERATIONS[name], *map(self.term, children))
        guess = _suggestion(name, [*_OPERATIONS, *NOTATIONS, *special, *self.scope.definitions])
        raise InputError(f"unknown function `{name}`{guess}; declare it as a function, or write {name}*(...)")

    def index_range(self, node: Node, *, unbounded: bool = False) -> tuple[Term, tuple[Term, ...]]:
        name, *rest = node.children if node.kind == "tuple" else (node,)
        if name.kind == "name" and len(rest) == 2:
            return var(name.text, INTEGER), tuple(map(self.term, rest))
        if name.kind == "name" and unbounded and len(rest) <= 1:
            if rest:
                from proofs_check.terms.declarations import sort_of

                return var(name.text, sort_of(rest[0], self.text, self.scope)), ()
            return self.scope.variables.get(name.text, var(name.text)), ()
        raise InputError("a range is written (index, first, last)")

    def binder(self, name: str, children: tuple[Node, ...]) -> Term:
        if len(children) < 2:
            raise InputError(f"{name} needs a range, as in {name}(a[t], (t, 1, T))")
        op, inner, ranges = _OPERATIONS[name], self, []
        # As in SymPy, the first range is the innermost.
        for child in reversed(children[1:]):
            ranges.append(inner.index_range(child, unbounded=op in ("forall", "exists")))
            inner = inner.under(ranges[-1][0])
        ranges.reverse()
        body = inner.term(children[0])
        if op == "array":
            indices = tuple(index for index, _ in ranges)
            if any(low is not build.ONE or not size.free.isdisjoint(indices) for _, (low, size) in ranges):
                raise InputError("an Array's ranges run from 1 to a fixed size")
            return make(op, body, *(expand(size) for _, (_, size) in ranges), bound=indices)
        for index, limits in ranges:
            body = _shallow(bind(op, index, body, *limits))
        return body

    def iterate(self, children: tuple[Node, ...]) -> Term:
        state = children[1].children if len(children) == 3 and children[1].kind == "tuple" else ()
        if len(state) != 2 or state[0].kind != "name":
            raise InputError("a recursion is written Iterate(step, (state, start), (index, first, last))")
        start = self.term(state[1])
        current = var(state[0].text, Sort("vector", start.shape) if len(start.shape) == 1 else REAL)
        index, limits = self.index_range(children[2])
        return make(
            "iterate", self.under(index, current).term(children[0]), start, *limits, bound=(index, current)
        )

    def derivative(self, children: tuple[Node, ...]) -> Term:
        body, *orders = [self.term(part) for k, child in enumerate(children) for part in _items(child, k > 0)]
        if not orders or orders[0].op != "var":
            raise InputError("a derivative is written Derivative(f, x) or Derivative(f, x, 2)")
        if any(child.kind == "tuple" and child.children[-1].kind != "number" for child in children[1:]):
            raise InputError(f"the order of a derivative is a number, from 1 to {MAX_ORDER}")
        variable = orders[0]
        for order in orders:
            if order.op == "var":
                variable = order
            elif not (order.op == "number" and order.is_integer and 1 <= order.value <= MAX_ORDER):
                raise InputError(f"a derivative is by a variable, and its order is from 1 to {MAX_ORDER}")
            for _ in range(1 if order is variable else int(order.value) - 1):
                body = _shallow(bind("derivative", variable, body, variable))
        return body

    def subs(self, children: tuple[Node, ...]) -> Term:
        if len(children) != 3 or children[1].kind != "name":
            raise InputError("a value at a point is written Subs(expression, x, point)")
        variable = self.scope.variables.get(children[1].text, var(children[1].text))
        body = self.under(variable).term(children[0])
        for other in body.free - {variable}:
            if variable in other.free:
                raise InputError(f"the type of `{other}` depends on `{variable}`, so Subs cannot change that")
        result = substitute(body, {variable: self.term(children[2])})
        # A definition that mentions the variable now has another value, so it must lose its name.
        changed = {part.name for part in set(subterms(result)) - set(subterms(body)) if part.op == "defined"}
        definitions = (it for name, it in self.scope.definitions.items() if name in changed)
        stale = any(variable in it.body.free.difference(it.parameters) for it in definitions)
        return expand(result) if stale else result

    def piecewise(self, children: tuple[Node, ...]) -> Term:
        pieces = [list(map(self.term, _items(child, True))) for child in children]
        if any(len(piece) != 2 for piece in pieces) or pieces[-1][1] is not build.TRUE:
            raise InputError("cases are written Piecewise((value, condition), ..., (value, True))")
        result = pieces[-1][0]
        for value, condition in reversed(pieces[:-1]):
            result = _shallow(make("if", condition, value, result))
        return result

    def function(self, node: Node, expected: Sort | None) -> Term:
        names = _items(node.children[0], True)
        if len(node.children) != 2 or any(name.kind != "name" for name in names):
            raise InputError("a function is written Lambda(x, value)")
        sorts = (
            (INTEGER,) if expected and expected.kind == "sequence" else expected.arguments if expected else ()
        )
        if sorts and len(sorts) != len(names):
            raise InputError(f"this Lambda must take {len(sorts)} argument(s)")
        bound = tuple(var(name.text, sorts[k] if sorts else REAL) for k, name in enumerate(names))
        return make(
            "lambda", self.under(*bound).term(node.children[1], expected and expected.result), bound=bound
        )


def _items(node: Node, may_be_tuple: bool) -> tuple[Node, ...]:
    return node.children if may_be_tuple and node.kind == "tuple" else (node,)


def _shallow(term: Term) -> Term:
    if term.depth > MAX_DEPTH:
        raise InputError(f"the formula is more than {MAX_DEPTH} operations deep")
    return term


def _suggestion(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1, cutoff=0.7)
    return f" (did you mean `{close[0]}`?)" if close else ""
