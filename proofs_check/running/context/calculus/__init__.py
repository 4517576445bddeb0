"""Derivatives, integrals, series, limits and extrema in a step are worked out before it is examined."""
