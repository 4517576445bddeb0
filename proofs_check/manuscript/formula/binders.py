"""The grammar of operators that bind a variable: sums, products, extrema, integrals and derivatives."""

from __future__ import annotations

import re
from itertools import permutations

from proofs_check.manuscript.formula.conditions import INDEX_PAIR, condition, conjunction
from proofs_check.manuscript.formula.parser import Parser
from proofs_check.manuscript.formula.symbols import name_of, starts_symbol
from proofs_check.manuscript.formula.syntax import (
    EITHER,
    Phrase,
    ambiguous,
    as_set,
    bars_of,
    has_value,
    joined,
    outline_of,
    split,
)
from proofs_check.manuscript.formula.usage import bare_text
from proofs_check.manuscript.formula.vocabulary import (
    DIFFERENTIAL,
    FUNCTIONS,
    GREEK,
    RELATIONS,
    closes,
    opens,
)
from proofs_check.manuscript.tokens import Ambiguous, Token, Unread, spelled

_MEASURES = ("mu", "nu", "pi", "rho", "P", "Q", "P bb")
_ONE_SIDED = dict.fromkeys((r"\downarrow", r"\searrow"), "from_above") | dict.fromkeys(
    (r"\uparrow", r"\nearrow"), "from_below"
)
_INDEX = re.compile(r"[A-Za-z]('|\^\*)?")
_EXTREMA = ("min", "max", "sup", "inf")


def limits(parser: Parser) -> tuple[list[Token], list[Token]]:
    found: dict[str, list[Token]] = {}
    while parser.peek() in ("_", "^") and parser.peek() not in found:
        sign = parser.take().text
        found[sign] = parser.argument()
    return found.get("_", []), found.get("^", [])


def binder(name: str, at: Token, variables: list[Phrase], domain: Phrase, body: Phrase) -> Phrase:
    if not variables or not all(variable.kind == "symbol" for variable in variables):
        raise Unread(f"it is not clear which variable `{at.text}` binds", at)
    counters = {v.text for node in body.walk() if node.kind == "variables" for v in node.children}
    if any(script.mentions(counters) for variable in variables for script in variable.children):
        raise Ambiguous(f"it is ambiguous whether `{at.text}` binds one member of a family or all", at)
    return Phrase("binder", at, name, (Phrase("variables", at, "", tuple(variables)), domain, body))


def big_operator(parser: Parser) -> Phrase:
    start, at = parser.position, parser.take()
    name = at.text[1:]
    lower, upper = limits(parser)
    if not lower:
        if (parser.peek(), parser.peek(1)) in (("{", "("), ("{", r"\{")):
            parser.drop_braces()
        if name in _EXTREMA and parser.peek() in ("(", "[", r"\{"):
            return _extremum_of_set(parser, at)
        if name not in ("sum", "prod") or upper:
            raise Unread(f"`{at.text}` does not say over what it ranges", at)
    head, middle = parser.since(start), parser.position
    body = parser.signed() if parser.peek() == "-" else parser.term()
    if not lower:
        return binder(name, at, [_only_index(parser, at, body, [])], Phrase("all", at), body)
    if not upper and name in ("sum", "prod") and re.fullmatch("[ijt]=1", spelled(lower)):
        lower = lower[:1]
    if upper and name in ("sum", "prod") and spelled(lower) in ("0", "1"):
        lower = [_only_index(parser, at, body, upper).at, at.saying("="), *lower]
    compared = None if upper else _compared_index(parser, at, lower, body)
    try:
        variables, domain = compared or _domain(parser, at, lower, upper)
    except Unread:
        if upper or not (constrained := _constrained(parser, at, lower, body)):
            raise
        taken = f"`{head}` is over `{constrained[0].at.text}` alone"
        return binder(name, at, [constrained[0]], constrained[1], body)._replace(
            taken=taken, is_doubtful=True
        )
    _refuse_named_bounds(variables, domain)
    parser.roles.seen.summed.update(map(name_of, variables) if name in ("sum", "prod") else ())
    if (name, domain.kind) == ("prod", "all") and not body.mentions(
        {variable.text for variable in variables}
    ):
        raise ambiguous(head, "a product", "a projection", at)
    if _may_end_early(name, {variable.text for variable in variables}, body):
        written = parser.since(middle)
        if name == "prod" and parser.may_suppose(start) and (split_off := _closed(variables, body)):
            product = binder(name, at, variables, domain, split_off[0])
            taken = f"`{head}` ends with the last factor that has its index"
            return Phrase("product", at, "", (product, *split_off[1:]), taken, is_doubtful=True)
        raise ambiguous(f"{head} {written}", f"{head} ({written})", f"its last factor outside {head}", at)
    return binder(name, at, variables, domain, body)


