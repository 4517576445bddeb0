"""Claims of every kind, whose baseline the first release wrote. Neither file may ever be edited."""

import sympy

from proofs_check import Section, cite, induction, mean_of, never, probability_of, step, value_of

decay = Section(
    "Decay",
    vars={"η": "real", "x": "real", "T": "integer"},
    let={"w(T)": "Iterate((1 - η)*w, (w, 1), (t, 1, T))", "gap": "1 - η"},
    assume=["0 < η < 1", "T >= 0"],
)
decay.claim("tangent", "1 + x <= exp(x)")
decay.claim("gap", "gap > 0")
decay.claim("hidden", "gap + x**2 > 0", cites=["gap"], hiding=["gap"])
decay.claim("hidden-gap", "gap < 2", cites=["gap"], hiding=["gap"])
decay.theorem("positive", "w(T) > 0", by=[induction("T", start=0)])
decay.chain("chain", "1 - η", step("<= exp(-η)", cites=[cite("tangent", x="-η")]), "< 1")
decay.parts("parts", "η**2 < η", "η/2 <= 0.5")
decay.claim("tied", "2*η*x <= η**2 + x**2", label="../manuscript/main.tex#eq:square")

names = Section("Names", vars={"x": "real", "λ": "real", "φ": "real", "Σ": "real", "gamma": "real"})
names.claim("greek", "λ**2 + φ**2 + Σ**2 + gamma**2 >= 2*λ*φ")
names.claim("expansion", "exp(λ*x) == 1 + λ*x + O(x**2)")
names.claim("slope", "Derivative(x**3, x) == 3*x**2")

shapes = Section("Shapes", vars={"u": "vector(d)", "v": "vector(d)", "a": "sequence", "n": "integer"})
shapes.claim("vectors", "2*dot(u, v) <= norm(u)**2 + norm(v)**2")
shapes.claim("sum", "Sum(a[i]**2, (i, 1, n)) >= 0", assume=["n >= 1"])

a, b = sympy.symbols("a b", positive=True)
k = sympy.Symbol("k", integer=True, nonnegative=True)
symbolic = Section("SymPy")
symbolic.claim("sympy-means", a + b >= 2 * sympy.sqrt(a * b))
symbolic.claim("sympy-fractions", sympy.Le(a / (a + b) - sympy.Rational(1, 2), k + sympy.exp(-b) + 1))
symbolic.claim("sympy-equation", sympy.Eq((a - b) ** 2, a**2 - 2 * a * b + b**2))


def average(rng, runs, n):
    return rng.random((runs, n)).mean(axis=1)


def triangle(n):
    return sum(range(n + 1))


def odd_square(n):
    return {"n": n} if (2 * n) ** 2 % 2 else None


code = Section("Code", vars={"n": "integer"}, assume=["n >= 1"])
code.experiment("mean", mean_of(average, "==", "1/2", within=(0, 1), over={"n": (1, 4)}, points=4))
code.experiment("tail", probability_of(average, "<=", "3/4", event=(">=", "3/5"), over={"n": [1, 2]}))
code.experiment("value", value_of(triangle, "==", "n*(n + 1)/2", tolerance=1e-9, over={"n": (1, 9)}))
code.experiment("never", never(odd_square, over={"n": (1, 9)}))
