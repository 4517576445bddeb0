"""Lists in conditions, and notation that looks like a product or a misprint."""

import pytest


@pytest.mark.parametrize(
    ("formula", "reading"),
    [
        (r"\Pr(X_1 \le t, \dots, X_n \le t) = q", "ForAll(X[i] <= t, (i, 1, n))"),
        (r"\|\delta x\| \le \|\delta A\| \|x\|", "norm(change_x) <= "),
        (r"\|\delta x\| = \delta \|x\|", "norm(delta*x)"),
        (r"\mathbb{E}_{a \sim \pi(\cdot | s)}[r(a)] = v", "pi_given(placeholder, s)"),
        (r"F = \{f : f(x) > 0 \; \forall x\}", "F == unread_"),
        (r"N \le \sum_{\ell=1}^{\ell_i} n_\ell", "Sum(n[ell], (ell, 1, ell[i]))"),
    ],
)
def test_read(read, formula, reading):
    (claim,) = read(rf"\[ {formula} \]")
    assert not claim.unread and reading in claim.text


@pytest.mark.parametrize(("listed", "low"), [("0, 1, 2", "0"), ("n + 1, n + 2", "n + 1"), ("-1, 0", "-1")])
def test_a_range_may_show_several_first_values(read, listed, low):
    (claim,) = read(rf"\[ a_k \ge 0 \text{{ for }} k = {listed}, \dots, m \]")
    assert list(map(str, claim.hypotheses)) == [f"{low} <= k", "k <= m"]


@pytest.mark.parametrize(("first", "low", "high"), [("n", "0", "n"), ("-n", "-n", "0")])
def test_a_range_may_count_down(read, first, low, high):
    (claim,) = read(rf"\[ a_k \ge 0 \text{{ for }} k = {first}, \dots, 0 \]")
    assert list(map(str, claim.hypotheses)) == [f"{low} <= k", f"k <= {high}"]


@pytest.mark.parametrize(("remark", "restricts"), [("is sent to infinity", True), ("is positive", False)])
def test_words_after_as_may_restrict_a_row(read, remark, restricts):
    (claim,) = read(rf"\[ 1/n \ge 0 \quad \text{{as $n$ {remark}}} \]")
    assert bool(claim.caveats) == restricts


@pytest.mark.parametrize(
    "formula",
    [
        r"\Pr(X_1 = 1, \dots, X_n = 0) = q",
        r"\Pr(X_1 \le t, \dots, X_n \ge t) = q",
        r"\Pr(Y > 0 \mid X_i, i \in D) = q",
        r"a_k \ge 0 \text{ for } k = 0, 2, 4, \dots, m",
        r"a_k \ge 0 \text{ for } k = n, 2n, \dots, m",
        r"a_k \ge 0 \text{ for } k = x, x + 1, \dots",
        r"V(s) \gets V(s) + \alpha",
        r"y = \{a \oplus b\}",
    ],
)
def test_unread(read, formula):
    (claim,) = read(rf"\[ {formula} \]")
    assert claim.unread
