"""What each law asks for, and what expansions conclude, beside mpmath."""

import pytest
from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.core.analysis.constants import UnknownSign
from proofs_check.core.analysis.rules import inference
from proofs_check.core.check import check
from proofs_check.core.refutation import failure_at, refute_by_proof
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.crosscheck.mpmath.arithmetic import CannotTell, NoValue, inexact
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.terms.build import number, var
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import subterms

SCOPE = declare(Scope(undeclared_are_real=True), {"a": "sequence", "T": "integer"})


def term(text):
    return parse(text, SCOPE)


def law(name, *arguments, given=()):
    terms = (term(it) if isinstance(it, str) else it for it in arguments)
    return inference(name, tuple(map(term, given)), *terms)


def value(formula):
    with mp.workdps(30):
        return Interpreter(Point({}), Budget(2)).evaluate(formula)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("Limit(sin(pi*n), n, oo)", True),
        ("Limit(sin(pi*x), x, oo)", False),
        ("Limit(cos(pi*n), n, oo)", False),
        ("Limit(x*sin(1/x), x, 0, dir='+-')", True),
        ("Limit(exp(-1/x), x, 0, dir='+-')", False),
        ("Limit(floor(x), x, 1, dir='+-')", False),
        ("Sum(1/(k*log(k)**2), (k, 2, oo))", True),
        ("Sum(1/(k*log(k)*log(log(k))), (k, 3, oo))", False),
        ("Sum((-1)**k/sqrt(k), (k, 1, oo))", True),
        ("Sum((-1)**k/(sqrt(k) + (-1)**k), (k, 2, oo))", False),
        ("Sum((-1)**k*k/(k + 1), (k, 1, oo))", False),
        ("T**10 == O(exp(sqrt(T)), (T, oo))", True),
        ("Sum(2**k/k, (k, 1, T)) == O(2**T/T, (T, oo))", True),
        ("Sum(k/2**k, (k, T, oo)) == O(T/2**T, (T, oo))", True),
        ("Sum(1/k, (k, T, T**2)) == O(1, (T, oo))", False),
        ("-T <= O(1, (T, oo))", True),
        ("-T == O(1, (T, oo))", False),
        ("1/T == O(0, (T, oo))", False),
        ("1 == O(1 + (-1)**T, (T, oo))", False),
    ],
)
def test_expansions_decide(text, holds):
    assert (law("asymptotic", text).conclusion.op != "not") == holds


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Limit(sqrt(-x), x, 0)",
            "Limit(asin(1 + x), x, 0)",
            "Limit(1/(x - x), x, oo)",
            "Limit(a[n], n, oo)",
        ),
        *("Limit(Sum(1/k, (k, 2*n, n)), n, oo)", "Sum(2**k, (k, 1, T)) == O(2**T/T, (T, oo))"),
    ],
)
def test_nothing_is_said_outside_a_domain_or_of_an_unknown(text):
    with pytest.raises(Rejected):
        law("asymptotic", text)


def test_a_sign_must_be_among_the_hypotheses():
    with pytest.raises(UnknownSign):
        law("asymptotic", "Limit(x**p, x, 0)")
    assert str(law("asymptotic", "Limit(x**p, x, 0)", given=["p > 0"]).conclusion).endswith("== 0")
    assert str(law("asymptotic", "Limit(x**p, x, 0)", given=["p == 0"]).conclusion).endswith("== 1")


def test_a_limit_that_is_assumed_has_no_rate():
    given = ["Converges(Limit(a[n], n, oo))", "Limit(a[n], n, oo) == 0"]
    assert law("asymptotic", "Limit(a[n]**2, n, oo)", given=given).conclusion.op == "and"
    with pytest.raises(Rejected):
        law("asymptotic", "Limit(a[n]*log(log(n)), n, oo)", given=given)


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        (("antiderivative", "Integral(1/x**2, (x, -1, 1))", "Lambda(x, -1/x)"), "x != 0"),
        (("antiderivative", "Integral(1, (x, 0, 4))", "Lambda(x, atan(tan(x)))"), "cos(x) != 0"),
        (("antiderivative", "Integral(1, (x, 0, x))", "Lambda(t, t*x)"), "x1 < x"),
        (("substitution", "Integral(x, (x, 0, 1))", "Lambda(u, u**2)", "-1", "1", 1), "2*u > 0"),
        (("additivity", "Integral(x, (x, 0, 1))", "2"), "2 <= 1"),
        (("comparison", "Integral(0, (x, 1, 0))", "Integral(1, (x, 1, 0))"), "1 <= 0"),
        (("convergent_ends", "Integral(1/x, (x, -1, 1))"), "x != 0"),
        (("proper", "Integral(1/x, (x, 0, 1))"), "x <= 1, x != 0"),
        (("riemann_sums", "Limit(Sum(1/k, (k, 1, n)), n, oo)", "Integral(1/x, (x, 0, 1))"), "x != 0"),
        (("extremum", "Sup(a[i], (i, 1, T))"), "1 <= T"),
    ],
)
def test_a_law_asks_for_what_fails(arguments, needed):
    assert needed in str(law(*arguments).conditions)


