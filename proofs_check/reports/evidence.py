"""What a report says under one formula: the reason, the witness, the citations, the simulation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.errors import InputError
from proofs_check.operators import RELATIONS
from proofs_check.reports.plot import Plot, plot_of
from proofs_check.reports.prose import Code, Formula, Reference, Remark, Run, counted, listed, prose, sentence
from proofs_check.reports.theorems import is_verified, place_at, source_line, with_places
from proofs_check.reports.titles import titles_of
from proofs_check.results import Result, Status
from proofs_check.terms.latex import Typesetter
from proofs_check.terms.latex_expressions import SIGNS
from proofs_check.terms.latex_names import symbol
from proofs_check.terms.parser import parse
from proofs_check.terms.tree import Term, subterms
from proofs_check.verdict import Ground

#: The characters that fit on a line of a chain. Wider formulas are written so that they can break.
ROOM = 52
_RATIO = "-?[0-9]{1,20}/[0-9]{1,20}"
_MOST_PLOTTED = 24
_MOST_LISTED = 5


@dataclass(frozen=True)
class SimulationTable:
    """`rows` holds the cells under `COLUMNS`, for the points that matter most."""

    COLUMNS = ("No.", "Parameters", "Runs", "Estimate", "Interval", "Bound", "Resolution", "Outcome")

    facts: list[Run]
    rows: list[list[list[Run]]]
    plot: Plot | None


def remarks_on(claim: Claim, result: Result, results: Mapping[str, Result], audit: Audit) -> list[Remark]:
    def references(ids: tuple[str, ...]) -> list[Run]:
        named = (id if id in results else with_places(id, audit) for id in ids)
        return [*listed(reference(name, results) for name in named), "."]

    defect, cited = result.status.is_defect, tuple(dict.fromkeys(citation.id for citation in claim.cites))
    flagged = defect or bool(result.lead)
    remarks = [Remark("Source", [Code(source_line(claim))], finding=True)] if claim.fixed and flagged else []
    if result.slip:
        remarks.append(Remark("Likely slip", [*with_its_terms(result.slip, claim), "."], finding=True))
    if result.blocked_by:
        remarks.append(Remark("Blocked by", references(result.blocked_by), finding=True))
    if claim.assumed:
        remarks.append(
            Remark("Given" if claim.role == "given" else "Taken on trust", sentence(claim.assumed))
        )
    said_elsewhere = Ground.CITED_DEFECT in result.grounds or (result.sides and result.brief == "")
    said_elsewhere = said_elsewhere or (result.lead and result.sides) or (claim.fixed and is_verified(result))
    if result.reason not in ("", claim.assumed) and not said_elsewhere:
        reason = with_places(result.brief or result.reason, audit) if claim.fixed else result.reason
        known = _with_all_symbols(claim, audit) if claim.fixed and result.witness else claim
        remarks.append(Remark("Reason", with_formulas(sentence(reason), known), finding=defect))
    if result.needs not in ("", result.statement):
        remarks.append(Remark("Needs", [_value(result.needs, claim)]))
    if result.possibly_vacuous:
        remarks.append(Remark("Warning", ["Possibly vacuous."]))
    if result.witness:
        label = "Countermodel" if result.status == Status.GAP else "Witness" if flagged else "At the point"
        remarks.append(Remark(label, [*_assignments(result.witness, claim), "."], finding=flagged))
    if result.sides:
        sides: list[list[Run]] = [[f"{side} ", _value(value, claim)] for side, value in result.sides.items()]
        remarks.append(Remark("Sides there", [*listed(sides, "; "), "."], finding=flagged))
    if result.repairs:
        repairs = [
            [
                *with_its_terms(it.change, claim, it.statement, it.assuming),
                ": ",
                _value(it.statement, claim),
                *prose(with_places(it.proviso, audit)),
            ]
            for it in result.repairs
        ]
        remarks.append(Remark("Suggested repair (proved)", listed(repairs, "; ")))
    if result.uses:
        uses = (_premise(use, results, audit) for use in result.uses)
        remarks.append(Remark("Uses", [*listed(uses, "; "), "."]))
    if others := tuple(id for id in cited if id not in result.blocked_by):
        remarks.append(Remark("From", references(others)))
    lines = tuple(name for name in result.rests_on if claim.fixed and name in audit and name not in cited)
    if lines:
        remarks.append(Remark("Open steps", references(lines)))
    grounds = [name for name in result.rests_on if name not in (*cited, *lines)]
    if claims := tuple(name for name in grounds if name in audit):
        remarks.append(Remark("Rests on", references(claims)))
    return remarks


def facts_under(claim: Claim, results: Iterable[Result], audit: Audit) -> list[Remark]:
    """The library's facts that its lines rest on, and what a manuscript's step supposes of its symbols."""
    titles = titles_of(name for result in results for name in result.rests_on if name not in audit)
    runs = (_value(title, claim, otherwise=title) if claim.fixed else title for title in titles)
    summary = (counted(len(titles), "fact") + " and suppositions" * claim.fixed) * (
        len(titles) > _MOST_LISTED
    )
    label = "Rests on" if claim.fixed else "Library"
    return [Remark(label, [*listed(runs, "; "), "."], folded=summary)] if titles else []


def _with_all_symbols(claim: Claim, audit: Audit) -> Claim:
    """With definitions put in, a manuscript's step has symbols that only other lines have."""
    return replace(claim, scope=replace(claim.scope, variables={**_symbols(audit), **claim.scope.variables}))


