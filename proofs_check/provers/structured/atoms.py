"""Library facts that the sums, recursions and probabilities in a goal call for."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from proofs_check.core.structure import moments
from proofs_check.core.structure.normal import Normalizer
from proofs_check.core.structure.polynomial import Polynomial, is_indicator, is_reciprocal
from proofs_check.provers.structured.goal import Goal, atoms, ground, sequence
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, replace
from proofs_check.terms.build import make
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, Term, subterms

MAX_UNFOLDED = 4
MAX_ATOMS = 12


class Use(NamedTuple):
    fact: str
    values: tuple[tuple[str, Term], ...]


def use(fact: str, **values: Term) -> Use:
    return Use(fact, tuple(values.items()))


def _present(op: str, goal: Goal) -> list[Term]:
    """The goal's own first."""
    return atoms(op, *reversed(goal.sequent.formulas))


def _terms(total: Term) -> dict[str, Term]:
    return {"a": sequence(total.bound[0], total.args[0]), "lo": total.args[1], "hi": total.args[2]}


def unfoldings(goal: Goal) -> Iterator[Use]:
    """The last step of a product or recursion that is short, or whose predecessor is mentioned too."""
    normal = goal.normal
    everything = [term for term in subterms(*goal.sequent.formulas) if term.op in ("product", "iterate")]
    free = set(goal.sequent.variables)
    for atom in everything:
        if not atom.free <= free or atom.random:
            continue
        *shared, low, high = atom.args
        earlier = [
            other.args[-1] for other in everything if other.args[:-1] == atom.args[:-1] and other is not atom
        ]
        distances = (normal(high) - normal(end) for end in earlier)
        count = normal(high) - normal(low) + 1
        near = any(gap.is_constant and 0 < gap.constant <= MAX_UNFOLDED for gap in distances)
        if not (near or normal.knows(count * -1 + MAX_UNFOLDED)):
            continue
        if atom.op == "product":
            yield use("product_step", **_terms(atom))
        else:
            step = make("lambda", shared[0], bound=atom.bound)
            name, size = (
                ("vector_recursion_step", {"d": atom.shape[0]}) if atom.shape else ("recursion_step", {})
            )
            yield use(name, f=step, start=shared[1], lo=low, hi=high, **size)


def binomial_sums(goal: Goal) -> Iterator[Use]:
    for total in _present("sum", goal):
        k, n = total.bound[0], total.args[2]
        factors = goal.normal(total.args[0]).atoms
        if make("binomial", n, k) in factors:
            bases = {goal.normal.operand(atom.args[1]): atom.args[0] for atom in factors if atom.op == "pow"}
            x, y = (bases.get(goal.normal.operand(exponent), build.ONE) for exponent in (k, build.sub(n, k)))
            yield use("binomial_theorem", n=n, x=x, y=y)


def inverses(goal: Goal) -> Iterator[Use]:
    free = set(goal.sequent.variables)
    for term in subterms(*goal.sequent.formulas):
        if term.op == "inverse" and term.free <= free and not term.random:
            yield use("inverse", A=term.args[0], d=term.shape[0])


def signs(goal: Goal, *formulas: Term, known: Sequence[Term] = ()) -> Iterator[list[Use]]:
    """For each sum, product and mean: that it is not negative, and then, where that could matter, not 0."""
    parts = [term for formula in formulas for term in ground(formula) if term.op in ("div", "log", "pow")]
    delicate = {atom for term in parts for atom in ground(term.args[-1 if term.op == "div" else 0])}
    delicate.update(ground(formulas[0]) if goal.sequent.goal.op in ("lt", "gt", "ne") else ())
    for atom in [total for total in atoms("sum", *formulas) if total not in known][:MAX_ATOMS]:
        strict = use("sum_strictly_monotone", **_terms(atom) | {"b": _terms(atom)["a"], "a": _zero(atom)})
        yield [use("sum_dominates_term", **_terms(atom)), *[strict] * (atom in delicate)]
    for atom in atoms("product", *formulas)[:MAX_ATOMS]:
        yield [
            use("product_monotone", **_terms(atom), b=_terms(atom)["a"]),
            use("product_positive", **_terms(atom)),
        ]
        below_one = sequence(atom.bound[0], build.ONE)
        yield [use("product_monotone", **_terms(atom), b=below_one)]
    for atom in atoms("expectation", *formulas)[:MAX_ATOMS]:
        body = atom.args[0]
        if is_indicator(body):
            yield [use("probability_range", A=body.args[0])]
        else:
            strict = use("expectation_positive", X=body)
            yield [use("expectation_monotone", X=build.ZERO, Y=body), *[strict] * (atom in delicate)]


