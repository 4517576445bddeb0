"""What is printed is what was checked: an independent reader, which knows only how mathematicians read."""

import math
import re
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from zlib import crc32

import numpy as np
import pytest
from flint import nmod

from proofs_check.errors import InputError
from proofs_check.operators import FUNCTIONS
from proofs_check.terms import build
from proofs_check.terms.declarations import declare, define
from proofs_check.terms.latex import Typesetter, latex
from proofs_check.terms.latex_names import symbol
from proofs_check.terms.notation import NOTATIONS
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import subterms

TYPES = {
    "u": "vector(d)",
    "w": "vector(d)",
    "w_hat_RR": "vector(d)",
    "A": "matrix(d, d)",
    "B": "matrix(d, d)",
}
TYPES |= {"n": "integer", "a": "sequence", "x_sup": "sequence", "f": "function", "W": "sequence(vector(d))"}
TYPES |= {"Z": "normal(0, 1)", "zeta": "normal_vector(d, 1)"}
SCOPE = declare(Scope(undeclared_are_real=True), TYPES)

PRINTED = {
    "b + x - 1*y + -2*z": "b + x - y - 2 z",
    "x - (-y) - (y + z)": "x - (-y) - (y + z)",
    "x/x": r"\frac{x}{x}",
    "2*3*x*(1/2)": r"2 \cdot 3 x \frac{1}{2}",
    "2*(1/3)": r"2 \cdot \frac{1}{3}",
    "(d - 1)/d*x/(x + m)": r"\frac{d - 1}{d} \cdot \frac{x}{x + m}",
    "0.10*x + 2.5e-3": r"0.10 x + 2.5 \times 10^{-3}",
    "exp(-eta/2)*log(d)**2 + log(x, 2)": r"e^{-\eta/2} (\ln(d))^{2} + \log_{2}(x)",
    "pi*E*sqrt(x)": r"\pi e \sqrt{x}",
    "v_plus**2 + x_star": "(v^{+})^{2} + x^{*}",
    "w_hat_RR[1] + W[n + 1][2]": r"\hat{w}_{\mathrm{RR},1} + W_{n + 1,2}",
    "norm(w_hat_RR - W[n])": r"\|\hat{\mathbf{w}}_{\mathrm{RR}} - \mathbf{W}_{n}\|",
    "inverse(A.T @ A + eye(d)) @ u": r"(\mathbf{A}^{\top} \mathbf{A} + \mathbf{I}_{d})^{-1} \mathbf{u}",
    "u*w == 0": r"\mathbf{u} \odot \mathbf{w} = \mathbf{0}",
    "norm(u, 1) <= d*norm(u, oo)": r"\|\mathbf{u}\|_{1} \le d \, \|\mathbf{u}\|_{\infty}",
    "norm(A, 2)**2 <= norm(A, 'fro')**2": r"\|\mathbf{A}\|_{2}^{2} \le \|\mathbf{A}\|_{\mathrm{F}}^{2}",
    "not PSD(A) or PSD(B - A)": (
        r"\neg (\mathbf{A} \succeq 0) \text{ or } \mathbf{B} - \mathbf{A} \succeq 0"
    ),
    "eigmin(A + B)**2 <= eigmax(A)*det(A)": (
        r"(\lambda_{\min}(\mathbf{A} + \mathbf{B}))^{2} \le \lambda_{\max}(\mathbf{A}) \det(\mathbf{A})"
    ),
    "dot(ones(d), basis(n, d))": r"\langle \mathbf{1}_{d}, \mathbf{e}_{n}\rangle",
    "trace(outer(u, w))": r"\operatorname{tr}(\mathbf{u} \mathbf{w}^{\top})",
    "diag(u)*(u @ w)": r"\operatorname{diag}(\mathbf{u}) (\mathbf{u}^{\top} \mathbf{w})",
    "Sum(a[t], (t, 1, n))*x": r"\left( \sum_{t=1}^{n} a_{t} \right) x",
    "Product(1 + a[t], (t, 1, n))": r"\prod_{t=1}^{n} (1 + a_{t})",
    "ForAll(0 < a[t] <= 1, (t, 1, n))": r"\forall t \in \{1, \dots, n\} \colon 0 < a_{t} \le 1",
    "Exists(not y >= x or y != 1, y)": r"\exists y \in \mathbb{R} \colon \neg (y \ge x) \text{ or } y \ne 1",
    "Implies(Invertible(A), True)": r"\mathbf{A} \text{ is invertible} \implies \text{true}",
    "Surely(Z > 0) and Integrable(Z) and Gaussian(Z)": (
        r"Z > 0 \text{ almost surely} \text{ and } Z \text{ is integrable} \text{ and } Z \text{ is Gaussian}"
    ),
    "Expectation(Z, Z > 0) + Expectation(Z)**2": r"\mathbb{E}[Z \mid Z > 0] + (\mathbb{E}[Z])^{2}",
    "Probability(Z > x)*Indicator(x > 0)": r"\mathbb{P}[Z > x] \mathbf{1}[x > 0]",
    "Variance(Z) + Covariance(Z, Z)": r"\operatorname{Var}(Z) + \operatorname{Cov}(Z, Z)",
    "IsotropicNormal(2*zeta, 4)": r"2 \boldsymbol{\zeta} \sim \mathcal{N}(\mathbf{0}, 4 \mathbf{I}_{d})",
    "sign(x)*KroneckerDelta(n, 1)": r"\operatorname{sign}(x) \delta_{n,1}",
    "factorial(n + 1)*binomial(n, 2)": r"(n + 1)! \, \binom{n}{2}",
    "floor(x) + ceiling(x) + Abs(x)": r"\lfloor x\rfloor + \lceil x\rceil + |x|",
    "Piecewise((1, x > 0), (2, True))": (
        r"\begin{cases} 1 & \text{if } x > 0 \\ 2 & \text{otherwise} \end{cases}"
    ),
    "Derivative(f(x), x, 2)": r"\frac{\partial^{2}}{\partial x^{2}} f(x)",
    "Subs(Derivative(f(x), x), x, 0)": r"\left[ \frac{\partial}{\partial x} f(x) \right]_{x=0}",
    "Iterate(2*s, (s, 1), (k, 1, n))": r"\operatorname*{iterate}_{k=1}^{n} [s \gets 2 s \text{ from } 1]",
    "Array(i*j, (i, 1, d), (j, 1, n))": r"(i j)_{i \le d, j \le n}",
    "Lambda(x, x + 1)": r"x \mapsto x + 1",
    "exp(x) == 1 + x + O(x**2)": r"e^{x} = 1 + x + O(x^{2}) \quad (x \to 0)",
    "x_sup[n]**2": "(x^{(n)})^{2}",
    "x1 + x_1 + a_1 + a[1]": r"x_{1} + \mathtt{x\_1} + \mathtt{a\_1} + a_{1}",
}


