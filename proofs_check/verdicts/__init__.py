"""From a claim to its status: what must be shown, the attempts to show it, and what its citations add."""
