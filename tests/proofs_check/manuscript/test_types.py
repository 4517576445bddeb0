"""A symbol has one type, and a sign with several meanings takes the one that fits the types."""

import pytest

from proofs_check.manuscript.context.situation import situation_of
from proofs_check.manuscript.tokens import Ambiguous

BARS = r"Let $x \in \mathbb{R}^d$, and let $|\cdot|$ be the Euclidean norm."
PAIRS = r"We write $(u, v)$ for the inner product."
ALPHABET = "Take a finite alphabet $X$."
ALPHABETS = "Take the alphabet $X$ and the alphabet $Y$."
TWO_SETS = r"Take a distribution on a set $X$ and $B \subset X$."
GUARDED = "Piecewise((p(x), member(x, B)), (0, True))"
KERNELS = r"Take a channel $p(y | x)$ and a policy $\pi_t$."
PRIMES = r"Let $X'X$ be invertible, and let $A$ and $B$ be matrices."
CHAIN = r"Let $P$ be a stochastic matrix."
SQUARES = r"Take $p_1, \dots, p_m > 0$. Define \[ H(p) := \sum_{i=1}^m p_i^2. \]"


@pytest.fixture
def situation(read):
    return lambda text, formula: situation_of(read(rf"{text} Then \[ {formula} \]")[-1].context)


def givens(situation):
    return [str(it.formula) for it in situation.known]


