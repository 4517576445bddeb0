"""Published worst cases, proved exactly and then refuted with a smaller constant, beside PEPit's floats.

Usage: PYTHONPATH=DIRECTORY python benchmarks/pepit.py, after `pip install --target DIRECTORY PEPit`.

Both solve with Clarabel. Times are processor seconds, after one run of each to load the libraries.
"""

from __future__ import annotations

import importlib
import re
import time
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.check import Theorem
from proofs_check.core.obligation import obligation_of
from proofs_check.running.attempts import Prover
from proofs_check.running.examine import examine

SECONDS = 10
SMALLER = "999/1000"
_ALL = "(u, vector(d))"
_MINIMISER = f"ForAll(f(z) <= f(u), {_ALL})"
_SMOOTH = ["L > 0", "Convex(f)", "Smooth(f, L)", _MINIMISER]
_STRONG = ["L > 0", "StronglyConvex(f, L/10)", "Smooth(f, L)"]
_DISTANCE, _GAP = "norm(x0 - z)**2", "(f(x0) - f(z))"


class WorstCase(NamedTuple):
    """`measure <= constant*scale`. PEPit has L = 1 and a scale of 1."""

    example: str
    arguments: dict[str, float]
    assume: list[str]
    measure: str
    constant: Fraction
    scale: str


def steps(count: int, *rules: str) -> list[str]:
    """Each rule at each step: {k} is its number, and {n} that of the next."""
    return [rule.format(k=k, n=k + 1) for k in range(count) for rule in rules]


def prox(result: str, function: str, centre: str, step: str) -> str:
    value = f"{function}(@) + norm(@ - ({centre}))**2/(2*{step})"
    return f"ForAll({value.replace('@', result)} <= {value.replace('@', 'u')}, {_ALL})"


def descent(count: int, size: str = "1/L") -> list[str]:
    return steps(count, f"x{{n}} == x{{k}} - {size}*grad(f, x{{k}})")


