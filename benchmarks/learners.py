"""Time and memory of `numerics.simulate` on Figure 2's problem, beside a dense NumPy loop.

    python benchmarks/learners.py

Each row runs in a fresh process on one thread. Times are CPU times; memory is the process's peak. The dense
loop needs 1 GB, and its time leaves out drawing X, while simulate's includes drawing and every step's error.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import numerics

D, M, SIGMA, RUNS, STEPS = 1024, 100, 0.5, 100, 400
LEARNERS = {
    "Approximated EGU±": numerics.ApproximatedEGUPlusMinus(eta=0.25),
    "gradient descent": numerics.GradientDescent(eta=0.1),
    "ridge path": numerics.RidgePath(penalty=1e5),
    "spindly": numerics.Spindly(eta=0.25),
    "EGU±": numerics.EGUPlusMinus(eta=0.5),
    "EG±": numerics.EGPlusMinus(eta=0.5),
}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def dense_loop(name: str, d: int, runs: int, steps: int) -> tuple[float, float]:
    examples = numerics.StackedRotations(d=d, m=M, sigma=SIGMA).draw(np.random.default_rng(0))
    X, y = examples.X, examples.y
    start = time.process_time()
    for _ in range(runs):
        w = np.zeros(d)
        for _ in range(steps):
            w -= 0.25 * np.sqrt(w**2 + 1 / d**2) * (2 / len(y)) * (X.T @ (X @ w - y))
    return time.process_time() - start, peak_megabytes()


def batched(name: str, d: int, runs: int, steps: int) -> tuple[float, float]:
    start = time.process_time()
    numerics.simulate(
        LEARNERS[name], numerics.StackedRotations(d=d, m=M, sigma=SIGMA), runs=runs, steps=steps
    )
    return time.process_time() - start, peak_megabytes()


def main() -> None:
    first = next(iter(LEARNERS))
    rows = [(dense_loop, first, D, 1, 30), *((batched, name, D, RUNS, STEPS) for name in LEARNERS)]
    rows += [
        (batched, first, D * a, RUNS * b, STEPS * c)
        for a, b, c in ((10, 1, 1), (1, 10, 1), (1, 1, 10), (10, 10, 1))
    ]
    print("| method | learner | d | runs | steps | seconds | µs a run and step | against dense | peak MB |")
    print("|---" * 9 + "|")
    baseline = None
    for method, name, d, runs, steps in rows:
        with ProcessPoolExecutor(1) as pool:
            seconds, megabytes = pool.submit(method, name, d, runs, steps).result()
        each = seconds / runs / steps * 1e6
        baseline = baseline or each
        ratio = f"{baseline / each:,.0f}×" if d == D else ""
        cells = (
            method.__name__.replace("_", " "),
            name,
            d,
            runs,
            steps,
            f"{seconds:.2f}",
            f"{each:,.1f}",
            ratio,
            f"{megabytes:.0f}",
        )
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
