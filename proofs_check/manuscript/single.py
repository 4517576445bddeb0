"""One LaTeX formula in a scope whose types are all known."""

from __future__ import annotations

from proofs_check.manuscript.annotated import formula_of
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.elaboration import Elaborator
from proofs_check.manuscript.formula.names import Lexicon, Vocabulary
from proofs_check.manuscript.formula.shapes import ShapeOptions
from proofs_check.manuscript.formula.suppositions import suppose
from proofs_check.manuscript.formula.syntax import split
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.usage import Roles, Usage
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.source.typesetting import typeset_formula
from proofs_check.manuscript.tokens import Token, Unread, shallow, tokenize
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term


def read_formula(latex: str, scope: Scope) -> Term:
    r"""A relation or a value. What cannot be read without guessing raises InputError.

    >>> read_formula(r"\frac{x^2}{2} \le e^x", Scope(undeclared_are_real=True))
    x**2/2 <= exp(x)
    """
    start = Token(" ", "", 1, 1)
    with shallow(start):
        return _read(latex, scope, start)


def _read(latex: str, scope: Scope, start: Token) -> Term:
    tokens = tidy(typeset_formula(tokenize(latex)))
    vocabulary = Vocabulary.of(scope)
    declared = vocabulary.roles()
    declared |= {name + "_": False for name, is_function in declared.items() if not is_function}
    roles = Roles(declared, (Usage(), Usage()))
    if len(split(tokens, *RELATIONS)) > 1:
        tree = formula_of(tokens, roles)
    else:
        parser = parser_of(tokens, start, roles)
        tree = parser.whole(parser.sum)
    names = Lexicon(vocabulary)
    resolved = names.resolve(tree)
    shapes = ShapeOptions(names, [resolved])
    if not suppose(shapes):
        raise Unread("the shapes of the vectors and matrices do not fit together", start)
    elaborator = Elaborator(shapes, exact=True)
    term = elaborator.term(resolved)
    unknown = [variable.name for variable in term.free if variable.name.rstrip("_") not in scope]
    if unknown and not scope.undeclared_are_real:
        raise Unread(f"`{min(unknown)}` is not declared", start)
    return term
