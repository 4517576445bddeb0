import json
import re
from pathlib import Path

import pytest

from proofs_check import InputError
from proofs_check.claims.selection import claims_at
from proofs_check.cli import exit_status
from proofs_check.manuscript import read_manuscript
from proofs_check.reports.manuscript import print_manuscript
from proofs_check.running.schedule import Settings, run

pytestmark = pytest.mark.usefixtures("without_workers")

MAIN = r"""\documentclass{article}
\begin{document}
Let $\eta > 0$, and define
\[ y = 2\eta . \]
\begin{lemma}[Square]\label{lem:square}
For $x > 0$ we have $(x+\eta)^2 \ge x^2$.
\end{lemma}
\begin{theorem}\label{thm:main}
If $z \ge 1$, then
\begin{equation}\label{eq:main} z y \ge \eta . \end{equation}
\end{theorem}
\begin{proof}
We have
\begin{equation}\label{eq:chain} z y \ge y \ge \eta . \end{equation}
\end{proof}
\input{parts/proofs}
%check: real u
\[ u^2 \ge u \]
\end{document}
"""
PROOFS = r"""\begin{proof}[Proof of Lemma~\ref{lem:square}]
Expanding,
\begin{align*}
  (x+\eta)^2 &= x^2 + x\eta + \eta^2 \\
  &\ge x^2 .
\end{align*}
\end{proof}
"""


@pytest.fixture(autouse=True)
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("parts").mkdir()
    Path("main.tex").write_text(MAIN)
    Path("parts/proofs.tex").write_text(PROOFS)

    def output(*arguments):
        assert exit_status(arguments) == 0
        return capsys.readouterr().out

    return output


@pytest.fixture
def audited(command):
    return lambda *arguments: json.loads(command("audit", *arguments, "--format", "json"))


@pytest.mark.parametrize(
    ("place", "lines"),
    [
        *((place, [6, 4, 5]) for place in ("lem:square", "main.tex:5", "main.tex:6", "proofs.tex:2")),
        *((place, [10, 14, 14]) for place in ("thm:main", "main.tex:10", "./main.tex:13")),
        ("eq:main", [10]),
        ("eq:chain", [14, 14]),
        ("parts/proofs.tex:5", [4, 5]),
        ("main.tex:18", [18]),
    ],
)
def test_a_place_names_a_theorem_with_its_proof_or_a_display(place, lines):
    assert [claim.source.line for claim in claims_at(read_manuscript("main.tex"), place)] == lines


@pytest.mark.parametrize(
    ("place", "complaint"),
    [
        ("thm:mian", "close to it: thm:main"),
        ("main.tex:2", "the nearest is at main.tex:4"),
        ("other.tex:4", "no file of the manuscript"),
        ("", "a label or FILE:LINE"),
    ],
)
def test_a_place_with_nothing_there(place, complaint):
    with pytest.raises(InputError, match=complaint):
        claims_at(read_manuscript("main.tex"), place)
    assert exit_status(["audit", "main.tex", "--at", place]) == 2


def test_at_keeps_the_context_and_may_be_repeated(audited, monkeypatch):
    Path("pyproject.toml").write_text("[tool.proofs-check]\n")
    monkeypatch.chdir("parts")
    found = audited("../main.tex", "--at", "eq:chain", "--at", "main.tex:4")
    assert [claim["role"] for claim in found["claims"]] == ["given", "step", "step"]
    assert {"file": "main.tex", "line": 3, "statement": r"\eta>0"} in found["claims"][-1]["uses"]
    assert found["summary"] == {"conditional": 2, "given": 1}


@pytest.mark.parametrize(("middle", "status"), [("pq", "unknown"), ("2pq", "conditional")])
def test_a_wrong_line_outside_the_selection_is_no_premise(audited, middle, status):
    Path("two.tex").write_text(
        f"Expanding, \\[ (p+q)^2 = p^2 + {middle} + q^2 . \\]\n"
        f"Hence \\[ (p+q)^2 - q^2 = p^2 + {middle} . \\]\n"
    )
    (claim,) = audited("two.tex", "--at", "two.tex:2")["claims"]
    assert (claim["status"], claim["lead"]) == (status, 1 if status == "unknown" else None)


def test_the_reports_lead_with_the_answer_and_name_places(command):
    report = command("audit", "main.tex", "--html", "r.html", "--latex", "r.tex")
    expected = [
        "main.tex:18: refuted",
        "parts/proofs.tex:4: lead 1, in Lemma 1 (Square)",
        PROOFS.splitlines()[3].strip(),
        "witness",
        "sides",
        "likely slip a factor 2",
        "1 step verified, 1 open",
        "2 steps verified, 0 open; statement verified",
        "5 steps: 3 verified, 2 open",
        "--all",
    ]
    assert re.search(".*".join(map(re.escape, expected)), report, re.S)
    assert len(report.splitlines()) <= 24 and "--all" in report.splitlines()[-1]
    assert "main.tex:14" not in report and "main.tex:14: conditional" in command("audit", "main.tex", "--all")
    shown = re.sub(r"<[^>]*>", "", Path("r.html").read_text().partition("<body>")[2])
    for text in (shown, Path("r.tex").read_text().replace(r"\pcbreak", "").replace("{}", "")):
        assert "Lemma 1 (Square)" in text and "proofs.tex:4" in text and "Likely slip" in text
        assert not re.search("@[0-9a-f]{6}", text)


