"""A goal about arrays: by the normal form, by a combination of facts in that form, or by the provers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from proofs_check.budget import Budget
from proofs_check.core.check import check
from proofs_check.core.domains import sufficient
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.core.structure.polynomial import is_reciprocal
from proofs_check.core.structure.words import WordAlgebra, algebra_of, has_arrays, is_array_equation
from proofs_check.errors import InputError
from proofs_check.operators import RELATIONS
from proofs_check.provers.convex.strategy import prove_convex
from proofs_check.provers.matrices.ledger import is_numerical
from proofs_check.running.attempts import Prover, Seeker
from proofs_check.running.context.derivation.arrays.definitions import Depth, Unfolding
from proofs_check.running.context.derivation.arrays.facts import (
    after_a_step,
    instances,
    is_length,
    laws,
    laws_of_sizes,
    letters,
    summed,
)
from proofs_check.running.context.derivation.arrays.linearity import renamings
from proofs_check.running.context.derivation.arrays.majorants import Majorants, is_about_sizes
from proofs_check.running.context.derivation.arrays.spectra import laws_of_forms
from proofs_check.running.context.derivation.forms import outer_parts, quantities, tidy
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Knowledge,
    Locus,
    Shown,
    Uses,
    conditions_of,
    facts_used,
    has_lines,
)
from proofs_check.terms.binding import expand, replace
from proofs_check.terms.build import FALSE, TRUE, conjunction, eq, ge, make, mul, ne, power, var
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term

# Processor seconds.
_FOR_A_COMBINATION = 0.1
_GLANCE, _FOR_A_CHECK = 0.03, 0.05
_FOR_PROVERS = (0.3, 0.8)
_MAX_LINES = 3
_IDENTITY = "the sides are the same, once definitions are put in and arrays multiplied out"


class _View:
    """The goal with some of the definitions put in."""

    def __init__(self, unfold: Unfolding, written: Term, place: Locus) -> None:
        self.unfold, self.knowledge, self.written, self.place = unfold, unfold.knowledge, written, place
        self.goal, self.uses = self.unfold(written, place)

    def _near(self, facts: Iterable[Shown]) -> dict[Term, Uses]:
        """Those that speak of few arrays of which the goal does not, and the others about just these."""
        own, facts = letters(self.goal), list(facts)
        spoken_of, found = own.copy(), dict[Term, Uses]()
        for formula, uses in facts:
            arrays, most = letters(formula), 2 if is_comparison(formula) else 1 - has_lines(uses)
            spoken_of |= arrays if arrays & own and len(arrays - own) <= most else set()
        for formula, uses in facts:
            if letters(formula) <= spoken_of:
                found.setdefault(formula, uses)
        return found

    def _connected(self, facts: dict[Term, Uses]) -> dict[Term, Uses]:
        """Without the bounds on numbers that have nothing to do with it."""
        linked = self.goal.free.union(*(it.free for it in facts if has_arrays(it)))
        for _ in range(2):
            linked = linked.union(*(it.free for it in facts if it.free & linked))
        return {it: uses for it, uses in facts.items() if it.free & linked}

    @cached_property
    def _premises(self) -> dict[Term, Uses]:
        unfold, place = self.unfold, self.place
        here = [*self.knowledge.bounds.items(), *((it, NOTHING) for it in place.assumed)]
        definitions = unfold.definitions[place].copy()
        here += ((tidy(it), uses) for said, uses in definitions for it in conditions_of(said))
        found = [Shown(said, uses | more) for it, uses in here for said, more in [unfold(it, place)]]
        found += instances(unfold, [self.written], place, of_lines=False)
        found += summed(unfold, [self.written, self.goal, *(it.formula for it in definitions)], place)
        return self._near(found)

    @cached_property
    def givens(self) -> dict[Term, Uses]:
        return dict(laws(self.unfold, self.goal, list(self._premises), self.place)) | self._premises

    def with_lines(self) -> Iterator[_View]:
        """With their comparisons, and the givens at a further point; then with each equation in turn."""
        unfold, further = self.unfold, list(after_a_step(self.knowledge.start.situation, self.goal))[:1]
        found = [*instances(unfold, [self.written], self.place, of_lines=True)]
        found += instances(unfold, [*further, self.written], self.place, of_lines=False) if further else ()
        lines = self._near(found)
        bounds = {it: uses for it, uses in lines.items() if is_numerical(it)}
        equations = [{it: uses} for it, uses in lines.items() if is_array_equation(it) and has_lines(uses)]
        equations = [it for it in equations if algebra_of(()).difference(*expand(*it).args)][:_MAX_LINES]
        for equation in (*[{}] * any(map(has_arrays, bounds)), *equations):
            view = _View(unfold, self.written, self.place)
            view._premises = bounds | equation | self._premises
            yield view

    @cached_property
    def equations(self) -> dict[Term, Uses]:
        """Between arrays, with the laws of the inverses that exist. That of a symmetric matrix is so too."""
        found = {expand(it): uses for it, uses in self.givens.items() if is_array_equation(it)}
        found = dict(sorted(found.items(), key=lambda it: it[0].depth))
        found |= {it: uses for said, uses in found.items() for it in _commuted(said)}
        inverted = {expand(it.args[0]): uses for it, uses in self.givens.items() if it.op == "invertible"}
        for matrix in sorted(inverted, key=lambda it: it.depth):
            found |= self._divisors(matrix)
            inverse, eye = make("inverse", matrix), expand(notation("eye", matrix.shape[0]))
            said = [eq(make("matmul", *it), eye) for it in ((matrix, inverse), (inverse, matrix))]
            if not algebra_of(tuple(found)).difference(matrix, make("transpose", matrix)):
                said.insert(0, eq(make("transpose", inverse), inverse))
            found |= dict.fromkeys(said, inverted[matrix])
        return found

    def _divisors(self, matrix: Term) -> dict[Term, Uses]:
        """Its coefficients that are not 0. The rule that cancels its inverse may have to divide by one."""
        atoms = (it for c in algebra_of(()).array(matrix).values() for it in c.atoms)
        claims = (ne(it.args[1] if is_reciprocal(it) else it, 0) for it in atoms)
        return {it: uses for it in claims if (uses := self.knowledge.shows(tidy(it), self.place)) is not None}

    def _lengths(self, formula: Term) -> list[Term]:
        """Those that have a value, since the formula has one. The goal of an induction may not."""
        lengths = list(filter(is_length, outer_parts(formula)))
        is_sure = any(it.op == "sqrt" for it in lengths) and not self.place.is_inductive
        defined = set(conditions_of(formula) if is_sure else ())
        return [it for it in lengths if it.op != "sqrt" or defined.issuperset(conditions_of(it))]

    def _expanded(self, formula: Term) -> Term:
        squares = {power(it, 2): it.args[0] for it in self._lengths(formula) if it.op == "sqrt"}
        return expand(replace(formula, squares))

    def _normal(self, formula: Term, algebra: WordAlgebra) -> Term:
        formula = self._expanded(formula)
        if is_array_equation(formula):
            return conjunction(*(eq(c.term(), 0) for c in algebra.difference(*formula.args).values()))
        return algebra.simplified(formula)

    def as_identity(self, equations: dict[Term, Uses]) -> Uses | None:
        algebra = algebra_of(tuple(equations))
        goal = self._normal(self.goal, algebra)
        is_plain = goal is TRUE or (
            goal.op in ("eq", "le") and not algebra.number(goal.args[0]) - algebra.number(goal.args[1])
        )
        return self.uses.union(*equations.values()) if is_plain else None

    @cached_property
    def _algebra(self) -> WordAlgebra:
        vectors = (it.args[-1] for it in outer_parts(self.goal) if it.op == "notation" and it.name == "norm")
        return algebra_of((*self.equations, *renamings(it for it in vectors if it.shape)))

    def _in_numbers(self, stated: dict[Term, Uses]) -> tuple[Term, dict[Term, Uses]]:
        """The goal and the facts that bear on it, with an unknown number for each length and each form."""
        algebra, ranges, roots = self._algebra, self.knowledge.ranges(self.place), dict[Term, Term]()
        stated = {
            it: uses
            for it, uses in stated.items()
            if is_numerical(it) and (it.op != "implies" or ranges.shows(it.args[0], False) is None)
        }
        facts = {self._normal(it, algebra): uses for it, uses in stated.items()}
        for length in dict.fromkeys(it for formula in (self.goal, *stated) for it in self._lengths(formula)):
            if (root := algebra.simplified(expand(length))).op == "sqrt":
                roots.setdefault(root, var(f"n'{len(roots)}"))
                facts[conjunction(ge(root, 0), eq(mul(root, root), root.args[0]))] = NOTHING
        goal = replace(self._normal(self.goal, algebra), roots)
        facts = _linked(
            {replace(it, roots): uses for it, uses in facts.items() if len(set(it.args)) > 1}, goal
        )
        unknowns = dict.fromkeys(it for formula in (goal, *facts) for it in quantities(formula))
        signed = [it for it in unknowns if it in roots.values() or it.op == "norm 2"]
        signed += (it for it in unknowns if it.op == "dot" and it.args[0] is it.args[1])
        facts |= {ge(it, 0): NOTHING for it in signed}
        names = {it: var(f"q'{k}") for k, it in enumerate(unknowns) if it.op != "var" and not it.is_integer}
        return replace(goal, names), {replace(it, names): uses for it, uses in facts.items()}

    def by_combination(self, budget: Budget) -> Uses | None:
        stated = self._connected(self.givens)
        if is_about_sizes(self.goal):
            bounds = Majorants(self.goal, list(stated), self._algebra).laws(budget.share(0.5))
            if (uses := self._from(stated | dict.fromkeys(bounds, NOTHING), budget.share(0.6))) is not None:
                return uses
        stated = self._with_sizes()
        return self._from(
            dict.fromkeys(laws_of_forms(self.goal, stated, self._algebra), NOTHING) | stated, budget
        )

    def _with_sizes(self) -> dict[Term, Uses]:
        return self._connected(dict(laws_of_sizes(self.goal, list(self._premises))) | self.givens)

    def _from(self, stated: dict[Term, Uses], budget: Budget) -> Uses | None:
        goal, facts = self._in_numbers(stated)
        used = facts_used(facts, goal, budget)
        # With definitions put in, even one fact can be contradictory.
        if used is None or facts_used(used, FALSE, Budget(_FOR_A_CHECK)):
            return None
        return self.uses.union(*map(facts.__getitem__, used), *self.equations.values())

    def by_provers(self, budget: Budget) -> Uses | None:
        own, algebra = letters(self.goal), algebra_of(tuple(self.equations))
        has_matrices = any(it.shape[1:] for it in outer_parts(self.goal))
        # The provers have their own laws of norms, and what a form's eigenvalues say of its values.
        facts = {
            algebra.simplified(expand(it)) if it.args[0].op == "eigmin" else expand(it): uses
            for it, uses in self._with_sizes().items()
            if it.op in (*RELATIONS, "invertible")
            and (not has_arrays(it) or (it.free & self.goal.free and (uses or not is_comparison(it))))
            and not (has_matrices and is_comparison(it) and any(x.op == "dot" for x in quantities(it)))
            and (letters(it) <= own or not has_matrices)
        }
        sequent = Sequent(tuple(facts), self._expanded(self.goal))
        if Seeker(sequent.assuming(sufficient(self.goal))).refutes(budget.share(0.2, at_most=_GLANCE)):
            return None
        if has_matrices:
            found = bool(Prover().prove(sequent, budget))
        else:
            proof = prove_convex(sequent, budget, lambda *_: None)
            found = bool(proof and check(sequent, proof))
        found = found and not facts_used(
            (it for it in facts if not has_arrays(it)), FALSE, Budget(_FOR_A_CHECK)
        )
        return self.uses.union(*facts.values(), *self.equations.values()) if found else None


def _commuted(equation: Term) -> list[Term]:
    """A square matrix's inverse on one side is one on the other."""
    product, value = equation.args
    is_square = product.op == "matmul" and product.args[0].shape == product.shape[:1] * 2 == product.shape
    is_inverse = is_square and value is expand(notation("eye", product.shape[0]))
    return [eq(make("matmul", *product.args[::-1]), value)] if is_inverse else []


