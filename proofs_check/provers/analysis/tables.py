"""Matching an integral or a series against the library's classical values."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import sympy

from proofs_check.core.check import premises
from proofs_check.core.facts import schema_of
from proofs_check.core.scalar.linear import linear_form
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.library.analysis import CLASSICAL_VALUES
from proofs_check.provers.analysis.setting import Deduction, Setting
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.scalar.reading import linear_term
from proofs_check.terms.binding import expand, substitute
from proofs_check.terms.build import TRUE, conjunction, make, rebuild
from proofs_check.terms.to_sympy import to_sympy
from proofs_check.terms.tree import Term


class TabulatedValue(NamedTuple):
    name: str
    node: Term
    value: Term
    parameters: list[Term]

    def body(self, x: Any, values: list[Any]) -> Any:
        """For SymPy, with these for its variable and its parameters."""
        own = map(to_sympy, (self.node.bound[0], *self.parameters))
        return to_sympy(self.node.args[0]).xreplace(dict(zip(own, (x, *values), strict=True)))

    def at(self, values: list[Term]) -> Term:
        return substitute(self.node, dict(zip(self.parameters, values, strict=True)))


@cache
def entries(op: str) -> list[TabulatedValue]:
    schemas = {
        name: schema_of(name)
        for name, fact in CLASSICAL_VALUES.items()
        if fact.claim.startswith("Sum" if op == "series" else "Integral")
    }
    equations = {name: expand(it.statement).args for name, it in schemas.items()}
    return [
        TabulatedValue(name, node, value, schemas[name].variables)
        for name, (node, value) in equations.items()
    ]


def looked_up(setting: Setting, entry: TabulatedValue, values: list[Term]) -> Deduction | None:
    """The entry's value, if its conditions hold."""
    given = dict(zip(entry.parameters, values, strict=True))
    arguments = (entry.name, tuple((x.name, value) for x, value in given.items()))
    (stated,) = premises(Sequent((), TRUE), "fact", *arguments)
    whole = conjunction(*stated.hypotheses)
    facts: list[Proved | None] = [
        Proved(Sequent((), whole), Proof("fact", arguments, (Proof("assumption"),)))
    ]
    if whole.op == "implies":
        facts.append(setting.show(whole.args[0]))
    return setting.finding(entry.at(values), facts, True, _tidied(substitute(entry.value, given)))


def _tidied(term: Term) -> Term:
    """With (k + 1)/1 as k + 1, so that Gamma is seen to be taken at an integer."""
    term = term if term.bound else rebuild(term, map(_tidied, term.args))
    return make("Gamma", linear_term(linear_form(term.args[0]))) if term.op == "Gamma" else term


def matches(f: Any, x: Any, entry: TabulatedValue) -> list[list[Any]]:
    """A factor, and values of the parameters, for which the entry's integrand may be f."""
    factor, *wild = (sympy.Wild(f"w{k}", exclude=[x]) for k in range(1 + len(entry.parameters)))
    pattern = entry.body(x, wild)
    if not {type(it) for it in f.atoms(sympy.Function) if it.has(x)} <= set(
        map(type, pattern.atoms(sympy.Function))
    ):
        return []
    options = []
    for form in dict.fromkeys((f, sympy.powsimp(sympy.expand_power_base(sympy.factor_terms(f))))):
        constant, rest = form.as_independent(x, as_Add=False)
        found = rest.match(factor * pattern)
        if not found and pattern.has(sympy.exp(-wild[0] * x) if wild else sympy.nan) and not f.has(sympy.exp):
            found = rest.match(factor * pattern.subs(wild[0], 0))
            found = found and {**found, wild[0]: sympy.S.Zero}
        if found and all(it in found for it in (factor, *wild)):
            options.append([constant * found[factor], *(found[it] for it in wild)])
    return options
