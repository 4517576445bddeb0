"""A ReLU network with two hidden layers, trained by full-batch gradient descent on the cross-entropy.

In a spindly first layer each weight is a product u v of two parameters. This is the only module to use JAX.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.stats import truncnorm

from numerics.fashion.dataset import BLOCK_WIDTHS, CLASSES, Floats, Split

try:
    import jax
    import jax.numpy as jnp
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("training needs JAX: run `pip install 'proofs-check[fashion]'`") from error

Parameters = dict[str, Floats]

_CHUNK = 1000  # examples whose activations fit in the cache together


def initial(blocks: Sequence[str], *, spindly: bool, hidden: int, rng: Generator) -> Parameters:
    """LeCun's start: normal weights cut at two deviations, of variance 1 / fan-in, and zero biases."""

    def weights(rows: int, columns: int) -> Floats:
        draws = truncnorm.rvs(-2, 2, size=(rows, columns), random_state=rng)
        return np.asarray(draws / truncnorm.std(-2, 2) / math.sqrt(rows), dtype=np.float32)

    d = sum(BLOCK_WIDTHS[block] for block in blocks)
    parameters = {"u": weights(d, hidden), "w2": weights(hidden, hidden), "w3": weights(hidden, CLASSES)}
    parameters |= {f"b{i}": np.zeros(size, np.float32) for i, size in enumerate((hidden, hidden, CLASSES), 1)}
    return parameters | ({"v": weights(d, hidden)} if spindly else {})


def descend(
    parameters: Parameters, train: Split, blocks: Sequence[str], *, rate: float
) -> Iterator[tuple[Parameters, float]]:
    """After each epoch, the new parameters and the mean loss that the epoch began with."""
    while True:
        total = (np.float32(0), jax.tree.map(np.zeros_like, parameters))
        current = jax.device_put(parameters)
        for inputs, labels in _chunks(train, blocks):
            total = _accumulate(total, current, inputs, labels)
        loss, gradient = total
        parameters = jax.device_get(_step(current, gradient, rate / len(train)))
        yield parameters, float(loss) / len(train)


def accuracy(parameters: Parameters, split: Split, blocks: Sequence[str]) -> float:
    return sum(int(_correct(parameters, *chunk)) for chunk in _chunks(split, blocks)) / len(split)


def _chunks(split: Split, blocks: Sequence[str]) -> Iterator[tuple[list[Floats], Floats]]:
    for start in range(0, len(split), _CHUNK):
        chunk = split[start : start + _CHUNK].blocks
        yield [chunk[block] for block in blocks], chunk["label"]


def _logits(parameters: Mapping[str, Any], inputs: list[Floats]) -> Any:
    first = parameters["u"] * parameters.get("v", 1)
    hidden = jax.nn.relu(jnp.concatenate(inputs, axis=1) @ first + parameters["b1"])
    hidden = jax.nn.relu(hidden @ parameters["w2"] + parameters["b2"])
    return hidden @ parameters["w3"] + parameters["b3"]


def _summed_loss(parameters: Parameters, inputs: list[Floats], labels: Floats) -> Any:
    return -jnp.sum(labels * jax.nn.log_softmax(_logits(parameters, inputs)))


@jax.jit
def _accumulate(total: Any, parameters: Parameters, inputs: list[Floats], labels: Floats) -> Any:
    return jax.tree.map(jnp.add, total, jax.value_and_grad(_summed_loss)(parameters, inputs, labels))


@jax.jit
def _step(parameters: Parameters, gradient: Parameters, rate: float) -> Any:
    return jax.tree.map(lambda value, slope: value - rate * slope, parameters, gradient)


@jax.jit
def _correct(parameters: Parameters, inputs: list[Floats], labels: Floats) -> Any:
    return jnp.sum(_logits(parameters, inputs).argmax(axis=1) == labels.argmax(axis=1))
