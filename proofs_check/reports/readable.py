"""The formulas inside a proof as a person would write them. They keep their meaning, and decide nothing."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import chain, count
from math import prod

from proofs_check.errors import InputError
from proofs_check.operators import RELATIONS
from proofs_check.terms.binding import expand, instance
from proofs_check.terms.build import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    add,
    conjunction,
    conjuncts,
    constant_value,
    disjunction,
    div,
    eq,
    implies,
    lt,
    make,
    mul,
    neg,
    number,
    power,
    rebuild,
    var,
)
from proofs_check.terms.notation import notation
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import NAMED, Term, subterms

_VALUES = {
    **{(op, ZERO): ZERO for op in ("sqrt", "sin", "sinh", "tanh", "expectation")},
    **{(op, ZERO): ONE for op in ("exp", "cos", "cosh")},
    ("log", ONE): ZERO,
    ("sqrt", ONE): ONE,
}


class Wording:
    """Puts back the names and the notation that a proof has expanded, and drops factors 1 and terms 0."""

    def __init__(self, scope: Scope, *written: Term) -> None:
        self._scope = scope
        self._named: dict[Term, Term] = {}
        self._tidied: dict[Term, Term] = {}
        self.learn(*written)

    def learn(self, *written: Term) -> None:
        for term in subterms(*written):
            # A name for a number or a symbol would turn up wherever that does.
            is_compound = term.op in NAMED and expand(term).args and constant_value(expand(term)) is None
            if is_compound and (term.op == "notation" or not self._means_otherwise(term)):
                self._named.setdefault(expand(term), term)

    def _means_otherwise(self, named: Term) -> bool:
        """A cited claim may use a name that the reader knows with another meaning."""
        if (own := self._scope.definitions.get(named.name)) is None:
            return named.name in self._scope.variables
        try:
            return expand(own.applied(*named.args[1:])) is not expand(named)
        except InputError:
            return True

    def __call__(self, term: Term) -> Term:
        names = frozenset(x.name for part in subterms(term) for x in (part, *part.bound) if x.op == "var")
        return self._visit(_plainly_bound(term, names) if any("'" in name for name in names) else term)

    def _visit(self, term: Term) -> Term:
        if term not in self._tidied:
            try:
                self._tidied[term] = self._tidy(term)
            except InputError:
                # Tidying can change a type, as when 2*(1/2) becomes an integer.
                self._tidied[term] = term
        return self._tidied[term]

    def _tidy(self, term: Term) -> Term:
        term = self._named.get(term, term)
        if term.op in NAMED:
            return rebuild(term, (term.args[0], *map(self._visit, term.args[1:])))
        return _simplified(rebuild(term, map(self._visit, term.args)))


@lru_cache(maxsize=1 << 12)
def anonymous(term: Term) -> Term:
    """The same for all terms that differ only in the names that they bind."""
    term = expand(term)
    if term.bound:
        bound = tuple(var(f"'{term.depth}.{k}", old.sort) for k, old in enumerate(term.bound))
        term = make(term.op, instance(term, *bound), *term.args[1:], bound=bound, name=term.name)
    return rebuild(term, map(anonymous, term.args))


def _plainly_bound(term: Term, taken: frozenset[str]) -> Term:
    """The normal form numbers its indices, with a sign that no name of a user's has."""
    if any("'" in old.name for old in term.bound):
        names = (name for name in chain("kjil", (f"k{n}" for n in count(1))) if name not in taken)
        bound = tuple(var(next(names), old.sort) for old in term.bound)
        term = make(term.op, instance(term, *bound), *term.args[1:], bound=bound, name=term.name)
        taken |= {new.name for new in bound}
    return rebuild(term, (_plainly_bound(arg, taken) for arg in term.args))


def _simplified(term: Term) -> Term:
    op, args = term.op, term.args
    if not args:
        return term
    if op in ("add", "neg", "mul", "div"):
        return _collected(term)
    if term.sort.kind == "truth":
        return _simplified_formula(term)
    if op in ("index", "array", "lambda"):
        return _simplified_array(term)
    if op == "pow" and args[0] is ZERO and (constant_value(args[1]) or 0) > 0:
        return ZERO
    if op == "if" and args[0] in (TRUE, FALSE):
        return args[1 if args[0] is TRUE else 2]
    if op == "pow" and args[1] is number(2) and (base := constant_value(args[0])) is not None:
        return number(base**2)
    if op == "pow" and args[1] is ONE:
        return args[0]
    if op == "pow" and not term.shape and (args[0] is ONE or args[1] is ZERO):
        return ONE
    if op == "dot" and args[0] is args[1]:
        return power(notation("norm", args[0]), 2)
    if op == "sqrt" and args[0].op == "pow" and args[0].args[1] is number(2) and _is_norm(args[0].args[0]):
        return args[0].args[0]
    if op == "expectation" and args[0].op == "if" and args[0].args[1:] == (ONE, ZERO):
        return notation("Probability", args[0].args[0])
    if op == "sum" and not term.shape and (args[0] is ZERO or _simplified(lt(args[2], args[1])) is TRUE):
        return ZERO
    return _VALUES.get((op, args[0]), term)


