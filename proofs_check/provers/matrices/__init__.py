"""Proof search that keeps matrices whole, and does not write them out by entries (notes/matrices.md)."""

from __future__ import annotations

from dataclasses import replace

from proofs_check.core.sequent import Proof, Sequent
from proofs_check.operators.spectral import SPECTRAL_OPS
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.terms.tree import SYMMETRIC_LAWS, Term, subterms

__all__ = ["prove_with_matrices"]


def prove_with_matrices(sequent: Sequent, search: ProofSearch) -> Proof | None:
    """This prover, the structured one, or both, the likelier first."""
    terms = list(subterms(*sequent.formulas))
    if not any(len(term.shape) == 2 or term.op in SPECTRAL_OPS or _is_one_norm(term) for term in terms):
        return search.prove(sequent)
    from proofs_check.provers.matrices.strategy import prove_matrices

    # Written out, the inverse of a sum or a product makes normal forms that no time limit would see finished.
    if any(term.op in SPECTRAL_OPS or (term.op == "inverse" and term.args[0].op != "var") for term in terms):
        return prove_matrices(sequent, search)
    if any(
        it.op in ("inverse", "invertible") or it.sort.law in SYMMETRIC_LAWS or _is_one_norm(it)
        for it in terms
    ):
        return prove_matrices(sequent, replace(search, budget=search.budget.share(0.6))) or search.prove(
            sequent
        )
    first = search if any(it.random for it in terms) else replace(search, budget=search.budget.share(0.75))
    return first.prove(sequent) or prove_matrices(sequent, search)


def _is_one_norm(term: Term) -> bool:
    entry = term.args[0].args[0] if term.op == "sum" and term.args[0].op == "Abs" else term
    return entry is not term and entry.op == "index" and bool(entry.args[0].shape)
