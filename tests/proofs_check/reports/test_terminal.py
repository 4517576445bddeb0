import re

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim, Source
from proofs_check.reports.html import html_page
from proofs_check.reports.json import summary
from proofs_check.reports.latex import latex_document
from proofs_check.reports.listing import print_audit
from proofs_check.reports.manuscript import print_manuscript
from proofs_check.reports.summary import summarise
from proofs_check.terms.build import TRUE


def test_a_large_audit_ends_with_the_answer(papers, capsys):
    print_audit(*papers, target="my proofs")
    out = capsys.readouterr().out
    expected = [
        r"Not proved\n  hard +unknown",
        r"Errata\nSecond paper\n  slip +refuted, repair proved +A slip",
        r"Proved theorems\nFirst paper\n  easy0 +proved",
        r"Theorems that need attention\nSecond paper\n  main +gap",
        "31 theorems: 1 with a defect, 30 proved. 1 erratum, 1 with a proved repair. 1 claim not decided",
        "explain main 'my proofs'",
        "--all",
    ]
    assert re.search(".*".join(expected), out, re.S), out
    assert "--all" in out.splitlines()[-1] and "link7" not in out
    print_audit(*papers, everything=True)
    assert "link7" in capsys.readouterr().out


def test_every_format_counts_alike(sample, capsys):
    counts = summary(list(sample[1].values()))
    print_audit(*sample)
    total, listed = re.search(r"(?m)^(\d+) claims: (.*)", capsys.readouterr().out).groups()
    assert {status: int(n) for n, status in map(str.split, listed.split(", "))} == counts
    assert {status: n for status, n in summarise(*sample).counts.items() if n} == counts
    assert f"covers {total} claims" in latex_document(*sample)


def book():
    """Forty theorems with ten open steps each. The last thirty have a lead, without a witness."""
    claims, results = [], {}
    for k in range(440):
        theorem, place = divmod(k, 11)
        role, id = "step" if place else "statement", f"step@{k:06x}"
        where = {"source": Source("book.tex", k + 1), "within": f"Theorem {theorem + 1}", "role": role}
        claims.append(Claim(id=id, statement=TRUE, written="a = b", fixed=True, **where))
        results[id] = claims[-1].result(
            "unknown", lead=40 - theorem if place == 1 and theorem >= 10 else None
        )
    return Audit(claims), results


def test_a_long_manuscript_has_a_short_report(capsys):
    print_manuscript(*book())
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("book.tex:431: lead 1, in Theorem 40") and len(lines) < 65
    assert next(line for line in lines if line.startswith("Theorem")).startswith("Theorem 40 ")
    assert "... and 13 more" in lines and "... and 28 more theorems and sections, 0 of them verified" in lines
    assert lines[-1].startswith("Look first at book.tex:431.")
    assert "<summary>25 more</summary>" in html_page(*book())


def test_without_a_lead_it_names_the_open_steps_that_matter(capsys):
    audit, results = book()
    claims = list(audit)[:11]
    results = {claim.id: results[claim.id] for claim in claims}
    results[claims[0].id] = claims[0].result("conditional", rests_on=[claims[2].id, claims[5].id])
    results[claims[5].id] = claims[5].result("unknown", witness={"a": "1"})
    print_manuscript(audit, results)
    found = re.findall(r"(?m)^book.tex:(\d+): (\w+)", capsys.readouterr().out)
    assert found == [("6", "fails"), ("3", "no")]