def _zero(total: Term) -> Term:
    return sequence(total.bound[0], build.ZERO)


def averaged_hypotheses(goal: Goal) -> Iterator[Use]:
    """What holds at each index or outcome holds for the sum or mean, as does a product of two such bounds."""
    normal, k = goal.normal, goal.new("k", INTEGER)
    present = {*_present("sum", goal), *_present("expectation", goal)}
    margins: dict[tuple[Term, ...], list[Term]] = defaultdict(list)
    for hypothesis in goal.sequent.hypotheses:
        if hypothesis.op == "surely" or (hypothesis.op == "forall" and len(hypothesis.args) == 3):
            body = instance(hypothesis, k) if hypothesis.bound else hypothesis.args[0]
            found = (margin for part in build.conjuncts(body) for margin in _margins(part))
            margins[hypothesis.args[1:]] += () if hypothesis in goal.equations else found
    for limits, known in margins.items():
        products = (build.mul(*pair) for pair in combinations(known[:MAX_ATOMS], 2))
        for margin in (*known, *products):
            averaged = normal(
                build.bind("sum", k, margin, *limits) if limits else make("expectation", margin)
            )
            inner = {atom for atom in averaged.atoms if atom.op in ("sum", "expectation")}
            if inner <= present or (margin in known and inner & present):
                if limits:
                    yield use(
                        "sum_monotone",
                        a=sequence(k, build.ZERO),
                        b=sequence(k, margin),
                        lo=limits[0],
                        hi=limits[1],
                    )
                else:
                    yield use("expectation_monotone", X=build.ZERO, Y=margin)


def _margins(relation: Term) -> list[Term]:
    """Terms that the relation says are not negative."""
    if relation.op not in ("le", "lt", "ge", "gt", "eq"):
        return []
    small, large = relation.args[::-1] if relation.op in ("ge", "gt") else relation.args
    if small.op == "Abs" and relation.op != "eq":
        return [build.sub(large, small), build.sub(large, small.args[0]), build.add(large, small.args[0])]
    return [build.sub(large, small), *[build.sub(small, large)] * (relation.op == "eq")]


def gaussian(goal: Goal) -> Iterator[Use]:
    normal = goal.normal
    for atom in _present("expectation", goal):
        body = atom.args[0]
        if is_indicator(body):
            yield from _event(normal, body.args[0])
        elif body.op == "Abs" and moments.is_affine(body.args[0]):
            yield use("normal_absolute_mean", **_law(normal, body.args[0]))
        elif body.op == "exp":
            yield from _square_exponent(normal, normal(body.args[0]))


def _law(normal: Normalizer, variable: Term) -> dict[str, Term]:
    if variable.op == "var":
        return {"Z": variable, "mu": variable.sort.parameters[0], "v": variable.sort.parameters[1]}
    mean, variance = make("expectation", variable), notation("Variance", variable).args[0]
    return {"Z": variable, "mu": normal.operand(mean), "v": normal.operand(variance)}


def _event(normal: Normalizer, event: Term) -> Iterator[Use]:
    if event.op == "forall" and len(event.args) == 3:
        (k,), (body, low, high) = event.bound, event.args
        yield use("union_bound", A=sequence(k, build.negation(body)), lo=low, hi=high)
        entries = [
            t
            for t in subterms(body)
            if t.op == "index" and t.args[1:] == (k,) and t.args[0].sort.law == "normal"
        ]
        if len(entries) == 1 and len(entries[0].args[0].shape) == 1:
            vector, x = entries[0].args[0], fresh("x", entries[0].sort, body)
            test = replace(body, {entries[0]: x})
            if not test.random and k not in test.free:
                sizes = {"d": vector.shape[0], "v": vector.sort.parameters[1], "lo": low, "hi": high}
                yield use("independent_coordinates", P=make("lambda", test, bound=(x,)), z=vector, **sizes)
    if event.op not in ("ge", "eq"):
        return
    gap = normal(event.args[0])
    random = Polynomial(item for item in gap if any(atom.random for atom in item[0]))
    sign = 1 if random.content(signed=True) > 0 else -1
    scale = random.content(signed=True)
    threshold = ((random - gap) * (1 / scale)).term()
    variable = random.primitive(signed=True).term()
    if moments.is_affine(variable):
        law = _law(normal, variable)
        yield use("normal_distribution", t=threshold, **law)
        deviation = build.sub(threshold, law["mu"])
        yield use("normal_tail", t=deviation, **law)
        if sign < 0:
            yield use("normal_tail", t=build.neg(deviation), **_law(normal, build.neg(variable)))
    elif variable.op == "Abs" and moments.is_affine(variable.args[0]):
        law = _law(normal, variable.args[0])
        yield use("normal_two_sided", t=threshold, **law)
        yield use("normal_tail", t=threshold, **law)


