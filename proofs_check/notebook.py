"""Jupyter: which cell is running, and Markdown in which formulas are typeset and other text stays text."""

from __future__ import annotations

import sys
from collections.abc import Iterable


def execution() -> int:
    """A number that grows with each run of a cell. It is 0 outside IPython."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return int(shell.execution_count) if shell else 0


def text(words: str) -> str:
    """Signs become entities. MathJax finds no delimiter in one that has an element to itself."""
    return "".join(
        c if c.isalnum() or c in " ,;" else f"<span>&#{ord(c)};</span>" if c in "$\\" else f"&#{ord(c)};"
        for c in " ".join(words.split())
    )


def card(heading: str, *, formula: str, written: str, remarks: Iterable[tuple[str, str]] = ()) -> str:
    """`formula` is LaTeX; without one, `written` is shown. `remarks` are named lines of Markdown."""
    stated = f"$$ {formula} $$" if formula else f"<code>{text(written)}</code>"
    listed = "\n".join(f"- {name}: {remark}" for name, remark in remarks if remark)
    return "\n\n".join(filter(None, [f"**{text(heading)}**", stated, listed]))
