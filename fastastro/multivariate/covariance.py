"""The most likely mean and covariance of the true values behind errors and gaps."""

import numpy as np
from scipy import optimize

from fastastro._kernels.deconvolution import Components
from fastastro.multivariate.climbing import Effort
from fastastro.multivariate.deconvolution import deconvolve, expect, from_roots, square_roots
from fastastro.multivariate.measurements import Measurements

_APPROACH = Effort(tolerance=1e-6, max_iterations=600)
_MOST_STEPS = 1000


def fit_normal(data: Measurements, workers: int | None) -> tuple[Components, bool]:
    """One normal distribution for data of unit variance, and whether the fit converged.

    EM comes near, but crawls where errors outweigh the true variance, as they do along the last
    principal components. A quasi-Newton method finishes, on the gradient that EM's sums hold.
    """
    n, d = data.values.shape
    start = Components(np.zeros(1), np.zeros((1, d)), np.eye(d)[None])
    near = deconvolve(data, start, _APPROACH, workers).components
    # In units of a typical row's total covariance, the likelihood curves alike all round.
    typical = [np.median(column[np.isfinite(column)]) for column in data.variances.T]
    unit = np.linalg.cholesky(near.covariances[0] + np.diag(typical))
    origin = np.column_stack([near.means[0], square_roots(near.covariances)[0]])

    def place(steps: np.ndarray) -> tuple[Components, np.ndarray]:
        moved = origin + unit @ steps.reshape(d, d + 1)
        return from_roots(np.zeros(1), moved[None, :, 0], moved[None, :, 1:]), moved[:, 1:]

    def depth(steps: np.ndarray) -> tuple[float, np.ndarray]:
        components, root = place(steps)
        height, _, pulls, spreads = expect(data, components, workers)
        gradient = unit.T @ np.column_stack([pulls[0], spreads[0] @ root])
        return -height, -gradient.ravel() / n

    options = {"maxiter": _MOST_STEPS, "ftol": 1e-14, "gtol": 1e-8}
    found = optimize.minimize(
        depth, np.zeros(origin.size), jac=True, method="L-BFGS-B", options=options
    )
    return place(found.x)[0], found.nit < _MOST_STEPS
