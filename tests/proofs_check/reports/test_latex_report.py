import re
import subprocess

import pytest

from proofs_check import InputError
from proofs_check.reports.latex import latex_document, latex_fragments
from proofs_check.reports.pdf import compile_pdf
from proofs_check.reports.prose import key_of
from proofs_check.reports.tex_text import escaped

COMMAND = "proofs-check audit my_paper.py --only 'eg.*'"
MARGIN, PAGE_WIDTH = 22 / 25.4 * 72, 210 / 25.4 * 72


@pytest.fixture(scope="module")
def text_of(program):
    program("pdflatex")
    reader = program("pdftotext")

    def read(pdf, mode="-raw"):
        return subprocess.run(
            [reader, mode, "-", "-"], input=pdf, capture_output=True, check=True
        ).stdout.decode()

    return read


@pytest.fixture(scope="module")
def pdf(sample, text_of):
    return compile_pdf(latex_document(*sample, command=COMMAND))


def squeezed(text):
    return "".join(text.split())


def test_the_summary_comes_first_and_the_command_last(pdf, text_of):
    first, *_, last = text_of(pdf).rstrip("\f").split("\f")
    assert re.search(r"lemma3 Risk of ridge Lemma 3 .*gap .*proved 2", first)
    assert re.search(r"ridge.noise-norm §2.3 .*refuted .*proved 2", first)
    assert "In this section" not in first
    assert squeezed(COMMAND) in squeezed(last)


def test_a_simulation_is_reported_in_full(pdf, text_of):
    text = squeezed(text_of(pdf))
    for fact in (
        "32,000runsat6points",
        "seed271828",
        "resolution0.00069",
        "d=1024,m=100",
        "[0.00161,0.00322]",
    ):
        assert fact in text


def test_users_text_is_printed_and_not_run(pdf, text_of, hostile):
    # It is a section's title twice, and an id, a title, a place, a note, two reasons and an unread formula.
    assert squeezed(text_of(pdf)).count(squeezed(hostile)) >= 9


def test_nothing_passes_the_margin(pdf, text_of):
    ends = [float(x) for x in re.findall(r'xMax="([\d.]+)"', text_of(pdf, "-bbox"))]
    assert len(ends) > 500
    assert max(ends) <= PAGE_WIDTH - MARGIN + 1


def test_the_same_input_gives_the_same_pdf(pdf, sample):
    assert compile_pdf(latex_document(*sample, command=COMMAND)) == pdf


def test_a_long_summary_says_that_it_continues(crowded, text_of):
    first, second, *_ = text_of(compile_pdf(latex_document(*crowded))).split("\f")
    assert "Continued on the next page" in first
    assert second.startswith("Errata, continued")
    assert all(f"\nstep.{k} " in first + second for k in range(60))


def test_every_character_compiles(sample, text_of):
    points = [*range(0x530), *range(0x1D00, 0x2300), 0xD800, 0xFEFF, 0x1D53C, 0x1F600]
    source = latex_document(*sample)
    preamble = source[: source.index(r"\begin{document}")]
    text = escaped("".join(map(chr, points)))
    assert text.isascii()
    assert "😀" in text_of(compile_pdf(rf"{preamble}\begin{{document}}\raggedright {text}\end{{document}}"))


def test_fragments_fit_a_two_column_manuscript(sample, hostile, text_of, program, tmp_path):
    files = latex_fragments(*sample)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "old.tex").write_text(files["lemma3.tex"].replace("{lemma3}", "{removed}"))
    inputs = "\n".join(rf"\input{{{name}}}" for name in [*files, "old"] if name != "proofs-check.sty")
    (tmp_path / "main.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{proofs-check}\begin{document}"
        r"\begin{equation} a = b \quad \claimstatus{eg.plus-weight.3} \end{equation}"
        rf"A \claimstatus{{eq:label_1}} B \claimstatus{{{key_of(hostile)}}} "
        rf"C \claimstatus{{typo}} {inputs}\end{{document}}"
    )
    command = [program("pdflatex"), "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "main"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120, check=True).stdout
    assert b"Overfull" not in log
    assert re.findall(rb"`(\w+)' is not in the latest audit", log) == [b"typo", b"removed"]
    text = squeezed(text_of((tmp_path / "main.pdf").read_bytes()))
    assert re.search(r"a=b.refuted\(1\)A\.+unreadB!ill-definedC\[notchecked\]", text)


def test_tex_is_stopped_at_the_time_limit(text_of):
    with pytest.raises(InputError, match=r"stopped after 0\.3 seconds"):
        compile_pdf(r"\def\again{\again}\again", seconds=0.3)


def test_tex_runs_without_shell_escape(text_of):
    with pytest.raises(InputError, match="pdflatex failed: shell escape is 0"):
        compile_pdf(r"\errmessage{shell escape is \the\pdfshellescape}")
