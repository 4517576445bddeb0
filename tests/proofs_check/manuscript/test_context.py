"""Annotations, side files, and the statuses that follow from them."""

import re
from pathlib import Path

import pytest

from proofs_check.errors import InputError
from proofs_check.manuscript import draft_side_file, read_manuscript

CASE = Path(__file__).parents[2] / "cases" / "manuscript.tex"


def test_every_expected_status_of_the_reference_manuscript(write, judge):
    lines = CASE.read_text().splitlines()
    expected = {
        k: m[1].split("|") for k, line in enumerate(lines, 1) if (m := re.search(r"% expect: (.*)", line))
    }
    blind = "\n".join(line.partition("% expect")[0] for line in lines)
    found = {result.line: result.status for result in judge(read_manuscript(write(blind))).values()}
    assert found.keys() == expected.keys()
    assert {line: status for line, status in found.items() if status not in expected[line]} == {}


def test_where_an_annotation_holds(read):
    claims = read(
        r"""\newtheorem{result}{Result}
        %check: real x
        \begin{document} \section{One}
        \[ x < 1 \]
        %check: assume x > 0
        \begin{result}
        %check: assume x < 2
        \[ x < 2 \] \end{result}
        \subsection{Still one} \[ x < 3 \]
        \section{Two} \[ x < 4 \] \end{document}"""
    )
    assert [list(map(str, claim.hypotheses)) for claim in claims] == [[], ["x > 0", "x < 2"], ["x > 0"], []]
    assert not any(claim.supposed for claim in claims)


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose that \[ x \le y. \] Then \[ x - y \le 0. \]",
        r"If \[ x^2 \le 1, \] we are done.",
        r"Let us impose \[ x + y = 1 \]",
        r"We go on by adding the constraint \[ x + y \le 1 \]",
        r"We solve \[ x^2 = 2 \]",
        r"\[ y := 2x \] Hence \[ y^2 = 4x^2 \]",
        r"\[ y = 2x \]",
        r"\[ f(x) = x^2 \]",
        r"\[ x = x - a \]",
        r"\[ \min_x x^2 \quad \text{s.t.} \quad a x \le b \]",
        r"\[ x^2 \le x, \quad 0 \le x \le 1 \]",
        r"\[ x \le 1 \text{ or } x \ge 0 \]",
        r"\[ x \le a \text{ with probability } 1/2 \]",
        r"For $x \in [0, 1]$ we have \[ x^2 \le x. \]",
        r"\[ \log x \le x \] whenever $x > 0$.",
        r"So \[ 1 \le 0, \] a contradiction.",
        r"\begin{definition} \[ |x| \le 1 \] \end{definition}",
        r"\[ e^{-1} = 0.37 \]",
        "%check: real z_t\n%check: assume z_t > 0\n\\[ \\sum_{t=1}^T z_t \\ge 0 \\]",
        "%check: assume x > K\n\\[ x \\ge 0 \\]",
        "%check: assme x > 0\n\\[ x \\ge 0 \\]",
        "%check: assume 0 < x, y < 1\n\\[ xy < 1 \\]",
        "%check: let z = 1\n%check: assume x > z\n%check: let z = -1\n\\[ x > 0 \\]",
        r"\[ \mathbb{E}[x^2] = \mathbb{E}[x]^2 \]",
        r"\[ \sum_{i, j} \sqrt{d_i d_j} \le 1 \]",
        r"\[ \max_{0 \le t \le 1} t(1 - t) \le 0 \]",
        r"\[ \|u\|_* \ge \|u\| \]",
    ],
)
def test_what_is_no_claim_about_all_values_is_neither_a_defect_nor_proved(statuses, text):
    found = statuses(text)
    assert found and not any(status.is_defect or status == "proved" for status in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Let $x$ be real. We have \[ x^2 \ge 1. \]", ["refuted"]),
        (r"Let $x$ be real. If it is large, we have \[ x^2 \ge 1. \]", ["unknown"]),
        (r"Suppose that \[ x^2 \ge 0. \]", ["assumed"]),
        ("%check: assume x > 0\nFor $x > 0$ we have \\[ x \\ge 1. \\]", ["refuted"]),
        ("%check: assume x > 1; x < 0\n\\[ x \\ge 5 \\]", ["vacuous"]),
        (r"\[ y = 2x \] Also \[ x^2 \ge 1 \]", ["assumed", "refuted"]),
        ("%check: let y = 2x\nLet \\[ y = 2x. \\] Then \\[ y^2 = 4x^2 \\]", ["proved", "proved"]),
        ("%check: let g(x) = x^2; \\eta_t = 2t\n\\[ g(\\eta_n) = 4n^2 \\]", ["proved"]),
        ("%check: random X\n\\[ \\mathbb{E}[X + a] = \\mathbb{E}[X] + a \\]", ["proved"]),
        (r"\[ y := 2x \label{y} \]" + "\n%check: using y\n" + r"\[ y - x = x \]", ["assumed", "conditional"]),
    ],
)
def test_statuses(statuses, text, expected):
    assert statuses(text) == expected


