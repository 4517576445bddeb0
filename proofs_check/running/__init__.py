"""Targets, settings, the schedule, the workers and the cache."""
