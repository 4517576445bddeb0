"""Texts that seem to give a premise and do not, and texts that give one in words."""

import os
import re
from pathlib import Path

import pytest

from proofs_check.budget import Budget
from proofs_check.manuscript import read_manuscript
from proofs_check.running.examine import examine

MACROS = r"""\newcommand{\Lemma}[1]{\begin{lemma}#1\end{lemma}}
\newcommand{\Proof}[1]{\begin{proof}#1\end{proof}}
\newcommand{\Known}[1]{\Lemma{#1}\Proof{Omitted.}} \newcommand{\R}{\mathbb{R}} \newcommand{\E}{\mathbb{E}}
"""
TWINS = re.compile(r"<<(.*?)@(.*?)>>")
CASES = Path(__file__).parents[2] / "cases"
STRIDE = 1 if "PROOFS_CHECK_FUZZ" in os.environ else 8
VERIFIED = ("proved", "conditional")


def cases(file="premises", *, are_declared):
    found = [
        pytest.param(line.removeprefix("! "), id=f"{file}{number}")
        for number, line in enumerate((CASES / f"{file}.txt").read_text().splitlines(), 1)
        if line and not line.startswith("#") and line.startswith("!") == are_declared
    ]
    return found[::STRIDE]


def last_status(claims):
    return examine(claims[-1], (), Budget(3)).status


@pytest.mark.parametrize(
    "text",
    [
        it
        for file in ("premises", "chance", "reach", "inheritance", "readings", "sentences", "introductions")
        for it in cases(file, are_declared=False)
    ],
)
def test_a_step_is_verified_only_from_what_the_text_gives(read, text):
    misleading, twin = (last_status(read(MACROS + TWINS.sub(side, text))) for side in (r"\1", r"\2"))
    assert twin in VERIFIED
    assert misleading not in (*VERIFIED, "assumed")


@pytest.mark.parametrize("text", cases(are_declared=True))
def test_words_that_may_make_a_step_right_keep_it_from_being_a_defect(declared, text):
    bare = re.sub(r"\\quad \\text\{.*?\}", "", re.findall(r"\\\[.*?\\\]", text)[-1])
    assert last_status(declared(bare)).is_defect
    assert not last_status(declared(MACROS + text)).is_defect


@pytest.mark.parametrize(
    "text",
    [
        r"For all $ $, let $ $ be any. Let $\dots, x_1, x_2 > 0$.",
        r"Let $,$ and $:$ be positive. For all $\to$, let $: \to$ be a minimizer of $\in$.",
        r"\subsection{} \paragraph \item \item Let $x_1, \dots > 0$ and $x_{}, \dots, x_{} > 0$.",
        r"\end{figure} \begin{proof}[Proof of] Suppose. If. Case. Otherwise \item \end{proof}",
    ],
)
def test_garbled_prose_costs_no_step(read, text):
    assert last_status(read(text + r" We have \[ 1 + 1 = 2 \]")) == "proved"


@pytest.mark.parametrize(("risk", "is_verified"), [(r"\delta", True), (r"2\delta", False)])
def test_a_likely_theorem_follows_from_a_line_that_is_as_likely(read, risk, is_verified):
    lemma = r"\Lemma{With probability $1 - \delta$, \[ x \le y + 1 \]}"
    claims = read(MACROS + lemma + rf"\Proof{{With probability $1 - {risk}$, \[ x \le y \]}}")
    assert (last_status([claims[0]]) in VERIFIED) == is_verified


def givens(claims):
    return [use.statement for use in claims[-1].context.given]


def test_what_a_proof_says_in_words_is_marked_as_unchecked(read):
    step = r"\[ f(y) \ge f(x) + f'(x)(y - x) \] \end{proof}"
    assert givens(read(r"\begin{proof} Since $f$ is convex, " + step)) == ["convex(f), as the text asserts"]
    assert givens(read(r"\begin{proof} Let $f$ be convex. Then " + step)) == ["convex(f)"]


@pytest.mark.parametrize(("setting", "is_unchecked"), [("", True), ("Let $f$ be convex.", False)])
def test_a_step_rests_on_what_the_text_only_asserts(write, judge, setting, is_unchecked):
    steps = r"\[ f(y) \ge f(x) + f'(x)(y - x) \] Hence \[ f(y) - f(x) \ge f'(x)(y - x) - 1 \]"
    results = judge(
        read_manuscript(write(rf"{setting} \begin{{proof}} Since $f$ is convex, {steps} \end{{proof}}"))
    )
    for result in results.values():
        assert result.status == "conditional"
        assert ("convex(f), as the text asserts in line 1" in result.rests_on) == is_unchecked


def test_a_projection_is_applied_and_moves_no_point_away(read):
    claims = read(
        r"Let $K$ be a convex set, and let $P$ be the projection onto it. Set \[ y = P(x - g) \]"
        r"Then \[ \|y - w\| \le \|x - g - w\| \]"
    )
    assert not claims[0].unread
    assert r"\|P(u)-v\|\le\|u-v\|\forall v\in K\forall u" in givens(claims)


