"""Writing pictures and their numbers, never over a file that an earlier run did not write.

A paper's folder of figures may well hold a figure2.pdf of its own. The output is then figure2-1.pdf.
"""

import csv
import io
import os
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path

from matplotlib.figure import Figure

Row = Mapping[str, object]


def write_picture(figure: Figure, out: Path, name: str) -> list[Path]:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=150)
    figure.savefig(
        pdf, format="pdf", metadata={"CreationDate": None}
    )  # so that equal numbers give equal files
    return [
        _write(png.getvalue(), out, name, ".png", _png_marks),
        _write(pdf.getvalue(), out, name, ".pdf", _pdf_marks),
    ]


def write_table(rows: Sequence[Row], out: Path, name: str) -> Path:
    text = io.StringIO(newline="")
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {key: f"{cell:.6g}" if isinstance(cell, float) else cell for key, cell in row.items()}
        )
    return _write(text.getvalue().encode(), out, name, ".csv", _columns)


def _write(content: bytes, out: Path, name: str, suffix: str, marks: Callable[[bytes], object]) -> Path:
    """`marks` gives what the outputs of all runs have in common."""

    def is_free(path: Path) -> bool:
        return not os.path.lexists(path) or (path.is_file() and marks(path.read_bytes()) == marks(content))

    path = next(filter(is_free, (out / f"{name}{f'-{k}' if k else ''}{suffix}" for k in count())))
    path.write_bytes(content)
    return path


def _png_marks(content: bytes) -> object:
    """The first 24 bytes end with the width and the height in pixels."""
    return content[:24], b"Software\0Matplotlib" in content


def _pdf_marks(content: bytes) -> object:
    return re.findall(rb"/MediaBox\s*\[[^\]]*\]|/Creator\s*\(Matplotlib|/CreationDate", content)


def _columns(content: bytes) -> object:
    """Those that are numbered, as the weights are, count as one."""
    return set(re.sub(rb"\d+", b"", re.split(rb"[\r\n]", content, maxsplit=1)[0]).split(b","))
