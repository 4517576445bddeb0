"""Judging an audit against its baseline, so that a commit that breaks the mathematics fails."""
