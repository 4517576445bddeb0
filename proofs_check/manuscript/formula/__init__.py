"""From the tokens of one formula to a typed term."""
