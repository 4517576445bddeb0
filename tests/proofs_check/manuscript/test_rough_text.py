"""Steps that hide a constant, hold a term that cannot be read, or cannot be meant as they are printed."""

import pytest

from proofs_check.manuscript import read_manuscript


@pytest.fixture
def results(write, judge):
    return lambda text: list(judge(read_manuscript(write(text))).values())


@pytest.mark.parametrize(
    ("display", "status"),
    [
        (r"3 n^2 + 2 \lesssim n^2 + 1", "conditional"),
        (r"2 n^2 + 1 = 1 + O(n^2)", "conditional"),
        (r"2 (a + O(h^2)) = 2 a + 2 O(h^2)", "conditional"),
        (r"n^4 \lesssim n^2", "unknown"),
        (r"-n^4 = O(n^2)", "unknown"),
        (r"O(1) - O(1) = 0", "unknown"),
        (r"2 a + O(h) = a + O(h)", "unknown"),
    ],
)
def test_a_hidden_constant_gives_a_proof_or_nothing(results, display, status):
    (result,) = results(rf"\[ {display} \]")
    assert (result.status, result.lead) == (status, None)


@pytest.mark.parametrize("opening", ["Suppose that", "We have", "If"])
def test_a_relation_that_hides_a_constant_is_no_premise(results, opening):
    text = r" \[ a + b \le O(n) \] then we get \[ a + b \le 1000 n \] \end{proof}"
    assert results(r"\begin{proof}" + opening + text)[-1].status == "unknown"


def test_nor_can_it_be_used(read):
    _, step = read(
        "\\begin{equation} a \\lesssim n \\label{e} \\end{equation}\n%check: using e\n\\[ a \\le n \\]"
    )
    assert not step.cites


ODD = r"\nabla \cdot (p v)"


@pytest.mark.parametrize(
    ("display", "status", "is_lead"),
    [
        (rf"(a + 1)^2 + 2 {ODD} = a^2 + 2a + 1 + {ODD} + {ODD}", "conditional", False),
        (rf"(a + 1)^2 + {ODD} = a^2 + a + 1 + {ODD}", "unknown", True),
        (rf"\sum_{{i=1}}^n (a_i + {ODD}) = \sum_{{i=1}}^n a_i + n ({ODD})", "conditional", False),
        # It depends on the index, and on the function that is bound.
        (r"\sum_{i=1}^n (\nabla \cdot v_i) = n (\nabla \cdot v_i) + 0 i", "unknown", False),
        # Each of these is another value each time, or may reach over the next term.
        (r"a + (b \pm c) = (b \pm c) + a", "unread", False),
        (r"a + \text{lower order terms} = \text{lower order terms} + a", "unread", False),
        (r"\int f + a = a + \int f", "unread", False),
        (rf"a + {ODD} = a", "unread", False),
    ],
)
def test_a_term_that_is_written_again_is_an_unknown(results, display, status, is_lead):
    (result,) = results(rf"\[ {display} \]")
    assert (result.status, bool(result.lead)) == (status, is_lead)


def test_such_a_term_changes_with_a_function_that_is_bound(read):
    (claim,) = read(r"\[ \sup_f (f(1) + \nabla \cdot f(z)) \ge \nabla \cdot f(z) \]")
    inside, outside = (text.partition("unread_")[2].partition("(")[0] for text in claim.text.split(">="))
    assert inside == outside + "_f"


