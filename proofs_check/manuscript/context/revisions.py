"""What a later sentence does to earlier premises: it goes on under them, or puts them in doubt."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from math import inf

from proofs_check.manuscript.context.introductions import DOMAIN
from proofs_check.manuscript.context.passage import HeardPassage
from proofs_check.manuscript.context.premises import Head, Premise, Standing, bounded_symbols, names_in
from proofs_check.manuscript.context.scopes import LINGERING
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.grammar import GOES_ON
from proofs_check.manuscript.discourse.mentions import subject_of
from proofs_check.manuscript.discourse.moods import Mood
from proofs_check.manuscript.discourse.sayings import COUNTERS, INDICES, Utterance
from proofs_check.manuscript.discourse.turns import CHOSEN
from proofs_check.manuscript.formula.vocabulary import RATES
from proofs_check.manuscript.tokens import Token

#: Such a sentence argues for what the one before it said, or turns away from it.
_ARGUES = re.compile(
    r"otherwise|indeed|in fact|to (?:see|prove|show|check|verify)|this (?:is|follows|holds|can)|"
    r"proof|why|let us"
)
_ELSE = re.compile(r"\b(?:otherwise|if|else|cases|general|always|other|next|now)\b")
#: The text may have left the case that it was in, or have dealt with the others.
_WIDENS = re.compile(
    r"\b(?:otherwise|general|always|whole|everywhere|(?:all|both|either|any|other|opposite|two) cases?|"
    r"negative values|the (?:rest|two(?=,)|contrary|opposite)|by (?:symmetry|induction|continuity)|"
    r"altogether|we now (?:add|allow|treat|drop)|not assume|merely|if (?:it does|they do) not)\b"
)
#: It goes on to the values that the last condition left out.
OPPOSES = re.compile(
    r"(?:^|[,;] |\d |\band )(?:otherwise|if not)\b(?=.*[#@])|"
    r"\b(?:opposite|other|negative|non-?positive|remaining) (?:case|values|sign)"
)
#: It has a condition, and no later "if" that an "otherwise" would answer.
_ONE_CASE = re.compile(r"^(?!.*#.*\b(?:if|when)\b(?! not)).*\b(?:for|if|when|case|suppose|assume)\b")
#: There a parameter may be at the end of its range.
_A_LIMIT = re.compile(
    r"\b(?:un(?!der)[a-z]+ed|[a-z]+less|noise-free|limiting|degenerate|average-reward|finite-horizon) "
    r"(?:case|problem|setting|regime|version|model|mdp|objective)|"
    r"\bwithout (?:discount|regulari|noise|moment)"
)
_IS_SETTLED = re.compile(r"\b(?:similar|analogous|symmetric|trivial|same)$")
_IN_THAT_CASE = re.compile(r"in th(?:is|at) case|if so\b")
_SETS_OUT = re.compile(r"(?:now,? |we |let us )*(?:consider|fix|given|take|let|suppose|assume)\b")
_BROUGHT_IN = re.compile(
    r"\b(?:an?|with|of) ((?:(?!(?:the|of|in|on|at|for|to|and|with) )[a-z-]+ ){1,3})\$(\d+)"
)
#: These letters stand for any argument, and one sentence's range for them is not the next one's.
_DUMMIES = frozenset("abchpqrsuvwxyzl") | INDICES | {"tau", "theta", "ell"}
#: A symbol may have another formula there.
_ANOTHER_CASE = re.compile(r"\b(?:otherwise|else|if not|instead|general\w*|(?:other|opposite|both) cases?)\b")
_A_CASE = re.compile(r"(?:(?:but|and|while|however),? )?(?:if|when|on|for|in|without|before)\b[^#$@]*,")
_OPENING = re.compile(r"(?:(?:if|when|for|in|with|without)\b[^#$@,]*)?")
_STEM = re.compile(r"(?<= )(?!the|this|that|case|have)[a-z]{4}")
#: It takes in the end of a range such as `x > 0`.
_WIDER = re.compile(r"[^=<>]+(?:=|<|\\[lg]e ?)0|[^=<>]+=1|[^=<>]+\\in.*[\[\]].*")


class Revisions:
    def __init__(self, passage: HeardPassage) -> None:
        self.passage, self.scopes = passage, passage.scopes
        #: For each head, the sentence that last defined it.
        self.defined_in: dict[Head, str] = {}
        #: What running text has stated as a fact, each with whether it was said to follow.
        self.facts: list[tuple[Premise, bool]] = []
        #: The conditions in force are those of a "Case 1" outside any proof.
        self._in_case = False
        #: A case, and what a first mention said within one. They last until the text turns to another.
        self.provisional: list[Premise] = []

    def start_sentence(self, utterance: Utterance) -> None:
        """The passage is still at the last one."""
        scopes, last = self.scopes, self.passage.text
        carried, universal = self._carried_to(utterance), set(scopes.universal)
        scopes.start_sentence(utterance)
        self._in_case &= bool(carried)
        opens_case = last.startswith("case") and "@" not in last
        if not opens_case and (_WIDENS.search(f"{last} {utterance.text}") or _IS_SETTLED.search(last)):
            carried = [replace(it, standing=Standing.POSSIBLE) if it.formula else it for it in carried]
        self._doubt_provisional(utterance.text)
        self._doubt_last(utterance, last)
        for premise in carried:
            scopes.conditions.append(scopes.add(replace(premise, dies=inf)))
            for name, letter in bounded_symbols(premise.formula).items() if premise.formula else ():
                scopes.quantified |= {name: letter} if name in universal else {}
        self._doubt_facts(utterance)

    def _carried_to(self, utterance: Utterance) -> list[Premise]:
        """The conditions of the last sentence under which this one goes on."""
        scopes, last, text = self.scopes, self.passage.utterance, utterance.text
        if utterance.heading or utterance.opens_item or scopes.level.genre is Genre.THEOREM:
            return []
        conditions = [it for it in scopes.conditions if it.text]
        if last.turns(0, len(last.text), has_claim=True) or text.startswith("case"):
            return []
        if _IN_THAT_CASE.match(text) and not scopes.in_proof:
            return conditions
        if scopes.level.block or any(it.standing is not Standing.GIVEN for it in conditions):
            return []
        is_idle = scopes.level.claimed < scopes.began[0]
        self._in_case = self._in_case or last.text.startswith("case")
        if self._in_case and conditions and (GOES_ON.match(text) or (is_idle and not _ELSE.search(text))):
            return conditions
        defines = is_idle and "@" in text and any(it.voice.mood is Mood.GIVEN for it in last.sayings)
        return [it for it in conditions if it.is_universal or it.head] * bool(defines or GOES_ON.match(text))

    def outlast(self, condition: Premise) -> None:
        if not any(it.key == condition.key for it in self.provisional):
            lasting = replace(condition, is_universal=False, is_hypothesis=False, masks=[], shadows=[])
            self.provisional.append(self.scopes.add(lasting))

    def _doubt_provisional(self, text: str) -> None:
        for it in self.provisional:
            turns = _WIDENS.search(text) or (it.head and _A_CASE.match(text))
            leaves = (_ANOTHER_CASE if it.head or it.is_hypothesis else _A_LIMIT).search(text)
            is_other_case = it.head and _are_two_cases(self.defined_in.get(it.head, ""), text)
            if leaves or is_other_case or (turns and it.born >= self.scopes.began[1]):
                self.scopes.lapse([it])
        self.provisional = [it for it in self.provisional if it.dies == inf]

    def weigh(self, premise: Premise, *, is_condition: bool) -> None:
        """Another formula or a wider range shows that an earlier one was only a case."""
        scopes, text = self.scopes, self.passage.text
        is_wider = (is_condition or self.passage.in_theorem) and _WIDER.fullmatch(premise.text)
        others = [it for it in self.provisional if it.text != premise.text]
        scopes.lapse(it for it in others if it.head and it.head == premise.head)
        scopes.lapse(it for it in others if is_wider and it.names == premise.names)
        if not (is_condition and DOMAIN.fullmatch(premise.text)):
            return
        # "For $\epsilon > 0$" says for good what kind of number a new symbol is.
        is_first = premise.names <= self.passage.newcomers - _DUMMIES and premise.standing is Standing.GIVEN
        is_first &= premise.is_universal and not (re.search(r"\\ge ?[2-9]", premise.text))
        if OPPOSES.search(text, text.find("#")) and _ONE_CASE.match(text):
            self._oppose(premise)
        elif is_first and not scopes.level.block:
            self.outlast(premise)

    def _doubt_last(self, utterance: Utterance, last: str) -> None:
        """What the last sentence gave may not reach as far as this one goes."""
        scopes, text, points = self.scopes, utterance.text, set(utterance.named_points())
        near = [it for it in scopes.level.premises[-LINGERING:] if it.formula and it.born > scopes.began[1]]
        doubted = [it for it in near if it.is_of_values and "extend" in text]
        doubted += (it for it in near if points and it.head.is_call and points & it.bound)
        scopes.lapse(dict.fromkeys(doubted))
        scopes.picked |= points
        if OPPOSES.search(text) and "#" not in OPPOSES.split(text)[0]:
            cases = [it for it in scopes.level.premises if it.is_case and it.dies > scopes.began[1]]
            cases = near if _ONE_CASE.match(last) else cases * (not re.search(r"\b(?:if|when)\b", last))
            scopes.lapse(signs := [it for it in cases if it.formula and DOMAIN.fullmatch(it.text)])
            for premise in signs:
                self._oppose(premise)

    def _oppose(self, sign: Premise) -> None:
        """Keeps its symbol from being supposed positive."""
        case = self.scopes.unread(sign.at, f"the case that follows `{sign.text}`", sign.names)
        case.is_opposite, case.dies = True, case.born + LINGERING

    def _doubt_facts(self, utterance: Utterance) -> None:
        """Those that this sentence argues for, or whose symbols it brings in again."""
        facts, text = [it for it, _ in self.facts[-LINGERING:]], utterance.text
        anew = (utterance.inline(int(k)) for k in re.findall(r"[#$](\d+) (?:be|denote)\b", text) if facts)
        names = frozenset[str]().union(*(self.passage.reader.names(subject_of(it)) for it in anew)) - COUNTERS
        since = self.scopes.began[1] if _ARGUES.match(text) else inf
        self.scopes.lapse(it for it in facts if it.born > since or it.names & names)

    def withdraw(self, claims: Iterable[frozenset[str]]) -> None:
        """A theorem that has these names may be what shows a fact that the text has stated."""
        facts = [it for it in self.facts if it[0].dies > self.scopes.index.clock]
        names = COUNTERS.union(*claims) if facts else COUNTERS
        self.scopes.lapse(it for it, is_derived in facts if is_derived or it.names <= names)
        self.facts = facts[-LINGERING:]

    def bring_in_anew(self) -> None:
        """Sets aside what was said of the symbols to which this sentence gives another meaning."""
        utterance = self.passage.utterance
        for k in CHOSEN.findall(utterance.text) if self.passage.in_theorem else ():
            self.scopes.level.in_use |= self.passage.reader.names(subject_of(utterance.inline(int(k))))
        for tokens in filter(None, utterance.renewed()):
            self.scopes.renew(tokens[0], self.passage.reader.names(tokens))
            self._reintroduce(tokens, [])
        for found in _BROUGHT_IN.finditer(utterance.text) if _SETS_OUT.match(utterance.text) else ():
            self._reintroduce(utterance.inline(int(found[2])), found[1].split())
        for tokens, words in utterance.renamed():
            self._rename(tokens, words)

    def _rename(self, tokens: list[Token], words: list[str]) -> None:
        """ "Let $y$ be the label" sets aside a definition of y, unless that was made in the same words."""
        names = self.passage.reader.names(tokens)
        about = self.passage.about(names)
        is_foreign = any(it.is_coined and it.is_local and it.section != self.scopes.section for it in about)
        said = self.defined_in.get(Head(min(names))) if len(names) == 1 else None
        is_alike = said is None or any(word in said for word in words if len(word) > 3)
        if is_foreign or not (is_alike or any(it.born > self.scopes.began[0] for it in about if it.head)):
            self.scopes.renew(tokens[0], names)
        self._reintroduce(tokens, words)

    def _reintroduce(self, tokens: list[Token], words: list[str]) -> None:
        """Other words than those of its definition set aside what another section has defined it as."""
        names = self.passage.reader.names(tokens)
        names = names - COUNTERS or names
        defined = [it for it in self.passage.about(names) if it.formula and it.head.name in names]
        said = " ".join(self.defined_in.get(it.head, "") for it in defined)
        # An update rule is named in many ways, and so is a step size.
        is_rule = any(it.formula and names & names_in(it.formula.children[1]) for it in defined)
        if defined and not (is_rule or names & {*RATES} or any(it in said for it in words if len(it) > 3)):
            self.scopes.redefine(names)


def _are_two_cases(first: str, second: str) -> bool:
    """As "when there is no noise, ..." and "with noise, ...": their opening phrases share a word."""
    one, other = ({*_STEM.findall(_OPENING.findall(text)[0])} for text in (first, second))
    return bool(one & other) and not second.startswith(first.partition(",")[0])
