"""A probe as text and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from proofs_check.probe.questions import Constant, Probe, Variant
from proofs_check.probe.sharpness import Reach
from proofs_check.reports.terminal import plain
from proofs_check.results import Status


def as_text(probes: Sequence[Probe]) -> str:
    return "\n\n".join("\n".join(map(plain, _lines(probe))) for probe in probes)


def as_json(probes: Sequence[Probe]) -> str:
    records = [
        {
            "result": probe.result.to_json(),
            "repairs": probe.repairs,
            "hypotheses": [asdict(variant) for variant in probe.hypotheses],
            "constants": [asdict(constant) for constant in probe.constants],
            "mutants": [asdict(variant) for variant in probe.mutants],
            "remarks": probe.remarks,
        }
        for probe in probes
    ]
    return json.dumps({"schema": 1, "probes": records}, indent=2, default=str)


def _lines(probe: Probe) -> Iterator[str]:
    result = probe.result
    yield f"{result.id} is {result.status}: {result.statement}"
    if result.status.is_defect:
        yield f"  {result.reason}{_at(result.witness)}"
    caught = sum(mutant.status.is_defect for mutant in probe.mutants)
    sections = {
        "Repairs, each proved": probe.repairs,
        "Hypotheses, each dropped alone": [f"{it.change}: {_need(it)}" for it in probe.hypotheses],
        "Constants": [f"{it.value} in {it.within}: {_freedom(it)}" for it in probe.constants],
        f"Mutants, {caught} of {len(probe.mutants)} caught": [
            f"{_fate(it):<11}{it.statement}  ({it.change})" for it in probe.mutants
        ],
    }
    for heading, lines in sections.items():
        if lines:
            yield heading
            yield from (f"  {line}" for line in lines)
    yield from (f"Note: {remark}." for remark in probe.remarks)


def _at(witness: object) -> str:
    values = witness.items() if isinstance(witness, dict) else ()
    return f" ({', '.join(f'{name} = {value}' for name, value in values)})" if values else ""


def _need(without: Variant) -> str:
    if without.status == Status.PROVED:
        return "not needed"
    if without.status.is_defect:
        return f"needed; without it the claim is {without.status}{_at(without.witness)}"
    return f"undecided; without it the claim is {without.status}"


def _freedom(constant: Constant) -> str:
    return f"{_way('lower', constant.down)}; {_way('higher', constant.up)}"


def _way(direction: str, reach: Reach) -> str:
    found = [
        f"{word} at {value}"
        for word, value in (("proved", reach.proved), ("fails", reach.fails))
        if value is not None
    ]
    return f"{direction}, {' and '.join(found) or 'undecided'}"


def _fate(mutant: Variant) -> str:
    return (
        "caught" if mutant.status.is_defect else "also true" if mutant.status == Status.PROVED else "survives"
    )
