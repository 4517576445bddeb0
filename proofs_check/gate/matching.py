"""Finding each claim's record. A step of a manuscript has no name, only its content."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from proofs_check.gate.baseline import Baseline, Recorded
from proofs_check.gate.entries import STEP, Entry, stem_of


def predates_premises(baseline: Baseline | None) -> bool:
    """Whether it records a manuscript as a release did that read neither roles nor premises."""
    steps = [record.entry for key, record in (baseline or {}).items() if key.startswith(STEP)]
    return bool(steps) and not any(step.role for step in steps)


def records_of(entries: Mapping[str, Entry], baseline: Baseline | None) -> dict[str, Recorded]:
    """By id. No record serves twice."""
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
        pair(lambda old, new: _cites_the_same(old, new) and not new.is_inline)
    else:
        # Steps that read alike may have changed places.
        pair(
            lambda old, new: (
                (old.fingerprint, old.role, old.premises) == (new.fingerprint, new.role, new.premises)
            )
        )
        pair(lambda old, new: old.fingerprint == new.fingerprint)
    return found


def _cites_the_same(old: Entry, new: Entry) -> bool:
    cited = set(old.spelled.get("cites", ()))
    return all(cited.intersection(names) for names in new.cited) and cited <= set().union(*new.cited)
