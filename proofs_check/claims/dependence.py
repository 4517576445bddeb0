"""Hypotheses that speak of a variable which a sum, a derivative or another binder then moves.

In logic the bound `x` and the hypothesis's `x` are two variables. An author may mean one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from proofs_check.claims.outcomes import surely
from proofs_check.core.assertion import Assertion
from proofs_check.core.guards import guarded_parts
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.errors import InputError
from proofs_check.operators import INEQUALITIES
from proofs_check.operators.analysis import LIMITING
from proofs_check.operators.convexity import MEANINGS
from proofs_check.operators.records import Over
from proofs_check.terms.binding import expand, renamed_apart
from proofs_check.terms.build import ONE, bind, conjuncts, eq
from proofs_check.terms.tree import Term, subterms, variables

_Claim = TypeVar("_Claim", bound=Assertion)
_BOUNDS = (*INEQUALITIES, "contains")


def with_doubts(claim: _Claim, cited: Sequence[Assertion]) -> _Claim:
    """A claim made in Python is refused for a hidden dependence; a manuscript's other steps still count."""
    if claim.fixed:
        # The lines that it cites speak of the same symbols.
        given = (*claim.hypotheses, *(line.statement for line in cited if line.is_formula))
        ambiguous = claim.ambiguous or hidden_dependence([claim.statement], given)
        try:
            # Baselines know a step by its formula as written, so that is left alone until now.
            statement, *hypotheses = map(surely, (claim.statement, *claim.hypotheses))
            return replace(claim, statement=statement, hypotheses=tuple(hypotheses), ambiguous=ambiguous)
        except InputError as error:
            return replace(claim, ambiguous=str(error))
    return replace(
        claim,
        ambiguous=claim.ambiguous or next(_limiting_doubts(claim.statement, claim.hypotheses), ""),
        provisos=(*claim.provisos, *wider_readings(claim.statement, claim.hypotheses)),
        caveats=(*claim.caveats, *_narrower_readings(claim.statement, claim.hypotheses)),
    )


def hidden_dependence(statements: Sequence[Term], hypotheses: Sequence[Term]) -> str:
    """What to write instead, if a quantity that depends on a bound variable would be a constant; else ""."""
    assumed = (part for part in guarded_parts(hypotheses) if part[0].op not in ("forall", "exists"))
    return _hidden_in((*guarded_parts(statements), *assumed), hypotheses)


def hidden_in_statement(statement: Term, hypotheses: Sequence[Term]) -> str:
    """The same, but that the hypotheses' own binders are not looked at."""
    return _hidden_in(guarded_parts([statement]), hypotheses)


def _hidden_in(parts: Iterable[tuple[Term, Sequence[Term]]], hypotheses: Sequence[Term]) -> str:
    for binder, guards in parts:
        for x in binder.bound:
            inside = binder.args[0].free.difference(binder.bound)
            # A function x, or numbers `x_0` beside a number x, are other symbols.
            is_number = x.sort.is_scalar and x in binder.args[0].free
            if _namesake(x, (it for it in inside if not (it.sort.result and is_number))):
                return (
                    f"in `{binder}` the `{x}` that varies is not the `{x}` that a definition uses, which has "
                    f"another type: declare `{x}` an integer, or give one of them another name"
                )
            if binder.op in LIMITING and any(
                (part.op, part.name) == ("defined", x.name) for part in subterms(binder.args[0])
            ):
                return (
                    f"in `{binder}` a definition uses the defined `{x}`, which cannot vary: give the "
                    f"definition a parameter, or the `{x}` that varies another name"
                )
            for y, equation in _dependents(
                x, binder, _equations((*hypotheses, *guards), (x, binder.args[0]))
            ):
                if y in inside:
                    return (
                        f"`{equation}` ties `{y}` to `{x}`, yet `{y}` would stay constant while `{x}` "
                        f"varies: define `{y}` with `let`, or make it a function or a sequence; if it is a "
                        f"constant, give the `{x}` that varies another name"
                    )
    return ""