def _closed(variables: list[Phrase], body: Phrase) -> list[Phrase]:
    """The factors of a product, then the rest, if a bracket or another operator parts them."""
    names = {it.text for it in variables}
    count = max((k for k, it in enumerate(body.children, 1) if it.mentions(names)), default=0)
    if body.kind == "div" or not count:
        return []
    last, after = body.children[count - 1], body.children[count]
    base = after.children[0] if after.kind == "pow" else after
    is_start = base.kind == "norm" or any(it.kind == "symbol" and it.children for it in base.walk())
    is_apart = after.kind == "binder" or body.kind == "cdot" or (last.kind == "group" and is_start)
    return [joined("product", body.children[:count]), *body.children[count:]] * is_apart


def _constrained(parser: Parser, at: Token, lower: list[Token], body: Phrase) -> tuple[Phrase, Phrase] | None:
    """`\\min_{Ax = b} \\|x\\|` is over the one letter that the body shares with each constraint."""
    if not parser.roles.may_suppose or len(split(lower, *RELATIONS - {r"\sim"})) == 1:
        return None
    formula = condition(parser, lower)
    shared = {it.text: it for it in formula.walk() if it.is_lone and body.mentions({it.text})}
    links = formula.children if formula.kind == "logic" else (formula,)
    is_fixed = any(link.text == "eq" and link.children[0].is_lone for link in links)  # `\sum_{k=0}`
    is_bound = len(shared) == 1 and all(link.mentions(set(shared)) for link in links)
    if not is_bound or (is_fixed and at.text[1:] in ("sum", "prod")):
        return None
    return next(iter(shared.values())), Phrase("where", at, "", (formula,))


def _compared_index(
    parser: Parser, at: Token, lower: list[Token], body: Phrase
) -> tuple[list[Phrase], Phrase] | None:
    """`\\sum_{j < i} a_j` is over j. With i in its body too, it may be over both."""
    sides = split(lower, "<", ">", r"\le", r"\ge", r"\ne", r"\sim")
    if len(sides) != 2 or not all(_INDEX.fullmatch(bare_text(side)) for side in sides):
        return None
    index, other = map(parser.value, sides)
    if r"\sim" in spelled(lower):
        edges = [index, other], Phrase("where", at, EITHER, (condition(parser, lower),))
        return edges if {index.text, other.text} in ({"i", "j"}, {"u", "v"}) else None
    is_second = index.text.startswith(other.text + " ") or other.text.isupper() or "star" in other.text
    if body.mentions({index.text}) and (is_second or not body.mentions({other.text})):
        return [index], Phrase("where", at, "", (condition(parser, lower),))
    letters = set("ijklmnst" + "abuvxy" * (at.text == r"\sum"))
    if not body.mentions({other.text}) or not {index.text[0], other.text[0]} <= letters:
        return None
    variables = [index, other] if body.mentions({index.text}) else [other]
    return variables, Phrase("where", at, EITHER * (len(variables) > 1), (condition(parser, lower),))


def _extremum_of_set(parser: Parser, at: Token) -> Phrase:
    """`\\max\\{a, b\\}`, `\\max\\{a_1, \\dots, a_n\\}` or `\\sup\\{x : x^2 < 2\\}`."""
    name, content = at.text[1:], parser.enclosed()
    is_selection = len(split(content, ":", r"\mid")) > 1
    operands = [set_of(parser, at, content)] if is_selection else parser.values(content)
    if len(operands) == 1 and operands[0].kind == "binder" and operands[0].text in ("set", "list"):
        return Phrase("group", at, "(", (operands[0]._replace(text=name),))
    if len(operands) < 2 or name not in ("min", "max"):
        raise Unread(f"`{at.text}` does not say over what it ranges", at)
    members = (it._replace(text=name) if (it.kind, it.text) == ("binder", "list") else it for it in operands)
    return Phrase("function", at, name.capitalize(), tuple(members))


