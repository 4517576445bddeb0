"""The words that the reader knows. Any other may say something of which it knows nothing.

Each is listed in its plain form. Sentences are searched as `moods` has them, with `~` over each property.
"""

from __future__ import annotations

import re
from collections.abc import Container
from functools import lru_cache


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


DETERMINERS = _listed("a an the this that these those its their our her his each every all any both")
PREPOSITIONS = _listed(
    """of in on at for to by with from over under into onto through via between among within inside along
    after before during around near per against across upon up down out back towards toward"""
)
#: With the two above and the next, nearly all the words that English has for its grammar.
PLAIN_GRAMMAR = _listed(
    """and also then now first next finally further furthermore moreover here so hence thus therefore since
    because as such which whose where if when whenever let we us one you it they she he them there be is are
    has have will shall can again above below throughout i e s t"""
)
#: Each of these denies, weakens or sets apart something.
QUALIFIERS = _listed(
    """not no never nor neither none nothing nowhere or either but though although yet whereas while however
    unless except apart aside besides despite barring regardless without unlike versus instead rather
    whether only even just almost often seldom rarely hardly barely counterexample experiment sometimes
    perhaps maybe may might could would should must ought cannot do does did was were been had some many
    most much few several half little other others otherwise else failing until till once beyond outside off
    away far later earlier what why how"""
)
#: What is done to formulas in a proof, whatever they say.
_OPERATIONS = """
    add subtract multiply divide expand collect combine rearrange simplify substitute plug insert apply
    use invoke sum telescope unroll unravel iterate square cancel factor group split separate move take
    put write rewrite read compute calculate evaluate differentiate integrate exponentiate complete bound
    control estimate drop discard chain compare continue proceed repeat start begin go turn come return
    recall note notice observe see check verify show prove establish derive deduce conclude obtain get
    give yield imply follow lead arrive find reach become leave tell hold satisfy obey finish end claim
    desire require state argue make reduce express mean define denote set fix choose pick consider suppose
    assume abbreviate given shown proven written taken chosen seen gotten found made left done gone got"""
_OF_FORMULAS = """
    term side line step display equation inequality equality identity formula expression relation product
    difference fraction numerator denominator root power bracket parenthesis parentheses logarithm log
    exponential exponent derivative integral series expansion norm inner cross right hand lhs rhs upper
    lower proof lemma theorem proposition corollary result statement assertion fact section part eq eqn
    thm definition recursion recurrence update rule algebra calculation computation manipulation
    simplification substitution rearrangement argument summation index indices linearity triangle cauchy
    schwarz young holder am gm arithmetic geometric binomial change variable elementary constant best"""
#: As reasons these are weighed against the functions of the step itself.
_OF_FUNCTIONS = "convexity concavity monotonicity jensen taylor"
_ASIDES = """
    indeed clearly obviously trivially evidently similarly likewise consequently whence accordingly namely
    particular addition fact word turn other together altogether overall total second third fourth last
    final previous preceding latter former two three twice more well simply directly immediately easily
    simple easy direct straightforward standard usual basic short little some pointwise respectively
    brevity simplicity convenience notation qed lastly secondly firstly equivalently explicitly precisely
    formally"""
#: What people and algorithms do in a setting, without denying or doubting what they do it with.
_DOINGS = """
    let ask introduce initialise call work study run play receive reveal suffer incur pay face maintain
    keep commit predict output produce update perform select sample draw query access release assign carry
    contain consist form construct build learn minimise maximise optimise solve track measure lie belong
    stay remain equal seek aim focus restrict know known map act generate attain admit exist succeed
    operate evolve interact normalise decompose charge trigger share impose posit stipulate adopt employ
    equip endow model parametrise index describe determine specify characterise represent store train fit
    regularise penalise weight scale discount project clip perturb inject corrupt drawn held kept built
    send pull allocate offer provide approximate analyse examine quote accept grant tune instantiate
    involve depend range sort order label partition distribute allow compete"""
