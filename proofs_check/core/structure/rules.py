"""The rules for sums, arrays and random variables."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace as changed
from functools import lru_cache

from proofs_check.core.logic import require_new
from proofs_check.core.sequent import Rejected, Sequent, require
from proofs_check.core.structure import moments
from proofs_check.core.structure.assumptions import Assumption, assumption_in
from proofs_check.core.structure.dependence import (
    DRAWN,
    are_mutually_independent,
    is_function_of,
    is_sequence_of,
)
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.equations import Equation
from proofs_check.core.structure.normal import RESERVED, Normalizer, joined
from proofs_check.core.structure.outcomes import ConditionalValues
from proofs_check.core.structure.polynomial import order
from proofs_check.operators import RELATIONS
from proofs_check.operators.probability import PROBABILITY_OPS, SCALAR_LAWS
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, replace, substitute
from proofs_check.terms.build import FALSE, TRUE, make, rebuild
from proofs_check.terms.tree import Term, subterms

#: The textbook laws built into the normal form, by the operation or the law that calls for them.
LAWS = {
    "sum": "linearity of finite sums",
    "expectation": "linearity of expectation",
    "normal": "moments and independence of Gaussians",
    "sphere": "moments of the uniform law on the sphere",
    "haar": "moments of Haar measure",
    **{law: f"moments of the law {law}" for law in SCALAR_LAWS},
    "independent": "functions and products of independent variables",
    "iid": "means of identically distributed variables",
    "conditional": "laws of conditional expectation",
    "measurable_in": "functions of measurable variables",
}

#: These inform the normal form, and no normal form makes them vanish.
_UNCHANGED = ("subgaussian", "smooth", "lipschitz")


def entrywise(sequent: Sequent) -> list[Sequent]:
    """From H |- G with every vector and matrix written out entry by entry."""
    return [sequent.mapped(lower)]


def normalize(sequent: Sequent, laws: tuple[str, ...], *equations: Term) -> list[Sequent]:
    """From H |- G with every sum and expectation in normal form, some hypotheses serving as equations."""
    require(set(laws) == set(laws_in(sequent)), "the laws used are not those listed")
    require(set(equations) <= set(sequent.hypotheses), "an equation is no hypothesis")
    require(all(RESERVED not in variable.name for variable in sequent.variables), "a name is reserved")
    normal = normalizer(sequent, equations)
    kept = {*equations, *filter(_informs, sequent.hypotheses)}
    kept.update(it.source for it in normal.assumptions if it.body.op not in _UNCHANGED)
    hypotheses = (h if h in kept else _simplified(normal, lower(h)) for h in sequent.hypotheses)
    return [Sequent((), _simplified(normal, lower(sequent.goal))).assuming(*hypotheses)]


def outcome(sequent: Sequent, *pairs: tuple[Term, Term]) -> list[Sequent]:
    """H |- Surely(P(X)), from H |- P(x) for a new x, where each Surely(Q(X)) in H has become Q(x)."""
    require(sequent.goal.op == "surely", "the goal is not about every outcome")
    require(len({value for _, value in pairs}) == len(pairs), "a value stands for two variables")
    for variable, value in pairs:
        require(variable.op == "var" and variable.random, "not a random variable")
        require_new(sequent, value, changed(variable.sort, law="", parameters=()))

    means = ConditionalValues(*sequent.formulas, *dict(pairs).values(), *_bound_in(sequent))

    def at_outcome(formula: Term) -> Term:
        op, args = formula.op, formula.args
        if op == "surely":
            found = replace(means.put_into(args[0]), dict(pairs), within_expectations=False)
            conditioned = found.random and any(part.op == "conditional" for part in subterms(found))
            return formula if conditioned else found
        if op == "and":
            return rebuild(formula, map(at_outcome, args))
        if op == "implies":
            return rebuild(formula, (args[0], at_outcome(args[1])))
        # Countably many null sets make a null set.
        if op == "forall" and formula.bound[0].is_integer and formula.bound[0] not in dict(pairs).values():
            return rebuild(formula, (at_outcome(args[0]), *args[1:]))
        return formula

    return [sequent.mapped(at_outcome)]


def _bound_in(sequent: Sequent) -> list[Term]:
    return [variable for part in subterms(*sequent.formulas) for variable in part.bound]


def laws_in(sequent: Sequent) -> tuple[str, ...]:
    present = set().union(*map(_calls_for, sequent.formulas))
    return tuple(law for key, law in LAWS.items() if key in present)


@lru_cache(maxsize=1 << 12)
def _calls_for(formula: Term) -> frozenset[str]:
    return frozenset(term.sort.law or term.op for term in subterms(lower(formula)))


def normalizer(sequent: Sequent, equations: tuple[Term, ...] = ()) -> Normalizer:
    """One that knows the sequent's integer inequalities, and what it says is integrable."""
    informing = list(filter(_informs, sequent.hypotheses))
    bounds = dict.fromkeys(bound for hypothesis in informing for bound in _bounds(hypothesis))
    integrable = tuple(h.args[0] for h in informing if h.op == "integrable")
    return _normalizer(tuple(bounds), equations, integrable, _on_laws(sequent))


