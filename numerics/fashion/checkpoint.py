"""The saved state of one network's training: an .npz file of parameters and a versioned JSON record."""

import json
import os
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from numerics.fashion.dataset import Floats

VERSION = 1


@dataclass(eq=False)
class Checkpoint:
    """`tuning` holds (rate, validation accuracy); `history` holds (epoch, training loss, test accuracy)."""

    settings: dict[str, Any]
    data_digest: str
    tuning: list[list[float]] = field(default_factory=list)
    history: list[list[float]] = field(default_factory=list)
    diverged_at: int | None = None
    parameters: dict[str, Floats] = field(default_factory=dict)

    @property
    def epoch(self) -> int:
        return int(self.history[-1][0]) if self.history else 0

    @property
    def rate(self) -> float:
        return max(self.tuning, key=lambda trial: trial[1])[0]

    def save(self, path: Path) -> None:
        record = {name: value for name, value in vars(self).items() if name != "parameters"}
        contents: dict[str, Any] = {"record": json.dumps({"version": VERSION, **record}), **self.parameters}
        path.parent.mkdir(parents=True, exist_ok=True)
        # Written aside and renamed, so that an interruption leaves the previous checkpoint whole.
        partial = path.with_suffix(f".{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                np.savez(file, **contents)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def read(path: Path, settings: dict[str, Any]) -> Checkpoint:
    remedy = "move it away to start that network again, or choose another output folder"
    try:
        with path.open("rb") as file, np.load(file) as archive:
            parameters = dict(archive)
        record = json.loads(str(parameters.pop("record")))
        version = record.pop("version")
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
        raise ValueError(f"{path} is not a readable checkpoint; {remedy}") from None
    if version != VERSION:
        raise ValueError(f"{path} has format {version}, and this release reads {VERSION}; {remedy}")
    if record["settings"] != settings:
        raise ValueError(f"{path} was trained with other settings, {record['settings']}; {remedy}")
    return Checkpoint(**record, parameters=parameters)
