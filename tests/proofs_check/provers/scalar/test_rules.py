"""Each rule accepts what it is for, and rejects forged uses."""

import re
import subprocess
import sys
import time

import pytest

from proofs_check.core.check import check, premises
from proofs_check.core.scalar import solver
from proofs_check.core.scalar.derivative import computed, differentiate, growth
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.terms.build import eq, number


@pytest.mark.parametrize(
    "text",
    [
        "x > 0 |- x/(1 + x**2) > 0",
        "p < 1 |- 1 - p > 0",
        "n > 0 |- n >= 1",
        "x > y; y >= 0 |- sqrt(x) > 0",
        "n >= 1; 0 < d < 1 |- log(2*n/d) > 0",
        "x != 0; y != 0 |- x*y**3 != 0",
        "Abs(x) < 1 |- 1 + x > 0",
        "|- Implies(x > 1, log(x) > 0)",
        "|- 3.14159 < pi",
        "|- binomial(10, 3) == factorial(5)",
    ],
)
def test_bounds_accepts(text, sequent):
    assert premises(sequent(text), "bounds") == []


@pytest.mark.parametrize(
    "text",
    [
        "x >= 0 |- x > 0",
        "x >= 0 |- 1/x > 0",
        "x > 0 |- x >= 1",
        "|- x**2 > 0",
        "|- sqrt(x) >= 0",
        "x < 1 |- log(x) < 0",
        "x >= 0 |- x**y >= 0",
        "x >= 0; y >= 0 |- x**y > 0",
        "x != 0 |- x**y != 0",
        "x != 0 |- sin(x) != 0",
        "|- factorial(n) >= 1",
        "x >= y; y >= x |- x > y",
        "Abs(x) > 1 |- x > 1",
        "-1 <= x <= 2 |- x**2 >= 1",
        "x > 0 |- floor(x) > 0",
        "|- 9**9**9 < 9**9**8",
        "|- False",
    ],
)
def test_bounds_rejects(text, sequent):
    with pytest.raises(Rejected):
        premises(sequent(text), "bounds")


@pytest.mark.parametrize(
    "text",
    [
        "x != 0 |- x/x == 1",
        "y == 0 |- x/y == 0",
        "x < 0; y > 0 |- y/x < 0",
        "|- exp(x + y) == exp(y + x)",
        "|- Abs(x) >= x",
        "|- floor(x) <= ceiling(x) + 1",
        "n > m |- n >= m + 1",
        "|- Piecewise((x, x > 0), (0, True)) == Max(x, 0)",
        "ForAll(w[k] > 0, (k, 1, n)); Not(ForAll(w[k] > 0, (k, 1, n))) |- False",
    ],
)
def test_arithmetic_accepts(text, sequent):
    assert premises(sequent(text), "arithmetic", "cylindrical") == []


@pytest.mark.parametrize("strategy", ["field", *solver.STRATEGIES, solver.PROJECTION, "cylindrical-shuffled"])
@pytest.mark.parametrize(
    "text",
    [
        "|- x/x == 1",
        "|- sqrt(x)**2 == x",
        "|- exp(log(x)) == x",
        "x >= 0 |- x*(1/x) == 1",
        "x != 0; y/x > 0 |- y > 0",
        "y == 0 |- x/y == 7",
        "n >= 2 |- 1/n == 0",
        "x == 1/3; 3*x == 1 |- False",
        "x > y |- x >= y + 1",
        "|- f(x) == g(x)",
        "|- Sum(w[k], (k, 1, n)) == Sum(w[k], (k, 1, m))",
        "|- x**n*x**(-n) == 1",
    ],
)
def test_arithmetic_rejects(text, strategy, sequent):
    with pytest.raises(Rejected):
        premises(sequent(text), "arithmetic", strategy)


def test_arithmetic_uses_only_equations_among_the_hypotheses(sequent, term):
    assert premises(sequent("y == 2*x |- exp(y) == exp(2*x)"), "arithmetic", "field", term("y == 2*x")) == []
    for text, equation in [
        ("|- y == 2", "y == 2"),
        ("y >= 2 |- y == 2", "y >= 2"),
        ("x**2 == 1 |- x == 1", "x**2 == 1"),
    ]:
        with pytest.raises(Rejected):
            premises(sequent(text), "arithmetic", "cylindrical", term(equation))
    with pytest.raises(Rejected, match="does not follow"):
        premises(sequent("|- x > 0"), "arithmetic", "(assert false)")


