"""How fast manuscripts are read, how much of real ones, and how well marked ones are judged.

python benchmarks/manuscript.py                  generated manuscripts of 250 to 4,000 steps
python benchmarks/manuscript.py --audit 400 4000    the whole command on such, with no annotation
python benchmarks/manuscript.py MAIN.tex ...     the share of steps read in each
python benchmarks/manuscript.py --sample 100 --seed 3 MAIN.tex ...    steps to compare with their source
python benchmarks/manuscript.py --score tests/cases/papers ...        verdicts against `% expect:` marks
python benchmarks/manuscript.py --plant 200 tests/cases/papers ...    slips planted in their correct steps
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pylatexenc.latexwalker import LatexWalker

from proofs_check.budget import Budget
from proofs_check.manuscript import read_manuscript
from proofs_check.results import Result, Status
from proofs_check.running.examine import examine
from proofs_check.running.schedule import Settings, run

PREAMBLE = r"""\documentclass{article}
\newcommand{\ip}[2]{\langle #1, #2 \rangle}
\DeclarePairedDelimiter{\norm}{\lVert}{\rVert}
\begin{document}
"""
# Five steps. K is replaced by a number, so that no two blocks are alike.
BLOCK = r"""
\begin{lemma}
%check: real \eta, x
%check: vector w, g
%check: assume \eta > 0; x \ge K
For a positive step size, expanding the square gives
\begin{align}
  \norm{w - K \eta g}^2 &= \norm{w}^2 - 2 \cdot K \eta \ip{g}{w} + K^2 \eta^2 \norm{g}^2 \label{eq:K} \\
  &\le \left( \norm{w} + K \eta \norm{g} \right)^2 && \text{(by Cauchy-Schwarz)}.
\end{align}
Summing over the rounds, we obtain
\[ \sum_{t=1}^T \frac{K}{\sqrt{t}} \le 2 \cdot K \sqrt{T} \le \frac{K (T + x)}{\sqrt{x}}, \]
and so
\[ f(z_{t+1}) - f(z^*) \le \nabla f(z_t)^\top (z_t - z^*) + K e^{-\eta t}. \]
\end{lemma}
"""
MARK = re.compile(r"\s*% expect: (holds|wrong|given|any)\b.*")
#: A line with several relations takes the first of these that any of them has. A `missing` line has none.
OUTCOMES = ("defect", "lead", "open", "verified", "given", "missing")
RIGHT = {"holds": ("verified",), "wrong": ("defect", "lead"), "given": ("given",), "any": OUTCOMES}
#: An inequality is turned round, since another edit may only weaken it. An equation is edited.
EDITS = {
    False: [(r"\\leq?\b", r"\ge "), (r"\\geq?\b", r"\le ")],
    True: [(r"\+", "-"), ("-", "+"), (r"(?<![\d^_])2(?!\d)", "3"), (r"\^2", ""), (r"(?<![\d_])1(?!\d)", "2")],
}


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def generated(steps: int, block: str = BLOCK) -> str:
    return PREAMBLE + "".join(block.replace("K", str(k + 2)) for k in range(steps // 5))


def auditing(sizes: list[int]) -> None:
    """With default settings and no cache. Memory is the peak of the largest process."""
    block = re.sub(r"(%check:.*\n)+", lambda _: "Let $\\eta > 0$ and $x \\ge K$.\n", BLOCK)
    print("steps  verified  seconds  processor seconds     MB")
    with tempfile.TemporaryDirectory() as folder:
        for steps in sorted(sizes):
            Path(folder, "main.tex").write_text(generated(steps, block))
            command = [
                sys.executable,
                "-m",
                "proofs_check",
                "audit",
                folder,
                "--no-cache",
                "--format",
                "json",
            ]
            clock, processor = time.monotonic(), sum(os.times()[2:4])
            printed = subprocess.run(command, capture_output=True, check=True).stdout
            clock, processor = time.monotonic() - clock, sum(os.times()[2:4]) - processor
            verified = sum(it["status"] == Status.CONDITIONAL for it in json.loads(printed)["claims"])
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            print(f"{steps:5} {verified:9} {clock:8.0f} {processor:18.0f} {peak:6.0f}", flush=True)


def scaling() -> None:
    print("steps  read  processor seconds  ms a step  pylatexenc, tokens and groups only")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "main.tex")
        for steps in (250, 1_000, 4_000):
            path.write_text(text := generated(steps))
            start = time.process_time()
            audit = read_manuscript(path)
            own = time.process_time() - start
            peer = seconds(LatexWalker(text).get_latex_nodes)
            read = sum(not claim.unread for claim in audit)
            print(f"{len(audit):5} {read:5} {own:18.2f} {1000 * own / steps:10.2f} {peer:11.2f}")


def coverage(paths: list[Path], sample: int, seed: int) -> None:
    pool = []
    print("steps   read  with every operator interpreted")
    for path in paths:
        audit = read_manuscript(path)
        read = [claim for claim in audit if not claim.unread]
        plain = [claim for claim in read if not any("not interpreted" in text for text in claim.caveats)]
        print(f"{len(audit):5} {len(read) / len(audit):6.1%} {len(plain) / len(audit):6.1%}  {path}")
        pool += read
    for claim in random.Random(seed).sample(pool, min(sample, len(pool))):
        print(f"{Path(claim.source.file).name}:{claim.source.line} {claim.written}\n    {claim.text}")


def outcome_of(result: Result) -> str:
    if result.status.is_defect or result.lead:
        return "lead" if result.lead else "defect"
    names = {Status.PROVED: "verified", Status.CONDITIONAL: "verified", Status.ASSUMED: "given"}
    return names.get(result.status, "open")


def judged(paper: Path, settings: Settings) -> Iterator[tuple[int, str, str, str]]:
    """The number, mark, outcome and reason of each marked line. The checker sees a copy without the marks."""
    lines = paper.read_text("utf-8").split("\n")
    with tempfile.TemporaryDirectory() as folder:
        blind = Path(folder, "main.tex")
        blind.write_text("\n".join(MARK.sub("", line) for line in lines), "utf-8")
        results = run(read_manuscript(blind), settings).values()
    for number, line in enumerate(lines, 1):
        if mark := MARK.search(line):
            here = {outcome_of(result): result.reason for result in results if result.line == number}
            outcome = min(here, key=OUTCOMES.index, default="missing")
            yield number, mark[1], outcome, here.get(outcome, "")


def score(targets: list[Path], settings: Settings, *, verbose: bool) -> None:
    for target in targets:
        counts: Counter[tuple[str, str]] = Counter()
        for paper in sorted(target.glob("*.tex")) if target.is_dir() else [target]:
            for number, mark, outcome, reason in judged(paper, settings):
                counts[mark, outcome] += 1
                if outcome not in RIGHT[mark] and (verbose or outcome != "open"):
                    print(f"{paper}:{number}: marked {mark}, and is {outcome}: {reason[:200]}", flush=True)
        print(f"{target}\n{'':6}" + "".join(f"{outcome:>10}" for outcome in OUTCOMES) + "   right")
        for mark in ("holds", "wrong", "given"):
            row = [counts[mark, outcome] for outcome in OUTCOMES]
            right = sum(counts[mark, outcome] for outcome in RIGHT[mark])
            print(f"{mark:6}" + "".join(f"{count:10}" for count in row) + f"   {right} of {sum(row)}")


def slips(line: str) -> Iterator[str]:
    """The line with one of `EDITS` made, at or after its first relation sign."""
    sign, end = re.search(r"&?(=|\\[lg]eq?\b)", line), re.search(r"\\(?:label|tag)|$", line)
    for pattern, new in EDITS[sign[1] == "="] if sign else ():
        for hit in re.compile(pattern).finditer(line, sign.start(), end.start()):
            yield line[: hit.start()] + new + line[hit.end() :]


def planted(targets: list[Path], seed: int) -> Iterator[tuple[Path, int, str]]:
    """Papers in which one correct line has a slip, with the line's number. The order is random."""
    candidates = []
    for paper in sorted(paper for it in targets for paper in (it.glob("*.tex") if it.is_dir() else [it])):
        lines = paper.read_text("utf-8").split("\n")
        blind = [MARK.sub("", line) for line in lines]
        for k, line in enumerate(blind):
            for changed in slips(line) if "% expect: holds" in lines[k] else ():
                candidates.append((paper, k + 1, "\n".join([*blind[:k], changed, *blind[k + 1 :]])))
    yield from random.Random(seed).sample(candidates, len(candidates))


def outcome_at(paper: Path, line: int, text: str, timeout: float) -> str:
    """In `text`, which is the paper with a slip planted. The paper's own wrong lines are no premises."""
    wrong = {k for k, it in enumerate(paper.read_text("utf-8").split("\n"), 1) if "% expect: wrong" in it}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.tex").write_text(text, "utf-8")
        audit = read_manuscript(Path(folder, "main.tex"))
    struck = [claim.id for claim in audit if claim.source.line in wrong]
    claims = (replace(it, context=it.context and it.context.without(struck)) for it in audit)
    results = [examine(claim, (), Budget(timeout)) for claim in claims if claim.source.line == line]
    outcomes = ("lead" if result.suspicion else outcome_of(result) for result in results)
    return min(outcomes, key=OUTCOMES.index, default="missing")


def plant(targets: list[Path], count: int, seed: int, timeout: float) -> None:
    counts = Counter[str]()
    for paper, line, text in islice(planted(targets, seed), count):
        counts[outcome := outcome_at(paper, line, text, timeout)] += 1
        if outcome in ("verified", "given"):
            print(f"{paper}:{line}: {outcome}: {text.splitlines()[line - 1]}", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manuscripts", nargs="*", type=Path)
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--score", action="store_true", help="the arguments are marked papers, or their folders"
    )
    parser.add_argument("--plant", type=int, default=0, help="how many slips to plant in marked papers")
    parser.add_argument("--audit", type=int, nargs="+", metavar="STEPS")
    parser.add_argument("--verbose", action="store_true", help="also list the marked lines that stay open")
    parser.add_argument("--timeout", type=float, default=3)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    if options.score:
        score(
            options.manuscripts, Settings(timeout=options.timeout, jobs=options.jobs), verbose=options.verbose
        )
    elif options.audit:
        auditing(options.audit)
    elif options.plant:
        plant(options.manuscripts, options.plant, options.seed, options.timeout)
    elif options.manuscripts:
        coverage(options.manuscripts, options.sample, options.seed)
    else:
        scaling()
