"""What the hypotheses say of a goal's matrices: instances, equations, and the laws of inverses."""

from __future__ import annotations

from itertools import permutations

from proofs_check.core.structure.words import WordAlgebra, is_array_equation
from proofs_check.provers.matrices.ledger import Ledger, ground_terms, is_symmetry
from proofs_check.provers.matrices.triggers import Trigger, matches
from proofs_check.terms import build
from proofs_check.terms.binding import expand, instance
from proofs_check.terms.build import conjuncts, make
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term, subterms

MAX_INSTANCES = 8
_GRAM = Trigger("gram_symmetric", "Sum(outer(u[k], u[k]), (k, lo, hi))")
_BOUNDED = Trigger("gram_trace", _GRAM.patterns + "; ForAll(norm(u[k]) <= c, (k, lo, hi))")
_ONES, _DIAGONAL = Trigger("ones_square", "ones(d)"), Trigger("diagonal_above", "diag(s)")
_LAST_TERMS = {
    ("product", 0): ("product_last_factor", "a"),
    ("sum", 0): ("sum_last_term", "a"),
    ("sum", 1): ("vector_last_term", "u"),
    ("sum", 2): ("matrix_last_term", "N"),
}
_UPDATE = Trigger("sherman_morrison", "inverse(A + c*outer(x, y))")


def prepare(ledger: Ledger) -> None:
    goal = ledger.sequent.goal
    _specialize(ledger, goal)
    _signs(ledger, goal)
    plain = [h for h in ledger.standing if is_array_equation(h) and _inverses(h) == []]
    ledger.give(*filter(is_symmetry, plain))
    sums = [term for term in ground_terms(goal, *ledger.standing) if term.op == "sum" and term.shape]
    for values in matches(_GRAM, sums) if sums else ():
        ledger.give(*ledger.use("gram_symmetric", **dict(values)))
        ledger.standing += ledger.use("gram_semidefinite", **dict(values))
    for values in matches(_BOUNDED, [*sums, *ledger.standing]) if sums else ():
        ledger.standing += ledger.use("gram_trace", **dict(values))[-1:]
    for values in matches(_ONES, ground_terms(goal, *ledger.standing)):
        ledger.standing += ledger.use("ones_square", **dict(values))
    _diagonals(ledger, goal)
    _nonzero(ledger)
    _empty(ledger, goal)
    ledger.give(*plain)
    _last_terms(ledger, goal)
    ledger.give(*(h for h in ledger.standing if is_array_equation(h) and h.args[0].op in ("var", "index")))
    invert(ledger, goal, *(h for h in ledger.standing if h.op != "implies"))
    ledger.give(*ledger.standing)
    for formula in ledger.standing:  # which grows meanwhile
        if formula.op in ("implies", "exists"):
            said = ledger.detach(formula) if formula.op == "implies" else ledger.choose(formula)[1]
            ledger.standing += [part for part in said if part not in ledger.standing]
            ledger.give(*said)
            invert(ledger, *said)


def invert(ledger: Ledger, *formulas: Term) -> None:
    """Puts in force the equations of each inverse that is shown to exist, the innermost first."""
    for inverse in _inverses(*formulas):
        matrix, algebra = inverse.args[0], ledger.algebra
        normal = make("inverse", algebra.term(algebra.array(matrix), matrix.shape))
        if algebra.term(algebra.array(inverse), matrix.shape) is not normal:
            continue  # An equation gives it.
        if algebra.array(make("matmul", inverse, matrix)).keys() == {()} and algebra.array(matrix).keys() != {
            ()
        }:
            continue
        if formula := closed_form(ledger, normal):
            ledger.give(formula[-1])
        elif ledger.condition(make("invertible", matrix)):
            if not algebra.difference(matrix, make("transpose", matrix)):
                ledger.give(*ledger.use("inverse_symmetric", S=matrix))
            ledger.give(*ledger.use("inverse", A=matrix))


def closed_form(ledger: Ledger, inverse: Term) -> list[Term]:
    """For a multiple of the identity, and for an update of rank one."""
    words = ledger.algebra.array(inverse.args[0])
    if words.keys() == {()}:
        identity = expand(notation("eye", inverse.shape[0]))
        return ledger.use("inverse_unique", A=inverse.args[0], B=build.div(identity, words[()].term()))
    for values in map(dict, matches(_UPDATE, [inverse])):
        invert(ledger, make("inverse", values["A"]))
        if said := ledger.use("sherman_morrison", **values):
            return said
    return []


def _inverses(*formulas: Term) -> list[Term]:
    return sorted((term for term in ground_terms(*formulas) if term.op == "inverse"), key=lambda it: it.depth)


def _signs(ledger: Ledger, goal: Term) -> None:
    """The normal form may divide by the numbers that scale a matrix, once they are known not to be 0."""
    ledger.givens += tuple(
        h for h in ledger.standing if h.op == "ge" and h.args[0].is_integer and h.args[1] is build.ONE
    )
    scaled = (it for it in ground_terms(goal, *ledger.standing) if it.shape and it.op in ("mul", "div"))
    scales = (ledger.algebra.number(arg) for it in scaled for arg in it.args if not arg.shape)
    for atom in dict.fromkeys(a.args[1] if a.op == "div" else a for it in scales for a in it.atoms):
        plain = not any(term.shape for term in subterms(atom))
        if plain and ledger.condition(build.ne(atom, 0)):
            ledger.givens += (build.ne(atom, 0),)


