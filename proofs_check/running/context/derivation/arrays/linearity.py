"""What linearity alone gives: one spelling of an array, and of a sum."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.core.structure.words import Letter, Word, Words, algebra_of
from proofs_check.provers.matrices.forms import word_of
from proofs_check.running.context.derivation.forms import tidy
from proofs_check.terms.binding import expand, substitute
from proofs_check.terms.build import ONE, add, bind, eq, make, mul, sub, var
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Sort, Term, subterms

_ALGEBRA = algebra_of(())


def spelled(value: Term) -> Term:
    return _ALGEBRA.term(_words(value), value.shape) if value.shape else _words(value)[()].term()


def _words(value: Term) -> Words:
    return _ALGEBRA.array(expand(value)) if value.shape else {(): _ALGEBRA.number(expand(value))}


def leading_coefficient(value: Term, x: Term) -> Term:
    """What stays fixed before the first of its products that move with x."""
    parts = defaultdict[str, Polynomial](Polynomial)
    for word, monomial, c in ((word, *it) for word, scale in _words(value).items() for it in scale):
        if moving := [it for it in (*monomial, *(letter.term for letter in word)) if x in it.free]:
            parts[str((word, moving))] += Polynomial.of(*(it for it in monomial if it not in moving), times=c)
    return parts[min(parts, default="")].term()


def _product(word: Word) -> Term:
    return _ALGEBRA.term({word: Polynomial.of()}, ())


def as_form(entry: Term) -> Term:
    """An entry is an inner product with vectors of the standard basis."""
    array, *places = entry.args
    first, *rest = (notation("basis", *it) for it in zip(places, array.shape, strict=True))
    return make("dot", first, make("matmul", array, *rest) if rest else array)


def is_gram(matrix: Term) -> bool:
    """Whether it is something times its own transpose."""
    if matrix.op == "matmul" and any(a is make("transpose", b) for a, b in (matrix.args, matrix.args[::-1])):
        return True
    if matrix.name == "outer" and matrix.op == "notation" and matrix.args[1] is matrix.args[2]:
        return True
    words = _ALGEBRA.array(expand(matrix)).items()
    return all(
        c.is_constant and c.constant > 0 and it[: len(it) // 2] == _ALGEBRA.mirror(it[len(it) // 2 :])
        for it, c in words
    )


@lru_cache(maxsize=1 << 10)
def gathered(total: Term) -> Term:
    """A sum as a combination of sums of single products, without the factors that their terms share."""
    body, parts = total.args[0], []
    for word, value in _words(body).items():
        for monomial, c in value:
            moving = [it for it in monomial if total.bound[0] in it.free]
            part = _drawn_out(total, moving, word)
            fixed = Polynomial.of(*(it for it in monomial if it not in moving), times=c).term()
            parts.append(
                mul(fixed, part, *[notation("eye", body.shape[0])] if body.shape and not word else ())
            )
    return add(*parts) if parts or not total.shape else _ALGEBRA.term({}, total.shape)


def _drawn_out(total: Term, numbers: list[Term], word: Word) -> Term:
    """The sum of this product, over the range of `total`. Each of the numbers depends on the index."""
    k, (low, high) = total.bound[0], total.args[1:]
    is_fixed = [k not in letter.term.free for letter in word]
    if word and all(is_fixed):
        return mul(_drawn_out(total, numbers, ()), _product(word))
    if word and is_fixed[0] and not word[0].is_vector:
        return make("matmul", _product(word[:1]), _drawn_out(total, numbers, word[1:]))
    if word and is_fixed[-1] and not (word[-1].is_vector and word[-1].transposed):
        return make("matmul", _drawn_out(total, numbers, word[:-1]), _product(word[-1:]))
    for dot in (it for it in numbers if it.op == "dot" and not (word and _product(word).shape[1:])):
        inner, others = word_of(_ALGEBRA, dot), numbers.copy()
        others.remove(dot)
        for *row, last in (it for it in (inner, _ALGEBRA.mirror(inner)) if k not in it[-1].term.free):
            if word:
                return make("matmul", _drawn_out(total, others, (*word, *row)), last.term)
            return make("dot", _drawn_out(total, others, _ALGEBRA.mirror(tuple(row))), last.term)
    unit = spelled(notation("basis", k, high))
    if low is ONE and not numbers and word == (Letter(unit), Letter(unit, transposed=True)):
        return notation("eye", high)
    inner = word_of(_ALGEBRA, numbers[0]) if [it.op for it in numbers] == ["dot"] and not word else ()
    if (
        low is ONE
        and inner[2:]
        and inner[0].term is inner[-1].term is unit
        and k not in _product(inner[1:-1]).free
    ):
        return make("trace", _product(inner[1:-1]))
    if not (numbers or word):
        return make("Max", add(sub(high, low), 1), 0)
    body = mul(*numbers, *[_product(word)] if word else ())
    shifts = (rational_value(sub(it.args[1], k)) for it in subterms(body) if it.op == "index")
    shift = min((it for it in shifts if it is not None), default=0)
    return tidy(bind("sum", k, substitute(body, {k: sub(k, shift)}), add(low, shift), add(high, shift)))


def renamings(vectors: Iterable[Term]) -> list[Term]:
    """Equations that put a new letter in the place of one in each vector, which is then that letter."""
    found: list[Term] = []
    for vector in sorted(vectors, key=lambda it: len(_ALGEBRA.array(expand(it)))):
        algebra = algebra_of(tuple(found))
        words = algebra.array(expand(vector))
        counts = Counter(letter.term for word in words for letter in word)
        lone = (it[0].term for it, c in words.items() if not it[1:] and c.is_constant and len(words) > 1)
        if old := next((it for it in lone if counts[it] == 1 and not it.name.startswith("e'")), None):
            scale, new = words[Letter(old),].constant, var(f"e'{len(found)}", Sort("vector", old.shape))
            rest = algebra.term({it: c for it, c in words.items() if it[0].term is not old}, old.shape)
            found.append(eq(old, mul(1 / scale, sub(new, rest))))
    return found
