"""Scripts that evaluate a formula at a witness."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from flint import ctx, fmpq

from proofs_check.core.evaluation.evaluator import PRECISIONS, Evaluator
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.crosscheck.coq.polynomials import is_arithmetic
from proofs_check.crosscheck.coq.script import lines
from proofs_check.crosscheck.coq.translation import MAX_LITERAL_EXPONENT, CoqNames, Unsupported, binary
from proofs_check.terms.binding import expand
from proofs_check.terms.build import number
from proofs_check.terms.point import Point, Table, Value
from proofs_check.terms.tree import Term

_MAX_BITS = 5000


def exhibiting(variables: Sequence[Term], formula: Term, point: Point) -> str:
    """A script for: there are values of the variables at which the formula holds."""
    evaluation = _Evaluation(point)
    values = [evaluation.assign(variable, point.values[variable]) for variable in variables]
    with ctx.workprec(PRECISIONS[1]):
        evaluation.simplify(formula)
    witness = f"exists {', '.join(values)}." if values else ""
    return lines(*evaluation.functions, witness, *evaluation.sentences, "settle.")


class _Evaluation:
    """Interval arithmetic cannot show an equality, so whatever has a rational value is replaced by it."""

    def __init__(self, point: Point) -> None:
        self.evaluator, self.names = Evaluator(point), CoqNames()
        self.functions: list[str] = []
        self.sentences: list[str] = []
        self._seen: set[Term] = set()

    def assign(self, variable: Term, value: Value) -> str:
        if variable.is_integer and isinstance(value, Term) and value.op == "number":
            self.names = self.names.meaning({variable: f"({value.value})"})
            return f"({value.value})%Z"
        text = _written(variable, value)
        if variable.sort.is_scalar:
            self.names = self.names.meaning({variable: text})
            return text
        self.names, name = self.names.declaring(variable)
        self.functions.append(f"pose ({name} := {text}).")
        return name

    def simplify(self, term: Term) -> None:
        term = binary(term)
        if term in self._seen or term.op == "var" or term.bound:
            return
        self._seen.add(term)
        for arg in term.args:
            self.simplify(arg)
        if term.sort.is_scalar and term.args and not is_arithmetic(term):
            for arg in term.args:
                self._make_exact(arg, "first [lra | field; lra]")
            large = term.op == "pow" and abs(self._exact(term.args[1]) or Fraction(0)) > MAX_LITERAL_EXPONENT
            if (large or not self._make_exact(term, self._tactic(term))) and term.op == "pow":
                self._raise(term)

    def _tactic(self, term: Term) -> str:
        looked_up = term.op in ("index", "apply")
        return f"unfold {self.names.text(term.args[0])}; exact_value" if looked_up else "exact_value"

    def _exact(self, term: Term) -> Fraction | None:
        try:
            value = self.evaluator.value(term)
        except (Undefined, Undecided):
            return None
        small = isinstance(value, fmpq) and value.height_bits() < _MAX_BITS
        return Fraction(int(value.p), int(value.q)) if small else None

    def _make_exact(self, term: Term, tactic: str) -> bool:
        value = self._exact(term) if term.sort.is_scalar else None
        if value is None:
            return False
        old, new = self.names.argument(term), CoqNames().argument(number(value))
        if old.strip("()") != new.strip("()"):
            self.sentences.append(f"try replace {old} with {new} by (symmetry; {tactic}).")
        self.names = self.names.meaning({term: new})
        return True

    def _raise(self, term: Term) -> None:
        """Interval knows no `power`, but it knows the two cases of its definition."""
        base, exponent = map(self.names.argument, term.args)
        value, size = self._exact(term.args[1]), self._exact(term.args[0])
        if (
            value is not None
            and value.denominator == 1
            and (abs(value) <= MAX_LITERAL_EXPONENT or (size is not None and size <= 0))
        ):
            law, text = f"power_integer {base} ({value})", f"(powerRZ {base} ({value}))"
        else:
            law, text = (
                f"power_positive_base {base} {exponent} ltac:(settle)",
                f"(exp ({exponent} * ln {base}))",
            )
        self.sentences.append(f"try rewrite ({law}).")
        self.names = self.names.meaning({term: text})


def _written(variable: Term, value: Value) -> str:
    if isinstance(value, Term) and value.op == "lambda" and len(value.bound) == 1:
        return CoqNames().function(value.bound[0], expand(value.args[0]))
    if isinstance(value, Term) and not variable.is_integer:
        return CoqNames().argument(expand(value))
    if isinstance(value, tuple) and len(variable.shape) == 1:
        value = Table(tuple(((number(k + 1),), entry) for k, entry in enumerate(value)), number(0))
    if not isinstance(value, Table) or any(len(key) != 1 for key, _ in value.entries):
        raise Unsupported(f"the witness's value for `{variable}` has no form in Coq")
    entry_of = Term("var", number(Fraction(1, 2)).sort, name=variable.name)
    text = _written(entry_of, value.default)
    for (key,), entry in reversed(value.entries):
        text = f"(piecewise (k' = {_written(entry_of, key)}) {_written(entry_of, entry)} {text})"
    return f"(fun k' : R => {text})"
