"""What the annotations in force say about one step, and the step as a term in that light."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace

from proofs_check.manuscript.annotations import AssumedFormula, Declaration, Doubt, Fact, Let
from proofs_check.manuscript.formula import conditions
from proofs_check.manuscript.formula.binders import binder
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.elaboration import Elaborator
from proofs_check.manuscript.formula.lookalikes import refuse_non_equation
from proofs_check.manuscript.formula.names import Lexicon, Vocabulary, family_name
from proofs_check.manuscript.formula.nonsense import (
    refuse_lost_indices,
    refuse_misprints,
    refuse_mixed_shapes,
)
from proofs_check.manuscript.formula.shapes import ShapeOptions
from proofs_check.manuscript.formula.suppositions import firm_shapes, suppose
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, has_value, outline_of, split, without_layout
from proofs_check.manuscript.formula.usage import Roles, Usage
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.steps import DisplayStep
from proofs_check.manuscript.tokens import FAULT, WORDS, Ambiguous, Token, Unread, shallow, spelled
from proofs_check.terms.build import conjuncts, var
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER, Term

#: No integer is meant to range over these.
_REALS = re.compile(r"\\in ?(\\mathbb[ {]R|[\[(]-?[01],1[\])])")
_FOR_ALL = re.compile(WORDS + r"\s*for( all| every| each| any)?\s*")


@dataclass
class StepReading:
    statement: Term
    hypotheses: tuple[Term, ...]
    scope: Scope
    supposed: list[str]
    caveats: list[str]
    #: The names that the statement depends on.
    names: set[str]
    provisos: list[tuple[str, Term]] = field(default_factory=list)
    uninterpreted: tuple[str, ...] = ()
    #: The annotations that are left, if the step's own `for all` sets some aside.
    narrowed: StepContext | None = None


def formula_of(tokens: Sequence[Token], roles: Roles) -> Phrase:
    """A condition, which may end in `\\forall t` or `for all t \\ge 1`."""
    tokens = [t.saying(r"\forall") if _FOR_ALL.fullmatch(t.text) else t for t in without_layout(tokens)]
    body, *ranges = split(tokens, r"\forall")
    parser = parser_of([], tokens[0] if tokens else Token(" "), roles)
    formula = conditions.condition(parser, body[:-1] if body and body[-1].text == "," else body)
    for written in reversed(ranges):
        if len(split(written, *RELATIONS)) == 1:
            formula = binder("forall", formula.at, parser.values(written), Phrase("all", formula.at), formula)
            continue
        domain = conditions.condition(parser, written)
        if domain.kind == "counted":
            index, where = domain.children[0], Phrase("range", domain.at, "", domain.children[1:])
        else:
            sides = split(written, *RELATIONS)
            index, where = parser.value(sides[len(sides) == 3]), Phrase("where", domain.at, "", (domain,))
        formula = binder("forall", formula.at, [index], where, formula)
    return formula


def statement_of(step: DisplayStep, roles: Roles) -> Phrase:
    """The survey, the annotations and the narrative each ask for it, mostly under the same roles."""
    known = step.parsed
    if not (
        known
        and roles.evidence
        and known[0].evidence is roles.evidence
        and known[0].declared == roles.declared
    ):
        try:
            known = roles, _statement_of(step, roles)
        except Unread as error:
            known = roles, error.with_traceback(None)
        step.parsed = known
    if isinstance(known[1], Unread):
        raise known[1]
    return known[1]


def _statement_of(step: DisplayStep, roles: Roles) -> Phrase:
    parser = parser_of([], step.sign, roles)
    if step.sign.text[0] == FAULT:
        raise step.sign.error
    if step.doubt:
        raise Unread(f"it is not certain that this is printed: {step.doubt}", step.sign)
    if step.refusal:
        raise Ambiguous(step.refusal, step.sign)
    right = without_layout(step.right)
    links = [
        conditions.link(parser, left, step.sign, right) for left in split(without_layout(step.left), ",")
    ]
    if any(link.kind in ("member", "space") for link in links):
        raise Unread("membership of a set is not checked", step.sign)
    for link in links:
        refuse_non_equation(link)
    return conditions.conjunction(links, step.sign)


def _sides_of(step: DisplayStep, roles: Roles) -> Phrase | None:
    """Of a relation that is not read, joined by a sign that says nothing of their indices."""
    try:
        return _statement_of(replace(step, sign=step.sign.saying(r"\ne")), roles)
    except Unread:
        return None


def spoken_of(node: Phrase) -> frozenset[str]:
    return frozenset(name_of(part) for part in node.walk() if part.kind == "symbol")


class StepContext:
    """The facts in force at one place. A later one replaces an earlier one about the same name."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        facts = list(facts)
        meanings = {fact.name: fact for fact in facts if isinstance(fact, Declaration | Let)}
        variables = {name: fact.variable for name, fact in meanings.items() if isinstance(fact, Declaration)}
        lets = {name: fact for name, fact in meanings.items() if isinstance(fact, Let)}
        self.declared = Vocabulary(
            variables, {name: (let.head, let.head) for name, let in lets.items()}
        ).roles()
        #: Letters that are known to be integers only where they are subscripts of a declared family.
        self.indices = {k for fact in facts if isinstance(fact, Declaration) for k in fact.indices}
        self.doubts: list[Doubt] = []
        self.assumptions: list[Phrase] = []
        self._written: list[tuple[Phrase, str]] = []
        #: The facts that could not be read.
        self.faults: dict[Fact, Unread] = {}
        bodies: dict[str, tuple[Phrase, Phrase]] = {}
        earlier: dict[str, Declaration | Let] = {}
        for fact in facts:
            if isinstance(fact, AssumedFormula) or (isinstance(fact, Let) and meanings[fact.name] is fact):
                node = self._parse(fact)
                if node and self._is_current(node, earlier, meanings, fact):
                    if isinstance(fact, Let):
                        bodies[fact.name] = fact.head, node
                    else:
                        self.assumptions.append(node)
                        self._written.append((node, spelled(fact.tokens)))
            if isinstance(fact, Declaration | Let):
                earlier[fact.name] = fact
        for name in list(bodies):
            self._join_family(name, bodies, variables)
        self.vocabulary = Vocabulary(variables, bodies)

    def _join_family(
        self, name: str, bodies: dict[str, tuple[Phrase, Phrase]], declared: Container[str]
    ) -> None:
        """With all `w_t` declared or defined, `let w_1 = 0` speaks of one of them."""
        head, value = bodies[name]
        family = family_name(head)
        if head.kind != "symbol" or family == name or not any(part.kind != "label" for part in head.children):
            return
        if family in bodies:
            general, otherwise = bodies[family]
            pairs = zip(general.children, head.children, strict=False)
            here = [conditions.relation("eq", *pair) for pair in pairs if pair[0].kind != "label"]
            cases = (conditions.conjunction(here, head.at), value, otherwise)
            bodies[family] = general, Phrase("cases", head.at, "", cases)
        elif family in declared:
            self.assumptions.append(conditions.relation("eq", head, value))
        else:
            return
        del bodies[name]

    def _rebinding(self, step: DisplayStep, stated: list[Phrase]) -> StepContext:
        """A display's own `for all x > 0` sets aside what the annotations say of x."""
        ranges = [condition.tokens for condition in step.conditions if condition.universal]
        names = {name for tokens in ranges for name in _quantified(tokens)}
        reals = {name for tokens in ranges if _REALS.search(spelled(tokens)) for name in _quantified(tokens)}
        lets = {name: let for name, let in self.vocabulary.lets.items() if name not in names}
        variables = {n: v for n, v in self.vocabulary.variables.items() if not (v.is_integer and n in reals)}
        while names and (more := {n for n, (_, body) in lets.items() if _speaks_of(body, names)} - names):
            names |= more
        repeated, given = set(map(outline_of, _links(stated))), _links(self.assumptions)
        kept = [node for node in given if outline_of(node) in repeated or not _speaks_of(node, names)]
        vocabulary = replace(self.vocabulary, variables=variables, lets=lets)
        if len(kept) == len(given) and vocabulary == self.vocabulary:
            return self
        narrow = copy(self)
        narrow.assumptions, narrow.vocabulary = kept, vocabulary
        return narrow

    @property
    def links(self) -> list[tuple[Phrase, str]]:
        """What is assumed, with conjunctions taken apart, and each as it is written."""
        written = {id(node): text for node, text in self._written}
        return [
            (link, written.get(id(node), outline_of(link)))
            for node in self.assumptions
            for link in _links([node])
        ]

    def _parse(self, fact: Let | AssumedFormula) -> Phrase | None:
        def read(roles: Roles) -> Phrase:
            if isinstance(fact, AssumedFormula):
                return formula_of(fact.tokens, roles)
            return parser_of([], fact.head.at, roles).value(without_layout(fact.body))

        declared = self.declared
        if isinstance(fact, Let) and fact.head.kind == "call":
            declared = declared | {name_of(part): False for part in fact.head.children[1:]}
        try:
            with shallow(fact.head.at if isinstance(fact, Let) else fact.tokens[0]):
                read(survey := Roles(declared))
                return read(Roles(declared, (survey.seen, Usage())))
        except Unread as error:
            self.faults[fact] = error
            if isinstance(fact, AssumedFormula):
                self.doubts.append(Doubt(f"`assume {spelled(fact.tokens)}` could not be read"))
            return None

    def _is_current(
        self, node: Phrase, earlier: Mapping[str, Fact], meanings: Mapping[str, Fact], fact: Fact
    ) -> bool:
        """False if a symbol in it has been given another meaning since."""
        names = spoken_of(node)
        for name in sorted(key for base in names for key in (base, base + "_") if key in earlier):
            old, new = earlier[name], meanings[name]
            retyped = (
                isinstance(old, Declaration)
                and isinstance(new, Declaration)
                and old.variable is not new.variable
            )
            if new is not old and new is not fact and (retyped or isinstance(old, Let)):
                reason = f"the annotation on line {node.at.line} speaks of an earlier `{name.rstrip('_')}`"
                self.doubts.append(Doubt(reason, names))
                return False
        return True

    def read(self, step: DisplayStep, evidence: tuple[Usage, ...], related: set[str]) -> StepReading:
        """`related` has the names in the lines that the step cites."""
        with shallow(step.sign):
            return self._read(step, Roles(self.declared, evidence), related)

    def _read(self, step: DisplayStep, roles: Roles, related: set[str]) -> StepReading:
        caveats = list(step.caveats)
        for side in () if step.doubt or step.refusal else step.own_sides:
            refuse_misprints(side)
        if step.sign.text == r"\approx" and (sides := _sides_of(step, roles)):
            refuse_lost_indices(sides, step.named_around, first=step.first)
        statement = statement_of(step, roles)
        refuse_lost_indices(statement, step.named_around, first=step.first)
        premises = []
        for tokens in step.premises[:-1]:
            try:
                premises.append(formula_of(tokens, roles))
            except Unread as error:
                caveats.append(f"an earlier premise could not be read: {error.reason}")
        premises += (formula_of(tokens, roles) for tokens in step.premises[-1:])
        if premises:
            premise = conditions.conjunction(premises, step.sign)
            statement = Phrase("logic", step.sign, "implies", (premise, statement))
            if step.converse:
                converse = statement.over(formula_of(step.converse, roles), premise)
                statement = Phrase("logic", step.sign, "and", (statement, converse))
        stated = [formula_of(c.tokens, roles) for c in step.conditions if not only_names(c.tokens, roles)]
        try:
            narrow = self._rebinding(step, stated)
            reading = narrow._elaborate(statement, stated, roles.evidence, related)
            if narrow is not self:
                reading.narrowed = narrow
                wide = self._elaborate(statement, stated, roles.evidence, related)
                reason = "`for all` may be meant within what the annotations assume"
                reading.provisos += ((reason, h) for h in wide.hypotheses if h not in reading.hypotheses)
                caveats += [reason] * (wide.statement is not reading.statement)
        except Unread as error:
            if not stated and not self.assumptions:
                raise
            reading = self._elaborate(statement, None, roles.evidence, related)
            caveats.append(f"its hypotheses could not be used: {error.reason}")
        reading.supposed += (f"`{text}` is a condition" for c in step.conditions for text in c.unsure)
        reading.caveats += caveats
        reading.caveats += (d.reason for d in self.doubts if not d.names or d.names & reading.names)
        return reading

    def _elaborate(
        self, statement: Phrase, stated: list[Phrase] | None, evidence: tuple[Usage, ...], related: set[str]
    ) -> StepReading:
        names = Lexicon(self.vocabulary.beside([statement, *(stated or ())], evidence))
        goal = names.resolve(statement)
        own = names.names_in(goal)
        given = [] if stated is None else [*_links(self.assumptions), *_links(stated)]
        # A condition on the `\lambda` of `\gamma_\lambda` bears on the step, though that is only in a name.
        labels = {part for name in own for part in name.split("_")[1:]}
        labels &= set[str]().union(*map(spoken_of, stated or ()))
        hypotheses = _relevant(names, given, own | related | labels)
        shapes = ShapeOptions(names, [goal, *hypotheses])
        if not suppose(shapes, evidence):
            refuse_mixed_shapes(shapes, firm_shapes(shapes, evidence))
            raise Unread(
                "no choice of numbers, vectors and matrices for its symbols makes sense of it", goal.at
            )
        elaborator = Elaborator(shapes)
        term = elaborator.term(goal)
        unknown = tuple(elaborator.opaque)
        terms = [part for node in hypotheses for part in conjuncts(elaborator.term(node))]
        supposed = [text for text in elaborator.supposed if not self._only_counts(text, shapes)]
        caveats = [f"`{name}` is read but not interpreted" for name in elaborator.opaque]
        caveats += [*elaborator.caveats, *_partial(shapes, goal, hypotheses)]
        scope = Scope(elaborator.variables, elaborator.definitions)
        if any(variable.shape or variable.sort.terms for variable in scope.variables.values()):
            sizes = (part for v in scope.variables.values() for part in v.free if part.sort == INTEGER)
            scope = scope.with_variables(*(var(size.name, INTEGER) for size in sizes))
        given_terms, provisos = tuple(dict.fromkeys(terms)), list(elaborator.provisos)
        return StepReading(term, given_terms, scope, supposed, caveats, own, provisos, unknown)

    def _only_counts(self, supposition: str, shapes: ShapeOptions) -> bool:
        """`real x_t` has declared t an integer, so long as t is no more than a subscript."""
        name = supposition.removesuffix(" is an integer")
        if name not in self.indices:
            return False
        families = [node for node in shapes.nodes if node.kind == "ref" and shapes.symbols[node.text].indices]
        scripts = [part for node in families for child in node.children for part in child.walk()]
        return all(node in scripts for node in shapes.nodes if node.kind == "ref" and node.text == name)


