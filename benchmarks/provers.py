"""proofs-check beside SymPy alone, z3 alone and plain Hypothesis, on the same labelled claims.

    python benchmarks/provers.py [CLAIMS.jsonl ...] [--timeout 3] [--first N] [--repeat 3]
                                 [--tools proofs-check SymPy] [--off-by 1e-6] [--undecided]

Every tool gets the same parsed claims, the same workers and the same processor time for each claim.
"""

from __future__ import annotations

import argparse
import json
import math
import operator
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from pathlib import Path
from typing import Any

import hypothesis
import sympy
import z3
from hypothesis import strategies

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.jsonl import read_claims
from proofs_check.operators import RELATIONS
from proofs_check.running.examine import examine
from proofs_check.running.workers.pool import Lost, in_workers, processor_limit
from proofs_check.terms.binding import expand
from proofs_check.terms.build import add, conjunction, constant_value, eq
from proofs_check.terms.to_sympy import to_sympy
from proofs_check.terms.tree import Term, variables

#: A truth, if one was found, and the processor seconds that it took.
Answer = tuple[str | None, float]

HEADING = f"{'':<14}{'decided':>8}{'wrong':>7}{'total s':>10}{'median ms':>11}  first wrong"
CASES = Path(__file__).parents[1] / "tests" / "cases"
TRUTHS = {"proved": "true", "refuted": "false", "vacuous": "vacuous", "ill-defined": "ill-defined"}
# Answers that are not the label, yet not wrong either.
DEFENSIBLE = {("true", "vacuous"), ("false", "ill-defined")}
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "neg": operator.neg,
    "div": operator.truediv,
    **{name: getattr(operator, name) for name in RELATIONS},
}


def ours(claim: Claim, seconds: float) -> str | None:
    result = examine(claim, [], Budget(seconds))
    return TRUTHS.get(result.status)


def sympy_alone(claim: Claim, seconds: float) -> str | None:
    """Signs as assumptions on symbols; then `simplify`, `ask` and, in one real variable, `solveset`."""
    goal, *given = (to_sympy(expand(formula)) for formula in (claim.statement, *claim.hypotheses))
    signs = {sympy.Gt: "positive", sympy.Ge: "nonnegative", sympy.Lt: "negative", sympy.Le: "nonpositive"}
    signed = {
        h.lhs: sympy.Symbol(h.lhs.name, **{**h.lhs.assumptions0, signs[type(h)]: True})
        for h in given
        if type(h) in signs and h.lhs.is_Symbol and h.rhs == 0
    }
    simple = sympy.simplify(goal.subs(signed))
    if simple in (sympy.true, sympy.false):
        return "true" if simple else "false"
    symbols = sympy.And(goal, *given).free_symbols
    if len(symbols) == 1 and goal.is_Relational and not (x := symbols.pop()).is_integer:
        domain = sympy.Intersection(sympy.Reals, *(h.as_set() for h in given))
        if domain.is_empty:
            return "vacuous"
        empty = sympy.solveset(goal.negated, x, domain).is_empty
        if empty is not None:
            return "true" if empty else "false"
    return {True: "true", False: "false", None: None}[sympy.ask(goal, sympy.And(*given))]