@pytest.mark.parametrize(
    "text", ["x**20000 == 2; x > 0 |- False", "|- (x + y + z + 1)**200 > 0", "|- 9**9**9 == x"]
)
def test_huge_powers_are_not_multiplied_out(text, sequent):
    with pytest.raises(Rejected):
        premises(sequent(text), "arithmetic", "cylindrical")


def test_z3_is_stopped_by_processor_time():
    names = [f"x{k}" for k in range(3)]
    problem = "".join(f"(declare-const {x} Int)" for x in names)
    problem += f"(assert (= 33 (+ {' '.join(f'(* {x} {x} {x})' for x in names)})))"
    started = time.process_time()
    with solver.session() as opened:
        assert solver.solve(opened, problem, "simplex", 0.05) == "unknown"
    assert time.process_time() - started < 5
    assert solver.is_unsatisfiable("(declare-const x Real)(assert (< (* x x) 0.0))", "cylindrical")


def test_a_problem_that_z3_cannot_read_is_an_error():
    with pytest.raises(RuntimeError, match="rejected a command"):
        solver.is_unsatisfiable("(assert undeclared)(assert false)", "simplex")


@pytest.mark.parametrize("strategy", [*solver.STRATEGIES, solver.PROJECTION])
def test_this_z3_takes_every_strategy(strategy, monkeypatch):
    monkeypatch.setattr(solver, "_refuted", {})
    with solver.session() as opened:
        assert solver.solve(opened, "(declare-const x Real)(assert (< (* x x) 0.0))", strategy, 20) == "unsat"


@pytest.mark.parametrize("strategy", [solver.PROJECTION, "cylindrical-shuffled"])
def test_a_setting_that_answers_wrongly_is_not_believed(strategy, monkeypatch):
    import z3

    def always_false(*_, ctx):
        return lambda formula: z3.Tactic("simplify", ctx)(z3.BoolVal(False, ctx))

    ask = solver.Session.ask
    monkeypatch.setattr(z3, "Then", always_false)
    monkeypatch.setattr(
        solver.Session,
        "ask",
        lambda self, text: "unsat" if re.search("fm|shuffle", text) else ask(self, text),
    )
    assert not solver.is_unsatisfiable("(declare-const x Real)(assert (< x 0.0))", strategy)
    assert solver.is_unsatisfiable("(declare-const x Real)(assert (< x x))", strategy)


def test_the_core_loads_neither_sympy_nor_z3():
    code = "import sys, proofs_check.core.scalar; sys.exit('sympy' in sys.modules or 'z3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_lemma_asks_for_its_guard(sequent, term):
    stated = sequent("|- sqrt(x)**2 == x")
    assert premises(stated, "lemma", "sqrt_squared", term("x")) == [sequent("|- x >= 0")]
    assert premises(sequent("|- Implies(x >= 0, sqrt(x)**2 == x)"), "lemma", "sqrt_squared", term("x")) == []


@pytest.mark.parametrize(
    ("goal", "name", "values"),
    [
        ("sqrt(y)**2 == y", "sqrt_squared", ["x"]),
        ("sqrt(x)**2 == x", "sqrt_squared", []),
        ("sqrt(x)**2 == x", "wishful", ["x"]),
        ("sin(x*pi) == 0", "sin_half_turns", ["x"]),
    ],
)
def test_lemma_rejects(goal, name, values, sequent, term):
    with pytest.raises(Rejected):
        premises(sequent(f"|- {goal}"), "lemma", name, *map(term, values))


def test_congruence_is_of_one_function(sequent, term):
    assert (
        premises(sequent("|- Implies(x == y, f(x) == f(y))"), "congruence", term("f(x)"), term("f(y)")) == []
    )
    for left, right in [
        ("f(x)", "g(y)"),
        ("sin(x)", "cos(y)"),
        ("f(x)", "f(y, z)"),
        ("x", "y"),
        ("f(x)", "f(z)"),
    ]:
        with pytest.raises(Rejected):
            premises(sequent(f"|- Implies(x == y, {left} == {right})"), "congruence", term(left), term(right))


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{name}(x**2/3)"
            for name in [
                "exp",
                "log",
                "sqrt",
                "Abs",
                "sin",
                "cos",
                "tan",
                "atan",
                "sinh",
                "cosh",
                "tanh",
                "asinh",
                "erf",
                "erfc",
            ]
        ),
        *("x**x", "2**x", "x**(-3)", "x**(2/3)", "x**y", "x**0", "x**1", "-x*y*x/(1 + x)", "Abs(1 - x)"),
        *("Min(x, 2*x, 5)", "Max(x**2, x)", "Piecewise((x**2, y > 0), (x, True))"),
    ],
)
def test_derivatives_agree_with_difference_quotients(text, term, evaluate, mp):
    x, function = term("x"), term(text)
    at, step = {x: mp.mpf(13) / 10, term("y"): mp.mpf(7) / 10}, mp.mpf(10) ** -20
    ahead, behind = (evaluate(function, {**at, x: at[x] + move}) for move in (step, -step))
    assert abs(evaluate(differentiate(function, x), at) - (ahead - behind) / (2 * step)) < 1e-30


