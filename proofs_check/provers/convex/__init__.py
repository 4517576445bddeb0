"""Proof search for statements about convex and smooth functions (notes/convexity.md)."""
