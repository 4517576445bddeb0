"""What the prose calls a symbol, and which sizes and ranges are kept apart."""

import pytest

from proofs_check.budget import Budget
from proofs_check.running.examine import examine

DESIGN = r"Let $X \in \mathbb{R}^{n \times d}$."
FRAME = r"Let $U$ be a $d \times k$ matrix with $U^\top U = I$."
SQUARE = "X @ X.T + eye(rows) == Q @ Q.T + trace(Q.T @ Q + eye(rows))*eye(rows)"


@pytest.fixture
def step(read):
    return lambda text, formula: read(rf"{text} Then \[ {formula} \]")[-1]


@pytest.mark.parametrize(
    ("text", "formula", "meaning"),
    [
        ("", "(a I + U) V = W", "(a*eye(dim) + U) @ V == W"),
        ("", "1 - a I = b", "1 - a*I == b"),
        ("Let $A$ and $B$ be invertible.", "A B = B A", "A @ B == B @ A"),
        ("Take the transition kernels $P$, $Q$.", "P Q = Q P", "P @ Q == Q @ P"),
        ("The rank of $A$ is a matrix invariant.", "A B = B A", "A*B == B*A"),
        ("Let $K_i$ be the set of its points.", "|K_i| = 1", "card(K[i]) == 1"),
        (r"Take $K_i \subseteq V$.", "|K_i| = 1", "card(K[i]) == 1"),
        ("We set $K_i = 2$.", "|K_i| = 1", "Abs(K[i]) == 1"),
        ("Let $H^A$ be the hitting time.", "H^A = H^2", "H_sup_A == H**2"),
        ("Take the sequence $(u^n)$.", "u^{n+1} = u^n", "u_sup[n + 1] == u_sup[n]"),
        ("Let $q > 0$, and take the sequence $q^n$.", "q^{n+1} = q^n", "q**(n + 1) == q**n"),
        (r"Let $f \in L^2$.", r"\|f\|_1 = \|f\|_\infty", "norm_1(f) == norm_inf(f)"),
        ("", r"2 \pi P = 1", "2*pi*P == 1"),
        (DESIGN, r"X X^\top = I", "X @ X.T == eye(rows)"),
        (DESIGN, r"X X^\top + I = Q Q^\top + \tr(Q^\top Q + I) I", SQUARE),
        (DESIGN, r"X + X^\top = I", "X + X.T == eye(dim)"),
        ("", r"\tr(I_n) = \tr(I_d)", "trace(eye(rows)) == trace(eye(dim))"),
    ],
)
def test_it_is_read_as_the_text_says(step, text, formula, meaning):
    assert step(text, formula).text == meaning


@pytest.mark.parametrize(
    ("text", "formula", "reason"),
    [
        ("Let $A$ and $B$ be two symmetric matrices.", "e^{A+B} = e^A e^B", "the matrix of the text"),
        ("Let $S$ be a covariance matrix.", "|2 S| = 2", "the matrix of the text"),
        ("", r"\pi P^n = q", "a measure that acts"),
        (r"Let $\mu$ be a distribution.", r"\mu P = q", "a measure that acts"),
        (r"Let $\mu$ be a measure with $\mu > 0$.", r"\mu[a + b] = 1", "applied to"),
        ("Let $z$ be a complex number.", "|z|^2 = z^2", "complex"),
        (r"Let $x \in \mathbb{C}^d$.", r"x^\top x \ge 0", "complex"),
        ("Let $x$ be a complex vector.", r"x^\top x \ge 0", "complex"),
        ("Let $p$ be a density.", r"\int x p \, dx = p", "may depend on `x`"),
        ("", r"\int_0^T W_t \, dW_t = T^2/2", "against a process"),
    ],
)
def test_it_is_not_taken_for_a_number(step, text, formula, reason):
    assert reason in step(text, formula).unread


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (FRAME, r"\|U x\|^2 = \|x\|^2", r"U U^\top = I"),
        (DESIGN, r"X (X^\top X + I) = (X X^\top + I) X", r"\det(X^\top X) = \det(X X^\top)"),
        ("", r"\sum_i a_i + \sum_j b_j = \sum_k (a_k + b_k)", r"\sum_i c = \sum_j c"),
        ("", r"\sum_{k \in S} a_k^2 \ge 0", r"\sum_{k \in S} k \ge 0"),
        ("Let $z = x + t v$.", r"\int_0^1 2 s f(z) \, ds = f(z)", r"\int_0^1 2 t f(z) \, dt = f(z)"),
        ("", r"\langle g, x \rangle \le \|g\|_* \|x\|", r"\langle g, x \rangle \le \|g\|_* \|x\|_2"),
        (
            r"Let $\|\cdot\|_*$ be the dual of the norm $\|\cdot\|$.",
            r"\|x\|_2^2 = \langle x, x \rangle",
            r"\|x\|^2 = \langle x, x \rangle",
        ),
        (
            r"Let $A$ be a matrix. We write $\|\cdot\|$ for the Frobenius norm.",
            r"\|2 A\| = 2 \|A\|",
            r"\|A^\top A\| = \|A\|^2",
        ),
    ],
)
def test_two_things_are_not_taken_for_one(step, text, right, wrong):
    assert examine(step(text, right), (), Budget(20)).status == "conditional"
    assert examine(step(text, wrong), (), Budget(20)).status in ("unknown", "unread")


@pytest.mark.parametrize(
    ("formula", "is_flagged"),
    [
        (r"12 \bmod 5 = 7 \bmod 4", True),
        (r"12 = 7 \bmod 5", False),
        (r"\sum_{t < T} (a_{t+1} - a_t) = a_T + a_1", True),
        (r"\sum_{t < T} (a_{t+1} - a_t) = a_T - a_0", False),
    ],
)
def test_a_congruence_or_a_count_from_0_is_no_slip(step, formula, is_flagged):
    result = examine(step("", formula), (), Budget(20))
    assert bool(result.status.is_defect or result.suspicion) == is_flagged
