"""The claims of a baseline that the first release wrote. Neither file may ever be edited."""

from proofs_check import Section

s = Section("Sample", vars={"x": "real", "n": "integer"}, let={"g(x)": "x**2"}, assume=["n >= 1"])
s.claim("slip", "g(x) > 0")
s.claim("slip.repaired", "g(x) >= 0")
s.chain("chain", "0", "<= g(x)", "< g(x) + n", cites=["slip.repaired"], hiding=["g"])
s.assumption("trusted", "n**2 >= n", reason="well known")
