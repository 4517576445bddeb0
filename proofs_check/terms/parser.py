"""Text in SymPy's syntax to typed terms. The text is never run as code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction

from proofs_check.errors import InputError
from proofs_check.operators import BINDERS, FUNCTIONS, OPERATORS, RELATIONS
from proofs_check.operators.analysis import ENDS
from proofs_check.operators.convexity import AT_A_POINT, FUNCTION_OPS
from proofs_check.terms import analysis, build
from proofs_check.terms.binding import expand, substitute
from proofs_check.terms.build import bind, make, var
from proofs_check.terms.matrices import LONE_ROW, norm_of_order, oriented
from proofs_check.terms.notation import MAX_ORDER, NOTATIONS, agreement, notation, require_no_order
from proofs_check.terms.printer import COUNTERS
from proofs_check.terms.scope import Scope
from proofs_check.terms.sorts import sort_of
from proofs_check.terms.spelling import is_styled, subscripts
from proofs_check.terms.syntax import RELATION_SIGNS, Origin, Syntax, Written, located, read
from proofs_check.terms.tree import INTEGER, REAL, Sort, Term, subterms
from proofs_check.terms.unsupported import refuse_if_unsupported

MAX_DIGITS = 2_000
MAX_DEPTH = 160

_OPERATIONS = {call: op for op, record in OPERATORS.items() for call in record.calls}
RELATION_OPS = {relation.sign: op for op, relation in RELATIONS.items()}
_CONSTANTS = {"pi": build.PI, "E": build.E, "True": build.TRUE, "False": build.FALSE}
_NOT_VARIABLES = dict.fromkeys(
    ("oo", "inf", "infinity", "nan", "zoo"),
    "infinity is not a real number, and stands only as `oo` at the end of a range",
)
_NOT_VARIABLES["e"] = "`e` is ambiguous: write exp(x) or E for Euler's number, or declare e as a variable"
_ORDER = (
    "O ends a relation, for a variable that tends to 0 or to oo: "
    "write f == g + O(x**2, (x, 0)), f == O(g, (n, oo)) or f <= O(g, (n, oo))"
)
_OF_INTEGERS = (*(name for name, it in FUNCTIONS.items() if it.of_integers), "basis", "ones", "eye")


class _Located(InputError):
    pass


def parse(
    formula: str | Written, scope: Scope, *, expected: Sort | None = None, moved: list[Term] | None = None
) -> Term:
    """`expected` gives a Lambda's variables their sorts. `moved` gets a Lambda for each Subs carried out."""
    written = read(formula) if isinstance(formula, str) else formula
    reader = _TermBuilder(written.text, scope.with_spellings(written.names), [] if moved is None else moved)
    try:
        return reader.term(written.tree, expected)
    except _Located as error:
        raise InputError(str(error)) from None


def parse_formula(formula: str | Written, scope: Scope, *, moved: list[Term] | None = None) -> Term:
    term = parse(formula, scope, moved=moved)
    if term.sort.kind != "truth":
        raise InputError(f"`{str(formula)[:80]}` states nothing: it needs a relation such as <= or ==")
    return term


def exact_number(text: str) -> Term:
    digits, _, exponent = text.lower().partition("e")
    if len(digits) > MAX_DIGITS or len(exponent) > 6 or abs(int(exponent or 0)) > MAX_DIGITS:
        raise InputError(f"a number may have {MAX_DIGITS:,} digits at most; write a larger one as a power")
    return build.number(Fraction(Decimal(text)), written="" if text.isdigit() else text)


