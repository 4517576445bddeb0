"""A step and its premises as terms, with one type for each symbol."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isqrt
from typing import NamedTuple

from proofs_check.claims.outcomes import surely
from proofs_check.errors import InputError
from proofs_check.manuscript.context.carrying import EarlierLine
from proofs_check.manuscript.context.chance import ChanceElaborator
from proofs_check.manuscript.context.distributions import with_own_pi
from proofs_check.manuscript.context.formulas import at_all_values, in_base, pointwise
from proofs_check.manuscript.context.instances import instances
from proofs_check.manuscript.context.notions import ContextElaborator
from proofs_check.manuscript.context.premises import Premise, Standing, closed, for_all
from proofs_check.manuscript.context.rivals import are_siblings
from proofs_check.manuscript.context.setting import StepSetting
from proofs_check.manuscript.context.spectra import Spectrum, spectral_laws
from proofs_check.manuscript.discourse.conventions import roundings
from proofs_check.manuscript.formula.commutation import reordered
from proofs_check.manuscript.formula.entries import by_entries
from proofs_check.manuscript.formula.fitting import Fitting, is_type
from proofs_check.manuscript.formula.names import Lexicon
from proofs_check.manuscript.formula.references import is_lopsided, is_square
from proofs_check.manuscript.formula.shapes import LIBERTIES, SCALAR, ShapeOptions, is_zero
from proofs_check.manuscript.formula.symbols import in_light, name_of
from proofs_check.manuscript.formula.syntax import UNREAD_TERM, Phrase, outline_of
from proofs_check.manuscript.formula.usage import Noun
from proofs_check.manuscript.formula.vocabulary import GREEK
from proofs_check.manuscript.tokens import Unread, shallow
from proofs_check.operators import INEQUALITIES
from proofs_check.terms.build import TRUE, conjuncts, ge, implies, make, var
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER, Term, subterms, variables

_COUNTS = set("dkmnKMNT")
_LAW = re.compile(
    r"(?:Normal|Gaussian|Ber|Bern|Bernoulli|Bin|Binomial|Poi|Pois|Poisson|Unif|Uniform|Lap|Laplace|Geom)"
)


class Known(NamedTuple):
    formula: Term
    source: Premise
    is_cited: bool = False
    #: Of a line: the definitions that have ended since, and that it still needs.
    definitions: tuple[Term, ...] = ()


@dataclass(frozen=True, eq=False)
class Situation:
    statement: Term
    known: list[Known]
    #: What was not understood, and the premises that could not be given types.
    unread: list[Premise]
    scope: Scope
    supposed: tuple[str, ...]
    caveats: tuple[str, ...]
    provisos: tuple[tuple[str, Term], ...]
    uninterpreted: tuple[str, ...]
    #: The text gives one of its signs another meaning than the usual one.
    is_reread: bool
    #: The classes of its functions, each with its source; and for the symbol of a gradient, the gradient.
    classes: list[Known]
    gradients: dict[Term, Term]
    #: Why what had to be supposed goes against the text, or "".
    conflict: str
    #: The functions that stand for means, and for what is said of random quantities.
    chance: frozenset[Term] = frozenset()
    #: The unknowns that have been put for means.
    means: frozenset[Term] = frozenset()


def situation_of(setting: StepSetting) -> Situation:
    """Raises `Unread`."""
    with shallow(setting.goal.at):
        return _Typing(setting).situation()


class _Typing:
    def __init__(self, setting: StepSetting) -> None:
        self.setting = setting
        formulas = [
            setting.goal,
            *(
                it.formula
                for it in (*setting.givens, *(line.premise for line in setting.lines))
                if it.formula
            ),
        ]
        self.written = formulas
        calls = (it for formula in formulas for it in formula.walk() if it.kind == "call")
        self.functions = {name_of(it.children[0]) for it in calls if len(it.children) == 2}
        symbols = (it for formula in formulas for it in formula.walk() if it.kind == "symbol")
        self.has_own_pi = "pi" in self.functions or any(it.text == "pi" and it.children for it in symbols)
        defined = frozenset(it.head.name for it in setting.givens if it.head.is_call and "e" not in it.names)
        vocabulary = setting.moment.annotated.vocabulary
        members = frozenset(_members(setting, formulas))
        self.lexicon = Lexicon(
            replace(vocabulary.beside(formulas, setting.evidence), formulas=defined, members=members)
        )
        self.sets = {outline_of(it.children[-1]) for it in setting.goal.walk() if it.kind == "member"}
        self.fitting = Fitting(self.lexicon, setting.evidence)
        self.unread = [premise for premise in setting.givens if premise.formula is None]
        section, document = setting.notation
        self.base, self.natural = document.base or "2" * bool(section.bits_line), document.natural

    def rebased(self, formula: Phrase) -> Phrase:
        formula = self.setting.within_ranges(formula) if self.setting.is_narrowed else formula
        formula = with_own_pi(formula) if self.has_own_pi else formula
        return in_base(formula, self.base, self.natural) if self.base else formula

    def resolved(self, formula: Phrase) -> Phrase | None:
        try:
            node = self.lexicon.resolve(self.rebased(by_entries(formula, self.sets)))
        except Unread:
            return None
        return None if self.mistaken_e(node) else node

    def mistaken_e(self, node: Phrase) -> str:
        """Why an e in it may not be Euler's number, or "". That of `e^{-x}` is, whatever else e names."""
        section, document = (it.symbols.get("e") for it in self.setting.notation)
        for parent in node.walk() if document else ():
            parts = parent.children[parent.kind == "pow" and bool(parent.children[1].children) :]
            if (section or parent.kind == "add") and any(it[:3:2] == ("constant", "e") for it in parts):
                return f"`e` may be Euler's number or the symbol of line {section or document}"
        return ""

    def meant(self, given: Premise) -> Phrase:
        # One that has a formula may be bounded on its domain only.
        defined = (it.head.name for it in self.setting.givens if it.head.is_call)
        if given.is_of_values and given.formula and given.names.isdisjoint(defined):
            given = replace(given, formula=at_all_values(given.formula, self.written))
        return pointwise(closed(given), self.functions)

    def at_its_letters(self, given: Premise) -> Phrase | None:
        """What is said for all p, and cannot be typed so, still holds of the p whose `p_i` it has."""
        parts = {name_of(it) for it in closed(given).walk() if it.kind == "symbol" and it.children}
        general = tuple(it for it in given.general if not {name_of(it), in_light(name_of(it))} & parts)
        if general == given.general:
            return None
        node = self.resolved(self.meant(replace(given, general=general)))
        return node if node and self.fitting.fits(node) and not self.fitting.is_torn(node) else None

    def situation(self) -> Situation:
        setting, fitting = self.setting, self.fitting
        goal = self.lexicon.resolve(self.rebased(setting.goal))
        givens = [
            (premise, self.resolved(self.meant(premise))) for premise in setting.givens if premise.formula
        ]
        givens += [(it, self.resolved(case)) for it in setting.givens for case in instances(it, self.written)]
        lines = [
            (
                line,
                self.resolved(for_all(line.formula, self.general(line), line.conditions)),
                [self.resolved(closed(it)) for it in line.definitions],
            )
            for line in setting.lines
        ]
        types = [
            node for premise, node in givens if node and is_type(node) and premise.standing is Standing.GIVEN
        ]
        # A 0 fits any argument, and so does the p of `H(p)`, so the function's definition must come first.
        called = {it.text for it in goal.walk() if it.kind == "ref" and any(map(is_zero, it.children))}
        bundles = self.lexicon.vocabulary.bundles
        types += (
            node
            for premise, node in givens
            if node
            and premise.head.is_call
            and (premise.bound & bundles or any(it.text in called for it in node.walk() if it.kind == "ref"))
        )
        # A notion says nothing of a function's argument, so it waits for the formulas that do.
        untyped = [node for _, node in givens if node and not any(node is it for it in types)]
        late = [node for node in untyped if any(part.kind == "notion" for part in node.walk())]
        others = [node for node in untyped if not any(node is it for it in late)]
        earlier = (it for _, line, local in lines for it in (*local, line))
        fitting.settle(goal, types, others, [*earlier, *late])
        givens = [(it, node if fitting.has(node) else self.at_its_letters(it)) for it, node in givens]
        formulas = [goal, *(node for node in fitting.fitted if node is not goal)]
        counts = [it for it in _counts(setting, self.lexicon, formulas) if fitting.masks.get(it) == SCALAR]
        for name in counts:
            self.lexicon.symbols[name].integer = True
        shapes = ShapeOptions(self.lexicon, formulas, setting.evidence[1:])
        shapes.described = frozenset().union(
            *(it.names for it in setting.givens if not self.is_read(it, givens))
        )
        shapes.masks = fitting.masks | dict.fromkeys(LIBERTIES, 3)
        given = [node for premise, node in givens if node and premise.standing is Standing.GIVEN]
        elaborator = ChanceElaborator(shapes, given, setting.notation)
        elaborator.base = self.base
        elaborator.own_names = {it.head.name for it in setting.givens if it.head}
        statement = surely(elaborator.term(goal))
        own = (
            (*elaborator.caveats, *roundings(statement)),
            tuple(elaborator.provisos),
            tuple(elaborator.opaque),
        )
        known, classes = list[Known](), list[Known]()
        spectra = list[tuple[Term, Term, Premise]]()
        for premise, node in givens:
            elaborator.classes, elaborator.spectra = [], []
            term = None if _hides_randomness(term := self.term(elaborator, node)) else term
            classes += (
                Known(it, premise)
                for it in elaborator.classes
                if premise.standing is Standing.GIVEN and not premise.general
            )
            is_certain = premise.standing is Standing.GIVEN and not (premise.general or premise.conditions)
            spectra += ((*it, premise) for it in elaborator.spectra if is_certain)
            # A point meets `member(x, C)` by giving `member` any meaning.
            is_opaque = term is None or any(x.name in elaborator.opaque for x in term.free)
            self.unread += [premise] * is_opaque
            known += (Known(part, premise, premise in setting.cited) for part in _parts(term))
        certain = {it.formula for it in known if it.source.standing is Standing.GIVEN}
        known = [
            it._replace(source=replace(it.source, standing=Standing.POSSIBLE))
            if it.source.in_words and _says_too_much(it.formula, certain, setting)
            else it._replace(formula=_detached(it.formula, certain))
            for it in known
        ]
        for line, node, local in lines:
            terms = [self.term(elaborator, part) for part in (node, *local)]
            if all(terms):
                first, *definitions = filter(None, terms)
                is_cited = line.premise in setting.cited
                known += (Known(part, line.premise, is_cited, tuple(definitions)) for part in _parts(first))
        known += [*_by_eigenvalues(spectra, statement, known)]
        known += [*_positive(counts, setting, statement, known)]
        laws = Premise(Standing.GIVEN, goal.at, "the laws of its operators", frozenset())
        known += (Known(law, laws) for law in (*elaborator.laws(), *elaborator.entry_ranges))
        scope = Scope(elaborator.variables, elaborator.definitions)
        sizes = (part for v in scope.variables.values() for part in v.free if part.sort == INTEGER)
        scope = scope.with_variables(*(var(size.name, INTEGER) for size in sizes))
        supposed = [*elaborator.supposed, *setting.notation[0].supposed(statement)]
        kinds = {(node.kind, node.text) for node in setting.goal.walk()}
        is_reread = outline_of(self.rebased(setting.goal)) != outline_of(setting.goal) or "norm_any" in own[2]
        is_reread |= any(kind == "relation" and text.startswith(("succ", "prec")) for kind, text in kinds)
        return Situation(
            statement,
            known,
            self.unread,
            scope,
            tuple(supposed),
            *own,
            is_reread,
            classes,
            elaborator.gradients,
            fitting.demoted(goal, types)
            or self.mistaken_e(goal)
            or _law_as_number(setting)
            or _twin_as_slope(setting)
            or _unordered(statement)
            or reordered(shapes)
            or _asymmetry(setting, statement, known),
            frozenset(elaborator.chance),
        )

    def is_read(self, premise: Premise, givens: list[tuple[Premise, Phrase | None]]) -> bool:
        node = next((node for it, node in givens if it is premise), None)
        return node is not None and all(it.text != "tuple" for it in node.walk())

    def general(self, line: EarlierLine) -> tuple[Phrase, ...]:
        """Its vectors lie in one space, so that it holds for that size only."""
        sizes = self.fitting.sizes_of(*line.premise.names)
        return tuple(it for it in line.general if it.text not in sizes)

    def term(self, elaborator: ContextElaborator, node: Phrase | None) -> Term | None:
        try:
            term = elaborator.term(node) if node and self.fitting.has(node) else None
        except InputError:
            return None
        return _surely(term) if term else None


