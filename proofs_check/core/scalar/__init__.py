"""The rules for real and integer numbers."""
