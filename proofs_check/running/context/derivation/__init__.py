"""A step is taken apart as a reader would, and the core proves each part from its own premises."""