def only_names(tokens: list[Token], roles: Roles) -> bool:
    """Whether the condition is a bare `for all x, y`."""
    if len(split(tokens, *RELATIONS)) > 1:
        return False
    named = parser_of([], tokens[0], roles).arguments(tokens)
    if not all(node.kind in ("symbol", "binder") for node in named):
        raise Unread(f"the condition `{spelled(tokens)}` is not understood", tokens[0])
    return True


def _quantified(tokens: list[Token]) -> Iterator[str]:
    """The symbols to which a condition gives a range."""
    if len(split(tokens, *RELATIONS)) > 1:
        for part in split(tokens, ","):
            sides = split(part, *RELATIONS)
            with suppress(Unread):
                subject = parser_of([], tokens[0], Roles({})).value(sides[len(sides) == 3])
                inside = subject.children[0] if subject.kind == "norm" or subject.text == "Abs" else subject
                yield from [name_of(inside)] * inside.is_lone


def _speaks_of(formula: Phrase, names: set[str]) -> bool:
    return any(has_value(formula, name) for name in names)


def _links(formulas: Sequence[Phrase]) -> list[Phrase]:
    found: list[Phrase] = []
    for formula in formulas:
        found += _links(formula.children) if (formula.kind, formula.text) == ("logic", "and") else [formula]
    return found


