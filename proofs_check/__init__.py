"""Check the mathematics of a paper: prove it, refute it, or simulate it."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofs_check.api import check, prove
    from proofs_check.claims.claim import Claim
    from proofs_check.claims.hints import cases, cite, focus, induction, instantiate, lemma, substitution, use
    from proofs_check.claims.section import Section, step
    from proofs_check.errors import InputError, InternalError
    from proofs_check.pytest_plugin.declarations import assert_status, claim_tests
    from proofs_check.results import Result, Status
    from proofs_check.simulation.constructors import (
        mean_of,
        never,
        probability_of,
        same_distribution,
        sometimes,
        value_of,
    )
    from proofs_check.strategies import points
    from proofs_check.symbolic import to_sympy

__all__ = [
    "Claim",
    "InputError",
    "InternalError",
    "Result",
    "Section",
    "Status",
    "assert_status",
    "cases",
    "check",
    "cite",
    "claim_tests",
    "focus",
    "induction",
    "instantiate",
    "lemma",
    "mean_of",
    "never",
    "points",
    "probability_of",
    "prove",
    "same_distribution",
    "sometimes",
    "step",
    "substitution",
    "to_sympy",
    "use",
    "value_of",
]

# Loaded on first use, so that `--help` and the pytest plugin import no prover.
_HOMES = {
    "api": ("check", "prove"),
    "claims.claim": ("Claim",),
    "claims.hints": ("cases", "cite", "focus", "induction", "instantiate", "lemma", "substitution", "use"),
    "claims.section": ("Section", "step"),
    "errors": ("InputError", "InternalError"),
    "results": ("Result", "Status"),
    "simulation.constructors": (
        "mean_of",
        "never",
        "probability_of",
        "same_distribution",
        "sometimes",
        "value_of",
    ),
    "strategies": ("points",),
    "symbolic": ("to_sympy",),
    "pytest_plugin.declarations": ("assert_status", "claim_tests"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
