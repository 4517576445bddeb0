"""The axioms and theorems that fit a goal, found from their statements alone.

An unknown is a sum, a product, a recursion or a mean, or a function of such, as a norm is. A statement fits
if its unknowns match the goal's, and the normal form shows that the instance speaks of the goal.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import combinations, filterfalse, islice

from proofs_check.core.facts import schema_of
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.errors import InputError
from proofs_check.library import probability
from proofs_check.library.saved import index
from proofs_check.operators import RELATIONS
from proofs_check.provers.structured.atoms import MAX_ATOMS, Use
from proofs_check.provers.structured.goal import Goal, ground, is_scalar
from proofs_check.provers.structured.matching import Matcher, Values
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.terms.binding import expand, replace, substitute
from proofs_check.terms.build import conjuncts, make, mul, rebuild
from proofs_check.terms.tree import CONNECTIVES, OVER_OUTCOMES, Term

MAX_GUESSES = 100
_PIECEWISE_POLYNOMIAL = frozenset({"add", "neg", "mul", "div", "pow", "Abs", "Min", "Max", "if"})
#: These fit every sum, product or mean. The methods that are built on them choose their values.
_GENERAL = frozenset(
    {"sum_monotone", "sum_strictly_monotone", "sum_congruence", "sum_telescopes", "sum_dominates_term"}
    | {"product_step", "product_positive", "product_monotone", "recursion_step", "vector_recursion_step"}
    | {"expectation_linear", "expectation_monotone", "expectation_positive", "probability_range"}
    | {"cauchy_schwarz", "expectation_cauchy_schwarz"}
    | {"same_law", "normal_shift", "sphere_by_parts", "haar_direction", "summand_integrable"}
)


@dataclass(frozen=True)
class Pattern:
    """A fact as the matcher sees it."""

    name: str
    variables: tuple[Term, ...]
    unknowns: tuple[Term, ...]
    #: The side conditions on sequences and random variables, which may give values to further variables.
    conditions: tuple[Term, ...]
    #: The pairs of terms that the conclusion compares, also across a chain.
    sides: tuple[tuple[Term, Term], ...]

    @property
    def is_closed_form(self) -> bool:
        """Whether it gives an unknown's value, or a bound on it, on conditions about numbers alone."""
        return not self.conditions and any(is_scalar(side) for pair in self.sides for side in pair)

    def at(self, values: Values) -> Use:
        return Use(self.name, tuple((variable.name, values[variable]) for variable in self.variables))


@cache
def pattern_of(name: str) -> Pattern:
    schema = schema_of(name)
    statement = lower(expand(schema.statement))
    conditions = (part for hypothesis in schema.hypotheses for part in conjuncts(lower(expand(hypothesis))))
    chains: list[list[Term]] = []
    for relation in (term for term in ground(statement) if term.op in RELATIONS):
        if chains and chains[-1][-1] is relation.args[0]:
            chains[-1].append(relation.args[1])
        else:
            chains.append(list(relation.args))
    sides = tuple(pair for chain in chains for pair in combinations(chain, 2))
    structured = tuple(filterfalse(is_scalar, conditions))
    return Pattern(name, tuple(schema.variables), _unknowns(statement), structured, sides)


def closed_forms(search: ProofSearch, goal: Goal, written: Sequent) -> Iterator[Use]:
    """Values and bounds for the goal's unknowns. `written` is the goal before its normal form."""
    formula, formulas = goal.sequent.goal, goal.sequent.formulas
    if formula.op == "integrable":  # A fact about a mean also says that the mean exists.
        formulas += (make("expectation", *formula.args),)
    present = _ground(formulas)
    return _Fitting(goal, _unknowns(written.goal, *present, *written.hypotheses), present).uses(
        search, closed=True
    )


def relations(search: ProofSearch, goal: Goal, written: Sequent) -> Iterator[Use]:
    """Relations among the goal's unknowns. Only as they were written do they show what was multiplied."""
    terms = _unknowns(*written.formulas[::-1])
    return _Fitting(goal, terms, _ground(goal.sequent.formulas), written.hypotheses).uses(search)


def extensions(search: ProofSearch, goal: Goal, written: Sequent) -> Iterator[Use]:
    """Relations whose left side stands in the goal, and whose right side has new unknowns."""
    present = _ground(goal.sequent.formulas)
    terms = _unknowns(written.goal, *(term for term in present if term.op == "expectation"))
    return _Fitting(goal, terms, present, written.hypotheses, extending=True).uses(search)


def instances(facts: Iterable[str], goal: Goal, means: Sequence[Term], written: Sequent) -> Iterator[Use]:
    """Those that speak of one of these means, whatever else they speak of."""
    fitting = _Fitting(goal, means, (), written.hypotheses)
    wanted = {atom for mean in means for atom in _unknowns(goal.normal(mean).term())}
    for pattern in map(pattern_of, facts):
        for values in islice(fitting._guesses(pattern, {}), MAX_ATOMS):
            with suppress(Rejected, InputError):
                said = (goal.normal(lower(substitute(it, values))).term() for it in pattern.unknowns)
                yield from [pattern.at(values)] if wanted.intersection(_unknowns(*said)) else []


