"""How a long experiment says where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is running, units done, units in all


def silent(task: str, done: int, total: int) -> None:
    """Report nothing."""
