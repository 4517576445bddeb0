"""Scripts that derive False from signs of polynomials. z3 gives no proof, so one is found again here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from proofs_check.core.scalar.rational import FlintPolynomial
from proofs_check.crosscheck.coq.models import Guide
from proofs_check.crosscheck.coq.polynomials import Ring, SignProof
from proofs_check.crosscheck.coq.products import contradiction
from proofs_check.crosscheck.coq.script import Labels, after, block, derived, linearly, lines, mentioned

_MAX_DEPTH = 14
_MAX_TERMS = 400


class Elimination:
    def __init__(self, ring: Ring, labels: Labels) -> None:
        self.ring, self.labels, self.guide = ring, labels, Guide(ring)

    def by_sign(self, polynomial: FlintPolynomial, case: Callable[[SignProof], str]) -> str:
        """A script from those for the three signs. One that does not use its case serves alone."""
        label, scripts = self.labels.new(), []
        for signed, kind in ((polynomial, ">"), (polynomial, "="), (-polynomial, ">")):
            scripts.append(case(SignProof(signed, kind, label)))
            if label not in mentioned(scripts[-1]):
                return scripts[-1]
        split = f"destruct (by_sign {self.ring.text(polynomial)}) as [{label} | [{label} | {label}]]."
        return lines(split, *map(block, scripts))

    def refute(self, signs: Sequence[SignProof], depth: int = 0) -> str:
        """The signs are contradictory, as far as z3 knows."""
        for sign in signs:
            if sign.polynomial.is_constant() and not _is_true(sign):
                return f"{linearly([sign.proof])}."
        if proofs := contradiction(self.ring, signs, 0):
            return f"{linearly(proofs)}."
        found, _ = self.guide.solve(signs)
        core = self.guide.least(found) if found else list(signs)
        used = {k for sign in core for k, degree in enumerate(sign.polynomial.degrees()) if degree > 0}
        core += [
            sign
            for sign in signs
            if sign.is_case and sign not in core
            if all(degree <= 0 or k in used for k, degree in enumerate(sign.polynomial.degrees()))
        ]
        if proofs := contradiction(self.ring, core, 1):
            return f"{linearly(proofs)}."
        steps = (self._substitute, self._order, self._cancel, self._multiply, self._isolate, self._orthant)
        small = all(len(sign.polynomial) <= _MAX_TERMS for sign in core)
        for step in steps if depth < _MAX_DEPTH and small else ():
            if script := step(core, depth + 1):
                return script
        return self._by_squares(core)

    def _derive(
        self, polynomial: FlintPolynomial, kind: str, *proofs: str
    ) -> tuple[SignProof, tuple[str, str]]:
        label = self.labels.new()
        return SignProof(polynomial, kind, label), derived(
            label, self.ring.statement(polynomial, kind), *proofs
        )

    def _with_sign(
        self, of: FlintPolynomial, core: list[SignProof], depth: int, step: Callable[[SignProof], str]
    ) -> str:
        """`step` is given a proof that the polynomial, or its opposite, is positive."""

        def case(sign: SignProof) -> str:
            sign = replace(sign, is_case=sign.kind == "=")
            settled = sign.kind == "=" or any(
                self.guide.solve([*(s for s in core if s is not spared), sign])[0] for spared in hardest
            )
            return self.refute([*easier(sign), sign], depth) if settled else step(sign)

        def easier(sign: SignProof) -> list[SignProof]:
            rest = [s for s in core if s not in hardest]
            return rest if self.guide.solve([*rest, sign])[0] else core

        if of.is_constant():
            size = of if of.leading_coefficient() > 0 else -of
            sign, derivation = self._derive(size, ">")
            return after([derivation], step(sign))
        for sign in core:
            if sign.kind == ">" and sign.polynomial in (of, -of):
                return step(sign)
        hardest = [max(core, key=lambda sign: (sign.polynomial.total_degree(), len(sign.polynomial)))]
        return self.by_sign(of, case)

    def _substitute(self, core: list[SignProof], depth: int) -> str | None:
        """Solves an equation for a variable in which it is linear."""
        choices = [
            (sign.polynomial.derivative(k), k, sign)
            for sign in core
            for k, degree in enumerate(sign.polynomial.degrees())
            if sign.kind == "=" and degree == 1
            if any(other is not sign and other.polynomial.degrees()[k] > 0 for other in core)
        ]
        if not choices:
            return None
        slope, k, equation = min(choices, key=lambda c: (c[0].total_degree(), len(c[0]), -c[1]))

        def step(positive: SignProof) -> str:
            scale, x = positive.polynomial, self.ring.context.gen(k)
            vanishing = equation.polynomial * (1 if scale == slope else -1)
            signs, derivations = [], []
            for sign in [other for other in core if other is not equation]:
                while (n := sign.polynomial.degrees()[k]) > 0:
                    multiple = _leading(self.ring, sign.polynomial, k) * x ** (n - 1)
                    sign, derivation = self._derive(
                        scale * sign.polynomial - multiple * vanishing,
                        sign.kind,
                        sign.proof,
                        f"(same_sign {self.ring.text(sign.polynomial)} {positive.proof})",
                        f"(times_zero {self.ring.text(multiple)} {equation.proof})",
                    )
                    derivations.append(derivation)
                signs.append(sign)
            return after(derivations, self.refute([*signs, positive], depth))

        return self._with_sign(slope, core, depth, step)

    def _order(self, core: list[SignProof], depth: int) -> str | None:
        """Splits p <> 0 into its two cases."""
        apart = next((sign for sign in core if sign.kind == "<>"), None)
        if apart is None:
            return None
        rest = [sign for sign in core if sign is not apart]
        return self.by_sign(
            apart.polynomial,
            lambda sign: (
                f"{linearly([apart.proof, sign.proof])}."
                if sign.kind == "="
                else self.refute([*rest, sign], depth)
            ),
        )

    def _cancel(self, core: list[SignProof], depth: int) -> str | None:
        """Divides a polynomial by one of its factors."""
        choices = [
            (factor, power, sign)
            for sign in core
            for factors in [sign.polynomial.factor()[1]]
            if sum(power for _, power in factors) > 1
            for factor, power in factors
            if not any(other.kind == "=" and other.polynomial == factor for other in core)
        ]
        if not choices:
            return None
        factor, power, product = min(choices, key=lambda c: (c[1] % 2, len(c[0])))

        def step(positive: SignProof) -> str:
            divisor = positive
            for _ in range(power - 1):
                divisor = divisor.times(positive)
            rest = product.polynomial / divisor.polynomial
            scaled = f"(same_sign {self.ring.text(rest)} {divisor.proof})"
            sign, derivation = self._derive(rest, product.kind, product.proof, scaled)
            others = [other for other in core if other is not product]
            return after([derivation], self.refute([*others, positive, sign], depth))

        return self._with_sign(factor, core, depth, step)

    def _multiply(self, core: list[SignProof], depth: int) -> str | None:
        proofs = contradiction(self.ring, core, 2)
        return f"{linearly(proofs)}." if proofs else None

    def _isolate(self, core: list[SignProof], depth: int) -> str | None:
        """Fourier-Motzkin: removes a variable in which every inequality is linear."""
        choices = [
            (k, [sign for sign in core if sign.polynomial.degrees()[k] > 0])
            for k in range(self.ring.context.nvars())
            if max(sign.polynomial.degrees()[k] for sign in core) == 1
        ]
        choices = [
            (k, bounds) for k, bounds in choices if len(bounds) > 1 and all(s.kind != "=" for s in bounds)
        ]
        if not choices:
            return None
        k, bounds = min(
            choices, key=lambda c: (len(c[1]), sum(len(s.polynomial.derivative(c[0])) for s in c[1]))
        )

        def step(slopes: list[SignProof]) -> str:
            if len(slopes) < len(bounds):
                slope = bounds[len(slopes)].polynomial.derivative(k)
                return self._with_sign(slope, [*core, *slopes], depth, lambda sign: step([*slopes, sign]))
            pairs = list(zip(bounds, slopes, strict=True))
            lower = [pair for pair in pairs if pair[0].polynomial.derivative(k) == pair[1].polynomial]
            signs, derivations = [*(sign for sign in core if sign not in bounds), *slopes], []
            for below, rising in lower:
                for above, falling in (pair for pair in pairs if pair not in lower):
                    one, other = below.times(falling), above.times(rising)
                    kind = ">" if ">" in (one.kind, other.kind) else ">="
                    sign, derivation = self._derive(
                        one.polynomial + other.polynomial, kind, one.proof, other.proof
                    )
                    signs.append(sign)
                    derivations.append(derivation)
            return after(derivations, self.refute(signs, depth))

        return step([])

    def _orthant(self, core: list[SignProof], depth: int) -> str | None:
        """With one variable left, or two, the sign of each is worth knowing."""
        used = [
            k for k in range(self.ring.context.nvars()) if any(s.polynomial.degrees()[k] > 0 for s in core)
        ]
        for k in used if len(used) <= 2 else ():
            if not any(s.polynomial.degrees()[k] == sum(s.polynomial.degrees()) == 1 for s in core):
                return self.by_sign(
                    self.ring.context.gen(k),
                    lambda sign: self.refute([*core, replace(sign, is_case=True)], depth),
                )
        return None

    def _by_squares(self, core: list[SignProof]) -> str:
        """Coq's own search, which calls CSDP for sums of squares."""
        return f"generalize {' '.join(sign.proof for sign in core)}; nonlinear."


def _is_true(sign: SignProof) -> bool:
    value = sign.polynomial.leading_coefficient() if sign.polynomial else 0
    return bool({">": value > 0, ">=": value >= 0, "=": value == 0, "<>": value != 0}[sign.kind])


def _leading(ring: Ring, polynomial: FlintPolynomial, k: int) -> FlintPolynomial:
    """The coefficient of the highest power of the variable k."""
    n = polynomial.degrees()[k]
    return ring.context.from_dict({(*m[:k], 0, *m[k + 1 :]): c for m, c in polynomial.terms() if m[k] == n})
