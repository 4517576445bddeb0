"""Entries in a folder that anyone may have filled, of which only this user's own are believed.

An entry is one file, written whole and never edited, so runs need no lock. It is signed, with its key, by a
secret kept outside the project: one that is foreign, damaged or misplaced is a miss. No link is followed.
"""

from __future__ import annotations

import hmac
import os
import re
import secrets
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

#: The entries of another release or user are removed once none has been added for this long.
KEPT_SECONDS = 14 * 24 * 3600
_SECRET_BYTES = 32
_LARGEST_ENTRY = 64 << 20


class Store:
    """`root` lies in the project's folder. Without a secret nothing is read or written."""

    def __init__(self, root: Path, release: str) -> None:
        self._root, self._release = root, release
        self._secret = _secret(outside=root.parent)
        self._folder = root / f"v2-{self._signature('', b'')[:16].decode()}"
        self._prepared = False

    def read(self, key: str) -> bytes | None:
        with suppress(OSError):
            if self._is_usable():
                signature, _, content = _plain_file(self._folder / key).partition(b"\n")
                if hmac.compare_digest(signature, self._signature(key, content)):
                    return content
        return None

    def write(self, key: str, content: bytes) -> None:
        # A full or read-only disk costs time later, not this run's results.
        with suppress(OSError):
            if self._is_usable():
                self._folder.mkdir(parents=True, exist_ok=True)
                _replace(self._folder / key, self._signature(key, content) + b"\n" + content)
                self._prepare()

    def _is_usable(self) -> bool:
        return bool(self._secret) and not (self._root.is_symlink() or self._folder.is_symlink())

    def _signature(self, key: str, content: bytes) -> bytes:
        signed = f"{self._release}\n{key}\n".encode() + content
        return hmac.new(self._secret, signed, "sha256").hexdigest().encode()

    def _prepare(self) -> None:
        if self._prepared:
            return
        self._prepared = True
        with suppress(FileExistsError), (self._root / ".gitignore").open("x") as file:
            file.write("*\n")
        for folder in self._root.iterdir():
            other = re.fullmatch(r"v\d+-[0-9a-f]{16}", folder.name) and folder != self._folder
            with suppress(OSError):
                if other and not folder.is_symlink() and time.time() - folder.stat().st_mtime > KEPT_SECONDS:
                    for entry in folder.iterdir():
                        entry.unlink()
                    folder.rmdir()


def _secret(*, outside: Path) -> bytes:
    """Made on first use, and again if others could read it. Empty if there is no place for it."""
    # RuntimeError: there is no home folder, or links form a loop.
    with suppress(OSError, RuntimeError):
        path = platformdirs.user_state_path("proofs-check") / "cache-secret"
        if path.is_absolute() and not any(
            place.is_relative_to(outside.resolve()) for place in (path, path.parent.resolve())
        ):
            if not _private(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                _replace(path, secrets.token_bytes(_SECRET_BYTES))
            return _private(path)
    return b""


def _private(path: Path) -> bytes:
    with suppress(OSError):
        status, secret = path.lstat(), _plain_file(path)
        if status.st_uid == os.geteuid() and not status.st_mode & 0o077 and len(secret) == _SECRET_BYTES:
            return secret
    return b""


def _plain_file(path: Path) -> bytes:
    """Nothing for a link, a pipe, a device or a file too large to be ours."""
    status = path.lstat()
    return path.read_bytes() if stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_ENTRY else b""


def _replace(path: Path, content: bytes) -> None:
    """Unlike `saving.save`, this replaces a link and not its target, and lets no one else read the file."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