def _linked(facts: dict[Term, Uses], goal: Term) -> dict[Term, Uses]:
    """Without each fact about a form of which nothing else speaks."""
    while True:
        counts = Counter(it for formula in (goal, *facts) for it in quantities(formula))
        kept = {
            formula: uses
            for formula, uses in facts.items()
            if all(counts[it] > 1 or not has_arrays(it) for it in quantities(formula))
        }
        if len(kept) == len(facts):
            return kept
        facts = kept


class LinearAlgebra:
    """Each method gives the outcomes of its tries, after the name of their rule."""

    def __init__(self, knowledge: Knowledge, goal: Term, place: Locus) -> None:
        self.knowledge, self.goal, self.place = knowledge, goal, place

    def _view(self, reach: Depth) -> _View:
        return _View(Unfolding(self.knowledge, self.goal, self.place, reach), self.goal, self.place)

    @cached_property
    def _views(self) -> list[_View]:
        """Those that differ, and have arrays."""
        found, symbols = dict[Term, _View](), self.knowledge.start.situation.scope.variables.values()
        parts = outer_parts(self.goal)
        counts = any(it.op == "sum" or (it.op == "index" and not it.args[1].free) for it in parts)
        counts |= any(it.is_integer for it in quantities(self.goal))
        with suppress(Rejected, InputError):
            for reach in list(Depth)[: 2 + counts] if any(x.sort.terms for x in symbols) else ():
                view = self._view(reach)
                if not has_arrays(view.goal):
                    break
                found[view.goal] = view
        return list(found.values())

    @cached_property
    def _is_summed(self) -> bool:
        """A sum of numbers is most often better taken apart, so such a goal gets one quick try."""
        return any(it.op == "sum" for view in self._views[:1] for it in quantities(view.goal))

    @cached_property
    def _named(self) -> list[_View]:
        """With the earlier lines, under the names that these use."""
        return list(self._view(Depth.NAMES).with_lines()) if self._views and not self._is_summed else []

    def identities(self) -> Iterator[Uses | str | None]:
        yield _IDENTITY
        with suppress(Rejected, InputError):
            for view in self._views if self.goal.op == "eq" else ():
                yield view.as_identity({})
                yield view.as_identity(view.equations) if not self._is_summed and view.equations else None
            yield from (it.as_identity(it.equations) for it in self._named) if self.goal.op == "eq" else ()

    def first(self, budget: Budget) -> Iterator[Uses | str | None]:
        """Before the rules for numbers, if it shows its arrays."""
        yield from _combinations(self._nearest(), budget) if has_arrays(self.goal) else ()

    def later(self, budget: Budget, *, thorough: bool) -> Iterator[Uses | str | None]:
        yield from _combinations(self._nearest(), budget) if not has_arrays(self.goal) else ()
        if self._is_summed and not thorough:
            return
        views = (it for it in self._views if all(it.goal is not x.goal for x in self._named))
        yield from _combinations((it for view in views for it in view.with_lines()), budget)
        yield "by the provers, with definitions put in"
        with suppress(Rejected, InputError):
            for view in sorted(self._views, key=lambda it: sum(len(x.shape) > 1 for x in letters(it.goal))):
                yield view.by_provers(budget.share(0.6, at_most=_FOR_PROVERS[thorough]))

    def _nearest(self) -> Iterator[_View]:
        yield from self._views[-1:] if self._is_summed else self._views
        yield from self._named


def _combinations(views: Iterable[_View], budget: Budget) -> Iterator[Uses | str | None]:
    yield "a combination of what is known of its arrays"
    with suppress(Rejected, InputError):
        yield from (it.by_combination(budget.share(0.5, at_most=_FOR_A_COMBINATION)) for it in views)
