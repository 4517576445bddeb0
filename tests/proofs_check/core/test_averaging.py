"""Citing a claim about means at random values."""

import pytest

from proofs_check import InputError, Section, check, cite, instantiate, use
from proofs_check.core.averaging import FUBINI
from proofs_check.core.obligation import obligation_of
from proofs_check.terms.binding import expand
from proofs_check.terms.build import conjuncts
from proofs_check.terms.parser import parse

TYPES = {
    "a": "real",
    "v": "real",
    "f": "function(real, real, real)",
    "Z": "normal(0, 1)",
    "W": "normal(0, 1)",
    "N": "normal(0, v)",
    "X": "random",
    "Y": "random",
    "M": "measurable",
    "p": "real",
    "C": "bernoulli(p)",
    "F": "filtration",
}


def line(statement, assume=(), **values):
    """What the citation gives, and a way to read formulas."""
    section = Section("Averages", vars=TYPES)
    fixed = section.claim("fixed", statement, assume=assume)
    citing = section.claim("citing", "1 == 1", cites=[cite("fixed", **values)])
    (found,) = obligation_of(citing, [fixed]).lemmas
    return expand(found), lambda text: expand(parse(text, citing.scope))


@pytest.mark.parametrize(
    ("statement", "assume", "values"),
    [
        ("Expectation(a*Z) == 0", [], {"a": "Z"}),
        ("Expectation(a*Z) == 0", [], {"a": "W + Z"}),
        ("Expectation(a*Z) == 0", [], {"a": "W", "Z": "W"}),
        ("Expectation(a*Z) == 0", [], {"a": "M"}),
        ("Expectation(a*M) <= Abs(a)", [], {"a": "Z"}),
        ("Expectation(a*X) == 0", ["Expectation(X) == 0"], {"a": "Y"}),
        ("Expectation(f(1, Z)) <= 1", [], {"f": "Lambda((s, t), s*t*Z)"}),
        ("a <= 1", ["Surely(a*Z**2 <= Z**2)"], {"a": "Z"}),
        ("Expectation(N**2) == v", [], {"v": "W**2"}),
        ("Expectation(C) == p", [], {"p": "Indicator(W > 0)"}),
        ("Expectation(a*Z) == 0", [], {"a": "Expectation(W, F[1])"}),
        ("Expectation(Expectation(a*Z, F[1])**2) <= a**2", [], {"a": "W"}),
        # A mean of a function of a mean is no mean.
        ("Expectation(a + Z)**2 == a**2", [], {"a": "W"}),
        ("Variance(a + Z) == 1", [], {"a": "W"}),
        ("Expectation(a + Z, Z > a) >= a", [], {"a": "W"}),
        ("a**2 <= 0", ["Expectation(a + Z) == 0"], {"a": "W"}),
        ("Expectation(a + Z) != 0", ["a != 0"], {"a": "W"}),
        ("Expectation(a + Z) >= 0 or Expectation(a + Z) <= 0", [], {"a": "W"}),
        ("Integrable(exp(a**2) + Z)", [], {"a": "W"}),
    ],
)
def test_what_fubini_does_not_give_is_refused(statement, assume, values):
    with pytest.raises(InputError):
        line(statement, assume, **values)


@pytest.mark.parametrize(
    ("statement", "owed"),
    [
        ("Expectation(f(a, Z)) <= Expectation(f(Z, a)**2)", ["f(W, Z)", "f(Z, W)**2"]),
        ("Expectation(f(a, Z)**2) >= Expectation(f(Z, a)**3)", ["f(W, Z)**2", "f(Z, W)**3"]),
        ("Expectation(f(a, Z)**2) <= Expectation(f(Z, a))", ["f(Z, W)"]),
        ("Expectation(f(a, Z)**2) == Expectation(Abs(f(Z, a)))", ["f(W, Z)**2"]),
        ("Expectation(f(a, Z)**2) == Expectation(f(a, Z)**2)", ["f(W, Z)**2"]),
        ("Expectation(f(a, Z)**2) <= exp(a**2)", ["exp(W**2)"]),
    ],
)
def test_only_a_bounded_side_that_is_never_negative_need_not_be_shown_integrable(statement, owed):
    found, read = line(statement, a="W")
    assert {it for it in conjuncts(found.args[0]) if it.op == "integrable"} == {
        read(f"Integrable({body})") for body in owed
    }


def test_a_hypothesis_on_the_value_must_hold_surely():
    found, read = line("Expectation(a*Z**2) >= 0", ["a >= 0"], a="W")
    (surely,) = (it for it in conjuncts(found.args[0]) if it.op == "surely")
    assert read("W >= 0") in conjuncts(surely.args[0])


def test_a_bound_at_each_value_holds_on_average():
    section = Section("Averages", vars=TYPES)
    section.claim("fixed", "Probability(Z > a) <= exp(-a**2/2)", assume=["a >= 0"])
    section.claim("mean", "Probability(Z > X) <= Expectation(exp(-X**2/2))", assume=["X >= 0"])
    section.proof("mean", cites=[cite("fixed", a="X")])
    section.claim("later", "Probability(Z > X**2) <= 1", cites=["mean"])
    section.claim("instance", "Probability(Z > 2) <= exp(-2)", cites=[cite("fixed", a="2")])
    assert {id: (it.status, FUBINI in it.rests_on) for id, it in check(section).items()} == {
        "fixed": ("proved", False),
        "mean": ("proved", True),
        "later": ("proved", True),
        "instance": ("proved", False),
    }


@pytest.mark.parametrize(("value", "is_named"), [("W", True), ("a", False)])
def test_a_fact_that_is_averaged_rests_on_fubini(value, is_named):
    section = Section("Averages", vars=TYPES | {"z": "normal_vector(d, 1)", "V": "orthogonal(d)"})
    hint = use("normal_rotation", z="z", V="V", f=f"Lambda(u, sin({value}*dot(u, ones(d))))")
    sides = (f"Expectation(sin({value}*dot({u}, ones(d))))" for u in ("V @ z", "z"))
    section.claim("turned", " == ".join(sides), by=[hint])
    result = check(section)["turned"]
    assert (result.status, FUBINI in result.rests_on) == ("proved", is_named)


def universal(hint, *also):
    section = Section(
        "Matrices",
        vars={"f": "function(matrix(d, d), real)", "A": "matrix(d, d)", "Z": "normal(0, 1)"},
        assume=["ForAll(f(M) + f(M.T) <= 0, (M, matrix(d, d)))", *also],
    )
    section.claim("symmetric", "f(A + A.T) <= 0", by=[hint])
    return check(section)["symmetric"]


def test_a_hypothesis_on_all_matrices_is_instantiated_and_seen_to_be_consistent():
    result = universal(instantiate(M="A + A.T"))
    assert (result.status, result.possibly_vacuous) == ("proved", False)


def test_one_that_the_zero_function_fails_is_left_in_doubt():
    result = universal(instantiate(M="A + A.T"), "ForAll(f(M) <= -1, (M, matrix(d, d)))")
    assert (result.status, result.possibly_vacuous) == ("proved", True)


@pytest.mark.parametrize("values", [{"N": "A"}, {"M": "1"}, {"M": "Z*A"}])
def test_a_bad_instance_is_refused(values):
    with pytest.raises(InputError, match=r"no hypothesis starts|needs a value"):
        universal(instantiate(**values))