def _nonzero(ledger: Ledger) -> None:
    for formula in [h for h in ledger.standing if h.op == "ne" and any(side.shape for side in h.args)]:
        gap = formula.args[0] if formula.args[1] is build.ZERO else build.sub(*formula.args)
        if gap.shape:
            fact, letter = ("matrix_nonzero", "X") if gap.shape[1:] else ("vector_nonzero", "x")
            ledger.standing += ledger.use(fact, **{letter: gap})


def _empty(ledger: Ledger, goal: Term) -> None:
    def is_empty(total: Term) -> bool:
        length = ledger.algebra.number(build.sub(total.args[2], total.args[1]))
        return length.is_constant and length.constant < 0

    totals = [it for it in ground_terms(goal) if it.op in ("sum", "product")]
    for it in (it for it in totals if not it.shape and is_empty(it)):
        terms = make("lambda", it.args[0], bound=it.bound)
        ledger.standing += ledger.use(f"{it.op}_empty", a=terms, lo=it.args[1], hi=it.args[2])
    # Beside a longer sum an empty one is the start of an induction, and is best left as it is.
    arrays = [it for it in totals if it.shape and it.op == "sum"]
    for vanishes in [build.eq(it, 0) for it in arrays] * all(map(is_empty, arrays)):
        if ledger.by_entries(vanishes, [], 0.2):
            ledger.give(vanishes)


def _last_terms(ledger: Ledger, goal: Term) -> None:
    """Relates two sums, or two products, that differ by one term."""
    normal = map(ledger.algebra.simplified, ground_terms(goal, *ledger.standing))
    totals = dict.fromkeys(it for it in normal if (it.op, len(it.shape)) in _LAST_TERMS)
    for short, long in permutations(totals, 2):
        alike = (short.op, short.bound, short.args[:2]) == (long.op, long.bound, long.args[:2])
        if alike and not ledger.algebra.number(build.sub(long.args[2], short.args[2])) - 1:
            fact, letter = _LAST_TERMS[long.op, len(long.shape)]
            terms = {letter: make("lambda", long.args[0], bound=long.bound)}
            said = ledger.use(fact, **terms, lo=short.args[1], hi=short.args[2])
            ledger.standing += said
            ledger.give(*said)


def _diagonals(ledger: Ledger, goal: Term) -> None:
    """A number that the hypotheses compare with entries may bound the eigenvalues of a diagonal matrix."""
    for s in (dict(values)["s"] for values in matches(_DIAGONAL, ground_terms(goal))):
        universals = [h for h in ledger.standing if h.op == "forall" and not h.free.isdisjoint(s.free)]
        for universal in universals:
            for part in conjuncts(universal.args[0]):
                sides = part.args if part.op in ("le", "lt") else part.args[::-1] * (part.op in ("ge", "gt"))
                for sign, c in zip((1, -1), sides, strict=False):
                    if universal.bound[0] not in c.free:
                        fact = "diagonal_above" if part.op in ("le", "ge") else "diagonal_strictly_above"
                        signed = {"s": s, "c": c} if sign == 1 else {"s": build.neg(s), "c": build.neg(c)}
                        ledger.standing += ledger.use(fact, **signed)[-1:]


def _entries(*formulas: Term) -> list[Term]:
    return [it for it in ground_terms(*formulas) if it.op == "index" and it.args[0].sort.kind == "sequence"]


def _specialize(ledger: Ledger, goal: Term) -> None:
    """Universal hypotheses at the places where the goal reads a sequence. A recurrence is unfolded once."""
    universals = [h for h in ledger.standing if h.op == "forall" and h.bound[0].is_integer]
    recurrences = list(filter(is_recurrence, universals))
    for group in (recurrences, [h for h in universals if h not in recurrences]):
        read = _entries(goal, *(h for h in ledger.standing if h.op != "forall"))
        entries = list(dict.fromkeys(map(ledger.algebra.simplified, read)))
        for universal in group:
            for place in _places(ledger.algebra, universal, entries)[:MAX_INSTANCES]:
                ledger.standing += ledger.specialize(universal, place)


def is_recurrence(formula: Term) -> bool:
    body = formula.args[0] if formula.op == "forall" else formula
    is_equation = body is not formula and is_array_equation(body) and not is_symmetry(body)
    return is_equation and body.args[0] in _entries(body)


def _places(algebra: WordAlgebra, universal: Term, entries: list[Term]) -> list[Term]:
    """Where it speaks of these entries. A recurrence is taken where it needs no others, if it can be."""
    (k,), body, number = universal.bound, universal.args[0], algebra.number
    patterns = [body.args[0]] if is_recurrence(universal) else _entries(body)
    solutions = (
        (number(entry.args[1]) - number(pattern.args[1]) + number(k)).term()
        for pattern in patterns
        if k in pattern.args[1].free and k not in (number(pattern.args[1]) - number(k)).term().free
        for entry in entries
        if entry.args[0] is pattern.args[0]
    )
    places = list(dict.fromkeys(solutions))

    def is_closed(place: Term) -> bool:
        own = (it for it in _entries(instance(universal, place)) if it.args[0] is patterns[0].args[0])
        return all(algebra.simplified(it) in entries for it in own)

    return (is_recurrence(universal) and list(filter(is_closed, places))) or places
