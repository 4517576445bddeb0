import pytest

from proofs_check import Section
from proofs_check.claims.edits import edits_of, repeats_itself
from proofs_check.claims.jsonl import claim_of
from proofs_check.probe.mutants import mutants
from proofs_check.terms.binding import expand
from proofs_check.terms.parser import parse_formula

TYPES = {"x": "real", "y": "real", "n": "integer", "a": "sequence", "u": "vector(n)", "A": "matrix(n, n)"}


def test_every_edit_means_what_it_shows():
    s = Section("S", vars=TYPES | {"Z": "normal(0, x**2)"}, let={"g(x)": "x + y", "h": "x + n"})
    claim = s.claim("c", "g(2*x) - h < norm(2*u) - Sum(a[n + 1]/2, (n, 0, 3)) + Variance(-3*Z)*exp(-8/3*x)")
    edits = edits_of(claim.statement, claim.scope)
    statements = [*mutants(claim.statement, claim.scope), *filter(None, (it.statement for it in edits[::3]))]
    assert len(statements) > 300
    for statement in statements:
        assert str(expand(parse_formula(str(statement), claim.scope))) == str(expand(statement))


@pytest.mark.parametrize(
    ("slipped", "meant"),
    [
        ("x <= (y - n)/n", "x <= (y - n)/y"),
        ("x <= (y/n)**2", "x <= (n/y)**2"),
        ("x <= Sum(a[n], (k, 1, n))", "x <= Sum(a[k], (k, 1, n))"),
        ("x <= Sum(a[k - 1], (k, 1, n))", "x <= Sum(a[k], (k, 1, n))"),
        ("x <= dot(u, A @ A @ u)", "x <= dot(u, A.T @ A @ u)"),
        ("x <= norm(A, 2)", "x <= norm(inverse(A), 2)"),
        ("x**2 + y <= 2*n", "x**2 + y <= 2*n + x**2"),
        ("x <= 2*y + n", "x <= 2*(y + n)"),
        ("x <= log(y + n)", "x <= log(y) + n"),
        ("x <= y/2*n", "x <= y/(2*n)"),
        ("x <= y + 1/y + n", "x <= (y + 1/y)**2 + n"),
    ],
)
def test_each_kind_of_slip_is_undone_by_one_edit(slipped, meant):
    claim = Section("S", vars=TYPES).claim("c", slipped)
    edits = edits_of(claim.statement, claim.scope)
    assert [edit.surprise for edit in edits] == sorted(edit.surprise for edit in edits)
    assert parse_formula(meant, claim.scope) in (edit.statement for edit in edits)


@pytest.mark.parametrize(
    ("statement", "repeats"),
    [("x + y == y + x", True), ("ForAll(exp(u) <= exp(u), (u, real))", True), ("x + x == 2*x", False)],
)
def test_a_side_that_is_only_copied_is_noticed(statement, repeats):
    assert repeats_itself(claim_of("c", statement).statement) == repeats