@lru_cache(maxsize=1)
def _symbols(audit: Audit) -> dict[str, Term]:
    return {variable.name: variable for claim in audit for variable in claim.statement.free}


def _premise(use: Mapping[str, Any], results: Mapping[str, Result], audit: Audit) -> list[Run]:
    """Typeset and linked if the report holds it, and otherwise as it was written."""
    line = _by_place(audit).get((use["file"], use["line"], use["statement"]))
    if line is None or line.id not in results:
        return [Code(use["statement"]), f" ({place_at(use['file'], use['line'])})"]
    formula = Formula(Typesetter([line.statement], room=ROOM).pieces(line.statement))
    return [formula, " (", reference(line.id, results), ")"]


@lru_cache(maxsize=1)
def _by_place(audit: Audit) -> dict[tuple[str, int, str], Claim]:
    return {(it.source.file, it.source.line, it.written): it for it in audit if it.is_formula}


def with_formulas(runs: list[Run], claim: Claim) -> list[Run]:
    """Code that is a formula in the claim's symbols is typeset."""
    return [_value(run.text, claim, otherwise=run) if isinstance(run, Code) else run for run in runs]


def with_its_terms(text: str, claim: Claim, *variants: str) -> list[Run]:
    """A few words on a change, with the parts of the claim, or of its `variants`, that they quote typeset."""
    formulas = [claim.statement, *claim.hypotheses]
    # What a slip lacks need not be in the claim.
    for variant in (*variants, *re.findall(r"\S*[*/(\[]\S*", text)):
        with suppress(InputError):
            formulas.append(parse(variant, claim.scope))
    # The article is more likely than a symbol of that name.
    quoted = {str(term): term for term in subterms(*formulas) if str(term) in text and str(term) != "a"}
    typesetter = Typesetter(formulas, room=ROOM)
    pattern = "|".join(map(re.escape, sorted(quoted, key=len, reverse=True))) or "(?!)"
    runs: list[Run] = []
    for run in with_formulas(prose(text), claim):
        parts = re.split(rf"(?<!\S)({pattern})(?![^\s,;:])", run) if isinstance(run, str) else [run]
        runs += [Formula(typesetter.pieces(quoted[str(it)])) if k % 2 else it for k, it in enumerate(parts)]
    return [run for run in runs if run != ""]


def stated_terms(claim: Claim) -> tuple[Term, ...]:
    """Its statement, or the formulas of its experiment."""
    stated: tuple[object, ...] = getattr(claim.experiment, "stated", tuple)()
    return (claim.statement, *(term for term in stated if isinstance(term, Term)))


def experiment_statement(claim: Claim, typesetter: Typesetter) -> list[Run]:
    """The experiment in its own words, with the formulas among them typeset."""
    formulas = {str(term): Formula(typesetter.pieces(term)) for term in stated_terms(claim)}
    formulas |= {text: Formula([text]) for text in formulas if re.fullmatch(_RATIO, text)}
    words = "|".join(map(re.escape, sorted(formulas, key=len, reverse=True))) or "(?!)"
    # Only a whole formula is replaced, never a letter or a factor of a longer one.
    parts = re.split(rf"((?<= )[<>=]=(?= )|(?<![^ \[{{])(?:{words})(?![^ ,)\]}}]))", claim.text)
    formulas |= {relation.sign: Formula([SIGNS[op]]) for op, relation in RELATIONS.items()}
    return [run for k, part in enumerate(parts) for run in ([formulas[part]] if k % 2 else prose(part))]


