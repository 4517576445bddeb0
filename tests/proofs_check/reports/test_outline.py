import math

import pytest

from proofs_check import Section, Status, step
from proofs_check.claims.audit import Audit
from proofs_check.manuscript import read_manuscript
from proofs_check.reports.graph import NODE_HEIGHT, NODE_WIDTH, section_graphs
from proofs_check.reports.outline import Outline
from proofs_check.reports.plot import plot_of
from proofs_check.reports.prose import Code, Formula, key_of
from proofs_check.reports.summary import summarise
from proofs_check.results import Repair


def said(runs):
    words = ("".join(run.pieces) if isinstance(run, Formula) else getattr(run, "id", run) for run in runs)
    return "".join(getattr(word, "text", word) for word in words).replace("{}", "").replace(" ", "")


def labelled(remarks):
    return {remark.label: said(remark.runs) for remark in remarks}


def entries_of(audit, results):
    chapters = Outline(audit, results).chapters()
    return {e.claim.id: e for chapter in chapters for entry in chapter.entries for e in entry.with_repairs()}


def all_proved(*claims):
    return Audit(claims), {claim.id: claim.result("proved") for claim in claims}


@pytest.mark.parametrize("left_out", ["", "ridge.deviation", "ridge.noise-norm", "eg.plus-weight.3"])
def test_every_claim_with_a_result_stands_once(sample, left_out):
    results = {id: result for id, result in sample[1].items() if id != left_out}
    chapters = Outline(sample[0], results).chapters()
    entries = [shown for chapter in chapters for entry in chapter.entries for shown in entry.with_repairs()]
    shown = [id for e in entries for id in {e.claim.id, *(line.claim.id for line in e.lines)}]
    assert sorted(shown) == sorted(results)


def test_a_false_line_has_its_witness_sides_and_repair(sample):
    line = entries_of(*sample)["eg.plus-weight"].lines[2]
    assert said(line.statement) == r"\ge1-(d-1)e^{-\eta}"
    assert labelled(line.remarks)["Witness"] == r"d=1,\eta=1/2."
    assert labelled(line.remarks)["Sides there"] == "left0.622459;right1."
    assert labelled(line.remarks)["Suggested repair (proved)"].startswith(r"afactor2ismissing:\frac{1}")
    assert labelled(line.repair.notes) == {"Change": "d-1becomes2d-1."}


def test_facts_have_their_titles_and_a_suggestion_is_typeset():
    claim = Section("S", vars={"a": "real", "sigma": "real"}).claim("c", "a**2 >= sigma")
    mended = Repair("a factor sigma**2 is missing", "a**2 >= sigma**2*sigma")
    result = claim.result("refuted", repairs=[mended], rests_on=["sum_monotone"])
    entry = entries_of(Audit([claim]), {"c": result})["c"]
    (suggestion,), (library,) = entry.lines[0].remarks, entry.notes
    assert [run for run in suggestion.runs if isinstance(run, str)] == ["a factor ", " is missing", ": "]
    assert said(suggestion.runs).startswith(r"afactor\sigma^{2}ismissing:a^{2}\ge")
    assert library.runs == ["Termwise comparison of sums", "."]


def test_a_sum_over_a_set_is_shown_as_it_was_written(tmp_path):
    (tmp_path / "main.tex").write_text(r"\[ \sum_{i \in A \setminus B} x_i \le 1 \]")
    (claim,) = audit = read_manuscript(tmp_path / "main.tex")
    (entry,) = entries_of(audit, {claim.id: claim.result("unknown")}).values()
    assert claim.uninterpreted and entry.lines[0].statement == [Code(claim.written)]


def test_an_experiment_has_its_bound_typeset(sample):
    (line,) = entries_of(*sample)["eg.simulated"].lines
    assert said(line.statement) == r"E[egu_error]\le\frac{10\sigma^{2}\ln(2d/\delta)}{md},fordin[4,4096]"


