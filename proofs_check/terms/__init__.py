"""Formulas as immutable, typed trees, kept as they were written."""
