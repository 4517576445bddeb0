"""From the symbols of a resolved tree to variables, noting everything that had to be supposed."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from proofs_check.errors import InputError
from proofs_check.manuscript.formula import entries
from proofs_check.manuscript.formula.names import IDENTITY, UNSTATED, Referent
from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, VECTOR, ShapeOptions, is_zero, slot
from proofs_check.manuscript.formula.sizes import ArraySizes, Ties, tied_indices
from proofs_check.manuscript.formula.syntax import UNREAD_TERM, Phrase
from proofs_check.manuscript.tokens import Unread
from proofs_check.terms import build
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import make, var
from proofs_check.terms.notation import notation
from proofs_check.terms.parser import MAX_DEPTH
from proofs_check.terms.scope import Definition
from proofs_check.terms.tree import INTEGER, REAL, Sort, Term

#: The size of every vector and matrix whose size is not declared.
DIMENSION = var("dim", INTEGER)

_NOUNS = {SCALAR: ("real", "reals"), VECTOR: ("a vector", "vectors"), MATRIX: ("a square matrix", "matrices")}
#: Parameters, optima and sets, which are seldom random.
_FIXED = re.compile(r"alpha|beta|gamma|eta|theta|lambda|mu|[cnst]|\w+_(sub)?star|\w+_cal")
#: On the right of an event, these are thresholds.
_LEVELS = ("epsilon", "varepsilon", "delta")
_SPECIAL_FUNCTIONS = {"Gamma", "zeta"}
_CONSTANT_ARRAYS = {"I", "I_bf", "one_bf", "one_vec", "zero_bf"}


class References:
    """`Elaborator` adds a method for each other kind of node."""

    def __init__(self, shapes: ShapeOptions, *, exact: bool = False) -> None:
        self.shapes, self.symbols, self.exact = shapes, shapes.symbols, exact
        self.variables: dict[str, Term] = {}
        self.definitions: dict[str, Definition] = {}
        self.supposed: dict[str, None] = {}
        #: Operators of which nothing is known but their name.
        self.opaque: dict[str, None] = {}
        #: Where another reading is possible: a reason, with the condition under which both agree if known.
        self.caveats: dict[str, None] = {}
        self.provisos: dict[tuple[str, Term], None] = {}
        #: What stands for each `O(...)` of the step, by the `id` of its node.
        self.orders: dict[int, Term] = {}
        self._terms: dict[tuple[str, Sort], Term] = {}
        self._lets: dict[str, Definition] = {}
        self._entries: dict[str, Phrase] = {}
        self._places: dict[str, tuple[int, ...]] = {}
        used = [self.symbols[node.text] for node in shapes.nodes if node.kind == "ref"]
        self._reserved = {s.name for s in used if not (s.indices or s.arguments or s.bound)}
        self._reserved |= {s.variable.name for s in used if s.variable}
        self._sizes = [size for s in used if s.variable for size in s.variable.shape]
        self.size = self._sizes[0] if self._sizes else DIMENSION
        self._random = self._only_averaged()
        self._arrays = ArraySizes(shapes)
        unsized = set(self._sizes) <= {DIMENSION} and not self._arrays.apart
        #: The families that are taken for the entries of a vector.
        self._entries = {} if exact else self._suppose_entries(unsized)

    def _suppose_entries(self, unsized: bool) -> dict[str, Phrase]:
        for name in entries.numbered(self.shapes):
            self.caveats[f"`{name}` may be an entry of a vector"] = None
        families = entries.namesakes(self.shapes)
        undeclared = {key: it for key, it in families.items() if self.symbols[key].is_undeclared}
        end = entries.common_end(self.shapes, undeclared) if undeclared and unsized else ""
        if end and end != UNSTATED:
            self.size = self.term(Phrase("ref", self.shapes.formulas[0].at, end))
        own = {node.text for node in self.shapes.formulas[0].walk()}
        for key, (array, places) in families.items():
            name, self._places[key] = self.symbols[key].name, places
            if end and key in undeclared:
                self.supposed[f"{name}[i] is an entry of {name}, whose size is {self.size}"] = None
            elif key in own or array.text in own:
                self.caveats[f"`{name}_i` may be an entry of `{name}`"] = None
        return {key: it.array for key, it in undeclared.items()} if end else {}

    def _only_averaged(self) -> set[str]:
        """The symbols that occur under an expectation and nowhere else: they are supposed random."""
        places: dict[bool, set[str]] = {True: set(), False: set()}
        stack = [(root, False) for root in self.shapes.formulas[:1]]
        while stack:
            node, inside = stack.pop()
            inside |= node.kind == "moment" and node.text != "Indicator"
            if node.kind == "binder" and node.text in ("forall", "exists"):
                # An event cannot be quantified over reals, so its probability stays uninterpreted.
                inside = False
            if node.kind == "relation":
                levels = (part.text for part in node.children[1].walk() if part.kind == "ref")
                places[False].update(key for key in levels if self.symbols[key].name in _LEVELS)
            if node.kind == "ref":
                places[inside].add(node.text)
            stack += ((child, inside) for child in node.children)
        averaged = places[True] - places[False]
        return {key for key in averaged if not _FIXED.fullmatch(self.symbols[key].name)} or averaged

    def term(self, node: Phrase) -> Term:
        try:
            read: Callable[[Phrase], Term] = getattr(self, f"_{node.kind}")
            term = read(node)
        except Unread:
            raise
        except InputError as error:
            raise Unread(str(error), node.at) from None
        if node.taken:
            self.supposed[node.taken] = None
            self.caveats |= {f"it is only supposed that {node.taken}": None} if node.is_doubtful else {}
        if term.depth > MAX_DEPTH:
            raise Unread(f"the formula is more than {MAX_DEPTH} operations deep", node.at)
        return term

    def _operands(self, node: Phrase) -> list[Term]:
        return list(map(self.term, node.children))

    def _proviso(self, reason: str, formula: Term, node: Phrase) -> None:
        if any(part.kind == "ref" and self.symbols[part.text].bound for part in node.walk()):
            self.caveats[reason] = None
        else:
            self.provisos[reason, formula] = None

    def _sort(self, shape: int, use: Phrase | str, *, integer: bool = False) -> Sort:
        if shape == SCALAR:
            return INTEGER if integer else REAL
        sizes = self._sizes_of(use)
        return Sort("vector", sizes[:1]) if shape == VECTOR else Sort("matrix", sizes)

    def _sizes_of(self, use: Phrase | str) -> tuple[Term, ...]:
        """Its rows and columns. Beside an array that is declared, all sizes are that one's."""
        numbers = [] if self._sizes else self._arrays.of(use)
        own = {k: self._variable(f"#rows {k}", "rows", INTEGER, owns_name=False) for k in numbers if k}
        return tuple(own.get(k, self.size) for k in (*numbers, 0, 0)[:2])

    @cached_property
    def _indices(self) -> Ties:
        return tied_indices(self.shapes)

    def _last(self, index: Term) -> Term:
        """Where an index stops, if nothing says so."""
        key = f"{UNSTATED}{self._indices.root(index.name)}"
        return self.size if self._entries else self._variable(key, "last", INTEGER, owns_name=False)

    def _variable(self, key: str, name: str, sort: Sort, *, owns_name: bool) -> Term:
        """Two symbols that are spelled alike, as `x` and `x_t` are, get different names."""
        if (key, sort) not in self._terms:
            while (
                name in self.variables
                or name in self.definitions
                or (name in self._reserved and not owns_name)
            ):
                name += "_"
            self.variables[name] = self._terms[key, sort] = var(name, sort)
        return self._terms[key, sort]

    def _unknown(self, name: str, operands: Sequence[Term], result: Sort) -> Term:
        """An operator that is read, and then treated as an arbitrary function."""
        operands = [notation("Indicator", term) if term.sort.kind == "truth" else term for term in operands]
        sort = Sort("function", arguments=tuple(map(plain_sort, operands)), result=result)
        self.opaque[name] = None
        self.supposed[f"`{name}` is defined wherever it is used"] = None
        return make("apply", self._variable(name, name, sort, owns_name=False), *operands)

    def _ref(self, node: Phrase) -> Term:
        key, symbol, operands = node.text, self.symbols[node.text], self._operands(node)
        if key in self._entries:
            places = self._places[key]
            array = self._entries[key].over(*(it for k, it in enumerate(node.children) if k not in places))
            return make("index", self.term(array), *(operands[k] for k in places))
        if symbol.name.startswith(UNREAD_TERM):
            self.opaque[symbol.name] = None
        if symbol.body or symbol.definition:
            return (symbol.definition or self._let(key, symbol)).applied(*operands)
        for position, child in enumerate(node.children[symbol.indices :], symbol.indices):
            if is_zero(child) and self.shapes.masks[slot(key, position)] == VECTOR:
                operands[position] = build.mul(0, notation("ones", self._sizes_of(slot(key, position))[0]))
        if symbol.name in _SPECIAL_FUNCTIONS and symbol.arguments and not (self.exact or symbol.indices):
            self.caveats[f"`{symbol.name}` may be the usual function of that name"] = None
        if symbol.variable and (self.exact or not symbol.arguments):
            term = substitute(symbol.variable, {DIMENSION: self.size} if self._entries else {})
            self.variables.setdefault(term.name, term)
            if term.shape and term.name in _CONSTANT_ARRAYS and not self.exact:
                self.caveats[f"`{term}` is declared as any array, and may be the usual constant one"] = None
        elif symbol.name == "zero_bf" and not operands:
            unit = {VECTOR: "ones", MATRIX: "eye"}.get(self.shapes.masks[key])
            return build.mul(0, notation(unit, self._sizes_of(node)[0])) if unit else build.ZERO
        elif self._is_eigenvalue(key, operands):
            self.supposed[f"{symbol.name} is an extreme eigenvalue of a symmetric matrix"] = None
            return make("eigmin", *operands) if "min" in symbol.name else notation("eigmax", *operands)
        elif not operands and self._is_identity(key):
            self.supposed[f"{symbol.name} is the identity matrix"] = None
            named = (size for size in self._sizes if symbol.name.endswith(f"_{size}"))
            return notation("eye", next(named, self._sizes_of(node)[0]))
        else:
            term = self._typed(key, symbol, operands[symbol.indices :])
        for index in operands[: symbol.indices]:
            term = make("index", term, index)
        return make("apply", term, *operands[symbol.indices :]) if operands[symbol.indices :] else term

    def _is_eigenvalue(self, key: str, operands: Sequence[Term]) -> bool:
        symbol = self.symbols[key]
        return (
            symbol.name in ("lambda_min", "lambda_max")
            and symbol.is_undeclared
            and self.shapes.masks[key] == SCALAR
            and [is_square(it) for it in operands] == [True]
        )

    def _is_identity(self, key: str) -> bool:
        symbol = self.symbols[key]
        return (
            bool(IDENTITY.fullmatch(symbol.name))
            and symbol.is_undeclared
            and self.shapes.masks[key] == MATRIX
        )

    def _typed(self, key: str, symbol: Referent, arguments: Sequence[Term]) -> Term:
        shape = self.shapes.masks[key]
        sort = self._sort(shape, key, integer=symbol.integer and not symbol.variable)
        if symbol.arguments:
            if symbol.bound:
                slots = (slot(key, k) for k in range(symbol.arguments))
                sorts = tuple(self._sort(self.shapes.masks[it], it) for it in slots)
            else:
                sorts = tuple(map(plain_sort, arguments))
            sort = Sort("function", arguments=() if set(sorts) == {REAL} else sorts, result=sort)
        if symbol.bound:
            return self._terms.setdefault((key, sort), var(symbol.name, sort))
        for _ in range(symbol.indices):
            sort = Sort("sequence", result=sort)
        random = key in self._random and not (symbol.integer or symbol.arguments or symbol.variable)
        first = not any(other == key for other, _ in self._terms)
        owns_name = first and (bool(symbol.variable) or not (symbol.indices or symbol.arguments))
        term = self._variable(key, symbol.name, replace(sort, law="random" * random), owns_name=owns_name)
        if not (symbol.variable or self._is_free_slope(symbol)) or term.name != symbol.name:
            one, many = ("an integer", "integers") if symbol.integer else _NOUNS[shape]
            one = "a matrix" if len(set(self._sort(shape, key).shape)) == 2 else one
            if symbol.arguments:
                one = "a function" if shape == SCALAR else f"a function to {many}"
                many = one.replace("a function", "functions")
            what = f"a sequence of {many}" if symbol.indices else one
            self.supposed[f"{term.name} is {what}{', random with finite moments' * random}"] = None
        return term

    def _is_free_slope(self, symbol: Referent) -> bool:
        """At finitely many points, the values of an unknown function say nothing of its derivatives."""
        binders = {node.text for node in self.shapes.nodes if node.kind == "binder"}
        return bool(symbol.slope_of) and binders <= {"sum", "prod"}

    def _let(self, key: str, symbol: Referent) -> Definition:
        if key not in self._lets and symbol.body:
            parameters = tuple(self._typed(name, self.symbols[name], ()) for name in symbol.parameters)
            body, name = self.term(symbol.body), symbol.name
            while (
                name in self.definitions or name in self.variables or (parameters and name in self._reserved)
            ):
                name += "_"
            self._lets[key] = self.definitions[name] = Definition(name, parameters, body)
        return self._lets[key]


def is_square(term: Term) -> bool:
    return len(term.shape) == 2 and term.shape[0] is term.shape[1]


def plain_sort(term: Term) -> Sort:
    return REAL if term.is_integer else replace(term.sort, law="", parameters=())