def _members(setting: StepSetting, formulas: Sequence[Phrase]) -> Iterator[str]:
    """After `p_\\theta = ...` for every theta, the subscript of `p_\\delta` is a value and no label."""
    for premise in (it for it in setting.givens if it.formula and it.general and it.head.scripts == ("*",)):
        assert premise.formula is not None
        own, *beside = (it for it in premise.formula.walk() if it.kind == "symbol" and it.children)
        parameter = own.children[0]
        if not (parameter.is_lone and parameter.text in (it.text for it in premise.general)):
            continue
        uses = [it for formula in formulas for it in formula.walk() if it.kind == "symbol"]
        alike = (it for it in beside if [*map(outline_of, it.children)] == [parameter.text])
        for name in {name_of(it) for it in (own, *alike)}:
            rest = [it for it in setting.givens if it.head.is_family(name) and it.key != premise.key]
            if not all(are_siblings(it.formula, premise.formula, it.bound) for it in rest):
                continue
            for script in (it.children[0] for it in uses if len(it.children) == 1 and name_of(it) == name):
                are_greek = all("\\" + it.text.split(" ")[0] in GREEK for it in (parameter, script))
                if script.is_lone and ((are_greek and not rest) or script.text == parameter.text):
                    yield f"{name}_{name_of(script)}"


