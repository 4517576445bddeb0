"""The search for counterexamples. It only proposes points; `core.refutation` accepts them."""

from proofs_check.counterexamples.hunt import HuntState, find_counterexample

__all__ = ["HuntState", "find_counterexample"]