SENSELESS = {
    r"f(x) \approx \sum_{k=1}^K c_i g_i(x)": "this sum is over `k`",
    r"y_i = \sum_{j=1}^n a_{i,l} x_j": "the index `l` stands nowhere else",
    r"\sum_{2=1}^T \frac{1}{t} \le T": "is the number 2",
    r"\sum_{k=1}^T a_t \le T": "only the index `t`",
    r"\sum_{t=1}^T a_t b_t = b_t \sum_{t=1}^T a_t": "`t` is used outside its sum",
    r"\sum_{k=1}^m a_k = m / k!": "`k` is used outside its sum",
    r"\sum_{j=1}^{n-j} a_j \le n": "its own limit",
    r"g(a + h(b) \le c": "never closed",
    r"a \le g(b)) + c": "closes nothing",
    r"a \le b + + c": "a sign too many",
    r"\mathbf{x} + \|\mathbf{x}\| = \mathbf{y}": "a vector is added to a number",
    r"\mathbf{x}^\top \mathbf{y} = \mathbf{x} \mathbf{A} \mathbf{y}": "no transpose",
}
MEANT = [
    r"\frac{1}{n} \sum_{i=1}^n g_i \approx g_i",
    r"\sum_{j=1}^n a_{l,j} = 1",
    r"w_{t+1} = w_t - \eta g_i",
    r"a_i \le \sum_{i=1}^n a_i",
    r"\sum_{i=1}^n a_i \ge a_i",
    r"p_i = a_i / \sum_{i=1}^n a_i",
    r"\sum_{s=1}^t \eta_t \le 1",
    r"\sum_{t=1}^T a_i = T a_i",
    r"\sum_{t=1}^T a_i \le 1 \quad \forall i",
    r"\mathbb{E} g_i = \frac{1}{n} \sum_{i=1}^n g_i",
    r"p = \sum_{k_1 = 0}^k a(k_1)",
    r"a \in (0, 1]",
    r"a^+ + b_- + c \le a - -b",
    r"x + \|x\| \le 1",
    r"\mathbf{x} + 1 = \mathbf{y}",
]


@pytest.mark.parametrize(("display", "slip"), SENSELESS.items())
def test_what_cannot_be_meant_is_a_lead(results, display, slip):
    (result,) = results(rf"\[ {display} \]")
    assert (result.status, result.lead, result.witness) == ("unread", 1, None)
    assert slip in result.slip and slip in result.reason


@pytest.mark.parametrize("display", MEANT)
def test_what_is_only_loose_is_none(read, display):
    assert not any(claim.suspicion for claim in read(rf"\[ {display} \]"))


def test_a_misprint_in_the_middle_of_a_chain_is_one_lead(read):
    for middle in ("b + + c", r"\sum_{i=1}^n b_j"):
        assert [bool(claim.slip) for claim in read(rf"\[ a \le {middle} \le d \]")] == [True, False]


def test_steps_that_are_left_out_make_one_link(read):
    (claim,) = read(r"\[ a_t \le \dots \le a_0 \]")
    assert claim.text == "a[t] <= a[0]" and claim.caveats


def test_a_dotted_equation_defines(read):
    (claim,) = read(r"\[ a \doteq b + 1 \]")
    assert (claim.role, claim.text) == ("given", "a == b + 1")


def test_a_function_takes_what_its_signature_says(read):
    step = r"\[ q(p + r) \le q(p) \]"
    assert not read(step)[0].scope.variables["p"].shape
    assert read(r"Let $q : \mathbb{R}^d \to \mathbb{R}$." + step)[0].scope.variables["p"].shape


@pytest.mark.parametrize(
    ("display", "text"),
    [
        (r"P_{00} = P_{0k} P_{k0}", "P[0][0] == P[0][k]*P[k][0]"),
        (r"a_{12} = a_{1j} + a_{2j}", "a[1][2] == a[1][j] + a[2][j]"),
        (r"x_{10} = x_{2k}", "x[10] == x[2*k]"),
    ],
)
def test_a_digit_may_be_the_first_of_two_indices(read, display, text):
    assert read(rf"\[ {display} \]")[0].text == text


def test_a_word_between_two_conditions_is_part_of_no_unknown(read):
    event = r"\mathbb{P}(X_m \ne i \text{ for } 1 \le m \le n)"
    assert not any("<= m" in (claim.text or "") for claim in read(rf"\[ {event} \le 2 {event} \]"))
