import ast
import html
import re

import pytest
from jupyter_client.manager import start_new_kernel

from proofs_check import Section, check, notebook, prove


def test_claims_sections_and_results_are_typeset():
    s = Section("S", vars={"eta": "real"}, let={"q": "exp(-eta)"}, assume=["eta > 0"])
    claim = s.claim("decay", "q <= 1")
    shown = claim._repr_markdown_()
    assert all(part in shown for part in (r"$$ q \le 1 $$", r"$\eta > 0$", r"$q = e^{-\eta}$"))
    assert shown in s._repr_markdown_()
    assert r"$$ q \le 1 $$" in check(s)._repr_markdown_()
    refuted = prove("eta**2 > 0")
    assert r"$$ \eta^{2} > 0 $$" in refuted._repr_markdown_()
    assert "typeset" not in refuted.to_json()


def test_text_stays_text():
    words = r"<b>*a* costs $1 and $2 \(x\) [l](u)"
    shown = notebook.text(words)
    assert html.unescape(re.sub("</?span>", "", shown)) == words
    assert not set(re.sub("</?span>", "", shown)) & set("<>*$\\[(")


@pytest.fixture
def cell(tmp_path, monkeypatch):
    """Runs code in a real kernel, and gives the value of its last line or the text of its error."""
    for folder in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(folder, str(tmp_path))
    manager, client = start_new_kernel(startup_timeout=120)

    def run(code):
        shown = []
        reply = client.execute_interactive(code, output_hook=shown.append, timeout=120)["content"]
        values = [it["content"]["data"]["text/plain"] for it in shown if it["msg_type"] == "execute_result"]
        return reply.get("evalue") or (ast.literal_eval(values[0]) if values else None)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_an_edited_cell_runs_again_in_a_real_kernel(cell):
    statuses = "[(id, str(result.status)) for id, result in check(s, jobs=1).items()]"
    assert cell("from proofs_check import Section, check\ns = Section('S', vars={'x': 'real'})") is None
    cell("s.chain('a', 'x', '< x + 2', '< x + 1');")
    cell("s.claim('b', 'x**2 >= 0');")
    cell("s.proof('b', cites=['a'])")
    assert cell(statuses) == [("a", "refuted"), ("a.1", "proved"), ("a.2", "refuted"), ("b", "gap")]
    cell("s.proof('b', cites=['a.1'])")
    cell("s.given(assume=['x > 0']).chain('a', 'x', '< 2*x');")
    assert cell(statuses) == [("a", "proved"), ("a.1", "proved"), ("b", "proved")]
    assert cell("[citation.id for citation in s.claims[-1].cites]") == ["a.1"]
    assert "`c` is already used" in cell(f"s.claim('c', 'x > 0')\ns.claim('c', 'x < 0')\n{statuses}")
    assert cell(f"s.claim('c', 'x <= x')\n{statuses}")[3:] == [("c", "proved")]