def _by_eigenvalues(
    spectra: list[tuple[Term, Term, Premise]], statement: Term, known: list[Known]
) -> Iterator[Known]:
    givens = [it.formula for it in known if it.source.standing is Standing.GIVEN]
    for matrix, value, premise in (it for it in spectra if not it[1].shape):
        # The eigenvectors belong to these eigenvalues only if one sentence lists both.
        alike = (it for of, it, said in spectra if of is matrix and it.shape and said.at is premise.at)
        vector = next((it for it in alike if it.args[1] is value.args[1]), None)
        yield from (
            Known(it, premise) for it in spectral_laws(Spectrum(matrix, value, vector), statement, givens)
        )


def _counts(setting: StepSetting, lexicon: Lexicon, formulas: Sequence[Phrase]) -> Iterator[str]:
    """The letters that the text uses as sizes or as ends of sums, unless it may mean other numbers here."""
    _, section, document = setting.evidence
    others = set(setting.moment.quantified) | {name for name, it in section.nouns if it is Noun.MAGNITUDE}
    for premise in setting.givens:
        is_real = premise.formula and any(it[:3:2] == ("space", "real") for it in premise.formula.walk())
        others |= set() if premise.formula else premise.names - set("nNK")
        others |= premise.names if is_real else {premise.head.name}
    for node in (it for root in formulas[1:] for it in root.walk() if it.kind == "relation"):
        small, large = node.children[:: -1 if node.text in ("gt", "ge") else 1]
        others |= {small.text} if large.kind in ("number", "div") and node.text != "eq" else set()
    # The k of `x_k` may start at 0.
    others |= {"k"} & {
        it.text for root in formulas for node in root.walk() for it in node.children if node.kind == "ref"
    }
    for name in sorted((section.counts | document.counts & {"n"}) & _COUNTS - others):
        symbol = lexicon.symbols.get(name)
        yield from [name] if symbol and symbol.is_undeclared else []


