"""What is taken on trust of eigenvalues, determinants and norms."""

from proofs_check.library.fact import Fact

SQUARE, VECTOR = "matrix(d, d)", "vector(d)"

MATRIX_AXIOMS = {
    "spectral_theorem": Fact(
        "A symmetric matrix has an orthonormal basis of eigenvectors",
        vars={"A": "symmetric(d)"},
        claim="Exists(U.T @ U == eye(d) and U @ U.T == eye(d) and A == U @ diag(s) @ U.T,"
        " (s, vector(d)), (U, matrix(d, d)))",
    ),
    "simultaneous_diagonalisation": Fact(
        "One change of basis makes a definite form the identity and another form diagonal",
        vars={"A": "pd(d)", "B": "symmetric(d)"},
        claim="Exists(K @ C == eye(d) and C @ K == eye(d) and A == C @ C.T and B == C @ diag(s) @ C.T,"
        " (s, vector(d)), (K, matrix(d, d)), (C, matrix(d, d)))",
    ),
    "least_eigenvalue": Fact(
        "The least eigenvalue is the least entry of a diagonal form",
        vars={"A": SQUARE, "U": "orthogonal(d)", "s": VECTOR},
        assume=["A == U @ diag(s) @ U.T"],
        claim="ForAll(eigmin(A) <= s[i], (i, 1, d)) and Exists(eigmin(A) == s[i], (i, 1, d))",
    ),
    "least_eigenvector": Fact(
        "A quadratic form takes its least eigenvalue at a unit vector",
        vars={"A": "symmetric(d)"},
        claim="Exists(dot(x, x) == 1 and dot(x, A @ x) == eigmin(A), (x, vector(d)))",
    ),
    "inertia": Fact(
        "A change of basis keeps the sign of the least eigenvalue",
        vars={"A": SQUARE, "C": SQUARE, "K": SQUARE, "s": VECTOR},
        assume=["K @ C == eye(d)", "A == C @ diag(s) @ C.T"],
        claim="ForAll(sign(eigmin(A)) <= sign(s[i]), (i, 1, d))"
        " and Exists(sign(eigmin(A)) == sign(s[i]), (i, 1, d))",
    ),
    "trace_of_product": Fact(
        "The trace of a product with a semidefinite matrix",
        vars={"A": "symmetric(d)", "P": "psd(d)"},
        claim="eigmin(A)*trace(P) <= trace(A @ P)",
    ),
    "spectral_norm": Fact(
        "The spectral norm is the largest singular value",
        vars={"A": "matrix(n, d)"},
        claim="norm(A, 2) >= 0 and norm(A, 2)**2 == eigmax(A.T @ A)",
    ),
    "max_norm": Fact(
        "The maximum norm is the largest magnitude of an entry",
        vars={"x": VECTOR},
        claim="ForAll(Abs(x[i]) <= norm(x, oo), (i, 1, d)) and Exists(Abs(x[i]) == norm(x, oo), (i, 1, d))",
    ),
    "det_product": Fact(
        "The determinant of a product",
        vars={"A": SQUARE, "B": SQUARE},
        claim="det(A @ B) == det(A)*det(B)",
    ),
    "det_transpose": Fact("The determinant of a transpose", vars={"A": SQUARE}, claim="det(A.T) == det(A)"),
    "det_diagonal": Fact(
        "The determinant of a diagonal matrix",
        vars={"s": VECTOR},
        claim="det(diag(s)) == Product(s[i], (i, 1, d))",
    ),
    "det_invertible": Fact(
        "A matrix whose determinant is not 0 is invertible",
        vars={"A": SQUARE},
        assume=["det(A) != 0"],
        claim="Invertible(A)",
    ),
    "det_sylvester": Fact(
        "Sylvester's determinant identity",
        vars={"A": "matrix(n, d)", "B": "matrix(d, n)"},
        claim="det(eye(n) + A @ B) == det(eye(d) + B @ A)",
    ),
    "det_rank_one": Fact(
        "Sylvester's identity for vectors",
        vars={"x": VECTOR, "y": VECTOR},
        claim="det(eye(d) + outer(x, y)) == 1 + dot(y, x)",
    ),
}
