"""How long an audit takes with an empty cache, with a full one, and after an edit of one claim.

    python benchmarks/cache.py [--claims 100] [--target rotation-invariance]

It times a generated paper, one with ten times the claims, and any targets given. Each time is that of the
whole command, start-up included; the warm one is the median of five runs. Simulations are never cached.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Ten claims to a section, as a paper has them: algebra, analysis, a chain, a citation and one slip.
SECTION = """
types = {{"x": "real", "y": "real", "n": "integer"}}
s{k} = Section("Lemma {k}", vars=types, assume=["x > 0", "y > 0", "n >= 1"])
s{k}.claim("{k}.square", "(x + {k}*y)**2 <= 2*x**2 + 2*({k}*y)**2")
s{k}.claim("{k}.tuning", "{k}/x + x >= 2*sqrt({k})")
s{k}.claim("{k}.tangent", "1 - {k}*x <= exp(-{k}*x)")
s{k}.chain("{k}.decay", "y*(1 - {k}*x)", "<= y*exp(-{k}*x)", "< y", cites=["{k}.tangent"])
s{k}.claim("{k}.logarithm", "log(1 + {k}*x) >= {k}*x/(1 + {k}*x)")
s{k}.claim("{k}.bernoulli", "(1 + {k}*x)**n >= 1 + {k}*n*x")
s{k}.claim("{k}.root", "sqrt(x + {k}*y) <= sqrt(x) + sqrt({k}*y)")
s{k}.claim("{k}.slip", "(x + {k}*y)**2 >= 8*{k}*x*y")
"""


def audit(target: str, folder: Path) -> tuple[float, list[dict[str, object]]]:
    command = [sys.executable, "-m", "proofs_check", "audit", target, "--format", "json"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - start, json.loads(done.stdout)["claims"]


def measure(name: str, target: str, folder: Path, *, editable: bool = False) -> None:
    cold, results = audit(target, folder)
    again = [audit(target, folder) for _ in range(5)]
    warm = statistics.median(seconds for seconds, _ in again)
    if any([r["status"] for r in found] != [r["status"] for r in results] for _, found in again):
        raise SystemExit(f"{name}: a warm run gave other statuses than the cold one")
    edited = "-"
    if editable:
        file = folder / target
        file.write_text(file.read_text().replace("<= exp(-1*x)", "<= 1/exp(x)", 1))
        edited = f"{audit(target, folder)[0]:.2f}"
    uncached = sum(bool(result["timed_out"]) for result in results)
    print(
        f"| {name} | {len(results)} | {cold:.2f} | {warm:.2f} | {cold / warm:.0f} | {edited} | {uncached} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--claims", type=int, default=100, help="of the smaller generated paper")
    parser.add_argument("--target", action="append", default=[], help="a bundled audit, a file or a folder")
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| audit | claims | cold s | warm s | cold/warm | one edit s | timed out, so never cached |")
    print("|---|---|---|---|---|---|---|")
    for count in (arguments.claims, 10 * arguments.claims):
        with tempfile.TemporaryDirectory() as folder:
            sections = "".join(SECTION.format(k=k + 1) for k in range(max(1, count // 10)))
            Path(folder, "paper.py").write_text("from proofs_check import Section\n" + sections)
            measure("generated", "paper.py", Path(folder), editable=True)
    for target in arguments.target:
        with tempfile.TemporaryDirectory() as folder:
            measure(target, os.path.abspath(target) if os.path.exists(target) else target, Path(folder))


if __name__ == "__main__":
    main()
