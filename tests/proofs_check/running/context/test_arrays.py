"""Steps with vectors and matrices: what their rules derive, and what they must not."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

from proofs_check.budget import Budget
from proofs_check.manuscript import read_manuscript
from proofs_check.manuscript.context.situation import situation_of
from proofs_check.running.context.derivation.arrays.definitions import Depth, Unfolding
from proofs_check.running.context.derivation.forms import tidy
from proofs_check.running.context.derivation.knowledge import Knowledge, Locus
from proofs_check.running.context.derivation.search import derived
from proofs_check.running.context.selection import first_selection, usual_bounds
from proofs_check.running.examine import examine
from proofs_check.terms.tree import subterms

CASES = Path(__file__).parents[3] / "cases" / "vectors.txt"
IS_THOROUGH = int(os.environ.get("PROOFS_CHECK_FUZZ", "1")) > 1
DESIGN = (
    r"Let $\lambda > 0$ and $x_t \in \mathbb{R}^d$. Put $V_0 = \lambda I$ and $V_t = V_{t-1} + x_t x_t^\top$."
)


def cases():
    setting = ""
    for line in CASES.read_text().splitlines():
        found = re.fullmatch(r"(verified|open)(\*?) (.*)", line)
        if not found:
            setting = line
        elif found[2] or IS_THOROUGH:
            yield pytest.param(setting, found[3], found[1] == "verified", id=found[3])


@pytest.fixture
def last(tmp_path):
    def last(setting, step):
        (tmp_path / "main.tex").write_text(rf"{setting} Then \[ {step}. \]")
        return list(read_manuscript(tmp_path / "main.tex"))[-1]

    return last


@pytest.mark.parametrize(("setting", "step", "holds"), list(cases()))
def test_a_step_with_arrays(last, setting, step, holds):
    claim = last(setting, step)
    if holds:
        assert examine(claim, (), Budget(10)).status == "conditional"
    else:
        # No point gets the last word here, so it is the rules that must refuse it.
        start = first_selection(replace(claim, context=None), situation_of(claim.context))
        assert derived(start, Budget(10 if IS_THOROUGH else 0.2)) is None


def test_a_definite_recursion_lists_its_start_and_the_index_that_it_supposes(last):
    result = examine(last(DESIGN, r"x_t^\top V_{t-1}^{-1} x_t \le \|x_t\|^2 / \lambda"), (), Budget(10))
    assert {r"V_0=\lambda I", r"V_t=V_{t-1}+x_tx_t^\top"} <= {use["statement"] for use in result.uses}
    assert "t >= 1" in result.rests_on


@pytest.mark.parametrize(
    ("setting", "step", "supposed"),
    [
        (DESIGN, r"\det V_t > 0", ["t >= 0"]),
        (DESIGN, r"x_t^\top V_t x_t \ge 0", ["t >= 1"]),
        (r"Assume that $a_5 \le 3$ and $a_{t+1} = a_t - 1$.", r"a_t \le 3", []),
    ],
)
def test_an_index_is_supposed_not_to_lie_before_the_start(last, setting, step, supposed):
    bounds = usual_bounds(situation_of(last(setting, step).context))
    assert [str(it) for it in bounds if it.args[0].name == "t"] == supposed


def test_a_witness_meets_a_bound_on_a_quadratic_form(last):
    setting = r"Let $A$ be a symmetric matrix with $\mu I \preceq A \preceq L I$, and $\mu > 0$."
    result = examine(last(setting, r"\|A u\|^2 \le L \|u\|^2"), (), Budget(10))
    assert result.slip == "L should be squared"


def test_a_witness_meets_the_whole_of_a_recursion(last):
    result = examine(last(DESIGN, r"x_t^\top V_{t-1}^{-1} x_t \le \|x_t\|^2 / \lambda^2"), (), Budget(10))
    assert result.slip == "2 should be 1 in lambda**2"


def test_a_definition_that_sums_its_own_values_is_put_in_a_few_times_only(last):
    setting = r"Let $u_i, b \in \mathbb{R}^d$ and $v_i = \sum_{j=1}^n \langle u_i, v_j \rangle u_j$."
    claim = last(setting, r"\|v_1\| \le \|b\|")
    start = first_selection(replace(claim, context=None), situation_of(claim.context))
    goal, knowledge = tidy(start.situation.statement), Knowledge(start, Budget(10))
    value, uses = Unfolding(knowledge, goal, Locus(), Depth.VECTORS)(goal, Locus())
    assert uses
    assert any(it.op == "sum" for it in subterms(value))


def test_a_recursion_over_all_earlier_members_is_not_put_in_without_end(tmp_path):
    (tmp_path / "main.tex").write_text(
        r"Let $a_k \in \mathbb{R}^n$, and define \[ u_k = a_k - \sum_{i=1}^{k-1} "
        r"\frac{u_i^\top a_k}{u_i^\top u_i} u_i. \] Then \[ u_j^\top u_{k+1} = u_j^\top a_{k+1} - "
        r"\sum_{i=1}^k \frac{u_i^\top a_{k+1}}{u_i^\top u_i} u_j^\top u_i. \]"
    )
    *_, claim = read_manuscript(tmp_path / "main.tex")
    assert examine(claim, (), Budget(3)).status == "conditional"
