"""The files of a manuscript. Nothing outside its folder is opened."""

from __future__ import annotations

import os
import shlex
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path

from bs4 import UnicodeDammit

from proofs_check.errors import InputError
from proofs_check.manuscript.tokens import Lexer

SIDE_SUFFIX = ".checks"
MAX_BYTES = 5_000_000
MAX_FILES = 1_000
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


class NotOpened(Exception):
    """A file that the manuscript names cannot be read."""


class SourceTree:
    def __init__(self, main: str | os.PathLike[str], folder: str | os.PathLike[str] | None = None) -> None:
        """The folder is that of the main file, unless the user names one further up."""
        self.main = Path(main)
        self._home = self._resolved(self.main.parent)
        self.folder = self._home if folder is None else self._resolved(Path(folder))
        if not self._home.is_relative_to(self.folder):
            raise InputError(f"{main} is not in the folder {folder}")
        #: What was said of each file that exists, but outside the folder.
        self.refusals: set[str] = set()
        self.bytes_read = self.files_read = 0
        #: The files that `filecontents` writes: their text, and the file and line where that stands.
        self.written: dict[Path, tuple[str, str, int]] = {}

    def find(self, name: str, suffix: str = "", folders: Iterable[str] = ("",)) -> Path | None:
        """The first such file in these folders, as a path that starts like the main file's."""
        outside = None
        for folder, end in product(folders, (suffix, "")):
            path = self.main.parent / folder / (name + end)
            with suppress(OSError, RuntimeError, ValueError):
                is_inside = self._resolved(path).is_relative_to(self.folder)
                if is_inside and self.has(path):
                    return path
                if not is_inside and self.has(path):
                    raise NotOpened(self._refusal(name, path))
                outside = outside or (None if is_inside else path)
        if outside:
            raise NotOpened(self._refusal(name, outside))
        return None

    def has(self, path: Path) -> bool:
        return path in self.written or os.path.isfile(path)

    def _resolved(self, path: Path) -> Path:
        return path.resolve()

    def _refusal(self, name: str, path: Path) -> str:
        said = f"`{name}` is outside the manuscript's folder, and was not opened"
        if os.path.isabs(name) or not (os.path.isfile(path) or os.path.isfile(path.with_suffix(""))):
            return said
        main = self.main.parent.resolve() / self.main.name
        both = os.path.commonpath([main, path.resolve()])
        words = shlex.join([os.path.relpath(both), "--main", os.path.relpath(main, both)])
        self.refusals.add(said := f"{said}; to read it, give the target as `{words}`")
        return said

    def find_above(self, name: str, suffix: str) -> Path | None:
        """TeX may be run in any folder from that of the main file up."""
        depth = len(self._home.relative_to(self.folder).parts)
        with suppress(NotOpened):
            return self.find(name, suffix, ["../" * k for k in range(1, depth + 1)])
        return None

    def _content(self, path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    def text(self, path: Path) -> str:
        data = self._content(path)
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


class PackedTree(SourceTree):
    """The files of an archive, by their names in it. Only `side_file` is on the disk."""

    #: A made-up folder, so that `..` can be seen to leave it.
    _ROOT = Path("/the archive")

    def __init__(self, main: Path, files: Mapping[Path, bytes], side_file: Path | None = None) -> None:
        super().__init__(main, os.curdir)
        self._files = {self._resolved(name): content for name, content in files.items()}
        self._side_file = side_file

    def find(self, name: str, suffix: str = "", folders: Iterable[str] = ("",)) -> Path | None:
        if self._side_file and name == self.main.stem + SIDE_SUFFIX:
            return self._side_file
        return super().find(name, suffix, folders)

    def has(self, path: Path) -> bool:
        return path in self.written or self._resolved(path) in self._files

    def _resolved(self, path: Path) -> Path:
        return Path(os.path.normpath(self._ROOT / unicodedata.normalize("NFC", str(path))))

    def _refusal(self, name: str, path: Path) -> str:
        return f"`{name}` is outside the archive, and was not opened"

    def _content(self, path: Path) -> bytes:
        return super()._content(path) if path is self._side_file else self._files[self._resolved(path)]
