"""Terms as text that the parser reads back. The tree prints itself with this, so this cannot import it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from fractions import Fraction
from itertools import count
from typing import Any, Protocol

from proofs_check.operators import OPERATORS, RELATIONS
from proofs_check.operators.analysis import ENDS, FINITE_EXTREMA, LIMITING, SUBJECTS
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.operators.records import Over
from proofs_check.operators.spectral import NORM_ORDERS

#: The names that count in integers, unless they are declared.
COUNTERS = re.compile(r"[i-n](_?\d+|_.*)?")
OR, AND, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(8)


class Printable(Protocol):
    op: str
    name: str
    value: Fraction
    sort: Any

    @property
    def args(self) -> Sequence[Printable]: ...
    @property
    def bound(self) -> Sequence[Printable]: ...
    @property
    def free(self) -> AbstractSet[Printable]: ...


def show(term: Printable, at_least: int = OR) -> str:
    """`term` as text, in brackets if it binds less tightly than `at_least`."""
    return _Printer({}).show(term, at_least)


def show_sort(sort: Any) -> str:
    return _Printer({}).sort(sort, sort)


class _Printer:
    def __init__(self, renamed: Mapping[Printable, str]) -> None:
        self.renamed = renamed

    def show(self, term: Printable, at_least: int = OR) -> str:
        text, strength = self._term(term)
        return f"({text})" if strength < at_least else text

    def sort(self, sort: Any, whole: Any) -> str:
        """`whole` is the sequence or function that carries the law of these values."""
        law, parameters = whole.law, whole.parameters
        if sort.kind == "set":
            return self._call("convex_set", sort.arguments[0].shape)
        if sort.kind == "algebra" or (sort.result and sort.result.kind == "algebra"):
            return "filtration" if sort.result else "a σ-algebra"
        if sort.result:
            parts = [
                *(self.sort(argument, argument) for argument in sort.arguments),
                self.sort(sort.result, whole),
            ]
            return str(sort.kind) if parts == ["real"] else f"{sort.kind}({', '.join(parts)})"
        if law in SCALAR_LAWS:
            return self._call(law, parameters) if parameters else str(law)
        if law == "normal":
            return self._call(
                "normal_vector" if sort.shape else law, (*sort.shape, *parameters[len(sort.shape) :])
            )
        if law in ("orthogonal", "haar", "sphere", "symmetric", "psd", "pd"):
            return self._call(law, sort.shape[:1])
        if sort.kind == "truth":
            return "event" if law else "a relation"
        if sort.shape:
            return self._call(f"{law}_{sort.kind}" if law else sort.kind, sort.shape)
        return str(law or sort.kind)

    def _call(self, name: str, args: Iterable[Printable]) -> str:
        return f"{name}({', '.join(map(self.show, args))})"

    def _term(self, term: Printable) -> tuple[str, int]:
        op, args, show = term.op, term.args, self.show
        if op == "number":
            strength = PRODUCT if term.value.denominator > 1 else SIGN if term.value < 0 else ATOM
            return (term.name, ATOM) if term.name else (str(term.value), strength)
        if op in ("var", "pi", "E"):
            return self.renamed.get(term, term.name) or op, ATOM
        if op in ENDS:
            return ("oo", ATOM) if op == "oo" else ("-oo", SIGN)
        if op in LIMITING or op in FINITE_EXTREMA:
            return self._limiting(term, op), RELATION if op == "rate" else ATOM
        if op == "add":
            rest = (
                f" - {show(arg.args[0], PRODUCT)}" if arg.op == "neg" else f" + {show(arg, PRODUCT)}"
                for arg in args[1:]
            )
            return show(args[0], PRODUCT) + "".join(rest), SUM
        if op in ("mul", "div", "matmul"):
            sign = {"mul": "*", "div": "/", "matmul": " @ "}[op]
            first = show(args[0], POWER if op == args[0].op == "mul" else PRODUCT)
            return sign.join([first, *(show(arg, POWER) for arg in args[1:])]), PRODUCT
        if op == "neg":
            return "-" + show(args[0], POWER), SIGN
        if op == "pow":
            return f"{show(args[0], ATOM)}**{show(args[1], ATOM)}", POWER
        if op in RELATIONS or (op, term.name) == ("and", "chain"):
            links = args if op == "and" else [term]
            rest = (f" {RELATIONS[link.op].sign} {show(link.args[1], SUM)}" for link in links)
            return show(links[0].args[0], SUM) + "".join(rest), RELATION
        if op in ("and", "or"):
            joined = f" {op} ".join(show(arg, RELATION) for arg in args)
            return (joined, AND if op == "and" else OR) if args else (str(op == "and"), ATOM)
        if (op, term.name) == ("notation", "O"):
            (x,), known = args[3].free, show(args[2], SUM)
            known = "" if known == "0" else f"{known} + "
            return f"{show(args[1], SUM)} == {known}O({show(args[3])}, ({show(x)}, 0))", RELATION
        return self._atom(term), ATOM

    def _atom(self, term: Printable) -> str:
        op, args, show = term.op, term.args, self.show
        if order := NORM_ORDERS.get(term.name if op == "notation" else op):
            return f"norm({show(args[-1])}, {order[0]})"
        if op in ("notation", "defined"):
            return self._call(term.name, args[1:]) if args[1:] else term.name
        if op == "index":
            return f"{show(args[0], ATOM)}[{', '.join(map(show, args[1:]))}]"
        if op == "apply":
            return self._call(show(args[0], ATOM), args[1:])
        if op == "conditional":
            return self._call("Expectation", args)
        if op == "pair":
            return self._call("", args)
        if op == "transpose":
            return show(args[0], ATOM) + ".T"
        if op == "if":
            return f"Piecewise(({show(args[1])}, {show(args[0])}), ({show(args[2])}, True))"
        return self._binder(term) if term.bound else self._call(OPERATORS[op].calls[0], args)

    def _bound_names(self, binder: Printable) -> list[str]:
        """A free variable may share a bound one's name if their sorts differ, but not in print."""
        names = [variable.name for variable in binder.bound]
        taken = {self.renamed.get(x, x.name) for x in binder.args[0].free if x not in binder.bound}
        if not taken.isdisjoint(names):
            taken.update(names)
            for k, name in enumerate(names):
                names[k] = next(f"{name}{n}" for n in count(1) if f"{name}{n}" not in taken)
                taken.add(names[k])
        return names

    def _limiting(self, term: Printable, op: str) -> str:
        if op in SUBJECTS:
            return f"Converges({self._limiting(term, SUBJECTS[op])})"
        (name,), (x,), rest = self._bound_names(term), term.bound, list(map(self.show, term.args[1:]))
        inner, body = _Printer({**self.renamed, x: name}), term.args[0]
        if op == "series":
            return f"Sum({inner.show(body)}, ({name}, {rest[0]}, oo))"
        if op in FINITE_EXTREMA or LIMITING[op].over is Over.INTERVAL:
            call = OPERATORS[FINITE_EXTREMA.get(op, op)].calls[0]
            return f"{call}({inner.show(body)}, ({name}, {rest[0]}, {rest[1]}))"
        if op == "rate":
            excess, order = body.args
            left, sign = (excess.args[0], "==") if excess.op == "Abs" else (excess, "<=")
            return f"{inner.show(left, SUM)} {sign} O({inner.show(order)}, ({name}, {rest[0]}))"
        infinite = bool(rest) and term.args[1].op in ENDS
        if x.sort.kind != ("integer" if infinite and COUNTERS.fullmatch(name) else "real"):
            name = f"({name}, {self.sort(x.sort, x.sort)})"
        if rest:
            side = "" if infinite else {"1": "", "-1": ", dir='-'", "0": ", dir='+-'"}[rest[1]]
            return f"{OPERATORS[op].calls[0]}({inner.show(body)}, {name}, {rest[0]}{side})"
        condition, value = map(inner.show, body.args)
        return f"{OPERATORS[op].calls[0]}({value}, {name}{'' if condition == 'True' else ', ' + condition})"

    def _binder(self, term: Printable) -> str:
        names, rest = self._bound_names(term), list(map(self.show, term.args[1:]))
        body = _Printer({**self.renamed, **dict(zip(term.bound, names, strict=True))}).show(term.args[0])
        if term.op == "lambda":
            return f"Lambda({names[0] if len(names) == 1 else '(' + ', '.join(names) + ')'}, {body})"
        if term.op == "derivative":
            plain = f"Derivative({body}, {names[0]})"
            in_place = term.args[1] is term.bound[0] and rest[0] == names[0]
            return plain if in_place else f"Subs({plain}, {names[0]}, {rest[0]})"
        if term.op == "iterate":
            return f"Iterate({body}, ({names[1]}, {rest[0]}), ({names[0]}, {rest[1]}, {rest[2]}))"
        if term.op == "array":
            ranges = [f"({name}, 1, {size})" for name, size in zip(names, rest, strict=True)]
        else:
            sort = term.bound[0].sort
            ranges = [f"({names[0]}, {', '.join(rest) or self.sort(sort, sort)})"]
        return f"{OPERATORS[term.op].calls[0]}({body}, {', '.join(ranges)})"
