import runpy
import sys
import threading
from functools import cache, partial

import numpy as np
import pytest

from proofs_check import mean_of
from proofs_check.simulation.fingerprint import digest_of_code

PROJECT = {
    "main.py": "from lab_of_tests import step\n\ndef simulate(rng):\n    return step.run(rng)\n",
    "lab_of_tests/__init__.py": "",
    "lab_of_tests/step.py": "def run(rng):\n    from .inner.rate import RATE\n    return RATE\n",
    "lab_of_tests/inner/rate.py": "from ..base import ONE\nRATE = ONE\n",
    "lab_of_tests/base.py": "ONE = 1\n",
    "lab_of_tests/unused.py": "",
}


def digest_of_project(folder, files, monkeypatch):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with monkeypatch.context() as patch:
        patch.syspath_prepend(folder)
        simulate = runpy.run_path(str(folder / "main.py"))["simulate"]
    for name in [name for name in sys.modules if name.startswith("lab_of_tests")]:
        del sys.modules[name]
    return digest_of_code(simulate)


@pytest.mark.parametrize("file", PROJECT)
def test_it_follows_imports_wherever_the_project_lies(tmp_path, monkeypatch, file):
    before = digest_of_project(tmp_path / "a", PROJECT, monkeypatch)
    after = digest_of_project(tmp_path / "b", PROJECT | {file: PROJECT[file] + "EDITED = 1\n"}, monkeypatch)
    assert (before == after) == ("unused" in file)


def notebook(source, **names):
    namespace = {"__name__": "__main__", "np": np, "cache": cache, "partial": partial, **names}
    exec(source, namespace)
    return digest_of_code(namespace["f"])


@pytest.mark.parametrize(
    "source",
    [
        "def f(): return {}",
        "def g(): return {}\ndef f(): return [g() for _ in 'a']",
        "@cache\ndef g(): return {}\ndef f(): return g()",
        "def f(x={}): return f(x)",
        "f = (lambda k: lambda: k)({})",
        "f = partial(lambda x: x, x={})",
        "DATA = np.zeros(5000); DATA[2500] = {}\ndef f(): return np.exp(DATA)",
        "RATES = {{'a': {{{}}}}}\ndef f(): return RATES",
        "class A:\n  def __call__(self): return self.k\nf = A(); f.k = {}",
        "class A:\n  @property\n  def k(self): return {}\nclass B(A):\n  def g(b): return b.k\nf = B().g",
    ],
)
def test_it_sees_code_and_data_that_no_file_holds(source):
    assert notebook(source.format(1)) == notebook(source.format(1)) != notebook(source.format(2))


def test_what_cannot_be_inspected_is_never_cached():
    lock = threading.Lock()
    assert notebook("def f(): return lock", lock=lock) != notebook("def f(): return lock", lock=lock)


def test_the_statement_ignores_code_and_effort_and_the_fingerprint_does_not(claim_of):
    def made(simulator=lambda rng: 0, bound="b", let="x", over=(1, 2), **options):
        return claim_of(
            mean_of(simulator, "<=", bound, over={"x": over}, **options), let={"b": let}
        ).experiment

    restated = [made(bound="2*b"), made(let="3*x"), made(over=(1, 3)), made(over=[1, 2]), made(variance=1)]
    rerun = [made(lambda rng: 1), made(runs=5), made(seed=1), made(alpha=1e-3)]
    assert len({each.stated() for each in [made(), *restated]}) == 1 + len(restated)
    assert {each.stated() for each in rerun} == {made().stated()}
    assert len({each.fingerprint() for each in [made(), made(), *restated, *rerun]}) == 10