@dataclass(frozen=True)
class _TermBuilder:
    text: str
    scope: Scope
    moved: list[Term]
    indices: tuple[str, ...] = ()

    def under(self, *bound: Term, as_index: bool = False) -> _TermBuilder:
        """An integer is always taken for an index, which no plain name may have as its subscript."""
        indices = (*self.indices, *(x.name for x in bound if as_index or x.is_integer))
        return replace(self, scope=self.scope.with_variables(*bound), indices=indices)

    def is_declared(self, node: Syntax) -> bool:
        return node.origin is not Origin.LANGUAGE and node.text in self.scope

    def term(self, node: Syntax, expected: Sort | None = None) -> Term:
        try:
            if (node.kind, node.text) == ("call", "Lambda") and not self.is_declared(node):
                return self.function(node, expected)
            reader: Callable[[Syntax], Term] = getattr(self, f"read_{node.kind}")
            return _shallow(reader(node))
        except _Located:
            raise
        except InputError as error:
            raise _Located(str(located(self.text, node.position, str(error)))) from None

    def read_number(self, node: Syntax) -> Term:
        return exact_number(node.text)

    def read_string(self, node: Syntax) -> Term:
        raise InputError(f"'{node.text}' is an option, and cannot stand here")

    def read_tuple(self, node: Syntax) -> Term:
        raise InputError("a bracketed list cannot stand here; a decimal has a point")

    def read_name(self, node: Syntax) -> Term:
        name = node.text
        if self.is_declared(node):
            return self.scope.variables.get(name) or self.applied(name)
        if node.origin is not Origin.AUTHOR:
            if name in _CONSTANTS:
                if is_styled(node.typed):
                    raise InputError(f"`{node.typed}` would be read as the constant {name}; rename it")
                return _CONSTANTS[name]
            if name in _NOT_VARIABLES:
                raise InputError(_NOT_VARIABLES[name])
            if (function := FUNCTIONS.get(_OPERATIONS.get(name, ""))) and not function.is_letter:
                raise InputError(f"`{name}` is a function: write {name}(x), or declare it as a variable")
        if not self.scope.undeclared_are_real:
            known = [*self.scope.variables, *self.scope.definitions]
            raise InputError(f"`{name}` is not declared{_suggestion(name, known)}")
        for index in set(self.indices).intersection(subscripts(node.typed)):
            raise InputError(
                f"`{node.typed}` is one number, whatever `{index}` is: for a sequence `a` write a[{index}], "
                f"for a function a({index}), and for a constant declare it"
            )
        return var(name)

    def applied(self, name: str, *arguments: Term) -> Term:
        definition = self.scope.definitions[name]
        self.moved.extend(definition.moved)
        require_no_order(definition.body, dict(zip(definition.parameters, arguments, strict=False)))
        return definition.applied(*arguments)

    def read_prefix(self, node: Syntax) -> Term:
        operand = self.term(node.children[0])
        return operand if node.text == "+" else make("neg" if node.text == "-" else "not", operand)

    def read_postfix(self, node: Syntax) -> Term:
        if node.text == "!" and (node.children[0].kind, node.children[0].text) == ("postfix", "!"):
            raise InputError("`!!` is ambiguous; write it with factorial")
        return make("factorial", self.term(node.children[0])) if node.text == "!" else self.product(node)

    def product(self, node: Syntax) -> Term:
        term, is_row = oriented(node, self.term, _shallow)
        if is_row:
            raise InputError(LONE_ROW)
        return term

    def read_power(self, node: Syntax) -> Term:
        base, exponent = map(self.term, node.children)
        if len(base.shape) == 2 and build.constant_value(exponent) == -1:
            return make("inverse", base)
        return make("pow", base, exponent)

    def read_index(self, node: Syntax) -> Term:
        base, *indices = map(self.term, node.children)
        while base.sort.kind == "sequence" and len(indices) > 1:
            base = make("index", base, indices.pop(0))
        return make("index", base, *indices)

    def read_applied(self, node: Syntax) -> Term:
        function, *arguments = map(self.term, node.children)
        if function.sort.kind != "function":
            raise InputError("an operator is missing before `(`; write a product with `*`, as in 2*x")
        return make("apply", function, *arguments)

    def read_series(self, node: Syntax) -> Term:
        first = node.signs[0]
        if first in RELATION_SIGNS:
            return self.relations(node)
        if first in ("*", "/", "@"):
            return self.product(node)
        operands = list(map(self.term, node.children))
        if first in ("and", "or"):
            return make(first, *operands)
        signed = zip(node.signs, operands[1:], strict=True)
        return make("add", operands[0], *(build.neg(term) if sign == "-" else term for sign, term in signed))

    def relations(self, node: Syntax) -> Term:
        if rate := analysis.read_rate(self, node):
            return rate
        last = node.children[-1]
        tail = last.children[-1] if last.signs[-1:] == ("+",) else last
        if node.signs == ("==",) and (tail.kind, tail.text) == ("call", "O") and not self.is_declared(tail):
            kept = replace(last, children=last.children[:-1], signs=last.signs[:-1])
            right = build.ZERO if tail is last else self.term(kept if kept.signs else kept.children[0])
            return agreement(self.term(node.children[0]), right, self.order(*tail.children))
        sides = list(map(self.term, node.children))
        links = [make(RELATION_OPS[sign], *sides[k : k + 2]) for k, sign in enumerate(node.signs)]
        return links[0] if len(links) == 1 else make("and", *links, name="chain")

    def order(self, power: Syntax, *limits: Syntax) -> Term:
        order = self.term(power)
        named = [[part.text for part in _items(limit, True)] for limit in limits]
        if named and named != [[variable.name, "0"] for variable in order.free]:
            raise InputError(_ORDER)
        return order

    def read_call(self, node: Syntax) -> Term:
        name, children = node.text, node.children
        if self.is_declared(node) and name in self.scope.variables:
            function = self.scope.variables[name]
            if function.sort.kind != "function":
                raise InputError(f"`{name}` is not a function; for a product write {name}*(...)")
            return make("apply", function, *map(self.term, children))
        if self.is_declared(node):
            return self.applied(name, *map(self.term, children))
        if node.origin is Origin.AUTHOR or is_styled(node.typed):
            raise InputError(f"the function `{node.typed}` is not declared")
        if name == "O":
            raise InputError(_ORDER)
        if name in analysis.CALLS:
            return analysis.read_call(self, name, children)
        if name == "norm" and len(children) == 2:
            if self.is_declared(children[1]):
                raise InputError(f"the order of a norm cannot be the variable `{children[1].text}`")
            return norm_of_order(self.term(children[0]), children[1])
        op = _OPERATIONS.get(name, "")
        special = {"derivative": self.derivative, "iterate": self.iterate}.get(op)
        if special := special or {"Subs": self.subs, "Piecewise": self.piecewise}.get(name):
            return special(children)
        if op in ("independent", "iid"):
            return make(op, *(self.term(child, Sort("sequence", result=REAL)) for child in children))
        if op in FUNCTION_OPS:
            return self.of_function(op, *children)
        if op in BINDERS:
            return self.binder(OPERATORS[op].calls[0], children)
        name = OPERATORS[op].calls[0] if op else {"Identity": "eye"}.get(name, name)
        if name in NOTATIONS and (not op or len(children) == 2):
            return notation(name, *map(self.term, children))
        if op:
            return make(op, *map(self.term, children))
        refuse_if_unsupported(name)
        guess = _suggestion(name, [*_OPERATIONS, *NOTATIONS, "Subs", "Piecewise", *self.scope.definitions])
        raise InputError(f"unknown function `{name}`{guess}; declare it as a function, or write {name}*(...)")

    def of_function(self, op: str, function: Syntax, *others: Syntax) -> Term:
        """A Lambda's variable has the type of the point, or else its declared type, or else is real."""
        rest = list(map(self.term, others))
        is_free_name = function.kind == "name" and function.text not in self.scope.variables
        definition = self.scope.definitions.get(function.text) if is_free_name else None
        if definition and definition.parameters:
            body = self.applied(function.text, *definition.parameters)
            return make(op, make("lambda", body, bound=definition.parameters), *rest)
        declared = self.scope.variables.get(function.children[0].text) if function.children else None
        typed = rest[0] if rest and op in AT_A_POINT else declared
        space = Sort(typed.sort.kind, typed.shape) if typed and typed.shape else REAL
        return make(op, self.term(function, Sort("function", arguments=(space,), result=REAL)), *rest)

    def index_range(self, node: Syntax) -> tuple[Term, tuple[Term, ...]]:
        name, *limits = _items(node, True)
        if name.kind != "name" or len(limits) != 2:
            raise InputError("a range is written (index, first, last)")
        return var(name.text, INTEGER), tuple(analysis.end(self, limit) for limit in limits)

    def binder(self, name: str, children: tuple[Syntax, ...]) -> Term:
        if len(children) < 2:
            raise InputError(f"{name} needs a range, as in {name}(a[t], (t, 1, T))")
        op, inner, ranges = _OPERATIONS[name], self, []
        if op in ("forall", "exists"):
            return self.quantifier(op, *children)
        # As in SymPy, the first range is the innermost.
        for child in reversed(children[1:]):
            ranges.append(inner.index_range(child))
            inner = inner.under(ranges[-1][0])
        ranges.reverse()
        body = inner.term(children[0])
        if op == "array":
            indices = tuple(index for index, _ in ranges)
            if any(low is not build.ONE or not size.free.isdisjoint(indices) for _, (low, size) in ranges):
                raise InputError("an Array's ranges run from 1 to a fixed size")
            return make(op, body, *(expand(size) for _, (_, size) in ranges), bound=indices)
        for index, limits in ranges:
            body = _shallow(analysis.over_range(op, index, body, *limits))
        return body

    def quantifier(self, op: str, body: Syntax, *ranges: Syntax) -> Term:
        if not ranges:
            return self.term(body)
        name, *rest = _items(ranges[-1], True)
        limits: tuple[Term, ...] = ()
        if name.kind == "name" and len(rest) == 1:
            x = var(name.text, sort_of(rest[0], self.text, self.term))
        elif name.kind == "name" and not rest:
            x = self.scope.variables.get(name.text, var(name.text))
            if x.sort == REAL and self.is_index(x.name, body, *ranges[:-1]):
                x = var(x.name, INTEGER)
        else:
            x, limits = self.index_range(ranges[-1])
            x = x if self.counts(x.name, limits, body, *ranges[:-1]) else var(x.name)
        formula = self.under(x).quantifier(op, body, *ranges[:-1])
        if not limits or (x.is_integer and not any(limit.op in ENDS for limit in limits)):
            return _shallow(bind(op, x, formula, *limits))
        inside = analysis.within(x, *limits)
        return _shallow(bind(op, x, make("implies" if op == "forall" else "and", inside, formula)))

    def is_index(self, name: str, *inside: Syntax) -> bool:
        return any(is_index(name, part, self.scope) for part in inside)

    def counts(self, name: str, limits: tuple[Term, ...], *inside: Syntax) -> bool:
        """Whether a quantifier's `(name, first, last)` is a range of integers, and not an interval."""
        declared = self.scope.variables.get(name)
        if declared and declared.is_integer:
            return True
        if self.is_index(name, *inside):
            return True
        if declared and declared.sort == REAL:
            return False
        if COUNTERS.fullmatch(name):
            return True
        if name[0] not in "xyz" and any(limit.is_integer and limit.free for limit in limits):
            return True
        raise InputError(f"`{name}` may range over integers or over reals here: declare it as one of them")

    def iterate(self, children: tuple[Syntax, ...]) -> Term:
        state = children[1].children if len(children) == 3 and children[1].kind == "tuple" else ()
        if len(state) != 2 or state[0].kind != "name":
            raise InputError("a recursion is written Iterate(step, (state, start), (index, first, last))")
        start = self.term(state[1])
        current = var(state[0].text, Sort("vector", start.shape) if len(start.shape) == 1 else REAL)
        index, limits = self.index_range(children[2])
        return make(
            "iterate", self.under(index, current).term(children[0]), start, *limits, bound=(index, current)
        )

    def derivative(self, children: tuple[Syntax, ...]) -> Term:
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

    def subs(self, children: tuple[Syntax, ...]) -> Term:
        if len(children) != 3 or children[1].kind != "name":
            raise InputError("a value at a point is written Subs(expression, x, point)")
        variable = self.scope.variables.get(children[1].text, var(children[1].text))
        body = self.under(variable).term(children[0])
        for other in body.free - {variable}:
            if variable in other.free:
                raise InputError(f"the type of `{other}` depends on `{variable}`, so Subs cannot change that")
        self.moved.append(make("lambda", body, bound=(variable,)))
        values = {variable: self.term(children[2])}
        require_no_order(body, values)
        result = substitute(body, values)
        # A definition that mentions the variable now has another value, so it must lose its name.
        changed = {part.name for part in set(subterms(result)) - set(subterms(body)) if part.op == "defined"}
        definitions = (it for name, it in self.scope.definitions.items() if name in changed)
        stale = any(variable in it.body.free.difference(it.parameters) for it in definitions)
        return expand(result) if stale else result

    def piecewise(self, children: tuple[Syntax, ...]) -> Term:
        pieces = [list(map(self.term, _items(child, True))) for child in children]
        if any(len(piece) != 2 for piece in pieces) or pieces[-1][1] is not build.TRUE:
            raise InputError("cases are written Piecewise((value, condition), ..., (value, True))")
        result = pieces[-1][0]
        for value, condition in reversed(pieces[:-1]):
            result = _shallow(make("if", condition, value, result))
        return result

    def function(self, node: Syntax, expected: Sort | None) -> Term:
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