def _relevant(names: Lexicon, given: list[Phrase], wanted: set[str]) -> list[Phrase]:
    """Those that share a symbol with the step or with each other. The rest cannot bear on it."""
    resolved = [names.resolve(node) for node in given]
    spoken = list(map(names.names_in, resolved))
    sizes = (s.variable.free for s in names.symbols.values() if s.variable and s.name in wanted)
    wanted = wanted | {size.name for free in sizes for size in free}
    while more := set[str]().union(*(group for group in spoken if group & wanted)) - wanted:
        wanted |= more
    return [node for node, group in zip(resolved, spoken, strict=True) if not group or group & wanted]


def _defines_symbol(formula: Phrase) -> bool:
    return formula.text == "eq" and formula.children[0].kind == "ref" and not formula.children[0].children


def _partial(shapes: ShapeOptions, goal: Phrase, hypotheses: list[Phrase]) -> list[str]:
    """`assume a_t > 0` speaks of one t, and its author may have meant all."""

    def uses(roots: list[Phrase]) -> set[tuple[str, tuple[str, ...]]]:
        refs = (node for root in roots for node in root.walk() if node.kind == "ref" and node.children)
        return {(ref.text, tuple(part.text or part.kind for part in ref.walk())[1:]) for ref in refs}

    def is_free(key: str) -> bool:
        return key in shapes.symbols and not shapes.symbols[key].bound

    assumed = uses([node for node in hypotheses if node.kind != "binder"])
    symbols = shapes.symbols
    # `y = x - f(x)` defines y, and cannot hold for all x.
    laws = [node for node in hypotheses if node.kind != "binder" and not _defines_symbol(node)]
    general = {symbols[key].subject for key, parts in uses(laws) if any(map(is_free, parts))}
    running = {use for use in assumed if any(part in symbols and symbols[part].bound for part in use[1])}
    used = (uses([goal, *shapes.lets.values()]) - assumed) | running
    other = {symbols[key].subject for key, _ in used if not symbols[key].body}
    return [
        rf"what is assumed of `{name}` may be meant for all its values (add \forall)"
        for name in sorted(other & general)
    ]
