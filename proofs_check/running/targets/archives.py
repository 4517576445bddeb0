"""The text in a .zip, a .tar or a gzipped file. It is read into memory, so no name in it reaches the disk."""

from __future__ import annotations

import gzip
import posixpath
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from proofs_check.errors import InputError

MAX_MEMBERS = 20_000
#: In bytes: all that must be decompressed, and the text that is kept.
MAX_UNPACKED, MAX_TEXT = 1_000_000_000, 100_000_000
#: More than a manuscript may have, so the reader refuses a file that was cut short here.
_LONGEST_FILE = 6_000_000
#: The libraries read a zip's directory, and a tar's header, at once, whatever size the archive states.
_LONGEST_DIRECTORY, _CHUNK = 8_000_000, 1 << 16
_LONGEST_PADDING = 1 << 22
_LATEX = (".tex", ".sty", ".cls", ".checks")
_UNUSED = re.compile(
    r"(?i)(.*/)?(__MACOSX/.*|\.git/.*|\._[^/]*|(?!00README)[^/]*"
    r"\.(pdf|e?ps|png|jpe?g|svg|bib|bst|log|csv|tsv|dat|jsonl?|html|ipynb|py|toml|lock))"
)

#: A name with what it holds: its content, the name that it links to, or nothing that is read.
_Member = tuple[str, IO[bytes] | str | None]


class _Refused(Exception):
    pass


def is_archive(path: Path) -> bool:
    """By its content, since arXiv's downloads may have no suffix."""
    with path.open("rb") as file:
        head = file.read(512)
    return head.startswith((b"PK\3\4", b"PK\5\6", b"\x1f\x8b")) or head[257:263] in (b"ustar\0", b"ustar ")


def stem_of(archive: Path) -> str:
    """`Path.stem` would cut 2401.01234v2 at its point."""
    return re.sub(r"(?i)(?<=.)(\.tar|\.tex)?(\.zip|\.t?gz)?$", "", archive.name, count=1)


def unpacked(archive: Path) -> dict[Path, bytes]:
    """The files that LaTeX could read as text, by their names in it."""
    try:
        with archive.open("rb") as file:
            is_zip = file.read(4) in (b"PK\3\4", b"PK\5\6")
            file.seek(0)
            return _texts(_of_zip(file) if is_zip else _of_tar(file, stem_of(archive)))
    except _Refused as reason:
        raise InputError(f"{archive}: {reason}; unpack its LaTeX yourself, and name that folder") from None
    except PermissionError:
        raise
    # Between them, the libraries raise all of these for a damaged archive.
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        EOFError,
        OSError,
        ValueError,
        OverflowError,
        RuntimeError,
    ) as error:
        raise InputError(f"{archive}: the archive is damaged or incomplete ({error})") from None


def _texts(members: Iterator[_Member]) -> dict[Path, bytes]:
    files: dict[Path, bytes] = {}
    links: dict[Path, Path] = {}
    room = MAX_TEXT
    for count, (name, content) in enumerate(members, 1):
        _require_few(count)
        path = _inner(name)
        if content is None or path.parts[:1] in ((), ("..",)) or _UNUSED.fullmatch(path.as_posix()):
            continue
        if isinstance(content, str):
            links[path] = _inner(content)
            continue
        chunks = [content.read(_CHUNK // 8)]
        if b"\0" in chunks[0] and path.suffix.lower() not in _LATEX:
            continue
        while chunks[-1] and content.tell() < _LONGEST_FILE:
            chunks.append(content.read(_CHUNK // 2))
        files[path] = b"".join(chunks)
        if (room := room - len(files[path])) < 0:
            raise _Refused(f"it holds over {MAX_TEXT // 10**6} MB of text")
    linked = {path: files[target] for path, target in links.items() if target in files}
    if sum(map(len, linked.values())) > room:
        raise _Refused(f"it holds over {MAX_TEXT // 10**6} MB of text")
    return linked | files


def _inner(name: str) -> Path:
    """Windows may write backslashes, and macOS writes an accent apart from its letter."""
    return Path(posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/").lstrip("/")))


def _linked(name: str, target: str) -> str | None:
    return None if target.startswith("/") else posixpath.join(posixpath.dirname(name), target)


def _require_few(members: int) -> None:
    if members > MAX_MEMBERS:
        raise _Refused(f"it has over {MAX_MEMBERS:,} members")


def _require_small(size: int) -> None:
    if size > MAX_UNPACKED:
        raise _Refused(f"it unpacks to over {MAX_UNPACKED // 10**6:,} MB")


def _of_zip(file: IO[bytes]) -> Iterator[_Member]:
    with zipfile.ZipFile(_metered(file, _LONGEST_DIRECTORY)) as archive:
        members = archive.infolist()
        _require_few(len(members))
        _require_small(sum(member.file_size for member in members))
        for member in members:
            name = member.filename
            # macOS and Info-ZIP write UTF-8 without saying so.
            with suppress(UnicodeError):
                name = name if member.flag_bits & 0x800 else name.encode("cp437").decode()
            if name.endswith(("/", "\\")) or _UNUSED.fullmatch(name):
                continue
            if member.flag_bits & 1:
                raise _Refused("it has a password")
            # For the other methods, zipfile puts no bound on what one read expands to.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _Refused("it is compressed by another method than deflate")
            with archive.open(member) as content:
                is_link = stat.S_ISLNK(member.external_attr >> 16)
                yield (
                    name,
                    _linked(name, content.read(_CHUNK).decode(errors="replace")) if is_link else content,
                )


def _of_tar(file: IO[bytes], stem: str) -> Iterator[_Member]:
    is_gzipped = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    stream = _metered(gzip.GzipFile(fileobj=file) if is_gzipped else file, _CHUNK)
    head = stream.read(512)
    stream.seek(0)
    # Every header has a NUL, and no text has.
    if b"\0" not in head or head.startswith(b"%PDF"):
        if not head.startswith((b"%PDF", b"%!PS")):
            yield f"{stem}.tex", stream
        return
    with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8") as archive:
        for member in archive:
            _require_small(member.offset_data + member.size)
            if member.issym() or member.islnk():
                yield member.name, _linked(member.name if member.issym() else "", member.linkname)
            else:
                is_plain = member.isfile() and not member.issparse()
                yield member.name, archive.extractfile(member) if is_plain else None
    # tarfile takes a damaged header for the end, which would lose files in silence.
    if any(stream.read(_CHUNK).strip(b"\0") for _ in range(_LONGEST_PADDING // _CHUNK)):
        raise tarfile.ReadError("a header cannot be read")


def _metered(file: Any, most: int) -> IO[bytes]:
    return cast(IO[bytes], _Metered(file, most))


class _Metered:
    """A file that refuses to give more than `most` bytes at once."""

    def __init__(self, file: IO[bytes], most: int) -> None:
        self._file, self._most = file, most

    def read(self, size: int = -1) -> bytes:
        content = self._file.read(size if 0 <= size <= self._most else self._most + 1)
        if len(content) > self._most:
            raise _Refused("its list of members is too long")
        return content

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)
