"""How premises are put to use, and what tells a slip from missing context."""

import pytest

from proofs_check.manuscript import read_manuscript
from proofs_check.running.schedule import Settings, run

RECURSION = r"""Let $T \ge 1$ and $c > 0$, and assume that
\begin{equation}\label{eq:drop} a_{t+1} \le a_t - c\, b_t \quad \text{for all } t \ge 0. \end{equation}
"""


@pytest.fixture
def last(tmp_path):

    def last(text):
        (tmp_path / "main.tex").write_text(text)
        return list(run(read_manuscript(tmp_path / "main.tex"), Settings(timeout=5)).values())[-1]

    return last


@pytest.mark.parametrize(
    ("setting", "right", "wrong"),
    [
        (
            RECURSION + r"Summing \eqref{eq:drop}, we get",
            r"c \sum_{t=0}^{T-1} b_t \le a_0 - a_T",
            r"c \sum_{t=0}^{T-1} b_t \le a_0 - a_{T-1}",
        ),
        (
            r"Let $f$ be $L$-smooth with $L > 0$, and put $y = x - \nabla f(x)/L$. Then",
            r"f(y) \le f(x) - \frac{1}{2L} \|\nabla f(x)\|^2",
            r"f(y) \le f(x) - \frac{1}{L} \|\nabla f(x)\|^2",
        ),
        (
            r"Let $0 < q < 1$. Then",
            r"\sum_{k=0}^\infty q^k = \frac{1}{1 - q}",
            r"\sum_{k=1}^\infty q^k = \frac{1}{1 - q}",
        ),
        (
            r"Let $\epsilon > 0$ and $n \ge 4/\epsilon^2$. Then",
            r"\frac{2}{\sqrt{n}} \le \epsilon",
            r"\frac{4}{\sqrt{n}} \le \epsilon",
        ),
        (
            r"Let $K$ be a set of diameter $D$, and let $x \in K$ and $y \in K$. Then",
            r"c + \|x - y\|^2 \le c + D^2",
            r"c + \|x - y\|^2 \le c + D",
        ),
    ],
)
def test_a_step_is_verified_and_its_slip_is_a_lead(last, setting, right, wrong):
    verified, lead = (last(rf"{setting} \[ {step}. \]") for step in (right, wrong))
    assert (verified.status, verified.lead) == ("conditional", None)
    assert verified.uses
    assert (lead.status, lead.lead) == ("unknown", 1)
    assert lead.witness


def test_a_quantity_may_be_wrong_at_each_of_its_places(last):
    lead = last(r"Let $0 < p < 1/2$, $g = 1/2 - p$ and $r = (1 - p)/p$. Then \[ r = \frac{1 + g}{1 - g}. \]")
    assert lead.lead == 1
    assert "g should be 2*g throughout" in lead.reason


def test_a_fixed_point_defines_no_function(last):
    setting = r"The map $T$ has a fixed point, $T(v^*) = v^*$. Hence"
    assert last(rf"{setting} \[ T(v^*) - v^* = 0. \]").status == "conditional"
    assert last(rf"{setting} \[ T(u) - u = 0. \]").status == "unknown"


def test_a_definition_is_not_used_outside_its_range(last):
    setting = r"Let $a_t = 1$ for all $t \ge 1$. Then"
    assert last(rf"{setting} \[ a_1 + 1 = 2. \]").status == "conditional"
    assert last(rf"{setting} \[ a_0 + 1 = 2. \]").status == "unknown"


def test_the_condition_of_a_later_clause_proves_nothing(last):
    assert last(r"We have \[ |x| = x \] when $x > 0$.").status == "conditional"
    assert last(r"We have \[ |x| = x, \] and this is large when $x > 5$.").status == "unknown"


def test_a_lead_is_no_premise(last):
    slip = r"For $x > 0$ we have \[ (x + 1)^2 = x^2 + 1. \] Hence, for $x > 0$, \[ (x + 1)^2 - 1 = x^2. \]"
    assert last(slip).lead


