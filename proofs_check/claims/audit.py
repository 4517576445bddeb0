"""The claims that are checked together, with their citations resolved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from proofs_check.claims.claim import Claim
from proofs_check.errors import InputError, PlacedError


class Audit:
    """Claims in the author's order. Ids are distinct, every citation resolves, and none is circular."""

    def __init__(
        self, claims: Iterable[Claim], *, title: str = "", papers: Mapping[str, str] | None = None
    ) -> None:
        self.title = title
        #: The title of each claim's paper, by id, if there are several.
        self.papers = papers or {}
        self._claims: dict[str, Claim] = {}
        for claim in claims:
            first = self._claims.setdefault(claim.id, claim)
            if first is not claim:
                raise PlacedError(f"{claim.source}: the id `{claim.id}` is already used at {first.source}")
        for claim in self:
            for id in (*needs(claim), *filter(None, [claim.repairs])):
                if id not in self:
                    raise PlacedError(f"{claim.source}: {claim.id}: {self.complaint_about(id)}")
        try:
            order = list(TopologicalSorter({claim.id: needs(claim) for claim in self}).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            raise PlacedError(
                f"{self[cycle[0]].source}: citations form a cycle: {' -> '.join(cycle)}"
            ) from None
        #: Each claim after all that it needs.
        self.ordered = [self[id] for id in order]

    def __iter__(self) -> Iterator[Claim]:
        return iter(self._claims.values())

    def __len__(self) -> int:
        return len(self._claims)

    def __contains__(self, id: str) -> bool:
        return id in self._claims

    def __getitem__(self, id: str) -> Claim:
        if id not in self._claims:
            raise InputError(self.complaint_about(id))
        return self._claims[id]

    def cited_by(self, claim: Claim) -> list[Claim]:
        """One claim for each of `claim.cites`."""
        return [self[citation.id] for citation in claim.cites]

    def closure(self, ids: Iterable[str]) -> list[Claim]:
        """These claims and all they need, in the author's order."""
        wanted, stack = set(), list(ids)
        while stack:
            id = stack.pop()
            if id not in wanted:
                wanted.add(id)
                stack.extend(needs(self[id]))
        return [claim for claim in self if claim.id in wanted]

    def complaint_about(self, id: str) -> str:
        close = get_close_matches(id, self._claims, n=3)
        return f"no claim has the id `{id}`" + (f"; close to it: {', '.join(close)}" if close else "")


def needs(claim: Claim) -> tuple[str, ...]:
    """The ids on which its status depends."""
    return tuple(dict.fromkeys((*claim.parts, *(citation.id for citation in claim.cites))))
