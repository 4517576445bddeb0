"""The downside of rotation invariance in neural net training, and the slides on priming.

A file declares all that its claims use, states them in the paper's order, and ends with their proofs.
A comment says whose each formula is: `printed` (the paper's, errors included, read as its note says),
`our repair` (of the printed one of that id), or `ours` (a step that the paper skips, or a further result).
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
    theorem1,
    theorem2,
    theorem5,
    theorem6,
)

#: The order of the paper.
SECTIONS = [
    experiments.invariance,
    theorem1.theorem1,
    regression.regression,
    lemma3.lemma3,
    ridge.ridge,
    theorem2.theorem2,
    gradient.gradient,
    eg.eg,
    theorem5.theorem5,
    egu.egu,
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
