"""Scripts for the core's leaves, `arithmetic` and `bounds`: what they know of atoms is stated, then used."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from importlib.resources import files
from math import ceil, floor

from proofs_check.core.scalar.arithmetic import Translation, atom_count, definition, nonzero_term
from proofs_check.core.scalar.lemmas import lemma_at, schema
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import Ranges, is_finite
from proofs_check.core.scalar.rational import operands
from proofs_check.crosscheck.coq.polynomials import arithmetic_parts, divisors, is_arithmetic
from proofs_check.crosscheck.coq.script import Labels, Stuck, after, as_given, block, linearly, lines
from proofs_check.crosscheck.coq.tableau import Tableau, comparisons, without_negations
from proofs_check.crosscheck.coq.translation import FUNCTIONS, CoqNames, Unsupported, binary, literal_exponent
from proofs_check.crosscheck.coq.witnesses import exhibiting
from proofs_check.terms import build
from proofs_check.terms.build import add, eq, le, number
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term, subterms

#: The label of each hypothesis that the script can use.
Known = Mapping[Term, str]
#: A formula and a tactic that proves it.
CoqLaw = tuple[Term, str]

_DEFINING = {
    "Abs": "abs",
    "Max": "max",
    "Min": "min",
    "if": "piecewise",
    "floor": "floor",
    "ceiling": "ceiling",
}
# The schemas that say what `bounds` knows of a function, at the function's own arguments.
_RANGE_LAWS = {
    "exp": ("exp_positive",),
    "sqrt": ("sqrt_nonnegative", "sqrt_squared"),
    "pow": ("power_sign", "power_exp"),
    "sin": ("pythagoras",),
    "cos": ("pythagoras",),
    "sinh": ("sinh_exp",),
    "cosh": ("cosh_exp",),
    "tanh": ("tanh_exp",),
    "atan": ("atan_range",),
    "factorial": ("factorial_large",),
}
_INCREASING = {"exp": "exp_increasing", "log": "log_increasing", "atan": "atan_increasing"}
_DIGITS = 14


@cache
def _laws_text() -> str:
    return (files("proofs_check.crosscheck.coq") / "library" / "Laws.v").read_text(encoding="utf-8")


def law(names: CoqNames, name: str, *values: Term) -> CoqLaw:
    """An instance of one of the core's lemma schemas."""
    if f"Lemma law_{name} " not in _laws_text():
        raise Stuck(f"the Coq library has no proof of the schema `{name}`")
    wholes = ["ltac:(whole)" for variable in schema(name)[0] if variable.is_integer]
    proof = " ".join([f"law_{name}", *map(names.argument, values), *wholes])
    return build.implies(*lemma_at(name, *values)), as_given(proof)


