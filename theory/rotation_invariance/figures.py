"""Figure 2, with the two bounds as the audit states them."""

from pathlib import Path

from flint import arb

from numerics.figures import figure2 as experiment
from numerics.progress import Progress, silent
from proofs_check.core.evaluation.scalars import enclose
from proofs_check.errors import InternalError
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

THEOREM_2 = "(d - 1)/d*sigma**2/(sigma**2 + m)"
THEOREM_6 = "10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d))"
_CAPTION = {"d": experiment.D, "m": experiment.M, "sigma": experiment.SIGMA, "delta": experiment.DELTA}


def figure2(out: Path, *, progress: Progress = silent) -> list[Path]:
    return experiment.figure2(
        out, lower_bound=_value(THEOREM_2), upper_bound=_value(THEOREM_6), progress=progress
    )


def _value(bound: str) -> float:
    term = parse(bound, Scope(undeclared_are_real=True))
    ball = enclose(term, {variable: arb(_CAPTION[variable.name]) for variable in term.free})
    if ball is None:
        raise InternalError(f"`{bound}` has no value at {_CAPTION}")
    return float(ball)
