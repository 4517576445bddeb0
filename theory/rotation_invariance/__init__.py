"""The downside of rotation invariance in neural net training, and the slides on priming."""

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
    theorem6.section,
    simulations.simulated,
    experiments.figure2,
    slides.slides,
    experiments.priming,
]
