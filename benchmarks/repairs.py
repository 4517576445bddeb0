"""How often the first suggestion undoes a slip that was planted in a true claim.

    python benchmarks/repairs.py [--part tuning|untouched] [--slips 150] [--seed 0] [--jobs N]
                                 [--kind KIND ...] [--keep FILE] [--verbose]

Slips of ten kinds, equally many of each, are planted anywhere in the true claims of tests/cases, and kept if
they are refuted. They are made on Python's syntax tree of the text, so with none of the checker's edits.
A suggestion undoes the slip if it is the original but for arithmetic, and otherwise misleads.
"""

from __future__ import annotations

import argparse
import ast
import copy
import json
import math
import os
import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce
from hashlib import sha256
from itertools import combinations, pairwise
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from proofs_check.budget import Budget
from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.claims.jsonl import claim_of
from proofs_check.errors import InputError
from proofs_check.probe.suggestions import suggestions
from proofs_check.results import Repair, Result, Status
from proofs_check.running.examine import examine
from proofs_check.running.schedule import Settings
from proofs_check.running.workers.pool import in_workers
from proofs_check.terms.binding import expand
from proofs_check.terms.tree import Term

CASES = Path(__file__).parents[1] / "tests" / "cases"
REFUTING_SECONDS = 1.0
ATTEMPTS = 400
Record = dict[str, Any]
#: What may be written in the place of a node.
Planter = Callable[[ast.AST, Record], Iterator[str]]
LIMITED = ("Sum", "Product", "ForAll")
TURNED = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}
STRICT = {ast.LtE: ast.Lt, ast.GtE: ast.Gt}


@dataclass(frozen=True)
class Planted:
    kind: str
    original: Record
    slipped: Record
    result: Result


def text(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def is_operation(node: ast.AST, *operators: type) -> bool:
    return isinstance(node, ast.BinOp | ast.UnaryOp) and isinstance(node.op, operators)


def called(node: ast.AST) -> str:
    return getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""


def number(node: ast.AST) -> Any:
    return node.value if isinstance(node, ast.Constant) and not isinstance(node.value, str) else None


def sign(node: Any, record: Record) -> Iterator[str]:
    if is_operation(node, ast.Add, ast.Sub):
        yield f"{text(node.left)} {'-' if is_operation(node, ast.Add) else '+'} {text(node.right)}"
    elif is_operation(node, ast.USub):
        yield text(node.operand)


def constant(node: Any, record: Record) -> Iterator[str]:
    if (value := number(node)) and node.role == "value":
        halves = [value // 2] if value % 2 == 0 else []
        yield from (str(other) for other in (value + 1, value - 1, 2 * value, *halves) if other > 0)


def square_or_root(node: Any, record: Record) -> Iterator[str]:
    if is_operation(node, ast.Pow) and number(node.right) == 2:
        yield from [text(node.left)] * 4
    elif called(node) == "sqrt":
        yield from [text(node.args[0])] * 4
    elif node.role == "value" and (isinstance(node, ast.Subscript | ast.Call) or is_symbol(node)):
        yield from (f"{text(node)}**2", f"sqrt({text(node)})")


def exponent(node: Any, record: Record) -> Iterator[str]:
    if is_operation(node, ast.Pow):
        yield from (f"{text(node.left)}**({it})" for it in off_by_one(node.right) if it not in ("0", "1"))


def off_by_one(node: Any) -> Iterator[str]:
    shifted = is_operation(node, ast.Add, ast.Sub) and number(node.right) is not None
    offset = node.right.value * (1 if is_operation(node, ast.Add) else -1) if shifted else 0
    for step in (1, -1):
        if number(node) is not None:
            yield str(node.value + step)
        else:
            total = offset + step
            yield text(node.left if shifted else node) + (f" {total:+}" if total else "")


def index(node: Any, record: Record) -> Iterator[str]:
    if node.role == "index" and ast.unparse(node) != "oo":
        yield from off_by_one(node)


def with_relation(table: dict[Any, Any]) -> Planter:
    def planter(node: Any, record: Record) -> Iterator[str]:
        for k, op in enumerate(node.ops if isinstance(node, ast.Compare) else ()):
            if type(op) in table:
                ops = [*node.ops[:k], table[type(op)](), *node.ops[k + 1 :]]
                yield text(ast.Compare(node.left, ops, node.comparators))

    return planter


def dropped(node: Any, record: Record) -> Iterator[str]:
    if is_operation(node, ast.Add, ast.Sub, ast.Mult, ast.Div):
        yield text(node.left)
    if is_operation(node, ast.Add, ast.Mult):
        yield text(node.right)


def is_symbol(node: Any) -> bool:
    return isinstance(node, ast.Name) and node.role != "name" and node.id not in ("oo", "pi", "E")


def symbols(node: ast.AST) -> list[str]:
    return sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name) and is_symbol(part)})


