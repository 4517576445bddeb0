"""Calling z3 on SMT-LIB text, under a limit on processor time."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_PREPARE = "simplify propagate-values solve-eqs simplify tseitin-cnf"
#: Simplex with branching and cuts for products; and cylindrical decomposition in two variable orders.
#: `shuffle_vars` and the `fm` tactic have been reported to answer `unsat` wrongly, so none rests on them.
STRATEGIES = {
    "simplex": "(check-sat)",
    "cylindrical": f"(check-sat-using (then {_PREPARE} nlsat))",
    "cylindrical-brown": f"(check-sat-using (then {_PREPARE} (with nlsat :variable_ordering_strategy 1)))",
}
#: The real variables are eliminated first, which ends the branching on problems about `floor`.
PROJECTION = "projection"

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
        except z3.Z3Exception as error:
            interrupted, self.spoilt = self.spoilt, True
            if interrupted:
                return "unknown"
            raise RuntimeError(f"z3 {z3.get_version_string()} rejected a command: {error}") from None

    def check(self, commands: str, seconds: float) -> str:
        """sat, unsat or unknown."""
        with self._limited(seconds):
            answer = self.ask(commands)
        return answer if answer in ("sat", "unsat") else "unknown"

    def check_projection(self, problem: str, seconds: float) -> str:
        """unsat or unknown. `fm` only proposes: z3's default solver checks that what it gives does follow."""
        import z3

        def is_contradictory(*formulas: Any) -> bool:
            solver = z3.SimpleSolver(ctx=self.context)
            solver.add(*formulas)
            return bool(solver.check() == z3.unsat)

        with self._limited(seconds), suppress(z3.Z3Exception):
            whole = z3.And(z3.parse_smt2_string(problem, ctx=self.context))
            eliminate = z3.With("fm", fm_real_only=True, ctx=self.context)
            projected = z3.Then("simplify", eliminate, ctx=self.context)(whole).as_expr()
            if is_contradictory(projected) and is_contradictory(whole, z3.Not(projected)):
                return "unsat"
        return "unknown"

    @contextmanager
    def _limited(self, seconds: float) -> Iterator[None]:
        """z3's own time-out would count the time that other processes take."""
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
            yield
        finally:
            finished.set()
            watchdog.join()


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
    if problem in _refuted:
        return "unsat"
    if strategy == PROJECTION:
        answer = opened.check_projection(problem, seconds)
    else:
        answer = opened.check(problem + STRATEGIES[strategy], seconds)
    if answer == "unsat":
        _refuted[problem] = None
        if len(_refuted) > 4096:
            del _refuted[next(iter(_refuted))]
    return answer


def is_unsatisfiable(problem: str, first: str) -> bool:
    """Tries the strategy `first` if there is one, then all, for far longer than a search would."""
    attempts = [(first, 5.0), *((name, seconds) for seconds in (3.0, 30.0) for name in STRATEGIES)]
    for strategy, seconds in (attempt for attempt in attempts if attempt[0] in (*STRATEGIES, PROJECTION)):
        with session() as opened:
            answer = solve(opened, problem, strategy, seconds)
        if answer != "unknown":
            return answer == "unsat"
    return False
