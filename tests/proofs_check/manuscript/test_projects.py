"""Files, macros, encodings and limits."""

import pytest

from proofs_check.errors import InputError
from proofs_check.manuscript import read_manuscript
from proofs_check.manuscript.source import expansion, project


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand{\sq}[2][2]{#2^{#1}}", r"\sq{x}"),
        (r"\newcommand*\sq[2][3]{#2^{#1}}", r"\sq[2]x"),
        (r"\def\sq(#1,#2){#1^#2}", r"\sq(x,2)"),
        (r"\def\sq{x^2}\let\old\sq\renewcommand{\sq}{y}", r"\old"),
        (r"\def\sq{x^2}\providecommand{\sq}{y}", r"\sq"),
        (r"\def\sq{x^2}{\def\sq{y}}", r"\sq"),
        (r"\DeclarePairedDelimiter{\br}{(}{)}", r"\br*{x}^{\br[\big]{2}}"),
        (r"\NewDocumentCommand{\sq}{m}{#1^2}", r"\sq{x}"),
        (r"\newif\iflong\longtrue\iflong\def\sq{x^2}\else\def\sq{y}\fi", r"\sq"),
        (r"\def\mode{0}\ifnum\mode=1 \def\sq{y}\else\def\sq{x^2}\fi", r"\sq"),
        (r"\newcommand{\sq}[1][]{\ifthenelse{\equal{#1}{}}{x^2}{y}}", r"\sq"),
        (r"\let\less\le\renewcommand{\le}{\less}", "x^2"),
    ],
)
def test_macros(declared, definition, use):
    (claim,) = declared(rf"{definition} \[ {use} \le 1 \]")
    assert claim.text == "x**2 <= 1"


def test_operators_and_environments_of_the_author(declared):
    claims = declared(
        r"""\DeclareMathOperator*{\Exp}{exp} \def\be{\begin{equation}} \def\ee{\end{equation}}
        \newenvironment{eq}{\[}{\]} \be \Exp(x) > 0 \ee \begin{eq} x < y \end{eq}"""
    )
    assert [claim.text for claim in claims] == ["exp(x) > 0", "x < y"]


def test_a_macro_that_only_tex_can_settle_is_not_guessed(declared):
    (claim,) = declared(r"\ifpdf\def\k{1}\else\def\k{2}\fi \[ \k < x \]")
    assert "two ways" in claim.unread


@pytest.mark.parametrize("name", ["log", "exp", "Pr"])
def test_what_latex_defines_is_not_provided_again(declared, name):
    step = rf"\[ \{name}(x) < 1 \]"
    plain, provided, renewed = (
        declared(start + step)[0].written
        for start in ("", rf"\providecommand{{\{name}}}{{2}}", rf"\renewcommand{{\{name}}}{{2}}")
    )
    assert plain == provided != renewed


@pytest.mark.parametrize(
    "text",
    [
        r"\providecommand\half{2} \[ \half < 1 \]",
        r"\ifdefined\full \[ 2 < 1 \] \fi",
        r"\iffull \[ 2 < 1 \] \fi",
        r"\aside{\[ 2 < 1 \]}",
        r"\begin{aside} \[ 2 < 1 \] \end{aside}",
        r"\fetch{part}",
        r"\def\half{2}\assign{\half}{0} \[ \half < 1 \]",
        r"\beq 2 \le 1 \eeq",
        r"\begin{formula} 2 = 1 \end{formula}",
    ],
)
def test_what_an_unknown_package_may_do_is_unread(read, text):
    start = r"\documentclass{article}\usepackage{elsewhere}\begin{document}"
    doubted, certain = read(start + text + r"\par \[ 1 < 2 \]", {"part.tex": r"\[ 2 < 1 \]"})
    assert doubted.unread and certain.text == "1 < 2"


