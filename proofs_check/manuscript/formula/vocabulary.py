"""The commands of LaTeX that have a mathematical meaning, each under one spelling."""

from __future__ import annotations

from functools import lru_cache

from proofs_check.operators import UNARY_FUNCTIONS
from proofs_check.operators.records import NOWHERE


def commands(names: str) -> set[str]:
    return {"\\" + name for name in names.split()}


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in table.items() for other in commands(others)}


GAP = r"\quad"
ROW = "\\\\"
DIFFERENTIAL = r"\dif"

SYNONYMS = _spellings(
    {
        r"\le": "leq leqslant leqq",
        r"\ge": "geq geqslant geqq",
        r"\ne": "neq",
        "<": "lt textless",
        ">": "gt textgreater",
        ":=": "coloneqq coloneq triangleq colonequals Coloneqq gets leftarrow doteq",
        "=:": "eqqcolon eqcolon",
        r"\preceq": "preccurlyeq",
        r"\succeq": "succcurlyeq",
        r"\implies": "Rightarrow Longrightarrow",
        r"\iff": "Leftrightarrow Longleftrightarrow",
        r"\impliedby": "Leftarrow Longleftarrow",
        r"\to": "rightarrow longrightarrow",
        r"\mapsto": "longmapsto",
        r"\frac": "dfrac tfrac cfrac nicefrac sfrac",
        r"\binom": "dbinom tbinom",
        r"\cdot": "cdotp textperiodcentered",
        r"\times": "texttimes",
        "/": "div textdiv slash",
        "*": "ast star",
        r"\top": "intercal",
        r"\dots": "ldots cdots dotsc dotsb dotsm hdots vdots textellipsis",
        "|": "vert",
        r"\{": "lbrace",
        r"\}": "rbrace",
        "[": "lbrack",
        "]": "rbrack",
        ":": "colon vcentcolon",
        r"\hat": "widehat",
        r"\vec": "Vec",
        r"\tilde": "widetilde",
        r"\bar": "overline widebar",
        r"\mathbf": "boldsymbol bm pmb mathbold symbf",
        r"\mathbb": "mathbbm mathds Bbb",
        r"\log": "ln",
        r"\mathfrak": "frak",
        r"\propto": "varpropto",
        r"\bmod": "mod",
        r"\mu": "textmu",
        r"\land": "wedge",
        r"\lor": "vee",
        r"\|": "Vert parallel",
        r"\setminus": "backslash",
        GAP: "qquad hfill",
        ROW: "cr newline",
    }
)

ORDERS = {"=": "eq", "<": "lt", ">": "gt", r"\le": "le", r"\ge": "ge", r"\ne": "ne", ":=": "eq", "=:": "eq"}
ORDERS |= {r"\preceq": "preceq", r"\succeq": "succeq", r"\prec": "prec", r"\succ": "succ", r"\equiv": "eq"}
#: Relations that make a step, with the reason why it is not checked.
LOOSE_RELATIONS = {
    **dict.fromkeys(
        commands("approx simeq cong asymp lesssim gtrsim ll gg propto lessapprox gtrapprox"),
        "does not say how close or how large its sides are",
    ),
    **dict.fromkeys(commands("subset subseteq supset supseteq notin ni"), "is a relation between sets"),
    **dict.fromkeys(commands("to mapsto xrightarrow"), "states a limit or a map"),
    **dict.fromkeys(commands("nleq ngeq nless ngtr perp"), "is not a relation that is checked"),
    r"\sim": "states a distribution or an asymptotic rate",
}
#: Those of them that hide a constant, each as an order and the bound that its right side is.
UP_TO_CONSTANTS = {r"\lesssim": (r"\le", "O"), r"\gtrsim": (r"\ge", "Omega")}
#: Of these, a condition may use some as unknown predicates.
PREDICATES = commands("subset subseteq supset supseteq notin perp sim")
RELATIONS = {*ORDERS, *LOOSE_RELATIONS, r"\in"}
IMPLICATIONS = {r"\implies", r"\iff", r"\impliedby"}
OPERATORS = {"+", "-", "/", "*", *commands("cdot times pm mp circ otimes odot oplus cup cap setminus")}
SET_OPERATIONS = ("cup", "cap", "setminus")

