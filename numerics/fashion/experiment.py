"""Tuning and training the six networks: three sets of features, two kinds of first layer."""

import hashlib
import math
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from numerics.fashion import checkpoint, dataset
from numerics.fashion.checkpoint import Checkpoint
from numerics.fashion.dataset import FEATURE_BLOCKS, Floats, Split
from numerics.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class Profile:
    """Rates are tuned by short runs on `tuning_examples` training images, scored on as many others."""

    name: str
    examples: int
    epochs: int
    tuning_examples: int
    tuning_epochs: int
    test_examples: int = 10_000
    hidden: int = 256
    rates: tuple[float, ...] = (0.1, 0.2, 0.4, 0.8, 1.6)
    epochs_per_checkpoint: int = 10
    seed: int = 0

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self) | {"rates": list(self.rates)}


PROFILES = {
    profile.name: profile
    for profile in (
        Profile(
            name="tiny",
            examples=400,
            epochs=40,
            tuning_examples=200,
            tuning_epochs=10,
            test_examples=400,
            hidden=32,
            rates=(0.2, 0.8),
            epochs_per_checkpoint=20,
        ),
        Profile(name="quick", examples=5000, epochs=400, tuning_examples=1000, tuning_epochs=100),
        Profile(name="paper", examples=60_000, epochs=1000, tuning_examples=3000, tuning_epochs=200),
    )
}


class Case(NamedTuple):
    features: str
    layer: str


CASES = [Case(features, layer) for features in FEATURE_BLOCKS for layer in ("dense", "spindly")]


def saved(profile: Profile, folder: Path) -> dict[Case, Checkpoint]:
    paths = {case: _path(profile, folder, case) for case in CASES}
    return {case: checkpoint.read(path, profile.settings) for case, path in paths.items() if path.exists()}


def train(profile: Profile, folder: Path, *, data: Path, progress: Progress = silent) -> None:
    """Train from the checkpoints in `folder`. The networks take turns, so they stay comparable."""
    states = saved(profile, folder)
    train_rng, test_rng = np.random.default_rng([profile.seed, 0]).spawn(2)
    training = dataset.load(data, "train", examples=profile.examples, rng=train_rng)
    test = dataset.load(data, "t10k", examples=profile.test_examples, rng=test_rng)
    digest = _digest(training, test)
    for case in CASES:
        if states.setdefault(case, Checkpoint(profile.settings, digest)).data_digest != digest:
            raise ValueError(
                f"{_path(profile, folder, case)} was trained on other data than that in {data}; "
                "name the same data, or choose another output folder"
            )

    for case, state in states.items():
        for rate in profile.rates[len(state.tuning) :]:
            done = sum(len(other.tuning) for other in states.values())
            progress("tuning rates", done, len(CASES) * len(profile.rates))
            state.tuning.append([rate, _validation_accuracy(profile, case, rate, training)])
            state.save(_path(profile, folder, case))

    while left := [c for c in CASES if states[c].epoch < profile.epochs and states[c].diverged_at is None]:
        progress("training", sum(state.epoch for state in states.values()), len(CASES) * profile.epochs)
        case = min(left, key=lambda case: states[case].epoch)
        _take_turn(profile, case, states[case], training, test)
        states[case].save(_path(profile, folder, case))


def _take_turn(profile: Profile, case: Case, state: Checkpoint, training: Split, test: Split) -> None:
    from numerics.fashion import network

    blocks = FEATURE_BLOCKS[case.features]
    epochs = network.descend(state.parameters or _start(profile, case), training, blocks, rate=state.rate)
    for epoch in range(state.epoch + 1, min(state.epoch + profile.epochs_per_checkpoint, profile.epochs) + 1):
        parameters, loss = next(epochs)
        if not math.isfinite(loss):
            state.diverged_at = epoch
            return
    state.parameters = parameters
    state.history.append([epoch, loss, network.accuracy(parameters, test, blocks)])


def _validation_accuracy(profile: Profile, case: Case, rate: float, training: Split) -> float:
    """The mean over five late epochs, as accuracy swings at a high rate; 0 if the run diverges."""
    from numerics.fashion import network

    blocks, size, last = FEATURE_BLOCKS[case.features], profile.tuning_examples, profile.tuning_epochs
    scored = range(last, 0, -max(1, last // 20))[:5]
    epochs = network.descend(_start(profile, case), training[:size], blocks, rate=rate)
    scores = []
    for epoch, (parameters, loss) in enumerate(islice(epochs, last), 1):
        if not math.isfinite(loss):
            return 0.0
        if epoch in scored:
            scores.append(network.accuracy(parameters, training[size : 2 * size], blocks))
    return float(np.mean(scores))


def _start(profile: Profile, case: Case) -> dict[str, Floats]:
    from numerics.fashion import network

    blocks, rng = FEATURE_BLOCKS[case.features], np.random.default_rng([profile.seed, 1])
    return network.initial(blocks, spindly=case.layer == "spindly", hidden=profile.hidden, rng=rng)


def _digest(*splits: Split) -> str:
    digest = hashlib.sha256()
    for split in splits:
        for block in split.blocks.values():
            digest.update(block.data)
    return digest.hexdigest()


def _path(profile: Profile, folder: Path, case: Case) -> Path:
    return folder / f"{profile.name}-{case.features}-{case.layer}.npz"
