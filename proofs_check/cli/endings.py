"""The exit status of each way a run can end."""

from __future__ import annotations

import os
from collections.abc import Callable

from proofs_check.errors import InputError, InternalError
from proofs_check.reports.terminal import complain


def status_of(run: Callable[[], object]) -> int:
    """0 fine, 1 a finding, 2 bad usage or input, 3 an internal error, 130 interrupted."""
    try:
        run()
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        complain(f"error: {error}")
        return 2
    except OSError as error:
        complain(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        return 2
    except Exception as error:
        if os.environ.get("PROOFS_CHECK_DEBUG"):
            raise
        cause = str(error) if isinstance(error, InternalError) else f"{type(error).__name__}: {error}"
        complain(f"internal error: {cause}\nThis is a fault of proofs-check, not a verdict.")
        return 3
    return 0
