"""The words that say something of a symbol, and what each says. `descriptions` puts them together.

Sentences are searched in the form that `grammar` describes. In a template, `X` is the subject, and `A` and
`B` are the formulas that the words take; `templates` has the other letters.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from proofs_check.manuscript.discourse.laws import LAW, LAW_POSSESSIONS, LAW_QUALITIES, MOMENTS


class Predicate(NamedTuple):
    template: str
    #: The numbers of the parts that stand for X, A and B.
    parts: tuple[int, ...]
    start: int
    end: int
    #: The words after it that may narrow it.
    reserve: str = ""
    #: The number of the set on which it is said to hold.
    within: int | None = None
    #: Where further words of it stand, such as the measure of which it is said.
    apart: tuple[int, int] | None = None


class Phrasebook:
    """Patterns, each with the template for which it stands. The first that fits is taken."""

    def __init__(self, rows: dict[str, str]) -> None:
        self._templates = {f"row{k}": template for k, template in enumerate(rows.values())}
        self._pattern = re.compile("|".join(rf"(?P<row{k}>{it})(?![\w-])" for k, it in enumerate(rows)))

    def at(self, text: str, position: int) -> Predicate | None:
        hit = self._pattern.match(text, position)
        values = tuple(map(int, [*filter(None, hit.groups())][1:])) if hit else ()
        return hit and Predicate(self._templates[str(hit.lastgroup)], values, *hit.span())


_F = r"[#$](\d+)"
_VALUE = r"\$(\d+)"
SET = r"(?:(?:the|an?|all|closed|convex|compact|feasible|constraint|set|domain|interval),? )*"
_LIES = r"(?:values|(?:lie|belong|stay|remain)s?|lying|supported|tak(?:es?|ing) (?:its )?values|contained) "
_BEFORE_IN = "is are be number numbers real constant scalar parameter point points vector size rate variable "
_BEFORE_IN += "variables rewards payoffs losses entries coordinates eigenvalues spectrum norm mean variance"
_IN = "|".join(f"(?<={it} )in" for it in (*_BEFORE_IN.split(), "vectors", "comparator"))
_LIES = rf"(?:{_LIES}(?:in|to|on)|ranges over|(?:an?|any) (?:arbitrary )?(?:point|element) of|{_IN}) "
#: A symbol may come with what it is: "of a convex function $f$".
OF = r"of (?:(?:an?|the) (?:(?:\$\d+)?[a-z-]+,? ){0,3}(?:function|objective|loss|set|matrix) )?"
_ORIGIN = r"(?:around|about|cent(?:e?re|er)e?d at) (?:the origin|zero)"
_PAIRING = r"\langle X(U) - X(V), U - V \rangle"
_LARGEST, _SMALLEST = r"(?:largest|top|leading|maximum|maximal)", r"(?:smallest|least|minimum|minimal)"
_ITS = r"(?:for|with|associated (?:with|to)|corresponding to)(?: its| the)?"
_WITH = r"(?:,? with| of) (?:an? )?(?:\w+ness |lipschitz |strong convexity )?(?:parameter|constant|modulus)"
_EACH, _LIPSCHITZ = r"(?:(?<=each )|(?<=every ))", r"(?:globally )?lipschitz(?:ian|[ -]continuous)?"
_KL = r"(?:(?:kullback\W+leibler|kl)(?: \(kl\))?[ -]divergence|relative entropy)"
_UNIT = r"(?:,? in (?:nats|bits))?(?= ?$|[,;]| and| \$)"
SUBGRADIENT = r"A(U) \ge A(B) + \langle X, U - (B) \rangle \forall U"
#: How large a thing is. It may be bounded "in" one of these.
_SIZES = {
    r"(?:(?<=in )the )?(?:euclidean )?norms?|(?:euclidean |(?<=unit ))lengths?": r"\|X\|",
    r"squared? (?:euclidean )?(?:norm|length)s?": r"\|X\|^2",
    rf"(?:spectral|operator) norms?|{_LARGEST} singular value": r"\|X\|_2",
    r"frobenius norms?": r"\|X\|_F",
    r"(?:absolute value|magnitude)s?|(?<=in )modulus|modulus(?= at most)": "|X|",
}
#: Each is one number. It may define a symbol, or be compared with a formula.
_NUMBERS = {
    **_SIZES,
    **MOMENTS,
    r"trace": r"\operatorname{tr}(X)",
    r"determinant": r"\det(X)",
    rf"{_LARGEST} eigenvalue": r"\lambda_{\max}(X)",
    rf"{_SMALLEST} eigenvalue": r"\lambda_{\min}(X)",
}
_DIAMETER = r"\|U - V\| \le A \forall U \in X \forall V \in X"
#: Numbers that have no formula: what it says of a thing that its own is A.
_CONSTANTS = {
    r"(?:smoothness|gradient lipschitz) (?:constant|parameter)": "smooth X A",
    r"lipschitz constant": "lipschitz X A",
    r"strong[ -]convexity (?:constant|parameter)": "strongly_convex X A",
    r"(?:euclidean )?diameter": _DIAMETER,
    rf"{_SMALLEST} singular value": "least_stretch X A",
}
#: The same holds if the number is at most A.
_GROWING = ("smooth X A", "lipschitz X A", _DIAMETER)
#: What is least of a function. A `bottom` is the point or the value, as its letter shows.
_OPTIMA = {
    r"minimi[sz]er|(?:minimum|optimal) point|optimal solution": "minimum X A",
    r"(?:minim(?:um|al)|optimal) value|infimum": "infimum X A",
    r"minimum|optimum": "bottom X A",
}
OPTIMAL, _SWAP = "|".join(_OPTIMA), str.maketrans("XA", "AX")
_AT = rf"at (?:(?:an?|the|some) (?:[a-z]+ )?)?(?:point |iterate )?{_F}"
_EVERYWHERE = r"(?!\d| over| on| in| subject)"
_ENTRIES, _GRADIENT = r"X_i \forall i", r"\nabla X(U) \forall U"
_EIGENVALUES = r"\lambda_{\min}(X) ; \lambda_{\max}(X)"
#: What is said of these is said of each of them.
PARTS = {
    rf"entries|coordinates|components|{_EACH}(?:entry|coordinate|component)": _ENTRIES,
    rf"eigenvalues|spectrum|{_EACH}eigenvalue": _EIGENVALUES,
    r"gradients?": _GRADIENT,
}
MEASURE = "|".join([*_NUMBERS, *_CONSTANTS, *PARTS])
MEASURES, SIZES = Phrasebook(_NUMBERS | _CONSTANTS | PARTS), Phrasebook(_SIZES)
#: These stand only before a measure.
DEGREES = Phrasebook({"unit": "X = 1", "zero": "X = 0"})
#: Each takes the formula, the number or the display after it.
_COMPARISONS = {
    r"(?:less|smaller) than or equal to|at most|no (?:larger|greater|bigger|more|higher) than|"
    r"(?:(?:upper[ -])?bounded|bounded (?:from )?above) by(?! @)": r"\le",
    r"(?:greater|larger) than or equal to|at least|no (?:smaller|less|lower) than": r"\ge",
    r"(?:strictly )?(?:(?:less|smaller) than|below)": "<",
    r"(?:strictly )?(?:(?:greater|larger) than|exceeds?)": ">",
    r"equal to|equals?": "=",
}
#: What a thing is, or does: formulas in LaTeX, or a notion of `context.notions` with its operands.
_QUALITIES = {
    **{rf"(?<=the )(?:{noun}) of {_VALUE}": f"X = {it.replace('X', 'S')}" for noun, it in _NUMBERS.items()},
    **{rf"(?:{noun}) {OF}{_F}": it.translate(_SWAP) for noun, it in _CONSTANTS.items()},
    rf"(?<=the )maximum of {_VALUE} over (?:all )?#(\d+)": r"X = \max_{W} (A)",
    rf"(?<=the )minimum of {_VALUE} over (?:all )?#(\d+)": r"X = \min_{W} (A)",
    r"orthogonal project(?:or|ion matrix)(?! on)": r"X^\top = X ; X X = X",
    r"non-?expansive": r"\|X(U) - X(V)\| \le \|U - V\| \forall U \forall V",
    r"idempotent": "X X = X",
    r"orthonormal(?: vectors| basis)?(?= ?$|[,;]| and| \$)": (
        r"\|X\| = 1 ; \langle X, J \rangle = 0 \forall j \in \{1, \dots, i - 1\}"
    ),
    rf"{_LARGEST} eigenvector of {_VALUE}|eigenvector of {_VALUE} {_ITS} {_LARGEST} eigenvalue(?! [#$])": (
        r"(A) X = \lambda_{\max}(A) X"
    ),
    rf"eigenvector of {_VALUE} {_ITS} eigenvalue {_F}": r"(A) X = (B) X",
    rf"fixed point of {_VALUE}": "A(X) = X",
    r"monotone(?= operator)": rf"{_PAIRING} \ge 0 \forall U \forall V",
    rf"{_VALUE}[ -]strongly monotone": rf"{_PAIRING} \ge (A) \|U - V\|^2 \forall U \forall V",
    r"(?:symmetric,? (?:and )?)?positive[ -]semi-?definite|psd": "psd X",
    r"(?:symmetric,? (?:and )?)?positive[ -]definite(?! function| kernel)": "pd X",
    r"(?:strictly )?positive integers?": r"X \in \mathbb{Z}_{>0}",
    r"non-?negative integers?": r"X \in \mathbb{Z}_{\ge 0}",
    r"integers?|natural numbers?": r"X \in \mathbb{Z}",
    r"non-?negative": r"X \ge 0",
    r"non-?positive": r"X \le 0",
    r"(?:strictly )?(?<!true )(?<!false )positive(?! and negative)": "X > 0",
    r"(?:strictly )?(?<!the )(?<!true )(?<!false )negative(?! binomial)": "X < 0",
    r"non-?zero": r"X \ne 0",
    r"symmetric(?! (?:random )?(?:sign|variable|noise|kernel|function))": "symmetric X",
    r"covariance matrix(?= ?,| ?$| with| of| and| \$)": "psd X",
    r"orthogonal(?= matri)": r"X^\top X = I ; X X^\top = I",
    rf"orthogonal to {_VALUE}": r"\langle X, A \rangle = 0",
    r"doubly[ -]stochastic(?! gradient)": (
        r"X \mathbf{1} = \mathbf{1} ; X^\top \mathbf{1} = \mathbf{1} ; X_{ij} \ge 0 \forall i \forall j"
    ),
    r"(?:row[ -])?(?<!column )(?:stochastic|transition) matri(?:x|ces)": "stochastic X",
    rf"(?<=the )eigenvalues of {_VALUE}": "eigenvalues A X",
    rf"(?<=the )singular values of {_F}": r"X \ge 0 ; \sum_{j=1}^{M} J^2 = \|A\|_F^2",
    r"(?:non-?decreasing|increasing)(?= function| on | over )": "increasing X",
    r"(?:non-?increasing|decreasing)(?= function| on | over )": "decreasing X",
    r"non-?decreasing|increasing(?= sequence| ?[,;]| ?$| and)": r"X \le Y",
    r"non-?increasing|decreasing(?= sequence| ?[,;]| ?$| and)": r"X \ge Y",
    rf"(?:average|(?:sample|empirical|arithmetic) mean) of {_VALUE}": r"X = \frac{1}{M} \sum_{i=1}^{M} A",
    rf"sum of {_VALUE}(?!\d| and (?!let|[#$]\d+ ))": r"X = \sum_{i=1}^{M} A",
    r"(?:sums|adds up) to one": "total X",
    r"(?:sum|add up|summing) to one": "totals X",
    rf"{_LIES}the (?:\$\d+-dimensional )?(?:probability |unit |standard )?simplex": "distribution X",
    rf"{_LIES}the unit interval": r"X \in [0, 1]",
    rf"{_LIES}the (?:euclidean unit|unit euclidean|unit) ball": r"\|X\| \le 1",
    rf"{_LIES}the unit sphere|unit[ -](?:norm|length)": r"\|X\| = 1",
    rf"{_LIES}(?:the|a) (?:euclidean )?ball of radius {_F} {_ORIGIN}": r"\|X\| \le A",
    rf"(?:euclidean |orthogonal )?project(?:or|ion)(?: operator)? on(?:to)? {SET}{_VALUE}": (
        r"X(U) \in A \forall U ; \|X(U) - V\| \le \|U - V\| \forall V \in A \forall U"
    ),
    rf"subgradient {OF}{_VALUE} {_AT}": SUBGRADIENT,
    rf"gradient of {_VALUE} at {_VALUE}": r"X = \nabla A(B)",
    rf"minimi[sz](?:er {OF}|es? ){_VALUE} (?:over|on|in) {SET}{_F}": "argmin X A B",
    rf"minimi[sz]er over {_F} of {_VALUE}": "argmin X B A",
    rf"maximi[sz](?:er of|es?) {_VALUE} (?:over|on|in) {SET}{_F}": "argmax X A B",
    r"(?:strictly )?concave(?! conjugate| envelope)": "concave X",
    r"full[ -]column[ -]rank": r"\lambda_{\min}(X^\top X) > 0",
    r"invertible|non-?singular": "invertible X",
    r"unit(?= vector| (?:\w+ )?eigenvector| direction)": r"\|X\| = 1",
    r"vectors?": r"X \in \mathbb{R}^d",
    r"matri(?:x|ces)": r"X \in \mathbb{R}^{d \times d}",
    r"reals|real(?: numbers?)?(?![- ]valued| \w+ matri)|scalars?|numbers?|constants?": r"X \in \mathbb{R}",
    rf"{_VALUE}[ -]strongly[ -]convex|strongly convex(?: functions?)?{_WITH} {_F}": "strongly_convex X A",
    rf"{_VALUE}[ -](?:(?:lipschitz[ -])?smooth|gradient[ -]lipschitz)|"
    rf"smooth(?: functions?)?{_WITH} {_F}": "smooth X A",
    rf"{_VALUE}[ -]{_LIPSCHITZ}|{_LIPSCHITZ}(?: functions?)?{_WITH} {_F}": "lipschitz X A",
    r"(?:strictly )?convex": "convex X",
    r"(?:twice |continuously )*differentiable": "differentiable X",
    rf"minimi[sz]ed (?:{_AT}|by {_VALUE})": "minimum X A",
    rf"minimi[sz]es? {_VALUE}{_EVERYWHERE}": "minimum A X",
    **{rf"(?:{noun}) {OF}{_VALUE}{_EVERYWHERE}": it.translate(_SWAP) for noun, it in _OPTIMA.items()},
    rf"(?:bounded (?:from )?below|lower[ -]bounded) by {_F}": "floor X A",
    rf"(?<=a )lower bound (?:on|for|of) {_VALUE}": "bounds A X",
    rf"(?<=an )upper bound (?:on|for) {_VALUE}": r"G \le X",
    r"(?:probability )?distributions?(?= over| on| with (?:full|positive)| ?$)|"
    r"probability (?:vector|mass function)s?|pmfs?": "distribution X",
    r"(?:prior|posterior)(?= \$| with full| ?$)": "distribution X",
    r"uniform (?:(?:probability )?vector|weights|prior)(?! o)": "uniform X",
    rf"(?:(?:binary|bernoulli) {_KL}|{_KL} between (?:two )?bernoulli \w+s){_UNIT}": "binary_divergence X",
    rf"{_KL}{_UNIT}": "relative_entropy X",
    rf"binary entropy(?: function)?{_UNIT}": "binary_entropy X",
    rf"(?:shannon )?entropy{_UNIT}": "entropy X",
    **LAW_QUALITIES,
    rf"{_LIES}(?:an |the )?(?:interval |(?:[a-z]+ ){{0,2}}set )?{_VALUE}": r"X \in A",
    rf"{_VALUE}-valued": r"X \in A",
    rf"(?:lies? )?between {_VALUE} and {_VALUE}": "between X A B",
}
#: What a thing has, besides a measure.
_POSSESSIONS = {
    r"full column rank|linearly independent columns": r"\lambda_{\min}(X^\top X) > 0",
    r"full row rank|linearly independent rows": r"\lambda_{\min}(X X^\top) > 0",
    r"full support": "supported X",
    r"orthonormal columns": r"X^\top X = I",
    rf"(?:values|range) in (?:(?:an|the) interval )?{_VALUE}": r"X \in A",
    rf"singular values {_F}": r"A \ge 0 ; \sum_{j=1}^{M} J^2 = \|X\|_F^2",
    rf"eigenvalues {_F}": "eigenvalues X A",
    rf"(?:corresponding |associated )?orthonormal (?:basis of )?eigenvectors {_VALUE}": "eigenvectors X A",
    rf"{_LIPSCHITZ} gradients?{_WITH} {_F}": "smooth X A",
    rf"(?:minimum|infimum)(?: value)? {_F},? (?:attained )?{_AT}": "infimum X A ; minimum X B",
    rf"minimum(?: value)? {_AT}": "minimum X A",
    **{rf"(?:{noun}) {_F}": it for noun, it in _OPTIMA.items()},
    **LAW_POSSESSIONS,
}
QUALITIES, POSSESSIONS, COMPARISONS = map(Phrasebook, (_QUALITIES, _POSSESSIONS, _COMPARISONS))
#: These are said of all their subjects together.
JOINT = ("independent X", "iid X")
#: What "$T \ge 1$ rounds" says besides.
COUNT = r"X \in \mathbb Z"
_OF_PARTS = {
    (_GRADIENT, "lipschitz X A"): "smooth X A",
    (_GRADIENT, r"\|X\| \le A"): r"\|\nabla X(U)\| \le K \forall U",
    (_EIGENVALUES, "between X A B"): r"\lambda_{\min}(X) \ge A ; \lambda_{\max}(X) \le B",
    (_ENTRIES, "totals X"): "total X",
    **{(_ENTRIES, it): it for it in JOINT},
}
_OF_A_NUMBER = {"floor X A": r"X \ge A", "between X A B": r"\min(A, B) \le X \le \max(A, B)"}
_COMPARES = re.compile(r"\S*X\S* (?:[<=>]|\\[lgn]e|\\sim|\\in(?! \\mathbb\{R)) (?!Y|.*(?:X|forall))|\\min")
#: These say nothing by themselves, and undo nothing.
IDLE = re.compile(
    r"(?:an?|the|any|some|its|their|also|both|all|two|unique|global|unconstrained|common|sequence of|fixed|"
    r"given(?! [$#]| the)|arbitrary|(?:un)?known|deterministic|square|finite|(?:square[ -])?integrable|real|"
    r"real-valued|continuous|closed|proper|compact|non-?empty|design|assumed(?: to be)?|jointly|"
    r"non-?(?:convex|smooth)|supposed to be|"
    r"almost surely|strongly(?= convex)|(?<=is )(?:therefore|thus|then)|\(#\d+\)|across [a-z]+s|"
    r"(?<=function )defined|(?:[a-z]+(?:ous|[ai]ble|-valued)|general|sparse|smooth|lipschitz|monotone|"
    r"bounded)(?= [a-z$])(?! (?:of|in|on|with|and|by|from|above|\w+ of|\w+ onto)\b))(?![\w-])"
)
NOUN = re.compile(
    r"(?:function|objective|loss|point|parameter|sequence|(?:sub)?set|risk|cost|potential|regulari[sz]er|"
    r"penalty|operator|map|variable|weight|(?:eigen)?vector|matrix|matrice|number|scalar|constant|integer|"
    r"distribution|pmf|sign|noise|direction|index|round|real(?=s)|copie(?=s))s?"
)
#: A mean, a norm or a law that is named with one of these belongs to its members, if to anything.
GATHERING = re.compile(
    r"(?:sub)?sets?|sample|data\w*|class|family|distributions?|densit\w+|laws?|pmfs?|population|pair|list|"
    r"ball|space|cone|polytope|bod(?:y|ies)|domain|region|hull|network|algorithm|model|numbers|reals|mixture|"
    r"arms?|actions?|kernels?|priors?|posteriors?|measures?|clusters?|walk|motion|log(?:it)?-?normal"
)
#: These may undo the words after them.
PRIVATIVE = re.compile(
    r"non|\w+wise|(?!family|strongly|strictly|jointly)\w+ly|star|quasi|pseudo|log|exp|near|semi|multiple|"
    r"combination|part|fraction|times|plus|minus|squared|shifted|truncated|clipped|(?:re)?scaled|perturbed"
)
#: Any other template may be changed by an unknown word before it, as in "a truncated Gaussian".
ROBUST = re.compile(r"X (?:[<>] 0|\\[lgn]e 0$|\\in \\mathbb)|\\\|X\\\| = 1$|random|distribution")
#: "A positive example" need not have a sign; these have the one that is said.
SIGNED = re.compile(
    r"step|learning|rate|value|quantit|coefficient|radi|margin|threshold|toleran|factor|regulari|root|densit|"
    r"probabilit|reward|scale|level|variance|eigenvalue|stationary"
)
_NAMED = (
    r"(?:the|an?|its) (?:\w+ ){0,2}"
    rf"(?:(?:average|sum|projection|value|eigenvector|subgradient)(?= o)|solution|{OPTIMAL}|{MEASURE})\b"
)
_REWORDINGS = {
    r"^(?:all (?:that )?we (?:need|use|assume|ask|require)(?: (?:of|about) [\w$ ]+?)? is that|"
    r"nothing is assumed [\w$ ]*(?:except|but) that|henceforth,?(?= #)|we (?:impose|may and do assume)(?= #)|"
    r"(?:there is no loss|it is no restriction) (?:of generality )?(?:in assuming|to assume|to take)|"
    r"we (?:work in|focus on) the (?:regime|case)(?= #\d+$))": "we assume that",
    r"^((?:every|any|an?(?=[^#@,]*\d (?:with|of) )) (?:[\w$-]+ ){0,4}?(?:#\d+|[a-z]+ \$\d+)"
    r"(?: (?:with|of|whose)(?: (?!is |that |which )[\w$#-]+)+?)?) (?:\w+ly |therefore |thus )?"
    r"(?:satisfies|obeys|has|ensures|guarantees|gives|yields|achieves) (?=[#@])": r"for \1 we have ",
    r"\bonce (?=#)": "when ",
    r"^we only know": "we know",
    r"\b(?:non-?)?(?:in|de)creasing(?= sequence of (?:\w+ )?(?:\w*sets|\w*spaces|events|classes))": "nested",
    r"(\b(?:pick|choose|take|fix) \$\d+) "
    r"(?:(?:small|large) enough(?: so)?|so (?:small|large)) that": r"\1 such that",
    r",? \(?(?:but |though )?(?:not necessarily |possibly non-?)(?:convex|smooth|differentiable)\b\)?"
    r"(?:,(?= with))?": "",
    r"(?<=[a-z])(?:,| but) (?:possibly|not necessarily) [a-z-]+,?(?= (?:matri|function|vector|loss))": "",
    r"(\b(?:assume|suppose|require) \$\d+) to be ([^#@]*?)(?:(?<=and )to (have)|$)": r"\1 is \2\3",
    r"(\b(?:assume|suppose) \$\d+) (?=(?:convex|differentiable)(?:$|,| and| with))": r"\1 is ",
    r"(\bassumed to be [^#@]*and )to have": r"\1has",
    r"(?<=^we )take (\$\d+) to be (?=\$\d+-|convex)": r"let \1 be ",
    r"^(?:we (?:wish|want|aim|would like)|(?:our|the) (?:goal|aim|problem|task) is) to "
    r"(?=minimi[sz]e an? |find a minimi[sz]er)(?!.*(?:@| that #))(?:find )?": "we seek ",
    r"^(?:this (?:note|paper) (?:concerns|studies)|we are interested in)(?= an? | minimi)": "we consider",
    r"^(?:we )?consider (?:(?:the problem of )?minimi[sz]ing|the minimi[sz]ation of)"
    r"(?= an? [a-z ,-]+\$[^@]*$)": "we minimize",
    r"\b(?:admits|achieves|possesses)(?= (?:an?|its) (?:unique |global )*minim)": "has",
    rf"\bwhose ((?:unique |global )?(?:{OPTIMAL})) is (?=\$)": r"with \1 ",
    r"\b(?:uniformly )?bounded in ((?:euclidean )?norm|absolute value) by ([#$]\d+)": r"bounded by \2 in \1",
    r"(gradients?(?: of)?(?: \$\d+)?(?: is| are)?) (?:uniformly )?(bounded by [#$]\d+)"
    r"(?: in (?:euclidean )?norm)?(?!\d| in )": r"\1 \2 in norm",
    r"\b(?:an?|the) subgradient (?=#\d+(?! of \$|\d))": "a point ",
    r"\b(?:(?:one|any) of its minimi[sz]ers|a minimi[sz]er of it)\b": "its minimiser",
    r"^fix (?:an?|any) (minimi[sz]er) (\$\d+)$": r"let \2 be a \1",
    r"\b(?:denote|^call) (the [a-z -]+ o(?:f|nto) (?:[a-z ]+ set )?\$\d+|their [a-z ]+?|"
    rf"{_NAMED})(?: by)? (\$\d+)(?!\d| by)": r"let \2 be \1",
    rf"(?:^|(?<=[,;] )|(?<=and ))({_NAMED}(?: of [#$]\d+)?) is denoted(?: by)? (\$\d+)": r"let \2 be \1",
    r"(\bwrite \$\d+ for [^;@]*\band )(#\d+) for (?=the |its |their )": r"\1write \2 for ",
    rf"(\b(?:denote by|write) \$\d+ [^;@]*\band )(?:by (\$\d+)|(\$\d+) for) (?={_NAMED})": r"\1let \2\3 be ",
    rf"\b(?:denote by (\$\d+)|write (\$\d+) for) (?={_NAMED})": r"let \1\2 be ",
    r"\b(?:denote by (\$\d+)|write (\$\d+) for) (?=the [a-z -]*(?:divergence|entropy)\b)": r"let \1\2 be ",
    r"(m..imi[sz]es? \$\d+)( and \$\d+ m..imi[sz]es? \$\d+)( over \$\d+)": r"\1\3\2\3",
    r"(\blet [#$]\d+ be [^;@]*[a-z], \$\d+) (?=the [^;@]*\band \$\d+ (?:an?|the|its) )": r"\1 be ",
    r"((?:\blet [#$]\d+ be|\$\d+ denotes) [^;@]*\band \$\d+) (?=an? |the |their |its )": r"\1 be ",
    r"^((?:we )?(?:assume|suppose) that \$\d+ is [^$#@]* and) (?:that )?it (is|has)": r"\1 \2",
    r"\b(?:does not|do not|never) exceeds?\b": "is at most",
    r"(smooth|lipschitz|convex) (?:for|in|with respect to) the euclidean norm\b": r"\1",
    r"\b(?:drawn|sampled) (independent|i\.i\.d\.(?= from the))(?:ly)? (?=from|acc|uni)": r"\1 and drawn ",
    r"\b(?:an? (?:random|i\.i\.d\.) sample|i\.i\.d\. (?:samples|draws)) (?=from)": "i.i.d. and drawn ",
    rf"\b(?:drawn|sampled) (?:from|according to) (?:the|an?) ({LAW}) (?:distribution|law)": r"\1",
    rf"(?<=\d )(?:ha(?:s|ve)|follows?) (?:the|an?) ({LAW}) (?:distribution|law)": r"is \1",
    r"(?<=the uniform )distribution(?=(?: \$\d+)?(?:$|[,;](?! supp)| and))": "probability vector",
    r"\buniform(?= (?:(?:probability )?vector|weights|prior) [#$]\d+ o(?:n|ver) \$)": "uniformly spread",
    # Only the projection onto a convex set brings all its points nearer.
    r"(\b(?:sparse vectors|sphere|manifold|low[ -]rank|non-?convex set)\b.* )projection": r"\1retraction",
    r"\b(be|denotes?) a (?:global )?minimum of\b": r"\1 a minimizer of",
}


def has_a_sign(noun: str) -> bool:
    """Whether "positive" before it is said of its value. A positive point has a positive label."""
    return bool(SIGNED.match(noun) or (NOUN.fullmatch(noun) and not re.match("point|operator|map", noun)))


def measured(measure: str, template: str) -> str:
    """What a template says of a thing if it is said of this measure of it; or "", if that is not known."""
    if (measure, template) in _OF_PARTS or measure == _GRADIENT:
        return _OF_PARTS.get((measure, template), "")
    if measure in _CONSTANTS.values():
        return measure * (template == "X = A" or (template == r"X \le A" and measure in _GROWING))
    if measure == _ENTRIES and not re.match(r"X (?:[<>]|\\[lg]e|\\in) ", template):
        # Of a matrix, this would be said of its rows.
        measure = measure.replace("X", "L")
    template, (terms, *ranged) = _OF_A_NUMBER.get(template, template), measure.partition(r" \forall")
    said = (template.replace("X", it) + "".join(ranged) for it in terms.split(" ; "))
    return " ; ".join(said) if _COMPARES.match(template) else ""


def reworded(text: str) -> str:
    """In plainer words that say the same."""
    for words, plainer in _REWORDINGS.items():
        text = re.sub(words, plainer, text)
    return text
