"""Learners for sparse linear regression, the problems that tell them apart, and fast simulation of both.

>>> problem = StackedRotations(d=256, m=10, sigma=0.5)
>>> for learner in GradientDescent(eta=0.1), ApproximatedEGUPlusMinus(eta=0.25):
...     print(f"{simulate(learner, problem, runs=100, steps=60).mean.min():.0e}")
2e-02
2e-04
"""

from numerics.data import Data, Examples, Statistics
from numerics.invariance import check_rotation_invariance
from numerics.learners.additive import GradientDescent, LeastSquares, Ridge, RidgePath
from numerics.learners.bayes import SphereBayes, sphere_bayes_risk
from numerics.learners.interface import Learner, Online
from numerics.learners.multiplicative import EG, EGU, ApproximatedEGUPlusMinus, EGPlusMinus, EGUPlusMinus
from numerics.learners.networks import DenseNet, Spindly, SpindlyNaturalGradient, SpindlySquared
from numerics.learners.priming import Priming
from numerics.problems import GaussianDesign, RandomSigns, StackedHadamard, StackedRotations, sparse_target
from numerics.simulation import simulate
from numerics.training import Diverged, fit, trajectory

__all__ = [
    "EG",
    "EGU",
    "ApproximatedEGUPlusMinus",
    "Data",
    "DenseNet",
    "Diverged",
    "EGPlusMinus",
    "EGUPlusMinus",
    "Examples",
    "GaussianDesign",
    "GradientDescent",
    "Learner",
    "LeastSquares",
    "Online",
    "Priming",
    "RandomSigns",
    "Ridge",
    "RidgePath",
    "SphereBayes",
    "Spindly",
    "SpindlyNaturalGradient",
    "SpindlySquared",
    "StackedHadamard",
    "StackedRotations",
    "Statistics",
    "check_rotation_invariance",
    "fit",
    "simulate",
    "sparse_target",
    "sphere_bayes_risk",
    "trajectory",
]
