"""The rules for integrals, series, limits, extrema and rates (notes/analysis.md)."""