def test_without_annotations_conditions_are_listed_and_only_a_slip_is_a_lead(write, judge):
    audit = read_manuscript(
        write(r"\[ \log(pq) = \log p + \log q \] \[ 2r \le s + v \] \[ (p + q)^2 = p^2 + q^2 \] \[ r = 2s \]")
    )
    results = judge(audit)
    holds, _, slip, _ = audit
    assert results[holds.id].status == "conditional"
    assert {"p is real", "p > 0"} <= set(results[holds.id].rests_on)
    assert {id: result.lead for id, result in results.items() if result.lead} == {slip.id: 1}
    assert not any(result.status.is_defect for result in results.values())


def test_an_uninterpreted_operator_gives_no_witness(write, judge):
    (result,) = judge(read_manuscript(write(r"\[ \sum_{z \in S} z^2 = 1/2 \]"))).values()
    assert result.status == "unknown" and not result.witness
    assert "`sum_over`, which is read but not interpreted" in result.reason


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (r"\int_{-\infty}^0 e^x \, dx = 1", "proved"),
        (r"\lim_{n \to \infty} \frac{n}{n + 1} = 2", "refuted"),
        (r"\sum_{k=1}^\infty \frac{1}{k} \le 2", "ill-defined"),
        (r"\lim_{x \to 0^+} x \log x = 0", "proved"),
        (r"\lim_{x \to 0} x \log x = 0", "unknown"),
        (r"\int_0^1 x y \, dx = y/2", "conditional"),
        (r"\sup_{p > 0} (p - p^2) = 1/4", "conditional"),
    ],
)
def test_analysis_of_explicit_formulas_is_interpreted(statuses, text, status):
    assert statuses(rf"\[ {text} \]") == [status]


def test_what_is_defined_nowhere_is_not_conditional(statuses):
    assert statuses(r"\[ \log(-z^2 - 1) = 7 \]") == ["unknown"]


def test_using_cites_the_whole_chain_and_inherits_what_it_supposed(declared):
    *chain, user = declared(
        "\\begin{align} a &< z \\\\ &< b \\label{eq:1} \\end{align}\n%check: using eq:1\n\\[ a < b \\]"
    )
    assert [citation.id for citation in user.cites] == [claim.id for claim in chain]
    assert user.supposed == ("z is real",)


@pytest.mark.parametrize(("label", "complaint"), [("eq:on", r"main.tex:5.*`eq:one`"), ("eq:one", "circle")])
def test_a_bad_using(declared, label, complaint):
    with pytest.raises(InputError, match=complaint):
        declared(f"%check: using {label}\n\\[ a < b \\label{{eq:one}} \\]")


def test_a_side_file(read):
    side = "% mine\n%check: real \\step\nat sec:two\nassume \\step > 0\nat main.tex:4\ntrust Jensen\n"
    text = "\\def\\step{\\eta} \\[ \\step < 1 \\]\n\\section{Two}\\label{sec:two}\n"
    text += "\\[ \\step < 2 \\]\n\\[ \\step < 3 \\]"
    claims = read(text, {"main.checks": side})
    assert [(len(c.hypotheses), c.assumed, c.supposed) for c in claims] == [
        (0, "", ()),
        (1, "", ()),
        (1, "Jensen", ()),
    ]
    for bad, complaint in (("at nowhere", "neither a label"), ("trust me", "which display")):
        with pytest.raises(InputError, match=f"main.checks:1: .*{complaint}"):
            read(text, {"main.checks": bad})


def test_a_draft_changes_nothing_until_it_is_confirmed(write, judge):
    text = r"""\section{Steps} Let $\eta > 0$ and $\hat{w} \in \mathbb{R}^d$. Some algebra.
        \[ \eta \|\hat{w}\|^2 + \sum_{t=1}^T g_t^2 \ge 0 \] \[ 3/2\eta \le 1 \]"""
    draft = draft_side_file(write(text))
    assert r"% ? main.tex:2: `3/2\eta` is ambiguous" in draft
    confirmed = re.sub(r"(?m)^% (?=real|integer|vector|assume)", "", draft)
    found = [
        next(iter(judge(read_manuscript(write(text, {"main.checks": s}))).values()))
        for s in (draft, confirmed)
    ]
    assert "eta is real" in found[0].rests_on and "eta is real" not in found[1].rests_on
    for result in found:
        assert result.status == "conditional" and [use["statement"] for use in result.uses] == [r"\eta>0"]


