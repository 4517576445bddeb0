"""Constructors that check types and shapes, and simplify nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache

from proofs_check.errors import InputError
from proofs_check.operators import BINDERS, FUNCTIONS, OPERATORS, RELATIONS
from proofs_check.operators.analysis import ENDS, LIMITING
from proofs_check.operators.convexity import CONVEXITY_OPS
from proofs_check.operators.probability import PROBABILITY_OPS
from proofs_check.operators.records import Over
from proofs_check.terms.printer import show_sort
from proofs_check.terms.tree import (
    CONNECTIVES,
    INTEGER,
    NAMED,
    REAL,
    TRUTH,
    Sort,
    Term,
    is_filtration,
    subterms,
)

Operand = Term | int | Fraction


class _Mismatch(Exception):
    pass


def number(value: int | Fraction, *, written: str = "") -> Term:
    if not isinstance(value, (int, Fraction)):
        raise InputError(f"{value!r} is not exact: write it as text, such as '{value}', or as a Fraction")
    return _number(*value.as_integer_ratio(), written)


@lru_cache(maxsize=1 << 12)
def _number(above: int, below: int, written: str) -> Term:
    exact = Fraction(int(above), int(below))
    return Term("number", INTEGER if below == 1 else REAL, name=written, value=exact)


def var(name: str, sort: Sort = REAL) -> Term:
    return Term("var", sort, name=name)


def make(op: str, *operands: Operand, bound: tuple[Term, ...] = (), name: str = "") -> Term:
    """The node `op` over these operands, or an InputError that names them."""
    return _node(op, terms_of(operands), bound, name)


def terms_of(operands: tuple[Operand, ...]) -> tuple[Term, ...]:
    for operand in operands:
        if type(operand) is not Term:
            return tuple([arg if isinstance(arg, Term) else number(arg) for arg in operands])
    return operands  # type: ignore[return-value]


@lru_cache(maxsize=1 << 15)
def _node(op: str, args: tuple[Term, ...], bound: tuple[Term, ...], name: str) -> Term:
    """Searches build the same nodes again and again, and would let them die in between."""
    try:
        if op not in OPERATORS:
            raise _Mismatch(f"`{op}` has no record, so no stated domain, and nothing can be said of it")
        if bound or op in BINDERS:
            _check_binder(op, bound, args)
        return Term(op, _sort(op, args, bound), args, bound, name)
    except _Mismatch as mismatch:
        described = " and ".join(f"`{arg}` is {show_sort(arg.sort)}" for arg in args[:4])
        raise InputError(f"{mismatch}: {described}") from None


def rebuild(term: Term, args: Iterable[Term]) -> Term:
    """The same node over other operands."""
    new = tuple(args)
    if new == term.args:
        return term
    unchained = term.op == "and" and term.name == "chain" and not is_chain(new)
    return _node(term.op, new, term.bound, "" if unchained else term.name)


def is_chain(links: tuple[Term, ...]) -> bool:
    return all(link.op in RELATIONS for link in links) and all(
        links[k].args[1] is links[k + 1].args[0] for k in range(len(links) - 1)
    )


def fits(term: Term, sort: Sort) -> bool:
    """Whether `term` can stand where a value of `sort` is expected. Laws are not compared."""
    if term.op == "lambda" and sort.kind == "function" and sort.arguments == (INTEGER,):
        # A Lambda of one integer has the sort of a sequence, and is a function of that integer all the same.
        sort = Sort("sequence", result=sort.result)
    return _within(term.sort, sort)


def _within(actual: Sort, expected: Sort) -> bool:
    if actual is expected:
        return True
    if actual.result and expected.result:
        same_arguments = actual.arguments == expected.arguments or (
            not expected.arguments and all(argument == REAL for argument in actual.arguments)
        )
        return actual.kind == expected.kind and same_arguments and _within(actual.result, expected.result)
    widened = (actual.kind, expected.kind) == ("integer", "real")
    return widened or (actual.kind, actual.shape) == (expected.kind, expected.shape)


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise _Mismatch(complaint)


def _array(shape: tuple[Term, ...]) -> Sort:
    return Sort(("vector", "matrix")[len(shape) - 1], shape) if shape else REAL


def _numeric(term: Term) -> bool:
    return term.sort.is_scalar or bool(term.shape)


def _plain(term: Term) -> Sort:
    return Sort(term.sort.kind, term.shape, term.sort.arguments, term.sort.result)


def _check_binder(op: str, bound: tuple[Term, ...], args: tuple[Term, ...]) -> None:
    binder = BINDERS.get(op)
    _require(
        binder and bound and len(bound) == (binder.binds or len(bound)) and len(args) in (binder.arity or ()),
        f"malformed {op}",
    )
    _require(len(set(bound)) == len(bound), "the same variable is bound twice")
    _require(all(k.op == "var" and not k.sort.law for k in bound), "only a plain variable can be bound")
    for free in args[0].free.difference(bound):
        if not free.free.isdisjoint(bound):
            raise _Mismatch(f"the type of `{free}` depends on the bound variable; rename it")


def _sort(op: str, args: tuple[Term, ...], bound: tuple[Term, ...]) -> Sort:
    if (arity := OPERATORS[op].arity) and len(args) not in arity:
        raise _Mismatch(f"{op} takes {' or '.join(map(str, arity))} argument(s)")
    if op in FUNCTIONS or op in ("add", "mul", "neg", "div", "pow"):
        _require(args, f"{op} needs an argument")
        return _arithmetic_sort(op, args)
    if op in ("pi", "E"):
        return REAL
    if op in ENDS or op == "pair":
        return Sort("pair" if args else "end")
    if op in LIMITING:
        return _limiting_sort(op, args, bound[0])
    if op in CONNECTIVES or op == "surely":
        _require(all(arg.sort.kind == "truth" for arg in args), f"`{op}` joins relations, not values")
        return TRUTH
    _require(args, f"{op} needs an argument")
    if op in NAMED:
        return _plain(args[0])
    if op in RELATIONS:
        return _relation_sort(op, *args)
    if bound:
        return _binder_sort(op, args, bound)
    if op in CONVEXITY_OPS:
        return _convexity_sort(op, args)
    if op in PROBABILITY_OPS:
        return _probability_sort(op, args)
    if op in ("index", "apply"):
        return _lookup_sort(op, args[0], args[1:])
    if op == "if":
        condition, then, otherwise = args
        _require(condition.sort.kind == "truth", "a case needs a condition")
        _require(
            _numeric(then) and _numeric(otherwise) and then.shape == otherwise.shape, "cases differ in type"
        )
        return INTEGER if then.is_integer and otherwise.is_integer else _array(then.shape)
    if op == "expectation":
        _require(_numeric(args[0]), "Expectation needs a value (for an event, write Probability)")
        return _array(args[0].shape)
    if op in ("integrable", "gaussian"):
        _require(_numeric(args[0]), f"only a value can be {op}")
        return TRUTH
    return _matrix_sort(op, args)


def _relation_sort(op: str, left: Term, right: Term) -> Sort:
    _require(_numeric(left) and _numeric(right), f"`{RELATIONS[op].sign}` compares values")
    if left.shape or right.shape:
        _require(op in ("eq", "ne"), "vectors and matrices have no order; compare entries with ForAll")
        _require(left.shape == right.shape or ZERO in (left, right), "the two sides differ in shape")
    return TRUTH


def _arithmetic_sort(op: str, args: tuple[Term, ...]) -> Sort:
    arrays, whole, function = [], True, FUNCTIONS.get(op)
    for arg in args:
        if arg.shape:
            arrays.append(arg)
        elif not arg.is_integer:
            whole = False
            _require(arg.sort.kind == "real", "arithmetic needs numbers, vectors or matrices")
    if len(args) < 2 and not OPERATORS[op].arity:
        raise _Mismatch(f"{op} needs two arguments or more")
    if not arrays:
        if function:
            _require(whole or not function.of_integers, f"{op} needs integers; declare them so")
            whole = function.rounds or (whole and function.keeps_integers)
        elif op in ("div", "pow"):
            whole = whole and op == "pow" and args[1].op == "number" and args[1].value >= 0
        return INTEGER if whole else REAL
    shape = arrays[0].shape
    if op == "add":
        _require(all(arg.shape == shape for arg in args), "only values of one shape can be added")
    _require(not function or (len(args) == 1 and not function.of_integers), f"{op} needs scalars")
    if any(len(array.shape) == 2 for array in arrays):
        scaled = len(arrays) == 1 and (op == "mul" or (op == "div" and args[0].shape))
        _require(
            op in ("add", "neg") or scaled, "for a matrix, write A @ B for a product and inverse(A) to invert"
        )
    _require(all(array.shape == shape for array in arrays), "the shapes differ")
    return _array(shape)


def _binder_sort(op: str, args: tuple[Term, ...], bound: tuple[Term, ...]) -> Sort:
    body = args[0]
    if op == "lambda":
        indexed = len(bound) == 1 and bound[0].is_integer
        if indexed:
            return Sort("sequence", result=_plain(body))
        return Sort("function", arguments=tuple(k.sort for k in bound), result=_plain(body))
    if op == "derivative":
        real = bound[0].sort == REAL and args[1].sort.is_scalar
        _require(real and _numeric(body), "a derivative is of a value, by a real variable")
        return _array(body.shape)
    limits = args[2:] if op == "iterate" else args[1:]
    counters = bound[:1] if op == "iterate" else bound
    if limits:
        _require(
            all(term.is_integer for term in (*counters, *limits)), "an index and its limits must be integers"
        )
        _require(not any(limit.random for limit in limits), "the limits of an index cannot be random")
    if op in ("forall", "exists"):
        _require(body.sort.kind == "truth", "a quantifier needs a relation")
        _require(bound[0].is_integer or not body.random, "an event can be quantified over integers only")
        return TRUTH
    if op == "array":
        _require(body.sort.is_scalar and len(bound) == len(limits) <= 2, "an array's entries are scalars")
        return _array(limits)
    if op == "iterate":
        state = bound[1].sort
        _require(state == REAL or state.kind == "vector", "a recursion's state is a real or a vector")
        _require(fits(body, state) and fits(args[1], state), "a recursion's start and step differ in shape")
        given = (part for part in subterms(body) if part.op == "conditional") if body.random else ()
        _require(
            all(bound[1] not in part.free for part in given), "a recursion's state cannot be conditioned"
        )
        return state
    _require(body.sort.is_scalar or (op == "sum" and body.shape), f"a {op} needs values")
    _require(all(size.free.isdisjoint(bound) for size in body.shape), "the terms differ in shape")
    return INTEGER if body.is_integer else _array(body.shape)


def _limiting_sort(op: str, args: tuple[Term, ...], x: Term) -> Sort:
    over, (body, *ends) = LIMITING[op].over, args
    _require(not any(arg.random for arg in args), "a random integral, series, limit or Sup is not supported")
    _require((body.op == "pair") == (over is Over.SELECTION or op == "rate"), f"malformed {op}")
    parts = body.args if body.op == "pair" else (body,)
    if over is Over.SELECTION or op in ("almost", "eventually"):
        _require(parts[0].sort.kind == "truth", "a condition is needed")
        parts = parts[1:]
    _require(all(part.sort.is_scalar for part in parts), "integrals, series, limits and rates are of scalars")
    _require(all(end.sort.is_scalar or end.op in ENDS for end in ends), "an end is a number, oo or -oo")
    _require(over is not Over.INTERVAL or x.sort == REAL, "an integral is over a real variable")
    _require(over is not Over.TAIL or (x.is_integer and ends[0].is_integer), "an index must be an integer")
    if over is Over.APPROACH:
        infinite = ENDS.get(ends[0].op)
        _require(ends[1] in map(number, [-infinite] if infinite else [-1, 0, 1]), f"malformed {op}")
        _require(x.sort == REAL or (x.is_integer and infinite), f"`{x}` must be real to tend to a number")
    return TRUTH if LIMITING[op].is_relation else REAL


def _lookup_sort(op: str, base: Term, arguments: tuple[Term, ...]) -> Sort:
    result = base.sort.result
    if op == "apply":
        _require(base.sort.kind == "function" and arguments, "only a function can be called")
        _require(not any(x.shape for x in base.bound), "a Lambda of an array is applied by substitution")
        expected = base.sort.arguments or (REAL,) * len(arguments)
        if len(expected) != len(arguments):
            raise _Mismatch(f"`{base}` takes {len(expected)} argument(s)")
        _require(all(map(fits, arguments, expected)), "an argument has the wrong type")
    else:
        count = 1 if base.sort.kind == "sequence" else len(base.shape)
        _require(count, "only a sequence, vector or matrix has entries; declare it as one")
        if len(arguments) != count:
            raise _Mismatch(f"`{base}` takes {count} index(es)")
        _require(
            all(index.is_integer for index in arguments),
            "an index must be an integer: bind it with Sum or ForAll, or declare it as one",
        )
        _require(not (is_filtration(base) and arguments[0].random), "a filtration's time cannot be random")
    return result or REAL


def _probability_sort(op: str, args: tuple[Term, ...]) -> Sort:
    def is_element(term: Term) -> bool:
        return _numeric(term) or term.sort.kind == "truth" or (term.sort.kind == "algebra" and term.random)

    def is_sequence(term: Term) -> bool:
        inner = term.sort
        while inner.kind == "sequence" and inner.result:
            inner = inner.result
        return term.sort.kind == "sequence" and inner.kind not in ("algebra", "function", "set")

    first, last = args[0], args[-1]
    if op in ("conditional", "measurable_in"):
        _require(last.sort.kind == "algebra" and last.random, "what is known is F[t], for a filtration F")
        _require(_numeric(first) or (op != "conditional" and is_element(first)), "a value is needed")
        return _array(first.shape) if op == "conditional" else TRUTH
    if op in ("subgaussian", "bounded"):
        _require(first.sort.is_scalar, f"only a scalar can be {op}; for a vector, write its norm or an entry")
        _require(op == "bounded" or (last.sort.is_scalar and not last.random), "a proxy is a fixed number")
    elif len(args) == 1:
        _require(is_sequence(first), f"{OPERATORS[op].calls[0]} of one thing needs a sequence")
    else:
        _require(
            all(is_element(arg) or is_sequence(arg) for arg in args),
            "Independent takes values, events, sequences and F[t]",
        )
    return TRUTH


def space_of(holder: Term) -> Sort:
    """Where the points of a convex set, or the arguments of a function of one argument, lie."""
    return (*holder.sort.arguments, REAL)[0]


def _convexity_sort(op: str, args: tuple[Term, ...]) -> Sort:
    holder, *rest = args[::-1] if op == "contains" else args
    sort, space = holder.sort, space_of(holder)
    if op in ("contains", "project"):
        _require(sort.kind == "set", "write Contains(x, K) and project(K, x), with K a convex_set(d)")
    else:
        single = sort.kind == "function" and len(sort.arguments) < 2 and space.kind in ("real", "vector")
        _require(
            single and sort.result and sort.result.is_scalar,
            f"{OPERATORS[op].calls[0]} is supported only for a real function of one number or one vector, "
            "such as a function(vector(d), real) or Lambda(x, x**2)",
        )
    expected = REAL if op in ("strongly_convex", "smooth", "lipschitz") else space
    _require(
        all(fits(arg, expected) for arg in rest), f"{OPERATORS[op].calls[0]} needs {show_sort(expected)}"
    )
    return space if op in ("grad", "project") else TRUTH


def _matrix_sort(op: str, args: tuple[Term, ...]) -> Sort:
    shape = args[0].shape
    if op == "dot":
        _require(len(shape) == 1 and shape == args[1].shape, "dot needs two vectors of one size")
        return REAL
    if op == "matmul":
        other = args[1].shape
        _require(shape and other and shape[-1] is other[0], "the inner sizes of `@` differ")
        return _array(shape[:-1] + other[1:])
    if op == "transpose":
        _require(len(shape) == 2, "only a matrix has a transpose; for vectors write dot(u, v) or outer(u, v)")
        return _array(shape[::-1])
    if op in ("norm 2", "norm oo"):
        _require(len(shape) == 1 + (op == "norm 2"), f"`{op}` is not for this shape")
        return REAL
    sorts = {"trace": REAL, "det": REAL, "eigmin": REAL, "inverse": _array(shape), "invertible": TRUTH}
    _require(op in sorts, f"unknown operation {op}")
    _require(len(shape) == 2 and shape[0] is shape[1], f"{op} needs a square matrix")
    return sorts[op]


ZERO, ONE = number(0), number(1)
PI, E = make("pi"), make("E")
OO, MINUS_OO = make("oo"), make("minus_oo")
TRUE, FALSE = make("and"), make("or")


def _joined(op: str, unit: Term) -> Callable[..., Term]:
    def join(*operands: Operand) -> Term:
        if len(operands) == 1:
            return operands[0] if isinstance(operands[0], Term) else number(operands[0])
        return make(op, *operands) if operands else unit

    return join


def _binary(op: str) -> Callable[[Operand, Operand], Term]:
    return lambda left, right: make(op, left, right)


add, mul = _joined("add", ZERO), _joined("mul", ONE)
conjunction, disjunction = _joined("and", TRUE), _joined("or", FALSE)
div, power = _binary("div"), _binary("pow")
lt, le, gt, ge, eq, ne = map(_binary, ("lt", "le", "gt", "ge", "eq", "ne"))


def neg(operand: Operand) -> Term:
    return make("neg", operand)


def sub(left: Operand, right: Operand) -> Term:
    return make("add", left, neg(right))


def negation(formula: Term) -> Term:
    return make("not", formula)


def implies(premise: Term, conclusion: Term) -> Term:
    return conclusion if premise is TRUE else make("implies", premise, conclusion)


def between(low: Operand, middle: Term, high: Operand) -> Term:
    return make("and", le(low, middle), le(middle, high), name="chain")


def bind(op: str, variable: Term, body: Operand, *limits: Operand) -> Term:
    return make(op, body, *limits, bound=(variable,))


def conjuncts(formula: Term) -> list[Term]:
    if formula.op != "and":
        return [formula]
    return [part for arg in formula.args for part in conjuncts(arg)]


def constant_value(term: Term) -> Fraction | None:
    """The value of a literal such as 3, -2 or 1/2."""
    if term.op == "number":
        return term.value
    if term.op not in ("neg", "div"):
        return None
    first, last = constant_value(term.args[0]), constant_value(term.args[-1])
    if first is None or last is None:
        return None
    if term.op == "neg":
        return -first
    return first / last if last else None
