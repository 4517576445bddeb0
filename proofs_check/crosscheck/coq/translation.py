"""Terms in Coq's syntax. A lemma means what this file and library/Definitions.v make it mean.

Every number is a real: an integer variable n has type Z and appears as `IZR n`, so nothing is ever rounded.
A vector or a sequence is a function, of which only the values at integers are mentioned.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

from proofs_check.core.logic import in_range
from proofs_check.operators import OPERATORS, RELATIONS
from proofs_check.terms.build import TRUE, constant_value, implies, make
from proofs_check.terms.tree import Term

#: Up to here a literal exponent is a Coq natural number, which is unary. `literal_powers` has the same limit.
MAX_LITERAL_EXPONENT = 200

FUNCTIONS = {op: it.coq for op, it in OPERATORS.items() if it.coq and op not in RELATIONS}
_SIGNS = {op: relation.coq for op, relation in RELATIONS.items()}

# Coq's levels: the higher, the looser.
_ATOM, _CALL, _POWER, _NEGATIVE, _PRODUCT, _SUM, _RELATION, _NOT = 0, 10, 30, 35, 40, 50, 70, 75
_AND, _OR, _IMPLIES, _BINDER = 80, 85, 99, 200

# Names that mean nothing in a statement or a script. Any other gains a "_", in which no name of Coq's ends.
_HARMLESS = re.compile(
    r"([A-HJ-NPQT-Ya-z]|alpha|gamma|epsilon|eps|eta|theta|kappa|lam|mu|nu|xi|rho|sigma|tau|phi|psi|omega)\d*"
)


class Unsupported(Exception):
    """This cannot be stated or proved in Coq. It costs one lemma, and the message says why."""


def identifier(text: str) -> str:
    """Only ASCII letters, digits and "_" are left."""
    return re.sub(r"[^A-Za-z0-9]", "_", text)[:80]


def comment(text: str) -> str:
    """Coq reads brackets and quotes inside a comment too, so none is left that could end it."""
    flat = "".join(c if c.isprintable() else " " for c in text)[:1000]
    return "(* " + flat.replace('"', "'").replace("(*", "( *").replace("*)", "* )") + " *)"


def literal_exponent(term: Term) -> int | None:
    """n, if the term is b**n and is written with Coq's `^`."""
    if term.op != "pow":
        return None
    exponent = term.args[1]
    digits = exponent.args[0] if exponent.op == "neg" else exponent
    if digits.op != "number" or not digits.is_integer or abs(digits.value) > MAX_LITERAL_EXPONENT:
        return None
    return int(constant_value(exponent) or 0)


def binary(term: Term) -> Term:
    """Min or Max with two arguments."""
    many = term.op in ("Min", "Max") and len(term.args) > 2
    return make(term.op, make(term.op, *term.args[:-1]), term.args[-1]) if many else term


def coq_type(term: Term) -> str:
    """The type of a variable that stands for this term."""
    sort = term.sort
    if term.random or sort.kind == "truth":
        raise Unsupported(f"`{term}` is not a number")
    if sort.is_scalar:
        return "Z" if term.is_integer else "R"
    if sort.result and (sort.result.kind != "real" or not all(a.is_scalar for a in sort.arguments)):
        raise Unsupported(f"`{term}` is not a real function of numbers")
    return "R -> " * (len(sort.shape) or len(sort.arguments) or 1) + "R"


