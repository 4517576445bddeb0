"""The grammar of a symbol before a bracket, which is a function or a factor."""

from __future__ import annotations

import re

from proofs_check.manuscript.formula import symbols
from proofs_check.manuscript.formula.ellipses import filled
from proofs_check.manuscript.formula.scripts import SymbolParser
from proofs_check.manuscript.formula.syntax import (
    ENTRY_LETTERS,
    Cursor,
    Phrase,
    ambiguous,
    as_set,
    bars_of,
    items,
    outline_of,
    split,
    unbraced,
    with_mid,
)
from proofs_check.manuscript.formula.usage import Noun, Sign, bare_text
from proofs_check.manuscript.formula.vocabulary import BIG_OPERATORS, ORDERS, RATES
from proofs_check.manuscript.tokens import Ambiguous, Token, Unread, spelled

_SHIFT = re.compile("[ijkst][-+]1")
_TRANSPOSE = re.compile(r"\^(\\top|T)")
_POSITIVE = re.compile(r"[_^]\+")
_POINT = re.compile(r"\((\\mathbf|\\hat)?([fuvwx]|\\theta|\\beta)([_^].{1,3})?\)")
_SPECTRAL = re.compile(r"(sigma|lambda)_(min|max)")
_ASYMPTOTIC = re.compile(r"(O|o|Omega|Theta)(_cal)?(_tilde|_underline|_star)?(_[pP])?")
#: Written before a symbol with no brackets, these still apply to it.
_OPERATOR_WORDS = {"vol", "rank", "deg", "dim", "diag", "span", "conv", "supp", "dom", "epi", "diam", "ker"}

_COEFFICIENTS = {*"abcdkstCKLMN", "mu", "nu", "theta", "delta"}
#: `\Pi_K` and `P_C` project.
_PROJECTION = re.compile(r"(Pi|P|P cal)_([A-Z]|Omega|Theta|Delta)( cal)?")
_KERNELS = set("KMPQTW")
#: The calligraphic letters of Bellman's operator, which is not linear.
_MAPS = re.compile(r"[BT] (cal|bb)\b.*")
_OPERAND = re.compile(r"(\\(hat|bar|tilde|mathbf))?([JQUVWfghquvwxyz]|\\(var)?phi|\\psi)")

#: With a superscript, these name spaces of functions.
_SPACES = ("L", "C", "H", "W")
_LISTING = (",", ";", r"\mid", r"\cup", r"\cap", r"\setminus")


