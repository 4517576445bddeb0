import html
import re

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
