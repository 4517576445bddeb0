"""Every generator that an author's code may draw from, seeded or put back as it was."""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np


@contextmanager
def seeded(stream: bytes) -> Iterator[np.random.Generator]:
    """Libraries draw from the global generators unasked, which must not tie a result to what ran before."""
    with global_generators_kept():
        random.seed(stream)
        np.random.seed(list(stream))
        yield np.random.default_rng(int.from_bytes(stream))


@contextmanager
def global_generators_kept() -> Iterator[None]:
    python, legacy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(legacy)


def position(rng: np.random.Generator) -> tuple[Any, int]:
    """It changes with every draw, and with every generator spawned."""
    return rng.bit_generator.state, getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)


class Noise:
    """The draws that come next."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._entropy = getattr(rng.bit_generator.seed_seq, "entropy", None)
        self._state, self._spawned = position(rng)
        self._python, self._legacy = random.getstate(), np.random.get_state()

    def rewound(self) -> np.random.Generator:
        """A new generator that gives them again. The global ones are set back."""
        random.setstate(self._python)
        np.random.set_state(self._legacy)
        rng = np.random.default_rng(np.random.SeedSequence(self._entropy, n_children_spawned=self._spawned))
        rng.bit_generator.state = self._state
        return rng
