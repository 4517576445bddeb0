"""The share of scalar proofs and refutations that Coq checks again (notes/coq.md).

    python benchmarks/coq.py [--generic] [--keep DIR] [TARGET ...]

The targets are by default tests/cases/claims.jsonl and the bundled audits. `--generic` also gives the same
statements to Coq's own tactics, without the certificates.
"""

from __future__ import annotations

import argparse
import os
import tempfile
from pathlib import Path

from proofs_check.budget import Budget
from proofs_check.claims.audit import Audit
from proofs_check.crosscheck.coq import kernel
from proofs_check.crosscheck.coq.export import CoqProject
from proofs_check.crosscheck.coq.lemmas import CoqLemma, is_scalar, lemma_of
from proofs_check.results import Result, Status
from proofs_check.running.schedule import Settings, run
from proofs_check.running.targets.loading import load

BUNDLED = "bundled"
CLAIMS = Path(__file__).parents[1] / "tests" / "cases" / "claims.jsonl"
KINDS = {"proofs": (Status.PROVED, Status.VACUOUS), "refutations": (Status.REFUTED, Status.ILL_DEFINED)}
GENERIC = "intros; repeat split; intros; first [lra | nra | field; nra | interval | psatz R 2]."


def by_generic_tactics(audit: Audit, results: dict[str, Result], ids: list[str], folder: Path) -> int:
    sources = {}
    for k, id in enumerate(ids):
        cited = [audit[citation.id] for citation in audit[id].cites]
        statement = lemma_of(audit[id], cited, results[id], Budget(60)).statement
        sources[f"generic_{k}"] = CoqLemma(statement, GENERIC).source(f"generic_{k}", results[id])
    return list(kernel.check(folder / "library", sources, timeout=3).values()).count("")


def measure(target: str, folder: Path, *, generic: bool) -> None:
    audit = load(None if target == BUNDLED else target)
    steps = [claim for claim in audit if not (claim.parts or claim.experiment or claim.unread)]
    scalar = [claim.id for claim in steps if is_scalar(claim.statement)]
    results = run(audit, Settings(timeout=10), scalar)
    before = sum(os.times()[:4])
    outcome = CoqProject(folder).export(audit, results)
    if outcome.unavailable:
        raise SystemExit(outcome.unavailable)
    print(
        f"{target}: {len(scalar)} scalar steps, {sum(os.times()[:4]) - before:.0f} processor seconds for Coq"
    )
    for kind, statuses in KINDS.items():
        ids = [id for id in scalar if results[id].status in statuses]
        whole = [id for id in ids if id in outcome.whole]
        in_part = sum(id in outcome.in_part for id in ids)
        print(f"  {kind}: {len(whole)} of {len(ids)} in full, {in_part} more in part")
        if generic and kind == "proofs":
            print(f"    of those, by generic tactics: {by_generic_tactics(audit, results, whole, folder)}")
        for id in ids:
            if id not in whole:
                print(f"    {id}: {(outcome.in_part | outcome.left_out)[id][:140]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=[str(CLAIMS), BUNDLED])
    parser.add_argument("--generic", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the last target's project there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for target in options.targets:
            measure(target, options.keep or Path(scratch), generic=options.generic)


if __name__ == "__main__":
    main()
