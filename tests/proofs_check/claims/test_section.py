import inspect

import pytest

from proofs_check import InputError, Section, cases, cite, induction, step, use
from proofs_check.claims.audit import Audit
from proofs_check.running.targets.loading import validated


@pytest.fixture
def section():
    return Section("S", vars={"x": "real", "n": "integer", "Z": "normal(0, 1)"}, assume=["x > 0"])


def test_a_claim_knows_its_line(section):
    claim, line = section.claim("a", "x >= 0"), inspect.currentframe().f_lineno
    assert (claim.source.file, claim.source.line) == (__file__, line)


def test_given_adds_hypotheses_without_changing_its_parent(section):
    inner, titled = section.given(assume=["x < 1"]), section.given("T")
    assert list(map(str, inner.claim("a", "x**2 < x").hypotheses)) == ["x > 0", "x < 1"]
    assert list(map(str, section.claim("b", "x >= 0").hypotheses)) == ["x > 0"]
    titled.claim("c", "x >= 0")
    assert [claim.id for claim in section.claims] == ["a", "b"]


def test_a_chain_is_its_links(section):
    whole = section.chain("c", "x", "== x*1", step("< x + 1", cites=["other"]))
    assert whole.parts == ("c.1", "c.2")
    assert [claim.text for claim in section.claims] == ["x == x*1 < x + 1", "x == x*1", "x*1 < x + 1"]
    assert [len(claim.cites) for claim in section.claims] == [0, 0, 1]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda s: s.claim("a", "x +* 1 > 0"), "unexpected `\\*`.*column 4"),
        (lambda s: s.claim("a", "gamma(x) > 0"), "unknown function `gamma`"),
        (lambda s: s.claim("a", "y > 0"), "`y` is not declared"),
        (lambda s: s.claim("a", 0.5), "float 0.5 is not exact"),
        (lambda s: s.claim("a", "x > 0", assume=["Z > 0"]), "law is given"),
        (lambda s: s.claim("a", "x > 0", cite=["b"]), "unknown option `cite`"),
        (lambda s: s.claim("a", "x > 0", by=["b"]), "claims go in `cites`"),
        (lambda s: s.claim("a", "x > 0", hiding=["x"]), "`x` is none"),
        (lambda s: s.chain("a", "x", "< x + 1", "> 0"), "point one way"),
        (lambda s: s.assumption("a", "x > 0", reason=" "), "needs a reason"),
        (lambda s: s.claim("a", "x > 0", cites=["basis"]), "no claim has the id `basis`; close to it: base"),
        (lambda s: s.claim("a.repaired", "x > 0"), "no claim has the id `a`"),
        (lambda s: s.claim("base", "x > 0"), "already used at"),
        (lambda s: [s.claim(a, "x > 0", cites=[b]) for a, b in ("ab", "ba")], "cycle: . -> . -> ."),
        (lambda s: s.claim("a", "x > 0", cites=[cite("base", y=1)]), "no variable `y`"),
        (lambda s: s.claim("a", "x > 0", by=[use("markof")]), "no fact `markof`"),
        (lambda s: s.claim("a", "x > 0", by=[induction("x")]), "integer variable"),
        (lambda s: s.claim("a", "x > 0", by=[cases("x +")]), "ends too early"),
        (lambda s: s.proof("basis", cites=["a"]), "basis: the section `S` has no claim.*close to it: base"),
        (lambda s: s.given("T").proof("base", cites=["a"]), "section `T` has no claim.*make the claim first"),
        (lambda s: s.proof("base", assume=["x > 1"]), "unknown option `assume`; there are by, cites, hiding"),
        (lambda s: s.proof("base", by=["b"]), "claims go in `cites`"),
        (lambda s: s.proof("base", hiding=["x"]), "`x` is none"),
    ],
)
def test_bad_input_gets_its_cause_and_place(section, make, cause):
    section.claim("base", "x >= 0")
    with pytest.raises(InputError, match=cause) as caught:
        make(section)
        validated(Audit(section.claims))
    assert str(caught.value).startswith(f"{__file__}:{make.__code__.co_firstlineno}: ")


def test_the_closure_has_what_is_needed_and_no_more(section):
    section.parts("top", "x > 0", step("x >= 0", cites=["base"]))
    section.claim("other", "x > 0")
    section.claim("base", "x > 0")
    assert [claim.id for claim in Audit(section.claims).closure(["top"])] == ["top", "top.1", "top.2", "base"]


def test_a_proof_given_apart_is_the_one_given_with_the_claim(section):
    together, apart = section.given("A", let={"y": "2*x"}), section.given("B", let={"y": "2*x"})
    last = step("< y + 1", cites=["own"], by=[cases("x > 1")])
    together.chain("c", "x", "< y", last, cites=["first", "second"], hiding=["y"])
    apart.chain("c", "x", "< y", "< y + 1", cites=["first"])
    apart.proof("c", cites=["second"], hiding=["y"])
    apart.proof("c.2", cites=["own"], by=[cases("x > 1")])
    found = [[(c.id, c.cites, c.hints, c.hiding) for c in made.claims] for made in (together, apart)]
    assert found[0] == found[1]


def test_a_claim_that_the_author_holds_gets_its_proof(section):
    held = section.given(let={"y": "2*x"}).claim("a", "y > 0")
    section.proof("a", hiding=["y"])
    assert (section.claims, held.hiding) == ([held], ("y",))


def test_a_proof_with_an_error_adds_nothing(section):
    claim = section.claim("a", "x >= 0")
    with pytest.raises(InputError):
        section.proof("a", cites=["b"], hiding=["x"])
    assert claim.cites == ()


def test_a_parameter_that_only_an_integer_can_be_is_one(section):
    let = {"S(t, y)": "Sum(y**k, (k, 1, t))", "twice(t)": "2*S(t, 1/2)", "half(t)": "t/2"}
    sums = section.given(let=let)
    sums.claim("right", "twice(n) <= S(n, x) + half(x)")
    with pytest.raises(InputError):
        sums.claim("wrong", "twice(x) >= 0")
    with pytest.raises(InputError, match="must be integers"):
        section.given(let={"declared(x)": "Sum(k, (k, 1, x))"})
