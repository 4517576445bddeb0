"""The rule that hands polynomial arithmetic to z3, which knows nothing of any atom but its definition."""

from __future__ import annotations

import re
from collections.abc import Iterable

from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.scalar.rational import Field, FlintPolynomial, operands, whole_exponent
from proofs_check.core.scalar.solver import is_unsatisfiable
from proofs_check.core.sequent import Sequent, require
from proofs_check.operators import MIRRORED, OPPOSITE
from proofs_check.terms import build
from proofs_check.terms.build import ZERO, conjunction, disjunction, eq, ge, le, lt, make, negation
from proofs_check.terms.tree import CONNECTIVES, Term, subterms

_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=", "ne": "distinct"}
_NAME = re.compile(r"\b[vp]\d+")


def definition(atom: Term) -> Term | None:
    """What defines Abs, Min, Max, floor, ceiling, a case distinction or a reciprocal."""
    op, args = atom.op, atom.args

    def by_cases(condition: Term, then: Term, otherwise: Term) -> Term:
        return disjunction(conjunction(condition, then), conjunction(negation(condition), otherwise))

    if op == "if":
        return by_cases(args[0], eq(atom, args[1]), eq(atom, args[2]))
    if op == "Abs":
        return by_cases(ge(args[0], 0), eq(atom, args[0]), eq(atom, build.neg(args[0])))
    if op == "div":
        return by_cases(eq(args[1], 0), eq(atom, 0), eq(build.mul(atom, args[1]), 1))
    if op in ("Min", "Max"):
        beyond = [make("le" if op == "Min" else "ge", atom, arg) for arg in args]
        return conjunction(*beyond, disjunction(*(eq(atom, arg) for arg in args)))
    if op == "floor":
        return conjunction(le(atom, args[0]), lt(args[0], build.add(atom, 1)))
    if op == "ceiling":
        return conjunction(le(args[0], atom), lt(atom, build.add(args[0], 1)))
    return None


def nonzero_term(hypothesis: Term) -> Term | None:
    """t, if the hypothesis is t != 0, t > 0 or t < 0."""
    stated = is_comparison(hypothesis) and hypothesis.op in ("ne", "gt", "lt") and hypothesis.args[1] is ZERO
    return hypothesis.args[0] if stated else None


def _polynomial_text(polynomial: FlintPolynomial) -> str:
    # FLINT prints "-3/2*v0^2*v1 + v2 - 1", far faster than its terms can be listed.
    monomials = []
    for monomial in str(polynomial).replace(" - ", " + -").split(" + "):
        factors = ["(- 1.0)"] if monomial[0] == "-" else []
        for factor in monomial.lstrip("-").split("*"):
            if factor[0] == "v":
                name, _, power = factor.partition("^")
                factors += [name] * int(power or 1)
            else:
                top, _, bottom = factor.partition("/")
                factors.append(f"(/ {top}.0 {bottom}.0)" if bottom else f"{top}.0")
        monomials.append(_joined("*", factors))
    return _joined("+", monomials)