@pytest.mark.parametrize(
    ("text", "formula", "meaning"),
    [
        (BARS, "|x - y| = 1", "norm(x - y) == 1"),
        (r"Let $|x|$ be a size and $\|x\|$ the Euclidean norm.", "|x - y| = 1", "Abs(x - y) == 1"),
        (PAIRS, r"2 (A x, y) = \tau (y, y) + \tau", "2*dot(A @ x, y) == tau*dot(y, y) + tau"),
        (r"Let $x \in \mathbb{R}^d$.", "|x - y| = 1", "norm(x - y) == 1"),
        (r"Let $x \in \mathbb{R}^d$. Bars act entrywise.", "|x - y| = 1", "Abs(x - y) == 1"),
        (r"Let $x \in \mathbb{R}^d$ and $\|x\| = 1$.", "|x - y| = 1", "Abs(x - y) == 1"),
        ("Let $X$ be a random variable.", "E X^2 = E(X)", "Expectation(X**2) == Expectation(X)"),
        ("Let $X$ be a random variable, and $E > 0$.", "E X^2 = 1", "E*X**2 == 1"),
        ("Let $X$ be a random variable, and $E(u) = u^2$.", "E(X) = 1", "E(X) == 1"),
        (r"Put $I = \int f$.", r"a + b I \ge 1 + J - I", "a + b*I >= 1 + J - I"),
        (r"Draw $X^1, \dots, X^N$.", "X^n = 1", "X_sup[n] == 1"),
        (r"Let $f : \mathbb{R}^d \to \mathbb{R}$.", r"f(x) = \|x - y\|", "f(x) == norm(x - y)"),
        ("", r"x_i x_i^\top b = x_i Y_i", "outer(x[i], x[i]) @ b == x[i]*Y[i]"),
        (PAIRS, "f(x, y) = 1", "f(x, y) == 1"),
        ("A prime denotes transposition.", r"k^{\prime} z = 1", "dot(k, z) == 1"),
        ("A prime denotes transposition.", r"\|x - x'\| = 1", "norm(x - x_prime) == 1"),
        ("", r"k^{\prime} z = 1", "k_prime*z == 1"),
        (r"\[ \|A - E\| = 1. \]", r"\|E x\| = 1", "norm(E @ x) == 1"),
        (r"Put $y^0 = z^0$.", r"\|y^N\| = 1", "norm(y_sup[N]) == 1"),
        (r"Put $y^0 = 1$.", "y^N = 1", "y**N == 1"),
        ("The Bellman operator is monotone.", r"\|T V\| = 1", "norm(T(V)) == 1"),
        ("", r"\sum_{a=1}^K \sum_{b=1}^K m_{ab} = 1", "Sum(Sum(m[a][b], (b, 1, K)), (a, 1, K)) == 1"),
        ("", "H(X, Y | Z) = H(X | Y, Z)", "H_given2(X, Y, Z) == H_given(X, Y, Z)"),
        ("", r"\sum_x p(x) = 1", "Sum(p(x), (x, 1, last)) == 1"),
        (ALPHABET, r"\sum_{x \in X} p(x) = 1", "Sum(p(x), (x, 1, last)) == 1"),
        (ALPHABET, r"\sum_{x \in B} p(x) = 1", f"Sum({GUARDED}, (x, 1, last)) == 1"),
        (TWO_SETS, r"\sum_{x \in B} p(x) = 1", f"Sum({GUARDED}, (x, 1, last)) == 1"),
        (ALPHABETS, r"\sum_{x \in X} 1 = \sum_{x \in Y} 1", "Sum(1, (x, 1, last)) == Sum(1, (x, 1, last_))"),
        ("", r"\sum_s V(s) = \|V\|_\infty", "Sum(V[s], (s, 1, dim)) == norm(V, oo)"),
        ("", r"\sum_{a=1}^K f(a) = \max_a f(a)", "Sum(f(a), (a, 1, K)) == Sup(f(a), (a, 1, K))"),
        ("", r"\|\mathbf{x}\| = \sum_{i=1}^d x_i", "norm(x_bf) == Sum(x_bf[i], (i, 1, d))"),
        (CHAIN, r"\sum_{j=1}^m (\mu P)_j = 1", "Sum((mu @ P)[j], (j, 1, m)) == 1"),
        (PRIMES, "(AB)' = B'A'", "(A @ B).T == B.T @ A.T"),
        (PRIMES, "k(x, x') = x' x", "k(x, x_prime) == x_prime*x"),
        ("Put $(g^*)'(a - b) = 1$.", "c' y = 1", "c_prime*y == 1"),
        ("Recall that $x^0 = y^0 = 1$.", "x^n = 1", "x**n == 1"),
        ("", "c_{min} = 1", "c_min == 1"),
        ("We write $(u, v)$ for the inner product $u^T A v$.", "(u, u) = w", "tuple(u, u) == w"),
        ("We write $(u, v)$ for the Hermitian inner product.", "(u, v) = w", "tuple(u, v) == w"),
        (r"Let $x \in \mathbb{R}^d$, and let $|x|$ count its nonzero entries.", "|x| = 1", "Abs(x) == 1"),
        (r"Let $x \in \mathbb{R}^d$. Put $|x| = |x_1| + \dots + |x_d|$.", "|x - y| = 1", "Abs(x - y) == 1"),
        (r"We bound the variance of the loss $E(W) = \|W\|^2$.", "E(2W) = 1", "E(2*W) == 1"),
        ("The estimator is unbiased. Let $E(G)$ count the edges.", "E(G) = 1", "E(G) == 1"),
        (r"Let $X$ be a random variable with $E(X) = 0$.", "E(X) = 1", "Expectation(X) == 1"),
        ("The states are countable.", r"\sum_x p(x) = 1", "sum_over(Lambda(x, p(x))) == 1"),
        ("Let $B$ be the sample set.", r"\sum_{x \in B} p(x) = 1", f"Sum({GUARDED}, (x, 1, last)) == 1"),
        ("Take a joint law.", "p(x) p(y | x) = p(y)", "p(x)*p_given_of_yx(y, x) == p_of_y(y)"),
        ("Draw $Y_i^n$ at random.", "Y_i^n = 1", "Y_sup[n][i] == 1"),
        # Here it matters which numbers the elements are.
        ("", r"\sum_x x p(x) = 1", "sum_over(Lambda(x, x*p(x))) == 1"),
        ("Let $h(x) = x$ for all $x$.", r"\sum_x h(x) = 1", "sum_over(Lambda(x, h(x))) == 1"),
        ("", r"\sum_{k=1}^n f(k) = \max_x f(x)", "Sum(f(k), (k, 1, n)) == max_over(Lambda(x, f(x)))"),
    ],
)
def test_a_sign_takes_the_meaning_that_its_document_shows(situation, text, formula, meaning):
    assert str(situation(text, formula).statement) == meaning


