"""The reader checks the formulas that pdflatex prints. PROOFS_CHECK_FUZZ has pdflatex confirm every case."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest

from proofs_check.manuscript import read_manuscript

SCALE = int(os.environ.get("PROOFS_CHECK_FUZZ", "1"))
CASES = Path(__file__).parents[2] / "cases"


class Case(NamedTuple):
    name: str
    files: dict
    printed: Counter
    #: What the reader must still read, where only TeX can tell the rest.
    certain: Counter | None


def cases_in(text):
    for block in re.split(r"(?m)^== ", text)[1:]:
        heading, _, rest = block.partition("\n")
        name, printed, *certain = (part.strip() for part in heading.split("|"))
        preamble, _, body, *others = re.split(r"(?m)^--(.*)\n", rest)
        start = "" if r"\documentclass" in preamble else r"\documentclass{article}\usepackage{amsmath}"
        files = {"main.tex": f"{start}\n{preamble}\\begin{{document}}\nStart.\n{body}\\end{{document}}\n"}
        files |= zip(map(str.strip, others[::2]), others[1::2], strict=True)
        yield Case(name, files, Counter(printed.split()), Counter(certain[0].split()) if certain else None)


OWN = list(cases_in((CASES / "typeset.txt").read_text("utf-8")))
SAMPLES = [json.loads(line) for line in (CASES / "typeset.jsonl").read_text().splitlines()]


def typeset(main):
    """The relations between two whole numbers in the PDF."""
    for program in ("pdflatex", "pdftotext"):
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", main.name]
    run = subprocess.run(command, cwd=main.parent, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1000:]
    text = subprocess.check_output(["pdftotext", "-raw", main.with_suffix(".pdf"), "-"]).decode()
    return Counter(re.findall(r"\d+[<>≤]\d+", text.replace(" ", "")))


def relations_in(claims):
    return Counter(claim.text.replace("<=", "≤").replace(" ", "") for claim in claims if not claim.unread)


@pytest.mark.parametrize("case", OWN, ids=lambda case: case.name)
def test_what_is_read_is_what_is_printed(read, case):
    claims = read("", case.files)
    unread = [claim.unread for claim in claims if claim.unread]
    if case.certain is None:
        assert (relations_in(claims), unread) == (case.printed, [])
    else:
        assert relations_in(claims) == case.certain <= case.printed
        assert len(unread) >= (case.printed - case.certain).total()


@pytest.mark.parametrize("case", OWN[:: 1 if SCALE > 1 else 3], ids=lambda case: case.name)
def test_pdflatex_prints_what_the_case_says(write, case):
    assert typeset(write("", case.files)) == case.printed


@pytest.mark.parametrize("case", SAMPLES, ids=lambda case: case["id"])
def test_a_false_line_is_read_just_if_it_is_printed(read, case):
    claims = read("", case["files"])
    assert not any(claim.unread for claim in claims)
    assert any(claim.text in ("1 + 1 == 3", "1 + 1 == 4") for claim in claims) == case["prints_a_false_line"]


KNOWN_TESTS = [
    r"\ifsa @\else @\fi",
    r"\unless\ifsb @\fi",
    r"\ifx\va\vb @\else @\fi",
    r"\ifnum\va>\vc\relax @\else @\fi",
    r"\ifcase\value{n}@\or @\else @\fi",
    r"\ifthenelse{\equal{\va}{\vb}\OR\boolean{sb}}{@}{@}",
    r"\iftoggle{t}{@}{@}",
    r"\ifdefined\vd @\else @\fi",
]
OPEN_TESTS = [r"\ifdim\textwidth>1pt @\else @\fi", r"\ifdim\textwidth<1pt @\fi", r"\IfSubStr{ab}{c}{@}{@}"]
GROUPS = [r"{@}", r"\begingroup @\endgroup", r"\begin{sloppypar}@\end{sloppypar}", r"\once{@}", r"\never{@}"]
ACTIONS = [
    *(rf"{how}\vX{{N}}" for how in (r"\def", r"\gdef", r"\renewcommand", r"\providecommand", r"\global\def")),
    *(rf"{how}\vX{{\vY}}" for how in (r"\edef", r"\xdef")),
    *(
        r"\let\vX\vY",
        r"\global\let\vX\vY",
        r"\satrue",
        r"\global\safalse",
        r"\setboolean{sb}{true}",
        r"\sbfalse",
    ),
    *(r"\toggletrue{t}", r"\global\togglefalse{t}", r"\stepcounter{n}", r"\setcounter{n}{0}", r"\def\vd{}"),
    *[r"\[K<\vX\]"] * 8,
]
AFRESH = (
    r"\gdef\va{1}\gdef\vb{1}\gdef\vc{2}\global\safalse\global\sbtrue\global\togglefalse{t}\setcounter{n}{1}"
)
PREAMBLE = r"""\documentclass{article}\usepackage{ifthen,etoolbox,xstring}\pagestyle{empty}
\newif\ifsa\newboolean{sb}\newtoggle{t}\newcounter{n}\long\def\once#1{#1}\long\def\never#1{}
\begin{document}"""


def program(rng, wrappers, serial, depth):
    def action():
        if depth and rng.random() < 0.5:
            return re.sub("@", lambda _: program(rng, wrappers, serial, depth - 1), rng.choice(wrappers))
        fill = {"X": rng.choice("abc"), "Y": rng.choice("abc"), "N": rng.randint(1, 3), "K": next(serial)}
        return re.sub("[XYNK]", lambda found: str(fill[found[0]]), rng.choice(ACTIONS))

    return " ".join(action() for _ in range(rng.randint(1, 4))) + "\n"


@pytest.mark.parametrize("is_open", [False, True])
def test_random_programs(write, fuzz, is_open):
    wrappers = KNOWN_TESTS + GROUPS + OPEN_TESTS * is_open

    def case(*choices):
        serial = count(10)
        body = "\n".join(
            rf"{AFRESH}{{{program(rng, wrappers, serial, 3)}\[{next(serial)}<\va\]}}" for rng in choices
        )
        main = write(PREAMBLE + body + r"\end{document}")
        claims, printed = list(read_manuscript(main)), typeset(main)
        read = relations_in(claims)
        assert read <= printed if is_open else read == printed
        assert read.total() > printed.total() / 2
        assert {text.split("<")[0] for text in printed} <= {
            claim.written.split("<")[0].strip() for claim in claims
        }

    fuzz(case, 1, size=80, batch=80, together=True)


def test_the_table_of_installed_names_agrees_with_pdflatex(write):
    names = "log argmax leqslant coloneqq abs norm E R tr eqref Pr vec 1 proof chapter href iff 0 comment"
    tests = "".join(rf"\ifcsname {name}\endcsname\[{k}<1\]\fi" for k, name in enumerate(names.split()))
    main = write(
        r"\documentclass{article}\usepackage{amssymb,amsthm,mathtools}"
        rf"\begin{{document}}{tests}\end{{document}}"
    )
    assert relations_in(read_manuscript(main)) == typeset(main) != Counter()
