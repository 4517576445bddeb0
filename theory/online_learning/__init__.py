"""Classic results of online learning."""

from theory.online_learning.adam import adam
from theory.online_learning.exponential_weights import experts
from theory.online_learning.gradient_descent import descent
from theory.online_learning.telescoping import potential

SECTIONS = [potential, descent, experts, adam]
