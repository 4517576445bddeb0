"""The grammar of arithmetic as it is printed. Where print allows two readings, it refuses and gives both."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from itertools import pairwise

from proofs_check.manuscript.formula import symbols, verbatim
from proofs_check.manuscript.formula.calls import CallParser
from proofs_check.manuscript.formula.ellipses import filled
from proofs_check.manuscript.formula.lookalikes import refuse_non_product, refuse_open_end
from proofs_check.manuscript.formula.named_terms import key_of, name_at
from proofs_check.manuscript.formula.scripts import MAX_NESTING
from proofs_check.manuscript.formula.syntax import (
    ENTRY_LETTERS,
    Phrase,
    ambiguous,
    as_set,
    has_value,
    joined,
    split,
    unbraced,
)
from proofs_check.manuscript.formula.usage import Noun, Roles, bare_text
from proofs_check.manuscript.formula.vocabulary import (
    FONTS,
    GROUPS,
    IMPLICATIONS,
    NAMED_OPERATORS,
    OPERATORS,
    RELATIONS,
    SET_OPERATIONS,
    closes,
)
from proofs_check.manuscript.tokens import WORDS, Ambiguous, Token, Unread, spelled

_DIFFERENTIAL = re.compile(r"d([tsx]|[A-Z]_\{?[ts])")
#: `x^{+i}`, `B^{m \times n}`, `A^{\mathcal{T}}`, `e^{(k)}`
_MARK = re.compile(r"\+.*|\w\\times ?\w|\\math\w+[ {]T\}?|\([a-z]\)")
#: Typed in italics, these are no products.
_NAME = re.compile(
    r"[A-Z][a-z]?[aeiou][a-z]{2,}|err|reg(ret)?|loss|cost|gap|dist|rank|diag|prox|proj|OPT|opt"
)
_EVENT = re.compile(r"(\\mathcal[AEG]|E)(_\w+)?(\^[cC])?")
_INDICATOR = re.compile(r"(\\math\w\w)*[1I]|\\chi")
_EXTREMA = {r"\land": "Min", r"\lor": "Max", r"\bmod": "mod"}
_ENDS = {
    "",
    ".",
    ",",
    ";",
    ":",
    "!",
    "^",
    "_",
    "'",
    r"\mid",
    r"\bullet",
    *RELATIONS,
    *OPERATORS,
    *IMPLICATIONS,
    *_EXTREMA,
}
_TIMES = (r"\cdot", r"\times")
_INFIXES = (r"\bullet", r"\odot", r"\otimes", r"\circ", r"\cup", r"\cap", r"\setminus")
_MOMENT_SIGNS = {r"\Pr", r"\Var", *(font + letter for font in (r"\mathbb", r"\mathbf") for letter in "EP")}


class Parser(CallParser):
    """Sums, products and powers. `constructs.FormulaParser` adds all that starts with a command."""

    @abstractmethod
    def construct(self) -> Phrase: ...

    def with_unknowns(self, tokens: Sequence[Token]) -> list[Token] | None:
        return verbatim.with_unknowns(self, tokens)

    def sum(self) -> Phrase:
        if len(self.tokens) == 1 and not self.position:
            return self.factor()  # as most scripts and arguments are
        start, terms = self.position, [self.signed()]
        if self.peek() in _EXTREMA:
            return self.extremum(terms, start)
        while self.peek() in ("+", "-"):
            if self.peek(1) == r"\dots" and self.peek(2) in ("", self.peek()):
                self.take()
                terms.append(Phrase("dots", self.take()))
                if not self.peek():
                    break
            terms.append(self.signed())
            self.widen(terms)
        for term, following in pairwise(terms):
            refuse_open_end(term, following)
        self.roles.seen.added.update(it.text for it in terms if it.is_lone and terms[1:])
        return joined("add", filled("sum", terms))

    def extremum(self, operands: list[Phrase], start: int) -> Phrase:
        """`a \\wedge b`, `a \\bmod b`. No precedence is agreed, so each operand is one unsigned term."""
        sign = self.here
        while self.accept(sign.text):
            operands.append(self.term())
        is_open = self.peek() in ("+", "-", *_EXTREMA) or (sign.text == r"\bmod" and len(operands) > 2)
        if is_open or any(node.kind in ("neg", "binder") for node in operands):
            raise Ambiguous(
                f"it is ambiguous how far `{sign.text}` reaches; add brackets", self.tokens[start]
            )
        return Phrase("function", sign, _EXTREMA[sign.text], tuple(operands))

    def widen(self, terms: list[Phrase]) -> None:
        """In `\\sum_i a_i + b_i` the second term has no meaning outside the sum."""
        for position in range(len(terms) - 2, -1, -1):
            wider = _extended(terms[position], terms[position + 1 :], self.roles)
            if wider:
                terms[position:] = [wider]
                return

    def signed(self) -> Phrase:
        sign = self.here
        if not self.accept("+", "-"):
            return self.term()
        negative = sign.text == "-"
        operand = Phrase("neg", sign, "", (self.term(),)) if self.accept("-") else self.term()
        return Phrase("neg", sign, "", (operand,)) if negative else operand

    def term(self) -> Phrase:
        start = self.position
        result = joined("product", self.factors())
        while self.peek() in (*_TIMES, "*", "/", ".", *_INFIXES):
            sign = self.take()
            if sign.text == "." and (self.peek().isdigit() or not self.may_suppose(start)):
                raise Ambiguous("it is ambiguous whether this `.` multiplies", sign)
            of_sets = sign.text[1:] in SET_OPERATIONS
            if (
                of_sets
                and result.text != sign.text[1:]
                and (result.kind == "cdot" or result.text in SET_OPERATIONS)
            ):
                raise Ambiguous("it is ambiguous which of these operations on sets comes first", sign)
            if sign.text == r"\bullet":
                result = Phrase("inner", sign, "", (result, joined("product", self.factors())))
                continue
            if sign.text in _INFIXES:
                right = joined("product", self.factors())
                operands = (as_set(result), as_set(right)) if of_sets else (result, right)
                result = Phrase(
                    "hadamard" if sign.text == r"\odot" else "opaque", sign, sign.text[1:], operands
                )
                continue
            if sign.text != "/":
                negative = self.accept("-")
                right = joined("product", self.factors())
                right = Phrase("neg", sign, "", (right,)) if negative else right
                result = Phrase("cdot", sign, sign.text, (result, right))
                continue
            middle = self.position
            divisor = self.factor()
            if self.starts_factor() or self.peek() == "/":
                first, rest = self.since(middle), self.position
                numerator = spelled(self.tokens[start : middle - 1])
                is_chain, others = self.accept("/"), self.factors()
                last = self.since(rest)
                # `L/2 \eta^2` has a half as its first factor.
                is_half = divisor.kind == "number" and result.kind in ("number", "symbol")
                if (
                    not is_chain
                    and self.blanks_before(rest) < (1 if is_half else 2)
                    and self.peek() != "/"
                    and self.may_suppose(start)
                    and _is_below(result, divisor, others)
                ):
                    whole = joined("product", [divisor, *others])
                    taken = f"`{self.since(start)}` is `{numerator}/({first} {last})`"
                    result = Phrase("div", sign, "", (result, whole), taken, is_doubtful=True)
                    continue
                raise ambiguous(
                    self.since(start), f"({numerator}/{first}){last}", f"{numerator}/({first} {last})", sign
                )
            result = Phrase("div", sign, "", (result, divisor))
        return self.evaluated(result, start) if self.is_evaluation() else result

    def is_evaluation(self) -> bool:
        if self.peek() != "|" or self.bars:
            return False
        return (self.peek(1), self.peek(2)) == ("_", "{") or self.has_limits(1)

    def has_limits(self, ahead: int = 0) -> bool:
        """Whether both a subscript and a superscript follow."""
        if self.peek(ahead) not in ("_", "^"):
            return False
        rest = self.inner(self.tokens[self.position + ahead + 1 :])
        rest.argument()
        return {self.peek(ahead), rest.peek()} == {"_", "^"}

    def between_limits(self, term: Phrase) -> Phrase | None:
        """`[F(x)]_a^b`, if the x is named there or is that of an integral nearby."""
        start, at = self.position, self.here
        ends = {self.take().text: split(self.argument(), "=") for _ in range(2)}
        named = {self.value(it[0]).text for it in ends.values() if it[1:]}
        letters = {it.text: it for it in term.walk() if it.is_lone and has_value(term, symbols.name_of(it))}
        near = (it.differentials for it in (self.roles.seen, *self.roles.evidence[:2]))
        found = letters.keys() & (named or next(filter(None, near), set()))
        if len(found) != 1:
            self.position = start
            return None

        def value_at(end: list[Token]) -> Phrase:
            if is_infinite := spelled(end).lstrip("+-") == r"\infty":
                place = Phrase("symbol", at, "minusInfinity" if end[0].text == "-" else "infinity")
            else:
                place = self.value(end)
            parts = Phrase("variables", at, "", (letters[min(found)],)), Phrase("law", at, "", (place,)), term
            return Phrase("binder", at, "lim" if is_infinite else "at", parts)

        sides = value_at(ends["^"][-1]), Phrase("neg", at, "", (value_at(ends["_"][-1]),))
        return Phrase("group", at, "(", (Phrase("add", at, "", sides),))

    def evaluated(self, term: Phrase, start: int) -> Phrase:
        """`f'(x)|_{x = 0}`"""
        at = self.take()
        if self.has_limits():
            # An earlier term in the same variable may be meant too.
            before = {it.text for it in self.tokens[:start]}
            is_alone = not any(it.is_lone and it.at.text in before for it in term.walk())
            if is_alone and (difference := self.between_limits(term)):
                return difference
            raise Unread("it is not clear what this bar evaluates, or where", at)
        self.take()
        sides = list(map(self.value, split(self.argument(), "=")))
        if start or len(sides) != 2 or not sides[0].is_lone or not has_value(term, symbols.name_of(sides[0])):
            raise Unread("it is not clear what this bar evaluates, or where", at)
        parts = Phrase("variables", at, "", (sides[0],)), Phrase("law", at, "", (sides[1],)), term
        return Phrase("binder", at, "at", parts)

    def starts_factor(self) -> bool:
        text = self.peek()
        if text in ("|", r"\|"):
            return (not self.bars or self.bars[-1][0] != text[0]) and not self.is_evaluation()
        return text not in _ENDS and not closes(text)

    def factors(self, until: Callable[[], bool] = lambda: False) -> list[Phrase]:
        start = self.position
        found = [self.factor()]
        while (self.starts_factor() or (self.peek(1) == r"\dots" and self.accept(*_TIMES))) and not until():
            if self.peek() == r"\dots":
                found.append(Phrase("dots", self.take()))
                self.accept(*_TIMES)
                continue
            if found[-1].kind in ("group", "call") and self.lists_arguments():
                found[-1] = Phrase(
                    "opaque", self.here, "value_of", (found[-1], *self.arguments(self.enclosed()))
                )
                found[-1] = self.postfix(found[-1], start)
                continue
            whole, middle = self.since(start) if found[-1].kind == "number" else "", self.position
            found.append(self.factor())
            # Between a row and a column, E is no expectation.
            is_matrix = found[-3:-2] and found[-3].kind == "transpose" and not found[-1].text[:1].isupper()
            is_matrix = is_matrix or self.roles.is_called("E", Noun.MATRIX)
            values = {*filter(self.roles.is_value, "DE"), *["E"] * bool(is_matrix)}
            refuse_non_product(found[-2], found[-1], {*self.roles.declared, *values})
            may_apply = found[-1].kind == "group" and found[-2].kind in (
                "group",
                "call",
                "pow",
                "entry",
                "moment",
            )
            inside = found[-1].children[0] if may_apply else None
            is_entry = inside and found[-1].text == "[" and inside.is_lone and inside.text in ENTRY_LETTERS
            if inside and is_entry and found[-2].kind == "call":
                found[-2:] = [Phrase("entry", inside.at, "", (found[-2], inside))]
            elif inside and inside.kind == "symbol" and symbols.usage_name(inside) not in self.roles.declared:
                if not self.roles.may_suppose:
                    part = self.since(middle)
                    raise ambiguous(
                        self.since(start), f"a function applied to {part}", "a product", inside.at
                    )
                # A product is one such function.
                found[-2:] = [Phrase("opaque", inside.at, "value_of", (found[-2], inside))]
            if whole and found[-1].kind == "div" and all(n.kind == "number" for n in found[-1].children):
                part = self.since(middle)
                raise ambiguous(whole + part, f"{whole} + {part}", rf"{whole} \cdot {part}", found[-2].at)
        return filled("prod", found)

    def lists_arguments(self) -> bool:
        """As after `(TQ)` in `(TQ)(s, a)`."""
        inside = self.tokens[self.position + 1 : self.closing()] if self.peek() in ("(", "[") else []
        is_list = len(split(inside, ",", r"\mid")) > 1 and not self.is_inner_product(inside)
        return self.roles.may_suppose and is_list

    def factor(self) -> Phrase:
        self.nesting += 1
        self.factors_begun += 1
        self.leads_term = not self.position or self.tokens[self.position - 1].text in ("+", "-", r"\|")
        try:
            if self.nesting > MAX_NESTING * 2:
                raise Unread(f"a formula may nest {MAX_NESTING} deep", self.here)
            while self.peek() == "{" and not self.is_scripted_group():
                self.drop_braces()
            start = self.position
            return self.postfix(self.primary(), start)
        finally:
            self.nesting -= 1

    def is_scripted_group(self) -> bool:
        end = self.closing()
        is_sign = (
            spelled(self.tokens[self.position + 1 : end]).replace("{", "").replace("}", "") in _MOMENT_SIGNS
        )
        return self.peek(end - self.position + 1) in ("^", "_", "'") and not is_sign

    def primary(self) -> Phrase:
        text, start = self.peek(), self.position
        if self.unknowns and self.here in self.unknowns:
            return self.unknowns[self.take()]
        if self.roles.terms and not self.in_subscript and (count := name_at(self, self.roles.terms)):
            self.position += count
            term = self.roles.terms[key_of(self.tokens[start : self.position])]
            taken = f"`{self.since(start)}` is the term over that name in line {term[0].line}"
            return Phrase("group", self.tokens[start], "(", (self.value(term),), taken)
        if (text, self.peek(1)) == ("1", "_") or self.respell_indicator():
            return self.construct()
        if text.isdigit() or (text == "." and self.peek(1).isdigit()):
            while self.peek().isdigit() or (self.peek() == "." and self.peek(1).isdigit()):
                self.take()
            if self.since(start).count(".") > 1 or self.position - start > 100:
                raise Unread(f"`{self.since(start)[:20]}` is not a number", self.tokens[start])
            after = self.tokens[self.position - 1 : self.position + 3]
            if re.match(r"\de-?\d", spelled(after)) and after[-1].column - after[0].column == len(after) - 1:
                raise ambiguous(spelled(after), "a power of ten", "a product with Euler's number", after[0])
            return Phrase("number", self.tokens[start], self.since(start))
        if text == "{":
            return self.scripted_group()
        leads = not start or not self.tokens[start - 1].is_letters
        if (
            leads
            and text == "d"
            and _DIFFERENTIAL.match(spelled(self.tokens[start : start + 6]))
            and "d" not in self.roles.declared
            and not any("d" in it.bare and not it.differentials for it in self.roles.evidence[:1])
        ):
            raise ambiguous("d" + self.peek(1), "a differential", "a product", self.here)
        if text.isalpha() and (word := symbols.italic_word(self)):
            self.unspell(word)
        return self.construct()

    def respell_indicator(self) -> bool:
        """Any 1 or I before a relation in brackets becomes the usual sign."""
        if self.peek() not in ("1", "I", r"\chi", *FONTS) or "I" in self.roles.declared:
            return False
        probe = self.inner(self.tokens[self.position :])
        sign = probe.argument()
        if not _INDICATOR.fullmatch(bare_text(sign)):
            return False
        end = probe.position
        if probe.peek() == "{" and probe.peek(1) in GROUPS:
            probe.drop_braces()
        is_lowered = probe.accept("_") and probe.peek() == "{"
        content = unbraced(probe.enclosed()) if is_lowered or probe.peek() in GROUPS else []
        content = content[1:-1] if content[:1] and content[0].text == r"\{" else content
        if len(sign) > 1 and _EVENT.fullmatch(bare_text(content)) and (not is_lowered or len(content) > 1):
            # The indicator of an event is read from a subscript.
            lowered = [sign[0].saying("_"), sign[0].saying("{"), *content, sign[0].saying("}")]
            probe.tokens[end : probe.position] = lowered
        elif len(split(content, *RELATIONS)) == 1 or len(split(content, ";")) > 1:
            return False
        self.tokens[self.position :] = [sign[0].saying(r"\mathbb"), sign[0].saying("1"), *probe.tokens[end:]]
        return True

    def unspell(self, word: str) -> None:
        """Makes one token of `log` or `cost(`, typed in italics, unless the letters are declared factors."""
        factors = all(letter in self.roles.declared for letter in word)
        if factors and word not in NAMED_OPERATORS:
            return
        end = self.position + len(word)
        called = word in symbols.ABBREVIATIONS or bool(_NAME.fullmatch(word))
        called = called or (self.peek(len(word)) in ("(", "[") and len(word) > 3)
        if factors or not (called or word in NAMED_OPERATORS):
            raise ambiguous(word, rf"\mathrm{{{word}}}", r" \cdot ".join(word), self.here)
        self.tokens[self.position : end] = [self.here.saying(NAMED_OPERATORS.get(word, WORDS + word))]

    def scripted_group(self) -> Phrase:
        start, content = self.position, self.enclosed()
        parser = self.inner(content)
        if symbols.starts_symbol(parser.peek()):
            symbol = parser.symbol()
            if not parser.peek():
                return self.used(self.scripts(symbol), start)
        node = self.value(content)
        if (
            node.kind in ("add", "neg", "product", "cdot", "binder")
            and len(split(content, "+", "-"))
            + (content[0].text not in ("(", "["))
            + (content[-1].text not in (")", "]"))
            > 1
        ):
            written = spelled(content)
            raise Ambiguous(
                f"it is ambiguous whether the script after `{{{written}}}` is on all of it", node.at
            )
        return node

    def postfix(self, node: Phrase, start: int) -> Phrase:
        for _ in range(6):
            if self.at_prime() and node.kind != "number" and self.transposes_by_prime():
                node = Phrase("transpose", self.take(), "", (node,))
            if self.peek() not in ("^", "_", "!"):
                return node
            is_bracket = (node.kind, node.text) == ("group", "[")
            if is_bracket and self.has_limits() and (difference := self.between_limits(node)):
                return difference
            sign = self.take()
            if sign.text == "!":
                if self.peek() == "!":
                    raise self.unexpected()
                node = Phrase("function", sign, "factorial", (node,))
            elif sign.text == "_":
                node = self.lowered(node, self.argument(), sign)
            else:
                node = self.raised(node, self.argument(), sign)
        raise Unread(f"`{self.since(start)}` has too many scripts", node.at)

    def lowered(self, node: Phrase, script: list[Token], sign: Token) -> Phrase:
        if not script:
            raise self.unexpected()
        if spelled(script) == "+" and node.text != "floor":
            return Phrase("function", sign, "Max", (node, Phrase("number", sign, "0")))
        if node.kind == "group" and self.peek() == "^" and not script[0].text.isalpha():
            raise Unread("it is not written which variable runs between these limits", sign)
        indices = self.subscripts(script)
        if len(script) == 2 and all(token.text.isalpha() for token in script):
            indices = list(map(symbols.letter, script))
        is_process = node.kind == "group" and node.children[0].is_lone and spelled(script) in ("s", "t")
        if (
            is_process
            or node.kind in ("pow", "number", "function", "div")
            or any(index.kind == "label" for index in indices)
        ):
            raise Unread(f"the subscript `{spelled(script)}` is not understood here", sign)
        return Phrase("entry", sign, "", (node, *indices))

    def raised(self, node: Phrase, script: list[Token], sign: Token) -> Phrase:
        written = spelled(script)
        if written == r"\top":
            return Phrase("transpose", sign, "", (node,))
        if written == "+":
            if node.kind == "number":
                raise Unread("a limit from one side is not read", sign)
            parts = list(node.walk())
            unknown = [
                n for n in parts if n.kind == "symbol" and symbols.usage_name(n) not in self.roles.declared
            ]
            if not unknown:
                return self.lowered(node, script, sign)
            # A positive part is taken of a difference.
            is_signed = any(n.kind == "neg" for n in parts) or not any(n.text[:1].isupper() for n in parts)
            if self.roles.may_suppose and _is_gram(node):
                return Phrase("opaque", sign, "matrix_pinv", (node,))
            if not (self.roles.may_suppose and is_signed) or any(n.kind == "transpose" for n in parts):
                raise ambiguous("(...)^+", "a positive part", "a pseudo-inverse", sign)
            return self.lowered(node, script, sign)._replace(taken="`(...)^+` is a positive part")
        if written == r"\dagger" and _is_gram(node):
            return Phrase("opaque", sign, "matrix_pinv", (node,))
        if script[:1] and script[0].text == r"\odot":
            return Phrase("hadamard", sign, "power", (node, self.value(script[1:])))
        if written == "T":
            return Phrase("transpose", sign, "T", (node, self.value(script)))
        is_matrix = node.kind == "symbol" and re.match("[ABHJLMPQRSUVWX]|Sigma|Lambda", node.text)
        if written == r"-\top" or (written == "-T" and is_matrix and "T" not in self.roles.declared):
            inverse = self.raised(node, [script[0], sign.saying("1")], sign)
            return Phrase(
                "transpose", sign, "", (inverse,), "`^{-T}` transposes an inverse" * (written == "-T")
            )
        is_label = len(written) > 1 and written.isalpha() and written.isupper() and node.text != "e"
        is_marked = (
            node.kind == "symbol" and _MARK.fullmatch(written) and (node.text, written[0]) != ("e", "+")
        )
        if (is_label and written[0] not in self.roles.declared) or is_marked:
            raise Unread(f"`^{{{written}}}` may be an exponent or a part of the name", sign)
        return Phrase("pow", sign, "", (node, self.value(script)))


def _is_gram(node: Phrase) -> bool:
    """`(A^\\top A)`"""
    factors = node.children[0].children if node.kind == "group" and node.children[0].kind == "product" else ()
    bases = [it.children[0] if it.kind == "transpose" else it for it in factors]
    return bases != list(factors) and all(it.kind == "symbol" and it.text[0].isupper() for it in bases)


def _is_below(numerator: Phrase, divisor: Phrase, others: list[Phrase]) -> bool:
    """`t^2/2\\sigma^2` is meant as one fraction. In `3/2\\eta` and `L/2 \\|x\\|^2`, authors differ."""
    bases = [it.children[0] if it.kind == "pow" or it.text == "sqrt" else it for it in others]
    are_plain = all(
        it.kind == "symbol" and it.text[0] not in "guvwxyz" and " " not in it.text for it in bases
    )
    if numerator.kind == divisor.kind == "number":
        are_plain &= numerator.text == "1" and len(others) == 1 and others[0].text in set("nmLKNT")
    return are_plain and len(others) <= 2 and divisor.kind in ("number", "symbol")


def _extended(term: Phrase, later: list[Phrase], roles: Roles) -> Phrase | None:
    """`term` with the `later` terms inside the binder that ends it, if the last of them needs that."""
    if term.kind == "binder":
        variables, domain, body = term.children
        terms = body.children if body.kind == "add" and body.text else (body,)
        for position in reversed(range(len(terms))):
            if inner := _extended(terms[position], [*terms[position + 1 :], *later], roles):
                return term.over(variables, domain, joined("add", [*terms[:position], inner], "widened"))
        names = {variable.text for variable in variables.children}
        if (
            term.text in ("integral", "derivative", "gradient", "list", "set", "at")
            or domain.text == "dots"
            or not later[-1].mentions(names)
        ):
            return None
        if (len(later) > 1 and term.text in ("sum", "prod")) or not names.isdisjoint(roles.declared):
            raise Ambiguous(f"it is ambiguous where the `{term.text}` ends; add brackets", term.at)
        return term._replace(
            children=(variables, domain, Phrase("add", body.at, "widened", (*terms, *later)))
        )
    if term.kind in ("product", "cdot", "neg") and (inner := _extended(term.children[-1], later, roles)):
        if term.kind == "neg":
            raise Ambiguous("it is ambiguous where this negated operator ends; add brackets", term.at)
        return term.over(*term.children[:-1], inner)
    return None
