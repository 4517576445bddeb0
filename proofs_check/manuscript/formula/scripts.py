"""The grammar of a symbol with its scripts."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import Self, TypeVar

from proofs_check.manuscript.formula import symbols
from proofs_check.manuscript.formula.ellipses import filled
from proofs_check.manuscript.formula.shapes import MATRIX, VECTOR
from proofs_check.manuscript.formula.syntax import Cursor, Phrase, ambiguous, items, split, unbraced
from proofs_check.manuscript.formula.usage import Noun, Roles, Sign, bare_text
from proofs_check.manuscript.formula.vocabulary import ACCENTS, FONTS, GREEK, RATES
from proofs_check.manuscript.tokens import WORDS, Ambiguous, Token, Unread, spelled

MAX_NESTING = 30
MAX_TOKENS = 3_000
_Read = TypeVar("_Read")
#: The order statistic `x_{(1)}` is not `x_1`.
_ORDERED = re.compile(r"\([^(),]+\)")
_STRETCHES = {"<": "before", r"\le": "upto", ">": "after", r"\ge": "from"}
_STRIKES = {":": "all", r"\cdot": "all", r"\setminus": "but"}
_LABEL = re.compile(r"[A-SU-Za-z]([-+]\w)?")
_POLICY = re.compile(r"(\\hat|\\tilde|\\bar)?\\pi('|[_^](?!2)[^/]+)?")
_PRIMED = re.compile(r"([A-Z])'\1(?!')|([a-z]|\\beta|\\theta)'(?:[A-Z]|\\Sigma)(?:\^-1)?\2(?!')|\)'\([^()]*-")
_FUNCTIONS = ("f", "g", "h", "F", "phi", "psi", "ell", "sigma")
_PERTURBATION = re.compile(r"(\||\\l[vV]ert)\\delta[A-Za-z](\\?\||\\r[vV]ert)")
_PLAIN_DELTA = re.compile(r"\\Delta|\\delta(?![A-Za-z])")
_EXPONENTS = set("dmnpqr")


def has_transposing_prime(text: str) -> bool:
    """`X'X`, `x'Ax` or `(a - b)'(c - d)`"""
    return _PRIMED.search(text.replace(r"^\prime", "'")) is not None


def _without_brackets(tokens: list[Token]) -> list[Token]:
    is_enclosed = tokens and tokens[0].text == "(" and Cursor(tokens, tokens[0]).closing() == len(tokens) - 1
    return tokens[1:-1] if is_enclosed else tokens


class SymbolParser(Cursor, ABC):
    @abstractmethod
    def sum(self) -> Phrase: ...

    @abstractmethod
    def factor(self) -> Phrase: ...

    @abstractmethod
    def with_unknowns(self, tokens: Sequence[Token]) -> list[Token] | None: ...

    def __init__(self, tokens: Sequence[Token], at: Token, roles: Roles, nesting: int = 0) -> None:
        super().__init__(tokens, at)
        self.roles, self.nesting = roles, nesting
        #: The bare `|` and `\|` that are open.
        self.bars: list[str] = []
        self.in_subscript = self.is_argument = False
        self.factors_begun, self.leads_term = 0, True
        #: Looking ahead reads some parts twice, which nesting would compound.
        self.visits = count()
        #: What stands for each term that is known only by its text, and why each stretch was not read.
        self.unknowns: dict[Token, Phrase] = {}
        self._errors: dict[tuple[Token, ...], Unread] = {}
        if nesting > MAX_NESTING * 2:
            raise Unread(f"a formula may nest {MAX_NESTING} deep", at)
        if len(tokens) > MAX_TOKENS:
            raise Unread(f"a formula may have {MAX_TOKENS:,} signs at most", at)

    def inner(self, tokens: Sequence[Token]) -> Self:
        parser = type(self)(tokens, self.here, self.roles, self.nesting + 1)
        parser.in_subscript, parser.visits = self.in_subscript, self.visits
        parser.unknowns, parser._errors = self.unknowns, self._errors
        if next(self.visits) > MAX_TOKENS * 3:
            raise Unread("the formula is too intricate", self.here)
        return parser

    def whole(self, read: Callable[[], _Read]) -> _Read:
        result = read()
        if self.peek():
            raise self.unexpected()
        return result

    def value(self, tokens: Sequence[Token]) -> Phrase:
        try:
            return self.as_written(tokens)
        except Unread:
            if not (self.roles.evidence and (mended := self.with_unknowns(tokens))):
                raise
        return self.as_written(mended)

    def as_written(self, tokens: Sequence[Token]) -> Phrase:
        if self._errors and (error := self._errors.get(tuple(tokens))):
            raise error
        try:
            parser = self.inner(tokens)
            return parser.whole(parser.sum)
        except Unread as error:
            self._errors[tuple(tokens)] = error
            raise

    def may_suppose(self, start: int) -> bool:
        """Whether to take the likelier reading of what starts there. An author who declares all can say."""
        letters = (it.text for it in self.tokens[start:] if symbols.starts_symbol(it.text))
        return self.roles.may_suppose and any(it.lstrip("\\") not in self.roles.declared for it in letters)

    def blanks_before(self, position: int) -> int:
        """How far the author typed that token from the one before. A `\\,` counts as two."""
        before, token = self.tokens[position - 1 : position + 1]
        is_typed = before.line == token.line and not (before.depth or token.depth)
        return (token.column - before.column - len(before.text)) * is_typed

    def values(self, tokens: Sequence[Token]) -> list[Phrase]:
        return filled("list", [self.listed(part) for part in items(unbraced(tokens), ",", ";")])

    def listed(self, tokens: Sequence[Token]) -> Phrase:
        return Phrase("dots", tokens[0]) if spelled(tokens) == r"\dots" else self.value(tokens)

    def argument(self) -> list[Token]:
        """What TeX takes as one argument or script."""
        if self.peek() == "{":
            return unbraced(self.enclosed())
        start, command = self.position, self.take().text
        for _ in range(2 if command == r"\frac" else command in FONTS or command in (*ACCENTS, r"\sqrt")):
            if self.peek() not in (*FONTS, *ACCENTS):
                self.argument()
        return self.tokens[start : self.position]

    def symbol(self) -> Phrase:
        if self.nesting > MAX_NESTING * 2:
            raise Unread(f"a formula may nest {MAX_NESTING} deep", self.here)
        if self.peek() == "{":
            parser = self.inner(self.enclosed())
            return self.scripts(parser.whole(parser.symbol))
        token = self.take()
        part = FONTS.get(token.text) or ACCENTS.get(token.text)
        if (
            token.text == r"\Delta"
            and "Delta" not in self.roles.declared
            and symbols.starts_symbol(self.peek())
            # A formula that has a gap by itself multiplies it by a count or a probability.
            and not (
                self.peek() in set("ekmnpqtT") and any("Delta" in it.bare for it in self.roles.evidence[:1])
            )
        ):
            self.nesting += 1
            start, increment = self.position, self.symbol()
            if any("Delta" in usage.bare for usage in self.roles.evidence[: 1 + increment.text[0].isupper()]):
                raise ambiguous(rf"\Delta {self.since(start)}", "an increment", "a product", token)
            return increment._replace(text="Delta_" + increment.text)
        if token.text == r"\delta" and symbols.starts_symbol(self.peek()) and self.perturbs():
            self.nesting += 1
            change, taken = self.symbol(), r"`\delta` marks a change, and is no factor"
            return change._replace(text="change_" + change.text, taken=taken)
        if not part:
            return self.scripts(symbols.letter(token))
        if self.peek() in (*FONTS, *ACCENTS):
            self.nesting += 1
            return symbols.decorated(self.symbol(), part)
        content = self.argument()
        parser = self.inner(content)
        is_digit = len(content) == 1 and content[0].text.isdigit()
        if is_digit:
            return self.scripts(symbols.decorated(symbols.letter(content[0], decorated=True), part))
        base = parser.symbol()
        if token.text in ACCENTS and parser.accept("^"):
            base = symbols.iterate(base, parser.subscripts(parser.argument()))
        if token.text in ACCENTS and parser.peek() == "(" and parser.closing() == len(parser.tokens) - 1:
            # The accent of `\bar{C(t)}` is on the name.
            self.tokens[self.position : self.position] = parser.tokens[parser.position :]
        elif parser.peek():
            raise parser.unexpected()
        return self.scripts(symbols.decorated(base, part))

    def perturbs(self) -> bool:
        """Whether a `\\|\\delta x\\|` stands nearby, and each delta there has a letter after it."""
        near = " ".join(text for usage in self.roles.evidence[:1] for text in usage.nearby)
        names = chain(self.roles.declared, *(it.ranged for it in self.roles.evidence[:2]))
        return bool(_PERTURBATION.search(near)) and not (_PLAIN_DELTA.search(near) or "delta" in names)

    def scripts(self, symbol: Phrase) -> Phrase:
        """Takes the scripts that belong to the name, and leaves an exponent for `postfix`."""
        exponent: list[Token] = []
        power = ""
        while self.peek() in ("_", "^", "'"):
            if self.at_prime() and not exponent and self.is_transposed(symbol):
                prime = self.take()
                self.tokens[self.position : self.position] = [prime.saying("^"), prime.saying(r"\top")]
            start, sign = self.position, self.take().text
            script = self.argument() if sign != "'" else [self.tokens[start]]
            if sign == "_":
                symbol = self.subscripted(symbol, script) if script else symbol
            elif marks := symbols.marks_in(script):
                for mark in marks:
                    symbol = symbols.decorated(symbol, mark)
            elif not exponent and (marks := symbols.marks_before_power(script)):
                # `x^{*2}` is the square of `x^*`.
                for mark in marks:
                    symbol = symbols.decorated(symbol, mark)
                exponent = [self.tokens[start], script[-1]]
            elif not exponent and spelled(script).endswith((r")\top", ")T")) and script[0].text == "(":
                # `x^{(k)\top}`
                counter = self.subscripts(script[1:-2])
                symbol = symbols.iterate(symbol, counter)
                exponent = [self.tokens[start], script[-1].saying(r"\top")]
            elif counter := self.counter(symbol, script) or self.label(symbol, script):
                symbol = symbols.iterate(symbol, counter)
            elif exponent:
                self.position = start
                break
            else:
                exponent = self.tokens[start : self.position]
                power = spelled(script)
                del self.tokens[start : self.position]
                self.position = start
        if power and self.may_be_label(symbol, power):
            name = symbols.usage_name(symbol)
            if self.in_subscript or not self.roles.may_suppose:
                raise Ambiguous(
                    f"it is ambiguous whether `^{{{power}}}` is a power or a second index", exponent[0]
                )
            # A power is one such family, so what follows of the family follows of the power.
            return symbols.iterate(symbol, self.subscripts(unbraced(exponent[1:])))._replace(
                taken=f"`^{{{power}}}` on `{symbol.at.text}` is an index, and no power",
                is_doubtful=self.roles.is_bare(name),
            )
        self.tokens[self.position : self.position] = exponent
        return symbol

    def at_prime(self) -> bool:
        """Whether one is next. `^{\\prime}` becomes the sign that TeX makes it of."""
        for spelling in (["^", r"\prime"], ["^", "{", r"\prime", "}"]) if self.peek() == "^" else ():
            if [self.peek(k) for k in range(len(spelling))] == spelling:
                self.tokens[self.position : self.position + len(spelling)] = [self.here.saying("'")]
        return self.peek() == "'"

    def transposes_by_prime(self) -> bool:
        is_usual = self.roles.has(Sign.TRANSPOSE_BY_PRIME) or has_transposing_prime(bare_text(self.tokens))
        return self.roles.may_suppose and is_usual

    def is_transposed(self, symbol: Phrase) -> bool:
        is_applied = any(symbols.usage_name(symbol) in it.applied for it in self.roles.evidence[:2])
        is_function = self.peek(1) == "(" and (is_applied or symbol.text in _FUNCTIONS)
        is_factor = symbols.starts_symbol(self.peek(1)) or self.peek(1) in ("(", "_")
        term = split(self.tokens[: self.position], "+", "-", ",")[-1]
        is_outer = [it.text for it in term].count(symbol.at.text) > 1
        is_named = any((symbol.at.text, "'") in usage.named for usage in self.roles.evidence)
        if is_function or is_named or not self.transposes_by_prime():
            return False
        shapes = [it.usual_shape(symbols.name_of(symbol)) for it in self.roles.evidence[1:2]]
        # The `x'` of `x - x'` is a second point.
        is_only = [it.text for it in self.tokens].count(symbol.at.text) == 1
        if VECTOR in shapes and is_only and not is_factor:
            raise ambiguous(f"{symbol.at.text}'", "a transpose", "another vector", symbol.at)
        return is_factor or is_outer or MATRIX in shapes

    def subscripted(self, symbol: Phrase, script: list[Token]) -> Phrase:
        """`g_{1:t}` and `x_{<t}` name a stretch of a sequence, and are symbols of their own."""
        ends = split(script, ":")
        if len(ends) == 2 and len(split(script, ",")) == 1:
            return symbols.decorated(symbol, "slice").over(*symbol.children, *map(self.value, ends))
        if _ORDERED.fullmatch(spelled(script)):
            symbol, script = symbols.decorated(symbol, "ordered"), script[1:-1]
        if script and script[0].text in _STRETCHES:
            symbol, script = symbols.decorated(symbol, _STRETCHES[script[0].text]), script[1:]
        return symbol.over(*symbol.children, *(self.pair(symbol, script) or self.subscripts(script)))

    def pair(self, symbol: Phrase, script: list[Token]) -> list[Phrase]:
        """`a_{1j}` has two indices. So have `a_{2j}` and `a_{12}` beside it, but not `x_{2k}` by itself."""
        text = "".join(token.text for token in script)
        if len(script) != 2 or len(text) != 2 or not text.isalnum():
            return []
        if re.fullmatch(r"0.|1[a-z]|[i-n].", text):
            self.roles.seen.paired.add(symbol.text)
        elif not any(symbol.text in usage.paired for usage in self.roles.evidence[:1]):
            return []
        return [self.value([token]) for token in script] if text[0].isdigit() else []

    def label(self, symbol: Phrase, script: list[Token]) -> list[Phrase]:
        """A superscript that is no exponent: `x^{s,t}`, `V^\\pi`, `R^{\\mathcal{A}}`, `\\mathcal{E}^c`."""
        if not script or symbol.text == "e" or symbols.usage_name(symbol) in self.roles.declared:
            return []
        first = script[0].text
        is_set = "cal" in symbol.text.split() and len(script) == 1 and first in "cjs"
        is_policy = _POLICY.fullmatch(bare_text(script)) is not None
        is_named = first == r"\mathcal" and len(script) <= 4 and "T" not in spelled(script)
        is_named |= (first, len(script)) == ("e", 1) and symbol.text not in (*RATES, "pi")
        is_named |= first[0] == WORDS and spelled(script[1:2]) == "_"
        parts = split(script, ",")
        if is_set or is_policy or is_named or len(parts) > 1:
            return [x for part in parts for x in self.subscripts(_without_brackets(part))]
        return []

    def may_be_label(self, symbol: Phrase, power: str) -> bool:
        name, evidence = symbols.name_of(symbol), self.roles.evidence
        if symbols.usage_name(symbol) in self.roles.declared:
            return False
        if _LABEL.fullmatch(power) and name not in (*RATES, "e"):
            is_number = any(name in usage.ranged for usage in evidence[:2])
            is_on_set = self.roles.is_called(power, Noun.SET)
            if is_on_set or (self.roles.is_called(name, Noun.SEQUENCE) and not is_number):
                return True
        is_numbered = power.lstrip("-").isdigit() or power in ("T", r"\top")
        if name == "C" and symbol.children and not is_numbered:
            return not power.startswith(("-", "1/", r"\frac"))  # a binomial coefficient, to many
        is_constant = all(part.kind == "number" for part in symbol.children)
        if is_constant and symbol.children and any(f"{name}_" in usage.bare for usage in evidence[:1]):
            return self.may_be_iterate(symbol, power)
        if symbol.children and power.isalpha() and power != "T" and self.peek() not in ("(", "["):
            is_number = name in (*RATES, "lambda", "sigma") or power in _EXPONENTS
            if self.in_subscript or not is_number:
                return True
        is_named = any((symbol.text, power) in usage.named for usage in evidence)
        # Beside `x^+` and `x^-`, `x^\theta` is a third label.
        has_siblings = power in GREEK and self.roles.is_bare(f"{name}_minus")
        counts_samples = name in ("P_hat", "Q_hat") and power in ("m", "n")
        is_marked = (is_named and bool(symbol.children)) or has_siblings or counts_samples
        return is_marked or self.may_be_iterate(symbol, power)

    def may_be_iterate(self, symbol: Phrase, power: str) -> bool:
        """Whether `b^t` stands where other letters, or this one elsewhere, count iterates in that way."""
        if not self.roles.evidence or not re.fullmatch(r"[kst]([-+]1)?", power):
            return False
        _, section, document = self.roles.evidence
        name = symbols.name_of(symbol)
        is_number = name in (*RATES, "e", "lambda") and not symbol.children
        return not is_number and (power[0] in section.counters or name in document.stepped)

    def is_whole_term(self) -> bool:
        is_inside = self.in_subscript or self.is_argument
        return self.leads_term and self.peek() in ("+", "-", r"\|", *[""] * is_inside)

    def counter(self, symbol: Phrase, script: list[Token]) -> list[Phrase]:
        """The superscript of an iterate, such as `x^{(k)}`."""
        name, texts = symbols.name_of(symbol), [token.text for token in script]
        if texts == ["T"] and self.roles.is_iterated(name) and self.is_whole_term():
            return self.subscripts(script)  # the last iterate: a transpose would have a factor after it
        if name == "e" or not texts or texts[-1] in (r"\top", "T"):
            return []
        if texts[0] == "(" and Cursor(script, self.end).closing() == len(script) - 1:
            if len(texts) == 4 and all(map(str.isalpha, texts[1:3])):
                raise ambiguous(spelled(script), "a product", "two indices", script[0])
            self.roles.seen.iterated.add(name)
            plain_power = self.roles.declared.get(name) is False and len(script) > 3
            return [] if plain_power and not self.roles.is_iterated(name) else self.subscripts(script[1:-1])
        advances = len(texts) == 3 and texts[0].isalpha() and texts[1:] == ["+", "1"]
        counts = texts in (["0"], ["1"]) or (texts[0].isalpha() and texts[1:2] in ([], ["+"], ["-"]))
        is_side = self.nesting <= 1 and self.factors_begun == 1 and name not in RATES
        alone = not self.peek() and (self.is_argument or (advances and is_side))
        is_vector = "bf" in symbol.text.split() and symbol.text[0].islower()
        is_start = texts == ["0"] and name not in ("p", "q")  # `p^0 q^n` is a term of a binomial
        # `a^{m+1} = a^m - ...` is an update, whatever its letters.
        leads = self.nesting <= 1 and self.factors_begun == 1 and len(texts[0]) == 1
        self.roles.seen.updated.update([(name, texts[0])] * (leads and advances and not self.peek()))
        is_update = leads and self.peek() in ("+", "-") and (name, spelled(script)) in self.roles.seen.updated
        if is_start or is_update or (counts and texts[0] in "kst" and (alone or is_vector)):
            self.roles.seen.iterated.add(name)
            self.roles.seen.stepped.add(name)
            self.roles.seen.counters.add(texts[0])
        return self.subscripts(script) if counts and self.roles.is_iterated(name) else []

    def are_indices(self, script: list[Token]) -> bool:
        """The `ab` of `m_{ab}`, in a section that sums over a and over b."""
        letters = {it.text for it in script}
        return len(script) == 2 and any(letters <= it.summed for it in self.roles.evidence[1:2])

    def subscripts(self, script: list[Token]) -> list[Phrase]:
        found: list[Phrase] = []
        for part in split(script, ","):
            parser = self.inner(part)
            parser.in_subscript = True
            if len(ends := split(part, ":")) == 2 and all(ends):
                found += (Phrase("label", part[0], "slice"), *map(self.value, ends))
            elif len(ends := split(part, "|", r"\mid")) == 2 and all(ends):
                before, after = map(self.subscripts, ends)
                found += (*before, Phrase("label", part[0], "given"), *after)
            elif len(part) <= 2 and (whole := [k for k, it in enumerate(part) if it.text in _STRIKES]):
                # A row `A_{i,:}`, a column `A_{\cdot j}`, or all but one in `x_{\setminus i}`.
                name = f"{_STRIKES[part[whole[0]].text]}{len(found) + whole[0] + 1}"
                found += (
                    Phrase("label", part[0], name),
                    *map(symbols.letter, part[: whole[0]] + part[whole[0] + 1 :]),
                )
            elif spelled(part) == r"\dots":
                found.append(Phrase("dots", part[0]))
            elif (label := symbols.label_in(part)) and not self.are_indices(part):
                found.append(Phrase("label", part[0], label))
            elif len(part) > 1 and all(token.text.isalpha() for token in part):
                found += map(symbols.letter, part)
            elif len(part) == 2 and part[0].text.isalpha() and part[1].text.isdigit():
                found += [symbols.letter(part[0]), Phrase("number", part[1], part[1].text)]
            else:
                found.append(parser.whole(parser.sum))
        return filled("list", found)
