"""The mean of a function of one variable whose law is known, as a closed form, a sum or an integral."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from proofs_check.core.scalar.linear import rational_value
from proofs_check.errors import InputError
from proofs_check.library.distributions import NORMAL
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.means.distributions import NamedLaw, law_in, law_of, scale_of
from proofs_check.running.context.means.ingredients import leaves
from proofs_check.running.context.means.linearity import cancelled, times
from proofs_check.running.context.means.operators import (
    BOUND,
    Averaging,
    has_means,
    indicated,
    indicator,
    is_integral,
    is_named,
    mean_in,
    relation_in,
    square,
)
from proofs_check.running.context.means.spot import Spot
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, replace
from proofs_check.terms.build import ONE, ZERO, add, bind, div, make, mul, neg, sub
from proofs_check.terms.tree import INTEGER, REAL, Term, subterms

#: A tail from so near the least value is a sum of masses.
_FEW = 3
_ENDS = {build.OO: "infinity", build.MINUS_OO: "minusInfinity"}


def by_law(spot: Spot, value: Term) -> Term | None:
    x = _variable_in(spot, value)
    if x is None:
        return None
    for law in laws_of(spot, x, value):
        with suppress(InputError):
            if found := _by_named_law(spot, law, value):
                return spot.settled(found)
    is_wanted = spot.mean == Averaging() and "integral" in _binders_of(spot.text.goal)
    for known, _ in spot.notions("density") if is_wanted and not x.shape else ():
        for said in (it for it in spot.instances(known, x) if it.args[1] is x):
            spot.use(known)
            return _integral(spot, x, value, said.args[2], build.MINUS_OO, build.OO)
    return _by_weights(spot, x, value) or _by_outcomes(spot, x, value)


def as_exponential(spot: Spot, value: Term) -> Term | None:
    """A power of a fixed positive number."""
    if value.op != "pow" or not spot.is_fixed(value.args[0]) or not spot.decides(build.gt(value.args[0], 0)):
        return None
    return spot.mean.of(make("exp", mul(make("log", value.args[0]), value.args[1])))


def _binders_of(goal: Term) -> set[str]:
    """A mean is written as an integral or a series only where the step has one."""
    return {"integral" if is_integral(it) else it.op for it in subterms(goal)}


def _variable_in(spot: Spot, value: Term) -> Term | None:
    """The one thing in it that is not fixed."""
    (leaf, *others) = spot.moving(value) or [None]
    own = (it for it in subterms(value) if it.op in ("var", "index") and next(leaves(it), None) == leaf)
    x = next(own, None)
    if others or not x or (has_means(value) and any(it.bound and it.op != "array" for it in subterms(value))):
        return None
    return x if spot.is_fixed(_put(value, x, build.var("any" + BOUND, x.sort))) else None


def _put(value: Term, x: Term, image: Term) -> Term:
    """The means in it are numbers."""
    return replace(value, {it: it for it in subterms(value) if mean_in(it)} | {x: image})


def laws_of(spot: Spot, x: Term, value: Term) -> Iterator[NamedLaw]:
    """That of a number; or of the one component of a normal vector that the value has."""
    mean = spot.mean
    if mean.form == "drawn" and len(mean.tags) == 2 and mean.tags[0] is x:
        yield from (it for it in [law_of(*mean.tags)] if it and not x.shape)
    names = {it.name.rstrip("_").removesuffix("_bf") for it in mean.tags if mean.form == "over"}
    if mean != Averaging() and next(leaves(x)).symbol.name.rstrip("_") not in names:
        return
    for known, _ in spot.notions("sim", "gaussian"):
        for said in (it for it in spot.instances(known, x) if it.args[1] is x):
            law = law_in(said)
            if said.args[0].name == "gaussian" and value not in (x, square(x)) and not x.shape:
                centre = spot.worked_out(x)
                law = NamedLaw(x, NORMAL, (centre, spot.worked_out(square(sub(x, centre)))))
            law = _component(spot, law, value) if law and x.shape else law
            if (
                law
                and not law.is_of_vectors
                and spot.is_fixed(*law.parameters)
                and not spot.text.is_conditional(law)
            ):
                spot.use(known)
                yield law


def _component(spot: Spot, law: NamedLaw, value: Term) -> NamedLaw | None:
    centre, variance = law.parameters
    for product in (it for it in subterms(value) if it.op == "dot" and it.args.count(law.subject) == 1):
        u, scale = product.args[product.args[0] is law.subject], scale_of(variance)
        if spot.is_fixed(u, _put(value, product, ZERO)) and (scale or len(variance.shape) == 2):
            spread = times(scale, square(u)) if scale else make("dot", u, make("matmul", variance, u))
            return NamedLaw(product, NORMAL, (ZERO if centre is ZERO else make("dot", u, centre), spread))
    return None


def _by_named_law(spot: Spot, law: NamedLaw, value: Term) -> Term | None:
    x, family = law.subject, law.family
    if family.pair:
        low, high, chance = map(law.at, family.pair)
        return add(mul(cancelled(sub(1, chance)), _put(value, x, low)), mul(chance, _put(value, x, high)))
    wanted = _binders_of(spot.text.goal)
    closed, ends = _closed_form(spot, law, value), (law.at(family.low), law.at(family.high))
    if family.density and "integral" in wanted and not (closed and is_named(value, "Indicator")):
        return _integral(spot, x, value, law.at(family.density, x), *ends)
    is_wanted = "series" in wanted if family.high == "oo" else "sum" in wanted or not family.proxy
    if family.mass and is_wanted and not closed:
        k = fresh("j", INTEGER, value, *spot.text.variables, *spot.bounds)
        term = mul(law.at(family.mass, k), _put(value, x, k))
        return bind("series", k, term, ends[0]) if family.high == "oo" else bind("sum", k, term, *ends)
    return closed


def _closed_form(spot: Spot, law: NamedLaw, value: Term) -> Term | None:
    x, family = law.subject, law.family

    def row(record: tuple[str, ...], s: Term) -> Term | None:
        condition, result = (law.at(it, s) for it in record) if record else (None, None)
        return condition and result and make("if", condition, result, spot.mean.of(value))

    n = 1 if value is x else rational_value(value.args[1]) if (value.op, *value.args[:1]) == ("pow", x) else 0
    if n and n in range(1, len(family.moments) + 1):
        return law.at(family.moments[int(n) - 1])
    base, power = value.args if value.op == "pow" else (value, ONE)
    degree = rational_value(power) or 0
    if base.op == "Max" and set(base.args) == {x, ZERO} and law.is_symmetric and degree > 0:
        size = x if degree % 2 == 0 else make("Abs", x)
        return div(spot.worked_out(build.power(size, power)), 2)
    for part, record in ((x, family.generating), (square(x), family.of_square)) if value.op == "exp" else ():
        if (line := _affine(spot, value.args[0], part)) and line[1] is ZERO:
            return row(record, line[0])
    if value.op == "Abs" and (line := _affine(spot, value.args[0], x)) and line[0] is ONE:
        return row(family.distance, neg(line[1]))
    event = indicated(value)
    if event.op == "eq" and event.args[0] is x and spot.is_fixed(event.args[1]):
        return _mass(law, event.args[1])
    if event.op in ("ge", "gt"):
        return _tail(spot, law, event, value)
    return None


def _affine(spot: Spot, term: Term, x: Term) -> tuple[Term, Term] | None:
    """Its slope in x, and its value at 0."""
    scales = spot.linearity.like_terms(term)
    return (scales[x], scales.get(ONE, ZERO)) if scales.keys() - {ONE} == {x} else None


def _mass(law: NamedLaw, k: Term) -> Term | None:
    if not (law.family.mass and k.is_integer):
        return ZERO if law.family.density and law.family is not NORMAL else None
    ends = [law.at(it) for it in (law.family.low, law.family.high) if it != "oo"]
    is_within = build.conjunction(build.le(ends[0], k), *(build.le(k, it) for it in ends[1:]))
    # Past its last value, a binomial coefficient is 0.
    is_within = is_within.args[0] if "binomial" in law.family.mass else is_within
    return make("if", is_within, law.at(law.family.mass, k), 0)


def _tail(spot: Spot, law: NamedLaw, event: Term, value: Term) -> Term | None:
    (quantity, level), family = event.args, law.family
    if quantity.op == "Abs" and (family.tail and family.density) and spot.is_fixed(level):
        sides = (indicator(build.gt(it, level)) for it in (quantity.args[0], neg(quantity.args[0])))
        return make("if", build.ge(level, 0), add(*map(spot.worked_out, sides)), 1)
    line = _affine(spot, sub(quantity, level), law.subject)
    if not line or not spot.decides(build.gt(line[0], 0)):
        return None
    s = cancelled(div(neg(line[1]), line[0]))
    s = s if event.op == "gt" or family.density else sub(s if s.is_integer else make("ceiling", s), 1)
    if family.low == "0" and family.mass and (last := rational_value(s)) in range(_FEW):
        masses = (_mass(law, build.number(k)) or ZERO for k in range(int(last or 0) + 1))
        return sub(1, add(*masses))
    return make("if", *(law.at(it, s) for it in family.tail), spot.mean.of(value)) if family.tail else None


def _integral(spot: Spot, x: Term, value: Term, density: Term, low: Term, high: Term) -> Term:
    """It is written as the step writes its own, interpreted or not."""
    z = fresh("z" + BOUND, REAL, value, density, *spot.text.variables)
    event = indicated(value)
    if event.op in ("ge", "gt") and event.args[0] is x and low is build.MINUS_OO:
        value, low = ONE, event.args[1]
    body = _put(times(value, density), x, z)
    for own in filter(is_integral, subterms(spot.text.goal)):
        named = {x.name: x for x in own.free}
        ends = (named.get(_ENDS[it], build.var(_ENDS[it])) if it in _ENDS else it for it in (low, high))
        return make("apply", own.args[0], make("lambda", body, bound=(z,)), *ends)
    return bind("integral", z, body, low, high)


def by_layers(spot: Spot, integral: Term) -> Term | None:
    """The integral of a tail from 0 on is the mean of the positive part."""
    body, low, high = integral.args[1].args[0], *integral.args[2:]
    event, mean = _event_in(body), mean_in(body)
    if not (mean and event.op in ("ge", "gt") and low is ZERO and high.name == _ENDS[build.OO]):
        return None
    (level,), place = integral.args[1].bound, spot.under(mean)
    quantity = cancelled(add(sub(*event.args), level))
    if any(level in it.free for it in (quantity, *mean.tags)):
        return None
    return mean.of(quantity if place.is_nonnegative(quantity) else make("Max", quantity, 0))


def _by_weights(spot: Spot, x: Term, value: Term) -> Term | None:
    """Where it is drawn from a q whose values are known to sum to 1."""
    mean = spot.mean
    drawn = [(mean.tags[1], list[Known]())] if mean.form == "drawn" and mean.tags[:-1] == (x,) else []
    for known, _ in spot.notions("sim") if mean == Averaging() else ():
        drawn += ((it.args[2], [known]) for it in spot.instances(known, x) if it.args[1] is x)
    for law, used in (it for it in drawn if it[0].op == "var" and not x.shape):
        for known in (it for it in spot.text.known if it.source.standing is Standing.GIVEN):
            said = known.formula
            total = said.args[0] if said.op == "eq" and said.args[1] is ONE else ONE
            weight = total.args[0] if total.op == "sum" else ONE
            # A q_k may be the chance of some z_k.
            is_own = weight.op == "apply" or (weight.op == "index" and x.is_integer)
            is_own = is_own and weight.args[0].name.rstrip("_") == law.name.rstrip("_")
            if is_own and weight.args[1:] == total.bound and spot.is_fixed(total):
                k = fresh("j", INTEGER, value, total, *spot.text.variables, *spot.bounds)
                spot.use(known, *used)
                return bind("sum", k, mul(instance(total, k), _put(value, x, k)), *total.args[1:])
    return None


def _by_outcomes(spot: Spot, x: Term, value: Term) -> Term | None:
    """Where the text lists its values, or gives the probability of each."""
    if x.is_integer and (total := _over_integers(spot, x, value)):
        return total
    stated = dict(_chances(spot, x)) if not x.shape else {}
    if stated and cancelled(add(*(it for it, _ in stated.values()))) is ONE:
        spot.use(*(it for _, it in stated.values()))
        spot.suppose(*[f"the values of {x} differ"] * any(it.free for it in stated))
        return add(*(mul(chance, _put(value, x, v)) for v, (chance, _) in stated.items()))
    values = values_of(spot, x)
    for u, v in (values, values[::-1]) if len(values) == 2 else ():
        if v in stated:
            chance, known = stated[v]
            spot.use(known)
            return add(mul(sub(1, chance), _put(value, x, u)), mul(chance, _put(value, x, v)))
    if len(values) == 2 and value is not x and rational_value(gap := sub(*values[::-1])):
        # A function of two values is a line through them.
        first, second = (_put(value, x, it) for it in values)
        return add(first, mul(cancelled(div(sub(spot.worked_out(x), values[0]), gap)), sub(second, first)))
    return None


def _equations(spot: Spot) -> Iterator[Known]:
    """The givens that state a probability."""
    for known in (it for it in spot.text.known if it.source.standing is Standing.GIVEN):
        said = relation_in(known.formula)
        if said.op == "eq" and _event_in(said.args[0]).op == "eq" and spot.text.is_sure(known.source):
            yield known


def _event_in(chance: Term) -> Term:
    return indicated(chance.args[1]) if mean_in(chance) else build.TRUE


def _over_integers(spot: Spot, x: Term, value: Term) -> Term | None:
    for known in _equations(spot):
        said = relation_in(known.formula)
        v, ends = _event_in(said.args[0]).args[1], limits_of(spot, x)
        if not (ends and all(it.is_integer for it in ends) and v.op == "var" and v in said.args[1].free):
            continue
        is_free = v in known.formula.free
        if is_free and spot.text.is_singled_out(v):
            continue
        general = known._replace(formula=bind("forall", v, known.formula)) if is_free else known
        inner, k, _ = spot.inside(bind("sum", build.var("k", INTEGER), _put(value, x, ZERO), *ends))
        own = spot.mean.of(indicator(build.eq(x, k)))
        for chance in (it.args[1] for it in inner.instances(general, own) if it.args[0] is own):
            if spot.is_fixed(chance):
                spot.use(known)
                spot.suppose(*[f"{said.args[1]} is that chance for each {v}"] * is_free)
                return bind("sum", k, mul(chance, _put(value, x, k)), *ends)
    return None


def _chances(spot: Spot, x: Term) -> Iterator[tuple[Term, tuple[Term, Known]]]:
    """Each value whose probability a given states."""
    equations = [
        (it.args, known) for known in _equations(spot) for it in spot.instances(known, spot.mean.of(x))
    ]
    values = {left: right for (left, right), _ in equations}
    for (left, right), known in equations:
        (subject, v), chance = _event_in(left).args, values.get(right, right)
        if subject is x and mean_in(left) == spot.mean and not has_means(chance) and spot.is_fixed(v, chance):
            yield v, (chance, known)


def values_of(spot: Spot, x: Term) -> list[Term]:
    """The few that it is said to have."""
    for known in spot.text.known:
        source = known.source
        if relation_in(known.formula).op == "or" and source.standing is Standing.GIVEN:
            for said in spot.instances(known, x) if spot.text.is_sure(source) else ():
                values = [it.args[1] for it in said.args if it.op == "eq" and it.args[0] is x]
                if len(values) == len(said.args) and spot.is_fixed(*values):
                    spot.use(known)
                    return values
    return []


def limits_of(spot: Spot, term: Term) -> tuple[Term, Term] | None:
    low, high = ends_of(spot, term)
    return (low, high) if low and high else None


def ends_of(spot: Spot, term: Term) -> tuple[Term | None, Term | None]:
    """Fixed numbers below and above it at every outcome."""
    if is_named(term, "Indicator"):
        return ZERO, ONE
    if (values := values_of(spot, term)) and None not in map(rational_value, values):
        values.sort(key=lambda it: rational_value(it) or 0)
        return values[0], values[-1]
    low, high = None, None
    for known in spot.text.sure_bounds:
        for said in spot.instances(known, term):
            small, large = said.args[:: 1 if said.op in ("le", "lt") else -1]
            if not high and small in (term, make("Abs", term)) and spot.is_fixed(large):
                low, high = low or (None if small is term else neg(large)), large
                spot.use(known)
            elif not low and large is term and spot.is_fixed(small):
                low = small
                spot.use(known)
    return low, high