class CallParser(SymbolParser):
    def used(self, symbol: Phrase, start: int) -> Phrase:
        """The symbol as a value, or applied to what follows it."""
        name, roles = symbols.usage_name(symbol), self.roles
        if symbol.text == "zero bf" and not symbol.children and not start and not self.peek():
            return Phrase("number", symbol.at, "0")
        if roles.is_called(name, Noun.COMPLEX):
            raise Unread(f"`{symbol.at.text}` is complex, and only real numbers are read", symbol.at)
        if self.peek() in _KERNELS and not self.in_subscript and self.is_measure(name):
            raise ambiguous(f"{symbol.at.text} {self.peek()}", "a measure that acts", "a product", symbol.at)
        if self.peek() == "{" and self.peek(1) in ("(", "["):
            self.drop_braces()
        if symbol.text == "chi" and (self.peek(), self.peek(1), self.peek(2)) == ("^", "2", "("):
            self.position += 2
            symbol = symbols.decorated(symbol, "squared")
        if self.peek() == "^" and (power := self.power_of_function(symbol, start)):
            return power
        if self.peek() == r"\{" and symbols.is_word(symbol):
            if any(part.is_lone and part.text in ENTRY_LETTERS for part in symbol.children):
                raise Ambiguous("it is ambiguous whether this operator binds its subscript", symbol.at)
            bracket = self.position
            self.enclosed()
            return Phrase("call", symbol.at, "", (symbol, self.value(self.tokens[bracket : self.position])))
        if self.peek() in ("(", "[") and not self.is_positive_part(symbol):
            return self.before_bracket(symbol, start)
        if name in _OPERATOR_WORDS and symbols.starts_symbol(self.peek()) and self.may_suppose(self.position):
            operand = self.symbol()
            if self.peek() not in ("(", "[", "^") and not symbols.starts_symbol(self.peek()):
                return Phrase("call", symbol.at, "", (symbol, operand))
            raise ambiguous(symbol.text, "an operator", "a factor", symbol.at)
        if self.is_map(symbol) and name not in roles.declared and (image := self.image(symbol)):
            return image
        if name in ("e", "pi") and self.is_vector(name, start):
            taken = f"`{symbol.at.text}` is a vector, and not the usual number"
            symbol = symbol._replace(taken=taken, is_doubtful=name not in roles.evidence[0].normed)
        is_inverted = self.peek() == "^" and bare_text(self.tokens[self.position :][:6]).startswith("^-1(")
        if not (self.in_subscript or is_inverted or r"\circ" in (self.peek(), self.tokens[start - 1].text)):
            roles.seen.bare.add(name)
        return symbol

    def is_map(self, symbol: Phrase) -> bool:
        is_count = any("T" in it.counts for it in self.roles.evidence) or self.roles.is_value("T")
        is_plain = symbol.text.split()[0] == "T" and self.roles.has(Sign.BELLMAN_BY_T) and not is_count
        return is_plain or _MAPS.fullmatch(symbol.text) is not None

    def image(self, operator: Phrase) -> Phrase | None:
        """`\\mathcal{T} Q` or `\\mathcal{T} Q(s, a)`"""
        start = self.position
        if self.in_subscript or not _OPERAND.match(bare_text(self.tokens[start : start + 4])):
            return None
        self.roles.seen.applied.add(symbols.usage_name(operator))
        operand = self.symbol()
        taken = f"`{symbols.name_of(operator)}` acts on what follows it, and may not be linear"
        operator = operator._replace(taken=taken, is_doubtful=True)
        if self.peek() not in ("(", "["):
            return Phrase("call", operator.at, "", (operator, self.used(operand, start)))
        image = Phrase("call", operator.at, "", (operator, operand))
        return Phrase("opaque", operator.at, "value_of", (image, *self.arguments(self.enclosed())))

    def is_vector(self, name: str, start: int) -> bool:
        """Of an e or a pi that stands in a norm in this section. `e^x`, `1/e` and `2\\pi` are numbers."""
        before = self.tokens[start - 1].text if start else ""
        is_power = self.peek() == "^" and not _TRANSPOSE.match(bare_text(self.tokens[self.position :][:4]))
        is_number = is_power or before.isdigit() or before == "/" or name in self.roles.declared
        is_normed = any(name in it.normed for it in self.roles.evidence[:2])
        return self.roles.may_suppose and is_normed and not is_number

    def is_measure(self, name: str) -> bool:
        """A `\\pi P` that is not doubled is a distribution, whatever the prose says."""
        is_doubled = self.position > 1 and self.tokens[self.position - 2].text.isdigit()
        is_stationary = (name, self.peek()) == ("pi", "P") and not is_doubled
        return self.roles.is_called(name, Noun.MEASURE) or (is_stationary and "P" not in self.roles.declared)

    def is_positive_part(self, symbol: Phrase) -> bool:
        """The brackets of `a [w]_+` belong to the plus. So do round ones, unless a is a function."""
        end = self.closing()
        if not _POSITIVE.match(bare_text(self.tokens[end + 1 : end + 5])):
            return False
        name = symbols.usage_name(symbol)
        is_named = symbols.is_word(symbol) or self.roles.declared.get(name)
        return not is_named and (self.peek() == "[" or self.roles.is_bare(name))

    def order(self, symbol: Phrase) -> Phrase | None:
        name = "_".join([symbols.name_of(symbol), *(part.text for part in symbol.children)])
        found = _ASYMPTOTIC.fullmatch(name)
        if not found or symbols.usage_name(symbol) in self.roles.declared:
            return None
        if found[1] == "Omega" and _POINT.fullmatch(
            bare_text(self.tokens[self.position : self.closing() + 1])
        ):
            return None  # a regulariser
        if not self.roles.may_suppose:
            raise Unread("asymptotic notation hides constants, so its relations are not checked", symbol.at)
        return Phrase("order", symbol.at, found[1], (self.value(self.enclosed()),))

    def before_bracket(self, symbol: Phrase, start: int) -> Phrase:
        if order := self.order(symbol):
            return order
        head, bracket = self.since(start), self.position
        content = _with_plain_bars(self.enclosed())
        is_function = self.is_applied(symbol, content)
        if is_function is None:
            written = self.since(bracket)
            is_function = self.is_likelier_applied(symbol, content) if self.may_suppose(start) else None
            if is_function is None:
                raise ambiguous(
                    head + written, f"{head} applied to {written}", rf"{head} \cdot {written}", symbol.at
                )
            taken = f"`{head}` is a {'function of' if is_function else 'factor before'} `{written}`"
            symbol = symbol._replace(taken=taken, is_doubtful=symbol.text not in ("s", "t") or is_function)
        if is_function:
            call = self.call(symbol, content, bracket)
            # `x (x)^\top` is an outer product.
            if self.peek() != "^" or list(map(outline_of, call.children[1:])) != [outline_of(symbol)]:
                return call
        self.position = bracket
        return symbol

    def is_likelier_applied(self, symbol: Phrase, content: list[Token]) -> bool | None:
        """To multiply is one function among others, so it is the factor that needs evidence."""
        name, evidence = symbols.usage_name(symbol), self.roles.evidence
        if self.roles.is_called(name, Noun.MEASURE):
            return None
        is_value = any(name in it.bare for it in evidence[:2])
        if self.roles.is_called(name, Noun.FUNCTION):
            return None if is_value else True
        is_bracket_needed = len(split(content, "+", "-")) > 1 or self.peek() == "^"
        if is_bracket_needed and not any(name in it.applied for it in evidence):
            return not (is_value or symbol.text in _COEFFICIENTS)
        is_array = any(it.text.startswith(r"\begin") for it in content[:1])
        return None if is_value or is_array or symbol.text in RATES else True

    def is_applied(self, symbol: Phrase, content: list[Token]) -> bool | None:
        """Whether the symbol is a function of `content`, or None if that cannot be told."""
        name, roles = symbols.usage_name(symbol), self.roles
        if self.is_inner_product(content) and name not in roles.declared:
            return roles.is_function(name)
        listed = len(split(unbraced(content), *_LISTING, "=")) > 1
        plainly = self.is_one_operand(content, is_function_letter=symbol.text == "f") or listed
        plainly |= self.in_subscript and name in ("sigma", "pi")  # a permutation
        roles.seen.bracketed[name] += 1
        if plainly:
            roles.seen.applied.add(name)
        if name in roles.declared:
            return roles.declared[name]
        shifted = _SHIFT.fullmatch(spelled(content)) and self.counts_rounds(symbol, name)
        spectral = _SPECTRAL.fullmatch(name) and any(map(_may_be_matrix, content))
        spelling = "_".join(it.text for it in symbol.walk())
        projects = _PROJECTION.fullmatch(spelling) and not roles.is_bare(name)
        if plainly or shifted or spectral or projects or symbols.is_word(symbol):
            return True
        if roles.is_called(name, Noun.MEASURE) and self.tokens[self.position - 1].text == "]":
            return roles.is_function(name) or None
        is_function = roles.is_function(name)
        if is_function is None and roles.may_suppose and not roles.is_bare(name):
            is_sum = len(split(content, "+", "-")) > 1
            if symbol.text in (*RATES, "lambda") and not any(name in it.applied for it in roles.evidence):
                return False if is_sum else None
            if name == "Gamma":
                return True
            # As a factor it would need no brackets.
            is_function_like = symbol.text[0].isupper() or symbol.text in ("sigma", "p", "q")
            return True if not is_sum and self.peek() != "^" and is_function_like else None
        return None if is_function is False and self.needs_no_brackets(symbol, content) else is_function

    def is_inner_product(self, content: list[Token]) -> bool:
        """Whether these, in round brackets, may be one."""
        is_pair = len(split(content, ",")) == len(split(content, *_LISTING, ":", *ORDERS)) == 2
        return is_pair and self.roles.has(Sign.INNER_PRODUCT_BY_BRACKETS)

    def counts_rounds(self, symbol: Phrase, name: str) -> bool:
        """Whether the `(t - 1)` after it is an argument, as in `N_i(t - 1)`."""
        is_member = bool(symbol.children) and symbol.text.split()[0] not in RATES
        is_applied = any(name in it.applied for it in self.roles.evidence[:1])
        return is_applied or (is_member and not self.roles.is_bare(name))

    def needs_no_brackets(self, symbol: Phrase, content: list[Token]) -> bool:
        """As a product, `c(g(x))` would be written without its outer brackets."""
        base, *parts = symbol.text.split()
        is_factor = base in (*RATES, "e", "pi", "lambda") or (base.isupper() and "bf" in parts)
        has_purpose = self.peek() == "^" or any(token.text in BIG_OPERATORS for token in content[:1])
        # They mark an inner product.
        has_purpose |= any(token.text in (r"\cdot", r"\top") for token in content[1:-1])
        return not (is_factor or has_purpose) and len(split(content, "+", "-", "/", r"\pm")) == 1

    def power_of_function(self, symbol: Phrase, start: int) -> Phrase | None:
        """`f^2(x)`, `f^{-1}(x)` or `U^j(t)`: a square, an inverse, or one function of a family."""
        position, name = self.position, symbols.usage_name(symbol)
        self.take()
        script = self.argument()
        after, power = self.position, spelled(script)
        applied = self.peek() in ("(", "[") and self.has_argument(symbol, power)
        self.position = after if applied else position
        if not applied:
            return None
        written = f"{spelled(self.tokens[start:position])}^{{{power}}}"
        is_letter = len(script) == 1 and symbols.starts_symbol(power)
        if name in self.roles.declared or not (is_letter or self.roles.may_suppose):
            raise Unread(f"`{written}(...)` may be a power, an iterate or an inverse", symbol.at)
        is_square = (power == "2" and symbol.text not in _SPACES) or _SPECTRAL.fullmatch(name) is not None
        if not is_square:
            is_inverse = power == "-1"
            head = (
                symbols.decorated(symbol, "inverse")
                if is_inverse
                else symbols.iterate(symbol, self.subscripts(script))
            )
            is_plain = any(name in usage.applied for usage in self.roles.evidence[:1])
            taken = f"`{written}` is a function of its own" * (is_plain or not is_letter)
            symbol = head._replace(taken=taken, is_doubtful=bool(taken) and (is_plain or is_inverse))
        self.roles.seen.applied.add(symbols.usage_name(symbol))
        call = self.call(symbol, _with_plain_bars(self.enclosed()), after)
        taken = f"`{written}(...)` is a {'square' if power == '2' else 'power'}"
        return Phrase("pow", symbol.at, "", (call, self.value(script)), taken) if is_square else call

    def has_argument(self, symbol: Phrase, power: str) -> bool:
        """Whether the bracket at the cursor, after the symbol and its superscript, holds one."""
        name, roles, is_round = symbols.usage_name(symbol), self.roles, self.peek() == "("
        if power in (r"\top", "T", r"-\top") or symbol.text == "e" or name in roles.declared:
            return is_round and power not in (r"\top", "T") and roles.declared.get(name, False)
        content = _with_plain_bars(self.enclosed())
        if _POSITIVE.match(bare_text(self.tokens[self.position : self.position + 4])):
            return False
        if len(split(unbraced(content), *_LISTING)) > 1 or self.is_one_operand(content):
            return True
        if _SPECTRAL.fullmatch(name) and any(map(_may_be_matrix, content)):
            return True
        is_value = any(name in usage.bare for usage in roles.evidence[:1])
        is_indexed = power.isalpha() and power not in spelled(content) and (symbol.children or not is_value)
        if is_indexed and _SHIFT.fullmatch(spelled(content)) and symbol.text.split()[0] not in RATES:
            return True
        is_known = any(name in usage.applied for usage in roles.evidence[:1]) and not is_value
        is_function = roles.evidence and (roles.is_function(name) or name == "Phi")
        may_invert = power == "-1" and not is_value and is_function
        return is_round and bool(is_known or may_invert)

    def call(self, symbol: Phrase, content: list[Token], bracket: int) -> Phrase:
        self.check_bracket(bracket)
        arguments = self.arguments(content)
        outcome, *given = split(content, r"\mid")
        # `p(x, y | z)` is not `p(x | y, z)`.
        count = len(split(outcome, ",", ";"))
        name = symbols.decorated(symbol, "given" + str(count) * (count > 1)) if given else symbol
        letters = "".join(it.text[:1] if it.kind == "symbol" else "?" for it in arguments)
        is_law = symbol.text == "p" and "p" not in self.roles.declared and self.roles.has(Sign.LAW_BY_LETTER)
        if is_law and re.fullmatch("(?!x$)[xyz]+", letters):
            name = symbols.decorated(name, "of_" + letters)
        operands = map(as_set, arguments) if symbol.text.lower() == "vol" else arguments
        return Phrase("call", symbol.at, "", (name, *operands))

    def is_one_operand(self, content: list[Token], *, is_function_letter: bool = False) -> bool:
        if not content or content[0].text == "-":
            return False
        parser = self.inner(content)
        if not symbols.starts_symbol(parser.peek()) and parser.peek() != "{":
            return all(token.text.isdigit() for token in content)
        parser.is_argument = self.peek() != "^"
        try:
            parser.symbol()
        except Unread:
            return False
        # The brackets in `\eta (x^*)^2` are there for the square.
        scripted = any(token.text in ("^", "'") for token in content)
        return not parser.peek() and (is_function_letter or not (scripted and self.peek() == "^"))

    def arguments(self, content: list[Token]) -> list[Phrase]:
        """A pair among them, as in `\\ell((x, y), h)`, counts as two."""
        found = []
        for part in items(unbraced(content), ",", ";", r"\mid"):
            is_list = part[:1] and part[0].text == "(" and Cursor(part, self.end).closing() == len(part) - 1
            found += self.values(part[1:-1]) if is_list else [self.outcome(part)]
        return filled("list", found)

    def outcome(self, tokens: list[Token]) -> Phrase:
        """The `Y = y` of `p(Y = y)` is no number, but what is said of it depends on its two sides alone."""
        if len(tokens) == 1 and tokens[0].text == r"\cdot":
            return Phrase("symbol", tokens[0], "placeholder")
        sides = split(tokens, *ORDERS)
        if len(sides) != 2 or not all(sides):
            return self.listed(tokens)
        sign = tokens[len(sides[0])]
        return Phrase("opaque", sign, f"outcome_{ORDERS[sign.text]}", tuple(map(self.value, sides)))

    def check_bracket(self, start: int) -> None:
        pair = self.tokens[start].text + self.tokens[self.position - 1].text
        if pair not in ("()", "[]", r"\{\}", r"\langle\rangle", r"\lfloor\rfloor", r"\lceil\rceil", "{}"):
            raise Unread(f"the brackets `{pair}` do not match", self.tokens[start])


def _may_be_matrix(token: Token) -> bool:
    return token.text.lstrip("\\")[0].isupper() or token.text in (r"\nabla", r"\top")


def _with_plain_bars(content: list[Token]) -> list[Token]:
    """The bar in `p(y | x)` is `\\mid`, and the two in `KL(p || q)` are a comma."""
    bars = bars_of(content)
    texts = [content[position].text for position in bars]
    doubled = texts == [r"\|"] or (texts == ["|", "|"] and bars[1] == bars[0] + 1)
    doubled = doubled and bars[0] > 0 and bars[-1] < len(content) - 1
    if not doubled:
        return with_mid(content)
    return [*content[: bars[0]], content[bars[0]].saying(","), *content[bars[-1] + 1 :]]
