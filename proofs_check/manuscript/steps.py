"""Cuts a display into steps: one for each relation sign that stands outside all brackets."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import groupby, islice, pairwise

from proofs_check.manuscript.chains import Condition, chains_of, doubt_bounds
from proofs_check.manuscript.clauses import Clause, Cutter
from proofs_check.manuscript.formula.syntax import Phrase, split, without_layout
from proofs_check.manuscript.formula.typography import LABEL
from proofs_check.manuscript.formula.usage import Roles
from proofs_check.manuscript.formula.vocabulary import (
    BIG_OPERATORS,
    GREEK,
    IMPLICATIONS,
    OPERANDS,
    OPERATORS,
    RELATIONS,
    opens,
)
from proofs_check.manuscript.rows import TABLES, items_of, rows_of
from proofs_check.manuscript.tokens import AMBIGUITY, FAULT, Token, Unread, spelled

#: One doubt of a kind is enough to matter, and a long display can have one on each row.
MAX_CAVEATS = 3

_OPTIMA = BIG_OPERATORS - {r"\sum", r"\prod", r"\lim", r"\limsup", r"\liminf"}
_ONE_SIDE = "it is one side of an implication"


@dataclass
class DisplayStep:
    left: list[Token]
    sign: Token
    right: list[Token]
    #: Whether it is the first link of its chain.
    first: bool
    #: Whether it is a later link on a row of its own, as in a derivation.
    derived: bool = False
    conditions: list[Condition] = field(default_factory=list)
    #: What is said to imply it.
    premises: list[list[Token]] = field(default_factory=list)
    #: Its row begins with the arrow, which then means "therefore".
    is_deduced: bool = False
    #: The whole side of an equivalence that it begins, which is said to imply the premises in turn.
    converse: list[Token] = field(default_factory=list)
    #: The formulas in the reasons that the display gives.
    remarks: list[list[Token]] = field(default_factory=list)
    #: Why TeX may not print it so.
    doubt: str = ""
    #: Why it is ambiguous, if the display alone shows that.
    refusal: str = ""
    #: Why it may not be meant to hold for all values.
    caveats: list[str] = field(default_factory=list)
    #: It has a caveat of its own, and not only the other conditions of its display.
    is_restricted: bool = False
    labels: list[str] = field(default_factory=list)
    #: The labels on any row of its chain.
    chain_labels: list[str] = field(default_factory=list)
    #: The roles under which it was last parsed, and what came of that.
    parsed: tuple[Roles, Phrase | Unread] | None = field(default=None, compare=False, repr=False)

    @property
    def tokens(self) -> list[Token]:
        return [*self.left, self.sign, *self.right]

    @property
    def own_sides(self) -> list[list[Token]]:
        """The left side of a later link is the right side of the one before."""
        return [self.left, self.right][not self.first :]

    @property
    def named_around(self) -> set[str]:
        """The letters in its conditions and premises."""
        said = (*(condition.tokens for condition in self.conditions), *self.premises, *self.remarks)
        return {token.text for tokens in said for token in tokens}

    @property
    def label(self) -> str:
        return "".join(self.labels[:1])

    @property
    def content(self) -> str:
        return canonical(self.tokens)

    @property
    def written(self) -> str:
        sign = spelled([self.sign]) if self.sign.text in RELATIONS else ""
        arrow = r"\iff" if self.converse else r"\implies"
        premise = f"{spelled(self.premises[-1])} {arrow} " if self.premises else ""
        return premise + f"{spelled(self.left)} {sign} {spelled(self.right)}".strip()


def canonical(tokens: Sequence[Token]) -> str:
    """Text that stays the same when only the layout changes. Baselines store its hash."""
    texts = [spelled([token]) for token in without_layout(tokens) if not token.text.startswith(LABEL)]
    return " ".join(texts).rstrip(" .,;")


def digest(content: str) -> str:
    """The end of a step's id."""
    return sha256(content.encode(errors="replace")).hexdigest()[:6]


