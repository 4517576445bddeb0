"""Many floating-point candidates, each climbing towards the target on its own."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from proofs_check.counterexamples.folding import in_order, is_opaque
from proofs_check.counterexamples.plan import CellChoice, CellPlan
from proofs_check.counterexamples.screen import evaluate, excess
from proofs_check.floating import Floats
from proofs_check.operators import RELATIONS
from proofs_check.terms.build import TRUE
from proofs_check.terms.tree import Term, subterms

#: Scores below this belong to candidates that miss a hypothesis.
FEASIBLE = -2.0
_UNDEFINED = -1.5
_CLOSE = -1e-5
_SIMPLE = np.array([0, 0, 1, 1, 1, -1, -1, 2, -2, 0.5, -0.5, 3, -3, 0.25, 4, 0.1, 10, 1.5, 5, -10, 0.75, 100])


class Population:
    """A row of `values` is a cell, and a column is a candidate."""

    def __init__(
        self, plan: CellPlan, places: Mapping[Term, tuple[str, int]], constants: list[float], seed: int
    ) -> None:
        self.plan, self._places, self._constants = plan, places, np.array([*constants, 1.0])
        self._random = np.random.default_rng(seed)
        self._whole = np.array([cell.is_integer for cell in plan.cells], dtype=bool)
        seen: set[Term] = set()
        self._tapes = []
        for step in plan.steps:
            wanted = [step.wanted] if step.wanted else []
            nodes = in_order([step.required, *wanted, *step.boundaries, *step.landmarks], seen)
            before = [node for node in nodes if step.cell not in node.free]
            seen.update(before)
            self._tapes.append((before, [node for node in nodes if step.cell in node.free]))
        self._last = in_order([*plan.required, plan.target], seen)
        nodes = [*self._last, *(node for before, after in self._tapes for node in (*before, *after))]
        #: Roughly the array operations in one generation, and how many nodes need the exact evaluator.
        self.cost = len(nodes) + 30 * sum(bool(step.boundaries) for step in plan.steps) + 60
        self.opaque = sum(1 for _ in subterms(*filter(is_opaque, nodes)))
        self.values: Floats = np.empty((0, 0))
        self.scores = self._steps = self._absolute = np.empty(0)

    def start(self, drawn: int, kept: int, *, small: bool = False) -> None:
        """With `small`, every value is one of a few small integers."""
        with np.errstate(all="ignore"):
            self._absolute = np.zeros(drawn, dtype=bool)
            shape = len(self.plan.cells), drawn
            values = self._among([0.0, 0, 0, 1, 1, -1, 2], shape) if small else self._draw(drawn)
            scores = self._score(values)
            # The best may all sit where the claim is merely tight, so others are kept too.
            feasible_first = np.argsort(scores < _UNDEFINED + 0.1, kind="stable")
            best_first = np.lexsort((np.abs(values).max(axis=0), -np.minimum(scores, 0)))
            chosen = np.concatenate([best_first[: kept // 3], feasible_first])
            chosen = chosen[np.sort(np.unique(chosen, return_index=True)[1])][:kept]
            self.values, self.scores = values[:, chosen], scores[chosen]
        self._steps = np.full(len(chosen), 0.5)
        self._absolute = np.zeros(len(chosen), dtype=bool)

    def measure_absolutely(self) -> None:
        """Lets half the candidates climb the plain difference of the sides, which has other summits."""
        self._absolute = np.arange(len(self.scores)) % 2 == 1
        with np.errstate(all="ignore"):
            self.scores = self._score(self.values)

    def climb(self) -> None:
        random, shape = self._random, self.values.shape
        with np.errstate(all="ignore"):
            size = self._steps * np.exp(random.normal(size=shape[1]))
            size = np.where(random.random(shape[1]) < 0.1, 10 ** random.uniform(-2, 1, shape[1]), size)
            moved = random.random(shape) < self._among([1.0, 0.5, 1.5 / shape[0]], shape[1])
            together = random.random(shape[1]) < 0.15
            noise = size * np.where(together, random.normal(size=shape[1]), random.normal(size=shape)) * moved
            typical = np.abs(self.values).mean(axis=0) + (random.random(shape[1]) < 0.3)
            relative = together | (random.random(shape[1]) < 0.5)
            trial = np.where(relative, self.values * np.exp(noise), self.values + noise * typical)
            trial += self._whole[:, None] * moved * self._among([0, 0, 0, 1, -1], shape)
            scores = self._score(trial)
            better = scores > self.scores
            self._steps = np.clip(self._steps * np.where(better, 1.6, 0.87), 1e-13, 3)
            self.values[:, better], self.scores[better] = trial[:, better], scores[better]

    def nearest(self, count: int) -> list[int]:
        """The best candidate; then those that floats cannot tell from a hit, the least extreme first."""
        with np.errstate(all="ignore"):
            extremity = np.abs(np.log(np.where(self.values == 0, 1, np.abs(self.values)))).sum(axis=0)
        close = np.flatnonzero(self.scores > _CLOSE)
        close = close[np.argsort((extremity + 1000 * (self.scores <= 0))[close], kind="stable")]
        others = self._random.permutation(close[count // 2 + 1 :])
        best = [self.scores.argmax()] if self.scores.max() > FEASIBLE else []
        return list(dict.fromkeys(map(int, [*best, *close[: count // 2 + 1], *others[: count // 2]])))

    def discard(self, column: int) -> None:
        self.scores[column], self._steps[column] = -np.inf, 1.0

    def _among(self, options: Floats, size: int | tuple[int, ...]) -> Floats:
        """As `Generator.choice`, whose checks take longer than its draws."""
        return np.asarray(options)[self._random.integers(0, len(options), size)]

    def _draw(self, count: int) -> Floats:
        random, cells = self._random, self.plan.cells
        families: dict[str, list[int]] = {}
        for row, cell in enumerate(cells):
            families.setdefault(self._places[cell][0], []).append(row)
        manner = random.integers(0, 7, count)
        values = self._scalars((len(cells), count), manner)
        for rows in families.values():
            if len(rows) > 1:
                places = np.array([[self._places[cells[row]][1]] for row in rows], dtype=float)
                patterned = random.random(count) < (0.3 if len(rows) < 5 else 0.7)
                scale = np.where(random.random(count) < 0.5, 1.0, values[rows[0]])
                values[rows] = np.where(patterned, scale * self._patterns(places, count), values[rows])
        if len(cells) > 1:
            # Inequalities are often tight, and so easily broken, near the diagonal.
            nudge = 1 + random.normal(size=values.shape) * self._among([0, 1e-4, 1e-3, 0.01, 0.1], count)
            copied = (random.random(count) < 0.25) & (random.random(values.shape) < 0.85)
            centre = np.where(random.random(count) < 0.5, values[0], self._among(_SIMPLE, count))
            values = np.where(copied, centre * nudge, values)
        if self._whole.any():
            counted = np.arange(count) % 2 == 0
            row = np.flatnonzero(self._whole)[0]
            values[row] = np.where(
                counted, np.arange(count) // 2 // (1 if self._whole.all() else 4), values[row]
            )
        return values

    def _scalars(self, shape: tuple[int, int], manner: Floats) -> Floats:
        random = self._random
        signs = np.where(random.random(shape) < self._among([0, 0.3, 0.5], shape[1]), -1.0, 1.0)
        nudge = self._among([0, 0, 1, -1], shape) * 10 ** random.uniform(-9, 0, shape)
        kinds = [
            self._among(_SIMPLE, shape),
            signs * random.random(shape),
            signs * random.random(shape) * 10 ** random.uniform(0, 1.5, shape[1]),
            signs * 10 ** random.uniform(-3, 3, shape),
            signs * 10 ** (random.normal(size=shape) * self._among([4, 12, 60], shape[1])),
            signs * self._among(self._constants, shape) * (1 + nudge),
        ]
        return np.choose(np.where(manner == 6, random.integers(0, 6, shape), manner), kinds)

    def _patterns(self, places: Floats, count: int) -> Floats:
        random = self._random
        t = places - min(places.min(), 1) + 1
        cut = random.integers(1, int(t.max()) + 1, count)
        kinds = [
            t ** self._among([0, 0, -0.5, -0.5, -1, 1, 0.5, -2, 2], count),
            self._among([0.5, 2, -1, 0.9, 1.1, -0.5], count) ** (t - 1),
            (t.max() + 1 - t) ** self._among([-0.5, -1, 1], count),
            np.where(t == cut, 1.0, self._among([0, 0, 0.01, -1], count)),
            np.where(t <= cut, 1.0, self._among([0, -1, 0.1, 10], count)),
            np.full((len(t), count), 1.0) / len(t) ** self._among([0.5, 1], count),
        ]
        return np.choose(self._among([0, 0, 0, 1, 2, 3, 4, 5], count), kinds)

    def _score(self, values: Floats) -> Floats:
        """Repairs the candidates in place, and says how near each is to the target."""
        known: dict[Term, Floats] = {}
        values[self._whole] = np.rint(values[self._whole])
        for row, (step, (before, after)) in enumerate(zip(self.plan.steps, self._tapes, strict=True)):
            evaluate(before, known)
            if step.boundaries or step.landmarks:
                values[row] = self._repaired(step, values[row], after, known)
            known[step.cell] = values[row]
        evaluate(self._last, known)
        target = self.plan.target
        score = known[target] + np.zeros(values.shape[1])
        if target.op in RELATIONS and self._absolute.any():
            plain = excess(target, known)
            score = np.where(
                self._absolute & (score < 0), -np.abs(plain) / (1 + np.abs(plain)) - 1e-300, score
            )
        missed = np.where(np.isfinite(values).all(axis=0), 0.0, -9.0)
        for formula in self.plan.required:
            missed = missed + np.fmax(np.minimum(known[formula], 0), -1.1)
        return np.where(missed < 0, FEASIBLE - 1e-9 + missed, np.where(np.isnan(score), _UNDEFINED, score))

    def _repaired(
        self, step: CellChoice, current: Floats, after: list[Term], known: dict[Term, Floats]
    ) -> Floats:
        random, count = self._random, len(current)
        edges = np.array([known[term] + 0 * current for term in (*step.boundaries, *step.landmarks)])
        options = edges
        if not step.determined:
            near = np.abs(edges) * 10 ** random.uniform(-9, 0, count)
            gaps = np.where(
                (random.random(count) < 0.3) & (edges != 0),
                near,
                np.abs(current - edges) + (current == edges),
            )
            ordered = np.sort(edges, axis=0)
            inside = ordered[:-1] + np.diff(ordered, axis=0) * random.random(count)
            options = np.concatenate([[current], edges, edges + gaps, edges - gaps, inside])
        if step.cell.is_integer:
            options = np.rint(options)
        known[step.cell] = options
        evaluate(after, known)
        merit = random.random(options.shape) + 16 * np.isfinite(options)
        if step.determined:
            merit = merit / 100 + (np.abs(options - current) == np.fmin.reduce(np.abs(options - current)))
        else:
            merit[0] += random.random(count) < 0.93
        merit += 8 * (known[step.required] > 0) if step.required is not TRUE else 0
        merit += 4 * (known[step.wanted] > 0) if step.wanted else 0
        return options[merit.argmax(axis=0), np.arange(count)]
