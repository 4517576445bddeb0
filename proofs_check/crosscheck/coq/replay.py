"""A proof of the core as a Coq script, rule by rule. Coq checks the script, so nothing here is trusted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from proofs_check.core.check import premises
from proofs_check.core.logic import in_range
from proofs_check.core.scalar.derivative import differentiate
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.crosscheck.coq.atoms import Known, Leaf, from_parts, law
from proofs_check.crosscheck.coq.script import Labels, Stuck, as_given, block, lines, mentioned
from proofs_check.crosscheck.coq.translation import CoqNames, Unsupported
from proofs_check.terms import binding, build
from proofs_check.terms.build import conjunction, conjuncts, eq, implies, le, lt, make, negation
from proofs_check.terms.tree import Term, subterms

Premise = tuple[Sequent, Proof]


@dataclass(frozen=True)
class CoqScope:
    """What Coq has in scope. A hypothesis of the core that Coq cannot state or prove is just absent."""

    names: CoqNames
    labels: Labels
    known: Known

    def assuming(self, formula: Term) -> tuple[CoqScope, str]:
        """The context with the formula's conjuncts, and the pattern that names them."""
        if formula.op != "and":
            label = self.labels.new()
            return replace(self, known={**self.known, formula: label}), label
        context, patterns = self, []
        for part in formula.args:
            context, pattern = context.assuming(part)
            patterns.append(pattern)
        return context, f"({' & '.join(patterns)})" if patterns else "_"

    def declaring(self, variable: Term) -> tuple[CoqScope, str]:
        names, name = self.names.declaring(variable)
        known = {formula: label for formula, label in self.known.items() if variable not in formula.free}
        return replace(self, names=names, known=known), name

    def having(self, formula: Term, script: str, then: Callable[[CoqScope], str]) -> str:
        """Proves the formula by the script, and goes on."""
        context, pattern = self.assuming(formula)
        return lines(f"assert ({self.names.text(formula)}) as {pattern}.", block(script), then(context))

    def using(self, formula: Term, script: Callable[[], str], then: Callable[[CoqScope], str]) -> str:
        """Like `having`, but a formula that is not needed, or that has no script, is passed over."""
        try:
            statement, proof = self.names.text(formula), script()
        except Unsupported as obstacle:
            try:
                return then(self)
            except Unsupported:
                raise obstacle from None
        context, pattern = self.assuming(formula)
        rest = then(context)
        if mentioned(pattern).isdisjoint(mentioned(rest)):
            return rest
        return lines(f"assert ({statement}) as {pattern}.", block(proof), rest)

    @property
    def leaf(self) -> Leaf:
        return Leaf(self.names, self.labels, self.known)


def replay(context: CoqScope, sequent: Sequent, proof: Proof) -> str:
    """A script for the sequent's goal. Raises `Unsupported`, or `Rejected` if the proof does not fit."""
    known = {formula: context.known[formula] for formula in sequent.hypotheses if formula in context.known}
    context = replace(context, known=known)
    left = premises(sequent, proof.rule, *proof.arguments) if proof.premises else []
    step = _RuleReplay(context, sequent, list(zip(left, proof.premises, strict=True)))
    method = getattr(step, f"by_{proof.rule}", None)
    if method:
        return str(method(*proof.arguments))
    if len(left) != 1:
        raise Stuck(f"the rule `{proof.rule}` has no replay in Coq")
    return step.restated(proof.rule)


