"""Derivatives, integrals and series of what the text defines, with the slips that must not pass."""

from dataclasses import replace
from random import Random

import pytest

from proofs_check.budget import Budget
from proofs_check.core.evaluation.evaluator import Evaluator
from proofs_check.manuscript import read_manuscript
from proofs_check.manuscript.context.situation import situation_of
from proofs_check.running.context.calculus.dependence import unstated_dependence
from proofs_check.running.context.calculus.examination import examine_with_calculus
from proofs_check.running.context.calculus.slopes import derivative
from proofs_check.running.context.inquiry import Inquiry
from proofs_check.running.context.selection import holds_at, usual_bounds
from proofs_check.running.examine import examine
from proofs_check.running.wording import unanswered
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import add, bind, eq, make, mul, number, var
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Sort


@pytest.fixture
def last(tmp_path):
    def last(setting, step):
        (tmp_path / "main.tex").write_text(f"{setting}\nThen \\[ {step}. \\]")
        return list(read_manuscript(tmp_path / "main.tex"))[-1]

    return last


def is_derived(claim):
    """By a proof alone, with no search for a slip."""
    alone, setting = replace(claim, context=None), claim.context

    def examiner(situation, budget):
        inquiry = Inquiry(alone, setting, situation, budget)
        is_of_vectors = any(it.shape for it in situation.statement.free)
        if is_of_vectors and inquiry.fails_at_a_glance(inquiry.start):
            return unanswered(alone, "it fails")
        result = (
            inquiry.concluder.proved(inquiry.start, Budget(2)) if is_of_vectors else inquiry.derived(budget)
        )
        return unanswered(alone, "open") if result is None else result

    result = examine_with_calculus(alone, setting, situation_of(setting), Budget(60), examiner)
    return result.status == "conditional"


PRODUCT = r"Let $a(t)$ and $b(t)$ be differentiable, and define $u(t) = a(t) b(t)$."
LINE = r"Let $f : \mathbb{R}^d \to \mathbb{R}$, let $x, y \in \mathbb{R}^d$ and define $g(t) = f(x + t y)$."
RIDGE = r"Let $A \in \mathbb{R}^{d \times d}$ and define $F(w) = \|A w - b\|^2$."
PARTIAL = r"Define $G(u, v) = u^2 v$."
ENTRIES = r"Let $x \in \mathbb{R}^n$, $n \ge 2$ and $F(x) = \sum_{i=1}^n x_i^2$."
MEAN = r"Let $d > 0$, $n \ge 1$ and $m = \sum_{i=1}^n p_i$. Assume that $%s$ for all $i$."
LISTED = r"Let $c_k > 0$ for all $k$, $V = c_1$, $b > 0$, $0 < a < 3/b$."
RATE = r"Let $K \ge 1$, $0 < h \le 1/L$ and $0 < m < L$."
HALVED = r"\sum_{k=0}^{K-1} (1 - h m)^{k/2} \le \frac{1}{1 - \sqrt{1 - h m}}"
RAMP = r"Define $f(x) = x$ for $x \ge 0$."
SQUARE = r"Define $f(x) = x^2$ for $0 \le x \le 1$."
REWARDS = r"Let $0 < q < 1$. Assume that $r_t \le R$ for all $%s$."
DISCOUNTED = r"\sum_{t=1}^\infty q^t r_t \le \frac{q R}{1 - q}"