def test_explain_shows_what_a_step_uses_or_needs(command):
    Path("main.tex").write_text(
        "Let $p > 1$. Then \\[ p^2 > p . \\]\nSo \\[ p + \\int_0^1 h(s) \\, ds \\le p + 1 . \\]"
    )
    verified, undecided = (command("explain", claim.id, "main.tex") for claim in read_manuscript("main.tex"))
    assert re.search(r"uses +main.tex:1: p>1", verified)
    assert re.search(r"Derivation of main.tex:1\n  Given p > 1\n  p < p\*\*2 +\[", verified), verified
    assert re.search(r"needs +\S.* <= 1\n", undecided)


def test_a_derivation_shows_its_parts_and_has_no_certificate(command):
    Path("main.tex").write_text(
        r"Suppose that $a_i \le b_i$ for all $i$. Then \[ \sum_{i=1}^n a_i^3 \le \sum_{i=1}^n b_i^3 . \]"
    )
    (result,) = run(read_manuscript("main.tex"), Settings(jobs=1)).values()
    assert (result.status, result.method, result.certificate) == ("conditional", "derivation", None)
    assert re.search(r"\[term by term\]\n    a\[.*\]\*\*3 <= b\[", command("explain", "main.tex:1"))


@pytest.mark.parametrize(
    ("words", "place"), [(["thm:main", "main.tex"], "main.tex:10"), (["parts/proofs.tex:5"], "proofs.tex:5")]
)
def test_explain_takes_a_theorem_s_label_and_finds_the_document_of_a_file(command, words, place):
    heading = command("explain", *words).splitlines()[0]
    assert heading.endswith(place) and ("Theorem 1" in heading or "Lemma 1" in heading)


@pytest.mark.parametrize("place", ["packed.tex:3", "lem:square"])
def test_explain_without_its_target_says_what_to_type(capsys, place):
    assert exit_status(["explain", place]) == 2
    assert f"`proofs-check explain {place} TARGET`" in capsys.readouterr().err


def test_a_defect_is_mended_from_the_premises_of_the_text(command):
    Path("main.tex").write_text("%check: real p, q\nPut $q = 3p$. Then \\[ (p + q)^2 = 15 p^2 . \\]")
    assert re.search(r"refuted.*\n(  .*\n)+  suggestion +15 should be 16", command("audit", "main.tex"))


def test_the_counts_say_how_many_steps_ran_out_of_time(capsys):
    audit = read_manuscript("main.tex")
    for late in ([], [it for it in audit if it.role == "step"][:2]):
        print_manuscript(audit, {it.id: it.result("unknown", timed_out=it in late) for it in audit})
        shown = " ".join(capsys.readouterr().out.split())
        assert ("2 of the open ones ran out of time" in shown) == ("--at main.tex:14" in shown) == bool(late)


def test_init_shows_each_theorem_s_premises_and_a_correction_takes_effect(command):
    lemma, theorem = command("init", "main.tex").split("Theorem 1")
    assert "main.tex:6: x>0" in lemma and "x>0" not in theorem
    assert r"main.tex:9: z\ge 1" in theorem and r"main.tex:3: \eta>0" in theorem
    assert "% assume" not in Path("main.checks").read_text()
    Path("main.checks").write_text("at lem:square\nstrike x > 0\n")
    assert "x>0" not in command("init", "main.tex")


@pytest.mark.parametrize(
    ("premise", "shown"), [("$h$ is convex", "convex(h)"), (r"$h(0) \leq 0$", r"h(0)\le 0")]
)
def test_a_premise_is_struck_as_it_is_shown(command, premise, shown):
    Path("main.tex").write_text(f"Suppose that {premise}. Then \\[ 2h(0) \\le h(1) + h(-1) . \\]")
    assert shown.replace(" ", "") in command("init", "main.tex").replace(" ", "")
    Path("main.checks").write_text(f"strike {shown}")
    assert "no premise was read" in command("init", "main.tex")


def test_a_strike_that_takes_nothing_out_is_reported(command):
    Path("main.checks").write_text("strike x > 7\nstrike x > 0\n")
    (lost,) = (claim for claim in read_manuscript("main.tex") if claim.unread)
    assert (lost.source.line, "x>7" in lost.written) == (1, True)
