"""Errors that stood in public LaTeX sources, shares of steps in whole documents, and slips planted in them.

python benchmarks/real_papers.py errors    --clones DIR --part tuning     each error, before and after its fix
python benchmarks/real_papers.py documents --clones DIR --part tuning     shares, top leads, samples to review
python benchmarks/real_papers.py planted   --clones DIR --part tuning     slips planted in verified steps

DIR holds a git clone of each repository, bare or not, as owner+name or owner+name/repo. Nothing is fetched.

real_errors.jsonl names commits that fix a displayed step, with a line of the edit before and after. The
sources' authors and readers found the errors. That the step is wrong before and right after is
model-labelled, without the checker. A repository is in the part `tuning` if the first byte of the SHA-256 of
its lower-case name is even, and else in `untouched`, which serves for first scores only.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import groupby, islice
from pathlib import Path

from manuscript import outcome_of, slips

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.claims.selection import claims_at
from proofs_check.errors import InputError, InternalError
from proofs_check.results import Result
from proofs_check.running.cache import settings_of
from proofs_check.running.project import Project
from proofs_check.running.schedule import Settings, run
from proofs_check.running.targets.loading import load

#: An edit that touches several steps takes the first of these that any of them has.
OUTCOMES = ("defect", "lead", "open", "unread", "verified", "given")
FLAGGED = ("defect", "lead")


@dataclass(frozen=True, kw_only=True)
class Source:
    repository: str
    commit: str
    main: str
    kind: str
    part: str


@dataclass(frozen=True, kw_only=True)
class Fix(Source):
    file: str
    before: int
    after: int


@dataclass(frozen=True)
class Manuscript:
    root: Path
    audit: Audit
    settings: Settings

    def display_at(self, file: str, line: int) -> list[Claim]:
        """What `audit --at` chooses, less the rest of a theorem and its proof."""
        try:
            claims = claims_at(self.audit, f"{self.root / file}:{line}")
        except InputError:
            return []
        return [it for it in claims if not it.is_inline and it.places[-1][1] <= line <= it.places[-1][2]]

    def checked(self, claims: list[Claim]) -> list[tuple[Claim, Result]]:
        results = run(self.audit, self.settings, [claim.id for claim in claims]) if claims else {}
        return [(claim, results[claim.id]) for claim in claims]

    def show(self, title: str, claim: Claim, result: Result) -> None:
        print(f"  {title} {claim.source}")
        premises = "; ".join(use["statement"] for use in result.uses)
        fields = {"source": claim.written, "read": claim.text, "uses": premises, "reason": result.reason}
        print("".join(f"    {name:7}{text}\n" for name, text in fields.items() if text), end="", flush=True)


@dataclass(frozen=True)
class Bench:
    clones: Path
    jobs: int | None = None

    def clone_of(self, source: Source) -> Path | None:
        folder = self.clones / source.repository.replace("/", "+")
        places = (folder / ".git", folder, folder / "repo" / ".git", folder / "repo")
        return next((place for place in places if (place / "objects").is_dir()), None)

    def git(self, source: Source, *arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", f"--git-dir={self.clone_of(source)}", *arguments]
        return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout

    @contextmanager
    def tree(self, source: Source, commit: str) -> Iterator[Path]:
        """A temporary folder with the commit's LaTeX files."""
        blobs = []
        for entry in self.git(source, "ls-tree", "-rz", commit).split(b"\0")[:-1]:
            mode, kind, digest, name = entry.split(maxsplit=3)
            if kind == b"blob" and name.endswith((b".tex", b".sty", b".cls")):
                blobs.append((Path(os.fsdecode(name)), mode == b"120000", digest))
        stream = BytesIO(self.git(source, "cat-file", "--batch", stdin=b"\n".join(it[2] for it in blobs)))
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            for path, is_link, _ in blobs:
                size = stream.readline().split()[-1]
                content = b"" if size == b"missing" else stream.read(int(size) + 1)[:-1]
                if not (file := (root / path).resolve()).is_relative_to(root):
                    continue
                file.parent.mkdir(parents=True, exist_ok=True)
                if is_link:
                    file.symlink_to(os.fsdecode(content))
                else:
                    file.write_bytes(content)
            yield root

    def read(self, root: Path, source: Source) -> Manuscript:
        """As `audit REPOSITORY --main FILE` does, but without the repository's settings."""
        here = Project(root=root)
        settings = settings_of(here, jobs=self.jobs, cached=False)
        return Manuscript(root, load(root, here=here, main=source.main), settings)


