"""Noise misleads rotation invariant algorithms on sparse targets."""

from theory.rotation_invariance.experiments import figure2, invariance, priming
from theory.rotation_invariance.simulations import simulated

__all__ = ["figure2", "invariance", "priming", "simulated"]
