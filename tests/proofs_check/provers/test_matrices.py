"""Verdicts on claims about matrices. PROOFS_CHECK_FUZZ runs every case of both files."""

import json
import os
from pathlib import Path

import pytest

from proofs_check import Section
from proofs_check.budget import Budget
from proofs_check.core.obligation import obligation_of
from proofs_check.provers.portfolio import find_proof
from proofs_check.running.examine import examine

FILES = [Path(__file__).parents[2] / "cases" / name for name in ("matrices.jsonl", "matrices_more.jsonl")]
CASES = {case["id"]: case for file in FILES for case in map(json.loads, file.read_text("utf-8").splitlines())}
STATUSES = {"true": "proved", "false": "refuted", "ill-defined": "ill-defined", "vacuous": "vacuous"}
#: One for each method, and for each kind of witness.
QUICK = """inverse-times-itself push-through ridge-minimises ridge-noise weyl-least-eigenvalue det-lemma
effective-dimension-below-gain potential-bounded sherman-morrison-singular-update symmetrised-product-psd
quadratic-contraction-long-step l1-versus-max-root elliptical-potential-unclipped
product-perturbation kalman-gain logistic-smooth eigenvectors-orthogonal design-det-step design-trace-growth
rayleigh-quotient diagonal-positive bellman-resolvent fro-d""".split()  # noqa: SIM905
UNDECIDED = """accretive bfgs-secant commutator-identity det-ratio eig-spread
entry-bound form-forces-symmetry form-l1 gd-steps gershgorin-diagonal gls gram-wide
logdet-subadditive minkowski-det nilpotent normalise perturbed-invertible potential-full
psd-commuting rank-one-singular ridge-freedom-n ridge-stability root-unique rows-bounded
stiefel-size sup-rayleigh trace-det-product trace-product-zero""".split()  # noqa: SIM905
TYPES = {"A": "matrix(d, d)", "S": "symmetric(d)", "P": "psd(d)", "V": "pd(d)", "x": "vector(d)"}


def claim_of(text, types, assume=()):
    section = Section("Matrices", vars=types)
    section.claim("claim", text, assume=assume)
    return section.claims[0]


@pytest.mark.parametrize(
    "name", sorted(CASES.keys() - set(UNDECIDED)) if os.environ.get("PROOFS_CHECK_FUZZ") else QUICK
)
def test_a_case_gets_the_status_of_its_label(name):
    case = CASES[name]
    result = examine(claim_of(case["claim"], case["vars"], case["assume"]), (), Budget(30))
    assert result.status == STATUSES[case["truth"]]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("eigmin(A) <= trace(A)/d", "ill-defined"),
        ("log(det(P)) <= trace(P)", "ill-defined"),
        ("PSD(A @ A)", "refuted"),
        ("eigmin(P) > 0", "refuted"),
        ("Implies(d >= 3, eigmin(S) + eigmax(S) <= trace(S))", "refuted"),
        ("norm(A, 2) == norm(A, 'fro')", "refuted"),
    ],
)
def test_singular_and_unsymmetric_matrices_are_found(text, status):
    assert examine(claim_of(text, TYPES), (), Budget(30)).status == status


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("Invertible(V)", "Invertible(P)"),
        ("PSD(A.T @ P @ A)", "PSD(A @ P @ A)"),
        ("x.T @ S @ x <= eigmax(S)*norm(x)**2", "x.T @ S @ x < eigmax(S)*norm(x)**2"),
        (
            "norm(A @ P - P, 2) <= norm(A - eye(d), 2)*norm(P, 2)",
            "norm(A @ P - P, 2) <= norm(A, 2)*norm(P, 2)",
        ),
        ("det(2*A) == 2**d*det(A)", "det(2*A) == 2*det(A)"),
        ("det(A + Sum(k*P, (k, 1, 0))) == det(A)", "det(A + Sum(k*P, (k, 1, 1))) == det(A)"),
    ],
)
def test_a_near_miss_is_not_proved_even_with_no_search_for_a_witness(true, false):
    def proof(text, seconds):
        return find_proof(obligation_of(claim_of(text, TYPES), ()).holds, Budget(seconds))

    assert proof(true, 30)
    assert not proof(false, 0.3)