def swapped(node: Any, record: Record) -> Iterator[str]:
    """One symbol for another of the formula, or the two of a small part exchanged."""
    if is_symbol(node):
        yield from (other for other in symbols(tree_of(record["claim"])) if other != node.id)
    elif isinstance(node, ast.BinOp) and len(names := symbols(node)) == 2:
        exchanged = copy.deepcopy(node)
        for part in filter(is_symbol, ast.walk(exchanged)):
            part.id = names[part.id == names[0]]  # type: ignore[attr-defined]
        yield text(exchanged)


PLANTERS: dict[str, Planter | None] = {
    "sign": sign,
    "constant": constant,
    "square or root": square_or_root,
    "exponent": exponent,
    "index or limit": index,
    "direction": with_relation(TURNED),
    "term or factor": dropped,
    "symbol": swapped,
    "hypothesis": None,
    "strictness": with_relation(STRICT),
}


def tree_of(formula: str) -> Any:
    """Each node has a role: a value, an exponent, an index or limit, or a name that is no value."""
    tree: Any = ast.parse(formula, mode="eval")
    roles: dict[Any, str] = {}
    for node in ast.walk(tree):
        node.role = roles.get(node, "value" if isinstance(node, ast.expr) else "name")  # type: ignore[attr-defined]
        if is_operation(node, ast.Pow):
            roles[node.right] = "exponent"  # type: ignore[attr-defined]
        if isinstance(node, ast.Subscript):
            roles |= dict.fromkeys(getattr(node.slice, "elts", [node.slice]), "index")
        if isinstance(node, ast.Call):
            roles[node.func] = "name"
            roles |= dict.fromkeys(node.args[1:] if called(node) == "norm" else (), "name")
            for limits in (arg.elts for arg in node.args if isinstance(arg, ast.Tuple)):
                is_range = len(limits) == 3
                roles |= dict.fromkeys(limits[1:] if is_range and called(node) in LIMITED else (), "index")
                roles |= {part: "name" for it in limits[: 1 if is_range else 2] for part in ast.walk(it)}
    return tree


def links(formula: str) -> list[str]:
    node = ast.parse(formula, mode="eval").body
    if not isinstance(node, ast.Compare):
        return [formula]
    pairs = zip(pairwise([node.left, *node.comparators]), node.ops, strict=True)
    return [ast.unparse(ast.Compare(left, [op], [right])) for (left, right), op in pairs]


def slipped(record: Record, planter: Planter | None, random: Random) -> Record | None:
    if planter is None:
        assumed = [link for formula in record.get("assume", ()) for link in links(formula)]
        lost = assumed.pop(random.randrange(len(assumed))) if assumed else None
        return record | {"assume": assumed, "lost": lost} if lost else None
    tree = tree_of(record["claim"])
    options = [(node, new) for node in ast.walk(tree.body) for new in planter(node, record)]
    if not options:
        return None
    place, new = random.choice(options)

    class Replacer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return ast.parse(new, mode="eval").body if node is place else self.generic_visit(node)

    # Nobody writes a factor 1.
    class Tidier(ast.NodeTransformer):
        def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
            self.generic_visit(node)
            if is_operation(node, ast.Mult, ast.Div) and number(node.right) == 1:
                return node.left
            return node.right if is_operation(node, ast.Mult) and number(node.left) == 1 else node

    return record | {"claim": ast.unparse(Tidier().visit(Replacer().visit(tree)))}


def claim_from(record: Record, id: str = "claim") -> Claim:
    context = {name: record[name] for name in ("assume", "vars", "let") if name in record}
    return claim_of(id, record["claim"], **context)


def true_claims(part: str) -> list[Record]:
    lines = (line for path in sorted(CASES.glob("*.jsonl")) for line in path.read_text().splitlines())
    records = {it["claim"]: it for it in map(json.loads, lines) if it.get("truth") == "true"}
    return [it for key, it in records.items() if sha256(key.encode()).digest()[0] % 2 == (part != "tuning")]


def plant(records: list[Record], kind: str, random: Random) -> Planted | None:
    for original in random.sample(records, ATTEMPTS):
        try:
            record = slipped(original, PLANTERS[kind], random)
            result = examine(claim_from(record), [], Budget(REFUTING_SECONDS)) if record else None
        except (InputError, SyntaxError):
            continue
        if record and result is not None and result.status == Status.REFUTED:
            return Planted(kind, original, record, result)
    return None


def planted_slips(part: str, count: int, seed: int, jobs: int | None, kinds: list[str]) -> list[Planted]:
    records = true_claims(part)

    def job(k: int) -> Planted | None:
        return plant(records, kinds[k % len(kinds)], Random(f"{seed} {k}"))

    with closing(in_workers(job, range(count), timeout=20, jobs=jobs)) as outcomes:
        found = dict(outcomes)
    return [it for k in range(count) if isinstance(it := found[k], Planted)]


def noise(shape: tuple[Term, ...], *key: object) -> Any:
    """Positive numbers that depend on nothing but the key, to nine digits."""
    words = [" ".join(f"{x:.8e}" for x in np.ravel(it)) if not isinstance(it, str) else it for it in key]
    seed = int.from_bytes(sha256(str(words).encode()).digest()[:8], "big")
    return np.random.default_rng(seed).uniform(0.5, 1.5, (3,) * len(shape))


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": lambda *parts: reduce(np.add, parts),
    "mul": lambda *parts: reduce(np.multiply, parts),
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "dot": np.dot,
    "matmul": np.matmul,
    "transpose": np.transpose,
    "trace": np.trace,
}


