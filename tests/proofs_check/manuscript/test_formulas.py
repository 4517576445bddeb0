"""What one formula is read as."""

import pytest

from proofs_check.errors import InputError
from proofs_check.manuscript import read_formula
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

DECLARED_READINGS = {
    r"2(3)": "2*3",
    r"1{,}000 + 2\,500 + x^2\,3": "1000 + 2500 + x**2*3",
    r"\pi(1 + x)": "pi*(1 + x)",
    r"a(1 + x)": "a*(1 + x)",
    r"f(1 + x)^2": "f(1 + x)**2",
    r"\frac12 x^23": "1/2*x**2*3",
    r"-x^2": "-x**2",
    r"ab/c": "a*b/c",
    r"\log x^2 + \ln a \log b": "log(x**2) + log(a)*log(b)",
    r"\log_2 n + \log^2 x": "log(n, 2) + log(x)**2",
    r"\sin 2x + \cos^2 x": "sin(2*x) + cos(x)**2",
    r"log(x) + exp(y)": "log(x) + exp(y)",
    r"e^{-x} \pi": "exp(-x)*pi",
    r"|x||y| + ||x| - |y||": "Abs(x)*Abs(y) + Abs(Abs(x) - Abs(y))",
    r"||u||^2 + \left|\left|w\right|\right| + \lVert u \rVert_2": "norm(u)**2 + norm(w) + norm(u)",
    r"u^T w + u \cdot w + \left< u, w \right>": "dot(u, w) + dot(u, w) + dot(u, w)",
    r"(1 - x)^T a": "(1 - x)**T*a",
    r"\|u \odot w\|": "norm(u*w)",
    r"\sum_{t=1}^T t + 1": "Sum(t, (t, 1, T)) + 1",
    r"\sum_{i \in [n]} i \sum_{1 \le j \le i} j": "Sum(i*Sum(j, (j, 1, i)), (i, 1, n))",
    r"\max\{a, b\} + \lceil x \rceil": "Max(a, b) + ceiling(x)",
    r"{n \choose 2} + n!": "binomial(n, 2) + factorial(n)",
    r"[x]_+ + (y)^+": "Max(x, 0) + Max(y, 0)",
    r"a{b + c}": "a*b + c",
    r"\underbrace{a + b}_{\ge 0} + \mkern-2mu c": "a + b + c",
    r"\frac{\mathrm{d}}{\mathrm{d}x} x^2": "Derivative(x**2, x)",
    r"\begin{cases} x & \text{if } x > 0 \\ 0 & \text{else}\end{cases}": "Piecewise((x, x > 0), (0, True))",
    r"(a \wedge 2b \wedge c) + \frac{x \vee y}{2}": "Min(a, 2*b, c) + Max(x, y)/2",
    r"\log{x} \log{y}": "log(x)*log(y)",
    "x² − ½ × √a": "x**2 - (1/2)*sqrt(a)",
}


@pytest.mark.parametrize(("latex", "meaning"), DECLARED_READINGS.items())
def test_with_every_symbol_declared(declared, latex, meaning):
    (claim,) = declared(rf"\[ {latex} \le 1 \]")
    assert not claim.unread and not claim.supposed
    assert claim.statement.args[0] is parse(meaning, claim.scope)


