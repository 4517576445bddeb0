"""What the annotations in force say about one step, and the step as a term in that light."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from proofs_check.manuscript.annotations import Assumption, Declaration, Doubt, Fact, Let
from proofs_check.manuscript.formula import conditions
from proofs_check.manuscript.formula.binders import binder
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.elaboration import Elaborator
from proofs_check.manuscript.formula.names import Names, Vocabulary
from proofs_check.manuscript.formula.shapes import Shapes
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Node, split, without_layout
from proofs_check.manuscript.formula.usage import Roles, Usage
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.steps import Step
from proofs_check.manuscript.tokens import FAULT, WORDS, Token, Unread, shallow, spelled
from proofs_check.terms.build import TRUE, conjuncts, var
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER, Term, subterms

_FOR_ALL = re.compile(WORDS + r"\s*for( all| every| each| any)?\s*")


@dataclass
class Reading:
    statement: Term
    hypotheses: tuple[Term, ...]
    scope: Scope
    supposed: list[str]
    caveats: list[str]
    #: The names that the statement depends on, and those that the hypotheses speak of.
    names: set[str]
    constrained: set[str]
    #: The shape of each undeclared name.
    shapes: dict[str, int] = field(default_factory=dict)
    provisos: list[tuple[str, Term]] = field(default_factory=list)
    uninterpreted: tuple[str, ...] = ()
    #: The statement and the display's own conditions, before their symbols were looked up.
    formulas: tuple[Node, ...] = ()


def formula_of(tokens: Sequence[Token], roles: Roles) -> Node:
    """A condition, which may end in `\\forall t` or `for all t \\ge 1`."""
    tokens = [t.saying(r"\forall") if _FOR_ALL.fullmatch(t.text) else t for t in without_layout(tokens)]
    body, *ranges = split(tokens, r"\forall")
    parser = parser_of([], tokens[0] if tokens else Token(" "), roles)
    formula = conditions.condition(parser, body[:-1] if body and body[-1].text == "," else body)
    for written in reversed(ranges):
        if len(split(written, *RELATIONS)) == 1:
            formula = binder("forall", formula.at, parser.values(written), Node("all", formula.at), formula)
            continue
        domain = conditions.condition(parser, written)
        if domain.kind == "counted":
            index, where = domain.children[0], Node("range", domain.at, "", domain.children[1:])
        else:
            sides = split(written, *RELATIONS)
            index, where = parser.value(sides[len(sides) == 3]), Node("where", domain.at, "", (domain,))
        formula = binder("forall", formula.at, [index], where, formula)
    return formula


def statement_of(step: Step, roles: Roles) -> Node:
    parser = parser_of([], step.sign, roles)
    if step.sign.text[0] == FAULT:
        raise Unread(step.sign.text.lstrip(FAULT), step.sign)
    formula = conditions.link(parser, without_layout(step.left), step.sign, without_layout(step.right))
    if formula.kind in ("member", "space"):
        raise Unread("membership of a set is not checked", step.sign)
    return formula


def spoken_of(node: Node) -> frozenset[str]:
    return frozenset(name_of(part) for part in node.walk() if part.kind == "symbol")


class Context:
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
        self.assumptions: list[Node] = []
        #: The facts that could not be read.
        self.faults: dict[Fact, Unread] = {}
        bodies: dict[str, tuple[Node, Node]] = {}
        earlier: dict[str, Declaration | Let] = {}
        for fact in facts:
            if isinstance(fact, Assumption) or (isinstance(fact, Let) and meanings[fact.name] is fact):
                node = self._parse(fact)
                if node and self._is_current(node, earlier, meanings, fact):
                    if isinstance(fact, Let):
                        bodies[fact.name] = fact.head, node
                    else:
                        self.assumptions.append(node)
            if isinstance(fact, Declaration | Let):
                earlier[fact.name] = fact
        self.vocabulary = Vocabulary(variables, bodies)

    def _parse(self, fact: Let | Assumption) -> Node | None:
        def read(roles: Roles) -> Node:
            if isinstance(fact, Assumption):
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
            if isinstance(fact, Assumption):
                self.doubts.append(Doubt(f"`assume {spelled(fact.tokens)}` could not be read"))
            return None

    def _is_current(
        self, node: Node, earlier: Mapping[str, Fact], meanings: Mapping[str, Fact], fact: Fact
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

    def read(
        self, step: Step, evidence: tuple[Usage, ...], likely: Mapping[str, int], related: set[str]
    ) -> Reading:
        """`related` has the names in the lines that the step cites."""
        with shallow(step.sign):
            return self._read(step, Roles(self.declared, evidence), likely, related)

    def _read(self, step: Step, roles: Roles, likely: Mapping[str, int], related: set[str]) -> Reading:
        caveats = list(step.caveats)
        statement = statement_of(step, roles)
        try:
            premises = [formula_of(tokens, roles) for tokens in step.premises]
        except Unread as error:
            premises = []
            caveats.append(f"its premise could not be read: {error.reason}")
        if premises:
            premise, conclusion = conditions.conjunction(premises, step.sign), statement
            statement = Node("logic", step.sign, "implies", (premise, conclusion))
            if step.equivalent:
                statement = Node("logic", step.sign, "and", (statement, statement.over(conclusion, premise)))
        stated = []
        for tokens in step.conditions:
            try:
                stated += [formula_of(tokens, roles)] if len(split(tokens, *RELATIONS)) > 1 else []
            except Unread:
                caveats.append(f"the display also says `{spelled(tokens)}`")
        try:
            reading = self._elaborate(statement, stated, likely, related)
        except Unread as error:
            if not stated and not self.assumptions:
                raise
            reading = self._elaborate(statement, None, likely, related)
            caveats.append(f"its hypotheses could not be used: {error.reason}")
        reading.formulas = (statement, *stated)
        reading.caveats += caveats
        reading.caveats += (d.reason for d in self.doubts if not d.names or d.names & reading.names)
        return reading

    def weigh(self, reading: Reading, doubts: list[Doubt], related: set[str]) -> list[tuple[str, Term]]:
        """What `doubts` would add to the hypotheses. Empty if one that bears on it is no plain formula."""
        statement, *stated = reading.formulas
        formulas = [doubt.formula for doubt in doubts if doubt.formula]
        try:
            with shallow(statement.at):
                wider = self._elaborate(statement, [*stated, *formulas], {}, related)
        except Unread:
            return []
        added = [term for term in wider.hypotheses if term not in reading.hypotheses]
        linked = [doubt for doubt in doubts if doubt.names & (wider.names | wider.constrained)]
        # What is said of `x_t` or `f(x)` may be meant for every t or x.
        general = any(term.op in ("index", "apply") for term in subterms(*added))
        unclear = wider.supposed or wider.caveats or not all(doubt.formula for doubt in linked)
        if general or unclear or wider.statement is not reading.statement:
            return []
        reason = "; ".join(dict.fromkeys(doubt.reason for doubt in linked))
        return [*((reason, term) for term in added or [TRUE]), *wider.provisos]

    def _elaborate(
        self, statement: Node, stated: list[Node] | None, likely: Mapping[str, int], related: set[str]
    ) -> Reading:
        names = Names(self.vocabulary)
        goal = names.resolve(statement)
        own = names.names_in(goal)
        given = [] if stated is None else [*_links(self.assumptions), *_links(stated)]
        hypotheses = _relevant(names, given, own | related)
        shapes = Shapes(names, [goal, *hypotheses], likely)
        if not shapes.settle():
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
        constrained = set[str]().union(*map(names.names_in, hypotheses))
        found = {
            symbol.name + "_" * bool(symbol.indices): shapes.masks[key]
            for key, symbol in names.symbols.items()
            if key in shapes.masks and symbol.is_undeclared and not symbol.arguments
        }
        given_terms, provisos = tuple(dict.fromkeys(terms)), list(elaborator.provisos)
        return Reading(
            term, given_terms, scope, supposed, caveats, own, constrained, found, provisos, unknown
        )

    def _only_counts(self, supposition: str, shapes: Shapes) -> bool:
        """`real x_t` has declared t an integer, so long as t is no more than a subscript."""
        name = supposition.removesuffix(" is an integer")
        if name not in self.indices:
            return False
        families = [node for node in shapes.nodes if node.kind == "ref" and shapes.symbols[node.text].indices]
        scripts = [part for node in families for child in node.children for part in child.walk()]
        return all(node in scripts for node in shapes.nodes if node.kind == "ref" and node.text == name)


def _links(formulas: Sequence[Node]) -> list[Node]:
    found: list[Node] = []
    for formula in formulas:
        found += _links(formula.children) if (formula.kind, formula.text) == ("logic", "and") else [formula]
    return found


def _relevant(names: Names, given: list[Node], wanted: set[str]) -> list[Node]:
    """Those that share a symbol with the step or with each other. The rest cannot bear on it."""
    resolved = [names.resolve(node) for node in given]
    spoken = list(map(names.names_in, resolved))
    sizes = (s.variable.free for s in names.symbols.values() if s.variable and s.name in wanted)
    wanted = wanted | {size.name for free in sizes for size in free}
    while more := set[str]().union(*(group for group in spoken if group & wanted)) - wanted:
        wanted |= more
    return [node for node, group in zip(resolved, spoken, strict=True) if not group or group & wanted]


def _partial(shapes: Shapes, goal: Node, hypotheses: list[Node]) -> list[str]:
    """`assume a_t > 0` speaks of one t, and its author may have meant all."""

    def uses(roots: list[Node]) -> set[tuple[str, tuple[str, ...]]]:
        refs = (node for root in roots for node in root.walk() if node.kind == "ref" and node.children)
        return {(ref.text, tuple(part.text or part.kind for part in ref.walk())[1:]) for ref in refs}

    assumed = uses([node for node in hypotheses if node.kind != "binder"])
    symbols = shapes.symbols
    general = {symbols[key].subject for key, parts in assumed if any(part in symbols for part in parts)}
    other = {symbols[key].subject for key, _ in uses([goal]) - assumed if not symbols[key].body}
    return [
        rf"what is assumed of `{name}` may be meant for all its values (add \forall)"
        for name in sorted(other & general)
    ]
