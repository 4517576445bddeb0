"""A claim as a Coq lemma. The statement comes from the claim; the certificate only guides the script."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs
from proofs_check.claims.claim import Claim
from proofs_check.core.domains import necessary, sufficient
from proofs_check.core.obligation import Obligation, obligation_of
from proofs_check.core.schema import law_conditions, with_domains
from proofs_check.core.sequent import Proof, Rejected, Sequent, opened
from proofs_check.core.witness import read_certificate
from proofs_check.crosscheck.coq.atoms import from_parts
from proofs_check.crosscheck.coq.replay import CoqScope, differentiability, replay
from proofs_check.crosscheck.coq.script import Labels, Stuck, block, lines, mentioned
from proofs_check.crosscheck.coq.translation import CoqNames, Unsupported, comment, coq_type
from proofs_check.crosscheck.coq.witnesses import exhibiting
from proofs_check.provers.scalar import prove_scalar
from proofs_check.results import Result, Status
from proofs_check.terms.binding import expand
from proofs_check.terms.build import TRUE, conjunction, conjuncts, negation
from proofs_check.terms.tree import Term, subterms, variables

EXPORTED = (Status.PROVED, Status.VACUOUS, Status.REFUTED, Status.ILL_DEFINED)
_NOT_SCALAR = frozenset({"sum", "product", "iterate", "expectation", "dot", "trace", "index", "apply"})
# Processor seconds for a second, purely scalar proof, where the first cannot be replayed.
_SECOND_PROOF = 1.5


@dataclass(frozen=True)
class CoqLemma:
    statement: str
    script: str
    #: The ways in which it says less than the claim's result. Only a lemma with none earns the mark.
    caveats: tuple[str, ...] = ()
    #: What it is universal over, in order.
    variables: tuple[Term, ...] = ()

    def source(self, name: str, result: Result) -> str:
        remarks = [f"{result.id} is {result.status}: {result.statement}"]
        remarks += [f"Only in part: {caveat}." for caveat in self.caveats]
        proof = "  " + self.script.replace("\n", "\n  ")
        return lines(
            *map(comment, remarks), f"Lemma {name} :\n  {self.statement}.", "Proof.", proof, "Qed.\n"
        )


def lemma_of(claim: Claim, cited: Sequence[Claim], result: Result, budget: Budget) -> CoqLemma:
    """The lemma that says of the claim what the result says. Raises `Unsupported`."""
    obligation = obligation_of(claim, cited)
    if not result.certificate:
        raise Unsupported("it has no certificate")
    if result.status in (Status.REFUTED, Status.ILL_DEFINED):
        return _refutation(opened(obligation.stated), result)
    proofs = {name: proof for name, (_, proof) in read_proofs(result.certificate).items()}
    if result.status == Status.VACUOUS:
        return _CoqStatement(obligation, obligation.vacuous, [], budget).lemma(proofs.get("vacuous"), None)
    domain = sufficient(obligation.holds.goal) if claim.hiding else expand(sufficient(claim.statement))
    theorem = _CoqStatement(obligation, obligation.holds, conjuncts(domain), budget)
    return theorem.lemma(proofs.get("holds"), proofs.get("defined"))


def declared(terms: Iterable[Term], names: CoqNames) -> tuple[CoqNames, dict[Term, str]]:
    """Names for those of the terms that have a type in Coq, and each one's binder."""
    binders = {}
    for term in terms:
        with suppress(Unsupported):
            sort = coq_type(term)
            names, name = names.declaring(term)
            binders[term] = f"({name} : {sort})"
    return names, binders


def is_scalar(formula: Term) -> bool:
    """Whether Coq can state the formula in full."""
    return declared(variables(formula), CoqNames())[0].can_state(expand(formula))


def _refutation(stated: Sequent, result: Result) -> CoqLemma:
    goal = stated.goal
    if result.status == Status.REFUTED:
        failure = [*conjuncts(sufficient(goal)), negation(goal)]
    else:
        failure = [negation(necessary(goal))]
    if not all(map(is_scalar, failure)):
        raise Unsupported("it is not scalar")
    hypotheses = Sequent((), goal).assuming(
        *with_domains([*stated.hypotheses, *law_conditions(stated.variables)])
    )
    kept = list(filter(is_scalar, hypotheses.hypotheses))
    formula = expand(conjunction(*kept, *failure))
    if any(term.op == "derivative" for term in subterms(formula)):
        raise Unsupported("Coq cannot evaluate a derivative")
    names, binders = declared(variables(formula), CoqNames())
    quantifier = f"exists {' '.join(binders.values())},\n  " if binders else ""
    script = exhibiting(list(binders), formula, read_certificate(result.certificate or {})[1])
    partial = len(kept) < len(hypotheses.hypotheses)
    caveats = ("the witness is not shown to meet the hypotheses that are not scalar",) * partial
    return CoqLemma(quantifier + names.text(formula), script, caveats)


def _opaque_parts(term: Term, names: CoqNames) -> Iterator[Term]:
    """The largest numbers in the term that Coq cannot state, such as a sum or a mean."""
    if term.op in _NOT_SCALAR and term.sort.is_scalar and not names.can_state(term):
        yield term
    elif term.sort.is_scalar or term.sort.kind == "truth":
        found = (part for arg in term.args for part in _opaque_parts(arg, names))
        yield from (part for part in found if part.free.isdisjoint(term.bound))


