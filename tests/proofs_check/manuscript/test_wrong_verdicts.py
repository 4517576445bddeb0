"""Manuscripts as authors write them, on which a careless reader gives a wrong verdict or loses a step."""

import re

import pytest

from proofs_check.manuscript import draft_side_file, read_manuscript


def annotated(text):
    """`@...@` stands for an annotation."""
    return re.sub(r"@([^@]*)@", lambda found: f"\n%check: {found[1]}\n", text)


CONDITIONS = {
    r"x^2 \ge x \quad\text{for } x \ge 0, \qquad x^3 \ge x \quad\text{for } x \ge 1": "unknown proved",
    r"x^2 \ge x \quad (x \ge 0), \qquad x^3 \ge x \quad (x \ge 1)": "unknown proved",
    r"|x| \le x \text{ if } x > 0, \quad |x| \le -x \text{ if } x < 0": "proved proved",
    r"\text{if } x \ge 0: x^2 \ge x, \quad \text{if } x \ge 1: x^3 \ge x": "unknown proved",
    r"x^3 \ge 0, \text{ and } \text{if } x \ge 1 \text{ then } x^2 \ge x": "unknown proved",
    r"\forall x \ge 0, \quad x^2 \le x, \quad x^3 \le x": "unknown unknown",
    r"\forall x \ge 1, \quad x^2 \ge x, \quad x^3 \ge x": "proved proved",
    r"e^x \le 1 + x + x^2 \quad \forall x \ge 0, \qquad e^x \le 1 + 2x \quad \forall x \in [0, 1]": (
        "unknown proved"
    ),
    r"x^2 \le x \quad \forall x \in [0, 1], \qquad x^2 \ge 1": "proved unknown",
    r"xy \ge x \quad \text{for } x > 0, y \ge 1": "proved",
    r"x^2 \ge x \quad if \quad x \ge 1": "proved",
    r"a - b a^2 \ge 0, \qquad 0 \le a \le \frac{1}{b}": "unknown unknown unknown",
    r"x^2 + y^2 \ge \frac12, \qquad x + y = 1": "unknown unknown",
    r"x^2 \le x \quad \forall x \ge 0, |x| \le 1": "conditional",
    r"x^2 \ge x \quad \forall x \ge 0 \quad \text{and} \quad x^3 \ge x": "unknown unknown",
    r"x^2 \ge x \quad \forall x \ge 0 \text{ and } x^3 \ge x": "conditional",
    r"n^2 \ge n \quad \forall n \in [0, 1]": "unknown",
    r"n^2 \le n \quad \forall n \in (0, 1)": "conditional",
    r"x^2 \ge x \quad \text{for all large } x": "unread",
}
REMARKS = {
    r"x^2 \le 1 \qquad (x^4 \le 1)": "conditional",
    r"x^2 \ge 0 \quad \text{by Young} \quad \ge 1": "proved refuted",
    r"x^2 \ge 0 \quad \text{by convexity, and} \quad x^2 + x \ge 0": "proved refuted",
    r"2ab \le a^2 \quad \text{(Young's inequality with p=2)}": "refuted",
    r"\fbox{$x^2 \le -1$}": "refuted",
    r"(x \le 1) \iff (x^2 \le 1)": "unread unread",
    r"2ab \le a^2 + b^2 \quad\text{(Young)}, \qquad (a + b)^2 \le a^2 + b^2 \quad\text{(Jensen)}": (
        "proved refuted"
    ),
    r"\text{(i)}\ x^2 \ge 0, \qquad \text{(ii)}\ x^2 + x \ge 0": "proved refuted",
    r"x^2 + x \le 2x^2 \tag{for $x \ge 1$}": "unknown",
    r"x^2 + x \le x^2 \tag{for $x \ge 1$}": "refuted",
    r"a^2 \overset{0 \le a \le 1}{\le} a": "unknown",
    r"a^2 \le a \quad \text{(since } 0 \le a \le 1)": "unknown",
    r"a^2 \le a \quad \text{(since $0 \le a \le 1$)}": "unknown",
    r"a + \underbrace{b}_{\ge 0} \ge a": "unknown",
}
IMPLICATIONS = {
    r"|x| \le 1 \iff -2 \le x \le 2": "refuted proved",
    r"|x| \le 1 \iff -1 \le x \le 1": "proved proved",
    r"a \le b \text{ and } b \le c \implies a \le c": "proved",
    r"a \le b \text{ and } b \le c \iff a \le c": "refuted",
    r"a \le b, \; b \le c \implies a \le c": "unknown unread",
    r"|x| \le 1 \implies x^2 \le 1 \text{ and } x^4 \le x^2": "proved proved",
}
OPERATORS = {
    r"\prod_{i=1}^3 i / 2 = \frac{6}{8}": "unread",
    r"\prod_{i=1}^n i / \prod_{i=1}^n i = 1": "unread",
    r"\max_{i \in [2]} i \cdot b = 2b": "unread",
    r"\log{x} y \le xy": "unread",
    r"a \wedge b \le \frac{a + b}{2}": "proved",
    r"a \vee b \le \frac{a + b}{2}": "refuted",
    r"a \wedge b + c \le a + c": "unread",
    r"x > 0 \land y > 0": "unread unread",
}
DISPLAYS = CONDITIONS | REMARKS | IMPLICATIONS | OPERATORS


