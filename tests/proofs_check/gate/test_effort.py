import json
from pathlib import Path

import pytest

CLAIMS = """from proofs_check import Section, mean_of
def coin(rng, runs):
    return rng.random(runs)
options = dict(runs=400, points=5, alpha=1e-6) | {%s}
Section("S").experiment("coin", mean_of(coin, "==", "1/2", within=(0, 1), **options))
"""


@pytest.fixture
def judged(gate):
    def with_options(options, *arguments):
        Path("claims.py").write_text(CLAIMS % options)
        code, out = gate("claims.py", "--format", "json", *arguments)
        return code, *(finding["kind"] for finding in json.loads(out)["findings"])

    with_options("", "--update")
    return with_options


@pytest.mark.parametrize("cut", ["'runs': 399", "'points': 4", "'alpha': 1e-7", "'runs': 399, 'points': 9"])
def test_a_cut_in_effort_fails_until_it_is_recorded(judged, cut):
    assert judged(cut) == (1, "less-effort")
    judged(cut, "--update")
    assert judged(cut) == (0, "as-recorded")


def test_more_effort_or_another_seed_passes(judged):
    assert judged("'runs': 500") == (0, "improved")
    assert judged("'seed': 1") == (0, "as-recorded")


def test_a_baseline_without_effort_passes_with_a_reminder(judged, gate):
    baseline = json.loads(Path("proofs.lock").read_text())
    del baseline["claims"]["coin"]["effort"]
    Path("proofs.lock").write_text(json.dumps(baseline))
    code, out = gate("claims.py")
    assert code == 0
    assert "`proofs-check gate claims.py --update` to record the effort" in out
