"""Textbook results of optimisation and bandits, each proved and simulated."""

from theory.optimisation_and_bandits import elliptical_potential, gradient_descent

SECTIONS = [gradient_descent.descent, elliptical_potential.design]
