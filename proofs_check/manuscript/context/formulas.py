"""The formulas of the prose as trees, under the conventions of their place."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import lru_cache

from proofs_check.manuscript.annotated import formula_of
from proofs_check.manuscript.context.distributions import FUNCTIONALS
from proofs_check.manuscript.context.optima import OPTIMA, optimality
from proofs_check.manuscript.context.premises import names_in
from proofs_check.manuscript.discourse.mentions import Mention
from proofs_check.manuscript.discourse.properties import JOINT, SUBGRADIENT
from proofs_check.manuscript.discourse.sayings import Saying
from proofs_check.manuscript.discourse.templates import filled
from proofs_check.manuscript.formula import conditions
from proofs_check.manuscript.formula.binders import binder
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.symbols import name_of, starts_symbol
from proofs_check.manuscript.formula.syntax import Phrase, items, split
from proofs_check.manuscript.formula.usage import Roles, Usage
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.tokens import Token, Unread, shallow, spelled

#: The notions whose first operand is a function.
OF_FUNCTIONS = {"convex", "concave", "strongly_convex", "differentiable", "smooth", "lipschitz"}
OF_FUNCTIONS |= {"minimum", "least", "floor", "infimum", "increasing", "decreasing"}


class InlineReader:
    """`around` has the uses of symbols in the section and in the document."""

    def __init__(self, declared: dict[str, bool], around: tuple[Usage, ...]) -> None:
        self._declared, self._around = declared, around

    def _read(self, at: Token, read: Callable[[Roles], Phrase]) -> Phrase:
        with shallow(at):
            with suppress(Unread):
                read(survey := Roles(self._declared))
            return read(Roles(self._declared, (survey.seen, *self._around)))

    def formula(self, tokens: Sequence[Token]) -> Phrase:
        return self._read(tokens[0], lambda roles: formula_of(tokens, roles))

    def value(self, tokens: list[Token], at: Token) -> Phrase:
        return self._read(at, lambda roles: parser_of([], at, roles).value(tokens))

    def said(self, saying: Saying) -> Phrase:
        """Raises `Unread`."""
        if not saying.notion:
            tokens = _as_subgradient(saying.tokens) or _spelled_out(saying.tokens)
            return self.formula(tokens or _with_variable(_finite(saying.tokens)))
        if f"{saying.notion} X" in JOINT:
            members = (self.value(x, saying.at) for operand in saying.operands for x in items(operand, ","))
            return Phrase("notion", saying.at, saying.notion, tuple(members))
        subjects, *others = saying.operands
        if saying.notion in OPTIMA or (
            saying.notion == "minimum" and not _is_function(self.value(subjects, saying.at))
        ):
            return self._optimum(saying)
        rest = [self.value(operand, saying.at) for operand in others]
        found = [_notion(saying.notion, self.value(x, saying.at), rest) for x in items(subjects, ",")]
        found = [self._on_a_set(it, saying.within) for it in found] if saying.within else found
        return conditions.conjunction(found, saying.at)

    def _on_a_set(self, notion: Phrase, domain: list[Token]) -> Phrase:
        """The same of any two points there. The notion then has the values at both."""
        at, (call, *rest) = notion.at, notion.children
        taken = names_in(notion) | self.names(domain)
        letters = [at.saying(it) for it in "uvzwyx" if it not in taken][:2]
        if len(letters) < 2:
            raise Unread("no letters are left for its points", at)
        points = [self.value([it], at) for it in letters]
        inside = [self.formula([it, at.saying(r"\in"), *domain]) for it in letters]
        first, second = (call.over(call.children[0], it) for it in points)
        where = Phrase("where", at, "", (conditions.conjunction(inside, at),))
        return binder("forall", at, points, where, notion.over(first, *rest, second))

    def _optimum(self, saying: Saying) -> Phrase:
        """Of "$x$ minimises $f$ over $K$". The objective may be an expression, and the set `y \\in K`."""
        at, is_free = saying.at, saying.notion == "minimum"
        point, body = (self.value(it, at) for it in saying.operands[:2][:: -1 if is_free else 1])
        domain = [] if is_free else saying.operands[2]
        if len(sides := split(domain, *RELATIONS)) > 1:
            letter = sides[len(sides) == 3]
        elif _is_function(body):
            letter = [at.saying("v" if "u" in names_in(body) | names_in(point) else "u")]
            body = body.children[0] if body.kind == "call" else body
        else:
            letter = [
                token
                for token in saying.operands[is_free]
                if token.text.lstrip("\\") == point.text.split(" ")[0]
            ]
        variable = self.value(letter, at)
        body = Phrase("call", at, "", (body, variable)) if body.kind == "symbol" else body
        within = domain if len(sides) > 1 else [*letter, at.saying(r"\in"), *domain]
        where = Phrase("where", at, "", (self.formula(within),)) if domain else Phrase("all", at)
        found = optimality(point, binder("argmin" if is_free else saying.notion, at, [variable], where, body))
        if not found:
            raise Unread("it is not clear over what this is optimal", at)
        return found

    def values_of(self, signature: list[Token]) -> Phrase | None:
        """What `f: K \\to [0, 1]` says of them. Raises `Unread`."""
        name, arrow = split(signature, ":", r"\colon")[:2]
        source, target = split(arrow, r"\to")[0], split(arrow, r"\to")[-1]
        parts = [Mention(it) for it in (name, target, source)]
        said = filled(r"X(U) \in A \forall U \in B", parts, signature[0])
        return self.formula(said) if said and len(split(source, r"\times")) == 1 else None

    def names(self, tokens: list[Token]) -> frozenset[str]:
        """The symbols that it is about, whether it can be read or not. A subscript is none of them."""
        return _names_among(tuple(tokens[:230]))


@lru_cache(maxsize=1024)
def _names_among(tokens: tuple[Token, ...]) -> frozenset[str]:
    found: set[str] = set()
    position = 0
    while position < min(len(tokens), 200):
        length = 1
        if starts_symbol(tokens[position].text):
            parser = parser_of(tokens[position : position + 30], tokens[position], Roles({}))
            with suppress(Unread), shallow(tokens[position]):
                symbol = parser.symbol()
                found |= names_in(Phrase("call", symbol.at, "", (symbol.over(),)))
            length = max(parser.position, 1)
        position += length
    return frozenset(found)


def _as_subgradient(tokens: list[Token]) -> list[Token] | None:
    """What `g \\in \\partial f(x)` says."""
    slope, *rest = split(tokens, r"\in")
    signs = [it.text for it in rest[0]] if len(rest) == 1 else []
    if signs[:1] != [r"\partial"] or "(" not in signs[2:] or len(split(rest[0], "+", "-", ",")) > 1:
        return None
    function, point = rest[0][1 : signs.index("(")], rest[0][signs.index("(") + 1 : -1]
    is_plain = signs[-1] == ")" and signs[1] != "_" and slope and point
    return filled(SUBGRADIENT, [*map(Mention, (slope, function, point))], tokens[0]) if is_plain else None


def _spelled_out(tokens: list[Token]) -> list[Token] | None:
    """What `y = \\pm 1` and `x = (1/d, \\dots, 1/d)` say."""
    left, *right = split(tokens, "=")
    value = spelled(right[0]).replace(" ", "") if len(right) == 1 else ""
    if value == r"\pm1":
        return filled(r"X \in \{-1, 1\}", [Mention(left)], tokens[0])
    size = re.fullmatch(
        r"\((?:(1/|\\[dt]?frac\{?1\}?)\{?([dnmkKN])\}?,)+\\dots,\1\{?\2\}?\)(?:\^\\top|\^T)?", value
    )
    template = size and rf"X_i = 1/{size[2]} \forall i \in \{{1, \dots, {size[2]}\}}"
    return (
        filled(template, [Mention(left)], tokens[0])
        if template and all(it.text != "i" for it in left)
        else None
    )


def _finite(tokens: list[Token]) -> list[Token]:
    """Without the last link of `0 < L < \\infty`, which holds of any number."""
    *links, last = split(tokens, *RELATIONS)
    rest = tokens[: -len(last) - 1]
    is_idle = re.fullmatch(r"<\+?\\infty|>-\\infty", spelled(tokens[len(rest) :]))
    return rest if is_idle and len(links) > 1 and links[-1] and len(split(links[-1], ",")) == 1 else tokens


def _with_variable(tokens: list[Token]) -> list[Token]:
    """`\\min_u f(u)` for a final `\\min f`."""
    if not re.fullmatch(r"[^u]*\\(?:argmin|min|inf) ?[fF]", spelled(tokens)):
        return tokens
    return [*tokens[:-1], *map(tokens[-1].saying, f"_u{tokens[-1].text}(u)")]


def _is_function(node: Phrase) -> bool:
    """`f`, or `f(x)`."""
    is_applied = node.kind == "call" and len(node.children) == 2 and node.children[1].kind == "symbol"
    return is_applied or node.kind == "symbol"


def _notion(name: str, subject: Phrase, rest: list[Phrase]) -> Phrase:
    if name == "between":
        rising, falling = (
            conditions.conjunction(
                [conditions.relation("le", low, subject), conditions.relation("le", subject, high)],
                subject.at,
            )
            for low, high in (rest, rest[::-1])
        )
        counts = rest[0].kind == "number" and subject.text in "ijklmnst"
        return rising if counts else Phrase("logic", subject.at, "or", (rising, falling))
    if name == "density":
        if not _is_function(rest[0]):
            raise Unread("a density is read only as the name of a function", subject.at)
        symbol = rest[0].children[0] if rest[0].kind == "call" else rest[0]
        rest = [Phrase("call", subject.at, "", (symbol, subject))]
    if name in FUNCTIONALS and subject.kind == "call":
        subject = subject.children[0]
    if name in OF_FUNCTIONS:
        if not _is_function(subject):
            raise Unread("this is said of no single function", subject.at)
        symbol = subject.children[0] if subject.kind == "call" else subject
        if name == "lipschitz" and symbol.text.startswith("grad "):
            name, symbol = "smooth", symbol._replace(text=symbol.text.removeprefix("grad "))
        # A 0 fits any kind of argument, and leaves that to the function's other uses.
        subject = Phrase("call", subject.at, "", (symbol, Phrase("number", subject.at, "0")))
    return Phrase("notion", subject.at, name, (subject, *rest))


def pointwise(formula: Phrase, functions: Container[str]) -> Phrase:
    """`F = f + 2g`, said of functions of one argument, as an equation between their values."""
    if (formula.kind, formula.text) != ("relation", "eq") or not formula.children[0].is_lone:
        return formula
    at, names = formula.at, names_in(formula)
    point = Phrase("symbol", at, next((it for it in "uvw" if it not in names), "u"))

    def applied(node: Phrase) -> Phrase | None:
        if node.kind == "symbol":
            return Phrase("call", at, "", (node, point)) if name_of(node) in functions else None
        parts = [applied(it) for it in node.children]
        is_linear = all(parts) if node.kind in ("relation", "add", "neg") else sum(map(bool, parts)) == 1
        if not is_linear or node.kind not in ("relation", "add", "neg", "product"):
            return None
        return node.over(*(new or old for new, old in zip(parts, node.children, strict=True)))

    values = None if point.text in names else applied(formula)
    return binder("forall", at, [point], Phrase("all", at), values) if values else formula


def at_all_values(bound: Phrase, formulas: Sequence[Phrase]) -> Phrase:
    """`0 \\le f \\le 1` at any arguments, where these formulas call f."""
    names, at = names_in(bound), bound.at
    calls = (it for root in formulas for it in root.walk() if it.kind == "call")
    arities = {(it.children[0].text, len(it.children[0].children)): len(it.children) - 1 for it in calls}
    relations = [it for it in bound.walk() if it.kind == "relation"]
    sides = [it for said in relations for it in said.children if it.kind == "symbol"]
    # The subject of `0 \le f \le B` stands in both links, and that of `f \le B` stands first.
    subject = sides[0] if sides and all(sides[0] in it.children for it in relations) else None
    arity = subject and arities.get((subject.text, len(subject.children)))
    points = [Phrase("symbol", at, it) for it in "uvwyz" if it not in names][: arity or 0]
    # A "nonzero function" may vanish somewhere, and the x of `f \le x^2` may be its argument.
    is_uniform = all(it.text != "ne" for it in relations) and names.isdisjoint("xyzw")
    if not subject or len(points) != arity or not is_uniform:
        return bound

    def applied(node: Phrase) -> Phrase:
        is_subject = node == subject
        return (
            Phrase("call", at, "", (node, *points)) if is_subject else node.over(*map(applied, node.children))
        )

    return binder("forall", at, points, Phrase("all", at), applied(bound))


def in_base(node: Phrase, base: str, natural: Container[tuple[str, int, int]]) -> Phrase:
    """With this base for each logarithm that names none, and does not stand at a `natural` place."""
    children, at = [in_base(child, base, natural) for child in node.children], node.at
    is_bare = (node.kind, node.text, len(children)) == ("function", "log", 1)
    if is_bare and (at.file, at.line, at.column) not in natural:
        children.append(Phrase("number" if base.isdigit() else "symbol", at, base))
    return node.over(*children)
