"""What is an annotation, what is nearly one, and where one ends."""

import pytest

from proofs_check.errors import InputError
from proofs_check.manuscript import read_manuscript

STEP = "\n\\[ |x| = x \\]\n"
TWO_SECTIONS = rf"\section{{One}}{STEP}\section{{Two}}\label{{two}}{STEP}"


@pytest.mark.parametrize(
    "comment",
    [
        "%check assume x > 0",
        "% Check: assume x > 0",
        "%\tCHECK : Assume x > 0",
        "%\u00a0check：assume x > 0",
        "% check assume x \\ge 0",
        "%proofs-check: assume x > 0",
        "%check; assume x > 0",
        "%check: real y %check: assume x > 0",
        "%check: assume x > 0;\n% as the lemma says",
        "\\section{One %check: real x %check: assume x > 0\n}",
    ],
)
def test_an_annotation_is_read_as_it_was_meant(statuses, comment):
    assert statuses(comment + STEP) == ["proved"]


@pytest.mark.parametrize(
    "comment",
    [
        "%chek: assume x > 0",
        "%checks: assume x > 0",
        "%check assme x > 0",
        "%check assume x is positive",
        "%check trust Jensen",
        "% check using eq:one",
        "%check:\n% assume x > 0",
        "%check: assume x < 1,\n%  x > 0",
        "\\ifdim\\textwidth>1pt\n%check: assume x > 0\n\\fi",
    ],
)
def test_what_may_be_an_annotation_gives_neither_a_proof_nor_a_defect(statuses, comment):
    assert statuses(comment + STEP) == ["unread", "unknown"]


@pytest.mark.parametrize(
    "comment",
    [
        "% check this later",
        "% check real data",
        "% check using Mathematica",
        "% check trust region methods",
        "% check let's say twice",
        "% check x > 0",
        "% checked by hand",
        "% assume x > 0",
        "%%check: assume x > 0",
        "% %check: assume x > 0",
        "%% check assume x > 0",
        "% old text %check: assume x > 0",
        "\\iffalse\n%check: assume x > 0\n\\fi",
        "\\ifnum1=0%check: assume x > 0\n\\fi",
        "\\begin{verbatim}\n%check: assume x > 0\n\\end{verbatim}",
    ],
)
def test_other_comments_say_nothing(statuses, comment):
    assert statuses(comment + STEP) == ["refuted"]


@pytest.mark.parametrize(
    ("second", "status"),
    [("", "proved"), ("%chek: real n", "conditional"), ("%check: rael n", "conditional")],
)
def test_an_unread_declaration_leaves_the_old_one_in_doubt(statuses, second, status):
    assert statuses(second + "\n\\[ n^2 \\ge n \\]")[-1] == status


@pytest.mark.parametrize(
    "line", ["at\ttwo", "At two", "AT: two", " at\u00a0two % here", "%check: at two", "check: at section Two"]
)
def test_a_place_is_read_as_it_was_meant(read, line):
    claims = read(TWO_SECTIONS, {"main.checks": f"real x\n{line}\nassume x > 0"})
    assert [len(claim.hypotheses) for claim in claims] == [0, 1]


@pytest.mark.parametrize("line", ["ta two", "attwo", "@two", "[two]", "in section Two", "%check at two"])
def test_lines_under_what_may_be_a_place_are_not_used(write, judge, line):
    from_file = {"main.checks": f"real x\n{line}\nassume x > 0"}
    results = judge(read_manuscript(write(TWO_SECTIONS, from_file)))
    assert [result.status for result in results.values()] == ["unread", "unread", "unknown", "unknown"]


@pytest.mark.parametrize("line", ["at", "at Two", "assume x > 0 at two", "Trust me"])
def test_a_line_with_no_place_is_an_error(read, line):
    with pytest.raises(InputError, match=r"main\.checks:1: "):
        read(TWO_SECTIONS, {"main.checks": line})


def test_a_side_file_has_the_macros_of_its_place(read):
    text = r"\def\low{1}\section{One}\[ x > 0 \]\def\low{2}\section{Two}\[ x > 0 \]"
    side = "real x\n%%check: assume x < 0\nat section One\nassume x > \\low\nat section Two\nassume x > \\low"
    assert [str(*claim.hypotheses) for claim in read(text, {"main.checks": side})] == ["x > 1", "x > 2"]


def scoped(declaration, opening=""):
    return f"{declaration}\\begin{{finding}}{opening}\n%check: assume x > 0{STEP}\\end{{finding}}{STEP}"