def outcome(claim: Claim, result: Result) -> str:
    found = outcome_of(result)
    return "unread" if claim.unread and found not in FLAGGED else found


def touched(manuscript: Manuscript, display: list[Claim], twin: list[Claim]) -> list[tuple[Claim, Result]]:
    """The steps of a display that its other version lacks. The display's other steps may well be right."""
    same = {claim.written for claim in twin}
    return [(claim, result) for claim, result in manuscript.checked(display) if claim.written not in same]


def joint(steps: list[tuple[Claim, Result]]) -> str:
    return min((outcome(*step) for step in steps), key=OUTCOMES.index, default="unread")


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / (total or 1):.1%})"


def judged(bench: Bench, fixes: list[Fix], *, verbose: bool) -> Iterator[tuple[str, str]]:
    """The outcomes before and after, of fixes that share their commit and main file."""
    first = fixes[0]
    with bench.tree(first, f"{first.commit}^") as old_root, bench.tree(first, first.commit) as new_root:
        old, new = bench.read(old_root, first), bench.read(new_root, first)
        for fix in fixes:
            wrong, right = old.display_at(fix.file, fix.before), new.display_at(fix.file, fix.after)
            before, after = touched(old, wrong, right), touched(new, right, wrong)
            place = f"{fix.repository} {fix.commit[:8]} {fix.file}:{fix.before}"
            print(f"{joint(before):9}{joint(after):9}{fix.kind:10}{place}", flush=True)
            for step in before:
                if verbose or outcome(*step) == "verified":
                    old.show(f"{outcome(*step)} before the fix:", *step)
            for step in after:
                if verbose or outcome(*step) in FLAGGED:
                    new.show(f"{outcome(*step)} after the fix:", *step)
            yield joint(before), joint(after)


def errors(bench: Bench, fixes: list[Fix], *, verbose: bool = False) -> list[tuple[str, str]]:
    print("before   after    kind")
    pairs: list[tuple[str, str]] = []
    for (commit, main), group in groupby(fixes, key=lambda fix: (fix.commit, fix.main)):
        total = len(pairs) + len(cases := list(group))
        try:
            pairs += judged(bench, cases, verbose=verbose)
        except (InputError, InternalError) as error:
            print(f"counted as unread: {cases[0].repository} {commit[:8]} {main}: {error}")
            pairs += [("unread", "unread")] * (total - len(pairs))
    print(f"{'':6}" + "".join(f"{name:>10}" for name in OUTCOMES))
    for side, title in enumerate(("before", "after")):
        print(f"{title:6}" + "".join(f"{sum(it[side] == name for it in pairs):10}" for name in OUTCOMES))
    later = [after for before, after in pairs if before in FLAGGED]
    cleared = sum(after not in FLAGGED for after in later)
    print(f"flagged: {share(len(later), len(pairs))}; no longer so once fixed: {share(cleared, len(later))}")
    return pairs


def summary(steps: list[tuple[Claim, Result]]) -> str:
    counts = Counter(outcome(*step) for step in steps)
    return (
        f"read {share(sum(not claim.unread for claim, _ in steps), len(steps))}, "
        f"verified {share(counts['verified'], len(steps) - counts['given'])} that are not givens, "
        f"leads {share(counts['lead'], len(steps))}, defects {counts['defect']}"
    )


