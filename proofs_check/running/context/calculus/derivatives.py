"""Each derivative in a formula, in whatever notation, by its value."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from proofs_check.claims.dependence import hidden_in_statement
from proofs_check.core.domains import necessary, sufficient
from proofs_check.core.sequent import Rejected, require
from proofs_check.errors import InputError
from proofs_check.manuscript.formula.names import as_derivative
from proofs_check.manuscript.formula.references import plain_sort
from proofs_check.running.context.calculus.functions import Functions, applied, spelling, taken_apart
from proofs_check.running.context.calculus.slopes import derivative
from proofs_check.running.context.derivation.arrays.definitions import is_optimum
from proofs_check.terms.binding import fresh, instance, substitute
from proofs_check.terms.build import TRUE, add, conjuncts, eq, implies, make, mul, rebuild, var
from proofs_check.terms.tree import Term, subterms

Terms = tuple[Term, ...]
Bound = frozenset[Term]


def _rank(symbol: Term) -> int:
    """How many indices it takes."""
    return 1 + _rank(make("index", symbol, 0)) if symbol.sort.kind == "sequence" else 0


@lru_cache(maxsize=1 << 14)
def has_derivative(term: Term) -> bool:
    """Or an optimum, at which one is 0."""
    if term.op == "var":
        return as_derivative(spelling(term)) is not None
    return term.op in ("derivative", "grad") or is_optimum(term) or any(map(has_derivative, term.args))


def shown_as(written: Term, value: Term) -> Term:
    """It prints as the author wrote it, and no edit is tried inside it."""
    return make("defined", value, name=str(written))


class Differentiator:
    def __init__(self, functions: Functions, *, is_step: bool = False) -> None:
        self.functions, self.is_step = functions, is_step

    def __call__(self, term: Term, known: Terms = (), bound: Bound = frozenset()) -> Term:
        """`known` holds here, and the variables around it are `bound`."""
        if not has_derivative(term):
            return term
        self.functions.may_suppose = self.is_step and not bound
        with suppress(Rejected, InputError):
            if value := self._value(term, known, bound):
                return shown_as(term, value) if self.is_step else value
        inner = tuple(it for it in known if it.free.isdisjoint(term.bound))
        args = [self(it, inner, bound.union(term.bound)) for it in term.args[:1]]
        known += tuple(conjuncts(args[0])) if term.op == "implies" else ()
        return rebuild(term, (*args, *(self(it, known, bound) for it in term.args[1:])))

    def stationary(self, said: Term, bound: Bound = frozenset()) -> Term:
        """From "p is the argmin of this over all vectors", that its gradient at p is 0."""
        if said.op in ("forall", "implies"):
            k = said.op == "implies"
            inner = self.stationary(said.args[k], bound.union(said.bound))
            return rebuild(said, (*said.args[:k], inner, *said.args[k + 1 :]))
        functions, (point, optimum) = self.functions, said.args if said.op == "eq" else (said, said)
        require(is_optimum(optimum) and point.shape and not optimum.args[2:], "it names no such optimum")
        # The iterates z_k beside the z that varies are other vectors.
        namesakes = functions.named(spelling(optimum.args[1].bound[0]))
        iterates = {it: var(f"{it}'", it.sort) for it in namesakes if it.sort.result == plain_sort(point)}
        objective, *ties = (substitute(it, iterates) for it in (optimum.args[1], *functions.ties))
        require(not hidden_in_statement(objective, ties), "a symbol may move with it")
        x = self._new(point, said, (), bound)
        body = functions.unfolded(instance(optimum.args[1], x), x, (), bound)
        called = (taken_apart(it)[0] for it in subterms(body) if it.op == "apply" and x in it.free)
        spoken_of = set(map(spelling, functions.situation.statement.free))
        require(all(f"grad_{spelling(it)}" in spoken_of for it in called), "it may have a kink")
        slope = self._slope(body, x, point, (), bound)
        return implies(sufficient(slope), eq(slope, 0))

    def _value(self, term: Term, known: Terms, bound: Bound) -> Term | None:
        functions, (symbol, arguments) = self.functions, taken_apart(term)
        if term.op == "derivative" or (term.op == "grad" and term.args[0].op == "lambda"):
            binder = term if term.bound else term.args[0]
            require(not functions.hides(binder), "a symbol in it may move with its variable")
            x = self._new(binder.bound[0], term, known, bound)
            body, point = instance(binder, x), self(term.args[1], known, bound)
            return self._slope(body, x, point, known, bound.union(binder.bound))
        if term.op == "grad":
            # An inequality about a convex or smooth function is most often shown without its formula.
            is_wanted = functions.situation.statement.op == "eq" or not functions.situation.classes
            require(is_wanted and taken_apart(term.args[0])[0] in functions.formulas, "it is kept as it is")
            x = self._new(term.args[1], term, known, bound)
            return self._slope(
                make("apply", term.args[0], x), x, self(term.args[1], known, bound), known, bound
            )
        if symbol.op != "var" or term.sort.result or not (name := as_derivative(spelling(symbol))):
            return None
        namesakes = functions.named(name["f"])
        subjects = [it for it in namesakes if it.sort.kind == "function"] or namesakes
        require(len(subjects) == 1, "it is not clear what is differentiated")
        f, letters = subjects[0], [*filter(None, name["by"].split("_"))]
        if name["sign"] == "partial" and _rank(symbol) == _rank(f) + 1:
            value = self._by_entry(f, letters, arguments, bound)
        else:
            require(letters or name["sign"] != "partial", "it is a subdifferential")
            value = self._named(f, name["sign"], letters, arguments, known, bound)
        require(value.shape == term.shape, "it was given another shape")
        return self(value, known, bound)

    def _named(self, f: Term, sign: str, letters: list[str], at: Terms, known: Terms, bound: Bound) -> Term:
        """With no arguments, it is taken at the letters of its function's formula."""
        functions = self.functions
        if formula := functions.formulas.get(f):
            body, parameters = applied(f, formula.parameters), formula.parameters
        else:
            require(sign == "partial" and len(set(letters)) == 1, "it is an unknown of its own")
            x = (*functions.named(letters[0]), var(letters[0]))[0]
            require(set(at) <= {x} and not (x.is_integer or x.sort.result), "it is no plain variable")
            body, parameters = make("apply", f, x) if f.sort.result else functions.in_terms_of(f, x), (x,)
        places = {x.name: x for x in parameters if not x.is_integer}
        require(places.keys() >= set(letters) and (letters or len(places) == 1), "its variable is unclear")
        by = [places[it] for it in letters or places] * (2 if sign in ("hess", "ddot") else 1)
        require(not (body.shape and by[0].shape), "authors differ on a Jacobian's layout")
        require(len(at) in (0, len(parameters)), "it has other arguments than its function")
        require(at or all(functions.named(x.name) in ([], [x]) for x in parameters), "it has no point")
        pairs = dict(zip(parameters, at or parameters, strict=True))
        # In `\nabla_x f(y, x)` the x need not be the first argument, as it is in the formula.
        require(not letters or all(it is x or it.free.isdisjoint(by) for x, it in pairs.items()), "unclear")
        moved = {x: self._new(x, applied(f, at), known, bound, k) for k, x in enumerate(dict.fromkeys(by))}
        near = (*known, *(eq(moved[x], pairs[x]) for x in moved))
        body = substitute(body, pairs | moved)
        for x in map(moved.__getitem__, by):
            body = derivative(functions.unfolded(body, x, near, bound), x, functions.outer)
        return substitute(body, {moved[x]: pairs[x] for x in moved})

    def _by_entry(self, f: Term, letters: list[str], at: Terms, bound: Bound) -> Term:
        """`\\partial f_i / \\partial x_k` is an entry of the gradient of the formula for f_i."""
        functions, rank = self.functions, _rank(f)
        require(f in functions.formulas and (letters or not rank), "it is an unknown of its own")
        parameters, guards, value, sources = functions.formulas[f]
        vectors = [x for x in value.free if [x.name] == letters or (not letters and x in parameters[rank:])]
        require(len(vectors) == 1 and set(parameters[rank:]) <= {*vectors} and not guards, "it is unclear")
        require(bound.isdisjoint(value.free.difference(parameters)), "a letter has two uses")
        x, body = vectors[0], functions.in_terms_of(value, vectors[0])
        gradient = derivative(functions.unfolded(body, x, (), bound), x, functions.outer)
        functions.used += sources
        values = dict(zip(parameters, (*at[:rank], *at[rank + 1 :]), strict=False))
        require(len(at) - 1 in (rank, len(parameters)) and not body.shape, "it has other arguments")
        return make("index", substitute(gradient, values), at[rank])

    def _new(self, like: Term, term: Term, known: Terms, bound: Bound, k: int = 0) -> Term:
        return fresh("x'" + "_" * k, like.sort if like.shape else var("x").sort, term, *known, *bound)

    def _slope(self, body: Term, x: Term, point: Term, known: Terms, bound: Bound) -> Term:
        functions, known = self.functions, (*known, eq(x, point))
        body = Differentiator(functions)(functions.unfolded(body, x, known, bound), known, bound)
        held = {spelling(it) for it in body.free if not it.sort.result}
        bare = (
            as_derivative(spelling(it).replace("_prime", "_dot"))
            for it in functions.symbols
            if not it.sort.result
        )
        require(not any(it and it["f"] in held for it in bare), "what would be a constant has a derivative")
        value = derivative(body, x, functions.outer)
        if self.is_step and not value.shape and necessary(body) is not TRUE:
            value = add(value, mul(0, body))  # The derivative of log(x) has a value only where that has one.
        return substitute(value, {x: point})
