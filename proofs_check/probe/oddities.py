"""What no author means to write. A slip often leaves it, and a repair should not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from proofs_check.terms.build import conjuncts, constant_value
from proofs_check.terms.tree import NAMED, Term


def _written_parts(formula: Term) -> set[Term]:
    found, waiting = set[Term](), [formula]
    while waiting:
        if (term := waiting.pop()) not in found:
            found.add(term)
            waiting += term.args[term.op in NAMED :]
    return found


def length(term: Term) -> int:
    """In symbols and signs."""
    return (
        1
        if constant_value(term) is not None
        else (term.op != "neg") + sum(map(length, term.args[term.op in NAMED :]))
    )


def one_sided(statement: Term) -> frozenset[Term]:
    """The variables that only one side of a relation has."""
    return statement.args[0].free ^ statement.args[1].free if len(statement.args) == 2 else frozenset()


def rearranges(statement: Term) -> bool:
    """Whether its sides have the same symbols equally often, so that little algebra lies between them."""
    return any(
        len(it.args) == 2 and _symbols(it.args[0]) == _symbols(it.args[1]) for it in conjuncts(statement)
    )


def _symbols(term: Term) -> Counter[str]:
    own = Counter([term.name] * (term.op in ("var", "defined")))
    return sum(map(_symbols, term.args[term.op in NAMED :]), own)


def oddities(statement: Term, hypotheses: Sequence[Term]) -> int:
    parts = _written_parts(statement)
    assumed = {x for formula in hypotheses for x in formula.free}
    related = {x for formula in hypotheses if len(formula.free) > 1 for x in formula.free}
    strays = {x for part in parts for x in part.bound} & statement.free - assumed
    return sum(map(_is_odd, parts)) + len(strays) + len(assumed - related - statement.free)


def _operands(term: Term, ops: tuple[str, ...]) -> Iterator[Term]:
    for arg in term.args:
        yield from _operands(arg, ops) if arg.op in ops and constant_value(arg) is None else [arg]


def _is_odd(term: Term) -> bool:
    op, args = term.op, term.args
    if term.bound and op != "lambda":
        is_empty = len(args) == 3 and args[1] is args[2] and op not in ("limit", "rate", "array")
        return is_empty or args[0].free.isdisjoint(term.bound)
    if op in ("add", "mul", "div", "Max", "Min", "binomial") and constant_value(term) is None:
        ops = {"add": ("neg", "add"), "mul": ("neg", "mul", "div"), "div": ("neg", "mul")}.get(op, ())
        operands = list(_operands(term, ops))
        numbers = sum(constant_value(arg) is not None for arg in args)
        return len(set(operands)) < len(operands) or (numbers > 1 and op in ("add", "mul"))
    if op in ("sqrt", "pow"):
        is_simple = constant_value(args[-1]) is not None or op == "sqrt"
        return is_simple and (args[0].op == "sqrt" or (args[0].op == "pow" and not args[0].args[1].free))
    return op == "neg" and args[0].op == "neg"
