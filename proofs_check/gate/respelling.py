"""Finding the first release's records in displays that are now spelled, or cut into steps, in another way.

Such a record is a stretch of a display, sign for sign, that starts and ends beside a relation sign or with a
step. A step is recorded if all its signs lie in such stretches, or in steps that have a record of their own.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from proofs_check.claims.claim import Claim
from proofs_check.gate.baseline import Recorded
from proofs_check.gate.fingerprints import other_readings
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.results import Status

#: A record holds one relation, so it spans few of the places where a display can be cut.
_MOST_CUTS = 6
#: What a record has where its release saw a fault: between two rows, or at a full stop.
_FAULT = "{ ? } "
_DOTS = r"\dots "
_REMARK = re.compile(r"\{\?\}\([^?]*?\\text[^?]*?\)(?= |$)")


def recognised(
    steps: Sequence[Claim], matched: Collection[str], records: Iterable[Recorded]
) -> dict[str, list[Recorded]]:
    """For steps that are not `matched`, the records that hold their signs. No record serves in two places."""
    displays: dict[object, list[Claim]] = {}
    for step in steps:
        if step.places and not step.is_inline:
            displays.setdefault(step.places[-1], []).append(step)
    wanting = [own for own in displays.values() if any(step.id not in matched for step in own)]
    if not wanting:
        return {}
    left = [(record, _pattern(record, wanting[-1][0])) for record in records]
    found: dict[str, list[Recorded]] = {}
    for own in wanting:
        line = _Line(own)
        loose = [step for step in own if step.id not in matched]
        covered = {k for step in own if step.id in matched for k in line.spans[step.id]}
        holding: dict[str, list[Recorded]] = {}
        for stretch in line.stretches():
            touched = [step for step in loose if not set(stretch).isdisjoint(line.spans[step.id])]
            if not touched or any(stretch == line.spans[step.id] for step in own if step.id in matched):
                continue
            text = _joined(line.signs[stretch.start : stretch.stop])
            digests = {other_readings(replace(step, written=text))[-1] for step in touched}
            for k, (record, pattern) in enumerate(left):
                if pattern.fullmatch(text) if pattern else record.entry.fingerprint in digests:
                    covered.update(stretch)
                    for step in touched:
                        holding.setdefault(step.id, []).append(record)
                    del left[k]
                    break
        found |= {id: held for id, held in holding.items() if covered.issuperset(line.spans[id])}
    return found


class _Line:
    """The signs of a display's steps in a row. A side that two links share stands once."""

    def __init__(self, steps: Iterable[Claim]) -> None:
        self.signs: list[str] = []
        self.spans: dict[str, range] = {}
        cuts: set[int] = set()
        last: list[str] = []
        for step in steps:
            signs = step.signs_of(step.written)
            depths = accumulate((sign == "{") - (sign == "}") for sign in signs)
            relations = [k for k, depth in enumerate(depths) if not depth and signs[k] in RELATIONS]
            shared = len(last) if signs[: len(last)] == last and len(last) in relations else 0
            start = len(self.signs) - shared
            self.signs += signs[shared:]
            self.spans[step.id] = range(start, len(self.signs))
            cuts |= {start, len(self.signs), *(start + k + after for k in relations for after in (0, 1))}
            last = signs[_outermost(signs, relations) + 1 :]
        self._cuts = sorted(cuts)

    def stretches(self) -> Iterator[range]:
        """The longer come first."""
        spans = list(self.spans.values())
        for k, start in enumerate(self._cuts):
            spans += (range(start, stop) for stop in self._cuts[k + 1 : k + 1 + _MOST_CUTS])
        yield from sorted(dict.fromkeys(spans), key=len, reverse=True)


def _outermost(signs: Sequence[str], relations: Sequence[int]) -> int:
    """The last of the relation signs that the fewest brackets enclose."""
    depths = list(accumulate((sign in ("(", "[", r"\{")) - (sign in (")", "]", r"\}")) for sign in signs))
    return min(reversed(relations), key=depths.__getitem__, default=len(signs))


def _joined(signs: Iterable[str]) -> str:
    return "".join(sign + " " for sign in signs)


def _pattern(record: Recorded, step: Claim) -> re.Pattern[str] | None:
    """Only a record that was unread holds its formula as text. It is spelled as it would be at the step."""
    written = record.entry.spelled.get("statement")
    if record.status != Status.UNREAD or not isinstance(written, str):
        return None
    # The record has lost each empty argument, as that of `\diffp{}{t}`, and may end a side with a remark.
    commands = dict.fromkeys(re.findall(r"\\[a-zA-Z]+\{", written))
    texts = (written, *(written.replace(it, it + "}{") for it in commands), _REMARK.sub("", written))
    return re.compile("|".join(f"(?:{_spelling(step.signs_of(text))})" for text in dict.fromkeys(texts)))


def _spelling(signs: list[str]) -> str:
    text, before, after = _joined(signs).removesuffix(_FAULT + _DOTS), "", ""
    # `a = \dots \le b` was two records, and is the step `a \le b`.
    if signs[:1] == [r"\dots"] and signs[1:2] and signs[1] in RELATIONS:
        text, before = text.removeprefix(f"{_DOTS}{signs[1]} "), _link(signs[1])
    if signs[-1:] == [r"\dots"] and signs[-2:-1] and signs[-2] in RELATIONS:
        text, after = text.removesuffix(f"{signs[-2]} {_DOTS}"), _link(signs[-2])
    fault = rf"(?:{re.escape(_FAULT)}|\. )?"
    return before + fault.join(map(re.escape, text.split(_FAULT))) + after


def _link(sign: str) -> str:
    return f"(?:{re.escape(sign)} )" + "?" * (sign == "=")
