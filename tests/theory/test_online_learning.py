"""The regret bounds and the repair of Adam need their hypotheses and constants."""

import ast
from pathlib import Path

import pytest

import proofs_check
from proofs_check.running.targets.loading import load
from theory import online_learning, optimisation_and_bandits


@pytest.fixture(scope="module")
def audit():
    return load("online-learning")


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("ogd.one-round", "G**2/2", "G**2/3"),
        ("hedge.hoeffding", "/8", "/9"),
        ("hedge.regret", "log(N)/eta", "log(N)/(2*eta)"),
        ("adam.telescoping.repaired", "D**2", "D**2/2"),
    ],
)
def test_a_wrong_constant_is_a_defect(altered, id, old, new):
    assert altered(id, edit=(old, new)).is_defect


@pytest.mark.parametrize(
    ("id", "hypothesis"),
    [
        ("ogd.one-round", "convex"),
        ("ogd.regret", "<= D"),
        ("hedge.one-round", "bounded"),
        ("adam.monotone-weights", "r(t - 1)"),
    ],
)
def test_a_dropped_hypothesis_is_a_defect(altered, id, hypothesis):
    assert altered(id, without=hypothesis).is_defect


@pytest.mark.parametrize("package", [online_learning, optimisation_and_bandits])
def test_the_audit_uses_only_the_public_interface(package):
    for path in Path(package.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("proofs_check"):
                assert node.module == "proofs_check"
                assert {alias.name for alias in node.names} <= set(proofs_check.__all__)