#: A setting and a step that follows; then others, each a little different, that do not.
PROX = r"Let $z_0 \in \mathbb{R}^d$ and $z_{k+1} = \arg\min_{%s} \{%s + \frac12 \|z - z_k\|^2\}$."
ALONG = r"Let $f : \mathbb{R}^d \to \mathbb{R}$ be differentiable, $x, g \in \mathbb{R}^d$ and $a %s$."
FLOW = r"Let $T > 1$. Assume that $\dot\theta(t) = -\nabla V(\theta(t))$ for all $t \ge %s$."
DISSIPATED = r"\int_0^T \|\nabla V(\theta(t))\|^2 dt = V(\theta(0)) - V(\theta(T))"
CASES = {
    "the product rule": [
        (PRODUCT, "u'(t) = a'(t) b(t) + a(t) b'(t)"),
        (PRODUCT, "u'(t) = a'(t) b'(t)"),
    ],
    "the chain rule": [
        (LINE, r"g'(t) = \langle \nabla f(x + t y), y \rangle"),
        (LINE, r"g'(t) = \langle \nabla f(x), y \rangle"),
    ],
    "a gradient": [
        (RIDGE, r"\nabla F(w) = 2 A^\top (A w - b)"),
        (RIDGE, r"\nabla F(w) = 2 A (A w - b)"),
    ],
    "a partial derivative": [
        (PARTIAL, r"\frac{\partial G}{\partial v} = u^2"),
        (PARTIAL, r"\frac{\partial G}{\partial u} = u^2"),
        (PARTIAL, r"\partial_v G(v, u) = v^2"),
    ],
    "a derivative by an entry": [
        (ENTRIES, r"\frac{\partial F}{\partial x_2} = 2 x_2"),
        (ENTRIES, r"\frac{\partial F}{\partial x_2} = 2 x_1"),
    ],
    "a formula has a range, and no kink": [
        (RAMP, "f'(1) = 1"),
        (RAMP, "f'(0) = 1"),
        (RAMP, "f'(-1) = 1"),
        (r"Define $f(x) = \max\{x, 0\}$.", "f'(0) = 1"),
    ],
    "a formula's own letter lies in its range": [
        (RAMP, "f'(x) = 1"),
        (RAMP, "f'(y) = 1"),
        (RAMP + " Now let $x < 0$.", "f'(x) = 1"),
        (RAMP.replace(".", " and zero otherwise."), "f'(x) = 1"),
        (RAMP + " Elsewhere $f$ vanishes.", "f'(x) = 1"),
    ],
    "a subscript may be a time": [
        (r"Suppose that $\dot x_t = -x_t$.", r"\frac{d}{dt} x_t^2 = -2 x_t^2"),
        (r"Suppose that $\dot x_t = -x_t$.", r"\frac{d}{dt} x_t^2 = -2 x_0^2"),
    ],
    "one value is no formula": [
        ("Let $x > 0$, $p = x^2$ and $f(x) = p$.", "f'(x) = 2 x"),
        ("Let $x > 0$ and $f(x) = 1$.", r"\frac{d}{dx} f(x) = 0"),
        ("Let $f$ be a function. Fix $x > 0$ such that $f(x) = x^2$.", r"\frac{d}{dx} f(x) = 2 x"),
        ("Let $x > 0$. Define $x$ by $f(x) = x^2$.", r"\frac{d}{dx} f(x) = 2 x"),
        ("Let $x$ be the point at which $f(x) = x^2$.", r"\frac{d}{dx} f(x) = 2 x"),
    ],
    "an inner derivative": [
        ("Let $a(t)$ be differentiable.", r"\frac{d}{dt} a(t)^2 = 2 a(t) a'(t)"),
        ("Let $a(t)$ be differentiable.", r"\frac{d}{dt} a(t)^2 = 2 a(t)"),
    ],
    "a prime may name a second path": [
        ("Let $a(t)$ be differentiable.", r"\frac{d}{dt} (a(t) - t) = a'(t) - 1"),
        ("Take two paths.", r"\frac{d}{dt} (a(t) - a'(t)) = a'(t) - \frac{d}{dt} a'(t)"),
    ],
    "an extremum of a formula": [
        ("Define $g(s) = s^2 / 2$.", r"\sup_s (s c - g(s)) = c^2 / 2"),
        ("Define $g(s) = s^2 / 2$.", r"\sup_{s > 0} (s c - g(s)) = c^2 / 2"),
    ],
    "an integral stays within the range": [
        (SQUARE, r"\int_0^1 f(x) \, dx = 1/3"),
        (SQUARE, r"\int_0^2 f(x) \, dx = 8/3"),
        ("Define $f(x) = 1/x^2$.", r"\int_{-1}^1 f(x) \, dx = -2"),
    ],
    "the fundamental theorem": [
        (LINE, r"\int_0^1 \langle \nabla f(x + t y), y \rangle \, dt = f(x + y) - f(x)"),
        (LINE, r"\int_0^1 t \langle \nabla f(x + t y), y \rangle \, dt = f(x + y) - f(x)"),
    ],
    "a power beside an exponential": [
        (MEAN % "p_i > 0", r"(1 + d)^m \le e^{d m}"),
        (MEAN % "p_i < 0", r"(1 + d)^m \le e^{d m}"),
        ("Let $d > 0$, $c < 0$ and $m = c d$.", r"(1 + d)^m \le e^{d m}"),
    ],
    "a bound is not one for every value of its other letters": [
        (LISTED, r"a < 3 / b"),
        (LISTED, r"a + b < \frac{3}{b + 1} + b"),
    ],
    "a new function is one of every value": [
        ("Let $s > 0$, $p = s^2$ and $J(s) = p/2$.", "J(1) = 1/2"),
        ("Let $s > 0$, $p = s^2$ and $J(s) = p/2$.", "J(1) = p/2"),
        ("Let $J$ be convex. Let $s > 0$ and $J(s) = s/2$.", "J(1) = 1/2"),
        ("Fix $s > 0$ such that $J(s) = s/2$.", "J(1) = 1/2"),
    ],
    "a time lies within the horizon": [
        (r"Let $b_1, \dots, b_T \in (0, 1)$.", "b_t^2 < b_t"),
        (r"Let $b_1, \dots, b_T \in (0, 1)$.", "b_{t+1}^2 < b_{t+1}"),
        (r"Let $b_1, \dots, b_T \in (0, 1)$ and $t = T + 1$.", "b_t^2 < b_t"),
        (r"Let $b_1, \dots, b_T \in (0, 1)$.", "b_{(t)} = b_t"),
        (r"Let $b_1, \dots, b_K \in (0, 1)$.", "b_t^2 < b_t"),
    ],
    "a degenerate parameter is not supposed away": [
        ("Let $c > 0$.", r"\int_1^\infty c e^{-c t} \, dt = e^{-c}"),
        ("Let $c \\ge 0$.", r"\int_1^\infty c e^{-c t} \, dt = e^{-c}"),
    ],
    "a base is positive by two bounds": [
        (RATE, HALVED),
        (RATE, HALVED.replace(r"\sqrt{1 - h m}", "(1 - h m)")),
    ],
    "a series converges": [
        ("Let $0 < q < 1$.", r"\sum_{t > 0} q^t = \frac{q}{1 - q}"),
        ("Let $0 < q < 1$.", r"\sum_{t \ge 0} q^t = \frac{q}{1 - q}"),
        (
            "Let $q > 0$.",
            r"\frac{q}{1 - q} = \begin{cases} \sum_{t > 0} q^t & q < 1 \\ 7 & q \ge 1 \end{cases}",
        ),
        ("Let $q > 1$.", r"\sum_{t > 0} q^t = \frac{q}{1 - q}"),
    ],
    "the gradient is 0 at a free minimiser": [
        (PROX % ("z", "F(z)"), r"\nabla F(z_{k+1}) = z_k - z_{k+1}"),
        (PROX % ("z", "F(z)"), r"\nabla F(z_k) = z_k - z_{k+1}"),
        (PROX % (r"z \in K", "F(z)"), r"\nabla F(z_{k+1}) = z_k - z_{k+1}"),
        (PROX % ("z", "F(z) + h(z)"), r"\nabla F(z_{k+1}) = z_k - z_{k+1}"),
        (PROX % ("z", r"\|z\|"), r"\|z_k - z_{k+1}\| = 1"),
        *(
            (f"{it} {PROX % ('z', 'F(z)')}", r"\nabla F(z_{k+1}) = z_k - z_{k+1}")
            for it in (
                "All minimizations are over $K$.",
                r"Let $F : [0, 1]^d \to \mathbb{R}$.",
                r"Let $F$ be convex, and let $\nabla F(z)$ denote a subgradient.",
            )
        ),
    ],
    "an antiderivative has no jump": [
        ("", r"\int_1^2 f'(1/t)/t^2 dt = f(1) - f(1/2)"),
        ("", r"\int_{-1}^1 f'(1/t)/t^2 dt = f(-1) - f(1)"),
        ("Let $f$ be piecewise constant.", r"\int_0^1 f'(t) dt = f(1) - f(0)"),
        ("Let $f$ and $f'$ be two densities.", r"\int_0^1 f'(t) dt = f(1) - f(0)"),
    ],
    "an integrand is a multiple of a derivative": [
        (ALONG % "> 0", r"f(x - a g) - f(x) = -a \int_0^1 \langle \nabla f(x - t a g), g \rangle dt"),
        (ALONG % "> 0", r"f(x - a g) - f(x) = -\int_0^1 \langle \nabla f(x - t a g), g \rangle dt"),
        (ALONG % "> 0", r"f(x - a g) - f(x) = -a \int_0^1 t \langle \nabla f(x - t a g), g \rangle dt"),
        (ALONG % "= 0", r"\int_0^1 \langle \nabla f(x - t a g), g \rangle dt = 0"),
    ],
    "a gradient has one spelling": [
        ("Assume that $V(p) = 0$.", r"\frac{d}{dt} V(x(t)) = \langle \nabla V(x(t)), \dot x(t) \rangle"),
        ("Assume that $V(p) = 0$.", r"\frac{d}{dt} V(x(t)) = \langle \nabla V(p), \dot x(t) \rangle"),
    ],
    "a flow holds throughout an integral": [(FLOW % 0, DISSIPATED), (FLOW % 1, DISSIPATED)],
    "all terms of a series are bounded": [
        (REWARDS % r"t \ge 1", DISCOUNTED),
        (REWARDS % r"t \ge 2", DISCOUNTED),
        (REWARDS % r"t \ge 1", DISCOUNTED.replace(r"\le", r"\ge")),
    ],
}


