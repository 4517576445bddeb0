"""Decides what each symbol refers to: a bound variable, a declaration, a definition, or nothing known."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from proofs_check.manuscript.formula.subscripts import INDEX_LETTERS, bundles_in, counters_in, is_path
from proofs_check.manuscript.formula.symbols import in_light, name_of
from proofs_check.manuscript.formula.syntax import EITHER, ENTRY_LETTERS, Phrase
from proofs_check.manuscript.formula.usage import Usage
from proofs_check.manuscript.tokens import Ambiguous, Token, Unread
from proofs_check.terms.scope import Definition, Scope
from proofs_check.terms.tree import Sort, Term

MAX_DEFINITIONS = 40
#: Where an index stops, if its sum does not say.
UNSTATED = "?"

_ANGLES = {"pi", "omega", "theta", "phi", "varphi", "t", "xi"}
_SUMMED = re.compile(r"([ijkmn]|ell)(_prime)?")
_PICKS = re.compile(r"([abijkmnAIJKNT]|ell|tau)(_(hat|bar|tilde|star|prime|sup))*")
#: `\nabla_i f` is an entry of the gradient.
_COORDINATE = re.compile(r"(grad_\w+)_wrt_([ijk])")
IDENTITY = re.compile(r"I(?:_bf)?(?:_([dmnp]))?")
#: The name of a gradient or of a derivative: its function, and the primes.
SLOPE = re.compile(r"grad_(\w+)|(\w+?)((?:_prime)+)")
#: How the reader names `\partial f / \partial x`, `\partial_x f`, `\nabla_x f`, `\nabla^2 f` and `\dot f`.
_DERIVATIVES = (
    re.compile(r"(?P<sign>partial|grad|hess)_(?P<f>\w+?)_wrt_(?P<by>\w+)"),
    re.compile(r"(?P<sign>grad|hess)_(?P<f>\w+)(?P<by>)"),
    re.compile(r"(?P<sign>partial)_(?P<f>[^_]+)_?(?P<by>\w*)"),
    re.compile(r"(?P<f>\w+)_(?P<sign>d?dot)(?P<by>)"),
)


def as_derivative(name: str) -> re.Match[str] | None:
    return next(filter(None, (it.fullmatch(name) for it in _DERIVATIVES)), None)


@dataclass(frozen=True)
class Vocabulary:
    """The names that have a meaning. That of a family, such as `x_t` for all t, ends in `_`."""

    variables: Mapping[str, Term] = field(default_factory=dict)
    #: A `let`: its head and its body.
    lets: Mapping[str, tuple[Phrase, Phrase]] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    #: The types are complete: a function's arguments are as listed, and a vector's subscript is an entry.
    exact: bool = False
    #: Further letters that count, where they are subscripts; and as `x/2` or `x()`, how a family is taken.
    counters: frozenset[str] = frozenset()
    #: The functions of a number that the text defines.
    formulas: frozenset[str] = frozenset()
    #: Each symbol such as `p_\delta` that is a value of a family which the text defines, by its flat name.
    members: frozenset[str] = frozenset()
    #: The letters whose `x_i` are the members of a list, and no entries of x.
    lists: frozenset[str] = frozenset()
    #: The letters on which a function depends through their `x_i` alone.
    bundles: frozenset[str] = frozenset()
    #: The vectors whose `x_i` are numbers, so that `x_0` and `x_t` are another family.
    vectors: frozenset[str] = frozenset()

    @staticmethod
    def of(scope: Scope) -> Vocabulary:
        variables = {name + "_" * (v.sort.kind == "sequence"): v for name, v in scope.variables.items()}
        return Vocabulary(variables, {}, scope.definitions, exact=True)

    def beside(self, formulas: Sequence[Phrase], evidence: Sequence[Usage]) -> Vocabulary:
        """With what these formulas and their section show of subscripts."""
        names = {
            name_of(it) for root in formulas for it in root.walk() if it.kind == "symbol" and it.children
        }
        section = evidence[1] if evidence[1:] else Usage()
        lists, vectors = (frozenset(filter(it, names)) for it in (section.is_list, section.has_two_families))
        bundles, counters = frozenset(bundles_in(formulas)), counters_in(formulas)
        return replace(self, counters=counters, lists=lists - bundles, bundles=bundles, vectors=vectors)

    def roles(self) -> dict[str, bool]:
        found = {name: _result(variable.sort).kind == "function" for name, variable in self.variables.items()}
        found |= {name: bool(definition.parameters) for name, definition in self.definitions.items()}
        return found | {name: head.kind == "call" for name, (head, _) in self.lets.items()}


def _result(sort: Sort) -> Sort:
    return _result(sort.result) if sort.kind == "sequence" and sort.result else sort


def _rank(sort: Sort) -> int:
    return 1 + _rank(sort.result) if sort.kind == "sequence" and sort.result else 0


@dataclass
class Referent:
    name: str
    scripts: int = 0
    #: How many of its children are integer subscripts. The others are arguments.
    indices: int = 0
    arguments: int = 0
    variable: Term | None = None
    definition: Definition | None = None
    #: Of a `let`: the keys of its parameters, and its body.
    parameters: tuple[str, ...] = ()
    body: Phrase | None = None
    may_count: bool = False
    bound: bool = False
    integer: bool = False
    continuous: bool = False
    #: Of an index that runs from 1: the symbol at which it stops.
    stops_at: str = ""
    #: The declared function of which it is the gradient or a derivative.
    slope_of: str = ""
    #: The prose says that it need not be square; or that it is a function, though it has no argument here.
    is_oblong: bool = False
    is_function: bool = False
    is_stochastic: bool = False

    @property
    def known(self) -> Term | None:
        """A term of its type, if that is given."""
        return self.definition.body if self.definition else self.variable

    @property
    def subject(self) -> str:
        """What is said of a function bears on its derivatives, so they count as one name."""
        return self.slope_of or self.name

    @property
    def is_undeclared(self) -> bool:
        return not (self.variable or self.definition or self.body or self.bound)


class Lexicon:
    """Turns each `symbol` and `call` into a `ref`, whose text is a key of `symbols`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.symbols: dict[str, Referent] = {}
        self._defining: list[str] = []
        self._whole = Phrase("logic", Token(" "))

    def resolve(self, node: Phrase, bound: Mapping[str, str] | None = None) -> Phrase:
        if bound is None:
            self._whole, bound = node, {}
        found = self._resolve(node, bound)
        head = node.children[0] if node.kind == "call" else node
        return found._replace(taken=head.taken, is_doubtful=head.is_doubtful) if head.taken else found

    def _resolve(self, node: Phrase, bound: Mapping[str, str]) -> Phrase:
        if node.kind == "verbatim":
            return self._verbatim(node, bound)
        if node.kind == "order":
            around = (Phrase("ref", node.at, key) for key in bound.values())
            return node.over(self.resolve(node.children[0], bound), *around)
        if node.kind == "symbol":
            return self._reference(node, (), bound)
        if node.kind == "call":
            return self._reference(node.children[0], node.children[1:], bound)
        if node.kind == "binder":
            return self._binder(node, bound)
        if node.kind == "group":
            return self.resolve(node.children[0], bound)
        if node.kind == "label":
            return self._reference(node._replace(kind="symbol"), (), bound)
        if node.text == r"\times" and any("bb" in part.text.split() for part in node.children):
            raise Unread("a product of sets is not read as a value", node.at)
        if (node.kind, node.text) == ("function", "exp") or (
            node.kind == "pow" and node.children[0].text == "e"
        ):
            self._refuse_imaginary(node.children[-1], bound)
        # The others are subscripts, or are compared with a set.
        count = {"member": 0, "norm": 1}.get(node.kind, 2 if node.text == "inner" else None)
        values = [self.resolve(it, bound) for it in node.children[:count]]
        result = node.over(*values, *(self._script(it, bound) for it in node.children[len(values) :]))
        if node.kind in ("norm", "inner") or (node.kind == "transpose" and not node.text):
            _refuse_constants(*result.children)
        if node.kind == "product":
            self._refuse_lookups(node, result)
        if node.kind in ("range", "counted", "whole") or node.text in ("binomial", "factorial"):
            self._count(*result.children)
        elif node.kind == "entry":
            self._count(*result.children[1:])
        return result

    def _verbatim(self, node: Phrase, bound: Mapping[str, str]) -> Phrase:
        symbols = {name_of(it): it for it in node.children if it.is_lone}
        mentioned = {name_of(it.children[0]): it.children[0] for it in node.children if it.kind == "mention"}
        more = {name: it for name, it in mentioned.items() if name in bound and name not in symbols}
        arguments = (*(it for it in node.children if it.kind != "mention"), *more.values())
        return self._reference(Phrase("symbol", node.at, "_".join([node.text, *more])), arguments, bound)

    def _refuse_imaginary(self, exponent: Phrase, bound: Mapping[str, str]) -> None:
        for product in (node for node in exponent.walk() if node.kind == "product"):
            letters = {it.text: it for it in product.children if it.kind == "symbol"}
            units = {it for it in "ij" if it in letters and not letters[it].children and it not in bound}
            if units - self.vocabulary.variables.keys() and letters.keys() & _ANGLES:
                raise Ambiguous(f"`{min(units)}` may be the imaginary unit, which is not read", product.at)

    def _refuse_lookups(self, written: Phrase, resolved: Phrase) -> None:
        """For a declared vector, `w(i)` and `w[i]` are entries to some authors and products to others."""
        for head, after in zip(resolved.children, written.children[1:], strict=False):
            variable = self.symbols[head.text].variable if head.kind == "ref" else None
            inside = after.children[0] if after.kind == "group" else None
            if variable and inside and not inside.children and len(variable.shape) == 1:
                raise Ambiguous(
                    f"it is ambiguous whether `{variable}{after.text}...` is an entry or a product", after.at
                )

    def keys_in(self, node: Phrase) -> set[str]:
        """The symbols that it depends on, through definitions too."""
        found: set[str] = set()
        stack = [node]
        while stack:
            for part in stack.pop().walk():
                if part.kind == "ref" and part.text not in found:
                    found.add(part.text)
                    stack += filter(None, [self.symbols[part.text].body])
        return {key for key in found if not self.symbols[key].bound}

    def names_in(self, node: Phrase) -> set[str]:
        return {self.symbols[key].subject for key in self.keys_in(node)}

    def _bind(self, variable: Phrase, bound: Mapping[str, str], *, integer: bool) -> dict[str, str]:
        name = _flat_name(variable)
        key = f"{name}#{len(self.symbols)}"
        declared = self.vocabulary.variables.get(name)
        self.symbols[key] = Referent(
            name, bound=True, integer=integer or bool(declared and declared.is_integer)
        )
        return {**bound, name: key}

    def _binder(self, node: Phrase, outer: Mapping[str, str]) -> Phrase:
        variables, domain, body = node.children
        bound = outer
        if domain.text == EITHER:
            variables, domain = variables.over(*self._unfixed(node, outer)), domain._replace(text="")
        for variable in variables.children:
            if not _flat_name(variable):
                raise Unread(f"`{node.at.text}` binds a symbol whose subscript varies", variable.at)
            is_index = variable.is_lone and _SUMMED.fullmatch(name_of(variable))
            counts = node.text in ("sum", "prod") and is_index
            # Under `\max_{0 \le t \le T}`, only its use makes t an integer.
            is_interval = domain.text == "between" and node.text in ("min", "max", "inf", "sup")
            is_range = domain.kind == "range" and not is_interval
            bound = self._bind(variable, bound, integer=is_range or bool(counts))
        keys = [bound[_flat_name(variable)] for variable in variables.children]
        for key in keys:
            self.symbols[key].continuous = node.text in ("integral", "derivative")
        domain = self.resolve(domain, bound if domain.kind == "where" else outer)
        for link in domain.walk() if domain.kind == "where" else ():
            ends = [self.symbols[it.text] for it in link.children if it.kind == "ref" and not it.children]
            is_counted = link.kind == "relation" and len(ends) == 2 and any(it.integer for it in ends)
            if is_counted and node.text in ("sum", "prod") and all(it.name in INDEX_LETTERS for it in ends):
                self._count(*link.children)
        if node.text == "sum" and domain.kind == "where" and domain.children[0].text in ("ge", "gt"):
            index, start = domain.children[0].children
            is_tail = index.text in keys and (domain.text == "series" or self._may_count(start))
            self._count(*[start] * is_tail)
        if domain.kind == "range" and domain.children[0].text == "1" and domain.children[1].kind == "ref":
            for key in keys:
                self.symbols[key].stops_at = domain.children[1].text
        for key in keys if node.text in ("sum", "max", "min") and _has_no_end(domain, keys) else ():
            self.symbols[key].stops_at = UNSTATED
        refs = (Phrase("ref", it.at, key) for it, key in zip(variables.children, keys, strict=True))
        return node.over(variables.over(*refs), domain, self.resolve(body, bound))

    def _unfixed(self, node: Phrase, outer: Mapping[str, str]) -> list[Phrase]:
        first, second = pair = node.children[0].children
        free = [it for it in pair if name_of(it) not in outer and not self._whole.mentions({it.text})]
        # People write `i < j` for all pairs, and `j < i` for those before i.
        if not free or (len(free) == 2 and first.text > second.text):
            raise Ambiguous(f"it is not clear which variable `{node.at.text}` binds", node.at)
        return free

    def _reference(self, symbol: Phrase, arguments: tuple[Phrase, ...], bound: Mapping[str, str]) -> Phrase:
        if is_path(symbol, self.vocabulary.counters):
            symbol, arguments = symbol.over(), (*symbol.children, *arguments)
        known, flat = self.vocabulary, _flat_name(symbol)
        if (partial := _COORDINATE.fullmatch(symbol.text)) and arguments and not symbol.children:
            gradient = Phrase("call", symbol.at, "", (symbol._replace(text=partial[1]), *arguments))
            index = Phrase("symbol", symbol.at, partial[2])
            return self.resolve(Phrase("entry", symbol.at, "", (gradient, index)), bound)
        base, is_raised, _ = symbol.text.partition(" sup")
        if symbol.taken and is_raised and base.replace(" ", "_") in bound:
            raise Ambiguous("it is ambiguous whether this is a power or a second index", symbol.at)
        labelled = [part.text for part in symbol.children if part.kind == "label"]
        for part in symbol.children:
            is_pair = part.kind == "label" and len(part.text) == 2 and part.at.is_letters
            if is_pair and not bound.keys().isdisjoint(part.text):
                raise Ambiguous(f"it is ambiguous whether `{part.text}` is a label or two indices", part.at)
        name = "_".join([name_of(symbol), *labelled])
        scripts = [part for part in symbol.children if part.kind != "label"]
        is_family = name + "_" in known.variables or name + "_" in known.lets
        varies = any(part.mentions(set(bound)) for part in scripts)
        has_meaning = flat in known.variables or flat in known.lets or flat in known.definitions
        if (
            flat in bound
            or (has_meaning and not varies and not is_family)
            or (
                flat
                and not is_family
                and not varies
                and name not in known.variables
                and flat not in known.members
                and (self._are_labels(scripts) or IDENTITY.fullmatch(flat))
            )
        ):
            name, scripts = flat, []
        resolved = [self._script(part, bound) for part in scripts]
        is_at_e = name in known.formulas and [it.text for it in arguments] == ["e"]
        read = self.resolve if has_meaning or is_family or is_at_e else self._script
        operands = (*resolved, *(read(argument, bound) for argument in arguments))
        owner = bound.get(name) or next((bound[it] for it in bound if resolved and in_light(it) == name), "")
        if owner and self._is_own(owner, resolved) and not (resolved and name in known.lists):
            return self._bound_reference(symbol, owner, operands)
        is_counted = f"{name_of(symbol)}/{len(symbol.children)}" in known.counters
        indexed = all(self._may_count(it) or (is_counted and self._may_pick(it)) for it in resolved)
        if name in ("e", "pi") and not (operands or has_meaning or symbol.taken):
            return Phrase("constant", symbol.at, name)
        may_be_entry = resolved and not is_family and name not in bound
        if may_be_entry and (entry := self._entry(symbol, name, resolved, bool(arguments))):
            return entry
        indices = len(resolved) if indexed else 0
        is_time = indices == 1 and (scripts[0].text == "0" or scripts[0].mentions(set("kmnstKNT")))
        is_apart = is_time and name in known.vectors and not is_family
        key = self._key(name, len(resolved) - is_apart, indices, len(operands) - indices, symbol)
        meaning = self.symbols[key]
        captured = sorted(self.names_in(meaning.body) & bound.keys()) if meaning.body and bound else []
        if captured:
            raise Ambiguous(f"it is ambiguous whether `{name}` changes with `{captured[0]}` here", symbol.at)
        if not meaning.body:
            self._count(*resolved[:indices])
        for parameter, operand in zip(meaning.parameters, operands, strict=False):
            self._count(*[operand] * self.symbols[parameter].integer)
        return Phrase("ref", symbol.at, key, operands)

    def _script(self, part: Phrase, bound: Mapping[str, str]) -> Phrase:
        """As a subscript, or all that an unknown function takes, e is an edge and not Euler's number."""
        found = self.resolve(part, bound)
        is_constant = found.kind == "constant"
        return Phrase("ref", part.at, self._key(found.text, 0, 0, 0, part)) if is_constant else found

    def _is_own(self, key: str, scripts: list[Phrase]) -> bool:
        """Under `\\min_x`, `x_i` in an inner sum over i is an entry of x; `x_t` is another point."""
        order = list(self.symbols)
        return all(
            part.kind == "ref"
            and self.symbols[part.text].bound
            and self.symbols[part.text].name in ENTRY_LETTERS
            and order.index(part.text) > order.index(key)
            for part in scripts
        )

    def _bound_reference(self, symbol: Phrase, key: str, operands: tuple[Phrase, ...]) -> Phrase:
        meaning = self.symbols[key]
        if operands and len(symbol.children) == len(operands) and all(map(self._may_count, operands)):
            self._count(*operands)
            return Phrase("entry", symbol.at, "", (Phrase("ref", symbol.at, key), *operands))
        if operands and (meaning.integer or meaning.arguments not in (0, len(operands))):
            raise Unread(f"the bound variable `{meaning.name}` is used in two ways", symbol.at)
        meaning.arguments = len(operands) or meaning.arguments
        return Phrase("ref", symbol.at, key, operands)

    def _entry(self, symbol: Phrase, name: str, indices: list[Phrase], applied: bool) -> Phrase | None:
        """`w_i` is plainly an entry when i runs from 1 to the size of w; else it may be an iterate."""
        known = self.vocabulary
        array = known.definitions[name].body if name in known.definitions else known.variables.get(name)
        if not array or applied or len(array.shape) != len(indices):
            return None
        stops = [self.symbols[index.text].stops_at if index.kind == "ref" else "" for index in indices]
        if not known.exact and stops != [size.name for size in array.shape]:
            return None
        self._count(*indices)
        return Phrase(
            "entry", symbol.at, "", (Phrase("ref", symbol.at, self._key(name, 0, 0, 0, symbol)), *indices)
        )

    def _key(self, name: str, scripts: int, indices: int, arguments: int, at: Phrase) -> str:
        key = f"{name}/{scripts}/{indices}/{arguments}" if indices or arguments else name
        if key in self._defining or len(self._defining) > MAX_DEFINITIONS:
            raise Unread(f"`{name}` is defined in terms of itself, or too deeply", at.at)
        if key in self.symbols:
            return key
        known, listed = self.vocabulary, name + "_" * bool(scripts)
        meaning = Referent(name, scripts, indices, arguments)
        variable, definition = known.variables.get(listed), known.definitions.get(name)
        if listed in known.lets:
            self._define(key, meaning, *known.lets[listed])
        elif definition and len(definition.parameters) == indices + arguments:
            meaning.definition = definition
        elif variable and _rank(variable.sort) == scripts == indices:
            is_function = _result(variable.sort).kind == "function"
            meaning.variable = variable if is_function == bool(arguments) else None
        elif arguments == 1 and (slope := SLOPE.fullmatch(name)):
            function = known.variables.get((slope[1] or slope[2]) + "_" * bool(scripts))
            if function and _result(function.sort).kind == "function" and _rank(function.sort) == indices:
                meaning.slope_of = function.name
        self.symbols[key] = meaning
        return key

    def _define(self, key: str, meaning: Referent, head: Phrase, body: Phrase) -> None:
        symbol, *arguments = head.children if head.kind == "call" else (head,)
        scripts = [part for part in symbol.children if part.kind != "label"] if is_family(head) else []
        if len(scripts) + len(arguments) != meaning.indices + meaning.arguments:
            return
        bound: Mapping[str, str] = {}
        for parameter in (*scripts, *arguments):
            bound = self._bind(parameter, bound, integer=parameter in scripts)
        self._defining.append(key)
        try:
            meaning.parameters, meaning.body = tuple(bound.values()), self.resolve(body, bound)
            meaning.may_count = self._may_count(meaning.body) or meaning.body.text in ("floor", "ceiling")
        finally:
            self._defining.pop()

    def _are_labels(self, scripts: list[Phrase]) -> bool:
        """In `\\sigma_x` the letter names the symbol; in `x_t` and `x_0` it counts."""
        declared = [self.vocabulary.variables.get(part.text) for part in scripts]
        return all(
            part.is_lone
            and part.text.split()[0] not in INDEX_LETTERS | self.vocabulary.counters
            and not (known and known.is_integer)
            for part, known in zip(scripts, declared, strict=True)
        )

    def _may_count(self, node: Phrase) -> bool:
        if node.kind == "number":
            return node.text.isdigit()
        if node.kind != "ref":
            return node.kind in ("add", "neg", "product") and all(map(self._may_count, node.children))
        meaning = self.symbols[node.text]
        if meaning.known:
            return meaning.known.is_integer
        if meaning.body:
            return meaning.may_count
        letter = meaning.name.removesuffix("_prime").removesuffix("_star")
        is_index = letter in INDEX_LETTERS | self.vocabulary.counters
        return not (meaning.arguments or meaning.continuous) and (
            meaning.integer or is_index or meaning.name[:2] in ("i_", "j_", "t_", "k_")
        )

    def _may_pick(self, node: Phrase) -> bool:
        """Beside `\\mu_i`, the `A_t` of `\\mu_{A_t}` is an index too."""
        if node.kind != "ref":
            is_sum = node.kind in ("add", "neg")
            return is_sum and all(self._may_count(it) or self._may_pick(it) for it in node.children)
        meaning = self.symbols[node.text]
        return meaning.is_undeclared and _PICKS.fullmatch(meaning.name) is not None

    def _count(self, *nodes: Phrase) -> None:
        """These must be integers, and so must the undeclared symbols that they add up."""
        for node in nodes:
            if node.kind == "ref" and not self.symbols[node.text].integer:
                self.symbols[node.text].integer = True
                self._count(*filter(None, [self.symbols[node.text].body]))
            elif node.kind in ("add", "neg", "product", "cdot") or node.text in ("Min", "Max"):
                self._count(*node.children)


