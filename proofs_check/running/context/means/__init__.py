"""Steps with expectations and probabilities, brought to steps about plain numbers."""
