import pytest
import sympy

from proofs_check import InputError, Section, check, prove


def test_a_symbols_assumptions_are_hypotheses():
    positive, real = sympy.Symbol("x", positive=True), sympy.Symbol("x", real=True)
    assert prove(positive**3 + 1 >= positive).status == "proved"
    assert prove(real**3 + 1 >= real).status == "refuted"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [(sympy.Symbol("x") > 0.1, "float"), (sympy.Symbol("x") == 1, "already evaluated")],
)
def test_what_python_has_spoilt_is_refused(statement, cause):
    with pytest.raises(InputError, match=f"(?i){cause}"):
        prove(statement)


def test_a_result_is_no_boolean():
    with pytest.raises(TypeError, match="compare its status"):
        bool(prove("1 > 2"))


def test_check_takes_sections_claims_and_paths(tmp_path):
    section, other = Section("S", vars={"x": "real"}), Section("T")
    shared = section.claim("a", "x == x")
    (tmp_path / "more.jsonl").write_text('{"id": "c", "claim": "1 > 2"}')
    results = check(section, shared, other.claim("b", "1 < 2"), tmp_path / "more.jsonl")
    assert {id: result.status for id, result in results.items()} == {
        "a": "proved",
        "b": "proved",
        "c": "refuted",
    }


@pytest.mark.parametrize("subjects", [(), (3,), (Section("S").parts("p", "1 < 2", "2 < 3"),)])
def test_check_refuses_what_it_cannot_check(subjects):
    with pytest.raises(InputError):
        check(*subjects)
