"""The grammar of expectations, probabilities, variances and indicators."""

from __future__ import annotations

import re

from proofs_check.manuscript.formula import binders, laws
from proofs_check.manuscript.formula.events import event, is_plainly_an_event, names_events
from proofs_check.manuscript.formula.parser import Parser
from proofs_check.manuscript.formula.symbols import starts_symbol
from proofs_check.manuscript.formula.syntax import (
    Phrase,
    ambiguous,
    joined,
    split,
    unbraced,
    with_mid,
)
from proofs_check.manuscript.formula.usage import Sign, bare_text
from proofs_check.manuscript.formula.vocabulary import (
    CLOSERS,
    GROUPS,
    OPERATORS,
    RELATIONS,
)
from proofs_check.manuscript.tokens import WORDS, Ambiguous, Token, Unread, spelled

_AFTER_OPERAND = {"", ",", r"\|", "|", *OPERATORS, *CLOSERS}
_MOMENTS = {r"\Pr": "Probability", r"\Var": "Variance", r"\Cov": "Covariance"}
#: `\mathbb{V}\mathrm{ar}`
_SPELLED = {f"V{WORDS}ar": "Variance", f"C{WORDS}ov": "Covariance"}
_BLACKBOARD = {"E": "E", "P": "Probability", "V": "Variance", "1": "Indicator", "I": "Indicator"}


