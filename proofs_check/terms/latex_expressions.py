"""Arithmetic, calls and relations as LaTeX, with the brackets that they need.

Only spelling is tidied: a factor 1 is dropped, a + (-b) is a - b, and a/b*c/d is two fractions.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from proofs_check.operators import FUNCTIONS, OPERATORS, RELATIONS
from proofs_check.operators.spectral import NORM_ORDERS
from proofs_check.terms import latex_boxes as boxes
from proofs_check.terms.binding import renamed_apart
from proofs_check.terms.build import ONE, ZERO, mul, number, rebuild
from proofs_check.terms.latex_boxes import (
    ATOM,
    BREAK,
    CALL,
    ENTRYWISE,
    PRODUCT,
    RELATION,
    SUM,
    Box,
    joined,
    raised,
    row,
)
from proofs_check.terms.latex_names import TypesetName, spelled_out, symbol
from proofs_check.terms.tree import NAMED, Sort, Term

SIGNS = {op: str(relation.latex) for op, relation in RELATIONS.items()}
_COMMANDS = {op: it.latex for op, it in FUNCTIONS.items() if it.latex and isinstance(it.latex, str)}
_WORDS = {"trace": "tr", "Variance": "Var", "Covariance": "Cov"}
_SPECTRAL = {op: str(OPERATORS[op].latex) for op in ("det", "eigmin")} | {"eigmax": r"\lambda_{\max}"}
_FENCES = {op: it.latex for op, it in OPERATORS.items() if isinstance(it.latex, tuple)}
_FENCES["norm"] = (r"\|", r"\|")
_AVERAGES = {"expectation": r"\mathbb{E}", "Expectation": r"\mathbb{E}", "Probability": r"\mathbb{P}"}
_AVERAGES |= {"Indicator": r"\mathbf{1}", "conditional": r"\mathbb{E}"}
_PREDICATES = {"invertible": "is invertible", "integrable": "is integrable", "gaussian": "is Gaussian"}
_PREDICATES |= {"surely": "almost surely", "iid": "is i.i.d.", "bounded": "is bounded"}
# name: (letter, how many of its arguments are subscripts)
_CONSTANTS = {"eye": (r"\mathbf{I}", 1), "ones": (r"\mathbf{1}", 1), "basis": (r"\mathbf{e}", 1)}
_CONSTANTS |= {"KroneckerDelta": (r"\delta", 2)}
COMMA = f", {BREAK}"
_SHORT_EXPONENT = 16


class ExpressionWriter:
    """A node is written by the method `_write_` + its op or notation, if there is one."""

    def __init__(self, terms: Iterable[Term], *, room: float = math.inf) -> None:
        self._room = room
        self._done: dict[tuple[Term, bool], Box] = {}
        self._spelled_out: set[str] = set()
        written = sorted(_written(terms), key=lambda term: term.depth)
        names = {term.name for term in written if term.op in ("var", "defined")}
        self._euler = r"\mathrm{e}" if "e" in names else "e"
        self._spelled_out = self._confusable(written)
        self._done.clear()

    def box(self, term: Term) -> Box:
        # Leaves first, so that a deep term needs no deep stack.
        if term.depth > 30:
            for part in sorted(_written([term]), key=lambda part: part.depth):
                self._box(part, small=True)
                self._box(part)
        return self._box(term)

    def _confusable(self, terms: list[Term]) -> set[str]:
        looks: dict[str, set[str]] = {r"\pi": {""}} if any(term.op == "pi" for term in terms) else {}
        for term in terms:
            if (named := self._symbol(term)) is not None:
                root = term
                while root.op == "index":
                    root = root.args[0]
                if root.op == "defined" and str(self._symbol(root.args[0])) == str(self._symbol(root)):
                    root = root.args[0]  # e_1 for basis(1, d) is the same thing by the same name
                looks.setdefault(str(named), set()).add("" if root.op == "notation" else root.name)
        # A name that is a bare letter keeps it; the others give way.
        alike = [names for names in looks.values() if len(names) > 1]
        return {
            name for names in alike for name in names if "" in names or name != min(names, key=_plainness)
        }

    def _symbol(self, term: Term, *, bold: bool | None = None) -> TypesetName | None:
        """`term` as a letter with scripts, if it is one. An entry of a vector is light."""
        bold = _is_array(term.sort) if bold is None else bold
        if term.op == "var" or (term.op == "defined" and not term.args[1:]):
            return self._name(term.name, bold)
        if term.op == "notation" and term.name in _CONSTANTS and (bold or not term.shape):
            letter, count = _CONSTANTS[term.name]
            return TypesetName(letter).indexed(*map(self._script, term.args[1 : 1 + count]))
        base = self._symbol(term.args[0], bold=bold) if term.op == "index" else None
        return base and base.indexed(*map(self._script, term.args[1:]))

    def _name(self, name: str, bold: bool) -> TypesetName:
        return (spelled_out if name in self._spelled_out else symbol)(name, bold=bold)

    def _script(self, term: Term) -> str:
        return self._box(term, small=True).whole

    def _box(self, term: Term, *, small: bool = False) -> Box:
        """`small` is for scripts and the parts of a fraction, where a short quotient is written a/b."""
        if (term, small) not in self._done:
            named = self._symbol(term)
            if named is not None:
                box = replace(row(str(named)), raised=bool(named.above))
            elif term.op in ("div", "number") or _sign_apart(term)[0]:
                box = self._signed(term, small)
            elif term.op in ("add", "mul"):
                box = (self._summands if term.op == "add" else self._factors)(term, small)
            elif term.op in _COMMANDS and term.op != "exp":
                box = self._call(_COMMANDS[term.op], [self._box(arg, small=small) for arg in term.args])
            else:
                kind = term.name if term.op == "notation" else term.op
                apart = renamed_apart(term, term.args[0].free.difference(term.bound)) if term.bound else term
                write: Callable[[Term], Box] = getattr(self, f"_write_{kind.lower()}", self._write_other)
                box = write(apart)
            self._done[term, small] = box
        return self._done[term, small]

    def _fenced(self, left: str, inside: Box, right: str) -> Box:
        return boxes.fenced(left, inside, right, room=self._room)

    def _brackets(self, inside: Box) -> Box:
        return self._fenced("(", inside, ")")

    def _call(self, name: str, arguments: list[Box], *, strength: int = CALL) -> Box:
        brackets = self._brackets(joined(arguments, COMMA))
        return row(name, brackets, strength=strength)

    def _operand(self, term: Term, at_least: int, *, small: bool = False) -> Box:
        box = self._box(term, small=small)
        return self._brackets(box) if box.strength < at_least else box

    def _factor(self, box: Box, *, last: bool) -> Box:
        return self._brackets(box) if box.strength < PRODUCT or (box.open_ended and not last) else box

    def _base(self, term: Term) -> Box:
        box = self._operand(term, ATOM)
        return self._brackets(box) if box.raised else box

    def _signed(self, term: Term, small: bool) -> Box:
        negative, rest = _sign_apart(term)
        if negative:
            return row("-", self._operand(rest, ENTRYWISE, small=small), strength=SUM)
        if term.op == "div":
            return self._quotient(*term.args, small=small)
        if term.name:
            digits, _, exponent = term.name.lower().partition("e")
            scale = rf" \times 10^{{{int(exponent)}}}" if exponent else ""
            return row(self._digits(digits), scale, strength=ENTRYWISE if exponent else ATOM)
        if not term.is_integer:
            return self._quotient(number(term.value.numerator), number(term.value.denominator), small=small)
        return row(self._digits(str(term.value)))

    def _digits(self, digits: str) -> str:
        return re.sub(r"(\d{20})(?=\d)", rf"\1{BREAK}", digits)

    def _quotient(self, top: Term, bottom: Term, *, small: bool) -> Box:
        if top.shape and bottom.shape:
            sides = [self._factor(self._box(side), last=False) for side in (top, bottom)]
            return joined(sides, rf" {BREAK}\oslash ", strength=ENTRYWISE)
        if top.op == "mul" and top.args[0].op == "div" and not top.args[0].shape:
            rest = self._quotient(mul(*top.args[1:]), bottom, small=False)
            return self._product([self._box(top.args[0]), rest])
        above, below = self._box(top, small=True), self._box(bottom, small=True)
        flat = min(above.strength, below.strength) >= PRODUCT and not above.height + below.height
        short = flat and (below.strength == ATOM or above.width + below.width <= _SHORT_EXPONENT)
        if (small and short) or max(above.width, below.width) > self._room:
            over = self._factor(above, last=False)
            return row(over, f"{BREAK}/", self._operand(bottom, ATOM, small=True), strength=ENTRYWISE)
        return boxes.fraction(above, below)

    def _product(self, factors: list[Box]) -> Box:
        closed = [self._factor(box, last=k == len(factors) - 1) for k, box in enumerate(factors)]
        parts: list[Box | str] = [closed[0]]
        unbroken, too_wide = closed[0].width, sum(box.width for box in closed) > self._room
        for before, after in pairwise(closed):
            # 2 3 would read as 23, and 2 followed by 1/3 as a mixed number.
            mixed = after.tex.startswith(r"\frac") and re.search(r"(^|[ -])[\d.]+$", before.whole)
            two_fractions = after.tex.startswith(r"\frac") and before.tex.startswith(r"\frac")
            unbroken += after.width
            if too_wide and unbroken > max(self._room / 2, after.width + 6):
                parts.append(rf" {BREAK}\times ")
                unbroken = after.width
            elif re.match(r"[\d.]", after.tex) or mixed or two_fractions:
                parts.append(r" \cdot ")
            else:
                parts.append(r" \, " if _needs_space(before.tex, after.tex) else " ")
            parts.append(after)
        return row(*parts, strength=PRODUCT)

    def _factors(self, term: Term, small: bool) -> Box:
        factors = [factor for factor in term.args if factor is not ONE] or [ONE]
        if len(factors) == 1:
            return self._box(factors[0], small=small)
        groups: list[list[Term]] = [[]]
        for factor in factors:
            if factor.shape and any(earlier.shape for earlier in groups[-1]):
                groups.append([])
            groups[-1].append(factor)
        if len(groups) == 1:
            return self._product([self._box(part, small=small and part.op in _COMMANDS) for part in factors])
        sides = [
            self._factor(self._product(list(map(self._entrywise, group))), last=False) for group in groups
        ]
        return joined(sides, rf" {BREAK}\odot ", strength=ENTRYWISE)

    def _entrywise(self, term: Term) -> Box:
        return self._operand(term, CALL if term.shape else PRODUCT)

    def _summands(self, term: Term, small: bool) -> Box:
        first = term.args[0]
        parts: list[Box | str] = [self._operand(first, ATOM if first.op == "add" else SUM, small=small)]
        for summand in term.args[1:]:
            negative, rest = _sign_apart(summand)
            parts += [f" {BREAK}{'-' if negative else '+'} ", self._operand(rest, ENTRYWISE, small=small)]
        return row(*parts, strength=SUM)

    def _write_pow(self, term: Term) -> Box:
        base, exponent = term.args
        script = self._box(exponent, small=True)
        if script.width > 2 * self._room:
            return self._call(r"\operatorname{pow}", [self._box(base), self._box(exponent)])
        if base.shape:
            script = row(r"\odot ", self._operand(exponent, PRODUCT, small=True))
        return raised(self._base(base), script)

    def _write_exp(self, term: Term) -> Box:
        script = self._box(term.args[0], small=True)
        if script.width * (1 + script.height) > _SHORT_EXPONENT or term.shape or "e^" in script.tex:
            return self._write_other(term)
        return raised(row(self._euler), script)

    def _write_sqrt(self, term: Term) -> Box:
        inside = self._box(term.args[0])
        if inside.width > self._room:
            return raised(self._brackets(inside), r"\odot 1/2" if term.shape else "1/2")
        # A script after the bar could be read as standing under it.
        return Box(rf"\sqrt{{{inside.whole}}}", inside.width + 2, inside.height, raised=True)

    def _write_e(self, term: Term) -> Box:
        return row(self._euler)

    def _write_pi(self, term: Term) -> Box:
        return row(r"\pi")

    def _write_factorial(self, term: Term) -> Box:
        return row(self._base(term.args[0]), "!", strength=CALL)

    def _write_binomial(self, term: Term) -> Box:
        box = boxes.fraction(*(self._box(arg, small=True) for arg in term.args))
        return replace(box, tex=box.tex.replace(r"\frac", r"\binom", 1), strength=ATOM)

    def _write_log(self, term: Term) -> Box:
        return self._call(rf"\log_{{{self._script(term.args[2])}}}", [self._box(term.args[1])])

    def _write_other(self, term: Term) -> Box:
        name, args = (term.name, term.args[1:]) if term.op in NAMED else (term.op, term.args)
        if name in SIGNS:
            return self._relations((term,))
        inside = [self._box(arg) for arg in args]
        if name in NORM_ORDERS:
            return row(self._fenced(r"\|", inside[0], r"\|"), f"_{{{NORM_ORDERS[name][1]}}}")
        if name in _SPECTRAL:
            return self._call(_SPECTRAL[name], inside)
        if name in _FENCES:
            return self._fenced(_FENCES[name][0], joined(inside, COMMA), _FENCES[name][1])
        if name in ("Variance", "Covariance") and args[-1].sort.kind == "algebra":
            inside[-2:] = [joined(inside[-2:], rf" {BREAK}\mid ")]
        if name in _AVERAGES:
            return row(
                _AVERAGES[name], self._fenced("[", joined(inside, rf" {BREAK}\mid "), "]"), strength=CALL
            )
        if name in _PREDICATES:
            subject = self._operand(args[0], RELATION)
            return row(subject, rf" {BREAK}\text{{ {_PREDICATES[name]}}}", strength=RELATION)
        return self._call(_COMMANDS.get(name, rf"\operatorname{{{_WORDS.get(name, name)}}}"), inside)

    def _write_defined(self, term: Term) -> Box:
        name = str(self._name(term.name, _is_array(term.sort)))
        return self._call(name, [self._box(arg) for arg in term.args[1:]], strength=ATOM)

    def _write_apply(self, term: Term) -> Box:
        function = self._operand(term.args[0], ATOM).whole
        return self._call(function, [self._box(arg) for arg in term.args[1:]], strength=ATOM)

    def _write_index(self, term: Term) -> Box:
        indices = ",".join(map(self._script, term.args[1:]))
        return row(self._brackets(self._box(term.args[0])), f"_{{{indices}}}")

    def _write_transpose(self, term: Term) -> Box:
        return raised(self._base(term.args[0]), r"\top")

    def _write_inverse(self, term: Term) -> Box:
        return raised(self._base(term.args[0]), "-1")

    def _write_psd(self, term: Term) -> Box:
        return row(self._operand(term.args[1], SUM), rf" {BREAK}\succeq 0", strength=RELATION)

    def _write_outer(self, term: Term) -> Box:
        return self._product([self._box(term.args[1]), raised(self._base(term.args[2]), r"\top")])

    def _write_matmul(self, term: Term) -> Box:
        left, right = term.args
        if len(left.shape) == 2:
            return self._product([self._box(left), self._box(right)])
        product = self._product([self._as_row(left), self._box(right)])
        # Vectors are columns, so u @ A is the transpose of a row.
        if term.shape:
            return raised(self._brackets(product), r"\top")
        # As a factor it needs brackets, or its vectors would seem to multiply their neighbours.
        return replace(product, strength=ENTRYWISE)

    def _as_row(self, vector: Term) -> Box:
        if vector.op == "matmul" and len(vector.args[0].shape) == 1:
            return self._product([self._as_row(vector.args[0]), self._box(vector.args[1])])
        return raised(self._base(vector), r"\top")

    def _side(self, relation: Term, k: int) -> Box:
        null = relation.args[k] is ZERO and relation.args[1 - k].shape
        return row(r"\mathbf{0}") if null else self._operand(relation.args[k], SUM)

    def _relations(self, links: tuple[Term, ...]) -> Box:
        rest = [part for link in links for part in (f" {BREAK}{SIGNS[link.op]} ", self._side(link, 1))]
        return row(self._side(links[0], 0), *rest, strength=RELATION)


def _sign_apart(term: Term) -> tuple[bool, Term]:
    """Whether `term` is written with a leading minus, and what follows that minus."""
    if term.op == "neg":
        return True, term.args[0]
    if term.op == "number" and term.value < 0:
        return True, number(-term.value, written=term.name.lstrip("-"))
    if term.op in ("mul", "div", "matmul"):
        negative, first = _sign_apart(term.args[0])
        if negative:
            return True, rebuild(term, (first, *term.args[1:]))
    return False, term


def _needs_space(before: str, after: str) -> bool:
    """Words and bars would run into their neighbours."""
    word = r"\\(mathrm|mathtt)\{|\\mathbf\{\w\w"
    return bool(re.match(word, before) or re.match(rf"{word}|\\mathbb|\||\\\|", after)) or before[-1] == "!"


def _is_array(sort: Sort) -> bool:
    return _is_array(sort.result) if sort.result else bool(sort.shape)


def _plainness(name: str) -> tuple[int, str]:
    return len(name), name


def _written(roots: Iterable[Term]) -> Iterator[Term]:
    """Every node that is printed: the meanings of definitions and notation are not."""
    seen: set[Term] = set()
    stack = list(roots)
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack += [*term.bound, *(term.args[1:] if term.op in NAMED else term.args)]
