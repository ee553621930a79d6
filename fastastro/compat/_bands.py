"""The log-log band of a Kaplan-Meier curve as the peers have it, with no care taken at its ends."""

import numpy as np
from scipy.special import ndtri


def log_log(product: np.ndarray, error: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
    """The low and the high bound of the ``product`` of factors that the estimate is."""
    with np.errstate(divide="ignore", invalid="ignore"):
        power = np.exp(ndtri((1 + level) / 2) * error / (product * np.log(product)))
        return product ** (1 / power), product**power
