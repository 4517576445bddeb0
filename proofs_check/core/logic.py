"""The rules of logic. H stands for the hypotheses and G for the goal."""

from __future__ import annotations

from proofs_check.core.sequent import Sequent, require
from proofs_check.terms import build
from proofs_check.terms.binding import instance, reads_entries, replace, substitute
from proofs_check.terms.build import conjunction, eq, ge, implies, le, negation
from proofs_check.terms.tree import Sort, Term


def assumption(sequent: Sequent) -> list[Sequent]:
    """H, G |- G."""
    require(set(build.conjuncts(sequent.goal)) <= set(sequent.hypotheses), "the goal is no hypothesis")
    return []


def cut(sequent: Sequent, lemma: Term) -> list[Sequent]:
    """From H |- L and H, L |- G."""
    return [sequent.proving(_formula(lemma)), sequent.assuming(lemma)]


def cases(sequent: Sequent, condition: Term) -> list[Sequent]:
    """From H, C |- G and H, not C |- G."""
    return [sequent.assuming(_formula(condition)), sequent.assuming(negation(condition))]


def split(sequent: Sequent) -> list[Sequent]:
    """H |- A and B, from H |- A and H, A |- B."""
    require(sequent.goal.op == "and", "the goal is no conjunction")
    parts = sequent.goal.args
    return [sequent.assuming(*parts[:k]).proving(part) for k, part in enumerate(parts)]


def intro(sequent: Sequent) -> list[Sequent]:
    """H |- A -> B, from H, A |- B."""
    require(sequent.goal.op == "implies", "the goal is no implication")
    premise, conclusion = sequent.goal.args
    return [sequent.assuming(premise).proving(conclusion)]


def detach(sequent: Sequent, implication: Term) -> list[Sequent]:
    """With A -> B in H: from H |- A and H, B |- G, the implication being used up."""
    require(implication in sequent.hypotheses and implication.op == "implies", "no such implication")
    rest = Sequent(tuple(h for h in sequent.hypotheses if h is not implication), sequent.goal)
    return [rest.proving(implication.args[0]), rest.assuming(implication.args[1])]


def keep(sequent: Sequent, *kept: int) -> list[Sequent]:
    """From some of H |- G."""
    return [Sequent(tuple(sequent.hypotheses[k] for k in kept), sequent.goal)]


def fix(sequent: Sequent, variable: Term) -> list[Sequent]:
    """H |- for all k in a range, P(k); from H, x in the range |- P(x), with x new."""
    goal = sequent.goal
    require(goal.op == "forall", "the goal is not universal")
    require_new(sequent, variable, goal.bound[0].sort)
    return [sequent.assuming(in_range(goal, variable)).proving(instance(goal, variable))]


def specialize(sequent: Sequent, universal: Term, value: Term) -> list[Sequent]:
    """With "for all k in a range, P(k)" in H: from H, (t in the range -> P(t)) |- G."""
    require(universal in sequent.hypotheses and universal.op == "forall", "no such universal hypothesis")
    require(_is_value(value), "no variable has that value")
    return [sequent.assuming(implies(in_range(universal, value), instance(universal, value)))]


def exhibit(sequent: Sequent, value: Term) -> list[Sequent]:
    """H |- there is k in a range with P(k); from H |- t in the range and P(t)."""
    goal = sequent.goal
    require(goal.op == "exists" and _is_value(value), "the goal is not existential")
    return [sequent.proving(conjunction(in_range(goal, value), instance(goal, value)))]


def choose(sequent: Sequent, quantified: Term, variable: Term) -> list[Sequent]:
    """Name an example of an existential formula that holds, or an exception to a universal one that fails."""
    require(_formula(quantified).op in ("forall", "exists"), "the formula has no quantifier")
    require_new(sequent.assuming(quantified), variable, quantified.bound[0].sort)
    inside, body = in_range(quantified, variable), instance(quantified, variable)
    if quantified.op == "exists":
        return [sequent.assuming(implies(quantified, conjunction(inside, body)))]
    return [sequent.assuming(build.disjunction(quantified, conjunction(inside, negation(body))))]