def _joined(operator: str, parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"


def _connected(operator: str, parts: Iterable[str]) -> str:
    neutral, decisive = ("true", "false") if operator == "and" else ("false", "true")
    kept = [part for part in parts if part != neutral]
    return decisive if decisive in kept else _joined(operator, kept) if kept else neutral


class Translation:
    """Formulas as SMT-LIB text that is true wherever they and the hypotheses given to `use` are."""

    def __init__(self, capacity: int) -> None:
        self.field = Field(capacity)
        self.propositions: dict[Term, str] = {}
        self._texts: dict[tuple[Term, bool], str] = {}

    def use(self, equation: Term) -> None:
        """From now on, put the right side for the left, which is an atom or a power of one."""
        left, right = equation.args
        n = whole_exponent(left)
        if n is None:
            self.field.unfold(left, right)
        elif n > 1:
            self.field.unfold_power(left.args[0], n, right)
            # The equation itself must not be reduced to 0 = 0.
            difference = self.field.of(left) - self.field.of(right)
            self._texts[equation, True] = self._sign("eq", difference.top)

    def text(self, formula: Term, truth: bool = True) -> str:
        """That the formula has this truth value."""
        if (formula, truth) not in self._texts:
            self._texts[formula, truth] = self._translate(formula, truth)
        return self._texts[formula, truth]

    def _translate(self, formula: Term, truth: bool) -> str:
        op, args = formula.op, formula.args
        if is_comparison(formula):
            return self._comparison(op if truth else OPPOSITE[op], *args)
        if op == "not":
            return self.text(args[0], not truth)
        if op in CONNECTIVES:
            parts = [self.text(arg, truth != (op == "implies" and k == 0)) for k, arg in enumerate(args)]
            return _connected("and" if (op == "and") == truth else "or", parts)
        name = self.propositions.setdefault(formula, f"p{len(self.propositions)}")
        return name if truth else f"(not {name})"

    def _comparison(self, op: str, left: Term, right: Term) -> str:
        if left.is_integer and right.is_integer and op in ("lt", "gt", "ne"):
            gaps = {"lt": [(right, left)], "gt": [(left, right)], "ne": [(right, left), (left, right)]}[op]
            return _connected(
                "or", [self._comparison("ge", above, build.add(below, 1)) for above, below in gaps]
            )
        if op in ("lt", "le"):
            return self._comparison(MIRRORED[op], right, left)
        difference = self.field.of(left) - self.field.of(right)
        simpler = self.field.simplified(difference)
        difference = simpler if len(simpler.top) <= len(difference.top) else difference
        top = difference.top
        # top/bottom has the sign of top, turned over once for each negative factor of bottom.
        scale, factors = difference.bottom.factor() if op not in ("eq", "ne") and top else (1, [])
        top = top if scale > 0 else -top
        negative = [f"(< {_polynomial_text(factor)} 0.0)" for factor, power in factors if power % 2]
        if not negative:
            return self._sign(op, top)
        flipped = negative[0]
        for other in negative[1:]:
            flipped = f"(xor {flipped} {other})"
        return f"(ite {flipped} {self._sign(op, -top)} {self._sign(op, top)})"

    @staticmethod
    def _sign(op: str, polynomial: FlintPolynomial) -> str:
        if not polynomial.is_constant():
            return f"({_SIGNS[op]} {_polynomial_text(polynomial)} 0.0)"
        value = polynomial.leading_coefficient() if polynomial else 0
        return "true" if getattr(value, f"__{op}__")(0) else "false"

    def problem(self, assertions: list[str], *, integers: bool) -> tuple[str, list[str]]:
        """Declarations, assertions and the definitions of their atoms; and the names declared."""
        texts = list(assertions)
        declared: dict[str, str] = {}
        for text in texts:
            for name in _NAME.findall(text):
                if name in declared:
                    continue
                atom = self.field.atoms[int(name[1:])] if name[0] == "v" else None
                declared[name] = f"(declare-const {name} {'Real' if atom else 'Bool'})"
                if atom and integers and atom.is_integer:
                    declared[name] = (
                        f"(declare-const n{name} Int)(define-const {name} Real (to_real n{name}))"
                    )
                meaning = atom and definition(atom)
                texts += [self.text(meaning)] if meaning else []
        return "".join((*declared.values(), *(f"(assert {text})" for text in texts))), list(declared)


def atom_count(*formulas: Term) -> int:
    """At least the number of atoms in the formulas and in their definitions."""
    return sum(
        term.op not in ("add", "mul", "neg", "number") and term.sort.is_scalar for term in subterms(*formulas)
    )


def reads_integers(strategy: str) -> bool:
    """Cylindrical decomposition takes them for reals."""
    return not strategy.startswith("cylindrical")


def denial(sequent: Sequent, strategy: str, equations: Iterable[Term]) -> str | None:
    """The problem of meeting the hypotheses and not the goal, or None if normal forms show that it has no
    solution.
    """
    translation = Translation(atom_count(*sequent.formulas) + 1)
    translation.field.nonzero.update(filter(None, map(nonzero_term, sequent.hypotheses)))
    for equation in equations:
        require(
            equation in sequent.hypotheses and equation.op == "eq" and is_comparison(equation),
            "no such equation",
        )
        translation.use(equation)
    assertions = [translation.text(sequent.goal, False)]
    if assertions != ["false"]:
        assertions += map(translation.text, sequent.hypotheses)
        if translation.text(sequent.goal) in assertions[1:]:
            return None
    return (
        None
        if "false" in assertions
        else translation.problem(assertions, integers=reads_integers(strategy))[0]
    )


def arithmetic(sequent: Sequent, strategy: str, *equations: Term) -> list[Sequent]:
    """H |- G, where that holds for all values of the atoms. `equations`, from H, are applied first, in order.

    The strategy "field" needs normal forms alone; any other only tells z3 what to try first.
    """
    problem = denial(sequent, strategy, equations)
    require(
        problem is None or (strategy != "field" and is_unsatisfiable(problem, strategy)), "it does not follow"
    )
    return []


def congruence(sequent: Sequent, *pair: Term) -> list[Sequent]:
    """H |- s = t -> f(s) = f(t), for any function or sequence f."""
    require(len(pair) == 2 and sequent.goal is congruent(*pair), "the goal is no congruence")
    return []


def congruent(one: Term, other: Term) -> Term:
    head = one.args[: len(one.args) - len(operands(one))]
    same = one.op == other.op and len(one.args) == len(other.args) and other.args[: len(head)] == head
    require(same and operands(one) and one.op != "if", "these do not apply one function")
    return build.implies(conjunction(*map(eq, operands(one), other.args[len(head) :])), eq(one, other))
