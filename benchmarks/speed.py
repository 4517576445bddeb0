"""This tree beside a release and z3, in processor time and in one run.

    python benchmarks/speed.py [start] [claims] [audit] [--release c047c46] [--first N] [--only REGEX]

start   `prove "1 + x <= exp(x)"`, the whole command with its worker: the median of nine runs, taken in turns.
claims  The labelled scalar claims, at 3 s each; `--first` takes so many of each file.
audit   The claims of rotation-invariance that both versions examine, in a new process, with no cache and no
        search for repairs; `--only` picks them by id.

The release is taken from git. Both versions are compiled first, and use this environment's libraries;
pip puts those that only the release needs in a temporary folder.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from importlib.metadata import distributions
from pathlib import Path

import provers

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("proofs_check", "theory", "numerics")
PARTS = ("start", "claims", "audit")
FILES = [provers.CASES / "claims.jsonl", provers.CASES / "held_out_scalar.jsonl"]
TIMEOUT, STARTS = 3, 9
# Both versions have these names in `api`, though not in the same modules.
LIST = """
import json
from proofs_check.api import load
print(json.dumps([claim.id for claim in load("rotation-invariance") if not claim.parts]))
"""
AUDIT = """
import json, sys
from proofs_check.api import Settings, load, run
results = run(load("rotation-invariance"), Settings(jobs=1), sys.argv[1:])
print(json.dumps({id: (results[id].status, results[id].seconds) for id in sys.argv[1:]}))
"""


def python(tree: Path, *arguments: str, fine: tuple[int, ...] = (0,)) -> tuple[str, float]:
    """What it prints, and the processor seconds of it and its workers."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=tree,
        env=os.environ | threads | {"PYTHONPATH": str(tree)},
        stdout=subprocess.PIPE,
        text=True,
    )
    if done.returncode not in fine:
        raise SystemExit(f"{tree}: Python exited with {done.returncode}")
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def unpack(release: str, folder: Path) -> None:
    command = ["git", "archive", release, "pyproject.toml", *PACKAGES]
    archive = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        raise SystemExit(f"git has no `{release}`; a shallow clone needs `git fetch --unshallow`")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    needs = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    if lacking := [it for it in needs if not any(distributions(name=re.split(r"[^\w-]", it)[0]))]:
        python(ROOT, "-m", "pip", "install", "--quiet", "--no-deps", "--target", str(folder), *lacking)


def start(trees: dict[str, Path]) -> None:
    command = ("-m", "proofs_check", "prove", "1 + x <= exp(x)")
    rounds = [[python(tree, *command)[1] for tree in trees.values()] for _ in range(STARTS)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"start: {ours:.2f} s against {theirs:.2f} s, a ratio of {ours / theirs:.2f}\n", flush=True)


def claims(trees: dict[str, Path], first: int | None, folder: Path) -> None:
    chosen, records = provers.labelled(FILES, first)
    truths, file = [record["truth"] for record in records], folder / "claims.jsonl"
    file.write_text("\n".join(json.dumps({**record, "id": str(k)}) for k, record in enumerate(records)))
    options = ("--file", str(file), "--timeout", str(TIMEOUT), "--jobs", "1", "--format", "json")
    print(f"claims: {len(chosen)}, {TIMEOUT} processor seconds each\n{provers.HEADING}")
    for name, tree in trees.items():
        lines = python(tree, "-m", "proofs_check", "prove", *options, fine=(0, 1))[0].splitlines()
        # A worker that had to be stopped gives no time of its own.
        answers = [
            (provers.TRUTHS.get(it["status"]), it["seconds"] or TIMEOUT * it["timed_out"])
            for it in map(json.loads, lines)
        ]
        provers.score(name, answers, chosen, truths, TIMEOUT)
    provers.score("z3", provers.answers_of("z3", chosen, TIMEOUT), chosen, truths, TIMEOUT)
    print()


def audit(trees: dict[str, Path], only: str) -> None:
    listed = [json.loads(python(tree, "-c", LIST)[0]) for tree in trees.values()]
    ids = [id for id in listed[0] if id in listed[1] and re.match(only, id)]
    if not ids:
        raise SystemExit(f"no claim of both versions matches `{only}`")
    print(f"audit: {len(ids)} claims\n{'':<14}{'unknown':>8}{'claims s':>10}{'process s':>11}  slowest")
    totals = []
    for name, tree in trees.items():
        printed, whole = python(tree, "-c", AUDIT, *ids)
        statuses, seconds = zip(*json.loads(printed).values(), strict=True)
        slowest = ", ".join(f"{id} {s:.1f}" for s, id in sorted(zip(seconds, ids, strict=True))[:-4:-1])
        totals.append(sum(seconds))
        print(
            f"{name:<14}{statuses.count('unknown'):>8}{totals[-1]:>10.1f}{whole:>11.1f}  {slowest}",
            flush=True,
        )
    print(
        f"a ratio of {totals[0] / totals[1]:.2f}; a process also reads the audit, and examines what is cited"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="by default, all three")
    parser.add_argument("--release", default="c047c46")
    parser.add_argument("--first", type=int)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    if unknown := sorted(set(options.parts) - set(PARTS)):
        parser.error(f"there is no part `{unknown[0]}`")
    parts = options.parts or PARTS
    with tempfile.TemporaryDirectory() as name:
        unpack(options.release, folder := Path(name))
        trees = {"this tree": ROOT, options.release[:13]: folder}
        for tree in trees.values():
            python(tree, "-m", "compileall", "-q", *PACKAGES)
        if "start" in parts:
            start(trees)
        if "claims" in parts:
            claims(trees, options.first, folder)
        if "audit" in parts:
            audit(trees, options.only)


if __name__ == "__main__":
    main()