@dataclass(frozen=True)
class CoqNames:
    """The Coq text of each variable in scope, and of each term that a variable stands for."""

    texts: Mapping[Term, str] = field(default_factory=dict)
    taken: frozenset[str] = frozenset()

    def declaring(self, term: Term, *, as_real: bool = False) -> tuple[CoqNames, str]:
        """These names and a new one for `term`, which hides nothing."""
        stem = identifier(term.name if term.op == "var" else term.op)
        if not _HARMLESS.fullmatch(stem):
            stem = (stem if stem[:1].isalpha() else f"x{stem}") + "_"
        name = next(name for k in count() if (name := f"{stem}{f'{k}_' if k else ''}") not in self.taken)
        text = f"IZR {name}" if term.is_integer and not as_real else name
        return CoqNames({**self.texts, term: text}, self.taken | {name}), name

    def meaning(self, texts: Mapping[Term, str]) -> CoqNames:
        return CoqNames({**self.texts, **texts}, self.taken)

    def text(self, term: Term) -> str:
        return self._within(term, _BINDER)

    def argument(self, term: Term) -> str:
        """In brackets, unless it needs none anywhere."""
        return self._within(term, _ATOM)

    def premise(self, formula: Term) -> str:
        return self._within(formula, _OR)

    def function(self, variable: Term, body: Term) -> str:
        """The body as a function of a real."""
        inner, name = self._binding(variable, as_real=True)
        return f"(fun {name} : R => {inner.text(body)})"

    def can_state(self, term: Term) -> bool:
        try:
            self.text(term)
        except Unsupported:
            return False
        return True

    def _binding(self, variable: Term, *, as_real: bool = False) -> tuple[CoqNames, str]:
        # Under the binder, a term that mentions its variable no longer means what it means outside.
        outer = {term: text for term, text in self.texts.items() if variable not in term.free}
        return CoqNames(outer, self.taken).declaring(variable, as_real=as_real)

    def _within(self, term: Term, limit: int) -> str:
        text, level = self._written(term)
        return text if level <= limit else f"({text})"

    def _written(self, term: Term) -> tuple[str, int]:
        op, args, within = term.op, term.args, self._within
        if term in self.texts:
            text = self.texts[term]
            return text, _CALL if " " in text else _ATOM
        if op == "number":
            if term.value.denominator > 1:
                return f"{term.value.numerator} / {term.value.denominator}", _PRODUCT
            return str(term.value), _SUM if term.value < 0 else _ATOM
        if op in ("pi", "E"):
            return ("PI", _ATOM) if op == "pi" else ("exp 1", _CALL)
        if op == "var" or not (term.sort.is_scalar or term.sort.kind == "truth"):
            raise Unsupported(f"`{term}` is not a scalar")
        if op == "add":
            rest = (
                f" - {within(arg.args[0], _PRODUCT)}" if arg.op == "neg" else f" + {within(arg, _PRODUCT)}"
                for arg in args[1:]
            )
            return within(args[0], _SUM) + "".join(rest), _SUM
        if op in ("mul", "div"):
            factors = [within(args[0], _PRODUCT), *(within(arg, _POWER) for arg in args[1:])]
            return (" * " if op == "mul" else " / ").join(factors), _PRODUCT
        if op == "neg":
            return f"-{within(args[0], _CALL)}", _SUM if args[0].op == "number" else _NEGATIVE
        if (n := literal_exponent(term)) is not None:
            raised = f"{within(args[0], _CALL)} ^ {abs(n)}"
            return (raised, _POWER) if n >= 0 else (f"/ {raised}", _NEGATIVE)
        if op in FUNCTIONS:
            return " ".join([FUNCTIONS[op], *map(self.argument, binary(term).args)]), _CALL
        if op in ("index", "apply") and args[0].op == "var":
            return " ".join(map(self.argument, args)), _CALL
        if op == "derivative":
            return f"derivative {self.function(term.bound[0], args[0])} {self.argument(args[1])}", _CALL
        return self._formula(term)

    def _formula(self, term: Term) -> tuple[str, int]:
        op, args, within = term.op, term.args, self._within
        if op in RELATIONS and not (args[0].shape or args[1].shape):
            return f"{within(args[0], _SUM)} {_SIGNS[op]} {within(args[1], _SUM)}", _RELATION
        if op == "not":
            return f"~ {within(args[0], _RELATION)}", _NOT
        if op == "implies":
            return f"{within(args[0], _OR)} -> {within(args[1], _IMPLIES)}", _IMPLIES
        if op in ("and", "or") and not args:
            return str(op == "and"), _ATOM
        if op in ("and", "or"):
            sign, level = (" /\\ ", _AND) if op == "and" else (" \\/ ", _OR)
            return sign.join(within(arg, level - 1) for arg in args), level
        if op in ("forall", "exists") and term.bound[0].sort.is_scalar:
            variable, inside = term.bound[0], in_range(term, term.bound[0])
            if any(variable in limit.free for limit in args[1:]):
                raise Unsupported(f"the limits of `{term}` mention its own variable")
            guarded = implies(inside, args[0]) if op == "forall" else make("and", inside, args[0])
            inner, name = self._binding(variable)
            body = inner.text(args[0] if inside is TRUE else guarded)
            return f"{op} {name} : {coq_type(variable)}, {body}", _BINDER
        raise Unsupported(f"`{term}` is not a scalar formula")