@pytest.mark.parametrize(("text", "expected"), PRINTED.items())
def test_formulas_look_as_a_mathematician_writes_them(text, expected):
    assert latex(parse(text, SCOPE)) == expected


def test_the_examples_cover_every_notation():
    used = {term.name for text in PRINTED for term in subterms(parse(text, SCOPE)) if term.op == "notation"}
    assert used == {*NOTATIONS, "O"}


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "xi_bar": r"\bar{\xi}",
        "lambda_max": r"\lambda_{\mathrm{max}}",
        "η0": r"\eta_{0}",
        "x_underline": r"\underline{x}",
        "w_tp1": "w_{t+1}",
        "E_cal": r"\mathcal{E}",
        "w_bf_hat": r"\hat{\mathbf{w}}",
        "x_sup_2": "x^{(2)}",
        "grad_f": r"\nabla f",
        "_x": r"\mathtt{\_x}",
        "a\\b}": r"\mathrm{a\text{[U+005C]}b\text{[U+007D]}}",
    }.items(),
)
def test_names(name, expected):
    assert str(symbol(name)) == expected


def test_a_variable_named_e_is_not_eulers_number():
    assert latex(parse("e*exp(x)", declare(SCOPE, {"e": "real"}))) == r"e \, \mathrm{e}^{x}"


def test_a_definition_may_share_the_look_of_its_meaning():
    scope = define(SCOPE, "e_1", "basis(1, d)")
    assert latex(parse("e_1 - basis(1, d)", scope)) == r"\mathbf{e}_{1} - \mathbf{e}_{1}"
    assert "mathtt" in latex(parse("e_1 - basis(1, d)", define(SCOPE, "e_1", "basis(2, d)")))


def test_the_deepest_formula_is_printed():
    term = reduce(lambda inner, _: build.make("sin", inner), range(158), build.var("x"))
    assert latex(term).count(r"\sin") == 158


