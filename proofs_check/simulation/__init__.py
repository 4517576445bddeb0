"""Claims about running code: Hypothesis chooses the parameters, and a seeded generator draws the noise."""