@pytest.mark.parametrize("name", CASES)
def test_a_rule_gives_the_true_step_and_none_of_its_twins(last, name):
    assert [is_derived(last(*it)) for it in CASES[name]] == [True, *[False] * len(CASES[name][1:])]


SLOPE, VANISHES = "f'(a) = y", r"\lim_{T \to \infty} R / T = 0"
MOVING = [
    ("Let $f(a) = a y$, where $y$ is the normalising constant.", SLOPE),
    ("Let $f(a) = a y$, where $y$ is the minimiser of the Lagrangian.", SLOPE),
    ("Let $f(a) = a y$, where $y = y(a)$.", SLOPE),
    ("Suppose that $c$ depends on $a$. Let $y = 2 c$ and $f(a) = a y$.", SLOPE),
    ("Let $y$ be a function of $a$.", r"\frac{d}{da} (a y) = y"),
    ("Let $y$ follow the gradient flow, and let $f(t) = t y$.", "f'(t) = y"),
    (r"Let $\dot y = -y$ and $f(t) = t y$.", "f'(t) = y"),
    (r"Let $w \in \mathbb{R}^d$ and $f(w) = w_1 \|w\|^2$.", r"\nabla f(w) = 2 w_1 w"),
    ("Let $R$ be the regret after $T$ rounds.", VANISHES),
    (r"Let $R \le T$.", VANISHES),
]
STEADY = [
    ("Let $f(a) = a y$, where $y$ is the label.", SLOPE),
    ("Let $f(a) = a y$, where $y$ does not depend on $a$.", SLOPE),
    ("Let $f(x) = x y$, where $y$ is the normalising constant.", "f'(x) = y"),
    ("Let $f(a) = a y^*$, where $y^*$ is the minimiser.", "f'(a) = y^*"),
    ("Let $R$ be a constant independent of $T$.", VANISHES),
]


