import numpy as np
from scipy.stats import CensoredData

from fastastro.compat.lifelines import KaplanMeierFitter
from fastastro.compat.scipy import ecdf
from tests.compat.portable import Job

VALUES = np.arange(1.0, 41) ** 0.5
LIMIT = np.arange(40) % 3 == 0


def evaluate(result):
    return result.sf.evaluate([1.5, 3, 6])


def bounds(fitter):
    return fitter.confidence_interval_.to_numpy()


JOBS = [
    Job("ecdf", lambda: ecdf(CensoredData.right_censored(VALUES, LIMIT)), evaluate),
    Job(
        "KaplanMeierFitter", lambda: KaplanMeierFitter().fit_left_censoring(VALUES, ~LIMIT), bounds
    ),
]
