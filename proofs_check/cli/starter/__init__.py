"""The small project that `proofs-check init` writes."""
