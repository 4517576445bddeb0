import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import psutil
import pytest

from proofs_check import InternalError, prove
from proofs_check.running.workers import pool as workers
from proofs_check.running.workers import process
from proofs_check.running.workers.pool import Lost, in_workers


def outcomes(jobs_by_name, *, jobs=1):
    before = psutil.Process().children()
    found = dict(in_workers(lambda name: jobs_by_name[name](), list(jobs_by_name), timeout=1, jobs=jobs))
    assert psutil.Process().children() == before
    return found


def fail(error):
    raise error


def test_workers_are_reused_and_run_what_cannot_be_pickled():
    found = outcomes({k: lambda: os.getpid() for k in range(20)}, jobs=2)
    assert len(found) == 20
    assert len(set(found.values()) - {os.getpid()}) == len(set(found.values())) <= 2


def die_while_sending():
    def half(line, message):
        line.send(message[: len(message) // 2])
        os.kill(os.getpid(), signal.SIGKILL)

    socket.socket.sendall = half


def flint_abort():
    import flint

    return flint.fmpz(9) ** (10**11)


@pytest.mark.parametrize(
    ("job", "cause", "timed_out"),
    [
        (lambda: 9**9**9, "time limit", True),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "worker died", False),
        (lambda: os.kill(os.getpid(), signal.SIGTERM), "worker died", False),
        (die_while_sending, "worker died", False),
        (lambda: (k for k in "no pickle"), "pickle", False),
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


def wait_until_dead(pid):
    try:
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
    except psutil.NoSuchProcess:
        pass


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_worker_killed_between_jobs_costs_none(monkeypatch, number):
    give, served = process.Worker.give, set()

    def kill_first(worker, job):
        if worker in served:
            os.kill(worker._pid, number)
            wait_until_dead(worker._pid)
        served.add(worker)
        give(worker, job)

    monkeypatch.setattr(process.Worker, "give", kill_first)
    assert outcomes({k: lambda: "done" for k in range(4)}, jobs=2) == dict.fromkeys(range(4), "done")
    assert len(served) == 4


def test_workers_that_die_as_they_start_end_the_run(monkeypatch):
    monkeypatch.setattr(process, "limit_memory", lambda: os._exit(7))
    found = outcomes({k: lambda: "done" for k in range(3)}, jobs=2)
    assert ["exit status 7" in lost.reason for lost in found.values()] == [True] * 3


def test_a_long_answer_arrives_whole():
    assert outcomes({"long": lambda: "ab" * 10**6}) == {"long": "ab" * 10**6}


def test_what_a_job_started_ends_with_its_worker():
    found = outcomes({"start": lambda: subprocess.Popen(["sleep", "3600"]).pid})
    assert isinstance(found["start"], int)
    wait_until_dead(found["start"])


def squares_from_a_pool():
    with multiprocessing.Pool(2) as pool:
        return pool.starmap(pow, [(2, 2), (3, 2)])


def nested():
    return prove("x**2 >= x").status, outcomes({"pool": squares_from_a_pool})


def test_it_works_in_pools_and_threads_and_a_job_may_have_a_pool():
    fork, expected = multiprocessing.get_context("fork"), ("refuted", {"pool": [4, 9]})
    assert outcomes({"worker": nested}) == {"worker": expected}
    with fork.Pool(1) as pool:
        assert pool.apply(nested) == expected
    with ProcessPoolExecutor(1, fork) as executor:
        assert executor.submit(nested).result() == expected
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda k: dict(in_workers(lambda j: j * k, range(5), timeout=5)), range(8))
        assert list(found) == [{j: j * k for j in range(5)} for k in range(8)]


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
