"""The asymptotic expansion of a term. It is found only where every operation stays in its domain."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from math import factorial, floor, prod

from proofs_check.core.analysis.constants import rational
from proofs_check.core.analysis.germs import UNIT, Germ, GermAlgebra, Inconclusive, Monomial
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import Ranges, is_comparison, is_finite
from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.sequent import Rejected, require
from proofs_check.operators import FUNCTIONS, RELATIONS
from proofs_check.terms.build import PI, bind, make, mul, power
from proofs_check.terms.templates import X, template
from proofs_check.terms.tree import Term

#: Each has the domain of the function that it defines.
_DEFINED = {
    "tan": "sin(x)/cos(x)",
    "sinh": "(exp(x) - exp(-x))/2",
    "cosh": "(exp(x) + exp(-x))/2",
    "tanh": "1 - 2/(exp(2*x) + 1)",
    "asinh": "log(x + sqrt(x**2 + 1))",
    "atanh": "(log(1 + x) - log(1 - x))/2",
    "acos": "pi/2 - asin(x)",
    "erf": "1 - erfc(x)",
    "sqrt": "x**(1/2)",
    "ceiling": "-floor(-x)",
}
_ARITHMETIC = ("add", "mul", "neg", "div")


class Expansion:
    """`given` has the germ of `x`, and of terms that are otherwise unknown. With `counting`, t is whole."""

    def __init__(self, germs: GermAlgebra, x: Term, given: Mapping[Term, Germ], *, counting: bool) -> None:
        self.germs, self.constants, self.x, self.counting = germs, germs.constants, x, counting
        self.known = dict(given)

    def __call__(self, term: Term) -> Germ:
        if term not in self.known:
            try:
                self.known[term] = self._compute(term)
            except Inconclusive:
                low, high, _ = Ranges(()).of(term)
                if not (is_finite(low[0]) and is_finite(high[0])):
                    raise
                self.known[term] = Germ((), UNIT)
        return self.known[term]

    def holds(self, formula: Term) -> bool:
        """Its truth value, which is eventually constant."""
        op, args = formula.op, formula.args
        if op in ("and", "or"):
            return (all if op == "and" else any)(map(self.holds, args))
        if op in ("not", "implies"):
            return not self.holds(args[0]) or (op == "implies" and self.holds(args[1]))
        require(is_comparison(formula), f"`{formula}` is no comparison")
        return self.germs.sign(self.germs.subtract(*map(self, args))) in RELATIONS[op].holds_at

    def _formula(self, text: str, germ: Germ) -> Germ:
        return Expansion(self.germs, X, {X: germ}, counting=self.counting)(template(text))

    def _compute(self, term: Term) -> Germ:
        op, args, germs = term.op, term.args, self.germs
        require(term.sort.is_scalar, f"`{term}` is not a scalar")
        if self.x not in term.free and op not in _ARITHMETIC and not _is_whole_power(term):
            return germs.constant(self.constants(term))
        if op in ("add", "mul"):
            return (germs.add if op == "add" else germs.multiply)(*map(self, args))
        if op == "neg":
            return germs.scaled(self(args[0]), -1)
        if op == "div":
            return germs.multiply(self(args[0]), germs.power(self(args[1]), -1))
        if op == "if":
            return self(args[1 if self.holds(args[0]) else 2])
        if op in ("Min", "Max"):
            return reduce(lambda a, b: self._extreme(a, b, 1 if op == "Max" else -1), map(self, args))
        if op in ("pow", "Abs", "binomial", "sum", "series"):
            return getattr(self, f"_{op.lower()}")(term)  # type: ignore[no-any-return]
        require(op in FUNCTIONS, f"nothing is known of `{term}`")
        return self._function(op, self(args[0]))

    def _extreme(self, a: Germ, b: Germ, direction: int) -> Germ:
        gap = self.germs.subtract(a, b)
        if not gap.terms:
            return self.germs.add(a, gap)
        return a if self.germs.sign(gap) == direction else b

    def _abs(self, term: Term) -> Germ:
        inner = term.args[0]
        with suppress(Inconclusive):
            return self.germs.scaled(self(inner), self.germs.sign(self(inner)))
        # What oscillates in sign may still have a magnitude with an expansion.
        if inner.op in ("mul", "div", "neg"):
            parts = [make("Abs", arg) for arg in inner.args]
            return self(parts[0] if inner.op == "neg" else make(inner.op, *parts))
        if inner.op == "pow" and inner.args[1].is_integer:
            return self(power(make("Abs", inner.args[0]), inner.args[1]))
        return Germ((), self(inner).bound)

    def _pow(self, term: Term) -> Germ:
        germs, (base, exponent) = self.germs, map(self, term.args)
        if _is_whole_power(term):
            return germs.power(base, self.constants(term.args[1]))
        side = germs.sign(base)
        if not side:
            require(germs.sign(exponent) >= 0, "a negative power of 0")
            return Germ() if germs.sign(exponent) else germs.one
        base, turn = germs.scaled(base, side), germs.one
        if side < 0:
            require(term.args[1].is_integer, "a base is negative")
            rest = self._reduced(exponent, self.constants(2))
            is_fixed = rest.error is None and all(monomial == UNIT for monomial, _ in rest.terms)
            parity = germs.parts(rest)[1] if is_fixed else None
            turn = (
                germs.constant(self.constants.power(self.constants(-1), parity)) if parity else Germ((), UNIT)
            )
        if self.x not in term.args[1].free:
            return germs.multiply(turn, germs.power(base, germs.parts(exponent)[1]))
        return germs.multiply(turn, germs.exp(germs.multiply(exponent, germs.log(base))))

    def _reduced(self, germ: Germ, period: Ratio) -> Germ:
        """Less the terms that are whole multiples of the period."""

        def is_multiple(monomial: Monomial, c: Ratio) -> bool:
            times, degree = rational(c * period.inverse), _degree(monomial)
            return times is not None and degree is not None and degree > 0 and times % 1 == degree % 1 == 0

        kept = tuple(term for term in germ.terms if not (self.counting and is_multiple(*term)))
        return Germ(kept, germ.error)

    def _binomial(self, term: Term) -> Germ:
        germs, (n, k), count = self.germs, map(self, term.args), rational_value(term.args[1])
        if count is not None and 0 <= count <= 8:
            factors = (germs.add(n, germs.constant(-j)) for j in range(int(count)))
            return germs.scaled(germs.multiply(*factors), Fraction(1, factorial(int(count))))
        above, *below = (self._function("factorial", part) for part in (n, k, germs.subtract(n, k)))
        return germs.multiply(above, *(germs.power(part, -1) for part in below))

    def _function(self, name: str, germ: Germ) -> Germ:
        germs = self.germs
        if name in _DEFINED:
            return self._formula(_DEFINED[name], germ)
        if name in ("exp", "log"):
            return germs.exp(germ) if name == "exp" else germs.log(germ)
        if name == "factorial":
            require(germs.sign(germ) >= 0, "a factorial's argument is negative")
            return self._function("Gamma", germs.add(germ, germs.one))
        if name in ("sin", "cos"):
            germ = self._reduced(germ, self.constants(mul(2, PI)))
        if direction := germs.escape(germ):
            return self._at_infinity(name, germ, direction)
        _, c, small = germs.parts(germ)
        if name in ("sin", "cos"):
            sin, cos = (self.constants.value(wave, c) for wave in ("sin", "cos"))
            cycle = [sin, cos, -sin, -cos, sin][name == "cos" :]
            scales = (self.constants(Fraction(1, factorial(k))) for k in range(germs.length))
            return germs.series((cycle[k % 4] * scale for k, scale in enumerate(scales)), small)
        if name == "floor":
            value = rational(c)
            require(value is not None, "the floor of a constant is not known")
            assert value is not None
            return germs.constant(floor(value) - (value % 1 == 0 and germs.sign(small) < 0))
        if name == "Gamma":
            if self.constants.sign(c) > 0:
                return germs.series([self.constants.value(name, c)], small)
            require(not self.constants.sign(c), "Gamma is expanded from 0 on")
            return self._formula("Gamma(x + 1)/x", germ)
        if name == "asin" and not self.constants.sign(c * c - self.constants(1)):
            side = self.constants.sign(c)
            return germs.scaled(
                self._formula("pi/2 - 2*asin(sqrt((1 - x)/2))", germs.scaled(germ, side)), side
            )
        require(name in ("atan", "asin", "erfc"), f"`{name}` has no expansion")
        return germs.series(self._taylor(name, c), small)

    def _taylor(self, name: str, c: Ratio) -> list[Ratio]:
        """By integrating the expansion of its derivative at c + 1/t, where it is analytic."""
        germs = self.germs
        near = germs.add(germs.constant(c), germs.constant(1, germs.raised(germs.logarithm(0), -1)))
        slope = self._formula(FUNCTIONS[name].derivative, near)
        known = {_degree(monomial): coefficient for monomial, coefficient in slope.terms}
        order = -germs.length if slope.error is None else _degree(slope.error)
        require(
            order is not None and all(k is not None and k <= 0 and k % 1 == 0 for k in known), "no series"
        )
        powers = range(min(int(-(order or 0)), germs.length))
        rest = (
            known.get(Fraction(-k), self.constants(0)) * self.constants(Fraction(1, k + 1)) for k in powers
        )
        return [self.constants.value(name, c), *rest]

    def _at_infinity(self, name: str, germ: Germ, direction: int) -> Germ:
        germs = self.germs
        if name in ("sin", "cos", "floor"):
            return germs.add(germ if name == "floor" else Germ(), Germ((), UNIT))
        if name == "atan":
            return self._formula(f"{direction}*pi/2 - atan(1/x)", germ)
        if name == "erfc" and direction < 0:
            return self._formula("2 - erfc(-x)", germ)
        require(name in ("erfc", "Gamma") and direction > 0, f"`{name}` leaves its domain")
        if name == "erfc":
            odd_products = (prod(range(1, 2 * k, 2)) for k in range(germs.length))
            rest = germs.series(odd_products, self._formula("-1/(2*x**2)", germ))
            return germs.multiply(self._formula("exp(-x**2)/(sqrt(pi)*x)", germ), rest)
        stirling = germs.series([0, Fraction(1, 12), 0, Fraction(-1, 360), 0], germs.power(germ, -1))
        exponent = germs.add(self._formula("(x - 1/2)*log(x) - x", germ), stirling)
        return germs.multiply(self._formula("sqrt(2*pi)", germ), germs.exp(exponent))

    def _sum(self, term: Term) -> Germ:
        """Up to an end that grows. Each monomial is monotone, so its sum is near its integral."""
        germs, (k,), (body, low, high) = self.germs, term.bound, term.args
        require(germs.escape(self(high)) > 0, "a sum's last limit must grow")
        require(self.x not in low.free or germs.escape(self(low)) > 0, "a first limit that moves must grow")
        if k is not self.x and self.x in body.free:
            require(
                body.op in ("mul", "div") and any(k not in arg.free for arg in body.args), "it is no product"
            )
            outside, inside = (
                make(body.op, *(arg if (k in arg.free) == wanted else 1 for arg in body.args))
                for wanted in (False, True)
            )
            require(self.x not in inside.free, "the summand moves")
            return germs.multiply(self(outside), self(bind("sum", k, inside, low, high)))
        own = {k: germs.constant(1, germs.logarithm(0))}
        summand, end = Expansion(germs, k, own, counting=True)(body), self(high)
        if self._geometric(summand) > 0:
            return germs.add(Germ((), self._at(summand.terms[0][0], end).bound), Germ((), UNIT))
        if self.x in low.free:
            start = self(low)
            require(germs.sign(germs.subtract(end, start)) >= 0, "it is no tail")
            return germs.subtract(self._primitive(summand, end), self._primitive(summand, start))
        if summand.bound is None:
            return Germ((), UNIT)
        base, sign = germs.leading_base(germs.product(summand.bound, germs.logarithm(0)))
        if sign < 0 and germs.compare(base, 1) >= 0:
            # The tail falls as a power, and so faster than 1/log.
            whole = germs.constant(self.constants(bind("series", k, body, low)))
            return germs.add(whole, Germ((), self._formula("1/log(x)", end).bound))
        growing = tuple(it for it in summand.terms if not germs.is_summable(it[0]))
        error = None if germs.is_summable(summand.error) else summand.error
        return germs.add(self._primitive(Germ(growing, error), end), Germ((), UNIT))

    def _series(self, term: Term) -> Germ:
        """A tail, from an index that grows."""
        germs, (k,), (body, low) = self.germs, term.bound, term.args
        require((k is self.x or self.x not in body.free) and germs.escape(self(low)) > 0, "it is no tail")
        summand = Expansion(germs, k, {k: germs.constant(1, germs.logarithm(0))}, counting=True)(body)
        require(germs.is_summable(summand.bound), "the series may diverge")
        if self._geometric(summand) < 0:
            return Germ((), self._at(summand.terms[0][0], self(low)).bound)
        return germs.scaled(self._primitive(summand, self(low)), -1)

    def _geometric(self, summand: Germ) -> int:
        """1 or -1 if it is of the order of a monomial that grows or falls at least geometrically."""
        germs = self.germs
        if not summand.terms:
            return 0
        monomial, c = summand.terms[0]
        base, sign = germs.leading_base(monomial)
        return sign if sign and germs.compare(base, 0) >= 0 and self.constants.sign(c) else 0

    def _at(self, base: Monomial | int, large: Germ) -> Germ:
        """With `large` for t."""
        germs = self.germs
        if isinstance(base, int):
            return germs.log(self._at(base - 1, large)) if base else large
        return germs.exp(germs.add(*(germs.scaled(self._at(inner, large), c) for inner, c in base)))

    def _primitive(self, summand: Germ, end: Germ) -> Germ:
        parts = [self.germs.scaled(self._summed(monomial, end), c) for monomial, c in summand.terms]
        rest = Germ() if summand.error is None else Germ((), self._summed(summand.error, end).bound)
        return self.germs.add(*parts, rest)

    def _summed(self, monomial: Monomial, end: Germ) -> Germ:
        """The sum of t**a * log(t)**b up to `end`, less a constant, which is its limit if it has one."""
        germs, one = self.germs, self.constants(1)
        exponents = [self.constants(0)] * 2
        for base, c in monomial:
            depth = next((depth for depth in (1, 2) if not germs.compare(base, depth)), None)
            if depth is None:
                raise Rejected("only powers and logarithms are summed")
            exponents[depth - 1] = c
        (a, b), log = exponents, germs.log(end)
        if self.constants.sign(a + one):
            main = germs.multiply(germs.power(end, a + one), germs.power(log, b))
            error = germs.power(log if b.top else end, -1).bound
            return germs.scaled(germs.multiply(main, Germ(germs.one.terms, error)), (a + one).inverse)
        if self.constants.sign(b + one):
            main = germs.multiply(
                germs.power(log, b + one), Germ(germs.one.terms, germs.power(end, -1).bound)
            )
            return germs.scaled(main, (b + one).inverse)
        return germs.add(germs.log(log), Germ((), germs.power(end, -1).bound))


def _is_whole_power(term: Term) -> bool:
    value = rational_value(term.args[1]) if term.op == "pow" else None
    return value is not None and value.denominator == 1


def _degree(monomial: Monomial) -> Fraction | None:
    """n, if it is plainly t**n."""
    if not monomial:
        return Fraction(0)
    return rational(monomial[0][1]) if len(monomial) == 1 and monomial[0][0] == 1 else None