def z3_alone(claim: Claim, seconds: float) -> str | None:
    """Functions that z3 lacks are uninterpreted, which leaves its proofs valid but not its models."""
    lacking = []
    operations = ARITHMETIC | {
        "and": z3.And,
        "or": z3.Or,
        "not": z3.Not,
        "implies": z3.Implies,
        "if": z3.If,
        "pow": operator.pow,
        "sqrt": z3.Sqrt,
        "Abs": z3.Abs,
        "floor": lambda x: z3.ToReal(z3.ToInt(x)),
        "ceiling": lambda x: -z3.ToReal(z3.ToInt(-x)),
        "Min": lambda *xs: reduce(lambda x, y: z3.If(x < y, x, y), xs),
        "Max": lambda *xs: reduce(lambda x, y: z3.If(x > y, x, y), xs),
    }

    def translated(term: Term) -> Any:
        if (value := constant_value(term)) is not None:
            return z3.RealVal(str(value))
        if term.op == "var" and term.sort.is_scalar:
            return z3.ToReal(z3.Int(term.name)) if term.is_integer else z3.Real(term.name)
        if term.bound or term.shape or term.random:
            raise NotImplementedError(term.op)
        unknown = term.op in ("apply", "index")
        args = [translated(arg) for arg in term.args[unknown:]]
        if term.op in operations:
            return operations[term.op](*args)
        lacking.extend([] if unknown else [term.op])
        return z3.Function(term.args[0].name if unknown else term.op, *[z3.RealSort()] * (len(args) + 1))(
            *args
        )

    def satisfiable(formulas: list[Any], share: float) -> Any:
        solver, budget = z3.Solver(), Budget(seconds * share)
        solver.add(*formulas)
        finished = threading.Event()

        def watch() -> None:
            """z3's own time-out goes by the clock, so a busy machine would give it less."""
            while not finished.wait(max(budget.left, 0.003)):
                if budget.spent:
                    solver.interrupt()

        (watchdog := threading.Thread(target=watch)).start()
        try:
            return solver.check()
        finally:
            finished.set()
            watchdog.join()

    given = [translated(expand(formula)) for formula in claim.hypotheses]
    answer = satisfiable([*given, z3.Not(translated(expand(claim.statement)))], 0.9)
    if answer == z3.unsat:
        return "vacuous" if satisfiable(given, 0.1) == z3.unsat else "true"
    return "false" if answer == z3.sat and not lacking else None


FLOATS = ARITHMETIC | {
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "not": operator.not_,
    "pi": lambda: math.pi,
    "E": lambda: math.e,
    "pow": math.pow,
    "Abs": abs,
    "Min": min,
    "Max": max,
    "ceiling": math.ceil,
    "factorial": lambda n: math.gamma(n + 1),
    "binomial": math.comb,
}


def in_floats(term: Term, point: dict[Term, Any]) -> Any:
    if term.op == "number":
        return int(term.value) if term.is_integer else float(term.value)
    if term.op == "var":
        return point[term]
    if term.op == "if":
        return in_floats(term.args[1 if in_floats(term.args[0], point) else 2], point)
    function = FLOATS[term.op] if term.op in FLOATS else getattr(math, term.op)
    return function(*(in_floats(arg, point) for arg in term.args))


def plain_hypothesis(claim: Claim, seconds: float) -> str | None:
    """1,000 examples in floats. A test that passes decides nothing."""
    given, goal = expand(conjunction(*claim.hypotheses)), expand(claim.statement)
    reals = strategies.floats(allow_nan=False, allow_infinity=False)
    points = {x: strategies.integers() if x.is_integer else reals for x in variables(given, goal)}

    @hypothesis.settings(
        max_examples=1000,
        derandomize=True,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
    )
    @hypothesis.given(strategies.fixed_dictionaries(points))
    def test(point: dict[Term, Any]) -> None:
        try:
            hypothesis.assume(in_floats(given, point))
        except (ArithmeticError, ValueError):
            hypothesis.reject()
        try:
            assert in_floats(goal, point)
        except OverflowError:
            hypothesis.reject()

    try:
        test()
    except AssertionError:
        return "false"
    except (ZeroDivisionError, ValueError):
        return "ill-defined"
    return None


TOOLS = {"proofs-check": ours, "SymPy": sympy_alone, "z3": z3_alone, "Hypothesis": plain_hypothesis}


def answers_of(name: str, claims: list[Claim], timeout: float) -> list[Answer]:
    """In the order of the claims."""

    def timed(number: int) -> Answer:
        start = time.process_time()
        try:
            answer = TOOLS[name](claims[number], timeout)
        except Exception:
            if name == "proofs-check":
                raise
            answer = None  # a peer that cannot express or handle a claim has not decided it
        return answer, time.process_time() - start

    answers = {}
    for number, outcome in in_workers(timed, range(len(claims)), timeout=timeout, jobs=1):
        if isinstance(outcome, Exception):
            raise outcome
        answers[number] = (None, processor_limit(timeout)) if isinstance(outcome, Lost) else outcome
    return [answers[number] for number in range(len(claims))]