@pytest.mark.parametrize("text", MOVING + STEADY)
def test_a_symbol_may_move_with_the_variable_in_words_only(last, text):
    claim = last(*text)
    complaint = unstated_dependence(claim.context, situation_of(claim.context))
    assert bool(complaint) == (text in MOVING)
    assert not complaint or complaint in examine(claim, (), Budget(60)).reason


@pytest.mark.parametrize("count", ["n - k", r"\lfloor x \rfloor", "n + k"])
def test_a_count_that_its_definition_lets_vanish_is_not_supposed_positive(last, count):
    situation = situation_of(last(f"Let $m = {count}$.", r"\sum_{i=1}^m i \ge 1").context)
    assert ("m >= 1" in map(str, usual_bounds(situation))) == (count == "n + k")


def test_a_result_says_that_it_supposes_convergence(last):
    step = r"\int_1^\infty x^{-p} dx = \frac{1}{p - 1}"
    assert "it converges, so that" in examine(last("", step), (), Budget(60)).reason
    assert examine(last("Let $p > 0$.", step), (), Budget(60)).status == "unknown"


def test_all_real_numbers_are_a_range_that_leaves_no_convergence_to_suppose(last):
    step = r"\int_0^\infty e^{-x t} dt = 1/x"
    said = (("", step), (r"Let $x, y \in \mathbb{R}$.", step), ("", rf"{step} \quad \forall x"))
    assert [is_derived(last(*it)) for it in said] == [True, False, False]


