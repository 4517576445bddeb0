"""What it means for a function to be in a class, as a formula."""

from __future__ import annotations

from functools import lru_cache

from proofs_check.operators.convexity import MEANINGS
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import ZERO, space_of, var
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER, REAL, Sort, Term

# Where the gradient is missing the function is not smooth, and yet the statement has a value.
_PAIRWISE = {
    **MEANINGS,
    "smooth": "ForAll(Differentiable(f, x) and Differentiable(f, y)"
    " and norm(grad(f, x) - grad(f, y)) <= c*norm(x - y), {pair})",
}
_SUBGAUSSIAN = "ForAll(Integrable(exp(s*X)) and Expectation(exp(s*X)) <= exp(v*s**2/2), (s, real))"


@lru_cache(maxsize=1 << 8)
def meaning(term: Term) -> Term | None:
    """A universal formula that is equivalent to `term`, if that puts a function or a law in a class."""
    if term.op == "subgaussian":
        x, v = var("X", Sort("real", law="measurable")), var("v")
        return substitute(
            parse(_SUBGAUSSIAN, Scope().with_variables(x, v)), {x: term.args[0], v: term.args[1]}
        )
    if term.op not in _PAIRWISE:
        return None
    function, constant, size = term.args[0], (*term.args[1:], ZERO)[0], space_of(term.args[0]).shape
    d, c = var("d", INTEGER), var("c")
    f = var("f", Sort("function", arguments=(Sort("vector", (d,)),) if size else (), result=REAL))
    text = _PAIRWISE[term.op].format(pair="(y, {0}), (x, {0})".format("vector(d)" if size else "real"))
    values = {f: function, c: constant} | ({d: size[0]} if size else {})
    return substitute(parse(text, Scope().with_variables(d, c, f)), values)
