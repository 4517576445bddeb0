"""Each file of an audit can be read beside the paper, and what is written in two files agrees."""

import ast
import csv
from pathlib import Path

import pytest

from proofs_check.running.targets.loading import load
from proofs_check.terms.to_sympy import to_sympy
from theory.rotation_invariance import figures

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def claims(audit):
    return {claim.id: claim for claim in (*audit, *load("online-learning"))}


def test_formulas_are_plain_text_and_proofs_stand_apart(claims):
    written = {id for id, claim in claims.items() if not claim.experiment}
    written -= {part for claim in claims.values() for part in claim.parts}
    written -= {id for id in written if Path(claims[id].source.file).parent.name == "derivations"}
    plain = set()
    for file in {claims[id].source.file for id in written}:
        for call in ast.walk(ast.parse((ROOT / file).read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "attr", "") != "proof":
                options = {option.arg: option.value for option in call.keywords}
                formulas = [*call.args, *getattr(options.get("assume"), "elts", [options.get("assume")])]
                if (
                    call.args
                    and all(isinstance(formula, ast.Constant | None) for formula in formulas)
                    and options.keys().isdisjoint({"cites", "hiding", "by"})
                    and isinstance(call.func, ast.Attribute)
                ):
                    plain.add(call.args[0].value)
    assert written - plain == set()


def test_the_claims_marked_as_printed_are_the_steps_of_the_paper(audit):
    with (ROOT / "tests" / "cases" / "steps.tsv").open(encoding="utf-8") as table:
        steps = {row["id"] for row in csv.DictReader(table, delimiter="\t")}
    parts = {part for claim in audit for part in claim.parts}
    marked = {
        claim.id
        for claim in audit
        if (ROOT / claim.source.file)
        .read_text("utf-8")
        .split("\n")[claim.source.line - 1]
        .endswith("# printed")
    }
    assert marked - parts == {id for id in steps if not audit[id].experiment}


@pytest.mark.parametrize(
    ("experiment", "role", "theorem", "statement"),
    [
        ("ridge.simulated", "at most", "ridge.risk", "Expectation(e) == {}"),
        ("theorem2.sharp-bayes-risk", "formula", "theorem2.sharp", "Expectation(e) >= {}"),
        ("theorem5.simulated", "at most", "theorem5", "Expectation(e(w_2(grad_L(0*e_1)))) <= {}"),
        ("theorem6.simulated", "threshold", "theorem6", "Probability(e_final <= {}) >= 1 - delta"),
        ("figure2.aegu-beats-bound", "at most", "theorem6", "Probability(e_final <= {}) >= 1 - delta"),
        ("ogd.simulated", "formula", "ogd.regret", "regret <= {}"),
        ("hedge.simulated", "formula", "hedge.regret", "regret <= {}"),
    ],
)
def test_the_bound_that_is_simulated_is_the_theorems(claims, experiment, role, theorem, statement):
    assert claims[theorem].text == statement.format(claims[experiment].experiment.terms[role])


@pytest.mark.parametrize(
    ("experiment", "role"),
    [
        ("theorem2.simulated", "at least"),
        ("theorem2.simulated-bayes", "at least"),
        ("theorem2.bayes-risk", "formula"),
    ],
)
def test_the_derived_bound_that_is_simulated_is_that_of_theorem_2(audit, experiment, role):
    assert to_sympy(audit[experiment].experiment.terms[role]) == to_sympy(audit["theorem2"].statement.args[1])


def test_figure_2_shows_the_bounds_of_the_theorems(audit):
    def drawn(term):
        return to_sympy(term).subs({to_sympy(x): getattr(figures, x.name) for x in term.free})

    lower = audit["theorem2"].statement.args[1]
    upper = audit["theorem6"].statement.args[0].args[1].args[1]
    assert (drawn(lower), drawn(upper)) == (figures.LOWER_BOUND, figures.UPPER_BOUND)
    assert audit["figure2.invariant-learners"].scope.definitions["lower"].body is lower
