"""The figures. Each is a function `(out, *, progress, ...)` that writes to a folder and returns the paths."""
