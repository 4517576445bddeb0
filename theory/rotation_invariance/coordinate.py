"""One coordinate of Approximated EGU± at Theorem 6's settings: what Appendix C argues in words.

x(t, r) is the weight at step t of a coordinate whose gradient is 2(x - r). By (5), r is 1 + zeta_1 in the
first coordinate and zeta_i in the others.
"""

from proofs_check import cite, induction
from theory.rotation_invariance.bounds import THEOREM_6_RATE
from theory.rotation_invariance.setting import setting

coordinate = setting.given(
    "Appendix C: one coordinate of the update",
    vars={"t": "integer", "n": "integer", "r": "real", "u": "real"},
    let={
        "eta": THEOREM_6_RATE,
        "beta": "1/(2*d)",
        "rate(u)": "2*eta*sqrt(u**2 + 4*beta**2)",
        "x(t, r)": "Iterate(u - rate(u)*(u - r), (u, 0), (j, 1, t - 1))",
    },
    assume=["d >= 4"],
)
coordinate.claim("aegu.start", "x(1, r) == 0", title="The weight starts at 0")

running = coordinate.given(assume=["t >= 1"])
running.claim(
    "aegu.step",
    "x(t + 1, r) == x(t, r) - rate(x(t, r))*(x(t, r) - r)",
    title="One step",
)
running.claim(
    "aegu.odd",
    "x(t, -r) == -x(t, r)",
    by=[induction("t")],
    title="The opposite target gives the opposite weight",
)

rising = running.given(assume=["0 <= r <= 5/4"])
rising.claim(
    "aegu.between",
    "0 <= x(t, r) <= r",
    by=[induction("t")],
    title="The weight stays between 0 and its target",
)
rising.claim(
    "aegu.rises",
    "x(t, r) <= x(t + 1, r)",
    cites=["aegu.step", "aegu.between"],
    hiding=["x"],
    title="Each step moves the weight towards its target",
)
rising.claim(
    "aegu.monotone",
    "x(t, r) <= x(n, r)",
    assume=["n >= t"],
    cites=[cite("aegu.rises", t="j", forall="j")],
    hiding=["x"],
    by=[induction("n", start="t")],
    title="A later weight is nearer its target",
)
