"""Textbook results of optimisation and bandits, each proved and simulated."""

from theory.optimisation_and_bandits import elliptical_potential, gradient_descent, hoeffding, sgd, ucb

SECTIONS = [
    gradient_descent.descent,
    sgd.descent,
    hoeffding.sampling,
    ucb.bandit,
    elliptical_potential.design,
]