def _may_end_early(name: str, variables: set[str], body: Phrase) -> bool:
    """Whether the last factor or divisor may stand outside the operator, to another effect."""
    if body.kind not in ("product", "cdot") and (body.kind, body.at.text) != ("div", "/"):
        return False
    last = body.children[-1]
    if name == "prod":
        return not last.mentions(variables)
    last = last.children[0] if last.kind == "pow" else last
    unsigned = last.kind in ("number", "norm") or last.text in ("sqrt", "Abs", "exp")
    apart = body.kind != "product" or (last.kind == "binder" and last.text in _EXTREMA)
    loose = body.mentions(variables) and not (unsigned or last.mentions(variables))
    return name in _EXTREMA and apart and loose


def _only_index(parser: Parser, at: Token, body: Phrase, upper: list[Token]) -> Phrase:
    """Of `\\sum a_i b_i` or `\\sum_0^n r^2`, where one letter is all that it can be over."""
    scripts = [part for node in body.walk() if node.kind == "symbol" for part in node.children]
    usual = set("ijkmnrt" if upper else "ijk") - {token.text for token in upper}
    letters = {node.text: node for part in scripts or [body] for node in part.walk() if node.is_lone}
    letters = {name: node for name, node in letters.items() if name in usual or (scripts and not upper)}
    arguments = (it for node in body.walk() if node.kind == "call" for it in node.children[1:])
    letters |= {it.text: it for it in arguments if it.is_lone and it.text in "kmnt"}
    is_clear = len(letters) == 1 and letters.keys() <= usual and (scripts or upper)
    if not is_clear or not letters.keys().isdisjoint(parser.roles.declared):
        raise Unread(f"`{at.text}` does not say over what it ranges", at)
    return next(iter(letters.values()))


def _refuse_named_bounds(variables: list[Phrase], domain: Phrase) -> None:
    """In `\\|u\\| \\le B_u` the subscript may only name the bound."""
    names = {variable.text for variable in variables}
    for relation in (n for n in domain.walk() if n.kind in ("relation", "member") and len(n.children) == 2):
        for side, other in permutations(relation.children):
            for bound in (node for node in side.walk() if node.kind == "symbol"):
                for script in bound.children:
                    if script.is_lone and script.text in names and has_value(other, script.text):
                        reason = "it is ambiguous whether this subscript is the bound variable or a label"
                        raise Ambiguous(reason, script.at)


