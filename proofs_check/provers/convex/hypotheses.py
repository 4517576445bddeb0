"""Bringing hypotheses into use: universal ones at the goal's indices, and equations as eliminations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations

from proofs_check.core.logic import in_range
from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.structure.gram import Gram, parameter_part
from proofs_check.operators import INEQUALITIES, OPPOSITE
from proofs_check.provers.convex.context import Context, is_norm, unknowns
from proofs_check.provers.convex.ratios import form_term, parameters_in, ratio_term, rational
from proofs_check.provers.structured.goal import ground
from proofs_check.terms import build
from proofs_check.terms.tree import Term, subterms

#: The most steps of a recurrence that are written out.
MAX_STEPS = 12


def parts_of(context: Context) -> list[Term]:
    """The subterms of the goal, and then of the hypotheses, that stand under no binder."""
    sequent = context.goal.sequent
    formulas = (sequent.goal, *(h for h in sequent.hypotheses if h.op != "implies"))
    return list(dict.fromkeys(term for formula in formulas for term in ground(formula)))


def indices_in(terms: Iterable[Term]) -> list[Term]:
    lookups = (t for t in terms if t.op == "index" and t.args[0].sort.kind == "sequence")
    return list(dict.fromkeys(t.args[1] for t in lookups))


def offset(one: Term, other: Term) -> Fraction | None:
    return rational(parameter_part(Gram().of(build.sub(one, other))))


def plain(index: Term) -> Term:
    """An integer term, with its numbers added up."""
    gram = Gram()
    value = parameter_part(gram.of(index))
    found = index if value is None else ratio_term(gram, value)
    return found if found.is_integer else index


def unpack(context: Context, seen: set[Term]) -> None:
    """Discharges the conditions of implications, names examples, and spells out negations."""
    while pending := [
        h for h in context.hypotheses if h not in seen and h.op in ("implies", "exists", "not")
    ]:
        seen.add(h := pending[0])
        if h.op == "exists":
            context.choose(h)
        elif h.op == "implies" and not any(
            map(_needs_search, set(build.conjuncts(h.args[0])) - set(context.hypotheses))
        ):
            context.release(h)
        elif h.op == "not" and h.args[0].op in OPPOSITE:
            context.adopt(build.make(OPPOSITE[h.args[0].op], *h.args[0].args), context.provers.scalar)


def _needs_search(formula: Term) -> bool:
    return formula.op == "forall" or (formula.op in OPPOSITE and bool(unknowns(formula)))


def at_indices(context: Context, reach: int) -> None:
    """Each hypothesis on all integers, where its indices lie among those at hand, or `reach` before."""
    fixed = [h.args[1] for h in context.stated("eq") if h.args[0].is_integer and not h.args[1].free]
    windows: list[tuple[Term, list[Fraction]]] = [(build.ZERO, [])]
    for index in indices_in(parts_of(context)):
        near = next((window for window in windows if offset(index, window[0]) is not None), None)
        if near is None:
            windows.append(near := (index, []))
        near[1].append(offset(index, near[0]) or Fraction(0))
    windows[0][1].extend(x.value for x in fixed if x.op == "number")
    for universal in context.stated("forall"):
        k = universal.bound[0]
        shifts = [
            offset(i, k) for i in indices_in(subterms(universal.args[0])) if k in i.free and k.is_integer
        ]
        if not shifts or None in shifts:
            continue
        first, last = min(x or 0 for x in shifts), max(x or 0 for x in shifts)
        for base, places in windows:
            low = min(places, default=0) - reach
            span = range(int(low - first), int(max(places) - last) + 1) if places else ()
            for step in span[-MAX_STEPS:]:
                value = plain(build.add(base, step))
                if value.is_integer and context.adopt(in_range(universal, value), context.provers.evident):
                    context.goal = context.goal.then("specialize", universal, value)


def unfold_sums(context: Context) -> None:
    """Short sums in full, and a sum that is one term longer than another."""
    done: set[Term] = set()
    while sums := [t for t in parts_of(context) if t.op == "sum" and not t.shape and t not in done]:
        done.update(sums)
        for term in sums:
            body, low, high = term.args
            length = offset(high, low)
            shorter = (t.args[0] is body and offset(high, t.args[2]) == 1 for t in done)
            if any(shorter) or (length is not None and length < MAX_STEPS):
                summand = build.make("lambda", body, bound=term.bound)
                before = set(context.hypotheses)
                context.goal = context.goal.with_fact("sum_step", a=summand, lo=low, hi=plain(high))
                cases = [h for h in context.hypotheses if h not in before and h.op == "implies"]
                any(map(context.release, cases[:: 1 if length is not None and length < 0 else -1]))
                context.goal = context.goal.without(set(cases))


def relate_parameters(context: Context) -> None:
    """The square of a root, and powers whose exponents differ by 1."""
    parts = parts_of(context)
    powers = [t for t in parts if t.op == "pow" and t.args[1].free and not unknowns(t)]
    for term in parts:
        if term.op == "sqrt" and not is_norm(term) and not unknowns(term) and term.free:
            context.adopt(build.eq(term.args[0], build.mul(term, term)))
        for other in powers if term in powers else ():
            if other.args[0] is term.args[0] and (k := offset(term.args[1], other.args[1])) in (1, 2):
                context.adopt(build.eq(term, build.mul(other, *[term.args[0]] * int(k))))


def relate_exponentials(context: Context) -> None:
    """Of 0, and of one step more than another. Call it once the equations are used."""
    gram = context.gram
    terms = [t for t in parts_of(context) if t.op == "exp" and not t.shape and not unknowns(t)]
    for term in terms:
        if not gram.of(term.args[0]):
            context.adopt(build.eq(term, 1), context.provers.evident)
    for one, other in combinations(terms, 2):
        step = form_term(gram, gram.of(build.sub(one.args[0], other.args[0])))
        if step is not build.ZERO and step.free < one.free & other.free:
            context.adopt(build.eq(one, build.mul(other, build.make("exp", step))))
    if terms:
        eliminate(context)


def unfold_absolute(context: Context) -> None:
    """A bound on an absolute value is two bounds, and needs no cases."""
    for h in (h for h in context.hypotheses if h.op in ("le", "ge")):
        small, large = h.args[:: 1 if h.op == "le" else -1]
        if small.op == "Abs" and unknowns(small):
            both = build.conjunction(
                build.le(small.args[0], large), build.le(build.neg(small.args[0]), large)
            )
            if context.adopt(both, context.provers.evident):
                context.goal = context.goal.without({h})


def bound_extremes(context: Context) -> None:
    """Where there are too many terms for a case split."""
    for term in parts_of(context):
        for arg in term.args if term.op in ("Min", "Max") and term.args[2:] and unknowns(term) else ():
            context.adopt(build.make("le" if term.op == "Min" else "ge", term, arg), context.provers.evident)


def eliminate(context: Context) -> None:
    """Solves each equation that has not been used, those on parameters first."""
    used = {equation for equation, _, _ in context.eliminations}
    pending = [h for h in context.stated("eq") if h not in used and max(len(x.shape) for x in h.args) < 2]
    # A solution keeps the parameters that it was found with, so powers wait for those in their bases.
    for equation in sorted(pending, key=lambda h: (bool(unknowns(h)), h.args[0].op == "pow", len(h.free))):
        for atom, slope in (
            () if set(equation.args) & set(context.provers.names) else _solvable(context.gram, equation)
        ):
            term = ratio_term(context.gram, slope)
            if rational(slope) or context.adopt(build.ne(term, 0)):
                context.eliminate(equation, atom, term)
                break


def _solvable(gram: Gram, equation: Term) -> Iterator[tuple[Term, Ratio]]:
    left, right = equation.args
    zero = build.ZERO in equation.args
    form = gram.of((left if right is build.ZERO else right) if zero else build.sub(left, right))
    form = {atoms: -c for atoms, c in form.items()} if left is build.ZERO else form
    sides = [gram.atom(side) for side in equation.args]
    options = [(atoms[0], c) for atoms, c in form.items() if atoms and atoms[0].shape and not atoms[1:]]
    opaque = any(atom.op in ("mul", "div") for atoms in form for atom in atoms)
    if () in form and not opaque:
        top, bottom = form[()].top, form[()].bottom
        elsewhere = {k for atoms, c in form.items() if atoms for k in parameters_in(c)}
        for k in parameters_in(form[()]) - elsewhere:
            atom = gram.parameters[k]
            defined = len(form) == 1 or (atom in sides and not is_norm(atom))
            if top.degrees()[k] == 1 and not bottom.degrees()[k] and defined:
                options.append((atom, Ratio.reduced(top.derivative(k), bottom)))
    yield from sorted(options, key=lambda x: (rational(x[1]) is None, [*sides, x[0]].index(x[0])))


def square_norms(context: Context) -> None:
    """A bound on a norm, as one on its square."""
    for hypothesis in context.hypotheses:
        if hypothesis.op in (*INEQUALITIES, "eq"):
            norm, bound = hypothesis.args[:: -1 if hypothesis.op in ("ge", "gt") else 1]
            if is_norm(norm) and not unknowns(bound):
                before = set(context.hypotheses)
                context.use("norm_bound", x=norm.args[0].args[0], c=bound)
                added = [h for h in context.hypotheses if h not in before and h.op == "implies"]
                if added and not context.release(added[0]):
                    context.use("norm_square", x=norm.args[0].args[0])
                context.goal = context.goal.without(set(added))


def at_points(context: Context, points: list[Term], seen: set[Term]) -> None:
    """Each hypothesis on all vectors or all reals, at these."""
    for _ in range(2):
        for universal in context.stated("forall"):
            u = universal.bound[0]
            nested = sum(t.op == "forall" for t in subterms(universal))
            if not u.is_integer and nested <= 2 and universal not in seen:
                seen.add(universal)
                for point in (x for x in points if build.fits(x, u.sort)):
                    context.goal = context.goal.then("specialize", universal, point)
        unpack(context, seen)
