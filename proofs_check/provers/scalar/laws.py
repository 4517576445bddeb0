"""Which law, if any, expresses a function value by others, so that few independent atoms are left.

exp(x/2) and exp(3*x) become powers of one atom, log(a*b) the sum of log(a) and log(b) if those occur, and
so on.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import lcm

from flint import fmpz

from proofs_check.core.scalar.lemmas import schema
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.rational import Field, FlintPolynomial, Ratio
from proofs_check.operators.records import Tactic
from proofs_check.provers.scalar.families import WAVES, lemmas_of
from proofs_check.provers.scalar.lattice import Span, Vector
from proofs_check.provers.scalar.reading import (
    factors_of,
    fraction,
    polynomial_term,
    product_of,
    raised,
    scaled,
)
from proofs_check.terms.build import ONE, PI, add, div, lt, mul, neg, number, sub
from proofs_check.terms.tree import Term

#: The name of a lemma and the values of its variables.
Law = tuple[str, tuple[Term, ...]]

_MAX_MULTIPLE = {"exp": 36, "log": 1000, "angle": 8}
_MAX_ROOT = 12
_RIGHT_ANGLE = div(PI, 2)


class FinerUnit(Exception):
    """An argument is a fraction of an earlier one. `Laws.finer` has been updated: begin again."""


def _primes(value: Fraction) -> dict[int, int]:
    found: dict[int, int] = {}
    for whole, sign in ((abs(value.numerator), 1), (value.denominator, -1)):
        parts = fmpz(whole).factor() if whole < 10**15 else [(whole, 1)]
        found |= {int(prime): sign * int(power) for prime, power in parts}
    return found


def _additive(ratio: Ratio) -> dict[Hashable, Fraction]:
    """Coordinates in which sums of quotients add. The constant term has the key 1."""
    whole, rest = (ratio.top, None) if ratio.bottom.is_one() else divmod(ratio.top, ratio.bottom)
    vector: dict[Hashable, Fraction] = {
        powers if any(powers) else 1: fraction(coefficient) for powers, coefficient in whole.terms()
    }
    if rest:
        vector |= {(powers, str(ratio.bottom)): fraction(coefficient) for powers, coefficient in rest.terms()}
    return vector


class Laws:
    def __init__(
        self,
        field: Field,
        finer: dict[tuple[str, Term], int],
        prepare: Callable[[Term], None],
        shows: Callable[[Term], object],
        present: list[Term],
    ) -> None:
        self._factorials = [term.args[0] for term in present if term.op == "factorial"]
        self.field, self.finer, self.prepare, self.shows = field, finer, prepare, shows
        self._spans: dict[str, Span] = defaultdict(Span)
        self._largest: dict[tuple[str, Term], Fraction] = {}
        self._unit_for: dict[Term, Term] = {}
        self._radicands: dict[Term, frozenset[object]] = {}
        self._previous: dict[str, list[Term]] = defaultdict(list)

    def for_atom(self, atom: Term) -> Iterator[Law]:
        """Laws whose left side is this atom, the best first. Their guards may fail."""
        op, args = atom.op, atom.args
        for name in lemmas_of(op, Tactic.DEFINITION):
            own, _, equation = schema(name)
            values: dict[Term, Term] = {}
            if all(map(partial(self._matches, values), equation.args[0].args, args)):
                yield name, tuple(map(values.__getitem__, own))
        for name in lemmas_of(op, Tactic.REFLECTION):
            yield from self._reflected(name, *args)
        if op in WAVES:
            yield from self._wave(op, args[0])
        elif op in ("exp", "log", "sqrt", "pow", "binomial", "factorial"):
            yield from getattr(self, f"_{op}")(*args)

    def _matches(self, values: dict[Term, Term], pattern: Term, term: Term) -> bool:
        """The pattern is a variable, a constant, or a function of a pattern."""
        if pattern.op == "var":
            values[pattern] = term
            return term.is_integer or not pattern.is_integer
        if not pattern.free:
            return self._constant(term) == rational_value(pattern)
        vector = _additive(self.field.normal(term))
        alone = [atom for atom, times in self._lone_atoms(vector, pattern.op) if len(vector) == times == 1]
        inner = term if term.op == pattern.op else alone[0] if alone else None
        return inner is not None and self._matches(values, pattern.args[0], inner.args[0])

    def _constant(self, term: Term) -> Fraction | None:
        ratio = self.field.normal(term)
        if ratio.top.is_constant() and ratio.bottom.is_one():
            return fraction(ratio.top.leading_coefficient()) if ratio.top else Fraction(0)
        return None

    def _less(self, term: Term, part: Term) -> Term:
        rest = self.field.normal(sub(term, part))
        return polynomial_term(self.field, rest.top) if rest.bottom.is_one() else sub(term, part)

    def _lone_atoms(self, vector: Vector, op: str) -> Iterator[tuple[Term, Fraction]]:
        """The summands that are a multiple of one value of this function."""
        for key, multiple in vector.items():
            if isinstance(key, tuple) and not isinstance(key[0], tuple) and sum(key) == 1:
                atom = self.field.atoms[key.index(1)]
                if atom.op == op:
                    yield atom, multiple

    def _generator(self, polynomial: FlintPolynomial) -> Term | None:
        if len(polynomial) == 1 and polynomial.total_degree() == 1:
            return self.field.atoms[polynomial.degrees().index(1)]
        return None

    def _whole_combination(self, kind: str, name: str, term: Term, vector: Vector) -> dict[Term, int] | None:
        """`term` as a whole combination of units. It becomes a unit itself if it is independent of them."""
        span = self._spans[name]
        found = span.express(vector)
        if found is None:
            parts = self.finer.get((name, term), 1)
            unit = term if parts == 1 else div(term, parts)
            self._unit_for[unit] = term
            span.add(unit, {key: value / parts for key, value in vector.items()})
            found = {unit: Fraction(parts)}
        for unit, multiple in found.items():
            largest = max(self._largest.get((name, unit), Fraction(1)), abs(multiple))
            if largest * multiple.denominator > _MAX_MULTIPLE[kind]:
                return None
            self._largest[name, unit] = largest
        for unit, multiple in found.items():
            if multiple.denominator > 1:
                key = name, self._unit_for[unit]
                self.finer[key] = self.finer.get(key, 1) * multiple.denominator
        if any(multiple.denominator > 1 for multiple in found.values()):
            raise FinerUnit
        return {unit: int(multiple) for unit, multiple in found.items()}

    def _exp(self, argument: Term) -> Iterator[Law]:
        vector = _additive(self.field.normal(argument))
        if not vector:
            yield "exp_zero", ()
            return
        for atom, times in self._lone_atoms(vector, "log"):
            if times.denominator <= _MAX_ROOT and abs(times) <= 24:
                if len(vector) == 1:
                    yield "exp_log", (atom.args[0], number(times))
                else:
                    yield "exp_sum", (scaled(times, atom), self._less(argument, scaled(times, atom)))
                return
        varying = {key: value for key, value in vector.items() if key != 1}
        found = self._whole_combination("exp", "exp" if varying else "e", argument, varying or vector)
        if found:
            (unit, multiple), *_ = found.items()
            part = scaled(multiple, unit)
            self.prepare(part)
            if self._constant(sub(argument, part)) != 0:
                yield "exp_sum", (part, self._less(argument, part))
            elif multiple != 1:
                yield "exp_multiple", (unit, number(multiple))

    def _log(self, argument: Term) -> Iterator[Law]:
        if not self.field.normal(argument).top:
            return
        constant, factors = factors_of(self.field.normal(argument))
        if constant == 1 and not factors:
            yield "log_one", ()
            return
        for factor, n in factors:
            atom = self._generator(factor)
            if atom and atom.op in ("exp", "sqrt", "pow"):
                if constant != 1 or len(factors) > 1:
                    yield "log_product", (raised(atom, n), mul(argument, raised(atom, -n)))
                elif n != 1:
                    yield "log_power", (atom, number(n))
                else:
                    yield {"exp": "log_exp", "sqrt": "log_sqrt", "pow": "log_power"}[atom.op], atom.args
        vector: Vector = {str(factor): Fraction(n) for factor, n in factors} or {
            prime: Fraction(n) for prime, n in _primes(constant).items()
        }
        span = self._spans["log" if factors else "primes"]
        found = span.express(vector)
        if not found:
            span.add(argument, vector)
            return
        root = lcm(*(multiple.denominator for multiple in found.values()))
        if max(map(abs, found.values())) * root > (24 if factors else _MAX_MULTIPLE["log"]):
            return
        (unit, multiple), *_ = found.items()
        if root > 1:
            yield "log_of_root", (argument, number(root))
            return
        rest = mul(argument, raised(unit, -multiple))
        self.prepare(rest)
        if self._constant(rest) != 1:
            yield "log_product", (raised(unit, multiple), rest)
        elif multiple != 1:
            yield "log_power", (unit, number(multiple))

    def _sqrt(self, radicand: Term) -> Iterator[Law]:
        ratio = self.field.normal(radicand)
        if self._constant(radicand) == 1:
            yield "sqrt_one", ()
        if not ratio.top or len(ratio.top) > 60:
            return
        constant, factors = factors_of(ratio)
        odd = frozenset(
            (
                *(str(f) for f, n in factors if n % 2),
                *(p for p, n in _primes(constant).items() if n % 2),
                *[-1][: constant < 0],
            )
        )
        earlier = list(self._radicands.items())[:10]
        for chosen in (group for size in range(4) for group in combinations(earlier, size)):
            left = odd
            for _, theirs in chosen:
                left ^= theirs
            if left:
                continue
            product = mul(*(term for term, _ in chosen))
            constant, factors = factors_of(ratio * self.field.normal(product).inverse)
            if constant != 1 or factors:
                root = Fraction(*(int(fmpz(side).isqrt()) for side in constant.as_integer_ratio()))
                outside = product_of((polynomial_term(self.field, f), n // 2) for f, n in factors)
                yield "sqrt_of_square", (scaled(root, outside), product)
            elif len(chosen) > 1:
                yield "sqrt_product", (chosen[0][0], mul(*(term for term, _ in chosen[1:])))
            return
        self._radicands[radicand] = odd

    def _pow(self, base: Term, exponent: Term) -> Iterator[Law]:
        value = rational_value(exponent)
        if value is None or not 1 < value.denominator <= _MAX_ROOT or abs(value) > 24:
            yield "power_exp", (base, exponent)
        elif value.numerator != 1:
            yield "power_multiple", (base, number(Fraction(1, value.denominator)), number(value.numerator))
        elif value.denominator == 2:
            yield "power_half", (base,)

    def _factorial(self, n: Term) -> Iterator[Law]:
        if any(0 < (rational_value(sub(n, other)) or 0) <= 6 for other in self._factorials):
            yield "factorial_step", (n,)

    def _binomial(self, n: Term, k: Term) -> Iterator[Law]:
        value = rational_value(k)
        if value is not None and value <= 12:
            yield "binomial_step" if value > 0 else "binomial_outside" if value else "binomial_zero", (k, n)

    def _reflected(self, name: str, argument: Term) -> Iterator[Law]:
        if self.shows(lt(argument, 0)):
            yield name, (neg(argument),)
        for earlier in (ONE, *self._previous[name]):
            if self._constant(add(argument, earlier)) == 0:
                yield name, (earlier,)
        self._previous[name].append(argument)

    def _wave(self, op: str, angle: Term) -> Iterator[Law]:
        vector = _additive(self.field.normal(angle))
        if not vector:
            yield f"{op}_zero", ()
            return
        inverses = [schema(name)[2].args[0].args[0].op for name in lemmas_of(op, Tactic.DEFINITION)]
        for atom, times in (found for inverse in inverses for found in self._lone_atoms(vector, inverse)):
            if times.denominator == 1 and abs(times) <= _MAX_MULTIPLE["angle"]:
                self._whole_combination("angle", "angle", atom, _additive(self.field.normal(atom)))
        if PI in self.field.atoms.values():
            if self._constant(sub(angle, _RIGHT_ANGLE)) == 0 and ("angle", _RIGHT_ANGLE) not in self.finer:
                yield f"{op}_right_angle", ()
            self._whole_combination(
                "angle", "angle", _RIGHT_ANGLE, _additive(self.field.normal(_RIGHT_ANGLE))
            )
        found = self._whole_combination("angle", "angle", angle, vector)
        if found:
            (unit, multiple), *others = found.items()
            step = unit if multiple > 0 else neg(unit)
            if others or abs(multiple) > 1:
                yield (
                    f"{op}_sum",
                    (
                        step,
                        add(
                            scaled(multiple - multiple // abs(multiple), unit),
                            *(scaled(n, u) for u, n in others),
                        ),
                    ),
                )
            elif multiple < 0:
                yield "sin_odd" if op == "sin" else "cos_even", (unit,)
