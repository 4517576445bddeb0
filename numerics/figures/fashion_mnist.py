"""Section 5 and Appendix D of "The downside of rotation invariance in neural net training"."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure, SubFigure

from numerics.fashion import experiment
from numerics.fashion.checkpoint import Checkpoint
from numerics.fashion.dataset import BLOCK_WIDTHS, DEBIAN_FOLDER, FEATURE_BLOCKS, SIDE, Floats
from numerics.fashion.experiment import CASES, PROFILES, Case
from numerics.figures.files import Row, write_picture, write_table
from numerics.progress import Progress, silent

_PAPER_ACCURACY = dict(zip(CASES, (0.85, 0.81, 0.69, 0.80, 0.98, 1.00), strict=True))
_COLOURS = {"dense": "#0072B2", "spindly": "#E69F00"}
_NODES_SHOWN = 6


def fashion_mnist(
    out: Path,
    *,
    progress: Progress = silent,
    profile: str = "quick",
    data: Path = DEBIAN_FOLDER,
    train: bool = True,
) -> list[Path]:
    """Train the six networks, resuming from `out`/checkpoints; without `train`, draw what is saved there."""
    if profile not in PROFILES:
        raise ValueError(f"profile must be one of {', '.join(PROFILES)}; got {profile!r}")
    chosen, folder = PROFILES[profile], out / "checkpoints"
    if train:
        experiment.train(chosen, folder, data=data, progress=progress)
    states = experiment.saved(chosen, folder)
    if not any(state.history for state in states.values()):
        raise ValueError(f"{folder} has no trained network of the {profile} profile yet; train it first")

    figure = Figure(figsize=(13, 13), layout="constrained")
    figure.suptitle(f"Fashion-MNIST, {profile} profile: {chosen.examples:,} training examples")
    trained = {case: state for case, state in states.items() if state.history}
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=(1, 1.1)).flat
    _draw_measurements(top, trained)
    shown = [case for case in CASES if case.features != "clean"]
    for panel, case in zip(bottom.subfigures(2, 2).flat, shown, strict=True):
        if case in trained:
            _draw_weights(panel, case, trained[case])

    curves: list[Row] = [
        {**case._asdict(), "epoch": int(epoch), "training_loss": loss, "test_accuracy": accuracy}
        for case, state in trained.items()
        for epoch, loss, accuracy in state.history
    ]
    tuning: list[Row] = [
        {**case._asdict(), "rate": rate, "validation_accuracy": accuracy}
        for case, state in states.items()
        for rate, accuracy in state.tuning
    ]
    return [
        *write_picture(figure, out, "fashion-mnist"),
        write_table(curves, out, "fashion-mnist"),
        write_table(tuning, out, "fashion-mnist-tuning"),
        write_table([_summary(*item) for item in states.items()], out, "fashion-mnist-summary"),
    ]


def _first_layer(case: Case, state: Checkpoint) -> dict[str, Floats]:
    """The effective weights of each block of features, one row a feature."""
    blocks = FEATURE_BLOCKS[case.features]
    edges = np.cumsum([BLOCK_WIDTHS[block] for block in blocks])[:-1]
    return dict(
        zip(blocks, np.split(state.parameters["u"] * state.parameters.get("v", 1), edges), strict=True)
    )


def _magnitudes(case: Case, state: Checkpoint) -> dict[str, float]:
    """Each feature's largest absolute weight, averaged over its block."""
    return {block: float(np.abs(w).max(axis=1).mean()) for block, w in _first_layer(case, state).items()}


def _summary(case: Case, state: Checkpoint) -> Row:
    usable = bool(state.history) and state.diverged_at is None
    magnitudes = _magnitudes(case, state) if usable else {}
    unusable = f"diverged at epoch {state.diverged_at}" if state.diverged_at else ""
    return {
        **case._asdict(),
        "rate": state.rate,
        "epochs": state.epoch,
        "accuracy": state.history[-1][2] if usable else unusable,
        "paper": _PAPER_ACCURACY[case],
        **{f"{block}_weight": magnitudes.get(block, "") for block in BLOCK_WIDTHS},
    }


def _draw_measurements(panel: SubFigure, trained: dict[Case, Checkpoint]) -> None:
    grid = panel.subplots(2, len(FEATURE_BLOCKS), sharey="row")
    columns = dict(zip(FEATURE_BLOCKS, grid.T, strict=True))
    for case, state in trained.items():
        (curve, bars), colour = columns[case.features], _COLOURS[case.layer]
        epochs, _, accuracies = np.array(state.history).T
        label = f"{case.layer}, rate {state.rate}" + (", then diverged" if state.diverged_at else "")
        curve.plot(epochs, accuracies, ".-", markersize=3, color=colour, label=label)
        curve.axhline(_PAPER_ACCURACY[case], color=colour, linestyle=":")
        curve.set(title=" + ".join(FEATURE_BLOCKS[case.features]), xlabel="epoch", ylim=(0, 1.03))
        curve.legend(loc="lower right", fontsize="small")
        magnitudes = _magnitudes(case, state)
        places = np.arange(len(magnitudes))
        offset = -0.2 if case.layer == "dense" else 0.2
        bars.bar_label(
            bars.bar(places + offset, list(magnitudes.values()), 0.4, color=colour, log=True), fmt="%.2g"
        )
        bars.set_xticks(places, list(magnitudes))
        bars.set_xlim(-0.6, len(BLOCK_WIDTHS) - 0.4)
    grid[0, 0].set_ylabel("test accuracy (dotted: the paper's)")
    grid[1, 0].set_ylabel("a feature's largest |weight|, averaged")
    grid[1, 0].set_ylim(1e-3, 10)


def _draw_weights(panel: SubFigure, case: Case, state: Checkpoint) -> None:
    """The hidden nodes with the largest image weights, one a column. Labels have their own colour scale."""
    layer = _first_layer(case, state)
    nodes = np.argsort(-np.linalg.norm(layer["image"], axis=0))[:_NODES_SHOWN]
    panel.suptitle(
        f"{case.layer}: the {len(nodes)} first-layer nodes with the largest image weights", fontsize="medium"
    )
    tiles = {
        "noise | image": np.block(
            [[layer[block][:, node].reshape(SIDE, SIDE) for node in nodes] for block in ("image", "noise")]
        )
    }
    if "label" in layer:
        tiles["label"] = layer["label"][:, nodes].T.reshape(1, -1)
    grid = panel.subplots(len(tiles), 1, squeeze=False, height_ratios=(4, 1)[: len(tiles)])
    for axes, (name, tile) in zip(grid.flat, tiles.items(), strict=True):
        reach = float(np.abs(tile).max() if name == "label" else np.quantile(np.abs(tile), 0.999))
        image = axes.imshow(
            tile, cmap="RdBu_r", vmin=-reach, vmax=reach, aspect="auto", interpolation="nearest"
        )
        for node in range(1, len(nodes)):
            axes.axvline(node * tile.shape[1] / len(nodes) - 0.5, color="black", linewidth=0.6)
        axes.set(xticks=[], yticks=[], ylabel=name)
        panel.colorbar(image, ax=axes, aspect=4 if name == "label" else 16, format="%.2g")
    grid[0, 0].axhline(SIDE - 0.5, color="black", linewidth=0.6)
