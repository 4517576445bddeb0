"""The core accepts a right step and rejects each way of forging one."""

import json

import pytest

from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs, write_proofs
from proofs_check.core.check import check, premises
from proofs_check.core.facts import schema_of
from proofs_check.core.schema import Schema
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.core.structure.rules import laws_in
from proofs_check.errors import InputError
from proofs_check.provers.portfolio import find_proof
from proofs_check.terms.binding import expand
from proofs_check.terms.build import make, var
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER

SCOPE = declare(
    Scope(undeclared_are_real=True),
    {
        "n": "integer",
        "j": "integer",
        "a": "sequence",
        "u": "vector(d)",
        "X": "random",
        "Z": "normal(0, 1)",
        "W": "normal(0, 1)",
        "bad": "normal(0, -1)",
    },
)


def term(text):
    return expand(parse(text, SCOPE))


def sequent(goal, *hypotheses):
    return Sequent(tuple(map(term, hypotheses)), term(goal))


@pytest.mark.parametrize(
    ("goal", "rule", "arguments"),
    [
        (sequent("x > 0", "x >= 0"), "assumption", ()),
        (sequent("ForAll(a[k] > 0, (k, 1, n))", "a[j] > 0"), "fix", (term("j"),)),
        (sequent("ForAll(y**2 >= y, y)"), "fix", (var("m", INTEGER),)),
        (sequent("x > 0"), "specialize", (term("ForAll(y > 0, y)"), term("x"))),
        (
            sequent("x > 0", "ForAll(k**2 >= k, (k, integer))"),
            "specialize",
            (term("ForAll(k**2 >= k, (k, integer))"), term("1/2")),
        ),
        (sequent("Exists(2*k == 1, (k, integer))"), "exhibit", (term("1/2"),)),
        (sequent("x > 0"), "choose", (term("Exists(y > 0, y)"), term("x"))),
        (sequent("x > 0"), "define", (term("x"), term("1"))),
        (sequent("x > 0"), "define", (var("m", INTEGER), term("x"))),
        (sequent("x > 0"), "define", (term("y"), term("y + 1"))),
        (sequent("x >= 0"), "induction", (term("x"), term("0"))),
        (sequent("n >= 0"), "induction", (term("n"), term("n"))),
        (sequent("norm(u) >= 0"), "induction", (term("d"), term("1"))),
        (sequent("x == y"), "generalize", ((term("x"), term("z")), (term("y"), term("z")))),
        (sequent("x**2 >= x"), "generalize", ((term("x"), var("m", INTEGER)),)),
        (sequent("x > 0"), "cases", (term("Z > 0"),)),
        (sequent("x > 0"), "detach", (term("Implies(True, x > 0)"),)),
        (sequent("Surely(Z == W)"), "outcome", ((term("Z"), term("z")), (term("W"), term("z")))),
        (sequent("Surely(Z > 0)", "x > 0"), "outcome", ((term("Z"), term("x")),)),
        (sequent("u[1] == 0"), "normalize", ((), term("u == 0"))),
        (sequent("Expectation(Z) == 0"), "normalize", ((),)),
        (sequent("x > 0"), "fact", ("no_such_fact", ())),
        (sequent("x > 0"), "no_such_rule", ()),
    ],
)
def test_a_forged_step_is_rejected(goal, rule, arguments):
    with pytest.raises(Rejected):
        premises(goal, rule, *arguments)


def test_a_premise_cannot_be_left_out():
    with pytest.raises(Rejected):
        check(sequent("x > 0"), Proof("cut", (term("x > 0"),), (Proof("assumption"),)))


def test_a_proof_cannot_bring_in_an_impossible_random_variable():
    lemma = term("Expectation(bad**2) >= 0")
    with pytest.raises(Rejected, match="random variable"):
        check(sequent("x > 0", "x > 0"), Proof("cut", (lemma,), (Proof("assumption"),) * 2))


