"""Soundness on sums, vectors and expectations: what is rewritten or proved must survive concrete sizes."""

import pytest

from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.check import check
from proofs_check.core.obligation import obligation_of
from proofs_check.counterexamples import find_counterexample
from proofs_check.provers.portfolio import find_proof
from proofs_check.provers.structured.goal import Goal
from proofs_check.terms.build import eq

TYPES = {
    "T": "integer",
    "n": "integer",
    "a": "sequence",
    "b": "sequence",
    "u": "vector(d)",
    "v": "vector(d)",
    "A": "matrix(d, d)",
    "B": "matrix(d, d)",
    "V": "orthogonal(d)",
    "X": "random",
    "Y": "random",
    "Z": "normal(x, 2)",
    "z": "normal_vector(d, 3)",
    "w": "sphere(d)",
}
# No lower bound on T is among the choices, so sums may be empty.
HYPOTHESES = [
    [],
    ["T >= 0"],
    ["T >= 1"],
    ["1 <= n <= T"],
    ["A.T == A"],
    ["A.T == A", "A @ A == A"],
    ["v == A @ u"],
    ["T >= 2", "d >= 2"],
]


class Writer:
    """Random formulas. Indices reuse two names, so that inner ones shadow outer ones."""

    def __init__(self, rng):
        self.pick = rng.choice

    def index(self, bound):
        return self.pick([*bound, *bound, "n", "T", "1"]) + self.pick(["", "", " + 1", " - 1"])

    def summand(self, depth, bound=()):
        if depth == 0:
            i, j = self.index(bound), self.index(bound)
            return self.pick(
                [f"a[{i}]", f"b[{i}]", f"({i})", f"KroneckerDelta({i}, {j})", f"Indicator({i} >= {j})", "x"]
            )
        left, right = self.summand(depth - 1, bound), self.summand(depth - 1, bound)
        k = self.pick("ij")
        low, high = (
            self.pick(["0", "1", "1", "2", "n", *bound]),
            self.pick(["T", "T", "T + 1", "T - 1", "2", *bound]),
        )
        total = f"Sum({self.summand(depth - 1, (*bound, k))}, ({k}, {low}, {high}))"
        return self.pick([total, total, total, f"({left} - {right})", f"{left}*{right}", f"Abs({left})"])

    def vector(self, depth, leaves):
        if depth == 0:
            return self.pick([*leaves, "ones(d)", "basis(1, d)"])
        left, right, matrix = (
            self.vector(depth - 1, leaves),
            self.vector(depth - 1, leaves),
            self.matrix(depth - 1),
        )
        return self.pick([f"({left} - 2*{right})", f"({matrix} @ {left})", f"({left}*{right})", left])

    def matrix(self, depth):
        if depth == 0:
            return self.pick(
                ["A", "B", "V", "V.T", "A.T", "eye(d)", "outer(u, v)", "diag(u)", "inverse(2*eye(d))"]
            )
        left, right = self.matrix(depth - 1), self.matrix(depth - 1)
        return self.pick([f"({left} @ {right})", f"({left} + {right}).T", left])

    def algebraic(self, leaves=("u", "v")):
        left, right = self.vector(2, leaves), self.vector(1, leaves)
        return self.pick(
            [f"dot({left}, {right})", f"norm({right})**2", f"trace({self.matrix(2)})", f"{left}[d]"]
        )

    def mean(self):
        factors = [
            "X",
            "Y",
            "Z",
            "Z",
            "z[1]",
            "z[d]",
            "w[1]",
            "w[d]",
            "exp(Z - z[d])",
            "dot(u, z)",
            "(Z + X)",
            "dot(w, v)",
        ]
        body = self.pick(
            ["*".join(self.pick(factors) for _ in range(3)), f"norm({self.vector(1, 'uzw')})**2"]
        )
        return self.pick([f"Expectation({body})", f"Expectation(Z*Expectation({body}) + z[1]*z[d])"])

    def value(self, kind):
        return self.summand(3) if kind == "sums" else self.algebraic() if kind == "arrays" else self.mean()


def obligation(statement, hypotheses):
    return obligation_of(claim_of("claim", statement, assume=hypotheses, vars=TYPES), ())


def assert_never_false(sequent):
    search = find_counterexample(sequent, Budget(0.05))
    assert not search.refutation or search.refutation.undefined, (
        sequent,
        search.refutation.point,
    )
    return search.informative


@pytest.mark.parametrize("kind", ["sums", "arrays", "means"])
def test_a_term_equals_its_normal_form(kind, fuzz):
    def case(rng):
        writer = Writer(rng)
        owed = obligation(f"{writer.value(kind)} <= y", writer.pick(HYPOTHESES))
        goal = Goal(owed.holds).then("entrywise")
        written, normal = owed.stated.goal.args[0], goal.normal.operand(goal.sequent.goal.args[0])
        return bool(assert_never_false(owed.stated.proving(eq(written, normal))))

    tried = fuzz(case, 20, size=256)
    assert sum(tried) >= 0.6 * len(tried)


@pytest.mark.parametrize("kind", ["sums", "arrays", "means"])
def test_a_near_miss_is_proved_only_if_it_holds(kind, fuzz):
    slips = [
        (" + 1", ""),
        (" - 1", ""),
        (", 1, ", ", 0, "),
        (".T", ""),
        ("A @", "B @"),
        ("X*", "Y*"),
        ("z[1]", "z[d]"),
        ("w[1]", "w[d]"),
    ]

    def case(rng):
        writer = Writer(rng)
        left = writer.value(kind)
        old, new = writer.pick([slip for slip in slips if slip[0] in left] or slips)
        owed = obligation(
            f"{left} {writer.pick(['==', '<='])} {left.replace(old, new, 1)}", writer.pick(HYPOTHESES)
        )
        if proof := find_proof(owed.holds, Budget(0.15)):
            check(owed.holds, proof)
            assert_never_false(owed.stated)

    fuzz(case, 8, size=256)


@pytest.mark.parametrize(
    ("statement", "hypotheses", "missing"),
    [
        ("Sum(1, (t, 1, T)) == T", [], "T >= 0"),
        ("Sum(a[t] - a[t + 1], (t, 1, T)) == a[1] - a[T + 1]", [], "T >= 0"),
        ("Sum(KroneckerDelta(t, n)*a[t], (t, 1, T)) == a[n]", ["T >= 1"], "1 <= n <= T"),
        ("Sum(Sum(a[n], (n, 1, T)), (t, 1, n)) == T*n*a[n]", ["T >= 1", "n >= 1"], "T <= 1 and n <= 1"),
        ("Expectation(z[1]*z[d]) == 0", [], "d >= 2"),
        ("Expectation(X*Y) == Expectation(X)*Expectation(Y)", [], "Covariance(X, Y) == 0"),
        ("Expectation(w[1]**2*w[d]**2) == 1/d**2", ["d >= 2"], "Covariance(w[1]**2, w[d]**2) == 0"),
        ("Sum(exp(a[t]), (t, 1, T)) > 0", ["T >= 0"], "T >= 1"),
        ("A @ V == V @ A", [], "A == eye(d)"),
    ],
)
def test_a_false_claim_is_not_proved_with_the_search_off(statement, hypotheses, missing):
    assert find_proof(obligation(statement, [*hypotheses, missing]).holds, Budget(0.4))
    assert find_proof(obligation(statement, hypotheses).holds, Budget(0.4)) is None
