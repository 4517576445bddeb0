"""Writing a file so that a reader, or a crash, finds either all of the old content or all of the new."""

from __future__ import annotations

import os
import shutil
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from proofs_check.errors import InputError


def save(path: Path, text: str | bytes, *, durable: bool = True) -> None:
    """A link is followed, and permissions are kept. Unless `durable`, a power cut may damage the file."""
    content = text.encode(errors="backslashreplace") if isinstance(text, str) else text
    try:
        if is_stream(path):
            sys.stdout.flush()
            with path.open("ab") as stream:
                stream.write(content)
        else:
            _replace(path.resolve(), content, durable=durable)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def is_stream(path: Path) -> bool:
    """A pipe, a device, or a name such as /dev/stdout, even if the shell has pointed that at a file."""
    is_descriptor = os.path.dirname(os.path.abspath(path)) in ("/dev", "/dev/fd", "/proc/self/fd")
    return path.exists() and not path.is_dir() and (is_descriptor or not path.is_file())


def _replace(path: Path, content: bytes, *, durable: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
