"""What a sentence says of a symbol in words: "$f$ is convex", "a unit vector $u$", "$k$ between $1$ and $M$".

Sentences are searched in the form that `moods` describes. In a template, `X` is the subject, and `A` and `B`
are the formulas that the words take.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofs_check.manuscript.discourse.laws import OF_LAWS
from proofs_check.manuscript.discourse.reservations import narrowing_at

_F = r"[#$](\d+)"
_VALUE = r"\$(\d+)"
_SET = r"(?:(?:the|an?|all|closed|convex|compact|feasible|constraint|set|domain),? )*"
_LIES = r"(?:values|lies?|belongs?|supported|taking values|takes? values|stays?|remains?|contained|numbers) "
_BEFORE_IN = "is are be number real constant scalar parameter point vector"
_LIES = rf"(?:{_LIES}(?:in|to|on)|ranges over|{'|'.join(f'(?<={it} )in' for it in _BEFORE_IN.split())}) "
_AT_MOST = r"(?:at most|bounded by|no (?:larger|greater|more) than)"
_ORIGIN = r"(?:around|about|cent(?:e?re|er)e?d at) (?:the origin|zero)"
_PAIRING = r"\langle X(U) - X(V), U - V \rangle"
_ENTRIES = r"(?:entries|coordinates|components)"
_LARGEST, _SMALLEST = r"(?:largest|top|leading|maximum|maximal)", r"(?:smallest|least|minimum|minimal)"
_ITS = r"(?:for|with|associated (?:with|to)|corresponding to)(?: its| the)?"
SUBGRADIENT = r"A(U) \ge A(B) + \langle X, U - (B) \rangle \forall U"
#: What a noun names of a formula A. It may define a symbol, or be bounded.
_MEASURES = {
    r"(?:euclidean )?(?:norm|length)": r"\|A\|",
    r"squared (?:euclidean )?(?:norm|length)": r"\|A\|^2",
    r"(?:spectral|operator) norm": r"\|A\|_2",
    r"frobenius norm": r"\|A\|_F",
    r"(?:absolute value|magnitude)": "|A|",
    r"trace": r"\operatorname{tr}(A)",
    r"determinant": r"\det(A)",
    rf"{_LARGEST} eigenvalue": r"\lambda_{\max}(A)",
    rf"{_SMALLEST} eigenvalue": r"\lambda_{\min}(A)",
}
_MEASURE = "|".join(_MEASURES)
#: Words, and what they say: formulas in LaTeX, or a notion of `context.notions` with its operands.
_PROPERTIES = {
    **{rf"(?<=the ){noun} of {_VALUE}": f"X = {it}" for noun, it in _MEASURES.items()},
    **{
        rf"(?:of )?{noun}s? {words} {_F}": f"{it.replace('A', 'X')} {sign} A"
        for noun, it in _MEASURES.items()
        for words, sign in ((_AT_MOST, r"\le"), ("at least", r"\ge"))
    },
    **{rf"{_AT_MOST} {_F} in {noun}": rf"{it.replace('A', 'X')} \le A" for noun, it in _MEASURES.items()},
    rf"(?<=the )maximum of {_VALUE} over (?:all )?#(\d+)": r"X = \max_{W} (A)",
    rf"(?<=the )minimum of {_VALUE} over (?:all )?#(\d+)": r"X = \min_{W} (A)",
    rf"(?<!some )(?<!two )(?:strictly )?positive {_ENTRIES}": r"X_i > 0 \forall i",
    rf"(?<!some )(?<!two )non-?negative {_ENTRIES}": r"X_i \ge 0 \forall i",
    rf"(?<!some )(?<!two ){_ENTRIES} in {_VALUE}": r"X_i \in A \forall i",
    r"(?:of )?full column rank|linearly independent columns": r"\lambda_{\min}(X^\top X) > 0",
    r"(?:of )?full row rank|linearly independent rows": r"\lambda_{\min}(X X^\top) > 0",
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
    r"(?:symmetric,? (?:and )?)?positive[ -]definite": "pd X",
    r"(?:strictly )?positive integers?": r"X \in \mathbb{Z}_{>0}",
    r"non-?negative integers?": r"X \in \mathbb{Z}_{\ge 0}",
    r"integers?|natural numbers?": r"X \in \mathbb{Z}",
    r"non-?negative": r"X \ge 0",
    r"non-?positive": r"X \le 0",
    r"(?:strictly )?positive(?! and negative)": "X > 0",
    r"(?:strictly )?negative": "X < 0",
    r"non-?zero": r"X \ne 0",
    r"symmetric": "symmetric X",
    r"covariance matrix(?= ?,|$| with| of| and| \$)": "psd X",
    r"orthogonal(?= matri)": r"X^\top X = I ; X X^\top = I",
    r"orthonormal columns": r"X^\top X = I",
    rf"orthogonal to {_VALUE}": r"\langle X, A \rangle = 0",
    r"doubly[ -]stochastic(?! gradient)": (
        r"X \mathbf{1} = \mathbf{1} ; X^\top \mathbf{1} = \mathbf{1} ; X_{ij} \ge 0 \forall i \forall j"
    ),
    r"(?:row[ -])?(?<!column )(?:stochastic|transition) matrix": "stochastic X",
    rf"(?:(?<=with )|(?<=has ))eigenvalues {_F}": "eigenvalues X A",
    rf"(?<=be the )eigenvalues of {_VALUE}": "eigenvalues A X",
    rf"(?:corresponding |associated )?orthonormal (?:basis of )?eigenvectors {_VALUE}": "eigenvectors X A",
    rf"eigenvalues between {_VALUE} and {_VALUE}": r"\lambda_{\min}(X) \ge A ; \lambda_{\max}(X) \le B",
    rf"eigenvalues at least {_F}": r"\lambda_{\min}(X) \ge A",
    rf"eigenvalues at most {_F}": r"\lambda_{\max}(X) \le A",
    rf"(?:eigenvalues|spectrum) (?:lie )?in {_VALUE}": r"\lambda_{\min}(X) \in A ; \lambda_{\max}(X) \in A",
    rf"largest eigenvalue {_VALUE}": r"\lambda_{\max}(X) = A",
    rf"smallest eigenvalue {_VALUE}": r"\lambda_{\min}(X) = A",
    r"(?:non-?decreasing|increasing)(?= function| on | over )": "increasing X",
    r"(?:non-?increasing|decreasing)(?= function| on | over )": "decreasing X",
    r"non-?decreasing|increasing(?= sequence| ?[,;]|$| and)": r"X \le Y",
    r"non-?increasing|decreasing(?= sequence| ?[,;]|$| and)": r"X \ge Y",
    rf"(?:average|(?:sample|empirical|arithmetic) mean) of {_VALUE}": r"X = \frac{1}{M} \sum_{i=1}^{M} A",
    rf"sum of {_VALUE}": r"X = \sum_{i=1}^{M} A",
    r"(?:sums|adds up) to one": "total X",
    r"(?:sum|add up|summing) to one": "totals X",
    rf"{_LIES}the (?:probability |unit )?simplex": "distribution X",
    rf"{_LIES}the unit interval": r"X \in [0, 1]",
    rf"{_LIES}the (?:euclidean unit|unit euclidean|unit) ball": r"\|X\| \le 1",
    rf"{_LIES}the unit sphere|unit (?:norm|length)": r"\|X\| = 1",
    rf"{_LIES}(?:the|a) (?:euclidean )?ball of radius {_F} {_ORIGIN}": r"\|X\| \le A",
    rf"(?:of )?diameter (?:{_AT_MOST} )?{_F}": (r"\|U - V\| \le A \forall U \in X \forall V \in X"),
    rf"(?:euclidean |orthogonal )?projection(?: operator)? on(?:to)? {_SET}{_VALUE}": (
        r"X(U) \in A \forall U ; \|X(U) - V\| \le \|U - V\| \forall V \in A \forall U"
    ),
    rf"subgradient of {_VALUE} at {_VALUE}": SUBGRADIENT,
    rf"gradient of {_VALUE} at {_VALUE}": r"X = \nabla A(B)",
    rf"minimi[sz](?:er of|es?) {_VALUE} (?:over|on|in) {_SET}{_F}": "argmin X A B",
    rf"minimi[sz]er over {_F} of {_VALUE}": "argmin X B A",
    rf"maximi[sz](?:er of|es?) {_VALUE} (?:over|on|in) {_SET}{_F}": "argmax X A B",
    r"(?:strictly )?concave(?! conjugate| envelope)": "concave X",
    rf"smooth with (?:parameter|constant) {_F}": "smooth X A",
    rf"lipschitz(?: continuous)? with (?:parameter|constant) {_F}": "lipschitz X A",
    r"invertible|non-?singular": "invertible X",
    r"unit(?: norm| length)?(?= vector| (?:\w+ )?eigenvector)|of unit (?:norm|length)": r"\|X\| = 1",
    r"vectors?": r"X \in \mathbb{R}^d",
    r"matri(?:x|ces)": r"X \in \mathbb{R}^{d \times d}",
    r"reals|real(?: numbers?)?(?![- ]valued| \w+ matri)|scalars?|numbers?|constants?": r"X \in \mathbb{R}",
    rf"{_VALUE}[ -]strongly[ -]convex|strongly convex with (?:parameter|modulus|constant) {_F}": (
        "strongly_convex X A"
    ),
    rf"{_VALUE}[ -]smooth|(?:an? )?{_VALUE}[ -]lipschitz(?:[ -]continuous)? gradients?": "smooth X A",
    rf"{_VALUE}[ -]lipschitz(?:[ -]continuous)?(?! hessian| derivative)": "lipschitz X A",
    r"(?:strictly )?convex(?! set| body| comb| hull| subset| domain| conjugate)": "convex X",
    r"(?:twice |continuously )*differentiable": "differentiable X",
    rf"(?:a |the |an? )?(?:unique |global )?minimi[sz]er {_F}|"
    rf"(?:minimum|minimi[sz]ed) at (?:a |the |some )?(?:point )?{_F}|minimum {_VALUE}": ("minimum X A"),
    rf"minimi[sz](?:er of|es?) {_VALUE}(?!\d| over| on| in| subject)": "minimum A X",
    rf"(?:(?:bounded (?:from )?below|lower[ -]bounded) by|(?:minim(?:um|al)|optimal) value|infimum) {_F}": (
        "floor X A"
    ),
    rf"(?:(?:minim(?:um|al)|optimal) value|infimum) of {_VALUE}": "floor A X",
    r"(?:probability )?distributions?(?= over| on| ?$)|probability (?:vector|mass function)s?": (
        "distribution X"
    ),
    **OF_LAWS,
    rf"{_LIES}(?:an |the )?(?:interval )?{_VALUE}": r"X \in A",
    rf"between {_VALUE} and {_VALUE}": "between X A B",
    rf"(?:at most|no (?:larger|greater|more) than|bounded (?:above )?by) {_VALUE}": r"X \le A",
    rf"(?:at least|no (?:smaller|less) than) {_VALUE}": r"X \ge A",
    rf"(?:strictly )?(?:less|smaller) than {_VALUE}": "X < A",
    rf"(?:strictly )?(?:greater|larger) than {_VALUE}": "X > A",
}
_REWORDINGS = {
    r"^(?:all (?:that )?we (?:need|use|assume|ask|require)(?: (?:of|about) [\w$ ]+?)? is that|"
    r"nothing is assumed [\w$ ]*(?:except|but) that|henceforth,?(?= #)|we (?:impose|may and do assume)(?= #)|"
    r"(?:there is no loss|it is no restriction) (?:of generality )?(?:in assuming|to assume|to take)|"
    r"we (?:work in|focus on) the (?:regime|case)(?= #\d+$))": "we assume that",
    r"^((?:every|any) (?:[\w$-]+ ){0,4}?(?:#\d+|[a-z]+ \$\d+)) (?:\w+ly |therefore |thus )?"
    r"(?:satisfies|obeys|has|ensures|guarantees|gives|yields|achieves) (?=[#@])": r"for \1 we have ",
    r"\bonce (?=#)": "when ",
    r"^(let #\d+),? with (\$\d+) ((?:\$\d+-)?(?:strongly )?(?:convex|smooth|lipschitz|symmetric|invertible|"
    r"positive (?:semi-?)?definite))(?=$|,| and\b)": r"\1, where \2 is \3",
    r"^we only know": "we know",
    r"\b(?:non-?)?(?:in|de)creasing(?= sequence of (?:\w+ )?(?:\w*sets|\w*spaces|events|classes))": "nested",
    r"(\b(?:pick|choose|take|fix) \$\d+) (?:(?:small|large) enough(?: so)?|so (?:small|large)) that": (
        r"\1 such that"
    ),
    r",? \(?(?:but |though )?(?:not necessarily |possibly non-?)(?:convex|smooth|differentiable)\b\)?": "",
    r"(\bassume \$\d+) to be ([^#@]*?)(?:(?<=and )to (have)|$)": r"\1 is \2\3",
    r"\b(?:an?|the) subgradient (?=#\d+(?! of|\d))": "a point ",
    r"\b(?:an?|the) ((?:sub)?gradient) ([#$]\d+) (of \$\d+ at \$)": r"\2 \1 \3",
    r"\bthe gradients? of (\$\d+) (is|be|are) (\$\d+)[ -]lipschitz(?: continuous)?": r"\1 \2 \3-smooth",
    r"\bwhose gradient is (\$\d+[ -]lipschitz)(?: continuous)?": r"with \1 gradient",
    rf"\bthe ({_MEASURE}) ([#$]\d+) of (\$\d+)": r"\2 is the \1 of \3",
    r"\b(?:denote (the [a-z -]+ of \$\d+) by|^call (the [a-z -]+ of \$\d+)) (\$\d+)": r"let \3 be \1\2",
    r"\b(?:denote by (\$\d+)|write (\$\d+) for) (?=(?:the|an?|its) (?:\w+ ){0,2}"
    rf"(?:average|sum|projection|minimi[sz]er|value|eigenvector|{_MEASURE}) o)": r"let \1\2 be ",
    rf"\b(?:all )?the (eigenvalues|{_ENTRIES}) of (\$\d+) (?:lie|are) (?=in |between |at )": r"\2 has \1 ",
    rf"\b(?:all )?the ({_ENTRIES}) of (\$\d+) are (positive|non-?negative)": r"\2 has \3 \1",
    r"(m..imi[sz]es? \$\d+)( and \$\d+ m..imi[sz]es? \$\d+)( over \$\d+)": r"\1\3\2\3",
    r"([#$]\d+ be) the (?![a-z -]*matrix)[a-z -]+, each (?=of |with |at most )": r"\1 ",
    r"(\blet \$\d+ be [^;@]*\band \$\d+) (?=an? |the |their )": r"\1 be ",
    r"^((?:we )?(?:assume|suppose) that \$\d+ is [^$#@]* and) (?:that )?it (is|has)": r"\1 \2",
    # Only the projection onto a convex set brings all its points nearer.
    r"(\b(?:sparse vectors|sphere|manifold|low[ -]rank|non-?convex set)\b.* )projection": r"\1retraction",
    r"\b(be|denotes?) a (?:global )?minimum of\b": r"\1 a minimizer of",
}
#: These are said of all their subjects together.
JOINT = ("independent X", "iid X")
_OWN_PARTS = re.compile(r"(?: [^ ,;]+){0,2} (?:entries|rows|columns|coordinates|components|increments)")
_TEMPLATES = {f"row{k}": template for k, template in enumerate(_PROPERTIES.values())}
_PROPERTY = re.compile(
    "|".join(rf"(?P<{row}>{words})(?![\w-])" for row, words in zip(_TEMPLATES, _PROPERTIES, strict=True))
)
#: These say nothing by themselves, and may stand among those that do.
_FILLER = re.compile(
    r"(?:an?|the|any|some|and|with(?! respect| probability)|has|have|is|are|be|also|both|all|its|"
    r"attains|denotes?|which|two|unique|global|sequence of|fixed|given|arbitrary|known|"
    r"unknown|deterministic|square|functions?|objective|loss|points?|parameters?|sequence|finite|design|"
    r"(?:(?:convex|compact|bounded|non-?empty),? )*(?:sub)?set|that(?= m..imi)|"
    r"risk|cost|potential|regulari[sz]er|penalty|operator|map|each|\(#\d+\)|variables?|"
    r"(?:square[ -])?integrable|weights(?: that| which)?(?= sum| add up)|"
    r"real-valued|continuous|closed|proper|assumed to be|almost surely|,|#\d+)(?![\w-])"
)
_SUBJECTS = re.compile(
    r"(?<=let )\$\d+(?:(?:,| and|, and) \$\d+)+(?= be\b)|"
    r"[#$]\d+(?:(?:,| and|, and) \$\d+(?![\d-]| (?:is|has|be|takes|lies|the|an?|m..imi[sz]es?)\b))*"
)
_VERB = re.compile(
    r"(?:, #\d+,| \(#\d+\)|,)? (?:which |that )?(?=(?:is|are|be|has|have|lies?|belongs?|takes?|attains|"
    r"m(?:in|ax)imi[sz]es?|"
    r"equals?|denotes?|stays?|remains?|ranges|(?:sums?|adds? up) to)\b)"
)
_TAIL = re.compile(
    r" (?=with |between |of (?:unit|diameter|norm) |taking |(?:the|a) minimi[sz]er of |"
    r"(?:sub)?gradient of )|, (?=a number in |with eigenvalues |each )"
)
#: A formula after one of these is not what the verb speaks of.
_OBJECT = re.compile(
    r"\b(?:of|on|in|at|to|from|by|over|than|times|plus|minus|for|under|against|outside|inside|within|onto|"
    r"(?:between|(?:sum|product|ratio|difference|m\w+mum|one|average) of)(?: \$\d+ and)?|into|"
    r"of (?:the |an? )?[a-z]+|(?!assum|suppos|lett|not|recall|us|mapp|embedd)[a-z]+ing) $"
)
#: "A positive example" and "the negative gradient" need not have a sign; these have the one that is said.
_SIGNED = re.compile(
    r"(?:step|learning|rate|weight|value|quantit|coefficient|radi|margin|threshold|toleran|factor|regulari)"
)
_ON_A_SET = re.compile(rf"(?:on|over) {_SET}(?:interval )?{_VALUE}(?=$|;|,? (?:and|with|let|where)\b)")
_OF_TWO_POINTS = ("convex", "concave", "strongly_convex", "smooth", "lipschitz", "increasing", "decreasing")
_COUNTED = re.compile(
    r" (?:[a-z.]+ )?(?:round|step|iteration|epoch|episode|sample|example|observation|draw|point|arm|expert|"
    r"action|state|classe|client|node|layer|block|trial|copie|querie|task|mistake)s\b"
)
_COUNT = re.compile(
    r"\b(?:(?<!effective )(?<!time )horizon|dimension|(?:sample|batch) size|depth|number of \w+s) $"
)
#: What "$T \ge 1$ rounds" says besides.
COUNT = r"X \in \mathbb Z"
_HAS = re.compile(r"\b(?:has|have|with)(?: an?| both)? $")
_AFTER_VALUE = re.compile(
    r"$|[;:@#(.]|(?:for|let|if|then|that|such|so|where|we|since|because|by|as|it|define|set)\b"
)
#: A modifier that may undo the adjective after it.
_MODIFIER = re.compile(
    r"\b(?:not|non|no|or|almost|\w+wise|(?!strongly|strictly|jointly|family)\w+ly|"
    r"star|quasi|pseudo|log|exp|point|near|semi|"
    r"(?:difference|product|ratio|composition|minimum)s? of(?: two)?)[ -]$"
)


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


class Description(NamedTuple):
    """All that the words around one mention say."""

    subjects: tuple[int, ...]
    properties: list[Predicate]
    #: A verb follows it, and what that says was not read to its end.
    is_cut_short: bool


def descriptions_in(text: str) -> Iterator[Description]:
    taken = 0
    for mention in _SUBJECTS.finditer(text):
        if mention.start() < taken or text.startswith("-", mention.end()):
            continue
        if re.search(r"\d, $", text[: mention.start()]) and re.match(
            r", (?:is|are|be|has|have)\b", text[mention.end() :]
        ):
            # In "the design $X$, $n > p$, has full rank", this is an aside.
            continue
        subjects = tuple(map(int, re.findall(r"\d+", mention[0])))
        # In "independent $N(0, 1)$ entries", the formula is one more adjective.
        is_adjective = re.match(r" (?:entries|variables|rows|columns|coordinates)", text[mention.end() :])
        found = [] if is_adjective else _before(text, taken, mention.start())
        if mention[0].startswith("#") and len(subjects) == 1 and _is_a_count(text, *mention.span()):
            found.append(Predicate(COUNT, (), mention.start(), mention.start()))
        verb = None if _OBJECT.search(text, 0, mention.start()) else _VERB.match(text, mention.end())
        link, end = verb or _TAIL.match(text, mention.end()), mention.end()
        if link:
            after, end = _run(text, link.end())
            found += _reserved(text, after, end)
            taken = after[-1].end if after else taken
        is_whole = end > mention.end() and re.match(
            r"$|[;:@#]|(?:for|let|put|set|define|write|if|then|that|such|so|where)\b", text[end:]
        )
        is_whole = is_whole or re.search(r", and (?:the|its) $", text[:end])
        is_whole = is_whole or re.match(r"(?:we|assume|suppose|fix|call|denote|consider|take)\b", text[end:])
        joint = [it for it in found if it.template in JOINT and not _OWN_PARTS.match(text, it.end)]
        said = [it._replace(parts=(x, *it.parts)) for x in subjects for it in found if it not in joint]
        said += (it._replace(parts=subjects) for it in joint)
        yield Description(subjects, said, bool(verb) and not is_whole and not text.startswith("$", end))


def _is_a_count(text: str, start: int, end: int) -> bool:
    is_real = re.search(r"\b(?:expected|effective|intrinsic|average|flow)\b[a-z ]*$", text[:start])
    return bool(_COUNTED.match(text, end) or _COUNT.search(text, 0, start)) and not is_real


def opens_predicate(text: str, position: int) -> bool:
    """Whether a verb follows here, and then a property."""
    verb = _VERB.match(text, position)
    return bool(verb and _run(text, verb.end())[0])


def reworded(text: str) -> str:
    """With the subject first, where a phrase has it in the middle."""
    for words, plainer in _REWORDINGS.items():
        text = re.sub(words, plainer, text)
    return text


def _run(text: str, position: int, end: int | None = None) -> tuple[list[Predicate], int]:
    """The properties that follow each other from here, and where they stop."""
    found, end = list[Predicate](), len(text) if end is None else end
    while position < end:
        if hit := _PROPERTY.match(text, position, end):
            template = _TEMPLATES[str(hit.lastgroup)]
            values = tuple(map(int, [*filter(None, hit.groups())][1:]))
            found += (Predicate(it, values, *hit.span()) for it in template.split(" ; "))
        elif not (hit := _FILLER.match(text, position, end)):
            break
        position = hit.end() + text.startswith(" ", hit.end())
    # In "a convex combination" and "a positive multiple of", the last word speaks of something else.
    following = re.match(
        r"(?:of|multiple|combination|part|fraction|or|entries|eigen\w+|only|except)\b", text[position:end]
    )
    is_cut = bool(following)
    return [it for it in found if not (is_cut and it.end + 1 >= position)], position


def _reserved(text: str, found: list[Predicate], stop: int) -> Iterator[Predicate]:
    """In "convex on $K$", "at most $y$ times ..." and "has convex level sets", the phrase goes on."""
    following = text[stop:].partition(" ")[0]
    for said in found:
        before, rest = text[: said.start], text[said.end : stop]
        is_last = not re.search(r"\b(?:and|with|which)\b(?! [\w-]+ ?$)|,|\band $", rest)
        is_sign = re.fullmatch(r"X (?:[<>]|\\[lg]e) 0", said.template) and not rest.strip()
        is_of_another = any(
            (
                is_sign and re.search(r"\b(?:an?|the) $", before) and not _SIGNED.match(following),
                _HAS.search(before) and re.match(r"convex|lipsch|X [<>]", said.template),
                # "At most $y$ squared", "positive infinitely often".
                not rest.strip()
                and (
                    text[said.end - 1].isdigit()
                    or (re.search(r"\b(?:is|be) $", before) and following[-1:] != "s")
                )
                and not _AFTER_VALUE.match(text, stop),
            )
        )
        domain = _ON_A_SET.match(text, stop) if is_last and not _HAS.search(before) else None
        if domain and said.template.startswith(_OF_TWO_POINTS):
            yield said._replace(within=int(domain[1]))
        is_repeated = text.startswith("multiplicities $", stop)
        if (
            is_repeated
            or following in ("respectively", "restricted", "except", "unless", "apart")
            or (is_last and is_of_another)
        ):
            yield said._replace(reserve=following or rest.strip() or "has")
        elif is_last and not said.template.startswith(
            (r"X \in \mathbb", "distribution", "stoch", "random", "iid")
        ):
            yield said._replace(reserve=narrowing_at(text, stop) or "of" * text.startswith("of $", stop))
        else:
            yield said


def _before(text: str, start: int, end: int) -> list[Predicate]:
    """The adjectives and nouns that stand right before a mention."""
    for word in list(re.finditer(r"(?<![\w-])[\w$]", text[start:end]))[-7:]:
        found, stop = _run(text, start + word.start(), end)
        is_attached = (
            not re.search(r"\b(?:is|are|be|and|with|has|have)\b|,", text[found[-1].end : end])
            if found
            else False
        )
        negated = found and _MODIFIER.search(text, 0, found[0].start)
        if (
            stop >= end
            and is_attached
            and not negated
            and not re.search(r"\b(?:is|are|be)\b", text[start + word.start() : end])
        ):
            return found
    return []
