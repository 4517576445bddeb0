"""How a display is cut into steps."""

import pytest

from proofs_check.manuscript import labelled_formulas


def texts(claims):
    return ["unread" if claim.unread else claim.text for claim in claims]


@pytest.mark.parametrize(
    "wrapper",
    [
        r"\[ @ \]",
        "$$ @ $$",
        r"\begin{equation*} @ \end{equation*}",
        r"\begin{gather} @ \end{gather}",
        r"\begin{multline} @ \end{multline}",
        r"\begin{alignat}{2} @ \end{alignat}",
        r"\begin{equation}\begin{split} @ \end{split}\end{equation}",
        r"\[\begin{array}{rl} @ \end{array}\]",
        r"\[ {\color{red} @} \]",
        r"\[ \boxed{@} \tag{$*$} \]",
        r"$a$$b$ and a stray $ sign \[ @ \] $c$",
    ],
)
def test_every_kind_of_display(declared, wrapper):
    assert texts(declared(wrapper.replace("@", r"a < b \leqslant c\,."))) == ["a < b", "b <= c"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (r"a &<& b \\[2pt] &<& c", ["a < b", "b < c"]),
        (r"& a \\ &\quad < b \\ &\qquad - c", ["a < b - c"]),
        (r"a &< b + \\ & + c", ["a < b + c"]),
        (r"a &< \left( b \right. \\ & \left. + c \right) x", ["a < (b + c)*x"]),
        (r"a &< b \\ -x &< y", ["a < b", "-x < y"]),
        (r"a &< b & x &< y", ["a < b", "x < y"]),
        (r"a &< b \intertext{and so} &< c", ["a < b", "b < c"]),
        (r"a &\overset{(i)}{<} b && \text{(by $x = y$)} \\ &< c \quad \text{Jensen}", ["a < b", "b < c"]),
        (r"a &< b \text{ and } x < y", ["a < b", "x < y"]),
        (r"a &< 2(\mathrm{OPT} + 1)", ["a < 2*(OPT + 1)"]),
        (r"(\text{OPT} + 1) b &< f(\text{OPT})", ["(OPT + 1)*b < f(OPT)"]),
        (r"a &< b \;(\text{Jensen}) \\ &< c \quad (\text{Lemma } 3)", ["a < b", "b < c"]),
        (r"a &< b && \text{($2x$ is even)} \\ &< c", ["a < b", "b < c"]),
        (r"a &< b \text{ for some $b \in (0, 1)$} \\ &< c", ["unread", "b < c"]),
        (r"a < b \text{ if and only if } b > a", ["Implies(a < b, b > a) and Implies(b > a, a < b)"]),
        (r"a < b \text{ if and only if for all } x, ax < bx", ["unread", "unread"]),
        (r"a < b \iff ax < bx \quad \forall x > 0", ["unread"]),
        (r"a \approx b \implies a < c", ["unread"]),
        (r"a < b \quad \forall b \approx c", ["unread"]),
        (r"a < b, \quad x, y \ge 0", ["a < b", "x >= 0 and y >= 0"]),
        (r"\begin{cases} x < 1 & \text{it converges} \\ x > 1 & \text{it grows} \end{cases}", ["unread"] * 2),
        (r"x &\gets x + 1 \\ y &\gets x", ["unread", "y == x"]),
        (r"\min_z f(z) &= z^2", ["unread"]),
        (r"a &< x^*, \\ -b &< x^{+}, \\ c &< y", ["a < x_star", "-b < x_plus", "c < y"]),
        (r"a < b \text{ or } b < a", ["unread", "unread"]),
        (r"\text{cost of finding } x = a", ["unread"]),
        (r"a &= b \quad \text{if } x > 0 \\ &= c \quad \text{otherwise}", ["a == b", "unread"]),
        (r"& a \\ (\text{triangle inequality}) &< b", ["a < b"]),
        (r"a &< b && \text{$x \in [0, 1]$} \\ &< c", ["a < b", "b < c"]),
        (r"a &< 2~~b < c", ["a < 2", "b < c"]),
        (r"a &< b\,c < 2\;\;x", ["a < b*c", "b*c < 2*x"]),
        (r"a &= n \text{ smallest of } x, y", ["unread"]),
        (r"a &\approx b \\ &< c", ["unread", "b < c"]),
        (r"a &< (b + 1) \\ & (c + 1)", ["unread"]),
        (r"a &< b & x &< y \\ &< c", ["a < b", "unread", "unread"]),
        (r"x &< a.b < c", ["unread", "unread"]),
        (r"a &< b \quad \text{as } x < y", ["a < b"]),
        (r"a &\undefinedsign b", ["unread"]),
        (r"\chance{x > a} &< b \\ &< c", ["unread", "b < c"]),
        (r"\collect{x}{x > a} &< b", ["unread"]),
        (r"a &< b = \min_z z^2 \quad \text{s.t.} \quad z > c", ["a < b", "unread", "z > c"]),
        (r"a &= \max_z z \\ \text{subject to } & z < c", ["unread", "z < c"]),
        (r"x > 1 &\implies x^2 > 1", ["Implies(x > 1, x**2 > 1)"]),
        (r"\begin{cases} a < b \\ x < y \end{cases}", ["a < b", "x < y"]),
        (r"a &< \frac{1}{2 \\ &< b \\ &< c", ["unread", "unread", "b < c"]),
    ],
)
def test_rows(declared, rows, expected):
    assert texts(declared(rf"\begin{{align}} {rows} \end{{align}}")) == expected


