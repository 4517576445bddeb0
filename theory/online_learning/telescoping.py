"""The argument that both regret bounds share."""

from proofs_check import Section, induction

potential = Section(
    "Potentials", vars={"T": "integer", "a": "sequence", "Phi": "sequence", "c": "real"}, assume=["T >= 1"]
)
potential.claim(
    "telescoping",
    "Sum(a[t], (t, 1, T)) <= Phi[1] - Phi[T + 1] + c*T",
    assume=["ForAll(a[t] <= Phi[t] - Phi[t + 1] + c, (t, 1, T))"],
    title="Costs that a potential pays for add up to its fall",
)

potential.proof("telescoping", by=[induction("T")])
