import csv
import gzip
import importlib.util
import os
import struct
from dataclasses import replace

import numpy as np
import pytest

from numerics.fashion import checkpoint, dataset, experiment
from numerics.figures.fashion_mnist import fashion_mnist

TINY = experiment.PROFILES["tiny"]
IMAGES = struct.pack(">4I", 0x803, 2, 28, 28) + bytes([255]) * 784 + bytes(784)
LABELS = struct.pack(">2I", 0x801, 2) + bytes([9, 0])


@pytest.fixture(scope="module")
def data():
    for present, remedy in (
        (importlib.util.find_spec("jax"), "needs JAX: pip install '.[fashion]'"),
        (dataset.DEBIAN_FOLDER.is_dir(), "needs the data: apt-get install dataset-fashion-mnist"),
    ):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(remedy)
    # Networks so small take far longer to optimise than to train.
    config, option = importlib.import_module("jax").config, "jax_disable_most_optimizations"
    config.update(option, True)
    yield dataset.DEBIAN_FOLDER
    config.update(option, False)


def load(folder, images, *, suffix=".gz", examples=2):
    (folder / f"train-images-idx3-ubyte{suffix}").write_bytes(images)
    (folder / "train-labels-idx1-ubyte").write_bytes(LABELS)
    return dataset.load(folder, "train", examples=examples, rng=np.random.default_rng(0))


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_files_are_read_packed_or_not(tmp_path, suffix, pack):
    blocks = load(tmp_path, pack(IMAGES), suffix=suffix).blocks
    assert blocks["image"].mean(axis=1).tolist() == [1, 0]
    assert blocks["label"].argmax(axis=1).tolist() == [9, 0]
    assert -1 <= blocks["noise"].min() < -0.99 and 0.99 < blocks["noise"].max() <= 1


@pytest.mark.parametrize(
    ("images", "examples", "message"),
    [
        (gzip.compress(IMAGES, mtime=0)[:-9], 2, "damaged"),
        (b"", 2, "damaged"),
        (b"<html>Not found, sorry</html>", 2, "header differs"),
        (IMAGES[:-1], 2, "does not hold"),
        (IMAGES, 3, "3 are needed"),
    ],
    ids=range(5),
)
def test_bad_files_are_named(tmp_path, images, examples, message):
    with pytest.raises(ValueError, match=f"train-images.*{message}"):
        load(tmp_path, images, examples=examples)


def test_missing_data_says_how_to_get_it(tmp_path):
    with pytest.raises(FileNotFoundError, match="apt-get install dataset-fashion-mnist"):
        fashion_mnist(tmp_path, data=tmp_path)


def test_checkpoints_that_do_not_fit_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "state.npz"
    checkpoint.Checkpoint({"epochs": 1}, "digest").save(path)
    with pytest.raises(ValueError, match="other settings"):
        checkpoint.read(path, {"epochs": 2})
    monkeypatch.setattr(checkpoint, "VERSION", 2)
    with pytest.raises(ValueError, match="has format 1"):
        checkpoint.read(path, {"epochs": 1})
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ValueError, match="not a readable checkpoint"):
        checkpoint.read(path, {"epochs": 1})


def test_tiny_profile_learns_from_the_real_data(tmp_path, data):
    summary = fashion_mnist(tmp_path, profile="tiny", data=data)[-1]
    rows = {(r["features"], r["layer"]): r for r in csv.DictReader(summary.read_text().splitlines())}
    assert [row["epochs"] for row in rows.values()] == ["40"] * 6
    assert float(rows["clean", "dense"]["accuracy"]) > 0.45
    assert float(rows["clean", "spindly"]["accuracy"]) > 0.2
    assert float(rows["labels", "dense"]["label_weight"]) > 1.5 * float(
        rows["labels", "dense"]["noise_weight"]
    )


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(experiment, "CASES", experiment.CASES[:2])
    return replace(TINY, epochs=4, epochs_per_checkpoint=2, tuning_epochs=1)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, data, brief):
    def interrupt(task, done, total):
        if task == "training" and done == 6:
            raise KeyboardInterrupt

    experiment.train(brief, tmp_path / "whole", data=data)
    with pytest.raises(KeyboardInterrupt):
        experiment.train(brief, tmp_path / "parts", data=data, progress=interrupt)
    reports = []
    experiment.train(brief, tmp_path / "parts", data=data, progress=lambda *report: reports.append(report))
    assert reports == [("training", 6, 8)]
    whole, parts = (experiment.saved(brief, tmp_path / name) for name in ("whole", "parts"))
    for case, state in whole.items():
        assert parts[case].history == state.history
        np.testing.assert_equal(parts[case].parameters, state.parameters)


def test_divergence_is_recorded(tmp_path, data, brief):
    reckless = replace(brief, rates=(1e30,))
    experiment.train(reckless, tmp_path, data=data)
    assert [state.diverged_at for state in experiment.saved(reckless, tmp_path).values()] == [2, 2]
