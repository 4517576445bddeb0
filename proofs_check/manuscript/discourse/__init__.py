"""What the prose says: its blocks, the mood of each formula, and the properties that it gives in words."""
