"""One name means one thing."""

import ast
from collections import Counter
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "proofs_check"


def test_no_two_public_classes_share_a_name():
    statements = (node for file in SOURCE.rglob("*.py") for node in ast.parse(file.read_text("utf-8")).body)
    names = Counter(node.name for node in statements if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
