import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

from proofs_check import InternalError
from proofs_check.running import workers
from proofs_check.running.workers import Lost, in_workers


def outcomes(jobs_by_name, *, jobs=1):
    found = dict(in_workers(lambda name: jobs_by_name[name](), list(jobs_by_name), timeout=1, jobs=jobs))
    assert not multiprocessing.active_children()
    return found


def fail(error):
    raise error


def test_workers_are_reused_and_run_what_cannot_be_pickled():
    found = outcomes({k: lambda: os.getpid() for k in range(20)}, jobs=2)
    assert len(found) == 20
    assert len(set(found.values()) - {os.getpid()}) == len(set(found.values())) <= 2


def flint_abort():
    import flint

    return flint.fmpz(9) ** (10**11)


@pytest.mark.parametrize(
    ("job", "cause", "timed_out"),
    [
        (lambda: 9**9**9, "time limit", True),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "worker died", False),
        (lambda: os._exit(3), "worker died", False),
        (lambda: sys.exit(1), "SystemExit", False),
        (lambda: fail(KeyError("k")), "KeyError", False),
        (flint_abort, "", False),
        pytest.param(
            lambda: len(bytes(2 * workers.MEMORY)),
            "memory",
            False,
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory"),
        ),
    ],
)
def test_a_hang_or_crash_costs_only_its_own_job(monkeypatch, job, cause, timed_out):
    monkeypatch.setattr(workers, "processor_limit", lambda timeout: 0.2 if timed_out else 5)
    found = outcomes({"before": lambda: 1, "bad": job, "after": lambda: 2})
    assert (found["before"], found["after"]) == (1, 2)
    assert isinstance(found["bad"], Lost)
    assert cause in found["bad"].reason
    assert found["bad"].timed_out == timed_out


def test_waiting_is_limited_but_not_charged_as_processor_time(monkeypatch):
    monkeypatch.setattr(workers, "processor_limit", lambda timeout: 0.2)
    assert outcomes({"nap": lambda: time.sleep(0.4)}) == {"nap": None}
    monkeypatch.setattr(workers, "waiting_limit", lambda timeout: 0.1)
    assert outcomes({"sleep": lambda: time.sleep(600)})["sleep"].timed_out


def test_an_internal_error_is_handed_back():
    assert isinstance(outcomes({"a": lambda: fail(InternalError("no"))})["a"], InternalError)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_its_parent(tmp_path, number):
    (tmp_path / "slow.py").write_text(SLOW)
    command = [sys.executable, "-m", "proofs_check", "audit", "slow.py", "--no-cache"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        assert parent.stderr.readline() == "working\n"
        parent.send_signal(number)
        # The pipe ends only when the worker, which holds it too, has gone.
        _, errors = parent.communicate(timeout=60)
    assert errors.strip() == ""
    assert parent.returncode == (130 if number == signal.SIGINT else -number)


SLOW = """
import time
from proofs_check import Section

class Slow:
    def bound_to(self, scope):
        return self
    def describe(self):
        return "slow"
    def run(self, claim, budget):
        print("working", flush=True)
        time.sleep(600)

s = Section("S")
s.experiment("slow", Slow())
"""
