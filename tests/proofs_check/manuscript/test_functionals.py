"""Where distributions, their usual functions and the norms of tables get a meaning, and where not."""

import pytest

from proofs_check.budget import Budget
from proofs_check.manuscript import read_manuscript
from proofs_check.manuscript.context.situation import situation_of
from proofs_check.running.examine import examine

PAIR = "Let $p$ and $q$ be probability vectors with positive entries."
PMFS = "Let $p$ and $q$ be positive pmfs."
KL = r"\KL(p\|q) = \sum_{i=1}^m p_i \log\frac{p_i}{q_i}"
ENTROPY = r"H(p) + \sum_i p_i \log p_i = 0"
UPDATE = r"Let $Z = \sum_{i=1}^d x_i e^{g_i}$ and $y_i = %s$, and let $u$ be a probability vector."
OF_UPDATE = r"\KL(u\|y) + \sum_{i=1}^d y_i = 1 + \sum_{i=1}^d u_i \log\frac{u_i}{y_i}"
SHRINKS = r"\|Pv\|_\infty \le \|v\|_\infty"
SQUARES = r"G(q) = \sum_x q(x)^2"


@pytest.fixture
def step(tmp_path):
    def step(setting, formula):
        (tmp_path / "main.tex").write_text(
            f"\\DeclareMathOperator{{\\KL}}{{KL}}\n{setting} Then \\[ {formula}. \\]"
        )
        return list(read_manuscript(tmp_path / "main.tex"))[-1]

    return step


@pytest.mark.parametrize(
    ("setting", "formula", "supposed"),
    [
        (PAIR, KL, "KL is the relative entropy of distributions, to base e"),
        (f"{PMFS} We write $D$ for the KL divergence.", r"D(p\|q) \le \sum_x p(x)^2/q(x) - 1", "D is the"),
        (f"{PAIR} Let $H(p)$ be the entropy.", ENTROPY, "H is the entropy"),
        (UPDATE % "x_i e^{g_i}/Z", OF_UPDATE, "KL is the"),
        ("Let $0 < q < 1$.", r"\mathrm{kl}(1/2, q) = -\frac12 \log(4q(1 - q))", "kl is the binary"),
        ("Logarithms are to base 2. Let $h$ be the binary entropy.", "h(1/2) = 1", "to base 2"),
        (
            r"Let $\rho$ be a distribution with full support, and let $\pi$ be a prior with full support.",
            r"\KL(\rho\|\pi) = -\sum_h \rho(h) \log\frac{\pi(h)}{\rho(h)}",
            "KL is the",
        ),
        (
            r"Let $u$, $x$ and $y$ be probability vectors. Put $V = \KL(u\|y)$ and $W = \KL(u\|x)$.",
            r"V - W = \sum_{i=1}^d u_i \log\frac{x_i}{y_i}",
            "KL is the",
        ),
        (rf"{PMFS} Define $G(p) = \sum_x p(x)^2$.", SQUARES, ""),
        ("Let $w$ be the uniform weights.", r"\sum_{i=1}^n w_i = 1", ""),
        (r"Let $e_k = \|Q_k - Q^*\|_\infty$.", r"Q^*(s, a) \le Q_k(s, a) + e_k", "norm of a table"),
        (r"Let $P$ be a stochastic matrix and $v \in \mathbb{R}^S$.", SHRINKS, "stochastic by rows"),
    ],
)
def test_a_step_follows_from_the_usual_meaning(step, setting, formula, supposed):
    result = examine(step(setting, formula), (), Budget(10))
    assert result.status == "conditional"
    assert supposed in "; ".join(result.rests_on)


@pytest.mark.parametrize(
    ("setting", "formula", "withheld"),
    [
        (rf"{PAIR} Let $\KL$ denote the symmetrised KL divergence.", KL, "KL is the"),
        (rf"{PAIR} Let $\KL(p\|q) = \sum_{{i=1}}^m q_i \log(q_i/p_i)$.", KL, "KL is the"),
        (f"{PAIR} Information is measured in bits.", KL.replace("log", "ln"), "KL is the"),
        (PAIR, KL.replace("log", "log_2"), "KL is the"),
        (f"{PAIR} Let $m < K$.", KL, "KL is the"),
        (r"Let $p, q \in \mathbb{R}^m$.", KL, "KL is the"),
        (UPDATE % "x_i e^{g_i}", OF_UPDATE, "KL is the"),
        (UPDATE % "x_i e^{-g_i}/Z", OF_UPDATE, "KL is the"),
        (r"Let $p$ and $q$ be pmfs, and $q_i = \mathbf{1}\{i = 1\}$ for all $i$.", KL, "KL is the"),
        ("Let $0 < p < 1$.", r"\mathrm{kl}(p, 0) \le 1", "kl is the"),
        (PAIR, ENTROPY, "H is the"),
        (f"{PAIR} Let $H(p)$ be the cross entropy.", ENTROPY, "H is the"),
        (PAIR, r"\mathrm{TV}(p, q) = \frac12 \sum_i |p_i - q_i|", "TV(p, q) =="),
        ("Let $d$ be the binary relative entropy.", r"d(\mathrm{Ber}(p), \mathrm{Ber}(q)) \ge 0", "d is the"),
        (rf"{PMFS} Suppose that $G(p) = \sum_x p(x)^2$.", SQUARES, "G(q) =="),
        (rf"{PMFS} Let $l(x) = -\log p(x)$. Define $G(p) = \sum_x p(x) l(x)$.", SQUARES, "G(q) =="),
        (r"Let $P$ be a stochastic matrix with $Pv = v$ for some $v \in \mathbb{R}^S$.", SHRINKS, "by rows"),
        (r"Let $P$ be a column-stochastic matrix and $v \in \mathbb{R}^S$.", SHRINKS, "by rows"),
    ],
)
def test_nothing_is_supposed_where_the_text_may_mean_something_else(step, setting, formula, withheld):
    situation = situation_of(step(setting, formula).context)
    assert withheld not in "; ".join([*situation.supposed, *(str(it.formula) for it in situation.known)])
