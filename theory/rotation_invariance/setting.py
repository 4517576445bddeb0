"""What the paper takes for granted throughout."""

from proofs_check import Section

setting = Section(
    "Setting",
    vars={"d": "integer", "m": "integer", "sigma": "real"},
    assume=["d >= 1", "m >= 1", "sigma > 0"],
)
