"""Classic results of online learning."""

from theory.online_learning import adam, exponential_weights, gradient_descent, telescoping

SECTIONS = [telescoping.potential, gradient_descent.descent, exponential_weights.experts, adam.adam]