@pytest.mark.parametrize(
    ("words", "cited"),
    [
        ("the update rule", ["x_{t+1} = 2x_t"]),
        ("the previous display", [r"x_2 \le 4"]),
        ("the growth lemma", [r"x_3\le 8"]),
        ("Lemma 1", [r"x_3\le 8"]),
        ("Lemma 2", []),
    ],
)
def test_what_is_cited_without_a_label(read, words, cited):
    claims = read(
        r"Let \[ x_{t+1} = 2x_t. \] Then \[ x_2 \le 4. \] \begin{lemma}[Growth] $x_3 \le 8$. \end{lemma}"
        rf"By {words}, \[ x_4 \le 16 \]"
    )
    assert ["".join(it.text.split()) for it in claims[-1].context.cited] == [
        it.replace(" ", "") for it in cited
    ]


@pytest.mark.parametrize(
    ("words", "role", "is_hedged"),
    [
        ("We take for granted that", "given", None),
        ("The next point is determined by", "given", None),
        ("It remains to bound the sum:", "step", False),
        ("It remains to show that", "step", False),
        ("We want", "step", True),
        ("We obtain a point such that", "step", True),
        ("The flow follows the differential equation", "step", True),
    ],
)
def test_the_role_of_a_display(read, words, role, is_hedged):
    (claim,) = read(words + r" \[ x + y = 2z \]")
    assert (claim.role, claim.context and bool(claim.context.hedges)) == (role, is_hedged)


@pytest.mark.parametrize(
    ("text", "role"),
    [
        (r"Let $y = x$. It is defined recursively as follows: \[ y_{t+1} = 2 y_t \]", "given"),
        (r"\begin{proof} Let $z > 0$. Define $z$ as follows: \[ z = y^2 \] \end{proof}", "given"),
        (r"\begin{proof} Let $z > 0$, and bound it as follows: \[ z = y^2 \] \end{proof}", "step"),
        (r"Let $x_{t+1} = x_t$. From $x_0$, repeat: \[ x_{t+1} = 2 x_t \]", "given"),
        (r"Let $x_{t+1} = x_t$. Hence we repeat: \[ x_{t+1} = 2 x_t \]", "step"),
        (r"Note the distance \[ d(x, y) = |x - y| \]", "given"),
        (r"Let $d$ be a metric. Note that \[ d(x, y) = |x - y| \]", "step"),
        (r"Hence \[ d(x, y) = |x - y| \]", "step"),
        (r"Let $a(t)$ follow the gradient flow \[ a'(t) = 1 - a(t) \]", "given"),
        (r"Let $a(t) = 1 - e^{-t}$. It follows the flow \[ a'(t) = 1 - a(t) \]", "step"),
        (r"Let $s_i = x_i^2$. The Hessian is \[ \frac{\partial s_i}{\partial x_i} = 2x_i \]", "step"),
        (r"Let $f(x) = \|x\|^2$. The gradient is \[ \nabla f(x) = x \]", "step"),
        (r"The values are determined by \[ v = r + \gamma v \]", "given"),
        (r"Let $x_t = y_t$. \section{B} The update takes the form \[ x_{t+1} = 2 x_t \]", "step"),
        (r"Let $g_t = 2 w_t$. Starting anywhere, the player updates \[ w_{t+1} = w_t - g_t \]", "given"),
        (r"From the draws we form \[ m = \frac{x + y}{2} \]", "given"),
    ],
)
def test_a_definition_is_told_from_a_derived_line(read, text, role):
    assert read(text)[-1].role == role


def test_a_theorem_may_name_its_update_rule_in_passing(read):
    claims = read(
        r"\begin{lemma} The points generated by $x_{t+1} = 2x_t$ satisfy \[ x_{t+1} \ge x_t \] \end{lemma}"
    )
    assert len(claims) == 1
    assert givens(claims) == ["x_{t+1}=2x_t"]


def test_a_title_has_no_markup(read):
    (claim,) = read(r"\begin{lemma}[\textbf{One}~{\em step}] \[ x = x \] \end{lemma}")
    assert claim.within == "Lemma 1 (One step)"


def test_a_chain_is_used_as_far_as_its_wrong_link(read):
    *links, last = read(r"We have \[ a \le b \le c \le d \le e \] Hence \[ a \le d \]")
    chains = (it.premise.step.split() for it in last.context.without([links[2].id]).lines)
    assert [it for it in chains if len(it) > 1] == [[links[0].id, links[1].id]]


@pytest.mark.parametrize(
    ("text", "role"),
    [
        (r"\Lemma{It is small.} \Proof{Let $S$ be the sum. Regrouping, \[ S = 2 y^2 \]}", "step"),
        (r"\Lemma{It is small.} \Proof{Let $S$ be the sum \[ S = 2 y^2 \]}", "given"),
        (r"\Lemma{The cost is minimized by $K = a/b$.} Explicitly, the gain is \[ K = 2 y^2 \]", "step"),
        (r"Explicitly, the gain is \[ K = 2 y^2 \]", "given"),
    ],
)
def test_a_formula_that_is_worked_out_for_a_known_symbol_is_no_definition(read, text, role):
    assert read(MACROS + text)[-1].role == role
