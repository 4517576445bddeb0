"""Texts that seem to give a premise and do not, and texts that give one in words."""

import os
import re
from pathlib import Path

import pytest

from proofs_check.budget import Budget
from proofs_check.running.examine import examine

MACROS = r"""\newcommand{\Lemma}[1]{\begin{lemma}#1\end{lemma}}
\newcommand{\Proof}[1]{\begin{proof}#1\end{proof}}
\newcommand{\Known}[1]{\Lemma{#1}\Proof{Omitted.}} \newcommand{\R}{\mathbb{R}} \newcommand{\E}{\mathbb{E}}
"""
TWINS = re.compile(r"<<(.*?)@(.*?)>>")
LINES = (Path(__file__).parents[2] / "cases" / "premises.txt").read_text().splitlines()
STRIDE = 1 if "PROOFS_CHECK_FUZZ" in os.environ else 8
VERIFIED = ("proved", "conditional")


def cases(*, are_declared):
    found = [
        pytest.param(line.removeprefix("! "), id=f"line{number}")
        for number, line in enumerate(LINES, 1)
        if line and not line.startswith("#") and line.startswith("!") == are_declared
    ]
    return found[::STRIDE]


def last_status(claims):
    return examine(claims[-1], (), Budget(3)).status


@pytest.mark.parametrize("text", cases(are_declared=False))
def test_a_step_is_verified_only_from_what_the_text_gives(read, text):
    misleading, twin = (last_status(read(MACROS + TWINS.sub(side, text))) for side in (r"\1", r"\2"))
    assert twin in VERIFIED
    assert misleading not in (*VERIFIED, "assumed")


@pytest.mark.parametrize("text", cases(are_declared=True))
def test_words_that_may_make_a_step_right_keep_it_from_being_a_defect(declared, text):
    assert last_status(declared(re.findall(r"\\\[.*?\\\]", text)[-1])).is_defect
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
