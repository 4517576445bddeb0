"""What the classes of functions and the convex sets say of the points at hand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, islice, permutations
from typing import NamedTuple

from proofs_check.core.facts import schema_of
from proofs_check.provers.convex.context import Context, named, origin, unknowns
from proofs_check.provers.convex.hypotheses import parts_of
from proofs_check.terms import build
from proofs_check.terms.binding import expand, substitute
from proofs_check.terms.tree import Term

_MAX_SECANTS = 3
_CLASSES = ("convex", "strongly_convex", "smooth", "lipschitz", "differentiable")


class Inequality(NamedTuple):
    """A hypothesis; or what a fact says at these values, which is only added to a proof that uses it."""

    formula: Term
    fact: str = ""
    values: dict[str, Term] | None = None


@dataclass
class Sampled:
    """A function, its constants, and the points at which it is taken, each with its subgradients."""

    function: Term
    curvatures: list[Term]
    smoothness: list[Term]
    lipschitz: list[Term]
    slopes: dict[Term, list[Term]] = field(default_factory=dict)


def instance_of(name: str, **values: Term) -> Inequality:
    """The last part of the fact's statement."""
    fact, filled = named(name, values)
    schema = schema_of(fact)
    last = build.conjuncts(schema.statement)[-1]
    last = last.args[1] if last.op == "implies" else last
    return Inequality(expand(substitute(last, {x: filled[x.name] for x in schema.variables})), name, values)


def classes(context: Context) -> None:
    for h in context.stated("convex"):
        same = build.make("strongly_convex", h.args[0], 0)
        if same not in context.hypotheses:
            context.use("convexity", f=h.args[0])
            context.release(build.implies(h, same))
            context.goal = context.goal.without({build.implies(same, h)})
    for h in context.stated("smooth"):
        context.use("smoothness", f=h.args[0], L=h.args[1])


def constants(context: Context, op: str, function: Term) -> list[Term]:
    return [h.args[1] for h in context.stated(op) if h.args[0] is function]


def curvatures(context: Context, function: Term) -> list[Term]:
    """The constants of strong convexity; that which smoothness gives only if there is no other."""
    weak = [build.neg(smoothness) for smoothness in constants(context, "smooth", function)]
    stated = [mu for mu in constants(context, "strongly_convex", function) if mu not in weak]
    return stated or weak


def distinct(context: Context, terms: Iterable[Term]) -> list[Term]:
    found: dict[object, Term] = {}
    for term in terms:
        form = context.gram.of(term)
        found.setdefault((term.shape, frozenset((atoms, c.key) for atoms, c in form.items())), term)
    return list(found.values())


def points_of(context: Context, function: Term | None = None) -> list[Term]:
    """Where this function, or any, is taken."""
    taken = (t for t in parts_of(context) if t.op in ("apply", "grad", "subgradient") and not t.random)
    chosen = (t for t in taken if function is None or context.same(t.args[0], function))
    return distinct(context, (t.args[1] for t in chosen if len(t.args[1].shape) < 2))


def members(context: Context) -> list[tuple[Term, Term]]:
    """Sets with their points. Projections are among them."""
    for term in parts_of(context):
        if term.op == "project" and not term.random:
            context.adopt(build.make("contains", term, term.args[0]))
    stated = context.stated("contains")
    regions = dict.fromkeys(h.args[1] for h in stated)
    return [(K, x) for K in regions for x in distinct(context, (h.args[0] for h in stated if h.args[1] is K))]


def gradients(context: Context) -> None:
    """A subgradient at a point of differentiability is the gradient."""
    for h in context.stated("subgradient"):
        f, x, s = h.args
        if s.op != "grad":
            context.use("gradient_unique", f=f, x=x, s=s)


def sampled(context: Context) -> list[Sampled]:
    found = []
    for f in dict.fromkeys(h.args[0] for h in context.hypotheses if h.op in _CLASSES):
        it = Sampled(
            f, curvatures(context, f), constants(context, "smooth", f), constants(context, "lipschitz", f)
        )
        anywhere = origin(build.space_of(f))
        for x in points_of(context, f):
            if not _slopes(context, f, x) and not context.use("gradient", f=f, x=x) and it.curvatures:
                context.use("subgradient_exists", f=f, mu=it.curvatures[0], x=x)
                context.choose(context.hypotheses[-1])
            it.slopes[x] = _slopes(context, f, x)
        # These bound the constants.
        for mu, smoothness in ((mu, L) for mu in it.curvatures for L in it.smoothness if mu.free):
            _first_part(context, "interpolation", f=f, mu=mu, L=smoothness, x=anywhere, y=anywhere)
        for bound in it.lipschitz:
            _first_part(context, "lipschitz_values", f=f, G=bound, x=anywhere, y=anywhere)
        found.append(it)
    return found


def _slopes(context: Context, function: Term, x: Term) -> list[Term]:
    stated = (h.args for h in context.stated("subgradient"))
    return distinct(context, (s for f, y, s in stated if context.same(f, function) and context.same(x, y)))


def _first_part(context: Context, name: str, **values: Term) -> None:
    before = set(context.hypotheses)
    context.use(name, **values)
    context.goal = context.goal.without({h for h in context.hypotheses if h not in before and unknowns(h)})


def secants(context: Context, functions: list[Sampled]) -> bool:
    """Adds slopes between the points of functions that have no known curvature, if there are any."""
    before = context.goal
    for it in (it for it in functions if not it.curvatures):
        for x, y in islice(combinations(it.slopes, 2), _MAX_SECANTS):
            name, bound = ("lipschitz_secant", {"G": it.lipschitz[0]}) if it.lipschitz else ("mean_value", {})
            if (bound or context.stated("forall")) and context.use(name, f=it.function, x=x, y=y, **bound):
                context.choose(context.hypotheses[-1])
    return context.goal is not before


def tangents(functions: list[Sampled]) -> Iterator[Inequality]:
    """Those that a textbook uses first."""
    for it in functions:
        f = it.function
        for bound in it.lipschitz:
            for x, s in ((x, s) for x, slopes in it.slopes.items() for s in slopes):
                yield instance_of("lipschitz_slope", f=f, G=bound, x=x, s=s)
        for x, y in permutations(it.slopes, 2):
            for mu, s in ((mu, s) for mu in it.curvatures for s in it.slopes[x]):
                yield instance_of("subgradient_inequality", f=f, mu=mu, x=x, y=y, s=s)
            yield from (instance_of("descent_lemma", f=f, L=L, x=x, y=y) for L in it.smoothness)


def interpolations(functions: list[Sampled]) -> Iterator[Inequality]:
    """With these, all that is true of smooth functions at finitely many points follows."""
    for it in functions:
        for mu, L in ((mu, L) for mu in it.curvatures for L in it.smoothness):
            for x, y in permutations(it.slopes, 2):
                yield instance_of("interpolation", f=it.function, mu=mu, L=L, x=x, y=y)


def angles(context: Context) -> Iterator[Inequality]:
    inside = members(context)
    for term in dict.fromkeys(context.gram.atom(t) for t in parts_of(context) if t.op == "project"):
        region, x = term.args
        for y in (y for K, y in inside if K is region and not context.same(y, term)):
            yield instance_of("projection", K=region, x=x, y=y)
