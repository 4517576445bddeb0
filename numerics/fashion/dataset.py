"""Reading Fashion-MNIST, and adding noise and label features to its images."""

import gzip
import math
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")
SIDE, CLASSES = 28, 10
BLOCK_WIDTHS = {"image": SIDE * SIDE, "noise": SIDE * SIDE, "label": CLASSES}
FEATURE_BLOCKS = {"clean": ("image",), "noise": ("image", "noise"), "labels": ("image", "noise", "label")}

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Split:
    """Examples by feature block: pixels in [0, 1], uniform noise in [-1, 1], and the one-hot label."""

    blocks: dict[str, Floats]

    def __len__(self) -> int:
        return len(self.blocks["label"])

    def __getitem__(self, rows: slice) -> "Split":
        return Split({name: block[rows] for name, block in self.blocks.items()})


def load(folder: Path, prefix: str, *, examples: int, rng: Generator) -> Split:
    """The first `examples` of the split whose files start with `prefix` ("train" or "t10k")."""
    images = _read_idx(folder, f"{prefix}-images-idx3-ubyte", examples, (SIDE, SIDE))
    labels = _read_idx(folder, f"{prefix}-labels-idx1-ubyte", examples, ())
    if labels.max() >= CLASSES:
        raise ValueError(f"{folder} has a {prefix} label {labels.max()}; Fashion-MNIST's are 0 to 9")
    pixels = images.reshape(examples, -1).astype(np.float32) / np.float32(255)
    noise = rng.random(pixels.shape, dtype=np.float32) * np.float32(2) - np.float32(1)
    return Split({"image": pixels, "noise": noise, "label": np.eye(CLASSES, dtype=np.float32)[labels]})


def _read_idx(folder: Path, name: str, examples: int, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    path = next((path for path in (folder / f"{name}.gz", folder / name) if path.is_file()), None)
    if path is None:
        raise FileNotFoundError(
            f"Fashion-MNIST's {name}.gz is not in {folder}. Run `apt-get install dataset-fashion-mnist`, or "
            "get the four files from github.com/zalandoresearch/fashion-mnist and name their folder (--data)"
        )
    try:
        content = path.read_bytes()
        # Browsers unpack a download and keep its name, so the content decides, not the suffix.
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        header = struct.Struct(f">{2 + len(shape)}I")
        magic, stored, *sides = header.unpack_from(content)
    except (EOFError, gzip.BadGzipFile, zlib.error, struct.error) as error:
        raise ValueError(f"{path} is damaged ({error}); download it again") from None
    if magic != 0x801 + len(shape) or tuple(sides) != shape:
        raise ValueError(f"{path} is not Fashion-MNIST's {name}: its header differs; download it again")
    if len(content) != header.size + stored * math.prod(shape):
        raise ValueError(f"{path} does not hold the {stored} examples it announces; download it again")
    if stored < examples:
        raise ValueError(f"{path} holds {stored} examples, and {examples} are needed; use a smaller profile")
    return np.frombuffer(content, np.uint8, offset=header.size).reshape(stored, *shape)[:examples]
