"""From what a user names to the claims that it holds."""
