"""Claims as pytest items, and assertions about one claim."""
