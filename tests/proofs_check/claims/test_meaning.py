"""A formula is decided as what was typed, or gets a message that says what to write."""

import json
from pathlib import Path

import pytest

from proofs_check import Section, check
from proofs_check.budget import Budget
from proofs_check.claims.jsonl import BadLine, claim_of, read_lines
from proofs_check.core.obligation import obligation_of
from proofs_check.errors import InputError
from proofs_check.running.examine import examine

MISJUDGED = Path(__file__).parents[2] / "cases" / "misjudged" / "formulas.jsonl"
TYPES = {"a": "sequence", "f": "function", "T": "integer", "n": "integer", "u": "vector(d)"}


def result(statement, *assume, seconds=5, **types):
    return examine(claim_of("c", statement, assume=assume, vars=TYPES | types), (), Budget(seconds))


def test_the_misjudged_formulas():
    outcomes = {
        line.id: "refused" if isinstance(line, BadLine) else examine(line, (), Budget(0.5)).status
        for line in read_lines(MISJUDGED)
    }
    truths = {row["id"]: row["truth"] for row in map(json.loads, MISJUDGED.read_text().splitlines())}
    decided = {id: outcome for id, outcome in outcomes.items() if outcome not in ("refused", "unknown")}
    assert decided == {id: "proved" if truths[id] == "true" else "refuted" for id in decided}
    assert {"forall-real-false", "forall-hypothesis-true", "key-let-true"} <= decided.keys()


@pytest.mark.parametrize(
    ("statement", "types", "status"),
    [
        ("ForAll(x*(1 - x) <= 0, (x, 0, 1))", {"x": "real"}, "refuted"),
        ("ForAll(x*(1 - x) <= 0, (x, 0, 1))", {"x": "integer"}, "proved"),
        ("ForAll(k*(1 - k) <= 0, (k, 0, 1))", {"k": "real"}, "refuted"),
        ("ForAll(k*(1 - k) <= 0, (k, 0, 1))", {}, "proved"),
        ("ForAll(x*(1 - x) >= 0, (x, 0, 1/2))", {"x": "real"}, "proved"),
        ("ForAll(t*(1 - t) <= 0, (t, 0, T))", {}, "proved"),
        ("ForAll(a[t]**2 + t*(t - 1) >= 0, (t, 0, 1))", {"t": "real"}, "proved"),
        ("ForAll(x*(1 - x) <= Sum(0*a[x], (x, 1, 2)), (x, 0, 1))", {"x": "real"}, "refuted"),
        ("ForAll(x**2 >= x + Sum(0*a[x], (x, 1, 2)), x)", {}, "refuted"),
        ("ForAll(Sum(1, (k, 1, s)) == s, (s, 0, 5))", {}, "proved"),
        ("ForAll(ForAll(k*(1 - k) <= 0, (k, 0, s)), (s, 0, 1))", {}, "proved"),
        ("ForAll(x*(x - y) >= 0, (x, 0, y), (y, 0, 1))", {"x": "real", "y": "real"}, "refuted"),
    ],
)
def test_a_quantifier_ranges_over_its_variables_type(statement, types, status):
    assert result(statement, **types).status == status


