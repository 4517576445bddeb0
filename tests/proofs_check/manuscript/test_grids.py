"""Matrices that are written out."""

import random

import pytest

from proofs_check.budget import Budget
from proofs_check.running.examine import examine


@pytest.fixture
def step(read):
    """`<1 & 2 ; 3 & 4>` is a matrix."""

    def step(formula):
        for short, long in (("<", r"\begin{bmatrix}"), (">", r"\end{bmatrix}"), (";", r"\\")):
            formula = formula.replace(short, long)
        (claim,) = read(rf"We have \[ {formula} \]")
        return claim

    return step


@pytest.mark.parametrize(
    ("formula", "reading"),
    [
        (r"<c & s ; s & c><x ; y> = <p ; q>", "c*x + s*y == p and s*x + c*y == q"),
        (r"<x & y><a ; b> \le 1", "x*a + y*b <= 1"),
        (r"2<x ; y> - <a ; 0> = <p ; q>", "2*x - a == p and 2*y == q"),
        (r"\det<a & b ; c & d> = p", "a*d - b*c == p"),
        # Blocks do not commute, have transposes of their own, and no such determinant.
        (r"<C & 0 ; 0 & 0><K & 0 ; 0 & 0> = <KC & 0 ; 0 & 0>", "C @ K == K @ C"),
        (r"<0 & B ; 0 & 0>^\top = <0 & 0 ; B & 0>", "B.T == B"),
        (r"\det<A & B ; C & D> = p", "det(matrix_2by2(A, B, C, D)) == p"),
        (r"<x ; y>^\top<x ; y> = \|x\|^2", "dot(x, x) + dot(y, y) == norm(x)**2"),
        (r"<A ; 0>^\top<\mathbf{x} ; 0> = A\mathbf{x}", "A.T @ x_bf == A @ x_bf"),
        (r"<1 & 2> = <1 & 2 & 3>", "matrix_1by2(1, 2) == matrix_1by3(1, 2, 3)"),
        (r"M - <1 & 2 ; 3 & 4> = A", "M - matrix_2by2(1, 2, 3, 4) == A"),
        (r"<n ; k> = <n ; n - k>", "column(n, k) == column(n, n - k)"),
        (r"<H(x) & 0><G(x) ; 0> = G(x) H(x)", "H(x) @ G(x) == G(x) @ H(x)"),
        (r"<A_{ij} & 0><B_{ij} ; 0> = B_{ij} A_{ij}", "A[i][j] @ B[i][j] == B[i][j] @ A[i][j]"),
        (r"\rho<1 & 0 ; 0 & 2> = M", "rho*matrix_2by2(1, 0, 0, 2) == M"),
    ],
)
def test_their_algebra_is_done_by_cells(step, formula, reading):
    assert step(formula).text == reading


@pytest.mark.parametrize(("corner", "status"), [("D - CA^{-1}B", "conditional"), ("D - BA^{-1}C", "unknown")])
def test_block_elimination(step, corner, status):
    claim = step(rf"<I & 0 ; CA^{{-1}} & I><A & B ; 0 & {corner}> = <A & B ; C & D>")
    result = examine(claim, (), Budget(30))
    assert (result.status, bool(result.witness)) == (status, status == "unknown")


def test_products_agree_with_arithmetic(step):
    def written(rows):
        return "<" + " ; ".join(" & ".join(map(str, row)) for row in rows) + ">"

    draw = random.Random(0)
    for height, inner, width in ((2, 3, 2), (3, 1, 2), (2, 2, 1), (1, 2, 3)):
        left, right = (
            [[draw.randint(-3, 3) for _ in range(n)] for _ in range(m)]
            for m, n in ((height, inner), (inner, width))
        )
        columns = list(zip(*right, strict=True))
        product = [[sum(map(int.__mul__, row, column)) for column in columns] for row in left]
        for slip in (0, 1):
            product[-1][0] += slip
            assert eval(step(f"{written(left)}{written(right)} = {written(product)}").text) == (not slip)


def test_zeros_and_ones_may_be_over_a_finite_field(step):
    assert "are real" in step("<1 & 1 ; 0 & 1><1 ; 1> = <0 ; 1>").caveats[0]


def test_decimals_may_be_rounded(step):
    assert "rounded" in step("<0.9 & 0.1 ; 0.5 & 0.5><0.83 ; 0.17> = <0.76 ; 0.5>").caveats[0]


def test_a_power_is_not_taken_for_a_transpose(step):
    assert "matrix_2by2(1, 1, 0, 1)" in step("<1 & 1 ; 0 & 1>^T = <1 & T ; 0 & 1>").text


@pytest.mark.parametrize("setting", ["We work modulo 5.", r"All entries lie in $\mathbb{F}_5$.", ""])
def test_residues_give_no_lead(read, setting):
    product = r"\begin{pmatrix} 2 & 3 \end{pmatrix} \begin{pmatrix} 2 \\ 1 \end{pmatrix} = 2"
    result = examine(read(rf"{setting} We have \[ {product} \]")[-1], (), Budget(30))
    assert bool(result.suspicion or result.status.is_defect) == (not setting)