@pytest.mark.parametrize(
    "hidden",
    [
        "% \\[ a < b \\]\n",
        r"\iffalse \[ a < b \] \fi",
        r"\begin{verbatim} \[ a < b \] { \end{verbatim}",
        r"\verb|$$|",
    ],
)
def test_what_is_not_typeset_is_not_read(declared, hidden):
    assert [claim.text for claim in declared(hidden + r"50\% \[ x < y \] \end{document} \[ a < b \]")] == [
        "x < y"
    ]


def test_files_and_styles(declared):
    files = {"mine.sty": r"\def\two{2} \[ a < b \]", "parts/one.tex": "\n\\[ x < \\two \\]\\input{parts/two}"}
    files["parts/two.tex"] = r"\[ y < \two \]"
    claims = declared(r"\usepackage{amsmath,mine}\include{parts/one}", files)
    assert [(c.text, c.source.file[-7:], c.source.line) for c in claims] == [
        ("x < 2", "one.tex", 2),
        ("y < 2", "two.tex", 1),
    ]


@pytest.mark.parametrize(
    ("name", "reason"),
    [("absent", "not found"), ("main", "includes itself"), ("../private", "outside"), ("link", "outside")],
)
def test_a_file_that_cannot_be_included_is_one_unread_line(write, tmp_path, name, reason):
    (tmp_path / "private.tex").write_text(r"\[ 1 < 2 \]")
    path = write(rf"\input{{{name}}} \[ x < y \]")
    path.with_name("link.tex").symlink_to(tmp_path / "private.tex")
    lost, step = read_manuscript(path)
    assert reason in lost.unread and step.text == "x < y"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("latin-1"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace(r"\le ", "≤\u00a0").replace(r"\eta", "η").encode(),
    ],
)
def test_however_it_is_saved(read, saved):
    text = "%check: real \\eta\nRényi\n\\[ 2 × \\eta² \\le 1 \\]\n"
    (claim,) = read(saved(text))
    assert (claim.text, claim.source.line, claim.supposed) == ("2*eta**2 <= 1", 3, ())


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "utf-8", "utf-8-sig"])
def test_signs_in_a_manuscript_and_its_side_file(read, encoding):
    side = "% Rényi\r\nreal µ\r\nassume µ² > 2×µ\r\n".encode(encoding)
    (claim,) = read("\\[ 3×µ² > ½ \\]".encode(encoding), {"main.checks": side})
    assert (claim.text, *map(str, claim.hypotheses)) == ("3*mu**2 > 1/2", "mu**2 > 2*mu")


@pytest.mark.parametrize("formula", ["η ≤ 1", "2×η < 1", "η² < 1", "µ < 1", "1 − x < 2"])
def test_utf8_with_a_stray_byte_is_not_read_as_another_formula(read, formula):
    display, stray = f"\\[ {formula} \\]".encode(), b"% R\xe9nyi\n"
    (clean,), (below,), (beside,) = map(read, (display, stray + display, display + stray))
    assert (below.text, below.unread) == (clean.text, "")
    assert beside.unread


def test_an_empty_file_is_read_in_silence(read, caplog):
    assert read(r"\input{empty}", {"empty.tex": "", "main.checks": ""}) == [] and not caplog.records


def test_a_binary_and_a_missing_file_are_named(write):
    with pytest.raises(InputError, match="UTF-8"):
        read_manuscript(write("x".encode("utf-16-le")))
    with pytest.raises(InputError, match="No such file"):
        read_manuscript(write("").with_name("other.tex"))


@pytest.mark.parametrize("definition", [r"\def\k{\k}", r"\def\k{\k\k}", r"\def\j#1{#1#1}\def\k{\j\j}"])
def test_a_recursive_macro_costs_only_its_steps(declared, definition):
    looping, sound = declared(rf"{definition} \[ \k < 1 \] \[ x < 1 \]")
    assert "recursive" in looping.unread and sound.text == "x < 1"