@pytest.mark.parametrize(
    ("statement", "assume", "message"),
    [
        ("ForAll(x*(1 - x) <= 0, (x, 0, 1))", [], "integers or over reals"),
        ("ForAll(x*(1 - x) <= 0, (x, 0, n))", [], "integers or over reals"),
        ("Exists(t**2 == 2, (t, 0, 2))", [], "integers or over reals"),
        ("ForAll(ForAll(t*(1 - t) <= 0, (t, 0, s)), (s, 0, 1))", [], "integers or over reals"),
        ("ForAll(ForAll(t*(1 - t) <= 0, (t, 0, r)), (r, 0, 1))", [], "integers or over reals"),
        ("ForAll(binomial(r, 2) >= 0, (r, 0, 1))", [], "needs integers"),
        ("ForAll(Sum(1, (k, 1, r)) == r, (r, 0, 5))", [], "must be integers"),
        ("Convex(Lambda(A, 2*A))", [], "one number or one vector"),
        ("Subs(x**2 == O(x), x, 5)", [], "cannot be given a value"),
        ("Derivative(a[1], x) == 0", ["a[1] == a[0] - x"], "ties `a` to `x`"),
        ("Derivative(a[2], x) == 0", ["ForAll(a[k + 1] - a[k] == x, (k, 1, T))"], "ties `a` to `x`"),
        ("Derivative(u[1], x) == 0", ["ForAll(u[k] == x**2, (k, 1, d))"], "ties `u` to `x`"),
        ("Derivative(f(1), c) == 0", ["ForAll(f(s) == c*s, s)"], "ties `f` to `c`"),
        ("not y == x**2 or Derivative(y, x) == 0", [], "ties `y` to `x`"),
        ("z == y", ["y == x**2", "z == Subs(y, x, 3)"], "ties `y` to `x`"),
        ("\u0445 == x", [], "look alike"),
        ("\u0392 > 0", ["B > 0"], "look alike"),
        ("Sum(b_i, (i, 1, n)) == n*b_i", [], r"write a\[i\]"),
        ("Sum(bᵢ, (i, 1, n)) == n*bᵢ", [], r"write a\[i\]"),
        ("T == O(T, (T, 1))", [], "tends to 0"),
        ("x**2 <= O(x)", [], "tends to 0"),
        ("Derivative(y, x) == 0", ["y == x**2"], "ties `y` to `x`"),
        ("Derivative(x*y, x) == y", ["x**2 + y**2 == 1"], "ties `y` to `x`"),
        ("Derivative(y, x) == 0", ["x == y**2"], "ties `y` to `x`"),
        ("Derivative(y, x) == 0", ["f(x) == y"], "ties `y` to `x`"),
        ("Derivative(z, x) == 0", ["z == y + 1", "x > 0 and y == exp(x)"], "ties `z` to `x`"),
        ("Implies(y == x**2, Derivative(y, x) == 0)", [], "ties `y` to `x`"),
        ("x < 0", ["y == x**2", "Derivative(y, x) > 0"], "ties `y` to `x`"),
        ("Subs(y, x, 2) == 4", ["y == x**2"], "ties `y` to `x`"),
        ("Sum(y, (n, 1, 3)) == 3*y", ["y == n**2"], "ties `y` to `n`"),
        ("Product(y, (k, 1, 3)) == y**3", ["y == k**2"], "ties `y` to `k`"),
        ("Iterate(w - eta, (w, 0), (n, 1, 2)) == -2*eta", ["eta == 1/n"], "ties `eta` to `n`"),
        ("φ > 0", ["ϕ > 0"], "both be read as `phi`"),
        ("𝜙 == 𝜑", [], "both be read as `phi`"),
        ("ϑ == theta", [], "both be read as `theta`"),
        ("ς == σ", [], "both be read as `sigma`"),
        ("xᵢ == ξ", [], "both be read as `xi`"),
        ("𝐧 == n", [], "both be read as `n`"),
        ("pᵢ > 3", [], "the constant pi"),
        ("ℰ > 2", [], "the constant E"),
    ],
)
def test_what_has_two_readings_is_refused(statement, assume, message):
    with pytest.raises(InputError, match=message):
        claim_of("c", statement, assume=assume, vars=TYPES | {"r": "real", "A": "matrix(d, d)"})


