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
from proofs_check.manuscript.formula.usage import Noun
from proofs_check.manuscript.tokens import Unread
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, substitute
from proofs_check.terms.build import make, var
from proofs_check.terms.notation import notation
from proofs_check.terms.parser import MAX_DEPTH, exact_number
from proofs_check.terms.scope import Definition
from proofs_check.terms.tree import INTEGER, REAL, Sort, Term, subterms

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
        shapes.settle()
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
        #: The number of each set that a sum runs over without naming it.
        self._unnamed_sets: dict[object, int] = {}
        self._lets: dict[str, Definition] = {}
        used = [self.symbols[node.text] for node in shapes.nodes if node.kind == "ref"]
        self._reserved = {s.name for s in used if not (s.indices or s.arguments or s.bound)}
        self._reserved |= {s.variable.name for s in used if s.variable}
        self._sizes = [size for s in used if s.variable for size in s.variable.shape]
        self.size = self._sizes[0] if self._sizes else DIMENSION
        self._random = self._only_averaged()
        #: The ranges of the step's free indices of entries.
        self.entry_ranges: dict[Term, None] = {}
        vectors = {it.text for it in shapes.formulas[0].walk() if shapes.masks.get(it.text) == VECTOR}
        # Declared vectors share one size, and yet may differ in it.
        has_entries = (
            not exact and set(self._sizes) <= {DIMENSION} and not (self._sizes and self._has_others(vectors))
        )
        self._arrays = ArraySizes(shapes, is_uniform=bool(self._sizes), has_entries=has_entries)
        picks = (
            use.children[k] for it in self._arrays.entries.values() for use in it.uses for k in it.places
        )
        for key in (*self._arrays.names, *(it.text for it in picks if it.kind == "ref")):
            self.symbols[key].integer = True
        #: The families that are taken for the entries of an array.
        self._entries = self._arrays.entries
        if self._sizes and self._entries:
            self.size = self._size(self._arrays.of(next(iter(self._entries.values())).array)[0])
        if not exact:
            self._note_entries()

    def _has_others(self, vectors: set[str]) -> bool:
        """Whether the step has entries of some of these vectors only."""
        arrays = {it.array.text for it in entries.namesakes(self.shapes).values()}
        return not vectors <= arrays

    def _note_entries(self) -> None:
        for name in entries.numbered(self.shapes):
            self.caveats[f"`{name}` may be an entry of a vector"] = None
        step = list(self.shapes.formulas[0].walk())
        for key, (array, places, uses) in self._arrays.namesakes.items():
            name = self.symbols[key].name
            picked = [it for it in uses if entries.may_pick(self.shapes, it.children[places[-1]])]
            if key in self._entries:
                size = self._sizes_of(array.text)[0]
                self.supposed[f"{name}[i] is an entry of {name}, whose size is {size}"] = None
            elif picked and any(it.text == array.text or it in picked for it in step):
                self.caveats[f"`{name}_i` may be an entry of `{name}`"] = None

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
        return tuple(map(self._size, (*([] if self._sizes else self._arrays.of(use)), 0, 0)[:2]))

    def _size(self, name: str | int) -> Term:
        if (name, INTEGER) in self._terms:
            return self._terms[str(name), INTEGER]
        if isinstance(name, str) and not (name.isdigit() or name in self.symbols):
            return self._variable(f"#end {name}", "last", INTEGER, owns_name=False)
        if isinstance(name, str):
            return self.term(Phrase("number" if name.isdigit() else "ref", self.shapes.formulas[0].at, name))
        return self._variable(f"#rows {name}", "rows", INTEGER, owns_name=False) if name else self.size

    @cached_property
    def _indices(self) -> Ties:
        return tied_indices(self.shapes)

    def _known_end(self, binder: Phrase, index: Term) -> Term | None:
        """Where its index stops, if what it is a subscript of shows that."""
        key = next(it.text for it in binder.children[0].children if self.symbols[it.text].name == index.name)
        end = self._arrays.end_of(key)
        return None if end is None else self._size(end)

    def _last(self, binder: Phrase, index: Term) -> Term:
        """Where its index stops, if it does not say."""
        return self._known_end(binder, index) or self._unknown_end(index)

    def _unknown_end(self, index: Term) -> Term:
        return self._variable(f"{UNSTATED}{self._indices.root(index.name)}", "last", INTEGER, owns_name=False)

    def _unnamed_set(self, bound: Sequence[Term]) -> list[Term]:
        """What tells it from the first such set, which needs no number."""
        key = tuple(self._indices.root(x.name) for x in bound)
        number = self._unnamed_sets.setdefault(key, len(self._unnamed_sets))
        return [exact_number(str(number + 1))] if number else []

    def _entry_of(self, node: Phrase, operands: list[Term]) -> Term:
        family = self._entries[node.text]
        array = self.term(
            family.array.over(*(it for k, it in enumerate(node.children) if k not in family.places))
        )
        for place, size in zip(family.places, array.shape, strict=False):
            script = node.children[place]
            is_free = script.kind == "ref" and not (script.children or self.symbols[script.text].bound)
            if is_free and any(node is it for it in self.shapes.formulas[0].walk()):
                self.entry_ranges |= dict.fromkeys(
                    (build.ge(operands[place], 1), build.le(operands[place], size))
                )
        return make("index", array, *(operands[k] for k in family.places))

    def _constant_vector(self, node: Phrase, operands: list[Term]) -> Term | None:
        """The vector of ones, or one of the standard basis."""
        key, symbol = node.text, self.symbols[node.text]
        if not (self.shapes.evidence and symbol.is_undeclared) or self.shapes.masks[key] != VECTOR:
            return None
        if symbol.name in ("one_bf", "one_vec") and not operands:
            return notation("ones", self._sizes_of(node)[0])
        is_basis = (symbol.indices, symbol.arguments) == (1, 0) and self.shapes.is_called(key, Noun.BASIS)
        if not is_basis or entries.is_a_sequence(self.shapes, key):
            return None
        return notation("basis", *operands, self._sizes_of(node)[0])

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
            return self._entry_of(node, operands)
        if lines := self._arrays.lines.get(key):
            self.supposed[f"{symbol.name}[i] is a {'column' if lines.are_columns else 'row'} of a matrix"] = (
                None
            )
            matrix = self.term(lines.matrix)
            j, way = fresh("j", INTEGER, matrix, *operands), -1 if lines.are_columns else 1
            entry = make("index", matrix, *(*operands, j)[::way])
            return make("array", entry, matrix.shape[::way][1], bound=(j,))
        if constant := self._constant_vector(node, operands):
            return constant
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
        elif (
            symbol.name == "sigma_max" and symbol.is_undeclared and [len(it.shape) for it in operands] == [2]
        ):
            self.supposed["sigma_max is the largest singular value"] = None
            return make("norm 2", *operands)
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
            and [is_square(it) and not is_lopsided(it) for it in operands] == [True]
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
        binders = (node.text for node in self.shapes.nodes if node.kind == "binder")
        return bool(symbol.slope_of) and set(binders) <= {"sum", "prod"}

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


def is_lopsided(matrix: Term) -> bool:
    """Whether it has a product such as AB, which is not symmetric even where its factors are."""

    def factors(term: Term) -> list[Term]:
        if term.op == "transpose":
            return factors(term.args[0])[::-1]
        return [it for part in term.args for it in factors(part)] if term.op == "matmul" else [term]

    if matrix.op in ("add", "neg", "mul", "div"):
        return any(is_lopsided(it) for it in matrix.args if it.shape)
    letters = {it for it in subterms(matrix) if it.shape and it.op in ("var", "index")}
    return len(letters) > 1 and factors(matrix) != factors(matrix)[::-1]


def is_square(term: Term) -> bool:
    return len(term.shape) == 2 and term.shape[0] is term.shape[1]


def plain_sort(term: Term) -> Sort:
    return REAL if term.is_integer else replace(term.sort, law="", parameters=())
