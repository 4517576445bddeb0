"""The files of a manuscript. Nothing outside its folder is opened."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bs4 import UnicodeDammit

from proofs_check.errors import InputError
from proofs_check.manuscript.tokens import Lexer

MAX_BYTES = 5_000_000
MAX_FILES = 1_000
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


class NotOpened(Exception):
    """A file that the manuscript names cannot be read."""


class SourceTree:
    def __init__(self, main: str | os.PathLike[str], folder: str | os.PathLike[str] | None = None) -> None:
        """The folder is that of the main file, unless the user names one further up."""
        self.main = Path(main)
        self.folder = Path(self.main.parent if folder is None else folder).resolve()
        if not self.main.parent.resolve().is_relative_to(self.folder):
            raise InputError(f"{main} is not in the folder {folder}")
        # TeX may be run in any folder from that of the main file up.
        self._above = [
            "../" * k for k in range(1, len(self.main.parent.resolve().relative_to(self.folder).parts) + 1)
        ]
        self.bytes_read = self.files_read = 0
        #: The files that `filecontents` writes: their text, and the file and line where that stands.
        self.written: dict[Path, tuple[str, str, int]] = {}

    def find(self, name: str, suffix: str = "", folders: Iterable[str] = ("",)) -> Path | None:
        """The first such file in these folders, as a path that starts like the main file's."""
        for folder in folders:
            for path in (self.main.parent / folder / (name + suffix), self.main.parent / folder / name):
                try:
                    if not path.resolve().is_relative_to(self.folder):
                        raise NotOpened(f"`{name}` is outside the manuscript's folder, and was not opened")
                    if path.is_file() or path in self.written:
                        return path
                except (OSError, RuntimeError, ValueError):
                    continue
        return None

    def find_above(self, name: str, suffix: str) -> Path | None:
        with suppress(NotOpened):
            return self.find(name, suffix, self._above)
        return None

    def text(self, path: Path) -> str:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        self._count(path, len(data))
        if b"\0" in data:
            raise InputError(f"{path}: this has NUL characters, and so is no text; save it as UTF-8")
        # By line, since authors paste Latin-1 names into UTF-8 files. The last encoding takes any bytes.
        lines = (UnicodeDammit(line + b"\n", user_encodings=_ENCODINGS) for line in data.splitlines())
        return "".join(line.unicode_markup or "" for line in lines)

    def lexer(self, path: Path) -> Lexer:
        if path not in self.written:
            return Lexer(self.text(path), path.as_posix())
        self._count(path, len(self.written[path][0]))
        return Lexer(*self.written[path])

    def _count(self, path: Path, size: int) -> None:
        self.bytes_read += size
        self.files_read += 1
        if self.bytes_read > MAX_BYTES or self.files_read > MAX_FILES:
            raise InputError(
                f"{path}: a manuscript may have {MAX_BYTES:,} bytes in {MAX_FILES:,} files at most; "
                "check its chapters one at a time"
            )