def _domain(parser: Parser, at: Token, lower: list[Token], upper: list[Token]) -> tuple[list[Phrase], Phrase]:
    for arrow, side in _ONE_SIDED.items() if at.text.startswith(r"\lim") else ():
        if len(parts := split(lower, arrow)) == 2 and r"\infty" not in spelled(parts[1]):
            return parser.values(parts[0]), Phrase(
                "law", at, "", (Phrase("opaque", at, side, (parser.value(parts[1]),)),)
            )
    if at.text.startswith(r"\lim") and len(parts := split(lower, r"\to")) == 2:
        return parser.values(parts[0]), Phrase("law", at, "", (_end(parser, parts[1]),))
    if upper and len(clauses := split(lower, ",")) > 1 and len(split(clauses[-1], r"\ne")) == 2:
        variables, span = _domain(parser, at, lower[: -len(clauses[-1]) - 1], upper)
        within = [Phrase("counted", at, "", (index, *span.children)) for index in variables]
        if span.kind == "range":
            return variables, Phrase(
                "where", at, "", (conjunction([*within, condition(parser, clauses[-1])], at),)
            )
    if upper and len(ends := split(lower, r"\ne", ">")) == 2 and len(split(lower, "=", ",")) == 1:
        # `\sum_{j \ne i}^n`
        counter = parser.value(ends[0])
        within = [Phrase("counted", at, "", (counter, Phrase("number", at, "1"), parser.value(upper)))]
        return [counter], Phrase("where", at, "", (conjunction([*within, condition(parser, lower)], at),))
    if upper:
        index, *first = split(lower, "=")
        if len(first) != 1:
            raise Unread(f"`{at.text}` has an upper limit but no first value", at)
        variables, low = parser.values(index), parser.value(first[0])
        if spelled(upper).lstrip("+") == r"\infty":
            return variables, Phrase(
                "where", at, "series", (Phrase("relation", at, "ge", (variables[0], low)),)
            )
        return variables, Phrase("range", at, "", (low, parser.value(upper)))
    if at.text in (r"\sum", r"\prod") and re.fullmatch(r"[a-z]=\d", spelled(lower)):
        raise Unread(f"`{at.text}` has a first value but no upper limit", at)
    named, *rest = split(lower, ":")
    if len(split(named, *RELATIONS)) == 1:
        variables = parser.arguments(named)
        if rest:
            return variables, Phrase("where", at, "", (condition(parser, rest[0]),))
        return variables, Phrase("all", at, "tuple" * (named[0].text == "("))
    clauses = [part for part in split(lower, ";", ":") if len(split(part, *RELATIONS)) > 1]
    last = split(clauses[-1], ",")
    if len(last) == 2 and len(split(last[1], *RELATIONS)) == 1 and len(split(last[0], "=", r"\in")) == 1:
        # In `\lambda \ge 0, \nu` the second is free.
        variables, domain = _domain(parser, at, lower[: -len(last[1]) - 1], upper)
        if domain.kind == "where":
            return [*variables, parser.value(last[1])], domain
    if len(split(last[0], *RELATIONS)) == 1 and any(t.text in "_(" for t in split(last[-1], *RELATIONS)[0]):
        # In `i, \lambda_i \ne 0` the first item is only named.
        clauses[-1] = clauses[-1][len(last[0]) + 1 :]
    formula = condition(parser, [token for part in clauses for token in (at.saying(","), *part)][1:])
    if formula.kind == "counted":
        return [formula.children[0]], Phrase("range", at, "", formula.children[1:])
    links = formula.children if formula.kind == "logic" else (formula,)
    if [it.text for it in links] == ["le", "le"] and links[0].children[1] == links[1].children[0]:
        low, index_node = links[0].children
        counts = at.text in (r"\sum", r"\prod") or index_node.text in ("i", "j", "k", "s", "t")
        is_summed = any(index_node.text in it.summed for it in parser.roles.evidence)
        is_action = is_summed and (low.text, index_node.text) == ("1", "a")
        if (counts or is_action) and len(split(lower, r"\le")) == 3:
            return [index_node], Phrase("range", at, "between" * counts, (low, links[1].children[1]))
    return _variables(parser, at, lower), Phrase("where", at, "", (formula,))


def _variables(parser: Parser, at: Token, lower: list[Token]) -> list[Phrase]:
    """What a condition such as `x \\in S` or `\\|x\\| \\le 1` speaks of."""
    found: list[Phrase] = []
    parts = split(lower, ",", ";", ":")
    if INDEX_PAIR.fullmatch(bare_text(lower)):
        return [parser.value(parts[0][-1:]), parser.value(parts[1][:1])]
    # In `Ax = b, x \ge 0` the second says what is bound.
    first = split(parts[0], *RELATIONS)
    if len(parts) == 2 and len(first) == 2 and len(first[0]) > 1 and parts[0][len(first[0])].text == "=":
        subject = parser.value(split(parts[1], *RELATIONS)[0])
        terms = parser.value(first[0])
        if subject.is_lone and terms.kind == "product" and outline_of(terms.children[-1]) == subject.text:
            return [subject]
    counted = [k for k, part in enumerate(parts) if spelled(part) == r"\dots"]
    start = next((k for k, part in enumerate(parts) if len(split(part, "=")) == 2), len(parts))
    if counted and start < counted[0]:
        # `i, j = 1, \dots, n`
        return [x for part in parts[: start + 1] for x in parser.arguments(split(part, "=")[0])]
    for part in parts:
        left, *others = split(part, *RELATIONS)
        if not others or part[len(left)].text == r"\in":
            found += parser.arguments(left)
        elif len(others) == 3 and all(_INDEX.fullmatch(bare_text(side)) for side in others[:2]):
            found += map(parser.value, others[:2])  # `1 \le i < j \le n`
        elif found:
            found += [side] if (side := parser.value(left)).is_lone else []
        else:
            sides = [parser.value(side) for side in (left, *others)]
            subject = sides[1] if len(sides) == 3 else sides[0]
            subject = subject.children[0] if subject.kind == "norm" else subject
            inside = [node for node in subject.walk() if node.kind == "symbol"]
            symmetric = part[len(left)].text in (r"\sim", r"\ne") and at.text in (r"\sum", r"\prod")
            between_indices = all(side.is_lone and (symmetric or side.text in "ijkl") for side in sides)
            if len(inside) != 1 or between_indices or len(sides) > 3:
                raise Unread(f"it is not clear which variable `{at.text}` binds", at)
            found += inside
    return list({(node.text, len(node.children)): node for node in found}.values())