def wider_readings(statement: Term, hypotheses: Sequence[Term]) -> tuple[tuple[str, Term], ...]:
    """`a[t] >= 0` speaks of one t. Beside a sum over t it may be meant for all: why, and that reading."""
    readings, fixed = {}, set(variables(statement, *hypotheses))
    for binder, _ in guarded_parts([statement]):
        for position, x in enumerate(binder.bound):
            for hypothesis in (part for formula in hypotheses for part in conjuncts(formula)):
                own = _namesake(x, hypothesis.free)
                if own and _is_about_what_varies(hypothesis, own, binder):
                    limits = _limits(binder, position)
                    usable = own is x and all(limit.free <= fixed for limit in limits)
                    wider = bind("forall", own, hypothesis, *(limits if usable else ()))
                    readings[wider] = f"`{hypothesis}` speaks of one `{x}`; for all of them, assume `{wider}`"
    return tuple((reason, formula) for formula, reason in readings.items())


def _narrower_readings(statement: Term, hypotheses: Sequence[Term]) -> Iterator[str]:
    """Beside a statement about all x and no one x, the hypothesis `x > 0` may be meant as its range."""
    bounds = [part for formula in hypotheses for part in conjuncts(formula) if part.op in _BOUNDS]
    for part, _ in guarded_parts([statement]):
        is_class = part.op in MEANINGS or (part.op == "differentiable" and len(part.args) == 1)
        is_universal = part.op == "forall" and len(part.args) == 1 and part.args[0].op != "implies"
        for x in part.args[0].bound if is_class else part.bound if is_universal else ():
            about = (it for it in bounds if x in it.free - statement.free and not _read_at({x.name}, it))
            if bound := next(about, None):
                yield f"`{bound}` does not narrow `{part}`, which is about all `{x}`; use ForAll with Implies"


def _limiting_doubts(statement: Term, hypotheses: Sequence[Term]) -> Iterator[str]:
    """Bounds on the variable of a limit, an integral or the like, which may be meant to go along with it."""
    for binder, guards in guarded_parts([statement]):
        if binder.op not in LIMITING:
            continue
        over, x, body = LIMITING[binder.op].over, binder.bound[0], binder.args[0]
        stated = [part for formula in (*hypotheses, *guards) for part in conjuncts(formula)]
        if over is not Over.APPROACH and _namesake(x, statement.free):
            continue  # The hypotheses have that one to speak of.
        if over is not Over.SELECTION:
            for y, bound in bounded_by(x, stated, variables(*binder.args[1:])):
                if y in body.free:
                    yield (
                        f"`{bound}` may mean that `{y}` changes with `{x}`, yet it stays constant in "
                        f"`{binder}`: make it a sequence or a function, or else leave that hypothesis out"
                    )
        else:
            allowed = Ranges(conjuncts(body.args[0]))
            for bound in (it for it in stated if it.op in _BOUNDS and _namesake(x, it.free)):
                if not _read_at({x.name}, bound) and allowed.shows(bound) is None:
                    yield f"`{bound}` does not narrow the `{x}` of `{binder}`: put it in the condition"


def bounded_by(x: Term, stated: list[Term], ends: list[Term]) -> Iterator[tuple[Term, Term]]:
    """The numbers and arrays that are compared with x, directly or not, as in R <= T or R == O(T)."""
    links: dict[Term, frozenset[Term]] = {}
    for it in stated:
        if it.op in (*_BOUNDS, "eq") and not _read_at({x.name}, it):
            links[it] = it.free.difference(ends)
        elif it.op == "rate" and it.bound[0] not in (excess := it.args[0].args[0]).free:
            links[it] = excess.free.union(it.bound).difference(ends)
    moving = {x.name}
    while link := next((it for it in links if any(v.name in moving for v in links[it])), None):
        tied = [v for v in variables(*links.pop(link)) if v.name not in moving and not v.sort.result]
        moving.update(y.name for y in tied)
        yield from ((y, link) for y in tied)


