"""Joins the clauses of a display into chains of relations, and gives each condition to its chains."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import takewhile

from proofs_check.manuscript.clauses import OPENING, Clause
from proofs_check.manuscript.formula.syntax import split
from proofs_check.manuscript.formula.vocabulary import (
    BIG_OPERATORS,
    GREEK,
    IMPLICATIONS,
    OPERATORS,
    RELATIONS,
)
from proofs_check.manuscript.tokens import Token, spelled

_BOUNDS = {"<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\succ", r"\succeq"}
_LETTER = f"([A-Za-z]|{'|'.join(map(re.escape, sorted(GREEK)))})"
_SYMBOL = re.compile(rf"({_LETTER}|\\mathbf\{{{_LETTER}\}})(_(\\?\w+|\{{[^{{}}]*\}}))?")
_NUMBER = re.compile(r"-?[\d. ]+|\\mathbf\{[01]\}")
_UNIVERSAL = re.compile("for (all|any|every|each)")
_CONTINUING = (",", "gap", "&", "and")


@dataclass(eq=False)
class Condition:
    tokens: list[Token]
    #: It says `for all`.
    universal: bool
    #: The row that it closes, or None if it comes first and so speaks of every row of its chains.
    row: int | None
    #: The parts of it that may be claims or reasons instead.
    unsure: list[str] = field(default_factory=list)
    chains: list[Clause] = field(default_factory=list)


def _is_range(clauses: list[Clause]) -> bool:
    """`i = 1, ..., n`"""
    listed = takewhile(lambda clause: not clause.has_relation, clauses[1:4])
    has_dots = any(spelled(clause.tokens) == r"\dots" for clause in listed)
    return has_dots and [item[0].text for item in clauses[0].items[1:2]] == ["="]


def _bounded_symbol(clause: Clause) -> list[Token]:
    """The x of `x > 0`, `0 < x \\le 1/L` or `x \\in S`, if the clause says no more."""
    signs = {item[0].text for item in clause.items} & RELATIONS
    if not signs or not signs <= _BOUNDS or len(clause.tokens) > 20:
        return []
    sides = split(clause.tokens, ",", *signs)
    if r"\in" not in signs and not any(_NUMBER.fullmatch(spelled(side)) for side in sides):
        return []
    return next((side for side in sides if _SYMBOL.fullmatch(spelled(side))), [])


def _with_shared_bounds(clauses: list[Clause]) -> list[Clause]:
    """Makes one clause of `x, y > 0`."""
    found: list[Clause] = []
    for clause in clauses:
        while found and clause.lead == "," and _bounded_symbol(clause) and _is_listed(found, clause):
            listed = found.pop()
            listed.add([clause.items[0][0].saying(",")], clause.row)
            listed.absorb(clause)
            clause = listed
        found.append(clause)
    return found


def _is_listed(before: list[Clause], bound: Clause) -> bool:
    *earlier, last = before[-2:]
    is_operand = any(clause.wants_operand for clause in earlier)
    alone = last.row == bound.row and not last.is_condition and not is_operand
    return alone and all(
        _SYMBOL.fullmatch(spelled(side)) for side in (last.tokens, split(bound.tokens, ",", *RELATIONS)[0])
    )


def doubt_bounds(chains: list[Clause]) -> None:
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
        doubt = symbol[0].ambiguity(
            r"it is ambiguous whether this row is a claim or a condition of those above; "
            r"write \text{for} or \implies before it"
        )
        next(item for item in chain.items if item[0] is symbol[0]).insert(1, doubt)


def chains_of(clauses: list[Clause]) -> tuple[list[Clause], list[Condition]]:
    clauses = _with_shared_bounds([clause for clause in clauses if clause.items])
    _settle_conditions(clauses)
    chains: list[Clause] = []
    conditions: list[Condition] = []
    #: The conditions that came first, and so speak of the chains that are still to come in their row.
    waiting: list[Condition] = []
    for position, clause in enumerate(clauses):
        previous = clauses[position - 1] if position else None
        if not clause.is_condition:
            following = clauses[position + 1] if position + 1 < len(clauses) else None
            if not (chains and _joins(chains, clause, following)):
                waiting = [c for c in waiting if not c.chains or c.chains[-1].rows[-1] == clause.row]
                chains.append(clause)
            for condition in waiting:
                condition.chains.append(chains[-1])
        elif previous and previous.is_condition and clause.lead == ",":
            conditions[-1].tokens += [clause.items[0][0].saying(","), *clause.tokens]
        else:
            continues = previous and previous.is_condition and clause.lead in (*_CONTINUING, "such that")
            universal = conditions[-1].universal if continues else bool(_UNIVERSAL.fullmatch(clause.lead))
            opens = conditions[-1].row is None if continues else _opens(clauses, position, bool(waiting))
            conditions.append(Condition(clause.tokens, universal, None))
            if opens or not chains:
                waiting = [*(condition for condition in waiting if not condition.chains), conditions[-1]]
            else:
                conditions[-1].row, conditions[-1].chains = chains[-1].rows[-1], chains[-1:]
        if clause.is_condition and clause.unsure and not _limits_symbol(clause):
            conditions[-1].unsure.append(spelled(clause.tokens))
    return chains, conditions


def _opens(clauses: list[Clause], position: int, after_another: bool) -> bool:
    """Whether this condition speaks of what follows it, as in `if x > 0 then ...`."""
    condition = clauses[position]
    following = next((k for k in range(position, len(clauses)) if not clauses[k].is_condition), None)
    if following is None or not condition.lead.startswith(OPENING):
        return False
    if clauses[following].lead == "then" or clauses[following - 1].introduces:
        return True
    earlier = takewhile(lambda other: other.row == condition.row, reversed(clauses[:position]))
    is_first = all(other.is_condition for other in earlier)
    return clauses[following].row == condition.row and (is_first or after_another)


def _limits_symbol(clause: Clause) -> bool:
    """`0 < x` and `\\eta \\le 1/L` do, while `x \\le e^x` and `x^3 \\ge x` look like claims."""
    sides = split(clause.tokens, *RELATIONS)
    subject = sides[len(sides) == 3]
    is_bounded = _SYMBOL.fullmatch(spelled(subject)) and _occurs_once(subject, clause.tokens)
    return bool(is_bounded or _bounded_symbol(clause))


def _occurs_once(part: list[Token], tokens: list[Token]) -> bool:
    wanted, texts = [token.text for token in part], [token.text for token in tokens]
    return sum(texts[k : k + len(wanted)] == wanted for k in range(len(texts))) == 1


def _has_plain_side(clause: Clause) -> bool:
    sides = map(spelled, split(clause.tokens, *RELATIONS))
    return any(_SYMBOL.fullmatch(side) or _NUMBER.fullmatch(side) for side in sides)


def _settle_conditions(clauses: list[Clause]) -> None:
    """Decides which clauses after `for` or `if` are conditions, and which are claims again."""
    for position, clause in enumerate(clauses):
        if position and _is_range(clauses[position : position + 4]):
            clause.lead = clause.lead if clause.is_condition else "range"
            for part in clauses[position : position + 5]:
                if part is not clause and (part.has_relation or part.lead != ","):
                    break
                part.is_condition = True
    if clauses and all(clause.is_condition for clause in clauses):
        clauses[-1].is_condition = False
    claimed: set[int] = set()
    head = ""
    for position, clause in enumerate(clauses):
        head = head if clause.lead in _CONTINUING else clause.lead
        if position and clause.is_condition and clause.has_relation and clause.lead in _CONTINUING:
            if not clauses[position - 1].is_condition:
                clause.is_condition = False
            elif not _may_be_claim(clauses, position, after_claim=clause.row in claimed):
                clause.unsure = clause.lead != "and" or head.startswith("for")
            else:
                clause.is_condition = False
                clause.caveats.append("it may be a condition of the formula before it")
                for other in clauses:
                    other.caveats += ["the display has several cases"] if other.row == clause.row else []
        if not clause.is_condition:
            claimed.add(clause.row)


def _may_be_claim(clauses: list[Clause], position: int, *, after_claim: bool) -> bool:
    """Of a relation that follows a condition. Only a plain bound is sure to be one more condition."""
    clause = clauses[position]
    if _is_range(clauses[position : position + 4]):
        return False
    following = clauses[position + 1 : position + 2]
    if after_claim and any(c.row == clause.row and c.lead.startswith(OPENING) for c in following):
        return True
    close = clause.lead == "and" or (after_claim and clause.lead == "," and len(clause.tokens) <= 9)
    if len(clause.tokens) > 12 or (close and not clause.spaced):
        return len(clause.tokens) > 12
    return not _limits_symbol(clause)


def _joins(chains: list[Clause], clause: Clause, following: Clause | None) -> bool:
    """Adds `clause` to the last chain, if it is part of it or may be."""
    last, first = chains[-1], clause.items[0][0].text
    if clause.lead in IMPLICATIONS:
        return False
    if clause.row == last.rows[-1]:
        return _joins_in_row(last, clause)
    columns = (
        len(chains) > 1 and chains[-2].rows[-1] == last.row == last.rows[-1] and last.lead not in IMPLICATIONS
    )
    if first in RELATIONS:
        ends_alike = last.items[-1][0].text == first
        if ends_alike:
            del last.items[-1], last.rows[-1]
        last.absorb(clause)
        if columns:
            sign = len(last.items) - len(clause.items)
            doubt = clause.items[0][0].ambiguity("it is ambiguous which column this row continues")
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
        if first == "-" and starts_next and last.has_relation and not clause.spaced:
            last.absorb(clause, "it is ambiguous whether this row continues the one above")
        elif first != "-" or not clause.has_relation or not last.has_relation:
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
        if len(clause.tokens) <= 9 or (len(clause.tokens) <= 16 and _has_plain_side(clause)):
            last.caveats.append(f"`{spelled(clause.tokens)}` may be a condition of it")
            clause.caveats.append("it may be a condition of the formula before it")
        return False
    elif (
        re.fullmatch(r"\((\d+|[a-z]|\*+|\\dagger|[ivx]+|[A-Z][a-z]{3,})\)", spelled(clause.tokens))
        and clause.lead != ","
    ):
        pass  # an equation number or a reason, typed by hand
    elif last.tokens[0].text in BIG_OPERATORS and len(last.items) <= 3:
        last.absorb(clause)
    else:
        last.absorb(clause, "a side of this relation is a list, or has a part that stands apart")
    return True
