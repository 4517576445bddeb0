"""What lemmas say. None of these tests needs Coq."""

import re
from importlib.resources import files

import pytest

from proofs_check import Section
from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.scalar.lemmas import schema
from proofs_check.crosscheck.coq.export import LIBRARY
from proofs_check.crosscheck.coq.lemmas import lemma_of
from proofs_check.crosscheck.coq.translation import CoqNames, Unsupported, comment
from proofs_check.operators import LEMMAS
from proofs_check.running.examine import examine
from proofs_check.terms.build import implies, var
from proofs_check.terms.tree import INTEGER


def library(module):
    return (files("proofs_check.crosscheck.coq") / "library" / f"{module}.v").read_text()


def lemma(statement, assume=(), **types):
    claim = claim_of("c", statement, assume=assume, vars=types)
    return lemma_of(claim, [], examine(claim, [], Budget(10)), Budget(10))


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("formula", "written"),
    [
        ("x - (y - 1) <= x/(y*2)/3", "x - (y - 1) <= x / (y * 2) / 3"),
        ("-x**2 == (-x)**2", "-(x ^ 2) = (-x) ^ 2"),
        ("(x**2)**3 != 2**x**2", "(x ^ 2) ^ 3 <> power 2 (x ^ 2)"),
        ("y/x**(-2) > x**(1/2)", "y / (/ x ^ 2) > power x (1 / 2)"),
        ("n/2 < floor(x) + x**n", "IZR n / 2 < floor x + power x (IZR n)"),
        ("x**1000 >= 0.25*log(E)", "power x 1000 >= 1 / 4 * ln (exp 1)"),
        ("Max(x, y, pi) >= Abs(x)", "Rmax (Rmax x y) PI >= Rabs x"),
        ("Implies(Implies(x > 0, y > 0), not x == y)", "(x > 0 -> y > 0) -> ~ x = y"),
        ("(x > 0 or y > 0) and 0 < x < 1", r"(x > 0 \/ y > 0) /\ (0 < x /\ x < 1)"),
        ("ForAll(j > x, (j, 1, n))", r"forall j : Z, 1 <= IZR j /\ IZR j <= IZR n -> IZR j > x"),
    ],
)
def test_a_formula_keeps_its_shape(formula, written):
    names = CoqNames({var("x"): "x", var("y"): "y", var("n", INTEGER): "IZR n"})
    assert names.text(claim_of("c", formula, vars={"n": "integer"}).statement) == written


def test_definedness_is_a_goal_and_a_hypothesis_brings_its_own():
    assert flat(lemma("x/x == 1", ["log(x) > 0"]).statement) == (
        r"forall (x : R), x > 0 -> ln x > 0 -> (x <> 0) /\ (x / x = 1)"
    )


def test_an_integer_stays_an_integer():
    assert flat(lemma("n**2 >= n", n="integer").statement) == "forall (n : Z), IZR n ^ 2 >= IZR n"


def test_a_witness_meets_the_hypotheses_and_the_domain():
    assert flat(lemma("log(x) < 0", ["x > 0"]).statement) == r"exists (x : R), x > 0 /\ x > 0 /\ ~ ln x < 0"
    assert flat(lemma("x/x == 1").statement) == "exists (x : R), ~ x <> 0"


def test_a_derivative_must_be_shown_to_exist():
    statement = lemma("exp(x) == 1 + O(x)").statement
    assert "exists d', derivable_pt_lim (fun" in statement


def test_a_sum_taken_for_any_number_is_only_part_of_the_claim():
    found = lemma("Sum(a[t], (t, 1, T))**2 >= 0", a="sequence", T="integer")
    assert found.caveats == ("sum_ is any number, in place of Sum(a[t], (t, 1, T))",)
    with pytest.raises(Unsupported, match="not scalar"):
        lemma("norm(u)**2 == dot(u, u)", u="vector(d)")


def test_a_cited_line_is_a_premise_and_says_so():
    section = Section("s", let={"s": "exp(x)"}, vars={"x": "real"})
    line = section.claim("line", "s > x")
    claim = section.claim("use", "2*s > 2*x", cites=["line"], hiding=["s"])
    found = lemma_of(claim, [line], examine(claim, [line], Budget(10)), Budget(10))
    assert flat(found.statement) == "forall (s : R) (x : R), s > x -> 2 * s > 2 * x"
    assert found.caveats == ("the definition of s is left out", "lines that it cites are premises")


def test_no_variable_hides_another_or_a_name_of_coq():
    names, declared = CoqNames(), []
    for name in ["exp", "exp_", "PI", "R", "Z", "fun", "η", "θ", "x", "_"]:
        names, new = names.declaring(var(name))
        declared.append(new)
    declared.append(names.declaring(var("x", INTEGER))[1])
    assert len(set(declared)) == len(declared)
    assert all(re.fullmatch(r"[A-Za-z]\w*_|x", name, re.ASCII) for name in declared)


def test_a_comment_cannot_be_left():
    inside = comment('a *) Axiom no : False. (* " \n (*) **)) ((**')[2:-2]
    assert not any(mark in inside for mark in ("(*", "*)", '"', "\n"))


def test_the_library_states_the_schemas_of_the_core():
    stated = dict(re.findall(r"^Lemma law_(\w+) (.*?)\.\nProof", library("Laws"), re.MULTILINE | re.DOTALL))
    assert len(stated) > 80
    assert stated.keys() <= LEMMAS.keys()
    for name, text in stated.items():
        variables, guard, statement = schema(name)
        wholes = "".join(f"whole {v.name} -> " for v in variables if v.is_integer)
        formula = CoqNames({v: v.name for v in variables}).text(implies(guard, statement))
        assert flat(text) == flat(f"{' '.join(v.name for v in variables)} : {wholes}{formula}"), name


@pytest.mark.parametrize("module", LIBRARY)
def test_the_library_assumes_nothing(module):
    assuming = r"\b(Admitted|admit|Axioms?|Parameters?|Conjectures?|Hypothes[ie]s|Variables?|Context|Unset)\b"
    assert not re.search(assuming, library(module))