#: These name a quantity, and say nothing of it unless they are said of a symbol.
_NAMES = "loss error regret objective gradient function value point round time quantity parameter"
_HARMLESS = (
    DETERMINERS | PLAIN_GRAMMAR | _listed("of in on at for to by with from over into via up out back")
) - (_listed("be is are has have one all every each any such")) | _listed(
    f"{_OPERATIONS} {_OF_FORMULAS} {_OF_FUNCTIONS} {_ASIDES} {_NAMES}"
)
_ACTS = _listed(f"{_OPERATIONS} {_DOINGS}")
_VERBS = _ACTS - _listed("drop discard compare claim show prove check verify")
#: The words above that are harmless in these phrases only.
_PHRASES = re.compile(
    r"\b(?:(?:is|are|be|has|have|equals?)(?: (?:an?|also|both|just|exactly|then|thus|therefore|that|and|any|"
    r"as follows|equal to|given by|at most|at least|bounded by|arbitrary|fixed))*[ ,:]*(?=[#@§~]|$)|"
    r"(?:is|are|be|have) (?:due to|by|because|what|the (?:claim|result|statement)|"
    r"(?:used|obtained|applied|proved|shown|defined|denoted|done|complete|written|rewritten|seen|clear)\b|"
    r"(?:the )?(?:triangle|cauchy|young|holder|lemma|theorem))|that is,|(?:we|one) (?:\w+ )?ha(?:ve|s)\b|"
    r"one(?= (?:\w+s|can)\b)|once (?:more|again)|such that|in (?:this|that|which) case|it remains to|"
    r"(?:for|at|in|and) (?:all|every|each|any)(?= [#$~]| round| step| time)|on the (?:other|one) hand|"
    r"(?:all|everything) together|it is easy to)"
)
#: "$x$ bounds the error" and "setting $x$ to $y$" say something, though each word is harmless.
_RELATED = re.compile(
    r"\$\d+ (?!(?:satisfies|gives|yields|shows|terms|times|as|is|has)\b)[a-z]+s\b|"
    r"\$\d+ (?!and |over |in |for |with |be |is |are )[a-z ]{1,25} \$\d+|[=<>]"
)
#: And so does "the last term cancels".
_HAPPENS = re.compile(
    rf"\bthe (?:\w+ )?(?:term|side|sum|factor|product|{_NAMES.replace(' ', '|')})s? "
    r"(?!(?:gives?|yields?|follows?|becomes?|satisf\w+|obeys?|shows?|reads?|uses?|telescopes?)\b)([a-z]+)"
)
#: A result is applied, or something is derived.
APPLIES = re.compile(r"\b(?:appl\w+|us(?:e|es|ing)|invok\w+|lemma|inequality)\b|§")
DERIVES = re.compile(
    r"\b(?:then|hence|thus|so\b|therefore|get|obtain|giv|yield|lead|impl|satisf|equival|rewrit)|§"
)
_ABOUT_THE_TEXT = re.compile(
    r"(?:(?:in )?(?:this|the next) (?:sub)?(?:section|paper|note),? |(?:first|next|now|finally),? )?"
    r"(?:we|let us) (?:now |first |next |will |shall |can )*(?:turn|begin|start|present|discuss|describe|"
    r"analy[sz]e|derive|state|give|prove|conclude|bound|review|defer|thank|illustrate|are ready)\b"
    r"(?!.*\b(?:that|case|setting|regime|where|when|with|under|assum\w+|for)\b)"
)


@lru_cache(maxsize=1 << 14)
def _plain_forms(word: str) -> frozenset[str]:
    word = word.replace("iz", "is")
    stem = re.sub("(?:ed|ing|es|s)$", "", word)
    undoubled = stem[:-1] if stem[-2:-1] == stem[-1:] else stem
    return frozenset(
        {word, stem, stem + "e", undoubled, re.sub("i$", "y", stem)} if len(stem) > 1 else {word}
    )


def is_among(word: str, words: Container[str]) -> bool:
    return any(form in words for form in _plain_forms(word))


def is_verb(word: str) -> bool:
    return is_among(word, _VERBS)


def strange_word(text: str) -> str:
    """The first that is not known to be harmless, if any."""
    if found := _RELATED.search(text):
        return found[0].rpartition(" ")[2] if found[0][-1] == "s" else "how its symbols are related"
    if verb := next(
        (it for it in _HAPPENS.findall(text) if is_among(it, _ACTS) and it[-2:] not in ("ng", "ed")), ""
    ):
        return verb
    words = re.findall(r"[^\W\d_]+", _PHRASES.sub(" ", text.replace("'s", "")))
    return next((word for word in words if not is_among(word, _HARMLESS)), "")


def is_about_the_text(text: str) -> bool:
    return bool(_ABOUT_THE_TEXT.match(text))