# Values lie in a prime field, where arithmetic is exact, and every other function is a hash of its arguments.
LEAVES = [parse(text, SCOPE) for text in (*"xyzxyuwuAB123", "0.5")]
BINARY = {"div", "pow", "matmul", "dot", "Min", "Max"}
PRIME = 2**61 - 1
WORDS = {r"\ln": "log", r"\arctan": "atan", r"\min": "Min", r"\max": "Max", "arsinh": "asinh", "tr": "trace"}
WORDS |= {r"\arcsin": "asin", r"\arccos": "acos", "artanh": "atanh"}
SIGNS = {"<": "lt", r"\le": "le", "=": "eq"}
CONNECTIVES = {r"\text{ and }": "and", r"\text{ or }": "or", r"\implies": "implies"}
FENCES = {"(": ("", ")"), r"\lfloor": ("floor", r"\rfloor"), r"\lceil": ("ceiling", r"\rceil")}
FENCES |= {"|": ("Abs", "|"), r"\langle": ("dot", r"\rangle")}


def exact(value):
    return nmod(Fraction(value).numerator, PRIME) / Fraction(value).denominator


def opaque(*key):
    return nmod(crc32(repr(key).encode()), PRIME)


def variable(name):
    shape = {"u": (2, 1), "w": (2, 1), "A": (2, 2), "B": (2, 2)}.get(name)
    return (
        np.array([opaque(name, k) for k in range(math.prod(shape))]).reshape(shape) if shape else opaque(name)
    )


def call(name, *values):
    if name in ("exp", "sqrt"):
        return call("pow", variable("e"), *values) if name == "exp" else call("pow", *values, exact("1/2"))
    if name == "dot":
        return times(values[0].T, values[1])
    return np.frompyfunc(lambda *entries: opaque(name, *entries), len(values), 1)(*values)


def times(left, right):
    if np.ndim(left) and np.ndim(right):
        return (left @ right)[0, 0] if (len(left), right.shape[1]) == (1, 1) else left @ right
    return np.multiply(left, right)


def value_of(term, bound):
    if term.op == "sum":
        return reduce(
            np.add, (value_of(term.args[0], {**bound, term.bound[0].name: exact(k)}) for k in (1, 2))
        )
    if term.op == "var":
        return bound.get(term.name, variable(term.name))
    args = [value_of(arg, bound) for arg in term.args]
    if term.op == "matmul":
        product = times(args[0].T if len(term.args[0].shape) == 1 else args[0], args[1])
        return product.reshape(2, 1) if len(term.shape) == 1 else product
    operations = {
        "number": lambda: exact(term.value),
        "add": lambda: reduce(np.add, args),
        "mul": lambda: reduce(np.multiply, args),
        "neg": lambda: -args[0],
        "div": lambda: np.divide(*args),
        "transpose": lambda: args[0].T,
    }
    return operations.get(term.op, lambda: call(term.op, *args))()


class Reader:
    """Reads a loose formula in the way that misleads, so that a dropped bracket changes the value."""

    def __init__(self, tex):
        tex = re.sub(r"\\(left|[bB]igg?l) ?\|", r" \\open ", tex)
        tex = re.sub(r"\\(left|right|[bB]igg?[lr])|\\,|\{\}", " ", tex)
        tex = re.sub(r"\\mathbf\{(\w)\}", r"\1", tex)
        pattern = r"\\text\{[^}]*\}|\\operatorname\{\w+\}|\\[a-zA-Z]+|[\d.][\d. ]*|\S"
        self.tokens = [re.sub(r"(?<=[\d.]) +", "", token) for token in re.findall(pattern, tex)] + ["$"]
        self.at, self.bound, self.in_bars = 0, {}, False

    @property
    def next(self):
        return self.tokens[self.at]

    def take(self, *expected):
        assert not expected or self.next in expected, self.tokens[self.at :]
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, *tokens):
        return self.next in tokens and self.take()

    def formula(self):
        operands, word = [self.relation()], None
        while self.next in CONNECTIVES:
            word = self.take(*([word] if word else CONNECTIVES))
            operands.append(self.relation())
        return call(CONNECTIVES[word], *operands) if word else operands[0]

    def relation(self):
        if self.accept(r"\neg"):
            return call("not", self.atom())
        left = self.sum()
        return call(SIGNS[self.take()], left, self.sum()) if self.next in SIGNS else left

    def sum(self):
        total = -self.entrywise() if self.accept("-") else self.entrywise()
        while sign := self.accept("+", "-"):
            total = np.add(total, self.entrywise() if sign == "+" else -self.entrywise())
        return total

    def entrywise(self):
        result = self.product()
        while sign := self.accept(r"\odot", r"\oslash", "/"):
            result = (np.multiply if sign == r"\odot" else np.divide)(result, self.product())
        return result

    def product(self):
        ends = {*"+-/),}$", r"\odot", r"\oslash", r"\rfloor", r"\rceil", r"\rangle", *SIGNS, *CONNECTIVES}
        factors = [self.power()]
        while self.next not in ends and not (self.next == "|" and self.in_bars):
            assert not (self.tokens[self.at - 1][0].isdigit() and self.next == r"\frac"), "a mixed number"
            self.accept(r"\cdot", r"\times")
            factors.append(self.power())
        return reduce(times, factors)

    def power(self):
        base = self.atom()
        if self.accept("^"):
            self.take("{")
            transposed = self.accept(r"\top")
            assert transposed or bool(self.accept(r"\odot")) == bool(np.ndim(base))
            base = base.T if transposed else call("pow", base, self.within("}")[0])
            self.at += bool(transposed)
        return base

    def within(self, closing):
        outer, self.in_bars = self.in_bars, closing == "|"
        values = [self.formula()]
        while self.accept(","):
            values.append(self.formula())
        self.take(closing)
        self.in_bars = outer
        return values

    def group(self):
        self.take("{")
        return self.within("}")[0]

    def atom(self):
        token = self.take().replace(r"\open", "|")
        if token[0].isdigit():
            return exact(token)
        if token in FENCES:
            name, closing = FENCES[token]
            inside = self.within(closing)
            return call(name, *inside) if name else inside[0]
        if token == r"\frac":
            return np.divide(self.group(), self.group())
        if token == r"\sqrt":
            return call("sqrt", self.group())
        if token == r"\sum":
            index, start = self.tokens[self.at + 2], self.at + len("_{k=1}^{2}")
            outer, terms = self.bound, []
            for k in (1, 2):
                self.at, self.bound = start, {**outer, index: exact(k)}
                terms.append(self.product())
            self.bound = outer
            return np.add(*terms)
        if token.startswith("\\"):
            name = token.removeprefix(r"\operatorname{").removesuffix("}")
            self.take("(")
            return call(WORDS.get(name, name.lstrip("\\")), *self.within(")"))
        assert token.isalpha(), token
        return self.bound.get(token, variable(token))