class StepIds:
    """An id depends on the label and the content alone, and on how many before it have the same."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def next(self, content: str, label: str) -> str:
        prefix = re.sub(r"[^\w:.-]", "-", label) or "step"
        id = f"{prefix}@{digest(content)}"
        self._counts[id] += 1
        return f"{id}-{self._counts[id]}" if self._counts[id] > 1 else id


def steps_of(tokens: list[Token], *, numbered_rows: bool = False) -> list[DisplayStep]:
    rows = rows_of(tokens, numbered=numbered_rows)
    cutter = Cutter()
    outermost = [item[0].text for item in items_of(tokens) if not item[0].text.startswith(LABEL)]
    is_system = any(text in (r"\{", *TABLES[1:]) for text in outermost[:1])
    if is_system:
        cutter.caveats.append("the display is a system of relations")
    for number, (items, _) in enumerate(rows):
        cutter.read_row(number, items)
    chains, conditions = chains_of(cutter.clauses)
    for chain in chains:
        if _without_dots(chain) or (cutter.has_gap and len(set(chain.rows)) > 1):
            chain.caveats.append("the display leaves out some of its steps")
    if is_system:
        cutter.refusals |= dict.fromkeys(cutter.remarked, "a case with words beside it may be no claim")
    if not (
        cutter.caveats or cutter.restrictions
    ):  # in a system or a program, a bound is one relation among the others
        doubt_bounds(chains)
    steps: list[DisplayStep] = []
    labels = [row[1] for row in rows]
    governing, in_row = defaultdict[Clause, list[Condition]](list), defaultdict[int, list[Clause]](list)
    for condition in conditions:
        for chain in condition.chains:
            governing[chain].append(condition)
    for chain in chains:
        in_row[chain.row].append(chain)
    for side, premises in _implications(chains):
        links = [step for chain in side for step in _links(chain, governing[chain], labels, cutter)]
        for step in links:
            step.caveats[:0], step.premises, step.remarks = (
                cutter.caveats[:MAX_CAVEATS],
                premises,
                cutter.remarks,
            )
            step.is_deduced = side[0].lead == r"\implies" and side[0] is in_row[side[0].row][0]
            others = islice((c for c in conditions if c not in step.conditions), MAX_CAVEATS)
            step.is_restricted = bool(step.caveats)
            step.caveats += (f"the display also says `{spelled(other.tokens)}`" for other in others)
            if premises and not step.refusal:
                step.refusal = _unclear_reach(side, premises[-1], in_row[side[0].row], governing)
        if links and premises and side[0].lead == r"\iff":
            links[0].converse = _conjunction(side)
        steps += links
    return steps


def _without_dots(chain: Clause) -> bool:
    """Makes one link of `a \\le \\dots \\le b`, and says whether there was such a one."""
    texts = [item[0].text for item in chain.items]
    for k in range(len(texts) - 2):
        signs = {texts[k], texts[k + 2]}
        if texts[k + 1] == r"\dots" and signs <= RELATIONS and len(signs - {"="}) <= 1:
            dropped = slice(k, k + 2) if texts[k] == "=" else slice(k + 1, k + 3)
            del chain.items[dropped], chain.rows[dropped]
            return True
    return False


def _unclear_reach(
    side: list[Clause], premise: list[Token], row: list[Clause], governing: dict[Clause, list[Condition]]
) -> str:
    """Why it is not clear what the two sides of the implication in this row are, or ""."""
    if any(chain.lead == "," and not chain.spaced for chain in row):
        return "it is ambiguous whether a formula after a comma is a part of this implication"
    for condition in (condition for chain in row for condition in governing[chain] if condition.universal):
        letter = next((t.text for t in condition.tokens if t.is_letters or t.text in GREEK), "")
        before, after = (any(t.text == letter for t in part) for part in (premise, _conjunction(side)))
        if not (side[-1] in condition.chains and after and (before or side[0].lead != r"\iff")):
            return "it is ambiguous whether `for all` speaks of one side of this implication or of both"
    return ""


def _implications(chains: list[Clause]) -> Iterator[tuple[list[Clause], list[list[Token]]]]:
    """The chains that are claimed, with their premises. `A and B` is one side of an implication."""
    sides = _sides(chains)
    premises: list[list[Token]] = []
    for side, following in pairwise([*sides, []]):
        lead, sign = side[0].lead, following[0].lead if following else ""
        if lead not in IMPLICATIONS:
            premises = []
        elif (not premises and lead != r"\implies") or lead == r"\impliedby":
            _doubt(side, _ONE_SIDE)
        if sign in IMPLICATIONS and not premises:
            in_line = following[0].row == side[-1].rows[-1]
            if in_line and following[0].has_relation and sign != r"\impliedby":
                premises = [_conjunction(side)]
                continue
            if in_line or sign != r"\implies":
                _doubt(side, _ONE_SIDE)
        yield side, premises if lead != r"\impliedby" else []
        premises = [*([] if sign == r"\iff" else premises[-8:]), _conjunction(side)]


def _sides(chains: list[Clause]) -> list[list[Clause]]:
    sides: list[list[Clause]] = []
    for _, group in groupby(chains, key=lambda chain: chain.row):
        first, *rest = row = list(group)
        implies = any(chain.lead in IMPLICATIONS for chain in row)
        sides.append([first])
        for chain in rest:
            if implies and chain.lead == "and" and chain.has_relation:
                sides[-1].append(chain)
                continue
            if implies and chain.lead not in IMPLICATIONS:
                _doubt(row, "a formula beside this implication may be a part of it")
            sides.append([chain])
    return sides


def _doubt(chains: list[Clause], reason: str) -> None:
    for chain in chains:
        chain.caveats.append(reason)


def _conjunction(chains: list[Clause]) -> list[Token]:
    return [token for chain in chains for token in (chain.tokens[0].saying(r"\land"), *chain.tokens)][1:]


def _links(
    chain: Clause, conditions: list[Condition], labels: list[list[str]], cutter: Cutter
) -> Iterator[DisplayStep]:
    """`labels` has those of each row."""
    signs = [k for k, item in enumerate(chain.items) if item[0].text in RELATIONS]
    if not signs and (unknown := _possible_relation(chain)):
        yield DisplayStep(chain.tokens, unknown, [], first=True)
    edges = [-1, *signs, len(chain.items)]
    sides = [[token for item in chain.items[a + 1 : b] for token in item] for a, b in pairwise(edges)]
    optima = [side for side in sides if chain.constrained and any(t.text in _OPTIMA for t in side)]
    for side in optima[-1:]:
        side.append(side[-1].fault("the constraints of this optimum stand apart; write them under it"))
    for side in (side for side in sides[1:-1] if len(split(side, r"\land", r"\lor")) > 1):
        side.insert(
            0, side[0].ambiguity(r"it is ambiguous whether `\land` or `\lor` joins formulas or values")
        )
    chain_labels = [label for row in dict.fromkeys(chain.rows) for label in labels[row]]
    for link, sign in enumerate(signs):
        spanned = list(dict.fromkeys(chain.rows[sign if link else 0 : edges[link + 2]]))
        step = DisplayStep(sides[link], chain.items[sign][0], sides[link + 1], first=not link)
        step.derived = bool(link) and chain.rows[sign] != chain.rows[signs[link - 1]]
        step.conditions = [condition for condition in conditions if condition.row in (None, *spanned)]
        # Words beside a middle link of a chain restrict none above it. Any others may be meant for all.
        later = range(max(spanned) + 1, chain.rows[signs[-1]])
        restrictions = (said for row, said in cutter.restrictions.items() if row not in later)
        step.caveats += [*restrictions, *chain.caveats][:MAX_CAVEATS]
        step.refusal = next((cutter.refusals[row] for row in spanned if row in cutter.refusals), "")
        step.labels = list(dict.fromkeys(label for row in spanned for label in labels[row]))
        step.chain_labels = chain_labels
        yield step


def _possible_relation(clause: Clause) -> Token | None:
    """An unknown command between two operands may be a relation, so its formula must not vanish."""
    for position, (token, *enclosed) in enumerate(clause.items):
        is_alone = len(clause.items) == 1 and token.text in ("(", "[")
        if is_alone and len(split(enclosed[:-1], *RELATIONS)) > 1:
            return token.fault("a relation that stands in brackets is not read")
        is_script = position and clause.items[position - 1][0].text in ("_", "^")
        is_group = token.text.startswith(("{", r"\begin{")) and not is_script
        if is_group and len(split(enclosed[:-1], *RELATIONS)) > 1:
            return token.fault("a relation in the argument of this command, or in this table, is not read")
        if token.text[0] == FAULT and not token.text.startswith(AMBIGUITY):
            return token
        unknown = token.is_command and token.text not in OPERANDS and not opens(token.text)
        inside = 0 < position < len(clause.items) - 1
        if unknown and inside and clause.items[position - 1][0].text not in ("_", "^", *OPERATORS):
            return token.fault(f"`{token.text}` is not understood here, and may be a relation")
    return None