@pytest.mark.parametrize(("display", "expected"), DISPLAYS.items(), ids=range(len(DISPLAYS)))
def test_one_display(statuses, display, expected):
    assert statuses(rf"\[ {display} \]") == expected.split()


TEXTS = {
    # Scopes
    r"\begin{restatable}{lemma}{cube} @assume x \ge 1@ \end{restatable} \[ x^3 \ge x \]": "refuted",
    r"\begin{IEEEproof} @assume x \ge 1@ \end{IEEEproof} @assume x < 0@ \[ x^3 \le 0 \]": "proved",
    r"\if0 \[ x \le 1 \] \fi \def\long{1} \if1\long \[ x^2 \ge 0 \] \fi": "proved",
    # One member of a family
    r"@let \eta_t = 2^{-t}; \eta_0 = 5@ \[ 1 + \eta_0 \le 2 \] \[ 2\eta_1 \le 1 \]": "refuted proved",
    r"@vector v_t@ @let v_1 = 0@ \[ \|v_1 - u\|^2 \le \|u\|^2 \]": "proved",
    r"@real r_t, R_t@ @let R_T = \sum_{t=1}^T r_t@ \[ \sum_{t=1}^T 2 r_t = 2 R_T \]": "proved",
    # Declarations that add up
    r"@random n@ \[ \mathbb{E}[n^2] \ge \mathbb{E}[n] \]": "unknown",
    r"@let \eta = 1/L@ @real \eta, L@ @assume L > 0@ \[ \eta L \le 1 \]": "proved",
    r"@let \eta = 1@ \[ 2\eta \le 2 \] @real \eta@ \[ 2\eta \le 2 \]": "proved refuted",
    # Conditions
    r"@assume a, b > 0; a \wedge b \le 1@ \[ ab \le 1 \]": "refuted",
    r"@assume -c \le x, y \le c@ \[ |x - y| \le 2c \]": "unread unknown",
    r"@let \eta = 1/2@ \[ \eta^2 \le \eta \quad \text{for all } \eta > 0 \]": "unknown",
    r"@assume x \ge 1@ \[ x^2 \ge x \quad \forall x \in \mathbb{R} \]": "unknown",
    r"@assume x \ge 1@ \[ x^2 \le x \quad \text{for all } x \in [0, 1/2] \]": "proved",
    r"@assume x > 0@ \[ x^2 \ge x \quad \forall x \in (0, 2] \]": "refuted",
    r"@real z_t@ @assume T \ge 1; z_t \ge 0@ @let S = \sum_{t=1}^T z_t@ \[ 2S \ge 0 \]": "unknown",
    r"@real z_t, S@ @assume z_t \ge 0; S = \sum_{t=1}^T z_t@ \[ 2S \ge 0 \]": "unknown",
    # What is no claim
    r"By the update rule, \[ x^2 \ge a \]": "refuted",
    r"@vector v_t, g_t@ @assume v_1 = 0@ The iterates are \[ v_{t+1} = v_t - a g_t \]": "assumed",
    r"Setting the derivative to zero gives \[ x^2 - a^2 = 0 \]": "assumed",
    r"The minimum is attained at \[ x^2 = a^2 \]": "unknown",
    r"@matrix A, I@ \[ (A + a I) u = A u + a u \]": "unknown",
    r"@real u_i@ \[ \|u\|^2 = \sum_{i=1}^n u_i^2 \]": "unknown",
    r"@assume a > 0; b > 0@ Choosing $a = 1/b$ gives \[ a - \frac{b a^2}{2} = \frac{1}{2b} \]": "conditional",
    r"@assume a > 0; b > 0@ Choosing $a = 1/b$ gives \[ a - \frac{b a^2}{2} = \frac{1}{b} \]": "refuted",
    r"For $x \ge 1$ we have \[ x^2 \ge x \] and \[ x^3 \ge x. \] Next, \[ x^5 \ge x \]": (
        "conditional conditional unknown"
    ),
    r"Suppose \[ x \le 1 \] and \[ y \le 1 \]": "assumed assumed",
    r"Assume that for all $x$ we have \[ |f(x)| \le a \]": "assumed",
    r"It suffices to show that \[ x^2 \le a \]": "unknown",
    r"\newtheorem{asm}{Assumption} \begin{asm} \[ x^2 \le a \] \end{asm}": "assumed",
    r"Take \[ 2x \le a. \] For sufficiently large $n$, \[ n^2 \ge 9 \]": "assumed unknown",
    r"\begin{align} x^2 &\ge 0 \intertext{and with probability one half} x^2 &\ge a \end{align}": (
        "proved unknown"
    ),
    r"@real v_1@ @vector v@ \[ \|v\|^2 \ge v_1^2 \]": "unknown",
    r"@real f^*, z_t@ \[ \sum_{t=1}^T f(z_t) - f^* = \sum_{t=1}^T (f(z_t) - f^*) \]": "unread",
    r"@assume y = x - f(x)@ \[ f(y) \le f(x) \]": "refuted",
    r"Either \[ x \le 0 \] or \[ x \ge 0 \]": "unknown unknown",
    r"Then \[ x^2 \le x \] is equivalent to \[ x(1 - x) \ge 0 \]": "unknown unknown",
    r"Consider the equation \[ x^2 + x = 2 \]": "assumed",
    r"Up to constant factors, \[ 2x^2 \le x^2 \]": "unknown",
    r"Ignoring lower-order terms, \[ n^2 + n = n^2 \]": "unknown",
    r"Working modulo 2, \[ 1 + 1 = 0 \]": "unknown",
    # Hypotheses in words
    r"\[ x^3 \ge 0, \] where $x$ is positive.": "conditional",
    r"For positive $x$, \[ x^3 \ge 1 \]": "refuted",
    r"For non-negative reals $a$ and $b$, \[ ab \ge 0 \]": "conditional",
    r"@assume a \le 5; b \le 5@ Since $a - b$ is positive, \[ a \ge b \]": "unknown",
    r"Since $x$ is not negative, \[ x^3 \ge 0 \]": "unknown",
    r"Since $x$ is a positive integer, \[ x^3 \ge x \]": "unknown",
    r"Since $x$ is at least one, \[ x^2 \ge x \]": "unknown",
    r"@assume x \ge 1@ Since $x$ is at least one, \[ x^2 \le x \]": "refuted",
    r"For a unit vector $u$, \[ \langle u, w \rangle \le \|w\| \]": "conditional",
    r"As $u$ and $w$ are orthogonal, \[ \|u + w\|^2 = \|u\|^2 + \|w\|^2 \]": "unknown",
    r"Since $f$ is $L$-smooth and convex, \[ 2f(0) \le f(1) + f(-1) \]": "conditional",
    r"Since $f$ is convex, \[ 2x \le x \]": "refuted",
    r"\[ 2f(0) \le f(1) + f(-1) \quad \text{(by convexity)} \]": "unknown",
    r"@assume f(x) \ge 0 \forall x@ Since $f$ is nonnegative, \[ f(1) + f(2) \le 0 \]": "refuted",
    # Other meanings of e, pi and log
    r"Logarithms are to base $2$. \section{A} \[ \log 4 = 2 \] \[ \log 2 \le 0.9 \]": "conditional refuted",
    r"Here $\log$ is the base-2 logarithm. \[ \ln 4 = 2 \] \[ \log_2 4 = 2 \]": "refuted proved",
    r"We use binary logistic regression. \[ \log 4 = 2 \]": "refuted",
    r"Let $\pi$ be the prior. Then \[ \pi (1 - \pi) \ge 0 \] \[ 2\pi \ge 3 \]": "unknown conditional",
    r"Let $\pi$ be the prior. \section{A} \[ 2\pi \ge 3 \]": "proved",
    r"The error is $e = 0.1$. So \[ 2e \le 1 \] \[ e^x \le 1 \]": "unknown unknown",
    r"We divide by $e$. So \[ 2e \le 1 \]": "refuted",
    # The reach of `for all` and of a definition
    r"@real z_t@ @assume T \ge 1; z_t = 1/\sqrt{t} \forall t@ \[ \sum_{t=1}^T z_t \le -1 \]": "unknown",
    r"@real z_t@ @assume T \ge 1; z_t = 1/t \forall t; z_0 = 1@ \[ z_T \le 1 \]": "proved",
    r"@real z_t@ @assume z_0 = 0; z_t \ge z_{t-1} + 1 \forall t; z_t \ge 0 \forall t@ \[ z_1 \le 0 \]": (
        "unknown"
    ),
    r"@assume f(x) \ge \log x \forall x@ \[ f(1) \ge 1 \]": "unknown",
    r"@assume x \ge 1@ \[ x^2 \ge x \quad (\forall x > 0) \]": "unknown",
    r"@assume x \ge 1@ \[ x^2 \le 1 \quad \forall |x| \le 1/2 \]": "proved",
    r"@let z = x^2@ @assume z \le 1@ \[ x \le 1 \quad \forall x > 0 \]": "unknown",
    r"@real z_t@ @integer t@ @let q = z_t@ \[ \sum_{t=1}^T (z_t - q)^2 = 0 \]": "unread",
    # Rows
    r"\begin{align} x &\le x + 1 && \text{Young: } 2xy \le x^2 + y^2 \\ &= x^2 + y^2 \end{align}": (
        "proved unread unread"
    ),
    r"\begin{align} x &= x \\ -(-y) \\ &= y \end{align}": "unread unread",
    r"\[ (x + y)^2 = x^2 + y^2 \] \[ + 2xy \]": "proved",
    # Rarer displays
    r"\begin{empheq}[box=\fbox]{align} x^2 &\ge 0 \\ &\ge x \end{empheq}": "proved refuted",
    r"\begin{numcases}{|x| \ge} x & if $x > 0$ \\ -x & otherwise \end{numcases}": "proved",
    r"\[ (x + 1)^2 \ge 2x + 1 \] \[ \ge 2x + 2 \]": "proved refuted",
    r"\[ x^2 \ge 0 \] with a chance \[ \ge 1 - a \]": "proved unread",
}


