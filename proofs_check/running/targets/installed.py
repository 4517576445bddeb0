"""The bundled audits. Shell completion asks for them, so this imports nothing of the checker."""

from __future__ import annotations

from importlib.metadata import entry_points


def bundled() -> dict[str, str]:
    """The module of each installed audit, by name."""
    return {entry.name: entry.module for entry in entry_points(group="proofs_check.audits")}
