"""Classic results of online learning."""
