import gc
import os
from contextlib import suppress
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from proofs_check.running.workers import pool

SCALE = int(os.environ.get("PROOFS_CHECK_FUZZ", "1"))
# As in a worker, since most tests call the provers directly.
gc.set_threshold(50_000, 20, 20)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def secret_of_its_own(tmp_path_factory):
    """The suite neither needs nor touches the secret that signs its user's caches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def without_workers(monkeypatch):
    """Claims are examined in this process: a fork costs more than a small claim does."""
    monkeypatch.setattr(pool, "in_workers", lambda job, ids, **_: ((id, job(id)) for id in ids))


class Choices(Random):
    """Each choice is a byte or two that Hypothesis drew. It shrinks them toward 0, the first option.

    `st.randoms` would cost more than most cases do, and would favour small ones. Past the last byte, the
    choices are those of a generator that the bytes seed.
    """

    def __init__(self, drawn):
        super().__init__(drawn)
        self.drawn, self._left = drawn, iter(drawn)

    def __repr__(self):
        return f"Choices({self.drawn.rstrip(bytes(1))!r}...)"

    def getrandbits(self, k):
        byte = next(self._left, None)
        if byte is None:
            return super().getrandbits(k)
        return byte >> (8 - k) if k <= 8 else byte << (k - 8) | self.getrandbits(k - 8)

    def random(self):
        return self.getrandbits(16) / 2**16


class Enough(BaseException):
    """Hypothesis lets it through."""


@pytest.fixture
def fuzz(request):
    """Runs `case(choices)` on so many different examples, times PROOFS_CHECK_FUZZ, and lists what it gave.

    A case has `size` bytes. Hypothesis draws a `batch` at a time, and `together` gives one case all of it.
    """

    def run(case, examples, *, size=64, batch=1, together=False):
        results, failed = {}, []
        drawn = st.binary(min_size=size, max_size=size)

        @seed(request.node.name + str(examples))
        @settings(
            max_examples=10**6,
            database=None,
            deadline=None,
            phases=[Phase.generate, Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        @given(st.tuples(*[drawn] * batch))
        def check(tapes):
            for group in [tapes] if together else zip(tapes):
                # Hypothesis starts with repeats and zeros, which are not to count as examples.
                dull = len({*group, bytes(size)}) <= 0.9 * len(group) + 0.5
                if group in results or (dull and not failed):
                    continue
                try:
                    results[group] = case(*map(Choices, group))
                except Exception:
                    failed.append(group)
                    raise
                if len(results) == examples * SCALE and not failed:
                    raise Enough

        with suppress(Enough):
            check()
        return list(results.values())

    return run