def _has_no_end(domain: Phrase, keys: list[str]) -> bool:
    """As in `\\sum_i`, `\\sum_{j \\ne i}` and `\\sum_{i < j}` over both."""
    said = domain.children[0] if domain.kind == "where" else domain
    is_pair = said.kind == "relation" and all(it.text in keys for it in said.children)
    return is_pair or said[:3:2] in (("all", ""), ("relation", "ne"))


def _refuse_constants(*vectors: Phrase) -> None:
    """Where a vector is due, e is likelier an error and pi a policy than the number."""
    for node in vectors:
        if node.kind == "constant":
            raise Ambiguous(
                f"it is ambiguous whether `{node.at.text}` is the number here; declare it", node.at
            )
        if node.kind in ("add", "neg", "product"):
            _refuse_constants(*node.children[-1 if node.kind == "product" else 0 :])


def _flat_name(symbol: Phrase) -> str:
    """Its subscripts as parts of its name, or "" if one is a formula."""
    if not all(part.kind in ("label", "number") or part.is_lone for part in symbol.children):
        return ""
    return "_".join([name_of(symbol), *(name_of(part).replace(".", "p") for part in symbol.children)])


def is_family(head: Phrase) -> bool:
    """Whether `\\eta_t` in a declaration speaks of every t."""
    symbol = head.children[0] if head.kind == "call" else head
    letters = [node for part in symbol.children for node in part.walk() if node.kind == "symbol"]
    return bool(letters) and all(node.text in INDEX_LETTERS - {"T", "N", "K"} for node in letters)


def declared_name(head: Phrase) -> str:
    symbol = head.children[0] if head.kind == "call" else head
    if symbol.kind != "symbol" or not (is_family(head) or _flat_name(symbol)):
        raise Unread("only a symbol can be declared or defined", head.at)
    return family_name(symbol) if is_family(head) else _flat_name(symbol)


def family_name(symbol: Phrase) -> str:
    return "_".join([name_of(symbol), *(part.text for part in symbol.children if part.kind == "label"), ""])