def documents(bench: Bench, sources: list[Source], *, first: int | None, sample: int, seed: int) -> None:
    everything = []
    for source in sources:
        with bench.tree(source, source.commit) as root:
            clock, processor = time.monotonic(), sum(os.times()[:4])
            manuscript = bench.read(root, source)
            steps = manuscript.checked(list(manuscript.audit)[:first])
            clock, processor = time.monotonic() - clock, sum(os.times()[:4]) - processor
        print(f"{source.repository} {source.main} ({source.kind}, {len(manuscript.audit)} steps)")
        print(f"  {summary(steps)}; {clock:.0f} s, {processor:.0f} processor s")
        verified = [step for step in steps if outcome(*step) == "verified"]
        read = [step for step in steps if not step[0].unread]
        for title, chosen in {
            "defect": [step for step in steps if outcome(*step) == "defect"],
            "lead": sorted((step for step in steps if step[1].lead), key=lambda step: step[1].lead)[:5],
            "verified": random.Random(seed).sample(verified, min(sample, len(verified))),
            "read": random.Random(seed).sample(read, min(sample, len(read))),
        }.items():
            for step in chosen:
                manuscript.show(title, *step)
        everything += steps
    print(f"in all: {summary(everything)}")


def plantings(bench: Bench, source: Source, first: int | None, seed: int) -> Iterator[str]:
    """The outcomes of slips in lines whose steps are all verified: one at a time, and one to a line."""
    chance = random.Random(seed)
    with bench.tree(source, source.commit) as root:
        sound = bench.read(root, source)
        steps = sound.checked(list(sound.audit)[:first])
        verified = {claim.id for claim, result in steps if outcome(claim, result) == "verified"}
        spoiled = {(it.source.file, it.source.line) for it in sound.audit if it.id not in verified}
        places = sorted(
            (file, line)
            for file, line in {(it.source.file, it.source.line) for it, _ in steps if not it.is_inline}
            if (file, line) not in spoiled
        )
        for file, line in chance.sample(places, len(places)):
            path = root / file
            # Latin-1 keeps every byte, whatever the encoding.
            lines = (original := path.read_bytes()).decode("latin-1").split("\n")
            if not (choices := list(slips(lines[line - 1]))):
                continue
            lines[line - 1] = chance.choice(choices)
            path.write_bytes("\n".join(lines).encode("latin-1"))
            slipped = bench.read(root, source)
            changed = touched(slipped, slipped.display_at(file, line), sound.display_at(file, line))
            path.write_bytes(original)
            # An edit of a comment or of spacing changes no step.
            if changed:
                for step in changed if joint(changed) in ("verified", "given") else ():
                    slipped.show(f"{outcome(*step)} with a slip: {source.repository}", *step)
                yield joint(changed)


def planted(
    bench: Bench, sources: list[Source], *, first: int | None, sample: int, seed: int
) -> Counter[str]:
    total = Counter[str]()
    for source in sources:
        counts = Counter(islice(plantings(bench, source, first, seed), sample))
        print(f"{source.repository} {source.main}: {dict(counts)}", flush=True)
        total += counts
    flagged = sum(total[name] for name in FLAGGED)
    print(f"in all: {dict(total)}; flagged: {share(flagged, total.total())}")
    return total


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=("errors", "documents", "planted"))
    parser.add_argument("--clones", type=Path, required=True, metavar="DIR")
    parser.add_argument("--part", choices=("tuning", "untouched"), required=True)
    parser.add_argument("--only", default="", metavar="TEXT", help="the repositories whose name has this")
    parser.add_argument("--first", type=int, metavar="N", help="check only the first N steps of a document")
    parser.add_argument("--sample", type=int, default=10, help="steps to show, or slips to plant, in each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="show every step that a fix touches")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args(arguments)
    record, name = (Fix, "real_errors") if options.mode == "errors" else (Source, "real_documents")
    lines = Path(__file__).with_name(f"{name}.jsonl").read_text("utf-8").splitlines()
    listed = [record(**json.loads(line)) for line in lines]
    listed = [it for it in listed if it.part == options.part and options.only in it.repository]
    bench = Bench(options.clones, options.jobs)
    sources = [it for it in listed if bench.clone_of(it)]
    if missing := sorted({it.repository for it in listed if it not in sources}):
        print(f"left out, for want of a clone in {options.clones}: {' '.join(missing)}")
    if not sources:
        parser.exit(1, "nothing to measure\n")
    if options.mode == "errors":
        errors(bench, sources, verbose=options.verbose)
    else:
        measure = documents if options.mode == "documents" else planted
        measure(bench, sources, first=options.first, sample=options.sample, seed=options.seed)


if __name__ == "__main__":
    main()
