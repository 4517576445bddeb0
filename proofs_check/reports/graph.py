"""The citations of one section as a drawing, read from left to right."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from fast_sugiyama import from_edges

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import REPAIRED, Claim
from proofs_check.reports.json import by_status
from proofs_check.results import Result, Status

NODE_WIDTH, NODE_HEIGHT = 164, 40
_COLUMN, _ROW = NODE_WIDTH + 26, NODE_HEIGHT + 8
_LABEL = 17
_LOOSE_COLUMNS = 6
_Kind = Literal["citation", "broken", "repair"]
_Point = tuple[float, float]


@dataclass(frozen=True)
class Vertex:
    claim: Claim
    status: Status
    label: list[str]
    x: float
    y: float
    #: It is cited here, and stated in another section.
    foreign: bool


@dataclass(frozen=True)
class Edge:
    cited: str
    citing: str
    path: str
    #: A citation, a broken one (of a defect), or the tie from a claim to its repair.
    kind: _Kind


@dataclass(frozen=True)
class Graph:
    title: str
    #: What the labels of this section's claims leave out.
    prefix: str
    #: Of all the section's claims, though a chain is one node.
    counts: dict[Status, int]
    nodes: list[Vertex]
    edges: list[Edge]
    width: float
    height: float


def section_graphs(audit: Audit, results: Mapping[str, Result]) -> list[Graph]:
    """A chain is one node. A citation that longer paths imply is left out, unless it is of a defect."""
    claims = [claim for claim in audit if claim.id in results]
    whole = {part: claim.id for claim in claims for part in claim.parts}

    def outermost(id: str) -> str:
        return outermost(whole[id]) if id in whole else id

    cites: dict[str, dict[str, bool]] = {claim.id: {} for claim in claims if claim.id not in whole}
    for claim in claims:
        citing = outermost(claim.id)
        for id in (citation.id for citation in claim.cites if citation.id in results):
            if (cited := outermost(id)) != citing:
                cites[citing][cited] = cites[citing].get(cited, False) or results[id].status.is_defect
    sections: dict[str, list[str]] = {}
    for id in cites:
        sections.setdefault(audit[id].section, []).append(id)
    return [
        _drawn(title, ids, _reduced({id: cites[id] for id in ids}), audit, results)
        for title, ids in sections.items()
    ]


def _reduced(cites: dict[str, dict[str, bool]]) -> dict[tuple[str, str], _Kind]:
    edges: dict[tuple[str, str], _Kind] = {}
    for citing, direct in cites.items():
        implied: set[str] = set()
        stack = list(direct)
        while stack:
            further = [id for id in cites.get(stack.pop(), ()) if id not in implied and id != citing]
            implied.update(further)
            stack += further
        for cited, broken in direct.items():
            if broken or cited not in implied:
                edges[cited, citing] = "broken" if broken else "citation"
        if (original := citing.removesuffix(REPAIRED)) != citing and original in cites:
            edges.setdefault((original, citing), "repair")
    return edges


def _drawn(
    title: str,
    ids: list[str],
    edges: dict[tuple[str, str], _Kind],
    audit: Audit,
    results: Mapping[str, Result],
) -> Graph:
    linked = list(dict.fromkeys(id for edge in edges for id in edge))
    number = {id: k for k, id in enumerate(linked)}
    corners, routes = _layout([(number[cited], number[citing]) for cited, citing in edges], len(linked))
    places = {id: corners[number[id]] for id in linked}
    points = [*places.values(), *(point for route in routes.values() for point in route)]
    top = max((y + _ROW + 6 for _, y in points), default=0)
    for k, id in enumerate(id for id in ids if id not in number):
        places[id] = (k % _LOOSE_COLUMNS * _COLUMN, top + k // _LOOSE_COLUMNS * _ROW)
    heads = [id.partition(".")[0] + "." for id in ids if "." in id.removesuffix(REPAIRED)]
    prefix = heads[0] if len(heads) > 2 and len(set(heads)) == 1 else ""
    nodes = [
        Vertex(
            audit[id], results[id].status, _label(id.removeprefix(prefix) or id), *places[id], id not in ids
        )
        for id in dict.fromkeys([*(id for id in linked if id not in ids), *ids])
    ]
    lines = [
        Edge(
            cited,
            citing,
            _path([places[cited], *routes.get((number[cited], number[citing]), ()), places[citing]]),
            kind,
        )
        for (cited, citing), kind in edges.items()
    ]
    points += places.values()
    width, height = max(x for x, _ in points) + NODE_WIDTH, max(y for _, y in points) + NODE_HEIGHT
    own = (results[claim.id] for claim in audit if claim.id in results and claim.section == title)
    return Graph(title or "Claims", prefix, by_status(own), nodes, lines, width, height)


def _layout(
    edges: list[tuple[int, int]], count: int
) -> tuple[dict[int, _Point], dict[tuple[int, int], list[_Point]]]:
    """The corner of each node, and the points through which each long edge passes."""
    corners: dict[int, _Point] = {}
    routes: dict[tuple[int, int], list[_Point]] = {}
    top = 0.0
    for positions, _, _, segments in (
        from_edges(edges, vertex_spacing=_ROW, dummy_vertices=True, dummy_size=0.2) if edges else ()
    ):
        first, last = min(across for _, (across, _) in positions), max(along for _, (_, along) in positions)
        places = {
            int(node): (round((last - along) / _ROW) * _COLUMN, round(top + across - first))
            for node, (across, along) in positions
        }
        # Numbers from `count` on are the bends of long edges.
        steps = [(int(start), int(end)) for start, end in segments or ()]
        following = {start: end for start, end in steps if start >= count}
        for start, end in steps:
            if start < count:
                bends: list[_Point] = []
                while end >= count:
                    bends.append(places[end])
                    end = following[end]
                routes[start, end] = bends
        corners |= {node: place for node, place in places.items() if node < count}
        top = max(y for _, y in places.values()) + _ROW + 6
    return corners, routes


def _path(corners: list[_Point]) -> str:
    curves = []
    for (x, y), (end, next_y) in pairwise((x, y + NODE_HEIGHT // 2) for x, y in corners):
        start = x + NODE_WIDTH
        half = (start + end) // 2
        curves.append(f"{start} {y}C{half} {y} {half} {next_y} {end} {next_y}")
    return "M" + "L".join(curves)


def _label(id: str) -> list[str]:
    """At most two lines, parted after punctuation where that is possible."""
    if len(id) <= _LABEL:
        return [id]
    cuts = [k + 1 for k, sign in enumerate(id) if sign in ".-_:@ " and len(id) - _LABEL <= k + 1 <= _LABEL]
    cut = max(cuts, default=_LABEL)
    return [id[:cut], id[cut:] if len(id) - cut <= _LABEL else "…" + id[1 - _LABEL :]]
