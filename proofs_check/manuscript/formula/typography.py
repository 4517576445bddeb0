"""Removes what only affects the look of a formula, and gives each sign one spelling."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import islice, takewhile

from proofs_check.manuscript.formula import vocabulary as known
from proofs_check.manuscript.formula.syntax import summands
from proofs_check.manuscript.formula.vocabulary import GAP, ROW
from proofs_check.manuscript.tokens import ANNOTATION, WORDS, Stream, Token, letters_of, plain, tokenize

#: A token that starts with this holds the name of a label.
LABEL = "#label "
MAX_NESTING = 40

_BLANKS = {"~", "\\ ", r"\,", r"\;", r"\:", r"\>"}
_SILENT = {" ", *_BLANKS, r"\!", r"\/", "$"} | known.commands(
    "par displaystyle textstyle scriptstyle scriptscriptstyle nonumber notag limits nolimits allowbreak "
    "relax xspace qedhere qed thinspace enspace medspace thickspace negthinspace strut mathstrut protect "
    "nobreak small footnotesize scriptsize tiny normalsize large Large displaybreak middle delimsize big "
    "Big bigg Bigg bigm Bigm biggm Biggm normalfont IEEEnonumber IEEEyesnumber hline noindent footnotemark "
    "blacksquare adjustlimits enskip negmedspace negthickspace nobreakspace hfil"
)
# command: how many arguments go with it
_DROPPED = dict.fromkeys((r"\tag", r"\phantom", r"\hphantom", r"\vphantom", r"\vspace", r"\color"), 1)
_DROPPED |= dict.fromkeys((r"\footnote", r"\stepcounter", r"\refstepcounter", r"\mspace", r"\index"), 1)
_DROPPED |= dict.fromkeys((r"\settoheight", r"\settowidth"), 2) | {
    r"\addtocounter": 2,
    r"\setcounter": 2,
    r"\textcolor": 1,
    r"\cancelto": 1,
    r"\colorbox": 1,
}
_TRANSPARENT = {r"\boxed", r"\ensuremath", r"\smash", r"\mathop", r"\mathrel", r"\mathbin", r"\mathord"}
_TRANSPARENT |= {r"\mathclap", r"\mathllap", r"\mathrlap", r"\lefteqn", r"\shoveleft", r"\shoveright"}
_TRANSPARENT |= {r"\mathopen", r"\mathclose", r"\mathinner", r"\hiderel", r"\cancel", r"\mathsmaller"}
_TRANSPARENT |= known.commands("bcancel xcancel cramped mathlarger Aboxed smashoperator mathmakebox")
_TEXT = {r"\text", r"\textrm", r"\textup", r"\textit", r"\textbf", r"\textsc", r"\textsf", r"\texttt"}
_TEXT |= {r"\mbox", r"\hbox", r"\fbox", r"\textnormal", r"\emph"}
_UPRIGHT = {r"\mathrm", r"\operatorname", r"\mathsf", r"\mathtt", r"\mathit", r"\mathbf"}
_SWITCHES = {r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\rm": r"\mathrm", r"\it": r"\mathit"}
_SWITCHES |= {r"\sf": r"\mathsf", r"\boldmath": r"\mathbf"}
_REFERENCES = {r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref", r"\cite", r"\citep", r"\citet"}
_LAYOUTS = re.compile(r"\\(begin|end)\{(split|aligned|gathered|alignedat|multlined|subequations)\}")
#: After a, b and c, a d over an inequality names a step.
_TAGGED = {("d", r"\le"), ("d", r"\ge")}
_NARROW = re.compile(r"-|([01]|0?\.\d+)mm|[0-3]pt")
_EXPONENTIAL = re.compile(r"[2e]\^|\\exp")
_SIDED = re.compile(r"\\(?:(left|[bB]igg?l)|right|[bB]igg?r)")
_LEFT = {"|": r"\lvert", r"\|": r"\lVert", "<": r"\langle", r"\rVert": r"\lVert", r"\rvert": r"\lvert"}
_RIGHT = {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle", r"\lVert": r"\rVert", r"\lvert": r"\rvert"}
_DELIMITERS = {*known.BRACKETS, *known.CLOSERS, r"\|"} - {"{", "}"}
_PAIRS = {(":", "="): ":=", ("=", ":"): "=:", (r"\not", "="): r"\ne", ("<", "="): r"\le", (">", "="): r"\ge"}
_PAIRS |= {(r"\not", r"\in"): r"\notin", (r"\arg", r"\min"): r"\argmin", (r"\arg", r"\max"): r"\argmax"}
_PAIRS |= {(r"\arg", r"\inf"): r"\argmin", (r"\arg", r"\sup"): r"\argmax", ("<", "<"): r"\ll"}
_PAIRS |= {(">", ">"): r"\gg", (r"\lim", r"\inf"): r"\liminf", (r"\lim", r"\sup"): r"\limsup"}
#: Typed without `\text`, these are still no products.
_BARE_WORDS = {"if", "for", "and", "when", "where", "else", "otherwise"}
#: No rule looks at these as they come.
_PLAIN = {*"0123456789^_+-/,", *known.GREEK}
_CHARACTERS = {"−": "-", "–": "-", "⋅": r"\cdot", "′": "'", "‖": r"\|", "∥": r"\|", "⟨": r"\langle"}
_CHARACTERS |= {"⟩": r"\rangle", "√": r"\surd", "⊤": r"\top", "≔": ":=", "∗": "*", "ϵ": r"\epsilon"}


def tidy(tokens: Sequence[Token]) -> list[Token]:
    """One token for each letter, digit or sign that is printed. Upright text is one token."""
    return list(_tidied(tuple(tokens)))


@lru_cache(maxsize=1 << 14)
def _tidied(tokens: tuple[Token, ...]) -> list[Token]:
    """Each pass over a manuscript asks for the same formulas."""
    return _with_angles(_with_stray_bars_bare(_Tidier(tokens, 0).result))


def _with_angles(tokens: list[Token]) -> list[Token]:
    """`<u, v>` is an inner product, if one such stands where no relation can."""
    pairs, start, depth, commas = [], -1, 0, 0
    for position, token in enumerate(tokens):
        depth += known.deepens(token.text)
        commas += not depth and token.text == ","
        if token.text == ">" and start >= 0 and (depth, commas) == (0, 1):
            pairs.append((start, position))
        if token.text in known.RELATIONS or token.text in (ROW, GAP) or depth < 0:
            start, depth, commas = position if token.text == "<" else -1, 0, 0
    before = (tokens[k - 1].text for k, _ in pairs if k and tokens[max(k - 2, 0)].text not in ("^", "_"))
    after = (tokens[k + 1].text for _, k in pairs if k + 1 < len(tokens))
    if {*before} & {*known.RELATIONS, *known.OPERATORS} or {*after} & {*known.RELATIONS, "+"}:
        for first, last in pairs:
            tokens[first], tokens[last] = tokens[first].saying(r"\langle"), tokens[last].saying(r"\rangle")
    return tokens


def _with_stray_bars_bare(tokens: list[Token]) -> list[Token]:
    """In `E[X \\rvert Y]` the bar is no bracket, though its command says so."""
    texts = [token.text for token in tokens]
    if texts.count(r"\lVert") != texts.count(r"\rVert"):  # one was typed for the other, and prints the same
        tokens = [it.saying(r"\|") if it.text in (r"\lVert", r"\rVert") else it for it in tokens]
    opened: list[int] = []
    for position, token in enumerate(tokens if r"\lvert" in texts or r"\rvert" in texts else ()):
        if known.opens(token.text):
            opened.append(position)
        elif token.text == r"\rvert" and (not opened or tokens[opened[-1]].text in ("(", "[")):
            tokens[position] = token.saying("|")
        elif known.closes(token.text) and opened:
            if token.text in (")", "]") and tokens[opened[-1]].text == r"\lvert" and len(opened) > 1:
                stray = opened.pop()
                tokens[stray] = tokens[stray].saying("|")
            opened.pop()
    return tokens


@cache
def _latex_of(character: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    if character.isspace() or unicodedata.category(character) == "Cf":
        return " "
    if character in _CHARACTERS:
        return _CHARACTERS[character]
    kind, *_ = unicodedata.decomposition(character).split() or [""]
    parts = unicodedata.normalize("NFKC", character)
    if kind == "<fraction>":
        return r"\frac{{{}}}{{{}}}".format(*parts.split("⁄"))
    if (
        kind == "<font>"
        and "ITALIC" in unicodedata.name(character)
        and "BOLD" not in unicodedata.name(character)
    ):
        return parts
    return str(unicode_to_latex(character, unknown_char_warning=False, replacement_latex_protection="none"))


def _script(text: str) -> str:
    kind = unicodedata.decomposition(text)[:5] if len(text) == 1 else ""
    return {"<supe": "^", "<sub>": "_"}.get(kind, "")


def _is_hyphenated(before: str, words: str) -> bool:
    """`M\\text{-best}` is one name."""
    is_word = before[0] == WORDS and before[-1] != " "
    return ((is_word or before.isalpha()) and words[1:2] == "-") or (is_word and before[-1] == "-")


class _Tidier:
    def __init__(self, tokens: Sequence[Token], nesting: int) -> None:
        self.stream, self.nesting = Stream(tokens), nesting
        self.result: list[Token] = []
        #: How many tokens came before the latest blank that is printed.
        self.blank = -1
        self.latest_note = ""
        if nesting > MAX_NESTING:
            self.result = [token.fault(f"groups may nest {MAX_NESTING} deep") for token in tokens[:1]]
            return
        while self.stream:
            self.read(self.stream.pop())

    def inner(self, tokens: Sequence[Token]) -> list[Token]:
        return _Tidier(tokens, self.nesting + 1).result

    def emit(self, token: Token) -> None:
        joined = _PAIRS.get((self.result[-1].text, token.text)) if self.result else None
        if self.result and token.text[0] == WORDS and _is_hyphenated(self.result[-1].text, token.text):
            joined = WORDS + self.result[-1].text.removeprefix(WORDS) + token.text[1:]
        if joined:
            token = token.saying(joined)
            self.result.pop()
        self.result.append(token)
        last = [part.text for part in self.result[self.blank :]] if self.blank == len(self.result) - 3 else []
        if self.blank > 0 and last and last[0] + last[2] in ("()", "[]") and last[1][0] == WORDS:
            # Words in brackets that are set off from the formula are a remark.
            self.result.insert(self.blank, token.saying(GAP))

    def group(self, at: Token, content: list[Token]) -> None:
        texts = [token.text for token in content]
        for infix, command in ((r"\over", r"\frac"), (r"\choose", r"\binom")):
            if infix in texts:
                middle = texts.index(infix)
                halves = (content[:middle], content[middle + 1 :])
                content = [at.saying(command)]
                content += (t for half in halves for t in (at.saying("{"), *half, at.saying("}")))
                break
        is_sign = len(content) == 1 and texts[0] in known.RELATIONS | known.OPERATORS | _DELIMITERS
        if is_sign or (len(content) == 1 and texts[0][0] == WORDS):
            self.emit(content[0])
        elif (
            not content
            and self.stream.peek() in ("[", "_")
            and r"\frac" not in plain(self.result[-6:])
            and plain(self.result[-1:]) == "}"
        ):
            pass
        elif texts[:2] == ["^", r"\top"] and len(texts) == 2:
            self.result += content
        elif content or (self.result and self.result[-1].text in ("^", "_", "}", *known.FONTS, r"\frac")):
            self.result += [at.saying("{"), *content, at.saying("}")]

    def read(self, token: Token) -> None:
        if token.text in _PLAIN:
            self.result.append(token)
            return
        text = known.SYNONYMS.get(token.text, token.text)
        if text in _BLANKS and self.parts_numbers() and not self.starts_thousands():
            self.emit(token.ambiguity("it is ambiguous whether these digits are one number or a product"))
        if text in _BLANKS and self.blank == len(self.result) and text != r"\," and self.parts_formulas():
            self.emit(token.saying(GAP))
        if text in _BLANKS:
            self.blank = len(self.result)
        if text in _SILENT or text[0] == ANNOTATION:
            return
        if token.is_letters and (abbreviation := self.abbreviation(token)):
            self.emit(token.saying(f"{WORDS} {abbreviation} "))
        elif token.text == r"\doteq" and _EXPONENTIAL.match(plain(self.stream.rest[:-5:-1])):
            self.emit(token.saying(r"\asymp"))  # equal to first order in the exponent
        elif token.text in (r"\star", r"\ast") and self.is_between_operands():
            self.emit(token.fault(f"`{token.text}` may be a convolution or another operation"))
        elif text == r"\}" and [part.text for part in self.result[-3:]] == [r"\{", r"\pm", "1"]:
            self.result[-2:] = map(token.saying, ("-", "1", ",", "1", text))
        elif text == "." and [part.text for part in self.stream.rest[-2:]] == [".", "."]:
            del self.stream.rest[-2:]
            self.emit(token.saying(r"\dots"))
        elif text in _BARE_WORDS and not (self.result and self.result[-1].text in ("^", "_")):
            self.emit(token.saying(f"{WORDS} {text} "))
        elif token.is_letters:
            self.result += letters_of(token)
        elif text == "{":
            self.stream.push([token])
            content = self.stream.argument()
            if not (plain(content) == "," and self.parts_numbers() and self.starts_thousands()):
                self.group(token, self.inner(content))
        elif len(text) == 1 and not text.isascii():
            self.character(token)
        elif text[0] != "\\" or not (self.layout(token, text) or self.lettering(token, text)):
            self.emit(token.saying(text))

    def is_apart(self) -> bool:
        return plain(self.result[-1:]) in (GAP, "&")

    def is_between_operands(self) -> bool:
        before = self.result[-1].text if self.result else "^"
        return before not in ("^", "_", ",", "(") and self.stream.peek() not in ("", ",")

    def parts_formulas(self) -> bool:
        """Whether a wide blank here ends one relation, and another starts after it."""

        def has_relation(tokens: Iterable[Token]) -> bool:
            texts = (known.SYNONYMS.get(it.text, it.text) for it in islice(tokens, 60))
            return any(
                text in known.ORDERS for text in takewhile(lambda it: it not in (ROW, "&", GAP), texts)
            )

        last, first = self.result[-1].text if self.result else "", self.stream.peek()
        starts = (first.isalpha() and first[0] != "d" and first not in _BARE_WORDS) or first in known.GREEK
        ends = last.isalnum() or last in (")", "]", *known.GREEK)
        return (
            starts
            and ends
            and has_relation(reversed(self.result))
            and has_relation(reversed(self.stream.rest))
        )

    def parts_numbers(self) -> bool:
        """Whether there is a digit on each side, the first being no script or argument."""
        before = [token.text for token in self.result[-3:]]
        is_argument = r"\frac" in before or before[-2:-1] in (["^"], ["_"], [r"\sqrt"])
        return bool(before) and before[-1].isdigit() and self.stream.peek().isdigit() and not is_argument

    def starts_thousands(self) -> bool:
        return bool(re.match(r" ?\d{3}(?![\d^])", "".join(part.text for part in self.stream.rest[:-6:-1])))

    def abbreviation(self, token: Token) -> str:
        """`s.t.` typed without `\\text`."""
        if self.stream.peek() == ".":
            for words in ("s.t.", "w.h.p.", "w.p.", "a.s.", "i.e."):
                if token.text + plain(self.stream.rest[: -len(words) : -1]) == words:
                    del self.stream.rest[1 - len(words) :]
                    return words
        return ""

    def character(self, token: Token) -> None:
        if sign := _script(token.text):
            run = token.text
            while self.stream and _script(self.stream.rest[-1].text) == sign:
                run += self.stream.pop().text
            latex = f"{sign}{{{unicodedata.normalize('NFKC', run)}}}"
        else:
            latex = _latex_of(token.text)
        if latex == token.text:
            self.emit(token.fault(f"the character `{latex}` has no known meaning"))
        else:
            self.stream.push([token.saying(part.text) for part in tokenize(latex)])

    def layout(self, token: Token, text: str) -> bool:
        stream = self.stream
        if text in _DROPPED or text == r"\hspace":
            stream.accept("*")
            if "color" in text:
                stream.optional()
            arguments = [stream.argument() for _ in range(_DROPPED.get(text, 1))]
            if text == r"\hspace" and not _NARROW.match(plain(arguments[0])):
                self.emit(token.saying(GAP))
        elif text in (r"\mkern", r"\kern", r"\mskip", r"\hskip"):
            while re.fullmatch(r"[-+.0-9]", stream.peek()):
                stream.accept(stream.peek())
            for _ in "pt":  # every unit has two letters
                stream.argument()
        elif text == r"\num":
            number = self.inner(stream.argument())
            self.result += _scientific(number) if re.fullmatch(r"[\d.]+e-?\d+", plain(number)) else number
        elif text in (r"\splitfrac", r"\splitdfrac"):
            self.result += [*self.inner(stream.argument()), *self.inner(stream.argument())]
        elif text in (r"\allowdisplaybreaks", r"\MoveEqLeft"):
            stream.optional()
        elif text in (r"\square", r"\Box") and self.is_apart():
            pass
        elif text == r"\xlongequal":
            stream.optional()
            self.stacked(token, self.inner(stream.argument()), [token.saying("=")])
        elif text == r"\therefore":
            self.emit(token.saying(WORDS + " therefore "))
        elif text == r"\begin{subarray}":
            stream.argument()
            rows = stream.until(r"\end{subarray}") or []
            self.group(token, _in_one_row(self.inner(rows)))
        elif text in (r"\eqno", r"\leqno"):
            stream.rest[:] = []
        elif text == r"\qty" and stream.peek() in ("(", "[", "|"):
            pass
        elif text == r"\qty" and stream.peek() == "{":
            stream.push([token.saying(r"\{"), *stream.argument(), token.saying(r"\}")])
        elif text == r"\substack":
            self.group(token, _in_one_row(self.inner(stream.argument())))
        elif text == r"\condition":
            self.emit(token.saying(WORDS + " for "))
            if stream.accept("*"):
                self.result += self.inner(stream.argument())
            else:
                self.text(token, stream.argument())
        elif text in _TRANSPARENT:
            while text in (r"\smash", r"\smashoperator", r"\mathmakebox") and stream.optional() is not None:
                pass
            for part in self.inner(stream.argument()):
                self.emit(part)
        elif text == r"\label":
            self.emit(token.saying(LABEL + plain(stream.argument())))
        elif text in (ROW, r"\intertext", r"\shortintertext"):
            if text != ROW:
                stream.argument()
            elif stream and stream.rest[-1].text in ("[", "*"):
                stream.accept("*")
                stream.optional()
            self.emit(token.saying(ROW))
        elif edge := _LAYOUTS.fullmatch(text):
            if edge[1] == "begin" and stream and stream.rest[-1].text == "[":
                stream.optional()
            if text == r"\begin{alignedat}":
                stream.argument()
        elif side := _SIDED.fullmatch(text):
            if not stream.accept("."):
                sign = known.SYNONYMS.get(stream.peek(), stream.peek())
                if replacement := (_LEFT if side[1] else _RIGHT).get(sign):
                    stream.accept(stream.peek())
                    self.emit(token.saying(replacement))
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            self.stacked(token, self.inner(stream.argument()), self.inner(stream.argument()))
        elif text in (r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"):
            self.braced(token)
        else:
            return False
        return True

    def stacked(self, token: Token, note: list[Token], base: list[Token]) -> None:
        said = re.sub(r'[{}" .]', "", plain(note))
        if len(base) == 1 and base[0].text in known.RELATIONS:
            if base[0].text == "=" and said.lower() in ("def", r"\delta", r"\triangle", r"\vartriangle"):
                base = [base[0].saying(":=")]
            elif said in ("d", "D", "law", "?", "!", "set", r"\mathcal" + "D") and not (
                self.latest_note == "c" and (said, base[0].text) in _TAGGED
            ):
                self.emit(token.fault(f"`{said}` over a relation changes its meaning"))
            self.latest_note = said
            self.emit(base[0])
        elif token.text == r"\underset" and base:
            self.result += [*base, token.saying("_")]
            self.group(token, note)
        elif base and base[0].text in known.BIG_OPERATORS and plain(base[1:2]) in ("", "_"):
            self.result += [*base, token.saying("^")]
            self.group(token, note)
        else:
            self.emit(token.fault(f"`{token.text}` makes a new sign here"))

    def braced(self, token: Token) -> None:
        content = self.inner(self.stream.argument())
        if self.stream.accept("_") or self.stream.accept("^"):
            label = self.stream.argument()
            if plain(label) in _TEXT | _UPRIGHT | _TRANSPARENT | {r"\substack"}:
                self.stream.argument()
        is_sum, is_signed = len(summands(content)) > 1, plain(content[:1]) in ("+", "-")
        loose = {"+", "&", ROW, GAP, "", ",", ".", *known.RELATIONS}
        before = self.result[-1].text if self.result else ""
        after = known.SYNONYMS.get(self.stream.peek(), self.stream.peek())
        apart = (is_signed or before in loose or known.opens(before) or before in ("|", r"\|")) and (
            after in loose | {"-", "|", r"\|", r"\label", r"\nonumber", r"\tag", r"\right"}
            or known.closes(after)
        )
        if is_sum and not apart:
            self.emit(token.ambiguity("it is ambiguous whether this brace stands for brackets"))
        self.result += content

    def lettering(self, token: Token, text: str) -> bool:
        stream = self.stream
        if text in _SWITCHES:
            stream.skip_spaces()
            rest, stream.rest = stream.rest[::-1], []
            stream.push([token.saying(_SWITCHES[text]), token.saying("{"), *rest, token.saying("}")])
        elif text in _REFERENCES or text == r"\because" or (text == r"\triangleright" and self.is_apart()):
            if text in _REFERENCES:
                stream.optional()
                stream.argument()
            self.emit(token.saying(WORDS + " by "))
        elif text in (r"\deg", r"\dim", r"\ker", r"\gcd"):
            self.word(token, text[1:])
        elif text in (r"\mathbb", r"\mathcal") and plain(stream.rest[-3:][::-1]) == "{KL}":
            self.word(token, plain(stream.argument()))
        elif text in _TEXT:
            self.text(token, stream.argument())
        elif text in _UPRIGHT:
            stream.accept("*")
            content = stream.argument()
            words = "".join(" " if part.text in _SILENT else part.text for part in content)
            if re.fullmatch(r"[A-Za-z][A-Za-z0-9 .-]+|[ (]+[A-Za-z][A-Za-z0-9 .)-]*", words) and (
                len(words.strip()) > (2 if text in (r"\mathbf", r"\mathit") else 1)
            ):
                self.word(token, words)
            elif words.strip() == "E" and text in (r"\mathrm", r"\operatorname", r"\mathsf"):
                self.result += map(token.saying, (r"\mathbb", "E"))
            elif text == r"\mathbf" or (text in known.FONTS and re.fullmatch("[^EPTde]", words)):
                self.emit(token.saying(text))
                self.group(token, self.inner(content))
            elif text != r"\mathit" and words.strip() in known.NAMED_OPERATORS:
                self.word(token, words.strip())
            elif len(inner := self.inner(content)) == 1 or text == r"\operatorname":
                self.result += inner
            else:
                self.group(token, inner)
        else:
            return False
        return True

    def word(self, token: Token, words: str) -> None:
        name = words.strip().replace("arg ", "arg")
        if name in known.NAMED_OPERATORS:
            self.emit(token.saying(known.NAMED_OPERATORS[name]))
        elif name:
            self.emit(token.saying(WORDS + words))

    def text(self, token: Token, content: list[Token]) -> None:
        """Words, and between dollar signs mathematics again."""
        stream, words = Stream(content), ""
        bold = stream.accept(r"\boldmath")
        if token.text == r"\textbf" and len(plain(content)) == 1:
            self.stream.push([token.saying(r"\mathbf"), *content])
            return
        in_column = [part.text for part in self.result[-2:]] == ["&", "&"]
        if in_column and stream.peek() == "$":
            self.emit(token.saying(WORDS + " by "))  # a reason that is all formula
        while stream:
            part = stream.pop()
            if part.text in ("$", r"\("):
                self.word(token, words)
                words, formula = "", stream.until("$" if part.text == "$" else r"\)") or []
                if bold:
                    formula = [token.saying(r"\bf"), *formula]
                self.result += self.inner(formula)
            elif part.text in _REFERENCES:
                stream.argument()
                words += " by "
            elif part.text in _SILENT:
                words += " " if part.text[-1] in " ~,;" else ""
            elif part.is_command and part.text not in _TEXT and stream.peek() == "{":
                stream.push([part.saying("{"), *(argument := stream.argument()), part.saying("}")])
                if any(inner.text in ("$", r"\(") for inner in argument):
                    self.emit(part.fault(f"`{part.text}` may hide or change the formula in it"))
            elif not part.is_command and part.text.isprintable() and part.text not in "{}":
                words += part.text
        self.word(token, words)


def _scientific(number: list[Token]) -> list[Token]:
    digits, _, exponent = plain(number).partition("e")
    return list(map(number[0].saying, ("(", *digits, r"\times", *"10^{", *exponent, "}", ")")))


def _in_one_row(stacked: list[Token]) -> list[Token]:
    """Rows that only name variables end in `:`, or the relation below would be said of them all."""
    row: list[Token] = []
    related = [k for k, token in enumerate(stacked) if token.text in (*known.RELATIONS, ":")]
    ends = [k for k, token in enumerate(stacked) if token.text == ROW and related and k < related[0]]
    named = ends[-1:] if all(token.text != ":" for token in stacked) else []
    for position, token in enumerate(stacked):
        if token.text != ROW:
            row.append(token)
        elif row and row[-1].text not in (",", ":", ";"):
            row.append(token.saying(":" if position in named else ","))
    return row