def _positive(
    counts: list[str], setting: StepSetting, statement: Term, known: list[Known]
) -> Iterator[Known]:
    """A count is at least 1, unless a given says from where it runs. A sum's end is supposed so anyway."""
    terms = list(subterms(statement, *(it.formula for it in known)))
    ends = {x for it in terms if it.op in ("sum", "product") for x in it.args[2].free}
    givens = (it.formula for it in known if it.source.standing is Standing.GIVEN)
    bounds = (it.args[:: 1 if it.op[0] == "l" else -1] for it in givens if it.op in INEQUALITIES)
    bounded = {large for small, large in bounds if not small.free}
    tallies = setting.called(Noun.TALLY)
    for x in (var(name, INTEGER) for name in sorted({*counts, *tallies})):
        if x in terms and x not in bounded and (x.name in tallies or x not in ends):
            said = ge(x, int(x.name not in tallies))
            source = Premise(Standing.GIVEN, setting.goal.at, f"{said}, supposed of a count", frozenset())
            yield Known(said, source)


def _says_too_much(formula: Term, givens: set[Term], setting: StepSetting) -> bool:
    """Words that call eigenvalues positive make no matrix symmetric, and "orthogonal" makes none square."""
    if formula.op == "eq" and (formula.args[0].op, formula.args[1].name) == ("matmul", "eye"):
        is_of_rows = formula.args[0].args[1].op == "transpose"
        return is_of_rows and any(x.name in setting.called(Noun.OBLONG) for x in formula.free)
    matrices = (it.args[0] for it in subterms(formula) if it.op == "eigmin")
    return not all(_is_symmetric(it, givens, setting.called(Noun.SYMMETRIC)) for it in matrices)


