import pytest

from proofs_check import InputError
from proofs_check.claims.jsonl import BadLine, read_claims, read_lines

FIRST = '{"id": "a", "vars": {"n": "integer"}, "assume": ["η > 0"], "claim": "n*η ≥ 0", "note": "x\u2028y"}'
SECOND = '{"claim": "x > 0", "assume": "x > 1", "vars": null}'


@pytest.mark.parametrize(
    "layout",
    ["{}\n{}\n", "{}\n{}", "\ufeff{}\r\n{}\r\n", "{}\r{}\r", "  {} \n\t{}\n\n \n", "\ufeff{}\n\ufeff{}\n"],
)
def test_files_as_people_save_them(tmp_path, layout):
    path = tmp_path / "claims.jsonl"
    path.write_bytes(layout.format(FIRST, SECOND).encode())
    read = [(c.id, c.text, *map(str, c.hypotheses), c.source.line) for c in read_claims(path)]
    assert read == [("a", "n*eta >= 0", "eta > 0", 1), ("line-2", "x > 0", "x > 1", 2)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{'claim': 'x > 0'}", "not JSON"),
        ("[1]", "one object"),
        ('{"schema": 2, "claim": "x > 0"}', "schema 1 only"),
        ("[" * 100_000, "nested too deeply"),
        ('{"id": "b"}', "`claim` must hold"),
        ('{"id": "a", "claim": "x > 0"}', "already used on line 1"),
        ('{"id": [], "claim": "x > 0"}', "an id is"),
        ('{"claim": "x > 0", "assume": [1.5]}', "`assume` must be"),
        ('{"claim": "x > 0", "vars": ["x"]}', "`vars` must"),
        ('{"claim": "x > 0", "assumptions": ["x > 1"]}', "name it `assume`"),
        ('{"claim": "x > 0", "assume": ["x > 1"], "assume": []}', "given twice"),
        ('{"claim": "2x > 0"}', "operator is missing"),
    ],
    ids=range(12),
)
def test_a_bad_line_is_named_and_spoils_no_other(tmp_path, line, cause):
    path = tmp_path / "claims.jsonl"
    path.write_text(f"{FIRST}\n\n{line}\n{SECOND}\n", encoding="utf-8")
    assert [isinstance(item, BadLine) for item in read_lines(path)] == [False, True, False]
    with pytest.raises(InputError, match=f"claims.jsonl:3: .*{cause}"):
        read_claims(path)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"\n", "no claims"), (FIRST.encode("utf-16"), "save it as UTF-8")]
)
def test_an_unusable_file_gets_its_cause(tmp_path, content, cause):
    path = tmp_path / "claims.jsonl"
    path.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_claims(path)