def set_of(parser: Parser, at: Token, content: list[Token]) -> Phrase:
    element, *conditions = split(content, ":", r"\mid")
    bars = [position for position in bars_of(content) if content[position].text == "|"]
    if not conditions and len(bars) == 1:
        element, conditions = content[: bars[0]], [content[bars[0] + 1 :]]
    if not conditions:
        return Phrase("opaque", at, "set", tuple(parser.values(content)))
    if len(conditions) > 1:
        raise Unread("this set has two signs for `such that`", at)
    named = split(element, r"\in", r"\le", "<", r"\subseteq", r"\subset")[0]
    body = parser.value(named)
    clauses = [*element, at.saying(","), *conditions[0]] if named != element else conditions[0]
    formula = condition(parser, clauses)
    # `\{h_\theta : \theta \in S\}` is a set over theta, and `\{f_\theta : C(\theta) \le 1\}` too.
    entries = (node for node in formula.walk() if node.kind == "symbol" and node.children)
    if body.is_lone and any(node.text == body.text for node in entries):
        raise Ambiguous("it is ambiguous whether a subscript here picks an entry of the element", at)
    is_variable = body.is_lone or (body.kind == "symbol" and formula.mentions({body.text}))
    scripts = [part for part in body.children if part.is_lone and formula.mentions({part.text})]
    if is_variable or (body.kind == "symbol" and scripts):
        variables = [body] if is_variable else scripts
    else:
        variables = _variables(parser, at, conditions[0])
        listed = body.children if (body.kind, body.text) == ("opaque", "tuple") else ()
        variables += (
            part for part in listed if part.is_lone and not any(part.text == v.text for v in variables)
        )
    return binder("set", at, variables, Phrase("where", at, "", (formula,)), body)


def size_of(at: Token, of: Phrase) -> Phrase:
    """That of a set of indices with a property is a sum of ones."""
    variables = of.children[0].children if (of.kind, of.text) == ("binder", "set") else ()
    if len(variables) == 1 and variables[0].text == of.children[2].text in set("ijkst"):
        count = binder("sum", at, list(variables), of.children[1], Phrase("number", at, "1"))
        return Phrase("group", at, "(", (count,))
    return Phrase("opaque", at, "card", (of,))


def gradient(parser: Parser, at: Token, lower: list[Token]) -> Phrase:
    """`\\nabla_w` of a formula in w."""
    variable, body = parser.value(lower), parser.factor()
    if body.kind == "div" and parser.starts_factor() and not body.mentions({variable.text}):
        body = Phrase("product", at, "", (body, parser.factor()))
    if parser.starts_factor() and not (body.kind == "function" and parser.may_suppose(parser.position)):
        raise Ambiguous("it is ambiguous what is differentiated; add brackets", at)
    if not variable.is_lone or not body.mentions({variable.text}):
        raise Unread(f"it is not written how this depends on `{spelled(lower)}`", at)
    return binder("gradient", at, [variable], Phrase("law", at, "", (variable,)), body)


