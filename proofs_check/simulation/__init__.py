"""Claims about running code. The seed alone fixes the parameter points and the noise."""