UNDECLARED_READINGS = {
    r"\gamma N n": "gamma*N*n",
    r"\hat{w}_{\mathrm{RR}} + x^* + x'' + v^+": "w_hat_RR + x_star + x_prime_prime + v_plus",
    r"z_{t+1} + z_0 + z": "z_[t + 1] + z_[0] + z",
    r"\eta (1 + z) + \eta": "eta*(1 + z) + eta",
    r"L(z + 1) + L(z)": "L(z + 1) + L(z)",
    r"\eta (z^*)^2 + \eta": "eta*z_star**2 + eta",
    r"z[i]": "z(i)",
    r"\mathsf{A} - A": "A_sf - A",
    r"\|\Delta z\|": "norm(Delta_z)",
    r"\|\theta^{k} - \theta^0\|": "norm(theta_sup[k] - theta_sup[0])",
    r"g(v^{t-1})": "g(v_sup[t - 1])",
    r"z^\top A z": "dot(z @ A, z)",
    r"\nabla g(z)^\top (v - z)": "dot(grad_g(z), v - z)",
    r"\mathbf{z}^\top \mathbf{0}": "dot(z_bf, 0*ones(dim))",
    r"p_1 + p_2 + \dots + p_m": "Sum(p[i], (i, 1, m))",
    r"\sum_{i=1}^m p_i + q_i": "Sum(p[i] + q[i], (i, 1, m))",
    r"\mathbb{E}[X^2] - {\mathbf{E}}[X]^2": "Expectation(X**2) - Expectation(X)**2",
    r"\log |\mathcal{H}|": "log(card(H_cal))",
    r"\min_v g(v) - g(v_t)": "min_over(Lambda(v, g(v))) - g(v[t])",
    r"\int_0^1 g(v_t) \, dt": "integral_over(Lambda(t, g(v(t))), 0, 1)",
    r"\sup_{p; q \ge 0} pq": "sup_over(Lambda((p, q), p*q), Lambda((p, q), Indicator(q >= 0)))",
    r"\int \int pq \, dq \, dp": "integral_over(Lambda(p, integral_over(Lambda(q, p*q))))",
    r"\log |C| + \ell_{0-1}": "log(abs_or_card(C)) + ell_01",
    r"\sum_{\substack{k > a \\ b > 0}} k": (
        "sum_over(Lambda((k, b), k), Lambda((k, b), Indicator(k > a and b > 0)))"
    ),
    r"\Pr(\exists z > 0: g(z) > 1) + \min{\{p, q\}}": (
        "Pr(Indicator(Exists(z > 0 and g(z) > 1, (z, real)))) + Min(p, q)"
    ),
    r"\sum_{j=1, j \ne i}^m j": "sum_over(Lambda(j, j), Lambda(j, Indicator(1 <= j <= m and j != i)))",
    r"g(e) + \|\nabla_{z_j} h\|": "g(e) + norm(grad_h_wrt_z[j])",
    r"\sum_{i, p_i \ne 0} i": "sum_over(Lambda(i, i), Lambda(i, Indicator(p[i] != 0)))",
    r"\max_{z \in S \times U} z": "max_over(Lambda(z, z), Lambda(z, Indicator(member(z, times(S, U)))))",
    r"\lambda^T (Az - p)": "dot(lambda, A @ z - p)",
    r"P^t - P^{(t+1)}": "P_sup[t] - P_sup[t + 1]",
    r"\mathrm{cone}\{p, q\}": "cone(set(p, q))",
    r"K^j_e(z)": "K_sup[j][e](z)",
    r"\mathrm{KL}(p \| q) + D(p || q) + r(y | z)": "KL(p, q) + D(p, q) + r_given(y, z)",
    r"\mathbb{E}[X \rvert Y] + \mathbb{E}[X \left| Y \right.]": "E_given(X, Y) + E_given(X, Y)",
    r"\|g_{1:t}\| + h_{<t}": "norm(g_slice[1][t]) + h_before[t]",
    r"\|g\|^*_p + \|g\|^{*2}": "norm_dual_by(g, p) + norm_dual(g)**2",
    r"\sum p_i q_i + \sum_j p_j": "Sum(p[i]*q[i], (i, 1, last)) + Sum(p[j], (j, 1, last))",
    r"\sum_{j < i} p_j": "sum_over(Lambda(j, p[j]), Lambda(j, Indicator(j < i)))",
    r"\sum_j p_{qj}": "Sum(p[q][j], (j, 1, last))",
    r"\min_{z \notin S} z": "min_over(Lambda(z, z), Lambda(z, Indicator(notin(z, S))))",
    r"\max_{p \ge 0, q} pq": "max_over(Lambda((p, q), p*q), Lambda((p, q), Indicator(p >= 0)))",
    r"|\{h_q | q > 0\}|": "card(set_over(Lambda(q, h(q)), Lambda(q, Indicator(q > 0))))",
    r"\frac{\partial L}{\partial z_j} \frac{dy}{dz}": "partial_L_wrt_z[j]*partial_y_wrt_z",
    r"\|\nabla_z (g(z) + \|z\|)\|": "norm(gradient_over(Lambda(z, g(z) + norm(z)), z))",
    r"\lim_{h \to 0^+} z h": "Limit(z*h, h, 0)",
    r"\sigma_{\min} - \sigma_{\min}(Z Z^\top)": "sigma_min - sigma_min_(Z @ Z.T)",
    r"\|\phi \circ g\| + \phi(g(z))": "norm(circ(phi, g)) + phi_(g_(z))",
    r"g(z_1, \dots z_m)": "g(list_over(Lambda(i, z[i]), 1, m))",
    r"g(\{(p, q)\})": "g(set(tuple(p, q)))",
    r"\sum_{(i, j) \in [m] \times [m]} p_{ij}": (
        "sum_over(Lambda((i, j), p[i][j]), Lambda((i, j), Indicator(member(i, j, times(upto(m), upto(m))))))"
    ),
    r"\|Z - \mathbf{0}_{m \times m}\|_F": "sqrt(trace((Z - zero_bf_mbym).T @ (Z - zero_bf_mbym)))",
    r"\gamma \mathop{\rm conv}\{p, q\}": "gamma*conv(set(p, q))",
    r"\sup_{f \in F} f(z^{(i)})^2": (
        "sup_over(Lambda(f, f(z_sup[i])**2), Lambda(f, Indicator(member(f, F))))"
    ),
    r"\mathbf{E} \|Z\|^2 + \mathrm{E}\, g(Z)": "Expectation(norm_op(Z)**2) + Expectation(g(Z))",
    r"\|\mathbf{E} \mathbf{z}\| + \|\mathbf{E}\|_F": "norm(E_bf @ z_bf) + sqrt(trace(E_bf.T @ E_bf))",
    r"1_{z > 0} + \mathbb{1}_{[z < 0]}": "Indicator(z > 0) + Indicator(z < 0)",
    r"v^{(k)\top} z": "dot(v_sup[k], z)",
    r"\chi^2(P, Q)": "chi_squared(P, Q)",
    r"\int_{z \in K} g(z) \, dP(z)": "integral_over(Lambda(z, g(z)), K, measure(P))",
    r"\min_{Az = p, z > 0} z": "Inf(z, z, A*z == p and z > 0)",
    r"\min_p \max_q p + g(p) + pq": "min_over(Lambda(p, max_over(Lambda(q, p + g(p) + p*q))))",
    r"\frac{\partial g}{\partial z_i}(z)": "partial_g_wrt_z[i](z)",
    r"\mathrm{vol}(B^m) + |\nabla g(z)|": "vol(set_sup(B, m)) + norm(grad_g(z))",
    r"\|z_i (z_i)^\top\|": "norm_op(outer(z[i], z[i]))",
    r"\|z z^\top\|_2 + \|z z^\top\|_{\mathrm{op}}": "norm(outer(z, z), 2) + norm(outer(z, z), 2)",
    r"\|z\|_\infty + \|z\|_{z z^\top}": "norm(z, oo) + sqrt(dot(z, outer(z, z) @ z))",
    r"\lambda_{\min}(z z^\top) + \lambda_{\max}(z z^\top)": "eigmin(outer(z, z)) + eigmax(outer(z, z))",
    r"\det(z z^\top) + \lambda_{\max}(z)": "det(outer(z, z)) + lambda_max(z)",
    r"\Pr(J < \infty)": "Probability(finite(J))",
    r"\max_{s \in \{\pm 1\}} s": "Sup(s, s, s == -1 or s == 1)",
    r"\|z\| + z[i] + z[i + 1]": "norm(z) + z_(i) + z_(i + 1)",
    r"\mathbb{E} Z 1_{Z > 0}": "Expectation(Z*Indicator(Z > 0))",
    r"w^{*\top} z + 2\qty(p + \cancel{q})": "dot(w_star, z) + 2*(p + q)",
    r"\Pr[{Z \ge 1}] + P(A \cup B) + P": "Probability(Z >= 1) + P_(cup(A, B)) + P",
    r"1 + \sup_z \quad g(z)": "1 + sup_over(Lambda(z, g(z)))",
    r"TV(P, Q) + UCB_t(z)": "TV(P, Q) + UCB[t](z)",
    r"\|z^T - z^0\|": "norm(z_sup[T] - z_sup[0])",
    r"\mathrm{tr}(v^\top Z v)": "dot(v @ Z, v)",
    # Superscripts
    r"f_T^{-1}(z + 1) + g^2(z)": "f_inverse[T](z + 1) + g(z)**2",
    r"U_k^j(t - 1) + N_k(t - 1) + \gamma^t (t + 1)": "U_sup[j][k](t - 1) + N[k](t - 1) + gamma**t*(t + 1)",
    r"V^\pi + q^{s,t} + R^{\mathcal{A}}": "V_sup_pi + q_sup[s][t] + R_sup_A_cal",
    r"\hat{M^j}(t) + \overline{C(t)}": "M_hat_sup[j](t) + C_bar(t)",
    r"C^{m - k}_{2m} + \rho_{}[p, q]": "C_sup[m - k][2*m] + rho(p, q)",
    r"g(w^e)": "g(w_sup_e)",
    r"p_i^k": "p_sup[k][i]",
    r"\|z^t - z^{t+1}\| + g(z^t) + q^t": "norm(z_sup[t] - z_sup[t + 1]) + g(z_sup[t]) + q_sup[t]",
    r"\pi_i [w]_+ + (p - q)^+": "pi[i]*Max(w, 0) + Max(p - q, 0)",
    r"J_0^v + J_0 + p^0 q^m": "J[0]**v + J[0] + p**0*q**m",
    r"z{^\top} Z^{-2} Y": "dot(z @ (inverse(Z) @ inverse(Z)), Y)",
    # Subscripts
    r"z_{\sigma(m + 1)}": "z(sigma(m + 1))",
    r"\hat\mu_{a,s} - \hat\mu_{b,r}": "mu_hat[a][s] - mu_hat[b][r]",
    r"\mu_i - \mu_{A_t} - \mu_{N(t)}": "mu[i] - mu[A[t]] - mu[N(t)]",
    r"\sum_a p_a + p_b": "Sum(p[a], (a, 1, last)) + p[b]",
    r"P_{X|Y}(z)": "P_X_given_Y(z)",
    r"\sum_{i=1}^m p_{t,i} q_t[i] - \langle p_t, q_t \rangle": (
        "Sum(p[t][i]*q[t][i], (i, 1, m)) - dot(p[t], q[t])"
    ),
    # Logarithms
    r"\ln N \sqrt{T} + \ln N / \eta": "log(N)*sqrt(T) + log(N)/eta",
    r"\log 2T + \log 1/\delta + \log^+ z": "log(2*T) + log(1/delta) + Max(log(z), 0)",
    r"\ln \frac{1}{m} \sum_{i=1}^m p_i": "log(1/m*Sum(p[i], (i, 1, m)))",
    # Ranges
    r"\sum_{i < j} p_i p_j": "sum_over(Lambda((i, j), p[i]*p[j]), Lambda((i, j), Indicator(i < j)))",
    r"p_j + \sum_{i \ne j} p_i p_j": "p[j] + sum_over(Lambda(i, p[i]*p[j]), Lambda(i, Indicator(i != j)))",
    r"\sum_0^m r^2 + \Pi_{i=1}^m p_i": "Sum(r**2, (r, 0, m)) + Product(p[i], (i, 1, m))",
    r"\overset{m}{\underset{i=1}{\sum}} p_i": "Sum(p[i], (i, 1, m))",
    r"\sum_{i=1}^{2^m} p_i": "Sum(p[i], (i, 1, floor(2**m)))",
    r"p_1 p_2 \cdots p_m + (p_{k+1} + \dots + p_m)": "Product(p[i], (i, 1, m)) + Sum(p[i], (i, k + 1, m))",
    r"\sup \{z : z^2 < 2\}": "Sup(z, z, z**2 < 2)",
    # Others
    r"\lim_{h \downarrow 0} z h": "Limit(z*h, h, 0)",
    r"(t \bmod m) + (p.q)": "(t - m*floor(t/m)) + p*q",
    r"\frac{d}{dz} z^3 \Big|_{z = p}": "Subs(Derivative(z**3, z), z, p)",
    r"\frac{\partial}{\partial z_i} g(z) + \operatorname{rank} A": "partial_g_wrt_z[i](z) + rank(A)",
    r"\det \begin{pmatrix} p & 1 \\ 0 & q \end{pmatrix}": "p*q - 0",
    r"r(Y = y | z) + \pi(\cdot | z)": "r_given(outcome_eq(Y, y), z) + pi_given(placeholder, z)",
    r"\allowdisplaybreaks \mathrm{kl}\text{-}\mathrm{UCB}(t)": "klUCB(t)",
}


