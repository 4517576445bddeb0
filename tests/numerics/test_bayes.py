import mpmath
import numpy as np
import pytest

import numerics as nm


@pytest.mark.parametrize(
    ("d", "m", "sigma", "risk"),
    [(2, 1, 1, 0.467104112), (4, 36, 1, 0.0206160629), (1024, 100, 0.5, 0.00249134541)],
)
def test_risk_matches_reference_values(d, m, sigma, risk):
    assert nm.sphere_bayes_risk(d=d, m=m, sigma=sigma) == pytest.approx(risk, rel=3e-9)


@pytest.mark.parametrize("d", [1, 2, 3, 50, 10_000])
@pytest.mark.parametrize(("m", "sigma"), [(1, 30), (1, 1), (7, 0.5), (1000, 0.1)])
def test_risk_lies_between_the_lower_bound_and_ridge(d, m, sigma):
    ridge = sigma**2 / (sigma**2 + m)
    assert (d - 1) / d * ridge <= nm.sphere_bayes_risk(d=d, m=m, sigma=sigma) <= ridge


@pytest.mark.parametrize("d", [1, 2, 3, 5, 64, 1024])
def test_posterior_mean_is_the_bessel_ratio(d):
    kappas = np.array([0, 1e-9, 0.3, 4, 11, 17, 25, 40, 700, 4e5])
    data = nm.Statistics(n=1, moment=np.outer(kappas, nm.sparse_target(d)))
    lengths = nm.trajectory(nm.SphereBayes(sigma=1), data, steps=1)[0, :, 0]
    exact = [float(mpmath.besseli(d / 2, k) / mpmath.besseli(d / 2 - 1, k)) for k in kappas[1:]]
    np.testing.assert_allclose(lengths, [0, *exact], rtol=1e-13)


@pytest.mark.parametrize("d", [1, 3])
def test_predictor_attains_the_risk(d):
    errors = nm.simulate(nm.SphereBayes(sigma=1), nm.StackedRotations(d=d, m=2, sigma=1), runs=200_000).errors
    assert errors.mean() == pytest.approx(nm.sphere_bayes_risk(d=d, m=2, sigma=1), abs=5 * errors.std() / 447)


def test_other_designs_are_refused():
    with pytest.raises(ValueError, match="multiple of the identity"):
        nm.fit(nm.SphereBayes(sigma=1), [[1, 0], [0, 2]], [1, 1])
