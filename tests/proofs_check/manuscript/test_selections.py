"""Sums and extrema over sets, and signs that get their usual meaning, in a step's context."""

import pytest

from proofs_check.budget import Budget
from proofs_check.running.examine import examine

#: A step that follows, and one a little different that does not.
PAIRS = [
    (r"\sum_{i \in S} c = c |S|", r"\sum_{i \in S} c = c |U|"),
    (r"\sum_{i \in S} a_i^2 \le \sum_{i=1}^n a_i^2", r"\sum_{i \in S} a_i^2 \le \sum_{i=1}^k a_i^2"),
    (
        r"\sum_{i \in S \setminus U} a_i^2 \le \sum_{i \in S} a_i^2",
        r"\sum_{i \in S \cup U} a_i^2 \le \sum_{i \in S} a_i^2",
    ),
    (r"\sum_{i : d_i > 0} d_i \ge \sum_i d_i", r"\sum_{i : d_i > 0} d_i / d_i = \sum_{i : d_i \ge 0} 1"),
    (r"\sum_{s < t} a_s + a_t = \sum_{s \le t} a_s", r"\sum_{s < t} a_s + a_t = \sum_{s < t} a_s"),
    (r"(\sum_i a_i)^2 = \sum_i a_i^2 + \sum_{i \ne j} a_i a_j", r"\sum_{k \ge 0} a_k = \sum_{k \ge 1} a_k"),
    (r"\max_i a_i^2 \le \sum_i a_i^2", r"\max_i a_i \le \sum_i a_i"),
    (r"\int_0^1 2 t g(c) \, dt = g(c)", r"\int_0^1 2 t g(t) \, dt = g(t)"),
    (r"\|A x\| \le \|A\| \|x\|", r"\|x\|^2 + \|g\|_* = \langle x, x \rangle + \|g\|_*"),
    (r"\|A^{1/2} x\|^2 = x^\top A x", r"\|A^{-1/2} x\|^2 = x^\top A x"),
    (r"\mathrm{KL}(p \| q) + 1 \ge 1", r"\mathrm{KL}(p \| q) \ge \mathrm{KL}(q \| p)"),
    (r"\Gamma(1/2)^2 \le 4", r"\Gamma(2) \le 4"),
]


def result_of(read, step):
    return examine(read(rf"We have \[ {step} \]")[-1], (), Budget(20))


@pytest.mark.parametrize(("right", "wrong"), PAIRS)
def test_the_meaning_is_the_usual_one_and_no_more(read, right, wrong):
    assert result_of(read, right).status == "conditional"
    assert result_of(read, wrong).status == "unknown"


@pytest.mark.parametrize(
    ("step", "is_lead"),
    [
        (r"\sum_{i \in S} (2 a_i + b_i) \le \sum_{i \in S} a_i + \sum_{j \in S} b_j", True),
        (r"\nabla_w \|w - u\|^2 = w - u", True),
        # The number of terms may be n, and the other set may be all the rest.
        (r"\sum_i c = n c", False),
        (r"\sum_{i \in S} a_i + \sum_{i \in U} a_i = \sum_{i=1}^n a_i", False),
    ],
)
def test_a_failure_is_a_lead_unless_the_range_may_be_to_blame(read, step, is_lead):
    assert bool(result_of(read, step).suspicion) == is_lead