def test_limits(read, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_EXPANDED_TOKENS", 10_000)
    with pytest.raises(InputError, match="10,000 tokens"):
        read(r"\def\k#1{\k{#1#1}} \k{x}")
    with pytest.raises(InputError, match="5,000,000 bytes"):
        read(" " * (project.MAX_BYTES + 1))


def test_a_mirrored_sign_is_not_read_as_it_was_typed(read):
    plain, mirrored = read(r"\[ 1 \scalebox{.8}{$<$} 2 \] and \[ 2 \scalebox{-1}[1]{$<$} 1 \]")
    assert plain.text == "1 < 2" and mirrored.unread


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (r"\frac\ten2", "10/2"),
        (r"\dfrac1\both", "1/(a + b)"),
        (r"\binom\both2", "binomial(a + b, 2)"),
        (r"\sqrt\both", "sqrt(a) + b"),  # as TeX prints it
    ],
)
def test_a_macro_as_a_bare_argument(read, formula, text):
    (claim,) = read(rf"\def\ten{{10}}\def\both{{a+b}}\[ {formula} > 0 \]")
    assert claim.text == f"{text} > 0"


def test_a_macro_for_one_symbol_keeps_the_id_of_its_step(read):
    typed, short = (read(rf"\def\bx{{\mathbf{{x}}}}\[ \|\hat{x}\| > 0 \]") for x in (r"\mathbf{x}", r"\bx"))
    assert typed[0].id == short[0].id


def test_a_formula_that_is_struck_out_is_not_read(read):
    kept, struck = read(r"\[ a \text{\emph{$+b$}} > 0 \] and \[ a \text{\sout{$+b$}} > 0 \]")
    assert kept.text == "a + b > 0" and struck.unread


@pytest.mark.parametrize("name", ["../shared/macros", "shared/macros"])
def test_a_folder_further_up_is_opened_only_if_it_is_named(write, name):
    files = {
        "shared/macros.tex": r"\def\half{\frac12}",
        "talk/main.tex": rf"\input{{{name}}} \[ \half < 1 \]",
    }
    folder = write("", files).parent
    main = folder / "talk" / "main.tex"
    assert [claim.text for claim in read_manuscript(main, folder=folder)] == ["1/2 < 1"]
    assert all(claim.unread for claim in read_manuscript(main))
    with pytest.raises(InputError, match="not in the folder"):
        read_manuscript(main, folder=folder / "shared")


@pytest.mark.parametrize(
    ("text", "style"),
    [
        (r"\copyright\ 2020 \ by us \[ x < 1 \]", ""),
        (r"\sbox\trial{\parbox{9cm}{\[ y < 1 \]}} \[ x < 1 \]", ""),
        (r"\[ \mathchoice{x}{x}{y}{y} < 1 \]", ""),
        (r"\newcommandx{\less}[2][1={x}]{#1 < #2} \[ \less{1} \]", ""),
        (r"\begin{gather*} x < 1 \end{gather*}", r"\catcode`\*=11 \catcode`\*=\as@before"),
        (r"\[ \pick < 1 \]", r"\DeclareOption{y}{\def\o@y{}}\@ifundefined{o@y}{\def\pick{x}}{\def\pick{y}}"),
    ],
)
def test_what_is_only_layout_leaves_the_step_read(read, text, style):
    claims = read(r"\usepackage{own}" + text, {"own.sty": style})
    assert [(claim.text, claim.unread) for claim in claims] == [("x < 1", "")]


def test_a_part_may_take_its_two_ends_from_other_files(read):
    files = {"top.tex": r"\documentclass[main]{subfiles}\begin{document}", "end.tex": r"\end{document}"}
    files["one.tex"] = r"\input{top} \[ x < 1 \] \input{end}"
    text = r"\documentclass{book}\begin{document}\subfile{one} \[ y < 1 \]\end{document} \[ z < 1 \]"
    assert [claim.text for claim in read(text, files)] == ["x < 1", "y < 1"]
