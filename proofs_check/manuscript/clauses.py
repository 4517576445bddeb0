"""Cuts the rows of a display into clauses, reading the prose between them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import groupby

from proofs_check.manuscript.formula.vocabulary import (
    BIG_OPERATORS,
    GAP,
    IMPLICATIONS,
    OPERATORS,
    ORDERS,
    RELATIONS,
    opens,
)
from proofs_check.manuscript.rows import Item, items_of
from proofs_check.manuscript.tokens import WORDS, Token

#: How the lead of a condition starts, if the condition may come before what it speaks of.
OPENING = ("for", "if", "when")
_CONDITION = re.compile(
    r"(for (all|any|every|each)|for|if|when|whenever|where|with|provided( that)?|given( that)?|"
    r"as long as|assuming( that)?)"
)
_RESTRICTION = re.compile(
    r"\b(for|if|iff|when|whenever|where|with|provided|given|as|assum\w+|unless|otherwise|or|w\.? ?p|w\.h\.p|"
    r"a\.s|almost|eventually|only|on|at|mod)\b"
)
#: `Young's inequality with p = 2` and `Jensen on the first term` restrict nothing.
_NAMED_STEP = re.compile(r"((?<=inequality)|(?<=ineq\.)) (with|for)\b|(?<=\w) on the \w+ (term|sum|factor)")
_CONSTRAINT = re.compile(r"s\. ?t\.?|subject to|such that|(min|max)imi[sz]e|find|solve")
_REASON = re.compile(r"(by|since|because|using|from|due|via|see|cf|def\w*|as (?!long))\b")
#: After `as`, these make a clause that states a fact, and those a limit or a proviso.
_STATES = re.compile(r"\b(is|are|has|have|sums?|required|claimed|desired|before|above|in)\b")
_TENDS = re.compile(
    r"\b(long|soon|far|large|small|limit|grow|tend|goes|approach|infinity|[di][en]crease|element)|"
    r"\b(mod|if|for|probability)\b|\\(to|infty|gg|\w+arrow)\b"
)
_IFF = re.compile(r"\b(if and only if|iff)\b")
_SOME = re.compile(r"\b(for some|there (is|are|exists?))\b")
_NOUN_PHRASE = re.compile(r"(?!by|since|because|in )\w+( \w+)? of( \w+)?")
_ALTERNATIVE = re.compile(r"\b(case|otherwise|else)$")
_QUALIFIED = re.compile(r"for (all|any|every|each) \w")
_SOME_VALUES = "a claim about some values only is not checked"
_LINK = re.compile(r"(and|then|so|hence|thus|therefore|i\.e\.?)( (so|hence|thus|therefore))?")
_ENDS_REMARK = re.compile(r"([,;]|\b(and|so|hence|thus))\s*$")
_SIGNS = RELATIONS | IMPLICATIONS
_CONNECTIVES = (_CONDITION, _CONSTRAINT, _LINK, _IFF, _SOME)


@dataclass(eq=False)
class Clause:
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
    #: It is taken for a condition, and may be a claim or a reason.
    unsure: bool = False
    #: It is followed by a colon.
    introduces: bool = False
    #: It is followed by `s.t.`
    constrained: bool = False
    #: A wide space comes before it.
    spaced: bool = False
    caveats: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> list[Token]:
        return [token for item in self.items for token in item]

    @property
    def has_relation(self) -> bool:
        return any(item[0].text in RELATIONS for item in self.items)

    @property
    def wants_operand(self) -> bool:
        texts = ["=", *(item[0].text for item in self.items[-5:])]
        if texts[-2:-1] not in (["^"], ["_"]):
            return texts[-1] in RELATIONS | OPERATORS
        # The sign in `x^+` is a script, and `\sup_x` has yet to get its operand.
        return texts[-5 if texts[-4:-3] in (["^"], ["_"]) and len(texts) > 4 else -3] in BIG_OPERATORS

    def add(self, item: Item, row: int) -> None:
        self.items.append(item)
        self.rows.append(row)

    def absorb(self, other: Clause, doubt: str = "") -> None:
        if doubt:
            self.add([other.items[0][0].ambiguity(doubt)], other.row)
        self.items += other.items
        self.rows += other.rows
        self.caveats += other.caveats
        self.punctuated = other.punctuated
        self.constrained |= other.constrained


def _words(item: Item) -> str | None:
    """The text that an item starts with, inside a bracket or not."""
    first = item[1] if item[0].text in ("(", "[", "{") and len(item) > 1 else item[0]
    if first.text[0] != WORDS:
        return None
    return ("(" if item[0].text in ("(", "[") else "") + first.text[1:]


class Cutter:
    """Cuts rows into clauses, and reads the prose between them."""

    def __init__(self) -> None:
        self.clauses: list[Clause] = []
        self.caveats: list[str] = []
        #: For each row, its words that may restrict it.
        self.restrictions: dict[int, str] = {}
        #: The formulas in the reasons and remarks.
        self.remarks: list[list[Token]] = []
        #: For each row whose words change its meaning, why it is not read.
        self.refusals: dict[int, str] = {}
        #: The rows that have a remark.
        self.remarked: set[int] = set()
        #: A row of dots leaves some rows out.
        self.has_gap = False

    def start(self, lead: str, *, is_condition: bool = False) -> None:
        last = self.clauses[-1]
        if last.items:
            self.clauses.append(Clause(last.row, lead, is_condition))
        else:
            last.is_condition = is_condition
            last.lead = last.lead if last.lead in IMPLICATIONS or lead in (",", "gap") else lead

    def read_row(self, row: int, items: list[Item]) -> None:
        pending = self.clauses[-1].lead if self.clauses and not self.clauses[-1].items else ""
        conditional = pending.startswith(OPENING)
        self.clauses.append(
            Clause(row, pending if conditional or pending in IMPLICATIONS else "", conditional)
        )
        texts = [item[0].text for item in items]
        if set(texts) - {"&", GAP} == {r"\dots"} and row:
            self.has_gap = True
            return
        last_relation = max((k for k, text in enumerate(texts) if text in RELATIONS), default=-1)
        resume = 0
        for position, item in enumerate(items):
            if position < resume:
                continue
            clause, text = self.clauses[-1], texts[position]
            after = next((t for t in texts[position + 1 : position + 9] if t not in ("&", GAP)), "")
            scripted = position > 0 and texts[position - 1] in ("_", "^")
            if text in ("&", GAP):
                clause.aligned |= text == "&" and bool(clause.items) and "&" not in texts[:position]
                clause.spaced |= not clause.items
                if clause.wants_operand or after in RELATIONS or not after:
                    continue
                if after not in OPERATORS:
                    self.start("gap" if text == GAP else "&", is_condition=clause.is_condition)
                elif after == "-" and clause.has_relation and last_relation > position:
                    clause.add([item[0].ambiguity("it is ambiguous whether a new formula starts here")], row)
            elif (
                text == "."
                and "".join(texts[position + 1 : position + 2]) == after
                and _starts_operand(after)
            ):
                doubt = item[0].ambiguity("it is ambiguous whether this `.` ends a formula or multiplies")
                clause.add(item if last_relation < position and clause.items else [doubt], row)
            elif text in (",", ";", ":") or (text == "." and not after.isdigit()):
                clause.punctuated, clause.introduces = True, text == ":"
                self.start(",", is_condition=clause.is_condition and text == ",")
                if text == ":" and not clause.is_condition:
                    self.caveats.append("the display has a `:`, which may introduce a constraint")
            elif text in IMPLICATIONS:
                self.start(text)
            elif text in (r"\forall", r"\exists"):
                self.start("for all", is_condition=True)
                if text == r"\exists":
                    self.caveats.append(_SOME_VALUES)
                    self.refusals[row] = _SOME_VALUES
            elif not scripted and (words := _words(item)) is not None and self.is_prose(words, item, after):
                if self.prose(words, items[position:], after):
                    resume = position + self.remark(items[position:])
            elif (
                text == "("
                and not clause.items
                and (clause.lead or (row and not after))
                and clause.lead not in IMPLICATIONS
                and _is_condition(item)
            ):
                self.start("for all" if item[1].text == r"\forall" else "if", is_condition=True)
                self.clauses[-1].unsure = item[1].text != r"\forall"
                for inner in items_of(item[1:-1]):
                    if inner[0].text != r"\forall":
                        self.clauses[-1].add(inner, row)
            elif text == "(" and not (after or clause.items) and self.opening and _is_aside(item):
                self.remarked.add(row)
            else:
                clause.add(item, row)

    def is_prose(self, words: str, item: Item, after: str) -> bool:
        bare, clause = _bare(words), self.clauses[-1]
        if bare in ("", "or") or any(pattern.fullmatch(bare) for pattern in _CONNECTIVES):
            return True
        if clause.items and clause.wants_operand:
            return False
        if words.rstrip().endswith(":") or _REASON.match(bare + " "):
            return True
        if item[0].text == "(" and len(item) == 3 and " " in bare and not clause.items:
            return True
        if after in RELATIONS or (item[0].text in ("(", "[") and _is_operand(item, bool(clause.items))):
            return False
        spaced = " " in words or words[0] in "(["
        return spaced or (not clause.items and bool(clause.lead) and not after)

    @property
    def opening(self) -> str:
        """The first sign of what is near in this row, or "" at its start."""
        row = self.clauses[-1].row
        return next((c.items[0][0].text for c in self.clauses[-3:] if c.items and c.row == row), "")

    def connective(self, words: str, *, bracketed: bool) -> bool:
        """Takes in words such as `for` and `hence`, which start a clause. False if these are others."""
        bare, clause = _bare(words), self.clauses[-1]
        in_condition = any(other.is_condition for other in self.clauses[-2:] if other.row == clause.row)
        if (_CONDITION.fullmatch(bare) or _SOME.fullmatch(bare)) and not bracketed:
            self.start(bare, is_condition=True)
        elif bare in ("such that", "s.t") and in_condition:
            self.start("such that", is_condition=True)
        elif _IFF.fullmatch(bare):
            self.start(r"\iff")
        elif _LINK.fullmatch(bare) or not (bare or (words.strip() in ("(", "[") and self.opening)):
            lead = "then" if bare == "then" else "and"
            self.start(lead, is_condition=clause.is_condition and bare == "and")
        else:
            return False
        return True

    def objection(self, words: str, rest: list[Item]) -> str:
        """Why these words make their row another formula than it seems, or ""."""
        bare = _bare(words)
        is_aside = _REASON.match(bare + " ") or words.lstrip()[:1] in ("(", "[")
        if (_IFF.search(bare) and not _IFF.fullmatch(bare)) or (_SOME.search(bare) and not is_aside):
            return f"the reach of `{bare}` is not clear"
        if _QUALIFIED.match(bare):
            return f"the condition in `{bare}` is in words"
        if self.opening == "=" and _ALTERNATIVE.search(bare):
            return "this row may be another case, and no further link of the chain"
        goes_on = bare.endswith(" of") and bool(self.clauses[-1].items) and not is_aside
        if bare == "or" or goes_on or (not self.opening and _NOUN_PHRASE.fullmatch(bare)):
            return f"the words `{bare}` are a part of this formula"
        has_operand = any(item[0].text in (r"\{", "(", "_", r"\mathbf") for item in rest[1:2])
        is_word = bare.isalpha() and not any(pattern.fullmatch(bare) for pattern in _CONNECTIVES)
        if self.clauses[-1].items and is_word and has_operand and not is_aside:
            return f"it is ambiguous whether `{bare}` is a remark or an operator"
        return ""

    def prose(self, words: str, rest: list[Item], after: str) -> bool:
        """Takes in the words that start `rest`. True if they begin a remark."""
        bare, clause, started = _bare(words), self.clauses[-1], bool(self.opening)
        if objection := self.objection(words, rest):
            self.refusals[clause.row] = objection
            self.caveats.append(f"the display says `{words.strip()}`")
        if self.connective(words, bracketed=rest[0][0].text in ("(", "[")):
            return False
        is_reason = bool(_REASON.match(bare + " ")) and not bare.startswith("as")
        if _CONSTRAINT.match(bare):
            self.caveats.append("the display states a constraint")
            if bare.startswith("s"):
                next((c for c in reversed(self.clauses) if c.items), clause).constrained = True
        elif _RESTRICTION.search(_NAMED_STEP.sub("", bare)) and not (is_reason or _states_a_fact(rest)):
            self.restrictions[clause.row] = f"the display says `{words.strip()}`"
        if after in OPERATORS and clause.items and bare and not is_reason:
            clause.add([rest[0][0].fault("there are words in the middle of this formula")], clause.row)
            return False
        if clause.items and not (is_reason or words[0] in " (["):
            clause.caveats.append(f"`{words.strip()}` was taken for a remark, and may be a factor")
        has_relation = any(item[0].text in RELATIONS for item in rest)
        if started and (is_reason or bare == "as" or words.lstrip()[0] in "([" or not has_relation):
            return True
        if started:
            self.caveats.append(f"the display says `{words.strip()}`")
        self.start("words")
        return not has_relation

    def remark(self, rest: list[Item]) -> int:
        """Takes in the remark that starts `rest`, and gives its length. Another formula may follow it."""
        end = _end_of_remark(rest)
        self.remarked.add(self.clauses[-1].row)
        later = [item[0].text for item in rest[end:] if item[0].text not in (GAP, "&")]
        if any(text in RELATIONS for text in later):
            self.start("gap" if later[0] in RELATIONS else "words")
        else:
            end = len(rest)
        inside = [item[1:-1] if _words(item) and len(item) > 1 else item for item in rest[:end]]
        tokens = [token for item in inside if item and item[0].text not in ")]." for token in item]
        for is_words, run in groupby(tokens, key=lambda token: token.text[0] == WORDS):
            self.remarks += [] if is_words else [list(run)]
        return end


def _bare(words: str) -> str:
    return " ".join(words.strip(" ([)],:;.").lower().split())


def _states_a_fact(rest: list[Item]) -> bool:
    """`as x is positive` and `as x > 0` do, unlike `as x \\to 0` and `as x grows`."""
    texts = [token.text for item in rest[: _end_of_remark(rest)] for token in item]
    said = " ".join(texts).lower()
    states = _STATES.search(said) or not {*ORDERS, r"\in"}.isdisjoint(texts)
    return bool(re.match(r"\W*as\b", said) and states and not _TENDS.search(said))


def _end_of_remark(rest: list[Item]) -> int:
    """Where its bracket closes, or else at a gap that parts it from more of the formula."""
    depth, bracketed = 0, (_words(rest[0]) or "").lstrip()[:1] in ("(", "[")
    for end, (first, *others) in enumerate(rest, 1):
        if not others and (first.text[0] == WORDS or first.text in ")]"):
            depth += sum(map(first.text.count, "([")) - sum(map(first.text.count, ")]"))
        following = [item[0].text for item in rest[end : end + 2]]
        is_apart = following[:1] in ([GAP], ["&"])
        closes = bool(_ENDS_REMARK.search(first.text)) or (following[-1:] != [] and following[-1] in _SIGNS)
        if depth <= 0 and (bracketed or (is_apart and closes)):
            return end
    return len(rest)


def _is_operand(bracket: Item, attached: bool) -> bool:
    """`2(\\text{OPT} + 1)` and `P(\\text{error})` start with a word, and are no remarks."""
    following = bracket[2].text if len(bracket) > 3 else ""
    computes = following in ("_", "^", *OPERATORS) or opens(following)
    return attached or (computes and " " not in bracket[1].text)


def _starts_operand(text: str) -> bool:
    return (
        bool(text)
        and not text.isdigit()
        and text[0] != WORDS
        and text not in (*RELATIONS, *IMPLICATIONS, r"\forall")
    )


def _is_aside(bracket: Item) -> bool:
    """A remark that starts with a formula. It is none if its words may restrict the row."""
    words = [token.text[1:] for token in bracket if token.text[0] == WORDS]
    return any(" " in it for it in words) and not _RESTRICTION.search(" ".join(words).replace("only", ""))


def _is_condition(item: Item) -> bool:
    return item[-1].text == ")" and any(inner[0].text in RELATIONS for inner in items_of(item[1:-1]))
