"""The order in which the methods for matrices are tried."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import product

from proofs_check.core.check import premises
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.core.structure.words import algebra_of, has_arrays, is_array_equation
from proofs_check.errors import InputError
from proofs_check.operators import INEQUALITIES
from proofs_check.operators.spectral import SPECTRAL_OPS
from proofs_check.provers.matrices.context import closed_form, invert, is_recurrence, prepare
from proofs_check.provers.matrices.diagonal import by_eigenvalues
from proofs_check.provers.matrices.forms import Candidate, Forms, extremal
from proofs_check.provers.matrices.ledger import Ledger, atoms_of, ground_terms, is_numerical
from proofs_check.provers.matrices.norms import by_factors
from proofs_check.provers.matrices.support import support
from proofs_check.provers.matrices.triggers import BOUNDS, PLAIN, Trigger, matches, triggered
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.structured.goal import Goal
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.terms import build
from proofs_check.terms.binding import expand, fresh, instance
from proofs_check.terms.build import conjuncts, make
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, Term, subterms

MAX_DEPTH, MAX_EXTREMES = 4, 4
_WOODBURY = Trigger("woodbury", "inverse(A + F @ C @ G)")


def prove_matrices(sequent: Sequent, search: ProofSearch, depth: int = 0) -> Proof | None:
    goal = sequent.goal
    try:
        if goal.op in ("forall", "implies"):
            start = Goal(sequent)
            step = ("fix", start.new(goal.bound[0].name, goal.bound[0].sort)) if goal.bound else ("intro",)
            start = start.then(*step)
            return start.closed_by(prove_matrices(start.sequent, search, depth))
        ledger = Ledger(sequent, search, _show)
        ledger.depth = depth
        prepare(ledger)
        return ledger.proof()
    except (Rejected, InputError, RecursionError):
        return None


def _is_for_words(formula: Term) -> bool:
    return any(
        it.op in (*SPECTRAL_OPS, "inverse", "invertible") or is_array_equation(it) for it in subterms(formula)
    )


def _show(ledger: Ledger, goal: Term) -> bool:
    """A side condition gets the cheap methods only, and the fewer the deeper it lies."""
    if goal.op == "implies" and set(conjuncts(goal.args[1])) <= {*conjuncts(goal.args[0]), *ledger.known}:
        needs = tuple(part for part in conjuncts(goal.args[1]) if part in ledger.known)
        return ledger.record(Proved(Sequent(needs, goal), Proof("intro", (), (Proof("assumption"),))))
    if not has_arrays(goal) and is_numerical(goal):
        return ledger.settle(goal, _at_hand(ledger, goal), share=0 if ledger.depth else 0.5) or (
            not ledger.depth and _compared(ledger, goal)
        )
    if ledger.settle(goal, _at_hand(ledger, goal)):
        return True
    if ledger.depth > MAX_DEPTH:
        return False
    if goal.op in ("forall", "implies"):
        narrower = any(h.op == goal.op == "forall" and h.args[0] is goal.args[0] for h in ledger.standing)
        with ledger.spending(0.4):
            if not narrower and not _is_for_words(goal) and _by_entries(ledger, goal, []):
                return True
        # The premise of an implication must not be sought by way of that implication.
        usable = (h for h in ledger.standing if h.op != "implies" or not ledger.depth)
        sequent = Sequent(tuple(dict.fromkeys(usable)), goal)
        proof = prove_matrices(sequent, ledger.search, ledger.depth)
        return ledger.record(Proved(sequent, proof) if proof else None)
    if goal.op == "gt" and goal.args[0].op == "eigmin" and goal.args[1] is build.ZERO:
        matrix = goal.args[0].args[0]
        known = {ledger.algebra.simplified(h) for h in ledger.standing if h.op == "invertible"}
        if ledger.algebra.simplified(make("invertible", matrix)) in known and ledger.use(
            "invertible_definite", P=matrix
        ):
            return True
    if goal.op == "invertible":
        return _invertible(ledger, goal.args[0])
    if is_array_equation(goal):
        return not ledger.depth and _equal(ledger, goal)
    return _compared(ledger, goal) if is_numerical(goal) else _by_entries(ledger, goal, [])


def _at_hand(ledger: Ledger, goal: Term, *drawn: Term) -> list[Term]:
    """The hypotheses, and all that has been shown of no other atoms than theirs and the goal's."""
    simplified = ledger.algebra.simplified
    standing = [h for h in ledger.standing if is_numerical(h)]
    own = {simplified(goal), *atoms_of(*map(simplified, (goal, *drawn, *standing)))}
    shown = (
        h
        for h in ledger.known
        if simplified(h) is simplified(goal) or (is_numerical(h) and own.issuperset(atoms_of(simplified(h))))
    )
    return list(dict.fromkeys((*standing, *filter(is_numerical, drawn), *shown)))


