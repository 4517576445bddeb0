"""Which quantities a mean holds fixed. To take one for random is always safe, so that is the default.

A symbol is fixed if the text or its name says so, or if it stands outside the mean; and not if it is said
to be random, is all that a mean averages, or is defined by something of those kinds.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import inf

from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.manuscript.context.hearsay import Draw, Provenance
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.instances import plain_index
from proofs_check.running.context.means.ingredients import (
    Dependence,
    Ingredient,
    dependences,
    general_in,
    is_algebra,
    is_operator,
    leaves,
    name_of,
    offset,
)
from proofs_check.running.context.means.operators import (
    BOUND,
    Averaging,
    has_means,
    indicated,
    is_list,
    is_named,
    mean_in,
    means_of,
    operands,
    relation_in,
)
from proofs_check.terms.binding import renamed_apart
from proofs_check.terms.build import ONE, ZERO, sub
from proofs_check.terms.tree import INTEGER, Term, subterms

_RATE = r"alpha|beta|gamma|eta|lambda|mu|[abcp]"
_CONSTANT = re.compile(
    rf"(?:{_RATE}|delta|kappa|rho|[dhkmnqstKLT])(?:_\d+|_min|_max)?|\w+_((sub)?(star|natural)|cal|inf|opt)"
)
_SCHEDULE = re.compile(r"alpha|beta|gamma|eta|lambda|mu|c|Delta")
_VARIABLE = re.compile(r"(?:[XYZ]|xi)(?:_.*)?")
#: An estimate, or what is formed from a sample.
_EMPIRICAL = re.compile(r".*_(?:hat|tilde|bar|[SDnm])(?:_.*)?|tau|unread_.*")
#: Such as the arm `A(t)` and its reward `r(t)`.
_PROCESS = re.compile(r"[ACINSTWanrsxyzw](?:_sup|_cal)?")
#: The x of `P(X <= x)`.
_LEVEL = re.compile(r"[ruxyz]")
_POINT = re.compile(r"[xyz](?:_bf)?(?:_sup)?")
_ROUNDS = 6


class Randomness:
    """`notions` has what the text says of random quantities. The others have names: those that it calls
    random (nearby or not), those that are `tied` by a formula that was not read,
    the indices of `draws`, and those whose `origins` it tells in words."""

    def __init__(
        self,
        goal: Term,
        known: Sequence[Known],
        notions: Sequence[Term],
        called: Mapping[str, bool],
        tied: Sequence[frozenset[str]],
        draws: Mapping[str, Draw],
        origins: Mapping[str, Provenance],
    ) -> None:
        self.goal, self.known, self.notions, self.tied = goal, known, notions, tied
        self.draws, self.called, self.origins = draws, called, origins
        self.equations = dependences(known)
        self.states = {it.head.symbol for it in self.equations if it.is_recursion}
        self.definitions: dict[Term, list[Dependence]] = {}
        for equation in (it for it in self.equations if it.is_certain):
            self.definitions.setdefault(equation.head.symbol, []).append(equation)
        formulas = [goal, *(it.formula for it in known)]
        self.leaves = {leaf for it in formulas for leaf in leaves(it, inside=True)}
        subjects = (
            x
            for it in notions
            if it.args[0].name != "measurable"
            for x in it.args[1 : None if it.args[0].name in ("random", "independent", "iid", "copy") else 2]
        )
        self.said = {leaf.symbol for x in subjects for leaf in list(leaves(x))[:1]}
        self.said |= {x for it in known for x in _counts(it.formula)}
        self.means = {mean for it in formulas for mean, _ in means_of(it)}
        #: The numbers that are used as rates and thresholds are.
        self.levels = {
            side
            for it in known
            if is_comparison(it.formula) and it.formula.op in ("lt", "gt") and not has_means(it.formula)
            for side, other in (it.formula.args, it.formula.args[::-1])
            if side.op == "var" and not other.free
        }
        events = [it for _, operand in means_of(goal) for it in subterms(operand) if is_comparison(it)]
        self.levels |= {x for it in events for x in it.args[1].free if x.name.endswith("epsilon")}
        tails = (it.args for _, value in means_of(*formulas) for it in subterms(value) if is_comparison(it))
        self.levels |= {
            x
            for left, x in tails
            if _LEVEL.fullmatch(x.name)
            and any(y.name[0].isupper() or _VARIABLE.fullmatch(y.name) for y in left.free)
        }
        # A letter that the step uses as a rate or a level may have been random in a distant part of the text.
        own = self.levels | {x for it in events for x in it.args[1].free if x.name in ("t", "delta")}
        named = {it.symbol for it in self.leaves if name_of(it.symbol) in called}
        self.said |= {x for x in named if called[name_of(x)] or x not in own}
        self._weighed: dict[object, _Weighing] = {}
        self._fixed: dict[tuple[Averaging, Term], bool] = {}

    def looks_random(self, symbol: Term) -> bool:
        result = symbol.sort.result or symbol.sort
        is_named = _VARIABLE.fullmatch(symbol.name) and not symbol.name.endswith("_cal")
        return symbol in self.said or bool(is_named and len(result.shape) < 2)

    def made_of(self, formula: Term) -> set[Term]:
        """Its symbols, and those that an equation ties them to."""
        symbols = set(formula.free)
        for _ in self.equations:
            symbols |= {x.symbol for it in self.equations if it.head.symbol in symbols for x in it.parts}
        return symbols

    def lead_of(self, symbol: Term) -> float | None:
        """By how many rounds at least a member comes before the iterates that it drives. None if it drives
        none, and `-inf` if it does so out of turn, as `xi_{2t}` would."""
        leads = {symbol: 0.0}
        for head, parts, _ in [it for it in self.equations if it.head.indices] * 2:
            for part in (it for it in parts if it.symbol in leads and it.symbol not in self.states):
                lag = offset(part, head.indices[0])
                lead = -inf if lag is None else leads[part.symbol] - lag
                leads[head.symbol] = min(lead, leads.get(head.symbol, inf))
        return min((leads[x] for x in self.states - {symbol} if x in leads), default=None)

    def captures(self, name: Term, value: Term, formula: Term) -> bool:
        """Whether its mean would average an argument too: with `F(t) = P(X <= t)`, `F(X)` is not 1."""
        averaged = set(subterms(*(it for _, it in means_of(formula))))
        calls = [it for it in subterms(formula) if it.op in ("apply", "index") and name in it.args[0].free]
        for mean, operand in means_of(value):
            own = self.under(mean)
            loose = {it.symbol for it in leaves(operand) if not own.holds(it, mean)}
            parameters = operand.free - value.free
            # `MSE(S)` is said of a random variable.
            if all(x.name[0].isupper() for x in parameters) and not (parameters and loose - parameters):
                continue
            for call in calls:
                arguments = (it for x in call.args[1:] for it in leaves(x) if not own.holds(it, mean))
                # The risk of an estimate is given the sample, if no mean is taken of either.
                if any(call in averaged or it.symbol in own.moving for it in arguments):
                    return True
        return False

    def is_estimate(self, symbol: Term) -> bool:
        return "_hat" in symbol.name or self.looks_random(symbol)

    def looks_constant(self, symbol: Term) -> bool:
        name, kind = symbol.name.rstrip("_"), symbol.sort.kind
        if (
            self.looks_random(symbol)
            or _EMPIRICAL.fullmatch(name)
            or (kind == "function" and _PROCESS.fullmatch(name))
        ):
            return False
        if name in self.origins and self.origins[name].is_fixed and symbol not in self.states:
            return True
        if kind == "sequence":
            return bool(_SCHEDULE.fullmatch(name))
        is_named = _CONSTANT.fullmatch(name) and (not symbol.shape or "_" in name or name == "mu")
        return bool(kind in ("integer", "function") or is_named or symbol in self.levels)

    def is_start(self, leaf: Ingredient) -> bool:
        """The first point of a recursion, or what is defined by that and constants."""
        is_known = leaf.symbol in self.states or leaf.symbol in self.definitions
        return is_known and leaf._replace(indices=tuple(map(plain_index, leaf.indices))) in self._starts

    @cached_property
    def _starts(self) -> set[Ingredient]:
        iterates = {x: x for x in self.states - self.said}
        for x, ((head, parts, _), *others) in self.definitions.items():
            own = [it for it in parts if it.indices or not self.looks_constant(it.symbol)]
            is_rule = [it.op for it in head.indices] == ["var"] and not (others or x in self.said)
            if is_rule and [it.indices for it in own] == [head.indices] and own[0].symbol in iterates:
                iterates.setdefault(x, iterates[own[0].symbol])
        rules = (it.head for it in self.equations if it.is_recursion)
        from_zero = {it.symbol for it in rules if it.indices and it.indices[0].op == "var"}
        from_zero |= {iterates.get(it.symbol, it.symbol) for it in self.leaves if ZERO in it.indices}
        return {Ingredient(x, (ZERO if it in from_zero else ONE,)) for x, it in iterates.items()}

    def under(self, mean: Averaging) -> _Weighing:
        if mean.kind not in self._weighed:
            self._weighed[mean.kind] = _Weighing(self, Averaging() if mean.is_on_event else mean)
        return self._weighed[mean.kind]

    def is_fixed(self, mean: Averaging, term: Term) -> bool:
        if (mean, term) not in self._fixed:
            self._fixed[mean, term] = self._is_fixed(mean, term)
        return self._fixed[mean, term]

    def _is_fixed(self, mean: Averaging, term: Term) -> bool:
        if mean.form == "given" and term in mean.tags:
            return True
        if inner := mean_in(term):
            return self._holds_mean(mean, inner, term)
        if has_means(term) or (mean.form == "given" and not term.bound and term.op not in ("var", "index")):
            term = renamed_apart(term, mean.tags) if term.bound else term
            return all(self.is_fixed(mean, it) for it in operands(term))
        return all(self.under(mean).holds(leaf, mean) for leaf in leaves(term))

    def _holds_mean(self, mean: Averaging, inner: Averaging, term: Term) -> bool:
        if inner == mean or self.is_coarser(inner, mean):
            return True
        if (
            mean.form == inner.form == "drawn"
            and mean.tags[1:] == inner.tags[1:]
            and mean.tags[0].name.endswith(BOUND)
        ):
            return mean.tags[0] not in term.free
        return all(self.under(mean).holds(leaf, mean) for leaf in leaves(term, inside=True))

    def is_coarser(self, mean: Averaging, other: Averaging) -> bool:
        """Whether `other` is given all that `mean` is. An event is no condition of this kind."""
        if other.form == "over" and not self._is_in_time(other):
            return False
        if mean == Averaging():
            values = all(self._is_value(tag) for tag in other.tags)
            return (
                other.form == "at"
                or (other.form == "over" and bool(other.time))
                or (other.form == "given" and values)
            )
        if mean.kind != other.kind or not mean.time or not other.time:
            return False
        grows = all(tag.is_integer if tag.op != "index" else is_algebra(tag) for tag in mean.tags)
        return grows and (rational_value(sub(other.time, mean.time)) or 0) > 0

    def _is_in_time(self, mean: Averaging) -> bool:
        """`E_0`, `E_1` and `E_k` may be means under several laws."""
        times = {x for it in self.means if it.kind == mean.kind and it.time for x in it.time.free}
        steps = (i for it in self.leaves for i in it.indices if it.symbol in self.states or linear_form(i)[1])
        indices = {x for index in steps for x in index.free}
        return any(x in indices or x.name == "t" for x in times)

    def _is_value(self, tag: Term) -> bool:
        symbol = next(leaves(tag), Ingredient(tag)).symbol
        is_plain = tag.op in ("var", "index") and not tag.is_integer
        return is_list(tag) or (
            is_plain and (is_algebra(tag) or symbol in self.states or self.looks_random(symbol))
        )


def _counts(formula: Term) -> Iterator[Term]:
    """What is defined as a sum of indicators, or has a value with some probability."""
    relation = relation_in(formula)
    left, right = relation.args if relation.op == "eq" else (ZERO, ZERO)
    event = indicated(left.args[1] if mean_in(left) else ZERO)
    if event.op == "eq" and event.args[0].op in ("var", "index"):
        yield next(leaves(event.args[0])).symbol
    if right.op == "sum" and is_named(right.args[0], "Indicator"):
        yield from (it.symbol for it in list(leaves(left))[:1])


class _Weighing:
    """For one kind of mean. A symbol is fixed up to some offset from its time, or moves from one on."""

    def __init__(self, text: Randomness, mean: Averaging) -> None:
        self.text, self.mean, self.is_timed = text, mean, mean.time is not None
        self.stated: dict[Term, float] = {}
        self.outside: dict[Term, float] = {}
        self.moving: dict[Term, float] = {}
        #: The symbols that had to be taken for what one of its means averages.
        self.averaged: set[Term] = set()
        averaged = []
        for formula, is_given in ((text.goal, False), *((it.formula, _is_given(it)) for it in text.known)):
            own = [it for it in means_of(formula) if it[0].kind == mean.kind] if has_means(formula) else []
            general = general_in(formula) if own else frozenset()
            averaged += [(it, operand, general) for it, operand in own]
            # `Y - E[Y] = u` is of one outcome, and does not hold u fixed.
            is_centring = any(
                {*leaves(it)} <= {*leaves(formula)} for _, it in own if it.op in ("var", "index", "apply")
            )
            if len({it.time for it, _ in own}) == 1 and not (is_centring and mean == Averaging()):
                self._note(relation_in(formula), own[0][0], general, is_given=is_given)
        self._settle({next(leaves(it)).symbol for _, it, _ in averaged if it.op in ("var", "index")})
        self._start()
        givens = (
            it for x in text.known if _is_given(x) for it in means_of(x.formula) if it[0].kind == mean.kind
        )
        # A member that a given averages at the time before its own is known at its own.
        for leaf in (x for it, value in givens for x in leaves(value) if offset(x, it.time) == 1):
            if self.moving.get(leaf.symbol) == 0 and leaf.symbol not in {*self._tags, *self.stated}:
                self.moving[leaf.symbol] = 1
        averaged.sort(key=lambda it: (all(x.is_integer for x in it[2]), len(it[1].free)))
        for is_last in (False, True):
            for it, operand, general in averaged:
                parts = [leaf for leaf in leaves(operand) if leaf.symbol not in general]
                is_own = not has_means(operand) and not any(map(text.looks_random, general & operand.free))
                self._blame(
                    [x for x in parts if is_last or x.symbol not in text.states],
                    it,
                    needed=is_last and is_own,
                )
            self._spread()

    def _note(self, relation: Term, mean: Averaging, general: frozenset[Term], *, is_given: bool) -> None:
        """What stands opposite a mean, in a given, is as fixed as that is."""
        is_pure = any(
            has_means(side) and all(self.text.looks_constant(it.symbol) for it in leaves(side))
            for side in relation.args
        )
        table = self.stated if is_given and is_pure and self.is_timed else self.outside
        for leaf in (it for it in leaves(relation) if it.symbol not in general):
            reach = offset(leaf, mean.time) if leaf.indices and self.is_timed else inf
            is_data = leaf.symbol not in self.text.states and all(it.free for it in leaf.indices)
            if (
                reach is None
                and is_data
                and all(it.free.isdisjoint(mean.tags[0].free) for it in leaf.indices)
            ):
                self.outside[leaf.symbol] = inf
            elif reach is not None:
                table[leaf.symbol] = max(reach, table.get(leaf.symbol, -inf))

    def _settle(self, averaged: set[Term]) -> None:
        """What a fixed quantity is defined by is fixed too, if nothing in that looks random."""
        text = self.text
        for parts in [text.made_of(x) for x in self.outside if x in text.definitions and not self.is_timed]:
            if not any(text.is_estimate(x) or x in text.states or x in averaged for x in parts):
                self.outside |= dict.fromkeys(parts, inf)

    def _start(self) -> None:
        text, mean = self.text, self.mean
        is_partial = mean.form in ("over", "drawn") and not (self.is_timed and mean.tags[0].op != "index")
        for leaf in text.leaves if not is_partial else ():
            if text.looks_random(leaf.symbol) and not (self.is_timed and leaf.symbol in text.states):
                self.moving[leaf.symbol] = 0 if self.is_timed and leaf.indices else -inf
        # What any mean averages is random.
        for other in (it for it in text.means if mean == Averaging() and it.kind != mean.kind):
            self.moving |= dict.fromkeys(text.under(other).averaged, -inf)
        drawn = mean.tags if mean.form.startswith(("over", "drawn")) else ()
        drawn = tuple(it for it in drawn if it.name.endswith(BOUND)) or drawn
        for tag in drawn if not self.is_timed or mean.tags[0].op == "index" else ():
            for leaf in (it for it in leaves(tag) if it.symbol is tag or not it.symbol.is_integer):
                if leaf.symbol.sort.kind != "function":
                    self.moving[leaf.symbol] = 0 if self.is_timed else -inf
                    # Such as `L_S`, and the entries `sigma_i` of `sigma`.
                    kin = (it.symbol for it in text.leaves if it.symbol is not leaf.symbol)
                    self.moving |= {x: -inf for x in kin if name_of(leaf.symbol) in x.name.split("_")}
        chances = {it.weight for it in text.draws.values()}
        for leaf in (it for it in text.leaves if name_of(it.symbol) in chances):
            # They are set before their round's draw, whether that is after t or after t - 1.
            if mean.time and len(leaf.indices) == 2:
                self.stated[leaf.symbol] = int(linear_form(mean.time)[1] == -1)
        self.stated |= {tag: inf for tag in mean.tags if mean.form == "given" and tag.op == "var"}
        for said in (it for it in text.notions if it.args[0].name == "measurable" and mean.form == "given"):
            algebra = Averaging("given", said.args[2:])
            if said.args[1].op in ("var", "index") and algebra.kind == mean.kind:
                leaf = next(leaves(said.args[1]))
                reach = offset(leaf, algebra.time) if leaf.indices else None if self.is_timed else inf
                if reach is not None:
                    self.stated[leaf.symbol], self.moving[leaf.symbol] = reach, reach + 1

    def _move(self, symbol: Term, start: float) -> None:
        start = max(start, self.stated.get(symbol, -inf) + 1)
        self.moving[symbol] = min(start, self.moving.get(symbol, inf))

    def _blame(self, parts: list[Ingredient], mean: Averaging, *, needed: bool) -> None:
        """Those that nothing holds fixed. No one averages a constant, so one may be `needed` anyway."""
        found = [it for it in parts if not self.holds(it, mean)]
        is_settled = any(
            (it.symbol in self.stated and it.symbol.sort.kind != "function")
            or (it.symbol in self.moving and it.symbol in self.text.states)
            or (mean.form == "given" and it.symbol in mean.tags)
            for it in parts
        )
        if needed and not found and not is_settled:
            free = [it for it in parts if not it.symbol.name.endswith(BOUND) and not is_operator(it.symbol)]
            values = [it for it in free if not it.symbol.is_integer] or free
            found = (
                [it for it in values if not self.text.looks_constant(it.symbol)]
                or [
                    it for it in values if it.symbol not in self.outside and it.symbol not in self.text.levels
                ]
                or [it for it in values if it.symbol not in self.outside]
                or values
            )
            self.averaged.update(it.symbol for it in found)
        # An index that is drawn explains why an entry of a table moves.
        for leaf in (it for it in found if not any(x in self.moving and x.is_integer for x in it.indices)):
            start = offset(leaf, mean.time) if leaf.indices and self.is_timed else -inf
            start = -inf if start is None and needed and leaf.symbol in self.averaged else start
            if start is not None and not (mean.form == "given" and start == 0 and leaf.symbol in self._tags):
                self._move(leaf.symbol, start)

    @cached_property
    def _current(self) -> set[Ingredient]:
        """The iterate `x_t`, under a mean over an index that each round draws afresh."""
        text, tags = self.text, self.mean.tags
        once = {name for name, it in text.draws.items() if it.is_once}
        is_fresh = all(x.is_integer and x in text.said and name_of(x) not in once for x in tags)
        rules = (it for it in text.equations if is_fresh and self.mean.form == "over" and it.head.indices)
        own = ((x, it.head.indices[0]) for it in rules for x in it.parts if x.symbol is it.head.symbol)
        iterates = (x for x, time in own if (offset(x, time) or 0) < 0)
        return {x for x in iterates if not self.is_timed and all(i.free.isdisjoint(tags) for i in x.indices)}

    @cached_property
    def _tags(self) -> set[Term]:
        return {leaf.symbol for tag in self.mean.tags for leaf in leaves(tag)}

    def _spread(self) -> None:
        """What is defined by something that moves, moves too."""
        text = self.text
        for _ in range(_ROUNDS):
            before = dict(self.moving)
            for head, parts, is_certain in text.equations:
                for part in (it for it in parts if it.symbol in self.moving and not text.is_start(it)):
                    lags = (offset(part, index) for index in head.indices)
                    lag = next((it for it in lags if it is not None), inf)
                    is_state = head.symbol in text.states
                    if self.is_timed and lag == inf and head.indices and (is_state or part.symbol.is_integer):
                        # It is drawn afresh in each round.
                        self._move(head.symbol, int(is_state))
                    elif self.moving[part.symbol] < inf and (head.symbol is not part.symbol or lag > 0):
                        start = self.moving[part.symbol] - lag
                        if is_certain and head.symbol not in text.states and start > -inf:
                            # Its definition counts for more than its place opposite a mean.
                            self.stated[head.symbol] = min(self.stated.get(head.symbol, -inf), start - 1)
                        self._move(head.symbol, start)
                if (
                    is_certain
                    and head.symbol in self.moving
                    and not self.is_timed
                    and not text.is_start(head)
                    and not (self.mean.form == "over" and any(it.symbol in self.moving for it in parts))
                ):
                    self._blame(list(parts), self.mean, needed=True)
            names = {name_of(x) for x in self.moving}
            doubted = {name for tie in text.tied if tie & names for name in tie} - names
            for leaf in (it for it in text.leaves if it.indices and name_of(it.symbol) in doubted):
                self._move(leaf.symbol, -inf)
            described = [it for it in text.leaves if name_of(it.symbol) in text.origins]
            starts = {name: self._start_by_origin(name) for name in {name_of(it.symbol) for it in described}}
            for leaf in described:
                if (start := starts[name_of(leaf.symbol)]) < inf:
                    self._move(leaf.symbol, start if leaf.indices and self.is_timed else -inf)
            if before == self.moving:
                break

    def _start_by_origin(self, name: str) -> float:
        """From when on it moves with what it is said to be made of."""
        origin = self.text.origins[name]
        starts = [start for x, start in self.moving.items() if name_of(x) in origin.parts]
        if self.mean == Averaging():
            starts += (-inf for it in origin.parts if it in self.text.called or _VARIABLE.fullmatch(it))
        return min(starts, default=inf) + origin.delay

    def _is_data(self, leaf: Ingredient) -> bool:
        """A point of the sample, under a mean over signs, or over a second sample alone."""
        tags = {name_of(x) for it in self.mean.tags for x in it.free if not x.is_integer}
        name, others = name_of(leaf.symbol), {it.removesuffix("_bf") for it in tags} - {"sigma", "list_over"}
        is_point = leaf.indices and _POINT.fullmatch(name) and leaf.symbol not in self.text.definitions
        return (
            bool(is_point and tags)
            and self.mean.form == "over"
            and others <= {name + "_prime"}
            and not self.is_timed
        )

    def _is_over_a_sample(self) -> bool:
        """It is the total mean, or one over `D^n`, or one under which a function is random."""
        laws = (it.args[0].name for it in self.mean.tags if it.op == "apply")
        is_sample = "set_sup" in laws or any(x.sort.kind == "function" for x in self.moving)
        is_partial = self.mean.form in ("over", "drawn") and not self.is_timed
        return self.mean == Averaging() or (is_partial and is_sample)

    def holds(self, leaf: Ingredient, mean: Averaging, seen: Iterable[Term] = ()) -> bool:
        symbol, text = leaf.symbol, self.text
        at = offset(leaf, mean.time)
        place = inf if at is None else at
        if symbol.name.endswith(BOUND):
            return symbol not in mean.tags
        # One iterate does not tell the earlier ones.
        is_partial = mean.form == "given" and self.is_timed and not any(map(is_algebra, mean.tags))
        if is_partial and leaf.indices and (symbol in self._tags or symbol in self.moving):
            return (symbol in self._tags and at == 0) or text.is_start(leaf)
        if place <= self.stated.get(symbol, -inf) or text.is_start(leaf) or leaf in self._current:
            return True
        # Given the past at t - 1, the iterate of round t may be known. No later one is.
        is_later = mean.time is not None and (linear_form(mean.time)[1] < 0) < place < inf
        is_outside = place <= self.outside.get(symbol, -inf) and not is_later
        if symbol in self.moving:
            return place < self.moving[symbol] and (place <= 0 or is_outside)
        definitions = text.definitions.get(symbol, [])
        # An estimate is random, and so is a choice, though a careless line has it outside.
        is_estimate = (text.is_estimate(symbol) or symbol.sort.result == INTEGER) and self._is_over_a_sample()
        return (
            (is_outside and not is_estimate)
            or text.looks_constant(symbol)
            or self._is_data(leaf)
            or (
                # A first member tells nothing of the others.
                any(it.head == leaf or all(x.free for x in it.head.indices) for it in definitions)
                and symbol not in (*seen, *text.states, *text.said)
                and all(
                    not (self.is_timed and part.indices and not text.looks_constant(part.symbol))
                    and self.holds(part, mean, (*seen, symbol))
                    for it in definitions
                    for part in it.parts
                )
            )
        )


def _is_given(premise: Known) -> bool:
    return premise.source.standing is Standing.GIVEN
