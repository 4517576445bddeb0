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
_LIES = rf"(?:{_LIES}(?:in|to|on)|ranges over|{'|'.join(f'(?<={it} )in' for it in _BEFORE_IN.split())}) "
_ORIGIN = r"(?:around|about|cent(?:e?re|er)e?d at) (?:the origin|zero)"
_PAIRING = r"\langle X(U) - X(V), U - V \rangle"
_LARGEST, _SMALLEST = r"(?:largest|top|leading|maximum|maximal)", r"(?:smallest|least|minimum|minimal)"
_ITS = r"(?:for|with|associated (?:with|to)|corresponding to)(?: its| the)?"
_WITH = r",? with (?:an? )?(?:\w+ness |lipschitz )?(?:parameter|constant|modulus)"
_EACH, _LIPSCHITZ = r"(?:(?<=each )|(?<=every ))", r"lipschitz(?:[ -]continuous)?"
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
_ENTRIES, _GRADIENT = r"X_i \forall i", r"\nabla X(U) \forall U"
_EIGENVALUES = r"\lambda_{\min}(X) ; \lambda_{\max}(X)"
#: What is said of these is said of each of them.
PARTS = {
    rf"entries|coordinates|components|{_EACH}(?:entry|coordinate|component)": _ENTRIES,
    rf"eigenvalues|spectrum|{_EACH}eigenvalue": _EIGENVALUES,
    r"gradients?": _GRADIENT,
}
MEASURE = "|".join([*_NUMBERS, *PARTS])
MEASURES, SIZES = Phrasebook(_NUMBERS | PARTS), Phrasebook(_SIZES)
#: These stand only before a measure.
DEGREES = Phrasebook({"unit": "X = 1", "zero": "X = 0"})
#: Each takes the formula, the number or the display after it.
_COMPARISONS = {
    r"(?:less|smaller) than or equal to|at most|no (?:larger|greater|bigger|more|higher) than|"
    r"(?:(?:upper[ -])?bounded|bounded (?:from )?above) by(?! @)": r"\le",
    r"(?:greater|larger) than or equal to|at least|no (?:smaller|less|lower) than": r"\ge",
    r"(?:strictly )?(?:(?:less|smaller) than|below)": "<",
    r"(?:strictly )?(?:(?:greater|larger) than|exceeds?)": ">",
    r"equals?|equal to": "=",
}
#: What a thing is, or does: formulas in LaTeX, or a notion of `context.notions` with its operands.
_QUALITIES = {
    **{rf"(?<=the )(?:{noun}) of {_VALUE}": f"X = {it.replace('X', 'S')}" for noun, it in _NUMBERS.items()},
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
    rf"(?<=the )singular values of {_VALUE}": r"X \ge 0 ; \sum_{j=1}^{M} J^2 = \|A\|_F^2",
    r"(?:non-?decreasing|increasing)(?= function| on | over )": "increasing X",
    r"(?:non-?increasing|decreasing)(?= function| on | over )": "decreasing X",
    r"non-?decreasing|increasing(?= sequence| ?[,;]| ?$| and)": r"X \le Y",
    r"non-?increasing|decreasing(?= sequence| ?[,;]| ?$| and)": r"X \ge Y",
    rf"(?:average|(?:sample|empirical|arithmetic) mean) of {_VALUE}": r"X = \frac{1}{M} \sum_{i=1}^{M} A",
    rf"sum of {_VALUE}(?!\d| and (?!let|[#$]\d+ ))": r"X = \sum_{i=1}^{M} A",
    r"(?:sums|adds up) to one": "total X",
    r"(?:sum|add up|summing) to one": "totals X",
    rf"{_LIES}the (?:probability |unit )?simplex": "distribution X",
    rf"{_LIES}the unit interval": r"X \in [0, 1]",
    rf"{_LIES}the (?:euclidean unit|unit euclidean|unit) ball": r"\|X\| \le 1",
    rf"{_LIES}the unit sphere|unit[ -](?:norm|length)": r"\|X\| = 1",
    rf"{_LIES}(?:the|a) (?:euclidean )?ball of radius {_F} {_ORIGIN}": r"\|X\| \le A",
    rf"(?:euclidean |orthogonal )?projection(?: operator)? on(?:to)? {SET}{_VALUE}": (
        r"X(U) \in A \forall U ; \|X(U) - V\| \le \|U - V\| \forall V \in A \forall U"
    ),
    rf"subgradient of {_VALUE} at {_VALUE}": SUBGRADIENT,
    rf"gradient of {_VALUE} at {_VALUE}": r"X = \nabla A(B)",
    rf"minimi[sz](?:er of|es?) {_VALUE} (?:over|on|in) {SET}{_F}": "argmin X A B",
    rf"minimi[sz]er over {_F} of {_VALUE}": "argmin X B A",
    rf"maximi[sz](?:er of|es?) {_VALUE} (?:over|on|in) {SET}{_F}": "argmax X A B",
    r"(?:strictly )?concave(?! conjugate| envelope)": "concave X",
    r"invertible|non-?singular": "invertible X",
    r"unit(?= vector| (?:\w+ )?eigenvector| direction)": r"\|X\| = 1",
    r"vectors?": r"X \in \mathbb{R}^d",
    r"matri(?:x|ces)": r"X \in \mathbb{R}^{d \times d}",
    r"reals|real(?: numbers?)?(?![- ]valued| \w+ matri)|scalars?|numbers?|constants?": r"X \in \mathbb{R}",
    rf"{_VALUE}[ -]strongly[ -]convex|strongly convex(?: functions?)?{_WITH} {_F}": "strongly_convex X A",
    rf"{_VALUE}[ -]smooth|smooth(?: functions?)?{_WITH} {_F}": "smooth X A",
    rf"{_VALUE}[ -]{_LIPSCHITZ}|{_LIPSCHITZ}(?: functions?)?{_WITH} {_F}": "lipschitz X A",
    r"(?:strictly )?convex": "convex X",
    r"(?:twice |continuously )*differentiable": "differentiable X",
    rf"minimi[sz]ed at (?:a |the |some )?(?:point )?{_F}": "minimum X A",
    rf"minimi[sz](?:er of|es?) {_VALUE}(?!\d| over| on| in| subject)": "minimum A X",
    rf"(?:bounded (?:from )?below|lower[ -]bounded) by {_F}": "floor X A",
    rf"(?:(?:minim(?:um|al)|optimal) value|infimum) of {_VALUE}": "floor A X",
    r"(?:probability )?distributions?(?= over| on| with (?:full|positive)| ?$)|"
    r"probability (?:vector|mass function)s?|pmfs?": "distribution X",
    r"(?:prior|posterior)(?= \$| with full| ?$)": "distribution X",
    r"uniform (?:(?:probability )?vector|weights|prior)(?! o)": "uniform X",
    rf"(?:(?:binary|bernoulli) {_KL}|{_KL} between (?:two )?bernoulli \w+s){_UNIT}": "binary_divergence X",
    rf"{_KL}{_UNIT}": "relative_entropy X",
    rf"binary entropy(?: function)?{_UNIT}": "binary_entropy X",
    rf"(?:shannon )?entropy{_UNIT}": "entropy X",
    **LAW_QUALITIES,
    rf"{_LIES}(?:an |the )?(?:interval )?{_VALUE}": r"X \in A",
    rf"(?:lies? )?between {_VALUE} and {_VALUE}": "between X A B",
}
#: What a thing has, besides a measure.
_POSSESSIONS = {
    r"full column rank|linearly independent columns": r"\lambda_{\min}(X^\top X) > 0",
    r"full row rank|linearly independent rows": r"\lambda_{\min}(X X^\top) > 0",
    r"full support": "supported X",
    r"orthonormal columns": r"X^\top X = I",
    rf"(?:values|range) in (?:(?:an|the) interval )?{_VALUE}": r"X \in A",
    rf"eigenvalues {_F}": "eigenvalues X A",
    rf"(?:corresponding |associated )?orthonormal (?:basis of )?eigenvectors {_VALUE}": "eigenvectors X A",
    rf"diameter (?:at most |bounded by )?{_F}": r"\|U - V\| \le A \forall U \in X \forall V \in X",
    rf"lipschitz constant (?:at most )?{_F}": "lipschitz X A",
    rf"{_LIPSCHITZ} gradients?{_WITH} {_F}": "smooth X A",
    rf"minimi[sz]er {_F}|minimum at (?:a |the |some )?(?:point )?{_F}|minimum {_VALUE}": "minimum X A",
    rf"(?:(?:minim(?:um|al)|optimal) value|infimum) {_F}": "floor X A",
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
    **{(_ENTRIES, it): it for it in JOINT},
}
_OF_A_NUMBER = {"floor X A": r"X \ge A", "between X A B": r"\min(A, B) \le X \le \max(A, B)"}
_COMPARES = re.compile(r"\S*X\S* (?:[<=>]|\\[lgn]e|\\sim|\\in(?! \\mathbb\{R)) (?!Y|.*(?:X|forall))|\\min")
#: These say nothing by themselves, and undo nothing.
IDLE = re.compile(
    r"(?:an?|the|any|some|its|their|also|both|all|two|unique|global|unconstrained|common|sequence of|fixed|"
    r"given(?! [$#]| the)|arbitrary|(?:un)?known|deterministic|square|finite|(?:square[ -])?integrable|real|"
    r"real-valued|continuous|closed|proper|compact|non-?empty|design|assumed(?: to be)?|jointly|"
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
    r"arms?|actions?|kernels?|priors?|posteriors?|measures?|clusters?|walk|motion"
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
    r"probabilit|reward|scale|level|variance|eigenvalue"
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
    r",? \(?(?:but |though )?(?:not necessarily |possibly non-?)(?:convex|smooth|differentiable)\b\)?": "",
    r"(?<=[a-z])(?:,| but) (?:possibly|not necessarily) [a-z-]+,?(?= (?:matri|function|vector|loss))": "",
    r"(\b(?:assume|suppose) \$\d+) to be ([^#@]*?)(?:(?<=and )to (have)|$)": r"\1 is \2\3",
    r"\b(?:an?|the) subgradient (?=#\d+(?! of|\d))": "a point ",
    r"\b(?:denote|^call) (the [a-z -]+ of \$\d+|their [a-z ]+?)(?: by)? (\$\d+)": r"let \2 be \1",
    r"\b(?:denote by (\$\d+)|write (\$\d+) for) (?=(?:the|an?|its) (?:\w+ ){0,2}"
    rf"(?:average|sum|projection|minimi[sz]er|value|eigenvector|{MEASURE}) o)": r"let \1\2 be ",
    r"\b(?:denote by (\$\d+)|write (\$\d+) for) (?=the [a-z -]*(?:divergence|entropy)\b)": r"let \1\2 be ",
    r"(m..imi[sz]es? \$\d+)( and \$\d+ m..imi[sz]es? \$\d+)( over \$\d+)": r"\1\3\2\3",
    r"(\blet [#$]\d+ be [^;@]*\band \$\d+) (?=an? |the |their |its )": r"\1 be ",
    r"^((?:we )?(?:assume|suppose) that \$\d+ is [^$#@]* and) (?:that )?it (is|has)": r"\1 \2",
    r"\b(?:does not|do not|never) exceeds?\b": "is at most",
    r"(smooth|lipschitz|convex) (?:for|in|with respect to) the euclidean norm\b": r"\1",
    r"\b(?:drawn|sampled) (independent|i\.i\.d\.(?= from the))(?:ly)? (?=from|acc|uni)": r"\1 and drawn ",
    r"\b(?:an? (?:random|i\.i\.d\.) sample|i\.i\.d\. (?:samples|draws)) (?=from)": "i.i.d. and drawn ",
    rf"\b(?:drawn|sampled) (?:from|according to) (?:the|an?) ({LAW}) (?:distribution|law)": r"\1",
    rf"(?<=\d )(?:ha(?:s|ve)|follows?) (?:the|an?) ({LAW}) (?:distribution|law)": r"is \1",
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