def score(
    name: str, answers: list[Answer], claims: list[Claim], truths: list[str], timeout: float
) -> list[str]:
    """Prints a row, and gives the ids of the claims that were left undecided."""
    right, wrong, undecided, times = 0, [], [], []
    for number, (answer, seconds) in enumerate(answers):
        # The workers allow a little more than the time-out; nobody is charged for that, nor credited.
        answer = answer if seconds <= timeout else None
        times.append(min(seconds, timeout))
        right += answer == truths[number]
        undecided += [claims[number].id] * (answer is None)
        if answer not in (None, truths[number]) and (answer, truths[number]) not in DEFENSIBLE:
            wrong.append(claims[number].id)
    median = 1000 * statistics.median(times)
    print(
        f"{name:<14}{right:>8}{len(wrong):>7}{sum(times):>10.1f}{median:>11.0f}  {' '.join(wrong[:3])}",
        flush=True,
    )
    return undecided


def labelled(files: list[Path], first: int | None) -> tuple[list[Claim], list[dict[str, Any]]]:
    """So many claims of each file, and the lines that they were read from."""
    claims, records = [], []
    for file in files:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
        chosen = read_claims(file)[:first]
        claims += chosen
        records += [json.loads(lines[claim.source.line - 1]) for claim in chosen]
    return claims, records


def off_by(error: Fraction, claims: list[Claim], truths: list[str]) -> list[Claim]:
    """Each true equation, with the error added to its right side."""
    return [
        replace(claim, statement=eq(claim.statement.args[0], add(claim.statement.args[1], error)))
        for claim, truth in zip(claims, truths, strict=True)
        if truth == "true" and claim.statement.op == "eq" and claim.statement.args[0].sort.is_scalar
    ]


def wall_seconds(file: Path, jobs: int, timeout: float) -> float:
    command = [
        "prove",
        "--file",
        str(file),
        "--jobs",
        str(jobs),
        "--timeout",
        str(timeout),
        "--format",
        "json",
    ]
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "proofs_check", *command], stdout=subprocess.DEVNULL)
    if done.returncode not in (0, 1):
        raise SystemExit(f"proofs-check exited with {done.returncode}")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "files", nargs="*", type=Path, default=[CASES / "claims.jsonl", CASES / "scalar.jsonl"]
    )
    parser.add_argument("--timeout", type=float, default=3)
    parser.add_argument("--first", type=int, help="only so many claims of each file")
    parser.add_argument(
        "--repeat", type=int, default=3, help="copies of the claims for timing --jobs; 0 skips"
    )
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--off-by", type=Fraction, help="score the true equations, made false by this much")
    parser.add_argument("--undecided", action="store_true", help="list the claims that a tool leaves open")
    options = parser.parse_args()
    claims, records = labelled(options.files, options.first)
    truths = [record["truth"] for record in records]
    if options.off_by:
        claims = off_by(options.off_by, claims, truths)
        truths = ["false"] * len(claims)
    print(f"{len(claims)} claims, {options.timeout:g} processor seconds each")
    print(HEADING)
    for name in options.tools:
        undecided = score(name, answers_of(name, claims, options.timeout), claims, truths, options.timeout)
        if options.undecided:
            print(f"  undecided: {' '.join(undecided)}")
    if options.repeat:
        with tempfile.TemporaryDirectory() as folder:
            large = Path(folder, "claims.jsonl")
            copies = [json.dumps({**record, "id": k}) for k, record in enumerate(records * options.repeat)]
            large.write_text("\n".join(copies))
            one, two = (wall_seconds(large, jobs, options.timeout) for jobs in (1, 2))
        print(f"{len(copies)} claims: --jobs 1 {one:.1f} s, --jobs 2 {two:.1f} s, ratio {one / two:.2f}")


if __name__ == "__main__":
    main()
