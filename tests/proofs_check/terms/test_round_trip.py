"""Seeded fuzzing of the parser and the printer. PROOFS_CHECK_FUZZ multiplies the number of examples."""

import json
from pathlib import Path

import pytest

from proofs_check import InputError
from proofs_check.claims.jsonl import read_claims
from proofs_check.terms.codec import TermTable, read_table
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

CASES = sorted(
    path for path in (Path(__file__).parents[2] / "cases").glob("*.jsonl") if path.stem != "typeset"
)
TYPES = {"n": "integer", "a": "sequence", "f": "function", "Z": "normal(0, 1)"}
SCOPE = declare(Scope(undeclared_are_real=True), TYPES | {"u": "vector(d)", "A": "matrix(d, d)"})
LEAVES = ["x", "y", "n", "2", "0.50", "1e-3", "pi", "a[n]", "u[1]", "dot(u, A @ u)", "Expectation(Z**2)"]
SHAPES = [
    "{} + {}",
    "{} - {}",
    "{}*{}",
    "{}/{}",
    "({})**({})",
    "-{}",
    "({})",
    "Min({}, {})",
    "exp({})",
    "f({})",
]
SHAPES += ["Sum({}, (n, 1, n))", "Piecewise(({}, {} < 1), ({}, True))", "Derivative({}, x)", "log({}, {})"]
TOKENS = [
    *"xynuAZaf012.,()[]+-*/^@<>=!&|~ ²⁻η≤\\{'\0\ud800",
    "**",
    ".T",
    " and ",
    " not ",
    "(t, 1, n)",
    "True",
]
TOKENS += [f"{name}(" for name in ("Sum", "ForAll", "Array", "Lambda", "Iterate", "Subs", "Derivative", "O")]
TOKENS += [
    f"{name}(" for name in ("Piecewise", "Probability", "norm", "eye", "log", "Max", "And", "Rational")
]


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(LEAVES)
    shape = rng.choice(SHAPES)
    return shape.format(*(expression(rng, depth - 1) for _ in range(shape.count("{}"))))


def test_printed_terms_read_back(fuzz):
    def case(rng):
        term = parse(f"{expression(rng, 4)} <= {expression(rng, 2)}", SCOPE)
        assert parse(str(term), SCOPE) is term

    fuzz(case, 400, batch=40)


def test_damaged_text_is_read_or_refused_and_never_crashes(fuzz):
    def case(rng):
        text = expression(rng, 2) if rng.random() < 0.7 else ""
        for _ in range(rng.randint(1, 2 if text else 8)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(TOKENS) + text[at + rng.randint(0, 3) :]
        try:
            term = parse(text, SCOPE)
        except InputError:
            return "refused"
        assert parse(str(term), SCOPE) is term, text
        return "read"

    assert set(fuzz(case, 4000, size=32, batch=100)) == {"read", "refused"}


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_real_claims_survive_text_and_json(path):
    for claim in read_claims(path):
        table = TermTable()
        row = table.add(claim.statement)
        assert read_table(json.loads(json.dumps(table.rows)))[row] is claim.statement
        assert parse(str(claim.statement), claim.scope) is claim.statement
