"""Projects whose parts can be typeset alone."""

import pytest

from proofs_check.manuscript import read_manuscript

MAIN = r"""\documentclass{article}\usepackage{subfiles}\input{macros}\usepackage{\subfix{own}}
\begin{document} \[ 0 < \two \] \subfile{dir/part} \end{document}"""
PART = r"""\documentclass[../main.tex]{subfiles}\begin{document}
\[ \two < \three \] \input{\subfix{../shared}} \input{macros} \subfile{deep/last} \end{document}"""
LAST = r"\documentclass[../../main]{subfiles}\begin{document} \[ \two < 6 \] \end{document}"
FILES = {
    "macros.tex": r"\def\two{2}",
    "own.sty": r"\def\three{3}",
    "shared.tex": r"\[ \two < 4 \]",
    "dir/macros.tex": r"\[ \two < 5 \]",
    "dir/part.tex": PART,
    "dir/deep/last.tex": LAST,
}


def texts(path, **options):
    return [claim.unread or claim.text for claim in read_manuscript(path, **options)]


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("main.tex", ["0 < 2", "2 < 3", "2 < 4", "2 < 5", "2 < 6"]),
        ("dir/part.tex", ["2 < 3", "2 < 4", "2 < 5", "2 < 6"]),
        ("dir/deep/last.tex", ["2 < 6"]),
    ],
)
def test_any_file_is_read_with_the_macros_of_the_main_one(write, given, read):
    folder = write(MAIN, FILES).parent
    assert texts(folder / given, folder=folder) == read


def test_the_main_file_may_be_named_from_where_tex_is_run(write):
    main = write(MAIN, FILES | {"dir/deep/last.tex": LAST.replace("../../", "")})
    assert texts(main.parent / "dir/deep/last.tex", folder=main.parent) == ["2 < 6"]


def test_a_subfile_knows_whether_it_is_alone(write):
    part = LAST.replace(r"\[ \two < 6 \]", r"\ifSubfilesClassLoaded{\[ 1 < 2 \]}{\[ 1 < 3 \]}")
    main = write(MAIN, FILES | {"dir/deep/last.tex": part})
    alone = texts(main.parent / "dir/deep/last.tex", folder=main.parent)
    assert (texts(main)[-1], alone) == ("1 < 3", ["1 < 2"])


@pytest.mark.parametrize("named", ["../main", "main"])
def test_a_subfile_cannot_widen_the_folder_that_it_was_given_in(write, named):
    part = LAST.replace("../../main", named).replace(r"\]", r"\] \input{../shared}")
    lost, step, refused = texts(write(MAIN, FILES | {"dir/x.tex": part}).parent / "dir/x.tex")
    assert "--main" in lost and r"`\two` is not understood" in step and "was not opened" in refused


def test_a_named_folder_is_not_left(write):
    part = write(MAIN, FILES).parent / "dir/deep/last.tex"
    assert "was not opened" in texts(part, folder=part.parent)[0]


@pytest.mark.parametrize(("option", "is_read"), [("subpreambles=true", True), ("", False)])
def test_the_preamble_of_a_standalone_file_counts_if_the_package_collects_it(read, option, is_read):
    part = r"\documentclass{standalone}\def\four{4}\begin{document} \[ 1 < \four \] \end{document}"
    text = rf"\usepackage[{option}]{{standalone}}\begin{{document}}\includestandalone[width=2cm]{{part}}"
    first, second = read(text + r"\[ 1 < 2 \]\end{document}", {"part.tex": part})
    assert (first.text == "1 < 4", bool(first.unread), second.text) == (is_read, not is_read, "1 < 2")
