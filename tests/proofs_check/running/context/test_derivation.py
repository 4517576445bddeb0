"""Each rule of a derivation, with the slips that it must not let through."""

from dataclasses import replace
from pathlib import Path

import pytest

from proofs_check.budget import Budget
from proofs_check.manuscript import read_manuscript
from proofs_check.manuscript.context.situation import situation_of
from proofs_check.running.context.derivation.search import derived
from proofs_check.running.context.instances import instances_of, occurrences
from proofs_check.running.context.selection import first_selection
from proofs_check.running.examine import examine
from proofs_check.terms.build import bind, gt, implies, le, make, var
from proofs_check.terms.tree import REAL, Sort


@pytest.fixture
def last(tmp_path):
    def last(setting, step):
        (tmp_path / "main.tex").write_text(rf"{setting} Then \[ {step}. \]")
        return list(read_manuscript(tmp_path / "main.tex"))[-1]

    return last


def is_derived(claim, follows):
    """A search that fails is cut short, at some times what its twin takes."""
    start = first_selection(replace(claim, context=None), situation_of(claim.context))
    return derived(start, Budget(10 if follows else 0.12)) is not None


AFFINE = r"Let $T \ge 1$ and $%s$. Assume that $a_{t+1} \le q a_t + b_t$ for all $t \ge %s$."
UNROLLED = r"a_T \le q^T a_0 + \sum_{t=0}^{T-1} q^{T-1-t} b_t"
FALLING = r"Let $T \ge 1$. Assume that $a_{%s+1} \le a_{%s}$."
GROWING = r"Let $T \ge 1$ and $w_1 = %s$. Assume that $w_{t+1} = w_t e^{b_t}$ for all $t \ge 1$."
TERMS = r"Let $n \ge 1$. Assume that $a_i \le b_i$ for all $1 \le i \le n$."
WEIGHTS = r"Let $n \ge 1$. Assume that $%s$ and $x_i > 0$ for all $i$, and $\sum_{i=1}^n p_i = 1$."
SPECTRUM = r"Let $A$ be a matrix with eigenvalues $s_1, \dots, s_%s$."
LEMMA = r"""\begin{lemma} Assume that $a_t \le 1$ for all $t$. Then $b \le 3 a_0$. \end{lemma}
\begin{proof} This is well known. \end{proof} """
OVER_A_SET = r"Assume that $f(x) \le g(x)$ for all $x \in S$, and let $c %s 0$."
NORM = r"Let $\|\cdot\|$ be an arbitrary norm on $\mathbb{R}^d$, and let $\eta > 0$."

