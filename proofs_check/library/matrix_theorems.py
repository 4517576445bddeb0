"""Linear algebra that the checker has proved, each theorem from the axioms and the theorems above it."""

from collections.abc import Sequence

from proofs_check.library.fact import Fact

_M, _X = "matrix(d, d)", "vector(d)"
#: The types that the letters have below, unless a theorem gives another.
_TYPES = {"A": _M, "B": _M, "K": _M, "L": _M, "R": _M, "J": _M, "S": "symmetric(d)", "H": "symmetric(d)"}
_TYPES |= {
    "P": "psd(d)",
    "Q": "psd(d)",
    "V": "pd(d)",
    "W": "pd(d)",
    "x": _X,
    "y": _X,
    "s": _X,
    "z": "vector(n)",
}
_TYPES |= {
    "X": "matrix(n, d)",
    "Y": "matrix(n, d)",
    "Z": "matrix(d, m)",
    "F": "matrix(d, m)",
    "G": "matrix(m, d)",
}
_TYPES |= {
    "C": "matrix(m, m)",
    "c": "real",
    "i": "integer",
    "j": "integer",
    "d": "integer",
    "lo": "integer",
    "hi": "integer",
}
_TYPES |= {"a": "sequence", "u": "sequence(vector(d))", "M": "sequence(matrix(d, d))"}
_TYPES |= {"N": "sequence(matrix(n, d))"}


def _fact(title: str, letters: str, claim: str, assume: Sequence[str] = ()) -> Fact:
    return Fact(title, vars={name: _TYPES[name] for name in letters.split()}, assume=assume, claim=claim)


_GRAM = "Sum(outer(u[k], u[k]), (k, lo, hi))"
_LAST = "Sum({0}[k], (k, lo, hi + 1)) == Sum({0}[k], (k, lo, hi)) + {0}[hi + 1]"
_WEIGHTS = "ForAll(X[i, j] >= 0, (i, 1, n), (j, 1, d))"
_FRAMED = "A == L @ diag(s) @ R"

