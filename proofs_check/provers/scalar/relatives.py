"""Function values that a goal does not mention but its proof compares with, and the equations that tie
them.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.operators import FUNCTIONS, INEQUALITIES
from proofs_check.operators.records import Tactic
from proofs_check.provers.scalar.families import COMPARED, WAVES, lemmas_of
from proofs_check.provers.scalar.laws import Law
from proofs_check.provers.scalar.problem import Problem
from proofs_check.provers.scalar.reading import linear_term, nodes, sides_of
from proofs_check.terms.build import ONE, PI, ZERO, E, div, gt, make, mul, number, power, sub
from proofs_check.terms.tree import Term

_KNOWN_POINTS = {name: ONE if FUNCTIONS[name].exact(0) is None else ZERO for name in COMPARED}
_MAX_VISITS = 80


class Relatives:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.sites = problem, problem.sites
        #: exp(log(u)), which is there only to be compared with other values of exp
        self.mirrors: set[Term] = set()
        self._visited: set[tuple[Term | None, int]] = set()

    def add(self, level: int) -> bool:
        """Brings in those of this level. True if that tells z3 something new."""
        problem, sites = self.problem, self.sites
        told = len(problem.standing)
        for op, point in _KNOWN_POINTS.items():
            if sites[op]:
                problem.admit(make(op, point))
        finders = {"pow": self._power, "factorial": self._factorial, "binomial": self._binomial}
        finders |= dict.fromkeys(WAVES, self._wave) | {"atan": self._atan}
        for site in [site for op in finders for site in sites[op]]:
            if self._is_new(site, level):
                others = [other for other in sites[site.op] if other is not site]
                for name, values in finders[site.op](site, others, level):
                    problem.tell(problem.instance(name, *values))
        if level >= 1 and self._is_new(None, -level):
            self._from_records()
        if level >= 1 and any(site.free for site in sites["exp"]):
            for site in sites["log"][:8]:
                if problem.show(gt(site.args[0], 0)) and not problem.field.knows(make("exp", site)):
                    self.mirrors.add(make("exp", site))
                    problem.admit(make("exp", site))
        if self._is_new(None, level):
            for term in self._for_logarithms(level):
                problem.admit(term)
        return any(problem.translation.text(fact) != "true" for fact in list(problem.standing)[told:])

    def _from_records(self) -> None:
        """One more generation: the values that these lemmas bring in wait for the next level."""
        for op in FUNCTIONS:
            names = lemmas_of(op, Tactic.RELATIVE)
            for site in [site for site in self.sites[op] if names and self._is_new(site, -1)]:
                for name in names:
                    self.problem.tell(self.problem.instance(name, *site.args))

    def _is_new(self, site: Term | None, level: int) -> bool:
        if (site, level) in self._visited or len(self._visited) > _MAX_VISITS:
            return False
        self._visited.add((site, level))
        return True

    def _for_logarithms(self, level: int) -> Iterator[Term]:
        """Where monotonicity or Jensen's tangent would be used: at the goal's sides, and at quotients."""
        show, goal, sites = self.problem.show, self.problem.sequent.goal, self.sites
        logs = [site.args[0] for site in sites["log"] if site.free and show(gt(site.args[0], 0))]
        sides = sides_of(goal) if goal.op in INEQUALITIES and logs else ()
        in_sides = any(part.op == "log" for side in sides for part in linear_form(side)[0])
        if level == 1 and in_sides and (sites["exp"] or len(sites["log"]) > 2):
            yield from (make("exp", side) for side in sides)
        if level == 2 and logs:
            if any(site.free for site in sites["exp"]):
                yield from (
                    make("exp", make("log", side)) for side in sides if side.free and show(gt(side, 0))
                )
            yield make("log", E)
            if len(logs) == 2:
                yield make("log", div(*logs))
        if level == 3 and len(logs) in (2, 3):
            yield from (make("log", mul(2, argument)) for argument in logs)

    def _factorial(self, site: Term, others: list[Term], level: int) -> Iterator[Law]:
        (n,) = site.args
        gaps = [rational_value(sub(n, other.args[0])) for other in others]
        for k in range(int(min((gap for gap in gaps if gap and 0 < gap <= 6), default=0))):
            yield "factorial_step", (sub(n, k),)
        if level == 1 and self.sites["exp"]:
            yield from [("exp_term", (other.args[0], n)) for other in self.sites["pow"] if other.args[1] is n]

    def _binomial(self, site: Term, others: list[Term], level: int) -> Iterator[Law]:
        n, k = site.args
        if rational_value(k) is not None:
            return
        shifts: set[object] = {
            tuple(map(rational_value, map(sub, site.args, other.args))) for other in others
        }
        if level == 0 and shifts & {(1, 0), (1, 1)}:
            yield "binomial_pascal", (k, n)
        if level == 0 and (0, 1) in shifts:
            yield "binomial_step", (k, n)
        if level == 1:
            if self.sites["pow"]:
                yield from (
                    ("binomial_falling", (k, n)),
                    ("binomial_term", (ONE, k, n)),
                    ("exp_term", (k, k)),
                )
            yield "binomial_factorials", (k, n)

    def _wave(self, site: Term, others: list[Term], level: int) -> Iterator[Law]:
        if level == 1:
            self.problem.admit(PI)
        if level > 0:
            return
        if PI in nodes(site, *others):
            yield from (("sin_right_angle", ()), ("cos_right_angle", ()))
        for part, coefficient in linear_form(site.args[0])[0].items():
            if part.op == "mul" and PI in part.args:
                turns = mul(coefficient, *(arg for arg in part.args if arg is not PI))
                if turns.is_integer:
                    yield from (("sin_half_turns", (turns,)), ("cos_half_turns", (turns,)))

    def _atan(self, site: Term, others: list[Term], level: int) -> Iterator[Law]:
        if level == 3 and len(others) < 5 and site.args[0] is not ZERO:
            for other in others[:3]:
                if other.args[0] is not ZERO and (other, level) not in self._visited:
                    yield "atan_sum", (*site.args, *other.args)

    def _power(self, site: Term, others: list[Term], level: int) -> Iterator[Law]:
        """The laws of powers, where they do not follow from those of exp."""
        problem, (base, exponent) = self.problem, site.args
        if not site.free or rational_value(exponent) is not None:
            return
        if level == 1:
            problem.admit(power(ONE, exponent))
        if level > 0 or (not problem.keeps_powers and problem.show(gt(base, 0))):
            return
        key = problem.field.of(base).key
        yield from _between_exponents(
            base, exponent, [o.args[1] for o in others if problem.field.of(o.args[0]).key == key]
        )
        whole, (parts, shift) = exponent.is_integer, linear_form(exponent)
        if whole and all(coefficient % 2 == 0 for coefficient in parts.values()):
            half = linear_term(({part: coefficient / 2 for part, coefficient in parts.items()}, Fraction(0)))
            if shift:
                yield "power_whole_sum", (base, number(shift), mul(2, half))
            else:
                yield "power_whole_multiple", (base, half, number(2))
        if whole and self.sites["Abs"] and base.op != "Abs":
            yield "power_magnitude", (base, exponent)
        if base.op in ("mul", "div", "neg") and base.free and base.args[0] is not ONE:
            first, *rest = (number(-1), *base.args) if base.op == "neg" else base.args
            second = div(1, *rest) if base.op == "div" else mul(*rest)
            yield "power_whole_of_product" if whole else "power_of_product", (first, second, exponent)


def _between_exponents(base: Term, exponent: Term, others: list[Term]) -> Iterator[Law]:
    for lower in others:
        whole, gap = exponent.is_integer and lower.is_integer, sub(exponent, lower)
        value = rational_value(gap)
        if (value or 0) > 0 or any(rational_value(sub(gap, third)) == 0 for third in others):
            step = gap if value is None else number(value)
            yield "power_whole_sum" if whole else "power_sum", (base, step, lower)
        for times in range(2, 7):
            if rational_value(sub(exponent, mul(times, lower))) == 0:
                yield "power_whole_multiple" if whole else "power_multiple", (base, lower, number(times))
