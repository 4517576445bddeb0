"""A sequent as polynomial constraints on atoms, with the facts that justify the translation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction

from proofs_check.budget import Budget
from proofs_check.core.scalar.arithmetic import Translation, atom_count, nonzero_term
from proofs_check.core.scalar.lemmas import lemma_at
from proofs_check.core.scalar.linear import combination, linear_form, rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.scalar.rational import TooLarge, operands, whole_exponent
from proofs_check.core.sequent import Sequent
from proofs_check.operators import FUNCTIONS
from proofs_check.operators.records import EVERYWHERE
from proofs_check.provers.scalar.laws import FinerUnit, Laws
from proofs_check.provers.scalar.proved import Proved, evident, lemma_instance, ranges_of
from proofs_check.provers.scalar.reading import children, is_unknown, linear_term, nodes
from proofs_check.terms.build import TRUE, conjuncts, eq, ge, gt, lt, make, ne, number
from proofs_check.terms.templates import filled
from proofs_check.terms.tree import Term

SideProver = Callable[[Sequent], "Proved | None"]

_ARITHMETIC = ("add", "mul", "neg", "div", "number")
# The guards of these laws are worth a call to z3. The others are tried only where they are evident.
_WORTH_PROVING = (
    "power_exp",
    "log_product",
    "log_power",
    "log_sqrt",
    "exp_log",
    "power_multiple",
    "power_half",
)
_MAX_SITES = 400


def solved_for(equation: Term, taken: Iterable[Term] = ()) -> tuple[Term, Term] | None:
    """An unknown that the equation gives outright, and its value."""
    left, right = equation.args
    form = combination((1, linear_form(left)), (-1, linear_form(right)))
    for part in sorted(form[0], key=lambda part: (part.is_integer, part is not left and part is not right)):
        if is_unknown(part) and part not in taken:
            rest = combination((-1 / form[0][part], form), (1, linear_form(part)))
            value = right if part is left else left if part is right else linear_term(rest)
            if part not in nodes(value) and (value.is_integer or not part.is_integer):
                return part, value
    return None


class Problem:
    """`facts` are proved from the hypotheses, each perhaps by earlier ones.

    `sites` are the function values met.
    """

    def __init__(
        self, sequent: Sequent, budget: Budget, side: SideProver | None, finer: dict[tuple[str, Term], int]
    ) -> None:
        self.sequent, self.budget, self._side = sequent, budget, side
        self.ranges = ranges_of(sequent.hypotheses)
        self.translation = Translation(min(atom_count(*sequent.formulas), 200) + 24)
        self.field = self.translation.field
        self.facts: dict[Term, Proved] = {}
        self.equations: list[Term] = []
        self.sites: dict[str, list[Term]] = defaultdict(list)
        #: What z3 must always be told, beside the sequent.
        self.standing: dict[Term, None] = {}
        self.refinable = True
        #: Whether b**e stays an atom, to be related to other powers, rather than becoming exp(e*log(b)).
        self.keeps_powers = False
        self._laws = Laws(self.field, finer, self.admit, self.show, nodes(*sequent.formulas))
        self._admitted: set[Term] = set()
        self._site_keys: set[Hashable] = set()
        self._support: dict[Hashable, list[Term]] = defaultdict(list)
        self._failed: set[Term] = set()
        self._nonzero = {nonzero_term(h): h for h in sequent.hypotheses}
        self._definitions: dict[Term, Term] = {}
        for hypothesis in sequent.hypotheses:
            if hypothesis.op == "eq" and is_comparison(hypothesis):
                self._definitions.update(filter(None, [solved_for(hypothesis, self._definitions)]))

    def record(self, fact: Proved) -> Term:
        self.facts.setdefault(fact.goal, fact)
        return fact.goal

    def show(self, formula: Term, *, hard: bool = False) -> Proved | None:
        found = evident(self.ranges, formula)
        if found or not hard or not self._side or formula in self._failed:
            return found
        found = self._side(Sequent(tuple(self.ranges.hypotheses), formula))
        if not found:
            self._failed.add(formula)
            return None
        self.record(found)
        self.ranges = ranges_of((*self.ranges.hypotheses, *conjuncts(formula)))
        return evident(self.ranges, formula)

    def instance(self, name: str, *values: Term, hard: bool = False) -> Proved | None:
        """The lemma's statement if its guard can be shown, else the implication, unless the guard is
        false.
        """
        guard = lemma_at(name, *values)[0]
        shown = None if guard is TRUE else self.show(guard, hard=hard)
        if guard is not TRUE and not shown and self.ranges.shows(guard, False) is not None:
            return None
        return lemma_instance(name, values, shown)

    def tell(self, fact: Proved | None) -> None:
        if fact:
            self.admit(fact.goal)
            self.standing.update(dict.fromkeys(conjuncts(self.record(fact))))

    def admit(self, term: Term, *, laws: bool = True) -> None:
        """Find what the normal form of the term needs: its divisors non-zero, and laws for its atoms."""
        if term in self._admitted:
            return
        self._admitted.add(term)
        for child in children(term):
            self.admit(child)
        n = whole_exponent(term)
        if term.op == "div" or (n is not None and n < 0):
            self._admit_divisor(term.args[term.op == "div"])
        if term.sort.is_scalar and term.op not in _ARITHMETIC and n is None and rational_value(term) is None:
            self._admit_atom(term, laws)

    def _admit_divisor(self, divisor: Term) -> None:
        if divisor in self.field.nonzero or rational_value(divisor) is not None:
            return
        signed = self.show(gt(divisor, 0)) or self.show(lt(divisor, 0))
        if divisor in self._nonzero and not signed:
            formula = self._nonzero[divisor]
        elif fact := signed or self.show(ne(divisor, 0), hard=True):
            formula = self.record(fact)
        else:
            return
        self.field.nonzero.add(divisor)
        self._support["divisor", divisor].append(formula)
        self.standing[formula] = None

    def _admit_atom(self, atom: Term, laws: bool) -> None:
        key = self.field.key(atom)
        if key in self._site_keys:
            return
        if len(self._site_keys) > _MAX_SITES or self.budget.spent:
            raise TooLarge("there are too many function values")
        self._site_keys.add(key)
        self.sites[atom.op].append(atom)
        if atom in self._definitions:
            self._unfold(key, self.show(eq(atom, self._definitions[atom])))
        elif laws and not is_unknown(atom) and self._is_defined(atom):
            self._apply_a_law(atom, key)
        if not self.field.knows(atom):
            self.field.of(atom)
            self._characterise(atom, key)

    def _is_defined(self, atom: Term) -> bool:
        """The laws of a function with a domain need that. A root's is looked into once it is an atom."""
        function = FUNCTIONS.get(atom.op)
        if not function or function.domain == EVERYWHERE or function.of_integers or atom.op == "sqrt":
            return True
        return bool(self.show(filled(function.domain, *atom.args), hard=True))

    def _apply_a_law(self, atom: Term, key: Hashable) -> None:
        try:
            for name, values in self._laws.for_atom(atom):
                if name == "power_exp" and self.keeps_powers:
                    continue
                fact = self.instance(name, *values, hard=name in _WORTH_PROVING)
                if fact and fact.goal.op == "eq":
                    for operand in operands(fact.goal.args[0]):
                        self.admit(operand)
                    if self.field.key(fact.goal.args[0]) == key:
                        self._unfold(key, fact)
                        return
        except FinerUnit:
            if self.refinable:
                raise

    def _unfold(self, key: Hashable, fact: Proved | None) -> None:
        if fact:
            self.admit(fact.goal.args[1])
            self._use(key, fact)

    def _use(self, key: Hashable, fact: Proved) -> None:
        self.translation.use(fact.goal)
        self.equations.append(self.record(fact))
        self._support[key].append(fact.goal)
        self.standing[fact.goal] = None

    def _characterise(self, atom: Term, key: Hashable) -> None:
        """The algebraic equation of a root, or of sin and cos."""
        base = atom.args[0] if atom.args else atom
        exponent = rational_value(atom.args[1]) if atom.op == "pow" else None
        fact = None
        if atom.op == "exp":
            self.tell(self.instance("exp_positive", base))
        elif atom.op == "sqrt":
            self.show(ge(base, 0), hard=True)
            self.tell(self.instance("sqrt_nonnegative", base))
            fact = self.instance("sqrt_squared", base)
        elif exponent and exponent.numerator == 1 and exponent.denominator <= 12:
            self.tell(self.instance("power_sign", base, number(Fraction(exponent))))
            fact = self.instance("root_raised", base, number(exponent.denominator), hard=True)
        elif atom.op in ("sin", "cos") and self.field.knows(make("cos" if atom.op == "sin" else "sin", base)):
            fact = self.instance("pythagoras", base)
        if fact and fact.goal.op == "eq":
            self.admit(fact.goal)
            self._use(key, fact)
        else:
            self.tell(fact)

    def support(self, formulas: Sequence[Term]) -> list[Term]:
        """The formulas, and all the facts that their normal forms rest on."""
        found = list(dict.fromkeys(formulas))
        seen: set[Term] = set()
        for formula in found:
            for node in nodes(formula):
                if node not in seen and node.sort.is_scalar:
                    seen.add(node)
                    is_atom = node.op not in _ARITHMETIC and whole_exponent(node) is None
                    own = self._support.get(self.field.key(node), ()) if is_atom else ()
                    found += [f for f in (*self._support.get(("divisor", node), ()), *own) if f not in found]
        return found


def problem_of(
    sequent: Sequent,
    budget: Budget,
    side: SideProver | None = None,
    *,
    only: Sequence[Term] = (),
    keep_powers: bool = False,
) -> Problem:
    """Smaller terms are met first, so that they become the atoms. `only` leaves all other terms unread."""
    finer: dict[tuple[str, Term], int] = {}
    attempts = 0
    while True:
        problem = Problem(sequent, budget, side, finer)
        attempts += 1
        problem.refinable, problem.keeps_powers = attempts < 8, keep_powers
        try:
            for node in sorted(
                nodes(*(only or (sequent.goal, *sequent.hypotheses))), key=lambda node: node.depth
            ):
                problem.admit(node)
        except FinerUnit:
            continue
        problem.refinable = False
        return problem
