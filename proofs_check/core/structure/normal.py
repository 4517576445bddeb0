"""Terms as polynomials over canonical atoms, given what is known at their place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache

from proofs_check.core.scalar.derivative import computed
from proofs_check.core.structure import moments, sums
from proofs_check.core.structure.assumptions import Assumption
from proofs_check.core.structure.equations import Equation
from proofs_check.core.structure.place import IndexRange, IndexRanges
from proofs_check.core.structure.polynomial import Monomial, Polynomial, is_reciprocal, order
from proofs_check.operators import OPPOSITE, RELATIONS
from proofs_check.operators.analysis import LIMITING
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, substitute
from proofs_check.terms.build import FALSE, TRUE, make, rebuild
from proofs_check.terms.tree import Sort, Term

MAX_POWER = 12
#: No author can write this sign in a name, so the variables made here meet none of theirs.
RESERVED = "'"


@dataclass(frozen=True, eq=False)
class Normalizer:
    """All terms given to it must have been lowered (`entries.lower`)."""

    nonnegative: tuple[Polynomial, ...] = ()
    equations: tuple[Equation, ...] = ()
    integrable: tuple[Polynomial, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    #: Terms whose variables no new index may be named after: all that `nonnegative` mentions.
    opened: tuple[Term, ...] = ()
    #: One that knows less, and the terms that gain nothing from the rest. This shares work between places.
    outer: Normalizer | None = None
    unaffected: Callable[[Term], bool] = bool
    simplified: dict[Term, Term] = field(default_factory=dict, init=False)
    tails: dict[Term, moments.Tails] = field(default_factory=dict, init=False)
    summed: dict[tuple[IndexRanges, Monomial], Polynomial] = field(default_factory=dict, init=False)
    _done: dict[Term, Polynomial] = field(default_factory=dict, init=False)
    _compared: dict[tuple[str, Term, Term], Term] = field(default_factory=dict, init=False)
    _inner: dict[IndexRange, Normalizer] = field(default_factory=dict, init=False)

    def knows(self, goal: Polynomial, depth: int = 3) -> bool:
        """Whether goal >= 0 follows by adding multiples of a few known inequalities."""
        if goal.is_constant:
            return goal.constant >= 0
        leading, coefficient = next(iter(goal))
        ratios = (
            (known, coefficient / known.terms[leading])
            for known in self.nonnegative
            if leading in known.terms
        )
        return depth > 0 and any(
            ratio > 0 and self.knows(goal - known * ratio, depth - 1) for known, ratio in ratios
        )

    def within(self, ranges: Iterable[IndexRange]) -> Normalizer:
        inner = self
        for span in ranges:
            if span not in inner._inner:
                index = Polynomial.of(span.variable)
                inner._inner[span] = inner.knowing(span.variable, (index - span.low, span.high - index))
            inner = inner._inner[span]
        return inner

    def knowing(self, index: Term, bounds: Iterable[Polynomial]) -> Normalizer:
        known = tuple(bounds)
        return replace(
            self,
            nonnegative=(*known, *self.nonnegative),
            opened=(*self.opened, index, *(atom for bound in known for atom in bound.atoms)),
            outer=self,
            unaffected=lambda term: index not in term.free,
        )

    def new(self, sort: Sort, *avoid: Term) -> Term:
        return fresh("t" + RESERVED, sort, *self.opened, *avoid)

    def open(self, binder: Term, *avoid: Term) -> tuple[IndexRange, Term]:
        """The range of a bounded binder and its body, over a new index."""
        index = self.new(binder.bound[0].sort, binder, *avoid)
        return IndexRange(index, self(binder.args[1]), self(binder.args[2])), instance(binder, index)

    def __call__(self, term: Term) -> Polynomial:
        if term not in self._done:
            outer = self.outer if self.outer and self.unaffected(term) else None
            self._done[term] = outer(term) if outer else self.reduced(self._polynomial(term))
        return self._done[term]

    def reduced(self, value: Polynomial) -> Polynomial:
        """Cancels n/n and sqrt(n)**2 for a size n, known to be positive."""
        for monomial, coefficient in value.terms.items():
            for atom in monomial:
                size = atom.args[-1] if atom.op == "sqrt" or is_reciprocal(atom) else atom
                if size is atom or size.op != "var":
                    continue
                pair, product = ((atom, atom), (size,)) if atom.op == "sqrt" else ((atom, size), ())
                present = monomial.count(atom) > 1 if product else size in monomial
                if present and self.knows(Polynomial.of(size) - 1):
                    shorter = Polynomial.of(*(Counter(monomial) - Counter(pair)).elements(), *product)
                    return self.reduced(value + (shorter - Polynomial.of(*monomial)) * coefficient)
        return value

    def _polynomial(self, term: Term) -> Polynomial:
        op, args = term.op, term.args
        if op == "number":
            return Polynomial.of(times=term.value)
        if op == "add":
            return Polynomial.total(map(self, args))
        if op == "mul":
            return Polynomial.product(map(self, args))
        if op == "neg":
            return self(args[0]) * -1
        if op == "div":
            return self(args[0]) * self._reciprocal(args[1])
        if (exponent := self._small_exponent(term)) is not None:
            return Polynomial.product(
                [self(args[0]) if exponent > 0 else self._reciprocal(args[0])] * abs(exponent)
            )
        if op == "pow" and args[0] is build.ONE:
            return Polynomial.of()
        # These have moments through exp and Abs.
        if term.random and op in ("sinh", "cosh"):
            rising, falling = (self(make("exp", arg)) for arg in (args[0], build.neg(args[0])))
            return (rising + falling * (1 if op == "cosh" else -1)) * Fraction(1, 2)
        if term.random and op in ("Min", "Max") and len(args) == 2:
            spread = self(make("Abs", build.sub(*args))) * (1 if op == "Max" else -1)
            return (self(build.add(*args)) + spread) * Fraction(1, 2)
        if op == "if":
            chosen = self.indicator(self.formula(args[0]))
            return chosen * (self(args[1]) - self(args[2])) + self(args[2])
        if op == "sum":
            span, body = self.open(term)
            return sums.total(self, (span,), self.within([span])(body))
        if op in ("expectation", "conditional"):
            return moments.mean(self, self(args[0]), *map(self.canonical, args[1:]))
        if (
            op == "index"
            and args[0].op == "inverse"
            and (scale := self.scalar_matrix(args[0].args[0])) is not None
        ):
            inside = (
                self.knows(self(i) - 1) and self.knows(self(args[0].shape[0]) - self(i)) for i in args[1:]
            )
            if all(inside):
                return self(make("if", build.eq(*args[1:]), build.div(1, scale.term()), 0))
        if op == "derivative" and _entire(args[0], term.bound[0]):
            return self(computed(term))
        if op == "Abs":
            inner = self(args[0])
            if inner.is_constant:
                return Polynomial.of(times=abs(inner.constant))
            return self.atom(make(op, inner.primitive(signed=True).term())) * inner.content()
        return self.atom(self.canonical(term))

    def _small_exponent(self, term: Term) -> int | None:
        if term.op != "pow" or not (exponent := self(term.args[1])).is_constant:
            return None
        value = exponent.constant
        return int(value) if value.denominator == 1 and abs(value) <= MAX_POWER else None

    def _reciprocal(self, term: Term) -> Polynomial:
        """With 1/0 = 0, the reciprocal of a product is the product of the reciprocals, and 1/(1/x) is x."""
        if term.op == "mul":
            return Polynomial.product(map(self._reciprocal, term.args))
        if (exponent := self._small_exponent(term)) is not None and exponent > 0:
            return Polynomial.product([self._reciprocal(term.args[0])] * exponent)
        if term.op == "sqrt" and term.args[0].op == "var" and self.knows(self(term.args[0]) - 1):
            return self(term) * self._reciprocal(term.args[0])
        divisor = self(term)
        if len(divisor) > 1:
            return Polynomial.of(
                build.div(1, divisor.primitive(signed=True).term()), times=1 / divisor.content(signed=True)
            )
        for monomial, coefficient in divisor:
            factors = (
                self(a.args[1]) if is_reciprocal(a) else Polynomial.of(build.div(1, a)) for a in monomial
            )
            return Polynomial.product(factors) * (1 / coefficient)
        return divisor

    def atom(self, term: Term) -> Polynomial:
        """A canonical term, or what an equation in force makes of it."""
        for equation in self.equations:
            if (rewritten := equation.rewritten(self, term)) is not None:
                return rewritten
        return Polynomial.of(term)

    def without(self, equation: Equation | Assumption) -> Normalizer:
        return replace(
            self,
            equations=tuple(other for other in self.equations if other is not equation),
            assumptions=tuple(other for other in self.assumptions if other is not equation),
            outer=None,
        )

    def canonical(self, term: Term) -> Term:
        """The same operation on operands in normal form."""
        if term.op in LIMITING:
            return term
        if term.op == "iterate" and term.shape:
            limits = map(self.operand, term.args[2:])
            return closed(term.op, term.bound, term.args[0], term.args[1], *limits, tidy=lambda body: body)
        if not term.bound:
            operands = list(map(self.operand, term.args))
            return rebuild(term, sorted(operands, key=order) if term.op in ("Min", "Max") else operands)
        bound: list[Term] = []
        for old in term.bound:
            bound.append(self.new(old.sort, term, *bound))
        rest = list(map(self.operand, term.args[1:]))
        if term.op == "array":
            # A function of a vector, and an inverse, depend on the entries within the sizes alone.
            spans = [IndexRange(i, Polynomial.of(), self(size)) for i, size in zip(bound, rest, strict=True)]
            rest = list(term.shape)
        else:
            spans = [IndexRange(bound[0], self(rest[-2]), self(rest[-1]))] if len(rest) > 1 else []
        inner = replace(self.within(spans), opened=(*self.opened, *bound))
        body = inner.operand(instance(term, *bound))
        whole = body.args[0] if body.op == "index" and [*body.args[1:]] == bound else body
        if term.op == "array" and whole.shape == term.shape and whole.free.isdisjoint(bound):
            return whole
        return closed(term.op, tuple(bound), body, *rest)

    def operand(self, term: Term) -> Term:
        if term.sort.kind == "truth":
            return self.formula(term)
        return self(term).term() if term.sort.is_scalar else self.canonical(term)

    def scalar_matrix(self, matrix: Term) -> Polynomial | None:
        """c, if the matrix is c times the identity."""
        if matrix.op != "array":
            return None
        i = self.new(matrix.bound[0].sort, matrix)
        j = self.new(i.sort, matrix, i)
        inner = self.within(IndexRange(k, Polynomial.of(), self(matrix.shape[0])) for k in (i, j))
        diagonal = inner(instance(matrix, i, i))
        rest = inner(instance(matrix, i, j)) - diagonal * inner.indicator(inner.formula(build.eq(i, j)))
        return None if rest or i in diagonal.term().free else diagonal

    def formula(self, term: Term, holds: bool = True) -> Term:
        """`term` or its negation, over canonical comparisons with 0."""
        op, args = term.op, term.args
        if op == "not":
            return self.formula(args[0], not holds)
        if op == "implies":
            return self.formula(build.disjunction(build.negation(args[0]), args[1]), holds)
        if op in ("and", "or"):
            parts = sorted({self.formula(arg, holds) for arg in args}, key=order)
            return joined("and" if (op == "and") == holds else "or", parts)
        if op in RELATIONS:
            return self.comparison(op if holds else OPPOSITE[op], *args)
        if op == "exists":
            return self.formula(
                make("forall", build.negation(args[0]), *args[1:], bound=term.bound), not holds
            )
        atom = self.canonical(term)
        if atom.op == "forall" and atom.args[0] is TRUE:
            return TRUE if holds else FALSE
        return atom if holds else build.negation(atom)

    def comparison(self, op: str, left: Term, right: Term) -> Term:
        if (op, left, right) not in self._compared:
            self._compared[op, left, right] = self._comparison(op, left, right)
        return self._compared[op, left, right]

    def _comparison(self, op: str, left: Term, right: Term) -> Term:
        gap = self(right) - self(left) if op in ("lt", "le") else self(left) - self(right)
        op = {"lt": "gt", "le": "ge"}.get(op, op)
        whole = gap.is_constant or (left.is_integer and right.is_integer)
        gap = gap.primitive(signed=op in ("eq", "ne"))
        if whole:
            positive, negative = self.knows(gap - 1), self.knows(gap * -1 - 1)
            sure = {"gt": positive, "ge": self.knows(gap), "eq": not gap, "ne": positive or negative}
            denied = {"gt": self.knows(gap * -1), "ge": negative, "eq": sure["ne"], "ne": sure["eq"]}
            if sure[op] or denied[op]:
                return TRUE if sure[op] else FALSE
        return make(op, gap.term(), 0)

    def indicator(self, formula: Term) -> Polynomial:
        """1 where a canonical formula holds, and 0 elsewhere."""
        one = Polynomial.of()
        if formula.op == "and":
            return Polynomial.product(map(self.indicator, formula.args))
        if formula.op in ("or", "not", "gt", "ne"):
            return one - self.indicator(self.formula(formula, holds=False))
        return Polynomial.of(make("if", formula, 1, 0))

    def closed_sum(self, spans: Sequence[IndexRange], body: Term) -> Polynomial:
        """The sum of a monomial over these ranges, the first innermost, as a multiple of one atom."""
        return _closed_sum(tuple((k, low.term(), high.term()) for k, low, high in spans), body)


@lru_cache(maxsize=1 << 13)
def _closed_sum(spans: tuple[tuple[Term, Term, Term], ...], body: Term) -> Polynomial:
    indices = [span[0] for span in spans]
    names = canonical_names(indices, body, *(limit for span in spans for limit in span[1:]))
    tidy = _tidied(substitute(body, dict(zip(indices, names, strict=True))))
    nested = tidy.primitive(signed=True).term()
    for name, (_, low, high) in zip(names, spans, strict=True):
        nested = build.bind("sum", name, nested, low, high)
    return Polynomial.of(nested, times=tidy.content(signed=True))


def _entire(term: Term, x: Term) -> bool:
    """Whether `term` is smooth in x on the whole line, whatever its other variables are."""
    if x not in term.free or term is x:
        return True
    op, args = term.op, term.args
    if op in ("div", "sum") and all(x not in arg.free for arg in args[1:]):
        return _entire(args[0], x)
    natural_power = op == "pow" and args[1].op == "number" and args[1].is_integer and args[1].value >= 0
    return (natural_power or op in ("add", "mul", "neg", "exp")) and all(_entire(arg, x) for arg in args)


def joined(op: str, parts: Sequence[Term]) -> Term:
    """A conjunction or disjunction, with its constant parts settled."""
    neutral, decisive = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
    kept = [part for part in parts if part is not neutral]
    return decisive if decisive in kept else kept[0] if len(kept) == 1 else make(op, *kept)


def closed(
    op: str, bound: tuple[Term, ...], body: Term, *rest: Term, tidy: Callable[[Term], Term] | None = None
) -> Term:
    """A binder whose variables are named by its height, so that renaming them changes nothing."""
    names = canonical_names(bound, body)
    renamed = substitute(body, dict(zip(bound, names, strict=True)))
    return make(op, (tidy or _tidy)(renamed), *rest, bound=names)


def canonical_names(bound: Sequence[Term], body: Term, *avoid: Term) -> tuple[Term, ...]:
    others, names = (*body.free.difference(bound), *avoid), list[Term]()
    for level, old in enumerate(bound, start=_height(body) + 1):
        names.append(fresh(f"k{RESERVED}{level}", old.sort, *others, *names))
    return tuple(names)


@lru_cache(maxsize=1 << 14)
def _tidied(term: Term) -> Polynomial:
    return Normalizer()(term)


@lru_cache(maxsize=1 << 14)
def _tidy(term: Term) -> Term:
    return Normalizer().operand(term)


@lru_cache(maxsize=1 << 16)
def _height(term: Term) -> int:
    return len(term.bound) + max(map(_height, term.args), default=0)