@pytest.mark.parametrize(("latex", "meaning"), UNDECLARED_READINGS.items())
def test_with_nothing_declared(read, latex, meaning):
    (claim,) = read(rf"\[ {latex} \le 1 \]")
    assert claim.text == f"{meaning} <= 1"
    assert claim.supposed


REFUSALS = {
    r"a/bc": "`(a/b)c` or `a/(b c)`",
    r"e^{-3/2x}": "ambiguous",
    r"a/b/c": "ambiguous",
    r"\log 2x": r"`\log(2 x)` or `(\log 2) x`",
    r"\log 1/x": "ambiguous",
    r"\log(1 + x)^2": "ambiguous",
    r"\sin^{-1} x": "inverse",
    r"f^2(x)": "iterate",
    r"2\frac{1}{2}": "ambiguous",
    r"1e-3": "power of ten",
    r"1,000": "comma",
    r"4\,2^n": "one number or a product",
    r"{a + b}^2": "ambiguous",
    r"-\underbrace{a + b}_{1}": "ambiguous",
    r"\prod_{i=1}^n i x": "ambiguous",
    r"\|w[n]\|": "an entry or a product",
    r"\nabla \mathbb{E}[X]": "gradient",
    r"t + dt": "a differential",
    r"\Pi_i p_i": r"`\prod` or `a symbol`",
    r"\|M e\|": "the number here",
    r"\max_{|z| \le 2 R_z} z": "bound variable or a label",
    r"q_{m_i^j}": "a power or a second index",
    r"1 + 3 + \dots + n": "ellipsis",
    r"D_i^+ f(x)": "a derivative",
    r"\nabla_z g(h(z))": "the gradient of the whole",
    r"\min_{z \in S_z} z": "bound variable or a label",
    r"\mathrm{diag}_i\{p_i\}": "binds its subscript",
    r"\lfloor x \rfloor_+": "subscript",
    r"a \star b": "convolution",
    r"\mathbb{R}_+ \times \{0\}": "product of sets",
    r"|\{z : z_1 > 0\}|": "picks an entry",
    r"p_q \sum_{(p, q) \in E} g(p, q)": "holds it fixed",
    r"(p, q) x": "tuples",
    r"\sum_{p \sim q} g(p)": "which variable",
    r"g(e) + e": "the number",
    r"E \|w\|^2": "an expectation",
    r"\operatorname{rank} A B": "an operator",
    r"D G(z)": "a derivative",
    r"\frac{d \log z}{d \log t}": "derivative",
    r"dW_t": "a differential",
    r"\int g \, d\nu": "a measure",
    r"e^{(k)}": "a part of the name",
    r"Z Z^{\mathcal{T}}": "a part of the name",
    r"z^{(km)}": "two indices",
    r"[Z]_t": "subscript",
    r"\|P_t 1\|": "vector of ones",
    r"P^m(\{z : z > 0\})": "a factor or an argument",
    r"\mathrm{vol}(z + S \setminus K)": "operations on sets",
    r"\min_{p_i \in S} \sum_{i=1}^n p_i": "one member of a family",
    r"k(z) + k(2 + z) + k": "applied to",
    r"\mathbb{E} Y \cdot Z": "how far",
    r"\prod_K (z - 1)": "a projection",
    r"ABC_t": "ambiguous",
    r"(2)": "the name of a formula",
    r"\sum_{i=2} p_i": "no upper limit",
    r"\max_p p_i^k": "a power or a second index",
    r"\ln q \prod_t p_t": "ambiguous",
    r"\log N / \delta": "ambiguous",
    r"e^{2 \pi i z}": "imaginary",
    r"\sum p_{i,i}(m)": "over what",
    r"v^T H^{-1} v / (v H^{-1} v)": "a transpose",
    r"N.2": "multiplies",
    r"[g(z)]_0^1": "which variable",
    r"W_1 \dots W_m": "ellipsis",
    r"g(z) + g(2z)|_{z = 0}": "evaluates",
    r"z^{+(i)}": "a part of the name",
    r"B^{m \times n}": "a part of the name",
    r"\sqrt{d}_i": "subscript",
    r"k + k(z v)": "applied to",
    r"\|(V + \Delta) V + \Delta V\|": "an increment",
    r"\arg\min_z z^2 - a": "ends",
    r"|S \setminus U \cup V|": "operations on sets",
    r"x + \text{lower order terms}": "no symbol",
    r"\text{all draws before } g(z)": "no factor",
    r"g(q) \sum_{(p, q) \in E} g(p, q)": "holds it fixed",
    r"\sum_{j \ne i} p_i p_j": "which variable",
    r"\sum_q p_{qr}": "a label or two indices",
    r"\|z^2\|": "no choice",
    r"x \pm y": r"\pm",
    r"x \unknown y": r"\unknown",
    r"(x + y": "never closed",
    r"(x + y]": "do not match",
    r"u + x": "a vector is added to a number",
    r"\sum_{k=1}^x k": "integers",
    "(" * 200 + "x" + ")" * 200: "nest",
    r"x \cdot " * 1_200 + "x": "deep",
    "x + " * 2_000 + "x": "at most",
}


