import json
from fractions import Fraction
from itertools import combinations
from math import floor

from proofs_check import Section, mean_of
from proofs_check.claims.audit import Audit
from proofs_check.claims.jsonl import claim_of
from proofs_check.probe import outputs
from proofs_check.probe.questions import probe
from proofs_check.probe.sharpness import simplest_between
from proofs_check.running.schedule import Settings, run


def probed(claims, id):
    return probe(audit := Audit(claims), run(audit), id, Settings())


def test_hypotheses_constants_and_mutants():
    [found] = probed([claim_of("c", "x*y <= 3*x", assume=["0 < y <= 3/2", "x >= 0"])], "c")
    assert {it.change: it.status for it in found.hypotheses} == {
        "0 < y": "proved",
        "y <= 3/2": "refuted",
        "x >= 0": "refuted",
    }
    [three] = found.constants
    assert three.down.proved == Fraction(3, 2) > three.down.fails >= Fraction(7, 5)
    assert three.up.fails is None
    fates = {it.statement: it.status for it in found.mutants}
    assert [fates[text] for text in ("x*y <= 6*x", "x*y < 3*x", "x*y <= x")] == [
        "proved",
        "refuted",
        "refuted",
    ]
    assert json.loads(outputs.as_json([found]))["probes"][0]["constants"][0]["down"]["proved"] == "3/2"


def test_the_mutants_of_a_simulation_are_of_its_bound():
    s = Section("S")
    s.experiment("e", mean_of(lambda rng, runs: rng.random(runs), "<=", "1/2", within=(0, 2)))
    [found] = probed(s.claims, "e")
    fates = {it.change: it.status for it in found.mutants}
    assert (fates["1/2 is halved"], fates["1/2 is doubled"]) == ("refuted", "tested")


def test_a_gap_through_a_citation_points_there():
    s = Section("S", vars={"x": "real"})
    s.claim("citing", "x < x + 1", cites=[s.claim("slip", "x**2 > 0")])
    [found] = probed(s.claims, "citing")
    assert (found.repairs, found.remarks) == ((), ["probe what it cites: slip"])


def test_the_simplest_fraction_between_two():
    for low, high in combinations(sorted({Fraction(p, q) for p in range(-5, 6) for q in range(1, 5)}), 2):
        found = simplest_between(low, high)
        assert low < found < high
        assert not any(Fraction(floor(low * q) + 1, q) < high for q in range(1, found.denominator))
