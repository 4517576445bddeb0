"""The record of the theorems' certificates. A run reads its index alone; the tests replay every proof."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from proofs_check.library import FACTS
from proofs_check.library.axioms import AXIOMS
from proofs_check.library.fact import Fact

CERTIFICATES = Path(__file__).with_name("certificates")
INDEX = CERTIFICATES / "index.json"


@cache
def index() -> dict[str, Any]:
    """For each fact: its statement's `digest`, the operators it is `about`, and the `axioms` under it."""
    return dict(json.loads(INDEX.read_bytes()))


def digest(fact: Fact) -> str:
    return hashlib.sha256(json.dumps([dict(fact.vars), fact.assume, fact.claim]).encode()).hexdigest()[:16]


@cache
def is_established(name: str) -> bool:
    """Whether it is an axiom, or a theorem that was proved as it now stands."""
    fact = FACTS.get(name)
    return fact is not None and (
        fact is AXIOMS.get(name) or index().get(name, {}).get("digest") == digest(fact)
    )


def with_axioms(names: Iterable[str]) -> set[str]:
    """These names of facts and laws, and the axioms under the theorems among them."""
    return {ground for name in names for ground in (name, *index().get(name, {}).get("axioms", ()))}