def integral(parser: Parser) -> Phrase:
    opening, at = parser.position, parser.take()
    lower, upper = limits(parser)
    depth, inner, start = 0, 0, parser.position
    for end in range(start, len(parser.tokens) - 1):
        text, following = parser.tokens[end].text, parser.tokens[end + 1].text
        depth += opens(text) - closes(text)
        inner += text == r"\int" and not depth
        if not depth and text in (DIFFERENTIAL, "d") and (following.isalpha() or following in GREEK):
            if inner:
                inner -= 1
                continue
            if text == "d" and "d" in parser.roles.declared:
                raise Unread(r"`d` is declared, so write a differential as \mathrm{d}", parser.tokens[end])
            body = parser.value(parser.tokens[start:end]) if end > start else Phrase("number", at, "1")
            parser.position = end + 1
            variable, measure = parser.symbol(), []
            if parser.peek() == "(":
                # `dP(x)`
                measure, variable = [variable], parser.value(parser.enclosed())
            others = []
            while (
                not (upper or measure)
                and parser.peek() in (DIFFERENTIAL, "d")
                and starts_symbol(parser.peek(1))
            ):
                parser.take()
                others.append(parser.symbol())
            if (parser.starts_factor() and parser.peek() != r"\int") or (at.text != r"\int" and not others):
                break
            if variable.text in _MEASURES and not body.mentions({variable.text}):
                raise ambiguous(f"d{variable.at.text}", "a measure", "a variable", variable.at)
            if variable.text[0].isupper() and [it.text for it in variable.children] in (["s"], ["t"]):
                raise Unread("an integral against a process is not read", variable.at)
            if lower and not upper and len(named := split(lower, r"\in")) == 2:
                lower = named[1] if outline_of(parser.value(named[0])) == outline_of(variable) else lower
            ends = tuple(_end(parser, split(limit, "=")[-1]) for limit in (lower, upper) if limit)
            ends = tuple(map(as_set, ends)) if not upper else ends
            ends += tuple(Phrase("opaque", at, "measure", (node,)) for node in measure)
            parser.roles.seen.differentials.add(variable.text)
            return binder("integral", at, [variable, *others], Phrase("law", at, "", ends), body)
    else:
        if _moves_differential(parser):
            parser.position = opening
            return integral(parser)
    raise Unread("this integral does not end in one differential", at)


def _moves_differential(parser: Parser) -> bool:
    """Writes `\\frac{x \\, dx}{1 + x}` as `\\frac{x}{1 + x} \\, dx`, if the integrand is such a fraction."""
    start = parser.position
    if not parser.accept(r"\frac") or parser.peek() != "{":
        return False
    top, middle = parser.argument(), parser.position
    bottom, signs = parser.argument(), (DIFFERENTIAL, "d")
    if len(top) < 2 or top[-2].text not in signs or not starts_symbol(top[-1].text):
        return False
    if not bottom or bottom[0].text in signs or parser.starts_factor():
        return False
    tokens, end = parser.tokens, parser.position
    above = top[:-2] or [top[0].saying("1")]
    tokens[start + 2 : end] = [*above, *tokens[middle - 1 : end], *top[-2:]]
    return True


def _end(parser: Parser, limit: list[Token]) -> Phrase:
    side = {"^+": "from_above", "^{+}": "from_above", "^-": "from_below", "^{-}": "from_below"}
    if len(parts := split(limit, "^")) == 2 and (name := side.get(spelled(limit[len(parts[0]) :]))):
        return Phrase("opaque", limit[0], name, (parser.value(parts[0]),))
    if spelled(limit).lstrip("+-") != r"\infty":
        return parser.value(limit)
    return Phrase("symbol", limit[0], "minusInfinity" if limit[0].text == "-" else "infinity")


def _at_point(parser: Parser) -> bool:
    """Whether a bracket follows that holds arguments, and no sum."""
    if parser.peek() != "(":
        return False
    return len(split(parser.tokens[parser.position + 1 : parser.closing()], "+", "-", r"\frac")) == 1


