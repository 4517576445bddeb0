"""Appendix B: Approximated EGU± as the first-order expansion of EGU±.

Every operation there is entrywise, so the claims follow one coordinate. g[t] is that coordinate of the
gradient at step t, and may be any number.
"""

from proofs_check import Section, cite, induction

egu = Section(
    "Approximated EGU±",
    vars={"eta": "real", "beta": "real", "t": "integer", "g": "sequence"},
    let={
        "v_plus(t)": "Iterate(v*exp(-eta*g[j]), (v, beta), (j, 1, t - 1))",
        "v_minus(t)": "Iterate(v*exp(eta*g[j]), (v, beta), (j, 1, t - 1))",
        "w(t)": "v_plus(t) - v_minus(t)",
    },
    assume=["eta > 0", "beta > 0", "t >= 1"],
)

egu.parts(  # printed
    "egu.closed-form",
    "v_plus(t + 1) == beta*exp(-eta*Sum(g[j], (j, 1, t)))",
    "v_minus(t + 1) == beta*exp(eta*Sum(g[j], (j, 1, t)))",
    title="The weights as exponentials of summed gradients",
    where="Appendix B, (9)",
)
egu.claim(  # printed
    "egu.product",
    "v_plus(t)*v_minus(t) == beta**2",
    title="The product of the two weights never changes",
    where="Appendix B",
)
egu.claim(  # ours
    "egu.positive",
    "v_plus(t) > 0 and v_minus(t) > 0",
    title="The weights stay positive",
    note="The paper uses this without saying so, to choose the root in (10).",
)
one_step = egu.given(vars={"u_plus": "real", "u_minus": "real"})
one_step.given(let={"u": "u_plus - u_minus"}).parts(  # ours
    "egu.pair",
    "u_plus == (u + sqrt(u**2 + 4*beta**2))/2",
    "u_minus == (-u + sqrt(u**2 + 4*beta**2))/2",
    "u_plus + u_minus == sqrt(u**2 + 4*beta**2)",
    "u_plus*(1 - eta*g[t]) - u_minus*(1 + eta*g[t]) == u - eta*sqrt(u**2 + 4*beta**2)*g[t]",
    assume=["u_plus > 0", "u_minus > 0", "u_plus*u_minus == beta**2"],
    title="The algebra of this appendix, for any two positive numbers with that product",
)
egu.parts(  # printed
    "egu.weights-from-w",
    "v_plus(t) == (w(t) + sqrt(w(t)**2 + 4*beta**2))/2",
    "v_minus(t) == (-w(t) + sqrt(w(t)**2 + 4*beta**2))/2",
    title="Both weights from their difference",
    where="Appendix B, (10)",
)

NOTE = "The weights at step t are held fixed, as u_plus and u_minus, while eta tends to 0."
one_step.parts(  # printed
    "egu.first-order",
    "u_plus*exp(-eta*g[t]) == u_plus*(1 - eta*g[t]) + O(eta**2)",
    "u_minus*exp(eta*g[t]) == u_minus*(1 + eta*g[t]) + O(eta**2)",
    title="One step to first order",
    where="Appendix B",
    note=NOTE,
)
egu.claim(  # printed
    "egu.sum",
    "v_plus(t) + v_minus(t) == sqrt(w(t)**2 + 4*beta**2)",
    title="The sum of the two weights",
    where="Appendix B",
)
egu.claim(  # printed
    "egu.approximated-update",
    "v_plus(t)*(1 - eta*g[t]) - v_minus(t)*(1 + eta*g[t]) == w(t) - eta*sqrt(w(t)**2 + 4*beta**2)*g[t]",
    title="The linearised step is update (4)",
    where="Appendix B, (4)",
)

# Proofs: what each claim follows from, and hints to the prover.
egu.proof("egu.closed-form", by=[induction("t")])
egu.proof("egu.product", by=[induction("t")])
egu.proof("egu.positive", by=[induction("t")])
egu.proof(
    "egu.weights-from-w",
    cites=["egu.product", "egu.positive", cite("egu.pair", u_plus="v_plus(t)", u_minus="v_minus(t)")],
)
egu.proof("egu.sum", cites=["egu.weights-from-w"])
egu.proof("egu.approximated-update", cites=["egu.sum"])