def random_term(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        if rng.random() < 0.1:
            return build.number(rng.choice([-2, Fraction(2, 3), Fraction(-1, 2), 3**50]))
        return rng.choice(LEAVES)
    ops = ["add", "mul", "div", "neg", "pow"] * 5 + [
        "matmul",
        "sum",
        "exp",
        "sqrt",
        "Abs",
        "dot",
        "transpose",
    ] * 2
    ops += rng.sample(sorted(FUNCTIONS.keys() - {"factorial", "binomial"}), 2)
    operands, index = [random_term(rng, depth - 1) for _ in range(3)], build.var("k", build.ONE.sort)
    while True:
        op = rng.choice(ops)
        args = operands[: {"add": rng.choice([2, 3]), "mul": rng.choice([2, 3])}.get(op, 1 + (op in BINARY))]
        with suppress(InputError):
            if op == "sum":
                return build.bind("sum", index, rng.choice([build.add, build.mul])(args[0], index), 1, 2)
            if not (op == "pow" and args[1].shape):
                return build.make(op, *args)


def random_formula(rng, depth):
    if depth == 0:
        return build.make(rng.choice([*SIGNS.values()]), build.var("x"), rng.randrange(3))
    op, count = rng.choice([("and", 2), ("or", 3), ("implies", 2), ("not", 1)])
    return build.make(op, *(random_formula(rng, rng.randrange(depth)) for _ in range(count)))


@pytest.mark.parametrize("room", [math.inf, 12])
def test_printed_formulas_read_back_to_the_same_value(room, fuzz):
    def compare(rng):
        term = random_term(rng, rng.randint(1, 4)) if rng.random() < 0.9 else random_formula(rng, 3)
        # Pieces are joined without a blank, as they are on the page.
        tex = "".join(Typesetter([term], room=room).pieces(term))
        try:
            expected = value_of(term, {})
        except ZeroDivisionError:
            return False
        reader = Reader(tex)
        assert np.array_equal(reader.within("$")[0], expected), (term, tex)
        assert not re.search(r"\+ -|- -|(?<![\d.])1 \\cdot", tex), tex
        return True

    compared = fuzz(compare, 1000, batch=50)
    assert sum(compared) > 0.95 * len(compared)


@pytest.mark.parametrize(
    ("text", "careless"),
    [
        ("x - (y + z)", "x - y + z"),
        ("x/y*z", "x/y z"),
        ("(-x)**2", "-x^{2}"),
        ("Sum(k, (k, 1, 2))*x + Sum(k + y, (k, 1, 2))", r"\sum_{k=1}^{2} k x + \sum_{k=1}^{2} k + y"),
        ("2*3", "2 3"),
    ],
)
def test_the_reader_notices_a_dropped_bracket(text, careless):
    assert Reader(careless).within("$")[0] != value_of(parse(text, SCOPE), {})
