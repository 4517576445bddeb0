"""Library facts that the sums, recursions and means in a goal call for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from proofs_check.core.structure.polynomial import is_indicator
from proofs_check.operators import INEQUALITIES
from proofs_check.provers.structured.goal import Goal, atoms, ground, sequence
from proofs_check.terms import build
from proofs_check.terms.binding import instance, replace
from proofs_check.terms.build import make
from proofs_check.terms.tree import INTEGER, Term, subterms

MAX_UNFOLDED = 4
MAX_ATOMS = 12


class Use(NamedTuple):
    fact: str
    values: tuple[tuple[str, Term], ...]


def use(fact: str, **values: Term) -> Use:
    return Use(fact, tuple(values.items()))


def present(op: str, goal: Goal) -> list[Term]:
    """The goal's own first."""
    return atoms(op, *reversed(goal.sequent.formulas))


def terms_of(total: Term) -> dict[str, Term]:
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
            yield use("product_step", **terms_of(atom))
        else:
            step = make("lambda", shared[0], bound=atom.bound)
            name, size = (
                ("vector_recursion_step", {"d": atom.shape[0]}) if atom.shape else ("recursion_step", {})
            )
            yield use(name, f=step, start=shared[1], lo=low, hi=high, **size)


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
        strict = use("sum_strictly_monotone", **terms_of(atom) | {"b": terms_of(atom)["a"], "a": _zero(atom)})
        # That each term is below the sum is of use only where single entries are mentioned.
        sign = Use("sum_monotone", strict.values)
        read = {base for term in subterms(atom.args[0]) if term.op == "index" for base in term.free}
        single = any(not read.isdisjoint(entry.args[0].free) for entry in present("index", goal))
        yield [
            use("sum_dominates_term", **terms_of(atom)) if single else sign,
            *[strict] * (atom in delicate),
        ]
    for atom in atoms("product", *formulas)[:MAX_ATOMS]:
        yield [
            use("product_monotone", **terms_of(atom), b=terms_of(atom)["a"]),
            use("product_positive", **terms_of(atom)),
        ]
        below_one = sequence(atom.bound[0], build.ONE)
        yield [use("product_monotone", **terms_of(atom), b=below_one)]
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
    mentioned = {*present("sum", goal), *present("expectation", goal)}
    margins: dict[tuple[Term, ...], list[Term]] = defaultdict(list)
    for hypothesis in goal.sequent.hypotheses:
        if hypothesis.op == "surely" or (hypothesis.op == "forall" and len(hypothesis.args) == 3):
            body = instance(hypothesis, k) if hypothesis.bound else hypothesis.args[0]
            found = (margin for part in build.conjuncts(body) for margin in _margins(part))
            plain = (margin for margin in found if all(k in total.free for total in atoms("sum", margin)))
            margins[hypothesis.args[1:]] += () if hypothesis in goal.equations else plain
    for limits, known in margins.items():
        products = (build.mul(*pair) for pair in combinations(known[:MAX_ATOMS], 2))
        for margin in (*known, *products):
            averaged = normal(
                build.bind("sum", k, margin, *limits) if limits else make("expectation", margin)
            )
            inner = {atom for atom in averaged.atoms if atom.op in ("sum", "expectation")}
            if inner <= mentioned or (margin in known and inner & mentioned):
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


def bounded_terms(goal: Goal) -> Iterator[Use]:
    """Each of the goal's sums against the sum with a hypothesis's bound in place of what it bounds."""
    k = goal.new("k", INTEGER)
    for total in atoms("sum", goal.sequent.goal)[:MAX_ATOMS]:
        body, (low, high) = instance(total, k), total.args[1:]
        for bound in with_bounds_for_entries(goal, body, k):
            for small, large in ((body, bound), (bound, body)):
                yield use("sum_monotone", a=sequence(k, small), b=sequence(k, large), lo=low, hi=high)


def with_bounds_for_entries(goal: Goal, body: Term, k: Term) -> Iterator[Term]:
    """`body` with an entry, or its absolute value, replaced by an explicit bound from a hypothesis."""
    for hypothesis in goal.sequent.hypotheses:
        ranged = hypothesis.op == "forall" and len(hypothesis.args) == 3
        for part in build.conjuncts(instance(hypothesis, k)) if ranged else ():
            for old, new in permutations(part.args if part.op in INEQUALITIES else (), 2):
                if reads_entry(old, k) and not reads_entry(new, k) and new is not build.ZERO:
                    simpler = replace(body, {old: new, old.args[0] if old.op == "Abs" else old: new})
                    yield from [simpler] if simpler is not body else []


def reads_entry(term: Term, k: Term) -> bool:
    return any(part.op in ("index", "apply") or part.bound for part in subterms(term) if k in part.free)


def _margins(relation: Term) -> list[Term]:
    """Terms that the relation says are not negative."""
    if relation.op not in (*INEQUALITIES, "eq"):
        return []
    small, large = relation.args[::-1] if relation.op in ("ge", "gt") else relation.args
    if small.op == "Abs" and relation.op != "eq":
        return [build.sub(large, small), build.sub(large, small.args[0]), build.add(large, small.args[0])]
    return [build.sub(large, small), *[build.sub(small, large)] * (relation.op == "eq")]
