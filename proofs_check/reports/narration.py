"""An argument as numbered lines, without what a reader would supply unasked."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass, field

from proofs_check.operators import RELATIONS
from proofs_check.operators.analysis import SUBJECTS
from proofs_check.reports.argument import INDUCTIVE, PREMISE, Phrase, ProofStep, Subproof
from proofs_check.reports.readable import Wording, anonymous
from proofs_check.reports.titles import IDEAS, RULES
from proofs_check.terms.binding import expand
from proofs_check.terms.build import FALSE, ONE, TRUE, ZERO, conjunction, conjuncts, implies, rebuild
from proofs_check.terms.printer import PRODUCT, show, show_sort
from proofs_check.terms.tree import Term, subterms

#: That a term has a value goes without saying, unless the claim is about just that.
_OF_DOMAINS = {*SUBJECTS, "differentiable", "subgradient", "integrable", "bounded", "invertible", "ne"}
_POLYNOMIAL = {"var", "defined", "number", "pi", "E", "add", "neg", "mul", "div", "pow", *RELATIONS}
_PLAIN_REASONS = [IDEAS["bounds"], IDEAS["entrywise"]]
_MOST_LINES, _WIDEST = 30, 240


@dataclass(frozen=True)
class ProofLine:
    depth: int
    #: A number, or nothing for a heading and for the last line of a block.
    label: str
    text: str
    why: str = ""


@dataclass
class _Grounds:
    """Why a step holds, once those that are not shown have been taken into it."""

    sources: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    #: It leans on a side condition that is not shown.
    routine: bool = False

    def take(self, other: _Grounds) -> None:
        self.sources += other.sources
        self.reasons += other.reasons
        self.facts += other.facts
        self.routine |= other.routine

    def __str__(self) -> str:
        sources = sorted(set(self.sources), key=lambda name: (name[0] != "(", len(name), name))
        reasons = list(dict.fromkeys(self.reasons))
        reasons = [reason for reason in reasons if reason not in _PLAIN_REASONS] or reasons
        rules = [reason.removeprefix(RULES) for reason in reasons if reason.startswith(RULES)]
        reasons = [it for it in reasons if not it.startswith(RULES)] + [RULES + ", ".join(rules)] * bool(
            rules
        )
        return "; ".join([f"from {', '.join(sources)}"] * bool(sources) + reasons) or (
            "routine" if self.routine else "from the hypotheses"
        )


def narrate(
    argument: ProofStep, claim: Term, given: Iterable[Term], wording: Wording, *, everything: bool = False
) -> tuple[list[ProofLine], bool]:
    """The lines that prove `claim` from what is `given`, and whether some were left out for their number."""
    given = list(given)
    deepest = _depth(argument) + 1
    for depth in range(deepest, 1, -1):
        lines = _Narrator(claim, given, wording, everything).told(argument, depth)
        if everything or len(lines) <= _MOST_LINES:
            break
    return lines, depth < deepest


def _depth(step: ProofStep) -> int:
    return 1 + max(
        (_depth(it) if isinstance(it, ProofStep) else _depth(it.step) for it in step.before), default=0
    )


def _is_alike(one: Term, other: Term) -> bool:
    """A hidden definition is a variable of its name."""
    return str(one) == str(other) or anonymous(one) is anonymous(other)


class _Narrator:
    def __init__(self, claim: Term, given: list[Term], wording: Wording, everything: bool) -> None:
        self.claim, self.wording, self.everything = claim, wording, everything
        self.unsaid = set() if everything else _OF_DOMAINS - {term.op for term in subterms(claim)}
        self.given = {anonymous(part) for formula in given for part in conjuncts(wording(formula))}
        self.names = {x.name for formula in (claim, *given) for x in formula.free}
        self.lines: list[ProofLine] = []
        self.needed: set[ProofStep] = set()
        self.grounds: dict[ProofStep, _Grounds] = {}
        self.routine: dict[ProofStep, bool] = {}
        self.said: dict[str, _Grounds] = {}
        #: The label of each formula that has been shown, within the blocks that are open.
        self.labels: ChainMap[Term, str] = ChainMap()

    def told(self, argument: ProofStep, room: int) -> list[ProofLine]:
        """Steps that lie more than `room` below the claim are left out."""
        self.names |= {x.name for x in argument.formula.free}
        premises = (it for it in argument.before if isinstance(it, ProofStep) and it.reasons == [PREMISE])
        self.names |= {x.name for premise in premises for x in premise.formula.free}
        self._need(argument)
        grounds = self._prepared(argument, 0, room)
        reached = self.wording(argument.formula)
        is_claim = argument.formula is expand(self.claim) or _is_alike(reached, self.wording(self.claim))
        if not is_claim and reached is not TRUE:
            # A manuscript's step is first restated, with its premises put in.
            if self._is_sayable(reached):
                grounds = self._said(reached, grounds, 0)
            grounds.reasons.append("putting in definitions, or term by term")
            reached = self.wording(self.claim)
        self._close(str(self.claim), reached, grounds, 0)
        return self.lines

    def _need(self, root: ProofStep) -> None:
        """Provers also show what they then do not use."""
        stack = [root]
        while stack:
            step = stack.pop()
            if step not in self.needed:
                self.needed.add(step)
                sources = [*step.sources, *(it for _, _, sources in step.weights for it in sources)]
                stack += [
                    source
                    for source in sources
                    if isinstance(source, ProofStep) and not self._is_routine(source)
                ]
                stack += [block.step for block in step.before if isinstance(block, Subproof)]

    def _close(self, text: str, formula: Term, grounds: _Grounds, indent: int) -> None:
        why = str(grounds)
        if self.lines and (self.lines[-1].depth, self.lines[-1].label) == (
            indent,
            self.labels.get(anonymous(formula)),
        ):
            # The line above has said it.
            why = self.lines.pop().why
            del self.labels[anonymous(formula)]
        follows = bool(self.lines) and self.lines[-1].depth >= indent
        self.lines.append(ProofLine(indent, "", "Hence " * follows + text, why))

    def _prepared(self, step: ProofStep, indent: int, room: int) -> _Grounds:
        """Shows what comes before the step."""
        grounds = _Grounds(facts=list(step.facts))
        for phrase in step.reasons:
            self._introduce(phrase)
        for earlier in step.before:
            if isinstance(earlier, ProofStep) and earlier in self.needed:
                self._tell(earlier, indent, room - 1)
        if blocks := [it for it in step.before if isinstance(it, Subproof)]:
            self._tell_blocks(step, blocks, grounds, indent, room)
        for source in step.sources:
            grounds.take(self._source(source))
        if step.weights:
            grounds.reasons.append(self._sum(step, grounds))
        grounds.reasons += map(self._text, step.reasons)
        return grounds

    def _source(self, source: ProofStep | str) -> _Grounds:
        return (
            _Grounds([source])
            if isinstance(source, str)
            else self.grounds.get(source, _Grounds(routine=True))
        )

    def _sum(self, step: ProofStep, grounds: _Grounds) -> str:
        multiples, named, used = [], [], _Grounds()
        for weight, formula, sources in step.weights:
            weight, formula, own = self.wording(weight), self.wording(formula), _Grounds()
            for source in sources:
                own.take(self._source(source))
            name = f"(norm({formula})**2 >= 0)" if formula.shape else f"({formula})"
            # A line may say more than was used, but a consequence of it would have another weight.
            for line, label in self.labels.items():
                name = label if anonymous(formula) in conjuncts(line) else name
            used.take(own)
            named.append(name)
            if formula is not TRUE:
                multiples.append(name if weight is ONE else f"{show(weight, PRODUCT)} times {name}")
        text = f"adding {', '.join(multiples)}"
        fits = multiples and (self.everything or len(text) <= _WIDEST)
        used.sources = [source for source in used.sources if not (fits and source in named)]
        grounds.take(used)
        return text if fits else "a weighted sum of inequalities and squares"

    def _tell(self, step: ProofStep, indent: int, room: int) -> None:
        formula = self._gist(step.formula)
        is_minor = step.minor and not self.everything
        inner = self._prepared(step, indent, 0 if is_minor else room)
        # A step with no reason of its own only puts earlier ones together.
        repeats = not (inner.reasons or any(isinstance(it, Subproof) for it in step.before))
        if anonymous(formula) in self.labels:
            inner = _Grounds([self.labels[anonymous(formula)]])
        elif room < 1 or formula is TRUE:
            inner.reasons = list(inner.facts) * (formula is not TRUE)
        elif not (is_minor or repeats) and self._is_sayable(formula):
            inner = self._said(formula, inner, indent)
        self.grounds[step] = inner

    def _said(self, formula: Term, grounds: _Grounds, indent: int) -> _Grounds:
        if anonymous(formula) not in self.labels:
            self.labels[anonymous(formula)] = label = f"({1 + sum(bool(line.label) for line in self.lines)})"
            self.said[label] = grounds
            self.lines.append(ProofLine(indent, label, self._sentence(formula), str(grounds)))
        return _Grounds([self.labels[anonymous(formula)]])

    def _tell_blocks(
        self, step: ProofStep, blocks: list[Subproof], grounds: _Grounds, indent: int, room: int
    ) -> None:
        start, kind, inner = len(self.lines), blocks[0].kind, []
        for block in blocks:
            self._introduce(block.heading)
            self.labels = self.labels.new_child()
            self.lines.append(ProofLine(indent, "", self._text(block.heading)))
            inner.append(own := self._prepared(block.step, indent + 1, room - (kind == "cases")))
            if kind:
                formula = self.wording(block.step.formula)
                is_new = block.step.formula is not step.formula and self._is_sayable(formula)
                text = self._sentence(formula) if is_new and formula is not TRUE else "it holds"
                self._close(text, formula, own, indent + 1)
            self.labels = self.labels.parents
        told = [line for line in self.lines[start:] if line.label]
        if not kind and len(told) == 1 and inner[0].sources == [told[0].label] and not inner[0].reasons:
            # Its one line is what the step itself will say.
            inner, told = [self.said[told[0].label]], []
        is_empty = not told
        if is_empty and (kind != "induction" or room < 1):
            del self.lines[start:]
        if not kind or len(self.lines) == start:
            for own in inner:
                grounds.take(own)
            grounds.sources = [source for source in grounds.sources if not kind or source != INDUCTIVE]
        grounds.reasons += ["both cases"] * (kind == "cases")

    def _gist(self, formula: Term) -> Term:
        """Without the parts that are hypotheses, or that only say that a term has a value."""

        def gist(part: Term) -> Term:
            if anonymous(part) in self.given or part.op in self.unsaid:
                return TRUE
            if part.op == "and" and part.name != "chain":
                parts = [it for it in map(gist, part.args) if it is not TRUE]
                return conjunction(*([it for it in parts if not self._is_obvious(it)] or parts))
            if part.op == "implies":
                conditions = (it for it in conjuncts(part.args[0]) if anonymous(it) not in self.given)
                unsaid = self.unsaid - {"ne"}
                return implies(
                    conjunction(*(it for it in conditions if it.op not in unsaid)), gist(part.args[1])
                )
            if part.op in ("forall", "surely"):
                return rebuild(part, (gist(part.args[0]), *part.args[1:]))
            return part

        return self.wording(gist(self.wording(formula)))

    def _is_routine(self, step: ProofStep) -> bool:
        """A side condition that a reader would not ask to see."""
        if step not in self.routine:
            self.routine[step] = self._is_side_condition(step)
        return self.routine[step]

    def _is_side_condition(self, step: ProofStep) -> bool:
        tidied = self.wording(step.formula)
        if self.everything or tidied is TRUE or (step.facts and self._gist(tidied) is not TRUE):
            return False
        own = [it for it in step.before if isinstance(it, ProofStep)]
        if not step.reasons and any(it in own and not self._is_routine(it) for it in step.sources):
            return False
        by_signs = step.reasons == [(IDEAS["bounds"],)] and not step.before and len(str(tidied)) < 60
        by_signs = by_signs and not any(
            isinstance(it, ProofStep) and self._is_weighty(it) for it in step.sources
        )
        return self._is_obvious(self._gist(tidied), any_sign=by_signs)

    def _is_weighty(self, step: ProofStep) -> bool:
        return not step.minor and not self._is_routine(step)

    def _is_obvious(self, formula: Term, *, any_sign: bool = False) -> bool:
        """A symmetry, the sign of a small polynomial, or a comparison of whole numbers."""
        op, args = formula.op, formula.args
        if self.everything:
            return False
        if op in ("and", "or", "implies", "forall", "surely"):
            parts = args[1:] if op == "implies" else args[:1] if op == "forall" else args
            return all(self._is_obvious(part, any_sign=any_sign) for part in parts)
        if op == "eq":
            return args[1].op == "transpose" and args[1].args[0] is args[0]
        if op not in RELATIONS:
            return False
        is_small = len(str(formula)) < 24 and all(part.op in _POLYNOMIAL for part in subterms(formula))
        return (ZERO in args and (any_sign or is_small)) or (is_small and all(it.is_integer for it in args))

    def _is_sayable(self, formula: Term) -> bool:
        fits = self.everything or len(str(formula)) <= _WIDEST
        return fits and all(x.name in self.names for x in formula.free)

    def _introduce(self, phrase: Phrase) -> None:
        self.names |= {part.name for part in phrase if isinstance(part, Term) and part.op == "var"}

    def _text(self, phrase: Phrase) -> str:
        return "".join(
            part if isinstance(part, str) else self._sentence(self.wording(part)) for part in phrase
        )

    def _sentence(self, formula: Term) -> str:
        op, args = formula.op, formula.args
        if op == "implies":
            return f"if {args[0]}, then {self._sentence(args[1])}"
        if op == "and" and any(part.op in ("implies", "forall") for part in args):
            return "; ".join(map(self._sentence, args))
        if op == "forall":
            (x,) = formula.bound
            which = f"{x} from {args[1]} to {args[2]}" if args[1:] else f"{show_sort(x.sort)} {x}"
            return f"for every {which}, {self._sentence(args[0])}"
        return "a contradiction" if formula is FALSE else str(formula)
