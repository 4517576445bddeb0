"""Calling z3 on SMT-LIB text, under a limit on processor time."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_PREPARE = "simplify propagate-values solve-eqs simplify tseitin-cnf"
#: Simplex with branching and cuts for products; and cylindrical decomposition in several variable orders.
STRATEGIES = {
    "simplex": "(check-sat)",
    "projection": "(check-sat-using (then simplify (with fm :fm_real_only true) smt))",
    "cylindrical": f"(check-sat-using (then {_PREPARE} nlsat))",
    "cylindrical-brown": f"(check-sat-using (then {_PREPARE} (with nlsat :variable_ordering_strategy 1)))",
    "cylindrical-shuffled": f"(check-sat-using (then {_PREPARE} (with nlsat :shuffle_vars true :seed 7)))",
}
#: The others take integers for reals.
WITH_INTEGERS = ("simplex", "projection")

_contexts: list[Any] = []
# z3's running time varies from call to call, so what it has once refuted is remembered.
_refuted: dict[str, None] = {}


class Session:
    """One problem in z3. After `check`, `ask` can fetch a model or a core."""

    def __init__(self, context: Any) -> None:
        self.context, self.spoilt = context, False

    def ask(self, commands: str) -> str:
        import z3

        try:
            return str(z3.Z3_eval_smtlib2_string(self.context.ref(), commands)).strip()
        except z3.Z3Exception:
            self.spoilt = True
            return "unknown"

    def check(self, commands: str, seconds: float) -> str:
        """sat, unsat or unknown. z3's own time-out would count the time that other processes take."""
        finished, deadline = threading.Event(), time.process_time() + seconds

        def watch() -> None:
            while not finished.wait(max(deadline - time.process_time(), 0.003)):
                if time.process_time() >= deadline:
                    self.spoilt = True
                    with suppress(Exception):  # z3 reports the interrupted call's error here too
                        self.context.interrupt()

        watchdog = threading.Thread(target=watch, daemon=True)
        watchdog.start()
        try:
            answer = self.ask(commands)
        finally:
            finished.set()
            watchdog.join()
        return answer if answer in ("sat", "unsat") else "unknown"


@contextmanager
def session() -> Iterator[Session]:
    """A context costs as much as ten easy problems, so it is used again unless it was interrupted."""
    import z3

    is_new = not _contexts
    opened = Session(z3.Context() if is_new else _contexts.pop())
    opened.ask("(set-option :produce-unsat-cores true)(push)" if is_new else "(push)")
    yield opened
    if not opened.spoilt and opened.ask("(pop)") == "":
        _contexts.append(opened.context)


def solve(opened: Session, problem: str, strategy: str, seconds: float) -> str:
    answer = "unsat" if problem in _refuted else opened.check(problem + STRATEGIES[strategy], seconds)
    if answer == "unsat":
        _refuted[problem] = None
        if len(_refuted) > 4096:
            del _refuted[next(iter(_refuted))]
    return answer


def is_unsatisfiable(problem: str, first: str) -> bool:
    """Tries the strategy `first`, and then the others too, for far longer than a search would."""
    attempts = [(first, 5.0), *((strategy, 3.0) for strategy in STRATEGIES), (first, 60.0)]
    for strategy, seconds in attempts:
        with session() as opened:
            answer = solve(opened, problem, strategy, seconds)
        if answer != "unknown":
            return answer == "unsat"
    return False
