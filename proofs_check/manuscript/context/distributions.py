"""Distributions on finite sets: their entries, however these are written, and the usual functions of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from proofs_check.errors import InputError
from proofs_check.manuscript.formula.selections import SelectingElaborator, for_all_of
from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, VECTOR, ShapeOptions
from proofs_check.manuscript.formula.symbols import in_light
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.manuscript.formula.usage import Noun, Sign
from proofs_check.manuscript.tokens import Unread
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, substitute
from proofs_check.terms.build import bind, make
from proofs_check.terms.templates import filled
from proofs_check.terms.tree import INTEGER, REAL, Sort, Term

OF_WEIGHTS = ("distribution", "stochastic", "total", "totals", "supported", "uniform")
#: How many arguments each has, and its term at entries x and y. Authors differ on total variation.
FUNCTIONALS = {
    "relative_entropy": (2, "x*log(x) - x*log(y)"),
    "entropy": (1, "-(x*log(x))"),
    "binary_divergence": (2, "x*log(x/y) + (1 - x)*log((1 - x)/(1 - y))"),
    "binary_entropy": (1, "-(x*log(x)) - (1 - x)*log(1 - x)"),
}
_KL = re.compile(r"([dD]_)?(KL|kl)")


class DistributionElaborator(SelectingElaborator):
    """`given` are the formulas that the text supposes."""

    def __init__(self, shapes: ShapeOptions, given: Sequence[Phrase]) -> None:
        super().__init__(shapes)
        nodes = [it for root in given for it in root.walk()]
        self._notions = [(it.text, it.children[0]) for it in nodes if it.kind == "notion"]
        self._equations = [it.children for it in nodes if it[:3:2] == ("relation", "eq")]
        #: The base of the text's logarithms, unless they are natural; and the names that it may define.
        self.base, self.own_names = "", set[str]()

    def laws(self) -> Iterator[Term]:
        facts = dict[Term, None]()
        for node in self.shapes.nodes:
            laws = self._laws_of_table(node) if node[:3:2] == ("norm", "inf") else self._laws_of_call(node)
            with suppress(InputError):
                facts |= {for_all_of(self._outer(node, it), it): None for it in laws}
        yield from (*super().laws(), *facts)

    def _name(self, node: Phrase) -> str:
        return in_light(self.symbols[node.text].name) if node.kind == "ref" else ""

    def _entries_of(self, subject: Phrase, among: Iterable[Phrase], depth: int = 1) -> Iterator[Phrase]:
        """`p_{t,i}` and `p_t(x)` are entries of `p_t`. A function that is bound has only its own values."""
        name, count = self._name(subject), len(subject.children) + depth
        is_called = any(it.text == subject.text and len(it.children) == count for it in self.shapes.nodes)
        for it in (it for it in among if name and self._name(it) == name and len(it.children) == count):
            is_its_own = it.text == subject.text if is_called else not self.symbols[it.text].bound
            yield from [it] * (is_its_own and self.shapes.of(it) == SCALAR)

    def _mass(self, subject: Phrase, row: Term | None = None) -> Term:
        """The sum of its entries, or of a `row`, over the range on which the sums over them agree."""
        i, found = fresh("i", INTEGER, *self.variables.values()), dict[tuple[Term, ...], Term]()
        for total in (it for it in self.shapes.nodes if it[:3:2] == ("binder", "sum")):
            index = total.children[0].children[0]
            for part in self._entries_of(subject, total.children[2].walk(), 2 if row else 1):
                if part.children[-1].text == index.text and (limits := self.whole_range(total)):
                    places = {self.term(index): i}
                    if not row:
                        part = part.over(*subject.children, part.children[-1])
                    elif (first := self.term(part.children[0])).op == "var" and first not in places:
                        places[first] = row
                    else:
                        continue
                    found[limits] = substitute(self.term(part), places)
        # Some authors call a matrix stochastic for its columns, as `P \pi = \pi` shows.
        keys = {it.text for it in self._entries_of(subject, self.shapes.nodes)}
        is_a_vector = self.shapes.of(subject) == VECTOR and keys <= self._entries.keys()
        if not found and (self._is_averaging(subject) if row else is_a_vector):
            self.supposed |= {f"{self._name(subject)} is stochastic by rows": None} if row else {}
            array = self.term(subject)
            found[build.ONE, array.shape[-1]] = make("index", array, *filter(None, [row]), i)
        if len(found) != 1:
            raise Unread("it is not clear over what this is a distribution", subject.at)
        (low, high), entry = found.popitem()
        # From 2, up to n - 1, or up to an m < K, a sum is likely over a part of it.
        size = high.args[0] if high.args and low is not build.ONE else high
        is_part = self.shapes.ends_a_part(size.name) and self.shapes.upper_bounds(size.name)[0].text != "T"
        is_part |= low is build.ONE and self.shapes.is_of(subject.text, Noun.FROM_ZERO)
        if size.op != "var" or low not in (build.ZERO, build.ONE) or is_part:
            raise Unread("this sum may be over a part of the distribution", subject.at)
        return bind("sum", i, entry, low, high)

    def _is_averaging(self, matrix: Phrase) -> bool:
        signs = {it.text if it.kind == "norm" else it.kind for it in self.shapes.nodes}
        fixes = any([it.text for it in left.children] == [matrix.text, x.text] for left, x in self._equations)
        return self.shapes.of(matrix) == MATRIX and not fixes and signs & {"inf", "1", "transpose"} == {"inf"}

    def _of_weights(self, notion: str, subject: Phrase) -> Term:
        """A `total`, or the `totals` of typical members, have no sign. `stochastic` speaks of each row."""
        if subject.text not in self.symbols or (notion == "totals" and not subject.children):
            raise Unread("only a symbol can be called a distribution", subject.at)
        if notion == "stochastic" and any(Sign.BY_COLUMNS in it.signs for it in self.shapes.evidence):
            raise Unread("it may be stochastic by columns", subject.at)
        row = fresh("row", INTEGER, *self.variables.values()) if notion == "stochastic" else None
        mass = self._mass(subject.over(*subject.children[: -1 if notion == "totals" else None]), row)
        low, high = mass.args[1:]
        if notion in ("supported", "uniform"):
            share = build.div(1, high if low is build.ONE else build.add(high, 1))
            return _each(mass, "gt", build.ZERO) if notion == "supported" else _each(mass, "eq", share)
        facts = [*[_each(mass, "ge", build.ZERO)] * (not notion.startswith("total")), build.eq(mass, 1)]
        if row:
            facts = [bind("forall", row, build.implies(build.between(low, row, high), it)) for it in facts]
        if row and self._is_averaging(subject) and len({*(matrix := self.term(subject)).shape}) == 1:
            v = fresh("v", Sort("vector", matrix.shape[1:]), *self.variables.values())
            facts.append(bind("forall", v, filled("norm(x @ y, oo) <= norm(y, oo)", matrix, v)))
        return build.conjunction(*facts)

    def _laws_of_table(self, norm: Phrase) -> Iterator[Term]:
        """Beside `Q(s, a)`, the supremum norm of `Q - R` bounds each `Q(s, a) - R(s, a)`."""
        if any(left[:3:2] == norm[:3:2] and right.kind == "binder" for left, right in self._equations):
            return  # the text has its own definition
        point, parts = [fresh(it, REAL, *self.variables.values()) for it in "sa"], list[Term]()
        for term in norm.children[0].children if norm.children[0].kind == "add" else norm.children[:1]:
            table = term.children[0] if term.kind == "neg" else term
            call = next(self._entries_of(table, self.shapes.nodes, 2), None)
            if not call or self.symbols[call.text].arguments != 2 or self.symbols[table.text].bound:
                return
            value = make("apply", self.term(call.over(*table.children, *call.children[-2:])).args[0], *point)
            parts.append(value if table is term else build.neg(value))
        self.supposed["the supremum norm of a table is over all its arguments"] = None
        yield for_all_of(point, build.le(make("Abs", build.add(*parts)), self.term(norm)))

    def _meaning(self, call: Phrase) -> str:
        """The one of `FUNCTIONALS` that words or its name make it, unless the text may have another."""
        name = self._name(call)
        is_free = name and (f := self.symbols[call.text]).is_undeclared and f.arguments and not f.indices
        is_equated = is_free and any(left.text == call.text for left, _ in self._equations)
        if not is_free or is_equated or self.own_names & {name, name.partition("_")[0]}:
            return ""
        said = (it for it, subject in self._notions if it in FUNCTIONALS and self._name(subject) == name)
        if not _KL.fullmatch(name) or name in self.shapes.described:
            return next(said, "")
        bounds = (it for x in call.children for it in (x, *self.shapes.upper_bounds(x.text)))
        is_binary = name == "kl" and any(it.kind == "number" for it in bounds)
        return next(said, "binary_divergence" if is_binary else "relative_entropy")

    def _laws_of_call(self, call: Phrase) -> Iterator[Term]:
        """Its textbook definition, if all the logarithms around it have one base."""
        count, formula = FUNCTIONALS.get(notion := self._meaning(call), (0, ""))
        if not formula or len(call.children) != count or self.base.isalpha() or self._has_a_zero(call):
            return
        bases = {"".join(x.text for x in it.children[1:]) for it in self.shapes.nodes if it.text == "log"}
        is_binary = notion.startswith("binary")
        has_laws = any(self._name(it)[:1].isupper() for it in call.children)  # `kl(Ber(p), Q)`
        may_be_in_bits = notion == "binary_entropy" and not (bases or self.base)
        if bases - {self.base} or may_be_in_bits or (has_laws if is_binary else not self._has_weights(call)):
            return
        masses = [] if is_binary else [*map(self._mass, call.children)]
        value = _summed(formula, masses, call) if masses else filled(formula, *self._operands(call))
        title = f"{notion.replace('_', ' ')}{' of distributions' * bool(masses)}"
        self.supposed[f"{self._name(call)} is the {title}, to base {self.base or 'e'}, and finite"] = None
        yield build.eq(self.term(call), build.div(value, make("log", int(self.base))) if self.base else value)
        yield from (law for it in masses for law in (_each(it, "ge", build.ZERO), build.eq(it, 1)))

    def _has_a_zero(self, call: Phrase) -> bool:
        """In its second argument. It may then be infinite, and the core takes log 0 for a number."""
        names = {*map(self._name, call.children[1:])} - {""}
        values = (it for left, right in self._equations if self._name(left) in names for it in right.walk())
        has_zero = any(it.text in ("0", "Indicator") or self._name(it) == "e" for it in values)
        meant = (right for left, right in self._equations if self._name(left) in names)
        return has_zero or any(it.text in ("0", "1") for it in (*call.children[1:], *meant))

    def _naming(self, subject: Phrase) -> Term:
        """Words such as "the entropy" are understood only if each call has a definition."""
        calls = [it for it in self.shapes.nodes if it.children and self._name(it) == self._name(subject)]
        is_defined = calls and all([*self._laws_of_call(it)] for it in calls)
        if not (is_defined or self._name(subject) in self.own_names):
            raise Unread("it is not clear of what this is taken", subject.at)
        return build.TRUE

    def _has_weights(self, call: Phrase) -> bool:
        """One argument is a distribution, as those of two models are not, and none may be unnormalised."""
        is_plain = all(it.kind == "ref" and not self.symbols[it.text].bound for it in call.children)
        said = {it.text for notion, it in self._notions if notion in ("distribution", "supported")}
        shares = [
            self._is_share(left.children[-1], right)
            for left, right in self._equations
            if any([*self._entries_of(it, [left])] for it in call.children if it.text not in said)
        ]
        has_one = shares or any(it.text in said for it in call.children)
        defined = {left.text for left, _ in self._equations} & {it.text for it in call.children} - said
        return is_plain and bool(has_one) and all(shares) and not defined

    def _is_share(self, index: Phrase, value: Phrase) -> bool:
        """Whether this entry is a term over the sum of all those terms, or is `1/d`."""
        if value.kind != "div":
            return False
        term, divisor = value.children
        meant = (divisor, *(right for left, right in self._equations if left.text == divisor.text))
        totals = (self.term(it) for it in meant if it[:3:2] == ("binder", "sum"))
        is_even = term.text == "1" and divisor.text in set("dkmnKMN") - {index.text}
        terms = (instance(it, self.term(index)) for it in totals if it.op == "sum")
        return is_even or self.term(term) in terms


def _summed(formula: str, masses: list[Term], call: Phrase) -> Term:
    if len({it.args[1:] for it in masses}) > 1:
        raise Unread("these distributions are over different sets", call.at)
    i = fresh("i", INTEGER, *masses)
    return bind("sum", i, filled(formula, *(instance(it, i) for it in masses)), *masses[0].args[1:])


def _each(total: Term, relation: str, value: Term) -> Term:
    """That each of its terms stands so to the value."""
    return make("forall", make(relation, total.args[0], value), bound=total.bound)


def with_own_pi(node: Phrase) -> Phrase:
    """Beside a `\\pi(x)` or a `\\pi_i`, a `\\pi` that is described or is an argument is no constant."""
    parts = [*map(with_own_pi, node.children)]
    for k, part in enumerate(parts):
        if part.is_lone and part.text == "pi" and (node.kind == "notion" or (node.kind == "call" and k)):
            parts[k] = part._replace(taken="`\\pi` is a symbol of the text")
    return node.over(*parts)