@pytest.mark.parametrize(
    ("statement", "assume"),
    [
        ("Derivative(x**2 - c*x, x) == 0", ["x == c/2"]),
        ("Derivative(log(c - x), x) < 0", ["x < c"]),
        ("Derivative(c*x, x) == c", ["y == c*x"]),
        ("Subs(Derivative(y*s, s), s, x) == y", ["y == x**2"]),
        ("Sum(eta, (n, 1, 2)) == 2*eta", ["a[n + 1] == a[n] - eta"]),
        ("η + 𝑥 + ϵ + μ + ℓ == eta + x + epsilon + µ + ℓ", []),
        ("x₁ == x1", []),
        ("Derivative(c*x, x) == c", ["ForAll(a[k] == c*x, (k, 1, T))"]),
        ("Sum(a[1], (k, 1, 2)) == 2*a[1]", ["ForAll(a[k] == k, (k, 1, T))"]),
    ],
)
def test_what_has_one_reading_is_decided(statement, assume):
    assert result(statement, *assume).status == "proved"


def test_a_section_checks_chains_parts_and_definitions_alike():
    section = Section("", vars={"x": "real", "y": "real", "l": "real"}, let={"g": "x**2"})
    for make in (section.chain, section.parts):
        links = ("Derivative(y, x)", "== 0") if make == section.chain else ("Derivative(y, x) == 0",)
        with pytest.raises(InputError, match="ties `y` to `x`"):
            make("c", *links, assume=["y == g"])
    with pytest.raises(InputError, match="both be read as `l`"):
        section.chain("c", "ℓ", "== l")
    with pytest.raises(InputError, match="not the `x` that a definition uses"):
        section.claim("c", "Sum(g, (x, 1, 2)) == 2*g")


@pytest.mark.parametrize(
    ("statement", "hypothesis"),
    [
        ("Sum(a[n], (n, 1, T)) >= 0", "a[n] >= 0"),
        ("Sum(u[n], (n, 1, d)) >= 0", "1 <= n <= d and u[n] >= 0"),
        ("Sum(y, (n, 1, 2)) <= 5", "y <= n**2"),
        ("Derivative(f(x), x) == 2*x", "f(x) == x**2"),
    ],
)
def test_what_may_be_assumed_of_every_index_is_not_refuted(statement, hypothesis):
    found = result(statement, hypothesis)
    assert found.status == "unknown"
    assert "assume `ForAll(" in found.reason


@pytest.mark.parametrize(
    "statement", ["Convex(Lambda(x, x**3))", "Convex(Lambda(x, -log(x)))", "ForAll(x**3 > 0, x)"]
)
def test_a_bound_that_may_be_meant_as_a_range_stops_a_defect(statement):
    found = result(statement, "x > 0")
    assert found.status == "unknown"
    assert "`x > 0` does not narrow" in found.reason
    assert result(statement, "y > 0").status in ("refuted", "ill-defined")


def test_a_definition_is_read_as_what_it_stands_for():
    let = {"g(x)": "x**2", "small(x)": "x**2 == O(x)", "z": "Subs(y, x, 3)"}
    assert (
        examine(claim_of("c", "ForAll(Convex(g), (g, function))", let=let), (), Budget(5)).status == "refuted"
    )
    with pytest.raises(InputError, match="cannot be given a value"):
        claim_of("c", "small(s + 1)", let=let)
    with pytest.raises(InputError, match="ties `y` to `x`"):
        claim_of("c", "z == y", assume=["y == x**2"], let=let)
    section = Section("", vars=dict.fromkeys("xyz", "real"), assume=["z == Subs(y, x, 3)"])
    with pytest.raises(InputError, match="ties `y` to `x`"):
        section.claim("c", "z == y", assume=["y == x**2"])


@pytest.mark.parametrize(
    "hypothesis",
    [
        "y == grad(Lambda(s, log(s)), x)",
        "Differentiable(Lambda(s, log(s)), x)",
        "Subgradient(Lambda(s, log(s)), x, y)",
    ],
)
def test_a_hypothesis_on_a_slope_needs_a_value_only_at_its_point(hypothesis):
    claim = claim_of("c", "z > 0", assume=[hypothesis])
    given = list(map(str, obligation_of(claim, ()).holds.hypotheses))
    assert given[0] == "x > 0"
    assert not any("ForAll" in text for text in given)


