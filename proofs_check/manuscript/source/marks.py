"""What the expander prints besides TeX's own tokens, for the outline to read."""

from __future__ import annotations

from proofs_check.manuscript.tokens import FAULT

DISPLAYS = {"equation", "align", "gather", "multline", "eqnarray", "flalign", "alignat", "displaymath"}
DISPLAYS |= {"dmath", "IEEEeqnarray", "xalignat", "xxalignat", "empheq", "numcases", "subnumcases"}
HEADINGS = {r"\part", r"\chapter", r"\section"}

#: Stands for formulas that may be missing, such as those of a file that was not found. The reason follows.
LOST = FAULT + FAULT
#: The edges of a theorem or the like. Its title follows the first.
ENTER, LEAVE = "\\enter ", "\\leave "
#: The edges of an environment that may be a theorem, or only layout.
OPEN, CLOSE = "\\open ", "\\close "
#: Comes before the text of another file.
INPUT = "\\input "


def is_display_edge(command: str) -> bool:
    """Whether it is the `\\align` or `\\endalign` that `\\begin` and `\\end` call, or the like."""
    return command[1:].removeprefix("end").removesuffix("*") in DISPLAYS or command in (r"\[", r"\]")