@pytest.mark.parametrize(("latex", "reason"), REFUSALS.items(), ids=[key[:20] for key in REFUSALS])
def test_what_needs_a_guess_is_unread_with_its_place(declared, latex, reason):
    (claim,) = declared(rf"\[ 0 \le {latex} \]")
    assert reason in claim.unread
    assert "(line 5, column" in claim.unread
    assert claim.written.startswith(r"0 \le")


@pytest.mark.parametrize(
    "latex", [r"\hat{x}", "x'", "x^*", "x_0", "x_T", r"\|w_T\|", r"\hat{f}(x)", r"\mathbf{1}^\top u"]
)
def test_a_decoration_makes_a_new_undeclared_symbol(declared, latex):
    (claim,) = declared(rf"\[ {latex} \le x \]")
    assert not claim.unread and claim.supposed


@pytest.mark.parametrize(
    "latex", [r"\|2 \pi u\| + \|e^x w\|", r"\sum_{i: p_i \le q_i} p_i", r"q_{2^n} + q_{m_i^2}"]
)
def test_what_only_resembles_an_ambiguity_is_read(declared, latex):
    (claim,) = declared(rf"\[ 0 \le {latex} \]")
    assert not claim.unread


def test_a_stacked_condition_is_not_said_of_the_variables_above_it(declared):
    (claim,) = declared(r"\[ 0 \le \sup_{\substack{p, q \\ q > 1}} p q \]")
    assert claim.text == "0 <= sup_over(Lambda((p, q), p*q), Lambda((p, q), Indicator(q > 1)))"


def test_an_entry_needs_the_size_of_its_vector(read):
    display = r"\[ \sum_{i=1}^d v_i^2 = \|v\|^2 \]"
    (sized,) = read("%check: vector v \\in \\mathbb{R}^d\n" + display)
    (unsized,) = read("%check: vector v\n%check: integer d\n" + display)
    assert (sized.text, sized.supposed) == ("Sum(v[i]**2, (i, 1, d)) == norm(v)**2", ())
    assert unsized.supposed


def test_one_formula_in_a_scope():
    scope = declare(Scope(), {"A": "matrix(n, d)", "v": "vector(d)", "a": "sequence", "k": "integer"})
    assert read_formula(r"\|A v\|^2 \ge v_k a_{k+1}", scope) is parse(
        "norm(A @ v)**2 >= v[k]*a[k + 1]", scope
    )
    for latex, reason in ((r"z + 1", "not declared"), (r"\input{secret}", "file")):
        with pytest.raises(InputError, match=reason):
            read_formula(latex, scope)
