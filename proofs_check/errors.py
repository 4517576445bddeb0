"""The two ways a run can go wrong. A false claim is neither: it is a result."""


class InputError(ValueError):
    """A formula, file or option cannot be used. The message gives the cause and its place."""


class PlacedError(InputError):
    """Its message begins with the file and line that are to blame, so none need be added."""


class InternalError(RuntimeError):
    """Two methods disagree, or the checker broke. No verdict may be drawn from it."""
