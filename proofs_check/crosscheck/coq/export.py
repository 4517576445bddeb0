"""Writing the Coq project, having Coq check it, and marking the results that it accepted."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.resources import files
from itertools import count
from pathlib import Path
from threading import Event

from proofs_check.budget import Budget
from proofs_check.claims.audit import Audit
from proofs_check.crosscheck.coq import kernel
from proofs_check.crosscheck.coq.citations import Named, discharged
from proofs_check.crosscheck.coq.lemmas import EXPORTED, CoqLemma, lemma_of
from proofs_check.crosscheck.coq.translation import Unsupported, identifier
from proofs_check.destinations import COQ_ENTRIES, opens_with
from proofs_check.errors import InputError
from proofs_check.reports.terminal import complain
from proofs_check.results import Result, Status
from proofs_check.running.workers.pool import Lost, available_cores, in_workers
from proofs_check.saving import save

#: Each needs only those before it.
LIBRARY = ("Definitions", "Arithmetic", "Evaluation", "Calculus", "Laws")
#: Processor seconds for finding a lemma's script, and as many for checking it.
TIMEOUT = 20.0
_HEADER = "# Written by proofs-check, project format 1.\n"
_LEMMAS_A_FILE = 60
_CLAIMS_FILE = re.compile(r"Claims\d+\.(v|vo|vok|vos|glob)")
_is_contents = opens_with(r"(left out |unchecked|in part  |checked  ) |\Z")
_is_lemmas = opens_with("From ProofsCheck Require Import Laws Evaluation")


@dataclass
class CoqOutcome:
    """What became of each result that a lemma could stand for, by id."""

    whole: list[str] = field(default_factory=list)
    in_part: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    #: Why Coq did not run, if it did not.
    unavailable: str = ""

    def marked(self, audit: Audit, results: Mapping[str, Result]) -> dict[str, Result]:
        """A chain or a claim in parts has no lemma of its own: its parts settle it."""
        whole = set(self.whole)

        def is_checked(id: str) -> bool:
            parts, status = audit[id].parts, results[id].status
            if not parts:
                return id in whole
            alike = [is_checked(part) for part in parts if part in results and results[part].status == status]
            return len(alike) == len(parts) and all(alike) if status == Status.PROVED else any(alike)

        return {id: replace(result, kernel_checked=is_checked(id)) for id, result in results.items()}

    def summary(self, folder: Path) -> str:
        if self.unavailable:
            return f"The Coq project is in {folder}, but nothing is marked: {self.unavailable}."
        total = len(self.whole) + len(self.in_part) + len(self.left_out)
        return (
            f"Coq checked {len(self.whole)} of the proofs and refutations ({total}) in full and "
            f"{len(self.in_part)} in part. {folder / 'contents.txt'} lists each, and why any is left out."
        )


class CoqProject:
    """A folder for the project. It is looked at first, so that a wrong one costs no waiting."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._library = folder, folder / "library"
        listing = folder / "_CoqProject"
        try:
            ours = listing.is_file() and listing.read_bytes().startswith(_HEADER.partition(",")[0].encode())
            if not ours and folder.exists() and any(folder.iterdir()):
                raise InputError(f"--coq: {folder} holds other files; name a new or empty folder")
            self._require_no_strangers()
        except OSError as error:
            raise InputError(f"--coq: cannot use {folder}: {error.strerror}") from None
        if not ours:
            save(listing, _HEADER)

    def _require_no_strangers(self) -> None:
        for path in self._strangers():
            raise InputError(
                f"--coq: {path} would be overwritten, and proofs-check did not write it; move it"
            )

    def _strangers(self) -> Iterator[Path]:
        """What stands under one of the project's names and is not its own. Coq too writes through links."""
        written = [*(self.folder / name for name in COQ_ENTRIES), *self._claims_files()]
        written += (path for module in LIBRARY for path in self._library.glob(f"*{module}.*"))
        yield from filter(Path.is_symlink, written)
        if (contents := self.folder / "contents.txt").exists() and not _is_contents(contents):
            yield contents
        yield from (path for path in self._claims_files() if path.suffix == ".v" and not _is_lemmas(path))

    def _claims_files(self) -> list[Path]:
        return [path for path in (self.folder / "claims").glob("*") if _CLAIMS_FILE.fullmatch(path.name)]

    def export(
        self,
        audit: Audit,
        results: Mapping[str, Result],
        *,
        jobs: int | None = None,
        timeout: float = TIMEOUT,
    ) -> CoqOutcome:
        claims = [audit[id] for id in results if not (audit[id].parts or audit[id].experiment)]
        ids = [claim.id for claim in claims if results[claim.id].status in EXPORTED]
        found = _lemmas(audit, results, ids, jobs, timeout)
        plan = _LemmaPlan(audit, {id: lemma for id in ids if isinstance(lemma := found[id], CoqLemma)})
        batches = [
            {name: plan.lemmas[name].source(name, results[id]) for name, id in batch}
            for batch in plan.batches()
        ]
        outcome, verdicts = CoqOutcome(), dict[str, str]()
        try:
            verdicts = self._check(batches, jobs, timeout)
        except kernel.CoqUnavailable as obstacle:
            outcome.unavailable = str(obstacle)
        contents = []
        for id in ids:
            names = plan.names.get(id, [])
            name = next((name for name in reversed(names) if not verdicts.get(name)), None)
            if name is None:
                outcome.left_out[id] = verdicts[names[0]] if names else str(found[id])
                contents.append(f"left out  {id}: {outcome.left_out[id]}")
            elif outcome.unavailable:
                contents.append(f"unchecked {id}: {name}")
            elif caveats := "; ".join(plan.lemmas[name].caveats):
                outcome.in_part[id] = caveats
                contents.append(f"in part   {id}: {name}; {caveats}")
            else:
                outcome.whole.append(id)
                contents.append(f"checked   {id}: {name}")
        self._write([[text for name, text in batch.items() if not verdicts.get(name)] for batch in batches])
        save(self.folder / "contents.txt", "".join(f"{' '.join(line.splitlines())}\n" for line in contents))
        return outcome

    def mark(
        self, audit: Audit, results: Mapping[str, Result], *, jobs: int | None = None
    ) -> dict[str, Result]:
        """The results after `export`, which is summed up on standard error."""
        outcome = self.export(audit, results, jobs=jobs)
        complain(outcome.summary(self.folder))
        return outcome.marked(audit, results)

    def _check(self, batches: list[dict[str, str]], jobs: int | None, timeout: float) -> dict[str, str]:
        def verdicts() -> dict[str, str]:
            stop = Event()
            with ThreadPoolExecutor(jobs or available_cores()) as pool:
                try:
                    found = pool.map(
                        partial(kernel.check, self._library, timeout=timeout, stop=stop), batches
                    )
                    return {name: verdict for batch in found for name, verdict in batch.items()}
                finally:
                    stop.set()  # or Ctrl-C would wait for every lemma

        stale = self._copy_library()
        kernel.programs()
        try:
            self._compile(stale if batches else ())
            return verdicts()
        except kernel.CoqUnavailable:
            if stale == LIBRARY:
                raise
        # What is there may have been compiled by another release of Coq.
        self._compile(LIBRARY)
        return verdicts()

    def _compile(self, modules: Iterable[str]) -> None:
        for module in modules:
            kernel.compile_library(self._library, module)

    def _copy_library(self) -> tuple[str, ...]:
        """The modules that need compiling."""
        stale: list[str] = []
        for module in LIBRARY:
            source = (files("proofs_check.crosscheck.coq") / "library" / f"{module}.v").read_bytes()
            copy = self._library / f"{module}.v"
            if stale or not (
                copy.is_file() and copy.read_bytes() == source and copy.with_suffix(".vo").is_file()
            ):
                stale.append(module)
                copy.with_suffix(".vo").unlink(missing_ok=True)
                save(copy, source)
        return tuple(stale)

    def _write(self, batches: list[list[str]]) -> None:
        self._require_no_strangers()
        for old in self._claims_files():
            old.unlink()
        written = [f"library/{module}.v" for module in LIBRARY]
        for k, sources in enumerate(filter(None, batches), 1):
            written.append(f"claims/Claims{k}.v")
            save(self.folder / written[-1], "\n".join([kernel.PREAMBLE, *sources]))
        paths = ["-Q library ProofsCheck", *["-Q claims Claims"] * any(batches)]
        save(self.folder / "_CoqProject", _HEADER + "".join(f"{line}\n" for line in (*paths, *written)))