def test_a_derivative_passes_through_a_sum(term):
    assert differentiate(term("Sum(w[k]*x, (k, 1, n))"), term("x")) is term("Sum(w[k], (k, 1, n))")


@pytest.mark.parametrize(
    "text",
    [
        "floor(x)",
        "f(x)",
        "Piecewise((1, x > 0), (0, True))",
        "Sum(k, (k, 1, floor(x)))",
        "Product(x, (k, 1, n))",
    ],
)
def test_no_derivative_is_taken_through_jumps_or_opaque_terms(text, term):
    with pytest.raises(Rejected):
        differentiate(term(text), term("x"))


def test_derivative_asks_for_smoothness_and_checks_the_value(term):
    node = term("Derivative(Abs(x), x)")
    assert premises(Sequent((), eq(node, computed(node))), "derivative", node) == [
        Sequent((), term("x != 0"))
    ]
    with pytest.raises(Rejected):
        premises(Sequent((), eq(node, 1)), "derivative", node)


def increasing(term, function, *, variable="t", op="le", hypotheses=()):
    arguments = (term(function), term(variable), term("a"), term("b"), op)
    return premises(Sequent(tuple(map(term, hypotheses)), growth(*arguments)), "increasing", *arguments)


def test_increasing_asks_for_the_whole_interval(term):
    defined, smooth, rising = increasing(term, "sqrt(t)")
    assert (defined.goal, smooth.goal) == (term("t >= 0"), term("t > 0"))
    assert term("a <= t") in defined.hypotheses
    assert rising.hypotheses == (term("a < t"), term("t < b"))
    assert increasing(term, "t**3", op="lt")[2].goal is term("3*t**2 > 0")


def test_increasing_asks_for_continuity_where_a_power_jumps(term):
    assert term("y > 0 or t > 0") in increasing(term, "y**t")[0].goal.args


@pytest.mark.parametrize(
    "forged",
    [
        {"function": "floor(t)"},
        {"function": "t", "hypotheses": ["t > 5"]},
        {"function": "a", "variable": "a"},
        {"function": "t", "op": "ge"},
    ],
)
def test_increasing_rejects(forged, term):
    with pytest.raises(Rejected):
        increasing(term, **forged)


def bisected(sequent, term, text, low, high, tree, variable="x"):
    box = ((term(variable), number(low), number(high)),)
    return check(sequent(text), Proof("bisection", (box, tree), (Proof("bounds"),)))


def test_bisection_accepts_a_cover(sequent, term):
    assert bisected(sequent, term, "0 <= x <= 1 |- exp(x) > x + 1/5", 0, 1, "a00").facts == []
    assert bisected(sequent, term, "0 <= x <= 1 |- x**2 - x + 0.51 > 0", 0, 1, "2").facts == []


@pytest.mark.parametrize(
    ("text", "low", "high", "tree"),
    [
        ("0 <= x <= 1 |- exp(x) > x + 1/5", 0, 1, "0"),
        ("0 <= x <= 1 |- x < 0.6", 0, 1, "a0"),
        ("0 <= x <= 1 |- x < 2", 0, 1, "00"),
        ("0 <= x <= 1 |- x < 2", 0, 1, "b00"),
        ("0 <= x <= 1 |- x < 0", 0, 1, ""),
        ("0 <= x <= 3 |- x < 2", 0, 1, "0"),
        ("0 <= x <= 1 |- x + y < 2", 0, 1, "1"),
        ("-1 <= x <= 1 |- sqrt(x) + 1 > 0", -1, 1, "0"),
        ("-1 <= x <= 2 |- 1 - Abs(x) > 0", -1, 2, "2"),
        ("0 <= x <= 1 |- 1/2 - floor(x) > 0", 0, 1, "1"),
        ("-1 <= x <= 1 |- 1 - x**4 > 1/2", -1, 1, "3"),
    ],
)
def test_bisection_rejects(text, low, high, tree, sequent, term):
    with pytest.raises(Rejected):
        bisected(sequent, term, text, low, high, tree)