_CONVEX = "unconstrained_convex_minimization."
CASES = [
    *(
        WorstCase(
            f"{_CONVEX}gradient_descent",
            {"L": 1, "gamma": 1, "n": n},
            _SMOOTH + descent(n),
            f"f(x{n}) - f(z)",
            Fraction(1, 4 * n + 2),
            f"L*{_DISTANCE}",
        )
        for n in range(1, 6)
    ),
    WorstCase(
        f"{_CONVEX}gradient_descent",
        {"L": 1, "gamma": 0.5, "n": 3},
        _SMOOTH + descent(3, "1/(2*L)"),
        "f(x3) - f(z)",
        Fraction(1, 8),
        f"L*{_DISTANCE}",
    ),
    WorstCase(
        f"{_CONVEX}optimized_gradient",
        {"L": 1, "n": 1},
        _SMOOTH + descent(1, "3/(2*L)"),
        "f(x1) - f(z)",
        Fraction(1, 8),
        f"L*{_DISTANCE}",
    ),
    WorstCase(
        f"{_CONVEX}accelerated_gradient_convex_simplified",
        {"mu": 0, "L": 1, "n": 3},
        [
            *_SMOOTH,
            "y0 == x0",
            *steps(3, "x{n} == y{k} - grad(f, y{k})/L", "y{n} == x{n} + {k}/({k} + 3)*(x{n} - x{k})"),
        ],
        "f(x3) - f(z)",
        Fraction(2, 3**2 + 5 * 3 + 6),
        f"L*{_DISTANCE}",
    ),
    WorstCase(
        f"{_CONVEX}proximal_point",
        {"gamma": 3, "n": 4},
        ["Convex(f)", _MINIMISER, *steps(4, prox("x{n}", "f", "x{k}", "3"))],
        "f(x4) - f(z)",
        Fraction(1, 48),
        _DISTANCE,
    ),
    WorstCase(
        f"{_CONVEX}subgradient_method",
        {"M": 1, "n": 3, "gamma": 0.5},
        [
            "Convex(f)",
            "Lipschitz(f, 1)",
            _MINIMISER,
            "norm(x0 - z) <= 1",
            *steps(3, "Subgradient(f, x{k}, y{k})", "x{n} == x{k} - y{k}/2"),
        ],
        "Min(f(x0), f(x1), f(x2), f(x3)) - f(z)",
        Fraction(1, 2),
        "1",
    ),
    WorstCase(
        f"{_CONVEX}gradient_exact_line_search",
        {"L": 1, "mu": 0.1, "n": 2},
        [
            *_STRONG,
            _MINIMISER,
            *steps(2, "dot(grad(f, x{n}), x{n} - x{k}) == 0", "dot(grad(f, x{n}), grad(f, x{k})) == 0"),
        ],
        "f(x2) - f(z)",
        Fraction(9, 11) ** 4,
        _GAP,
    ),
    WorstCase(
        f"{_CONVEX}inexact_gradient_descent",
        {"L": 1, "mu": 0.1, "epsilon": 0.1, "n": 1},
        [*_STRONG, _MINIMISER, "norm(y0 - grad(f, x0)) <= norm(grad(f, x0))/10", "x1 == x0 - 200/(119*L)*y0"],
        "f(x1) - f(z)",
        Fraction(101, 119) ** 2,
        _GAP,
    ),
    WorstCase(
        "tutorials.gradient_descent_contraction",
        {"L": 1, "mu": 0.1, "gamma": 1, "n": 2},
        [*_STRONG, *descent(2), *steps(2, "y{n} == y{k} - grad(f, y{k})/L")],
        "norm(x2 - y2)**2",
        Fraction(9, 10) ** 4,
        "norm(x0 - y0)**2",
    ),
    WorstCase(
        "nonconvex_optimization.gradient_descent",
        {"L": 1, "gamma": 1, "n": 3},
        ["L > 0", "Smooth(f, L)", *descent(3)],
        f"Min({', '.join(steps(4, 'norm(grad(f, x{k}))**2'))})",
        Fraction(4, 9),
        "L*(f(x0) - f(x3))",
    ),
    WorstCase(
        "composite_convex_minimization.proximal_gradient",
        {"L": 1, "mu": 0.1, "gamma": 1, "n": 2},
        [
            *_STRONG,
            "Convex(g)",
            f"ForAll(f(z) + g(z) <= f(u) + g(u), {_ALL})",
            *steps(2, prox("x{n}", "g", "x{k} - grad(f, x{k})/L", "(1/L)")),
        ],
        "norm(x2 - z)**2",
        Fraction(9, 10) ** 4,
        _DISTANCE,
    ),
    WorstCase(
        "composite_convex_minimization.douglas_rachford_splitting_contraction",
        {"mu": 0.1, "L": 1, "alpha": 3, "theta": 1, "n": 1},
        [
            "StronglyConvex(f, 1/10)",
            "Smooth(f, 1)",
            "Convex(g)",
            *steps(2, prox("p{k}", "g", "x{k}", "3"), prox("q{k}", "f", "2*p{k} - x{k}", "3")),
        ],
        "norm(x0 + q0 - p0 - (x1 + q1 - p1))**2",
        Fraction(10, 13) ** 2,
        "norm(x0 - x1)**2",
    ),
    WorstCase(
        "adaptive_methods.polyak_steps_in_distance_to_optimum",
        {"L": 1, "mu": 0.1, "gamma": 2},
        [*_STRONG, _MINIMISER, *descent(1, "2/L"), "norm(grad(f, x0))**2/L == f(x0) - f(z)"],
        "norm(x1 - z)**2",
        Fraction(2, 3),
        _DISTANCE,
    ),
    # It is taken on the nonexpansive map x - 2*grad(f, x).
    WorstCase(
        "fixed_point_problems.halpern_iteration",
        {"n": 3},
        [
            "Convex(f)",
            "Smooth(f, 1)",
            "grad(f, z) == 0",
            *steps(3, "x{n} == x0/({k} + 2) + ({k} + 1)/({k} + 2)*(x{k} - 2*grad(f, x{k}))"),
        ],
        "norm(2*grad(f, x3))**2",
        Fraction(1, 4),
        _DISTANCE,
    ),
]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def claim(case: WorstCase, factor: str = "1") -> Claim:
    statement = f"{case.measure} <= {factor}*{case.constant}*{case.scale}"
    names = set(re.findall(r"\b(?:[xypq]\d|[zfg])\b", " ".join([statement, *case.assume])))
    types = {name: "function(vector(d), real)" if name in "fg" else "vector(d)" for name in sorted(names)}
    return claim_of("case", statement, assume=case.assume, vars=types)


def proof(case: WorstCase) -> Theorem | None:
    """Found, and checked by the core."""
    return Prover().prove(obligation_of(claim(case), ()).holds, Budget(SECONDS))


def status(case: WorstCase, factor: str = "1") -> str:
    """This also searches for a witness, and has mpmath evaluate the claim on actual functions."""
    return examine(claim(case, factor), (), Budget(SECONDS)).status.value


def estimate(case: WorstCase) -> float:
    module = importlib.import_module(f"PEPit.examples.{case.example}")
    worst_case = getattr(module, f"wc_{case.example.partition('.')[2]}")
    return float(worst_case(**case.arguments, solver="CLARABEL", verbose=-1)[0])


def row(case: WorstCase) -> list[str]:
    (value, theirs), (theorem, proving) = timed(lambda: estimate(case)), timed(lambda: proof(case))
    (verdict, whole), (smaller, refuting) = timed(lambda: status(case)), timed(lambda: status(case, SMALLER))
    return [
        f"{case.example.partition('.')[2]} {', '.join(f'{k}={x}' for k, x in case.arguments.items())}",
        f"{case.constant}",
        f"{value:.6f} in {theirs:.3f} s",
        f"{proving:.3f} s ({proving / theirs:.1f}x)" if theorem else "none",
        f"{verdict} in {whole:.2f} s ({whole / theirs:.0f}x)",
        f"{smaller} in {refuting:.2f} s",
    ]


if __name__ == "__main__":
    estimate(CASES[0]), status(CASES[0], "2")
    print(f"| example | constant | PEPit | exact proof | whole verdict | times {SMALLER} |")
    print("|---" * 6 + "|")
    for case in CASES:
        print(f"| {' | '.join(row(case))} |", flush=True)