def _lemmas(
    audit: Audit, results: Mapping[str, Result], ids: list[str], jobs: int | None, timeout: float
) -> dict[str, CoqLemma | str]:
    """Each claim's lemma, or why it has none."""

    def find(id: str) -> CoqLemma | str:
        claim = audit[id]
        try:
            return lemma_of(
                claim, [audit[citation.id] for citation in claim.cites], results[id], Budget(timeout)
            )
        except Unsupported as obstacle:
            return str(obstacle)

    return {
        id: found if isinstance(found, CoqLemma) else found.reason if isinstance(found, Lost) else str(found)
        for id, found in in_workers(find, ids, timeout=timeout, jobs=jobs)
    }


class _LemmaPlan:
    """The lemmas by name. A claim that cites others may have two: with them as premises, and without."""

    def __init__(self, audit: Audit, found: Mapping[str, CoqLemma]) -> None:
        self.audit = audit
        self.lemmas: dict[str, CoqLemma] = {}
        self.names: dict[str, list[str]] = {}
        self._linked: set[str] = set()
        for id in found:
            self._visit(id, found)

    def _visit(self, id: str, found: Mapping[str, CoqLemma]) -> None:
        if id in self.names or id not in found:
            return
        claim, lemma = self.audit[id], found[id]
        cited = [self.audit[citation.id] for citation in claim.cites] if lemma.caveats else []
        needed = [part for other in cited for part in other.parts or [other.id]]
        for part in needed:
            self._visit(part, found)
        name = self._add(id, lemma, "step" if lemma.caveats else "claim")
        if needed and all(part in self.names and not self._last(part)[1].caveats for part in needed):
            with suppress(Unsupported, InputError):
                lemmas = [
                    (other, [self._last(part) for part in other.parts or [other.id]]) for other in cited
                ]
                self._add(id, discharged(claim, (name, lemma), lemmas), "claim")
                self._linked |= {id, *needed}

    def _last(self, id: str) -> Named:
        return self.names[id][-1], self.lemmas[self.names[id][-1]]

    def _add(self, id: str, lemma: CoqLemma, prefix: str) -> str:
        # The prefix also keeps an id such as `exp` from changing what later lemmas say.
        candidates = (f"{prefix}_{identifier(id)}{f'_{k + 1}' if k else ''}" for k in count())
        name = next(name for name in candidates if name not in self.lemmas)
        self.lemmas[name] = lemma
        self.names.setdefault(id, []).append(name)
        return name

    def batches(self) -> list[list[tuple[str, str]]]:
        """The name and id of each lemma of each file. Those that use one another share the first."""
        listed = [(name, id) for id, names in self.names.items() for name in names]
        linked, alone = (
            [pair for pair in listed if (pair[1] in self._linked) == side] for side in (True, False)
        )
        room = max(_LEMMAS_A_FILE - len(linked), 0)
        rest = [alone[k : k + _LEMMAS_A_FILE] for k in range(room, len(alone), _LEMMAS_A_FILE)]
        return list(filter(None, [[*linked, *alone[:room]], *rest]))