@pytest.mark.parametrize(
    "display",
    [
        r"x^2 \le x \quad \text{for all } x \in [0, 1]",
        r"x^2 \le x \text{ for all $x \in [0, 1]$.}",
        r"n \le n^2 - 1 \quad \text{for } n \ne 0, 1",
        r"n \le n^3, \qquad n = 0, 1, 2, \dots",
        r"x^2 \le x \text{ for any } x \text{ such that } |2x - 1| \le 1",
        r"x^2 \le x \qquad (0 \le x \le 1)",
        r"\forall x \in [0, 1]: x^2 \le x",
        r"x^2 \le x \text{ if $x \ge 0$ and $x \le 1$}",
    ],
)
def test_a_condition_in_the_display_is_a_hypothesis(statuses, display):
    assert statuses(rf"\[ {display} \]") == ["proved"]


@pytest.mark.parametrize(
    "row",
    [r"\\ & n = 1, \dots, T", r", \\ n &= 1, 2, \ldots, T.", r"\\ & (n \ge 1)", r"\text{ for } \\ & n \ge 1"],
)
def test_a_condition_on_a_row_of_its_own_is_a_hypothesis_and_no_step(statuses, row):
    assert statuses(rf"\begin{{align}} n^3 &\ge 1 {row} \end{{align}}") == ["proved"]


def test_a_condition_on_a_subscript_is_kept(read):
    (claim,) = read(r"\[ \forall \lambda > 0: \gamma_\lambda \le 1 \]")
    assert list(map(str, claim.hypotheses)) == ["lambda > 0"]


def test_a_condition_that_opens_a_row_belongs_to_that_row(declared):
    claims = declared(r"\begin{align} \forall x > 1: & x^2 > x \\ \forall x < 0: & x^3 < 0 \end{align}")
    assert [list(map(str, claim.hypotheses)) for claim in claims] == [["x > 1"], ["x < 0"]]


def test_an_equation_before_a_range_is_still_a_step(declared):
    claims = declared(r"\begin{align} a &< b \\ y &= n x \\ n &= 1, \dots, T \end{align}")
    assert texts(claims) == ["a < b", "y == n*x"]


@pytest.mark.parametrize(
    "row", ["x > 0", "a, x > 0", r"0 < x \le 1", r"x \in (0, 1]", r"x > 0, \quad a \ne 0"]
)
def test_a_bare_bound_on_a_row_of_its_own_is_neither_claimed_nor_assumed(declared, statuses, row):
    display = rf"\begin{{gather}} a^2 x^3 > 0 \\ {row} \end{{gather}}"
    first, *bounds = declared(display)
    assert not first.hypotheses and statuses(display)[0] == "unknown"
    assert bounds and all("a claim or a condition" in claim.unread for claim in bounds)


@pytest.mark.parametrize("rows", [r"a > b \\ x > 0", r"x > 1 \\ \implies x > 0", r"x > y \\ x^2 > 0"])
def test_other_short_rows_are_still_steps(declared, rows):
    assert [claim.unread for claim in declared(rf"\begin{{gather}} {rows} \end{{gather}}")] == ["", ""]


def test_a_step_stands_on_the_line_of_its_sign(declared):
    claims = declared("\\newcommand{\\al}[1]{\\begin{align}#1\\end{align}}\n\\al{a\n&< b \\\\\n+ 1\n&< c}")
    assert [claim.source.line for claim in claims] == [7, 9]


def test_a_display_left_open_costs_only_itself(declared):
    assert texts(declared("\\[ a < b\n\ntext \\[ b < c \\]")) == ["unread", "b < c"]


def test_ids_follow_content(declared):
    one, two = r"\[ a < b \]", r"\begin{equation}\label{eq:two} x \le y \end{equation}"
    before = [claim.id for claim in declared(one + two)]
    moved = [claim.id for claim in declared(two.replace(r"\le", "\n\\leq \\,") + "\n\nMore text.\n" + one)]
    edited = [claim.id for claim in declared(one + two.replace("y", "2y") + one)]
    assert moved == before[::-1] and before[1].startswith("eq:two@")
    assert edited[0] == before[0] and edited[1] != before[1] and edited[2] == before[0] + "-2"


def test_the_text_that_ties_a_claim_to_a_label_never_changes(write):
    path = write(
        r"""\newcommand{\half}{\tfrac{1}{2}}
        \begin{lemma}\label{lem} \[ \left( x \right) \approx 1. \] \end{lemma}
        \begin{align} a &\leq \half b \label{first} \\ &= c, \label{second} \end{align}"""
    )
    assert labelled_formulas(path) == {
        "lem": r"( x ) \approx 1",
        "first": r"a \le \frac { 1 } { 2 } b",
        "second": r"\frac { 1 } { 2 } b = c",
    }
