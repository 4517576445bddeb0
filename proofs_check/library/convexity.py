"""Convex analysis. What is said of functions of a vector is said again, as NAME_1d, of those of a number."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofs_check.library.fact import Fact
from proofs_check.operators.convexity import MEANINGS

_FUNCTIONS = dict.fromkeys("fgh", "function(vector(d), real)")
_TYPES = {
    **_FUNCTIONS,
    **dict.fromkeys("xyzsp", "vector(d)"),
    **dict.fromkeys(("mu", "nu", "L", "G", "b", "c", "q", "t"), "real"),
    **dict.fromkeys(("lo", "hi"), "integer"),
    "K": "convex_set(d)",
    "a": "sequence",
    "w": "sequence(vector(d))",
}
_GAP = "f(y) - f(x) - dot(grad(f, x), y - x)"
_SUPPORT = "dot(p, u - z) + q*norm(u - z)**2"
_TAME = "StronglyConvex({0}, {1}) or Differentiable({0})"


def _fact(title: str, assume: Sequence[str], claim: str) -> Fact:
    return Fact(title, vars=_TYPES, assume=assume, claim=claim)


def _meaning(op: str) -> list[str]:
    return MEANINGS[op].format(pair="(y, vector(d)), (x, vector(d))").split(" and ")


def _of_a_number(fact: Fact) -> Fact:
    def said(text: str) -> str:
        products = re.sub(r"dot\((grad\(f, \w\)|\w+), ([^()]+)\)", r"\1*(\2)", text)
        return products.replace("function(vector(d), real)", "function").replace("vector(d)", "real")

    return Fact(
        f"{fact.title}, on the line",
        vars={name: said(kind) for name, kind in fact.vars.items() if name != "K"},
        assume=list(map(said, fact.assume)),
        claim=said(fact.claim),
    )


_OF_FUNCTIONS = {
    "convexity": _fact(
        "Convexity is strong convexity with the constant 0",
        [],
        "Implies(Convex(f), StronglyConvex(f, 0)) and Implies(StronglyConvex(f, 0), Convex(f))",
    ),
    "strongly_convex_by_definition": _fact(
        "The definition of strong convexity", _meaning("strongly_convex"), "StronglyConvex(f, c)"
    ),
    "smooth_by_definition": _fact("The definition of smoothness", _meaning("smooth"), "Smooth(f, c)"),
    "lipschitz_by_definition": _fact(
        "The definition of a Lipschitz function", _meaning("lipschitz"), "Lipschitz(f, c)"
    ),
    "lipschitz_values": _fact(
        "The values of a Lipschitz function",
        ["Lipschitz(f, G)"],
        "G >= 0 and f(x) - f(y) <= G*norm(x - y) and f(y) - f(x) <= G*norm(x - y)",
    ),
    "lipschitz_slope": _fact(
        "The subgradients of a Lipschitz function",
        ["Lipschitz(f, G)", "Subgradient(f, x, s)"],
        "G >= 0 and norm(s)**2 <= G**2",
    ),
    "differentiable": _fact("Differentiability at each point", ["Differentiable(f)"], "Differentiable(f, x)"),
    "differentiable_by_definition": _fact(
        "The definition of differentiability",
        ["ForAll(Differentiable(f, u), (u, vector(d)))"],
        "Differentiable(f)",
    ),
    "gradient_quadratic": _fact(
        "The gradient of a quadratic",
        [f"ForAll(f(u) - f(z) == {_SUPPORT}, (u, vector(d)))"],
        "grad(f, z) == p",
    ),
    "gradient_linear": _fact(
        "The gradient of a sum",
        [
            "Differentiable(f, z)",
            "Differentiable(g, z)",
            f"ForAll(h(u) - h(z) == b*(f(u) - f(z)) + c*(g(u) - g(z)) + {_SUPPORT}, (u, vector(d)))",
        ],
        "grad(h, z) == b*grad(f, z) + c*grad(g, z) + p",
    ),
    "monotone_gradient": _fact(
        "A function with a monotone gradient is convex",
        [
            "ForAll(dot(grad(f, x), x - y) - dot(grad(f, y), x - y) >= c*norm(x - y)**2,"
            " (y, vector(d)), (x, vector(d)))"
        ],
        "StronglyConvex(f, c)",
    ),
    "lipschitz_secant": _fact(
        "A Lipschitz function's secants have bounded slopes",
        ["Lipschitz(f, G)"],
        "Exists(norm(u)**2 <= G**2 and f(y) - f(x) == dot(u, y - x), (u, vector(d)))",
    ),
    "gradient": _fact(
        "A gradient is a subgradient", ["Differentiable(f, x)"], "Subgradient(f, x, grad(f, x))"
    ),
    "gradient_unique": _fact(
        "A gradient is the only subgradient",
        ["Differentiable(f, x)", "Subgradient(f, x, s)"],
        "grad(f, x) == s",
    ),
    "mean_value": _fact(
        "The mean value theorem",
        ["Differentiable(f)"],
        "Exists(Subgradient(f, u, v) and f(y) - f(x) == dot(v, y - x), (v, vector(d)), (u, vector(d)))",
    ),
    "subgradient_exists": _fact(
        "A convex function has subgradients",
        ["StronglyConvex(f, mu)"],
        "Exists(Subgradient(f, x, u), (u, vector(d)))",
    ),
    "subgradient_inequality": _fact(
        "A convex function lies above its tangents",
        ["StronglyConvex(f, mu)", "Subgradient(f, x, s)"],
        "f(y) >= f(x) + dot(s, y - x) + mu/2*norm(y - x)**2",
    ),
    "subgradients_unbounded": _fact(
        "A strongly convex function is steep somewhere",
        ["StronglyConvex(f, mu)", "mu > 0"],
        "Exists(Subgradient(f, u, v) and norm(v)**2 >= c, (v, vector(d)), (u, vector(d)))",
    ),
    "smoothness": _fact(
        "A smooth function is differentiable and weakly convex",
        ["Smooth(f, L)"],
        "L >= 0 and Differentiable(f) and StronglyConvex(f, -L)",
    ),
    "descent_lemma": _fact("The descent lemma", ["Smooth(f, L)"], f"{_GAP} <= L/2*norm(y - x)**2"),
    "interpolation": _fact(
        "The interpolation inequality of Taylor, Hendrickx and Glineur",
        ["StronglyConvex(f, mu)", "Smooth(f, L)"],
        f"mu <= L and 2*(L - mu)*({_GAP} - mu/2*norm(y - x)**2)"
        " >= norm(grad(f, y) - grad(f, x) - mu*(y - x))**2",
    ),
    "fermat": _fact(
        "Fermat's rule", [f"ForAll(f(u) - f(z) >= {_SUPPORT}, (u, vector(d)))"], "Subgradient(f, z, p)"
    ),
    "fermat_sum": _fact(
        "Fermat's rule for a sum, by Moreau and Rockafellar",
        [
            _TAME.format("f", "mu"),
            _TAME.format("g", "nu"),
            f"ForAll(f(u) - f(z) + b*(g(u) - g(z)) >= {_SUPPORT}, (u, vector(d)))",
        ],
        "Exists(Subgradient(g, z, u) and Subgradient(f, z, p - b*u), (u, vector(d)))",
    ),
    "jensen": _fact(
        "Jensen's inequality",
        ["Convex(f)", "ForAll(a[k] >= 0, (k, lo, hi))", "Sum(a[k], (k, lo, hi)) == 1"],
        "f(Sum(a[k]*w[k], (k, lo, hi))) <= Sum(a[k]*f(w[k]), (k, lo, hi))",
    ),
}
_OF_SETS = {
    "convex_set": _fact(
        "A convex set holds its chords",
        ["Contains(x, K)", "Contains(y, K)", "0 <= t <= 1"],
        "Contains(t*x + (1 - t)*y, K)",
    ),
    "projection": _fact(
        "A projection lies in the set, and makes an obtuse angle",
        [],
        "Contains(project(K, x), K)"
        " and Implies(Contains(y, K), dot(x - project(K, x), y - project(K, x)) <= 0)",
    ),
    "fermat_constrained": _fact(
        "Fermat's rule on a convex set",
        [
            _TAME.format("f", "mu"),
            "Contains(z, K)",
            f"ForAll(Implies(Contains(u, K), f(u) - f(z) >= {_SUPPORT}), (u, vector(d)))",
        ],
        "Exists(Subgradient(f, z, u) and project(K, z + p - u) == z, (u, vector(d)))",
    ),
}
AXIOMS = {
    **_OF_FUNCTIONS,
    **{f"{name}_1d": _of_a_number(fact) for name, fact in _OF_FUNCTIONS.items()},
    **_OF_SETS,
}

THEOREMS = {
    "sum_step": _fact(
        "The last term of a sum",
        [],
        "Implies(hi < lo, Sum(a[k], (k, lo, hi)) == 0)"
        " and Implies(hi >= lo, Sum(a[k], (k, lo, hi)) == Sum(a[k], (k, lo, hi - 1)) + a[hi])",
    ),
    "sum_has_term": _fact(
        "Some term is no less than the mean",
        ["lo <= hi", "Sum(a[k], (k, lo, hi)) >= 0"],
        "Exists(a[k] >= 0, (k, lo, hi))",
    ),
    "norm_square": _fact("The square of a norm", [], "norm(x) >= 0 and norm(x)*norm(x) == dot(x, x)"),
    "norm_bound": _fact(
        "A bound on a norm is one on its square",
        [],
        "Implies(norm(x) <= c, c >= 0 and dot(x, x) <= c**2)"
        " and Implies(c >= 0 and dot(x, x) <= c**2, norm(x) <= c)",
    ),
    "norm_definite": _fact("Vectors at no distance are equal", ["dot(x - y, x - y) <= 0"], "x == y"),
    "dot_bound": _fact(
        "The Cauchy-Schwarz inequality for vectors",
        [],
        "dot(x, y) <= norm(x)*norm(y) and -dot(x, y) <= norm(x)*norm(y)",
    ),
    "norm_combination": _fact(
        "The norm of a combination of two vectors",
        ["dot(x - b*y - c*z, x - b*y - c*z) <= 0"],
        "norm(x) <= Abs(b)*norm(y) + Abs(c)*norm(z)",
    ),
}
