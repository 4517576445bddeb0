"""Jobs of a caller that has other threads, which a fork lacks."""

import ctypes
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from proofs_check import Section, check, value_of
from proofs_check.running.workers import pool as workers
from proofs_check.running.workers.pool import in_workers

linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(workers, "_STALL", 0.1)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        yield pool


def outcomes(*jobs):
    found = dict(in_workers(lambda k: jobs[k](), range(len(jobs)), timeout=5, jobs=1))
    return [found[k] for k in range(len(jobs))]


def run_script(folder, *command, **environment):
    done = subprocess.run(
        [sys.executable, *command],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=200,
    )
    return done.stdout, done.stderr


def test_what_cannot_be_pickled_costs_only_the_jobs_that_use_it(pool):
    lock, numbers, stream = threading.Lock(), (k for k in range(5)), sys.stderr

    def locked():
        with lock:
            return pool.submit(stream.write, "").result()

    def forgiving():
        pool.submit(int).result()
        try:
            return sum(numbers)
        except Exception:
            return "a wrong answer"

    refused, found = outcomes(forgiving, locked)
    assert "a generator cannot be pickled" in refused.reason
    assert found == 0


@linux
def test_a_new_interpreter_has_the_same_limits(pool, monkeypatch):
    monkeypatch.setattr(workers, "processor_limit", lambda timeout: 0.3)
    monkeypatch.setattr(workers, "waiting_limit", lambda timeout: 60)
    size = 1 << 36
    large, endless, after = outcomes(
        lambda: pool.submit(lambda: len(bytes(size))).result(),
        lambda: pool.submit(pow, 9, 9**9).result(),
        lambda: pool.submit(int, "4").result(),
    )
    assert "GiB of memory" in large.reason
    assert "time limit" in endless.reason
    assert after == 4


@linux
def test_a_job_that_only_sleeps_is_run_once(pool, tmp_path):
    def job():
        with open(tmp_path / "log", "a") as log:
            log.write("ran")
        time.sleep(0.3)

    assert outcomes(job) == [None]
    assert (tmp_path / "log").read_text() == "ran"


class Unloadable:
    def __reduce__(self):
        return int, ("no number",)


def test_a_job_that_cannot_be_moved_says_why_or_keeps_what_it_gave_in_the_fork(pool):
    obstacle = Unloadable()
    jobs = [lambda: pool.submit(repr, obstacle).result(), lambda: "failed"]
    found = dict(in_workers(lambda k: jobs[k](), range(2), timeout=5, jobs=1, failed=bool))
    assert "cannot be moved to a new interpreter: ValueError" in found[0].reason
    assert found[1] == "failed"


def test_a_simulator_that_refuses_to_run_in_a_fork_is_moved(pool, monkeypatch):
    monkeypatch.setattr(sys, "holds_a_device", True, raising=False)

    def one():
        if hasattr(sys, "holds_a_device"):
            raise RuntimeError("cannot use the device in a forked process")
        return 1

    claim = Section("S").experiment("one", value_of(one, "==", "1", tolerance=1e-9))
    assert check(claim)["one"].status == "tested"


@linux
def test_openmp_runs_in_the_fork_with_its_state(tmp_path):
    (tmp_path / "team.c").write_text(TEAM)
    build = ["gcc", "-fopenmp", "-shared", "-fPIC", "team.c", "-o", "team.so"]
    if not shutil.which("gcc") or subprocess.run(build, cwd=tmp_path).returncode:
        pytest.skip("gcc with OpenMP is not installed")
    library = ctypes.CDLL(str(tmp_path / "team.so"))
    assert library.count() == 2
    assert outcomes(library.count) == [4]
    assert library.count() == 4


TEAM = """
static int total;
int count(void) {
    #pragma omp parallel num_threads(2) reduction(+: total)
    total += 1;
    return total;
}
"""


def test_a_script_that_has_used_jax_is_checked_as_it_stands(tmp_path):
    if not find_spec("jax"):
        pytest.skip("JAX is not installed")
    files = {"script.py": SCRIPT, "model/__init__.py": "", "model/parts.py": PARTS, "draft.v2.py": DRAFT}
    (tmp_path / "model").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    printed, errors = run_script(tmp_path, "script.py")
    assert printed == "parts\nscript\nformula proved, true tested, false refuted, odd tested\n"
    assert errors.split() == ["draft"]


PARTS = """
import dataclasses, functools, jax
print("parts")
SCALE = 1

@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Weights:
    w: float
    SHIFT = 0

@functools.cache
def scale():
    return globals()["SC" + "ALE"]
"""
DRAFT = """
import jax.numpy as jnp
from proofs_check import Section, value_of
print("draft")
ONES = jnp.ones(3)
s = Section("Draft")
s.experiment("odd", value_of(lambda: jnp.sin(ONES).sum(), "==", "3*sin(1)", tolerance=1e-14))
"""
SCRIPT = """
import jax, jax.numpy as jnp, numpy
from mpmath import mp, pi
import model.parts
from proofs_check import Section, check, value_of
from proofs_check.running.workers import pool as workers
print("script")
workers._STALL = 0.1
jax.config.update("jax_enable_x64", True)
mp.dps, numpy.FACTOR, model.parts.SCALE, model.parts.Weights.SHIFT = 40, 5, 3, 1e-10
weights = model.parts.Weights(jnp.ones(2) @ jnp.ones(2))

@jax.jit
def value(weights):
    return weights.w * model.parts.scale() * numpy.FACTOR + weights.SHIFT + mp.dps + int(pi) - 3

s = Section("S", vars={"x": "real"})
s.claim("formula", "x**2 >= 0")
s.experiment("true", value_of(lambda: value(weights), "==", "70 + 10**-10", tolerance=1e-14))
s.experiment("false", value_of(lambda: value(weights), "==", "70", tolerance=1e-14))
print(", ".join(f"{id} {result.status}" for id, result in check(s, "draft.v2.py", jobs=1).items()))
"""