def example(sequent: Sequent, quantified: Term, value: Term) -> list[Sequent]:
    """Add what one value says of a quantified formula that may be true or false."""
    require(
        _formula(quantified).op in ("forall", "exists") and _is_value(value), "the formula has no quantifier"
    )
    inside, body = in_range(quantified, value), instance(quantified, value)
    if quantified.op == "exists":
        return [sequent.assuming(implies(conjunction(inside, body), quantified))]
    return [sequent.assuming(implies(conjunction(quantified, inside), body))]


def induction(sequent: Sequent, n: Term, start: Term) -> list[Sequent]:
    """With M(n) for "the hypotheses on n imply G": from H |- n >= start, M(start), and M(n) -> M(n + 1)."""
    require(n.op == "var" and n.is_integer and start.is_integer, "induction is over an integer")
    require(n not in start.free and not start.random, "the start depends on the variable")
    require(all(n not in other.free for other in sequent.variables if other is not n), "a type depends on it")
    fixed = tuple(h for h in sequent.hypotheses if n not in h.free)
    varying = conjunction(*(h for h in sequent.hypotheses if n in h.free))

    def at(value: Term) -> Sequent:
        return Sequent(fixed, substitute(sequent.goal, {n: value})).assuming(substitute(varying, {n: value}))

    step = at(build.add(n, 1)).assuming(ge(n, start), implies(varying, sequent.goal))
    return [sequent.proving(ge(n, start)), at(start), step]


def define(sequent: Sequent, variable: Term, value: Term) -> list[Sequent]:
    """From H, x = t |- G, with x new."""
    require(value.sort.is_scalar and not value.random, "only a fixed number can be named")
    require_new(
        sequent.assuming(eq(value, value)), variable, value.sort if variable.is_integer else Sort("real")
    )
    return [sequent.assuming(eq(variable, value))]


def rewrite(sequent: Sequent, old: Term, new: Term) -> list[Sequent]:
    """From H |- s = t, and H |- G with t for s throughout, the equation s = t being kept."""
    equation = _formula(eq(old, new))
    # Equal arrays may differ outside their sizes, where a formula can still read them.
    require(old.sort.is_scalar and new.sort.is_scalar, "only a number can be rewritten")
    return [sequent.proving(equation), sequent.mapped(lambda f: replace(f, {old: new})).assuming(equation)]


def generalize(sequent: Sequent, *pairs: tuple[Term, Term]) -> list[Sequent]:
    """From H |- G with a new variable for each of some terms, of which nothing is then known."""
    for term, variable in pairs:
        require(_is_value(term) and build.fits(term, variable.sort), "the variable cannot stand for the term")
        require_new(sequent, variable, variable.sort)
        require(all(variable not in other.free for other, _ in pairs), "the variable is not new")
    require(len({variable for _, variable in pairs}) == len(pairs), "a variable stands for two terms")
    return [sequent.mapped(lambda formula: replace(formula, dict(pairs)))]


def in_range(binder: Term, value: Term) -> Term:
    """That `value` lies within the binder's limits, if it has any."""
    if len(binder.args) == 1:
        return build.TRUE
    return conjunction(le(binder.args[-2], value), le(value, binder.args[-1]))


def require_new(sequent: Sequent, variable: Term, sort: Sort) -> None:
    require(
        variable.op == "var" and variable.sort == sort and not sort.law, "not a plain variable of that type"
    )
    require(all(variable.name != other.name for other in sequent.variables), "the variable is not new")


def _is_value(term: Term) -> bool:
    """Whether a plain variable of its type surely ranges over it."""
    return not term.random and not (term.sort.result and reads_entries(term))


def _formula(term: Term) -> Term:
    # A sequent speaks of no particular outcome, so nothing random may stand free in it.
    require(term.sort.kind == "truth" and not term.random, "not a formula, or a random one")
    return term
