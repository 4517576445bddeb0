"""A property of running code over a space of parameters, as a claim holds it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim, Outcome
from proofs_check.errors import InputError
from proofs_check.simulation.campaign import Campaign
from proofs_check.simulation.design import Design
from proofs_check.simulation.parameters import Space, read_number, require_values
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term


@dataclass(frozen=True, kw_only=True, eq=False)
class Study(Design):
    """Its formulas are as written, until `bound_to` reads them in a section."""

    formulas: Mapping[str, object]
    over: Mapping[str, object]

    def bound_to(self, scope: Scope) -> Study:
        space = Space.read(self.over, scope)
        terms = {role: read_number(formula, scope) for role, formula in self.formulas.items()}
        # The code itself may supply further variables of the formula that it is compared with.
        require_values(tuple(term for role, term in terms.items() if role != "formula"), space.variables)
        asked = [name for program in self.tested.programs for name in program.parameters]
        defined = {name: read_number(name, scope) for name in asked if name in scope.definitions}
        require_values(tuple(defined.values()), space.variables)
        offered = {*self.over, *defined, "rng", *(["runs"] if self.effort.alpha else [])}
        for program in self.tested.programs:
            for name in program.required:
                if name not in offered:
                    raise InputError(f"{program.name} takes `{name}`: give it values in `over`, or define it")
        for name, _ in space.labelled:
            if name not in asked:
                raise InputError(f"`over` lists cases of `{name}`, which the code does not take")
        return replace(self, terms=terms, space=space, defined=defined)

    def describe(self) -> str:
        written = self.terms or self.formulas
        statement = self.tested.describe(lambda role: str(written.get(role, "")))
        return f"{statement}, for {self.space}" if str(self.space) else statement

    def stated(self) -> tuple[str | Term, ...]:
        """What is claimed, without the code or the effort spent on it. Baselines store a hash of this."""
        items: list[str | Term] = [self.tested.kind, self.tested.relation, getattr(self.tested, "event", "")]
        for role, term in sorted({**self.terms, **{f"let {k}": v for k, v in self.defined.items()}}.items()):
            items += [role, term]
        for parameter in self.space.parameters:
            items += [parameter.variable, "between" if parameter.spans else "among", *parameter.listed]
        for name, options in self.space.labelled:
            items += ["cases", name, *options]
        return tuple(items)

    def run(self, claim: Claim, budget: Budget) -> Outcome:
        return Campaign(self, claim, budget).outcome()
