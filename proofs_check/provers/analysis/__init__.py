"""Proof search for integrals, series, limits, extrema and rates (notes/analysis.md)."""
