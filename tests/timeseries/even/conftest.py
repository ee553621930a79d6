import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def sunspots(data):
    """The middle of each month in years, and the sunspot number."""
    table = pd.read_csv(data / "msma" / "Sun_spot_num.csv")
    return (table.YEAR + (table.MON - 0.5) / 12).to_numpy(), table.SSN.to_numpy()


@pytest.fixture(scope="session")
def gx(data):
    """Counts from GX 5-1 in bins of 1/128 s."""
    return pd.read_csv(data / "msma" / "GX_5-1.csv").counts.to_numpy()


@pytest.fixture(scope="session")
def orion(data):
    """A star's counts in bins of 2,000 s, between two energies in keV."""
    photons = pd.read_csv(data / "msma" / "COUP_var.csv")

    def counts(star, low=0, high=np.inf):
        chosen = (photons.Source == f"COUP.{star}") & photons.Ener.between(low, high, "left")
        return np.histogram(photons.Time[chosen], np.arange(0, 850_001, 2000))[0]

    return counts
