import csv

import pytest
from matplotlib.figure import Figure

from numerics.figures.figure2 import figure2
from numerics.figures.files import write_picture, write_table
from numerics.figures.priming import priming


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_figure2_separates_the_learners_on_both_designs(tmp_path):
    reports = []
    png, pdf, curves, summary = figure2(
        tmp_path / "new",
        lower_bound=0.002,
        upper_bound=0.001,
        d=64,
        runs=10,
        steps=60,
        progress=lambda *report: reports.append(report),
    )
    assert png.read_bytes().startswith(b"\x89PNG") and pdf.read_bytes().startswith(b"%PDF")
    assert reports[-1] == ("Gaussian", 10, 10)
    assert len(rows(curves)) == 2 * 7 * 60
    assert all(
        float(row["p10"]) <= float(row["p90"]) and row["lower_bound"] == "0.002" for row in rows(curves)
    )
    best = {(row["design"], row["learner"]): float(row["best_mean"]) for row in rows(summary)}
    for design in ("stacked rotations", "Gaussian"):
        assert best[design, "GD, η = 0.1"] == pytest.approx(0.0025, rel=0.2)
        assert best[design, "EGU±, η = 1/2"] < 0.0003


def test_only_the_output_of_an_earlier_run_is_replaced(tmp_path):
    def written(value):
        figure = Figure(figsize=(2, 1))
        figure.suptitle(value)
        paths = [*write_picture(figure, tmp_path, "f"), write_table([{"step": value}], tmp_path, "f")]
        return [path.name for path in paths]

    assert written("1") == written("2") == ["f.png", "f.pdf", "f.csv"]
    Figure(figsize=(2, 1)).savefig(tmp_path / "f.png")
    Figure(figsize=(2, 1)).savefig(tmp_path / "f.pdf")
    (tmp_path / "f.csv").write_text("my,measurements\n")
    mine = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert written("3") == written("4") == ["f-1.png", "f-1.pdf", "f-1.csv"]
    assert {path: path.read_bytes() for path in mine} == mine


def test_priming_and_egu_learn_the_sparse_target_before_least_squares(tmp_path):
    *_, numbers, summary = priming(tmp_path, n=48, matrices=2)
    plain, *others = (float(row["loss_after_24"]) for row in rows(summary))
    assert len(others) == 4 and max(others) < plain * 0.6
    assert [float(row["w1"]) for row in rows(numbers) if row["examples"] == "48"] == pytest.approx(
        [1 / 3] * 5, abs=0.02
    )
