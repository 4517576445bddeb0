"""The paper's bounds, each written once: the proofs, the simulations and the figures all read these."""

RIDGE_RISK = "sigma**2/(m + sigma**2)"
THEOREM_2 = "(d - 1)/d*sigma**2/(sigma**2 + m)"
THEOREM_5 = "2*d*exp(-eta) + 8*d*exp(-m*d/(32*sigma**2))"
THEOREM_6 = "10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d))"
THEOREM_6_SAMPLE_SIZE = "m >= 8*sigma**2*log(2*d/delta)"
THEOREM_6_RATE = "1/4"
THEOREM_6_STEPS = "4*sqrt(d)"

# Equation (6): EG±'s weights on the first feature after one step, v+ for s = 1 and v- for s = -1.
EG_FIRST_STEP = (
    "exp(2*s*eta*(1 + zeta[1]))/(exp(2*eta*(1 + zeta[1])) + exp(-2*eta*(1 + zeta[1]))"
    " + Sum(exp(2*eta*zeta[i]) + exp(-2*eta*zeta[i]), (i, 2, d)))"
)