@pytest.mark.parametrize(("text", "expected"), TEXTS.items(), ids=range(len(TEXTS)))
def test_annotations_and_prose(statuses, text, expected):
    assert statuses(annotated(text)) == expected.split()


@pytest.mark.parametrize("declarations", ["@random u, w@", "@random g@ @vector g@ @let u = g@"])
def test_a_random_vector_is_still_a_vector(declared, declarations):
    (claim,) = declared(annotated(declarations + r"\[ \mathbb{E}[\langle u, w \rangle^2] \ge 0 \]"))
    assert claim.text == "Expectation(dot(u, w)**2) >= 0"
    assert not claim.supposed and not claim.uninterpreted


@pytest.mark.parametrize(
    "sentence",
    [
        "We look for a point satisfying @",
        "A point which satisfies @ is good.",
        "This requires @",
        "This gives the condition @",
        "The constraint reads @",
        "Our hypothesis is @",
        "On this event, @",
        "@ holds exactly when $a = 0$.",
        "Let us restrict to @",
        "Supposing @ we are done.",
        "We stop once @",
        "The boundary is given by @",
    ],
)
def test_a_condition_is_no_defect(statuses, sentence):
    assert statuses(sentence.replace("@", r"\[ x^2 \ge a \]")) in (["unknown"], ["assumed"])