#: A setting and a step that follows; then others, each a little different, that do not.
CASES = {
    "an affine recursion": [
        (AFFINE % ("q > 0", 0), UNROLLED),
        (AFFINE % ("q < 0", 0), UNROLLED),
        (AFFINE % ("q > 0", 1), UNROLLED),
        (AFFINE % ("q > 0", 0), UNROLLED.replace("T-1-t", "T-t")),
    ],
    "a geometric sum": [
        (r"Let $0 < q < 1$ and $n \ge 1$.", r"\sum_{k=0}^{n-1} 2 q^k \le \frac{2}{1-q}"),
        (r"Let $-1 < q < 1$ and $n \ge 1$.", r"\sum_{k=0}^{n-1} 2 q^k \le \frac{2}{1-q}"),
    ],
    "a falling sequence": [
        (FALLING % ("t", "t"), r"a_T \le a_0"),
        (FALLING % ("t", "t"), r"a_T \le a_2"),
        (FALLING % ("0", "0"), r"a_T \le a_0"),
        (FALLING % ("t", "t") + r" Let $x \ge 0$.", r"a_{\lfloor x \rfloor} + x \le a_0 + \lfloor x \rfloor"),
    ],
    "a sign that a recursion keeps": [
        (GROWING % 1, r"w_{T+1} c^2 \ge 0"),
        (GROWING % -1, r"w_{T+1} c^2 \ge 0"),
        (GROWING % 1, r"w_{T-1} c^2 \ge 0"),
    ],
    "a product that unrolls": [
        (GROWING % 1, r"w_{T+1} = \exp\left(\sum_{t=1}^T b_t\right)"),
        (GROWING % 1, r"w_{T} = \exp\left(\sum_{t=1}^T b_t\right)"),
    ],
    "sums under a function": [
        (TERMS, r"\exp\left(\sum_{i=1}^n c_i^2 a_i\right) \le \exp\left(\sum_{i=1}^n c_i^2 b_i\right)"),
        (TERMS, r"\sum_{i=1}^n c_i a_i \le \sum_{i=1}^n c_i b_i"),
        (TERMS, r"\sum_{i=0}^n a_i \le \sum_{i=0}^n b_i"),
        (TERMS, r"\left(\sum_{i=1}^n a_i\right)^2 \le \left(\sum_{i=1}^n b_i\right)^2"),
    ],
    "Jensen's inequality": [
        (WEIGHTS % "p_i > 0", r"\log\left(\sum_{i=1}^n p_i x_i\right) \ge \sum_{i=1}^n p_i \log x_i"),
        (WEIGHTS % "p_i < 2", r"\log\left(\sum_{i=1}^n p_i x_i\right) \ge \sum_{i=1}^n p_i \log x_i"),
        (WEIGHTS % "p_i > 0", r"\sum_{i=2}^n p_i x_i \ge \min_{2 \le i \le n} x_i"),
    ],
    "the size of a sum": [
        (r"Let $c > 0$.", r"c \left|\sum_{i=1}^n a_i b_i^2\right| \le \sum_{i=1}^n c |a_i| b_i^2"),
        (r"Let $c < 0$.", r"c \left|\sum_{i=1}^n a_i\right| \le \sum_{i=1}^n c |a_i|"),
        (r"Let $c > 0$.", r"\left|\sum_{i=1}^n a_i b_i\right| \le \sum_{i=1}^n |a_i| b_i"),
    ],
    "an empty range": [
        (r"Let $n \ge 2$. Assume that $a_i \ge 1$ for all $i$.", r"\sum_{i=2}^n a_i > 0"),
        (r"Let $n \ge 1$. Assume that $a_i \ge 1$ for all $i$.", r"\sum_{i=2}^n a_i > 0"),
        (r"Let $n \ge 1$. Assume that $a_i \ge 1$ for all $i$.", r"\sum_{i=2}^n a_i \ge a_n"),
        (r"Let $n \ge 1$. Assume that $a_i \le 1$ for all $i$.", r"\sum_{i=3}^n a_i \le n - 2"),
    ],
    "a sum over a set": [
        (OVER_A_SET % ">", r"c \sum_{x \in S} f(x) \le \sum_{x \in S} c g(x)"),
        (OVER_A_SET % "<", r"c \sum_{x \in S} f(x) \le \sum_{x \in S} c g(x)"),
        (OVER_A_SET % ">", r"\sum_{x \in U} f(x) \le \sum_{x \in U} g(x)"),
        (OVER_A_SET % ">", r"\sum_{x \in S} f(x) + c \le \sum_{x \in S} (g(x) + c)"),
    ],
    "suprema": [
        ("", r"\sup_{x \in K} (f(x) + 2 g(x)) \le \sup_{x \in K} f(x) + 2 \sup_{x \in K} g(x)"),
        ("", r"\sup_{x \in K} (f(x) + g(x)) = \sup_{x \in K} f(x) + \sup_{x \in K} g(x)"),
        ("", r"\sup_{x \in K} (f(x) - g(x)) \le \sup_{x \in K} f(x) - \sup_{x \in K} g(x)"),
        ("", r"\sup_{x \in K} (c f(x)) = c \sup_{x \in K} f(x)"),
        ("", r"\sup_{x \in K} f(x) \le \inf_{x \in K} f(x)"),
    ],
    "one value of an extremum": [
        (r"Let $y \in K$.", r"\inf_{x \in K} f(x) \le f(y)"),
        (r"Let $y \in C$.", r"\inf_{x \in K} f(x) \le f(y)"),
    ],
    "integrals": [
        (r"Let $a < b$.", r"\int_a^b 2 f(x) \, dx \le \int_a^b (1 + f(x)^2) \, dx"),
        (r"Let $a > b$.", r"\int_a^b 2 f(x) \, dx \le \int_a^b (1 + f(x)^2) \, dx"),
        (r"Let $a < b$.", r"\int_a^b x f(x) \, dx = x \int_a^b f(x) \, dx"),
    ],
    "an unknown norm": [
        (NORM, r"\|\eta (x - z)\| \le \eta \|y - x\| + \eta \|y - z\|"),
        (NORM, r"\|x - z\| \le \|y - x\| - \|y - z\|"),
        (NORM, r"\|c x\| = c \|x\|"),
        (NORM, r"\langle x, y \rangle \le \|x\| \|y\|"),
    ],
    "premises that contradict each other": [
        (r"Let $n \ge 1$. Assume that $a_i \ge 2$ for all $i$.", r"\sum_{i=2}^n a_i \ge \sum_{i=2}^n 2"),
        (
            r"Let $n \ge 1$. Assume that $a_i \ge b_i + 1$ and $b_i \ge a_i$ for all $i$.",
            r"\sum_{i=2}^n a_i \ge \sum_{i=2}^n 2 b_i",
        ),
    ],
    "a matrix in its eigenbasis": [
        (SPECTRUM % "d", r"\operatorname{tr}(A A) = \sum_{j=1}^d s_j^2"),
        (SPECTRUM % "d", r"\operatorname{tr}(A A) = \sum_{j=1}^k s_j^2"),
        (SPECTRUM % "k", r"\operatorname{tr}(A A) = \sum_{j=1}^k s_j^2"),
        (SPECTRUM % "d", r"\operatorname{tr}(A^\top A) = \sum_{j=1}^d s_j^2"),
    ],
    "a lemma's hypothesis for all indices": [
        (LEMMA + r"Assume that $a_t \le 1$ for all $t$.", r"a_0 + a_1 + b \le 5"),
        (LEMMA + r"Assume that $a_0 \le 1$ and $a_1 \le 1$.", r"a_0 + a_1 + b \le 5"),
    ],
    "an index with an unusual letter": [
        (r"Let $n \ge 1$. Throughout, we assume that $g_s \le G$.", r"\sum_{s=1}^n g_s \le n G"),
        (r"Let $n \ge 1$. Let $s$ be the best round. Assume that $g_s \le G$.", r"\sum_{s=1}^n g_s \le n G"),
    ],
}


