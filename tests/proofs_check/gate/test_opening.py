import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from proofs_check import InputError
from proofs_check.gate.opening import open_gate
from proofs_check.running.targets import loading

TABLE = '[tool.proofs-check]\ntarget = "claims.py"\n'
NAMING = TABLE + 'baseline = "proofs.lock"\n'
MANUSCRIPT = r"\documentclass{article}\begin{document}\[ 1 < 2 \]\end{document}"
ROOT = Path(__file__).parents[3]


def claims(folder, statement="x < x + 1", id="shift", table=""):
    """Each statement that the tests give is true, so only a baseline can make one fail."""
    Path(folder).mkdir(exist_ok=True, parents=True)
    Path(folder, "claims.py").write_text(
        f"from proofs_check import Section\nSection('S', vars={{'x': 'real'}}).claim({id!r}, {statement!r})"
    )
    if table:
        Path(folder, "pyproject.toml").write_text(table)


@pytest.fixture
def recorded(gate):
    def project(folder, **options):
        claims(folder, **options)
        assert gate(f"{folder}/claims.py", "--baseline", f"{folder}/proofs.lock", "--update")[0] == 0

    return project


def test_a_baseline_that_is_named_must_exist(gate):
    claims(".")
    assert gate("claims.py")[0] == 0
    code, out = gate("claims.py", "--baseline", "proofs.lcok")
    assert (code, "proofs.lcok does not exist" in out) == (2, True)
    claims(".", table=NAMING)
    assert [gate()[0], gate("claims.py")[0], gate("--update")[0], gate()[0]] == [2, 2, 0, 0]


@pytest.mark.parametrize("table", ["", TABLE, NAMING])
def test_the_project_is_found_from_the_target(gate, recorded, table, tmp_path):
    recorded("paper", table=table)
    claims("paper", "x < x + 2")
    Path("elsewhere").mkdir()
    for folder, target in [(".", "paper"), (".", "paper/claims.py"), ("elsewhere", "../paper/claims.py")]:
        with chdir(folder):
            code, out = gate(target, "--format", "json")
        [finding] = json.loads(out)["findings"]
        assert (code, finding["kind"], finding["file"]) == (1, "changed", "claims.py")
    assert "`proofs-check gate paper --update` records it in paper/proofs.lock" in gate("paper")[1]
    assert gate("paper", "--update")[0] == 0
    assert list(Path().rglob("*.lock")) == [Path("paper/proofs.lock")]


def test_the_settings_are_those_of_the_targets_project(gate):
    claims(".", table=TABLE + "timeout = 5")
    claims("paper", table=TABLE + "timeout = 7")
    assert [open_gate(target).settings.timeout for target in (None, "paper")] == [5, 7]


def test_a_hook_at_the_root_finds_the_repositorys_one_project(gate, recorded):
    recorded("papers/one", table=NAMING)
    assert gate()[0] == 0
    claims("papers/one", "x < x + 2")
    assert gate()[0] == 1
    claims("papers/two", table=TABLE)
    code, out = gate()
    assert (code, "name one: papers/one, papers/two" in out) == (2, True)


@pytest.mark.parametrize("table", ["", TABLE])
@pytest.mark.parametrize(("folder", "target"), [(".", "paper/claims.py"), ("ci", "../paper/claims.py")])
def test_a_baseline_in_the_working_directory_is_still_honoured(gate, folder, target, table):
    claims("paper", table=table)
    Path("ci").mkdir()
    with chdir(folder):
        gate(target, "--baseline", "proofs.lock", "--update")
        assert gate(target)[0] == 0
        claims(Path(target).parent, "x < x + 2")
        assert gate(target)[0] == 1
        claims(Path(target).parent, id="renamed")
        assert gate(target)[0] == (2 if table else 1)


def test_two_baselines_of_the_same_claims_must_agree(gate, recorded):
    recorded("paper", table=NAMING)
    gate("paper", "--baseline", "proofs.lock", "--update")
    assert gate("paper")[0] == 0
    recorded("paper", statement="x < x + 2")
    code, out = gate("paper")
    assert (code, "both paper/proofs.lock and proofs.lock" in out) == (2, True)
    assert gate("paper", "--baseline", "paper/proofs.lock")[0] == 0


@pytest.mark.parametrize("outer", [{"id": "other"}, {"statement": "x < x + 3", "table": NAMING}])
def test_the_baseline_of_other_claims_is_left_alone(gate, recorded, outer):
    recorded(".", **outer)
    before = Path("proofs.lock").read_bytes()
    claims("paper", table=TABLE)
    assert gate("paper")[0] == gate("paper", "--update")[0] == 2
    recorded("paper", table=TABLE)
    assert gate("paper")[0] == gate("paper", "--update")[0] == 0
    assert Path("proofs.lock").read_bytes() == before


def test_a_baseline_further_up_counts_only_if_it_records_these_claims(gate, recorded):
    claims("paper")
    gate("paper", "--update")
    claims("paper", "x < x + 2")
    claims("new", id="other")
    with chdir("paper"):
        assert gate("claims.py")[0] == 1
    with chdir("new"):
        assert gate("claims.py", "--update")[0] == 0
    assert Path("new/proofs.lock").exists()


def test_without_a_target_the_bundled_audits_are_gated_only_where_they_are_meant(gate, recorded, monkeypatch):
    monkeypatch.setattr(loading, "bundled", lambda: {"short": "theory.online_learning.adam"})
    claims(".")
    for arguments in ([], ["--update"]):
        code, out = gate(*arguments)
        assert (code, "nothing to gate" in out) == (2, True)
    recorded(".")
    assert gate("--update")[0] == 2
    shutil.copy(ROOT / "proofs.lock", ".")
    with pytest.raises(InputError, match="nothing to gate"):
        open_gate(None)
    assert open_gate(None, baseline=ROOT / "proofs.lock").baseline
    Path("claims.py").unlink()
    assert open_gate(None).baseline
    with chdir(ROOT):
        assert open_gate(None).path == ROOT / "proofs.lock"


def test_in_a_folder_with_a_manuscript_and_claims_the_baseline_says_which(gate, recorded):
    claims("paper")
    Path("paper/main.tex").write_text(MANUSCRIPT)
    code, out = gate("paper")
    assert (code, "both paper/main.tex and Python claims (paper/claims.py)" in out) == (2, True)
    recorded("paper")
    assert [claim.id for claim in open_gate("paper").audit] == ["shift"]
    gate("paper/main.tex", "--update")
    assert [claim.text for claim in open_gate("paper").audit] == ["1 < 2"]


def test_a_project_that_is_only_pointed_at_cannot_send_the_baseline_elsewhere(gate):
    Path("submission").mkdir()
    Path("submission/main.tex").write_text(MANUSCRIPT)
    Path("submission/proofs.lock").symlink_to("../planted")
    for table in ("", 'baseline = "../planted"'):
        Path("submission/pyproject.toml").write_text(f"[tool.proofs-check]\n{table}")
        code, out = gate("submission", "--update")
        assert (code, "lies outside submission" in out, Path("planted").exists()) == (2, True, False)
