"""Checking a step of a manuscript against what the text around it says."""