def _is_symmetric(matrix: Term, givens: set[Term], called: set[str]) -> bool:
    """Whether the text says so of its parts, or its form shows it."""
    equations = [it for it in subterms(*givens) if it.op == "eq"]
    if matrix.op in ("add", "neg", "mul", "div", "inverse", "sum"):
        return all(_is_symmetric(it, givens, called) for it in matrix.args if it.shape)
    if matrix.name == "outer":
        return matrix.args[-2] is matrix.args[-1]
    if matrix.op == "matmul":
        return any(it.op == "transpose" for it in subterms(matrix)) and not is_lopsided(matrix)
    head = matrix.args[0] if matrix.op in ("index", "apply") else matrix
    flipped = (
        it.args[1] for it in equations if it.args[0].args == it.args[1:] and it.args[0].op == "transpose"
    )
    is_said = any(head in (it, *it.args[:1]) for it in flipped) or head.name in called
    values = (it for it in equations if it in givens and it.args[0] is matrix)
    is_plain = is_said or head.name.startswith(("eye", "hess_"))
    return is_plain or any(_is_symmetric(it.args[1], givens - {it}, called) for it in values)


def _asymmetry(setting: StepSetting, statement: Term, known: list[Known]) -> str:
    """An extreme eigenvalue supposes a symmetric matrix, and the text may show that it is none."""
    givens = [it.formula for it in known if it.source.standing is Standing.GIVEN]
    values = {it.args[0]: it.args[1] for it in givens if it.op == "eq"}
    parts = subterms(statement, *(value for x, value in values.items() if x in statement.free))
    lopsided = setting.called(Noun.LOPSIDED)
    extremes = {(x.args[0], it.source) for it in known for x in subterms(it.formula) if x.op == "eigmin"}
    for x in sorted((x for x, _ in extremes if x.name in lopsided and x in statement.free), key=str):
        # "Positive definite" is read with a symmetry that the text may deny.
        if all((x, it.source) in extremes for it in known if it.formula.args == (make("transpose", x), x)):
            return f"a premise has an extreme eigenvalue of `{x}`, which may not be symmetric"
    for matrix in (it.args[0] for it in parts if it.op == "eigmin"):
        for x in (it for it in variables(matrix) if is_square(it)):
            flipped, value = make("transpose", x), values.get(x, x)
            if flipped in subterms(matrix) or flipped in (*values, value):
                continue
            is_written = value.op == "apply" and value.args[0].name.startswith("matrix_")
            entries, size = value.args[1:], isqrt(max(len(value.args) - 1, 0))
            rows = [entries[k * size : (k + 1) * size] for k in range(size * is_written)]
            is_denied = any(it.op == "ne" and {*it.args} == {x, flipped} for it in givens)
            is_denied |= x.name in lopsided
            if is_denied or is_lopsided(value) or rows != [*zip(*rows, strict=True)]:
                return f"it has an extreme eigenvalue of `{matrix}`, which may not be symmetric"
    return ""