def confirmed(draft):
    return re.sub(r"(?m)^% (?=real|integer|vector|matrix|assume)", "", draft)


def test_a_confirmed_draft_stays_with_its_section_when_lines_are_added(write, judge):
    text = "\\section{Cases} Fix $p \\ge 0$.@\n\\[ p^2 \\ge p \\]\n"
    text += "\\section{Cases} Fix $p \\ge 1$.\n\\[ p^3 \\ge p \\]"
    side = {"main.checks": confirmed(draft_side_file(write(text.replace("@", ""))))}
    for added in ("", "\nMore.\n" * 3):
        results = judge(read_manuscript(write(text.replace("@", added), side)))
        assert [result.status for result in results.values()] == ["refuted", "conditional"]


def test_a_draft_gives_the_size_that_entries_need(write, judge):
    text = r"\[ \|x\|^2 = \sum_{i=1}^d x_i^2 \]"
    (unconfirmed,) = judge(read_manuscript(write(text))).values()
    assert unconfirmed.status == "conditional"
    assert "x[i] is an entry of x, whose size is d" in unconfirmed.rests_on
    side = {"main.checks": confirmed(draft_side_file(write(text)))}
    assert [result.status for result in judge(read_manuscript(write(text, side))).values()] == ["proved"]


def test_a_side_file_can_name_a_step(read):
    text = r"\[ x < 1 \] \[ x < 2 \]"
    side = f"at {read(text)[1].id}\ntrust Markov"
    assert [claim.assumed for claim in read(text, {"main.checks": side})] == ["", "Markov"]