@dataclass(frozen=True)
class _RuleReplay:
    """A method `by_NAME` for each rule, with that rule's arguments."""

    context: CoqScope
    sequent: Sequent
    premises: Sequence[Premise]

    @property
    def names(self) -> CoqNames:
        return self.context.names

    def _premise(self, k: int, context: CoqScope | None = None) -> str:
        return replay(context or self.context, *self.premises[k])

    def _last(self, context: CoqScope) -> str:
        return self._premise(-1, context)

    def _label(self, hypothesis: Term) -> str:
        if hypothesis not in self.context.known:
            raise Stuck("it uses a hypothesis that is not scalar")
        return self.context.known[hypothesis]

    def _under(self, context: CoqScope, formula: Term, k: int) -> str:
        """Introduces the formula, and proves a premise."""
        inner, pattern = context.assuming(formula)
        return lines("" if formula is build.TRUE else f"intros {pattern}.", self._premise(k, inner))

    def restated(self, rule: str) -> str:
        """Any other rule is replayed if arithmetic alone leads to its premise's hypotheses, and back."""
        premise = self.premises[0][0]

        def onward(context: CoqScope, hypotheses: Sequence[Term]) -> str:
            if hypotheses:
                new, *later = hypotheses
                if old := next((old for old in context.known if _alike(old, new)), None):
                    return onward(replace(context, known={**context.known, new: context.known[old]}), later)
                return context.using(
                    new, lambda: self.context.leaf.by_arithmetic(new), lambda inner: onward(inner, later)
                )
            if premise.goal is self.sequent.goal:
                return self._last(context)
            return context.having(
                premise.goal, self._last(context), lambda inner: inner.leaf.by_arithmetic(self.sequent.goal)
            )

        try:
            return onward(self.context, premise.hypotheses)
        except Unsupported as obstacle:
            raise Stuck(f"no replay was found of its proof, which uses the rule `{rule}`") from obstacle

    def by_assumption(self) -> str:
        return from_parts(self.sequent.goal, self.context.known)

    def by_arithmetic(self, strategy: str, *equations: Term) -> str:
        return self.context.leaf.by_arithmetic(self.sequent.goal, equations)

    def by_bounds(self) -> str:
        return self._each(self.context, self.sequent.goal)

    def _each(self, context: CoqScope, goal: Term) -> str:
        """Each conjunct from the few hypotheses that bound it."""
        if goal.op == "and" and goal.args:
            parts = [block(self._each(context, part)) for part in goal.args]
            return lines(*(line for part in parts[:-1] for line in ("split.", part)), parts[-1])
        used = Ranges(context.known).shows(goal)
        known = {h: label for h, label in context.known.items() if used is None or h in used}
        return replace(context, known=known).leaf.by_bounds(goal)

    def by_lemma(self, name: str, *values: Term) -> str:
        formula, tactic = law(self.names, name, *values)
        if not self.premises or formula is self.sequent.goal:
            return f"{tactic}."
        return lines(f"cut ({self.names.text(formula.args[0])}); [{tactic} |].", self._premise(0))

    def by_congruence(self, one: Term, other: Term) -> str:
        context, pattern = self.context.assuming(self.sequent.goal.args[0])
        return lines(f"intros {pattern}.", context.leaf.congruence(one, other))

    def by_keep(self, *kept: int) -> str:
        return self._premise(0)

    def by_cut(self, lemma: Term) -> str:
        return self.context.using(lemma, lambda: self._premise(0), self._last)

    def by_cases(self, condition: Term) -> str:
        (yes, holds), (no, fails) = (
            self.context.assuming(condition),
            self.context.assuming(negation(condition)),
        )
        split = f"destruct (classic {self.names.argument(condition)}) as [{holds} | {fails}]."
        return lines(split, block(self._premise(0, yes)), block(self._premise(1, no)))

    def by_split(self) -> str:
        def from_part(k: int, context: CoqScope) -> str:
            if k == len(self.premises):
                return from_parts(self.sequent.goal, context.known)
            part = self.sequent.goal.args[k]
            return context.having(part, self._premise(k, context), lambda inner: from_part(k + 1, inner))

        return from_part(0, self.context)

    def by_intro(self) -> str:
        context, pattern = self.context.assuming(self.sequent.goal.args[0])
        return lines(f"intros {pattern}.", self._last(context))

    def by_detach(self, implication: Term) -> str:
        return self.context.using(
            implication.args[1],
            lambda: lines(f"refine ({self._label(implication)} _).", self._premise(0)),
            self._last,
        )

    def by_fix(self, variable: Term) -> str:
        context, name = self.context.declaring(variable)
        return lines(f"intro {name}.", self._under(context, in_range(self.sequent.goal, variable), 0))

    def by_specialize(self, universal: Term, value: Term) -> str:
        def script() -> str:
            index, label, at = universal.bound[0], self._label(universal), self.names.argument(value)
            if not index.is_integer:
                return f"{as_given(f'{label} {at}')}."
            family = self.names.function(index, implies(in_range(universal, index), universal.args[0]))
            return f"{as_given(f'@at_whole {family} {at} {label} ltac:(whole)')}."

        instance = implies(in_range(universal, value), binding.instance(universal, value))
        return self.context.using(instance, script, self._last)

    def by_exhibit(self, value: Term) -> str:
        goal, wanted = self.sequent.goal, self.premises[0][0].goal
        index, inside = goal.bound[0], in_range(goal, goal.bound[0])
        family = self.names.function(
            index, goal.args[0] if inside is build.TRUE else make("and", inside, goal.args[0])
        )
        at = self.names.argument(value)
        start = f"refine (some_whole {family} {at} ltac:(whole) _)" if index.is_integer else f"exists {at}"
        return lines(
            f"{start}; cbv beta; cut ({self.names.text(wanted)}); [literal_powers; tauto |].",
            self._premise(0),
        )

    def by_define(self, variable: Term, value: Term) -> str:
        try:
            at = self.names.argument(value)
        except Unsupported:
            return self._premise(0)
        context, name = self.context.declaring(variable)
        context, label = context.assuming(eq(variable, value))
        naming = f"name_whole {at} ltac:(whole)" if variable.is_integer else f"name_real {at}"
        return lines(f"destruct ({naming}) as [{name} {label}].", self._last(context))

    def by_generalize(self, *pairs: tuple[Term, Term]) -> str:
        texts = {new: self.names.argument(old) for old, new in pairs if self.names.can_state(old)}
        known = {binding.replace(h, dict(pairs)): label for h, label in self.context.known.items()}
        return self._last(replace(self.context, names=self.names.meaning(texts), known=known))

    def by_rewrite(self, old: Term, new: Term) -> str:
        hole = binding.fresh("z", old.sort, *self.sequent.formulas, new)

        def moved(formula: Term, equation: str, back: bool = False) -> str:
            family = self.names.function(hole, binding.replace(formula, {old: hole}))
            return f"transport {family} {f'(eq_sym {equation})' if back else equation}"

        def rest(context: CoqScope, equation: str, hypotheses: list[Term]) -> str:
            if not hypotheses:
                goal = self.names.text(self.premises[1][0].goal)
                step = f"cut ({goal}); [{as_given(moved(self.sequent.goal, equation, back=True))} |]."
                return lines(step, self._last(context))
            first, *others = hypotheses
            return context.using(
                binding.replace(first, {old: new}),
                lambda: f"{as_given(f'{moved(first, equation)} {self._label(first)}')}.",
                lambda inner: rest(inner, equation, others),
            )

        changed = [h for h in self.context.known if binding.replace(h, {old: new}) is not h]
        return self.context.having(
            eq(old, new), self._premise(0), lambda inner: rest(inner, inner.known[eq(old, new)], changed)
        )

    def by_induction(self, n: Term, start: Term) -> str:
        varying = conjunction(*(h for h in self.sequent.hypotheses if n in h.free))
        motive = make("implies", varying, self.sequent.goal)

        def at(context: CoqScope, value: Term, k: int) -> str:
            instance = binding.substitute(motive, {n: value})
            inner, pattern = context.assuming(instance.args[0])
            restated = f"cut ({context.names.text(instance)}); [literal_powers; exact (fun h' => h') |]."
            return lines(restated, f"intros {pattern}.", self._premise(k, inner))

        context, name = self.context.declaring(n)
        context, above = context.assuming(build.ge(n, start))
        context, before = context.assuming(implies(varying, self.sequent.goal))
        before += "%(fun h' => h' I)" if varying is build.TRUE else ""
        principle = (
            f"induction_from {self.names.function(n, motive)} {self.names.argument(start)} ltac:(whole)"
        )
        return lines(
            f"refine ({principle} _ _ {self.names.text(n).removeprefix('IZR ')} _ _); cbv beta.",
            block(at(self.context, start, 1)),
            block(lines(f"intros {name} {above} {before}.", at(context, build.add(n, 1), 2))),
            block(self._premise(0)),
            block(from_parts(varying, self.context.known)),
        )

    def by_increasing(self, function: Term, x: Term, low: Term, high: Term, op: str) -> str:
        (closed, _), (inside, _), _ = self.premises
        context, name = self.context.declaring(x)
        f, a, b = self.names.function(x, function), self.names.argument(low), self.names.argument(high)
        # Both cases need the function to be defined, which is proved once.
        within = conjunction(lt(low, high), le(low, x), le(x, high))
        domain, defined = context.labels.new(), context.names.text(closed.goal)
        on_closed, ends = context.assuming(within)
        on_open, between = context.assuming(conjunction(lt(low, x), lt(x, high)))
        parts = context.assuming(closed.goal)[1]
        sign = [f"exists {context.names.argument(differentiate(function, x))}; split; [differentiate |]."]
        return lines(
            f"assert ({domain} : forall {name} : R, {context.names.premise(within)} -> {defined}).",
            block(lines(f"intros {name} {ends}.", self._premise(0, on_closed))),
            f"generalize (increasing_{op} {f} {a} {b}); cbv beta; intro h'; "
            f"refine (restating _ (h' _ _)); clear h'; [literal_powers; exact (fun h' => h') | |].",
            block(f"intros {name} h'; generalize ({domain} {name} h'); intros {parts}; continuity."),
            block(
                lines(
                    f"intros {name} {between}.",
                    f"generalize ({domain} {name} ltac:(lra)); intros {parts}.",
                    on_open.having(
                        inside.goal,
                        self._premise(1, on_open),
                        lambda _: lines(*sign, self._premise(2, on_open)),
                    ),
                )
            ),
        )

    def by_derivative(self, node: Term) -> str:
        done = lines(*_unnested(self.names, node), "apply slope_derivative; differentiate.")
        return self.context.having(self.premises[0][0].goal, self._premise(0), lambda _: done)

    def by_bisection(self, sides: tuple[tuple[Term, Term, Term], ...], tree: str) -> str:
        def script(context: CoqScope) -> str:
            variables = [context.names.text(x) for x, _, _ in sides]
            labels = " ".join(context.known[part] for part in conjuncts(self.premises[0][0].goal))
            options = [f"i_bisect {x}" for x in variables] + [f"i_taylor {variables[0]}"] * (len(sides) == 1)
            return (
                f"generalize {labels}; on_box; interval with ({', '.join(options)}, i_depth 30, i_prec 80)."
            )

        return self.context.having(self.premises[0][0].goal, self._premise(0), script)


