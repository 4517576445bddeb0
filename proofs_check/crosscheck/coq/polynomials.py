"""Terms as quotients of polynomials in atoms, and what a script knows of their signs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, mul

from flint import fmpq, fmpq_mpoly_ctx

from proofs_check.core.scalar.rational import FlintPolynomial, Ratio
from proofs_check.crosscheck.coq.script import Stuck
from proofs_check.crosscheck.coq.translation import CoqNames, literal_exponent
from proofs_check.terms.build import div, power
from proofs_check.terms.tree import Term


@dataclass(frozen=True, eq=False)
class SignProof:
    """`proof` shows that the polynomial is positive (>), not negative (>=), zero (=) or not zero (<>)."""

    polynomial: FlintPolynomial
    kind: str
    proof: str
    #: It is a case that was split off to make progress, so it is kept even if the others are contradictory.
    is_case: bool = False

    @property
    def weakly(self) -> str:
        return f"(weakly {self.proof})" if self.kind == ">" else self.proof

    def times(self, other: SignProof) -> SignProof:
        product = self.polynomial * other.polynomial
        if self.kind == other.kind == ">":
            return SignProof(product, ">", f"(times_positive {self.proof} {other.proof})")
        return SignProof(product, ">=", f"(times_nonnegative {self.weakly} {other.weakly})")


def is_arithmetic(term: Term) -> bool:
    return term.op in ("add", "mul", "neg", "div", "number") or literal_exponent(term) is not None


def arithmetic_parts(*terms: Term) -> Iterator[Term]:
    """The subterms down to the atoms, the innermost first."""
    for term in terms:
        if is_arithmetic(term):
            yield from arithmetic_parts(*(term.args[:1] if term.op == "pow" else term.args))
        yield term


def divisors(*terms: Term) -> list[Term]:
    """Those outside atoms, the innermost first, but for plain numbers."""
    found = (
        part.args[1] if part.op == "div" else power(part.args[0], -(literal_exponent(part) or 0))
        for part in arithmetic_parts(*terms)
        if part.op == "div" or (literal_exponent(part) or 0) < 0
    )
    return [term for term in dict.fromkeys(found) if not (term.op == "number" and term.value)]


class Ring:
    """Atoms are the same exactly when Coq's tactics take them to be: when they are written alike.

    Unless `clearing`, the reciprocal of whatever is not constant is an atom too.
    """

    def __init__(self, names: CoqNames, terms: Sequence[Term], *, clearing: bool) -> None:
        self.names, self.clearing = names, clearing
        atoms = {names.text(part): part for part in arithmetic_parts(*terms) if not is_arithmetic(part)}
        atoms |= {} if clearing else {f"(/ {names.argument(d)})": div(1, d) for d in divisors(*terms)}
        self.texts, self.atoms = list(atoms), list(atoms.values())
        self.context = fmpq_mpoly_ctx.get(("v", max(len(atoms), 1)), "lex")
        self.one = self.context.constant(1)
        self._ratios: dict[Term, Ratio] = {}

    def ratio(self, term: Term) -> Ratio:
        if term not in self._ratios:
            self._ratios[term] = self._computed(term)
        return self._ratios[term]

    def _computed(self, term: Term) -> Ratio:
        if term.op == "number":
            return Ratio(self.context.constant(fmpq(*term.value.as_integer_ratio())), self.one)
        if not is_arithmetic(term):
            return Ratio(self.context.gen(self.texts.index(self.names.text(term))), self.one)
        if (n := literal_exponent(term)) is not None:
            return self.ratio(term.args[0]) ** n if n >= 0 else self._reciprocal(power(term.args[0], -n))
        if term.op == "div":
            return self.ratio(term.args[0]) * self._reciprocal(term.args[1])
        parts = map(self.ratio, term.args)
        return -next(parts) if term.op == "neg" else reduce(add if term.op == "add" else mul, parts)

    def _reciprocal(self, divisor: Term) -> Ratio:
        if not self.clearing and not self.ratio(divisor).top.is_constant():
            return Ratio(self.context.gen(self.texts.index(f"(/ {self.names.argument(divisor)})")), self.one)
        if not self.ratio(divisor).top:
            raise Stuck(f"`{divisor}` is a divisor, and zero")
        return self.ratio(divisor).inverse

    def text(self, polynomial: FlintPolynomial) -> str:
        """In brackets."""
        written = ""
        for exponents, coefficient in polynomial.terms():
            factors = [
                atom + (f" ^ {n}" if n > 1 else "")
                for atom, n in zip(self.texts, exponents, strict=False)
                if n
            ]
            size = [str(abs(coefficient))] if abs(coefficient) != 1 or not factors else []
            written += (" - " if coefficient < 0 else " + ") + " * ".join([*size, *factors])
        return f"({written[3:] if written.startswith(' +') else '0' + written})"

    def statement(self, polynomial: FlintPolynomial, kind: str) -> str:
        text = self.text(polynomial)
        return f"0 {kind.replace('>', '<')} {text}" if kind[0] == ">" else f"{text} {kind} 0"
