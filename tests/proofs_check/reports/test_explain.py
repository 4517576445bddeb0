"""Proofs of every family, as `explain` tells them."""

import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

from proofs_check import InputError, Section
from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim, Source
from proofs_check.library import FACTS
from proofs_check.reports.explain import named, print_explanation
from proofs_check.reports.readable import Wording
from proofs_check.terms import build
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

SYMBOLS = {"x": "real", "n": "integer", "a": "sequence", "b": "sequence", "u": "vector(d)", "v": "vector(d)"}
SYMBOLS |= {"f": "function(vector(d), real)", "A": "symmetric(d)", "X": "random"}
#: A claim, its hypotheses, and what its proof must say, in order.
PROOFS = {
    "scalar": ("1 + x <= exp(x)", [], ["exp(x) > 1 + x   [a tangent of exp]", "Hence 1 + x <= exp(x)"]),
    "induction": (
        "Sum(k, (k, 1, n)) == n*(n + 1)/2",
        ["n >= 1"],
        ["For n = 1:", "From n to n + 1:", "(k, 1, n + 1))", "the induction hypothesis", "induction on n"],
    ),
    "sums": (
        "Sum(a[i]*b[i], (i, 1, n)) <= Sum(a[i]**2 + b[i]**2, (i, 1, n))/2",
        [],
        ["(1)  for every", "from (1); Termwise comparison of sums"],
    ),
    "analysis": (
        "Integral(cos(t), (t, 0, x)) == sin(x)",
        ["x > 0"],
        ["the antiderivative sin(t)", "Hence Integral"],
    ),
    "matrices": ("dot(u, A @ u) >= eigmin(A)*norm(u)**2", [], ["The Rayleigh bound"]),
    "convexity": (
        "f(u) - f(v) <= dot(grad(f, u), u - v)",
        ["Convex(f)", "Differentiable(f)"],
        ["(1)  f(v) >= f(u) + dot(grad(f, u), v - u)   [A convex function lies above its tangents]", "Hence"],
    ),
    "probability": (
        "Probability(Abs(X) >= x) <= 2*exp(-x**2/2)",
        ["SubGaussian(X, 1)", "x >= 0"],
        ["Probability(Abs(X) >= x)", "tails of a sub-Gaussian variable"],
    ),
}


@pytest.fixture(scope="module")
def checked():
    section = Section("S", vars=SYMBOLS)
    for id, (claim, hypotheses, _) in PROOFS.items():
        section.claim(id, claim, assume=hypotheses)
    # Saved, since which proof the prover finds is not what is tested here.
    audit, saved = Audit(section.claims), Path(__file__).with_name("proofs.jsonl").read_text().splitlines()
    return audit, {it["id"]: audit[it["id"]].result("proved", **it) for it in map(json.loads, saved)}


@pytest.mark.parametrize("family", PROOFS)
def test_a_proof_reads_as_one(checked, capsys, family):
    print_explanation(*checked, family)
    out = capsys.readouterr().out
    proof = out.partition(f"Proof of {family}")[2]
    assert re.search(".*".join(map(re.escape, PROOFS[family][2])), proof, re.S), proof
    assert not re.search(r"'\d|m_\d|Implies|Piecewise|(?<![\w/])1\*|\*\*1\b", proof), proof
    assert not [name for name in FACTS if "_" in name and name in out]
    labels = re.findall(r"(?m)^ +\((\d+)\) ", proof)
    assert labels == [str(k + 1) for k in range(len(labels))]
    assert set(re.findall(r"(?<=[ ])\((\d+)\)", proof)) == set(labels)


def test_side_conditions_come_on_request(checked, capsys):
    print_explanation(*checked, "convexity")
    assert "Subgradient(" not in capsys.readouterr().out
    print_explanation(*checked, "convexity", everything=True)
    assert "Subgradient(f, u, grad(f, u))" in capsys.readouterr().out


def test_a_large_tree_opens_only_what_is_not_proved(capsys):
    section = Section("S", vars={"x": "real"})
    for k in range(30):
        section.claim(f"c{k}", "x == x", cites=[f"c{k - 1}"] * bool(k))
    results = {
        it.id: it.result("conditional" if it.id in ("c28", "c29") else "proved") for it in section.claims
    }
    for everything, count in ((False, 3), (True, 30)):
        print_explanation(Audit(section.claims), results, "c29", everything=everything)
        assert capsys.readouterr().out.partition("What it cites")[2].count("x == x") == count


def test_a_step_is_named_by_its_place():
    lines = {"a@1": 3, "b@2": 4, "c@3": 4}
    audit = Audit(
        Claim(id=id, statement=build.TRUE, fixed=True, source=Source("tex/main.tex", line))
        for id, line in lines.items()
    )
    assert named(audit, "main.tex:3") == named(audit, "tex/main.tex:3") == named(audit, "a@1") == "a@1"
    with pytest.raises(InputError, match=r"(?s)several.*b@2.*c@3"):
        named(audit, "main.tex:4")
    with pytest.raises(InputError, match="no claim"):
        named(audit, "ain.tex:3")


def test_tidying_keeps_the_value():
    rng, scope = random.Random(0), Scope(undeclared_are_real=True)

    def text(depth):
        if not depth:
            return rng.choice(["x", "y", "0", "1", "1", "2", "(-1)", "(1/2)"])
        form = rng.choice(["({} + {})", "({} - {})", "({}*{})", "({}/{})", "(-{})", "({}**2)", "({}**1)"])
        return form.format(text(depth - 1), text(rng.randrange(depth)))

    def value(formula):
        exact = re.sub(r"\d+", r"F(\g<0>)", formula)
        return eval(exact, {"F": Fraction, "x": Fraction(7, 3), "y": Fraction(-5, 11)})

    changed = 0
    for written in (text(4) for _ in range(400)):
        try:
            expected = value(written)
        except ZeroDivisionError:
            continue
        term = parse(written, scope)
        tidied = Wording(scope)(term)
        assert value(str(tidied)) == expected, written
        changed += tidied is not term
    assert changed > 200


def test_a_name_with_another_meaning_is_not_put_back():
    here, there = (Section("S", vars={"x": "real"}, let={"s": body}) for body in ("x + 1", "x + 2"))
    own, cited = here.claim("a", "s > x"), there.claim("b", "s > x")
    wording = Wording(own.scope, cited.statement, own.statement)
    assert [str(wording(parse(it, own.scope))) for it in ("x + 1", "x + 2")] == ["s", "x + 2"]