def test_each_claim_is_shown_under_exactly_its_hypotheses():
    section = Section("S", vars={"x": "real"}, assume=["x > 0"])
    inner = section.given(assume=["x > 1", "x > 2", "x > 3"], let={"c": "1"})
    inner.claim("a", "x > c")
    inner.claim("b", "x > c", assume=["x > 4"])
    section.given(let={"c": "2"}).claim("c", "x > c")
    section.claim("c.repaired", "x > 2", assume=["x > 5"])
    audit, results = all_proved(*section.claims)
    (chapter,) = Outline(audit, results).chapters()
    assert labelled(chapter.setting) == {"Symbols": r"x\in\mathbb{R}.", "Let": "c:=1.", "Assume": "x>0."}
    assert [labelled(entry.setting) for entry in chapter.entries] == [
        {"Assume": "x>1;x>2;x>3."},
        {"Assume": "thehypothesesofa,andx>4."},
        {"Let": "c:=2."},
    ]
    assert labelled(chapter.entries[2].repair.notes)["Change"] == "cbecomes2;italsoassumesx>5."
    assert labelled(list(Outline(audit, results).standalone())[1].setting)["Assume"] == "x>0;x>1;x>2;x>3;x>4."


def test_the_summary_counts_claims_and_lists_where_defects_begin(sample, hostile):
    summary = summarise(*sample)
    assert summary.counts[Status.PROVED] == 7
    assert sum(summary.counts.values()) == len(sample[0])
    assert [(t.claim.id, t.status, t.repair.status) for t in summary.findings.theorems] == [
        ("lemma3", "gap", "proved")
    ]
    repairs = {erratum.claim.id: getattr(erratum.repair, "id", None) for erratum in summary.findings.errata}
    assert repairs == {
        "ridge.noise-norm": "ridge.noise-norm.repaired",
        "eg.plus-weight": "eg.plus-weight.3.repaired",
        "eg.simulated": None,
        hostile: None,
    }
    assert "1 of the 7 proved claims again (14%)" in summary.overview


def test_keys_keep_ids_apart_on_any_file_system():
    ids = ["a.b", "A.b", "a/b", "a b", "a-b", "../a.b", "中", "Ж", "x" * 300, "x" * 301]
    keys = [key_of(id) for id in ids]
    assert keys[0] == "a.b"
    assert len({key.lower() for key in keys}) == len(ids)
    assert all(key.isascii() and "/" not in key and key[0] != "." and len(key) < 100 for key in keys)


def test_the_graph_shows_where_a_proof_breaks(sample):
    ridge, eg, *_ = section_graphs(*sample)
    assert [(edge.cited, edge.citing) for edge in ridge.edges if edge.kind == "broken"] == [
        ("ridge.noise-norm", "lemma3")
    ]
    assert ("eg.noise-small", "eg.plus-weight") in [(edge.cited, edge.citing) for edge in eg.edges]
    assert [node.claim.id for node in eg.nodes if node.foreign] == ["lemma3.repaired"]


def test_a_graph_is_drawn_though_chains_cite_each_other():
    section = Section("S", vars={"x": "real"})
    section.parts("a", "x == x", step("x >= x", cites=["b.1"]))
    section.parts("b", "x == x", step("x >= x", cites=["a.1"]))
    (graph,) = section_graphs(*all_proved(*section.claims))
    assert {(edge.cited, edge.citing) for edge in graph.edges} == {("a", "b"), ("b", "a")}


def test_nodes_of_a_large_graph_do_not_overlap_and_arrows_run_rightwards(crowded):
    (graph,) = section_graphs(*crowded)
    places = {node.claim.id: node for node in graph.nodes}
    assert len(places) == 72
    for a in graph.nodes:
        assert 0 <= a.x <= graph.width - NODE_WIDTH
        assert all(
            a is b or abs(a.x - b.x) >= NODE_WIDTH or abs(a.y - b.y) >= NODE_HEIGHT for b in graph.nodes
        )
    assert all(places[edge.cited].x < places[edge.citing].x for edge in graph.edges)


@pytest.mark.parametrize(
    ("estimate", "bound"), [(0.0, 1.0), (1e-320, 1e300), (-1e308, 1e308), (1.0, 1.0 + 1e-15), (-3.0, 0.0)]
)
def test_a_plot_keeps_order_at_any_scale(estimate, bound):
    drawn = plot_of([(1, {"estimate": estimate, "bound": bound, "interval": [None, estimate]})])
    (mark,) = drawn.marks
    assert 0 == mark.low < mark.high == mark.estimate < mark.bound < 1
    assert drawn.ticks
    assert all(math.isfinite(float(label)) and 0 <= height <= 1 for height, label in drawn.ticks)