def test_ranges_late_in_a_sentence_are_read(write):
    text = r"The horizon $T \in \mathbb{N}$ is known, as is the level $p \in (0, 1)$. \[ pT < T \]"
    draft = draft_side_file(write(text))
    assert "% integer T\n" in draft
    (claim,) = read_manuscript(write(text))
    assert r"p\in(0,1)" in [use.statement for use in claim.context.given]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Words that do not make a display a condition.
        (r"Let us expand: \[ (x - 1)^2 = x^2 - 1 \]", ["refuted"]),
        (r"We choose the best constant and obtain \[ x^2 \ge 1 \]", ["refuted"]),
        (r"By the definition of the loss, \[ x^2 \ge 1 \]", ["refuted"]),
        (r"Taking square roots and unrolling the recursion, \[ x^2 \ge 1 \]", ["refuted"]),
        (r"We now turn to the method. Collecting terms, we get \[ x^2 \ge 1 \]", ["refuted"]),
        ("Networks are mysterious. \\section{Bounds}\n%check: real x\n\\[ x^2 \\ge 1 \\]", ["refuted"]),
        ("%check: assume x > 0\nNetworks are mysterious. We go on. We have \\[ x^2 \\ge 1 \\]", ["refuted"]),
        (r"Networks are mysterious. We go on. We have \[ x^2 \ge 1 \]", ["unknown"]),
        (r"The error satisfies \[ x^2 \ge 1 \]", ["refuted"]),
        (r"Take an $x$ that satisfies \[ x^2 \ge 1 \]", ["unknown"]),
        (r"\[ 3 \le 2 \text{total loss} \]", ["unknown"]),
        ("%check: real z_t\n\\[ \\max_{1 \\le t \\le T} z_t \\le z_1 \\]", ["refuted"]),
        ("%check: real z_t\n\\[ \\min_{t \\in [T]} z_t \\le z_1 \\]", ["proved"]),
        (r"Solving the quadratic, \[ x^2 \ge 1 \]", ["unknown"]),
        (r"It must satisfy \begin{align} x^2 &\ge 0 \\ &\ge x \end{align}", ["proved", "unknown"]),
        (r"Suppose that for all $x$, \[ x^2 \ge a \]", ["assumed"]),
        (r"It is tame if for every $x$, \[ x^2 \ge a \]", ["assumed"]),
        # A step is a defect if it also fails under what the text may mean.
        (r"Since $1 + x \le e^x$, we have \[ e^x \ge 1 + 2x \]", ["refuted"]),
        (r"For $x > 1$ we have \[ x^2 \ge x \ge 2 \]", ["conditional", "refuted"]),
        (r"Unless $x = 0$ we have \[ x^2 > 0 \]", ["unknown"]),
        (r"Let \[ y = 2x. \] Then \[ y^2 = 2x^2 \]", ["assumed", "refuted"]),
        (
            r"Suppose \[ x > 1. \] Let \[ y = 2x. \] Then \[ y \cdot 1 > 2 \]",
            ["assumed", "assumed", "conditional"],
        ),
        (r"Let \[ f(x) = x^2. \] Then \[ f(a) \ge 0 \]", ["assumed", "conditional"]),
        (
            r"\[ \sqrt[3]{x^6} \ge 0 \] \[ \sqrt[3]{x^3} = x \] \[ \sqrt[3]{x} \le x \]",
            ["proved", "conditional", "refuted"],
        ),
        (
            "%check: assume n \\in \\mathbb{N}\n\\[ 1/n \\le 1 \\] \\[ 0 \\le n \\le 1 \\]",
            ["conditional", "proved", "refuted"],
        ),
        ("%check: assume n \\in \\mathbb{Z}_{>0}\n\\[ 1/n \\le 1 \\]", ["proved"]),
        # A declared function has derivatives, which only a statement about all points ties to it.
        (r"\[ \|\nabla f(u)\|^2 \ge 0 \] \[ f'(x) \ge 0 \]", ["proved", "refuted"]),
        ("%check: assume f(x) \\ge f(0) \\forall x\n\\[ f'(0)^2 \\le 0 \\]", ["unknown"]),
        ("%check: let g(x) = x\n\\[ g'(x) \\ge 0 \\]", ["unknown"]),
        ("%check: vector v^k, z^{(k)}\n\\[ \\|v^{k+1} - z^{(k+1)}\\| \\le \\|v^k\\| \\]", ["refuted"]),
        ("%check: real z_t\n\\[ \\sum_{t=1}^T z_t + z_t = 2(z_1 + \\dots + z_T) \\]", ["proved"]),
        ("%check: real x^*, x'\n\\[ x^{*2} + x^{\\prime 2} \\ge 2 x^* x' \\]", ["proved"]),
    ],
)
def test_a_doubt_reaches_no_further_than_it_must(statuses, text, expected):
    assert statuses(text) == expected


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (r"\[ (X + Y)^2 = X^2 + 2XY + Y^2 \]", "proved"),
        (r"\[ (X + Y)^2 = X^2 + Y^2 \]", "refuted"),
        (r"\[ \mathbb{E}[X] = X \]", "refuted"),
        (r"Let $X \ge 1$. Then \[ X^2 \ge X \]", "conditional"),
        ("\n%check: assume X \\ge 1\n" + r"\[ X^2 \ge X \]", "proved"),
        (r"With high probability, \[ X^2 \ge X \]", "unknown"),
    ],
)
def test_algebra_on_random_variables_holds_at_each_outcome(statuses, text, status):
    assert statuses("%check: random X, Y\nWe argue pointwise. " + text) == [status]