def _equations(formulas: Iterable[Term], beside: Sequence[Term], holding: bool = True) -> list[Term]:
    """Those that may hold where the formulas do, or fail. None has a bound name that is free `beside`."""
    found = []
    for formula in formulas:
        op, args = formula.op, formula.args
        if op in ("forall", "exists"):
            found += _equations(renamed_apart(formula, beside).args[:1], beside, holding)
        elif op in ("and", "or", "implies", "surely", "defined", "not"):
            found += _equations(args[:1] if op == "defined" else args, beside, holding != (op == "not"))
        elif op == ("eq" if holding else "ne"):
            found.append(eq(*args))
    return found


def _dependents(x: Term, binder: Term, equations: list[Term]) -> Iterator[tuple[Term, Term]]:
    """The variables that these equations make functions of x, directly or not, each with its equation."""
    moving, absent = {x.name}, x not in binder.args[0].free
    sizes = {size for it in equations for v in it.free for size in v.free - {v}}
    while equation := next((it for it in equations if any(v.name in moving for v in it.free)), None):
        equations.remove(equation)
        left, right = equation.args
        others = [v for v in variables(equation) if v.name not in moving and not v.sort.result]
        tables = [v for v in map(_table, (left, right)) if v not in (left, right) and v.name not in moving]
        if left is x and x.is_integer and not absent:
            # As in k == m, it picks one index.
            tied = list[Term]()
        elif (
            x.shape
            and x not in equation.free
            and left.op == "index"
            and left.shape == x.shape
            and left.args[0].name == x.name
        ):
            # The iterates x_k are values of a vector x, and no parts of it.
            tied = []
        elif left in others and left not in right.free:
            tied = [left]
        elif _read_at(moving, equation):
            # As in f(x) == c, it speaks of a function.
            tied = others if absent and binder.op == "derivative" else []
        elif right in others and right not in left.free:
            tied = [right]
        elif left.op == "var" and left.name == x.name:
            # As in x == a/2, it names the point at which a function of x is taken.
            tied = others if absent else []
        elif _table(left) in tables:
            tied = tables[:1]
        else:
            sequences = (v for v in variables(equation) if v.sort.kind == "sequence" and v.name not in moving)
            tied = [*others, *tables, *sequences]
        tied = [y for y in tied if y not in sizes or y in (left, right)]
        moving.update(y.name for y in tied)
        yield from ((y, equation) for y in tied)


def _table(entry: Term) -> Term:
    """The sequence, function or array that this is a value of."""
    return _table(entry.args[0]) if entry.op in ("index", "apply") else entry


def _is_about_what_varies(hypothesis: Term, x: Term, binder: Term) -> bool:
    shared = binder.args[0].free & hypothesis.free - {x}
    if any(x in other.free for other in hypothesis.free - {x}):
        return False
    if x.is_integer and any(other.sort.kind == "real" for other in shared):
        return True
    if binder.op in LIMITING and any(other.sort.result for other in shared):
        return True
    # What is assumed of a derivative at a point is all that a derivative of that order needs.
    settled = binder.op == "derivative" and _order(expand(hypothesis)) >= _order(expand(binder))
    return not settled and not shared.isdisjoint(_read_at({x.name}, hypothesis))


def _read_at(names: set[str], formula: Term) -> set[Term]:
    """The functions, sequences and arrays that `formula` reads at a place that depends on these names."""
    lookups = (part for part in subterms(formula) if part.op in ("apply", "index"))
    return {
        variable
        for lookup in lookups
        if any(place.name in names for argument in lookup.args[1:] for place in argument.free)
        for variable in lookup.args[0].free
        if not variable.sort.is_scalar
    }


def _order(term: Term) -> int:
    return (term.op == "derivative") + max(map(_order, term.args), default=0)


def _namesake(x: Term, others: Iterable[Term]) -> Term | None:
    return next((other for other in others if other.name == x.name), None)


def _limits(binder: Term, position: int) -> tuple[Term, ...]:
    if binder.op in LIMITING:
        return ()
    if binder.op == "array":
        return ONE, binder.args[1 + position]
    return binder.args[-2:] if len(binder.args) > 2 and not position else ()
