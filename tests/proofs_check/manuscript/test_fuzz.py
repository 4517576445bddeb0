"""No input crashes the reader. PROOFS_CHECK_FUZZ multiplies the number of examples."""

import re
from contextlib import suppress
from pathlib import Path

from proofs_check.errors import InputError
from proofs_check.manuscript import draft_side_file, labelled_formulas, read_manuscript
from proofs_check.terms.parser import parse

CASE = Path(__file__).parents[2] / "cases" / "manuscript.tex"
MATHEMATICS = r"""
    x y u f(x) A 0 1 2.5 . + - / = < \le \in := ( ) [ ] { } {} \{ \} | \| ^ _ ^2 _t ^T ^\top ' ! , ; : &
    \\ \quad \frac \sqrt \sum \sum_{i=1}^n \min_x \int dx \log \hat \mathbf \mathbb{E} \Pr \nabla \Delta
    \cdot \dots \langle \rangle \left \right \text{if} \text{a} \forall \implies \mid \sim \underbrace
    \overset \odot \begin{cases} \end{cases} \label{a} \over \bf \mathbb{R} \partial \lim \to \infty
    \preceq é ² ≤ \wedge \iff \exists \text{(} \text{)} \text{.} \text{or} \mathbf{E} \rvert \cup \star 1_ ^*
    ^{(k)} _{1:t} \tag \ne \times dP(x) \chi^2
"""
STRUCTURE = r"""
    $ $$ \[ \] % # #1 " \def \def\k \k \let \newcommand \input \iffalse \else \fi \ifx \ifnum \begin
    \end \begin{align} \end{align} \begin{proof} \end{proof} \section \verb \usepackage \newenvironment
    \ifthenelse \if \begin{empheq} \begin{numcases} \end{numcases} \intertext
"""
ANNOTATIONS = [
    f"\n%check: {word} " for word in ("real", "vector", "function", "assume", "let", "using", "random", "")
]


def survives(path):
    before = path.read_bytes()
    with suppress(InputError):
        for claim in read_manuscript(path):
            assert claim.source.line and (claim.unread or claim.statement.sort.kind == "truth")
        labelled_formulas(path)
        draft_side_file(path)
    assert path.read_bytes() == before


def test_random_formulas(write, fuzz):
    pieces = MATHEMATICS.split()

    def case(*choices):
        lines = []
        for rng in choices:
            left, right = (" ".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(2))
            lines.append(rng.choice([f"\\[ {left} = {right} \\]"] * 5 + [rng.choice(ANNOTATIONS[:5]) + left]))
        survives(write("\n".join(lines)))

    fuzz(case, 30, size=32, batch=20, together=True)


def test_a_damaged_manuscript(write, fuzz):
    pieces = [*MATHEMATICS.split(), *STRUCTURE.split(), *ANNOTATIONS, "\n\n"]

    def case(rng):
        tokens = re.findall(r"\\[a-zA-Z]+|.", CASE.read_text(), re.DOTALL)
        for _ in range(rng.randint(1, 30)):
            start = rng.randrange(len(tokens))
            tokens[start : start + rng.randint(0, 3)] = rng.choices(pieces, k=rng.randint(0, 2))
        survives(write("".join(tokens)))

    fuzz(case, 30, size=256)


def expression(rng, depth):
    """The same random expression in LaTeX and in SymPy's syntax."""
    if not depth:
        return rng.choice([("x", "x"), ("y", "y"), ("3", "3"), (r"\pi", "pi")])
    (a, p), (b, q) = (expression(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice(
        [
            (f"({a} + {b})", f"({p} + {q})"),
            (rf"\left[{a} - {b}\right]", f"({p} - {q})"),
            (rf"({a} \cdot {b})", f"({p}*{q})"),
            (rf"(({a}) \, ({b} + 1))", f"({p}*({q} + 1))"),
            (rf"\frac{{{a}}}{{{b}}}", f"({p}/{q})"),
            (f"({a})^{{{b}}}", f"({p}**{q})"),
            (rf"\sqrt{{{a}}}", f"sqrt({p})"),
            (rf"\bigl|({a})\bigr|", f"Abs({p})"),
            (rf"\ln({a})", f"log({p})"),
        ]
    )


def test_random_expressions_are_read_as_they_were_made(declared, fuzz):
    def case(*choices):
        pairs = [expression(rng, 4) for rng in choices]
        claims = declared("\n".join(rf"\[ {latex} < 1 \]" for latex, _ in pairs))
        for claim, (latex, meaning) in zip(claims, pairs, strict=True):
            if claim.unread:
                assert "ambiguous" in claim.unread, latex
            else:
                assert claim.statement.args[0] is parse(meaning, claim.scope), latex

    fuzz(case, 1, size=32, batch=200, together=True)
