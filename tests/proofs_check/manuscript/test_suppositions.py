"""The shapes that undeclared symbols are supposed to have."""

import pytest

SYSTEM = r"\[ A z = b \]"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (SYSTEM, "A*z == b"),
        (r"\[ \|z\| \le 1 \]" + SYSTEM, "A @ z == b"),
        (r"Take $A \in \mathbb{R}^{m \times n}$ and $z \in \mathbb{R}^n$." + SYSTEM, "A @ z == b"),
        (r"The matrix $A$ and the vector $z$ obey" + SYSTEM, "A @ z == b"),
        (r"\[ \|z_t - z^*\| \le 1 \]" + SYSTEM, "A @ z == b"),
        (r"Take $A > 0$ and $z \in \mathbb{R}^n$." + SYSTEM, "A*z == b"),
        # One use in another section is too little, and three are enough.
        (r"\[ \|z\| \le 1 \] \section{Next}" + SYSTEM, "A*z == b"),
        (r"\[ z^\top A z \le 1 \]" * 3 + r"\section{Next}" + SYSTEM, "A @ z == b"),
        # What the step itself needs comes before all habits.
        (r"\[ \|z\| \le 1 \] \[ 2 p z \le q \]", "2*p*z <= q"),
        (r"\[ \|z\| \le 1 \] \[ z^2 = q \]", "z**2 == q"),
        (r"\[ X \theta = \vec{y} \]", "X @ theta == y_vec"),
        (r"\[ q(0) = \alpha \cdot \mathbf{1} \]", "q(0) == alpha*one_bf"),
        (r"\[ \mathbf{B} \mathbf{f} = F \mathbf{b} \]", "B_bf @ f_bf == F*b_bf"),
        (r"\[ M = U \Sigma^2 U^\top \]", "M == U @ (Sigma @ Sigma) @ U.T"),
        (r"\[ r = (I - \eta H) v \]", "r == (eye(dim) - eta*H) @ v"),
    ],
)
def test_the_last_step(read, text, meaning):
    assert read(text)[-1].text == meaning


def test_a_range_in_the_prose_makes_a_factor_of_a_letter(read):
    step = r"\[ q \le \mu(z - v) \]"
    assert "is a factor" in read(step)[0].caveats[0]
    assert read(r"Let $\mu \in [0, 1]$." + step)[0].text == "q <= mu*(z - v)"


def test_a_product_of_two_vectors_is_not_read_as_a_scaling(read):
    _, product = read(r"\[ p^\top q \le 1 \] \[ \|p q\| \le 1 \]")
    assert "entry by entry" in product.unread


def test_the_identity_matrix_has_the_size_of_its_subscript(read):
    (claim,) = read("%check: matrix X \\in \\mathbb{R}^{n \\times d}\n" + r"\[ X^\top X + I_d \succeq I_d \]")
    assert "X.T @ X + eye(d)" in claim.text and "I_d is the identity matrix" in claim.supposed


def test_a_threshold_is_not_supposed_random(read):
    (claim,) = read(r"\[ \Pr(X - z^* \ge \epsilon) \le 1 \]")
    assert [text.split()[0] for text in claim.supposed if "random" in text] == ["X"]


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"\|u\|^2 = \sum_{i=1}^n u_i^2", "conditional"),
        (r"\langle p, q \rangle = \sum_i p_i q_i", "conditional"),
        (r"\sum_i (2 p_i + q_i) = 2 \sum_i p_i + \sum_j q_j", "conditional"),
        (r"\|u\|^2 = \sum_{i=1}^n u_i", "unknown"),
        (r"\|u\|^2 + \|w\|^2 \ge \sum_{i=1}^n u_i^2", "unknown"),
        (r"\sum_i p_i = \sum_{i=1}^n p_i", "conditional"),
        (r"\sum_i p_i = \sum_{i=1}^k p_i", "unknown"),
    ],
)
def test_entries_and_sums_without_a_range(statuses, display, expected):
    assert statuses(rf"\[ {display} \]") == [expected]