def _items(node: Syntax, may_be_tuple: bool) -> tuple[Syntax, ...]:
    return node.children if may_be_tuple and node.kind == "tuple" else (node,)


def is_index(name: str, formula: Syntax, scope: Scope) -> bool:
    """Whether `name` stands, not bound anew, where only an integer can."""

    def stands_in(part: Syntax) -> bool:
        if part.kind == "name":
            return part.text == name
        return part.kind in ("series", "prefix", "power") and any(map(stands_in, part.children))

    stack = [formula]
    while stack:
        node = stack.pop()
        # Only a subscript overrules a declaration. Anywhere else, a real is refused.
        places = (*_subscripts(node, scope), *(() if name in scope.variables else _counted(node, scope)))
        if any(map(stands_in, places)):
            return True
        binds = node.kind == "call" and (_OPERATIONS.get(node.text) in BINDERS or node.text in analysis.CALLS)
        heads = (_items(child, True)[0] for child in node.children[1:] if binds and child.kind == "tuple")
        stack += node.children[any(head.text == name for head in heads) :]
    return False


def _subscripts(node: Syntax, scope: Scope) -> Sequence[Syntax]:
    if node.kind == "call" and node.text in scope:
        function = scope.variables.get(node.text)
        sorts = (
            function.sort.arguments if function else [p.sort for p in scope.definitions[node.text].parameters]
        )
        return [child for child, sort in zip(node.children, sorts, strict=False) if sort == INTEGER]
    return node.children[1:] if node.kind == "index" else ()


def _counted(node: Syntax, scope: Scope) -> Sequence[Syntax]:
    """The operands of a function of integers, and the ends of the ranges that surely count."""
    if (node.kind, node.text) == ("postfix", "!") or (node.kind == "call" and node.text in _OF_INTEGERS):
        return node.children
    if node.kind != "call" or node.text in ("Integral", "AlmostEverywhere"):
        return ()

    def counts(x: str) -> bool:
        declared = scope.variables.get(x)
        named = declared.is_integer if declared else COUNTERS.fullmatch(x)
        may_be_real = node.text in ("ForAll", "Exists", "Sup", "Inf")
        return bool(named) or not may_be_real or is_index(x, node.children[0], scope)

    ranges = (it.children for it in node.children if it.kind == "tuple" and len(it.children) == 3)
    return [end for x, *ends in ranges if counts(x.text) for end in ends]


def _shallow(term: Term) -> Term:
    if term.depth > MAX_DEPTH:
        raise InputError(f"the formula is more than {MAX_DEPTH} operations deep")
    return term


def _suggestion(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1, cutoff=0.7)
    return f" (did you mean `{close[0]}`?)" if close else ""
