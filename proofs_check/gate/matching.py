"""Finding each claim's record. A step of a manuscript has no name, only its content."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from proofs_check.gate.baseline import Baseline, Recorded
from proofs_check.gate.entries import STEP, Entry, stem_of


def predates_premises(baseline: Baseline | None) -> bool:
    """Whether it records a manuscript as a release did that read neither roles nor premises."""
    steps = [record.entry for key, record in (baseline or {}).items() if key.startswith(STEP)]
    return bool(steps) and not any(step.role for step in steps)


def records_of(entries: Mapping[str, Entry], baseline: Baseline | None) -> dict[str, Recorded]:
    """By id. No record serves twice, unless its formula is now cut into several steps."""
    left = dict(baseline or {})
    found = {id: left.pop(it.key) for id, it in entries.items() if not it.names and it.key in left}
    alike: dict[str, list[Recorded]] = {}
    for key in sorted(left, key=lambda key: (len(key), key)):
        alike.setdefault(stem_of(key), []).append(left[key])

    def pair(fits: Callable[[Entry, Entry], bool]) -> None:
        for id, entry in entries.items():
            groups = () if id in found else (alike.get(name, []) for name in entry.names)
            if hit := next(((group, it) for group in groups for it in group if fits(it.entry, entry)), None):
                hit[0].remove(hit[1])
                found[id] = hit[1]

    if predates_premises(baseline):
        pair(lambda old, new: old.fingerprint == new.fingerprint and not new.is_inline)
        pair(lambda old, new: _cites_the_same(old, new, {}) and not new.is_inline)
        respelled = _respelled(entries, found, [record for group in alike.values() for record in group])
        former = {
            entries[id].names[0]: {stem_of(it.entry.key) for it in own} for id, own in respelled.items()
        }
        pair(lambda old, new: _cites_the_same(old, new, former) and not new.is_inline)
        for id, (first, *others) in respelled.items():
            if id not in found and _cites_the_same(first.entry, entries[id], former):
                found[id] = replace(first, joined=tuple(it.entry.key for it in others))
    else:
        # Steps that read alike may have changed places.
        pair(
            lambda old, new: (
                (old.fingerprint, old.role, old.premises) == (new.fingerprint, new.role, new.premises)
            )
        )
        pair(lambda old, new: old.fingerprint == new.fingerprint)
    return found


def _respelled(
    entries: Mapping[str, Entry], found: Mapping[str, Recorded], left: list[Recorded]
) -> dict[str, list[Recorded]]:
    # Imported here, so that the gate of Python claims loads no reader.
    from proofs_check.gate.respelling import recognised

    # These keep their spelling, and differ in what they cite.
    named = {name for id, entry in entries.items() if id not in found for name in entry.names}
    stems = {stem_of(record.entry.key) for record in left}
    matched = {id for id, entry in entries.items() if id in found or stems.intersection(entry.names)}
    steps = [entry.step for entry in entries.values() if entry.step]
    return recognised(steps, matched, (it for it in left if stem_of(it.entry.key) not in named))


def _cites_the_same(old: Entry, new: Entry, former: Mapping[str, set[str]]) -> bool:
    """`former` has, by a step's name, those of the records that it was recognised in."""
    cited = set(old.spelled.get("cites", ()))
    now = [{*names, *former.get(names[0], ())} for names in new.cited]
    return all(cited & names for names in now) and cited <= set().union(*now)
