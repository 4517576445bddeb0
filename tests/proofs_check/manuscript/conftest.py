import pytest

from proofs_check.manuscript import read_manuscript
from proofs_check.running.schedule import Settings, run

DECLARED = "%check: real a, b, c, x, y\n%check: integer n, T\n%check: vector u, w\n%check: function f\n"


@pytest.fixture
def write(tmp_path):
    """Writes main.tex, and any other files by name."""

    def write(text, files=()):
        for name, content in {"main.tex": text, **dict(files)}.items():
            path = tmp_path / "paper" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "paper" / "main.tex"

    return write


@pytest.fixture
def read(write):
    return lambda text, files=(): list(read_manuscript(write(text, files)))


@pytest.fixture
def declared(read):
    """Reads text after four lines that declare the usual letters."""
    return lambda text, files=(): read(DECLARED + text, files)


@pytest.fixture
def judge(without_workers):
    return lambda audit: run(audit, Settings(timeout=5))


@pytest.fixture
def statuses(write, judge):
    def statuses(text, files=()):
        return [result.status for result in judge(read_manuscript(write(DECLARED + text, files))).values()]

    return statuses