def _simplified_array(term: Term) -> Term:
    first, *rest = term.args
    if term.op == "index":
        return instance(first, *rest) if first.op == "array" else term
    if first.op == "index" and first.args[1:] == term.bound and first.args[0].free.isdisjoint(term.bound):
        return first.args[0] if first.args[0].shape == term.shape else term
    if len(term.bound) == 2 and term.op == "array" and first.op == "mul" and rest[0] is rest[1]:
        (i, j), entry = term.bound, mul(*first.args[1:])
        if first.args[0] is make("if", eq(i, j), ONE, ZERO) and j not in entry.free:
            return notation("diag", _simplified_array(make("array", entry, rest[0], bound=(i,))))
    return term


def _is_norm(term: Term) -> bool:
    return (term.op, term.name) == ("notation", "norm")


def _simplified_formula(formula: Term) -> Term:
    op, args = formula.op, formula.args
    if op in RELATIONS:
        is_same = anonymous(args[0]) is anonymous(args[1])
        left, right = (Fraction(0), Fraction(0)) if is_same else map(constant_value, args)
        if left is not None and right is not None:
            return TRUE if getattr(operator, op)(left, right) else FALSE
    if op == "strongly_convex" and args[1] is ZERO:
        return make("convex", args[0])
    if op == "and" and formula.name != "chain":
        return FALSE if FALSE in args else conjunction(*dict.fromkeys(it for it in args if it is not TRUE))
    if op == "or":
        return TRUE if TRUE in args else disjunction(*dict.fromkeys(it for it in args if it is not FALSE))
    if op == "implies":
        is_empty = args[0] is FALSE or set(conjuncts(args[1])) <= set(conjuncts(args[0]))
        return TRUE if is_empty else implies(*args)
    if args[0] is TRUE and (op in ("forall", "surely") or (op == "exists" and not args[1:])):
        return TRUE
    return formula


def _collected(term: Term) -> Term:
    """Equal terms are added up, in the order in which they come."""
    weights: dict[Term, Fraction] = {}
    for weight, part in _terms(term, Fraction(1)):
        weights[part] = weights.get(part, Fraction(0)) + weight
    parts = [_times(weight, part) for part, weight in weights.items() if weight]
    total = add(*parts)
    return total if total.shape == term.shape else term


def _terms(term: Term, weight: Fraction) -> Iterator[tuple[Fraction, Term]]:
    """It is the sum of these multiples. No bracket is multiplied out."""
    if (value := constant_value(term)) is not None:
        yield weight * value, ONE
    elif term.op == "add" and abs(weight) == 1:
        for arg in term.args:
            yield from _terms(arg, weight)
    elif term.op == "neg":
        yield from _terms(term.args[0], -weight)
    elif term.op == "div":
        (above, top), (below, bottom) = map(_multiple, term.args)
        if not below:
            yield weight, term
        elif bottom is ONE:
            yield from _terms(top, weight * above / below)
        else:
            top, bottom = (top.args[0], _product(top.args[1], bottom)) if top.op == "div" else (top, bottom)
            yield weight * above / below, div(top, bottom)
    elif term.op == "mul":
        multiples = list(map(_multiple, term.args))
        yield weight * prod(own for own, _ in multiples), _product(*(factor for _, factor in multiples))
    else:
        yield weight, term


def _multiple(term: Term) -> tuple[Fraction, Term]:
    parts = list(_terms(term, Fraction(1)))
    return (Fraction(1), term) if parts[1:] else parts[0]


def _product(*terms: Term) -> Term:
    return mul(*(it for term in terms for it in (term.args if term.op == "mul" else [term]) if it is not ONE))


def _times(weight: Fraction, term: Term) -> Term:
    top, bottom = term.args if term.op == "div" else (term, ONE)
    top, bottom = _product(number(abs(weight.numerator)), top), _product(number(weight.denominator), bottom)
    size = top if bottom is ONE else div(top, bottom)
    return neg(size) if weight < 0 else size