class _CoqStatement:
    """For all values, the hypotheses imply that the goal is defined and true."""

    def __init__(self, obligation: Obligation, sequent: Sequent, domain: list[Term], budget: Budget) -> None:
        self.obligation, self.sequent, self.domain, self.labels = obligation, sequent, domain, Labels(budget)
        self.plain, self.binders = declared(sequent.variables, CoqNames())
        opaque = dict.fromkeys(part for f in sequent.formulas for part in _opaque_parts(f, self.plain))
        self.names, more = declared(opaque, self.plain)
        self.binders |= more
        if not self.names.can_state(sequent.goal):
            raise Unsupported("it is not scalar")
        self.hidden = set(sequent.variables).difference(
            obligation.defined.variables, obligation.stated.variables
        )
        self.owed = [condition for condition in domain if self._is_exact(condition)]
        given = [h for h in sequent.hypotheses if h not in self.owed or h in obligation.defined.hypotheses]
        stated = dict.fromkeys(part for h in given for part in self._stateable(h))
        self.given = {h: self.labels.new() for h in stated}

    def _stateable(self, hypothesis: Term) -> list[Term]:
        """Those that Coq can state of: the hypothesis, and what a cited line says if its conditions hold."""
        found = [hypothesis] if self.names.can_state(hypothesis) else []
        is_line = hypothesis.op == "implies" and hypothesis not in self.obligation.vacuous.hypotheses
        if is_line and set(conjuncts(hypothesis.args[0])) <= set(self.sequent.hypotheses):
            found += [part for line in conjuncts(hypothesis.args[1]) for part in self._stateable(line)]
        return found

    def _is_exact(self, formula: Term) -> bool:
        return self.plain.can_state(formula) and self.hidden.isdisjoint(formula.free)

    def lemma(self, proof: Proof | None, definedness: Proof | None) -> CoqLemma:
        goal, owed = self.sequent.goal, conjunction(*self.owed)
        context = CoqScope(self.names, self.labels, self.given)
        # Coq's derivative is total too.
        slopes = [differentiability(self.names, node) for node in derivatives(goal)]

        def holds(inner: CoqScope) -> str:
            existence = (line for _, script in slopes for line in ("split.", block(script)))
            defined = [] if owed is TRUE else ["split.", block(from_parts(owed, inner.known))]
            return lines(*defined, *existence, self._script(inner, self.sequent, proof))

        if owed is TRUE:
            script = holds(context)
        else:
            same = owed is self.obligation.defined.goal or self.owed == conjuncts(
                self.obligation.defined.goal
            )
            sequent = self.obligation.defined if same else Sequent(tuple(self.given), owed)
            owed = sequent.goal
            script = context.having(
                owed, self._script(context, sequent, definedness if same else None), holds
            )
        conclusions = [self.names.argument(owed)] * (owed is not TRUE) + [f"({text})" for text, _ in slopes]
        conclusions.append(self.names.argument(goal) if conclusions else self.names.text(goal))
        return self._stated(" /\\\n  ".join(conclusions), script)

    def _script(self, context: CoqScope, sequent: Sequent, proof: Proof | None) -> str:
        try:
            if proof is None:
                raise Stuck("it is not scalar")
            return replay(context, sequent, proof)
        except (Unsupported, Rejected, LookupError, ValueError) as obstacle:
            # The last two come from a certificate that does not fit the claim.
            scalar = Sequent(tuple(context.known), sequent.goal)
            second = prove_scalar(scalar, self.labels.budget.share(0.5, at_most=_SECOND_PROOF))
            if second is not None:
                return replay(context, scalar, second)
            raise Stuck(str(obstacle) if self._is_exact(sequent.goal) else "it is not scalar") from None

    def _stated(self, conclusion: str, script: str) -> CoqLemma:
        """All of the claim's own scalar hypotheses are listed, and of the rest those that the script uses."""
        own, used = self.obligation.vacuous.hypotheses, mentioned(script)
        listed = {
            h: label for h, label in self.given.items() if label in used or (h in own and self._is_exact(h))
        }
        body = "".join(f"{self.names.premise(h)} ->\n  " for h in listed) + conclusion
        words = set(re.findall(r"[\w']+", f"{body} {script}"))
        binders = {term: text for term, text in self.binders.items() if text[1:].split()[0] in words}
        introduced = [*(text[1:].split()[0] for text in binders.values()), *listed.values()]
        caveats = [
            f"{text[1:].split()[0]} is any number, in place of {term}"
            for term, text in binders.items()
            if term.op != "var"
        ]
        caveats += [f"the definition of {term} is left out" for term in binders if term in self.hidden]
        granted = [condition for condition in self.domain if condition not in self.owed]
        if any(h not in own and h not in granted for h in listed):
            caveats.append("lines that it cites are premises")
        if granted:
            caveats.append("only its scalar parts are shown to be defined")
        return CoqLemma(
            (f"forall {' '.join(binders.values())},\n  " if binders else "") + body,
            lines(f"intros {' '.join(introduced)}." if introduced else "", script),
            tuple(caveats),
            tuple(binders),
        )


def derivatives(term: Term) -> list[Term]:
    """The outermost ones."""
    if term.op == "derivative":
        return [term, *derivatives(term.args[1])]
    found = [node for arg in term.args for node in derivatives(arg)]
    if found and term.bound:
        raise Unsupported("it has a derivative under a quantifier")
    return list(dict.fromkeys(found))
