"""Writing the starter project beside whatever is there already."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import chdir
from importlib import resources
from pathlib import Path

from proofs_check.cli.starter.workflow import workflow_for
from proofs_check.errors import InputError
from proofs_check.gate.judging import Gate
from proofs_check.running.project import BASELINE_NAME, Project
from proofs_check.running.schedule import Settings
from proofs_check.running.targets.loading import load
from proofs_check.running.targets.manuscripts import Paper, manuscripts_in, paper_in_file, paper_in_folder

CLAIMS, SETTINGS = "claims.py", "pyproject.toml"


def write_for(place: Path, main: str | None) -> Iterator[str]:
    """A side file for a manuscript, and a project for a folder."""
    target = shlex.join([str(place), *(["--main", main] if main else [])])
    if place.is_dir():
        paper = paper_in_folder(place, main) if main else None
    elif main and not place.exists():
        raise InputError(f"{place} does not exist")
    else:
        paper = paper_in_file(place, main)
    if paper:
        yield from write_side_file(paper, target)
        return
    yield from write_project(place)
    for document in manuscripts_in(place, bare=False)[:1]:
        command = shlex.join(["proofs-check", "init", str(place), "--main", str(document.relative_to(place))])
        yield f"To start from the manuscript instead, run `{command}`."


def write_project(folder: Path) -> Iterator[str]:
    """Says what it does with each file, and then what is left for the user to do."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; init takes a folder, a .tex file or an archive")
    folder.mkdir(parents=True, exist_ok=True)
    workflow, blanks = workflow_for(folder)
    claims, settings, baseline = folder / CLAIMS, folder / SETTINGS, folder / BASELINE_NAME
    # Settings that are already there may name another target, or none.
    target = CLAIMS if os.path.lexists(settings) else ""
    blanks |= {"TARGET_ARGUMENT": target and f'"{target}"', "TARGET": target and f"{target} "}
    templates = {path: path.name for path in (claims, folder / "test_claims.py", settings)}
    written = set()
    for path, template in (templates | {workflow: "workflow.yml"}).items():
        text = resources.files(__package__).joinpath(f"{template}.txt").read_text(encoding="utf-8")
        if create(path, re.sub(r"@([A-Z_]+)@", lambda blank: blanks[blank[1]], text)):
            written.add(path)
        yield f"{'wrote' if path in written else 'kept'} {path}"
    if os.path.lexists(baseline):
        yield f"kept {baseline}"
    elif claims in written:
        _record(folder.resolve())
        yield f"wrote {baseline}"
    else:
        yield f"To write the baseline, run `proofs-check gate {shlex.quote(str(claims))} --update`."
    if written and settings not in written:
        yield f'To leave out the target, set target = "{CLAIMS}" under [tool.proofs-check] in {settings}.'
    if workflow in written and not blanks["SOURCE"].startswith(('"git+http', '"git+ssh', '"http')):
        yield f"In {workflow}, set SOURCE to a git URL of proofs-check that GitHub can reach."


def write_side_file(paper: Paper, target: str) -> Iterator[str]:
    """Then shows the premises that are in force, so that a correction in the file can be seen to work."""
    from proofs_check.manuscript import draft_side_file, premises_read

    side = paper.side_file
    # A file beside an archive takes the place of the authors' own, and so starts as a copy of that.
    own = paper.packed.get(paper.main.with_suffix(side.suffix), b"").decode(errors="replace")
    is_kept = side.exists() or not create(side, own or draft_side_file(paper.tree()))
    yield f"{'kept' if is_kept else 'wrote'} {side}"
    notes: list[str] = []
    yield from premises_read(paper.read(notes.append))
    yield from (f"note: {note}" for note in notes)
    yield f"To correct a premise, write `strike FORMULA` or `assume FORMULA` in {side}, under `at LABEL`."
    yield f"Confirm the types there too, then run `proofs-check audit {target}`."


def create(path: Path, text: str) -> bool:
    """False if something has that name already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True


def _record(folder: Path) -> None:
    """A status is always computed, so the first baseline comes from a real run."""
    here = Project(root=folder)
    with chdir(folder):
        gate = Gate(load(CLAIMS, here=here), Settings(), here)
        gate.record(gate.judge())
