"""What the text gives a step with means: its premises, and which of them hold at every outcome."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property

from proofs_check.core.scalar.linear import linear_form
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.errors import InputError
from proofs_check.manuscript.context.chance import NOTIONS
from proofs_check.manuscript.context.premises import Head, Premise, Standing
from proofs_check.manuscript.context.setting import StepSetting
from proofs_check.manuscript.context.situation import Known, Situation
from proofs_check.manuscript.discourse.mentions import LISTED
from proofs_check.manuscript.tokens import Token
from proofs_check.operators import INEQUALITIES
from proofs_check.running.context.instances import Occurrence, definition_in, instances_of, plain_index
from proofs_check.running.context.means.distributions import NamedLaw, law_in, law_of, moments_of, proxy_in
from proofs_check.running.context.means.ingredients import general_in, is_algebra, leaves, name_of, offset
from proofs_check.running.context.means.linearity import tidy_events
from proofs_check.running.context.means.operators import (
    BOUND,
    Averaging,
    has_means,
    is_named,
    mean_in,
    means_of,
    relation_in,
    square,
    uniform,
    within,
)
from proofs_check.running.context.means.past import noise_in, restated, with_mean
from proofs_check.running.context.means.peeling import peeled, without_logarithm
from proofs_check.running.context.means.randomness import Randomness
from proofs_check.running.context.selection import is_bound, usual_bounds
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, substitute
from proofs_check.terms.build import conjuncts, make, rebuild, var
from proofs_check.terms.tree import INTEGER, REAL, TRUTH, Sort, Term, subterms, variables

_SPACE = re.compile(r"\\mathbb\{?R\}?\^(\{[^}]*|.)")
_IDENTITY = re.compile(r"I\}?_\{?([a-z])")
_SIM_GIVEN = re.compile(r"\\sim.*(?:(?<!\\)\||\\mid)|(?:(?<!\\)\||\\mid).*\\sim")
_LAWS = ("sim", "gaussian", "density")
_SAME_PAST = "a conditional mean is given the same past as the words are"
_PAST = "a mean beside an iterate is taken given the past"


class Text:
    """Raises `InputError` if the step's own means cannot be read."""

    def __init__(self, setting: StepSetting, situation: Situation) -> None:
        self.setting, self.situation = setting, situation
        self.goal = uniform(situation.statement, situation.chance)
        self.known: list[Known] = []
        #: What is said of dependence and of laws.
        self.notions: list[Known] = []
        #: What the step in this form rests on.
        self.supposed: list[str] = []
        self.rests_on: list[Known] = []
        #: It may fail where the step that was written holds.
        self.is_stronger = False
        self.laws = Premise(Standing.GIVEN, setting.goal.at, "the laws of expectations", frozenset())
        for known in _with_latest_laws(situation.known):
            with suppress(InputError):
                self._take(known)
        self._put_in_events()
        for mean in dict.fromkeys(mean for mean, _ in means_of(self.goal)):
            is_drawn = mean.form == "drawn" and len(mean.tags) == 2 and mean.tags[0].name.endswith(BOUND)
            if is_drawn and (law := law_of(*mean.tags)):
                self.known += (Known(it, self.laws) for it in moments_of(law, mean) if has_means(it))
        tags = {tag for mean, _ in means_of(self.goal) for tag in mean.tags if tag.sort.kind == "sequence"}
        self.supposed += sorted(f"a mean over some {it} is one over all" for it in tags)
        laws = [it for known in self.notions if (it := law_in(relation_in(known.formula)))]
        sources = {it.source.key for it in self.notions}
        spoken = {x for it in self.known if it.source.key not in sources for x in it.formula.free}
        #: The parameters of which nothing but a law speaks. Words may have said what they are.
        self.unexplained = {x for law in laws for it in law.parameters for x in it.free} - spoken
        self._count({x for law in laws for it in law.counts for x in it.free if it is x})
        self.ground = [
            it for it in self.known if it.source.standing is Standing.GIVEN and is_bound(it.formula)
        ]
        self.counts = [it for it in self.ground if all(x.is_integer for x in it.formula.free)]
        self.usual = [it for it in usual_bounds(situation) if any(x.is_integer for x in it.free)]
        self.usual = list(dict.fromkeys([*self.usual, *self._of_lists(), *self._deviations()]))
        self.bounds = (*(it.formula for it in self.counts), *self.usual)
        self.variables = variables(self.goal, *(it.formula for it in self.known))
        self.draws = setting.index.hearsay.draws_at(max(setting.moment.times))
        self.randomness = self._randomness()
        self._given_the_past()
        self._restate()

    def _deviations(self) -> Iterator[Term]:
        """A σ whose square is a moment is not negative."""
        bounded = {x for it in self.ground for x in it.formula.args}
        moments = (it.formula for it in self.known if has_means(it.formula) and not it.source.step)
        squares = (it.args[0] for it in subterms(*moments) if it.op == "pow" and it.args[0].name == "sigma")
        weighed = {
            it.symbol
            for _, value in means_of(self.goal, *(it.formula for it in self.known))
            for it in leaves(value)
        }
        yield from (build.ge(x, 0) for x in squares if x.sort == REAL and x not in bounded | weighed)

    def _of_lists(self) -> Iterator[Term]:
        """A list has a first member, and those of which the step speaks."""
        bounded = {x for it in (*self.usual, *(it.formula for it in self.counts)) for x in it.args}
        members = [it for it in subterms(self.goal) if it.op == "index" and it.args[1] in self.goal.free]
        ends = [it.args[1:] for it in subterms(self.goal) if it.op in ("maximum", "minimum")]
        for formula in (it.formula for it in (*self.known, *self.notions)):
            if formula.op == "forall" and formula.bound[0].is_integer and formula.args[0].op == "implies":
                guards = [it.args for it in conjuncts(formula.args[0].args[0]) if it.op == "le"]
                limits = tuple(x for it in guards for x in it if x is not formula.bound[0])
                ends += [limits] * (len(limits) == len(guards) == 2)
                own = (it.args[1] for it in members if len(limits) == 1 or it.args[0] in formula.free)
                is_list = formula.bound[0].name == LISTED and len(limits) == len(guards)
                for k in (it for it in own if is_list and it not in (*bounded, *limits)):
                    yield from (substitute(build.le(*it), {formula.bound[0]: k}) for it in guards)
        yield from (build.ge(n, first) for first, n in ends if n.op == "var" and not first.free)

    def _take(self, known: Known) -> None:
        formula = known.formula
        definitions = [definition_in(it) for it in known.definitions]
        # A function's own mean would average a random argument.
        if any(not it or (it[1].op == "lambda" and it[1].free & self.situation.chance) for it in definitions):
            return
        for _ in definitions:
            formula = substitute(formula, dict(filter(None, definitions)))
        known = known._replace(formula=uniform(formula, self.situation.chance), definitions=())
        said = relation_in(known.formula)
        is_notion = said.op == "apply" and said.args[0].name.rstrip("_") in (*NOTIONS, "sim")
        # What is said of an iterate's mean is read as given the past anyway.
        is_total = not any(it.indices for it in leaves(said)) and any(
            mean == Averaging() for mean, _ in means_of(said)
        )
        is_law = is_notion and said.args[0].name not in ("random", "measurable")
        source, hearsay = known.source, self.setting.index.hearsay
        is_conditional = (source.at.file, source.at.line) in hearsay.conditional
        is_doubted = is_conditional and (is_law or (is_total and not source.step))
        if is_doubted or (
            is_notion and (self._has_exception(said) or self._leaves_the_list(said, source.at))
        ):
            known = known._replace(source=replace(source, standing=Standing.POSSIBLE))
        if is_notion:
            self.notions.append(known)
            for implied in self._implied(said):
                self._take(known._replace(formula=within(known.formula, {said: implied}.__getitem__)))
            if proxy := proxy_in(said):
                centred = build.sub(said.args[1], Averaging().of(said.args[1]))
                rate = fresh("lambda", REAL, known.formula)
                bound = make("exp", build.div(build.mul(square(rate), proxy), 2))
                fact = build.le(Averaging().of(make("exp", build.mul(rate, centred))), bound)
                formula = build.bind("forall", rate, within(known.formula, {said: fact}.__getitem__))
                self.known.append(known._replace(formula=formula))
            elif (law := law_in(said)) and not self.is_conditional(law):
                source = replace(known.source, head=Head())
                for fact in moments_of(law, Averaging(), self._size(known)):
                    formula = within(known.formula, {said: fact}.__getitem__)
                    self.known.append(known._replace(formula=formula, source=source))
        elif not any(x in self.situation.chance for x in known.formula.free):
            self.known.append(known)
            if plain := without_logarithm(said):
                self.known.append(known._replace(formula=within(known.formula, lambda _: plain)))

    def _has_exception(self, said: Term) -> bool:
        """After `X_0 = 0` or `X_{n+1} = X_n`, not every X is of the list that is called independent."""
        name, member = said.args[0].name, said.args[1]
        if name not in ("independent", "iid") or member.op != "index":
            return False
        defined = (relation_in(it.formula) for it in self.situation.known if it.source.head)
        heads = (it.args[0] for it in defined if it.op == "eq" and it.args[0].op == "index")
        return any(it.args[0] is member.args[0] and it.args[1].op != "var" for it in heads)

    def _leaves_the_list(self, said: Term, at: Token) -> bool:
        """Whether the step has an `X_0`, `X_{n+1}` or `X_{2n}`, and this is said of `X_1, ..., X_n`."""
        if said.args[0].name not in ("independent", "iid", "copy") or said.args[1].op != "index":
            return False
        family = said.args[1].args[0]
        first, last = self.setting.index.hearsay.ends.get((at.file, at.line, name_of(family)), ("", ""))
        spoken = (self.goal, *(it.formula for it in self.situation.known if it.source.head))
        members = (it for x in spoken for it in leaves(x, inside=True) if it.symbol is family and it.indices)
        for index in {it.indices[0] for it in members}:
            gaps = [build.sub(index, n) for n in index.free if n.name == last]
            gaps += [build.sub(int(first), index)] if first.isdigit() and not index.free else []
            for slopes, excess in map(linear_form, gaps):
                if excess >= 0 and min(slopes.values(), default=excess) > 0:
                    return True
        return False

    def _put_in_events(self) -> None:
        """Each that a given names."""
        givens = [it for it in self.known if it.source.standing is Standing.GIVEN and it.source.head]
        for known in (it for it in givens if is_named(relation_in(it.formula).args[-1], "Indicator")):
            value = definition_in(known.formula)
            others = [it for it in self.known if it.source is not known.source]
            if value and self._is_an_event(value[0]):
                self.goal = tidy_events(substitute(self.goal, dict([value])))
                self.known = [
                    it._replace(formula=tidy_events(substitute(it.formula, dict([value])))) for it in others
                ]
                self.rests_on.append(known)

    def _is_an_event(self, name: Term) -> bool:
        """Not so a variable that is defined as an indicator."""
        parts = subterms(self.situation.statement, *(it.formula for it in self.situation.known))
        return any(it.op == "apply" and it.args[0].name == "occurs" and name in it.free for it in parts)

    def _implied(self, said: Term) -> Iterator[Term]:
        """What it means to be a copy or a martingale, or to have a bounded second moment."""
        name, (x, *others) = said.args[0].name, said.args[1:]
        if name == "second_moment" and len(x.shape) < 2 and not others[0].shape:
            yield build.le(Averaging().of(square(x)), others[0])
        if name == "copy":
            is_family = x.op == "index" and x.args[1].op == "var" and x.args[1] not in others[0].free
            yield _notion("iid", x) if is_family else _notion("independent", x, *others)
        if not name.startswith("martingale") or x.op != "index" or x.args[1].op != "var":
            return
        spoken = [self.goal, *(it.formula for it in self.situation.known)]
        algebras = {it.args[0] for it in subterms(*others or spoken) if it.op == "index" and is_algebra(it)}
        # Some texts let the past of round t be F_t.
        means = (
            it for formula in self.situation.known for it in subterms(formula.formula) if len(it.args) == 3
        )
        is_shifted = any(
            it.args[1].args[:1] == x.args[:1] and it.args[1].args[1:] == it.args[2].args[1:]
            for it in means
            if it.op == "apply" and it.args[0].name == "E_given"
        )
        if not is_shifted and (len(algebras) == 1 or not (algebras or others)):
            algebra = min(algebras, key=str, default=var("F_cal", Sort("sequence", result=REAL)))
            before = plain_index(build.sub(x.args[1], 1))
            value = make("index", x.args[0], before) if name == "martingale" else build.ZERO
            yield _notion("measurable", x, make("index", algebra, x.args[1]))
            yield build.eq(Averaging("given", (make("index", algebra, before),)).of(x), value)

    def is_conditional(self, law: NamedLaw) -> bool:
        """With a random parameter, it is a law given that."""
        laws = [relation_in(it.formula) for it in self.situation.known]
        drawn = {
            x.name
            for it in laws
            if it.op == "apply" and it.args[0].name.rstrip("_") in ("sim", "random")
            for x in it.args[1].free
            if not x.is_integer
        }
        drawn.update(self.setting.index.hearsay.random)
        made_of = {x for it in law.parameters for x in it.free}
        definitions = [it.args for it in laws if it.op == "eq" and it.args[0].op in ("var", "index")]
        for _ in definitions:
            made_of |= {x for it in definitions if next(leaves(it[0])).symbol in made_of for x in it[-1].free}
        return any(x.name in drawn for x in made_of)

    def is_drawn_given(self, name: str) -> bool:
        """Whether the text gives this symbol a law that depends on something else."""
        lines = self.setting.index.hearsay.conditional
        said = (it for it in (*self.setting.givens, *self.situation.unread) if name in it.names)
        return any((it.at.file, it.at.line) in lines or _SIM_GIVEN.search(it.text) for it in said)

    def _size(self, known: Known) -> Term | None:
        """The d of `N(0, I_d)`, or of the one `R^d` that is spoken of."""
        spaces = {x for it in self.setting.givens for x in _SPACE.findall(it.text)}
        sizes = {x.strip("{ ") for it in spaces for x in it.split(r"\times")}
        names = _IDENTITY.findall(known.source.text) or [*sizes]
        size = self.situation.scope.variables.get(names[0]) if len(names) == 1 else None
        return size if size and size.sort.is_scalar else None

    def _count(self, numbers: set[Term]) -> None:
        """These are integers."""
        whole = {x: var(x.name, INTEGER) for x in numbers}
        self.goal = substitute(self.goal, whole)
        for premises in (self.known, self.notions):
            premises[:] = (it._replace(formula=substitute(it.formula, whole)) for it in premises)

    def _copy(self) -> Text:
        text = copy(self)
        for name in ("fixed_bounds", "sure_bounds"):
            vars(text).pop(name, None)
        return text

    @cached_property
    def fixed_bounds(self) -> dict[Term, Known]:
        """Of two that exclude each other, the later is meant."""
        kept: dict[Term, Known] = {}
        for known in sorted(self.ground, key=lambda it: -it.source.born):
            if not self.is_pointwise(known.formula) and Ranges(kept).shows(known.formula, False) is None:
                kept[known.formula] = known
        return kept

    @cached_property
    def sure_bounds(self) -> list[Known]:
        """The inequalities without means that hold at every outcome."""
        usable = (it for it in self.known if it.source.standing is not Standing.POSSIBLE)
        plain = (it for it in usable if not has_means(it.formula) and self.is_sure(it.source))
        return [it for it in plain if relation_in(it.formula).op in INEQUALITIES]

    def is_singled_out(self, index: Term) -> bool:
        """Whether a formula gives it a value, or the words describe it."""
        said = (it for it in self.situation.unread if not it.formula)
        return any(it.head.symbol is index for it in self.randomness.equations) or any(
            index.name in it.names for it in said
        )

    def narrowed(self) -> Text:
        """With a plainer step from which this one follows."""
        plain = [it for it in self.ground if not self.is_pointwise(it.formula)]
        bounds = Ranges((*(it.formula for it in plain), *self.bounds))
        goal, ranges = peeled(self.goal, bounds, self.variables)
        if goal is self.goal or any(
            self.is_pointwise(it) for it in ranges for x in it.free if not x.is_integer
        ):
            return self
        text = self._copy()
        text.goal, text.bounds, text.variables = (
            goal,
            (*self.bounds, *filter(is_comparison, ranges)),
            variables(*self.variables, goal),
        )
        text.known = [*self.known, *(Known(it, self.laws) for it in ranges)]
        text.is_stronger = goal.op == "eq" or bool(goal.free - self.goal.free)
        gone = self.goal.free - goal.free
        text.rests_on = [*self.rests_on, *(it for it in plain if it.formula.free & gone)]
        text.supposed = [*self.supposed, *(str(it) for it in self.usual if it.free & gone)]
        return text

    def _randomness(self) -> Randomness:
        situation = self.situation
        declared = (x.name for x in situation.scope.variables.values() if x.random)
        read = {(it.source.at.line, it.source.names) for it in situation.known}
        tied = [it.names for it in situation.unread if (it.at.line, it.names) not in read and "=" in it.text]
        notions = [it.formula for it in self.notions if it.source.standing is Standing.GIVEN]
        doubted = (it.formula for it in self.notions if relation_in(it.formula).args[0].name != "measurable")
        called = {*self.draws, *declared}
        described = {name for it in situation.unread if not it.formula for name in it.names}
        chosen = described & self.setting.index.hearsay.chosen
        called |= {
            x.name for x in self.goal.free if x.is_integer and x.name in chosen and "star" not in x.name
        }
        called |= {
            leaf.symbol.name
            for it in doubted
            if it not in notions
            for leaf in list(leaves(relation_in(it).args[1]))[:1]
        }
        names = {name_of(x) for it in (self.goal, *(it.formula for it in self.known)) for x in it.free}
        hearsay = self.setting.index.hearsay
        origins = hearsay.origins_at(max(self.setting.moment.times), names)
        names.update(*(it.parts for it in origins.values()))
        called |= {name for name, it in origins.items() if it.is_outcome}
        return Randomness(
            self.goal,
            self.known,
            list(map(relation_in, notions)),
            {
                name: hearsay.is_random_near(name, self.setting.goal.at)
                for name in names
                if name in hearsay.random
            }
            | dict.fromkeys(called, True),
            tied,
            self.draws,
            origins,
        )

    def _given_the_past(self) -> None:
        """After `E[g_t] = \\nabla f(x_t)`, where x_t is random, an E beside an iterate is conditional."""
        total = Averaging()
        loose = [it for it in self.known if any(mean == total for mean, _ in means_of(it.formula))]
        moving = self.randomness.under(total).moving if loose else {}
        lags: dict[Term, float] = {}
        for known in (it for it in loose if it.source.standing is Standing.GIVEN):
            relation, times = relation_in(known.formula), _times_in(known.formula)
            if len(times) == 1 and relation.op in ("eq", "le") and mean_in(relation.args[0]):
                inside = {it.symbol for it in leaves(relation.args[0].args[1])}
                for leaf in leaves(relation.args[1]):
                    is_iterate = leaf.symbol in self.randomness.states or leaf.symbol not in inside
                    if leaf.symbol in moving and is_iterate and (lag := offset(leaf, times[0])) is not None:
                        lags.setdefault(leaf.symbol, lag)
        if not lags:
            return

        def time_of(formula: Term) -> Term | None:
            outside = (it for it in leaves(relation_in(formula)) if it.symbol in lags and it.indices)
            found = {plain_index(build.sub(it.indices[0], int(lags[it.symbol]))) for it in outside}
            is_clear = len(found) == 1 and not any(it.op == "sum" for it in subterms(formula))
            return next((it for it in found if it.free), None) if is_clear else None

        def is_averaged(value: Term, time: Term) -> bool:
            """A mean of what the past holds is a total one."""
            unknown = (it for it in leaves(value) if it.symbol in moving)
            return any(it.symbol not in lags or (offset(it, time) or 0) > lags[it.symbol] for it in unknown)

        def at(formula: Term, time: Term | None) -> Term | None:
            values = [value for mean, value in means_of(formula) if mean == total]
            if time and values and all(is_averaged(it, time) for it in values):
                return with_mean(formula, total, Averaging("at", (time,)))
            return None

        goal = at(self.goal, time_of(self.goal))
        for known in loose:
            own, times = time_of(known.formula), _times_in(known.formula)
            is_given = known.source.standing is not Standing.LINE
            if found := at(
                known.formula, own or (times[0] if goal and is_given and len(times) == 1 else None)
            ):
                self.known.append(known._replace(formula=found, source=replace(known.source, head=Head())))
                if own and not self.is_pointwise(self.goal):
                    self.known.remove(known)
        self.goal = goal or self.goal
        self.supposed.append(_PAST)
        self.randomness = self._randomness()

    def _restate(self) -> None:
        """Each moment that is said given the past is one under the step's own mean of that kind."""
        pasts, before = self.setting.index.hearsay.pasts, [*self.known]
        givens = {it.source.key for it in self.situation.known if it.source.standing is Standing.GIVEN}
        for known in [it for it in self.known if it.source.key in givens and has_means(it.formula)]:
            source, formula = replace(known.source, standing=Standing.GIVEN, head=Head()), known.formula
            place = source.at.file, source.at.line, source.at.column
            noise = noise_in(formula, self.randomness) if place in pasts else None
            # Unless it drives a recursion, what it is given in its own round may be a covariate.
            if noise and (pasts[place] != 0 or self.randomness.lead_of(noise.symbol) is not None):
                formula = with_mean(formula, Averaging(), Averaging("at", noise.indices))
                self.known = [it for it in self.known if it is not known]
            elif known.source.standing is not Standing.GIVEN:
                continue
            found = [*restated(formula, self.randomness, pasts.get(place))]
            self.known += (Known(it, source) for it in found or [formula] if it is not known.formula)
        if self.known != before:
            self.supposed.append(_SAME_PAST)
            self.randomness = self._randomness()

    def unfolded(self) -> Text:
        """With each symbol that is defined as a mean put in, also in the premises."""
        given = (it for it in self.known if it.source.standing is Standing.GIVEN and it.source.head)
        found = {it: definition_in(it.formula, self.bounds) for it in given if has_means(it.formula)}
        text, captures = self._copy(), self.randomness.captures
        for known, value in [*found.items()] * 2:
            if value and value[0] in text.goal.free and not captures(*value, text.goal):
                text.goal, text.rests_on = substitute(text.goal, dict([value])), [*text.rests_on, known]
                text.known = [
                    it
                    if captures(*value, it.formula)
                    else it._replace(formula=substitute(it.formula, dict([value])))
                    for it in text.known
                    if it.source is not known.source
                ]
        if text.goal is self.goal:
            return self
        text.randomness = text._randomness()
        return text

    def is_pointwise(self, formula: Term) -> bool:
        """Whether it speaks of one outcome."""
        general = general_in(formula)
        means = {mean for mean, _ in means_of(self.goal)}
        own = [leaf for leaf in leaves(formula) if leaf.symbol not in general]
        return not all(self.randomness.under(mean).holds(leaf, mean) for mean in means for leaf in own)

    @property
    def is_understood(self) -> bool:
        """Not so if a sign that is not read, such as that of a subset, relates the step's symbols, or if a
        random vector has no known size."""
        said = (relation_in(it.formula) for it in self.known)
        relations = (it.args[1:] for it in said if it.op == "apply" and len(it.args) == 3)
        laws = ((it, law_in(relation_in(it.formula))) for it in self.notions)
        return not (
            any(all(it.free and it.free <= self.goal.free for it in sides) for sides in relations)
            or any(law and law.subject.shape and not self._size(it) for it, law in laws)
        )

    @property
    def has_unread_words(self) -> bool:
        """Whether the text says more of the step's symbols, or of what defines them, than was understood."""
        symbols = self.randomness.made_of(self.goal)
        read = {it.source.key for it in (*self.known, *self.notions) if it.source.standing is Standing.GIVEN}
        read -= {
            it.source.key
            for it in self.notions
            if (said := relation_in(it.formula)).args[0].name.rstrip("_") == "sim" and not law_in(said)
        }
        names = {name_of(x) for x in symbols if not x.is_integer}
        return any(it.names & names for it in self.situation.unread if it.key not in read)

    def is_sure(self, source: Premise) -> bool:
        """Not so a case, what is shown within it, and what the text may say of an event only."""
        is_line = source.standing is Standing.LINE
        cases = (it for it in self.known if it.source.is_case and it.source.born < source.born)
        if source.is_case or (is_line and any(self.is_pointwise(it.formula) for it in cases)):
            return False
        is_definition = bool(source.head) and not is_line
        is_setting = not is_line and source.block is None
        hearsay = self.setting.index.hearsay
        return is_definition or not hearsay.may_be_on_an_event(source.at, source.block, is_setting=is_setting)

    def instances(self, formula: Term, terms: list[Occurrence], bounds: Sequence[Term]) -> Iterator[Term]:
        """What holds of a mean at each fixed value need not hold at a random one."""
        general = sorted(general_in(formula), key=str)
        averaged = [x for x in general if any(x in value.free for _, value in means_of(formula))]
        if has_means(formula) and not self.is_pointwise(self.goal):
            averaged = [x for x in averaged if not self.randomness.looks_random(x)]
        if not averaged:
            yield from instances_of(formula, terms, tuple(filter(is_comparison, bounds)))
            return
        mark = var("fixed:", Sort("function", arguments=tuple(x.sort for x in averaged), result=TRUTH))
        marked = _guarded(formula, make("apply", mark, *averaged))
        for found in instances_of(marked, terms, tuple(filter(is_comparison, bounds))):
            guard = next(it for it in subterms(found) if it.op == "apply" and it.args[0] is mark)
            if all(self.randomness.is_fixed(mean, x) for mean, _ in means_of(found) for x in guard.args[1:]):
                yield _unguarded(found, guard)


