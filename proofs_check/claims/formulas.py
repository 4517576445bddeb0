"""Reading a claim's statement and hypotheses, given as text or as SymPy objects."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from proofs_check.claims.dependence import hidden_dependence
from proofs_check.claims.outcomes import surely
from proofs_check.errors import InputError
from proofs_check.terms import build
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse, parse_formula
from proofs_check.terms.printer import show_sort
from proofs_check.terms.scope import Scope
from proofs_check.terms.sorts import sort_of
from proofs_check.terms.syntax import RELATION_SIGNS, Written, read, read_link
from proofs_check.terms.tree import Term, subterms

_EVALUATED = "{} has already evaluated this formula to {}: write it as text, or {}"


def written(formula: object, hypotheses: Sequence[object] = (), bound: Collection[str] = ()) -> Written:
    """A formula given as text, an exact number or a SymPy object.

    The `hypotheses` in force may spare SymPy's sums their reversed ranges. `bound` names its parameters.
    """
    if isinstance(formula, Written):
        return formula
    if isinstance(formula, bool):
        raise InputError(_EVALUATED.format("Python", formula, "use Eq and Ne"))
    if isinstance(formula, str | int | Fraction):
        return read(str(formula))
    if isinstance(formula, float):
        raise InputError(f"the float {formula!r} is not exact: write it as text, '{formula!r}'")
    from proofs_check.terms.from_sympy import from_sympy

    trees = (written(str(it) if isinstance(it, Term) else it).tree for it in hypotheses)
    return from_sympy(formula, trees, bound)


def is_symbolic(formula: object) -> bool:
    return hasattr(formula, "free_symbols")


def head_text(head: object) -> str:
    """What a definition defines. A Dummy prints as `_t`, which is not its name in the definition's body."""
    if not is_symbolic(head):
        return str(head)
    tree = written(head).tree
    if not tree.typed or not all(x.typed and not x.children for x in tree.children):
        raise InputError(f"a definition is of a symbol, or of a function at symbols, not of `{head}`")
    return tree.typed + f"({', '.join(x.typed for x in tree.children)})" * bool(tree.children)


def with_symbols(
    scope: Scope, formulas: Sequence[object], *, besides: Collection[str] = ()
) -> tuple[Scope, list[Written]]:
    """`scope` with the symbols of the SymPy objects among `formulas`, and what they assume."""
    symbolic = list(filter(is_symbolic, formulas))
    if not symbolic:
        return scope, []
    from proofs_check.terms.from_sympy import unknowns

    found = {name: it for name, it in unknowns(symbolic).items() if name not in besides}
    for name, unknown in found.items():
        if not unknown.type and name not in scope:
            raise InputError(f"the random symbol `{name}` has no law: give its type in `vars`")
    new = {it.appearance[0]: it.type for name, it in found.items() if name not in scope}
    symbols = {**scope.symbols, **{name: it.appearance for name, it in found.items()}}
    wider = replace(declare(scope, new), symbols=symbols)
    for name in filter(scope.__contains__, found):
        _require_alike(name, found[name].type, wider)
    return wider, [
        Written(f"what {it.appearance[0]} assumes", tree) for it in found.values() for tree in it.assumed
    ]


def _require_alike(name: str, kind: str | Written, scope: Scope) -> None:
    """What a symbol says of its type must be true of the name that it stands for."""
    from proofs_check.terms.to_sympy import to_sympy

    known = scope.variables.get(name)
    if kind == "integer" and not (known or scope.definitions[name].body).is_integer:
        giver = "vars" if known else "let"
        raise InputError(f"the symbol `{name}` is an integer, but `{giver}` gives it another type")
    if isinstance(kind, Written):
        ours = (known or scope.definitions[name].body).sort
        theirs = sort_of(kind.tree, kind.text, lambda node: parse(Written(kind.text, node), scope))
        # A plain symbol may stand for a variable that has a law.
        ours = ours if theirs.law else replace(ours, law="", parameters=())
        pairs = zip(ours.terms, theirs.terms, strict=False)
        alike = (ours.kind, ours.law) == (theirs.kind, theirs.law)
        if not alike or any((to_sympy(a) - to_sympy(b)).expand() != 0 for a, b in pairs):
            raise InputError(f"the symbol `{name}` is {kind}, but here that name is {show_sort(ours)}")


def read_chain(first: object, links: Sequence[object]) -> tuple[list[str], list[object]]:
    """The signs, and the sides that they stand between."""
    signs, sides = [], [first]
    for link in links:
        relation: Any = link
        if isinstance(link, str):
            sign, side = read_link(link)
        elif isinstance(link, tuple) and len(link) == 2 and link[0] in RELATION_SIGNS:
            sign, side = link
        elif hasattr(link, "rel_op") and sides[-1] in relation.args:
            # Python turns 2 <= x into x >= 2.
            relation = relation if relation.lhs == sides[-1] else relation.reversed
            sign, side = relation.rel_op, relation.rhs
        else:
            raise InputError(
                f"`{link}` is no link. Give a sign and an expression, as '<= b' or ('<=', b), "
                "or a SymPy relation that starts with the side before it"
            )
        signs.append(sign)
        sides.append(side)
    return signs, sides


def read_claim(
    scope: Scope, given: Sequence[Term], assume: Sequence[object], statement: object = build.TRUE
) -> tuple[Scope, tuple[Term, ...], Term]:
    """The scope with these formulas' symbols, the hypotheses `given` and assumed, and the statement."""
    scope, signs = with_symbols(scope, [*assume, statement])
    known = [*given, *signs, *assume]
    assumed = [*signs, *(written(formula, known) for formula in assume)]
    stated = statement if isinstance(statement, Term) else written(statement, known)
    for formula in (*assumed, stated):
        scope = scope.with_spellings(formula.names if isinstance(formula, Written) else ())
    moved = list(scope.moved)
    hypotheses = tuple(dict.fromkeys((*given, *(_hypothesis(formula, scope, moved) for formula in assumed))))
    scope = replace(scope, moved=tuple(moved)) if len(moved) > len(scope.moved) else scope
    term = stated if isinstance(stated, Term) else parse_formula(stated, scope, moved=moved)
    if is_symbolic(statement) and term in (build.TRUE, build.FALSE):
        raise InputError(_EVALUATED.format("SymPy", term, "build it with evaluate=False"))
    require_plain([term, *moved], hypotheses)
    return scope, hypotheses, surely(term)


def require_plain(statements: Sequence[Term], hypotheses: Sequence[Term]) -> None:
    if complaint := hidden_dependence(statements, hypotheses):
        raise InputError(complaint)


def caveats_of(statement: object, hypotheses: Sequence[Term]) -> tuple[str, ...]:
    """SymPy turns `x > 0` into True for a positive x, and a statement in text knows nothing of that x."""
    lost = build.TRUE in hypotheses and not is_symbolic(statement)
    return ("a hypothesis is only `True`; if SymPy evaluated it, write it as text",) * lost


def _hypothesis(source: Written, scope: Scope, moved: list[Term]) -> Term:
    """One on a `random` variable holds almost surely."""
    formula = parse_formula(source, scope, moved=moved)
    if any((term.op, term.name) == ("notation", "O") for term in subterms(formula)):
        raise InputError(
            f"`{source}`: O(...) can be proved but not assumed; assume a bound with a constant instead"
        )
    if not formula.random:
        return formula
    if not any(variable.sort.law in ("random", "measurable") for variable in formula.free):
        raise InputError(
            f"`{source}` constrains a variable whose law is given; write Probability({source}) instead"
        )
    return surely(formula)
