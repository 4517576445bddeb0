"""The downside of rotation invariance in neural net training, and the slides on priming.

A file declares all that its claims use, states them in the paper's order, and ends with their proofs.
A comment says whose each formula is: `printed` (the paper's, errors included, read as its note says),
`our repair` (of the printed one of that id), or `ours` (a step that the paper skips, or a further result).
Those are text, since SymPy rewrites what it builds. In derivations/, SymPy works out the closed forms itself.
"""

from theory.rotation_invariance import (
    aegu,
    aegu_null,
    aegu_signal,
    coordinate,
    eg,
    egu,
    experiments,
    gradient,
    lemma3,
    regression,
    ridge,
    simulations,
    slides,
    sphere_bound,
    theorem1,
    theorem2,
    theorem5,
    theorem6,
)
from theory.rotation_invariance.derivations import eg as eg_by_sympy
from theory.rotation_invariance.derivations import egu as egu_by_sympy
from theory.rotation_invariance.derivations import ridge as ridge_by_sympy

#: The order of the paper.
SECTIONS = [
    experiments.invariance,
    theorem1.theorem1,
    regression.regression,
    lemma3.lemma3,
    ridge.ridge,
    ridge_by_sympy.derived,
    sphere_bound.sphere,
    theorem2.theorem2,
    gradient.gradient,
    eg.eg,
    theorem5.theorem5,
    eg_by_sympy.derived,
    egu.egu,
    egu_by_sympy.derived,
    aegu.opening,
    aegu_null.null,
    aegu_signal.signal,
    coordinate.coordinate,
    theorem6.theorem6,
    simulations.simulated,
    experiments.figure2,
    slides.slides,
    experiments.priming,
]
