"""How fast manuscripts are read, and how much of real ones.

python benchmarks/manuscript.py                  generated manuscripts of 250 to 4,000 steps
python benchmarks/manuscript.py MAIN.tex ...     the share of steps read in each
python benchmarks/manuscript.py --sample 100 --seed 3 MAIN.tex ...    steps to compare with their source
"""

from __future__ import annotations

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from pylatexenc.latexwalker import LatexWalker

from proofs_check.manuscript import read_manuscript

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


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def scaling() -> None:
    print("steps  read  processor seconds  ms a step  pylatexenc, tokens and groups only")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "main.tex")
        for steps in (250, 1_000, 4_000):
            text = PREAMBLE + "".join(BLOCK.replace("K", str(k + 2)) for k in range(steps // 5))
            path.write_text(text)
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manuscripts", nargs="*", type=Path)
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.manuscripts:
        coverage(options.manuscripts, options.sample, options.seed)
    else:
        scaling()
