import pickle

import pytest

from proofs_check import InputError
from proofs_check.terms.binding import expand, instance, replace, substitute
from proofs_check.terms.declarations import declare, define
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

TYPES = {"x": "real", "k": "integer", "n": "integer", "a": "sequence", "u": "vector(d)", "Z": "normal(0, 1)"}
SCOPE = declare(Scope(), TYPES)


def read(text):
    return parse(text, SCOPE)


def put(text, **values):
    return substitute(read(text), {read(name): read(value) for name, value in values.items()})


def test_substitution_is_simultaneous():
    assert put("k - n", k="n", n="k") is read("n - k")


def test_a_bound_variable_is_left_alone_but_its_limits_are_not():
    assert put("Sum(a[k], (k, 1, k))", k="n") is read("Sum(a[k], (k, 1, n))")


def test_a_binder_does_not_capture_what_is_put_under_it():
    total = put("Sum(x*a[k], (k, 1, n))", x="k")
    assert read("k") in total.free
    assert instance(total, read("7")) is read("k*a[7]")


def test_a_definition_does_not_capture_its_argument():
    scope = define(SCOPE, "S(x)", "Sum(x*a[k], (k, 1, n))")
    assert instance(expand(parse("S(k)", scope)), read("7")) is read("k*a[7]")


def test_replacement_skips_a_term_whose_variable_is_bound():
    replaced = replace(read("a[k] + Sum(a[k], (k, 1, n))"), {read("a[k]"): read("x")})
    assert replaced.args[0] is read("x")
    assert instance(replaced.args[1], read("7")) is read("a[7]")


def test_an_expectation_does_not_capture_a_random_value():
    with pytest.raises(InputError, match="fixed inside"):
        put("Expectation(x*Z)", x="Z")


def test_a_size_is_substituted_in_types_too():
    assert put("u", d="n").shape == (read("n"),)


@pytest.mark.parametrize(("name", "value"), [("n", "x"), ("n", "1/2"), ("x", "u"), ("u", "x")])
def test_a_value_of_another_type_is_refused(name, value):
    with pytest.raises(InputError, match="cannot stand for"):
        put(name, **{name: value})


def test_terms_are_immutable_and_stay_interned_across_processes():
    term = read("Sum(u[k], (k, 1, d))")
    assert pickle.loads(pickle.dumps(term)) is term
    with pytest.raises(AttributeError):
        term.op = "product"


def test_a_lambda_stands_for_a_function_of_one_integer():
    scope = declare(SCOPE, {"f": "function(integer, real)"})
    f = scope.variables["f"]
    square = parse("Lambda(k, k**2)", scope, expected=f.sort)
    assert substitute(parse("f(n)", scope), {f: square}) is parse("n**2", scope)
