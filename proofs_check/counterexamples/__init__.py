"""The search for counterexamples. It only proposes points; `core.witness` accepts them."""

from proofs_check.counterexamples.hunt import Search, find_counterexample

__all__ = ["Search", "find_counterexample"]
