"""Writing the starter project beside whatever is there already."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import chdir
from importlib import metadata, resources
from pathlib import Path

from proofs_check.errors import InputError
from proofs_check.gate.baseline import DEFAULT_NAME
from proofs_check.gate.judging import Gate
from proofs_check.loading import load
from proofs_check.project import Project
from proofs_check.running import Settings

PLACEHOLDER = "git+https://REPLACE-THIS.invalid/proofs-check.git"
CLAIMS, SETTINGS, WORKFLOW = "claims.py", "pyproject.toml", ".github/workflows/proofs.yml"
_TEMPLATES = {
    CLAIMS: "claims.py.txt",
    "test_claims.py": "test_claims.py.txt",
    SETTINGS: "pyproject.toml.txt",
    WORKFLOW: "workflow.yml.txt",
}


def write_project(folder: Path) -> Iterator[str]:
    """Says what it does with each file, and then what is left for the user to do."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; init takes a folder, or a .tex file")
    source, remark = install_source()
    # Settings that are already there may name another target, or none.
    target = CLAIMS if (folder / SETTINGS).exists() else ""
    blanks = {"TARGET_ARGUMENT": target and f'"{target}"', "TARGET": target and f"{target} "}
    blanks |= {"REMARK": remark, "SOURCE": json.dumps(source)}
    written = set()
    for name, template in _TEMPLATES.items():
        text = resources.files(__package__).joinpath(template).read_text(encoding="utf-8")
        for blank, value in blanks.items():
            text = text.replace(f"@{blank}@", value)
        if create(folder / name, text):
            written.add(name)
        yield f"{'wrote' if name in written else 'kept'} {folder / name}"
    if (folder / DEFAULT_NAME).exists():
        yield f"kept {folder / DEFAULT_NAME}"
    elif CLAIMS in written:
        _record(folder.resolve())
        yield f"wrote {folder / DEFAULT_NAME}"
    else:
        yield f"To write the baseline, run `proofs-check gate {CLAIMS} --update`."
    if written and SETTINGS not in written:
        yield f'To leave out the target, set target = "{CLAIMS}" under [tool.proofs-check] in {SETTINGS}.'
    if WORKFLOW in written and not source.startswith(("git+http", "git+ssh", "http")):
        yield f"In {WORKFLOW}, set SOURCE to a git URL of proofs-check that GitHub can reach."


def write_side_file(manuscript: Path) -> Iterator[str]:
    from proofs_check.manuscript import draft_side_file

    side = manuscript.with_suffix(".checks")
    if side.exists() or not create(side, draft_side_file(manuscript)):
        yield f"kept {side}"
    else:
        yield f"wrote {side}"
        yield f"It is a draft: confirm its lines, then run `proofs-check audit {manuscript}`."


def create(path: Path, text: str) -> bool:
    """False if something has that name already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True


def install_source() -> tuple[str, str]:
    """What pip installed this copy from, and a remark on it. Never a name, which anyone could register."""
    try:
        origin = json.loads(metadata.distribution("proofs-check").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        origin = {}
    if "url" not in origin:
        return PLACEHOLDER, "REPLACE THIS with the git URL of proofs-check."
    source = origin["url"]
    if repository := origin.get("vcs_info"):
        source = f"{repository['vcs']}+{source}@{repository['commit_id']}"
    if origin["url"].startswith("file:"):
        return (
            source,
            "REPLACE THIS with a git URL: it is a path on the machine that ran `proofs-check init`.",
        )
    return source, "Where proofs-check was installed from when this file was written."


def _record(folder: Path) -> None:
    """A status is always computed, so the first baseline comes from a real run."""
    with chdir(folder):
        gate = Gate(load(CLAIMS), Settings(), Project(root=folder))
        gate.record(gate.judge())