@pytest.mark.parametrize(
    ("declaration", "opening"),
    [
        (r"\newtcbtheorem[number within=section]{finding}{Finding}{colback=red}{th}", "{Title}{label}"),
        (r"\declaretheorem[name=Finding]{other,finding}", ""),
        (r"\declaretheorem{finding}[name=Finding]", ""),
        (r"\newmdtheoremenv[linewidth=1pt]{finding}[other]{Finding}", ""),
        (r"\mdtheorem{finding}{Finding}", ""),
        (r"\spnewtheorem*{finding}{Finding}{\bfseries}{\itshape}", ""),
        (r"\newshadedtheorem{finding}{Finding}", ""),
        (r"\newtcolorbox[auto counter]{finding}[1][]{title=Finding}", ""),
        (r"\newtheorem{inner}{Finding}\newenvironment{finding}[1][]{\begin{inner}}{\end{inner}}", ""),
        (r"\newtheorem{inner}{Finding}\newenvironment{finding}[1]{\inner}{\endinner}", "{7}"),
        (r"\newtheorem{inner}{Finding}\let\finding\inner\let\endfinding\endinner", ""),
        (r"\newtheorem{inner}{Finding}\NewEnviron{finding}{\begin{inner}\BODY\end{inner}}", ""),
        (r"\newenvironment{finding}{\par\noindent\textbf{Finding.}}{\par}", ""),
        (r"\documentclass{mine}", ""),
    ],
)
def test_an_annotation_ends_with_any_theorem(statuses, declaration, opening):
    files = {
        "mine.cls": r"\LoadClass{article}\def\finding{\@thm{finding}{Finding}}\def\endfinding{\@endtheorem}"
    }
    assert statuses(scoped(declaration, opening), files) == ["proved", "refuted"]


@pytest.mark.parametrize("declaration", [r"\newenvironment{finding}{\itshape}{}", r"\newmdenv{finding}"])
def test_after_what_may_be_a_theorem_its_annotations_are_in_doubt(statuses, declaration):
    assert statuses(scoped(declaration)) == ["proved", "unknown"]


@pytest.mark.parametrize("name", ["itemize", "subequations", "center"])
def test_an_annotation_outlasts_layout(statuses, name):
    assert statuses(scoped("").replace("finding", name)) == ["proved", "proved"]


@pytest.mark.parametrize(
    ("after", "expected"),
    [("", ["assumed"]), (r"\begin{lemma}", ["assumed"]), (r"\section{Two}", ["unread", "refuted"])],
)
def test_trust_does_not_reach_a_display_outside_its_scope(statuses, after, expected):
    assert statuses(f"\\begin{{document}}\n%check: trust Jensen\n{after}{STEP}") == expected


def test_an_annotation_in_the_preamble_of_a_part_is_kept(statuses):
    part = (
        f"\\documentclass[main]{{subfiles}}\n%check: assume x > 0\n\\begin{{document}}{STEP}\\end{{document}}"
    )
    assert statuses(r"\begin{document}\subfile{part}\end{document}", {"part.tex": part}) == ["proved"]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("\\begin{lemma}\nwords\n\\end{lemma}" + STEP, [0]),
        ("\\begin{lemma}\nwords" + STEP + "\\end{lemma}" + STEP, [1, 0]),
        ("words\nwords\n\\input{two}" + STEP, [1, 0, 0]),
    ],
)
def test_lines_placed_at_a_line_act_as_if_written_there(read, text, counts):
    files = {"main.checks": "real x\nat main.tex:2\nassume x > 0", "two.tex": STEP + r"\section{Two}" + STEP}
    assert [len(claim.hypotheses) for claim in read(text, files)] == counts


@pytest.mark.parametrize("chosen", range(3))
def test_an_id_names_one_of_several_steps_with_the_same_formula(read, chosen):
    text = TWO_SECTIONS + r"\section{Three}\[ |x| = x \label{three} \]"
    side = f"real x\nat {read(text)[chosen].id}\nassume x > 0"
    assert [len(c.hypotheses) for c in read(text, {"main.checks": side})] == [k == chosen for k in range(3)]


def test_a_label_that_stands_twice_is_no_place(read):
    with pytest.raises(InputError, match=r"main\.tex:3 and main\.tex:7"):
        read(f"{TWO_SECTIONS}\n\n\\label{{two}}", {"main.checks": "at two\nassume x > 0"})
