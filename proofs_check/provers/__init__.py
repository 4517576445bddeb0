"""Proof search. Nothing here is trusted: a prover returns a `Proof`, and the core replays it."""
