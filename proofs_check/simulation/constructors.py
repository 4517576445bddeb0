"""The kinds of claim that can be made about running code. Give each to `Section.experiment`.

The code gets what its signature names: `rng` (a NumPy generator), parameters from `over`, the section's
definitions and, for a simulator that works in batches, `runs`. notes/simulation.md has the options.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypedDict, Unpack

from proofs_check.errors import InputError
from proofs_check.simulation.design import Effort
from proofs_check.simulation.deterministic import Value, Witness
from proofs_check.simulation.experiment import Study
from proofs_check.simulation.means import Mean
from proofs_check.simulation.program import Program
from proofs_check.simulation.statistical import COMPARISONS, Probability, SameDistribution
from proofs_check.simulation.trial import Property

Code = Callable[..., object]

# Two samples are kept whole, to be sorted.
_MOST_DISTRIBUTION_RUNS = 10**6


class Coverage(TypedDict, total=False):
    over: Mapping[str, object]
    points: int
    runs: int
    seed: int


class Sampling(Coverage, total=False):
    alpha: float
    chunk: int


def mean_of(
    simulator: Code,
    relation: str,
    bound: object,
    *,
    within: tuple[object, object] = (None, None),
    variance: object = None,
    **options: Unpack[Sampling],
) -> Study:
    """The simulator's expected value is `<=`, `>=` or `==` the bound, or lies `in` a pair of bounds.

    No sample says anything about a mean unless something is known of the values. A floor in `within` lets
    `<=` be refuted, a ceiling `>=`, and a bound on the `variance` either.

    >>> from proofs_check import Section, check
    >>> def largest(rng, runs, n):
    ...     return rng.random((runs, n)).max(axis=1)
    >>> uniform = Section("Uniform draws", vars={"n": "integer"})
    >>> claim = mean_of(largest, "==", "1 - 1/n", within=(0, 1), over={"n": (2, 20)})
    >>> result = check(uniform.experiment("largest", claim))["largest"]
    >>> print(result.status, result.witness)
    refuted {'n': '2'}
    """
    floor, ceiling = _pair(within, "`within` is (floor, ceiling), with None for an end that is not known")
    declared = {"floor": floor, "ceiling": ceiling, "variance": variance}
    formulas = _bounds(relation, bound) | {role: text for role, text in declared.items() if text is not None}
    return _sampled(Mean(Program(simulator), relation), formulas, options)


def probability_of(
    simulator: Code,
    relation: str,
    bound: object,
    *,
    event: tuple[str, object] | None = None,
    **options: Unpack[Sampling],
) -> Study:
    """The probability that the simulator gives True or, with `event=("<=", "B")`, a value of at most B."""
    formulas, comparison = _bounds(relation, bound), ""
    if event is not None:
        sign, formulas["threshold"] = _pair(event, "`event` is a sign and a formula, such as ('<=', '1/n')")
        comparison = _one_of(sign, *COMPARISONS)
    return _sampled(Probability(Program(simulator), relation, comparison), formulas, options)


def same_distribution(first: Code, second: Code, **options: Unpack[Sampling]) -> Study:
    """Two simulators, each of which gives one number a run, have the same law."""
    simulation = _sampled(SameDistribution((Program(first), Program(second))), {}, options)
    if simulation.effort.runs > _MOST_DISTRIBUTION_RUNS:
        raise InputError(f"two distributions are compared on at most {_MOST_DISTRIBUTION_RUNS:,} runs")
    return simulation


def value_of(
    function: Code,
    relation: str,
    formula: object,
    *,
    tolerance: object,
    absolute: object = None,
    **options: Unpack[Coverage],
) -> Study:
    """Each number that the function gives is `<=`, `>=` or `==` the formula, to a relative `tolerance`.

    If the formula speaks of what a run drew, return that too: `return value, {"noise": noise}`.
    """
    tolerances = {"tolerance": tolerance} | ({} if absolute is None else {"absolute": absolute})
    # A tolerance is no part of the mathematics, so a float will do.
    formulas = {role: str(value) if isinstance(value, float) else value for role, value in tolerances.items()}
    tested = Value(Program(function), _one_of(relation, "<=", ">=", "=="))
    return _run_once(tested, formulas | {"formula": formula}, options)


def never(finder: Code, **options: Unpack[Coverage]) -> Study:
    """The finder always returns None. If it returns a dict instead, that witness refutes the claim."""
    return _run_once(Witness(Program(finder), wanted=False), {}, options)


def sometimes(finder: Code, **options: Unpack[Coverage]) -> Study:
    """The finder returns a witness, as a dict, at some point. Finding none leaves the claim unknown."""
    return _run_once(Witness(Program(finder), wanted=True), {}, options)


def _bounds(relation: str, bound: object) -> dict[str, object]:
    if _one_of(relation, "<=", ">=", "==", "in") == "in":
        low, high = _pair(bound, "the relation `in` takes two bounds, as (low, high)")
        return {"at least": low, "at most": high}
    return {role: bound for role, sign in (("at least", "<="), ("at most", ">=")) if relation != sign}


def _sampled(tested: Property, formulas: Mapping[str, object], options: Sampling) -> Study:
    for program in tested.programs:
        if "rng" not in program.parameters:
            raise InputError(f"{program.name} must take `rng`, a NumPy generator, and draw all noise from it")
    alpha = options.get("alpha", 1e-9)
    if not isinstance(alpha, float) or not 1e-100 <= alpha < 1:
        raise InputError(f"`alpha` is a probability from 1e-100 to below 1, such as 1e-9; got {alpha!r}")
    return _simulation(tested, formulas, options, Sampling.__optional_keys__, runs=10_000, alpha=alpha)


def _run_once(tested: Property, formulas: Mapping[str, object], options: Coverage) -> Study:
    return _simulation(tested, formulas, options, Coverage.__optional_keys__, runs=1, alpha=0.0)


def _simulation(
    tested: Property,
    formulas: Mapping[str, object],
    options: Mapping[str, object],
    known: frozenset[str],
    *,
    runs: int,
    alpha: float,
) -> Study:
    for name in options.keys() - known:
        raise InputError(f"unknown option `{name}`; there are {', '.join(sorted(known))}")
    over = options.get("over", {})
    if not isinstance(over, Mapping):
        raise InputError("`over` is a dict, such as {'n': (1, 100), 'sigma': '1/2'}")

    def whole(name: str, default: int, least: int = 1) -> int:
        value = options.get(name, default)
        if not isinstance(value, int) or isinstance(value, bool) or value < least:
            raise InputError(f"`{name}` must be a whole number, at least {least}; got {value!r}")
        return value

    effort = Effort(
        runs=whole("runs", runs),
        points=whole("points", 30),
        chunk=whole("chunk", 1024, least=2),
        seed=whole("seed", 0, least=0),
        alpha=alpha,
    )
    return Study(tested=tested, formulas=formulas, over=over, effort=effort)


def _one_of(sign: object, *allowed: str) -> str:
    if not isinstance(sign, str) or sign not in allowed:
        raise InputError(f"the relation must be one of {', '.join(allowed)}; got {sign!r:.40}")
    return sign


def _pair(value: object, usage: str) -> tuple[object, object]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise InputError(usage)
    return value[0], value[1]
