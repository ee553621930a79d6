import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _numpys_warnings_restored():
    """lifelines switches them off for the whole process."""
    with np.errstate():
        yield
