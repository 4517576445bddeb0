"""The commands and environments that are known to print their text, and to do nothing else that matters."""

from __future__ import annotations

import re

from proofs_check.manuscript.formula.vocabulary import commands
from proofs_check.manuscript.source.marks import HEADINGS


def _words(text: str) -> set[str]:
    return set(text.split())


#: A definition changes how these look, never what they mean.
STRUCTURE = (
    HEADINGS | {"\\\\"} | commands("begin end label tag item par ref eqref left right document enddocument")
)

#: Their argument is text, even in a formula.
TEXT_BOXES = commands(
    "text textrm textup textit textbf textsc textsf texttt textsl textmd textnormal emph mbox hbox fbox "
    "intertext shortintertext"
)

#: They may be followed by the slides on which their argument is shown.
OVERLAYS = commands("only uncover visible onslide")

#: They print their arguments, or take none, or take only names and lengths.
PLAIN = (
    TEXT_BOXES
    | OVERLAYS
    | commands(
        "subsection subsubsection paragraph subparagraph appendix maketitle tableofcontents caption "
        "subcaption captionof footnote footnotetext marginpar bibitem frametitle framesubtitle "
        "texorpdfstring newblock tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge "
        "rm sf tt bf it sl sc em cal rmfamily sffamily ttfamily bfseries mdseries itshape slshape scshape "
        "upshape normalfont selectfont fontsize boldmath unboldmath color textcolor colorbox fcolorbox "
        "normalcolor underline uline hl makebox framebox parbox raisebox rotatebox "
        "adjustbox shadowbox ovalbox doublebox vbox vtop vcenter centerline leftline rightline rlap llap "
        "smash multicolumn multirow makecell subfloat subfigure enquote alert structure pause noindent "
        "indent centering raggedright raggedleft newline linebreak nolinebreak newpage clearpage "
        "cleardoublepage pagebreak nopagebreak samepage break nobreak allowbreak allowdisplaybreaks sloppy "
        "fussy smallskip medskip bigskip smallbreak medbreak bigbreak vspace hspace vskip hskip vfill hfill "
        "vfil hfil quad qquad hline hrule toprule midrule bottomrule rule leavevmode ignorespaces unskip "
        "xspace relax protect qed qedhere ldots dots onecolumn twocolumn FloatBarrier singlespacing "
        "onehalfspacing doublespacing setstretch linespread displaystyle textstyle phantomsection State "
        "STATE Statex Require Ensure REQUIRE ENSURE Return RETURN If IF Else ELSE ElsIf ELSIF ElseIf eIf "
        "uIf uElseIf lIf lElse For FOR ForAll FORALL ForEach While WHILE Repeat REPEAT Until UNTIL Comment "
        "COMMENT Function Procedure KwIn KwOut KwData KwResult KwRet tcp tcc question cite citep citet "
        "citealp citealt citeauthor citeyear nocite cref Cref autoref pageref nameref hyperref bibliography "
        "bibliographystyle addbibresource includegraphics includepdf lstinputlisting verbatiminput "
        "VerbatimInput inputminted externaldocument pagestyle thispagestyle theoremstyle"
    )
)

#: Classes and packages define such environments under many names: `IEEEproof`, `proofof`, `mylemma` ...
THEOREM = re.compile(
    r"(?i).*(theorem|lemma|proposition|corollary|claim|definition|remark|example|assumption|conjecture|"
    r"observation|proof|sketch|thm|restatable|hypothesis|axiom).*|fact|lemm?|prop|coro?|def[ni]?|pf|"
    r"rem|rmk|eg|ex|exm?p|exer|asm|assum|obs|conj|"
    r"exercise|problem|solution|case|note|notation|property|question|condition|result|criterion|principle"
)

LAYOUTS = _words(
    "abstract center flushleft flushright quote quotation verse itemize enumerate description list trivlist "
    "compactitem compactenum inparaenum asparaenum minipage figure table wrapfigure wraptable subfigure "
    "subtable sidewaysfigure sidewaystable tabular tabularx tabulary longtable threeparttable tablenotes "
    "array subequations dgroup widetext strip multicols landscape appendix appendices subappendices "
    "thebibliography titlepage frontmatter keywords keyword IEEEkeywords sloppypar samepage spacing "
    "singlespace onehalfspace doublespace adjustwidth addmargin adjustbox linenomath fleqn ceqn tiny "
    "scriptsize footnotesize small normalsize large Large LARGE huge Huge em it bf sf sl sc rm bfseries "
    "itshape centering raggedright allowdisplaybreaks otherlanguage CJK refsection framed shaded leftbar "
    "snugshade oframed mdframed tcolorbox fcolorbox boxedminipage displayquote quoting algorithm algorithmic "
    "procedure frame columns column block alertblock overprint overlayarea onlyenv uncoverenv questions "
    "parts subparts color"
)

#: They have a language of their own, which displays nothing.
PICTURES = {"tikzpicture", "tikzcd", "picture", "pspicture", "forest", "overpic", "circuitikz", "pgfpicture"}

#: standard.tex stands in for these, even where a manuscript brings its own copy.
MODELLED_PACKAGES = _words(
    "amsmath amsthm comment environ etoolbox fancyvrb ifpdf iftex ifthen import listings mathtools subfiles "
    "thmtools verbatim version versions xifthen xparse"
)
