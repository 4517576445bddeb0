"""Sums and extrema over sets of indices as finite ones, and the usual meaning of some other signs.

A sum over a set adds, of the numbers 1 to `last`, those that are in the set. All of this is supposed, and so
is only for a step in its context.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from proofs_check.manuscript.formula.analysis import interpreted
from proofs_check.manuscript.formula.elaboration import Elaborator
from proofs_check.manuscript.formula.elements import Elements, numbered_elements
from proofs_check.manuscript.formula.entries import diagonal_of
from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, VECTOR, ShapeOptions, is_zero
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.usage import Noun
from proofs_check.terms import build
from proofs_check.terms.binding import fresh
from proofs_check.terms.build import TRUE, bind, make, var
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, REAL, Term

_SIZES_OF_THINGS = ("card", "abs_or_card", "norm_by", "norm_dual_by")
#: The letters that may be the number of terms of a sum: of one over rounds, and of any other.
_HORIZONS, _SIZES = set("TnN"), set("nNmMdkKpAS")
_DIVERGENCE = re.compile(r"(?i)([dD]_)?(kl|tv)|chi_squared")
_CONDITIONAL = re.compile(r"(\w+)_given[_/]")
_HILBERT = re.compile(r"H_(cal|bb|scr)(_\w+)?")
_NAMED_NORM = re.compile(r"[pq]|psi|L(_sup)?|L_[pq]|TV|tv|pi|mu|nu|rho")
_INTERPRETED_NORMS = ("1", "2", "inf", "F")
_LOWER = {"le": 0, "lt": 1}
_UPPER = {"ge": 0, "gt": 1}


class SelectingElaborator(Elaborator):
    """The first of the formulas is the step."""

    def __init__(self, shapes: ShapeOptions) -> None:
        shapes.settle()
        self._elements = numbered_elements(shapes)
        super().__init__(shapes)
        self._step = list(shapes.formulas[0].walk())
        self._facts: dict[Term, None] = {}
        self._has_dual = any(
            (node.kind, node.text) == ("norm", "dual") and shapes.of(node.children[0]) == VECTOR
            for node in shapes.nodes
        )

    def laws(self) -> Iterator[Term]:
        """What holds of the signs that have been met."""
        for total in (it for it in self.shapes.nodes if it[:3:2] == ("binder", "sum")):
            calls = (it for it in total.walk() if it.kind == "ref" and self._is_kernel(it.text))
            self._facts |= {law: None for it in calls for law in self._laws_of_kernel(total, it)}
        yield from self._facts
        for name, f in list(self.variables.items()):
            is_size = name in self.opaque and name in _SIZES_OF_THINGS
            is_divergence = _DIVERGENCE.fullmatch(name.rstrip("_")) and len(f.sort.arguments) in (0, 2)
            is_divergence = is_divergence and not self._has_a_scaled_argument(name)
            if f.sort.kind == "function" and (is_size or (is_divergence and f.sort.result == REAL)):
                self.supposed |= {} if is_size else {f"{name} is a divergence, and so is not negative": None}
                sorts = zip("uvw", f.sort.arguments or (REAL, REAL), strict=False)
                values = [fresh(letter, sort, *self.variables.values()) for letter, sort in sorts]
                yield for_all_of(values, build.ge(make("apply", f, *values), 0))

    def _has_a_scaled_argument(self, name: str) -> bool:
        """Such as `2p`, which is no distribution if p is one."""
        calls = (
            it for it in self._step if it.kind == "ref" and self.symbols[it.text].name == name.rstrip("_")
        )
        return any(x.kind in ("product", "cdot", "neg") for it in calls for x in it.children)

    def _is_kernel(self, key: str) -> bool:
        """The text calls it one, and gives it no formula, which would have to show that it adds up to 1."""
        if not (name := _CONDITIONAL.match(key)):
            return False
        nouns = {noun for it in self.shapes.evidence for said, noun in it.nouns if said == name[1]}
        premises = (it for root in self.shapes.formulas[1:] for it in root.walk())
        is_defined = any(it[:3:2] == ("relation", "eq") and it.children[0].text == key for it in premises)
        is_called = Noun.KERNEL in nouns or name[1] in ("P", "P_bb")
        return is_called and Noun.DEFECTIVE not in nouns and not is_defined

    def _laws_of_kernel(self, total: Phrase, call: Phrase) -> Iterator[Term]:
        """A `p(y | x)` that is summed over all y is a distribution for each x."""
        symbol, index, domain = self.symbols[call.text], total.children[0].children[0], total.children[1]
        is_real = {*map(self.shapes.of, (call, *call.children))} == {SCALAR} and symbol.is_undeclared
        is_summed = domain.kind != "range" and call.children[symbol.scripts].text == index.text
        if is_real and is_summed and symbol.scripts == symbol.indices and (limits := self.whole_range(total)):
            y, given = var("outcome", INTEGER), [var(f"given{k}") for k in range(1, symbol.arguments)]
            kernel = self.term(call).args[0]
            value, given = make("apply", kernel, y, *given), [*self._outer(call, kernel), *given]
            self.supposed[f"{kernel} is a distribution of its first argument"] = None
            yield for_all_of([y, *given], build.ge(value, 0))
            yield for_all_of(given, build.eq(bind("sum", y, value, *limits), 1))

    def _norm(self, node: Phrase) -> Term:
        if self._has_dual and not node.text:
            return self._unknown("norm_any", self._operands(node), REAL)
        if not node.text and self.shapes.of(node.children[0]) == MATRIX:
            self.supposed["the norm of a matrix is its largest singular value"] = None
            return make("norm 2", self.term(node.children[0]))
        if self._is_of_hilbert_space(node):
            return notation("norm", self.term(node.children[0]))
        if self._is_only_norm(node):
            self.supposed["`norm_any` is the one norm that has a name, and has the laws of a norm"] = None
            return self._unknown("norm_any", [self.term(node.children[0])], REAL)
        return super()._norm(node)

    def _is_of_hilbert_space(self, node: Phrase) -> bool:
        """Of a norm or an inner product in H. It is as good as Euclidean if its vectors have no other."""

        def space(part: Phrase) -> str:
            scripts = part.children[1 if part.kind == "norm" else 2 :]
            is_named = len(scripts) == 1 and scripts[0].kind == "ref"
            is_hilbert = is_named and _HILBERT.fullmatch(self.symbols[scripts[0].text].name)
            return outline_of(scripts[0]) if is_hilbert else ""

        def vectors(part: Phrase) -> set[str]:
            return {it.text for it in part.walk() if it.kind == "ref" and self.shapes.of(it) == VECTOR}

        if not space(node) or self.shapes.of(node.children[0]) != VECTOR:
            return False
        measures = [
            it for it in self.shapes.nodes if it.kind == "norm" or (it.kind, it.text) == ("opaque", "inner")
        ]
        equations = (it.children for it in self.shapes.nodes if (it.kind, it.text) == ("relation", "eq"))
        if any(it.kind == "norm" and space(it) and value.text in ("sup", "max") for it, value in equations):
            return False  # H is a class of functions
        own = {key for it in measures if space(it) == space(node) for key in vectors(it)}
        if any(vectors(it) & own for it in measures if space(it) != space(node)):
            return False
        self.supposed[f"{self.symbols[node.children[-1].text].name} is a real Hilbert space"] = None
        return True

    def _is_only_norm(self, node: Phrase) -> bool:
        """Such as `\\|x\\|_p`, where every other norm is interpreted."""
        scripts = [it for part in node.children[1:] for it in part.walk()]
        letters = [self.symbols[it.text] for it in scripts if it.kind == "ref"]
        name = letters[0].name if letters else node.text
        norms = (it for it in self.shapes.nodes if it.kind == "norm" and it.text not in _INTERPRETED_NORMS)
        kinds = {(it.text, *map(outline_of, it.children[1:])) for it in norms}
        is_fixed = not any(it.bound for it in letters) and all(self.shapes.of(it) == SCALAR for it in scripts)
        bounds = (it for x in scripts if x.kind == "ref" for it in self.shapes.upper_bounds(x.text))
        if any(it.kind == "div" or (it.kind == "number" and float(it.text) <= 1) for it in bounds):
            return False  # below 1, there is no triangle inequality
        return len(kinds) == 1 and is_fixed and _NAMED_NORM.fullmatch(name) is not None

    def _pow(self, node: Phrase) -> Term:
        power = super()._pow(node)
        is_unknown = power.op == "apply" and len(power.shape) == 2
        exponent = build.constant_value(power.args[-1]) if is_unknown else None
        if is_unknown and exponent is None and not power.random:
            self._facts |= {for_all_of(self._outer(node, it), it): None for it in _laws_of_power(power)}
        if exponent is None or abs(2 * exponent) != 1 or power.random:
            return power
        base = power.args[1]
        root = make("apply", power.args[0], base, build.div(1, 2))
        self.supposed[f"`{base}` has a symmetric root"] = None
        for fact in (build.eq(make("matmul", root, root), base), build.eq(make("transpose", root), root)):
            self._facts[for_all_of(self._outer(node, base), fact)] = None
        return root if exponent > 0 else make("inverse", root)

    def _ref(self, node: Phrase) -> Term:
        symbol = self.symbols[node.text]
        if (symbol.name, symbol.indices, symbol.arguments) == ("Gamma", 0, 1) and self._is_eulers(node.text):
            self.supposed["`\\Gamma` is Euler's function"] = None
            return make("Gamma", *self._operands(node))
        shapes = [self.shapes.of(it) for it in (node, *node.children)] if symbol.is_undeclared else []
        if shapes == [MATRIX, VECTOR] and symbol.name in ("diag", "Diag"):
            return notation("diag", *self._operands(node))
        if shapes == [MATRIX, SCALAR] and symbol.name in ("diag", "Diag") and (listed := diagonal_of(node)):
            (index,), (_, last), entry = (*(it.children for it in listed.children[:2]), listed.children[2])
            if self.shapes.of(entry) == SCALAR and self._sizes_of(node) == (size := self.term(last),) * 2:
                return notation("diag", make("array", self.term(entry), size, bound=(self.term(index),)))
        return super()._ref(node)

    def _is_eulers(self, key: str) -> bool:
        """It is taken of a sum or a fraction, and the text gives it no value but by an integral."""
        uses = [node for node in self.shapes.nodes if node.kind == "ref" and node.text == key]
        values = (
            node.children[1]
            for root in self.shapes.formulas[1:]
            for node in root.walk()
            if (node.kind, node.text) == ("relation", "eq") and node.children[0].text == key
            if node.children[0].children[0].kind == "ref"
        )
        return (
            self.symbols[key].is_undeclared
            and all(self.shapes.of(it) == self.shapes.of(it.children[0]) == SCALAR for it in uses)
            and any(use.children[0].kind in ("add", "div") for use in uses)
            and all(value.text == "integral" or value.kind == "function" for value in values)
        )

    def _member(self, node: Phrase) -> Term:
        *elements, within = node.children
        if node.text not in ("", "notin") or not elements:
            return super()._member(node)
        found = self._within(list(map(self.term, elements)), within)
        return build.negation(found) if node.text else found

    def _within(self, elements: list[Term], within: Phrase) -> Term:
        name, parts, x = within.text * (within.kind == "opaque"), within.children, elements[0]
        if len(elements) == 1 and any(it.whole == outline_of(within) for it in self._elements.values()):
            return TRUE
        if name in ("cup", "cap", "setminus"):
            first, second = (self._within(elements, part) for part in parts)
            second = build.negation(second) if name == "setminus" else second
            return (build.disjunction if name == "cup" else build.conjunction)(first, second)
        if name == "times" and len(elements) == 2:
            return build.conjunction(
                *(self._within([it], part) for it, part in zip(elements, parts, strict=True))
            )
        if len(elements) == 1 and x.sort.is_scalar and all(self.shapes.of(it) == SCALAR for it in parts):
            if name == "set" and all(part.kind in ("ref", "number", "neg") for part in parts):
                return build.disjunction(*(build.eq(x, self.term(part)) for part in parts))
            if name == "upto" and x.is_integer:
                return build.between(1, x, self.term(parts[0]))
        return self._unknown("member", [*elements, self.term(within)], TRUE.sort)

    def _opaque(self, node: Phrase) -> Term:
        """Beside a sum over indices in S, `|S|` is that sum of ones."""
        if node.text == "inner" and self._is_of_hilbert_space(node):
            return make("dot", *map(self.term, node.children[:2]))
        if node.text in ("card", "abs_or_card"):
            for total in (it for it in self.shapes.nodes if (it.kind, it.text) == ("binder", "sum")):
                variables, domain, _ = total.children
                said = domain.children[0] if domain.kind == "where" else domain
                wanted = [*map(outline_of, (*variables.children, *node.children))]
                if (said.kind, said.text) == ("member", "") and [*map(outline_of, said.children)] == wanted:
                    return self.term(total.over(variables, domain, Phrase("number", node.at, "1")))
        if node.text == "inner" and list(map(self.shapes.of, node.children)) == [VECTOR, VECTOR, MATRIX]:
            self.supposed["a matrix under an inner product gives its bilinear form"] = None
            left, right, weight = self._operands(node)
            return make("dot", left, make("matmul", weight, right))
        return super()._opaque(node)

    def _selected(self, node: Phrase, bound: Sequence[Term], body: Term) -> Term | None:
        name, domain = node.text, node.children[1]
        if name == "integral":
            return self._integral(node, bound[0], body) if len(bound) == 1 else None
        if name == "gradient" and not (body.random or any(x.sort.kind == "function" for x in body.free)):
            self.supposed[f"the other symbols do not depend on {bound[0]}"] = None
            return make("grad", make("lambda", body, bound=(bound[0],)), self.term(domain.children[0]))
        if name == "sum" and not bound[0].is_integer and (count := self._count(node, bound, body)):
            return count
        is_open = domain.kind in ("where", "all") and domain.text != "series"
        if not (is_open and all(x.is_integer for x in bound)):
            return None
        if name == "sum" or (name == "prod" and not body.shape):
            return self._total(node, bound, body)
        is_finite = name in ("max", "min") and body.sort.is_scalar
        return self._extremum(node, bound, body) if is_finite else None

    def _count(self, node: Phrase, bound: Sequence[Term], body: Term) -> Term | None:
        """A sum of equal terms over a set is a multiple of that of ones."""
        domain, inside = node.children[1:]
        if domain.kind != "where" or domain.text or inside.text == "1" or not body.free.isdisjoint(bound):
            return None
        free = (self.symbols[it.text] for it in self.shapes.nodes if it.kind == "ref")
        if {it.name for it in free if not it.bound} & {x.name for x in bound}:
            return None  # a premise may make the terms depend on it
        return build.mul(self.term(node.over(*node.children[:2], Phrase("number", node.at, "1"))), body)

    def _condition(self, node: Phrase) -> Term:
        domain = node.children[1]
        return self.term(domain.children[0]) if domain.kind == "where" else TRUE

    def _total(self, node: Phrase, bound: Sequence[Term], body: Term) -> Term | None:
        had_sets, condition = "member" in self.opaque, self._condition(node)
        rest, ranges = _ranges(bound, condition)
        is_explicit = all(x.sort.is_scalar for x in body.free) and not body.free.isdisjoint(bound)
        if any(low and not high and (not low.free or (is_explicit and rest is TRUE)) for low, high in ranges):
            return None  # `k \ge 0` is a series
        is_in_set = any(it.kind == "member" for it in node.children[1].walk())
        unbounded = (x for x, (low, _) in zip(bound, ranges, strict=True) if not low)
        if is_in_set and any(self._is_a_value(node, x) for x in unbounded):
            return None  # the set may hold 0, or less
        if not had_sets and len(self._sets_of_step()) == 1 and not self._has_named_member():
            self.opaque.pop("member", None)  # any predicate is a set, so nothing about one set is lost
        if rest is not TRUE:
            unit = build.mul(0, body) if body.shape else int(node.text == "prod")
            body = make("if", rest, body, unit)
        for x, (low, high) in reversed(list(zip(bound, ranges, strict=True))):
            if not (low and high):
                first, last = self._universe(node, x, is_ended=high is not None)
                low, high = low or first, high or last
            body = bind("product" if node.text == "prod" else "sum", x, body, low, high)
        return body

    def _integral(self, node: Phrase, x: Term, body: Term) -> Term | None:
        """It may be of an explicit formula, once the factors without its variable are outside."""
        equations = (it for it in self.shapes.nodes if (it.kind, it.text) == ("relation", "eq"))
        if any(it.kind == "ref" and it.text == x.name for said in equations for it in said.walk()):
            return None  # in `z = x + t v`, z may move with t
        factors = list(_factors(body))
        inside = build.mul(*(it for it in factors if x in it.free))
        found = interpreted(self, "integral", x, node.children[1], inside) if x in inside.free else None
        self.supposed |= {f"the other symbols do not depend on {x}": None} if found else {}
        return build.mul(*(it for it in factors if x not in it.free), found) if found else None

    def _has_named_member(self) -> bool:
        elements = (it.children[0] for it in self.shapes.nodes if it.kind == "member")
        numbers = (it for it in elements if self.shapes.of(it) == SCALAR)
        return any(it.kind != "ref" or not self.symbols[it.text].bound for it in numbers)

    def _sets_of_step(self) -> set[str]:
        sets = (it.children[-1] for it in self._step if it.kind == "member")
        parts = (part for it in sets for part in (it.walk() if it.kind == "opaque" else [it]))
        return {outline_of(it) for it in parts if it.kind != "opaque"}

    def _universe(self, node: Phrase, x: Term, *, is_ended: bool = False) -> tuple[Term, Term]:
        """Where an index runs, if its operator does not say."""
        stated = self._stated_ranges(node, x)
        sizes = _HORIZONS if x.name in ("s", "t", "tau") else _SIZES
        low, high = stated[0] if len(stated) == 1 else (None, None)
        keys = (it.text for it in node.children[0].children if self.symbols[it.text].name == x.name)
        own = self._elements.get(next(keys), Elements())
        if not any(is_zero(it[0]) for it in stated) and (end_shown := self._known_end(node, x)):
            limits = build.ONE, end_shown
        elif own.whole:
            limits = build.ONE, self._variable(f"#size {own.whole}", "last", INTEGER, owns_name=False)
        elif low and high and low.text in ("0", "1") and self._is_a_size(high, sizes):
            limits = self.term(low), self.term(high)
        else:
            limits = build.ONE, self._unknown_end(x)
            letters = {it.text for it in self._step if it.kind == "ref"} - self._sets_of_step()
            # The p of `H(p)` is no size beside a `p(x)`.
            families = {self.symbols[it.text].name for it in self._step if it.kind == "ref" and it.children}
            may_be_its_size = not is_ended and letters & sizes - ({"p"} & families)
            may_start_at_0 = any(is_zero(k) for it in self._step if it.kind == "ref" for k in it.children)
            # Where it only counts, another index may count the same things.
            others = {it.name for it in map(self.symbols.get, letters) if it and it.bound} - {x.name}
            may_be_shared = others and self._indices.is_alone(x.name)
            is_unclear = may_be_its_size or may_be_shared or may_start_at_0 or stated or own.has_stranger
            if is_unclear or self._is_a_value(node, x):
                self.caveats[f"`{node.at.text}` does not say over what it ranges"] = None
        families = {it.text for it in node.walk() if it.kind == "ref" and it.children}
        if limits[0] is build.ONE and any(self.shapes.is_of(it, Noun.FROM_ZERO) for it in families):
            limits = build.ZERO, self._unknown_end(x)
            self.caveats[f"`{node.at.text}` does not say over what it ranges"] = None
        end = "" if is_ended else f" to {limits[1]}"
        self.supposed[f"under `{node.at.text}`, `{x}` runs from {limits[0]}{end}"] = None
        # The free a of `Q(a)` is among those of `\sum_b Q(b)`.
        for element in map(self.term, own.free):
            self.supposed[f"`{element}` is among the values of `{x}`"] = None
            self._facts |= dict.fromkeys((build.le(limits[0], element), build.le(element, limits[1])))
        return limits

    def whole_range(self, total: Phrase) -> tuple[Term, ...]:
        """The limits of a sum that leaves out nothing between them, or else none."""
        variables, domain, _ = total.children
        if domain.kind == "range":
            return tuple(self._operands(domain))
        x, *others = self._operands(variables)
        is_whole = x.is_integer and not others and not domain.text and self._condition(total) is TRUE
        return self._universe(total, x) if is_whole else ()

    def _stated_ranges(self, node: Phrase, x: Term) -> list[tuple[Phrase, ...]]:
        """Those of the operators over the same subscript of a family, or else over the same letter."""

        def places(binder: Phrase, name: str = "") -> set[tuple[str, int]]:
            keys = {it.text for it in binder.children[0].children if name in ("", self.symbols[it.text].name)}
            refs = (it for it in binder.children[2].walk() if it.kind == "ref")
            return {
                (it.text, k) for it in refs for k, script in enumerate(it.children) if script.text in keys
            }

        ranged = [it for it in self.shapes.nodes if it.kind == "binder" and it.children[1].kind == "range"]
        own = places(node, x.name)
        alike = [
            it for it in ranged if any(self.symbols[k.text].name == x.name for k in it.children[0].children)
        ]
        related = [it for it in ranged if own & places(it)]
        related = [it for it in related if it in alike] or related
        return list({outline_of(it.children[1]): it.children[1].children for it in related or alike}.values())

    def _is_a_size(self, end: Phrase, sizes: set[str]) -> bool:
        """A sum up to k is likely a part of the whole, unless the text has it and k picks no member."""
        starts = (it.children[0] for it in self.shapes.nodes if it.kind == "range")
        if self.shapes.ends_a_part(end.text):
            return False
        if any(part.text == end.text for it in starts for part in it.walk()):
            return False  # another sum goes on from there
        if end.text not in set("kpAS"):
            return end.text in sizes
        scripts = (k for it in self.shapes.nodes if it.kind == "ref" for k in it.children)
        ends = (it.children[1] for it in self._step if it.kind == "range")
        return all(part.text != end.text for it in (*scripts, *ends) for part in it.walk())

    def _is_a_value(self, node: Phrase, x: Term) -> bool:
        def has(it: Phrase) -> bool:
            return self.symbols[it.text].name == x.name if it.kind == "ref" else any(map(has, it.children))

        return has(node.children[2])

    def _extremum(self, node: Phrase, bound: Sequence[Term], body: Term) -> Term | None:
        rest, ranges = _ranges(bound, self._condition(node))
        if rest is not TRUE or any(low and not high for low, high in ranges):
            return None
        for x, (low, high) in reversed(list(zip(bound, ranges, strict=True))):
            first, last = (low, high) if low and high else self._universe(node, x, is_ended=bool(high))
            body = bind(f"{node.text}imum", x, body, low or first, high or last)
            if high:
                reason = f"`{node.text}` may be meant over one term at least"
                has_terms = build.le(low or first, high)
                self._proviso(reason, has_terms, node if self._outer(node, has_terms) else node.over())
            else:
                self._facts[build.ge(last, 1)] = None
        return body

    def _outer(self, node: Phrase, term: Term) -> list[Term]:
        """Those of its variables that something around this operator binds."""
        own = {ref.text for it in node.walk() if it.kind == "variables" for ref in it.children}
        keys = {it.text: None for it in node.walk() if it.kind == "ref" and self.symbols[it.text].bound}
        found = (self._typed(key, self.symbols[key], ()) for key in keys if key not in own)
        return [x for x in dict.fromkeys(found) if x in term.free]


def _laws_of_power(power: Term) -> Iterator[Term]:
    """Of `A^t`, which is known only by these."""
    f, base, exponent = power.args
    k = fresh("k", REAL, power)
    earlier, later = (make("apply", f, base, it) for it in (k, build.add(k, 1)))
    yield build.eq(make("apply", f, base, 0), notation("eye", base.shape[0]))
    yield build.eq(make("apply", f, base, 1), base)
    yield bind("forall", k, build.implies(build.ge(k, 0), build.eq(later, make("matmul", base, earlier))))
    yield build.eq(make("matmul", base, power), make("matmul", power, base))
    if exponent.is_integer:
        bound = build.le(make("norm 2", power), build.power(make("norm 2", base), exponent))
        yield build.implies(build.ge(exponent, 0), bound)


def _factors(term: Term) -> Iterator[Term]:
    yield from (it for arg in term.args for it in _factors(arg)) if term.op == "mul" else [term]


def for_all_of(variables: Sequence[Term], formula: Term) -> Term:
    for x in reversed(variables):
        formula = bind("forall", x, formula)
    return formula


def _ranges(bound: Sequence[Term], condition: Term) -> tuple[Term, list[tuple[Term | None, Term | None]]]:
    """The first and last value that it gives each integer variable, and the rest of it."""
    rest, ends = list[Term](), dict[tuple[Term, bool], Term]()
    parts = build.conjuncts(condition)
    for part in parts:
        is_order = part.op in _LOWER | _UPPER and all(side.is_integer for side in part.args)
        small, large = part.args[:: 1 if part.op in _LOWER else -1] if is_order else (TRUE, TRUE)
        x, other = (large, small) if large in bound else (small, large)
        if x not in bound or not other.free.isdisjoint(bound) or (x, x is large) in ends:
            rest.append(part)
        elif (_LOWER | _UPPER)[part.op]:
            ends[x, x is large] = build.add(other, 1) if x is large else build.sub(other, 1)
        else:
            ends[x, x is large] = other
    # In `1 \le i < j \le n`, each has the other's limit too.
    for part in rest:
        if part.op in _LOWER and all(side in bound and side.is_integer for side in part.args):
            small, large = part.args
            for given, taking in (((small, True), (large, True)), ((large, False), (small, False))):
                ends |= {taking: ends[given]} if given in ends and taking not in ends else {}
    return build.conjunction(*rest), [(ends.get((x, True)), ends.get((x, False))) for x in bound]
