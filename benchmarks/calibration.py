"""How often the simulation engine rejects true claims on the boundary, and catches planted violations.

    python benchmarks/calibration.py [REPEATS]

Each repeat is a whole claim under its own seed. Alpha is set high, so that false alarms can be counted.
A normal approximation at the same level, on the same number of runs, stands beside it.
"""

import math
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
from scipy.special import ndtri

from proofs_check import Section, mean_of, probability_of, same_distribution
from proofs_check.budget import Budget
from proofs_check.running.examine import examine

RUNS, ALPHA = 1000, 0.01

# name: (draws, mean, the relation, what is declared)
LAWS = {
    "uniform": (lambda rng, n: rng.random(n), 1 / 2, "==", {"within": (0, 2)}),
    "Bernoulli(0.005)": (lambda rng, n: rng.random(n) < 0.005, 0.005, "<=", {"within": (0, None)}),
    "chi-square(1)": (lambda rng, n: rng.chisquare(1, n), 1, "<=", {"within": (0, None)}),
    "chi-square(1), variance": (lambda rng, n: rng.chisquare(1, n), 1, ">=", {"variance": 2}),
    "lognormal(0, 2)": (lambda rng, n: rng.lognormal(0, 2, n), math.e**2, "<=", {"within": (0, None)}),
    "lognormal(0, 2), variance": (lambda rng, n: rng.lognormal(0, 2, n), math.e**2, ">=", {"variance": 2927}),
    "Student(2.5), variance": (lambda rng, n: rng.standard_t(2.5, n), 0, "==", {"variance": 5}),
    "Pareto(1.5)": (lambda rng, n: rng.pareto(1.5, n), 2, "<=", {"within": (0, None)}),
    "-Pareto(1.5)": (lambda rng, n: -rng.pareto(1.5, n), -2, ">=", {"within": (None, 0)}),
}


def outcome(experiment):
    claim = Section("Calibration", vars={"k": "real"}).experiment("claim", experiment)
    return examine(claim, (), Budget(60))


def mean_claim(name, violation, **options):
    draw, mean, relation, declared = LAWS[name]
    # An outward shift keeps a declared floor or ceiling true.
    shift = -violation if relation == ">=" else violation

    def simulator(rng, runs):
        return draw(rng, runs) + shift

    return mean_of(simulator, relation, repr(mean), **declared, **options)


def probability_claim(violation, **options):
    return probability_of(lambda rng, runs: rng.random(runs) >= 0.05 + violation, ">=", "0.95", **options)


def distribution_claim(violation, **options):
    # Shifting a uniform law by v puts it at Kolmogorov distance v.
    return same_distribution(
        lambda rng, runs: rng.random(runs), lambda rng, runs: rng.random(runs) + violation, **options
    )


def searched_claim(seed):
    def simulator(rng, runs, k):
        return rng.gamma(k, size=runs)

    options = {"runs": RUNS, "alpha": ALPHA, "seed": seed}
    return mean_of(
        simulator, "==", "k", within=(0, None), variance="k", over={"k": ("1/100", 100)}, **options
    )


def rate(claim, violation, repeats, alpha):
    results = [outcome(claim(violation, runs=RUNS, alpha=alpha, seed=seed)) for seed in range(repeats)]
    resolutions = [result.simulation["resolution"] for result in results if result.status == "tested"]
    return np.mean([result.status == "refuted" for result in results]), resolutions


def normal_alarms(name, repeats):
    draw, mean, relation, _ = LAWS[name]
    values = draw(np.random.default_rng(0), (repeats, RUNS))
    z = (values.mean(axis=1) - mean) / np.maximum(values.std(axis=1, ddof=1), 1e-300) * math.sqrt(RUNS)
    excess = {"<=": z, ">=": -z, "==": np.abs(z)}[relation]
    return np.mean(excess > -ndtri(ALPHA / (2 if relation == "==" else 1)))


def main(repeats):
    claims = {f"{name}, mean {law[2]}": (partial(mean_claim, name), name) for name, law in LAWS.items()}
    claims |= {"probability >= 0.95": (probability_claim, ""), "same distribution": (distribution_claim, "")}
    print(f"{repeats} repeats of {RUNS} runs; false alarms at alpha = {ALPHA}, the rest at 1e-9\n")
    print("| claim | false alarms | normal approximation | resolution | caught at it | caught at half |")
    print("|---|---|---|---|---|---|")
    for title, (claim, law) in claims.items():
        alarms, _ = rate(claim, 0, repeats, ALPHA)
        resolution = float(np.median(rate(claim, 0, 50, 1e-9)[1]))
        full, half = (rate(claim, resolution * share, repeats // 4, 1e-9)[0] for share in (1, 1 / 2))
        peer = f"{normal_alarms(law, repeats):.2%}" if law else ""
        print(f"| {title} | {alarms:.2%} | {peer} | {resolution:.2g} | {full:.1%} | {half:.1%} |", flush=True)

    searched = sum(outcome(searched_claim(seed)).status == "refuted" for seed in range(repeats // 5))
    print(f"\nTight at every point of a search: {searched} false alarms in {repeats // 5} claims")
    for runs in (10**5, 10**7):
        tracemalloc.start()
        start = time.process_time()
        outcome(mean_claim("chi-square(1)", 0, runs=runs))
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{runs:,} runs: {seconds:.2f} s, peak {peak / 1e6:.2f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