BRACKETS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor"}
BRACKETS |= {r"\lceil": r"\rceil", r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
#: The brackets that only group.
GROUPS = ("(", "[", r"\{")
CLOSERS = set(BRACKETS.values())

GREEK = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi "
    "rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma "
    "Upsilon Phi Psi Omega ell varkappa varGamma varDelta varTheta varLambda varXi varPi varSigma varPhi "
    "varPsi varOmega"
)
#: Letters that nearly always stand for numbers.
RATES = {"alpha", "beta", "gamma", "eta", "epsilon", "varepsilon", "kappa", "rho", "tau", "n", "m"}
FONTS = {r"\mathbf": "bf", r"\mathcal": "cal", r"\mathbb": "bb", r"\mathscr": "scr", r"\mathfrak": "frak"}
FONTS |= {r"\mathsf": "sf", r"\mathtt": "tt"}
ACCENTS = {"\\" + name: name for name in ("hat", "bar", "tilde", "vec", "dot", "ddot", "check", "underline")}
ACCENTS |= {name: name[1:] for name in sorted(commands("breve mathring acute grave"))}
MARKS = {"*": "star", r"\prime": "prime", "+": "plus", "-": "minus", r"\dagger": "dagger", r"\circ": "circ"}
MARKS |= {r"\perp": "perp", r"\infty": "infty"}
MARKS |= {name: name[1:] for name in sorted(commands("sharp flat natural diamond uparrow downarrow"))}

#: A root and a modulus have signs of their own, and a letter such as Gamma may be any function.
FUNCTIONS = {
    "\\" + call: name
    for name, function in UNARY_FUNCTIONS.items()
    if function.smooth != NOWHERE and not function.is_letter and name not in ("sqrt", "Abs")
    for call in function.calls
}
FUNCTIONS |= {r"\tr": "trace", r"\sign": "sign", r"\det": "det"}
BIG_OPERATORS = commands("sum prod min max sup inf argmin argmax lim limsup liminf")
#: Upright words that mean a command.
NAMED_OPERATORS = {name[1:]: name for name in BIG_OPERATORS | commands("arg Pr Var Cov det tr sign erf erfc")}
NAMED_OPERATORS |= {name[1:]: name for name in commands("log exp sin cos tan sinh cosh tanh arctan")}
# Ids and baselines hold a formula's spelling, so any other function's name is spelled as the word that it is.
_WORDS = {name[1:]: rf"\text{{{name[1:]}}}" for name in FUNCTIONS if name[1:] not in NAMED_OPERATORS}
FUNCTIONS |= {text: FUNCTIONS["\\" + word] for word, text in _WORDS.items()}
NAMED_OPERATORS |= _WORDS
NAMED_OPERATORS |= {"ln": r"\log", "Tr": r"\tr", "trace": r"\tr", "sgn": r"\sign", "Prob": r"\Pr"}
NAMED_OPERATORS |= {"var": r"\Var", "cov": r"\Cov", "d": DIFFERENTIAL, "T": r"\top", "e": "e"}
NAMED_OPERATORS |= {"mod": r"\bmod"}
NAMED_OPERATORS |= {"argsup": r"\argmax", "arginf": r"\argmin"}

#: The commands that can make up an expression with no relation in it.
OPERANDS = {
    *FUNCTIONS,
    *GREEK,
    *FONTS,
    *ACCENTS,
    *MARKS,
    *NAMED_OPERATORS.values(),
    *OPERATORS,
    *BRACKETS,
    *CLOSERS,
}
OPERANDS |= commands("land lor bmod frac binom sqrt int nabla partial dots | mid")


def opens(text: str) -> bool:
    return text in BRACKETS or text.startswith(r"\begin{")


def closes(text: str) -> bool:
    return text in CLOSERS or text.startswith(r"\end{")


@lru_cache(maxsize=1 << 12)
def deepens(text: str) -> int:
    return opens(text) - closes(text)
