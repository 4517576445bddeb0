"""The facts on Gaussians and on tails that the probabilities in a goal call for."""

from __future__ import annotations

from collections.abc import Iterator

from proofs_check.core.structure import moments
from proofs_check.core.structure.normal import Normalizer
from proofs_check.core.structure.polynomial import Polynomial, is_indicator
from proofs_check.provers.structured.atoms import Use, present, use
from proofs_check.provers.structured.goal import Goal, atoms, sequence
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, replace
from proofs_check.terms.build import make
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term, subterms


def gaussian(goal: Goal) -> Iterator[Use]:
    normal = goal.normal
    for atom in present("expectation", goal):
        body = atom.args[0]
        if is_indicator(body):
            yield from _event(normal, body.args[0])
        elif body.op == "Abs" and moments.is_affine(body.args[0]):
            yield use("normal_absolute_mean", **_law(normal, body.args[0]))
        elif body.op == "exp":
            yield from _square_exponent(normal, normal(body.args[0]))


def tail_moments(goal: Goal) -> Iterator[Use]:
    """Markov's and Jensen's inequalities where the normal form knows the mean that they need."""
    normal = goal.normal
    for atom in atoms("expectation", goal.sequent.goal):
        body = atom.args[0]
        if is_indicator(body) and body.args[0].op == "ge":
            variable, threshold = _compared(normal, body.args[0])
            candidate = use("markov", X=variable, t=threshold)
        elif body.op in ("sqrt", "Abs"):
            variable = body.args[0] if body.op == "sqrt" else build.power(body.args[0], 2)
            candidate = use("expectation_cauchy_schwarz", X=build.ONE, Y=variable, W=body)
        else:
            continue
        if not atoms("expectation", normal.operand(make("expectation", variable))):
            yield candidate


def _law(normal: Normalizer, variable: Term) -> dict[str, Term]:
    if variable.op == "var":
        return {"Z": variable, "mu": variable.sort.parameters[0], "v": variable.sort.parameters[1]}
    mean, variance = make("expectation", variable), notation("Variance", variable).args[0]
    return {"Z": variable, "mu": normal.operand(mean), "v": normal.operand(variance)}


def _compared(normal: Normalizer, event: Term) -> tuple[Term, Term]:
    """The random and the fixed side of a canonical comparison."""
    gap = normal(event.args[0])
    random = Polynomial(item for item in gap if any(atom.random for atom in item[0]))
    return random.primitive(signed=True).term(), ((random - gap) * (1 / random.content(signed=True))).term()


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
    variable, threshold = _compared(normal, event)
    if moments.is_affine(variable):
        law = _law(normal, variable)
        yield use("normal_distribution", t=threshold, **law)
        deviation = build.sub(threshold, law["mu"])
        yield use("normal_tail", t=deviation, **law)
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