def reference(id: str, results: Mapping[str, Result]) -> Run:
    result = results.get(id)
    return id if result is None else Reference(id, place_at(result.file, result.line) if result.role else "")


def simulation_of(claim: Claim, result: Result) -> SimulationTable | None:
    record = result.simulation
    if not record:
        return None
    points = list(enumerate(record.get("points", ()), start=1))
    distinct = {tuple(point["parameters"].items()) for _, point in points}
    facts: list[list[Run]] = [[counted(record["runs"], "run") + f" at {counted(len(distinct), 'point')}"]]
    facts.append([f"seed {record['seed']}"])
    if record.get("alpha"):
        facts.append(["false-alarm probability at most ", figure(record["alpha"])])
    if record.get("resolution") is not None:
        facts.append(["resolution ", figure(record["resolution"])])
    urgent = sorted(points, key=lambda item: (item[1]["outcome"] != "violated", _slack(item[1]), item[0]))
    if len(points) > _MOST_LISTED:
        facts.append([f"the table lists the {_MOST_LISTED} that come closest to failing, or fail"])
    rows = [_row(number, point, claim) for number, point in sorted(urgent[:_MOST_LISTED])]
    return SimulationTable([*listed(facts, "; "), "."], rows, plot_of(sorted(urgent[:_MOST_PLOTTED])))


def figure(value: float | str | None, missing: str = r"\text{--}") -> Formula:
    """A measured number, to four digits."""
    if value is None:
        return Formula([missing])
    digits, _, exponent = (value if isinstance(value, str) else f"{value:.4g}").partition("e")
    if not exponent:
        return Formula([digits])
    return Formula([("" if digits == "1" else rf"{digits} \times ") + f"10^{{{int(exponent)}}}"])


def _slack(point: Mapping[str, Any]) -> float:
    estimate, bound = point.get("estimate"), point.get("bound")
    if estimate is None or bound is None:
        return 2.0
    return float(abs(estimate - bound) / (max(abs(estimate), abs(bound)) or 1.0))


def _row(number: int, point: Mapping[str, Any], claim: Claim) -> list[list[Run]]:
    low, high = point.get("interval") or (None, None)
    start = r"(-\infty" if low is None else "[" + figure(low).pieces[0]
    end = r"\infty)" if high is None else figure(high).pieces[0] + "]"
    return [
        [str(number)],
        _assignments(point["parameters"], claim),
        [f"{point['runs']:,}"],
        [figure(point.get("estimate"))],
        [figure(None)] if low is None and high is None else [Formula([start + ","]), " ", Formula([end])],
        [figure(point.get("bound"))],
        [figure(point.get("resolution"))],
        [
            point["outcome"]
            + (" again" if point.get("stage") == "confirmation" and point["outcome"] == "violated" else "")
        ],
    ]


def _assignments(values: Mapping[str, str], claim: Claim) -> list[Run]:
    assignments: list[list[Run]] = []
    for name, text in values.items():
        named = Formula([str(symbol(name))]) if name.isidentifier() else Code(name)
        known, value = _value(name, claim), _value(str(text), claim)
        named = known if isinstance(known, Formula) else named
        if isinstance(named, Formula) and isinstance(value, Formula):
            first, *rest = value.pieces
            assignments.append([Formula([f"{' '.join(named.pieces)} = {first}", *rest])])
        else:
            assignments.append([named, " = ", value])
    return listed(assignments)


def _value(text: str, claim: Claim, *, otherwise: Run | None = None) -> Run:
    """`text` typeset if it is a formula in the claim's symbols, else as it stands."""
    if re.fullmatch(_RATIO, text):
        return Formula([text])
    if re.fullmatch(r"\[[-0-9/, \[\]]+\]", text):
        return Formula([entry + "{}" for entry in text.split()])
    try:
        term = parse(text, claim.scope)
    except InputError:
        return otherwise or (text if re.search("[a-z]{2} ", text) else Code(text))
    return Formula(Typesetter([term, claim.statement, *claim.hypotheses], room=ROOM).pieces(term))