class Leaf:
    def __init__(self, names: CoqNames, labels: Labels, known: Known) -> None:
        self.names, self.labels, self.known = names, labels, dict(known)
        self._derivations: list[tuple[str, str]] = []

    def by_arithmetic(self, goal: Term, equations: Sequence[Term] = ()) -> str:
        self._identify(goal, [equation for equation in equations if equation in self.known])
        return after(self._derivations, self._script(goal))

    def by_bounds(self, goal: Term) -> str:
        if not goal.free:
            return exhibiting([], goal, Point({}))
        ranges = Ranges(self.known)
        pending, seen = self._atoms(goal, *self.known), set[Term]()
        while pending:
            if (atom := pending.pop()) not in seen:
                seen.add(atom)
                for formula, tactic in self._range_laws(atom, ranges):
                    self._learn(formula, f"{tactic.removesuffix('.')}.")
                    pending += self._atoms(formula)
        return self.by_arithmetic(goal)

    def _learn(self, formula: Term, script: str) -> None:
        if formula not in self.known:
            label = self.known[formula] = self.labels.new()
            self._derivations.append(
                (label, lines(f"assert ({label} : {self.names.text(formula)}).", block(script)))
            )

    def _atoms(self, *formulas: Term) -> list[Term]:
        sides = (side for formula in formulas for found in comparisons(formula) for side in found.args)
        return [part for part in dict.fromkeys(arithmetic_parts(*sides)) if not is_arithmetic(part)]

    def _script(self, goal: Term) -> str:
        if goal in self.known:
            return f"exact {self.known[goal]}."
        denial = self.labels.new()
        facts = [(without_negations(goal, False), denial)]
        facts += [(without_negations(formula), label) for formula, label in self.known.items()]
        seen: set[Term] = set()
        for formula, _ in facts:
            for part in (*self._atoms(formula), *comparisons(formula)):
                if part not in seen and part not in self.names.texts:
                    seen.add(part)
                    facts += [(without_negations(meaning), proof) for meaning, proof in self._meaning(part)]
        try:
            refutation = Tableau(self.names, self.labels, facts, clearing=True).script()
        except Stuck:
            # The step may hold whether or not a divisor is zero.
            if not any(divisors(*found.args) for formula, _ in facts for found in comparisons(formula)):
                raise
            refutation = Tableau(self.names, self.labels, facts, clearing=False).script()
        return lines(f"apply NNPP; intro {denial}.", refutation)

    def _meaning(self, part: Term) -> Iterator[tuple[Term, str]]:
        """What defines an atom, or what more a comparison says because it is of integers; and a proof."""
        arguments = " ".join(map(self.names.argument, binary(part).args)) if part.op != "derivative" else ""
        if part.op in _DEFINING and (meaning := definition(binary(part))):
            yield meaning, f"({_DEFINING[part.op]}_law {arguments})"
        if part.op in ("lt", "gt", "ne") and all(side.is_integer for side in part.args):
            left, right = part.args
            gap = build.disjunction(le(add(left, 1), right), eq(left, right), le(add(right, 1), left))
            yield gap, f"(whole_gap {arguments} ltac:(whole) ltac:(whole))"

    def _identify(self, goal: Term, equations: Sequence[Term]) -> None:
        """Proves equal the atoms that the core takes to be one, such as exp(2*x) and exp(x + x)."""
        formulas = (*self.known, goal)
        normal = Translation(atom_count(*formulas) + 1)
        normal.field.nonzero.update(filter(None, map(nonzero_term, self.known)))
        for equation in equations:
            normal.use(equation)
        atoms = [t for t in subterms(*formulas) if operands(t) and t.sort.is_scalar and not is_arithmetic(t)]
        first: dict[object, Term] = {}
        for atom in sorted(filter(self.names.can_state, atoms), key=lambda atom: atom.depth):
            exponent = rational_value(atom.args[1]) if atom.op == "pow" else None
            plain = atom if exponent is None else build.power(atom.args[0], exponent)
            if plain is not atom and literal_exponent(plain) is not None:
                rewriting = f"replace {self.names.argument(atom.args[1])} with ({exponent}) at 1 by linear"
                self._learn(eq(atom, plain), f"{rewriting}; literal_powers; reflexivity.")
            elif (other := first.setdefault(normal.field.key(atom), atom)) is not atom:
                with suppress(Unsupported):
                    self._learn(eq(atom, other), self.congruence(atom, other))

    def congruence(self, one: Term, other: Term) -> str:
        """A script for f(s) = f(t)."""
        pairs = list(zip(operands(binary(one)), operands(binary(other)), strict=True))
        if one.op == "if" or len(pairs) > 2:
            raise Stuck(f"`{one}` has too many arguments")
        head = FUNCTIONS.get(one.op) or self.names.text(one.args[0])
        scripts = [
            "reflexivity." if self.names.text(s) == self.names.text(t) else self._script(eq(s, t))
            for s, t in pairs
        ]
        return lines(f"apply (f_equal{'2' * (len(pairs) - 1)} {head}).", *map(block, scripts))

    def _range_laws(self, atom: Term, ranges: Ranges) -> Iterator[CoqLaw]:
        if atom in self.names.texts:
            return
        if not atom.free:
            yield from self._enclosure(atom, ranges)
        for name in _RANGE_LAWS.get(atom.op, ()):
            yield law(self.names, name, *atom.args)
        if atom.op == "pow" and atom.args[1].is_integer:
            yield law(self.names, "power_nonzero", *atom.args)
        if atom.op in _INCREASING and atom.free:
            (argument,) = atom.args
            (low, _), (high, _), _ = ranges.of(argument)
            least = 0 if atom.op == "log" else None
            for end, rounding in ((low, floor), (high, ceil)):
                if is_finite(end) and (least is None or end > least):
                    near = number(
                        end if end.denominator < 10**_DIGITS else rounding(end / _unit(end)) * _unit(end)
                    )
                    pair = (near, argument) if rounding is floor else (argument, near)
                    with suppress(Stuck):
                        yield law(self.names, _INCREASING[atom.op], *pair)

    def _enclosure(self, closed: Term, ranges: Ranges) -> Iterator[CoqLaw]:
        (low, _), (high, _), _ = ranges.of(closed)
        if not (is_finite(low) and is_finite(high)):
            return
        unit = _unit(max(-low, high))
        wider = build.between((floor(low / unit) - 1) * unit, closed, (ceil(high / unit) + 1) * unit)
        formula = eq(closed, low) if low == high else wider
        yield formula, exhibiting([], formula, Point({}))


def _unit(value: Fraction) -> Fraction:
    """A power of two in the last digit that is kept of the value."""
    return Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - _DIGITS * 10 // 3)


def from_parts(formula: Term, known: Known) -> str:
    """A script for a formula all of whose conjuncts are hypotheses."""
    parts = build.conjuncts(formula)
    if not all(part in known for part in parts):
        raise Stuck("it uses a hypothesis that is not scalar")
    return f"exact {_assembled(formula, known)}." if parts else f"{linearly([])}."


def _assembled(formula: Term, known: Known) -> str:
    if formula.op != "and":
        return known[formula]
    *firsts, proof = [_assembled(arg, known) for arg in formula.args] or ["I"]
    for first in reversed(firsts):
        proof = f"(conj {first} {proof})"
    return proof
