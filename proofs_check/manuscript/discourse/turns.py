"""The words by which a text opens, ends or goes on with a setting, a case or a part of a proof."""

import re

#: What such a section sets up holds in the later ones too.
SETS_UP = re.compile(
    r"(?i)intro|prelim|setting|set-?up|notation|problem|model|background|assum|algorithm|method|formul|defin"
)
#: Of those, the ones that lay down one method among several.
METHOD = re.compile(r"(?i)(?!.*(?:analy|proof|converg|guarantee|bound|result)).*(?:algorithm|method)")
APPENDIX = re.compile(r"(?i)appendi|supplement|^\W*$")
EXAMPLE = re.compile(r"(?i)\\paragraph .*examples?\b|.*counter-?example")
SPECIAL = re.compile(r"(?i)\b(?:cases?|(?:counter)?examples?|experiments?|special|warm|regime)\b")
THIS_SECTION = re.compile(r"\bthis (?:sub)?section\b")
NEW_CASE = re.compile(
    r"(?<!this )(?<!that )(?<!which )(?<!worst )(?<!worst-)(?<!special )\bcases?\b|"
    r"\bin general\b(?!ity)|"
    r"^\W*(?:otherwise|if not)\b|\b(?:converse(?:ly)?|other direction|"
    r"remains to (?:treat|consider|handle)|other hand,? (?:when|for)|both bounds|"
    r"completes the induction|inducti\w+ step|for (?:general|arbitrary|larger))\b|"
    r"\b(?:drop|relax|remove|lift)\w* th\w+ (?:\w+ )?(?:assumption|restriction|hypothesis|condition)|"
    r"^\W*(?:(?:first|now|next|finally|second|on the other hand),? (?:we |let us )?(?:consider|if)|"
    r"(?:consider|if) (?:first|now|next|instead))\b"
)
#: Unless it is known to say something else, a sentence about an assumption may withdraw it.
RETRACTS = re.compile(
    r"(?<!under )(?<!by )(?<!^with )(?<!using )(?<!given )(?<!from )(?<!make )(?<!of )(?<!to )\b"
    r"(?:(?:th(?:is|at|ese|ose|e)|our) (?:(?!following)\w+ )?(?:assumption|restriction|condition|"
    r"requirement)s?|"
    r"th(?:is|at|ese) hypothes[ie]s)\b(?! ?[#@§$:]| (?:(?:is|are) (?:\w+ly )?(?:standard|mild|common|"
    r"classical|"
    r"natural|satisfied|met|equivalent|made|used|maintained|needed|necessary|in force)|holds?|means?|impl|"
    r"ensures?|guarantees?|says?|states?|allows?|gives?|on|that|of|number))|^[^#$@]*\b(?:otherwise|"
    r"neither|without (?:it|this))\W*$"
)
UNDONE = re.compile(
    r"\bth(?:is|at) (?:\w+ )?(?:is (?:\w+ )?(?:lost|dropped|abandoned|changed)|no longer|ceases|fails)\b"
)
OTHERWISE = re.compile(
    r"\b(?:otherwise|else\w*|outside|beyond|other|exten\w+|convention|whereas|while|remaining)\b"
)
A_CONSTANT = re.compile(
    r"\bfor (?:an?|two) (?:\w+ ){0,2}(?:constant|parameter|modulus)s?\b|\bfor (?:positive )?constants\b"
)
FLOW = re.compile(r"^(?!.*\b(?:at|when|until|time \$)).*\b(?:flow|ode|dynamics|differential|evolves?)\b")
_AT_ONE_INDEX = re.compile(r"\b(?:at|in|on) (?:the |some )?(?!each|every|any|all)[a-z]+ \$(\d+)")
_PICKED = re.compile(r"\b(?:an?|some|one) (?:[a-z-]+ ){1,2}\$(\d+) (?:with|such|for which|that|whose)\b")
_A_MOMENT = re.compile(r"\b(?:(?:in|at) the (?:last|final) [a-z]+|(?:happens|occurs) at [a-z]+) \$(\d+)")
#: A theorem that says so is also about the values that its conditions leave out.
TWO_SIDED = re.compile(
    r"(?:^|[,;] |\band (?:\w+s )?)(?:otherwise|conversely)\b|, and any (?:larger|smaller|other)\b|"
    r"^(?!let|suppose|assume|if).*, and (?:it|the|#)[^,]* (?:if|when\w*|provided) #"
)
#: A claim of a theorem that has no relation.
IN_WORDS = re.compile(r"(?:moreover, )?(?:then|it|they|the|every|each|all)\b(?!.*(?:[#@]|following|holds?$))")
ALWAYS = re.compile(r"\b(?:always|regardless|unconditionally|in general|in any case|for (?:any|all|every))\b")
#: No symbol follows, so it may mean any that an earlier theorem has defined.
ANY_OF_A_KIND = re.compile(
    r"\b(?:(?:for|with|take|fix|consider) (?:any|every|all)|arbitrary|whatever the)(?: [a-z-]+){0,2} "
    r"(?:function|loss|objective|\w*size|rate|parameter|choice|value|schedule|weight|constant|regulari[sz]er|"
    r"kernel|matri|momentum|temperature|threshold|radi)\w*\b(?!(?: [a-z-]+){0,2} [#$])"
)
#: A theorem gives the symbol of this equation a value for itself alone.
CHOSEN = re.compile(
    r"(?:\b(?:size|stepsize|rate|parameter|momentum|choose|choice|take|pick|instance|example|so that)s?|"
    r"^for|^after|^(?:suppose|assume)\b[^#]*, with) #(\d+)"
)
ENDED = re.compile(
    r"\b(?:we are done|nothing to prove|as (?:desired|claimed|required)|(?:claim|result) follows)$"
)
#: In "[display], and the claim follows by induction", the display holds without it.
INDUCTS = re.compile(
    r"^(?!(?:(?!induct|hypothes|assum|suppos|previous|\bif\b|\bwhen)[^@])*"
    r"@[^#]*\b(?:and|so|hence)\b.*\bby induction\b(?! hyp| assum)).*induct"
)
POINTS_BACK = re.compile(r"th(?:is|e|ese)\b|here|it\b|both|hence|thus|so\b|by\b|since")
AS_BEFORE = re.compile(r"\b(?:same|above|previous|preceding|as before|these|those)\b")
ADOPTS = re.compile(
    r"(?:under|in|with|assume|suppose)(?: that)? the (?:same )?(?:assumptions|hypotheses|conditions|setting) "
    r"(?:of|as in|in) (?:theorem |lemma |proposition )?§\d+(?:,| hold| we\b| @|$)"
)
AMENDS = re.compile(
    r"\b(?:except|but|without|instead|replac\w+|apart|other than|not|no longer|drop\w*|now)\b"
)
SUPPOSES = re.compile(r"\b(?:suppose|assume)\b")
HYPOTHESIS = re.compile(r"\b(?:suppos\w+|assum\w+|if|when\w*|provided|case|long as)\b")
ADDS = re.compile(r"\b(?:also|further(?:more)?|moreover|in addition|additionally)\b")
REFUTES = re.compile(
    r"(?<!for )(?<!by )(?<!for a )(?<!of )(?<!wards a )"
    r"\b(?:contradict\w*|impossible|absurd|violates|(?:against|contrary to) (?:the|our)|cannot be$)"
)
GOES_ON = re.compile(r"\W*(?:hence|thus|so|therefore|then|in (?:this|that) case|consequently|it follows)\b")
#: From here on, a proof may be about the further parts of its theorem.
NEXT_PART = (
    r"(?:second|last|final|other|remaining) (?:claim|part|statement|assertion|item)|part \(?(?:ii|b|2)"
)
LATER_PART = re.compile(
    rf"\b(?:{NEXT_PART}|finally|in particular|moreover|second (?:bound|inequality)|stated|choice|chosen|"
    r"choosing|setting|(?:additional|further|extra) (?:hypothes.s|assumption|condition)s?|optimi\w+)\b"
)


def picked_in(text: str) -> list[str]:
    """The places of the a of "an arm $a$ with ...", and of the m of "suppose that at step $m$ ..."."""
    supposed = _AT_ONE_INDEX.findall(text) if SUPPOSES.search(text) else []
    return _PICKED.findall(text) + _A_MOMENT.findall(text) + supposed