def _on_laws(sequent: Sequent) -> tuple[Assumption, ...]:
    """The hypotheses on dependence and tails; and, beside those, on the values of means."""
    if all(map(_is_deterministic, sequent.formulas)):
        return ()
    stated = list(map(assumption_in, sequent.hypotheses))
    found = [it for it in stated if it.body.op in (*PROBABILITY_OPS, *_UNCHANGED)]
    for it in sorted((it for it in stated if it.body.op == "eq"), key=lambda it: len(order(it.body))):
        ops = _calls_for(it.body)
        found += [it] if "conditional" in ops or (found and it.ranges and "expectation" in ops) else []
    return tuple(found)


@lru_cache(maxsize=1 << 12)
def _informs(hypothesis: Term) -> bool:
    if hypothesis.op == "not":
        return hypothesis.args[0].op in RELATIONS and _informs(hypothesis.args[0])
    if hypothesis.op == "integrable":
        return (
            not hypothesis.args[0].shape
            and moments.growth(lower(hypothesis.args[0])) == moments.Tails.UNKNOWN
        )
    return hypothesis.op in RELATIONS and all(
        side.is_integer and _is_arithmetic(side) for side in hypothesis.args
    )


@lru_cache(maxsize=1 << 14)
def _is_arithmetic(term: Term) -> bool:
    return not term.bound and term.op not in ("index", "apply") and all(map(_is_arithmetic, term.args))


@lru_cache(maxsize=1 << 12)
def _bounds(hypothesis: Term) -> tuple[Term, ...]:
    """The integer terms that it says are not negative."""
    plain = Normalizer()
    comparison = TRUE if hypothesis.op == "integrable" else plain.formula(lower(hypothesis))
    if comparison.op not in ("ge", "gt", "eq"):
        return ()
    gap = plain(comparison.args[0])
    return tuple(
        bound.term() for bound in {"ge": [gap], "gt": [gap - 1], "eq": [gap, gap * -1]}[comparison.op]
    )


@lru_cache(maxsize=128)
def _normalizer(
    bounds: tuple[Term, ...],
    equations: tuple[Term, ...],
    integrable: tuple[Term, ...],
    laws: tuple[Assumption, ...] = (),
) -> Normalizer:
    if integrable or laws:
        outer = _normalizer(bounds, equations, ())
        usable = tuple(it for it in laws if it.body.op != "eq")
        inner = changed(outer, assumptions=usable, outer=outer, unaffected=_is_deterministic)
        inner = changed(inner, integrable=tuple(inner(lower(term)) for term in integrable))
        for equation in (it for it in laws if it.body.op == "eq"):
            with suppress(Rejected):  # too large to expand
                if solved := equation.solved(inner):
                    inner = changed(inner, assumptions=(*inner.assumptions, solved))
        return inner
    plain = Normalizer()
    # An index that the proof has just fixed in a range matters only to the terms that mention it.
    if len(bounds) > 2 and len(bounds[-2].free) == 1 and bounds[-2].free <= bounds[-1].free:
        (index,) = bounds[-2].free
        is_new = all(index not in term.free for term in (*bounds[:-2], *equations))
        if is_new and plain(build.add(*bounds[-2:])):
            return _normalizer(bounds[:-2], equations, ()).knowing(index, map(plain, bounds[-2:]))
    normal = Normalizer(tuple(map(plain, bounds)))
    stated = [Equation.stated_by(normal, lower(equation)) for equation in equations]
    return changed(normal, equations=tuple(equation for equation in stated if equation))


