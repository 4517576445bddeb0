"""The functions and sequences that the text defines by a formula, and the derivatives of the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from proofs_check.claims.dependence import hidden_in_statement
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.core.sequent import require
from proofs_check.manuscript.context.premises import Head, Premise, Standing
from proofs_check.manuscript.context.setting import StepSetting
from proofs_check.manuscript.context.situation import Known, Situation
from proofs_check.manuscript.formula.references import plain_sort
from proofs_check.manuscript.formula.usage import Noun
from proofs_check.running.context.conclusions import ties_in
from proofs_check.running.context.instances import definition_in
from proofs_check.terms.binding import fresh, renamed_apart, substitute
from proofs_check.terms.build import bind, conjuncts, eq, fits, make, rebuild
from proofs_check.terms.tree import REAL, Sort, Term, subterms

_STRICT = {"le": "lt", "ge": "gt"}


class FunctionBody(NamedTuple):
    parameters: tuple[Term, ...]
    guards: tuple[Term, ...]
    value: Term
    sources: tuple[Premise, ...]


def taken_apart(value: Term) -> tuple[Term, tuple[Term, ...]]:
    """The symbol of `f[i](x)`, with its indices and arguments."""
    if value.op not in ("index", "apply") or value.args[0].shape:
        return value, ()
    symbol, before = taken_apart(value.args[0])
    return symbol, (*before, *value.args[1:])


def spelling(symbol: Term) -> str:
    """Of two symbols that are written alike, one has `_` after its name."""
    return symbol.name.rstrip("_")


class Functions:
    """It notes the premises that it has `used` and what it has `supposed`."""

    def __init__(self, setting: StepSetting, situation: Situation) -> None:
        self.situation, self.ties = situation, ties_in(setting, situation)
        self._givens, self._twins = setting.givens, setting.index.hearsay.twins
        self._rough = {it.rstrip("_").removeprefix("grad_") for it in setting.called(Noun.ROUGH)}
        self.symbols = [*situation.scope.variables.values()]
        self.used: list[Premise] = []
        self.supposed: dict[str, None] = {}
        #: The range of a formula may be supposed of the step's own letters, and of no premise's.
        self.may_suppose = False
        self.ranges: dict[Term, Premise] = {}
        givens = [it for it in situation.known if it.source.standing is Standing.GIVEN]
        self.bounds = {it.formula: it.source for it in givens if is_comparison(it.formula)}
        parts = list(subterms(situation.statement, *(it.formula for it in situation.known)))
        self._with_gradient = {it.args[0] for it in parts if it.op == "grad"}
        self._differentiated = {spelling(x) for it in parts if it.op == "derivative" for x in it.args[0].free}
        heads = Counter(it.source.head.name for it in givens)
        defining = [
            it
            for it in givens
            if it.source.head and heads[it.source.head.name] == 1
            if not (it.source.is_case or it.source in situation.unread)
        ]
        plain = ((definition_in(it.formula), it.source) for it in defining if it.formula.op == "eq")
        self._numbers = {it[0]: (it[1], source) for it, source in plain if it}
        self.formulas = dict(filter(None, (self._formula(it.formula, it.source) for it in defining)))

    def _formula(self, said: Term, source: Premise) -> tuple[Term, FunctionBody] | None:
        general, guards = list[Term](), list[Term]()
        while (said.op == "forall" and len(said.args) == 1) or said.op == "implies":
            general += said.bound
            guards += conjuncts(said.args[0]) if said.op == "implies" else ()
            said = said.args[-1]
        symbol, parameters = taken_apart(said.args[0]) if said.op == "eq" else (said, ())
        fixed = [x for x in parameters if x not in general]
        if not parameters or len(set(parameters)) < len(parameters) or not set(general) <= set(parameters):
            return None
        # In "let $p = e^t$ and $J(t) = p/2$", J is a function of every t.
        is_new = source.is_introduced and not any(
            spelling(symbol) in it.names and it.born < source.born for it in self._givens
        )
        if fixed and not (is_new and all(x.op == "var" and not x.is_integer for x in fixed)):
            return None
        # A fixed point, and a point with a name of its own such as `x^*`, are no parameters.
        if said.args[1] in fixed or any("_" in x.name.removesuffix("_bf") for x in fixed):
            return None
        value, sources = self._through(said.args[1], set(fixed))
        if symbol in value.free or not value.free.issuperset(fixed):
            return None
        formula = FunctionBody(parameters, tuple(guards), value, (source, *sources))
        return None if self.hides(make("lambda", value, bound=parameters)) else (symbol, formula)

    def _through(self, term: Term, moving: set[Term]) -> tuple[Term, list[Premise]]:
        """With each symbol put in that is defined in terms of these variables."""
        tied, sources = set(moving), []
        for _ in self._numbers:
            tied.update([y for y, (value, _) in self._numbers.items() if value.free & tied])
        for _ in tied:
            for y in sorted(term.free & tied - moving, key=str):
                term = substitute(term, {y: self._numbers[y][0]})
                sources.append(self._numbers[y][1])
        return term, sources

    def in_terms_of(self, symbol: Term, x: Term) -> Term:
        value, sources = self._through(symbol, {x})
        require(not self.hides(make("lambda", value, bound=(x,))), "it may depend on it in other ways")
        self.used += sources
        return value

    def in_general(self, said: Known) -> Term:
        """After "let $x > 0$ and $f(x) = x^2$", for every x, if the step takes f elsewhere."""
        f = taken_apart(said.formula.args[0])[0] if said.formula.op == "eq" else said.formula
        formula = self.formulas.get(f)
        if not formula or formula.sources[0] is not said.source:
            return said.formula
        own = applied(f, formula.parameters)
        if all(
            it is own or it.op != "apply" or taken_apart(it)[0] is not f
            for it in subterms(self.situation.statement)
        ):
            return said.formula
        self.used += formula.sources
        return reduce(lambda it, x: bind("forall", x, it), formula.parameters, eq(own, formula.value))

    def hides(self, binder: Term) -> bool:
        """Whether a symbol in it may move with its variables."""
        return bool(hidden_in_statement(binder, self.ties))

    def unfolded(self, term: Term, x: Term, known: Sequence[Term], bound: frozenset[Term]) -> Term:
        """With each formula put in whose argument moves with x. `known` holds wherever x goes."""
        if x not in term.free or term is x:
            return term
        if term.bound:
            term = renamed_apart(term, (x, *known, *self.symbols))
        symbol, arguments = taken_apart(term)
        if (formula := self.formulas.get(symbol)) is None or len(arguments) != len(formula.parameters):
            return rebuild(term, (self.unfolded(it, x, known, bound) for it in term.args))
        require(bound.isdisjoint(formula.value.free.difference(formula.parameters)), "a letter has two uses")
        values = dict(zip(formula.parameters, arguments, strict=True))
        for guard in formula.guards:
            self._show(substitute(guard, values), x, known, bound, symbol)
        self.used += formula.sources
        return self.unfolded(substitute(formula.value, values), x, known, bound)

    def _show(self, guard: Term, x: Term, known: Sequence[Term], bound: frozenset[Term], f: Term) -> None:
        """Where x is held to one point, the formula is needed on both sides of it."""
        if point := next((it.args[1] for it in known if it.op == "eq" and it.args[0] is x), None):
            require(guard.op != "eq", "it is defined at one point")
            is_moving, guard = x in guard.free, substitute(guard, {x: point})
            if is_moving and guard.op in _STRICT and point.free:
                self.supposed["at an end of its range, a function is differentiated from within"] = None
            elif is_moving:
                guard = make(_STRICT.get(guard.op, guard.op), *guard.args)
        outer = [it for it in self.bounds if bound.isdisjoint(it.free)]
        require(is_comparison(guard), "its range is no interval")
        ranges = Ranges((*outer, *known))
        used = ranges.shows(guard)
        # After "for $x > 0$, let $f(x) = ...$", a step about that x has a meaning there only.
        is_meant = guard in self.formulas[f].guards and guard.free <= self.situation.statement.free
        is_doubted = any(spelling(f) in it.names for it in self.situation.unread)
        is_doubted |= not self.formulas[f].sources[0].is_introduced
        if (
            used is None
            and is_meant
            and self.may_suppose
            and not is_doubted
            and ranges.shows(guard, False) is None
        ):
            self.ranges[guard] = self.bounds[guard] = self.formulas[f].sources[0]
            self.supposed[f"the step is about `{guard}`"] = None
            return
        require(used is not None, "it may be taken outside the range of its formula")
        self.used += (self.bounds[it] for it in used or () if it in outer)

    def named(self, name: str) -> list[Term]:
        return [it for it in self.symbols if spelling(it) == name]

    def outer(self, value: Term) -> Term:
        """The unknown function's derivative, in the text's own spelling if it has one."""
        (f, (*indices, point)), situation = taken_apart(value), self.situation
        name = spelling(f)
        require(name not in self._rough, "it may have a kink or a jump")
        if value.args[0] in self._with_gradient:
            return make("grad", value.args[0], point)
        is_unknown = f.op == "var" and f not in situation.chance and name not in situation.uninterpreted
        is_unknown &= f not in self.formulas
        require(is_unknown and len(value.shape + point.shape) <= 2, "it is no function with a derivative")
        if not point.shape:
            names = [f"{name}_prime", f"{name}_dot", name.removesuffix("dot") + "ddot", f"grad_{name}"]
        else:
            require(name.startswith("grad_") or not value.shape, "a Jacobian has no name")
            names = [name.replace("grad_", "hess_", 1) if value.shape else f"grad_{name}"]
        # Beside the derivative of `w - w'`, that prime names a second path.
        is_twin = names[0] in self._differentiated and not self.named(f"{names[0]}_prime")
        is_twin |= name in self._twins
        names, shape = names[is_twin and not point.shape :], value.shape + point.shape
        result = Sort(("vector", "matrix")[len(shape) - 1], shape) if shape else REAL
        sort = Sort("function", arguments=(plain_sort(point),) * bool(point.shape), result=result)
        for _ in indices:
            sort = Sort("sequence", result=sort)
        spelt = [it for name in names for it in self.named(name) if it.sort.result]
        require(len(spelt) < 2 and all(fits(it, sort) for it in spelt), "its derivative has two spellings")
        if not spelt:
            self.symbols.append(fresh(names[0], sort, *self.symbols))
        slope = (spelt or self.symbols)[-1]
        self.supposed[f"`{slope}` is the derivative of `{f}`, and is continuous"] = None
        return applied(slope, (*indices, point))

    def situation_with(self, statement: Term, known: list[Known]) -> Situation:
        old, known = (
            self.situation,
            [*known, *(Known(it, replace(by, head=Head())) for it, by in self.ranges.items())],
        )
        scope = old.scope.with_variables(*(it for it in self.symbols if it.name not in old.scope))
        new = replace(
            old, scope=scope, supposed=(*old.supposed, *self.supposed), statement=statement, known=known
        )
        present = {spelling(it) for it in subterms(new.statement) if it.op == "var"}
        gone = {spelling(it) for it in old.statement.free} - present
        return replace(new, uninterpreted=tuple(it for it in old.uninterpreted if it not in gone))


def applied(f: Term, arguments: Sequence[Term]) -> Term:
    """The converse of `taken_apart`."""
    if arguments and f.sort.kind == "sequence":
        return applied(make("index", f, arguments[0]), arguments[1:])
    return make("apply", f, *arguments) if arguments else f
