"""Checking many claims at once, each in a process that can be killed."""

from proofs_check.running.schedule import Settings, run

__all__ = ["Settings", "run"]
