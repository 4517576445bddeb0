"""Cuts a display into steps: one for each relation sign that stands outside all brackets."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile

from proofs_check.manuscript.clauses import OPENING, TABLES, Clause, Cutter, items_of, rows_of
from proofs_check.manuscript.formula.syntax import split
from proofs_check.manuscript.formula.typography import LABEL
from proofs_check.manuscript.formula.vocabulary import (
    BIG_OPERATORS,
    GREEK,
    IMPLICATIONS,
    OPERANDS,
    OPERATORS,
    RELATIONS,
    opens,
)
from proofs_check.manuscript.tokens import FAULT, Token, spelled

_OPTIMA = BIG_OPERATORS - {r"\sum", r"\prod", r"\lim", r"\limsup", r"\liminf"}
_BOUNDS = {"<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\succ", r"\succeq"}
_SYMBOL = re.compile(rf"([A-Za-z]|{'|'.join(map(re.escape, sorted(GREEK)))})(_(\\?\w+|\{{[^{{}}]*\}}))?")


@dataclass
class Step:
    left: list[Token]
    sign: Token
    right: list[Token]
    #: Whether it is the first link of its chain.
    first: bool
    #: Whether it is a later link on a row of its own, as in a derivation.
    derived: bool = False
    conditions: list[list[Token]] = field(default_factory=list)
    #: What is said to imply it, and whether it is said to imply that in turn.
    premises: list[list[Token]] = field(default_factory=list)
    equivalent: bool = False
    #: Why it may not be meant to hold for all values.
    caveats: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    #: The labels on any row of its chain.
    chain_labels: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> list[Token]:
        return [*self.left, self.sign, *self.right]

    @property
    def written(self) -> str:
        sign = spelled([self.sign]) if self.sign.text in RELATIONS else ""
        return f"{spelled(self.left)} {sign} {spelled(self.right)}".strip()


def steps_of(tokens: list[Token], *, numbered_rows: bool = False) -> list[Step]:
    rows = rows_of(tokens, numbered=numbered_rows)
    cutter = Cutter()
    outermost = [item[0].text for item in items_of(tokens) if not item[0].text.startswith(LABEL)]
    if outermost[:1] and outermost[0] in (r"\{", *TABLES[1:]):
        cutter.caveats.append("the display is a system of relations")
    for number, (items, _) in enumerate(rows):
        cutter.read_row(number, items)
    chains, conditions = _chains(cutter.clauses)
    if not cutter.caveats:  # in a system or a program, a bound is one relation among the others
        _doubt_bounds(chains)
    shared = cutter.caveats + [f"the display also says `{spelled(found)}`" for _, found in conditions]
    steps: list[Step] = []
    premises: list[list[Token]] = []
    for position, chain in enumerate(chains):
        following = chains[position + 1] if position + 1 < len(chains) else None
        if chain.lead not in IMPLICATIONS:
            premises = []
        elif not premises or chain.lead == r"\impliedby":
            chain.caveats.append("it is one side of an implication")
        if following and following.lead in IMPLICATIONS and not premises:
            if following.row == chain.rows[-1] and following.has_relation and following.lead != r"\impliedby":
                premises = [chain.tokens]
                continue
            chain.caveats.append("it is one side of an implication")
        signs = [k for k, item in enumerate(chain.items) if item[0].text in RELATIONS]
        if not signs and (unknown := _possible_relation(chain)):
            steps.append(Step(chain.tokens, unknown, [], first=True))
        edges = [-1, *signs, len(chain.items)]
        sides = [[token for item in chain.items[a + 1 : b] for token in item] for a, b in pairwise(edges)]
        optima = [side for side in sides if chain.constrained and any(t.text in _OPTIMA for t in side)]
        for side in optima[-1:]:
            side.append(side[-1].fault("the constraints of this optimum stand apart; write them under it"))
        chain_labels = [label for row in dict.fromkeys(chain.rows) for label in rows[row][1]]
        for link, sign in enumerate(signs):
            spanned = dict.fromkeys(chain.rows[sign if link else 0 : edges[link + 2]])
            step = Step(sides[link], chain.items[sign][0], sides[link + 1], first=not link)
            step.derived = bool(link) and chain.rows[sign] != chain.rows[signs[link - 1]]
            step.conditions = [found for row, found in conditions if row in spanned]
            own = [f"the display also says `{spelled(found)}`" for found in step.conditions]
            step.caveats = [caveat for caveat in (*shared, *chain.caveats) if caveat not in own]
            step.equivalent = chain.lead == r"\iff" and len(signs) == 1 and len(premises) == 1
            step.premises = list(premises) if chain.lead != r"\impliedby" else []
            step.labels = list(dict.fromkeys(label for row in spanned for label in rows[row][1]))
            step.chain_labels = chain_labels
            steps.append(step)
        kept = [] if following and following.lead == r"\iff" else premises[-8:]
        premises = [*kept, chain.tokens]
    return steps


def _possible_relation(clause: Clause) -> Token | None:
    """An unknown command between two operands may be a relation, so its formula must not vanish."""
    for position, (token, *_) in enumerate(clause.items):
        if token.text[0] == FAULT and "ambiguous" not in token.text and "apart" not in token.text:
            return token
        unknown = token.is_command and token.text not in OPERANDS and not opens(token.text)
        inside = 0 < position < len(clause.items) - 1
        if unknown and inside and clause.items[position - 1][0].text not in ("_", "^", *OPERATORS):
            return token.fault(f"`{token.text}` is not understood here, and may be a relation")
    return None


def _is_range(clauses: list[Clause]) -> bool:
    """`i = 1, ..., n`"""
    listed = takewhile(lambda clause: not clause.has_relation, clauses[1:4])
    has_dots = any(spelled(clause.tokens) == r"\dots" for clause in listed)
    return has_dots and [item[0].text for item in clauses[0].items[1:2]] == ["="]


def _bounded_symbol(clause: Clause) -> list[Token]:
    """The x of `x > 0`, `0 < x \\le 1/L` or `x \\in S`, if the clause says no more."""
    signs = {item[0].text for item in clause.items} & RELATIONS
    if not signs or not signs <= _BOUNDS or len(clause.tokens) > 12:
        return []
    sides = split(clause.tokens, ",", *signs)
    if r"\in" not in signs and not any(re.fullmatch(r"-?[\d. ]+", spelled(side)) for side in sides):
        return []
    return next((side for side in sides if _SYMBOL.fullmatch(spelled(side))), [])


def _with_shared_bounds(clauses: list[Clause]) -> list[Clause]:
    """Makes one clause of a row that says `x, y > 0`."""
    found: list[Clause] = []
    for row, group in groupby(clauses, key=lambda clause: clause.row):
        first, *rest = parts = list(group)
        listed = all(_SYMBOL.fullmatch(spelled(part.tokens)) for part in parts[:-1])
        complete = found and not found[-1].wants_operand
        if complete and listed and all(part.lead == "," for part in rest) and _bounded_symbol(parts[-1]):
            for part in rest:
                first.add([part.items[0][0].saying(",")], row)
                first.absorb(part)
            parts = [first]
        found += parts
    return found


def _doubt_bounds(chains: list[Clause]) -> None:
    """A row that only bounds a symbol of the formula above may be its condition, or its conclusion."""
    above: list[Clause] = []
    for position, chain in enumerate(chains):
        apart = above and chain.row > above[-1].rows[-1]
        implied = any(other.lead in IMPLICATIONS for other in chains[position : position + 2])
        symbol = _bounded_symbol(chain) if apart and not implied and chain.lead != "words" else []
        users = [
            other for other in above[-20:] if symbol and symbol[0].text in (t.text for t in other.tokens)
        ]
        if not users:
            above += [] if _bounded_symbol(chain) else [chain]
            continue
        for other in users:
            other.caveats.append(f"`{spelled(chain.tokens)}` may be a condition of it")
        doubt = symbol[0].fault(
            r"it is ambiguous whether this row is a claim or a condition of those above; "
            r"write \text{for} or \implies before it"
        )
        next(item for item in chain.items if item[0] is symbol[0]).insert(1, doubt)


def _chains(clauses: list[Clause]) -> tuple[list[Clause], list[tuple[int, list[Token]]]]:
    """The chains of relations, and the conditions with the row that each speaks of."""
    clauses = _with_shared_bounds([clause for clause in clauses if clause.items])
    _settle_conditions(clauses)
    claiming = {clause.row for clause in clauses if clause.has_relation and not clause.is_condition}
    chains: list[Clause] = []
    conditions: list[tuple[int, list[Token]]] = []
    for position, clause in enumerate(clauses):
        previous = clauses[position - 1] if position else None
        if not clause.is_condition:
            following = clauses[position + 1] if position + 1 < len(clauses) else None
            if not (chains and _joins(chains, clause, following)):
                chains.append(clause)
        elif previous and previous.is_condition and clause.lead == "," and conditions:
            conditions[-1][1].extend([clause.items[0][0].saying(","), *clause.tokens])
        else:
            above = chains[-1].rows[-1] if chains else clause.row
            opens_row = clause.lead.startswith(OPENING) and clause.row in claiming
            conditions.append((clause.row if opens_row else above, clause.tokens))
    return chains, conditions


def _settle_conditions(clauses: list[Clause]) -> None:
    """Decides which clauses after `for` or `if` are conditions, and which are claims again."""
    for position, clause in enumerate(clauses):
        if position and _is_range(clauses[position : position + 4]):
            for part in clauses[position : position + 5]:
                if part is not clause and (part.has_relation or part.lead != ","):
                    break
                part.is_condition = True
    if clauses and all(clause.is_condition for clause in clauses):
        clauses[-1].is_condition = False
    for position, clause in enumerate(clauses):
        if not position or not clause.is_condition or not clause.has_relation:
            continue
        previous = clauses[position - 1]
        long = len(clause.tokens) > 9 and not _is_range(clauses[position : position + 4])
        before_another = any(other.lead in ("if", "for", "when") for other in clauses[position + 1 :][:1])
        if previous.is_condition and clause.lead in (",", "gap", "&", "and") and (long or before_another):
            clause.is_condition = False
            clause.caveats.append("it may be a condition of the formula before it")
            for other in clauses:
                other.caveats += ["the display has several cases"] if other.row == clause.row else []


def _joins(chains: list[Clause], clause: Clause, following: Clause | None) -> bool:
    """Adds `clause` to the last chain, if it is part of it or may be."""
    last, first = chains[-1], clause.items[0][0].text
    if clause.lead in IMPLICATIONS:
        return False
    if clause.row == last.rows[-1]:
        return _joins_in_row(last, clause)
    columns = len(chains) > 1 and chains[-2].rows[-1] == last.row and last.lead == "&"
    if first in RELATIONS:
        ends_alike = last.items[-1][0].text == first
        if ends_alike:
            del last.items[-1], last.rows[-1]
        last.absorb(clause)
        if columns:
            sign = len(last.items) - len(clause.items)
            doubt = clause.items[0][0].fault("it is ambiguous which column this row continues")
            last.items[sign - 1] = [*last.items[sign - 1], doubt]
            last.add([doubt], clause.row)
        return True
    if last.wants_operand:
        if first in ("+", r"\times", r"\cdot") and last.items[-1][0].text == first:
            del last.items[-1], last.rows[-1]
        last.absorb(
            clause, "it is ambiguous whether this sign is repeated" * (first == last.items[-1][0].text == "-")
        )
        return True
    starts_next = following and following.row > clause.row and following.items[0][0].text in RELATIONS
    if first in OPERATORS and not last.punctuated:
        if first != "-" or not clause.has_relation or not last.has_relation:
            last.absorb(clause)
        elif clause.aligned:
            return False
        else:
            last.absorb(clause, "it is ambiguous whether this row continues the one above")
        return True
    if last.punctuated or (last.has_relation and (clause.has_relation or starts_next)):
        return False
    if last.tokens[0].text in BIG_OPERATORS and not last.has_relation and clause.lead == "words":
        return False
    last.absorb(clause, "it is ambiguous whether this row is a factor of the one above")
    return True


def _joins_in_row(last: Clause, clause: Clause) -> bool:
    if clause.lead not in (",", "gap", "&"):
        return False
    if clause.items[0][0].text in RELATIONS or last.wants_operand:
        last.absorb(clause)
    elif re.match(r"\d,\d{3}", f"{last.items[-1][0].text},{spelled(clause.tokens)}") and clause.lead == ",":
        last.absorb(clause, "it is ambiguous whether this comma is part of a number")
    elif last.has_relation and clause.has_relation:
        texts = [item[0].text for item in clause.items]
        if "<" in (item[0].text for item in last.items) and ">" in texts and clause.lead == ",":
            last.absorb(
                clause, r"it is ambiguous whether `<` and `>` are brackets; write \langle and \rangle"
            )
            return True
        if len(clause.tokens) <= 9 and "=" not in texts:
            last.caveats.append(f"`{spelled(clause.tokens)}` may be a condition of it")
            clause.caveats.append("it may be a condition of the formula before it")
        return False
    elif re.fullmatch(r"\((\d+|[a-z*]|[ivx]+)\)", spelled(clause.tokens)) and clause.lead != ",":
        pass  # an equation number typed by hand
    elif last.tokens[0].text in BIG_OPERATORS and len(last.items) <= 3:
        last.absorb(clause)
    else:
        last.absorb(clause, "a side of this relation is a list, or has a part that stands apart")
    return True
