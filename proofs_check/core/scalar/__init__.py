"""The rules for real and integer numbers. Importing the package registers them."""

from proofs_check.core.scalar import arithmetic, bisection, derivative, lemmas, ranges  # noqa: F401
