"""What the formulas around a step show of its subscripts: which count, which are times, which pick a part."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from proofs_check.manuscript.formula.symbols import in_light, name_of
from proofs_check.manuscript.formula.syntax import Phrase, has_value

INDEX_LETTERS = set("ijklmnstNKT") | {"ell", "tau"}


def bundles_in(formulas: Sequence[Phrase]) -> Iterator[str]:
    """The p of `H(p) = -\\sum_i p_i \\log p_i`."""
    equations = (it.children for root in formulas for it in root.walk() if it[:3:2] == ("relation", "eq"))
    for call, body in (it for it in equations if it[0].kind == "call"):
        parts = {in_light(name_of(it)) for it in body.walk() if it.kind == "symbol" and it.children}
        letters = {name_of(it) for it in call.children[1:] if it.is_lone}
        yield from (name for name in letters if in_light(name) in parts and not has_value(body, name))


def counters_in(formulas: Sequence[Phrase]) -> frozenset[str]:
    """The M of `w_M`, where there is also a `w_k`, a sum over it, or a sum that ends at M."""
    nodes = [node for formula in formulas for node in formula.walk()]
    families = [node for node in nodes if node.kind == "symbol" and node.children]
    summed = {
        letter.text
        for node in nodes
        if node.kind == "binder" and node.text in ("sum", "prod", "max", "min", "argmax", "argmin")
        for letter in node.children[0].children
        if len(letter.text.split()[0]) == 1
        and (
            (letter.text[0] in "abc" and not has_value(node.children[2], name_of(letter)))
            or (letter.text in "xyz" and (node.text, node.children[1].kind) == ("sum", "range"))
        )
    }

    def letters(*places: Phrase) -> set[str]:
        return {it.text for place in places for it in place.walk() if it.is_lone}

    scripts = (it for node in families for it in node.children if it.kind == "add")
    stepped = {"h" for it in scripts if it.children[0].text == "h"}  # the stage of an episode
    known = summed | stepped | INDEX_LETTERS - set("NKT")
    counted = {node.text for node in families if letters(*node.children) & known}
    members = [node for node in families if node.text in counted]
    limits = (limit for node in nodes if node.kind == "range" for limit in node.children)
    found = letters(*limits, *(script for node in members for script in node.children))
    found -= {name for name in found & set("uvwxyzS") - summed if any(has_value(it, name) for it in formulas)}
    return _paths(nodes) | frozenset(
        {name for name in found if len(name) == 1} | {f"{name_of(it)}/{len(it.children)}" for it in members}
    )


def is_path(symbol: Phrase, counters: frozenset[str]) -> bool:
    return _is_timed(symbol) and _path_of(symbol) in counters


def _is_timed(symbol: Phrase) -> bool:
    return [it.text in ("t", "s", "T", "tau", "0") and not it.children for it in symbol.children] == [True]


def _path_of(symbol: Phrase) -> str:
    return re.sub(r"_d?dot$", "", name_of(symbol)) + "()"


def _paths(nodes: Sequence[Phrase]) -> frozenset[str]:
    """As `x()`, each family whose `x_t` is `x(t)`: it is differentiated by t, and has no `x_{t+1}`."""
    members = [it for it in nodes if it.kind == "symbol" and it.children]
    moving = [it for it in members if name_of(it).endswith(("_dot", "_ddot")) and it.children[0].text == "t"]
    for node in (it for it in nodes if (it.kind, it.text) == ("binder", "derivative")):
        own = node.children[0].children[0].text
        moving += (it for it in node.walk() if it.kind == "symbol" and [k.text for k in it.children] == [own])
    stepped = {_path_of(it) for it in members if any(k.kind == "add" for k in it.children)}
    return frozenset(_path_of(it) for it in moving if _is_timed(it)) - stepped
