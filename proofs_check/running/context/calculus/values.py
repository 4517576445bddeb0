"""Each integral, series, limit and extremum of a step by its closed form, which the core has checked."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from proofs_check.budget import Budget
from proofs_check.core.domains import necessary
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.sequent import Rejected, Sequent, require
from proofs_check.errors import InputError
from proofs_check.operators.analysis import ENDS
from proofs_check.provers.portfolio import closed_forms
from proofs_check.running.attempts import Prover, contained
from proofs_check.running.context.calculus.functions import Functions, spelling, taken_apart
from proofs_check.running.context.calculus.slopes import derivative
from proofs_check.running.context.derivation.aggregates import aggregate
from proofs_check.running.context.derivation.arrays.definitions import Depth, Unfolding
from proofs_check.running.context.derivation.arrays.linearity import leading_coefficient, spelled
from proofs_check.running.context.derivation.forms import quantities, tidy
from proofs_check.running.context.derivation.knowledge import Knowledge, Locus, Uses, all_of, facts_used
from proofs_check.running.context.instances import parts_of
from proofs_check.running.context.selection import Offer, Selection
from proofs_check.terms.analysis import criterion
from proofs_check.terms.binding import expand, fresh, instance, replace, substitute
from proofs_check.terms.build import (
    MINUS_OO,
    OO,
    TRUE,
    add,
    bind,
    conjunction,
    conjuncts,
    disjunction,
    div,
    eq,
    ge,
    le,
    lt,
    make,
    mul,
    ne,
    neg,
    negation,
    rebuild,
    sub,
    var,
)
from proofs_check.terms.printer import COUNTERS
from proofs_check.terms.tree import INTEGER, REAL, Term, subterms, variables

_CORE = ("integral", "series", "limit", "sup", "inf")
_EXTREMA = {"sup_over": "sup", "max_over": "sup", "inf_over": "inf", "min_over": "inf"}
_UNKNOWN = ("integral_over", "sum_over", "lim_over", *_EXTREMA)
_ENDS = {"infinity": (OO,), "minusInfinity": (MINUS_OO,), "R_bb": (MINUS_OO, OO)}
_SIDES = {"from_above": 1, "from_below": -1}


@lru_cache(maxsize=1 << 12)
def nodes_in(term: Term) -> tuple[Term, ...]:
    """Those that need a value wherever the term does: they stand under no binder, and in no case."""
    is_node = term.op in _CORE or (term.op == "apply" and spelling(term.args[0]) in _UNKNOWN)
    if is_node or term.bound or term.op in ("if", "implies", "or"):
        return (term,) * (is_node and not term.random)
    return tuple(dict.fromkeys(it for part in parts_of(term) for it in nodes_in(part)))


def _ends(limits: list[Term]) -> list[Term]:
    return [end for it in limits for end in _ENDS.get(spelling(it), (it,))]


class ClosedForms:
    """`facts` gathers what its values need: what they were found under, and that the nodes have any."""

    def __init__(self, functions: Functions, start: Selection, budget: Budget) -> None:
        self.functions, self.budget, self.prover = functions, budget, Prover()
        self.knowledge = Knowledge(start, budget.share(0.2))
        self.facts: list[Term] = []
        #: Authors overlook the one value of a parameter that makes a node degenerate, and so must a lead.
        self.likely: list[Term] = []
        #: Where the nodes converge.
        self.domain: list[Term] = []

    def value(self, node: Term) -> Term | None:
        with contained("the prover", []), suppress(Rejected, InputError):
            if node.op == "apply" and (difference := self._by_antiderivative(node)):
                return difference
            return self._closed(self.interpreted(node))
        return None

    def interpreted(self, node: Term) -> Term:
        with suppress(Rejected, InputError):
            return self._interpreted(node) if node.op == "apply" else node
        return node

    def bound(self, node: Term) -> None:
        """A bound on the one unknown in a series or an integral gives a closed form that bounds it."""
        whole = aggregate(node)
        if not whole or node.op not in ("series", "integral") or whole.order is None:
            return
        x = Locus().new(node.bound[0].sort)
        place, body = Locus().within(*whole.conditions(x)), whole.value(x)
        unknowns = [it for it in quantities(body) if it.op != "var" and x in it.free]
        if len(unknowns) != 1 or not all(map(self._shows, whole.order)):
            return
        for said, uses in list(self.knowledge.about(unknowns[0], place)):
            ends = (
                [it for it in said.args if unknowns[0] not in quantities(it)] if is_comparison(said) else []
            )
            given = list(map(expand, (*self.knowledge.bounds, *place.assumed, said)))
            for end in (*ends, *(neg(it) for it in ends if make("Abs", unknowns[0]) in said.args)):
                other = replace(body, {unknowns[0]: end})
                time = self.budget.share(0.2, at_most=0.15)
                ways = (
                    op for op in ("le", "ge") if facts_used(given, make(op, body, other), time) is not None
                )
                if (op := next(ways, None)) and self._notes(uses.union(*self.knowledge.bounds.values())):
                    before, value = self.facts[:], self.value(bind(node.op, x, other, *node.args[1:]))
                    # That the node converges does not make its bound do so.
                    is_sure = value and all(map(self._shows, self.facts[len(before) :]))
                    self.facts = [*self.facts, make(op, node, value)] if value and is_sure else before

    def _interpreted(self, node: Term) -> Term:
        """As the core's operator, with the text's formulas put in."""
        operator, binder, *limits = node.args
        name, (x, *others), functions = spelling(operator), binder.bound, self.functions
        require(not others and x in binder.args[0].free and not functions.hides(binder), "it is not explicit")
        functions.supposed[f"the other symbols do not depend on {x}"] = None
        own = fresh(x.name, INTEGER if name == "sum_over" else x.sort, *functions.symbols)
        condition = instance(limits[0], own).args[1] if limits and limits[0].op == "lambda" else TRUE
        ends = _ends(limits)

        def body(*known: Term) -> Term:
            return functions.unfolded(instance(binder, own), own, known, frozenset([x]))

        if name == "integral_over":
            require(len(ends) == 2 and all(it.op != "apply" for it in ends), "it is not over an interval")
            low, high = ends
            inside = [lt(a, b) for a, b in ((low, own), (own, high)) if a is not MINUS_OO and b is not OO]
            return bind("integral", own, body(*inside * (not inside[1:] or self._shows(le(*ends)))), *ends)
        if name == "lim_over":
            require(bool(ends), "it does not say where its variable goes")
            side = _SIDES.get(spelling(taken_apart(ends[0])[0]), 0)
            point, side = (ends[0].args[1], side) if side else (ends[0], -ENDS.get(ends[0].op, 0))
            require(side and (own.is_integer or not COUNTERS.fullmatch(x.name)), "its way is unclear")
            return bind("limit", own, body(), point, side)
        if name == "sum_over":
            require(condition.op in ("ge", "gt") and condition.args[0] is own, "it is no series")
            functions.supposed[f"a sum with `{instance(limits[0], x).args[1]}` is a series"] = None
            return bind("series", own, body(condition), add(condition.args[1], *[1] * (condition.op == "gt")))
        pair = make("pair", condition, body(*conjuncts(condition)))
        is_explicit = all(it.sort.is_scalar for it in _abstracted(pair, frozenset([own]), {}).free)
        require(is_explicit and x.sort == REAL and not COUNTERS.fullmatch(x.name), "its range is not stated")
        functions.supposed[f"under `{name}`, {x} runs through real numbers"] = None
        functions.supposed |= {f"the `{name}` {x} is attained": None} if name[0] == "m" else {}
        return bind(_EXTREMA[name], own, pair)

    def _shows(self, formula: Term) -> bool:
        """From the givens and the usual bounds."""
        return self._notes(self.knowledge.shows(formula, Locus()))

    def _notes(self, uses: Uses | None) -> bool:
        if uses is None or not all(isinstance(it, Offer) and not it.steps for it in uses):
            return False
        offers = sorted((it for it in uses if isinstance(it, Offer)), key=lambda it: str(it.formula))
        self.functions.used += (it.known.source for it in offers if it.known)
        self.functions.supposed |= {str(it.formula): None for it in offers if not it.known}
        return True

    def _closed(self, node: Term) -> Term | None:
        require(node.op in _CORE, "it is not interpreted")
        names: dict[Term, Term] = {}
        general = expand(_abstracted(node, frozenset(), names))
        require(all(it.sort.is_scalar for it in general.free), "it is not explicit")
        meanings = {name: part for part, name in names.items()}
        wanted = [it for it in self.knowledge.bounds if it.free and it.free <= general.free]
        wanted += (it for x in variables(general) for it in (lt(0, x), ge(x, 0), lt(x, 1), ge(x, 1)))
        given = tuple(it for it in dict.fromkeys(wanted) if self._shows(substitute(it, meanings)))
        # A divisor that does not vary is not 0, even where the range is empty.
        given += tuple(
            it
            for it in conjuncts(necessary(general.args[0]))
            if node.op == "integral" and it.free.isdisjoint(general.bound)
        )
        question = Sequent(given, eq(fresh("value", REAL, general), general))
        found = closed_forms(question, self.budget.share(0.8), self.prover.findings)
        cases = {conjunction(*conditions): goal and goal.args[1] for conditions, goal in found}
        values = {case: value for case, value in cases.items() if value}
        claims = [question.proving(disjunction(*cases))]
        for case, value in cases.items():
            said = eq(general, value) if value else negation(criterion(general))
            claims.append(question.assuming(*conjuncts(case)).proving(said))
        if not values or not all(self.prover.prove(it, self.budget) for it in claims):
            return None
        *others, (_, whole) = values.items()
        for case, other in others:
            whole = whole if other is whole else make("if", case, other, whole)
            sides = [it.args[0].args[0] for it in conjuncts(case) if it.op == "not" and it.args[0].op == "gt"]
            zero = (it for it in sides if negation(lt(it, 0)) in conjuncts(case))
            self.likely += (substitute(ne(it, 0), meanings) for it in zero)
        domain = conjuncts(disjunction(*values)) if len(values) < len(cases) else []
        self.facts += (substitute(it, meanings) for it in (*given, *domain))
        self.domain += (substitute(it, meanings) for it in domain)
        return substitute(whole, meanings)

    def _by_antiderivative(self, node: Term) -> Term | None:
        """The integrand is a constant plus a multiple of the derivative of an unknown function's value."""
        operator, binder, *ends = node.args
        is_interval = len(ends) == 2 and _ends(ends) == ends and all(it.op != "apply" for it in ends)
        if spelling(operator) != "integral_over" or not is_interval or self.functions.hides(binder):
            return None
        x = fresh("t", REAL, *self.functions.symbols)
        body, place, closed = tidy(instance(binder, x)), Locus(), Locus()
        if self._shows(le(*ends)):
            place, closed = (place.within(op(ends[0], x), op(x, ends[1])) for op in (lt, le))
        unfold = Unfolding(self.knowledge, body, place, Depth.MATRICES)
        value, uses = unfold(body, place)
        for whole in dict.fromkeys(self._antiderivatives(add(body, value), x)):
            rate, more = unfold(tidy(derivative(whole, x, self.functions.outer)), place)
            # The path has no pole, as f(1/t) has.
            joined = all_of(self.knowledge.shows(it, closed) for it in conjuncts(necessary(whole)))
            above, below = (leading_coefficient(it, x) for it in (value, rate))
            rest = spelled(sub(mul(below, value), mul(above, rate)))
            if x not in rest.free and self._shows(ne(below, 0)) and self._notes(all_of((uses, more, joined))):
                low, high = (substitute(whole, {x: it}) for it in ends)
                return div(add(mul(above, sub(high, low)), mul(sub(*ends[::-1]), rest)), below)
        return None

    def _antiderivatives(self, body: Term, x: Term) -> Iterator[Term]:
        """Each value of an unknown function whose derivative there stands in it."""
        for part in (it for it in subterms(body) if it.op == "apply" and x in it.free):
            for f in (it for it in self.functions.symbols[:] if it.sort.kind == "function"):
                if spelling(f).removeprefix("grad_") in spelling(part.args[0]).split("_"):
                    with suppress(Rejected, InputError):
                        whole = make("apply", f, *part.args[1:])
                        is_slope = f is not part.args[0] and self.functions.outer(whole) is part
                        yield from [whole] * (is_slope and whole.shape == body.shape)


def _abstracted(term: Term, bound: frozenset[Term], names: dict[Term, Term]) -> Term:
    """With a letter for each number that stays fixed and is no plain formula, such as a norm."""
    if bound.isdisjoint(term.free) and term.sort.is_scalar and term.op not in _CORE:
        is_unknown = term.op in ("apply", "index", "sum", "product") or any(it.shape for it in term.args)
        if is_unknown or term.name == "norm":
            return names.setdefault(term, var(f"c'{len(names)}", INTEGER if term.is_integer else REAL))
    return rebuild(term, (_abstracted(it, bound.union(term.bound), names) for it in term.args))