def _invertible(ledger: Ledger, matrix: Term) -> bool:
    goal, algebra = make("invertible", matrix), ledger.algebra
    if algebra.array(matrix).keys() == {()}:
        return ledger.settle(goal, closed_form(ledger, make("inverse", matrix)))
    if not algebra.difference(matrix, make("transpose", matrix)) and ledger.use(
        "definite_invertible", V=matrix
    ):
        return True
    for values in matches(_WOODBURY, [make("inverse", matrix)]):
        if ledger.use("woodbury", **dict(values)) and ledger.settle(goal, ledger.known):
            return True
    if matrix.op == "inverse" and ledger.use("inverse_unique", A=matrix, B=matrix.args[0]):
        return True
    if ledger.depth < MAX_DEPTH - 1 and ledger.use("det_invertible", A=matrix):
        return True
    if ledger.depth > 1:
        return False
    return by_eigenvalues(ledger, goal) or bool(ledger.use("gram_invertible", A=matrix))


def _equal(ledger: Ledger, goal: Term) -> bool:
    if ledger.settle(goal, _at_hand(ledger, goal), share=0.2):
        return True
    for values in matches(_WOODBURY, goal.args):
        if ledger.settle(goal, ledger.use("woodbury", **dict(values))):
            return True
    for side, other in (goal.args, goal.args[::-1]):
        if side.op == "inverse" and other.shape:
            product = build.eq(make("matmul", side.args[0], other), make("matmul", side.args[0], side))
            if ledger.settle(product, _at_hand(ledger, product), share=0.2) and (
                said := ledger.use("inverse_unique", A=side.args[0], B=other)
            ):
                return ledger.settle(goal, said)
    if _by_cancelling(ledger, goal):
        return True
    with ledger.spending(0.5):
        if by_eigenvalues(ledger, goal):
            return True
    gap = ledger.algebra.term(
        ledger.algebra.difference(*goal.args), max(goal.args, key=lambda it: len(it.shape)).shape
    )
    fact, letter = ("norm_zero", "X") if gap.shape[1:] else ("vector_zero", "x")
    size = build.le(make("norm 2", gap) if gap.shape[1:] else make("dot", gap, gap), 0)
    with ledger.spending(0.5):
        if ledger.show(size) and ledger.settle(goal, ledger.use(fact, **{letter: gap})):
            return True
    return _by_entries(ledger, goal, [])


def _by_cancelling(ledger: Ledger, goal: Term) -> bool:
    """The sides agree once they are multiplied by what is inverted in them."""
    gap = build.sub(*goal.args) if all(side.shape for side in goal.args) else max(goal.args, key=has_arrays)
    inverted = [it.args[0] for it in ground_terms(goal) if it.op == "inverse"]
    left, right = (
        [expand(notation("eye", size)), *(it for it in inverted if it.shape[0] is size)]
        for size in (gap.shape[0], gap.shape[-1])
    )
    for a, b in product(left, right if gap.shape[1:] else [None]):
        scaled = make("matmul", a, make("matmul", gap, b) if b else gap)
        if not ledger.algebra.array(scaled):
            said = ledger.use("cancel", J=a, F=gap, C=b) if b else ledger.use("cancel_vector", J=a, x=gap)
            return ledger.settle(goal, said)
    return False