def formal(term: Term, draw: str) -> Any:
    """A value that respects arithmetic, and the linearity of sums and integrals, but no other law."""
    if term.op == "number":
        return float(term.value)
    args = [formal(arg, draw) for arg in term.args]
    if term.op in ARITHMETIC:
        return ARITHMETIC[term.op](*args)
    if term.op in ("sum", "series", "integral", "limit", "expectation", "derivative"):
        return args[0] * noise((), draw, term.op, *args[1:])
    if term.op in ("Max", "Min"):
        args.sort()
    if term.op == "Abs":
        args = [abs(args[0])]
    return noise(term.shape, draw, term.op, term.name, *args)


def leaves(term: Term) -> int:
    return sum(map(leaves, term.args)) or 1


def same(first: Term, second: Term) -> bool:
    """But for arithmetic on each side, a term that is moved across, or a factor of both sides."""
    if first is second:
        return True
    if first.op != second.op or len(first.args) != len(second.args):
        return False
    if first.op not in ("eq", "le", "lt", "ge", "gt"):
        if first.sort.kind != "truth":
            return bool(np.allclose(formal(first, ""), formal(second, ""), rtol=1e-9, atol=0))
        return all(map(same, first.args, second.args))

    def close(x: Any, y: Any) -> bool:
        return bool(np.allclose(x, y, rtol=1e-9, atol=0))

    sides = [[formal(side, draw) for side in (*first.args, *second.args)] for draw in "abc"]
    if all(close(a, b) for a, b, _, _ in sides):  # An identity of arithmetic.
        factors = [np.divide(c, a) for a, _, c, _ in sides]
        return all(close(*pair) for pair in combinations(factors, 2)) and bool(np.all(factors[0]))
    moved = all(close(a - b, c - d) or (first.op == "eq" and close(a - b, d - c)) for a, b, c, d in sides)
    # To repeat the slip on the other side is not to move a term.
    return (moved and leaves(second) <= leaves(first)) or all(
        close(a * d, b * c) and np.all(a * b * c * d) and (first.op == "eq" or np.all(a * c > 0))
        for a, b, c, d in sides
    )


def undoes(slip: Planted, repair: Repair) -> bool:
    lost, assumed = slip.slipped.get("lost"), slip.slipped.get("assume", [])
    if bool(lost) != (repair.assuming != "True"):
        return False
    if lost:
        both_ways = ((lost, repair.assuming), (repair.assuming, lost))
        claims = (claim_from(slip.slipped | {"assume": [*assumed, a], "claim": b}) for a, b in both_ways)
        return all(examine(claim, [], Budget(1)).status == Status.PROVED for claim in claims)
    claims = (claim_from(slip.original | {"claim": it}) for it in (slip.original["claim"], repair.statement))
    with np.errstate(all="ignore"):
        return same(*(expand(claim.statement) for claim in claims))


def processor_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--part", choices=["tuning", "untouched"], default="tuning")
    parser.add_argument("--slips", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--kind", nargs="+", choices=PLANTERS, default=list(PLANTERS))
    parser.add_argument("--keep", type=Path, help="save the slips here, or use those that were saved")
    parser.add_argument("--verbose", action="store_true", help="list the slips that were not undone")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        slips = pickle.loads(options.keep.read_bytes())[: options.slips]
    else:
        slips = planted_slips(options.part, options.slips, options.seed, options.jobs, options.kind)
        if options.keep:
            options.keep.write_bytes(pickle.dumps(slips))
    audit = Audit(claim_from(slip.slipped, str(k)) for k, slip in enumerate(slips))
    results = {str(k): replace(slip.result, id=str(k)) for k, slip in enumerate(slips)}
    start = processor_seconds()
    found = suggestions(audit, results, Settings(jobs=options.jobs), results, total=math.inf)
    seconds, counts = processor_seconds() - start, Counter[tuple[str, str]]()
    for k, slip in enumerate(slips):
        first = next(iter(found.get(str(k), ())), None)
        fate = "absent" if first is None else "undone" if undoes(slip, first) else "misleading"
        counts.update([(slip.kind, fate), ("all", fate)])
        if options.verbose and fate != "undone":
            was = slip.slipped.get("lost") or slip.original["claim"]
            print(f"{k} {fate}, {slip.kind}: {slip.slipped['claim']}\n    was {was}\n    got {first}")
    fates = ("undone", "absent", "misleading")
    print(f"{'':16}" + "".join(f"{fate:>12}" for fate in fates))
    for kind in (*PLANTERS, "all"):
        print(f"{kind:16}" + "".join(f"{counts[kind, fate]:12}" for fate in fates))
    print(f"{'':16}" + "".join(f"{counts['all', fate] / len(slips):12.0%}" for fate in fates))
    print(f"{seconds / len(slips):.2f} processor seconds a slip")


if __name__ == "__main__":
    main()
