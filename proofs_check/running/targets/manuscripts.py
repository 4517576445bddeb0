"""A manuscript as it comes: a .tex file, a folder or an archive."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim, Source
from proofs_check.errors import InputError
from proofs_check.running.targets.folders import files_under
from proofs_check.running.targets.main_files import main_files

if TYPE_CHECKING:
    from proofs_check.manuscript.source.project import SourceTree

_MOST_BYTES = 5_000_000
_MOST_LISTED = 20


@dataclass(frozen=True)
class Paper:
    #: In an archive, its name there.
    main: Path
    #: Only files in it are opened. By default it is that of the main file.
    folder: Path | None = None
    archive: Path | None = None
    packed: Mapping[Path, bytes] = field(default_factory=dict)

    @property
    def side_file(self) -> Path:
        """That of an archive lies beside it, and takes the place of one within."""
        if self.archive is None:
            return self.main.with_suffix(".checks")
        from proofs_check.running.targets.archives import stem_of

        return self.archive.with_name(stem_of(self.archive) + ".checks")

    def tree(self) -> SourceTree:
        """Its files, for one reading."""
        from proofs_check.manuscript.source.project import PackedTree, SourceTree

        if self.archive is None:
            return SourceTree(self.main, self.folder)
        return PackedTree(self.main, self.packed, self.side_file if self.side_file.is_file() else None)

    def read(self, note: Callable[[str], None]) -> Audit:
        from proofs_check.manuscript import read_manuscript

        tree = self.tree()
        audit = read_manuscript(tree)
        # A package that is not opened makes no claim of its own.
        for refusal in sorted(tree.refusals - {claim.unread for claim in audit}):
            note(refusal)
        if self.archive is None:
            return audit
        if self.side_file.is_file():
            note(f"annotations are read from {self.side_file}")
        return Audit(self._named_within(audit), title=audit.title)

    def _named_within(self, audit: Audit) -> Iterator[Claim]:
        lines_of = cache(lambda file: self.packed.get(Path(file), b"").splitlines())
        for claim in audit:
            file, line = os.path.normpath(claim.source.file), claim.source.line
            text = b"".join(lines_of(file)[line - 1 : line]).decode(errors="replace").strip()
            yield replace(claim, source=Source(file, line, file, packed=text or claim.written))


def paper_in_file(path: Path, main: str | None) -> Paper | None:
    """None if it is neither LaTeX nor an archive."""
    from proofs_check.running.targets.archives import is_archive, unpacked

    if path.is_file() and is_archive(path):
        files = unpacked(path)
        if main:
            return Paper(_called(main, list(files), path), archive=path, packed=files)
        return Paper(only_one(main_files(files, bare=True), path), archive=path, packed=files)
    if path.suffix.lower() != ".tex":
        head = _start_of(path) if path.is_file() else b""
        if head.startswith(b"%PDF"):
            raise InputError(f"{path} is a PDF; name its LaTeX source, which arXiv offers as `TeX Source`")
        # A browser may have unpacked arXiv's single file, which has no suffix.
        if b"\0" in head or not main_files({Path("main.tex"): head}, bare=False):
            return None
    refuse_main(main, path)
    return Paper(path)


def paper_in_folder(folder: Path, main: str) -> Paper:
    """`main` is a path from the folder or from the working directory, or else the end of a path."""
    for path in (folder / main, Path(main)):
        if os.path.isfile(path) and Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder)):
            return Paper(path, folder)
    names = [file.relative_to(folder) for file in files_under(folder, ".tex")]
    return Paper(folder / _called(main, names, folder), folder)


def manuscripts_in(folder: Path, *, bare: bool) -> list[Path]:
    """The main files of its documents."""
    files = filter(Path.is_file, [*files_under(folder, ".tex"), *folder.glob("00README*")])
    return main_files({file: _start_of(file) for file in files}, bare=bare)


def only_one(mains: Sequence[Path], place: Path) -> Path:
    if not mains:
        raise InputError(f"{place}: it holds no LaTeX document")
    if mains[1:]:
        raise InputError(f"{place} holds several manuscripts; choose one:{_choices(mains)}")
    return mains[0]


def refuse_main(main: str | None, target: object) -> None:
    if main:
        raise InputError(f"--main chooses a file in a folder or an archive, and {target} is neither")


def _called(main: str, files: Sequence[Path], place: Path) -> Path:
    endings = [Path(main).parts, Path(main + ".tex").parts]
    found = [file for file in files if file.parts in endings]
    found = found or [file for file in files if any(file.parts[-len(it) :] == it for it in endings)]
    if not found:
        others = [file for file in files if file.suffix.lower() == ".tex"]
        raise InputError(f"{place} has no file `{main}`" + f"; choose one:{_choices(others)}" * bool(others))
    return only_one(found, place)


def _choices(files: Sequence[Path]) -> str:
    listed = "".join(f"\n  --main {shlex.quote(str(file))}" for file in sorted(files)[:_MOST_LISTED])
    return listed + f"\n  and {len(files) - _MOST_LISTED:,} more" * bool(files[_MOST_LISTED:])


def _start_of(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(_MOST_BYTES)
