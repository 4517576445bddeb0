"""The elliptical potential on which the regret bounds of linear bandits rest.

V(t) is the ridge design matrix after t features. However the features are chosen, few of them can be long in
the norm that the earlier ones define (Abbasi-Yadkori, Pál and Szepesvári, 2011, Lemma 11).
"""

from proofs_check import Section, lemma, use, value_of
from theory.optimisation_and_bandits import simulators

design = Section(
    "The elliptical potential",
    vars={"d": "integer", "T": "integer", "lam": "real", "B": "real"},
    assume=["T >= 0", "lam > 0"],
)

features = design.given(
    vars={"x": "sequence(vector(d))"},
    let={
        "V(t)": "lam*eye(d) + Sum(outer(x[s], x[s]), (s, 1, t))",
        "potential": "Sum(Min(1, x[t].T @ inverse(V(t - 1)) @ x[t]), (t, 1, T))",
    },
)
features.parts(
    "elliptical.volume",
    "det(V(0)) == lam**d",
    "potential <= 2*log(det(V(T))/det(V(0)))",
    "log(det(V(T))) <= d*log(trace(V(T))/d)",
    title="The potential is paid for by the determinant, which the trace bounds",
)

bounded = features.given(assume=["ForAll(norm(x[t]) <= B, (t, 1, T))"])
bounded.claim("elliptical.trace", "0 < trace(V(T)) <= d*lam + T*B**2", title="The trace grows linearly")
bounded.theorem(
    "elliptical.potential",
    "potential <= 2*d*log(1 + T*B**2/(d*lam))",
    title="The potential grows only logarithmically",
)

design.experiment(
    "elliptical.simulated",
    value_of(
        simulators.elliptical_potential,
        "<=",
        "2*d*log(1 + T*B**2/(d*lam))",
        over={"choose": simulators.FEATURES, "d": (1, 6), "T": (1, 60), "lam": ("1/4", 4), "B": ("1/4", 4)},
        tolerance="1e-12",
        points=10,
    ),
    title="The potential of random features, and of those that make each term largest",
)

# Proofs: what each claim follows from, and hints to the prover.
design.proof("elliptical.volume.3", by=[use("log_det_below_trace", V="V(T)")])
design.proof(
    "elliptical.potential",
    cites=["elliptical.volume", "elliptical.trace"],
    hiding=["potential", "V"],
    by=[
        lemma("log(det(V(T))/det(V(0))) == log(det(V(T))) - d*log(lam)"),
        lemma("log(trace(V(T))/d) <= log(lam) + log(1 + T*B**2/(d*lam))"),
    ],
)
