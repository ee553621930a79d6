"""Local polynomial fits, one weighted least-squares problem a place."""

import numpy as np

# Of the distance in standard deviations.
HEIGHTS = {
    "gaussian": lambda t: np.exp(-(t**2) / 2) * (t <= 8),
    "epanechnikov": lambda t: np.maximum(1 - t**2 / 5, 0),
    "triangular": lambda t: np.maximum(1 - t / np.sqrt(6), 0),
    "boxcar": lambda t: 1.0 * (t <= np.sqrt(3)),
}


def fixed(kernel, bandwidth):
    return lambda distances: HEIGHTS[kernel](distances / bandwidth)


def nearest(count):
    return lambda distances: (
        np.maximum(1 - (distances / np.sort(distances)[count - 1]) ** 3, 0) ** 3
    )


def hat(places, x, weights, window, degree):
    """The matrix that turns y into the fit at each place."""
    rows = []
    for place in places:
        roots = np.sqrt(weights * window(abs(x - place)))
        u = (x - place) / abs(x - place)[roots > 0].max()
        design = roots[:, None] * np.vander(u, degree + 1, increasing=True)
        rows.append(np.linalg.pinv(design)[0] * roots)
    return np.array(rows)


def standard_errors(places, x, y, weights, window, degree):
    smoothing = hat(x, x, weights, window, degree)
    left_out = (y - smoothing @ y) / (1 - smoothing.diagonal())
    return np.sqrt(hat(places, x, weights, window, degree) ** 2 @ left_out**2)
