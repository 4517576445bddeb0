"""The files of a manuscript. Nothing outside the folder of the main file is opened."""

from __future__ import annotations

import os
from pathlib import Path

from proofs_check.errors import InputError
from proofs_check.manuscript.tokens import Token, tokenize

MAX_BYTES = 5_000_000
MAX_FILES = 1_000

# A byte that is not UTF-8 is its Latin-1 character.
_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


class Unavailable(Exception):
    """A file that the manuscript names is missing or out of bounds."""


class Project:
    def __init__(self, main: str | os.PathLike[str]) -> None:
        self.main = Path(main)
        self.folder = self.main.parent.resolve()
        self.bytes_read = self.files_read = 0

    def find(self, name: str, suffix: str, beside: str = "") -> Path:
        """The file that TeX would open, as a path that starts like the main file's."""
        for folder in (self.main.parent, Path(beside or self.main).parent):
            for path in (folder / (name + suffix), folder / name):
                try:
                    if not path.resolve().is_relative_to(self.folder):
                        raise Unavailable(f"`{name}` is outside the manuscript's folder, and was not opened")
                    if path.is_file():
                        return Path(os.path.normpath(path)) if ".." not in path.parts else path
                except (OSError, RuntimeError, ValueError):
                    continue
        raise Unavailable(f"the file `{name}` was not found")

    def text(self, path: Path) -> str:
        try:
            with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
                self.bytes_read += os.fstat(file.fileno()).st_size
                self.files_read += 1
                if self.bytes_read > MAX_BYTES or self.files_read > MAX_FILES:
                    raise InputError(
                        f"{path}: a manuscript may have {MAX_BYTES:,} bytes in {MAX_FILES:,} files at most; "
                        "check its chapters one at a time"
                    )
                text = file.read(MAX_BYTES)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if "\0" in text:
            raise InputError(f"{path}: this is UTF-16 or not text at all; save it as UTF-8")
        return text if text.isascii() else text.translate(_LATIN_1)

    def tokens(self, path: Path) -> list[Token]:
        return tokenize(self.text(path), path.as_posix())
