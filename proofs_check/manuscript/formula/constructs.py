"""The grammar of brackets, fractions, named functions, norms, gradients and cases."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofs_check.manuscript.formula import binders, symbols
from proofs_check.manuscript.formula.conditions import condition
from proofs_check.manuscript.formula.ellipses import filled
from proofs_check.manuscript.formula.grids import capitals_in, written_out
from proofs_check.manuscript.formula.moments import MomentParser
from proofs_check.manuscript.formula.shapes import MATRIX
from proofs_check.manuscript.formula.syntax import (
    Phrase,
    ambiguous,
    as_set,
    has_value,
    joined,
    split,
    with_mid,
    without_layout,
)
from proofs_check.manuscript.formula.usage import Noun, Roles, bare_text
from proofs_check.manuscript.formula.vocabulary import (
    ACCENTS,
    BIG_OPERATORS,
    DIFFERENTIAL,
    FUNCTIONS,
    GREEK,
    GROUPS,
    RELATIONS,
    ROW,
)
from proofs_check.manuscript.tokens import WORDS, Ambiguous, Token, Unread, spelled

_SET_LETTERS = set("ABCDEFGHIJKMNPQSTUV")

_DIFFERENTIATED = {*GROUPS, *FUNCTIONS, r"\|", r"\lVert", r"\langle", r"\frac", r"\sum"}
_MISSPELLED = {r"\Pi": r"\prod", r"\Sigma": r"\sum"}
_MATRIX = re.compile(r"\\begin\{([bp]?(small)?matrix|array)\}")
#: After `\log T /`, these are likelier to be inside the logarithm.
_LEVELS = (r"\delta", r"\epsilon", r"\varepsilon")
_UNION_BOUND = re.compile(r"([A-Za-z]|\|(\\mathcal)?[A-Z]\|){0,3}/\\delta(?![A-Za-z])")
_WEIGHT = re.compile(r"\\frac ?\{?1\}?\{?[nmNMK]\}?")
_NORMS = {"": "2", "1": "1", "2": "2", r"\infty": "inf", "*": "dual"}
_NORMS |= dict.fromkeys(("F", "fro", "frob", "hs", r"\mathsff"), "F") | dict.fromkeys(("op", "spec"), "op")
_ROUNDINGS = {r"\lfloor": "floor", r"\lceil": "ceiling"}


def parser_of(tokens: Sequence[Token], at: Token, roles: Roles) -> FormulaParser:
    return FormulaParser(without_layout(tokens), at, roles)


class FormulaParser(MomentParser):
    def construct(self) -> Phrase:
        text, start, at = self.peek(), self.position, self.here
        if moment := self.moment_name():
            return self.moment(moment, at)
        is_bold = text == r"\mathbf" and spelled(self.tokens[start : start + 4]) == r"\mathbf{\nabla}"
        if vector := self.named_gradient():
            return vector
        if text == r"\#" and self.peek(1) == r"\{":
            self.take()
            return binders.size_of(at, self.group())
        if text in (r"\nabla", r"\partial") or is_bold:
            return self.gradient()
        if text in _MISSPELLED and re.match(r"_\{\w=", spelled(self.tokens[start + 1 : start + 5])):
            self.tokens[start] = at.saying(text := _MISSPELLED[text])
        if symbols.starts_symbol(text):
            return self.used(self.symbol(), start)
        if text in GROUPS:
            return self.group()
        if text in ("|", r"\|", r"\lvert", r"\lVert"):
            return self.barred()
        if text in FUNCTIONS:
            return self.function()
        if text in BIG_OPERATORS:
            return binders.big_operator(self)
        if text in (r"\int", r"\iint", r"\iiint"):
            return binders.integral(self)
        if text in (r"\frac", r"\binom"):
            self.take()
            top, bottom = self.argument(), self.argument()
            if text == r"\frac" and (slope := binders.derivative(self, at, top, bottom)):
                return slope
            operands: tuple[Phrase, ...] = (self.value(top), self.value(bottom))
            return (
                Phrase("div", at, "", operands)
                if text == r"\frac"
                else Phrase("function", at, "binomial", operands)
            )
        if text in (r"\sqrt", r"\surd"):
            return self.root()
        if text in (*_ROUNDINGS, r"\langle"):
            operands = tuple(
                x for part in split(with_mid(self.enclosed()), r"\mid") for x in self.values(part)
            )
            self.check_bracket(start)
            if len(operands) != (2 if text == r"\langle" else 1):
                raise Unread(f"`{text}` holds {len(operands)} operand(s)", at)
            script = self.argument() if text == r"\langle" and self.accept("_") else []
            for operand in operands if text == r"\langle" else ():
                self.note_vectors(operand)
            if script and _norm_name(script) not in ("2", "F"):
                return Phrase("opaque", at, "inner", (*operands, *self.subscripts(script)))
            return Phrase(
                "inner" if text == r"\langle" else "function", at, _ROUNDINGS.get(text, ""), operands
            )
        if text in (r"\begin{cases}", r"\begin{dcases}"):
            return self.cases()
        if _MATRIX.fullmatch(text):
            return self.matrix()
        raise self.unexpected()

    def group(self) -> Phrase:
        start, content = self.position, self.enclosed()
        self.check_bracket(start)
        at = self.tokens[start]
        if at.text == "(" and self.is_inner_product(content):
            return Phrase("inner", at, "", tuple(self.values(content)), "`(u, v)` is an inner product")
        if len(split(content, ",", ":", r"\mid", *RELATIONS)) > 1:
            if at.text == r"\{":
                return binders.set_of(self, at, content)
            is_cube = at.text == "[" and self.peek() == "^" and self.peek(1).isalpha() and not self.peek(2)
            if (
                not start
                and (is_cube or not self.peek())
                and len(split(content, ":", r"\mid", *RELATIONS)) == 1
            ):
                listed = Phrase(
                    "opaque", at, "tuple" if at.text == "(" else "listed", tuple(self.values(content))
                )
                return as_set(self.postfix(listed, start)) if is_cube else listed
            raise Unread("tuples, intervals and relations are not read as operands", at)
        node = self.value(content)
        if at.text == r"\{" and (node.kind, node.text) == ("opaque", "tuple"):
            return Phrase("opaque", at, "set", (node,))
        # The node keeps a later term from being taken into a sum that the brackets have ended.
        return Phrase("group", node.at, self.tokens[start].text, (node,))

    def matrix(self) -> Phrase:
        at, content = self.here, self.enclosed()
        if at.text == r"\begin{array}" and content:
            content = content[self.inner(content).closing() + 1 :]
        rows = [split(row, "&") for row in split(content, ROW) if row]
        if len({len(row) for row in rows}) != 1:
            raise Unread("the rows of this matrix differ in length", at)
        if len(rows[0]) == 1:
            cells = [self.listed(without_layout(row[0])) for row in rows]
            return written_out([[it] for it in filled("list", cells)])
        matrix = written_out([[self.value(without_layout(cell)) for cell in row] for row in rows])
        for block in (it for cell in matrix.children for it in capitals_in(cell)):
            self.roles.seen.count_shape(block, MATRIX)
        # The A of `e^A` or `\sqrt{A}` may be a block as well.
        inside = (it.children[-1] for it in matrix.walk() if it.kind == "pow" or it.text in ("exp", "sqrt"))
        for name in sorted({x for it in inside for x in capitals_in(it)} - {*"KLNT", *self.roles.declared}):
            if self.roles.evidence and name.isalpha() and not self.roles.evidence[-1].usual_shape(name):
                raise ambiguous(name, "a number", "a block", at)
        return matrix._replace(at=at)

    def root(self) -> Phrase:
        at = self.take()
        if at.text == r"\surd":
            operand = self.factor()
            if self.starts_factor():
                raise Ambiguous("it is ambiguous how far this root reaches; add brackets", at)
            return Phrase("function", at, "sqrt", (operand,))
        if self.peek() != "[":
            return Phrase("function", at, "sqrt", (self.value(self.argument()),))
        degree = Phrase("div", at, "", (Phrase("number", at, "1"), self.value(self.enclosed())))
        return Phrase("pow", at, "root", (self.value(self.argument()), degree))

    def barred(self) -> Phrase:
        at, start = self.here, self.position
        if at.text in (r"\lvert", r"\lVert"):
            content = self.enclosed()
            if self.tokens[self.position - 1].text != at.text.replace("l", "r", 1):
                raise Unread(f"`{at.text}` is closed by another bracket", at)
            doubled = [token.text for token in content[:1] + content[-1:]] == [r"\lvert", r"\rvert"]
            if at.text == r"\lvert" and doubled and self.inner(content).closing() == len(content) - 1:
                return self.norm(at, self.value(content[1:-1]))
            operand = self.value(content)
        else:
            if at.text == "|" == self.peek(1) and self.peek(2) != "|" and not self.is_bar_of_bars():
                self.position = start + 2
                return self.norm(at, self.between_bars("||"))
            self.position = start + 1
            operand = self.between_bars(at.text)
        if at.text in (r"\|", r"\lVert"):
            return self.norm(at, operand)
        if (operand.children[0] if operand.kind == "call" else operand).text.startswith("grad_"):
            return self.norm(at, operand)
        if self.is_set(operand):
            return binders.size_of(at, operand)
        may_be_set = operand.is_lone and operand.text.split()[0] in _SET_LETTERS
        if operand.kind == "symbol":
            # Beside a set K, K_i may be one too, and the other way round.
            may_be_set |= any(self.names_set(symbols.name_of(operand) + end) for end in ("", "_"))
        if may_be_set and symbols.usage_name(operand) not in self.roles.declared:
            return Phrase("opaque", at, "abs_or_card", (operand,))
        if operand.kind == "call" and any(map(self.is_set, operand.children[1:])):
            return Phrase("opaque", at, "abs_or_card", (operand,))
        return Phrase("function", at, "Abs", (operand,))

    def is_set(self, node: Phrase) -> bool:
        if node.kind != "symbol":
            return node.text in ("set", "cup", "cap", "setminus")
        name = symbols.usage_name(node)
        return ("cal" in node.text.split() and name not in self.roles.declared) or self.names_set(name)

    def names_set(self, name: str) -> bool:
        has_members = any(name in usage.sets for usage in self.roles.evidence[:2])
        return (has_members and name not in self.roles.declared) or self.roles.is_called(name, Noun.SET)

    def is_bar_of_bars(self) -> bool:
        """`||a| - b|` starts like a norm, but its next bar stands alone."""
        texts = [token.text for token in self.tokens[self.position + 2 :]]
        third = texts.index("|") if "|" in texts else 0
        return texts[third + 1 : third + 2] != ["|"]

    def between_bars(self, bar: str) -> Phrase:
        opener = self.tokens[self.position - 1]
        self.bars.append(bar)
        operand = self.sum()
        self.bars.pop()
        if not all(self.accept(sign) for sign in (["|", "|"] if bar == "||" else [bar])):
            raise self.unexpected() if self.peek() else Unread(f"`{bar}` is never closed", opener)
        return operand

    def norm(self, at: Token, operand: Phrase) -> Phrase:
        lower, upper = binders.limits(self)
        self.note_vectors(operand)
        if kind := _norm_name(lower):
            node = Phrase("norm", at, kind if lower else "", (operand,))
        else:
            node = Phrase("norm", at, "by", (operand, *self.subscripts(lower)))
        if upper and upper[0].text == "*":
            node, upper = Phrase("norm", at, f"dual_{node.text}".rstrip("_"), node.children), upper[1:]
        return self.raised(node, upper, at) if upper else node

    def note_vectors(self, operand: Phrase) -> None:
        """A whole term of a vector is no number, and so is no power either."""
        terms = operand.children if operand.kind == "add" else (operand,)
        for term in (it.children[0] if it.kind == "neg" else it for it in terms):
            base, *scripts = term.children if term.kind == "pow" else (term,)
            counters = [it.children[0] if it.kind == "add" else it for it in scripts]
            if base.kind == "symbol" and not scripts:
                self.roles.seen.normed.add(symbols.usage_name(base))
            elif base.kind == "symbol" and base.text[0].islower() and counters[0].text in set("ijklmnrst"):
                self.roles.seen.iterated.update({symbols.name_of(base)} - {"e"})

    def function(self) -> Phrase:
        start, at = self.position, self.take()
        lower, upper = binders.limits(self)
        head, middle = self.since(start), self.position
        is_clipped = at.text == r"\log" and "+" in (spelled(lower), spelled(upper))
        lower, upper = ([] if is_clipped and spelled(it) == "+" else it for it in (lower, upper))
        is_power = not upper or upper[0].text.isalnum() or upper[0].text in (r"\frac", *GREEK)
        if (lower and at.text != r"\log") or not is_power:
            raise Unread(f"`{head}` may be an inverse, an iterate or a power", at)
        taken, is_doubtful = "", False
        bracketed = self.peek() in GROUPS or (self.peek() == "{" and self.peek(1) in GROUPS)
        if self.peek() in (*GROUPS, "{"):
            operand = self.group() if self.peek() != "{" else self.value(self.enclosed())
            inside = self.since(middle)
            if self.peek() == "^" and self.raises_value(at, operand, start):
                taken = f"the power after `{head} {inside}` is of its value"
                is_doubtful = operand.children[0].kind != "symbol"
            elif self.peek() in ("^", "!") or (not bracketed and operand.kind in ("add", "neg")):
                sign = self.take().text if self.peek() in ("^", "!") else ""
                power = sign + (f"{{{spelled(self.argument())}}}" if sign == "^" else "")
                other = f"({head} {inside}){power}" if power else f"{head} of its first term"
                raise ambiguous(f"{head} {inside}{power}", f"{head}({inside}{power})", other, at)
        else:
            operand = self.factor()
        if not bracketed:
            operand, taken = self.undelimited(operand, head, middle, at)
        base = [self.value(lower)] if lower else []
        node = Phrase("function", at, FUNCTIONS[at.text], (operand, *base), taken, is_doubtful)
        if is_clipped:
            node = Phrase("function", at, "Max", (node, Phrase("number", at, "0")))
        return Phrase("pow", at, "", (node, self.value(upper))) if upper else node

    def raises_value(self, at: Token, operand: Phrase, start: int) -> bool:
        """Around one symbol, brackets are the function's. A square inside a logarithm would be a factor 2."""
        if operand.kind != "group" or not self.may_suppose(start):
            return False
        is_square = bare_text(self.tokens[self.position :][:4]).startswith("^2")
        is_plain = operand.children[0].kind == "symbol" and not operand.children[0].text.endswith(
            ("star", "prime")
        )
        return is_plain or at.text == r"\det" or (at.text == r"\log" and is_square)

    def undelimited(self, operand: Phrase, head: str, start: int, at: Token) -> tuple[Phrase, str]:
        """The argument in `\\log n`, from its first factor; and how it was taken, if it may end elsewhere."""
        if operand.kind == "number" and at.text in (r"\sin", r"\cos") and symbols.starts_symbol(self.peek()):
            operand = joined("product", [operand, self.factor()])
        following, first, middle = self.peek(), self.since(start), self.position
        if at.text == r"\log" and self.may_suppose(start) and (whole := self.over_level(operand)):
            return whole, f"the argument of `{head}` is `{self.since(start)}`"
        # The logarithm of a product, or of a mean, is as common as a logarithm times one.
        is_mean = following in (r"\sum", r"\int") and _WEIGHT.fullmatch(first) is not None
        is_open = at.text == r"\log" and (following == r"\prod" or is_mean)
        stops = following in FUNCTIONS or (following in BIG_OPERATORS and not is_open)
        if following != "/" and (stops or not self.starts_factor()):
            return operand, ""
        is_inside = is_mean or self.likely_reach(operand, at) if self.may_suppose(start) else None
        if is_inside is False:
            return operand, f"the argument of `{head}` is `{first}` alone"
        is_quotient = self.accept("/")
        rest = self.factor()
        if is_inside and at.text == r"\tr" and not is_quotient:
            rest = joined("product", [rest, *(self.factors() if self.starts_factor() else ())])
        if not is_inside or self.peek() == "/" or (self.starts_factor() and self.peek() not in FUNCTIONS):
            last = self.since(middle)
            raise ambiguous(
                f"{head} {first} {last}", f"{head}({first} {last})", f"({head} {first}) {last}", at
            )
        operands = (operand, *(rest.children if rest.kind == "product" and not is_quotient else [rest]))
        whole = Phrase("div" if is_quotient else "product", at, "", operands)
        return whole, f"the argument of `{head}` is `{self.since(start)}`"

    def over_level(self, operand: Phrase) -> Phrase | None:
        """All of `2|H|/\\delta`, which is the argument of a logarithm in a union bound."""
        ahead = bare_text(self.tokens[self.position :][:12])
        if operand.kind != "number" or not _UNION_BOUND.match(ahead):
            return None
        factors = [operand, *(self.factors() if self.starts_factor() else ())]
        slash = self.take()
        return Phrase("div", slash, "", (joined("product", factors), self.factor()))

    def likely_reach(self, operand: Phrase, at: Token) -> bool | None:
        """Whether what comes next belongs to the argument, as people write; None where they differ."""
        following = self.peek()
        if at.text != r"\log":
            return True if at.text == r"\tr" and following != "/" else None
        if operand.kind == "number":
            is_count = operand.text.isdigit() and following in (*"nmdKMNT", r"\pi")
            is_count = is_count and self.blanks_before(self.position) < 2
            return True if is_count or (operand.text, following) == ("1", "/") else None
        if following == "/":
            return None if self.peek(1) in _LEVELS or operand.kind != "symbol" else False
        is_apart = following in (r"\sqrt", r"\nabla", r"\mathbb", r"\|", r"\lVert", DIFFERENTIAL)
        is_apart |= following == r"\frac" and operand.kind == "symbol" and operand.text[0].isupper()
        is_apart |= operand.kind == "div" and following not in (r"\frac", r"\prod", "e", "(")
        return False if is_apart else None

    def named_gradient(self) -> Phrase | None:
        """The vector `\\nabla_t`, with no function after it; or an estimate such as `\\hat\\nabla f(x)`."""
        start, is_estimate = self.position, self.peek() in ACCENTS
        place = start + is_estimate + (is_estimate and self.peek(1) == "{")
        if self.peek(place - start) != r"\nabla":
            return None
        probe = self.inner(self.tokens[start + 1 : start + 20])
        probe.bars = self.bars
        lower, upper = binders.limits(probe)
        is_applied = probe.starts_factor() and spelled(upper) not in (r"\top", "T")
        if not is_estimate and (is_applied or spelled(lower[:1]) not in (*"01ijknstT", r"\tau")):
            return None
        self.tokens[place] = self.tokens[place].saying(WORDS + "nabla")
        symbol = self.symbol()
        if is_estimate and symbols.starts_symbol(self.peek()):
            function = self.symbol()
            name = f"{symbols.name_of(symbol)}_{symbols.name_of(function)}"
            symbol = function._replace(text=name, children=(*symbol.children, *function.children))
        return self.used(symbol, start)

    def gradient(self) -> Phrase:
        start, at = self.position, self.take()
        if at.text == r"\mathbf":
            self.enclosed()
        lower, upper = binders.limits(self)
        if not upper and at.text != r"\partial" and (score := self.score(start)):
            return score
        if lower and not upper and at.text != r"\partial" and self.peek() in _DIFFERENTIATED:
            return binders.gradient(self, at, lower)
        if spelled(upper) not in ("", "2") or not (symbols.starts_symbol(self.peek()) or self.peek() == "{"):
            raise Unread(r"only `\nabla` or `\nabla^2` of a named function is read", at)
        if self.at_moment():
            raise Unread("the gradient of an expectation is not read", at)
        function = self.symbol()
        if at.text == r"\partial":
            name = "_".join(["partial2" if upper else "partial", symbols.name_of(function)])
            scripts = self.subscripts(lower) if lower else []
            return self.used(function._replace(text=name, children=(*scripts, *function.children)), start)
        variables = self.subscripts(lower) if lower else []
        if any(node.kind not in ("symbol", "label") for node in variables):
            raise Unread("a gradient is by a variable", at)
        function = function.over(*(part for node in variables for part in node.children), *function.children)
        variable = ["wrt", *map(symbols.name_of, variables)] if lower else []
        name = "_".join(["hess" if upper else "grad", symbols.name_of(function), *variable])
        slope = self.used(function._replace(text=name), start)
        arguments = slope.children[1:] if slope.kind == "call" else ()
        if any(_is_composed(argument, node.text) for argument in arguments for node in variables):
            raise ambiguous(self.since(start), "the gradient of the whole", "that of the outer function", at)
        return slope

    def score(self, start: int) -> Phrase | None:
        """`\\nabla \\log p(x)`, of a named function, is `\\nabla p(x) / p(x)`."""
        if self.peek() != r"\log" or not self.may_suppose(start):
            return None
        rest = self.inner(self.tokens[self.position + 1 :])
        if rest.peek() in GROUPS:
            written = rest.enclosed()
        elif symbols.starts_symbol(rest.peek()) and rest.symbol() and rest.peek() == "(":
            rest.enclosed()
            written = self.tokens[self.position + 1 : len(self.tokens) - len(rest.tokens) + rest.position]
        else:
            return None
        function = self.value(written)
        if function.kind != "call" or (symbols.starts_symbol(rest.peek()) and self.peek(1) not in GROUPS):
            return None
        if rest.peek() == "^" and not re.match(r"\^(\\top|T)", bare_text(rest.tokens[rest.position :][:4])):
            return None  # the power may be the function's, the logarithm's or the gradient's
        slope = self.value([*self.tokens[start : self.position], *written])
        self.position = len(self.tokens) - len(rest.tokens) + rest.position
        return Phrase("div", function.at, "", (slope, function))

    def cases(self) -> Phrase:
        at = self.here
        rows = [split(row, "&") for row in split(self.enclosed(), ROW) if row]
        result = None
        for cells in reversed(rows):
            cells = [[t for t in cell if not _is_filler(t)] for cell in cells if cell]
            cells = [cell[:-1] if cell and cell[-1].text in ",.;" else cell for cell in cells]
            if len(cells) != 2:
                raise Unread("each case needs a value and a condition", at)
            value = self.value(cells[0])
            words = spelled(cells[1]).lower()
            if result is None and any(word in words for word in ("otherwise", "else", "o.w", "o/w")):
                result = value
            else:
                otherwise = result or Phrase("symbol", at, "unspecified")
                result = Phrase("cases", at, "", (condition(self, cells[1]), value, otherwise))
        if result is None:
            raise Unread("there are no cases", at)
        return result


def _norm_name(script: list[Token]) -> str:
    written = re.sub(r"^\\ell[_^]", "", bare_text(script)).lstrip(WORDS)
    if induced := re.fullmatch(r"\\?(\w+)\\to\\?(\w+)", written):
        return "_to_".join(induced.groups())
    return _NORMS.get(written.lower() if len(written) > 1 else written) or symbols.label_in(script)


def _is_composed(argument: Phrase, variable: str) -> bool:
    """Whether it depends on the variable other than by a shift."""
    terms = argument.children if argument.kind == "add" else (argument,)
    return any(not term.is_lone and has_value(term, variable) for term in terms)


def _is_filler(token: Token) -> bool:
    return token.text[0] == WORDS and token.text[1:].strip(" ,.").lower() in ("", "if", "for", "when")
