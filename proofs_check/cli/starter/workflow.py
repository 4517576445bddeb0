"""The GitHub workflow of a new project: where it goes, and what it installs."""

from __future__ import annotations

import json
import os
import re
import sys
from contextlib import suppress
from importlib import metadata
from itertools import count
from pathlib import Path

from proofs_check.running.project import folders_around, is_repository

PLACEHOLDER = "git+https://REPLACE-THIS.invalid/proofs-check.git"


def workflow_for(folder: Path) -> tuple[Path, dict[str, str]]:
    """The file that gates this folder already, or else a free name; and the blanks of the template."""
    top = next(filter(is_repository, folders_around(folder)), folder)
    inner = Path(os.path.relpath(folder, top)).as_posix()
    # GitHub would evaluate `${{ ... }}` even within quotes.
    quoted = json.dumps(inner.replace("${{", "${{ '${{' }}"), ensure_ascii=False)
    # GitHub looks only at the root of a repository.
    home = Path(os.path.relpath(top), ".github", "workflows")
    names = (home / f"proofs{f'-{k}' if k > 1 else ''}.yml" for k in count(1))
    path = next(path for path in names if not os.path.lexists(path) or _gated_by(path) == quoted)
    source, remark = install_source()
    return path, {
        "FOLDER": quoted,
        "PINS": "\n          ".join(pins()),
        "PYTHON": "{}.{}".format(*sys.version_info),
        "REMARK": remark,
        "SOURCE": json.dumps(source),
    }


def _gated_by(workflow: Path) -> str | None:
    text = workflow.read_text(encoding="utf-8", errors="replace") if workflow.is_file() else ""
    if "proofs-check gate" not in text:
        return None
    stated = re.search(r"working-directory: (.*)", text)
    return stated[1] if stated else '"."'


def pins() -> list[str]:
    """The installed version of each library that proofs-check needs, since a new one can change a status."""
    found = []
    with suppress(metadata.PackageNotFoundError):
        for requirement in metadata.requires("proofs-check") or ():
            name = re.split(r"[^\w.-]", requirement)[0]
            with suppress(metadata.PackageNotFoundError):  # conda's z3 carries no metadata
                if ";" not in requirement:
                    found.append(f"{name}=={metadata.version(name).partition('+')[0]}")
    return found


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