def test_what_is_false_under_both_readings_is_refuted():
    assert result("Sum(a[n], (n, 1, T)) >= 1", "a[n] >= 0").status == "refuted"


@pytest.mark.parametrize(
    ("statement", "assume", "status"),
    [
        ("x**2 == O(x)", [], "proved"),
        ("x**2 == O(x, (x, 0))", ["0 < x < 1/L", "L > 0"], "proved"),
        ("Implies(Abs(x) < 1, 1/(1 - x) == 1 + O(x))", [], "proved"),
        ("x == O(x**2)", ["x > 0"], "refuted"),
        ("x**2 == O(x)", ["x >= 1"], "unknown"),
        ("3*x + 5 == O(x)", ["x > c", "c > 0"], "unknown"),
        ("Implies(x >= 1, x**2 == O(x))", [], "unknown"),
        ("x < 1 or x**2 == O(x)", [], "unknown"),
        ("y == O(x**2)", ["0 <= y <= x**2"], "unknown"),
    ],
)
def test_an_order_names_its_limit_and_needs_it_to_be_reachable(statement, assume, status):
    found = examine(claim_of("c", statement, assume=assume), (), Budget(5 if status != "unknown" else 1))
    assert found.status == status
    assert "x tends to 0" in found.reason
    assert "(x, 0))" in found.statement


def test_a_hidden_integer_stays_an_integer():
    section = Section("", vars={"n": "integer"}, let={"m": "n**2", "g(n)": "n**2 + 1"}, assume=["n >= 1"])
    positive = section.claim("positive", "m > 0 and g(n) > 0")
    section.claim("one", "m >= 1 and g(n) >= 1", cites=[positive], hiding=["m", "g"])
    section.claim("two", "g(n) >= 2", cites=[positive], hiding=["m", "g"])
    assert [found.status for found in check(section).values()] == ["proved", "proved", "gap"]


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"given": ["x > 1"]}, "refused"),
        ({"assume": ["x < 9"], "Hypotheses": "x > 1"}, "refused"),
        ({"let": ["x = 1"]}, "refused"),
        ({"let": {"x": "1"}}, "proved"),
        ({"such that": "x > 1"}, "unknown"),
        ({"positive": ["x"]}, "unknown"),
        ({"positive": "x"}, "unknown"),
        ({"x": [1, 2]}, "unknown"),
        ({"where": "x > 1, x < 2"}, "unknown"),
        ({"note": "it fails at 0, x = 1 aside"}, "refuted"),
        ({"values": {"x": 1}}, "unknown"),
        ({"where": "Section 3", "witness": {"x": "0"}, "repair": "x**2 >= 0", "given": []}, "refuted"),
    ],
)
def test_no_field_of_a_claims_file_is_dropped_to_refute_it(fields, outcome, tmp_path):
    (tmp_path / "c.jsonl").write_text(json.dumps({"claim": "x > 0", **fields}))
    (line,) = read_lines(tmp_path / "c.jsonl")
    assert ("refused" if isinstance(line, BadLine) else examine(line, (), Budget(2)).status) == outcome


@pytest.mark.parametrize(("right", "status"), [("m^2", "proved"), ("n^2", "unknown")])
def test_a_manuscripts_sum_does_not_hold_a_dependent_symbol_constant(right, status, tmp_path):
    lines = ["%check: real y", "%check: integer m, n", f"%check: assume y = {right}"]
    (tmp_path / "main.tex").write_text("\n".join([*lines, r"\[ \sum_{n=1}^3 y = 3y \]"]))
    assert [found.status for found in check(tmp_path / "main.tex").values()] == [status]


