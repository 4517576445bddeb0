"""How long a search may go on."""

from __future__ import annotations

import time


class Budget:
    """An allowance of processor time, so that verdicts do not depend on what else the machine is doing."""

    def __init__(self, seconds: float) -> None:
        self._end = time.process_time() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.process_time())

    @property
    def spent(self) -> bool:
        return self.left == 0

    def share(self, fraction: float = 1.0, *, at_most: float = float("inf")) -> Budget:
        """Part of what is left, for one method among several."""
        return Budget(min(self.left * fraction, at_most))