@pytest.mark.parametrize(
    ("law", "formula", "other"),
    [
        ("a <= last", r"q(a) \le \sum_b q(b)", r"q(a) \le a \sum_b q(b)"),
        ("(outcome, 1, last)) == 1", r"\sum_y p(y | x) = 1", r"\sum_y p(y, z | x) = 1"),
        ("(outcome, 1, last)) == 1", r"\sum_y p(y | x) = 1", r"\sum_x p(y | x) = 1"),
        ("(outcome, 1, last)) == 1", r"\sum_y p(y | x) = 1", r"\sum_{y \in B} p(y | x) = 1"),
        ("(outcome, 1, last)) == 1", r"\sum_a \pi_t(a | s) = 1", r"\sum_a \dot\pi(a | s) = 1"),
    ],
)
def test_what_is_supposed_of_elements(situation, law, formula, other):
    assert any(law in it for it in givens(situation(KERNELS, formula)))
    assert not any(law in it for it in givens(situation(KERNELS, other)))


@pytest.mark.parametrize(
    "text",
    [
        "Let $p(y | x)$ be the rate of jumps.",
        "Let $p(y | x)$ be a sub-stochastic kernel.",
        "Take the kernel $p$, with $p(y | x) = e^{s(x, y)}$.",
    ],
)
def test_only_what_is_called_a_kernel_and_has_no_formula_adds_up_to_1(situation, text):
    assert not any("outcome" in it for it in givens(situation(text, r"\sum_y p(y | x) = 1")))


def test_a_fixed_letter_is_not_summed_over(situation):
    with pytest.raises(Ambiguous, match="holds it fixed"):
        situation("Fix a state $y$.", r"\sum_{x \ne y} P(x, y) = 1")


def test_a_new_symbol_is_not_of_the_alphabet(situation):
    found = situation(f"{ALPHABET} Let $a$ be a new symbol.", r"q(a) \le \sum_{b \in X} q(b)")
    assert not any("a <= last" in it for it in givens(found))


@pytest.mark.parametrize(
    ("text", "formula", "reason"),
    [
        (r"Let $u, v \in \mathbb{C}^d$.", r"\langle u, v \rangle = \langle v, u \rangle", "is complex"),
        (r"Let $X'X$ be invertible and $u, v \in \mathbb{R}^d$.", "M = u v'", "a transpose"),
    ],
)
def test_what_would_be_misread_is_not_read(read, text, formula, reason):
    assert reason in str(read(rf"{text} Then \[ {formula} \]")[-1].unread)


def test_a_value_at_a_pair_is_no_entry_of_an_iterate(situation):
    formula = r"\sum_s \max_a Q(s, a) = \|Q_k\|_\infty"
    assert "(s, a)" in str(situation("", formula).statement)


def test_a_declared_array_is_not_judged_as_a_number(situation):
    assert "`x` is a number" in situation(r"Let $x, y \in \mathbb{R}^d$.", "e^x y = y e^x").conflict
    assert not situation(r"Let $y \in \mathbb{R}^d$.", "e^x y = y e^x").conflict


@pytest.mark.parametrize(
    ("text", "formula", "given"),
    [
        (SQUARES, "H(q) > 0", "ForAll(H(p) == Sum(p[i]**2, (i, 1, m)), (p, vector(m)))"),
        (r"Define $R(\mathbf{w}) = w_1 w_2$.", r"R(\mathbf{w}) = 1", "R(w_bf) == w[1]*w[2]"),
        # For all numbers w, with the same w_1 and w_2, it would make R a constant.
        ("Define $R(w) = w_1^2 + w_2^2$.", "R(u) = R(w)", "R(w) == w_[1]**2 + w_[2]**2"),
    ],
)
def test_a_function_of_the_parts_of_its_argument(situation, text, formula, given):
    assert [it for it in givens(situation(text, formula)) if " == " in it] == [given]
