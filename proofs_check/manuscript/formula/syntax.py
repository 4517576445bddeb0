"""The untyped tree of a formula, and a cursor over its tokens.

| kind                    | text                        | children                                    |
|-------------------------|-----------------------------|---------------------------------------------|
| number                  | its digits                  |                                             |
| symbol                  | its letter and decorations  | its subscripts                              |
| label                   | a word in a subscript       |                                             |
| call                    |                             | a symbol, its arguments                     |
| add, neg, div, pow      |                             | operands                                    |
| product, cdot           |                             | factors side by side; two with a dot between|
| transpose               | `T` if it may be a power    | operand[, the symbol T]                     |
| function                | an operation of `terms`     | arguments                                   |
| norm                    | 2, 1, F or another name     | operand[, its subscript]                    |
| inner                   |                             | two vectors                                 |
| entry                   |                             | an array, its indices                       |
| binder                  | sum, min, integral ...      | variables, domain, body                     |
| range, where, all, law  |                             | a binder's domain                           |
| moment                  | E, Variance, Covariance ... | operands                                    |
| opaque                  | an operator's name          | operands                                    |
| cases                   |                             | condition, then, else                       |
| relation                | lt, eq, preceq ...          | left, right                                 |
| member                  |                             | element, set                                |
| whole, unsigned         | the set as written          | a number said to be an integer; or >= 0     |
| notion                  | convex, psd ...             | what is said to be so, and its parameters   |
| logic                   | and, or, implies            | formulas                                    |
| order                   | O, o, Omega or Theta        | what it is of the order of                  |
| verbatim                | a name made of its text     | its symbols, and a `mention` of each letter |
| ref                     | a key of `Symbols`          | subscripts and arguments, once resolved     |
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from proofs_check.manuscript.formula.vocabulary import GAP, OPERATORS, RELATIONS, ROW, deepens
from proofs_check.manuscript.tokens import FAULT, Ambiguous, Token, Unread, spelled

ENTRY_LETTERS = ("i", "j", "k", "l")
#: How the name of a term starts that is known only by its text.
UNREAD_TERM = "unread_"
#: The text of the domain of `\sum_{i < j}`, which is over those of the two that have no meaning outside it.
EITHER = "either"
#: How the text of a relation starts that hides a constant.
ROUGH = "rough_"


class Phrase(NamedTuple):
    kind: str
    at: Token
    text: str = ""
    children: tuple[Phrase, ...] = ()
    #: How it was taken, where print allows another reading. Results list this.
    taken: str = ""
    #: The other reading is likely enough that a failure of this one means nothing.
    is_doubtful: bool = False

    def over(self, *children: Phrase) -> Phrase:
        return Phrase(self.kind, self.at, self.text, children, self.taken, self.is_doubtful)

    def walk(self) -> Iterator[Phrase]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += node.children[::-1]

    @property
    def is_lone(self) -> bool:
        return self.kind == "symbol" and not self.children

    def mentions(self, names: set[str]) -> bool:
        """Whether one of these symbols is free in it."""
        if self.kind == "binder":
            variables, domain, body = self.children
            inside = names - {variable.text for variable in variables.children}
            return body.mentions(inside) or domain.mentions(inside)
        # `x_i` is an entry of x, while `x_t` is another point.
        itself = (
            self.kind == "symbol"
            and self.text in names
            and all(c.text in ENTRY_LETTERS for c in self.children)
        )
        return itself or any(c.mentions(names) for c in self.children)


def has_value(node: Phrase, name: str) -> bool:
    """Whether the symbol occurs outside all subscripts."""
    if node.kind == "symbol":
        return node.is_lone and node.text.replace(" ", "_") == name
    return any(has_value(child, name) for child in node.children)


def outline_of(node: Phrase) -> str:
    """Text that is the same for equal formulas in different places."""
    return (
        node.text
        if not node.children
        else f"{node.kind}:{node.text}({','.join(map(outline_of, node.children))})"
    )


def as_set(node: Phrase) -> Phrase:
    """Among sets, `S^{d-1}` is no power and `S \\times T` no product of numbers."""
    if node.kind == "pow":
        return Phrase("opaque", node.at, "set_sup", (as_set(node.children[0]), node.children[1]))
    if node.kind == "group" and node.text != "(" and node.children[0].kind in ("symbol", "number"):
        return Phrase("opaque", node.at, "upto" if node.text == "[" else "set", node.children)
    if node.kind == "cdot":
        return Phrase("opaque", node.at, "times", tuple(map(as_set, node.children)))
    return node.over(*map(as_set, node.children)) if node.kind in ("group", "opaque") else node


def joined(kind: str, nodes: Sequence[Phrase], text: str = "") -> Phrase:
    return nodes[0] if len(nodes) == 1 else Phrase(kind, nodes[0].at, text, tuple(nodes))


def ambiguous(written: str, one: str, other: str, at: Token) -> Unread:
    return Ambiguous(f"`{written}` is ambiguous: it may mean `{one}` or `{other}`", at)


def without_layout(tokens: Sequence[Token]) -> list[Token]:
    """Alignment marks mean something only inside an environment such as `cases`."""
    if not any(token.text in ("&", ROW, GAP) for token in tokens):
        return list(tokens)
    kept, depth = [], 0
    for token in tokens:
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        if token.text != GAP and (depth > 0 or token.text not in ("&", ROW)):
            kept.append(token)
    return kept


def split(tokens: Sequence[Token], *separators: str) -> list[list[Token]]:
    """The stretches between these signs, outside all brackets."""
    texts = [token.text for token in tokens]
    if not (found := set(texts).intersection(separators)):
        return [list(tokens)]
    cuts = [k for k, depth in enumerate(accumulate(map(deepens, texts))) if not depth and texts[k] in found]
    return [list(tokens[start + 1 : end]) for start, end in pairwise([-1, *cuts, len(texts)])]


def summands(tokens: Sequence[Token]) -> list[list[Token]]:
    """Each starts with its sign, if it has one."""
    parts: list[list[Token]] = [[]]
    depth = bars = 0
    wants_operand, before = True, ""
    for token in tokens:
        text = token.text
        if text in ("+", "-") and not (depth or bars or wants_operand or before in ("^", "_")):
            parts.append([])
        parts[-1].append(token)
        depth += deepens(text)
        if text in ("|", r"\|") and not depth:
            wants_operand = wants_operand or not bars
            bars += 1 if wants_operand else -1
        else:
            wants_operand = text in OPERATORS and before not in ("^", "_")
        before = text
    return parts if tokens else []


def items(tokens: list[Token], *separators: str) -> Iterator[list[Token]]:
    """In a list, one of the commas around an ellipsis is often left out."""
    parts = split(tokens, *separators)
    for part in parts:
        if len(parts) > 1 and len(part) > 1 and part[0].text == r"\dots":
            yield from (part[:1], part[1:])
        elif len(parts) > 1 and len(part) > 1 and part[-1].text == r"\dots":
            yield from (part[:-1], part[-1:])
        else:
            yield part


def unbraced(tokens: Sequence[Token]) -> list[Token]:
    content = list(tokens)
    while content and content[0].text == "{" and Cursor(content, content[0]).closing() == len(content) - 1:
        content = content[1:-1]
    return content


def bars_of(tokens: Sequence[Token]) -> list[int]:
    """The positions of the bare bars outside all brackets."""
    depths = accumulate(deepens(token.text) for token in tokens)
    return [k for k, depth in enumerate(depths) if not depth and tokens[k].text in ("|", r"\|")]


def with_mid(tokens: Sequence[Token]) -> list[Token]:
    """The bar in `p(y | x)` or `E[|X| | Y]` that is no modulus becomes `\\mid`."""
    found, texts = list(tokens), [token.text for token in tokens]
    bars = [k for k in bars_of(tokens) if texts[k] == "|"]
    unfinished = {"", ",", "^", "_", *OPERATORS, *RELATIONS}
    fitting = [
        k
        for k in bars[::2] * (len(bars) % 2)
        if 0 < k < len(texts) - 1
        and (texts[k - 1] not in unfinished or texts[k - 2 : k - 1] in ([], ["^"], ["_"]))
        and texts[k + 1] not in unfinished - {"-", "+"}
    ]
    fitting = [k for k in fitting if not fitting[1:] or "|" in (texts[k - 1], texts[k + 1])]
    if len(fitting) == 1 and len(split(tokens, r"\mid")) == 1:
        found[fitting[0]] = found[fitting[0]].saying(r"\mid")
    return found


class Cursor:
    def __init__(self, tokens: Sequence[Token], at: Token) -> None:
        self.tokens, self.position = list(tokens), 0
        self._last = tokens[-1] if tokens else at

    @property
    def end(self) -> Token:
        return self._last.saying("")

    def peek(self, ahead: int = 0) -> str:
        position = self.position + ahead
        return self.tokens[position].text if position < len(self.tokens) else ""

    @property
    def here(self) -> Token:
        return self.tokens[self.position] if self.position < len(self.tokens) else self.end

    def take(self) -> Token:
        token = self.here
        if not token.text or token.text[0] == FAULT:
            raise self.unexpected()
        self.position += 1
        return token

    def accept(self, *texts: str) -> bool:
        found = self.peek() in texts
        self.position += found
        return found

    def unexpected(self) -> Unread:
        token = self.here
        if not token.text:
            return Unread("an operand is missing", token)
        if token.text[0] == FAULT:
            return token.error
        if token.text == r"\dots":
            return Unread("an ellipsis leaves terms to be guessed", token)
        return Unread(f"`{spelled([token])}` is not understood here", token)

    def closing(self) -> int:
        """The position of the partner of the bracket at the cursor."""
        depth = 0
        for position in range(self.position, len(self.tokens)):
            text = self.tokens[position].text
            depth += deepens(text)
            if not depth:
                return position
        raise Unread(f"`{self.peek()}` is never closed", self.here)

    def drop_braces(self) -> None:
        """Braces print nothing, so they group nothing."""
        del self.tokens[self.closing()], self.tokens[self.position]

    def enclosed(self) -> list[Token]:
        start, end = self.position, self.closing()
        self.position = end + 1
        return self.tokens[start + 1 : end]

    def since(self, start: int) -> str:
        return spelled(self.tokens[start : self.position])
