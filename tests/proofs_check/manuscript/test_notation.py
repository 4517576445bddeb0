"""Notation that is read in its usual meaning, each beside what only looks like it."""

import pytest

from proofs_check.budget import Budget
from proofs_check.running.examine import examine

#: A display, and its left side as read. None if it is unread.
READINGS = {
    r"1 + q + \dots + q^{n-1}": "Sum(q**i, (i, 0, n - 1))",
    r"1 + \frac12 + \dots + \frac1n": "Sum(1/i, (i, 1, n))",
    r"1 + 2 + \dots + 2^n": "Sum(2**i, (i, 0, n))",
    r"1 + 2 + 4 + \dots + n": None,
    r"n(n-1) \cdots (n-k+1)": "Product(n - i + 1, (i, 1, k))",
    r"\frac{x_1}{n} + \dots + \frac{x_n}{n}": "Sum(x[i]/n, (i, 1, n))",
    r"x_t + \dots + x_{t-k}": "Sum(x[t - i], (i, 0, k))",
    r"a - x_1 - \dots - x_n": "a + Sum(-x[i], (i, 1, n))",
    r"x_1 + x_3 + \dots + x_n": None,
    r"x_1 - x_2 + x_3 + \dots + x_n": None,
    r"x_2 + \dots + x_{2n}": None,
    r"x - \frac{x^2}{2} + \frac{x^3}{3} - \dots": "Sum((-1)**i*(x**(i + 1)/(i + 1)), (i, 0, oo))",
    r"1 + x + \frac{x^2}{2} + \dots": None,
    r"t^2/2\sigma^2": "t**2/(2*sigma**2)",
    r"3/2\eta": None,
    r"L/2 \|x\|^2": None,
    r"\prod_{k=1}^t (1 - a_k) \|x_0\|": "Product(1 - a[k], (k, 1, t))*norm(x[0])",
    r"\prod_{k=1}^t a^{x_k} e^{-a}": None,
    r"\sum_{t=1}^T f(x_t) - f(u)": None,
    r"\frac1T \sum_{t=1}^T f(x_t) - f(u)": "1/T*Sum(f(x[t]), (t, 1, T)) - f(u)",
    r"\min_{Ax = b} \|x\|": "min_over(Lambda(x, norm(x)), Lambda(x, Indicator(A @ x == b)))",
    r"\min_{Ax = b} \|x - b\|": None,
    r"\sum_{k=0} a_k": None,
    r"1\{x > 0\} + I(x \le 0)": "Indicator(x > 0) + Indicator(x <= 0)",
    r"I(X; Y = y)": "I(X, outcome_eq(Y, y))",
    r"v^\top E v": "dot(v @ E, v)",
    r"a E v": None,
    r"\|e\| + e^{-t}": "norm(e) + exp(-t)",
    r"\|\mathcal{T} v - \mathcal{T} u\|": "norm(T_cal(v) - T_cal(u))",
    r"(P V)(s, a)": "value_of(P*V, s, a)",
    r"\|b^{n+1} - b^*\|": "norm(b_sup[n + 1] - b_star)",
    r"\|b^{n+1} x\|": "norm(b**(n + 1)*x)",
    r"r^{\hat\pi}(s)": "r_sup_pi_hat(s)",
    r"\|(X^\top X)^+ y\|": "norm(matrix_pinv(X.T @ X) @ y)",
    r"{\lVert} x {\rVert}_{\ell_2} + \lVert y \lVert": "norm(x) + norm(y)",
    r"\mathbb{E}(X - a)^2": "Expectation((X - a)**2)",
    r"\mathbb{E}[X - a]^2": None,
    r"\mathbb{E}^2[X]": "Expectation(X)**2",
    r"\mathbb{E}^p[X]": None,
    r"\mathbb{E}[|X| | Y]": "E_given(Abs(X), Y)",
    r"\langle u | v \rangle + <u, v>": "dot(u, v) + dot(u, v)",
    r"x'Ax + y'x": "dot(x @ A, x) + dot(y, x)",
    r"x'x + y'": "x_prime*x + y_prime",
    r"x^\top A^{-T} x": "dot(x @ inverse(A).T, x)",
    r"(1 + a)^{-T}": "(1 + a)**(-T)",
    r"\|\nabla_t\| + \|\hat\nabla f(x)\|": "norm(nabla[t]) + norm(nabla_hat_f(x))",
    r"\log 2K/\delta + \log(T)^2": "log(2*K/delta) + log(T)**2",
    r"\log(1 + x)^n": None,
    r"\lambda_{\min}^{-1}(A^\top A)": "eigmin(A.T @ A)**(-1)",
    r"f(x + t(y - x)) + \sigma(x + y)": "f(x + t*(y - x)) + sigma(x + y)",
    r"Regret_T + err(h)": "Regret[T] + err(h)",
    r"\|\nabla \log p(x)\|": "norm(grad_p(x)/p(x))",
    r"\|\nabla \log p(x) q(x)\|": None,
    r"g(a_1, r_1, \dots, a_t, r_t)": "g(list_over(Lambda(i, tuple(a[i], r[i])), 1, t))",
    r"\underbrace{|a - b|}_{\le 1} c": "Abs(a - b)*c",
    r"1/d + d t^2": "1/d + d*t**2",
    r"\mathcal{B} \epsilon": "B_cal*epsilon",
    r"dt": None,
    r"\nabla_x \cdot v": None,
    r"\num{2e-3} + \cancelto{0}{a}": "2*10**(-3) + a",
}