@dataclass(frozen=True)
class _Fitting:
    goal: Goal
    #: What a statement's unknowns are matched with.
    terms: Sequence[Term]
    #: The parts of the goal and its hypotheses, in normal form.
    present: Collection[Term]
    #: What its side conditions are matched with.
    hypotheses: Sequence[Term] = ()
    extending: bool = False

    def uses(self, search: ProofSearch, *, closed: bool = False) -> Iterator[Use]:
        kinds = {term.op for term in self.terms}
        # The index spares parsing the facts that are about other things.
        about = (name for name in search.facts if kinds.intersection(index().get(name, {}).get("about", ())))
        patterns = (
            pattern_of(name) for name in about if name not in _GENERAL and name not in probability.FACTS
        )
        for pattern in (pattern for pattern in patterns if pattern.is_closed_form == closed):
            seen, fit = set(), partial(self._extended, pattern) if self.extending else self._related
            for values in islice(self._guesses(pattern, {}), MAX_GUESSES):
                if search.budget.spent:
                    return
                with suppress(Rejected, InputError):  # too large to expand, or ill-typed
                    said = tuple(fit(sides, values) for sides in pattern.sides)
                    if any(said) and said not in seen:
                        seen.add(said)
                        yield pattern.at(values)

    def _guesses(self, pattern: Pattern, values: Values, start: int = 0, *taken: Term) -> Iterator[Values]:
        """Matches one of the conclusion's unknowns, then others or conditions until no value is missing."""
        if len(values) == len(pattern.variables):
            yield values
        parts = (*pattern.unknowns, *pattern.conditions) if taken else pattern.unknowns
        for place, part in list(enumerate(parts))[start:]:
            if not part.free <= values.keys():
                for term, found in self._matches(part, values):
                    if term not in taken:
                        yield from self._guesses(pattern, found, place + 1, *taken, term)

    def _matches(self, part: Term, values: Values) -> Iterator[tuple[Term, Values]]:
        alike = [term for term in (*self.terms, *self.hypotheses) if term.op == part.op]
        for term in alike[: 2 * MAX_ATOMS]:
            with suppress(Rejected, InputError):
                yield from ((term, found) for found in Matcher(self.goal.normal)(part, term, values))

    def _related(self, sides: tuple[Term, Term], values: Values) -> tuple[Term, ...]:
        """Two sides of the instance in normal form, if they differ and all their unknowns are present."""
        written: dict[Term, Term] = {}
        for function in (it for it in _unknowns(*sides) if not it.bound and it.op not in OVER_OUTCOMES):
            # Matching costs far less than the normal form, which knows the goal's own terms already.
            match = next(self._matches(function, values), None)
            if match is None:
                return ()
            written[lower(substitute(function, values))] = match[0]
        for total in (lower(substitute(it, values)) for it in _unknowns(*sides) if it.op == "sum"):
            # Guesses that differ only in order or sign then share one normal form.
            body = self.goal.normal(total.args[0])
            tidy = rebuild(total, (body.primitive(signed=True).term(), *total.args[1:]))
            written[total] = mul(body.content(signed=True), tidy)
        left, right = (self.goal.normal(replace(lower(substitute(side, values)), written)) for side in sides)
        own = (value.term() for value, side in zip((left, right), sides, strict=True) if not is_scalar(side))
        unknowns = _unknowns(*own)
        useful = unknowns and all(unknown in self.present for unknown in unknowns) and left - right
        return (left.term(), right.term()) if useful else ()

    def _extended(self, pattern: Pattern, sides: tuple[Term, Term], values: Values) -> tuple[Term, ...]:
        """The same, if the left is present, up to a constant and a factor, and the right is new."""
        left = self.goal.normal(lower(substitute(sides[0], values)))
        varying = (left - Polynomial.of(times=left.constant)).primitive(signed=True).term()
        # Side conditions that take proving are worth it only for a term of the goal itself.
        wanted = ground(self.goal.sequent.goal) if pattern.conditions else self.present
        if is_scalar(varying) or varying not in wanted:
            return ()
        right = self.goal.normal(lower(substitute(sides[1], values))).term()
        return () if all(unknown in self.present for unknown in _unknowns(right)) else (left.term(), right)


def _ground(formulas: Sequence[Term]) -> Collection[Term]:
    return dict.fromkeys(term for formula in reversed(formulas) for term in ground(formula))


def _unknowns(*terms: Term) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(unknown for term in terms for unknown in _outermost(term)))


@lru_cache(maxsize=1 << 14)
def _outermost(term: Term) -> tuple[Term, ...]:
    """The outermost unknowns that stand under no quantifier."""
    if is_scalar(term) or term.op == "index":
        return ()
    if term.op in _PIECEWISE_POLYNOMIAL or term.op in RELATIONS or term.op in CONNECTIVES:
        return _unknowns(*term.args)
    return (term,) if term.sort.is_scalar else ()