def _with_latest_laws(premises: Sequence[Known]) -> Iterator[Known]:
    """A letter that is given a second law is another variable from there on."""
    said = ((it, relation_in(it.formula)) for it in premises)
    laws = {it: x.args[1] for it, x in said if x.op == "apply" and x.args[0].name.rstrip("_") in _LAWS}
    latest = {x: it.source.at for it, x in sorted(laws.items(), key=lambda item: item[0].source.born)}
    return (it for it in premises if it not in laws or it.source.at == latest[laws[it]])


def _notion(name: str, *operands: Term) -> Term:
    sort = Sort("function", arguments=tuple(it.sort for it in operands), result=TRUTH)
    return make("apply", var(name, sort), *operands)


def _times_in(formula: Term) -> list[Term]:
    indices = (index for leaf in leaves(relation_in(formula), inside=True) for index in leaf.indices)
    return [x for x in variables(*indices) if x.is_integer]


def _guarded(formula: Term, guard: Term) -> Term:
    if formula.op == "forall":
        return rebuild(formula, (_guarded(formula.args[0], guard), *formula.args[1:]))
    if formula.op == "implies":
        return build.implies(build.conjunction(guard, formula.args[0]), formula.args[1])
    return build.implies(guard, formula)


def _unguarded(formula: Term, guard: Term) -> Term:
    if formula.op == "forall":
        return rebuild(formula, (_unguarded(formula.args[0], guard), *formula.args[1:]))
    others = (it for it in conjuncts(formula.args[0]) if it is not guard)
    return build.implies(build.conjunction(*others), formula.args[1])
