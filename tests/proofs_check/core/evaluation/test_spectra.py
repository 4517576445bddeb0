"""Eigenvalues that FLINT would take minutes to tell apart are left undecided."""

import pytest
from flint import fmpq

from proofs_check.core.evaluation.numbers import Undecided, sign
from proofs_check.core.evaluation.spectra import least_eigenvalue


def scaled(bits):
    return [[fmpq(x, 2**bits) for x in row] for row in ([2, 1, 0], [1, 3, 1], [0, 1, 5])]


def test_a_characteristic_polynomial_with_long_coefficients_is_not_solved():
    assert sign(least_eigenvalue(scaled(100))) == 1
    with pytest.raises(Undecided):
        least_eigenvalue(scaled(1250))
