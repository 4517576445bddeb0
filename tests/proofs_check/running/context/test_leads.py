"""Each sign of a slip, beside a right step in which a careless version of it would see one."""

import pytest

from proofs_check.budget import Budget
from proofs_check.manuscript import read_manuscript
from proofs_check.running.examine import examine


@pytest.fixture
def last(tmp_path):

    def last(text):
        (tmp_path / "main.tex").write_text(text)
        *_, claim = read_manuscript(tmp_path / "main.tex")
        return examine(claim, (), Budget(5))

    return last


@pytest.mark.parametrize(
    ("text", "slip"),
    [
        # The mended sides are equal and irrational.
        (r"For $x > 0$, \[ \log(2 x^2) = \log 2 + 3 \log x. \]", "3 should be 2 in 3*log(x)"),
        # It is mended only where c is positive, which the text does not say.
        (r"Let $n \ge 1$ and $V = n c^2$. Then \[ \sqrt{V} = c n. \]", "n should be under a root"),
        # The missing factor stands only in a definition.
        (r"Let $p > 0$, $K > 1$, $q = p + 1/K$. Then \[ \frac{1}{q} \le 1. \]", "a factor K is missing"),
        (
            r"Let $n \ge 1$. Then with probability $1 - \delta$, \[ 2/n + 4/n \le 3/n. \]",
            "3 should be 6 in 3/n",
        ),
        (
            r"Then \[ \sum_{z \in S} (f(z) - 1)^2 = \sum_{y \in S} (f(y)^2 + 2 f(y) + 1). \]",
            "the sign of 2*f(y) is wrong",
        ),
        (r"Let $s > 0$. Then \[ \Pr(X - m \le s) = \Pr(X \le s - m). \]", "the sign of m is wrong"),
    ],
)
def test_the_slip_is_named(last, text, slip):
    result = last(text)
    assert (result.status, result.slip) == ("unknown", slip)
    assert result.suspicion


@pytest.mark.parametrize(
    "text",
    [
        r"Let $A$ be a positive definite matrix. Then \[ \operatorname{tr}(A^{-1} A) = d. \]",
        r"Let $X_1$ and $X_2$ be exchangeable. Then \[ \Pr(X_1 \le s) = \Pr(X_2 \le s). \]",
        r"It is not true that \[ (x + 1)^2 = x^2 + 3 x + 1. \]",
        r"Let $\eta \le 1$. We need \[ 2 \eta \le 1. \]",
        r"Then \[ \sum_{z \in S \cup T} f(z) = 2 \sum_{z \in S} f(z). \]",
        r"Let $a > 0$ and $b > 0$. Then \[ (1 - a)^2 x^2 + 5 = b x^2 + 5. \]",
        r"Let $u$ and $v$ be the two trajectories, which are close. Let $d_k = u_k - v_k$. "
        r"Then \[ d_{k+1} \le d_k + |f(u_k) - f(v_k)|. \]",
    ],
)
def test_a_step_that_may_only_lack_a_premise_is_no_lead(last, text):
    result = last(text)
    assert (result.status, result.suspicion) == ("unknown", 0)
    assert not result.timed_out


@pytest.mark.parametrize(
    "text",
    [
        r"Let $A \in \mathbb{R}^{d \times d}$ be as above. Then \[ u^\top A v \ge 0. \]",
        r"Then \[ \sum_{i=1}^k q(i) \log \frac{q(i)}{p(i)} \ge 0. \]",
        r"Then \[ x < t + 1. \]",
        r"Then \[ 3 g(a) - g(b) \le 3 g(a). \]",
    ],
)
def test_an_edit_that_would_mend_anything_is_no_slip(last, text):
    result = last(text)
    assert result.witness
    assert not result.slip


def test_a_false_relation_between_numbers_is_a_lead_whatever_was_not_understood(last):
    result = last(r"The activations are not centred, since \[ \int_0^\infty z e^{-z^2/2} dz = 2. \]")
    assert result.suspicion
