"""Inputs that invite a wrong verdict. Provers are called directly, so no counterexample hides a bad proof."""

import pytest
import sympy

from proofs_check import Section, cite, use
from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.check import premises
from proofs_check.core.domains import sufficient
from proofs_check.core.evaluation.evaluator import Evaluator
from proofs_check.core.obligation import obligation_of
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.core.structure.normal import Normalizer
from proofs_check.errors import InputError
from proofs_check.provers.portfolio import find_proof
from proofs_check.running.examine import examine
from proofs_check.running.hints import advice_for
from proofs_check.terms.binding import expand
from proofs_check.terms.build import FALSE
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point
from proofs_check.terms.scope import Scope

SCOPE = declare(Scope(), {"a": "sequence", "n": "integer", "k": "integer", "x": "real"})
POSITIVE = sympy.Symbol("x", positive=True)


def has_proof(claim, *cited, seconds=0.3):
    owed = obligation_of(claim, cited)
    return find_proof(owed.holds, Budget(seconds), advice_for(claim, cited)["holds"]) is not None


def status(claim, seconds=5):
    return examine(claim, (), Budget(seconds)).status


def value(term, **values):
    point = {
        SCOPE.variables[name]: parse(text, SCOPE, expected=SCOPE.variables[name].sort)
        for name, text in values.items()
    }
    return Evaluator(Point(point)).value(term)


@pytest.mark.parametrize(
    "text",
    [
        "Sum(Sum(Sum(Sum(Indicator(j >= k)*a[j], (j, 1, 2*k)), (k, i, t)), (i, 1, n))**2, (t, 1, n))",
        "Sum(Abs(Sum(Sum(Sum(Indicator(j >= k)*a[j], (j, 1, 2*k)), (k, i, t)), (i, 1, n))), (t, 1, n))",
    ],
)
def test_what_is_known_of_an_outer_index_is_not_believed_of_an_inner_one(text):
    term, at = expand(parse(text, SCOPE)), {"a": "Lambda(t, t)", "n": "3"}
    assert value(Normalizer()(term).term(), **at) == value(term, **at)


def test_a_fact_is_not_used_for_a_function_that_reads_outside_its_vector():
    section = Section("", vars={"z": "normal_vector(d, 1)"})
    hint = use("normal_rotation", z="z", f="Lambda(u, u[d + 1]**2)", V="eye(d)")
    assert has_proof(section.claim("control", "Expectation(z[1]**2) == 1", by=[hint]))
    assert not has_proof(section.claim("c", "Expectation(z[1]**2) == 0", by=[hint]))


def test_a_fact_is_used_for_a_function_that_reads_inside_its_vector():
    section = Section("", vars={"z": "normal_vector(d, 1)", "V": "orthogonal(d)"}, assume=["d >= 2"])
    hint = use("normal_rotation", z="z", f="Lambda(u, sin(u[2]))", V="V")
    claim = section.claim("c", "Expectation(sin((V @ z)[2])) == Expectation(sin(z[2]))", by=[hint])
    assert has_proof(claim, seconds=10)


def test_equal_arrays_are_not_exchanged_where_they_are_read_out_of_range():
    old, new = (expand(parse(text, SCOPE)) for text in ("ones(2)", "Array(Indicator(i > 0), (i, 1, 2))"))
    with pytest.raises(Rejected):
        premises(Sequent((), FALSE), "rewrite", old, new)


def test_a_definition_whose_size_varies_cannot_be_hidden():
    section = Section("", vars={"n": "integer"}, let={"g(n)": "ones(n)"}, assume=["n == 1"])
    with pytest.raises(InputError, match="cannot be hidden"):
        has_proof(section.claim("c", "dot(g(2), g(2)) == g(2)[1]**2", hiding=["g"]))


def test_a_citation_cannot_make_a_gaussian_of_negative_variance():
    section = Section("", vars={"x": "real", "v": "real", "X": "measurable", "Z": "normal(0, v)"})
    square = section.claim("square", "Expectation(X**2) >= 0", assume=["Integrable(X**2)"])
    with pytest.raises(InputError, match="the type of `Z` depends on `v`"):
        has_proof(section.claim("c", "x > 0", cites=[cite("square", X="Subs(Z, v, -1)")]), square)


def test_a_limit_that_has_the_name_of_the_index_says_nothing_of_the_domain():
    term = parse("Sum(ones(2*k - 3)[k], (k, 2, 2*k - 3))", SCOPE)
    assert not value(sufficient(term), k="3")


def test_sizes_that_are_linked_through_another_size_are_in_force():
    assert status(claim_of("c", "n >= 2", vars={"u": "vector(n - m)", "v": "vector(m)"})) == "proved"


def test_what_a_cited_claim_knew_through_the_ends_of_a_law_is_asked_for():
    section = Section("", vars={"a": "real", "b": "real", "U": "exponential(b)", "V": "uniform(b, a)"})
    positive = section.claim("positive", "a > 0")
    assert has_proof(positive, seconds=5)
    other = Section("", vars={"x": "real"})
    assert not has_proof(other.claim("unnamed", "x > 0", cites=[cite("positive", a="x")]), positive)


