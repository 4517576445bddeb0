"""Which of the files in a folder or an archive are the main files of documents."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from proofs_check.destinations import SIGNATURE

_COMMENT = re.compile(rb"(\\.)|%[^\r\n]*")
_OPENING = re.compile(rb"\\document(class|style)\b|\\begin\s*\{document\}")
_PIECE = re.compile(rb"\\documentclass\s*(\[[^\]]{0,500}\])?\s*\{(standalone|subfiles)\}")
_INPUT = re.compile(
    rb"\\(?:sub)?import\*?\s*\{([^{}]*)\}\s*\{([^{}]*)\}"
    rb"|\\(?:input|include|subfile)\b\s*(?:\{([^{}]*)\}|([^{}\s]+))"
)
_MATHEMATICS = re.compile(
    rb"(?<!\\)(\$|\\[\[(])|\\begin\s*\{(equation|align|eqnarray|gather|multline|displaymath)"
)
#: By its title, since authors often write their paper into the sample and keep the name of its file.
_SAMPLE = re.compile(
    rb"(?i)\\(icml|aistats)?title\s*(\[[^\]]{0,200}\])?\s*\{[^{}]{0,200}"
    rb"(formatting\s+instructions|instructions\s+for\s+(paper\s+submissions|authors)|author\s+guidelines)"
)


def main_files(files: Mapping[Path, bytes], *, bare: bool) -> list[Path]:
    """Those that may be meant. If no file has a preamble, and `bare`, those that no other includes."""
    texts = {
        file: _COMMENT.sub(rb"\1", content)
        for file, content in files.items()
        if file.suffix.lower() == ".tex" and not content.startswith(SIGNATURE.encode())
    }
    usage = dict(_usage_on_arxiv(files))
    if stated := [file for file in texts if usage.get(file) in ("toplevel", "toplevelfile")]:
        return stated
    whole = [file for file, text in texts.items() if not _PIECE.search(text) and usage.get(file) != "ignore"]
    mains = [file for file in whole if _OPENING.search(texts[file])] or whole * bare
    # A preamble may be a file of its own, and so may a chapter that can be typeset alone.
    included = {path for file in mains for path in _included_by(file, texts[file]) if path != file}
    mains = [file for file in mains if file not in included] or mains
    mains = [file for file in mains if not _SAMPLE.search(texts[file])] or mains
    # A cover letter has nothing to check.
    return [file for file in mains if _MATHEMATICS.search(texts[file]) or _INPUT.search(texts[file])] or mains


def _included_by(file: Path, text: bytes) -> Iterator[Path]:
    for parts in _INPUT.findall(text):
        name = posixpath.join(*(part.strip().decode(errors="surrogateescape") for part in parts if part), "")
        yield Path(posixpath.normpath(file.parent / name).removesuffix(".tex") + ".tex")


def _usage_on_arxiv(files: Mapping[Path, bytes]) -> Iterator[tuple[Path, str]]:
    """What 00README.json says of each file, or else the lines `NAME USAGE` of the older 00README.XXX."""
    for readme in (file for file in files if file.name.startswith("00README")):
        text = files[readme].decode("utf-8-sig", errors="replace")
        pairs = re.findall(r"(?m)^[ \t]*(\S+)[ \t]+(\w+)[ \t\r]*$", text)
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            pairs = [(str(it["filename"]), str(it.get("usage"))) for it in json.loads(text)["sources"]]
        yield from ((readme.parent / name, usage) for name, usage in pairs)
