"""A refutation in words and as JSON. This is not trusted: `refutation.py` alone accepts a point."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from flint import ctx, fmpq

from proofs_check.budget import Budget
from proofs_check.core.evaluation.evaluator import PRECISIONS, Evaluator, Frame, refined
from proofs_check.core.evaluation.numbers import Imprecise, Undecided, Undefined, ball_of, sign
from proofs_check.core.evaluation.operations import entries
from proofs_check.core.refutation import Refutation, admit, at_point, refute, refute_by_proof
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.core.steps import read_steps, write_steps
from proofs_check.errors import InputError
from proofs_check.operators import RELATIONS
from proofs_check.operators.analysis import LIMITING
from proofs_check.terms.analysis import criterion
from proofs_check.terms.binding import replace
from proofs_check.terms.build import negation
from proofs_check.terms.codec import TermTable, read_point, read_table, write_point
from proofs_check.terms.point import Point
from proofs_check.terms.tree import GIVEN_LAWS, NAMED, Term, subterms

VERSION = 1
_SHOWN_ENTRIES = 36
_SECONDS = 1.0
_CAUSES = {
    "integral": "it diverges",
    "series": "it diverges",
    "limit": "there is no finite limit",
    "sup": "its set is empty, or has no upper bound",
    "inf": "its set is empty, or has no lower bound",
}


@dataclass(frozen=True)
class Explanation:
    """A refutation, and where the goal fails."""

    refutation: Refutation
    #: The term that has no value, or the part of the goal that is false.
    offending: Term
    #: That, in words.
    failure: str
    sides: Mapping[str, str] | None = None

    @property
    def reason(self) -> str:
        values = self.sides and ": the left side is {left} and the right side is {right}".format(**self.sides)
        return self.failure + (values or "")

    @property
    def certificate(self) -> dict[str, Any]:
        table = TermTable()
        *hypotheses, goal = map(table.add, self.refutation.sequent.formulas)
        witness = write_point(self.refutation.point, table)
        if proof := self.refutation.proof:
            witness |= {"undefined": self.refutation.undefined, "steps": write_steps(proof, table)}
        return {
            "version": VERSION,
            "terms": table.rows,
            "hypotheses": hypotheses,
            "goal": goal,
            "witness": witness,
        }


def read_certificate(certificate: Mapping[str, Any]) -> tuple[Sequent, Point]:
    """What a stored witness speaks of, to be given to `certify` again."""
    try:
        if certificate["version"] != VERSION:
            raise InputError(f"this witness has version {certificate['version']}; only {VERSION} can be read")
        terms = read_table(certificate["terms"])
        sequent = Sequent(tuple(terms[row] for row in certificate["hypotheses"]), terms[certificate["goal"]])
        return sequent, read_point(certificate["witness"], terms)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError) as error:
        raise InputError(f"this is not a stored witness ({error!r}); check the claim again") from None


def recertify(certificate: Mapping[str, Any], *, budget: Budget | None = None) -> Explanation | None:
    """`certify` for a stored witness, which may come with a proof."""
    (sequent, point), witness = read_certificate(certificate), certificate["witness"]
    if "steps" not in witness:
        return certify(sequent, point, budget=budget)
    proof = read_steps(witness["steps"], read_table(certificate["terms"]))
    return explained(refute_by_proof(sequent, point, proof, undefined=bool(witness["undefined"])))


def certify(sequent: Sequent, point: Point, *, budget: Budget | None = None) -> Explanation | None:
    """None unless the core finds that the point is certainly a counterexample."""
    refutation = refute(sequent, point, budget=budget)
    return explained(refutation) if refutation else None


def explained(refutation: Refutation) -> Explanation:
    """It names the goal as a whole, if the part that fails cannot be told in time."""
    goal, budget = refutation.sequent.goal, Budget(_SECONDS)
    if refutation.proof:
        return _from_its_proof(refutation, refutation.proof)

    def attempt() -> Explanation:
        evaluator = admit(refutation.sequent, refutation.point, budget)
        if evaluator is None:
            raise Undecided
        try:
            evaluator.value(goal)
        except Undefined as undefined:
            failure = f"`{undefined.term}` has no value at the witness: {undefined.cause}"
            return Explanation(refutation, undefined.term, failure)
        return _false_part(refutation, evaluator)

    try:
        return refined(attempt)
    except Undecided:
        fault = "has no value" if refutation.undefined else "is false"
        return Explanation(refutation, goal, f"`{goal}` {fault} at the witness")


def _from_its_proof(refutation: Refutation, proof: Proof) -> Explanation:
    """The proof's steps say which node has no value, and what the values of the others are."""
    goal, point = refutation.sequent.goal, refutation.point
    stated = {it for step in proof.steps() if step.rule == "cut" for it in step.arguments}
    if refutation.undefined:
        for node in subterms(goal):
            is_own = node.op in LIMITING and LIMITING[node.op].criterion and node.free <= goal.free
            if is_own and negation(criterion(at_point(node, point))) in stated:
                return Explanation(
                    refutation, node, f"`{node}` has no value at the witness: {_CAUSES[node.op]}"
                )
        return Explanation(refutation, goal, f"`{goal}` has no value at the witness")
    closed = at_point(goal, point)
    for step in proof.steps():
        if step.rule == "rewrite" and isinstance(old := step.arguments[0], Term) and old.op in LIMITING:
            closed = replace(closed, {old: cast(Term, step.arguments[1])})

    def values() -> dict[str, str] | None:
        evaluator = Evaluator(Point({}), Budget(_SECONDS))
        return _sides(*(evaluator.value(side) for side in closed.args))

    try:
        sides = refined(values) if goal.op in RELATIONS else None
    except (Undecided, Undefined):
        sides = None
    return Explanation(refutation, goal, f"`{goal}` is false at the witness", sides)