@pytest.mark.parametrize(("latex", "meaning"), READINGS.items())
def test_what_is_read(read, latex, meaning):
    (claim,) = read(rf"\[ {latex} \le 1 \]")
    assert (None if claim.unread else claim.text.removesuffix(" <= 1")) == meaning


@pytest.mark.parametrize(
    ("display", "text"),
    [
        (r"a^{m+1} = a^m - g", "a_sup[m + 1] == a_sup[m] - g"),
        (r"1 - 1/e \approx 0.63", "0.625 <= 1 - 1/E and 1 - 1/E <= 0.64"),
        (r"a \le c \hspace{-2mm} \breve{b} \qquad (Jensen) \quad \square", "a <= c*b_breve"),
        (r"a \xlongequal{(1)} A_{i,:} + A_{\cdot i}", "a == A_all2[i] + A_all1[i]"),
        (r"a \le_{(i)} b", "a <= b"),
        (r"a^{m+1} = a^m a", "a**(m + 1) == a**m*a"),
        (r"a \le b \quad (\sup \text{ is over } H)", "a <= b"),
    ],
)
def test_whole_displays(read, display, text):
    assert [claim.text for claim in read(rf"\[ {display} \]")] == [text]


@pytest.mark.parametrize(
    ("preamble", "latex", "meaning"),
    [
        (
            r"\usepackage{physics}",
            r"\dv{x} (x^2) + \ip{u} + \pqty{a}^2",
            "Derivative(x**2, x) + dot(u, u) + a**2",
        ),
        (
            r"\usepackage{mleftright,esdiff}",
            r"2 \mleft( \diffp{f}{x} + 1 \mright)",
            "2*(partial_f_wrt_x + 1)",
        ),
        (r"\usepackage{glossaries}\newglossaryentry{r}{text={\eta}, name={rate}}", r"\gls{r}^2", "eta**2"),
    ],
)
def test_what_packages_print(read, preamble, latex, meaning):
    (claim,) = read(
        rf"\documentclass{{article}}{preamble}\begin{{document}}\[ {latex} \le 1 \]\end{{document}}"
    )
    assert claim.text == f"{meaning} <= 1"


@pytest.mark.parametrize(
    ("label", "between", "name", "meaning"),
    [
        (r"\text{(I)}", "", "(I)", "a + b"),
        ("T_1", "", "T_1", "a + b"),
        ("T_1", r"\section{Next}", "T_1", "T[1]"),
        # It may be the number of terms, or a value that they are claimed to have.
        ("N", "", "N", "N"),
    ],
)
def test_a_brace_names_its_term(read, label, between, name, meaning):
    claims = read(rf"\[ x = \underbrace{{a + b}}_{{{label}}} \] {between} \[ {name} \le 1 \]")
    assert claims[-1].text == f"{meaning} <= 1"


#: A step that follows, and one a little different that does not.
PAIRS = [
    (r"\sum_{h \in H} 2 c = 2 c |H|", r"\sum_{h \in H} 2 c = 2 c |G|"),
    (r"\sum_{s, a} f(s, a) = \sum_s \sum_a f(s, a)", r"\sum_{(s, a) \in D} f(s, a) = \sum_s \sum_a f(s, a)"),
    (r"\|x + y\|_p \le \|x\|_p + \|y\|_p", r"\|x + y\|_p \le \|x\|_q + \|y\|_p"),
    (r"\|f\|_{\mathcal H}^2 = \langle f, f \rangle_{\mathcal H}", r"\|f\|_{\mathcal H} = \|f\|_2"),
    (r"|\{i \in [n] : a_i > 0\}| = \sum_{i=1}^n 1\{a_i > 0\}", r"|\{i : a_i > 0\}| \le n"),
    (r"x^\top \operatorname{sign}(x) = \|x\|_1", r"x^\top \operatorname{sign}(x) = x^\top \mathbf{1}"),
    (r"\|A^{t+1} x\| = \|A A^t x\|", r"\|A^{t+1} x\| = \|A^t x\|"),
    (r"\|A\|_{\mathrm{Fro}}^2 = \langle A, A \rangle_F", r"\|A\|_{\mathrm{Fro}}^2 = \langle A, A \rangle_H"),
]


@pytest.mark.parametrize("pair", PAIRS)
def test_the_meaning_is_the_usual_one_and_no_more(read, pair):
    right, wrong = (read(rf"Let $t \ge 0$ and $A$ be a matrix. Then \[ {step} \]")[-1] for step in pair)
    assert examine(right, (), Budget(20)).status == "conditional"
    assert examine(wrong, (), Budget(0.4)).status == "unknown"
