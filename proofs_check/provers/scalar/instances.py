"""Lemma instances that a model of the atoms breaks, the simplest kinds first."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import permutations
from math import ceil, floor

from proofs_check.core.scalar.arithmetic import congruent
from proofs_check.core.scalar.lemmas import schema
from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.scalar.ranges import is_finite
from proofs_check.core.scalar.rational import operands
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.provers.scalar.model import Model, NoValue
from proofs_check.provers.scalar.problem import Problem
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.scalar.reading import fraction, is_unknown, linear_term, nodes, sides_of
from proofs_check.terms.build import ONE, PI, ZERO, E, div, gt, make, mul, number, power, sub
from proofs_check.terms.tree import FUNCTIONS, Term

#: Lemmas that are tried at every choice of function values, level by level.
LEVELS = (
    (
        *("exp_increasing", "log_increasing", "erfc_decreasing", "atan_increasing", "atan_range"),
        *("power_sign", "power_special", "power_nonzero", "power_base_increasing", "power_exponent_monotone"),
        *("factorial_zero", "factorial_large", "binomial_zero", "binomial_outside", "binomial_inside"),
    ),
    (
        *("exp_tangent", "log_tangent", "sin_sign", "cos_sign", "sin_taylor_1", "cos_taylor_2"),
        *("sin_lipschitz", "cos_lipschitz", "sin_increasing", "cos_decreasing", "factorial_increasing"),
    ),
    (
        *("exp_taylor_2", "exp_pade_1", "log_pade_1", "log_trapezoid", "power_convex", "power_concave"),
        *("sin_taylor_3", "cos_taylor_4", "sin_concave", "cos_concave", "atan_tail", "atan_reciprocal"),
    ),
    ("exp_taylor_3", "exp_pade_2", "log_pade_2", "sin_taylor_5"),
    ("exp_taylor_5",),
)
_ANCHORS = {"exp": ZERO, "log": ONE, "atan": ZERO, "erfc": ZERO}
_DIGITS = (4, 4, 12, 12, 45)


@cache
def _patterns(name: str) -> tuple[Term, ...]:
    """The function values in a lemma."""
    return tuple(
        node
        for node in nodes(*schema(name)[1:])
        if node.op in FUNCTIONS or (node.op == "pow" and node.args[1].op == "var")
    )


def _simple(value: Fraction, digits: int, *, up: bool) -> Fraction | None:
    """A short number on that side of the value, if there is one. Long ones can stall z3 beyond any time limit."""
    if max(abs(value.numerator), value.denominator) < 10**digits:
        return Fraction(value)
    size = (abs(value.numerator).bit_length() - value.denominator.bit_length()) * 3 // 10
    if size > 10 * digits:
        return None if (value > 0) == up else Fraction(10 ** (10 * digits - 2) * (1 if value > 0 else -1))
    step = Fraction(10) ** (max(size, -3 * digits) - digits)
    return (ceil if up else floor)(value / step) * step


class Instances:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._related: set[object] = set()
        self._offered: set[object] = set()
        self._anchors: set[Term] = set()
        #: exp(log(u)), which is there only to be compared with other values of exp
        self._mirrors: set[Term] = set()

    def prepare(self, level: int) -> bool:
        """Adds the function values that this level compares, and equations between them. True if it tells z3 more."""
        problem, sites = self.problem, self.problem.sites
        told = len(problem.standing)
        for op, point in _ANCHORS.items():
            if sites[op]:
                problem.admit(make(op, point))
        for site in [
            site
            for op in ("pow", "factorial", "binomial", "sin", "cos", "erfc", "atan")
            for site in sites[op]
        ]:
            if (site, level) not in self._related and len(self._related) < 60:
                self._related.add((site, level))
                for name, *values in self._relatives(site, level):
                    problem.tell(problem.instance(name, *values))
        if level >= 1 and any(site.free for site in sites["exp"]):
            for site in sites["log"][:8]:
                if problem.show(gt(site.args[0], 0)) and not problem.field.knows(make("exp", site)):
                    self._mirrors.add(make("exp", site))
                    problem.admit(make("exp", site))
        if ("logs", level) not in self._related:
            self._related.add(("logs", level))
            self._compare_logarithms(level)
        return any(problem.translation.text(fact) != "true" for fact in list(problem.standing)[told:])

    def _compare_logarithms(self, level: int) -> None:
        """Where a monotonicity or Jensen's tangent would be used: at the goal's sides, and at quotients."""
        problem, goal = self.problem, self.problem.sequent.goal
        logs = [
            site.args[0] for site in problem.sites["log"] if site.free and problem.show(gt(site.args[0], 0))
        ]
        sides = sides_of(goal) if goal.op in ("le", "lt", "ge", "gt") and logs else ()
        if level == 1 and any(part.op == "log" for side in sides for part in linear_form(side)[0]):
            for side in sides if problem.sites["exp"] or len(problem.sites["log"]) > 2 else ():
                problem.admit(make("exp", side))
        if level == 2 and logs:
            problem.admit(make("log", E))
            for side in sides if any(site.free for site in problem.sites["exp"]) else ():
                if side.free and problem.show(gt(side, 0)):
                    problem.admit(make("exp", make("log", side)))
            if len(logs) == 2:
                problem.admit(make("log", div(*logs)))
        if level == 3 and len(logs) in (2, 3):
            for argument in logs:
                problem.admit(make("log", mul(2, argument)))

    def _relatives(self, site: Term, level: int) -> Iterator[tuple]:  # type: ignore[type-arg]
        problem, op, first = self.problem, site.op, site.args[0]
        others = [other for other in problem.sites[op] if other is not site]
        if op == "pow" and site.free and rational_value(site.args[1]) is None:
            if level == 1:
                problem.admit(power(ONE, site.args[1]))
            if level == 0 and (problem.keeps_powers or not problem.show(gt(first, 0))):
                yield from self._power_relatives(site, others)
        if op == "factorial" and level == 1 and problem.sites["exp"]:
            yield from (
                ("exp_term", other.args[0], first) for other in problem.sites["pow"] if other.args[1] is first
            )
        if op == "factorial" and level == 0:
            gaps = [rational_value(sub(first, other.args[0])) for other in others]
            for k in range(int(min((gap for gap in gaps if gap and 0 < gap <= 6), default=0))):
                yield "factorial_step", sub(first, k)
        if op == "binomial" and rational_value(site.args[1]) is None:
            k = site.args[1]
            shifts = {
                (rational_value(sub(first, o.args[0])), rational_value(sub(k, o.args[1]))) for o in others
            }
            if level == 0 and shifts & {(1, 0), (1, 1)}:
                yield "binomial_pascal", k, first
            if level == 0 and (0, 1) in shifts:
                yield "binomial_step", k, first
            if level == 1 and problem.sites["pow"]:
                yield from (
                    ("binomial_falling", k, first),
                    ("binomial_term", ONE, k, first),
                    ("exp_term", k, k),
                )
            if level == 1:
                yield "binomial_factorials", k, first
                for argument in (first, k, sub(first, k)):
                    self._related.discard((make("factorial", argument), 0))
        if op == "factorial" and level == 1 and (site, 0) not in self._related:
            yield from self._relatives(site, 0)
        if op in ("sin", "cos") and level == 0:
            if any(PI in nodes(term) for term in (first, *(other.args[0] for other in others))):
                yield from (("sin_right_angle",), ("cos_right_angle",))
            for part, coefficient in linear_form(first)[0].items():
                turns = [arg for arg in part.args if arg is not PI]
                if part.op == "mul" and PI in part.args and mul(coefficient, *turns).is_integer:
                    yield from ((f"{name}_half_turns", mul(coefficient, *turns)) for name in ("sin", "cos"))
        if op in ("sin", "cos") and level == 1:
            problem.admit(PI)
        if op == "erfc" and level == 1:
            yield "erfc_tail", first
        if op == "atan" and level == 3 and first is not ZERO:
            for other in others[:3]:
                if other.args[0] is not ZERO and (other, site) not in self._related and len(others) < 5:
                    self._related.add((site, other))
                    yield "atan_sum", first, other.args[0]

    def _power_relatives(self, site: Term, others: list[Term]) -> Iterator[tuple]:  # type: ignore[type-arg]
        base, exponent = site.args
        field, whole = self.problem.field, exponent.is_integer
        same_base = [other.args[1] for other in others if field.of(other.args[0]).key == field.of(base).key]
        for lower in same_base:
            gap = sub(exponent, lower)
            value = rational_value(gap)
            if (value or 0) > 0 or any(rational_value(sub(gap, third)) == 0 for third in same_base):
                gap = gap if value is None else number(value)
                yield (
                    ("power_whole_sum", base, gap, lower)
                    if whole and lower.is_integer
                    else ("power_sum", base, gap, lower)
                )
            times = field.of(exponent).top.leading_coefficient() / (
                field.of(lower).top.leading_coefficient() or 1
            )
            if times > 1 and times.q == 1 and rational_value(sub(exponent, mul(int(times), lower))) == 0:
                yield (
                    ("power_whole_multiple", base, lower, number(int(times)))
                    if lower.is_integer
                    else ("power_multiple", base, lower, number(int(times)))
                )
        parts, shift = linear_form(exponent)
        if whole and all(coefficient % 2 == 0 for coefficient in parts.values()):
            half = linear_term(({part: coefficient / 2 for part, coefficient in parts.items()}, Fraction(0)))
            yield (
                ("power_whole_sum", base, number(shift), mul(2, half))
                if shift
                else ("power_whole_multiple", base, half, number(2))
            )
        if whole and self.problem.sites["Abs"] and base.op != "Abs":
            yield "power_magnitude", base, exponent
        if base.op in ("mul", "div", "neg") and base.free:
            left, right = (
                (number(-1), *base.args) if base.op == "neg" else (base.args[0], mul(*base.args[1:]))
            )
            right = div(1, right) if base.op == "div" else right
            if left is not ONE:
                yield "power_whole_of_product" if whole else "power_of_product", left, right, exponent

    def broken(self, model: Model, level: int) -> list[Proved]:
        found = [*self._ranges(model, _DIGITS[level]), *(self._congruences(model) if level == 0 else ())]
        for name in LEVELS[level]:
            patterns = _patterns(name)
            if all(self.problem.sites[pattern.op] for pattern in patterns):
                found += self._broken_instances(model, name, 6 if level == 0 else 3)
        return found

    def _ranges(self, model: Model, digits: int) -> Iterator[Proved]:
        for site in [site for sites in self.problem.sites.values() for site in sites if site.op != "var"]:
            low, high, _ = self.problem.ranges.of(site)
            for (end, excluded), up in ((low, False), (high, True)):
                if not is_finite(end):
                    continue
                near = _simple(end, _DIGITS[0] if site.free else digits, up=up)
                if near is None:
                    continue
                try:
                    gap = (near - fraction(model.value(site))) * (1 if up else -1)
                except NoValue:
                    break
                strict = excluded or near != end
                if gap < 0 or (gap == 0 and strict):
                    formula = make(("ge", "gt", "le", "lt")[2 * up + strict], site, near)
                    if formula not in self.problem.standing and (fact := self.problem.show(formula)):
                        yield fact

    def _congruences(self, model: Model) -> Iterator[Proved]:
        for op in ("apply", "index", "pow", "factorial", "binomial", "sin", "cos"):
            alike: dict[object, Term] = {}
            for site in self.problem.sites[op]:
                try:
                    point = tuple(round(fraction(model.value(arg)), 20) for arg in operands(site))
                    first = alike.setdefault((site.args[0] if is_unknown(site) else None, point), site)
                    differ = point and model.value(first) != model.value(site)
                except NoValue:
                    continue
                if differ and (formula := congruent(first, site)) not in self.problem.standing:
                    yield Proved(Sequent((), formula), Proof("congruence", (first, site)))

    def _choices(self, name: str) -> Iterator[tuple[Term, ...]]:
        patterns, sites = _patterns(name), self.problem.sites
        pool = sites[patterns[0].op][:24]
        if len({pattern.op for pattern in patterns}) == 1:
            for chosen in permutations(pool, len(patterns)):
                if any(site.free and site not in self._mirrors for site in chosen) or (
                    len(chosen) > 1
                    and any(site in self._mirrors for site in chosen)
                    and not all(
                        site in self._mirrors or site.args[0] is ZERO or site.args[0] is ONE
                        for site in chosen
                    )
                ):
                    yield chosen
            return
        for a, b in permutations([site.args[0] for site in pool], 2):
            chosen = tuple(make(pattern.op, a if pattern.args[0].name == "a" else b) for pattern in patterns)
            if all(map(self.problem.field.knows, chosen)):
                yield chosen

    def _broken_instances(self, model: Model, name: str, most: int) -> Iterator[Proved]:
        own, guard, statement = schema(name)
        for chosen in self._choices(name):
            if (name, chosen) in self._offered or (values := self._matched(name, chosen)) is None:
                continue
            try:
                given = {
                    key: model.value(term)
                    for key, term in (*values.items(), *zip(_patterns(name), chosen, strict=True))
                }
                if not model.evaluate(guard, given) or model.evaluate(statement, given):
                    continue
            except (NoValue, ZeroDivisionError):
                continue
            self._offered.add((name, chosen))
            if fact := self.problem.instance(name, *(values[variable] for variable in own)):
                yield fact
                most -= 1
                if not most:
                    return

    def _matched(self, name: str, chosen: tuple[Term, ...]) -> dict[Term, Term] | None:
        values: dict[Term, Term] = {}
        field = self.problem.field
        for pattern, site in zip(_patterns(name), chosen, strict=True):
            for variable, value in zip(pattern.args, site.args, strict=True):
                earlier = values.setdefault(variable, value)
                if variable.is_integer > value.is_integer or (
                    earlier is not value and field.of(earlier).key != field.of(value).key
                ):
                    return None
        return values

    def anchor_near(self, model: Model) -> bool:
        """Adds known points of the graphs near the model, for tangents to be taken there."""
        before = len(self._anchors)
        for op in ("exp", "log", "erfc", "atan", "sin", "cos"):
            for site in [site for site in self.problem.sites[op] if site.free][:4]:
                try:
                    value = fraction(model.value(site.args[0]))
                except NoValue:
                    continue
                if abs(value) > (10**30 if op == "log" else 60) or (op == "log" and value <= 0):
                    continue
                for digits in (0, 1, 2, 4):
                    near = value.limit_denominator(10**digits) or _simple(value, digits + 1, up=True) or 1
                    anchor = make(op, near)
                    if anchor not in self._anchors and not self.problem.field.knows(anchor):
                        self._anchors.add(anchor)
                        self.problem.admit(anchor, laws=False)
                        break
        return len(self._anchors) > before