def _false_part(refutation: Refutation, evaluator: Evaluator) -> Explanation:
    part, frame, places = refutation.sequent.goal, evaluator.root, []

    def fails(formula: Term, where: Frame) -> bool:
        try:
            return not evaluator.value(formula, where)
        except Undecided:
            return False

    while part.op in (*NAMED, "and", "implies", "forall", "surely"):
        if part.op == "forall":
            frame = next(inner for inner in evaluator.instances(part, frame) if fails(part.args[0], inner))
            places.append(f" for {part.bound[0]} = {frame.known[part.bound[0]]}")
        if part.op == "surely":
            frame = next(
                inner for *_, inner in evaluator.outcomes(part.args[0], frame) if fails(part.args[0], inner)
            )
            places.append(" at some outcome")
        if part.op == "and":
            part = next(arg for arg in part.args if not evaluator.value(arg, frame))
        else:
            part = part.args[part.op == "implies"]
    failure, sides = f"`{part}` is false at the witness{','.join(places)}", None
    if part.op in RELATIONS and not any(
        variable.sort.law in GIVEN_LAWS for variable in part.free if part.random
    ):
        sides = _sides(*(evaluator.value(side, frame) for side in part.args))
    return Explanation(refutation, part, failure, sides)


def _sides(left: Any, right: Any) -> dict[str, str] | None:
    """Both values, to enough digits that they are seen to differ."""
    values = entries([left, right])
    if len(values) > 2 * _SHOWN_ENTRIES:
        return None
    if isinstance(left, list) or isinstance(right, list):
        return {"left": _text(left, 6), "right": _text(right, 6)}
    balls, digits = (ball_of(left), ball_of(right)), 6
    if not sign(left - right):
        return dict.fromkeys(("left", "right"), min(_text(left, digits), _text(right, digits), key=len))
    while digits < ctx.prec // 3 and len({ball.str(digits - 1, radius=False) for ball in balls}) == 1:
        digits += 3
    accurate = all(ball.is_exact() or 0 in ball or ball.rel_accuracy_bits() > 4 * digits for ball in balls)
    if not accurate and ctx.prec < PRECISIONS[2]:
        raise Imprecise
    return {"left": _text(left, digits), "right": _text(right, digits)}


def _text(value: Any, digits: int) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_text(entry, digits) for entry in value)}]"
    if isinstance(value, fmpq) and value.height_bits() <= (50 if value.q == 1 else 14):
        return str(value)
    ball = ball_of(value)
    return "0" if 0 in ball else str(ball.str(digits, radius=False))
