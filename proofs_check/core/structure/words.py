"""Vectors and matrices as sums of words: products of letters that do not commute, with scalar coefficients.

A vector is a column, and transposed a row. A row, matrices and a column in a word make a number, which goes
to the coefficient. Equations in force rewrite words. No step changes an entry within the sizes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, reduce
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

from proofs_check.core.sequent import Sequent, require
from proofs_check.core.structure.entries import entry, norm_squared
from proofs_check.core.structure.normal import RESERVED, canonical_names
from proofs_check.core.structure.polynomial import Polynomial, is_indicator, is_reciprocal, order
from proofs_check.operators.spectral import SPECTRAL_OPS
from proofs_check.terms import build
from proofs_check.terms.binding import expand, fresh, instance, replace
from proofs_check.terms.build import FALSE, ONE, TRUE, ZERO, make, rebuild
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, Term, subterms

MAX_POWER, MAX_LETTERS, MAX_WORDS, MAX_ROUNDS = 12, 40, 2_000, 4
#: Consequences are drawn from overlaps up to this length, and only so many are kept.
MAX_OVERLAP, MAX_CONSEQUENCES = 6, 24


class Letter(NamedTuple):
    term: Term
    transposed: bool = False
    #: Diagonal letters commute with each other.
    diagonal: bool = False

    @property
    def is_vector(self) -> bool:
        return len(self.term.shape) == 1


Word: TypeAlias = tuple[Letter, ...]
#: No coefficient is 0. The empty word is the identity matrix, or the number 1.
Words: TypeAlias = dict[Word, Polynomial]
_UNIT = Polynomial.of()


def words(sequent: Sequent, *givens: Term) -> list[Sequent]:
    """From H |- G in normal form. `givens`, from H, are equations of arrays, `t != 0` and `size >= 1`."""
    require(set(givens) <= set(sequent.hypotheses), "what is given is no hypothesis")
    algebra = algebra_of(givens)
    hypotheses = (h if h in givens else algebra.simplified(h) for h in sequent.hypotheses)
    return [Sequent((), algebra.simplified(sequent.goal)).assuming(*hypotheses)]


def coefficients(sequent: Sequent, *givens: Term) -> list[Sequent]:
    """H |- A = B, for arrays, from H |- each coefficient in the normal form of A - B is 0."""
    require(set(givens) <= set(sequent.hypotheses), "what is given is no hypothesis")
    require(is_array_equation(sequent.goal), "the goal is no equation of arrays")
    gap = algebra_of(givens).difference(*sequent.goal.args)
    return [sequent.proving(build.conjunction(*(build.eq(c.term(), 0) for c in gap.values())))]


def is_array_equation(formula: Term) -> bool:
    return formula.op == "eq" and any(side.shape for side in formula.args)


@lru_cache(maxsize=32)
def algebra_of(givens: tuple[Term, ...]) -> WordAlgebra:
    return WordAlgebra(givens)


def rank(word: Word) -> tuple[int, list[tuple[int, str, bool]]]:
    return len(word), [(letter.term.depth, order(letter.term), letter.transposed) for letter in word]


@lru_cache(maxsize=1 << 14)
def has_arrays(term: Term) -> bool:
    return bool(term.shape) or any(map(has_arrays, term.args))


class WordAlgebra:
    def __init__(self, givens: tuple[Term, ...]) -> None:
        self._givens = givens
        self.rules: dict[Word, Words] = {}
        self._symmetric: set[Term] = set()
        self._nonzero = {g.args[0] for g in givens if g.op == "ne" and g.args[1] is ZERO}
        self._sizes = {g.args[0] for g in givens if g.op == "ge" and g.args[1] is ONE}
        self._arrays: dict[Term, Words] = {}
        self._words: dict[Word, Words] = {}
        self._begun: set[Word] = set()
        self._terms: dict[Term, Term] = {}
        self._rounds = 0
        for equation in filter(is_array_equation, givens):
            self._assume(*equation.args)
        self._complete()

    # Terms to words.

    def simplified(self, term: Term) -> Term:
        """A number or a formula, with the arithmetic around its arrays left as it was written."""
        if term not in self._terms:
            self._terms[term] = self._simplify(term) if has_arrays(term) else term
        return self._terms[term]

    def _simplify(self, term: Term) -> Term:
        op, args = term.op, term.args
        if square := _squared_norm(term):
            return self.simplified(square)
        if op in ("dot", "matmul", "trace") and not term.shape:
            return self.number(term).term()
        if op in SPECTRAL_OPS or op == "invertible":
            return make(op, self.term(self.array(args[0]), args[0].shape))
        if op in ("eq", "ne") and (shape := args[0].shape or args[1].shape):
            gap = self.difference(*args)
            return make(op, self.term(gap, shape), 0) if gap else TRUE if op == "eq" else FALSE
        if term.bound:
            return term if term.shape and op != "sum" else self._binder(term)
        if op == "index" and args[0].op == "array":
            return self.simplified(instance(*args))
        if op == "index" and args[0].sort.kind == "sequence":
            return make(op, args[0], self.number(args[1]).term())
        # An entry may be read outside the sizes, so an array that stands anywhere else is left alone.
        return term if term.shape else rebuild(term, map(self.simplified, args))

    def _binder(self, term: Term) -> Term:
        """Its variables get names that are free in no given, and that do not depend on those written."""
        names = canonical_names(term.bound, term.args[0], *self._givens)
        body, *rest = map(self.simplified, (instance(term, *names), *term.args[1:]))
        if term.op in ("sum", "product"):
            rest = [self.number(limit).term() for limit in rest]
        if term.op in ("sum", "product", "forall") and rest[:1] == [ONE]:
            # These entries lie within their vectors.
            read = (it for it in subterms(body) if it.op == "index" and it.args[1:] == names)
            vectors = (it.args[0] for it in read if it.args[0].shape == term.args[2:])
            apart = {u: self.term(self.array(u), u.shape) for u in vectors if names[0] not in u.free}
            body = replace(
                body, {make("index", u, *names): make("index", v, *names) for u, v in apart.items()}
            )
        new = make(term.op, body, *rest, bound=names, name=term.name)
        if canonical_names(names, body, *self._givens) == names:
            return new
        # A rule such as x = Sum(dot(u[i], x)) * b nests a further sum in each round.
        require(self._rounds < MAX_ROUNDS, "the equations do not lead to a normal form")
        self._rounds += 1
        try:
            return self._binder(new)
        finally:
            self._rounds -= 1

    def number(self, term: Term) -> Polynomial:
        op, args = term.op, term.args
        if op == "number":
            return Polynomial.of(times=term.value)
        if op == "add":
            return Polynomial.total(map(self.number, args))
        if op == "neg":
            return self.number(args[0]) * -1
        if op == "div":
            return self.times(self.number(args[0]), *map(_reciprocal, map(self.number, _factors(args[1]))))
        if square := _squared_norm(term):
            return self.number(square)
        if (factors := _factors(term)) != [term]:
            return self.times(*map(self.number, factors))
        if op in ("dot", "matmul"):
            return self.product(self.flipped(self.array(args[0])), self.array(args[1])).get((), Polynomial())
        if op == "trace":
            parts = [self.times(c, self._trace(w, args[0].shape[0])) for w, c in self.array(args[0]).items()]
            return Polynomial.total(parts)
        return Polynomial.of(self.simplified(term))

    def array(self, term: Term) -> Words:
        if term not in self._arrays:
            self._arrays[term] = self._array(term) if term is not ZERO else {}
        return self._arrays[term]

    def difference(self, left: Term, right: Term) -> Words:
        return _total([self.array(left), self.scaled(self.array(right), _UNIT * -1)])

    def _array(self, term: Term) -> Words:
        op, args = term.op, term.args
        arrays = [arg for arg in args if arg.shape]
        if op == "add":
            return _total(map(self.array, args))
        if op in ("neg", "mul", "div") and len(arrays) == 1 and (op == "mul" or args[0].shape):
            factor = make(op, *(ONE if arg.shape else arg for arg in args))
            return self.scaled(self.array(arrays[0]), self.number(factor))
        if op == "transpose":
            return self.flipped(self.array(args[0]))
        if op == "matmul":
            left, right = map(self.array, args)
            return self.product(left, right) if args[0].shape[1:] else self.product(self.flipped(right), left)
        if op == "array" and (known := self._written_out(term)) is not None:
            return known
        if op == "array" and len(term.bound) == 1:
            names = canonical_names(term.bound, args[0])
            return self.reduced((Letter(make(op, instance(term, *names), *args[1:], bound=names)),))
        if op == "inverse":
            return self.reduced((Letter(make(op, self.term(self.array(args[0]), term.shape))),))
        return self.reduced((Letter(self.simplified(term)),))

    def _written_out(self, term: Term) -> Words | None:
        """Zero, an outer product or a diagonal matrix, in the forms that their notations have."""
        body = term.args[0]
        if body is ZERO or len(term.bound) != 2:
            return {} if body is ZERO else None
        (i, j), factors = term.bound, body.args if body.op == "mul" else (body, ONE)
        if len(factors) != 2:
            return None
        if all(
            part.op == "index" and part.args[1:] == (k,) and part.args[0].shape == (size,)
            for part, k, size in zip(factors, term.bound, term.shape, strict=True)
        ):
            u, v = (part.args[0] for part in factors)
            apart = (u.free | v.free).isdisjoint(term.bound)
            return self.product(self.array(u), self.flipped(self.array(v))) if apart else None
        delta, size = factors[0], term.shape[0]
        if not is_indicator(delta) or delta.args[0] is not build.eq(i, j) or j in factors[1].free:
            return None
        if size is not term.shape[1]:
            return None
        k = fresh("k" + RESERVED, INTEGER, term, *self._givens)
        value = instance(make("lambda", factors[1], bound=(i,)), k)
        if value.op == "index" and value.args[0].shape:
            value = instance(*value.args) if value.args[0].op == "array" else entry(*value.args)
        parts = []
        for monomial, c in self.number(value):
            moving = [make("array", atom, size, bound=(k,)) for atom in monomial if k in atom.free]
            word = tuple(Letter(expand(notation("diag", vector)), diagonal=True) for vector in moving)
            fixed = Polynomial.of(*(atom for atom in monomial if k not in atom.free), times=c)
            parts.append(self.scaled(self.reduced(word), fixed))
        return _total(parts)

    # Arithmetic.

    def times(self, *factors: Polynomial) -> Polynomial:
        """Cancels t/t where t is given not to be 0."""
        terms = []
        for monomial, coefficient in Polynomial.product(factors).terms.items():
            atoms = Counter(monomial)
            for atom in monomial:
                if is_reciprocal(atom) and atom.args[1] in self._nonzero and atoms[atom.args[1]]:
                    atoms.subtract((atom, atom.args[1]))
            terms.append((tuple(atoms.elements()), coefficient))
        return Polynomial(terms)

    def scaled(self, value: Words, factor: Polynomial) -> Words:
        if factor.terms == _UNIT.terms:
            return value
        return {word: new for word, c in value.items() if (new := self.times(c, factor))}

    def product(self, left: Words, right: Words) -> Words:
        require(len(left) * len(right) <= MAX_WORDS, "the normal form is too large")
        pairs = ((u + v, self.times(a, b)) for u, a in left.items() for v, b in right.items())
        return _total(self.scaled(self.reduced(word), c) for word, c in pairs)

    def flipped(self, value: Words) -> Words:
        return _total(self.scaled(self.reduced(self.mirror(word)), c) for word, c in value.items())

    def mirror(self, word: Word) -> Word:
        """Its transpose."""
        return _sorted_diagonals(
            it if it.diagonal or it.term in self._symmetric else Letter(it.term, not it.transposed)
            for it in reversed(word)
        )

    def reduced(self, word: Word) -> Words:
        if word not in self._words:
            is_endless = len(word) > MAX_LETTERS or word in self._begun
            require(not is_endless, "the equations do not lead to a normal form")
            self._begun.add(word)
            self._words[word] = self._reduce(_sorted_diagonals(word))
        return self._words[word]

    def _reduce(self, word: Word) -> Words:
        vectors = [k for k, letter in enumerate(word) if letter.is_vector]
        for start, end in pairwise(vectors):
            if word[start].transposed:
                inner = self._inner(word[start : end + 1])
                return self.scaled(self.reduced(word[:start] + word[end + 1 :]), inner)
        rewritten = self._rewritten(word)
        if rewritten is None:
            return {word: _UNIT}
        return _total(self.scaled(self.reduced(new), c) for new, c in rewritten.items())

    def _rewritten(self, word: Word) -> Words | None:
        """After one step, if a rule applies."""
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                if (value := self.rules.get(word[start:end])) is not None:
                    return {word[:start] + new + word[end:]: c for new, c in value.items()}
        return None

    def _inner(self, word: Word) -> Polynomial:
        """A row, matrices and a column. The number is its own transpose."""
        least, value = self._least(lambda it: [it, self.mirror(it)], word)
        if value is None:
            return Polynomial.of(make("dot", least[0].term, _word_term(least[1:], ())))
        parts = (self.times(c, self.reduced(new).get((), Polynomial())) for new, c in value.items())
        return Polynomial.total(parts)

    def _trace(self, word: Word, size: Term) -> Polynomial:
        """The trace is the same for each rotation of a word, and for its transpose."""
        if not word:
            counted = size in self._sizes or (size.op == "number" and size.value >= 0)
            return self.number(size if counted else make("Max", size, 0))
        for k, letter in enumerate(word):
            if letter.is_vector and letter.transposed:
                return self.reduced(word[k:] + word[:k]).get((), Polynomial())
        least, value = self._least(
            lambda it: [
                _sorted_diagonals(w[k:] + w[:k]) for w in (it, self.mirror(it)) for k in range(len(w))
            ],
            word,
        )
        if value is None:
            return Polynomial.of(make("trace", _word_term(least, ())))
        size = least[0].term.shape[least[0].transposed]
        return Polynomial.total(self.times(c, self._trace(new, size)) for new, c in value.items())

    def _least(self, variants: Callable[[Word], list[Word]], word: Word) -> tuple[Word, Words | None]:
        """A variant with what a rule makes of it; or else the least one. A mere reordering must lower it."""
        forms = sorted(variants(word), key=rank)
        for form in forms:
            value = self._rewritten(form)
            same = [new for new in value or () if len(new) == len(word)]
            if value is not None and all(min(map(rank, variants(new))) < rank(forms[0]) for new in same):
                return form, value
        return forms[0], None

    # Equations.

    def _assume(self, left: Term, right: Term) -> None:
        """The left side, or a lone letter, gives way if a letter goes with it; else the greatest word."""
        if list(map(len, self.array(right))) == [1] != list(map(len, self.array(left))):
            left, right = right, left
        gap, lead = self.difference(left, right), None
        if len(self.array(left)) == 1:
            (word,) = self.array(left)
            others = set(subterms(*(letter.term for it in self.array(right) for letter in it)))
            lead = word if any(letter.term not in others for letter in word) else None
        first = next(iter(gap), ())
        is_letter = len(first) == 1 and not first[0].is_vector and gap[first].is_constant
        if is_letter and gap.keys() == {first, self.mirror(first)} and not Polynomial.total(gap.values()):
            self._symmetric.add(first[0].term)
            self._forget()
        else:
            self._add_rule(gap, lead)

    def _add_rule(self, zero: Words, lead: Word | None = None) -> None:
        """`zero` is 0, and so is its transpose."""
        for mirrored in (False, True):
            value = self.flipped(zero) if mirrored else zero
            wanted = self.mirror(lead) if lead and mirrored else lead
            word = wanted if wanted and wanted in value else max(value, key=rank, default=())
            if word and self._is_nonzero(value[word]):
                rest = {other: c for other, c in value.items() if other != word}
                self.rules[word] = self.scaled(rest, _reciprocal(value[word]) * -1)
                self._forget()

    def _is_nonzero(self, value: Polynomial) -> bool:
        atoms = (atom.args[1] if is_reciprocal(atom) else atom for atom in value.atoms)
        return len(value) == 1 and self._nonzero.issuperset(atoms)

    def _forget(self) -> None:
        for cache in (self._arrays, self._words, self._begun, self._terms):
            cache.clear()

    def _complete(self) -> None:
        """Where two rules apply to one word, the two results are equal: that is a further equation."""
        limit, done = len(self.rules) + MAX_CONSEQUENCES, set[tuple[Word, Word, int]]()
        while waiting := sorted((it for it in self._overlaps() if it not in done), key=_extent):
            for first, second, start in waiting:
                if len(self.rules) >= limit:
                    return
                done.add((first, second, start))
                whole = first + second[len(first) - start :]
                one = {new + whole[len(first) :]: c for new, c in self.rules[first].items()}
                end = start + len(second)
                other = {whole[:start] + new + whole[end:]: c * -1 for new, c in self.rules[second].items()}
                both = (*one.items(), *other.items())
                self._add_rule(_total(self.scaled(self.reduced(word), c) for word, c in both))

    def _overlaps(self) -> Iterator[tuple[Word, Word, int]]:
        for first in self.rules:
            for second in self.rules:
                for start in range(first == second, len(first)):
                    agree = all(a == b for a, b in zip(first[start:], second, strict=False))
                    if agree and _extent((first, second, start)) <= MAX_OVERLAP:
                        yield first, second, start

    # Words to terms.

    def term(self, value: Words, shape: tuple[Term, ...]) -> Term:
        parts = []
        for word in sorted(value, key=rank):
            c, product = value[word].term(), _word_term(word, shape)
            parts.append(
                product if c is ONE else build.neg(product) if c is _MINUS else build.mul(c, product)
            )
        zeros = tuple(build.var(name, INTEGER) for name in "ij"[: len(shape)])
        return build.add(*parts) if parts else make("array", ZERO, *shape, bound=zeros)


_MINUS = build.neg(ONE)


def _word_term(word: Word, shape: tuple[Term, ...]) -> Term:
    """A matrix or a column. Only the empty word needs its shape to be told."""
    factors: list[Term] = []
    for letter in word:
        if letter.is_vector and letter.transposed:
            factors[-1] = expand(notation("outer", factors[-1], letter.term))
        else:
            factors.append(make("transpose", letter.term) if letter.transposed else letter.term)
    return reduce(lambda a, b: make("matmul", a, b), factors) if word else expand(notation("eye", shape[0]))


def _total(values: Iterable[Words]) -> Words:
    total: Words = {}
    for value in values:
        for word, c in value.items():
            total[word] = total[word] + c if word in total else c
    return {word: c for word, c in total.items() if c}


def _factors(term: Term) -> list[Term]:
    """Of a product of numbers or a small power. The square of a norm is left whole."""
    op, args = term.op, term.args
    if op == "pow" and args[1].op == "number" and args[1].value in range(1, MAX_POWER + 1):
        return [term] if _squared_norm(term) else [args[0]] * int(args[1].value)
    return [factor for arg in args for factor in _factors(arg)] if op == "mul" else [term]


def _reciprocal(value: Polynomial) -> Polynomial:
    """With 1/0 = 0."""
    if len(value) > 1:
        primitive = value.primitive(signed=True).term()
        return Polynomial.of(build.div(1, primitive), times=1 / value.content(signed=True))
    for monomial, c in value:
        return Polynomial.of(
            *(a.args[1] if is_reciprocal(a) else build.div(1, a) for a in monomial), times=1 / c
        )
    return value


def _sorted_diagonals(letters: Iterable[Letter]) -> Word:
    runs = groupby(letters, key=lambda letter: letter.diagonal)
    return tuple(
        it
        for diagonal, run in runs
        for it in (sorted(run, key=lambda it: order(it.term)) if diagonal else run)
    )


def _extent(overlap: tuple[Word, Word, int]) -> int:
    first, second, start = overlap
    return max(len(first), start + len(second))


def _squared_norm(term: Term) -> Term | None:
    """An even power of a Euclidean or a Frobenius norm, without the root."""
    if term.op == "pow" and term.args[0].op == "sqrt" and term.args[1] is build.number(2):
        inner = term.args[0].args[0]
        product = inner.args[0] if inner.op == "trace" else inner
        if (
            inner.op == "trace"
            and product.op == "matmul"
            and product.args[0] is make("transpose", product.args[1])
        ):
            return inner
    return norm_squared(term)