def test_a_vector_has_the_size_that_the_text_gives(last):
    step = r"Let $x \in \mathbb{R}^d$. Then \[ \sum_{i=1}^END x_i^2 = \|x\|^2. \]"
    assert last(step.replace("END", "d")).status == "conditional"
    assert last(step.replace("END", "k")).status == "unknown"


def test_independence_is_a_premise_and_pairwise_independence_is_not_taken_for_it(last):
    step = r"random variables. Then \[ \mathbb{E}[XYZ] = \mathbb{E}[X]\,\mathbb{E}[Y]\,\mathbb{E}[Z]. \]"
    assert last(f"Let $X$, $Y$ and $Z$ be independent {step}").status == "conditional"
    assert last(f"Let $X$, $Y$ and $Z$ be pairwise independent {step}").status == "unknown"


def test_a_proof_does_not_define_what_its_theorem_speaks_of(last):
    text = r"\begin{lemma} The area $AREA$ is four. \end{lemma} \begin{proof} \[ A = 2 + 2 \] \end{proof}"
    assert last(text.replace("AREA", "B")).role == "given"
    assert last(text.replace("AREA", "A")).role == "step"


def test_a_premise_that_hides_a_dependence_costs_only_the_steps_that_need_it(last):
    setting = r"Let $y = x + 1$, and assume that $c = \frac{d}{dx} (x y)$. Then"
    assert last(rf"{setting} \[ (c + y)^2 = c^2 + 2 c y + y^2. \]").status == "conditional"
    assert last(rf"{setting} \[ c = y. \]").status == "unknown"


ASIDE = r"Let $a$ be the condition number, and let $M$ be the number of mistakes."


@pytest.mark.parametrize(
    ("step", "is_lead"),
    [
        (r"(a + b)^3 = a^3 + 5 a b + b^3", True),
        (r"\binom{n + k}{k} = \binom{n + k}{n}", False),
        (r"(1 - 1/a)^n b^2 \le e^{-n/a} b^2", False),
        (r"M \le 1", False),
    ],
)
def test_without_an_edit_that_mends_it_a_lead_must_fail_at_all_plausible_points(last, step, is_lead):
    assert bool(last(rf"{ASIDE} We have \[ {step}. \]").lead) == is_lead


def test_an_edit_that_mends_a_step_bears_out_a_doubtful_reading(last):
    setting = r"Let $x^0 \in \mathbb{R}^d$, and define \[ x^{k+1} = x^k - \eta g^k. \] Then"
    step = r"\|x^{k+1}\|^2 = \|x^k\|^2 SIGN 2 \eta \langle x^k, g^k \rangle + \eta^2 \|g^k\|^2"
    right, wrong = (last(rf"{setting} \[ {step.replace('SIGN', sign)}. \]") for sign in "-+")
    assert (right.status, right.lead, wrong.lead) == ("conditional", None, 1)


@pytest.mark.parametrize("step", [r"a + M \ge 0", r"a M \le C \implies 2 (a - M)^2 \le C"])
def test_an_edit_that_only_forces_a_sign_is_no_slip(last, step):
    assert not last(rf"{ASIDE} Let $C > 0$. We have \[ {step}. \]").slip


@pytest.mark.parametrize(
    ("sentence", "is_natural"),
    [("The bound is based on the log loss.", True), ("All logarithms are to base $d$.", False)],
)
def test_only_the_word_base_gives_the_logarithm_another_one(last, sentence, is_natural):
    result = last(rf"{sentence} We have \[ \log e^x = x. \]")
    assert (result.status == "conditional") == is_natural


def test_an_equation_at_a_named_point_defines_no_function(last):
    assert last(r"Let $g(v^*) = 2 v^*$. Hence \[ g(u) = 2 u. \]").status == "unknown"
    assert last(r"Let $g(v) = 2 v$. Hence \[ g(u) = 2 u. \]").status == "conditional"