MATRIX_THEOREMS = {
    # Sums and products
    "sum_last_term": _fact(
        "The last term of a sum",
        "a lo hi",
        "Sum(a[k], (k, lo, hi + 1)) == Sum(a[k], (k, lo, hi)) + a[hi + 1]",
        ["lo <= hi + 1"],
    ),
    "sum_empty": _fact("An empty sum", "a lo hi", "Sum(a[k], (k, lo, hi)) == 0", ["hi < lo"]),
    "product_empty": _fact("An empty product", "a lo hi", "Product(a[k], (k, lo, hi)) == 1", ["hi < lo"]),
    "vector_last_term": _fact(
        "The last term of a sum of vectors", "u lo hi", _LAST.format("u"), ["lo <= hi + 1"]
    ),
    "matrix_last_term": _fact(
        "The last term of a sum of matrices", "N lo hi", _LAST.format("N"), ["lo <= hi + 1"]
    ),
    "product_last_factor": _fact(
        "The last factor of a product",
        "a lo hi",
        "Product(a[k], (k, lo, hi + 1)) == Product(a[k], (k, lo, hi))*a[hi + 1]",
        ["lo <= hi + 1"],
    ),
    "squares_below_square": _fact(
        "A sum of squares and the square of a sum",
        "a lo hi",
        "Sum(Abs(a[k]), (k, lo, hi)) >= 0 and Sum(a[k]**2, (k, lo, hi)) <= Sum(Abs(a[k]), (k, lo, hi))**2",
    ),
    "log_product": _fact(
        "The logarithm of a product",
        "a lo hi",
        "log(Product(a[k], (k, lo, hi))) == Sum(log(a[k]), (k, lo, hi))",
        ["ForAll(a[k] > 0, (k, lo, hi))"],
    ),
    "log_mean": _fact(
        "The inequality of the means, in logarithms",
        "a d",
        "Sum(log(a[k]), (k, 1, d)) <= d*log(Sum(a[k], (k, 1, d))/d)",
        ["d >= 1", "ForAll(a[k] > 0, (k, 1, d))"],
    ),
    "product_above_sum": _fact(
        "Weierstrass's product inequality",
        "a lo hi",
        "Product(a[k] + 1, (k, lo, hi)) >= 1 + Sum(a[k], (k, lo, hi)) >= 1",
        ["ForAll(a[k] >= 0, (k, lo, hi))"],
    ),
    "product_above_product": _fact(
        "A product grows when 1 is added to each factor",
        "a d",
        "Product(a[k] + 1, (k, 1, d)) >= 1 + Product(a[k], (k, 1, d)) >= 1",
        ["d >= 1", "ForAll(a[k] >= 0, (k, 1, d))"],
    ),
    # Vectors, and matrices as vectors
    "trace_entries": _fact("The trace", "A", "trace(A) == Sum(A[k, k], (k, 1, d))"),
    "vector_square": _fact("A squared length", "x", "dot(x, x) >= 0"),
    "frobenius_square": _fact("A squared Frobenius norm", "X", "trace(X.T @ X) >= 0"),
    "vector_cauchy_schwarz": _fact(
        "Cauchy-Schwarz for vectors", "x y", "dot(x, y)**2 <= dot(x, x)*dot(y, y)"
    ),
    "frobenius_cauchy_schwarz": _fact(
        "Cauchy-Schwarz for traces", "X Y", "trace(X.T @ Y)**2 <= trace(X.T @ X)*trace(Y.T @ Y)"
    ),
    "vector_cauchy_schwarz_roots": _fact(
        "Cauchy-Schwarz for norms", "x y", "Abs(dot(x, y)) <= norm(x)*norm(y)"
    ),
    "frobenius_cauchy_schwarz_roots": _fact(
        "Cauchy-Schwarz for Frobenius norms", "X Y", "Abs(trace(X.T @ Y)) <= norm(X, 'fro')*norm(Y, 'fro')"
    ),
    "vector_zero": _fact("A vector of length 0", "x", "x == 0", ["dot(x, x) <= 0"]),
    "vector_nonzero": _fact("A vector that is not 0", "x", "dot(x, x) > 0", ["x != 0"]),
    "adjoint": _fact("A matrix moves across an inner product", "A x y", "dot(y, A @ x) == dot(A.T @ y, x)"),
    "vector_nonnegative": _fact("The sign of a length", "x", "norm(x) >= 0"),
    "frobenius_nonnegative": _fact("The sign of a Frobenius norm", "X", "norm(X, 'fro') >= 0"),
    "vector_scaled": _fact("The length of a multiple", "x c", "norm(c*x) == Abs(c)*norm(x)"),
    "frobenius_scaled": _fact(
        "The Frobenius norm of a multiple", "X c", "norm(c*X, 'fro') == Abs(c)*norm(X, 'fro')"
    ),
    "frobenius_outer": _fact(
        "The Frobenius norm of an outer product", "z x", "norm(outer(z, x), 'fro') == norm(z)*norm(x)"
    ),
    "ones_square": _fact("The squared length of the ones", "d", "dot(ones(d), ones(d)) == d", ["d >= 1"]),
    "entry_form": _fact(
        "An entry is a value of the form",
        "X i j",
        "X[i, j] == dot(basis(i, n), X @ basis(j, d))"
        " and dot(basis(i, n), basis(i, n)) == 1 and dot(basis(j, d), basis(j, d)) == 1",
        ["1 <= i <= n", "1 <= j <= d"],
    ),
    "vector_triangle": _fact("The triangle inequality", "x y", "norm(x + y) <= norm(x) + norm(y)"),
    "frobenius_triangle": _fact(
        "The triangle inequality for Frobenius norms",
        "X Y",
        "norm(X + Y, 'fro') <= norm(X, 'fro') + norm(Y, 'fro')",
    ),
    "norm_one_between": _fact(
        "The 1-norm and the Euclidean norm", "x", "norm(x) <= norm(x, 1) <= sqrt(d)*norm(x)"
    ),
    "hoelder_max": _fact(
        "Hölder's inequality for 1 and oo", "x y", "Abs(dot(x, y)) <= norm(x, 1)*norm(y, oo)"
    ),
    "one_triangle": _fact(
        "The triangle inequality for the 1-norm", "x y", "norm(x + y, 1) <= norm(x, 1) + norm(y, 1)"
    ),
    "one_reverse_triangle": _fact(
        "The 1-norm's reverse triangle inequality", "x y", "Abs(norm(x, 1) - norm(y, 1)) <= norm(x - y, 1)"
    ),
    "one_scaled": _fact("The 1-norm of a multiple", "x c", "norm(c*x, 1) == Abs(c)*norm(x, 1)"),
    "one_of_weights": _fact(
        "The 1-norm of weights", "x", "norm(x, 1) == Sum(x[i], (i, 1, d))", ["ForAll(x[i] >= 0, (i, 1, d))"]
    ),
    "max_triangle": _fact(
        "The triangle inequality for the maximum norm", "x y", "norm(x + y, oo) <= norm(x, oo) + norm(y, oo)"
    ),
    "max_scaled": _fact("The maximum norm of a multiple", "x c", "norm(c*x, oo) == Abs(c)*norm(x, oo)"),
    "max_between": _fact(
        "The maximum norm and the Euclidean norm", "x", "0 <= norm(x, oo) <= norm(x) <= sqrt(d)*norm(x, oo)"
    ),
    "max_entrywise": _fact("The length of an entrywise product", "x y", "norm(x*y) <= norm(x, oo)*norm(y)"),
    "max_averaged": _fact(
        "A matrix of weights with equal row sums",
        "X x c",
        "norm(X @ x, oo) <= c*norm(x, oo)",
        [_WEIGHTS, "ForAll(Sum(X[i, j], (j, 1, d)) == c, (i, 1, n))"],
    ),
    "one_averaged": _fact(
        "A matrix of weights with equal column sums",
        "X x c",
        "norm(X @ x, 1) <= c*norm(x, 1)",
        [_WEIGHTS, "ForAll(Sum(X[i, j], (i, 1, n)) == c, (j, 1, d))"],
    ),
    "vector_of_sum": _fact(
        "The length of a sum", "u lo hi", "norm(Sum(u[k], (k, lo, hi))) <= Sum(norm(u[k]), (k, lo, hi))"
    ),
    "gram_symmetric": _fact("A sum of squares is symmetric", "u lo hi", f"{_GRAM} == {_GRAM}.T"),
    "gram_semidefinite": _fact("A sum of squares is semidefinite", "u lo hi", f"eigmin({_GRAM}) >= 0"),
    "gram_forms": _fact(
        "A sum of forms is a trace",
        "u lo hi A",
        f"Sum(dot(u[k], A @ u[k]), (k, lo, hi)) == trace(A @ {_GRAM})",
    ),
    "gram_trace": _fact(
        "The trace of a sum of bounded squares",
        "u lo hi c",
        f"trace({_GRAM}) <= (hi - lo + 1)*c**2",
        ["lo <= hi + 1", "ForAll(norm(u[k]) <= c, (k, lo, hi))"],
    ),
    # Inverses and determinants
    "inverse_symmetric": _fact(
        "The inverse of a symmetric matrix", "S", "inverse(S) == inverse(S).T", ["Invertible(S)"]
    ),
    "cancel": _fact(
        "Invertible factors cancel", "J F C", "F == 0", ["Invertible(J)", "Invertible(C)", "J @ F @ C == 0"]
    ),
    "cancel_vector": _fact(
        "An invertible factor of a vector cancels", "J x", "x == 0", ["Invertible(J)", "J @ x == 0"]
    ),
    "invertible_stretches": _fact(
        "An invertible matrix takes only 0 to 0",
        "A x",
        "dot(A @ x, A @ x) > 0",
        ["Invertible(A)", "dot(x, x) > 0"],
    ),
    "diagonal_reciprocal": _fact(
        "The inverse of a diagonal matrix",
        "s",
        "diag(s) @ diag(1/s) == eye(d)",
        ["ForAll(s[i] != 0, (i, 1, d))"],
    ),
    "diagonal_inverse": _fact(
        "The inverse of a diagonal form",
        "A L R J K s",
        "inverse(A) == K @ diag(1/s) @ J",
        ["L @ J == eye(d)", "R @ K == eye(d)", _FRAMED, "ForAll(s[i] != 0, (i, 1, d))"],
    ),
    "constant_product": _fact(
        "A product of equal factors", "c d", "Product(c, (k, 1, d)) == c**d", ["d >= 1"]
    ),
    "det_identity": _fact("The determinant of the identity", "d", "det(eye(d)) == 1", ["d >= 1"]),
    "det_scaled": _fact("The determinant of a multiple", "A c", "det(c*A) == c**d*det(A)"),
    "det_inverse": _fact(
        "The determinant of an inverse", "A", "det(A) != 0 and det(inverse(A)) == 1/det(A)", ["Invertible(A)"]
    ),
    "det_nonzero": _fact("The determinant of an invertible matrix", "A", "det(A) != 0", ["Invertible(A)"]),
    "det_orthogonal": _fact(
        "The determinant of an orthogonal matrix", "A", "det(A)**2 == 1", ["A.T @ A == eye(d)"]
    ),
    "diagonal_det": _fact(
        "The determinant of a diagonal form",
        "A L R s",
        "det(A) == det(L @ R)*Product(s[i], (i, 1, d))",
        [_FRAMED],
    ),
    "det_update": _fact(
        "The matrix determinant lemma",
        "A x y c",
        "det(A + c*outer(x, y)) == det(A)*(1 + c*dot(y, inverse(A) @ x))",
        ["Invertible(A)"],
    ),
    "det_block_update": Fact(
        "The matrix determinant lemma for a product",
        vars={name: _TYPES[name] for name in "AFGc"},
        assume=["Invertible(A)"],
        claim="det(A + c*(F @ G)) == det(A)*det(eye(m) + c*(G @ inverse(A) @ F))",
    ),
    "sherman_morrison": _fact(
        "The Sherman-Morrison formula",
        "A x y c",
        "inverse(A + c*outer(x, y))"
        " == inverse(A) - c*inverse(A) @ outer(x, y) @ inverse(A)/(1 + c*dot(y, inverse(A) @ x))",
        ["Invertible(A)", "1 + c*dot(y, inverse(A) @ x) != 0"],
    ),
    "woodbury": _fact(
        "The Woodbury identity",
        "A F C G",
        "inverse(A + F @ C @ G)"
        " == inverse(A) - inverse(A) @ F @ inverse(inverse(C) + G @ inverse(A) @ F) @ G @ inverse(A)",
        ["Invertible(A)", "Invertible(C)", "Invertible(inverse(C) + G @ inverse(A) @ F)"],
    ),
    # Quadratic forms
    "rayleigh": _fact("The Rayleigh bound", "S x", "eigmin(S)*dot(x, x) <= dot(x, S @ x)"),
    "form_nonnegative": _fact("A semidefinite form", "P x", "dot(x, P @ x) >= 0"),
    "form_cauchy_schwarz": _fact(
        "Cauchy-Schwarz for a semidefinite form", "P x y", "dot(x, P @ y)**2 <= dot(x, P @ x)*dot(y, P @ y)"
    ),
    "form_cauchy_schwarz_roots": _fact(
        "Cauchy-Schwarz for a form, with roots",
        "P x y",
        "Abs(dot(x, P @ y)) <= sqrt(dot(x, P @ x))*sqrt(dot(y, P @ y))",
    ),
    "eigenvector": _fact(
        "Where a form is least, there is an eigenvector",
        "S x",
        "S @ x == eigmin(S)*x",
        ["dot(x, S @ x) == eigmin(S)*dot(x, x)"],
    ),
    "trace_rayleigh": _fact(
        "The Rayleigh bound for traces", "S Z", "eigmin(S)*trace(Z.T @ Z) <= trace(Z.T @ S @ Z)"
    ),
    "trace_form_nonnegative": _fact("The trace of a semidefinite form", "P Z", "trace(Z.T @ P @ Z) >= 0"),
    "diagonal_above": _fact(
        "The eigenvalues of a diagonal matrix",
        "s c",
        "eigmin(diag(s)) >= c",
        ["ForAll(s[i] >= c, (i, 1, d))"],
    ),
    "diagonal_strictly_above": _fact(
        "A strict bound on a diagonal's eigenvalues",
        "s c",
        "eigmin(diag(s)) > c",
        ["ForAll(s[i] > c, (i, 1, d))"],
    ),
    "eigenvalue_shifted": _fact("A regularised matrix", "P c", "eigmin(P + c*eye(d)) >= c"),
    "eigenvalues_ordered": _fact("The least and the largest eigenvalue", "S", "eigmin(S) <= eigmax(S)"),
    "eigenvalue_below_trace": _fact("An eigenvalue and the trace", "P", "eigmax(P) <= trace(P)"),
    "trace_product_between": _fact(
        "The trace of two semidefinite factors", "P Q", "0 <= trace(P @ Q) <= trace(P)*trace(Q)"
    ),
    "definite_invertible": _fact("A definite matrix is invertible", "V", "Invertible(V)"),
    "invertible_definite": _fact(
        "An invertible semidefinite matrix", "P", "eigmin(P) > 0", ["Invertible(P)"]
    ),
    "inverse_eigenvalues": _fact(
        "The extreme eigenvalues of an inverse",
        "V",
        "eigmin(inverse(V)) > 0 and eigmin(inverse(V)) == 1/eigmax(V) and eigmax(inverse(V)) == 1/eigmin(V)",
    ),
    "det_positive": _fact("The determinant of a definite matrix", "V", "det(V) > 0"),
    "gram_invertible": _fact(
        "A matrix that shrinks no vector to 0", "A", "Invertible(A)", ["eigmin(A.T @ A) > 0"]
    ),
    "det_singular": _fact(
        "The determinant of a singular matrix", "P", "Implies(eigmin(P) == 0, det(P) == 0)"
    ),
    "det_nonnegative": _fact("The determinant of a semidefinite matrix", "P", "det(P) >= 0"),
    "det_between": _fact(
        "A determinant and the extreme eigenvalues", "V", "eigmin(V)**d <= det(V) <= eigmax(V)**d"
    ),
    "log_det_below_trace": _fact(
        "The determinant-trace inequality, in logarithms", "V", "log(det(V)) <= d*log(trace(V)/d)"
    ),
    "det_below_trace": _fact("The determinant-trace inequality", "P", "det(P) <= (trace(P)/d)**d"),
    "det_root_below_trace": _fact(
        "The determinant-trace inequality, with a root", "V", "det(V)**(1/d) <= trace(V)/d"
    ),
    "det_monotone": _fact(
        "The determinant grows in the Loewner order", "P S", "det(P) <= det(S)", ["eigmin(S - P) >= 0"]
    ),
    "log_det_tangent": _fact(
        "A tangent of the logarithm of the determinant",
        "V W",
        "log(det(V)) <= log(det(W)) + trace(inverse(W) @ V) - d",
    ),
    "kantorovich": _fact(
        "Kantorovich's inequality",
        "V x",
        "4*eigmin(V)*eigmax(V)*dot(x, V @ x)*dot(x, inverse(V) @ x)"
        " <= (eigmin(V) + eigmax(V))**2*dot(x, x)**2"
        " and 0 < eigmin(V) <= eigmax(V)",
    ),
    # Spectral norms
    "norm_nonnegative": _fact("The sign of a spectral norm", "X", "norm(X, 2) >= 0"),
    "norm_bounds_square": _fact(
        "A spectral norm bounds each squared stretch", "X x", "dot(X @ x, X @ x) <= norm(X, 2)**2*dot(x, x)"
    ),
    "norm_bounds": _fact("A spectral norm bounds each stretch", "X x", "norm(X @ x) <= norm(X, 2)*norm(x)"),
    "norm_bounds_form": _fact(
        "A spectral norm bounds a form",
        "A x",
        "dot(x, A @ x) <= norm(A, 2)*dot(x, x) and -dot(x, A @ x) <= norm(A, 2)*dot(x, x)",
    ),
    "norm_bounds_pair": _fact(
        "A spectral norm bounds a bilinear form", "X z x", "Abs(dot(z, X @ x)) <= norm(X, 2)*norm(z)*norm(x)"
    ),
    "norm_bounds_trace": _fact(
        "A spectral norm bounds a squared Frobenius norm",
        "X Z",
        "trace((X @ Z).T @ (X @ Z)) <= norm(X, 2)**2*trace(Z.T @ Z)",
    ),
    "norm_bounds_product": _fact(
        "A spectral norm bounds the trace of a product",
        "A P",
        "trace(A @ P) <= norm(A, 2)*trace(P) and -trace(A @ P) <= norm(A, 2)*trace(P)",
    ),
    "trace_below_norm": _fact("A trace and the spectral norm", "A", "Abs(trace(A)) <= d*norm(A, 2)"),
    "norm_zero": _fact("A matrix of norm 0", "X", "X == 0", ["norm(X, 2) <= 0"]),
    "norm_scaled": _fact("The norm of a multiple", "X c", "norm(c*X, 2) == Abs(c)*norm(X, 2)"),
    "norm_product": _fact("The norm of a product", "X Z", "norm(X @ Z, 2) <= norm(X, 2)*norm(Z, 2)"),
    "norm_triangle": _fact("The norm of a sum", "X Y", "norm(X + Y, 2) <= norm(X, 2) + norm(Y, 2)"),
    "norm_of_sum": _fact(
        "The norm of a sum of many terms",
        "N lo hi",
        "norm(Sum(N[k], (k, lo, hi)), 2) <= Sum(norm(N[k], 2), (k, lo, hi))",
        ["lo <= hi + 1"],
    ),
    "norm_reverse_triangle": _fact(
        "The reverse triangle inequality", "X Y", "Abs(norm(X, 2) - norm(Y, 2)) <= norm(X - Y, 2)"
    ),
    "norm_transpose_below": _fact("The norm of a transpose, one way", "X", "norm(X.T, 2) <= norm(X, 2)"),
    "norm_transpose": _fact("The norm of a transpose", "X", "norm(X.T, 2) == norm(X, 2)"),
    "norm_identity": _fact("The norm of the identity", "d", "norm(eye(d), 2) == 1", ["d >= 1"]),
    "norm_outer": _fact("The norm of an outer product", "z x", "norm(outer(z, x), 2) == norm(z)*norm(x)"),
    "norm_symmetric": _fact(
        "The norm of a symmetric matrix", "S", "norm(S, 2) == Max(eigmax(S), -eigmin(S))"
    ),
    "norm_diagonal": _fact("The norm of a diagonal matrix", "s", "norm(diag(s), 2) == norm(s, oo)"),
    "det_below_norm": _fact("A determinant and the spectral norm", "A", "Abs(det(A)) <= norm(A, 2)**d"),
    "hadamard": _fact("Hadamard's inequality", "V", "det(V) <= Product(V[k, k], (k, 1, d))"),
    "norm_inverse": _fact("The norm of a definite inverse", "V", "norm(inverse(V), 2) == 1/eigmin(V)"),
    "norm_below_frobenius": _fact(
        "The spectral and the Frobenius norm",
        "X",
        "norm(X, 2)**2 <= trace(X.T @ X) and 0 <= norm(X, 2) <= norm(X, 'fro')",
    ),
    "matrix_nonzero": _fact(
        "A matrix that is not 0", "X", "norm(X, 2) > 0 and trace(X.T @ X) > 0", ["X != 0"]
    ),
    "frobenius_product": _fact(
        "The Frobenius norm of a product",
        "X Z",
        "norm(X @ Z, 'fro') <= norm(X, 2)*norm(Z, 'fro') and norm(X @ Z, 'fro') <= norm(X, 'fro')*norm(Z, 2)"
        " and norm(X @ Z, 'fro') <= norm(X, 'fro')*norm(Z, 'fro')",
    ),
    "weyl": _fact("Weyl's perturbation bound", "S H", "Abs(eigmin(S) - eigmin(H)) <= norm(S - H, 2)"),
    "weyl_singular": _fact(
        "Weyl's bound for the least singular value",
        "X Y",
        "sqrt(eigmin(X.T @ X)) >= sqrt(eigmin(Y.T @ Y)) - norm(X - Y, 2)"
        " and norm(X - Y, 2) == norm(Y - X, 2)",
    ),
    "resolvent_bound": _fact(
        "The distance between two inverses",
        "A B",
        "norm(inverse(A) - inverse(B), 2) <= norm(inverse(A), 2)*norm(A - B, 2)*norm(inverse(B), 2)",
        ["Invertible(A)", "Invertible(B)"],
    ),
}
