"""A goal together with the steps that led to it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from proofs_check.core.check import premises
from proofs_check.core.facts import schema_of
from proofs_check.core.sequent import Argument, Proof, Sequent
from proofs_check.core.structure.normal import RESERVED, Normalizer
from proofs_check.core.structure.rules import laws_in, normalizer
from proofs_check.terms.binding import fresh
from proofs_check.terms.build import make
from proofs_check.terms.tree import OVER_OUTCOMES, Sort, Term, subterms

ASSUMPTION = Proof("assumption")
_SCALAR_LIMITS = (
    frozenset({"sum", "product", "iterate", "forall", "exists", "array", "invertible", "maximum", "minimum"})
    | OVER_OUTCOMES
)


@dataclass(frozen=True)
class Goal:
    """Each step in `trail` has had all its premises proved but the last, which the next step takes up."""

    sequent: Sequent
    trail: tuple[Proof, ...] = ()
    #: The uses of facts whose statements are among the hypotheses.
    used: frozenset[object] = frozenset()

    def then(self, rule: str, *arguments: Argument, sides: tuple[Proof, ...] = ()) -> Goal:
        sequent = premises(self.sequent, rule, *arguments)[-1]
        if sequent == self.sequent:
            return self
        return Goal(sequent, (*self.trail, Proof(rule, arguments, sides)), self.used)

    def closed_by(self, proof: Proof | None) -> Proof | None:
        if proof is None:
            return None
        for step in reversed(self.trail):
            proof = Proof(step.rule, step.arguments, (*step.premises, proof))
        return proof

    def with_fact(self, name: str, **values: Term) -> Goal:
        return self.then("fact", name, tuple((v.name, values[v.name]) for v in schema_of(name).variables))

    def without(self, unwanted: set[Term]) -> Goal:
        return self.then("keep", *(k for k, h in enumerate(self.sequent.hypotheses) if h not in unwanted))

    def normalized(self) -> Goal:
        return self.then("normalize", laws_in(self.sequent), *self.equations)

    def new(self, name: str, sort: Sort) -> Term:
        return fresh(name.partition(RESERVED)[0], sort, *self.sequent.formulas)

    @property
    def equations(self) -> tuple[Term, ...]:
        return tuple(filter(_is_array_equation, self.sequent.hypotheses))

    @property
    def normal(self) -> Normalizer:
        return normalizer(self.sequent, self.equations)


@lru_cache(maxsize=1 << 12)
def _is_array_equation(hypothesis: Term) -> bool:
    """Whether it gives every entry of an array, as `y == X @ w` and `V.T @ V == eye(d)` do."""
    body, indices = hypothesis, list[Term]()
    while body.op == "surely" or (body.op == "forall" and len(body.args) == 3):
        indices += body.bound
        body = body.args[0]
    # The normal form finds for itself what a conditional mean is.
    if body is hypothesis or body.op != "eq" or any(part.op == "conditional" for part in subterms(body)):
        return False
    left, right = body.args
    side = left if left.op in ("index", "sum") else right
    if side.op != "index":
        return side.op == "sum"
    positions, base = list[Term](), side
    while base.op == "index":
        positions, base = [*positions, *base.args[1:]], base.args[0]
    direct = all(p in indices or p.free.isdisjoint(indices) for p in positions) and set(indices) <= set(
        positions
    )
    # A recurrence would rewrite without end, so it is instantiated instead.
    recurs = (
        indices and side.args[0].sort.kind == "sequence" and base in (right if side is left else left).free
    )
    return (
        direct
        and not recurs
        and (side.args[0].op != "index" or len(indices) < len(positions) or _once(body, base))
    )


def _once(equation: Term, base: Term) -> bool:
    return sum(base in side.free for side in equation.args) == 1


@lru_cache(maxsize=1 << 16)
def is_scalar(term: Term) -> bool:
    """Whether the scalar prover understands all of it."""
    return term.op not in _SCALAR_LIMITS and not term.shape and all(map(is_scalar, term.args))


@lru_cache(maxsize=1 << 14)
def ground(term: Term) -> tuple[Term, ...]:
    """The subterms that stand under no binder and in no expectation."""
    inner = () if term.op in OVER_OUTCOMES else term.args[1:] if term.bound else term.args
    return tuple(dict.fromkeys((term, *(found for arg in inner for found in ground(arg)))))


def atoms(op: str, *formulas: Term) -> list[Term]:
    return list(dict.fromkeys(term for formula in formulas for term in ground(formula) if term.op == op))


def sequence(index: Term, body: Term) -> Term:
    return make("lambda", body, bound=(index,))