@pytest.mark.parametrize(("right", "status"), [("m^2", "conditional"), ("n^2", "unknown")])
def test_a_cited_line_ties_a_symbol_as_a_hypothesis_does(right, status, tmp_path):
    lines = ["%check: real y", "%check: integer m, n", "%check: trust a definition"]
    lines += [rf"\begin{{equation}}\label{{y}} y = {right} \end{{equation}}", "%check: using y"]
    (tmp_path / "main.tex").write_text("\n".join([*lines, r"\[ \sum_{n=1}^3 y = 3y \]"]))
    assert [found.status for found in check(tmp_path / "main.tex").values()] == ["assumed", status]


@pytest.mark.parametrize(
    ("statement", "assume", "advice"),
    [
        ("R <= O(sqrt(T), (T, oo))", ["R <= T"], "`R` changes with `T`"),
        ("R <= O(sqrt(T), (T, oo))", ["R == 2*S", "S <= T"], "`R` changes with `T`"),
        ("R/T == O(1/T, (T, oo))", ["R == O(T, (T, oo))"], "`R` changes with `T`"),
        ("Limit((1 - h)**T, T, oo) == 0", ["0 < h < 1/T**2"], "`h` changes with `T`"),
        ("Sum(y, (k, 1, oo)) <= 2", ["0 <= y <= 1/k**2"], "`y` changes with `k`"),
        ("Integral(y, (x, 0, 1)) <= 1/2", ["y <= x"], "`y` changes with `x`"),
        ("Inf(x**2, x) == 0", ["x >= 1"], "put it in the condition"),
        ("Inf(x + 1/x, x, x > 0) == 2", ["x >= 3"], "put it in the condition"),
    ],
)
def test_a_bound_may_be_meant_to_go_along_with_what_moves(statement, assume, advice):
    found = result(statement, *assume)
    assert found.status == "unknown"
    assert advice in found.reason


@pytest.mark.parametrize(
    ("statement", "assume"),
    [
        ("R <= O(sqrt(T), (T, oo))", ["R <= 5", "T >= 1"]),
        ("Limit((x**2 - c**2)/(x - c), x, c) == 2*c", ["x > c"]),
        ("Integral(c, (x, 0, x)) <= 1", ["c*x <= 1", "x > 0"]),
        ("Inf(x**2, x, x >= 1) == 1", ["x > 0"]),
    ],
)
def test_a_bound_that_ties_nothing_raises_no_doubt(statement, assume):
    assert result(statement, *assume).status == "proved"


def test_a_hypothesis_on_one_partial_sum_may_be_meant_for_all():
    statement = "Limit(a[n], n, oo) == 0"
    assert result(statement).status in ("refuted", "ill-defined")
    assert "speaks of one `n`" in result(statement, "Sum(a[t]**2, (t, 1, n)) <= 1", seconds=1).reason


def test_a_defined_name_does_not_move_inside_other_definitions():
    section = Section("s", vars={"n": "integer"}, let={"T": "2*n", "eta": "1/T"})
    section.claim("own", "Limit(1/T, T, oo) == 0")
    with pytest.raises(InputError, match="the defined `T`"):
        section.claim("hidden", "Limit(eta, T, oo) == 0")


@pytest.mark.parametrize(
    "formula",
    [
        "Implies(X >= 0, Expectation(X) >= 0)",
        "Implies(X >= 0, Expectation(X, F[1]) >= 0)",
        "ForAll(Implies(X == 0, Variance(X) <= k), (k, 0, n))",
    ],
)
def test_a_random_premise_of_a_claim_about_means_must_say_how_it_holds(formula):
    for statement, *assume in ([formula], ["n >= 0", formula]):
        with pytest.raises(InputError, match="almost surely, or at one outcome"):
            result(statement, *assume, X="random", F="filtration")


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("Implies(Surely(X >= 0), Expectation(X) >= 0)", "proved"),
        ("Surely(Implies(X >= 0, Expectation(X) >= 0))", "refuted"),
        ("Implies(X >= 1, X**2 >= 1)", "proved"),
    ],
)
def test_either_reading_of_a_random_premise_can_be_written(statement, status):
    assert result(statement, X="random").status == status