def _square_exponent(normal: Normalizer, exponent: Polynomial) -> Iterator[Use]:
    for monomial, coefficient in exponent if len(exponent) == 1 else ():
        random = [atom for atom in monomial if atom.random]
        if len(random) == 2 and random[0] is random[1] and moments.is_affine(random[0]):
            factor = Polynomial.of(*(atom for atom in monomial if not atom.random), times=coefficient)
            yield use("normal_square_mgf", t=factor.term(), **_law(normal, random[0]))


def cauchy_schwarz(goal: Goal, written: list[Term]) -> Iterator[Use]:
    """For sums and means whose terms are in geometric progression, and for the squares that were written."""
    normal, sums = goal.normal, _present("sum", goal)[:MAX_ATOMS]
    k = goal.new("k", INTEGER)
    squares = {root: total.args[1:] for total in written if (root := _root(instance(total, k))) is not None}
    lengths = {normal(root).primitive(signed=True).term() for root in squares}
    for u, v in combinations(list(squares)[:MAX_ATOMS], 2):
        (low, high), cross = squares[u], build.bind("sum", k, build.mul(u, v), *squares[u])
        if squares[u] == squares[v] and _sums(normal, cross) <= {*sums}:
            yield use("cauchy_schwarz_norms", a=sequence(k, u), b=sequence(k, v), lo=low, hi=high)
            for side in (v, build.neg(v)):
                if normal(build.add(u, side)).primitive(signed=True).term() in lengths:
                    yield use("minkowski", a=sequence(k, u), b=sequence(k, side), lo=low, hi=high)
    for low, high in dict.fromkeys(total.args[1:] for total in sums):
        bodies = [instance(total, k) for total in sums if total.args[1:] == (low, high)]
        for triple in _progressions(normal, bodies):
            a, b, c = (sequence(k, body) for body in triple)
            yield use("cauchy_schwarz", a=a, b=b, c=c, lo=low, hi=high)
    for x, y, w in _progressions(
        normal, [atom.args[0] for atom in _present("expectation", goal)[:MAX_ATOMS]]
    ):
        yield use("expectation_cauchy_schwarz", X=x, Y=y, W=w)
    for absolute in _present("Abs", goal):
        if absolute.args[0].op == "sum":
            yield use("sum_triangle", **_terms(absolute.args[0]))


def _sums(normal: Normalizer, term: Term) -> set[Term]:
    return {atom for atom in normal(term).atoms if atom.op == "sum"}


def _root(square: Term) -> Term | None:
    if square.op == "mul" and len(square.args) == 2 and square.args[0] is square.args[1]:
        return square.args[0]
    return square.args[0] if square.op == "pow" and square.args[1] is build.number(2) else None


def _progressions(normal: Normalizer, bodies: list[Term]) -> Iterator[tuple[Term, Term, Term]]:
    """(a, b, c) with c**2 = a b, up to signs."""
    powers = {body: _powers(normal, body) for body in (*bodies, build.ONE)}
    for a, b in combinations(powers, 2):
        mean = {atom: (powers[a][atom] + powers[b][atom]) / 2 for atom in (*powers[a], *powers[b])}
        for c in powers:
            if c not in (a, b) and all(powers[c][atom] == mean.get(atom, 0) for atom in (*mean, *powers[c])):
                yield a, b, c


def _powers(normal: Normalizer, body: Term) -> dict[Term, Fraction]:
    total: dict[Term, Fraction] = Counter()  # type: ignore[assignment]
    for monomial, _ in normal(body) if len(normal(body)) == 1 else [((body,), 1)]:
        for atom in monomial:
            if is_reciprocal(atom) or atom.op in ("sqrt", "Abs"):
                scale = {"div": Fraction(-1), "sqrt": Fraction(1, 2), "Abs": Fraction(1)}[atom.op]
                for inner, power in _powers(normal, atom.args[-1]).items():
                    total[inner] += scale * power
            else:
                total[atom] += Fraction(1)
    return total
