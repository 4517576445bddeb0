"""Cuts a display into steps: one for each relation sign that stands outside all brackets."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise

from proofs_check.manuscript.formula.typography import LABEL
from proofs_check.manuscript.formula.vocabulary import (
    BIG_OPERATORS,
    GAP,
    IMPLICATIONS,
    OPERANDS,
    OPERATORS,
    RELATIONS,
    ROW,
    closes,
    opens,
)
from proofs_check.manuscript.tokens import FAULT, WORDS, Token, spelled

#: A token, or a bracket with all that it holds.
Item = list[Token]

_TABLES = (r"\begin{array}", r"\begin{cases}", r"\begin{dcases}")
_CONDITION = re.compile(
    r"(for (all|any|every|each)|for|if|when|whenever|where|with|provided( that)?|given( that)?|"
    r"as long as|assuming( that)?)"
)
_RESTRICTION = re.compile(
    r"\b(for|if|iff|when|whenever|where|with|provided|given|as|assum\w+|unless|otherwise|or|w\.? ?p|w\.h\.p|"
    r"a\.s|almost|eventually|only|on|at|mod)\b"
)
_CONSTRAINT = re.compile(r"s\. ?t\.?|subject to|such that|(min|max)imi[sz]e|find|solve")
_REASON = re.compile(r"(by|since|because|using|from|due|via|see|cf|def\w*|as (?!long))\b")
_LINK = re.compile(r"(and|then|so|hence|thus|therefore|i\.e\.?)( (so|hence|thus|therefore))?")


@dataclass
class Step:
    left: list[Token]
    sign: Token
    right: list[Token]
    #: Whether it is the first link of its chain.
    first: bool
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


@dataclass
class _Clause:
    """A stretch of one row, and later of several, with no punctuation or prose in it."""

    row: int
    #: What stands before it: "" at the start of a row, a comma, a gap, an implication, or words.
    lead: str = ""
    is_condition: bool = False
    items: list[Item] = field(default_factory=list)
    #: The row of each item.
    rows: list[int] = field(default_factory=list)
    #: It has a left side of its own before the alignment mark.
    aligned: bool = False
    punctuated: bool = False
    caveats: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> list[Token]:
        return [token for item in self.items for token in item]

    @property
    def has_relation(self) -> bool:
        return any(item[0].text in RELATIONS for item in self.items)

    @property
    def wants_operand(self) -> bool:
        return not self.items or self.items[-1][0].text in RELATIONS | OPERATORS

    def add(self, item: Item, row: int) -> None:
        self.items.append(item)
        self.rows.append(row)

    def absorb(self, other: _Clause, doubt: str = "") -> None:
        if doubt:
            self.add([other.items[0][0].fault(doubt)], other.row)
        self.items += other.items
        self.rows += other.rows
        self.caveats += other.caveats
        self.punctuated = other.punctuated


def items_of(tokens: list[Token]) -> list[Item]:
    """A bracket without a partner is an item of its own, and so spoils only its side."""
    partner: dict[int, int] = {}
    opened: list[int] = []
    for position, token in enumerate(tokens):
        if opens(token.text):
            opened.append(position)
        elif token.text == "}":
            while opened and tokens[opened[-1]].text != "{":
                opened.pop()
            partner |= {opened.pop(): position} if opened else {}
        elif closes(token.text) and opened and tokens[opened[-1]].text != "{":
            partner[opened.pop()] = position
        elif token.text in RELATIONS and position and tokens[position - 1].text == "&":
            while opened and not tokens[opened[-1]].text.startswith((r"\begin", "{", r"\{")):
                opened.pop()
    items, position = [], 0
    while position < len(tokens):
        end = partner.get(position, position) + 1
        items.append(tokens[position:end])
        position = end
    return items


def _opened(items: list[Item]) -> list[Item]:
    """The items, with those undone that only lay out relations: bare braces, or a table that stands alone."""
    alone = not any(item[0].text in RELATIONS for item in items)
    found: list[Item] = []
    for item in items:
        first = item[0].text
        inside = items_of(item[1:-1]) if first == "{" or (alone and first in _TABLES) else []
        is_argument = (
            first == "{" and bool(found) and found[-1][-1].text in ("_", "^", r"\frac", r"\substack")
        )
        if not is_argument and any(inner[0].text in RELATIONS for inner in inside):
            found += _opened(inside[first == r"\begin{array}" :])
        elif not (first == r"\{" and len(item) == 1 and not found):
            found.append(item)
    return found


def rows_of(tokens: list[Token], *, numbered: bool) -> list[tuple[list[Item], list[str]]]:
    """Each row with the labels that name it."""
    rows: list[tuple[list[Item], list[str]]] = [([], [])]
    for item in _opened(items_of(tokens)):
        rows[-1][1].extend(token.text.removeprefix(LABEL) for token in item if token.text.startswith(LABEL))
        if item[0].text == ROW:
            rows.append(([], [] if numbered else rows[0][1]))
        elif not item[0].text.startswith(LABEL):
            rows[-1][0].append([token for token in item if not token.text.startswith(LABEL)])
    return rows


def steps_of(tokens: list[Token], *, numbered_rows: bool = False) -> list[Step]:
    rows = rows_of(tokens, numbered=numbered_rows)
    cutter = _Cutter()
    outermost = [item[0].text for item in items_of(tokens) if not item[0].text.startswith(LABEL)]
    if outermost[:1] and outermost[0] in (r"\{", *_TABLES[1:]):
        cutter.caveats.append("the display is a system of relations")
    for number, (items, _) in enumerate(rows):
        cutter.read_row(number, items)
    chains, conditions = _chains(cutter.clauses)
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
        chain_labels = [label for row in dict.fromkeys(chain.rows) for label in rows[row][1]]
        for link, sign in enumerate(signs):
            spanned = dict.fromkeys(chain.rows[sign if link else 0 : edges[link + 2]])
            step = Step(sides[link], chain.items[sign][0], sides[link + 1], first=not link)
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


def _possible_relation(clause: _Clause) -> Token | None:
    """An unknown command between two operands may be a relation, so its formula must not vanish."""
    for position, (token, *_) in enumerate(clause.items):
        if token.text[0] == FAULT and "ambiguous" not in token.text and "apart" not in token.text:
            return token
        if 0 < position < len(clause.items) - 1 and token.is_command and token.text not in OPERANDS:
            if not opens(token.text) and clause.items[position - 1][0].text not in ("_", "^", *OPERATORS):
                return token.fault(f"`{token.text}` is not understood here, and may be a relation")
    return None


def _words(item: Item) -> str | None:
    """The text that an item starts with, inside a bracket or not."""
    first = item[1] if item[0].text in ("(", "[", "{") and len(item) > 1 else item[0]
    if first.text[0] != WORDS:
        return None
    return ("(" if item[0].text in ("(", "[") else "") + first.text[1:]


class _Cutter:
    """Cuts rows into clauses, and reads the prose between them."""

    def __init__(self) -> None:
        self.clauses: list[_Clause] = []
        self.caveats: list[str] = []

    def start(self, lead: str, *, is_condition: bool = False) -> None:
        last = self.clauses[-1]
        if last.items:
            self.clauses.append(_Clause(last.row, lead, is_condition))
        else:
            last.is_condition = is_condition
            last.lead = last.lead if last.lead in IMPLICATIONS or lead in (",", "gap") else lead

    def read_row(self, row: int, items: list[Item]) -> None:
        pending = self.clauses[-1].lead if self.clauses and not self.clauses[-1].items else ""
        self.clauses.append(_Clause(row, pending if pending in IMPLICATIONS else ""))
        texts = [item[0].text for item in items]
        last_relation = max((k for k, text in enumerate(texts) if text in RELATIONS), default=-1)
        for position, item in enumerate(items):
            clause, text = self.clauses[-1], texts[position]
            after = next((t for t in texts[position + 1 : position + 9] if t not in ("&", GAP)), "")
            scripted = position > 0 and texts[position - 1] in ("_", "^")
            if text in ("&", GAP):
                clause.aligned |= text == "&" and bool(clause.items) and "&" not in texts[:position]
                if clause.wants_operand or after in RELATIONS or not after:
                    continue
                if after not in OPERATORS:
                    self.start("gap" if text == GAP else "&", is_condition=clause.is_condition)
                elif after == "-" and clause.has_relation and last_relation > position:
                    clause.add([item[0].fault("it is ambiguous whether a new formula starts here")], row)
            elif text in (",", ";", ":") or (text == "." and not after.isdigit()):
                clause.punctuated = True
                self.start(",", is_condition=clause.is_condition and text == ",")
                if text == ":" and not clause.is_condition:
                    self.caveats.append("the display has a `:`, which may introduce a constraint")
            elif text in IMPLICATIONS:
                self.start(text)
            elif text in (r"\forall", r"\exists"):
                self.start("for all", is_condition=True)
                if text == r"\exists":
                    self.caveats.append("the display speaks of some values only")
            elif not scripted and (words := _words(item)) is not None and self.is_prose(words, after):
                if self.prose(words, items[position:], after):
                    return
            elif text == "(" and not clause.items and clause.lead and _is_condition(item):
                self.start("if", is_condition=True)
                for inner in items_of(item[1:-1]):
                    if inner[0].text != r"\forall":
                        self.clauses[-1].add(inner, row)
            else:
                clause.add(item, row)

    def is_prose(self, words: str, after: str) -> bool:
        bare = words.strip(" ([)],:").lower()
        if any(pattern.fullmatch(bare) for pattern in (_CONDITION, _CONSTRAINT, _LINK)) or bare in ("", "or"):
            return True
        clause = self.clauses[-1]
        if clause.items and clause.wants_operand:
            return False
        if words.rstrip().endswith(":") or _REASON.match(bare + " "):
            return True
        if after in RELATIONS:
            return False
        spaced = " " in words.strip() or words[0] in " (["
        return spaced or (not clause.items and bool(clause.lead) and not after)

    def prose(self, words: str, rest: list[Item], after: str) -> bool:
        """Takes in the words that start `rest`. True if they take up the rest of the row."""
        bare, clause = " ".join(words.strip(" ([)],:.").lower().split()), self.clauses[-1]
        bracketed = rest[0][0].text in ("(", "[")
        if _CONDITION.fullmatch(bare) and not bracketed:
            self.start(bare, is_condition=True)
            return False
        if _LINK.fullmatch(bare) or not bare:
            self.start("and", is_condition=clause.is_condition and bare == "and")
            return False
        is_reason = bool(_REASON.match(bare + " ")) and not bare.startswith("as")
        if _CONSTRAINT.match(bare):
            self.caveats.append("the display states a constraint")
        elif _RESTRICTION.search(bare) and not is_reason:
            self.caveats.append(f"the display says `{words.strip()}`")
        if after in OPERATORS and clause.items and not is_reason:
            clause.add([rest[0][0].fault("there are words in the middle of this formula")], clause.row)
            return False
        has_relation = any(item[0].text in RELATIONS for item in rest)
        started = any(other.items and other.row == clause.row for other in self.clauses[-3:])
        if started and (is_reason or words.lstrip()[0] in "([" or not has_relation):
            return True
        if started:
            self.caveats.append(f"the display says `{words.strip()}`")
        self.start("words")
        return not has_relation


def _is_condition(item: Item) -> bool:
    return item[-1].text == ")" and any(inner[0].text in RELATIONS for inner in items_of(item[1:-1]))


def _is_range(clauses: list[_Clause]) -> bool:
    """`i = 1, ..., n`"""
    texts = [[item[0].text for item in clause.items] for clause in clauses[:4]]
    return texts[0][1:2] == ["="] and [r"\dots"] in texts[1:]


def _chains(clauses: list[_Clause]) -> tuple[list[_Clause], list[tuple[int, list[Token]]]]:
    """The chains of relations, and the conditions with the row that each speaks of."""
    clauses = [clause for clause in clauses if clause.items]
    _settle_conditions(clauses)
    chains: list[_Clause] = []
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
            conditions.append((chains[-1].rows[-1] if chains else clause.row, clause.tokens))
    return chains, conditions


def _settle_conditions(clauses: list[_Clause]) -> None:
    """Decides which clauses after `for` or `if` are conditions, and which are claims again."""
    for position, clause in enumerate(clauses):
        if position and clause.lead and _is_range(clauses[position : position + 4]):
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


def _joins(chains: list[_Clause], clause: _Clause, following: _Clause | None) -> bool:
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


def _joins_in_row(last: _Clause, clause: _Clause) -> bool:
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
