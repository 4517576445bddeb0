"""With no search for counterexamples, nothing is proved that an independent evaluation finds false.

PROOFS_CHECK_FUZZ multiplies the number of examples.
"""

from collections import Counter
from fractions import Fraction

import pytest

from proofs_check.budget import Budget
from proofs_check.core.check import check, premises
from proofs_check.core.domains import sufficient
from proofs_check.core.scalar.lemmas import schema
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.errors import InputError
from proofs_check.operators import LEMMAS, RELATIONS, UNARY_FUNCTIONS
from proofs_check.provers.scalar import estimates, prove_scalar
from proofs_check.terms import build
from proofs_check.terms.binding import replace
from proofs_check.terms.tree import subterms

UNARY = sorted(UNARY_FUNCTIONS.keys() - {"factorial"})
BOUNDS = [
    "x > 0",
    "x >= 0",
    "x < 1",
    "x <= 0",
    "x != 0",
    "y > 0",
    "y >= x",
    "y < -1",
    "Abs(y) <= 1",
    "n >= 0",
    "n > 1",
]
TRUE_CLAIMS = [
    "x >= 0 |- sin(x) <= x",
    "x > -1 |- log(1 + x) >= x/(1 + x)",
    "x >= 0 |- tanh(x) <= x",
    "0 <= x <= 1 |- exp(x) <= 1 + 2*x",
    "n >= 0; x >= -1 |- (1 + x)**n >= 1 + n*x",
    "n >= 4 |- factorial(n) > 2**n",
    "x > 0; y > 0 |- x/y + y/x >= 2",
    "x >= 0; y >= 0 |- sqrt(x*y) <= (x + y)/2",
    "x > 0; y > 0; z > 0 |- (x + y)*(y + z)*(z + x) >= 8*x*y*z",
    "|- Abs(atan(x) - atan(y)) <= Abs(x - y)",
    "|- floor(x) + floor(y) <= floor(x + y)",
    "x > 0 |- x**x >= x",
]


def random_term(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["x", "x", "x", "y", "y", "n", "0", "1", "2", "(-1)", "(1/2)", "pi"])
    a, b = random_term(rng, depth - 1), random_term(rng, depth - 1)
    return rng.choice(
        [
            *(f"({a} {sign} {b})" for sign in "+-**/"),
            *(f"{rng.choice(UNARY)}({a})" for _ in range(4)),
            f"({a})**({rng.choice(['2', '3', '-1', '-2', '1/2', '2/3', '0', 'n', 'y'])})",
            rng.choice([f"Min({a}, {b})", f"Max({a}, {b})", f"Piecewise(({a}, x > y), ({b}, True))"]),
        ]
    )


def random_claim(rng, depth):
    left, right = random_term(rng, depth), rng.choice(["0", "1", random_term(rng, depth - 1)])
    hypotheses, sign = (
        rng.sample(BOUNDS, rng.randint(0, 3)),
        rng.choice([it.sign for it in RELATIONS.values()]),
    )
    return f"{'; '.join(hypotheses)} |- {left} {sign} {right}"


def mutant(rng, claim):
    """The claim with a hypothesis dropped or relaxed, or a relation, a function or a number changed a
    little.
    """
    node = rng.choice([node for node in subterms(*claim.formulas) if node.op not in ("and", "or", "implies")])
    if claim.hypotheses and rng.random() < 0.25:
        dropped = rng.choice(claim.hypotheses)
        return Sequent(tuple(h for h in claim.hypotheses if h is not dropped), claim.goal)
    if node.op in RELATIONS:
        changed = build.make(
            {"lt": "le", "le": "lt", "gt": "ge", "ge": "gt", "eq": "lt", "ne": "ge"}[node.op], *node.args
        )
    elif node.op in UNARY:
        changed = build.make(rng.choice(UNARY), *node.args)
    else:
        step = 1 if node.is_integer and rng.random() < 0.7 else Fraction(1, rng.choice([10, 10**12]))
        changed = build.add(node, rng.choice([step, -step]))
    try:
        return (
            Sequent(claim.hypotheses, replace(claim.goal, {node: changed}))
            if node in subterms(claim.goal)
            else claim.mapped(lambda f: replace(f, {node: changed}))
        )
    except InputError:
        return claim


@pytest.fixture
def counterexample(evaluate, draw):
    def find(claim, rng):
        for _ in range(70):
            point = draw(rng, claim.variables)
            try:
                if all(evaluate(h, point) for h in claim.hypotheses) and not evaluate(claim.goal, point):
                    return point
            except ArithmeticError:
                continue
        return None

    return find


@pytest.fixture
def tally(counterexample, fuzz):
    """Proves each claim as a verdict would, first that it is defined, and counts the outcomes."""

    def run(make, examples):
        def case(rng):
            claim = make(rng)
            domain = sufficient(claim.goal)
            for goal in (claim.proving(domain), claim.assuming(domain)):
                proof, point = prove_scalar(goal, Budget(0.05)), counterexample(goal, rng)
                assert not (proof and point), f"{goal} fails at {point}"
                if proof:
                    check(goal, proof)
            return "proved" if proof else "false" if point else "open"

        return Counter(fuzz(case, examples, size=128))

    return run


@pytest.fixture(params=["guided", "blind"])
def guidance(request, monkeypatch):
    """Blind, the search never notices that a goal is false, so the rules alone must stop it."""
    if request.param == "blind":
        surely = estimates.Points.surely
        monkeypatch.setattr(
            estimates.Points,
            "surely",
            lambda self, formula, truth=True, **options: surely(self, formula, truth, **options) & truth,
        )
    return request.param


def test_random_claims(guidance, sequent, tally):
    outcomes = tally(lambda rng: sequent(random_claim(rng, 2), domains=True), 45)
    assert outcomes["proved"] >= 2 and outcomes["false"] >= 10


def test_near_misses(guidance, sequent, tally):
    known = [sequent(text) for text in TRUE_CLAIMS] * 6
    known += [Sequent((), schema(name)[2]).assuming(schema(name)[1]) for name in LEMMAS]
    outcomes = tally(lambda rng: mutant(rng, rng.choice(known)), 36)
    assert outcomes["proved"] >= 1 and outcomes["false"] >= 10


@pytest.mark.parametrize("rule", [("bounds",), ("arithmetic", "cylindrical")])
def test_a_closing_rule_accepts_no_false_goal(rule, sequent, counterexample, fuzz):
    def is_accepted(rng):
        claim = sequent(random_claim(rng, 2))
        try:
            premises(claim, *rule)
        except Rejected:
            return False
        assert counterexample(claim, rng) is None, str(claim)
        return True

    assert sum(fuzz(is_accepted, 900 if rule == ("bounds",) else 200, size=128, batch=25)) >= 15