@lru_cache(maxsize=1 << 14)
def _is_deterministic(term: Term) -> bool:
    return not any(variable.random for variable in term.free)


def _simplified(normal: Normalizer, term: Term) -> Term:
    """Normalizes sums, expectations and entries, and leaves the arithmetic around them as it was written."""
    while normal.outer and normal.unaffected(term):
        normal = normal.outer
    if term not in normal.simplified:
        normal.simplified[term] = _simplify(normal, term)
    return normal.simplified[term]


def _simplify(normal: Normalizer, term: Term) -> Term:
    op = term.op
    if op in ("sum", "product", "iterate", "expectation", "conditional", "index", "apply"):
        return normal.operand(term)
    if op == "derivative" and not _is_arithmetic(term.args[0]):
        value = normal(term)
        return term if any(atom.op == "derivative" for atom in value.atoms) else value.term()
    if op in ("forall", "exists"):
        return _quantified(normal, term)
    if op == "integrable":
        value = normal(term.args[0])
        return TRUE if moments.is_integrable(normal, value) else make(op, value.term())
    if op in PROBABILITY_OPS:
        return _of_laws(normal, term)
    if op == "gaussian":
        return TRUE if moments.is_affine(normal.operand(term.args[0])) else term
    if op == "invertible":
        scale = normal.scalar_matrix(term.args[0])
        return normal.canonical(term) if scale is None else build.ne(scale.term(), 0)
    if term.bound or not term.args:
        return term
    args = [_simplified(normal, arg) for arg in term.args]
    if op in RELATIONS and (all(arg.is_integer for arg in args) or not _is_arithmetic(term)):
        with suppress(Rejected):  # too large to expand
            if (settled := normal.comparison(op, *args)) in (TRUE, FALSE):
                return settled
    if op in ("and", "or"):
        return joined(op, args)
    if op == "if" and args[0] in (TRUE, FALSE):
        return args[1] if args[0] is TRUE else args[2]
    if op == "implies" and (args[0] in (TRUE, FALSE) or args[1] is TRUE):
        return TRUE if args[0] is FALSE else args[1]
    if op == "not" and args[0] in (TRUE, FALSE):
        return FALSE if args[0] is TRUE else TRUE
    return args[0] if op == "surely" and not args[0].random else rebuild(term, args)


def _of_laws(normal: Normalizer, term: Term) -> Term:
    op = term.op
    if op == "subgaussian":
        return rebuild(term, map(normal.operand, term.args))
    tidy = rebuild(term, (arg if arg.bound else normal.operand(arg) for arg in term.args))

    def follows(first: Term, *others: Term) -> bool:
        if op == "bounded":
            return moments.tails(normal, first) == moments.Tails.BOUNDED
        if op == "measurable_in":
            return is_function_of(normal, first, others)
        if op == "iid":
            return first.sort.law in DRAWN or is_sequence_of(normal, first, "iid")
        return are_mutually_independent(normal, (first, *others))

    return TRUE if follows(*term.args) or (tidy is not term and follows(*tidy.args)) else tidy


def _quantified(normal: Normalizer, term: Term) -> Term:
    old = term.bound[0]
    limits: tuple[Term, ...]
    if len(term.args) == 3:
        span, body = normal.open(term)
        index, inner, limits = span.variable, normal.within([span]), (span.low.term(), span.high.term())
        if normal.knows(span.low - span.high - 1):
            return TRUE if term.op == "forall" else FALSE
    else:
        index = normal.new(old.sort, term)
        body, inner, limits = instance(term, index), changed(normal, opened=(*normal.opened, index)), ()
    body = _simplified(inner, lower(body))
    if body is (TRUE if term.op == "forall" else FALSE):
        return body
    name = fresh("i" if old.is_integer else old.name, old.sort, body)
    return make(term.op, substitute(body, {index: name}), *limits, bound=(name,))
