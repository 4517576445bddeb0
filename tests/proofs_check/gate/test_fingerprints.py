from dataclasses import replace

import pytest

from proofs_check import Section, cases, mean_of
from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim, Source
from proofs_check.claims.jsonl import claim_of
from proofs_check.gate.entries import entries_of
from proofs_check.gate.fingerprints import fingerprint
from proofs_check.manuscript import read_manuscript
from proofs_check.terms.build import TRUE

TYPES = {"x": "real", "y": "real", "n": "integer", "a": "sequence"}


def digest(statement="Sum(a[t], (t, 1, n)) <= 0.5*g", *, vars=TYPES, let=None, **argument):
    section = Section("S", vars=vars, let=let or {"g": "x**2"})
    return fingerprint(section.claim("c", statement, **{"assume": ["x > 0", "n >= 2"], **argument}))


@pytest.mark.parametrize(
    "change",
    [
        {"statement": "Sum(a[k], (k, 1, n))<=(0.50)*g"},
        {"statement": "Sum(a[t], (t, 1, n)) <= 0.5*h", "let": {"h": "x**2", "unused": "y"}},
        {"assume": ["n >= 2", "x > 0"]},
        {"by": [cases("x > 1")], "title": "T", "where": "p. 2", "note": "N"},
        {"vars": TYPES | {"u": "vector(d)"}},
    ],
)
def test_what_leaves_the_meaning_leaves_the_fingerprint(change):
    assert digest(**change) == digest()


@pytest.mark.parametrize(
    "change",
    [
        {"statement": "Sum(a[t], (t, 1, n)) < 0.5*g"},
        {"statement": "Sum(a[t], (t, 0, n)) <= 0.5*g"},
        {"statement": "Sum(a[n], (t, 1, n)) <= 0.5*g"},
        {"statement": "Sum(a[t], (t, 1, n)) <= 0.51*g"},
        {"assume": ["x > 0"]},
        {"assume": ["x > 0", "n >= 2", "y > 0"]},
        {"let": {"g": "x**3"}},
        {"vars": TYPES | {"x": "integer"}},
        {"vars": TYPES | {"u": "vector(n)"}},
        {"hiding": ["g"]},
    ],
)
def test_what_changes_the_meaning_changes_the_fingerprint(change):
    assert digest(**change) != digest()


def test_nested_indices_are_told_apart():
    one, other = (digest(f"Sum(Sum(a[{k}], (s, 1, n)), (t, 1, 2)) > 0") for k in "st")
    assert one != other


def test_definitions_that_double_at_each_level_are_hashed_once():
    let = {"g0": "x"} | {f"g{k + 1}": f"g{k} + g{k}" for k in range(60)}
    assert digest("g60 > 0", let=let) != digest("g59 > 0", let=let)


def test_an_experiment_is_known_by_its_statement_and_not_by_its_code():
    def of(code, bound, **options):
        experiment = mean_of(code, "<=", bound, within=(0, 1), over={"n": (1, 5)}, **options)
        return fingerprint(Section("S", vars=TYPES).experiment("e", experiment))

    assert of(lambda rng: 0.0, "1/n") == of(lambda rng: rng.random(), "1/n", seed=7)
    assert of(lambda rng: 0.0, "1/n") != of(lambda rng: 0.0, "2/n")
    assert of(lambda rng: 0.0, "1/n") == "48568af9bd6637fa061c0f3d"


EVERY_TYPE = TYPES | {
    "f": "function",
    "h": "function(vector(d), real)",
    "u": "vector(d)",
    "A": "matrix(d, d)",
    "U": "orthogonal(d)",
    "Z": "normal(x, y**2)",
    "xi": "normal_vector(d, y**2)",
    "v": "sphere(d)",
    "X": "random",
}


# Users' baselines hold these digests. If this test fails, mend the code: never the digests.
@pytest.mark.parametrize(
    ("statement", "pinned"),
    [
        ("-x + 2*y/3 - 0.1 <= pi*E**n", "f97b40fa59dc2b8c040a26d1"),
        ("0 < x < 1 or not (x >= y and x != 2) or Implies(x > y, x == y)", "320edd9449a7fa6132180193"),
        (
            "sqrt(exp(log(Abs(floor(ceiling(x)))))) < Min(sin(x), Max(cos(x), tan(atan(x))))",
            "a375825766eb3030bf59c5ec",
        ),
        ("sinh(cosh(tanh(asinh(erf(erfc(x)))))) < factorial(n)*binomial(n, 2)", "1d8552f9dc0e2201a63e35dd"),
        (
            "ForAll(Exists(Sum(a[t], (t, 1, k)) < Product(a[t], (t, 1, j)), (j, 1, n)), (k, 1, n))",
            "f784e1a15d89746c71c52b71",
        ),
        ("Piecewise((f(x), x > 0), (h(u), True)) == Derivative(f(x), x)", "9006bd8da8cc3e927e76300c"),
        ("Iterate(s/2 + k, (s, x), (k, 1, n)) < dot(u, Array(a[i], (i, 1, d)))", "eabb61d6fc2f15809b164f9a"),
        ("Invertible(A) and trace(inverse(A) @ U.T) == norm(u) + u[1] + A[1, 2]", "685f18be5b911e874fdcc074"),
        ("Expectation(Z*X + dot(xi, v)) <= Variance(Z) + Probability(Z >= x)", "b32c8de8ea43dedc82c8a9c0"),
        ("Surely(X > 0) and Integrable(X) and Gaussian(Z)", "7e9eb39b542adb0c011baa13"),
        ("exp(x) == 1 + x + O(x**2)", "f17f39af52fb2cc47cfbf991"),
    ],
)
def test_fingerprints_are_the_same_in_every_release(statement, pinned):
    assert fingerprint(claim_of("c", statement, assume=["y > 0"], vars=EVERY_TYPE)) == pinned


def test_steps_of_a_manuscript_are_keyed_on_content(tmp_path):
    def keys(*written):
        steps = [
            replace(claim_of(f"step-{k}", text, source=Source("main.tex", k)), fixed=True)
            if "?" not in text
            else Claim(id=f"step-{k}", statement=TRUE, unread="no", written=text, fixed=True)
            for k, text in enumerate(written)
        ]
        return {entry.key for entry in entries_of(Audit(steps), tmp_path).values()}

    before = keys("x < x + 1", "y <= y", "y <= y", "a ? b")
    assert len(before) == 4
    assert keys("a  ?b", "y<=y", "x < x+1", "y <= y") == before
    assert len(keys("x < x + 2", "y <= y", "y <= y", "a ? c") - before) == 2


def test_that_of_a_step_with_undeclared_symbols_is_the_same_in_every_release(tmp_path):
    path = tmp_path / "main.tex"
    path.write_text("%check: let k = 2\n%check: assume p > 0\n\\[ p > 1 \\implies k p > 1 \\]")
    assert [fingerprint(step) for step in read_manuscript(path)] == ["6722f606c33ff9d21f02b29c"]
