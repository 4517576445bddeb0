"""Writing pictures and their numbers."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

Row = Mapping[str, object]


def write_picture(figure: Figure, out: Path, name: str) -> list[Path]:
    png, pdf = out / f"{name}.png", out / f"{name}.pdf"
    figure.savefig(png, dpi=150)
    figure.savefig(pdf, metadata={"CreationDate": None})  # so that equal numbers give equal files
    return [png, pdf]


def write_table(rows: Sequence[Row], out: Path, name: str) -> Path:
    path = out / f"{name}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for row in rows:
            writer.writerow(
                {key: f"{cell:.6g}" if isinstance(cell, float) else cell for key, cell in row.items()}
            )
    return path
