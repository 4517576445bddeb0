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

CLAIMS, SETTINGS = "claims.py", "pyproject.toml"


def write_project(folder: Path) -> Iterator[str]:
    """Says what it does with each file, and then what is left for the user to do."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; init takes a folder, or a .tex file")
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


def write_side_file(manuscript: Path) -> Iterator[str]:
    """Then shows the premises that are in force, so that a correction in the file can be seen to work."""
    from proofs_check.manuscript import draft_side_file, premises_read, read_manuscript

    side = manuscript.with_suffix(".checks")
    is_kept = side.exists() or not create(side, draft_side_file(manuscript))
    yield f"{'kept' if is_kept else 'wrote'} {side}"
    yield from premises_read(read_manuscript(manuscript))
    yield "To correct a premise, write `%check: strike FORMULA` or `%check: assume FORMULA` above the steps."
    yield f"Confirm the types in {side}, then run `proofs-check audit {shlex.quote(str(manuscript))}`."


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
