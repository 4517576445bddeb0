"""One coordinate of Approximated EGU± in Theorem 6: our lemmas for what Appendix C says in words.

x(t, r) is the weight at step t of a coordinate whose gradient is 2(x - r). By (5), r is 1 + zeta_1 in the
first coordinate and zeta_i in the others.
"""

from proofs_check import Section, cite, induction

coordinate = Section(
    "Appendix C: one coordinate of the update",
    vars={"d": "integer", "m": "integer", "sigma": "real", "t": "integer", "r": "real", "n": "integer"},
    let={
        "eta": "1/4",
        "beta": "1/(2*d)",
        "rate(u)": "2*eta*sqrt(u**2 + 4*beta**2)",
        "x(t, r)": "Iterate(u - rate(u)*(u - r), (u, 0), (j, 1, t - 1))",
    },
    assume=["d >= 1", "m >= 1", "sigma > 0", "d >= 4"],
)
coordinate.claim("aegu.start", "x(1, r) == 0", title="The weight starts at 0")

running = coordinate.given(assume=["t >= 1"])
running.claim("aegu.step", "x(t + 1, r) == x(t, r) - rate(x(t, r))*(x(t, r) - r)", title="One step")
running.claim("aegu.odd", "x(t, -r) == -x(t, r)", title="The opposite target gives the opposite weight")

rising = running.given(assume=["0 <= r <= 5/4"])
rising.claim("aegu.between", "0 <= x(t, r) <= r", title="The weight stays between 0 and its target")
rising.claim("aegu.rises", "x(t, r) <= x(t + 1, r)", title="Each step moves the weight towards its target")
rising.claim(
    "aegu.monotone",
    "x(t, r) <= x(n, r)",
    assume=["n >= t"],
    title="A later weight is nearer its target",
)

# Proofs: what each claim follows from, and hints to the prover.
coordinate.proof("aegu.odd", by=[induction("t")])
coordinate.proof("aegu.between", by=[induction("t")])
coordinate.proof("aegu.rises", cites=["aegu.step", "aegu.between"], hiding=["x"])
coordinate.proof(
    "aegu.monotone",
    cites=[cite("aegu.rises", t="j", forall="j")],
    hiding=["x"],
    by=[induction("n", start="t")],
)