class MomentParser(Parser):
    def moment_name(self) -> str:
        """Takes the sign of an expectation, a probability or the like, if one is next."""
        start, text = self.position, self.peek()
        if text in _MOMENTS:
            return _MOMENTS[self.take().text]
        if (text, self.peek(1), self.peek(2)) == ("1", "_", "{") and self.holds_event(2):
            self.take()
            return "Indicator"
        font = text if text in (r"\mathbb", r"\mathbf") else ""
        self.position += bool(font)
        if self.peek() and (font or text in ("E", "P")):
            letter = spelled(self.argument())
            if (letter, self.peek()) == ("P", "r") and font:
                self.take()
            if font and (word := _SPELLED.get(letter + self.peek())):
                self.take()
                return word
            scripts = self.position
            if letter in _BLACKBOARD:
                binders.limits(self)
            bracket = self.peek() if letter in _BLACKBOARD else ""
            holds_event = bracket in GROUPS and len(split(self.enclosed(), *RELATIONS)) > 1
            self.position = scripts
            name = letter + {r"\mathbb": "_bb", r"\mathbf": "_bf", "": ""}[font]
            certain = font == r"\mathbb" and (letter in ("E", "P") or (letter == "1" and self.peek() == "_"))
            certain |= letter == "1" and (self.peek(), self.peek(1)) == ("_", "{") and self.holds_event(1)
            likely = bracket == "[" if letter in ("E", "V") and (font or letter == "E") else holds_event
            # A bold E is a matrix only if it is ever the last factor.
            is_matrix = any(name in usage.bare for usage in self.roles.evidence)
            opens_bars = bracket in ("|", r"\|") and (not self.bars or self.bars[-1][0] != bracket[0])
            likely |= name == "E_bf" and (opens_bars or bracket not in _AFTER_OPERAND) and not is_matrix
            certain |= name == "E" and self.roles.has(Sign.MEAN_BY_E)
            if name not in self.roles.declared and (certain or likely):
                return _BLACKBOARD[letter]
        self.position = start
        return ""

    def holds_event(self, ahead: int) -> bool:
        start = self.position
        self.position += ahead
        content, self.position = self.enclosed(), start
        return any(token.text in RELATIONS for token in content)

    def moment(self, name: str, at: Token) -> Phrase:
        lower, upper = binders.limits(self)
        if spelled(upper) == "2" and name != "Indicator":
            self.tokens[self.position : self.position] = [
                at.saying("_"),
                at.saying("{"),
                *lower,
                at.saying("}"),
            ]
            return Phrase("pow", at, "", (self.moment(name, at), self.value(upper)))
        if upper and (
            name == "Indicator" or not starts_symbol(upper[0].text) or spelled(upper) in set("kmnpqr")
        ):
            raise Unread("this superscript on an expectation or a probability is not read", at)
        # That of `E^\pi` says under which law, as a subscript does.
        lower = [*upper, *[at.saying(",")] * bool(upper and lower), *lower]
        if name == "Indicator":
            content = self.enclosed() if self.peek() in GROUPS and not lower else lower
            is_set = content[:1] and content[0].text in (r"\{", "[") and len(split(content, *RELATIONS)) == 1
            return Phrase("moment", at, name, (event(self, content[1:-1] if is_set else content),))
        given: list[Phrase] = []
        while self.peek() == "{" and self.peek(1) in GROUPS:
            self.drop_braces()
        if is_enclosed := self.peek() in GROUPS:
            start, content = self.position, self.enclosed()
            self.check_bracket(start)
            content, given = self.conditioned(unbraced(content))
            is_event = name == "Probability" and (
                len(split(content, *RELATIONS, r"\lor", r"\land")) > 1 or names_events(content)
            )
            if name == "Probability" and not is_event and not lower and not given:
                return Phrase("opaque", at, "Pr", (self.value(content),))
            operands = [event(self, content)] if is_event else self.values(content)
            square = self.tokens[start].text == "["
            is_raised = name == "E" and self.peek() == "^"
            is_of_sum = is_raised and not square and operands[0].kind == "add"
            if is_of_sum and self.may_suppose(start) and not self.is_bracketed_nearby(start):
                raised = self.postfix(Phrase("group", at, "(", (operands[0],)), start)
                taken = f"the expectation before `{self.since(start)}` is of that power"
                operands[0] = raised._replace(taken=taken)
            elif is_raised and (operands[0].kind == "add" or not square):
                inside = self.since(start)
                self.take()
                power = f"^{{{spelled(self.argument())}}}"
                raise ambiguous(f"E{inside}{power}", f"E[{inside}{power}]", f"(E{inside}){power}", at)
            if name == "E" and not square and self.peek() == "(":
                raise Ambiguous("it is ambiguous how far this expectation reaches; add brackets", at)
        elif name in ("E", "Variance"):
            factors = self.factors(until=self.at_moment)
            operands = [joined("product", factors)]
            is_open = name == "Variance" and (len(factors) > 1 or self.peek() == "/")
            if is_open or self.peek() in (r"\cdot", r"\times", "*"):
                raise Ambiguous("it is ambiguous how far this expectation reaches; add brackets", at)
        else:
            raise self.unexpected()
        if (name, len(operands)) == ("Covariance", 1) and not lower and not given:
            return Phrase("opaque", at, "Cov", tuple(operands))
        if not lower and not given:
            return Phrase("moment", at, name, tuple(operands))
        drawn, law = _draws(lower)
        over = self.arguments(drawn) if lower else []
        if len(law) == 1 and len(operands) == 1 and not given and all(node.is_lone for node in over):
            law_of = Phrase("law", at, "", (laws.law(self, law[0]),))
            node = binders.binder(name, at, over, law_of, operands[0])
            # Its brackets end it, though a later term may have its variable.
            return Phrase("group", at, "(", (node,)) if is_enclosed else node
        over += (laws.law(self, part) for part in law)
        suffix = ("_drawn" if law else "_over") * bool(lower) + "_given" * bool(given)
        return Phrase("opaque", at, name + suffix, (*operands, *over, *given))

    def at_moment(self) -> bool:
        start = self.position
        found = self.moment_name() not in ("", "Indicator")
        self.position = start
        return found

    def is_bracketed_nearby(self, start: int) -> bool:
        """Beside `E[(X + Y)^2]`, an `E(X + Y)^2` may be the square of the mean."""
        mean = re.compile(rf"E[(\[]{re.escape(bare_text(self.tokens[start : self.position]))}\^\w[)\]]")
        near = (text for usage in self.roles.evidence[:1] for text in usage.nearby)
        return any(map(mean.search, near))

    def conditioned(self, content: list[Token]) -> tuple[list[Token], list[Phrase]]:
        """`X \\mid Y` as X and what it is conditioned on."""
        parts = split(with_mid(content), r"\mid")
        if len(parts) != 2:
            return content, []
        is_event = len(split(parts[1], *RELATIONS)) > 1 or is_plainly_an_event(parts[1])
        return parts[0], [event(self, parts[1])] if is_event else self.values(parts[1])


def _draws(lower: list[Token]) -> tuple[list[Token], list[list[Token]]]:
    """What is drawn in `s \\sim d, a \\sim \\pi(\\cdot | s)`, and the laws."""
    drawn, *laws = split(lower, r"\sim", r"\in")
    for k, law in enumerate(laws[:-1]):
        laws[k] = split(law, ",")[0]
        drawn += law[len(laws[k]) :]
    return drawn, laws