def differentiability(names: CoqNames, node: Term) -> tuple[str, str]:
    """That a derivative exists, and a script for it."""
    f, point = names.function(node.bound[0], node.args[0]), names.argument(node.args[1])
    statement = f"exists d', derivable_pt_lim {f} {point} d'"
    return statement, lines(*_unnested(names, node), "eexists; find_slope.")


def _unnested(names: CoqNames, node: Term) -> list[str]:
    """Rewrites the derivatives within a derivative, which works if they exist on the whole line."""
    inner = [term for term in subterms(node.args[0]) if term.op == "derivative"]
    sentences: list[str] = []
    for term in sorted(inner, key=lambda term: term.depth):
        x, body = term.bound[0], term.args[0]
        f, slope = names.function(x, body), names.function(x, differentiate(body, x))
        earlier = "".join(f"{sentence[:-1]}; " for sentence in sentences)
        sentences.append(
            f"try rewrite (derivative_everywhere {f} {slope}) by (intro; {earlier}differentiate)."
        )
    return sentences[::-1]


def _alike(one: Term, other: Term) -> bool:
    """Whether two terms differ in the names of their bound variables at most."""
    if one is other or not one.args or (one.op, len(one.args)) != (other.op, len(other.args)):
        return one is other
    if one.op in ("forall", "exists") and one.bound[0].sort == other.bound[0].sort:
        shared = binding.fresh("k", one.bound[0].sort, one, other)
        bodies = binding.instance(one, shared), binding.instance(other, shared)
        return _alike(*bodies) and one.args[1:] == other.args[1:]
    return one.bound == other.bound and all(map(_alike, one.args, other.args))