def _named_derivative(parser: Parser, top: list[Token], variable: Phrase, order: int) -> Phrase | None:
    """`dy/dx`, where y is not written as a formula in x, is a symbol of its own."""
    if not top or not starts_symbol(top[0].text) or variable.kind != "symbol":
        return None
    function = parser.value(top)
    head = function.children[0] if function.kind == "call" else function
    if head.kind != "symbol" or (variable.is_lone and function.mentions({variable.text})):
        return None
    name = "_".join(["partial", name_of(head), "wrt", *[name_of(variable)] * order])
    named = Phrase("symbol", head.at, name, (*head.children, *variable.children))
    return function.over(named, *function.children[1:]) if function.kind == "call" else named


def _partial_derivative(parser: Parser, at: Token, top: list[Token], bottom: list[Token]) -> Phrase | None:
    """Of a named function, by entries or by several variables. It is a function of its own."""
    parts = split(bottom, r"\partial")[1:]
    order = 3 if spelled(top[1:3]) == "^2" else 1
    if len(parts) != 1 + (order > 1) or not all(parts):
        return None
    variables = list(map(parser.value, parts))
    if any(it.kind != "symbol" for it in variables) or (order == 1 and variables[0].is_lone):
        return None
    if top[order:]:
        function = parser.value(top[order:])
    elif starts_symbol(parser.peek()):
        function = parser.factor()
        if parser.starts_factor() and parser.peek() != "e":
            raise Ambiguous("it is ambiguous what is differentiated; add brackets", at)
    else:
        return None
    head, *arguments = function.children if function.kind == "call" else (function,)
    if head.kind != "symbol" or not all(it.kind == "symbol" for it in arguments):
        raise Unread("only a first or second derivative by a plain variable is read", at)
    name = "_".join(["partial", name_of(head), "wrt", *map(name_of, variables)])
    named = Phrase("symbol", head.at, name, (*head.children, *(k for it in variables for k in it.children)))
    if arguments:
        return function.over(named, *arguments)
    return parser.used(named, parser.position) if _at_point(parser) else named


def derivative(parser: Parser, at: Token, top: list[Token], bottom: list[Token]) -> Phrase | None:
    """What a fraction such as `d/dx` means, or None if it is a quotient."""
    signs = ("d", DIFFERENTIAL, r"\partial")
    if not top or len(bottom) < 2 or top[0].text not in signs or bottom[0].text not in signs:
        return None
    if bottom[1].text in FUNCTIONS and "d" not in parser.roles.declared:
        raise Unread("only a first or second derivative by a plain variable is read", at)
    if not (bottom[1].text.isalpha() or bottom[1].text in GREEK or bottom[0].text != "d"):
        return None
    if top[0].text == "d" and "d" in parser.roles.declared:
        written = rf"\frac{{{spelled(top)}}}{{{spelled(bottom)}}}"
        raise ambiguous(written, "a derivative", "a quotient", at)
    top = [*top[:2], top[3], *top[5:]] if spelled(top[1:5]) == "^{2}" else top
    if partial := _partial_derivative(parser, at, top, bottom):
        return partial
    variable = parser.value(bottom[1:])
    second = spelled(top[1:3]) == "^2" and variable.kind == "pow" and variable.children[1].text == "2"
    if second:
        variable, top = variable.children[0], top[2:]
    if named := _named_derivative(parser, top[1:], variable, 1 + second):
        return parser.used(named, parser.position) if named.kind == "symbol" and _at_point(parser) else named
    if not variable.is_lone or (len(top) > 1 and top[1].text == "^"):
        raise Unread("only a first or second derivative by a plain variable is read", at)
    body = parser.value(top[1:]) if len(top) > 1 else parser.factor()
    is_constant = body.kind in ("number", "div") and not body.mentions({variable.text})
    if len(top) == 1 and is_constant and parser.starts_factor():
        body = Phrase("product", at, "", (body, parser.factor()))
    if len(top) == 1 and parser.starts_factor():
        raise Ambiguous("it is ambiguous what is differentiated; add brackets", at)
    if not body.mentions({variable.text}):
        raise Unread(f"it is not written how this depends on `{spelled(bottom[1:])}`", at)
    for _ in range(1 + second):
        body = binder("derivative", at, [variable], Phrase("law", at, "", (variable,)), body)
    return body