@pytest.mark.parametrize("name", CASES)
def test_a_rule_derives_its_step_and_no_slip(last, name):
    follows = [True] + [False] * (len(CASES[name]) - 1)
    assert list(map(is_derived, (last(*case) for case in CASES[name]), follows)) == follows


def listed_cases():
    for line in (Path(__file__).parents[3] / "cases" / "derivations.txt").read_text().splitlines():
        if line.startswith("@"):
            setting = line[2:]
        elif line.startswith(("+", "-")):
            yield pytest.param(setting, line[2:], line[0] == "+", id=line)


@pytest.mark.parametrize(("setting", "step", "follows"), list(listed_cases()))
def test_a_listed_step_is_derived_just_if_it_follows(last, setting, step, follows):
    assert is_derived(last(setting, step), follows) == follows


def test_a_derived_step_lists_its_premises_and_what_it_supposes(last):
    result = examine(last(*CASES["a sum over a set"][0]), (), Budget(20))
    assert result.status == "conditional"
    assert {use["statement"] for use in result.uses} == {r"f(x)\le g(x)", "c>0"}
    assert "under `\\sum`, `x` runs from 1 to last" in result.rests_on


def test_sums_with_no_range_are_said_to_share_one_if_alike(last):
    result = examine(last("", r"\sum_x 2 f(x) = 2 \sum_y f(y)"), (), Budget(20))
    assert {f"under `\\sum`, `{it}` runs from 1 to last" for it in "xy"} <= set(result.rests_on)


def test_the_givens_decide_whether_a_capital_is_a_vector(last):
    setting = r"""Assume that $\|T(U) - T(V)\|_\infty \le q \|U - V\|_\infty$ for all $U, V \in \mathbb{R}^d$.
    Assume that $T(W) = W$, and put $e_k = \|V_k - W\|_\infty$."""
    claim = last(setting, r"\|T(V_k) - W\|_\infty \le q e_k")
    assert not situation_of(claim.context).uninterpreted


def test_a_quantifier_after_a_condition_is_instantiated_too():
    x, y, f = var("x"), var("y"), var("f", Sort("function", result=REAL))
    low, high = make("apply", f, x), make("apply", f, y)
    premise = bind("forall", x, implies(gt(x, 0), bind("forall", y, implies(gt(y, x), le(low, high)))))
    goal = le(make("apply", f, 1), make("apply", f, 2))
    assert list(instances_of(premise, occurrences([goal], ()), ())) == [goal]
