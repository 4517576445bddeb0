"""Rewriting what is said of almost all outcomes. Countably many null sets make a null set."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache

from proofs_check.core.sequent import Sequent, require
from proofs_check.terms.binding import fresh, replace
from proofs_check.terms.build import bind, conjunction, conjuncts, implies, make, rebuild, var
from proofs_check.terms.tree import INTEGER, OVER_OUTCOMES, REAL, Sort, Term, subterms


def inward(sequent: Sequent) -> list[Sequent]:
    """From H |- G with each Surely as far inside as it goes, and each ForAll over one thing."""
    return [sequent.mapped(_inward)]


def identical(sequent: Sequent, formula: Term, entry: Term) -> list[Sequent]:
    """With IID(X) in H, and a formula in which nothing is random but one X[c]: from it for every entry."""
    require(entry.op == "index" and entry.args[0].op == "var" and not entry.args[1].random, "no fixed entry")
    require({formula, make("iid", entry.args[0])} <= set(sequent.hypotheses), "no such hypotheses")
    rest = replace(formula, {entry: var("x'", entry.sort)})
    require(not any(x.random for x in rest.free), "the formula speaks of more than this entry")
    k = fresh("k", INTEGER, formula, entry)
    return [sequent.assuming(bind("forall", k, replace(formula, {entry: make("index", entry.args[0], k)})))]


@lru_cache(maxsize=1 << 12)
def _inward(formula: Term) -> Term:
    if formula.op == "surely":
        body = formula.args[0]
        if not body.random:
            return _inward(body)
        if body.op == "and":
            return conjunction(*(_inward(make("surely", part)) for part in body.args))
        if body.op == "forall" and body.bound[0].is_integer:
            return _inward(rebuild(body, (make("surely", body.args[0]), *body.args[1:])))
        if body.op == "implies" and not body.args[0].random:
            return _inward(implies(body.args[0], make("surely", body.args[1])))
    if formula.op == "forall":
        parts = (it for part in conjuncts(_inward(formula.args[0])) for it in _consequences(part))
        return conjunction(*(rebuild(formula, (part, *formula.args[1:])) for part in parts))
    return rebuild(formula, map(_inward, formula.args)) if formula.op in ("and", "implies") else formula


def _consequences(formula: Term) -> list[Term]:
    if formula.op != "implies":
        return [formula]
    return [implies(formula.args[0], part) for part in conjuncts(formula.args[1])]


class ConditionalValues:
    """Names the values of conditional means at one outcome. A function serves for each form."""

    def __init__(self, *avoid: Term) -> None:
        self._avoid, self._names = list(avoid), dict[Hashable, Term]()

    def put_into(self, term: Term, bound: frozenset[Term] = frozenset()) -> Term:
        """One that is an array, or moves with a bound real, is left: then the formula stays random."""
        if term.op == "conditional" and not term.shape and all(x.is_integer for x in term.free & bound):
            places: list[Term] = []
            key = _skeleton(term, frozenset(), places)
            if key not in self._names:
                sort = Sort("function", arguments=(INTEGER,) * len(places), result=REAL) if places else REAL
                self._names[key] = fresh("mean", sort, *self._avoid, *self._names.values())
            return make("apply", self._names[key], *places) if places else self._names[key]
        if term.op in OVER_OUTCOMES or not any(part.op == "conditional" for part in subterms(term)):
            return term
        inside = bound.union(term.bound)
        return rebuild(term, (self.put_into(arg, bound if k else inside) for k, arg in enumerate(term.args)))


def _skeleton(term: Term, bound: frozenset[Term], places: list[Term]) -> Hashable:
    """The term less its fixed integers, which join `places`."""
    if term.is_integer and not term.random and term.free.isdisjoint(bound):
        places.append(term)
        return None
    inside = bound.union(term.bound)
    parts = [_skeleton(arg, bound if k else inside, places) for k, arg in enumerate(term.args)]
    return (term.op, term.bound, *parts) if parts else term