def test_induction_keeps_the_hypotheses_on_its_variable_in_the_invariant():
    lowest, base, step = premises(sequent("a[n] > 0", "n <= 5", "x > 0"), "induction", term("n"), term("2"))
    assert lowest.goal is term("n >= 2")
    assert base == sequent("a[2] > 0", "x > 0", "2 <= 5")
    assert step == sequent("a[n + 1] > 0", "x > 0", "n + 1 <= 5", "n >= 2", "Implies(n <= 5, a[n] > 0)")


def test_rewriting_leaves_a_bound_namesake_alone():
    goal = sequent("Sum(a[j], (j, 1, n)) == a[j]")
    rewritten = premises(goal, "rewrite", term("a[j]"), term("0"))[1].goal
    assert rewritten.args[1] is term("0")
    assert term("a") in rewritten.args[0].free


@pytest.mark.parametrize(
    ("statement", "values"),
    [
        ("Expectation(Z*W) == 0", {"Z": "Z", "W": "Z"}),
        ("Expectation(Z*W) == 0", {"Z": "Z", "W": "Z + 0"}),
        ("Expectation(X*Z) == 0", {"X": "Z", "Z": "Z"}),
        ("Expectation(X) == Expectation(X)", {"X": "1/Z"}),
        ("Expectation(x*Z) == 0", {"x": "Z", "Z": "Z"}),
    ],
)
def test_an_instance_must_keep_the_joint_law(statement, values):
    with pytest.raises(InputError):
        Schema((), term(statement)).at({term(name): term(value) for name, value in values.items()})


def test_a_gaussian_fact_asks_for_the_law_of_what_stands_in():
    schema = schema_of("normal_absolute_mean")
    values = {"Z": term("Z**2"), "mu": term("1"), "v": term("2")}
    instance = schema.at({variable: values[variable.name] for variable in schema.variables})
    assert instance.op == "implies"
    assert term("Gaussian(Z**2)") in instance.args[0].args


def test_linearity_is_withheld_where_a_part_may_have_no_mean():
    goal = sequent("Expectation(1/Z + W) == Expectation(1/Z)")
    assert premises(goal, "normalize", laws_in(goal))[0].goal.op == "eq"


def test_a_saved_certificate_replays_and_proves_nothing_else():
    goal = sequent("Sum(k, (k, 1, n)) == n*(n + 1)/2", "n >= 1")
    saved = json.dumps(write_proofs({"holds": check(goal, find_proof(goal, Budget(20)))}))
    read, proof = read_proofs(json.loads(saved))["holds"]
    assert check(read, proof).sequent == goal
    with pytest.raises(Rejected):
        check(sequent("Sum(k, (k, 1, n)) == n*(n - 1)/2", "n >= 1"), proof)


@pytest.mark.parametrize("rule", ["specialize", "exhibit", "example", "generalize"])
def test_a_function_of_a_vector_cannot_read_outside_it(rule):
    # Vectors that are equal may differ at 0, and a function has one value at both.
    scope = declare(Scope(), {"f": "function(vector(1), real)"})
    f = scope.variables["f"]
    formula = expand(parse(f"{'Exists' if rule == 'exhibit' else 'ForAll'}(f(ones(1)) == 1, f)", scope))

    def step(body):
        value = parse(f"Lambda(u, {body})", scope, expected=f.sort)
        arguments = {"exhibit": [value], "generalize": [(value, f)]}.get(rule, [formula, value])
        return premises(Sequent((formula,), formula), rule, *arguments)

    assert step("dot(u, u)")
    with pytest.raises(Rejected):
        step("u[0]")


def test_a_cited_function_must_read_within_its_vector_under_a_limit_too():
    scope = declare(Scope(), {"f": "function(vector(1), real)"})
    f = scope.variables["f"]
    schema = Schema((), parse("Eventually(f(t*ones(1)) > 0, t, 0)", scope))
    outside = parse("Lambda(u, u[0])", scope, expected=f.sort)
    assert "1 <= 0" in str(schema.at({f: outside}).args[0])
    with pytest.raises(InputError, match="by substitution"):
        make("apply", outside, parse("ones(1)", scope))
