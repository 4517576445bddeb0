"""Proves the library's theorems, and saves their certificates in proofs_check/library/certificates/.

Usage: python benchmarks/certify.py [--all]

A certificate that still replays is kept, unless --all is given.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs, write_proofs
from proofs_check.claims.hints import Hint, cases, induction, lemma, use
from proofs_check.core.check import Theorem, check
from proofs_check.core.facts import schema_of
from proofs_check.core.sequent import Rejected, Sequent, require
from proofs_check.library import FACTS, saved
from proofs_check.library.theorems import THEOREMS
from proofs_check.provers.portfolio import find_proof
from proofs_check.running.hints import advice_of
from proofs_check.terms.binding import expand
from proofs_check.terms.scope import Scope

SECONDS = 20
_RANGE = {"lo": "lo", "hi": "hi"}
_BY_LENGTH = induction("hi", start="lo - 1")

#: How a theorem is proved, where the prover needs telling.
HINTS: dict[str, list[Hint]] = {
    "sum_monotone": [_BY_LENGTH],
    "sum_strictly_monotone": [induction("hi", start="lo")],
    "sum_congruence": [
        use("sum_monotone", a="a", b="b", **_RANGE),
        use("sum_monotone", a="b", b="a", **_RANGE),
    ],
    "sum_telescopes": [_BY_LENGTH],
    "sum_dominates_term": [_BY_LENGTH],
    "minkowski": [use("cauchy_schwarz_norms", a="a", b="b", **_RANGE)],
    # By Pascal's rule, the terms for n + 1, less x + y times those for n, telescope.
    "binomial_theorem": [
        induction("n", start=0),
        use(
            "sum_telescopes",
            a="Lambda(k, (x + y)*binomial(n, k)*x**k*y**(n - k) - binomial(n + 1, k)*x**k*y**(n + 1 - k))",
            b="Lambda(k, binomial(n, k - 1)*x**k*y**(n + 1 - k))",
            lo=0,
            hi="n",
        ),
    ],
    "product_positive": [_BY_LENGTH],
    "product_monotone": [_BY_LENGTH],
    # Otherwise this variable would be positive, with mean 0.
    "expectation_monotone": [
        cases("Expectation(X) > Expectation(Y)"),
        use("expectation_positive", X="Y - X + Expectation(X) - Expectation(Y)"),
    ],
    "expectation_cauchy_schwarz": [
        use("dominated", X="W", Y="X + Y"),
        lemma("Integrable(W)"),
        lemma("Expectation(X) >= 0 and Expectation(Y) >= 0"),
        lemma("2*Expectation(W) <= Expectation(X) + Expectation(Y)"),
        lemma("-2*Expectation(W) <= Expectation(X) + Expectation(Y)"),
        use(
            "expectation_monotone",
            X="2*Expectation(X)*Expectation(W)*W",
            Y="Expectation(W)**2*X + Expectation(X)**2*Y",
        ),
        use(
            "expectation_monotone",
            X="2*Expectation(Y)*Expectation(W)*W",
            Y="Expectation(Y)**2*X + Expectation(W)**2*Y",
        ),
    ],
    "union_bound": [
        lemma("Surely(Sum(Indicator(A[k]), (k, lo, hi)) >= 0)"),
        lemma("Surely(ForAll(Indicator(A[j]) <= Sum(Indicator(A[k]), (k, lo, hi)), (j, lo, hi)))"),
        lemma("Surely(Implies(Exists(A[k], (k, lo, hi)), Sum(Indicator(A[k]), (k, lo, hi)) >= 1))"),
        lemma("Surely(Indicator(Exists(A[k], (k, lo, hi))) <= Sum(Indicator(A[k]), (k, lo, hi)))"),
        use(
            "expectation_monotone",
            X="Indicator(Exists(A[k], (k, lo, hi)))",
            Y="Sum(Indicator(A[k]), (k, lo, hi))",
        ),
    ],
    "normal_two_sided": [
        use("normal_distribution", Z="Z", t="t"),
        use("normal_distribution", Z="Z", t="-t"),
        lemma("Probability(Abs(Z) > t) == Probability(Z > t) + 1 - Probability(Z >= -t)"),
        lemma("Probability(Abs(Z) >= t) <= Probability(Z >= t) + 1 - Probability(Z > -t)"),
        lemma("Probability(Abs(Z) >= t) >= Probability(Abs(Z) > t)"),
    ],
    "sum_has_term": [
        cases("ForAll(a[k] < 0, (k, lo, hi))"),
        use("sum_strictly_monotone", a="a", b="Lambda(k, 0)", **_RANGE),
    ],
    "dot_bound": [use("cauchy_schwarz_norms", a="Lambda(k, x[k])", b="Lambda(k, y[k])", lo=1, hi="d")],
    "norm_definite": [use("sum_dominates_term", a="Lambda(k, (x[k] - y[k])**2)", lo=1, hi="d")],
    "normal_square_mgf": [use("chi_square_mgf", z="Array(Z - mu, (i, 1, 1))", d=1, v="v", c="t", lo=1, hi=1)],
}


def goal_of(name: str) -> Sequent:
    """All that the rule `fact` takes from the theorem, what it says of domains included."""
    schema = schema_of(name)
    formula = expand(schema.at({variable: variable for variable in schema.variables}))
    if formula.op == "implies":
        return Sequent((), formula.args[1]).assuming(formula.args[0])
    return Sequent((), formula)


def before(name: str) -> list[str]:
    names = list(FACTS)
    return names[: names.index(name)]


def path_of(name: str) -> Path:
    return saved.CERTIFICATES / f"{name}.json"


def replayed(name: str) -> Theorem:
    """The saved proof, checked against the statement as it now stands. Raises `Rejected` if it fails."""
    require(path_of(name).is_file(), f"`{name}` has no certificate")
    proved, proof = read_proofs(json.loads(path_of(name).read_bytes()))["holds"]
    require(proved == goal_of(name), f"the certificate of `{name}` is for another statement")
    for used in {step.arguments[0] for step in proof.steps() if step.rule == "fact"}:
        require(used in before(name), f"`{name}` uses `{used}`, which does not come before it")
    return check(goal_of(name), proof)


def entry_of(name: str, theorem: Theorem) -> dict[str, Any]:
    axioms = [ground for ground in theorem.facts if ground not in THEOREMS]
    return {"digest": saved.digest(THEOREMS[name]), "axioms": axioms}


def prove(name: str) -> None:
    scope = Scope().with_variables(*schema_of(name).variables)
    advice = advice_of(HINTS.get(name, ()), scope, expand)
    proof = find_proof(goal_of(name), Budget(SECONDS), advice, before(name))
    if proof is None:
        raise SystemExit(f"no proof of `{name}` was found: give it HINTS in benchmarks/certify.py")
    certificate = write_proofs({"holds": check(goal_of(name), proof)})
    path_of(name).write_text(json.dumps(certificate, separators=(",", ":")) + "\n", encoding="ascii")


def record(entries: dict[str, Any]) -> None:
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    saved.INDEX.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii")
    saved.index.cache_clear()
    saved.is_established.cache_clear()


def certify(*, afresh: bool = False) -> None:
    for name in THEOREMS:
        try:
            require(not afresh, "a new proof was asked for")
            theorem = replayed(name)
        except Rejected as reason:
            print(f"proving `{name}`: {reason}", flush=True)
            prove(name)
            theorem = replayed(name)
        entries = saved.index() | {name: entry_of(name, theorem)}
        record({known: entries[known] for known in THEOREMS if known in entries})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--all", action="store_true", help="prove every theorem again")
    certify(afresh=parser.parse_args().all)
