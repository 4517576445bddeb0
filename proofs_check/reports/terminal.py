"""Writing to a terminal, such that a user's text is never markup nor an escape sequence."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

#: What is said of a result that is `possibly_vacuous`, where its reason is not shown.
POSSIBLY_VACUOUS = "possibly vacuous: no point that meets the hypotheses was found"


def plain(text: str) -> str:
    """The text with every control character but the line break spelled out."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c == "\n" else " " if c.isspace() else ascii(c)[1:-1] for c in text
    )


def console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 120
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def complain(message: str) -> None:
    print(plain(message), file=sys.stderr)