_RANDOM = {"X": "random", "R": "sequence(rademacher)", "Q": "sequence(measurable)", "F": "filtration"}
_RANDOM |= {"f": "function", "n": "integer", "T": "integer"}
_SIGNED = "Sum(R[k]*Q[k], (k, 1, n))"
_APART = "ForAll(Independent(R[k], Q[k]), (k, 1, n))"
_NESTED = "Sum(Product({}*2**j, (j, 1, n)), (t, 1, T))"
_KNOWN = "Product(Expectation(X, F[{}]), (k, 1, n))"


def _is_known_at_t(time):
    product = _KNOWN.format(time)
    return f"{_NESTED.format(f'Expectation({product}, F[t])')} == {_NESTED.format(product)}"


@pytest.mark.parametrize(
    ("false", "true"),
    [
        # Three Cauchy variables can add up to a constant that is not 0.
        (
            [f"Expectation({_SIGNED}) == 0", _APART, f"Bounded({_SIGNED})"],
            [f"Expectation({_SIGNED}) == 0", _APART, "ForAll(Bounded(Q[k]), (k, 1, n))"],
        ),
        (["Integrable(f(X, X))", "Lipschitz(f, 1)"], ["Integrable(f(X))", "Lipschitz(f, 1)"]),
        ([_is_known_at_t("k")], [_is_known_at_t("t - k")]),
    ],
    ids=["terms of a bounded sum", "another number of arguments", "a time that is captured"],
)
def test_the_normal_form_of_a_mean_takes_no_more_than_is_assumed(false, true):
    def claim(statement, *assume):
        return claim_of("c", statement, assume=assume, vars=_RANDOM)

    assert has_proof(claim(*true), seconds=10)
    assert not has_proof(claim(*false), seconds=0.5)


def test_an_order_of_magnitude_does_not_need_a_value_at_zero():
    assert status(claim_of("c", "sin(x) == 1 + O(x**2)", assume=["x > 0"]), 0.5).is_defect
    assert not status(claim_of("c", "sin(x)/x == 1 + O(x**2)", assume=["x > 0"]), 0.5).is_defect


def test_a_definition_loses_its_name_where_subs_changes_its_value():
    section = Section("", vars={"x": "real"}, let={"a": "x**2"})
    section.chain("c", "4", "== Subs(a, x, 2)", "== x**2")
    assert [part.text for part in section.claims[1:]] == ["4 == 2**2", "2**2 == x**2"]


def test_a_link_cannot_change_its_left_side():
    with pytest.raises(InputError, match="one sign and one expression"):
        Section("").chain("c", "4", "== 4", "- 1 < 4")


def test_what_a_symbol_assumes_holds_in_parts_chains_and_definitions():
    section = Section("", vars={"x": "real"})
    section.parts("parts", sympy.log(POSITIVE) <= POSITIVE - 1)
    section.chain("chain", sympy.log(POSITIVE), "<= x - 1")
    section.given(let={"a": sympy.log(POSITIVE)}).claim("definition", "a <= x - 1")
    assert [list(map(str, claim.hypotheses)) for claim in section.claims] == [["x > 0"]] * 5


def test_an_integer_symbol_is_not_taken_for_a_real():
    n = sympy.Symbol("n", integer=True)
    with pytest.raises(InputError, match="is an integer"):
        claim_of("c", n**2 >= n, vars={"n": "real"})


@pytest.mark.parametrize(
    "text", ["eˣ >= 1 + x", "xⁿ == x**n", "x½ == x/2", "Derivative(exp(x), (x, n)) == 0"]
)
def test_text_that_would_be_misread_is_refused(text):
    with pytest.raises(InputError):
        claim_of("c", text)


def test_a_symbol_with_a_greek_name_keeps_its_assumption():
    eta = sympy.Symbol("η", positive=True)
    section = Section("", vars={"eta": "real"}, let={"a": sympy.log(eta)})
    assert list(map(str, section.claim("c", "a <= eta - 1").hypotheses)) == ["eta > 0"]


@pytest.mark.parametrize("text", ["Expectation(sqrt(X), X > 0) >= 0", "Probability(log(X) > 0, X > 0) <= 1"])
def test_what_is_conditioned_need_not_be_defined_where_the_condition_fails(text):
    claim = claim_of("c", text, assume=["Probability(X > 0) > 0"], vars={"X": "random"})
    control = claim_of(
        "c", text.replace(", X > 0", ""), assume=["Probability(X > 0) > 0"], vars={"X": "random"}
    )
    assert [status(it, 0.5).is_defect for it in (control, claim)] == [True, False]


def test_a_claim_is_not_cited_for_a_function_that_reads_outside_its_vector():
    section = Section("", vars={"u": "vector(d)", "f": "function(vector(d), real)"})
    same = section.claim("same", "f(u) == f(Array(Indicator(i <= d)*u[i], (i, 1, d)))")
    citation = cite("same", u="ones(d)", f="Lambda(w, w[d + 1])")
    assert has_proof(section.claim("control", "d >= 1", cites=[citation]), same)
    assert not has_proof(section.claim("c", "d == 0", cites=[citation]), same)
