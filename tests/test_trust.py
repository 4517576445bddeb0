"""notes/trust.md names the trusted code, and counts it."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "proofs_check"
TOLERANCE = 150


def matching(cell):
    found = {pattern: set(PACKAGE.glob(pattern)) for pattern in re.findall("`(.+?)`", cell)}
    assert all(found.values()), f"no such file: {cell}"
    return set().union(*found.values())


def table():
    """The files and the stated lines of each row. The last row is their total."""
    page = (ROOT / "notes" / "trust.md").read_text("utf-8")
    cells = re.findall(r"^\|(.*)\|(.*)\|.*\| ([\d,]+) \|$", page, flags=re.M)
    *rows, (_, total) = [
        (matching(files) - matching(less), int(n.replace(",", ""))) for files, less, n in cells
    ]
    return [*rows, (set().union(*(files for files, _ in rows)), total)]


def imported(file):
    """The package's files that it imports anywhere, in a function or for its types too."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for name in (prefix + alias.name for alias in node.names):
                path = ROOT.joinpath(*name.split("."))
                places = (it for p in (path, path.parent) for it in (p.with_suffix(".py"), p / "__init__.py"))
                if path.is_relative_to(PACKAGE):
                    yield next(filter(Path.exists, places))


def test_the_figures_are_current():
    counts = [(sum(file.read_bytes().count(b"\n") for file in files), stated) for files, stated in table()]
    assert all(abs(lines - stated) <= TOLERANCE for lines, stated in counts), f"counted, stated: {counts}"


def test_the_trusted_code_is_all_named():
    trusted = table()[-1][0]
    assert PACKAGE / "core" / "status.py" in trusted
    assert {other for file in trusted for other in imported(file)} - trusted == {
        PACKAGE / "library/theorems.py"
    }
