"""Reading a LaTeX manuscript as claims (notes/manuscripts.md)."""

from proofs_check.manuscript.document import labelled_formulas
from proofs_check.manuscript.draft import draft_side_file, premises_read
from proofs_check.manuscript.reader import read_manuscript
from proofs_check.manuscript.single import read_formula

__all__ = ["draft_side_file", "labelled_formulas", "premises_read", "read_formula", "read_manuscript"]