def _compared(ledger: Ledger, goal: Term, *, again: bool = False) -> bool:
    standing = [h for h in ledger.standing if is_numerical(h) and has_arrays(h)]
    main = ledger.depth == 0
    written, givens = (
        [
            goal,
            *standing * main,
            *(h for h in ledger.known if h.op == "invertible" or (main and is_array_equation(h))),
        ],
        ledger.givens,
    )
    drawn = triggered(ledger, PLAIN, written)
    invert(ledger, *drawn)
    drawn = drawn if ledger.givens == givens else triggered(ledger, PLAIN, written)
    in_a_step = main and not ledger.search.may_induct and any(map(is_recurrence, ledger.standing))
    if drawn and ledger.settle(goal, _at_hand(ledger, goal, *drawn), share=0.7 * in_a_step):
        return True
    if main and (_termwise(ledger, goal) or _by_induction(ledger, goal)):
        return True
    atoms = atoms_of(ledger.algebra.simplified(goal))
    if main and any(atom.op == "expectation" for atom in subterms(goal)):
        return _by_entries(ledger, goal, drawn)
    if main and by_factors(ledger, goal, _at_hand(ledger, goal, *drawn)):
        return True
    if main:
        universals = [h for h in ledger.standing if h.op == "forall"]
        bounds = triggered(ledger, (*PLAIN, *BOUNDS), [goal, *standing, *universals])
        for whole in (True, False) if len(bounds) > len(drawn) else ():
            if ledger.settle(goal, _at_hand(ledger, goal, *bounds), share=0.1, whole_norms=whole):
                return True
    if main and any(atom.op == "norm oo" for atom in subterms(goal)):
        with ledger.spending(0.5):
            if _by_entries(ledger, goal, drawn):
                return True
    if main and (squared := _squared(goal)):
        with ledger.spending(0.6):
            if ledger.show(squared) and ledger.settle(
                goal, _at_hand(ledger, goal, squared, *bounds), share=0.5
            ):
                return True
    if main and any(atom.op == "det" for atom in atoms):
        with ledger.spending(0.8):
            if by_eigenvalues(ledger, goal):
                return True
    extremes = [atom for atom in atoms if atom.op in ("eigmin", "norm 2")][:MAX_EXTREMES]
    attained = [part for atom in extremes for part in extremal(ledger, atom)]
    subjects = [goal, *attained, *(drawn if goal.op == "ne" or not attained else ())]
    context = [*standing, *drawn, *_definite(ledger, subjects)]
    for atom in atoms_of(*map(ledger.algebra.simplified, (goal, *standing))) if main else ():
        context += ledger.use("norm_transpose", X=atom.args[0]) if atom.op == "norm 2" else []
    forms = Forms(ledger, subjects, context)
    for universal in (h for h in ledger.standing if h.op == "forall" and h.bound[0].shape):
        fitting = (x for x in forms.vectors if x.shape == universal.bound[0].shape)
        context += [part for x in fitting for part in ledger.specialize(universal, x)]
    singles, facts = forms.linear(), _at_hand(ledger, goal, *subjects[1:], *context)
    if _by_support(ledger, goal, facts, singles):
        return True
    if ledger.depth <= 2 and _by_support(ledger, goal, facts, [*singles, *forms.paired(singles)]):
        return True
    if ledger.depth > 2:
        return False
    near = _taken(ledger, forms.within(singles))
    if ledger.settle(goal, [*facts, *near], share=0.1 * main):
        return True
    roots = any(it.op == "sqrt" for it in subterms(goal))
    products = _taken(ledger, forms.cauchy_schwarz(singles, roots=roots))
    if products and ledger.settle(goal, [*facts, *near, *products], share=0.15):
        return True
    if not main:
        return False
    with ledger.spending(0.6):
        if all(atom.op != "det" for atom in atoms) and by_eigenvalues(ledger, goal):
            return True
    products += _taken(ledger, forms.cauchy_schwarz(singles, roots=roots, widely=True))
    everything = [*facts, *bounds, *_taken(ledger, singles), *products]
    # Written out, a form in a product of matrices is a triple sum, whose normal form may take minutes.
    is_short = not any(it.op == "matmul" and it.shape[1:] for it in subterms(*attained))
    written_out = [*drawn, *attained] if len(extremes) == 1 and is_short else drawn
    if ledger.settle(goal, everything, share=0.4) or again:
        return goal in ledger.known
    return _by_entries(ledger, goal, written_out) or (
        _with_eigenvectors(ledger, extremes) and _compared(ledger, goal, again=True)
    )


def _with_eigenvectors(ledger: Ledger, extremes: list[Term]) -> bool:
    """Whether a lone eigenvalue of the goal has just been given the equation of its eigenvector."""
    givens = ledger.givens
    if [atom.op for atom in extremes] == ["eigmin"] and (said := extremal(ledger, extremes[0])):
        ledger.give(*ledger.use("eigenvector", S=extremes[0].args[0], x=said[0].args[0].args[0]))
    return ledger.givens != givens


def _squared(goal: Term) -> Term | None:
    """An inequality between products of roots, without the roots."""

    def square(term: Term) -> Term:
        if term.op in ("mul", "div"):
            return make(term.op, *map(square, term.args))
        return (
            term.args[0] if term.op == "sqrt" else build.power(term.args[0] if term.op == "Abs" else term, 2)
        )

    def has_roots(formula: Term) -> bool:
        return any(atom.op == "sqrt" for side in formula.args for atom in algebra_of(()).number(side).atoms)

    if goal.op not in INEQUALITIES or not has_roots(goal):
        return None
    squared = make(goal.op, *map(square, goal.args))
    return None if has_roots(squared) else squared


def _definite(ledger: Ledger, subjects: list[Term]) -> list[Term]:
    """That the inverted matrices are definite, where they are, and so their inverses."""
    found = []
    for inverse in ground_terms(*map(ledger.algebra.simplified, subjects)):
        if inverse.op == "inverse" and ledger.condition(sign := build.gt(make("eigmin", inverse.args[0]), 0)):
            found += [sign, *ledger.use("inverse_eigenvalues", V=inverse.args[0])[-3:-2]]
    return found


