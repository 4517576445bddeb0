"""From files to an outline of displays, annotations and environments. TeX is never run."""
