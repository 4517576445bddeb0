"""Asks pdflatex which commands LaTeX and each listed package define.

    python tests/proofs_check/manuscript/installed_names.py [NEW.sty ...]

rewrites proofs_check/manuscript/source/installed.txt. It needs a full TeX Live, and takes some minutes.
"""

import re
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

TABLE = Path(__file__).parents[3] / "proofs_check" / "manuscript" / "source" / "installed.txt"
HEADER = """\
# What LaTeX and the common packages of TeX Live 2022 define, written by
# tests/proofs_check/manuscript/installed_names.py. After a file's name come the files that it loads (`+`),
# its conditionals (`?`), its other commands, those that \\begin{document} adds (`~`), and prefixes (`*`).
"""
KERNEL = "latex.fmt"
#: What must come before a package. The names of these are not counted as its own.
NEEDS = {"thmtools": "amsthm", "thm-restate": "amsthm", "autonum": "amsmath", "empheq": "amsmath"}
NEEDS |= {"hypcap": "hyperref", "refcheck": "amsmath", "bookmark": "hyperref", "beamerposter": "graphicx"}
OPTIONS = {"babel": "english", "inputenc": "utf8", "fontenc": "T1", "optional": "a", "mathdesign": "charter"}
PROBE = r"""\begingroup\catcode`\@=11
\gdef\@probe#1#2{\ifcsname#2\endcsname\expandafter\ifx\csname#2\endcsname\relax\else
\immediate\write-1{NAME #1 #2 \expandafter\@first\expandafter\meaning\csname#2\endcsname. \@nil}\fi\fi}
\gdef\@first#1 #2\@nil{\if\noexpand\relax\@backslashchar\else#1\fi}\endgroup"""


def typeset(source):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.tex").write_text(source)
        command = ["pdflatex", "-interaction=batchmode", "-draftmode", "-cnf-line=max_print_line=999", "a"]
        subprocess.run(command, cwd=folder, capture_output=True, timeout=600, check=False)
        return Path(folder, "a.log").read_text("latin-1")


def loading(file):
    name, kind = file.rsplit(".", 1)
    if kind != "sty":
        return "" if file == KERNEL else rf"\documentclass{{{name}}}"
    before = rf"\usepackage{{{NEEDS[name]}}}" if name in NEEDS else ""
    return rf"\documentclass{{article}}{before}\usepackage[{OPTIONS.get(name, '')}]{{{name}}}"


def defined(file, names):
    """Those of `names` that exist after loading the file, each with its mark, and the files loaded."""
    early, late = ("\n".join(rf"\csname @probe\endcsname {k}{{{name}}}" for name in names) for k in "12")
    body = "" if file == KERNEL else rf"\begin{{document}}{late}"
    listed = r"\immediate\write-1{FILES \csname @filelist\endcsname}"
    log = typeset(rf"\listfiles{PROBE}{loading(file)}{early}{listed}{body}\csname @@end\endcsname")
    found = dict.fromkeys(re.findall(r"NAME 2 (\S+)", log), "~")
    for name, meaning in re.findall(r"NAME 1 (\S+) (.*)", log):
        found[name] = "?" if meaning.startswith(r"\if") else ""
    files = re.search(r"FILES (.*)", log)
    return found, set(re.findall(r"[\w-]+\.(?:sty|cls)", files[1])) - {file} if files else None


def candidates(file):
    if file != KERNEL:
        log = typeset(rf"\tracingassigns=1 {loading(file)}\begin{{document}}\end{{document}}")
        return set(re.findall(r"\{(?:into|reassigning) \\([A-Za-z]+\*?)=", log))
    sources = ["latex.ltx", "fontmath.ltx", "t1enc.def", "ts1enc.def", "expl3-code.tex", "utf8.def"]
    paths = subprocess.check_output(["kpsewhich", *sources], text=True).split()
    words = set(re.findall(r"[A-Za-z]+", "".join(Path(path).read_text("latin-1") for path in paths)))
    switches = {word[2:] + value for word in words if word.startswith("if") for value in ("true", "false")}
    return (
        words
        | switches
        | {edge + word + star for word in words for edge in ("", "end") for star in ("", "*")}
    )


def shortened(names):
    """A large family of long names, such as `pgf...`, is given by its prefix."""
    prefix = {name: "pgf" if name.startswith("pgf") else name[:4] for name in names}
    sizes = Counter(prefix.values())
    return {
        f"{prefix[name]}*" if sizes[prefix[name]] > 25 and len(name) > 10 and mark != "?" else mark + name
        for name, mark in names.items()
        if not name.endswith("*")
    }


def table(files):
    found, waiting = {}, [KERNEL, "article.cls", *files]
    while waiting:
        if (file := waiting.pop(0)) not in found:
            found[file] = defined(file, sorted(candidates(file)))
            waiting += sorted(found[file][1] or ())
    found = {file: entry for file, entry in found.items() if entry[1] is not None}
    lines = []
    for file, (names, loaded) in sorted(found.items()):
        parts = {other for other in loaded if other in found and file not in found[other][1]}
        others = {
            name
            for other in {KERNEL, *parts} - {file}
            for name, mark in found[other][0].items()
            if mark != "~"
        }
        others |= {name for other in parts for name in found[other][0] if names.get(name) == "~"}
        own = {name: mark for name, mark in names.items() if name not in others}
        if file.endswith(".sty"):
            loaded = loaded - {"article.cls", NEEDS.get(file[:-4], "") + ".sty"}
        words = [file, *(f"+{other}" for other in sorted(loaded)), *sorted(shortened(own))]
        lines += textwrap.wrap(" ".join(words), 120, subsequent_indent=" ", break_on_hyphens=False)
    return HEADER + "\n".join(lines) + "\n"


if __name__ == "__main__":
    TABLE.write_text(table([*re.findall(r"(?m)^[\w-]+\.\w+", TABLE.read_text()), *sys.argv[1:]]))