def _taken(ledger: Ledger, candidates: Iterable[Candidate]) -> list[Term]:
    return [
        part for it in candidates for part in ledger.use(it.fact, **dict(it.values)) if is_numerical(part)
    ]


def _by_support(ledger: Ledger, goal: Term, facts: list[Term], candidates: list[Candidate]) -> bool:
    algebra = ledger.algebra
    stated = [algebra.simplified(it) for it in (*facts, *(candidate.statement for candidate in candidates))]
    for case in (build.gt(*goal.args), build.lt(*goal.args)) if goal.op == "ne" else (goal,):
        places = support(algebra, algebra.simplified(case), stated, ledger.search.budget)
        if places is not None:
            chosen = _taken(ledger, (candidates[k - len(facts)] for k in places if k >= len(facts)))
            plain = (it for k, it in enumerate(facts) if k in places or not has_arrays(it))
            return ledger.settle(goal, [*plain, *chosen], share=0.5)
    return False


def _by_entries(ledger: Ledger, goal: Term, drawn: list[Term]) -> bool:
    facts = [h for h in (*ledger.standing, *drawn) if not is_array_equation(h) and h.op != "invertible"]
    own = atoms_of(goal)
    for atom in (atom for atom in atoms_of(goal, *facts) if atom.op == "norm oo"):
        if said := ledger.use("max_norm", x=atom.args[0]):
            facts += [said[-2], *ledger.choose(said[-1])[1] * (atom in own)]
    for form in subterms(ledger.algebra.simplified(goal)):
        if form.op == "dot" and form.random and form.args[1].op == "matmul":
            middle = form.args[1].args[0]
            if not middle.random and middle.shape[0] is middle.shape[1] and middle.free <= goal.free:
                facts += ledger.use("trace_entries", A=middle)[-1:]
    return ledger.by_entries(goal, facts, 0.9)


def _termwise(ledger: Ledger, goal: Term) -> bool:
    """A sum of terms with inverses or eigenvalues, against a like sum or equal shares of a bound."""
    sums = [side for side in goal.args if side.op == "sum" and _is_for_words(side)]
    if goal.op not in ("le", "ge") or not sums or any(it.op == "det" for it in subterms(goal)):
        return False
    low, high = sums[0].args[1:]
    k, count = fresh("k", INTEGER, *ledger.sequent.formulas), build.add(high, build.neg(low), 1)
    a, b = (
        make(
            "lambda",
            instance(it, k) if it.args[1:] == (low, high) and it.op == "sum" else build.div(it, count),
            bound=(k,),
        )
        for it in (goal.args if goal.op == "le" else goal.args[::-1])
    )
    each = build.bind("forall", k, build.le(instance(a, k), instance(b, k)), low, high)
    with ledger.spending(0.5):
        said = ledger.use("sum_monotone", a=a, b=b, lo=low, hi=high) if ledger.show(each) else []
    return bool(said) and _by_entries(ledger, goal, said)


def _by_induction(ledger: Ledger, goal: Term) -> bool:
    """Along a recurrence, or a sum that determinants bound, if the goal speaks of its length."""
    chains = [h for h in ledger.standing if is_recurrence(h) and len(h.args) == 3]
    if any(it.op == "det" for it in subterms(goal)):
        chains += [it for it in ground_terms(goal) if it.op == "sum" and _is_for_words(it)]
    starts = (
        (n, ledger.algebra.number(build.add(n, it.args[1], build.neg(it.args[2]), -1)).term())
        for it in chains
        for n in sorted(it.args[2].free & goal.free, key=str)
    )
    n, start = next(((n, start) for n, start in starts if n not in start.free), (None, None))
    if n is None or start is None or not ledger.search.may_induct:
        return False
    if not ledger.condition(build.ge(n, start)):
        return False
    kept = (h for h in ledger.sequent.hypotheses if n not in h.free or _is_inductive(h))
    sequent = Sequent(tuple(kept), goal).assuming(build.ge(n, start))
    search, proofs = replace(ledger.search, may_induct=False), []
    for premise in premises(sequent, "induction", n, start):
        if (proof := prove_matrices(premise, search)) is None:
            return False
        proofs.append(proof)
    return ledger.record(Proved(sequent, Proof("induction", (n, start), tuple(proofs))))


def _is_inductive(hypothesis: Term) -> bool:
    """A condition of definedness is left out, as the induction would have to show it at each length."""
    return hypothesis.op == "forall" and hypothesis.args[0].op != "invertible"
