"""What a sentence says of a symbol in words, by a small grammar over the words of `properties`.

    description = [qualities] SYMBOL [modifiers] [VERB modifiers]  |  "the" MEASURE "of" SYMBOL VERB modifiers
    modifiers   = (LINK (qualities | attribute | "whose" MEASURE VERB modifiers))*
    qualities   = (QUALITY | COMPARISON formula | noun | unknown word)+
    attribute   = POSSESSION  |  [QUALITY] MEASURE [QUALITY | [COMPARISON] formula | "of" attribute]

An unknown word is passed over only where it can neither undo what is known nor bring in another subject.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofs_check.manuscript.discourse import properties, words
from proofs_check.manuscript.discourse.properties import JOINT, MEASURES, POSSESSIONS, QUALITIES, Predicate
from proofs_check.manuscript.discourse.reservations import narrowing_at, passed

_CLOSED = words.DETERMINERS | words.PREPOSITIONS | words.PLAIN_GRAMMAR | words.QUALIFIERS | {"than", "given"}
_ARTICLE = re.compile(r"(?:an?|the|any|some|its|their) ")
_WORD = re.compile(r"[a-z][a-z-]*(?![\w'.])")
_NOUN_AHEAD = re.compile(rf"[a-z-]+s\b|[a-z-]+ (?:random )?{properties.NOUN.pattern}\b")
_BE, _HAVE = r"is|are|be|denotes?|(?:stay|remain)s?(?! in)", r"has|have|attains"
_DOES = r"(?:(?:lie|belong|take|m..imi[sz]e|equal|exceed|stay|remain)s?|ranges|(?:sums?|adds? up) to)"
_VERB = rf"(?:{_BE}|{_HAVE}|{_DOES})\b"
_LINK = re.compile(
    r"(?P<pause>,? (?:and|but) |,? )(?:also |(?<=[s\d], )each )?"
    rf"(?:(?P<relative>(?:which|that) )?(?P<verb>(?:(?P<has>{_HAVE})|{_BE}) |(?={_DOES}\b))|"
    r"(?P<whose>whose ))?(?P<with>(?:with(?! respect| probability)|of|having) )?"
)
_DIMENSION = r"(?:order|size|dimension|rank|degree|class)"
#: What a thing has, if that neither changes it nor can have a modifier of its own.
_SIZE = re.compile(rf"(?:{_DIMENSION} [#$]|#)\d+")
_NO_THING = re.compile(r"X \\in|X \\sim|copy|smooth|strongly|lipschitz|subgauss")
_VALUE = re.compile(r" (?:[#$@](\d+)(?![\d-])|(zero|one|two|\d\d?)(?=$|[,;](?!\d)| (?:and|for|in|on)\b| @))")
#: Words that are not read, up to a further verb of the same subject.
_UP_TO_VERB = re.compile(
    rf"(?: (?!{_VERB}|(?:and|or|that|wh\w+|if|given|unless|such|so|\w+ly)\b)[\w$#-]+)+(?=,? and {_VERB})"
)
_AFTER_VALUE = re.compile(
    r" ?(?:$|[,;:@#(.]|(?:and|but|with|for|let|if|then|that|such|so|where|we|since|because|as|it|define|"
    rf"by(?! at most| no)|set|too|wh(?:ose|ich)|containing|everywhere)\b|{_VERB})"
)
#: These may change the value before them: "equals $y$, plus noise", "equal $a$ and $b$".
_ALTERS_VALUE = re.compile(
    r",? (?:up to|plus|minus|times|modulo|rounded|or)\b|,? with (?!equality)[a-z]| that (?:is|are)\b|"
    r" as (?:an? |[#$]\d+$)| and \$\d+(?=$|[,;])"
)
_HAS_VALUE = re.compile(r"^X = | (?:[<=>]|\\[lg]e) (?:A|[1-9]\d?)$")
#: A mean of zero is the only one that is the same without the conditioning.
_MOMENT = re.compile(r"\\mathbb\{E\}\[X\] (?!= 0)|\\Var|\\Cov|X \\sim .*A")
#: Two templates, as of "with mean at least $a$ and at most $b$", of which the second is not of the symbol.
_OF_THE_MEASURE = re.compile(r"(?:^|(?:[<>]|\\[lg]e) .*; )(?:X (?:[<>]|\\[lg]e)|lipschitz)|; X \S+ 0$")
_CONDITIONING = re.compile(r"\bcondition(?:al\w*|ed) on\b|\b(?:given|under) (?:\$\d+|the (?:past|history)),")
_OF_ALL = re.compile(
    r",? (?:and )?(?:then )?((?<!and )given|conditional\w*|restricted|except|unless|apart|with weights|"
    r"less(?! than| or)|(?:scal|shift|truncat|clipp|multipli|divid|weight|compos|reduc|decreas|lower|"
    r"perturb|round)ed)\b|[^;@]{,30}?(respectively|multiplicit|(?:not|never)(?: \w+)? exist|(?<=\d[ -])norm$)"
)
_PLACE = re.compile(r" (?:on|over|near|around|along|within|inside|outside|away|in an?)\b")
_ON_A_SET = re.compile(rf" (?:on|over) {properties.SET}\$(\d+)(?=$|;|,? (?:and|with|let|where)\b)")
_OF_TWO_POINTS = ("convex", "concave", "strongly_convex", "smooth", "lipschitz", "increasing", "decreasing")
_OF_PLACES = (*_OF_TWO_POINTS, r"\|\nabla", "X >", "X <", r"X \ge 0", r"X \le 0")
_ANYWHERE = (r"X \in \mathbb", "distribution", "stoch", "random", "iid")
_SUBJECTS = re.compile(
    r"(?<=let )\$\d+(?:(?:,| and|, and) \$\d+)+(?= be\b)|"
    r"[#$]\d+(?:(?:,| and|, and) \$\d+(?![\d-]| (?:is|has|be|takes|lies|the|an?|m..imi[sz]es?)\b))*"
)
_ASIDE = re.compile(r"(?:, #\d+,| \(#\d+\))?(?!,? and)")
_OPENS = r"that|and|if|then|let|where|we|when|since|because|as|so|assume|suppose|hence|thus"
_OPEN = rf"(?:(?!(?:{_OPENS}|the|an?|each|every|this|these)\b)[a-z$][\w-]* )"
_PREPOSITION = "|".join(sorted(words.PREPOSITIONS)) + "|about|above|below|given|until|without|plus|minus"
#: A formula after one of these is not what the main verb speaks of.
_OBJECT = re.compile(
    # Unlike "in this case $x$ is", a phrase within a clause belongs to the word before it.
    rf"(?:\b(?!(?:{_OPENS})\b)[a-z]+|\$\d+) (?:{_PREPOSITION})(?: (?:the|an?|each|every|th[ie]se?))? "
    rf"(?!which ){_OPEN}{{0,4}}$|"
    # Before a clause has had its verb, "and" opens no other.
    rf"(?:^|[,;:] |\b(?:{_OPENS}) )(?:the|their|its) (?:(?!{_VERB}){_OPEN}){{1,3}}(?:{_PREPOSITION}|\w+ing) "
    rf"(?:(?!{_VERB}|(?:{_OPENS})\b)[a-z$][\w-]*,? ){{0,5}}\$\d+,? and (?:(?:the|its) {_OPEN}{{1,2}})?$|"
    rf"\b(?:(?:of|to|from|than|against|into|onto|with|between)(?: the| an?| each| every)? {_OPEN}{{0,3}}|"
    r"(?:on|in|at|by|over|times|plus|minus|for|under|outside|inside|within)(?: (?:the|an?) [a-z]+)? |"
    r"(?:twice|together|log|squared|expected|[a-z]+ we (?:give|assign|call)) |"
    r"(?!assum|suppos|lett|not|recall|us|mapp|embedd)[a-z]+ing |(?<=[a-z] )(?:that|which) [a-z]+[^s ]s |"
    r"(?:between|(?:sum|product|ratio|m\w+mum|one|average|\w+[ae]nce|\w+ion) of) \$\d+ and |"
    r"(?:probability|chance|event) that |(?:first|last|each|every|any) (?:time|moment)(?: that)? |"
    r"(?:[a-z]+[^su ]s|those) (?:(?:in|at|for|on) which|where|when) )$"
)
_INSERTED = re.compile(rf"\d, $|\w, (?:\w+ )?(?:{_PREPOSITION}) (?:[a-z-]+ ){{0,3}}$")
#: But "a vector $x$" is the nearest thing that a modifier can speak of, and so is the x of "for $x$".
_TAKES_MODIFIERS = re.compile(
    rf"\b(?:(?:an?|any|all|each|every|some) "
    rf"(?:{_OPEN}{{0,3}}(?!(?:{_PREPOSITION}) |{_DIMENSION} ){_OPEN})?|for )$"
)
_TAKES_A_CLAUSE = re.compile(r"\b(?:with|on|by|from)(?: (?!of\b|to\b|in\b|at\b)[a-z-]+){0,3} $")
_INNER_PHRASE = re.compile(rf"(?<= )(?=of (?:an?|the) ){properties.OF}$")
_OWNER = re.compile(
    rf"(?:^|[,;:)\]\d] |\b(?:{_OPENS}) )(?:all (?:of )?)?(?:the|all|each|every) ({properties.MEASURE}) of"
    r"(?: (?:the|each|every) (?:matrix|vector|function|loss|variable|noise|estimat\w+)| each| every)? $"
)
_TAIL = re.compile(
    r" (?:with|of|that|having) |,? (?:which|whose) |, (?:a number in|with eigenvalues|each (?:of|with|at)) |"
    r", an? (?:[a-z-]+ ){1,3}(?:function|set) (?:with|whose) |"
    r" (?:taking|lying|bounded by|drawn|uniform o\w+|(?:independent|(?:the|a) minimi[sz]er) of) "
)
#: "With $g$ positive" has no verb.
_ABSOLUTE = re.compile(r"\b(?:with|for|take|choose|fix|an? independent) $")
_CLAUSE_END = re.compile(r"$|;| ?@|,? (?:and )?(?:let|suppose|assume|we)\b|, (?:and|the|it)\b")
_WHOLE = re.compile(
    r"[ ,]*(?:and,? |with |(?:is|are|be|has|have) (?:risk )?)?(?:$|[;:@#$]|(?:for|let|put|set|define|"
    r"write|if|then|that|such|so|where|we|assume|suppose|fix|call|denote|consider|take|(?<=, and )the)\b)"
)
_COUNTED = re.compile(
    r" (?:[a-z.]+ )?(?:round|step|iteration|epoch|episode|sample|example|observation|draw|point|arm|expert|"
    r"action|state|classe|client|node|layer|block|trial|copie|querie|task|mistake)s\b"
)
_COUNT = re.compile(
    r"\b(?:(?<!effective )(?<!time )horizon|dimension|(?:sample|batch) size|depth|number of \w+s) $"
)
_EACH_ITS_OWN = re.compile(r" (?:be|are|denote) (?:the|an?) [^,;]* and (?:the|an?) ")
_OF_ONE_THING = re.compile(r"\\mathbb\{E|\\Var|\\Cov|\\\|X\\\||X \\sim|gaussian|con[cv]")
_UNDOES = re.compile(r"\b(?:not?|or|almost|point|(?:difference|product|ratio|\w+tion|m..imum)s? of\b.{,4}) $")


class Run(NamedTuple):
    """What some words say, and where they end."""

    found: tuple[Predicate, ...]
    end: int
    #: What they call the thing.
    nouns: tuple[str, ...] = ()
    #: Some of them were passed over.
    is_partial: bool = False

    def then(self, more: Run) -> Run:
        is_partial = self.is_partial or more.is_partial
        return Run(self.found + more.found, more.end, self.nouns + more.nouns, is_partial)


class Description(NamedTuple):
    """All that the words around one mention say."""

    subjects: tuple[int, ...]
    properties: list[Predicate]
    #: A verb follows it, and what that says was not read to its end.
    is_cut_short: bool


def descriptions_in(text: str) -> Iterator[Description]:
    taken = 0
    for mention in _SUBJECTS.finditer(text):
        start, end = mention.span()
        # In "the design $X$, $n > p$, has full rank", this is an aside.
        is_aside = _INSERTED.search(text, 0, start) and re.match(r", (?:is|are|be|has|have)\b", text[end:])
        # In "independent $N(0, 1)$ entries", the formula is one more adjective.
        is_adjective = re.match(r"-| (?:entries|variables|rows|columns|coordinates|noise)", text[end:])
        inner = _INNER_PHRASE.search(text, 0, start)
        if (
            is_aside
            or is_adjective
            or (start < taken and not (inner or _TAKES_MODIFIERS.search(text, 0, start)))
        ):
            continue
        subjects = tuple(map(int, re.findall(r"\d+", mention[0])))
        is_object = start < taken or bool(_OBJECT.search(text, max(start - 100, 0), start))
        phrase = _before(text, min(taken, inner.start()) if inner else taken, start, end)
        phrase = phrase.then(_after(text, start, phrase, is_object=is_object))
        aside = None if is_object else _ASIDE.match(text, phrase.end)
        verb = _of_owner(text, start, end) or (aside and predicate_at(text, aside.end()))
        whole = phrase.then(verb) if verb else phrase
        found = [it._replace(template=one) for it in whole.found for one in it.template.split(" ; ")]
        found *= not (subjects[1:] and _EACH_ITS_OWN.match(text, end))
        if any(map(properties.GATHERING.fullmatch, whole.nouns)):
            found = [it for it in found if not _OF_ONE_THING.match(it.template)]
        if _CONDITIONING.search(text, 0, start):
            # The variance of a noise that is centred given the past is restated under the step's own mean.
            is_centred = any(it.template == r"\mathbb{E}[X] = 0" and not it.reserve for it in found)
            is_centred &= bool(re.search(r"the (?:past|history),", text[:start]))
            moments = [it for it in found if _MOMENT.search(it.template)]
            doubted = [it for it in moments if not (is_centred and it.template.startswith(r"\Var"))]
            found = [it._replace(reserve="given") if it in doubted else it for it in found]
        if mention[0].startswith("#") and len(subjects) == 1 and _is_a_count(text, start, end):
            found.append(Predicate(properties.COUNT, (), start, start))
        taken = max(taken, end, *(it.end for it in found))
        joint = [it for it in found if it.template in JOINT and not it.apart]
        said = [it._replace(parts=(x, *it.parts)) for x in subjects for it in found if it not in joint]
        said += (it._replace(parts=subjects) for it in joint)
        is_whole = not verb or (not verb.is_partial and _WHOLE.match(text, verb.end))
        yield Description(subjects, said, not is_whole)


def _before(text: str, taken: int, start: int, end: int) -> Run:
    """The longest row of adjectives and nouns that ends at the symbol between the last two positions."""
    for word in list(re.finditer(r"(?<![\w$-])[\w$]", text[taken:start]))[-9:]:
        first = taken + word.start()
        follows_verb = text[:first].endswith((" is ", " are ", " be "))
        pause = " " if follows_verb else rf"(?:,? and |, )(?!{_ARTICLE.pattern})| "
        run = _qualities_at(text[:start], first, pause)
        if run.end != start - 1 or text[run.end - 1].isdigit() or not _is_a_phrase(text, first, run):
            continue
        return Run((), end) if follows_verb and not run.nouns else _around(text, first, start, end, run)
    return Run((), end)


def _is_a_phrase(text: str, first: int, run: Run) -> bool:
    """Whether no word before these may undo them, and none of them is a verb: "a convex loss bounds $R$"."""
    if _ARTICLE.match(text, first):
        *others, last = run.nouns or ("",)
        is_verb = others and last.endswith("s") and not properties.NOUN.fullmatch(last)
        return not is_verb or bool(properties.SIGNED.match(others[0]))
    word = text[:first].rstrip().rpartition(" ")[2]
    is_open = word.isalpha() and word not in _CLOSED and (word.endswith("ed") or not words.is_verb(word))
    is_changed = is_open and run.found and not properties.ROBUST.match(run.found[0].template)
    is_undone = properties.PRIVATIVE.fullmatch(word) or _UNDOES.search(text, 0, first)
    return not (run.is_partial or is_changed or is_undone)


def _around(text: str, first: int, start: int, end: int, before: Run) -> Run:
    """The last of the words before a symbol may go on after it: "the norm $r$ of $x$"."""
    gap, rest = end + 1 - start, text[:start] + text[end + 1 :]
    run = _qualities_at(rest, first) if re.match(r" (?:of|with|onto) ", text[end:]) else before
    if not any(it.start < start < it.end for it in run.found):
        return before._replace(end=end)
    found = (
        it._replace(start=end + 1, end=it.end + gap, apart=(it.start, start - 1)) if it.end > start else it
        for it in _reserved(rest, run.found, run)
    )
    return run._replace(found=tuple(found), end=run.end + gap)


def _after(text: str, start: int, before: Run, *, is_object: bool) -> Run:
    """What follows the symbol that starts here, within its own phrase."""
    end = before.end
    run = _qualities_at(text, end + 1) if _ABSOLUTE.search(text, 0, start) else Run((), end)
    if text[end : end + 1] == " " and run.found and not run.nouns and _CLAUSE_END.match(text, run.end):
        return run
    is_relative = re.match(r",? (?:which|that) ", text[end:]) and _TAKES_A_CLAUSE.search(text, 0, start)
    is_nearest = not is_object or before.found or is_relative or _TAKES_MODIFIERS.search(text, 0, start)
    # In "$T$ and $x$ of norm one" only one is meant, and "the angle $a$ between $u$ and $v$" lies nowhere.
    is_clear = is_nearest and (" " not in text[start:end] or text.endswith("s ", 0, start))
    is_opened = _TAIL.match(text, end) or (text.startswith(" between ", end) and not before.is_partial)
    return _modifiers_at(text, end) if is_clear and is_opened else Run((), end)


def _of_owner(text: str, start: int, end: int) -> Run | None:
    """In "the norm of $x$ is at most one", the verb speaks of a measure of the symbol."""
    owner = _OWNER.search(text, 0, start)
    measure = owner and properties.MEASURES.at(text, owner.start(1))
    run = measure and _measure_said_at(text, measure, end)
    if not (measure and run and _is_one_number(text, measure)):
        return run
    # "The mean of $x_1, \dots, x_n$" and "the norm of $x$ and $y$" are not those of each.
    found = (it._replace(template=re.sub("(?<![a-z] )X", "T", it.template)) for it in run.found)
    return run._replace(found=() if " " in text[start:end] else tuple(found))


def _is_a_count(text: str, start: int, end: int) -> bool:
    is_real = re.search(r"\b(?:expected|effective|intrinsic|average|flow)\b[a-z ]*$", text[:start])
    return bool(_COUNTED.match(text, end) or _COUNT.search(text, 0, start)) and not is_real


def _value_at(text: str, start: int, position: int, sign: str = "=") -> Predicate | None:
    """The comparison that opens at the start, with the formula, display or number at this position."""
    if not (value := _VALUE.match(text, position)):
        return None
    right, end = {"zero": "0", "one": "1", "two": "2"}.get(value[2], value[2]) or "A", value.end()
    is_sized = sign in (r"\le", r"\ge") and text.startswith(" in ", end)
    size = properties.SIZES.at(text, end + 4) if is_sized else None
    template, parts = f"{size.template if size else 'X'} {sign} {right}", filter(None, [value[1]])
    return Predicate(template, tuple(map(int, parts)), start, size.end if size else end)


def _quality_at(text: str, position: int) -> Predicate | None:
    sign = properties.COMPARISONS.at(text, position)
    return QUALITIES.at(text, position) or (sign and _value_at(text, position, sign.end, sign.template))


def _noun_at(text: str, position: int, before: Run, *, has_article: bool) -> Run | None:
    """A known noun, or an unknown word where a noun may stand: not in "positive infinitely often"."""
    word = _WORD.match(text, position)
    if not word or word[0] in _CLOSED or properties.PRIVATIVE.fullmatch(word[0]) or re.match(_VERB, word[0]):
        return None
    is_known = bool(properties.NOUN.fullmatch(word[0]))
    is_due = has_article or not before.found or bool(_NOUN_AHEAD.match(text, position))
    is_due &= not (any(map(properties.NOUN.fullmatch, before.nouns)) or word[0].endswith("taining"))
    return Run((), word.end(), (word[0],), not is_known) if is_known or is_due else None


def _qualities_at(text: str, position: int, pause: str = " ") -> Run:
    """Adjectives and nouns in a row. After a known adjective, this `pause` may stand between them."""
    run = step = Run((), position)
    has_article = bool(_ARTICLE.match(text, position))
    while True:
        if said := _quality_at(text, position):
            if step.is_partial and not (has_article and properties.ROBUST.match(said.template)):
                return run
            last = text[position : said.end].split()[-1]
            step = Run((said,), said.end, (last,) * bool(properties.NOUN.fullmatch(last)))
        elif idle := properties.IDLE.match(text, position):
            step = Run((), idle.end())
        elif noun := _noun_at(text, position, run, has_article=has_article):
            is_signed = step.found and re.fullmatch(r"X (?:[<>]|\\[lg]e) 0", step.found[0].template)
            if is_signed and not properties.has_a_sign(noun.nouns[0]):
                run = run._replace(found=(*run.found[:-1], step.found[0]._replace(reserve=noun.nouns[0])))
            step = noun
        else:
            return run
        run = run.then(step)
        gap = re.compile(" " if step.nouns else pause).match(text, run.end)
        if not gap or text[run.end - 1].isdigit():
            return run
        position = gap.end()


def _of_measure(measure: Predicate, run: Run) -> Run:
    said = ((it, properties.measured(measure.template, it.template)) for it in run.found)
    return Run(tuple(it._replace(template=new, apart=measure[2:4]) for it, new in said if new), run.end)


def _is_one_number(text: str, measure: Predicate) -> bool:
    return measure.template not in properties.PARTS.values() and text[measure.end - 1] != "s"


def _measure_said_at(text: str, measure: Predicate, position: int) -> Run | None:
    """What the verb here says of a thing, if its subject is this measure of it."""
    run = predicate_at(text, position, is_number=_is_one_number(text, measure))
    return run and _of_measure(measure, run)


def _attribute_at(text: str, position: int) -> Run | None:
    """What follows "with", "of" or "has"."""
    found, size = list[Predicate](), _SIZE.match(text, position)
    while not (own := POSSESSIONS.at(text, position)) and not (measure := MEASURES.at(text, position)):
        adjective = properties.DEGREES.at(text, position) or QUALITIES.at(text, position)
        idle = None if re.match("some |two ", text[position:]) else properties.IDLE.match(text, position)
        if not (end := adjective.end if adjective else idle and idle.end()):
            return size and Run((), size.end())
        found, position = [*found, *filter(None, [adjective])], end + 1 + text.startswith(",", end)
    if own or not measure:
        return Run((own,), own.end) if own and not found else None
    end, is_number = measure.end, _is_one_number(text, measure)
    inner = re.compile(r" (?:of|with) |(?<=gradient) (?=norm)").match(text, end)
    if inner and not is_number and (rest := _attribute_at(text, inner.end())):
        # After "entries of mean 0", "and variance 1" may go on about those.
        return _of_measure(measure, Run(tuple(found), end).then(rest))._replace(nouns=("parts",))
    if (relative := re.match(r" (?:that|which)(?= (is |has )?)", text[end:])) and not (found and relative[1]):
        # In "with a gradient that is Lipschitz", the clause speaks of the measure.
        rest = predicate_at(text, end + relative.end()) or Run((), end)
        return _of_measure(measure, Run(tuple(found), end).then(rest))._replace(nouns=("parts",))
    said = _quality_at(text, end + 1) or (_value_at(text, end, end) if is_number else None)
    said = None if found and is_number and text.startswith(" in ", end) else said
    if not (said or _AFTER_VALUE.match(text, end) or narrowing_at(text, end)):
        return None
    return _of_measure(measure, Run((*found, said), said.end) if said else Run(tuple(found), end))


def _further_at(text: str, position: int, *, last_attribute: Run | None) -> Run | None:
    """After "and" or a comma, unless the words may begin another clause, or speak of another thing."""
    is_had = (last_attribute and not last_attribute.nouns) or re.match(r"#\d+, with ", text[position:])
    if is_had and (attribute := _attribute_at(text, position)):
        return attribute
    run = _qualities_at(text, position)
    is_adjective = re.fullmatch(
        r"[a-z-]+(?:ed|ous|ble|al|ive|ic|[ae]nt|ite|ar|ooth)", text[position : run.end]
    )
    said = "; ".join(it.template for it in (*(last_attribute or run).found[-1:], *run.found[:1]))
    if last_attribute and _OF_THE_MEASURE.search(said):
        return None
    is_subject = run.nouns and (last_attribute or re.match(rf" (?:{_VERB}|[$#])", text[run.end :]))
    is_known = not (run.is_partial or _ARTICLE.match(text, position))
    is_known = is_known or any(it.start == position for it in run.found)
    return run if run.end > position and not is_subject and (is_known or is_adjective) else None


def _is_linked(text: str, link: re.Match[str], last: Run) -> bool:
    """Whether what follows the link goes on about the same thing, and not about the last formula."""
    pause, follows_value, is_joined = link["pause"], text[last.end - 1].isdigit(), len(link["pause"]) > 2
    if link["relative"] or link["whose"]:
        return (
            is_joined
            or not (follows_value and last.found)
            or text.startswith("attains", link.end("relative"))
        )
    if link["verb"] is not None:
        return is_joined or (pause == ", " and " and " in text[last.end :])
    if link["with"]:
        return pause != " " or not follows_value or all(_NO_THING.match(it.template) for it in last.found)
    is_narrowed = narrowing_at(text, last.end) or _OF_ALL.match(text, last.end)
    return pause != " " and bool(QUALITIES.at(text, link.end()) or not is_narrowed)


def _modifiers_at(text: str, position: int, *, is_number: bool = False) -> Run:
    """All that follow each other from here. Of what `is_number`, "is $v$" gives the value."""
    whole = last = Run((), position)
    is_had = has_verb = False
    while (link := _LINK.match(text, whole.end)) and (whole.end == position or _is_linked(text, link, last)):
        start, is_verb = link.end(), link["verb"] is not None
        if is_verb and whole.end > position and not (has_verb or link["relative"]):
            break
        if link["whose"]:
            run = (measure := MEASURES.at(text, start)) and _measure_said_at(text, measure, measure.end)
        elif link["has"] or link["with"]:
            run, is_had = _attribute_at(text, start), True
        elif is_verb or whole.end == position:
            value = _value_at(text, start, start - 1) if is_number else None
            run, is_had = Run((value,), value.end) if value else _qualities_at(text, start), False
        else:
            run = _further_at(text, start, last_attribute=last if is_had else None)
        if not run or run.end == start:
            break
        # After a word that was not read, a noun may have another type than it has alone.
        typed = (it for it in run.found if not (run.is_partial and r"\mathbb{R}" in it.template))
        last, has_verb = run._replace(found=tuple(typed)), has_verb or is_verb
        whole = whole.then(last)
    return whole._replace(found=tuple(_reserved(text, whole.found, last)))


def predicate_at(text: str, position: int, *, is_number: bool = False) -> Run | None:
    """None, unless a verb follows here."""
    if not (verb := re.compile(rf",? (?:and )?{_VERB}").match(text, position)):
        return None
    run = _modifiers_at(text, position, is_number=is_number)
    skipped = _UP_TO_VERB.match(text, max(run.end, verb.end()))
    more = skipped and predicate_at(text, skipped.end(), is_number=is_number)
    return run.then(more._replace(is_partial=True)) if more else run


def _reserved(text: str, found: tuple[Predicate, ...], last: Run) -> Iterator[Predicate]:
    """In "convex on $K$" and "at most $y$ times ...", the phrase goes on after the last of its parts."""
    stop, following = last.end, text[last.end :].strip().partition(" ")[0]
    reserve = narrowing_at(text, stop) or following * (following == "or" or text.startswith(" of $", stop))
    # In "the mean of $n$ samples" and "a positive multiple", the last words speak of something else.
    is_open = (text[stop - 1].isdigit() or not last.nouns) and not text[stop : passed(text, stop)].strip()
    is_misread = is_open and not reserve and not _AFTER_VALUE.match(text, stop)
    is_misread |= following in ("multiple", "combination", "part", "fraction", "of")
    if reserve in ("on", "over") and any(it.template == "distribution X" for it in last.found):
        reserve = ""
    # "Convex and smooth on $K$" says both of that set alone.
    is_shared = _PLACE.match(text, stop) and all(it.template.startswith(_OF_PLACES) for it in last.found)
    of_all, domain = _OF_ALL.match(text, stop), _ON_A_SET.match(text, stop)
    for said in (it for it in found if not (is_misread and it.end == stop)):
        is_narrowed = said in last.found or (is_shared and said.template.startswith(_OF_PLACES))
        if is_narrowed and domain and said.template.startswith(_OF_TWO_POINTS):
            yield said._replace(within=int(domain[1]))
        elif is_narrowed and domain and said.template.startswith(r"\|\nabla") and said.parts:
            yield said._replace(template=said.template + r" \in B", parts=(*said.parts, int(domain[1])))
            continue
        own = reserve if is_narrowed and not said.template.startswith(_ANYWHERE) else ""
        is_altered = said.end == stop and _HAS_VALUE.search(said.template) and _ALTERS_VALUE.match(text, stop)
        own = own or following * bool(is_altered)
        yield said._replace(reserve=said.reserve or (of_all[1] or of_all[2] if of_all else own))
