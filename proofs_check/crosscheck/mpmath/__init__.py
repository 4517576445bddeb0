"""A second opinion from mpmath. It shares no evaluation code with the core, and can only object."""

from proofs_check.crosscheck.mpmath.opinions import confirm_witness, recheck_proved

__all__ = ["confirm_witness", "recheck_proved"]