def test_a_bound_on_an_empty_set_gives_no_supremum():
    assert str(law("tightest", "Sup(x, x, x**2 < 0)", "0").conclusion).startswith("Implies(Exists(")


def test_quadrature_gives_what_it_encloses():
    node = term("Integral(exp(-x**2), (x, 0, 1))")
    assert law("quadrature", node, "0.74682", "0.74683")
    for arguments in (
        (node, "0.74683", "1"),
        ("Integral(1/x, (x, -1, 1))", "0", "9"),
        ("Integral(sqrt(x), (x, -1, 0))", "0", "9"),
    ):
        with pytest.raises(Rejected):
            law("quadrature", *arguments)


def test_a_law_proves_only_its_conclusion():
    node = term("Limit(sin(x)/x, x, 0)")
    assert check(Sequent((), law("asymptotic", node).conclusion), Proof("asymptotic", (node,)))
    with pytest.raises(Rejected):
        check(Sequent((), term("Limit(sin(x)/x, x, 0) == 0")), Proof("asymptotic", (node,)))


def test_a_refutation_by_proof_needs_a_point_that_meets_the_hypotheses():
    claim = Sequent((term("y > 0"),), term("y > 2"))
    inside, outside = (Point({var("y"): number(k)}) for k in (1, -1))
    assert refute_by_proof(claim, inside, Proof("evaluation"), undefined=False)
    with pytest.raises(Rejected):
        failure_at(claim, outside, undefined=False)
    with pytest.raises(Rejected):
        refute_by_proof(claim, inside, Proof("evaluation"), undefined=True)


def test_an_order_is_not_ill_defined_for_lack_of_a_value_at_0():
    claim, point = Sequent((), term("sin(x)/x == 1 + O(x**2)")), Point({var("x"): number(1)})
    assert failure_at(claim, point, undefined=False)
    with pytest.raises(Rejected):
        failure_at(claim, point, undefined=True)


def random_term(rng, depth):
    if not depth:
        return rng.choice(["x", "x", "x", "1/x", "1", "2", "1/2"])
    a, b = random_term(rng, depth - 1), random_term(rng, rng.randrange(depth))
    shapes = ["({} + {})", "({} - {})", "({}*{})", "({}/({}))", "(1 + {})**({})", "Max({}, {})", "exp(-{})"]
    names = ("log", "sqrt", "sin", "cos", "atan", "tanh", "erfc", "Abs", "asinh", "asin", "Gamma", "floor")
    return rng.choice([*shapes * 2, *(name + "({})" for name in names)]).format(a, b)


def test_random_limits_agree_with_mpmath(fuzz):
    def compare(rng):
        place = rng.choice(["0", "oo", "-oo", "1, dir='-'", "0, dir='+-'"])
        node = term(f"Limit({random_term(rng, 3)}, x, {place})")
        try:
            conclusion = law("asymptotic", node).conclusion
            # A constant is taken as it stands. That it has a value is another obligation.
            for constant in (it for it in subterms(node.args[0]) if not it.free):
                value(constant)
            try:
                seen = inexact(value(node))
            except NoValue:
                seen = None
        except (Rejected, CannotTell, NoValue):
            return False
        if conclusion.op == "not":
            assert seen is None or seen.error > 1e-6, node
        else:
            assert seen, node
            found = inexact(value(conclusion.args[1].args[1])).value
            assert abs(found - seen.value) <= 2000 * seen.error + 1e-9, node
        return True

    compared = fuzz(compare, 60, batch=10)
    assert sum(compared) > 5 / 12 * len(compared)
