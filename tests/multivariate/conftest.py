import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def quasars(data):
    """The ugriz magnitudes of every hundredth SDSS quasar that has them, and their errors."""
    table = pd.read_parquet(data / "msma" / "SDSS_QSO.parquet")
    magnitudes = table[[f"{band}_mag" for band in "ugriz"]].to_numpy()
    errors = table[[f"sig_{band}_mag" for band in "ugriz"]].to_numpy()
    rows = np.flatnonzero((magnitudes > 0).all(axis=1))[::100]
    return magnitudes[rows], errors[rows]


@pytest.fixture(scope="session")
def globulars(data):
    """In R: g <- read.csv("GlobClus_prop.csv")"""
    return pd.read_csv(data / "msma" / "GlobClus_prop.csv")


@pytest.fixture(scope="session")
def structure(globulars):
    """In R: g[v]"""
    return globulars[["Metal", "Mv", "r.core", "r.tidal", "Conc", "log.t", "log.rho", "S0"]]


@pytest.fixture(scope="session")
def sources(data):
    """In R: s <- read.csv("SDSS_ptsrc_train.csv")"""
    return pd.read_csv(data / "msma" / "SDSS_ptsrc_train.csv")
