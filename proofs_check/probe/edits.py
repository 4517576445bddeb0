"""Small changes to a claim: the slips that authors make, undone or committed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, permutations
from math import floor, log10

from proofs_check.claims.claim import Claim
from proofs_check.claims.sites import Site, constant_at, literal, sites
from proofs_check.operators import RELATIONS
from proofs_check.terms import build
from proofs_check.terms.build import TRUE, conjuncts, make
from proofs_check.terms.tree import Term, variables

_RATIOS = [Fraction(ratio) for ratio in ("4/3", "3/2", 2, 3, 4, 6, 8, 9, 10, 16)]
_SIMPLE = [Fraction(value) for value in ("1/8", "1/6", "1/4", "1/3", "1/2", "2/3", "3/4", 1, "3/2", 2, 3, 4)]
_WEAKER = {"lt": ("le",), "gt": ("ge",)}
_TURNED = {"eq": ("le", "ge"), "le": ("ge",), "ge": ("le",), "lt": ("gt", "ge"), "gt": ("lt", "le")}
_STRICTER = {"le": ("lt",), "ge": ("gt",), "eq": ("ne",), "ne": ("eq",)}
_MAX_VARIABLES = 8


@dataclass(frozen=True)
class Edit:
    description: str
    statement: Term
    #: The site that it changes, or the variables that it bounds.
    place: object
    #: A further hypothesis.
    bound: Term = TRUE
    #: It is to be preferred to later edits only if the inequality then holds with equality somewhere.
    if_tight: bool = False

    def applied_to(self, claim: Claim) -> Claim:
        hypotheses = (*claim.hypotheses, *conjuncts(self.bound))
        return replace(claim, statement=self.statement, hypotheses=hypotheses, assumed="")


#: Edits of one kind at one place, the mildest first.
Family = list[Edit]


def repairs(claim: Claim, domain: Term = TRUE) -> Iterator[Family]:
    """Likelier slips first. `domain` is what the statement needs in order to be defined, and lacks."""
    places = list(sites(claim.statement, claim.scope))
    concluded = [site for site in places if not site.is_given]
    given = [site for site in places if site.is_given]
    factors = _factors(claim)

    def of_size(side: list[Site]) -> Iterator[Family]:
        for site in side:
            yield from () if site.is_exponent else _other_constants(site, claim.statement)
        yield from (_signs(site) for site in side if not site.is_exponent)
        yield from (_times(site, factors) for site in side if _takes_factor(site))

    def of_form(side: list[Site]) -> Iterator[Family]:
        yield from (_constants(site, nearby(site)) + _signs(site) for site in side if site.is_exponent)
        yield from (_without_factors(site) for site in side)

    yield from (_relations(site, _WEAKER) for site in places)
    yield [] if domain is TRUE else [_bounded(claim, domain)]
    yield from of_size(concluded)
    # A drastic edit makes almost any inequality true, but an equation only if it is the right one.
    drastic = [of_form(concluded), of_size(given), of_form(given)]
    rest = [*drastic, _bounds(claim)] if claim.statement.op == "eq" else [_bounds(claim), *drastic]
    yield from chain.from_iterable(rest)
    yield from (_relations(site, _TURNED) for site in places)


def mutants(formula: Term, claim: Claim) -> list[Edit]:
    """One slip each, as a careless author might make it."""
    found = []
    for site in sites(formula, claim.scope):
        value = constant_at(site)
        if value is not None:
            shifted = site.is_exponent or value == 0
            found += _constants(
                site, (value + 1, value - 1) if shifted else (2 * value, value / 2), "becomes"
            )
        found += _relations(site, _STRICTER, "becomes") + _relations(site, _TURNED, "becomes")[:1]
        found += _signs(site, "is turned") + _without_factors(site, "is dropped from")
    return list({edit.statement: edit for edit in reversed(found)}.values())[::-1]


def nearby(site: Site) -> list[Fraction]:
    """Round numbers of the same sign as the literal at this site, the nearest first."""
    value = constant_at(site)
    if value is None:
        return []
    size, steps = abs(value), range(1, 3 if site.is_exponent else 13)
    if size == 0:
        return [sign * simple for simple in _SIMPLE for sign in (1, -1)]
    sizes = {size + sign * Fraction(step, size.denominator) for step in steps for sign in (1, -1)}
    sizes |= {
        size * ratio**sign for ratio in ([Fraction(2)] if site.is_exponent else _RATIOS) for sign in (1, -1)
    }
    if not _is_round(size):
        # The second significant digit, for a constant such as 0.5467.
        unit = Fraction(10) ** (floor(log10(size.numerator) - log10(size.denominator)) - 1)
        sizes |= {(size // unit + sign * step) * unit for step in (0, *steps) for sign in (1, -1)}
    sizes |= set(_SIMPLE if size <= 4 and not site.is_exponent else ())
    ordered = sorted(
        sizes - {size}, key=lambda other: (max(other / size, size / other) if other > 0 else 0, other)
    )
    return [other * value / size for other in ordered if other > 0]


def _other_constants(site: Site, statement: Term) -> Iterator[Family]:
    """A wrong constant most often stands for the sharp one, or else has lost a small factor."""
    value, near = constant_at(site), _constants(site, nearby(site))
    if value and statement.op != "eq" and _is_round(value):
        if statement.op in ("le", "ge"):
            yield [replace(edit, if_tight=True) for edit in near]
        yield _constants(site, (value * Fraction(k) ** sign for k in (2, 3, 4) for sign in (1, -1)))
    yield near


def _is_round(value: Fraction) -> bool:
    return abs(value.numerator) * value.denominator < 100


def _edits(site: Site, changes: Iterable[tuple[str, Term]]) -> Family:
    wholes = ((description, site.holding(new)) for description, new in changes if new is not site.term)
    return [Edit(description, whole, site) for description, whole in wholes if whole is not None]


def _constants(site: Site, values: Iterable[Fraction], verb: str = "should be") -> Family:
    found = []
    for value in values:
        place, new = site, literal(value)
        if value == 1 and site.parent and site.context.op == "mul":
            factors = site.context.args
            place, new = site.parent, build.mul(*factors[: site.position], *factors[site.position + 1 :])
        found += [replace(edit, place=site) for edit in _edits(place, [(f"{site.term} {verb} {value}", new)])]
    return found


def _relations(site: Site, table: Mapping[str, tuple[str, ...]], verb: str = "should be") -> Family:
    term = site.term
    others = [
        op for op in table.get(term.op, ()) if op in ("eq", "ne") or not any(a.shape for a in term.args)
    ]
    return _edits(
        site,
        ((f"{RELATIONS[term.op].sign} {verb} {RELATIONS[op].sign}", make(op, *term.args)) for op in others),
    )


def _is_value(term: Term) -> bool:
    return term.sort.is_scalar or bool(term.shape)


def _signs(site: Site, verb: str = "is wrong") -> Family:
    term, around = site.term, site.context.op
    if term.op == "neg":
        return _edits(site, [(f"the sign of {term.args[0]} {verb}", term.args[0])])
    if _is_value(term) and term is not build.ZERO and (around in ("add", "exp") or site.is_exponent):
        return _edits(site, [(f"the sign of {term} {verb}", build.neg(term))])
    return []


def _takes_factor(site: Site) -> bool:
    """A side, a summand, or the argument of exp or log. A factor anywhere else in a product is the same."""
    subtracted = site.context.op == "neg" and site.parent is not None and site.parent.context.op == "add"
    opens = subtracted or site.context.op in (*RELATIONS, "add", "exp", "log")
    return (
        opens
        and _is_value(site.term)
        and site.term is not build.ZERO
        and not (site.term.op == "neg" and site.context.op == "add")
    )


def _numbers(claim: Claim) -> list[Term]:
    found = variables(claim.statement, *claim.hypotheses)
    return [variable for variable in found if variable.sort.is_scalar and not variable.random][
        :_MAX_VARIABLES
    ]


def _factors(claim: Claim) -> list[tuple[Term, bool]]:
    """Each with whether it divides."""
    named = [it.applied() for it in claim.definitions if not it.parameters]
    symbols = [*_numbers(claim), *(term for term in named if term.sort.is_scalar and not term.random)]
    powers = [*symbols, *(build.power(x, 2) for x in symbols), *(make("sqrt", x) for x in symbols)]
    constants = [make("sqrt", 2), *map(build.number, (2, 3, 4))]
    return [(factor, divides) for factor in (*constants, *powers) for divides in (False, True)]


def _times(site: Site, factors: list[tuple[Term, bool]]) -> Family:
    term = site.term
    rest = term.args if term.op == "mul" else () if term is build.ONE else (term,)
    # A literal coefficient is changed, not multiplied.
    has_coefficient = build.constant_value((*rest, term)[0]) is not None
    return _edits(
        site,
        (
            (f"a divisor {factor} is missing", build.div(term, factor))
            if divides
            else (f"a factor {factor} is missing", build.mul(factor, *rest))
            for factor, divides in factors
            if not (has_coefficient and factor.op == "number")
        ),
    )


def _without_factors(site: Site, verb: str = "does not belong in") -> Family:
    term = site.term
    if term.op != "mul":
        return []
    return _edits(
        site,
        (
            (f"the factor {factor} {verb} {term}", build.mul(*term.args[:k], *term.args[k + 1 :]))
            for k, factor in enumerate(term.args)
            if not factor.shape
        ),
    )


def _bounds(claim: Claim) -> Iterator[Family]:
    numbers = sorted(_numbers(claim), key=lambda variable: variable not in claim.statement.free)
    floors = [Fraction(value) for value in (-1, 0, "1/2", 1, 2, 3, 4, 5, 6, 8, 10)]
    ceilings = [Fraction(value) for value in (2, 1, "1/2", "1/4", 0)]
    for ops, limits in ((("ge", "gt"), floors), (("le", "lt"), ceilings)):
        for x in numbers:
            usable = [limit for limit in limits if limit.denominator == 1 or not x.is_integer]
            signs = ops[:1] if x.is_integer else ops
            bounds = [make(op, x, literal(limit)) for limit in usable for op in signs]
            excluded = [build.ne(x, 0), build.ne(x, 1)] if limits is floors else []
            yield [_bounded(claim, bound) for bound in (*excluded, *bounds)]
    for x, y in permutations(numbers, 2):
        yield [_bounded(claim, bound) for bound in (build.ne(x, y), build.le(x, y), build.lt(x, y))]


def _bounded(claim: Claim, bound: Term) -> Edit:
    return Edit(f"the hypothesis {bound} is missing", claim.statement, bound.free, bound)