def test_a_bound_on_all_values_of_a_function_leaves_no_convergence_to_suppose(last):
    step = r"\sum_{k=0}^\infty f(t)^k = \frac{1}{1 - f(t)}"
    bounds = (r"0 < f(t) < 1", r"f(t) > 0")
    assert [is_derived(last(f"Assume that ${it}$ for all $t$.", step)) for it in bounds] == [True, False]


V, M = Sort("vector", (number(2),)), Sort("matrix", (number(2),) * 2)
SCOPE = Scope().with_variables(*(var(it, V) for it in "wab"), *(var(it, M) for it in "WAB"))
FORMULAS = {
    "w": ["dot(w @ A, w)*dot(a, w)", "norm(A @ w - b)**2/(1 + dot(w, w))", "norm(dot(a, w)*b - w/2)**2*w[2]"],
    "W": ["norm(W @ a - b)**2", "dot(a @ W @ A, W.T @ b)", "trace(A @ W @ B @ W.T)"],
}


@pytest.mark.parametrize(("name", "text"), [(x, it) for x, texts in FORMULAS.items() for it in texts])
def test_gradients_and_hessians_agree_with_the_derivative_along_a_line(name, text):
    x, value, s = SCOPE.variables[name], parse(text, SCOPE), var("s")
    v, gradient, draw = var("v", x.sort), derivative(value, x, None), Random(0).randint
    row = lambda: (number(draw(1, 9)), number(draw(-9, 9)))  # noqa: E731
    point = Point({it: row() if it.sort == V else (row(), row()) for it in (*SCOPE.variables.values(), v)})

    def along(term):
        return bind("derivative", s, substitute(term, {x: add(x, mul(s, v))}), 0)

    if x.sort == V:
        a, hessian = SCOPE.variables["a"], derivative(gradient, x, None)
        pairs = [
            (value, make("dot", gradient, v)),
            (make("dot", a, gradient), make("dot", a, make("matmul", hessian, v))),
        ]
    else:
        pairs = [(value, make("trace", make("matmul", make("transpose", gradient), v)))]
    assert all(Evaluator(point, Budget(60)).value(eq(along(term), rate)) for term, rate in pairs)


def test_a_result_shows_the_step_as_written_and_the_definition_that_it_used(last):
    result = examine(last("Define $f(x) = e^{-x}$.", r"\int_0^\infty f(x) \, dx = 1"), (), Budget(60))
    assert result.status == "conditional"
    assert result.statement.startswith("integral_over(")
    assert [it["statement"] for it in result.uses] == ["f(x)=e^{-x}"]


def test_a_wrong_value_is_a_lead(last):
    result = examine(
        last("Define $f(x) = e^{-a x}$, where $a > 0$.", r"\int_0^\infty f(x) dx = 2/a"), (), Budget(60)
    )
    assert result.suspicion
    assert result.slip == "2 should be 1 in 2/a"


def test_an_identity_between_irrational_numbers_is_seen_to_hold_at_a_point():
    scope, point = Scope(undeclared_are_real=True), Point({var("z"): number(1)})
    texts = (f"log(1 + exp(z)) - log(1 + exp(-z)) == {it}" for it in ("z", "z + 1/1000"))
    assert [holds_at(parse(it, scope), point, Budget(60)) for it in texts] == [True, False]


def test_a_negative_base_makes_no_lead(last):
    steps = (last("Let $h > 0$ and $m > 0$.", rf"(1 - h m)^k \le e^{{-{it} h m k}}") for it in ("", "2"))
    assert [bool(examine(it, (), Budget(3)).suspicion) for it in steps] == [False, True]