def _law_as_number(setting: StepSetting) -> str:
    """In `N(0, 1) + N(0, 1)`, each stands for a draw of its own."""
    arithmetic = (it for it in setting.goal.walk() if it.kind in ("add", "neg", "product", "div", "pow"))
    for node in (child for it in arithmetic for child in it.children):
        while node.kind == "group":
            node = node.children[0]
        if node.kind == "call" and name_of(node.children[0]) not in setting.moment.annotated.declared:
            head, *arguments = node.children
            name = name_of(head).partition("_")[0]
            is_normal = name == "N" and len(arguments) == 2 and not head.children
            if _LAW.fullmatch(name) or (is_normal and _are_moments(*arguments)):
                return f"`{name}(...)` may be a law, and so another draw each time"
    return ""


def _twin_as_slope(setting: StepSetting) -> str:
    """A formula for f, or a notion of it, would be taken to tell its `f'`."""
    givens = [it for it in setting.givens if it.formula]
    formulas = (setting.goal, *(it.formula for it in givens if it.formula and it.head))
    called = {name_of(it.children[0]) for root in formulas for it in root.walk() if it.kind == "call"}
    for name in sorted(it for it in setting.index.hearsay.twins if f"{it}_prime" in called):
        said = (node for it in givens if it.formula and name in it.names for node in it.formula.walk())
        if any(it.head.name == name for it in givens) or any(it.kind == "notion" for it in said):
            return f"`{name}'` may be another function, and not the derivative"
    return ""


def _are_moments(mean: Phrase, variance: Phrase) -> bool:
    """Not so those of a covering number or of a count."""
    is_spread = variance.kind in ("number", "pow") or variance.mentions({"sigma", "Sigma", "I"})
    return is_spread or mean.kind == "number" or mean.mentions({"mu"})


def _unordered(statement: Term) -> str:
    """What is known only by its text may be a matrix, and is given the shape of a number."""

    def unknowns(term: Term) -> set[Term]:
        if term.op == "apply" and term.args[0].name.startswith((UNREAD_TERM, "otimes")):
            return set() if term.shape else {term}
        is_plain = term.op in ("add", "neg", "mul", "div", "pow")
        return {it for part in term.args if is_plain for it in unknowns(part)}

    products = ([*filter(None, map(unknowns, it.args))] for it in subterms(statement) if it.op == "mul")
    is_mixed = any(len(factors) > 1 and len(set[Term]().union(*factors)) > 1 for factors in products)
    return "it multiplies terms that are not interpreted, and they may not commute" * is_mixed


def _surely(formula: Term) -> Term:
    """What is said of a random quantity holds at every outcome."""
    if not formula.random:
        return formula
    if formula.op == "and":
        return make("and", *map(_surely, formula.args))
    if formula.op == "forall":
        return make("forall", _surely(formula.args[0]), *formula.args[1:], bound=formula.bound)
    if formula.op == "implies" and not formula.args[0].random:
        return implies(formula.args[0], _surely(formula.args[1]))
    return make("surely", formula)


def _hides_randomness(formula: Term | None) -> bool:
    """`Y = 2g` with a random Y makes g random too, although nothing else says so."""
    equations = (
        it.args[0].args
        for it in subterms(*filter(None, [formula]))
        if it.op == "surely" and it.args[0].op == "eq"
    )
    return any(left.random != right.random and left.free and right.free for left, right in equations)


def _parts(formula: Term | None) -> Iterator[Term]:
    """Its conjuncts, also those under a quantifier."""
    if formula is None:
        return
    if formula.op == "forall" and len(formula.args) == 1:
        for part in _parts(formula.args[0]):
            yield make("forall", part, bound=formula.bound) if formula.bound[0] in part.free else part
    elif formula.op == "implies":
        # The second link of `0 <= v <= 1/c` is said to need `c != 0` only where the first holds.
        links, needs = conjuncts(formula.args[1]), (it for it in conjuncts(formula.args[0]) if it is not TRUE)
        guard = make(
            "and", *(it.args[1] if it.op == "implies" and it.args[0] in links else it for it in needs)
        )
        guard = guard.args[0] if len(guard.args) == 1 else guard
        yield from (implies(guard, part) for part in _parts(formula.args[1]))
    elif formula.op == "and":
        yield from (inner for part in formula.args for inner in _parts(part))
    else:
        yield formula


def _detached(formula: Term, certain: set[Term]) -> Term:
    """Without the conditions of its sentence, if all of them are still given."""
    return (
        formula.args[1] if formula.op == "implies" and certain >= {*conjuncts(formula.args[0])} else formula
    )
